"""Install the programs that the tests start, from Debian if we may, or conda-forge, or npm."""

import asyncio
import os
import shutil
import subprocess
import sys
from pathlib import Path

import rattler

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from support import ROOT, find_program

# A program: its Debian package, and its conda-forge package.
PROGRAMS = {
    "java": ("default-jdk-headless", "openjdk 17.*"),
    "postgres": ("postgresql", "postgresql"),
    "mariadbd": ("mariadb-server", None),
    "chromium": ("chromium", None),
    "weed": (None, "seaweedfs"),
    "npm": (None, "nodejs"),
    "azurite": (None, None),
}
AZURITE = "azurite@3.35.0"  # the newest needs Node.js 22


async def from_conda_forge(packages: list[str]) -> None:
    records = await rattler.solve(
        ["conda-forge"], packages, virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(records, ROOT / ".tools", show_progress=False)


def from_debian(packages: list[str]) -> None:
    apt = [
        *(["sudo"] if os.geteuid() else []),
        "env",
        "DEBIAN_FRONTEND=noninteractive",
        "apt-get",
        "-qq",
    ]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run(
        [*apt, "install", "-y", "--no-install-recommends", *packages],
        check=True,
        stdout=subprocess.DEVNULL,
    )


def from_npm(package: str) -> None:
    tools = ROOT / ".tools"
    flags = ["--global", f"--prefix={tools}", "--ignore-scripts", "--no-audit", "--loglevel=error"]
    path = os.pathsep.join([os.environ["PATH"], str(tools / "bin")])  # where node may be
    subprocess.run(["npm", "install", *flags, package], check=True, env=os.environ | {"PATH": path})


def missing() -> list[str]:
    return [name for name in PROGRAMS if not find_program(name)]


has_apt = shutil.which("apt-get") and (os.geteuid() == 0 or shutil.which("sudo"))
if has_apt and (packages := [debian for name in missing() if (debian := PROGRAMS[name][0])]):
    from_debian(packages)
if packages := [conda for name in missing() if (conda := PROGRAMS[name][1])]:
    # Installing replaces what the folder holds, so ask again for what is there.
    held = [conda for name, (_, conda) in PROGRAMS.items() if (ROOT / ".tools/bin" / name).exists()]
    asyncio.run(from_conda_forge(packages + list(filter(None, held))))
if "azurite" in missing():
    from_npm(AZURITE)
if missing():
    print(
        f"Install these yourself, or their tests will fail: {', '.join(missing())}", file=sys.stderr
    )

"""Install the programs that the tests start, from Debian if we may, or conda-forge, or npm.

The jars come from Maven Central. Run it with the Python whose PySpark is to use Hadoop's.
"""

import asyncio
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import rattler
from pyspark.find_spark_home import _find_spark_home

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from support import ROOT, find_program

# A program: its Debian package, and its conda-forge package.
PROGRAMS = {
    "java": ("default-jdk-headless", "openjdk 17.*"),
    "mvn": ("maven", "maven"),
    "postgres": ("postgresql", "postgresql"),
    "mariadbd": ("mariadb-server", None),
    "chromium": ("chromium", None),
    "weed": (None, "seaweedfs"),
    "npm": (None, "nodejs"),
    "azurite": (None, None),
    "biome": (None, None),
}
NPM_PACKAGES = {
    "azurite": "azurite@3.35.0",  # the newest needs Node.js 22
    "biome": "@biomejs/biome@2.6.12",
}
HADOOP = next(Path(_find_spark_home(), "jars").glob("hadoop-client-api-*")).stem.split("-")[-1]
# For each folder under .tools/jars, all that it needs besides PySpark's own jars.
JARS = {
    "hadoop": [
        f"org.apache.hadoop:hadoop-client-minicluster:{HADOOP}",
        *(f"org.bouncycastle:{name}-jdk18on:1.82" for name in ("bcprov", "bcpkix", "bcutil")),
    ],
    "s3a": [
        f"org.apache.hadoop:hadoop-aws:{HADOOP}",
        "software.amazon.awssdk:bundle:2.35.4",
        "software.amazon.s3.analyticsaccelerator:analyticsaccelerator-s3:1.3.1",
    ],
    "catalogs-4.1": [
        "org.apache.iceberg:iceberg-spark-runtime-4.1_2.13:1.12.0",
        "io.delta:delta-spark_4.1_2.13:4.1.0",
        "io.delta:delta-storage:4.1.0",
    ],
    "catalogs-3.5": [
        "org.apache.iceberg:iceberg-spark-runtime-3.5_2.12:1.12.0",
        "io.delta:delta-spark_2.12:3.3.3",
        "io.delta:delta-storage:3.3.3",
    ],
}
PROJECT = """<project><modelVersion>4.0.0</modelVersion>
<groupId>wordassoc</groupId><artifactId>jars</artifactId><version>1</version>
<build><plugins><plugin><artifactId>maven-dependency-plugin</artifactId><version>3.8.1</version>
<configuration><artifactItems>{}</artifactItems></configuration></plugin></plugins></build>
</project>"""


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


def from_maven(folder: Path) -> None:
    """Fetch each jar without its dependencies, and delete its other versions."""
    items = "".join(
        "<artifactItem><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>"
        "<outputDirectory>{}</outputDirectory></artifactItem>".format(*jar.split(":"), name)
        for name, jars in JARS.items()
        for jar in jars
    )
    project, done = PROJECT.format(items), folder / "fetched.xml"
    if done.exists() and done.read_text() == project:
        return
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    (folder / "pom.xml").write_text(project)
    path = os.pathsep.join([os.environ["PATH"], str(ROOT / ".tools/bin")])  # where Java may be
    # A download may break off. Without -U, Maven would remember that and not ask again.
    command = ["mvn", "--batch-mode", "--quiet", "-U", "dependency:copy"]
    for pause in (0, 5, 30):
        time.sleep(pause)
        if subprocess.call(command, cwd=folder, env=os.environ | {"PATH": path}) == 0:
            (folder / "pom.xml").rename(done)
            return
    sys.exit("could not fetch the jars")


def missing() -> list[str]:
    return [name for name in PROGRAMS if not find_program(name)]


has_apt = shutil.which("apt-get") and (os.geteuid() == 0 or shutil.which("sudo"))
if has_apt and (packages := [debian for name in missing() if (debian := PROGRAMS[name][0])]):
    from_debian(packages)
if packages := [conda for name in missing() if (conda := PROGRAMS[name][1])]:
    # Installing replaces what the folder holds, so ask again for what is there.
    held = [conda for name, (_, conda) in PROGRAMS.items() if (ROOT / ".tools/bin" / name).exists()]
    asyncio.run(from_conda_forge(packages + list(filter(None, held))))
for name in missing():
    if name in NPM_PACKAGES:
        from_npm(NPM_PACKAGES[name])
if "mvn" not in missing():
    from_maven(ROOT / ".tools/jars")
if missing():
    print(
        f"Install these yourself, or their tests will fail: {', '.join(missing())}", file=sys.stderr
    )

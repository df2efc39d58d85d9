"""A first run beside a warm one: python benchmarks/first_run.py INPUT [OPTIONS OF RANK]

It installs a wheel of this checkout into a new environment. Each first run is of a new copy of
that environment, with an empty home.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import ROOT, Timing, run, side_by_side

REPEATS = 5


def main(work: Path, arguments: list[str]) -> None:
    installed, used, home = work / "installed", work / "used", work / "home"
    subprocess.run([sys.executable, "-m", "venv", installed], check=True)
    subprocess.run([installed / "bin/python", "-m", "pip", "install", "--quiet", ROOT], check=True)

    def warm() -> Timing:
        python = ["env", "-i", f"HOME={home}", used / "bin/python"]
        return run([*python, "-m", "wordassoc", "rank", *arguments, "-o", home / "out"])

    def first() -> Timing:
        for folder in (used, home):
            shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(installed, used, symlinks=True, copy_function=os.link)
        home.mkdir()
        return warm()

    timings = side_by_side({"first": first, "warm": warm}, REPEATS)
    for name, timing in timings.items():
        print(f"{name:6}{timing}")
    print(f"first / warm: {timings['first'].seconds / timings['warm'].seconds:.2f}")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), sys.argv[1:])

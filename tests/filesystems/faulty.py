"""Run a command again and again, each time with a fault one file operation later.

    faulty.py kill|full ARGUMENT...

After each run it prints the exit status and waits for a line, so the test can look at the damage.
"""

import errno
import os
import signal
import sys
from functools import wraps
from itertools import count

import wordassoc.commands.tick  # noqa: F401  # loaded once, before forking
from wordassoc.cli import main
from wordassoc.filesystems import cloud, disk, results


def fail_at(step, fault):
    steps = count()

    def check(name):
        if next(steps) >= step:
            if fault == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            if name == "create":
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def faulty(function):
        @wraps(function)
        def call(*arguments):
            check(function.__name__)
            return function(*arguments)

        return call

    for owner, names in [
        *((filesystem, ["create", "rename", "delete"]) for filesystem in (disk.Disk, cloud.Cloud)),
        (os, ["replace", "rename", "fsync"]),
        (results, ["exchange"]),
    ]:
        for name in names:
            setattr(owner, name, faulty(getattr(owner, name)))


for step in count():
    if not (child := os.fork()):
        fail_at(step, sys.argv[1])
        try:
            main(sys.argv[2:])
        except SystemExit as stop:
            os._exit(stop.code)
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
    if not sys.stdin.readline():
        break

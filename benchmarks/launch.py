"""Run a command, and write its seconds and peak kilobytes to a descriptor. FD COMMAND..."""

import os
import sys
import time

report = int(sys.argv[1])
os.set_inheritable(report, False)
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
os.write(report, f"{time.perf_counter() - start} {kilobytes}".encode())
sys.exit(os.waitstatus_to_exitcode(status))

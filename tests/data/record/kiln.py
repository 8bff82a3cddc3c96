"""Echoes a line, and works. Then it ends as its argument says: crash, fail, or else run on."""

import os
import sys
import time


def heat(seconds: float) -> None:
    end = time.time() + seconds
    while time.time() < end:
        sum(range(1000))


line = sys.stdin.read()
heat(1)
print(line, end="", flush=True)
if sys.argv[1] == "crash":
    os.abort()
if sys.argv[1] == "fail":
    sys.exit(3)
heat(60)

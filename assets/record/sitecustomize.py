"""`flamereel record` has the first Python process load this, to wait until py-spy has found it.

py-spy needs a few tenths of a second, in which it would miss the script's start and its imports.
"""

import os
import sys
import time

NAP_SECONDS: float = 0.03
MOST_NAPS: int = 100
# py-spy also stops the process while it attaches, so one broken nap does not show that it samples.
BROKEN_NAPS: int = 3


def context_switches() -> int:
    with open("/proc/self/status", "rb") as status:
        return sum(int(line.split()[1]) for line in status if line.startswith(b"voluntary_ctxt"))


def wait_for_sampler() -> None:
    """Each sample stops the process, and so wakes it from its nap."""
    broken = 0
    for _ in range(MOST_NAPS):
        before = context_switches()
        time.sleep(NAP_SECONDS)
        broken += context_switches() > before + 1
        if broken == BROKEN_NAPS:
            return


def leave_no_trace() -> None:
    here = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != here]
    others = os.environ.pop("PYTHONPATH", "").partition(os.pathsep)[2]
    if others:
        os.environ["PYTHONPATH"] = others


wait_for_sampler()
leave_no_trace()
# The system or the program may have a module of this name too.
ours = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ImportError as error:
    if error.name != __name__:
        raise
finally:
    sys.modules.setdefault(__name__, ours)

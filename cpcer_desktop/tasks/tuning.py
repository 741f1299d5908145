"""Tune a process for heavy work. Only the command line and the workers do this, never a host program."""

import atexit
import gc
import os
import sys

_BELOW_NORMAL_PRIORITY_CLASS = 0x4000
_NICENESS = 5


def lower_priority() -> None:
    """Let typing, playing and scoring go first when this process would take every core."""
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.kernel32.SetPriorityClass(
            ctypes.c_void_p(-1), _BELOW_NORMAL_PRIORITY_CLASS
        )  # -1 is this process.
    else:
        os.nice(max(_NICENESS - os.nice(0), 0))


def tune_for_scoring() -> None:
    """Set process-wide options for numpy's threads and the garbage collector that make scoring faster."""
    # Nothing here multiplies matrices, and starting those threads is a third of numpy's import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Scoring makes many small tuples and hardly any cycles, so frequent collections find nothing.
    gc.set_threshold(100_000)
    # The last collection would walk every object, only to free memory that is about to be given back.
    atexit.register(gc.freeze)

"""Tune a process for scoring. Only the command line and the workers do this, never a host program."""

import atexit
import gc
import os


def tune_for_scoring() -> None:
    """Set process-wide options for numpy's threads and the garbage collector that make scoring faster."""
    # Nothing here multiplies matrices, and starting those threads is a third of numpy's import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Scoring makes many small tuples and hardly any cycles, so frequent collections find nothing.
    gc.set_threshold(100_000)
    # The last collection would walk every object, only to free memory that is about to be given back.
    atexit.register(gc.freeze)

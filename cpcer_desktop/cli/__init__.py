"""The `cpcer` command line."""

import io
import os
import sys
from collections.abc import Sequence

from cpcer_desktop.tasks.tuning import tune_for_scoring

_INTERRUPTED, _PIPE_CLOSED = 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run the `cpcer` command and return its exit status."""
    for stream in (sys.stdout, sys.stderr):
        # Redirected output would otherwise be in the Windows code page, which may have no Hangul.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    tune_for_scoring()
    try:
        # The import is inside the `try`, so Ctrl+C during loading prints no traceback either.
        from cpcer_desktop.cli.commands import run

        status = run(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        for stream in (sys.stdout, sys.stderr):  # Otherwise the flush at exit fails again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        return _PIPE_CLOSED
    return status

"""Keep the latest log records in memory, for the details that a user copies after a fault.

No record can carry a transcript's text or a path, because only numbers and `ProgramText` are ever formatted into one.
"""

import logging
import traceback
from collections import deque
from pathlib import PurePath

_KEPT_RECORDS = 60


class ProgramText(str):
    """Text that comes from the program's source, such as a function's name or an error code, and is safe to log."""


def describe_fault(error: BaseException) -> ProgramText:
    """Return an exception's type and stack, without its message, which may quote a transcript."""
    frames = traceback.extract_tb(error.__traceback__)
    places = (f"{'/'.join(PurePath(frame.filename).parts[-2:])}:{frame.lineno} {frame.name}" for frame in frames)
    return ProgramText("\n".join([type(error).__name__, *places]))


class RecentLog(logging.Handler):
    """Hold the package's latest log records as lines. Any argument that could be the user's is shown as its type."""

    def __init__(self) -> None:
        super().__init__()
        self._lines: deque[str] = deque(maxlen=_KEPT_RECORDS)

    def install(self) -> None:
        logger = logging.getLogger("cpcer_desktop")
        logger.setLevel(logging.INFO)
        logger.addHandler(self)

    def text(self) -> str:
        return "\n".join(self._lines.copy())

    def emit(self, record: logging.LogRecord) -> None:
        arguments = record.args if isinstance(record.args, tuple) else (record.args,)
        safe = tuple(
            value if isinstance(value, int | float | ProgramText) else f"<{type(value).__name__}>"
            for value in arguments
        )
        self._lines.append(f"{record.relativeCreated / 1000:.1f} s {record.module}: {record.msg % safe}")

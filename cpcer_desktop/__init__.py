"""Score speech transcripts: CER, cpCER and the cost of wrong speakers.

The names in `__all__` are the whole public API (see docs/api.md). Everything else is private.
"""

from typing import TYPE_CHECKING

from cpcer_desktop.version import __version__

if TYPE_CHECKING:
    from cpcer_desktop.api import (
        Counts,
        Document,
        InputError,
        Notice,
        ReadOptions,
        Score,
        Settings,
        SpeakerPair,
        Transcript,
        Utterance,
        read_file,
        read_text,
        score,
    )

__all__ = [
    "Counts",
    "Document",
    "InputError",
    "Notice",
    "ReadOptions",
    "Score",
    "Settings",
    "SpeakerPair",
    "Transcript",
    "Utterance",
    "__version__",
    "read_file",
    "read_text",
    "score",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Load the API on first use, so that commands and their workers import only what they need."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from cpcer_desktop import api

        return getattr(api, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})

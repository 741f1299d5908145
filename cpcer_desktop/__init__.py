"""Score speech transcripts: CER, cpCER and the cost of wrong speakers.

The names in `__all__` are the whole public API (see docs/api.md). Everything else is private.
"""

from cpcer_desktop.api import score
from cpcer_desktop.core.counts import Counts
from cpcer_desktop.core.problems import InputError, Notice
from cpcer_desktop.core.result import Score, SpeakerPair
from cpcer_desktop.core.settings import Settings
from cpcer_desktop.core.transcript import Transcript, Utterance
from cpcer_desktop.formats import Document, ReadOptions, read_file, read_text
from cpcer_desktop.version import __version__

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

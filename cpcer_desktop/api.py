"""Collect the public API, and define `score`, the one function that most programs need."""

from pathlib import Path

from cpcer_desktop.formats import Document, ReadOptions, read_file, read_text
from cpcer_desktop.scoring.counts import Counts
from cpcer_desktop.scoring.problems import InputError, Notice, Side
from cpcer_desktop.scoring.result import Score, SpeakerPair
from cpcer_desktop.scoring.scorer import Scorer
from cpcer_desktop.scoring.settings import Settings
from cpcer_desktop.scoring.transcript import Transcript, Utterance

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
    "read_file",
    "read_text",
    "score",
]

Scorable = str | Path | Document | Transcript


def score(reference: Scorable, hypothesis: Scorable, settings: Settings | None = None) -> Score:
    """Score one pair. A `str` is the transcript itself, and a file is given as a `Path`.

    Raise `InputError` when a side cannot be read or is past a limit.
    """
    return Scorer().score(_as_transcript(reference, "ref"), _as_transcript(hypothesis, "hyp"), settings or Settings())


def _as_transcript(value: Scorable, side: Side) -> Transcript:
    try:
        if isinstance(value, Path):
            value = read_file(value)
        elif isinstance(value, str):
            value = read_text(value)
        if isinstance(value, Document):
            return value.transcript
    except InputError as error:
        raise error.with_side(side) from None
    if not isinstance(value, Transcript):
        raise TypeError(f"expected str, Path, Document or Transcript, not {type(value).__name__}")
    return value

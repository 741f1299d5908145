"""The one function that most programs need."""

from pathlib import Path

from cpcer_desktop.core.problems import InputError, Side
from cpcer_desktop.core.result import Score
from cpcer_desktop.core.scoring import Scorer
from cpcer_desktop.core.settings import Settings
from cpcer_desktop.core.transcript import Transcript
from cpcer_desktop.formats import Document, read_file, read_text

Scorable = str | Path | Document | Transcript


def score(reference: Scorable, hypothesis: Scorable, settings: Settings | None = None) -> Score:
    """Score one pair. A `str` is the transcript itself; a file is given as a `Path`.

    Raises `InputError` when a side cannot be read or is past a limit.
    """
    return Scorer().score(_transcript(reference, "ref"), _transcript(hypothesis, "hyp"), settings or Settings())


def _transcript(given: Scorable, side: Side) -> Transcript:
    try:
        if isinstance(given, Path):
            given = read_file(given)
        elif isinstance(given, str):
            given = read_text(given)
        if isinstance(given, Document):
            return given.transcript
    except InputError as error:
        raise error.on(side) from None
    if not isinstance(given, Transcript):
        raise TypeError(f"expected str, Path, Document or Transcript, not {type(given).__name__}")
    return given

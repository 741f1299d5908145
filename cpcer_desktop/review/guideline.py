"""A client's transcription guideline, and a place where a transcript breaks it."""

from dataclasses import dataclass
from typing import NamedTuple

from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.transcript import Utterance

GUIDELINE_KINDS = {
    "personal_data": Message("Personal data"),
    "unclosed_mark": Message("Unclosed bracket"),
    "speaker_name": Message("Speaker name"),
    "empty_turn": Message("Empty turn"),
    "time_order": Message("Time order"),
    "unknown_mark": Message("Unknown tag"),
    "dual_notation": Message("Dual notation"),
    "bare_number": Message("Bare number"),
    "character": Message("Character"),
    "spelling": Message("Spelling"),
    "segment_length": Message("Segment length"),
}
"""The kinds of violation, with their labels."""


@dataclass(frozen=True)
class Guideline:
    """What a transcript must follow. A check whose list is empty, or whose limit is zero, does not run.

    `preset` names the preset that the house style was copied from, and is "none" until one is chosen. An entry of
    `characters` is a range such as `가-힣` or a string of characters. `masks` pairs a kind of personal data with the
    tag that replaces it, and `spellings` pairs a wrong spelling with the right one.
    """

    preset: str = "none"
    tags: tuple[str, ...] = ()
    characters: tuple[str, ...] = ()
    numbers_in_pairs: bool = False
    masks: tuple[tuple[str, str], ...] = ()
    speakers: tuple[str, ...] = ()
    spellings: tuple[tuple[str, str], ...] = ()
    longest_seconds: float = 0.0
    longest_characters: int = 0


class Violation(NamedTuple):
    """`utterance.text[start:end]` breaks the guideline. The span is empty where the turn as a whole does.

    A `suggestion` is given only where the correction is certain. It replaces the span, or the speaker's name if the
    kind is `speaker_name`.
    """

    kind: str
    utterance: Utterance
    start: int
    end: int
    message: Message
    suggestion: str | None = None

"""Define the JSON values of the work file, apart from the program's classes, which may change.

A later release may add a field with a default. Anything else needs a new format number and a migration.
"""

import json
import re
from string import Formatter
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from cpcer_desktop.i18n import Message

_FIELD = re.compile(r"\w+:,?(?:\.\d)?[%fg]?", re.ASCII)


class Text(Struct):
    """A stored `Message`, kept as its template and values so that it follows the language."""

    template: str
    values: "dict[str, str | int | float | Text | None]" = {}


class Remark(Struct):
    code: str
    text: Message
    line: int | None = None
    side: Literal["ref", "hyp"] | None = None


class Options(Struct, omit_defaults=True):
    format: str | None = None
    encoding: str | None = None
    columns: tuple[tuple[str, str], ...] = ()
    subtitle_language: str | None = None
    layout: str | None = None


class File(Struct, omit_defaults=True):
    path: str
    name: str
    recording: str | None = None
    column: str | None = None
    sole_id: str | None = None
    is_given: bool = False
    options: Options = msgspec.field(default_factory=Options)
    file_name: str = ""


class Match(Struct):
    name: str
    reference: File | None
    hypothesis: File | None
    basis: Literal["name", "guess", "manual", "conflict", "alone"]
    is_expected: bool = False


class Pairing(Struct):
    """A delivery's pairing. `rows` has the ids of the visible pairs, in order."""

    rows: list[int]
    references: list[File]
    hypotheses: list[File]
    chosen: list[Match]
    separated: list[tuple[File, File]]
    per_folder: bool = False


class Mark(Struct):
    """A stored sync point: its time, the letters around its place, and its share of that side's text."""

    seconds: float
    before: str
    after: str
    share: Annotated[float, Meta(ge=0, le=1)]
    axis: Literal[0, 1] = 0


Category = Literal["misheard", "omitted", "added", "number", "spacing", "punctuation", "speaker"]


class Pair(Struct, omit_defaults=True):
    match: Match | None = None
    recording: str | None = None
    offset: float = 0.0
    marks: tuple[Mark, ...] = ()
    place: str | None = None
    categories: dict[str, Category] = {}


_Seconds = Annotated[float, Meta(ge=0, le=1e7)]
_Surprise = Annotated[float, Meta(ge=0, le=1e7)]


class HeardChunk(Struct, array_like=True):
    """What the model heard in one chunk: words with their start, end and surprise, and the typed words it judged."""

    index: Annotated[int, Meta(ge=0)]
    words: list[tuple[str, _Seconds, _Seconds, _Surprise]]
    typed: list[tuple[str, _Surprise, _Surprise]]


class RecordingAnalysis(Struct):
    """A stored analysis of a recording. `speech` has each run's start, end and number of syllables."""

    file_name: str
    fingerprint: str
    duration: _Seconds
    speech: list[tuple[_Seconds, _Seconds, Annotated[int, Meta(ge=0, le=10**9)]]]
    audible: list[tuple[_Seconds, _Seconds]]
    cuts: list[_Seconds]
    listener: str
    heard: list[HeardChunk]
    problem: Message | None = None


class Side(Struct, omit_defaults=True):
    path: str | None = None
    name: str = ""
    recording: str | None = None
    column: str | None = None
    options: Options = msgspec.field(default_factory=Options)
    is_locked: bool = False
    is_unchecked: bool = False
    uncorrected: str | None = None


class Source(Struct, omit_defaults=True):
    """The details of a stored text. If it `is_verbatim`, the file's bytes are that text as UTF-8."""

    encoding: str | None = None
    container: str | None = None
    sha256: str | None = None
    is_verbatim: bool = False
    notices: list[Remark] = []
    omitted: list[tuple[int | None, Message, str]] = []


class About(Struct):
    reviewer: str = ""
    comment: str = ""
    reference_name: str = ""
    hypothesis_name: str = ""


class Grouping(Struct):
    by: str
    labels: tuple[tuple[str, str], ...] | None = None
    of_sentences: bool = False


class Sample(Struct):
    amount: Annotated[float, Meta(gt=0)]
    unit: Literal["minutes", "percent"]
    seed: int


class CorrectionRemark(Struct):
    kind: Literal["text", "speaker", "split", "join"]
    start: int
    end: int
    category: Category | None
    note: str


class CorrectedLine(Struct):
    """A line as it was delivered, from `start` in the utterance with that index, and as the inspector corrected it."""

    utterance: Annotated[int, Meta(ge=0)]
    start: Annotated[int, Meta(ge=0)]
    delivered: str
    text: str
    speaker: str | None
    opens_turn: bool
    time: Annotated[float, Meta(ge=-1e7, le=1e7)] | None
    remarks: list[CorrectionRemark]
    following: str | None = None


class Proofreading(Struct):
    lines: list[CorrectedLine]
    played: list[tuple[_Seconds, _Seconds]]
    spot_checks: list[tuple[_Seconds, _Seconds]]
    duration: _Seconds | None
    is_declared_heard: bool


def encode(value: object) -> str:
    """Encode a value as JSON. A lone surrogate in a file name is spelled out, so that such names stay apart."""
    try:
        return msgspec.json.encode(value, enc_hook=_text_of).decode()
    except UnicodeEncodeError:
        text = json.dumps(msgspec.to_builtins(value, enc_hook=_text_of), ensure_ascii=False)
        return text.encode(errors="xmlcharrefreplace").decode()


def decode(text: str, kind: Any) -> Any:
    """Decode JSON and check that it is of the type `kind`."""
    return msgspec.json.decode(text, type=kind, dec_hook=lambda _, value: _message_of(msgspec.convert(value, Text)))


def _text_of(message: Message) -> Text:
    def stored(value: object) -> str | int | float | Text:
        return (
            _text_of(value) if isinstance(value, Message) else value if isinstance(value, int | float) else str(value)
        )

    return Text(message.template, {name: stored(value) for name, value in message.values.items()})


def _message_of(text: Text) -> Message:
    """Rebuild a message, refusing a template that does anything but fill in its own values."""
    fields = ((name, spec) for _, name, spec, _ in Formatter().parse(text.template) if name is not None)
    if text.values and not all(name in text.values and _FIELD.fullmatch(f"{name}:{spec}") for name, spec in fields):
        raise ValueError("not a plain template")
    values = {name: _message_of(value) if isinstance(value, Text) else value for name, value in text.values.items()}
    message = Message(text.template, **values)
    str(message)  # fails now, if ever
    return message

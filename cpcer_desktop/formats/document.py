"""Define what readers take and return: the options, the source text and the parsed document.

The module also lists the suffixes of audio files, and converts a choice of columns to and from text such as
`text=내용,speaker=2`.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.problems import MAX_FILE_BYTES, MEGABYTE, InputError, Notice
from cpcer_desktop.scoring.transcript import Spans, Transcript, Utterance

AUDIO_SUFFIXES = (
    *(".wav", ".flac", ".aif", ".aiff", ".mp3", ".m4a", ".wma", ".ogg", ".oga", ".opus", ".aac", ".amr", ".sph"),
    *(".pcm", ".mp4", ".m4v", ".mov", ".webm", ".mkv", ".wmv", ".avi", ".mpg", ".mpeg", ".3gp"),
)
"""The suffixes of audio and video files, in order of preference for a recording with several files."""


def is_audio(path: Path) -> bool:
    """Return whether a file's name is that of a recording."""
    return path.suffix.lower() in AUDIO_SUFFIXES


COLUMN_ROLES = ("text", "speaker", "start", "end")
SENTENCES_FORMAT = "sentences"
"""The format key of a test set that is read by row."""

Escaping = Literal["plain", "markup", "xml", "quoted", "json", "cells"]
"""How speech is escaped in a format.

`plain` has no escapes, `markup` has HTML entities where needed, `xml` always has entities, `quoted` doubles its quotes,
`json` has JSON strings, and `cells` has the quoting of a table's cells.
"""


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Options for reading one input. Whatever is left unset is recognized from the content."""

    speakers: bool = True
    format: str | None = None
    encoding: str | None = None
    columns: tuple[tuple[str, str], ...] = ()
    """Pairs of a role (text, speaker, start or end) and a column's header or its number from 1."""
    subtitle_language: str | None = None
    layout: str | None = None
    """A template for one turn, such as `[{speaker}] {time}: {text}`, by which the text is read."""
    known_layouts: tuple[str, ...] = ()
    """A client's templates. One of them is used only if it clearly fits the text."""


DEFAULT_OPTIONS = ReadOptions()


class Omission(NamedTuple):
    """Text that was left out because it is not speech, with the reason."""

    line: int | None
    """The line number, or `None` for text outside a document's body, such as a footnote."""
    reason: Message
    text: str


@dataclass(frozen=True)
class Source:
    """An input as editable text. Every line number refers to this text."""

    text: str
    encoding: str | None = None
    container: str | None = None
    """The kind of document that the text was extracted from: docx, hwp, hwpx, hwpml, xlsx or pdf."""
    folder: Path | None = None
    """The folder of the file that the text came from."""
    sha256: str | None = None
    notices: tuple[Notice, ...] = ()
    omitted: tuple[Omission, ...] = ()
    data: bytes | None = field(default=None, repr=False)
    """The bytes of a text file, kept so that unedited parts can be saved unchanged."""
    side_files: tuple[Path, ...] = ()
    """Neighbouring files that hold this file's speech. `sha256` covers them too."""


@dataclass(frozen=True)
class Document:
    """Everything that was read from one input: one recording, or several with ids."""

    format: str
    recordings: tuple[Transcript, ...]
    encoding: str | None = None
    container: str | None = None
    omitted: tuple[Omission, ...] = ()
    columns: tuple[str, ...] = ()
    """The headers of a table or the names of tiers, which the user can choose from."""
    subtitle_languages: tuple[str, ...] = ()
    escaping: Escaping = "plain"
    separator: str = ""
    """The character between a table's cells."""
    label_spans: Spans = ()
    time_spans: Spans = ()
    """With `label_spans`, the times and names that belong to no utterance, as in a turn without words."""

    @property
    def transcript(self) -> Transcript:
        """The only recording. Raises `InputError` if there are several, which are never joined."""
        if len(self.recordings) > 1:
            message = Message(
                "This file holds {count:,} recordings, which cannot be scored as one pair. "
                "Use the “Many pairs” tab or “cpcer batch”: they pair recordings by id.",
                count=len(self.recordings),
            )
            raise InputError("several_recordings", message)
        return self.recordings[0]


def all_utterances(document: Document) -> list[Utterance]:
    """Return the utterances of all of a document's recordings."""
    return [utterance for recording in document.recordings for utterance in recording.utterances]


UNSUPPORTED_DOCUMENT = Message("This kind of document cannot be read. Save it as DOCX, HWPX, XLSX or plain text.")


def file_too_large_error() -> InputError:
    message = Message("This file is larger than the limit of {limit} MB. Split it.", limit=MAX_FILE_BYTES // MEGABYTE)
    return InputError("file_too_large", message)


class AmbiguousColumnsError(InputError):
    """The error for a table whose columns the user has to choose."""

    columns: tuple[str, ...] = ()

    @classmethod
    def for_columns(cls, columns: tuple[str, ...], cause: Message, line: int | None = None) -> "AmbiguousColumnsError":
        """Create the error, with a message that gives the cause and lists the columns."""
        message = Message(
            "{cause} The columns are: {columns}. Choose which to read.", cause=cause, columns=", ".join(columns)
        )
        error = cls("ambiguous_columns", message, line)
        error.columns = columns
        return error


ColumnChoices = tuple[tuple[str, str], ...]


def format_columns(columns: ColumnChoices) -> str:
    """Return a choice of columns as text, such as `text=내용,speaker=2`."""
    return ",".join(f"{role}={column}" for role, column in columns)


def parse_columns(text: str) -> ColumnChoices:
    """Parse text such as `text=내용,speaker=2` into pairs of a role and a column."""
    # Only a comma before the next role separates, so headers may hold commas.
    parts = [part.partition("=") for part in re.split(r",(?=\s*\w+\s*=)", text) if part.strip()]
    columns = tuple((role.strip().lower(), column.strip()) for role, _, column in parts)
    if any(role not in COLUMN_ROLES for role, _ in columns) or not all(equals for _, equals, _ in parts):
        message = Message(
            "“{text}” is no choice of columns. Write ROLE=COLUMN, separated by commas; the roles are {roles}.",
            text=text,
            roles=", ".join(COLUMN_ROLES),
        )
        raise InputError("bad_columns", message)
    return columns

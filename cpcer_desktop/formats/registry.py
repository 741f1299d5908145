"""The table of formats, and reading by it."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from cpcer_desktop.core.problems import InputError
from cpcer_desktop.formats import id_lists, plain, subtitles
from cpcer_desktop.formats.document import COLUMN_ROLES, DEFAULT_OPTIONS, Document, ReadOptions, Source
from cpcer_desktop.formats.json_layouts import LAYOUTS
from cpcer_desktop.formats.json_reader import read_json
from cpcer_desktop.formats.json_text import is_json
from cpcer_desktop.formats.loading import load
from cpcer_desktop.formats.reading import Reading
from cpcer_desktop.formats.text import clean_text
from cpcer_desktop.i18n import Message


class Format(NamedTuple):
    key: str
    name: Message
    read: Callable[[Reading], str | None]
    """Fills the reading. May return the key of a format that describes the input better."""
    matches: Callable[[Reading], bool] | None = None
    """None if the format is only ever chosen by the user, or by another format's reader."""


FORMATS = (
    Format("json", Message("JSON"), read_json, lambda reading: is_json(reading.text)),
    Format("jsonl", Message("JSON Lines"), read_json),
    *(Format(layout.key, layout.name, read_json) for layout in LAYOUTS),
    Format("teams_old", Message("Teams (older)"), subtitles.read_older_teams, subtitles.is_older_teams),
    Format("vtt", Message("WebVTT"), subtitles.read_vtt, subtitles.is_vtt),
    Format("youtube", Message("YouTube automatic captions"), subtitles.read_youtube),
    Format("srt", Message("SRT"), subtitles.read_srt, subtitles.is_srt),
    Format("whisper_console", Message("Whisper console"), plain.read_console, plain.is_console),
    Format("kspon", Message("KsponSpeech"), id_lists.KSPON.read, id_lists.KSPON.matches),
    Format("trn", Message("NIST TRN"), id_lists.TRN.read, id_lists.TRN.matches),
    Format("kaldi", Message("Kaldi text"), id_lists.KALDI.read, id_lists.KALDI.matches),
    Format("txt", Message("TXT"), plain.read_typed, lambda reading: True),
    Format("prose", Message("Prose"), plain.read_prose),
)
"""The first format that matches is used, so the more particular ones come first."""

FORMAT_NAMES = {format.key: format.name for format in FORMATS}


def read_source(source: Source, options: ReadOptions = DEFAULT_OPTIONS) -> Document:
    reading = Reading(replace(source, text=clean_text(source.text)), options)
    _check_options(options)
    if not reading.text.strip():
        return reading.document(options.format or "prose")
    if options.format:
        format = next(format for format in FORMATS if format.key == options.format)
    else:
        format = next(format for format in FORMATS if format.matches and format.matches(reading))
    return reading.document(format.read(reading) or format.key)


def read_file(path: str | Path, options: ReadOptions = DEFAULT_OPTIONS) -> Document:
    return read_source(load(path, options), options)


def read_text(text: str, options: ReadOptions = DEFAULT_OPTIONS) -> Document:
    return read_source(Source(text), options)


def _check_options(options: ReadOptions) -> None:
    if options.format and options.format not in FORMAT_NAMES:
        text = Message("“{name}” is not a format. Choose from: {known}", name=options.format, known=", ".join(FORMAT_NAMES))
        raise InputError("unknown_format", text)
    for role, _ in options.columns:
        if role not in COLUMN_ROLES:
            text = Message("“{name}” is not a column role. Choose from: {known}", name=role, known=", ".join(COLUMN_ROLES))
            raise InputError("unknown_role", text)

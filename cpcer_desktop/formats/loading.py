"""A file to editable text."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from cpcer_desktop.core.limits import MAX_FILE_BYTES, MEGABYTE
from cpcer_desktop.core.problems import InputError, Notice
from cpcer_desktop.formats.audio import AUDIO_SUFFIXES
from cpcer_desktop.formats.document import DEFAULT_OPTIONS, ReadOptions, Source
from cpcer_desktop.formats.json_files.side_files import with_side_texts
from cpcer_desktop.formats.oversize import LEAST_BYTES, refuse_long_file
from cpcer_desktop.formats.text import clean_text, decode, first_broken_byte, not_text
from cpcer_desktop.formats.xml_files.roots import root_name
from cpcer_desktop.i18n import Message

SUFFIXES = (
    *(".txt", ".srt", ".vtt", ".smi", ".sami", ".json", ".jsonl", ".csv", ".tsv", ".aud", ".md"),
    *(".docx", ".hwp", ".hwpx", ".xlsx", ".xlsm", ".stm", ".ctm", ".trn", ".textgrid"),
    *(".pdf", ".docm", ".hml", ".eaf", ".trs", ".ttml", ".dfxp"),
)

_AUDIO = Message("This is an audio or video file. This program scores transcripts: open the recording's text instead.")
_REFUSED = (
    (
        "audio",
        rb"(?s)RIFF....(?:WAVE|AVI )|ID3[\x02-\x04]|fLaC[\0\x80]|OggS\0|"
        rb"\0...ftyp|\x1aE\xdf\xa3|#!AMR|\xff[\xfb\xf3\xf1]",
        _AUDIO,
    ),
    (
        "unsupported_document",
        rb"\{\\rtf|HWP Document File V",
        Message("This kind of document cannot be read. Save it as DOCX, HWPX, XLSX or plain text."),
    ),
    (
        "work_file",
        rb"SQLite format 3\0",
        Message("This is a work file or another database, not a transcript. Open a work file on its own."),
    ),
)
_PDF = b"%PDF-"
_DOCUMENT_SIGNATURES = (_PDF, b"PK\x03\x04", b"PK\x05\x06", b"\xd0\xcf\x11\xe0")
_SIGNATURE_BYTES = 32


def load(path: str | Path, options: ReadOptions = DEFAULT_OPTIONS) -> Source:
    import hashlib

    path = path if isinstance(path, Path) else Path(path)
    data = _read_bytes(path, lambda file, size: refuse_long_file(file, size, options))
    folder, sha256 = path.absolute().parent, hashlib.sha256(data).hexdigest()
    if data.startswith(_DOCUMENT_SIGNATURES):
        source = _extracted(data)
        return replace(source, text=clean_text(source.text), folder=folder, sha256=sha256)
    text, encoding, notices = _decoded(data, options.encoding)
    if root_name(text) == "HWPML":
        from cpcer_desktop.formats.office import hwpml

        source = hwpml.read_source(text)
        return replace(source, text=clean_text(source.text), folder=folder, sha256=sha256, notices=notices)
    beside: dict[Path, bytes] = {}
    text = with_side_texts(text, folder, lambda file: _decoded(beside.setdefault(file, _read_bytes(file)), None)[0])
    if beside:
        digests = (hashlib.sha256(content).digest() for content in (data, *beside.values()))
        sha256 = hashlib.sha256(b"".join(digests)).hexdigest()
    return Source(text, encoding, None, folder, sha256, notices, data=data, side_files=tuple(beside))


def _extracted(data: bytes) -> Source:
    if data.startswith(_PDF):
        from cpcer_desktop.formats.pdf.extraction import extract
    else:
        from cpcer_desktop.formats.office.extraction import extract
    return extract(data)


def _decoded(data: bytes, encoding: str | None) -> tuple[str, str, tuple[Notice, ...]]:
    text, encoding = decode(data, encoding)
    if "\0" in text:
        raise not_text()
    if not (broken := first_broken_byte(text)):
        return clean_text(text), encoding, ()
    message = Message(
        "Some bytes are not UTF-8 and were read as “\ufffd”. The first is at column {column}.", column=broken[1]
    )
    return clean_text(text), encoding, (Notice("broken_bytes", message, broken[0]),)


def _read_bytes(path: Path, check: Callable[[BinaryIO, int], None] | None = None) -> bytes:
    try:
        if path.is_dir():
            text = Message("“{name}” is a folder. Choose a file, or score folders as many pairs.", name=path.name)
            raise InputError("folder", text)
        with path.open("rb") as file:
            signature = file.read(_SIGNATURE_BYTES)
            _refuse_by_kind(path, signature)
            size = path.stat().st_size
            if check and LEAST_BYTES < size <= MAX_FILE_BYTES and not signature.startswith(_DOCUMENT_SIGNATURES):
                check(file, size)
                file.seek(len(signature))
            data = b"" if size > MAX_FILE_BYTES else signature + _read_to_limit(file)
    except FileNotFoundError:
        raise InputError("missing_file", Message("The file “{path}” does not exist.", path=str(path))) from None
    except PermissionError:
        text = Message(
            "“{name}” may not be read. Close it in other programs, or check its permissions.", name=path.name
        )
        raise InputError("permission", text) from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or str(error)  # An OSError's full text holds the path.
        text = Message("“{name}” could not be opened: {reason}", name=path.name, reason=reason)
        raise InputError("unreadable_file", text) from None
    if len(data) > MAX_FILE_BYTES or (signature and not data):
        text = Message("This file is larger than the limit of {limit} MB. Split it.", limit=MAX_FILE_BYTES // MEGABYTE)
        raise InputError("file_too_large", text)
    return data


def _read_to_limit(file: BinaryIO) -> bytes:
    """In pieces: one call would reserve memory for the whole limit, and a pipe does not tell its size."""
    return b"".join(islice(iter(lambda: file.read(MEGABYTE), b""), MAX_FILE_BYTES // MEGABYTE + 1))


def _refuse_by_kind(path: Path, signature: bytes) -> None:
    if path.suffix.lower() in AUDIO_SUFFIXES:
        raise InputError("audio", _AUDIO)
    for code, pattern, text in _REFUSED:
        if re.match(pattern, signature):
            raise InputError(code, text)

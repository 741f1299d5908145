"""Load a file as editable text, refusing audio, unsupported documents and files that are too large."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from cpcer_desktop.formats.document import DEFAULT_OPTIONS, Document, ReadOptions, Source, is_audio
from cpcer_desktop.formats.json_files.vendors import inline_side_texts
from cpcer_desktop.formats.registry import MIN_OVERSIZE_BYTES, read_source, refuse_oversize_file
from cpcer_desktop.formats.signatures import xml_root_name
from cpcer_desktop.formats.text_encoding import clean_text, decode, first_broken_byte, not_text_error
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.problems import MAX_FILE_BYTES, MEGABYTE, InputError, Notice

SUFFIXES = (
    *(".txt", ".srt", ".vtt", ".smi", ".sami", ".json", ".jsonl", ".csv", ".tsv", ".aud", ".md"),
    *(".docx", ".hwp", ".hwpx", ".xlsx", ".xlsm", ".stm", ".ctm", ".trn", ".textgrid"),
    *(".pdf", ".docm", ".hml", ".eaf", ".trs", ".ttml", ".dfxp"),
)

_AUDIO_MESSAGE = Message(
    "This is an audio or video file. This program scores transcripts: open the recording's text instead."
)
_REFUSED_SIGNATURES = (
    (
        "audio",
        rb"(?s)RIFF....(?:WAVE|AVI )|ID3[\x02-\x04]|fLaC[\0\x80]|OggS\0|"
        rb"\0...ftyp|\x1aE\xdf\xa3|#!AMR|\xff[\xfb\xf3\xf1]",
        _AUDIO_MESSAGE,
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
_PDF_SIGNATURE = b"%PDF-"
_DOCUMENT_SIGNATURES = (_PDF_SIGNATURE, b"PK\x03\x04", b"PK\x05\x06", b"\xd0\xcf\x11\xe0")
_SIGNATURE_BYTES = 32


def read_file(path: str | Path, options: ReadOptions = DEFAULT_OPTIONS) -> Document:
    """Read a transcript file in any supported format. Raises `InputError` if it cannot be read."""
    return read_source(load_source(path, options), options)


def load_source(path: str | Path, options: ReadOptions = DEFAULT_OPTIONS) -> Source:
    """Load a file as editable text, extracting it from an office document or a PDF where needed."""
    import hashlib

    path = path if isinstance(path, Path) else Path(path)
    data = _read_bytes(path, lambda file, size: refuse_oversize_file(file, size, options))
    folder, sha256 = path.absolute().parent, hashlib.sha256(data).hexdigest()
    if data.startswith(_DOCUMENT_SIGNATURES):
        source = _extract_document(data)
        return replace(source, text=clean_text(source.text), folder=folder, sha256=sha256)
    text, encoding, notices = _decode_with_notices(data, options.encoding)
    if xml_root_name(text) == "HWPML":
        from cpcer_desktop.formats.office import office_xml

        source = office_xml.read_hwpml(text)
        return replace(source, text=clean_text(source.text), folder=folder, sha256=sha256, notices=notices)
    side_file_bytes: dict[Path, bytes] = {}
    text = inline_side_texts(
        text, folder, lambda file: _decode_with_notices(side_file_bytes.setdefault(file, _read_bytes(file)), None)[0]
    )
    if side_file_bytes:
        digests = (hashlib.sha256(content).digest() for content in (data, *side_file_bytes.values()))
        sha256 = hashlib.sha256(b"".join(digests)).hexdigest()
    return Source(text, encoding, None, folder, sha256, notices, data=data, side_files=tuple(side_file_bytes))


def _extract_document(data: bytes) -> Source:
    if data.startswith(_PDF_SIGNATURE):
        from cpcer_desktop.formats.pdf.pdf_text import extract_pdf_text

        return extract_pdf_text(data)
    from cpcer_desktop.formats.office import containers

    return containers.extract_office_text(data)


def _decode_with_notices(data: bytes, encoding: str | None) -> tuple[str, str, tuple[Notice, ...]]:
    text, encoding = decode(data, encoding)
    if "\0" in text:
        raise not_text_error()
    if not (broken := first_broken_byte(text)):
        return clean_text(text), encoding, ()
    message = Message(
        "Some bytes are not UTF-8 and were read as “\ufffd”. The first is at column {column}.", column=broken[1]
    )
    return clean_text(text), encoding, (Notice("broken_bytes", message, broken[0]),)


def _read_bytes(path: Path, check: Callable[[BinaryIO, int], None] | None = None) -> bytes:
    """Return a file's bytes, or raise `InputError` naming the cause. `check` may refuse a large text early."""
    try:
        if path.is_dir():
            message = Message("“{name}” is a folder. Choose a file, or score folders as many pairs.", name=path.name)
            raise InputError("folder", message)
        with path.open("rb") as file:
            signature = file.read(_SIGNATURE_BYTES)
            _refuse_by_kind(path, signature)
            size = path.stat().st_size
            if check and MIN_OVERSIZE_BYTES < size <= MAX_FILE_BYTES and not signature.startswith(_DOCUMENT_SIGNATURES):
                check(file, size)
                file.seek(len(signature))
            data = b"" if size > MAX_FILE_BYTES else signature + _read_to_limit(file)
    except FileNotFoundError:
        raise InputError("missing_file", Message("The file “{path}” does not exist.", path=str(path))) from None
    except PermissionError:
        message = Message(
            "“{name}” may not be read. Close it in other programs, or check its permissions.", name=path.name
        )
        raise InputError("permission", message) from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or str(error)  # An OSError's full text holds the path.
        message = Message("“{name}” could not be opened: {reason}", name=path.name, reason=reason)
        raise InputError("unreadable_file", message) from None
    if len(data) > MAX_FILE_BYTES or (signature and not data):
        message = Message(
            "This file is larger than the limit of {limit} MB. Split it.", limit=MAX_FILE_BYTES // MEGABYTE
        )
        raise InputError("file_too_large", message)
    return data


def _read_to_limit(file: BinaryIO) -> bytes:
    """Read a file in chunks, stopping just past the size limit.

    A single call would reserve memory for the whole limit, and a pipe does not report its size.
    """
    return b"".join(islice(iter(lambda: file.read(MEGABYTE), b""), MAX_FILE_BYTES // MEGABYTE + 1))


def _refuse_by_kind(path: Path, signature: bytes) -> None:
    if is_audio(path):
        raise InputError("audio", _AUDIO_MESSAGE)
    for code, pattern, text in _REFUSED_SIGNATURES:
        if re.match(pattern, signature):
            raise InputError(code, text)

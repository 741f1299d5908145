"""Load a file as editable text, refusing audio, unsupported documents and files that are too large."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from cpcer_desktop.formats.document import (
    DEFAULT_OPTIONS,
    UNSUPPORTED_DOCUMENT,
    Document,
    ReadOptions,
    Source,
    all_utterances,
    file_too_large_error,
    is_audio,
)
from cpcer_desktop.formats.json_files.json_parser import is_json
from cpcer_desktop.formats.json_files.vendors import inline_side_texts
from cpcer_desktop.formats.registry import read_source, read_text, size_check_for
from cpcer_desktop.formats.signatures import xml_root_name
from cpcer_desktop.formats.size_limit import SizeCheck
from cpcer_desktop.formats.text_encoding import clean_text, decode, exact_codec, first_broken_byte, not_text_error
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
        "image",
        rb"(?s)\x89PNG|\xff\xd8\xff|GIF8[79]a|BM....\0\0\0\0|II\*\0|MM\0\*|RIFF....WEBP|\0...ftyp(?:hei[cx]|mif1|avif)"
        rb"|8BPS\0|\0\0\x01\0.\0|\0\0\0\x0c(?:jP |JXL) |\xff\x0a|\x01\0\0\0.\0\0\0|<svg[\s>]",
        Message("This is an image, and text in pictures is not read. Open the original document, or type the text."),
    ),
    (
        "archive",
        rb"\x1f\x8b\x08|7z\xbc\xaf|Rar!\x1a|ALZ\x01|EGGA\0|BZh\d1AY|\xfd7zXZ",
        Message("This is a compressed archive. Unpack it and open the transcripts in it."),
    ),
    (
        "not_a_transcript",
        rb"MZ[\x90Px]\0|\x7fELF|L\0\0\0\x01\x14\x02\0",
        Message("This is a program or a shortcut. Open the transcript's own file instead."),
    ),
    (
        "audio",
        rb"(?s)RIFF....(?:WAVE|AVI )|ID3[\x02-\x04]|fLaC[\0\x80]|OggS\0|"
        rb"\0...ftyp|\x1aE\xdf\xa3|#!AMR|FORM....AIF|0&\xb2u\x8ef|NIST_1A\n|\xff[\xfb\xf3\xf1]",
        _AUDIO_MESSAGE,
    ),
    (
        "unsupported_document",
        rb"\{\\rtf|HWP Document File V",
        UNSUPPORTED_DOCUMENT,
    ),
    (
        "work_file",
        rb"SQLite format 3\0",
        Message("This is a work file or another database, not a transcript. Open a work file on its own."),
    ),
)
_PDF_SIGNATURE = b"%PDF-"
_SMALLEST_CHUNK = 16_384
_DOCUMENT_SIGNATURES = (_PDF_SIGNATURE, b"PK\x03\x04", b"PK\x05\x06", b"\xd0\xcf\x11\xe0")
_SIGNATURE_BYTES, _HEAD_BYTES = 32, 16_384


def read_file(path: str | Path, options: ReadOptions = DEFAULT_OPTIONS) -> Document:
    """Read a transcript file in any supported format. Raises `InputError` if it cannot be read."""
    return read_source(load_source(path, options), options)


def load_source(path: str | Path, options: ReadOptions = DEFAULT_OPTIONS, *, counts_characters: bool = False) -> Source:
    """Load a file as editable text, extracting it from an office document or a PDF where needed.

    With `counts_characters`, a file with too many characters of speech is refused too, although its words would fit.
    """
    size_check = size_check_for(options, counts_characters=counts_characters)
    source = _load(path if isinstance(path, Path) else Path(path), options, size_check)
    if counts_characters:  # `read_source` counts the words.
        size_check.check_text(source.text)
    return source


def _load(path: Path, options: ReadOptions, size_check: SizeCheck) -> Source:
    import hashlib

    data = _read_bytes(path, partial(_refuse_oversize_file, options.encoding, size_check))
    folder, sha256 = path.absolute().parent, hashlib.sha256(data).hexdigest()
    if data.startswith(_DOCUMENT_SIGNATURES):
        source = _extract_document(data, size_check)
        return replace(source, text=clean_text(source.text), folder=folder, sha256=sha256)
    try:
        text, encoding, notices = _decode_with_notices(data, options.encoding)
    except InputError:
        if options.encoding or not (text := _json_with_whole_speech(data)):
            raise
        encoding, notices = "utf_8", ()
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


def _extract_document(data: bytes, size_check: SizeCheck) -> Source:
    if data.startswith(_PDF_SIGNATURE):
        from cpcer_desktop.formats.pdf.pdf_text import extract_pdf_text

        return extract_pdf_text(data, size_check)
    from cpcer_desktop.formats.office import containers

    return containers.extract_office_text(data, size_check)


def _refuse_oversize_file(encoding: str | None, size_check: SizeCheck, file: BinaryIO, size: int) -> None:
    if not size_check.could_refuse(size):
        return
    file.seek(0)
    head = file.read(_HEAD_BYTES)
    end = max(head.rfind(b"\n"), head.rfind(b" "))
    try:
        codec = exact_codec(decode(head[: end - end % 2 if b"\0" in head else end], encoding)[1], head)
    except InputError:
        return
    size_check.check_stream(file, size, lambda sample: sample.decode(codec, "ignore"))


def _json_with_whole_speech(data: bytes) -> str:
    """Return the text of UTF-8 JSON whose broken bytes are all outside the speech, or else an empty string.

    whisper.cpp's list of tokens cuts the bytes of a Hangul letter apart, although its text is whole.
    """
    text = clean_text(data.decode(errors="surrogateescape"))
    with suppress(InputError):
        utterances = all_utterances(read_text(text)) if is_json(text) else []
        if utterances and not any("\ufffd" in f"{utterance.speaker}{utterance.text}" for utterance in utterances):
            return text
    return ""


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
            if check and file.seekable() and size <= MAX_FILE_BYTES and not signature.startswith(_DOCUMENT_SIGNATURES):
                check(file, size)
                file.seek(len(signature))
            data = b"" if size > MAX_FILE_BYTES else signature + _read_to_limit(file, size)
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
        raise file_too_large_error()
    return data


def _read_to_limit(file: BinaryIO, size: int) -> bytes:
    """Read a file in chunks, stopping just past the size limit.

    A single call would reserve memory for the whole limit, and a pipe does not report its size.
    """
    chunk = min(max(size, _SMALLEST_CHUNK), MEGABYTE)  # Reserving a megabyte takes longer than reading a short file.
    return b"".join(islice(iter(lambda: file.read(chunk), b""), MAX_FILE_BYTES // chunk + 1))


def _refuse_by_kind(path: Path, signature: bytes) -> None:
    if is_audio(path):
        raise InputError("audio", _AUDIO_MESSAGE)
    for code, pattern, text in _REFUSED_SIGNATURES:
        if re.match(pattern, signature):
            raise InputError(code, text)

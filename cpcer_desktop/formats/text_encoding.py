"""Decode bytes to clean text, and encode edited text so that only the edited bytes change."""

import codecs
import unicodedata
from collections import Counter

from cpcer_desktop.formats.document import Source
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.problems import InputError

ENCODINGS = {"utf_8": "UTF-8", "cp949": "CP949", "utf_16": "UTF-16", "utf_16_le": "UTF-16 LE", "utf_16_be": "UTF-16 BE"}

_LINE_BREAKS = "\r\v\f\x85\u2028\u2029"
LINE_BREAK = regex(f"\r\n|[{_LINE_BREAKS}]")
_COLOUR_CODE = regex(r"\x1b\[[\d;]*+m")
_SURROGATE = regex("[\ud800-\udfff]")
_SURROGATES = regex(f"{_SURROGATE.pattern}+")
_SYLLABLE = regex("[가-힣]")
_SAMPLE_CHARACTERS = 1_000_000


def encoding_name(codec: str) -> str:
    """Return the name of a codec as users know it, such as UTF-8."""
    return ENCODINGS.get(codec, codec.upper().replace("_", "-"))


def decode(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """Return the decoded text and the codec that was used.

    If UTF-8 is asked for, broken bytes become surrogates.
    """
    if encoding:
        return _decode_as(data, encoding)
    from charset_normalizer import from_bytes

    # With no sample to judge, the first encoding that decodes is taken. Judging is slow, and takes “좋다.” for CP949.
    codecs_tried = ["utf_8", "cp949", "utf_16"]
    match = from_bytes(data, steps=1, chunk_size=0, cp_isolation=codecs_tried, preemptive_behaviour=False).best()
    if match is None:
        raise _undecodable_error(data)
    return str(match), match.encoding


def _decode_as(data: bytes, encoding: str) -> tuple[str, str]:
    try:
        codec = codecs.lookup(encoding).name.replace("-", "_")
        return data.decode(encoding), codec
    except LookupError:
        message = Message("“{encoding}” is not a known encoding. Try UTF-8, CP949 or UTF-16.", encoding=encoding)
        raise InputError("unknown_encoding", message) from None
    except ValueError:
        if encoding.isprintable() and codec.startswith("utf_8") and (damaged := _decode_damaged_utf8(data)):
            return damaged, codec
        message = Message(
            "This file is not {encoding} text. Choose another encoding.", encoding=encoding_name(encoding)
        )
        raise InputError("wrong_encoding", message) from None


def _decode_damaged_utf8(data: bytes) -> str | None:
    """Decode UTF-8 that has a few broken bytes, or return `None` if the data is in another encoding.

    whisper.cpp can cut a character in two. In another encoding, hardly any Korean would decode correctly.
    """
    text = data.decode(errors="surrogateescape")
    sample = text[:_SAMPLE_CHARACTERS]
    is_readable = len(_SURROGATES.findall(sample)) <= max(len(_SYLLABLE.findall(sample)), len(sample) // 200)
    return text if is_readable and "\0" not in sample else None


def first_broken_byte(text: str) -> tuple[int, int] | None:
    """Return the line and column, both from 1, of the first byte that could not be decoded, or `None`."""
    match = _SURROGATE.search(text) if _has_surrogates(text) else None
    before = LINE_BREAK.sub("\n", text[: match.start()]) if match else ""
    return match and (before.count("\n") + 1, len(before) - before.rfind("\n"))


def _undecodable_error(data: bytes) -> InputError:
    if not (place := first_broken_byte(_decode_damaged_utf8(data) or "")):
        return not_text_error()
    message = Message(
        "This is UTF-8 text with a broken character at column {column}. Choose the encoding UTF-8 to read past it.",
        column=place[1],
    )
    return InputError("not_text", message, place[0])


def not_text_error() -> InputError:
    message = Message(
        "This is a binary file, or text in an encoding that was not recognized. "
        "Save it as UTF-8 text, or choose its encoding."
    )
    return InputError("not_text", message)


def _has_surrogates(text: str) -> bool:
    """Return whether text has surrogates. Encoding it finds them many times faster than a pattern does."""
    try:
        return not text.isascii() and not text.encode("utf-16-le")
    except UnicodeEncodeError:
        return True


def compose_unicode(text: str) -> str:
    """Return text in NFC. Lone surrogates, which no output could encode, become replacement characters."""
    return unicodedata.normalize("NFC", _SURROGATE.sub("\ufffd", text) if _has_surrogates(text) else text)


def clean_text(text: str) -> str:
    """Return text as an editor holds it: in NFC, with line feeds and plain spaces.

    Byte order marks and terminal colour codes are removed.
    """
    text = text.replace("\ufeff", "").replace("\xa0", " ")
    if "\x1b" in text:
        text = _COLOUR_CODE.sub("", text)
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    for line_break in _LINE_BREAKS:
        text = text.replace(line_break, "\n")
    return compose_unicode(text)


_BYTE_ORDER_MARK = "\ufeff"
_LINE_END = regex(f"({LINE_BREAK.pattern}|\n)")


def encode_like_source(source: Source, text: str) -> bytes:
    """Encode text with the source's encoding, byte order and line ends, or as UTF-8 if it has none.

    Raises `InputError` if the encoding cannot hold a character.
    """
    if source.data is None or source.encoding is None:
        return text.encode()
    if not source.side_files and text == source.text:
        return source.data
    codec = exact_codec(source.encoding, source.data)
    original = source.data.decode(codec, "surrogateescape")
    byte_order_mark = _BYTE_ORDER_MARK if original.startswith(_BYTE_ORDER_MARK) else ""
    try:
        return (byte_order_mark + _merge_with_original(original.removeprefix(byte_order_mark), text)).encode(
            codec, "surrogateescape"
        )
    except UnicodeEncodeError as error:
        message = Message(
            "“{character}” cannot be written in this file’s encoding, {encoding}. Save a copy as UTF-8.",
            character=clean_text(error.object[error.start]),
            encoding=encoding_name(source.encoding),
        )
        raise InputError("unencodable", message, error.object.count("\n", 0, error.start) + 1) from None


def exact_codec(encoding: str, data: bytes) -> str:
    """Return the variant of a codec that neither removes nor adds a byte order mark."""
    name = codecs.lookup(encoding).name
    if name in ("utf-16", "utf-32"):
        return f"{name}-be" if data.startswith(_BYTE_ORDER_MARK.encode(f"{name}-be")) else f"{name}-le"
    return name.removesuffix("-sig")


def _merge_with_original(original: str, text: str) -> str:
    """Return the edited text, with the original's characters and line ends wherever nothing changed."""
    from rapidfuzz.distance import Levenshtein

    parts = _LINE_END.split(original)
    old, ends = parts[::2], [*parts[1::2], ""]
    commonest_ends = Counter(end for end in ends if end in ("\r\n", "\n", "\r")).most_common(1)
    newline = commonest_ends[0][0] if commonest_ends else "\n"
    clean, new = list(map(clean_text, old)), text.split("\n")
    lines, breaks = list(new), [newline] * len(new)
    for block in Levenshtein.opcodes(clean, new, score_hint=16):
        for old_index, new_index in zip(
            range(block.src_start, block.src_end), range(block.dest_start, block.dest_end), strict=False
        ):
            lines[new_index] = (
                old[old_index]
                if clean[old_index] == new[new_index]
                else _merge_line(old[old_index], clean[old_index], new[new_index])
            )
            breaks[new_index] = ends[old_index] or newline
    breaks[-1] = ""
    return "".join(map(str.__add__, lines, breaks))


def _merge_line(original: str, clean: str, new: str) -> str:
    """Return an edited line that keeps the original's no-break spaces and compatibility hanja."""
    from rapidfuzz.distance import Indel

    if original == clean or len(original) != len(clean):
        return new
    return "".join(
        original[block.src_start : block.src_end] if block.tag == "equal" else new[block.dest_start : block.dest_end]
        for block in Indel.opcodes(clean, new)
    )

"""Find out cheaply what pairing needs to know about a file, such as the ids of its recordings.

Reading thousands of files in full only to pair them would double the time of a batch. A file therefore goes through its
reader only if its bytes contain a word or pattern by which that reader finds recordings. A file with several recordings
that slips through is refused when it is scored; its recordings are never joined.
"""

import json
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cpcer_desktop.formats.document import DEFAULT_OPTIONS, ReadOptions, Source
from cpcer_desktop.formats.file_loader import load_source
from cpcer_desktop.formats.json_files.json_parser import JSON_STRING, is_json, scalar_text
from cpcer_desktop.formats.json_files.vendors import JsonLayout
from cpcer_desktop.formats.registry import read_source
from cpcer_desktop.formats.sentence_sets import find_test_set
from cpcer_desktop.formats.tables.headers import CONVERSATION_WORDS, RECORDING_WORDS, TEST_SET_WORDS
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.problems import MAX_FILE_BYTES, InputError

_PROGRAM_AND_VERSION = r"cpcer-desktop \d+\.\d+[\w.+-]*"
_WORK_FILE = regex(r"\.cpcer(?:[-.][a-z]+)?$", re.IGNORECASE)
_TEXT_REPORT = regex(
    r'\W{0,9}\{\s*"schema": ?\d+,\s*"version": ?"[^"]*",\s*"settings"'
    rf"|\W{{0,3}}<!DOCTYPE html>.*?{_PROGRAM_AND_VERSION}"
    rf'|[^\n]*[,;\t][^\n]*\n[^\n]*?[,;\t]"?{_PROGRAM_AND_VERSION}"?[,;\t\r\n]',
    re.DOTALL,
)
_WHOLE_VALUE = regex(f">{_PROGRAM_AND_VERSION}<")
_WORKBOOK_PARTS = ("docProps/core.xml", "xl/worksheets/sheet1.xml")
_PART_BYTES = 32_768


def is_generated_report(path: Path, head: str) -> bool:
    """Return whether a file is a report or a work file of this program, and so not a transcript.

    `head` is the start of the file, with one character for each byte.
    """
    if _WORK_FILE.search(path.name):
        return True
    if head.startswith("PK\3\4"):
        return _is_generated_workbook(path)
    has_signature = "cpcer-desktop" in head or '"schema"' in head
    return has_signature and _TEXT_REPORT.match(head.removeprefix("ï»¿")) is not None


def _is_generated_workbook(path: Path) -> bool:
    import zipfile
    import zlib

    try:
        with zipfile.ZipFile(path) as archive:
            for name in _WORKBOOK_PARTS if "xl/workbook.xml" in archive.namelist() else ():
                with archive.open(name) as part:
                    if _WHOLE_VALUE.search(part.read(_PART_BYTES).decode("latin-1")):
                        return True
    except (OSError, EOFError, KeyError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error):
        pass  # The cause is reported when the file is scored.
    return False


_HEAD_BYTES, _HEADER_BYTES = 16_384, 2_048
_NIST_LINE = regex(r"(?a)[\n\r] *+\S++[ \t]++\S++[ \t]++(?:\S++[ \t]++)?\d[\d.,]*+[ \t]++\d[\d.,]*+\s")
_CELL_END = regex(r'(?a)[\w ()"]{0,20}+[,;\t|\r\n]|[\x80-\xff]{1,12}+ ?(?:id|no)?"?[,;\t|\r\n]')
_SEPARATOR = regex(r"[,;\t|]")
_MEMBER_VALUE = regex(rf'"\s*+:\s*+({JSON_STRING}|\d++(?=\s*[,}}]))')
_RECORDING_KEYS = JsonLayout.recording.split("|")
_NESTED_RECORDINGS = ('"document"', '"gs://', '"textpath"')
_TEST_SET_KEYS = tuple(f'"{word}' for word in TEST_SET_WORDS if word != "result")


class FileSurvey(NamedTuple):
    """What pairing needs to know about one file."""

    recordings: tuple[str | None, ...] = ()
    """The ids of the file's recordings. It is empty if the file names none or cannot be read."""
    side_files: tuple[Path, ...] = ()
    """The files that hold this file's speech, and so are not transcripts themselves."""
    is_report: bool = False
    """Whether the file is one of this program's reports or work files."""
    is_test_set: bool = False


def survey_file(path: Path, options: ReadOptions = DEFAULT_OPTIONS) -> FileSurvey:
    """Survey a file. This never raises, since an unreadable file is reported when it is scored."""
    head = _first_bytes(path, _HEAD_BYTES).replace(b"\0", b"").decode("latin-1")  # Without NUL, UTF-16 shows its ASCII.
    if is_generated_report(path, head):
        return FileSurvey(is_report=True)
    lower = head.encode("latin-1").lower().decode("latin-1")
    if is_json(head.lstrip("ï»¿ÿþ")) or lower.lstrip("ï»¿ÿþ \r\n").startswith(("```json", "[{")):
        is_table = _encoded_words_pattern(_TEST_SET_KEYS).search(lower, 0, _HEADER_BYTES) is not None
        if not is_table and not any(key in lower for key in _NESTED_RECORDINGS):
            key = next(
                (
                    key
                    for key in map(_key_spellings, _RECORDING_KEYS)
                    if any(key_spelling in lower for key_spelling in key)
                ),
                (),
            )
            if not key or (sole_id := _sole_recording_id(path, head, lower, key)):
                return FileSurvey((sole_id,) if key else ())
    else:
        is_workbook = path.suffix.lower() in (".xlsx", ".xlsm") or "=== sheet:" in lower
        is_table = is_workbook or _has_header(lower, (*RECORDING_WORDS, *CONVERSATION_WORDS, "path", *TEST_SET_WORDS))
        if not (is_table or options.format in ("stm", "ctm") or _has_nist_line(head)):
            return FileSurvey()
    return _survey_by_parsing(path, options, is_table)


def _survey_by_parsing(path: Path, options: ReadOptions, is_table: bool) -> FileSurvey:
    result = FileSurvey()
    with suppress(InputError):
        source = load_source(path, options)
        result = result._replace(side_files=source.side_files)
        result = result._replace(is_test_set=is_table and _is_test_set(source, options))
        ids = tuple(recording.id for recording in read_source(source, options).recordings)
        result = result._replace(recordings=() if ids == (None,) else ids)
    return result


def _is_test_set(source: Source, options: ReadOptions) -> bool:
    try:
        return find_test_set(source, options) is not None
    except InputError:
        return True  # It is a damaged test set, which is reported when it is opened.


def _first_bytes(path: Path, size: int) -> bytes:
    with suppress(OSError), path.open("rb") as file:
        return file.read(size if size <= _HEAD_BYTES else min(size, path.stat().st_size))
    return b""


def _has_nist_line(head: str) -> bool:
    return _NIST_LINE.search("\n" + (head if ";;" in head else head[:_HEADER_BYTES])) is not None


@cache
def _encoded_words_pattern(words: tuple[str, ...]) -> re.Pattern[str]:
    """Return a pattern that finds the words, in any supported encoding, in bytes decoded as Latin-1."""
    encoded = (word.encode(codec) for word in words for codec in ("utf-8", "cp949", "utf-16-le", "utf-16-be"))
    spellings = {word.replace(b"\0", b"").lower().decode("latin-1") for word in encoded}
    return re.compile("|".join(map(re.escape, sorted(spellings, reverse=True))))


def _key_spellings(key: str) -> tuple[str, ...]:
    return tuple(f'"{key.replace("_", gap)}"' for gap in ("_", "", " "))


def _has_header(lower: str, words: tuple[str, ...]) -> bool:
    """Return whether one of the words occurs in a short cell near the top, as opposed to in speech."""
    top = lower[:_HEADER_BYTES]
    pattern = _encoded_words_pattern(words)
    if top.startswith(("ÿþ", "þÿ")):
        return pattern.search(top) is not None
    rows = "\n".join([line if _SEPARATOR.search(line) else "" for line in top.split("\n")])
    return any(_CELL_END.match(rows, word.end()) for word in pattern.finditer(rows))


def _sole_recording_id(path: Path, head: str, lower: str, spellings: tuple[str, ...]) -> str | None:
    """Return the recording's id if its key has the same value throughout the file, or else `None`."""
    spelling = next(candidate for candidate in spellings if candidate in lower)
    start = lower.find(spelling)
    if not (value := _MEMBER_VALUE.match(head, start + len(spelling) - 1)) or not value[0].isascii():
        return None
    data = _first_bytes(path, MAX_FILE_BYTES)
    key, member = head[start : start + len(spelling)].encode(), head[start : value.end() + 1].encode("latin-1")
    if not 0 < data.count(key) == data.count(member):
        return None
    with suppress(ValueError):
        return (scalar_text(json.loads(value[1])) or "").strip() or None
    return None

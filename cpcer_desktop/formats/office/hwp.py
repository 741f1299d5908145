"""Extract the paragraphs and tables of a binary HWP 5 file, following its published specification."""

import re
import struct
import zlib
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import tee
from typing import Any, NamedTuple

from cpcer_desktop.formats.document import Source
from cpcer_desktop.formats.office import blocks
from cpcer_desktop.formats.office.blocks import (
    AnchoredObject,
    Block,
    CellsByColumn,
    DocumentTable,
    OmittedPart,
    blocks_text,
)
from cpcer_desktop.formats.parse_context import PAGE_HEADER
from cpcer_desktop.formats.size_limit import SizeCheck
from cpcer_desktop.scoring.problems import MAX_UNPACKED_BYTES

_COMPRESSED, _FOR_DISTRIBUTION = 1, 1 << 2
_SECTION = re.compile(r"Section(\d+)", re.IGNORECASE)
_SIZE_FOLLOWS = 0xFFF
_KEY_RECORD = slice(4, 260)


class HwpRecord(NamedTuple):
    """One record of an HWP section, with the records that are nested in it."""

    tag: int
    payload: bytes
    children: list["HwpRecord"]


def _read_sections(file: Any, flags: int) -> Iterator[Iterator[HwpRecord]]:
    """Yield the records of each section of an open compound file.

    A document that is locked for distribution (배포용) keeps its body in another folder.
    """
    folder = "ViewText" if flags & _FOR_DISTRIBUTION else "BodyText"
    paths = [
        (int(name[1]), path) for path in file.listdir() if path[0] == folder and (name := _SECTION.fullmatch(path[-1]))
    ]
    if not paths:
        raise blocks.damaged_document_error()
    bytes_left = MAX_UNPACKED_BYTES
    for _, path in sorted(paths):
        data = file.openstream(path).read()
        if len(data) < file.get_size(path):  # olefile returns what there is of a stream that was cut short.
            raise blocks.damaged_document_error()
        data = _decrypt_distribution_section(data) if flags & _FOR_DISTRIBUTION else data
        data = _inflate(data, bytes_left) if flags & _COMPRESSED else data
        bytes_left -= len(data)
        yield _parse_records(data)


def _inflate(data: bytes, bytes_left: int) -> bytes:
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    if len(inflated := inflater.decompress(data, max(bytes_left, 0) + 1)) > bytes_left:
        raise blocks.unpacked_too_large_error()
    if not inflater.eof:
        raise blocks.damaged_document_error()
    return inflated


def _decrypt_distribution_section(data: bytes) -> bytes:
    """Decode a section of a document for distribution, whose lock prevents editing but not reading.

    The first record holds the key, under a mask that is generated from its first four bytes.
    """
    from Crypto.Cipher import AES

    record, body = data[_KEY_RECORD], data[_KEY_RECORD.stop :]
    seed = int.from_bytes(record[:4], "little")
    numbers, mask = _c_random(seed), b""
    while len(mask) < len(record):
        mask += bytes([next(numbers) % 256]) * (next(numbers) % 16 + 1)
    start = 4 + seed % 16
    key = bytes(record[index] ^ mask[index] for index in range(start, start + AES.block_size))
    return AES.new(key, AES.MODE_ECB).decrypt(body[: len(body) - len(body) % AES.block_size])


def _c_random(state: int) -> Iterator[int]:
    """Yield the numbers that Microsoft's C function `rand` returns for a seed."""
    while True:
        state = (state * 214013 + 2531011) % 2**32
        yield state >> 16 & 0x7FFF


def _parse_records(data: bytes) -> Iterator[HwpRecord]:
    """Yield the top records as trees, with each other record under the last of a lower level. Zeros may pad the end."""
    levels: list[list[HwpRecord]] = [[]]
    position = 0
    while position + 4 <= len(data) and (header := struct.unpack_from("<I", data, position)[0]):
        tag, level, size = header & 0x3FF, min(header >> 10 & 0x3FF, len(levels) - 1), header >> 20
        position += 4
        if size == _SIZE_FOLLOWS:
            (size,) = struct.unpack_from("<I", data, position)
            position += 4
        if position + size > len(data):
            raise blocks.damaged_document_error()
        record = HwpRecord(tag, data[position : position + size], [])
        position += size
        if not level and levels[0]:
            yield levels[0].pop()
        levels[level].append(record)
        levels[level + 1 :] = [record.children]
    yield from levels[0]


_OMITTED_CONTROLS = {
    b"head": PAGE_HEADER,
    b"foot": blocks.PAGE_FOOTER,
    b"fn  ": blocks.FOOTNOTE,
    b"en  ": blocks.FOOTNOTE,
    b"tcmt": blocks.COMMENT,
}
_NOT_BODY_TEXT = {*_OMITTED_CONTROLS, b"secd"}  # section settings
_CONTROL = re.compile(r"([\x01-\x09\x0b\x0c\x0e-\x17].{7}|[\x00-\x1f])", re.DOTALL)
_CHARACTERS = {"\t": "\t", "\n": "\n", "\x18": "-", "\x1e": " ", "\x1f": " "}
_LENGTH_BITS = 0x7FFFFFFF
_PARA_HEADER, _PARA_TEXT, _CTRL_HEADER, _LIST_HEADER, _TABLE, _MEMO_LIST = 66, 67, 71, 72, 77, 93
_CLICK_HERE, _FIELD_END = b"%clk", "\x04"  # 누름틀
_FIELD_WAS_EDITED, _TREATED_AS_CHARACTER = 1 << 15, 1
_EXTENDED_CONTROLS = "\x01\x02\x03\x0b\x0c\x0e\x0f\x10\x11\x12\x15\x16\x17"
"""The control characters that each have a control record below their paragraph."""
_RUBY, _OVERLAPPING = b"tdut", b"tcps"  # 덧말 and 글자 겹치기, whose text is in their controls


def read_hwp(file: Any, flags: int, size_check: SizeCheck) -> Source:
    """Return the text of an HWP file, which is an open compound file with these flags in its header."""
    sections = [tee(records) for records in _read_sections(file, flags)]
    unread = (block for records, _ in sections for block in _blocks(records))
    body = size_check.collect(unread, blocks.block_length, blocks_text)
    return blocks.document_source("hwp", body, (part for _, records in sections for part in _omitted_parts(records)))


def _control_id(record: HwpRecord) -> bytes:
    """Return a control record's id, which is stored backwards, or empty bytes for any other record."""
    return record.payload[3::-1] if record.tag == _CTRL_HEADER else b""


def _omitted_parts(records: Iterable[HwpRecord]) -> Iterator[OmittedPart]:
    after_memo_list = False
    for record in records:
        after_memo_list |= record.tag == _MEMO_LIST
        if after_memo_list:
            yield blocks.COMMENT, list(_blocks(record.children if record.tag == _MEMO_LIST else [record]))
            continue
        if reason := _OMITTED_CONTROLS.get(_control_id(record)):
            yield reason, list(_blocks(record.children))
        elif _control_id(record) == _RUBY:
            yield blocks.RUBY, [_control_strings(record, 2)[1]]
        elif record.tag == _PARA_HEADER and any(_control_id(child) == _CLICK_HERE for child in record.children):
            prompts: list[str] = []
            _paragraph_parts(record, prompts)
            yield blocks.PLACEHOLDER, [*prompts]
        yield from _omitted_parts(record.children)


def _blocks(records: Iterable[HwpRecord]) -> Iterator[Block]:
    for record in records:
        if record.tag == _MEMO_LIST:  # reviewers' memos follow the body
            return
        if record.tag == _PARA_HEADER:
            yield from blocks.paragraph_blocks(_paragraph_parts(record, []))
        elif _control_id(record) == b"tbl ":
            yield from _table_blocks(record.children)
        elif _control_id(record) not in _NOT_BODY_TEXT:
            yield from _blocks(record.children)


def _paragraph_parts(paragraph: HwpRecord, prompts: list[str]) -> list[str | AnchoredObject]:
    """Return a paragraph's text and objects in order. The prompts of unfilled fields go to `prompts` instead."""
    data = b"".join(child.payload for child in paragraph.children if child.tag == _PARA_TEXT)
    units = struct.unpack(f"<{len(data) // 2}H", data)
    if int.from_bytes(paragraph.payload[:4], "little") & _LENGTH_BITS > max(len(units), 1):
        raise ValueError("a paragraph is cut short")
    controls = deque(child for child in paragraph.children if child.tag == _CTRL_HEADER)
    first, *pieces = _CONTROL.split("".join(map(chr, units)))
    parts: list[str | AnchoredObject] = [_join_surrogates(first)]
    for code, text, next_code in zip(
        pieces[::2], map(_join_surrogates, pieces[1::2]), [*pieces[2::2], ""], strict=False
    ):
        if code[0] not in _EXTENDED_CONTROLS or not controls:
            parts += _CHARACTERS.get(code[0], ""), text
        elif next_code[:1] == _FIELD_END and text.strip() == _unfilled_prompt(controls[0]):
            controls.popleft()
            prompts.append(text)
        else:
            parts += _control_content(controls.popleft()), text
    return [*parts, *map(_control_content, controls)]


def _join_surrogates(units: str) -> str:
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _unfilled_prompt(control: HwpRecord) -> str | None:
    if _control_id(control) != _CLICK_HERE or _attributes(control) & _FIELD_WAS_EDITED:
        return None
    prompt = blocks.field_prompt(control.payload[11:].decode("utf-16-le", "replace"))
    return prompt and prompt.strip()


def _attributes(control: HwpRecord) -> int:
    return int.from_bytes(control.payload[4:8], "little")


def _control_content(control: HwpRecord) -> str | AnchoredObject:
    if _control_id(control) in (_RUBY, _OVERLAPPING):
        return _control_strings(control, 1)[0]
    content = list(_blocks([control]))
    return AnchoredObject(content, not _attributes(control) & _TREATED_AS_CHARACTER) if content else ""


def _control_strings(control: HwpRecord, count: int) -> list[str]:
    """Return the first `count` strings after a control's id, each of which is stored after its length."""
    strings, position = [], 4
    for _ in range(count):
        size = 2 * struct.unpack_from("<H", control.payload, position)[0]
        strings.append(control.payload[position + 2 : position + 2 + size].decode("utf-16-le", "replace"))
        position += 2 + size
    return strings


def _table_blocks(records: list[HwpRecord]) -> Iterator[Block]:
    """Yield a table's caption and then the table.

    The caption precedes the table record. After that record, each cell is an address followed by paragraphs.
    """
    start = [record.tag for record in records].index(_TABLE)
    yield from _blocks(records[:start])
    cells: defaultdict[tuple[int, int], list[HwpRecord]] = defaultdict(list)
    row = column = 0
    for record in records[start + 1 :]:
        if record.tag == _LIST_HEADER:
            column, row = struct.unpack_from("<8x2H", record.payload)
        cells[row, column].append(record)
    rows: defaultdict[int, CellsByColumn] = defaultdict(dict)
    for row, column in sorted(cells):
        rows[row][column] = blocks_text(_blocks(cells[row, column]))
    yield DocumentTable(list(rows.values()))

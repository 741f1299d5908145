"""The paragraphs and tables of a binary HWP 5 file.

syhwp unpacks the records, also of distribution-locked (배포용) files. Its own text drops tabs and line breaks and
mixes in page headers, so the records are walked here. That needs its private module, which is why it is pinned.
"""

import re
import struct
from collections import defaultdict
from collections.abc import Iterator
from io import BytesIO
from typing import Any

from syhwp import _hwp5 as hwp5

from cpcer_desktop.formats.office.layout import Block, Row, Table, blocks_text

# Control ids are stored backwards: page header, page footer, footnote, endnote, hidden comment, section settings.
_NOT_BODY_TEXT = {name[::-1] for name in (b"head", b"foot", b"fn  ", b"en  ", b"tcmt", b"secd")}
_CONTROL = re.compile(r"[\x01-\x09\x0b\x0c\x0e-\x17].{7}|[\x00-\x1f]", re.DOTALL)
_CHARACTERS = {"\t": "\t", "\n": "\n", "\x18": "-", "\x1e": " ", "\x1f": " "}
_LENGTH_BITS = 0x7FFFFFFF
_MEMO_LIST = 93


def read_blocks(data: bytes) -> list[Block]:
    _, sections = hwp5._read_hwp5(BytesIO(data))
    if not sections:
        raise ValueError("no body")
    return [block for records in sections for block in _blocks(hwp5._build_tree(records).children)]


def _blocks(records: list[Any]) -> Iterator[Block]:
    for record in records:
        control = record.payload[:4] if record.tag == hwp5.HWPTAG_CTRL_HEADER else b""
        if record.tag == _MEMO_LIST:  # reviewers' memos follow the body
            return
        if record.tag == hwp5.HWPTAG_PARA_HEADER:
            yield _text(record)
        if hwp5.is_table_control(control):
            yield from _table(record.children)
        elif control not in _NOT_BODY_TEXT:
            yield from _blocks(record.children)


def _text(paragraph: Any) -> str:
    data = b"".join(child.payload for child in paragraph.children if child.tag == hwp5.HWPTAG_PARA_TEXT)
    units = struct.unpack(f"<{len(data) // 2}H", data)
    if int.from_bytes(paragraph.payload[:4], "little") & _LENGTH_BITS > max(len(units), 1):
        raise ValueError("a paragraph is cut short")
    text = _CONTROL.sub(lambda control: _CHARACTERS.get(control[0][0], ""), "".join(map(chr, units)))
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _table(records: list[Any]) -> Iterator[Block]:
    """A caption comes before the table's own record. After it, each cell is an address and then paragraphs."""
    start = [record.tag for record in records].index(hwp5.HWPTAG_TABLE)
    yield from _blocks(records[:start])
    cells: defaultdict[tuple[int, int], list[Any]] = defaultdict(list)
    row = column = 0
    for record in records[start + 1 :]:
        if record.tag == hwp5.HWPTAG_LIST_HEADER:
            _, column, row, _, _ = hwp5.cell_address(record.payload)
        cells[row, column].append(record)
    rows: defaultdict[int, Row] = defaultdict(dict)
    for row, column in sorted(cells):
        rows[row][column] = blocks_text(_blocks(cells[row, column]))
    yield Table(list(rows.values()))

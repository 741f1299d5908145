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

from cpcer_desktop.formats.document import Source
from cpcer_desktop.formats.office import layout
from cpcer_desktop.formats.office.layout import Aside, Block, Row, Table, blocks_text

_ASIDES = {
    b"head": layout.PAGE_HEADER,
    b"foot": layout.PAGE_FOOTER,
    b"fn  ": layout.FOOTNOTE,
    b"en  ": layout.FOOTNOTE,
    b"tcmt": layout.COMMENT,
}
_NOT_BODY_TEXT = {*_ASIDES, b"secd"}  # section settings
_CONTROL = re.compile(r"[\x01-\x09\x0b\x0c\x0e-\x17].{7}|[\x00-\x1f]", re.DOTALL)
_CHARACTERS = {"\t": "\t", "\n": "\n", "\x18": "-", "\x1e": " ", "\x1f": " "}
_LENGTH_BITS = 0x7FFFFFFF
_MEMO_LIST = 93


def read_source(data: bytes) -> Source:
    _, sections = hwp5._read_hwp5(BytesIO(data))
    if not sections:
        raise ValueError("no body")
    trees = [hwp5._build_tree(records).children for records in sections]
    body = (block for tree in trees for block in _blocks(tree))
    return layout.document_source("hwp", body, (aside for tree in trees for aside in _asides(tree)))


def _control(record: Any) -> bytes:
    """A control's id, which is stored backwards."""
    return bytes(record.payload[3::-1]) if record.tag == hwp5.HWPTAG_CTRL_HEADER else b""


def _asides(records: list[Any]) -> Iterator[Aside]:
    after_memo_list = False
    for record in records:
        after_memo_list |= record.tag == _MEMO_LIST
        if after_memo_list:
            yield layout.COMMENT, list(_blocks(record.children if record.tag == _MEMO_LIST else [record]))
            continue
        if reason := _ASIDES.get(_control(record)):
            yield reason, list(_blocks(record.children))
        yield from _asides(record.children)


def _blocks(records: list[Any]) -> Iterator[Block]:
    for record in records:
        if record.tag == _MEMO_LIST:  # reviewers' memos follow the body
            return
        if record.tag == hwp5.HWPTAG_PARA_HEADER:
            yield _text(record)
        if _control(record) == b"tbl ":
            yield from _table(record.children)
        elif _control(record) not in _NOT_BODY_TEXT:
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

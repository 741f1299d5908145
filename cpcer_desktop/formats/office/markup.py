"""The paragraphs and tables of DOCX and HWPX, whose XML has the same shape.

The libraries' own plain text would change scores: python-docx leaves out tracked insertions and content controls,
and syhwp joins lines, mixes in page headers and drops what follows a line break in a table cell.
"""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from cpcer_desktop.formats.office import layout
from cpcer_desktop.formats.office.layout import Aside, Block, Row, Table, blocks_text

_CHARACTERS = {
    **dict.fromkeys(("br", "cr", "lineBreak"), "\n"),
    **dict.fromkeys(("tab", "ptab"), "\t"),
    **dict.fromkeys(("nbSpace", "fwSpace"), " "),
    **dict.fromkeys(("noBreakHyphen", "hyphen"), "-"),
}
_ASIDES = {
    **dict.fromkeys(("hdr", "header"), layout.PAGE_HEADER),
    **dict.fromkeys(("ftr", "footer"), layout.PAGE_FOOTER),
    **dict.fromkeys(("footnote", "endnote", "footNote", "endNote"), layout.FOOTNOTE),
    **dict.fromkeys(("comment", "hiddenComment", "fieldBegin"), layout.COMMENT),  # 한글 keeps a memo in a field
}
_NOT_BODY_TEXT = {
    *_ASIDES,
    *("secPr", "rt"),
    *("del", "moveFrom"),  # tracked changes
    "pPr",  # its tab stops are called `tab` too
    "Fallback",  # a second copy of a text box, for older programs
}


def read_blocks(parent: Element) -> list[Block]:
    return _Walker().blocks(parent)


def read_asides(root: Element) -> list[Aside]:
    return [(reason, read_blocks(element)) for element in root.iter() if (reason := _ASIDES.get(_name(element)))]


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def _within(parent: Element, name: str) -> Iterator[Element]:
    """The nearest descendants with this name."""
    for child in parent:
        if _name(child) == name:
            yield child
        elif _name(child) not in _NOT_BODY_TEXT and _name(child) not in ("p", "tr", "tc"):
            yield from _within(child, name)


def _number(parent: Element, name: str, attribute: str) -> int | None:
    values = (value for child in _within(parent, name) for key, value in child.items() if key.endswith(attribute))
    return next(map(int, values), None)


class _Walker:
    def __init__(self) -> None:
        self.deleting = False

    def blocks(self, parent: Element) -> list[Block]:
        anchored: list[Block] = []
        self._walk(parent, [], anchored)
        return anchored

    def _walk(self, parent: Element, text: list[str], anchored: list[Block]) -> None:
        """Gather a paragraph's own text, and apart from it the paragraphs and tables inside it."""
        is_text = _name(parent) == "t"
        if is_text and not self.deleting:
            text.append(parent.text or "")
        for child in parent:
            name = _name(child)
            if name == "p":
                anchored += self._paragraph(child)
            elif name == "tbl":
                anchored += [block for caption in _within(child, "caption") for block in self.blocks(caption)]
                anchored.append(Table([self._row(row) for row in _within(child, "tr")]))
            elif name in _CHARACTERS:
                text.append(_CHARACTERS[name])
            elif name in ("deleteBegin", "deleteEnd"):
                self.deleting = name == "deleteBegin"
            elif name not in _NOT_BODY_TEXT:
                self._walk(child, text, anchored)
            if is_text and not self.deleting:
                text.append(child.tail or "")

    def _paragraph(self, paragraph: Element) -> list[Block]:
        text: list[str] = []
        anchored: list[Block] = []
        self._walk(paragraph, text, anchored)
        return ["".join(text), *anchored] if any(text) or not anchored else anchored

    def _row(self, row: Element) -> Row:
        cells = {}
        column = _number(row, "gridBefore", "val") or 0
        for cell in _within(row, "tc"):
            column = max(column, _number(cell, "cellAddr", "colAddr") or 0)
            cells[column] = blocks_text(self.blocks(cell))
            column += max(1, _number(cell, "gridSpan", "val") or _number(cell, "cellSpan", "colSpan") or 1)
        return cells

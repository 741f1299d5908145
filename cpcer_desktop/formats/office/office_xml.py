"""Extract the paragraphs and tables of DOCX, HWPX and HWPML, whose XML has the same structure."""

import posixpath
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element
from xml.parsers.expat import ExpatError
from zipfile import ZipFile

from cpcer_desktop.formats.document import Source
from cpcer_desktop.formats.office import blocks as layout
from cpcer_desktop.formats.office.blocks import (
    PLACEHOLDER,
    AnchoredObject,
    Block,
    CellsByColumn,
    DocumentTable,
    OmittedPart,
    blocks_text,
    document_source,
    field_prompt,
    paragraph_blocks,
)
from cpcer_desktop.formats.parse_context import PAGE_HEADER
from cpcer_desktop.formats.xml_tree import parse_element_tree
from cpcer_desktop.i18n import Message

_CHARACTERS = {
    **dict.fromkeys(("br", "cr", "lineBreak"), "\n"),
    **dict.fromkeys(("tab", "ptab"), "\t"),
    **dict.fromkeys(("nbSpace", "fwSpace"), " "),
    **dict.fromkeys(("noBreakHyphen", "hyphen"), "-"),
}
_OMITTED_ELEMENTS = {
    **dict.fromkeys(("hdr", "header"), PAGE_HEADER),
    **dict.fromkeys(("ftr", "footer"), layout.PAGE_FOOTER),
    **dict.fromkeys(("footnote", "endnote", "footNote", "endNote"), layout.FOOTNOTE),
    **dict.fromkeys(("comment", "hiddenComment", "fieldBegin"), layout.COMMENT),  # 한글 keeps a memo in a field
    **dict.fromkeys(("rt", "subText"), layout.RUBY),
}
_TEXT_ELEMENTS = ("t", "mainText", "subText", "compose")  # the last three are 덧말 and 글자 겹치기
_NOT_BODY_TEXT = {
    *_OMITTED_ELEMENTS,
    "secPr",
    *("del", "moveFrom"),  # tracked changes
    "pPr",  # its tab stops are called `tab` too
    "Fallback",  # a second copy of a text box, for older programs
}


def read_blocks(parent: Element) -> list[Block]:
    """Return the paragraphs and tables inside an element."""
    return _BlockCollector().blocks(parent)


def read_omitted_parts(root: Element) -> list[OmittedPart]:
    """Return the headers, footers, notes, comments and ruby texts inside an element."""
    return [
        (reason, read_blocks(element))
        for element in root.iter()
        if (reason := _OMITTED_ELEMENTS.get(local_name(element)))
    ]


def local_name(element: Element) -> str:
    """Return an element's tag without its namespace."""
    return element.tag.rpartition("}")[2]


def find_child(parent: Element | None, name: str) -> Element | None:
    """Return the first child with this local name, or `None`."""
    return None if parent is None else next((inner for inner in parent if local_name(inner) == name), None)


def find_attribute(element: Element | None, name: str) -> str | None:
    """Return the value of the attribute with this local name, or `None`."""
    attributes = () if element is None else element.items()
    return next((value for key, value in attributes if key.rpartition("}")[2] == name), None)


def nearest_descendants(parent: Element, name: str) -> Iterator[Element]:
    """Yield the nearest descendants with this name, without entering paragraphs, rows, cells or omitted parts."""
    for inner in parent:
        if local_name(inner) == name:
            yield inner
        elif local_name(inner) not in _NOT_BODY_TEXT and local_name(inner) not in ("p", "tr", "tc"):
            yield from nearest_descendants(inner, name)


def _integer_attribute(parent: Element, name: str, key: str) -> int | None:
    return next(
        (int(value) for inner in nearest_descendants(parent, name) if (value := find_attribute(inner, key))), None
    )


def _joins_next_paragraph(paragraph: Element) -> bool:
    """Return whether a paragraph's end mark is deleted, moved or hidden, or the paragraph is a drop cap."""
    if find_attribute(find_child(find_child(paragraph, "pPr"), "framePr"), "dropCap") in ("drop", "margin"):
        return True
    end_properties = find_child(find_child(paragraph, "pPr"), "rPr")
    return any(_toggle_property(end_properties, name) for name in ("del", "moveFrom", "vanish"))


def _floats(element: Element) -> bool:
    """Return whether an element is a drawing or a table that is placed on the page and not in the line."""
    if local_name(element) == "anchor" or "position:absolute" in element.get("style", ""):
        return True
    position = find_child(element, "pos")
    return position is not None and position.get("treatAsChar") in ("0", "false")


class _BlockCollector:
    """Collects paragraphs and tables, skipping text that tracked changes have deleted."""

    def __init__(self) -> None:
        self.deleting = False

    def blocks(self, parent: Element) -> list[Block]:
        parts: list[str | AnchoredObject] = []
        self._walk(parent, parts, is_floating=False)
        anchored = [block for part in parts if isinstance(part, AnchoredObject) for block in part.blocks]
        return anchored or paragraph_blocks(parts)

    def _walk(self, parent: Element, parts: list[str | AnchoredObject], *, is_floating: bool) -> None:
        """Collect the text inside an element, and each table and each run of paragraphs as an object."""
        is_text = local_name(parent) in _TEXT_ELEMENTS
        if is_text and not self.deleting:
            parts.append(parent.get("composeText") or parent.text or "")
        paragraphs: list[Block] = []
        runs_on = False
        for inner in parent:
            name = local_name(inner)
            if name == "p":
                inside: list[str | AnchoredObject] = []
                self._walk(inner, inside, is_floating=False)
                blocks = paragraph_blocks(inside)
                if not paragraphs:
                    parts.append(AnchoredObject(paragraphs, is_floating))
                elif runs_on and isinstance(paragraphs[-1], str) and isinstance(blocks[0], str):
                    blocks[0] = f"{paragraphs.pop()}{blocks[0]}"
                paragraphs += blocks
                runs_on = _joins_next_paragraph(inner) or self.deleting
            elif name == "tbl":
                captions = [
                    block for caption in nearest_descendants(inner, "caption") for block in self.blocks(caption)
                ]
                table = DocumentTable([self._row(row) for row in nearest_descendants(inner, "tr")])
                parts.append(AnchoredObject([*captions, table], is_floating or _floats(inner)))
                paragraphs = []
            elif name in _CHARACTERS:
                parts.append(_CHARACTERS[name])
            elif name in ("deleteBegin", "deleteEnd"):
                self.deleting = name == "deleteBegin"
            elif name not in _NOT_BODY_TEXT:
                count = len(parts)
                self._walk(inner, parts, is_floating=is_floating or (name not in ("r", "t") and _floats(inner)))
                paragraphs = paragraphs if len(parts) == count else []
            if is_text and not self.deleting:
                parts.append(inner.tail or "")

    def _row(self, row: Element) -> CellsByColumn:
        cells = {}
        column = _integer_attribute(row, "gridBefore", "val") or 0
        for cell in nearest_descendants(row, "tc"):
            column = max(column, _integer_attribute(cell, "cellAddr", "colAddr") or int(cell.get("ColAddr", 0)))
            cells[column] = blocks_text(self.blocks(cell))
            column += max(
                1, _integer_attribute(cell, "gridSpan", "val") or _integer_attribute(cell, "cellSpan", "colSpan") or 1
            )
        return cells


HIDDEN = Message("Hidden text")

_OMITTED_PART_NAME = re.compile(r"word/(?:header|footer|footnotes|endnotes|comments)\d*\.xml")


def read_docx(archive: ZipFile) -> Source:
    """Return the text of a Word file (DOCX or DOCM, transitional or Strict), without what Word does not print."""
    main = next(name for kind, name in _related_parts(archive, "") if kind == "officeDocument")
    related = [(kind, name) for kind, name in _related_parts(archive, main) if name in archive.NameToInfo]
    styles = (style for kind, name in related if kind == "styles" for style in parse_element_tree(archive.read(name)))
    body = next(element for element in parse_element_tree(archive.read(main)) if local_name(element) == "body")
    hiding = _hiding_styles(list(styles))
    omitted_parts = list(_remove_unprinted(body, hiding))
    for name in filter(_OMITTED_PART_NAME.fullmatch, archive.namelist()):
        part = parse_element_tree(archive.read(name))
        omitted_parts += _remove_unprinted(part, hiding)
        omitted_parts += read_omitted_parts(part)
    return document_source("docx", read_blocks(body), omitted_parts)


def _related_parts(archive: ZipFile, part: str) -> Iterator[tuple[str, str]]:
    """Yield the kind and name of each part that a part refers to.

    Only the last word of a kind is used, since the rest differs in Strict files.
    """
    folder, name = posixpath.split(part)
    if (listing := posixpath.join(folder, "_rels", f"{name}.rels")) in archive.NameToInfo:
        for relation in parse_element_tree(archive.read(listing)):
            target = posixpath.normpath(posixpath.join(folder, relation.get("Target", "")))
            yield relation.get("Type", "").rpartition("/")[2], target.lstrip("/")


def _toggle_property(properties: Element | None, name: str) -> bool | None:
    """Return whether an on/off property is on, or `None` if it is not mentioned."""
    element = find_child(properties, name)
    return None if element is None else find_attribute(element, "val") not in ("0", "false", "off")


def _hiding_styles(styles: list[Element]) -> set[str]:
    by_id = {id: style for style in styles if (id := find_attribute(style, "styleId"))}

    def hides(id: str | None, seen: frozenset[str | None]) -> bool:
        if id is None or id not in by_id or id in seen:
            return False
        is_hidden = _toggle_property(find_child(by_id[id], "rPr"), "vanish")
        return (
            hides(find_attribute(find_child(by_id[id], "basedOn"), "val"), seen | {id})
            if is_hidden is None
            else is_hidden
        )

    return {id for id in by_id if hides(id, frozenset())}


def _remove_unprinted(body: Element, hiding: set[str]) -> Iterator[OmittedPart]:
    """Empty the hidden runs and the controls that show only a placeholder, and yield the text that they held."""
    for control in [element for element in body.iter() if local_name(element) == "sdt"]:
        if _toggle_property(find_child(control, "sdtPr"), "showingPlcHdr"):
            yield PLACEHOLDER, [_clear_runs([element for element in control.iter() if local_name(element) == "r"])]
    for paragraph in [element for element in body.iter() if local_name(element) == "p"]:
        by_style = find_attribute(find_child(find_child(paragraph, "pPr"), "pStyle"), "val") in hiding
        if hidden := [run for run in nearest_descendants(paragraph, "r") if _is_hidden(run, hiding, by_style=by_style)]:
            yield HIDDEN, [_clear_runs(hidden)]


def _is_hidden(run: Element, hiding: set[str], *, by_style: bool) -> bool:
    properties = find_child(run, "rPr")
    if (is_hidden := _toggle_property(properties, "vanish")) is not None:
        return is_hidden
    return by_style != (
        find_attribute(find_child(properties, "rStyle"), "val") in hiding
    )  # Two styles that hide cancel out.


def _clear_runs(runs: list[Element]) -> str:
    text = "".join(element.text or "" for run in runs for element in run.iter() if local_name(element) == "t")
    for run in runs:
        run.clear()
    return text


def read_hancom_body(container: str, body: Element) -> Source:
    """Return the text of an HWPX or HWPML body, without the prompts of 누름틀 fields that were not filled in."""
    omitted_parts: list[OmittedPart] = []
    prompt = None
    texts: list[Element] = []
    for element in body.iter():
        if (name := local_name(element)) == "fieldBegin":
            parameters = {inner.get("name"): inner.text or "" for inner in element.iter()}
            command = element.get("Command") or element.get("command") or parameters.get("Command", "")
            is_filled = element.get("dirty", element.get("Dirty")) in ("1", "true")
            prompt, texts = None if is_filled else parameters.get("Direction") or field_prompt(command), []
        elif name == "t" and prompt:
            texts.append(element)
        elif name == "fieldEnd" and prompt:
            if "".join(text.text or "" for text in texts).strip() == prompt.strip():
                omitted_parts.append((PLACEHOLDER, [prompt]))
                for text in texts:
                    text.text = ""
            prompt = None
    return document_source(container, read_blocks(body), [*omitted_parts, *read_omitted_parts(body)])


_HWPML_TO_HWPX_TAGS = {
    "P": "p",
    "CHAR": "t",
    "TABLE": "tbl",
    "ROW": "tr",
    "CELL": "tc",
    "SECDEF": "secPr",
    "FIELDBEGIN": "fieldBegin",
    "FIELDEND": "fieldEnd",
    **{name.upper(): name for name in ("tab", "lineBreak", "nbSpace", "fwSpace", "caption", "mainText", "subText")},
    **{name.upper(): name for name in ("header", "footer", "footNote", "endNote", "hiddenComment", "compose")},
    **dict.fromkeys(("HYPHEN", "HYPEN"), "hyphen"),  # The specification has the second spelling.
}


def read_hwpml(text: str) -> Source:
    """Return the text of HWPML, the XML of older 한글, which public offices often publish as `.hwp`."""
    try:
        body = parse_element_tree(text.lstrip()).find("BODY")
        if body is None:
            raise layout.damaged_document_error()
        for element in body.iter():
            element.tag = _HWPML_TO_HWPX_TAGS.get(element.tag, element.tag)
        source = read_hancom_body("hwpml", body)
    except (ExpatError, RecursionError, ValueError) as error:
        raise layout.damaged_document_error() from error
    if not source.text.strip():
        raise layout.no_text_error()
    return source

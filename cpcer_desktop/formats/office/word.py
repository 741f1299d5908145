"""A Word file (DOCX or DOCM, transitional or Strict): its parts, and the text that Word does not print."""

import posixpath
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from cpcer_desktop.formats.document import Source
from cpcer_desktop.formats.office import markup
from cpcer_desktop.formats.office.layout import Aside, document_source
from cpcer_desktop.formats.office.markup import attribute, child, name_of
from cpcer_desktop.formats.xml_files.parsing import parse_document
from cpcer_desktop.i18n import Message

HIDDEN = Message("Hidden text")
PLACEHOLDER = Message("Placeholder text")

_ASIDE_PART = re.compile(r"word/(?:header|footer|footnotes|endnotes|comments)\d*\.xml")


def read_source(archive: ZipFile) -> Source:
    main = next(name for kind, name in _related(archive, "") if kind == "officeDocument")
    related = [(kind, name) for kind, name in _related(archive, main) if name in archive.NameToInfo]
    styles = (style for kind, name in related if kind == "styles" for style in parse_document(archive.read(name)))
    body = next(element for element in parse_document(archive.read(main)) if name_of(element) == "body")
    hiding = _hiding_styles(list(styles))
    asides = list(_take_unprinted(body, hiding))
    for name in filter(_ASIDE_PART.fullmatch, archive.namelist()):
        part = parse_document(archive.read(name))
        asides += _take_unprinted(part, hiding)
        asides += markup.read_asides(part)
    return document_source("docx", markup.read_blocks(body), asides)


def _related(archive: ZipFile, part: str) -> Iterator[tuple[str, str]]:
    """The kinds and names of the parts that a part refers to. Only a kind's last word is the same in Strict files."""
    folder, name = posixpath.split(part)
    if (listing := posixpath.join(folder, "_rels", f"{name}.rels")) in archive.NameToInfo:
        for relation in parse_document(archive.read(listing)):
            target = posixpath.normpath(posixpath.join(folder, relation.get("Target", "")))
            yield relation.get("Type", "").rpartition("/")[2], target.lstrip("/")


def _switch(properties: Element | None, name: str) -> bool | None:
    """None if the properties do not mention it."""
    found = child(properties, name)
    return None if found is None else attribute(found, "val") not in ("0", "false", "off")


def _hiding_styles(styles: list[Element]) -> set[str]:
    by_id = {id: style for style in styles if (id := attribute(style, "styleId"))}

    def hides(id: str | None, seen: frozenset[str | None]) -> bool:
        if id is None or id not in by_id or id in seen:
            return False
        own = _switch(child(by_id[id], "rPr"), "vanish")
        return hides(attribute(child(by_id[id], "basedOn"), "val"), seen | {id}) if own is None else own

    return {id for id in by_id if hides(id, frozenset())}


def _take_unprinted(body: Element, hiding: set[str]) -> Iterator[Aside]:
    """Empty the controls that show only their prompt, and the hidden runs. Yields what they held."""
    for control in [element for element in body.iter() if name_of(element) == "sdt"]:
        if _switch(child(control, "sdtPr"), "showingPlcHdr"):
            yield PLACEHOLDER, [_emptied([element for element in control.iter() if name_of(element) == "r"])]
    for paragraph in [element for element in body.iter() if name_of(element) == "p"]:
        by_style = attribute(child(child(paragraph, "pPr"), "pStyle"), "val") in hiding
        if hidden := [run for run in markup.within(paragraph, "r") if _is_hidden(run, hiding, by_style=by_style)]:
            yield HIDDEN, [_emptied(hidden)]


def _is_hidden(run: Element, hiding: set[str], *, by_style: bool) -> bool:
    properties = child(run, "rPr")
    if (own := _switch(properties, "vanish")) is not None:
        return own
    return by_style != (attribute(child(properties, "rStyle"), "val") in hiding)  # Two styles that hide cancel out.


def _emptied(runs: list[Element]) -> str:
    text = "".join(element.text or "" for run in runs for element in run.iter() if name_of(element) == "t")
    for run in runs:
        run.clear()
    return text

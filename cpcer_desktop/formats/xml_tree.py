"""Parse XML without expanding entities or opening other files.

Office documents become ordinary element trees. Transcripts become nodes that know where their text and attributes are
written, so that corrections can be written back.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from cpcer_desktop.formats.parse_context import Line, ParseContext
from cpcer_desktop.formats.text_encoding import compose_unicode
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.problems import InputError


def new_safe_parser(namespace_separator: str | None = None) -> expat.XMLParserType:
    """Return an Expat parser that refuses entities longer than one character.

    Expat itself opens no file or address. Entities of one character are allowed because 한글 declares `&nbsp;`.
    """
    parser = expat.ParserCreate(namespace_separator=namespace_separator)

    def refuse(name: str, *_: object) -> None:
        message = Message(
            "This XML uses the entity “{name}”, which is not read. Write its text in its place.", name=name
        )
        raise InputError("xml_entity", message, parser.CurrentLineNumber)

    def check(name: str, _is_parameter: bool, value: str | None, *_: object) -> None:
        if value is None or len(value) > 1:
            refuse(name)

    parser.EntityDeclHandler = check
    parser.SkippedEntityHandler = refuse
    return parser


def parse_element_tree(data: bytes | str) -> Element:
    """Parse XML into an element tree, in which a tag is its namespace, `}` and its name."""
    parser, builder = new_safe_parser("}"), TreeBuilder()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    parser.Parse(data, True)
    return builder.close()


def broken_xml_error(line: int, column: int) -> InputError:
    message = Message(
        "This XML is broken at column {column}. Correct it there, or export the file again.", column=column
    )
    return InputError("broken_xml", message, line)


_DECLARATION = regex(r"\s*+<\?xml\s[^>]*+>")
_ATTRIBUTE = regex(r"""(?:<[^\s/>]++)?\s++(?:[\w.-]++:)?([\w.-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""")
_REFERENCE = regex(r"&#?\w++;")
_MAX_DEPTH = 100


class XmlText(NamedTuple):
    """Decoded characters on one line of the source, where they take up `width` columns."""

    line: int
    column: int
    width: int
    value: str


@dataclass(slots=True)
class XmlNode:
    """An XML element with its position. Names have no prefixes, since files choose those freely."""

    name: str
    attributes: dict[str, str]
    line: int
    offset: int
    content: "list[XmlNode | XmlText]" = field(default_factory=list)

    def children(self) -> "Iterator[XmlNode]":
        return (item for item in self.content if isinstance(item, XmlNode))

    def find(self, name: str) -> "Iterator[XmlNode]":
        """Yield the nearest descendants with this name."""
        for child in self.children():
            yield from (child,) if child.name == name else child.find(name)

    def texts(self) -> Iterator[XmlText]:
        """Yield all the text inside the element, in order."""
        for item in self.content:
            yield from item.texts() if isinstance(item, XmlNode) else (item,)


def parse_xml(context: ParseContext, root: str) -> XmlNode:
    """Parse the context's text into nodes. Raises `InputError` if it is broken or its root is not `root`."""
    context.escaping = "xml"
    text, parser = context.text, new_safe_parser()
    starts = [0, *(match.end() for match in re.finditer("\n", text))]
    opened = [XmlNode("", {}, 1, 0)]

    def start(name: str, attributes: dict[str, str]) -> None:
        line, column = parser.CurrentLineNumber, parser.CurrentColumnNumber
        if len(opened) > _MAX_DEPTH:
            raise broken_xml_error(line, column + 1)
        named = {key.rpartition(":")[2]: compose_unicode(value) for key, value in attributes.items()}
        node = XmlNode(name.rpartition(":")[2], named, line, starts[line - 1] + column)
        opened[-1].content.append(node)
        opened.append(node)

    def characters(value: str) -> None:
        line, column = parser.CurrentLineNumber, parser.CurrentColumnNumber
        if reference := len(value) == 1 and _REFERENCE.match(text, starts[line - 1] + column):
            opened[-1].content.append(
                XmlText(line, column, len(reference[0]), " " if value.isspace() else compose_unicode(value))
            )
        elif value != "\n":
            opened[-1].content.append(XmlText(line, column, len(value), value))

    parser.StartElementHandler, parser.CharacterDataHandler = start, characters
    parser.EndElementHandler = lambda _: opened.pop()
    # Pasted text often has a blank line above its declaration, which XML forbids.
    declaration = match[0] if (match := _DECLARATION.match(text)) else ""
    try:
        parser.Parse(re.sub(".", " ", declaration) + text[len(declaration) :], True)
    except expat.ExpatError as error:
        raise broken_xml_error(error.lineno, error.offset + 1) from None
    if (node := next(opened[0].children())).name != root:
        message = Message(
            "This XML starts with <{found}>, not <{root}>. Choose another format.", found=node.name, root=root
        )
        raise InputError("other_xml", message, node.line)
    return node


def texts_to_lines(texts: Iterable[XmlText]) -> list[Line]:
    """Join pieces of text into lines, adding no space at tags, since a word may be half in italics."""
    lines = []
    for number, group in groupby(texts, lambda text: text.line):
        pieces = list(group)
        value = "".join([piece.value for piece in pieces])
        places: list[int] = []
        offset = 0
        for piece in pieces if len(pieces) > 1 or pieces[0].width != len(value) else ():
            places += offset, len(piece.value), piece.column, piece.column + piece.width, number, 0
            offset += len(piece.value)
        if value.strip():
            lines.append(Line(number, pieces[0].column, value, tuple(places)).part(0, len(value)))
    return lines


def written_attribute(context: ParseContext, node: XmlNode, name: str) -> Line | None:
    """Return an attribute's value as it is written in the source, with its position, or `None`."""
    position = node.offset
    while name in node.attributes and (match := _ATTRIBUTE.match(context.text, position)):
        if match[1] == name:
            return next(iter(context.lines_between(*match.span(match.lastindex or 0))), None)
        position = match.end()
    return None


def with_resolved_text(written: Line, value: str) -> Line:
    """Return a line that has `value` as its text, at the position of the id or entities that stand for it."""
    places = (0, len(value), written.column, written.column + len(written.text), written.number, 0)
    return written if value == written.text else Line(written.number, written.column, value, places)

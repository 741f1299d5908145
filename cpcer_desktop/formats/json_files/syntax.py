"""JSON as text: recognizing it, parsing it with each object's place, and looking values up by path."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from cpcer_desktop.core.problems import InputError
from cpcer_desktop.formats.patterns import regex
from cpcer_desktop.i18n import Message

Node = dict[str, Any]

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_NEXT_BRACE = regex(rf'(?:[^"{{}}]++|{_STRING})*+([{{}}])', re.DOTALL)
_STRING_OR_ITEM_END = regex(rf"{_STRING}?|(?<=[}}\]]),(?! *\n)", re.DOTALL)
_MEMBER = regex(rf'"((?:[^"\\]++|\\.)*+)"(?:\s*+:\s*+({_STRING}))?', re.DOTALL)
_OPENING = regex(
    r"""[\s\[]*+\{\s*+(?:["'“}]|\w++\s*+:\s*+["'\[{\d]|\Z)|\s*+\[[\s\[]*+"|\s*+\[(?:[\s\[\]\d.,-]|null|true|false)*+\Z"""
)
_MEMBER_LINE = regex(r'^[ \t\[{]*+"\w++" ?: ?[\["{\d]', re.MULTILINE)
_BETWEEN_VALUES = regex(r"(?:\s++|```[a-z]*+)*+")  # JSON copied from a chat keeps its code fence
_REACH = 1000
_LONG_LINE = 2000
_INDEXES = ("0", "1")


def is_json(text: str) -> bool:
    """True for broken JSON too, and for JSON below a title, which must not pass for prose."""
    if _OPENING.match(text):
        return True
    return text[-_REACH:].rstrip("` \n\t").endswith(("}", "]")) and _MEMBER_LINE.search(text, 0, _REACH) is not None


def editable_text(text: str) -> str:
    """Minified JSON with line breaks between its objects, since editors freeze on huge lines. Other text as it is."""
    if not is_json(text) or max(map(len, text.split("\n"))) <= _LONG_LINE:
        return text
    return _STRING_OR_ITEM_END.sub(lambda found: ",\n" if found[0] == "," else found[0], text)


@lru_cache(maxsize=1024)
def fold_key(key: str) -> str:
    """One spelling for start_time, startTime and StartTime."""
    return key.replace("_", "").replace(" ", "").lower()


@lru_cache(maxsize=256)
def _steps(path: str) -> list[str]:
    return fold_key(path).split(".")


def lookup(value: Any, paths: str) -> Any:
    """The value at a path such as `nBest.0.display`, or None. Of `a|b`, the first that has a value."""
    for path in paths.split("|"):
        found = value
        for step in _steps(path):
            if isinstance(found, dict):
                found = found.get(step)
            else:
                found = found[int(step)] if isinstance(found, list) and step in _INDEXES[: len(found)] else None
        if found is not None:
            return found
    return None


def listed(value: Any, paths: str) -> list[Any]:
    found = lookup(value, paths)
    return found if isinstance(found, list) else []


class ParsedJson:
    """One value, or one a line. Keys are folded."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._objects: list[Node] = []
        try:
            # Not strict, because whisper.cpp leaves control characters unescaped.
            self.values = list(self._parse(json.JSONDecoder(object_pairs_hook=self._keep, strict=False)))
        except RecursionError:
            raise InputError("json_too_deep", Message("This JSON is nested too deeply to be a transcript.")) from None
        except ValueError as error:
            raise self._broken(error) from None
        self._spans = dict(zip(map(id, self._objects), self._brace_pairs(), strict=True))

    def span(self, node: Node) -> tuple[int, int]:
        return self._spans[id(node)]

    def offset(self, node: Node, paths: str = "") -> int:
        """Where the string at one of the paths begins, or failing that the object."""
        for path in paths.split("|"):
            parent, _, key = path.rpartition(".")
            owner = lookup(node, parent) if parent else node
            if isinstance(value := lookup(owner, key), str):
                for member in _MEMBER.finditer(self._text, *self.span(owner)):
                    if (
                        member[2]
                        and fold_key(member[1]) == fold_key(key)
                        and json.loads(member[2], strict=False) == value
                    ):
                        return member.start(2) + 1
        return self.span(node)[0]

    def _keep(self, pairs: list[tuple[str, Any]]) -> Node:
        node = {fold_key(key): value for key, value in pairs}
        self._objects.append(node)
        return node

    def _parse(self, decoder: json.JSONDecoder) -> Iterator[Any]:
        position = 0
        while (gap := _BETWEEN_VALUES.match(self._text, position)) and gap.end() < len(self._text):
            value, position = decoder.raw_decode(self._text, gap.end())
            yield value

    def _brace_pairs(self) -> Iterator[tuple[int, int]]:
        """Each object's span, in the order of the closing braces, which is the order the parser finishes them in."""
        opened = []
        position = 0
        while brace := _NEXT_BRACE.match(self._text, position):
            position = brace.end()
            if brace[1] == "{":
                opened.append(position - 1)
            else:
                yield opened.pop(), position

    def _broken(self, error: ValueError) -> InputError:
        try:
            # A strict parser stops on the line of an unclosed quote; the lenient one runs past it.
            list(self._parse(json.JSONDecoder()))
        except ValueError as strict_error:
            error = strict_error
        line, column = (error.lineno, error.colno) if isinstance(error, json.JSONDecodeError) else (1, 1)
        text = Message(
            "This JSON is broken at column {column}. Look for a missing comma, quote or bracket, "
            "or export the file again if it was cut short.",
            column=column,
        )
        return InputError("broken_json", text, line)

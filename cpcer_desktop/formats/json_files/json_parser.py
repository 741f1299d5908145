"""Parse JSON while recording where each value is written, and look values up a column at a time.

Python's parser reports no positions, and walking the text in Python is ten times slower than parsing it. The text is
therefore split at its keys, and beside each `"Key": value` the parser is given `"_key": number`. That member number is
an index into the table of positions.
"""

import json
import math
import re
from array import array
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache, reduce
from itertools import accumulate, count, repeat
from operator import add, sub, truediv
from typing import Any

from cpcer_desktop.formats.parse_context import ParseContext
from cpcer_desktop.formats.text_encoding import compose_unicode
from cpcer_desktop.formats.times import parse_time
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.scoring.transcript import Places, Spans, slice_places

JsonObject = dict[str, Any]

JSON_STRING = r'"(?:[^"\\]++|\\.)*+"'
_OPENING = regex(
    r"""(?:\s*+```[a-z]*+)?[\s\[]*+\{\s*+(?:["'“}]|\w++\s*+:\s*+["'\[{\d]|\Z)"""
    r"""|\s*+\[[\s\[]*+"|\s*+\[(?:[\s\[\]\d.,-]|null|true|false)*+\Z"""
)
_MEMBER_LINE = regex(r'^[ \t\[{]*+"\w++" ?: ?[\["{\d]', re.MULTILINE)
_SEARCH_CHARACTERS = 1000
_KEY_SEPARATOR = regex(r"(?<!\d)[_ ]|[_ ](?!\d)")
_INDEXES = ("0", "1", "2")


def is_json(text: str) -> bool:
    """Return whether text is JSON, even if it is broken or has a title, so that it is not read as prose."""
    if _OPENING.match(text):
        return True
    return (
        text[-_SEARCH_CHARACTERS:].rstrip("` \n\t").endswith(("}", "]"))
        and _MEMBER_LINE.search(text, 0, _SEARCH_CHARACTERS) is not None
    )


@lru_cache(maxsize=1024)
def normalize_key(key: str) -> str:
    """Return a key in lower case without separators, so that start_time and StartTime are equal.

    A separator between digits stays, because the clips 1_11 and 11_1 differ.
    """
    return _KEY_SEPARATOR.sub("", key).lower()


@lru_cache(maxsize=256)
def split_paths(paths: str) -> list[list[str]]:
    """Split alternatives such as `a.b|c` into lists of normalized steps."""
    return [normalize_key(path).split(".") for path in paths.split("|") if path]


def json_child(value: Any, step: str) -> Any:
    """Return the value at one step of a path, which is a key or a small list index, or `None`."""
    if isinstance(value, dict):
        return value.get(step)
    return value[int(step)] if isinstance(value, list) and step in _INDEXES[: len(value)] else None


def lookup(value: Any, paths: str) -> Any:
    """Return the value at a path such as `nBest.0.display`, or `None`.

    For alternatives such as `a|b`, return the first value that exists.
    """
    for steps in split_paths(paths):
        result = value.get(steps[0]) if len(steps) == 1 and type(value) is dict else reduce(json_child, steps, value)
        if result is not None:
            return result
    return None


def lookup_list(value: Any, paths: str) -> list[Any]:
    """Return the list at a path, or an empty list if there is none."""
    result = lookup(value, paths)
    return result if isinstance(result, list) else []


MEMBER_PREFIX = "_"
"""The prefix of the key that holds a member's number. No normalized key starts with an underscore."""


def inherit(items: list[Any], owner: Any, key: str) -> list[Any]:
    """Copy the owner's value for a key, and that value's position, to the items that have none."""
    if isinstance(owner, dict) and owner.get(key) is not None:
        for item in items:
            if isinstance(item, dict) and item.get(key) is None:
                item.update({name: owner[name] for name in (key, MEMBER_PREFIX + key) if name in owner})
    return items


def letters_of(values: Iterable[Any]) -> str:
    """Return the letters and digits of all the values in lower case, by which copies of speech are compared."""
    return "".join(filter(str.isalnum, "".join(str(value or "") for value in values))).lower()


_PLAIN_STRING = '"[^"]*+"'
_LAST_KEY = regex(rf"({JSON_STRING})\s*+:\s*+\Z", re.DOTALL)
_BETWEEN_VALUES = regex(r"(?:\s++|```[a-z]*+)*+")  # JSON copied from a chat keeps its code fence
_MEMBERS_AT_A_TIME = 200_000


@cache
def _member_pattern(string: str, skips_word_positions: bool) -> re.Pattern[str]:
    """Return a pattern for a key, with its value if that is a scalar.

    With `skips_word_positions`, the value may also be a list of flat words whose keys are already normalized.
    """
    space, scalar = r"[ \t\n\r]*+", f"{string}|[-+.0-9A-Za-z]*+"
    word = rf'\{{(?:{space}"[a-z]++":{space}(?:{scalar}),?+)++{space}\}}'
    words = rf'\[(?={space}\{{[^{{}}]*?"word":)(?:{space}{word},?+)++{space}\]|' if skips_word_positions else ""
    return re.compile(rf"({string}\s*+:?+\s*+)({words}{scalar})", re.DOTALL)


@lru_cache(maxsize=1024)
def _normalize_quoted_key(string: str) -> str:
    return json.dumps(normalize_key(json.loads(string, strict=False)), ensure_ascii=False)


class _KeyReplacements(dict[str, tuple[str, ...]]):
    """Maps a written key and its colon to two parts that, joined by the member's number, replace it.

    A string in a list is not a key, and maps to itself.
    """

    def __missing__(self, written: str) -> tuple[str, ...]:
        string = written.rstrip()
        if not string.endswith(":"):
            return (written,)
        key = _normalize_quoted_key(string[:-1])
        self[written] = f'"{MEMBER_PREFIX}{key[1:]}:', f",{key}:"
        return self[written]


class ParsedJson:
    """A JSON text, or JSON Lines, parsed with normalized keys and with the position of every value.

    `starts` and `ends` give the span of each member's value, quotes included. The span of a list or an object is empty
    and lies at its start. With `skips_word_positions`, the members in a list such as Whisper's `words` may have no
    numbers.
    """

    def __init__(self, text: str, *, skips_word_positions: bool = False) -> None:
        self.text, self._skips_word_positions = text, skips_word_positions
        self.starts, self.ends = array("I"), array("I")
        try:
            # Not strict, because whisper.cpp leaves control characters unescaped.
            self.values = list(
                _decode_values("".join(self._text_with_member_numbers()), json.JSONDecoder(strict=False))
            )
        except RecursionError:
            raise InputError("json_too_deep", Message("This JSON is nested too deeply to be a transcript.")) from None
        except ValueError:
            raise self._syntax_error() from None

    def _text_with_member_numbers(self) -> Iterator[str]:
        pattern = _member_pattern(JSON_STRING if '\\"' in self.text else _PLAIN_STRING, self._skips_word_positions)
        templates, rest = _KeyReplacements(), self.text
        while len(parts := pattern.split(rest, _MEMBERS_AT_A_TIME)) > 1:
            offsets = list(accumulate(map(len, parts), initial=len(self.text) - len(rest)))
            parts[1::3] = map(str.join, map(repr, count(len(self.starts))), map(templates.__getitem__, parts[1::3]))
            self.starts.fromlist(offsets[2::3])
            self.ends.fromlist(offsets[3::3])
            rest = parts.pop()
            yield "".join(parts)
        yield rest

    def written_keys(self, node: JsonObject) -> dict[str, str]:
        """Return a mapping from an object's normalized keys to the keys as they are written."""
        return {key[1:]: self._key(member) for key, member in node.items() if key.startswith(MEMBER_PREFIX)}

    def _key(self, member: int) -> str:
        match = _LAST_KEY.search(self.text, self.ends[member - 1] if member else 0, self.starts[member])
        return str(json.loads(match[1], strict=False)) if match else ""

    def position(self, node: JsonObject) -> int:
        """Return a position inside an object, namely that of its first value."""
        return next((self.starts[member] for key, member in node.items() if key.startswith(MEMBER_PREFIX)), 0)

    def _syntax_error(self) -> InputError:
        line = column = 1
        try:
            # A strict parser stops on the line of an unclosed quote; the lenient one runs past it.
            list(_decode_values(self.text, json.JSONDecoder()))
        except json.JSONDecodeError as error:
            line, column = error.lineno, error.colno
        except (ValueError, RecursionError):
            pass
        message = Message(
            "This JSON is broken at column {column}. Look for a missing comma, quote or bracket, "
            "or export the file again if it was cut short.",
            column=column,
        )
        return InputError("broken_json", message, line)


def _decode_values(text: str, decoder: json.JSONDecoder) -> Iterator[Any]:
    position = 0
    while (gap := _BETWEEN_VALUES.match(text, position)) and gap.end() < len(text):
        value, position = decoder.raw_decode(text, gap.end())
        yield value


class JsonItems:
    """A list of objects that is read one key at a time, which is much faster than one object at a time."""

    def __init__(self, nodes: list[JsonObject]) -> None:
        self.nodes = nodes
        self.keys: set[str] = set().union(*nodes)

    def has(self, paths: str) -> bool:
        """Return whether any item has a value at one of the paths."""
        return self.values(paths).count(None) < len(self.nodes)

    def values(self, paths: str) -> list[Any]:
        """Return each item's value at the first of the paths that has one."""
        return self.column(paths)[0]

    def column(self, paths: str, *, scalars: bool = False) -> tuple[list[Any], list[int | None]]:
        """Return each item's value at the first of the paths that has one, and the values' member numbers.

        With `scalars`, a list, an object or an empty string counts as no value.
        """
        values: list[Any] = [None] * len(self.nodes)
        members: list[int | None] = values.copy()
        is_first = True
        for steps in split_paths(paths):
            if steps[0] not in self.keys:
                continue
            path_values, numbers = self._column_at_path(steps)
            if scalars and (not {str, int}.issuperset(map(type, path_values)) or "" in path_values):
                path_values = [
                    None if isinstance(value, dict | list) or value == "" else value for value in path_values
                ]
            if is_first:
                values, members, is_first = path_values, numbers, False
            else:
                members = [
                    old_member if old_value is not None or new_value is None else new_member
                    for old_value, new_value, old_member, new_member in zip(
                        values, path_values, members, numbers, strict=True
                    )
                ]
                values = [
                    new_value if old_value is None else old_value
                    for old_value, new_value in zip(values, path_values, strict=True)
                ]
            if None not in values:
                break
        return values, members

    def _column_at_path(self, steps: list[str]) -> tuple[list[Any], list[Any]]:
        owners: list[Any] = self.nodes
        for step in steps[:-1]:
            owners = list(map(json_child, owners, repeat(step)))
        get = dict.get if len(steps) == 1 else json_child
        return list(map(get, owners, repeat(steps[-1]))), list(map(get, owners, repeat(MEMBER_PREFIX + steps[-1])))


_THOUSANDS = regex(r"[1-9]\d?,\d{3}")
_DECIMALS = regex(r"(?:[0-9]{1,15}+(?:\.[0-9]{0,20}+)?+ )*+")
_LARGEST = 1e18


def scalar_text(value: Any) -> str | None:
    """Return a string or a number as untrimmed text, and `None` for any other value."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    return compose_unicode(str(int(value) if isinstance(value, float) and value.is_integer() else value))


def scalar_texts(values: list[Any]) -> list[Any]:
    """Return `scalar_text` of each value, quickly if all are normalized strings already."""
    if set(map(type, values)) == {str} and compose_unicode(whole := "\n".join(values)) == whole:
        return values
    return list(map(scalar_text, values))


def trimmed_texts(values: list[Any]) -> list[str | None]:
    """Return each scalar as trimmed text, or `None` if it is blank. Repeated values are converted once."""
    trimmed = {value: (scalar_text(value) or "").strip() or None for value in set(values)}
    return list(map(trimmed.__getitem__, values))


def json_seconds(value: Any, per_second: int = 1) -> float | None:
    """Return a time in seconds from a number, a string, or an object of seconds and nanoseconds."""
    if type(value) in (int, float):
        return value / per_second if abs(value) < _LARGEST else None
    if not isinstance(value, dict):
        written = str(value)
        return parse_time(written.replace(",", "") if _THOUSANDS.fullmatch(written) else written, per_second)
    whole, nanos = (parse_time(str(value.get(key) or 0)) for key in ("seconds", "nanos"))
    is_other = any(key.removeprefix(MEMBER_PREFIX) not in ("seconds", "nanos") for key in value)
    return None if whole is None or nanos is None or is_other else whole + nanos / 1e9


def column_seconds(values: list[Any], per_second: int) -> list[float | None]:
    """Return `json_seconds` of each value, quickly if all are plain numbers."""
    kinds = set(map(type, values))
    if kinds == {str} and _DECIMALS.fullmatch(whole := " ".join(values) + " ") and whole.count(" ") == len(values):
        values, kinds = list(map(float, values)), {float}
    if kinds and kinds <= {int, float} and max(map(abs, values)) < _LARGEST and math.isfinite(sum(values)):
        return list(map(truediv, values, repeat(per_second)))
    return [None if value is None else json_seconds(value, per_second) for value in values]


def ends_from_durations(
    starts: list[float | None], ends: list[float | None], durations: list[float | None]
) -> list[float | None]:
    """Return each end time, computed from the start and the duration where both are known."""
    if durations.count(None) == len(durations):
        return ends
    return [
        end if start is None or duration is None else round(start + duration, 6)
        for start, end, duration in zip(starts, ends, durations, strict=True)
    ]


def member_spans(parsed: ParsedJson, *columns: list[Any]) -> list[Spans]:
    """Return, for each item, the spans of its members in these columns, without their quotes."""
    bounds = [
        edges for members in columns if members.count(None) < len(members) for edges in _member_bounds(parsed, members)
    ]
    if not bounds:
        return [()] * len(columns[0])
    rows = list(zip(*bounds, strict=True))
    return [tuple(filter(None, row)) for row in rows] if any(0 in edges for edges in bounds) else rows


def _member_bounds(parsed: ParsedJson, members: list[Any]) -> tuple[list[int], list[int]]:
    """Return the start and end offsets of the members' values without quotes. A missing member gets zeros."""
    if None in members:
        known = _member_bounds(parsed, [member or 0 for member in members])
        starts, ends = (
            [0 if member is None else edge for member, edge in zip(members, edges, strict=True)] for edges in known
        )
        return starts, ends
    starts, ends = ([edges[member] for member in members] for edges in (parsed.starts, parsed.ends))
    text = parsed.text
    quotes = [text[start] == '"' for start in starts]
    return (list(map(add, starts, quotes)), list(map(sub, ends, quotes))) if any(quotes) else (starts, ends)


def texts_with_places(
    context: ParseContext, parsed: ParsedJson, texts: list[str], members: list[Any], padding: str = ""
) -> tuple[list[str], list[int], list[Places]]:
    """Return the texts without surrounding white space and `padding`, their line numbers and their places."""
    starts, ends = _member_bounds(parsed, members)
    lines = context.line_numbers(starts)
    places: list[Places] = list(zip(repeat(0), map(len, texts), starts, ends, lines, repeat(0)))
    trimmed = [text.strip().lstrip(padding) for text in texts] if padding else list(map(str.strip, texts))
    if trimmed != texts:
        places = [
            place
            if len(text) == len(whole)
            else slice_places(place, (start := whole.find(text)), start + len(text)) or _empty_place(place)
            for place, text, whole in zip(places, trimmed, texts, strict=True)
        ]
    return trimmed, lines, places


def _empty_place(place: Places) -> Places:
    """Return a place of zero length, so that words can later be inserted into an empty text."""
    return 0, 0, place[2], place[2], place[4], 0

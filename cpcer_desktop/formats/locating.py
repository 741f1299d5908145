"""From a character of an utterance back to its place in the source."""

import json
import re

from cpcer_desktop.core.transcript import Utterance
from cpcer_desktop.formats.json_files.syntax import is_json
from cpcer_desktop.formats.patterns import regex
from cpcer_desktop.formats.reading import split_lines
from cpcer_desktop.formats.research.nist import CTM_LINE
from cpcer_desktop.formats.subtitles.cues import BREAK, ENTITY, TAG, decode_entities
from cpcer_desktop.formats.text import compose

_MARKUP = regex(f"{TAG.pattern}|{BREAK.pattern}|(?P<entity>{ENTITY.pattern})", re.IGNORECASE)
# A surrogate pair, or a letter with the jamo and accents that compose with it, is one character.
_ESCAPE = regex(r"(?:\\u[\da-f]{4}|\\.|[^\\](?=\\u03))(?:\\u(?:d[c-f]..|11[6-9a-f].|03[0-6].))*+", re.IGNORECASE)
_KEY = regex(r'("[^"]*+")\s*+:\s*+"\Z')
_KEY_REACH = 80
_CTM_REACH = 200
_WORD = regex(r"\S+")


def locate(source_text: str, utterance: Utterance, offset: int) -> tuple[int, int]:
    """The line (from 1) and column (from 0) in the clean source of character `offset` of the utterance's text."""
    lines = source_text.split("\n", utterance.line - 1)
    start = min(len(source_text) - len(lines[-1]) + utterance.column, len(source_text))
    if word := _word_in_ctm(source_text, start, utterance, offset):
        return word
    position = _Walk(source_text, start).to(utterance.text, offset)
    return source_text.count("\n", 0, position) + 1, position - source_text.rfind("\n", 0, position) - 1


def _word_in_ctm(source: str, start: int, utterance: Utterance, offset: int) -> tuple[int, int] | None:
    """A CTM has one word on each line, among fields that a search letter by letter would stop at."""
    first = CTM_LINE.fullmatch(source[start - utterance.column : start + _CTM_REACH].partition("\n")[0].strip())
    if not first or first["text"] != utterance.text.partition(" ")[0]:
        return None
    words = _WORD.finditer(utterance.text)
    word = next(words, None)
    for line in split_lines(source[start - utterance.column :].split("\n"), utterance.line):
        entry = CTM_LINE.fullmatch(line.text)
        if word and entry and (entry["recording"], entry["text"]) == (first["recording"], word[0]):
            if offset < word.end():
                return line.number, line.column + entry.start("text") + max(offset - word.start(), 0)
            word = next(words, None)
    return None


class _Walk:
    """Follows an utterance through the source, past whatever the reader took out between its characters."""

    def __init__(self, source: str, start: int) -> None:
        self.source = source
        self.position = start
        self.in_json = is_json(source)
        key = _KEY.search(source, max(0, start - _KEY_REACH), start) if self.in_json else None
        # In a list of words, the utterance goes on in the next value of the same key.
        self.next_value = re.compile(rf'{re.escape(key[1]) if key else ""}\s*:\s*"')

    def to(self, text: str, offset: int) -> int:
        for word in _WORD.finditer(text):
            index = word.start()
            while index < word.end():
                if word.start() > offset:
                    return self.position
                found = self._find(text, index)
                if found is None:
                    return self.position
                start, self.position, length = found
                if offset < index + length:
                    return start + (offset - index if self.position - start == length else 0)
                index += length
        return self.position

    def _find(self, text: str, index: int) -> tuple[int, int, int] | None:
        """The next source span that stands for the text at `index`, and how many characters it stands for."""
        position = self.position
        while position < len(self.source):
            end, meaning = self._piece(position, text, index)
            if meaning and text.startswith(meaning, index):
                return position, end, len(meaning)
            position = end
        return None

    def _piece(self, position: int, text: str, index: int) -> tuple[int, str]:
        """Where the piece of source at `position` ends, and the text that it stands for."""
        character = self.source[position]
        if self.in_json:
            if character == '"':
                value = self.next_value.search(self.source, position + 1)
                return value.end() if value else len(self.source), ""
            if escape := _ESCAPE.match(self.source, position):
                return escape.end(), _unescape(escape[0])
        elif (markup := _MARKUP.match(self.source, position)) and not text.startswith(markup[0], index):
            return markup.end(), decode_entities(markup[0]) if markup["entity"] else ""
        return position + 1, character


def _unescape(escape: str) -> str:
    try:
        return compose(json.loads(f'"{escape}"'))
    except ValueError:
        return ""

"""Map tokens back to the text as it was written, to find word boundaries and quote whole words."""

import re
import sys
import unicodedata
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import accumulate, compress, count, pairwise
from operator import ne
from weakref import WeakKeyDictionary

from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.result import Score
from cpcer_desktop.scoring.settings import Normalization
from cpcer_desktop.scoring.tokens import UNUSUAL_CHARACTER, WORD_SPLITTERS, Span, TokenizedTranscript, TokenStream, fold
from cpcer_desktop.scoring.transcript import UNNAMED, Utterance

SENTENCE_ENDS = ".?!…。？！"
_STOPS = SENTENCE_ENDS + ",;:、，"
_QUOTES = dict(zip("\"'“‘「『", "\"'”’」』", strict=True))
_CLOSING = _QUOTES | dict(zip("([{<", ")]}>", strict=True))
_OPENING = {closing: opening for opening, closing in _CLOSING.items()}


def span_without_punctuation(words: str) -> Span:
    """Return the range of `words` without stops, quotation marks or an unmatched bracket at the ends.

    A sign or a unit stays.
    """
    start, end = 0, len(words)
    while start < end:
        first, last = words[start], words[end - 1]
        if last in _STOPS or (last in _OPENING and words.find(_OPENING[last], start, end - 1) < 0):
            end -= 1
        elif first in _CLOSING and words.find(_CLOSING[first], start + 1, end) < 0:
            start += 1
        elif first in _QUOTES and words.find(_QUOTES[first], start + 1, end) == end - 1:
            start, end = start + 1, end - 1
        else:
            break
    return start, end


def strip_punctuation(words: str) -> str:
    """Return the words without the sentence's punctuation at their ends, unless nothing else would remain."""
    if words[:1].isalnum() and words[-1].isalnum():
        return words
    start, end = span_without_punctuation(words)
    return words[start:end].strip() or words


class _FoldingTable(dict[int, str | None]):
    """A `str.translate` table, filled on demand, that keeps one folded character for each letter or digit."""

    def __missing__(self, code: int) -> str | None:
        character = chr(code)
        folded = fold(character)
        self[code] = (folded if len(folded) == 1 else character) if character.isalnum() else None
        return self[code]


_FOLDED = _FoldingTable()


def letters_of(text: str) -> str:
    """Return only the folded letters and digits of a text, which no setting or spacing can change."""
    return text.translate(_FOLDED)


class LetterIndex:
    """A text's letters and digits alone. `text[k]` stands at `offsets[k]` of the written text."""

    def __init__(self, written: str) -> None:
        self.text = letters_of(written)
        self.offsets = array("i", compress(count(), map(str.isalnum, written)))

    def before(self, offset: int) -> int:
        """Return how many letters precede an offset in the written text."""
        return bisect_left(self.offsets, offset)


def word_boundaries(side: TokenizedTranscript, stream: TokenStream) -> bytes:
    """Return a flag for each token position, set where a word begins and at the end of the stream."""
    flags = bytearray(len(stream) + 1)
    for edge in (*side.word_starts(stream), len(stream)):
        flags[edge] = 1
    return bytes(flags)


class WordSizes:
    """Measures the normalized words of a side's joined stream, splitting each utterance on first use."""

    def __init__(self, side: TokenizedTranscript) -> None:
        self._side = side
        self._edges: dict[int, list[int]] = {}

    def size(self, start: int, end: int) -> int:
        """Return the total length in tokens of the words that these tokens, all of one utterance, touch."""
        joined = self._side.joined
        slot = joined.slot_at(start)
        first, last = joined.offsets[slot : slot + 2]
        if slot not in self._edges:
            utterance_stream = TokenStream(joined.tokens[first:last], [joined.indexes[slot]], [0, last - first])
            self._edges[slot] = [*self._side.word_starts(utterance_stream), last - first]
        edges = self._edges[slot]
        return edges[bisect_left(edges, end - first)] - edges[bisect_right(edges, start - first) - 1]


# What lies between two tokens. A respelling is SOLID, as it cannot be divided. A word too long to be one is text
# without spaces.
SOLID, IN_WORD, IN_LONG_WORD, WORD_EDGE = range(4)
_LONGEST_WORD = 20
_ALL_IN_WORD = bytes.maketrans(bytes([SOLID, IN_LONG_WORD]), bytes([IN_WORD] * 2))
_AS_LONG = bytes.maketrans(bytes([IN_WORD]), bytes([IN_LONG_WORD]))
_NUMBER_OR_LATIN = regex(rf"(?<![A-Za-z0-9])[A-Za-z0-9][A-Za-z0-9.,]{{1,{_LONGEST_WORD}}}(?![A-Za-z0-9])")
_SPACE = regex(r"\s")
_NOT_ONE_TOKEN = -1
_FIRST_NUMBERS = tuple(range(10_000))
_STAND_INS = {0: ".", IN_WORD: "a", WORD_EDGE: " "}
_WORD_END = regex(r"\S\s")
_LAST_SPACE = regex(r".*\s", re.DOTALL)


class TokenTextMap:
    """Maps one side's tokens to the text as it was written.

    `text` has the utterances, one on each line. Token `k` of the joined stream is `text[starts[k]:ends[k]]`, and
    `gaps[k]` says what lies before it.
    """

    def __init__(self, side: TokenizedTranscript) -> None:
        self.utterances = side.utterances
        self.normalizer = side.normalizer
        self.scores_punctuation = bool(side.normalizer.words("."))
        self.stream = side.joined
        # The utterance of each slot, placed so that a bisection of the offsets finds it, also at the stream's end.
        self._offsets, self._owners = self.stream.offsets, [0, *self.stream.indexes, *self.stream.indexes[-1:]]
        self.text = side.written_text
        self._quoted = "\n".join(side.masked_texts) or self.text
        self.utterance_offsets = [0, *accumulate([len(utterance.text) + 1 for utterance in side.utterances])]
        self.starts, self.ends = array("I"), array("I")
        self._outline = self._without_respelled_spaces(side)
        gaps = self._place_plain_letters(side) or self._place_tokens(side)
        gaps[0] = gaps[-1] = WORD_EDGE
        self.gaps = self._with_long_words(gaps)

    def _without_respelled_spaces(self, side: TokenizedTranscript) -> str:
        """Return the text with respelled parts masked, so a tag or reading of several words stays whole."""
        parts, cursor = [], 0
        for index in sorted(side.respellings):
            for start, end, _ in side.respellings[index]:
                start, end = self.utterance_offsets[index] + start, self.utterance_offsets[index] + end
                written = self.text[start:end]
                inner = written.strip()
                parts += [self.text[cursor:start], written.replace(inner, "_" * len(inner), 1)]
                cursor = end
        return "".join(parts) + self.text[cursor:]

    def _place_plain_letters(self, side: TokenizedTranscript) -> bytearray | None:
        """Locate all tokens at once and return the gaps, or `None` unless each token is one written character."""
        if self.normalizer.by_word or self.normalizer.counts_spaces or side.respellings:
            return None
        normalization, plain = self.normalizer.normalization, self.text.replace("?", ".")
        if unusual := {c: _character_role(c, normalization) for c in side.unusual_characters}:
            if _NOT_ONE_TOKEN in unusual.values():
                return None
            plain = UNUSUAL_CHARACTER.sub(lambda match: _STAND_INS[unusual[match[0]]], plain)
        # Encoding turns every syllable into a question mark.
        marked = plain.encode("ascii", "replace").translate(_ascii_roles(normalization))
        # Fillers and composed letters leave fewer tokens than this.
        if marked.count(IN_WORD) != len(self.stream):
            return None
        self.starts = _set_positions(marked.replace(bytes([WORD_EDGE]), b"\0"))
        self.ends = _each_plus_one(self.starts)
        gaps = marked.replace(b"\0", b"") + bytes([IN_WORD])
        while bytes([WORD_EDGE] * 2) in gaps:
            gaps = gaps.replace(bytes([WORD_EDGE] * 2), bytes([WORD_EDGE]))
        return bytearray(gaps.replace(bytes([WORD_EDGE, IN_WORD]), bytes([WORD_EDGE])))

    def _place_tokens(self, side: TokenizedTranscript) -> bytearray:
        starts, ends = self.starts, self.ends
        for index, end in zip(self.stream.indexes, self.stream.offsets[1:], strict=True):
            base, spans = self.utterance_offsets[index], side.token_spans(index)
            starts.extend([base + span[0] for span in spans])
            ends.extend([base + span[1] for span in spans])
            if len(starts) < end:  # the space that joins two utterances
                starts.append(self.utterance_offsets[index + 1] - 1)
                ends.append(self.utterance_offsets[index + 1])
        gaps = bytearray([IN_WORD]) * (len(starts) + 1)
        apart = compress(count(1), map(ne, starts[1:], ends))
        for position in range(1, len(starts)) if self.normalizer.counts_spaces else apart:
            if starts[position] < ends[position - 1]:
                gaps[position] = SOLID
            elif _SPACE.search(self._outline, ends[position - 1] - 1, starts[position] + 1):
                gaps[position] = WORD_EDGE
        return gaps

    def _with_long_words(self, gaps: bytearray) -> bytes:
        for first, last in long_words(gaps, _LONGEST_WORD):
            self.allow_breaks(gaps, first, last)
        return bytes(gaps)

    def allow_breaks(self, gaps: bytearray, first: int, last: int) -> None:
        """Let a difference end at these gaps inside a word, though not within a number or a Latin word."""
        starts, ends, before = self.starts, self.ends, bytes(gaps[first:last])
        gaps[first:last] = before.translate(_AS_LONG)
        for kept in _NUMBER_OR_LATIN.finditer(self.text, starts[first - 1], ends[last - 1]):
            low, high = bisect_right(starts, kept.start()), min(bisect_right(starts, kept.end()), last)
            gaps[low:high] = before[low - first : high - first]

    @cached_property
    def letters(self) -> LetterIndex:
        return LetterIndex(self.text)

    @cached_property
    def utterance_letters(self) -> list[int]:
        """Return how many letters precede each utterance, and lastly how many there are."""
        return list(map(self.letters.before, self.utterance_offsets))

    def without_spaces(self, first: int, last: int) -> Span:
        """Return a token range without space tokens at its ends. An empty range lies before the next word."""
        if self.normalizer.counts_spaces:
            tokens = self.stream.tokens
            first += tokens[first : first + 1] == " "
            last = max(first, last - (tokens[last - 1 : last] == " "))
        return first, last

    def text_span(self, first: int, last: int) -> Span:
        """Return where some tokens stand in `text`, with the unscored signs of their words, such as the % of 12%."""
        start, end = self.starts[first], self.ends[last - 1]
        outline = self._outline
        if outline[start - 1].isspace() and not outline[start].isspace() and _WORD_END.match(outline, end - 1):
            return start, end
        # A number's reading may have taken in the space beside it.
        while start < end - 1 and self.text[start].isspace():
            start += 1
        while start < end - 1 and self.text[end - 1].isspace():
            end -= 1
        if not first:
            space = _LAST_SPACE.match(self._outline, 0, start)
            start = space.end() if space else 0
        elif space := _LAST_SPACE.match(self._outline, self.ends[first - 1] - 1, start):
            start = space.end()
        limit = self.starts[last] + 1 if last < len(self.starts) else len(self.text)
        space = _SPACE.search(self._outline, end, limit)
        return start, space.start() if space else end

    def quote(self, first: int, last: int) -> str:
        """Return the written text of a token range, with single spaces."""
        return self.quote_text(*self.text_span(first, last)) if first < last else ""

    def quote_text(self, start: int, end: int) -> str:
        """Return `text[start:end]` with single spaces."""
        return " ".join(self._quoted[start:end].split())

    def quote_without_punctuation(self, first: int, last: int) -> str:
        """Quote a token range without the sentence's punctuation at its ends, unless that is scored."""
        words = self.quote(first, last)
        return words if self.scores_punctuation else strip_punctuation(words)

    def single_word_quotes(self, spans: Sequence[Span]) -> list[str | None]:
        """Quote many ranges quickly, giving `None` for any that is neither empty nor one short plain word."""
        text, outline, starts, ends = self._quoted, self._outline, self.starts, self.ends
        words: list[str | None] = []
        for first, last in spans:
            if first >= last:
                words.append("")
                continue
            start, end = starts[first], ends[last - 1]
            is_lone = end - start <= _LONGEST_WORD and outline[start - 1] in " \n" and outline[end] in " \n"
            words.append(word if is_lone and (word := text[start:end]).isalnum() else None)
        return words

    def widened(self, first: int, last: int, words: int = 0) -> Span:
        """Widen a token range to whole words and then by `words` more, capping the length of each word."""
        step = 1 + self.normalizer.counts_spaces
        for _ in range(words * step + (self.gaps[first] != WORD_EDGE)):
            first = max(self.gaps.rfind(WORD_EDGE, max(first - _LONGEST_WORD, 0), first), first - _LONGEST_WORD, 0)
        for _ in range(words * step + (self.gaps[last] != WORD_EDGE)):
            edge = self.gaps.find(WORD_EDGE, last + 1, last + _LONGEST_WORD + 1)
            last = edge if edge > 0 else min(last + _LONGEST_WORD, len(self.starts))
        return first, last

    def tokens_within(self, start: int, end: int) -> Span:
        """Return the range of tokens that overlap `text[start:end]`."""
        return bisect_right(self.ends, start), bisect_left(self.starts, end)

    def utterance_index_at(self, token: int) -> int:
        return self._owners[bisect_right(self._offsets, token)]

    def utterance_at(self, token: int) -> Utterance:
        return self.utterances[self._owners[bisect_right(self._offsets, token)]]

    def speaker_at(self, token: int) -> str:
        return self.utterances[self._owners[bisect_right(self._offsets, token)]].speaker or UNNAMED

    def line_at(self, token: int) -> int:
        index = self._owners[bisect_right(self._offsets, token)]
        return self.utterances[index].line_at(self.starts[token] - self.utterance_offsets[index])

    def opens_utterance(self, token: int) -> bool:
        """Return whether a token is the first of its utterance, or is the end of the stream."""
        return token in self._opening_tokens or token >= len(self.starts)

    @cached_property
    def _opening_tokens(self) -> frozenset[int]:
        return frozenset(self._offsets)

    def words_in(self, first: int, last: int) -> list[Span]:
        """Split a token range into the ranges of its words."""
        edges = [first, *(position for position in range(first + 1, last) if self.gaps[position] == WORD_EDGE), last]
        return [word for span in pairwise(edges) if (word := self.without_spaces(*span))[0] < word[1]]

    def split_by_utterance(self, first: int, last: int) -> Iterator[Span]:
        """Yield the parts of a token range, split where utterances end."""
        slot = self.stream.slot_at(first)
        while first < last:
            slot += 1
            end = min(self.stream.offsets[slot], last)
            part = self.without_spaces(first, end)
            if part[0] < part[1]:
                yield part
            first = end


def _character_role(character: str, normalization: Normalization) -> int:
    """Return `IN_WORD` for a character that is a token, `WORD_EDGE` for a space and 0 for an unscored sign."""
    scored = " ".join(WORD_SPLITTERS[normalization](character * 2))
    if len(scored) > 2 or unicodedata.category(character)[0] == "M":
        return _NOT_ONE_TOKEN
    return IN_WORD if scored else WORD_EDGE * character.isspace()


@cache
def _ascii_roles(normalization: Normalization) -> bytes:
    """Return a `bytes.translate` table of character roles, in which a question mark stands for a syllable."""
    return bytes(
        IN_WORD if code == ord("?") else _character_role(chr(code), normalization) for code in range(128)
    ).ljust(256)


def _set_positions(flags: bytes) -> "array[int]":
    """Return the positions of the set flags. Reusing existing integers is twice as fast as making new ones."""
    numbers = _FIRST_NUMBERS if len(flags) <= len(_FIRST_NUMBERS) else range(len(flags))
    return array("I", list(compress(numbers, flags)))


def _each_plus_one(numbers: "array[int]") -> "array[int]":
    """Add one to every number, as a single addition of two long integers in which nothing carries."""
    packed, ones = (int.from_bytes(row, sys.byteorder) for row in (numbers, array("I", [1]) * len(numbers)))
    return array("I", (packed + ones).to_bytes(numbers.itemsize * len(numbers), sys.byteorder))


def long_words(gaps: bytes | bytearray, least: int) -> list[Span]:
    """Return the range of inner gaps of each word that has at least `least` of them."""
    # Written out, since a pattern is quickest to find by a literal beginning.
    return [word.span() for word in re.finditer(bytes([IN_WORD] * least) + b"+", gaps.translate(_ALL_IN_WORD))]


TextMaps = tuple[TokenTextMap, TokenTextMap]
_TEXT_MAP_CACHE: WeakKeyDictionary[TokenizedTranscript, TokenTextMap] = WeakKeyDictionary()


def text_maps(score: Score) -> TextMaps:
    """Return the text maps of the reference and the hypothesis.

    They are cached as long as the tokens live, since every finding needs them and an edit changes only one side.
    """
    reference, hypothesis = score.alignments.reference, score.alignments.hypothesis
    for side in reference, hypothesis:
        if side not in _TEXT_MAP_CACHE:
            _TEXT_MAP_CACHE[side] = TokenTextMap(side)
    return _TEXT_MAP_CACHE[reference], _TEXT_MAP_CACHE[hypothesis]


def leans_forward(side: TokenTextMap, first: int, last: int) -> bool:
    """Return whether these tokens open an utterance that goes on after them."""
    return side.opens_utterance(first) and not side.opens_utterance(side.without_spaces(last, last)[0])


def token_beside(sides: TextMaps, tokens: tuple[Span, Span], axis: int) -> int | None:
    """Return the token that locates a difference on one side, or `None` if that side is empty.

    It is the first differing token, or else the neighbour with which the other side's words belong.
    """
    side, (first, last) = sides[axis], tokens[axis]
    if first < last:
        return first
    if not side.stream:
        return None
    if first == 0 or (first < len(side.stream) and leans_forward(sides[1 - axis], *tokens[1 - axis])):
        return first
    return first - 1

"""Normalize a transcript and split it into tokens, each traceable to its place in the written text."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, compress, groupby, pairwise, repeat
from operator import itemgetter
from typing import NamedTuple

from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.problems import (
    MAX_SPEAKERS,
    MAX_TEST_SET_CHARACTERS,
    MAX_TOKENS,
    InputError,
    too_many_tokens_error,
)
from cpcer_desktop.scoring.settings import Normalization, Settings
from cpcer_desktop.scoring.transcript import UNNAMED, Utterance

Span = tuple[int, int]

_BASIC_WORD = regex(r"[가-힣a-z0-9]+")
_NOT_BASIC = regex(r"[^가-힣a-z0-9 \n]")
WRITTEN_WORD = regex(r"\S+")


class _LettersTable(dict[int, int]):
    """A `str.translate` table, filled on demand, that blanks all but letters, digits and combining marks."""

    def __missing__(self, code: int) -> int:
        self[code] = code if unicodedata.category(chr(code))[0] in "LNM" else ord(" ")
        return self[code]


_LETTERS = _LettersTable()
# After blanking, only marks are neither word characters nor spaces. These have lost their base (an emoji's
# variation selector, for one).
_ORPHAN_MARKS = regex(r"(?<!\S)[^\w\s]+")


def fold(text: str) -> str:
    """Apply Unicode compatibility normalization (NFKC) and lower-case the text."""
    return unicodedata.normalize("NFKC", text).lower()


def _basic_words(text: str) -> list[str]:
    return _BASIC_WORD.findall(fold(text))


def _letter_words(text: str) -> list[str]:
    return _ORPHAN_MARKS.sub("", fold(text).translate(_LETTERS)).split()


def _written_words(text: str) -> list[str]:
    return unicodedata.normalize("NFC", text).split()


WORD_SPLITTERS: dict[Normalization, Callable[[str], list[str]]] = {
    "basic": _basic_words,
    "letters": _letter_words,
    "none": _written_words,
}


class Normalizer:
    """Turns written text into tokens by the normalization, filler list and unit of one `Settings` value."""

    def __init__(self, settings: Settings, *, spaces: bool = True) -> None:
        """With `spaces` false, spaces are never tokens, whatever the normalization."""
        self.normalization = settings.normalization
        self._split = WORD_SPLITTERS[settings.normalization]
        self._folds = settings.normalization != "none"
        self._fillers = frozenset(self._split(" ".join(settings.fillers)) if settings.drop_fillers else ())
        self.by_word = settings.unit == "word"
        self.counts_spaces = spaces and not self.by_word and not self._folds
        self.by_utterance = settings.by_utterance
        self.joins_with_space = self.counts_spaces and not self.by_utterance

    def words(self, text: str) -> list[str]:
        """Return the normalized words of a text, without any fillers that are to be dropped."""
        words = self._split(text)
        if self._fillers.isdisjoint(words):
            return words
        pieces = map(self._split, text.split())
        return [word for piece in pieces if not self._fillers.issuperset(piece) for word in piece]

    def lines(self, texts: Sequence[str]) -> list[str]:
        """Return each text's normalized words, joined by single spaces."""
        if self._split is _basic_words and not self._fillers:
            # One pass over all the texts is several times as fast as one for each.
            kept = _NOT_BASIC.sub(" ", fold("\n".join(texts)))
            while "  " in kept:
                kept = kept.replace("  ", " ")
            if len(lines := kept.split("\n")) == len(texts):
                return list(map(str.strip, lines))
        return [" ".join(self.words(text)) for text in texts]

    def tokens(self, line: str) -> str | list[str]:
        """Return the tokens of a line of normalized words that are joined by single spaces."""
        if self.by_word:
            return line.split()
        return line if self.counts_spaces else line.replace(" ", "")

    def token_spans(self, text: str) -> list[Span]:
        """Return the start and end offset in the written text of each of its tokens."""
        spans: list[Span] = []
        for offsets in self._character_offsets(text):
            if self.by_word:
                spans.append((offsets[0], offsets[-1] + 1))
                continue
            if self.counts_spaces and spans:
                spans.append((spans[-1][1], spans[-1][1] + 1))
            spans += [(offset, offset + 1) for offset in offsets]
        return spans

    def _character_offsets(self, text: str) -> Iterator[Sequence[int]]:
        """Yield, for each normalized word, the offsets of its characters in the written text."""
        if not self._fillers and unicodedata.is_normalized("NFKC", text) and len(text.lower()) == len(text):
            yield from self._find_words(text, range(len(text)))
            return
        for written in WRITTEN_WORD.finditer(text):
            word, offset = written.group(), written.start()
            origins = [position for position, character in enumerate(word, offset) for _ in self._convert(character)]
            if len(origins) != (length := len(self._convert(word))):
                # Characters merged under composition, so only the word's place is known.
                origins = [offset + min(position, len(word) - 1) for position in range(length)]
            yield from self._find_words(word, origins)

    def _find_words(self, text: str, origins: Sequence[int]) -> Iterator[Sequence[int]]:
        converted, cursor = self._convert(text), 0
        for word in self.words(text):
            start = converted.index(word, cursor)
            cursor = start + len(word)
            yield origins[start:cursor]

    def _convert(self, text: str) -> str:
        return fold(text) if self._folds else unicodedata.normalize("NFC", text)


Tokens = str | list[str]

_LINES_AT_ONCE = 5_000
_LONG_UTTERANCE = 1_000
UNUSUAL_CHARACTER = regex(r"[^가-힣\0-\x7f]")
_SIGNS, _SIGN_IN_WORD = regex(r"[^\w\s]{1,3}"), regex(r"\w[^\w\s]{1,3}\w")


class Respelling(NamedTuple):
    """An instruction to score `utterance.text[start:end]` as if it were written `spelling`."""

    start: int
    end: int
    spelling: str


Respellings = Mapping[int, Sequence[Respelling]]
"""The respellings of each utterance by its index, in text order and without overlaps."""


class Quotes(NamedTuple):
    """An utterance's tokens as they are written, and for each whether a space stands before it.

    Tokens that share their written text, such as the syllables of a number, have all of it in the first.
    """

    texts: list[str]
    spaces: list[bool]


@dataclass(frozen=True)
class TokenStream:
    """The tokens of some utterances, joined into one sequence.

    Each utterance has a slot `k`: utterance `indexes[k]` owns the tokens `offsets[k]:offsets[k + 1]`.
    """

    tokens: Tokens
    indexes: Sequence[int]
    offsets: Sequence[int]

    def __len__(self) -> int:
        return self.offsets[-1]

    def slot_at(self, position: int) -> int:
        """Return the slot that owns the token at `position`. The end of the stream belongs to the last slot."""
        return min(bisect_right(self.offsets, position), len(self.indexes)) - 1

    def locate(self, position: int) -> tuple[int, int]:
        """Return a token's utterance index and its number within that utterance."""
        slot = self.slot_at(position)
        return self.indexes[slot], position - self.offsets[slot]

    def start_of(self, index: int) -> int:
        """Return how many tokens belong to the utterances before the one with this index."""
        return self.offsets[bisect_left(self.indexes, index)]

    def position_of(self, index: int, number: int = 0) -> int:
        """Return the stream position of an utterance's token. This is the inverse of `locate`."""
        return self.offsets[bisect_right(self.indexes, index) - 1] + number


NO_TOKENS = TokenStream("", (), (0,))


class TokenizedTranscript:
    """One side of a comparison, tokenized.

    `utterances` are in scoring order, `lines` has their normalized text, and `joined` has all their tokens.
    """

    def __init__(
        self,
        utterances: Sequence[Utterance],
        normalizer: Normalizer,
        respellings: Respellings | None = None,
        lines: list[str] | None = None,
    ) -> None:
        self.utterances = utterances
        self.normalizer = normalizer
        self.respellings = respellings or {}
        self._respelled_tokens: dict[int, list[int]] = {}
        self._inner_signs: dict[int, dict[int, str]] = {}
        self._quotes: dict[int, Quotes] = {}
        self._by_speaker: dict[str, list[int]] = {}
        self.masked_texts: Sequence[str] = ()
        self.speakers = [utterance.speaker or UNNAMED for utterance in utterances]
        for index, speaker in enumerate(self.speakers):
            self._by_speaker.setdefault(speaker, []).append(index)
        if len(self._by_speaker) > MAX_SPEAKERS:
            raise _too_many_speakers(len(self._by_speaker))
        # A test set's sentences are aligned one by one, so their number costs only linear time.
        self._limit = MAX_TEST_SET_CHARACTERS if normalizer.by_utterance and not normalizer.by_word else MAX_TOKENS
        self.lines = self._normalize() if lines is None else lines
        self._sizes = self._count_tokens()
        if max(self._sizes, default=0) > MAX_TOKENS + normalizer.joins_with_space:
            raise too_many_tokens_error(MAX_TOKENS)
        self.joined = self._join(range(len(utterances)))
        if len(self.joined) > self._limit:
            raise too_many_tokens_error(self._limit)

    def _normalize(self) -> list[str]:
        texts = [utterance.text for utterance in self.utterances]
        for index in self.respellings:
            texts[index] = self.scored_text(index)
        lines: list[str] = []
        for first in range(0, len(texts), _LINES_AT_ONCE):
            lines += self.normalizer.lines(texts[first : first + _LINES_AT_ONCE])
            if len(lines) > self._limit and len(lines) - lines.count("") > self._limit:
                raise too_many_tokens_error(self._limit)
        return lines

    def _count_tokens(self) -> list[int]:
        if self.normalizer.counts_spaces:
            # Each utterance owns the space that joins it to the next.
            return [len(line) + self.normalizer.joins_with_space if line else 0 for line in self.lines]
        spaces = zip(self.lines, map(str.count, self.lines, repeat(" ")), strict=True)
        if self.normalizer.by_word:
            return [count + 1 if line else 0 for line, count in spaces]
        return [len(line) - count for line, count in spaces]

    def _join(self, indexes: Sequence[int]) -> TokenStream:
        spoken = list(compress(indexes, map(self._sizes.__getitem__, indexes)))
        separator = " " if self.normalizer.by_word or self.normalizer.joins_with_space else ""
        tokens = self.normalizer.tokens(separator.join(map(self.lines.__getitem__, spoken)))
        offsets = [0, *accumulate(map(self._sizes.__getitem__, spoken))]
        offsets[-1] = len(tokens)
        return TokenStream(tokens, spoken, offsets)

    def respelled(self, changed: Respellings) -> "TokenizedTranscript":
        """Return a copy with new respellings for some utterances, without normalizing the others again."""
        lines = list(self.lines)
        texts = [_respell(self.utterances[index].text, respellings) for index, respellings in changed.items()]
        for index, line in zip(changed, self.normalizer.lines(texts), strict=True):
            lines[index] = line
        return TokenizedTranscript(self.utterances, self.normalizer, {**self.respellings, **changed}, lines)

    def quoted_as(self, text: str, names: Mapping[str, str]) -> "TokenizedTranscript":
        """Return a copy with the same tokens that quotes `text`, a masked `written_text`, and renames some speakers."""
        quoted = copy(self)
        quoted.masked_texts, quoted._quotes = text.split("\n"), {}
        quoted.speakers = [names.get(name, name) for name in self.speakers]
        quoted.utterances = [
            turn._replace(speaker=names.get(turn.speaker or "", turn.speaker)) for turn in self.utterances
        ]
        return quoted

    def word_starts(self, stream: TokenStream) -> list[int]:
        """Return the position in `stream` of each word's first token."""
        if self.normalizer.by_word:
            return list(range(len(stream)))
        lines = map(self.lines.__getitem__, stream.indexes)
        if not self.normalizer.counts_spaces:
            return [0, *accumulate(map(len, " ".join(lines).split()))][:-1]
        owned = zip(stream.offsets, lines, strict=False)
        return [offset + word.start() for offset, line in owned for word in WRITTEN_WORD.finditer(line)]

    @cached_property
    def by_speaker(self) -> dict[str, TokenStream]:
        """Return each speaker's tokens, in order of appearance so that names never influence a result."""
        if len(self._by_speaker) == 1:
            return dict.fromkeys(self._by_speaker, self.joined)
        return {speaker: self._join(indexes) for speaker, indexes in self._by_speaker.items()}

    @cached_property
    def written_text(self) -> str:
        """Return the utterances as they were read, one on each line."""
        return "\n".join([utterance.text for utterance in self.utterances] + [""])

    @cached_property
    def unusual_characters(self) -> frozenset[str]:
        """Return the written characters that are neither ASCII nor Hangul syllables.

        They are few, so looking at them first saves several searches of the whole text.
        """
        return frozenset(UNUSUAL_CHARACTER.findall(self.written_text))

    @property
    def has_speakers(self) -> bool:
        return any(self._by_speaker)

    def speaker_of(self, index: int) -> str:
        return self.speakers[index]

    def scored_text(self, index: int) -> str:
        """Return an utterance's text with its respellings applied."""
        text = self.utterances[index].text
        return _respell(text, self.respellings[index]) if index in self.respellings else text

    def token_spans(self, index: int) -> list[Span]:
        """Return where each token stands in `utterance.text`. A respelled token spans all that it replaced."""
        spans = self.normalizer.token_spans(self.scored_text(index))
        if index not in self.respellings:
            return spans
        origins: list[Span] = []
        cursor = 0
        for start, end, spelling in self.respellings[index]:
            origins += [(offset, offset + 1) for offset in range(cursor, start)] + [(start, end)] * len(spelling)
            cursor = end
        origins += [(offset, offset + 1) for offset in range(cursor, len(self.utterances[index].text))]
        return [(origins[start][0], origins[end - 1][1]) for start, end in spans]

    def respelled_tokens(self, index: int) -> list[int]:
        """Return the numbers of an utterance's tokens that come from a respelling."""
        if index not in self._respelled_tokens:
            replaced = {(start, end) for start, end, _ in self.respellings.get(index, ())}
            starts, ends = {start for start, _ in replaced}, {end for _, end in replaced}
            spans = self.token_spans(index) if replaced else []
            self._respelled_tokens[index] = [n for n, span in enumerate(spans) if span[0] in starts or span[1] in ends]
        return self._respelled_tokens[index]

    def inner_signs(self, index: int) -> dict[int, str]:
        """Return the unscored signs inside written words, such as the point of 3.5, by the next token's number."""
        if index not in self._inner_signs:
            text = self.utterances[index].text
            spans = self.token_spans(index) if _SIGN_IN_WORD.search(text) else []
            between = ((number, text[left[1] : right[0]]) for number, (left, right) in enumerate(pairwise(spans), 1))
            self._inner_signs[index] = {number: signs for number, signs in between if _SIGNS.fullmatch(signs)}
        return self._inner_signs[index]

    def quotes(self, index: int) -> Quotes:
        """Return an utterance's tokens as its file has them. A long one fills many rows, so it is remembered."""
        quotes = self._quotes.get(index) or self._quote(index)
        if len(self.utterances[index].text) > _LONG_UTTERANCE:
            self._quotes[index] = quotes
        return quotes

    def _quote(self, index: int) -> Quotes:
        text, spans = self.utterances[index].text, self.token_spans(index)
        tokens = self.normalizer.tokens(self.lines[index])
        text = self.masked_texts[index] if self.masked_texts else text
        composed = unicodedata.normalize("NFC", text)
        if composed != text and index not in self.respellings and not self.normalizer.by_word:
            # A syllable that is stored as its separate letters has no span of its own.
            text, spans = composed, self.normalizer.token_spans(composed)
        quotes, reached = Quotes([], []), 0
        for (start, end), group in groupby(zip(spans, tokens, strict=False), key=itemgetter(0)):
            written = text[max(start, reached) : end]
            is_first = not quotes.texts
            is_spaced = start > reached or text[reached - 1 : reached].isspace() or written[:1].isspace()
            parts = [token for _, token in group]
            if parts == [" "]:
                quotes.texts.append(" ")
                quotes.spaces.append(False)
            else:
                texts = _divide_quote(" ".join(written.split()), parts)
                quotes.texts.extend(texts)
                quotes.spaces.extend([is_first or (is_spaced and bool(texts[0])), *[False] * (len(texts) - 1)])
            reached = max(reached, end)
        return quotes


def _divide_quote(written: str, tokens: Sequence[str]) -> list[str]:
    """Divide a written text among its tokens where it spells them out, as a dual mark does, or else keep it whole."""
    found = re.search(r"\W*".join(f"({re.escape(token)})" for token in tokens), written) if len(tokens) > 1 else None
    if found is None:
        return [written, *[""] * (len(tokens) - 1)]
    edges = [0, *(found.start(number) for number in range(2, len(tokens) + 1)), len(written)]
    return [written[start:end] for start, end in pairwise(edges)]


def _respell(text: str, respellings: Sequence[Respelling]) -> str:
    parts, cursor = [], 0
    for start, end, spelling in respellings:
        parts += [text[cursor:start], spelling]
        cursor = end
    return "".join(parts) + text[cursor:]


def _too_many_speakers(count: int) -> InputError:
    return InputError(
        "too_many_speakers",
        Message(
            "The transcript has {count:,} speakers, and the limit is {limit}. "
            "If the words before the colons are speech, choose “No speakers”.",
            count=count,
            limit=MAX_SPEAKERS,
        ),
    )


def token_line(side: TokenizedTranscript, position: int) -> int:
    """Return the source line of a token of the joined stream, which must not be empty.

    The end of the stream is on the last token's line.
    """
    index, number = side.joined.locate(position)
    spans = side.token_spans(index)
    return side.utterances[index].line_at(spans[min(number, len(spans) - 1)][0])


_NOT_IN_REFERENCE = "\0"
_SHORT = 8_000
_NEW_TOKENS_TOLERATED = 50


class Codebook:
    """Encodes each token as one code point, so that characters and words share one code path.

    The reference's tokens are numbered by frequency, because rapidfuzz is faster on code points below 256. Tokens that
    only the hypothesis has can never match, so they share one code. That also keeps two sides of a million distinct
    words within Unicode's range.
    """

    def __init__(self) -> None:
        self._codes: dict[str, str] = {}
        self._reference: Tokens = ""
        self._passes_through = True

    def learn(self, reference: Tokens) -> None:
        """Number the reference's tokens. A small edit keeps the numbering, so cached alignments are reused."""
        if reference is self._reference:
            return
        self._reference = reference
        # Renumbering short text costs more than it saves, and English needs none.
        self._passes_through = isinstance(reference, str) and (len(reference) < _SHORT or reference.isascii())
        if self._passes_through:
            return
        counts = Counter(reference)
        is_stale = len(self._codes) > len(counts) + _NEW_TOKENS_TOLERATED
        if is_stale or len(counts.keys() - self._codes.keys()) > _NEW_TOKENS_TOLERATED:
            self._codes = {}
        for token, _ in counts.most_common():
            self._codes.setdefault(token, chr(len(self._codes) + 1))

    def encode(self, tokens: Tokens) -> str:
        """Return a string with one code point for each token."""
        if self._passes_through and isinstance(tokens, str):
            return tokens
        return "".join(map(self._codes.get, tokens, repeat(_NOT_IN_REFERENCE)))

"""A transcript's tokens, each traceable to its utterance and its place in the written text."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, compress, groupby, pairwise, repeat
from operator import itemgetter
from typing import NamedTuple

from cpcer_desktop.core.limits import MAX_SPEAKERS, MAX_TEST_SET_CHARACTERS, MAX_TOKENS
from cpcer_desktop.core.normalization import WRITTEN_WORD, Normalizer, Span
from cpcer_desktop.core.patterns import regex
from cpcer_desktop.core.problems import InputError
from cpcer_desktop.core.transcript import UNNAMED, Utterance
from cpcer_desktop.i18n import Message

Tokens = str | list[str]

_LINES_AT_ONCE = 5_000
_LONG_UTTERANCE = 1_000
UNUSUAL = regex(r"[^가-힣\0-\x7f]")
_SIGNS, _SIGN_IN_WORD = regex(r"[^\w\s]{1,3}"), regex(r"\w[^\w\s]{1,3}\w")


class Respelling(NamedTuple):
    """Score `utterance.text[start:end]` as if it were written `spelling`."""

    start: int
    end: int
    spelling: str


Respellings = Mapping[int, Sequence[Respelling]]
"""By utterance index; in text order, without overlaps."""


class Quotes(NamedTuple):
    """An utterance's tokens as they are written, and for each whether a space stands before it.

    Tokens that share their written text, such as the syllables of a number, have all of it in the first.
    """

    texts: list[str]
    spaces: list[bool]


@dataclass(frozen=True)
class Stream:
    """Some utterances' tokens, joined. Utterance `indexes[k]` owns tokens `offsets[k]:offsets[k + 1]`."""

    tokens: Tokens
    indexes: Sequence[int]
    offsets: Sequence[int]

    def __len__(self) -> int:
        return self.offsets[-1]

    def slot_at(self, position: int) -> int:
        """The `k` that owns a token; the end of the stream belongs to the last."""
        return min(bisect_right(self.offsets, position), len(self.indexes)) - 1

    def trace(self, position: int) -> tuple[int, int]:
        """A token's utterance index, and its number within that utterance."""
        slot = self.slot_at(position)
        return self.indexes[slot], position - self.offsets[slot]

    def start_of(self, index: int) -> int:
        """How many tokens the utterances before this one have."""
        return self.offsets[bisect_left(self.indexes, index)]

    def position_of(self, index: int, number: int = 0) -> int:
        """The inverse of `trace`."""
        return self.offsets[bisect_right(self.indexes, index) - 1] + number


NO_TOKENS = Stream("", (), (0,))


class Tokenized:
    """One side of a comparison: utterances in scoring order, and `lines`, their normalized text."""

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
        self._joints: dict[int, dict[int, str]] = {}
        self._quotes: dict[int, Quotes] = {}
        self._by_speaker: dict[str, list[int]] = {}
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
            raise _too_long(MAX_TOKENS)
        self.joined = self._join(range(len(utterances)))
        if len(self.joined) > self._limit:
            raise _too_long(self._limit)

    def _normalize(self) -> list[str]:
        texts = [utterance.text for utterance in self.utterances]
        for index in self.respellings:
            texts[index] = self.scored_text(index)
        lines: list[str] = []
        for first in range(0, len(texts), _LINES_AT_ONCE):
            lines += self.normalizer.lines(texts[first : first + _LINES_AT_ONCE])
            if len(lines) > self._limit and len(lines) - lines.count("") > self._limit:
                raise _too_long(self._limit)
        return lines

    def _count_tokens(self) -> list[int]:
        if self.normalizer.counts_spaces:
            # Each utterance owns the space that joins it to the next.
            return [len(line) + self.normalizer.joins_with_space if line else 0 for line in self.lines]
        spaces = zip(self.lines, map(str.count, self.lines, repeat(" ")), strict=True)
        if self.normalizer.by_word:
            return [count + 1 if line else 0 for line, count in spaces]
        return [len(line) - count for line, count in spaces]

    def _join(self, indexes: Sequence[int]) -> Stream:
        spoken = list(compress(indexes, map(self._sizes.__getitem__, indexes)))
        separator = " " if self.normalizer.by_word or self.normalizer.joins_with_space else ""
        tokens = self.normalizer.tokens(separator.join(map(self.lines.__getitem__, spoken)))
        offsets = [0, *accumulate(map(self._sizes.__getitem__, spoken))]
        offsets[-1] = len(tokens)
        return Stream(tokens, spoken, offsets)

    def respelled(self, changed: Respellings) -> "Tokenized":
        """With other respellings for some utterances. The rest is not normalized again."""
        lines = list(self.lines)
        texts = [_respell(self.utterances[index].text, own) for index, own in changed.items()]
        for index, line in zip(changed, self.normalizer.lines(texts), strict=True):
            lines[index] = line
        return Tokenized(self.utterances, self.normalizer, {**self.respellings, **changed}, lines)

    def word_starts(self, stream: Stream) -> list[int]:
        """The position in a stream of each word's first token."""
        if self.normalizer.by_word:
            return list(range(len(stream)))
        lines = map(self.lines.__getitem__, stream.indexes)
        if not self.normalizer.counts_spaces:
            return [0, *accumulate(map(len, " ".join(lines).split()))][:-1]
        owned = zip(stream.offsets, lines, strict=False)
        return [offset + word.start() for offset, line in owned for word in WRITTEN_WORD.finditer(line)]

    @cached_property
    def by_speaker(self) -> dict[str, Stream]:
        """In order of appearance, so that names never influence a result."""
        if len(self._by_speaker) == 1:
            return dict.fromkeys(self._by_speaker, self.joined)
        return {speaker: self._join(indexes) for speaker, indexes in self._by_speaker.items()}

    @cached_property
    def written(self) -> str:
        """The utterances as they were read, a line each."""
        return "\n".join([utterance.text for utterance in self.utterances] + [""])

    @cached_property
    def unusual(self) -> frozenset[str]:
        """The written characters that are neither ASCII nor syllables. They are few, and spare several searches."""
        return frozenset(UNUSUAL.findall(self.written))

    @property
    def has_speakers(self) -> bool:
        return any(self._by_speaker)

    def speaker_of(self, index: int) -> str:
        return self.speakers[index]

    def scored_text(self, index: int) -> str:
        text = self.utterances[index].text
        return _respell(text, self.respellings[index]) if index in self.respellings else text

    def token_spans(self, index: int) -> list[Span]:
        """Where each token stands in `utterance.text`. A respelled token spans all that it replaced."""
        spans = self.normalizer.token_spans(self.scored_text(index))
        if index not in self.respellings:
            return spans
        origins: list[Span] = []
        cursor = 0
        for start, end, spelling in self.respellings[index]:
            origins += [(at, at + 1) for at in range(cursor, start)] + [(start, end)] * len(spelling)
            cursor = end
        origins += [(at, at + 1) for at in range(cursor, len(self.utterances[index].text))]
        return [(origins[start][0], origins[end - 1][1]) for start, end in spans]

    def respelled_tokens(self, index: int) -> list[int]:
        """The numbers of an utterance's tokens that come from a respelling."""
        if index not in self._respelled_tokens:
            replaced = {(start, end) for start, end, _ in self.respellings.get(index, ())}
            starts, ends = {start for start, _ in replaced}, {end for _, end in replaced}
            spans = self.token_spans(index) if replaced else []
            self._respelled_tokens[index] = [n for n, span in enumerate(spans) if span[0] in starts or span[1] in ends]
        return self._respelled_tokens[index]

    def joints(self, index: int) -> dict[int, str]:
        """By token number, the unscored signs before it within a written word, such as the point of 3.5."""
        if index not in self._joints:
            text = self.utterances[index].text
            spans = self.token_spans(index) if _SIGN_IN_WORD.search(text) else []
            between = ((number, text[left[1] : right[0]]) for number, (left, right) in enumerate(pairwise(spans), 1))
            self._joints[index] = {number: signs for number, signs in between if _SIGNS.fullmatch(signs)}
        return self._joints[index]

    def quotes(self, index: int) -> Quotes:
        """Return an utterance's tokens as its file has them. A long one fills many rows, so it is remembered."""
        quotes = self._quotes.get(index) or self._quote(index)
        if len(self.utterances[index].text) > _LONG_UTTERANCE:
            self._quotes[index] = quotes
        return quotes

    def _quote(self, index: int) -> Quotes:
        text, spans = self.utterances[index].text, self.token_spans(index)
        tokens = self.normalizer.tokens(self.lines[index])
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


def _too_long(limit: int) -> InputError:
    return InputError(
        "too_many_tokens",
        Message(
            "The transcript has more than {limit:,} tokens, the limit for one recording. "
            "Split it into parts and score them as a batch.",
            limit=limit,
        ),
    )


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

"""A transcript's tokens, each traceable to its utterance and its place in the written text."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

from cpcer_desktop.core.limits import MAX_SPEAKERS, MAX_TOKENS
from cpcer_desktop.core.normalization import Normalizer, Span
from cpcer_desktop.core.problems import InputError
from cpcer_desktop.core.transcript import UNNAMED, Utterance
from cpcer_desktop.i18n import Message

Tokens = str | list[str]

_SIGNS, _SIGN_IN_WORD = re.compile(r"[^\w\s]{1,3}"), re.compile(r"\w[^\w\s]{1,3}\w")


class Respelling(NamedTuple):
    """Score `utterance.text[start:end]` as if it were written `spelling`."""

    start: int
    end: int
    spelling: str


Respellings = Mapping[int, Sequence[Respelling]]
"""By utterance index; in text order, without overlaps."""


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

    def position_of(self, index: int, number: int = 0) -> int:
        """The inverse of `trace`."""
        return self.offsets[bisect_right(self.indexes, index) - 1] + number


NO_TOKENS = Stream("", (), (0,))


class Tokenized:
    """One side of a comparison: utterances in scoring order, and `lines`, their normalized text."""

    def __init__(
        self, utterances: Sequence[Utterance], normalizer: Normalizer, respellings: Respellings | None = None
    ) -> None:
        self.utterances = utterances
        self.normalizer = normalizer
        self.respellings = respellings or {}
        self._respelled_tokens: dict[int, list[int]] = {}
        self._joints: dict[int, dict[int, str]] = {}
        self._by_speaker: dict[str, list[int]] = {}
        for index, utterance in enumerate(utterances):
            self._by_speaker.setdefault(utterance.speaker or UNNAMED, []).append(index)
        if len(self._by_speaker) > MAX_SPEAKERS:
            raise _too_many_speakers(len(self._by_speaker))
        self.lines = self._normalize()
        self.joined = self._join(range(len(utterances)))
        if len(self.joined) > MAX_TOKENS:
            raise _too_long()

    def _normalize(self) -> list[str]:
        lines = []
        least_tokens = 0
        for index in range(len(self.utterances)):
            words = self.normalizer.words(self.scored_text(index))
            least_tokens += len(words)
            if least_tokens > MAX_TOKENS:
                raise _too_long()
            lines.append(" ".join(words))
        return lines

    def _join(self, indexes: Iterable[int]) -> Stream:
        spoken = [index for index in indexes if self.lines[index]]
        lines = [self.lines[index] for index in spoken]
        tokens = self.normalizer.tokens(" ".join(lines))
        if self.normalizer.by_word:
            sizes = [line.count(" ") + 1 for line in lines]
        elif self.normalizer.counts_spaces:
            sizes = [len(line) + 1 for line in lines]  # each owns the space that follows it
        else:
            sizes = [len(line) - line.count(" ") for line in lines]
        return Stream(tokens, spoken, [0, *accumulate(sizes[:-1]), len(tokens)] if sizes else [0])

    @cached_property
    def by_speaker(self) -> dict[str, Stream]:
        """In order of appearance, so that names never influence a result."""
        if len(self._by_speaker) == 1:
            return dict.fromkeys(self._by_speaker, self.joined)
        return {speaker: self._join(indexes) for speaker, indexes in self._by_speaker.items()}

    @property
    def has_speakers(self) -> bool:
        return any(self._by_speaker)

    def speaker_of(self, index: int) -> str:
        return self.utterances[index].speaker or UNNAMED

    def scored_text(self, index: int) -> str:
        text = self.utterances[index].text
        if index not in self.respellings:
            return text
        parts, cursor = [], 0
        for start, end, spelling in self.respellings[index]:
            parts += [text[cursor:start], spelling]
            cursor = end
        return "".join(parts) + text[cursor:]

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


def _too_long() -> InputError:
    return InputError(
        "too_many_tokens",
        Message(
            "The transcript has more than {limit:,} tokens, the limit for one recording. "
            "Split it into parts and score them as a batch.",
            limit=MAX_TOKENS,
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

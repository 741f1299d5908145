"""Cut a transcript, or the recording that it belongs to, into segments of about ten seconds or forty letters."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise
from math import ceil
from operator import attrgetter, itemgetter
from typing import NamedTuple

from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.transcript import Transcript

SEGMENT_LETTERS = 40
SEGMENT_SECONDS = 10
LETTERS_PER_SECOND = SEGMENT_LETTERS / SEGMENT_SECONDS
FAST_SPEECH = 1.6
"""How many times its usual letters a segment of a recording holds when someone speaks quickly."""
CHARACTERS_PER_MINUTE = 400
"""An ordinary speaking pace, spaces included, by which a text without times is given a length."""
MIN_SIZE = 32
"""The size of a file that is shorter than this. Even a transcript of one word may have left a sentence out."""

_MAX_LETTERS = 52
_MAX_SHIFT_SECONDS = 1.5
_PAUSE_SECONDS = 0.3
# How many letters a cut may lie from its ideal place, for the sake of falling at each kind of gap.
_TURN_REACH, _SENTENCE_REACH, _CLAUSE_REACH, _INSIDE_TAG_REACH = 8, 6, 3, -30
_MAX_TAG_WORDS = 6
# Text that is written without spaces is divided all the same.
_WORD = regex(r"\S{1,30}(?!\S)|\S{12}")
# The vowels and final consonants of decomposed Hangul belong to the syllable that is already counted.
_OTHER_THAN_LETTER_OR_SPACE = regex(r"[^가-힣 ](?<![^\W_\u1160-\u11ff])")


class Word(NamedTuple):
    """A span of an utterance's text, and when it is said if that is known."""

    utterance: int
    offset: int
    end_offset: int
    start: float | None = None
    end: float | None = None


class Passage(NamedTuple):
    """The part of one utterance that lies in a segment, as it was delivered. It begins at `offset` of the utterance.

    `times` has the span in `text`, the start and the end of each word whose time is known.
    """

    utterance: int
    offset: int
    text: str
    speaker: str | None
    line: int
    times: tuple[tuple[int, int, float, float], ...] = ()


class Cut(NamedTuple):
    """The edge between two segments of a recording: the rank of the first word after it, and its time."""

    word: int
    time: float


def count_letters(text: str) -> int:
    return len(text) - text.count(" ") - len(_OTHER_THAN_LETTER_OR_SPACE.findall(text))


def split_words(transcript: Transcript) -> list[Word]:
    """Return the words of a transcript without times, in the order in which they are scored."""
    utterances, order = transcript.utterances, list(range(len(transcript.utterances)))
    if transcript.is_timed:
        order.sort(key=lambda index: utterances[index].start or 0.0)
    return [Word(index, *match.span()) for index in order for match in _WORD.finditer(utterances[index].text)]


def with_given_times(transcript: Transcript, words: Sequence[Word]) -> list[Word]:
    """Give words the times that the transcript has for them, or else their share of their utterance's time."""
    starts = sorted(utterance.start for utterance in transcript.utterances if utterance.start is not None)

    def timed(word: Word) -> Word:
        utterance = transcript.utterances[word.utterance]
        if (start := utterance.start) is None:
            return word
        spoken = start + len(utterance.text) * 60 / CHARACTERS_PER_MINUTE
        end = utterance.end or min([spoken, *starts[bisect_right(starts, start) :][:1]])
        known = [(0, start), *((time.offset, time.start) for time in utterance.word_times), (len(utterance.text), end)]

        def time_at(offset: int) -> float:
            index = min(bisect_right(known, offset, key=itemgetter(0)), len(known) - 1)
            (first, earlier), (last, later) = known[index - 1 : index + 1]
            return earlier + max(later - earlier, 0) * (offset - first) / max(last - first, 1)

        return word._replace(start=time_at(word.offset), end=time_at(word.end_offset))

    return list(map(timed, words))


def cut_text(transcript: Transcript, words: Sequence[Word]) -> list[tuple[range, int]]:
    """Return the ranks of each segment's words, and the number of its letters."""
    texts = [transcript.utterances[word.utterance].text[word.offset : word.end_offset] for word in words]
    letters = [0, *accumulate(map(count_letters, texts))]
    edges = [0]
    while True:
        done = letters[edges[-1]]
        left = letters[-1] - done
        count = max(round(left / SEGMENT_LETTERS), ceil(left / _MAX_LETTERS))
        if count <= 1:
            break
        ideal = done + left / count
        first = max(bisect_left(letters, ideal - _TURN_REACH) - 1, bisect_right(letters, done))
        last = min(bisect_right(letters, ideal + _TURN_REACH) + 1, bisect_left(letters, letters[-1]))
        costs = [(abs(letters[rank] - ideal) - _reach(words, texts, rank), rank) for rank in range(first, last)]
        edges.append(min(costs)[1])
    return [(range(start, end), letters[end] - letters[start]) for start, end in pairwise([*edges, len(words)])]


def _reach(words: Sequence[Word], texts: Sequence[str], rank: int) -> int:
    """Return how good a place for a cut the gap before a word is."""
    utterance = words[rank].utterance
    if words[rank - 1].utterance != utterance:
        return _TURN_REACH
    nearby = range(max(rank - _MAX_TAG_WORDS, 0), rank)
    before = "".join(texts[index] for index in nearby if words[index].utterance == utterance)
    if words[rank - 1].end_offset == words[rank].offset:
        return -_TURN_REACH
    if max(map(before.rfind, "([{<")) > max(map(before.rfind, ")]}>")):
        return _INSIDE_TAG_REACH
    return _SENTENCE_REACH if before[-1] in ".?!。…" else _CLAUSE_REACH if before[-1] in ",;、" else 0


def count_windows(duration: float) -> int:
    """Return how many segments a recording has. They are equally long, whatever was typed or can be heard."""
    return max(round(round(duration) / SEGMENT_SECONDS), 1)


def in_time_order(words: Sequence[Word]) -> list[Word]:
    """Sort timed words, so that speech which overlaps a long turn falls into the segment in which it is heard."""
    return sorted(words, key=_middle)


def _middle(word: Word) -> float:
    return ((word.start or 0.0) + (word.end or 0.0)) / 2


def cut_near(words: Sequence[Word], time: float) -> Cut:
    """Return the best gap between words near a time. The words must be in time order."""
    first = bisect_left(words, time - _MAX_SHIFT_SECONDS, key=_middle)
    last = bisect_right(words, time + _MAX_SHIFT_SECONDS, key=_middle)

    def candidates() -> Iterator[tuple[float, Cut]]:
        for rank in range(first, last + 1):
            opens = words[rank - 1].end or 0.0 if rank else float("-inf")
            closes = words[rank].start or 0.0 if rank < len(words) else float("inf")
            margin = min((closes - opens) / 2, _PAUSE_SECONDS)
            moment = min(max(time, opens + margin), closes - margin)
            is_turn = 0 < rank < len(words) and words[rank - 1].utterance != words[rank].utterance
            # A word whose time is spread over a long silence must not drag the cut along.
            shift = min(max(moment - time, -_MAX_SHIFT_SECONDS), _MAX_SHIFT_SECONDS)
            yield abs(moment - time) - 3 * max(margin, 0) - 0.6 * is_turn, Cut(rank, round(time + shift, 2))

    return min(candidates())[1]


def passages_of(transcript: Transcript, words: Sequence[Word]) -> tuple[Passage, ...]:
    """Return the delivered text of some words, with one passage for each utterance that they touch."""
    ranks = {utterance: rank for rank, utterance in enumerate(dict.fromkeys(word.utterance for word in words))}
    passages = []
    ordered = sorted(words, key=lambda word: (ranks[word.utterance], word.offset))
    for index, members in groupby(ordered, key=attrgetter("utterance")):
        utterance, run = transcript.utterances[index], list(members)
        first, last = run[0], run[-1]
        text, line = utterance.text[first.offset : last.end_offset], utterance.line_at(first.offset)
        times = tuple(
            (word.offset - first.offset, word.end_offset - first.offset, round(word.start, 2), round(word.end, 2))
            for word in run
            if word.start is not None and word.end is not None
        )
        passages.append(Passage(index, first.offset, text, utterance.speaker, line, times))
    return tuple(passages)

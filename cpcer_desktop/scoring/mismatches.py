"""Raise notices when two transcripts do not cover the same speech. They change no count.

The cases are different recordings, a long missing or extra passage, and a phrase that an engine repeated many times. On
an ordinary pair the checks only skim the edits.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple, TypeVar

from rapidfuzz.distance import Levenshtein, Postfix, Prefix

from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.alignment import Alignment, Point, list_editops
from cpcer_desktop.scoring.problems import Notice
from cpcer_desktop.scoring.result import AlignedStreams, Score
from cpcer_desktop.scoring.tokens import TokenizedTranscript, Tokens, token_line

# An optimal path scatters some of the other side's tokens over a passage, wherever they match by chance.
_SPARSEST_SPEECH = 3
_SURE_SHARE = 0.6
_STEPS_IN_A_PASSAGE = 8
_ERROR_WEIGHT = 0.7
_LONGEST_FOLLOWED = 50_000


class Passage(NamedTuple):
    """A long passage that one side has and the other lacks.

    Each end is a position on the side that has it, followed by the position on the side that lacks it.
    """

    start: Point
    end: Point

    @property
    def size(self) -> int:
        return (self.end[0] - self.start[0]) - (self.end[1] - self.start[1])


def deleted_passages(path: Alignment, least: int) -> list[Passage]:
    """Return the passages of at least `least` tokens that only the reference has."""
    return list(_passages(path.ref_at, path.hyp_at, path.end, least))


def inserted_passages(path: Alignment, least: int) -> list[Passage]:
    """Return the passages of at least `least` tokens that only the hypothesis has."""
    return list(_passages(path.hyp_at, path.ref_at, path.end[::-1], least))


def _passages(side_at: Sequence[int], other_at: Sequence[int], end: Point, least: int) -> Iterator[Passage]:
    """Yield the parts of the path in which one side runs far ahead of the other.

    They are the steepest climbs of a height that rises with that side's lead. Sampling every few edits is enough.
    """
    step = max(least // _STEPS_IN_A_PASSAGE, 1)
    start = peak = (0, 0)
    floor = top = 0
    after_edits = [(side_at[-1] + 1, other_at[-1])] if side_at and side_at[-1] < end[0] else []
    for point in (
        *zip(side_at[::step], other_at[::step], strict=True),
        *after_edits,
        (end[0], end[0] + end[1] + least),
    ):
        height = point[0] - _SPARSEST_SPEECH * point[1]
        if height > top:
            top, peak = height, point
        elif height <= floor or height < top - least:
            if top - floor >= _SURE_SHARE * least and (passage := Passage(start, peak)).size >= least:
                yield passage
            floor = top = height
            start = point


def passage_start(passage: Passage, tokens: Tokens, other: Tokens, margin: int) -> Point:
    """Return where the sides stop agreeing, ignoring tokens that match inside the passage by chance."""
    back = min(margin, *passage.start)
    start, other_start = passage.start[0] - back, passage.start[1] - back
    other_window = other[other_start : min(passage.end[1] + margin, other_start + _LONGEST_FOLLOWED)]
    window = tokens[start : start + len(other_window) + len(other_window) // 10]
    best, place = 0.0, (0, 0)
    for errors, (_, position, other_position) in enumerate(
        [*list_editops(Levenshtein.editops(window, other_window)), ("", len(window), len(other_window))]
    ):
        if (agreement := min(position, other_position) - errors * (1 + _ERROR_WEIGHT)) > best:
            best, place = agreement, (position, other_position)
    return start + place[0], other_start + place[1]


_Name = TypeVar("_Name")

_PROBE_WORDS, _MOST_PROBES = 60, 8
_BETTER_THAN_CHANCE = 0.8
_LONGEST_WORD = 24


def comparison_words(side: TokenizedTranscript) -> list[str]:
    """Return the words by which recordings are compared. Text without spaces is cut into short pieces."""
    words = " ".join(side.lines).split()
    if max(map(len, words), default=0) <= _LONGEST_WORD:
        return words
    sizes = [len(word) if len(word) <= _LONGEST_WORD else 4 for word in words]
    return [
        word[start : start + size]
        for word, size in zip(words, sizes, strict=True)
        for start in range(0, len(word), size)
    ]


def best_substring_distance(needle: str, haystack: str) -> int:
    """Return the minimum edit distance between `needle` and any part of `haystack`."""
    from cpcer_desktop.scoring.substring_search import best_match_end, encode_tokens

    codes = encode_tokens(needle, haystack)
    return best_match_end(codes[0], codes[1])[1]


def are_same_recording(first: Sequence[str], second: Sequence[str]) -> bool:
    """Return whether two texts match better than their vocabulary would by chance.

    Several samples of the shorter text are looked for in the longer, since one may be a greeting that both use.
    """
    longer, shorter = sorted((first, second), key=lambda words: -sum(map(len, words)))
    count = max(min(len(shorter) // _PROBE_WORDS, _MOST_PROBES), 1)
    haystack, needed = "".join(longer), 1 if count < _MOST_PROBES // 2 else 2
    for number in range(count):
        start = number * (len(shorter) - _PROBE_WORDS) // max(count - 1, 1) if number else 0
        probe = shorter[start : start + _PROBE_WORDS * (1 if count > 1 else 2)]
        by_chance = best_substring_distance("".join(reversed(probe)), haystack)
        needed -= best_substring_distance("".join(probe), haystack) <= _BETTER_THAN_CHANCE * by_chance
        if not needed:
            return True
    return False


def find_same_recording(words: Sequence[str], candidates: Mapping[_Name, Sequence[str]]) -> _Name | None:
    """Return the name of the candidate that is of the same recording as `words`, or `None`.

    Every text is given as its `comparison_words`.
    """
    phrases = _phrases(words)
    shares = {
        name: len(phrases & (other := _phrases(text))) / (min(len(phrases), len(other)) or 1)
        for name, text in candidates.items()
    }
    likeliest = sorted(shares, key=shares.__getitem__, reverse=True)[:2]
    return next((name for name in likeliest if shares[name] and are_same_recording(words, candidates[name])), None)


def _phrases(words: Sequence[str]) -> set[bytes]:
    # Twelve bytes are four syllables or two English words.
    text = "".join(words).encode(errors="replace")
    return {text[start : start + 12] for start in range(len(text) - 11)}


_MANY_TIMES, _FEWEST_REPEATED_LETTERS, _LONGEST_PHRASE = 5, 20, 400
_CHANT = 10
_SAMPLE, _EDITS_A_STEP = 8, 4


class Repetition(NamedTuple):
    """A range of hypothesis tokens in which one phrase occurs `times` times in a row."""

    start: int
    end: int
    times: int


def find_repetitions(joined: AlignedStreams) -> Iterator[Repetition]:
    """Yield the phrases that the hypothesis repeats many times and the reference does not.

    Such a repetition is mostly errors, so the search looks only at the edits.
    """
    tokens, edits = joined.hypothesis.tokens, joined.alignment.hyp_at
    if len(edits) < _EDITS_A_STEP:
        return
    text = tokens if isinstance(tokens, str) else "".join(tokens)
    offsets: Sequence[int] = range(len(text) + 1) if text is tokens else [0, *accumulate(map(len, tokens))]
    ref_text = cache(lambda: "".join(joined.reference.tokens))
    reached = 0
    for offset in map(offsets.__getitem__, edits[:: _EDITS_A_STEP if text is tokens else 1]):
        if (
            offset < reached
            or (again := text.find(text[offset : offset + _SAMPLE], offset + 1, offset + _LONGEST_PHRASE + _SAMPLE)) < 0
        ):
            continue
        period = again - offset
        if not text.startswith(text[offset:again], again):
            continue
        earliest = max(reached, offset - _MANY_TIMES * _LONGEST_PHRASE)
        start = offset - Postfix.similarity(text[earliest:offset], text[earliest:again])
        end = again + _common_length(text, offset, again)
        if (times := (end - start) // period) >= _MANY_TIMES and end - start >= _FEWEST_REPEATED_LETTERS:
            reached = end
            first, last = bisect_left(offsets, start), bisect_right(offsets, end) - 1
            is_wrong = 2 * (bisect_left(edits, last) - bisect_left(edits, first)) >= last - first > 0
            # A reference that has it this often is a chant, or a sample of one.
            often = max(min(max(times // 2, _MANY_TIMES), _CHANT) * period, _FEWEST_REPEATED_LETTERS)
            if is_wrong and text[start : min(start + often, end)] not in ref_text():
                yield Repetition(first, last, times)


def _common_length(text: str, first: int, second: int) -> int:
    size = _LONGEST_PHRASE
    while (common := Prefix.similarity(text[first : first + size], text[second : second + size])) == size:
        size *= 4
    return common


# A long passage is a quarter of its side, but no less and no more than this many words.
_FEWEST_WORDS, _ENOUGH_WORDS = 12, 40
_FEWEST_LETTERS, _MOST_LETTERS_A_WORD = 36, 6
_SUSPECT_RATE = 0.5
_CONVINCING_TOKENS = 500
_NOTABLE_SURPLUS = 0.1
_MUCH_BETTER = 0.65
_UNSPACED = 1.5

_UNRELATED_NOTICE = Notice(
    "unrelated", Message("The two sides seem to be different recordings. Check that the right files were chosen.")
)


def check_coverage(score: Score, whole_hypothesis: TokenizedTranscript) -> Iterator[Notice]:
    """Yield notices about repetitions, different recordings, and long missing or extra passages.

    `whole_hypothesis` is the hypothesis before it was cut to an excerpt.
    """
    evidence, counts = score.alignments, score.plain
    reference, hypothesis, path = evidence.reference, evidence.hypothesis, evidence.joined.alignment
    if not (reference.joined and hypothesis.joined and counts.errors):
        return
    repetitions = list(find_repetitions(evidence.joined))
    if repetitions:
        yield _repetition_notice(repetitions, hypothesis)
    if counts.errors < _FEWEST_WORDS:
        return
    ref_long, hyp_long = _long_passage_size(reference), _long_passage_size(hypothesis)
    # A passage that is only in another place costs the speaker-matched score nothing.
    missing = [
        passage
        for passage in deleted_passages(path, ref_long)
        if passage.size <= score.cp.errors and _lacks_letters(passage, score)
    ]
    surplus = [
        passage
        for passage in inserted_passages(path, hyp_long)
        if hyp_long <= _size_without_repetitions(passage, repetitions) <= score.cp.errors
    ]
    surplus = surplus or ([] if repetitions or score.excerpt else _surplus_at_both_ends(score, hyp_long))
    looping = sum(repetition.end - repetition.start for repetition in repetitions)
    if 2 * looping < path.hyp_length and not _agrees_elsewhere(score, missing, surplus, looping):
        sides = comparison_words(reference), comparison_words(whole_hypothesis)
        if not are_same_recording(*sides):
            if all(len(words) >= _FEWEST_WORDS and sum(map(len, words)) >= _FEWEST_LETTERS for words in sides):
                yield _UNRELATED_NOTICE
                return
            surplus = []
    if score.excerpt and not score.settings.by_utterance:
        if line := _unmarked_gap_line(score, whole_hypothesis, surplus, ref_long):
            text = Message(
                "The reference seems to skip a part of the recording near here. "
                "If it does, put “(중략)” on a line of its own at that place."
            )
            yield Notice("unmarked_gap", text, line, "ref")
    elif _is_excerpt(surplus, score, hyp_long):
        text = Message(
            "The reference matches only about {share:.0%} of the hypothesis, and the rest counts as insertions. "
            "If the reference is a sample, score it as an excerpt.",
            share=max(1 - sum(passage.size for passage in surplus) / path.hyp_length, 0.01),
        )
        yield Notice("excerpt", text, side="ref")
    if missing:
        yield _incomplete_notice(missing, score, ref_long)


def _lacks_letters(passage: Passage, score: Score) -> bool:
    """Return whether a passage is really missing, and not just written without its spaces."""
    sides = score.alignments.reference, score.alignments.hypothesis
    if not sides[0].normalizer.by_word:
        return True
    ref_tokens, hyp_tokens = (side.joined.tokens for side in sides)
    letters = sum(map(len, ref_tokens)), sum(map(len, hyp_tokens))
    if letters[1] / len(hyp_tokens) < _UNSPACED * letters[0] / len(ref_tokens):
        return True
    return 2 * (letters[0] - letters[1]) >= sum(map(len, ref_tokens[passage.start[0] : passage.end[0]]))


def _surplus_at_both_ends(score: Score, long: int) -> list[Passage]:
    """Return the extra passages before and after a sample from the middle, if together they are long."""
    path = score.alignments.joined.alignment
    if path.hyp_length - path.ref_length < long:
        return []
    passages = inserted_passages(path, long // 3)
    ends = [
        passage for passage in passages if passage.start[1] < long // 3 or passage.end[1] > path.ref_length - long // 3
    ]
    return ends if long <= sum(passage.size for passage in ends) <= score.cp.errors else []


def _agrees_elsewhere(score: Score, missing: Sequence[Passage], surplus: Sequence[Passage], looping: int) -> bool:
    """Return whether the sides agree outside the long passages, inside which matches prove nothing."""
    if not (missing or surplus):
        return score.plain.errors - looping < _SUSPECT_RATE * (max(score.alignments.joined.alignment.end) - looping)
    rest = score.plain.length - sum(passage.end[0] - passage.start[0] for passage in missing)
    rest -= sum(passage.end[1] - passage.start[1] for passage in surplus)
    errors = score.plain.errors - sum(passage.size for passage in (*missing, *surplus))
    return rest >= _CONVINCING_TOKENS and errors < _SUSPECT_RATE * rest


def _long_passage_size(side: TokenizedTranscript) -> int:
    """Return how many tokens make a long passage on this side."""
    size = len(side.joined)
    spaced = sum(map(len, side.lines)) - size + len(side.joined.indexes)
    if side.normalizer.counts_spaces:
        spaced = side.joined.tokens.count(" ") + 1
    words = size if side.normalizer.by_word else max(spaced, size / _MOST_LETTERS_A_WORD)
    return round(min(max(words / 4, _FEWEST_WORDS), _ENOUGH_WORDS) * size / words)


def _size_without_repetitions(passage: Passage, repetitions: Sequence[Repetition]) -> int:
    overlaps = (
        min(repetition.end, passage.end[0]) - max(repetition.start, passage.start[0]) for repetition in repetitions
    )
    return passage.size - sum(overlap for overlap in overlaps if overlap > 0)


def _is_excerpt(surplus: Sequence[Passage], score: Score, long: int) -> bool:
    """Return whether the surplus suggests an excerpt. A little surplus in the middle is just an error."""
    length = score.plain.length
    at_edge = any(passage.start[1] < long or passage.end[1] > length - long for passage in surplus)
    return at_edge or sum(passage.size for passage in surplus) >= _NOTABLE_SURPLUS * length


def _unmarked_gap_line(score: Score, whole: TokenizedTranscript, surplus: Sequence[Passage], long: int) -> int | None:
    """Return the line at which an excerpt skips part of the recording without saying so, or `None`.

    The cut either spans such a gap or holds only one part. In the second case, the part with the densest errors matches
    better somewhere else.
    """
    reference, edits = score.alignments.reference, score.alignments.joined.alignment.ref_at
    if surplus:
        return token_line(reference, surplus[0].start[1])
    many = int(_SUSPECT_RATE * long)
    dense = [
        edits[edit]
        for edit in range(0, len(edits) - many, max(many // 4, 1))
        if edits[edit + many] - edits[edit] <= long
    ]
    if not dense or len(whole.joined) == len(score.alignments.hypothesis.joined):
        return None
    in_cut, in_whole = ("".join(side.joined.tokens) for side in (score.alignments.hypothesis, whole))
    for start in dict.fromkeys([dense[-1], dense[len(dense) // 2], dense[0]]):
        probe = "".join(reference.joined.tokens[start : start + long])
        if best_substring_distance(probe, in_whole) < _MUCH_BETTER * best_substring_distance(probe, in_cut):
            return token_line(reference, dense[-1] + long // 2 if dense[0] < long else dense[0] + long // 2)
    return None


def _repetition_notice(repetitions: Sequence[Repetition], hypothesis: TokenizedTranscript) -> Notice:
    longest = max(repetitions, key=lambda repetition: repetition.end - repetition.start)
    text = Message(
        "The hypothesis repeats a phrase {times:,} times here, and the reference does not. This counts as errors.",
        times=longest.times,
    )
    return Notice("repetition", _with_count(text, len(repetitions)), token_line(hypothesis, longest.start), "hyp")


def _incomplete_notice(missing: Sequence[Passage], score: Score, long: int) -> Notice:
    reference, hypothesis = score.alignments.reference, score.alignments.hypothesis
    longest = max(missing, key=lambda passage: passage.size)
    ref, hyp = passage_start(longest, reference.joined.tokens, hypothesis.joined.tokens, long // 2)
    values = {"line": token_line(reference, ref), "share": longest.size / len(reference.joined)}
    endings = ("".join(side.joined.tokens[-(long // 2) :]) for side in (reference, hypothesis))
    if len(hypothesis.joined) - hyp < 2 * long and Levenshtein.normalized_distance(*endings) > _SUSPECT_RATE:
        text = Message(
            "The hypothesis stops early, near line {line} of the reference. "
            "The remaining {share:.1%} counts as deletions.",
            **values,
        )
    else:
        text = Message(
            "The hypothesis lacks a long passage here, from near line {line} of the reference. "
            "That {share:.1%} of the reference counts as deletions.",
            **values,
        )
    return Notice("incomplete", _with_count(text, len(missing)), token_line(hypothesis, hyp), "hyp")


def _with_count(text: Message, count: int) -> Message:
    return (
        Message("{message} It is the longest of {count:,} such places.", message=text, count=count)
        if count > 1
        else text
    )

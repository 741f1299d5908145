"""Calculate tcpCER or tcpWER, and the diarization error rate (DER). This module loads numpy and scipy.

In tcp only tokens that are close in time may be paired. Deleting and inserting everything costs both lengths, and
pairing two tokens saves two errors if they are equal and one if not. The minimum distance therefore belongs to the
chain of pairs that saves most, and tokens out of each other's reach are never compared.

For DER every start and end time cuts the recording into slices. The same people talk throughout a slice, so its errors
follow from the number of voices on each side and the number that agree.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from scipy.optimize import linear_sum_assignment

from cpcer_desktop.scoring.counts import Counts
from cpcer_desktop.scoring.lower_bounds import lower_bounds
from cpcer_desktop.scoring.result import DiarizationErrorKind, DiarizationErrors, DiarizationSegment
from cpcer_desktop.scoring.tokens import Codebook, TokenizedTranscript, TokenStream
from cpcer_desktop.scoring.transcript import UNNAMED, Utterance

Seconds = NDArray[np.float64]
Integers = NDArray[np.int64]


@dataclass(frozen=True)
class TimedTokens:
    """One speaker's tokens in scoring order, with times estimated from those of their utterances.

    Where a speaker's utterances overlap, scoring order is not the order of time.
    """

    text: str
    """The tokens, encoded as one code point each."""
    starts: Seconds
    ends: Seconds

    def __len__(self) -> int:
        return len(self.text)

    @cached_property
    def codes(self) -> Integers:
        return np.fromiter(map(ord, self.text), np.int64, len(self))

    @cached_property
    def middles(self) -> Seconds:
        return (self.starts + self.ends) / 2

    @cached_property
    def by_time(self) -> Integers:
        """Return the tokens' positions, from the earliest middle to the latest."""
        return np.argsort(self.middles, kind="stable")

    @cached_property
    def ranks(self) -> Integers:
        """Return each token's index in `by_time`."""
        return np.argsort(self.by_time, kind="stable")


def time_tokens(side: TokenizedTranscript, codebook: Codebook) -> dict[str, TimedTokens]:
    """Return the timed tokens of each speaker who has any."""
    side = _in_order_of_start(side)
    return {
        speaker: TimedTokens(codebook.encode(stream.tokens), *_interpolate_times(side, stream))
        for speaker, stream in side.by_speaker.items()
        if stream
    }


def _in_order_of_start(side: TokenizedTranscript) -> TokenizedTranscript:
    """Sort the utterances by start time, since a side with utterance ids arrives in the order of the ids."""
    order = np.argsort([utterance.start or 0.0 for utterance in side.utterances], kind="stable").tolist()
    if order == sorted(order):
        return side
    respellings = {new: side.respellings[old] for new, old in enumerate(order) if old in side.respellings}
    return TokenizedTranscript([side.utterances[index] for index in order], side.normalizer, respellings)


def _interpolate_times(side: TokenizedTranscript, stream: TokenStream) -> tuple[Seconds, Seconds]:
    """Divide each utterance's time among its tokens by their number of characters.

    Round times put tokens exactly on the collar's edge, where the last bit decides. The arithmetic is therefore done in
    meeteval's order, and an utterance's only token keeps its end unrounded.
    """
    utterances = [side.utterances[index] for index in stream.indexes]
    offsets = np.array(stream.offsets)
    sizes = np.diff(offsets)
    characters = np.cumsum([0, *map(len, stream.tokens)])

    # From here on, arrays have one value a token: that of its utterance.
    start = np.array([utterance.start for utterance in utterances], float).repeat(sizes)
    end = np.array([utterance.end for utterance in utterances], float).repeat(sizes)
    first_character = characters[offsets[:-1]].repeat(sizes)
    pace = (end - start) / np.diff(characters[offsets]).repeat(sizes)
    token_starts = start + pace * (characters[:-1] - first_character)
    token_ends = start + pace * (characters[1:] - first_character)
    return token_starts, np.where(sizes.repeat(sizes) == 1, end, token_ends)


# A chain's gain is its errors saved, times this, plus its correct tokens. One maximum then finds the least
# distance, settles ties and holds the split, so no table has to be kept for tracing back.
_ERROR_SAVED = 1 << 32
_SUBSTITUTION_GAIN = _ERROR_SAVED
_CORRECT_GAIN = 2 * _ERROR_SAVED + 1

# Tuned for speed; no error total depends on them.
_BLOCK_CELLS = 20_000
_FEWEST_BLOCK_ROWS = 16
_WIDE_REACH = 300
_RAPIDFUZZ_SPEEDUP = 100
_FIRST_GUESS_OF_DISTANCE = 500


class _Reach:
    """The hypothesis tokens that lie within the collar of each reference token.

    Reference token `i` may be paired with the tokens `hypothesis.by_time[first[i]:stop[i]]`.
    """

    def __init__(self, reference: TimedTokens, hypothesis: TimedTokens, collar: float) -> None:
        middles = hypothesis.middles[hypothesis.by_time]
        self.first = np.searchsorted(middles + collar, reference.starts, side="right")
        self.stop = np.searchsorted(middles - collar, reference.ends, side="left")
        self.pairable = np.flatnonzero(self.first < self.stop)
        # With this much in reach, rapidfuzz covers all pairs of tokens sooner than numpy covers those in reach.
        self.is_wide = np.mean(self.stop - self.first) > max(_WIDE_REACH, len(hypothesis) / _RAPIDFUZZ_SPEEDUP)

    def allows(self, rows: Integers, ranks: Integers) -> NDArray[np.bool_]:
        return (self.first[rows] <= ranks) & (ranks < self.stop[rows])


def timed_lower_bound(reference: TimedTokens, hypothesis: TimedTokens, collar: float) -> int:
    """Return a lower bound on two speakers' errors, much faster than `count_timed_errors`."""
    reach = _Reach(reference, hypothesis, collar)
    if reach.is_wide:
        return Levenshtein.distance(reference.text, hypothesis.text, score_hint=_FIRST_GUESS_OF_DISTANCE)
    return len(reference) + len(hypothesis) - 2 * min(len(reach.pairable), len(hypothesis))


def count_timed_errors(reference: TimedTokens, hypothesis: TimedTokens, collar: float) -> Counts:
    """Return two speakers' counts when only tokens within `collar` seconds may be paired."""
    reach = _Reach(reference, hypothesis, collar)
    gain = _untimed_gain(reference, hypothesis, reach) if reach.is_wide else None
    if gain is None:
        gain = _best_gain(reference, hypothesis, reach)
    saved, correct = divmod(gain, _ERROR_SAVED)
    paired = saved - correct
    return Counts(
        length=len(reference),
        substitutions=paired - correct,
        deletions=len(reference) - paired,
        insertions=len(hypothesis) - paired,
    )


def _untimed_gain(reference: TimedTokens, hypothesis: TimedTokens, reach: _Reach) -> int | None:
    """Return the gain of the ordinary alignment if it keeps within the collar, as none can then be better."""
    ref_paired, hyp_paired = np.ones(len(reference), bool), np.ones(len(hypothesis), bool)
    edits = Levenshtein.editops(reference.text, hypothesis.text, score_hint=_FIRST_GUESS_OF_DISTANCE)
    ref_paired[[edit.src_pos for edit in edits if edit.tag == "delete"]] = False
    hyp_paired[[edit.dest_pos for edit in edits if edit.tag == "insert"]] = False
    rows, columns = np.flatnonzero(ref_paired), np.flatnonzero(hyp_paired)
    if not reach.allows(rows, hypothesis.ranks[columns]).all():
        return None
    return int(_gains(reference.codes[rows], hypothesis.codes[columns]).sum())


def _best_gain(reference: TimedTokens, hypothesis: TimedTokens, reach: _Reach) -> int:
    """Return the highest gain, by dynamic programming with a row for each reference token.

    `best[j]` is the highest gain of the rows so far with the hypothesis tokens before `j`. A gain holds for all later
    columns too, but is carried forward from `carried_to` only when they are needed.
    """
    best = np.zeros(len(hypothesis) + 1, np.int64)
    carried_to = 0
    for rows, in_reach in _blocks(reach.pairable, reach):
        edges = _edges_of(hypothesis.by_time[in_reach])
        behind = best[carried_to : edges[-1] + 1]
        np.maximum.accumulate(behind, out=behind)

        rows, columns = rows[:, np.newaxis], edges[:-1]
        gains = _gains(reference.codes[rows], hypothesis.codes[columns])
        gains *= reach.allows(rows, hypothesis.ranks[columns])
        best[edges] = _advance(best[edges], gains)
        carried_to = edges[0]
    return int(best.max())


def _blocks(rows: Integers, reach: _Reach) -> Iterator[tuple[Integers, slice]]:
    """Yield runs of rows small enough to handle as one array, each with the time ranks that it reaches."""
    if not len(rows):
        return
    first, stop = reach.first[rows].min(), reach.stop[rows].max()
    if len(rows) <= _FEWEST_BLOCK_ROWS or len(rows) * (stop - first) <= _BLOCK_CELLS:
        yield rows, slice(first, stop)
    else:
        yield from _blocks(rows[: len(rows) // 2], reach)
        yield from _blocks(rows[len(rows) // 2 :], reach)


def _edges_of(columns: Integers) -> Integers:
    """Return the sorted indexes in `best` just before and after each column.

    They have gaps where a speaker's utterances overlap.
    """
    edges = np.sort(np.concatenate((columns, columns + 1)))
    return np.compress(np.append(True, edges[1:] != edges[:-1]), edges)


def _gains(reference_codes: Integers, hypothesis_codes: Integers) -> Integers:
    return np.where(reference_codes == hypothesis_codes, _CORRECT_GAIN, _SUBSTITUTION_GAIN)


def _advance(best: Integers, gains: Integers) -> Integers:
    """Advance `best` through the rows of `gains`, overwriting both."""
    before, after = best[:-1], best[1:]
    for row in gains:
        row += before
        np.maximum(row, after, out=row)
        np.maximum.accumulate(row, out=after)
    return best


def score_tcp(
    reference: TokenizedTranscript, hypothesis: TokenizedTranscript, collar: float, same_names: Collection[str]
) -> Counts:
    """Return the tcpCER or tcpWER counts, with speakers mapped at the minimum time-constrained distance."""
    codebook = Codebook()
    codebook.learn(reference.joined.tokens)
    sides = time_tokens(reference, codebook), time_tokens(hypothesis, codebook)
    groups = [[[side[name]] if name in side else [] for side in sides] for name in same_names]
    groups.append([[tokens for name, tokens in side.items() if name not in same_names] for side in sides])
    return sum((_least_errors(references, hypotheses, collar) for references, hypotheses in groups), Counts())


def _least_errors(references: Sequence[TimedTokens], hypotheses: Sequence[TimedTokens], collar: float) -> Counts:
    pairs = _best_pairs(references, hypotheses, collar)
    deleted = sum(map(len, references)) - sum(len(references[row]) for row, _ in pairs)
    inserted = sum(map(len, hypotheses)) - sum(len(hypotheses[column]) for _, column in pairs)
    return sum(pairs.values(), Counts(length=deleted, deletions=deleted, insertions=inserted))


def _best_pairs(
    references: Sequence[TimedTokens], hypotheses: Sequence[TimedTokens], collar: float
) -> dict[tuple[int, int], Counts]:
    """Return the counts of the best speaker pairs, measuring only the pairs that could win.

    Costs start as cp's lower bounds, which hold because times can only add errors. Each time the best assignment picks
    a pair, its cost is sharpened: first to a bound that uses the times, then to the true distance.
    """
    if not references or not hypotheses:
        return {}
    cost_apart = np.add.outer(list(map(len, references)), list(map(len, hypotheses)))
    ref_texts, hyp_texts = ([tokens.text for tokens in side] for side in (references, hypotheses))
    costs = np.array(lower_bounds(ref_texts, hyp_texts).least)
    bounded: set[tuple[int, int]] = set()
    measured: dict[tuple[int, int], Counts] = {}
    while True:
        rows, columns = linear_sum_assignment(costs - cost_apart)
        pairs = set(zip(rows.tolist(), columns.tolist(), strict=True))
        if unbounded := pairs - bounded:
            for row, column in unbounded:
                bound = timed_lower_bound(references[row], hypotheses[column], collar)
                costs[row, column] = max(costs[row, column], bound)
            bounded |= unbounded
        elif unmeasured := pairs - measured.keys():
            for row, column in unmeasured:
                measured[row, column] = count_timed_errors(references[row], hypotheses[column], collar)
                costs[row, column] = measured[row, column].errors
        else:
            return {pair: measured[pair] for pair in pairs}


# Anything this short is rounding noise, here as in pyannote.
_INSTANT = 1e-6


class _SpeechSlices:
    """One side's utterances, each as a range of the recording's slices."""

    def __init__(self, utterances: Sequence[Utterance], cuts: Seconds) -> None:
        # Sorted, so that pyannote's choice among equally good mappings is also ours.
        self.names = sorted({utterance.speaker or UNNAMED for utterance in utterances})
        numbers = {name: number for number, name in enumerate(self.names)}
        self._speakers = np.array([numbers[utterance.speaker or UNNAMED] for utterance in utterances], np.int64)
        self._firsts, self._stops = np.searchsorted(cuts, _time_array(utterances)).T
        self._cut_count = len(cuts)

    def voices(self, speaker: int | None = None) -> Integers:
        """Return the number of utterances under way in each slice, for everyone or for one speaker."""
        chosen = slice(None) if speaker is None else self._speakers == speaker
        begun = np.bincount(self._firsts[chosen], minlength=self._cut_count)
        ended = np.bincount(self._stops[chosen], minlength=self._cut_count)
        return np.cumsum(begun - ended)[:-1]

    def sum_by_speaker(self, by_slice: Seconds) -> Seconds:
        """Return, for each speaker, the sum of `by_slice` over the slices of all their utterances."""
        running = np.append(0.0, np.cumsum(by_slice))
        return np.bincount(self._speakers, running[self._stops] - running[self._firsts]).astype(float)


def score_diarization(
    reference: Sequence[Utterance], hypothesis: Sequence[Utterance], same_names: Collection[str]
) -> tuple[DiarizationErrors, tuple[DiarizationSegment, ...], tuple[tuple[str, str], ...]]:
    """Return the seconds of each kind of error, the segments that have errors, and the mapped speakers."""
    reference, hypothesis = _with_duration(reference), _with_duration(hypothesis)
    cuts = np.unique(_time_array([*reference, *hypothesis]))
    durations = np.diff(cuts)
    durations[durations <= _INSTANT] = 0
    ref, hyp = _SpeechSlices(reference, cuts), _SpeechSlices(hypothesis, cuts)
    pairs = _map_speakers(ref, hyp, durations, same_names)

    ref_voices, hyp_voices = ref.voices(), hyp.voices()
    shared = np.minimum(ref_voices, hyp_voices)
    agreed = np.zeros_like(shared)
    for ref_speaker, hyp_speaker in pairs:
        agreed += np.minimum(ref.voices(ref_speaker), hyp.voices(hyp_speaker))
    wrong: dict[DiarizationErrorKind, Integers] = {
        "missed": ref_voices - shared,
        "false_alarm": hyp_voices - shared,
        "confusion": shared - agreed,
    }
    seconds = {kind: float((voices * durations).sum()) for kind, voices in wrong.items()}
    segments = [segment for kind, voices in wrong.items() for segment in _error_segments(kind, voices, cuts, durations)]
    return (
        DiarizationErrors(**seconds, total=float((ref_voices * durations).sum())),
        tuple(sorted(segments, key=lambda segment: segment.start)),
        tuple((ref.names[ref_speaker], hyp.names[hyp_speaker]) for ref_speaker, hyp_speaker in pairs),
    )


def _time_array(utterances: Sequence[Utterance]) -> Seconds:
    """Return an array with a row of start and end for each utterance."""
    return np.array([(utterance.start, utterance.end) for utterance in utterances], float).reshape(-1, 2)


def _with_duration(utterances: Sequence[Utterance]) -> list[Utterance]:
    starts, ends = _time_array(utterances).T
    return list(compress(utterances, ends - starts > _INSTANT))


def _map_speakers(
    ref: _SpeechSlices, hyp: _SpeechSlices, durations: Seconds, same_names: Collection[str]
) -> list[tuple[int, int]]:
    """Return the one-to-one mapping with the most time in common. Speakers who share none stay unmapped."""
    if not ref.names or not hyp.names:
        return []
    together = np.array([ref.sum_by_speaker(hyp.voices(speaker) * durations) for speaker in range(len(hyp.names))])
    together *= [
        [hyp_name == ref_name or not (hyp_name in same_names or ref_name in same_names) for ref_name in ref.names]
        for hyp_name in hyp.names
    ]
    mapping = zip(*linear_sum_assignment(together, maximize=True), strict=True)
    return sorted((int(column), int(row)) for row, column in mapping if together[row, column] > 0)


def _error_segments(
    kind: DiarizationErrorKind, voices: Integers, cuts: Seconds, durations: Seconds
) -> Iterator[DiarizationSegment]:
    """Join neighbouring slices that have this error. An instant neither breaks a segment nor makes one."""
    slices = np.flatnonzero(durations)
    changes = np.flatnonzero(np.diff(voices[slices] > 0, prepend=False, append=False))
    starts, ends = cuts[slices[changes[::2]]], cuts[slices[changes[1::2] - 1] + 1]
    for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
        yield DiarizationSegment(kind, start, end)

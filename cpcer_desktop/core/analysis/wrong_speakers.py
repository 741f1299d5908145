"""Speech that was heard correctly but given to the wrong speaker, and who was confused with whom."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from cpcer_desktop.core.alignment import CORRECT, DELETION, Point, Run
from cpcer_desktop.core.analysis.words import Words
from cpcer_desktop.core.result import Evidence, Score


class Misattribution(NamedTuple):
    """`run` is the span's place in the joined alignment, and `turn` its two utterances' indexes."""

    text: str
    reference_speaker: str
    hypothesis_speaker: str
    start: float | None
    run: Run
    turn: tuple[int, int]


class _Stretch(NamedTuple):
    """A part of the joined alignment that stays within one utterance on each side."""

    ref_index: int
    hyp_index: int
    start: Point
    end: Point


def _stretches(evidence: Evidence) -> Iterator[_Stretch]:
    reference, hypothesis, alignment = evidence.joined.reference, evidence.joined.hypothesis, evidence.joined.alignment
    cuts = {(offset, alignment.hyp_position(offset)) for offset in reference.offsets}
    cuts |= {(alignment.ref_position(offset), offset) for offset in hypothesis.offsets}
    for start, end in pairwise(sorted(cuts)):
        if start[0] < end[0] and start[1] < end[1]:
            yield _Stretch(reference.trace(start[0])[0], hypothesis.trace(start[1])[0], start, end)


def speaker_confusion(score: Score) -> dict[tuple[str, str], int]:
    """How many of each reference speaker's tokens stand opposite each hypothesis speaker's."""
    evidence, alignment = score.evidence, score.evidence.joined.alignment
    confusion: Counter[tuple[str, str]] = Counter()
    for ref_index, hyp_index, start, end in _stretches(evidence):
        deleted = alignment.kinds.count(DELETION, alignment.edits_before(start), alignment.edits_before(end))
        speakers = evidence.reference.speaker_of(ref_index), evidence.hypothesis.speaker_of(hyp_index)
        confusion[speakers] += end[0] - start[0] - deleted
    return dict(+confusion)


def find_misattributions(score: Score, words: tuple[Words, Words]) -> list[Misattribution]:
    evidence = score.evidence
    reference, hypothesis = evidence.reference, evidence.hypothesis
    if not (reference.has_speakers and hypothesis.has_speakers):
        return []
    partners = {(pair.reference, pair.hypothesis) for pair in score.speakers}
    token_spans = lru_cache(maxsize=1)(reference.token_spans)
    found = []
    for stretch in _stretches(evidence):
        speakers = reference.speaker_of(stretch.ref_index), hypothesis.speaker_of(stretch.hyp_index)
        if speakers in partners:
            continue
        heard = [run for run in evidence.joined.alignment.runs(stretch.start, stretch.end) if run.kind == CORRECT]
        if not heard or _is_chance(heard, words) or not _costs_both_speakers(score, stretch):
            continue
        utterance, spans = reference.utterances[stretch.ref_index], token_spans(stretch.ref_index)
        offset = evidence.joined.reference.position_of(stretch.ref_index)
        start = hypothesis.utterances[stretch.hyp_index].start if utterance.start is None else utterance.start
        for run in heard:
            covered = spans[run.ref_start - offset : run.ref_end - offset]
            if covered and (text := " ".join(utterance.text[covered[0][0] : covered[-1][1]].split())):
                found.append(Misattribution(text, *speakers, start, run, stretch[:2]))
    return found


def by_turn(spans: Sequence[Misattribution]) -> list[Misattribution]:
    """One entry for each wrongly given turn: its misheard parts become an ellipsis."""
    merged = []
    for _, group in groupby(spans, key=lambda span: span.turn):
        parts = list(group)
        run = parts[0].run._replace(ref_end=parts[-1].run.ref_end, hyp_end=parts[-1].run.hyp_end)
        merged.append(parts[0]._replace(text=" … ".join(part.text for part in parts), run=run))
    return merged


def _is_chance(heard: list[Run], words: tuple[Words, Words]) -> bool:
    """A letter or two that happen to agree inside otherwise different words."""
    agreed = sum(run.ref_end - run.ref_start for run in heard)
    return all(
        2 * agreed < words[side].size(start, end)
        for side, start, end in ((0, heard[0].ref_start, heard[-1].ref_end), (1, heard[0].hyp_start, heard[-1].hyp_end))
    )


def _costs_both_speakers(score: Score, stretch: _Stretch) -> bool:
    """A real mix-up leaves errors in both speakers' own alignments. A tie in the joined one does not."""
    evidence = score.evidence
    ref_speaker = evidence.reference.speaker_of(stretch.ref_index)
    hyp_speaker = evidence.hypothesis.speaker_of(stretch.hyp_index)
    size = stretch.end[0] - stretch.start[0]
    for pair, streams in zip(score.speakers, evidence.by_speaker, strict=True):
        if pair.reference == ref_speaker:
            at = streams.reference.position_of(*evidence.joined.reference.trace(stretch.start[0]))
            if not _any_between(streams.alignment.ref_at, at - size, at + 2 * size):
                return False
        if pair.hypothesis == hyp_speaker:
            at = streams.hypothesis.position_of(*evidence.joined.hypothesis.trace(stretch.start[1]))
            if not _any_between(streams.alignment.hyp_at, at - size, at + 2 * size):
                return False
    return True


def _any_between(positions: Sequence[int], low: int, high: int) -> bool:
    return bisect_left(positions, low) < bisect_right(positions, high)

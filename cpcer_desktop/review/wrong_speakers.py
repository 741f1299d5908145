"""Find speech that was transcribed correctly but given to the wrong speaker, and count the confusions."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import compress, groupby, pairwise, repeat
from typing import NamedTuple

from cpcer_desktop.review.written_text import IN_WORD, TextMaps, WordSizes, text_maps
from cpcer_desktop.scoring.alignment import CORRECT, DELETION, AlignmentRun, Point
from cpcer_desktop.scoring.result import Alignments, Score
from cpcer_desktop.scoring.tokens import Span


class Misattribution(NamedTuple):
    """Words that were transcribed but given to the wrong speaker.

    `run` is their place in the joined alignment, and `turn` has the indexes of their two utterances. `tokens` covers
    whole words on each side, of which some letters may be misheard. `text` quotes the reference.
    """

    text: str
    reference_speaker: str
    hypothesis_speaker: str
    start: float | None
    run: AlignmentRun
    turn: tuple[int, int]
    tokens: tuple[Span, Span]


class UtteranceOverlap(NamedTuple):
    """A part of the joined alignment that stays within one utterance on each side."""

    ref_index: int
    hyp_index: int
    start: Point
    end: Point


def find_overlaps(evidence: Alignments) -> list[UtteranceOverlap]:
    """Split the joined alignment wherever an utterance of either side ends."""
    reference, hypothesis, alignment = evidence.joined.reference, evidence.joined.hypothesis, evidence.joined.alignment
    ref_opened, hyp_opened = (dict(zip(side.offsets, side.indexes, strict=False)) for side in (reference, hypothesis))
    rows, ref_index, hyp_index = [], 0, 0
    for start, end in pairwise(alignment.crossings(reference.offsets, hypothesis.offsets)):
        ref_index, hyp_index = ref_opened.get(start[0], ref_index), hyp_opened.get(start[1], hyp_index)
        if start[0] < end[0] and start[1] < end[1]:
            rows.append((ref_index, hyp_index, start, end))
    return list(map(tuple.__new__, repeat(UtteranceOverlap), rows))  # several times faster than Overlap(…)


def speaker_confusion(score: Score, parts: Sequence[UtteranceOverlap] = ()) -> dict[tuple[str, str], int]:
    """Count how many of each reference speaker's tokens stand opposite each hypothesis speaker's."""
    evidence, alignment = score.alignments, score.alignments.joined.alignment
    if len(evidence.reference.by_speaker) == len(evidence.hypothesis.by_speaker) == 1:
        opposite = score.plain.length - score.plain.deletions
        return {(evidence.reference.speaker_of(0), evidence.hypothesis.speaker_of(0)): opposite} if opposite else {}
    confusion: defaultdict[tuple[str, str], int] = defaultdict(int)
    deletions = list(compress(alignment.ref_at, map(DELETION.__eq__, alignment.kinds)))
    ref_speakers, hyp_speakers = evidence.reference.speakers, evidence.hypothesis.speakers
    for ref_index, hyp_index, (first, _), (last, _) in parts or find_overlaps(evidence):
        deleted = bisect_left(deletions, last) - bisect_left(deletions, first)
        confusion[ref_speakers[ref_index], hyp_speakers[hyp_index]] += last - first - deleted
    return {speakers: count for speakers, count in confusion.items() if count}


def compares_speakers(score: Score) -> bool:
    """Return whether both sides name their speakers."""
    return score.alignments.reference.has_speakers and score.alignments.hypothesis.has_speakers


def mapped_speaker_test(score: Score) -> Callable[[str, str], bool]:
    """Return a function that says whether a reference and a hypothesis speaker are mapped to each other.

    If either side names no speakers, it is always true.
    """
    mapped_pairs, compared = {(pair.reference, pair.hypothesis) for pair in score.speakers}, compares_speakers(score)
    return lambda reference, hypothesis: not compared or (reference, hypothesis) in mapped_pairs


def find_speaker_crossings(score: Score, parts: Sequence[UtteranceOverlap] = ()) -> list[UtteranceOverlap]:
    """Return the parts of the joined alignment in which the two sides name different people."""
    if not compares_speakers(score):
        return []
    reference, hypothesis, are_mapped = (
        score.alignments.reference,
        score.alignments.hypothesis,
        mapped_speaker_test(score),
    )
    return [
        overlap
        for overlap in parts or find_overlaps(score.alignments)
        if not are_mapped(reference.speakers[overlap.ref_index], hypothesis.speakers[overlap.hyp_index])
    ]


def find_misattributions(score: Score, parts: Sequence[UtteranceOverlap] = ()) -> list[Misattribution]:
    """Return the words that are correct but belong to another speaker, in order of appearance."""
    if not (crossed := find_speaker_crossings(score, parts)):
        return []
    evidence, sides = score.alignments, text_maps(score)
    reference, hypothesis = evidence.reference, evidence.hypothesis
    words = WordSizes(reference), WordSizes(hypothesis)
    misattributions = []
    for overlap in crossed:
        speakers = reference.speaker_of(overlap.ref_index), hypothesis.speaker_of(overlap.hyp_index)
        correct_runs = [
            run for run in evidence.joined.alignment.runs(overlap.start, overlap.end) if run.kind == CORRECT
        ]
        if not correct_runs or _agrees_by_chance(correct_runs, words) or not _costs_both_speakers(score, overlap):
            continue
        utterance = reference.utterances[overlap.ref_index]
        start = hypothesis.utterances[overlap.hyp_index].start if utterance.start is None else utterance.start
        for run, tokens in _as_whole_words(correct_runs, overlap, sides):
            misattributions.append(
                Misattribution(
                    sides[0].quote_without_punctuation(*tokens[0]), *speakers, start, run, overlap[:2], tokens
                )
            )
    return misattributions


def _as_whole_words(
    correct_runs: Sequence[AlignmentRun], overlap: UtteranceOverlap, sides: TextMaps
) -> list[tuple[AlignmentRun, tuple[Span, Span]]]:
    """Widen correct runs to whole words, joining the runs on either side of a misheard letter."""

    def words(axis: int, first: int, last: int) -> Span:
        gaps, (first, last) = sides[axis].gaps, sides[axis].without_spaces(first, last)
        while overlap.start[axis] < first < last and gaps[first] <= IN_WORD:
            first -= 1
        while first < last < overlap.end[axis] and gaps[last] <= IN_WORD:
            last += 1
        return first, last

    spans: list[tuple[AlignmentRun, tuple[Span, Span]]] = []
    for run in correct_runs:
        ref, hyp = words(0, run.ref_start, run.ref_end), words(1, run.hyp_start, run.hyp_end)
        if ref[0] == ref[1]:
            continue
        if spans and (ref[0] < spans[-1][1][0][1] or hyp[0] < spans[-1][1][1][1]):
            earlier, (earlier_ref, earlier_hyp) = spans.pop()
            run = earlier._replace(ref_end=run.ref_end, hyp_end=run.hyp_end)
            ref, hyp = (earlier_ref[0], ref[1]), (earlier_hyp[0], hyp[1])
        spans.append((run, (ref, hyp)))
    return spans


def merge_by_turn(spans: Sequence[Misattribution]) -> list[Misattribution]:
    """Merge misattributions into one for each turn, with an ellipsis for the misheard parts between."""
    merged = []
    for _, group in groupby(spans, key=lambda span: span.turn):
        parts = list(group)
        run = parts[0].run._replace(ref_end=parts[-1].run.ref_end, hyp_end=parts[-1].run.hyp_end)
        merged.append(parts[0]._replace(text=" … ".join(part.text for part in parts), run=run))
    return merged


def _agrees_by_chance(correct_runs: list[AlignmentRun], words: tuple[WordSizes, WordSizes]) -> bool:
    """Return whether only a letter or two happen to agree inside otherwise different words."""
    agreed = sum(run.ref_end - run.ref_start for run in correct_runs)
    return all(
        2 * agreed < words[side].size(start, end)
        for side, start, end in (
            (0, correct_runs[0].ref_start, correct_runs[-1].ref_end),
            (1, correct_runs[0].hyp_start, correct_runs[-1].hyp_end),
        )
    )


def _costs_both_speakers(score: Score, overlap: UtteranceOverlap) -> bool:
    """Return whether both speakers' own alignments have errors here.

    A real mix-up leaves such errors, and a mere tie in the joined alignment does not.
    """
    evidence = score.alignments
    ref_speaker = evidence.reference.speaker_of(overlap.ref_index)
    hyp_speaker = evidence.hypothesis.speaker_of(overlap.hyp_index)
    size = overlap.end[0] - overlap.start[0]
    for pair, streams in zip(score.speakers, evidence.by_speaker, strict=True):
        if pair.reference == ref_speaker:
            position = streams.reference.position_of(*evidence.joined.reference.locate(overlap.start[0]))
            if not _any_between(streams.alignment.ref_at, position - size, position + 2 * size):
                return False
        if pair.hypothesis == hyp_speaker:
            position = streams.hypothesis.position_of(*evidence.joined.hypothesis.locate(overlap.start[1]))
            if not _any_between(streams.alignment.hyp_at, position - size, position + 2 * size):
                return False
    return True


def _any_between(positions: Sequence[int], low: int, high: int) -> bool:
    return bisect_left(positions, low) < bisect_right(positions, high)

"""A background task that lines up two engines' words under their shared reference."""

from collections import deque
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from cpcer_desktop.project.batch_scoring import inspect_job
from cpcer_desktop.project.scoring_job import ScoringJob
from cpcer_desktop.review.written_text import text_maps
from cpcer_desktop.scoring.alignment import CORRECT, DELETION, Point
from cpcer_desktop.scoring.result import Score

_MAX_TURNS = 30
DiffPieces = list[tuple[str, str]]
"""Pieces of an engine's text, each with its kind of edit. Deleted text is quoted from the reference."""


class ComparedTurn(NamedTuple):
    """One reference turn or sentence, with each engine's version of it."""

    speaker: str
    start: float | None
    reference: str
    engines: list[DiffPieces]


_score_cache: deque[tuple[object, Score]] = deque(maxlen=4)


def compare_turns(jobs: Sequence[ScoringJob], hashes: object, sentence: str | None) -> list[ComparedTurn]:
    """Return one sentence, or else the turns in which the engines' error counts differ most.

    `hashes` identify the files' contents, so that a cached score is used only while they are unchanged.
    """
    scores = [_cached_score(job, hashes) for job in jobs]
    if sentence is not None:
        spans = [
            engine_score.sentences[engine_score.sentences.ids.index(sentence)].span
            if engine_score.sentences and sentence in engine_score.sentences.ids
            else None
            for engine_score in scores
        ]
        score, span = next((engine_score, span) for engine_score, span in zip(scores, spans, strict=True) if span)
        reference = text_maps(score)[0].quote(span[0][0], span[1][0])
        return [
            ComparedTurn(
                "",
                None,
                reference,
                [
                    _diff_pieces(engine_score, span) if span else []
                    for engine_score, span in zip(scores, spans, strict=True)
                ],
            )
        ]
    by_turn = [_turn_spans(score) for score in scores]

    def error_difference(index: int) -> int:
        errors = [_count_errors(score, spans[index]) for score, spans in zip(scores, by_turn, strict=True)]
        return max(errors) - min(errors)

    shared = [index for index in by_turn[0] if all(index in spans for spans in by_turn)]
    most_different = set(sorted(filter(error_difference, shared), key=error_difference, reverse=True)[:_MAX_TURNS])
    turns = []
    for index in (index for index in shared if index in most_different):
        utterance = scores[0].alignments.reference.utterances[index]
        engines = [_diff_pieces(score, spans[index]) for score, spans in zip(scores, by_turn, strict=True)]
        turns.append(ComparedTurn(utterance.speaker or "", utterance.start, utterance.text, engines))
    return turns


def _cached_score(job: ScoringJob, hashes: object) -> Score:
    score = next((score for key, score in _score_cache if key == (job, hashes)), None)
    if score is None:
        _score_cache.append(((job, hashes), score := inspect_job(job).score))
    return score


def _turn_spans(score: Score) -> dict[int, tuple[Point, Point]]:
    """Return each reference utterance's span of the alignment, keyed by its index.

    An insertion between two utterances belongs to the first.
    """
    stream, alignment = score.alignments.joined.reference, score.alignments.joined.alignment
    edges = [
        (0, 0),
        *(
            (offset, alignment.hyp_position(offset, after_insertions=True))
            for offset in stream.offsets[1 : len(stream.indexes)]
        ),
        alignment.end,
    ]
    return dict(zip(stream.indexes, pairwise(edges), strict=False))


def _count_errors(score: Score, span: tuple[Point, Point]) -> int:
    alignment = score.alignments.joined.alignment
    return alignment.edits_before(span[1]) - alignment.edits_before(span[0])


def _diff_pieces(score: Score, span: tuple[Point, Point]) -> DiffPieces:
    reference, hypothesis = text_maps(score)
    first, last = span[0][1], span[1][1]
    offset, end = hypothesis.text_span(first, last) if first < last else (0, 0)
    pieces: DiffPieces = []
    for run in score.alignments.joined.alignment.runs(*span):
        if run.kind == DELETION:
            start = reference.starts[run.ref_start]
            opens_word = start > 0 and reference.text[start - 1].isspace()
            pieces += [(" " * opens_word, CORRECT), (reference.text[start : reference.ends[run.ref_end - 1]], DELETION)]
        else:
            start, stop = max(hypothesis.starts[run.hyp_start], offset), hypothesis.ends[run.hyp_end - 1]
            pieces += [(hypothesis.text[offset:start], CORRECT), (hypothesis.text[start:stop], run.kind)]
            offset = max(stop, offset)
    return [piece for piece in (*pieces, (hypothesis.text[offset:end], CORRECT)) if piece[0]]

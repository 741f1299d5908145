"""Find where two transcripts are written differently although they score alike, and plan the edits that settle it.

Such a difference is one of spacing, punctuation, case or notation, as in 3.5% against 35%. It is no error, and no
verdict on it changes a count.
"""

from collections.abc import Iterator, Sequence

from cpcer_desktop.review.differences import Difference
from cpcer_desktop.review.findings import Finding
from cpcer_desktop.review.text_edits import TextEdit
from cpcer_desktop.review.written_text import SOLID, WORD_EDGE, TokenTextMap, text_maps
from cpcer_desktop.scoring.alignment import CORRECT, Point
from cpcer_desktop.scoring.result import Score
from cpcer_desktop.scoring.tokens import Span


def find_unscored_differences(score: Score, errors: Sequence[Finding]) -> dict[Difference, tuple[Span, Span]]:
    """Return the runs of words, outside the text errors, that the sides write differently, with their text spans."""
    sides = ref, hyp = text_maps(score)
    spans = list(_agreeing_words(score, errors))
    starts = {start for start, _ in spans} | {score.alignments.joined.alignment.end}
    ends = {end for _, end in spans} | {(0, 0)}
    differences = {}
    for start, end in spans:
        tokens = ref.without_spaces(start[0], end[0]), hyp.without_spaces(start[1], end[1])
        pairs = list(zip(sides, tokens, strict=True))
        if all(first < last and SOLID not in (side.gaps[first], side.gaps[last]) for side, (first, last) in pairs):
            ref_span, hyp_span = (_written_span(side, words, start in ends, end in starts) for side, words in pairs)
            if ref.quote_text(*ref_span) != hyp.quote_text(*hyp_span):
                differences[Difference((start, end), tokens, errors=0)] = ref_span, hyp_span
    return differences


def _agreeing_words(score: Score, errors: Sequence[Finding]) -> Iterator[tuple[Point, Point]]:
    """Yield the spans of equal tokens, divided where both sides begin a word or either begins an utterance."""
    ref, hyp = text_maps(score)
    ref_errors, hyp_errors = (
        {token for error in errors if error.kind == "text" for token in range(*error.tokens[axis])} for axis in (0, 1)
    )
    for run in score.alignments.joined.alignment.runs():
        if run.kind != CORRECT:
            continue
        start: Point | None = None
        for point in zip(range(run.ref_start, run.ref_end), range(run.hyp_start, run.hyp_end), strict=True):
            is_error = point[0] in ref_errors or point[1] in hyp_errors
            ref_gap, hyp_gap = ref.gaps[point[0]], hyp.gaps[point[1]]
            is_edge = WORD_EDGE in (ref_gap, hyp_gap) and (
                ref_gap == hyp_gap or ref.opens_utterance(point[0]) or hyp.opens_utterance(point[1])
            )
            if start and (is_error or is_edge):
                yield start, point
                start = None
            if not (start or is_error):
                start = point
        if start:
            yield start, (run.ref_end, run.hyp_end)


def _written_span(side: TokenTextMap, tokens: Span, is_clear_before: bool, is_clear_after: bool) -> Span:
    """Return where some words stand, with the lone signs and dropped fillers that follow them or open their turn.

    Those next to an error are left out, since the error's words may be put in among them.
    """
    first, last = tokens
    start, end = side.text_span(first, last)
    index, following = side.utterance_index_at(first), side.without_spaces(last, last)[0]
    if is_clear_before and side.opens_utterance(first):
        start = side.utterance_offsets[index]
    if is_clear_after and side.opens_utterance(following):
        end = side.utterance_offsets[index + 1] - 1
    elif is_clear_after:
        end = max(end, side.text_span(following, following + 1)[0])
    text = side.text[start:end]
    return end - len(text.lstrip()), start + len(text.rstrip())


def rewriting(score: Score, finding: Finding, axis: int, text: str | None = None) -> TextEdit:
    """Return the edit that gives one side this text at an unscored difference, or else the other side's."""
    assert finding.text_spans
    text = (finding.hypothesis, finding.reference)[axis] if text is None else text
    return TextEdit(text_maps(score)[axis].utterance_index_at(finding.tokens[axis][0]), *finding.text_spans[axis], text)

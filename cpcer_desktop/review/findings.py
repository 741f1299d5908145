"""List every difference between two transcripts as a finding that a reviewer can judge."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import accumulate
from operator import attrgetter
from typing import Any, Literal

from cpcer_desktop.review.analysis import Analysis, unscored_numbers
from cpcer_desktop.review.differences import Difference, WordChange, shortened
from cpcer_desktop.review.identity import identify_findings
from cpcer_desktop.review.terms import find_terms
from cpcer_desktop.review.timeline import TimeBasis, TranscriptTimes
from cpcer_desktop.review.written_text import strip_punctuation, text_maps, token_beside
from cpcer_desktop.scoring.alignment import Point
from cpcer_desktop.scoring.result import Score, SpeakerPair
from cpcer_desktop.scoring.tokens import Span

FindingKind = Literal["text", "speaker"]
FindingFlag = Literal["number", "term"]


@dataclass(frozen=True, slots=True)
class Finding:
    """`span` is its place on the joined alignment, and `tokens` are the quoted tokens of each side.

    A side without words has the line and speaker of the place where they would stand; an empty side has neither.
    `change` is what equal errors share. `neighbours` are digests of each side's letters round it, and
    `context` tells it from the same error in another copy of its line.
    """

    id: str
    kind: FindingKind
    reference: str
    hypothesis: str
    errors: int
    reference_line: int | None
    hypothesis_line: int | None
    reference_speaker: str | None
    hypothesis_speaker: str | None
    start: float | None
    end: float | None
    time_basis: TimeBasis | None
    flags: tuple[FindingFlag, ...]
    span: tuple[Point, Point]
    tokens: tuple[Span, Span]
    change: WordChange
    neighbours: tuple[str, ...]
    context: str

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle as a plain tuple, which is several times faster. Reports send millions between processes."""
        return Finding, _field_values(self)

    @property
    def shown(self) -> WordChange:
        """Return both sides' words for display, with a long passage shortened."""
        return shortened(self.reference), shortened(self.hypothesis)

    def spoken_by(self, speakers: Sequence[SpeakerPair]) -> str | None:
        """Return the speaker, by their name in the reference.

        Words that only the hypothesis has belong to their own speaker, not to a neighbour's.
        """
        hyp_speaker = self.hypothesis_speaker
        if self.reference or not hyp_speaker:
            return self.reference_speaker
        mapped = next((pair.reference for pair in speakers if pair.hypothesis == hyp_speaker), None)
        return hyp_speaker if mapped is None else mapped

    def has_wrong_speaker(self, speakers: Sequence[SpeakerPair]) -> bool:
        """Return whether the words are given to the wrong speaker.

        Misheard words make no speaker finding of their own, but a verdict on them settles their speaker too.
        """
        names = self.reference_speaker, self.hypothesis_speaker
        is_word_for_word = all(names) and len(self.reference.split()) == len(self.hypothesis.split())
        is_foreign = is_word_for_word and all((pair.reference, pair.hypothesis) != names for pair in speakers)
        return self.kind == "speaker" or is_foreign

    @property
    def equality_key(self) -> tuple[str | None, ...]:
        """Return a key that is equal for findings that can take one verdict together."""
        speakers = (self.reference_speaker, self.hypothesis_speaker) if self.kind == "speaker" else ()
        return self.kind, *self.change, *speakers


_field_values = attrgetter(*(field.name for field in fields(Finding)))


def list_findings(
    score: Score, terms: Sequence[str] = (), analysis: Analysis | None = None, every_number: bool = False
) -> list[Finding]:
    """Return a score's findings in order of appearance. Pass its `analysis`, if any, to share that work.

    With `every_number`, a changed number that costs no edit is a text finding too.
    """
    analysis, sides = analysis or Analysis(score), text_maps(score)
    of_words = [*analysis.differences, *(unscored_numbers(analysis) if every_number else ())]
    entries = [(difference, True) for difference in of_words] + [
        (difference, False) for difference in _speaker_errors(analysis)
    ]
    entries.sort(key=lambda entry: entry[0].span)
    differences, are_text = [difference for difference, _ in entries], [is_text for _, is_text in entries]
    quotes = [
        (sides[0].quote(*difference.tokens[0]), sides[1].quote(*difference.tokens[1])) for difference in differences
    ]
    changes = (
        quotes
        if sides[0].scores_punctuation
        else [(strip_punctuation(ref), strip_punctuation(hyp)) for ref, hyp in quotes]
    )
    flagged = _flagged_tokens(analysis, terms)
    times = TranscriptTimes(score)
    listed = []
    identities = identify_findings(differences, are_text, changes, sides)
    for difference, is_text, words, change, identity in zip(
        differences, are_text, quotes, changes, identities, strict=True
    ):
        ref, hyp = (token_beside(sides, difference.tokens, axis) for axis in (0, 1))
        start, end, basis = times.span_of(difference.tokens) or (None, None, None)
        listed.append(
            Finding(
                id=identity.id,
                kind="text" if is_text else "speaker",
                reference=words[0] if is_text else change[0],
                hypothesis=words[1] if is_text else change[1],
                errors=difference.errors,
                reference_line=None if ref is None else sides[0].line_at(ref),
                hypothesis_line=None if hyp is None else sides[1].line_at(hyp),
                reference_speaker=None if ref is None else sides[0].speaker_at(ref),
                hypothesis_speaker=None if hyp is None else sides[1].speaker_at(hyp),
                start=start,
                end=end,
                time_basis=basis,
                flags=_flags(difference, flagged) if is_text else (),
                span=difference.span,
                tokens=difference.tokens,
                change=change,
                neighbours=identity.neighbours,
                context=identity.context,
            )
        )
    return listed


def parts_of(whole: Sequence[Finding], errors: Sequence[Finding]) -> dict[str, list[str]]:
    """Map each text error of `whole`, a list whose errors run on across turns, to the ids of its parts in `errors`."""
    text_errors = [error for error in whole if error.kind == "text"]
    parts: dict[str, list[str]] = {}
    for error in errors:
        # Several can touch one place of the reference, where some of them have no words there.
        first = bisect_left(text_errors, error.tokens[0][1], key=lambda candidate: candidate.tokens[0][1])
        last = bisect_right(text_errors, error.tokens[0][0], key=lambda candidate: candidate.tokens[0][0])
        for candidate in text_errors[first:last] if error.kind == "text" else ():
            if all(
                outer[0] <= inner[0] and inner[1] <= outer[1]
                for outer, inner in zip(candidate.tokens, error.tokens, strict=True)
            ):
                parts.setdefault(candidate.id, []).append(error.id)
    return parts


def _speaker_errors(analysis: Analysis) -> list[Difference]:
    return [
        Difference(
            ((wrong.run.ref_start, wrong.run.hyp_start), (wrong.run.ref_end, wrong.run.hyp_end)), wrong.tokens, errors=0
        )
        for wrong in analysis.misattributed
    ]


class _TokenRanges:
    def __init__(self, ranges: Sequence[Span]) -> None:
        ordered = sorted(span for span in ranges if span[0] < span[1])
        self._starts = [span[0] for span in ordered]
        self._reaches = list(accumulate([span[1] for span in ordered], max))

    def meets(self, first: int, last: int) -> bool:
        """Return whether any range shares a token with this one, or has this empty range inside it."""
        return bisect_right(self._reaches, first) < bisect_left(self._starts, last)


def _flags(error: Difference, flagged: list[tuple[FindingFlag, int, _TokenRanges]]) -> tuple[FindingFlag, ...]:
    """Return whether a difference touches a changed number or a missed term, as flags.

    Numbers are tested against its whole span, since of a repeated number it may quote the other occurrence.
    """
    start, end = error.span
    return tuple(
        dict.fromkeys(
            flag
            for flag, axis, ranges in flagged
            if ranges.meets(*((start[axis], end[axis]) if flag == "number" else error.tokens[axis]))
        )
    )


def _flagged_tokens(analysis: Analysis, terms: Sequence[str]) -> list[tuple[FindingFlag, int, _TokenRanges]]:
    numbers = analysis.changed_numbers
    wrong = [place for place in find_terms(analysis.score, terms) if not place.is_correct]
    flagged: list[tuple[FindingFlag, int, _TokenRanges]] = []
    if numbers:
        flagged += [("number", axis, _TokenRanges([(n.point[axis], n.end[axis]) for n in numbers])) for axis in (0, 1)]
    if wrong:
        flagged += [("term", axis, _TokenRanges([t.tokens for t in wrong if t.axis == axis])) for axis in (0, 1)]
    return flagged

"""The error list: every difference between the two sides, as something that a reviewer can judge."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import accumulate
from operator import attrgetter
from typing import Any, Literal

from cpcer_desktop.core.alignment import Point
from cpcer_desktop.core.analysis.differences import Difference
from cpcer_desktop.core.analysis.findings import Analysis
from cpcer_desktop.core.analysis.frequent import Change, shortened
from cpcer_desktop.core.analysis.punctuation import bare
from cpcer_desktop.core.analysis.written import written_sides
from cpcer_desktop.core.normalization import Span
from cpcer_desktop.core.result import Score, SpeakerPair
from cpcer_desktop.core.review.identity import identify
from cpcer_desktop.core.review.placing import token_beside
from cpcer_desktop.core.review.spoken import SpokenTimes, TimeBasis
from cpcer_desktop.core.review.terms import find_terms
from cpcer_desktop.core.review.unscored_numbers import unscored_numbers

Kind = Literal["text", "speaker"]
Flag = Literal["number", "term"]


@dataclass(frozen=True, slots=True)
class ListedError:
    """`span` is its place on the joined alignment, and `tokens` are the quoted tokens of each side.

    A side without words has the line and speaker of the place where they would stand; an empty side has neither.
    `change` is what equal errors share. `neighbours` are digests of each side's letters round it, and
    `context` tells it from the same error in another copy of its line.
    """

    id: str
    kind: Kind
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
    flags: tuple[Flag, ...]
    span: tuple[Point, Point]
    tokens: tuple[Span, Span]
    change: Change
    neighbours: tuple[str, ...]
    context: str

    def __reduce__(self) -> tuple[Any, ...]:
        """Several times quicker than a dataclass's own way, and reports send millions between processes."""
        return ListedError, _values(self)

    @property
    def shown(self) -> Change:
        """Both wordings, with a missing passage or a repetition shortened."""
        return shortened(self.reference), shortened(self.hypothesis)

    def said_by(self, speakers: Sequence[SpeakerPair]) -> str | None:
        """By the reference's name. Words that only the hypothesis has are their own speaker's, not a neighbour's."""
        heard = self.hypothesis_speaker
        if self.reference or not heard:
            return self.reference_speaker
        partner = next((pair.reference for pair in speakers if pair.hypothesis == heard), None)
        return heard if partner is None else partner

    def has_wrong_speaker(self, speakers: Sequence[SpeakerPair]) -> bool:
        """Misheard words make no speaker error of their own, but a verdict on them settles their speaker too."""
        names = self.reference_speaker, self.hypothesis_speaker
        is_word_for_word = all(names) and len(self.reference.split()) == len(self.hypothesis.split())
        is_foreign = is_word_for_word and all((pair.reference, pair.hypothesis) != names for pair in speakers)
        return self.kind == "speaker" or is_foreign

    @property
    def likeness(self) -> tuple[str | None, ...]:
        """Equal for errors that can take one verdict together."""
        speakers = (self.reference_speaker, self.hypothesis_speaker) if self.kind == "speaker" else ()
        return self.kind, *self.change, *speakers


_values = attrgetter(*(field.name for field in fields(ListedError)))


def list_errors(
    score: Score, terms: Sequence[str] = (), analysis: Analysis | None = None, every_number: bool = False
) -> list[ListedError]:
    """In order of appearance. Pass the score's `analysis`, if there is one, to share its work.

    With `every_number`, a changed number that costs no edit is a text error too.
    """
    analysis, sides = analysis or Analysis(score), written_sides(score)
    of_words = [*analysis.differences, *(unscored_numbers(analysis) if every_number else ())]
    entries = [(one, True) for one in of_words] + [(one, False) for one in _speaker_errors(analysis)]
    entries.sort(key=lambda entry: entry[0].span)
    found, are_text = [one for one, _ in entries], [is_text for _, is_text in entries]
    quotes = [(sides[0].quote(*one.tokens[0]), sides[1].quote(*one.tokens[1])) for one in found]
    changes = quotes if sides[0].scores_punctuation else [(bare(ref), bare(hyp)) for ref, hyp in quotes]
    flagged = _flagged_tokens(analysis, terms)
    times = SpokenTimes(score)
    listed = []
    identities = identify(found, are_text, changes, sides)
    for one, is_text, words, change, identity in zip(found, are_text, quotes, changes, identities, strict=True):
        ref, hyp = (token_beside(sides, one.tokens, axis) for axis in (0, 1))
        start, end, basis = times.span_of(one.tokens) or (None, None, None)
        listed.append(
            ListedError(
                id=identity.id,
                kind="text" if is_text else "speaker",
                reference=words[0] if is_text else change[0],
                hypothesis=words[1] if is_text else change[1],
                errors=one.errors,
                reference_line=None if ref is None else sides[0].line_at(ref),
                hypothesis_line=None if hyp is None else sides[1].line_at(hyp),
                reference_speaker=None if ref is None else sides[0].speaker_at(ref),
                hypothesis_speaker=None if hyp is None else sides[1].speaker_at(hyp),
                start=start,
                end=end,
                time_basis=basis,
                flags=_flags(one, flagged) if is_text else (),
                span=one.span,
                tokens=one.tokens,
                change=change,
                neighbours=identity.neighbours,
                context=identity.context,
            )
        )
    return listed


def parts_of(whole: Sequence[ListedError], errors: Sequence[ListedError]) -> dict[str, list[str]]:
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
        Difference(((one.run.ref_start, one.run.hyp_start), (one.run.ref_end, one.run.hyp_end)), one.tokens, errors=0)
        for one in analysis.misattributed
    ]


class _Ranges:
    def __init__(self, ranges: Sequence[Span]) -> None:
        ordered = sorted(span for span in ranges if span[0] < span[1])
        self._starts = [span[0] for span in ordered]
        self._reaches = list(accumulate([span[1] for span in ordered], max))

    def meets(self, first: int, last: int) -> bool:
        """Whether one shares a token with these, or has their empty place inside it."""
        return bisect_right(self._reaches, first) < bisect_left(self._starts, last)


def _flags(error: Difference, flagged: list[tuple[Flag, int, _Ranges]]) -> tuple[Flag, ...]:
    """Of a number that is said twice, the error may quote the one and the change name the other."""
    start, end = error.span
    return tuple(
        dict.fromkeys(
            flag
            for flag, axis, at in flagged
            if at.meets(*((start[axis], end[axis]) if flag == "number" else error.tokens[axis]))
        )
    )


def _flagged_tokens(analysis: Analysis, terms: Sequence[str]) -> list[tuple[Flag, int, _Ranges]]:
    numbers = analysis.changed_numbers
    wrong = [place for place in find_terms(analysis.score, terms) if not place.is_correct]
    flagged: list[tuple[Flag, int, _Ranges]] = []
    if numbers:
        flagged += [("number", axis, _Ranges([(n.point[axis], n.end[axis]) for n in numbers])) for axis in (0, 1)]
    if wrong:
        flagged += [("term", axis, _Ranges([t.tokens for t in wrong if t.axis == axis])) for axis in (0, 1)]
    return flagged

"""Mask the personal data of one inspection wherever its results quote a transcript.

A quotation may hold only a piece of a number, which no search of the quotation could recognize. So the transcripts are
masked by position, and the quotations are taken again from the masked text.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from cpcer_desktop.i18n import Message
from cpcer_desktop.review.analysis import Analysis, ErrorBreakdown
from cpcer_desktop.review.findings import Finding
from cpcer_desktop.review.guideline import GUIDELINE_KINDS
from cpcer_desktop.review.masked_words import MASKING_TAG
from cpcer_desktop.review.personal_data import (
    NUMBER_PIECE,
    PersonalDataPart,
    find_in_utterances,
    mask_personal_data,
    mask_spans,
)
from cpcer_desktop.review.terms import TermCounts
from cpcer_desktop.review.written_text import strip_punctuation, text_maps
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.problems import Notice
from cpcer_desktop.scoring.result import Score
from cpcer_desktop.scoring.tokens import Span
from cpcer_desktop.scoring.transcript import Transcript

Text = TypeVar("Text", str, str | None)
_NUMBER = regex(r"\d(?:[ .-]{0,2}\d)*")
_LIKE_AN_ADDRESS = regex(r"[A-Za-z\d._-]{1,64}@+[A-Za-z\d.-]*")
_SHARED_DIGITS = 4
_MASKING_TAG = regex(MASKING_TAG)
_MASK = regex(rf"[*○●xX]{{3}}|{_MASKING_TAG.pattern}")


class Masker:
    """Masks what is quoted from a transcript and from its reference, if it has an `analysis` against one.

    `personal_data` is what the checks found in the transcript, and is `None` if they did not run. Nothing is masked
    then. `secrets` has all the personal data, one item a line.
    """

    def __init__(
        self,
        transcript: Transcript,
        personal_data: Sequence[Sequence[PersonalDataPart]] | None,
        analysis: Analysis | None,
    ) -> None:
        self._utterances, self._analysis = transcript.utterances, analysis
        self._spans: dict[int, list[Span]] = {}
        self._is_on, self.secrets = personal_data is not None, ""
        self._names: dict[str, str] = {}
        if personal_data is None:
            return
        for parts in personal_data:
            for part in parts:
                self._spans.setdefault(part.utterance_index, []).append((part.start, part.end))
        reference = analysis.score.alignments.reference.utterances if analysis else ()
        self._reference_parts = [part for parts in find_in_utterances(reference) for part in parts]
        secrets = [reference[index].text[start:end] for _, index, start, end in self._reference_parts]
        secrets += [
            self._utterances[index].text[slice(*span)] for index, spans in self._spans.items() for span in spans
        ]
        # Masked names are numbered, since two speakers must not become one.
        names = dict.fromkeys(utterance.speaker or "" for utterance in (*reference, *self._utterances))
        private_names = [name for name in names if mask_personal_data(name) != name]
        self._names = {name: f"{mask_personal_data(name)} #{number}" for number, name in enumerate(private_names, 1)}
        self.secrets = "\n".join([*secrets, *private_names])

    def text(self, text: Text) -> Text:
        return mask_text(text, self.secrets) if text and self._is_on else text

    def speaker(self, name: Text) -> Text:
        return self._names.get(name, name) if name else name

    def terms(self, counts: TermCounts | None) -> TermCounts | None:
        if not (counts and self.secrets):
            return counts
        return TermCounts(tuple(item._replace(term=self.text(item.term)) for item in counts.items))

    def notices(self, notices: Iterable[Notice]) -> tuple[Notice, ...]:
        return tuple(replace(notice, text=self._message(notice.text)) if self._is_on else notice for notice in notices)

    def _message(self, message: Message) -> Message:
        return message.with_quotations(self.text)

    def findings(self, findings: list[Finding]) -> list[Finding]:
        """Return the findings with masked words, speakers, messages and suggestions."""
        if not self._is_on:
            return findings
        return [self._error(finding) if finding.has_counterpart else self._checked(finding) for finding in findings]

    def _error(self, error: Finding) -> Finding:
        if not self.secrets:
            return error
        assert self._analysis
        sides = zip(text_maps(self._analysis.score), text_maps(self.analysis.score), error.tokens, strict=True)
        words, change = [error.reference, error.hypothesis], list(error.change)
        for axis, (side, masked_side, tokens) in enumerate(sides):
            if error.text_spans:
                words[axis] = change[axis] = masked_side.quote_text(*error.text_spans[axis])
            elif (quote := masked_side.quote(*tokens)) != side.quote(*tokens):
                words[axis], change[axis] = quote, strip_punctuation(quote)
        return error._replace(
            hidden_category=error.category,
            reference=words[0],
            hypothesis=words[1],
            change=(change[0], change[1]),
            reference_speaker=self.speaker(error.reference_speaker),
            hypothesis_speaker=self.speaker(error.hypothesis_speaker),
        )

    def _checked(self, finding: Finding) -> Finding:
        """Mask the finding of a check. A suggestion that would need masking is dropped, since it may be applied."""
        words, suggestion = finding.hypothesis, finding.suggestion
        if finding.place and self._utterances:
            index, start, end = finding.place
            text = self._utterances[index].text
            if words == text[start:end]:
                words = mask_spans(text, self._spans.get(index, ()))[start:end]
            # What a model heard in place of personal data is personal data too, even if the transcript masks it.
            near = text if NUMBER_PIECE.search(suggestion or "") else words
            is_private = self.is_private(index, (start, end)) or _MASK.search(near)
            suggestion = None if is_private and finding.kind not in GUIDELINE_KINDS else suggestion
        return finding._replace(
            # Another speaker may read a part of a number back, or the transcript may garble the reference's.
            hypothesis=self.text(words),
            excerpt=self.text(finding.excerpt),
            hypothesis_speaker=self.speaker(finding.hypothesis_speaker),
            message=finding.message and self._message(finding.message),
            suggestion=self._unless_private(suggestion),
            suggested_speaker=self._unless_private(finding.suggested_speaker),
        )

    def _unless_private(self, text: str | None) -> str | None:
        return text if self.text(text) == text else None

    def is_private(self, utterance_index: int, span: Span) -> bool:
        """Return whether a part of one of the transcript's utterances overlaps personal data."""
        return any(start < span[1] and span[0] < end for start, end in self._spans.get(utterance_index, ()))

    @cached_property
    def analysis(self) -> Analysis:
        """Return the analysis of a copy of the score, which has the same counts but quotes masked text."""
        assert self._analysis
        if not self.secrets:
            return self._analysis
        score = self._analysis.score
        sides = score.alignments.reference, score.alignments.hypothesis
        reference, hypothesis = (
            side.quoted_as(mask_spans(side.written_text, spans), self._names)
            for side, spans in zip(sides, self._written_spans(score), strict=True)
        )
        speakers = [
            replace(pair, reference=self.speaker(pair.reference), hypothesis=self.speaker(pair.hypothesis))
            for pair in score.speakers
        ]
        alignments = replace(score.alignments, reference=reference, hypothesis=hypothesis)
        return Analysis(replace(score, alignments=alignments, speakers=tuple(speakers)))

    def _written_spans(self, score: Score) -> tuple[list[Span], list[Span]]:
        """Return what to mask in each side's written text.

        That includes what stands opposite personal data, since a number with one digit lost is no longer recognized.
        """
        sides, path = text_maps(score), score.alignments.joined.alignment
        found: tuple[list[Span], list[Span]] = [], []
        for axis, side in enumerate(sides):
            for start, end in self._recognized_spans(score, axis):
                found[axis].append((start, end))
                first, last = side.tokens_within(start, end)
                if axis == 0:
                    first, last = path.hyp_position(first), path.hyp_position(last, after_insertions=True)
                else:
                    first, last = path.ref_position(first), path.ref_position(min(last + 1, len(side.starts)))
                    last = len(sides[0].starts) if end >= side.ends[-1] else last - 1
                if first < last:
                    found[1 - axis].append((sides[1 - axis].starts[first], sides[1 - axis].ends[last - 1]))
        # The alignment may leave a part of a garbled number outside.
        for side, spans in zip(sides, found, strict=True):
            numbers = [number.span() for number in _NUMBER.finditer(side.text)] if spans else []
            spans += [(low, high) for low, high in numbers if any(start < high and low < end for start, end in spans)]
        return found

    def _recognized_spans(self, score: Score, axis: int) -> Iterator[Span]:
        side = text_maps(score)[axis]
        if not side.starts:
            return
        parts = [part for parts in find_in_utterances(side.utterances) for part in parts] if axis else None
        for _, index, start, end in self._reference_parts if parts is None else parts:
            yield side.utterance_offsets[index] + start, side.utterance_offsets[index] + end
        if "@" in self.secrets:  # A garbled address may stand opposite other words.
            yield from (address.span() for address in _LIKE_AN_ADDRESS.finditer(side.text))
        if score.excerpt:  # Its ends may cut through a number.
            yield from _pieces_of(self.secrets, side.text)

    def breakdown(self, listed: int) -> ErrorBreakdown:
        """Return the breakdown of the errors, with so many of the frequent ones."""
        assert self._analysis
        breakdown = self.analysis.breakdown(listed)
        if not self.secrets:
            return breakdown
        sides = list(zip(text_maps(self._analysis.score), text_maps(self.analysis.score), strict=True))
        numbers = []
        # A changed number is given as its value, which is not a quotation.
        for number in breakdown.changed_numbers:
            ranges = zip(sides, number.point, number.end, strict=True)
            if any(side.quote(first, last) != masked.quote(first, last) for (side, masked), first, last in ranges):
                ref, hyp = (mask_spans(value, [(0, len(value))]) for value in (number.reference, number.hypothesis))
                number = number._replace(reference=ref, hypothesis=hyp)
            numbers.append(number)
        return breakdown._replace(changed_numbers=numbers)


def mask_text(text: str, secrets: str = "") -> str:
    """Mask a text that has no position: its personal data, and any piece of a number that is among the `secrets`."""
    return mask_spans(mask_personal_data(text), _pieces_of(secrets, text))


def _pieces_of(secrets: str, text: str) -> Iterator[Span]:
    """Yield each run of digits in the text that occurs among the secrets, or shares four digits in a row with one."""
    for piece in NUMBER_PIECE.finditer(text) if secrets else ():
        starts = range(max(len(piece[0]) - _SHARED_DIGITS, 0) + 1)
        if any(piece[0][start : start + _SHARED_DIGITS] in secrets for start in starts):
            yield piece.span()


def is_masked_copy(copy: str, note: str) -> bool:
    """Return whether `copy` is the note as a report shows it: the same words, with any of their characters masked."""
    copy, note = " ".join(copy.split()), " ".join(note.split())
    return len(copy) == len(note) and all(shown in ("*", typed) for shown, typed in zip(copy, note, strict=True))


def mask_except_tags(text: str) -> str:
    """Mask every word of a text, apart from tags such as `&tel-num&`, which give nothing away."""
    edges = [0, *(edge for tag in _MASKING_TAG.finditer(text) for edge in tag.span()), len(text)]
    return mask_spans(text, zip(edges[::2], edges[1::2], strict=True))

"""Apply the notation options to a score by choosing the best spelling of each span.

Each option works on the text that the previous one left. The two texts are cut into short corresponding windows, so
that spellings can be chosen locally. A choice is kept only if it raises neither error rate.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import accumulate, groupby, repeat
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.alignment import CORRECT, DELETION, INSERTION, Aligner
from cpcer_desktop.scoring.error_rates import ErrorRateCalculator
from cpcer_desktop.scoring.notation.equivalents import EquivalentFinder
from cpcer_desktop.scoring.notation.korean_readings import find_bracketed_originals, find_latin_letters, find_numbers
from cpcer_desktop.scoring.notation.spellings import (
    OneOf,
    SpanFinder,
    Spellings,
    SpellingSpan,
    nearest_spellings,
    usual_spelling,
)
from cpcer_desktop.scoring.notation.transcription_tags import UNKNOWN_TAG, TagFinder, has_dual_transcription
from cpcer_desktop.scoring.problems import SIDES, Notice, Side
from cpcer_desktop.scoring.result import Score
from cpcer_desktop.scoring.settings import Markup, Settings
from cpcer_desktop.scoring.tokens import Normalizer, Respelling, TokenizedTranscript, Tokens


class _RespelledRange(NamedTuple):
    """A range of respelled text, how much longer it was as written, and the later respellings within it."""

    start: int
    end: int
    shrinkage: int
    later: tuple[Respelling, ...]


def compose_respellings(earlier: Sequence[Respelling], respelled: str, later: Sequence[Respelling]) -> list[Respelling]:
    """Combine two rounds of respellings into one against the written text, merging those that overlap.

    `earlier` turned the written text into `respelled`, and `later` applies to `respelled`.
    """
    parts = [_RespelledRange(respelling.start, respelling.end, 0, (respelling,)) for respelling in later]
    shift = 0
    for start, end, spelling in earlier:
        shrinkage = end - start - len(spelling)
        parts.append(_RespelledRange(start - shift, start - shift + len(spelling), shrinkage, ()))
        shift += shrinkage
    composed, shift = [], 0
    for part in _merge_overlapping(parts):
        spelling, cursor = "", part.start
        for respelling in part.later:
            spelling += respelled[cursor : respelling.start] + respelling.spelling
            cursor = respelling.end
        spelling += respelled[cursor : part.end]
        composed.append(Respelling(part.start + shift, part.end + shift + part.shrinkage, spelling))
        shift += part.shrinkage
    return composed


def _merge_overlapping(parts: list[_RespelledRange]) -> list[_RespelledRange]:
    merged: list[_RespelledRange] = []
    for part in sorted(parts, key=lambda part: (part.start, part.end)):
        if merged and part.start < merged[-1].end:
            start, end, shrinkage, later = merged.pop()
            part = _RespelledRange(start, max(end, part.end), shrinkage + part.shrinkage, later + part.later)
        merged.append(part)
    return merged


# What speaks against a cut before a column of the alignment; the higher, the worse.
_SPAN_START, _EDIT, _INSIDE_SPAN = 1, 2, 4
_MARGIN = 2
# Spans and edits, up to the next run of plain agreement that is long enough for two margins.
_UNSETTLED = re.compile(rb"[^\0]+(?:\0{1,%d}[^\0]+)*" % (2 * _MARGIN - 1))
_SPAN_COLUMN = re.compile(b"[^\\0%c]" % _EDIT)
_SHORTEST_PART, _LONGEST_PART = 24, 72


class SpanKey(NamedTuple):
    """Identifies a span by its side, its utterance's index and its start offset."""

    side: Side
    utterance: int
    start: int


class SpannedText:
    """Utterances joined into one text, with a cell for each character.

    A span's first cell holds its spelling and the rest are empty. `open_spans` has the spans whose spelling is still to
    be chosen, by their first cell.
    """

    def __init__(
        self,
        side: Side,
        texts: Mapping[int, str],
        spans: Mapping[int, Sequence[SpellingSpan]],
        settled: Mapping[SpanKey, str | None],
    ) -> None:
        self.cells = [" "]
        self.open_spans: dict[int, tuple[SpanKey, SpellingSpan]] = {}
        for index, text in texts.items():
            offset = len(self.cells)
            self.cells += f"{text} "
            for span in spans.get(index, ()):
                key = SpanKey(side, index, span.start)
                spelling = settled.get(key)
                spelled = [span.default if spelling is None else spelling, *repeat("", span.end - span.start - 1)]
                self.cells[offset + span.start : offset + span.end] = spelled
                if span.has_choice and key not in settled:
                    self.open_spans[offset + span.start] = key, span


class _AlignmentGuide:
    """A text's letters with every span in its usual spelling, which aligns well even if it is all numbers."""

    def __init__(self, text: SpannedText, letters: Callable[[str], str]) -> None:
        pieces = list(map(letters, text.cells))
        for cell, (_, span) in text.open_spans.items():
            pieces[cell] = letters(usual_spelling(span.spellings))
        self.text = "".join(pieces)
        self._offsets = [0, *accumulate(map(len, pieces))]
        self.flags = bytearray(len(self.text) + 1)
        for cell in text.open_spans:
            start, end = self._offsets[cell : cell + 2]
            self.flags[start] = _SPAN_START
            self.flags[start + 1 : end] = repeat(_INSIDE_SPAN, end - start - 1)

    def cells(self, start: int, end: int) -> range:
        """Return the cells of a range of letters. The position after the last letter stands for what follows."""
        last = len(self._offsets) - 1
        return range(*(min(bisect_left(self._offsets, position), last) for position in (start, end)))


def corresponding_windows(
    reference: SpannedText, hypothesis: SpannedText, letters: Callable[[str], str], aligner: Aligner
) -> Iterator[tuple[range, range]]:
    """Yield corresponding ranges of both texts' cells, which together hold every open span."""
    ref, hyp = _AlignmentGuide(reference, letters), _AlignmentGuide(hypothesis, letters)
    ref_at: list[int] = []
    hyp_at: list[int] = []
    edits = bytearray()
    for kind, ref_start, ref_end, hyp_start, hyp_end in aligner.approximate(ref.text, hyp.text).runs():
        size = max(ref_end - ref_start, hyp_end - hyp_start)
        ref_at += repeat(ref_start, size) if kind == INSERTION else range(ref_start, ref_end)
        hyp_at += repeat(hyp_start, size) if kind == DELETION else range(hyp_start, hyp_end)
        edits.extend(repeat(0 if kind == CORRECT else _EDIT, size))
    # One more column holds what follows the last letters.
    edits.append(0)
    ref_at += len(ref.text), len(ref.text) + 1
    hyp_at += len(hyp.text), len(hyp.text) + 1
    flags = bytes([edit | ref.flags[r] | hyp.flags[h] for edit, r, h in zip(edits, ref_at, hyp_at, strict=False)])
    for start, end in _window_columns(flags):
        if _SPAN_COLUMN.search(flags, start, end):
            yield ref.cells(ref_at[start], ref_at[end]), hyp.cells(hyp_at[start], hyp_at[end])


def _window_columns(flags: bytes) -> Iterator[tuple[int, int]]:
    """Yield ranges of alignment columns. A long one is cut where that does least harm, to stay linear."""
    for unsettled in _UNSETTLED.finditer(flags):
        start, end = max(unsettled.start() - _MARGIN, 0), min(unsettled.end() + _MARGIN, len(flags))
        while end - start > _LONGEST_PART:
            candidates = range(start + _SHORTEST_PART, start + _LONGEST_PART)
            cut = min(candidates, key=lambda column: (flags[column], flags[column - 1] & _EDIT, flags[column - 1]))
            yield start, cut
            start = cut
        yield start, end


# Survives every normalization and is in no word, so it can stand in for a letter that matches nothing.
_STAND_IN = "힣"
_LONGEST_MASKED_WORD = 20


class SpellingChoice(NamedTuple):
    """A span's best spelling, or `None` for its default.

    `growth` is how many letters longer that spelling is. `is_confirmed` means that the other side matches it; otherwise
    it is only the cheapest way to be wrong.
    """

    key: SpanKey
    spelling: str | None
    growth: int
    is_confirmed: bool


class _WindowText:
    """One side of a window, as a changeable list of `texts` that are plain text or open spans."""

    def __init__(self, text: SpannedText, cells: range) -> None:
        self.texts: list[str] = []
        self.spans: dict[int, tuple[SpanKey, SpellingSpan]] = {}
        for open_span, group in groupby(cells, text.open_spans.get):
            if open_span:
                self.spans[len(self.texts)] = open_span
            self.texts.append("".join([text.cells[cell] for cell in group]))

    def __str__(self) -> str:
        return "".join(self.texts)

    def changed(self) -> list[tuple[int, SpellingSpan]]:
        return [(index, span) for index, (_, span) in self.spans.items() if self.texts[index] != span.default]


class SpellingChooser:
    """Chooses spellings window by window.

    It searches by characters with fillers kept, then checks what it found against the tokens that are really scored.
    """

    def __init__(self, settings: Settings, aligner: Aligner) -> None:
        self._aligner = aligner
        self._scored = Normalizer(settings)
        unfiltered = Normalizer(replace(settings, drop_fillers=False))
        # Whether a word is a filler depends on the spaces round it.
        spaces_matter = unfiltered.by_word or unfiltered.counts_spaces or settings.drop_fillers
        self._letters = cache(partial(_normalize_fragment, unfiltered, ""))
        self._view = cache(partial(_normalize_fragment, unfiltered, " ")) if spaces_matter else self._letters

    def choose(self, reference: SpannedText, hypothesis: SpannedText) -> Iterator[SpellingChoice]:
        """Yield a choice for every open span of both texts."""
        if not (reference.open_spans or hypothesis.open_spans):
            return
        for ref_cells, hyp_cells in corresponding_windows(reference, hypothesis, self._letters, self._aligner):
            ref, hyp = _WindowText(reference, ref_cells), _WindowText(hypothesis, hyp_cells)
            self._improve(ref, hyp)
            yield from self._choices(ref, hyp)
            yield from self._choices(hyp, ref)

    def _improve(self, ref: _WindowText, hyp: _WindowText) -> None:
        errors_before = errors = self._errors(ref, hyp)
        for side, other in (ref, hyp), (hyp, ref):
            if errors and side.spans:
                self._respell_towards(side, other)
                errors = self._errors(ref, hyp)
        # Only a spelling that is needed stays, so that nothing else is shown as forgiven.
        is_better = errors < errors_before
        for passage in ref, hyp:
            for index, span in passage.changed():
                spelling, passage.texts[index] = passage.texts[index], span.default
                if is_better and self._errors(ref, hyp) > errors:
                    passage.texts[index] = spelling

    def _errors(self, ref: _WindowText, hyp: _WindowText) -> int:
        return Levenshtein.distance(self._tokens(ref), self._tokens(hyp))

    def _tokens(self, passage: _WindowText) -> Tokens:
        return self._scored.tokens(" ".join(self._scored.words(str(passage))))

    def _respell_towards(self, passage: _WindowText, other: _WindowText) -> None:
        """Respell `passage` to come as near to the other side as its spans allow."""
        parts: list[Spellings] = list(passage.texts)
        for index, (_, span) in passage.spans.items():
            borrowed = _word_ends(str(other)) if span.kind == "mask" else ()
            parts[index] = OneOf(span.default, span.spellings, *borrowed)
        passage.texts = nearest_spellings(parts, self._view(str(other)), self._view)
        doubtful = [
            (index, span) for index, span in passage.changed() if self._needs_confirmation(span, passage.texts[index])
        ]
        confirmed = self._confirmed_spans(passage, other) if doubtful else {}
        for index, span in doubtful:
            if not confirmed[index]:
                passage.texts[index] = span.default

    def _needs_confirmation(self, span: SpellingSpan, spelling: str) -> bool:
        """Return whether a spelling may be used only if the other side matches it.

        A lost 30000 may cost what a lost 삼만 does, but it may not shrink into fewer words or pass for a filler.
        """
        if span.kind == "number":
            return self._scored.by_word or not self._scored.words(spelling)
        return span.kind not in ("mark", "original")

    def _choices(self, passage: _WindowText, other: _WindowText) -> Iterator[SpellingChoice]:
        for index, is_confirmed in self._confirmed_spans(passage, other).items():
            (key, span), spelling = passage.spans[index], passage.texts[index]
            growth = len(self._letters(spelling)) - len(self._letters(span.default))
            yield SpellingChoice(key, None if spelling == span.default else spelling, growth, is_confirmed)

    def _confirmed_spans(self, passage: _WindowText, other: _WindowText) -> dict[int, bool]:
        """Return for each span whether at least half of its letters match the other side.

        A number's hyphen or % goes with its digits.
        """
        pieces, target = list(map(self._letters, passage.texts)), self._letters(str(other))
        errors = Levenshtein.distance("".join(pieces), target)
        confirmed, is_confirmed = {}, True
        for index, (_, span) in passage.spans.items():
            if size := len(pieces[index]):
                blanked = "".join([*pieces[:index], _STAND_IN * size, *pieces[index + 1 :]])
                is_confirmed = 2 * (Levenshtein.distance(blanked, target) - errors) >= size
            elif span.kind != "number":
                is_confirmed = False
            confirmed[index] = is_confirmed
        return confirmed


def _normalize_fragment(normalizer: Normalizer, separator: str, text: str) -> str:
    """Normalize part of a text, keeping the word breaks at its ends that would otherwise be trimmed."""
    return separator.join(normalizer.words(f"{_STAND_IN}{text}{_STAND_IN}"))[1:-1]


def _word_ends(text: str) -> Iterator[str]:
    """Yield what a mask may stand for: a word, or the part of one beside a particle or a surname."""
    for word in text.split():
        for size in range(min(len(word), _LONGEST_MASKED_WORD), 0, -1):
            yield from (word[:size], word[-size:])


_CONTEXT = 8

_HELD_BACK_NOTICE = Notice(
    "notation_held_back",
    Message(
        "Some differences of notation still count as errors: forgiving them would lower one rate but raise the "
        "other. This happens where the two sides disagree about speakers or order."
    ),
)


def total_errors(score: Score) -> int:
    """Return the plain errors plus the cp errors."""
    return score.plain.errors + score.cp.errors


def has_more_errors(score: Score, limit: Score) -> bool:
    """Return whether `score` has more errors than `limit` in either metric."""
    return score.plain.errors > limit.plain.errors or score.cp.errors > limit.cp.errors


class _SpannedSide:
    """One side's text as earlier passes left it, with the spans that this pass found."""

    def __init__(self, side: Side, tokenized: TokenizedTranscript, find: SpanFinder) -> None:
        self._side = side
        self._tokenized = tokenized
        self._texts = [tokenized.scored_text(index) for index in range(len(tokenized.utterances))]
        self._spans = {index: spans for index, text in enumerate(self._texts) if (spans := list(find(text)))}

    def spanned_text(self, indexes: Iterable[int], settled: Mapping[SpanKey, str | None]) -> SpannedText:
        return SpannedText(self._side, {index: self._texts[index] for index in indexes}, self._spans, settled)

    def respelled(self, chosen: Mapping[SpanKey, str | None]) -> TokenizedTranscript:
        new = {index: respellings for index in self._spans if (respellings := list(self._respellings(index, chosen)))}
        if not new:
            return self._tokenized
        earlier = self._tokenized.respellings
        composed = {index: compose_respellings(earlier.get(index, ()), self._texts[index], new[index]) for index in new}
        return self._tokenized.respelled(composed)

    def _respellings(self, index: int, chosen: Mapping[SpanKey, str | None]) -> Iterator[Respelling]:
        for span in self._spans[index]:
            if (spelling := chosen.get(SpanKey(self._side, index, span.start))) is not None:
                yield Respelling(span.start, span.end, spelling)
            elif _default_matters(span, self._texts[index], self._tokenized.normalizer):
                yield Respelling(span.start, span.end, span.default)


def _default_matters(span: SpellingSpan, text: str, normalizer: Normalizer) -> bool:
    """Return whether a span's default changes the tokens. A sign that is normalized away does not."""
    written = text[span.start : span.end]
    if span.default == written:
        return False
    before, after = text[max(span.start - _CONTEXT, 0) : span.start], text[span.end : span.end + _CONTEXT]
    return normalizer.words(before + written + after) != normalizer.words(before + span.default + after)


class NotationPass:
    """Applies one kind of span to a score, without letting a choice raise either metric.

    Spans start at their defaults. Other spellings are kept only if scoring the whole text confirms them.
    """

    def __init__(
        self,
        score: Score,
        calculator: ErrorRateCalculator,
        find_in_reference: SpanFinder,
        find_in_hypothesis: SpanFinder,
    ) -> None:
        self._calculator = calculator
        self._initial_score = score
        self._ref = _SpannedSide("ref", score.alignments.reference, find_in_reference)
        self._hyp = _SpannedSide("hyp", score.alignments.hypothesis, find_in_hypothesis)

    def best_score(self) -> Score:
        """Return the score with all new spellings, or else with as many as a bisection finds safe.

        A spelling harms the other metric by being longer where it has no counterpart, so the longest are tried last.
        """
        best = limit = self._measure([])
        changes = [choice for choice in self._choose(limit) if choice.spelling is not None]
        changes.sort(key=lambda choice: choice.growth)
        safe, unsafe, count = 0, len(changes) + 1, len(changes)
        while count > safe:
            score = self._measure(changes[:count])
            if has_more_errors(score, limit):
                unsafe = count
            else:
                safe, best = count, min(best, score, key=total_errors)
            count = (safe + unsafe) // 2
        held_back = safe < len(changes) and _HELD_BACK_NOTICE not in self._initial_score.notices
        return replace(best, notices=(*self._initial_score.notices, *([_HELD_BACK_NOTICE] if held_back else [])))

    def _choose(self, score: Score) -> Iterable[SpellingChoice]:
        chooser = SpellingChooser(score.settings, self._calculator.aligner)
        sides = score.alignments.reference, score.alignments.hypothesis
        ref_all, hyp_all = (range(len(side.utterances)) for side in sides)
        choices = {
            c.key: c for c in chooser.choose(self._ref.spanned_text(ref_all, {}), self._hyp.spanned_text(hyp_all, {}))
        }
        settled = {place: choice.spelling for place, choice in choices.items() if choice.is_confirmed}
        if len(settled) < len(choices) and any(len(side.by_speaker) > 1 for side in sides):
            # Where speech overlaps, a span may meet its counterpart only within the speaker's own text.
            for pair in score.alignments.by_speaker:
                ref = self._ref.spanned_text(pair.reference.indexes, settled)
                hyp = self._hyp.spanned_text(pair.hypothesis.indexes, settled)
                choices |= {choice.key: choice for choice in chooser.choose(ref, hyp) if choice.is_confirmed}
        return choices.values()

    def _measure(self, choices: Iterable[SpellingChoice]) -> Score:
        chosen = {choice.key: choice.spelling for choice in choices}
        reference, hypothesis = self._ref.respelled(chosen), self._hyp.respelled(chosen)
        if (
            reference is self._initial_score.alignments.reference
            and hypothesis is self._initial_score.alignments.hypothesis
        ):
            return self._initial_score
        return self._calculator.calculate(reference, hypothesis, self._initial_score.settings)


_HANGUL = re.compile("[가-힣]")


def apply_options(strict: Score, calculator: ErrorRateCalculator) -> Score:
    """Apply each notation option in turn, and add notices about unknown transcription tags."""
    markup = strict.settings.markup
    score = _apply_passes(markup, strict, calculator)
    if markup == "either" and any(has_dual_transcription(text) for texts in _written_texts(strict) for text in texts):
        # Choices are made window by window, so only a comparison proves that neither fixed side does better.
        fixed = _apply_passes("written", strict, calculator), _apply_passes("spoken", strict, calculator)
        score = min(score, *fixed, key=lambda s: (sum(has_more_errors(s, limit) for limit in fixed), total_errors(s)))
    if markup == "keep":
        return score
    return replace(score, notices=(*score.notices, *_unknown_tag_notices(score)))


def _apply_passes(markup: Markup, strict: Score, calculator: ErrorRateCalculator) -> Score:
    score, settings = strict, strict.settings
    if markup != "keep":
        score = NotationPass(
            score, calculator, *(TagFinder(markup, settings.dual_order, texts) for texts in _written_texts(strict))
        ).best_score()
    if settings.foreign_words:
        score = NotationPass(score, calculator, find_bracketed_originals, find_bracketed_originals).best_score()
    if settings.equivalents:
        find_equivalents = EquivalentFinder(settings.equivalents, ignore_case=settings.normalization != "none")
        score = NotationPass(score, calculator, find_equivalents, find_equivalents).best_score()
    if settings.numbers:
        score = NotationPass(score, calculator, find_numbers, find_numbers).best_score()
    # Last, since a letter beside a number may be its unit. Without Hangul, no letter's name can match.
    if settings.foreign_words and any(_HANGUL.search(text) for texts in _written_texts(strict) for text in texts):
        score = NotationPass(score, calculator, find_latin_letters, find_latin_letters).best_score()
    return score


def _written_texts(score: Score) -> list[list[str]]:
    sides = score.alignments.reference, score.alignments.hypothesis
    return [[utterance.text for utterance in side.utterances] for side in sides]


def _unknown_tag_notices(score: Score) -> Iterator[Notice]:
    for side, tokenized in zip(SIDES, (score.alignments.reference, score.alignments.hypothesis), strict=True):
        for index, utterance in enumerate(tokenized.utterances):
            if tag := UNKNOWN_TAG.search(tokenized.scored_text(index)):
                text = Message(
                    "“{mark}” looks like a transcription mark but is not a known one, so it is scored as text.",
                    mark=tag.group(),
                )
                yield Notice("unknown_mark", text, utterance.line, side)
                break


def apply_notation(strict: "Score", calculator: "ErrorRateCalculator") -> "Score":
    """Return the score under the notation options of `strict.settings`, given that of the unchanged text."""

    return apply_options(strict, calculator)

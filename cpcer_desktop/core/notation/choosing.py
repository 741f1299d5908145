"""Choosing the spellings within corresponding windows."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from cpcer_desktop.core.aligner import Aligner
from cpcer_desktop.core.normalization import Normalizer
from cpcer_desktop.core.notation.nearest import nearest
from cpcer_desktop.core.notation.spans import OneOf, Span, Spellings
from cpcer_desktop.core.notation.windows import Place, Sheet, windows
from cpcer_desktop.core.settings import Settings
from cpcer_desktop.core.tokens import Tokens

# Survives every normalization and is in no word, so it can stand in for a letter that matches nothing.
_STAND_IN = "힣"
_LONGEST_MASKED_WORD = 20


class Proposal(NamedTuple):
    """Spellings that lower a window's errors together, and by how many characters they lengthen it."""

    growth: int
    spellings: dict[Place, str]


class _Passage:
    """One side of a window: plain text and open spans, as `texts` that can be changed."""

    def __init__(self, sheet: Sheet, cells: range) -> None:
        self.texts: list[str] = []
        self.spans: dict[int, tuple[Place, Span]] = {}
        for open_span, group in groupby(cells, sheet.open_spans.get):
            if open_span:
                self.spans[len(self.texts)] = open_span
            self.texts.append("".join([sheet.cells[cell] for cell in group]))

    def __str__(self) -> str:
        return "".join(self.texts)

    def changed(self) -> list[tuple[int, Place, Span]]:
        return [(at, place, span) for at, (place, span) in self.spans.items() if self.texts[at] != span.default]


class Chooser:
    """Searches by characters with fillers kept, then judges what it found by the tokens that are really scored."""

    def __init__(self, settings: Settings, aligner: Aligner) -> None:
        self._aligner = aligner
        self._scored = Normalizer(settings)
        unfiltered = Normalizer(replace(settings, drop_fillers=False))
        # Whether a word is a filler depends on the spaces round it.
        spaces_matter = unfiltered.by_word or unfiltered.counts_spaces or settings.drop_fillers
        self._letters = cache(partial(_normalize_fragment, unfiltered, ""))
        self._view = cache(partial(_normalize_fragment, unfiltered, " ")) if spaces_matter else self._letters

    def propose(self, reference: Sheet, hypothesis: Sheet) -> Iterator[Proposal]:
        if not (reference.open_spans or hypothesis.open_spans):
            return
        for ref_cells, hyp_cells in windows(reference, hypothesis, self._letters, self._aligner):
            if proposal := self._improve(_Passage(reference, ref_cells), _Passage(hypothesis, hyp_cells)):
                yield proposal

    def _improve(self, ref: _Passage, hyp: _Passage) -> Proposal | None:
        errors_before = errors = self._errors(ref, hyp)
        for own, other in (ref, hyp), (hyp, ref):
            if errors and own.spans:
                self._approach(own, str(other))
                errors = self._errors(ref, hyp)
        if errors >= errors_before:
            return None
        growth, spellings = 0, {}
        for passage in ref, hyp:
            for at, place, span in passage.changed():
                spelling, passage.texts[at] = passage.texts[at], span.default
                if (errors_without := self._errors(ref, hyp)) <= errors:
                    errors = errors_without
                    continue
                passage.texts[at] = spellings[place] = spelling
                growth += len(self._letters(spelling)) - len(self._letters(span.default))
        return Proposal(growth, spellings)

    def _errors(self, ref: _Passage, hyp: _Passage) -> int:
        return Levenshtein.distance(self._tokens(ref), self._tokens(hyp))

    def _tokens(self, passage: _Passage) -> Tokens:
        return self._scored.tokens(" ".join(self._scored.words(str(passage))))

    def _approach(self, passage: _Passage, other: str) -> None:
        """Respell the passage to come as near to the other side as it may."""
        parts: list[Spellings] = list(passage.texts)
        for at, (_, span) in passage.spans.items():
            parts[at] = OneOf(span.default, span.spellings, *(_word_ends(other) if span.is_mask else ()))
        passage.texts = nearest(parts, self._view(other), self._view)
        for at, _, span in passage.changed():
            if not span.is_free and not self._is_heard(passage.texts, at, span.default, self._letters(other)):
                passage.texts[at] = span.default

    def _is_heard(self, texts: list[str], at: int, written: str, target: str) -> bool:
        """Whether the target bears a spelling out. Otherwise 만 would make a dropped or wrong 10000 cheaper."""
        before, spelling, after = (self._letters("".join(part)) for part in (texts[:at], texts[at], texts[at + 1 :]))
        old_letters = self._letters(written)
        blind = "".join([_STAND_IN if c.isalpha() and c not in old_letters else c for c in spelling])
        if blind == spelling:
            return not spelling or re.search(rf"(?<!\d){re.escape(spelling)}(?!\d)", target) is not None
        errors, blind_errors = (Levenshtein.distance(before + text + after, target) for text in (spelling, blind))
        return errors < blind_errors


def _normalize_fragment(normalizer: Normalizer, separator: str, text: str) -> str:
    """Keeps the word breaks at a fragment's ends, which normalizing it alone would trim."""
    return separator.join(normalizer.words(f"{_STAND_IN}{text}{_STAND_IN}"))[1:-1]


def _word_ends(text: str) -> Iterator[str]:
    """What a mask may stand for: a word, or the part of it beside a particle or a surname."""
    for word in text.split():
        for size in range(min(len(word), _LONGEST_MASKED_WORD), 0, -1):
            yield from (word[:size], word[-size:])

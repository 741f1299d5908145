"""Exact distances and alignments, with as little work as the texts allow."""

from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from cpcer_desktop.core.alignment import Alignment, edits_of
from cpcer_desktop.core.draft import WINDOW, draft_edits

_SMALL_EDIT = 64


@dataclass
class _Known:
    distance: int
    alignment: Alignment | None = None
    runs_together: bool = False


class Aligner:
    """Remembers the current and the previous round of texts. Memory saves time and never changes an answer."""

    def __init__(self) -> None:
        self._current: dict[tuple[str, str], _Known] = {}
        self._previous: dict[tuple[str, str], _Known] = {}

    def next_round(self) -> None:
        self._previous, self._current = self._current or self._previous, {}

    def distance(self, reference: str, hypothesis: str) -> int:
        return self._known(reference, hypothesis).distance

    def align(self, reference: str, hypothesis: str) -> Alignment:
        known = self._known(reference, hypothesis)
        if known.alignment is None:
            # With a hint rapidfuzz measures first and then keeps to a band; that only pays for a narrow one.
            hint = known.distance if known.runs_together else None
            edits = edits_of(Levenshtein.editops(reference, hypothesis, score_hint=hint))
            known.alignment = Alignment.from_edits(edits, len(reference), len(hypothesis))
        return known.alignment

    def _known(self, reference: str, hypothesis: str) -> _Known:
        texts = reference, hypothesis
        if texts not in self._current:
            self._current[texts] = self._previous.get(texts) or self._measure(reference, hypothesis)
        return self._current[texts]

    def _measure(self, reference: str, hypothesis: str) -> _Known:
        is_long = min(len(reference), len(hypothesis)) > 4 * WINDOW
        edits = draft_edits(reference, hypothesis) if is_long else None
        if edits is None:
            return _Known(Levenshtein.distance(reference, hypothesis))
        # The draft's cost bounds the distance from above, so one narrow band either proves or beats it.
        distance = len(edits)
        if distance > self._lower_bound(reference, hypothesis):
            distance = Levenshtein.distance(reference, hypothesis, score_cutoff=distance, score_hint=distance)
        if distance < len(edits):
            return _Known(distance, runs_together=True)
        return _Known(distance, Alignment.from_edits(edits, len(reference), len(hypothesis)))

    def _lower_bound(self, reference: str, hypothesis: str) -> int:
        """An edit of `k` tokens moves the last distance by at most `k`, so correcting an error needs no proof."""
        bound = abs(len(reference) - len(hypothesis))
        for (old_reference, old_hypothesis), known in self._previous.items():
            if old_reference == reference or old_hypothesis == hypothesis:
                old, new = (old_hypothesis, hypothesis) if old_reference == reference else (old_reference, reference)
                edited = Levenshtein.distance(old, new, score_cutoff=_SMALL_EDIT)
                if edited <= _SMALL_EDIT:
                    bound = max(bound, known.distance - edited)
        return bound

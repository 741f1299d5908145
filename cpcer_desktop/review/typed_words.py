"""Finding the words that the user typed into one side, and where they belong on the other."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

from cpcer_desktop.review.findings import Finding
from cpcer_desktop.review.text_edits import TextEdit
from cpcer_desktop.review.written_text import WORD_EDGE, TokenTextMap, text_maps
from cpcer_desktop.scoring.alignment import CORRECT
from cpcer_desktop.scoring.result import Score
from cpcer_desktop.scoring.tokens import WRITTEN_WORD
from cpcer_desktop.scoring.transcript import Utterance, place_at

_Address = tuple[int, int]
"""A word's line and its offset in the source, which stay the same when an excerpt cuts its utterance."""


class Revision(NamedTuple):
    """A side's utterances before the user corrected it, and now."""

    before: Sequence[Utterance] = ()
    after: Sequence[Utterance] = ()


class _Word(NamedTuple):
    text: str
    speaker: str | None
    address: _Address
    start: int


class TypedWords:
    """The tokens of a side that the user typed or gave to another speaker, and the places of removed words."""

    def __init__(self, side: TokenTextMap, revision: Revision) -> None:
        self.tokens: set[int] = set()
        self.moved: set[int] = set()
        self.removals: set[int] = set()
        before, after = list(_words(revision.before)), list(_words(revision.after))
        if not (before and after):
            return
        spans = {
            word.address: side.tokens_within(word.start, word.start + len(word.text))
            for word in _words(side.utterances)
        }
        numbers: dict[str, int] = {}
        old, new = ([numbers.setdefault(word.text, len(numbers)) for word in words] for words in (before, after))
        opcodes = Indel.opcodes(old, new)
        # The removal that is half of a replacement must not reach the neighbouring words.
        replaced = {at for code in opcodes if code.tag == "insert" for at in (code.dest_start, code.dest_end)}
        kept: list[tuple[_Word, _Word]] = []
        for kind, old_start, old_end, start, end in opcodes.as_list():
            if kind == "equal":
                kept += zip(before[old_start:old_end], after[start:end], strict=True)
            elif start == end and start not in replaced:
                neighbours = ((start - 1, 1), (start, 0))
                addresses = [(after[at].address, edge) for at, edge in neighbours if 0 <= at < len(after)]
                self.removals.update(spans[address][edge] for address, edge in addresses if address in spans)
            else:
                for first, last in (spans[word.address] for word in after[start:end] if word.address in spans):
                    # A word without tokens, such as a lone sign, is copied along with its neighbours.
                    self.tokens.update(range(first, last))
                    self.removals.update([first] * (first >= last))
        renamed = _renamed_speakers(kept)
        for was, word in kept:
            if renamed.get(was.speaker, was.speaker) != word.speaker and word.address in spans:
                self.moved.update(range(*spans[word.address]))

    def touches(self, finding: Finding, axis: int) -> bool:
        first, last = finding.tokens[axis]
        if finding.kind == "speaker":
            return not self.moved.isdisjoint(range(first, last))
        return not (self.tokens.isdisjoint(range(first, last)) and self.removals.isdisjoint(range(first, last + 1)))


def _words(utterances: Sequence[Utterance]) -> Iterator[_Word]:
    """Yield the written words. `start` is the offset in the utterances' text, with a line for each."""
    base = 0
    for utterance in utterances:
        for found in WRITTEN_WORD.finditer(utterance.text):
            address = utterance.line, utterance.column + found.start()
            if utterance.places:
                place = place_at(utterance.places, found.start())
                address = place.line, place.start + place.skips + found.start() - place.offset
            yield _Word(found[0], utterance.speaker, address, base + found.start())
        base += len(utterance.text) + 1


def _renamed_speakers(kept: Sequence[tuple[_Word, _Word]]) -> dict[str | None, str | None]:
    """Map each name that has gone to the new name that took most of its words, since that moves no speech."""
    pairs = Counter((was.speaker, word.speaker) for was, word in kept)
    old, new = {pair[0] for pair in pairs}, {pair[1] for pair in pairs}
    return {was: now for (was, now), _ in reversed(pairs.most_common()) if was not in new and now not in old}


def unscored_edits(
    score: Score, findings: Sequence[Finding], axis: int, typed: Sequence[TypedWords]
) -> Iterator[TextEdit]:
    """Yield edits that give one side the other's typed words where they make no error, as in 3.5% against 35%."""
    sides, path = text_maps(score), score.alignments.joined.alignment
    target, source, wanted = sides[axis], sides[1 - axis], typed[1 - axis]
    if not (wanted.tokens or wanted.removals):
        return
    in_errors = [{at for e in findings if e.kind == "text" for at in range(*e.tokens[side])} for side in (0, 1)]
    opposite = {
        pair[1 - axis]: pair[axis]
        for run in path.runs()
        if run.kind == CORRECT
        for pair in zip(range(run.ref_start, run.ref_end), range(run.hyp_start, run.hyp_end), strict=True)
        if pair[0] not in in_errors[0] and pair[1] not in in_errors[1]
    }

    def runs_on(at: int) -> bool:
        """Whether the tokens on either side of this place must be copied together."""
        if at not in opposite or opposite.get(at - 1) != opposite[at] - 1:
            return False
        if source.opens_utterance(at) or target.opens_utterance(opposite[at]):
            return False
        is_edge = source.gaps[at] == target.gaps[opposite[at]] == WORD_EDGE
        return not is_edge or at in wanted.removals

    reached = 0
    for first in sorted({*wanted.tokens, *filter(runs_on, wanted.removals)} & opposite.keys()):
        if first < reached:
            continue
        reached = first + 1
        while runs_on(first):
            first -= 1
        while runs_on(reached):
            reached += 1
        start, end = target.without_spaces(opposite[first], opposite[reached - 1] + 1)
        words = source.quote(*source.without_spaces(first, reached))
        if start < end and words != target.quote(start, end) and typed[axis].tokens.isdisjoint(range(start, end)):
            yield TextEdit(target.utterance_index_at(start), *target.text_span(start, end), words)

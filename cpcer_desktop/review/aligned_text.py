"""Lay out an alignment in rows that break at utterances, for the window and the HTML report."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from cpcer_desktop.review.written_text import word_boundaries
from cpcer_desktop.review.wrong_speakers import Misattribution, merge_by_turn
from cpcer_desktop.scoring.alignment import CORRECT, DELETION, INSERTION, SUBSTITUTION, AlignmentRun, Point
from cpcer_desktop.scoring.problems import Side
from cpcer_desktop.scoring.result import AlignedStreams, Alignments
from cpcer_desktop.scoring.tokens import TokenizedTranscript, TokenStream
from cpcer_desktop.scoring.transcript import Utterance

WRONG_SPEAKER, FORGIVEN = "W", "F"
# Long utterances become several rows, so that showing one never costs more than a screenful.
_ROW_CHARACTERS, _ROW_WORDS = 700, 160
_CELL_CHARACTERS = 20


class AlignedCell(NamedTuple):
    """A word, or the part of one that is of one kind, as each file has it. `gap` is true where both begin a word.

    `joints` are what stands before it in the reference and the hypothesis where there is no gap: unscored signs, or
    a space that only one side has. `spaces` says for each side whether its file has a space there.
    """

    kind: str
    ref: str
    hyp: str
    gap: bool
    point: Point
    signs: tuple[str, str] = ("", "")
    spaces: tuple[bool, bool] = (False, False)


class _Quote(NamedTuple):
    """A token as it is written, and the space or the signs before it."""

    before: str = ""
    text: str = ""


class AlignedRow(NamedTuple):
    """One displayed row: the part of a section's alignment from `start` to `end`."""

    section: int
    start: Point
    end: Point
    opens_utterance: bool


class _Section(NamedTuple):
    streams: AlignedStreams
    ref_starts: bytes
    hyp_starts: bytes


class AlignedText:
    """Alignments laid out as rows, whose cells are made on demand.

    Each alignment is a section. A stop is an error that the user can step to.
    """

    def __init__(
        self, evidence: Alignments, aligned: Sequence[AlignedStreams], misattributed: Sequence[Misattribution] = ()
    ) -> None:
        self.alignments = evidence
        self._misattributed = misattributed
        self._misattributed_starts = [span.run.ref_start for span in misattributed]
        self._sections = [
            _Section(
                streams,
                word_boundaries(evidence.reference, streams.reference),
                word_boundaries(evidence.hypothesis, streams.hypothesis),
            )
            for streams in aligned
        ]
        self.rows = [row for section in range(len(aligned)) for row in self._rows(section)]
        self.stop_rows, self._stop_refs, self._stop_hyps = array("i"), array("i"), array("i")
        kinds = []
        # A misattributed turn is one stop, however many misheard parts break it up.
        turn_starts = {turn.run.ref_start for turn in merge_by_turn(misattributed)}
        for number, row in enumerate(self.rows):
            is_first = True
            for run in self._runs(row):
                if run.kind != CORRECT and (run.kind != WRONG_SPEAKER or is_first or run.ref_start in turn_starts):
                    is_first = False
                    kinds.append(run.kind)
                    self.stop_rows.append(number)
                    self._stop_refs.append(run.ref_start)
                    self._stop_hyps.append(run.hyp_start)
        self.stop_kinds = "".join(kinds)

    def stop_point(self, stop: int) -> Point:
        return self._stop_refs[stop], self._stop_hyps[stop]

    def stops_before(self, row: int, point: Point) -> int:
        """Return the number of stops before a point in a row."""
        stops = range(bisect_left(self.stop_rows, row), bisect_right(self.stop_rows, row))
        return stops.start + bisect_left(stops, point, key=self.stop_point)

    def row_at(self, point: Point, section: int = 0) -> int:
        return max(bisect_right(self.rows, (section, point), key=lambda row: (row.section, row.start)) - 1, 0)

    def rows_of(self, span: tuple[Point, Point]) -> range:
        """Return the rows of the first section that overlap a span of its path, such as a finding's."""
        first = self.row_at(span[0])
        return range(first, max(bisect_left(self.rows, (0, span[1]), key=lambda row: row[:2]), first + 1))

    def heading(self, row: AlignedRow) -> tuple[Side, Utterance]:
        """Return the utterance that a row is named after: the reference's, unless the row is all insertions."""
        side: Side = "ref" if row.end[0] > row.start[0] else "hyp"
        tokenized, stream = self._side(row, side)
        return side, tokenized.utterances[stream.locate(row.start[side == "hyp"])[0]]

    def wrong_speakers(self, row: AlignedRow) -> Sequence[Misattribution]:
        starts = self._misattributed_starts
        first = bisect_left(starts, row.start[0])
        if first and self._misattributed[first - 1].run.ref_end > row.start[0]:
            first -= 1
        return self._misattributed[first : bisect_left(starts, row.end[0])]

    def cells(self, row: AlignedRow) -> list[AlignedCell]:
        cells: list[AlignedCell] = []
        # A side without text in a cell already shows a blank there, so its next space needs no sign.
        ref_is_apart = hyp_is_apart = True
        for kind, point, ref, hyp, continues_run in self._columns(row):
            befores = ref.before, hyp.before
            is_shared = bool(ref.text and hyp.text) or (kind == FORGIVEN and continues_run)
            gap = befores == (" ", " ") or (" " in befores and not is_shared)
            last = cells[-1] if continues_run else None
            if last and not gap and self._can_extend(last, kind, ref, hyp):
                cells[-1] = last._replace(ref=last.ref + "".join(ref), hyp=last.hyp + "".join(hyp))
            else:
                joints = (
                    "" if ref.before == " " and (gap or ref_is_apart) else ref.before,
                    "" if hyp.before == " " and (gap or hyp_is_apart) else hyp.before,
                )
                cells.append(
                    AlignedCell(kind, ref.text, hyp.text, gap, point, joints, (ref.before == " ", hyp.before == " "))
                )
            ref_is_apart, hyp_is_apart = not cells[-1].ref, not cells[-1].hyp
        return cells

    def _can_extend(self, last: AlignedCell, kind: str, ref: _Quote, hyp: _Quote) -> bool:
        """Signs within a word begin a cell, so that a lost decimal point can be marked."""
        if last.kind != kind or kind == SUBSTITUTION or (ref.before + hyp.before).strip():
            return False
        if self.alignments.reference.normalizer.by_word and kind in (DELETION, INSERTION):
            return False
        return kind == FORGIVEN or max(len(last.ref), len(last.hyp)) < _CELL_CHARACTERS

    def _columns(self, row: AlignedRow) -> Iterator[tuple[str, Point, _Quote, _Quote, bool]]:
        """Yield each step of the path: its kind, its point, both tokens, and whether it continues a run."""
        forgiven_ref, forgiven_hyp = self._respelled(row, "ref"), self._respelled(row, "hyp")
        ref_quotes, hyp_quotes = self._quotes(row, "ref"), self._quotes(row, "hyp")
        for run in self._runs(row):
            has_ref, has_hyp = run.kind != INSERTION, run.kind != DELETION
            last_kind = None
            for step in range(max(run.ref_end - run.ref_start, run.hyp_end - run.hyp_start)):
                ref, hyp = run.ref_start + step * has_ref, run.hyp_start + step * has_hyp
                kind = FORGIVEN if run.kind == CORRECT and (ref in forgiven_ref or hyp in forgiven_hyp) else run.kind
                quotes = ref_quotes[ref] if has_ref else _Quote(), hyp_quotes[hyp] if has_hyp else _Quote()
                yield kind, (ref, hyp), *quotes, kind == last_kind
                last_kind = kind

    def _side(self, row: AlignedRow, side: Side) -> tuple[TokenizedTranscript, TokenStream]:
        streams = self._sections[row.section].streams
        if side == "ref":
            return self.alignments.reference, streams.reference
        return self.alignments.hypothesis, streams.hypothesis

    def _utterances(self, row: AlignedRow, side: Side) -> list[tuple[int, int, range]]:
        """Return for each utterance in a row its index, its first token's position and its tokens in the row."""
        stream, start, end = self._side(row, side)[1], row.start[side == "hyp"], row.end[side == "hyp"]
        slots = range(stream.slot_at(start), stream.slot_at(end - 1) + 1) if start < end else ()
        owned = ((stream.indexes[slot], stream.offsets[slot], stream.offsets[slot + 1]) for slot in slots)
        return [(index, first, range(max(start - first, 0), min(end, last) - first)) for index, first, last in owned]

    def _respelled(self, row: AlignedRow, side: Side) -> set[int]:
        """Return the positions of a row's tokens that a notation option rewrote."""
        positions: set[int] = set()
        for index, first, shown in self._utterances(row, side):
            numbers = self._side(row, side)[0].respelled_tokens(index)
            positions.update(
                first + n for n in numbers[bisect_left(numbers, shown.start) : bisect_left(numbers, shown.stop)]
            )
        return positions

    def _quotes(self, row: AlignedRow, side: Side) -> dict[int, _Quote]:
        """Return a row's tokens as they are written, by their positions."""
        tokenized = self._side(row, side)[0]
        found: dict[int, _Quote] = {}
        for index, first, shown in self._utterances(row, side):
            (texts, spaces), joints = tokenized.quotes(index), tokenized.inner_signs(index)
            for number in shown:
                # Where spaces count, the last token is the one that joins two utterances.
                found[first + number] = (
                    _Quote(joints.get(number) or " " * spaces[number], texts[number])
                    if number < len(texts)
                    else _Quote("", " ")
                )
        return found

    def _runs(self, row: AlignedRow) -> Iterator[AlignmentRun]:
        wrong = {span.run.ref_start: span.run for span in self.wrong_speakers(row)}
        for run in self._sections[row.section].streams.alignment.runs(row.start, row.end):
            if run.kind != CORRECT or not wrong:
                yield run
                continue
            shift, cursor = run.hyp_start - run.ref_start, run.ref_start
            for span in wrong.values():
                start, end = max(span.ref_start, run.ref_start), min(span.ref_end, run.ref_end)
                if start < end:
                    if cursor < start:
                        yield AlignmentRun(CORRECT, cursor, start, cursor + shift, start + shift)
                    yield AlignmentRun(WRONG_SPEAKER, start, end, start + shift, end + shift)
                    cursor = end
            if cursor < run.ref_end:
                yield AlignmentRun(CORRECT, cursor, run.ref_end, cursor + shift, run.hyp_end)

    def _rows(self, number: int) -> Iterator[AlignedRow]:
        section = self._sections[number]
        alignment, hyp_offsets = section.streams.alignment, section.streams.hypothesis.offsets
        cuts = {(0, 0), alignment.end}
        for ref in section.streams.reference.offsets:
            # Insertions between two utterances go with the side that their own utterance lies on.
            first, last = alignment.hyp_position(ref), alignment.hyp_position(ref, after_insertions=True)
            hyp_starts = hyp_offsets[bisect_left(hyp_offsets, first) : bisect_right(hyp_offsets, last)]
            cuts.update((ref, hyp) for hyp in hyp_starts or ([last] if ref else []))
        for start, end in pairwise(sorted(cuts)):
            opening = start
            while start < end:
                cut = self._cut(section, start, end)
                yield AlignedRow(number, start, cut, start == opening)
                start = cut

    def _cut(self, section: _Section, start: Point, end: Point) -> Point:
        size = _ROW_WORDS if self.alignments.reference.normalizer.by_word else _ROW_CHARACTERS
        alignment = section.streams.alignment

        def word_start(flags: bytes, after: int) -> int:
            found = flags.rfind(1, after + size // 2, after + size + 1)
            return found if found > 0 else after + size

        if end[0] - start[0] > size:
            ref = word_start(section.ref_starts, start[0])
            end = ref, alignment.hyp_position(ref)
        if end[1] - start[1] > 2 * size:
            hyp = word_start(section.hyp_starts, start[1])
            end = alignment.ref_position(hyp), hyp
        return end


def joined_aligned_text(evidence: Alignments, misattributed: Sequence[Misattribution]) -> AlignedText:
    """Lay out the alignment behind CER or WER, with wrong speakers highlighted."""
    return AlignedText(evidence, [evidence.joined], misattributed)


def speaker_aligned_text(evidence: Alignments) -> AlignedText:
    """Lay out the alignments behind cpCER or cpWER, with a section for each speaker pair."""
    return AlignedText(evidence.for_speakers, evidence.by_speaker)


def cells_text(cells: Sequence[AlignedCell], side: Side) -> str:
    """Return one side's text of some cells."""
    axis = side == "hyp"
    pieces = ((cell.signs[axis] or " " * cell.spaces[axis]) + (cell.hyp if axis else cell.ref) for cell in cells)
    return " ".join("".join(pieces).split())

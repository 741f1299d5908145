"""Map speakers one to one at the minimum summed edit distance, and break alignment ties by speaker.

Ties matter at a change of turn. When a lone 네 is lost before the other speaker's 네, either could be the deletion, but
only one choice blames the right turn.
"""

from array import array
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from itertools import compress, pairwise
from math import inf
from operator import ne

from rapidfuzz.distance import Levenshtein

from cpcer_desktop.scoring.alignment import (
    CORRECT,
    DELETION,
    INSERTION,
    SUBSTITUTION,
    Aligner,
    Alignment,
    AlignmentRun,
    EditColumns,
    Point,
)
from cpcer_desktop.scoring.tokens import TokenizedTranscript

IndexPairs = list[tuple[int, int]]

# Importing scipy takes longer than scoring most pairs, so it is left for crowds.
_FEW_SPEAKERS = 16


def solve_assignment(costs: list[list[int]], references: Sequence[Sized], hypotheses: Sequence[Sized]) -> IndexPairs:
    """Return the cheapest one-to-one (reference, hypothesis) index pairs for a matrix of costs.

    A speaker on the larger side costs their whole length unless mapped, so mapping one saves that length.
    """
    flipped = len(references) > len(hypotheses)
    larger_side = references if flipped else hypotheses
    rows = zip(*costs, strict=True) if flipped else costs
    net = [[cost - len(text) for cost, text in zip(row, larger_side, strict=True)] for row in rows]
    choices = _cheapest_columns(net)
    if len(set(choices)) < len(choices) and len(net) == len(larger_side):
        # With nobody left over, the saving is the same for all assignments.
        choices = _cheapest_columns(costs)
    if len(set(choices)) < len(choices):
        choices = _solve_by_augmenting_paths(net)
    return sorted((choice, row) if flipped else (row, choice) for row, choice in enumerate(choices))


def _cheapest_columns(costs: list[list[int]]) -> list[int]:
    """Return each row's cheapest column. If these all differ, they are the optimal assignment."""
    return [row.index(min(row)) for row in costs]


def _solve_by_augmenting_paths(costs: list[list[int]]) -> list[int]:
    """Return the optimal column for each row. There must be at least as many columns as rows."""
    width = len(costs[0])
    if width > _FEW_SPEAKERS:
        from scipy.optimize import linear_sum_assignment

        return linear_sum_assignment(costs)[1].tolist()
    prices, owners, choices = [0.0] * width, dict[int, int](), [0] * len(costs)
    for newcomer in range(len(costs)):
        distances, reached_from, open_columns = [inf] * width, [0] * width, list(range(width))
        row, offset = newcomer, 0.0
        while True:
            for column in open_columns:
                if (distance := offset + costs[row][column] - prices[column]) < distances[column]:
                    distances[column], reached_from[column] = distance, row
            open_columns.remove(nearest := min(open_columns, key=distances.__getitem__))
            if nearest not in owners:
                break
            row = owners[nearest]
            offset = distances[nearest] - (costs[row][nearest] - prices[nearest])
        for column in set(range(width)).difference(open_columns):
            prices[column] += distances[column] - distances[nearest]
        row = -1
        while row != newcomer:
            row = owners[nearest] = reached_from[nearest]
            choices[row], nearest = nearest, choices[row]
    return choices


# Below this many cells of dynamic programming, doing without lower bounds is quicker than importing numpy.
_SMALL_PROBLEM = 12_000**2
_CLOSE, _CLEARLY_MORE = 0.35, 1.5
_OPENING = 64
_MOST_RAISES, _MUCH_MORE_WORK = 2, 2


def map_speakers(
    references: Sequence[str], hypotheses: Sequence[str], aligner: Aligner, progress: Callable[[float], None]
) -> IndexPairs:
    """Return the index pairs of speakers with the minimum summed distance. Other speakers stay unmapped.

    Costs start as lower bounds. The best assignment's cells are raised, or replaced by true distances, until it
    consists of true distances alone. Every other assignment then costs at least as much.
    """
    if not references or not hypotheses:
        return []
    if len(references) == len(hypotheses) == 1:
        return [(0, 0)]
    if sum(map(len, references)) * sum(map(len, hypotheses)) < _SMALL_PROBLEM:
        if pairing := _obvious_mapping(references, hypotheses, aligner):
            return pairing
        costs = [[aligner.distance(reference, hypothesis) for hypothesis in hypotheses] for reference in references]
        return solve_assignment(costs, references, hypotheses)

    from cpcer_desktop.scoring.lower_bounds import lower_bounds

    costs, estimates = lower_bounds(references, hypotheses)
    # The first guess is usually right, and then its alignments are wanted anyway.
    guess = solve_assignment(estimates, references, hypotheses)
    for done, (row, column) in enumerate(guess):
        progress(done / len(guess) / 2)
        costs[row][column] = aligner.align(references[row], hypotheses[column]).counts.errors
    gaps = [[abs(len(reference) - len(hypothesis)) for hypothesis in hypotheses] for reference in references]
    exact, raised = set(guess), Counter[tuple[int, int]]()

    def saving(pairing: IndexPairs) -> int:
        return sum(len(references[row]) + len(hypotheses[column]) - costs[row][column] for row, column in pairing)

    while open_cells := set(best := solve_assignment(costs, references, hypotheses)) - exact:
        for row, column in _without_costliest_cells(open_cells, references, hypotheses):
            progress(0.5 + len(raised) / (len(references) * len(hypotheses)) / 2)
            # It is often enough to show that a cell is clearly worse than the guesses that it competes with.
            rival = max(
                costs[guess_row][guess_column] - gaps[guess_row][guess_column]
                for guess_row, guess_column in guess
                if guess_row == row or guess_column == column
            )
            cutoff = gaps[row][column] + int(_CLEARLY_MORE * rival)
            if costs[row][column] >= cutoff:
                # Or else that it makes this assignment worse than the guess.
                cutoff = costs[row][column] + max(saving(best) - saving(guess), 0)
            limit = cutoff if raised[row, column] < _MOST_RAISES else None
            costs[row][column] = aligner.distance(references[row], hypotheses[column], limit)
            raised[row, column] += 1
            if limit is None or costs[row][column] <= limit:
                exact.add((row, column))
    return solve_assignment(costs, references, hypotheses)


def _obvious_mapping(references: Sequence[str], hypotheses: Sequence[str], aligner: Aligner) -> IndexPairs | None:
    """Return the mapping if every speaker is close to a different one on the other side, and else `None`.

    This avoids measuring the other pairs in full.
    """
    if len(references) != len(hypotheses):
        return None
    choices = []
    for reference in references:
        cutoff = int(_CLOSE * len(reference))
        best = cutoff + 1, 0
        # The likeliest comes first, since its distance narrows the band for the others.
        openings = [
            Levenshtein.normalized_distance(reference[:_OPENING], hypothesis[:_OPENING]) for hypothesis in hypotheses
        ]
        columns = sorted(range(len(hypotheses)), key=openings.__getitem__)
        if openings[columns[0]] <= _CLOSE:
            aligner.align(reference, hypotheses[columns[0]])  # It will be wanted, and tells the distance.
        for column in columns:
            best = min(best, (aligner.distance(reference, hypotheses[column], min(best[0], cutoff)), column))
        if best[0] > cutoff:
            return None
        choices.append(best[1])
    return list(enumerate(choices)) if len(set(choices)) == len(choices) else None


def _without_costliest_cells(
    cells: set[tuple[int, int]], references: Sequence[str], hypotheses: Sequence[str]
) -> IndexPairs:
    """Put off the cells that take much more work than most, since the others may rule them out."""
    work = {cell: len(references[cell[0]]) * len(hypotheses[cell[1]]) for cell in sorted(cells)}
    usual = sorted(work.values())[(len(work) - 1) // 2]
    return [cell for cell in work if work[cell] <= _MUCH_MORE_WORK * usual]


_LONGEST_SLIDE = 40
_MARGINS = 0, 2, 6, 16


def break_ties_by_speaker(
    alignment: Alignment, reference: TokenizedTranscript, hypothesis: TokenizedTranscript, mapping: Mapping[str, str]
) -> EditColumns:
    """Return the edits of an equally short alignment that keeps words opposite their own speakers.

    `mapping` leads from the reference's speakers to the hypothesis's.
    """
    mapped_speakers = [mapping.get(speaker) for speaker in reference.speakers]
    ref, hyp = (
        _SpeakerStream(reference, mapped_speakers, alignment.ref_at),
        _SpeakerStream(hypothesis, hypothesis.speakers, alignment.hyp_at),
    )
    kinds = list(alignment.kinds)
    _GapSlider(kinds, DELETION, ref, hyp).slide_all()
    _GapSlider(kinds, INSERTION, hyp, ref).slide_all()
    return EditColumns("".join(kinds), ref.edits, hyp.edits)


def separate_turns(
    alignment: Alignment, reference: TokenizedTranscript, hypothesis: TokenizedTranscript, partners: Mapping[str, str]
) -> EditColumns:
    """Realign where different people's words are matched, if a path of the same length keeps their turns apart.

    This settles the ties that sliding a gap cannot, because a misheard letter lies in the way.
    """
    mapped = [partners.get(speaker) for speaker in reference.speakers]
    sides = (
        _SpeakerStream(reference, mapped, alignment.ref_at),
        _SpeakerStream(hypothesis, hypothesis.speakers, alignment.hyp_at),
    )
    kinds, reached = list(alignment.kinds), (0, 0)
    for corner in _corners_of_mixed_turns(alignment, *sides):
        if (detour := _detour(alignment, corner, reached, *sides)) is None:
            continue
        start, path = detour
        first = alignment.edits_before(start)
        edits = slice(first, first + len(path.kinds))
        kinds[edits] = path.kinds
        for side, positions, offset in zip(sides, (path.ref_at, path.hyp_at), start, strict=True):
            side.edits[edits] = array("I", [offset + position for position in positions])
        reached = start[0] + path.ref_length, start[1] + path.hyp_length
    return EditColumns("".join(kinds), sides[0].edits, sides[1].edits)


def _corners_of_mixed_turns(alignment: Alignment, ref: "_SpeakerStream", hyp: "_SpeakerStream") -> Iterator[Point]:
    """For two people's turns with matched tokens, yield the two points where one ends before the other begins."""
    ref_starts, hyp_starts = ([0, *side.changes, len(side.tokens)] for side in (ref, hyp))
    for start, end in pairwise(alignment.crossings(ref_starts, hyp_starts)):
        if start[0] == end[0] or start[1] == end[1] or ref.speaker_at(start[0]) == hyp.speaker_at(start[1]):
            continue
        if any(run.kind == CORRECT for run in alignment.runs(start, end)):
            ref_next, hyp_next = bisect_right(ref_starts, start[0]), bisect_right(hyp_starts, start[1])
            yield ref_starts[ref_next], hyp_starts[hyp_next - 1]
            yield ref_starts[ref_next - 1], hyp_starts[hyp_next]


def _detour(
    alignment: Alignment, corner: Point, floor: Point, ref: "_SpeakerStream", hyp: "_SpeakerStream"
) -> tuple[Point, Alignment] | None:
    """Return the start and the path of the smallest detour through `corner` that is as short and mixes fewer tokens."""
    low, high = sorted((corner[0], alignment.ref_position(corner[1])))
    for margin in _MARGINS if high - low <= 2 * _LONGEST_SLIDE else ():
        first, last = max(low - margin, 0), min(high + margin, alignment.ref_length)
        start = max((first, alignment.hyp_position(first)), floor)
        end = last, alignment.hyp_position(last, after_insertions=True)
        if not (start[0] <= corner[0] <= end[0] and start[1] <= corner[1] <= end[1]):
            continue
        before = ref.tokens[start[0] : corner[0]], hyp.tokens[start[1] : corner[1]]
        after = ref.tokens[corner[0] : end[0]], hyp.tokens[corner[1] : end[1]]
        kinds = alignment.kinds[alignment.edits_before(start) : alignment.edits_before(end)]
        if Levenshtein.distance(*before) + Levenshtein.distance(*after) == len(kinds):
            path = Alignment.from_pieces([Levenshtein.editops(*before), Levenshtein.editops(*after)])
            # The counts of each kind of edit have been reported already.
            if sorted(path.kinds) != sorted(kinds):
                continue
            if _mixed(path.runs(), start, ref, hyp) < _mixed(alignment.runs(start, end), (0, 0), ref, hyp):
                return start, path
    return None


def _mixed(runs: Iterable[AlignmentRun], origin: Point, ref: "_SpeakerStream", hyp: "_SpeakerStream") -> int:
    """Count the tokens that stand opposite another person's."""
    return sum(
        ref.speaker_at(origin[0] + run.ref_start + step) != hyp.speaker_at(origin[1] + run.hyp_start + step)
        for run in runs
        if run.kind in (CORRECT, SUBSTITUTION)
        for step in range(run.ref_end - run.ref_start)
    )


class _SpeakerStream:
    """One side's tokens, the positions of its edits, and the positions at which its speaker changes."""

    def __init__(self, side: TokenizedTranscript, speakers: Sequence[str | None], edits: Iterable[int]) -> None:
        self.tokens, self.edits, self._ends = side.joined.tokens, array("I", edits), side.joined.offsets[1:-1]
        self._speakers = list(map(speakers.__getitem__, side.joined.indexes))
        turns = zip(self._ends, pairwise(self._speakers), strict=True)
        self.changes = dict(compress(turns, map(ne, self._speakers, self._speakers[1:])))

    def speaker_at(self, token: int) -> str | None:
        """Return who spoke the token at this position of the joined text."""
        return self._speakers[bisect_right(self._ends, token)]


class _GapSlider:
    """Slides runs of tokens that only `side` has over neighbouring columns, where that costs no edit."""

    def __init__(self, kinds: list[str], kind: str, side: _SpeakerStream, other: _SpeakerStream) -> None:
        self._kinds, self._kind, self._side, self._other = kinds, kind, side, other

    def slide_all(self) -> None:
        side_at, other_at, others = self._side.edits, self._other.edits, self._other.changes
        lag_at_the_end = len(self._other.tokens) - len(self._side.tokens)
        for offset, speakers in self._side.changes.items():
            edit = bisect_left(side_at, offset)
            lag = other_at[edit] - side_at[edit] if edit < len(side_at) else lag_at_the_end
            if others.get(offset + lag) != speakers:
                self._slide_near(offset, edit - 1, -1)
                self._slide_near(offset, edit, 1)

    def _slide_near(self, offset: int, edit: int, step: int) -> None:
        kinds, side_at = self._kinds, self._side.edits
        while 0 <= edit < len(kinds) and abs(side_at[edit] - offset) <= _LONGEST_SLIDE:
            if kinds[edit] == self._kind:
                run = self._run_of(edit)
                gain, steps = max(self._best_slide(run, -1), self._best_slide(run, 1))
                if gain:
                    self._slide(run, steps)
            if kinds[edit] != SUBSTITUTION:
                return
            edit += step

    def _run_of(self, edit: int) -> range:
        """Return the range of edits in the same gap as `edit`.

        Only these, and the edit that ends the gap, start at the same position of the other side.
        """
        other_at, place = self._other.edits, self._other.edits[edit]
        last = bisect_left(other_at, place + 1, edit)
        return range(bisect_left(other_at, place, 0, edit), last - (self._kinds[last - 1] != self._kind))

    def _best_slide(self, run: range, step: int) -> tuple[int, int]:
        """Return how many more tokens can stand opposite their own speaker, and the slide that achieves it."""
        side, other = self._side, self._other
        edit = run.stop if step > 0 else run.start - 1
        position = side.edits[run.start] + (len(run) if step > 0 else -1)
        opposite = other.edits[run.start] - (step < 0)
        best, gain = (0, 0), 0
        for taken in range(1, _LONGEST_SLIDE + 1):
            if not (0 <= position < len(side.tokens) and 0 <= opposite < len(other.tokens)):
                break
            moved, token = position - step * len(run), other.tokens[opposite]
            if 0 <= edit < len(self._kinds) and self._is_next(edit, position, opposite, step):
                if self._kinds[edit] != SUBSTITUTION:
                    break
                edit += step
            if (side.tokens[position] == token) != (side.tokens[moved] == token):
                break
            speaker = other.speaker_at(opposite)
            gain += (side.speaker_at(moved) == speaker) - (side.speaker_at(position) == speaker)
            best = (gain, taken * step) if gain > best[0] else best
            position, opposite = position + step, opposite + step
        return best

    def _is_next(self, edit: int, position: int, opposite: int, step: int) -> bool:
        """Return whether the slide meets an edit at these two tokens, rather than a correct column."""
        side_at, other_at = self._side.edits[edit], self._other.edits[edit]
        return side_at >= position and other_at >= opposite if step < 0 else (side_at, other_at) == (position, opposite)

    def _slide(self, run: range, steps: int) -> None:
        side_at, other_at = self._side.edits, self._other.edits
        start, place, size = side_at[run.start], other_at[run.start], len(run)
        gap = [(self._kind, start + steps + number, place + steps) for number in range(size)]
        if steps > 0:
            window = range(run.start, bisect_left(other_at, place + steps, run.stop))
            edits = [(SUBSTITUTION, side_at[edit] - size, other_at[edit]) for edit in window[size:]] + gap
        else:
            first = max(bisect_left(side_at, start + steps), bisect_left(other_at, place + steps))
            window = range(first, run.stop)
            edits = gap + [(SUBSTITUTION, side_at[edit] + size, other_at[edit]) for edit in window[:-size]]
        for edit, (kind, side_position, other_position) in zip(window, edits, strict=True):
            self._kinds[edit], side_at[edit], other_at[edit] = kind, side_position, other_position

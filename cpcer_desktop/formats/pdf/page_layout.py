"""Group a page's words into lines in reading order, and find its header and footer.

A PDF may draw its text in any order, so lines and columns are inferred from positions.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby, pairwise
from statistics import median_low
from typing import NamedTuple

from cpcer_desktop.formats.parse_context import Line
from cpcer_desktop.formats.pdf.page_words import PdfPage, PrintedWord
from cpcer_desktop.formats.speaker_labels import has_speaker_label
from cpcer_desktop.formats.tables.headers import header_role
from cpcer_desktop.scoring.stopwords import ends_a_sentence

# Distances are in ems, the size of the type.
SAME_LINE = 0.45
_OVERPRINT = 0.1
_NO_SPACE = 0.08
_LETTER_SPACING = 0.4
_CELL_GAP = 1.9
_TWO_SPACES = 1.7
PARAGRAPH_GAP = 1.45
"""The multiple of the usual line distance above which two lines count as set apart."""

PageColumn = tuple[int, int]
"""A column's number, counted from 1, and the number of columns."""


class PrintedLine(NamedTuple):
    """The words of one printed line, from left to right, and the column that it is in."""

    words: list[PrintedWord]
    column: PageColumn = (1, 1)

    @property
    def left(self) -> float:
        return self.words[0].left

    @property
    def right(self) -> float:
        return self.words[-1].right

    @property
    def y(self) -> float:
        return self.words[0].y

    @property
    def size(self) -> float:
        return self.words[-1].size

    @property
    def gaps(self) -> list[float]:
        """The gaps between neighbouring words, in ems."""
        return [(after.left - before.right) / after.size for before, after in pairwise(self.words)]

    def separators(self, space: float) -> list[str]:
        """Return the text between each two words: nothing, one or two spaces, or a tab.

        `space` is the document's usual gap in ems. A justified line may have a wider one.
        """
        gaps = self.gaps
        usual = max(space, sorted(gaps)[len(gaps) // 3]) if len(gaps) > 2 else space
        if usual > _CELL_GAP:
            usual = space
        # Word sets digits a little apart from Hangul. Where spaces between Hangul are written, such a gap is none.
        mixed = [before.text[-1].isascii() != after.text[0].isascii() for before, after in pairwise(self.words)]
        spaced = [word.ends_in_space for word, is_mixed in zip(self.words, mixed, strict=False) if not is_mixed]
        between_scripts = _LETTER_SPACING if sum(spaced) > len(spaced) * 0.9 else _NO_SPACE
        return [
            "" if gap < (between_scripts if is_mixed else _NO_SPACE)
            and before.text[-1].isalnum() and not before.ends_in_space
            else " " if gap < usual * _TWO_SPACES or (before.text[-1] in ",." and gap < _CELL_GAP)
            else "  " if gap < _CELL_GAP
            else "\t"
            for before, gap, is_mixed in zip(self.words, gaps, mixed, strict=False)
        ]  # fmt: skip

    def text(self, space: float = 0.5) -> str:
        """Return the line's words with their separators."""
        return "".join(word.text + after for word, after in zip(self.words, [*self.separators(space), ""], strict=True))


def group_into_lines(words: Iterable[PrintedWord], column: PageColumn = (1, 1)) -> list[PrintedLine]:
    """Group words that stand side by side into lines, from the top down."""
    groups: list[list[PrintedWord]] = []
    for word in sorted(words, key=lambda word: word.y):
        if groups and word.y - groups[-1][0].y <= SAME_LINE * max(word.size, groups[-1][0].size):
            groups[-1].append(word)
        else:
            groups.append([word])
    return [PrintedLine(_without_overprinted_words(sorted(row, key=lambda word: word.left)), column) for row in groups]


def _without_overprinted_words(row: list[PrintedWord]) -> list[PrintedWord]:
    """Drop the second copy of words that a program drew twice to make them bold."""
    again = (
        previous.text == current.text and current.left - previous.left < previous.size * _OVERPRINT
        for previous, current in pairwise(row)
    )
    return [word for word, is_again in zip(row, [False, *again], strict=True) if not is_again]


def usual_line_distance(lines: Iterable[PrintedLine]) -> float:
    """Return the distance from one line to the next within a paragraph."""
    steps = sorted(step for above, below in pairwise(lines) if (step := below.y - above.y) > below.size * 0.9)
    return steps[len(steps) // 4] if steps else float("inf")


def drawn_runs(words: list[PrintedWord]) -> list[PrintedLine]:
    """Return the runs of words that are drawn one after another, close together on one line."""
    pieces: list[PrintedLine] = []
    for word in words:
        last = pieces[-1].words[-1] if pieces else None
        if last and abs(word.y - last.y) <= SAME_LINE * word.size and -1 < (word.left - last.right) / word.size < 1.4:
            pieces[-1].words.append(word)
        else:
            pieces.append(PrintedLine([word]))
    return pieces


# Distances are in ems, the size of the type.
_NARROWEST_GUTTER, _WIDEST_GUTTER = 0.7, 8
_DEEPEST_INDENT = 2.5
_FULL_COLUMN = 0.5
"""The share of a column's width above which a line counts as filling the column."""
_EDGE_TOLERANCE = (-0.05, 0.1)
"""How far a column may start from its evenly spaced position, as a share of the page's width."""
_COLUMN_COUNTS = (4, 3, 2)

ColumnEdges = tuple[float, ...]
"""The horizontal position at which each column but the first starts."""


def reading_order(pages: Iterable[PdfPage]) -> Iterator[list[PrintedLine]]:
    """Yield each page's lines in reading order.

    Lines that cross the whole page divide it into bands. Within a band, columns are read from left to right.
    """
    known_edges: dict[int, ColumnEdges] = {}  # of odd and of even pages, whose margins may differ
    for number, page in enumerate(pages):
        pieces, page_rows = drawn_runs(page.words), group_into_lines(page.words)
        edges = _column_edges(pieces, page_rows, page.width)
        # A last page may have too few lines to show its columns.
        known = known_edges.get(number % 2) or known_edges.get(1 - number % 2, ())
        if len(known) > len(edges) and not any(_crosses_gutter(row, known) for row in page_rows):
            edges = known
        if not edges:
            yield group_into_lines(word for piece in _align_centred_cells(pieces) for word in piece.words)
            continue
        known_edges[number % 2] = edges
        lines: list[PrintedLine] = []
        for crosses, group in groupby(page_rows, partial(_crosses_gutter, edges=edges)):
            band = list(group)
            lines += band if crosses else _band_lines(band, edges, page.width)
        yield lines


def has_mixed_columns(page: PdfPage, lines: list[PrintedLine]) -> bool:
    """Return whether blocks of text that stand side by side were wrongly read across, line by line."""
    columns = {word: line.column for line in lines for word in line.words}
    if _count_leftward_moves(line.column for line in lines) > _count_leftward_moves(
        filter(None, map(columns.get, page.words))
    ):
        return True
    return any(
        columns.get(left_word) == columns.get(right_word)
        for left_word, right_word in _neighbouring_blocks(drawn_runs(page.words))
    )


def _count_leftward_moves(columns: Iterable[PageColumn]) -> int:
    """Return how often a sequence of columns goes back to the left."""
    return sum(later < earlier for earlier, later in pairwise(column for column, count in columns if count > 1))


def _neighbouring_blocks(pieces: list[PrintedLine]) -> list[tuple[PrintedWord, PrintedWord]]:
    """Return one word from each of two blocks, wherever drawing moves up and right after wrapped lines."""
    return [
        (last.words[0], beside.words[0])
        for above, last, beside in zip(pieces, pieces[1:], pieces[2:], strict=False)
        if len(above.words) > 2
        and 0 < last.y - above.y < last.size * 2
        and abs(last.left - above.left) < last.size * _DEEPEST_INDENT
        and beside.left > max(above.right, last.right)
        and beside.y < last.y - last.size * SAME_LINE
    ]


def _column_edges(pieces: list[PrintedLine], page_rows: list[PrintedLine], width: float) -> ColumnEdges:
    blocks = len(_neighbouring_blocks(pieces))
    for count in _COLUMN_COUNTS:
        edges = tuple(
            filter(None, (_find_column_edge(pieces, page_rows, width, index, count) for index in range(1, count)))
        )
        # A table has more blocks than columns. The gaps of justified lines can pass for the edges of narrow ones.
        fits = len(edges) == count - 1 and blocks <= count
        if fits and (count == 2 or sum(_crosses_gutter(row, edges) for row in page_rows) * 2 < len(page_rows)):
            return edges
    return ()


def _find_column_edge(
    pieces: list[PrintedLine], page_rows: list[PrintedLine], width: float, index: int, count: int
) -> float | None:
    """Return the position at which lines start beside long lines that end just before it, or `None`.

    The cells of a table are short, and so do not form columns.
    """
    low, high = ((index / count + reach) * width for reach in _EDGE_TOLERANCE)
    starts = [piece for piece in pieces if low < piece.left < high]
    if not starts:
        return None
    commonest = Counter(round(piece.left) for piece in starts).most_common(1)[0][0]
    ends = Counter(round(piece.right) for piece in pieces if _fills_column(piece, commonest, width / count))
    if ends.total() < 2:
        return None
    # The commonest start may be an indent, so the edge is the first start beyond the lines to the left.
    end = median_low(ends.elements())
    edge = min((piece.left for piece in starts if piece.left > end + piece.size / 2), default=None)
    if edge is None:
        return None
    beside = [row for row in page_rows if not _crosses_gutter(row, (edge,))]
    longest = max((row.right - edge for row in beside), default=0)
    return edge if ends.total() * 8 > len(beside) or longest > width / count * _FULL_COLUMN else None


def _fills_column(piece: PrintedLine, next_edge: float, share: float) -> bool:
    gutter = (next_edge - piece.right) / piece.size
    return piece.right - piece.left > share * _FULL_COLUMN and 0.5 < gutter < _WIDEST_GUTTER


def _column_index(word: PrintedWord, edges: ColumnEdges) -> int:
    return bisect_right(edges, word.left + word.size / 2)


def _crosses_gutter(row: PrintedLine, edges: ColumnEdges) -> bool:
    """Return whether a row runs across a gutter. A space may lie in a gutter by chance, but is narrower."""
    for word, following in zip(row.words, [*(word.left for word in row.words[1:]), float("inf")], strict=True):
        if (column := _column_index(word, edges)) < len(edges):
            edge = edges[column] - word.size / 2
            if word.right > edge or edge <= following < word.right + word.size * _NARROWEST_GUTTER:
                return True
    return False


def _band_lines(band: list[PrintedLine], edges: ColumnEdges, width: float) -> Iterator[PrintedLine]:
    """Yield a band's lines column by column, after any short title lines that stand apart above the columns."""
    start = next((index for index, row in enumerate(band) if _is_in_columns(row, edges, width)), len(band))
    pitch = usual_line_distance(band[start:])
    while 0 < start < len(band) and band[start].y - band[start - 1].y < pitch * PARAGRAPH_GAP:
        start -= 1
    yield from band[:start]
    words = [word for row in band[start:] for word in row.words]
    for column in range(len(edges) + 1):
        yield from group_into_lines(
            (word for word in words if _column_index(word, edges) == column), (column + 1, len(edges) + 1)
        )


def _is_in_columns(row: PrintedLine, edges: ColumnEdges, width: float) -> bool:
    left = [word for word in row.words if not _column_index(word, edges)]
    if left and _fills_column(PrintedLine(left), edges[0], width / (len(edges) + 1)):
        return True
    return len(left) < len(row.words) and row.words[len(left)].left < edges[0] + _DEEPEST_INDENT * row.size


def _align_centred_cells(pieces: list[PrintedLine]) -> list[PrintedLine]:
    """Move a name that a table centres beside several lines up to the first, which is drawn just after it."""
    lifted, downwards = list(pieces), sorted(pieces, key=lambda piece: piece.y)
    heights = [piece.y for piece in downwards]
    for index in reversed(range(len(pieces) - 1)):
        cell, following = lifted[index], lifted[index + 1]
        if cell.right < following.left and following.y < cell.y - SAME_LINE * cell.size:
            between = downwards[bisect_left(heights, following.y - 1) : bisect_left(heights, cell.y - 1)]
            if not any(other.left < cell.right and cell.left < other.right for other in between):
                lifted[index] = PrintedLine([word._replace(y=following.y) for word in cell.words])
    return lifted


_MAX_MARGIN_LINES = 3
_LEVEL_POINTS = 3
_RECURRING_SHARE = 0.7
_NUMBER = re.compile(r"(?<![\d:])\d{1,4}(?![\d:])")
_PAGE_NUMBER = re.compile(
    r"[-–—] ?\d{1,4} ?[-–—]|(?:\S+://\S+\s+)?\d{1,4} ?/ ?\d{1,4}|(?i:page|페이지|p\.) ?\d{1,4}(?: ?(?:/|of) ?\d{1,4})?"
    r"|\d{1,4} ?(?:쪽|페이지)"
)

_LineSignature = tuple[int, str, int | None]
"""A line's height, its text without one number, and that number's difference from the page number."""


def count_margin_lines(pages: list[list[PrintedLine]]) -> list[tuple[int, int]]:
    """Return, for each page, how many of its first lines are a header and how many of its last are a footer.

    These stand at the same height on page after page, and differ only in the page number.
    """
    signatures = Counter(
        signature
        for number, lines in enumerate(pages)
        for signature in {signature for line in _outer_lines(lines) for signature in _line_signatures(line, number)}
    )
    at_level: defaultdict[int, list[bool]] = defaultdict(list)
    for number, lines in enumerate(pages):
        outer = set(map(id, _outer_lines(lines)))
        for line in lines:
            recurs = id(line) in outer and any(
                signatures[signature] > 1 for signature in _line_signatures(line, number)
            )
            if recurs or number:  # A first page often has a title where the others have their header.
                at_level[_height_bucket(line)].append(recurs)
    levels = {level for level, recurs in at_level.items() if sum(recurs) >= max(2, len(recurs) * _RECURRING_SHARE)}
    pitch = usual_line_distance(line for lines in pages for line in lines)

    def count(lines: list[PrintedLine], number: int) -> int:
        """Count the margin lines among lines that are ordered from one edge of the page inwards."""
        margin_lines = 0
        for index, line in enumerate(lines[:_MAX_MARGIN_LINES]):
            is_set_apart = index + 1 == len(lines) or abs(lines[index + 1].y - line.y) > pitch * PARAGRAPH_GAP
            text = line.text()
            recurring = [signature for signature in _line_signatures(line, number) if signatures[signature] > 1]
            if _height_bucket(line) in levels and recurring:
                may_be_speech = (
                    len(pages) < _MAX_MARGIN_LINES or not is_set_apart or ends_a_sentence(text) or text[-1] == "."
                )
                heads_a_table = not number and "\t" in text and "text" in map(header_role, text.split("\t"))
                if heads_a_table or (may_be_speech and has_speaker_label(Line(1, 0, text))):
                    break
                if is_set_apart or any(offset is not None for _, _, offset in recurring):
                    margin_lines = index + 1
            elif is_set_apart and (_PAGE_NUMBER.fullmatch(text) or (text == str(number + 1) and line.y > lines[-1].y)):
                margin_lines = index + 1
            else:
                break
        return margin_lines

    headers = [count(lines, number) for number, lines in enumerate(pages)]
    return [(top, count(pages[number][top:][::-1], number)) for number, top in enumerate(headers)]


def _outer_lines(lines: list[PrintedLine]) -> list[PrintedLine]:
    return lines[:_MAX_MARGIN_LINES] + lines[_MAX_MARGIN_LINES:][-_MAX_MARGIN_LINES:]


def _height_bucket(line: PrintedLine) -> int:
    return round(line.y / _LEVEL_POINTS)


def _line_signatures(line: PrintedLine, page: int) -> Iterator[_LineSignature]:
    text = " ".join(word.text for word in line.words)
    yield _height_bucket(line), text.replace(" ", ""), None
    for number in _NUMBER.finditer(text):
        yield (
            _height_bucket(line),
            (text[: number.start()] + text[number.end() :]).replace(" ", ""),
            int(number[0]) - page,
        )

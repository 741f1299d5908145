"""Where the cells of one row stand at a given width."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF

from cpcer_desktop.core.alignment import CORRECT
from cpcer_desktop.core.analysis.aligned_text import Cell
from cpcer_desktop.gui.look.theme import bold, scaled
from cpcer_desktop.i18n import tr
from cpcer_desktop.reports import wording
from cpcer_desktop.reports.cell_text import cell_texts, joint_texts
from cpcer_desktop.work.about import About

MARGIN = 13


class Style:
    """The fonts and measures that follow from the view's font."""

    def __init__(self, font: QFont, about: About) -> None:
        self.text = QFont(font)
        self.text.setLetterSpacing(QFont.SpacingType.AbsoluteSpacing, 0.6)
        self.marked, self.small = bold(self.text), scaled(font, 0.75)
        self.text_metrics, self.marked_metrics = QFontMetricsF(self.text), QFontMetricsF(self.marked)
        self.small_metrics = QFontMetricsF(self.small)
        em = font.pixelSize()
        self.line, self.word_gap, self.inset = round(1.55 * em), 0.55 * em, 0.14 * em
        self.padding, self.line_gap, self.note_line = round(0.55 * em), round(0.4 * em), round(1.25 * em)
        self.tags = tuple(
            self.small_metrics.elidedText(wording.printable(name), Qt.TextElideMode.ElideMiddle, 5 * em)
            for name in (about.reference_name or tr("Ref"), about.hypothesis_name or tr("Hyp"))
        )
        self.speaker_width = round(4.6 * em)
        self.tag_x = MARGIN + self.speaker_width + 4
        self.text_x = self.tag_x + max(map(self.small_metrics.horizontalAdvance, self.tags)) + em
        self.section_height = round(1.9 * em)

    def line_top(self, line: int) -> float:
        return self.padding + line * (2 * self.line + self.line_gap)


class Piece(NamedTuple):
    cell: Cell
    texts: tuple[str, str]
    rect: QRectF


@dataclass(frozen=True)
class RowLayout:
    """Rectangles are relative to the top of the row's body, which is `top` below its section's title."""

    pieces: Sequence[Piece]
    marks: Sequence[tuple[str, QRectF]]
    lines: int
    notes: Sequence[tuple[str, QRectF]]
    top: int
    height: int


def lay_out(cells: Sequence[Cell], notes: Sequence[str], style: Style, right: float, opens_section: bool) -> RowLayout:
    pieces: list[Piece] = []
    x, line = style.text_x, 0
    for word in _words(cells):
        measured = [(cell, *_measure(cell, style)) for cell in word]
        x += style.word_gap * bool(pieces)
        word_width = sum(width for _, _, width in measured)
        for number, (cell, texts, width) in enumerate(measured):
            x += joint_width(cell, style)
            # A word moves to the next line whole, unless it is wider than a line.
            needed = word_width if number == 0 and word_width <= right - style.text_x else width
            if pieces and x + needed > right:
                x, line = style.text_x, line + 1
            pieces.append(Piece(cell, texts, QRectF(x, style.line_top(line), width, 2 * style.line)))
            x += width
    bottom = style.line_top(line) + 2 * style.line
    placed = []
    x += 2 * style.word_gap
    if len(notes) == 1 and x + style.small_metrics.horizontalAdvance(notes[0]) <= right:
        placed.append((notes[0], QRectF(x, bottom - style.line, right - x, style.line)))
    else:
        for note in notes:
            placed.append((note, QRectF(style.text_x, bottom, right - style.text_x, style.note_line)))
            bottom += style.note_line
    top = style.section_height * opens_section
    return RowLayout(pieces, _marks(pieces), line + 1, placed, top, round(top + bottom + style.padding))


def _marks(pieces: Sequence[Piece]) -> list[tuple[str, QRectF]]:
    """Neighbours of one kind share a box, so that a long passage reads as one."""
    runs = ((kind, list(run)) for (kind, _), run in groupby(pieces, lambda piece: (piece.cell.kind, piece.rect.top())))
    return [(kind, run[0].rect | run[-1].rect) for kind, run in runs if kind != CORRECT]


def _words(cells: Sequence[Cell]) -> Iterator[Sequence[Cell]]:
    starts = [number for number, cell in enumerate(cells) if cell.gap or number == 0]
    return (cells[start:end] for start, end in zip(starts, [*starts[1:], len(cells)], strict=True))


def joint_width(cell: Cell, style: Style) -> float:
    return max(map(style.text_metrics.horizontalAdvance, joint_texts(cell))) if any(cell.joints) else 0


def _measure(cell: Cell, style: Style) -> tuple[tuple[str, str], float]:
    texts = cell_texts(cell)
    if cell.kind == CORRECT:
        return texts, max(map(style.text_metrics.horizontalAdvance, texts))
    return texts, max(map(style.marked_metrics.horizontalAdvance, texts)) + 2 * style.inset

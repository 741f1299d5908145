"""Lay out one row of the alignment at a given width, and paint it.

Each kind of cell has a second cue besides its colour, such as an underline or a strike-through.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import groupby
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from cpcer_desktop.gui.widgets.theme import bold, colours, scaled
from cpcer_desktop.i18n import tr
from cpcer_desktop.project.rules import ReportMetadata
from cpcer_desktop.reports import wording
from cpcer_desktop.reports.cell_text import cell_texts, joint_texts
from cpcer_desktop.review.aligned_text import FORGIVEN, WRONG_SPEAKER, AlignedCell
from cpcer_desktop.scoring.alignment import CORRECT, DELETION, INSERTION, SUBSTITUTION

MARGIN = 13


class RowStyle:
    """The fonts and distances of an alignment row, derived from the view's font."""

    def __init__(self, font: QFont, metadata: ReportMetadata) -> None:
        self.text = QFont(font)
        self.text.setLetterSpacing(QFont.SpacingType.AbsoluteSpacing, 0.6)
        self.error_font, self.small = bold(self.text), scaled(font, 0.75)
        self.text_metrics, self.error_metrics = QFontMetricsF(self.text), QFontMetricsF(self.error_font)
        self.small_metrics = QFontMetricsF(self.small)
        em = font.pixelSize()
        self.line, self.word_gap, self.inset = round(1.5 * em), 0.55 * em, 0.14 * em
        self.padding, self.line_gap, self.note_line = round(0.35 * em), round(0.4 * em), round(1.25 * em)
        self.tags = tuple(
            self.small_metrics.elidedText(wording.printable(name), Qt.TextElideMode.ElideMiddle, 5 * em)
            for name in (metadata.reference_name or tr("Ref"), metadata.hypothesis_name or tr("Hyp"))
        )
        self.speaker_width = round(4.6 * em)
        self.tag_x = MARGIN + self.speaker_width + 4
        self.text_x = self.tag_x + max(map(self.small_metrics.horizontalAdvance, self.tags)) + em
        self.section_height = round(1.9 * em)

    def line_top(self, line: int) -> float:
        return self.padding + line * (2 * self.line + self.line_gap)


class PlacedCell(NamedTuple):
    """An alignment cell with its two displayed texts and its rectangle."""

    cell: AlignedCell
    texts: tuple[str, str]
    rect: QRectF


@dataclass(frozen=True)
class RowLayout:
    """The positions of everything in one row.

    Rectangles are relative to the row's body, which starts `top` pixels down to leave room for a section title.
    """

    pieces: Sequence[PlacedCell]
    highlights: Sequence[tuple[str, QRectF]]
    lines: int
    notes: Sequence[tuple[str, QRectF]]
    top: int
    height: int


def lay_out_row(
    cells: Sequence[AlignedCell], notes: Sequence[str], style: RowStyle, right: float, opens_section: bool
) -> RowLayout:
    """Place a row's cells and notes, wrapping at the x coordinate `right`."""
    pieces: list[PlacedCell] = []
    x, line = style.text_x, 0
    for word in _split_into_words(cells):
        measured = [(cell, *_measure_cell(cell, style)) for cell in word]
        x += style.word_gap * bool(pieces)
        word_width = sum(width for _, _, width in measured)
        for number, (cell, texts, width) in enumerate(measured):
            x += punctuation_width(cell, style)
            # A word moves to the next line whole, unless it is wider than a line.
            needed = word_width if number == 0 and word_width <= right - style.text_x else width
            if pieces and x + needed > right:
                x, line = style.text_x, line + 1
            pieces.append(PlacedCell(cell, texts, QRectF(x, style.line_top(line), width, 2 * style.line)))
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
    return RowLayout(pieces, _highlight_boxes(pieces), line + 1, placed, top, round(top + bottom + style.padding))


def _highlight_boxes(pieces: Sequence[PlacedCell]) -> list[tuple[str, QRectF]]:
    """Return the background boxes of the errors. Adjacent cells of one kind share a box, so a passage reads as one."""
    runs = ((kind, list(run)) for (kind, _), run in groupby(pieces, lambda piece: (piece.cell.kind, piece.rect.top())))
    return [(kind, run[0].rect | run[-1].rect) for kind, run in runs if kind != CORRECT]


def _split_into_words(cells: Sequence[AlignedCell]) -> Iterator[Sequence[AlignedCell]]:
    starts = [number for number, cell in enumerate(cells) if cell.gap or number == 0]
    return (cells[start:end] for start, end in zip(starts, [*starts[1:], len(cells)], strict=True))


def punctuation_width(cell: AlignedCell, style: RowStyle) -> float:
    """Return the width of the unscored punctuation that is drawn just before a cell."""
    return max(map(style.text_metrics.horizontalAdvance, joint_texts(cell))) if any(cell.signs) else 0


def _measure_cell(cell: AlignedCell, style: RowStyle) -> tuple[tuple[str, str], float]:
    texts = cell_texts(cell)
    if cell.kind == CORRECT:
        return texts, max(map(style.text_metrics.horizontalAdvance, texts))
    return texts, max(map(style.error_metrics.horizontalAdvance, texts)) + 2 * style.inset


ALIGN_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_ALIGN_CENTRE = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip
_OUTLINES = {WRONG_SPEAKER: Qt.PenStyle.SolidLine, FORGIVEN: Qt.PenStyle.DashLine}


def draw_highlight(painter: QPainter, rect: QRectF, kind: str) -> None:
    """Draw the background box for a kind of edit, and leave the pen set to that kind's text colour."""
    ink, fill = map(QColor, colours().highlights[kind])
    painter.setPen(QPen(ink, 1, _OUTLINES.get(kind, Qt.PenStyle.NoPen)))
    painter.setBrush(fill)
    painter.drawRoundedRect(rect.adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
    painter.setPen(ink)


def draw_outline(painter: QPainter, rects: Sequence[QRectF]) -> None:
    """Outline the given cells, with one box for each line."""
    painter.setPen(QPen(QColor(colours().accent), 2))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for _, line in groupby(rects, QRectF.top):
        painter.drawRoundedRect(reduce(QRectF.united, line).adjusted(-2, -1, 2, 1), 5, 5)


def draw_playhead(painter: QPainter, rect: QRectF) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colours().accent))
    painter.drawRoundedRect(QRectF(rect.left(), rect.bottom() + 1, rect.width(), 3), 1.5, 1.5)


def cue_font(font: QFont, kind: str, is_reference: bool) -> QFont:
    """Return the font that tells a kind of edit without colour: underlined, struck through or italic."""
    cued = QFont(font)
    cued.setUnderline(kind == SUBSTITUTION and not is_reference)
    cued.setStrikeOut(kind == DELETION and is_reference)
    cued.setItalic(kind == INSERTION and not is_reference)
    return cued


def draw_elided(
    painter: QPainter,
    rect: QRectF,
    text: str,
    colour: str | QColor,
    font: QFont,
    mode: Qt.TextElideMode = Qt.TextElideMode.ElideRight,
) -> None:
    """Draw one line of text, cut short with an ellipsis if it does not fit."""
    painter.setFont(font)
    painter.setPen(QColor(colour))
    painter.drawText(rect, ALIGN_LEFT, painter.fontMetrics().elidedText(text, mode, int(rect.width())))


def draw_gutter(
    painter: QPainter, layout: RowLayout, style: RowStyle, top: float, speaker: str, colour: QColor, time: str
) -> None:
    """Draw a row's speaker, time, side names and notes. `top` is the row's y coordinate in the view.

    A long turn shows its speaker beside the first line that is still visible.
    """
    speaker_line = next((line for line in range(layout.lines) if top + style.line_top(line) >= 0), layout.lines - 1)
    muted, first = colours().muted, QRectF(MARGIN, style.line_top(speaker_line), style.speaker_width, style.line)
    # The name is elided in the middle, because meeting minutes put a long title before it.
    draw_elided(painter, first, speaker, colour, bold(style.small), Qt.TextElideMode.ElideMiddle)
    draw_elided(painter, first.translated(0, style.line), "" if speaker_line else time, muted, style.small)
    for line in range(layout.lines):
        for number, tag in enumerate(style.tags):
            top = style.line_top(line) + number * style.line
            painter.drawText(QRectF(style.tag_x, top, style.text_x - style.tag_x, style.line), ALIGN_LEFT, tag)
    for note, rect in layout.notes:
        draw_elided(painter, rect, note, colours().highlights[WRONG_SPEAKER][0], style.small)


def draw_cell(painter: QPainter, piece: PlacedCell, style: RowStyle) -> None:
    """Draw one cell's reference text above its hypothesis text."""
    kind, theme = piece.cell.kind, colours()
    halves = piece.rect.adjusted(0, 0, 0, -style.line), piece.rect.adjusted(0, style.line, 0, 0)
    if width := punctuation_width(piece.cell, style):
        # 3.5 against 35 costs no edit in the score, but it is a different number, so it is highlighted.
        alters_number = piece.cell.ref[:1].isdigit() and piece.cell.signs in ((".", ""), ("", "."))
        if alters_number:
            box = QRectF(piece.rect.left() - width, piece.rect.top(), width, piece.rect.height())
            painter.fillRect(box, QColor(theme.highlights[SUBSTITUTION][1]))
        painter.setFont(style.error_font if alters_number else style.text)
        painter.setPen(QColor(theme.warning if alters_number else theme.text))
        for half, signs in zip(halves, joint_texts(piece.cell), strict=True):
            painter.drawText(QRectF(half.left() - width, half.top(), width, half.height()), _ALIGN_CENTRE, signs)
    for half, text, ink, is_reference in zip(
        halves, piece.texts, (theme.text, theme.muted), (True, False), strict=True
    ):
        painter.setPen(QColor(ink if kind == CORRECT else theme.highlights[kind][0]))
        painter.setFont(style.text if kind == CORRECT else cue_font(style.error_font, kind, is_reference))
        painter.drawText(half, _ALIGN_CENTRE, text)

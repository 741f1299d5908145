"""Drawing a laid-out row. Each kind of cell has a cue besides its colour."""

from collections.abc import Sequence
from functools import reduce
from itertools import groupby

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen

from cpcer_desktop.core.alignment import CORRECT, DELETION, INSERTION, SUBSTITUTION
from cpcer_desktop.core.analysis.aligned_text import FORGIVEN, WRONG_SPEAKER
from cpcer_desktop.gui.alignment.layout import MARGIN, Piece, RowLayout, Style, joint_width
from cpcer_desktop.gui.look.theme import bold, colours
from cpcer_desktop.reports.cell_text import joint_texts

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_CENTRE = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip
_OUTLINES = {WRONG_SPEAKER: Qt.PenStyle.SolidLine, FORGIVEN: Qt.PenStyle.DashLine}


def draw_mark(painter: QPainter, rect: QRectF, kind: str) -> None:
    """Leaves the pen in the kind's ink."""
    ink, fill = map(QColor, colours().marks[kind])
    painter.setPen(QPen(ink, 1, _OUTLINES.get(kind, Qt.PenStyle.NoPen)))
    painter.setBrush(fill)
    painter.drawRoundedRect(rect.adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
    painter.setPen(ink)


def draw_outline(painter: QPainter, rects: Sequence[QRectF]) -> None:
    """One box for each line."""
    painter.setPen(QPen(QColor(colours().accent), 2))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for _, line in groupby(rects, QRectF.top):
        painter.drawRoundedRect(reduce(QRectF.united, line).adjusted(-2, -1, 2, 1), 5, 5)


def draw_playhead(painter: QPainter, rect: QRectF) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colours().accent))
    painter.drawRoundedRect(QRectF(rect.left(), rect.bottom() + 1, rect.width(), 3), 1.5, 1.5)


def cue_font(font: QFont, kind: str, is_reference: bool) -> QFont:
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
    painter.setFont(font)
    painter.setPen(QColor(colour))
    painter.drawText(rect, LEFT, painter.fontMetrics().elidedText(text, mode, int(rect.width())))


def draw_gutter(
    painter: QPainter, layout: RowLayout, style: Style, top: float, speaker: str, colour: QColor, time: str
) -> None:
    """`top` is the row's in the view. A long turn has its speaker beside the first line that is still in view."""
    named = next((line for line in range(layout.lines) if top + style.line_top(line) >= 0), layout.lines - 1)
    muted, first = colours().muted, QRectF(MARGIN, style.line_top(named), style.speaker_width, style.line)
    # In minutes a long title comes first, and the name after it.
    draw_elided(painter, first, speaker, colour, bold(style.small), Qt.TextElideMode.ElideMiddle)
    draw_elided(painter, first.translated(0, style.line), "" if named else time, muted, style.small)
    for line in range(layout.lines):
        for number, tag in enumerate(style.tags):
            top = style.line_top(line) + number * style.line
            painter.drawText(QRectF(style.tag_x, top, style.text_x - style.tag_x, style.line), LEFT, tag)
    for note, rect in layout.notes:
        draw_elided(painter, rect, note, colours().marks[WRONG_SPEAKER][0], style.small)


def draw_piece(painter: QPainter, piece: Piece, style: Style) -> None:
    kind, theme = piece.cell.kind, colours()
    halves = piece.rect.adjusted(0, 0, 0, -style.line), piece.rect.adjusted(0, style.line, 0, 0)
    if width := joint_width(piece.cell, style):
        # 3.5 against 35 is no error in the score, but is one to the reader.
        alters_number = piece.cell.ref[:1].isdigit() and piece.cell.joints in ((".", ""), ("", "."))
        if alters_number:
            box = QRectF(piece.rect.left() - width, piece.rect.top(), width, piece.rect.height())
            painter.fillRect(box, QColor(theme.marks[SUBSTITUTION][1]))
        painter.setFont(style.marked if alters_number else style.text)
        painter.setPen(QColor(theme.warning if alters_number else theme.text))
        for half, signs in zip(halves, joint_texts(piece.cell), strict=True):
            painter.drawText(QRectF(half.left() - width, half.top(), width, half.height()), _CENTRE, signs)
    for half, text, ink, is_reference in zip(
        halves, piece.texts, (theme.text, theme.muted), (True, False), strict=True
    ):
        painter.setPen(QColor(ink if kind == CORRECT else theme.marks[kind][0]))
        painter.setFont(style.text if kind == CORRECT else cue_font(style.marked, kind, is_reference))
        painter.drawText(half, _CENTRE, text)

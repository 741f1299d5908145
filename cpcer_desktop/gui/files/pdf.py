"""The manager's page as a PDF, by Qt's own writer."""

from PySide6.QtCore import QBuffer, QMarginsF, QSizeF
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QFont,
    QPageLayout,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
    QTextDocument,
)
from PySide6.QtWidgets import QApplication

from cpcer_desktop.reports.content import MAKER

_DOTS_PER_INCH, _MARGIN_MM = 96, 14
_SCALES = [percent / 100 for percent in range(100, 69, -5)]


def pdf_of(html: str, title: str) -> bytes:
    """On one A4 page, made smaller if it must be. What would be too small to read goes on to further pages."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(title)
    writer.setCreator(MAKER)
    writer.setResolution(_DOTS_PER_INCH)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(*[_MARGIN_MM] * 4), QPageLayout.Unit.Millimeter)
    document = QTextDocument(documentMargin=0, defaultFont=_searchable_font(), useDesignMetrics=True)
    document.documentLayout().setPaintDevice(writer)
    document.setHtml(html)
    for scale in _SCALES:
        document.setPageSize(QSizeF(writer.width(), writer.height()) / scale)
        if document.pageCount() == 1:
            break
    context = QAbstractTextDocumentLayout.PaintContext()
    context.palette = QPalette(QColor("white"))  # Paper is white in the dark theme too.
    with QPainter(writer) as painter:
        painter.scale(scale, scale)
        for page in range(document.pageCount()):
            if page:
                writer.newPage()
                painter.translate(0, -document.pageSize().height())
            document.documentLayout().draw(painter, context)
    return bytes(buffer.data().data())


def _searchable_font() -> QFont:
    """Return the window's font without glyph substitutions, so that the PDF's text can be searched and copied.

    Qt maps a glyph back to its character through the font's character map. Substituted glyphs, such as the digits that
    Noto Sans CJK uses beside Latin letters, are not in that map.
    """
    font = QApplication.font()
    for feature in ("locl", "liga", "clig", "calt"):
        font.setFeature(QFont.Tag(feature), 0)
    return font

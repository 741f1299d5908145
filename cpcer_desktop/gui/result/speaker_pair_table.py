"""The table of matched speakers, which says below each pair what its errors were."""

from collections import Counter
from operator import attrgetter

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent

from cpcer_desktop.gui.alignment.row_layout import draw_elided
from cpcer_desktop.gui.widgets.table_view import PADDING, NarrowTable
from cpcer_desktop.gui.widgets.theme import colours, scaled
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.file_result import ScoreSummary
from cpcer_desktop.project.rules import ReportMetadata
from cpcer_desktop.reports import wording
from cpcer_desktop.reports.table import CellStyle, Column
from cpcer_desktop.review.aligned_text import FORGIVEN, AlignedText
from cpcer_desktop.scoring.alignment import CORRECT
from cpcer_desktop.scoring.problems import SIDES
from cpcer_desktop.scoring.result import SpeakerPair
from cpcer_desktop.scoring.settings import Settings

_MOST_ROWS_QUOTED, _MOST_EDITS_QUOTED, _LONGEST_QUOTE = 100, 12, 16


def edits_text(by_speaker: AlignedText, section: int) -> str:
    """Return one speaker pair's commonest edits, such as “산→상 Substitution 1”, each with the errors that it costs.

    The text is empty if there are too many errors to go through at once.
    """
    rows = [
        row for number in dict.fromkeys(by_speaker.stop_rows) if (row := by_speaker.rows[number]).section == section
    ]
    edits: Counter[tuple[str, str]] = Counter()
    for row in rows if len(rows) <= _MOST_ROWS_QUOTED else ():
        cells = by_speaker.cells(row)
        for cell, end in zip(cells, [*(following.point for following in cells[1:]), row.end], strict=True):
            if cell.kind not in (CORRECT, FORGIVEN):
                quote = "→".join(text[:_LONGEST_QUOTE] for text in (cell.ref, cell.hyp) if text)
                edits[quote, cell.kind] += max(end[0] - cell.point[0], end[1] - cell.point[1])
    texts = [f"{quote} {wording.KIND_NAMES[kind]} {count:,}" for (quote, kind), count in edits.most_common()]
    return wording.printable(" · ".join(texts[:_MOST_EDITS_QUOTED] + ["…"] * (len(texts) > _MOST_EDITS_QUOTED)))


class SpeakerPairTable(NarrowTable):
    """Each reference speaker with the matching hypothesis speaker. A row's second line says what the errors were."""

    def __init__(self) -> None:
        super().__init__(Message("Speaker pairs"))
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # A long title must not hide the mapped speaker.
        self.second_line_ems = 1.2
        self._by_speaker: AlignedText | None = None
        self._edits: dict[int, str] = {}

    def show_score(self, summary: ScoreSummary | None, settings: Settings, metadata: ReportMetadata) -> None:
        self._edits = {}  # They are worded in the language that was in use.
        if summary is None:
            self.show_items([], [])
            return
        total = SpeakerPair(None, None, summary.metrics.cp)
        numbers = {pair: number for number, pair in enumerate(summary.speakers)}

        def look(pair: SpeakerPair) -> CellStyle:
            if pair is total:
                return CellStyle()
            return CellStyle(speaker=numbers[pair], is_bold=True, tooltip=wording.speaker_pair_text(pair))

        sides = " ↔ ".join(map(metadata.side_name, SIDES))
        columns = [
            Column(
                "pair",
                wording.printable(sides) if metadata.reference_name or metadata.hypothesis_name else tr("Ref ↔ Hyp"),
                lambda pair: tr("Total") if pair is total else wording.speaker_pair_text(pair),
                weight=1,
                look=look,
            ),
            Column(
                "errors",
                tr("Wrong chars") if settings.unit == "char" else tr("Wrong words"),
                lambda pair: f"{pair.counts.errors:,} / {pair.counts.length:,}",
                look=lambda pair: CellStyle(tooltip=self.errors_text(self.rows.items.index(pair))),
            ),
            Column("rate", tr("Rate"), attrgetter("counts.rate"), "rate"),
        ]
        self.show_items(columns, summary.speakers, total)

    def show_edits(self, by_speaker: AlignedText | None) -> None:
        """Quote the errors from this alignment, which must be that of the score shown, or else only count them."""
        if by_speaker is not self._by_speaker:
            self._by_speaker, self._edits = by_speaker, {}
            self.viewport().update()

    def errors_text(self, number: int) -> str:
        """Return the second line of a row."""
        pair = self.rows.items[number]
        if self._by_speaker and pair is not self.rows.total and number not in self._edits:
            self._edits[number] = edits_text(self._by_speaker, number)
        return self._edits.get(number) or wording.edit_counts_text(pair.counts)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        height, ink = self.second_line_height, colours().faint if self.is_stale else colours().muted
        with QPainter(self.viewport()) as painter:
            for number in range(max(self.rowAt(0), 0), len(self.rows.items)):
                if (top := self.rowViewportPosition(number)) > self.viewport().height():
                    break
                rect = QRectF(
                    PADDING, top + self.rowHeight(number) - height - 3, self.viewport().width() - PADDING, height
                )
                draw_elided(painter, rect, self.errors_text(number), ink, scaled(self.font(), 0.9))

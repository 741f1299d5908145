"""Filter the error list with chips, a menu of further filters, and a search box."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from cpcer_desktop.gui.widgets.actions import escape_mnemonics
from cpcer_desktop.gui.widgets.box_layouts import BAR_MARGINS, column, container, row
from cpcer_desktop.gui.widgets.captions import Text, on_restyle, set_accessible_name, set_style_flag
from cpcer_desktop.gui.widgets.controls import button, label, line_edit, menu_button
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.reports import wording
from cpcer_desktop.review.detectors import CHECKS, UNSCORED
from cpcer_desktop.review.findings import Finding
from cpcer_desktop.review.verdicts import VERDICT_NAMES, Verdict
from cpcer_desktop.scoring.result import SpeakerPair

BAR_HEIGHT = 28
_CHIP_GAP, _LONGEST_NAME = 4, 18


class ErrorFilter(NamedTuple):
    """A named test of an error and its verdict."""

    text: Text
    accepts: Callable[[Finding, Verdict | None], bool]


def _kind_filter(kind: str, name: Message) -> ErrorFilter:
    return ErrorFilter(name, lambda finding, _: finding.kind == kind)


ALL = ErrorFilter(Message("All"), lambda error, verdict: True)
UNJUDGED = ErrorFilter(Message("Unjudged"), lambda error, verdict: verdict is None)
_SPEAKER = _kind_filter("speaker", Message("Speaker is wrong"))
_WHY_MORE_ENTRIES = Message(
    "Entries of the list. One place that went to another speaker has several where wrong words interrupt it."
)
_KIND_FILTERS = (
    ErrorFilter(Message("Number"), lambda error, _: "number" in error.flags),
    ErrorFilter(Message("Term"), lambda error, _: "term" in error.flags),
    _SPEAKER,
    _kind_filter(UNSCORED.kind, UNSCORED.label),
    *(_kind_filter(kind, detector.label) for kind, detector in CHECKS.items()),
)


def _verdict_filter(wanted: Verdict, name: Message) -> ErrorFilter:
    return ErrorFilter(name, lambda _, verdict: verdict == wanted)


def _speaker_filter(speaker: str, pairs: Sequence[SpeakerPair]) -> ErrorFilter:
    return ErrorFilter(wording.speaker_name(speaker), lambda error, _: error.spoken_by(pairs) == speaker)


def speaker_pair_filter(reference: str, hypothesis: str) -> ErrorFilter:
    """Return a filter for the errors between one reference speaker and one hypothesis speaker."""
    return ErrorFilter(
        f"{wording.speaker_name(reference)} → {wording.speaker_name(hypothesis)}",
        lambda error, _: (error.reference_speaker or "", error.hypothesis_speaker or "") == (reference, hypothesis),
    )


def id_filter(text: Text, is_wanted: Callable[[str], bool]) -> ErrorFilter:
    return ErrorFilter(text, lambda error, _: is_wanted(error.id))


class FilterBar(QWidget):
    """The filter chips, menu and search box above the error list.

    `more` supplies the filters that only some pairs have. `search_finished` asks for the focus to return to the list.
    """

    changed = Signal()
    search_finished = Signal()

    def __init__(self, more: Callable[[], Sequence[ErrorFilter]]) -> None:
        super().__init__()
        self.current, self._more = ALL, more
        self._errors: Sequence[Finding] = ()
        self._verdicts: Mapping[str, Verdict] = {}
        self.verdict_names: Mapping[Verdict, Message] = VERDICT_NAMES
        self.speakers: Sequence[SpeakerPair] = ()
        self._offered: list[ErrorFilter] = []
        self._counts: dict[ErrorFilter, int] = {}
        self.chips = {
            error_filter: button("", partial(self.choose, error_filter), "chip")
            for error_filter in (ALL, UNJUDGED, *_KIND_FILTERS)
        }
        set_accessible_name(self.chips[_SPEAKER], _SPEAKER.text, _WHY_MORE_ENTRIES)
        self.menu_button, self.menu = menu_button("")
        set_accessible_name(self.menu_button, Message("Filter"))
        self.menu.aboutToShow.connect(self._fill_menu)
        self.search = line_edit(Message("Find in words and notes"), lambda _: self.changed.emit())
        self._searching = container(row(self.search, margins=(10, 0, 10, 6)))
        self._searching.hide()
        self._title = label(Message("Error list"), "heading")
        bar = row(self._title, 8, *self.chips.values(), None, self.menu_button, margins=BAR_MARGINS, spacing=_CHIP_GAP)
        bar.addStrut(BAR_HEIGHT)
        self.setLayout(column(bar, self._searching))
        on_restyle(self, self._show)

    def show_errors(self, errors: Sequence[Finding], verdicts: Mapping[str, Verdict]) -> None:
        if errors is not self._errors:
            self._errors, self._counts = errors, {}
        self._verdicts = verdicts
        self._show()

    def filtered_errors(self, notes: Mapping[str, str]) -> Sequence[Finding]:
        """Return the errors that pass the current filter and whose words or note match the search."""
        errors, words = self._accepted(self.current), _search_key(self.search.text())
        if not words:
            return errors
        return [
            error
            for error in errors
            if any(words in _search_key(text) for text in (error.reference, error.hypothesis, notes.get(error.id, "")))
        ]

    def choose(self, chosen: ErrorFilter) -> None:
        self.current = chosen
        self._show()
        self.changed.emit()
        self.search_finished.emit()

    def reset(self) -> None:
        self.search.clear()
        self._searching.hide()
        self.choose(ALL)

    def begin_search(self) -> None:
        self._searching.show()
        self.search.selectAll()
        self.search.setFocus()

    def minimumSizeHint(self) -> QSize:
        return QSize(300, super().minimumSizeHint().height())

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_chips()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Down):
            event.ignore()
            return
        if event.key() == Qt.Key.Key_Escape:
            self.search.clear()
            self.changed.emit()
        self.search_finished.emit()
        self._searching.setVisible(bool(self.search.text()))

    def _accepted(self, error_filter: ErrorFilter) -> Sequence[Finding]:
        if error_filter is ALL:
            return self._errors
        accepts, verdict_of = error_filter.accepts, self._verdicts.get
        return [error for error in self._errors if accepts(error, verdict_of(error.id))]

    def _show(self) -> None:
        if not self.isVisible():
            return
        self._offered = []
        for error_filter, chip in self.chips.items():
            if error_filter is not UNJUDGED and error_filter not in self._counts:
                self._counts[error_filter] = len(self._accepted(error_filter))
            count = self._counts.get(error_filter, len(self._errors) - len(self._verdicts))
            chip.setText(f"{error_filter.text} {count:,}" if self._errors else str(error_filter.text))
            set_style_flag(chip, "active", error_filter is self.current)
            self._offered += [error_filter] * bool(
                count or error_filter not in _KIND_FILTERS or error_filter is self.current
            )
        self._fit_chips()

    def _fit_chips(self) -> None:
        """Hide the chips that do not fit. They remain available in the menu."""
        for name in (tr("Filter"), escape_mnemonics(str(self.current.text)[:_LONGEST_NAME])):
            self.menu_button.setText(name)
            room = self.width() - self._title.sizeHint().width() - self.menu_button.sizeHint().width() - 40
            fitting = []
            for error_filter in self._offered:
                room -= self.chips[error_filter].sizeHint().width() + _CHIP_GAP
                fitting += [error_filter] * (room >= 0)
            if self.current in fitting:
                break
        for error_filter, chip in self.chips.items():
            chip.setVisible(error_filter in fitting)
        set_style_flag(self.menu_button, "active", self.current not in fitting)

    def _fill_menu(self) -> None:
        self.menu.clear()
        speakers = dict.fromkeys(error.spoken_by(self.speakers) for error in self._errors)
        judged = [_verdict_filter(verdict, name) for verdict, name in self.verdict_names.items()]
        for group in (
            self._offered,
            self._more(),
            judged,
            [_speaker_filter(speaker, self.speakers) for speaker in speakers if speaker],
        ):
            for error_filter in group:
                if (count := len(self._accepted(error_filter))) or error_filter is ALL:
                    self.menu.addAction(
                        escape_mnemonics(f"{error_filter.text}\t{count:,}"), partial(self.choose, error_filter)
                    )
            self.menu.addSeparator()
        self.menu.addAction(f"{tr('Find…')}\tCtrl+F", self.begin_search)


def _search_key(text: str) -> str:
    return "".join(text.split()).casefold()

"""Messages shown inside a page: problems with their remedies, the offer of a work file, and a result's headline."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from cpcer_desktop.gui.widgets.box_layouts import Card, LayoutItem, Margins, column, is_cramped_window, row
from cpcer_desktop.gui.widgets.captions import Text, on_restyle, set_accessible_name, set_style_flag, set_tone
from cpcer_desktop.gui.widgets.controls import button, label
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.reports.content import Statement
from cpcer_desktop.reports.wording import printable


class Remedy(NamedTuple):
    """A button that fixes a problem."""

    text: Text
    apply: Callable[[], object]


class Problem(NamedTuple):
    """A problem to show in a banner. `text` may be an error, a notice or a message; it is translated when shown."""

    text: object
    is_severe: bool = False
    remedies: Sequence[Remedy] = ()


class Banner(QWidget):
    """Show one problem at a time, with a link to the next, so that problems never crowd out the transcript."""

    def __init__(self, margins: Margins = (0, 0, 0, 0)) -> None:
        super().__init__()
        self.problems: Sequence[Problem] = ()
        self._index = 0
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.remedies = [button("", lambda: self._apply(0)), button("", lambda: self._apply(1))]
        self._next = button("", lambda: self._show(self._index + 1), "link")
        self._frame = QFrame()
        self._frame.setProperty("role", "banner")
        self._frame.setLayout(row(self.message, *self.remedies, self._next, margins=(9, 5, 6, 5), grows=self.message))
        self.setLayout(column(self._frame, margins=margins))
        on_restyle(self, lambda: self._show(self._index))
        self._show(0)

    def show_problems(self, problems: Sequence[Problem]) -> None:
        shown = self._index if len(problems) == len(self.problems) else 0
        self.problems = problems
        self._show(shown)

    def showEvent(self, event: QShowEvent) -> None:
        self._fit_height()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_height()

    def _fit_height(self) -> None:
        """Set the minimum height to that of the wrapped text, which a splitter would otherwise clip."""
        self.setMinimumHeight(max(self.heightForWidth(self.width()), 0) if self.isVisible() else 0)

    def _apply(self, number: int) -> None:
        self.problems[self._index].remedies[number].apply()

    def _show(self, index: int) -> None:
        if not self.problems:
            for widget in (self, self._next, *self.remedies):
                widget.hide()
            return
        self.show()
        self._index = index % len(self.problems)
        problem = self.problems[self._index]
        self.message.setText(printable(str(problem.text)))
        set_style_flag(self._frame, "severe", problem.is_severe)
        for number, remedy_button in enumerate(self.remedies):
            remedy_button.setVisible(number < len(problem.remedies))
            remedy_button.setText(str(problem.remedies[number].text) if number < len(problem.remedies) else "")
        self._next.setVisible(len(self.problems) > 1)
        self._next.setText(tr("{number} of {total} · Next", number=self._index + 1, total=len(self.problems)))
        self._fit_height()


class SaveOffer(QFrame):
    """The offer to make a work file. It fits into a status line, so that nothing moves under the pointer."""

    def __init__(self, save: Callable[[], object], decline: Callable[[], object]) -> None:
        super().__init__()
        self.setProperty("role", "banner")
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        make = button(Message("Make a work file…"), save, "link")
        reason = Message("Your changes are not saved yet. A work file keeps each one as you make it.")
        set_accessible_name(make, Message("Make a work file…"), reason)
        parts = label(Message("Not saved")), make, button(Message("Not now"), decline, "link")
        self.setLayout(row(*parts, margins=(8, 0, 2, 0), spacing=2))
        self.hide()


_TONE_SYMBOLS = {"good": "✓ ", "error": "✕ "}


class Headline(Card):
    """A card that states a result in one sentence, with its reasons below."""

    def __init__(self, *beside: LayoutItem) -> None:
        super().__init__()
        self.sentence, self.reasons = label(role="headline", wrap=True), label(role="small", wrap=True)
        for text_label in (self.sentence, self.reasons):
            text_label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        words = column(None, self.sentence, self.reasons, None, spacing=2)
        self.setLayout(row(words, *beside, margins=(14, 4, 10, 4), spacing=14, grows=words))

    def show_statement(self, statement: Statement, reasons: Sequence[str] = ()) -> None:
        self.sentence.setText(_TONE_SYMBOLS.get(statement.tone, "") + printable(statement.text))
        set_tone(self.sentence, statement.tone)
        self.reasons.setText(printable("  ".join(reasons)))
        self._fit_height()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_height()

    def _fit_height(self) -> None:
        set_style_flag(self.sentence, "compact", is_cramped_window(self))
        self.reasons.setVisible(bool(self.reasons.text()))

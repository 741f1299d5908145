"""One file of many, to edit and to review, with previous and next."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMenu, QWidget

from cpcer_desktop.core.analysis.frequent import Change
from cpcer_desktop.gui.files.keeper import save_offer
from cpcer_desktop.gui.look.captions import describe, on_restyle, set_flag
from cpcer_desktop.gui.pair.commands import commands_of, hints_of
from cpcer_desktop.gui.pair.session import Session
from cpcer_desktop.gui.pair.view import PairView
from cpcer_desktop.gui.state.services import Services
from cpcer_desktop.gui.widgets.actions import Command, add_commands, add_menu
from cpcer_desktop.gui.widgets.banner import Banner
from cpcer_desktop.gui.widgets.controls import ElidedLabel, button, label
from cpcer_desktop.gui.widgets.dialogs import Dialog, local_paths
from cpcer_desktop.gui.widgets.layouts import column, is_low, row
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.reports import wording
from cpcer_desktop.work.comparison import Comparison
from cpcer_desktop.work.delivery import Delivery
from cpcer_desktop.work.pair import Pair

_MESSAGE_MS, _STORAGE_MS = 6000, 400
_MENUS = {
    "edit": Message("Edit"),
    "view": Message("View"),
    "review": Message("Review"),
    "sound": Message("Listen"),
    "export": Message("Export"),
}


class DetailDialog(Dialog):
    """It changes the pairs themselves. With a `change` each opens at that error, and with a `sentence` at that one."""

    def __init__(
        self,
        parent: QWidget,
        services: Services,
        delivery: Delivery | None,
        pairs: Sequence[Pair],
        first: int,
        change: Change | None = None,
        names: Sequence[str] = (),
        sentence: str | None = None,
    ) -> None:
        super().__init__(parent, Message("Details"), (1280, 760))
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        if is_low(parent) and parent.window().isMaximized():
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self.setAcceptDrops(True)
        self._delivery, self._pairs, self._names = delivery, list(pairs), names
        self._change, self._sentence = change, sentence
        self._services = services = replace(services, say=self._say, save_work=partial(self._save, services))
        self.number, self._is_opening = first, False
        self.message = ElidedLabel("small")
        self.storage = button("", services.save_work, "link")
        self.banner = Banner()
        self._storage_timer = QTimer(self, interval=_STORAGE_MS)
        self._storage_timer.timeout.connect(self._show_storage)
        self._storage_timer.start()
        self._message_timer = QTimer(self, singleShot=True, interval=_MESSAGE_MS)
        self._message_timer.timeout.connect(self._show_hints)
        self.session = Session(self, self._pairs[first], services.errands, self._say)
        self.session.siblings = delivery.pairs if delivery else ()
        self.view = view = PairView(self.session, services, delivery)
        view.prepare_review()
        self.name, self.files, self.position = ElidedLabel("title"), ElidedLabel("small"), label(role="small")
        self.previous = button(Message("Previous file"), partial(self.step, -1))
        self.next = button(Message("Next file"), partial(self.step, 1))
        describe(self.previous, Message("Previous file"), "Alt+Left")
        describe(self.next, Message("Next file"), "Alt+Right")
        moving = self.position, 4, self.previous, self.next, self._menu_button()
        bar = row(self.name, 6, self.files, view.switch, 30, *moving, grows=self.files)
        foot = row(
            self.message, self.storage, 8, button(Message("Close (Esc)"), self.reject, "link"), grows=self.message
        )
        self.setLayout(column(bar, self.banner, view, foot, margins=(14, 9, 14, 5), spacing=7, grows=view))
        view.undo_wanted.connect(self._travel)
        view.ran_out.connect(self._go_to_unjudged)
        view.checked.connect(self._go_to_unchecked)
        for signal in (view.mode_changed, view.listener.timed, self.session.changed):
            signal.connect(self._show_hints)
        self.session.changed.connect(self._open_at_the_wanted)
        on_restyle(self, self._show_hints)
        self._show(first)
        self._show_storage()

    def step(self, direction: int) -> None:
        if 0 <= self.number + direction < len(self._pairs):
            self._show(self.number + direction)

    def done(self, result: int) -> None:
        self.view.commit_input()
        self.view.close_down()
        super().done(result)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if local_paths(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.view.take_paths(local_paths(event.mimeData()))

    def _menu_button(self) -> QWidget:
        """A dialog has no menu bar."""
        more, own = button("⋯", role="bare"), self._commands()
        describe(more, Message("More"))
        more.setMenu(menu := QMenu(more))
        commands = [*own, *commands_of(self.view, self._services)]
        for name, title in _MENUS.items():
            self.addActions(add_commands(add_menu(menu, title), [own for own in commands if own.menu == name]))
        return more

    def _commands(self) -> list[Command]:
        return [
            Command("edit", Message("Undo"), partial(self._travel, -1), ("Ctrl+Z",)),
            Command("edit", Message("Redo"), partial(self._travel, 1), ("Ctrl+Y", "Ctrl+Shift+Z")),
            Command("edit", Message("Save the work"), self._services.save_work, ("Ctrl+S",)),
            Command("view", Message("Previous file"), partial(self.step, -1), ("Alt+Left",)),
            Command("view", Message("Next file"), partial(self.step, 1), ("Alt+Right",)),
        ]

    def _save(self, services: Services) -> None:
        self.view.commit_input()
        self.session.pause(True)
        services.save_work()
        self.session.pause(False)
        self._show_storage()

    def _show(self, number: int) -> None:
        self.view.commit_input()
        self.number, pair = number, self._pairs[number]
        self.name.setText(wording.printable(self._names[number] if self._names else pair.name))
        labels = (own.label for own in (pair.ref, pair.hyp) if own.label not in ("", pair.name))
        self.files.setText(wording.printable(" ↔ ".join(labels)))
        self.position.setText(f"{number + 1:,} / {len(self._pairs):,}")
        self.previous.setEnabled(number > 0)
        self.next.setEnabled(number + 1 < len(self._pairs))
        if self._delivery:
            self._delivery.set_place(pair.name)
        is_first = self.session.answer is None and not self.session.is_busy
        self.session.also, self._is_opening = self._change, True
        self.session.set_pair(pair)
        if pair.ref.is_unchecked or is_first:
            is_to_review = self._delivery is not None and not self._sentence and pair.job().can_score
            self.view.show_review(
                is_to_review and not pair.ref.is_unchecked and not (pair.outcome and pair.outcome.error)
            )
        self.view.take_focus()

    def _open_at_the_wanted(self) -> None:
        details, result = self.session.details, self.view.input.result
        if not (details and self._is_opening):
            return
        self._is_opening = False
        if self._change:
            result.findings.visit(self._change)
        sentences = details.score.sentences
        if sentences and self._sentence in sentences.ids:
            result.alignment.go_to_point(sentences[sentences.ids.index(self._sentence)].span[0])

    def _go_to_unjudged(self) -> None:
        def has_unjudged(pair: Pair) -> bool:
            if pair.ref.is_unchecked or not pair.job().can_score or (pair.outcome and pair.outcome.error):
                return False
            return pair.progress is None or pair.progress.judged < pair.progress.errors

        self.view.review.errors.opens_at = lambda error: self.session.pair.judgement(error.id).verdict is None
        if not self._go_on(has_unjudged):
            self.view.review.errors.opens_at = None
            is_done = not has_unjudged(self.session.pair)
            self._say(
                tr("Every error of these files is judged.")
                if is_done
                else tr("Every error under this filter is judged.")
            )

    def _go_to_unchecked(self) -> None:
        if not self._go_on(lambda pair: pair.ref.is_unchecked):
            self._say(tr("Every sample of these files is done. Close this window to see the totals."))

    def _go_on(self, is_wanted: Callable[[Pair], bool]) -> bool:
        """To the next such file, and round to the first."""
        others = [*range(self.number + 1, len(self._pairs)), *range(self.number)]
        if (found := next((number for number in others if is_wanted(self._pairs[number])), None)) is None:
            return False
        self._show(found)
        self._say(tr("On to the next file: {name}", name=self.name.text()))
        return True

    def _travel(self, direction: int) -> None:
        """Goes to the file that an undo changes. The pairing is undone in the list, where it can be seen."""
        self.view.commit_input()
        history = self.session.pair.history
        step = history.undo() if direction < 0 else history.redo()
        if any(isinstance(change.target, Delivery | Comparison) for change in step):
            (history.redo if direction < 0 else history.undo)()
            return
        keys = {change.target: change.key for change in step}
        changed = [number for number, pair in enumerate(self._pairs) if pair in keys]
        if changed and self.number not in changed:
            self.view.review.errors.opens_at = lambda error: error.id == keys[self._pairs[changed[0]]]
            self._show(changed[0])

    def _say(self, text: str) -> None:
        self.message.setText(wording.printable(text))
        set_flag(self.message, "speaking", True)
        self._message_timer.start()

    def _decline_save(self) -> None:
        self._services.decline_save()
        self._show_storage()

    def _show_storage(self) -> None:
        """The window's own foot and its offer of a work file, which this dialog covers."""
        if self._services.is_save_offered() != bool(self.banner.problems):
            offer = save_offer(self._services.save_work, self._decline_save)
            self.banner.show_problems([] if self.banner.problems else [offer])
        self.storage.setText(wording.printable(self._services.storage_text()).replace("&", "&&"))

    def _show_hints(self) -> None:
        if not self._message_timer.isActive():
            self.message.setText(str(hints_of(self.view)))
            set_flag(self.message, "speaking", False)

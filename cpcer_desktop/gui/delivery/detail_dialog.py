"""The dialog for editing and reviewing one pair out of many, with buttons for the previous and next file."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QWidget

from cpcer_desktop.gui.pair.menu_commands import pair_commands, pair_key_hints
from cpcer_desktop.gui.pair.pair_view import PairView
from cpcer_desktop.gui.pair.session import PairSession
from cpcer_desktop.gui.tab import Services
from cpcer_desktop.gui.widgets.actions import (
    MENU_TITLES,
    Command,
    CommandMenu,
    MenuName,
    add_commands,
    escape_mnemonics,
)
from cpcer_desktop.gui.widgets.banner import SaveOffer
from cpcer_desktop.gui.widgets.box_layouts import column, is_short_window, row, set_visible
from cpcer_desktop.gui.widgets.captions import on_restyle, set_accessible_name
from cpcer_desktop.gui.widgets.controls import ElidedLabel, StatusLabel, button, label
from cpcer_desktop.gui.widgets.dialogs import Dialog, local_paths
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.delivery import Comparison, Delivery
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.reports import wording
from cpcer_desktop.review.differences import WordChange

_STORAGE_MS = 400
_MENUS: tuple[MenuName, ...] = "file", "edit", "view", "review", "export", "more_exports"


class DetailDialog(Dialog):
    """Edit and review pairs one at a time, changing them in place.

    With a `change`, each pair opens at that frequent error. With a `sentence`, it opens at that sentence.
    """

    def __init__(
        self,
        parent: QWidget,
        services: Services,
        delivery: Delivery | None,
        pairs: Sequence[Pair],
        first: int,
        change: WordChange | None = None,
        names: Sequence[str] = (),
        sentence: str | None = None,
    ) -> None:
        super().__init__(parent, Message("Details"), (1280, 760))
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        if is_short_window(parent) and parent.window().isMaximized():
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self.setAcceptDrops(True)
        self._delivery, self._pairs, self._names = delivery, list(pairs), names
        self._change, self._sentence = change, sentence
        self.message = StatusLabel()
        self._services = services = replace(
            services, show_status=self.message.show_message, save_project=partial(self._save, services)
        )
        self.number, self._is_opening = first, False
        self.storage = button("", services.save_project, "link")
        self.offer = SaveOffer(services.save_project, self._decline_save)
        self._storage_timer = QTimer(self, interval=_STORAGE_MS)
        self._storage_timer.timeout.connect(self._show_storage)
        self._storage_timer.start()
        self.session = PairSession(self, self._pairs[first], services.task_runner, self.message.show_message)
        self.session.siblings = delivery.pairs if delivery else ()
        self.view = view = PairView(self.session, services, delivery)
        view.prepare_review()
        self.name, self.files, self.position = ElidedLabel("title"), ElidedLabel("small"), label(role="small")
        self.previous = button(Message("Previous file"), partial(self.step, -1))
        self.next = button(Message("Next file"), partial(self.step, 1))
        set_accessible_name(self.previous, Message("Previous file"), "Alt+Left")
        set_accessible_name(self.next, Message("Next file"), "Alt+Right")
        moving = self.position, 4, self.previous, self.next, self._menu_button()
        bar = row(self.name, 6, self.files, view.switch, 30, *moving, grows=self.files)
        self._close = button("", self.reject, "link")
        foot = row(self.message, self.offer, self.storage, 8, self._close, grows=self.message)
        self.setLayout(column(bar, view, foot, margins=(14, 9, 14, 5), spacing=7, grows=view))
        view.undo_wanted.connect(self._undo_or_redo)
        view.all_judged.connect(self._go_to_unjudged)
        view.checked.connect(self._go_to_unchecked)
        for signal in (view.mode_changed, view.playback.times_changed, self.session.changed):
            signal.connect(self._show_hints)
        self.session.changed.connect(self._go_to_requested_place)
        on_restyle(self, self._show_hints)
        self._show_pair(first)
        self._show_storage()

    def step(self, direction: int) -> None:
        """Show the next (1) or previous (-1) pair."""
        if 0 <= self.number + direction < len(self._pairs):
            self._show_pair(self.number + direction)

    def done(self, result: int) -> None:
        self.view.commit_input()
        self.view.close_down()
        super().done(result)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if local_paths(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.view.open_paths(local_paths(event.mimeData()))

    def _menu_button(self) -> QWidget:
        """Return a button with all the commands, since a dialog has no menu bar."""
        more, dialog_commands = button("⋯", role="bare"), self._commands()
        set_accessible_name(more, Message("More"))
        more.setMenu(menu := CommandMenu(more, Message("More"), self))
        commands = [*dialog_commands, *pair_commands(self.view, self._services)]
        for name in _MENUS:
            menu.add_submenu(submenu := CommandMenu(menu, MENU_TITLES[name], self))
            submenu.add(command for command in commands if command.menu == name)
        add_commands(self, [command for command in commands if command.menu == "sound"])
        return more

    def _commands(self) -> list[Command]:
        return [
            Command("edit", Message("Undo"), partial(self._undo_or_redo, -1), ("Ctrl+Z",)),
            Command("edit", Message("Redo"), partial(self._undo_or_redo, 1), ("Ctrl+Y", "Ctrl+Shift+Z")),
            Command("file", Message("Save the work"), self._services.save_project, ("Ctrl+S",)),
            Command("view", Message("Previous file"), partial(self.step, -1), ("Alt+Left",)),
            Command("view", Message("Next file"), partial(self.step, 1), ("Alt+Right",)),
        ]

    def _save(self, services: Services) -> None:
        self.view.commit_input()
        self.session.pause(True)
        services.save_project()
        self.session.pause(False)
        self._show_storage()

    def _show_pair(self, number: int) -> None:
        self.view.commit_input()
        self.number, pair = number, self._pairs[number]
        self.name.setText(wording.printable(self._names[number] if self._names else pair.name))
        labels = (pair_side.label for pair_side in (pair.ref, pair.hyp) if pair_side.label not in ("", pair.name))
        self.files.setText(wording.printable(" ↔ ".join(labels)))
        self.position.setText(f"{number + 1:,} / {len(self._pairs):,}")
        self.previous.setEnabled(number > 0)
        self.next.setEnabled(number + 1 < len(self._pairs))
        if self._delivery:
            self._delivery.set_place(pair.name)
        is_first = self.session.preview is None and not self.session.is_busy
        self.session.extra_change, self._is_opening = self._change, True
        self.session.set_pair(pair)
        if pair.ref.is_unchecked or is_first:
            is_to_review = self._delivery is not None and not self._sentence and pair.job().can_inspect
            self.view.show_review(
                is_to_review and not pair.ref.is_unchecked and not (pair.result and pair.result.error)
            )
        self.view.take_focus()

    def _go_to_requested_place(self) -> None:
        details, result = self.session.details, self.view.input.result
        if not (details and self._is_opening):
            return
        self._is_opening = False
        if self._change:
            result.breakdown.go_to_frequent_error(self._change)
        sentences = details.score.sentences
        if sentences and self._sentence in sentences.ids:
            result.alignment.go_to_point(sentences[sentences.ids.index(self._sentence)].span[0])

    def _go_to_unjudged(self) -> None:
        def has_unjudged(pair: Pair) -> bool:
            if pair.ref.is_unchecked or not pair.job().can_score or (pair.result and pair.result.error):
                return False
            return pair.progress is None or pair.progress.judged < pair.progress.errors

        self.view.review.errors.opens_at = lambda error: self.session.pair.decision(error.id).verdict is None
        if not self._go_to_next_matching(has_unjudged):
            self.view.review.errors.opens_at = None
            is_done = not has_unjudged(self.session.pair)
            self.message.show_message(
                tr("Every error of these files is judged.")
                if is_done
                else tr("Every error under this filter is judged.")
            )

    def _go_to_unchecked(self) -> None:
        if not self._go_to_next_matching(lambda pair: pair.ref.is_unchecked):
            self.message.show_message(tr("Every sample of these files is done. Close this window to see the totals."))

    def _go_to_next_matching(self, is_wanted: Callable[[Pair], bool]) -> bool:
        """Show the next pair that `is_wanted` accepts, wrapping round. Return false if there is none."""
        others = [*range(self.number + 1, len(self._pairs)), *range(self.number)]
        if (next_number := next((number for number in others if is_wanted(self._pairs[number])), None)) is None:
            return False
        self._show_pair(next_number)
        self.message.show_message(tr("On to the next file: {name}", name=self.name.text()))
        return True

    def _undo_or_redo(self, direction: int) -> None:
        """Undo or redo one step, and show the pair that it changed.

        A change to the delivery itself, such as its pairing, is left for the main window, where its effect can be seen.
        """
        self.view.commit_input()
        history = self.session.pair.history
        step = history.undo_or_redo(direction)
        if any(isinstance(change.target, Delivery | Comparison) for change in step):
            history.undo_or_redo(-direction)
            return
        keys = {change.target: change.key for change in step}
        changed = [number for number, pair in enumerate(self._pairs) if pair in keys]
        if changed and self.number not in changed:
            self.view.review.errors.opens_at = lambda error: error.id == keys[self._pairs[changed[0]]]
            self._show_pair(changed[0])

    def _decline_save(self) -> None:
        self._services.decline_save()
        self._show_storage()

    def _show_storage(self) -> None:
        """Repeat the main window's storage text and its offer of a work file, which this dialog covers."""
        is_offered = self._services.is_save_offered()
        set_visible({self.offer: is_offered, self.storage: not is_offered})
        self.storage.setText(escape_mnemonics(wording.printable(self._services.storage_text())))

    def _show_hints(self) -> None:
        is_escape_taken = self.view.is_proofreading and self.view.playback.player.path is not None
        self._close.setText(tr("Close") if is_escape_taken else tr("Close (Esc)"))
        self.message.show_hints(str(pair_key_hints(self.view)))

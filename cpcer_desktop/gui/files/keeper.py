"""A tab's work file: saving, saying truly what is stored, and asking before anything is lost."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QWidget

from cpcer_desktop.core.problems import InputError, first_few
from cpcer_desktop.gui.background.threads import MANY, Aside
from cpcer_desktop.gui.files.sources import SourceWatcher, hold_texts
from cpcer_desktop.gui.files.waiting import Waiting
from cpcer_desktop.gui.rules.typed import has_more_than, may_drop_rules, with_words_of
from cpcer_desktop.gui.state.services import Services
from cpcer_desktop.gui.state.tab import Tab
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.gui.widgets.banner import Problem, Remedy
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.work.base import Work
from cpcer_desktop.work.history import FieldChange, Step
from cpcer_desktop.work.pair import Pair
from cpcer_desktop.work.rules import Rules
from cpcer_desktop.work.storage import SUFFIX

if TYPE_CHECKING:
    from cpcer_desktop.work.storage.work_file import WorkFile

_NOT_THE_USERS = "outcome", "files", "place", "withheld"
_PATHS_SHOWN = 8
_RECOUNT_MS = 120


def save_offer(save: Callable[[], object], decline: Callable[[], object]) -> Problem:
    text = Message("Your changes are not saved yet. A work file keeps each one as you make it.")
    return Problem(text, remedies=[Remedy(Message("Make a work file…"), save), Remedy(Message("Not now"), decline)])


class WorkKeeper(QObject):
    changed = Signal()
    _file_changed = Signal()

    def __init__(self, tab: Tab, services: Services) -> None:
        super().__init__(tab)
        self._tab, self._services = tab, services
        self.file: WorkFile | None = None
        self._is_users_own, self._is_touched, self._has_own_work = True, False, False
        self._is_missing_known = False
        self._offer: Literal["not made", "open", "declined"] = "not made"
        self.switched_off_lists: dict[str, Any] = {"equivalents": services.preferences.value.equivalents}
        self._kept_rules, self._first_about = tab.work.shared.rules, tab.work.about
        self.watcher = SourceWatcher(self, services.errands, tab.work)
        self.watcher.news.connect(self.changed)
        self._counter = Aside(self)
        self._recount = QTimer(self, singleShot=True, interval=_RECOUNT_MS)
        self._recount.timeout.connect(self._count_own_work)
        self._recount.timeout.connect(self._hear_file)  # Some changes leave nothing to write.
        self._file_changed.connect(self._hear_file, Qt.ConnectionType.QueuedConnection)
        self._stop_listening = tab.work.listen(self._hear)

    @property
    def path(self) -> Path | None:
        return self.file.path if self.file else None

    @property
    def text(self) -> str:
        if self.file is None:
            return (
                tr("Not saved · Ctrl+S keeps the work")
                if self._has_own_work or self._has_edited_file
                else tr("Offline · Nothing you enter is stored")
            )
        if self.file.problem:
            return tr("{name} · Changes are not being saved", name=self.file.path.name)
        is_saved = not self._is_touched
        return (
            tr("{name} · Saved", name=self.file.path.name)
            if is_saved
            else tr("{name} · Saving…", name=self.file.path.name)
        )

    @property
    def _has_edited_file(self) -> bool:
        work = self._tab.work
        return isinstance(work, Pair) and any(side.path and side.is_edited for side in (work.ref, work.hyp))

    @property
    def is_save_offered(self) -> bool:
        work = self._tab.work
        if self._offer != "open" or self.file or not self._tab.has_work_file:
            return False
        return not isinstance(work, Pair) or work.has_own_work or work.is_edited

    def decline_save(self) -> None:
        self._offer = "declined"
        self.changed.emit()

    def rules_for_next_work(self) -> Rules:
        """Return this work's rules without its equivalents, terms and layouts, unless they are saved under a name."""
        rules: Rules = self._tab.work.shared.rules
        if self._tab.is_empty():
            return rules  # They were typed for the transcripts that are about to be opened.
        is_named = rules.plain_name == self._kept_rules.name != ""
        return with_words_of(rules, self._kept_rules if is_named else self._services.preferences.rules)

    def problems(self) -> list[Problem]:
        problems, watcher = [], self.watcher
        if self.file and self.file.problem:
            problems.append(Problem(self.file.problem, True, [Remedy(Message("Save the work as…"), self.save_as)]))
        if withheld := self._tab.work.shared.withheld:
            text = Message(
                "This work names files on other drives or computers ({count:,}). They are not opened until you agree.",
                count=len(withheld),
            )
            problems.append(Problem(text, remedies=[Remedy(Message("Show them…"), self._ask_about_paths)]))
        if watcher.changed:
            text = Message(
                "Files that have changed since they were read: {count:,}, such as “{name}”. "
                "The work still has the old text.",
                count=len(watcher.changed),
                name=watcher.changed[0][0].side(watcher.changed[0][1]).label,
            )
            remedies = [Remedy(Message("Read them again"), partial(self._take_changed, False))]
            if any(side == "hyp" for _, side in watcher.changed):
                remedies.append(Remedy(Message("Take as the corrected delivery"), partial(self._take_changed, True)))
            problems.append(Problem(text, remedies=remedies))
        if watcher.missing and not self._is_missing_known:
            text = Message(
                "Files that have moved or gone: {count:,}. Their text is safe in the work file.", count=watcher.missing
            )
            problems.append(Problem(text, remedies=[Remedy(Message("Hide"), self._know_of_missing)]))
        if self.is_save_offered:
            problems.append(save_offer(self.save_as, self.decline_save))
        return problems

    def show_work(self, work: Work, file: "WorkFile | None" = None) -> None:
        """Ask `may_discard` first."""
        self._stop_listening()
        self._attach(file)
        # Somebody else's rules, or an example's, are not the user's preferences.
        self._is_users_own = file is None and work.rules == self._services.preferences.rules
        self._is_missing_known = False
        self._offer = "not made"
        self.switched_off_lists = {"equivalents": self._services.preferences.value.equivalents}
        self._kept_rules, self._first_about = work.shared.rules, work.about
        self._stop_listening = work.listen(self._hear)
        self.watcher.watch(work)
        self._tab.set_work(work)
        self._count_own_work()

    def follow_preferences(self) -> None:
        if self._is_users_own:
            self._kept_rules = self._services.preferences.rules
            self._tab.work.set_rules(self._kept_rules, undoable=False)

    def save(self) -> bool:
        self._tab.commit_input()
        if self.file and self.file.flush():
            self._services.say(tr("Saved. Every change is kept as you make it."))
            return True
        return (not self.file and not self._tab.work.has_own_work and self._tab.save_texts()) or self.save_as()

    def save_as(self) -> bool:
        from cpcer_desktop.work.storage.work_file import WorkFile

        self._tab.commit_input()
        work, parent = self._tab.work, self._parent()
        if not self._tab.has_work_file:
            dialogs.warn(parent, tr("A comparison is not kept in a work file. “Export” saves its report."))
            return False
        if self._tab.is_empty():
            self._services.say(tr("There is nothing to save yet."))
            return False
        suggestion = Path(self.path.name if self.path else dialogs.file_name_of(self._tab.work_name()) + SUFFIX)
        path = dialogs.choose_destination(parent, tr("Save the work"), suggestion)
        if path is None or not hold_texts(parent, self._services.errands, work, [work]):
            return False
        is_same = self.path is not None and self.path.absolute() == path.absolute()
        # Another window may have written verdicts to this file that are not here.
        problem = self.file.problem if self.file else None
        is_contested = is_same and problem is not None and problem.code == "work_file_in_use"
        if is_same and not is_contested:
            self._attach(None)
        self._pause(True)
        file = Waiting(parent, Message("Saving “{name}”…", name=path.name)).in_thread(
            partial(WorkFile.create, path, work, may_drop_verdicts=not is_contested)
        )
        self._pause(False)
        if file:
            self._attach(file)
            self._services.say(tr("Saved. Every change is kept as you make it."))
        work.shared.is_stored = self.file is not None
        self._count_own_work()
        return file is not None

    def may_discard(self, before_asking: Callable[[], object] = lambda: None, successor: Work | None = None) -> bool:
        self._tab.commit_input()
        work, preferences = self._tab.work, self._services.preferences
        if self.file and (not self._is_touched or self.file.flush()):
            return True
        has_names = work.about != self._first_about and not self._tab.is_empty()
        if not (self.file or work.has_own_work or work.about.comment or has_names):
            kept = self._kept_rules, preferences.rules, successor.rules if successor else self._kept_rules
            if has_more_than(work.rules, *kept):
                before_asking()
                return may_drop_rules(self._parent(), preferences, work) and self._tab.may_discard()
            return self._tab.may_discard()
        before_asking()
        if not self._tab.has_work_file:
            question = tr("A comparison’s verdicts, names and comment are not saved anywhere. Discard them?")
            return dialogs.ask(self._parent(), question, tr("Discard")) == 0
        question = tr("This work has verdicts or other changes that are not saved. Save it?")
        answer = dialogs.ask(self._parent(), question, tr("Save"), tr("Don’t save"))
        return answer == 1 or (answer == 0 and self.save_as())

    def close_down(self) -> None:
        self.watcher.close_down()
        self._recount.stop()
        self._counter.close_down()
        if self.file:
            self.file.close()

    def _parent(self) -> QWidget:
        return QApplication.activeModalWidget() or self._tab.window()

    def _pause(self, is_paused: bool) -> None:
        """Nothing may change the work while another thread writes it out."""
        self.watcher.is_paused = is_paused
        self._tab.pause(is_paused)

    def _attach(self, file: "WorkFile | None") -> None:
        if self.file:
            self.file.close()
        self.file, self._is_touched = file, False
        if file:
            file.on_change = self._file_changed.emit

    def _hear(self, step: Step) -> None:
        own = [change for change in step if change.field not in _NOT_THE_USERS and change.key != "source"]
        for change in own:
            if change.field == "rules" and self._is_users_own:
                self._services.preferences.remember(change.before, change.after)
            if change.field == "rules" and change.before.name != change.after.name == change.after.plain_name != "":
                self._kept_rules = change.after  # They have just come from their file, or gone into it.
        if self._offer == "not made" and any(map(self._is_verdict_or_correction, own)):
            self._offer = "open"
        if own:
            self._is_touched = True
            self._recount.start()
        if self.file and any(change.field in ("pairing", "ref", "hyp") and change.key is None for change in own):
            self.watcher.look_soon()
        if own or any(change.field == "withheld" for change in step):
            self.changed.emit()

    def _is_verdict_or_correction(self, change: FieldChange) -> bool:
        if change.key == "edited":
            return getattr(change.target, change.field).path is not None or not self._tab.is_entering_text()
        return change.field == "judgements"

    def _hear_file(self) -> None:
        if self.file and self.file.is_saved and not self.file.problem:
            self._is_touched = False
        self.changed.emit()

    def _count_own_work(self) -> None:
        def take(has_own_work: bool) -> None:
            self._has_own_work = has_own_work
            self.changed.emit()

        work = self._tab.work
        self._counter.submit(lambda: work.has_own_work, take, is_quick=len(work.pairs) < MANY)

    def _ask_about_paths(self) -> None:
        work = self._tab.work
        folders = sorted({str(path.parent) for path in work.shared.withheld})
        listed = first_few(folders, _PATHS_SHOWN, "\n")
        question = tr(
            "Look for files in these places? Agree only if you know them: a network place learns who you are."
        )
        if dialogs.ask(self._parent(), f"{question}\n\n{listed}", tr("Allow")) == 0:
            work.allow(work.shared.withheld)
            self.watcher.look_soon()

    def _take_changed(self, as_round: bool) -> None:
        changed = self.watcher.changed
        question = tr("Some of these texts were edited here. Read the files again, and drop those edits?")
        is_lossy = any(pair.side(side).is_edited and not (as_round and side == "hyp") for pair, side in changed)
        if is_lossy and dialogs.ask(self._parent(), question, tr("Read them again")) is None:
            return
        try:
            with self._tab.work.history.step():
                for pair, side in changed:
                    if as_round and side == "hyp":
                        pair.begin_round(replace(pair.hyp, source=None, edited=None))
                    else:
                        pair.reload(side)
        except InputError as error:
            dialogs.warn(self._parent(), error)
        self.watcher.look_soon()

    def _know_of_missing(self) -> None:
        self._is_missing_known = True
        self.changed.emit()

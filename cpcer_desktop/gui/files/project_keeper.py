"""Keep a tab's project safe: save its work file, watch its input files, and ask before anything is lost."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication, QWidget

from cpcer_desktop.formats import Source
from cpcer_desktop.gui.background.runners import MANY_PAIRS, call_on_window_thread, change_pairs_in_batches, make_runner
from cpcer_desktop.gui.background.wait_dialog import WaitDialog
from cpcer_desktop.gui.preferences import PreferenceStore
from cpcer_desktop.gui.tab import Services, Tab
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.gui.widgets.banner import Problem, Remedy
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.base import Project, load_sources
from cpcer_desktop.project.delivery import Delivery
from cpcer_desktop.project.file_names import WORK_FILE_SUFFIX
from cpcer_desktop.project.history import FieldChange, Step
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.project.pair_side import FileOrigin, WatchedFile, recheck_files
from cpcer_desktop.project.rules import Rules
from cpcer_desktop.scoring.problems import SIDES, InputError, Side, first_few
from cpcer_desktop.tasks.runner import BackgroundTask, TaskRunner

if TYPE_CHECKING:
    from cpcer_desktop.project.storage.work_file import WorkFile

_CHECK_EVERY_MS = 2000
_SHARE_OF_TIME = 0.03


class _FileCheck(NamedTuple):
    updates: dict[tuple[FileOrigin, str | None], WatchedFile]
    affected_pairs: list[Pair]
    unloaded: list[FileOrigin]
    changed: list[tuple[Pair, Side]]
    missing: int
    seconds: float


def _check_files(project: Project) -> _FileCheck:
    """Check which input files have changed or gone. Run it in a thread, since a network drive can take seconds."""
    started, pairs = monotonic(), list(project.pairs)
    updates = {watch.key: watch for watch in recheck_files(project.watched_files())}
    affected_pairs = (
        [pair for pair in pairs if any(watch.key in updates for watch in pair.pair_watched_files())] if updates else []
    )
    troubled = (pair for pair in pairs if any(watch.state != "same" for watch in pair.files))
    states = {(pair, side): pair.file_state(side) for pair in troubled for side in SIDES if pair.side(side).source}
    changed = [place for place, state in states.items() if state == "changed"]
    missing = [*states.values()].count("missing") if project.shared.is_stored else 0
    return _FileCheck(
        updates,
        affected_pairs,
        project.unloaded_files() if project.shared.is_stored else [],
        changed,
        missing,
        monotonic() - started,
    )


def cache_sources_with_progress(
    parent: QWidget, task_runner: TaskRunner, project: Project, pairs: Sequence[Project]
) -> bool:
    """Load and cache the texts that these pairs have not read yet. Return false if the user cancels."""
    text = Message("Reading the files…")
    origins = WaitDialog(parent, text).run_in_thread(
        lambda: [origin for pair in pairs for origin in pair.unloaded_files()]
    )
    sources = WaitDialog(parent, text).run_in_process(task_runner, partial(load_sources, origins)) if origins else {}
    if sources:
        change_pairs_in_batches(project, project.pairs, lambda pair: pair.cache_pair_sources(sources))
    return sources is not None


class SourceWatcher(QObject):
    """Poll a project's input files for changes.

    `changed` and `missing` cover only files whose text is cached. For a project with a work file, the watcher caches
    every text.
    """

    status_changed = Signal()

    def __init__(self, parent: QObject, task_runner: TaskRunner, project: Project) -> None:
        super().__init__(parent)
        self._task_runner, self._thread_runner = task_runner, make_runner(self, "thread")
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.check)
        self.is_paused = False
        self.watch(project)

    @property
    def is_busy(self) -> bool:
        return self._thread_runner.is_busy

    def watch(self, project: Project) -> None:
        self._project = project
        self.changed: list[tuple[Pair, Side]] = []
        self.missing = 0
        self._unreadable: set[FileOrigin] = set()
        self._thread_runner.forget(self)
        self._task_runner.forget(self)
        self.check_soon()

    def check_soon(self) -> None:
        self._timer.start(0)

    def check(self) -> None:
        self._timer.start(_CHECK_EVERY_MS)
        if not (self.is_paused or self._thread_runner.is_busy):
            self._thread_runner.submit(
                self, BackgroundTask(partial(_check_files, self._project), partial(self._on_checked, self._project))
            )

    def close_down(self) -> None:
        self._timer.stop()
        self._thread_runner.close_down()

    def _on_checked(self, project: Project, file_check: _FileCheck) -> None:
        self._timer.start(
            0 if file_check.affected_pairs else max(_CHECK_EVERY_MS, round(1000 * file_check.seconds / _SHARE_OF_TIME))
        )
        if self.is_paused:
            return
        self._unreadable -= {origin for origin, _ in file_check.updates}
        if (file_check.changed, file_check.missing) != (self.changed, self.missing):
            self.changed, self.missing = file_check.changed, file_check.missing
            self.status_changed.emit()
        wanted = [origin for origin in file_check.unloaded if origin not in self._unreadable]
        if wanted and not self._task_runner.is_working_for(self):
            self._task_runner.submit(
                self,
                BackgroundTask(partial(load_sources, wanted), partial(self._cache_sources, project), lambda _: None),
            )
        change_pairs_in_batches(
            project, file_check.affected_pairs, lambda pair: pair.update_pair_file_states(file_check.updates)
        )

    def _cache_sources(self, project: Project, sources: Mapping[FileOrigin, Source | InputError]) -> None:
        self._unreadable |= {origin for origin, source in sources.items() if isinstance(source, InputError)}
        if not self.is_paused:
            change_pairs_in_batches(project, project.pairs, lambda pair: pair.cache_pair_sources(sources))


_typed_parts = attrgetter("terms", "layouts", "threshold", "settings.equivalents", "settings.fillers", "guideline")


def has_unsaved_typed_rules(rules: Rules, *saved: Rules) -> bool:
    """Return whether `rules` has typed content, such as terms or a limit, that none of the `saved` rules has."""
    parts = zip(*map(_typed_parts, (rules, *saved)), strict=True)
    return any(part and part not in others for part, *others in parts)


def with_words_of(rules: Rules, saved: Rules) -> Rules:
    """Replace the parts of `rules` that may quote a transcript with those of the `saved` rules."""
    settings = replace(rules.settings, equivalents=saved.settings.equivalents)
    rules = replace(rules, settings=settings, terms=saved.terms, layouts=saved.layouts, name=saved.name)
    return rules.renamed_if_changed(saved)


def has_other_words(rules: Rules, other: Rules) -> bool:
    """Return whether the two differ in the words that change a result: terms and equivalents."""
    return (rules.terms, rules.settings.equivalents) != (other.terms, other.settings.equivalents)


def may_discard_rules(parent: QWidget, preferences: PreferenceStore, project: Project) -> bool:
    """Offer to save the project's typed rules under a name, and return whether to go on."""
    from cpcer_desktop.gui.rules.rules_dialog import save_named_rules

    question = tr("The terms or other scoring rules that you typed are not saved. Save them under a name?")
    answer, folder = dialogs.ask(parent, question, tr("Save to the list…"), tr("Don’t save")), preferences.rules_folder
    if answer == 0 and folder and (name := save_named_rules(parent, folder, project.shared.rules)):
        project.set_rules(replace(project.shared.rules, name=name))
        return True
    return answer == 1


_AUTOMATIC_FIELDS = "result", "files", "place", "withheld"
_PATHS_SHOWN = 8
_RECOUNT_MS = 120


class ProjectKeeper(QObject):
    """Manage one tab's work file: save it, report what is stored, and ask before anything is discarded."""

    changed = Signal()

    def __init__(self, tab: Tab, services: Services) -> None:
        super().__init__(tab)
        self._tab, self._services = tab, services
        self.file: WorkFile | None = None
        self._uses_preferred_rules, self._has_unsaved_changes, self._has_user_changes = True, False, False
        self._is_missing_dismissed = False
        self._offer: Literal["not made", "open", "declined"] = "not made"
        self.switched_off_lists: dict[str, Any] = {"equivalents": services.preferences.value.equivalents}
        self._saved_rules, self._initial_metadata = tab.project.shared.rules, tab.project.about
        self.watcher = SourceWatcher(self, services.task_runner, tab.project)
        self.watcher.status_changed.connect(self.changed)
        self._thread_runner = make_runner(self, "thread")
        self._recount = QTimer(self, singleShot=True, interval=_RECOUNT_MS)
        self._recount.timeout.connect(self._check_user_changes)
        self._recount.timeout.connect(self._on_file_changed)  # Some changes leave nothing to write.
        self._announce_file_change = call_on_window_thread(self, self._on_file_changed)
        self._stop_listening = tab.project.listen(self._on_step)

    @property
    def path(self) -> Path | None:
        return self.file.path if self.file else None

    @property
    def storage_text(self) -> str:
        """The footer's statement of whether and where the project is saved."""
        if self.file is None:
            return (
                tr("Not saved · Ctrl+S keeps the work")
                if self._has_user_changes or self._has_edited_file
                else tr("Offline · Nothing you enter is stored")
            )
        if self.file.problem:
            return tr("{name} · Changes are not being saved", name=self.file.path.name)
        is_saved = not self._has_unsaved_changes
        return (
            tr("{name} · Saved", name=self.file.path.name)
            if is_saved
            else tr("{name} · Saving…", name=self.file.path.name)
        )

    @property
    def _has_edited_file(self) -> bool:
        project = self._tab.project
        return isinstance(project, Pair) and any(side.path and side.is_edited for side in (project.ref, project.hyp))

    @property
    def is_save_offered(self) -> bool:
        project = self._tab.project
        if self._offer != "open" or self.file or not self._tab.has_work_file:
            return False
        return not isinstance(project, Pair) or project.has_review_work or project.is_edited

    def decline_save(self) -> None:
        self._offer = "declined"
        self.changed.emit()

    def rules_for_next_work(self) -> Rules:
        """Return this work's rules without its equivalents, terms and layouts, unless they are saved under a name."""
        rules: Rules = self._tab.project.shared.rules
        if self._tab.is_empty():
            return rules  # They were typed for the transcripts that are about to be opened.
        is_named = rules.base_name == self._saved_rules.name != ""
        return with_words_of(rules, self._saved_rules if is_named else self._services.preferences.rules)

    def problems(self) -> list[Problem]:
        """Return the problems with the work file and the input files, for the window's banner."""
        problems, watcher = [], self.watcher
        if self.file and self.file.problem:
            problems.append(Problem(self.file.problem, True, [Remedy(Message("Save the work as…"), self.save_as)]))
        if withheld := self._tab.project.shared.withheld:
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
            remedies = [Remedy(Message("Read them again"), partial(self._reload_changed_files, False))]
            if any(side == "hyp" for _, side in watcher.changed):
                remedies.append(
                    Remedy(Message("Take as the corrected delivery"), partial(self._reload_changed_files, True))
                )
            problems.append(Problem(text, remedies=remedies))
        if watcher.missing and not self._is_missing_dismissed:
            text = Message(
                "Files that have moved or gone: {count:,}. Their text is safe in the work file.", count=watcher.missing
            )
            problems.append(Problem(text, remedies=[Remedy(Message("Hide"), self._dismiss_missing_notice)]))
        return problems

    def show_project(self, project: Project, file: "WorkFile | None" = None) -> None:
        """Show another project on the tab, with its work file if it has one. Call `may_discard` first."""
        self._stop_listening()
        self._attach(file)
        # Changes to rules from a work file or an example must not become the user's preferences.
        self._uses_preferred_rules = file is None and project.rules == self._services.preferences.rules
        self._is_missing_dismissed = False
        self._offer = "not made"
        self.switched_off_lists = {"equivalents": self._services.preferences.value.equivalents}
        self._saved_rules, self._initial_metadata = project.shared.rules, project.about
        self._stop_listening = project.listen(self._on_step)
        self.watcher.watch(project)
        self._tab.set_project(project)
        self._check_user_changes()

    def follow_preferences(self) -> None:
        """Give the project the user's current default rules, unless its rules came from elsewhere."""
        if self._uses_preferred_rules:
            self._saved_rules = self._services.preferences.rules
            self._tab.project.set_rules(self._saved_rules, undoable=False)

    def save(self) -> bool:
        self._tab.commit_input()
        if self.file and self.file.flush():
            self._services.show_status(tr("Saved. Every change is kept as you make it."))
            return True
        return (not self.file and not self._tab.project.has_review_work and self._tab.save_texts()) or self.save_as()

    def save_as(self) -> bool:
        from cpcer_desktop.project.storage.work_file import WorkFile

        self._tab.commit_input()
        project, parent = self._tab.project, self._parent()
        if not isinstance(project, Pair | Delivery):
            dialogs.warn(parent, tr("A comparison is not kept in a work file. “Export” saves its report."))
            return False
        if self._tab.is_empty():
            self._services.show_status(tr("There is nothing to save yet."))
            return False
        suggestion = Path(
            self.path.name if self.path else dialogs.safe_file_name(self._tab.project_name()) + WORK_FILE_SUFFIX
        )
        path = dialogs.choose_destination(parent, tr("Save the work"), suggestion)
        if path is None or not cache_sources_with_progress(parent, self._services.task_runner, project, [project]):
            return False
        is_same = self.path is not None and self.path.absolute() == path.absolute()
        # Another window may have written verdicts to this file that are not here.
        problem = self.file.problem if self.file else None
        is_contested = is_same and problem is not None and problem.code == "work_file_in_use"
        if is_same and not is_contested:
            self._attach(None)
        self._pause(True)
        file = WaitDialog(parent, Message("Saving “{name}”…", name=path.name)).run_in_thread(
            partial(WorkFile.create, path, project, may_drop_verdicts=not is_contested)
        )
        self._pause(False)
        if file:
            self._attach(file)
            self._services.show_status(tr("Saved. Every change is kept as you make it."))
        project.shared.is_stored = self.file is not None
        self._check_user_changes()
        return file is not None

    def may_discard(self, before_asking: Callable[[], object] = lambda: None, successor: Project | None = None) -> bool:
        """Ask about anything unsaved, and return whether the project may be closed or replaced by `successor`."""
        self._tab.commit_input()
        project, preferences = self._tab.project, self._services.preferences
        if self.file and (not self._has_unsaved_changes or self.file.flush()):
            return True
        has_names = project.about != self._initial_metadata and not self._tab.is_empty()
        if not (self.file or project.has_review_work or project.about.comment or has_names):
            kept = self._saved_rules, preferences.rules, successor.rules if successor else self._saved_rules
            if has_unsaved_typed_rules(project.rules, *kept):
                before_asking()
                return may_discard_rules(self._parent(), preferences, project) and self._tab.may_discard()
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
        self._thread_runner.close_down()
        if self.file:
            self.file.close()

    def _parent(self) -> QWidget:
        return QApplication.activeModalWidget() or self._tab.window()

    def _pause(self, is_paused: bool) -> None:
        """Stop or resume background changes, which must not happen while another thread writes the project out."""
        self.watcher.is_paused = is_paused
        self._tab.pause(is_paused)
        self._services.analyzer.pause(is_paused)

    def _attach(self, file: "WorkFile | None") -> None:
        if self.file:
            self.file.close()
        self.file, self._has_unsaved_changes = file, False
        if file:
            file.on_change = self._announce_file_change
            self._services.preferences.remember_work_file(file.path)
            dialogs.start_choosers_in(file.path.absolute().parent)

    def _on_step(self, step: Step) -> None:
        user_changes = [change for change in step if change.field not in _AUTOMATIC_FIELDS and change.key != "source"]
        for change in user_changes:
            if change.field == "rules" and self._uses_preferred_rules:
                self._services.preferences.remember_rule_change(change.before, change.after)
            if change.field == "rules" and change.before.name != change.after.name == change.after.base_name != "":
                # These rules were just loaded from their file or saved to it.
                self._saved_rules = change.after
        if self._offer == "not made" and any(map(self._is_verdict_or_correction, user_changes)):
            self._offer = "open"
        if user_changes:
            self._has_unsaved_changes = True
            self._recount.start()
        if self.file and any(
            change.field in ("pairing", "ref", "hyp") and change.key is None for change in user_changes
        ):
            self.watcher.check_soon()
        if user_changes or any(change.field == "withheld" for change in step):
            self.changed.emit()

    def _is_verdict_or_correction(self, change: FieldChange) -> bool:
        if change.key == "edited":
            return getattr(change.target, change.field).path is not None or not self._tab.is_entering_text()
        return change.field == "decisions" or (change.field == "proofreading" and change.key == "edits")

    def _on_file_changed(self) -> None:
        if self.file and self.file.is_saved and not self.file.problem:
            self._has_unsaved_changes = False
        self.changed.emit()

    def _check_user_changes(self) -> None:
        def on_result(has_user_changes: bool) -> None:
            self._has_user_changes = has_user_changes
            self.changed.emit()

        project = self._tab.project
        self._thread_runner.submit(
            self, BackgroundTask(lambda: project.has_review_work, on_result, is_quick=len(project.pairs) < MANY_PAIRS)
        )

    def _ask_about_paths(self) -> None:
        project = self._tab.project
        folders = sorted({str(path.parent) for path in project.shared.withheld})
        listed = first_few(folders, _PATHS_SHOWN, "\n")
        question = tr(
            "Look for files in these places? Agree only if you know them: a network place learns who you are."
        )
        if dialogs.ask(self._parent(), f"{question}\n\n{listed}", tr("Allow")) == 0:
            project.allow_paths(project.shared.withheld)
            self.watcher.check_soon()

    def _reload_changed_files(self, as_round: bool) -> None:
        changed = self.watcher.changed
        question = tr("Some of these texts were edited here. Read the files again, and drop those edits?")
        is_lossy = any(pair.side(side).is_edited and not (as_round and side == "hyp") for pair, side in changed)
        if is_lossy and dialogs.ask(self._parent(), question, tr("Read them again")) is None:
            return
        try:
            with self._tab.project.history.step():
                for pair, side in changed:
                    if as_round and side == "hyp":
                        pair.begin_round(replace(pair.hyp, source=None, edited=None))
                    else:
                        pair.reload(side)
        except InputError as error:
            dialogs.warn(self._parent(), error)
        self.watcher.check_soon()

    def _dismiss_missing_notice(self) -> None:
        self._is_missing_dismissed = True
        self.changed.emit()

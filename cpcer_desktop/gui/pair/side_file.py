"""Open, save and reload the file of one side of a pair.

The old text stays in place until the new file has been read, so a failure loses nothing.
"""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from cpcer_desktop.formats import ReadOptions, is_audio
from cpcer_desktop.gui.files.input_files import ENCODING_ERROR_CODES
from cpcer_desktop.gui.files.project_keeper import has_other_words
from cpcer_desktop.gui.pair.session import PairSession
from cpcer_desktop.gui.pair.text_saver import TextSaver, sides_sharing_text
from cpcer_desktop.gui.tab import Services
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.gui.widgets.banner import Problem, Remedy
from cpcer_desktop.gui.widgets.composition import commit_composition
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.file_names import file_display_name, name_key
from cpcer_desktop.project.pair import ListeningState, Pair
from cpcer_desktop.project.pair_side import BLANK_SIDE, PairSide
from cpcer_desktop.reports import wording
from cpcer_desktop.scoring.problems import SIDES, InputError, Side
from cpcer_desktop.tasks.runner import BackgroundTask

if TYPE_CHECKING:
    from cpcer_desktop.project.background_files import OpenedTranscript


def is_tied_to_texts(pair: Pair, services: Services) -> bool:
    """Return whether other transcripts would overwrite this pair's work file or be scored with its words."""
    if pair.match:
        return False
    return pair.shared.is_stored or has_other_words(pair.shared.rules, services.next_pair_rules())


class SideFile(QObject):
    """Open, save and clear one side's file.

    `changed` fires when `activity` or `problem` changes. `others_dropped` carries any drop that is not a single
    transcript.
    """

    changed = Signal()
    opened = Signal()
    refused = Signal()
    others_dropped = Signal(list)

    def __init__(self, pane: QWidget, side: Side, session: PairSession, services: Services) -> None:
        super().__init__(pane)
        self._pane, self._side, self._session, self._services = pane, side, session, services
        self.saver = TextSaver(pane, services)
        self.activity = ""
        self.problem: Problem | None = None

    @property
    def is_opening(self) -> bool:
        return self._services.task_runner.is_working_for(self)

    def dismiss(self) -> None:
        self.problem = None
        self.changed.emit()

    def may_discard(self) -> bool:
        commit_composition()
        return self.saver.may_discard(self._session.pair, self._side)

    def save(self, *, elsewhere: bool = False) -> bool:
        commit_composition()
        return self.saver.save(self._session.pair, self._side, elsewhere=elsewhere)

    def choose(self, *, title: str = "") -> None:
        """Ask for a file and open it. Without a `title`, the chooser is named after the side."""
        title = title or self._session.pair.about.side_name(self._side)
        if path := dialogs.choose_file(self._pane, title, dialogs.transcript_filter()):
            self.open(path)

    def open_dropped(self, paths: list[Path]) -> None:
        is_transcript = len(paths) == 1 and not paths[0].is_dir() and not is_audio(paths[0])
        if is_transcript:
            self.open(paths[0])
        else:
            # This is deferred, because a question asked now would freeze the program that the files were dragged from.
            QTimer.singleShot(0, self, partial(self.others_dropped.emit, paths))

    def open(self, path: Path, options: ReadOptions | None = None) -> None:
        """Load a file into this side. Reopening the same file keeps its read options."""
        current = self._session.pair.side(self._side)
        if self._session.pair.match and path != current.path:
            self._services.show_status(tr("To pair other files, close this window and use the list."))
        elif self._check_unlocked():
            is_same = current.path == path and not current.column
            new_side = replace(current, source=None, edited=None) if is_same else PairSide(path, path.name)
            self._load(replace(new_side, options=options or new_side.options))

    def clear(self) -> None:
        pair = self._session.pair
        if not self._check_unlocked():
            return
        remaining = [side for side in SIDES if side not in sides_sharing_text(pair, self._side)]
        is_last = all(pair.side(side).is_blank for side in remaining)
        if is_last and not pair.shared.is_stored and is_tied_to_texts(pair, self._services):
            self._start_work(BLANK_SIDE)
            return
        is_stored_text = pair.shared.is_stored and not pair.match and not pair.side(self._side).is_blank
        if not (self.confirm_replacement("") if is_stored_text else self.may_discard()):
            return
        self._services.task_runner.forget(self)
        self.activity = ""
        with pair.history.step():
            for side in sides_sharing_text(pair, self._side):
                pair.open(side, BLANK_SIDE)
            if all(pair.side(side).is_blank for side in SIDES) and not pair.has_review_work:
                pair.set_listening(ListeningState())
        self.dismiss()

    def confirm_replacement(self, text: str) -> bool:
        """Return whether `text` may replace this side's transcript. The user may put it into new work instead."""
        pair = self._session.pair
        if not is_tied_to_texts(pair, self._services):
            return True
        question = tr(
            "This replaces most or all of “{side}”. Are you still working on the same recording?",
            side=pair.about.side_name(self._side),
        )
        answer = dialogs.ask(self._pane, question, tr("Yes, change this work"), tr("No, start new work"))
        if answer == 1:
            self._start_work(PairSide(edited=text or None))
        return answer == 0

    def show_read_options(self, *, builds_template: bool = False) -> None:
        """Open the “View as read” dialog for this side."""
        from cpcer_desktop.gui.files.read_options_dialog import ReadOptionsDialog

        commit_composition()
        pair = self._session.pair
        current = pair.side(self._side)
        if current.is_blank or (current.needs_loading and current.path in pair.shared.withheld):
            return
        path = (
            None
            if (current.source and current.source.container) or current.path in pair.shared.withheld
            else current.path
        )
        source = None if current.needs_loading else current.current_source()
        dialog = ReadOptionsDialog(self._pane, self._services, pair.job().read_options(self._side), path, source)
        dialog.options_chosen.connect(lambda options: self._apply_options(options, dialog.applies_to_similar))
        if builds_template:
            dialog.show_template_builder()
        dialog.open()

    def _check_unlocked(self) -> bool:
        pair = self._session.pair
        if pair.side(self._side).is_locked:
            self._services.show_status(
                tr("“{side}” is locked. Unlock it to change it.", side=pair.about.side_name(self._side))
            )
        return not pair.side(self._side).is_locked

    def _load(self, new_side: PairSide) -> None:
        from cpcer_desktop.project.background_files import open_transcript

        assert new_side.path
        on_loaded = partial(self._on_loaded, self._session.pair, new_side)
        self._services.task_runner.submit(
            self, BackgroundTask(partial(open_transcript, new_side), on_loaded, partial(self._on_load_failed, new_side))
        )
        self.activity = tr("Opening “{name}”…", name=wording.printable(new_side.path.name))
        self.changed.emit()

    def _on_loaded(self, pair: Pair, new_side: PairSide, opened: "OpenedTranscript") -> None:
        self.activity = ""
        self.changed.emit()
        before = pair.side(self._side)
        if pair is not self._session.pair and self._session.pair.match:
            return
        if opened.has_several_results and new_side.path:
            self._services.open_many({"ref": [new_side.path]})
        elif opened.test_set:
            self._open_test_set(*opened.test_set)
        elif not self.may_discard():
            return
        elif pair.side(self._side).source is not before.source and pair.side(self._side).path == new_side.path:
            self._load(new_side)  # The edits were saved into this very file just now.
        elif self._check_unlocked():
            self._replace_side(opened.side)

    def _open_test_set(self, reference: PairSide, hypothesis: PairSide) -> None:
        pair = Pair(self._services.next_pair_rules())
        pair.start_over(reference, hypothesis)
        pair.history.clear()
        if self._services.start_project(pair):
            self.opened.emit()

    def _replace_side(self, new_side: PairSide) -> None:
        pair = self._session.pair
        before = pair.side(self._side)
        is_another = not before.is_blank and before.path != new_side.path
        if (pair.has_review_work and before.path != new_side.path) or (
            is_another and is_tied_to_texts(pair, self._services)
        ):
            self._replace_reviewed_side(new_side)
        else:
            with pair.history.step():
                pair.open(self._side, new_side)
                if is_another and self._side == "ref" and _pairing_key(before) != _pairing_key(new_side):
                    pair.set_listening(ListeningState())
        self.opened.emit()

    def _replace_reviewed_side(self, new_side: PairSide) -> None:
        pair = self._session.pair
        question = tr(
            "This pair is being reviewed. Is “{name}” a new version of the same transcript?", name=new_side.label
        )
        answer = dialogs.ask(self._pane, question, tr("Yes, keep the verdicts"), tr("No, start new work"))
        if answer == 0 and self._side == "hyp":
            pair.begin_round(new_side)
        elif answer == 0:
            pair.open(self._side, new_side)
        elif answer == 1:
            self._start_work(new_side)

    def _start_work(self, new_side: PairSide) -> None:
        pair = Pair(self._services.next_pair_rules())
        pair.open(self._side, new_side)
        pair.history.clear()
        self._services.start_project(pair)

    def _apply_options(self, options: ReadOptions, keeps_layout: bool) -> None:
        pair, options = self._session.pair, replace(options, speakers=True, known_layouts=())
        current = pair.side(self._side)
        with pair.history.step():
            if keeps_layout and options.layout:
                pair.add_layout(options.layout)
            if options.encoding == current.options.encoding:
                pair.set_options(self._side, options)
        if options.encoding != current.options.encoding and self._check_unlocked():
            self._load(replace(current, options=options, source=None, edited=None))

    def _on_load_failed(self, new_side: PairSide, error: InputError) -> None:
        def choose_encoding() -> None:
            from cpcer_desktop.gui.files.read_options_dialog import ReadOptionsDialog

            dialog = ReadOptionsDialog(self._pane, self._services, new_side.options, new_side.path)
            dialog.options_chosen.connect(lambda options: self._load(replace(new_side, options=options)))
            dialog.open()

        remedies = [Remedy(Message("Choose encoding…"), choose_encoding)] * (error.code in ENCODING_ERROR_CODES)
        text = Message("“{name}” was not opened. {cause}", name=new_side.label, cause=error)
        self.problem = Problem(text, True, [*remedies, Remedy(Message("Close"), self.dismiss)])
        self.activity = ""
        self.refused.emit()
        self.changed.emit()


def _pairing_key(side: PairSide) -> str | None:
    return name_key(file_display_name(side.path)) if side.path else None

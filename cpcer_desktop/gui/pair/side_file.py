"""Opening, saving and rereading one side's file. The text stays until another has been read, so nothing is lost."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from cpcer_desktop.core.problems import SIDES, InputError, Side
from cpcer_desktop.formats import AUDIO_SUFFIXES, ReadOptions
from cpcer_desktop.gui.background.calls import Call
from cpcer_desktop.gui.pair.saving import TextSaver, sides_of_text
from cpcer_desktop.gui.pair.session import Session
from cpcer_desktop.gui.reading import ENCODING_FAULTS
from cpcer_desktop.gui.rules.typed import has_other_words
from cpcer_desktop.gui.state.services import Services
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.gui.widgets.banner import Problem, Remedy
from cpcer_desktop.gui.widgets.composition import commit_composition
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.reports import wording
from cpcer_desktop.work.pair import Listening, Pair
from cpcer_desktop.work.pairing.keys import key_of, name_of
from cpcer_desktop.work.sides import BLANK, PairSide

if TYPE_CHECKING:
    from cpcer_desktop.gui.background.opening import Opened


def is_tied_to_texts(pair: Pair, services: Services) -> bool:
    """Return whether other transcripts would overwrite this pair's work file or be scored with its words."""
    if pair.match:
        return False
    return pair.shared.is_stored or has_other_words(pair.shared.rules, services.next_pair_rules())


class SideFile(QObject):
    """`changed` says that `activity` or `problem` has. `others_dropped` carries all but one transcript."""

    changed = Signal()
    opened = Signal()
    refused = Signal()
    others_dropped = Signal(list)

    def __init__(self, pane: QWidget, side: Side, session: Session, services: Services) -> None:
        super().__init__(pane)
        self._pane, self._side, self._session, self._services = pane, side, session, services
        self.saver = TextSaver(pane, services)
        self.activity = ""
        self.problem: Problem | None = None

    @property
    def is_opening(self) -> bool:
        return self._services.errands.is_working_for(self)

    def dismiss(self) -> None:
        self.problem = None
        self.changed.emit()

    def may_discard(self) -> bool:
        commit_composition()
        return self.saver.may_discard(self._session.pair, self._side)

    def save(self, *, elsewhere: bool = False) -> bool:
        commit_composition()
        return self.saver.save(self._session.pair, self._side, elsewhere=elsewhere)

    def choose(self) -> None:
        title = self._session.pair.about.side_name(self._side)
        if path := dialogs.choose_file(self._pane, title, dialogs.transcript_filter()):
            self.open(path)

    def take_dropped(self, paths: list[Path]) -> None:
        is_transcript = len(paths) == 1 and not paths[0].is_dir() and paths[0].suffix.lower() not in AUDIO_SUFFIXES
        if is_transcript:
            self.open(paths[0])
        else:
            # Later, since a question asked now would freeze the program that the files were dragged from.
            QTimer.singleShot(0, self, partial(self.others_dropped.emit, paths))

    def open(self, path: Path, options: ReadOptions | None = None) -> None:
        """The same file keeps the way it was read."""
        own = self._session.pair.side(self._side)
        if self._session.pair.match and path != own.path:
            self._services.say(tr("To pair other files, close this window and use the list."))
        elif self._is_unlocked():
            is_same = own.path == path and not own.column
            given = replace(own, source=None, edited=None) if is_same else PairSide(path, path.name)
            self._load(replace(given, options=options or given.options))

    def clear(self) -> None:
        pair = self._session.pair
        if not self._is_unlocked():
            return
        remaining = [side for side in SIDES if side not in sides_of_text(pair, self._side)]
        is_last = all(pair.side(side).is_blank for side in remaining)
        if is_last and not pair.shared.is_stored and is_tied_to_texts(pair, self._services):
            self._start_work(BLANK)
            return
        is_stored_text = pair.shared.is_stored and not pair.match and not pair.side(self._side).is_blank
        if not (self.confirm_replacement("") if is_stored_text else self.may_discard()):
            return
        self._services.errands.forget(self)
        self.activity = ""
        with pair.history.step():
            for side in sides_of_text(pair, self._side):
                pair.open(side, BLANK)
            if all(pair.side(side).is_blank for side in SIDES) and not pair.has_own_work:
                pair.set_listening(Listening())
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

    def show_reading(self, *, teaches: bool = False) -> None:
        from cpcer_desktop.gui.reading.dialog import ReadingDialog

        commit_composition()
        pair = self._session.pair
        own = pair.side(self._side)
        if own.is_blank or (own.needs_loading and own.path in pair.shared.withheld):
            return
        path = None if (own.source and own.source.container) or own.path in pair.shared.withheld else own.path
        source = None if own.needs_loading else own.current_source()
        dialog = ReadingDialog(self._pane, self._services, pair.job().read_options(self._side), path, source)
        dialog.options_chosen.connect(lambda options: self._apply_options(options, dialog.similar))
        if teaches:
            dialog.teach()
        dialog.open()

    def _is_unlocked(self) -> bool:
        pair = self._session.pair
        if pair.side(self._side).is_locked:
            self._services.say(tr("“{side}” is locked. Unlock it to change it.", side=pair.about.side_name(self._side)))
        return not pair.side(self._side).is_locked

    def _load(self, given: PairSide) -> None:
        from cpcer_desktop.gui.background.opening import open_transcript

        assert given.path
        take = partial(self._take, self._session.pair, given)
        self._services.errands.submit(self, Call(partial(open_transcript, given), take, partial(self._refuse, given)))
        self.activity = tr("Opening “{name}”…", name=wording.printable(given.path.name))
        self.changed.emit()

    def _take(self, pair: Pair, given: PairSide, opened: "Opened") -> None:
        self.activity = ""
        self.changed.emit()
        before = pair.side(self._side)
        if pair is not self._session.pair and self._session.pair.match:
            return
        if opened.has_several_results and given.path:
            self._services.open_many({"ref": [given.path]})
        elif opened.test_set:
            self._take_test_set(*opened.test_set)
        elif not self.may_discard():
            return
        elif pair.side(self._side).source is not before.source and pair.side(self._side).path == given.path:
            self._load(given)  # The edits were saved into this very file just now.
        elif self._is_unlocked():
            self._put(opened.side)

    def _take_test_set(self, reference: PairSide, hypothesis: PairSide) -> None:
        pair = Pair(self._services.next_pair_rules())
        pair.start_over(reference, hypothesis)
        pair.history.clear()
        if self._services.start_work(pair):
            self.opened.emit()

    def _put(self, given: PairSide) -> None:
        pair = self._session.pair
        before = pair.side(self._side)
        is_another = not before.is_blank and before.path != given.path
        if (pair.has_own_work and before.path != given.path) or (is_another and is_tied_to_texts(pair, self._services)):
            self._put_beside_work(given)
        else:
            with pair.history.step():
                pair.open(self._side, given)
                if is_another and self._side == "ref" and _key(before) != _key(given):
                    pair.set_listening(Listening())
        self.opened.emit()

    def _put_beside_work(self, given: PairSide) -> None:
        pair = self._session.pair
        question = tr(
            "This pair is being reviewed. Is “{name}” a new version of the same transcript?", name=given.label
        )
        answer = dialogs.ask(self._pane, question, tr("Yes, keep the verdicts"), tr("No, start new work"))
        if answer == 0 and self._side == "hyp":
            pair.begin_round(given)
        elif answer == 0:
            pair.open(self._side, given)
        elif answer == 1:
            self._start_work(given)

    def _start_work(self, given: PairSide) -> None:
        pair = Pair(self._services.next_pair_rules())
        pair.open(self._side, given)
        pair.history.clear()
        self._services.start_work(pair)

    def _apply_options(self, options: ReadOptions, keeps_layout: bool) -> None:
        pair, options = self._session.pair, replace(options, speakers=True, known_layouts=())
        own, rules = pair.side(self._side), pair.shared.rules
        with pair.history.step():
            if keeps_layout and options.layout and options.layout not in rules.layouts:
                pair.amend_rules(replace(rules, layouts=(*rules.layouts, options.layout)))
            if options.encoding == own.options.encoding:
                pair.set_options(self._side, options)
        if options.encoding != own.options.encoding and self._is_unlocked():
            self._load(replace(own, options=options, source=None, edited=None))

    def _refuse(self, given: PairSide, error: InputError) -> None:
        def choose_encoding() -> None:
            from cpcer_desktop.gui.reading.dialog import ReadingDialog

            dialog = ReadingDialog(self._pane, self._services, given.options, given.path)
            dialog.options_chosen.connect(lambda options: self._load(replace(given, options=options)))
            dialog.open()

        remedies = [Remedy(Message("Choose encoding…"), choose_encoding)] * (error.code in ENCODING_FAULTS)
        text = Message("“{name}” was not opened. {cause}", name=given.label, cause=error)
        self.problem = Problem(text, True, [*remedies, Remedy(Message("Close"), self.dismiss)])
        self.activity = ""
        self.refused.emit()
        self.changed.emit()


def _key(side: PairSide) -> str | None:
    return key_of(name_of(side.path)) if side.path else None

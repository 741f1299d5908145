"""The review view of a transcript that has no reference: its findings and corrections beside the editor."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QHideEvent, QKeyEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QWidget

from cpcer_desktop.audio.player import TimeSpan
from cpcer_desktop.formats import clean_text
from cpcer_desktop.gui.background.live_proofreading import (
    PlacedFinding,
    ProofreadDetails,
    compute_proofread_details,
    with_suggestions,
)
from cpcer_desktop.gui.pair.session import PairSession
from cpcer_desktop.gui.proofread.accuracy_line import AccuracyLine
from cpcer_desktop.gui.proofread.proofread_editor import ProofreadEditor
from cpcer_desktop.gui.proofread.proofread_lists import DISMISS_KEY, TAKE_ALL_KEY, TAKE_KEY, ProofreadLists
from cpcer_desktop.gui.proofread.proofread_playback import ProofreadPlayback
from cpcer_desktop.gui.proofread.tracked_text import Band, Highlight
from cpcer_desktop.gui.review.all_files import AllFiles
from cpcer_desktop.gui.sound.pair_hearing import PairHearing
from cpcer_desktop.gui.sound.player_bar import PlayerBar
from cpcer_desktop.gui.tab import Services
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.gui.widgets.banner import Banner, Problem, Remedy
from cpcer_desktop.gui.widgets.box_layouts import Card, column, splitter
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.delivery import Delivery
from cpcer_desktop.project.history import Step
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.project.scoring_job import ScoringJob
from cpcer_desktop.reports.wording import clock_text
from cpcer_desktop.review.categories import Category
from cpcer_desktop.review.corrected_transcript import CorrectedTranscript
from cpcer_desktop.review.detectors import DETECTORS
from cpcer_desktop.review.draft import Change, Draft, Position
from cpcer_desktop.review.proofreading import Timeline, most_doubtful
from cpcer_desktop.review.recording_times import sync_point_in
from cpcer_desktop.review.word_diff import replacements
from cpcer_desktop.scoring.transcript import Transcript

_LIST_DELAY_MS = 200
_STILL_CHECKING = Message("Still checking. Places to check will appear here.")
_SEVERITY_ORDER = {"error": 0, "hint": 1, "warning": 2}
"""What is most worth hearing. A guideline's warning can usually be judged by eye."""


class _Checked(NamedTuple):
    """The latest findings, and the draft that they were found in."""

    draft: Draft
    findings: Sequence[PlacedFinding] = ()


class ProofreadPage(QWidget):
    """Proofread the session's pair. Corrections go into the pair as they are typed, and the findings follow."""

    def __init__(
        self, session: PairSession, bar: PlayerBar, hearing: PairHearing, services: Services, delivery: Delivery | None
    ) -> None:
        super().__init__()
        self._session, self._player, self._show_status = session, bar.player, services.show_status
        self._bar, self._hearing = bar, hearing
        self._all_files = AllFiles(self, services, delivery) if delivery else None
        self.accuracy, self.banner, self.misplaced = AccuracyLine(session, bar), Banner(), Banner()
        self.lists, self.editor = ProofreadLists(), ProofreadEditor()
        self.playback = ProofreadPlayback(session, bar, self.editor)
        self.current: PlacedFinding | None = None
        self._checked = _Checked(self.editor.draft)
        self._details: ProofreadDetails | None = None
        self._requested: ScoringJob | None = None
        self._is_waiting = self._is_resumed = False
        self._quick_pass: set[str] | None = None
        self._search = ""
        self._list_timer = QTimer(self, singleShot=True, interval=_LIST_DELAY_MS)
        text = Card(column(self.editor, margins=(1, 10, 2, 4)))
        body = splitter("proofread", Qt.Orientation.Horizontal, {self.lists: 32, text: 68})
        body.restoreState(services.preferences.saved_layout(body.objectName()))
        self.setLayout(column(self.accuracy, self.banner, self.misplaced, body, spacing=9, grows=body))
        services.analyzer.changed.connect(self._show_empty_text)
        self._connect()
        self._reset()

    @property
    def is_busy(self) -> bool:
        return self._is_waiting or self._list_timer.isActive()

    def take_focus(self) -> None:
        self.editor.setFocus()

    def commit_input(self) -> None:
        """Hand the pair the syllable that is being composed, and what has been played."""
        self.editor.commit_input()
        self.playback.store()

    def showEvent(self, event: QShowEvent) -> None:
        self.playback.is_active = True
        self._request_details()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._player.pause()
            self.playback.is_active = False

    def _connect(self) -> None:
        lists, session = self.lists, self._session
        self.editor.edited.connect(self._on_edited)
        self.editor.play_wanted.connect(self._on_clicked)
        self._list_timer.timeout.connect(self._show_lists)
        lists.finding_picked.connect(self.go_to)
        lists.take_wanted.connect(self.take_suggestion)
        lists.dismiss_wanted.connect(self.dismiss)
        lists.change_picked.connect(self._go_to_change)
        lists.revert_wanted.connect(self._revert)
        lists.remark_wanted.connect(self._annotate)
        lists.filtered.connect(self._show_lists)
        lists.note.returnPressed.connect(self.take_focus)
        self.accuracy.quick_pass_wanted.connect(self.begin_quick_pass)
        self.playback.spot_check_ended.connect(self._continue_quick_pass)
        self._player.duration_changed.connect(self._resume)
        self._player.duration_changed.connect(self._show_accuracy)
        session.replaced.connect(self._reset)
        session.changed.connect(self._request_details)
        session.changed.connect(self._list_timer.start)
        session.stepped.connect(self._on_step)
        for widget in (self, self.editor, lists.findings, lists.changes, lists.note):
            widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Take this page's keys before the window's shortcuts, which serve the review against a reference."""
        is_press = event.type() == QEvent.Type.KeyPress
        if not (isinstance(event, QKeyEvent) and (is_press or event.type() == QEvent.Type.ShortcutOverride)):
            return False
        if (command := self._keys().get(QKeySequence(event.keyCombination()).toString())) is None:
            return False
        event.accept()
        if is_press and not event.isAutoRepeat():
            self.editor.commit_input()
            command()
        return True

    def _keys(self) -> dict[str, Callable[[], object]]:
        keys: dict[str, Callable[[], object]] = {
            "F8": partial(self.step, 1),
            "Shift+F8": partial(self.step, -1),
            "F4": lambda: self.go_to(self.current) if self.current else self.editor.play_from_cursor(),
            "Shift+F4": self.editor.play_from_cursor,
            "F3": self._find_next,
            TAKE_KEY: partial(self.take_suggestion, False),
            TAKE_ALL_KEY: partial(self.take_suggestion, True),
            DISMISS_KEY: self.dismiss,
        }
        if self._player.path:
            keys |= {"Esc": self._player.toggle, "F2": self.playback.select_played_word}
        return keys

    def _reset(self) -> None:
        self._details = None
        self.editor.show_draft(Draft.of(Transcript(())))
        self.editor.setReadOnly(True)
        self._checked, self._requested = _Checked(self.editor.draft), None
        self.current, self._quick_pass, self._is_resumed = None, None, False
        self._show_lists()

    def _on_edited(self, draft: Draft, is_typing: bool) -> None:
        if self._details:  # Otherwise the draft is that of a transcript that has just been replaced.
            self._session.pair.set_corrections(draft.edits, is_typing=is_typing)

    def _on_step(self, step: Step) -> None:
        edits = self._session.pair.proofreading.edits
        if any(change.field == "hyp" and change.key in (None, "edited", "options") for change in step):
            self._reset()
        elif (
            self._details
            and any(change.field == "proofreading" and change.key in (None, "edits") for change in step)
            and edits != self.editor.draft.edits
        ):
            self._show_undone(Draft.of(self.editor.draft.transcript, edits))
        if any(change.field == "decisions" or change.key == "edits" for change in step):
            self._list_timer.start()
        self._show_accuracy()

    def _show_undone(self, draft: Draft) -> None:
        """Show a draft that undo or redo brought back, with the cursor where it differs."""
        shown = self.editor.draft
        self.editor.show_draft(draft)
        for index, (old, new) in enumerate(zip(shown.lines, draft.lines, strict=False)):
            if old != new:
                runs = replacements(old.text, new.text)
                self.editor.select(Position(index, runs[-1].new_end if runs else 0))
                break

    def _request_details(self) -> None:
        """Ask for the findings and times once the session has caught up with the last edit."""
        session = self._session
        self._show_accuracy()
        job = session.pair.job()
        last = self._requested
        is_known = last is not None and job.has_same_scoring_inputs(last) and job.recording == last.recording
        if self.isVisible() and not (is_known or self._is_waiting or session.is_stale or session.failure):
            self._requested, self._is_waiting = job, True
            session.request(compute_proofread_details, self._on_details, self._on_failure)
        self._show_empty_text()

    def _show_empty_text(self) -> None:
        """Word an empty list of findings, which means that there are none only once the checks have ended."""
        is_checking = (
            self._hearing.is_busy or self._is_waiting or (self._session.is_stale and not self._session.failure)
        )
        findings = self.lists.findings
        findings.empty_text = _STILL_CHECKING if is_checking else Message("Nothing to check.")
        findings.viewport().update()

    def _on_failure(self, message: str) -> None:
        self._is_waiting = False
        self._show_empty_text()
        self._show_status(message)

    def _on_details(self, pair: Pair, details: ProofreadDetails | None) -> None:
        self._is_waiting = False
        if details and pair is self._session.pair:
            self._details, editor = details, self.editor
            if details.transcript != editor.draft.transcript or editor.isReadOnly():
                editor.show_draft(Draft.of(details.transcript, pair.proofreading.edits))
                editor.setReadOnly(False)
            is_current = details.edits == editor.draft.edits
            draft = editor.draft if is_current else Draft.of(editor.draft.transcript, details.edits)
            self._checked = _Checked(draft, details.findings)
            editor.set_timeline(Timeline(draft, details.words, pair.listening.offset) if details.words else None)
            self._show_lists()
            self._resume()
        self._request_details()

    def _resume(self) -> None:
        """Go to where the listening stopped, once both the recording and its word times are there."""
        work, duration = self._session.pair.proofreading, self._player.duration
        if self._is_resumed or not (duration and self.editor.timeline):
            return
        self._is_resumed = True
        if work.played and work.fits(duration) and not work.is_complete() and not self._player.position:
            self.playback.go_to(work.played[-1][1] if work.played[-1][1] < duration - 1 else work.unheard()[0][0])

    def _show_accuracy(self) -> None:
        pair = self._session.pair
        self.accuracy.is_in_quick_pass = self._quick_pass is not None
        # The few seconds that playing adds between two results would otherwise make the figure flicker.
        is_stale = not (pair.result and pair.result.job.has_same_scoring_inputs(pair.job()))
        self.accuracy.show_result(pair.result if is_stale else pair.effective_result, is_stale=is_stale)
        work = pair.proofreading
        gaps = [item.seconds for item in self._listed() if item.finding.kind == "missing_speech" and item.seconds]
        is_shown = self.isVisible() and work.fits(self._player.duration or 0)
        self._bar.waveform.show_coverage(work.heard if is_shown else (), gaps if is_shown else ())

    def _is_dismissed(self, finding_id: str) -> bool:
        return self._session.pair.decision(finding_id).verdict == "accept"

    def _range_of(self, item: PlacedFinding) -> tuple[Position, Position]:
        draft, found_in = self.editor.draft, self._checked.draft
        start = draft.position_from(found_in, item.start)
        return start, max(draft.position_from(found_in, item.end, is_end=True), start)

    def _is_outdated(self, item: PlacedFinding) -> bool:
        """Tell whether a finding's words or speaker were corrected since it was found."""
        draft, found_in = self.editor.draft, self._checked.draft
        if draft is found_in:
            return False
        start, end = self._range_of(item)
        if item.finding.suggested_speaker:
            return draft.lines[start.line].speaker != found_in.lines[item.start.line].speaker
        return draft.text_between(start, end) != item.words

    def _listed(self) -> list[PlacedFinding]:
        return self.lists.findings.rows.items

    def _show_lists(self) -> None:
        self._list_timer.stop()
        lists, editor = self.lists, self.editor
        lists.kinds = {item.finding.kind: DETECTORS[item.finding.kind].label for item in self._checked.findings}
        listed = [
            item
            for item in self._checked.findings
            if item.finding.kind not in lists.hidden_kinds
            and (self._quick_pass is None or item.finding.id in self._quick_pass)
            and (lists.shows_dismissed or not self._is_dismissed(item.finding.id))
            and not self._is_outdated(item)
        ]
        lists.show_findings(listed, self._is_dismissed)
        lists.show_changes(editor.draft.changes, editor.time_at)
        highlights, bands = [], []
        for finding, start, end, _, seconds in listed:
            if self._is_dismissed(finding.id):
                continue
            if finding.kind == "missing_speech" and seconds:
                bands.append(Band(finding.id, start, *seconds))
            else:
                highlights.append(Highlight(finding.id, start, end, finding.severity))
        editor.set_findings(self._checked.draft, highlights, bands)
        self._set_current(editor.current_finding)
        self._show_accuracy()
        notices = self._session.pair.result.notices if self._session.pair.result and editor.draft.misplaced else ()
        discard = Remedy(Message("Discard them"), self._discard_misplaced)
        problems = [
            Problem(notice.text, False, [discard]) for notice in notices if notice.code == "corrections_unmatched"
        ]
        self.misplaced.show_problems(problems)

    def _discard_misplaced(self) -> None:
        self._session.pair.set_corrections(Draft(self.editor.draft.transcript, self.editor.draft.lines).edits)

    def _set_current(self, finding_id: str | None) -> None:
        item = self.current = next((item for item in self._listed() if item.finding.id == finding_id), None)
        self.editor.current_finding = finding_id
        self.editor.viewport().update()
        is_dismissed = item is not None and self._is_dismissed(item.finding.id)
        may_recur = bool(item and self._all_files and self._all_files.may_recur(item.finding, self._session.pair))
        alike = len(self._alike(item)) if item else 0
        self.lists.show_current(item, alike=alike, is_dismissed=is_dismissed, may_recur=may_recur)

    def _alike(self, item: PlacedFinding) -> list[PlacedFinding]:
        """Return a finding and each open one that is corrected with it."""
        others = (other for other in self._checked.findings if other is not item and other.is_like(item))
        alike = [item, *(other for other in others if not self._is_dismissed(other.finding.id))]
        return [each for each in alike if not self._is_outdated(each)]

    def _on_clicked(self, seconds: float, finding_id: str | None) -> None:
        self._set_current(finding_id)

    def go_to(self, item: PlacedFinding) -> None:
        """Select a finding's words, so that typing replaces them, and play it."""
        self.lists.show_list("findings")
        self._set_current(item.finding.id)
        start, end = self._range_of(item)
        self.editor.select(start, end if item.finding.severity == "hint" or item.can_be_taken else None)
        self.editor.select_band(item.finding.id)
        self.take_focus()
        if item.seconds and self._player.path:
            self.playback.play_finding(*item.seconds)

    def step(self, direction: int) -> None:
        """Go to the next or previous finding: from the current one if the cursor is on it, else from the cursor."""
        self._show_lists()
        items, position = self._listed(), self.editor.position()
        if self.current and self._is_at_cursor(self.current):
            number = items.index(self.current) + direction
        else:
            number = sum(self._range_of(item)[0] < position for item in items) - (direction < 0)
        if 0 <= number < len(items):
            self.go_to(items[number])
        elif self._quick_pass is not None and direction > 0:
            self.begin_quick_pass(0)
            self._show_status(tr("The quick pass is over."))
        elif items:
            self.go_to(items[number % len(items)])
        else:
            self._show_status(str(self.lists.findings.empty_text))

    def _is_at_cursor(self, item: PlacedFinding) -> bool:
        start, end = self._range_of(item)
        return start <= self.editor.position() <= end

    def _finding_in_hand(self) -> PlacedFinding | None:
        self._show_lists()
        if self.current is None:
            self._set_current(self.editor.finding_at(self.editor.position()))
        return self.current

    def take_suggestion(self, everywhere: bool) -> None:
        """Make the current finding's suggestion a correction, or that of every finding like it, as one undo step."""
        if not ((item := self._finding_in_hand()) and item.can_be_taken):
            self._show_status(tr("There is no suggestion here. Type the right words."))
            return
        if everywhere and self._all_files and self._all_files.offer(item.finding, self._session.pair):
            self._show_lists()
            self.take_focus()
            return
        taken = self._alike(item) if everywhere else [item]
        ranges = zip(taken, map(self._range_of, taken), strict=True)
        draft = with_suggestions(
            self.editor.draft, [each._replace(start=start, end=end) for each, (start, end) in ranges]
        )
        cursor = self._range_of(item)[0]
        self.editor.apply(draft, draft.position_from(self.editor.draft, cursor))
        remaining = [other for other in self._checked.findings if other is not item]
        self._checked, self._requested = self._checked._replace(findings=remaining), None
        self._move_on()

    def dismiss(self) -> None:
        """Dismiss the current finding, or take its dismissal back."""
        if item := self._finding_in_hand():
            is_dismissed = self._is_dismissed(item.finding.id)
            self._session.pair.set_verdict([item.finding.id], None if is_dismissed else "accept")
            self._move_on()

    def _move_on(self) -> None:
        self._show_lists()
        self.take_focus()
        if self._quick_pass is not None:
            self.step(1)

    def begin_quick_pass(self, minutes: int) -> None:
        """Play, one after another, the most doubtful places that fit into the time. With 0, list all findings again."""
        self._quick_pass = None
        self._show_lists()
        if not minutes:
            return
        doubtful = [(item.finding, item.seconds) for item in self._listed() if item.seconds]
        doubtful = [entry for entry in doubtful if not self._is_dismissed(entry[0].id)]
        doubtful.sort(key=lambda entry: (_SEVERITY_ORDER[entry[0].severity], entry[0].rank or 0))
        requests = [TimeSpan(*seconds).with_margins for _, seconds in doubtful]
        spans = [(request.start, request.end or request.start) for request in requests]
        if chosen := most_doubtful(spans, minutes * 60 * self._player.settings.speed):
            self._quick_pass = {doubtful[index][0].id for index in chosen}
            self._show_lists()
            self._show_status(
                tr("Places in the quick pass: {count:,}. Typing pauses it, and F8 goes on.", count=len(chosen))
            )
            self.go_to(self._listed()[0])
        else:
            self._show_status(tr("No doubtful place is known yet. They appear as the model listens."))

    def _continue_quick_pass(self) -> None:
        if self._quick_pass is not None:
            self.step(1)

    def _go_to_change(self, change: Change) -> None:
        if change in self.editor.draft.changes:
            self.editor.select(change.position)
            if (seconds := self.editor.time_at(change.position)) is not None and self._player.path:
                self._bar.show_span(seconds, seconds + 1, reached=False)

    def _revert(self, change: Change | None) -> None:
        if change in self.editor.draft.changes:
            self.editor.revert(change)
            self._show_lists()

    def _annotate(self, change: Change | None, category: Category | None, note: str | None) -> None:
        if change and change in self.editor.draft.changes:
            draft = self.editor.draft.annotate(change, category=category, note=note)
            self.editor.apply(draft, self.editor.position(), is_typing=note is not None)
            self._show_lists()

    def add_sync_point(self, seconds: float) -> None:
        """Record that the word at the cursor is said at this time."""
        self.editor.commit_input()
        pair, corrected = self._session.pair, CorrectedTranscript(self.editor.draft)
        index, offset = self.editor.selection()[0]
        word = Position(index, self.editor.draft.lines[index].text.rfind(" ", 0, offset) + 1)
        if place := corrected.locate(word):
            sync_point = sync_point_in(corrected.transcript, *place, seconds)
            pair.set_listening(replace(pair.listening, sync_points=(*pair.listening.sync_points, sync_point)))
            self._show_status(tr("Marked at {time}. The estimates around it follow.", time=clock_text(seconds)))

    def begin_finding(self, *, replaces: bool) -> None:
        """Ask for words to find or, as corrections, to replace everywhere."""
        self._player.pause()
        selected = self.editor.draft.text_between(*self.editor.selection())
        if not (words := dialogs.ask_text(self, Message("Find"), Message("Words to find"), selected or self._search)):
            return
        self._search = words
        if not replaces:
            self._find_next()
            return
        new = dialogs.ask_text(self, Message("Replace"), Message("Correct them everywhere to"), words)
        if new is not None:
            draft, matches = self.editor.draft, self._matches()
            for start in reversed(matches):
                draft = draft.replace(start, Position(start.line, start.offset + len(words)), clean_text(new))
            self.editor.apply(draft, draft.position_from(self.editor.draft, self.editor.position()))
            self._show_status(tr("Places corrected: {count:,}. Ctrl+Z undoes it.", count=len(matches)))

    def _matches(self) -> list[Position]:
        pattern, lines = re.compile(re.escape(self._search)), enumerate(self.editor.draft.lines)
        return [Position(index, match.start()) for index, line in lines for match in pattern.finditer(line.text)]

    def _find_next(self) -> None:
        if not self._search:
            self.begin_finding(replaces=False)
        elif matches := self._matches():
            start = next((match for match in matches if match >= self.editor.selection()[1]), matches[0])
            self.editor.select(start, Position(start.line, start.offset + len(self._search)))
            self._show_status(tr("Found {count:,}. F3 goes to the next.", count=len(matches)))
        else:
            self._show_status(tr("“{words}” is not in the transcript.", words=self._search))

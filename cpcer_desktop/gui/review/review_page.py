"""The review page, with its single-key shortcuts and the form that corrects an error in place."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QInputMethodEvent, QInputMethodQueryEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QGridLayout, QWidget

from cpcer_desktop.gui.alignment.view import AlignmentView, RowPoint
from cpcer_desktop.gui.background import text_edits
from cpcer_desktop.gui.background.text_edits import SideWording
from cpcer_desktop.gui.pair.remedies import empty_result_hint
from cpcer_desktop.gui.pair.session import PairSession
from cpcer_desktop.gui.pair.side_edits import apply_edited_texts
from cpcer_desktop.gui.review.all_files import AllFiles
from cpcer_desktop.gui.review.error_list import ErrorListCard
from cpcer_desktop.gui.review.filter_bar import BAR_HEIGHT
from cpcer_desktop.gui.review.score_line import ScoreLine
from cpcer_desktop.gui.review.verdict_bar import VerdictBar, VerdictScope, has_named_sides, shorten_name
from cpcer_desktop.gui.sound.playback_controller import PlaybackController
from cpcer_desktop.gui.sound.player_bar import SKIP_SECONDS
from cpcer_desktop.gui.tab import Services
from cpcer_desktop.gui.widgets.actions import escape_mnemonics
from cpcer_desktop.gui.widgets.banner import Banner
from cpcer_desktop.gui.widgets.box_layouts import BAR_MARGINS, Card, column, divider, row, splitter
from cpcer_desktop.gui.widgets.captions import Text, on_restyle, set_accessible_name
from cpcer_desktop.gui.widgets.composition import commit_composition
from cpcer_desktop.gui.widgets.controls import button, combo, label, line_edit, set_choices, typed_text
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.delivery import Delivery
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.project.rules import ReportMetadata
from cpcer_desktop.reports import wording
from cpcer_desktop.review.categories import CATEGORY_LABELS
from cpcer_desktop.review.detectors import DETECTORS
from cpcer_desktop.review.findings import Finding
from cpcer_desktop.review.suggestions import suggestion_key
from cpcer_desktop.review.verdicts import VERDICTS, ids_with_effect
from cpcer_desktop.scoring.problems import SIDE_NAMES, SIDES, Side

_Key, _Modifier, _Query = Qt.Key, Qt.KeyboardModifier, Qt.InputMethodQuery
_KEY_NAMES = {
    _Key.Key_Space.value: " ",
    _Key.Key_Left.value: "Left",
    _Key.Key_Right.value: "Right",
    _Key.Key_Up.value: "Up",
    _Key.Key_Down.value: "Down",
    _Key.Key_Delete.value: "Delete",
    _Key.Key_Return.value: "Enter",
    _Key.Key_Enter.value: "Enter",
}
_COMMAND_MODIFIERS = _Modifier.ControlModifier | _Modifier.AltModifier | _Modifier.MetaModifier
_MODIFIER_KEYS = _Key.Key_Shift, _Key.Key_Control, _Key.Key_Alt, _Key.Key_Meta, _Key.Key_CapsLock
_REPEATABLE_KEYS = ("Left", "Right", "Up", "Down")


class SingleKeyShortcuts(QObject):
    """Filter the keys of the watched widgets while their page is shown.

    These widgets accept an input method on the note's behalf, or the first letter of a Korean note would arrive as
    a Latin one. Moving the focus ends a composition, so composed text is forwarded to the note, and the focus
    follows with the next ordinary key.
    """

    def __init__(self, page: QWidget, keys: Mapping[str, Callable[[], object]], verdicts: VerdictBar) -> None:
        super().__init__(page)
        self._page, self._keys, self._verdicts = page, keys, verdicts

    def watch(self, *widgets: QWidget) -> None:
        """Handle the keys pressed in these widgets."""
        for widget in widgets:
            widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QInputMethodQueryEvent) and isinstance(watched, QWidget) and self._page.isVisible():
            self._answer_query(watched, event)
            return True
        if isinstance(event, QInputMethodEvent) and self._page.isVisible():
            self._take_composition(event)
            return True
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and self._page.isVisible():
            return self._take_key(event)
        if event.type() == QEvent.Type.FocusOut:
            self._verdicts.is_composing_note = False
        return False

    def _answer_query(self, widget: QWidget, event: QInputMethodQueryEvent) -> None:
        """Enable the input method, and place its candidate window at the note."""
        note = self._verdicts.note
        cursor: QRect = note.inputMethodQuery(_Query.ImCursorRectangle)
        event.setValue(_Query.ImEnabled, True)
        event.setValue(_Query.ImCursorRectangle, cursor.translated(widget.mapFromGlobal(note.mapToGlobal(QPoint()))))
        event.accept()

    def _take_composition(self, event: QInputMethodEvent) -> None:
        verdicts, text = self._verdicts, event.commitString() + event.preeditString()
        if not verdicts.is_composing_note:
            # Some input methods deliver digits and spaces as committed text.
            if not event.preeditString() and (command := self._keys.get(unicodedata.normalize("NFKC", text))):
                command()
                return
            if not (text and verdicts.continue_note()):
                return
        verdicts.is_composing_note = True
        QApplication.sendEvent(verdicts.note, event)
        verdicts.is_composing_note = bool(event.preeditString() or verdicts.note.text())

    def _take_key(self, event: QKeyEvent) -> bool:
        verdicts = self._verdicts
        if event.key() in _MODIFIER_KEYS:
            return False
        if not verdicts.is_composing_note:
            if event.modifiers() & _COMMAND_MODIFIERS:
                return False
            name = _KEY_NAMES.get(event.key(), unicodedata.normalize("NFKC", event.text()))
            if name in ("Up", "Down") and event.modifiers() & _Modifier.ShiftModifier:
                return False  # The list extends its selection.
            if name in self._keys:
                # A key that is held a moment too long must not judge errors that nobody has seen.
                if name in _REPEATABLE_KEYS or not event.isAutoRepeat():
                    self._keys[name]()
                return True
            if not (typed_text(event) and verdicts.continue_note()):
                return bool(typed_text(event))
        verdicts.note.setFocus()
        QApplication.sendEvent(verdicts.note, event)
        return True


class CorrectionForm(QWidget):
    """The form for retyping the words or changing the speaker at one error, in any file format.

    `applied` carries the new wording of each changed side. Its speaker is `None` if that stays the same.
    """

    applied = Signal(object)
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._before: Mapping[Side, SideWording] = {}
        self.names = {side: label(role="muted") for side in SIDES}
        self.words = {side: line_edit(Message("No words"), lambda _: None) for side in SIDES}
        self.speakers = {side: combo(Message("Speaker"), {}, lambda _: None) for side in SIDES}
        buttons = button(Message("Cancel"), self.closed.emit), button(Message("Correct it"), self.apply, "primary")
        grid = QGridLayout(self)
        grid.setContentsMargins(13, 10, 13, 11)
        grid.setSpacing(8)
        grid.setColumnStretch(2, 1)
        for number, side in enumerate(SIDES):
            set_accessible_name(self.words[side], SIDE_NAMES[side])
            self.words[side].setClearButtonEnabled(False)
            self.words[side].setMaxLength(2**31 - 1)
            for column_index, widget in enumerate(
                (self.names[side], self.speakers[side], self.words[side], buttons[number])
            ):
                grid.addWidget(widget, number, column_index)
        self.hide()

    def set_side_names(self, metadata: ReportMetadata) -> None:
        for side in SIDES:
            self.names[side].setText(wording.printable(metadata.side_name(side)))

    def begin(
        self,
        before: Mapping[Side, SideWording],
        speakers: Mapping[Side, Sequence[str]],
        editable_sides: Sequence[Side],
    ) -> None:
        """Show the form. Only `editable_sides` can be changed, and the last of them gets the cursor."""
        self._before = before
        for side in SIDES:
            text, speaker = before[side]
            self.words[side].setText(text)
            choices = {name: wording.speaker_name(name) for name in (speaker or "", *speakers[side])}
            set_choices(self.speakers[side], choices, speaker or "")
            self.speakers[side].setVisible(any(len(names) > 1 for names in speakers.values()))
            self.speakers[side].setEnabled(side in editable_sides and len(speakers[side]) > 1)
            self.words[side].setEnabled(side in editable_sides)
        self.show()
        self.words[editable_sides[-1]].setFocus()
        self.words[editable_sides[-1]].selectAll()

    def apply(self) -> None:
        commit_composition()
        changed = {}
        for side, (text, speaker) in self._before.items():
            chosen = self.speakers[side].currentData()
            after = SideWording(self.words[side].text().strip(), None if chosen == (speaker or "") else chosen)
            if after != (text, None):
                changed[side] = after
        if changed:
            self.applied.emit(changed)
        self.closed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.apply()
        elif event.key() == Qt.Key.Key_Escape:
            self.closed.emit()
        elif event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            words = self.words["ref" if event.key() == Qt.Key.Key_Up else "hyp"]
            words.setFocus(Qt.FocusReason.TabFocusReason)
        else:
            event.ignore()


class SuggestionBar(QWidget):
    """What a check has found, with buttons that make its correction. `taken` is true for all findings like it."""

    taken = Signal(bool)

    def __init__(self) -> None:
        super().__init__()
        self.message = label(wrap=True)
        self.take = button("", lambda: self.taken.emit(False))
        self.take_all = button("", lambda: self.taken.emit(True))
        for take_button in (self.take, self.take_all):
            take_button.hide()  # They have no text until a finding is shown.
        self.take.setToolTip("Ctrl+T")
        self.take_all.setToolTip("Ctrl+Shift+T")
        self.setLayout(row(self.message, self.take, self.take_all, margins=(13, 8, 13, 0), grows=self.message))
        self.hide()

    def show_finding(self, finding: Finding | None, alike: int, may_recur: bool) -> None:
        """Show a finding of a check, or hide for any other.

        `alike` counts the file's findings with its correction, and `may_recur` says that other files may have more.
        """
        self.setVisible(finding is not None and not finding.has_counterpart)
        if finding is None or finding.has_counterpart:
            return
        self.message.setText(wording.printable(str(finding.message)))
        words = shorten_name(finding.suggested_speaker or finding.suggestion or "", _LONGEST_SUGGESTION)
        text = tr("Mask") if finding.kind == "personal_data" else tr("Change to “{words}”", words=words)
        self.take.setText(escape_mnemonics(text))
        self.take.setVisible(alike > 0)
        self.take_all.setText(tr("All…") if may_recur else tr("All {count:,}", count=alike))
        self.take_all.setVisible(alike > 1 or may_recur)


_LONGEST_SUGGESTION = 16
_EMPTY_HINT = Message("Put the two transcripts in under “Input”.\nTo try reviewing with sound, choose “Load example”.")


class ReviewPage(QWidget):
    """The error list, the current error in its context, the verdict buttons and the reviewed score.

    `all_judged` fires when the list has no unjudged error left.
    """

    all_judged = Signal()

    def __init__(
        self, session: PairSession, playback: PlaybackController, services: Services, delivery: Delivery | None
    ) -> None:
        super().__init__()
        self._session, self._playback, self._show_status, self._delivery = (
            session,
            playback,
            services.show_status,
            delivery,
        )
        self._all_files = AllFiles(self, services, delivery) if delivery else None
        self._delivery_count: tuple[Finding | None, int] = None, 0
        self.score_line, self.banner = ScoreLine(session), Banner()
        self.errors, self.view = ErrorListCard(session, playback), AlignmentView()
        self.verdicts, self.correction_form, self.suggestion = VerdictBar(), CorrectionForm(), SuggestionBar()
        self.open_recording = button(Message("Open a recording…"), playback.bar.choose, "link")
        self.equate_link = button(Message("Add to equivalents (Ctrl+G)"), self.equate_current, "link")
        self.correct_link = button(Message("Correct here (F2)"), self.begin_correcting, "link")
        links = self.open_recording, self.equate_link, self.correct_link
        bar = row(label(Message("Alignment"), "heading"), None, *links, margins=BAR_MARGINS)
        bar.addStrut(BAR_HEIGHT)
        context = Card(
            column(
                bar,
                divider(),
                self.view,
                divider(),
                self.suggestion,
                self.verdicts,
                self.correction_form,
                grows=self.view,
            )
        )
        body = splitter("review", Qt.Orientation.Horizontal, {self.errors: 49, context: 51})
        body.restoreState(services.preferences.saved_layout(body.objectName()))
        self.setLayout(column(self.score_line, self.banner, body, spacing=6, grows=body))
        SingleKeyShortcuts(self, self._keys(), self.verdicts).watch(self.errors.table, self.view, playback.bar)
        self._connect()
        self._show_verdict()

    @property
    def current(self) -> Finding | None:
        return self.errors.table.current

    def take_focus(self) -> None:
        self.errors.table.setFocus()

    def judge(self, verdict: str | None) -> None:
        """Give the selected errors a verdict as one undo step, or clear it with `None`.

        A first verdict moves on to the next unjudged error, and a changed verdict moves to the next row.
        """
        self.verdicts.commit_input()
        pair, table = self._session.pair, self.errors.table
        chosen = next((known for known in VERDICTS if known == verdict), None)
        selected = table.selected_errors
        if not (targets := [error for error in selected if chosen in (None, *DETECTORS[error.kind].verdicts)]):
            return
        if (error := targets[-1]) is not self.current:
            self.errors.go_to(error, is_reached=False)
        was_judged, following = error.id in self.errors.verdicts, self.errors.adjacent_error(1)
        with self.errors.keeping_position():
            if len(selected) > 1:
                pair.set_verdict([target.id for target in targets], chosen)
            elif self._delivery and self.verdicts.in_delivery.isChecked():
                self._delivery.set_verdict_on_equal(error, chosen)
            elif len(turn := self._targeted_errors(error)) > 1 or not self.verdicts.in_file.isChecked():
                pair.set_verdict([part.id for part in turn], chosen)
            else:
                pair.set_verdict(pair.equal_finding_ids(error), chosen)
        self.verdicts.reset_scope()
        if chosen is None or was_judged:
            self.errors.go_near(following if chosen and following else error)
        else:
            self.next_unjudged()

    def next_unjudged(self) -> None:
        if not self.errors.go_to_unjudged():
            self.errors.go_near(self.current)
            self.all_judged.emit()

    def begin_note(self) -> None:
        self.verdicts.note.setFocus()
        self.verdicts.note.end(False)

    def equate_current(self) -> None:
        """Add the current error's two spellings to the equivalents."""
        if self._can_equate() and self.current:
            self.add_equivalents(*self.current.change)

    def add_equivalents(self, reference: str, hypothesis: str) -> None:
        self._session.pair.add_equivalents(reference, hypothesis)
        self._show_status(
            tr("“{one}” and “{other}” now count as equal. Ctrl+Z undoes it.", one=reference, other=hypothesis)
        )

    def copy_from_other_side(self, side: Side) -> None:
        """Correct the current error by giving `side` the other side's words or speaker.

        A check's finding has no other side, so the same two keys take its suggestion, once or everywhere.
        """
        if (error := self.current) and not error.has_counterpart:
            self.take_suggestion(everywhere=side == "ref")
        elif error and self._unlocked_sides(side):
            self._correct(partial(text_edits.copy_from_other_side, side, self._targeted_errors(error)), error)
            self.errors.step(1)

    def take_suggestion(self, everywhere: bool) -> None:
        """Make the correction that the current finding suggests, or that of every finding like it, as one undo step."""
        findings = self._alike_findings()[: None if everywhere else 1]

        def on_corrected(pair: Pair, texts: text_edits.EditedTexts) -> None:
            with self.errors.keeping_position():
                if apply_edited_texts(self, self._session, pair, texts):
                    self._show_status(tr("Replaced: {count:,}. Ctrl+Z undoes them all.", count=len(findings)))

        if findings and self._unlocked_sides("hyp"):
            if not (everywhere and self._all_files and self._all_files.offer(findings[0], self._session.pair)):
                self._session.request(partial(text_edits.take_suggestions, findings), on_corrected)
            self.take_focus()

    def _alike_findings(self) -> list[Finding]:
        """Return the current finding, if it has a certain correction, and the undismissed ones like it."""
        if self.current is None or (key := suggestion_key(self.current)) is None:
            return []
        excluded = {self.current.id, *ids_with_effect(self.errors.verdicts, "dismisses")}
        others = (other for other in self.errors.all_errors if other.id not in excluded)
        return [self.current, *(other for other in others if suggestion_key(other) == key)]

    def begin_correcting(self) -> None:
        pair, error = self._session.pair, self.current
        if error is None or not error.has_counterpart or not (unlocked := self._unlocked_sides(*SIDES)):
            return
        before: dict[Side, SideWording] = {
            "ref": SideWording(error.reference, error.reference_speaker),
            "hyp": SideWording(error.hypothesis, error.hypothesis_speaker),
        }
        speakers = {side: status.speakers if (status := self._session.status(side)) else () for side in SIDES}
        prefers_reference = pair.ref.is_unchecked or self.errors.verdicts.get(error.id) == "reference"
        self.verdicts.commit_input()
        self.verdicts.hide()
        self.correction_form.begin(before, speakers, unlocked[::-1] if prefers_reference else unlocked)

    def showEvent(self, event: QShowEvent) -> None:
        self._show_details()

    def _keys(self) -> dict[str, Callable[[], object]]:
        player = self._playback.player
        return {
            **{verdict.shortcut: partial(self.judge, key) for key, verdict in VERDICTS.items()},
            **dict.fromkeys(("0", "Delete"), partial(self.judge, None)),
            "Up": partial(self.errors.step, -1),
            "Down": partial(self.errors.step, 1),
            "Left": partial(player.skip, -SKIP_SECONDS),
            "Right": partial(player.skip, SKIP_SECONDS),
            " ": self._playback.toggle,
            "Enter": lambda: self._playback.play_from(self.current.span[0] if self.current else None),
        }

    def _connect(self) -> None:
        self.errors.moved.connect(self._show_current)
        self.errors.refreshed.connect(self._show_verdict)
        self.errors.table.doubleClicked.connect(self._play_or_correct)
        self.verdicts.judged.connect(self.judge)
        self.verdicts.judged.connect(self.take_focus)
        self.errors.table.selectionModel().selectionChanged.connect(self._on_selection_changed)
        self.verdicts.categorized.connect(self._set_category)
        self.verdicts.noted.connect(self._set_note)
        self.verdicts.note_finished.connect(self.take_focus)
        self.suggestion.taken.connect(self.take_suggestion)
        self.correction_form.applied.connect(self._retype)
        self.correction_form.closed.connect(self._end_correcting)
        self.view.activated.connect(self._on_click)
        self.view.double_clicked.connect(lambda spot: self._playback.play_from(spot.point))
        self._playback.playhead_moved.connect(self.view.set_playhead)
        self._playback.times_changed.connect(self._show_verdict)
        self._session.changed.connect(self._show_details)
        self._session.stepped.connect(lambda: self.view.set_side_names(self._session.pair.about))
        on_restyle(self, self._show_verdict)

    def _show_details(self) -> None:
        if not self.isVisible():
            return
        details = self._session.details
        self.view.set_stale(self._session.details_are_stale)
        self.view.set_side_names(self._session.pair.about)
        self.view.empty_text = self._hint()
        if (self.view.rows.aligned if self.view.rows is not None else None) is not (details and details.in_time_order):
            self.view.show_details(details)
            self.view.show_span(self.current.span if self.current else None)

    def _hint(self) -> Text:
        pair = self._session.pair
        if self._session.details:
            return Message("No errors.")
        return (
            _EMPTY_HINT
            if pair.match is None and (pair.ref.is_blank or pair.hyp.is_blank)
            else empty_result_hint(self._session)
        )

    def _show_current(self, is_reached: bool) -> None:
        if is_reached and not self.correction_form.isHidden():
            self._end_correcting()
        self._show_details()
        if self.isVisible():
            self.view.show_span(self.current.span if self.current else None)
        self._playback.show_error(self.current, reached=is_reached and self.isVisible())
        self._show_verdict()

    def _show_verdict(self) -> None:
        pair, error = self._session.pair, self.current
        self.open_recording.setVisible(
            bool(self._session.details) and not (self._playback.player.path or self._playback.recording.has_clips)
        )
        self.equate_link.setVisible(self._can_equate())
        self.correct_link.setVisible(error is not None and error.has_counterpart)
        may_recur = bool(error and self._all_files and self._all_files.may_recur(error, pair))
        self.suggestion.show_finding(error, len(self._alike_findings()), may_recur)
        self.score_line.set_progress(len(self.errors.verdicts), len(self.errors.all_errors))
        self.verdicts.set_side_names(pair.about)
        self.correction_form.set_side_names(pair.about)
        selected = self.errors.table.selected_errors
        self.verdicts.show_selection(len(selected))
        if error is None:
            self.verdicts.show_error(None, None, "", VerdictScope())
        else:
            if self._delivery and self._delivery_count[0] is not error:
                self._delivery_count = error, self._delivery.count_equal(error)
            decision, turn = pair.decision(error.id), self.errors.errors_in_same_turn(error)
            is_undivided = len({self.errors.verdicts.get(part.id) for part in turn}) == 1
            scope = VerdictScope(len(pair.equal_finding_ids(error)), self._delivery_count[1], len(turn), is_undivided)
            kinds = {other.kind for other in selected}
            self.verdicts.allow_verdicts({verdict for kind in kinds for verdict in DETECTORS[kind].verdicts})
            self.verdicts.show_category(decision.category or error.category)
            self.verdicts.show_error(
                error.id, decision.verdict, decision.note, VerdictScope() if len(selected) > 1 else scope
            )

    def _on_selection_changed(self) -> None:
        if len(self.errors.table.selected_rows()) > 1 or not self.verdicts.selection.isHidden():
            self._show_verdict()

    def _set_category(self, key: str) -> None:
        category = next(category for category in CATEGORY_LABELS if category == key)
        errors = [error for error in self.errors.table.selected_errors if error.has_counterpart]
        with self.errors.keeping_position():
            self._session.pair.set_category(errors, category)
        self.take_focus()

    def _targeted_errors(self, error: Finding) -> list[Finding]:
        return self.errors.errors_in_same_turn(error) if self.verdicts.in_file.isChecked() else [error]

    def _set_note(self, error_id: str, note: str) -> None:
        with self.errors.keeping_position():
            self._session.pair.set_note(error_id, note)

    def _can_equate(self) -> bool:
        return self.current is not None and DETECTORS[self.current.kind].can_be_equated and all(self.current.change)

    def _unlocked_sides(self, *sides: Side) -> Sequence[Side]:
        pair = self._session.pair
        if not (unlocked := [side for side in sides if not pair.side(side).is_locked]):
            self._show_status(tr("“{side}” is locked. Unlock it to change it.", side=pair.about.side_name(sides[-1])))
        return unlocked

    def _retype(self, wordings: dict[Side, SideWording]) -> None:
        if self.current:
            self._correct(partial(text_edits.retype_error, wordings, self.current), self.current)

    def _correct(self, correct: Callable[..., text_edits.EditedTexts], error: Finding) -> None:
        def on_corrected(pair: Pair, correction: text_edits.CorrectionResult) -> None:
            def carry_verdicts() -> None:
                pair.remove_decisions(correction.replaced_ids)
                for error_id, decision in correction.decisions.items():
                    pair.set_decision(error_id, decision)

            with self.errors.keeping_position():
                is_applied = apply_edited_texts(self, self._session, pair, correction.texts, carry_verdicts)
            if is_applied:
                names = ", ".join(map(self._session.pair.about.side_name, correction.texts))
                self._show_status(
                    tr(
                        "Corrected in “{side}”. If the sides still differ there, judge it anew. Ctrl+Z undoes it.",
                        side=names,
                    )
                )

        settles = has_named_sides(self._session.pair.about)
        task = partial(text_edits.correct_keeping_verdicts, correct, error.tokens[0], settles=settles)
        self._session.request(task, on_corrected)

    def _end_correcting(self) -> None:
        self.take_focus()
        self.correction_form.hide()
        self.verdicts.show()

    def _play_or_correct(self) -> None:
        if self._playback.player.path:
            self._playback.player.play_span()
        else:
            self.begin_correcting()

    def _on_click(self, spot: RowPoint) -> None:
        """Make a clicked error the current one, or play on from any other clicked word."""
        if not self.errors.go_to_point(spot.point):
            self.view.current = None
            self._playback.play_from(spot.point)
        self.take_focus()

"""Play one segment after another, let the inspector correct each, and show the result as it grows."""

from collections.abc import Callable, Collection
from dataclasses import replace
from math import inf
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QWidget

from cpcer_desktop.gui.proofread.proofread_editor import ProofreadEditor
from cpcer_desktop.gui.proofread.typing_pause import TypingPause
from cpcer_desktop.gui.sample import sample_dialogs
from cpcer_desktop.gui.sample.result_chart import ResultChart
from cpcer_desktop.gui.sample.segment_context import SegmentInContext
from cpcer_desktop.gui.sample.segment_supply import SegmentSupply
from cpcer_desktop.gui.sound.player_bar import PlayerBar
from cpcer_desktop.gui.tab import Services
from cpcer_desktop.gui.widgets.actions import Command, add_commands
from cpcer_desktop.gui.widgets.box_layouts import Card, column, container, is_cramped_window, row
from cpcer_desktop.gui.widgets.captions import on_restyle
from cpcer_desktop.gui.widgets.controls import ElidedLabel, button, label
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.delivery import Delivery
from cpcer_desktop.project.history import Step
from cpcer_desktop.project.sample.assessment import SampledTotals
from cpcer_desktop.project.sample.draw import Segment, random_seed
from cpcer_desktop.reports import wording
from cpcer_desktop.review.draft import Draft

_ESTIMATE_MARGIN_SECONDS = 4.0
_LOWEST_EDITOR = 56
_PLAYER_PREFERENCE_KEY = "player"


class SampleView(QWidget):
    """The screen for hearing a sample. The tab gives it the delivery, and each new value of its totals.

    `changed` fires when the key hints may have changed.
    """

    files_wanted = Signal()
    changed = Signal()

    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services, self._delivery = services, Delivery()
        self._stop_listening: Callable[[], None] = lambda: None
        self.totals: SampledTotals | None = None
        self.group: str | None = None
        self.segment: Segment | None = None
        self._shown = SegmentInContext()
        self.is_typing = False
        self._stop_at = inf
        self._names: Collection[str] | None = None
        self.supply, self.editor, self.bar = SegmentSupply(self, services), ProofreadEditor(), PlayerBar()
        self.player = self.bar.player
        self.typing_pause = TypingPause(self.editor, self.player, resumes_spans=True)
        self.redraw = button(Message("Draw again"), self.draw_again, "primary")
        self.chart = ResultChart(self.redraw, button(Message("Files"), self.files_wanted.emit, "link"))
        self.title, self.place, self.note = label(role="heading"), ElidedLabel("muted"), ElidedLabel("small")
        self.previous = button(Message("Previous"), self.go_back)
        self.replay = button(Message("Play again"), self.play)
        self.confirm = button(Message("Confirm and go on (Ctrl+Enter)"), self.confirm_segment, "primary")
        self.editor.setFrameShape(QFrame.Shape.NoFrame)
        self.editor.setMinimumHeight(_LOWEST_EDITOR)
        self._buttons = container(row(self.previous, self.replay, self.confirm))
        self._heading, self._foot = row(self.title, 6, self.place, grows=self.place), row(self.note, None)
        card = Card(column(self._heading, self.editor, self._foot, margins=(1, 0, 1, 0), grows=self.editor))
        self._rows = column(self.chart, card, self.bar, grows=card)
        self.setLayout(self._rows)
        self._connect()
        on_restyle(self, self._restyle)

    def _connect(self) -> None:
        bar, player = self.bar, self.player
        self.chart.listen_wanted.connect(self.listen_to)
        self.chart.return_wanted.connect(self._return)
        self.supply.changed.connect(self._show_state)
        self.editor.edited.connect(self._store)
        self.editor.play_wanted.connect(lambda seconds, _: player.play_from(seconds))
        self.editor.undo_wanted.connect(self._undo)
        player.position_changed.connect(self._follow_sound)
        bar.pcm_rate_chosen.connect(lambda rate: self._delivery.set_pcm_rate(rate))
        bar.chosen.connect(self._use_recording)
        bar.sync_point_wanted.connect(self._place_again)
        bar.options_changed.connect(self._save_player_options)
        bar.set_options(self._services.preferences.value.layout.get(_PLAYER_PREFERENCE_KEY, ""))
        # The keys are the screen's own, so that they add nothing to the menus of the tab.
        for action in add_commands(self, [*self._commands(), *bar.commands()]):
            action.setShortcutContext(Qt.ShortcutContext.WindowShortcut)

    def _commands(self) -> list[Command]:
        return [
            Command("review", Message("Confirm the segment"), self.confirm.click, ("Ctrl+Return", "Ctrl+Enter")),
            Command("review", Message("Previous segment"), self.previous.click, ("Ctrl+Shift+Return",)),
        ]

    def listed_keys(self) -> list[Command]:
        """Return the screen's keys for the shortcut list. The screen handles them itself."""
        return [command._replace(run=None, keys=command.keys[:1]) for command in self._commands()]

    def hints(self) -> Message:
        if self.segment and self.segment.is_estimate:
            return Message(
                "Correct it to what you hear.   F4 Play again   F9 Pause   Out of step? Press F12 as you hear the "
                "cursor’s word."
            )
        return Message("Each segment plays as it opens. Correct it to what you hear.   F4 Play again   F9 Pause")

    def set_delivery(self, delivery: Delivery) -> None:
        self._stop_listening()
        self._delivery, self._stop_listening = delivery, delivery.listen(self._on_step)
        self.totals = None
        self.listen_to(None)

    def close_down(self) -> None:
        self._stop_listening()
        self._stop_listening = lambda: None
        self.supply.follow(None)
        self.bar.close_recording()

    def show_totals(self, totals: SampledTotals) -> None:
        earlier, self.totals = self._heard_totals(), totals
        if self.group is not None and (part := totals.group_totals.get(self.group)) is None:
            self.listen_to(None)
        elif self.group is not None and part and part.names != self._names:
            self.listen_to(self.group)
        now = self._heard_totals()
        if earlier and now and earlier.result == "undecided" != now.result and now.rules.decide_by != "estimate":
            if self._has_group_left(totals):
                self.listen_to(None)
            else:
                self.player.pause()  # The silence draws the eye to the result.
                self.chart.unfold(True)
        self.chart.show_totals(totals, self.group)
        self.redraw.setVisible(bool(totals.outdated or totals.has_new_recordings))

    def _has_group_left(self, totals: SampledTotals) -> bool:
        """Tell whether every group must pass by itself, and the result still waits for one of them."""
        groups = totals.group_totals.values()
        return (
            bool(totals.parts) and totals.result == "undecided" and any(part.result == "undecided" for part in groups)
        )

    def _heard_totals(self) -> SampledTotals | None:
        return self.totals if self.totals is None or self.group is None else self.totals.group_totals.get(self.group)

    def listen_to(self, group: str | None) -> None:
        """Go on with the next segments of one group, or with `None` of the whole delivery."""
        self.editor.commit_input()
        self.group, totals = group, self.totals
        if group is None and totals and totals.parts and totals.grouping:
            # Once groups were drawn again, only they have samples.
            self.group = next((name for name, part in totals.group_totals.items() if part.result == "undecided"), None)
        self._names = totals.group_totals[self.group].names if totals and self.group is not None else None
        self.supply.follow(self._delivery if self.isVisible() else None, self._names)
        self._open_next()
        if totals:
            self.chart.show_totals(totals, self.group)

    def confirm_segment(self) -> None:
        self.editor.commit_input()
        if self.segment:
            segment, self.segment = self.segment, None
            self._delivery.put_segments([replace(segment, is_checked=True)])
            if self.segment is None:
                self._open_next()

    def go_back(self) -> None:
        self.editor.commit_input()
        if earlier := self._earlier_segments():
            self._open(earlier[-1])

    def _earlier_segments(self) -> list[Segment]:
        segments = self._delivery.sample.segments_of(self._names) if self._delivery.sample else []
        following = self.segment or next(iter(self._ahead()), None)
        return [item for item in segments if item.is_checked and (following is None or item.key < following.key)]

    def _ahead(self) -> list[Segment]:
        return self._delivery.sample.ahead(self._names) if self._delivery.sample else []

    def draw_again(self) -> None:
        """Draw the groups afresh whose files have changed."""
        if sample_dialogs.draw(self, self._services, self._delivery, random_seed()):
            totals = self._delivery.totals()
            self.totals = totals if isinstance(totals, SampledTotals) else None
            self.listen_to(None)

    def _return(self, group: str | None) -> None:
        if self.totals:
            self.player.pause()
            sample_dialogs.return_work(self, self._services, self.totals, group)

    def _on_step(self, step: Step) -> None:
        if self.supply.problem and self.isVisible() and any(change.key == "recording" for change in step):
            self.supply.follow(self._delivery, self._names)
        if self.is_typing or not any(change.field == "sample" for change in step):
            return
        sample = self._delivery.sample
        stored = sample.segment_by_id.get(self.segment.id) if sample and self.segment else None
        if stored is None or stored.placement is None:
            self._open_next()
        elif stored != self.segment:
            self._open(stored, plays=bool(self.segment and stored.placement != self.segment.placement))
        self.supply.replenish()

    def _undo(self, direction: int) -> None:
        """Undo or redo, and show the segment that this changed."""
        history = self._delivery.history
        for change in history.undo() if direction < 0 else history.redo():
            if change.field == "sample" and change.key == "segments":
                before = {segment.id: segment for segment in change.before}
                if changed := [item for item in change.after if item.placement and before.get(item.id, item) != item]:
                    self._open(changed[0], plays=False)

    def _open_next(self) -> None:
        following = next(iter(self._ahead()), None)
        self._open(following if following and following.placement else None)

    def _open(self, segment: Segment | None, *, plays: bool = True) -> None:
        self.segment, self._stop_at = segment, inf
        self.typing_pause.cancel()
        self._shown = SegmentInContext(segment, self._delivery.sample)
        self.editor.setReadOnly(segment is None)
        self.editor.show_draft(self._shown.draft, self._shown.editable)
        if segment:
            self.editor.set_timeline(self._shown.timeline())
        self._show_state()
        if segment is None:
            self.player.pause()
        elif plays and self.isVisible():
            self._load_recording(segment)
            self.play()
            self.editor.setFocus()

    def _load_recording(self, segment: Segment) -> None:
        recording, (start, end) = self._delivery.recording_of(segment.name), segment.times
        if recording is None:
            self.bar.close_recording()
            self.bar.hide()
            return
        self.bar.open(recording, self._delivery.shared.pcm_rate)
        if start is None or end is None:
            self.bar.clear_span()
        else:
            self.bar.show_span(start, end, segment.is_estimate, reached=False)

    def play(self) -> None:
        if self.segment and self.segment.times[0] is not None and self.player.path:
            self.player.play_span()
            # The player goes on after an estimate. It is stopped once, and the inspector may then let it play on.
            self._stop_at = (self.segment.times[1] or 0) + _ESTIMATE_MARGIN_SECONDS if self.segment.is_estimate else inf

    def _follow_sound(self, seconds: float) -> None:
        self.editor.show_time(seconds)
        if seconds >= self._stop_at:
            self._stop_at = inf
            self.player.pause()

    def _show_state(self) -> None:
        segment, sample = self.segment, self._delivery.sample
        number = len(self._earlier_segments()) + 1
        is_done = sample is not None and not (segment or self._ahead() or sample.has_undrawn(self._names))
        title, place = tr("Segment {number:,}", number=number), _place_text(segment) if segment else ""
        if is_done and self.group is not None:
            title, place = tr("Every segment of this group is checked"), wording.group_name(self.group)
        elif is_done:
            title = tr("Every segment is checked")
        self.title.setText(title)
        self.place.setText(place)
        self.previous.setEnabled(number > 1)
        self.confirm.setEnabled(segment is not None)
        self.replay.setVisible(bool(segment and self._delivery.recording_of(segment.name)))
        if segment and not segment.passages:
            note = tr("Nothing was typed here. Type what is said, if anything.")
        elif segment or is_done:
            note = ""
        else:
            note = wording.problem_text(self.supply.problem) if self.supply.problem else tr("Finding the next segment…")
        self.note.setText(note)
        self.note.setVisible(bool(note))
        self.changed.emit()

    def _store(self, draft: Draft, is_typing: bool) -> None:
        if (segment := self.segment) is None or segment.placement is None:
            return
        self.segment = replace(segment, edits=self._shown.own_edits(draft))
        # A segment that is not confirmed yet changes no figure, so the tab need not work them out again.
        self.is_typing = not segment.is_checked
        try:
            with self._delivery.history.step(typing=segment.id if is_typing else None):
                self._delivery.put_segments([self.segment])
        finally:
            self.is_typing = False

    def _place_again(self, seconds: float) -> None:
        """Take the word at the cursor as being said now, and find the segment's words again."""
        segment, draft = self.segment, self.editor.draft
        if not (segment and segment.placement):
            return
        if segment.edits:
            self._services.show_status(tr("Undo your corrections of this segment before you move it."))
            return
        delivered = Draft.of(draft.transcript)  # The cursor may be in a neighbour's corrected words.
        position = delivered.position_from(draft, self.editor.position())
        line = delivered.lines[position.line]
        if passage := self._shown.passages[line.utterance]:
            point = passage.utterance, passage.offset + line.start + position.offset, round(seconds, 2)
            moved = replace(segment, placement=None, is_checked=False, sync_points=(*segment.sync_points, point))
            self._delivery.put_segments([moved])

    def _use_recording(self, path: Path | None) -> None:
        """Take a recording that has moved from its new place."""
        if path and self.segment and (pair := self._delivery.pair_named(self.segment.name)):
            pair.set_listening(replace(pair.listening, recording=path))
            self._open(self.segment)

    def _save_player_options(self) -> None:
        preferences = self._services.preferences
        preferences.change(layout=preferences.value.layout | {_PLAYER_PREFERENCE_KEY: self.bar.options})

    def _restyle(self) -> None:
        self._show_state()
        if self.totals:
            self.chart.show_totals(self.totals, self.group)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """In a cramped window the buttons share the heading's line, which leaves the segment six lines."""
        is_cramped = is_cramped_window(self)
        if (line := self._heading if is_cramped else self._foot).indexOf(self._buttons) < 0:
            line.addWidget(self._buttons)
        self._heading.setContentsMargins(*((15, 3, 6, 3) if is_cramped else (15, 9, 15, 4)))
        self._foot.setContentsMargins(*((15, 0, 15, 0) if is_cramped else (15, 4, 15, 9)))
        self._rows.setSpacing(5 if is_cramped else 9)
        self.chart.set_cramped(is_cramped)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.listen_to(self.group)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.editor.commit_input()
            self.supply.follow(None)


def _place_text(segment: Segment) -> str:
    start, end = segment.times
    if start is not None:
        place = f"{wording.clock_text(start)}–{wording.clock_text(end)}"
    else:
        place = tr("Line {line:,}", line=segment.line) if segment.line else ""
    return wording.printable(" · ".join(filter(None, [segment.name, place])))

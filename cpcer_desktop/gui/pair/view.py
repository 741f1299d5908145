"""One pair, to edit and to review. The pair tab and a delivery's detail dialog both show it."""

from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStackedWidget, QWidget

from cpcer_desktop.core.alignment import Point
from cpcer_desktop.core.problems import SIDES, Side
from cpcer_desktop.core.review.errors import ListedError
from cpcer_desktop.formats import AUDIO_SUFFIXES
from cpcer_desktop.gui.files.adding import use_recordings
from cpcer_desktop.gui.look.captions import describe
from cpcer_desktop.gui.pair.input_page import InputPage
from cpcer_desktop.gui.pair.notice_board import NoticeBoard
from cpcer_desktop.gui.pair.notices import Ways
from cpcer_desktop.gui.pair.session import Session
from cpcer_desktop.gui.review.listening import Listener
from cpcer_desktop.gui.state.services import Services
from cpcer_desktop.gui.widgets.actions import add_action
from cpcer_desktop.gui.widgets.banner import Banner, Problem, Remedy
from cpcer_desktop.gui.widgets.composition import commit_composition
from cpcer_desktop.gui.widgets.controls import Segmented, button, label
from cpcer_desktop.gui.widgets.layouts import column, holder, row
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.work.history import Step

if TYPE_CHECKING:
    from cpcer_desktop.gui.review.page import ReviewPage
    from cpcer_desktop.work.delivery import Delivery

_SLOW_MS, _LINES_A_TURN = 700, 4
_UNCHECKED = Message(
    "This is a sample, copied from the hypothesis. Listen, and correct the reference until it is right. "
    "It counts in no total until you say that it is done."
)


class PairView(QWidget):
    """`undo_wanted` carries -1 or, for redo, 1. `checked` says that the user has finished a sample."""

    mode_changed = Signal()
    undo_wanted = Signal(int)
    checked = Signal()
    ran_out = Signal()

    def __init__(self, session: Session, services: Services, delivery: "Delivery | None" = None) -> None:
        super().__init__()
        self.session, self._services, self._delivery = session, services, delivery
        self.listener = Listener(self, session, services)
        self.input = InputPage(session, services)
        self.switch = Segmented({"input": Message("Input"), "review": Message("Review")})
        describe(self.switch.buttons["review"], Message("Review"), Message("Judge the errors one by one (Ctrl+E)"))
        self._pages = QStackedWidget()
        self._pages.addWidget(self.input)
        self.banner, self._bar = Banner(), QProgressBar()
        self.cancel_button = button(Message("Cancel"), session.cancel)
        self._progress = holder(row(label(Message("Scoring…"), "muted"), self._bar, self.cancel_button, spacing=10))
        self._progress.hide()
        self._slow = QTimer(self, singleShot=True, interval=_SLOW_MS)
        self._slow.timeout.connect(self._progress.show)
        self.setLayout(
            column(self.banner, self._pages, self._progress, self.listener.bar, spacing=9, grows=self._pages)
        )
        ways = Ways(
            show_reading=lambda side, teaches: self.input.panes[side].file.show_reading(teaches=teaches),
            ignore_speakers=lambda side: self.input.panes[side].editing.ignore_speakers(True),
            go_to_line=self._go_to_line,
            go_to_passage=self._go_to_passage,
            open_many=self._open_many,
            show_numbers=self._show_numbers,
        )
        self._notices = NoticeBoard(session, self.input, lambda: self.review.banner, ways)
        self._connect()

    @cached_property
    def review(self) -> "ReviewPage":
        """The first screen does without it. It must be there before the first result, which it follows."""
        from cpcer_desktop.gui.review.page import ReviewPage

        page = ReviewPage(self.session, self.listener, self._services, self._delivery)
        page.ran_out.connect(self.ran_out)
        self._pages.addWidget(page)
        return page

    def prepare_review(self) -> None:
        self.review.ensurePolished()

    @property
    def is_reviewing(self) -> bool:
        return self._pages.currentWidget() is not self.input

    @property
    def is_busy(self) -> bool:
        is_opening = any(pane.file.is_opening for pane in self.input.panes.values())
        return is_opening or self.session.is_busy or self.listener.recording.is_busy

    def show_review(self, is_reviewing: bool = True) -> None:
        self.switch.set_current("review" if is_reviewing else "input")
        if is_reviewing != self.is_reviewing:
            self.commit_input()
            self._pages.setCurrentWidget(self.review if is_reviewing else self.input)
            # The hidden editors must not push the window past the bottom of a low screen.
            height = QSizePolicy.Policy.Ignored if is_reviewing else QSizePolicy.Policy.Preferred
            self.input.setSizePolicy(QSizePolicy.Policy.Preferred, height)
            if is_reviewing:
                self.review.errors.go_to(self.review.current)
            self.mode_changed.emit()
        self.take_focus()

    def switch_mode(self) -> None:
        """The editors open at the error that was being judged."""
        error = self.review.current if self.is_reviewing else None
        self.show_review(not self.is_reviewing)
        if error:
            self.input.show_error(error)

    def take_focus(self) -> None:
        (self.review if self.is_reviewing else self.input).take_focus()

    def commit_input(self) -> None:
        commit_composition()

    def save_texts(self) -> bool:
        """Every edited side. False if one was not saved."""
        panes, pair = self.input.panes, self.session.pair
        return all(
            panes[side].file.save() for side in SIDES if pair.side(side).is_edited and not pair.side(side).is_blank
        )

    def take_paths(self, paths: Sequence[Path], side: Side | None = None) -> None:
        """A recording goes to the player. The rest is for `side`, or for wherever the window finds a place."""
        recordings = [path for path in paths if path.suffix.lower() in AUDIO_SUFFIXES]
        others = [path for path in paths if path not in recordings]
        if len(recordings) == 1:
            self.listener.recording.set(recordings[0])
        elif recordings and not others:
            use_recordings(self, self._services, self.session.pair, [recordings[0].parent])
        if side and len(others) == 1 and not others[0].is_dir():
            self.input.panes[side].file.open(others[0])
        elif others and self.session.pair.match:
            self._services.say(tr("To pair other files, close this window and use the list."))
        elif others and side:
            self._services.open_many({side: others})

    def play_from_cursor(self) -> None:
        pane = self.input.focused_pane
        self.listener.play_from(self.input.point_at(pane.side, pane.editor.selection()[0]))

    def finish_sample(self) -> None:
        self.commit_input()
        self.session.pair.mark_checked()
        self.checked.emit()

    def close_down(self) -> None:
        self.session.close_down()
        self.listener.recording.close_down()
        self.listener.bar.close_down()
        for pane in self.input.panes.values():
            self._services.errands.forget(pane.file)

    def _connect(self) -> None:
        result, session = self.input.result, self.session
        self.switch.chosen.connect(lambda mode: self.switch_mode() if (mode == "review") != self.is_reviewing else None)
        for side, pane in self.input.panes.items():
            pane.editor.undo_wanted.connect(self.undo_wanted)
            pane.file.refused.connect(partial(self.show_review, False))
            pane.file.others_dropped.connect(partial(self.take_paths, side=side))
            play = add_action(pane.editor, Message("Play from the cursor"), self.play_from_cursor)
            self.listener.timed.connect(lambda play=play: play.setVisible(self.listener.bar.path is not None))
        result.findings.frequent.equated.connect(lambda *spellings: self.review.add_equivalents(*spellings))
        result.findings.heat_map.cell_picked.connect(self._review_speakers)
        result.findings.sentences.picked.connect(lambda sentence: self.listener.play_from(sentence.span[0]))
        result.alignment.reached.connect(self._reach)
        result.alignment.play_wanted.connect(self.listener.play_from)
        self.listener.bar.marked.connect(self._mark)
        self.listener.following.connect(result.alignment.follow)
        self.listener.following.connect(self.input.follow)
        self.listener.timed.connect(self._shift_times)
        self.listener.timed.connect(self._show_sample)
        session.replaced.connect(self._shift_times)
        session.changed.connect(self.prepare_review, Qt.ConnectionType.SingleShotConnection)
        session.changed.connect(self._show_state)
        session.stepped.connect(self._follow)
        session.progressed.connect(lambda share: self._bar.setValue(round(100 * share)))

    def _follow(self, step: Step) -> None:
        if any(change.key == "is_unchecked" for change in step):
            self._show_state()

    def _mark(self, seconds: float) -> None:
        """Tie what the user is looking at to this moment: the cursor's line in the editors, or else the error."""
        if self.is_reviewing or (self.input.is_folded and self.input.result.alignment.view.current):
            self.listener.mark(seconds)
        elif self.input.is_folded:
            self._services.say(tr("First choose the error that you hear, or unfold the editors and click its line."))
        else:
            pane = self.input.focused_pane
            self.listener.mark_text(pane.side, pane.editor.line_start(), seconds)

    def _shift_times(self) -> None:
        """Like the list and the player, these show the recording's times."""
        alignment = self.input.result.alignment
        for own in (alignment.view, alignment.timeline, self.review.view):
            own.shift_times(self.session.pair.listening.offset)

    def _reach(self, point: Point) -> None:
        """Stepping through the alignment moves the review's place too, and with it the player."""
        self.review.errors.go_to_point(point)

    def _review_speakers(self, reference: str, hypothesis: str) -> None:
        from cpcer_desktop.gui.review.filters import between_speakers

        self.review.errors.filters.choose(between_speakers(reference, hypothesis))
        self.show_review()

    def _go_to_line(self, side: Side, line: int) -> None:
        self.show_review(False)
        self.input.go_to_line(side, line)

    def _go_to_passage(self, side: Side, line: int) -> None:
        """It is the large error at or near that line."""

        def weight(error: ListedError) -> float:
            own = error.reference_line if side == "ref" else error.hypothesis_line
            return error.errors / (_LINES_A_TURN + abs((own or 0) - line))

        if not (error := max(self.review.errors.all_errors, key=weight, default=None)):
            self._go_to_line(side, line)
            return
        self.review.errors.go_to(error)
        if not self.is_reviewing:
            self.input.show_error(error)

    def _show_numbers(self, point: Point) -> None:
        self.show_review(False)
        self.input.result.findings.show_page(self.input.result.findings.numbers)
        self.input.result.alignment.go_to_point(point)

    def _open_many(self) -> None:
        self._services.open_many({side: [path] for side in SIDES if (path := self.session.pair.side(side).path)})

    def _show_state(self) -> None:
        session = self.session
        self.input.result.setVisible(not session.pair.ref.is_unchecked)
        if not session.is_stale:
            self._slow.stop()
            self._progress.hide()
            self._notices.show()
        elif self._progress.isHidden():
            self._bar.setValue(0)
            self._slow.start()
        self._show_sample()

    def _show_sample(self) -> None:
        remedies = [Remedy(Message("Open a recording…"), self.listener.bar.choose)] * (self.listener.bar.path is None)
        sample = Problem(_UNCHECKED, False, [*remedies, Remedy(Message("Done (Ctrl+Enter)"), self.finish_sample)])
        self.banner.show_problems([sample] * self.session.pair.ref.is_unchecked)

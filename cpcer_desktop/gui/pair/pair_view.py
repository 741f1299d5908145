"""The view of one pair, which switches between the input page and the review page and places the notices.

Both the “One pair” tab and the detail dialog show it.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStackedWidget, QWidget

from cpcer_desktop.formats import is_audio
from cpcer_desktop.gui.files.input_files import names_both_sides, side_from_file_name, use_recordings_folder
from cpcer_desktop.gui.pair.input_page import InputPage, shown_side_name
from cpcer_desktop.gui.pair.remedies import NoticeActions, session_problems
from cpcer_desktop.gui.pair.session import PairSession
from cpcer_desktop.gui.sound.playback_controller import PlaybackController
from cpcer_desktop.gui.tab import Services
from cpcer_desktop.gui.widgets.actions import add_action
from cpcer_desktop.gui.widgets.banner import Banner, Problem, Remedy
from cpcer_desktop.gui.widgets.box_layouts import column, container, is_short_window, row
from cpcer_desktop.gui.widgets.captions import on_restyle, set_accessible_name
from cpcer_desktop.gui.widgets.composition import commit_composition
from cpcer_desktop.gui.widgets.controls import SegmentedButtons, button, label
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.history import Step
from cpcer_desktop.project.pair_side import BLANK_SIDE
from cpcer_desktop.review.findings import Finding
from cpcer_desktop.scoring.alignment import Point
from cpcer_desktop.scoring.problems import SIDES, Side

if TYPE_CHECKING:
    from cpcer_desktop.gui.proofread.proofread_page import ProofreadPage
    from cpcer_desktop.gui.review.review_page import ReviewPage
    from cpcer_desktop.project.delivery import Delivery


class NoticeBoard:
    """Place each of a pair's problems beside its own pane where there is room, and otherwise above the result.

    On the review page, where a notice would stay all day, it gets a button that closes it.
    """

    def __init__(
        self, session: PairSession, page: InputPage, review_banner: Callable[[], Banner], actions: NoticeActions
    ) -> None:
        self._session, self._page, self._review_banner, self._actions = session, page, review_banner, actions
        self._dismissed: set[object] = set()
        session.replaced.connect(self._dismissed.clear)
        session.stepped.connect(
            lambda step: self._show_again() if any(change.field == "about" for change in step) else None
        )
        page.rearranged.connect(self._show_again)
        on_restyle(page, self._show_again)

    def show(self) -> None:
        problems, page = session_problems(self._session, self._actions), self._page
        is_cramped = (
            self._session.quick_score and (page.is_folded or is_short_window(page)) and not page.result.isHidden()
        )
        for pane in page.panes.values():
            pane.show_problems(
                [] if is_cramped else [problem for problem_side, problem in problems if problem_side == pane.side]
            )
        page.result.banner.show_problems(
            [self._with_side_name(*entry) for entry in problems if is_cramped or entry[0] is None]
        )
        shown = []
        for side, problem in [*problems, *self._unscored_number_problems()]:
            key = side, getattr(problem.text, "code", None)
            if problem.is_severe:
                shown.append(self._with_side_name(side, problem))
            elif key not in self._dismissed:
                remedies = [*problem.remedies[:1], Remedy(Message("Close"), partial(self._dismiss, key))]
                shown.append(self._with_side_name(side, problem)._replace(remedies=remedies))
        self._review_banner().show_problems(shown)

    def _show_again(self) -> None:
        if self._session.preview or self._session.failure:
            self.show()

    def _dismiss(self, key: object) -> None:
        self._dismissed.add(key)
        self.show()

    def _with_side_name(self, side: Side | None, problem: Problem) -> Problem:
        name = side and shown_side_name(self._session.pair, side)
        if not name or str(problem.text).startswith(name):
            return problem
        return problem._replace(text=Message("{side}: {message}", side=name, message=problem.text))

    def _unscored_number_problems(self) -> list[tuple[None, Problem]]:
        """Return a notice about numbers that differ without costing an edit, such as 3.5% against 35%.

        Where the error list lacks them, the notice offers to add them, since only what is listed can get a verdict.
        """
        changed = self._session.details.breakdown.changed_numbers if self._session.details else []
        if not (hidden := [number for number in changed if number.scored_as_equal]):
            return []
        text = Message(
            "Numbers that differ but count as no error: {count:,}, such as {reference} → {hypothesis}.",
            count=len(hidden),
            reference=hidden[0].reference,
            hypothesis=hidden[0].hypothesis,
        )
        rules = self._session.pair.rules
        if rules.list_unscored or rules.lists_every_number:
            remedy = Remedy(Message("Show them"), partial(self._actions.show_numbers, hidden[0].point))
        else:
            remedy = Remedy(Message("Add to the error list"), self._list_unscored_differences)
        return [(None, Problem(text, False, [remedy]))]

    def _list_unscored_differences(self) -> None:
        pair = self._session.pair
        pair.amend_rules(replace(pair.shared.rules, list_unscored=True))


_SLOW_MS, _LINES_PER_TURN = 700, 4
_LARGE_ERROR_EDITS = 20
_UNCHECKED_SAMPLE_TEXT = Message(
    "This is a sample, copied from the hypothesis. Listen, and correct the reference until it is right. "
    "It counts in no total until you say that it is done."
)
_PROOFREADING_OFFER = Message("No reference? Correct this transcript as you listen, and get its accuracy.")


class PairView(QWidget):
    """One pair's input page and review page, with the player below them.

    A transcript without a reference is reviewed on the proofreading page.

    `undo_wanted` carries -1 for undo or 1 for redo. `checked` fires when the user finishes checking a sample.
    `both_sides_dropped` carries a reference and a hypothesis that were dropped on one pane.
    """

    mode_changed = Signal()
    undo_wanted = Signal(int)
    checked = Signal()
    both_sides_dropped = Signal(list)
    all_judged = Signal()

    def __init__(self, session: PairSession, services: Services, delivery: "Delivery | None" = None) -> None:
        super().__init__()
        self.session, self._services, self._delivery = session, services, delivery
        self.playback = PlaybackController(self, session, services)
        self.input = InputPage(session, services)
        self.switch = SegmentedButtons({"input": Message("Input"), "review": Message("Review")})
        set_accessible_name(
            self.switch.buttons["review"], Message("Review"), Message("Judge the errors one by one (Ctrl+E)")
        )
        self._pages = QStackedWidget()
        self._pages.addWidget(self.input)
        self.banner, self._bar = Banner(), QProgressBar()
        self.cancel_button = button(Message("Cancel"), session.cancel)
        self._progress = container(row(label(Message("Scoring…"), "muted"), self._bar, self.cancel_button, spacing=10))
        self._progress.hide()
        self._progress_timer = QTimer(self, singleShot=True, interval=_SLOW_MS)
        self._progress_timer.timeout.connect(self._progress.show)
        self.setLayout(
            column(self.banner, self._pages, self._progress, self.playback.bar, spacing=6, grows=self._pages)
        )
        actions = NoticeActions(
            show_read_options=lambda side, builds_template: self.input.panes[side].file.show_read_options(
                builds_template=builds_template
            ),
            ignore_speakers=lambda side: self.input.panes[side].editing.ignore_speakers(True),
            go_to_line=self._go_to_line,
            go_to_passage=self._go_to_passage,
            open_many=self._open_many,
            show_numbers=self._show_numbers,
        )
        self._notices = NoticeBoard(session, self.input, lambda: self._page_for_review().banner, actions)
        self._connect()

    @cached_property
    def review(self) -> "ReviewPage":
        """The review page, built on first use because the first screen does not need it.

        It must exist before the first result arrives, since it listens for results.
        """
        from cpcer_desktop.gui.review.review_page import ReviewPage

        page = ReviewPage(self.session, self.playback, self._services, self._delivery)
        page.all_judged.connect(self.all_judged)
        self._pages.addWidget(page)
        return page

    @cached_property
    def proofread(self) -> "ProofreadPage":
        from cpcer_desktop.gui.proofread.proofread_page import ProofreadPage

        page = ProofreadPage(self.session, self.playback.bar, self.playback.hearing, self._services, self._delivery)
        page.editor.undo_wanted.connect(self.undo_wanted)
        self._pages.addWidget(page)
        return page

    def _page_for_review(self) -> "ReviewPage | ProofreadPage":
        return self.proofread if self.is_proofreading else self.review

    def prepare_review(self) -> None:
        self.review.ensurePolished()

    @property
    def is_reviewing(self) -> bool:
        return self._pages.currentWidget() is not self.input

    @property
    def is_proofreading(self) -> bool:
        return self._pages.currentWidget() is vars(self).get("proofread")

    @property
    def is_busy(self) -> bool:
        is_opening = any(pane.file.is_opening for pane in self.input.panes.values())
        is_listing = self.is_proofreading and self.proofread.is_busy
        return is_opening or is_listing or self.session.is_busy or self.playback.recording.is_busy

    def show_review(self, is_reviewing: bool = True) -> None:
        self.switch.set_current("review" if is_reviewing else "input")
        is_proofreading = is_reviewing and self.session.pair.job().can_proofread
        if (is_reviewing, is_proofreading) != (self.is_reviewing, self.is_proofreading):
            self.commit_input()
            self._pages.setCurrentWidget(
                self.proofread if is_proofreading else self.review if is_reviewing else self.input
            )
            # The hidden editors must not push the window past the bottom of a low screen.
            height = QSizePolicy.Policy.Ignored if is_reviewing else QSizePolicy.Policy.Preferred
            self.input.setSizePolicy(QSizePolicy.Policy.Preferred, height)
            for page in filter(None, map(vars(self).get, ("review", "proofread"))):
                is_shown = page is self._pages.currentWidget()
                page.setSizePolicy(*[QSizePolicy.Policy.Preferred if is_shown else QSizePolicy.Policy.Ignored] * 2)
            self._show_state()
            if is_reviewing and not is_proofreading:
                self.review.errors.go_to(self.review.current)
            self.mode_changed.emit()
        self.take_focus()

    def begin_proofreading(self) -> None:
        """Proofread the pair's only transcript, whichever pane it is in, or else ask for one."""
        pair, file = self.session.pair, self.input.panes["hyp"].file
        if pair.hyp.is_blank and pair.ref.is_blank:
            file.choose(title=tr("Transcript to proofread"))
            if not file.is_opening:
                return
        elif pair.hyp.is_blank:
            with pair.history.step():
                for side in SIDES:
                    pair.lock(side, False)
                pair.open("hyp", pair.ref)
                pair.open("ref", BLANK_SIDE)
        self.show_review()

    def _choose_review_page(self) -> None:
        if self.is_reviewing and self.session.pair.job().can_proofread != self.is_proofreading:
            self.show_review()

    def switch_mode(self) -> None:
        """Switch between input and review. The editors open at the error that was being judged."""
        error = self.review.current if self.is_reviewing else None
        self.show_review(not self.is_reviewing)
        if error:
            self.input.show_error(error)

    def take_focus(self) -> None:
        (self._page_for_review() if self.is_reviewing else self.input).take_focus()

    def commit_input(self) -> None:
        commit_composition()
        if self.is_proofreading:
            self.proofread.commit_input()

    def save_texts(self) -> bool:
        """Save every edited side, and return false if one was not saved."""
        panes, pair = self.input.panes, self.session.pair
        return all(panes[side].file.save() for side in SIDES if pair.side(side).has_edits_to_save)

    def open_paths(self, paths: Sequence[Path], side: Side | None = None) -> None:
        """Open dropped files: a recording in the player, one transcript in `side`, and several in “Many pairs”."""
        recordings = [path for path in paths if is_audio(path)]
        others = [path for path in paths if path not in recordings]
        if len(recordings) == 1:
            self.playback.recording.set(recordings[0])
        elif recordings and not others:
            use_recordings_folder(self, self._services, self.session.pair, [recordings[0].parent])
        if side and len(others) == 1 and not others[0].is_dir():
            self.input.panes[side].file.open(others[0])
        elif others and self.session.pair.match:
            self._services.show_status(tr("To pair other files, close this window and use the list."))
        elif len(others) == len(SIDES) and names_both_sides(others) and not any(map(Path.is_dir, others)):
            self.both_sides_dropped.emit(sorted(others, key=lambda path: side_from_file_name(path) != "ref"))
        elif others and side:
            self._services.open_many({side: others})

    def play_from_cursor(self) -> None:
        pane = self.input.focused_pane
        self.playback.play_from(self.input.point_at(pane.side, pane.editor.selection()[0]))

    def finish_sample(self) -> None:
        self.commit_input()
        self.session.pair.mark_checked()
        self.checked.emit()

    def close_down(self) -> None:
        self.session.close_down()
        self.playback.close_down()
        for pane in self.input.panes.values():
            self._services.task_runner.forget(pane.file)

    def _connect(self) -> None:
        result, session = self.input.result, self.session
        self.switch.chosen.connect(lambda mode: self.switch_mode() if (mode == "review") != self.is_reviewing else None)
        for side, pane in self.input.panes.items():
            pane.editor.undo_wanted.connect(self.undo_wanted)
            pane.proofreading_wanted.connect(self.begin_proofreading)
            pane.file.refused.connect(partial(self.show_review, False))
            pane.file.others_dropped.connect(partial(self.open_paths, side=side))
            play = add_action(pane.editor, Message("Play from the cursor"), self.play_from_cursor)
            self.playback.times_changed.connect(
                lambda play=play: play.setVisible(self.playback.player.path is not None)
            )
        result.breakdown.frequent.equated.connect(lambda *spellings: self.review.add_equivalents(*spellings))
        result.breakdown.heat_map.cell_picked.connect(self._review_speakers)
        result.breakdown.sentences.picked.connect(lambda sentence: self.playback.play_from(sentence.span[0]))
        result.alignment.reached.connect(self._on_alignment_reached)
        result.alignment.play_wanted.connect(self.playback.play_from)
        self.playback.bar.sync_point_wanted.connect(self._mark)
        self.playback.playhead_moved.connect(result.alignment.set_playhead)
        self.playback.playhead_moved.connect(self.input.set_playhead)
        self.playback.times_changed.connect(self._apply_time_offset)
        self.playback.times_changed.connect(self._show_sample)
        session.replaced.connect(self._apply_time_offset)
        session.replaced.connect(self._choose_review_page)
        session.changed.connect(self.prepare_review, Qt.ConnectionType.SingleShotConnection)
        session.changed.connect(self._show_state)
        session.stepped.connect(self._on_step)
        session.progressed.connect(lambda share: self._bar.setValue(round(100 * share)))

    def _on_step(self, step: Step) -> None:
        self._choose_review_page()
        if any(change.key == "is_unchecked" for change in step):
            self._show_state()

    def _mark(self, seconds: float) -> None:
        """Tie what the user is looking at to this moment: the cursor's line in the editors, or else the error."""
        if self.is_proofreading:
            self.proofread.add_sync_point(seconds)
        elif self.is_reviewing or (self.input.is_folded and self.input.result.alignment.view.current):
            self.playback.add_sync_point(seconds)
        elif self.input.is_folded:
            self._services.show_status(
                tr("First choose the error that you hear, or unfold the editors and click its line.")
            )
        else:
            pane = self.input.focused_pane
            self.playback.mark_text(pane.side, pane.editor.line_start(), seconds)

    def _apply_time_offset(self) -> None:
        """Make the alignment and timeline show the recording's times, as the error list and the player do."""
        alignment = self.input.result.alignment
        for widget in (alignment.view, alignment.timeline, self.review.view):
            widget.set_time_offset(self.session.pair.listening.offset)

    def _on_alignment_reached(self, point: Point) -> None:
        """Move the review's current error, and so the player, to the point reached in the alignment."""
        self.review.errors.go_to_point(point)

    def _review_speakers(self, reference: str, hypothesis: str) -> None:
        from cpcer_desktop.gui.review.filter_bar import speaker_pair_filter

        self.review.errors.filters.choose(speaker_pair_filter(reference, hypothesis))
        self.show_review()

    def _go_to_line(self, side: Side, line: int) -> None:
        self.show_review(False)
        self.input.go_to_line(side, line)

    def _go_to_passage(self, side: Side, line: int) -> None:
        """Go to the first large error at or near a line. A missing passage is one error for each of its turns."""

        def weight(error: Finding) -> float:
            error_line = error.reference_line if side == "ref" else error.hypothesis_line
            return min(error.edit_count, _LARGE_ERROR_EDITS) / (_LINES_PER_TURN + abs((error_line or 0) - line))

        if not (error := max(self.review.errors.all_errors, key=weight, default=None)):
            self._go_to_line(side, line)
            return
        self.review.errors.go_to(error)
        if not self.is_reviewing:
            self.input.show_error(error)

    def _show_numbers(self, point: Point) -> None:
        self.show_review(False)
        self.input.show_lists()
        self.input.result.breakdown.show_page(self.input.result.breakdown.numbers)
        self.input.result.alignment.go_to_point(point)

    def _open_many(self) -> None:
        self._services.open_many({side: [path] for side in SIDES if (path := self.session.pair.side(side).path)})

    def _show_state(self) -> None:
        session = self.session
        self.input.result.setVisible(not session.pair.ref.is_unchecked)
        if not session.is_stale:
            self._progress_timer.stop()
            self._progress.hide()
            self._notices.show()
        elif self._progress.isHidden() and not self.is_proofreading:  # There it would move the text while typing.
            self._bar.setValue(0)
            self._progress_timer.start()
        self._show_sample()

    def _show_sample(self) -> None:
        remedies = [Remedy(Message("Open a recording…"), self.playback.bar.choose)] * (
            self.playback.player.path is None
        )
        sample = Problem(
            _UNCHECKED_SAMPLE_TEXT, False, [*remedies, Remedy(Message("Done (Ctrl+Enter)"), self.finish_sample)]
        )
        pair = self.session.pair
        offer = Problem(_PROOFREADING_OFFER, False, [Remedy(Message("Proofread"), self.begin_proofreading)])
        has_one_transcript = pair.ref.is_blank != pair.hyp.is_blank and not pair.match
        is_offered = has_one_transcript and self.playback.player.path is not None and not self.is_proofreading
        self.banner.show_problems([sample] * pair.ref.is_unchecked + [offer] * is_offered)

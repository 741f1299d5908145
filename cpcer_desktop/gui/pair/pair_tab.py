"""The “One pair” tab and its worked example, which scores CER 3/45 and cpCER 5/45."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from cpcer_desktop.formats import Source, is_audio
from cpcer_desktop.gui.background.runners import make_runner
from cpcer_desktop.gui.files.input_files import side_from_file_name
from cpcer_desktop.gui.pair.menu_commands import pair_commands, pair_key_hints
from cpcer_desktop.gui.pair.pair_view import PairView
from cpcer_desktop.gui.pair.session import PairSession
from cpcer_desktop.gui.pair.side_file import is_tied_to_texts
from cpcer_desktop.gui.review.verdict_bar import has_named_sides
from cpcer_desktop.gui.tab import Services, Tab
from cpcer_desktop.gui.widgets.actions import Command
from cpcer_desktop.gui.widgets.box_layouts import column
from cpcer_desktop.gui.widgets.captions import Text
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.base import Project
from cpcer_desktop.project.history import Step
from cpcer_desktop.project.pair import ListeningState, Pair
from cpcer_desktop.project.pair_side import PairSide
from cpcer_desktop.reports import wording
from cpcer_desktop.scoring.problems import SIDES, Side

if TYPE_CHECKING:
    from cpcer_desktop.gui.review.review_page import ReviewPage

EXAMPLE: dict[Side, str] = {
    "ref": (
        "[00:00:01] 화자1: 오늘 회의를 시작하겠습니다\n"
        "[00:00:05] 화자2: 네 안건부터 보겠습니다\n"
        "[00:00:09] 화자1: 첫 번째 안건은 예산입니다\n"
        "[00:00:14] 화자2: 예산은 이미 확정되었습니다"
    ),
    "hyp": (
        "[00:00:01] speaker_1: 오늘 회의를 시작하겠습니다 네\n"
        "[00:00:05] speaker_0: 안건부터 보겠습니다\n"
        "[00:00:09] speaker_1: 첫번째 안건은 예상입니다\n"
        "[00:00:14] speaker_0: 예산은 이미 확정됐습니다"
    ),
}


def example_recording() -> Path:
    """Return the path of the worked example's recording, which packaging/example_recording.py generates."""
    return Path(__file__).parents[1] / "sound" / "example.ogg"


class PairTab(Tab):
    """The tab for editing, scoring and reviewing one pair."""

    project: Pair

    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services = services
        self._example: Pair | None = None
        self.project = Pair(services.preferences.rules)
        self.scorer = make_runner(self, "process")
        self.session = PairSession(self, self.project, self.scorer, services.show_status)
        self.view = view = PairView(self.session, services)
        self.panes, self.result = view.input.panes, view.input.result
        self.setLayout(column(view))
        self.scorer.on_restart = self.session.announce_restart
        view.undo_wanted.connect(lambda direction: self.project.history.undo_or_redo(direction))
        view.both_sides_dropped.connect(self.open_paths)
        view.mode_changed.connect(self._attach_example_recording)
        self.session.stepped.connect(self._on_step)
        view.all_judged.connect(self._announce_review_finished)
        for signal in (view.mode_changed, view.playback.times_changed, self.session.changed):
            signal.connect(self.changed)

    @property
    def review(self) -> "ReviewPage":
        return self.view.review

    @property
    def is_busy(self) -> bool:
        return self.view.is_busy

    def commands(self) -> Sequence[Command]:
        opening = partial(Command, "file", is_listed=lambda: not self.view.is_reviewing)
        return [
            opening(Message("Open reference…"), self.panes["ref"].file.choose, ("Ctrl+O",)),
            opening(Message("Open hypothesis…"), self.panes["hyp"].file.choose, ("Ctrl+Shift+O",)),
            *pair_commands(self.view, self._services),
        ]

    def hints(self) -> Text:
        return pair_key_hints(self.view)

    def shows_basic_rules(self) -> bool:
        return not self.view.is_reviewing

    def is_entering_text(self) -> bool:
        return not self.view.is_reviewing

    def is_empty(self) -> bool:
        return self.project.ref.is_blank and self.project.hyp.is_blank

    def set_project(self, project: Project) -> None:
        """Show a pair. One with verdicts or corrections opens on the review page, where the reviewer left off."""
        assert isinstance(project, Pair)
        is_example = project is self._example
        has_review = bool(project.decisions) or project.proofreading.is_started
        self.project = project
        self.session.set_pair(project)
        self.view.show_review(has_review or (is_example and self.view.is_reviewing))
        self._attach_example_recording()
        self.changed.emit()

    def example(self) -> Pair:
        self._example = pair = Pair(self._services.preferences.rules)
        pair.start_over(*(PairSide(source=Source(EXAMPLE[side])) for side in SIDES))
        pair.history.clear()
        return pair

    def open(self, side: Side, path: Path) -> None:
        self.panes[side].file.open(path)

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Open dropped files. One transcript fills the empty side, and two become the reference and the hypothesis."""
        texts = [path for path in paths if not is_audio(path)]
        recordings = [path for path in paths if path not in texts]
        if len(texts) != 1 or texts[0].is_dir():
            self.view.open_paths(recordings)
        if len(texts) > len(SIDES) or any(path.is_dir() for path in texts):
            self._services.open_many(dict.fromkeys(SIDES, texts))
        elif len(texts) == len(SIDES):
            is_in_review = self.project.has_review_work or is_tied_to_texts(self.project, self._services)
            if is_in_review and not self._services.start_project(Pair(self._services.next_pair_rules())):
                return
            for side, path in zip(SIDES, texts, strict=True):
                self.open(side, path)
        elif texts:
            self._open_one(texts[0], recordings)

    def _open_one(self, path: Path, recordings: Sequence[Path]) -> None:
        """Open a transcript. One that comes with its recording is a delivered one, unless its name says otherwise."""
        pair = self.project
        is_proofreading = self.view.is_proofreading or pair.proofreading.is_started
        is_delivered = side_from_file_name(path) != "ref" and (is_proofreading or (recordings and pair.hyp.is_blank))
        is_other_work = is_delivered and recordings and pair.proofreading.is_started and path != pair.hyp.path
        if not is_other_work or self._services.start_project(Pair(self._services.next_pair_rules())):
            self.view.open_paths(recordings)
            self.open("ref" if self.project.ref.is_blank and not is_delivered else "hyp", path)

    def project_name(self) -> str:
        return self.project.name

    def result_lines(self) -> list[str]:
        lines = self.result.as_lines()
        if self.project.state == "current" and (progress := self.project.totals().proofread):
            from cpcer_desktop.reports.proofreading import progress_line

            lines = [progress_line(progress, self.project.rules)]
        return lines and [*lines, wording.rules_text(self.project.rules)]

    def commit_input(self) -> None:
        self.view.commit_input()

    def save_texts(self) -> bool:
        is_edited = self.project.ref.has_edits_to_save or self.project.hyp.has_edits_to_save
        if is_edited:
            self.view.save_texts()
        return is_edited

    def may_discard(self) -> bool:
        return all(pane.file.may_discard() for pane in self.panes.values())

    def pause(self, is_paused: bool) -> None:
        self.session.pause(is_paused)

    def take_focus(self) -> None:
        self.view.take_focus()

    def warm_up(self) -> None:
        self.scorer.warm_up()
        self.view.prepare_review()

    def close_down(self) -> None:
        self.view.close_down()
        self.scorer.close_down()

    def _attach_example_recording(self) -> None:
        """Attach the example's recording once the review page opens, so that the first screen has no player."""
        if self.project is self._example and self.view.is_reviewing and self.project.ref.text_as_read == EXAMPLE["ref"]:
            self._example = None
            self.project.set_listening(ListeningState(example_recording()), undoable=False)

    def _on_step(self, step: Step) -> None:
        if any(change.field == "about" for change in step):  # The hints depend on the sides' names.
            self.changed.emit()

    def _announce_review_finished(self) -> None:
        progress = self.project.progress
        if progress and progress.judged < progress.errors:
            self._services.show_status(tr("Every error under this filter is judged."))
        elif progress and has_named_sides(self.project.about):
            self._services.show_status(
                tr("Every difference is settled. Choose “Export”, then “Final transcript of both”.")
            )
        elif progress:
            self._services.show_status(
                tr("Every error is judged. “Export” hands over the list and the corrected transcripts.")
            )

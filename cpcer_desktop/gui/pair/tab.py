"""The tab for one pair."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from cpcer_desktop.core.problems import SIDES, Side
from cpcer_desktop.formats import AUDIO_SUFFIXES, Source
from cpcer_desktop.gui.background.calls import Background
from cpcer_desktop.gui.look.captions import Text
from cpcer_desktop.gui.pair.commands import commands_of, hints_of
from cpcer_desktop.gui.pair.example import EXAMPLE
from cpcer_desktop.gui.pair.session import Session
from cpcer_desktop.gui.pair.side_file import is_tied_to_texts
from cpcer_desktop.gui.pair.view import PairView
from cpcer_desktop.gui.review.verdict_names import has_two_names
from cpcer_desktop.gui.sound.example import example_recording
from cpcer_desktop.gui.state.services import Services
from cpcer_desktop.gui.state.tab import Tab
from cpcer_desktop.gui.widgets.actions import Command
from cpcer_desktop.gui.widgets.layouts import column
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.reports import wording
from cpcer_desktop.work.history import Step
from cpcer_desktop.work.pair import Listening, Pair
from cpcer_desktop.work.sides import PairSide

if TYPE_CHECKING:
    from cpcer_desktop.gui.review.page import ReviewPage


class PairTab(Tab):
    work: Pair

    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services = services
        self._example: Pair | None = None
        self.work = Pair(services.preferences.rules)
        self.scorer = Background(self)
        self.session = Session(self, self.work, self.scorer, services.say)
        self.view = view = PairView(self.session, services)
        self.panes, self.result = view.input.panes, view.input.result
        self.setLayout(column(view))
        self.scorer.restarted.connect(self.session.tell_of_restart)
        view.undo_wanted.connect(
            lambda direction: self.work.history.undo() if direction < 0 else self.work.history.redo()
        )
        view.mode_changed.connect(self._give_example_its_sound)
        self.session.stepped.connect(self._follow)
        view.ran_out.connect(self._tell_of_the_end)
        for signal in (view.mode_changed, view.listener.timed, self.session.changed):
            signal.connect(self.changed)

    @property
    def review(self) -> "ReviewPage":
        return self.view.review

    @property
    def is_busy(self) -> bool:
        return self.view.is_busy

    def commands(self) -> Sequence[Command]:
        return [
            Command("file", Message("Open reference…"), self.panes["ref"].file.choose, ("Ctrl+O",), starts_group=True),
            Command("file", Message("Open hypothesis…"), self.panes["hyp"].file.choose, ("Ctrl+Shift+O",)),
            *commands_of(self.view, self._services),
        ]

    def hints(self) -> Text:
        return hints_of(self.view)

    def shows_basic_rules(self) -> bool:
        return not self.view.is_reviewing

    def is_entering_text(self) -> bool:
        return not self.view.is_reviewing

    def is_empty(self) -> bool:
        return self.work.ref.is_blank and self.work.hyp.is_blank

    def set_work(self, work: Pair) -> None:
        """Work that has verdicts opens at the place reached."""
        is_example = work is self._example
        self.work = work
        self.session.set_pair(work)
        self.view.show_review(bool(work.judgements) or (is_example and self.view.is_reviewing))
        self._give_example_its_sound()
        self.changed.emit()

    def example(self) -> Pair:
        self._example = pair = Pair(self._services.preferences.rules)
        pair.start_over(*(PairSide(source=Source(EXAMPLE[side])) for side in SIDES))
        pair.history.clear()
        return pair

    def open(self, side: Side, path: Path) -> None:
        self.panes[side].file.open(path)

    def take_paths(self, paths: Sequence[Path]) -> None:
        """One transcript fills the empty side; two are the reference and the hypothesis."""
        texts = [path for path in paths if path.suffix.lower() not in AUDIO_SUFFIXES]
        self.view.take_paths([path for path in paths if path not in texts])
        if len(texts) > len(SIDES) or any(path.is_dir() for path in texts):
            self._services.open_many(dict.fromkeys(SIDES, texts))
        elif len(texts) == len(SIDES):
            is_in_review = self.work.has_own_work or is_tied_to_texts(self.work, self._services)
            if is_in_review and not self._services.start_work(Pair(self._services.next_pair_rules())):
                return
            for side, path in zip(SIDES, texts, strict=True):
                self.open(side, path)
        elif texts:
            self.open("ref" if self.work.ref.is_blank else "hyp", texts[0])

    def result_lines(self) -> list[str]:
        lines = self.result.as_lines()
        return lines and [*lines, wording.rules_text(self.work.rules)]

    def commit_input(self) -> None:
        self.view.commit_input()

    def save_texts(self) -> bool:
        is_edited = any(own.is_edited and not own.is_blank for own in (self.work.ref, self.work.hyp))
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

    def _give_example_its_sound(self) -> None:
        """Only in the review view, so that the first screen stays two panes and a score."""
        if self.work is self._example and self.view.is_reviewing and self.work.ref.text_as_read == EXAMPLE["ref"]:
            self._example = None
            self.work.set_listening(Listening(example_recording()), undoable=False)

    def _follow(self, step: Step) -> None:
        if any(change.field == "about" for change in step):  # The hints depend on the sides' names.
            self.changed.emit()

    def _tell_of_the_end(self) -> None:
        progress = self.work.progress
        if progress and progress.judged < progress.errors:
            self._services.say(tr("Every error under this filter is judged."))
        elif progress and has_two_names(self.work.about):
            self._services.say(tr("Every difference is settled. Choose “Export”, then “Final transcript of both”."))
        elif progress:
            self._services.say(tr("Every error is judged. “Export” hands over the list and the corrected transcripts."))

"""The “Compare” tab, which scores several engines' results against one set of references."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from cpcer_desktop.gui.background.runners import MANY_PAIRS
from cpcer_desktop.gui.compare.ranking_view import RankingView
from cpcer_desktop.gui.delivery.batch_examples import example_comparison
from cpcer_desktop.gui.delivery.batch_tab import BatchTab, ScoringProgressBar
from cpcer_desktop.gui.delivery.detail_dialog import DetailDialog
from cpcer_desktop.gui.delivery.file_intake import ComparisonIntake
from cpcer_desktop.gui.delivery.file_listing import FileListing, build_file_listing
from cpcer_desktop.gui.delivery.files_panel import FilesPanel
from cpcer_desktop.gui.delivery.pairing_editor import PairingEditor
from cpcer_desktop.gui.files.input_files import ClipPathConsent, SourceCard, choose_recordings_folder, run_task
from cpcer_desktop.gui.sound.player_bar import PlayerBar
from cpcer_desktop.gui.tab import Services
from cpcer_desktop.gui.widgets.actions import Command, add_action, add_menu, escape_mnemonics
from cpcer_desktop.gui.widgets.box_layouts import column, container, row
from cpcer_desktop.gui.widgets.captions import Text, set_style_flag
from cpcer_desktop.gui.widgets.controls import combo, menu_button, set_choices
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.base import Project
from cpcer_desktop.project.delivery import Comparison, Delivery
from cpcer_desktop.project.file_names import find_recording
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.project.ranking import Ranking, ResamplingUnit, rank_engines
from cpcer_desktop.project.scoring_job import ScoringJob
from cpcer_desktop.project.totals import Totals
from cpcer_desktop.reports import engine_comparison, wording
from cpcer_desktop.reports.engine_comparison import ranking_table
from cpcer_desktop.scoring.problems import SIDE_NAMES, InputError
from cpcer_desktop.tasks.runner import BackgroundTask


class ClipPlayer:
    """Play the sentence or recording that a row of the comparison stands for."""

    def __init__(self, parent: QWidget, services: Services, project: Callable[[], Project]) -> None:
        self._parent, self._services, self._project = parent, services, project
        self._consent = ClipPathConsent(parent)
        self.bar = PlayerBar()
        self.bar.chosen.connect(self._play)
        self.bar.pcm_rate_chosen.connect(self._play_at_rate)

    def play_sentence(self, project: Project, clip_path: str | None, folder: Path) -> None:
        if clip_path and self._consent.may_open(clip_path, project):
            self._play(folder / clip_path.replace("\\", "/"))

    def play_recording(self, job: ScoringJob, folder: Path | None) -> None:
        files = [side.path for side in job.sides if side.path]
        run_task(
            self._parent, self._services, partial(find_recording, files, job.reference.recording, folder), self._play
        )

    def _play_at_rate(self, pcm_rate: int) -> None:
        self._project().set_pcm_rate(pcm_rate)
        self._play(self.bar.player.path)

    def _play(self, path: Path | None) -> None:
        if path is None:
            self.bar.close_recording()
        else:
            self.bar.open(path, self._project().shared.pcm_rate)
            self.bar.player.play_from(0)


_START_HINT = Message(
    "Add the folder of references, and one folder of results for each engine, two or more.\n"
    "Each engine is named after its folder.\n"
    "Or drop one table that has a reference column and a column for each engine."
)


class CompareTab(BatchTab):
    """The tab that ranks several engines' results against one set of references."""

    project: Comparison
    lists_errors = has_work_file = False

    def __init__(self, services: Services) -> None:
        super().__init__(services, Comparison(services.preferences.rules))
        self._ranked: dict[str, Totals] = {}
        self.intake, self.clips = (
            ComparisonIntake(self, services, lambda: self.project, self.leave_example),
            ClipPlayer(self, services, lambda: self.project),
        )
        self.references, self.engines = SourceCard(SIDE_NAMES["ref"]), SourceCard(Message("Engines"))
        self.engine = combo(Message("Engine"), {}, lambda _: self.refresh())
        self.files = FilesPanel(PairingEditor(self, services, self._selected_delivery), _START_HINT)
        self.group, menu = menu_button(Message("Group by"))
        self.intake.fill_grouping_menu(menu, self._selected_delivery)
        tools = container(row(self.engine, self.files.tools, self.files.more))
        self.result = RankingView(services.task_runner, self.files, tools, self.group)
        self.bar = ScoringProgressBar(self.scorer)
        self._remove_menu = add_menu(self.engines.menu, Message("Remove an engine"))
        self._remove_menu.aboutToShow.connect(self._fill_remove_menu)
        sources = row(spacing=11)
        for source in (self.references, self.engines):
            sources.addWidget(source, 1)
        self.setLayout(column(sources, self.result, self.clips.bar, self.bar, spacing=6, grows=self.result))
        self.references.dropped.connect(self.intake.add_references)
        self.engines.dropped.connect(self.intake.add_engines)
        self.references.cleared.connect(lambda: self.project.clear_references())
        self.engines.cleared.connect(lambda: self.project.remove_engines(*self.project.deliveries))
        self.files.query_changed.connect(self.refresh)
        self.files.details_wanted.connect(lambda pairs, first: self._open(pairs, first, ()))
        self.result.opened.connect(self._open_unit)
        self.result.picked.connect(self._play)
        self.refresh()

    @property
    def is_busy(self) -> bool:
        return super().is_busy or self.services.task_runner.is_working_for(self) or self.result.thread_runner.is_busy

    def commands(self) -> Sequence[Command]:
        # Playing an error (F4) and setting a sync point (F12) belong to the review only.
        playback_commands = [
            command for command in self.clips.bar.commands() if command.keys and command.keys[0] not in ("F4", "F12")
        ]
        return [
            Command("file", Message("Add references…"), self.references.add_folder.click, ("Ctrl+O",)),
            Command("file", Message("Add results…"), self.engines.add_folder.click, ("Ctrl+Shift+O",)),
            Command("file", Message("Open a test set…"), self.intake.choose_test_set),
            Command(
                "file",
                Message("Folder of recordings…"),
                lambda: choose_recordings_folder(self, self.services, self.project),
            ),
            *playback_commands,
            *super().commands(),
        ]

    def hints(self) -> Text:
        return Message("Double-click a row to see its alignment") if self.result.ranking else ""

    def is_empty(self) -> bool:
        return not (self.project.references or self.project.engines)

    def set_project(self, project: Project) -> None:
        self.files.reset()
        self.clips.bar.close_recording()
        super().set_project(project)

    def make_example(self) -> Comparison:
        return example_comparison()

    def project_name(self) -> str:
        return tr("Engine comparison")

    def open_paths(self, paths: Sequence[Path]) -> None:
        self.intake.add_to_either_side(paths)

    def report_subject(self) -> Ranking | None:
        if (ranking := self.result.ranking) is None or self.project.pending:
            return None
        systems = (
            replace(system, totals=replace(system.totals, about=self.project.about)) for system in ranking.systems
        )
        return replace(ranking, systems=tuple(systems))

    def result_lines(self) -> list[str]:
        if (ranking := self.report_subject()) is None:
            return []
        table = ranking_table(ranking).for_display()
        rows = [[column.title for column in table.columns], *map(table.texts, table.items())]
        words = [engine_comparison.recommendation(ranking).text, *engine_comparison.scope_lines(ranking)]
        return [*words, *map("\t".join, rows), wording.rules_text(ranking.systems[0].totals.rules)]

    def take_focus(self) -> None:
        (self.result.disagreements.table if self.result.ranking else self.files.table).setFocus()

    def close_down(self) -> None:
        super().close_down()
        self.result.thread_runner.close_down()
        self.clips.bar.close_recording()

    def refresh(self) -> None:
        project, names = self.project, {name: wording.printable(name) for name in self.project.deliveries}
        if list(names) != [self.engine.itemData(number) for number in range(self.engine.count())]:
            set_choices(self.engine, names, self.engine.currentData())
        self.engine.setVisible(bool(names))
        self._remove_menu.setEnabled(bool(names))
        self.references.show_inputs(
            project.references, table.reference.label if (table := self.intake.test_set) else ""
        )
        counts = (
            f"{name} ({len(engine_delivery.pairing.hypotheses):,})"
            for name, engine_delivery in project.deliveries.items()
        )
        self.engines.show_inputs((), " · ".join(names if self.intake.test_set else counts))
        set_style_flag(self.group, "active", project.grouping is not None)
        delivery, query = self._selected_delivery(), self.files.query
        self.thread_runner.submit(
            self,
            BackgroundTask(
                lambda: (build_file_listing(delivery, *query), project.totals()),
                self._show,
                is_quick=len(project.pairs) < MANY_PAIRS,
            ),
        )

    def _selected_delivery(self) -> Delivery:
        return self.project.deliveries.get(self.engine.currentData()) or Delivery()

    def _fill_remove_menu(self) -> None:
        self._remove_menu.clear()
        for name in self.project.deliveries:
            text = escape_mnemonics(wording.printable(name))
            add_action(self._remove_menu, text, partial(self.project.remove_engines, name))

    def _show(self, view: tuple[FileListing, dict[str, Totals]]) -> None:
        listing, totals = view
        self.files.show_listing(listing)
        if totals and _have_same_results(totals, self._ranked):
            if ranking := self.result.ranking:
                self.result.show_ranking(ranking)
            return
        self._ranked = totals
        self.services.task_runner.forget(self)
        is_ready = bool(self.project.references) and len(totals) > 1
        self.result.show_hint(Message("There is no verdict until every file is scored.") if is_ready else self._hint())
        if is_ready and not any(
            file_result.is_pending for engine_totals in totals.values() for file_result in engine_totals.file_results
        ):
            self.services.task_runner.submit(
                self, BackgroundTask(partial(rank_engines, totals), self._show_ranking, self._fail)
            )

    def _show_ranking(self, ranking: Ranking) -> None:
        self.result.show_ranking(ranking)
        self.changed.emit()

    def _fail(self, error: InputError) -> None:
        self.result.show_hint(error.text)

    def _hint(self) -> Text:
        if not self.project.references:
            return Message("Now add the references.") if self.project.engines else ""
        return (
            Message("Add at least one more engine.")
            if self.project.engines
            else Message("Now add each engine’s results.")
        )

    def _pair_of(self, engine: str, unit: ResamplingUnit) -> Pair:
        assert self.result.ranking
        job = (
            next(system for system in self.result.ranking.systems if system.name == engine)
            .totals.file_results[unit.recording]
            .job
        )
        assert job.match
        return self.project.deliveries[engine].pair_of(job.match)

    def _open_unit(self, units: Sequence[ResamplingUnit], number: int, engine: str) -> None:
        """Open the detail dialog, where “Next” goes through this recording's engines and then to the next recording."""
        assert self.result.ranking
        names, unit = [system.name for system in self.result.ranking.systems], units[number]
        recordings = list(dict.fromkeys(listed._replace(sentence=None) for listed in units))
        pairs = [self._pair_of(name, recording) for recording in recordings for name in names]
        titles = [f"{pair.name} · {names[index % len(names)]}" for index, pair in enumerate(pairs)]
        self._open(pairs, pairs.index(self._pair_of(engine or names[0], unit)), titles, unit.sentence)

    def _open(self, pairs: Sequence[Pair], first: int, titles: Sequence[str], sentence: str | None = None) -> None:
        self.clips.bar.player.pause()
        dialog = DetailDialog(self, self.services, None, pairs, first, names=titles, sentence=sentence)
        dialog.session.siblings = self.project.pairs
        self.open_detail_dialog(dialog)

    def _play(self, unit: ResamplingUnit) -> None:
        assert self.result.ranking
        job, folder = (
            self.result.ranking.systems[0].totals.file_results[unit.recording].job,
            self.project.shared.recordings_folder,
        )
        if unit.sentence is None:
            self.clips.play_recording(job, folder)
        elif table := self.intake.test_set:
            self.clips.play_sentence(
                self.project, table.audio.get(unit.sentence), folder or table.reference.path.parent
            )


def _have_same_results(new: dict[str, Totals], old: dict[str, Totals]) -> bool:
    """Return whether the results are unchanged, so that a search or a comment does not cause a slow re-ranking."""

    def key(totals: dict[str, Totals]) -> object:
        return [
            (name, engine_totals.rules, engine_totals.grouping, [*map(id, engine_totals.file_results)])
            for name, engine_totals in totals.items()
        ]

    return key(new) == key(old)

"""The “Many pairs” tab, which pairs and scores a whole delivery and opens each file for review."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QStackedWidget

from cpcer_desktop.gui.background import report_tasks
from cpcer_desktop.gui.background.runners import MANY_PAIRS
from cpcer_desktop.gui.delivery import delivery_exports
from cpcer_desktop.gui.delivery.batch_examples import example_delivery
from cpcer_desktop.gui.delivery.batch_tab import BatchTab, ScoringProgressBar
from cpcer_desktop.gui.delivery.detail_dialog import DetailDialog
from cpcer_desktop.gui.delivery.file_intake import DeliveryIntake
from cpcer_desktop.gui.delivery.file_listing import DeliveryOverview, build_delivery_overview
from cpcer_desktop.gui.delivery.files_panel import FilesPanel, fill_grouping_menu
from cpcer_desktop.gui.delivery.pairing_editor import PairingEditor
from cpcer_desktop.gui.delivery.recording_checks import RecordingChecks
from cpcer_desktop.gui.delivery.summary_panel import DeliverySummary
from cpcer_desktop.gui.files.input_files import SourceCard, names_both_sides
from cpcer_desktop.gui.result.breakdown_panel import FrequentErrorList
from cpcer_desktop.gui.sample import sample_dialogs
from cpcer_desktop.gui.sample.sample_view import SampleView
from cpcer_desktop.gui.tab import Services
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.gui.widgets.actions import Command
from cpcer_desktop.gui.widgets.banner import Remedy
from cpcer_desktop.gui.widgets.box_layouts import Card, column, container, divider, row
from cpcer_desktop.gui.widgets.captions import Text, set_accessible_name, set_style_flag
from cpcer_desktop.gui.widgets.controls import button, menu_button, set_tab_visible, tab_bar_for_pages
from cpcer_desktop.gui.widgets.table_view import TableView
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.base import Project
from cpcer_desktop.project.delivery import Delivery
from cpcer_desktop.project.history import Step
from cpcer_desktop.project.options import OPTIONS
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.project.ranking import Ranking
from cpcer_desktop.project.sample.assessment import SampledTotals
from cpcer_desktop.project.swapped_sides import SWAPPED_FILES
from cpcer_desktop.project.totals import FOLDER, DeliveryError, Grouping, Totals
from cpcer_desktop.reports import wording
from cpcer_desktop.reports.check_report import kinds_text
from cpcer_desktop.reports.metrics import figure_line
from cpcer_desktop.reports.score_tables import terms_table
from cpcer_desktop.reports.statements import folder_name
from cpcer_desktop.review.differences import WordChange
from cpcer_desktop.scoring.problems import SIDE_NAMES, SIDES, InputError, Side
from cpcer_desktop.tasks.runner import BackgroundTask

_BAR_HEIGHT = 34
_SEARCH_POLL_MS = 30
_START_HINT = Message(
    "Drop the folder of references on the left above, and the folder of results on the right.\n"
    "Files pair by name, as S01.ref.txt does with S01.hyp.json.\n"
    "With no references, drop only the results: they are checked, and you can draw a sample."
)


class DeliveryTab(BatchTab):
    """The tab for pairing, scoring and reviewing a whole delivery."""

    project: Delivery

    def __init__(self, services: Services) -> None:
        super().__init__(services, Delivery(services.preferences.rules))
        self.overview: DeliveryOverview | None = None
        self.editor = PairingEditor(self, services, lambda: self.project)
        self.intake = DeliveryIntake(self, services, self.editor, self.leave_example)
        self.sources = {side: SourceCard(SIDE_NAMES[side]) for side in SIDES}
        self.summary = DeliverySummary(self.run_next_step, partial(services.edit_rules, "threshold"), self._remedies)
        self.files = FilesPanel(self.editor, _START_HINT)
        self.frequent = FrequentErrorList(
            Message("Click an error to see it in the files that have it."), context_weight=9
        )
        self.terms = TableView(Message("Terms"))
        self.terms.allow_sorting()
        self.pages = QStackedWidget()
        titles = {self.files: Message("Files"), self.frequent: Message("Frequent errors"), self.terms: Message("Terms")}
        self.tabs = tab_bar_for_pages(Message("Lists"), self.pages, titles)
        self.group, menu = menu_button(Message("Group by"))
        fill_grouping_menu(menu, services, lambda: self.project, lambda: self.project)
        self.bar = ScoringProgressBar(self.scorer)
        self.screens, self.sample_view = QStackedWidget(), SampleView(services)
        self.recordings = RecordingChecks(self, services, self.project)
        self.scorer.is_input_complete = lambda: not self.recordings.is_searching
        self.recordings.searched.connect(self.scorer.resume)
        self.swap = button("⇄", self._swap_sides, "bare")
        set_accessible_name(self.swap, Message("Swap the sides"), Message("Swap the reference and the hypothesis"))
        self._lay_out()
        self.sample_view.set_delivery(self.project)
        self.sample_view.files_wanted.connect(lambda: self._show_sample(False))
        self.sample_view.changed.connect(self.changed)
        self.intake.on_new_round = self._draw_corrected
        for side, source in self.sources.items():
            source.dropped.connect(partial(self._add, side))
            source.cleared.connect(partial(self._clear, side))
        self.tabs.currentChanged.connect(self._show_page)
        self.files.query_changed.connect(self.refresh)
        self.files.details_wanted.connect(self.show_details)
        self.frequent.picked.connect(self._show_occurrences)
        self.frequent.equated.connect(lambda *spellings: self.project.add_equivalents(*spellings))
        self.refresh()

    @property
    def is_busy(self) -> bool:
        return super().is_busy or self.recordings.is_busy

    def commands(self) -> Sequence[Command]:
        def has_pairs() -> bool:
            return bool(self.project.pairs)

        intake, command = self.intake, partial(Command, is_enabled=has_pairs, is_listed=has_pairs)
        return [
            Command("file", Message("Add references…"), self.sources["ref"].add_folder.click, ("Ctrl+O",)),
            Command("file", Message("Add results…"), self.sources["hyp"].add_folder.click, ("Ctrl+Shift+O",)),
            Command("file", Message("Open pairing list…"), self._open_pairing_list),
            command("edit", Message("Find…"), self._find, ("Ctrl+F",)),
            *self.files.row_keys,
            *self.sample_view.listed_keys(),
            Command(
                "view",
                Message("Fold the totals away"),
                self.summary.toggle_fold,
                ("Ctrl+L",),
                is_checked=lambda: self.summary.is_folded,
            ).unlisted(),
            command("review", Message("Go on reviewing"), self.run_next_step, ("F8",)),
            command("review", Message("Check a sample…"), self.check_sample),
            command("review", Message("Take a corrected delivery…"), intake.choose_corrected_delivery),
            Command("file", Message("Folder of recordings…"), intake.choose_recordings),
            command("export", Message("Sheet for the transcriber (XLSX)…"), self._export_sheets),
            command("export", Message("Corrected transcripts…"), partial(self._export_corrected, "hyp")),
            command("more_exports", Message("Corrected references…"), partial(self._export_corrected, "ref")),
            *super().commands(),
        ]

    def hints(self) -> Text:
        if self._is_sample_shown:
            return self.sample_view.hints()
        if not (self.overview and (totals := self.overview.listing.totals).inspected):
            return ""
        if totals.is_check:
            return Message("Click a row to review it")
        return Message("Click a row to review it, or a file’s name to change the pairing")

    def is_empty(self) -> bool:
        return not self.project.pairs

    def set_project(self, project: Project) -> None:
        self.files.reset()
        self.tabs.setCurrentIndex(0)
        super().set_project(project)
        self.sample_view.set_delivery(self.project)
        self._show_sample(self.project.sample is not None and self.project.can_sample)
        self.recordings.set_project(self.project)

    def make_example(self) -> Delivery:
        return example_delivery()

    def project_name(self) -> str:
        """Name the project after the latest round's folder, so that its reports do not overwrite earlier ones."""
        delivered = [pair for pair in self.project.pairs if pair.hyp.path]
        latest = max(delivered, key=lambda pair: len(pair.earlier), default=None)
        return f"{folder_name(latest.hyp) if latest else ''} {tr('Review')}".strip()

    def open_paths(self, paths: Sequence[Path]) -> None:
        self.intake.add_to_either_side(paths)

    def result_lines(self) -> list[str]:
        overview = self.overview
        if not (overview and overview.listing.totals.inspected) or self.project.pending:
            return []
        if (totals := overview.listing.totals).is_check:
            lines = overview.statement.text, *overview.reasons, overview.coverage, kinds_text(totals)
            return [*filter(None, lines), wording.check_rules_text(totals.rules)]
        figures = map(figure_line, overview.figures)
        return [
            overview.statement.text,
            *overview.reasons,
            overview.coverage,
            *figures,
            wording.rules_text(self.project.rules),
        ]

    def report_subject(self) -> "Totals | Ranking | None":
        return None if self.recordings.is_searching else super().report_subject()

    def take_focus(self) -> None:
        (self.sample_view.editor if self._is_sample_shown else self.files.table).setFocus()

    def refresh(self) -> None:
        project = self.project
        self.thread_runner.submit(
            self,
            BackgroundTask(
                partial(build_delivery_overview, project, *self.files.query),
                self._show,
                is_quick=len(project.pairs) < MANY_PAIRS,
            ),
        )

    def run_next_step(self) -> None:
        """Draw a sample, or open the file where the reviewer left off, or else the first listed file with work left."""
        step = self.overview and self.overview.next_step
        if step in ("sample", "listen"):
            self.check_sample()
        elif self.overview and step:
            rows = self.overview.listing.rows
            unfinished = {
                item.pair for item in rows if (item.status.key == "unchecked" if step == "check" else item.is_unjudged)
            }
            if not unfinished.intersection(pairs := self.files.pairs_in_order()):
                pairs = [pair for pair in self.project.pairs if pair.job().can_inspect]
            numbers = [number for number, pair in enumerate(pairs) if pair in unfinished]
            reached = (n for n in numbers if pairs[n].name == self.project.place and step != "review")
            self.show_details(pairs, next(reached, numbers[0]))

    def check_sample(self) -> None:
        """Go to the delivery's sample. If it has none, ask for the required accuracy and draw one."""

        def accept() -> None:
            if dialog.by_folder.isChecked():
                self.project.set_grouping(Grouping(FOLDER))
            self._after_search(partial(start, dialog.seed.value(), dialog.new_accuracy))

        def start(seed: int, accuracy: Fraction | None) -> None:
            if sample_dialogs.draw(self, self.services, self.project, seed, accuracy):
                self._show_sample(True)

        if not self.project.can_sample:
            dialogs.warn(self, tr("A sample is drawn from a delivery that has no references. Clear them first."))
        elif self.project.sample:
            self._show_sample(True)
        else:
            dialog = sample_dialogs.StartDialog(self, self.project, self.intake.choose_recordings)
            dialog.accepted.connect(accept)
            dialog.open()

    def _show_sample(self, is_shown: bool) -> None:
        self.screens.setCurrentIndex(int(is_shown))
        # Files are scored again as more of them is heard. The chart counts them, and a bar would shake the screen.
        self.bar.set_shows_progress(not is_shown)
        self.changed.emit()

    @property
    def _is_sample_shown(self) -> bool:
        return self.screens.currentWidget() is self.sample_view

    def _draw_corrected(self) -> None:
        if self.project.sample and self.project.can_sample:
            self._show_sample(True)
            self._after_search(self.sample_view.draw_again)

    def _after_search(self, draw: Callable[[], None]) -> None:
        """Draw once the recordings are found, since the segments cover them. They then stay with their files."""
        project = self.project

        def draw_if_found() -> None:
            if project is self.project and self.recordings.is_searching:
                self._after_search(draw)
            elif project is self.project:
                for pair in project.pairs:
                    self.services.analyzer.keep_recording(pair)
                draw()

        QTimer.singleShot(_SEARCH_POLL_MS, self, draw_if_found)

    def close_down(self) -> None:
        self.recordings.close_down()
        self.sample_view.close_down()
        super().close_down()

    def _on_step(self, step: Step) -> None:
        if not self.sample_view.is_typing:
            super()._on_step(step)

    def show_details(self, pairs: Sequence[Pair], first: int, change: WordChange | None = None) -> None:
        """Open the detail dialog on `pairs`, starting at the index `first`."""
        dialog = DetailDialog(self, self.services, self.project, pairs, first, change)
        dialog.finished.connect(lambda: self.files.select(pairs[dialog.number]))
        self.open_detail_dialog(dialog)

    def _lay_out(self) -> None:
        sources = row(spacing=6)
        for source in self.sources.values():
            sources.addWidget(source, 1)
        sources.insertWidget(1, self.swap)
        self._tools = container(row(self.files.tools, self.group, self.files.more, margins=(0, 2, 0, 3)))
        bar = row(self.tabs, None, self._tools, margins=(4, 0, 10, 0))
        bar.addStrut(_BAR_HEIGHT)
        lists = Card(column(bar, divider(), self.pages, 4, grows=self.pages))
        self.screens.addWidget(
            container(column(sources, self.summary, lists, self.recordings.line, spacing=6, grows=lists))
        )
        self.screens.addWidget(self.sample_view)
        self.setLayout(column(self.screens, self.bar, spacing=9, grows=self.screens))

    def _add(self, side: Side, paths: Sequence[Path]) -> None:
        # This also sends a test set to the tab that suits it.
        self.services.open_many(dict.fromkeys(SIDES, paths) if names_both_sides(paths) else {side: paths})

    def _open_pairing_list(self) -> None:
        if self.leave_example():
            self.editor.open_pairing_list()

    def _clear(self, side: Side) -> None:
        if side == "ref" and (sample := self.project.sample) and not self.project.pairing.references:
            question = tr("Clear the sample, with the segments that you have checked?")
            if sample.has_work and dialogs.ask(self, question, tr("Clear")) is None:
                return
            self.project.set_sample(None)
        elif side == "ref" and self.project.excerpt_draw and not self.project.pairing.references:
            samples = (pair.ref for pair in self.project.pairs if not pair.ref.is_blank)
            count = sum(reference.is_edited or not reference.is_unchecked for reference in samples)
            question = tr("Samples that you have corrected or checked: {count:,}. Clear them too?", count=count)
            if count and dialogs.ask(self, question, tr("Clear")) is None:
                return
            self.project.clear_excerpts()
        else:
            self.project.clear(side)
        self.services.show_status(tr("Cleared. Ctrl+Z brings it back."))

    def _export_sheets(self) -> None:
        delivery_exports.export_sheets(self, self.services, self.project, self.project_name())

    def _export_corrected(self, side: Side) -> None:
        delivery_exports.export_corrected(self, self.services, self.project, side)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.summary.fit_window()

    def _swap_sides(self, notice_code: str = "") -> None:
        """Swap the sides of the rows that have this notice, or of all rows."""
        pairs = self.project.pairs
        if notice_code:
            pairs = [
                pair for pair in pairs if any(notice.code == notice_code for notice in pair.effective_result.notices)
            ]
        self.editor.swap_sides(pairs)

    def _find(self) -> None:
        self.tabs.setCurrentIndex(0)
        self.files.search.setFocus()
        self.files.search.selectAll()

    def _show(self, overview: DeliveryOverview) -> None:
        self.overview, project = overview, self.project
        if isinstance(totals := overview.listing.totals, SampledTotals):
            self.sample_view.show_totals(totals)
        elif self._is_sample_shown and not (project.sample and project.can_sample):
            self._show_sample(False)
        drawn = project.sample or project.excerpt_draw
        sampled = tr("Samples drawn from the results (seed {seed})", seed=drawn.seed) if drawn else ""
        self.sources["ref"].show_inputs(project.pairing.references, "" if project.pairing.references else sampled)
        latest = next((pair.hyp.path for pair in project.pairs if pair.earlier), None)
        corrected = (
            tr("Corrected delivery, such as “{name}”", name=f"{latest.parent.name}/{latest.name}") if latest else ""
        )
        self.sources["hyp"].show_inputs(project.pairing.hypotheses, corrected)
        self.sources["hyp"].title.setText(tr("Delivery") if project.can_sample else str(SIDE_NAMES["hyp"]))
        self.summary.show_overview(overview)
        self.files.show_listing(overview.listing)
        self.swap.setVisible(bool(project.pairs) and not latest)
        self.group.setVisible(bool(project.pairs))
        set_style_flag(self.group, "active", project.grouping is not None)
        has_scores = any(item.results for item in overview.listing.rows)
        set_tab_visible(self.tabs, self.pages.indexOf(self.frequent), has_scores)
        set_tab_visible(self.tabs, self.pages.indexOf(self.terms), has_scores and bool(project.rules.terms))
        self._show_page()
        self.changed.emit()

    def _show_page(self) -> None:
        assert self.overview
        page, listing = self.pages.currentWidget(), self.overview.listing
        self._tools.setVisible(page is self.files)
        self.services.task_runner.forget(self.frequent)
        if page is self.terms:
            self.terms.show_table(terms_table(listing.totals))
            self.terms.set_stale(bool(listing.counts["pending"]))
        elif page is self.frequent:
            self.frequent.show_errors([])
            self.frequent.table.empty_text = Message("Score all the files first.")
            if listing.totals.summaries and not listing.counts["pending"]:
                self.frequent.table.empty_text = Message("Counting…")
                task = BackgroundTask(
                    partial(report_tasks.frequent_errors, listing.totals), self._show_frequent, self._fail_frequent
                )
                self.services.task_runner.submit(self.frequent, task)

    def _show_frequent(self, errors: list[DeliveryError]) -> None:
        self.frequent.table.empty_text = Message("No errors.")
        self.frequent.show_errors(errors)

    def _fail_frequent(self, error: InputError) -> None:
        self.frequent.table.empty_text = error.text
        self.frequent.show_errors([])

    def _show_occurrences(self, error: DeliveryError) -> None:
        assert self.overview
        rows = self.overview.listing.rows
        self.show_details([pair for index, _ in error.files if (pair := rows[index].pair)], 0, error.change)

    def _remedies(self) -> dict[str, list[Remedy]]:
        def as_accuracy() -> None:
            self.project.amend_rules(
                OPTIONS["min_accuracy"].with_value(self.project.rules, min(self.project.rules.threshold or 0, 100))
            )

        def build_template() -> None:
            doubts = (
                (pair, notice.side)
                for pair in self.project.pairs
                for notice in pair.effective_result.notices
                if notice.code == "unread_structure"
            )
            pair, side = next(doubts)
            self.editor.show_read_options([pair], side or "hyp", builds_template=True)

        return {
            SWAPPED_FILES: [Remedy(Message("Swap the sides"), partial(self._swap_sides, SWAPPED_FILES))],
            "by_folder": [Remedy(Message("Group by folder"), lambda: self.project.set_grouping(Grouping(FOLDER)))],
            "threshold_high": [Remedy(Message("Take it as an accuracy"), as_accuracy)],
            "unread_structure": [
                Remedy(Message("Teach the layout…"), build_template),
                Remedy(Message("Show them"), partial(self.files.choose_filter, "unread_structure")),
            ],
        }

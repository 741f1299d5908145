"""Start a sample, draw a corrected delivery afresh, and return failed work to its transcribers."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial

from PySide6.QtWidgets import QDoubleSpinBox, QFormLayout, QFrame, QPlainTextEdit, QScrollArea, QSpinBox, QWidget

from cpcer_desktop.gui.background import report_tasks
from cpcer_desktop.gui.background.wait_dialog import WaitDialog
from cpcer_desktop.gui.delivery.file_listing import hypothesis_folders
from cpcer_desktop.gui.files.project_keeper import cache_sources_with_progress
from cpcer_desktop.gui.tab import Services
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.gui.widgets.actions import escape_mnemonics
from cpcer_desktop.gui.widgets.box_layouts import DIALOG_MARGINS, column, container
from cpcer_desktop.gui.widgets.captions import set_accessible_name
from cpcer_desktop.gui.widgets.controls import button, checkbox, label
from cpcer_desktop.gui.widgets.dialogs import Dialog
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.delivery import Delivery
from cpcer_desktop.project.options import OPTIONS
from cpcer_desktop.project.sample.assessment import SampledTotals
from cpcer_desktop.project.sample.draw import HIGHEST_SEED, random_seed
from cpcer_desktop.reports import returned_work, wording
from cpcer_desktop.scoring.problems import InputError

_USUAL_ACCURACY, _LONGEST_FOLDER_NAME = 95, 24


class StartDialog(Dialog):
    """Ask for the contract's accuracy, and whether folders are transcribers. With a seed, a draw can be repeated."""

    def __init__(self, parent: QWidget, delivery: Delivery, choose_recordings: Callable[[], object]) -> None:
        super().__init__(parent, Message("Check a sample"), (470, 250))
        self.accuracy, self.seed = QDoubleSpinBox(suffix="%", maximum=100), QSpinBox(maximum=HIGHEST_SEED)
        threshold = delivery.rules.threshold
        self.accuracy.setValue(_USUAL_ACCURACY if threshold is None else float(100 - threshold))
        self._offered = None if threshold is None else self.accuracy.value()
        self.seed.setValue(random_seed())
        form = QFormLayout(fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.FieldsStayAtSizeHint)
        for name, field in ((Message("Required accuracy"), self.accuracy), (Message("Seed"), self.seed)):
            set_accessible_name(field, name)
            form.addRow(label(name, "muted"), field)
        explanation = Message(
            "Segments of about ten seconds are drawn from the whole delivery. Correct each to what you hear, until the "
            "window says that the result is decided. With recordings, speech that was never typed counts too."
        )
        recordings = button(Message("Folder of recordings…"), choose_recordings, "link")
        folders = [] if delivery.grouping else hypothesis_folders(delivery)
        text = Message("A result for each of the {count:,} folders, such as “{name}”")
        self.by_folder = checkbox("", lambda _: None)
        if len(folders) > 1:
            first = wording.printable(wording.truncate(folders[0], _LONGEST_FOLDER_NAME))
            self.by_folder.setText(escape_mnemonics(tr(text.template, count=len(folders), name=first)))
            self.by_folder.setChecked(True)
            form.addRow(self.by_folder)
        parts = label(explanation, wrap=True), form, None, self.button_row(recordings, confirm=Message("Start"))
        self.setLayout(column(*parts, margins=DIALOG_MARGINS, spacing=14))
        self.accuracy.setFocus()
        self.accuracy.selectAll()

    @property
    def new_accuracy(self) -> Fraction | None:
        """The accuracy that was entered, unless the rules have it already."""
        return None if self.accuracy.value() == self._offered else Fraction(f"{self.accuracy.value():.2f}")


def draw(parent: QWidget, services: Services, delivery: Delivery, seed: int, accuracy: Fraction | None = None) -> bool:
    """Draw the delivery, or those of its groups that have changed, and return whether that worked."""
    # A corrected file may be saved over the delivered one, which is then still needed to show what was fixed.
    if not cache_sources_with_progress(parent, services.task_runner, delivery, delivery.pairs):
        return False
    task = partial(report_tasks.draw_sample, delivery.sample, delivery.sample_inputs(), seed, delivery.group_names())
    drawn = WaitDialog(parent, Message("Drawing the sample…")).run_in_process(services.task_runner, task)
    if drawn is None:
        return False
    sample, errors = drawn
    with delivery.history.step():
        if accuracy is not None:
            delivery.amend_rules(OPTIONS["min_accuracy"].with_value(delivery.rules, accuracy))
        delivery.set_sample(sample)
    _warn_of_unread(parent, errors)
    return True


def _warn_of_unread(parent: QWidget, errors: Mapping[str, InputError]) -> None:
    if errors:
        name, error = next(iter(errors.items()))
        text = Message("Files that gave no sample: {count:,}. The first is “{name}”: {cause}")
        dialogs.warn(parent, tr(text.template, count=len(errors), name=name, cause=error.text))


class ReturnDialog(Dialog):
    """Ask for a comment for each group that is returned."""

    def __init__(self, parent: QWidget, groups: Mapping[str | None, SampledTotals], first: str | None) -> None:
        super().__init__(parent, Message("Return the work"), (520, 180 + 110 * min(len(groups), 3)))
        self.comments = {group: QPlainTextEdit(tabChangesFocus=True) for group in groups}
        fields = column(spacing=4)
        for group, comment in self.comments.items():
            name = tr("Whole delivery") if group is None else wording.group_name(group)
            title = f"{name} · {tr('Files: {count:,}', count=len(groups[group].file_results))}"
            comment.setPlaceholderText(tr("A comment that nobody else receives"))
            comment.setAccessibleName(title)
            comment.setMinimumHeight(70)
            fields.addWidget(label(wording.printable(title), "heading"))
            fields.addWidget(comment)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setWidget(container(fields))
        explanation = Message("Each gets a folder with the names of their files, their report and your comment.")
        parts = label(explanation, wrap=True), scroll, self.button_row(confirm=Message("Choose a folder…"))
        self.setLayout(column(*parts, margins=DIALOG_MARGINS, spacing=12, grows=scroll))
        self.comments.get(first, next(iter(self.comments.values()))).setFocus()
        self.write: Callable[[dict[str | None, str]], bool] = lambda comments: True

    def accept(self) -> None:
        """Close only once the folders are written, so that a cancelled or failed attempt loses no comment."""
        if self.write({group: comment.toPlainText() for group, comment in self.comments.items()}):
            super().accept()


def return_work(parent: QWidget, services: Services, totals: SampledTotals, first: str | None) -> None:
    """Ask for comments and a place, and write a folder for each transcriber who failed."""

    def write(comments: dict[str | None, str]) -> bool:
        for folder in dialogs.choose_folder(dialog, tr("Where to put the folders")):
            task = partial(returned_work.write_returns, totals, comments, folder)
            waiting = WaitDialog(dialog, Message("Saving “{name}”…", name=folder.name))
            if written := waiting.run_in_process(services.task_runner, task):
                services.show_status(tr("Folders saved in “{name}”: {count:,}", name=folder.name, count=len(written)))
                return True
        return False

    if groups := returned_work.failed_parts(totals):
        dialog = ReturnDialog(parent, groups, first)
        dialog.write = write
        dialog.open()

"""What goes out with a report, and what comes back."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from cpcer_desktop.core.problems import InputError
from cpcer_desktop.gui.files.adding import run_errand
from cpcer_desktop.gui.look.captions import describe
from cpcer_desktop.gui.state.services import Services
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.gui.widgets.composition import commit_composition
from cpcer_desktop.gui.widgets.controls import label, line_edit
from cpcer_desktop.gui.widgets.layouts import DIALOG_MARGINS, column
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.reports.wording import problem_text
from cpcer_desktop.work.base import Work


class AboutWorkDialog(dialogs.Dialog):
    """What is typed goes into the work at once, so that no way of closing loses it."""

    def __init__(self, parent: QWidget, work: Work, confirm: Message | None = None) -> None:
        super().__init__(parent, Message("Reviewer and comment"), (500, 320))
        self.reviewer = line_edit(Message("Reviewer"), lambda text: work.set_about(reviewer=text.strip()))
        self.reviewer.setPlaceholderText("")
        self.reviewer.setText(work.about.reviewer)
        self.comment = QPlainTextEdit(work.about.comment, tabChangesFocus=True)
        caption = Message("Reviewer’s comment")
        describe(self.comment, caption)
        self.comment.textChanged.connect(lambda: work.set_about(comment=self.comment.toPlainText().strip()))
        parts = label(Message("Reviewer"), "muted"), self.reviewer, 4, label(caption, "muted"), self.comment
        closing = self.closing_row(label(Message("Both stand on the report’s first page."), "small"), confirm=confirm)
        self.setLayout(column(*parts, 4, closing, margins=DIALOG_MARGINS, spacing=6, grows=self.comment))

    def done(self, result: int) -> None:
        commit_composition()
        super().done(result)


def read_verdicts_back(parent: QWidget, services: Services, work: Work) -> None:
    from cpcer_desktop.work.verdict_table import TypedVerdict, read_verdicts, take_verdicts

    def aside() -> int:
        return sum(progress.aside for pair in work.pairs if pair.judgements and (progress := pair.progress))

    def take(rows: Sequence[TypedVerdict]) -> None:
        before = aside()
        try:
            strays = take_verdicts(work, rows)
        except InputError as error:
            dialogs.warn(parent, problem_text(error))
            return
        unmatched = max(aside() - before, 0)
        lines = [tr("Verdicts and notes read: {count:,}", count=len(rows) - len(strays) - unmatched)]
        if strays:
            text = Message("Rows about files that are not here: {count:,}, the first at row {line} (“{name}”).")
            lines.append(tr(text.template, count=len(strays), line=strays[0].line, name=strays[0].name))
        if unmatched:
            lines.append(tr("Verdicts that match no error, and are kept aside: {count:,}", count=unmatched))
        if len(lines) > 1 or not rows:
            dialogs.warn(parent, "\n".join(lines))
        services.say(lines[0])

    if path := dialogs.choose_table(parent, tr("Read verdicts from a table")):
        run_errand(parent, services, partial(read_verdicts, path), take)

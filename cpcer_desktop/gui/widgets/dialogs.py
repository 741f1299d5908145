"""Get answers and files from the user: message boxes, file choosers, and drag and drop."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QMimeData, QSettings, Qt, QTimer, Signal
from PySide6.QtGui import QDragEnterEvent, QDragLeaveEvent, QDropEvent
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QFileDialog,
    QHBoxLayout,
    QListWidget,
    QMessageBox,
    QTreeView,
    QWidget,
)

from cpcer_desktop.formats import SUFFIXES
from cpcer_desktop.formats.safe_write import as_file_name
from cpcer_desktop.gui.widgets.box_layouts import DIALOG_MARGINS, Card, LayoutItem, column, row
from cpcer_desktop.gui.widgets.captions import Text, set_style_flag, set_translated
from cpcer_desktop.gui.widgets.composition import commit_composition
from cpcer_desktop.gui.widgets.controls import button, label, line_edit
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.reports.wording import printable

APPLICATION_NAME = "cpcer-desktop"
_FILE_TYPE_COLUMN = 2


class Dialog(QDialog):
    """The base of the window's dialogs, which fits the screen and is deleted when it closes."""

    def __init__(self, parent: QWidget, title: Text, size: tuple[int, int]) -> None:
        super().__init__(parent)
        set_translated(self, self.setWindowTitle, title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        room = self.screen().availableGeometry()
        self.resize(min(size[0], room.width() - 40), min(size[1], room.height() - 60))

    def button_row(self, *items: LayoutItem, confirm: Text | None = None) -> QHBoxLayout:
        """Return the bottom row: `items` on the left, then “Close”, or “Cancel” and the `confirm` button."""
        if confirm is None:
            return row(*items, None, button(Message("Close"), self.reject))
        self.confirm = button(confirm, self.accept, "primary")
        self.confirm.setDefault(True)
        return row(*items, None, button(Message("Cancel"), self.reject), self.confirm)


def message_box(parent: QWidget | None, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    """Return a message box that shows its text literally, never as markup."""
    box = QMessageBox(icon, APPLICATION_NAME, "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText("\n".join(map(printable, text.split("\n"))))
    return box


def warn(parent: QWidget | None, text: object) -> None:
    box = message_box(parent, QMessageBox.Icon.Warning, str(text))
    box.exec()
    box.deleteLater()


def ask(parent: QWidget, question: str, *answers: str) -> int | None:
    """Ask a question, and return the index of the chosen answer, or `None` for “Cancel”."""
    box = message_box(parent, QMessageBox.Icon.NoIcon, question)
    buttons = [box.addButton(answer, QMessageBox.ButtonRole.AcceptRole) for answer in answers]
    box.setEscapeButton(box.addButton(tr("Cancel"), QMessageBox.ButtonRole.RejectRole))
    box.setDefaultButton(buttons[0])
    box.exec()
    box.deleteLater()
    return next((number for number, answer_button in enumerate(buttons) if answer_button is box.clickedButton()), None)


def ask_text(parent: QWidget, title: Text, question: Text, text: str) -> str | None:
    """Ask for one line of text, and return it, or `None` for “Cancel”."""
    dialog = Dialog(parent, title, (400, 130))
    typed, answers = line_edit(question, lambda _: dialog.confirm.setEnabled(bool(typed.text().strip()))), []
    typed.setPlaceholderText("")
    typed.setText(text)
    typed.selectAll()
    parts = label(question, wrap=True), typed, None, dialog.button_row(confirm=Message("Save"))
    dialog.setLayout(column(*parts, margins=DIALOG_MARGINS, spacing=10))
    dialog.confirm.setEnabled(bool(text))
    dialog.accepted.connect(commit_composition)
    dialog.accepted.connect(lambda: answers.append(typed.text().strip()))
    dialog.exec()
    return next(iter(answers), None)


def ask_choice(parent: QWidget, question: str, choices: Sequence[str]) -> str | None:
    """Ask the user to pick from a list, and return the choice, or `None` for “Cancel”."""
    dialog, answers = Dialog(parent, APPLICATION_NAME, (360, 320)), []
    listed = QListWidget(dialog)
    listed.ensurePolished()  # Otherwise its rows are placed without their padding and overlap.
    listed.setAccessibleName(question)
    listed.addItems([printable(choice) for choice in choices])
    listed.setCurrentRow(0)
    listed.itemDoubleClicked.connect(dialog.accept)
    parts = label(question, wrap=True), listed, dialog.button_row(confirm=Message("Apply"))
    dialog.setLayout(column(*parts, margins=DIALOG_MARGINS, spacing=10))
    dialog.accepted.connect(lambda: answers.append(choices[listed.currentRow()]))
    dialog.exec()
    return next(iter(answers), None)


def safe_file_name(text: str) -> str:
    """Return text shortened and cleaned so that it can be part of a file name on any system."""
    return as_file_name(text[:80].strip(" ."))


def transcript_filter() -> str:
    """Return the file chooser's filter for transcripts."""
    return f"{tr('Transcripts')} ({' '.join(f'*{suffix}' for suffix in SUFFIXES)});;{tr('All files')} (*)"


def _translate_chooser() -> None:
    """Translate two labels that Qt's own file chooser leaves in English, and hide its untranslated type column."""
    if isinstance(chooser := QApplication.activeModalWidget(), QFileDialog):
        chooser.setLabelText(QFileDialog.DialogLabel.LookIn, tr("Look in:"))
        chooser.setLabelText(QFileDialog.DialogLabel.FileType, tr("Files of type:"))
        for listing in chooser.findChildren(QTreeView):
            listing.hideColumn(_FILE_TYPE_COLUMN)


def start_choosers_in(folder: Path) -> None:
    """Have the next file chooser open in a folder."""
    application = QApplication.instance()
    assert application
    application.setProperty("folder", str(folder))


def _run_chooser(chooser: Callable[[Path], Sequence[str]]) -> list[Path]:
    """Run a file chooser in the folder where the last one ended. That folder is never written to disk."""
    application = QApplication.instance()
    assert application
    QTimer.singleShot(0, _translate_chooser)
    paths = [Path(name) for name in chooser(Path(application.property("folder") or Path.home())) if name]
    if paths:
        start_choosers_in(paths[0].parent)
    # Qt records the folders that its choosers visit. `start` prevents that where settings are files.
    settings = QSettings(QSettings.Scope.UserScope, "QtProject")
    for key in ("FileDialog/history", "FileDialog/lastVisited"):
        settings.remove(key)
    return paths


def choose_file(parent: QWidget, title: str, filters: str) -> Path | None:
    paths = _run_chooser(lambda folder: QFileDialog.getOpenFileName(parent, title, str(folder), filters)[:1])
    return paths[0] if paths else None


def choose_table(parent: QWidget, title: str) -> Path | None:
    return choose_file(
        parent, title, f"{tr('Tables')} (*.xlsx *.csv *.tsv *.txt *.jsonl *.json);;{tr('All files')} (*)"
    )


def choose_files(parent: QWidget, title: str) -> list[Path]:
    return _run_chooser(lambda folder: QFileDialog.getOpenFileNames(parent, title, str(folder), transcript_filter())[0])


def choose_folder(parent: QWidget, title: str) -> list[Path]:
    """Ask for a folder, and return it in a list, which is empty if the user cancels."""
    return _run_chooser(lambda folder: [QFileDialog.getExistingDirectory(parent, title, str(folder))])


def choose_destination(
    parent: QWidget, title: str, suggestion: Path, *, keep_suffix: bool = True, other_suffixes: Sequence[str] = ()
) -> Path | None:
    """Ask where to save a file.

    With `keep_suffix`, the name always ends in the suggestion's suffix or in one of `other_suffixes`.
    """
    kinds = {f"{extension[1:].upper()} (*{extension})": extension for extension in (suggestion.suffix, *other_suffixes)}
    filters = ";;".join(kinds) + ("" if keep_suffix else f";;{tr('All files')} (*)")
    chosen: list[str] = []

    def choose(folder: Path) -> Sequence[str]:
        chosen.extend(QFileDialog.getSaveFileName(parent, title, str(folder / suggestion), filters))
        return chosen[:1]

    if not (paths := _run_chooser(choose)):
        return None
    path, suffix = paths[0], kinds.get(chosen[1], suggestion.suffix)
    if path.suffix.lower() in map(str.lower, kinds.values()) or (path.suffix and not keep_suffix):
        return path
    path = path.with_name(path.name + suffix)
    # The chooser asked about the name as typed, not about this one.
    if path.exists() and ask(parent, tr("“{name}” exists. Replace it?", name=path.name), tr("Replace")) is None:
        return None
    return path


def local_paths(data: QMimeData) -> list[Path]:
    """Return the local files and folders in dragged or pasted data."""
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


def dropped_paths(data: QMimeData) -> list[Path]:
    """Return the dropped paths, or none if they include a work file or rules file, which the main window opens."""
    paths = local_paths(data)
    return [] if any(path.suffix.lower().startswith(".cpcer") for path in paths) else paths


class DropCard(Card):
    """A card that accepts dropped files and emits `dropped` with their paths."""

    dropped = Signal(list)

    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_paths(event.mimeData()):
            event.acceptProposedAction()
            set_style_flag(self, "dropping", True)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        set_style_flag(self, "dropping", False)

    def dropEvent(self, event: QDropEvent) -> None:
        set_style_flag(self, "dropping", False)
        event.acceptProposedAction()
        self.dropped.emit(dropped_paths(event.mimeData()))

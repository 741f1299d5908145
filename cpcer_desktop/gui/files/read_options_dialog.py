"""The “View as read” dialog, which shows how a file was parsed and lets the user override it.

The user can also define a layout template by selecting the parts of one turn, without writing a pattern.
"""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QTextCharFormat
from PySide6.QtWidgets import QTextEdit, QWidget

from cpcer_desktop.formats import (
    COLUMN_ROLES,
    ENCODINGS,
    FORMAT_NAMES,
    AmbiguousColumnsError,
    Document,
    ReadOptions,
    Source,
)
from cpcer_desktop.formats.source_positions import RoleSpans
from cpcer_desktop.formats.template_inference import template_from_selections
from cpcer_desktop.gui.tab import Services
from cpcer_desktop.gui.widgets.banner import Banner, Problem
from cpcer_desktop.gui.widgets.box_layouts import (
    BAR_MARGINS,
    DIALOG_MARGINS,
    Card,
    column,
    container,
    divider,
    row,
    splitter,
)
from cpcer_desktop.gui.widgets.captions import Text, set_accessible_name, set_style_flag
from cpcer_desktop.gui.widgets.controls import button, checkbox, combo, label, line_edit, set_choices
from cpcer_desktop.gui.widgets.dialogs import Dialog
from cpcer_desktop.gui.widgets.editor import Editor
from cpcer_desktop.gui.widgets.table_view import TableView
from cpcer_desktop.gui.widgets.theme import colours
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.background_files import ParsePreview, preview_parse
from cpcer_desktop.reports import wording
from cpcer_desktop.reports.score_tables import omitted_table, utterances_table
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.scoring.tokens import Span
from cpcer_desktop.tasks.runner import BackgroundTask

_TEMPLATE_FIELDS = {"speaker": Message("Speaker"), "time": Message("Time"), "text": Message("Speech")}
_FIELD_UNDERLINES = {
    "speaker": QTextCharFormat.UnderlineStyle.SingleUnderline,
    "time": QTextCharFormat.UnderlineStyle.DotLine,
    "text": QTextCharFormat.UnderlineStyle.NoUnderline,
}
_INSTRUCTIONS = Message(
    "If the preview is right, press “Apply”. If not, select the speaker’s name in one turn and press “Speaker”. "
    "Do the same for its time and, only if need be, its speech."
)


def template_from_fields(text: str, field_spans: dict[str, Span]) -> str:
    """Build a layout template from the lines that contain the selected fields.

    If those lines hold only a label, the next line is taken as the speech.
    """
    start = text.rfind("\n", 0, min(first for first, _ in field_spans.values())) + 1
    within = {field: (first - start, last - start) for field, (first, last) in field_spans.items()}
    end = _line_end(text, max(last for _, last in field_spans.values()) - 1)
    try:
        return template_from_selections(text[start:end], within)
    except InputError:
        next_line = len(text) - len(text[end:].lstrip())
        return template_from_selections(text[start : _line_end(text, next_line)], within)


def _whole_words(text: str, start: int, end: int) -> Span:
    """Extend a selection to whole words. A drag easily stops a letter short, and a template cannot split a word."""
    while start and text[start - 1 : start + 1].isalnum():
        start -= 1
    while end < len(text) and text[end - 1 : end + 1].isalnum():
        end += 1
    return start, end


def _line_end(text: str, offset: int) -> int:
    return end if (end := text.find("\n", offset)) >= 0 else len(text)


class TemplateBuilder(Card):
    """A card in which the user selects the speaker, time and speech of one turn to define a layout template.

    `template_changed` carries the template, or an empty string for none. `failed` carries the reason why the selections
    give no template.
    """

    template_changed = Signal(str)
    failed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._field_spans: dict[str, Span] = {}
        self._highlights: RoleSpans | None = None
        self.editor = Editor()
        self.editor.setReadOnly(True)
        self.editor.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextSelectableByMouse | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        set_accessible_name(self.editor, Message("The text to mark"))
        self.buttons = {
            field: button(name, partial(self.assign_selection, field), "verdict")
            for field, name in _TEMPLATE_FIELDS.items()
        }
        for field_button in self.buttons.values():
            field_button.setProperty("tone", "accent")
        self.template = line_edit(Message("The layout appears here"), self.template_changed.emit)
        bar = row(
            *self.buttons.values(), None, button(Message("Start again"), self._clear, "link"), margins=BAR_MARGINS
        )
        how, foot = (
            row(label(_INSTRUCTIONS, "small", wrap=True), margins=(13, 9, 10, 0)),
            row(self.template, margins=(8, 6, 8, 8)),
        )
        self.setLayout(column(how, bar, divider(), self.editor, divider(), foot, grows=self.editor))
        self.editor.selectionChanged.connect(self._show_field_spans)
        self.editor.cursorPositionChanged.connect(self._show_field_spans)

    def show_parse(self, text: str, highlights: RoleSpans | None, speakers: dict[str, int], layout: str | None) -> None:
        if text != self.editor.text():
            self._field_spans = {}
            self.editor.show_text(text, is_new_text=True)
        if self.template.text() != (layout or ""):
            self.template.setText(layout or "")
        self._highlights = highlights if layout else None
        self.editor.highlighter.set_highlights(text, highlights, speakers)
        self.editor.highlight_visible()

    def assign_selection(self, field: str) -> None:
        """Assign the selected text to a template field, and rebuild the template."""
        start, end = self.editor.selection()
        if start == end:
            self.failed.emit(Message("First select that part of one turn in the text."))
            return
        start, end = _whole_words(self.editor.text(), start, end)
        known = self._field_spans or self._parsed_fields_near(start, end)
        non_overlapping = {
            other_field: span for other_field, span in known.items() if span[1] <= start or span[0] >= end
        }
        self._field_spans = non_overlapping | {field: (start, end)}
        self.editor.setTextCursor(self.editor.content.cursor(end, end))
        self._show_field_spans()
        try:
            self.template_changed.emit(template_from_fields(self.editor.text(), self._field_spans))
        except InputError as error:
            self.failed.emit(error)

    def _parsed_fields_near(self, start: int, end: int) -> dict[str, Span]:
        """Return the fields that the current template finds in these lines, so that assigning one keeps the others."""
        text = self.editor.text()
        highlights = (
            self._highlights.overlapping(text.rfind("\n", 0, start) + 1, _line_end(text, end - 1))
            if self._highlights
            else []
        )
        return {role: (first, last) for first, last, role in reversed(highlights) if role != "speech"}

    def _clear(self) -> None:
        self._field_spans = {}
        self._show_field_spans()
        self.template_changed.emit("")

    def _show_field_spans(self) -> None:
        selections = []
        for field, field_button in self.buttons.items():
            set_style_flag(field_button, "given", field in self._field_spans)
        for field, span in self._field_spans.items():
            selections.append(selection := QTextEdit.ExtraSelection())
            ink, fill = map(QColor, colours().tone("accent"))
            selection.cursor = self.editor.content.cursor(*span)
            selection.format.setForeground(ink)
            selection.format.setBackground(fill)
            selection.format.setUnderlineStyle(_FIELD_UNDERLINES[field])
        self.editor.setExtraSelections(selections)


_AUTOMATIC: dict[str, Text] = {"": Message("Automatic")}
_IMPLIED_FORMATS = ("layout", "sentences")
_ROLE_NAMES = dict(
    zip(COLUMN_ROLES, (Message("Text"), Message("Speaker"), Message("Start"), Message("End")), strict=True)
)


class ReadOptionsDialog(Dialog):
    """Show the utterances parsed from `source` or `path` and what was left out, and let the user override it.

    Another encoding can be tried only on a file. `options_chosen` carries the chosen read options.
    """

    options_chosen = Signal(object)

    def __init__(
        self,
        parent: QWidget,
        services: Services,
        options: ReadOptions,
        path: Path | None,
        source: Source | None = None,
    ) -> None:
        super().__init__(parent, Message("View as read"), (1000, 620))
        self._task_runner, self._path, self._source = services.task_runner, path, source
        self._initial_options, self.options = options, options
        formats = {
            key: name for key, name in FORMAT_NAMES.items() if key not in _IMPLIED_FORMATS or key == options.format
        }
        self.format = combo(Message("Format"), _AUTOMATIC | formats, self._change_format)
        self.encoding = combo(
            Message("Encoding"), _AUTOMATIC | ENCODINGS, lambda key: self._change(encoding=key or None)
        )
        self.language = combo(Message("Subtitle language"), {}, lambda key: self._change(subtitle_language=key or None))
        self.columns = {role: combo(name, {}, partial(self._change_column, role)) for role, name in _ROLE_NAMES.items()}
        self.format.setCurrentIndex(max(self.format.findData(options.format), 0))
        self.format.setMaxVisibleItems(20)
        self.encoding.setCurrentIndex(max(self.encoding.findData(options.encoding), 0))
        self.encoding.setEnabled(path is not None)
        self._language_row = container(row(8, label(Message("Subtitle language"), "muted"), self.language))
        pickers = [
            item for role, picker in self.columns.items() for item in (8, label(_ROLE_NAMES[role], "muted"), picker)
        ]
        self._column_row = container(row(label(Message("Columns"), "heading"), *pickers, None))
        self._language_row.hide()
        self._column_row.hide()
        self.banner, self.summary = Banner(), label(role="muted")
        self.utterances, self.omitted = TableView(Message("Utterances")), TableView(Message("Left out"))
        self._omitted_card = _titled_card(Message("Left out: not scored"), self.omitted)
        self._omitted_card.hide()
        tables = splitter(
            "",
            Qt.Orientation.Vertical,
            {_titled_card(Message("Utterances"), self.utterances): 2, self._omitted_card: 1},
        )
        self.template_builder, self._template_button = (
            TemplateBuilder(),
            button(Message("Teach the layout…"), self.show_template_builder),
        )
        self._similar = checkbox(Message("Use for similar files too, and keep in the rules"), lambda _: None)
        self._similar.setChecked(True)
        self.template_builder.setVisible(bool(options.layout))
        self._template_button.setVisible(not options.layout)
        self.template_builder.template_changed.connect(
            lambda layout: self._change(layout=layout.strip() or None, format=None)
        )
        self.template_builder.failed.connect(lambda reason: self.banner.show_problems([Problem(reason)]))
        body = splitter("", Qt.Orientation.Horizontal, {self.template_builder: 50, tables: 50})
        choices = row(
            *(label(Message("Format"), "muted"), self.format, 8, label(Message("Encoding"), "muted"), self.encoding),
            *(self._language_row, 8, self._template_button, None),
            label(wording.printable(path.name) if path else "", "heading"),
        )
        closing = self.button_row(self.summary, 16, self._similar, confirm=Message("Apply"))
        # The banner is below the text, so that its appearing does not move the words being selected.
        self.setLayout(
            column(
                choices, self._column_row, body, self.banner, closing, margins=DIALOG_MARGINS, spacing=10, grows=body
            )
        )
        self.accepted.connect(lambda: self.options_chosen.emit(self.options))
        self.finished.connect(lambda: self._task_runner.forget(self))
        self._change()

    @property
    def applies_to_similar(self) -> bool:
        """Whether the user wants the layout template used for every file that it fits."""
        return bool(self.options.layout) and self._similar.isChecked()

    def show_template_builder(self) -> None:
        """Show the template builder, starting with a template guessed from the text if there is one."""
        self.template_builder.show()
        self.template_builder.editor.setFocus()
        self._template_button.hide()
        self._change(proposes=not self.options.layout)

    def _change_format(self, key: str) -> None:
        self._change(format=key or None, layout=None)

    def _change(self, proposes: bool = False, **changes: Any) -> None:
        self.options = replace(self.options, **changes)
        self._similar.setVisible(bool(self.options.layout))
        origin = (
            self._source if self._source and self.options.encoding == self._initial_options.encoding else self._path
        )
        assert origin
        self.utterances.set_stale(True)
        self.confirm.setEnabled(not proposes)
        self._task_runner.submit(
            self, BackgroundTask(partial(preview_parse, origin, self.options, proposes), self._show, self._show_error)
        )

    def _change_column(self, role: str, number: str) -> None:
        chosen = dict(self.options.columns) | {role: number}
        self._change(columns=tuple((role, number) for role, number in chosen.items() if number))

    def _show(self, parsed: ParsePreview) -> None:
        self.options, document = parsed.options, parsed.document
        self.format.setCurrentIndex(max(self.format.findData(self.options.format), 0))
        self._similar.setVisible(bool(self.options.layout))
        if not self.template_builder.isHidden():
            recordings = document.recordings if isinstance(document, Document) else ()
            names = dict.fromkeys(name for recording in recordings for name in recording.speakers)
            numbers = {name: number for number, name in enumerate(names)}
            self.template_builder.show_parse(parsed.text, parsed.highlights, numbers, self.options.layout)
        if isinstance(document, InputError):
            self._show_error(document)
        else:
            self._show_document(document)

    def _show_document(self, document: Document) -> None:
        self.confirm.setEnabled(True)
        self.utterances.show_table(utterances_table(document))
        self.omitted.show_table(omitted_table(document))
        self.utterances.set_stale(False)
        self._omitted_card.setVisible(bool(document.omitted))
        count = tr("Utterances {count:,}", count=len(self.utterances.rows.items))
        self.summary.setText(f"{wording.document_format_text(document)} · {count}")
        notices = dict.fromkeys(notice for recording in document.recordings for notice in recording.notices)
        self.banner.show_problems([Problem(notice) for notice in notices])
        languages: dict[str, Text] = {name: name for name in document.subtitle_languages}
        set_choices(self.language, _AUTOMATIC | languages, self.options.subtitle_language or "")
        self._language_row.setVisible(len(languages) > 1)
        self._offer_columns(document.columns)

    def _show_error(self, error: InputError) -> None:
        self.utterances.show_items([], [])
        self._omitted_card.hide()
        self.summary.clear()
        self.confirm.setEnabled(False)
        self.banner.show_problems([Problem(error, is_severe=True)])
        if isinstance(error, AmbiguousColumnsError):
            self._offer_columns(error.columns)

    def _offer_columns(self, headers: tuple[str, ...]) -> None:
        choices: dict[str, Text] = {
            str(n): wording.printable(f"{n}. {header[:16]}") for n, header in enumerate(headers, 1)
        }
        for role, picker in self.columns.items():
            chosen = dict(self.options.columns).get(role, "")
            set_choices(picker, _AUTOMATIC | choices, str(headers.index(chosen) + 1) if chosen in headers else chosen)
        self._column_row.setVisible(bool(headers))


def _titled_card(title: Message, table: TableView) -> Card:
    return Card(column(row(label(title, "heading"), margins=BAR_MARGINS), table, 4, grows=table))

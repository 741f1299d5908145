"""The menu commands and key hints of a pair, shared by its tab and the detail dialog."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from cpcer_desktop.formats.safe_write import check_destination
from cpcer_desktop.gui.pair.pair_view import PairView
from cpcer_desktop.gui.pair.text_saver import suggested_path
from cpcer_desktop.gui.review.verdict_bar import has_named_sides
from cpcer_desktop.gui.tab import Services
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.gui.widgets.actions import Command
from cpcer_desktop.gui.widgets.captions import Text
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.reports import wording
from cpcer_desktop.scoring.problems import InputError, Side

if TYPE_CHECKING:
    from cpcer_desktop.gui.review.review_page import ReviewPage
    from cpcer_desktop.project.corrected_files import CorrectedFile, CorrectedVersion

# Pairing ignores these endings, so the exported file still finds its counterpart.
_FILE_NAME_ENDINGS = "_수정", "_최종"
_CORRECTED, _FINAL = Message("Corrected transcript…"), Message("Final transcript of both…")


class PairExporter:
    """Export a pair's sheet, and its transcripts with the verdicts applied. The input files stay unchanged."""

    def __init__(self, view: PairView, services: Services) -> None:
        self._view, self._session, self._services = view, view.session, services

    def commands(self) -> list[Command]:
        main = partial(Command, "export", is_enabled=lambda: self._session.details or self._is_proofread)
        other = partial(Command, "more_exports", is_enabled=lambda: self._session.details is not None)

        def corrected(side: Side, text: Message, is_listed: Callable[[], object]) -> Command:
            current_text = partial(self._item_text, side, text)
            return other(text, partial(self.export, side), current_text=current_text, is_listed=is_listed)

        return [
            main(Message("Sheet for the transcriber (XLSX)…"), self._export_sheet),
            main(
                _CORRECTED, lambda: self.export("final" if self._is_settling else "hyp"), current_text=self._main_text
            ),
            corrected("hyp", Message("Corrected hypothesis…"), lambda: self._is_settling),
            corrected("ref", Message("Corrected reference…"), lambda: not self._is_proofread),
            other(
                _FINAL, partial(self.export, "final"), is_listed=lambda: not (self._is_settling or self._is_proofread)
            ),
        ]

    def export(self, version: "CorrectedVersion") -> None:
        from cpcer_desktop.gui.background import text_edits
        from cpcer_desktop.gui.review.all_files import AllFiles

        def on_built(pair: Pair, built: "tuple[CorrectedFile, int]") -> None:
            file, undecided = built
            if self._confirm_undecided(undecided, version == "final"):
                self._write(version, pair, file)

        self._view.commit_input()
        files = AllFiles(self._view, self._services, self._session.pair)
        if version == "ref" or files.agrees_to_export(may_mask=version == "hyp"):
            self._session.request(partial(text_edits.build_corrected_file, version), on_built, self._warn)

    @property
    def _is_proofread(self) -> bool:
        return self._session.pair.job().can_proofread

    @property
    def _is_settling(self) -> bool:
        return has_named_sides(self._session.pair.about) and not self._is_proofread

    def _export_sheet(self) -> None:
        from cpcer_desktop.gui.files.report_export import export_sheet

        self._view.commit_input()
        pair = self._session.pair
        export_sheet(self._view, self._services, replace(pair.totals(), grouping=None), pair.name)

    def _main_text(self) -> Message:
        return _FINAL if self._is_settling else _CORRECTED

    def _item_text(self, side: Side, unnamed: Message) -> Message:
        metadata = self._session.pair.about
        name = metadata.reference_name if side == "ref" else metadata.hypothesis_name
        return Message("“{side}” as corrected…", side=wording.printable(name)) if name else unnamed

    def _write(self, version: "CorrectedVersion", pair: Pair, file: "CorrectedFile") -> None:
        from cpcer_desktop.gui.files.report_export import agrees_to_lose
        from cpcer_desktop.project.corrected_files import lost_edits, save_transcript

        side: Side = "hyp" if version == "hyp" else "ref"
        suggestion = suggested_path(pair.side(side), pair.about.side_name(side), _FILE_NAME_ENDINGS[version == "final"])
        title = tr("Save “{side}” as corrected", side=pair.about.side_name(side))
        title = tr("Save the final transcript") if version == "final" else title
        title = tr("Save the corrected transcript") if pair.job().can_proofread else title
        if file.caveat and dialogs.ask(self._view, str(file.caveat), tr("Save")) is None:
            return
        path = dialogs.choose_destination(self._view, title, suggestion.with_suffix(file.suffix))
        if path is None:
            return
        try:
            check_destination(path)
            if (loss := lost_edits({path: file.data})) and not agrees_to_lose(self._view, loss):
                return
            save_transcript(path, file.data)
        except InputError as error:
            self._warn(str(error))
        else:
            self._services.show_status(tr("Saved “{name}”.", name=path.name))

    def _warn(self, text: str) -> None:
        dialogs.warn(self._view, text)

    def _confirm_undecided(self, undecided: int, is_final: bool) -> bool:
        if not undecided:
            return True
        question = tr("Errors that are unjudged or on hold: {count:,}. They stay as they are written.", count=undecided)
        if is_final:
            name = self._session.pair.about.side_name("ref")
            question = tr(
                "Errors that are unjudged or on hold: {count:,}. They follow “{side}”.", count=undecided, side=name
            )
        return dialogs.ask(self._view, question, tr("Export anyway")) == 0


_SINGLE_KEYS = (
    (Message("Give a verdict and move on"), "1–5"),
    (Message("Take a verdict back"), "0"),
    (Message("Previous or next error"), "↑ ↓"),
    (Message("Select several errors, to judge them at once"), "Shift+↑ ↓"),
    (Message("Write a note"), "A–Z ㄱ–ㅎ"),
    (Message("Play or pause"), "Space"),
    (Message("Play on from this error"), "Enter"),
    (Message("Back or forward two seconds"), "← →"),
)
_PROOFREADING_KEYS = ((Message("Proofreading: undo this correction"), "Ctrl+R"),)


def pair_key_hints(view: PairView) -> Text:
    """Return the footer's keyboard hints for the view's current mode."""
    has_sound = view.playback.player.path is not None
    if view.is_proofreading:
        if has_sound:
            return Message(
                "Click to listen    F9 Play    F2 Correct    F8 Next    "
                "Ctrl+T Take it    Ctrl+K No problem    Ctrl+D Speaker"
            )
        return Message("F8 Next to check    Ctrl+T Take it    Ctrl+K No problem    Ctrl+D Speaker    Enter New turn")
    if view.is_reviewing and view.session.details:
        metadata = view.session.pair.about
        # Between two transcribers neither side may have the right words, so the hint offers typing instead.
        fix = Message("F2 Type the words") if has_named_sides(metadata) else Message("Ctrl+T Take the words")
        if has_sound:
            return Message(
                "Space Listen    1–5 Judge and move on    ↑↓ Move    ←→ 2 s    {fix}    Ctrl+Z Undo", fix=fix
            )
        return Message("1–5 Judge and move on    ↑↓ Move    {fix}    Ctrl+Z Undo", fix=fix)
    return Message("F9 Play or pause    F6 F7 2 s    Shift+F4 Play from the cursor") if has_sound else ""


def pair_commands(view: PairView, services: Services) -> list[Command]:
    """Return all the commands for editing, reviewing, playing and exporting a pair."""
    return [
        *_edit_commands(view),
        *_review_commands(view),
        *_playback_commands(view),
        *PairExporter(view, services).commands(),
    ]


def _edit_commands(view: PairView) -> list[Command]:
    def find(replaces: bool) -> None:
        if view.is_proofreading:
            view.proofread.begin_finding(replaces=replaces)
        elif view.is_reviewing and not replaces:
            view.review.errors.filters.begin_search()
        else:
            pane = view.input.focused_pane
            view.show_review(False)
            pane.begin_finding(replaces=replaces)

    def step(direction: int) -> None:
        if view.is_proofreading:
            view.proofread.step(direction)
        else:
            (view.review.errors if view.is_reviewing else view.input.result.alignment).step(direction)

    def can_fold() -> bool:
        return view.input.panes["ref"].fold_button.isVisible()

    def is_folded() -> bool:
        return view.input.is_folded

    editing = partial(Command, "edit", is_listed=partial(_has_input, view))
    with_buttons = [
        Command("view", Message("Switch between input and review"), view.switch_mode, ("Ctrl+E",)),
        Command("view", Message("Fold the editors away"), view.input.toggle_fold, ("Ctrl+L",), can_fold, is_folded),
        Command("view", Message("Next error"), partial(step, 1), ("F8",)),
        Command("view", Message("Previous error"), partial(step, -1), ("Shift+F8",)),
    ]
    return [
        editing(Message("Find…"), partial(find, False), ("Ctrl+F",), starts_group=True),
        editing(Message("Find and replace…"), partial(find, True), ("Ctrl+H",)),
        *map(Command.unlisted, with_buttons),
    ]


def _has_input(view: PairView) -> bool:
    return not (view.session.pair.ref.is_blank and view.session.pair.hyp.is_blank)


def _review_commands(view: PairView) -> list[Command]:
    def has_error() -> bool:
        return view.session.details is not None and view.review.current is not None

    def correct() -> None:
        view.show_review()
        view.review.begin_correcting()

    def can_judge() -> bool:
        return view.is_reviewing and has_error() and view.review.correction_form.isHidden()

    def on_error(text: Message, key: str, run: Callable[["ReviewPage"], object]) -> Command:
        return Command("review", text, lambda: run(view.review), (key,), can_judge).unlisted()

    def lists_errors() -> bool:
        return view.is_reviewing and not view.is_proofreading

    def has_two_sides() -> bool:
        return _has_input(view) and not view.is_proofreading

    def is_sample() -> bool:
        return view.session.pair.ref.is_unchecked

    # Only a delivery has samples, but the shortcut list is built from the pair tab, so the key is listed there too.
    finish = Command(
        "review", Message("The sample is done"), view.finish_sample, ("Ctrl+Return", "Ctrl+Enter"), is_sample
    ).unlisted()
    return [
        Command("review", Message("Correct this error…"), correct, ("F2",), has_error, is_listed=lists_errors),
        on_error(
            Message("The hypothesis takes the reference’s words"),
            "Ctrl+T",
            lambda page: page.copy_from_other_side("hyp"),
        ),
        on_error(
            Message("The reference takes the hypothesis’s words"),
            "Ctrl+Shift+T",
            lambda page: page.copy_from_other_side("ref"),
        ),
        on_error(Message("Add to equivalents"), "Ctrl+G", lambda page: page.equate_current()),
        on_error(Message("Judge all equal errors at once"), "Ctrl+Shift+A", lambda page: page.verdicts.cycle_scope()),
        on_error(Message("Edit the note"), "Ctrl+Shift+N", lambda page: page.begin_note()),
        on_error(Message("Next unjudged error"), "Ctrl+J", lambda page: page.next_unjudged())._replace(
            is_listed=lists_errors
        ),
        finish if view.session.pair.match else finish._replace(run=None, keys=("Ctrl+Enter",)),
        Command(
            "review",
            Message("Settle two versions (name the sides)…"),
            view.input.panes["ref"].editing.name_sides,
            is_listed=has_two_sides,
        ),
        *(Command("review", text, keys=(key,)) for text, key in _SINGLE_KEYS + _PROOFREADING_KEYS),
    ]


def _playback_commands(view: PairView) -> list[Command]:
    playback = view.playback

    def can_play_from_cursor() -> bool:
        return playback.player.path is not None and not view.is_reviewing

    return [
        Command("file", Message("Open a recording…"), playback.bar.choose),
        Command(
            "file",
            Message("Folder of recordings…"),
            playback.recording.choose_folder,
            is_listed=lambda: playback.player.path is None,
        ),
        *playback.bar.commands(),
        Command("sound", Message("Play from the cursor"), view.play_from_cursor, ("Shift+F4",), can_play_from_cursor),
    ]

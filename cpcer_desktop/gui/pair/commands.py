"""The commands of a pair, the same in its tab and in the detail dialog."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from cpcer_desktop.gui.look.captions import Text
from cpcer_desktop.gui.pair.corrected import TranscriptExport
from cpcer_desktop.gui.pair.view import PairView
from cpcer_desktop.gui.review.verdict_names import has_two_names
from cpcer_desktop.gui.state.services import Services
from cpcer_desktop.gui.widgets.actions import Command
from cpcer_desktop.i18n import Message

if TYPE_CHECKING:
    from cpcer_desktop.gui.review.page import ReviewPage

_SINGLE_KEYS = (
    (Message("Give a verdict and move on"), "1–5"),
    (Message("Take a verdict back"), "0"),
    (Message("Previous or next error"), "↑ ↓"),
    (Message("Write a note"), "A–Z ㄱ–ㅎ"),
    (Message("Play or pause"), "Space"),
    (Message("Play on from this error"), "Enter"),
    (Message("Back or forward two seconds"), "← →"),
)


def hints_of(view: PairView) -> Text:
    has_sound = view.listener.bar.path is not None
    if view.is_reviewing and view.session.details:
        about = view.session.pair.about
        # Between two transcribers neither has the right words, and typing is what a verdict cannot do.
        fix = Message("F2 Type the words") if has_two_names(about) else Message("Ctrl+T Take the words")
        if has_sound:
            return Message(
                "Space Listen    1–5 Judge and move on    ↑↓ Move    ←→ 2 s    {fix}    Ctrl+Z Undo", fix=fix
            )
        return Message("1–5 Judge and move on    ↑↓ Move    {fix}    Ctrl+Z Undo", fix=fix)
    return Message("F9 Play or pause    F6 F7 2 s    Shift+F4 Play from the cursor") if has_sound else ""


def commands_of(view: PairView, services: Services) -> list[Command]:
    return [*_editing(view), *_reviewing(view), *_listening(view), *TranscriptExport(view, services).commands()]


def _editing(view: PairView) -> list[Command]:
    def find(replaces: bool) -> None:
        if view.is_reviewing and not replaces:
            view.review.errors.filters.begin_search()
        else:
            pane = view.input.focused_pane
            view.show_review(False)
            pane.begin_finding(replaces=replaces)

    def step(direction: int) -> None:
        (view.review.errors if view.is_reviewing else view.input.result.alignment).step(direction)

    def can_fold() -> bool:
        return view.input.panes["ref"].fold_button.isVisible()

    def is_folded() -> bool:
        return view.input.is_folded

    return [
        Command("edit", Message("Find…"), partial(find, False), ("Ctrl+F",), starts_group=True),
        Command("edit", Message("Find and replace…"), partial(find, True), ("Ctrl+H",)),
        Command("view", Message("Switch between input and review"), view.switch_mode, ("Ctrl+E",), starts_group=True),
        Command("view", Message("Fold the editors away"), view.input.toggle_fold, ("Ctrl+L",), can_fold, is_folded),
        Command("view", Message("Next error"), partial(step, 1), ("F8",)),
        Command("view", Message("Previous error"), partial(step, -1), ("Shift+F8",)),
    ]


def _reviewing(view: PairView) -> list[Command]:
    def has_error() -> bool:
        return view.session.details is not None and view.review.current is not None

    def correct() -> None:
        view.show_review()
        view.review.begin_correcting()

    def can_judge() -> bool:
        return view.is_reviewing and has_error() and view.review.corrector.isHidden()

    def on_error(text: Message, key: str, run: Callable[["ReviewPage"], object]) -> Command:
        return Command("review", text, lambda: run(view.review), (key,), can_judge)

    def is_sample() -> bool:
        return view.session.pair.ref.is_unchecked

    # Only a delivery has samples, but the key sheet is the pair tab's.
    finish = Command(
        "review", Message("The sample is done"), view.finish_sample, ("Ctrl+Return", "Ctrl+Enter"), is_sample
    )
    return [
        Command("review", Message("Correct this error…"), correct, ("F2",), has_error),
        on_error(Message("The hypothesis takes the reference’s words"), "Ctrl+T", lambda page: page.take("hyp")),
        on_error(Message("The reference takes the hypothesis’s words"), "Ctrl+Shift+T", lambda page: page.take("ref")),
        on_error(Message("Add to equivalents"), "Ctrl+G", lambda page: page.equate()),
        on_error(Message("Judge all equal errors at once"), "Ctrl+Shift+A", lambda page: page.verdicts.widen()),
        on_error(Message("Edit the note"), "Ctrl+Shift+N", lambda page: page.begin_note()),
        on_error(Message("Next unjudged error"), "Ctrl+J", lambda page: page.next_unjudged()),
        finish if view.session.pair.match else finish._replace(run=None, keys=("Ctrl+Enter",)),
        Command("review", Message("Name the two sides…"), view.input.panes["ref"].editing.name_sides),
        *(Command("review", text, keys=(key,)) for text, key in _SINGLE_KEYS),
    ]


def _listening(view: PairView) -> list[Command]:
    listener = view.listener

    def can_play_from_cursor() -> bool:
        return listener.bar.path is not None and not view.is_reviewing

    return [
        Command("sound", Message("Open a recording…"), listener.bar.choose),
        Command("sound", Message("Folder of recordings…"), listener.recording.choose_folder),
        Command("sound", Message("Time offset…"), listener.choose_offset, is_enabled=lambda: view.session.details),
        *listener.bar.commands(),
        Command("sound", Message("Play from the cursor"), view.play_from_cursor, ("Shift+F4",), can_play_from_cursor),
    ]

"""Playback while proofreading: the text follows the sound, typing pauses it, and what was played is recorded."""

import time

from PySide6.QtCore import QObject, Signal

from cpcer_desktop.audio.protocol import PlayRequest
from cpcer_desktop.gui.pair.session import PairSession
from cpcer_desktop.gui.proofread.proofread_editor import ProofreadEditor
from cpcer_desktop.gui.proofread.typing_pause import TypingPause
from cpcer_desktop.gui.sound.player_bar import PlayerBar
from cpcer_desktop.review.draft import Position

_STORE_EVERY_SECONDS = 4.0
_SCROLL_TRUCE_SECONDS = 3.0
_CLICK_LEAD_IN_SECONDS = 0.2


class ProofreadPlayback(QObject):
    """Tie the player to the editor while `is_active`. `spot_check_ended` fires when a finding has been played out.

    The cursor goes with the sound from when the user asks to play until they place it or edit. It then stays, also
    when the sound goes on by itself, so that the next key changes the text where they left off.
    """

    spot_check_ended = Signal()

    def __init__(self, session: PairSession, bar: PlayerBar, editor: ProofreadEditor) -> None:
        super().__init__(editor)
        self.is_active = False
        self._session, self._bar, self._player, self._editor = session, bar, bar.player, editor
        self._pair = session.pair
        self._request: PlayRequest | None = None
        self._duration: float | None = None
        self._stored = self._reached = self._scrolled_at = 0.0
        self._is_spot_check = False
        self._followed_selection: tuple[Position, Position] | None = None
        """Where playback last left the cursor, or `None` if the cursor does not go with the sound."""
        bar.player.changed.connect(self._on_player_changed)
        bar.player.position_changed.connect(self._on_position)
        # Playing a finding out would take a quick pass to the next one, and the cursor with it.
        self.typing_pause = TypingPause(editor, bar.player, resumes_spans=False)
        self.typing_pause.resumed.connect(self._hold_cursor)
        editor.edited.connect(self._hold_cursor)
        editor.play_wanted.connect(self._play_clicked)
        editor.verticalScrollBar().actionTriggered.connect(self._on_user_scroll)

    def play_finding(self, start: float, end: float) -> None:
        self._bar.show_span(start, end, reached=False)
        self._player.play_span()

    def go_to(self, seconds: float) -> None:
        """Put the playhead at a time without playing, and the cursor too if the user has not moved it yet."""
        self._bar.show_span(seconds, seconds, reached=False)
        self._bar.clear_span()
        if self._editor.selection()[1] == Position(0, 0) and (word := self._word_at(seconds)):
            self._editor.select(word[0])

    def select_played_word(self) -> None:
        """Pause as typing does, and select the word that was played last, so that typing replaces it."""
        self._editor.typing.emit()
        if word := self._word_at(self._player.position):
            self._editor.select(*word)
            self._editor.setFocus()

    def _word_at(self, seconds: float) -> tuple[Position, Position] | None:
        draft, timeline = self._editor.draft, self._editor.timeline
        if not (timeline and (word := timeline.word_at(seconds))):
            return None
        start = draft.position_from(timeline.draft, Position(word.line, word.offset))
        return start, draft.position_from(timeline.draft, Position(word.line, word.end_offset), is_end=True)

    def store(self) -> None:
        """Add what has been played since the last call to the pair."""
        span, self._stored = (self._stored, self._reached), self._reached
        if self._duration and span[1] > span[0]:
            work = self._pair.proofreading.with_heard(span, self._duration, is_spot_check=self._is_spot_check)
            self._pair.set_heard(work)

    def _play_clicked(self, seconds: float, finding_id: str | None) -> None:
        self._bar.clear_span()
        self._player.play_from(seconds - _CLICK_LEAD_IN_SECONDS)
        # The click also placed the cursor, and the user may be about to type there.
        self._hold_cursor()
        self._is_spot_check = finding_id is not None

    def _hold_cursor(self) -> None:
        self._followed_selection = None

    def _on_user_scroll(self) -> None:
        self._scrolled_at = time.monotonic()

    def _on_player_changed(self) -> None:
        player = self._player
        request = player.request if self.is_active else None
        if request is self._request:
            return
        previous, self._request = self._request, request
        self.store()
        if request:
            self._pair, self._stored, self._reached = self._session.pair, request.start, request.start
            self._is_spot_check = request.end is not None
            self._followed_selection = None if self._is_spot_check else self._editor.selection()
        elif previous and previous.end is not None and self.is_active and not player.is_paused:
            self._bar.clear_span()  # The play key then goes on from here, instead of repeating the finding.
            self.spot_check_ended.emit()

    def _on_position(self, seconds: float) -> None:
        if self._request is None:
            return
        self._reached, self._duration = seconds, self._player.duration
        if seconds > self._stored + _STORE_EVERY_SECONDS:
            self.store()
        follows = time.monotonic() > self._scrolled_at + _SCROLL_TRUCE_SECONDS
        editor = self._editor
        editor.show_time(seconds, follow=follows)
        if editor.selection() != self._followed_selection:
            self._hold_cursor()
        elif follows:
            editor.move_cursor_to_played_word()
            self._followed_selection = editor.selection()

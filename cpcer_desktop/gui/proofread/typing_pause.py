"""Pause playback while the user types, and go on a little earlier once the typing has stopped."""

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication

from cpcer_desktop.audio.player import Player
from cpcer_desktop.gui.proofread.proofread_editor import ProofreadEditor

_RESUME_AFTER_MS = 1500


class TypingPause(QObject):
    """Resume only what typing has interrupted, and only after an edit. `resumed` fires when it does.

    Cursor keys pause too, but someone who is still looking for the word is not hurried. Unless `resumes_spans` is set,
    playback that was to stop by itself, such as that of one finding, stays paused.
    """

    resumed = Signal()

    def __init__(self, editor: ProofreadEditor, player: Player, *, resumes_spans: bool) -> None:
        super().__init__(editor)
        self._editor, self._player, self._resumes_spans = editor, player, resumes_spans
        self._is_interrupted = self._has_edited = False
        self.timer = QTimer(self, singleShot=True, interval=_RESUME_AFTER_MS)
        self.timer.timeout.connect(self._resume)
        editor.typing.connect(self._on_typing)
        editor.edited.connect(self._on_edited)
        player.changed.connect(self._on_player_changed)

    def cancel(self) -> None:
        self._is_interrupted = self._has_edited = False
        self.timer.stop()

    def _on_typing(self) -> None:
        if self._player.is_playing:
            may_resume = self._resumes_spans or self._player.is_playing_continuously
            self._player.pause()
            self._is_interrupted = may_resume
        elif self._has_edited:
            self.timer.start()

    def _on_edited(self) -> None:
        if self._is_interrupted:
            self._has_edited = True
            self.timer.start()

    def _on_player_changed(self) -> None:
        if not self._player.is_paused:
            self.cancel()

    def _resume(self) -> None:
        """Go on, unless the user is in the middle of something. The key that finishes it starts the wait again."""
        editor = self._editor
        is_elsewhere = not editor.hasFocus() or QApplication.activePopupWidget() is not None
        if not (editor.is_composing or editor.textCursor().hasSelection() or is_elsewhere):
            self._player.toggle()
            self.resumed.emit()

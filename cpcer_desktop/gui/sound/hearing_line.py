"""The line that says what the speech model is doing, and the choice of a model."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QProgressBar, QWidget

from cpcer_desktop.audio.model_folder import check_model, default_model, has_runtime, model_hint
from cpcer_desktop.gui.preferences import PreferenceStore
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.gui.widgets.banner import Remedy
from cpcer_desktop.gui.widgets.box_layouts import row
from cpcer_desktop.gui.widgets.captions import set_accessible_name
from cpcer_desktop.gui.widgets.controls import ElidedLabel, button
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.reports.wording import printable
from cpcer_desktop.scoring.problems import InputError

CHOOSE_MODEL = Message("Choose a speech model…")
_NO_MODEL = Message("To check the words against the sound, choose a folder that holds the model openai/whisper-base.")
_BAR_WIDTH, _MOST_LINKS = 140, 2


class HearingLine(QWidget):
    """One line of small text with an optional progress bar and links. It is hidden while it has no text."""

    def __init__(self) -> None:
        super().__init__()
        self._remedies: Sequence[Remedy] = ()
        self.status, self.progress = ElidedLabel("small"), QProgressBar(textVisible=False)
        self.progress.setFixedWidth(_BAR_WIDTH)
        set_accessible_name(self.progress, Message("Progress"))
        self.links = [button("", partial(self._apply, number), "link") for number in range(_MOST_LINKS)]
        self.setLayout(row(self.status, self.progress, *self.links, spacing=10, grows=self.status))
        self.hide()

    def show_state(self, text: object = "", remedies: Sequence[Remedy] = (), share: float | None = None) -> None:
        """Show a text, with a progress bar if the `share` that is done is given."""
        self._remedies = remedies
        self.status.setText(printable(str(text)))
        self.progress.setVisible(share is not None)
        self.progress.setValue(round(100 * (share or 0)))
        for number, link in enumerate(self.links):
            link.setVisible(number < len(remedies))
            link.setText(str(remedies[number].text) if number < len(remedies) else "")
        self.setVisible(bool(text))

    def show_missing_model(self, preferences: PreferenceStore) -> None:
        if has_runtime():
            self.show_state(_NO_MODEL, [Remedy(CHOOSE_MODEL, partial(choose_model, self, preferences))])
        else:
            self.show_state(model_hint())

    def _apply(self, number: int) -> None:
        self._remedies[number].apply()


def choose_model(parent: QWidget, preferences: PreferenceStore) -> None:
    """Ask for the folder of a speech model, or whether to go back to the built-in one, and remember the answer."""
    if preferences.value.model_folder and default_model():
        question = tr("The speech model in “{folder}” is in use.", folder=preferences.value.model_folder)
        answer = dialogs.ask(parent, question, tr("Choose another folder…"), tr("Use the built-in model"))
        if answer == 1:
            preferences.change(model_folder="")
        if answer != 0:
            return
    for folder in dialogs.choose_folder(parent, tr("Folder of a Whisper model")):
        try:
            check_model(folder)
        except InputError as error:
            dialogs.warn(parent, error)
        else:
            preferences.change(model_folder=str(folder.absolute()))

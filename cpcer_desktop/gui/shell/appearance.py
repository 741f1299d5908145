"""Apply the language, the theme and the text size, and let the user choose them."""

from PySide6.QtCore import QLibraryInfo, QTranslator
from PySide6.QtWidgets import QApplication, QFormLayout, QWidget

from cpcer_desktop.gui.preferences import TEXT_SIZES, THEMES, PreferenceStore
from cpcer_desktop.gui.widgets.box_layouts import DIALOG_MARGINS, column
from cpcer_desktop.gui.widgets.captions import Text
from cpcer_desktop.gui.widgets.controls import combo, label
from cpcer_desktop.gui.widgets.dialogs import Dialog
from cpcer_desktop.gui.widgets.theme import apply_theme, has_hangul_font
from cpcer_desktop.i18n import LANGUAGES, Message, current_language, set_language, system_language

_LANGUAGE, _THEME, _TEXT_SIZE = "언어 / Language", Message("Theme"), Message("Text size")


def apply_appearance(preferences: PreferenceStore) -> None:
    """Apply the preferred language, theme and text size to the application."""
    application = QApplication.instance()
    assert application
    language = (
        preferences.language_override
        or preferences.value.language
        or (system_language() if has_hangul_font() else "en")
    )
    set_language(language)
    # This translates Qt's own texts, such as those of file choosers and context menus.
    translator = application.findChild(QTranslator) or QTranslator(application)
    application.removeTranslator(translator)
    if language != "en" and translator.load(
        f"qtbase_{language}", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    ):
        application.installTranslator(translator)
    apply_theme(preferences.value.theme, preferences.value.text_size)


class AppearanceDialog(Dialog):
    """Choose the language, the theme and the text size. Each choice applies at once."""

    def __init__(self, parent: QWidget, preferences: PreferenceStore) -> None:
        super().__init__(parent, Message("Appearance"), (340, 170))
        sizes: dict[str, Text] = {str(size): f"{size}%" for size in TEXT_SIZES}
        self.text_size = combo(_TEXT_SIZE, sizes, lambda size: preferences.change(text_size=int(size)))
        self.theme = combo(_THEME, THEMES, lambda theme: preferences.change(theme=theme))
        self.language = combo(_LANGUAGE, LANGUAGES, lambda language: preferences.change(language=language))
        form = QFormLayout()
        for title, choice, current in (
            (_TEXT_SIZE, self.text_size, str(preferences.value.text_size)),
            (_THEME, self.theme, preferences.value.theme),
            (_LANGUAGE, self.language, current_language()),
        ):
            choice.setCurrentIndex(choice.findData(current))
            form.addRow(label(title, "muted"), choice)
        self.setLayout(column(form, None, self.button_row(), margins=DIALOG_MARGINS, spacing=10))

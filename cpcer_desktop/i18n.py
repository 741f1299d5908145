"""Translate English source strings through the gettext catalogue."""

import locale
import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path

LANGUAGES = {"ko": "한국어", "en": "English"}
CATALOGUES = Path(__file__).parent / "locale"
_WINDOWS_KOREAN = 0x0412

_language = "en"


def set_language(language: str) -> None:
    global _language
    _language = language


def current_language() -> str:
    return _language


def system_language() -> str:
    """Return "ko" if the operating system's language is Korean, and otherwise "en"."""
    if sys.platform == "win32":
        import ctypes

        return "ko" if ctypes.windll.kernel32.GetUserDefaultUILanguage() == _WINDOWS_KOREAN else "en"
    names = (os.environ.get(variable) for variable in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, names), None) or locale.getlocale()[0] or ""
    return "ko" if name.lower().startswith("ko") else "en"


@cache
def _catalogue(language: str) -> dict[str, str]:
    if language == "en":
        return {}
    import polib

    return {entry.msgid: entry.msgstr for entry in polib.pofile(str(CATALOGUES / f"{language}.po"))}


def tr(template: str, /, **values: object) -> str:
    """Translate `template` into the current language, and fill in its `{name}` fields."""
    translated = _catalogue(_language).get(template) or template
    return translated.format(**values) if values else translated


class Message:
    """A text that is translated only when it is shown, so it can be made at import or in another process."""

    __slots__ = ("template", "values")

    def __init__(self, template: str, /, **values: object) -> None:
        self.template = template
        self.values = values

    def __str__(self) -> str:
        return self.in_language(_language)

    def in_language(self, language: str) -> str:
        values = {
            name: value.in_language(language) if isinstance(value, Message) else value
            for name, value in self.values.items()
        }
        translated = _catalogue(language).get(self.template) or self.template
        return translated.format(**values) if values else translated

    def redacted(self) -> "Message":
        """Return the message with every string value blanked, for reports that hold no transcript text."""
        return self.with_quotations(lambda _: "…")

    def with_quotations(self, change: Callable[[str], str]) -> "Message":
        """Return the message with `change` applied to every string value."""
        values = dict(self.values)
        for name, value in values.items():
            if isinstance(value, str | Message):
                values[name] = change(value) if isinstance(value, str) else value.with_quotations(change)
        return Message(self.template, **values)

    def __repr__(self) -> str:
        return repr(str(self))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and (self.template, self.values) == (other.template, other.values)

    def __hash__(self) -> int:
        return hash(self.template)


def in_every_language(message: Message) -> list[str]:
    """Return the message's text in each supported language."""
    return [message.in_language(language) for language in LANGUAGES]

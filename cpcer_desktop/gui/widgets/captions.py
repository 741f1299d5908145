"""Keep widgets' texts and style properties up to date when the language or theme changes.

Every text is shown as plain text, never as markup.
"""

import html
from collections.abc import Callable

from PySide6.QtCore import QCoreApplication, QEvent, QObject
from PySide6.QtWidgets import QLabel, QWidget

from cpcer_desktop.i18n import Message

Text = Message | str


class _RestyleHook(QObject):
    def __init__(self, owner: QObject, apply: Callable[[], object], is_fixed: bool = False) -> None:
        super().__init__(owner)
        self.apply, self.is_fixed = apply, is_fixed


def on_restyle(owner: QObject, apply: Callable[[], object]) -> None:
    """Call `apply` whenever the language, the theme or the text size changes."""
    _RestyleHook(owner, apply)


def set_translated(owner: QObject, setter: Callable[[str], object], text: Text) -> None:
    """Pass a text to `setter` now, and again whenever the language changes."""
    setter(str(text))
    _RestyleHook(owner, lambda: setter(str(text)), is_fixed=True)


def restyle(root: QObject) -> None:
    """Run the restyle callbacks of every object under `root`.

    Fixed texts are set first, because a view's own callback may replace them.
    """
    for translation in sorted(root.findChildren(_RestyleHook), key=lambda hook: not hook.is_fixed):
        translation.apply()


def plain_tooltip(text: str) -> str:
    """Return a tooltip that shows `text` literally. Qt would otherwise guess whether it is markup."""
    return f'<p style="white-space: pre-wrap">{html.escape(text)}</p>' if text else ""


def set_accessible_name(widget: QWidget, name: Text, tooltip: Text | None = None) -> None:
    """Give a widget an accessible name, and optionally a tooltip, that follow the language."""
    set_translated(widget, widget.setAccessibleName, name)
    if tooltip:
        set_translated(widget, lambda text: widget.setToolTip(plain_tooltip(text)), tooltip)


def set_style_flag(widget: QWidget, name: str, value: bool, parts: type[QWidget] = QLabel) -> None:
    """Set a boolean property that the style sheet selects on. If it changed, restyle the widget and these `parts`."""
    if bool(widget.property(name)) != value:
        _set_style_property(widget, name, value, parts)


def set_tone(widget: QWidget, tone: str) -> None:
    """Set the tone, such as `good` or `error`, by which the style sheet colours a widget."""
    if widget.property("tone") != tone:
        _set_style_property(widget, "tone", tone)


def _set_style_property(widget: QWidget, name: str, value: object, parts: type[QWidget] = QLabel) -> None:
    widget.setProperty(name, value)
    for styled in (widget, *widget.findChildren(parts)):
        styled.style().unpolish(styled)
        styled.style().polish(styled)
        QCoreApplication.sendEvent(styled, QEvent(QEvent.Type.StyleChange))  # Otherwise it keeps its old size hints.

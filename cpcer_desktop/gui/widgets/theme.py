"""The colours, fonts and style sheet of the light and dark themes."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from string import Template

from PySide6.QtCore import QDir, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QFontInfo, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from cpcer_desktop.review.aligned_text import FORGIVEN, WRONG_SPEAKER
from cpcer_desktop.scoring.alignment import DELETION, INSERTION, SUBSTITUTION
from cpcer_desktop.scoring.problems import Side
from cpcer_desktop.scoring.result import SpeakerPair

GUI_FOLDER = Path(__file__).parents[1]
BUNDLED_FOLDER = GUI_FOLDER.parent / "bundled"
"""The folder of fonts and licence texts, which exists only in the packaged executables."""

_KOREAN_FAMILIES = (
    "Malgun Gothic",
    "맑은 고딕",
    "Apple SD Gothic Neo",
    "Noto Sans CJK KR",
    "Noto Sans KR",
    "NanumGothic",
)


@dataclass(frozen=True)
class Colours:
    """The colours of one theme. `highlights` has the text and background colour of each kind of alignment cell.

    Each hue has one meaning. Red is wrong or missing, orange substituted, cyan inserted and purple a wrong speaker.
    Green is right or not counted, yellow needs attention, and blue is current or can be clicked. Speakers have greyish
    tones, so that no name looks like a judgement. The reports' style sheets use the light colours.
    """

    window: str
    card: str
    border: str
    rule: str
    text: str
    muted: str
    faint: str
    accent: str
    accent_fill: str
    accent_solid: str
    hover: str
    warning: str
    warning_fill: str
    error: str
    error_fill: str
    good: str
    good_fill: str
    speakers: tuple[str, ...]
    highlights: dict[str, tuple[str, str]]

    def speaker(self, number: int) -> QColor:
        return QColor(self.speakers[number % len(self.speakers)])

    def tone(self, name: str) -> tuple[str, str]:
        """Return the text and background colours of a named tone, such as `good` or `warning`."""
        return {
            "good": (self.good, self.good_fill),
            "error": (self.error, self.error_fill),
            "warning": (self.warning, self.warning_fill),
            "accent": (self.accent, self.accent_fill),
            "muted": (self.muted, self.rule),
            "faint": (self.faint, self.rule),
        }.get(name, (self.text, self.rule))


LIGHT = Colours(
    window="#f3f4f7",
    card="#ffffff",
    border="#d9dde5",
    rule="#eaecf1",
    text="#1b2130",
    muted="#5f6a80",
    faint="#98a0b0",
    accent="#2554d4",
    accent_fill="#e5edfd",
    accent_solid="#2554d4",
    hover="#f1f4fa",
    warning="#6f5c00",
    warning_fill="#fff8cf",
    error="#b91c1c",
    error_fill="#fde8e7",
    good="#14713a",
    good_fill="#dcf5e4",
    speakers=("#3f5570", "#80593f", "#62662f", "#80566a", "#3d3d3d", "#52696b"),
    highlights={
        SUBSTITUTION: ("#9c4500", "#ffe2bd"),
        DELETION: ("#b91c1c", "#fedfdd"),
        INSERTION: ("#00677f", "#cdf1f9"),
        WRONG_SPEAKER: ("#6b27b0", "#eee2fb"),
        FORGIVEN: ("#14713a", "#dcf5e4"),
    },
)
DARK = Colours(
    window="#14171d",
    card="#1d212a",
    border="#343a48",
    rule="#2a2f3b",
    text="#e7eaf0",
    muted="#a0a9bb",
    faint="#6b7487",
    accent="#86a9ff",
    accent_fill="#25335a",
    accent_solid="#3b68e0",
    hover="#272c38",
    warning="#ebdb6e",
    warning_fill="#383416",
    error="#ff9c96",
    error_fill="#452325",
    good="#7fdba0",
    good_fill="#1b412b",
    speakers=("#a3b8d1", "#d1ae94", "#b9bd8c", "#cda7b9", "#dcdcdc", "#9ab5b6"),
    highlights={
        SUBSTITUTION: ("#ffb866", "#523211"),
        DELETION: ("#ff9c96", "#522528"),
        INSERTION: ("#6fdcf2", "#12404b"),
        WRONG_SPEAKER: ("#d5b0fb", "#3b2a59"),
        FORGIVEN: ("#7fdba0", "#1b412b"),
    },
)


@cache
def colours() -> Colours:
    """Return the current theme's colours. Every painted cell asks, so they are cached until `apply_theme` runs."""
    return DARK if QGuiApplication.palette().color(QPalette.ColorRole.Window) == QColor(DARK.window) else LIGHT


def speaker_colour_indexes(pairs: Sequence[SpeakerPair]) -> dict[Side, dict[str, int]]:
    """Return each side's speakers with a colour index. Speakers mapped to each other share an index."""
    return {
        "ref": {pair.reference: number for number, pair in enumerate(pairs) if pair.reference is not None},
        "hyp": {pair.hypothesis: number for number, pair in enumerate(pairs) if pair.hypothesis is not None},
    }


def with_opacity(colour: str | QColor, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def bold(font: QFont) -> QFont:
    result = QFont(font)
    result.setBold(True)
    return result


def scaled(font: QFont, factor: float) -> QFont:
    """Return a copy of a font with its size multiplied by `factor`, but no smaller than 9 pixels."""
    result = QFont(font)
    result.setPixelSize(max(round(QFontInfo(font).pixelSize() * factor), 9))
    return result


def has_hangul_font() -> bool:
    return bool(QFontDatabase.families(QFontDatabase.WritingSystem.Korean))


def install_fonts() -> None:
    """Set the application's font to the system's Korean font, or else to the bundled one."""
    if not any(map(QFontDatabase.hasFamily, _KOREAN_FAMILIES)):
        for file in sorted(BUNDLED_FOLDER.glob("fonts/*.ttf")):
            QFontDatabase.addApplicationFont(str(file))
    font = QApplication.font()
    font.setFamilies([*filter(QFontDatabase.hasFamily, _KOREAN_FAMILIES), font.family()])
    font.setPixelSize(13)
    if font.families()[0] == "NanumGothic":
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # Its hints distort small digits.
    QApplication.setFont(font)


def apply_theme(theme: str, text_size: int) -> None:
    """Apply the palette and style sheet of a theme, at a text size given in percent."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    hints = application.styleHints()
    hints.setColorScheme(
        {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}.get(theme, Qt.ColorScheme.Unknown)
    )
    is_dark = theme == "dark" or (theme == "system" and hints.colorScheme() == Qt.ColorScheme.Dark)
    chosen = DARK if is_dark else LIGHT
    application.setPalette(_palette(chosen))
    colours.cache_clear()
    QDir.setSearchPaths("icons", [str(GUI_FOLDER / "icons")])
    sizes = {name: round(size * text_size / 100) for name, size in (("table", 13), ("editor", 15), ("alignment", 16))}
    sheet = Template(
        "".join(file.read_text(encoding="utf-8") for file in sorted(GUI_FOLDER.glob("*.qss"), reverse=True))
    )
    # Qt restyles a widget once for each of its ancestors when one sheet replaces another, but only once otherwise.
    application.setStyleSheet("")
    application.setStyleSheet(sheet.substitute(asdict(chosen), **sizes))


def _palette(chosen: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(chosen.card), QColor(chosen.window))
    for colour, roles in (
        (chosen.card, (role.Base, role.Button, role.ToolTipBase)),
        (chosen.hover, (role.AlternateBase,)),
        (chosen.text, (role.Text, role.WindowText, role.ButtonText, role.ToolTipText)),
        (chosen.muted, (role.PlaceholderText,)),
        (chosen.accent, (role.Link, role.LinkVisited)),
        (chosen.accent_solid, (role.Highlight, role.Accent)),
        ("#ffffff", (role.HighlightedText,)),
    ):
        for colour_role in roles:
            palette.setColor(colour_role, QColor(colour))
    for colour_role in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, colour_role, QColor(chosen.faint))
    return palette

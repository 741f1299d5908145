"""Load and save the user's preferences: options, window layout and recent work files, never a transcript.

The file's format is described in docs/reference.md.
"""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, QObject, Signal

from cpcer_desktop.formats.safe_write import write_safely
from cpcer_desktop.i18n import LANGUAGES, Message
from cpcer_desktop.project.options import OPTIONS, preset_rules
from cpcer_desktop.project.rules import DecideBy, Fault, JudgedMetric, Rules, format_percent, parse_percent
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.scoring.settings import Settings

SETTINGS_FORMAT = 1
THEMES = {"system": Message("Follow the system"), "light": Message("Light"), "dark": Message("Dark")}
TEXT_SIZES = range(80, 201, 10)
RECENT_FILE_COUNT = 5
_Groups = tuple[tuple[str, ...], ...]
_PARSE_ERRORS = OSError, ValueError, TypeError, KeyError, AttributeError, RecursionError


@dataclass(frozen=True)
class Preferences:
    """An empty `language` is the system's. `threshold` is an error rate in percent; `text_size` is in percent.

    `equivalents` is a list that release 1.1.0 or earlier saved. `settings` has it only while it is switched on.
    An empty `model_folder` stands for the built-in speech model. `recent_files` has the latest work file first.
    """

    settings: Settings = field(default_factory=Settings)
    equivalents: tuple[tuple[str, ...], ...] = ()
    language: str = ""
    theme: str = "system"
    text_size: int = 100
    threshold: str = ""
    as_accuracy: bool = False
    judge: JudgedMetric = "cp"
    decide_by: DecideBy = "confidence"
    fail_on: tuple[Fault, ...] = ()
    missing_as_empty: bool = False
    guideline: str = "none"
    model_folder: str = ""
    recent_files: tuple[str, ...] = ()
    layout: dict[str, str] = field(default_factory=dict)


def _parse(stored: dict[str, Any]) -> Preferences:
    data = dict(stored)
    if data.pop("format") != SETTINGS_FORMAT:
        raise ValueError("another format")
    equivalents = Settings(equivalents=data.pop("equivalents", ())).equivalents
    fail_on = tuple(data.pop("fail_on", ()))
    recent_files = tuple(data.pop("recent_files", ()))[:RECENT_FILE_COUNT]
    settings = Settings(**data.pop("settings", {}))
    loaded = Preferences(settings, equivalents, fail_on=fail_on, recent_files=recent_files, **data)
    for value, default in ((loaded, Preferences()), (loaded.settings, Settings())):
        for name, item in vars(value).items():
            if type(item) is not type(getattr(default, name)) and name != "collar":
                raise TypeError(name)
    spellings = [spelling for group in (*equivalents, *loaded.settings.equivalents) for spelling in group]
    texts = *loaded.settings.fillers, *spellings, *loaded.layout.values(), *recent_files
    if not all(isinstance(text, str) for text in texts):
        raise TypeError("not text")
    if loaded.language not in ("", *LANGUAGES) or loaded.theme not in THEMES or loaded.text_size not in TEXT_SIZES:
        raise ValueError("unknown choice")
    if loaded.judge not in OPTIONS["judge"].choices or not OPTIONS["fail_on"].choices.keys() >= set(fail_on):
        raise ValueError("unknown choice")
    if loaded.decide_by not in OPTIONS["decide_by"].choices or loaded.guideline not in OPTIONS["guideline"].choices:
        raise ValueError("unknown choice")
    return loaded


def _merge_changes(stored: Any, old: Any, new: Any) -> Any:
    """Apply the change from `old` to `new` to `stored`, which another window may have changed meanwhile."""
    if isinstance(new, dict):
        changed = {key: value for key, value in new.items() if value != old.get(key)}
        stored = stored or {}
        return stored | {key: _merge_changes(stored.get(key), old.get(key), value) for key, value in changed.items()}
    if isinstance(new, list) and stored is not None and new:
        return new + [item for item in stored if item not in old and item not in new]
    return new


def _shared_spellings(listed: _Groups, groups: _Groups) -> _Groups:
    """Return the parts of the `listed` groups that `groups` also make equivalent."""
    shared = (tuple(spelling for spelling in saved if spelling in group) for saved in listed for group in groups)
    return tuple(spellings for spellings in shared if len(spellings) > 1)


def _as_json(preferences: Preferences) -> Any:
    return json.loads(json.dumps(asdict(preferences)))


class PreferenceStore(QObject):
    """The user's preferences, saved to `path` after each change. Without a path, nothing is read or written."""

    look_changed = Signal()
    model_changed = Signal()
    save_failed = Signal(str)

    def __init__(self, path: Path | None) -> None:
        super().__init__()
        self._path = path
        self.rules_folder = path.with_name("rules") if path else None
        self.value = Preferences()
        self.language_override: str | None = None
        self.load_problem: Message | None = None
        try:
            self.value = _parse(self._read_file())
        except _PARSE_ERRORS:
            self._disable_saving()

    @property
    def rules(self) -> Rules:
        """The rules that a new project starts with."""
        value = self.value
        return Rules(
            value.settings,
            missing="empty" if value.missing_as_empty else "skip",
            threshold=parse_percent(value.threshold),
            as_accuracy=value.as_accuracy,
            judge=value.judge,
            decide_by=value.decide_by,
            fail_on=frozenset(value.fail_on),
            guideline=preset_rules(value.guideline).guideline,
        )

    def saved_layout(self, name: str) -> QByteArray:
        """Return the saved geometry of the window or of a named splitter."""
        return QByteArray.fromBase64(self.value.layout.get(name, "").encode())

    def remember_rule_change(self, old: Rules, new: Rules) -> None:
        """The user's own change of rules holds for new work too.

        Named rules and the options that describe one input are left out. So are new equivalents, terms and layouts,
        which may quote a transcript. Equivalents that the settings already list can be switched or removed.
        """
        if old.name or new.name:
            return
        rules = self.rules
        for option in OPTIONS.values():
            if option.kind != "percent" and option.get(old) != option.get(new):
                rules = option.with_value(rules, option.get(new))
        limit = new if (old.threshold, old.as_accuracy) != (new.threshold, new.as_accuracy) else rules
        listed, in_force = self.value.equivalents or self.value.settings.equivalents, self.value.settings.equivalents
        if new.settings.equivalents != old.settings.equivalents:
            was_in_force, in_force = in_force, _shared_spellings(listed, new.settings.equivalents)
            if was_in_force and new.settings.equivalents:
                listed = in_force
        self.change(
            settings=replace(rules.settings, excerpt=False, by_utterance=False, equivalents=in_force),
            equivalents=listed,
            threshold="" if limit.threshold is None else format_percent(limit.threshold),
            as_accuracy=limit.as_accuracy,
            judge=rules.judge,
            decide_by=rules.decide_by,
            fail_on=tuple(sorted(rules.fail_on)),
            missing_as_empty=rules.missing == "empty",
            guideline=rules.guideline.preset,
        )

    def remember_work_file(self, path: Path) -> None:
        paths = dict.fromkeys([str(path.absolute()), *self.value.recent_files])
        self.change(recent_files=tuple(paths)[:RECENT_FILE_COUNT])

    def change(self, **changes: Any) -> None:
        """Change the given preferences and save them."""
        old, self.value = self.value, replace(self.value, **changes)
        if old == self.value and not (self.language_override and "language" in changes):
            return
        if "language" in changes:
            self.language_override = None
        if changes.keys() & {"language", "theme", "text_size"}:
            self.look_changed.emit()
        if "model_folder" in changes:
            self.model_changed.emit()
        if self._path:
            self._save(self._path, old)

    def _read_file(self) -> dict[str, Any]:
        exists = self._path and self._path.exists()
        return dict(json.loads(self._path.read_bytes())) if self._path and exists else {"format": SETTINGS_FORMAT}

    def _disable_saving(self) -> None:
        # The file may come from a later release or hold a long list that the user typed, so it is never overwritten.
        self.load_problem = Message(
            "The saved settings are damaged or come from a newer version. The defaults are in use, and changes "
            "will not be kept until this file is mended or deleted: {path}",
            path=str(self._path),
        )
        self._path = None

    def _save(self, path: Path, old: Preferences) -> None:
        try:
            _parse(stored := self._read_file())
        except _PARSE_ERRORS:
            self._disable_saving()
            self.save_failed.emit(str(self.load_problem))
            return
        data = json.dumps(_merge_changes(stored, _as_json(old), _as_json(self.value)), ensure_ascii=False, indent=2)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_safely(path, lambda draft: draft.write_text(data, encoding="utf-8", errors="replace"))
        except (OSError, InputError) as error:
            self.save_failed.emit(str(error))

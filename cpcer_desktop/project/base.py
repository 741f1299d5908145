"""Define `Project`, the base class of a pair, a delivery and a comparison, and the state they share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cpcer_desktop.audio.pcm import DEFAULT_PCM_RATE
from cpcer_desktop.formats import Source
from cpcer_desktop.formats.safe_write import protect_inputs, protect_inputs_by_name
from cpcer_desktop.project.history import Changeable, ChangeListener, FieldChange, History, Step
from cpcer_desktop.project.pair_side import FileOrigin, WatchedFile
from cpcer_desktop.project.rules import ReportMetadata, Rules
from cpcer_desktop.project.totals import Grouping
from cpcer_desktop.scoring.problems import InputError, Notice

if TYPE_CHECKING:
    from cpcer_desktop.project.pair import Pair


class ProjectState(Changeable):
    """The state that a project shares with all its pairs: rules, report metadata, grouping and history.

    A project that `is_stored` keeps its texts as they were read, whatever becomes of their files. `withheld` has a work
    file's absolute and network paths, which are not followed until the user agrees.
    """

    def __init__(self, rules: Rules | None = None) -> None:
        self.rules = rules or Rules()
        self.about = ReportMetadata()
        self.grouping: Grouping | None = None
        self.recordings_folder: Path | None = None
        self.pcm_rate = DEFAULT_PCM_RATE
        self.withheld: frozenset[Path] = frozenset()
        self.remarks: tuple[Notice, ...] = ()
        self.is_stored = False
        self.history = History()

    def protect_inputs(self, paths: Iterable[Path | None]) -> None:
        """Register input paths so that exports cannot overwrite them."""
        known_paths = set(filter(None, paths))
        protect_inputs(known_paths - self.withheld)
        protect_inputs_by_name(known_paths & self.withheld)


class Project(Changeable):
    """The base class of a pair, a delivery and a comparison.

    Its attributes are for reading only. Every change goes through a method, and so through the history.
    """

    def __init__(self, rules: Rules | None = None, shared: ProjectState | None = None) -> None:
        self.shared = shared or ProjectState(rules)
        self.history = self.shared.history

    @property
    def pairs(self) -> Sequence["Pair"]:
        raise NotImplementedError

    @property
    def has_review_work(self) -> bool:
        """Return whether it holds anything that reopening its files would not bring back."""
        raise NotImplementedError

    @property
    def rules(self) -> Rules:
        return self.shared.rules

    @property
    def about(self) -> ReportMetadata:
        return self.shared.about

    @property
    def grouping(self) -> Grouping | None:
        return self.shared.grouping

    @property
    def pending(self) -> list["Pair"]:
        """Return the pairs that still need scoring before the totals are current."""
        return [pair for pair in self.pairs if pair.state != "current"]

    @property
    def has_decisions(self) -> bool:
        return any(pair.decisions for pair in self.pairs)

    def set_rules(self, rules: Rules, *, undoable: bool = True) -> None:
        """Replace the rules, keeping the name that the new ones have."""
        self.history.change(self.shared, "rules", rules, undoable=undoable)

    def amend_rules(self, rules: Rules) -> None:
        """Update the rules, adding "(changed)" to a preset's name."""
        self.set_rules(rules.renamed_if_changed(self.shared.rules))

    def add_equivalents(self, *spellings: str) -> None:
        """Add spellings to the group of equivalents that has one of them, or as a new group."""
        groups = list(self.rules.settings.equivalents)
        index = next((index for index, group in enumerate(groups) if not set(group).isdisjoint(spellings)), len(groups))
        groups[index : index + 1] = [
            tuple(dict.fromkeys([*(groups[index] if index < len(groups) else ()), *spellings]))
        ]
        rules = self.shared.rules
        self.amend_rules(replace(rules, settings=replace(rules.settings, equivalents=tuple(groups))))

    def add_layout(self, layout: str) -> None:
        """Keep a layout template in the rules, so that other files are read with it too."""
        if layout not in (rules := self.shared.rules).layouts:
            self.amend_rules(replace(rules, layouts=(*rules.layouts, layout)))

    def set_metadata(self, **changes: str) -> None:
        with self.history.step(typing=("about", *changes)):
            self.history.change(self.shared, "about", replace(self.about, **changes))

    def set_grouping(self, grouping: Grouping | None) -> None:
        self.history.change(self.shared, "grouping", grouping)

    def set_remarks(self, *remarks: Notice) -> None:
        self.history.change(self.shared, "remarks", remarks)

    def set_recordings_folder(self, folder: Path | None) -> None:
        self.history.change(self.shared, "recordings_folder", folder, undoable=False)
        self.allow_paths(filter(None, [folder]))

    def set_pcm_rate(self, rate: int) -> None:
        """Set the sample rate of all of this work's headerless recordings."""
        self.history.change(self.shared, "pcm_rate", rate, undoable=False)

    def allow_paths(self, paths: Iterable[Path]) -> None:
        """Record that the user agrees to these withheld paths being opened."""
        allowed = self.shared.withheld.intersection(paths)
        protect_inputs(allowed)
        self.history.change(self.shared, "withheld", self.shared.withheld - allowed, undoable=False)

    def listen(self, listener: ChangeListener) -> Callable[[], None]:
        """Call `listener` for each step that concerns this project, and return a function that stops that."""

        def hear(step: Step) -> None:
            if relevant := [change for change in step if self._concerns(change)]:
                listener(relevant)

        self.history.listeners.append(hear)
        return lambda: self.history.listeners.remove(hear)

    def unloaded_files(self) -> list[FileOrigin]:
        """Return the files whose text is not in memory. Pass them through `load_sources` to `cache_sources`."""
        sides = (side for pair in self.pairs for side in pair.all_sides if side.needs_loading)
        return list(
            dict.fromkeys(
                origin for side in sides if (origin := side.origin) and origin.path not in self.shared.withheld
            )
        )

    def cache_sources(self, sources: Mapping[FileOrigin, Source | InputError]) -> None:
        """Keep these loaded texts in the pairs that need them, so that they can be edited and stored."""
        with self.history.step():
            for pair in self.pairs:
                pair.cache_pair_sources(sources)

    def watched_files(self) -> list[WatchedFile]:
        """Return the files to pass to `recheck_files`, which can be slow, and then to `update_file_states`."""
        watches = (watch for pair in self.pairs for watch in pair.pair_watched_files())
        return list({watch.key: watch for watch in watches if watch.origin.path not in self.shared.withheld}.values())

    def update_file_states(self, watches: Iterable[WatchedFile]) -> None:
        if seen := {watch.key: watch for watch in watches}:
            with self.history.step():
                for pair in self.pairs:
                    pair.update_pair_file_states(seen)

    def _concerns(self, change: FieldChange) -> bool:
        return True

    def _set(self, field: str, value: Any, key: str | None = None, *, undoable: bool = True) -> None:
        self.history.change(self, field, value, key, undoable=undoable)


def load_sources(origins: Iterable[FileOrigin]) -> dict[FileOrigin, Source | InputError]:
    """Load each file's text, or the error that prevents it. This is slow, so the window runs it in a child."""
    sources: dict[FileOrigin, Source | InputError] = {}
    for origin in origins:
        try:
            sources[origin] = origin.load()
        except InputError as error:
            sources[origin] = error
    return sources

"""Record every change so that it can be undone, and tell listeners about it.

Views and the work file are listeners, so no widget has code for undoing or saving.
"""

import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

_TYPING_PAUSE_SECONDS = 1.5
_REMEMBERED_CHARACTERS = 40_000_000


class Changeable:
    """The base class of objects whose fields change through a `History`."""

    def refresh(self, field: str) -> None:
        """Update whatever is derived from a field, before any listener is told of its change."""


class FieldChange(NamedTuple):
    """A change of `target.field`. With a `key`, only that dict entry or that attribute of the value changes."""

    target: Changeable
    field: str
    key: str | None
    before: Any
    after: Any

    def inverse(self) -> "FieldChange":
        return self._replace(before=self.after, after=self.before)

    def apply(self) -> None:
        whole = getattr(self.target, self.field)
        if self.key is None:
            setattr(self.target, self.field, self.after)
        elif not isinstance(whole, dict):
            setattr(self.target, self.field, replace(whole, **{self.key: self.after}))
        elif self.after is None:
            whole.pop(self.key, None)
        else:
            whole[self.key] = self.after
        self.target.refresh(self.field)


Step = Sequence[FieldChange]
ChangeListener = Callable[[Step], object]


class History:
    """The undo and redo stacks of a project, and the listeners that are told of every step."""

    def __init__(self) -> None:
        self.listeners: list[ChangeListener] = []
        self._past: list[Step] = []
        self._future: list[Step] = []
        self._open: list[tuple[FieldChange, bool]] | None = None
        self._typing: tuple[Hashable, float] | None = None

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @contextmanager
    def step(self, typing: Hashable | None = None) -> Iterator[None]:
        """Group the changes made inside into one undo step, and roll them back if an exception is raised.

        A step joins the previous one if that had the same `typing` key and was made a moment ago.
        """
        if self._open is not None:
            yield
            return
        made = self._open = []
        try:
            yield
        except BaseException:
            for change, _ in reversed(made):
                change.inverse().apply()
            raise
        finally:
            self._open = None
        if undoable := [change for change, is_undoable in made if is_undoable]:
            self._remember(undoable, typing)
        self._notify([change for change, _ in made])

    def change(
        self, target: Changeable, field: str, value: Any, key: str | None = None, *, undoable: bool = True
    ) -> None:
        """Set a field, or one `key` of it, and record the change unless the value is the same."""
        before = _current_value(target, field, key)
        if before is value or before == value:
            return
        with self.step():
            assert self._open is not None
            change = FieldChange(target, field, key, before, value)
            change.apply()
            self._open.append((change, undoable))

    def undo(self) -> Step:
        """Undo the last step and return its changes, so that a view can scroll to them."""
        return self._revert_last(self._past, self._future)

    def redo(self) -> Step:
        return self._revert_last(self._future, self._past)

    def undo_or_redo(self, direction: int) -> Step:
        """Undo for a `direction` of -1, and redo for 1."""
        return self.undo() if direction < 0 else self.redo()

    def clear(self) -> None:
        self._past, self._future, self._typing = [], [], None

    def _revert_last(self, source: list[Step], destination: list[Step]) -> Step:
        if not source:
            return ()
        step = []
        for change in reversed(source.pop()):
            # What is there now, which may be more than the change put there: a file's text is read afterwards.
            step.append(change._replace(before=_current_value(*change[:3]), after=change.before))
            step[-1].apply()
        destination.append(step)
        self._typing = None
        self._notify(step)
        return step

    def _remember(self, step: list[FieldChange], typing: Hashable | None) -> None:
        now = time.monotonic()
        if self._typing and self._typing[0] == typing and now < self._typing[1] + _TYPING_PAUSE_SECONDS:
            merged = {change[:3]: change for change in self._past.pop()}
            merged |= {later[:3]: later._replace(before=merged.get(later[:3], later).before) for later in step}
            step = list(merged.values())
        self._past.append(step)
        self._future, self._typing = [], None if typing is None else (typing, now)
        if _characters(step):
            excess = sum(map(_characters, self._past)) - _REMEMBERED_CHARACTERS
            while excess > 0 and len(self._past) > 1:
                excess -= _characters(self._past.pop(0))

    def _notify(self, step: Step) -> None:
        """Call every listener even if one fails, since the last may be the work file."""
        with ExitStack() as calls:
            for listener in reversed(self.listeners) if step else ():
                calls.callback(listener, step)


def _current_value(target: Changeable, field: str, key: str | None) -> Any:
    whole = getattr(target, field)
    return whole if key is None else whole.get(key) if isinstance(whole, dict) else getattr(whole, key)


def _characters(step: Step) -> int:
    return sum(len(change.before) for change in step if isinstance(change.before, str))

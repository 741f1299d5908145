"""The error list under its filters. It keeps the reviewer's place through verdicts, undo and edits."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from operator import attrgetter

from PySide6.QtCore import Signal

from cpcer_desktop.core.alignment import Point
from cpcer_desktop.core.review.errors import ListedError
from cpcer_desktop.core.review.verdicts import Verdict
from cpcer_desktop.gui.background.live import Details
from cpcer_desktop.gui.look.captions import on_restyle
from cpcer_desktop.gui.pair.session import Session
from cpcer_desktop.gui.review.error_list import ErrorList
from cpcer_desktop.gui.review.filters import Filter, FilterBar, with_id
from cpcer_desktop.gui.review.fixed_dialog import FIXED, FixedDialog
from cpcer_desktop.gui.review.listening import Listener
from cpcer_desktop.gui.review.verdict_names import verdict_names
from cpcer_desktop.gui.widgets.layouts import Card, column
from cpcer_desktop.i18n import Message
from cpcer_desktop.work.history import Step

_span = attrgetter("span")


class ListCard(Card):
    """`moved` is for another current error, and carries whether the user went there. `refreshed` is for its verdict."""

    moved = Signal(bool)
    refreshed = Signal()

    def __init__(self, session: Session, listener: Listener) -> None:
        super().__init__()
        self._session, self._listener = session, listener
        self._details: Details | None = None
        self._notes: dict[str, str] = {}
        self._by_id: dict[str, ListedError] = {}
        self._stays = False
        self.verdicts: dict[str, Verdict] = {}
        self.opens_at: Callable[[ListedError], bool] | None = None
        """Picks the error that the next pair opens at, in place of the place reached."""
        self.table, self.filters = ErrorList(), FilterBar(self._more_filters)
        self.setLayout(column(self.filters, self.table, 5, grows=self.table))
        self.table.moved.connect(self.go_to)
        self.filters.changed.connect(self._filter)
        self.filters.menu.aboutToShow.connect(self._offer_fixed)
        self.filters.left.connect(lambda: self.table.setFocus() if self.isVisible() else None)
        listener.timed.connect(self._show)
        session.replaced.connect(self._start_over)
        session.changed.connect(self._show_details)
        session.stepped.connect(self._follow)
        on_restyle(self, self._show)
        self._show()

    @property
    def all_errors(self) -> list[ListedError]:
        return self._details.errors if self._details else []

    @contextmanager
    def staying(self) -> Iterator[None]:
        """A change made inside is the user's own doing here, so the list need not go to it."""
        self._stays = True
        try:
            yield
        finally:
            self._stays = False

    def go_to(self, error: ListedError | None, is_reached: bool = True) -> None:
        if error and self.table.number_of(error) is None:
            self.filters.reset()
        self.table.show_current(error)
        if error and (is_reached or self._session.pair.place):
            self._session.pair.set_place(error.id)
        self.moved.emit(is_reached)

    def go_near(self, error: ListedError | None) -> None:
        """To that error if it is listed, or else to the nearest that is."""
        shown = self.table.errors
        at = bisect_left(shown, error.span, key=_span) if error else 0
        nearest = shown[min(at, len(shown) - 1)] if shown else None
        self.go_to(nearest, nearest is not self.table.current)

    def go_to_point(self, point: Point) -> bool:
        """To the error that has this point, if one has."""
        errors = self.all_errors
        before = errors[max((at := bisect_right(errors, point, key=lambda error: error.span[0])) - 3, 0) : at]
        found = next((error for error in reversed(before) if point < error.span[1]), None)
        if found:
            self.go_to(found)
        return found is not None

    def go_to_unjudged(self) -> bool:
        shown, current = self.table.errors, self.table.current
        at = bisect_right(shown, current.span, key=_span) if current else 0
        found = next((error for error in chain(shown[at:], shown[:at]) if error.id not in self.verdicts), None)
        if found:
            self.go_to(found)
        return found is not None

    def same_turn(self, error: ListedError) -> list[ListedError]:
        return self._details.same_turn(error) if self._details else [error]

    def beside(self, direction: int) -> ListedError | None:
        number, shown = self.table.number, self.table.errors
        at = 0 if number is None else number + direction
        return shown[at] if 0 <= at < len(shown) else None

    def step(self, direction: int) -> None:
        if error := self.beside(direction):
            self.go_to(error)

    def _more_filters(self) -> list[Filter]:
        filters = [with_id(Message("With a note"), lambda id: id in self._notes)]
        if self._details and self._details.introduced is not None:
            filters.append(with_id(Message("New since the last round"), self._is_new))
            filters.append(with_id(Message("Remaining from the last round"), lambda id: not self._is_new(id)))
        return filters

    def _offer_fixed(self) -> None:
        if (details := self._details) and details.fixed:
            self.filters.menu.addAction(
                f"{FIXED}…\t{len(details.fixed):,}", lambda: FixedDialog(self, details, self._session.pair.about).open()
            )

    def _is_new(self, error_id: str) -> bool:
        return bool(self._details and error_id in (self._details.introduced or ()))

    def _start_over(self) -> None:
        """A filter goes on from file to file of a delivery."""
        self._show_details()
        if self._session.pair.match is None:
            self.filters.reset()

    def _filter(self) -> None:
        self._show_rows()
        self.go_near(self.table.current)

    def _show_details(self) -> None:
        """After an edit the current error may be gone, and the next takes its place."""
        self.table.set_stale(self._session.details_are_stale)
        if self._session.details is self._details:
            return
        last = self.table.current if self._session.pair.place else None
        self._details = self._session.details
        self._by_id = {error.id: error for error in self.all_errors}
        self._show()
        found = self._first_to_show(last)
        if self._details:
            self.opens_at = None
        is_another = last is None or found is None or found.likeness != last.likeness
        self.go_to(found, is_reached=is_another and self.isVisible())

    def _first_to_show(self, last: ListedError | None) -> ListedError | None:
        shown, place = self.table.errors, self._session.pair.place
        # One that was corrected is gone. Its successor does not end before it began.
        at = (
            bisect_left(shown, last.span[0][0] + bool(last.reference), key=lambda error: error.span[1][0])
            if last
            else 0
        )
        # Nor is it a speaker error that has grown over it and was judged before.
        if last and at < len(shown) and shown[at].span[0] < last.span[0]:
            at += shown[at].kind == "speaker" and shown[at].id in self.verdicts
        candidates = chain(
            filter(self.opens_at, shown) if self.opens_at else (),
            (error for error in shown if error.id == place) if place else (),
            shown[at : at + 1] if last else (),
            (error for error in shown if error.id not in self.verdicts),
            shown[-1:] if last else shown[:1],
        )
        return next(candidates, None)

    def _follow(self, step: Step) -> None:
        if any(change.field == "about" for change in step):
            self._show()
        judged = [change for change in step if change.field == "judgements"]
        # An edit renews the anchors of judgements, which changes nothing that is shown.
        if not (keys := {c.key for c in judged if not (c.before and c.after and c.before[:2] == c.after[:2])}):
            return
        summary = self._session.pair.outcome.summary if self._session.pair.outcome else None
        keys.update(own for own, key in (summary.carried.items() if summary else ()) if key in keys)
        changed = sorted((self._by_id[key] for key in keys if key in self._by_id), key=_span)
        self._read(changed)
        self._show_rows()
        if changed and not self._stays:
            self.go_to(changed[0])  # An undo, or verdicts from a table.

    def _read(self, errors: Sequence[ListedError]) -> None:
        for error in errors:
            self.verdicts.pop(error.id, None)
            self._notes.pop(error.id, None)
            judgement = self._session.pair.judgement(error.id)
            if judgement.verdict:
                self.verdicts[error.id] = judgement.verdict
            if judgement.note:
                self._notes[error.id] = judgement.note

    def _show(self) -> None:
        pair = self._session.pair
        self.verdicts, self._notes = {}, {}
        self.filters.verdict_names = verdict_names(pair.about)
        self._read(self.all_errors if pair.judgements else ())
        if self._details:
            self.filters.speakers = self._details.score.speakers
            self.table.declare(pair, self._details, self.verdicts, self._listener.span_of)
        self.table.empty_text = ""
        if self._details:
            self.table.empty_text = (
                Message("No error is left under this filter.") if self.all_errors else Message("No errors.")
            )
        self._show_rows()

    def _show_rows(self) -> None:
        self.filters.show_errors(self.all_errors, self.verdicts)
        self.table.show_errors(self.filters.shown(self._notes))
        self.refreshed.emit()

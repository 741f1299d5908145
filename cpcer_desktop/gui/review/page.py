"""The review view: the errors, the one that is being judged in its context, and the score that follows."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from cpcer_desktop.core.problems import SIDES, Side
from cpcer_desktop.core.review.errors import ListedError
from cpcer_desktop.core.review.verdicts import VERDICTS
from cpcer_desktop.gui.alignment.view import AlignmentView, Spot
from cpcer_desktop.gui.background import carrying, rewriting
from cpcer_desktop.gui.background.rewriting import Wording
from cpcer_desktop.gui.look.captions import Text, on_restyle
from cpcer_desktop.gui.pair.notices import hint_for
from cpcer_desktop.gui.pair.session import Session
from cpcer_desktop.gui.pair.side_editing import take_rewritten
from cpcer_desktop.gui.review.corrector import Corrector
from cpcer_desktop.gui.review.filters import BAR_HEIGHT
from cpcer_desktop.gui.review.keys import SingleKeys
from cpcer_desktop.gui.review.list_card import ListCard
from cpcer_desktop.gui.review.listening import Listener
from cpcer_desktop.gui.review.score_line import ScoreLine
from cpcer_desktop.gui.review.verdict_bar import Reach, VerdictBar
from cpcer_desktop.gui.review.verdict_names import verdict_names
from cpcer_desktop.gui.sound.bar import SKIP_SECONDS
from cpcer_desktop.gui.state.services import Services
from cpcer_desktop.gui.widgets.banner import Banner
from cpcer_desktop.gui.widgets.controls import button, label
from cpcer_desktop.gui.widgets.layouts import BAR_MARGINS, Card, column, row, rule, splitter
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.work.delivery import Delivery
from cpcer_desktop.work.pair import Pair

_EMPTY_HINT = Message("Put the two transcripts in under “Input”.\nTo try reviewing with sound, choose “Load example”.")


class ReviewPage(QWidget):
    """`ran_out` says that the list has no unjudged error left."""

    ran_out = Signal()

    def __init__(self, session: Session, listener: Listener, services: Services, delivery: Delivery | None) -> None:
        super().__init__()
        self._session, self._listener, self._say, self._delivery = session, listener, services.say, delivery
        self._counted: tuple[ListedError | None, int] = None, 0
        self.score_line, self.banner = ScoreLine(session), Banner()
        self.errors, self.view = ListCard(session, listener), AlignmentView()
        self.verdicts, self.corrector = VerdictBar(), Corrector()
        self.open_recording = button(Message("Open a recording…"), listener.bar.choose, "link")
        self.equate_link = button(Message("Add to equivalents (Ctrl+G)"), self.equate, "link")
        self.correct_link = button(Message("Correct here (F2)"), self.begin_correcting, "link")
        links = self.open_recording, self.equate_link, self.correct_link
        bar = row(label(Message("Alignment"), "heading"), None, *links, margins=BAR_MARGINS)
        bar.addStrut(BAR_HEIGHT)
        context = Card(column(bar, rule(), self.view, rule(), self.verdicts, self.corrector, grows=self.view))
        body = splitter("review", Qt.Orientation.Horizontal, {self.errors: 49, context: 51})
        body.restoreState(services.preferences.state_of(body.objectName()))
        self.setLayout(column(self.score_line, self.banner, body, spacing=9, grows=body))
        SingleKeys(self, self._keys(), self.verdicts).watch(self.errors.table, self.view, listener.bar)
        self._connect()
        self._show_verdict()

    @property
    def current(self) -> ListedError | None:
        return self.errors.table.current

    def take_focus(self) -> None:
        self.errors.table.setFocus()

    def judge(self, verdict: str | None) -> None:
        """Moves on: to the next unjudged error, or to the next row when a verdict was only changed."""
        self.verdicts.commit_input()
        pair, error = self._session.pair, self.current
        given = next((own for own in VERDICTS if own == verdict), None)
        if error is None:
            return
        was_judged, following = error.id in self.errors.verdicts, self.errors.beside(1)
        with self.errors.staying():
            if self._delivery and self.verdicts.in_delivery.isChecked():
                self._delivery.judge_equal(error, given)
            elif len(turn := self._chosen_parts(error)) > 1 or not self.verdicts.in_file.isChecked():
                pair.judge([part.id for part in turn], given)
            else:
                pair.judge(pair.errors_like(error), given)
        self.verdicts.narrow()
        if given is None or was_judged:
            self.errors.go_near(following if given and following else error)
        else:
            self.next_unjudged()

    def next_unjudged(self) -> None:
        if not self.errors.go_to_unjudged():
            self.errors.go_near(self.current)
            self.ran_out.emit()

    def begin_note(self) -> None:
        self.verdicts.note.setFocus()
        self.verdicts.note.end(False)

    def equate(self) -> None:
        if self._can_equate() and self.current:
            self.add_equivalents(*self.current.change)

    def add_equivalents(self, reference: str, hypothesis: str) -> None:
        self._session.pair.add_equivalents(reference, hypothesis)
        self._say(tr("“{one}” and “{other}” now count as equal. Ctrl+Z undoes it.", one=reference, other=hypothesis))

    def take(self, side: Side) -> None:
        """That side takes the other's words or speaker."""
        if (error := self.current) and self._free_sides(side):
            self._correct(partial(rewriting.taken, side, self._chosen_parts(error)), error)
            self.errors.step(1)

    def begin_correcting(self) -> None:
        pair, error = self._session.pair, self.current
        if error is None or not (free := self._free_sides(*SIDES)):
            return
        before: dict[Side, Wording] = {
            "ref": Wording(error.reference, error.reference_speaker),
            "hyp": Wording(error.hypothesis, error.hypothesis_speaker),
        }
        speakers = {side: status.speakers if (status := self._session.status(side)) else () for side in SIDES}
        prefers_reference = pair.ref.is_unchecked or self.errors.verdicts.get(error.id) == "reference"
        self.verdicts.commit_input()
        self.verdicts.hide()
        self.corrector.begin(before, speakers, free[::-1] if prefers_reference else free)

    def showEvent(self, event: QShowEvent) -> None:
        self._show_details()

    def _keys(self) -> dict[str, Callable[[], object]]:
        bar = self._listener.bar
        return {
            **{str(number): partial(self.judge, verdict) for number, verdict in enumerate(VERDICTS, 1)},
            **dict.fromkeys(("0", "Delete"), partial(self.judge, None)),
            "Up": partial(self.errors.step, -1),
            "Down": partial(self.errors.step, 1),
            "Left": partial(bar.skip, -SKIP_SECONDS),
            "Right": partial(bar.skip, SKIP_SECONDS),
            " ": self._listener.toggle,
            "Enter": lambda: self._listener.play_from(self.current.span[0] if self.current else None),
        }

    def _connect(self) -> None:
        self.errors.moved.connect(self._show_current)
        self.errors.refreshed.connect(self._show_verdict)
        self.errors.table.doubleClicked.connect(self._play_or_correct)
        self.verdicts.judged.connect(self.judge)
        self.verdicts.judged.connect(self.take_focus)
        self.verdicts.noted.connect(self._note)
        self.verdicts.left.connect(self.take_focus)
        self.corrector.applied.connect(self._retype)
        self.corrector.closed.connect(self._end_correcting)
        self.view.activated.connect(self._on_click)
        self.view.double_clicked.connect(lambda spot: self._listener.play_from(spot.point))
        self._listener.following.connect(self.view.follow)
        self._listener.timed.connect(self._show_verdict)
        self._session.changed.connect(self._show_details)
        self._session.stepped.connect(lambda: self.view.name_sides(self._session.pair.about))
        on_restyle(self, self._show_verdict)

    def _show_details(self) -> None:
        if not self.isVisible():
            return
        details = self._session.details
        self.view.set_stale(self._session.details_are_stale)
        self.view.name_sides(self._session.pair.about)
        self.view.empty_text = self._hint()
        if (self.view.rows.sheet if self.view.rows is not None else None) is not (details and details.in_time_order):
            self.view.show_details(details)
            self.view.show_span(self.current.span if self.current else None)

    def _hint(self) -> Text:
        pair = self._session.pair
        if self._session.details:
            return Message("No errors.")
        return (
            _EMPTY_HINT if pair.match is None and (pair.ref.is_blank or pair.hyp.is_blank) else hint_for(self._session)
        )

    def _show_current(self, is_reached: bool) -> None:
        if is_reached and not self.corrector.isHidden():
            self._end_correcting()
        self._show_details()
        if self.isVisible():
            self.view.show_span(self.current.span if self.current else None)
        self._listener.show_error(self.current, reached=is_reached and self.isVisible())
        self._show_verdict()

    def _show_verdict(self) -> None:
        pair, error = self._session.pair, self.current
        self.open_recording.setVisible(
            bool(self._session.details) and not (self._listener.bar.path or self._listener.recording.has_clips)
        )
        self.equate_link.setVisible(self._can_equate())
        self.correct_link.setVisible(error is not None)
        self.score_line.count(len(self.errors.verdicts), len(self.errors.all_errors))
        self.verdicts.name_verdicts(verdict_names(pair.about))
        self.corrector.name_sides(pair.about)
        if error is None:
            self.verdicts.show_error(None, None, "", Reach())
        else:
            if self._delivery and self._counted[0] is not error:
                self._counted = error, self._delivery.count_equal(error)
            judgement, turn = pair.judgement(error.id), self.errors.same_turn(error)
            is_undivided = len({self.errors.verdicts.get(part.id) for part in turn}) == 1
            reach = Reach(len(pair.errors_like(error)), self._counted[1], len(turn), is_undivided)
            self.verdicts.show_error(error.id, judgement.verdict, judgement.note, reach)

    def _chosen_parts(self, error: ListedError) -> list[ListedError]:
        return self.errors.same_turn(error) if self.verdicts.in_file.isChecked() else [error]

    def _note(self, error_id: str, note: str) -> None:
        with self.errors.staying():
            self._session.pair.set_note(error_id, note)

    def _can_equate(self) -> bool:
        return self.current is not None and self.current.kind == "text" and all(self.current.change)

    def _free_sides(self, *sides: Side) -> Sequence[Side]:
        pair = self._session.pair
        if not (free := [side for side in sides if not pair.side(side).is_locked]):
            self._say(tr("“{side}” is locked. Unlock it to change it.", side=pair.about.side_name(sides[-1])))
        return free

    def _retype(self, wordings: dict[Side, Wording]) -> None:
        if self.current:
            self._correct(partial(rewriting.retyped, wordings, self.current), self.current)

    def _correct(self, work: Callable[..., rewriting.Texts], error: ListedError) -> None:
        def take(pair: Pair, carried: carrying.Carried) -> None:
            def carry_verdicts() -> None:
                pair.forget(carried.replaced)
                for error_id, judgement in carried.judgements.items():
                    pair.put_judgement(error_id, judgement)

            with self.errors.staying():
                is_taken = take_rewritten(self, self._session, pair, carried.texts, carry_verdicts)
            if is_taken:
                names = ", ".join(map(self._session.pair.about.side_name, carried.texts))
                self._say(
                    tr(
                        "Corrected in “{side}”. If the sides still differ there, judge it anew. Ctrl+Z undoes it.",
                        side=names,
                    )
                )

        self._session.request(partial(carrying.with_verdicts, work, error.tokens[0]), take)

    def _end_correcting(self) -> None:
        self.take_focus()
        self.corrector.hide()
        self.verdicts.show()

    def _play_or_correct(self) -> None:
        if self._listener.bar.path:
            self._listener.bar.play_span()
        else:
            self.begin_correcting()

    def _on_click(self, spot: Spot) -> None:
        """An error becomes the current one, and any other word is played on from."""
        if not self.errors.go_to_point(spot.point):
            self.view.current = None
            self._listener.play_from(spot.point)
        self.take_focus()

"""What a person does with one pair, and what they see of it."""

from PySide6.QtCore import QDeadlineTimer, QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from cpcer_desktop.project.options import OPTIONS
from tests.gui.driving import cells
from tests.helpers import REF

CONTROL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier
CALL = (
    "상담사: 가입하신 금액은 3,500만 원입니다 확인되었습니다\n"
    "고객: 갱신형 맞나요 확인되었습니다 감사합니다\n상담사: 네 맞습니다",
    "상담사: 가입하신 금액은 3,600만 원입니다 확인됐습니다\n"
    "고객: 개인형 맞나요 확인됐습니다 감사합니다\n상담사: 네 맞습니다",
)
TURN = (
    "가: 오늘 회의를 지금부터 시작하겠습니다 모두 자리에 앉아 주시기 바랍니다\n"
    "나: 네 알겠습니다 준비한 자료부터 나누어 드리겠습니다\n"
    "가: 이번 분기 예산은 지난주에 재무팀과 협의해서 정했습니다\n나: 그러면 다음 안건으로 넘어가도 되겠습니까"
)
WRONG_TURN = TURN.replace("가: 이번 분기 예산은 지난주에 재무팀과", "나: 이번 분기 지난주에")
UNKNOWN_LAYOUT = "".join(f"<<{line[11:14]} @ {line[1:9]}>> {line[16:]}\n" for line in REF.splitlines())


def open_files(window, reference, hypothesis):
    window.pair.open("ref", reference)
    window.pair.open("hyp", hypothesis)


def focused():
    """After a dialog closes, the focus takes a moment to come back, and a key sent to nothing crashes Qt."""
    deadline = QDeadlineTimer(60_000)
    while not (widget := QApplication.focusWidget()):
        assert not deadline.hasExpired(), "No widget has the focus."
        QTest.qWait(10)
    return widget


def hit(key, modifier=Qt.KeyboardModifier.NoModifier):
    """Wherever the focus is, as a keyboard does."""
    QTest.keyClick(focused(), key, modifier)


def type_keys(text):
    for character in text:
        for kind in (QEvent.Type.KeyPress, QEvent.Type.KeyRelease):
            modifier = SHIFT if character.isupper() else Qt.KeyboardModifier.NoModifier
            key = ord(character.upper()) if character.isascii() else 0
            QApplication.sendEvent(focused(), QKeyEvent(kind, key, modifier, character))


def listed(review, *keys):
    table = review.errors.table
    rows = cells(table, *map(table.rows.column_index, keys))
    return [row[0] for row in rows] if len(keys) == 1 else rows


def reviewed(review):
    """cpCER and CER after the verdicts."""
    assert not any(rate.reviewed.property("stale") for rate in review.score_line.rates)
    return [rate.reviewed.text() for rate in review.score_line.rates]


def selections(view):
    return [pane.editor.selected_text() for pane in view.input.panes.values()]


def texts(view):
    return [pane.editor.text() for pane in view.input.panes.values()]


def set_option(window, key, value):
    window.pair.project.set_rules(OPTIONS[key].with_value(window.pair.project.rules, value))


def progress(review):
    return review.score_line.judged.text()

import json

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from benchmarks.inputs import Language, as_text
from cpcer_desktop.gui.alignment import row_layout
from cpcer_desktop.project.options import OPTIONS
from tests.gui.driving import LEFT, cells, click_cell, compose, paste, piece_point, press
from tests.gui.reviewing import selections
from tests.helpers import HYP, REF

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def panel(window):
    return window.pair.result.alignment


@pytest.fixture
def show(window, figures):
    def show(reference, hypothesis):
        paste(window, reference, hypothesis)
        return figures()

    return show


def cursors(window):
    """The rest of each line, from where the selection begins."""
    editors = [pane.editor for pane in window.pair.panes.values()]
    return [editor.text()[editor.selection()[0] :].partition("\n")[0] for editor in editors]


@pytest.mark.parametrize("side", ["ref", "hyp"])
def test_clicking_an_error_puts_the_cursor_there(window, panel, show, side):
    show(REF.replace("첫", "😀 첫"), HYP)
    QTest.mouseClick(panel.view.viewport(), LEFT, pos=piece_point(panel.view, "산", lower=side == "hyp"))
    assert cursors(window) == ["산입니다", "상입니다"]
    assert selections(window.pair.view) == ["산", "상"]
    assert window.pair.panes[side].editor.hasFocus()
    assert panel.counter.text() == "2 / 3"


def test_stepping_wraps_and_goes_on_after_a_correction(window, panel, show, figures):
    show(REF, HYP)
    editor = window.pair.panes["hyp"].editor
    QTest.keyClick(editor, Qt.Key.Key_F8, Qt.KeyboardModifier.ShiftModifier)
    assert panel.counter.text() == "3 / 3"
    for _ in range(2):
        QTest.keyClick(editor, Qt.Key.Key_F8)
    compose(editor, "", "산")
    figures()
    press(panel, "Next error")
    assert (panel.counter.text(), cursors(window)) == ("2 / 2", ["되었습니다", "됐습니다"])


def test_errors_only_and_copying(panel, show):
    show(REF, HYP)
    press(panel, "Errors only")
    panel.view.setFocus()
    QTest.keyClick(panel.view, Qt.Key.Key_A, CONTROL)
    QTest.keyClick(panel.view, Qt.Key.Key_C, CONTROL)
    blocks = QGuiApplication.clipboard().text().split("\n\n")
    assert (len(blocks), blocks[1]) == (
        3,
        "00:09 화자1\nReference: 첫 번째 안건은 예산입니다\nHypothesis: 첫번째 안건은 예상입니다",
    )
    viewport = panel.view.viewport()
    QTest.mousePress(viewport, LEFT, pos=piece_point(panel.view, "첫 번째", False))
    QTest.mouseMove(viewport, piece_point(panel.view, "산", True))
    QTest.mouseRelease(viewport, LEFT, pos=piece_point(panel.view, "산", True))
    panel.view.copy()
    assert QGuiApplication.clipboard().text().endswith("Hypothesis: 첫번째 안건은 예상\n")


def test_a_speaker_pair_opens_its_own_alignment(window, panel, show):
    show(REF * 9, HYP * 9)
    click_cell(window.pair.result.breakdown.pairs, 1)
    assert panel.order.current == "speaker"
    assert panel.view.rows[int(panel.view.place)][:2] == (1, (0, 0))


def test_each_list_leads_to_its_places(window, show):
    show(REF + "[00:00:20] 화자1: 예산입니다 3.5% 끝", HYP + "[00:00:20] speaker_1: 예상입니다 35% 끝")
    findings = window.pair.result.breakdown
    findings.show_page(findings.speakers)
    assert cells(findings.wrong_speakers) == [["00:05", "네", "화자2", "speaker_1"]]
    assert cells(findings.heat_map) == [["화자1", "31", "–"], ["화자2", "1", "20"]]
    click_cell(findings.wrong_speakers, 0)
    assert cursors(window) == ["네 안건부터 보겠습니다", "네"]
    findings.show_page(findings.frequent)
    visited = []
    for _ in range(3):
        click_cell(findings.frequent.table, 0)
        visited.append(window.pair.panes["ref"].editor.textCursor().blockNumber())
    assert (cells(findings.frequent.table, 0, 1)[0], visited) == (["예산입니다 → 예상입니다", "2"], [2, 4, 2])
    findings.show_page(findings.numbers)
    assert cells(findings.numbers) == [["00:20", "3.5%", "35%", "Not counted"]]
    click_cell(findings.numbers, 0)
    assert cursors(window) == ["3.5% 끝", "35% 끝"]


def test_a_long_alignment_lays_out_only_what_is_seen_and_reaches_its_end(panel, show, monkeypatch):
    show(*map(as_text, Language().meeting(30_000, 3)))
    view, laid_out = panel.view, []
    cells_of = view.rows.aligned.cells
    monkeypatch.setattr(view.rows.aligned, "cells", lambda row: laid_out.append(row) or cells_of(row))
    QTest.mouseClick(view.scroll_bar, LEFT, pos=view.scroll_bar.rect().center())
    view.grab()
    assert view.place == pytest.approx(len(view.rows) / 2, rel=0.1)
    QTest.keyClick(view, Qt.Key.Key_End)
    index, top = list(view.visible_rows())[-1]
    assert (index, top + view.row_height(index)) == (len(view.rows) - 1, view.viewport().height())
    assert 0 < len(laid_out) < 30


@pytest.mark.parametrize(
    ("reference", "hypothesis"), [("...", "가"), ("가", "..."), ("...", "!"), ("A: 가\nB: ...", "A: 가\nC: ?")]
)
def test_sides_with_nothing_to_score_can_be_shown_and_stepped(window, panel, show, reference, hypothesis):
    show(reference, hypothesis)
    for order in ("By speaker", "In time order"):
        press(panel, order)
        panel.step(1)
        assert not window.grab().isNull()
    for row in range(len(window.pair.session.quick_score.speakers)):
        click_cell(window.pair.result.breakdown.pairs, row)


def test_the_timeline_zooms_and_leads_to_the_alignment(window, panel, show):
    def recording(last):
        turns = ["하나", "둘", "셋", last]
        return json.dumps(
            [{"speaker": n % 2, "start": 10 * n, "end": 10 * n + 8, "text": t} for n, t in enumerate(turns)],
            ensure_ascii=False,
        )

    assert not panel.timeline.isVisible()
    window.pair.project.set_rules(OPTIONS["timed"].with_value(window.pair.project.rules, True))
    assert show(recording("넷"), recording("네"))[3:] == ["20.00%", "0.00%"]
    timeline = panel.timeline
    QTest.mouseClick(timeline.viewport(), LEFT, pos=QPoint(round(timeline.x_of(33)), 5))
    assert [text[0] for text in cursors(window)] == ["넷", "네"]
    press(panel, "Zoom in")
    assert timeline.span < 38
    assert timeline.start < 33 < timeline.start + timeline.span
    assert not timeline.grab().isNull()


def test_a_long_turn_keeps_its_speaker_in_view(panel, show, monkeypatch):
    def note(painter, rect, text, *look):
        tops[text] = painter.transform().mapRect(rect).top()

    tops = {}
    show(*["위원장: " + "가나다 " * 60] * 2)
    panel.view.setFixedHeight(60)
    panel.view.scroll_to(0, 50)
    monkeypatch.setattr(row_layout, "draw_elided", note)
    panel.view.grab()
    assert (0 < panel.view.place < 1, 0 <= tops["위원장"] < 60) == (True, True)

"""Proofreading with sound, from dropping the files to the exported transcript."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from cpcer_desktop.audio.player import REWIND_SECONDS
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.review.draft import Position
from tests.audio.speech import EXAMPLE_RECORDING
from tests.gui.conftest import application, user, window  # noqa: F401
from tests.gui.driving import cells, compose, drop, pick, press, trigger
from tests.gui.test_proofread_editor import select
from tests.gui.test_proofreading import caught_up, keys, retype

DELIVERED = (
    "[00:00:01] 갑: 오늘 회의를 시작하겠읍니다\n"
    "[00:00:05] 을: 네 안건부터 보겠습니다\n"
    "[00:00:09] 갑: 첫 번째 (안건은 예상입니다\n"
    "[00:00:14] 을: 예산은 이미 확정되었습니다)\n"
)


@pytest.fixture
def view(sink, window, until, tmp_path, monkeypatch):  # noqa: F811
    (tmp_path / "회의.txt").write_text(DELIVERED, encoding="utf-8")
    (tmp_path / "회의.ogg").write_bytes(EXAMPLE_RECORDING.read_bytes())
    drop(window, tmp_path / "회의.txt", tmp_path / "회의.ogg")
    view = window.pair.view
    until(lambda: view.banner.problems and not view.is_busy)
    press(view, "Proofread")
    until(lambda: view.proofread.editor.timeline and view.playback.player.duration)
    return view


def play_until(view, until, seconds):
    keys("Esc")
    until(lambda: view.playback.player.position >= seconds)


def test_listening_stops_half_way_and_goes_on_after_reopening(view, window, user, until, tmp_path):  # noqa: F811
    page, bar = view.proofread, view.playback.bar
    play_until(view, until, 3.9)
    assert page.editor.position().line == 0 < page.editor.position().offset
    retype(page, "읍", "습")
    assert not bar.player.is_playing
    paused_at = bar.player.position
    keys("Esc")
    assert bar.player.position == pytest.approx(paused_at - REWIND_SECONDS)
    until(lambda: bar.player.position >= 8.3)
    keys("Esc")
    line = caught_up(view, until).accuracy
    until(lambda: view.session.pair.state == "current")
    assert (line.value.text(), line.basis.text()) == ("95.4%", "Of what was heard · errors in 22 characters: 1")

    user.paths = [tmp_path / "회의.cpcer"]
    keys("Ctrl+S")
    until(lambda: window.footer.storage.text().endswith("Saved"))
    stopped_at = bar.player.position
    trigger(window, "New work")
    drop(window, tmp_path / "회의.cpcer")
    until(lambda: view.is_proofreading and bar.player.position == pytest.approx(stopped_at, abs=0.02))
    assert cells(page.lists.changes)[0][1:] == ["Misheard", "시작하겠읍니다 → 시작하겠습니다"]

    retype(page, "예상", "예산")
    keys("Esc")
    until(lambda: not bar.player.is_playing and line.basis.text().startswith("All of it"))
    assert line.value.text() == "95.5%"
    user.paths = [tmp_path / "out.txt"]
    trigger(window, "Corrected transcript…")
    until((tmp_path / "out.txt").exists)
    assert (tmp_path / "out.txt").read_text("utf-8") == DELIVERED.replace("읍", "습").replace("예상", "예산")


def test_a_click_plays_from_the_word_and_leaves_the_cursor_there(view, until):
    editor, bar = view.proofread.editor, view.playback.bar
    point = editor.cursorRect(editor.cursor_at(Position(1, 0))).center()
    QTest.mouseClick(editor.viewport(), Qt.MouseButton.LeftButton, pos=point)
    assert bar.player.position == pytest.approx(5, abs=0.4)
    until(lambda: bar.player.position > 6 and editor.played_word())
    assert (editor.played_word()[0].line, editor.position()) == (1, (1, 0))


def test_a_quick_pass_plays_the_findings_and_claims_no_accuracy(view, until):
    page = caught_up(view, until)
    pick(page.accuracy.quick_pass, "Within 1 min")
    until(lambda: not page.accuracy.is_in_quick_pass and view.session.pair.state == "current")
    work = view.session.pair.proofreading
    assert work.played == ()
    assert any(start < 10.5 < end for start, end in work.spot_checks)
    assert work.spot_checks[-1][1] > 15
    assert page.accuracy.title.text() == "Accuracy at most"


def stop_typing(page):
    """Let the wait after the last key run out at once, and return whether there was one."""
    timer = page.playback.typing_pause.timer
    if was_waiting := timer.isActive():
        timer.stop()
        timer.timeout.emit()
    return was_waiting


def test_playback_goes_on_after_typing_but_not_during_a_composition(view, until):
    page, player = view.proofread, view.playback.player
    play_until(view, until, 2)
    keys("Left")
    assert (player.is_playing, stop_typing(page)) == (False, False)
    select(page.editor, "읍")
    compose(page.editor, "습")
    assert (stop_typing(page), player.is_playing) == (True, False)
    compose(page.editor, "", "습")
    paused_at, cursor = player.position, page.editor.position()
    until(lambda: player.is_playing)
    assert player.request.start == pytest.approx(paused_at - REWIND_SECONDS)
    player.position_changed.emit(15)
    assert (page.editor.played_word()[0].line, page.editor.position()) == (3, cursor)
    keys("Esc", "Esc")
    player.position_changed.emit(9.5)
    assert page.editor.position().line == 2


def test_the_sound_leaves_a_selection_alone_and_f2_selects_the_played_word(view, until):
    page, player = view.proofread, view.playback.player
    editor = page.editor
    play_until(view, until, 1)
    select(editor, "예상")
    player.position_changed.emit(5.1)
    assert editor.draft.text_between(*editor.selection()) == "예상"
    player.play_from(14.1)
    keys("F2")
    assert (player.is_playing, editor.draft.text_between(*editor.selection())) == (False, "예산은")
    compose(editor, "", "결산은")
    assert (stop_typing(page), player.is_playing) == (True, True)
    assert editor.draft.lines[3].text.startswith("결산은 이미")


@pytest.mark.parametrize("is_composed", [True, False])
def test_no_syllable_is_lost_when_sound_and_results_arrive_between_keys(view, until, is_composed):
    page, player = caught_up(view, until), view.playback.player
    play_until(view, until, 1)
    select(page.editor, "시작하겠읍니다")
    steps = (
        "|ㄷ |드 |들 드|리 |릭 리|게 |겠 겠|ㅅ |습 습|ㄴ |닏 니|다 다|" if is_composed else "드| 리| 겠| 습| 니| 다|"
    )
    for commit, preedit in (step.split("|") for step in steps.split()):
        compose(page.editor, preedit, commit)
        stop_typing(page)
        player.position_changed.emit(15)
        caught_up(view, until)
    assert [line.text for line in page.editor.draft.lines if line.text != line.delivered] == [
        "오늘 회의를 드리겠습니다"
    ]
    assert view.session.pair.proofreading.edits == page.editor.draft.edits


def test_nothing_plays_behind_a_modal_dialog(view, window, until):  # noqa: F811
    player = view.playback.player
    play_until(view, until, 1)
    box = dialogs.message_box(window, QMessageBox.Icon.NoIcon, "Save?")
    box.open()
    assert player.is_paused
    player.play_from(5)
    assert player.is_paused
    box.reject()
    player.toggle()
    assert player.is_playing


def test_typing_resumes_neither_a_deliberate_pause_nor_a_finding(view, until):
    page, player = caught_up(view, until), view.playback.player
    play_until(view, until, 0.5)
    keys("Esc")
    retype(page, "읍", "습")
    assert (stop_typing(page), player.is_playing) == (False, False)
    keys("F8")
    assert player.is_playing
    retype(page, "예상", "예산")
    assert (stop_typing(page), player.is_playing) == (False, False)

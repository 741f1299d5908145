"""Where the review tells the player to go. What is then heard is the player's own test."""

import json
import wave

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from cpcer_desktop.gui.sound.playback_controller import TimeOffsetDialog
from tests.gui.driving import LEFT, click_cell, dialog_of, drop, paste, piece_point, press, trigger
from tests.gui.reviewing import CONTROL, SHIFT, hit, listed, open_files, type_keys
from tests.helpers import HYP, REF, write_files

UNTIMED = ["\n".join(line[11:] for line in text.splitlines()) for text in (REF, HYP)]


def write_recording(path, seconds):
    path.parent.mkdir(exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(16_000 * seconds))
    return path


@pytest.fixture
def bar(window):
    return window.pair.view.playback.bar


@pytest.fixture
def begin(window, figures, until, bar, tmp_path):
    def begin(reference=REF, hypothesis=HYP, seconds=20):
        paste(window, reference, hypothesis)
        figures()
        drop(window.pair.panes["hyp"], write_recording(tmp_path / "call.wav", seconds))
        until(lambda: bar.player.duration and not bar.player.is_decoding)
        figures()
        press(window, "Review")

    return begin


def test_without_a_recording_the_player_takes_no_room(window, figures, bar, review):
    press(window, "Load example")
    figures()
    assert not bar.isVisible()


def test_the_review_views_example_has_a_recording(window, figures, until, bar, review):
    press(window, "Load example")
    figures()
    press(window, "Review")
    assert (review.isVisible(), len(listed(review, "time"))) == (True, 3)
    assert 15 < until(lambda: bar.player.duration) < 30


def test_a_recording_is_found_by_name_or_in_a_folder_named_once(window, figures, until, bar, user, tmp_path):
    write_files(tmp_path, {"a.ref.txt": REF, "a.hyp.txt": HYP, "b.ref.txt": REF, "b.hyp.txt": HYP})
    beside, elsewhere = write_recording(tmp_path / "a.wav", 1), write_recording(tmp_path / "sound" / "b.wav", 1)
    found = []
    for name in "ab":
        open_files(window, tmp_path / f"{name}.ref.txt", tmp_path / f"{name}.hyp.txt")
        figures()
        found.append(bar.player.path)
    user.paths = [tmp_path / "sound"]
    trigger(window.menuBar(), "Folder of recordings…")
    until(lambda: bar.player.path)
    assert [*found, bar.player.path] == [beside, None, elsewhere]


def test_space_plays_the_current_error_by_the_other_sides_word_times(begin, bar, review):
    words = [{"word": word, "start": 3.0 * n, "end": 3.0 * n + 1} for n, word in enumerate(["하나", "둘", "세", "넷"])]
    begin("하나 둘 셋 넷", json.dumps({"segments": [{"text": "하나 둘 세 넷", "start": 0, "end": 10, "words": words}]}))
    assert (listed(review, "time"), bar.player.span) == (["00:06"], (6.0, 7.0, False))
    hit(Qt.Key.Key_Space)
    start = bar.player.position
    assert bar.player.is_playing
    assert 4 < start < 6
    hit(Qt.Key.Key_Left)
    assert bar.player.position == pytest.approx(start - 2)


def test_any_word_is_played_on_from_and_the_alignment_follows(window, begin, bar, review):
    begin()
    QTest.mouseClick(review.view.viewport(), LEFT, pos=piece_point(review.view, "예산은", lower=False))
    assert (bar.player.is_playing_continuously, bar.player.position) == (True, 14)
    bar.player.position_changed.emit(9.0)
    assert review.view.playhead.row == 2
    press(window, "Input")
    editor = window.pair.panes["ref"].editor
    editor.go_to(2, len("[00:00:05] 화자2: "))
    editor.setFocus()
    hit(Qt.Key.Key_F4, SHIFT)
    assert bar.player.position == 5


def test_estimates_are_shown_as_such_and_improve_with_a_mark(window, begin, figures, bar, review):
    begin(*UNTIMED, seconds=100)
    before = listed(review, "time")
    assert all(time.startswith("≈") for time in before)
    bar.player.play_from(70)
    hit(Qt.Key.Key_M, CONTROL)
    figures()
    after = listed(review, "time")
    assert after[0] in ("≈01:10", "≈01:09")
    assert after[0] < after[1] < after[2]
    hit(Qt.Key.Key_Z, CONTROL)
    figures()
    assert listed(review, "time") == before


@pytest.mark.parametrize("side", ["ref", "hyp"])
@pytest.mark.parametrize("is_timed", [True, False])
@pytest.mark.parametrize("has_errors", [True, False])
def test_in_the_input_view_a_mark_moves_the_line_at_the_cursor(window, begin, figures, bar, side, is_timed, has_errors):
    reference, hypothesis = (REF, HYP) if is_timed else UNTIMED
    begin(reference, hypothesis if has_errors else reference, seconds=100)
    press(window, "Input")
    editor = window.pair.panes[side].editor
    editor.setFocus()
    editor.go_to(4, len(editor.text().splitlines()[3]))
    bar.player.play_from(40)
    bar.player.pause()
    hit(Qt.Key.Key_F12)
    figures()
    bar.player.play_from(0)
    editor.go_to(4)
    hit(Qt.Key.Key_F4, SHIFT)
    assert bar.player.position == pytest.approx(40, abs=0.5)
    assert window.pair.project.listening.offset == pytest.approx(26 if is_timed else 0, abs=0.5)


def test_times_of_day_get_an_offset(window, begin, figures, bar, review):
    begin(*(text.replace("[00:00:", "[14:30:") for text in (REF, HYP)))
    assert "may need an offset" in bar.banner.message.text()
    trigger(window.pair.view.playback.bar, "Time offset…")
    dialog = dialog_of(window, TimeOffsetDialog)
    press(dialog, "The recording begins at 14:30:01")
    press(dialog, "Apply")
    figures()
    assert (listed(review, "time")[0], bar.player.span.start, bar.banner.isVisible()) == ("00:04", 4, False)
    for view in (review.view, window.pair.result.alignment.view):
        view.select_all()
        view.copy()
        assert "00:04 화자2" in QApplication.clipboard().text().splitlines()


def test_a_damaged_recording_does_not_stop_the_review(window, figures, until, bar, review, tmp_path):
    paste(window, REF, HYP)
    drop(window.pair.panes["ref"], write_files(tmp_path, {"call.mp3": b"not a recording"}) / "call.mp3")
    until(bar.banner.isVisible)
    figures()
    press(window, "Review")
    type_keys(" 1")
    assert listed(review, "verdict") == ["Real error", "", ""]


def test_each_row_of_a_test_set_plays_its_own_clip(window, figures, bar, user, tmp_path):
    elsewhere = write_recording(tmp_path / "elsewhere" / "3.wav", 1)
    table = f"id,audio,ref,hyp\nu1,clips/1.wav,가나,가나\nu2,clips/2.wav,다라,다마\nu3,{elsewhere},바사,바사\n"
    clips = [write_recording(tmp_path / "clips" / f"{number}.wav", 1) for number in (1, 2)]
    window.pair.open("ref", write_files(tmp_path, {"set.csv": table}) / "set.csv")
    figures()
    window.pair.project.shared.is_stored = True  # as when it came in someone else's work file
    played, user.answers = [], [None]
    for row in range(3):
        click_cell(window.pair.result.breakdown.sentences.table, row)
        played.append((bar.player.path, bar.player.is_playing))
    assert played == [(clips[0], True), (clips[1], True), (None, False)]
    assert str(elsewhere) in user.questions[0]


def test_a_test_set_without_its_clips_shows_no_player_until_their_folder_is_named(
    window, figures, until, bar, user, tmp_path
):
    table = "id,audio,ref,hyp\nu1,corpus/1.wav,가나,가나\nu2,corpus/2.wav,다라,다마\n"
    window.pair.open("ref", write_files(tmp_path, {"set.csv": table}) / "set.csv")
    figures()
    sentences = window.pair.result.breakdown.sentences.table
    click_cell(sentences, 1)
    assert (bar.isVisible(), "was not found" in window.footer.message.text()) == (False, True)
    clip = write_recording(tmp_path / "sound" / "2.wav", 1)
    user.paths = [clip.parent]
    trigger(window.menuBar(), "Folder of recordings…")
    until(lambda: window.footer.message.text().startswith("Recordings found in “sound”: 1."))
    click_cell(sentences, 1)
    assert bar.player.path == clip

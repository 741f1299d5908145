"""From the key in the error list to the sound."""

import json

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from benchmarks.pitch_recordings import sweep, times_in, write_wav
from cpcer_desktop.audio.player import LEAD_IN_SECONDS
from cpcer_desktop.project.storage.work_file import write_project
from tests.gui.conftest import application, user, window  # noqa: F401


def test_space_plays_each_error_and_a_crash_costs_no_verdict(sink, window, qtbot, until, tmp_path):  # noqa: F811
    said = {3: "오늘", 4: "예상은", 5: "모두", 6: "그대로", 15: "내일", 16: "다시", 17: "봅니다"}
    words = [{"word": word, "start": start, "end": start + 0.3} for start, word in said.items()]
    segment = {"start": 3, "end": 18, "text": " ".join(said.values()), "words": words}
    paths = tmp_path / "회의.txt", tmp_path / "회의.json"
    paths[0].write_text("오늘 예산은 모두 그대로 내일 다시 봅시다", encoding="utf-8")
    paths[1].write_text(json.dumps({"segments": [segment]}), encoding="utf-8")
    write_wav(tmp_path / "회의.wav", sweep(20))
    window.opener.open_arguments(paths)
    bar = window.pair.view.playback.bar
    until(lambda: bar.player.duration and not window.pair.is_busy)
    window.pair.view.show_review()

    def first_heard():
        sink.forget()
        qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Space)
        until(lambda: sink.heard_at and not bar.player.is_playing and np.abs(sink.channels[:, -5000:]).max() == 0)
        return times_in(sink.channels[0])[0]

    assert first_heard() == pytest.approx(4 - LEAD_IN_SECONDS, abs=0.1)
    qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_1)
    bar.player.process.child.kill()
    until(lambda: bar.banner.problems and not window.pair.is_busy)
    assert first_heard() == pytest.approx(17 - LEAD_IN_SECONDS, abs=0.1)
    assert window.pair.project.progress.judged == 1


def test_the_rate_of_a_pcm_file_is_chosen_in_the_menu_and_kept_with_the_work(window, until, tmp_path):  # noqa: F811
    paths = tmp_path / "통화.txt", tmp_path / "통화.hyp.txt"
    for path in paths:
        path.write_text("여보세요", encoding="utf-8")
    (tmp_path / "통화.pcm").write_bytes((sweep(6, 8000) * 32767).astype("<i2").tobytes())
    window.opener.open_arguments(paths)
    bar = window.pair.view.playback.bar
    until(lambda: bar.player.duration == 3 and not window.pair.is_busy)
    assert bar.pcm_rate_menu.menuAction().isVisible()
    next(action for action in bar.pcm_rate_menu.actions() if action.text() == "8 kHz").trigger()
    until(lambda: bar.player.duration == 6 and not window.pair.is_busy)

    write_project(window.pair.project, tmp_path / "검수.cpcer")
    window.workspace.keepers[window.pair].show_project(window.pair.example())
    window.pair.view.show_review()
    until(lambda: bar.player.duration == 18 and not window.pair.is_busy)
    assert not bar.pcm_rate_menu.menuAction().isVisible()
    window.opener.open_work_file(tmp_path / "검수.cpcer")
    until(
        lambda: bar.player.path and bar.player.path.suffix == ".pcm" and bar.player.duration and not window.pair.is_busy
    )
    assert bar.player.duration == 6

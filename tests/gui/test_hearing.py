"""The window's analysis of recordings. The real model hears the example; elsewhere a stand-in hears nothing."""

import json
import os
import shutil
import wave
from dataclasses import replace

import numpy as np
import pytest

from cpcer_desktop.audio import model_folder
from cpcer_desktop.audio.analysis import HeardChunk
from cpcer_desktop.gui.background import hearing_tasks
from cpcer_desktop.gui.delivery.detail_dialog import DetailDialog
from cpcer_desktop.gui.preferences import PreferenceStore
from cpcer_desktop.gui.sound import hearing_line
from cpcer_desktop.project.batch_scoring import inspect_job
from cpcer_desktop.project.pair_side import PairSide
from cpcer_desktop.reports.statements import file_status
from cpcer_desktop.tasks.processes import send_partial_result
from tests.audio.speech import EXAMPLE_RECORDING, EXAMPLE_TEXT, RATE, Sound, silence, voice
from tests.gui.driving import cells, dialog_of, drop, paste, press, trigger

SENTENCES = ["오늘 회의를 시작하겠습니다 안건부터 보겠습니다", "첫 번째 안건은 내년 예산에 관한 것입니다"]
TEXT = "\n".join(SENTENCES)
real_step = hearing_tasks.run_hearing_step


def write_sound(path, *parts):
    path.parent.mkdir(exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((Sound(*parts).samples * 32767).astype(np.int16).tobytes())
    return path


def write_two_sentences(path, pause=70):
    """They start at 2 seconds, and after the pause."""
    return write_sound(path, silence(2), voice(3), silence(pause), voice(3), silence(20))


def write_long(path):
    return write_sound(path, *[silence(1), voice(3)] * 20)


def hear_one_chunk(step):
    """The stand-in for the model. It dies at the second chunk while its folder holds the file `crash`."""
    if step.known is None or step.model is None:
        return real_step(replace(step, model=None)) and step.model is None
    if not (unheard := step.known.unheard_chunks(*step.span)):
        return True
    if step.known.heard and (step.model / "crash").exists():
        os._exit(1)
    with (step.model / "heard").open("a") as log:
        print(unheard[0], file=log)
    send_partial_result(HeardChunk(unheard[0]))
    return False


@pytest.fixture
def model(window, monkeypatch, tmp_path):
    (folder := tmp_path / "model").mkdir()
    for name in "model.bin", "config.json", "tokenizer.json", "heard":
        (folder / name).touch()
    for module in model_folder, hearing_line:
        monkeypatch.setattr(module, "has_runtime", lambda: True)
    monkeypatch.setattr(model_folder, "DEFAULT_MODEL", folder)
    monkeypatch.setattr(hearing_tasks, "run_hearing_step", hear_one_chunk)
    return folder


@pytest.fixture
def hearing(window):
    return window.pair.view.playback.hearing


@pytest.fixture
def analyzed(window, hearing, until):
    def wait():
        until(lambda: window.pair.project.listening.analysis and not (hearing.is_busy or window.pair.is_busy))
        return window.pair.project.listening.analysis

    return wait


@pytest.fixture
def open_pair(window, figures, tmp_path):
    def open_with_recording(is_long=False):
        paste(window, TEXT, TEXT.replace("첫", "셋"))
        figures()
        path = tmp_path / "call.wav"
        drop(window.pair.panes["hyp"], write_long(path) if is_long else write_two_sentences(path))

    return open_with_recording


def error_times(window):
    """The times in the list, and those that a report would give."""
    listed = [window.pair.view.playback.span_of(error)[0] for error in window.pair.review.errors.all_errors]
    assert listed == pytest.approx([error.start for error in inspect_job(window.pair.project.job()).findings], abs=0.01)
    return listed


def test_errors_are_timed_by_the_pauses_then_follow_edits_and_sync_points(window, open_pair, analyzed, figures):
    open_pair()
    analyzed()
    assert error_times(window) == pytest.approx([75], abs=0.5)
    press(window, "Review")
    window.pair.view.playback.add_sync_point(76.5)
    figures()
    assert error_times(window) == pytest.approx([76.5], abs=0.01)
    window.pair.session.edit("hyp", TEXT.replace("첫", "셋").replace("오늘", "오는"))
    figures()
    assert error_times(window) == pytest.approx([2.2, 76.5], abs=0.5)


def test_without_a_model_one_line_says_how_to_add_it(window, open_pair, analyzed, hearing):
    open_pair()
    analyzed()
    assert hearing.line.isVisible()
    assert ("whisper-base" if model_folder.has_runtime() else "[speech]") in hearing.line.status.text()


def test_the_model_starts_where_the_user_is_and_can_be_stopped(window, model, open_pair, analyzed, hearing):
    hearing.stop()
    open_pair(is_long=True)
    analysis = analyzed()
    assert (analysis.heard, hearing.line.links[0].text()) == ((), "Go on listening")
    window.pair.view.playback.player.position = analysis.duration - 1
    press(hearing.line, "Go on listening")
    assert analyzed().is_fully_heard and not hearing.line.isVisible()
    last = len(analysis.cuts)
    assert last and [int(index) for index in (model / "heard").read_text().split()] == [last, *range(last)]


def test_a_crash_loses_nothing_and_reopening_repeats_nothing(window, model, open_pair, analyzed, hearing, user, until):
    (model / "crash").touch()
    open_pair(is_long=True)
    assert len(analyzed().heard) == 1
    assert "stopped unexpectedly" in hearing.line.status.text()
    assert window.pair.project.ref.text == TEXT
    user.paths.append(work := model.parent / "work.cpcer")
    window.workspace.keeper.save_as()
    (model / "crash").unlink()
    press(hearing.line, "Try again")
    heard = analyzed()
    assert heard.is_fully_heard
    window.workspace.start_new_project()
    window.opener.open_work_file(work)
    until(lambda: window.pair.view.playback.player.path)
    assert analyzed() == heard
    assert len((model / "heard").read_text().split()) == len(heard.chunks)


def test_what_was_heard_outlives_a_recording_that_is_away(window, model, open_pair, analyzed, hearing, tmp_path):
    open_pair()
    heard = analyzed()
    window.pair.view.playback.bar.player.process.close()
    (tmp_path / "call.wav").rename(tmp_path / "away")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(hearing_tasks, "run_hearing_step", real_step)
        hearing.stop()
        assert analyzed() == heard


def test_a_found_recording_does_not_stay_with_another_transcript(window, analyzed, until, tmp_path):
    for name in "a", "b":
        (tmp_path / f"{name}.txt").write_text(TEXT, "utf-8")
    write_two_sentences(tmp_path / "a.wav", 5)
    window.pair.open("hyp", tmp_path / "a.txt")
    assert analyzed().file_name == "a.wav"
    window.pair.open("hyp", tmp_path / "b.txt")
    until(lambda: window.pair.project.name == "b" and not window.pair.is_busy)
    assert (window.pair.project.job().recording, window.pair.view.playback.player.path) == (None, None)


def test_a_chosen_model_is_checked_and_remembered(window, model, user, tmp_path):
    other = shutil.copytree(model, tmp_path / "small")
    user.paths += [tmp_path, other]
    for _ in range(2):
        trigger(window.pair.view.playback.bar, "Choose a speech model…")
    assert len(user.warnings) == 1 and "not a usable speech model" in user.warnings[0]
    settings = tmp_path / "config" / "settings.json"
    assert window.services.analyzer.model == other
    assert PreferenceStore(settings).value.model_folder == str(other)
    user.answers.append(1)
    trigger(window.pair.view.playback.bar, "Choose a speech model…")
    assert (window.services.analyzer.model, json.loads(settings.read_bytes())["model_folder"]) == (model, "")


def test_the_real_model_times_an_error(speech_model, window, figures, analyzed, hearing, qtbot):
    window.preferences.change(model_folder=str(speech_model))
    paste(window, EXAMPLE_TEXT, EXAMPLE_TEXT.replace("첫", "셋"))
    figures()
    drop(window.pair.panes["hyp"], EXAMPLE_RECORDING)
    # The model runs at a low priority, so on a busy machine it needs longer than `until` waits.
    qtbot.waitUntil(lambda: bool(window.pair.project.listening.analysis) and not hearing.is_busy, timeout=300_000)
    assert analyzed().is_fully_heard
    assert error_times(window) == pytest.approx([9], abs=0.5)
    assert not cells(window.pair.review.errors.table, "time")[0][0].startswith("≈")


@pytest.fixture
def delivered(tmp_path):
    """A whole transcript, one that stops early, and a recording that has none."""
    folder = tmp_path / "delivered"
    for name in "whole", "untyped":
        write_two_sentences(folder / f"{name}.wav", 3)
    write_long(folder / "short.wav")
    for name in "whole", "short":
        (folder / f"{name}.txt").write_text(TEXT, "utf-8")
    return folder


def test_a_delivery_is_checked_quickly_and_heard_on_request(window, model, delivered, settled, until):
    tab, passed = window.delivery, set()

    def note_passes(step):
        passed.update(p.name for p in tab.project.pairs if "passed" in file_status(p.effective_result).text)

    tab.project.listen(note_passes)
    window.opener.open_many({"hyp": [delivered]})
    settled(tab)
    reasons = {pair.name: pair.effective_result.reasons for pair in tab.project.pairs}
    assert reasons == {"short": ["missing_speech"], "untyped": ["no_transcript"], "whole": []}
    assert ("no_transcript", 1) in tab.project.totals().reasons
    assert passed == {"whole"}
    line = tab.recordings.line
    until(lambda: "not checked yet: 2. The speech model needs about" in line.status.text())
    assert (model / "heard").read_text() == ""
    press(line, "Check the words")
    settled(tab)
    until(line.isHidden)
    assert all(pair.listening.analysis.is_fully_heard for pair in tab.project.pairs if not pair.hyp.is_blank)
    tab.project.history.undo()
    assert not tab.project.pairs


def test_scoring_against_references_opens_no_recording(window, delivered, settled, tmp_path):
    references = shutil.copytree(delivered, tmp_path / "references")
    window.opener.open_many({"ref": [references], "hyp": [delivered]})
    pairs = settled(window.delivery).project.pairs
    assert [(pair.listening.recording, pair.listening.analysis) for pair in pairs] == [(None, None)] * 2


def test_a_pair_that_was_opened_keeps_its_times_for_the_deliverys_reports(window, settled, until, user, tmp_path):
    for side, text in ("ref", TEXT), ("hyp", TEXT.replace("첫", "셋")):
        for name in "ab":
            write_two_sentences(tmp_path / side / f"{name}.wav", 5).with_suffix(".txt").write_text(text, "utf-8")
    tab = window.delivery
    window.opener.open_many({side: [tmp_path / side] for side in ("ref", "hyp")})
    pairs = until(lambda: settled(tab).project.pairs)
    tab.show_details(pairs, 0)
    until(lambda: pairs[0].listening.analysis)
    dialog_of(window, DetailDialog).reject()
    user.paths = [tmp_path / "report.json"]
    trigger(window, "Data (JSON)…")
    files = json.loads((tmp_path / "report.json").read_bytes())["pairs"]
    assert [file["error_list"][0]["start"] for file in files] == [pytest.approx(10, abs=0.5), None]


def test_a_transcript_that_opens_during_the_first_step_starts_the_hearing_again(window, hearing, tmp_path, monkeypatch):
    submitted = []
    hearing.set_recording(write_long(tmp_path / "a.wav"))
    monkeypatch.setattr(type(window.services.analyzer), "model", tmp_path)
    monkeypatch.setattr(window.services.analyzer, "submit", lambda owner, requests: submitted.extend(requests))
    assert hearing.is_busy
    window.pair.project.open("hyp", PairSide(edited=TEXT))
    assert [request.recording.name for request in submitted] == ["a.wav"]

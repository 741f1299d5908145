"""Saving and opening work in the window, and what can go wrong with it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from cpcer_desktop.project.options import OPTIONS
from cpcer_desktop.project.storage import database
from cpcer_desktop.project.storage.work_file import WorkFile, read_project, write_project
from tests.gui.driving import EXAMPLE_FIGURES, cells, drop, press, trigger
from tests.gui.reviewing import type_keys
from tests.helpers import DATA, HYP, REF, delivery, write_files

SAVE, DISCARD, CANCEL = 0, 1, None


def verdicts(path):
    return [decision.verdict for pair in read_project(path).pairs for decision in pair.decisions.values()]


def complaint(window):
    return window.banner.message.text() if window.banner.isVisible() else ""


@pytest.fixture
def judged(window, figures, tmp_path):
    """A pair from files, with one verdict."""
    folder = write_files(tmp_path / "drive", {"a.ref.txt": REF, "a.hyp.txt": HYP})
    window.opener.open_arguments([folder / "a.ref.txt", folder / "a.hyp.txt"])
    figures()
    press(window, "Review")
    type_keys("3")
    return folder


@pytest.fixture
def saved(window, judged, user, figures):
    figures()
    user.paths = [judged / "a.cpcer"]
    QTest.keyClick(window.focusWidget(), Qt.Key.Key_S, Qt.KeyboardModifier.ControlModifier)
    return judged / "a.cpcer"


@pytest.fixture
def saved_delivery(window, settled, user, tmp_path):
    window.opener.open_arguments(delivery(tmp_path))
    settled(window.delivery)
    user.paths = [tmp_path / "week.cpcer"]
    trigger(window, "Save")
    return tmp_path / "week.cpcer"


def test_nothing_is_stored_until_the_user_saves_and_closing_asks(window, judged, user, until):
    until(lambda: window.footer.storage.text() == "Not saved · Ctrl+S keeps the work")
    user.answers, user.paths = [CANCEL, SAVE, SAVE], ["", judged / "a.cpcer"]
    assert (window.close(), window.close(), len(list(judged.iterdir()))) == (False, False, 2)
    assert (window.close(), verdicts(judged / "a.cpcer")) == (True, ["accept"])


def test_once_saved_each_verdict_is_kept_and_the_work_reopens_where_it_was(window, saved, until, figures, user):
    type_keys("1")
    assert window.footer.storage.text() == "a.cpcer · Saving…"
    until(lambda: window.footer.storage.text() == "a.cpcer · Saved")
    assert sorted(verdicts(saved)) == ["accept", "wrong"]
    place = window.pair.project.place
    trigger(window, "New work")
    assert (window.footer.storage.text(), window.pair.is_empty()) == ("Offline · Nothing you enter is stored", True)
    window.workspace.show_tab(window.compare)
    drop(window, saved)
    assert (figures(), window.workspace.tab, window.pair.view.is_reviewing) == (EXAMPLE_FIGURES, window.pair, True)
    assert (window.pair.project.place, window.windowTitle(), user.questions) == (place, "a.cpcer – cpcer-desktop", [])


def test_save_as_goes_on_in_the_new_file(window, saved, user, until):
    user.paths = [saved.with_name("b.cpcer")]
    trigger(window, "Save the work as…")
    type_keys("1")
    until(lambda: window.footer.storage.text() == "b.cpcer · Saved")
    assert (len(verdicts(saved)), len(verdicts(saved.with_name("b.cpcer")))) == (1, 2)


def test_an_opened_works_rules_stay_out_of_the_settings(window, figures, tmp_path):
    window.opener.open_arguments([Path(shutil.copy(DATA / "stored" / "pair-1.cpcer", tmp_path))])
    figures()
    window.pair.project.add_equivalents("고객사 비밀", "비밀")
    assert window.preferences.value.equivalents == ()


def test_a_full_disk_is_said_and_the_work_can_be_saved_elsewhere(window, saved, until, user, monkeypatch, tmp_path):
    connect = database.connect

    def connect_to_a_full_disk(path):
        connection = connect(path)
        if path == saved:
            connection.execute("PRAGMA max_page_count = 1")
        return connection

    trigger(window, "New work")
    monkeypatch.setattr(database, "connect", connect_to_a_full_disk)
    drop(window, saved)
    window.pair.project.set_metadata(comment="긴 의견" * 9000)
    until(lambda: "the disk is full" in complaint(window))
    assert window.footer.storage.text() == "a.cpcer · Changes are not being saved"
    user.answers, user.paths = [CANCEL], [tmp_path / "b.cpcer"]
    assert not window.close()
    press(window.banner, "Save the work as…")
    assert (complaint(window), read_project(tmp_path / "b.cpcer").about.comment) == ("", "긴 의견" * 9000)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not let an open file go")
def test_after_the_drive_is_pulled_save_offers_another_place(window, saved, until, user, tmp_path):
    shutil.rmtree(saved.parent)
    type_keys("1")
    until(lambda: "cannot be reached" in complaint(window))
    user.paths = [tmp_path / "b.cpcer"]
    trigger(window, "Save")
    assert (len(verdicts(tmp_path / "b.cpcer")), read_project(tmp_path / "b.cpcer").hyp.text) == (2, HYP)


def test_a_read_only_folder_opens_and_says_that_nothing_is_kept(window, saved, user, monkeypatch):
    trigger(window, "New work")
    monkeypatch.setattr(os, "access", lambda path, mode: not mode & os.W_OK)  # Permissions do not bind every user.
    drop(window, saved)
    assert ("read-only" in complaint(window), len(window.pair.project.decisions)) == (True, 1)
    user.paths = [saved]
    trigger(window, "Save the work as…")
    assert ("was not saved" in user.warnings[0], "Saved" in window.footer.storage.text()) == (True, False)


def test_a_second_window_cannot_overwrite_the_first(window, saved, user, figures):
    trigger(window, "New work")
    first = WorkFile.open(saved)
    drop(window, saved)
    figures()
    type_keys("1")
    assert "in use in another window" in complaint(window)
    user.answers, user.paths = [SAVE, DISCARD], [saved]
    assert (window.close(), "in use" in user.warnings[0], window.close()) == (False, True, True)
    first.close()
    assert verdicts(saved) == ["accept"]


@pytest.mark.parametrize(("size", "cause"), [(5000, "damaged"), (0, "not a work file")])
def test_a_cut_or_foreign_file_is_named_and_nothing_is_lost(window, judged, user, size, cause):
    content = (DATA / "stored" / "pair-1.cpcer").read_bytes()[:size] or b"A: not a database, just a line of text"
    drop(window, write_files(judged, {"x.cpcer": content}) / "x.cpcer")
    assert ("“x.cpcer”" in user.warnings[0], cause in user.warnings[0]) == (True, True)
    assert ((judged / "x.cpcer").read_bytes(), len(window.pair.project.decisions)) == (content, 1)


def test_a_delivery_opens_whole_and_is_scored_after_its_sources_have_gone(window, saved_delivery, settled, until):
    before = cells(window.delivery.files.table)[:3]
    trigger(window, "New work")
    shutil.rmtree(saved_delivery.with_name("ref"))
    window.workspace.show_tab(window.pair)
    window.opener.open_arguments([saved_delivery])
    assert (window.workspace.tab, window.delivery.project.totals().summaries) == (window.delivery, [])
    until(lambda: complaint(window).startswith("Files that have moved or gone: 4."))
    assert cells(settled(window.delivery).files.table)[:3] == before


@pytest.mark.parametrize(("remedy", "rounds"), [("Read them again", 0), ("Take as the corrected delivery", 1)])
def test_a_changed_source_is_said_and_taken_only_when_asked(window, saved_delivery, settled, until, remedy, rounds):
    write_files(saved_delivery.parent, {"hyp/a.txt": REF})
    until(lambda: "such as “a.txt”" in complaint(window))
    assert cells(settled(window.delivery).files.table, "cp")[0] == ["11.11%"]
    press(window.banner, remedy)
    until(lambda: not complaint(window) and not window.delivery.project.unloaded_files())
    assert cells(settled(window.delivery).files.table, "cp")[0] == ["0.00%"]
    until(window.workspace.keeper.file.flush)
    stored = read_project(saved_delivery).pairs[0]
    assert (stored.hyp.text, len(stored.earlier)) == (REF, rounds)


def test_an_absolute_path_is_not_followed_until_the_user_agrees(window, judged, user, until, monkeypatch, tmp_path):
    def on_another_drive(*_):
        raise ValueError

    with monkeypatch.context() as patch:
        patch.setattr(database.os.path, "relpath", on_another_drive)
        write_project(window.pair.project, tmp_path / "theirs.cpcer")
    write_files(judged, {"a.hyp.txt": REF})
    user.answers = [DISCARD, CANCEL, 0]
    drop(window, tmp_path / "theirs.cpcer")
    press(window.banner, "Show them…")
    assert (str(judged) in user.questions[1], window.pair.project.watched_files()) == (True, [])
    press(window.banner, "Show them…")
    until(lambda: "have changed" in complaint(window))


def test_a_rules_change_reaches_the_file(window, saved_delivery, until):
    window.workspace.rules.set(OPTIONS["min_accuracy"], 95)
    until(lambda: window.footer.storage.text() == "week.cpcer · Saved")
    assert read_project(saved_delivery).rules.threshold == 5


def test_a_window_that_is_killed_while_judging_has_kept_what_it_called_saved(tmp_path):
    turns = range(300)
    texts = {
        side: "\n".join(f"A: {n}번 안건은 {word}입니다" for n in turns) for side, word in (("r", "예산"), ("h", "예상"))
    }
    script, environment = Path(__file__).with_name("judging_use.py"), os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    command = [sys.executable, script, write_files(tmp_path, texts)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
        try:
            called_saved = next(count for count in map(int, process.stdout) if count >= 20)
        finally:
            process.kill()
    assert called_saved <= len(verdicts(tmp_path / "work.cpcer"))


def test_a_second_window_cannot_drop_the_verdicts_of_a_first_that_has_closed(window, saved, user, figures):
    trigger(window, "New work")
    first = WorkFile.open(saved)
    drop(window, saved)
    figures()
    first.project.set_verdict(["only in the first window"], "hold")
    first.close()
    type_keys("1")
    user.paths = [saved, saved]
    assert [window.workspace.keeper.save_as() for _ in range(2)] == [False, False]
    assert (len(user.warnings), sorted(verdicts(saved))) == (2, ["accept", "hold"])


def test_the_footer_says_that_an_edited_file_is_not_saved(window, figures, until, tmp_path):
    write_files(tmp_path, {"r.txt": REF, "h.txt": HYP})
    window.opener.open_arguments([tmp_path / "r.txt", tmp_path / "h.txt"])
    until(lambda: window.pair.project.hyp.text)
    assert (figures()[0], window.footer.storage.text()) == ("11.11%", "Offline · Nothing you enter is stored")
    window.pair.project.edit("hyp", REF)
    assert (figures()[0], window.footer.storage.text()) == ("0.00%", "Not saved · Ctrl+S keeps the work")

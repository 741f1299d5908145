"""Moving on to the next transcripts: the last work is kept, and its words stay with it."""

import json
import shutil
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication

from cpcer_desktop.gui.delivery.detail_dialog import DetailDialog
from cpcer_desktop.gui.delivery.files_panel import FilesPanel
from cpcer_desktop.gui.preferences import PreferenceStore
from cpcer_desktop.gui.rules.rules_dialog import RulesDialog
from cpcer_desktop.project.options import OPTIONS
from cpcer_desktop.project.rules import Rules
from cpcer_desktop.project.storage.work_file import read_project
from tests.gui.driving import click_cell, compose, dialog_of, paste, press, trigger
from tests.gui.reviewing import CALL, CONTROL, TURN, WRONG_TURN, hit, open_files, texts, type_keys
from tests.helpers import DATA, HYP, REF, delivery, write_files

SAME_WORK, NEW_WORK, CANCEL, DISCARD = 0, 1, None, 1


def offered(parent):
    return getattr(parent, "footer", parent).offer.isVisible()


def contents(path):
    work = read_project(path)
    return work.ref.text, work.hyp.text, len(work.decisions)


@pytest.fixture
def saved(window, begin, figures, user, tmp_path):
    begin()
    type_keys("3")
    figures()
    user.paths = [tmp_path / "a.cpcer"]
    trigger(window, "Save")
    press(window, "Input")
    return tmp_path / "a.cpcer"


@pytest.mark.parametrize("change", ["verdict", "correction"])
def test_the_first_change_offers_a_work_file(window, begin, review, figures, user, until, tmp_path, change):
    begin()
    assert not offered(window)
    QApplication.processEvents()
    place = window.workspace.pages.geometry()
    type_keys("3") if change == "verdict" else hit(Qt.Key.Key_T, CONTROL)
    figures()
    QApplication.processEvents()
    assert window.workspace.pages.geometry().getCoords() == pytest.approx(place.getCoords(), abs=1)  # Layouts round.
    assert (offered(window), review.errors.table.hasFocus(), user.questions) == (True, True, [])
    user.paths = [tmp_path / "a.cpcer"]
    press(window.footer, "Make a work file…")
    type_keys("1")
    until(lambda: window.footer.storage.text() == "a.cpcer · Saved")
    assert (offered(window), contents(tmp_path / "a.cpcer")[2]) == (False, 2 if change == "verdict" else 1)


def test_the_offer_is_made_once_for_each_work_and_writes_nothing(window, begin, user, tmp_path):
    begin()
    type_keys("3")
    press(window.footer, "Not now")
    type_keys("1")
    assert (offered(window), list(tmp_path.iterdir())) == (False, [])
    user.answers = [DISCARD]
    trigger(window, "New work")
    begin()
    type_keys("3")
    assert offered(window)


def test_typing_in_an_opened_file_offers_a_work_file(window, figures, tmp_path):
    write_files(tmp_path, {"r.txt": REF, "h.txt": HYP})
    open_files(window, tmp_path / "r.txt", tmp_path / "h.txt")
    figures()
    assert not offered(window)
    compose(window.pair.panes["hyp"].editor, "", "네")
    assert offered(window)


def test_the_next_meeting_is_pasted_into_new_work(window, saved, user, figures):
    user.answers = [NEW_WORK]
    paste(window, TURN, WRONG_TURN)
    figures()
    work = window.pair.project
    assert (work.ref.text, work.hyp.text, work.decisions) == (TURN, WRONG_TURN, {})
    assert (texts(window.pair.view), window.workspace.keeper.path) == ([TURN, WRONG_TURN], None)
    assert (len(user.questions), contents(saved)) == (1, (REF, HYP, 1))


@pytest.mark.parametrize("way", ["paste", "delete", "cut", "clear", "type", "compose"])
def test_no_way_of_replacing_a_saved_text_goes_unasked(window, saved, user, way):
    pane = window.pair.panes["hyp"]
    pane.editor.setFocus()
    pane.editor.selectAll()
    QGuiApplication.clipboard().setText(TURN)
    user.answers = [CANCEL]
    {
        "paste": pane.editor.paste,
        "delete": lambda: hit(Qt.Key.Key_Delete),
        "cut": pane.editor.cut,
        "clear": lambda: press(pane, "Clear"),
        "type": lambda: type_keys("a"),
        "compose": lambda: compose(pane.editor, "ㄱ"),
    }[way]()
    window.workspace.keeper.file.flush()
    assert (len(user.questions), texts(window.pair.view), contents(saved)) == (1, [REF, HYP], (REF, HYP, 1))


def test_a_saved_text_is_corrected_unasked_and_replaced_on_request(window, saved, user):
    paste(window, REF, HYP.replace("예상", "예산"))
    assert user.questions == []
    user.answers = [SAME_WORK]
    paste(window, REF, TURN)
    window.workspace.keeper.file.flush()
    assert contents(saved) == (REF, TURN, 1)


@pytest.mark.parametrize("way", ["New work", "paste", "clear", "one file", "two files"])
def test_a_transcripts_words_stay_with_their_work(window, figures, user, tmp_path, way):
    write_files(tmp_path, {"r.txt": REF, "h.txt": HYP, "next.ref.txt": CALL[0], "next.hyp.txt": CALL[1]})
    open_files(window, tmp_path / "r.txt", tmp_path / "h.txt")
    figures()
    press(window.rules_bar, "Words")
    work = window.pair.project
    work.add_equivalents("확인되었습니다", "확인됐습니다")
    work.amend_rules(replace(work.rules, terms=("갱신형",), layouts=("<<{speaker}>> {text}",)))
    user.answers = [NEW_WORK, DISCARD]
    if way == "New work":
        trigger(window, way)
    elif way == "paste":
        paste(window, *CALL)
    elif way == "clear":
        for pane in window.pair.panes.values():
            press(pane, "Clear")
    elif way == "one file":
        window.pair.open("ref", tmp_path / "next.ref.txt")
    else:
        window.pair.open_paths([tmp_path / "next.ref.txt", tmp_path / "next.hyp.txt"])
    figures()
    expected = OPTIONS["unit"].with_value(Rules(), "word")
    assert (window.pair.project.rules, window.delivery.project.rules) == (expected, expected)
    assert "확인" not in (tmp_path / "config" / "settings.json").read_text("utf-8")
    assert "Save them under a name?" in user.questions[-1]


def test_named_rules_go_on_to_the_next_work_as_they_were_saved(window, begin, user):
    begin()
    window.workspace.rules.adopt(named := Rules(terms=("갱신형",), name="가나보험"))
    window.pair.project.add_equivalents("예산입니다", "예상입니다")
    user.answers = [NEW_WORK, DISCARD, DISCARD, DISCARD]
    paste(window, *CALL)
    assert (window.pair.project.rules, texts(window.pair.view)) == (named, list(CALL))


def test_a_list_that_is_switched_off_does_not_reach_the_next_work(window):
    def switch():
        press(window, "Rules…")
        panel = dialog_of(window, RulesDialog)
        press(panel, "Show all rules")
        press(panel, "Equivalent spellings")
        panel.reject()

    window.pair.project.add_equivalents("예산입니다", "예상입니다")
    switch()
    trigger(window, "New work")
    switch()
    assert window.pair.project.rules.settings.equivalents == ()


def test_equivalents_in_earlier_settings_can_be_switched_and_removed_but_never_grow(application, tmp_path):
    path = shutil.copy(DATA / "stored" / "settings-1.json", tmp_path / "settings.json")
    store, listed, added = PreferenceStore(path), ("OK", "오케이"), ("예산", "예상")
    old, stored = store.rules, []
    for groups in [(*listed, "오키"), added], [], [added], [listed, added], [added]:
        new = OPTIONS["equivalents"].with_value(old, tuple(groups))
        store.remember_rule_change(old, new)
        old, data = new, json.loads(path.read_bytes())
        stored.append((data["equivalents"], data["settings"]["equivalents"]))
    kept = [list(listed)]
    assert stored == [(kept, kept), (kept, []), (kept, []), (kept, kept), ([], [])]


def test_a_deliverys_detail_dialog_makes_the_offer_too(window, settled, until, user, tmp_path):
    window.opener.open_arguments(delivery(tmp_path))
    click_cell(settled(window.delivery).findChild(FilesPanel).table, 0)
    dialog = until(lambda: dialog_of(window, DetailDialog))
    until(lambda: dialog.view.review.current and not dialog.view.is_busy)
    assert not offered(dialog)
    place = dialog.view.geometry()
    dialog.view.review.judge("accept")
    until(lambda: offered(dialog))
    QApplication.processEvents()
    assert dialog.view.geometry() == place
    user.paths = [tmp_path / "week.cpcer"]
    press(dialog.offer, "Make a work file…")
    assert (offered(dialog), offered(window), read_project(tmp_path / "week.cpcer").has_decisions) == (
        False,
        False,
        True,
    )
    dialog.reject()

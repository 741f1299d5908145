"""The rules panel, named rules, and what is kept between runs."""

import json
import shutil
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from cpcer_desktop import Settings
from cpcer_desktop.gui.preferences import Preferences, PreferenceStore
from cpcer_desktop.gui.rules.list_option_dialog import ListOptionDialog
from cpcer_desktop.gui.rules.rules_dialog import RulesDialog
from cpcer_desktop.project.options import OPTIONS, read_rules, write_rules
from cpcer_desktop.project.rules import Rules
from tests.gui.driving import choose, dialog_of, drop, paste, press, trigger
from tests.helpers import DATA, HYP, REF, write_files


@pytest.fixture
def panel(window):
    press(window, "Rules…")
    press(dialog_of(window, RulesDialog), "Show all rules")
    return dialog_of(window, RulesDialog)


@pytest.fixture
def edit_list(window, panel):
    def edit(key, text):
        panel.fields[key].edit.click()
        dialog = dialog_of(window, ListOptionDialog)
        dialog.editor.setPlainText(text)
        return dialog

    return edit


def with_fillers(store, *words):
    store.remember_rule_change(
        store.rules, OPTIONS["fillers"].with_value(store.rules, (*store.rules.settings.fillers, *words))
    )


def test_every_option_has_a_control(panel):
    limits = [panel.fields["threshold"].form.itemData(number) for number in range(2)]
    assert {*panel.fields, *limits} == set(OPTIONS)


def test_each_tab_has_its_own_rules_and_new_work_follows_the_last_choice(window, figures):
    window.workspace.show_tab(window.delivery)
    press(window, "Load example")
    window.workspace.show_tab(window.pair)
    paste(window, REF, HYP)
    press(window.rules_bar, "Words")
    units = []
    for tab in (window.delivery, window.compare, window.pair):
        window.workspace.show_tab(tab)
        units.append((tab.project.rules.settings.unit, window.rules_bar.fields["unit"].control.current))
    assert units == [("char", "char"), ("word", "word"), ("word", "word")]


def test_the_limit_is_typed_as_a_rate_or_an_accuracy(window, panel):
    limit, work = panel.fields["threshold"], window.pair.project
    QTest.keyClicks(limit.number, "95")
    assert "Almost anything passes" in limit.remark.text()
    choose(limit.form, "min_accuracy")
    assert (work.rules.threshold, limit.number.text(), limit.remark.isVisible()) == (5, "95", False)
    choose(limit.form, "threshold")
    assert (work.rules.threshold, work.rules.as_accuracy, limit.number.text()) == (5, False, "5")
    limit.number.setFocus()
    QTest.keyClicks(limit.number, "x")
    assert (work.rules.threshold, limit.number.text(), "not a percentage" in limit.remark.text()) == (None, "5x", True)


def test_the_filler_list_is_edited_reset_and_kept(window, panel, edit_list, figures, tmp_path):
    paste(window, "음 그 네", "네")
    press(panel, "Drop fillers")
    assert figures()[0] == "50.00%"
    press(edit_list("fillers", "음; 그\n"), "Apply")
    assert figures()[0] == "0.00%"
    stored = PreferenceStore(tmp_path / "config" / "settings.json")
    assert stored.rules.settings == Settings(drop_fillers=True, fillers=("음", "그"))
    dialog = edit_list("fillers", "")
    for text in ("Reset", "Apply"):
        press(dialog, text)
    assert window.pair.project.rules.settings.fillers == Settings().fillers


def test_equivalents_are_edited_saved_and_switched(window, panel, edit_list, figures, user, tmp_path):
    paste(window, "OK", "오케이")
    press(dialog := edit_list("equivalents", "OK"), "Apply")
    assert (dialog.isVisible(), dialog.banner.message.text()[:7]) == (True, "Line 1:")
    dialog.editor.setPlainText("OK, 오케이")
    user.paths = [tmp_path / "same.txt"] * 3
    press(dialog, "Save…")
    dialog.editor.clear()
    for text in ("Open…", "Save…", "Apply"):
        press(dialog, text)
    assert (figures()[0], "150.00%" in window.pair.result.cards.figures[0].side_note) == ("0.00%", True)
    press(panel, "Equivalent spellings")
    assert (figures()[0], window.preferences.value.equivalents) == ("150.00%", ())
    press(panel, "Equivalent spellings")
    assert figures()[0] == "0.00%"


def test_a_list_is_never_saved_over_a_transcript(window, edit_list, figures, user, tmp_path):
    write_files(tmp_path, {"r.txt": REF, "h.txt": HYP})
    window.opener.open_arguments([tmp_path / "r.txt", tmp_path / "h.txt"])
    figures()
    user.paths = [tmp_path / "r.txt"]
    press(dialog := edit_list("equivalents", "OK, 오케이"), "Save…")
    assert ("one of the inputs" in dialog.banner.message.text(), (tmp_path / "r.txt").read_text("utf-8")) == (True, REF)


@pytest.mark.parametrize(("answer", "is_open", "terms"), [(None, True, ()), (0, False, ("가람",)), (1, False, ())])
def test_escape_asks_before_it_drops_what_was_typed(window, edit_list, user, answer, is_open, terms):
    user.answers = [answer]
    QTest.keyClick(edit_list("terms", "가람"), Qt.Key.Key_Escape)
    assert (bool(dialog_of(window, ListOptionDialog)), window.pair.project.rules.terms) == (is_open, terms)


def test_named_rules_are_kept_chosen_and_passed_on(window, panel, edit_list, user, tmp_path):
    work, named = window.pair.project, panel.named
    press(edit_list("terms", "비밀 상품"), "Apply")
    user.answers, user.paths = ["가람/보험"], [tmp_path / "가람_보험.cpcer-rules"]
    press(named, "Save to the list…")
    trigger(named, "Save as a file to pass on…")
    assert read_rules(tmp_path / "가람_보험.cpcer-rules") == work.rules == Rules(terms=("비밀 상품",), name="가람/보험")
    press(panel, "Words")
    assert (work.rules.name, window.preferences.rules) == ("가람/보험 (changed)", Rules())
    press(panel, "Score as an excerpt")
    choose(named.choice, named.choice.itemData(1))
    assert (work.rules.name, work.rules.settings) == ("가람/보험", Settings(excerpt=True))
    choose(named.choice, named.choice.itemData(0))
    window.preferences.change(theme="dark")
    assert (work.rules.terms, "비밀" in (tmp_path / "config" / "settings.json").read_text("utf-8")) == ((), False)


def test_a_rules_file_dropped_on_the_window_is_used_or_refused_by_name(window, user, tmp_path):
    write_rules(rules := Rules(Settings(unit="word"), threshold=3, name="가람"), tmp_path / "a.cpcer-rules")
    for path in (tmp_path / "a.cpcer-rules", write_files(tmp_path, {"b.cpcer-rules": "hello"}) / "b.cpcer-rules"):
        drop(window, path)
    assert (window.pair.project.rules, user.warnings[0].startswith("b.cpcer-rules")) == (rules, True)
    assert window.footer.rules.text().startswith("가람 · Words")


def test_a_window_writes_only_what_it_changed(window, tmp_path):
    path = tmp_path / "config" / "settings.json"
    other, third = PreferenceStore(path), PreferenceStore(path)
    with_fillers(other, "저기")
    with_fillers(third, "뭐냐")
    third.remember_rule_change(third.rules, replace(third.rules, threshold=5, as_accuracy=True))
    press(window.rules_bar, "Words")
    assert window.close()
    stored = PreferenceStore(path).rules
    assert (set(stored.settings.fillers), stored.settings.unit) == ({*Settings().fillers, "저기", "뭐냐"}, "word")
    assert (stored.threshold, stored.as_accuracy) == (5, True)


def test_settings_of_the_first_release_open_whole(application, tmp_path):
    original = DATA / "stored" / "settings-1.json"
    shutil.copy(original, tmp_path)
    store = PreferenceStore(tmp_path / original.name)
    assert (store.load_problem, store.rules.settings.collar, store.rules.threshold) == (None, 2.5, 12.5)
    store.change(text_size=130)
    store.change(text_size=120)
    assert json.loads((tmp_path / original.name).read_bytes()) == json.loads(original.read_bytes())


@pytest.mark.parametrize("content", ["{", "[]", '{"format": 2}', '{"format": 1, "settings": {"drop_fillers": "no"}}'])
def test_settings_that_cannot_be_read_are_reported_and_left_alone(application, tmp_path, content):
    path = tmp_path / "settings.json"
    earlier = PreferenceStore(path)
    path.write_text(content)
    store = PreferenceStore(path)
    assert (store.value, str(path) in str(store.load_problem)) == (Preferences(), True)
    for each_store in (store, earlier):
        each_store.change(theme="dark")
    assert path.read_text() == content


@pytest.mark.parametrize("leave", ["New work", "Load example", "Quit"])
def test_typed_terms_are_not_dropped_unasked(window, user, leave):
    window.workspace.rules.set(OPTIONS["terms"], ("든든플러스",))
    user.answers = [None, 0, "가나보험"]
    trigger(window, leave)
    assert (window.pair.project.rules.terms, window.isVisible()) == (("든든플러스",), True)
    trigger(window, leave)
    (saved,) = window.preferences.rules_folder.iterdir()
    assert (read_rules(saved).terms, user.answers) == (("든든플러스",), [])


def test_only_rules_that_would_be_lost_are_asked_about(window, user):
    rules = window.workspace.rules
    rules.set(OPTIONS["min_accuracy"], 95)
    trigger(window, "New work")
    rules.adopt(Rules(terms=("갱신형",), name="가나보험"))
    trigger(window, "New work")
    assert user.questions == []
    rules.adopt(Rules(name="가나보험"))
    window.pair.project.add_equivalents("OK", "오케이")
    user.answers = [1]
    trigger(window, "New work")
    assert (len(user.questions), rules.rules.settings.equivalents) == (1, ())

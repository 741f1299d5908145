"""Choosing and changing a guideline, and taking the corrections that its checks suggest."""

import json
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt

from cpcer_desktop.gui.preferences import PreferenceStore
from cpcer_desktop.gui.rules.list_option_dialog import ListOptionDialog
from cpcer_desktop.gui.rules.rules_dialog import RulesDialog
from cpcer_desktop.project.options import preset_rules, read_rules, write_rules
from tests.gui.driving import choose, dialog_of, press
from tests.gui.reviewing import CONTROL, hit, texts

TURNS = [
    ("상담사", "컨텐츠 안내입니다"),
    ("고객", "(다섯 시)/(5시)에 컨텐츠를 봐요"),
    ("상담사", "네"),
    ("고객", "010-1234-5678이고 (두 명)/(2명)이요"),
    ("상담사", "네 알겠습니다"),
    ("상담싸", "감사합니다 010-9999-8888로 걸게요"),
]
FORMATS = {
    "txt": "\n".join(f"{speaker}: {text}" for speaker, text in TURNS),
    "json": json.dumps([{"speaker": speaker, "text": text} for speaker, text in TURNS], ensure_ascii=False),
    "srt": "".join(
        f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{speaker}: {text}\n\n" for n, (speaker, text) in enumerate(TURNS, 1)
    ),
}
CORRECTIONS = {
    "spelling": {"컨텐츠": "콘텐츠"},
    "dual_notation": {"(다섯 시)/(5시)": "(5시)/(다섯 시)", "(두 명)/(2명)": "(2명)/(두 명)"},
    "personal_data": {"010-1234-5678": "&tel-num&", "010-9999-8888": "&tel-num&"},
    "speaker_name": {"상담싸": "상담사"},
}


@pytest.mark.parametrize("name", FORMATS)
def test_a_correction_is_applied_to_all_like_it_as_one_undo_step(window, begin, review, figures, name):
    rules, text = preset_rules("etri"), FORMATS[name]
    guideline = replace(rules.guideline, spellings=(("컨텐츠", "콘텐츠"),), masks=(("phone", "&tel-num&"),))
    window.pair.project.set_rules(replace(rules, guideline=guideline))
    begin(text, text)
    versions = [text]
    for kind, replacements in CORRECTIONS.items():
        review.errors.go_near(next(finding for finding in review.errors.all_errors if finding.kind == kind))
        bar = review.suggestion
        assert bar.message.text() == str(review.current.message)
        assert bar.take_all.isVisible() == (kind != "speaker_name")
        (bar.take_all if bar.take_all.isVisible() else bar.take).click()
        figures()
        for old, new in replacements.items():
            text = text.replace(old, new)
        assert texts(window.pair.view) == [FORMATS[name], text]
        versions.append(text)
    assert all(finding.has_counterpart for finding in review.errors.all_errors)
    for version in reversed(versions[:-1]):
        hit(Qt.Key.Key_Z, CONTROL)
        assert texts(window.pair.view)[1] == version


def test_one_key_takes_one_suggestion(window, begin, figures):
    window.pair.project.set_rules(preset_rules("etri"))
    text = "가: (두 명)/(2명) 그리고 (세 시)/(3시)"
    begin(text, text)
    hit(Qt.Key.Key_T, CONTROL)
    figures()
    assert texts(window.pair.view)[1] == "가: (2명)/(두 명) 그리고 (세 시)/(3시)"


def test_a_preset_is_chosen_changed_and_saved(window, tmp_path):
    press(window, "Rules…")
    dialog = dialog_of(window, RulesDialog)
    assert not dialog.fields["spellings"].isVisible()
    choose(dialog.fields["guideline"].control, "etri")
    press(dialog, "Show all rules")
    dialog.fields["spellings"].edit.click()
    editor = dialog_of(window, ListOptionDialog)
    editor.editor.setPlainText("컨텐츠 = 콘텐츠\n몇일")
    editor.accept()
    assert editor.isVisible()
    editor.editor.setPlainText("컨텐츠 = 콘텐츠\n\n몇일, 며칠")
    editor.accept()
    dialog.fields["tags"].box.click()
    dialog.fields["longest_characters"].box.setValue(80)
    dialog.fields["fail_on"].boxes["spelling"].trigger()
    rules = window.pair.project.rules
    changes = {"tags": (), "spellings": (("컨텐츠", "콘텐츠"), ("몇일", "며칠")), "longest_characters": 80}
    assert rules.guideline == replace(preset_rules("etri").guideline, **changes)
    assert (rules.fail_on, rules.settings.dual_order) == ({"spelling"}, "written_first")
    write_rules(rules, tmp_path / "client.cpcer-rules")
    assert read_rules(tmp_path / "client.cpcer-rules") == replace(rules, name="client")
    # The settings keep the preset, but no list that may quote a transcript.
    assert PreferenceStore(tmp_path / "config" / "settings.json").rules.guideline == preset_rules("etri").guideline

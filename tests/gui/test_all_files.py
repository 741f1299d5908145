"""Taking a suggestion in all the files of a delivery, and masking personal data before an export."""

from dataclasses import replace

import pytest

from cpcer_desktop.gui.delivery.detail_dialog import DetailDialog
from cpcer_desktop.project.options import preset_rules
from tests.gui.driving import dialog_of, press, trigger
from tests.gui.test_proofreading import caught_up
from tests.helpers import write_files

FILES = {
    "a.txt": "고객: 컨텐츠 문의는 010-2345-6789 입니다\n상담사: 네",
    "b.srt": "1\n00:00:01,000 --> 00:00:04,000\n고객: 컨텐츠랑 컨텐츠는 몇일 뒤 010-9999-8888 로요\n",
    "c.txt": "고객: 제 번호는 010-5555-6666 입니다\n상담사: 감사합니다",
}
MASKS = dict.fromkeys(["010-2345-6789", "010-9999-8888", "010-5555-6666"], "***-****-****")


def replaced(replacements, *names):
    files = dict(FILES)
    for name in names or files:
        for old, new in replacements.items():
            files[name] = files[name].replace(old, new)
    return files


@pytest.fixture
def deliver(window, settled, until, tmp_path):
    def deliver(files=FILES, sides=("hyp",)):
        tab, rules = window.delivery, preset_rules("general")
        window.opener.open_many({side: [write_files(tmp_path / side, files)] for side in sides})
        until(lambda: tab.project.pairs)
        spellings = ("컨텐츠", "콘텐츠"), ("몇일", "며칠")
        tab.project.set_rules(replace(rules, guideline=replace(rules.guideline, spellings=spellings)))
        return settled(tab)

    return deliver


@pytest.fixture
def export(window, user, tmp_path):
    def export(*answers):
        (folder := tmp_path / f"out{len(list(tmp_path.iterdir()))}").mkdir()
        user.paths, user.answers, user.questions = [folder], list(answers), []
        trigger(window, "Corrected transcripts…")
        assert user.answers == []
        return {path.name: path.read_text("utf-8") for path in folder.iterdir()}

    return export


def open_at(window, until, kind):
    window.delivery.show_details(window.delivery.project.pairs, 0)
    dialog = dialog_of(window, DetailDialog)
    page = caught_up(dialog.view, until)
    page.go_to(next(item for item in page.lists.findings.rows.items if item.finding.kind == kind))
    return dialog


def test_one_spelling_is_corrected_in_all_files_as_one_undo_step(window, deliver, export, user, until):
    project = deliver().project
    dialog = open_at(window, until, "spelling")
    user.answers = [0]
    press(dialog, "All…")
    assert user.questions == ["Change “컨텐츠” to “콘텐츠” everywhere?\nFiles: 2. Places in all: 3."]
    assert "콘텐츠" in dialog.view.proofread.editor.draft.lines[0].text
    dialog.reject()
    assert export(1) == replaced({"컨텐츠": "콘텐츠"})
    project.history.undo()
    assert export(1) == FILES


def test_the_correction_can_stay_in_its_file_or_be_cancelled(window, deliver, export, user, until):
    project = deliver().project
    dialog = open_at(window, until, "personal_data")
    user.answers = [None, 1]
    press(dialog, "All…")
    assert dialog.view.proofread.lists.take.text() == "Mask"
    assert user.questions[0].startswith("Mask every phone number, resident registration number, card number and")
    assert not any(pair.proofreading.edits for pair in project.pairs)
    press(dialog, "All…")
    dialog.reject()
    assert export(1) == replaced(MASKS, "a.txt")
    assert user.questions == ["Files whose personal data is not masked yet, such as “b”: 2."]


def test_an_export_masks_everything_that_was_not_dismissed(deliver, export):
    pair = deliver().project.pairs[2]
    assert export(None) == {}
    pair.set_verdict([pair.result.findings[0].id], "accept")
    assert export(0) == replaced(MASKS, "a.txt", "b.srt")
    assert export() == replaced(MASKS, "a.txt", "b.srt")


def test_what_cannot_be_masked_is_asked_about_again(deliver, export, user):
    deliver(FILES | {"d.txt": "고객: 제 번호는 공일공\n상담사: 네\n고객: 이삼사오\n상담사: 네\n고객: 육칠팔구"})
    assert export(0, None) == {}
    assert user.questions[1] == "Files whose personal data is not masked yet, such as “d”: 1."


def test_files_that_are_not_checked_yet_are_not_exported_unasked(deliver, export):
    project = deliver().project
    project.set_rules(preset_rules("etri"))
    assert all(pair.effective_result.is_pending for pair in project.pairs)
    assert export(None) == {}


def test_against_references_the_texts_are_edited_and_a_locked_one_is_named(window, deliver, user, until):
    tab = deliver(sides=("ref", "hyp"))
    pairs = tab.project.pairs
    pairs[2].lock("hyp", True)
    tab.show_details(pairs, 0)
    view = dialog_of(window, DetailDialog).view
    errors = until(lambda: not view.is_busy and view.review.errors.all_errors)
    view.review.errors.go_near(next(finding for finding in errors if finding.kind == "personal_data"))
    user.answers = [0]
    press(view, "All…")
    assert [pair.hyp.text for pair in pairs] == list(replaced(MASKS, "a.txt", "b.srt").values())
    assert "could not be corrected: 1. The first is “c”" in user.warnings[0]
    tab.project.history.undo()
    assert [pair.hyp.text for pair in pairs] == list(FILES.values())

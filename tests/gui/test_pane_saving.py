"""No edit is lost, and no delivered file changes without a word."""

import codecs

import pytest
from PySide6.QtCore import Qt

from benchmarks import office_builder
from cpcer_desktop.gui.files.read_options_dialog import ReadOptionsDialog
from tests.gui.driving import choose, compose, dialog_of, drop, paste, press, trigger
from tests.gui.reviewing import CONTROL, hit, open_files
from tests.helpers import HYP, HYP_FILE, REF, write_files

SAVE = COPY = 0
REPLACE = DONT_SAVE = 1
SAVE_AS = "Save the text as…"


@pytest.fixture
def pane(window):
    return window.pair.panes["hyp"]


@pytest.fixture
def edit(window, pane, figures, tmp_path):
    """Opens a hypothesis, and corrects 예상 in it."""

    def edit(content=HYP, name="h.txt"):
        if content is not None:
            write_files(tmp_path, {name: content})
        open_files(window, write_files(tmp_path, {"r.txt": REF}) / "r.txt", tmp_path / name)
        figures()
        at = pane.editor.text().index("예상")
        pane.editor.select(at, at + 2)
        compose(pane.editor, "", "예산")
        return tmp_path / name

    return edit


def read(path):
    return path.read_text(encoding="utf-8")


def test_edited_text_is_not_lost_without_a_question(window, figures, user):
    paste(window, REF, "")
    pane = window.pair.panes["ref"]
    user.answers = [None, None, None, None, DONT_SAVE]
    press(pane, "Clear")
    trigger(window.menuBar(), "Load example")
    drop(pane, HYP_FILE)
    figures()
    assert (window.close(), pane.editor.text()) == (False, REF)
    press(pane, "Clear")
    assert (pane.editor.text(), len(user.questions)) == ("", 5)


def test_dropping_the_edited_file_again_shows_what_was_saved(edit, pane, figures, user):
    file = edit()
    user.answers = [SAVE, REPLACE]
    drop(pane, file)
    assert figures()[1] == "4.44%"
    assert pane.editor.text() == read(file) == HYP.replace("예상", "예산")


def test_choosing_another_encoding_shows_what_was_saved(window, edit, pane, figures, until, user):
    file = edit()
    user.answers = [SAVE, REPLACE]
    press(pane, "View as read")
    dialog = dialog_of(window, ReadOptionsDialog)
    choose(dialog.encoding, "utf_8")
    press(dialog, "Apply")
    assert figures()[1] == "4.44%"
    assert pane.editor.text() == read(file) == HYP.replace("예상", "예산")


def test_the_first_save_over_a_delivered_file_asks_and_offers_a_copy(edit, pane, user, tmp_path):
    file = edit()
    user.answers, user.paths = [None, COPY], [tmp_path / "copy.txt"]
    for _ in range(2):
        press(pane, "Save")
    compose(pane.editor, "", "안")
    press(pane, "Save")
    assert (read(file), read(tmp_path / "copy.txt")) == (HYP, HYP.replace("예상", "예산안"))
    assert ["as you received it" in question for question in user.questions] == [True, True]


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.replace("\n", "\r\n").replace("오늘", "\uf9e1").encode("cp949"),
        lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
        lambda text: text.replace("오늘 ", "오늘\xa0").encode("utf-8-sig"),
    ],
)
def test_saving_leaves_untouched_lines_as_they_were(edit, user, encode):
    file = edit(encode(HYP))
    user.answers = [REPLACE]
    hit(Qt.Key.Key_S, CONTROL)
    assert file.read_bytes() == encode(HYP.replace("예상", "예산"))


def test_what_the_encoding_cannot_hold_is_saved_as_utf_8_only_if_the_user_agrees(edit, pane, user):
    file = edit(before := HYP.replace("\n", "\r\n").encode("cp949"))
    compose(pane.editor, "", "😀")
    user.answers = [REPLACE, None, REPLACE, 0]
    press(pane, "Save")
    assert file.read_bytes() == before
    press(pane, "Save")
    assert file.read_bytes() == HYP.replace("\n", "\r\n").replace("예상", "예산😀").encode()


def test_the_save_key_saves_every_edited_pane(window, figures, user, tmp_path):
    write_files(tmp_path, {"r.txt": "가", "h.txt": "나"})
    open_files(window, tmp_path / "r.txt", tmp_path / "h.txt")
    figures()
    paste(window, REF, HYP)
    user.answers = [REPLACE, REPLACE]
    hit(Qt.Key.Key_S, CONTROL)
    assert [read(tmp_path / name) for name in ("r.txt", "h.txt")] == [REF, HYP]


def test_a_document_is_never_overwritten_with_text(edit, pane, figures, user, tmp_path):
    office_builder.write_docx(document := tmp_path / "h.docx", HYP.splitlines())
    before = document.read_bytes()
    edit(None, "h.docx")
    assert figures()[1] == "4.44%"
    user.paths = [document, tmp_path / "h.txt", document]
    for _ in range(3):
        trigger(pane, SAVE_AS)
    assert (document.read_bytes(), len(user.warnings)) == (before, 2)
    assert "예산입니다" in read(tmp_path / "h.txt")


def test_saving_spares_the_other_side_and_newer_work_on_disk(window, edit, pane, user, tmp_path):
    edit()
    write_files(tmp_path, {"h.txt": "newer"})
    user.paths, user.answers = [tmp_path / "r.txt"], [None]
    trigger(pane, SAVE_AS)
    press(pane, "Save")
    assert (read(tmp_path / "r.txt"), read(tmp_path / "h.txt")) == (REF, "newer")
    assert ("one of the inputs" in user.warnings[0], "changed on disk" in user.questions[0]) == (True, True)


def test_undo_after_saving_brings_back_the_text_and_the_save_button(edit, pane, user):
    edit()
    user.answers = [REPLACE]
    press(pane, "Save")
    assert not pane.save_button.isVisible()
    hit(Qt.Key.Key_Z, CONTROL)
    assert (pane.editor.text(), pane.save_button.isVisible()) == (HYP, True)

import random

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QInputMethodEvent
from PySide6.QtTest import QTest

from cpcer_desktop.formats import RoleSpans, read_text
from cpcer_desktop.gui.widgets.editor import Editor

LONG_LINE = "첫 줄\n" + "가나 😀다라 마바사 " * 1500 + "\n끝 줄"


@pytest.fixture
def editor(qtbot):
    editor = Editor()
    qtbot.addWidget(editor)
    editor.resize(500, 300)
    editor.show()
    return editor


def blocks(editor):
    return [editor.document().findBlockByNumber(number) for number in range(editor.blockCount())]


def first_seam(editor):
    return editor.content.offset_of(blocks(editor)[2].position())


@pytest.mark.parametrize("text", [LONG_LINE, "가" * 20_000])
def test_a_huge_line_is_held_in_pieces_that_nobody_sees(editor, text):
    QGuiApplication.clipboard().setText(text)
    editor.paste()
    assert max(block.length() for block in blocks(editor)) < 5_000
    assert editor.text() == text
    assert [n for block in blocks(editor) if (n := editor.content.line_number(block))] == [1, 2, 3][
        : text.count("\n") + 1
    ]
    editor.selectAll()
    editor.copy()
    assert QGuiApplication.clipboard().text() == text


@pytest.mark.parametrize(("key", "before", "after"), [(Qt.Key.Key_Backspace, 1, 0), (Qt.Key.Key_Delete, 0, 1)])
@pytest.mark.parametrize("at_the_end_of_the_piece", [False, True])
def test_erasing_at_a_seam_erases_one_character(editor, key, before, after, at_the_end_of_the_piece):
    editor.show_text(LONG_LINE)
    seam = first_seam(editor)
    editor.select(seam, seam)
    if at_the_end_of_the_piece:
        QTest.keyClick(editor, Qt.Key.Key_Left)
    QTest.keyClick(editor, key)
    assert editor.text() == LONG_LINE[: seam - before] + LONG_LINE[seam + after :]


def test_any_edit_of_a_huge_line_gives_the_text_that_was_meant(editor):
    chance, text = random.Random(1), LONG_LINE
    editor.show_text(text)
    for _ in range(60):
        seams = [editor.content.offset_of(block.position()) for block in blocks(editor)]
        start = max(chance.choice(seams) + chance.choice((-2, -1, 0, 0, 1)), 0)
        end = start + chance.choice((0, 0, 1, 3))
        typed = chance.choice(("x", "\n", "😀", "y z"))
        text = text[:start] + typed + text[end:]
        if chance.random() < 0.5:
            editor.show_text(text)
        else:
            editor.select(start, end)
            event = QInputMethodEvent()
            event.setCommitString(typed)
            QGuiApplication.sendEvent(editor, event)
        assert editor.text() == text


def test_only_the_users_changes_count_as_edits(editor):
    edits = []
    editor.edited.connect(lambda: edits.append(editor.text()))
    editor.show_text("A: a\xa0b")
    editor.highlight_visible()
    QTest.keyClicks(editor, "c")
    assert edits == ["A: a\xa0bc"]


def test_what_is_not_speech_is_shaded_also_while_typing(editor):
    text = "1\n00:00:01,000 --> 00:00:02,000\n민수: 안녕 <i>하세요</i>\n"
    editor.show_text(text)
    editor.highlighter.set_highlights(text, RoleSpans(read_text(text)), {"민수": 0})

    def shaded():
        return [
            (editor.text()[a:b].strip(), role)
            for a, b, role in editor.highlighter.non_speech_spans(0, len(editor.text()))
        ]

    before = shaded()
    assert {("1", "unread"), ("민수", "speaker"), ("<i>", "unread"), ("</i>", "unread")} <= set(before)
    assert not any("안녕" in written or "하세요" in written for written, _ in before)
    editor.select(text.index("녕"), text.index("녕"))
    QTest.keyClicks(editor, "abc")
    assert shaded() == before

import random

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent, QInputMethodEvent
from PySide6.QtWidgets import QApplication

from cpcer_desktop.gui.proofread.proofread_editor import ProofreadEditor
from cpcer_desktop.gui.proofread.tracked_text import Band, Highlight
from cpcer_desktop.gui.widgets.theme import colours
from cpcer_desktop.review.draft import Position
from tests.review.test_draft import draft_of, find, listed, turns
from tests.review.test_proofreading import second_per_word

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def editor(application, qtbot):
    editor = ProofreadEditor()
    qtbot.addWidget(editor)
    editor.resize(700, 300)
    editor.show()
    editor.show_draft(draft_of())
    return editor


def compose(editor, preedit="", commit=""):
    event = QInputMethodEvent(preedit, [])
    event.setCommitString(commit)
    QApplication.sendEvent(editor, event)


def select(editor, words):
    start = find(editor.draft, words)
    editor.select(start, Position(start.line, start.offset + len(words)))


def shown(editor):
    return editor.toPlainText().split("\n")


def test_typing_over_a_word_strikes_it_and_shows_the_new_one(editor, qtbot):
    select(editor, "35")
    qtbot.keyClicks(editor, "3.5")
    assert shown(editor)[2] == "이율은 35%3.5% 입니다"
    qtbot.keyClick(editor, Key.Key_R, CONTROL)
    assert shown(editor)[2] == "이율은 35% 입니다"
    assert editor.draft.edits == ()


def test_a_composition_is_not_rewritten_or_scrolled_away(editor):
    editor.show_draft(draft_of("".join(f"화자{n % 2 + 1}: 날자 {n}번\n" for n in range(200))))
    editor.set_timeline(second_per_word(editor.draft))
    select(editor, "날자")
    compose(editor, "날")
    compose(editor, "ㅉ", commit="날")
    revision = editor.document().revision()
    editor.show_time(300)
    editor.set_findings(editor.draft, [], [Band("gap", Position(0, 0), 0, 12)])
    assert (editor.document().revision(), editor.verticalScrollBar().value()) == (revision, 0)
    assert editor.textCursor().block().layout().preeditAreaText() == "ㅉ"
    compose(editor, commit="짜")
    assert listed(editor.draft) == [("날자", "날짜", "misheard")]
    assert shown(editor)[:2] == ["", "날자날짜 0번"]
    editor.show_time(302)
    assert editor.verticalScrollBar().value() > 100


def test_enter_splits_a_turn_and_backspace_joins_it(editor, qtbot):
    editor.select(find(editor.draft, "네 맞"))
    qtbot.keyClick(editor, Key.Key_Return)
    qtbot.keyClick(editor, Key.Key_D, CONTROL)
    qtbot.keyClick(QApplication.activePopupWidget(), Key.Key_1)
    assert turns(editor.draft)[2] == ("상담사", "네 맞습니다")
    qtbot.keyClick(editor, Key.Key_Backspace)
    assert editor.draft.edits == ()


def test_selected_words_go_to_another_speaker(editor):
    select(editor, "네")
    editor.assign("상담사")
    assert turns(editor.draft)[1:4] == [("고객", "지난달에 가입한 보험"), ("상담사", "네"), ("고객", "맞습니다")]


def test_missing_speech_is_typed_into_its_band(editor):
    editor.set_findings(editor.draft, [], [Band("gap", Position(2, 0), 8, 20)])
    editor.select_band("gap")
    compose(editor, "네")
    compose(editor, commit="네")
    assert turns(editor.draft)[2] == ("고객", "네")
    assert len(shown(editor)) == 4
    assert editor.draft.lines[2].time == 8


def test_a_click_plays_the_word_even_after_corrections(editor, qtbot):
    editor.set_timeline(second_per_word(editor.draft))
    editor.set_findings(editor.draft, [Highlight("doubt", Position(1, 9), Position(1, 11), "hint")])
    select(editor, "지난달에")
    editor.insert("😀 아주 오래 전에")
    line, offset = find(editor.draft, "보험")
    point = editor.cursorRect(editor.cursor_at(Position(line, offset + 1))).center()
    with qtbot.waitSignal(editor.play_wanted) as played:
        qtbot.mouseClick(editor.viewport(), Qt.MouseButton.LeftButton, pos=point)
    assert played.args == [6, "doubt"]


def test_neighbours_of_a_segment_cannot_be_changed(editor, qtbot):
    editor.show_draft(editor.draft, range(1, 2))
    qtbot.keyClick(editor, Key.Key_Backspace)
    select(editor, "35")
    qtbot.keyClicks(editor, "x")
    compose(editor, commit="가")
    assert editor.draft.edits == ()


def test_copied_text_has_no_struck_words(editor, qtbot):
    select(editor, "35")
    qtbot.keyClicks(editor, "7")
    editor.selectAll()
    assert editor.createMimeDataFromSelection().text().endswith("이율은 7% 입니다")


def test_the_document_always_shows_the_draft(editor, qtbot):
    generator, fresh = random.Random(1), ProofreadEditor()
    qtbot.addWidget(fresh)
    keys = [Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down, Key.Key_End, Key.Key_Backspace, Key.Key_Delete]
    for _ in range(400):
        if generator.random() < 0.15:
            compose(editor, "ㄱ")
            compose(editor, commit=generator.choice(["가", "", "😀"]))
        else:
            key = generator.choice([*keys, *keys, Key.Key_A, Key.Key_Space, Key.Key_Return])
            qtbot.keyClick(
                editor,
                key,
                generator.choice([Qt.KeyboardModifier.NoModifier] * 5 + [Qt.KeyboardModifier.ShiftModifier]),
            )
        fresh.show_draft(editor.draft)
        assert shown(editor) == shown(fresh)
        editor.repaint()


def test_the_context_menu_splits_a_turn(editor):
    editor.select(find(editor.draft, "네 맞"))
    point = editor.cursorRect().center()
    editor.contextMenuEvent(QContextMenuEvent(QContextMenuEvent.Reason.Keyboard, point, point))
    menu = QApplication.activePopupWidget()
    next(action for action in menu.actions() if action.text().endswith("\tEnter")).trigger()
    menu.close()
    assert turns(editor.draft)[2] == ("고객", "네 맞습니다")


def test_the_place_of_missing_speech_within_a_line_is_marked(editor):
    position = find(editor.draft, "네 맞")
    editor.set_findings(editor.draft, [], [Band("gap", position, 8, 20)])
    place, picture = editor.cursorRect(editor.cursor_at(position)), editor.viewport().grab().toImage()
    assert picture.pixelColor(place.x() - 3, place.center().y()).name() == colours().error.lower()

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from cpcer_desktop.gui.delivery.detail_dialog import DetailDialog
from tests.gui.driving import compose, press
from tests.gui.reviewing import CONTROL, SHIFT, hit, listed, texts, type_keys
from tests.helpers import HYP, REF, write_files
from tests.project.helpers import delivery_of, scored
from tests.stored_excerpts import give_excerpts

ONE_ERROR = REF.replace("확정되었", "확정됐")


@pytest.fixture
def delivery(tmp_path):
    hypotheses = {"a": HYP, "b": REF, "c": ONE_ERROR}
    files = {f"{side}/{name}.txt": text for name in "abc" for side, text in (("ref", REF), ("hyp", hypotheses[name]))}
    delivery = delivery_of(write_files(tmp_path, files))
    scored(delivery)
    return delivery


@pytest.fixture
def show(window, qtbot, until):
    dialogs = []

    def show(delivery, first=0, **wanted):
        dialogs.append(dialog := DetailDialog(window, window.services, delivery, delivery.pairs, first, **wanted))
        with qtbot.waitActive(dialog):
            dialog.open()
            dialog.activateWindow()
        dialog.settle = lambda: until(lambda: not dialog.view.is_busy)
        dialog.settle()
        return dialog

    yield show
    for dialog in dialogs:
        dialog.reject()


def test_the_review_runs_on_into_the_next_file_with_errors(show, delivery):
    dialog = show(delivery)
    type_keys("113")
    dialog.settle()
    assert (dialog.name.text(), dialog.view.review.current.reference) == ("c", "확정되었습니다")
    type_keys("3")
    assert dialog.message.text() == "Every error of these files is judged."
    assert [pair.progress[:2] for pair in delivery.pairs] == [(3, 3), (0, 0), (1, 1)]


def test_undo_goes_back_into_the_last_file_but_never_undoes_the_pairing(show, delivery):
    dialog = show(delivery, 2)
    type_keys("1")
    dialog.settle()
    assert dialog.name.text() == "a"
    for _ in range(2):
        hit(Qt.Key.Key_Z, CONTROL)
        dialog.settle()
    assert (dialog.name.text(), listed(dialog.view.review, "verdict"), len(delivery.pairs)) == ("c", [""], 3)


def test_one_verdict_goes_to_the_equal_errors_of_the_delivery(show, delivery):
    dialog = show(delivery, 2)
    hit(Qt.Key.Key_A, CONTROL | SHIFT)
    assert dialog.view.review.verdicts.in_delivery.text() == "All 2 in the delivery"
    type_keys("3")
    dialog.settle()
    assert listed(dialog.view.review, "verdict") == ["", "", "Acceptable"]


def test_a_correction_changes_the_pair_and_not_its_file(show, delivery, tmp_path):
    dialog = show(delivery, 2)
    hit(Qt.Key.Key_T, CONTROL)
    dialog.settle()
    assert (texts(dialog.view), scored(delivery).total.plain.errors) == ([REF, REF], 3)
    assert (tmp_path / "hyp" / "c.txt").read_text(encoding="utf-8") == ONE_ERROR


def test_each_file_opens_at_a_frequent_error(show, delivery):
    dialog = show(delivery, change=("확정되었습니다", "확정됐습니다"))
    assert dialog.view.review.current.reference == "확정되었습니다"


def test_a_sample_counts_once_it_is_done(show, tmp_path):
    delivery = delivery_of(write_files(tmp_path, {"hyp/a.txt": HYP, "hyp/b.txt": HYP}))
    give_excerpts(delivery, dict.fromkeys(delivery.pairs, HYP))
    dialog = show(delivery)
    editor = dialog.view.input.panes["ref"].editor
    assert (editor.hasFocus(), "counts in no total" in dialog.view.banner.message.text()) == (True, True)
    editor.select(at := editor.text().index("예상"), at + 2)
    compose(editor, "", "예산")
    dialog.settle()
    assert scored(delivery).total.plain.length == 0
    press(dialog, "Done (Ctrl+Enter)")
    assert (scored(delivery).total.plain.errors, dialog.name.text()) == (1, "b")
    dialog.settle()
    assert "Open a recording…" in [child.text() for child in dialog.view.banner.findChildren(QPushButton)]
    press(dialog, "Done (Ctrl+Enter)")
    assert dialog.message.text().startswith("Every sample of these files is done")

"""Hearing a sample in the window, from dropping the delivery to returning a transcriber's work."""

from os.path import dirname
from unittest.mock import patch

import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QScrollArea

from cpcer_desktop.gui.sample.sample_dialogs import ReturnDialog, StartDialog
from cpcer_desktop.project.storage.work_file import WorkFile, read_project
from cpcer_desktop.reports import sample_statements
from cpcer_desktop.review.draft import Position
from tests.audio.speech import silence, voice
from tests.cli.test_sample import RIGHT, WRONG, delivery
from tests.gui.driving import dialog_of, drop, press
from tests.gui.test_hearing import model, write_sound  # noqa: F401
from tests.helpers import write_files


@pytest.fixture
def start(window, settled, until, tmp_path):
    def start(files, accuracy=95, by_folder=True):
        tab = window.delivery
        window.workspace.show_tab(tab)
        drop(tab.sources["hyp"], write_files(tmp_path / "hyp", files))
        press(settled(tab), "Check a sample…")
        dialog = dialog_of(window, StartDialog)
        dialog.accuracy.setValue(accuracy)
        dialog.seed.setValue(7)
        assert dialog.by_folder.isVisible() == dialog.by_folder.isChecked() == (len({*map(dirname, files)}) > 1)
        if not by_folder:
            dialog.by_folder.click()
        press(dialog, "Start")
        until(lambda: tab.sample_view.segment)
        return settled(tab).sample_view

    return start


def correct(view):
    """Type over each wrong letter, as an inspector would."""
    editor = view.editor
    for index, line in enumerate(editor.draft.lines):
        for offset, letter in enumerate(line.text):
            if letter == WRONG and editor.is_editable(index):
                editor.select(Position(index, offset), Position(index, offset + 1))
                editor.insert(RIGHT)


def hear_until(window, view, until, settled, is_done):
    while not is_done():
        until(lambda: view.segment)
        correct(view)
        view.confirm.click()
        settled(window.delivery)


def test_a_good_delivery_is_heard_until_the_window_says_to_stop(window, start, until, settled):
    view = start(delivery(0.01, files=3), accuracy=80)
    assert (view.chart.headline.text(), view.title.text()) == ("Not decided yet", "Segment 1")
    assert "more segments would decide" in view.chart.advice.text()
    hear_until(window, view, until, settled, lambda: view.totals.result != "undecided")
    assert (view.chart.headline.text(), view.chart.rows[0].pill.text()) == ("The delivery passes", "Pass")
    assert view.chart.advice.text() == "The result is decided, so you can stop."
    assert view.totals.total.cp.errors == sum(segment.text.count(WRONG) for segment in view.totals.counted)
    assert len(view.totals.counted) < 25


def test_corrections_survive_going_back_undo_and_reopening(window, start, until, settled, tmp_path):
    view = start(delivery(0.2, files=2))
    project, first = window.delivery.project, view.segment
    work_file = WorkFile.create(tmp_path / "w.cpcer", project)
    correct(view)
    window.activateWindow()
    until(window.isActiveWindow)
    QTest.keyClick(view.editor, Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
    assert (view.title.text(), view.segment.id != first.id) == ("Segment 2", True)
    press(view, "Previous")
    assert (view.segment.id, view.segment.is_checked) == (first.id, True)
    assert RIGHT in view.editor.toPlainText()
    assert settled(window.delivery).overview.listing.totals.total.cp.errors == first.text.count(WRONG) > 0
    view.editor.undo_wanted.emit(-1)
    assert (view.segment.id, view.segment.is_checked, bool(view.segment.edits)) == (first.id, False, True)
    view.editor.undo_wanted.emit(1)
    work_file.close()
    assert read_project(tmp_path / "w.cpcer").sample == project.sample
    assert project.sample.segments[0].is_checked


def test_a_segment_given_to_the_other_speaker_counts_against_the_speakers_rate(window, start, settled):
    view = start({"a.txt": "상담사: 네 고객님\n고객: 요금 문의요"})
    view.editor.select(Position(1, 0))
    view.editor.assign("상담사")
    view.confirm.click()
    total = settled(window.delivery).overview.listing.totals.total
    assert (total.plain.errors, total.cp.errors, view.title.text()) == (0, 10, "Every segment is checked")


def test_a_failed_transcriber_gets_a_folder_and_a_fresh_draw(window, start, until, settled, user, tmp_path):
    files = delivery(0, "갑/", files=2) | delivery(0.3, "을/", files=2)
    view = start(files)
    window.delivery.project.set_metadata(comment="관리자만 볼 의견")
    failing = view.chart.rows[2]
    failing.action.click()
    hear_until(window, view, until, settled, lambda: failing.pill.text() == "Fail")
    known = {segment.id for segment in view.totals.segments if segment.is_checked}
    assert len(view.totals.counted) < len(known)
    assert view.chart.heard.text().startswith(f"Segments checked: {len(known)} ·")
    assert {segment.name[0] for segment in view.totals.segments if segment.is_checked} == {"을"}
    failing.action.click()
    dialog = dialog_of(window, ReturnDialog)
    dialog.comments["을"].setPlainText("받침을 다시 확인해 주세요")
    (tmp_path / "out").mkdir()
    user.paths = [tmp_path / "out"]
    press(dialog, "Choose a folder…")
    (folder,) = (tmp_path / "out").iterdir()
    assert (folder.name, (folder / "Files.txt").read_text("utf-8-sig").split()) == ("을", ["을/0.txt", "을/1.txt"])
    assert (folder / "Reviewer’s comment.txt").read_text("utf-8-sig") == "받침을 다시 확인해 주세요\n"
    report = str([list(sheet.values) for sheet in openpyxl.load_workbook(folder / "Things to correct.xlsx")])
    assert (WRONG in report, "받침" in report, "갑" in report, "관리자" in report) == (True, True, False, False)
    assert "% (interval " in report

    corrected = {name: text.replace(WRONG, RIGHT) for name, text in files.items() if name.startswith("을")}
    user.paths = [write_files(tmp_path / "again", corrected)]
    window.delivery.intake.choose_corrected_delivery()
    until(lambda: view.totals and view.totals.revisions)
    totals = settled(window.delivery).overview.listing.totals
    assert (failing.pill.text(), totals.group_totals["갑"].seeds, len(totals.seeds)) == ("Not decided", [7], 2)
    assert known.isdisjoint(totals.sample.segment_by_id)
    assert "remaining 0 · new 0" in view.chart.cautions.text()


def spoken_delivery(tmp_path, sentences):
    """A recording with a sentence every four seconds, and its transcript without times."""
    write_sound(tmp_path / "hyp" / "a.wav", *[silence(1), voice(3)] * sentences)
    return {
        "a.txt": "\n".join(f"{chr(0xAC00 + 28 * n)}번 안건을 지금부터 자세히 말씀드립니다." for n in range(sentences))
    }


def test_without_a_model_the_estimate_is_played_and_can_be_moved(window, start, until, tmp_path):
    view = start(spoken_delivery(tmp_path, 20))
    segment, player = view.segment, view.player
    assert (segment.is_estimate, "F12" in window.footer.message.text(), player.path.name) == (True, True, "a.wav")
    assert player.span == (*segment.times, True)
    view.editor.select(Position(view.editor.editable.start, 0))
    view.bar.sync_point_wanted.emit(segment.times[1] + 2)
    until(lambda: view.segment)
    assert (view.segment.id, view.segment.placement.words[1] <= segment.placement.words[0] + 1) == (segment.id, True)


def test_the_model_hears_only_around_the_next_few_segments(window, model, start, until, tmp_path):  # noqa: F811
    view = start(spoken_delivery(tmp_path, 300))
    until(lambda: not view.supply.is_busy)
    project = window.delivery.project
    analysis, placed = project.pairs[0].listening.analysis, [item for item in project.sample.segments if item.placement]
    assert len(placed) == 4
    assert not any(analysis.unheard_chunks(*segment.times) for segment in placed)
    assert 0 < analysis.heard_share < 0.6


def test_the_screen_fits_a_small_laptop_with_many_groups(window, start):
    view = start({f"{group}/a.txt": "네 알겠습니다" for group in "갑을병정무기"})
    view.bar.show()
    assert (len(view.chart.rows), window.minimumSizeHint().height() <= 470) == (7, True)


def test_a_small_window_shows_the_segment_and_the_row_of_the_group_being_heard(window, start, until):
    text = "\n".join(f"{'갑을'[n % 2]}: {n}번 안건을 지금부터 말씀드립니다." for n in range(40))
    view = start({f"{group}/a.txt": text for group in "갑을병정무기"})
    view.bar.show()
    window.resize(910, 490)
    last = view.chart.rows[-1]
    last.action.click()
    until(lambda: view.segment and last.plot.visibleRegion().boundingRect().height() == last.plot.height())
    editor = view.editor
    for _ in range(3):
        until(lambda: view.segment)
        first_shown, last_line = editor.firstVisibleBlock().blockNumber(), Position(editor.editable.stop - 1, 0)
        fits = editor.cursorRect(editor.cursor_at(last_line)).bottom() <= editor.viewport().height()
        assert first_shown == editor.editable.start or (fits and first_shown < editor.editable.start)
        view.confirm.click()


def test_it_is_plain_whose_result_is_whose_and_who_is_still_open(window, start, until, settled):
    good = "\n".join(f"갑: {n}번 안건을 지금부터 자세히 말씀드립니다." for n in range(30))
    view = start({"김/a.txt": good} | delivery(0.5, "이/", files=1))
    chart = view.chart
    hear_until(
        window, view, until, settled, lambda: view.totals.result == view.totals.group_totals["이"].result == "fail"
    )
    assert chart.advice.text() == "The delivery is decided. Not decided yet: 김."
    assert "heard further" not in chart.cautions.text()
    chart.rows[1].action.click()
    hear_until(window, view, until, settled, lambda: not view.totals.group_totals["김"].has_unchecked)
    assert chart.headline.text() == "The delivery fails"
    assert chart.advice.text() == "김 passes. Every result is decided, so you can stop."
    assert (view.title.text(), view.place.text()) == ("Every segment of this group is checked", "김")
    whole, *groups = (int(row.count.text().split()[-1]) for row in chart.rows)
    assert f"heard further for one group ({sum(groups) - whole}) are left out" in chart.cautions.text()
    window.preferences.change(language="ko")
    until(lambda: chart.headline.text() == "납품 전체는 불합격입니다")
    assert chart.advice.text().startswith("김: 합격입니다.")


def test_a_decided_group_does_not_end_an_undecided_delivery(window, start, until, settled):
    view = start(delivery(0, "김/", files=1) | {"이/a.txt": "네 알겠습니다"})
    view.chart.rows[2].action.click()
    hear_until(window, view, until, settled, lambda: view.totals.group_totals["이"].result == "pass")
    assert view.chart.headline.text() == "The delivery is not decided"
    assert view.chart.advice.text().startswith("이 passes. Whole delivery: About ")


def test_the_chart_shows_whole_rows_below_the_limit_and_keeps_its_height(window, start, until):
    def shown_heights():
        heights = (row.plot.visibleRegion().boundingRect().height() for row in chart.rows if row.plot.isVisible())
        return [height for height in heights if height]

    view = start({f"{group}/a.txt": "네 알겠습니다" for group in "갑을병정무기"})
    chart, full = view.chart, view.chart.rows[0].plot.height()
    view.bar.show()
    window.resize(910, 470)
    until(lambda: shown_heights() == [full] and chart.height() == chart.sizeHint().height())
    height = chart.height()
    with patch.object(sample_statements, "cautions", return_value=[]):
        chart.show_totals(view.totals, None)
        QTest.qWait(30)
        assert (chart.cautions.text(), chart.height()) == ("", height)
    chart.fold.click()
    until(lambda: len(shown_heights()) > 1 and chart.rows[-1].plot.y() == 6 * full)
    for position in (0, 13, 44, 1000):
        chart.findChild(QScrollArea).verticalScrollBar().setValue(position)
        assert set(shown_heights()) == {full}
        assert chart.caption.visibleRegion().boundingRect() == chart.caption.rect()
    assert "95%" in chart.caption.text
    with patch.object(type(window.delivery.scorer), "is_running", True):
        window.delivery.bar._show()
        assert not window.delivery.bar.isVisible()
        press(view, "Files")
        assert window.delivery.bar.isVisible()


def test_folders_need_not_be_groups(window, start):
    view = start({f"{group}/a.txt": "네 알겠습니다" for group in "갑을"}, by_folder=False)
    assert (window.delivery.project.grouping, len(view.chart.rows)) == (None, 1)


@pytest.mark.parametrize("language", ["ko", "en"])
def test_a_small_screen_shows_six_lines_until_the_groups_are_unfolded(each_font, window, start, until, language):
    def whole_rows():
        return sum(row.plot.visibleRegion().boundingRect().height() == row.plot.height() for row in view.chart.rows)

    text = "\n".join(f"{'갑을'[n % 2]}: 지금부터 말씀드립니다." for n in range(40))
    view = start({f"{group}/a.txt": text for group in "갑을병"})
    window.preferences.change(language=language)
    view.bar.show()
    window.resize(910, 470)
    editor = view.editor
    until(lambda: view.chart.fold.isVisible() and whole_rows() == 1)
    bottoms = [editor.cursorRect(editor.cursor_at(Position(line, 0))).bottom() for line in (0, 1)]
    assert view.chart.cautions.isVisible() and window.size().toTuple() == (910, 470)
    until(lambda: editor.viewport().height() >= 5 * (bottoms[1] - bottoms[0]) + editor.fontMetrics().height())
    view.chart.fold.click()
    until(lambda: whole_rows() == 4)
    view.chart.rows[2].action.click()
    until(lambda: whole_rows() == 1)


def test_a_second_round_goes_on_from_a_passed_group_to_the_next(window, start, until, settled, user, tmp_path):
    returned = delivery(0.3, "을/", files=2)
    view = start(delivery(0, "갑/", files=2) | returned, accuracy=80)
    user.paths = [
        write_files(tmp_path / "again", {name: text.replace(WRONG, RIGHT) for name, text in returned.items()})
    ]
    window.delivery.intake.choose_corrected_delivery()
    until(lambda: view.totals and view.totals.parts and view.group == "갑")
    hear_until(window, view, until, settled, lambda: view.totals.group_totals["갑"].result == "pass")
    assert (view.group, "you can stop" in view.chart.advice.text()) == ("을", False)


def type_over(view, old, new):
    offset = view.editor.draft.lines[0].text.index(old)
    view.editor.select(Position(0, offset), Position(0, offset + len(old)))
    view.editor.insert(new)


def test_masking_in_a_segment_is_no_error(window, start, settled):
    view = start({"a.txt": "고객: 번호는 010-2345-6789 입니다"})
    type_over(view, "010-2345-6789", "***-****-****")
    view.confirm.click()
    counts = settled(window.delivery).overview.listing.totals.total.cp
    assert (counts.errors, counts.length) == (0, 17)


def test_an_error_that_has_grown_in_the_corrected_delivery_is_not_fixed(window, start, until, settled, user, tmp_path):
    view = start({"a.txt": "고객: 주문한 물건이 왔어요 확인해 주세요"})
    type_over(view, "왔어요", "아직 안 왔어요")
    view.confirm.click()
    settled(window.delivery)
    user.paths = [write_files(tmp_path / "again", {"a.txt": "고객: 주문한 물건은 왔어요 확인해 주세요"})]
    window.delivery.intake.choose_corrected_delivery()
    until(lambda: view.totals and view.totals.revisions)
    assert [(revision.fixed, revision.remaining) for revision in view.totals.revisions] == [(0, 1)]


def test_a_turn_added_at_the_end_of_a_segment_counts(window, start, settled):
    view = start(delivery(0, files=1))
    editor = view.editor
    assert view.segment.placement.after
    last = max(filter(editor.is_editable, range(len(editor.draft.lines))))
    editor.select(Position(last, len(editor.draft.lines[last].text)))
    QTest.keyClick(editor, Qt.Key.Key_Return)
    editor.insert("빠뜨린 말")
    view.confirm.click()
    assert settled(window.delivery).overview.listing.totals.total.plain.errors == 4


def test_a_turn_added_at_the_start_of_a_segment_counts(window, start, settled):
    view = start(delivery(0, files=1))
    editor = view.editor
    assert view.segment.placement.before
    editor.select(Position(min(filter(editor.is_editable, range(len(editor.draft.lines)))), 0))
    QTest.keyClick(editor, Qt.Key.Key_Return)
    editor.insert("빠뜨린 말")
    view.confirm.click()
    assert settled(window.delivery).overview.listing.totals.total.plain.errors == 4


def test_speech_typed_into_a_segment_without_text_counts(window, start, until, settled, tmp_path):
    write_sound(tmp_path / "hyp" / "a.wav", *[silence(1), voice(3)] * 10)
    view = start({"a.srt": "1\n00:00:01,000 --> 00:00:04,000\n처음\n\n2\n00:00:37,000 --> 00:00:40,000\n마지막\n"})
    typed = 0
    for _ in range(4):
        until(lambda: view.segment)
        if not view.segment.passages:
            view.editor.insert("빠진 말")
            typed += 1
        view.confirm.click()
    assert (typed, settled(window.delivery).overview.listing.totals.total.plain.errors) == (2, 6)


@pytest.mark.parametrize("words_in_a_turn", [3, 60])
def test_the_context_shows_corrections_that_count_only_in_their_own_segment(
    window, start, until, settled, words_in_a_turn
):
    words = [f"{chr(0xAC04 + 28 * number)}나{WRONG}" for number in range(60)]
    turns = (" ".join(words[first : first + words_in_a_turn]) for first in range(0, 60, words_in_a_turn))
    view = start({"a.txt": "\n".join(f"{('상담사', '고객')[n % 2]}: {turn}" for n, turn in enumerate(turns))})
    corrected, seen_corrected = set(), 0
    while view.totals.has_unchecked:
        until(lambda: view.segment)
        shown = " ".join(line.text for line in view.editor.draft.lines).split()
        first = next(number for number, word in enumerate(words) if word[0] == shown[0][0])
        expected = [word.replace(WRONG, RIGHT) if word in corrected else word for word in words]
        assert shown == expected[first : first + len(shown)]
        seen_corrected += sum(RIGHT in word for word in shown)
        corrected.update(view.segment.text.split())
        correct(view)
        view.confirm.click()
        settled(window.delivery)
    assert (seen_corrected > 0, view.totals.total.plain.errors) == (True, 60)

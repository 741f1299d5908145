import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from cpcer_desktop.formats import ReadOptions
from cpcer_desktop.gui.delivery.detail_dialog import DetailDialog
from cpcer_desktop.gui.delivery.pairing_editor import CounterpartDialog
from tests.gui.driving import cells, choose, click_cell, dialog_of, drop, pick, press, trigger
from tests.helpers import HYP, REF, write_files

TABLE = (
    "id,분야,audio,정답,old,new\n"
    "u1,뉴스,clips/1.wav,오늘 날씨가 맑습니다,오늘 날씨가 맑습니다,오늘 날씨가 맑습니다\n"
    "u2,뉴스,clips/2.wav,내일은 <비>가 옵니다,내일 <피>가 온다,내일은 <비>가 옵니다\n"
    "u3,대화,clips/3.wav,점심 먹었어요,점심 먹었어,점심 먹었어요\n"
    "u4,대화,clips/4.wav,같이 가요,같이 가요,같이 가요\n"
)


def test_engines_are_ranked_and_their_pairing_can_be_edited(window, settled, user, tmp_path):
    texts = {"ref": REF, "old": HYP, "new": REF}
    write_files(tmp_path, {f"{folder}/{n}.txt": text for folder, text in texts.items() for n in range(11)})
    (tmp_path / "new" / "10.txt").rename(tmp_path / "new" / "last.txt")
    tab, result = window.compare, window.compare.result
    window.workspace.show_tab(tab)
    drop(window, *(tmp_path / folder for folder in ("old", "ref", "new")))
    sentence = settled(tab).result.headline.sentence.text()
    assert "Pick new (cpCER 0.00%): it is 11.11%p better" in sentence and "✓" not in sentence
    assert "However, new has no usable result for 1 of the 11 recordings" in sentence
    assert result.headline.reasons.text().startswith("10 of 11 recordings")
    assert ["10", "new", "No hypothesis"] in cells(result.tables["left_out"], "name", "engine", "status")

    result.tabs.setCurrentIndex(result.pages.indexOf(tab.files))
    choose(tab.engine, "new")
    tab.files.table.select_rows([11])
    trigger(tab.files, "Choose partner…")
    QTest.keyClick(dialog_of(window, CounterpartDialog).search, Qt.Key.Key_Return)
    assert settled(tab).result.headline.reasons.text().startswith("11 of 11 recordings")
    assert result.headline.sentence.text().startswith("✓ Pick new")

    recordings = result.tables["recordings"]
    result.tabs.setCurrentIndex(result.pages.indexOf(recordings))
    recordings.horizontalHeader().setSortIndicator(0, Qt.SortOrder.DescendingOrder)
    click_cell(recordings, 1, recordings.rows.column_index("engine:old"), double=True)
    detail = dialog_of(window, DetailDialog)
    assert detail.name.text() == "9 · old"
    detail.close()
    settled(tab)
    user.paths = [tmp_path / "report.html"]
    trigger(window, "Web page (HTML)…")
    assert "Pick new" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_test_set_dropped_on_the_window_shows_where_the_engines_differ(window, settled, tmp_path):
    drop(window, write_files(tmp_path, {"set.csv": TABLE}) / "set.csv")
    tab = settled(window.compare)
    differing = tab.result.disagreements
    assert (window.workspace.tab, differing.names) == (tab, ["new", "old"])
    assert cells(differing.table) == [["u2", "0", "4"], ["u3", "0", "1"]]
    click_cell(differing.table, 1)
    settled(tab)
    assert differing.texts.toPlainText().split() == [
        "Reference",
        "점심",
        "먹었어요",
        "new",
        "점심",
        "먹었어요",
        "old",
        "점심",
        "먹었어요",
    ]
    assert differing.texts.toHtml().count("line-through") == 1
    assert tab.clips.bar.player.path == tmp_path / "clips" / "3.wav"
    click_cell(differing.table, 0)
    assert "내일은 <비>가 옵니다" in settled(tab).result.disagreements.texts.toPlainText()

    pick(tab.group, "By “분야”")
    assert cells(settled(tab).result.tables["groups"], "name", "engine:old") == [["뉴스", "23.53%"], ["대화", "10.00%"]]


def test_a_clip_on_another_computer_is_asked_about_first(window, settled, user, tmp_path):
    drop(window, write_files(tmp_path, {"set.csv": TABLE.replace("clips/", "//share.invalid/clips/")}) / "set.csv")
    user.answers = [None]
    for row in (0, 1):
        click_cell(settled(window.compare).result.disagreements.table, row)
    assert (len(user.questions), window.compare.clips.bar.player.path) == (1, None)


def test_the_example_stays_on_its_tab_and_quotes_term_recall(window, settled):
    window.workspace.show_tab(window.compare)
    press(window, "Load example")
    result = settled(window.compare).result
    assert window.workspace.tab is window.compare
    assert "Pick B사 (cpCER 0.92%, Term recall 100.00%)" in result.headline.sentence.text()
    assert "튼튼 클래스 특약은" in result.disagreements.texts.toPlainText()
    assert not window.grab().isNull()


def test_one_folder_of_engines_folders_is_split_if_the_user_agrees(window, settled, user, tmp_path):
    write_files(tmp_path, {f"all/{folder}/{n}.txt": REF for folder in ("truth", "old", "new") for n in range(2)})
    tab = window.compare
    window.workspace.show_tab(tab)
    drop(tab.references, tmp_path / "all" / "truth")
    for answer, engines in ((None, []), (1, ["all"]), (0, ["all", "new", "old"])):
        user.answers = [answer]
        drop(settled(tab).engines, tmp_path / "all")
        assert (list(settled(tab).project.deliveries), user.answers) == (engines, [])


def test_folders_that_the_references_have_too_are_one_engine(window, settled, user, tmp_path):
    write_files(tmp_path, {f"{side}/{day}/1.txt": REF for side in ("truth", "old") for day in ("mon", "tue")})
    tab = window.compare
    window.workspace.show_tab(tab)
    drop(tab.references, tmp_path / "truth")
    drop(settled(tab).engines, tmp_path / "old")
    assert (list(settled(tab).project.deliveries), user.questions) == (["old"], [])


def test_a_test_set_dropped_on_a_deliverys_card_is_compared(window, settled, tmp_path):
    window.workspace.show_tab(window.delivery)
    drop(window.delivery.sources["hyp"], write_files(tmp_path, {"set.csv": TABLE}) / "set.csv")
    assert (list(settled(window.compare).project.deliveries), window.delivery.is_empty()) == (["old", "new"], True)
    assert window.workspace.tab is window.compare


def test_a_loose_file_does_not_keep_a_folder_from_being_split(window, settled, user, tmp_path):
    files = {f"{folder}/{n}.txt": REF for folder in ("truth", "all/old", "all/new") for n in range(2)}
    write_files(tmp_path, files | {"all/readme.txt": "결과 모음"})
    window.workspace.show_tab(tab := window.compare)
    drop(tab.references, tmp_path / "truth")
    user.answers = [0]
    drop(settled(tab).engines, tmp_path / "all")
    assert (list(settled(tab).project.deliveries), "“readme.txt”" in user.questions[0]) == (["new", "old"], True)


@pytest.mark.parametrize("target", ["window", "pane", "engines"])
def test_a_test_set_among_other_files_is_opened_alone(window, settled, until, user, tmp_path, target):
    write_files(tmp_path, {"set.csv": TABLE, "readme.txt": "설명", "clips/1.wav": b"RIFF"})
    user.answers = [0]
    widget = {"window": window, "pane": window.pair.panes["ref"], "engines": window.compare.engines}[target]
    drop(widget, *tmp_path.glob("*.*"), tmp_path / "clips")
    assert list(until(lambda: window.compare.project.deliveries)) == ["old", "new"]
    assert user.questions[0].endswith("Other files are left out: 1.")


def test_of_two_test_sets_the_user_picks_one(window, until, user, tmp_path):
    write_files(tmp_path, {"a.csv": TABLE, "b.csv": TABLE.replace("old", "older")})
    user.answers = ["b.csv"]
    drop(window, tmp_path / "a.csv", tmp_path / "b.csv")
    assert (list(until(lambda: window.compare.project.deliveries)), window.pair.is_empty()) == (["older", "new"], True)


def test_without_speakers_nothing_speaks_of_the_cp_rate(window, settled, tmp_path):
    drop(window, write_files(tmp_path, {"set.csv": TABLE}) / "set.csv")
    tab = settled(window.compare)
    tables = tab.result.tables["ranking"], tab.files.table
    titles = [column.title for table in tables for column in table.rows.columns]
    texts = [*titles, *tab.result_lines(), *(child.text() for child in tab.findChildren(QLabel))]
    assert (titles.count("CER"), [text for text in texts if "cpCER" in text]) == (2, [])


def test_a_test_sets_list_keeps_its_title_in_another_language(window, settled, tmp_path):
    drop(window, write_files(tmp_path, {"set.csv": TABLE}) / "set.csv")
    result = settled(window.compare).result
    window.preferences.change(language="ko")
    assert settled(window.compare).result.tabs.tabText(result.pages.indexOf(result.tables["recordings"])) == "문장"


@pytest.mark.parametrize("given", ["folders", "table"])
def test_a_corrected_reference_holds_for_every_engine(window, settled, until, tmp_path, given):
    texts = {"ref": "가나다라", "old": "가나다마", "new": "가나다라"}
    files = {f"{folder}/1.txt": text for folder, text in texts.items()}
    table = {"set.csv": f"id,{','.join(texts)}\nu1,{','.join(texts.values())}\n"}
    write_files(tmp_path, files if given == "folders" else table)
    window.workspace.show_tab(tab := window.compare)
    drop(window, *tmp_path.glob("[!c]*"))
    until(lambda: settled(tab).result.ranking)
    tab.files.details_wanted.emit(tab.project.pairs[:1], 0)
    detail = dialog_of(window, DetailDialog)
    until(lambda: detail.session.details)
    detail.session.edit("ref", detail.session.pair.ref.text.replace("가나다라", "가나다마", 1))
    detail.close()
    assert cells(settled(tab).result.tables["ranking"], "name", "plain") == [["old", "0.00%"], ["new", "25.00%"]]
    trigger(window, "Undo")
    assert cells(settled(tab).result.tables["ranking"], "name", "plain") == [["new", "0.00%"], ["old", "25.00%"]]


def test_engines_are_not_ranked_against_different_readings_of_a_reference(window, settled):
    window.workspace.show_tab(tab := window.compare)
    press(window, "Load example")
    settled(tab).project.pairs[0].set_options("ref", ReadOptions(format="txt"))
    assert (settled(tab).result.ranking, "is not read alike" in tab.result.headline.sentence.text()) == (None, True)


def test_a_small_screen_says_what_was_compared_and_keeps_the_tabs_still(window, settled, tmp_path):
    texts = {"ref": REF, "old": HYP, "new": REF}
    write_files(tmp_path, {f"{folder}/{n}.txt": text for folder, text in texts.items() for n in range(3)})
    (tmp_path / "new" / "2.txt").unlink()
    window.resize(910, 470)
    window.workspace.show_tab(window.compare)
    drop(window, *(tmp_path / folder for folder in texts))
    result = settled(window.compare).result
    QApplication.processEvents()
    assert result.headline.reasons.isVisible() and result.headline.reasons.text().startswith("2 of 3 recordings")
    top = result.tabs.mapTo(window, result.tabs.rect().topLeft()).y()
    result.tabs.setCurrentIndex(result.pages.indexOf(result.tables["ranking"]))
    QApplication.processEvents()
    assert result.chart.isVisible()
    assert result.tabs.mapTo(window, result.tabs.rect().topLeft()).y() == pytest.approx(top, abs=1)
    assert window.height() == 470

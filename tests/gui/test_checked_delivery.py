"""A delivery that is dropped without references is checked."""

import json

import openpyxl
import pytest

from cpcer_desktop.gui.widgets import dialogs
from tests.gui.driving import cells, choose, drop, trigger
from tests.helpers import write_files

FILES = {
    "갑/a.txt": "고객: 제 번호는 010-2345-6789이고요 (웃음\n상담사: 네",
    "갑/b.txt": "고객: 네\n상담사: 감사합니다",
    "을/c.txt": "고객: 그렇군요 [잡음\n상담사: 네",
}


@pytest.fixture
def tab(window, settled, tmp_path):
    window.workspace.show_tab(window.delivery)
    drop(window.delivery.sources["hyp"], write_files(tmp_path / "납품", FILES))
    return settled(window.delivery)


def test_the_table_and_the_summary_count_the_findings(tab, settled):
    assert cells(tab.files.table, "name", "error", "warning", "status", "remark") == [
        ["갑/a", "1", "1", "Fail", "Personal data 1 · Unclosed bracket 1"],
        ["갑/b", "0", "0", "Checks passed", ""],
        ["을/c", "0", "1", "Checks passed", "Unclosed bracket 1"],
    ]
    assert tab.sources["hyp"].title.text() == "Delivery"
    assert str(tab.hints()) == "Click a row to review it"
    summary = tab.summary.findings
    assert cells(summary.by_kind, "kind", "count") == [["Personal data", "1"], ["Unclosed bracket", "2"]]
    assert cells(summary.by_group, "name", "error", "warning") == [["갑", "1", "1"], ["을", "0", "1"]]
    assert tab.result_lines()[0] == "Fail. Files that fail for “Personal data”: 1."
    choose(tab.files.filter, "personal_data")
    assert cells(settled(tab).files.table, "name") == [["갑/a"]]


def test_dismissing_the_error_lets_the_delivery_through(tab, settled):
    pair = tab.project.pairs[0]
    pair.set_verdict([pair.result.findings[0].id], "accept")
    assert settled(tab).result_lines()[0] == "The checks found nothing that fails a file. Warnings: 2."


def test_references_replace_the_checks_by_scores(tab, settled, tmp_path):
    drop(tab.sources["ref"], write_files(tmp_path / "정답", {"갑/b.txt": FILES["갑/b.txt"]}))
    assert cells(settled(tab).files.table, "status") == [["No reference"], ["Scored"], ["No reference"]]
    assert not tab.summary.findings.isVisible()
    assert tab.sources["hyp"].title.text() == "Hypothesis"


def test_every_export_works_and_hides_the_number(window, tab, user, tmp_path):
    for name, command in {
        "r.json": "Data (JSON)…",
        "r.html": "Web page (HTML)…",
        "r.csv": "Error list alone (CSV)…",
        "r.xlsx": "Excel workbook with the error list (XLSX)…",
    }.items():
        user.paths = [tmp_path / name]
        trigger(window, command)
    user.paths, user.answers = [tmp_path / "g.pdf"], [0]
    trigger(window, "Sheet for the transcriber (XLSX)…")
    texts = [(tmp_path / f"r.{suffix}").read_text(encoding="utf-8") for suffix in ("json", "html", "csv")]
    texts.append(str([list(sheet.values) for sheet in openpyxl.load_workbook(tmp_path / "r.xlsx")]))
    assert all("has no partner" in text and "6789" not in text for text in texts)
    assert [len(file["findings"]) for file in json.loads(texts[0])["files"]] == [2, 0, 1]
    assert ([path.name for path in sorted(tmp_path.glob("g-*.pdf"))], user.warnings) == (["g-갑.pdf", "g-을.pdf"], [])


def test_the_question_about_sheets_is_answered_in_its_own_words(window, tab, monkeypatch):
    asked = []
    monkeypatch.setattr(dialogs, "ask", lambda parent, *texts: asked.extend(texts))
    trigger(window, "Sheet for the transcriber (XLSX)…")
    assert asked == [
        "Make a sheet for each of the 2 folders, such as “갑”?",
        "One for each folder",
        "One sheet for all",
    ]

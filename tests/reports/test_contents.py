"""What the reports say, and that each result is declared once."""

import re
from dataclasses import replace
from fractions import Fraction

import openpyxl
import pytest
from PySide6.QtCore import QSizeF
from PySide6.QtGui import QTextDocument

from cpcer_desktop import Settings
from cpcer_desktop.i18n import Message, set_language
from cpcer_desktop.project.batch_scoring import score_project
from cpcer_desktop.project.file_result import DetailLevel
from cpcer_desktop.project.pair_side import PairSide
from cpcer_desktop.project.rules import Rules
from cpcer_desktop.project.totals import Grouping
from cpcer_desktop.reports import content, statements, xlsx_file
from cpcer_desktop.reports.content import ReportOptions
from cpcer_desktop.reports.export import WRITERS, export_report, group_paths
from cpcer_desktop.reports.html_file import first_page_html
from cpcer_desktop.reports.metrics import METRICS, totals_figures
from cpcer_desktop.reports.report import delivery_report
from tests.helpers import HYP, REF, delivery, write_files
from tests.project.helpers import delivery_of, ids, pair_of, scored


def text_of(totals, path, *how):
    export_report(totals, path, *how)
    if path.suffix == ".xlsx":
        return str([list(sheet.values) for sheet in openpyxl.load_workbook(path)])
    return path.read_text(encoding="utf-8")


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_new_metric_is_one_declaration(monkeypatch, tmp_path, suffix):
    declared = replace(
        METRICS["attribution_cost"],
        key="lost",
        label=lambda settings: "Lost letters",
        get=lambda results: results.metrics.plain.deletions / results.metrics.plain.length,
        kind="rate",
        hint=Message("Deletion"),
    )
    monkeypatch.setitem(METRICS, "lost", declared)
    totals = scored(pair_of(REF, HYP))
    assert [figure.value for figure in totals_figures(totals) if figure.key == "lost"] == ["2.22%"]
    assert ('"lost": 0.0222' if suffix == ".json" else "Lost letters") in text_of(totals, tmp_path / f"r{suffix}")


@pytest.mark.parametrize("language", ["ko", "en"])
def test_a_failure_is_red_whatever_its_words(tmp_path, language):
    delivery(tmp_path)
    totals = scored_in_part(delivery_of(tmp_path, Rules(missing="empty", threshold=Fraction(50))))
    set_language(language)
    red = re.findall(r'class="error">([^<]+)</td>', text_of(totals, tmp_path / "r.html"))
    assert any(" · " in text for text in red)


def scored_in_part(work):
    """Its unreadable file fails its own row."""
    score_project(work)
    return work.totals()


@pytest.mark.parametrize(
    ("rules", "start"),
    [
        (Rules(), "The error rate (cpCER) is 11.11%."),
        (Rules(threshold=Fraction("11.11")), "Fail. The error rate (cpCER) is 11.111%, over the limit of 11.11%."),
        (
            Rules(threshold=Fraction(10), as_accuracy=True, judge="plain"),
            "Pass. The accuracy (100% less CER) is 93.33%",
        ),
        (Rules(threshold=Fraction(50), fail_on=frozenset({"terms"}), terms=("예산",)), "Fail. A term was missed."),
    ],
)
def test_the_verdict_is_one_sentence_that_never_contradicts_its_numbers(rules, start):
    assert statements.acceptance_statement(scored(pair_of(REF, HYP, rules)))[0].text.startswith(start)


def test_a_total_that_is_still_being_scored_is_not_decided(tmp_path):
    write_files(tmp_path, {f"{side}/{name}.txt": REF for side in ("ref", "hyp") for name in "ab"})
    work = delivery_of(tmp_path, Rules(threshold=Fraction(5)))
    ids(work.pairs[0])
    verdict, reasons = statements.acceptance_statement(work.totals())
    assert (verdict.tone, reasons) == ("warning", ["Files that have not been scored yet: 1."])


@pytest.mark.parametrize("language", ["ko", "en"])
@pytest.mark.parametrize("is_crowded", [False, True])
def test_the_first_page_fits_one_sheet(tmp_path, qapp, language, is_crowded):
    names = [f"{'아주 긴 이름의 전사자 ' * 4 * is_crowded}{number}" for number in range(30)]
    write_files(tmp_path, {f"{side}/{name}.txt": text for name in names for side, text in (("ref", REF), ("hyp", HYP))})
    work = delivery_of(tmp_path, Rules(threshold=Fraction(5)))
    work.set_grouping(Grouping("who", tuple((name, name) for name in names)))
    if is_crowded:
        settings = Settings(drop_fillers=True, numbers=True, timed=True, excerpt=True, speakers_by_name=True)
        faults = frozenset({"terms", "names", "numbers"})
        work.set_rules(Rules(settings, threshold=Fraction(60), fail_on=faults, terms=("예산",), name="고객사 " * 40))
        work.set_metadata(reviewer="검수자", comment="다시 확인해 주세요. " * 200)
        work.pairs[0].set_earlier(PairSide(work.pairs[0].ref.path))
        work.pairs[0].set_verdict(list(ids(work.pairs[0]).values())[:1], "accept")
    set_language(language)
    html = first_page_html(delivery_report(scored(work)))
    document = QTextDocument()
    document.setHtml(html)
    document.setPageSize(QSizeF(182 / 25.4 * 96, 269 / 25.4 * 96))
    assert (document.pageCount(), 'class="list groups"' in html, "30" in html) == (1, True, True)


def test_a_heading_keeps_its_distance_from_a_table_that_ends_in_an_empty_cell(tmp_path, qapp):
    heard = {"a": "금리는 45%입니다", "b": "금리는 35%임니다"}
    write_files(tmp_path, {f"hyp/{name}.txt": text for name, text in heard.items()})
    write_files(tmp_path, {f"ref/{name}.txt": "금리는 35%입니다" for name in heard})
    document = QTextDocument()
    document.setHtml(first_page_html(delivery_report(scored(delivery_of(tmp_path)))))
    document.setTextWidth(700)
    heading, place_of = document.find("How to read the figures").block(), document.documentLayout().blockBoundingRect
    assert place_of(heading).top() - place_of(heading.previous()).bottom() >= 15


@pytest.mark.parametrize("suffix", [".xlsx", ".html"])
def test_a_huge_delivery_lists_its_worst_and_judged_files_unless_all_are_asked_for(monkeypatch, tmp_path, suffix):
    monkeypatch.setattr(content, "MAX_FILES_LISTED_BY_DEFAULT", 2)
    monkeypatch.setattr(content, "WORST_FILES_LISTED", 1)
    heard = {"a": "가 나 다 라 마 바 1", "b": "가 나 다 라 마 2 2", "c": "가 나 다 라 마 바 3"}
    write_files(tmp_path, {f"hyp/{name}.txt": text for name, text in heard.items()})
    work = delivery_of(write_files(tmp_path, {f"ref/{name}.txt": "가 나 다 라 마 바 사" for name in heard}))
    work.pairs[2].set_verdict(ids(work.pairs[2]).values(), "wrong")
    counts = []
    for how in (ReportOptions(), ReportOptions(with_errors=True)):
        score_project(work, DetailLevel.FIGURES)
        text = text_of(work.totals(), tmp_path / f"r{suffix}", how)
        counts.append((len(re.findall(r"'t[0-9a-f]{12}'|<section class=\"file\"", text)), "1 worst" in text))
    assert counts == [(2, True), (3, False)]


def test_a_list_too_long_for_a_sheet_goes_on_in_the_next(monkeypatch, tmp_path):
    monkeypatch.setattr(xlsx_file, "MAX_SHEET_ROWS", 4)
    export_report(scored(pair_of(REF, HYP)), tmp_path / "r.xlsx")
    book = openpyxl.load_workbook(tmp_path / "r.xlsx")
    assert [sheet.max_row for sheet in book if sheet.title.startswith("Error list")] == [3, 2]


def test_any_text_stays_itself_in_a_workbook(tmp_path):
    texts = [" a & <b> ", "#N/A", "=1+1", "007", "줄\n바꿈", "\x00\ud800", "😀" * 20_000]
    with xlsx_file.new_workbook(tmp_path / "t.xlsx", "maker") as book:
        sheet = xlsx_file.Worksheet(book, "글", [10])
        for text in [*texts, "<r>태그</r>"]:
            sheet.add_row([text], [xlsx_file.XlsxStyle()])
    cells = openpyxl.load_workbook(tmp_path / "t.xlsx")["글"]["A"]
    assert [cell.value for cell in cells] == [*texts[:5], "␀\ufffd", "😀" * 16_383 + "…", "<r>태그</r> "]
    assert {cell.data_type for cell in cells} == {"s"}


def test_groups_whose_names_would_make_one_file_name_get_two(tmp_path):
    write_files(tmp_path, {f"{side}/{name}.txt": REF for side in ("ref", "hyp") for name in "abc"})
    work = delivery_of(tmp_path)
    work.set_grouping(Grouping("who", (("a", "../x"), ("b", "..\\X"))))
    names = [path.relative_to(tmp_path).as_posix() for path in group_paths(work.totals(), tmp_path / "r.csv").values()]
    assert names == ["r-.._x.csv", "r-.._X (2).csv", "r-(no label).csv"]


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_report_of_text_without_spaces_grows_with_the_text(tmp_path, suffix):
    sizes = []
    for count in (300, 3000):
        reference = "".join(chr(0xAC00 + number * 7919 % 11_000) for number in range(count))
        hypothesis = "".join("1" if number % 15 == 0 else letter for number, letter in enumerate(reference))
        sizes.append(
            len(text_of(scored(pair_of(reference, hypothesis)), tmp_path / f"r{suffix}", ReportOptions(True, True)))
        )
    assert sizes[1] < 11 * sizes[0]


def test_progress_runs_forward(tmp_path):
    delivery(tmp_path)
    shares = []
    export_report(scored_in_part(delivery_of(tmp_path)), tmp_path / "r.xlsx", progress=shares.append)
    assert (len(set(shares)) > 3, shares == sorted(shares), shares[-1] <= 1) == (True, True, True)

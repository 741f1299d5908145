"""What a manager and a transcriber read, and what comes back."""

from dataclasses import replace
from fractions import Fraction

import pytest

from cpcer_desktop.project.base import load_sources
from cpcer_desktop.project.batch_scoring import inspect_job
from cpcer_desktop.project.delivery import Comparison
from cpcer_desktop.project.file_result import DetailLevel
from cpcer_desktop.project.inputs import find_inputs
from cpcer_desktop.project.ranking import rank_engines
from cpcer_desktop.project.rules import Rules
from cpcer_desktop.project.totals import grouping_by
from cpcer_desktop.project.verdict_table import read_verdicts
from cpcer_desktop.reports.engine_comparison import scope_lines
from cpcer_desktop.reports.finding_tables import errors_table
from cpcer_desktop.reports.first_page import fit_to_sheet, ranking_page, totals_page
from cpcer_desktop.reports.statements import acceptance_statement, pairing_remarks
from tests.helpers import write_files
from tests.project.helpers import delivery_of, pair_of, scored
from tests.stored_excerpts import give_excerpts


def test_a_passing_delivery_names_its_failing_group_and_shows_accuracy(tmp_path):
    text = "가나다라마바사아자차"
    files = dict.fromkeys(["ref/a.txt", "ref/b.txt", "hyp/갑/a.txt"], text) | {"hyp/을/b.txt": text[:-1]}
    delivery = delivery_of(write_files(tmp_path, files), Rules(threshold=Fraction(5), as_accuracy=True))
    delivery.set_grouping(grouping_by("folder"))
    page = totals_page(scored(delivery), "")
    assert page.conclusion.tone == "good" and page.conclusion.text.endswith("over the limit on their own: 을.")
    shown = [[table.with_only_columns("accuracy").texts(item) for item in table.items()] for table in page.tables]
    assert shown == [[["90.00%"], ["100.00%"]], [["90.00%"]]]


def test_a_speaker_error_names_the_partner_and_counts_no_edits():
    pair = pair_of(
        "김철수: 오늘 회의를 시작합니다\n이영희: 네 예산입니다", "화자1: 오늘 회의를 시작합니다 네\n화자2: 예산입니다"
    )
    pair.set_result(inspect_job(pair.job()).to_result(DetailLevel.ERRORS))
    table = errors_table(pair.totals()).with_only_columns("speaker", "errors")
    assert [[column.value(row) for column in table.columns] for row in table.items()] == [
        ["이영희, given to 김철수(화자1)", None]
    ]


def test_a_verdict_may_be_typed_as_its_key(tmp_path):
    write_files(tmp_path, {"v.csv": "id,verdict\n" + "".join(f"e{key},{key}\n" for key in range(1, 6))})
    verdicts = [row.decision.verdict for row in read_verdicts(tmp_path / "v.csv")]
    assert verdicts == ["wrong", "reference", "accept", "inaudible", "hold"]


@pytest.mark.parametrize("failed", [7, 40])
def test_the_page_lists_the_files_that_go_back_and_says_if_it_cannot_list_all(tmp_path, failed):
    files = {f"hyp/{number}.txt": "금리는 35%입니다" for number in range(failed)} | {"hyp/z.txt": "금니는 3.5%임니다"}
    files |= {name.replace("hyp", "ref"): "금리는 3.5%입니다" for name in files}
    totals = scored(delivery_of(write_files(tmp_path, files), Rules(fail_on=frozenset({"numbers"}))))
    (table,) = fit_to_sheet(totals_page(totals, "")).tables
    names = [row.name for row in table.items()]
    assert table.title == ("Failed files" if failed == 7 else f"Failed files ({len(names)} of 40)")
    assert (names[:7], "z" in names) == (list("0123456"), False)


def test_the_page_names_what_was_scored(tmp_path):
    write_files(tmp_path, dict.fromkeys(["ref/a.txt", "ref/b.txt", "hyp/갑/a.txt", "hyp/을/b_v2.txt"], "가나다"))
    totals, pair = scored(delivery_of(tmp_path)), scored(pair_of(tmp_path / "ref/a.txt", tmp_path / "hyp/을/b_v2.txt"))
    assert [totals_page(subject, "").facts[0].text for subject in (totals, pair)] == [
        "Reference: folder “ref” · Hypothesis: folder “hyp”",
        "Reference: a.txt · Hypothesis: b_v2.txt",
    ]
    assert [pairing_remarks(outcome, totals.about) for outcome in totals.file_results] == [
        ["Paired by name, from different folders."],
        ["Paired by a guess from similar names."],
    ]


def comparison_of(folder, rules):
    """The engine with the lower rate misses the term."""
    texts = {"ref": "위약금 안내를 드립니다", "low": "위약끔 안내를 드립니다", "high": "위약금 안네를 드림니다"}
    write_files(folder, {f"{name}/{file}.txt": text for name, text in texts.items() for file in "ab"})
    work = Comparison(rules)
    work.add_references(find_inputs({"ref": [folder / "ref"]})["ref"])
    for name in ("low", "high"):
        work.add_engine(folder / name, find_inputs({"hyp": [folder / name]})["hyp"])
    return work


@pytest.mark.parametrize(
    ("limit", "line"),
    [
        (5, "No engine meets the rule “Error rate at most 5% (cpCER)”."),
        (10, "Engines that meet the rule “Error rate at most 10% (cpCER)”: low."),
    ],
)
def test_a_comparison_says_which_engines_meet_the_rule(tmp_path, limit, line):
    assert scope_lines(rank_engines(scored(comparison_of(tmp_path, Rules(threshold=Fraction(limit))))))[-1] == line


def test_a_comparison_has_each_term_and_names_an_engine_that_is_better_at_them(tmp_path):
    page = ranking_page(rank_engines(scored(comparison_of(tmp_path, Rules(terms=("드립니다", "안내", "위약금"))))))
    assert not any("most terms" in line for line in page.reasons)
    page = ranking_page(rank_engines(scored(comparison_of(tmp_path, Rules(terms=("위약금",))))))
    assert page.reasons[-1] == "high gets the most terms right: 100.00%."
    assert [page.tables[-1].texts(row) for row in page.tables[-1].items()] == [["위약금", "2", "0.00%", "100.00%"]]


def test_a_comparison_says_whose_text_was_edited(tmp_path):
    work = comparison_of(tmp_path, Rules())
    pair = work.deliveries["high"].pairs[0]
    pair.open("hyp", replace(pair.hyp, source=pair.hyp.current_source()))
    pair.edit("hyp", "위약금 안내를 드립니다")
    assert scope_lines(rank_engines(scored(work)))[-1] == "Compared after edits made here, to: high."


def sampled(folder, heard):
    """Three files, each with a sample of its first line that is not yet checked."""
    write_files(
        folder, {f"hyp/{name}.txt": "가: 금리는 35%입니다\n나: 서류는 내일 오전에 보내겠습니다" for name in "abc"}
    )
    work = delivery_of(folder, Rules(threshold=Fraction(50), fail_on=frozenset({"numbers"})))
    give_excerpts(work, dict.fromkeys(work.pairs, f"가: {heard}"))
    return work


@pytest.mark.parametrize(
    ("heard", "start"),
    [("금리는 3.5%입니다", "Fail. Files with a changed number: 1."), ("금리는 35%입니다", "Not decided")],
)
def test_a_changed_number_fails_a_delivery_before_every_sample_is_checked(tmp_path, heard, start):
    work = sampled(tmp_path, heard)
    work.pairs[1].mark_checked()
    verdict, reasons = acceptance_statement(scored(work))
    assert (verdict.text.startswith(start), "Samples that have not been checked yet: 2." in reasons) == (True, True)


def test_samples_whose_errors_were_sent_back_give_no_estimate_of_the_whole(tmp_path):
    work = sampled(tmp_path, "금리는 35%입니다")
    for pair in work.pairs:
        pair.mark_checked()
    assert "interval" not in " ".join(acceptance_statement(scored(work))[1])
    again = write_files(tmp_path / "again", {"a.txt": "가: 금리는 35%입니다\n나: 서류는 모레 보내겠습니다"})
    work.begin_round(work.match_round_files(find_inputs({"hyp": [again]})["hyp"]))
    assert acceptance_statement(scored(work))[1][0].endswith("they do not show whether the rest was corrected.")


def test_a_delivery_counts_the_files_that_were_edited(tmp_path):
    work = delivery_of(write_files(tmp_path, dict.fromkeys(["ref/a.txt", "ref/b.txt", "hyp/a.txt", "hyp/b.txt"], "가")))
    work.cache_sources(load_sources(work.unloaded_files()))
    work.pairs[0].edit("hyp", "나")
    assert "Files that were scored after edits made here: 1." in totals_page(scored(work), "").reasons

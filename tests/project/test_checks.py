"""A transcript without a reference has findings, which take verdicts like any others."""

from dataclasses import replace
from fractions import Fraction

import pytest

from cpcer_desktop.project.batch_scoring import inspect_job
from cpcer_desktop.project.options import preset_rules
from cpcer_desktop.project.rules import Rules
from cpcer_desktop.project.storage.work_file import read_project, write_project
from cpcer_desktop.reports.finding_tables import errors_table
from cpcer_desktop.review.detection import DetectorContext
from tests.project.helpers import delivery_of, pair_of, rescore, scored

TEXT = "상담사: 확인했습니다 (웃음\n고객: 네 알겠습니다\n상담사: 그럼 박수] 끝내겠습니다"
STRICT = Rules(fail_on=frozenset({"unclosed_mark"}))


def findings(pair):
    rescore(pair)
    return pair.result.findings


def test_a_hypothesis_alone_has_findings_and_no_score():
    pair = pair_of("", TEXT)
    assert pair.state == "waiting"
    first, second = findings(pair)
    assert (first.kind, first.severity, first.hypothesis, first.hypothesis_line) == ("unclosed_mark", "warning", "(", 1)
    assert (second.place, second.hypothesis_speaker) == ((2, 5, 6), "상담사")
    assert (pair.result.summary, pair.result.status, pair.result.result) == (None, "checked", "pass")
    assert pair.progress == (0, 2, 0)
    assert [row.finding for row in errors_table(pair.totals()).items()] == [first, second]


def test_a_named_kind_fails_the_file_until_it_is_dismissed(tmp_path):
    pair = pair_of("", TEXT, STRICT)
    first, second = findings(pair)
    pair.set_verdict([first.id], "accept")
    pair.set_verdict([second.id], "hold")
    assert (scored(pair).result, pair.result.reasons) == ("fail", ["unclosed_mark"])
    pair.set_verdict([second.id], "accept")
    write_project(pair, tmp_path / "w.cpcer")
    totals = scored(read_project(tmp_path / "w.cpcer"))
    assert (totals.result, totals.verdicts, totals.open_findings) == ("pass", {"accept": 2}, {})


def test_checks_cannot_show_that_a_limit_is_met():
    assert scored(pair_of("", "가: 네", Rules(threshold=Fraction(5)))).result == "undecided"


def test_a_verdict_that_the_kind_does_not_allow_is_set_aside():
    pair = pair_of("", TEXT, STRICT)
    first, _ = findings(pair)
    pair.set_verdict([first.id], "inaudible")
    rescore(pair)
    assert (pair.decision(first.id).verdict, pair.result.notices[-1].code) == (None, "verdict_unmatched")


def test_a_verdict_survives_an_edit_elsewhere():
    pair = pair_of("", TEXT)
    pair.set_verdict([findings(pair)[1].id], "accept")
    pair.edit("hyp", "고객: 여보세요\n" + TEXT.replace("(웃음", "(웃음)"))
    assert [pair.decision(finding.id).verdict for finding in findings(pair)] == ["accept"]


def test_a_verdict_does_not_pass_to_another_copy_of_its_line():
    lines = ["가: 처음 하는 말", "나: 네 (웃음", "가: 둘째로 하는 말", "나: 네 (웃음", "가: 셋째로 하는 말"]
    pair = pair_of("", "\n".join(lines))
    pair.set_verdict([findings(pair)[0].id], "accept")
    rescore(pair)
    pair.edit("hyp", "\n".join([lines[0], *lines[2:], lines[1]]))
    assert [pair.decision(finding.id).verdict for finding in findings(pair)] == [None, None]


def test_scoring_against_a_reference_runs_no_checks():
    assert inspect_job(pair_of(TEXT, TEXT).job()).findings == []


@pytest.mark.parametrize("rules", [STRICT, preset_rules("general")])
def test_a_guideline_or_a_kind_to_fail_on_runs_the_checks_beside_the_score(rules):
    assert [finding.kind for finding in inspect_job(pair_of(TEXT, TEXT, rules).job()).findings] == ["unclosed_mark"] * 2


def test_checks_beside_a_score_are_listed_in_order_and_change_no_count(monkeypatch):
    monkeypatch.setattr(DetectorContext, "runs_checks", True)
    pair = pair_of(TEXT.replace("알겠습니다", "알았습니다"), TEXT, STRICT)
    listed = inspect_job(pair.job()).findings
    assert [finding.kind for finding in listed] == ["unclosed_mark", "text", "unclosed_mark"]
    pair.set_verdict([listed[0].id], "accept")
    summary = rescore(pair)
    assert (summary.final.cp.errors, summary.reviewed, pair.result.reasons) == (1, None, ["unclosed_mark"])


@pytest.fixture
def folder(tmp_path):
    for name, text in (("hyp/a.txt", TEXT), ("hyp/b.txt", "가: 네")):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path


def test_a_delivery_is_checked_only_while_it_has_no_references(folder):
    delivery = delivery_of(folder, STRICT)
    assert [result.result for result in scored(delivery).file_results] == ["fail", "pass"]
    reference = replace(delivery.pairing.hypotheses[0], path=folder / "a.txt")
    reference.path.write_text(TEXT, encoding="utf-8")
    delivery.add({"ref": [reference]})
    assert [result.status for result in scored(delivery).file_results] == ["scored", "unpaired"]
    delivery.history.undo()
    assert [result.status for result in scored(delivery).file_results] == ["checked", "checked"]

"""Accepting or returning a delivery, and scoring a test set."""

import csv
import json
import random

import openpyxl
import pytest

from cpcer_desktop.cli.output import FLAG_BY_CODE
from tests.catalogue import PACKAGE
from tests.helpers import HYP, HYP_FILE, REF, REF_FILE, write_files

RIGHT = "상담사: 금리는 3.5%이고 든든보험 가입을 도와드리겠습니다\n고객: 네 그렇게 진행해 주시면 감사하겠습니다\n"
SWAPPED = RIGHT.replace("상담사", "X").replace("고객", "상담사").replace("X", "고객")
TABLE = """id,reference,old,new,domain
u1,가나다 사아,가나다라 사아,가나다 사아,뉴스
u2,라마바 자차,마바 자차,라마바 자차,상담
u3,카타파,카타파,카타하,상담
"""


@pytest.fixture
def folders(tmp_path):
    """갑 changes a number that the score cannot see, and swaps the names; 을 misses a term, and gets one file right."""
    hypotheses = {
        "갑/a_1.txt": RIGHT.replace("3.5", "35"),
        "갑/b_1.txt": SWAPPED,
        "을/c_2.txt": RIGHT.replace("든든", "튼튼"),
        "을/d_2.txt": RIGHT,
    }
    write_files(tmp_path, {f"hyp/{name}": text for name, text in hypotheses.items()} | {"terms.txt": "든든보험"})
    write_files(tmp_path, {f"ref/{name[2:]}": RIGHT for name in hypotheses})
    return "batch", tmp_path / "ref", tmp_path / "hyp"


def codes(data):
    return [notice["code"] for notice in data["notices"]]


def test_an_accuracy_is_the_same_limit_as_its_threshold(cpcer, folders):
    runs = [cpcer(*folders, "--json", *limit) for limit in (("--threshold", "2"), ("--min-accuracy", "98%"))]
    for run in runs:
        assert run.data["acceptance"].items() >= {"passed": True, "metric": "cp", "limit": 0.02, "reasons": []}.items()
        assert (run.status, [pair["reasons"] for pair in run.data["pairs"]]) == (1, [[], [], ["rate"], []])
    assert codes(cpcer(*folders, "--json", "--threshold", "95").data) == ["threshold_high"]
    assert cpcer(*folders, "--threshold", "5", "--min-accuracy", "95").status == 2


@pytest.mark.parametrize(("grouping", "missing"), [("name:2", "e_2"), ("folder", "을/e")])
def test_a_file_that_was_never_delivered_fails_its_transcriber(cpcer, folders, tmp_path, grouping, missing):
    write_files(tmp_path, {f"ref/{missing}.txt": RIGHT, "ref/other/f_3.txt": RIGHT})
    groups = cpcer(*folders, "--json", "--threshold", "50", "--group-by", grouping).data["groups"]
    assert [(group["pairs"], group["reasons"]) for group in groups] == [(2, []), (3, ["unpaired"]), (1, ["unpaired"])]


def test_a_file_takes_no_verdicts_of_its_namesake(cpcer, tmp_path):
    rows = "name,id,verdict\n갑/a,tf6ced443636e,accept\n을/a,t937d0a8e32f3,accept"
    write_files(tmp_path, {"a.txt": REF, "갑/a.txt": HYP, "v.csv": rows})
    data = cpcer("score", tmp_path / "a.txt", tmp_path / "갑/a.txt", "--verdicts", tmp_path / "v.csv", "--json").data
    assert (data["reviewed"]["plain"]["errors"], codes(data)) == (2, ["verdict_unmatched"])


def test_the_error_list_says_who_was_given_a_misheard_word(cpcer, tmp_path):
    write_files(tmp_path, {"r.txt": RIGHT, "h.txt": RIGHT.replace("\n고객: 네", " 예\n고객:")})
    assert "고객, given to 상담사" in cpcer("score", tmp_path / "r.txt", tmp_path / "h.txt", "--list-errors").out


@pytest.mark.parametrize(
    ("rival", "last", "caution"),
    [
        (RIGHT.replace("상담사: ", "").replace("고객: ", ""), 12, "but b gets more words right (CER 0.00%)"),
        (RIGHT.replace("든든보험", "튼튼"), 9, "However, a has no usable result for 3 of the 12 recordings"),
    ],
)
def test_a_recommendation_says_what_the_ranking_hides(cpcer, tmp_path, rival, last, caution):
    files = {f"{name}/{n}.txt": text for name, text in (("r", RIGHT), ("b", rival)) for n in range(12)}
    write_files(tmp_path, files | {f"a/{n}.txt": RIGHT.replace("네", "예") for n in range(last)})
    assert caution in cpcer("compare", *(tmp_path / name for name in "rab"), "--json").data["message"]


def test_faults_mark_a_file_and_fail_it_only_when_asked(cpcer, folders, tmp_path):
    flags = "--json", "--threshold", "20", "--terms", tmp_path / "terms.txt"
    run = cpcer(*folders, *flags)
    assert (run.status, [pair["marks"] for pair in run.data["pairs"]]) == (0, [["numbers"], ["names"], ["terms"], []])
    assert run.data["total"]["terms"]["items"] == [{"term": "든든보험", "reference": 4, "correct": 3, "hypothesis": 3}]
    run = cpcer(*folders, *flags, "--fail-on", "numbers,names", "--fail-on", "terms")
    assert (run.status, [pair["reasons"] for pair in run.data["pairs"]]) == (1, [["numbers"], ["names"], ["terms"], []])
    assert sorted(run.data["acceptance"]["reasons"]) == ["names", "numbers", "terms"]


@pytest.mark.parametrize(("flags", "status"), [("--threshold 7", 1), ("--threshold 7 --judge plain", 0)])
def test_a_limit_applies_to_one_pair_too(cpcer, flags, status):
    run = cpcer("score", REF_FILE, HYP_FILE, "--json", *flags.split())
    assert (run.status, run.data["passed"], run.data["acceptance"]["passed"]) == (status, not status, not status)


@pytest.mark.parametrize(
    ("flags", "groups"),
    [
        ("--group-by folder", [("갑", 2, 0, True), ("을", 2, 2, False)]),
        ("--group-by name:2", [("1", 2, 0, True), ("2", 2, 2, False)]),
        ("--group-by 분야 --labels labels.csv", [("금융", 3, 2, False), ("", 1, 0, True)]),
    ],
)
def test_groups_have_their_own_totals_and_verdicts(cpcer, folders, tmp_path, monkeypatch, flags, groups):
    monkeypatch.chdir(write_files(tmp_path, {"labels.csv": "배정표\n\n파일;분야\na_1.txt;금융\nb_1;금융\nc_2;금융\n"}))
    data = cpcer(*folders, "--json", "--threshold", "1", *flags.split()).data
    assert [(g["name"], g["pairs"], g["total"]["cp"]["errors"], g["passed"]) for g in data["groups"]] == groups


@pytest.mark.parametrize("suffix", ["html", "csv", "json"])
def test_a_groups_report_holds_only_its_own_files(cpcer, folders, tmp_path, suffix):
    cpcer(*folders, "--group-by", "folder", "--list-errors", "--group-reports", tmp_path / f"out.{suffix}")
    first, second = ((tmp_path / f"out-{name}.{suffix}").read_text(encoding="utf-8") for name in "갑을")
    assert [word in first for word in ("c_2", "튼튼")] == [False, False]
    assert [word in second for word in ("a_1", "b_1", "c_2", "튼튼")] == [False, False, True, True]


def test_a_corrected_delivery_says_what_became_of_the_errors(cpcer, folders, tmp_path):
    earlier = {"old/을/c_2.txt": RIGHT.replace("든든", "튼튼").replace("진행", "진영"), "old/갑/a_1.txt": RIGHT}
    data = cpcer(
        *folders, "--json", "--previous", write_files(tmp_path, earlier) / "old", "--report", tmp_path / "r.xlsx"
    ).data
    book = openpyxl.load_workbook(tmp_path / "r.xlsx")
    assert [row[3:5] for row in book["Errors that were fixed"].values][1:] == [("진행해", "진영해")]
    assert [row[6] for row in book["Error list"].values] == ["Since last round", "Remaining"]
    previous = data["pairs"][2]["previous"]
    assert [previous["plain"]["errors"], *(previous[key] for key in ("fixed", "remaining", "introduced"))] == [
        3,
        1,
        1,
        0,
    ]
    assert ("previous" in data["pairs"][3], codes(data)) == (False, ["no_previous"])
    # The earlier round of two files must not stand beside the total of four.
    assert "Last round" not in cpcer(*folders, "--previous", tmp_path / "old").out.rpartition("4 of 4 scored")[2]


def test_flags_override_a_rules_file_and_the_report_says_so(cpcer, folders, tmp_path):
    rules = tmp_path / "가나은행.cpcer-rules"
    first = cpcer(*folders, "--json", "--unit", "word", "--numbers", "--min-accuracy", "90", "--save-rules", rules).data
    assert cpcer(*folders, "--json", "--rules", rules).data["settings"] == first["settings"] | {"rules": "가나은행"}
    settings = cpcer(*folders, "--json", "--rules", rules, "--unit", "char", "--no-numbers", "--threshold", "3").data[
        "settings"
    ]
    assert [settings[key] for key in ("unit", "numbers", "threshold", "rules")] == [
        "char",
        False,
        3,
        "가나은행 (changed)",
    ]


@pytest.fixture
def long_text():
    rng = random.Random(1)
    words = ["".join(rng.choices("가나다라마바사아자차카타파하거너더러머버", k=3)) for _ in range(600)]
    return [f"A: {' '.join(words[at : at + 10])}\n" for at in range(0, 600, 10)]


def test_a_sample_is_noticed_and_scored_as_an_excerpt(cpcer, tmp_path, long_text):
    write_files(tmp_path, {"r": "".join(long_text[20:26]), "h": "".join(long_text)})
    pair = "score", tmp_path / "r", tmp_path / "h"
    assert "--excerpt" in cpcer(*pair).err
    data = cpcer(*pair, "--excerpt", "--json").data
    assert (data["cp"]["errors"], data["covered"]) == (0, 0.1)
    assert data["excerpts"] == [{"first_line": 21, "last_line": 26, "start": None, "end": None}]
    assert cpcer(*pair, "--excerpt").out.count("Share scored: 10.00%") == 3


def test_cer_leads_when_only_one_side_has_speakers(cpcer):
    out = cpcer("score", REF_FILE, HYP_FILE, "--no-speakers", "hyp").out
    assert (out.startswith("CER "), "CER is the figure to go by" in out) == (True, True)


def test_a_table_is_scored_by_row(cpcer, tmp_path):
    table = write_files(tmp_path, {"set.csv": TABLE}) / "set.csv"
    data = cpcer("score", table, "--json", "--list-errors", "--group-by", "domain").data
    assert (data["plain"]["errors"], data["utterances"]) == (2, {"count": 3, "wrong": 2, "rate": 2 / 3})
    assert (codes(data), [error["sentence"] for error in data["error_list"]]) == (["several_results"], ["u1", "u2"])
    assert [(group["name"], group["pairs"]) for group in data["groups"]] == [("뉴스", 1), ("상담", 2)]
    run = cpcer("score", table, "--hyp-columns", "text=new", "--report", tmp_path / "rows.csv")
    rows = csv.DictReader((tmp_path / "rows.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (run.err, [(row["Sentence"], row["Errors"], row["Hypothesis"]) for row in rows][2]) == (
        "",
        ("u3", "1", "카타하"),
    )
    assert "domain" in cpcer("score", table, "--group-by", "topic").err


@pytest.mark.parametrize(
    ("command", "cause"), [("batch", "give HYP too"), ("score --columns text=new", "--hyp-columns")]
)
def test_a_table_is_never_scored_against_itself(cpcer, tmp_path, command, cause):
    run = cpcer(*command.split(), write_files(tmp_path, {"set.csv": TABLE}) / "set.csv")
    assert (run.status, run.out, cause in run.err) == (2, "", True)


def test_a_comparison_picks_an_engine_in_one_sentence(cpcer, tmp_path):
    rows = "".join(f"u{n},든든보험 가입 {n}번,튼튼보험 가입 {n}번,든든보험 가입 {n}번\n" for n in range(12))
    write_files(tmp_path, {"set.csv": f"id,ref,old,new\n{rows}", "terms.txt": "든든보험"})
    flags = "--terms", tmp_path / "terms.txt", "--report", tmp_path / "r.html", "--report", tmp_path / "r.xlsx"
    data = cpcer("compare", tmp_path / "set.csv", "--json", *flags).data
    assert data["message"].startswith("Pick new (CER 0.00%, Term recall 100.00%): it is 24.49%p better than old (")
    assert (data["differences"][0]["clear"], data["differences"][0]["p_value"] < 0.05) == (True, True)
    assert "튼튼보험 가입 3번" in (tmp_path / "r.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("then", ["id,ref,hyp\nu1,회의,회의\nu2,내일 봐요,매일 봐요", "u2 매일 봐요\nu1 회의"])
def test_a_tables_earlier_round_is_a_table_or_a_list(cpcer, tmp_path, then):
    write_files(tmp_path, {"now.csv": "id,ref,hyp\nu1,회의,회의\nu2,내일 봐요,내일 봐요", "then.csv": then})
    previous = cpcer("score", tmp_path / "now.csv", "--previous", tmp_path / "then.csv", "--json").data["previous"]
    assert (previous["plain"]["errors"], previous["fixed"], previous["remaining"]) == (1, 1, 0)


def test_a_large_test_set_has_its_findings_on_request(cpcer, tmp_path):
    write_files(tmp_path, {"r": "가 나\n" * 1001, "h": "가 다\n" * 1001})
    pair = "score", tmp_path / "r", tmp_path / "h", "--by-utterance"
    brief, full = cpcer(*pair, "--json").data, cpcer(*pair, "--json", "--list-errors").data
    assert (brief["misattributed"], "frequent_errors" in brief, brief["cp"]) == ([], False, full["cp"])
    assert (full["frequent_errors"][0]["count"], len(full["error_list"]), len(full["sentences"])) == (1001,) * 3
    assert "1,001 of 1,001 have an error" in cpcer(*pair, "--no-text").out


def test_real_sentences_have_the_counts_of_jiwer(cpcer, real_data):
    data = cpcer("compare", real_data / "sentences" / "fleurs-ko.csv", "--json").data
    assert [system["total"]["plain"]["errors"] for system in data["systems"]] == [114, 130, 149]


def test_each_side_takes_its_own_layout(cpcer, tmp_path):
    write_files(tmp_path, {"r": "<<갑>> 가나다\n<<을>> 라마\n", "h": "1 @ 00:01\n가나다\n2 @ 00:05\n라바\n"})
    layouts = "--layout", "<<{speaker}>> {text}", "--hyp-layout", r"{speaker} @ {time}\n{text}"
    data = cpcer("score", tmp_path / "r", tmp_path / "h", "--json", *layouts).data
    assert (data["cp"]["errors"], data["cp"]["length"], len(data["speakers"])) == (1, 5, 2)
    run = cpcer("score", tmp_path / "r", tmp_path / "h", *layouts[:2])
    assert (run.status, "--hyp-layout" in run.err) == (2, True)


def test_every_hint_is_for_a_code_that_exists():
    files = (file for file in PACKAGE.rglob("*.py") if file.name != "hints.py")
    source = "".join(file.read_text(encoding="utf-8") for file in files)
    assert [code for code in FLAG_BY_CODE if json.dumps(code) not in source] == []


def test_a_test_sets_groups_follow_verdicts_and_faults(cpcer, tmp_path):
    rows = "id,reference,result,domain\nu1,금리는 3.5%입니다,금리는 35%입니다,금융\nu2,가나다 라마,가나다 라바,뉴스\n"
    table = write_files(tmp_path, {"set.csv": rows}) / "set.csv"
    options = "score", table, "--json", "--group-by", "domain", "--threshold", "5", "--fail-on", "numbers"
    data = cpcer(*options, "--list-errors").data
    assert [(group["name"], group["passed"]) for group in data["groups"]] == [("금융", False), ("뉴스", False)]
    verdicts = "id,verdict\n" + "".join(f"{error['id']},accept\n" for error in data["error_list"])
    groups = cpcer(*options, "--verdicts", write_files(tmp_path, {"v.csv": verdicts}) / "v.csv").data["groups"]
    assert [(group["passed"], group["total"]["reviewed"]["plain"]["errors"]) for group in groups] == [(True, 0)] * 2


def test_swapped_names_fail_a_file_also_when_speakers_are_matched_by_name(cpcer, tmp_path):
    write_files(tmp_path, {"ref/a.txt": RIGHT, "hyp/a.txt": SWAPPED})
    options = "--json", "--speakers-by-name", "--fail-on", "names"
    batch = "batch", tmp_path / "ref", tmp_path / "hyp", *options
    (pair,) = cpcer(*batch, "--list-errors").data["pairs"]
    assert pair["reasons"] == ["names"]
    write_files(
        tmp_path, {"v.csv": "id,verdict\n" + "".join(f"{error['id']},reference\n" for error in pair["error_list"])}
    )
    assert cpcer(*batch, "--verdicts", tmp_path / "v.csv").data["pairs"][0]["reasons"] == []


def test_an_empty_sample_does_not_pass(cpcer, tmp_path):
    write_files(tmp_path, {"ref/a.txt": RIGHT, "hyp/a.txt": RIGHT, "ref/b.txt": "(중략)", "hyp/b.txt": RIGHT})
    data = cpcer("batch", tmp_path / "ref", tmp_path / "hyp", "--json", "--excerpt", "--threshold", "5").data
    assert ([pair["passed"] for pair in data["pairs"]], codes(data)) == ([True, False], ["empty_reference"])


def test_a_delivery_against_itself_is_noticed(cpcer, tmp_path):
    write_files(
        tmp_path, {"a.txt": RIGHT, "b.txt": RIGHT, "pairs.csv": "reference,hypothesis\na.txt,a.txt\nb.txt,a.txt"}
    )
    assert codes(cpcer("batch", "--pairs", tmp_path / "pairs.csv", "--json").data) == ["same_file"]

"""What a delivery's result is when only a part of it was checked, and what a work file passes on."""

import json
import random

import pytest

from cpcer_desktop.project.storage.work_file import read_project
from tests.helpers import write_files

_RANDOM = random.Random(1)
LINES = ["A: " + " ".join("".join(_RANDOM.choices("가나다라마바사아자", k=4)) for _ in range(5)) for _ in range(20)]
WHOLE, PART = "\n".join(LINES), "\n".join(LINES[5:10])
WRONG_PART = "\n".join([*LINES[5:7], "A: " + "호호호호 " * 5, *LINES[8:10]])
LIMIT = "--excerpt", "--threshold", "5"
ESTIMATE = "--decide-by", "estimate"


def batch(folder, references):
    files = {f"hyp/{name}.txt": WHOLE for name in references}
    write_files(folder, files | {f"ref/{name}.txt": text for name, text in references.items()})
    return "batch", folder / "ref", folder / "hyp"


@pytest.mark.parametrize(
    ("reference", "flags", "result"),
    [
        (PART, LIMIT, "undecided"),
        (PART, (*LIMIT, *ESTIMATE), "pass"),
        (PART, ("--excerpt", "--fail-on", "numbers"), "undecided"),
        (WRONG_PART, LIMIT, "fail"),
        (WRONG_PART, (*LIMIT, *ESTIMATE), "fail"),
        (WHOLE, LIMIT, "pass"),
        (WHOLE, ("--threshold", "5"), "pass"),
    ],
    ids=["part", "estimate", "no limit", "wrong", "wrong estimate", "whole excerpt", "whole"],
)
def test_an_excerpt_can_fail_but_passes_only_by_estimate(cpcer, tmp_path, reference, flags, result):
    delivery = cpcer(*batch(tmp_path, {"갑/a": reference}), *flags, "--group-by", "folder", "--json")
    pair = cpcer("score", tmp_path / "ref/갑/a.txt", tmp_path / "hyp/갑/a.txt", *flags, "--json")
    judged = [delivery.data["acceptance"], *delivery.data["groups"], *delivery.data["pairs"]]
    for data in [*judged, pair.data, pair.data["acceptance"]]:
        assert (data["result"], data["passed"]) == (result, result == "pass")
    assert delivery.status == pair.status == (result != "pass")
    assert delivery.data.get("interval") is None


def test_an_excerpt_without_a_limit_has_no_result(cpcer, tmp_path):
    run = cpcer(*batch(tmp_path, {"a": PART}), "--excerpt", "--json")
    assert (run.status, "acceptance" in run.data, run.data["pairs"][0]["result"]) == (0, False, None)


def test_each_group_is_decided_on_what_was_checked_of_it(cpcer, tmp_path):
    command = *batch(tmp_path, {"1/a": WHOLE, "2/b": PART, "3/c": WRONG_PART}), *LIMIT, "--group-by", "folder"
    data = cpcer(*command, "--json").data
    assert [group["result"] for group in data["groups"]] == ["pass", "undecided", "fail"]
    assert (data["acceptance"]["result"], data["interval"]) == ("undecided", None)
    output = cpcer(*command, "--lang", "en").out
    assert "Pass 1 · Fail 1 · Not decided 1" in output
    assert "Groups that are over the limit on their own: 3." in output


def test_a_test_sets_groups_are_undecided_when_sentences_were_left_out(cpcer, tmp_path):
    sentences = [f"utt_{number:03} {line[3:]}" for number, line in enumerate(LINES)]
    labels = "id,domain\n" + "".join(f"utt_{number:03},뉴스\n" for number in range(20))
    write_files(tmp_path, {"r.txt": "\n".join(sentences[:5]), "h.txt": "\n".join(sentences), "labels.csv": labels})
    flags = *LIMIT, "--by-utterance", "--group-by", "domain", "--labels", tmp_path / "labels.csv", "--json"
    data = cpcer("score", tmp_path / "r.txt", tmp_path / "h.txt", *flags).data
    assert [(group["name"], group["result"]) for group in data["groups"]] == [("뉴스", "undecided")]


def test_mending_only_the_known_excerpts_does_not_pass_round_two(cpcer, tmp_path):
    write_files(tmp_path, {"first/a.txt": WHOLE.replace(LINES[7], "A: 호호호호")})
    run = cpcer(*batch(tmp_path, {"a": PART}), *LIMIT, "--previous", tmp_path / "first", "--json")
    assert (run.status, run.data["total"]["cp"]["errors"], run.data["acceptance"]["result"]) == (1, 0, "undecided")


@pytest.mark.parametrize("suffix", ["html", "csv", "json"])
def test_reports_say_how_the_result_was_decided(cpcer, tmp_path, suffix):
    report = tmp_path / f"report.{suffix}"
    for flags, sentence in (((), "Not decided: only a part"), (ESTIMATE, "Pass, by the sample’s own figure.")):
        run = cpcer(*batch(tmp_path, {"a": PART}), *LIMIT, *flags, "--report", report, "--lang", "en")
        assert sentence in run.out
        assert sentence in report.read_text("utf-8")
        report.unlink()


def test_the_rule_is_kept_in_rules_files_and_work_files(cpcer, tmp_path):
    command, rules, work = batch(tmp_path, {"a": PART}), tmp_path / "r.cpcer-rules", tmp_path / "w.cpcer"
    cpcer(*command, *LIMIT, *ESTIMATE, "--save-rules", rules, "--save", work)
    assert (cpcer(*command, "--rules", rules).status, cpcer("show", work).status) == (0, 0)
    cpcer(*command, "--rules", rules, "--decide-by", "confidence", "--save", work)
    assert (cpcer("show", work).status, cpcer("show", work, *ESTIMATE).status) == (1, 0)


def test_the_seed_is_random_unless_given_and_repeats_its_draw(cpcer, tmp_path):
    folder, path = write_files(tmp_path / "hyp", {"a.txt": WHOLE, "b.txt": WHOLE}), tmp_path / "w.cpcer"

    def draw(*flags):
        seed = cpcer("sample", folder, "--percent", "10", "--save", path, "--json", *flags).data["sample"]["seed"]
        work = read_project(path)
        assert work.sample.seed == seed
        return seed, work.sample.segments

    draws = [draw() for _ in range(3)]
    assert len({seed for seed, _ in draws}) > 1
    assert draw("--seed", draws[0][0]) == draws[0]
    assert draw("--seed", 0)[0] == 0


def test_a_stored_comment_reaches_the_manager_but_not_the_groups(cpcer, tmp_path):
    comment, work = "을과는 재계약하지 않겠습니다", tmp_path / "w.cpcer"
    command = *batch(tmp_path, {"갑/a": WHOLE}), "--group-by", "folder", "--comment", comment
    cpcer(*command, "--save", work, "--group-reports", tmp_path / "asked.json")
    assert json.loads((tmp_path / "asked-갑.json").read_bytes())["about"]["comment"] == comment
    for suffix in ("html", "json", "csv"):
        cpcer("show", work, "--report", tmp_path / f"all.{suffix}", "--group-reports", tmp_path / f"back.{suffix}")
        assert comment not in (tmp_path / f"back-갑.{suffix}").read_text("utf-8")
    assert comment in (tmp_path / "all.html").read_text("utf-8")

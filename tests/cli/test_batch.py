import json

import pytest

from tests.helpers import HYP, HYP_FILE, REF, REF_FILE, delivery, write_files


def test_a_partial_delivery_says_so(cpcer, tmp_path):
    folders = delivery(tmp_path)
    run = cpcer("batch", *folders, "--json")
    assert run.status == 1
    assert [pair["status"] for pair in run.data["pairs"]] == ["scored", "scored", "unpaired", "failed"]
    assert (run.data["total"]["cp"]["rate"], run.data["mean"]["cp"]) == (0.1, pytest.approx(1 / 18))
    assert "JSON" in run.data["pairs"][3]["error"]
    assert "2 of 4 scored" in cpcer("batch", *folders).out


@pytest.mark.parametrize(("flags", "status"), [([], 0), (["--threshold", "11.12"], 0), (["--threshold", "11.11"], 1)])
def test_the_exit_status_follows_the_threshold(cpcer, flags, status):
    assert cpcer("batch", REF_FILE, HYP_FILE, *flags).status == status


def test_nothing_paired_is_one_message(cpcer, tmp_path):
    write_files(tmp_path, {"r/a.txt": REF, "h/b.txt": HYP})
    run = cpcer("batch", tmp_path / "r", tmp_path / "h")
    assert (run.status, run.out) == (2, "")
    assert "Nothing could be paired" in run.err


def test_a_pairing_list(cpcer, tmp_path):
    write_files(tmp_path, {"x.txt": REF, "y.txt": HYP, "pairs.csv": "reference;hypothesis\nx.txt;y.txt\n"})
    assert cpcer("batch", "--pairs", tmp_path / "pairs.csv", "--json").data["total"]["cp"]["errors"] == 5


def test_real_recordings_pair_by_id(cpcer, real_data):
    total = cpcer("batch", *(real_data / "meeteval" / f"{side}.seglst.json" for side in ("ref", "hyp")), "--json").data[
        "total"
    ]
    assert [(total[metric]["errors"], total[metric]["length"]) for metric in ("plain", "cp")] == [(35, 403), (103, 403)]


def test_timed_totals_sum_counts_and_durations(cpcer, tmp_path):
    def recording(end):
        return json.dumps([{"speaker": "A", "start": 0, "end": end, "text": "가나"}])

    write_files(
        tmp_path,
        {
            "a.ref.json": recording(10),
            "a.hyp.json": recording(9),
            "b.ref.json": recording(30),
            "b.hyp.json": recording(27),
        },
    )
    total = cpcer("batch", tmp_path, tmp_path, "--timed", "--json").data["total"]
    assert total["der"] == {"rate": 0.1, "missed": 4, "false_alarm": 0, "confusion": 0, "total": 40}
    assert total["tcp"]["length"] == 4


def test_compare_ranks_and_warns(cpcer, tmp_path):
    write_files(
        tmp_path, {f"{side}/{n}.txt": text for n in "ab" for side, text in (("r", REF), ("old", HYP), ("new", REF))}
    )
    folders = [tmp_path / name for name in ("r", "old", "new")]
    reports = [flag for suffix in ("html", "xlsx", "csv", "json") for flag in ("--report", tmp_path / f"out.{suffix}")]
    run = cpcer("compare", *folders, "--json", *reports)
    assert [(system["name"], system["total"]["cp"]["errors"]) for system in run.data["systems"]] == [
        ("new", 0),
        ("old", 10),
    ]
    assert run.data["differences"][0]["difference"] == pytest.approx(-5 / 45)
    assert json.loads((tmp_path / "out.json").read_bytes()) == run.data
    assert "too few recordings to tell" in (tmp_path / "out.html").read_text(encoding="utf-8")
    assert "Too few recordings" in cpcer("compare", *folders).out

"""A sample of real recordings counts what was never typed."""

import csv
import json
import shutil
import subprocess
import sys
from itertools import pairwise

import pytest

from tests.helpers import write_files


@pytest.fixture
def talk(real_data, tmp_path_factory):
    """A real talk of two minutes, and its words with their true times."""
    tool, out = real_data.parent / "tools" / "make_recording.py", tmp_path_factory.getbasetemp() / "sampled_talk"
    if not (tool.exists() and shutil.which("ffmpeg")):
        pytest.skip("no way to make a recording")
    if not out.with_suffix(".json").exists():
        subprocess.run([sys.executable, tool, out, "--seconds", "100"], check=True)
    return out.with_suffix(".wav"), json.loads(out.with_suffix(".json").read_text("utf-8"))["words"]


@pytest.fixture
def inspect(cpcer, talk, tmp_path):
    """Draw every segment, and correct each to the words that are really said between its times."""
    recording, words = talk

    def inspect(typed, model, names=("a",)):
        folder = write_files(tmp_path / "hyp", {"a.txt": " ".join(word["text"] for word in typed)})
        for name in names:
            shutil.copy(recording, folder / f"{name}.wav")
        flags = "--percent", "100", "--min-accuracy", "80", "--seed", "5", "--model", model, "--json"
        segments = cpcer("sample", folder, "--save", tmp_path / "w.cpcer", *flags).data["sample"]["segments"]
        with (tmp_path / "t.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerow(["id", "text"])
            for segment in segments:
                said = (w["text"] for w in words if segment["start"] <= (w["start"] + w["end"]) / 2 < segment["end"])
                csv.writer(file).writerow([segment["id"], " ".join(said)])
        data = cpcer("show", tmp_path / "w.cpcer", "--corrections", tmp_path / "t.csv", "--json").data
        ordered = sorted((segment for segment in segments if segment["name"] == "a"), key=lambda item: item["start"])
        assert " ".join(segment["text"] for segment in ordered).split() == [word["text"] for word in typed]
        assert all(first["end"] == second["start"] for first, second in pairwise(ordered))
        assert (ordered[0]["start"], data["sample"]["covers"]) == (0, "recordings")
        return data

    return inspect


def share_of(part, words):
    return sum(len(word["text"]) for word in part) / sum(len(word["text"]) for word in words)


def test_a_complete_transcript_passes_and_the_model_does_not_change_the_draw(inspect, talk, speech_model):
    heard, estimated = (inspect(talk[1], model) for model in (speech_model, "none"))
    assert (heard["acceptance"]["result"], heard["acceptance"]["estimate"] < 0.06) == ("pass", True)
    assert [item["id"] for item in heard["sample"]["segments"]] == [
        item["id"] for item in estimated["sample"]["segments"]
    ]


def test_a_skipped_passage_lowers_the_estimate_by_its_share(inspect, talk, speech_model):
    skipped = [word for word in talk[1] if 40 <= word["start"] < 75]
    data = inspect([word for word in talk[1] if word not in skipped], speech_model)
    assert data["acceptance"]["estimate"] == pytest.approx(share_of(skipped, talk[1]), abs=0.06)
    assert "rate" in data["acceptance"]["reasons"]


def test_a_transcript_that_stops_early_lowers_the_estimate_without_a_model(inspect, talk):
    data = inspect(talk[1][: len(talk[1]) // 3], "none")
    assert (data["acceptance"]["result"], data["acceptance"]["estimate"] > 0.6) == ("fail", True)


def test_an_undelivered_file_lowers_the_estimate(inspect, talk):
    data = inspect(talk[1], "none", names=("a", "b"))
    undelivered = next(pair for pair in data["pairs"] if pair["name"] == "b")
    assert (undelivered["result"], undelivered["reasons"]) == ("fail", ["no_transcript"])
    assert undelivered["cp"]["errors"] == undelivered["cp"]["length"] == data["total"]["cp"]["length"] / 2
    assert (data["acceptance"]["result"], data["acceptance"]["estimate"] >= 0.5) == ("fail", True)

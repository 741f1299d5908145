"""Drawing a sample of segments, correcting it from a table, and deciding a delivery by it."""

import random
import shutil
from collections import Counter

import openpyxl
import pytest

from tests.cli.conftest import RIGHT, WRONG
from tests.helpers import DATA, write_files


def transcript(seed, turns=60, error_rate=0.0, is_timed=False):
    generator = random.Random(seed)

    def word():
        letters = generator.choices("나다라마바사아자차카타파하고노도로모보소", k=generator.randint(1, 5))
        return "".join(WRONG if generator.random() < error_rate else letter for letter in letters)

    lines = (" ".join(word() for _ in range(generator.randint(1, 22))) for _ in range(turns))
    return "".join(
        f"[{number // 6:02}:{number % 6}0] " * is_timed + f"{('상담사', '고객')[number % 2]}: {line}.\n"
        for number, line in enumerate(lines)
    )


def delivery(error_rate, folder="", files=12):
    return {f"{folder}{number}.txt": transcript(f"{folder}{number}", error_rate=error_rate) for number in range(files)}


@pytest.mark.parametrize(("error_rate", "result", "status"), [(0.02, "pass", 0), (0.1, "fail", 1)])
def test_the_default_sample_decides_a_clear_delivery(draw, check, error_rate, result, status):
    segments = draw(delivery(error_rate), "--min-accuracy", "95")
    run = check(segments)
    acceptance, total = run.data["acceptance"], run.data["total"]["cp"]
    assert (run.status, acceptance["result"], acceptance["passed"], acceptance["more"]) == (
        status,
        result,
        not status,
        0,
    )
    assert total["errors"] == sum(segment["text"].count(WRONG) for segment in segments)
    low, high = run.data["interval"]
    assert low <= total["rate"] <= high
    assert high <= 0.05 if result == "pass" else low > 0.05
    assert "covers only the delivered text" in acceptance["message"]
    assert {pair["result"] for pair in run.data["pairs"]} == {None}


def test_a_few_segments_pass_only_by_their_own_figure(draw, check):
    segments = draw(delivery(0.01), "--min-accuracy", "95", "--segments", "10")
    run = check(segments)
    assert (run.status, run.data["acceptance"]["result"], run.data["acceptance"]["more"] > 30) == (1, "undecided", True)
    run = check(segments, "--decide-by", "estimate")
    assert (run.status, run.data["acceptance"]["message"].startswith("Pass, by the sample’s own figure")) == (0, True)
    assert check([], "--decide-by", "estimate").data["acceptance"]["result"] == "undecided"


@pytest.mark.parametrize("shape", ["turns", "timed", "prose", "no spaces"])
def test_segments_cover_the_text_once(draw, check, shape):
    text = transcript(1, error_rate=0.04, is_timed=shape == "timed")
    speech = " ".join(line.partition(": ")[2] for line in text.splitlines())
    text = {"prose": speech, "no spaces": speech.replace(" ", "")}.get(shape, text)
    segments = draw({"a.txt": text}, "--percent", "100", "--threshold", "5")
    letters = [segment["text"].replace(" ", "") for segment in segments]
    assert "".join(sorted(letters, key=speech.replace(" ", "").index)) == speech.replace(" ", "")
    assert all(25 <= len(part.replace(".", "")) <= 55 for part in letters)
    if shape in ("turns", "timed"):
        assert all(segment["text"].split()[0] in text.splitlines()[segment["line"] - 1] for segment in segments)
        assert all((segment["start"] is not None) == (shape == "timed") for segment in segments)
    rate = speech.count(WRONG) / len(speech.replace(" ", "").replace(".", ""))
    assert check(segments).data["interval"] == [rate, rate]


def test_adding_segments_continues_the_same_order(cpcer, draw, tmp_path):
    files = delivery(0)
    whole = draw(files, "--segments", "40")
    assert draw(files, "--segments", "15") == whole[:15]
    assert cpcer("sample", tmp_path / "w.cpcer", "--segments", "25", "--json").data["sample"]["segments"] == whole
    assert not {segment["id"] for segment in whole} & {segment["id"] for segment in draw(files, seed=2)}


def test_every_letter_is_about_as_likely_to_come_first(tmp_path):
    from cpcer_desktop.project.sample.draw import Sample, SampledFile

    sizes = {"long": [30, 50, 40], "short": [40]}
    firsts = Counter()
    for seed in range(4000):
        sample = Sample(seed, tuple(SampledFile(name, seed, sum(parts), 1, "") for name, parts in sizes.items()))
        order = list(sample.next_segments(lambda file: (sizes[file.name], lambda _: None)))
        firsts[order[0].name, order[0].index] += 1
        firsts["second"] += order[1].name == "short"
    shares = [firsts[name, index] / 4000 for name, parts in sizes.items() for index in range(len(parts))]
    assert shares == pytest.approx([3 / 16, 5 / 16, 4 / 16, 4 / 16], abs=0.02)
    assert firsts["second"] / 4000 == pytest.approx(3 / 16 * 4 / 13 + 5 / 16 * 4 / 11 + 4 / 16 * 4 / 12, abs=0.02)


def test_minutes_draw_as_much_in_all_as_that_from_each_file(draw):
    segments = draw(delivery(0, files=4) | {"short.txt": "네 알겠습니다"}, "--minutes", "2")
    assert sum(len(segment["text"]) + 1 for segment in segments) == pytest.approx(4 * 800, rel=0.04)


def test_a_skipped_segment_ends_the_sample(draw, check):
    segments = draw(delivery(0), "--min-accuracy", "95")
    acceptance = check(segments[:5] + segments[6:]).data["acceptance"]
    assert (acceptance["result"], acceptance["segments"]) == ("undecided", 5)
    assert "wait for an earlier one before they count: 144" in acceptance["message"]


def test_hearing_more_of_one_group_does_not_change_the_total(cpcer, draw, check, tmp_path):
    flags = "--min-accuracy", "95", "--group-by", "folder", "--segments", "20"
    segments = draw(delivery(0, "갑/") | delivery(0.12, "을/", files=3), *flags)
    before = check(segments).data
    more = cpcer("sample", tmp_path / "w.cpcer", "--segments", "40", "--for-group", "을", "--json").data
    after = check(more["sample"]["segments"]).data
    assert after["acceptance"]["segments"] - before["acceptance"]["segments"] < 3
    assert [(group["name"], group["result"]) for group in after["groups"]] == [("갑", "undecided"), ("을", "fail")]
    assert after["groups"][1]["segments"] == before["groups"][1]["segments"] + 40


def test_a_corrected_group_is_drawn_afresh_and_the_others_keep_their_result(cpcer, draw, check, tmp_path):
    files = delivery(0, "갑/") | delivery(0.12, "을/")
    segments = draw(files, "--min-accuracy", "95", "--group-by", "folder", "--segments", "200")
    first = check(segments, "--save", tmp_path / "w.cpcer").data
    assert [group["result"] for group in first["groups"]] == ["pass", "fail"]
    corrected = {name: text.replace(WRONG, RIGHT) for name, text in files.items() if name.startswith("을")}
    again = "sample", write_files(tmp_path / "again", corrected), "--previous", tmp_path / "w.cpcer", "--json"
    assert "know the segments" in cpcer(*again, "--save", tmp_path / "2.cpcer", "--seed", "1").err
    second = cpcer(*again, "--save", tmp_path / "2.cpcer").data
    assert [group["result"] for group in second["groups"]] == ["pass", "undecided"]
    assert (second["acceptance"]["result"], second["groups"][1]["seed"] != 1) == ("undecided", True)
    previous = second["total"]["previous"]
    assert (previous["remaining"], previous["introduced"]) == (0, 0)
    assert previous["fixed"] > 100 < previous["words_changed_outside"]
    old = check([segment for segment in segments if segment["name"].startswith("을")], work="2.cpcer")
    assert (old.data["acceptance"]["result"], "match no segment" in old.err) == ("undecided", True)
    new = [segment for segment in second["sample"]["segments"] if not segment["checked"]]
    assert check(new, work="2.cpcer").data["acceptance"]["result"] == "pass"


def test_checked_segments_are_kept_on_request_and_then_not_overwritten(cpcer, draw, check, tmp_path):
    segments, work = draw(delivery(0.02, files=2), "--segments", "4"), tmp_path / "w.cpcer"
    total = check(segments[:3], "--save", work).data["total"]
    stored = cpcer("show", work, "--json").data
    assert ([segment["checked"] for segment in stored["sample"]["segments"]], stored["total"]) == (
        [True, True, True, False],
        total,
    )
    run = cpcer("sample", tmp_path / "hyp", "--save", work)
    assert (run.status, "would be lost" in run.err) == (2, True)


def test_a_changed_number_fails_its_file_if_the_rules_say_so(cpcer, draw, tmp_path):
    (segment,) = draw({"a.txt": "상담사: 요금은 3만 원입니다"}, "--fail-on", "numbers")
    write_files(tmp_path, {"t.csv": f"검수 결과\n\nID;Text\n{segment['id'].upper()};상담사: 요금은 4만 원입니다\n"})
    data = cpcer("show", tmp_path / "w.cpcer", "--corrections", tmp_path / "t.csv", "--json").data
    assert (data["total"]["cp"]["errors"], data["pairs"][0]["reasons"]) == (1, ["numbers"])
    assert (data["acceptance"]["result"], data["pairs"][0]["corrections"][0]["category"]) == ("fail", "number")


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("id,verdict\n{id},네", "needs a header"),
        ("id,text\n{id},네\n{id},예", "correct one segment differently"),
        ("id,text\n,네", "no id"),
        ("id,text\n{id},네, 맞습니다", "more cells"),
    ],
)
def test_a_faulty_table_is_refused_by_its_cause(cpcer, draw, tmp_path, table, cause):
    (segment,) = draw({"a.txt": "네 맞습니다"})
    write_files(tmp_path, {"t.csv": table.format(id=segment["id"])})
    run = cpcer("show", tmp_path / "w.cpcer", "--corrections", tmp_path / "t.csv")
    assert (run.status, cause in run.err) == (2, True)


@pytest.mark.parametrize(
    ("text", "flags", "is_said"),
    [
        ("상담사: 네\n고객: 예\n상담사: 네", [], True),
        ("상담사: 네\n고객: 예", ["--judge", "plain"], False),
        ("네", [], False),
    ],
)
def test_the_promise_says_how_it_counts_wrong_speakers_where_they_count(draw, check, tmp_path, text, flags, is_said):
    check(draw({"a.txt": text}, "--min-accuracy", "95", *flags), "--report", tmp_path / "r.html")
    assert ("under the wrong speaker once" in (tmp_path / "r.html").read_text(encoding="utf-8")) == is_said


def test_the_managers_page_has_the_seed_and_the_promise_and_no_text_on_request(draw, check, tmp_path):
    segments = draw(delivery(0.02, "갑/"), "--min-accuracy", "95", "--group-by", "folder", seed=4711)
    reports = [flag for name in ("r.html", "r.xlsx", "r.csv") for flag in ("--report", tmp_path / name)]
    assert check(segments, *reports, "--group-reports", tmp_path / "g.html").status == 0
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert all(
        words in page for words in ("Pass. Estimated accuracy", "4711", "at most 5% of the time", "checked: 150")
    )
    assert (WRONG in page, "Corrections" in openpyxl.load_workbook(tmp_path / "r.xlsx").sheetnames) == (True, True)
    run = check(segments, *reports, "--no-text", "--list-errors")
    assert not any(
        WRONG in text for text in (run.out, *((tmp_path / n).read_text("utf-8") for n in ("r.html", "r.csv")))
    )


def test_samples_of_the_last_release_open_whole_as_excerpts(cpcer, tmp_path):
    path = shutil.copy(DATA / "stored" / "samples-1.cpcer", tmp_path)
    data = cpcer("show", path, "--json", "--list-errors").data
    struck, judged, unchecked = data["pairs"]
    assert (data["sample"], data["interval"]) == ({"amount": 50, "unit": "percent", "seed": 3}, None)
    assert (struck["cp"]["errors"], struck["cp"]["length"], judged["reviewed"]["cp"]["errors"]) == (8, 53, 3)
    assert [error["note"] for error in judged["error_list"] if error["verdict"] == "accept"] == ["둘 다 맞음"]
    assert (unchecked["status"], data["acceptance"]["result"]) == ("unchecked", "undecided")
    assert "has no segments" in cpcer("sample", path, "--segments", "5").err


def test_drawing_names_the_one_file_that_cannot_be_read(cpcer, tmp_path):
    folder = write_files(tmp_path / "hyp", {"good.txt": transcript(1, 4), "broken.docx": b"PK\x03\x04\0\0 cut off"})
    run = cpcer("sample", folder, "--save", tmp_path / "w.cpcer")
    assert (run.status, "broken.docx: Unreadable" in run.err) == (1, True)


def test_the_korean_page_names_the_interval_and_puts_the_promise_first(draw, check, tmp_path):
    check(draw(delivery(0.02), "--min-accuracy", "95"), "--lang", "ko", "--report", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert all(words in page for words in ("% (추정 범위 ", "전체 분량 ", ">기준에 못 미치는 납품본이"))

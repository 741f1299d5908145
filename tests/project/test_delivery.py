import multiprocessing
import os
import random
from fractions import Fraction

import pytest

from cpcer_desktop import Counts, InputError, ReadOptions, Settings
from cpcer_desktop.project import totals as tallies
from cpcer_desktop.project.base import load_sources
from cpcer_desktop.project.batch_scoring import inspect_job, score_project, totals_in_detail
from cpcer_desktop.project.file_result import DetailLevel
from cpcer_desktop.project.pair_side import recheck_files
from cpcer_desktop.project.rules import Rules, format_percent, parse_percent
from cpcer_desktop.project.totals import Grouping, grouping_by
from cpcer_desktop.scoring.result import Metrics
from cpcer_desktop.tasks.workers import run_in_workers
from tests.helpers import HYP, REF, delivery, random_turns, write_files
from tests.project.helpers import collect, counts, delivery_of, ids, scored
from tests.stored_excerpts import give_excerpts


def both(name, reference, hypothesis):
    return {f"ref/{name}": reference, f"hyp/{name}": hypothesis}


def test_the_total_sums_counts_and_a_bad_file_fails_alone(tmp_path):
    delivery(tmp_path)
    work = delivery_of(tmp_path)
    score_project(work)
    totals = work.totals()
    assert [outcome.status for outcome in totals.file_results] == ["scored", "scored", "unpaired", "failed"]
    assert (totals.total.cp.errors, totals.total.cp.length, totals.is_complete) == (5, 50, False)
    assert totals.mean_cp == pytest.approx(5 / 45 / 2)
    assert (sum(tallies.histogram(totals).bins), tallies.histogram(totals).bins[11]) == (2, 1)
    assert [(frequent.change, frequent.files) for frequent in tallies.frequent_errors(totals, 1)] == [
        (("예산입니다", "예상입니다"), ((0, 1),))
    ]
    work.set_rules(Rules(threshold=Fraction(20)))
    assert (work.totals().passed, work.totals().reasons) == (False, [("unpaired", 1), ("unreadable", 1)])


def test_a_bad_file_among_many_short_ones_fails_alone(tmp_path, monkeypatch):
    monkeypatch.setattr("cpcer_desktop.project.batch_scoring.available_cores", lambda: 1)  # so that they go in bundles
    for number in range(40):
        write_files(tmp_path, both(f"{number}.txt", "가" * 50, "\0\0\1" if number == 17 else "가" * (50 - number)))
    work = delivery_of(tmp_path)
    score_project(work)
    errors = [outcome.summary and outcome.summary.metrics.plain.errors for outcome in work.totals().file_results]
    assert errors == [None if number == 17 else number for number in range(40)]
    assert work.totals().file_results[17].error.code == "not_text"


def test_missing_results_count_as_empty_on_request_but_unreadable_ones_never(tmp_path):
    delivery(tmp_path)
    work = delivery_of(tmp_path, Rules(missing="empty"))
    score_project(work)
    totals = work.totals()
    assert (totals.total.cp.errors, totals.total.cp.length, totals.counted_as_empty) == (9, 54, 1)
    assert totals.file_results[3].status == "failed"


@pytest.mark.parametrize(
    ("threshold", "errors", "length", "passes"),
    [
        ("10", 1, 10, True),
        ("10", 10_001, 100_000, False),
        ("7", 7, 100, True),
        ("0.1 %", 1, 1000, True),
        ("50", 1, 0, False),
    ],
)
def test_the_threshold_is_decided_on_exact_counts(threshold, errors, length, passes):
    metrics = Metrics(cp=Counts(length, insertions=errors))
    assert Rules(threshold=parse_percent(threshold)).is_within_limit(metrics) is passes


def test_percentages_as_typed():
    typed = "１２.５％", "1,5", "-1", "nan", "1,500", ""
    assert [parse_percent(text) for text in typed] == [Fraction(25, 2), Fraction(3, 2), None, None, None, None]
    assert [format_percent(parse_percent(text)) for text in ("0", "100", ".125", "97.50")] == [
        "0",
        "100",
        "0.125",
        "97.5",
    ]


def die_at_seven(number):
    if number == 7:
        os._exit(1)
    return -number


def test_a_dead_worker_fails_its_own_item():
    others = set(multiprocessing.active_children())
    results = dict(run_in_workers(die_at_seven, range(20), workers=1))
    assert results.pop(7).code == "process_died"
    assert results == {index: -index for index in range(20) if index != 7}
    assert set(multiprocessing.active_children()) == others


@pytest.mark.parametrize("is_held", [False, True])
def test_what_makes_a_result_stale(tmp_path, is_held):
    work = delivery_of(write_files(tmp_path, both("a.txt", REF, HYP)))
    (pair,) = work.pairs
    assert pair.state == "waiting"
    scored(work)
    if is_held:
        work.cache_sources(load_sources(work.unloaded_files()))
    for change, state in (
        (lambda: work.set_rules(Rules(threshold=Fraction(5))), "current"),
        (lambda: work.set_rules(Rules(Settings(unit="word"))), "stale"),
        (lambda: work.set_rules(Rules(no_speakers=frozenset({"ref"}))), "stale"),
        (lambda: work.set_options([pair], "ref", ReadOptions(format="prose")), "stale"),
    ):
        change()
        assert pair.state == state
        work.history.undo()
        assert pair.state == "current"
    pair.hyp.path.write_text(REF, encoding="utf-8")
    work.update_file_states(recheck_files(work.watched_files()))
    assert (pair.state, work.totals().summaries) == ("stale", [])
    assert counts(scored(work).total) == (0, 0, 45)


def test_a_side_file_is_watched_too(tmp_path):
    turns = '{"dataSet": {"dialogs": [{"speaker": "1", "textPath": "D50/S1/0001.txt"}]}}'
    work = delivery_of(write_files(tmp_path, {"ref/S1.json": turns, "ref/0001.txt": "네", "hyp/S1.txt": "네"}))
    first = scored(work).file_results[0].hashes
    write_files(tmp_path, {"ref/0001.txt": "아니요"})
    work.update_file_states(recheck_files(work.watched_files()))
    assert work.pairs[0].state == "stale"
    assert scored(work).file_results[0].hashes[0] != first[0]


def test_a_report_refuses_a_file_that_changed_unnoticed(tmp_path):
    totals = scored(delivery_of(write_files(tmp_path, both("a.txt", REF, HYP))))
    write_files(tmp_path, {"hyp/a.txt": REF})
    with pytest.raises(InputError, match="has changed"):
        totals_in_detail(totals, DetailLevel.ERRORS)


def test_frequent_errors_are_counted_exactly_when_rare_ones_are_forgotten(tmp_path, monkeypatch):
    monkeypatch.setattr(tallies, "_MOST_TALLIED", 4)
    for n in range(6):
        hypothesis = f"x{n} 네 y{n} 네 예상 네 {'예상' if n else '예산'} 네 z{n} 네 w{n}"
        write_files(tmp_path, both(f"{n}.txt", f"a{n} 네 b{n} 네 예산 네 예산 네 c{n} 네 d{n}", hypothesis))
    errors = tallies.frequent_errors(scored(delivery_of(tmp_path)), 1)
    assert [(error.change, error.total, len(error.files)) for error in errors] == [(("예산", "예상"), 11, 6)]


def test_a_number_a_term_or_swapped_names_fail_a_file_whatever_its_rate(tmp_path):
    turns = "{}: 무엇을 도와드릴까요 고객님\n{}: 요금이 궁금해서 전화했어요"
    files = both("n.txt", "금리는 3.5%입니다", "금리는 35%입니다") | both("t.txt", "새봄은행입니다", "새봄은향입니다")
    write_files(tmp_path, files | both("w.txt", turns.format("상담사", "고객"), turns.format("고객", "상담사") + " 음"))
    work = delivery_of(tmp_path, Rules(threshold=Fraction(30), terms=("새봄은행",)))
    assert scored(work).passed
    work.set_rules(Rules(fail_on=frozenset({"numbers", "terms", "names"}), terms=("새봄은행",)))
    assert [outcome.reasons for outcome in scored(work).file_results] == [["numbers"], ["terms"], ["names"]]
    for pair in work.pairs:
        pair.set_verdict(ids(pair).values(), "accept")
    assert scored(work).reasons == [("names", 1)]


@pytest.mark.parametrize(
    ("threshold", "as_accuracy", "codes"),
    [(95, False, ["threshold_high"]), (50, False, []), (99, True, ["threshold_high"]), (5, True, [])],
)
def test_an_accuracy_typed_as_a_threshold_is_noticed(tmp_path, threshold, as_accuracy, codes):
    work = delivery_of(tmp_path, Rules(threshold=Fraction(threshold), as_accuracy=as_accuracy))
    assert [notice.code for notice in work.totals().notices] == codes


@pytest.mark.parametrize("seed", range(6))
def test_group_totals_add_up_to_the_whole(tmp_path, seed):
    rng = random.Random(seed)
    for n in range(10):
        reference, hypothesis = ("\n".join(f"{name}: {text} 끝" for name, text in random_turns(rng)) for _ in "rh")
        name = f"{rng.choice('xy')}_{n}.txt"
        folders = rng.sample(["갑/", "을/", "병/깊이/", ""], rng.randint(0, 2))
        write_files(tmp_path, {f"ref/{name}": reference} | {f"hyp/{folder}{name}": hypothesis for folder in folders})
    work = delivery_of(tmp_path)
    for grouping in grouping_by("folder"), grouping_by("name:1"), Grouping("담당", (("x_1.txt", "가"), ("Y_2", "나"))):
        work.set_grouping(grouping)
        totals = scored(work)
        assert sum((group.total for group in totals.groups), Metrics()) == totals.total != Metrics()
        assert sum(group.size for group in totals.groups) == len(totals.file_results)


def test_one_verdict_goes_to_all_equal_errors_of_the_delivery_as_one_step(tmp_path):
    work = delivery_of(
        write_files(tmp_path, both("a.txt", REF, HYP) | both("b.txt", "또 예산입니다.", "또 예상입니다."))
    )
    scored(work)
    error = inspect_job(work.pairs[0].job()).errors[1]
    work.set_verdict_on_equal(error, "accept")
    assert (work.count_equal(error), [pair.progress[:2] for pair in work.pairs]) == (2, [(1, 3), (1, 1)])
    assert counts(scored(work).reviewed) == (2, 4, 51)
    work.history.undo()
    assert scored(work).reviewed is None


def speech(rng, turns, timed=True):
    def words():
        return " ".join("".join(chr(rng.randrange(0xAC00, 0xAD00)) for _ in range(3)) for _ in range(8))

    return "\n".join(f"[{n // 10:02}:{n % 10 * 6:02}] " * timed + f"화자{n % 2 + 1}: {words()}" for n in range(turns))


def test_a_corrected_delivery_is_matched_to_the_last_one(tmp_path):
    files = {"ref/a.txt": REF, "ref/b.txt": REF} | {f"hyp/{name}.txt": HYP for name in ("갑/a", "을/a", "을/b")}
    write_files(tmp_path, files | {"again/을/a_v2.txt": REF, "again/을/b.txt": HYP, "again/을/other.txt": HYP})
    work = delivery_of(tmp_path)
    work.set_grouping(grouping_by("folder"))
    for given in ("again", "again/을"):
        matched = work.match_round_files(collect([tmp_path / given], "hyp"))
        assert {pair.name: item.path.name for pair, item in matched.items()} == {"을/a": "a_v2.txt", "을/b": "b.txt"}
    work.begin_round(matched)
    totals = scored(work)
    assert (totals.previous.fixed, totals.previous.remaining, totals.previous.introduced) == (3, 3, 0)
    assert [(group.name, group.total.cp.errors) for group in totals.groups] == [("갑", 5), ("을", 5)]


def test_an_unrelated_pair_names_the_file_that_fits(tmp_path):
    a, b, c, d, e = (speech(random.Random(seed), 30) for seed in range(5))
    write_files(tmp_path, both("a.txt", a, b) | both("b.txt", b, a) | both("c.txt", c, e) | both("d.txt", d, e[::-1]))
    work = delivery_of(write_files(tmp_path, {"hyp/spare.txt": c}))
    score_project(work)
    told = [[n.message for n in result.notices if n.code == "unrelated"] for result in work.totals().inspected]
    assert [message.partition("“")[2].partition("”")[0] for (message,) in told] == ["b.txt", "a.txt", "spare.txt", ""]


@pytest.mark.parametrize("unit", ["char", "word"])
@pytest.mark.parametrize(
    ("old", "new", "errors"),
    [
        (" 감사합니다", "", {"char": 5, "word": 1}),
        ("A: 그러면 ", "A: ", {"char": 3, "word": 1}),
        ("B: 내일 보낼게요 감사합니다", "", {"char": 11, "word": 3}),
        ("B: 내일 보낼게요 감사합니다", "(중략)", {"char": 0, "word": 0}),
        ("감사합니다", "감사합니다\nA: 네 수고하세요", {"char": 0, "word": 0}),
    ],
)
def test_words_struck_from_a_samples_end_count(tmp_path, old, new, errors, unit):
    drawn = "A: 그러면 서류를 준비해 주세요\nB: 내일 보낼게요 감사합니다"
    write_files(tmp_path, {"hyp/a.txt": f"B: 대출 문의 드립니다\n{drawn}\nA: 네 수고하세요"})
    work = delivery_of(tmp_path, Rules(Settings(unit=unit)))
    (pair,) = work.pairs
    give_excerpts(work, {pair: drawn})
    pair.edit("ref", drawn.replace(old, new))
    pair.mark_checked()
    assert (scored(work).total.plain.errors, work.totals().total.uncut) == (errors[unit], None)


def test_one_transcribers_revised_folder_is_their_next_round(tmp_path):
    write_files(tmp_path, {"hyp/갑/01.txt": HYP, "hyp/을/01.txt": HYP, "을_수정/01.txt": REF})
    work = delivery_of(tmp_path)
    assert [pair.hyp.name for pair in work.match_round_files(collect([tmp_path / "을_수정"], "hyp"))] == ["을/01"]

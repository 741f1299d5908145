"""A verdict stays with the error that it was given to, or is set aside."""

import csv
import random
import shutil

import pytest

from cpcer_desktop.formats import Source
from cpcer_desktop.i18n import set_language
from cpcer_desktop.project.batch_scoring import inspect_job
from cpcer_desktop.project.pair_side import PairSide
from cpcer_desktop.project.storage.work_file import read_project
from cpcer_desktop.project.verdict_table import COLUMN_NAMES, apply_verdicts, read_verdicts
from cpcer_desktop.reports.content import ReportOptions
from cpcer_desktop.reports.export import export_report
from tests.helpers import DATA
from tests.project.helpers import pair_of, rescore

RIGHT, WRONG = "B: 네 고객님 확인 도와 드리겠습니다", "B: 네 고객님 확신 도와 드리겠습니다"
OTHERS = [f"A: {word} 때문에 전화했어요" for word in ("요금", "배송", "환불", "교환", "해지", "가입")]


def call(copies):
    """Return a transcript with each given line after the other speaker's turn of that number."""
    return "\n".join(line for number, turn in enumerate(OTHERS) for line in (turn, copies.get(number)) if line)


def verdicts(pair):
    rescore(pair)
    found = [pair.decision(error.id).verdict for error in inspect_job(pair.job()).errors]
    assert found == [pair.result.decision(error.id).verdict for error in inspect_job(pair.job()).errors]
    return found


def judge(pair, *given):
    rescore(pair)
    for error, verdict in zip(inspect_job(pair.job()).errors, given, strict=True):
        if verdict:
            pair.set_verdict([error.id], verdict)


def is_reported(pair):
    rescore(pair)
    return any(notice.code == "verdict_unmatched" for notice in pair.result.notices)


@pytest.mark.parametrize("source", ["turns-1.cpcer", "turns-1.csv"])
def test_a_verdict_of_release_1_1_passes_to_each_turn_of_its_error(source, tmp_path):
    pair = read_project(shutil.copy(DATA / "stored" / "turns-1.cpcer", tmp_path / "work.cpcer"))
    if source.endswith(".csv"):
        pair = pair_of(pair.ref.text, pair.hyp.text)
        apply_verdicts(pair, read_verdicts(DATA / "stored" / source))
    assert verdicts(pair) == ["accept", "accept", "reference", "reference"]
    assert (is_reported(pair), rescore(pair).reviewed.cp.errors, pair.progress) == (False, 0, (4, 4, 0))
    judge(pair, None, "wrong", None, None)
    assert verdicts(pair) == ["accept", "wrong", "reference", "reference"]
    assert [pair.decision(error.id).note for error in inspect_job(pair.job()).errors] == ["first"] * 2 + ["second"] * 2


@pytest.mark.parametrize("is_new_round", [False, True])
def test_a_verdict_does_not_follow_a_mistake_to_another_copy_of_its_line(is_new_round):
    pair = pair_of(call({0: RIGHT, 3: RIGHT}), call({0: WRONG, 3: RIGHT}))
    judge(pair, "accept")
    later = call({0: RIGHT, 3: WRONG})
    if is_new_round:
        pair.begin_round(PairSide(source=Source(later)))
    else:
        pair.edit("hyp", later)
    assert (verdicts(pair), rescore(pair).reviewed, is_reported(pair)) == ([None], None, not is_new_round)


@pytest.mark.parametrize("seed", range(25))
def test_verdicts_stay_with_their_copies_when_one_goes_and_another_comes(seed):
    rng = random.Random(seed)
    *places, added = rng.sample(range(len(OTHERS)), rng.randint(3, 4))
    given = dict(zip(sorted(places), rng.sample(["accept", "wrong", "hold"], len(places)), strict=True))
    pair = pair_of(call(dict.fromkeys(places, RIGHT)), call(dict.fromkeys(places, WRONG)))
    judge(pair, *given.values())
    later = sorted([*places[1:], added])
    pair.edit("ref", call(dict.fromkeys(later, RIGHT)))
    pair.edit("hyp", call(dict.fromkeys(later, WRONG)))
    found = dict(zip(later, verdicts(pair), strict=True))
    assert (found[added], is_reported(pair)) == (None, True)
    assert all(verdict in (None, given.get(place)) for place, verdict in found.items())
    judge(pair, *["inaudible" if place == added else None for place in later])
    assert verdicts(pair) == list((found | {added: "inaudible"}).values())
    for _ in range(3):
        pair.history.undo()
    assert verdicts(pair) == list(given.values())


def test_a_verdict_from_a_table_follows_its_copy_through_an_edit(tmp_path):
    pair = pair_of(call({0: RIGHT, 2: RIGHT}), call({0: WRONG, 2: WRONG}))
    (table := tmp_path / "verdicts.csv").write_text(f"id,verdict\n{inspect_job(pair.job()).errors[1].id},accept")
    apply_verdicts(pair, read_verdicts(table))
    assert verdicts(pair) == [None, "accept"]
    pair.edit("ref", call({2: RIGHT, 5: RIGHT}))
    pair.edit("hyp", call({2: WRONG, 5: WRONG}))
    assert verdicts(pair) == ["accept", None]


def test_verdicts_on_repeated_lines_survive_a_line_added_to_both_sides():
    reference, hypothesis = (f"{line}\n{OTHERS[0]}\n{line}\n{OTHERS[1]}" for line in (RIGHT, WRONG))
    pair = pair_of(reference, hypothesis)
    judge(pair, "accept", "hold")
    pair.edit("ref", f"{OTHERS[2]}\n{reference}")
    pair.edit("hyp", f"{OTHERS[2]}\n{hypothesis}")
    assert verdicts(pair) == ["accept", "hold"]


def exported_table(pair, path, verdict="accept"):
    """Export the error list, and type a verdict into its first row."""
    rescore(pair)
    export_report(pair.totals(), path, ReportOptions(with_errors=True))
    header, first, *rest = csv.reader(path.read_text(encoding="utf-8-sig").splitlines())
    first[header.index(str(COLUMN_NAMES["verdict"]))] = verdict
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, first, *rest])
    return read_verdicts(path)


@pytest.mark.parametrize("is_scored", [False, True])
@pytest.mark.parametrize("language", ["en", "ko"])
@pytest.mark.parametrize("names", [{}, {"reference_name": "갑", "hypothesis_name": "을"}])
@pytest.mark.parametrize("hyp_places", [(0, 2), (2, 5), (0, 2, 5)])
def test_a_table_gives_no_verdict_to_another_copy_of_its_line(tmp_path, is_scored, language, names, hyp_places):
    pair = pair_of(call({0: RIGHT, 2: RIGHT}), call({0: WRONG, 2: WRONG}))
    pair.set_metadata(**names)
    set_language(language)
    rows = exported_table(pair, tmp_path / "list.csv")
    later = pair_of(call({2: RIGHT, 5: RIGHT}), call(dict.fromkeys(hyp_places, WRONG)))
    assert rows[0].finding_id in [error.id for error in inspect_job(later.job()).errors]
    if is_scored:
        rescore(later)
    apply_verdicts(later, rows)
    assert not any(verdicts(later))
    assert is_reported(later) or [notice.code for notice in later.totals().notices] == ["verdict_unmatched"]


@pytest.mark.parametrize("is_scored", [False, True])
@pytest.mark.parametrize("added", ["", "A: 여보세요 거기 고객 센터죠\n"])
def test_a_table_keeps_its_verdict_while_the_hypothesis_line_is_the_same(tmp_path, is_scored, added):
    reference, hypothesis = call({0: RIGHT, 2: RIGHT}), call({0: WRONG, 2: WRONG})
    rows = exported_table(pair_of(reference, hypothesis), tmp_path / "list.csv")
    later = pair_of(added + reference, hypothesis)
    if is_scored:
        rescore(later)
    apply_verdicts(later, rows)
    assert (verdicts(later)[-2:], is_reported(later)) == (["accept", None], False)

import random
from fractions import Fraction

import pytest

from cpcer_desktop import InputError, ReadOptions, Settings
from cpcer_desktop.formats import Source, load_source
from cpcer_desktop.project.base import load_sources
from cpcer_desktop.project.batch_scoring import inspect_job
from cpcer_desktop.project.inspection import Inspector
from cpcer_desktop.project.pair_side import PairSide
from cpcer_desktop.project.rules import Rules
from cpcer_desktop.project.storage.work_file import read_project, write_project
from tests.helpers import HYP, REF, random_turns, write_files
from tests.project.helpers import counts, ids, pair_of, rescore


@pytest.fixture
def pair():
    return pair_of(REF, HYP)


def test_a_limit_is_decided_on_the_reviewed_score_without_scoring_again(pair):
    pair.set_verdict([ids(pair)["확정되었습니다"]], "accept")
    assert (pair.state, pair.totals().reasons) == ("stale", [("waiting", 1)])
    assert counts(rescore(pair).reviewed) == (1, 3, 45)
    verdicts = []
    for limit in (6, 7):
        pair.set_rules(Rules(threshold=Fraction(limit)))
        verdicts.append((pair.state, pair.totals().passed))
    assert verdicts == [("current", False), ("current", True)]


def test_a_changed_setting_or_text_is_stale_until_it_is_undone(pair):
    rescore(pair)
    for change in (lambda: pair.set_rules(Rules(Settings(unit="word"))), lambda: pair.edit("hyp", REF)):
        change()
        assert (pair.state, pair.totals().summaries) == ("stale", [])
        pair.history.undo()
        assert pair.state == "current"


def test_a_slow_answer_does_not_replace_a_current_one(pair):
    slow = inspect_job(pair.job()).to_result()
    pair.edit("hyp", REF)
    rescore(pair)
    pair.set_result(slow)
    assert counts(pair.totals().total) == (0, 0, 45)


def test_a_verdict_is_kept_aside_while_its_error_is_gone(pair):
    pair.set_verdict([ids(pair)["예산입니다"]], "accept")
    pair.edit("hyp", HYP.replace("예상입니다", "예산입니다"))
    summary = rescore(pair)
    assert (pair.progress, summary.reviewed, pair.result.notices[-1].code) == ((0, 2, 1), None, "verdict_unmatched")
    pair.history.undo()
    assert (counts(rescore(pair).reviewed), pair.progress) == ((2, 4, 45), (1, 3, 0))


@pytest.mark.parametrize("side", ["ref", "hyp"])
@pytest.mark.parametrize(("old", "new"), [("오늘", "새 줄 오늘"), ("안건은", "안건이"), ("예산은 이미", "돈은 벌써")])
def test_a_verdict_survives_an_edit_elsewhere(pair, side, old, new):
    pair.set_verdict([ids(pair)["예산입니다"]], "accept")
    pair.edit(side, pair.side(side).text.replace(old, new))
    (judged,) = [
        finding_id
        for words, finding_id in ids(pair).items()
        if pair.decision(finding_id).verdict and "예산입니다" in words
    ]
    assert pair.progress.unmatched == 0
    pair.set_verdict([judged], None)
    assert pair.decisions == {}


def test_verdicts_on_a_recurring_sentence_survive_an_edit_of_one_copy():
    script = "B: 네 고객님 잠시만 기다려 주시면 제가 바로 확인 도와 드리도록 하겠습니다\n"
    reference = "".join(f"A: {f'{word} 때문에 전화했어요 ' * 5}\n{script}" for word in ("요금", "배송", "환불"))
    pair = pair_of(reference, reference.replace("확인", "확신"))
    rescore(pair)
    for error, verdict in zip(inspect_job(pair.job()).errors[1:], ("accept", "hold"), strict=True):
        pair.set_verdict([error.id], verdict)
    pair.edit("ref", reference.replace("바로", "곧", 1))
    rescore(pair)
    assert [pair.decision(error.id).verdict for error in inspect_job(pair.job()).errors[-3:]] == [
        None,
        "accept",
        "hold",
    ]


def test_a_verdict_never_passes_to_an_equal_error():
    line = "A: 오늘 고객님께 말씀드린 {} 내용은 {} 입니다\n"
    reference, hypothesis = (line.format(word, "첫째") + line.format(word, "둘째") for word in ("특약", "특가"))
    pair = pair_of(reference, hypothesis)
    rescore(pair)
    pair.set_verdict([inspect_job(pair.job()).errors[0].id], "accept")
    pair.edit("hyp", hypothesis.replace("특가", "특약", 1))
    assert (rescore(pair).reviewed, pair.progress) == (None, (0, 1, 1))


def test_verdicts_carry_over_to_the_errors_that_remain_in_the_next_round(pair):
    pair.set_verdict(ids(pair).values(), "wrong")
    corrected = HYP.replace("예상입니다", "예산입니다").replace("오늘", "어제")
    pair.begin_round(PairSide(source=Source(corrected)))
    summary = rescore(pair)
    previous = summary.previous
    assert (counts(previous.metrics), previous.fixed, previous.remaining, previous.introduced) == ((3, 5, 45), 1, 2, 1)
    assert (pair.progress, pair.result.notices, pair.result.new) == ((2, 3, 0), (), {ids(pair)["오늘"]})


def in_second_round(before, after, verdicts):
    """A wrongly given turn, one of whose words is `before` and then `after`."""
    rest = "A: " + "하나 둘 셋 넷 다섯 " * 3 + "\nB: " + "여섯 일곱 여덟 아홉 열 " * 3
    pair = pair_of(f"{rest}\nA: 올해 교육 예산은 이미 확정", f"{rest}\nB: 올해 교육 {before} 이미 확정")
    for words, verdict in verdicts.items():
        pair.set_verdict([ids(pair)[words]], verdict)
    pair.begin_round(PairSide(source=Source(f"{rest}\nB: 올해 교육 {after} 이미 확정")))
    return pair


def rounds_of_a_wrongly_given_turn(*arguments):
    summary = rescore(pair := in_second_round(*arguments))
    return (summary.previous.fixed, summary.previous.remaining, summary.previous.introduced), pair.result.verdicts


@pytest.mark.parametrize(
    ("verdicts", "carried"),
    [
        ({"올해 교육": "wrong", "이미 확정": "wrong"}, {"wrong": 1}),
        ({"올해 교육": "wrong", "이미 확정": "accept"}, {}),
        ({"올해 교육": "accept"}, {}),
    ],
)
def test_speaker_errors_that_a_mended_word_joins_remain(verdicts, carried):
    assert rounds_of_a_wrongly_given_turn("무엇을", "예산은", verdicts) == ((1, 1, 0), carried)


def test_a_speaker_error_that_a_new_wrong_word_divides_remains():
    verdicts = {"올해 교육 예산은 이미 확정": "wrong"}
    assert rounds_of_a_wrongly_given_turn("예산은", "무엇을", verdicts) == ((0, 2, 1), {"wrong": 2})


@pytest.mark.parametrize(("verdict", "left"), [("accept", {"wrong": 1, "accept": 1}), (None, {"wrong": 1})])
def test_the_parts_of_a_divided_error_can_be_judged_apart(verdict, left):
    pair = in_second_round("예산은", "무엇을", {"올해 교육 예산은 이미 확정": "wrong"})
    part = ids(pair)["올해 교육"]
    assert pair.progress == (2, 3, 0)
    pair.set_verdict([part], verdict)
    rescore(pair)
    assert (pair.result.verdicts, pair.progress) == (left, (sum(left.values()), 3, 0))
    pair.history.undo()
    rescore(pair)
    assert pair.result.verdicts == {"wrong": 2}


def test_typing_is_one_step_and_undo_passes_a_save(tmp_path):
    path = write_files(tmp_path, {"h.txt": "가"}) / "h.txt"
    pair = pair_of("가나다", path)
    pair.cache_sources(load_sources(pair.unloaded_files()))
    for text in ("가나", "가나다"):
        pair.edit("hyp", text, is_typing=True)
    path.write_text("가나다", encoding="utf-8")
    pair.note_saved("hyp", path, load_source(path))
    assert not pair.hyp.is_edited
    pair.history.undo()
    assert (pair.hyp.text, pair.hyp.is_edited, pair.history.can_undo) == ("가", True, False)
    pair.history.redo()
    assert (pair.hyp.text, pair.hyp.is_edited) == ("가나다", False)


def test_a_step_that_meets_a_locked_side_changes_nothing(pair):
    pair.lock("hyp", True)
    with pytest.raises(InputError, match="locked"), pair.history.step():
        pair.edit("ref", "가")
        pair.edit("hyp", "가")
    assert (pair.ref.text, pair.hyp.text) == (REF, HYP)


def test_edited_text_has_its_own_hash_and_another_encoding_reads_the_file_again(tmp_path):
    path = write_files(tmp_path, {"h.txt": HYP}) / "h.txt"
    pair = pair_of(HYP, path)
    pair.cache_sources(load_sources(pair.unloaded_files()))
    assert len(set(inspect_job(pair.job()).hashes)) == 1
    pair.edit("hyp", REF)
    assert len(set(inspect_job(pair.job()).hashes)) == 2
    pair.history.undo()
    pair.set_options("hyp", ReadOptions(encoding="utf-8"))
    assert pair.unloaded_files() == [(path, "utf-8")]


def test_an_accepted_difference_joins_its_group_of_equivalents(pair):
    for spellings in (("OK", "오케이"), ("됐", "되었"), ("오케이", "오키")):
        pair.add_equivalents(*spellings)
    assert pair.rules.settings.equivalents == (("OK", "오케이", "오키"), ("됐", "되었"))


@pytest.mark.parametrize("normalization", ["basic", "letters", "none"])
@pytest.mark.parametrize("unit", ["char", "word"])
def test_a_reopened_work_has_the_same_result_and_undoing_everything_gives_the_strict_one(unit, normalization, tmp_path):
    rng, inspector = random.Random(unit + normalization), Inspector()
    for _ in range(8):
        texts = ("\n".join(f"{name}: {text} 끝." for name, text in random_turns(rng)) for _ in "rh")
        pair = pair_of(*texts, Rules(Settings(unit=unit, normalization=normalization)))
        strict = rescore(pair)
        for error in inspector.inspect(pair.job()).errors:
            pair.set_verdict([error.id], rng.choice(["wrong", "reference", "accept", "inaudible", "hold", None]))
        pair.edit("hyp", pair.hyp.text + " 라")
        write_project(pair, tmp_path / "w.cpcer")
        assert rescore(read_project(tmp_path / "w.cpcer")) == inspector.inspect(pair.job()).to_result().summary
        while pair.history.undo():
            pass
        assert rescore(pair) == strict

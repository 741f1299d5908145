"""Settling two versions down to the differences that the score ignores."""

import random

import pytest

from cpcer_desktop.project.batch_scoring import inspect_job
from cpcer_desktop.project.corrected_files import corrected_file, undecided_count
from cpcer_desktop.project.rules import Rules
from cpcer_desktop.scoring.settings import Settings
from tests.project.helpers import pair_of, scored

LEFT = "가: 금리는 3.5% 입니다. 할 수 있어요 OK\n나: 예산 안건은 - 다음에 봅시다"
RIGHT = "가: 금리는 35% 입니다? 할수 있어요 ok\n나: 예상, 안건은 다음에 봅시다"


def rescored(pair):
    scored(pair)
    return pair


def settling(left=LEFT, right=RIGHT, **settings):
    return rescored(pair_of(left, right, Rules(Settings(**settings), list_unscored=True)))


def findings(pair):
    return inspect_job(pair.job()).findings


def exported(pair, version="final"):
    return corrected_file([inspect_job(pair.job())], version).data.decode()


def test_unscored_differences_are_listed_without_changing_an_id_or_a_count():
    pair, plain = settling(), inspect_job(pair_of(LEFT, RIGHT).job())
    assert [
        (found.reference, found.hypothesis, found.category) for found in findings(pair) if not found.edit_count
    ] == [
        ("3.5%", "35%", "number"),
        ("입니다.", "입니다?", "punctuation"),
        ("할 수", "할수", "spacing"),
        ("OK", "ok", "misheard"),
        ("안건은 -", "안건은", "punctuation"),
    ]
    pair.set_verdict([found.id for found in findings(pair) if found.kind == "unscored"], "reference")
    inspection = inspect_job(pair.job())
    assert (inspection.errors, inspection.to_result().summary.final) == (plain.errors, plain.score.metrics)


def test_each_choice_reaches_the_final_transcript():
    pair = settling()
    pair.set_verdict(
        [found.id for found in findings(pair) if found.hypothesis in ("35%", "할수", "예상,")], "reference"
    )
    pair.set_verdict([found.id for found in findings(pair) if found.hypothesis == "입니다?"], "wrong")
    assert exported(pair) == "가: 금리는 35% 입니다. 할수 있어요 OK\n나: 예상, 안건은 - 다음에 봅시다"
    assert exported(pair, "hyp") == RIGHT.replace("?", ".")


def test_typed_words_need_no_verdict_and_a_later_verdict_overrules_them():
    pair = settling("금리는 3.5% 예산", "금리는 35% 예상")
    assert undecided_count(inspect_job(pair.job())) == 2
    pair.begin_correcting("hyp")
    pair.edit("hyp", "금리는 3,5% 결산")
    assert (undecided_count(inspect_job(pair.job())), exported(pair)) == (0, "금리는 3,5% 결산")
    rescored(pair).set_verdict([findings(pair)[0].id], "wrong")
    assert exported(pair) == "금리는 3.5% 결산"


@pytest.mark.parametrize("settings", [{}, {"unit": "word"}, {"drop_fillers": True}, {"normalization": "none"}])
@pytest.mark.parametrize("lone", [[], ["-", "음"]])
def test_choosing_one_side_everywhere_gives_that_side(settings, lone):
    rng = random.Random(3)
    words = ["오늘", "회의", "예산은", "35%", "할", "수", "있다", "자료", "검토", "네"]

    apart = [f" {word} " for word in lone]

    def version(line):
        kept = [rng.choice(words) if rng.random() < 0.08 else word for word in line if rng.random() > 0.08] or line
        return "".join(word + rng.choice([" "] * 6 + ["", ", ", ". ", "? ", *apart]) for word in kept).strip()

    for _ in range(60):
        line = rng.sample(words, 7)
        left, right = version(line), version(line)
        pair = settling(left, right, **settings)
        pair.set_verdict([found.id for found in findings(pair)], "reference")
        # A lone sign or filler that follows an error belongs to no difference.
        final, wanted = ([word for word in text.split() if word not in lone] for text in (exported(pair), right))
        assert final == wanted, left

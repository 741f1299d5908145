import pickle
import random

import pytest
from rapidfuzz.distance import Levenshtein

from cpcer_desktop import Settings, score
from cpcer_desktop.review.analysis import Analysis
from cpcer_desktop.review.review_list import list_errors
from cpcer_desktop.scoring.alignment import CORRECT, SUBSTITUTION

BEFORE, AFTER = "상담사: 확인해 드릴까요\n", "상담사: 네, 알겠습니다\n고객: 감사합니다"


def listed(reference, hypothesis, unit):
    errors = list_errors(score(reference, hypothesis, Settings(unit=unit)))
    return [(error.reference, error.hypothesis) for error in errors], errors


@pytest.mark.parametrize("unit", ["char", "word"])
@pytest.mark.parametrize("after", [AFTER, "상담사: 네\n고객: 감사합니다"])
def test_a_lost_or_added_turn_is_blamed_and_not_its_neighbour(after, unit):
    whole, lacking = f"{BEFORE}고객: 네.\n{after}", BEFORE + after
    changes, (error,) = listed(whole, lacking, unit)
    assert (changes, error.reference_speaker, error.reference_line) == ([("네.", "")], "고객", 2)
    changes, (error,) = listed(lacking, whole, unit)
    assert (changes, error.hypothesis_speaker, error.hypothesis_line) == ([("", "네.")], "고객", 2)


@pytest.mark.parametrize("unit", ["char", "word"])
def test_a_lost_turn_beside_a_misheard_word_confuses_no_speakers(unit):
    result = score(f"{BEFORE}고객: 네.\n{AFTER}", BEFORE.replace("요", "오") + AFTER, Settings(unit=unit))
    assert set(Analysis(result).breakdown().confusion) == {("상담사", "상담사"), ("고객", "고객")}


@pytest.mark.parametrize("settings", [{}, {"unit": "word"}, {"normalization": "none"}], ids=str)
def test_the_path_stays_a_shortest_alignment(settings):
    rng = random.Random(7)

    def transcript():
        turns = (" ".join(rng.choices(["네", "네", "예", "네네", "아"], k=rng.randint(1, 3))) for _ in range(8))
        return "\n".join(f"{rng.choice('ABC')}: {turn}" for turn in turns)

    for _ in range(600):
        result = score(transcript(), transcript(), Settings(**settings))
        joined = result.alignments.joined
        said, heard, path = joined.reference.tokens, joined.hypothesis.tokens, joined.alignment
        reached = 0, 0
        for run in path.runs():
            assert (run.ref_start, run.hyp_start) == reached
            reached = run.ref_end, run.hyp_end
            if run.kind in (CORRECT, SUBSTITUTION):
                pairs = zip(said[run.ref_start : run.ref_end], heard[run.hyp_start : run.hyp_end], strict=True)
                assert all((one == other) == (run.kind == CORRECT) for one, other in pairs)
        assert (reached, len(path.kinds)) == (path.end, Levenshtein.distance(said, heard))
        assert pickle.loads(pickle.dumps(path)).counts == result.plain


def test_a_lost_turn_is_no_speaker_error_where_the_other_side_has_one_speaker():
    reference = "갑: 안녕하세요 개발 팀입니다\n을: 네 반갑습니다\n갑: 회의 시작하죠"
    changes, _ = listed(reference, "갑: 안녕하세요 게발 팀입니다\n갑: 회의 시작하죠", "char")
    assert changes == [("개발", "게발"), ("네 반갑습니다", "")]

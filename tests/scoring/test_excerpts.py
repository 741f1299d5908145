"""Scoring a reference that is a sample of the recording."""

import random
from dataclasses import replace

import pytest

from benchmarks.inputs import Language, as_text
from cpcer_desktop import Settings, Transcript, Utterance, read_file, score
from cpcer_desktop.scoring import substring_search
from cpcer_desktop.scoring.scorer import Scorer
from cpcer_desktop.scoring.transcript import WordTime
from tests.helpers import random_turns, transcript

EXCERPT = Settings(excerpt=True)
CALL = """\
상담사: 안녕하세요 무엇을 도와드릴까요
고객: 지난달 요금이 너무 많이 나와서요
상담사: 확인해 보니 해외 통화가 있었습니다
고객: 아 그건 제가 쓴 것이 맞네요
상담사: 다른 문의 사항은 없으신가요
고객: 없습니다 수고하세요
"""


def least_cost(stretches, haystack):
    """The plain dynamic program: skipping is free before, between and after the stretches."""
    row = [0] * (len(haystack) + 1)
    for stretch in stretches:
        for token in stretch:
            above, row = row, [row[0] + 1]
            for at, other in enumerate(haystack):
                row.append(min(above[at] + (token != other), above[at + 1] + 1, row[-1] + 1))
        row = [min(row[: at + 1]) for at in range(len(row))]
    return row[-1]


def heard(result):
    return [utterance.text for utterance in result.alignments.hypothesis.utterances]


def codes(result):
    return [notice.code for notice in result.notices]


def timed(*turns):
    return Transcript(tuple(Utterance(text, "A", start, end, n) for n, (start, end, text) in enumerate(turns, 1)))


@pytest.mark.parametrize("is_pruned", [False, True])
def test_the_runs_cost_what_the_dynamic_program_says(monkeypatch, is_pruned):
    if is_pruned:
        monkeypatch.setattr(substring_search, "_SMALL_TABLE", 0)
        monkeypatch.setattr(substring_search, "_PROBE", 4)
        monkeypatch.setattr(substring_search, "_ROWS_AT_ONCE", 3)
    rng = random.Random(1)
    for _ in range(300):
        letters = "abcdefgh"[: rng.randint(1, 8)]
        text = "".join(rng.choices(letters, k=rng.randrange(80)))
        starts = sorted(rng.randrange(len(text) + 1) for _ in range(rng.randint(1, 3)))
        misheard = ([c if rng.random() < 0.8 else rng.choice(["", "a", c + "b"]) for c in text[at:]] for at in starts)
        stretches = ["".join(segment_turns[: rng.randrange(25)]) or "a" for segment_turns in misheard]
        *needles, haystack = substring_search.encode_tokens(*stretches, text)
        wanted = [substring_search.SegmentQuery(needle, 0, len(text)) for needle in needles]
        found = substring_search.find_segments(wanted, haystack, lambda position, is_end: position % 3)
        edges = [edge for run in found for edge in run[:2]]
        assert edges == sorted(edges)
        costs = [
            substring_search.Levenshtein.distance(segment_range, text[run.start : run.end])
            for segment_range, run in zip(stretches, found, strict=True)
        ]
        assert costs == [run.cost for run in found]
        assert sum(costs) == least_cost(stretches, text)


@pytest.mark.parametrize(("unit", "normalization"), [("char", "basic"), ("word", "basic"), ("char", "none")])
def test_the_score_is_that_of_the_best_run(unit, normalization):
    rng, settings = random.Random(2), Settings(excerpt=True, unit=unit, normalization=normalization)
    for _ in range(200):
        sides = transcript(random_turns(rng, turns=2)), transcript(random_turns(rng, turns=12))
        whole = score(*sides, replace(settings, excerpt=False))
        result = score(*sides, settings)
        joined = whole.alignments.joined
        assert result.plain.errors == least_cost([joined.reference.tokens], joined.hypothesis.tokens)
        assert (result.uncut.plain, result.uncut.cp) == (whole.plain, whole.cp)


def test_a_sample_is_scored_against_its_own_lines():
    result = score("A: 지난달 요금이 너무 많이 나왔어요\nB: 확인해 보니", CALL, EXCERPT)
    assert heard(result) == ["지난달 요금이 너무 많이 나와서요", "확인해 보니"]
    assert (result.plain.errors, result.cp.errors, result.plain.length) == (2, 2, 19)
    [stretch] = result.excerpt.stretches
    assert (stretch.first_line, stretch.last_line, stretch.start, stretch.end) == (2, 3, None, None)
    assert stretch.position == 14
    assert result.excerpt.covered == 19 / 75
    assert (result.metrics + result.metrics).coverage.total == 150
    assert not result.notices


@pytest.mark.parametrize(
    "mark", ["(중략)", "[중략]", "...", "…", " ( 중략 ) ", "…(중략)…", "（중략）", "<중략>", "- 중략 -", "…중략…"]
)
@pytest.mark.parametrize("labels", [("고객: ", "상담사: "), ("[고객] ", "[상담사] "), ("", "")])
def test_an_omission_line_starts_a_stretch_and_is_not_scored(mark, labels):
    lines = [mark, labels[0] + "지난달 요금이 너무", mark, labels[1] + "다른 문의 사항은", mark]
    result = score("\n".join(lines), CALL, EXCERPT)
    assert (result.plain.errors, result.plain.length) == (0, 15)
    assert [(segment_range.first_line, segment_range.point) for segment_range in result.excerpt.stretches] == [
        (2, (0, 0)),
        (5, (8, 8)),
    ]


@pytest.mark.parametrize("between", ["A: 요금이 ... 해외", "A: 요금이\nB: …\nA: 해외"])
def test_dots_in_speech_start_nothing(between):
    assert len(score(between, CALL, EXCERPT).excerpt.stretches) == 1


def test_stretches_keep_their_order_and_do_not_overlap():
    assert score("다른 문의 사항은\n(중략)\n지난달 요금이", CALL, EXCERPT).plain.errors >= 5
    assert score("지난달 요금이\n(중략)\n지난달 요금이", CALL, EXCERPT).plain.errors >= 5


@pytest.mark.parametrize(("start", "stretches"), [(124, 1), (125, 2)])
def test_a_gap_of_over_two_minutes_starts_a_stretch(start, stretches):
    reference = timed((0, 4, "안녕하세요 무엇을"), (start, start + 4, "없습니다 수고하세요"))
    assert len(score(reference, CALL, EXCERPT).excerpt.stretches) == stretches


@pytest.mark.parametrize(("start", "line", "errors"), [(0, 1, 0), (300, 3, 0), (601, 5, 1)])
def test_times_decide_between_repeats_even_for_the_worse_one(start, line, errors):
    said = "잠시만 기다려 주시겠습니까"
    hypothesis = timed(
        (0, 4, said),
        (100, 104, "요금 안내입니다"),
        (300, 304, said),
        (400, 404, "해외 통화"),
        (600, 604, said[:-1] + "다"),
    )
    result = score(timed((start, start + 4, said)), hypothesis, EXCERPT)
    assert (result.excerpt.stretches[0].first_line, result.plain.errors) == (line, errors)
    assert codes(result) == ["excerpt_repeated"] * errors


def test_times_of_a_clip_do_not_force_a_wrong_place():
    hypothesis = timed((0, 4, "안녕하세요 무엇을 도와드릴까요"), (900, 904, "지난달 요금이 많이 나와서요"))
    result = score(timed((0, 4, "지난달 요금이 많이 나와서요")), hypothesis, EXCERPT)
    assert (result.plain.errors, result.excerpt.stretches[0].start) == (0, 900)


def test_a_cut_utterance_keeps_its_share_of_the_time():
    hypothesis = timed((0, 80, "가나 다라, 마바. 사아"))
    result = score(timed((20, 60, "다라 마바")), hypothesis, replace(EXCERPT, timed=True, collar=0))
    assert heard(result) == ["다라, 마바."]
    assert (result.excerpt.stretches[0].start, result.excerpt.stretches[0].end) == (20, 60)
    assert (result.tcp.errors, result.der.rate) == (0, 0)


def test_word_times_place_the_cut():
    words = WordTime(0, 0, 1), WordTime(3, 50, 51), WordTime(6, 52, 53), WordTime(9, 79, 80)
    hypothesis = Transcript((Utterance("가나 다라 마바 사아", "A", 0, 80, word_times=words),))
    [stretch] = score("다라 마바", hypothesis, EXCERPT).excerpt.stretches
    assert (stretch.start, stretch.end) == (50, 53)


@pytest.mark.parametrize("kind", ["words", "utterances", "one utterance", "untimed"])
def test_speech_in_an_ignored_span_is_left_out(kind):
    reference = replace(timed((0, 2, "안녕하세요 여러분"), (10, 12, "회의를 시작합니다")), ignored=((2, 10),))
    text = "안녕하세요 여러분 광고 음악 회의를 시작합니다"
    words = tuple(
        WordTime(text.index(word), at, at + 1) for word, at in zip(text.split(), (0, 1, 4, 8, 10, 11), strict=True)
    )
    hypothesis = {
        "words": Transcript((Utterance(text, "A", 0, 12, word_times=words),)),
        "utterances": timed((0, 2, "안녕하세요 여러분"), (4, 9, "광고 음악"), (10, 12, "회의를 시작합니다")),
        "one utterance": timed((0, 12, text)),
        "untimed": text,
    }[kind]
    result = score(reference, hypothesis, EXCERPT)
    assert (result.plain.errors, result.excerpt.covered) == (0, 16 / 20)
    assert score(reference, hypothesis).plain.errors == 4


@pytest.mark.parametrize(
    ("reference", "options"),
    [
        ("2025년 예산은 3500", {"numbers": True}),
        ("(2025년)/(이천이십오 년) 예산은 (3500)/(삼천오백)", {"markup": "either"}),
        ("2025년 예산은 3500", {"numbers": True, "unit": "word"}),
        ("이천이십오년 예산은 삼천 오 백", {"ignore_spacing": True, "unit": "word"}),
    ],
)
def test_other_spellings_at_the_edges_are_not_cut_off(reference, options):
    hypothesis = "말씀드린 대로 이천이십오 년 예산은 삼천오백 그리고 다음 안건으로 넘어갑니다"
    result = score(reference, hypothesis, replace(EXCERPT, **options))
    assert (result.plain.errors, heard(result)) == (0, ["이천이십오 년 예산은 삼천오백"])
    assert result.strict.plain == score(reference, hypothesis, Settings(excerpt=True, unit=result.settings.unit)).plain


def test_an_stm_with_an_ignored_span_against_timed_words():
    stm = "rec 1 A 0 2 안녕하세요\nrec 1 A 2 10 IGNORE_TIME_SEGMENT_IN_SCORING\nrec 1 A 10 12 시작합니다\n"
    ctm = "rec 1 0.5 1.0 안녕하세요\nrec 1 2.1 0.5 광고\nrec 1 9.2 0.7 음악\nrec 1 10.1 1.0 시작합니다\n"
    result, whole = score(stm, ctm, EXCERPT), score(stm, ctm)
    assert (result.plain.errors, whole.plain.errors) == (0, 4)
    assert "unscored_stretch" in set(codes(whole)) - set(codes(result))


def test_empty_sides():
    assert score("(중략)", CALL, EXCERPT).plain.errors == 0
    result = score(CALL, Transcript(()), EXCERPT)
    assert (result.plain.deletions, result.excerpt.stretches, result.excerpt.covered) == (75, (), None)


def test_reviewed_copies_are_not_cut_again():
    result = score("지난달 요금이", CALL, EXCERPT)
    copy = Scorer().score_copies(result, [Utterance("요금이")], result.alignments.hypothesis.utterances)
    assert (copy.plain.insertions, copy.excerpt) == (3, result.excerpt)


def test_long_samples_score_as_the_same_turns_do():
    reference, hypothesis = Language().meeting(60_000, 4)
    parts = [slice(100, 400), slice(900, 1200)]
    result = score("(중략)\n".join(as_text(reference[part]) for part in parts), as_text(hypothesis), EXCERPT)
    same = score(*("".join(as_text(side[part]) for part in parts) for side in (reference, hypothesis)))
    assert 0 <= same.plain.errors - result.plain.errors <= 2
    assert [(segment_range.first_line, segment_range.last_line) for segment_range in result.excerpt.stretches] == [
        (101, 400),
        (901, 1200),
    ]
    assert not result.notices


@pytest.mark.parametrize("skipped", [8, 300])
@pytest.mark.parametrize("sizes", [(40, 20), (20, 40)])
def test_a_gap_without_its_omission_line_is_pointed_out(skipped, sizes):
    reference, hypothesis = Language().meeting(20_000, 2)
    sample = reference[50 : 50 + sizes[0]] + reference[50 + sizes[0] + skipped :][: sizes[1]]
    [notice] = score(as_text(sample), as_text(hypothesis), EXCERPT).notices
    assert (notice.code, notice.side) == ("unmarked_gap", "ref")
    assert abs(notice.line - sizes[0]) <= 4


@pytest.mark.parametrize("unit", ["char", "word"])
def test_a_sample_of_a_real_call(real_data, unit):
    reference, hypothesis = (read_file(real_data / "earnings21" / f"4341191.{end}") for end in ("ref.txt", "hyp.json"))
    sample = Transcript(reference.transcript.utterances[20:26])
    result = score(sample, hypothesis, replace(EXCERPT, unit=unit))
    assert result.plain.rate < 0.4 < 1 < result.uncut.plain.rate
    assert not result.notices


@pytest.mark.parametrize(
    ("sample", "is_split"),
    [("500만 원을 냈어요", True), ("요금은 1,5", True), ("요금은 1,500", True), ("1,500만 원", False)],
)
def test_a_cut_inside_a_number_is_noticed(sample, is_split):
    result = score(sample, "지난달 요금은 1,500만 원을 냈어요 그래서", EXCERPT)
    assert (result.plain.errors, codes(result)) == (0, ["excerpt_splits_number"] * is_split)


@pytest.mark.parametrize("unit", ["char", "word"])
def test_a_stretch_that_the_hypothesis_lacks_is_noticed(unit):
    lines = CALL.splitlines()
    sample = "\n".join([*lines[:3], "(중략)", "고객: 어제 새로 산 기계 화면에 금이 가서 바꾸려고 전화 드렸죠"])
    notices = score(sample, CALL, replace(EXCERPT, unit=unit)).notices
    assert [(notice.line, notice.side) for notice in notices if notice.code == "excerpt_unmatched"] == [(5, "ref")]


@pytest.mark.parametrize(("time", "is_moved"), [("00:10:00", True), ("00:00:00", False), ("14:30:00", False)])
def test_a_match_far_from_the_references_time_is_noticed(time, is_moved):
    whole = "\n".join(f"[00:{3 * number:02}:00] {line}" for number, line in enumerate(CALL.splitlines()))
    result = score(f"[{time}] {CALL.splitlines()[1]}", whole, EXCERPT)
    assert (result.plain.errors, codes(result)) == (0, ["excerpt_moved"] * is_moved)


@pytest.mark.parametrize("time", ["", "[00:00:05] "])
def test_an_omission_line_at_the_top_raises_nothing(time):
    result = score("(중략)\n" + "\n".join(time + line for line in CALL.splitlines()[1:3]), CALL, EXCERPT)
    assert (result.cp.errors, codes(result)) == (0, [])


def invented(letters):
    rng = random.Random(letters)
    return " ".join("".join(rng.choices("쿄튜퓨햐캬댜뮤쵸", k=3)) for _ in range(letters // 3))


@pytest.mark.parametrize("options", [{}, {"numbers": True}, {"unit": "word"}])
@pytest.mark.parametrize("letters", [9, 18, 30, 300])
@pytest.mark.parametrize("places", [[2], [4], [4, 2]])
def test_invented_speech_inside_the_first_or_last_line_of_the_sample_counts_in_full(places, letters, options):
    lines = CALL.splitlines()
    sample = "\n".join(lines[1:5])
    for place in places:
        lines.insert(place, "고객: " + invented(letters))
    result = score(sample, "\n".join(lines), replace(EXCERPT, **options))
    whole = score(sample, "\n".join(lines[1:-1]), Settings(**options))
    assert result.plain.errors == whole.plain.errors == len(places) * letters // (3 if "unit" in options else 1)


def test_a_first_line_with_a_misheard_letter_still_anchors_the_cut():
    lines = CALL.splitlines()
    hypothesis = [lines[0], lines[1].replace("요금", "요즘"), "고객: " + invented(300), *lines[2:]]
    assert score("\n".join(lines[1:5]), "\n".join(hypothesis), EXCERPT).plain.errors == 301


@pytest.mark.parametrize(("first", "repeats"), [("네 맞습니다", 1), ("잠시만 기다려 주시겠습니까", 2)])
def test_a_lost_first_line_is_not_looked_for_in_a_short_or_recurring_phrase(first, repeats):
    lines = CALL.splitlines()
    hypothesis = [f"고객: {first} {invented(90)}"] * repeats + lines[1:]
    result = score("\n".join([f"고객: {first}", *lines[1:]]), "\n".join(hypothesis), EXCERPT)
    assert result.plain.errors == len(first.replace(" ", ""))

import random

import pytest

from cpcer_desktop import Settings, score
from cpcer_desktop.reports.html_parts import alignment_html
from cpcer_desktop.review.aligned_text import FORGIVEN, cells_text, joined_aligned_text, speaker_aligned_text
from cpcer_desktop.review.analysis import Analysis
from cpcer_desktop.review.review_list import list_errors
from tests.helpers import HYP, REF, random_turns, transcript


def sheets(result):
    return joined_aligned_text(result.alignments, Analysis(result).misattributed), speaker_aligned_text(
        result.alignments
    )


def test_the_example_reads_like_the_transcript():
    sheet, _ = sheets(score(REF, HYP))
    assert [cells_text(sheet.cells(row), "ref") for row in sheet.rows] == [
        line.split(": ")[1] for line in REF.splitlines()
    ]
    assert (sheet.stop_kinds, list(sheet.stop_rows)) == ("WSSD", [1, 2, 3, 3])


@pytest.mark.parametrize("settings", [Settings(), Settings(unit="word"), Settings(normalization="none")])
@pytest.mark.parametrize("words", [5, 900])
def test_rows_hold_every_token_once(settings, words):
    rng = random.Random(words)
    for _ in range(150 if words == 5 else 3):
        result = score(*(transcript(random_turns(rng, words=words)) for _ in "rh"), settings)
        evidence = result.alignments
        for sheet, aligned in zip(sheets(result), ([evidence.joined], evidence.by_speaker), strict=True):
            cells = [(row, cell) for row in sheet.rows for cell in sheet.cells(row)]
            for side, streams in (("ref", [a.reference for a in aligned]), ("hyp", [a.hypothesis for a in aligned])):
                shown = "".join(getattr(cell, side) for _, cell in cells)
                assert shown.replace(" ", "") == "".join("".join(each.tokens) for each in streams).replace(" ", "")


def test_forgiven_places_are_marked():
    sheet, _ = sheets(score("사과 3개 주세요", "사과 세 개 주세요", Settings(numbers=True)))
    assert [(cell.ref, cell.hyp) for cell in sheet.cells(sheet.rows[0]) if cell.kind == FORGIVEN] == [("3", "세")]
    assert sheet.stop_kinds == ""


@pytest.mark.parametrize("unit", ["char", "word"])
def test_signs_inside_a_word_are_shown_though_not_scored(unit):
    sheet, _ = sheets(score("금리 3.5%, 값 35,000원", "금리 3·5%, 값 35,000원", Settings(unit=unit)))
    assert [cells_text(sheet.cells(sheet.rows[0]), side) for side in ("ref", "hyp")] == [
        "금리 3.5 값 35,000원",
        "금리 3·5 값 35,000원",
    ]
    assert sheet.stop_kinds == ""


@pytest.mark.parametrize("normalization", ["basic", "none"])
def test_the_rows_of_an_error(normalization):
    result = score(
        "A: 하나 둘\nA: 셋 넷\nA: 다섯 여섯\nA: 일곱",
        "A: 하나 둘\nA: 셋\nA: 여섯\nA: 일곱",
        Settings(normalization=normalization),
    )
    sheet, (error,) = sheets(result)[0], list_errors(result)
    assert [cells_text(sheet.cells(sheet.rows[row]), "ref") for row in sheet.rows_of(error.span)] == [
        "셋 넷",
        "다섯 여섯",
    ]


def test_a_row_begins_at_each_stretch_of_an_excerpt():
    hypothesis = "앞에서 한 말 올해 예산은 확정입니다 그 사이에 오간 긴 이야기 내년 계획은 미정입니다 끝에 한 말"
    result = score("A: 올해 예산은 확정입니다\n(중략)\nA: 내년 계획은 미정입니다", hypothesis, Settings(excerpt=True))
    assert [row.start for row in sheets(result)[0].rows] == [stretch.point for stretch in result.excerpt.stretches]


def test_each_view_has_its_own_words_where_spacing_is_ignored():
    result = score(
        "A: 첫 번째 안건\nB: 두 번째", "A: 첫번째 안건두\nB: 번째", Settings(unit="word", ignore_spacing=True)
    )
    for sheet in sheets(result):
        heard = "".join(cell.hyp for row in sheet.rows for cell in sheet.cells(row))
        assert heard.replace(" ", "") == "첫번째안건두번째"


QUOTED = [
    ("아버지가 방에 들어가신다", "아버지 가방에 들어가신다", {}),
    ("아버지가 방에 들어가신다", "아버지 나방에들어 가신다", {}),
    ("아버지가 방에 들어가신다", "아버지 가방에 들어가신다", {"ignore_spacing": True}),
    ("아버지가 방에 들어가신다", "아버지 가방에 들어가신다", {"normalization": "none"}),
    ("네 OK 입니다", "네 ok입니다", {}),
    ("네 OK 입니다", "네 오케이 입니다", {"equivalents": (("OK", "오케이"),)}),
    ("네 오케이 입니다", "네 OK 입니다", {"equivalents": (("OK", "오케이"),)}),
    ("값은 3500원 입니다", "값은 삼천 오백 원 입니다", {"numbers": True}),
    ("값은 삼천 오백 원 입니다", "값은 3,500원 입니다", {"numbers": True, "ignore_spacing": True}),
    ("사과 3개 주세요", "사과 세 개 주세요", {"numbers": True, "normalization": "none"}),
    ("KT 입니다", "케이티 입니다", {"foreign_words": True}),
    ("약 (70%)/(칠십 퍼센트) 입니다", "약 팔십 퍼센트 입니다", {"markup": "spoken"}),
    ("약 (3시)/(세 시)에 와요", "약 세 시에 와요", {"markup": "either"}),
]


@pytest.mark.parametrize("unit", ["char", "word"])
@pytest.mark.parametrize(("reference", "hypothesis", "options"), QUOTED)
def test_each_row_quotes_its_own_file(reference, hypothesis, options, unit):
    for sheet in sheets(score(reference, hypothesis, Settings(unit=unit, **options))):
        cells = sheet.cells(sheet.rows[0])
        assert (cells_text(cells, "ref"), cells_text(cells, "hyp")) == (reference, hypothesis)


def test_the_report_shows_both_wordings_where_they_differ_without_an_error():
    result = score("아버지가 방에 OK 했다", "아버지 가방에 오케이 했다", Settings(equivalents=(("OK", "오케이"),)))
    html = alignment_html(result, Analysis(result).breakdown())
    assert '<i class="C">아버지가 방에<br>아버지 가방에</i> <i class="F">OK<br>오케이</i> 했다' in html

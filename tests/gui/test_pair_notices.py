"""A pair's notices, and where their remedies lead."""

import pytest

from benchmarks.inputs import as_text
from tests.gui.driving import (
    paste,
    press,
)
from tests.gui.reviewing import UNKNOWN_LAYOUT, set_option
from tests.helpers import HYP, REF


@pytest.mark.parametrize(
    ("reference", "hypothesis", "remedy"),
    [
        ("會議 시작", "會議 시작", "Score all letters"),
        ("제가 드릴 말씀은: 네", "제가 드릴 말씀은 네", "No speakers"),
        ("(3개)/(세 개)", "세 개", "Read as marks"),
    ],
)
def test_a_notice_has_a_remedy(window, figures, reference, hypothesis, remedy):
    paste(window, reference, hypothesis)
    figures()
    banner = window.pair.panes["ref"].banner
    press(banner, remedy)
    assert (figures()[0], banner.isVisible()) == ("0.00%", False)


@pytest.mark.parametrize(
    ("reference", "hypothesis", "remedy", "before", "after"),
    [
        (
            "상담사: 안녕하세요\n고객: 네 반갑습니다",
            "고객: 안녕하세요\n상담사: 네 반갑습니다",
            "Match speakers by name",
            "0.00%",
            "109.09%",
        ),
        (
            "가나다 (s_01)\n라마바 (s_02)",
            "가나다라 (s_01)\n마바 (s_02)",
            "Score sentence by sentence",
            "0.00%",
            "33.33%",
        ),
    ],
)
def test_a_notice_offers_the_option_that_answers_it(window, figures, reference, hypothesis, remedy, before, after):
    paste(window, reference, hypothesis)
    assert figures()[0] == before
    press(window.pair, remedy)
    assert figures()[0] == after


def test_an_excerpt_is_offered_and_the_alignment_shows_the_cut(window, figures, meeting):
    paste(window, as_text(meeting[0][40:60]), as_text(meeting[0]))
    figures()
    press(window.pair, "Score as an excerpt")
    assert figures()[0] == "0.00%"
    view = window.pair.result.alignment.view
    assert view.title_of(0)[0] == "Hypothesis · Excerpt: lines 41 to 60"
    assert "Share scored: 14.55%" in window.pair.result.cards.cards[0].aside.text()


def test_a_missing_passage_is_one_click_away(window, figures, meeting):
    turns = meeting[0]
    paste(window, as_text(turns), as_text(turns[:60] + turns[100:]))
    figures()
    press(window.pair, "Go there")
    assert window.pair.panes["ref"].editor.selected_text() == turns[60][1]


def test_the_plain_rate_leads_when_one_side_has_no_speakers(window, figures):
    paste(window, "A: 가나\nB: 다라", "가나 다라")
    assert figures()[:2] == ["100.00%", "0.00%"]
    cp, plain, cost = window.pair.result.cards.cards
    assert (plain.title.text(), plain.value.property("leading")) == ("CER", True)
    assert window.pair.result.cards.figures[0].title == "CER"
    for card in (cp, cost):
        assert card.value.font().pixelSize() < plain.value.font().pixelSize() / 2
        assert not card.value.font().bold()
        assert card.hint.text() == "Says little: one side has no speakers"
    assert any("speakers" in str(problem.text) for problem in window.pair.panes["hyp"].banner.problems)


def test_a_notice_leaves_the_editor_some_lines(window, figures, until):
    window.resize(1200, 720)
    paste(window, REF, UNKNOWN_LAYOUT)
    figures()
    pane = window.pair.panes["hyp"]
    until(lambda: pane.banner.isVisible() and pane.editor.height() >= 5 * pane.editor.fontMetrics().height())
    assert window.height() == 720


def test_the_plain_rate_leads_when_nobody_has_speakers(window, figures):
    paste(window, "가나다라", "가나다")
    assert (figures()[0], window.pair.result.cards.figures[0].title) == ("25.00%", "CER")


def test_a_notice_names_its_side_as_that_is_now_called(small_laptop, figures):
    window, message = small_laptop, small_laptop.pair.result.banner.message
    set_option(window, "timed", True)
    paste(window, REF, HYP)
    figures()
    window.preferences.change(language="ko")
    assert message.text().startswith("정답: 1행")
    window.pair.project.set_metadata(reference_name="전사자 A")
    assert message.text().startswith("전사자 A: 1행")


@pytest.mark.fresh_processes
def test_a_process_that_cannot_start_is_said_and_can_be_tried_again(window, figures, until, monkeypatch):
    def refuse(process):
        raise OSError("blocked")

    window.pair.scorer.close_down()
    with monkeypatch.context() as patch:
        patch.setattr("multiprocessing.context.SpawnProcess.start", refuse)
        press(window, "Load example")
        assert "did not start" in str(until(lambda: window.pair.session.failure))
    press(window, "Score again")
    assert figures()[0] == "11.11%"

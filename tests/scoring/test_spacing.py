"""Word scores that forgive spacing."""

import random
from dataclasses import replace

import pytest

from cpcer_desktop import Settings, Transcript, score
from tests.helpers import random_turns, transcript

SPACING = Settings(unit="word", ignore_spacing=True)


@pytest.mark.parametrize(
    ("reference", "hypothesis", "errors", "strict"),
    [
        ("해당 다리의 통행금지는", "해당다리의 통행 금지는", 0, 3),
        ("통행금지는 끝났다", "통행 금지은 끝났다", 1, 2),
        ("델 포트로가 먼저", "델포트르가먼저", 1, 3),
        ("가 가나", "가나", 1, 1),
        ("가 나가", "가나 가", 0, 2),
        ("회의를 시작합니다", "회의를 어 저 그 시작 합니다", 3, 5),
        ("회의를 지금 시작합니다", "회의를시작합니다", 1, 3),
        ("A: 통행금지", "A: 통행\nA: 금지", 0, 2),
    ],
)
def test_examples(reference, hypothesis, errors, strict):
    result = score(reference, hypothesis, SPACING)
    assert (result.plain.errors, result.cp.errors, result.strict.plain.errors) == (errors, errors, strict)


def test_characters_are_scored_as_ever():
    assert score("가 나", "가나다", Settings(ignore_spacing=True)).metrics == score("가 나", "가나다").metrics


def respaced(rng, turns):
    parts = [(rng.choice([name, name, "x"]), text.replace(" ", "")) for name, text in turns]
    cut = [(name, part) for name, text in parts for at in [rng.randrange(9)] for part in (text[:at], text[at:])]
    return [(name, "".join(c + " " * (rng.random() < 0.3) for c in text)) for name, text in cut]


def numbered(side):
    return Transcript(tuple(u._replace(id=str(u.line // 3)) for u in side.utterances))


@pytest.mark.parametrize("options", [{}, {"normalization": "none"}, {"by_utterance": True}, {"speakers_by_name": True}])
def test_never_raises_errors_and_forgives_all_where_the_letters_are_right(options):
    rng, settings = random.Random(1), replace(SPACING, **options)
    for _ in range(150):
        reference = random_turns(rng, "가나다")
        heard = respaced(rng, reference)
        hypothesis = rng.choice([heard, [(name, text[rng.randrange(2) :]) for name, text in heard], random_turns(rng)])
        sides = [transcript(side) for side in (reference, hypothesis)]
        sides = list(map(numbered, sides)) if settings.by_utterance else sides
        result, words = score(*sides, settings), score(*sides, replace(settings, ignore_spacing=False))
        letters = score(*sides, replace(settings, unit="char", normalization="basic"))
        for counts, strict, by_letter in zip(*((s.plain, s.cp) for s in (result, words, letters)), strict=True):
            assert counts.errors <= strict.errors
            assert counts.length == strict.length
            assert (counts.errors == 0) == (by_letter.errors == 0)
        for side in (result.alignments.hypothesis, result.alignments.for_speakers.hypothesis):
            for index, line in enumerate(side.lines):
                written = [side.utterances[index].text[a:b].replace(" ", "") for a, b in side.token_spans(index)]
                assert written[:-1] == line.split()[:-1]
                assert all(written)
                assert "".join(line.split()).startswith("".join(written))


def test_words_lead_back_to_where_they_are_written():
    hypothesis = score("해당 다리의 통행금지는", "해당다리의, 통행 금지은!", SPACING).alignments.hypothesis
    assert [hypothesis.utterances[0].text[a:b] for a, b in hypothesis.token_spans(0)] == [
        "해당",
        "다리의",
        "통행 금지은",
    ]


def test_with_numbers():
    result = score("예산은 3500만 원입니다", "예산은삼천 오백만원 입니다", replace(SPACING, numbers=True))
    assert (result.plain.errors, result.strict.plain.errors) == (0, 3)

"""Test sets, whose utterances are aligned one by one."""

import csv
import pickle
import random
from dataclasses import replace
from itertools import permutations

import pytest
from rapidfuzz.distance import Levenshtein

from cpcer_desktop import InputError, Settings, Transcript, Utterance, score
from cpcer_desktop.review.aligned_text import cells_text, joined_aligned_text
from cpcer_desktop.scoring.counts import Counts
from cpcer_desktop.scoring.scorer import Scorer
from tests.helpers import oracle, random_turns

BY_UTTERANCE = Settings(by_utterance=True)


def listed(texts):
    pairs = texts.items() if isinstance(texts, dict) else ((f"u{n}", text) for n, text in enumerate(texts))
    return Transcript(tuple(Utterance(text, id=id, line=line) for line, (id, text) in enumerate(pairs, 1)))


def errors_by_id(result):
    return {sentence.id: sentence.counts.errors for sentence in result.sentences}


def test_edits_do_not_cross_utterances():
    sides = listed(["가나다", "라마바"]), listed(["가나다라", "마바"])
    result, joined = score(*sides, BY_UTTERANCE), score(*sides)
    assert (result.plain, result.cp, result.notices) == (Counts(6, 0, 1, 1), Counts(6, 0, 1, 1), ())
    assert list(result.sentences) == [
        ("u0", Counts(3, 0, 0, 1), ((0, 0), (3, 4))),
        ("u1", Counts(3, 0, 1), ((3, 4), (6, 6))),
    ]
    assert (joined.plain.errors, [notice.code for notice in joined.notices]) == (0, ["joined_utterances"])
    assert pickle.loads(pickle.dumps(result)) == result


@pytest.mark.parametrize(("unit", "normalization"), [("word", "basic"), ("char", "basic"), ("char", "none")])
def test_equals_jiwer_on_lists(unit, normalization):
    jiwer, rng = oracle("jiwer"), random.Random(1)
    sides = [[random_turns(rng)[0][1] for _ in range(400)] for _ in "rh"]
    shuffled = Transcript(tuple(rng.sample(listed(sides[1]).utterances, 400)))
    result = score(listed(sides[0]), shuffled, Settings(by_utterance=True, unit=unit, normalization=normalization))
    if (unit, normalization) == ("char", "basic"):
        sides = [[text.replace(" ", "") for text in side] for side in sides]
    theirs = (jiwer.process_words if unit == "word" else jiwer.process_characters)(*sides)
    assert result.plain.errors == theirs.substitutions + theirs.deletions + theirs.insertions
    assert result.plain.length == theirs.hits + theirs.substitutions + theirs.deletions
    assert result.metrics.utterances.wrong == sum(ref != hyp for ref, hyp in zip(*sides, strict=True))
    assert sum((sentence.counts for sentence in result.sentences), Counts()) == result.plain == result.cp
    assert all(result.alignments.joined.alignment.passes_through(sentence.span[0]) for sentence in result.sentences)


def test_real_sentences(real_data):
    with (real_data / "sentences" / "fleurs-ko.csv").open(encoding="utf-8") as file:
        _, reference, *engines = (column[1:] for column in zip(*csv.reader(file), strict=True))
    results = [score(listed(reference), listed(engine), BY_UTTERANCE) for engine in engines]
    assert [(each_result.plain.errors, each_result.plain.length) for each_result in results] == [
        (114, 3591),
        (130, 3591),
        (149, 3591),
    ]
    assert not any(each_result.notices for each_result in results)


def test_a_missing_id_is_deleted_and_an_extra_one_inserted():
    sides = listed({"a": "가나", "b": "다라", "c": ""}), listed({"x": "다라", "A": "가나", "c": ""})
    result = score(*sides, BY_UTTERANCE)
    assert errors_by_id(result) == {"a": 0, "b": 2, "c": 0, "x": 2}
    assert [notice.code for notice in result.notices] == ["missing_ids", "extra_ids"]
    assert (result.metrics + result.metrics).utterances.rate == 0.5
    excerpt = score(*sides, replace(BY_UTTERANCE, excerpt=True))
    assert (errors_by_id(excerpt), excerpt.excerpt.covered) == ({"a": 0, "b": 2, "c": 0}, 0.5)


def test_copies_of_an_id_are_one_utterance():
    reference = Transcript((Utterance("가", id="a"), Utterance("다", id="b"), Utterance("나", id="a")))
    assert errors_by_id(score(reference, listed({"a": "가나", "b": "다"}), BY_UTTERANCE)) == {"a": 0, "b": 0}


@pytest.mark.parametrize(
    ("reference", "hypothesis", "errors"),
    [
        ("가나다\n라마바", "가나다라\n마바\n", {"1": 1, "2": 1}),
        ("가나다\r\n\r\n라마바\r\n", "가나다라\n마바", {"1": 1, "3": 1}),
        ("가나다\n라마\n바사", "가나다\n\n바사", {"1": 0, "2": 2, "3": 0}),
        (
            "갑: 가나다\n갑: 라마바",
            "1\n00:00:01,000 --> 00:00:02,000\n가나\n다라\n\n2\n00:00:03,000 --> 00:00:04,000\n마바",
            {"1": 1, "2": 1},
        ),
        (listed(["가나다", "라마바"]), "가나다라\n마바", {"u0": 1, "u1": 1}),
        ("가나\n다", Transcript(()), {"1": 2, "2": 1}),
    ],
)
def test_without_ids_lines_pair(reference, hypothesis, errors):
    assert errors_by_id(score(reference, hypothesis, BY_UTTERANCE)) == errors


def test_lines_that_cannot_be_paired_are_refused():
    with pytest.raises(InputError) as refusal:
        score("가\n나\n다", "가\n나", BY_UTTERANCE)
    assert (refusal.value.code, refusal.value.text.values) == ("line_counts", {"reference": 3, "hypothesis": 2})
    with pytest.raises(InputError) as refusal:
        score(listed("가나"), listed({"u0": "가", None: "나"}), BY_UTTERANCE)
    assert (refusal.value.code, refusal.value.side, refusal.value.line) == ("partial_ids", "hyp", 2)


def test_speakers_are_matched_over_the_whole_set():
    rng = random.Random(2)
    for _ in range(60):
        sides = [
            [Utterance(text, name, id=str(rng.randrange(4))) for name, text in random_turns(rng, speakers=3)]
            for _ in "rh"
        ]

        def said(side, name, id):
            return "".join(u.text for u in side if (u.speaker, u.id) == (f"s{name}", id)).replace(" ", "")

        least = min(
            sum(
                Levenshtein.distance(said(sides[0], a, id), said(sides[1], b, id))
                for a, b in enumerate(order)
                for id in "0123"
            )
            for order in permutations(range(3))
        )
        result = score(*(Transcript(tuple(side)) for side in sides), BY_UTTERANCE)
        assert result.cp.errors == sum(result.sentences.cp_errors) == least


def test_notation_options_and_reviewed_copies_stay_by_utterance():
    result = score(
        listed(["3개 가나다", "라마바"]), listed(["세 개 가나다라", "마바"]), replace(BY_UTTERANCE, numbers=True)
    )
    assert (errors_by_id(result), result.strict.plain.errors) == ({"u0": 1, "u1": 1}, 3)
    copies = result.alignments.reference.utterances, result.alignments.hypothesis.utterances
    assert errors_by_id(Scorer().score_copies(result, *copies)) == {"u0": 1, "u1": 1}


def test_the_view_has_a_row_for_each_utterance():
    view = joined_aligned_text(
        score(listed(["가나 다", "라마바"]), listed(["가나 다라", "마바"]), BY_UTTERANCE).alignments, []
    )
    assert [cells_text(view.cells(row), "hyp") for row in view.rows] == ["가나 다라", "마바"]


def test_an_empty_last_line_is_an_empty_result():
    assert score("가\n나\n다\n", "가\n나\n\n", BY_UTTERANCE).plain.errors == 1

import json

import pytest
from rapidfuzz.distance import Levenshtein

from cpcer_desktop.formats import ReadOptions, Source, load_source, read_source
from cpcer_desktop.formats.sentence_sets import find_test_set
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.scoring.tokens import WORD_SPLITTERS
from tests.formats.helpers import INDEX, SAMPLES

ROWS = [("u1", "민수: 안건을 봅시다", "민수 안건을 봅시다"), ("u2", "지영: 네 좋아요", ""), ("u3", "", "감사합니다")]


def column(source, options):
    return [(u.id, u.text, u.speaker) for u in read_source(source, options).transcript.utterances]


@pytest.mark.parametrize(
    ("header", "template"),
    [
        ("id,reference,hyp", "{0},{1},{2}"),
        ("sep=;\nRef Text;ID;Hypothesis", '"{1}";{0}; {2} '),
        ("평가 결과,,\n,,\n문장 ID,정답,인식 결과", "{0},{1},{2}\n,,"),
        ("audio\ttext\tpred_text", "clips/{0}.wav\t{1}\t{2}"),
        ("| id | 정답 | 엔진 A |\n|---|---|---|", "| {0} | {1} | {2} |"),
        (None, '{{"audio_filepath": "/data/{0}.wav", "duration": 1.5, "text": "{1}", "pred_text": "{2}"}}'),
    ],
)
def test_each_row_is_a_sentence(header, template):
    source = Source("\n".join([header or "", *(template.format(*row) for row in ROWS)]))
    found = find_test_set(source)
    (result,) = found.results.values()
    assert column(source, found.reference) == [(id, text, None) for id, text, _ in ROWS]
    assert column(source, result) == [(id, text, None) for id, _, text in ROWS]


def test_only_engines_are_results():
    source = Source(
        "no,path,speaker,duration,domain,환경,reference,raw_reference,whisper,whisper_cer,엉뚱한 엔진,비고\n"
        "1,a/1.wav,갑,1.5,금융,조용한 방,오늘 회의를 합니다,"
        "오늘 회의를 합니다.,오늘 회의 합니다,0.1,thank you all,다시 들을 것\n"
        "2,b/1.wav,을,2.5,의료,조용한 방,약을 드세요,약을 드세요.,약을 드세요,0,see you soon,소리가 작음\n"
    )
    found = find_test_set(source)
    assert list(found.results) == ["whisper", "엉뚱한 엔진"]
    assert found.labels["domain"] == {"a/1": "금융", "b/1": "의료"}
    assert found.audio == {"a/1": "a/1.wav", "b/1": "b/1.wav"}


def test_an_engine_that_failed_on_most_rows_is_still_a_result():
    table = "id,ref,a,b\n1,가나다,가나다,nan\n2,라마바,라마,마바\n3,사아자,사아자,None\n"
    assert list(find_test_set(Source(table)).results) == ["a", "b"]


def test_an_engine_that_mostly_repeats_a_hallucination_is_still_a_result():
    sentences = [f"{number}번 안건을 봅시다" for number in range(8)]
    rows = [f"{text},{text if at < 2 else 'Thank you.'},{text},정기 회의" for at, text in enumerate(sentences)]
    assert list(find_test_set(Source("\n".join(["ref,tiny,large,모임", *rows]))).results) == ["tiny", "large"]


def test_an_engine_may_write_only_numbers():
    assert list(find_test_set(Source("ref,길이,engine1,cer\n1234,3,1284,0.25\n5678,4,5678,0")).results) == ["engine1"]


def test_rows_without_ids_or_with_the_same_id_stay_apart():
    source = Source("id,ref,hyp\na,하나,하나\nA,둘,둘\n,셋,셋\na (2),넷,넷")
    assert [id for id, _, _ in column(source, find_test_set(source).reference)] == ["a", "A (3)", "3", "a (2)"]


def test_null_and_a_missing_key_are_empty():
    source = Source(
        json.dumps({"samples": [{"ref": "가", "hyp": None}, {"ref": "나"}, {"ref": "다", "hyp": float("nan")}]})
    )
    assert column(source, find_test_set(source).results["hyp"]) == [("1", "", None), ("2", "", None), ("3", "", None)]


@pytest.mark.parametrize("remark", ["합계,,,4.5", "Total,,,4.5", "※ 두 번 들음,,,"])
def test_a_total_or_a_footnote_is_no_sentence(remark):
    source = Source(f"id,ref,hyp,길이\n,,,(초)\nu1,하나,하나,1.5\nu2,,,3\n{remark}")
    document = read_source(source, find_test_set(source).reference)
    assert [utterance.id for utterance in document.transcript.utterances] == ["u1", "u2"]
    assert [omission.line for omission in document.omitted] == [1, 2, 5]
    assert [notice.code for notice in document.transcript.notices] == ["outside_table"]


def test_a_word_for_no_value_raises_a_notice():
    source = Source("ref,hyp\n하나,None\n둘,둘")
    (notice,) = read_source(source, find_test_set(source).results["hyp"]).transcript.notices
    assert (notice.code, notice.line) == ("missing_value", 2)


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        ("ref,hyp\n하나,하나\n네, 둘,둘", "extra_cells", 3),
        ("ref,hyp\n하나,#NAME?\n둘,둘", "cell_error", 2),
        ("ref,정답,hyp\n하나,하나,하나", "ambiguous_columns", None),
        ("=== Sheet: a ===\nref\thyp\n가\t가\n\n=== Sheet: b ===\nref\thyp\n나\t나\n", "several_test_sets", None),
    ],
)
def test_a_damaged_test_set_is_refused(text, code, line):
    with pytest.raises(InputError) as caught:
        column(Source(text), find_test_set(Source(text)).results["hyp"])
    assert (caught.value.code, caught.value.line) == (code, line)


def test_the_reference_can_be_chosen():
    source = Source("ref,정답,hyp\n하나,둘,하나")
    assert column(source, find_test_set(source, ReadOptions(columns=(("text", "정답"),))).reference) == [
        ("1", "둘", None)
    ]


@pytest.mark.parametrize(
    "text", ["화자,정답\n갑,하나 둘\n을,셋 넷", "갑: 답은, 정답, 맞아요\n을: 네, 그럼요, 맞죠", "{", ""]
)
def test_a_transcript_is_no_test_set(text):
    assert find_test_set(Source(text)) is None


@pytest.mark.parametrize("name", INDEX)
def test_no_sample_is_a_test_set(name):
    assert find_test_set(load_source(SAMPLES / name)) is None


def test_a_public_test_set_gives_its_counts(real_data):
    source = load_source(real_data / "sentences" / "fleurs-ko.csv")
    found = find_test_set(source)
    reference, *results = (
        ["".join(WORD_SPLITTERS["basic"](text)) for _, text, _ in column(source, options)]
        for options in (found.reference, *found.results.values())
    )
    assert sum(map(len, reference)) == 3591
    assert [sum(map(Levenshtein.distance, reference, result)) for result in results] == [114, 130, 149]


@pytest.mark.parametrize(
    ("header", "cell", "count"),
    [("엔진 B", "", 1), ("결과", "nan", 1), ("비고", "", 0), ("", "", 0), ("환경", "실내", 0)],
)
def test_an_empty_column_that_may_be_a_result_raises_a_notice(header, cell, count):
    source = Source(f"ref,hyp,{header}\n하나,하나,{cell}\n둘,둘,{cell}")
    found = read_source(source, find_test_set(source).reference).transcript.notices
    assert [(notice.code, header in notice.message) for notice in found] == [("empty_column", True)] * count

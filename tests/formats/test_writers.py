import json

import pytest

from cpcer_desktop.formats import ReadOptions, Source, load_source, read_text
from cpcer_desktop.formats.sentence_sets import find_test_set
from cpcer_desktop.formats.writers.source_editor import (
    apply_corrections,
    corrected_txt,
    rename_speaker,
    renaming_corrections,
    replace_words,
)
from cpcer_desktop.formats.writers.txt_writer import as_txt
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.scoring.transcript import Correction, Utterance
from tests.formats.helpers import SAMPLES, turns

OPTIONS = ReadOptions()
CUE = "1\n00:00:01,000 --> 00:00:04,000\n"


def corrected(text, old, new=None, speaker=None, options=OPTIONS):
    utterance = next(u for u in read_text(text, options).recordings[0].utterances if old in u.text)
    start = utterance.text.index(old)
    return apply_corrections(Source(text), options, [Correction(utterance, start, start + len(old), new, speaker)])


@pytest.mark.parametrize(
    ("text", "old", "new", "expected"),
    [
        ("갑: 하나  둘\n   셋 넷\n을: 끝\n", "둘 셋", "두 세", "갑: 하나  두\n   세 넷\n을: 끝\n"),
        ("갑: 하나 둘\n셋\n을: 끝", " 셋", "", "갑: 하나 둘\n을: 끝"),
        ("갑: 하나 둘\n셋 넷\n을: 끝", "둘 셋", "둘셋", "갑: 하나 둘셋\n넷\n을: 끝"),
        (f"{CUE}<i>하나</i> 둘\n", "하나", "a<b>c R&D", f"{CUE}<i>a&lt;b>c R&D</i> 둘\n"),
        (f"{CUE}하나\n둘\n셋\n", "둘 ", "", f"{CUE}하나\n셋\n"),
        ("text,speaker\n하나,갑\n둘,을\n", "하나", '1,000 "원"', 'text,speaker\n"1,000 ""원""",갑\n둘,을\n'),
        ('[{"text": " \\ud558\\ub098 \\ub458"}]', "둘", '"셋"', '[{"text": " \\ud558\\ub098 \\"\\uc14b\\""}]'),
        (
            "s1 A 1.0 0.4 하나 0.9\ns1 A 1.4 0.2 둘",
            "하나",
            "하 나",
            "s1 A 1.000 0.200 하 0.9\ns1 A 1.200 0.200 나 0.9\ns1 A 1.4 0.2 둘",
        ),
    ],
)
def test_words_change_in_place(text, old, new, expected):
    assert corrected(text, old, new) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("갑: 하나 둘둘\n을: 끝", "갑: 하나\n을: 둘둘\n을: 끝"),
        ("[00:01] 갑: 둘둘\n[00:03] 셋\n[00:05] 을: 끝", "[00:01] 을: 둘둘\n[00:03] 갑: 셋\n[00:05] 을: 끝"),
        (
            "[00:01 - 00:05] 갑: 하나 둘둘\n[00:09] 을: 끝",
            "[00:01 - 00:03] 갑: 하나\n[00:03 - 00:05] 을: 둘둘\n[00:09] 을: 끝",
        ),
        (
            "s1 1 갑 1.0 3.0 하나 둘둘\ns1 1 을 4.0 5.0 끝",
            "s1 1 갑 1.0 2.0 하나\ns1 1 을 2.0 3.0 둘둘\ns1 1 을 4.0 5.0 끝",
        ),
        (
            "화자,내용,비고\n갑,하나 둘둘,확인\n,셋,\n을,끝,",
            "화자,내용,비고\n갑,하나,확인\n을,둘둘,확인\n갑,셋,\n을,끝,",
        ),
        (f"WEBVTT\n\n{CUE}<v 갑>하나 둘둘</v>\n", f"WEBVTT\n\n{CUE}<v 갑>하나</v>\n<v 을>둘둘</v>\n"),
        (
            '[{"speaker": "갑", "start": 1, "end": 3, "text": "하나 둘둘"}]',
            '[{"speaker": "갑", "start": 1.0, "end": 2.0, "text": "하나"}, '
            '{"speaker": "을", "start": 2.0, "end": 3.0, "text": "둘둘"}]',
        ),
    ],
)
def test_words_go_to_another_speaker(text, expected):
    assert corrected(text, "둘둘", speaker="을") == expected


def test_a_divided_turn_stays_before_speech_that_overlaps_it():
    text = corrected("s1 1 갑 1.0 9.0 하나 둘둘\ns1 1 병 2.0 3.0 끝", "둘둘", speaker="을")
    assert [u.text for u in read_text(text).transcript.in_scoring_order()] == ["하나", "둘둘", "끝"]


def test_a_segment_and_its_words_stay_alike():
    text = corrected(load_source(SAMPLES / "whisperx.json").text, "시작하겠습니다 네", "시작 합니다", "SPEAKER_01")
    file = json.loads(text)
    listed = [word for segment in file["segments"] for word in segment["words"]]
    for segment in file["segments"]:
        assert [(w["word"], w["speaker"]) for w in segment["words"]] == [
            (w, segment["speaker"]) for w in segment["text"].split()
        ]
    assert file["word_segments"] == listed
    assert [(segment["start"], segment["end"]) for segment in file["segments"][:2]] == [(1, 2.4), (2.4, 4)]


@pytest.mark.parametrize(
    "name", ["clova_speech", "assemblyai", "deepgram", "elevenlabs", "daglo", "aws_transcribe", "whisper"]
)
def test_no_copy_of_the_speech_keeps_the_old_word(name):
    text, _ = replace_words(load_source(SAMPLES / f"{name}.json"), OPTIONS, "예상", "예산")
    assert "예상" not in json.dumps(json.loads(text), ensure_ascii=False)


def test_a_monologue_is_divided():
    elements = [
        {"type": "text", "value": "하나", "ts": 1},
        {"type": "punct", "value": " "},
        {"type": "text", "value": "둘", "ts": 1.5},
    ]
    text = corrected(json.dumps({"monologues": [{"speaker": 0, "elements": elements}]}), "둘", speaker="1")
    assert json.loads(text)["monologues"] == [
        {"speaker": 0, "elements": elements[:2]},
        {"speaker": 1, "elements": elements[2:]},
    ]


def test_highlighted_copies_of_a_subtitle_change_with_it():
    text = f"{CUE}<u>하나</u> 둘\n\n2\n00:00:04,000 --> 00:00:05,000\n하나 <u>둘</u>\n"
    assert [spoken for _, _, spoken in turns(corrected(text, "둘", "셋"))] == ["하나 셋"]


def test_only_speech_is_replaced():
    text = '[{"speaker": "text", "text": "text 1 text"}]'
    assert replace_words(Source(text), OPTIONS, "text", "글") == ('[{"speaker": "text", "text": "글 1 글"}]', 2)
    assert replace_words(Source(text), OPTIONS, "", "글") == (text, 0)


def test_a_name_changes_in_every_label_and_nowhere_else():
    assert (
        rename_speaker(Source("갑: 갑 님\n을: 네\n갑:\n갑: 끝"), OPTIONS, "갑", "병")
        == "병: 갑 님\n을: 네\n병:\n병: 끝"
    )
    assert (
        rename_speaker(Source("화자,내용\n갑,네\n을,예"), OPTIONS, "갑", "김, 위원")
        == '화자,내용\n"김, 위원",네\n을,예'
    )
    assert "SPEAKER_00" not in rename_speaker(load_source(SAMPLES / "whisperx.json"), OPTIONS, "SPEAKER_00", "갑")


def test_what_a_format_cannot_hold_is_refused_and_goes_to_txt():
    text = "s1 A 1.0 0.4 하나\ns1 B 2.0 0.4 둘"
    with pytest.raises(InputError) as caught:
        rename_speaker(Source(text), OPTIONS, "channel A", "김 위원")
    assert caught.value.code == "not_writable"
    typed = corrected_txt(Source(text), OPTIONS, renaming_corrections(read_text(text), "channel A", "김 위원"))
    assert turns(typed) == [("김 위원", 1, "하나"), ("channel B", 2, "둘")]


def test_a_part_of_an_utterance_is_corrected_where_it_stands():
    text = "갑: 네 하나\n네 둘"
    part = read_text(text).transcript.utterances[0].sliced(5, 6)
    assert apply_corrections(Source(text), OPTIONS, [Correction(part, 0, 1, "예")]) == "갑: 네 하나\n예 둘"


def test_a_correction_of_an_older_text_is_refused():
    with pytest.raises(InputError) as caught:
        apply_corrections(
            Source("갑: 둘 셋"), OPTIONS, [Correction(read_text("갑: 하나").transcript.utterances[0], 0, 2, "넷")]
        )
    assert caught.value.code == "stale_correction"


@pytest.mark.parametrize(
    "text",
    [
        "s_01 하나\ns_02\n",
        "하나 (s_01)\n(s_02)\n",
        "a/s_01.pcm :: 하나\na/s_02.pcm ::\n",
        "id,text\ns_01,하나\ns_02,\n",
        '{"audio_filepath": "s_01.wav", "text": "하나"}\n{"audio_filepath": "s_02.wav", "text": ""}\n',
    ],
)
def test_an_empty_and_a_missing_id_get_words(text):
    first, empty = read_text(text).transcript.utterances
    text = apply_corrections(
        Source(text), OPTIONS, [Correction(empty, 0, 0, "둘"), Correction(first, 0, 0, "셋, 넷", id="s_03")]
    )
    assert [(u.id, u.text) for u in read_text(text).transcript.utterances] == [
        ("s_01", "하나"),
        ("s_02", "둘"),
        ("s_03", "셋, 넷"),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ref,hyp\n하나,\n둘,둘\n", 'ref,hyp\n하나,"하나, 네"\n둘,둘\n'),
        ('{"text": "하나", "pred_text": null}', '{"text": "하나", "pred_text": "하나, 네"}'),
    ],
)
def test_an_empty_cell_of_a_test_set_gets_words(text, expected):
    (options,) = find_test_set(Source(text)).results.values()
    empty = read_text(text, options).transcript.utterances[0]
    assert apply_corrections(Source(text), options, [Correction(empty, 0, 0, "하나, 네")]) == expected


def test_an_empty_side_gets_turns():
    corrections = [Correction(Utterance(""), 0, 0, "하나 ", "갑"), Correction(Utterance(""), 0, 0, "둘", "을")]
    assert apply_corrections(Source(""), OPTIONS, corrections) == "갑: 하나\n을: 둘\n"


@pytest.mark.parametrize(
    "name", ["0", "김 위원 (의석)", "SPEAKER_00", "웃음", "A. B.", "오늘 회의에서 사회를 맡은 사람"]
)
def test_txt_keeps_any_name(name):
    utterances = [Utterance("안건: 예산", name), Utterance("[웃음] 10:30 네", "갑"), Utterance("끝", name)]
    assert turns(as_txt(utterances)) == [(u.speaker, None, u.text) for u in utterances]


def test_unnamed_speech_below_a_name_gets_a_label():
    assert as_txt([Utterance("하나", "갑", 3601.5), Utterance("둘")]) == "[01:00:01.500] 갑: 하나\n화자?: 둘\n"

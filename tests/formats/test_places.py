import pickle

import pytest

from cpcer_desktop.formats import RoleSpans, load_source, locate, read_source, read_text, source_offset
from cpcer_desktop.scoring.transcript import Utterance, WordTime, concatenate
from tests.formats.helpers import INDEX, SAMPLES


def marked(text):
    marks = pickle.loads(pickle.dumps(RoleSpans(read_text(text))))
    return [(role, text[start:end]) for start, end, role in marks.overlapping(0, len(text))]


@pytest.mark.parametrize(
    "text",
    [
        "[00:03] 갑: 하나\n[00:05] 을: 둘",
        '시간,화자,내용,비고\n 00:03 ,갑:,"하나",확인\n00:05,을,둘,',
        '[{"start": "00:03", "speaker": "갑", "text": " 하나", "x": 1},'
        '{"start": "00:05", "speaker": "을", "text": "둘"}]',
    ],
)
def test_what_was_read_is_marked(text):
    assert marked(text) == [
        *[("time", "00:03"), ("speaker", "갑"), ("speech", "하나")],
        *[("time", "00:05"), ("speaker", "을"), ("speech", "둘")],
    ]


def test_marks_that_began_earlier_are_found():
    assert RoleSpans(read_text("갑: 하나 둘\n을: 셋")).overlapping(4, 9) == [(3, 7, "speech"), (8, 9, "speaker")]


def test_a_slice_knows_its_line():
    (utterance,) = read_text("갑: 하나\n\n  둘 셋").transcript.utterances
    assert [utterance.line_at(offset) for offset in (0, 2, 3)] == [1, 1, 3]
    assert (utterance.sliced(5).line, locate("갑: 하나\n\n  둘 셋", utterance.sliced(5), 0)) == (3, (3, 4))


def test_joined_slices_of_escaped_text_keep_their_places():
    text = '[{"text": "\\ud558\\ub098 \\ud83d\\ude00 \\u1103\\u116e\\u11af"}]'
    (utterance,) = read_text(text).transcript.utterances
    joined = concatenate([utterance.sliced(1, 2), Utterance("새"), utterance.sliced(3)], "")
    written = [text[source_offset(text, joined, at) : source_offset(text, joined, at + 1, True)] for at in (0, 2, 4)]
    assert (joined.text, written) == ("나새😀 둘", ["\\ub098", "\\ud83d\\ude00", "\\u1103\\u116e\\u11af"])


def test_word_times_follow_a_slice():
    utterance = Utterance("하나 둘 셋", word_times=(WordTime(0, 1, 2), WordTime(3, 2, 3), WordTime(5, 3, 4)))
    assert utterance.sliced(1, 4).word_times == ((0, 1, 2), (2, 2, 3))
    assert utterance.sliced(2).word_times == ((1, 2, 3), (3, 3, 4))


def test_an_utterance_made_by_hand_has_only_its_line():
    utterance = Utterance("하나 둘", line=2)
    assert (utterance.sliced(3).text, utterance.line_at(3), locate("가\n나", utterance, 3)) == ("둘", 2, (2, 0))


@pytest.mark.parametrize(
    "name",
    [
        *("clova_speech", "daglo", "assemblyai", "deepgram", "aws_transcribe", "google_stt", "elevenlabs", "whisperx"),
        *("speechmatics", "rev_ai", "gecko", "azure_fast"),
    ],
)
def test_every_word_of_a_sample_has_its_time(name):
    first = read_source(load_source(SAMPLES / f"{name}.json")).transcript.utterances[0]
    assert first.word_times == ((0, 1.0, 1.6), (3, 1.7, 2.3), (7, 2.4, 3.0), (15, 3.1, 3.7))


@pytest.mark.parametrize("name", [name for name in INDEX if name.endswith(".json") and INDEX[name]["speakers"] > 1])
def test_a_speaker_is_marked_where_json_names_it(name):
    source = load_source(SAMPLES / name)
    for utterance in read_source(source).transcript.utterances:
        assert source.text[slice(*utterance.label_spans[:2])] == utterance.speaker

"""JSON of no known vendor."""

import json

import pytest

from tests.formats.helpers import TURNS, notices, read, refusal, turns

ITEMS = [{"speaker": name, "start": start, "text": text} for name, start, text in TURNS]
UNTIMED = [{"speaker": name, "utterance": text} for name, _, text in TURNS]
WHOLE = " ".join(text for _, _, text in TURNS)


def dump(value):
    return json.dumps(value, ensure_ascii=False)


@pytest.mark.parametrize(
    "file",
    [
        {"a": {"b": {"c": {"d": ITEMS}}}},
        [{"id": 1, "data": {"turns": ITEMS}, "output": "두 사람이 예산을 논의했습니다"}],
        {"people": [{"name": "홍길동"}], "chapters": [{"title": "예산을 봅니다", "start": 0}], "turns": ITEMS},
        {"text": WHOLE, "sentences": ITEMS},
        {"r": {"text": WHOLE, "lines": ITEMS, "items": [{"word": word} for word in WHOLE.split()]}},
        {"paragraphs": [{"id": 1, "sentences": ITEMS[:2]}, {"id": 2, "sentences": ITEMS[2:]}]},
        {"turns": [{"speaker": name, "lines": [{"start": start, "text": text}]} for name, start, text in TURNS]},
        {"log": [{"speaker": name, "start": start, "body": {"text": text}} for name, start, text in TURNS]},
        {"data": [{"speaker": name, "start_ms": start * 1000, "발화내용": text} for name, start, text in TURNS]},
        [{"speaker": name, "start": start, "message": text} for name, start, text in TURNS],
    ],
)
def test_the_one_list_of_speech_is_found(file):
    assert (turns(dump(file)), notices(dump(file))) == (TURNS, [])


def test_speech_under_an_unusual_key_is_read_with_a_notice():
    text = dump({"log": [{"speaker": name, "start": start, "say": text} for name, start, text in TURNS]})
    assert (turns(text), notices(text), notices(text, columns=(("text", "say"),))) == (TURNS, ["columns_guessed"], [])


@pytest.mark.parametrize("choice", ["2", "asr.lines.text", "asr.lines", "asr"])
def test_several_candidates_are_named_and_chosen(choice):
    text = dump({"gold": {"lines": [{"text": "하나"}, {"text": "둘"}]}, "asr": {"lines": ITEMS}})
    assert refusal(text).columns == ("gold.lines.text", "asr.lines.text")
    columns = (("text", choice),)
    assert (turns(text, columns=columns), notices(text, columns=columns)) == (TURNS, [])
    assert read(text, columns=columns).columns == ("gold.lines.text", "asr.lines.text")


def test_two_unusual_keys_of_one_list_are_candidates():
    text = dump({"rows2": [{"raw": "하나입니다", "fixed": "둘입니다"}] * 2})
    assert refusal(text).columns == ("rows2.raw", "rows2.fixed")
    assert turns(text, columns=(("text", "fixed"),))[0][2] == "둘입니다"


@pytest.mark.parametrize("wrap", [list, lambda dialogues: {"data": dialogues}])
def test_several_dialogues_are_never_joined(wrap):
    text = dump(wrap([{"id": id, "input": {"conversation": UNTIMED}} for id in ("d1", "d2")]))
    assert [(recording.id, len(recording.utterances)) for recording in read(text).recordings] == [("d1", 4), ("d2", 4)]


@pytest.mark.parametrize("value", [str, lambda text: {"text": text, "duration": 1}])
@pytest.mark.parametrize("wrap", [dict, lambda clips: {"results": clips}])
def test_clips_mapped_to_sentences_keep_their_ids(wrap, value):
    text = dump(wrap({"./a/S_1_11.wav": value("하나"), "./a/S_11_1.wav": value("둘"), "./a/S_2.WAV": value("")}))
    utterances = read(text).transcript.utterances
    assert [(clip.id, clip.text) for clip in utterances] == [("S_1_11", "하나"), ("S_11_1", "둘"), ("S_2", "")]


def test_a_whole_text_is_not_replaced_by_a_summary():
    assert turns(dump({"text": WHOLE, "highlights": [{"text": "예산"}, {"text": "안건"}]})) == [(None, None, WHOLE)]
    assert turns(dump({"result": {"text": WHOLE}})) == [(None, None, WHOLE)]


@pytest.mark.parametrize(
    "file",
    [
        {"a": {"b": 1}},
        {"people": [{"name": "홍길동", "team": "영업"}]},
        {"a.wav": 3.5},
        {"message": "Unauthorized"},
        {"errors": [{"message": "The key is not valid"}]},
    ],
)
def test_json_without_speech_is_refused(file):
    assert refusal(dump(file)).code == "unknown_json"


def test_one_failed_file_does_not_refuse_a_google_batch():
    done = {"transcript": {"results": [{"alternatives": [{"transcript": "하나"}]}]}}
    text = dump({"results": {"gs://b/a.wav": done, "gs://b/b.wav": {"error": {"code": 3}}, "gs://b/c.wav": done}})
    assert [recording.id for recording in read(text).recordings] == ["a", "c"]
    (notice,) = read(text).recordings[0].notices
    assert (notice.code, notice.message.endswith(": b")) == ("failed_files", True)


def test_a_vendors_response_under_a_key_is_read_by_its_layout():
    results = [{"alternatives": [{"transcript": "하나"}, {"transcript": "하나요"}]}]
    assert read(dump({"reply": {"results": results}})).format == "google"
    assert turns(dump({"a": {"b": {"results": results}}})) == [(None, None, "하나")]


def test_json_in_a_code_fence_and_clips_beside_another_key():
    text = f"```json\n{dump({'a.wav': '하나', 'b.wav': '둘', 'model': 'large'})}\n```"
    assert turns(text) == [(None, None, "하나"), (None, None, "둘")]


def test_azures_silence_is_an_empty_result():
    assert turns(dump({"RecognitionStatus": "NoMatch", "Offset": 0})) == []


@pytest.mark.parametrize("key", ["발화자ID", "person", "by"])
def test_speakers_under_an_unusual_key(key):
    text = dump({"log": [{key: name, "start": start, "text": text} for name, start, text in TURNS]})
    assert (turns(text), notices(text)) == (TURNS, [])


@pytest.mark.parametrize(
    "file", [{"turns": dict(enumerate(ITEMS))}, {"keywords": [{"text": "예산", "score": 1}], "turns": ITEMS}]
)
def test_numbered_turns_and_turns_beside_keywords(file):
    assert turns(dump(file)) == TURNS


def test_numbered_turns_are_read_in_the_order_of_their_numbers():
    file = {str(number): {"text": f"{number}번 문장"} for number in range(12)}
    spoken = [text for _, _, text in turns(json.dumps(file, sort_keys=True))]
    assert spoken == [f"{number}번 문장" for number in range(12)]


def test_a_line_of_json_for_each_clip():
    document = read('{"a/1.wav": "하나"}\n{"a/2.wav": "둘"}')
    assert [(clip.id, clip.text) for clip in document.transcript.utterances] == [("1", "하나"), ("2", "둘")]

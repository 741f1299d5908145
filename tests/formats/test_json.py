import json

import pytest

from cpcer_desktop.formats import load_source
from cpcer_desktop.formats.json_files import vendors
from cpcer_desktop.formats.json_files.vendors import JsonLayout
from tests.formats.helpers import INDEX, SAMPLES, TURNS, counts, notices, read, refusal, turns


def sample(name):
    return json.loads((SAMPLES / name).read_text("utf-8"))


def without(value, key, null):
    if isinstance(value, dict):
        return {k: None if k == key else without(v, key, null) for k, v in value.items() if null or k != key}
    return [without(item, key, null) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize("null", [False, True])
@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("clova_speech.json", "speaker"),
        ("clova_speech.json", "diarization"),
        ("assemblyai.json", "utterances"),
        ("assemblyai.json", "audio_duration"),
        ("deepgram.json", "utterances"),
        ("elevenlabs.json", "start"),
        ("azure_batch.json", "offsetInTicks"),
        ("aihub_meeting.json", "speaker"),
        ("nikl_dialogue.json", "start"),
        ("daglo.json", "nanos"),
        ("rtzr.json", "status"),
        ("whisperx.json", "words"),
    ],
)
def test_optional_key(name, key, null):
    assert counts(read(json.dumps(without(sample(name), key, null)))) == (3, 5, 45)


@pytest.mark.parametrize("name", [name for name in INDEX if name.endswith(".json")])
def test_json_saved_another_way(name):
    value = sample(name)
    assert turns(json.dumps(value, sort_keys=True, separators=(",", ":"))) == turns(SAMPLES / name)
    assert turns(json.dumps([value] if isinstance(value, dict) else value, indent="\t")) == turns(SAMPLES / name)


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("job_failed", '{"id": "x", "status": "failed", "error": {"code": "E1", "message": "bad audio"}}'),
        ("job_failed", '{"result": "FAILED", "message": "bad audio", "segments": []}'),
        ("job_failed", '{"status": "error", "error": "bad audio", "text": null, "audio_duration": 1}'),
        ("job_unfinished", '{"id": "x", "status": "transcribing"}'),
        ("job_unfinished", '{"result": "PROCESSING", "segments": []}'),
        ("job_unfinished", '{"name": "1", "metadata": {"progressPercent": 40}}'),
        ("unknown_json", '{"name": "package", "version": 1}'),
        ("unknown_json", '[{"start": 1, "said": "네"}]'),
        ("unknown_json", "[1, 2]"),
        ("broken_json", '{"segments": [{"text": "네"'),
        ("json_too_deep", "[" * 100_000),
    ],
    ids=lambda value: value[:30],
)
def test_refusals(code, text):
    assert refusal(text).code == code


def test_broken_json_names_its_line():
    assert refusal('{"text": "가"}\n{"text": "나}\n{"text": "다"}').line == 2


def test_entries_without_speaker_or_text_are_reported():
    assert notices('[{"speaker": "A", "text": "가"}, {"text": "나"}, {"text": null}]') == [
        "missing_text",
        "missing_speakers",
    ]


def test_free_conversation_times_have_a_thousands_comma():
    text = '{"Conversation": [{"Text": "네", "StartTime": "1,234.50", "EndTime": "1,235.00", "SpeakerNo": "Speaker1"}]}'
    assert turns(text) == [("Speaker1", 1234.5, "네")]


def test_sessions_are_recordings():
    text = json.dumps([{"session_id": id, "speaker": "A", "words": "네"} for id in "aba"])
    assert [(found.id, len(found.utterances)) for found in read(text).recordings] == [("a", 2), ("b", 1)]


def test_a_chosen_key():
    text = '{"audio_filepath": "a.wav", "text": "가", "pred_text": "나"}'
    assert (notices(text), turns(text, columns=(("text", "pred_text"),))[0][2]) == (["other_text_field"], "나")
    assert "unknown_key" in notices(text, columns=(("text", "pred"),))


def conversation(folder, paths):
    dialogs = [{"speaker": name, "textPath": path} for (name, _, _), path in zip(TURNS, paths, strict=False)]
    (folder / "S1.json").write_text(json.dumps({"dataSet": {"dialogs": dialogs}}, indent=1), "utf-8-sig")
    return folder / "S1.json"


def test_text_in_files_beside_the_json_becomes_part_of_it(tmp_path):
    for number, (_, _, text) in enumerate(TURNS):
        (tmp_path / f"{number}.txt").write_text(text + "\n", "utf-8")
    path = conversation(tmp_path, ["D1/S1/0.txt", "D1\\S1\\1.txt", "2.txt", "/data/3.txt"])
    assert counts(read(path)) == counts(read(load_source(path).text)) == (3, 5, 45)
    assert refusal(path.read_text("utf-8")).code == "missing_text_file"


def test_text_files_come_only_from_that_folder(tmp_path):
    (tmp_path / "0.txt").write_text("밖", "utf-8")
    (tmp_path / "in").mkdir()
    error = refusal(conversation(tmp_path / "in", ["../0.txt"]))
    assert (error.code, error.line) == ("missing_text_file", 6)


def test_json_in_a_code_fence():
    assert turns('```json\n[{"text": "네"}]\n```') == [(None, None, "네")]


def test_the_vendor_that_the_manual_adds(monkeypatch):
    acme = JsonLayout("acme", "Acme", "output.phrases", text="best.say", speaker="who", start="from", per_second=1000)
    monkeypatch.setattr(vendors, "LAYOUTS", (acme, *vendors.LAYOUTS))
    assert turns('{"output": {"phrases": [{"who": 1, "from": 1000, "best": {"say": "네"}}]}}') == [("1", 1, "네")]


def word(text, speaker=None, start=None, **more):
    times = {} if start is None else {"startTime": f"{start}s", "endTime": f"{start + 0.4}s"}
    return {"word": text, **times, **({"speakerTag": speaker} if speaker else {}), **more}


def google(*results):
    return json.dumps(
        {"results": [{"alternatives": [{"transcript": text, "words": words}]} for text, words in results]}
    )


def test_google_without_times_keeps_every_result():
    text = google(("네", [word("네", 1)]), ("네 좋아요", [word("네", 2), word("좋아요", 2)]), ("네", [word("네", 1)]))
    assert turns(text) == [("1", None, "네"), ("2", None, "네 좋아요"), ("1", None, "네")]


@pytest.mark.parametrize("last", ["", "둘"])
def test_google_without_times_reads_its_summary_once(last):
    earlier = [("하나", [word("하나")])] + [("둘", [word("둘")])] * (not last)
    assert turns(google(*earlier, (last, [word("하나", 1), word("둘", 2)]))) == [("1", None, "하나"), ("2", None, "둘")]


def test_a_google_batch_has_a_recording_for_each_file():
    results = {f"gs://b/Call_{n}.wav": {"inlineResult": {"transcript": json.loads(google(("네", [])))}} for n in (1, 2)}
    assert [found.id for found in read(json.dumps({"response": {"results": results}})).recordings] == [
        "Call_1",
        "Call_2",
    ]


@pytest.mark.parametrize(
    ("code", "file"),
    [
        ("result_elsewhere", {"results": {"gs://b/a.wav": {"cloudStorageResult": {"uri": "gs://b/a.json"}}}}),
        ("job_failed", {"results": {"gs://b/a.wav": {"error": {"code": 3, "message": "bad audio"}}}}),
        ("unknown_json", {"results": [{"alternatives": [{"said": "네"}]}]}),
    ],
)
def test_a_response_without_readable_speech_is_never_silence(code, file):
    assert refusal(json.dumps(file)).code == code


def test_speechmatics_punctuation_and_unknown_speakers():
    entries = [("“", "next"), ("네", None), (",", "previous"), ("A", None), ("-", "both"), ("B", None)]
    results = [{"attaches_to": to, "alternatives": [{"content": text, "speaker": "UU"}]} for text, to in entries]
    assert turns(json.dumps({"results": [*results, {"type": "speaker_change"}]})) == [(None, None, "“네, A-B")]


def test_rev_ai_marks_are_listed_and_not_scored():
    elements = [("text", "네"), ("punct", "."), ("punct", " "), ("unknown", "<inaudible>"), ("text", "끝")]
    text = json.dumps({"monologues": [{"speaker": 0, "elements": [{"type": t, "value": v} for t, v in elements]}]})
    assert (turns(text), [omission.text for omission in read(text).omitted]) == (
        [("0", None, "네. 끝")],
        ["<inaudible>"],
    )


@pytest.mark.parametrize(
    ("second", "turn_count", "codes"),
    [("오늘 회의를 시작하겠습니다 안건부터 봅시다", 1, ["identical_channels"]),
     ("오늘 회의를 시작하겠습니다 안건부터 보시죠", 2, ["identical_channels"]),
     ("네 알겠습니다", 2, [])],
)  # fmt: skip
def test_channels_that_say_the_same(second, turn_count, codes):
    texts = ["오늘 회의를 시작하겠습니다 안건부터 봅시다", second]
    phrases = [{"channel": n, "offsetInTicks": 0, "nBest": [{"display": text}]} for n, text in enumerate(texts)]
    text = json.dumps({"recognizedPhrases": phrases})
    assert (len(turns(text)), notices(text)) == (turn_count, codes)


@pytest.mark.parametrize(
    ("items", "starts", "codes"),
    [
        ([{"start": 500, "end": 2500}, {"start": 3000, "end": 5000}], [0.5, 3], []),
        ([{"start": 500}, {"start": 3000}], [0.5, 3], ["milliseconds_guessed"]),
        ([{"start_ms": 5}, {"start_ms": 30}], [0.005, 0.03], []),
        ([{"start": 3600, "end": 3603}, {"start": 7200, "end": 7230}], [3600, 7200], []),
        ([{"start": 0}, {"start": 600}], [0, 600], []),
    ],
)
def test_the_unit_of_bare_times(items, starts, codes):
    text = json.dumps([item | {"text": "안건부터 보겠습니다"} for item in items])
    assert ([start for _, start, _ in turns(text)], notices(text)) == (starts, codes)


def test_a_call_on_each_line():
    text = "\n".join(json.dumps({"call_id": id, "text": "전체", "segments": [{"text": id}]}) for id in "가나")
    assert [(found.id, found.utterances[0].text) for found in read(text).recordings] == [("가", "가"), ("나", "나")]


@pytest.mark.parametrize(
    "file",
    [
        {
            "segments": [
                {
                    "text": " Ok, 네 3시",
                    "words": [{"word": " ok", "start": 1, "end": 2}, {"word": ","}, {"word": "3시.", "start": 3}],
                }
            ]
        },
        {
            "segments": [{"start": 0, "text": "Ok, 네 3시"}],
            "words": [{"word": "Ok", "start": 1, "end": 2}, {"word": "3시", "start": 3}],
        },
        {"text": "Ok, 네 3시", "words": [{"word": "Ok", "start": 1, "end": 2}, {"word": "3시", "start": 3}]},
        {
            "results": {
                "utterances": [
                    {
                        "msg": "Ok, 네 3시",
                        "words": [
                            {"text": "Ok", "start_at": 1000, "duration": 1000},
                            {"text": "3시", "start_at": 3000},
                        ],
                    }
                ]
            }
        },
        {
            "combinedPhrases": [],
            "phrases": [
                {
                    "text": "Ok, 네 3시",
                    "words": [{"text": "Ok,", "offset": 1000, "duration": 1000}, {"text": "3시", "offset": 3000}],
                }
            ],
        },
        {
            "recognizedPhrases": [
                {
                    "nBest": [
                        {
                            "display": "Ok, 네 3시",
                            "displayWords": [
                                {"displayText": "Ok,", "offset": "PT1S", "duration": "PT1S"},
                                {"displayText": "3시", "offset": "PT3S"},
                            ],
                        }
                    ]
                }
            ]
        },
        {
            "transcription": [
                {
                    "text": " Ok, 네 3시",
                    "offsets": {"from": 0},
                    "tokens": [
                        {"text": "[_BEG_]"},
                        {"text": " Ok", "offsets": {"from": 1000, "to": 2000}},
                        {"text": " 3", "offsets": {"from": 3000}},
                    ],
                }
            ]
        },
    ],
)
def test_word_times_are_kept_beside_the_text(file):
    (utterance,) = read(json.dumps(file)).transcript.utterances
    assert (utterance.text, utterance.word_times) == ("Ok, 네 3시", ((0, 1, 2), (6, 3, None)))


@pytest.mark.parametrize(
    "odd", ['"100%s %d"', '["a", ":b", "%"]', '"\\\\"', '"\\": {"', '{"_text": 3}', "-1e+5", "NaN"]
)
def test_other_members_do_not_disturb_the_places(odd):
    text = f'[{{"50%": {odd}, "text": "하나"}},\n{{"note": {odd}, "Text" : "둘"}}]'
    assert [text[u.places[2] : u.places[3]] for u in read(text).transcript.utterances] == ["하나", "둘"]


def test_a_file_with_more_members_than_are_taken_at_a_time(monkeypatch):
    whole = read(SAMPLES / "deepgram.json")
    monkeypatch.setattr("cpcer_desktop.formats.json_files.json_parser._MEMBERS_AT_A_TIME", 7)
    assert read(SAMPLES / "deepgram.json") == whole


@pytest.mark.parametrize("has_text", [True, False])
@pytest.mark.parametrize("other_key", ["score", "Word_Score"])
def test_whisper_words_give_times_and_places_however_they_are_parsed(has_text, other_key):
    words = [{"word": text, "start": at, "end": at + 0.5, other_key: 1} for at, text in enumerate(["가나", '"다"'])]
    segment = {"start": 0, "end": 2, "words": words} | ({"text": '가나 "다"'} if has_text else {})
    text = json.dumps({"segments": [segment], "word_segments": words}, ensure_ascii=False, indent=1)
    (utterance,) = read(text).transcript.utterances
    assert utterance.text == '가나 "다"'
    assert utterance.word_times == ((0, 0, 0.5), (3, 1, 1.5))
    assert text[utterance.places[2] :].startswith('가나 \\"다' if has_text else '가나"')


def test_aws_call_analytics():
    def segment(text, start):
        return {"Content": text, "BeginOffsetMillis": start, "EndOffsetMillis": start + 500}

    calls = [
        segment("네 고객님", 1000)
        | {"ParticipantRole": "AGENT", "Items": [segment("네", 1000), segment("고객님", 1200)]},
        segment("예", 3000) | {"ParticipantRole": "CUSTOMER"},
    ]
    text = json.dumps({"JobStatus": "COMPLETED", "Transcript": calls})
    assert turns(text) == [("AGENT", 1, "네 고객님"), ("CUSTOMER", 3, "예")]
    assert [word[1] for word in read(text).transcript.utterances[0].word_times] == [1, 1.2]

"""Other programs' ways of writing the formats that have a reader."""

import json
import re

import pytest

from cpcer_desktop.formats import ReadOptions, Source
from cpcer_desktop.formats.writers.source_editor import apply_corrections
from cpcer_desktop.scoring.transcript import Correction
from tests.formats.helpers import TURNS, notices, read, rows, turns


def words(start, text):
    return [(word, start + at / 2, start + at / 2 + 0.4) for at, word in enumerate(text.split())]


def tiers(**intervals):
    head = f'"Praat chronological TextGrid text file"\n0 20\n{len(intervals)}\n'
    names = "".join(f'"IntervalTier" "{name}" 0 20\n' for name in intervals)
    entries = (f'{n} {at} {at + 3}\n"{text}"\n' for n, tier in enumerate(intervals.values(), 1) for at, text in tier)
    return head + names + "".join(entries)


def rev_elements(start, text):
    entries = [{"type": "text", "value": word, "timestamp": f"00:00:{at:06.3f}"} for word, at, _ in words(start, text)]
    return [*entries, {"type": "tag", "value": "inaudible"}]


def scribe_words(name, start, text):
    entries = [
        {"text": w, "start": at, "end": end, "type": "word", "speaker_id": name} for w, at, end in words(start, text)
    ]
    return [*entries, {"text": "(웃음)", "type": "audio_event", "speaker_id": name}]


DIALECTS = {
    "a speaker object, and seconds": {
        "segments": [{"text": text, "start_time": at, "speaker": {"id": name, "name": "?"}} for name, at, text in TURNS]
    },
    "ElevenLabs in segments": {
        "language_code": "kor",
        "segments": [{"text": turn[2], "words": scribe_words(*turn)} for turn in TURNS],
    },
    "Rev, typed": {"monologues": [{"speaker": name, "elements": rev_elements(at, text)} for name, at, text in TURNS]},
    "FunASR": [
        {
            "text": "전체",
            "sentence_info": [
                {"text": text, "start": at * 1000, "end": at * 1000 + 3000, "spk": name} for name, at, text in TURNS
            ],
        }
    ],
    "other keys": [{"발언자": name, "beginTime": at, "text": text} for name, at, text in TURNS],
    "Webex": rows('{start} "{name}" (1002{start})\n00:00:{start:02}.000 --> 00:00:{end:02}.000\n{text}\n', "WEBVTT\n"),
    "Zoom": rows("[{name}] 00:00:{start:02}\n{text}\n"),
    "a colour that moves on": "".join(
        f"1\n00:00:{at:06.3f} --> 00:00:{end:06.3f}\n{name}: {text.replace(word, f'<font color=red>{word}</font>')}\n\n"
        for name, start, text in TURNS
        for word, at, end in words(start, text)
    ),
    "TTML with all times from the beginning": '<tt xmlns:ttm="m"><body>'
    + rows('<div begin="{start}s" end="{end}s"><p begin="{start}s" end="{end}s" ttm:agent="{name}">{text}</p></div>')
    + "</body></tt>",
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_same_turns(dialect):
    text = written if isinstance(written := DIALECTS[dialect], str) else json.dumps(written)
    assert (turns(text), notices(text)) == (TURNS, [])


@pytest.mark.parametrize("other", ["speaker", "prompts", "gestures", "화행"])
def test_a_tier_beside_everybodys_text_is_not_a_speaker(other):
    text = tiers(**{other: [(1, "질문"), (5, "대답")], "text": [(1, "가시죠"), (5, "좋아요")]})
    assert (turns(text), notices(text)) == ([(None, 1, "가시죠"), (None, 5, "좋아요")], ["tier_left_out"])


def test_a_tier_of_activities_is_not_a_speaker():
    text = tiers(윤슬=[(1, "가시죠")], 도담=[(5, "좋아요")], Activity=[(0, "산책")])
    assert (list(read(text).transcript.speakers), notices(text)) == (["윤슬", "도담"], ["tier_left_out"])


def test_words_move_to_another_tier_or_a_new_one():
    text = tiers(윤슬=[(1, '""가자"" 좋아요')], 도담=[(9, "그래")])
    first, second = read(text).transcript.utterances
    moves = [Correction(first, 5, 8, None, "도담"), Correction(second, 0, 2, None, "나래")]
    moved = apply_corrections(Source(text), ReadOptions(), moves)
    assert turns(moved) == [("윤슬", 1, '"가자"'), ("도담", 2.71, "좋아요"), ("나래", 9, "그래")]
    second_tier = re.findall(r"x(?:min|max) = (\S+)", moved.split("item [")[3])
    assert list(map(float, second_tier)) == [0, 12, 0, 2.71, 2.71, 4, 4, 12]

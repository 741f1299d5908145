"""Whatever the format, corrections read back as they were meant, and other lines stay as they were."""

import json
import random
from collections import Counter
from contextlib import suppress
from dataclasses import replace

import pytest

from cpcer_desktop.formats import ReadOptions, Source, load_source, locate, read_source, read_text
from cpcer_desktop.formats.sentence_sets import find_test_set
from cpcer_desktop.formats.writers.source_editor import apply_corrections, corrected_txt, rename_speaker, replace_words
from cpcer_desktop.formats.writers.txt_writer import as_txt
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.scoring.transcript import Correction, each_place
from tests.formats.helpers import DATA, INDEX, SAMPLES, rows
from tests.formats.test_damage import mutated

OPTIONS = ReadOptions()
ROUNDS = 5
TYPED = {
    "colon": rows("{name}: {text}"),
    "timed": rows("[00:00:{start:02}] {name}: {text}\n[00:00:{end:02}] 그리고 또\n한 줄 더"),
    "brackets": rows("[{name}] {text}"),
    "csv": rows("{name},{start},{end},{text}", "speaker,start,end,text"),
    "quoted csv": rows('"{text}\n둘째 ""줄""";{name};00:{start:02}\n이어서 말함;;00:{end:02}', "내용;화자;시간"),
    "tsv": rows("{start}000\t{end}000\t{name}\t{text}\t확인", "start\tend\tspeaker\ttext\t비고"),
    "labels in cells": rows("{start},{end},{name}: {text}", "start,end,text"),
    "srt": rows("{start}\n00:00:{start:02},000 --> 00:00:{end:02},000\n{name}: <i>{text}</i>\nR&amp;D 예산\n"),
    "jsonl": rows('{{"speaker": "{name}", "start": {start}, "text": "{text} \\"끝\\""}}'),
}
SOURCES = {name: load_source(SAMPLES / name) for name in INDEX} | {name: Source(text) for name, text in TYPED.items()}
SOURCES |= {
    f"{case['name']} {case['file']}": Source(case["content"])
    for case in json.loads((DATA / "reading.json").read_text("utf-8"))
    if len(case.get("turns", ())) == 4 and "bracketed" not in case["name"]
}
SOURCES |= {
    f"indented {name}": Source(json.dumps(json.loads(source.text), indent=1))
    for name, source in SOURCES.items()
    if name in INDEX and name.endswith(".json")
}
SPOKEN_BY_SEVERAL = [name for name, source in SOURCES.items() if len(read_source(source).transcript.speakers) > 1]
WORDS = ("새말", "두 낱말", "3,500만", '"인용"', "A&B", "역\\슬래시", "100%", "😀끝", "")


def spoken(utterances):
    return [(utterance.speaker, word) for utterance in utterances for word in utterance.text.split()]


def read_back(source, text):
    return read_source(replace(source, text=text)).transcript.in_scoring_order()


def random_corrections(generator, utterances, speakers=()):
    """Corrections, and the words that they give, worked out a character at a time."""
    corrections, words = [], []
    for utterance in utterances:
        characters = [(utterance.speaker, character) for character in utterance.text]
        edges = sorted(generator.choices(range(len(characters) + 1), k=generator.choice((0, 2, 2, 4))))
        planned = [
            Correction(utterance, start, end, generator.choice(WORDS))
            if not speakers or generator.random() < 0.3
            else Correction(utterance, start, end, generator.choice((None, None, " 덧말 ")), generator.choice(speakers))
            for start, end in zip(edges[::2], edges[1::2], strict=True)
        ]
        for correction in reversed(planned):
            text = utterance.text[correction.start : correction.end] if correction.text is None else correction.text
            characters[correction.start : correction.end] = [
                (correction.speaker or utterance.speaker, character) for character in text
            ]
        corrections += planned
        previous = None
        for speaker, character in characters:
            if not character.isspace():
                words.append((speaker, words.pop()[1] + character) if previous == [speaker] else (speaker, character))
            previous = None if character.isspace() else [speaker]
    return corrections, words


@pytest.mark.parametrize("name", SOURCES)
def test_new_words_read_back(name):
    source, generator = SOURCES[name], random.Random(name)
    utterances = read_source(source).transcript.in_scoring_order()
    for _ in range(ROUNDS):
        corrections, words = random_corrections(generator, utterances)
        assert spoken(read_back(source, apply_corrections(source, OPTIONS, corrections))) == words


@pytest.mark.parametrize("name", SPOKEN_BY_SEVERAL)
def test_new_speakers_read_back(name):
    source, generator = SOURCES[name], random.Random(name)
    document = read_source(source)
    for _ in range(ROUNDS):
        corrections, words = random_corrections(
            generator, document.transcript.in_scoring_order(), document.transcript.speakers
        )
        try:
            assert spoken(read_back(source, apply_corrections(source, OPTIONS, corrections))) == words
        except InputError as error:
            assert (error.code, "channels" in name or "dependent tier" in name) == ("not_writable", True)
        assert spoken(read_text(corrected_txt(source, OPTIONS, corrections)).transcript.in_scoring_order()) == words


@pytest.mark.parametrize("name", SOURCES)
def test_a_corrected_word_changes_only_lines_that_have_it(name):
    source = SOURCES[name]
    text, count = replace_words(source, OPTIONS, "안건부터", "의제부터")
    changed = [old for old, new in zip(source.text.split("\n"), text.split("\n"), strict=True) if old != new]
    assert count == 1
    assert changed
    assert all("안건" in line or "\\uc548\\uac74" in line for line in changed)
    expected = [
        (speaker, word.replace("안건부터", "의제부터")) for speaker, word in spoken(read_back(source, source.text))
    ]
    assert spoken(read_back(source, text)) == expected


@pytest.mark.parametrize("name", SOURCES)
def test_a_whole_turn_can_go(name):
    source = SOURCES[name]
    utterances = read_source(source).transcript.in_scoring_order()
    for gone in utterances[: len(utterances) - (len(utterances) == 1)]:
        text = apply_corrections(source, OPTIONS, [Correction(gone, 0, len(gone.text), "")])
        assert spoken(read_back(source, text)) == spoken(u for u in utterances if u is not gone)


@pytest.mark.parametrize("name", [name for name in SPOKEN_BY_SEVERAL if "channels" not in name])
def test_renaming_and_merging_leave_the_speech_where_it_is(name):
    source = SOURCES[name]
    transcript = read_source(source).transcript
    first, second = transcript.speakers[:2]
    for new in ("김가람 위원" if "minutes" in name else "상담사", second):
        text = rename_speaker(source, OPTIONS, first, new)
        expected = [
            (new if speaker == first else speaker, word) for speaker, word in spoken(transcript.in_scoring_order())
        ]
        assert spoken(read_back(source, text)) == expected
        assert text.count("\n") == source.text.count("\n")


@pytest.mark.parametrize("name", [name for name in SOURCES if not name.startswith("indented")])
def test_a_damaged_file_is_corrected_or_refused(name):
    generator = random.Random(name)
    for _ in range(ROUNDS):
        source = Source(mutated(SOURCES[name].text, generator))
        with suppress(InputError):
            find_test_set(source)
            transcript = read_source(source).transcript
            corrections, words = random_corrections(generator, transcript.in_scoring_order(), transcript.speakers)
            found = spoken(read_back(source, apply_corrections(source, OPTIONS, corrections)))
            # Unnamed speech that comes to stand below a name needs a label of its own.
            assert Counter(found) in (Counter(words), Counter((name or "화자?", word) for name, word in words))


@pytest.mark.parametrize("name", SOURCES)
def test_txt_reads_back_equal(name):
    utterances = read_source(SOURCES[name]).transcript.in_scoring_order()
    again = read_text(as_txt(utterances)).transcript.in_scoring_order()
    assert spoken(again) == spoken(utterances)
    assert {(u.start, u.end, u.id) for u in again} == {(u.start, u.end, u.id) for u in utterances}


@pytest.mark.parametrize("name", SOURCES)
def test_a_slice_keeps_its_places(name):
    source, generator = SOURCES[name], random.Random(name)
    for utterance in read_source(source).transcript.utterances:
        start, end = sorted(generator.sample(range(len(utterance.text) + 1), 2))
        part = utterance.sliced(start, end)
        assert all(place.offset + place.length <= end - start for place in each_place(part.places))
        for offset, character in enumerate(part.text):
            if character != " ":
                assert locate(source.text, part, offset) == locate(source.text, utterance, start + offset)

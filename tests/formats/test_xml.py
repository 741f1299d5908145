"""ELAN, Transcriber and TTML."""

import random
import re

import pytest

from cpcer_desktop.formats import ReadOptions, Source, locate
from cpcer_desktop.formats.writers.source_editor import apply_corrections, rename_speaker
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.scoring.transcript import Correction
from tests.formats.helpers import TURNS, counts, notices, read, refusal, rows, turns
from tests.formats.test_writer_properties import random_corrections, read_back, spoken
from tests.formats.xml_samples import AGENTS, DECLARATION, NAMES, XML_SAMPLES, annotation, elan, transcriber, ttml

every_format = pytest.mark.parametrize("format", XML_SAMPLES)
SAVED = {
    "as it is": lambda text: text.encode(),
    "Windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("UTF-8", "UTF-16").encode("utf-16"),
    "EUC-KR": lambda text: text.replace("UTF-8", "EUC-KR").encode("cp949"),
    "references": lambda text: text.encode("ascii", "xmlcharrefreplace"),
    "one line": lambda text: text.replace("\n", "").encode(),
    "pasted": lambda text: f"\n  {text}\n\n".encode(),
    "no declaration": lambda text: text.replace(DECLARATION, "<!-- <메모> -->").replace('"', "'").encode(),
}


def timed(text, **options):
    return [(u.speaker, u.start, u.end, u.text) for u in read(text, **options).transcript.in_scoring_order()]


@every_format
@pytest.mark.parametrize("saved", SAVED)
def test_however_it_is_saved(format, saved, tmp_path):
    (path := tmp_path / "a.txt").write_bytes(SAVED[saved](XML_SAMPLES[format]))
    assert timed(path) == [(name, start, start + 3, text) for name, start, text in TURNS]
    assert (read(path).format, counts(read(path)), notices(path)) == (format, (3, 5, 45), [])


@every_format
def test_every_character_is_found_and_can_be_corrected(format):
    text = XML_SAMPLES[format].replace("안건부터", "😀R&amp;D <![CDATA[a<b]]>&#xC548;<!-- 메모 -->건부터")
    source, rng = Source(text.replace("<![CDATA[a<b]]>", "")), random.Random(format)
    utterances = read(text).transcript.in_scoring_order()
    assert utterances[1].text == "😀R&D a<b안건부터 보겠습니다"
    for utterance in utterances:
        for offset, character in enumerate(utterance.text):
            line, column = locate(text, utterance, offset)
            assert text.split("\n")[line - 1][column] in (character, "&")
    for _ in range(20):
        corrections, words = random_corrections(rng, read(source.text).transcript.in_scoring_order())
        assert spoken(read_back(source, apply_corrections(source, ReadOptions(), corrections))) == words


@every_format
@pytest.mark.parametrize("new", ["R&D 팀장", "성춘향"])
def test_renaming_and_merging(format, new):
    text = rename_speaker(Source(XML_SAMPLES[format]), ReadOptions(), "홍길동", new)
    assert [speaker for speaker, *_ in timed(text)] == [new, "성춘향"] * 2


@every_format
def test_a_turn_goes_to_another_speaker(format):
    first = read(XML_SAMPLES[format]).transcript.utterances[0]
    text = apply_corrections(
        Source(XML_SAMPLES[format]), ReadOptions(), [Correction(first, 0, len(first.text), None, "성춘향")]
    )
    assert timed(text) == [("성춘향", *timed(XML_SAMPLES[format])[0][1:]), *timed(XML_SAMPLES[format])[1:]]


@every_format
def test_words_go_to_another_speaker(format):
    source, rng = Source(XML_SAMPLES[format]), random.Random(format)
    for _ in range(20):
        corrections, words = random_corrections(rng, read(source.text).transcript.in_scoring_order(), NAMES)
        assert spoken(read_back(source, apply_corrections(source, ReadOptions(), corrections))) == words


def test_a_divided_turn_keeps_its_events_and_times():
    source = transcriber(
        '<Turn speaker="spk1" startTime="1" endTime="9">\n<Sync time="1"/>\n하나\n<Event desc="웃음"/>\n두울\n'
        '<Sync time="5"/>\n셋\n</Turn>'
        '<Turn speaker="spk2" startTime="9" endTime="10">\n<Sync time="9"/>\n넷\n</Turn>'
    )
    text = apply_corrections(
        Source(source), ReadOptions(), [Correction(read(source).transcript.utterances[0], 3, 5, None, "성춘향")]
    )
    assert turns(text) == [("홍길동", 1, "하나"), ("성춘향", 3, "두울"), ("홍길동", 5, "셋"), ("성춘향", 9, "넷")]
    assert re.findall(r'(?:start|end)Time="(\d+)', text)[2:] == ["1", "3", "3", "5", "5", "9", "9", "10"]
    assert "웃음" in text


@pytest.mark.parametrize(
    "other",
    [
        f'<TIER TIER_ID="을">{annotation(2, "겹침")}</TIER>',
        f'<TIER TIER_ID="을">{annotation(9, "뒤")}</TIER><TIER TIER_ID="뜻" PARENT_REF="갑"></TIER>',
    ],
)
def test_an_annotation_stays_where_moving_would_break_a_tier(other):
    text = elan(f'<TIER TIER_ID="갑">{annotation(1, "하나")}</TIER>{other}')
    with pytest.raises(InputError) as caught:
        apply_corrections(
            Source(text), ReadOptions(), [Correction(read(text).transcript.utterances[0], 0, 2, None, "을")]
        )
    assert caught.value.code == "not_writable"


@pytest.mark.parametrize("declared", ['[<!ENTITY e "늘어난 글">]', '[<!ENTITY e SYSTEM "{path}">]', 'SYSTEM "{path}"'])
def test_entities_are_never_expanded_or_fetched(declared, tmp_path):
    (path := tmp_path / "beside.dtd").write_text('<!ENTITY e "x">')
    text = f"<!DOCTYPE tt {declared.format(path=path.as_uri())}>\n<tt><body><p>&e;</p></body></tt>"
    assert refusal(text).code == "xml_entity"


def test_broken_xml_names_its_line():
    error = refusal(ttml('<p begin="1s">R&D</p>'))
    assert (error.code, error.line) == ("broken_xml", 5)
    assert refusal(ttml("<div>" * 5000)).code == "broken_xml"
    assert refusal(XML_SAMPLES["ttml"], format="elan").code == "other_xml"


def dependent(text):
    return (
        '<TIER TIER_ID="번역" PARENT_REF="A"><ANNOTATION><REF_ANNOTATION ANNOTATION_ID="r" ANNOTATION_REF="a1">'
        f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER>"
    )


def test_elan_reads_top_level_tiers_unless_another_is_chosen():
    text = elan(f'<TIER TIER_ID="A" PARTICIPANT="민수">{annotation(1, "안녕")}</TIER>{dependent("hello")}')
    assert (timed(text), notices(text)) == ([("민수", 1, 4, "안녕")], [])
    assert ([omission.text for omission in read(text).omitted], read(text).columns) == (["hello"], ("A", "번역"))
    assert [turn[1:] for turn in timed(text, columns=(("text", "번역"),))] == [(1, 4, "hello")]


@pytest.mark.parametrize("top", ["", "rec.001"])
def test_elan_tells_of_speech_below_a_top_tier_without_words(top):
    assert "tier_left_out" in notices(elan(f'<TIER TIER_ID="A">{annotation(1, top)}</TIER>{dependent("안녕")}'))


def test_transcriber_overlaps_events_and_syncs():
    text = transcriber(
        '<Turn speaker="spk2 spk1" startTime="1" endTime="9"><Sync time="1"/>\n<Who nb="1"/>하나\n'
        '<Event desc="웃음" type="noise"/>\n둘\n<Who nb="2"/>셋\n'
        '<Sync time="5"/><Who nb="2"/>넷<Comment desc="메모"/></Turn>'
    )
    assert timed(text) == [("성춘향", 1, 5, "하나 둘"), ("홍길동", 1, 5, "셋"), ("홍길동", 5, 9, "넷")]
    assert [omission.text for omission in read(text).omitted] == ["웃음", "메모"]


@pytest.mark.parametrize(
    ("written", "parameters", "seconds"),
    [
        *(("00:01:02.5", "", 62.5), ("1.5m", "", 90), ("250ms", "", 0.25), ("0.5h", "", 1800), ("45f", "", 1.5)),
        ("00:00:01:05", 'ttp:frameRate="25"', 1.2),
        ("30f", 'ttp:frameRate="30" ttp:frameRateMultiplier="1000 1001"', 1.001),
        ("15000000t", 'ttp:tickRate="10000000"', 1.5),
        ("50t", 'ttp:frameRate="25"', 2),
    ],
)
def test_ttml_times(written, parameters, seconds):
    assert turns(ttml(f'<p begin="{written}">네</p>', parameters)) == [(None, seconds, "네")]


def test_ttml_times_count_from_what_holds_them():
    body = (
        '<div begin="10s"><p begin="1s" dur="2s">가</p></div>'
        '<div begin="20s" timeContainer="seq"><p dur="2s">나</p><p begin="1s" end="4s">다</p></div>'
        '<div><p><span begin="30s" end="31s">라</span> <span begin="31s" end="33s">마</span></p></div>'
    )
    assert [turn[1:] for turn in timed(ttml(body))] == [
        (11, 13, "가"),
        (20, 22, "나"),
        (23, 26, "다"),
        (30, 33, "라 마"),
    ]
    assert "unreadable_time" in notices(ttml('<p begin="곧">네</p>'))


def test_ttml_spans_breaks_ruby_and_voices():
    body = (
        '<p begin="1s"><span ttm:agent="spk1">예<span>산</span><br/>회의<span tts:ruby="text">かいぎ</span></span>\n'
        '<span ttm:agent="spk2">네</span><metadata>메모</metadata></p>'
    )
    assert turns(ttml(body, head=AGENTS)) == [("홍길동", 1, "예산 회의"), ("성춘향", 1, "네")]
    assert turns(ttml(rows('<p begin="{start}s">{name}: {text}</p>'))) == TURNS


def test_ttml_reads_one_of_two_translations_but_all_of_a_mixed_talk():
    body = '<div xml:lang="en"><p begin="{}s">yes</p></div><div xml:lang="ko"><p begin="1s">네</p></div>'
    both = ttml(body.format(1))
    assert (turns(both), notices(both)) == ([(None, 1, "네")], ["subtitle_languages"])
    assert turns(both, subtitle_language="EN") == [(None, 1, "yes")]
    assert refusal(both, subtitle_language="fr").code == "unknown_language"
    assert len(turns(ttml(body.format(5)))) == 2


def test_ttml_leaves_out_a_translation_inside_a_cue():
    text = ttml('<p begin="1s">네<span ttm:role="x-translation">Yes</span><span ttm:role="x-roman">ne</span></p>')
    assert (turns(text), [left.text for left in read(text).omitted]) == ([(None, 1, "네")], ["Yes", "ne"])


@pytest.mark.parametrize(
    ("name", "speakers", "codes"),
    [("marker", 1, ["tier_left_out"]), ("phase", 2, ["tier_as_speaker"]), ("엄마", 2, [])],
)
def test_a_tier_without_a_participant_beside_those_with_one(name, speakers, codes):
    first = f'<TIER TIER_ID="말" PARTICIPANT="갑">{annotation(1, "하나")}</TIER>'
    text = elan(f'{first}<TIER TIER_ID="{name}">{annotation(5, "도입")}</TIER>')
    assert (len(read(text).transcript.speakers), notices(text)) == (speakers, codes)

"""ASS, LRC, CHAT, Markdown and ELAN's export, and what the text readers record beside the speech."""

import pytest

from cpcer_desktop.formats import clean_text, load_source, locate
from cpcer_desktop.scoring.transcript import each_span
from tests.formats.helpers import INDEX, SAMPLES, TURNS, notices, read, refusal, rows, turns
from tests.formats.text_samples import ASS_HEAD, CHRONOLOGICAL, TEXT_SAMPLES, TIERS

UNTIMED = [(name, None, text) for name, _, text in TURNS]
TEXT_FILES = [name for name in INDEX if not name.endswith((".json", ".jsonl", ".tsv"))]


def in_order(given, **options):
    return [(u.speaker, u.start, u.text) for u in read(given, **options).transcript.in_scoring_order()]


def word_times(given):
    return [
        (u.text[word.offset :].split()[0], word.start, word.end)
        for u in read(given).transcript.utterances
        for word in u.word_times
    ]


@pytest.mark.parametrize("format", TEXT_SAMPLES)
@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\n\n"), ("cp949", " \n")]
)
def test_as_people_save_it(format, encoding, line_end, tmp_path):
    (path := tmp_path / "saved").write_bytes(TEXT_SAMPLES[format].replace("\n", line_end).encode(encoding))
    assert (read(path).format, in_order(path), notices(path)) == (format, TURNS, [])
    assert read(path, format=format) == read(path)


@pytest.mark.parametrize(
    "text", [*TEXT_SAMPLES.values(), *(clean_text(load_source(SAMPLES / name).text) for name in TEXT_FILES)]
)
def test_speech_speakers_and_times_have_their_places(text):
    lines, transcript = text.split("\n"), read(text).transcript
    for utterance in transcript.utterances:
        for offset, character in enumerate(utterance.text):
            line, column = locate(text, utterance, offset)
            assert character == " " or lines[line - 1][column] == character
        assert all(utterance.speaker.endswith(text[start:end]) for start, end in each_span(utterance.label_spans))
        assert all(text[start].isdigit() for start, _ in each_span(utterance.time_spans))
        assert bool(utterance.time_spans) == (utterance.start is not None)
    assert {u.speaker for u in transcript.utterances if u.label_spans} == set(transcript.speakers)


def ass(*events):
    return "\n".join([ASS_HEAD, *(f"Dialogue: 0,0:00:01.00,0:00:04.00,Default,{event}" for event in events)])


def test_ass_markup():
    text = ass(r"갑,0,0,0,,하나,\N둘\h셋{메모}{\p1}m 0 0 l 9 9{\p0} 넷 <b>", r"갑,0,0,0,,{\p1}m 0 0 l 1 1")
    assert turns(text) == [("갑", 1, "하나, 둘 셋 넷 <b>")]


def test_ass_event_drawn_twice_is_read_once():
    assert turns(ass(r",0,0,0,,{\bord3}네", r",0,0,0,,{\bord0}네")) == [(None, 1, "네")]


def test_ssa_has_other_fields_and_may_have_labels_in_its_text():
    text = "[Events]\nFormat: Marked, Start, End, Text\nDialogue: Marked=0,0:00:01.50,0:00:02.00,화자1: 네, 예"
    assert turns(text) == [("화자1", 1.5, "네, 예")]


@pytest.mark.parametrize("line", ["Dialogue: 0,0:00:01.00,잘림", "잘린 줄", "Dialogue: 0,x,y,Default,,0,0,0,,네"])
def test_a_broken_ass_event_is_refused(line):
    assert (refusal(f"{ASS_HEAD}\n{line}").code, refusal(f"{ASS_HEAD}\n{line}").line) == ("broken_line", 6)


@pytest.mark.parametrize(
    "text",
    [
        ass(r",0,0,0,,{\k20}오{\k30}늘 {\kf100}회의"),
        "[00:01.00]<00:01.00>오늘 <00:01.50>회의 <00:02.50>",
        "WEBVTT\n\n00:01.000 --> 00:02.500\n<v 갑>오늘 <00:01.500><c>회의</c>",
        "WEBVTT\nKind: captions\n\n00:01.000 --> 00:02.500 align:start position:0%\n \n오늘<00:00:01.500><c> 회의</c>",
        "s1 A 1.0 0.5 오늘\ns1 A 1.5 1.0 회의",
    ],
)
def test_word_times(text):
    assert word_times(text) == [("오늘", 1, 1.5), ("회의", 1.5, 2.5)]


def test_lrc_offset_repeats_and_ends():
    text = "[ar:갑]\n[offset:+500]\n[00:01.50][01:10:25]후렴\n[00:05.5]하나\n이어서\n[00:08.50]"
    assert [u[:4] for u in read(text).transcript.utterances] == [
        ("후렴", None, 1, None),
        ("하나 이어서", None, 5, 8),
        ("후렴", None, 69.75, None),
    ]


def test_chat_codes_go_and_the_words_that_were_said_stay():
    text = (
        "@Begin\n@Participants:\tCHI Child,\n\tMOT Mother\n"
        "*CHI:\t&-어 <이거 줘> [/] 이거 (.) 줘:: &=laughs xxx\n\t까까@c [: 과자] 0를 3 +... \x151000_2500\x15\n"
        "%mor:\tn|과자\n\tv|주다\n*MOT:\t0 [=! 웃음] .\n@End"
    )
    assert turns(text)[0] == ("CHI", 1, "어 이거 줘 이거 줘 까까 3")
    assert [spoken for _, _, spoken in turns(text)[1:]] == ["."]
    assert {"&=laughs", "xxx", "[: 과자]", "v|주다"} <= {left.text for left in read(text).omitted}


@pytest.mark.parametrize(
    "template",
    [
        "{name}\t{name}\t{start}.0\t{end}.0\t{text}",
        "{name}\t00:00:{start:02}.000\t00:00:{end:02}.000\t{text}",
        "{name}\t\t{start}000\t{end}000\t3000\t{text}",
        "{name}\t00:00:{start:02}.000\t00:00:{end:02}.000\t00:00:03.000\t{text}",
        "tx@{name}\t{name}\t00:00:{start:02}.000\t{start}.0\t{start}000\t00:00:{end:02}.000\t{end}.0\t{end}000\t{text}",
    ],
)
def test_elan_export_with_other_columns(template):
    assert in_order(rows(template, '"#file:///a.wav -- offset: 0"')) == TURNS


def test_elan_export_reads_one_tier_of_a_participant():
    row = "{}\t갑\t00:00:01.000\t1.0\t00:00:04.000\t4.0\t{}\n"
    text = row.format("말", "하나") + row.format("영어", "one") + row.format("말", "119").replace("1.0", "2.0")
    assert (turns(text), notices(text)) == ([("갑", 1, "하나"), ("갑", 2, "119")], ["tier_left_out"])


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("## {name}\n{text}", UNTIMED),
        ("**{name}**\n\n{text}\n\n---\n", UNTIMED),
        ("**{name}** {text}", UNTIMED),
        ("- **{name}** — {text}", UNTIMED),
        ("> **{name}:** {text}", UNTIMED),
        ("__{name}__: {text}", UNTIMED),
        ("**00:{start:02} {name}:** {text}", TURNS),
        ("**[00:{start:02}] {name}**\n{text}", TURNS),
        ("**{name}** *00:{start:02}*\n{text}", TURNS),
        ("**{name}** (00:{start:02}): {text}", TURNS),
        ("`00:{start:02}` **{name}** {text}", TURNS),
        ("### **{name}** - 00:{start:02}\n{text}", TURNS),
        ("## 00:{start:02}\n{name}: {text}", TURNS),
        ("### {start}. {name}\n> {text}", UNTIMED),
        ("**{name}:** \\[00:{start:02}\\] {text}", TURNS),
        ("{name} ([00:{start:02}](https://example.com/?t={start})):\n\n{text}", TURNS),
        ("[00:{start:02}](https://example.com/?t={start}) **{name}:** {text}", TURNS),
    ],
)
def test_markdown(template, expected):
    assert (turns(rows(template)), notices(rows(template))) == (expected, [])
    titled = rows(template, "---\ntitle: 회의\n---\n# 주간 회의록\n")
    assert (turns(titled), notices(titled)) == (expected, ["title_left_out"])


def test_markdown_keeps_stressed_words():
    assert turns("**갑:** 이건\n**정말** 중요합니다\n**을:** 네\n**갑:** 끝")[0] == ("갑", None, "이건 정말 중요합니다")


def test_chronological_textgrid_with_points_and_pauses():
    head = CHRONOLOGICAL + '"IntervalTier" "갑" 0 9\n"TextTier" "표시" 0 9\n'
    text = head + '! 갑 "2":\n1 0 1 ""\n2 0.5 "삐"\n1 1 2 "네! ""예"""'
    assert (turns(text), notices(text)) == ([("갑", 1, '네! "예"')], ["tier_left_out"])
    assert refusal(CHRONOLOGICAL + TIERS + '3 1 2 "네"').code == "broken_textgrid"


def test_sami_speaker_stays_until_the_next():
    text = (
        "<SAMI><SYNC Start=0><P Class=KRCC ID=Source>갑:<SYNC Start=10><P Class=KRCC>하나<SYNC Start=2000>둘"
        '<SYNC Start=3000><P class="KRCC" id="source">을</P><P Class=KRCC>셋'
    )
    assert turns(text) == [("갑", 0.01, "하나"), ("갑", 2, "둘"), ("을", 3, "셋")]


@pytest.mark.parametrize("languages", [("en-US", "ko-KR"), ("ko-KR", "en-US")], ids=["declared", "left by a template"])
def test_sami_languages_whatever_the_classes_are_called(languages):
    style = "<STYLE><!-- .ONE {{Name: a; lang: {};}} .TWO {{Name: b; lang: {};}} --></STYLE>".format(*languages)
    text = f"<SAMI>{style}<BODY><SYNC Start=0><P Class=ONE>Yes<P Class=TWO>네"
    assert turns(text) == turns(text, subtitle_language=languages[1][:2]) == [(None, 0, "네")]


def test_ctm_alternatives():
    lines = ["1.0 0.4 하나", "* * <ALT_BEGIN>", "1.4 0.1 @", "* * <ALT>", "1.4 0.1 어", "* * <ALT_END>", "1.5 0.4 둘"]
    text = "\n".join(f"c1 A {line}" for line in lines)
    assert turns(text) == [(None, 1, "하나 둘")]
    assert [left.line for left in read(text).omitted] == [5]
    assert refusal(text.replace("c1 A * * <ALT_END>\n", "")).code == "broken_line"


def test_stm_says_which_times_not_to_score():
    transcript = read("a 1 갑 0 1.5 하나\na 1 x 3 4.5 <o> ignore_time_segment_in_scoring").transcript
    assert (transcript.ignored, len(transcript.utterances)) == (((3, 4.5),), 1)


def test_a_markdown_link_is_read_as_its_words():
    assert turns("**갑:** [자료](https://example.com/a)를 보세요\n**을:** 네")[0] == ("갑", None, "자료를 보세요")


def test_lrc_drops_no_words_as_a_tag():
    text = "[ti:회의]\n[00:01.00]하나\n[bg:둘]\n[00:05.00]셋\n[by:갑]"
    assert (turns(text), notices(text)) == ([(None, 1, "하나 [bg:둘]"), (None, 5, "셋")], ["label_as_speech"])


def test_front_matter_above_plain_turns():
    text = rows("{name}: 00:00:{start:02}\n\n{text}\n", "---\ntitle: 회의\nreviewed_by: 갑\n---")
    assert (turns(text), notices(text)) == (TURNS, [])
    assert [name for name, _, _ in turns("---\nagent: 하나\n---\ncaller: 둘")] == [None, "agent", "caller"]

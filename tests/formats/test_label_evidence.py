"""A label needs the evidence of the whole file, a known family needs none, and some text is never said."""

import pytest

from cpcer_desktop.formats import ReadOptions, Source
from cpcer_desktop.formats.writers.source_editor import apply_corrections, replacement_corrections
from tests.formats.helpers import notices, read, turns

SENTENCES = ["오늘 회의를 시작하겠습니다", "그래서 이걸 보시면", "첫 번째 안건은 예산입니다", "예산은 이미 확정됐어요"]


def monologue(*inserted, gap=5):
    lines = [f"{SENTENCES[number % 4]}" for number in range(gap)]
    return [*lines, *(line for extra in inserted for line in (extra, *lines))]


def cues(lines, seconds=4.0, header=""):
    def clock(time):
        return f"00:{int(time // 60):02}:{time % 60:06.3f}"

    timed = (f"{clock(n * seconds)} --> {clock((n + 1) * seconds)}\n{line}\n\n" for n, line in enumerate(lines))
    return header + "".join(timed)


def timed_lines(lines):
    return "\n".join(f"[{number // 60:02}:{number % 60:02}] {line}" for number, line in enumerate(lines))


def speech_by_speaker(text, **options):
    merged = []
    for speaker, _, speech in turns(text, **options):
        merged.append((speaker, f"{merged.pop()[1]} {speech}" if merged and merged[-1][0] == speaker else speech))
    return merged


def omitted(text):
    return [omission.text for omission in read(text).omitted]


LAYOUTS = pytest.mark.parametrize("layout", ["\n".join, cues, timed_lines], ids=["text", "subtitles", "timed text"])


@LAYOUTS
@pytest.mark.parametrize("gap", [4, 9, 30])
@pytest.mark.parametrize(
    "strays",
    [
        ["리스트: 이렇게 씁니다"],
        ["답: 삼 번입니다"],
        ["A: 첫 번째 경우입니다", "B: 두 번째 경우입니다"],
        ["Python: 이렇게 씁니다"],
        ["host: 로컬입니다", "user: 루트입니다"],
        ["append: 붙입니다", "sort: 정렬합니다", "append: 또 붙입니다", "sort: 또 합니다"],
        ["장점: 빠릅니다", "단점: 비쌉니다", "사례 1: 은행입니다"],
        ["튜플: 하나", "튜플: 둘"],
        ["[서울역] 도착했습니다"],
        ["보세요 [주: 왼쪽입니다]", "보세요 [주: 오른쪽입니다]", "보세요 [주: 위입니다]"],
        ["그는 “주의: 개조심”이라고 썼어요"],
    ],
)
def test_stray_colons_in_a_monologue_make_no_speaker(layout, strays, gap):
    lines = monologue(*strays, gap=gap)
    assert speech_by_speaker(layout(lines)) == [(None, " ".join(lines))]
    assert "unlabelled_text" not in notices(layout(lines))


@LAYOUTS
def test_a_list_of_terms_is_no_dialogue(layout):
    lines = [SENTENCES[0], "사과: 빨갛다", "바나나: 노랗다", "포도: 달다", "수박: 크다", SENTENCES[2]]
    assert speech_by_speaker(layout(lines)) == [(None, " ".join(lines))]


@LAYOUTS
@pytest.mark.parametrize(
    ("lines", "speakers"),
    [
        (["안녕하세요", "가온: 네"], [None, "가온"]),
        (["주간 회의", "가온: 하나", *monologue("누리: 둘")], [None, "가온", "누리"]),
        (["주간 회의", "민수: 하나", "둘", "bob: 셋", "넷"], [None, "민수", "bob"]),
        (
            ["상담", *(line for name in ("agent", "caller") * 2 for line in (f"{name}: 네", *monologue()))],
            [None, *("agent", "caller") * 2],
        ),
        (["A: 하나", *monologue("B: 둘", gap=30)], ["A", "B"]),
        (monologue("-(영업팀) 네", gap=30), [None, "영업팀"]),
        (["alice: hi", "bob: hello", "carol: hey"], ["alice", "bob", "carol"]),
        (["시작합니다", "alice: hi", "bob: hello", "alice: bye"], [None, "alice", "bob", "alice"]),
        (monologue("질문자: 왜요", "발표자: 그건요", gap=20), [None, "질문자", "발표자"]),
        ([*monologue(gap=20), "가온: 왜요", "누리: 그건요", "가온: 네"], [None, "가온", "누리", "가온"]),
        (monologue("append: 붙입니다", "화자2: 네", gap=9), [None, "화자2"]),
        (["민수: 하나", *monologue("append: 붙입니다", "지영: 네")], ["민수", "지영"]),
        (["민수: 하나", *monologue("리스트: 이렇게 씁니다", gap=9)], ["민수"]),
        (["민수: 하나", *monologue("영업팀: 네", "민수: 둘", gap=9)], ["민수", "영업팀", "민수"]),
        (["사회자: 하나", *monologue("김가람: 네", gap=9)], ["사회자", "김가람"]),
        (["-(사회자) 하나", *monologue("괄호 안에 : 이거는", "-(가온) 네")], ["사회자", "가온"]),
    ],
)
def test_speakers_with_evidence(layout, lines, speakers):
    assert [speaker for speaker, _ in speech_by_speaker(layout(lines))] == speakers


@LAYOUTS
@pytest.mark.parametrize("opening", [["결론"], ["주의"], ["Step 1"], ["첫째", "둘째", "셋째"], ["핵심", "핵심"]])
def test_a_monologue_that_opens_with_a_topic_has_no_speaker(layout, opening):
    lines = [*(f"{topic}: 예산입니다" for topic in opening), *monologue()]
    assert speech_by_speaker(layout(lines)) == [(None, " ".join(lines))]
    assert "label_as_speech" in notices(layout(lines))


@LAYOUTS
@pytest.mark.parametrize(
    ("lines", "is_doubted"),
    [
        (["리스트: 이렇게 씁니다", *monologue()], True),
        (["리스트: 이렇게 씁니다", *monologue("튜플: 이렇게 씁니다")], True),
        (["리스트: " + " ".join(SENTENCES * 5)], True),
        (["결론: 예산 확정"], True),
        (["가온: 네"], False),
        (["가온: 하나", "누리: 둘"], False),
        (["가람: 하나", *monologue("나래: 둘")], False),
        (["Alice: 하나", *monologue("Bob: 둘")], False),
        (["강사: 하나", *monologue()], False),
    ],
)
def test_a_label_that_opens_the_text_and_may_be_speech_gets_a_notice(layout, lines, is_doubted):
    assert turns(layout(lines))[0][0] == lines[0].partition(":")[0]
    assert notices(layout(lines)) == ["sentence_label"] * is_doubted


@LAYOUTS
def test_colons_in_an_english_monologue(layout):
    lines = ["We talk about lists.", "They are simple.", "Remember: they start at zero.", *["That is all."] * 5]
    assert speech_by_speaker(layout(lines)) == [(None, " ".join(lines))]


def test_a_credit_in_the_first_cue_does_not_make_later_colons_labels():
    lines = ["감수: 가람", *monologue("튜플: 하나", "튜플: 둘", gap=30)]
    assert speech_by_speaker(cues(lines)) == [(None, " ".join(lines))]


def test_the_notice_does_not_advise_deleting_a_lecture():
    (notice,) = read("\n".join(monologue("질문자: 왜요", gap=20))).transcript.notices
    assert (notice.code, "Delete" in notice.message) == ("unlabelled_text", False)


TURNS_IN_LINES = [
    ("화자1: 하나 화자2: 둘 화자1: 셋", [("화자1", "하나"), ("화자2", "둘"), ("화자1", "셋")]),
    ("SPEAKER_00: One.SPEAKER_01: Two.", [("SPEAKER_00", "One."), ("SPEAKER_01", "Two.")]),
    ("화자1: 하나화자2: 둘,화자1: 셋", [("화자1", "하나"), ("화자2", "둘,"), ("화자1", "셋")]),
    ("Speaker #1: 하나 Speaker #2: 둘", [("Speaker #1", "하나"), ("Speaker #2", "둘")]),
    ("―(사회자) 하나\n－（김가람） 둘", [("사회자", "하나"), ("김가람", "둘")]),
    ("S00: 하나 //S01: 둘 //S02: 셋 // 넷", [("S00", "하나"), ("S01", "둘"), ("S02", "셋"), ("S00", "넷")]),
    ("S01: 하나 S02: 둘", [("S01", "하나"), ("S02", "둘")]),
    ("하나입니다\n-함께: (박수)\n둘", [(None, "하나입니다"), ("함께", "(박수)"), (None, "둘")]),
    ("[화자1] 하나 [화자2] 둘", [("화자1", "하나"), ("화자2", "둘")]),
    ("화자1: 하나\n알겠습니다 화자2: 둘", [("화자1", "하나 알겠습니다"), ("화자2", "둘")]),
    ("-(사회자) 하나 -(김가람) 둘", [("사회자", "하나"), ("김가람", "둘")]),
    ("-(사회자) : 하나\n-(박수)\n둘\n-(가온)셋", [("사회자", "하나 -(박수) 둘"), ("가온", "셋")]),
    ("-하나\n둘\n-함께: (박수)\n셋", [(None, "하나 둘"), ("함께", "(박수)"), (None, "셋")]),
    ("-(사회자) 하나\n-둘\n셋\n-(사회자) 넷", [("사회자", "하나"), (None, "둘 셋"), ("사회자", "넷")]),
    ("-(사회자) 하나\n-함께: (박수)\n둘", [("사회자", "하나"), ("함께", "(박수)"), ("사회자", "둘")]),
    ("S00: 하나 //S01: 둘 // 셋 //S02: 넷 //", [("S00", "하나"), ("S01", "둘"), ("S00", "셋"), ("S02", "넷")]),
    ("민수: 하나 //지영: 둘//\n셋", [("민수", "하나"), ("지영", "둘"), ("민수", "셋")]),
]


@LAYOUTS
@pytest.mark.parametrize(("text", "expected"), TURNS_IN_LINES)
def test_a_label_of_a_known_family_starts_a_turn_anywhere(layout, text, expected):
    text = layout(text.split("\n"))
    assert speech_by_speaker(text) == expected
    assert len({start is None for _, start, _ in turns(text)}) == 1
    assert read(text, speakers=False).transcript.speakers == ()


@pytest.mark.parametrize("layout", ["\n".join, cues])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("대화자1: 하나\n그화자2: 둘", [("대화자1", "하나"), ("그화자2", "둘")]),
        ("Guest Speaker 1: 하나", [("Guest Speaker 1", "하나")]),
        ("화자1: 화자 2가 말한 대로 갤럭시 S24: 이거요", [("화자1", "화자 2가 말한 대로 갤럭시 S24: 이거요")]),
        (
            "화자1: 주소는 http://a.kr//b 이고 // TODO: 고치기",
            [("화자1", "주소는 http://a.kr//b 이고 // TODO: 고치기")],
        ),
        ("화자1: 값은 -(a+b) 입니다", [("화자1", "값은 -(a+b) 입니다")]),
        ("민수: 안건은\n- 예산\n- 인사", [("민수", "안건은 - 예산 - 인사")]),
        ("- (사회자) 하나\n- (김가람) 둘", [("사회자", "하나"), ("김가람", "둘")]),
        ("- (작게) 네\n- (크게) 왜", [(None, "- (작게) 네 - (크게) 왜")]),
        ("-(사회자) 어느 것인가요?\n-1번입니다.", [("사회자", "어느 것인가요?"), (None, "1번입니다.")]),
        ("화자 1: 네\n화자 2: 정말\n감사 화자 1: 예", [("화자 1", "네"), ("화자 2", "정말 감사"), ("화자 1", "예")]),
        (
            "Speaker 1: hi\nGuest Speaker 1: hello\nGuest Speaker 1: there",
            [("Speaker 1", "hi"), ("Guest Speaker 1", "hello there")],
        ),
        ("-(사회자) 기온은\n-5도입니다", [("사회자", "기온은 -5도입니다")]),
    ],
)
def test_what_only_resembles_a_known_label(layout, text, expected):
    assert speech_by_speaker(layout(text.split("\n"))) == expected


def test_interjections_in_voiced_cues():
    text = cues(["<v S00>//S01: 하나 // 둘", "<v S00>셋 //S01: 넷\n다섯 // 여섯\n일곱", "여덟"], header="WEBVTT\n\n")
    assert speech_by_speaker(text) == [("S01", "하나"), ("S00", "둘 셋"), ("S01", "넷 다섯"), ("S00", "여섯 일곱 여덟")]


@LAYOUTS
@pytest.mark.parametrize(
    "link",
    [
        "https://example.org/a?b=1",
        "www.example.org",
        "<http://example.org/위키>",
        "example.org/watch?v=1",
        "- https://example.org",
        "출처: https://example.org",
        "https://예시.kr/가 http://localhost:8000",
        "![그림](https://example.org/a.png)",
    ],
)
def test_a_line_that_is_only_a_link(layout, link):
    if layout is timed_lines:
        text = f"{link}\n{timed_lines(['민수: 하나', '지영: 둘'])}"
    else:
        text = layout([link, "민수: 하나", "지영: 둘"])
    assert (speech_by_speaker(text), omitted(text), notices(text)) == ([("민수", "하나"), ("지영", "둘")], [link], [])


@pytest.mark.parametrize(
    "line", ["www.example.org입니다", "https://example.org 를 보세요", "민수: https://example.org"]
)
def test_a_link_in_speech_stays(line):
    assert omitted(f"{line}\n{SENTENCES[0]}") == []


def test_a_cue_that_repeats_its_own_speaker_or_time():
    lines = ["<v 민수>민수:", "<v 민수>[00:04] 민수: 하나", "<v 지영>00:08", "<v 지영>10:30", "<v 지영>민수", "(00:20)"]
    text = cues(lines, header="WEBVTT\n\n")
    assert speech_by_speaker(text) == [("민수", "하나"), ("지영", "10:30 민수")]
    assert omitted(text) == ["WEBVTT", "민수:", "[00:04] 민수:", "00:08", "(00:20)"]


@pytest.mark.parametrize("repeat", ["{}", "({})", "{} 00:0{}", "{} [00:0{}]:", "00:0{1} {0}"])
def test_cues_that_hold_only_their_speaker_and_time(repeat):
    lines = [f"<v 민수>{repeat.format('민수', 0)}", "<v 민수>하나", f"<v 지영>{repeat.format('지영', 8)}", "<v 지영>둘"]
    assert speech_by_speaker(cues(lines, header="WEBVTT\n\n")) == [("민수", "하나"), ("지영", "둘")]


def test_one_cue_that_is_its_speakers_name_is_an_answer():
    text = cues(["<v 민수>이름이 뭐예요", "<v 지영>지영"], header="WEBVTT\n\n")
    assert speech_by_speaker(text)[1] == ("지영", "지영")


def test_a_link_in_minutes_and_in_timed_text():
    assert omitted(MINUTES + "https://example.org")[-1] == "https://example.org"
    assert turns("[00:01] 하나\n[00:02] https://example.org") == [(None, 1, "하나")]


def test_frames_with_one_start_are_one_caption():
    frames = "".join(f"<SYNC Start=1000><P Class=KRCC><font color=#{shade * 6}>하나</font>\n" for shade in "123")
    assert turns(f"<SAMI><BODY>\n{frames}</BODY></SAMI>") == [(None, 1, "하나")]


@pytest.mark.parametrize(
    "text", ["[-00:00:01] 하나\n[00:00:04] 둘", "[-00:00.500 --> 00:03.000] 하나\n[00:04.000 --> 00:05.000] 둘"]
)
def test_a_negative_time_in_typed_text(text):
    assert turns(text) == [(None, 0, "하나"), (None, 4, "둘")]


def test_fading_frames_are_one_caption_but_repeated_speech_is_not():
    frames = [f'<font color="#{shade * 6}">{SENTENCES[0]}</font>' for shade in "1234"]
    assert [(u.start, u.end) for u in read(cues(frames, 0.1)).transcript.utterances] == [(0, 0.4)]
    assert omitted(cues(frames, 0.1)) == [SENTENCES[0]] * 3
    assert len(turns(cues(frames, 2))) == len(turns(cues([SENTENCES[0]] * 4, 0.1))) == 4
    assert len(turns(cues(["<i>네</i>"] * 3, 0.3))) == 3
    events = (f"Dialogue: 0,0:00:01.{n}0,0:00:01.{n + 1}0,,,0,0,0,,{{\\alpha&H{n}0&}}하나 둘\n" for n in range(4))
    assert turns("[Events]\n" + "".join(events)) == [(None, 1, "하나 둘")]


@pytest.mark.parametrize("time", ["-00:00:00,400", "00:00:00,-400", "-1:59:59,600", "00:00:-1,600", "-00:00.400"])
def test_a_negative_time_is_the_start(time):
    text = f"1\n{time} --> 00:00:03,000\n하나\n\n2\n00:00:04,000 --> 00:00:05,000\n둘\n"
    assert turns(text) == [(None, 0, "하나"), (None, 4, "둘")]


@pytest.mark.parametrize(
    "turn",
    [
        '<span class="t">12:0{0}</span> **{1}** {2}',
        "**12:0{0}** **{1}** {2}",
        '<Stamp t="1" />- [12:0{0}](#t=1) **{1}**: <ins>{2}</ins>',
        "<p><b>{1}</b> <small>12:0{0}</small><br>{2}</p>",
        "<!-- 검수\n끝 -->\n**{1}** <time>12:0{0}</time>: <mark>{2}</mark>",
        '<h3>{1} <a href="#t">12:0{0}</a></h3>\n{2}&nbsp;<sup>12:30</sup>',
        "[12:0{0}](https://example.org) **{1}**: {2} [12:30](https://example.org)",
    ],
)
@pytest.mark.parametrize(
    "front",
    [
        "",
        "---\nlayout: post\nepisode: 3\n---\n",
        "---\nTitle: 회의\n" + "  - 꼭지: 하나, 둘\n" * 300 + "---\n",
        '+++\ntitle = "회의"\n+++\n',
    ],
)
def test_html_times_and_front_matter_in_markdown(turn, front):
    spoken = [("민수", 721, "하나"), ("지영", 722, "둘"), ("민수", 723, "셋")]
    text = front + "\n\n".join(turn.format(start - 720, name, speech) for name, start, speech in spoken)
    assert turns(text) == spoken


@pytest.mark.parametrize("date", ["2025010{}", "2025-01-0{}", "2025.01.0{}", "2025/1/{}", "2025. 1. {}."])
@pytest.mark.parametrize("separator", "|;\t")
def test_name_speech_and_date(date, separator):
    rows = [("A", "하나 합니다", 5, "23:59:58"), ("B", "둘 합니다", 6, "00:00:01"), ("A", "셋 합니다", 6, "00:00:05")]
    text = "\n".join(f"{name} | {speech} | {date.format(day)} {time}" for name, speech, day, time in rows)
    assert turns(text.replace("|", separator)) == [
        ("A", 86398, "하나 합니다"),
        ("B", 86401, "둘 합니다"),
        ("A", 86405, "셋 합니다"),
    ]


MINUTES = "(10시00분 개의)\n&#9711;위원장 김가람  하나 &#x5586; 둘\n&#9711;최나래 위원  셋 &#60;넷&#62;\n"


def test_characters_that_hangul_saved_as_references():
    assert speech_by_speaker(MINUTES) == [("위원장 김가람", "하나 喆 둘"), ("최나래 위원", "셋 &#60;넷&#62;")]


@pytest.mark.parametrize(
    "text",
    [
        *(layout(text.split("\n")) for text, _ in TURNS_IN_LINES if "둘" in text for layout in ("\n".join, cues)),
        MINUTES,
        cues(["<v 민수>민수: 하나 //S01: 둘 // 셋"], header="WEBVTT\n\n"),
        "<span>00:01</span> **민수** 하나 <i>둘</i>\n\n<span>00:05</span> **지영** 셋",
        '{"a": {"b": [{"speaker": "갑", "say": "하나 둘 셋입니다"}, {"speaker": "을", "say": "넷입니다"}]}}',
        '{"a/1_11.wav": "하나", "a/11_1.wav": "둘 셋"}',
    ],
)
def test_a_correction_is_written_where_the_word_stands(text):
    corrections = replacement_corrections(read(text), "둘", "두울")
    assert apply_corrections(Source(text), ReadOptions(), corrections) == text.replace("둘", "두울")


def test_what_markdown_leaves_out_is_listed_and_not_called_scored():
    document = read(
        '<div align="center">\n\n**민수**: 하나<br>\n\n**지영**: <a href="https://example.org">둘</a> <!-- 메모 -->\n\n'
        "**민수**: (10:30)/(열 시 반) 셋 (00:12)\n"
    )
    assert [turn.text for turn in document.transcript.utterances] == ["하나", "둘", "(10:30)/(열 시 반) 셋"]
    assert [(item.line, item.text) for item in document.omitted] == [
        (1, '<div align="center">'),
        (3, "<br>"),
        (5, "<!-- 메모 -->"),
        (5, '<a href="https://example.org"> </a>'),
        (7, "(00:12)"),
    ]
    assert not [notice for notice in document.transcript.notices if "what follows it" in str(notice.text)]

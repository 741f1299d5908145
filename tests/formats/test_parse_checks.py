import csv
import textwrap

import pytest

from cpcer_desktop import Settings, score
from cpcer_desktop.formats.template_inference import propose_template
from tests.formats.helpers import TURNS, notices, read, rows, turns
from tests.formats.parse_check_cases import CASTS, SENTENCES, entries, in_formats, outcome, raised, written_out

SETS = ("", "-2", "-3", "-4", "-5", "-6", "-7")
LAYOUTS = [layout for suffix in SETS for layout in entries(f"layouts{suffix}.txt", "\n")]
SPEECH = [text for suffix in SETS for text in entries(f"speech{suffix}.txt", "\n\n")]
LIKE_A_LAYOUT = ("엄마 이거 뭐야", "문제 1번 다음 중", "현우 앉아", "3, 2, 1, 시작", "지금 스코어")
MISSED = ("{name}_{n}_ {text}", "{name}께서 {text}")


def from_the_alignment(reference, hypothesis, **settings):
    found = score(read(reference), read(hypothesis), Settings(**settings)).notices
    return [(notice.side, notice.line) for notice in found if notice.code == "unread_structure"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_no_layout_is_misread_in_silence(layout):
    """What the text alone does not show, the comparison with what was said must."""
    if layout in MISSED:
        pytest.xfail("It passes for an id, for speech or for another format.")
    for cast in CASTS:
        if outcome(layout, cast) == "misread":
            text, spoken = written_out(layout, cast)
            assert from_the_alignment("\n".join(speech for _, speech in spoken), text), cast


@pytest.mark.parametrize("text", SPEECH)
def test_ordinary_speech_raises_nothing(text):
    if text.startswith(LIKE_A_LAYOUT):
        pytest.xfail("The text alone cannot tell it from names or numbers before the speech.")
    assert [format for format, written in in_formats(text).items() if raised(written)] == []


def test_public_speech_raises_nothing(real_data):
    with (real_data / "sentences" / "fleurs-ko.csv").open(encoding="utf-8") as file:
        columns = [list(column) for column in zip(*csv.reader(file), strict=True)][1:]
    columns += [[u.text for u in read(path).transcript.utterances] for path in (real_data / "earnings21").glob("4*")]
    for lines in columns + [textwrap.wrap(" ".join(lines), 30)[:400] for lines in columns]:
        for size in (8, 100):
            assert [at for at in range(0, len(lines), size) if raised("\n".join(lines[at : at + size]))] == []


def test_the_first_such_line_is_named():
    (notice,) = raised("주간 회의\n\n민수> 하나\n이어서\n지영> 둘\n민수> 셋")
    assert (notice.line, "“민수>”" in notice.message) == (3, True)


@pytest.mark.parametrize("format", ["txt", "srt", "json", "kaldi"])
@pytest.mark.parametrize("layout", ["{name}> {text}", "{text} <00:00:{ss}.0|{n}>", "<w c=9>{text}</w>"])
def test_it_looks_after_any_reader(format, layout):
    assert raised(in_formats(written_out(layout, "short")[0])[format])


@pytest.mark.parametrize(
    "header",
    [
        "- {page} -",
        "{page}",
        "Page {page} of 9",
        "{page} / 9",
        "가람상사 주간 회의 {page}",
        "2025년 3월 4일 녹취록 ({page}쪽)",
        "가람상사 대외비",
        "가람상사 경영지원본부",
    ],
)
def test_page_headers(header):
    lines = []
    for page in (1, 2, 3):
        lines += [f"화자{n % 2}: {SENTENCES[n * page % 11]}" for n in range(10)] + [header.format(page=page)]
    assert [notice.line for notice in raised("\n".join(lines))] == [11]


def test_a_layout_that_begins_late_in_a_long_file():
    text = "\n".join(
        [f"화자1: {sentence}" for sentence in SENTENCES] * 200 + [written_out("{text} [00:{ss}]", "long")[0]]
    )
    assert raised(text)


def test_a_passage_said_again_and_again_is_no_page_header():
    assert raised("\n".join(["가람상사 경영지원본부", *SENTENCES] * 4)) == []


@pytest.mark.parametrize(
    "text",
    [
        "WEBVTT\n\nNOTE 오늘 회의를 시작하겠습니다",
        "s_01\ns_02\ns_03",
        "민수:\n지영:\n민수:",
        '{"combinedPhrases": [{"text": "Good day"}], "phrases": []}',
    ],
)
def test_content_that_gave_no_speech(text):
    assert notices(text) == ["unread_structure"]


@pytest.mark.parametrize("text", ["", "\n", "WEBVTT\n", "[]", '{"text": "", "segments": [], "language": "ko"}'])
def test_an_empty_result_is_not_unread(text):
    assert raised(text) == []


def test_names_are_speech_where_the_user_says_so():
    assert notices("화자1: 하나\n화자2: 둘\n화자1: 셋", speakers=False) == []


@pytest.mark.parametrize("settings", [{}, {"unit": "word"}, {"normalization": "none"}])
@pytest.mark.parametrize("label", ["녹취 {}", "{} 끝"])
def test_the_alignment_shows_a_label_on_either_side(label, settings):
    spoken, labelled = "\n".join(SENTENCES), "\n".join(map(label.format, SENTENCES))
    assert raised(labelled) == []
    assert from_the_alignment(spoken, labelled, **settings) == [("hyp", 1)]
    assert from_the_alignment(labelled, spoken, **settings) == [("ref", 1)]


@pytest.mark.parametrize(
    ("reference", "hypothesis"),
    [
        ("어 {}", "{}"),
        ("{}", "네 {}"),
        ("빅스비 {}", "픽스피 {}"),
        ("{} (웃음)", "{}"),
        ("b/ {}", "{}"),
        ("고객 {}", ""),
    ],
)
def test_fillers_marks_and_misheard_words_are_no_labels(reference, hypothesis):
    assert from_the_alignment(*("\n".join(map(side.format, SENTENCES)) for side in (reference, hypothesis))) == []


def test_one_notice_is_enough():
    text, spoken = written_out("{name}> {text}", "long")
    assert from_the_alignment("\n".join(speech for _, speech in spoken), text) == [("hyp", 1)]


def test_stock_phrases_are_no_names():
    phrases = ["알뜰 요금제 말씀이시죠", "해지 환급금이 궁금해요", "보험 가입 금액이요", "휴대폰 번호가 바뀌었어요"]
    assert raised("\n".join(f"{phrases[n * n % 7 % 4]} {SENTENCES[n % 11]}" for n in range(60))) == []


GROWING = [" ".join(text.split()[:length]) for *_, text in TURNS for length in range(1, len(text.split()) + 1)]


@pytest.mark.parametrize("format", ["prose", "srt", "json"])
@pytest.mark.parametrize("lines", [GROWING, [text for *_, text in TURNS for _ in range(3)]])
def test_captions_that_grow_or_stand_still(lines, format):
    (notice,) = raised(in_formats("\n".join(lines))[format])
    assert "Copies" in notice.message


@pytest.mark.parametrize(
    "cue",
    [
        "1\n00:00:{start:02},000 --> 00:00:{end:02},000\n{text}\nSo they say\n",
        "Dialogue: 0,0:00:{start:02}.00,0:00:{end:02}.00,A,,0,0,0,,{text}\n"
        "Dialogue: 0,0:00:{start:02}.00,0:00:{end:02}.00,B,,0,0,0,,So they say",
    ],
)
def test_a_translation_beside_the_speech(cue):
    assert "second language" in raised(rows(cue))[0].message


@pytest.mark.parametrize("turn", ["{name}: {text}", "{name} 00:{start:02}\n{text}"])
@pytest.mark.parametrize(
    "closing",
    [
        "- 끝 -",
        "<요약>\n- 예산 확정",
        "가람속기사무소 속기사 이몽룡 (인)",
        "Transcribed by https://example.com",
        "이 스크립트는 자동으로 생성되었습니다.",
    ],
)
def test_what_closes_a_document(turn, closing):
    assert [notice.line for notice in raised(f"{rows(turn)}\n{closing}")] == [rows(turn).count("\n") + 2]


def test_a_last_turn_may_speak_of_such_things():
    assert raised(rows("{name}: {text}") + "홍길동: 녹취록은 속기사가 작성합니다") == []


@pytest.mark.parametrize(
    ("keys", "count"), [('"author": "@{name}"', 1), ('"author": "하나"', 0), ('"topic": "{name}"', 0)]
)
def test_speakers_under_a_key_that_is_not_read(keys, count):
    text = rows('{{"text": "{text}", ' + keys + "}}")
    assert (len(raised(text)), notices(text, columns=(("speaker", "author"),)).count("unread_structure")) == (count, 0)


@pytest.mark.parametrize("stamp", ["[00:04:10]", "[04:10]", "(청취 불가 01:23)", "[inaudible 00:04:10.5]"])
def test_one_time_deep_in_a_long_turn(stamp):
    long = " ".join(SENTENCES * 3)
    text = rows("{name}: {text}") * 60 + f"홍길동: {long} {stamp} {long}\n" + rows("{name}: {text}") * 200
    assert [notice.line for notice in raised(text)] == [241]


@pytest.mark.parametrize("spoken", ["열 시 반(10:30)에 봐요", "아침(09:00)에 열어요", "말씀은 [요 3:16] 입니다"])
def test_a_time_of_day_or_a_verse_in_brackets(spoken):
    assert raised(f"{rows('{name}: {text}')}홍길동: {spoken}") == []


def test_youtubes_panel_glues_each_time_to_its_reading():
    assert raised("0:1414초하나\n0:1818초둘\n1:491분 49초셋")


@pytest.mark.parametrize(
    "template",
    [
        "■ 방송 : 가람 FM\n■ 출연 : 성춘향 교수\n{}",
        "채록: 2020-03-04\n{}",
        "구술자: 성춘향 구술일: 2020년 3월 4일\n{}",
        "[가람일보=이몽룡 기자] 다음은 일문일답이다.\n{}",
        "{}작성자: 이몽룡",
        "{}이몽룡 기자 lee@example.com",
        "{}ⓒ 가람일보",
    ],
)
def test_credits_above_and_below_the_turns(template):
    assert raised(template.format(rows("{name}: {text}")))


@pytest.mark.parametrize("turn", ["진행: 시작하겠습니다", "Bob: see https://example.com", "누리: 저도"])
def test_somebody_who_speaks_once_is_no_credit(turn):
    assert raised(rows("{name}: {text}", turn)) == []


@pytest.mark.parametrize(("heading", "lines"), [("요약", [6]), ("Action items", [6]), ("예산 이야기", [])])
def test_a_summary_under_a_markdown_heading(heading, lines):
    text = f"{rows('**{name}:** {text}', '# 주간 회의')}## {heading}\n예산을 다시 본다"
    assert [notice.line for notice in raised(text)] == lines


SPOKEN = ["Shall we start?", "Yes, go ahead.", "Look at this.", "Prices went up."]


@pytest.mark.parametrize(
    "names", [("ANN LEE", "BEN ROE"), ("Mr. ROE.", "Ms. LEE."), ("Priya", "Tomas"), ("Ann Lee.", "Ben Roe.")]
)
def test_english_names_before_a_space(names):
    text = "\n".join(f"{names[n % 2]} {spoken}" for n, spoken in enumerate(SPOKEN))
    assert raised(text)
    assert turns(text, layout=propose_template(text)) == [
        (names[n % 2].rstrip("."), None, spoken) for n, spoken in enumerate(SPOKEN)
    ]


def test_a_line_that_only_its_number_changes():
    assert raised(rows("{name}: {text}\n{start}분 전"))

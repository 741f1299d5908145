import pickle

import pytest

from cpcer_desktop.formats import AmbiguousColumnsError
from cpcer_desktop.formats.tables.cells import split_rows
from tests.formats.helpers import TURNS, notices, read, refusal, rows, turns

UNTIMED = [(name, None, text) for name, _, text in TURNS]


@pytest.mark.parametrize(
    ("header", "template"),
    [
        ("speaker,start,text", "{name},{start},{text}"),
        ("TEXT;Start Time;SPEAKER", "{text};{start},0;{name}"),
        ("speaker, start, text", "{name}, {start}, {text}"),
        ("sep=;\n화자;시작;내용", "{name};{start}초;{text}"),
        ("주간 회의,,,\n,,,\n순번,발화자,시작 시간(초),발화 내용", "{start},{name},{start},{text}\n,,,"),
        ("start|end|speaker_id|duration|text", "{start}|{end}|{name}|3|{text}"),
        ("| 화 자 | 시간 | 내 용 |\n|---|---|---|", "| {name} | 00:{start:02} ~ 00:{end:02} | {text} |"),
        ('"화자"\t"타임코드"\t"대사"\t"비고"', '"{name}:"\t"[00:00:{start:02}]"\t"{text}"\t"확인"'),
        ("start,end,speaker,text", '{start}000,{end}000,{name},"{text}"'),
        ("start\tspeaker\ttext", "{start},000\t{name}\t{text}"),
        ("start_ms,name,text", "{start}000,{name},{text}"),
        ("start,end,text", "{start},{end},{name}: {text}"),
        ("화자,시작,받아쓴 것", "{name},{start},{text}"),
        ("언제\t누가\t무엇을", "00:{start:02}\t{name}\t{text}"),
        (None, "{start}.0\t{end}.0\t[[{name}]]{text}"),
        (None, "00:00:{start:02},{name},{text}"),
        (None, "{name}\t00:{start:02}\t{text}"),
    ],
)
def test_timed_table(header, template):
    assert turns(rows(template, header)) == TURNS


@pytest.mark.parametrize(
    ("header", "template"),
    [
        ("Speaker\tContent", "{name}\t{text}"),
        (None, "{name}\t{text}"),
        (None, "{name},{text}"),
        ("누가,무엇을", "{name},{text}"),
    ],
)
def test_untimed_table(header, template):
    assert turns(rows(template, header)) == UNTIMED


def test_what_is_left_out_is_listed():
    text = rows("{name},{text}", "주간 회의\n화자,내용") + "화자,내용\n2부,\n"
    assert turns(text) == UNTIMED
    assert [omission.text for omission in read(text).omitted] == ["주간 회의", "화자,내용", "화자,내용", "2부"]
    assert notices(text) == ["title_left_out", "outside_table"]


def test_cells_with_lines_quotes_and_separators():
    text = 'speaker,text\nA,"하나,\n""둘"""\nB,셋, 넷\nA,"다섯\nB,여섯\n일곱\nA,여덟\nB,\n'
    assert [spoken for _, _, spoken in turns(text)] == ['하나, "둘"', "셋, 넷", '"다섯', "여섯 일곱", "여덟"]


def test_a_separator_in_a_middle_cell_is_refused():
    error = refusal("text,speaker\n하나,A\n둘, 셋,B\n")
    assert (error.code, error.line) == ("extra_cells", 3)


def test_a_row_without_speaker_and_time_goes_on():
    assert turns("화자,시간,내용\n갑,0:01,하나\n,,둘\n,0:05,셋") == [("갑", 1, "하나 둘"), ("갑", 5, "셋")]


def test_unreadable_time():
    assert notices("화자,시간,내용\n갑,처음,하나\n을,0:05,둘") == ["unreadable_time"]


def test_whole_seconds_late_in_a_recording_stay_seconds():
    assert turns("start,end,text\n3600,3604,안건부터 보겠습니다")[0][1] == 3600


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        (rows("{name},{text},{text} 음", "화자,정답,인식 결과"), ("화자", "정답", "인식 결과")),
        (rows("{name},{text},{text} 음", "화자,초벌,완성"), ("화자", "초벌", "완성")),
        (rows("{name},{text}", "누구,내용"), ("누구", "내용")),
        (rows("{name}\t{text}\t{text} 음"), ("1", "2", "3")),
    ],
)
def test_ambiguous_columns_are_named_and_can_be_chosen(text, columns):
    error = pickle.loads(pickle.dumps(refusal(text)))
    assert isinstance(error, AmbiguousColumnsError)
    assert error.columns == columns
    assert ", ".join(columns) in str(error)
    assert turns(text, columns=(("speaker", columns[0]), ("text", columns[1]))) == UNTIMED
    assert turns(text, columns=(("speaker", "1"), ("text", "2"))) == UNTIMED


def test_a_column_that_does_not_exist():
    assert "“대사”" in str(refusal(rows("{name},{text}", "화자,내용"), columns=(("text", "대사"),)))


def test_a_role_can_be_chosen_as_empty():
    assert turns("화자,내용\n갑,네", columns=(("speaker", ""),)) == [(None, None, "네")]


@pytest.mark.parametrize(
    "text", ["A: 네, 좋아요\nB: 예, 그래요", '[{"speaker": "A", "text": "네"}]', "네, 좋아요\n예, 그래요"]
)
def test_columns_meant_for_the_other_side_change_nothing(text):
    assert turns(text, columns=(("text", "2"),)) == turns(text)


def test_recordings_in_one_table_are_kept_apart():
    document = read("파일명,화자,내용\na.wav,갑,하나\na.wav,을,둘\nb.wav,갑,셋")
    assert [(found.id, len(found.utterances)) for found in document.recordings] == [("a", 2), ("b", 1)]


@pytest.mark.parametrize("header", ["file,text", "id,text"])
def test_a_clip_on_each_row_gives_ids(header):
    assert [u.id for u in read(f"{header}\nc_01.wav,하나\nc_02.wav,둘").transcript.utterances] == ["c_01", "c_02"]


def test_split_rows():
    assert list(split_rows('sep=;\n a ;"b\nc"\n;\nd;e', ";")) == [(2, ["a", "b\nc"]), (5, ["d", "e"])]


@pytest.mark.parametrize("written", ["1.2E+03", "1 200", "1,200", "１２００"])
def test_milliseconds_as_spreadsheets_write_them(written):
    assert turns(f"start\tend\ttext\n500\t{written}\t네\n{written}\t{written}\t예") == [
        (None, 0.5, "네"),
        (None, 1.2, "예"),
    ]


def test_an_empty_speech_column_is_no_empty_transcript():
    assert "empty" in str(refusal("화자,내용,고친 것\n갑,,네"))


@pytest.mark.parametrize("names", [["홍길동", "성춘향"], ["사회자", "홍길동", "성춘향", "홍길동", "성춘향"]])
def test_names_before_a_tab_need_not_recur(names):
    assert turns("\n".join(f"{name}\t말씀 드립니다" for name in names)) == [
        (name, None, "말씀 드립니다") for name in names
    ]


def test_a_cover_and_a_closing_of_the_same_width_are_not_speakers():
    text = "일시\t3월 4일\n장소\t회의실\n\n" + rows("{name}\t{text}") + "\n작성자\t이몽룡"
    assert turns(text) == UNTIMED
    assert "outside_table" in notices(text)


def test_one_column_is_a_table_only_on_request():
    assert notices("text\n하나\n둘") == ["header_as_text"]
    assert turns("text\n하나\n둘", format="table") == [(None, None, "하나"), (None, None, "둘")]


def test_tabs_inside_labelled_speech_make_no_table():
    assert [name for name, _, _ in turns("A: 가\t나\nB: 다\t라\nA: 마\t바")] == ["A", "B", "A"]


def test_table_in_a_code_fence():
    assert turns("```csv\n" + rows("{name},{text}", "화자,내용") + "```") == UNTIMED


@pytest.mark.parametrize("value", ["None", "nan", "null", "-", "NULL", "N/A"])
def test_a_speaker_without_a_value_raises_a_notice(value):
    (notice,) = read(f"화자,내용\n갑,하나\n{value},둘\n을,셋").transcript.notices
    assert (notice.code, notice.line, value in notice.message) == ("speaker_from_above", 3, True)


def test_an_empty_speaker_or_a_ditto_mark_raises_none():
    assert notices("화자,내용\n갑,하나\n,둘\n〃,셋") == []


@pytest.mark.parametrize(
    ("written", "seconds"),
    [
        (["23:50", "24:10:00", "59:59:00", "1:02:00"], [1430, 1450, 3599, 3720]),
        (["0:05:00", "24:10:00"], [5, 1450]),
        (["0:05:00", "0:06:00"], [300, 360]),
        (["23:59:58", "24:00:00", "24:00:07"], [86398, 86400, 86407]),
    ],
)
def test_minutes_that_excel_took_for_hours(written, seconds):
    assert [
        start for _, start, _ in turns("화자,시간,내용\n" + "\n".join(f"갑,{time},네" for time in written))
    ] == seconds


def test_a_length_beside_the_start_is_no_end():
    text = "갑,00:10,2.0,하나 둘\n을,00:20,3.5,셋 넷\n갑,00:30,1.0,다섯"
    assert [u.end for u in read(text).transcript.utterances] == [12, 23.5, 31]


def test_the_time_in_the_last_column_heads_no_turn():
    assert turns(rows("{text}\t{name}\t00:00:{start:02}", "내용\t화자\t시간")) == TURNS

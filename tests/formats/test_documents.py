import zipfile
from datetime import time, timedelta

import docx
import openpyxl
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from benchmarks.office_builder import (
    hwp_aside,
    hwp_memo,
    hwpx_block,
    hwpx_section,
    write_compound_file,
    write_docx,
    write_hwp,
    write_hwpml,
    write_hwpx,
    write_xlsx,
    write_zip,
)
from cpcer_desktop.formats import file_loader, load_source, locate
from cpcer_desktop.formats.office import containers
from tests.formats.helpers import TURNS, counts, notices, read, refusal, rows, turns

every_writer = pytest.mark.parametrize("write", [write_docx, write_hwp, write_hwpx, write_hwpml])
TYPED = rows("[00:{start:02}] {name}: {text}").splitlines()
TABLE = [["화자", "시간", "발화 내용"], *([name, f"00:{start:02}", text] for name, start, text in TURNS)]
COVER = [["일시", "2025년 3월 4일"], ["내용", "예산 회의"], ["참석자", "홍길동, 성춘향"]]
LAYOUTS = {
    "paragraphs": TYPED,
    "line breaks": ["\n".join(TYPED)],
    "tabs": rows("00:{start:02}\t{name}\t{text}").splitlines(),
    "a frame": [[["\n".join(TYPED)]]],
    "a table": [TABLE],
    "a cover and a closing": ["녹취록", COVER, "", TABLE, "위와 같이 녹취하였습니다."],
    "a table on each page": [TABLE[:3], "- 1 -", [TABLE[0], *TABLE[3:]]],
    "a table and paragraphs": [TABLE[:3], *TYPED[2:]],
    "no header": [TABLE[1:]],
    "lines in a cell": [[[cell.replace("회의를 ", "회의를\n") for cell in row] for row in TABLE]],
}


@every_writer
@pytest.mark.parametrize("layout", LAYOUTS)
def test_document_reads_the_same_as_its_editable_text(write, layout, tmp_path):
    path = write(tmp_path / "document", LAYOUTS[layout])
    document, text = read(path), load_source(path).text
    assert counts(document) == (3, 5, 45)
    assert document.container == write.__name__.removeprefix("write_")
    assert turns(path) == turns(text) == TURNS
    line, column = locate(text, document.transcript.utterances[2], 8)
    assert text.split("\n")[line - 1][column:] == "예상입니다"


@every_writer
def test_merged_speaker_cell(write, tmp_path):
    table = [["화자", "내용"], ["갑", "하나"], [None, "둘"], ["을", "셋"]]
    assert turns(write(tmp_path / "d", [table])) == [("갑", None, "하나"), ("갑", None, "둘"), ("을", None, "셋")]


@every_writer
def test_several_turns_in_one_cell(write, tmp_path):
    table = [["시간", "내용"], ["00:01", "갑: 하나\n을: 둘"], ["00:09", "갑: 셋"]]
    assert turns(write(tmp_path / "d", [table])) == [("갑", 1, "하나"), ("을", 1, "둘"), ("갑", 9, "셋")]


@every_writer
def test_an_agenda_table_does_not_hide_the_paragraphs(write, tmp_path):
    path = write(tmp_path / "d", [[["시간", "내용"], ["10:00", "개회"]], *TYPED])
    assert turns(path)[-4:] == TURNS
    assert notices(path) == ["unlabelled_text", "unread_structure"]


@every_writer
def test_minutes_keep_their_two_spaces(write, tmp_path):
    path = write(tmp_path / "d", ["(10시00분 개의)", *rows("○{name} 위원  {text}").splitlines()])
    assert counts(read(path)) == (3, 5, 45)


def test_word_is_read_with_its_changes_accepted(tmp_path):
    document = docx.Document()
    xml = (
        f'<w:sdt {nsdecls("w")}><w:sdtContent><w:p><w:pPr><w:tabs><w:tab w:pos="1"/></w:tabs></w:pPr>'
        "<w:r><w:t>갑: 예</w:t></w:r><w:del><w:r><w:delText>상</w:delText></w:r></w:del>"
        "<w:ins><w:r><w:t>산</w:t></w:r></w:ins></w:p></w:sdtContent></w:sdt>"
    )
    document.element.body.insert(0, parse_xml(xml))
    document.save(tmp_path / "d")
    assert load_source(tmp_path / "d").text == "갑: 예산"


def test_hwpx_sections_are_in_numeric_order_and_deletions_are_gone(tmp_path):
    deleted = "<hp:p><hp:run><hp:t>끝<hp:deleteBegin/>지움<hp:deleteEnd/>남</hp:t></hp:run></hp:p>"
    entries = {"Contents/section10.xml": hwpx_section(deleted), "Contents/section2.xml": hwpx_section(hwpx_block("앞"))}
    assert load_source(write_zip(tmp_path / "d", entries)).text == "앞\n끝남"


def asides(path):
    return [(str(left.reason), left.text) for left in read(path).omitted if left.line is None]


@every_writer
def test_page_header_is_listed_as_left_out(write, tmp_path):
    assert asides(write(tmp_path / "d", TYPED)) == [("Page header", "머리말")]


def test_word_lists_each_aside_once(tmp_path):
    def part(root, kind, text):
        return f"<w:{root} {nsdecls('w')}><w:{kind}><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:{kind}></w:{root}>"

    path = write_docx(tmp_path / "d", TYPED)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("word/footer8.xml", part("ftr", "sdt", "꼬리말"))
        archive.writestr("word/footer9.xml", part("ftr", "sdt", "꼬리말"))
        archive.writestr("word/footnotes.xml", part("footnotes", "footnote", "각주"))
        archive.writestr("word/comments.xml", part("comments", "comment", "메모"))
    assert turns(path) == TURNS
    assert asides(path)[1:] == [("Page footer", "꼬리말"), ("Footnote or endnote", "각주"), ("Comment", "메모")]


def test_hwpx_lists_a_footnote_and_a_memo_within_a_sentence(tmp_path):
    note, memo = (
        f"<hp:ctrl><hp:{kind}><hp:subList>{hwpx_block(text)}</hp:subList></hp:{kind}></hp:ctrl>"
        for kind, text in (("footNote", "각주"), ("fieldBegin", "메모"))
    )
    body = f"<hp:p><hp:run><hp:t>예</hp:t>{note}{memo}<hp:t>산</hp:t></hp:run></hp:p>"
    path = write_zip(tmp_path / "d", {"Contents/section0.xml": hwpx_section(body)})
    assert (load_source(path).text, asides(path)) == ("예산", [("Footnote or endnote", "각주"), ("Comment", "메모")])


def test_hwp_lists_a_footnote_and_a_memo(tmp_path):
    path = write_hwp(tmp_path / "d", TYPED, last_records=hwp_aside(b"fn  ", "각주") + hwp_memo("메모"))
    assert (turns(path), asides(path)[1:]) == (TURNS, [("Footnote or endnote", "각주"), ("Comment", "메모")])


def test_hwp_that_tracks_changes_says_so(tmp_path):
    assert notices(write_hwp(tmp_path / "d", TYPED, flags=1 << 14)) == ["tracked_changes"]


@pytest.mark.parametrize(
    "cell", [float, lambda s: time(0, 0, s), lambda s: timedelta(seconds=s), lambda s: f"0:{s:02}", lambda s: s / 86400]
)
def test_workbook_with_a_title_and_excel_times(cell, tmp_path):
    body = [[None, number, text, cell(start), name] for number, (name, start, text) in enumerate(TURNS, 1)]
    table = [["주간 회의"], [], [None, "No.", "TEXT", "Start Time", "Speaker"], *body[:2], [], *body[2:]]
    path = write_xlsx(tmp_path / "d", 전사=table)
    assert counts(read(path)) == (3, 5, 45)
    assert turns(path) == turns(load_source(path).text) == TURNS


def test_minutes_and_seconds_that_excel_took_for_hours_and_minutes(tmp_path):
    workbook = openpyxl.Workbook()
    for row in [["화자", "시간", "내용"], [0, time(1, 5), 2025], [None, time(1, 9), 0.5]]:
        workbook.active.append(row)
    workbook.active.merge_cells("A2:A3")
    workbook.active["B2"].number_format = workbook.active["B3"].number_format = "h:mm"
    workbook.active["C3"].number_format = "0%"
    workbook.save(tmp_path / "d")
    assert turns(tmp_path / "d") == [("0", 65, "2025"), ("0", 69, "50%")]


def test_single_column_workbooks(tmp_path):
    assert turns(write_xlsx(tmp_path / "d", s=[[line] for line in TYPED])) == TURNS
    assert turns(write_xlsx(tmp_path / "d", s=[["내용"], ["하나"], ["둘"]])) == [
        (None, None, "하나"),
        (None, None, "둘"),
    ]


def test_other_sheets_are_left_out_with_a_notice(tmp_path):
    people = [["화자", "성별"], ["홍길동", "남"], ["성춘향", "여"]]
    path = write_xlsx(tmp_path / "d", 표지=COVER, 전사=TABLE, 화자=people, 빈칸=[])
    assert turns(path) == turns(load_source(path).text) == TURNS
    assert notices(path) == ["sheet_left_out"]


def test_sheets_of_speech_are_recordings(tmp_path):
    document = read(write_xlsx(tmp_path / "d", 오전=TABLE, 오후=TABLE[:3]))
    assert [(found.id, len(found.utterances)) for found in document.recordings] == [("오전", 4), ("오후", 2)]


def test_hidden_sheet(tmp_path):
    workbook = openpyxl.load_workbook(write_xlsx(tmp_path / "d.xlsx", 전사=TABLE, 옛날=TABLE))
    workbook["옛날"].sheet_state = "hidden"
    workbook.save(tmp_path / "d")
    assert (turns(tmp_path / "d"), notices(tmp_path / "d")) == (TURNS, ["hidden_sheets"])


@pytest.mark.parametrize("value", ["=A1&B1", "#NAME?"])
def test_a_formula_without_a_value_is_not_speech(value, tmp_path):
    error = refusal(write_xlsx(tmp_path / "d", s=[*TABLE, ["홍길동", "00:20", value]]))
    assert (error.code, error.line) == ("cell_error", 6)


def cut(path):
    path.write_bytes(path.read_bytes()[:-700])


def locked_zip(path):
    data = bytearray(write_zip(path, {"a.txt": "네"}).read_bytes())
    data[data.index(zipfile.stringCentralDir) + 8] |= 1
    path.write_bytes(data)


@pytest.mark.parametrize(
    ("code", "words", "make"),
    [
        ("damaged_document", "damaged", lambda path: path.write_bytes(b"%PDF-1.7\n")),
        ("audio", "audio", lambda path: path.write_bytes(b"RIFF\0\0\0\0WAVEfmt ")),
        ("old_word", "DOCX", lambda path: write_compound_file(path, {"WordDocument": b""})),
        ("old_excel", "XLSX", lambda path: write_compound_file(path, {"Workbook": b""})),
        ("password_protected", "password", lambda path: write_compound_file(path, {"EncryptedPackage": b""})),
        ("password_protected", "password", lambda path: write_hwp(path, TYPED, flags=2)),
        ("password_protected", "password", locked_zip),
        (
            "password_protected",
            "password",
            lambda path: write_zip(path, {"Contents/section0.xml": "x", "META-INF/manifest.xml": "<encryption-data/>"}),
        ),
        ("damaged_document", "damaged", lambda path: cut(write_docx(path, TYPED))),
        ("damaged_document", "damaged", lambda path: cut(write_hwp(path, TYPED))),
        ("damaged_document", "damaged", lambda path: write_zip(path, {"Contents/section0.xml": "<p><t>네"})),
        ("archive", "Unpack", lambda path: write_zip(path, {"a.txt": "네"})),
        ("unsupported_document", "DOCX", lambda path: write_zip(path, {"mimetype": "opendocument"})),
        ("unsupported_document", "DOCX", lambda path: path.write_bytes(rb"{\rtf1 text}")),
        ("work_file", "work file", lambda path: path.write_bytes(b"SQLite format 3\0" + bytes(99))),
        ("no_text", "no text", lambda path: write_docx(path, [])),
        ("not_text", "binary", lambda path: path.write_bytes(bytes(range(256)) * 4)),
        ("folder", "folder", lambda path: path.mkdir()),
        ("missing_file", "does not exist", lambda path: None),
    ],
)
def test_refusal_names_its_cause(code, words, make, tmp_path):
    make(tmp_path / "file.txt")
    error = refusal(tmp_path / "file.txt")
    assert error.code == code
    assert words in str(error)


def test_size_limits(tmp_path, monkeypatch):
    path = write_hwpx(tmp_path / "d", ["네" * 5000])
    monkeypatch.setattr(containers, "MAX_UNPACKED_BYTES", 10_000)
    assert refusal(path).code == "unpacked_too_large"
    monkeypatch.setattr(file_loader, "MAX_FILE_BYTES", 100)
    assert refusal(path).code == "file_too_large"


def test_chosen_encoding(tmp_path):
    path = tmp_path / "d"
    path.write_bytes("갑: 네".encode("utf-16-le"))
    assert turns(path, encoding="utf-16-le") == [("갑", None, "네")]
    assert refusal(path, encoding="utf-8").code == "wrong_encoding"
    assert refusal(path, encoding="hangul").code == "unknown_encoding"

"""What Word, 한글 and Excel keep in a file besides the text that they print."""

import struct
import zipfile
import zlib
from datetime import datetime, timedelta

import docx
import pytest
from Crypto.Cipher import AES
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from benchmarks.office_builder import (
    hwp_inline,
    hwp_with_controls,
    hwpx_section,
    write_compound_file,
    write_docx,
    write_hwp,
    write_hwpml,
    write_xlsx,
    write_zip,
)
from cpcer_desktop.formats import load_source
from cpcer_desktop.formats.office import hwp
from tests.formats.helpers import TURNS, notices, read, refusal, rows, turns

TYPED = rows("[00:{start:02}] {name}: {text}").splitlines()
TABLE = [["화자", "시간", "내용"], *([name, f"00:{start:02}", text] for name, start, text in TURNS)]
HIDING_STYLES = (
    '<w:style w:styleId="Secret"><w:rPr><w:vanish/></w:rPr></w:style>'
    '<w:style w:styleId="Memo"><w:basedOn w:val="Secret"/></w:style></w:styles>'
)


def altered(path, *replacements):
    with zipfile.ZipFile(path) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    for old, new in replacements:
        assert any(old.encode() in content for content in entries.values())
        entries = {name: content.replace(old.encode(), new.encode()) for name, content in entries.items()}
    return write_zip(path, entries)


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def word(path, body):
    path = altered(write_docx(path, []), ("<w:body>", f"<w:body>{body}"), ("</w:styles>", HIDING_STYLES))
    return text_and_asides(path)


def text_and_asides(path):
    source = load_source(path)
    return source.text, [(str(aside.reason), aside.text) for aside in source.omitted if aside.text != "머리말"]


@pytest.mark.parametrize("hiding", ["<w:vanish/>", '<w:vanish w:val="true"/>', '<w:rStyle w:val="Memo"/>'])
def test_hidden_text(hiding, tmp_path):
    shown = run("산", '<w:rStyle w:val="Secret"/><w:vanish w:val="0"/>') + run("안", "<w:webHidden/>")
    body = f"<w:p>{run('예')}<w:hyperlink>{run('확인 필요', hiding)}</w:hyperlink>{shown}</w:p>"
    assert word(tmp_path / "d", body) == ("예산안", [("Hidden text", "확인 필요")])


def test_a_paragraph_hidden_by_its_style(tmp_path):
    body = f'<w:p>{run("네")}</w:p><w:p><w:pPr><w:pStyle w:val="Memo"/></w:pPr>{run("메모")}</w:p>'
    assert word(tmp_path / "d", body) == ("네\n", [("Hidden text", "메모")])


def test_a_control_counts_only_once_it_is_filled_in(tmp_path):
    controls = "".join(
        f"<w:sdt><w:sdtPr>{state}</w:sdtPr><w:sdtContent>{run(text)}</w:sdtContent></w:sdt>"
        for state, text in (("<w:showingPlcHdr/>", "여기에 입력"), ("", "네"))
    )
    assert word(tmp_path / "d", f"<w:p>{controls}</w:p>") == ("네", [("Placeholder text", "여기에 입력")])


@pytest.mark.parametrize(("mark", "text"), [("del", "예산\n끝"), ("moveFrom", "예산\n끝"), ("ins", "예\n산\n끝")])
def test_a_deleted_paragraph_mark_joins(mark, text, tmp_path):
    body = (
        f"<w:p><w:pPr><w:rPr><w:{mark}/></w:rPr></w:pPr>{run('예')}</w:p><w:p>{run('산')}</w:p><w:p>{run('끝')}</w:p>"
    )
    assert word(tmp_path / "d", body)[0] == text


def strict(*kinds):
    return [(f"http://schemas.openxmlformats.org/{k}/2006/", f"http://purl.oclc.org/ooxml/{k}/") for k in kinds]


def test_strict_and_macro_enabled_files(tmp_path):
    macros = ("openxmlformats-officedocument.wordprocessingml.document.main", "ms-word.document.macroEnabled.main")
    paths = (
        altered(write_docx(tmp_path / "a", [TABLE]), *strict("wordprocessingml", "officeDocument")),
        altered(write_docx(tmp_path / "b", [TABLE]), macros),
        altered(write_xlsx(tmp_path / "c", s=TABLE), *strict("spreadsheetml", "officeDocument")),
    )
    assert list(map(turns, paths)) == [TURNS] * 3


def test_ruby_and_overlapping_letters(tmp_path):
    body = (
        "<hp:p><hp:run><hp:t>올해 </hp:t><hp:dutmal>"
        "<hp:mainText>예산</hp:mainText><hp:subText>豫算</hp:subText></hp:dutmal>"
        '<hp:t> </hp:t><hp:compose composeText="12"><hp:charPr/></hp:compose><hp:t>억</hp:t></hp:run></hp:p>'
    )
    records = hwp_inline("올해 ", (b"tdut", "예산", "豫算"), " ", (b"tcps", "12"), "억")
    older = "<DUTMAL><MAINTEXT>예산</MAINTEXT><SUBTEXT>豫算</SUBTEXT></DUTMAL><CHAR>&nbsp;12억</CHAR>"
    (hwpml := write_hwpml(tmp_path / "c", ["올해 "])).write_text(
        hwpml.read_text("utf-8").replace("올해 </CHAR>", f"올해 </CHAR>{older}"), "utf-8"
    )
    for path in (
        write_zip(tmp_path / "a", {"Contents/section0.xml": hwpx_section(body)}),
        write_hwp(tmp_path / "b", [], last_records=records),
        hwpml,
    ):
        text, asides = text_and_asides(path)
        assert (text.strip(), asides) == ("올해 예산 12억", [("Ruby text", "豫算")])


def test_a_distribution_locked_hwp(tmp_path):
    """With a seed of 0 and a record of zeros, the key is the mask itself."""
    key = bytes.fromhex("26262626f6f6f6f6f6f6979797979797")
    body = zlib.compress(b"".join(map(hwp_inline, TYPED)), wbits=-15)
    locked = AES.new(key, AES.MODE_ECB).encrypt(body + bytes(-len(body) % 16))
    header = b"HWP Document File".ljust(32, b"\0") + struct.pack("<II", 0x05000300, 0b101)
    section = struct.pack("<I256x", 28 | 256 << 20) + locked
    tree = {"FileHeader": header, "BodyText": {"Section0": b""}, "ViewText": {"Section0": section}}
    assert turns(write_compound_file(tmp_path / "d", tree)) == TURNS


def test_an_hwp_that_unpacks_beyond_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(hwp, "MAX_UNPACKED_BYTES", 1000)
    assert refusal(write_hwp(tmp_path / "d", ["네" * 5000])).code == "unpacked_too_large"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_hwpml_under_the_name_hwp(encoding, tmp_path):
    (path := write_hwpml(tmp_path / "a.hwp", TYPED)).write_text(path.read_text("utf-8"), encoding)
    assert (turns(path), read(path).container) == (TURNS, "hwpml")
    path.write_text(path.read_text(encoding)[:-30], encoding)
    assert refusal(path).code == "damaged_document"


def test_minutes_and_seconds_that_excel_took_for_more_than_a_day(tmp_path):
    times = timedelta(hours=23, minutes=50), timedelta(hours=24, minutes=10), timedelta(hours=59, minutes=1)
    path = write_xlsx(tmp_path / "d", s=[["시간", "내용"], *([time, "네"] for time in times)])
    assert [start for _, start, _ in turns(path)] == [1430, 1450, 3541]


@pytest.mark.parametrize("header", [["화자", "내용", "검수일"], ["화자", "정답", "검수일"], []])
def test_speech_that_excel_turned_into_a_date(header, tmp_path):
    day = datetime(2025, 3, 4)
    table = [["일시", day], header, *([name, text, day] for name, _, text in TURNS)]
    assert load_source(write_xlsx(tmp_path / "a", s=table)).notices == ()
    (notice,) = load_source(write_xlsx(tmp_path / "b", s=[*table, ["홍길동", day, day]])).notices
    assert (notice.code, notice.message.endswith(": B7")) == ("speech_as_date", True)


def test_the_notice_of_a_date_reaches_the_transcript(tmp_path):
    assert notices(write_xlsx(tmp_path / "d", s=[*TABLE, ["홍길동", "00:20", datetime(2025, 3, 4)]])) == [
        "speech_as_date"
    ]


PROMPT = "여기에 입력"
COMMAND = f"Clickhere:set:50:Direction:wstring:{len(PROMPT)}:{PROMPT} HelpState:wstring:0:  "


@pytest.mark.parametrize(("text", "is_edited", "kept"), [(PROMPT, 0, ""), (PROMPT, 1, PROMPT), ("네", 0, "네")])
@pytest.mark.parametrize("kind", ["hwp", "hwpx"])
def test_the_prompt_of_an_unfilled_field_is_left_out(tmp_path, kind, text, is_edited, kept):
    if kind == "hwp":
        field = struct.pack("<IBH", is_edited << 15, 0, len(COMMAND)) + COMMAND.encode("utf-16-le")
        paragraph = hwp_with_controls("갑: 앞", ("\x03", b"%clk", field, None), text, "\x04" + "\0" * 6 + "\x04뒤")
        path = write_hwp(tmp_path / "a", [], last_records=paragraph)
    else:
        begin = (
            f'<hp:ctrl><hp:fieldBegin type="CLICK_HERE" dirty="{is_edited}"><hp:parameters>'
            f'<hp:stringParam name="Command">{COMMAND}</hp:stringParam></hp:parameters></hp:fieldBegin></hp:ctrl>'
        )
        runs = f"<hp:t>갑: 앞</hp:t>{begin}<hp:t>{text}</hp:t><hp:ctrl><hp:fieldEnd/></hp:ctrl><hp:t>뒤</hp:t>"
        path = write_zip(
            tmp_path / "a", {"Contents/section0.xml": hwpx_section(f"<hp:p><hp:run>{runs}</hp:run></hp:p>")}
        )
    assert turns(path) == [("갑", None, f"앞{kept}뒤")]
    assert (PROMPT in [omission.text for omission in read(path).omitted]) == (not kept)


@pytest.mark.parametrize(
    ("before", "box", "after", "is_inline", "expected"),
    [
        ("", "오", "늘 회의", 0, "오늘 회의"),
        ("오늘 ", "주간", " 회의", 1, "오늘 주간 회의"),
        ("", "갑: 하나", "을: 둘", 0, "갑: 하나\n을: 둘"),
        ("갑: 오늘 ", "을: 둘", "회의", 0, "갑: 오늘 회의\n을: 둘"),
        ("갑: 하나", "을: 둘", "갑: 셋", 1, "갑: 하나\n을: 둘\n갑: 셋"),
    ],
)
def test_a_text_box_or_drop_cap_keeps_the_letters_in_order(tmp_path, before, box, after, is_inline, expected):
    paragraph = hwp_with_controls(before, ("\x0b", b"gso ", struct.pack("<I", is_inline), box), after)
    assert load_source(write_hwp(tmp_path / "a", [], last_records=paragraph)).text.strip() == expected
    shape = (
        f"<hp:rect><hp:drawText><hp:subList><hp:p><hp:run><hp:t>{box}</hp:t></hp:run></hp:p></hp:subList></hp:drawText>"
        f'<hp:pos treatAsChar="{is_inline}"/></hp:rect>'
    )
    section = hwpx_section(f"<hp:p><hp:run><hp:t>{before}</hp:t>{shape}<hp:t>{after}</hp:t></hp:run></hp:p>")
    assert load_source(write_zip(tmp_path / "b", {"Contents/section0.xml": section})).text == expected


def test_a_drop_cap_in_word_is_part_of_its_word(tmp_path):
    document = docx.Document()
    frame = parse_xml(f'<w:framePr {nsdecls("w")} w:dropCap="drop"/>')
    document.add_paragraph("민")._p.get_or_add_pPr().append(frame)
    document.add_paragraph("수: 하나")
    document.save(tmp_path / "a")
    assert turns(tmp_path / "a") == [("민수", None, "하나")]

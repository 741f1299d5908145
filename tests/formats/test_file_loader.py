import json
import random

import pytest

from benchmarks.office_builder import write_docx, write_hwp, write_hwpx, write_xlsx
from benchmarks.pdf_builder import paged, write_pdf
from cpcer_desktop.cli import main
from cpcer_desktop.formats import ReadOptions, Source, encode_like_source, load_source, size_limit
from cpcer_desktop.formats.office import hwp
from cpcer_desktop.formats.pdf import page_words
from cpcer_desktop.formats.user_files import read_rows
from cpcer_desktop.scoring.problems import InputError
from tests.formats.helpers import notices, refusal, turns

LINES = "갑: \uf9e1 선생님\xa0오셨어요\r\n을: 네\xa0맞아요\n갑: 끝\r\n"


def saved(folder, data, name="a.txt"):
    (folder / name).write_bytes(data)
    return folder / name


@pytest.mark.parametrize(
    ("codec", "mark"),
    [("utf-8", ""), ("utf-8", "\ufeff"), ("utf-16-le", "\ufeff"), ("utf-16-be", "\ufeff"), ("cp949", "")],
)
def test_only_edited_characters_change_in_the_file(tmp_path, codec, mark):
    lines = mark + (LINES.replace("\xa0", " ") if codec == "cp949" else LINES)
    source = load_source(saved(tmp_path, lines.encode(codec)))
    assert "\uf9e1" not in source.text
    assert encode_like_source(source, source.text) == lines.encode(codec)
    edited = source.text.replace("맞아요", "맞습니다").replace("끝\n", "끝\n을: 새 줄\n")
    assert encode_like_source(source, edited) == (lines.replace("맞아요", "맞습니다") + "을: 새 줄\r\n").encode(codec)


@pytest.mark.parametrize("end", ["\n", "\r", "\r\n"])
def test_untouched_lines_and_line_ends_stay(tmp_path, end):
    lines = end.join(["갑: \uf9e1\xa0\u1100\u1161", "을: 네", "\ufeff갑: 끝\u2028또"])
    source = load_source(saved(tmp_path, lines.encode()))
    assert encode_like_source(source, source.text.replace("네", "예\n예")) == lines.replace("네", f"예{end}예").encode()


def test_a_character_that_the_encoding_lacks_is_named(tmp_path):
    source = load_source(saved(tmp_path, "갑: 하나\n을: 둘".encode("cp949")))
    with pytest.raises(InputError, match="😀") as caught:
        encode_like_source(source, "갑: 하나\n을: 😀")
    assert (caught.value.code, caught.value.line) == ("unencodable", 2)


def test_pasted_text_is_saved_as_utf8():
    assert encode_like_source(Source("가"), "나") == "나".encode()


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        *[("API를 REST로 호출해요", "cp949"), ("네.", "cp949"), ("네.", "utf-8-sig"), ("네.", "utf-16")],
        *[("좋다.", "utf-8"), ("마라.", "utf-8"), ("± this ½ year.", "utf-8")],  # These are valid CP949 too.
    ],
)
def test_short_texts_are_decoded(tmp_path, text, codec):
    assert load_source(saved(tmp_path, text.encode(codec))).text == text


def test_a_broken_byte_is_named_and_can_be_read_past(tmp_path):
    data = "오늘 회의를 시작합니다\r\n안건".encode() + "부".encode()[:2] + " 보겠습니다\r\n끝".encode()
    error = refusal(path := saved(tmp_path, data))
    assert (error.line, "column 3" in str(error)) == (2, True)
    assert notices(path, encoding="utf-8") == ["broken_bytes"]
    assert "안건\ufffd\ufffd 보겠습니다" in turns(path, encoding="utf-8")[0][2]
    source = load_source(path, ReadOptions(encoding="utf-8"))
    assert encode_like_source(source, source.text + "!") == data + b"!"


def test_another_encoding_is_not_read_as_broken_utf8(tmp_path):
    assert refusal(saved(tmp_path, "오늘 회의를 시작합니다".encode("cp949")), encoding="utf-8").code == "wrong_encoding"


def test_side_files_are_part_of_the_hash(tmp_path):
    path = saved(
        tmp_path, json.dumps({"dataSet": {"dialogs": [{"textPath": "0.txt", "text": ""}]}}).encode(), "S1.json"
    )
    side = saved(tmp_path, "하나".encode(), "0.txt")
    before = load_source(path)
    side.write_bytes("둘".encode())
    assert (before.side_files, turns(path)) == ((side,), [(None, None, "둘")])
    assert load_source(path).sha256 != before.sha256


@pytest.fixture
def low_limit(monkeypatch):
    monkeypatch.setattr(size_limit, "MAX_TOKENS", 50_000)
    monkeypatch.setattr(size_limit, "_SAMPLE_SIZE", 2048)


@pytest.mark.usefixtures("low_limit")
@pytest.mark.parametrize("codec", ["utf-8", "cp949", "utf-16"])
@pytest.mark.parametrize(
    "turn",
    [
        "갑: 오늘 회의를 시작합니다\r\n",
        "오늘 회의를 시작합니다 ",
        "**갑** 오늘 회의를 시작합니다\n\n",
        "1\n00:00:01,000 --> 00:00:02,000\n네 그럼 시작\n\n",
    ],
)
def test_a_text_far_over_the_limit_is_refused_unread(tmp_path, turn, codec):
    with pytest.raises(InputError) as caught:
        load_source(saved(tmp_path, (turn * 50_000).encode(codec)))
    assert caught.value.code == "too_many_tokens"


@pytest.mark.usefixtures("low_limit")
@pytest.mark.parametrize("wrap", [list, lambda segments: {"segments": segments}])
def test_so_is_a_list_in_json(tmp_path, wrap):
    with pytest.raises(InputError) as caught:
        load_source(saved(tmp_path, json.dumps(wrap([{"text": "오늘 회의를 시작합니다"}] * 50_000), indent=1).encode()))
    assert caught.value.code == "too_many_tokens"


@pytest.mark.usefixtures("low_limit")
@pytest.mark.parametrize(
    "text",
    [
        "가나다라마바사아자차 " * 49_000,
        "[00:00:01] 회의 진행자 1 번: 네\n" * 49_000,
        "네 네 네\n" * 16_000 + "… … …\n" * 60_000,
        "".join(f"s{line // 1000} 1 A 1.0 2.0 {'네 ' * 20}\n" for line in range(9000)),
    ],
    ids=["long words", "long labels", "signs", "many recordings"],
)
def test_nothing_under_the_limit_is_refused(tmp_path, text):
    assert load_source(saved(tmp_path, text.encode())).text == text


@pytest.mark.parametrize(
    "text", ["id,메모\n1,가; 나\n", "id;메모\n1;가; 나\n".replace("가; 나", '"가; 나"'), "id\t메모\n1\t가; 나"]
)
def test_a_users_table_is_read_by_its_separator(tmp_path, text):
    assert read_rows(saved(tmp_path, text.encode("cp949"))) == {None: [(1, ["id", "메모"]), (2, ["1", "가; 나"])]}


def test_a_list_has_no_separator(tmp_path):
    assert read_rows(saved(tmp_path, "3,500만\n1,000원".encode()), "") == {None: [(1, ["3,500만"]), (2, ["1,000원"])]}


def test_each_sheet_counts_its_own_rows(tmp_path):
    from openpyxl import Workbook

    workbook = Workbook()
    workbook.active.title = "하나"
    workbook.active.append(["가", "나"])
    workbook.create_sheet("둘")["A3"] = "다"
    workbook.save(tmp_path / "a.xlsx")
    assert read_rows(tmp_path / "a.xlsx") == {"하나": [(1, ["가", "나"])], "둘": [(3, ["다"])]}


def test_a_users_table_copied_with_its_code_fence(tmp_path):
    (path := tmp_path / "terms.csv").write_text("```csv\n용어,설명\n가람,회사\n```\n", "utf-8")
    assert read_rows(path) == {None: [(2, ["용어", "설명"]), (3, ["가람", "회사"])]}


@pytest.mark.parametrize("write", [write_docx, write_hwpx, lambda path, blocks: write_xlsx(path, 회의=blocks[0])])
@pytest.mark.parametrize(("turn_count", "is_refused"), [(240, False), (400, True)])
def test_a_document_over_the_limit_is_refused_unread(tmp_path, monkeypatch, write, turn_count, is_refused):
    monkeypatch.setattr(size_limit, "MAX_TOKENS", 5000)
    monkeypatch.setattr(size_limit, "_SAMPLE_SIZE", 3000)
    speech = [f"{number}번 " + "네 " * 19 for number in range(turn_count)]
    table = [["화자", "내용"], *([f"화자{number % 2}", text] for number, text in enumerate(speech))]
    path = write(tmp_path / "a", [f"화자1: {text}" for text in speech] if write is write_docx else [table])
    if is_refused:
        assert refusal(path).code == "too_many_tokens"
    else:
        assert len(turns(path)) == turn_count


@pytest.mark.parametrize(
    ("code", "data"),
    [
        ("image", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"),
        ("image", b"\xff\xd8\xff\xe0\0\x10JFIF\0"),
        ("image", b"8BPS\0\1\0\0"),
        ("image", b"\0\0\1\0\1\0\x10\x10"),
        ("image", b"\0\0\0\x0cjP  \r\n\x87\n"),
        ("image", b'<svg width="9"><text>a</text></svg>'),
        ("image", b"GIF89a\1\0\1\0"),
        ("image", b"BM6\0\1\0\0\0\0\0006\0"),
        ("image", b"II*\0\x08\0\0\0"),
        ("image", b"RIFF\x24\0\0\0WEBPVP8 "),
        ("image", b"\0\0\0\x18ftypheic\0\0\0\0"),
        ("archive", b"\x1f\x8b\x08\0\0\0\0\0"),
        ("archive", b"7z\xbc\xaf\x27\x1c\0\4"),
        ("not_a_transcript", b"MZ\x90\0\3\0\0\0"),
    ],
)
def test_a_wrong_file_gets_advice_for_its_kind(tmp_path, code, data):
    error = refusal(saved(tmp_path, data))
    assert (error.code, "UTF-8" in str(error)) == (code, False)


@pytest.mark.parametrize("text", ["BMW를 샀어요", "MZ세대 이야기", "EGGA: 네"])
def test_speech_that_starts_like_a_signature(tmp_path, text):
    assert load_source(saved(tmp_path, text.encode())).text == text


def test_broken_bytes_outside_the_speech_of_json(tmp_path):
    tokens = b",".join(b'{"text": "%c"}' % byte for byte in "오늘 회의".encode())
    data = b'{"transcription": [{"offsets": {"from": 0, "to": 900}, "text": " %s", "tokens": [%s]}]}'
    path = saved(tmp_path, data % ("오늘 회의".encode(), tokens))
    assert (turns(path), notices(path)) == ([(None, 0, "오늘 회의")], [])
    source = load_source(path)
    assert encode_like_source(source, source.text.replace("회의", "미팅")) == data % ("오늘 미팅".encode(), tokens)
    assert refusal(saved(tmp_path, data % ("오늘 회의".encode()[:-1], tokens))).code == "not_text"


@pytest.mark.usefixtures("low_limit")
def test_characters_are_counted_only_on_request(tmp_path):
    path = saved(tmp_path, "갑: 오늘 회의를 시작합니다\n".encode() * 6000)
    assert load_source(path).text
    with pytest.raises(InputError, match="more than 50,000 tokens"):
        load_source(path, counts_characters=True)


@pytest.mark.usefixtures("low_limit")
def test_cpcer_read_counts_characters_unless_it_is_to_score_words(tmp_path, capsys):
    path = saved(tmp_path, "갑: 오늘 회의를 시작합니다\n".encode() * 6000)
    assert main(["read", str(path), "--lang", "en"]) != 0
    assert "more than 50,000 tokens" in capsys.readouterr().err
    assert main(["read", str(path), "--unit", "word"]) == 0


@pytest.mark.usefixtures("low_limit")
@pytest.mark.parametrize("seed", range(12))
def test_uneven_text_just_within_the_limit_is_not_refused(tmp_path, seed):
    passages = ["갑: 하나둘셋넷다섯여섯일곱여덟아홉열하나둘셋\n" * 95] * 17
    passages += [("갑: 하나둘셋넷다섯여섯" + "." * 11 + "\n") * 95] * 20
    random.Random(seed).shuffle(passages)
    text = "".join(passages)
    assert load_source(saved(tmp_path, text.encode("utf-16")), counts_characters=True).text == text


@pytest.mark.usefixtures("low_limit")
def test_uneven_text_is_read_only_up_to_the_limit():
    # The reader would refuse the broken time at the end, if it got there.
    cues = "00:00:01,000 --> 00:00:02,000\n{}\n\n".format
    assert refusal(cues("네 " * 50) * 1500 + cues("…" * 99) * 1500 + "00:0x:01 --> 2\n").code == "too_many_tokens"


@pytest.mark.parametrize(
    ("write", "module", "extractor", "count"),
    [
        (write_hwp, hwp, "_paragraph_parts", 2000),
        (lambda path, lines: write_pdf(path, paged(lines)), page_words, "_read_page", 50),
    ],
    ids=["hwp", "pdf"],
)
def test_extraction_stops_soon_after_the_limit(tmp_path, monkeypatch, write, module, extractor, count):
    monkeypatch.setattr(size_limit, "MAX_TOKENS", 2000)
    monkeypatch.setattr(size_limit, "_SAMPLE_SIZE", 1000)
    calls, extract = [], getattr(module, extractor)
    monkeypatch.setattr(module, extractor, lambda *arguments: calls.append(1) or extract(*arguments))
    lines = [f"화자{number % 2}: {chr(0xAC00 + number % 53)} 회의를 지금 시작합니다." for number in range(2000)]
    assert refusal(write(tmp_path / "a", lines)).code == "too_many_tokens"
    assert len(calls) < count / 2
    assert len(turns(write(tmp_path / "b", lines[:500]))) == 500

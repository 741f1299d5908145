"""PDFs read as the text that was printed."""

import random
import re
from collections import Counter
from itertools import chain, zip_longest

import pytest

from benchmarks.pdf_builder import HEIGHT, LEFT, PICTURE, PITCH, TOP, column, draw, paged, width, wrapped, write_pdf
from cpcer_desktop import Settings, score
from cpcer_desktop.formats import load_source
from tests.formats.helpers import TURNS, counts, notices, read, refusal, rows, turns

SENTENCES = (
    "지난달에 제출한 예산안을 다시 검토해 주시기 바랍니다.",
    "주민들의 의견을 충분히 듣고 결정하겠습니다.",
    "그 사업은 2024년 3월부터 추진하고 있습니다.",
    "예, 그렇습니다.",
    "자료를 보면 집행률이 낮은데 그 이유가 무엇입니까?",
)
LABELS = ("위원장 홍길동", "성춘향 위원", "국가인권위원회상임위원 이몽룡", "金哲洙 委員")
TYPED = rows("[00:{start:02}] {name}: {text}").splitlines()


def conversation(names, count, seed=0):
    rng = random.Random(seed)
    return [(names[n % len(names)], " ".join(rng.choices(SENTENCES, k=rng.randint(1, 4)))) for n in range(count)]


def letters(pairs):
    return [(speaker, re.sub(r"\s", "", text)) for speaker, text in pairs]


def speakers_and_speech(given):
    return [(speaker, text) for speaker, _, text in turns(given)]


def omitted(given, reason):
    return [omission.text for omission in read(given).omitted if str(omission.reason) == reason]


def minutes(spoken):
    return ["(10시00분 개의)", *(f"◯{label}  {text}" for label, text in spoken), "(11시00분 산회)", "◯출석 위원(2인)"]


@pytest.mark.parametrize("spaces", [False, True])
@pytest.mark.parametrize(
    "layout",
    [
        "[00:{start:02}] {name}: {text}",
        "{name} 00:{start:02}\n{text}\n",
        "{start}\n00:00:{start:02},000 --> 00:00:{end:02},000\n{name}: {text}\n",
        "○{name} 위원  {text}",
    ],
)
def test_a_printed_transcript_reads_as_its_text(layout, spaces, tmp_path):
    path = write_pdf(tmp_path / "a", paged(rows(layout).splitlines(), spaces=spaces))
    assert turns(path) == turns(rows(layout))
    assert (counts(read(path)), read(path).container, notices(path)) == ((3, 5, 45), "pdf", [])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("by_rows", [False, True])
def test_two_columns_with_headers(by_rows, seed, tmp_path):
    spoken = conversation(LABELS, 30, seed)
    lines = wrapped(minutes(spoken), 225)
    pages = []
    for number, start in enumerate(range(0, len(lines), 50), 1):
        left, right = column(lines[start : start + 25]), column(lines[start + 25 : start + 50], x=305)
        body = (
            [op for pair in zip(left, [*right, *[""] * 25], strict=False) for op in pair] if by_rows else right + left
        )
        header = f"운영위원회 회의록 {number}" if number % 2 else f"{number} 운영위원회 회의록"
        pages.append([*body, draw(header, 400 if number % 2 else LEFT, 60), draw(f"- {number} -", 285, 800)])
    path = write_pdf(tmp_path / "a", pages)
    assert letters(speakers_and_speech(path)) == letters(spoken)
    assert len(omitted(path, "Page header")) == len(omitted(path, "Page footer")) == len(pages)
    assert notices(path) == ["wrapped_words"]


def test_a_cover_above_the_columns_and_drawn_last(tmp_path):
    spoken = conversation(LABELS, 8)
    lines = wrapped(minutes(spoken), 225)
    half = len(lines) // 2
    cover = [draw("제1회 국회 운영위원회 회의록", 220, 80), draw("국회사무처", 470, 110), draw("1. 예산안", LEFT, 140)]
    path = write_pdf(tmp_path / "a", [[*column(lines[:half], y=200), *column(lines[half:], x=305, y=200), *cover]])
    assert letters(speakers_and_speech(path)) == letters(spoken)
    assert omitted(path, "Header")[:3] == ["제1회 국회 운영위원회 회의록", "국회사무처", "1. 예산안"]


def test_a_remark_at_the_right_edge_is_no_wrapped_line(tmp_path):
    remark = "(이상 15건의 제안설명서와 검토보고서는 부록으로 보존함)"
    lines = [*column(minutes([(LABELS[0], "상정합니다.")])[:2]), draw(remark, 530 - width(remark), TOP + 2 * PITCH)]
    path = write_pdf(tmp_path / "a", [[*lines, draw("다음 안건입니다.", LEFT, TOP + 3 * PITCH)]])
    assert speakers_and_speech(path) == [(LABELS[0], "상정합니다. 다음 안건입니다.")]


@pytest.mark.parametrize("at_spaces", [False, True])
def test_spaces_written_at_the_ends_of_lines_leave_no_doubt(at_spaces, tmp_path):
    spoken = conversation(("민수", "지영"), 40)
    lines = wrapped([f"{name}: {text}" for name, text in spoken], at_spaces=at_spaces)
    path = write_pdf(tmp_path / "a", paged(lines, spaces=True))
    assert (speakers_and_speech(path), notices(path)) == (spoken, [])


def test_divided_words_are_joined_by_the_documents_own_spacing(tmp_path):
    spoken = conversation(("민수", "지영"), 40)
    path = write_pdf(tmp_path / "a", paged(wrapped([f"{name}: {text}" for name, text in spoken])))
    assert speakers_and_speech(path) == spoken
    codes = {
        unit: [notice.code for notice in score(path, path, Settings(unit=unit)).notices] for unit in ("char", "word")
    }
    assert codes == {"char": [], "word": ["wrapped_words"] * 2}


def test_a_full_line_does_not_swallow_the_next_turn(tmp_path):
    full = "민수: " + "가나다라 " * 9 + "가나다"
    path = write_pdf(tmp_path / "a", paged([full, "지영: 네", full, "[00:09] 지영: 예"]))
    assert [speaker for speaker, _ in speakers_and_speech(path)] == ["민수", "지영", "민수", "지영"]


@pytest.mark.parametrize("first", ["민수: 네.", "참석자 1 00:0{page}\n네."])
@pytest.mark.parametrize("count", [2, 5])
def test_speech_at_the_top_of_every_page_is_no_header(first, count, tmp_path):
    pages = [
        [*first.format(page=page).split("\n"), "", *(f"지영: {text} {page * page}" for text in SENTENCES), "민수: 네."]
        for page in range(count)
    ]
    path = write_pdf(tmp_path / "a", list(map(column, pages)))
    assert load_source(path).text.split() == " ".join(line for page in pages for line in page).split()


@pytest.mark.parametrize("footer", ["1", "- 1 -", "1 / 1", "Page 1 of 1"])
def test_the_number_of_a_single_page(footer, tmp_path):
    path = write_pdf(tmp_path / "a", [[*column(TYPED), draw(footer, 280, 800)]])
    assert (turns(path), omitted(path, "Page footer")) == (TURNS, [footer])


@pytest.mark.parametrize("centred", [False, True])
def test_a_table_with_wrapped_cells(centred, tmp_path):
    spoken = conversation(("민수", "지영"), 8)
    page, y = [draw("시간", LEFT, 80), draw("화자", 130, 80), draw("내용", 200, 80)], TOP
    for number, (name, text) in enumerate(spoken):
        lines = wrapped([text], 330)
        middle = y + centred * (len(lines) - 1) * PITCH / 2
        page += draw(f"00:{number:02}", LEFT, middle), draw(name, 130, middle), *column(lines, 200, y)
        y += len(lines) * PITCH + 4
    path = write_pdf(tmp_path / "a", [page])
    assert letters(speakers_and_speech(path)) == letters(spoken)
    assert ([start for _, start, _ in turns(path)], notices(path)) == (list(range(8)), ["wrapped_words"])


def test_a_tables_header_that_every_page_repeats(tmp_path):
    table = [("시간", "화자", "내용"), *((f"00:{start:02}", name, text) for name, start, text in TURNS)]
    pages = [
        [draw(cell, LEFT + 70 * n, y) for y, row in ((TOP, table[0]), (TOP + 30, turn)) for n, cell in enumerate(row)]
        for turn in table[1:]
    ]
    path = write_pdf(tmp_path / "a", pages)
    assert (turns(path), notices(path)) == (TURNS, [])


def test_lines_that_are_drawn_on_two_pages_and_hidden_on_one(tmp_path):
    window = f"0 {HEIGHT - TOP - PITCH - 4} 595 {2 * PITCH} re W n"
    path = write_pdf(tmp_path / "a", [[window, *column(TYPED, y=y)] for y in (TOP, TOP - 2 * PITCH)])
    assert turns(path) == TURNS


def test_a_last_page_with_a_few_lines_in_each_column(tmp_path):
    spoken = conversation(LABELS, 12)
    lines = wrapped(minutes(spoken)[:-2], 225)
    half = len(lines) // 2
    last = [*column(["◯성춘향 위원  하나.", "둘."]), *column(["셋.", "넷."], x=305)]
    path = write_pdf(tmp_path / "a", [[*column(lines[:half]), *column(lines[half:], x=305)], last])
    assert speakers_and_speech(path)[-1] == ("성춘향 위원", "하나. 둘. 셋. 넷.")


def test_watermarks_double_printing_and_turned_pages(tmp_path):
    mark = draw("대외비", 200, 400, matrix="3 3 -3 3")
    path = write_pdf(tmp_path / "a", [[mark, *column(TYPED), *column(TYPED, x=LEFT + 0.3)]])
    assert (turns(path), omitted(path, "Watermark or turned text")) == (TURNS, ["대외비"])
    sideways = ["0 1 -1 0 842 0 cm", *column(TYPED, y=300)]
    assert turns(write_pdf(tmp_path / "b", [sideways], page_entries="/Rotate 90")) == TURNS


def test_what_cannot_be_read_is_refused_by_name(tmp_path):
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/ID[<01><01>]"
    refused = {
        "scanned_pdf": write_pdf(tmp_path / "a", [[PICTURE, draw(f"- {n} -", 280, 800)] for n in (1, 2)]),
        "no_text": write_pdf(tmp_path / "b", [[]]),
        "password_protected": write_pdf(tmp_path / "c", paged(TYPED), trailer=lock),
        "unreadable_pdf": write_pdf(tmp_path / "d", paged(TYPED), names_its_letters=False),
    }
    assert [refusal(path).code for path in refused.values()] == list(refused)


def test_scanned_pages_among_others_and_recognized_text(tmp_path):
    path = write_pdf(tmp_path / "a", [column(TYPED), [PICTURE], []])
    assert (turns(path), notices(path)) == (TURNS, ["scanned_pages"])
    assert "(1 of 3). The first is page 2." in read(path).transcript.notices[0].message
    path = write_pdf(tmp_path / "b", [[PICTURE, "3 Tr", *column(TYPED)]])
    assert (turns(path), notices(path)) == (TURNS, ["recognized_text"])


@pytest.mark.parametrize(("name", "count", "people"), [("2025-07-18", 8, 3), ("2011-04-28", 132, 16)])
def test_published_minutes_read_as_their_pasted_text(name, count, people, real_data):
    import pypdfium2

    path = real_data / "minutes" / f"{name}.pdf"
    with pypdfium2.PdfDocument(path) as document:
        pasted = "\n".join(page.get_textpage().get_text_range() for page in document)
    spoken = speakers_and_speech(path)
    assert (len(spoken), len(Counter(speaker for speaker, _ in spoken))) == (count, people)
    assert letters(spoken) == letters(speakers_and_speech(pasted))
    assert notices(path) == ["wrapped_words"]
    assert spoken[-1][1].endswith("산회를 선포합니다.")
    assert not any(re.search(r"제\d+회[-－]|대표발의\)|부록|하는 위원 있음", text) for _, text in spoken)
    assert notices(path) == notices(pasted) == ["wrapped_words"]


@pytest.mark.parametrize("by_rows", [False, True])
@pytest.mark.parametrize(("count", "gutter"), [(2, 70), (2, 8), (3, 20), (4, 15)])
def test_any_usual_number_of_columns(count, gutter, by_rows, tmp_path):
    spoken = conversation(("민수", "지영"), 40)
    step = (480 + gutter) / count
    lines = wrapped([f"{name}: {text}" for name, text in spoken], step - gutter)
    columns = [column(lines[at : at + 20], LEFT + at // 20 % count * step) for at in range(0, len(lines), 20)]
    pages = [columns[at : at + count] for at in range(0, len(columns), count)]
    drawn = [list(chain(*(zip_longest(*page, fillvalue="") if by_rows else page))) for page in pages]
    path = write_pdf(tmp_path / "a", drawn)
    assert (letters(speakers_and_speech(path)), notices(path)) == (letters(spoken), ["wrapped_words"])


def test_wrapped_cells_that_are_not_the_last_are_pointed_out(tmp_path):
    page = [draw("화자", LEFT, 80), draw("내용", 120, 80), draw("비고", 450, 80)]
    for row, name in enumerate(("민수", "지영") * 2):
        y = TOP + 60 * row
        page += draw(name, LEFT, y), *column(wrapped([SENTENCES[0] * 2], 300), 120, y), draw("잡음", 450, y)
    assert "mixed_columns" in notices(write_pdf(tmp_path / "a", [page]))


@pytest.mark.parametrize(("below", "codes"), [("1) 잘 들리지 않음", ["footnotes"]), ("이어서 말합니다", [])])
def test_footnotes(below, codes, tmp_path):
    mark = draw("1)", LEFT + width(TYPED[1]), TOP + PITCH - 3, matrix=".6 0 0 .6")
    page = [*column(TYPED[:2]), mark, *column(TYPED[2:], y=TOP + 2 * PITCH), draw(below, LEFT, 700)]
    assert notices(write_pdf(tmp_path / "a", [page])) == codes


def test_a_passage_that_is_turned_on_its_page(tmp_path):
    turned = [draw(text, 300 + 20 * n, 700, spaces=True, matrix="0 1 -1 0") for n, text in enumerate(SENTENCES[:2])]
    assert notices(write_pdf(tmp_path / "a", [[*column(TYPED), *turned]])) == ["turned_text"]


@pytest.mark.parametrize(
    "page", [[PICTURE, draw("별첨 1", LEFT, 60)], [f"{x} 500 5 5 re f" for x in range(60, 500, 9)]]
)
def test_a_scan_with_a_caption_and_letters_drawn_as_outlines(page, tmp_path):
    assert notices(write_pdf(tmp_path / "a", [column(TYPED), page])) == ["scanned_pages"]


def test_the_gap_that_word_leaves_round_digits_is_no_space(tmp_path):
    parts = [("민수: 다음 달 15", LEFT), ("일까지 합니다", LEFT + width("민수: 다음 달 15") + 2.5)]
    path = write_pdf(tmp_path / "a", [[draw(text, x, TOP, spaces=True) for text, x in parts]])
    assert speakers_and_speech(path) == [("민수", "다음 달 15일까지 합니다")]


def test_a_line_that_runs_into_the_gutter_is_pointed_out(tmp_path):
    lines = wrapped([f"{name}: {text}" for name, text in conversation(("민수", "지영"), 20)], 225)[:40]
    lines[10] = "가" * 24 + "."
    assert "mixed_columns" in notices(write_pdf(tmp_path / "a", [[*column(lines[:20]), *column(lines[20:], x=305)]]))


def test_an_empty_cell_keeps_the_others_in_their_columns(tmp_path):
    table = [("화자", "시간", "내용"), ("민수", "00:01", "하나"), ("", "00:05", "둘"), ("지영", "", "셋")]
    page = [
        draw(cell, LEFT + 70 * n, TOP + 30 * row) for row, cells in enumerate(table) for n, cell in enumerate(cells)
    ]
    assert turns(write_pdf(tmp_path / "a", [page])) == [("민수", 1, "하나"), ("민수", 5, "둘"), ("지영", None, "셋")]


def test_spaces_that_are_drawn_after_their_line_leave_the_doubt(tmp_path):
    lines = wrapped([f"{name}: {text}" for name, text in conversation(("민수", "지영"), 12)])
    page = [
        draw(
            word + " " * (at == len(line.split()) - 1), LEFT + width(" ".join([*line.split()[:at], ""])), y, spaces=True
        )
        for y, line in zip(range(TOP, HEIGHT, PITCH), lines, strict=False)
        for at, word in enumerate(line.split())
    ]
    assert notices(write_pdf(tmp_path / "a", [page])) == ["wrapped_words"]

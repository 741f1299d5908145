"""Labels, terms, rules and verdicts, as Notepad and Excel save them."""

from dataclasses import replace
from fractions import Fraction

import pytest
from openpyxl import Workbook

from cpcer_desktop import InputError, Settings
from cpcer_desktop.formats.safe_write import protect_inputs, write_safely
from cpcer_desktop.project.file_names import find_recording
from cpcer_desktop.project.options import OPTIONS, read_rules, write_rules
from cpcer_desktop.project.rules import Rules
from cpcer_desktop.project.totals import grouping_by, label_columns
from cpcer_desktop.project.user_tables import read_terms
from cpcer_desktop.project.verdict_table import apply_verdicts, read_verdicts
from cpcer_desktop.review.guideline import Guideline
from tests.helpers import DATA, HYP, REF, write_files
from tests.project.helpers import counts, delivery_of, ids, pair_of, rescore, scored

EVERY_RULE = Rules(
    Settings(
        unit="word",
        normalization="letters",
        drop_fillers=True,
        fillers=("음", "그"),
        numbers=True,
        markup="either",
        equivalents=(("OK", "오케이"), ("=1+1", "일, 이")),
        timed=True,
        collar=2.5,
        foreign_words=True,
        ignore_spacing=True,
        speakers_by_name=True,
        excerpt=True,
        by_utterance=True,
        dual_order="spoken_first",
    ),
    guideline=Guideline(
        preset="nikl",
        characters=("가-힣", "+,;"),
        numbers_in_pairs=True,
        masks=(("email", "@메일"),),
        speakers=("상담사", "김 과장"),
        spellings=(("컨텐츠", "콘텐츠"), ("1,000", "천")),
        longest_seconds=12.5,
        longest_characters=80,
    ),
    no_speakers=frozenset({"hyp"}),
    missing="empty",
    threshold=Fraction("2.5"),
    as_accuracy=True,
    judge="plain",
    decide_by="estimate",
    list_unscored=True,
    fail_on=frozenset({"numbers", "names"}),
    terms=("새봄 은행", "+플러스"),
    layouts=("[{speaker}] {time}\\n{text}",),
    name="새봄은행 상담",
)


@pytest.fixture(params=["utf-8", "cp949", "utf-16 tabs", "semicolons", "title", "empty rows", "xlsx"])
def saved(request, tmp_path):
    """Writes rows in one of the ways that people do."""

    def write(rows, title="3월 납품 자료"):
        way, path = request.param, tmp_path / "list.csv"
        if way == "xlsx":
            book = Workbook()
            for row in rows:
                book.active.append(row)
            book.save(path := tmp_path / "list.xlsx")
            return path
        rows = (
            [[title], [], *rows]
            if way == "title"
            else [cells for row in rows for cells in (row, [])]
            if way == "empty rows"
            else rows
        )
        separator, width = {"utf-16 tabs": "\t", "semicolons": ";"}.get(way, ","), max(map(len, rows))
        text = "".join(separator.join([*row, *[""] * (width - len(row))]) + "\r\n" for row in rows)
        path.write_bytes(text.encode({"cp949": "cp949", "utf-16 tabs": "utf-16"}.get(way, "utf-8-sig")))
        return path

    return write


def test_labels_name_files_as_people_do(saved, tmp_path):
    rows = [
        ["파일", "분야", "전사자 "],
        ["A01.wav", "금융", "갑"],
        ["녹음\\a02_hyp.txt", "의료", "을"],
        ["7", "금융", "갑"],
        ["a04", "금융"],
    ]
    names = "a01", "a02", "007", "a04", "a05"
    work = delivery_of(write_files(tmp_path, {f"{side}/{name}.txt": "네" for side in ("ref", "hyp") for name in names}))
    work.set_grouping(grouping_by("전사자", saved(rows)))
    assert [(group.name, group.size) for group in scored(work).groups] == [("갑", 2), ("을", 1), ("", 2)]
    assert label_columns(saved(rows)) == ["분야", "전사자"]
    with pytest.raises(InputError, match="분야, 전사자"):
        grouping_by("담당", saved(rows))


@pytest.mark.parametrize(
    ("rows", "groups"),
    [
        ([["번호", "상담", "담당"], ["1", "002", "을"], ["2", "001", "갑"]], ["갑", "을"]),
        ([["담당", "파일명"], ["갑", "001"], ["을", "002"]], ["갑", "을"]),
        ([["고객", "담당"], ["새봄", "갑"]], ["", ""]),
    ],
)
def test_the_column_that_names_the_files_is_found_or_a_notice_tells(saved, tmp_path, rows, groups):
    work = delivery_of(write_files(tmp_path, {f"{side}/00{n}.txt": "네" for side in ("ref", "hyp") for n in (1, 2)}))
    work.set_grouping(grouping_by("담당", saved(rows)))
    assert [work.grouping.group_name_of(pair.job()) for pair in work.pairs] == groups
    assert [notice.code for notice in work.totals().notices] == ["no_labels"] * (not any(groups))


def test_a_merged_label_holds_for_all_its_rows_and_an_empty_one_for_none(tmp_path):
    workbook = Workbook()
    for row in (["배정표"], ["파일", "담당"], ["a", "갑"], ["b"], ["c"], ["d", "을"]):
        workbook.active.append(row)
    for cells in ("A1:B1", "B3:B4"):
        workbook.active.merge_cells(cells)
    workbook.save(tmp_path / "labels.xlsx")
    assert grouping_by("담당", tmp_path / "labels.xlsx").labels == (("a", "갑"), ("b", "갑"), ("d", "을"))


def test_a_file_with_two_labels_is_refused(saved):
    with pytest.raises(InputError, match="two labels"):
        grouping_by("담당", saved([["파일", "담당"], ["a", "갑"], ["A", "을"]]))


@pytest.mark.parametrize("by", ["name", "name:0", "전사자"])
def test_an_unknown_grouping_is_refused(by):
    with pytest.raises(InputError, match="name:N"):
        grouping_by(by)


@pytest.mark.parametrize(
    "rows",
    [
        [["새봄 은행"], ["KTX"], ["새봄 은행"]],
        [["Term"], ["새봄 은행"], ["# 주석"], ["KTX"]],
        [["번호", "용어", "뜻"], ["1", "새봄 은행", "고객사"], ["2", "KTX"]],
    ],
)
def test_terms(saved, rows):
    assert read_terms(saved(rows, "새봄은행 용어 목록")) == ("새봄 은행", "KTX")


def test_a_terms_line_is_split_only_where_that_is_plain(tmp_path):
    files = {"one": "새봄, KTX", "number": "10,000원 적금\nKTX", "table": "1,새봄\n2,KTX", "none": "\n"}
    write_files(tmp_path, files)
    assert [read_terms(tmp_path / name) for name in ("one", "number")] == [("새봄", "KTX"), ("10,000원 적금", "KTX")]
    for name, cause in (("table", "several cells"), ("none", "no terms")):
        with pytest.raises(InputError, match=cause):
            read_terms(tmp_path / name)


def test_no_term_is_taken_for_a_title(tmp_path):
    files = {"bare": "annuity\nterm\nrider", "headed": "term\nannuity\nterm\nrider", "listed": "1. annuity\n2) term"}
    write_files(tmp_path, files)
    assert read_terms(tmp_path / "headed") == ("annuity", "term", "rider")
    assert read_terms(tmp_path / "listed") == ("annuity", "term")
    with pytest.raises(InputError, match=r"Line 2.*look like terms"):
        read_terms(tmp_path / "bare")


def test_every_option_comes_back_from_a_rules_file(tmp_path):
    assert [key for key, option in OPTIONS.items() if not option.is_set(EVERY_RULE)] == ["threshold"]
    write_rules(EVERY_RULE, tmp_path / "a.cpcer-rules")
    assert read_rules(tmp_path / "a.cpcer-rules") == EVERY_RULE
    assert ",=" not in (tmp_path / "a.cpcer-rules").read_text("utf-8")
    write_rules(Rules(), tmp_path / "a.cpcer-rules")
    assert read_rules(tmp_path / "a.cpcer-rules") == Rules(name="a")


def test_rules_of_format_1_open_whole():
    settings = replace(EVERY_RULE.settings, dual_order="any")
    expected = replace(
        EVERY_RULE, decide_by="confidence", list_unscored=False, settings=settings, guideline=Guideline()
    )
    assert read_rules(DATA / "stored" / "rules-1.cpcer-rules") == expected


def test_rules_as_people_save_them(saved):
    rows = [
        ["cpcer-rules", "1"],
        ["Min accuracy", "95%"],
        ["NUMBERS", "TRUE"],
        ["fail-on", "terms", "Numbers"],
        ["terms", "새봄은행"],
    ]
    expected = Rules(
        Settings(numbers=True),
        threshold=5,
        as_accuracy=True,
        fail_on={"terms", "numbers"},
        terms=("새봄은행",),
        name="list",
    )
    assert read_rules(saved(rows)) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("unit,word", "not a rules file"),
        ("cpcer-rules,2", "newer version"),
        ("cpcer-rules,1\nunits,word", "Line 2: “units”"),
        ("cpcer-rules,1\nunit,word\nunit,char", "One value"),
        ("cpcer-rules,1\nunit,letter", "char, word"),
        ("cpcer-rules,1\nthreshold,5\nmin_accuracy,95", "Keep one"),
        ("cpcer-rules,1\nmin_accuracy,950", "over 100"),
    ],
)
def test_faulty_rules_name_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_rules(write_files(tmp_path, {"r": text}) / "r")


@pytest.mark.parametrize(
    ("header", "verdict"),
    [
        (["note", "verdict", "id"], "accept"),
        (["메모", "판정", "ID"], "허용"),
        (["Note", "Verdict", "Id"], "ACCEPTABLE"),
    ],
)
def test_verdicts_come_back_in_either_language(saved, header, verdict):
    pair = pair_of(REF, HYP)
    error = ids(pair)
    rows = [
        header,
        ["", "", error["네"]],
        ["'=메모", verdict, error["확정되었습니다"].upper()],
        ["", "정답이틀림", "e0"],
    ]
    assert apply_verdicts(pair, read_verdicts(saved(rows))) == ([], [], [])
    summary = rescore(pair)
    assert (counts(summary.reviewed), pair.decision(error["확정되었습니다"]).note) == ((1, 3, 45), "=메모")
    assert [notice.code for notice in pair.result.notices] == ["verdict_unmatched"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b", "header"),
        ("id,verdict\ne1,wrong\ne2,maybe", "Line 3: “maybe”"),
        ("id,verdict\n,wrong", "no id"),
        ("id,verdict\ne1,wrong\ne1,hold", "row 2"),
    ],
)
def test_a_faulty_table_of_verdicts_names_its_row(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_verdicts(write_files(tmp_path, {"v.csv": text}) / "v.csv")


def test_a_deliverys_verdicts_go_to_the_named_file_alone(tmp_path):
    work = delivery_of(
        write_files(
            tmp_path, {f"{side}/{n}.txt": text for n in ("a", "b") for side, text in (("ref", REF), ("hyp", HYP))}
        )
    )
    error = ids(work.pairs[0])["네"]
    write_files(
        tmp_path,
        {"v.csv": f"name,id,verdict\nB.txt,{error},accept\nc,{error},accept", "w.csv": f"id,verdict\n{error},accept"},
    )
    apply_verdicts(work, read_verdicts(tmp_path / "v.csv"))
    totals = scored(work)
    assert [summary.final.cp.errors for summary in totals.summaries] == [5, 3]
    assert [notice.code for notice in totals.notices] == ["verdict_unmatched"]
    with pytest.raises(InputError, match="which file"):
        apply_verdicts(work, read_verdicts(tmp_path / "w.csv"))


def test_nothing_that_was_ever_opened_is_replaced_but_by_its_own_content(tmp_path):
    path = write_files(tmp_path, {"t.docx": "문서"}) / "t.docx"
    protect_inputs([path])
    (tmp_path / "link").hardlink_to(path)
    for name in (path, tmp_path / "link"):
        with pytest.raises(InputError, match="one of the inputs"):
            write_safely(name, lambda draft: draft.write_text("x"))
    write_safely(path, lambda draft: draft.write_text("x"), may_replace=path)
    assert path.read_text() == "x"


@pytest.mark.parametrize(
    ("transcript", "found"),
    [
        ("t/a.ref.txt", "t/A.wav"),
        ("t/a_v2.txt", "t/A.wav"),
        ("t/a.whisper.json", "t/A.wav"),
        ("t/a_2.txt", None),
        ("t/b.txt", "sound/x/b.m4a"),
        ("t/c.txt", None),
        ("y/c.txt", "sound/y/c.mp3"),
    ],
)
def test_a_recording_is_found_by_its_transcripts_name(tmp_path, transcript, found):
    write_files(tmp_path, dict.fromkeys(["t/A.wav", "t/a.mp3", "sound/x/b.m4a", "sound/x/c.mp3", "sound/y/c.mp3"], ""))
    assert find_recording([tmp_path / transcript], folder=tmp_path / "sound") == (found and tmp_path / found)

import unicodedata
from dataclasses import replace
from pathlib import PurePath

import pytest

from cpcer_desktop.formats import ReadOptions
from cpcer_desktop.project.file_names import name_and_role, name_key, natural_order
from cpcer_desktop.project.inputs import find_inputs, recordings_by_file
from cpcer_desktop.project.pairing import Pairing
from tests.helpers import write_files
from tests.project.helpers import collect


def pairing_of(folder, references, hypotheses):
    write_files(folder, {f"r/{name}": "네" for name in references} | {f"h/{name}": "네" for name in hypotheses})
    return Pairing().add(collect([folder / "r"], "ref"), collect([folder / "h"], "hyp"))


def rows(pairing):
    return [(*(item and item.label for item in pair.couple), pair.basis) for pair in pairing.matches]


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("S01.ref.txt", "s01"),
        ("S01.hyp.json", "s01"),
        ("2024.01.05.ref.txt", "2024.01.05"),
        ("정답_회의 1.txt", "회의1"),
        ("회의1 - 인식결과.SRT", "회의1"),
        ("GT-a.txt", "a"),
        ("day1/a_stt.txt", "day1/a"),
        ("preference.txt", "preference"),
        (unicodedata.normalize("NFD", "회의_정답지.txt"), "회의"),
    ],
)
def test_keys(name, key):
    assert name_key(name_and_role(PurePath(name))[0]) == key


def test_names_sort_as_people_count():
    names = ["last", "0", "1", "02", "10", "s0", "s2", "s10"]
    assert sorted(names, key=natural_order) == ["last", "s0", "s2", "s10", "0", "1", "02", "10"]


def test_guesses_conflicts_and_leftovers(tmp_path):
    references = ["s1.txt", "s2.txt", "s3.txt", "s4.txt", "s10.txt"]
    hypotheses = ["S1.json", "s2.whisper.txt", "s3.a.txt", "s3.b.txt", "s4.txt", "s4.srt", "s100.txt"]
    assert rows(pairing_of(tmp_path, references, hypotheses)) == [
        ("s1.txt", "S1.json", "name"),
        ("s2.txt", "s2.whisper.txt", "guess"),
        ("s3.txt", None, "alone"),
        (None, "s3.a.txt", "alone"),
        (None, "s3.b.txt", "alone"),
        ("s4.txt", None, "conflict"),
        (None, "s4.srt", "conflict"),
        (None, "s4.txt", "conflict"),
        ("s10.txt", None, "alone"),
        (None, "s100.txt", "alone"),
    ]


def test_hidden_files_lock_files_and_audio_are_passed_over(tmp_path):
    write_files(tmp_path, dict.fromkeys(["a.txt", ".DS_Store", "~$a.docx", "a.WAV", "Thumbs.db", ".git/x"], "네"))
    assert [item.label for item in collect([tmp_path], "ref")] == ["a.txt"]


@pytest.mark.parametrize("names", [("a.ref.txt", "a.hyp.txt"), ("a.txt", "a.hyp.txt"), ("a.ref.txt", "a.txt")])
@pytest.mark.parametrize("sides", [("ref",), ("hyp",), ("ref", "hyp")])
def test_one_folder_holds_both_sides_however_it_is_given(tmp_path, names, sides):
    write_files(tmp_path, dict.fromkeys(names, "네"))
    assert rows(Pairing().add(*find_inputs(dict.fromkeys(sides, (tmp_path,))).values())) == [(*names, "name")]


def test_a_marked_and_an_unmarked_result_conflict_when_the_references_are_elsewhere(tmp_path):
    write_files(tmp_path, dict.fromkeys(["r/a.txt", "h/a.txt", "h/a.hyp.txt"], "네"))
    found = find_inputs({"ref": [tmp_path / "r"], "hyp": [tmp_path / "h"]})
    assert [basis for *_, basis in rows(Pairing().add(*found.values()))] == ["conflict"] * 3


def test_two_files_given_by_hand_are_a_pair(tmp_path):
    write_files(tmp_path, {"a.txt": "네", "b.txt": "네"})
    pairing = Pairing().add(*find_inputs({"ref": [tmp_path / "a.txt"], "hyp": [tmp_path / "b.txt"]}).values())
    assert rows(pairing) == [("a.txt", "b.txt", "manual")]
    assert len(pairing.unpair(pairing.matches).matches) == 2


@pytest.mark.parametrize(
    "name", ["갑/a01.txt", "갑/a01_v2.txt", "x/a01_수정.json", "갑/a01.hyp_최종 (1).txt", "a01(1).txt"]
)
def test_leftovers_pair_by_bare_name(tmp_path, name):
    assert rows(pairing_of(tmp_path, ["a01.txt"], [name])) == [("a01.txt", PurePath(name).name, "guess")]


def test_a_bare_name_that_competes_pairs_only_folder_by_folder(tmp_path):
    pairing = pairing_of(
        tmp_path, ["a.txt", "b.txt", "을/c.txt"], ["갑/a.txt", "을/a_v2.txt", "병/a.txt", "을/c.txt", "갑/c.txt"]
    )
    assert [match.name for match in pairing.matches if match.reference and match.hypothesis] == ["을/c"]
    assert [(match.name, match.basis, match.is_expected) for match in replace(pairing, per_folder=True).matches] == [
        ("b", "alone", False),
        ("갑/a", "guess", True),
        ("갑/c", "alone", False),
        ("병/a", "guess", True),
        ("을/a", "guess", False),
        ("을/c", "name", False),
    ]


def test_manual_choices_survive_more_files(tmp_path):
    pairing = pairing_of(tmp_path, ["a.txt", "b.txt"], ["b.txt", "x.txt"])
    pairing = pairing.choose(pairing.references[0], pairing.hypotheses[1])
    pairing = pairing.unpair([pair for pair in pairing.matches if pair.name == "b"])
    more = pairing_of(tmp_path, [], ["a.txt"])
    assert set(rows(pairing.add(more.references, more.hypotheses))) == {
        ("a.txt", "x.txt", "manual"),
        (None, "a.txt", "alone"),
        ("b.txt", None, "alone"),
        (None, "b.txt", "alone"),
    }


def test_removing_a_rival_settles_a_conflict(tmp_path):
    pairing = pairing_of(tmp_path, ["a.txt"], ["a.txt", "a.srt"])
    rival = [pair for pair in pairing.matches if pair.inputs[0].label == "a.srt"]
    assert rows(pairing.remove(rival)) == [("a.txt", "a.txt", "name")]


def test_recordings_pair_by_id(tmp_path):
    write_files(
        tmp_path,
        {"r.stm": "one 1 A 0.0 1.0 가\ntwo 1 A 0.0 1.0 나\n", "h.stm": "two 1 B 0.0 1.0 나\none 1 B 0.0 1.0 가\n"},
    )
    pairing = Pairing().add(collect([tmp_path / "r.stm"], "ref"), collect([tmp_path / "h.stm"], "hyp"))
    assert rows(pairing) == [("r.stm · one", "h.stm · one", "name"), ("r.stm · two", "h.stm · two", "name")]


@pytest.mark.parametrize("encoding", ["utf-8", "cp949", "utf-16"])
def test_a_tables_file_column_names_its_recordings(tmp_path, encoding):
    write_files(
        tmp_path,
        {
            "all.csv": "파일명,화자,내용\na,화자1,안녕하세요\na,화자2,네\nb,화자2,네\nb,화자1,반갑습니다\n".encode(
                encoding
            )
        },
    )
    assert [item.recording for item in collect([tmp_path], "ref")] == ["a", "b"]


def test_the_text_files_of_a_corpus_are_not_inputs_of_their_own(tmp_path):
    turns = '{"dataSet": {"dialogs": [{"speaker": "1", "textPath": "D50/S1/0001.txt"}]}}'
    write_files(tmp_path, {"S1/S1.json": turns, "S1/0001.txt": "네", "S1/other.txt": "네"})
    assert [item.label for item in collect([tmp_path], "ref")] == ["S1.json", "other.txt"]


def test_another_reading_changes_a_files_rows_only_when_its_recordings_change(tmp_path):
    write_files(tmp_path, {"all.stm": "x 1 A 0 1 하나\ny 1 A 0 1 둘\n"})
    pairing = Pairing().add(collect([tmp_path], "ref"))
    pairing = pairing.remove(pairing.matches[:1])

    def read_as(format):
        changed = pairing.with_options(pairing.references, ReadOptions(format=format))
        return changed, recordings_by_file(changed.references)

    assert rows(Pairing.with_recordings(*read_as("stm"))) == [("all.stm · y", None, "alone")]
    assert rows(Pairing.with_recordings(*read_as("prose"))) == [("all.stm", None, "alone")]
    # An answer that arrives after the change was undone.
    assert pairing.with_recordings(read_as("prose")[1]) == pairing

import pytest

from cpcer_desktop import InputError, ReadOptions
from cpcer_desktop.project.pairing import Pairing, read_pair_list, write_pair_list
from tests.helpers import DATA, write_files
from tests.project.helpers import collect

CLEAN = "name,reference,hypothesis\n회의,정답/가.txt,결과/나.txt\n"


def read(folder, content):
    write_files(folder, {"pairs.csv": content})
    pairs = read_pair_list(folder / "pairs.csv").matches
    return [(p.name, *(item and item.path.relative_to(folder).as_posix() for item in p.couple)) for p in pairs]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("cp949"),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", ";") + ";;\n\n",
        "sep=;\n" + CLEAN.replace(",", ";"),
        "3월 납품,,\n,,\n" + CLEAN.replace("reference", " Reference "),
        CLEAN.replace("/", "\\"),
        "인식 결과,이름,정답\n결과/나.txt,회의,정답/가.txt\n",
    ],
)
def test_a_list_opens_as_people_save_it(tmp_path, content):
    assert read(tmp_path, content) == [("회의", "정답/가.txt", "결과/나.txt")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [("a.txt,b.txt\n", "header"), ("reference,hypothesis\n", "no files"), (CLEAN + "x,a,b,c.txt\n", "Line 3")],
)
def test_a_faulty_list_names_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, content)


def test_a_saved_list_moves_with_its_folder_and_holds_no_formula(tmp_path):
    first = write_files(tmp_path / "first", {"=1+1.txt": "네", "h/x, y.txt": "네", "alone.txt": "네"})
    pairing = Pairing().add(collect([first / "=1+1.txt", first / "alone.txt"], "ref"), collect([first / "h"], "hyp"))
    options = ReadOptions(format="csv", encoding="cp949", columns=(("text", "내용, 수정"),))
    pairing = pairing.choose(pairing.references[0], pairing.hypotheses[0]).with_options(pairing.hypotheses, options)
    saved = write_pair_list(pairing.matches, first)
    moved = first.rename(tmp_path / "second")
    assert read(moved, saved) == [("=1+1", "=1+1.txt", "h/x, y.txt"), ("alone", "alone.txt", None)]
    assert read_pair_list(moved / "pairs.csv").hypotheses[0].options == options
    assert not any(cell.startswith("=") for cell in saved.decode().replace("\r\n", ",").split(","))


def test_a_list_of_the_first_release_opens_whole():
    first, second = read_pair_list(DATA / "stored" / "pairs-1.csv").matches
    assert (first.name, first.reference.path.name, first.reference.recording) == ("one", "all.stm", "one")
    assert first.hypothesis.options == ReadOptions(
        format="csv", encoding="cp949", columns=(("text", "3"), ("speaker", "2"))
    )
    assert second.hypothesis.options.subtitle_language == "KRCC"


def test_what_a_list_leaves_apart_stays_apart(tmp_path):
    assert read(tmp_path, "reference,hypothesis\nr/a.txt,\n,h/a.txt\n") == [
        ("a", "r/a.txt", None),
        ("a", None, "h/a.txt"),
    ]

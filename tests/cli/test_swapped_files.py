"""File names that show the reference and the hypothesis to be the wrong way round."""

from pathlib import PurePath

import pytest

from cpcer_desktop.project.file_names import look_swapped


@pytest.mark.parametrize(
    ("reference", "hypothesis", "expected"),
    [
        ("S01.hyp.txt", "S01.ref.txt", True),
        ("S01.txt", "S01_정답.txt", True),
        ("HYP_S01.json", "S01.txt", True),
        ("인식 결과/1일/a.txt", "정답/1일/a.txt", True),
        ("S01.ref.txt", "S01.hyp.txt", False),
        ("a.hyp.txt", "b.hyp.txt", False),
        ("stt/a.txt", "out/a.txt", False),
        ("hyp/S01.ref.txt", "ref/S01.hyp.txt", False),
    ],
)
def test_names_that_look_swapped(reference, hypothesis, expected):
    assert look_swapped(PurePath(reference), PurePath(hypothesis)) is expected


@pytest.mark.parametrize("command", ["score", "batch"])
def test_the_command_line_gives_a_notice(cpcer, tmp_path, command):
    paths = [tmp_path / side / "a.txt" for side in ("ref", "hyp")]
    for path in paths:
        path.parent.mkdir()
        path.write_text("가나다", encoding="utf-8")
    arguments = paths if command == "score" else [path.parent for path in paths]
    assert "swapped" not in cpcer(command, *arguments).err
    assert "“hyp/a.txt” is used as the reference for “ref/a.txt”" in cpcer(command, *reversed(arguments)).err

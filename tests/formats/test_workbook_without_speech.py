import pytest
from openpyxl import Workbook

from cpcer_desktop import InputError, ReadOptions, read_file


def saved(rows, folder):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    book.save(folder / "t.xlsx")
    return folder / "t.xlsx"


@pytest.mark.parametrize("title", [[], [["회의 녹취록"], []]])
@pytest.mark.parametrize(
    "rows",
    [
        [["00:00:01", "화자1"], ["00:00:05", "화자2"], ["00:00:09", "화자1"]],
        [["화자1:", "[00:01]"], ["화자2:", "[00:05]"], ["화자1:", "[00:09]"]],
        [["화자1", 1], ["화자2", 5.5], ["화자1", 9]],
    ],
)
def test_names_and_times_alone_are_refused(tmp_path, title, rows):
    path = saved(title + rows, tmp_path)
    with pytest.raises(InputError, match="speech is empty or missing"):
        read_file(path)
    assert read_file(path, ReadOptions(format="txt")).format == "txt"


@pytest.mark.parametrize(
    "rows",
    [
        [["화자1:", "안녕하세요"], ["화자2:", "3"]],
        [["00:00:01", "화자1"], ["안녕하세요"], ["00:00:05", "화자2"], ["3"]],
        [["화자1: 안녕하세요"], ["화자2: 3"]],
    ],
)
def test_speech_beside_or_below_them_is_read(tmp_path, rows):
    assert [utterance.text for utterance in read_file(saved(rows, tmp_path)).transcript.utterances] == [
        "안녕하세요",
        "3",
    ]

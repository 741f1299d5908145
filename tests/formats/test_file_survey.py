import json

import pytest

from cpcer_desktop.cli import main
from cpcer_desktop.formats.file_survey import FileSurvey, survey_file
from tests.formats.helpers import DATA, INDEX, SAMPLES, read


def segments(key, ids):
    return json.dumps([{key: id, "speaker": "A", "words": "네 " * 40} for id in ids], ensure_ascii=False)


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "cp949", "utf-16"])
@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("파일명\t화자\t내용\na\t갑\t하나\nb\t을\t둘\nb\t갑\t셋", ("a", "b")),
        ("화자,내용,통화 ID\r\n갑,하나,a\r\n을,둘,b\r\n갑,셋,b", ("a", "b")),
        ("Meeting_ID;speaker;start;text\na;갑;1;하나\nb;을;1;둘", ("a", "b")),
        (";; 설명\na1 1 갑 1.0 2.0 하나\nb1 1 을 1.0 2.0 둘", ("a1", "b1")),
        (segments("session_id", "a" * 300 + "b"), ("a", "b")),
        (segments("callId", [1, 1, 12]), ("1", "12")),
        (segments("session_id", "aaa"), ("a",)),
        (segments("session_id", "가가"), ("가",)),
        (segments("note", "ab"), ()),
        ("갑: 파일, 세션, 녹음을 봅시다\n을: 네", ()),
    ],
    ids=lambda value: str(value)[:20],
)
def test_recordings_are_found(tmp_path, text, ids, codec):
    (tmp_path / "all.txt").write_bytes(text.encode(codec))
    assert survey_file(tmp_path / "all.txt") == FileSurvey(ids)


@pytest.mark.parametrize("name", INDEX)
def test_a_survey_agrees_with_reading(name):
    id = read(SAMPLES / name).transcript.id
    assert survey_file(SAMPLES / name) == FileSurvey((id,) if id else ())


def test_side_files_are_found(tmp_path):
    (tmp_path / "0.txt").write_text("하나", "utf-8")
    (tmp_path / "a.json").write_text('{"dataSet": {"dialogs": [{"textPath": "x/0.txt"}]}}')
    assert survey_file(tmp_path / "a.json").side_files == (tmp_path / "0.txt",)


@pytest.mark.parametrize("text", ["id,정답,엔진\n1,하나 둘,하나 둘", '{"text": "하나", "pred_text": "하나"}'])
def test_a_test_set_is_known(tmp_path, text):
    (tmp_path / "a.txt").write_text(text, "utf-8")
    assert survey_file(tmp_path / "a.txt").is_test_set


@pytest.mark.parametrize("command", ["score", "batch"])
@pytest.mark.parametrize("suffix", ["xlsx", "csv", "html", "json"])
def test_our_own_reports_are_known(tmp_path, command, suffix):
    path = tmp_path / f"report.{suffix}"
    main([command, str(DATA / "example.ref.txt"), str(DATA / "example.hyp.txt"), "--report", str(path)])
    assert survey_file(path).is_report


def test_speech_about_the_program_is_no_report(tmp_path):
    (tmp_path / "a.csv").write_text("화자,내용\n갑,cpcer-desktop 1.0.0 버전을 씁니다\n", "utf-8")
    assert not survey_file(tmp_path / "a.csv").is_report


def test_a_work_file_and_an_unreadable_file(tmp_path):
    assert (survey_file(tmp_path / "a.CPCER").is_report, survey_file(tmp_path / "gone.txt")) == (True, FileSurvey())

"""Saving beside other writers, other programs and unusual drives."""

import os
from pathlib import Path

import pytest

from cpcer_desktop import InputError
from cpcer_desktop.formats import safe_write
from cpcer_desktop.project.ranking import engine_names
from cpcer_desktop.project.storage.work_file import read_project, write_project
from tests.helpers import HYP, REF, write_files
from tests.project.helpers import delivery_of


def test_two_writers_of_one_file_do_not_share_a_draft(tmp_path):
    def first(draft):
        draft.write_text("first")
        safe_write.write_safely(tmp_path / "r.csv", lambda other: other.write_text("second"))

    safe_write.write_safely(tmp_path / "r.csv", first)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("r.csv", "first")]


def test_only_abandoned_drafts_and_those_of_a_killed_child_are_removed(tmp_path):
    old, running = (tmp_path / f".r.csv.0-{digit * 12}.partial" for digit in "ab")
    for folder in (old, running, safe_write.staging_folder(tmp_path / "r.csv")):
        write_files(folder, {"draft": "text"})
    os.utime(old, (0, 0))
    safe_write.write_safely(tmp_path / "r.csv", Path.touch)
    safe_write.remove_drafts(tmp_path / "r.csv")
    assert set(tmp_path.iterdir()) == {running, tmp_path / "r.csv"}


@pytest.mark.parametrize(("refusals", "content"), [(3, "new"), (100, "old")])
def test_a_file_that_is_held_for_a_moment_is_still_replaced(tmp_path, monkeypatch, refusals, content):
    path, rename, attempts = write_files(tmp_path, {"r": "old"}) / "r", Path.replace, []

    def held(draft, target):
        attempts.append(target)
        if len(attempts) <= refusals:
            raise PermissionError
        return rename(draft, target)

    monkeypatch.setattr(Path, "replace", held)
    monkeypatch.setattr(safe_write.time, "sleep", lambda seconds: None)
    if content == "old":
        with pytest.raises(InputError, match="open in another program"):
            safe_write.write_safely(path, lambda draft: draft.write_text("new"))
    else:
        safe_write.write_safely(path, lambda draft: draft.write_text("new"))
    assert [item.read_text() for item in tmp_path.iterdir()] == [content]


def test_a_drive_that_cannot_resolve_paths_is_read_and_written(tmp_path, monkeypatch):
    def unrecognized(path, strict=False):
        raise OSError(22, "The volume does not contain a recognized file system")

    write_files(tmp_path, {"ref/a.txt": REF, "hyp/a.txt": HYP})
    monkeypatch.setattr(Path, "resolve", unrecognized)
    write_project(delivery_of(tmp_path), tmp_path / "w.cpcer")
    assert read_project(tmp_path / "w.cpcer").pairs[0].hyp.text == HYP
    assert engine_names([tmp_path / "ref", tmp_path / "hyp"]) == ["ref", "hyp"]

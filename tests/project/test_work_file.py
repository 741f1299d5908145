import os
import shutil
import sqlite3
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction

import pytest

from cpcer_desktop import InputError, ReadOptions, Settings
from cpcer_desktop.project.batch_scoring import score_project, totals_in_detail
from cpcer_desktop.project.file_result import DetailLevel
from cpcer_desktop.project.pair import ListeningState
from cpcer_desktop.project.pair_side import recheck_files
from cpcer_desktop.project.rules import Rules
from cpcer_desktop.project.storage import database
from cpcer_desktop.project.storage.work_file import WorkFile, read_project, write_project
from cpcer_desktop.project.totals import ExcerptDraw, grouping_by
from cpcer_desktop.review.timeline import SyncPoint
from cpcer_desktop.version import __version__
from tests.helpers import DATA, HYP, REF, write_files
from tests.project.helpers import counts, delivery_of, ids, pair_of, rescore


@pytest.fixture
def folder(tmp_path):
    return write_files(tmp_path / "job", {"ref.txt": REF, "hyp.txt": HYP.replace("\n", "\r\n").encode("cp949")})


@pytest.fixture
def kept(folder):
    file = WorkFile.create(folder / "w.cpcer", pair_of(folder / "ref.txt", folder / "hyp.txt"))
    yield file
    file.close()


def change(path, statement, *values):
    connection = sqlite3.connect(path)
    with connection:
        connection.execute(statement, values)
    connection.close()


def test_everything_comes_back_after_the_folder_has_moved_and_the_sources_have_gone(kept, folder, tmp_path):
    pair, error = kept.project, ids(kept.project)
    pair.set_verdict([error["확정되었습니다"]], "accept")
    pair.set_note(error["예산입니다"], "=다시 듣기")
    pair.edit("ref", REF + "\n")
    pair.set_options("hyp", ReadOptions(format="txt"))
    pair.lock("hyp", True)
    pair.set_listening(ListeningState(folder / "소리" / "a.mp3", 2.5, (SyncPoint(3.0, "오늘", "회의", 0.1),)))
    pair.set_place(error["네"])
    pair.set_metadata(reviewer="검수자", hypothesis_name="전사자 B")
    pair.set_rules(
        Rules(Settings(equivalents=(("a", "b"),)), threshold=Fraction("2.5"), as_accuracy=True, terms=("예산",))
    )
    rescore(pair)
    kept.close()
    moved = tmp_path / "moved"
    moved.mkdir()
    shutil.move(folder / "w.cpcer", moved)
    shutil.rmtree(folder)

    again = read_project(moved / "w.cpcer")
    assert again.state == "waiting"
    rescore(again)
    for name in ("decisions", "rules", "about", "place", "progress", "state"):
        assert getattr(again, name) == getattr(pair, name)
    assert again.listening == replace(pair.listening, recording=moved / "소리" / "a.mp3")
    assert (again.ref.text, again.ref.text_as_read, again.hyp.source.data) == (REF + "\n", REF, pair.hyp.source.data)
    assert (again.hyp.is_locked, again.hyp.options.format) == (True, "txt")
    assert counts(again.totals().reviewed) == counts(rescore(again).reviewed) == (1, 3, 45)
    again.update_file_states(recheck_files(again.watched_files()))
    assert (again.file_state("ref"), again.state) == ("missing", "current")


def test_a_changed_source_is_told_of_and_the_stored_text_stays(kept, folder):
    kept.close()
    (folder / "hyp.txt").write_text(REF, encoding="utf-8")
    os.utime(folder / "ref.txt", (0, 0))
    again = read_project(folder / "w.cpcer")
    again.update_file_states(recheck_files(again.watched_files()))
    assert (again.file_state("ref"), again.file_state("hyp")) == ("same", "changed")
    assert counts(rescore(again).metrics) == (3, 5, 45)


def test_undo_reaches_the_file(kept):
    kept.project.set_verdict(ids(kept.project).values(), "wrong")
    assert kept.flush() and len(read_project(kept.path).decisions) == 3
    kept.project.history.undo()
    assert kept.flush() and read_project(kept.path).decisions == {}


def test_a_delivery_is_scored_again_and_reports_the_same(tmp_path):
    files = {f"{side}/{name}.txt": text for name in ("a", "b") for side, text in (("ref", REF), ("hyp/갑", HYP))}
    work = delivery_of(write_files(tmp_path, files | {"ref/c.txt": "빠짐"}))
    work.set_grouping(grouping_by("folder"))
    score_project(work)
    work.pairs[-1].set_verdict(ids(work.pairs[-1]).values(), "accept")
    score_project(work)
    write_project(work, tmp_path / "w.cpcer")
    shutil.rmtree(tmp_path / "hyp")

    again = read_project(tmp_path / "w.cpcer")
    assert (len(again.pending), again.totals().summaries) == (2, [])
    score_project(again)
    assert [(p.name, p.match, p.progress) for p in again.pairs] == [(p.name, p.match, p.progress) for p in work.pairs]
    before, after = (totals_in_detail(each_work.totals(), DetailLevel.ERRORS) for each_work in (work, again))
    assert after.summaries == before.summaries
    assert [group[:5] for group in after.groups] == [group[:5] for group in before.groups]


def test_a_removed_pair_leaves_the_file_unless_it_was_worked_on(tmp_path):
    files = {"ref/a.txt": REF, "hyp/a.txt": HYP, "ref/b.txt": "비밀스러운 말", "hyp/b.txt": "비밀스러운 글"}
    file = WorkFile.create(tmp_path / "w.cpcer", delivery_of(write_files(tmp_path, files)))
    judged = file.project.pairs[0]
    judged.set_verdict(ids(judged).values(), "wrong")
    file.project.remove(file.project.pairs)
    file.close()
    assert "비밀스러운".encode() not in file.path.read_bytes()
    again = read_project(file.path)
    again.add({"ref": [judged.match.reference], "hyp": [judged.match.hypothesis]})
    assert again.pairs[0].decisions == judged.decisions


def test_one_verdict_does_not_rewrite_the_file(tmp_path):
    files = {
        f"{side}/{n}.txt": f"{text}\n{n} {'가나다 ' * 500}"
        for n in range(40)
        for side, text in (("ref", REF), ("hyp", HYP))
    }
    file = WorkFile.create(tmp_path / "w.cpcer", delivery_of(write_files(tmp_path, files)))
    shutil.copy(file.path, tmp_path / "before")
    file.project.pairs[7].set_verdict(["e1"], "wrong")
    file.close()
    before, after = (tmp_path / "before").read_bytes(), file.path.read_bytes()
    assert (
        sum(before[at : at + 4096] != after[at : at + 4096] for at in range(0, len(after), 4096))
        < 10
        < len(after) / 40960
    )


def test_a_killed_program_keeps_what_it_had_judged(kept):
    kept.close()
    script = (
        "import sys, pathlib, itertools\n"
        "from cpcer_desktop.project.storage.work_file import WorkFile\n"
        "file = WorkFile.open(pathlib.Path(sys.argv[1]))\n"
        "file.on_change = lambda: print(flush=True)\n"
        "for n in itertools.count():\n"
        "    file.project.set_verdict([f'e{n % 500}'], ('wrong', 'hold')[n // 500 % 2])\n"
    )
    with subprocess.Popen([sys.executable, "-c", script, kept.path], stdout=subprocess.PIPE) as process:
        process.stdout.readline(), process.stdout.readline()
        process.kill()
    file = WorkFile.open(kept.path)
    file.close()
    assert file.problem is None and file.project.decisions["e0"].verdict in ("wrong", "hold")


def test_a_second_window_can_look_but_never_overwrites(kept):
    second = WorkFile.open(kept.path)
    assert second.problem.code == "work_file_in_use"
    kept.project.set_verdict(["first"], "wrong")
    second.project.set_verdict(["second"], "wrong")
    assert (second.flush(), kept.flush()) == (False, True)
    with pytest.raises(InputError, match="in use"):
        write_project(second.project, kept.path)
    kept.close()
    assert not second.flush()
    second.close()
    assert list(read_project(kept.path).decisions) == ["first"]


def test_a_full_disk_is_told_of_and_the_changes_wait(kept, monkeypatch):
    connect = database.connect

    def connect_to_a_full_disk(path):
        connection = connect(path)
        connection.execute("PRAGMA max_page_count = 1")
        return connection

    kept.close()
    monkeypatch.setattr(database, "connect", connect_to_a_full_disk)
    file = WorkFile.open(kept.path)
    file.project.set_note("e1", "긴 메모" * 9000)
    assert (file.flush(), file.problem.code, file.is_saved) == (False, "disk_full", False)
    monkeypatch.undo()
    assert file.flush() and file.is_saved
    file.close()
    assert read_project(kept.path).decisions == file.project.decisions


@pytest.mark.skipif("sys.platform == 'win32'", reason="Windows does not let an open file go")
def test_after_the_drive_is_pulled_the_work_can_be_saved_elsewhere(kept, folder, tmp_path):
    shutil.rmtree(folder)
    kept.project.set_verdict([ids(kept.project)["네"]], "accept")
    assert (kept.flush(), kept.problem.code) == (False, "write_failed")
    write_project(kept.project, tmp_path / "other.cpcer")
    assert counts(rescore(read_project(tmp_path / "other.cpcer")).reviewed) == (3, 3, 45)


def test_a_read_only_place_opens_and_says_so(kept, monkeypatch):
    kept.close()
    monkeypatch.setattr(os, "access", lambda path, mode: False)
    file = WorkFile.open(kept.path)
    file.close()
    assert (file.problem.code, file.project.ref.text) == ("read_only", REF)


@pytest.mark.parametrize(
    ("damage", "code"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged_work_file"),
        (
            lambda path: path.write_bytes(path.read_bytes().replace("예산".encode(), "예상".encode())),
            "damaged_work_file",
        ),
        (lambda path: path.write_bytes(b""), "not_a_work_file"),
        (lambda path: path.write_bytes(REF.encode()), "not_a_work_file"),
        (lambda path: change(path, "PRAGMA application_id = 0"), "not_a_work_file"),
        (lambda path: change(path, "PRAGMA user_version = 3"), "newer_work_file"),
        (
            lambda path: change(path, "CREATE TRIGGER t AFTER INSERT ON work BEGIN DELETE FROM sides; END"),
            "damaged_work_file",
        ),
        (lambda path: change(path, "DELETE FROM sides"), "damaged_work_file"),
        (lambda path: change(path, "UPDATE pairs SET details = '[1]'"), "damaged_work_file"),
        (lambda path: change(path, "INSERT INTO judgements VALUES (1, 'e', 'maybe', '', '')"), "damaged_work_file"),
        (
            lambda path: change(
                path,
                "UPDATE work SET value = ? WHERE key = 'remarks'",
                '[{"code": "x", "text": {"template": "{a.__class__}", "values": {"a": 1}}}]',
            ),
            "damaged_work_file",
        ),
    ],
)
def test_a_bad_file_is_named_and_left_untouched(kept, damage, code):
    kept.close()
    damage(kept.path)
    before = kept.path.read_bytes()
    with pytest.raises(InputError, match=r"w\.cpcer") as caught:
        WorkFile.open(kept.path)
    assert (caught.value.code, kept.path.read_bytes()) == (code, before)


@pytest.mark.parametrize("written", ["/elsewhere/a.txt", "//server/share/a.txt", "C:/a.txt", "\\\\\\\\server\\\\a.txt"])
def test_an_absolute_or_network_path_is_not_followed_until_the_user_agrees(kept, written):
    kept.close()
    change(kept.path, "UPDATE sides SET source = NULL, details = ? WHERE slot = 1", f'{{"path": "{written}"}}')
    pair = read_project(kept.path)
    assert (pair.shared.withheld, pair.unloaded_files()) == ({pair.hyp.path}, [])
    assert [watch.origin.path for watch in pair.watched_files()] == [pair.ref.path]
    with pytest.raises(InputError, match="until you agree"):
        rescore(pair)
    pair.allow_paths(pair.shared.withheld)
    assert pair.unloaded_files() == [pair.hyp.origin]


@pytest.mark.parametrize(
    "work_on",
    [
        lambda pair: pair.set_verdict(["e1"], "wrong"),
        lambda pair: pair.edit("ref", "고친 글"),
        lambda pair: pair.set_listening(ListeningState(sync_points=(SyncPoint(3.0, "오늘", "회의", 0.1),))),
    ],
)
def test_saving_unasked_replaces_neither_an_inspectors_work_nor_an_input(kept, folder, work_on):
    work_on(kept.project)
    kept.close()
    fresh = pair_of(folder / "ref.txt", folder / "hyp.txt")
    with pytest.raises(InputError, match="would be lost"):
        write_project(fresh, kept.path, may_drop_verdicts=False)
    with pytest.raises(InputError, match="one of the inputs"):
        write_project(fresh, folder / "ref.txt")
    write_project(kept.project, kept.path, may_drop_verdicts=False)
    assert read_project(kept.path).decisions == kept.project.decisions


def test_a_pair_of_format_1_opens_whole(tmp_path):
    pair = read_project(shutil.copy(DATA / "stored" / "pair-1.cpcer", tmp_path / "w.cpcer"))
    error = ids(pair)
    assert [pair.decision(finding_id)[:2] for finding_id in error.values()] == [
        (None, ""),
        ("wrong", "숫자와 관련된 말"),
        ("accept", ""),
    ]
    assert (counts(pair.totals().reviewed), pair.totals().passed, pair.place) == ((1, 3, 45), True, error["네"])
    assert pair.rules == Rules(threshold=7, terms=("예산",), name="회의록")
    assert pair.listening == ListeningState(tmp_path / "a.mp3", 2.5, (SyncPoint(11.0, "안건은", "예산입니다", 0.6),))
    assert (pair.about.reviewer, pair.about.comment, pair.about.side_name("hyp")) == ("검수자", "1차", "전사자 B")
    assert (pair.ref.text, pair.ref.text_as_read, pair.hyp.is_locked) == (REF + "\n", REF, True)
    assert pair.hyp.source.data == HYP.replace("\n", "\r\n").encode("cp949")


def test_a_delivery_of_format_1_opens_whole(tmp_path):
    work = read_project(shutil.copy(DATA / "stored" / "delivery-1.cpcer", tmp_path / "w.cpcer"))
    corrected, sampled = work.pairs
    summary = rescore(corrected)
    assert (summary.previous.fixed, summary.previous.remaining, corrected.progress) == (1, 2, (2, 2, 0))
    assert (corrected.hyp.path, corrected.earlier[0].options.format) == (tmp_path / "again" / "a_v2.txt", "txt")
    assert (sampled.effective_result.status, sampled.ref.text.splitlines()) == ("unchecked", HYP.splitlines()[:2])
    assert (work.excerpt_draw, work.place, work.shared.recordings_folder) == (
        ExcerptDraw(50, "percent", 7),
        "a",
        tmp_path / "sound",
    )
    assert ([group.name for group in work.totals().groups], work.rules.as_accuracy) == (["갑", "을"], True)


def test_figures_that_an_earlier_release_stored_are_ignored_and_leave_at_the_next_change(tmp_path):
    path = shutil.copy(DATA / "stored" / "pair-1.cpcer", tmp_path / "w.cpcer")
    change(path, "UPDATE results SET version = ?, summary = json_set(summary, '$.note', '저장된 수치')", __version__)
    assert "저장된 수치".encode() in path.read_bytes()
    file = WorkFile.open(path)
    assert (file.project.result, file.project.totals().result) == (None, "undecided")
    assert counts(rescore(file.project).metrics) == (3, 5, 45)
    file.project.set_metadata(reviewer="다른 검수자")
    file.close()
    assert "저장된 수치".encode() not in path.read_bytes()


def test_a_stored_text_is_not_given_up_for_a_file_that_is_gone(kept, folder):
    (folder / "hyp.txt").unlink()
    kept.project.reload("hyp")
    assert kept.flush() and read_project(kept.path).hyp.text == HYP


def test_stored_texts_can_be_paired_anew_without_their_files(tmp_path):
    write_project(delivery_of(write_files(tmp_path, {"ref/a.txt": REF, "hyp/b.txt": HYP})), tmp_path / "w.cpcer")
    for side in ("ref", "hyp"):
        shutil.rmtree(tmp_path / side)
    work = read_project(tmp_path / "w.cpcer")
    work.choose(work.pairing.references[0], work.pairing.hypotheses[0])
    assert counts(rescore(work.pairs[0]).metrics) == (3, 5, 45)


@pytest.mark.parametrize("name", ["pair-1", "delivery-1", "samples-1"])
def test_the_first_change_takes_paths_and_hidden_text_out_of_an_earlier_releases_file(tmp_path, name):
    path = shutil.copy(DATA / "stored" / f"{name}.cpcer", tmp_path / "w.cpcer")
    change(path, "UPDATE sides SET details = json_set(details, '$.first_path', 'C:/Users/private/a.txt')")
    change(path, "UPDATE work SET value = '\"../private/sound\"' WHERE key = 'recordings_folder'")
    omitted = '[[1, {"template": "Hidden text"}, "private words"]]'
    change(path, "UPDATE sources SET details = json_set(details, '$.omitted', json(?))", omitted)
    before, file = path.read_bytes(), WorkFile.open(path)
    pair = file.project.pairs[0]
    pair.set_place("t0")
    assert file.flush() and path.read_bytes() == before
    pair.set_note("t0", "다시 듣기")
    file.close()
    assert b"private" not in path.read_bytes()

    def contents(project):
        return [
            (pair.name, pair.decisions, [(side.label, side.text) for side in pair.all_sides]) for pair in project.pairs
        ]

    assert contents(read_project(path)) == contents(file.project)

from cpcer_desktop.project.storage.work_file import WorkFile, read_project, write_project
from tests.project.test_proofread_results import proofread
from tests.review.test_draft import CALL, draft_of, retype


def saved(tmp_path, *corrections):
    pair = proofread(*corrections)
    pair.set_heard(pair.proofreading.with_heard((0, 30), 60))
    write_project(pair, tmp_path / "a.cpcer")
    return pair, tmp_path / "a.cpcer"


def test_corrections_and_listening_are_kept_as_they_happen(tmp_path):
    _, path = saved(tmp_path, ("읍", "습"))
    file = WorkFile.open(path)
    draft = retype(draft_of(CALL, file.project.proofreading.edits), "35", "3.5").add_turn(1, "고객", 4.5)
    file.project.set_corrections(draft.annotate(draft.changes[1], category="misheard", note="이율").edits)
    file.project.set_heard(file.project.proofreading.with_heard((40, 45), 60, is_spot_check=True))
    file.close()
    assert read_project(path).proofreading == file.project.proofreading


def test_show_says_how_far_the_proofreading_has_come(cpcer, tmp_path):
    _, path = saved(tmp_path, ("읍", "습"), ("35", "3.5"))
    shown = cpcer("show", path, "--corrected", tmp_path / "out")
    assert "Not decided yet. Not all of it has been heard." in shown.out
    assert "Heard 00:30 / 01:00 · Corrected 2" in shown.out
    (corrected,) = (tmp_path / "out").iterdir()
    assert corrected.read_text(encoding="utf-8") == CALL.replace("읍", "습").replace("35", "3.5")
    (file,) = cpcer("show", path, "--json").data["files"]
    assert (file["result"], file["proofreading"]["errors"], file["proofreading"]["length"]) == ("undecided", 1, 34)
    assert [(each["right"], each["category"]) for each in file["corrections"]] == [
        ("드리겠습니다", "misheard"),
        ("3.5%", "number"),
    ]


def test_show_fails_a_file_whose_errors_exceed_the_limit(cpcer, tmp_path):
    shown = cpcer("show", saved(tmp_path, ("지난달에", "저번주도"))[1])
    assert (shown.status, "Fail. The errors found exceed the limit" in shown.out) == (1, True)


def test_no_text_leaves_out_the_corrections_words(cpcer, tmp_path):
    shown = cpcer("show", saved(tmp_path, ("읍", "습"))[1], "--json", "--no-text").out
    assert "misheard" in shown
    assert "드리겠" not in shown
    assert "상담사" not in shown


def test_saving_over_a_proofread_work_file_is_refused(cpcer, tmp_path):
    _, path = saved(tmp_path, ("읍", "습"))
    (tmp_path / "b.txt").write_text(CALL, encoding="utf-8")
    assert cpcer("check", tmp_path / "b.txt", "--save", path).status == 2
    assert read_project(path).proofreading.edits

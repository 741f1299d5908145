import ast
import doctest
import json
import re
import wave
from pathlib import Path

import pytest

import cpcer_desktop
from cpcer_desktop.cli import main
from cpcer_desktop.project.options import OPTIONS
from cpcer_desktop.project.storage.work_file import write_project
from cpcer_desktop.review.detectors import CHECKS
from cpcer_desktop.review.sound_checks import SOUND_CHECKS
from cpcer_desktop.scoring.notice_codes import NOTICES
from tests.helpers import delivery, write_files
from tests.project.test_proofread_results import proofread

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def test_the_api_examples_run():
    failed, attempted = doctest.testfile(str(ROOT / "docs" / "api.md"), module_relative=False, encoding="utf-8")
    assert (failed, attempted > 5) == (0, True)


def test_every_public_name_is_documented():
    assert [name for name in cpcer_desktop.__all__ if f"`{name}" not in page("docs/api.md")] == []


@pytest.mark.parametrize("command", ["score", "read", "batch", "compare", "sample", "check", "align", "show"])
def test_every_flag_is_documented(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    flags = set(re.findall(r"(?m)^  (--[a-z-]+)", capsys.readouterr().out))
    assert len(flags) > 5
    assert [flag for flag in flags if not re.search(rf"[` ]{flag}[` ]", page("docs/reference.md"))] == []


def json_keys(output):
    return set(re.findall(r'"(\w+)":', re.sub(r'(?s)"settings": \{.*?\}', "", output)))


def undocumented(names, name_of_page="docs/reference.md"):
    text = page(name_of_page)
    return sorted(name for name in names if not re.search(rf"`{name}(\[\])?`", text))


def test_every_json_key_is_documented(tmp_path, capsys):
    references, hypotheses = map(str, delivery(tmp_path))
    main(["batch", references, hypotheses, "--json", "--timed", "--list-errors"])
    error = json.loads(output := capsys.readouterr().out)["pairs"][0]["error_list"][0]
    write_files(tmp_path, {"terms": "예산", "verdicts.csv": f"name,id,verdict\na,{error['id']},accept"})
    everything = ["--terms", tmp_path / "terms", "--verdicts", tmp_path / "verdicts.csv", "--previous", references]
    everything += ["--excerpt", "--numbers", "--threshold", "5", "--group-by", "name:1", "--reviewer", "R"]
    main(["batch", references, hypotheses, "--json", "--list-errors", *map(str, everything)])
    main(["score", f"{references}/a.txt", f"{hypotheses}/a.txt", "--json", "--list-errors", "--by-utterance"])
    main(["sample", hypotheses, "--percent", "50", "--save", str(tmp_path / "sample.cpcer"), "--json"])
    write_files(tmp_path, {"check/a.txt": "가: 네 (웃음"})
    main(["check", str(tmp_path / "check"), "--json", "--group-by", "name:1"])
    main(["compare", references, hypotheses, references, "--json"])
    main(["read", f"{references}/a.txt", "--json"])
    keys = json_keys(output + capsys.readouterr().out)
    assert len(keys) > 100
    assert undocumented(keys) == []


def test_the_keys_of_a_checked_and_redrawn_sample_are_documented(tmp_path, capsys):
    write_files(tmp_path, {"first/갑/a.txt": "가: 예상을 봅시다", "second/갑/a.txt": "가: 예산을 봅시다"})
    work, table = str(tmp_path / "sample.cpcer"), tmp_path / "checked.csv"
    main(["sample", str(tmp_path / "first"), "--save", work, "--threshold", "5", "--group-by", "folder", "--json"])
    (segment,) = json.loads(capsys.readouterr().out)["sample"]["segments"]
    table.write_text(f"id,text\n{segment['id']},예산을 봅시다", encoding="utf-8")
    main(["show", work, "--corrections", str(table), "--save", work, "--json"])
    main(["sample", str(tmp_path / "second"), "--previous", work, "--save", str(tmp_path / "next.cpcer"), "--json"])
    keys = json_keys(capsys.readouterr().out)
    assert keys >= {"estimate", "corrections", "segment", "words_changed_outside"}
    assert undocumented(keys) == []


def test_the_keys_of_word_times_and_proofreading_are_documented(tmp_path, capsys):
    write_files(tmp_path, {"call.txt": "가: 예산을 봅시다"})
    with wave.open(str(tmp_path / "call.wav"), "wb") as recording:
        recording.setparams((1, 2, 16000, 0, "NONE", ""))
        recording.writeframes(bytes(64000))
    main(["align", str(tmp_path / "call.txt"), str(tmp_path / "call.wav"), "--model", "none", "--json"])
    main(["check", str(tmp_path / "call.txt"), "--model", "none", "--json"])
    write_project(proofread(("읍", "습")), tmp_path / "proofread.cpcer")
    main(["show", str(tmp_path / "proofread.cpcer"), "--json"])
    keys = json_keys(capsys.readouterr().out)
    assert keys >= {"method", "words", "recording", "highest_accuracy", "typed"}
    assert undocumented(keys) == []


def test_every_rule_and_kind_of_finding_is_documented():
    assert undocumented(OPTIONS, "docs/stored-files.md") == []
    assert undocumented(CHECKS, "docs/checking.md") == []


def strings_of(expression, assignments):
    """Return the strings that an expression can stand for, following the module's plain assignments."""
    match expression:
        case ast.Constant(str(text)):
            return {text}
        case ast.IfExp(_, one, other):
            return strings_of(one, assignments) | strings_of(other, assignments)
        case ast.Name(name):
            values = [node.value for node in assignments if getattr(node.targets[0], "id", None) == name]
            return {text for value in values for text in strings_of(value, [])}
    return set()


def notice_codes_in(source):
    nodes = list(ast.walk(ast.parse(source))) if "otice(" in source else []
    assignments = [node for node in nodes if isinstance(node, ast.Assign)]
    for node in nodes:
        match node:
            case ast.Call(ast.Name(name) | ast.Attribute(_, name), [code, _, *_]) if name.lower().endswith("notice"):
                yield from strings_of(code, assignments)


def test_the_table_has_exactly_the_notice_codes_of_the_source():
    sources = (path.read_text(encoding="utf-8") for path in (ROOT / "cpcer_desktop").rglob("*.py"))
    codes = {code for source in sources for code in notice_codes_in(source)}
    # `cpcer align` turns these findings into notices.
    codes |= {detector.kind for detector in SOUND_CHECKS if detector.severity != "hint"}
    assert codes == set(NOTICES)


def test_the_reference_lists_the_table_of_notices():
    rows = re.findall(r"(?m)^\| `(\w+)` \| (.*) \|$", page("docs/reference.md").partition("\n## Notices\n")[2])
    assert rows == [(code, notice.meaning) for code, notice in NOTICES.items()]


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    targets = re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", path.read_text(encoding="utf-8"))
    assert [target for target in targets if not (path.parent / target).exists()] == []


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_linked_headings_exist(path):
    for target, anchor in re.findall(r"\]\(([\w./-]*)#([\w-]+)\)", path.read_text(encoding="utf-8")):
        text = (path.parent / target if target else path).read_text(encoding="utf-8")
        headings = re.findall(r"(?m)^#+ (.*)", text.lower())
        assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def test_the_readme_names_this_releases_installer():
    assert f"cpcer-desktop-{cpcer_desktop.__version__}-windows" in page("README.md")

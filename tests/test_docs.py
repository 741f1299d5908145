import doctest
import json
import re
from pathlib import Path

import pytest

import cpcer_desktop
from cpcer_desktop.cli import main
from tests.helpers import delivery, write_files

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def test_the_api_examples_run():
    failed, attempted = doctest.testfile(str(ROOT / "docs" / "api.md"), module_relative=False, encoding="utf-8")
    assert (failed, attempted > 5) == (0, True)


def test_every_public_name_is_documented():
    assert [name for name in cpcer_desktop.__all__ if f"`{name}" not in page("docs/api.md")] == []


@pytest.mark.parametrize("command", ["score", "read", "batch", "compare", "sample", "check", "show"])
def test_every_flag_is_documented(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    flags = set(re.findall(r"(?m)^  (--[a-z-]+)", capsys.readouterr().out))
    assert len(flags) > 5
    assert [flag for flag in flags if not re.search(rf"[` ]{flag}[` ]", page("docs/reference.md"))] == []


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
    keys = set(re.findall(r'"(\w+)":', re.sub(r'(?s)"settings": \{.*?\}', "", output + capsys.readouterr().out)))
    assert len(keys) > 100
    assert [key for key in keys if not re.search(rf"`{key}(\[\])?`", page("docs/reference.md"))] == []


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    targets = re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", path.read_text(encoding="utf-8"))
    assert [target for target in targets if not (path.parent / target).exists()] == []


def test_the_readme_names_this_releases_installer():
    assert f"cpcer-desktop-{cpcer_desktop.__version__}-windows" in page("README.md")

"""What is handed over holds neither the user's folders nor a document's hidden text."""

import json
import shutil
import zipfile

import pytest

from cpcer_desktop.project.storage.paths import conceal
from cpcer_desktop.project.storage.work_file import read_project, write_project
from tests.helpers import HYP, REF, write_files


@pytest.fixture
def job(tmp_path):
    (tmp_path / "out").mkdir()
    files = {"ref/a.txt": REF, "hyp/갑/a.txt": HYP, "hyp/을/a.txt": HYP}
    rows = "reference,hypothesis\nref/a.txt,hyp/갑/a.txt\nref/a.txt,hyp/을/a.txt\nref/a.txt,hyp/gone.txt"
    return write_files(tmp_path / "private-user" / "private-client", files | {"pairs.csv": rows})


def content(path):
    if path.suffix != ".xlsx":
        return path.read_bytes()
    with zipfile.ZipFile(path) as book:
        return b"".join(map(book.read, book.namelist()))


@pytest.mark.parametrize("kind", ["score", "batch", "list", "compare"])
@pytest.mark.parametrize("flags", [(), ("--no-text",)])
def test_no_report_or_work_file_names_the_folders_above_the_job(cpcer, job, tmp_path, kind, flags):
    out = tmp_path / "out"
    save, groups = ("--save", out / "w.cpcer"), ("--group-by=folder", "--group-reports", out / "g.xlsx")
    command = {
        "score": ("score", job / "ref/a.txt", job / "hyp/갑/a.txt", *save),
        "batch": ("batch", job / "ref", job / "hyp", *save, *groups),
        "list": ("batch", "--pairs", job / "pairs.csv", *save),
        "compare": ("compare", job / "ref", job / "hyp/갑", job / "hyp/을"),
    }[kind]
    run = cpcer(*command, *flags, "--json", *(f"--report={out}/r.{end}" for end in ("xlsx", "html", "csv", "json")))
    assert len(list(out.iterdir())) == {"batch": 7, "compare": 4}.get(kind, 5)
    assert [path.name for path in out.iterdir() if b"private-" in content(path)] == []
    assert "private-" not in run.out


def test_a_report_still_tells_files_of_one_name_apart(cpcer, job, tmp_path):
    cpcer("batch", "--pairs", job / "pairs.csv", "--report", tmp_path / "r.json")
    files = [(pair["reference"], pair["hypothesis"]) for pair in json.loads(content(tmp_path / "r.json"))["pairs"]]
    assert files == [("a.txt", "갑/a.txt"), ("a.txt", "을/a.txt"), ("a.txt", "gone.txt")]


def test_a_work_file_finds_its_sources_here_and_opens_whole_without_them(cpcer, job, tmp_path):
    path = tmp_path / "out/w.cpcer"
    first = cpcer("batch", job / "ref", job / "hyp", "--group-by=folder", "--json", "--no-text", "--save", path).data
    work = read_project(path)
    work.set_recordings_folder(job)
    write_project(work, path)
    work = read_project(path)
    assert (work.pairs[0].hyp.path, work.shared.recordings_folder) == (job / "hyp/갑/a.txt", job)
    assert b"private-" not in content(path)
    shutil.rmtree(job.parent)
    assert cpcer("show", path, "--json", "--no-text").data == first


@pytest.mark.parametrize("path", ["D:/private/a.txt", "//private/private/a.txt", "/private/a.txt", "../private/a.txt"])
def test_a_path_on_another_drive_is_concealed_too(path):
    stored = conceal(path)
    assert ("private" in stored, stored.endswith("/a.txt"), conceal(stored)) == (False, True, stored)


def test_a_documents_hidden_text_and_comments_stay_out_of_the_work_file(cpcer, tmp_path):
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    hidden = "<w:r><w:rPr><w:vanish/></w:rPr><w:t>private-{}</w:t></w:r>"
    parts = {
        "_rels/.rels": '<Relationships><Relationship Type="x/officeDocument" Target="word/document.xml"/>'
        "</Relationships>",
        "word/document.xml": f"<w:document {namespace}><w:body><w:p><w:r><w:t>A: 안녕하세요</w:t></w:r>"
        f"{hidden.format('body')}</w:p></w:body></w:document>",
        "word/footer1.xml": f"<w:ftr {namespace}><w:p>{hidden.format('footer')}</w:p></w:ftr>",
        "word/comments.xml": f"<w:comments {namespace}><w:comment><w:p><w:r><w:t>private-comment</w:t></w:r></w:p>"
        "</w:comment></w:comments>",
    }
    with zipfile.ZipFile(path := tmp_path / "a.docx", "w") as document:
        for name, text in parts.items():
            document.writestr(name, text)
    assert cpcer("read", path, "--json").out.count("private-") == 3
    cpcer("score", path, path, "--save", tmp_path / "w.cpcer")
    assert b"private-" not in content(tmp_path / "w.cpcer")
    assert read_project(tmp_path / "w.cpcer").hyp.text == "A: 안녕하세요"


def test_whole_paths_in_a_users_table_are_not_passed_on(cpcer, tmp_path):
    tables = {
        "labels.csv": "파일,담당\nC:\\Users\\private\\갑\\a.txt,김\n/home/private/을/a.txt,이",
        "verdicts.csv": "name,id,verdict\nC:\\Users\\private\\b.txt,t1,accept",
    }
    write_files(tmp_path, tables | {"ref/갑/a.txt": REF, "hyp/갑/a.txt": HYP})
    flags = "--group-by", "담당", "--labels", tmp_path / "labels.csv", "--verdicts", tmp_path / "verdicts.csv"
    run = cpcer("batch", tmp_path / "ref", tmp_path / "hyp", *flags, "--json", "--save", tmp_path / "w.cpcer")
    assert b"private" not in run.out.encode() + (tmp_path / "w.cpcer").read_bytes()
    assert cpcer("show", tmp_path / "w.cpcer", "--json").data["pairs"][0]["group"] == "김"

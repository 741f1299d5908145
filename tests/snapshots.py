"""Record the output and the reports of a spread of commands, to show that a refactoring changes nothing.

Run `python -m tests.snapshots FOLDER` before and after the change, and compare the two folders with `diff -r`.
"""

import json
import os
import re
import shutil
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import openpyxl

from cpcer_desktop.cli import main
from tests.helpers import DATA

PAIR = "example.ref.txt example.hyp.txt"
SCORING_COMMANDS = [
    f"score {PAIR}",
    f"score {PAIR} --list-errors --unit word --normalization none --lang ko",
    f"score {PAIR} --list-errors --verdicts verdicts.csv --min-accuracy 90 --corrected out/corrected --final out/final",
    f"score {PAIR} --list-errors --terms terms.txt --fail-on numbers,terms,names --speakers-by-name --no-text",
    f"score {PAIR} --list-errors --by-utterance --drop-fillers --previous samples/whisper.srt",
    "score samples/whisper.json samples/seglst.json --timed --numbers --markup either --list-errors",
    "score samples/clovanote.txt samples/whisperx.srt --excerpt --threshold 20 --list-errors",
    "batch inputs/ref inputs/hyp --threshold 10 --group-by name:1 --list-errors --group-reports out/group.html",
    "batch inputs/ref inputs/hyp --missing empty --previous inputs/other --reviewer R --comment C --lang ko",
    "batch inputs/all.stm inputs/results --timed",
    "compare inputs/ref inputs/hyp inputs/other --terms terms.txt",
    "show stored/pair-1.cpcer --list-errors",
    "show stored/delivery-1.cpcer --list-errors --lang ko",
]
REPORTS = " ".join(f"--report out/report.{suffix}" for suffix in ("html", "xlsx", "csv", "json"))
_DATE = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d)?")


def run(command, output):
    with output.open("w", encoding="utf-8") as file, redirect_stdout(file), redirect_stderr(file):
        arguments = command.split()
        print(command, "->", main(arguments if "--lang" in arguments else [*arguments, "--lang", "en"]))


def copy_inputs():
    for folder in (DATA / "samples", DATA / "stored", DATA / "released" / "inputs"):
        shutil.copytree(folder, folder.name)
    for name in PAIR.split():
        shutil.copy(DATA / name, name)
    Path("terms.txt").write_text("예산\n안건\n", encoding="utf-8")
    run(f"score {PAIR} --list-errors --report errors.json", Path(os.devnull))
    errors = json.loads(Path("errors.json").read_bytes())["error_list"]
    rows = [
        f"{error['id']},{verdict},a note"
        for error, verdict in zip(errors, ("wrong", "reference", "accept"), strict=True)
    ]
    Path("verdicts.csv").write_text("\n".join(["id,verdict,note", *rows]), encoding="utf-8")


def as_comparable_text(path):
    if path.suffix == ".xlsx":
        sheets = openpyxl.load_workbook(path)
        text = "\n".join(f"{sheet.title} {row}" for sheet in sheets for row in sheet.iter_rows(values_only=True))
    else:
        text = path.read_text(encoding="utf-8")
    return _DATE.sub("DATE", text).replace(str(Path.cwd()), "")


def record(folder):
    folder.mkdir(parents=True)
    os.chdir(folder)
    copy_inputs()
    for number, command in enumerate(SCORING_COMMANDS):
        Path("out").mkdir()
        run(f"{command} {REPORTS}", Path("out/terminal.txt"))
        for path in [path for path in Path("out").rglob("*") if path.is_file()]:
            path.write_text(as_comparable_text(path), encoding="utf-8")
        Path("out").rename(f"command-{number}")
    Path("read").mkdir()
    for path in sorted(Path("samples").iterdir()):
        run(f"read samples/{path.name} --json", Path("read", f"{path.name}.json"))
    Path("errors.json").unlink()


if __name__ == "__main__":
    record(Path(sys.argv[1]).absolute())

"""CPU time and peak memory with which `cpcer score` refuses files that are over the token limit.

Run: python -m benchmarks.oversize (not on Windows, which does not report a child's resources this way)
"""

import os
import subprocess
import sys
import tempfile
import zipfile
from multiprocessing import Process
from pathlib import Path

import openpyxl

from benchmarks import office_builder

SPEECH = "오늘 회의를 시작하겠습니다"


def write_lines(path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"화자{number % 2}: 네\n" for number in range(1_100_000))


def write_docx(path: Path) -> None:
    relation = '<Relationship Type="relationships/officeDocument" Target="word/document.xml"/>'
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_rels/.rels", f"<Relationships>{relation}</Relationships>")
        with archive.open("word/document.xml", "w") as body:
            body.write(b'<w:document xmlns:w="w"><w:body>')
            for number in range(400_000):
                body.write(f"<w:p><w:r><w:t>화자{number % 2}: {SPEECH}</w:t></w:r></w:p>".encode())
            body.write(b"</w:body></w:document>")


def write_xlsx(path: Path) -> None:
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()
    sheet.append(["화자", "내용"])
    for number in range(100_000):
        sheet.append([f"화자{number % 2}", f"{number}번 {SPEECH}"])
    workbook.save(path)


def write_markdown(path: Path) -> None:
    path.write_text("".join(f"**화자{number % 2}** {SPEECH}\n\n" for number in range(400_000)), "utf-8")


def write_hwp(path: Path) -> None:
    office_builder.write_hwp(path, [f"화자{number % 2}: {SPEECH}" for number in range(400_000)])


def main() -> None:
    print("| Input | CPU | Memory |\n|---|---|---|")
    writers = {
        "1,100,000 short lines": write_lines,
        "DOCX, 400,000 turns": write_docx,
        "XLSX, 100,000 turns": write_xlsx,
        "Markdown, 400,000 turns": write_markdown,
        "HWP, 400,000 turns": write_hwp,
    }
    for name, write in writers.items():
        with tempfile.TemporaryDirectory() as folder:
            # A child starts with its parent's peak memory, so another process writes the file.
            (writer := Process(target=write, args=(path := Path(folder, "transcript"),))).start()
            writer.join()
            command = [sys.executable, "-m", "cpcer_desktop.cli", "score", path, path, "--lang", "en"]
            with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
                message = process.stderr.read() if process.stderr else ""
                usage = os.wait4(process.pid, 0)[2]
        if "1,000,000 tokens" not in message:
            raise SystemExit(f"{name} was not refused for its size: {message}")
        print(f"| {name} | {usage.ru_utime + usage.ru_stime:.1f} s | {usage.ru_maxrss // 1024} MB |", flush=True)


if __name__ == "__main__":
    main()

"""CPU time of reading documents at one size and at ten times that size.

Run: python -m benchmarks.documents
"""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.office_builder import write_docx, write_hwp, write_hwpml, write_hwpx
from benchmarks.pdf_builder import paged, write_pdf
from benchmarks.text_readers import NAMES, SPEECH, print_growth, seconds
from cpcer_desktop.formats import read_file

TURNS = 400
WRITERS = {
    "pdf": lambda path, lines: write_pdf(path, paged(lines)),
    "docx": write_docx,
    "hwp": write_hwp,
    "hwpx": write_hwpx,
    "hwpml": write_hwpml,
}


def measure(name: str, count: int) -> float:
    with TemporaryDirectory() as folder:
        path = WRITERS[name](Path(folder, name), [f"{NAMES[n % 2]}: {SPEECH[n % 3]}" for n in range(count)])
        if (found := len(read_file(path).transcript.utterances)) != count:
            raise SystemExit(f"{name} gave {found} of {count} turns")
        return seconds(partial(read_file, path))


if __name__ == "__main__":
    print_growth("Document", WRITERS, TURNS, measure)

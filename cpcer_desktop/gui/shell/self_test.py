"""The `--self-test` flag, which checks that this installation works.

Each check drives the real window through a part that a broken build could lack.
"""

import csv
import io
import json
import sys
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from types import FunctionType
from typing import Any

from PySide6.QtCore import QDeadlineTimer, QEventLoop, QTimer, QTranslator
from PySide6.QtGui import QFontMetrics, QImage
from PySide6.QtWidgets import QApplication, QMessageBox
from rapidfuzz.distance import Levenshtein

from cpcer_desktop.audio.model_folder import default_model
from cpcer_desktop.audio.protocol import PEAKS_PER_SECOND
from cpcer_desktop.formats import Source, read_text
from cpcer_desktop.gui.background import report_tasks
from cpcer_desktop.gui.files.report_export import html_to_pdf
from cpcer_desktop.gui.pair.pair_tab import EXAMPLE, example_recording
from cpcer_desktop.gui.preferences import PreferenceStore
from cpcer_desktop.gui.shell.help_dialogs import help_sections
from cpcer_desktop.gui.shell.main_window import MainWindow
from cpcer_desktop.gui.widgets.theme import GUI_FOLDER, has_hangul_font
from cpcer_desktop.i18n import LANGUAGES, tr
from cpcer_desktop.project.file_names import WORK_FILE_SUFFIX
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.project.pair_side import PairSide
from cpcer_desktop.project.storage.work_file import write_project
from cpcer_desktop.reports.content import ReportOptions
from cpcer_desktop.reports.export import WRITERS
from cpcer_desktop.scoring.problems import SIDES, InputError
from cpcer_desktop.tasks.runner import BackgroundTask

_TURNS = [(u.speaker or "", int(u.start or 0), u.text) for u in read_text(EXAMPLE["hyp"]).transcript.utterances]
_LINES = EXAMPLE["hyp"].splitlines()
_ROWS = [["화자", "시작", "내용"], *([speaker, f"00:00:{start:02}", text] for speaker, start, text in _TURNS)]


def _text_writer(text: str, encoding: str = "utf-8") -> Callable[[Path], object]:
    return lambda path: path.write_text(text, encoding=encoding)


def _format_turns(template: str, head: str = "") -> str:
    turns = enumerate(_TURNS, 1)
    return head + "".join(template.format(n=n, speaker=s, start=t, end=t + 3, text=text) for n, (s, t, text) in turns)


def _csv_text() -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(_ROWS)
    return text.getvalue()


def _write_xlsx(path: Path) -> None:
    from openpyxl import Workbook

    book = Workbook()
    for cells in _ROWS:
        book.worksheets[0].append(cells)
    book.save(path)


def _write_docx(path: Path) -> None:
    schemas = "http://schemas.openxmlformats.org"
    kind = f"{schemas}/officeDocument/2006/relationships/officeDocument"
    relation = f'<Relationship Id="1" Type="{kind}" Target="word/document.xml"/>'
    body = "".join(f"<p><r><t>{line}</t></r></p>" for line in _LINES)
    with zipfile.ZipFile(path, "w") as archive:
        relations = f'<Relationships xmlns="{schemas}/package/2006/relationships">{relation}</Relationships>'
        archive.writestr("_rels/.rels", relations)
        document = f'<document xmlns="{schemas}/wordprocessingml/2006/main"><body>{body}</body></document>'
        archive.writestr("word/document.xml", document)


def _write_pdf(path: Path) -> None:
    path.write_bytes(html_to_pdf("".join(f"<p>{line}</p>" for line in _LINES), path.stem))


def _ttml() -> str:
    paragraphs = _format_turns('<p begin="{start}s" end="{end}s">{speaker}: {text}</p>')
    return f'<tt xmlns="http://www.w3.org/ns/ttml"><body><div>{paragraphs}</div></body></tt>'


def _write_hwpx(path: Path) -> None:
    spaces = " ".join(
        f'xmlns:{key}="http://www.hancom.co.kr/hwpml/2011/{name}"'
        for key, name in (("hs", "section"), ("hp", "paragraph"))
    )
    paragraphs = "".join(f"<hp:p><hp:run><hp:t>{line}</hp:t></hp:run></hp:p>" for line in _LINES)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/hwp+zip")
        archive.writestr("Contents/section0.xml", f"<hs:sec {spaces}>{paragraphs}</hs:sec>")


def _text_grid() -> str:
    parts = ['File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n20\n<exists>\n2']
    for speaker in dict.fromkeys(speaker for speaker, _, _ in _TURNS):
        intervals = [f'{start}\n{start + 3}\n"{text}"' for name, start, text in _TURNS if name == speaker]
        parts += [f'"IntervalTier"\n"{speaker}"\n0\n20\n{len(intervals)}', *intervals]
    return "\n".join(parts) + "\n"


def write_example_files(references: Path, hypotheses: Path) -> list[str]:
    """Write the worked example in each family of formats, and return the hypotheses' file names.

    Each scores cpCER 5/45 and CER 3/45 against the reference of the same name.
    """
    segments = [{"speaker": speaker, "start": start, "end": start + 3, "text": text} for speaker, start, text in _TURNS]
    writers = {
        "cp949.txt": _text_writer(EXAMPLE["hyp"], "cp949"),
        "service.txt": _text_writer(_format_turns("참석자 {speaker[8]} 00:{start:02}\n{text}\n\n"), "utf-16"),
        "subtitles.srt": _text_writer(
            _format_turns("{n}\n00:00:{start:02},000 --> 00:00:{end:02},000\n[{speaker}] {text}\n\n")
        ),
        "voices.vtt": _text_writer(
            _format_turns("00:{start:02}.000 --> 00:{end:02}.000\n<v {speaker}>{text}\n\n", "WEBVTT\n\n")
        ),
        "lyrics.lrc": _text_writer(_format_turns("[00:{start:02}.00]{speaker}: {text}\n")),
        "engine.json": _text_writer(json.dumps({"segments": segments})),
        "research.stm": _text_writer(_format_turns("meeting 1 {speaker} {start}.0 {end}.0 {text}\n")),
        "praat.TextGrid": _text_writer(_text_grid()),
        "table.csv": _text_writer(_csv_text()),
        "sheet.xlsx": _write_xlsx,
        "word.docx": _write_docx,
        "hangul.hwpx": _write_hwpx,
        "printed.pdf": _write_pdf,
        "timed.ttml": _text_writer(_ttml()),
    }
    references.mkdir()
    hypotheses.mkdir()
    for name, write in writers.items():
        write(hypotheses / name)
        (references / name).with_suffix(".txt").write_text(EXAMPLE["ref"], encoding="utf-8")
    return list(writers)


_TIMEOUT_MS = 120_000


class CheckFailed(Exception):
    """A check of the self-test did not get the expected result."""


class CheckSkipped(Exception):
    """A check needs an optional part that is not installed."""


def _expect(found: object, expected: object) -> None:
    if found != expected:
        raise CheckFailed(f"expected {expected!r}, found {found!r}")


def _wait_until(condition: Callable[[], object]) -> None:
    deadline, loop = QDeadlineTimer(_TIMEOUT_MS), QEventLoop()
    while not condition():
        if deadline.hasExpired():
            raise CheckFailed("no answer in time")
        QTimer.singleShot(10, loop.quit)
        loop.exec()


def _run_in_child(window: MainWindow, function: Callable[[], Any]) -> Any:
    answers: list[Any] = []
    window.services.task_runner.submit(function, BackgroundTask(function, answers.append, answers.append))
    _wait_until(answers.__len__)
    if isinstance(answers[0], InputError):
        raise CheckFailed(str(answers[0]))
    return answers[0]


def _displayed_figures(window: MainWindow) -> list[str]:
    _wait_until(lambda: not window.pair.is_busy)
    if problems := [p.text for p in window.pair.view.banner.problems if p.is_severe]:
        raise CheckFailed(str(problems[0]))
    window.grab()
    return [figure.value for figure in window.pair.result.cards.figures]


def _score_texts(window: MainWindow, reference: str, hypothesis: str, **settings: Any) -> list[str]:
    rules = window.preferences.rules
    pair = Pair(replace(rules, settings=replace(rules.settings, **settings)))
    pair.start_over(PairSide(source=Source(reference)), PairSide(source=Source(hypothesis)))
    window.workspace.keepers[window.pair].show_project(pair)
    return _displayed_figures(window)


def check_rapidfuzz(window: MainWindow, folder: Path) -> None:
    """Check that rapidfuzz uses its compiled code rather than its slow Python fallback."""
    _expect(isinstance(Levenshtein.distance, FunctionType), False)


def check_font(window: MainWindow, folder: Path) -> None:
    _expect(has_hangul_font() and QFontMetrics(window.font()).inFontUcs4(ord("한")), True)


def check_resources(window: MainWindow, folder: Path) -> None:
    window.preferences.change(language="ko")
    translators = QApplication.instance().findChildren(QTranslator)  # type: ignore[union-attr]
    _expect((tr("Reference"), any(translator.filePath() for translator in translators)), ("정답", True))
    window.preferences.change(language="en")
    _expect(all(map(help_sections, LANGUAGES)), True)
    _expect(QImage(str(GUI_FOLDER / "icons" / "check.svg")).isNull(), False)


def check_matching(window: MainWindow, folder: Path) -> None:
    """Check speaker mapping on texts long enough to use numpy, where two speakers compete for one match."""
    shown = _score_texts(
        window, f"A: {'가' * 8000}\nB: {'가' * 7000}{'나' * 1000}", f"X: {'가' * 8000}\nY: {'다' * 8000}"
    )
    _expect(shown[0], "50.00%")


def check_notation(window: MainWindow, folder: Path) -> None:
    settings = {"numbers": True, "markup": "either", "equivalents": (("OK", "오케이"),)}
    _expect(_score_texts(window, "OK (3개)/(세 개) 2500원", "오케이 세 개 이천오백 원", **settings)[0], "0.00%")


def check_timing(window: MainWindow, folder: Path) -> None:
    texts = (json.dumps([{"speaker": "A", "start": 0, "end": end, "text": "가나다라"}]) for end in (4, 3))
    _expect(_score_texts(window, *texts, timed=True)[3:], ["0.00%", "25.00%"])


def check_example(window: MainWindow, folder: Path) -> None:
    window.workspace.keepers[window.pair].show_project(window.pair.example())
    _expect(_displayed_figures(window), ["11.11%", "6.67%", "+4.44%p"])


def check_sound(window: MainWindow, folder: Path) -> None:
    """Check that the example's Ogg Vorbis recording decodes, with its silent first second. Nothing is played."""
    window.pair.view.show_review()
    player = window.pair.view.playback.bar.player
    _wait_until(lambda: player.path and not player.is_decoding)
    window.grab()
    _expect((player.recording_problem, player.playing_problem, round(player.duration or 0)), (None, None, 18))
    silence, speech = (max(player.peaks[0][start : start + PEAKS_PER_SECOND // 2]) for start in (0, PEAKS_PER_SECOND))
    _expect((silence < 10, speech > 80), (True, True))


def _align_example(model: Path, recording: Path) -> tuple[str, list[float], str]:
    """Align the example without its times, and return the method, each turn's start and what the model heard."""
    from cpcer_desktop.audio.hearing import hear
    from cpcer_desktop.audio.recognizer import Recognizer
    from cpcer_desktop.audio.recording import read_recording
    from cpcer_desktop.audio.voice_activity import analyze_sound
    from cpcer_desktop.audio.word_times import WordAlignment

    import_module("ctranslate2.specs")  # It converts a model that the user chooses.
    transcript = read_text("\n".join(line.partition("] ")[2] for line in EXAMPLE["ref"].splitlines())).transcript
    sound = read_recording(recording)
    *_, analysis = hear(Recognizer(model), sound, analyze_sound(sound), transcript)
    alignment = WordAlignment(transcript, analysis)
    heard = " ".join(word.text for chunk in analysis.heard for word in chunk.words)
    return alignment.method, [word.start for word in alignment.words if word.offset == 0], heard


def check_speech_model(window: MainWindow, folder: Path) -> None:
    if not (model := default_model()):
        raise CheckSkipped("no speech model is installed")
    method, starts, heard = _run_in_child(window, partial(_align_example, model, example_recording()))
    _expect((method, [round(start) for start in starts]), ("model", [start for _, start, _ in _TURNS]))
    # The pauses alone would give those times. What is heard of the synthetic voice differs between processors.
    _expect(any("가" <= letter <= "힣" for letter in heard), True)


def check_work_file(window: MainWindow, folder: Path) -> None:
    """Check that verdicts survive saving and reopening. The last of the example's three errors is accepted."""
    _displayed_figures(window)
    for verdict in ("wrong", "wrong", "accept"):
        window.pair.review.judge(verdict)
    path, judged = folder / f"검수{WORK_FILE_SUFFIX}", window.pair.project
    write_project(judged, path)
    window.workspace.keepers[window.pair].show_project(Pair(window.preferences.rules))
    window.opener.open_work_file(path)
    _displayed_figures(window)
    reviewed = window.pair.project.totals().reviewed
    _expect((window.pair.project is judged, reviewed and (reviewed.cp.errors, reviewed.plain.errors)), (False, (3, 1)))


def check_formats(window: MainWindow, folder: Path) -> None:
    names = write_example_files(folder / "ref", folder / "hyp")
    window.opener.open_many({side: [folder / side] for side in SIDES})
    _wait_until(lambda: len(window.delivery.project.pairs) == len(names) and not window.delivery.is_busy)
    window.grab()
    counts = {
        file_result.job.hypothesis.label: (metrics.cp.errors, metrics.plain.errors, metrics.cp.length)
        if (metrics := file_result.summary and file_result.summary.metrics)
        else str(file_result.error)
        for file_result in window.delivery.project.totals().file_results
    }
    _expect({name: found for name, found in counts.items() if found != (5, 3, 45)}, {})


def check_hwp_libraries(window: MainWindow, folder: Path) -> None:
    """Check only that the HWP reader's libraries load, because the program cannot write an HWP file to read back."""
    _expect(all(map(import_module, ("olefile", "cpcer_desktop.formats.office.hwp"))), True)
    aes = import_module("Crypto.Cipher.AES")
    _expect(aes.new(bytes(16), aes.MODE_ECB).encrypt(bytes(16)).hex()[:8], "66e94bd4")


def check_reports(window: MainWindow, folder: Path) -> None:
    for suffix in WRITERS:
        path = folder / f"보고서{suffix}"
        _run_in_child(
            window, partial(report_tasks.write_report, window.delivery.project.totals(), path, ReportOptions())
        )
        _expect((path.name, path.stat().st_size > 0), (path.name, True))


def check_pdf_report(window: MainWindow, folder: Path) -> None:
    from pypdfium2 import PdfDocument

    window.preferences.change(language="ko")
    html = _run_in_child(window, partial(report_tasks.render_first_page, window.delivery.project.totals()))
    window.preferences.change(language="en")
    with closing(PdfDocument(html_to_pdf(html, "보고서"))) as document:
        pages, text = len(document), document[0].get_textpage().get_text_range()
    _expect((pages, "11.11%" in text, "화자" in text), (1, True, True))


def check_comparison(window: MainWindow, folder: Path) -> None:
    compare = window.compare
    window.workspace.show_tab(compare)
    compare.intake.add_references([folder / "ref"])
    _wait_until(lambda: compare.project.references)
    compare.intake.add_engines([folder / "hyp", folder / "ref"])
    _wait_until(lambda: compare.result.ranking and not compare.is_busy)
    window.grab()
    ranking = compare.result.ranking
    systems = [(system.name, system.interval is not None) for system in ranking.systems] if ranking else []
    _expect(systems, [("ref", True), ("hyp", True)])


def check_heavy_modules_not_loaded(window: MainWindow, folder: Path) -> None:
    _expect([name for name in ("scipy", "PySide6.QtMultimedia", "PySide6.QtNetwork") if name in sys.modules], [])


def describe_recording(window: MainWindow, path: Path) -> str:
    """Open one of the user's recordings, and return its duration or its problem as text."""
    player = window.pair.view.playback.bar.player
    player.open(path)
    _wait_until(lambda: not player.is_decoding)
    return str(player.recording_problem or player.playing_problem or f"{player.duration:.1f} s of sound")


# The order matters, because some checks continue from the state that the previous one left.
_CHECKS = {
    "rapidfuzz runs compiled": check_rapidfuzz,
    "Hangul has a font": check_font,
    "translations, help and icons load": check_resources,
    "speakers are matched, in a child process": check_matching,
    "notation options": check_notation,
    "tcpCER and DER, which take scipy": check_timing,
    "the example is scored": check_example,
    "its compressed recording is decoded": check_sound,
    "the speech model aligns it with its transcript": check_speech_model,
    "its verdicts come back from a work file": check_work_file,
    "a delivery reads each family of formats": check_formats,
    "the HWP reader's libraries load": check_hwp_libraries,
    "each report is written": check_reports,
    "the PDF report is one page, with Korean text": check_pdf_report,
    "engines are compared": check_comparison,
    "the window loads neither scipy nor Qt's multimedia and network libraries": check_heavy_modules_not_loaded,
}


def run_self_test(recording: Path | None = None) -> tuple[list[str], bool]:
    """Run every check, and return a line for each and whether all passed.

    The user's settings are neither read nor written. A `recording` is opened too and described, but cannot fail the
    test.
    """
    window = MainWindow(PreferenceStore(None))
    window.show()
    lines: list[str] = []
    faults: list[BaseException] = []
    sys.excepthook = lambda kind, error, trace: faults.append(error)

    def refuse_questions() -> None:
        if isinstance(box := QApplication.activeModalWidget(), QMessageBox):
            faults.append(CheckFailed(box.text()))
            box.reject()

    dialog_timer = QTimer(window, interval=500)
    dialog_timer.timeout.connect(refuse_questions)
    dialog_timer.start()
    with tempfile.TemporaryDirectory(prefix="cpcer 자체 검사 ", ignore_cleanup_errors=True) as folder:
        for name, check in _CHECKS.items():
            try:
                check(window, Path(folder))
            except CheckSkipped as reason:
                lines.append(f"       {name}: skipped, because {reason}")
                continue
            except Exception as error:
                faults.append(error)
            lines.append(f"FAILED {name}: {faults[0]!r}" if faults else f"ok     {name}")
            faults.clear()
        has_passed = not any(line.startswith("FAILED") for line in lines)
        if recording:
            lines.append(f"       {recording.name}: {describe_recording(window, recording)}")
        dialog_timer.stop()
        window.stop_background_tasks()
        window.hide()
    return [*lines, "Self-test passed." if has_passed else "Self-test FAILED."], has_passed

"""What must hold for every format."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest

from cpcer_desktop import Settings, score
from cpcer_desktop.formats import FORMAT_NAMES, clean_text, load_source, locate, read_source
from tests.formats.helpers import DATA, INDEX, SAMPLES, counts, read, refusal, turns

every_sample = pytest.mark.parametrize("name", INDEX)
CASES = json.loads((DATA / "scoring.json").read_text("utf-8"))


def as_read(document):
    return [(u.speaker, u.start, u.end, u.text, u.id) for u in document.transcript.utterances]


@every_sample
def test_sample_gives_the_worked_example(name):
    document = read(SAMPLES / name)
    plain, cp, length = counts(document)
    assert (plain, length) == (3, 45)
    assert max(len(document.transcript.speakers), 1) == INDEX[name]["speakers"]
    assert cp == 5 or INDEX[name]["speakers"] == 1
    assert document.transcript.notices == ()
    assert document.transcript.is_timed == INDEX[name]["timed"]
    if INDEX[name]["timed"]:
        assert {1, 5, 9, 14} <= {utterance.start for utterance in document.transcript.utterances}


@every_sample
def test_naming_the_recognized_format_changes_nothing(name):
    document = read(SAMPLES / name)
    assert read(SAMPLES / name, format=document.format) == document


@every_sample
@pytest.mark.parametrize(
    ("encoding", "line_end", "above"), [("utf-8", "\n", ""), ("utf-8-sig", "\r\n", "\n\n"), ("utf-16", "\r", "")]
)
def test_text_saved_from_the_editor_reads_the_same(name, encoding, line_end, above, tmp_path):
    saved = tmp_path / "saved.txt"
    saved.write_text(above + load_source(SAMPLES / name).text, encoding, newline=line_end)
    assert as_read(read(saved)) == as_read(read(SAMPLES / name))


@every_sample
def test_windows_korean_encoding(name, tmp_path):
    saved = tmp_path / "saved.txt"
    saved.write_bytes(load_source(SAMPLES / name).text.encode("cp949", "replace"))
    assert as_read(read(saved)) == as_read(read(SAMPLES / name))


@every_sample
def test_every_character_is_found_in_the_source(name):
    source = load_source(SAMPLES / name)
    source = replace(source, text=clean_text(source.text))
    lines = source.text.split("\n")
    for utterance in read_source(source).transcript.utterances:
        places = []
        for offset, character in enumerate(utterance.text):
            if character != " ":
                line, column = locate(source.text, utterance, offset)
                assert lines[line - 1].startswith((character, f"\\u{ord(character):04x}"), column)
                places.append((line, column))
        assert places == sorted(set(places))


@every_sample
def test_without_speakers_nobody_is_named(name):
    assert {speaker for speaker, _, _ in turns(SAMPLES / name, speakers=False)} == {None}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_scoring_case(case):
    flags = dict(zip(case["args"], [*case["args"][1:], None], strict=False))
    settings = Settings(unit=flags.get("--unit", "char"), normalization=flags.get("--normalization", "basic"))
    settings = replace(settings, drop_fillers="--drop-fillers" in flags or "--fillers" in flags)
    if "--fillers" in flags:
        settings = replace(settings, fillers=tuple(flags["--fillers"].split(",")))
    result = score(read(case["reference"], speakers="--no-speakers" not in flags), read(case["hypothesis"]), settings)
    assert [result.plain.errors, result.plain.length] == case["plain"]
    assert [result.cp.errors, result.cp.length] == case["cp"]


@pytest.mark.parametrize("unit", ["char", "word"])
def test_public_transcripts(real_data, unit):
    for name, expected in json.loads((real_data / "expected.json").read_text("utf-8")).items():
        folder, recording = name.split("/")
        if folder == "meeteval":
            files = (read(real_data / folder / f"{side}.seglst.json") for side in ("ref", "hyp"))
            pair = [next(found for found in file.recordings if found.id == recording) for file in files]
        else:
            pair = [real_data / f"{name}.ref.txt", real_data / f"{name}.hyp.json"]
        result = score(*pair, Settings(unit=unit))
        assert [result.plain.errors, result.plain.length] == expected[unit]["plain"]
        assert [result.cp.errors, result.cp.length] == expected[unit]["cp"]


def test_public_stm_files_hold_two_recordings(real_data):
    for side in ("ref", "hyp"):
        document = read(real_data / "meeteval" / f"{side}.stm")
        assert (document.format, [found.id for found in document.recordings]) == ("stm", ["recordingA", "recordingB"])


def test_unknown_format_lists_the_known_ones():
    assert "clova_note" in str(refusal("네", format="clova"))


def test_the_manual_lists_every_format():
    manual = (DATA.parents[1] / "docs" / "formats.md").read_text("utf-8")
    assert [key for key in FORMAT_NAMES if f"`{key}`" not in manual] == []


def test_reading_text_loads_no_document_library():
    program = "import sys, cpcer_desktop.formats as f; f.read_text('A: 네'); print(*sys.modules)"
    run = subprocess.run(
        [sys.executable, "-c", program], cwd=DATA.parents[1], capture_output=True, text=True, check=True
    )
    assert {"docx", "openpyxl", "syhwp", "olefile", "charset_normalizer"}.isdisjoint(run.stdout.split())

"""Whatever is done to a file, a reader returns a transcript or our own error."""

import json
import math
import random
from contextlib import suppress

import pytest

from benchmarks.office_builder import write_docx, write_hwp, write_hwpml, write_hwpx, write_xlsx
from benchmarks.pdf_builder import paged, write_pdf
from cpcer_desktop.formats import FORMAT_NAMES, load_source, locate
from cpcer_desktop.formats.template_inference import propose_template, template_from_selections
from cpcer_desktop.scoring.problems import InputError
from tests.formats.helpers import INDEX, SAMPLES, TURNS, read, rows
from tests.formats.text_samples import TEXT_SAMPLES
from tests.formats.xml_samples import XML_SAMPLES

ROUNDS = 60
PIECES = [
    *'\n\t ,;|:"[]{}()<>○-.0²٣\\',
    "\n\n",
    "null",
    "1e999",
    "9" * 5000,
    "-->",
    "00:01",
    "\\ud800",
    "=== Sheet: a ===\n",
]
TABLE = [["화자", "시작", "내용"], *([name, f"00:{start:02}", text] for name, start, text in TURNS)]
TEXTS = {name: load_source(SAMPLES / name).text for name in INDEX} | {
    "csv": rows('{name},{start},"{text}"', "제목\n화자,시작,내용"),
    "headerless": rows("00:{start:02}\t{name}\t{text}"),
    "sheets": "=== Sheet: 표지 ===\n일시\t오늘\n\n=== Sheet: 전사 ===\n" + rows("{name}\t{text}", "화자\t내용"),
    **{f"{key} text": text for key, text in TEXT_SAMPLES.items()},
    **XML_SAMPLES,
    "copied minutes": "(10시00분 개의)\n"
    + rows("◯{name}위원{text}\n다.\n{end}. 법률\n안(계속)\n{start} 제1회-운영제1차"),
    "alternatives": "c1 A 1.0 0.4 가\nc1 A * * <ALT_BEGIN>\nc1 A 1.5 0.4 나\nc1 A * * <ALT>\nc1 A * * <ALT_END>\n",
    "karaoke": "[ti:가]\n[00:01.00][00:09.00]<00:01.00>오늘 <00:01.50>회의 <00:02.50>\n[00:03.00]\n",
    "unknown": rows("#{end} <{name}|00:{start:02}> {text}"),
    "typed": rows("[00:{start:02}] {name}: {text}"),
}


def check(given, **options):
    try:
        document = read(given, **options)
    except InputError as error:
        assert str(error).encode()
        return
    for recording in document.recordings:
        for utterance in recording.utterances:
            assert (utterance.text + (utterance.speaker or "") + (utterance.id or "")).encode()
            assert all(time is None or math.isfinite(time) for time in (utterance.start, utterance.end))
            if isinstance(given, str):
                assert 1 <= locate(given, utterance, len(utterance.text) // 2)[0] <= given.count("\n") + 1


def mutated(text, rng):
    for _ in range(rng.randint(1, 4)):
        start = rng.randint(0, len(text))
        end = start + rng.choice([0, 1, 5, 40])
        lines = text.split("\n")
        text = rng.choice(
            [
                text[:start],
                text[start:],
                text[:start] + text[end:],
                text[:start] + rng.choice(PIECES) + text[end:],
                text[:end] + text[start:],
                "\n".join(line for line in lines if rng.random() < 0.7),
                "\n".join(rng.sample(lines, len(lines))),
            ]
        )
    return text


def with_wrong_values(value, rng):
    if rng.random() < 0.04:
        return rng.choice([None, "", "x", 0, -1.5, 10**400, math.inf, True, [], {}, [None], [[1]], ["x"], {"a": 1}])
    if isinstance(value, dict):
        return {key: with_wrong_values(item, rng) for key, item in value.items() if rng.random() > 0.04}
    return [with_wrong_values(item, rng) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize("name", TEXTS)
def test_mutated_and_truncated_text(name):
    rng = random.Random(name)
    format = read(TEXTS[name]).format
    for _ in range(ROUNDS):
        check(mutated(TEXTS[name], rng), format=rng.choice([None, None, format]))


@pytest.mark.parametrize("name", [name for name in INDEX if name.endswith(".json")])
def test_json_with_missing_keys_and_wrong_types(name):
    rng = random.Random(name)
    for _ in range(ROUNDS):
        check(json.dumps(with_wrong_values(json.loads(TEXTS[name]), rng)))


@pytest.mark.parametrize("name", TEXTS)
def test_layouts_proposed_for_damaged_text_read_it(name):
    rng = random.Random(name)
    for _ in range(ROUNDS // 6):
        text = mutated(TEXTS[name], rng)
        if layout := propose_template(text):
            assert read(text, layout=layout).transcript.utterances
        start = rng.randrange(len(text) + 1)
        turn, first = text[start : start + 80], rng.randrange(40)
        with suppress(InputError):
            check(text, layout=template_from_selections(turn, {rng.choice(["speaker", "time"]): (first, first + 4)}))


@pytest.mark.parametrize("layout", ["#{skip} <{speaker}|{time}> {text}", "{speaker} {text}", r"{text}\n{time}"])
def test_damaged_text_by_a_layout(layout):
    rng = random.Random(layout)
    for _ in range(ROUNDS):
        check(mutated(TEXTS["unknown"], rng), layout=mutated(layout, rng) if rng.random() < 0.3 else layout)


@pytest.mark.parametrize("format", FORMAT_NAMES)
def test_any_text_in_any_format(format):
    for text in TEXTS.values():
        check(text, format=format)


@pytest.mark.parametrize(
    "write",
    [
        write_docx,
        write_hwp,
        write_hwpx,
        write_hwpml,
        lambda path, blocks: write_xlsx(path, s=blocks[0]),
        lambda path, blocks: write_pdf(path, paged(["     ".join(row) for row in blocks[0]] * 8, 20)),
    ],
)
def test_mutated_and_truncated_documents(write, tmp_path):
    rng = random.Random(0)
    path = write(tmp_path / "document", [TABLE])
    whole = path.read_bytes()
    for _ in range(ROUNDS):
        data = bytearray(whole)
        for _ in range(rng.randint(0, 3)):
            data[rng.randrange(len(data))] = rng.randrange(256)
        path.write_bytes(data[: rng.choice([None, None, rng.randrange(len(data))])])
        check(path)

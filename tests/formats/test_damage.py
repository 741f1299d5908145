"""Whatever is done to a file, a reader returns a transcript or our own error."""

import json
import math
import random

import pytest

from cpcer_desktop.core.problems import InputError
from cpcer_desktop.formats import FORMAT_NAMES, load, locate
from tests.formats.builders import write_docx, write_hwp, write_hwpx, write_xlsx
from tests.formats.helpers import INDEX, SAMPLES, TURNS, read, rows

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
TEXTS = {name: load(SAMPLES / name).text for name in INDEX} | {
    "csv": rows('{name},{start},"{text}"', "제목\n화자,시작,내용"),
    "headerless": rows("00:{start:02}\t{name}\t{text}"),
    "sheets": "=== Sheet: 표지 ===\n일시\t오늘\n\n=== Sheet: 전사 ===\n" + rows("{name}\t{text}", "화자\t내용"),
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


@pytest.mark.parametrize("format", FORMAT_NAMES)
def test_any_text_in_any_format(format):
    for text in TEXTS.values():
        check(text, format=format)


@pytest.mark.parametrize(
    "write", [write_docx, write_hwp, write_hwpx, lambda path, blocks: write_xlsx(path, s=blocks[0])]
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

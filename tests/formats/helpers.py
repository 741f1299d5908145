"""The four utterances that every sample carries, and ways to look at what was read."""

import json
from pathlib import Path

import pytest

from cpcer_desktop import score
from cpcer_desktop.formats import ReadOptions, read_file, read_text
from cpcer_desktop.scoring.problems import InputError

DATA = Path(__file__).parents[1] / "data"
SAMPLES = DATA / "samples"
INDEX = json.loads((SAMPLES / "index.json").read_text("utf-8"))
TURNS = [
    ("홍길동", 1, "오늘 회의를 시작하겠습니다 네"),
    ("성춘향", 5, "안건부터 보겠습니다"),
    ("홍길동", 9, "첫번째 안건은 예상입니다"),
    ("성춘향", 14, "예산은 이미 확정됐습니다"),
]


def read(given, **options):
    return (read_file if isinstance(given, Path) else read_text)(given, ReadOptions(**options))


def turns(given, **options):
    return [(u.speaker, u.start, u.text) for u in read(given, **options).transcript.utterances]


def notices(given, **options):
    return [notice.code for notice in read(given, **options).recordings[0].notices]


def refusal(given, **options):
    with pytest.raises(InputError) as caught:
        read(given, **options)
    return caught.value


def counts(document):
    """CER errors, cpCER errors and length against the worked example's reference."""
    result = score(DATA / "example.ref.txt", document)
    return result.plain.errors, result.cp.errors, result.plain.length


def rows(template, header=None):
    lines = [template.format(name=name, start=start, end=start + 3, text=text) for name, start, text in TURNS]
    return "\n".join([header, *lines] if header else lines) + "\n"

"""What 1.0.0 promised still holds. `data/released/1.0.0.json` has that release's own flags, names and output."""

import json
from operator import attrgetter

import pytest

import cpcer_desktop
from cpcer_desktop import InputError, ReadOptions, Settings, Transcript, Utterance, read_file, read_text, score
from cpcer_desktop.cli.commands import parse_arguments
from tests.helpers import DATA

INPUTS = DATA / "released" / "inputs"
RELEASED = json.loads((INPUTS.parent / "1.0.0.json").read_bytes())
OPERANDS = {"score": ["r", "h"], "read": ["r"], "batch": ["r", "h"], "compare": ["r", "h", "i"]}
WORDING = {"version", "message", "error", "reason", "context"}
NO_CHANGE = {"reference": "(3개)/(세", "hypothesis": "", "start": 4.0, "scored_as_equal": False}
"""1.0.0 listed this as a changed number, though the hypothesis has the same number in words."""


def breaks(old, new, path=""):
    """Where `new` no longer has what `old` had. Notices may be added, and frequent errors quoted differently."""
    key = path.rpartition(".")[2]
    if key == "changed_numbers":
        old = [number for number in old if number != NO_CHANGE]
    if isinstance(old, dict) and isinstance(new, dict):
        for name, value in old.items():
            yield from breaks(value, new[name], f"{path}.{name}") if name in new else [f"{path}.{name} is gone"]
    elif key == "frequent_errors":
        yield from [f"{path} lost keys"] * any(not new or item.keys() - new[0].keys() for item in old)
    elif key == "notices":
        yield from (f"{path} lost {item}" for item in old if all(any(breaks(item, candidate)) for candidate in new))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for number, couple in enumerate(zip(old, new, strict=True)):
            yield from breaks(*couple, f"{path}[{number}]")
    elif isinstance(old, str) and isinstance(new, str):
        if key not in WORDING and old != new.replace(str(INPUTS), "").replace("\\", "/").lstrip("/"):
            yield f"{path}: {old!r} became {new!r}"
    elif new != (pytest.approx(old) if isinstance(old, float) else old):
        yield f"{path}: {old!r} became {new!r}"


@pytest.mark.parametrize("run", RELEASED["runs"], ids=lambda run: run["command"])
def test_a_released_command_gives_its_status_keys_and_values(cpcer, monkeypatch, run):
    monkeypatch.chdir(INPUTS)
    now = cpcer(*run["command"].split(), "--json")
    assert (now.status, list(breaks(run["json"], now.data if now.out else None))) == (run["status"], [])


def test_a_renamed_key_a_changed_count_or_a_lost_notice_would_be_seen():
    old = {"cp": {"errors": 5}, "pairs": [{"name": "a"}], "notices": [{"code": "x"}]}
    new = {"cp": {"errors": 6}, "pairs": [{"title": "a"}], "notices": [{"code": "y"}]}
    assert len(list(breaks(old, new))) == 3


@pytest.mark.parametrize("command", OPERANDS)
def test_every_released_flag_takes_its_released_values(command):
    for flag, values in RELEASED["flags"][command].items():
        operands = [] if flag == "--pairs" else OPERANDS[command]
        for value in [[value] for value in values] or [[]]:
            assert parse_arguments([command, *operands, "--timed", flag, *value]).command == command


def test_every_released_name_and_attribute_is_there():
    assert set(RELEASED["names"]) <= set(cpcer_desktop.__all__)
    settings = Settings(
        unit="char",
        normalization="basic",
        drop_fillers=True,
        fillers=("음",),
        numbers=True,
        markup="keep",
        equivalents=(("OK", "오케이"),),
        timed=True,
        collar=1,
    )
    options = ReadOptions(speakers=True, format="json", encoding="utf-8", columns=(), subtitle_language=None)
    document = read_file(INPUTS / "ref" / "a.json", options)
    spoken = Transcript((Utterance("네", speaker="A", start=0.0, end=1.0, line=1, id="u"),), id="x", notices=())
    result = score(reference=document, hypothesis=spoken, settings=settings)
    with pytest.raises(InputError) as refusal:
        read_text('{"segments": [')
    promised = [
        (result, "plain cp attribution_cost speakers notices settings tcp.rate strict.plain strict.cp"),
        (result, "strict.attribution_cost der.rate der.missed der.false_alarm der.confusion der.total"),
        (result.cp + result.plain, "errors length rate substitutions deletions insertions"),
        (result.speakers[-1], "reference hypothesis counts"),
        (result.notices[0], "code side line message"),
        (document, "format encoding recordings transcript.utterances transcript.speakers"),
    ]
    for value, names in promised:
        assert None not in attrgetter(*names.split())(value)
    assert (refusal.value.code, refusal.value.side, refusal.value.line) == ("broken_json", None, 1)

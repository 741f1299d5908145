"""Declare the groups of flags, and turn their values into scoring rules and read options."""

import argparse
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from cpcer_desktop.audio.pcm import DEFAULT_PCM_RATE, HIGHEST_PCM_RATE, LOWEST_PCM_RATE
from cpcer_desktop.formats import FORMAT_NAMES, ReadOptions
from cpcer_desktop.formats.document import parse_columns
from cpcer_desktop.i18n import LANGUAGES, Message, tr
from cpcer_desktop.project.options import DEFAULT_RULES, OPTIONS, SECTIONS, Option, read_rules
from cpcer_desktop.project.rules import Rules
from cpcer_desktop.scoring.problems import SIDES, InputError, Side


def _parse_pcm_rate(text: str) -> int:
    if text.isdecimal() and LOWEST_PCM_RATE <= int(text) <= HIGHEST_PCM_RATE:
        return int(text)
    raise argparse.ArgumentTypeError(tr("“{text}” is not a sample rate in hertz, such as 8000", text=text))


_METAVARS = {"seconds": "SECONDS", "percent": "PERCENT", "words": "음,어"}
_READ_OPTION_HELP = {
    "format": Message("a key such as txt, srt, json or table"),
    "encoding": Message("such as utf-8, cp949 or utf-16"),
    "columns": Message("a table’s columns by header or number, such as text=3,speaker=2"),
    "subtitle_language": Message("the track of a SAMI file, such as KRCC"),
    "layout": Message("a template of one turn, such as “[{speaker}] {time}\\n{text}”"),
}
_FILE, _FILES = {"type": Path, "metavar": "FILE"}, {"type": Path, "metavar": "FILE", "action": "append"}
_SWITCH = {"action": "store_true"}
_FLAG_DECLARATIONS: dict[str, tuple[dict[str, Any], Message]] = {
    "verdicts": (_FILES, Message("an error list with verdicts filled in; may be repeated")),
    "previous": ({"type": Path, "metavar": "HYP"}, Message("the earlier delivery of the same files")),
    "group_by": (
        {"metavar": "folder|name:N|COLUMN"},
        Message("totals by subfolder, by the Nth part of the file’s name, or by a table’s column"),
    ),
    "labels": (_FILE, Message("a table with that column, whose first column names the files")),
    "recordings": (
        {"type": Path, "metavar": "FOLDER"},
        Message("a folder with the recordings, which are named like their transcripts"),
    ),
    "model": ({"metavar": "FOLDER|none"}, Message("the folder of a Whisper model, or “none” to use only the pauses")),
    "output": (_FILE, Message("save timed subtitles as .srt or .vtt")),
    "pcm_rate": (
        {"type": _parse_pcm_rate, "default": DEFAULT_PCM_RATE, "metavar": "HZ"},
        Message("the sample rate of .pcm recordings, which have no header; 16000 unless given"),
    ),
    "list_errors": (_SWITCH, Message("list every error; a CSV report then holds this list")),
    "report": (_FILES, Message("save a report as .xlsx, .html, .csv or .json; may be repeated")),
    "sheet": (_FILE, Message("save the transcriber’s sheet of things to correct as .xlsx, .html or .csv")),
    "group_reports": (_FILES, Message("save such a sheet for each group, with its name added to FILE")),
    "corrected": (
        {"type": Path, "metavar": "FOLDER"},
        Message("save both sides with the judged errors put right"),
    ),
    "final": (
        {"type": Path, "metavar": "FOLDER"},
        Message("save the one transcript that the verdicts settle on"),
    ),
    "save": ({"type": Path, "metavar": "FILE.cpcer"}, Message("save a work file")),
    "save_rules": (_FILE, Message("save the rules in use as a rules file")),
    "force": (_SWITCH, Message("replace output files even if verdicts or edits in them are lost")),
    "no_text": (_SWITCH, Message("leave all transcript text and notes out of the output")),
}


def flag_name(key: str) -> str:
    """Return the flag for an option's key, such as `--group-by` for `group_by`."""
    return "--" + key.replace("_", "-")


def add_rule_flags(command: argparse.ArgumentParser, keys: Sequence[str], has_sides: bool = True) -> None:
    """Add `--rules` and a flag for each of the scoring options in `keys`."""
    command.add_argument(
        "--rules", type=Path, metavar="FILE", help=tr("a rules file; flags override it, and --no-numbers turns one off")
    )
    for section, title in SECTIONS.items():
        options = [option for key in keys if (option := OPTIONS[key]).section == section and option.has_flag]
        add = command.add_argument_group(str(title)).add_argument
        for option in options:
            add(option.flag, help=str(option.help), **_argparse_keywords(option, has_sides))
            if option.kind == "switch":
                negation = flag_name(f"no_{option.key}")
                add(negation, dest=option.key, action="store_const", const=False, help=argparse.SUPPRESS)


def _argparse_keywords(option: Option, has_sides: bool) -> dict[str, Any]:
    def parse(text: str) -> Any:
        try:
            value = option.parse(text)
            option.with_value(DEFAULT_RULES, value)
            if value is None:
                raise argparse.ArgumentTypeError(tr("expected one argument"))
        except InputError as error:
            raise argparse.ArgumentTypeError(str(error)) from None
        return value

    if option.kind == "switch":
        return {"action": "store_const", "const": True}
    if option.read_file:
        return {"metavar": "FILE"}
    if option.key == "no_speakers":
        optional_value = {} if has_sides else {"nargs": "?", "const": "both"}
        return {"type": parse, "action": "append", "metavar": "|".join([*SIDES, "both"]), **optional_value}
    if option.kind == "choices":
        return {"type": parse, "action": "append", "metavar": ",".join(option.choices)}
    return {"type": parse, "metavar": _METAVARS.get(option.kind) or "|".join(option.choices)}


def add_read_flags(command: argparse.ArgumentParser, has_sides: bool = True) -> None:
    """Add the flags that override how files are read, with `--ref-` and `--hyp-` forms if `has_sides`."""
    note = tr("Recognized from the content unless given. For one side, write --ref-format, --hyp-encoding and so on.")
    add = command.add_argument_group(tr("Reading"), note if has_sides else None).add_argument
    for key, text in _READ_OPTION_HELP.items():
        for prefix in ("", "ref_", "hyp_") if has_sides else ("",):
            add(
                flag_name(prefix + key),
                choices=list(FORMAT_NAMES) if key == "format" else None,
                type=str.lower if key == "format" else str,
                metavar=key.split("_")[-1].upper(),
                help=argparse.SUPPRESS if prefix else str(text),
            )


def add_review_flags(command: argparse.ArgumentParser, *keys: str) -> None:
    """Add the named flags for verdicts, earlier deliveries and grouping."""
    _add_declared_flags(command.add_argument_group(tr("Inspecting")), keys)


def add_metadata_flags(command: argparse.ArgumentParser, has_sides: bool = True) -> None:
    """Add the flags for the reviewer, the comment and the sides' names in reports."""
    add = command.add_argument_group(tr("In the reports")).add_argument
    add("--reviewer", metavar="NAME", help=tr("who inspected"))
    add("--comment", metavar="TEXT", help=tr("the reviewer’s comment"))
    if has_sides:
        add("--ref-name", metavar="NAME", help=tr("what to call the reference"))
        add("--hyp-name", metavar="NAME", help=tr("what to call the hypothesis"))


def add_output_flags(command: argparse.ArgumentParser, *keys: str) -> None:
    """Add `--json`, `--lang` and the named output flags."""
    group = command.add_argument_group(tr("Output"))
    group.add_argument("--json", action="store_true", help=tr("print JSON instead of tables"))
    _add_declared_flags(group, keys)
    group.add_argument("--lang", choices=LANGUAGES, help=tr("the language of messages and reports"))


def _add_declared_flags(group: argparse._ArgumentGroup, keys: Sequence[str]) -> None:
    for key in keys:
        declaration, text = _FLAG_DECLARATIONS[key]
        group.add_argument(flag_name(key), help=str(text), **declaration)


def parse_positive_number(text: str) -> float:
    try:
        if math.isfinite(value := float(text.removesuffix("%"))) and value > 0:
            return value
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(tr("“{text}” is not a number above zero", text=text))


def rules_from_arguments(arguments: argparse.Namespace) -> Rules:
    """Return the rules from the rules file, or the defaults, overridden by the flags that were given."""
    rules = saved = read_rules(arguments.rules) if arguments.rules else DEFAULT_RULES
    if arguments.fillers is not None:
        rules = OPTIONS["drop_fillers"].with_value(rules, True)
    flag_values = {key: value for key in OPTIONS if (value := getattr(arguments, key, None)) is not None}
    for key, value in flag_values.items():
        option = OPTIONS[key]
        if option.read_file:
            value = option.parse(value)
        rules = option.with_value(rules, frozenset().union(*value) if option.kind == "choices" else value)
    for option in map(OPTIONS.__getitem__, flag_values):
        if option.needs and not OPTIONS[option.needs].get(rules):
            text = Message("{flag} needs {other}", flag=option.flag, other=OPTIONS[option.needs].flag)
            raise InputError("bad_option", text)
    return rules.renamed_if_changed(saved)


def read_options_from_arguments(
    arguments: argparse.Namespace, side: Side, saved: ReadOptions | None = None
) -> ReadOptions:
    """Return the read options for one side.

    A flag for that side overrides the flag for both sides, which overrides the `saved` options of a pairing list.
    """
    flag_values = {key: getattr(arguments, f"{side}_{key}") or getattr(arguments, key) for key in _READ_OPTION_HELP}
    flag_values["columns"] = parse_columns(flag_values["columns"] or "")
    return replace(saved or ReadOptions(), **{key: value for key, value in flag_values.items() if value})

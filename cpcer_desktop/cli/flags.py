"""Groups of flags, and the rules and reading overrides that they stand for."""

import argparse
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from cpcer_desktop.core.problems import SIDES, InputError, Side
from cpcer_desktop.formats import FORMAT_NAMES, ReadOptions
from cpcer_desktop.formats.column_choice import parse_columns
from cpcer_desktop.i18n import LANGUAGES, Message, tr
from cpcer_desktop.work.options import DEFAULT_RULES, OPTIONS, SECTIONS, Option
from cpcer_desktop.work.rules import Rules
from cpcer_desktop.work.rules_file import read_rules

_METAVARS = {"seconds": "SECONDS", "percent": "PERCENT", "words": "음,어"}
_READING = {
    "format": Message("a key such as txt, srt, json or table"),
    "encoding": Message("such as utf-8, cp949 or utf-16"),
    "columns": Message("a table’s columns by header or number, such as text=3,speaker=2"),
    "subtitle_language": Message("the track of a SAMI file, such as KRCC"),
    "layout": Message("a template of one turn, such as “[{speaker}] {time}\\n{text}”"),
}
_FILE, _FILES = {"type": Path, "metavar": "FILE"}, {"type": Path, "metavar": "FILE", "action": "append"}
_SWITCH = {"action": "store_true"}
_DECLARED: dict[str, tuple[dict[str, Any], Message]] = {
    "verdicts": (_FILES, Message("an error list with verdicts filled in; may be repeated")),
    "previous": ({"type": Path, "metavar": "HYP"}, Message("the earlier delivery of the same files")),
    "group_by": (
        {"metavar": "folder|name:N|COLUMN"},
        Message("totals by subfolder, by the Nth part of the file’s name, or by a table’s column"),
    ),
    "labels": (_FILE, Message("a table with that column, whose first column names the files")),
    "list_errors": (_SWITCH, Message("list every error; a CSV report then holds this list")),
    "report": (_FILES, Message("save a report as .xlsx, .html, .csv or .json; may be repeated")),
    "group_reports": (_FILES, Message("save such a report for each group, with its name added to FILE")),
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


def flag_of(key: str) -> str:
    return "--" + key.replace("_", "-")


def add_options(command: argparse.ArgumentParser, keys: Sequence[str], has_sides: bool = True) -> None:
    command.add_argument(
        "--rules", type=Path, metavar="FILE", help=tr("a rules file; flags override it, and --no-numbers turns one off")
    )
    for section, title in SECTIONS.items():
        options = [option for key in keys if (option := OPTIONS[key]).section == section and option.has_flag]
        add = command.add_argument_group(str(title)).add_argument
        for option in options:
            add(option.flag, help=str(option.help).replace("%", "%%"), **_argument(option, has_sides))
            if option.kind == "switch":
                negation = flag_of(f"no_{option.key}")
                add(negation, dest=option.key, action="store_const", const=False, help=argparse.SUPPRESS)


def _argument(option: Option, has_sides: bool) -> dict[str, Any]:
    def parse(text: str) -> Any:
        try:
            value = option.parse(text)
            option.put(DEFAULT_RULES, value)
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
        alone = {} if has_sides else {"nargs": "?", "const": "both"}
        return {"type": parse, "action": "append", "metavar": "|".join([*SIDES, "both"]), **alone}
    if option.kind == "choices":
        return {"type": parse, "action": "append", "metavar": ",".join(option.choices)}
    return {"type": parse, "metavar": _METAVARS.get(option.kind) or "|".join(option.choices)}


def add_reading(command: argparse.ArgumentParser, has_sides: bool = True) -> None:
    note = tr("Recognized from the content unless given. For one side, write --ref-format, --hyp-encoding and so on.")
    add = command.add_argument_group(tr("Reading"), note if has_sides else None).add_argument
    for key, text in _READING.items():
        for prefix in ("", "ref_", "hyp_") if has_sides else ("",):
            add(
                flag_of(prefix + key),
                choices=list(FORMAT_NAMES) if key == "format" else None,
                type=str.lower if key == "format" else str,
                metavar=key.split("_")[-1].upper(),
                help=argparse.SUPPRESS if prefix else str(text),
            )


def add_inspecting(command: argparse.ArgumentParser, *keys: str) -> None:
    _add_declared(command.add_argument_group(tr("Inspecting")), keys)


def add_about(command: argparse.ArgumentParser, has_sides: bool = True) -> None:
    add = command.add_argument_group(tr("In the reports")).add_argument
    add("--reviewer", metavar="NAME", help=tr("who inspected"))
    add("--comment", metavar="TEXT", help=tr("the reviewer’s comment"))
    if has_sides:
        add("--ref-name", metavar="NAME", help=tr("what to call the reference"))
        add("--hyp-name", metavar="NAME", help=tr("what to call the hypothesis"))


def add_output(command: argparse.ArgumentParser, *keys: str) -> None:
    group = command.add_argument_group(tr("Output"))
    group.add_argument("--json", action="store_true", help=tr("print JSON instead of tables"))
    _add_declared(group, keys)
    group.add_argument("--lang", choices=LANGUAGES, help=tr("the language of messages and reports"))


def _add_declared(group: argparse._ArgumentGroup, keys: Sequence[str]) -> None:
    for key in keys:
        declaration, text = _DECLARED[key]
        group.add_argument(flag_of(key), help=str(text), **declaration)


def positive(text: str) -> float:
    try:
        if math.isfinite(value := float(text.removesuffix("%"))) and value > 0:
            return value
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(tr("“{text}” is not a number above zero", text=text))


def rules_of(arguments: argparse.Namespace) -> Rules:
    """The rules file, or the defaults, with every flag that was given put over it."""
    rules = saved = read_rules(arguments.rules) if arguments.rules else DEFAULT_RULES
    if arguments.fillers is not None:
        rules = OPTIONS["drop_fillers"].put(rules, True)
    given = {key: value for key in OPTIONS if (value := getattr(arguments, key, None)) is not None}
    for key, value in given.items():
        option = OPTIONS[key]
        if option.read_file:
            value = option.parse(value)
        rules = option.put(rules, frozenset().union(*value) if option.kind == "choices" else value)
    for option in map(OPTIONS.__getitem__, given):
        if option.needs and not OPTIONS[option.needs].get(rules):
            text = Message("{flag} needs {other}", flag=option.flag, other=OPTIONS[option.needs].flag)
            raise InputError("bad_option", text)
    return rules.marked_against(saved)


def read_options_of(arguments: argparse.Namespace, side: Side, saved: ReadOptions | None = None) -> ReadOptions:
    """A side's own flag wins over the flag for both, and that over what a pairing list has `saved`."""
    given = {key: getattr(arguments, f"{side}_{key}") or getattr(arguments, key) for key in _READING}
    given["columns"] = parse_columns(given["columns"] or "")
    return replace(saved or ReadOptions(), **{key: value for key, value in given.items() if value})

"""The commands, and the flags that each takes."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cpcer_desktop.cli import flags
from cpcer_desktop.i18n import LANGUAGES, set_language, system_language, tr
from cpcer_desktop.system.argument_lines import translate_argparse
from cpcer_desktop.version import __version__
from cpcer_desktop.work.options import OPTIONS

_CONTRACT = [key for key, option in OPTIONS.items() if option.section == "contract"]
_COUNTING = [key for key in OPTIONS if key not in _CONTRACT]


class _Arguments(argparse.Namespace):
    def __getattr__(self, name: str) -> Any:
        """A flag that the command lacks is like one that was not given."""
        return None


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    translate_argparse()
    set_language(system_language())
    # The language is needed first, for the help.
    language = argparse.ArgumentParser(prog="cpcer", add_help=False, allow_abbrev=False)
    language.add_argument("--lang", choices=LANGUAGES)
    set_language(language.parse_known_args(argv)[0].lang or system_language())

    # An abbreviation that works today would break when a flag is added.
    parser = argparse.ArgumentParser(
        prog="cpcer",
        description=tr("Score speech transcripts: CER, cpCER and the cost of wrong speakers."),
        epilog=tr("Exit status: 0 done; 1 a pair is unpaired, unreadable or fails; 2 nothing scored."),
        parents=[language],
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"cpcer {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, operands, summary, declare in (
        ("score", "REF HYP | TABLE", tr("score one pair of transcripts, or one table that holds both"), _score),
        ("read", "FILE", tr("show how a file is read"), _read),
        (
            "batch",
            "REF [HYP] | --pairs FILE.csv",
            tr("score two folders, or two files with several recordings"),
            _batch,
        ),
        ("compare", "REF HYP HYP... | TABLE", tr("rank several engines on the same references"), _compare),
        (
            "sample",
            "HYP --minutes N|--percent N --save FILE.cpcer",
            tr("draw a sample of a delivery, to correct while listening"),
            _sample,
        ),
        ("show", "FILE.cpcer", tr("show the results in a work file"), _show),
    ):
        usage = f"%(prog)s {operands} [{tr('options')}]"
        command = commands.add_parser(name, usage=usage, help=summary, description=summary, allow_abbrev=False)
        if name in argv:  # Declaring every command's flags takes longer than scoring a pair.
            declare(command)

    arguments = _Arguments(**vars(parser.parse_args(argv)))
    if mistake := _mistake(arguments):
        commands.choices[arguments.command].error(mistake)
    return arguments


def _mistake(arguments: argparse.Namespace) -> str | None:
    if arguments.command == "batch" and (arguments.pairs is None) == (arguments.reference is None):
        return tr("give either REF and HYP, or --pairs")
    is_alone = arguments.reference is not None and not (arguments.hypothesis or arguments.hypotheses)
    if arguments.command == "compare" and (
        len(arguments.hypotheses) == 1 or (is_alone and arguments.reference.is_dir())
    ):
        return tr("give at least two sets of results to compare")
    if is_alone and arguments.reference.suffix.lower() == ".cpcer":
        return tr("a work file is opened by “cpcer show”")
    if is_alone and arguments.command == "batch" and arguments.reference.is_file():
        return tr("give HYP too; a table with both sides is for “cpcer score” and “cpcer compare”")
    if is_alone and arguments.command != "batch" and arguments.columns:
        return tr("for a table with both sides, give --ref-columns or --hyp-columns")
    if arguments.threshold is not None and arguments.min_accuracy is not None:
        return tr("give either --threshold or --min-accuracy")
    for flag, needed in (("labels", "group_by"), ("group_reports", "group_by")):
        if arguments.command != "show" and getattr(arguments, flag) and not getattr(arguments, needed):
            return tr("{flag} needs {other}", flag=flags.flag_of(flag), other=flags.flag_of(needed))
    return None


def _score(command: argparse.ArgumentParser) -> None:
    command.add_argument("reference", type=Path, metavar="REF", help=tr("the reference, or a table with both sides"))
    command.add_argument("hypothesis", type=Path, metavar="HYP", nargs="?", help=tr("the hypothesis"))
    flags.add_options(command, [key for key in OPTIONS if key != "missing"])
    flags.add_reading(command)
    flags.add_inspecting(command, "verdicts", "previous", "group_by", "labels")
    flags.add_about(command)
    flags.add_output(command, "list_errors", "report", "corrected", "final", "save", "save_rules", "no_text", "force")


def _read(command: argparse.ArgumentParser) -> None:
    command.add_argument("file", type=Path, metavar="FILE")
    flags.add_options(command, _COUNTING, has_sides=False)
    flags.add_reading(command, has_sides=False)
    flags.add_output(command)


def _batch(command: argparse.ArgumentParser) -> None:
    command.add_argument("reference", type=Path, metavar="REF", nargs="?", help=tr("the references"))
    command.add_argument("hypothesis", type=Path, metavar="HYP", nargs="?", help=tr("the hypotheses"))
    command.add_argument("--pairs", type=Path, metavar="FILE.csv", help=tr("a pairing list, in place of REF and HYP"))
    flags.add_options(command, list(OPTIONS))
    flags.add_reading(command)
    flags.add_inspecting(command, "verdicts", "previous", "group_by", "labels")
    flags.add_about(command)
    flags.add_output(
        command,
        "list_errors",
        "report",
        "group_reports",
        "corrected",
        "final",
        "save",
        "save_rules",
        "no_text",
        "force",
    )


def _compare(command: argparse.ArgumentParser) -> None:
    command.add_argument("reference", type=Path, metavar="REF", help=tr("the references, or a table with all sides"))
    command.add_argument("hypotheses", type=Path, metavar="HYP", nargs="*", help=tr("each engine’s results"))
    flags.add_options(command, [*_COUNTING, "terms", "missing"])
    flags.add_reading(command)
    flags.add_inspecting(command, "group_by", "labels")
    flags.add_about(command, has_sides=False)
    flags.add_output(command, "report", "no_text", "force")


def _sample(command: argparse.ArgumentParser) -> None:
    command.add_argument("hypothesis", type=Path, metavar="HYP", help=tr("the hypotheses"))
    size = command.add_mutually_exclusive_group(required=True).add_argument
    size("--minutes", type=flags.positive, metavar="N", help=tr("so many minutes of each file"))
    size("--percent", type=flags.positive, metavar="N", help=tr("so many percent of each file"))
    command.add_argument(
        "--seed", type=int, metavar="N", help=tr("the same seed draws the same sample; random unless given")
    )
    command.add_argument(
        "--save", type=Path, metavar="FILE.cpcer", required=True, help=tr("the work file to open in the window")
    )
    flags.add_options(command, [key for key in OPTIONS if key not in ("excerpt", "by_utterance", "missing")])
    flags.add_reading(command, has_sides=False)
    flags.add_inspecting(command, "group_by", "labels")
    flags.add_about(command)
    flags.add_output(command, "force")


def _show(command: argparse.ArgumentParser) -> None:
    command.add_argument("file", type=Path, metavar="FILE.cpcer")
    decide_by = OPTIONS["decide_by"]
    command.add_argument(decide_by.flag, type=str.lower, choices=list(decide_by.choices), help=str(decide_by.help))
    flags.add_output(
        command, "list_errors", "report", "group_reports", "corrected", "final", "save_rules", "no_text", "force"
    )

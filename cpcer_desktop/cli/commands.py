"""Parse a command line and run the command that it names."""

import argparse
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from cpcer_desktop.argparse_messages import translate_argparse
from cpcer_desktop.cli import flags, pair_commands
from cpcer_desktop.cli.output import EXIT_NOTHING_SCORED, text_with_flag_hint
from cpcer_desktop.formats.safe_write import forget_protected_inputs
from cpcer_desktop.i18n import LANGUAGES, set_language, system_language, tr
from cpcer_desktop.project.options import OPTIONS
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.version import __version__

_CONTRACT_OPTIONS = [key for key, option in OPTIONS.items() if option.section == "contract"]
_COUNTING_OPTIONS = [key for key in OPTIONS if key not in (*_CONTRACT_OPTIONS, "guideline")]


class _Arguments(argparse.Namespace):
    def __getattr__(self, name: str) -> Any:
        """Return `None` for a flag that this command does not have, as if it had not been given."""
        return None


class _LiteralHelpFormatter(argparse.HelpFormatter):
    """Shows each flag's help as it is written, where argparse would take a percent sign for a placeholder."""

    def _get_help_string(self, action: argparse.Action) -> str:
        return (action.help or "").replace("%", "%%")


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    """Parse the command line and set the language. Exit with a usage message if the arguments are invalid."""
    translate_argparse()
    set_language(system_language())
    # The language is needed first, for the help.
    language_parser = argparse.ArgumentParser(prog="cpcer", add_help=False, allow_abbrev=False)
    language_parser.add_argument("--lang", choices=LANGUAGES)
    set_language(language_parser.parse_known_args(argv)[0].lang or system_language())

    # An abbreviation that works today would break when a flag is added.
    parser = argparse.ArgumentParser(
        prog="cpcer",
        description=tr("Score speech transcripts: CER, cpCER and the cost of wrong speakers."),
        epilog=tr("Exit status: 0 done; 1 a pair is unpaired, unreadable or fails; 2 nothing scored."),
        parents=[language_parser],
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"cpcer {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, operands, summary, declare in (
        (
            "score",
            "REF HYP | TABLE",
            tr("score one pair of transcripts, or one table that holds both"),
            _declare_score_flags,
        ),
        ("read", "FILE", tr("show how a file is read"), _declare_read_flags),
        (
            "batch",
            "REF [HYP] | --pairs FILE.csv",
            tr("score two folders, or two files with several recordings"),
            _declare_batch_flags,
        ),
        (
            "compare",
            "REF HYP HYP... | TABLE",
            tr("rank several engines on the same references"),
            _declare_compare_flags,
        ),
        (
            "sample",
            "HYP --save FILE.cpcer | FILE.cpcer --segments N",
            tr("draw a sample of a delivery, to correct while listening"),
            _declare_sample_flags,
        ),
        ("check", "HYP", tr("check a transcript or a folder of them, without references"), _declare_check_flags),
        (
            "align",
            "TRANSCRIPT RECORDING",
            tr("give every written word its time in the recording"),
            _declare_align_flags,
        ),
        ("show", "FILE.cpcer", tr("show the results in a work file"), _declare_show_flags),
    ):
        usage = f"%(prog)s {operands} [{tr('options')}]"
        command = commands.add_parser(
            name,
            usage=usage,
            help=summary,
            description=summary,
            allow_abbrev=False,
            formatter_class=_LiteralHelpFormatter,
        )
        if name in argv:  # Declaring every command's flags takes longer than scoring a pair.
            declare(command)

    arguments = _Arguments(**vars(parser.parse_args(argv)))
    if usage_error := _usage_error(arguments):
        commands.choices[arguments.command].error(usage_error)
    return arguments


def _usage_error(arguments: argparse.Namespace) -> str | None:
    """Return a message if the arguments contradict each other, or `None`."""
    if arguments.command == "batch" and (arguments.pairs is None) == (arguments.reference is None):
        return tr("give either REF and HYP, or --pairs")
    has_one_operand = arguments.reference is not None and not (arguments.hypothesis or arguments.hypotheses)
    if arguments.command == "compare" and (
        len(arguments.hypotheses) == 1 or (has_one_operand and arguments.reference.is_dir())
    ):
        return tr("give at least two sets of results to compare")
    only = arguments.hypothesis if arguments.command == "check" else has_one_operand and arguments.reference
    if only and only.suffix.lower() == ".cpcer":
        return tr("a work file is opened by “cpcer show”")
    if has_one_operand and arguments.command == "batch" and arguments.reference.is_file():
        return tr("give HYP too; a table with both sides is for “cpcer score” and “cpcer compare”")
    if has_one_operand and arguments.command != "batch" and arguments.columns:
        return tr("for a table with both sides, give --ref-columns or --hyp-columns")
    if arguments.command == "sample" and arguments.hypothesis.suffix.lower() == ".cpcer":
        if arguments.seed is not None or arguments.previous:
            return tr("a work file keeps its seed and its files; give only how much to add")
    elif arguments.command == "sample" and not arguments.save:
        return tr("give --save FILE.cpcer, the work file for the sample")
    elif arguments.for_group:
        return tr("--for-group adds segments to a work file")
    if arguments.threshold is not None and arguments.min_accuracy is not None:
        return tr("give either --threshold or --min-accuracy")
    for flag, needed in (("labels", "group_by"), ("group_reports", "group_by")):
        if arguments.command != "show" and getattr(arguments, flag) and not getattr(arguments, needed):
            return tr("{flag} needs {other}", flag=flags.flag_name(flag), other=flags.flag_name(needed))
    return None


def _declare_score_flags(command: argparse.ArgumentParser) -> None:
    command.add_argument("reference", type=Path, metavar="REF", help=tr("the reference, or a table with both sides"))
    command.add_argument("hypothesis", type=Path, metavar="HYP", nargs="?", help=tr("the hypothesis"))
    flags.add_rule_flags(command, [key for key in OPTIONS if key != "missing"])
    flags.add_read_flags(command)
    flags.add_review_flags(command, "verdicts", "previous", "group_by", "labels")
    flags.add_metadata_flags(command)
    flags.add_output_flags(
        command, "list_errors", "report", "sheet", "corrected", "final", "save", "save_rules", "no_text", "force"
    )


def _declare_read_flags(command: argparse.ArgumentParser) -> None:
    command.add_argument("file", type=Path, metavar="FILE")
    flags.add_rule_flags(command, _COUNTING_OPTIONS, has_sides=False)
    flags.add_read_flags(command, has_sides=False)
    flags.add_output_flags(command)


def _declare_batch_flags(command: argparse.ArgumentParser) -> None:
    command.add_argument("reference", type=Path, metavar="REF", nargs="?", help=tr("the references"))
    command.add_argument("hypothesis", type=Path, metavar="HYP", nargs="?", help=tr("the hypotheses"))
    command.add_argument("--pairs", type=Path, metavar="FILE.csv", help=tr("a pairing list, in place of REF and HYP"))
    flags.add_rule_flags(command, list(OPTIONS))
    flags.add_read_flags(command)
    flags.add_review_flags(command, "verdicts", "previous", "group_by", "labels")
    flags.add_metadata_flags(command)
    flags.add_output_flags(
        command,
        "list_errors",
        "report",
        "sheet",
        "group_reports",
        "corrected",
        "final",
        "save",
        "save_rules",
        "no_text",
        "force",
    )


def _declare_compare_flags(command: argparse.ArgumentParser) -> None:
    command.add_argument("reference", type=Path, metavar="REF", help=tr("the references, or a table with all sides"))
    command.add_argument("hypotheses", type=Path, metavar="HYP", nargs="*", help=tr("each engine’s results"))
    flags.add_rule_flags(command, [*_COUNTING_OPTIONS, "terms", "missing", "guideline"])
    flags.add_read_flags(command)
    flags.add_review_flags(command, "group_by", "labels")
    flags.add_metadata_flags(command, has_sides=False)
    flags.add_output_flags(command, "report", "no_text", "force")


def _parse_count(text: str) -> int:
    if not (text.isdecimal() and int(text)):
        raise argparse.ArgumentTypeError(tr("“{text}” is not a whole number above zero", text=text))
    return int(text)


def _declare_sample_flags(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("hypothesis", type=Path, metavar="HYP", help=tr("the delivered transcripts, or a work file to add segments to"))
    size = command.add_mutually_exclusive_group().add_argument
    size(
        "--segments", type=_parse_count, metavar="N", help=tr("so many segments; by default enough for a good delivery")
    )
    size("--minutes", type=flags.parse_positive_number, metavar="N", help=tr("in all, so many minutes for each file"))
    size("--percent", type=flags.parse_positive_number, metavar="N", help=tr("so many percent of the delivery"))
    add("--for-group", metavar="NAME", help=tr("add segments of this group only"))
    add("--previous", type=Path, metavar="FILE.cpcer", help=tr("the sample of the delivery that HYP corrects"))
    command.add_argument(
        "--seed", type=int, metavar="N", help=tr("the same seed draws the same sample; random unless given")
    )
    command.add_argument("--save", type=Path, metavar="FILE.cpcer", help=tr("the work file to open in the window"))
    flags.add_rule_flags(command, [key for key in OPTIONS if key not in ("excerpt", "by_utterance", "missing")])
    flags.add_read_flags(command, has_sides=False)
    flags.add_review_flags(command, "recordings", "model", "pcm_rate", "group_by", "labels")
    flags.add_metadata_flags(command)
    flags.add_output_flags(command, "force")


def _declare_check_flags(command: argparse.ArgumentParser) -> None:
    command.add_argument("hypothesis", type=Path, metavar="HYP", help=tr("a transcript, or a folder of them"))
    flags.add_rule_flags(command, ["no_speakers", "fail_on", "guideline", "dual_order"], has_sides=False)
    flags.add_read_flags(command, has_sides=False)
    flags.add_review_flags(command, "recordings", "model", "pcm_rate", "verdicts", "group_by", "labels")
    flags.add_metadata_flags(command, has_sides=False)
    flags.add_output_flags(command, "report", "sheet", "group_reports", "save", "save_rules", "no_text", "force")


def _declare_align_flags(command: argparse.ArgumentParser) -> None:
    command.add_argument("transcript", type=Path, metavar="TRANSCRIPT", help=tr("the transcript"))
    command.add_argument("recording", type=Path, metavar="RECORDING", help=tr("its recording"))
    flags.add_rule_flags(command, ["no_speakers"], has_sides=False)
    flags.add_read_flags(command, has_sides=False)
    flags.add_review_flags(command, "model", "pcm_rate")
    flags.add_output_flags(command, "output")


def _declare_show_flags(command: argparse.ArgumentParser) -> None:
    command.add_argument("file", type=Path, metavar="FILE.cpcer")
    command.add_argument(
        "--corrections",
        type=Path,
        metavar="TABLE",
        action="append",
        help=tr("take a sample’s checked segments from a table with the columns id and text; --save keeps them"),
    )
    flags.add_review_flags(command, "model")
    decide_by = OPTIONS["decide_by"]
    command.add_argument(decide_by.flag, type=str.lower, choices=list(decide_by.choices), help=str(decide_by.help))
    flags.add_output_flags(
        command,
        "list_errors",
        "report",
        "sheet",
        "group_reports",
        "corrected",
        "final",
        "save",
        "save_rules",
        "no_text",
        "force",
    )


def run(argv: Sequence[str]) -> int:
    """Run the command that `argv` names and return its exit status, printing any input error."""
    forget_protected_inputs()
    arguments = parse_arguments(argv)
    try:
        return _command_function(arguments.command)(arguments)
    except InputError as error:
        print(f"cpcer: {text_with_flag_hint(error)}", file=sys.stderr)
        return EXIT_NOTHING_SCORED


def _command_function(name: str) -> Callable[[Namespace], int]:
    if name in ("read", "score"):
        return pair_commands.run_read if name == "read" else pair_commands.run_score
    if name == "align":
        from cpcer_desktop.cli.align_command import run_align

        return run_align
    if name == "check":
        from cpcer_desktop.cli.check_command import run_check

        return run_check
    # Loading all that these need takes longer than scoring a pair.
    if name == "sample":
        from cpcer_desktop.cli.sample_command import run_sample

        return run_sample
    if name == "show":
        from cpcer_desktop.cli.show_command import run_show

        return run_show
    from cpcer_desktop.cli.batch_commands import run_batch, run_compare

    return {"batch": run_batch, "compare": run_compare}[name]

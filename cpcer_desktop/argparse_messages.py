"""Show argparse's built-in messages in the user's language."""

import argparse

from cpcer_desktop.i18n import Message

_MESSAGES = {
    line.template: line
    for line in (
        Message("usage: "),
        Message("positional arguments"),
        Message("options"),
        Message("show this help message and exit"),
        Message("show program's version number and exit"),
        Message("%(prog)s: error: %(message)s\n"),
        Message("argument %(argument_name)s: %(message)s"),
        Message("unrecognized arguments: %s"),
        Message("the following arguments are required: %s"),
        Message("not allowed with argument %s"),
        Message("ignored explicit argument %r"),
        Message("expected one argument"),
        Message("expected at least one argument"),
        Message("invalid %(type)s value: %(value)r"),
        Message("invalid choice: %(value)r (choose from %(choices)s)"),
    )
}


def translate_argparse() -> None:
    """Make argparse use our catalogue. Its own gettext domain follows the environment, not our language."""
    vars(argparse)["_"] = lambda line: str(_MESSAGES[line]) if line in _MESSAGES else line

"""Write utterances as a typed TXT transcript."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from cpcer_desktop.formats.registry import read_text
from cpcer_desktop.formats.times import format_clock
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.scoring.transcript import Utterance

UNKNOWN_SPEAKER = "화자?"
"""The label for unnamed speech, which would otherwise be read as part of the named turn above it."""

_LABEL_STYLES = ("{}: ", "[{}] ", "[{}]: ")


def as_txt(utterances: Sequence[Utterance]) -> str:
    """Return TXT that reads back with the same speakers, times and words, or raise `InputError`.

    Ids are written only if the utterances have neither speakers nor times.
    """
    for listed, label in _candidate_styles(utterances):
        text = "".join(f"{line}\n" for line in _lines(listed, label))
        try:
            if _comparable_turns(read_text(text).transcript.utterances) == _comparable_turns(listed):
                return text
        except InputError:
            continue
    message = Message("This transcript cannot be written as TXT so that it reads the same. Give its speakers names.")
    raise InputError("not_writable", message)


def _candidate_styles(utterances: Sequence[Utterance]) -> Iterator[tuple[list[Utterance], str | None]]:
    if all(entry.id and not entry.speaker and entry.start is None for entry in utterances):
        yield list(utterances), None
    spoken = [utterance for utterance in utterances if utterance.text]
    if not any(utterance.speaker for utterance in spoken):
        yield spoken, ""
    for label in _LABEL_STYLES:
        yield [utterance._replace(speaker=utterance.speaker or UNKNOWN_SPEAKER) for utterance in spoken], label


def _lines(utterances: list[Utterance], label: str | None) -> Iterator[str]:
    for utterance in utterances:
        if label is None:
            yield f"{utterance.id} {utterance.text}".rstrip()
        else:
            yield f"{_timestamp_prefix(utterance)}{label.format(utterance.speaker)}{utterance.text}"


def _timestamp_prefix(utterance: Utterance) -> str:
    if utterance.start is None:
        return ""
    times = (format_clock(time).removesuffix(".000") for time in (utterance.start, utterance.end) if time is not None)
    return f"[{' - '.join(times)}] "


def _comparable_turns(utterances: Sequence[Utterance]) -> list[tuple[object, list[str]]]:
    """Return turns for comparison, merging neighbours with the same speaker and time as a reader does."""
    turns = groupby(
        (utterance for utterance in utterances if utterance.text),
        key=lambda entry: (entry.speaker, None if entry.start is None else format_clock(entry.start)),
    )
    return [(key, [word for utterance in turn for word in utterance.text.split()]) for key, turn in turns]

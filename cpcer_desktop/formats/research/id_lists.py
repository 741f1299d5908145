"""Read lists with one utterance and its id on each line: Kaldi text, NIST TRN and KsponSpeech."""

import re
from collections.abc import Callable
from itertools import accumulate, repeat
from typing import NamedTuple

from cpcer_desktop.formats.document import AUDIO_SUFFIXES
from cpcer_desktop.formats.parse_context import Line, ParseContext, numbered_lines
from cpcer_desktop.formats.speaker_labels import has_speaker_label
from cpcer_desktop.formats.speaker_names import NUMBERED_SPEAKER, is_numbered_speaker
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.transcript import utterances_from_columns

_AUDIO = "|".join(suffix[1:] for suffix in AUDIO_SUFFIXES)
_EXTENSION = regex(rf"\.(?:{_AUDIO}|txt)$", re.IGNORECASE)
_ID = r"(?P<id>\w[\w.+/\\@#-]{0,250}+)"
_GENERATED_ID = regex(
    r"\d.*_|_.*\d|(?<![\d.])0\d\d|[a-z\d]-0\d|\d.*-.*-|-.*-.*\d|(?:utt|seg|sent|clip|sample|audio|file|\bid)[a-z]*-?\d"
    rf"|[a-z]\d+-\d|\.(?:{_AUDIO})$",
    re.IGNORECASE,
)
_SPOKEN_NUMBER = regex(
    r"\d{2,4}[-./]\d\d?(?:[-./]\d\d?)?$|.*(?:[가-힣]|\.)$|\d{6}-[1-4]\d{6}$|1[568]\d\d-\d{4}$|01[016-9]\d{7,8}$"
    r"|0(?:1[016-9]|2|[3-6][1-5]|[78]0)[-.]\d{3,4}(?:[-.]\d{4})?$|0\d{1,2}-\d{3,4}-\d{4}$"
)
_COUNTER_ID = regex(rf"(?!{NUMBERED_SPEAKER}$|mp\d$)(?P<stem>[a-z]{{1,10}}|U)-?\d{{1,9}}")
_ONLY_A_NUMBER = regex(r"[\d./-]+")
_HAS_A_CODE = regex(r"[\d_.]")
_SHORT_CODE = regex(r"[A-Z]{0,3}\d{3}|\d+|[A-Z]\d-\d")
_COULD_BE_ID = regex(rf"(?!{NUMBERED_SPEAKER}$)(?=.*[A-Za-z])(?=.*[\d_-]).*|\d{{5,}}")
_MAJORITY = 0.6
_SAMPLED_LINES = 60


def clip_ids(paths: list[str]) -> list[str]:
    """Return ids that match across formats: each clip's file name, with enough folders to tell them apart."""
    joined = "".join(paths)
    if not any(sign in joined for sign in "./\\"):
        return paths
    parts = [_EXTENSION.sub("", path).replace("\\", "/").rstrip("/").split("/") for path in paths]
    distinct = len(set(map(tuple, parts)))
    for depth in (1, 2, 3):
        if len(set(ids := ["/".join(path[-depth:]) for path in parts])) == distinct:
            return ids
    return ["/".join(path) for path in parts]


def sample_lines(context: ParseContext) -> list[Line]:
    """Return enough lines to recognize a list: the first ones and a spread of others, without `;;` comments."""
    lines = context.lines
    spread = lines[_SAMPLED_LINES :: len(lines) // _SAMPLED_LINES + 1]
    return [line for line in (*lines[:_SAMPLED_LINES], *spread) if not line.text.startswith(";;")]


def most_lines_fit(context: ParseContext, fits: Callable[[Line], object]) -> bool:
    """Return whether most lines pass a test, which allows for `;;` comments, a title and a few damaged lines."""
    if not any(map(fits, context.opening_lines)) and not context.text.lstrip().startswith(";;"):
        return False
    lines = sample_lines(context)
    return sum(1 for line in lines if fits(line)) > _MAJORITY * len(lines)


def looks_like_id(word: str) -> bool:
    """Return whether a word looks like a generated id, unlike a number, date or product name in a sentence."""
    return bool(_GENERATED_ID.search(word)) and not _SPOKEN_NUMBER.match(word) and not is_numbered_speaker(word)


def _are_distinct(entries: list[re.Match[str]]) -> bool:
    return len({entry["id"] for entry in entries}) > _MAJORITY * len(entries)


def _is_a_series(entries: list[re.Match[str]]) -> bool:
    """Return whether short codes number a list, unlike flights (KE017) and phone numbers (010 1234 5678)."""
    stems = {re.sub(r"\d", "", entry["id"]) for entry in entries}
    goes_on = all(entry["text"][:1].isdecimal() for entry in entries)
    return len(stems) < len(entries) and not goes_on


def _could_be_speech(entry: re.Match[str]) -> bool:
    """Return whether a lone entry may be speech, such as a code by itself or an account number."""
    if entry["id"][0] == "u" and entry["id"][1:].isdecimal():
        return False
    return not entry["text"].strip() or _ONLY_A_NUMBER.fullmatch(entry["id"]) is not None


class IdListFormat(NamedTuple):
    """Recognizes and reads one format that has an id and an utterance on each line."""

    entry: re.Pattern[str]
    """Matches one line, with the groups `id` and `text`."""

    def matches(self, context: ParseContext) -> bool:
        """Return whether the text is clearly a list in this format."""
        if not (
            most_lines_fit(context, lambda line: self._has_id(line, looks_like_id)) or self._has_counter_ids(context)
        ):
            return False
        entries = self._entries(context)
        lines = sample_lines(context)
        if self is not KSPON and sum(map(has_speaker_label, lines)) * 2 > len(lines):
            return False
        if self is not KSPON and len(entries) == 1 and _could_be_speech(entries[0]):
            return False
        if all(_SHORT_CODE.fullmatch(entry["id"]) for entry in entries) and not _is_a_series(entries):
            return False
        return _are_distinct(entries)

    def _has_counter_ids(self, context: ParseContext) -> bool:
        """Return whether every line has an id such as u1 or s02.

        In capitals, these would be speakers, quarters or paper sizes.
        """
        if not all(self._has_id(line, _COUNTER_ID.fullmatch) for line in context.opening_lines):
            return False
        ids = [_COUNTER_ID.fullmatch(entry["id"]) for entry in self._entries(context)]
        stems = {id["stem"].lower() for id in ids if id}
        return all(ids) and len(ids) == len(sample_lines(context)) and ("u" in stems or len(stems) < len(ids))

    def resembles(self, context: ParseContext) -> bool:
        """Return whether the lines could be read as this list, although their ids might be words."""
        return (
            len(context.lines) > 1
            and most_lines_fit(context, lambda line: self._has_id(line, _COULD_BE_ID.fullmatch))
            and _are_distinct(self._entries(context))
        )

    def _entries(self, context: ParseContext) -> list[re.Match[str]]:
        return [entry for line in sample_lines(context) if (entry := self.entry.fullmatch(line.text))]

    def _has_id(self, line: Line, is_id: Callable[[str], object]) -> bool:
        entry = self.entry.fullmatch(line.text)
        return entry is not None and bool(is_id(entry["id"]))

    def read(self, context: ParseContext) -> None:
        """Add an utterance for each line. They are built column by column, because test sets have very many lines."""
        # Character references stay as they are written, so that each text is one verbatim place.
        lines = numbered_lines(context.text.split("\n")) if "&#" in context.text else context.lines
        entry_of, has_a_code, is_chosen = self.entry.fullmatch, _HAS_A_CODE.search, bool(context.options.format)
        written_ids: list[str | None] = []
        texts: list[str] = []
        numbers, columns, places = [], [], []
        for line in lines:
            number, column, text, _ = line
            if (entry := entry_of(text)) and (id := entry["id"]) and (is_chosen or has_a_code(id)):
                skipped, text = entry.start("text"), entry["text"].rstrip()
            elif texts:
                skipped, id = 0, None
            else:
                continue
            start = context.offset_of(line) + skipped
            written_ids.append(id)
            texts.append(text)
            numbers.append(number)
            columns.append(column + skipped)
            places.append((0, len(text), start, start + len(text), number, 0))
        context.omit_title(lines[: len(lines) - len(texts)])
        none, nothing = repeat(None), repeat(())
        ids = _id_for_each_line(context, written_ids, numbers)
        context.extend(
            utterances_from_columns(texts, none, none, none, numbers, columns, ids, nothing, places, nothing, nothing)
        )


def _id_for_each_line(context: ParseContext, written: list[str | None], numbers: list[int]) -> list[str]:
    """Return an id for each line. A line without one gets the id of the line above, with a notice."""
    clipped = clip_ids(list(filter(None, written)))
    if len(clipped) == len(written):
        return clipped
    message = Message("This line has no id and was joined to the one above.")
    context.add_notice("line_without_id", message, numbers[written.index(None)])
    return [clipped[count - 1] for count in accumulate(int(id is not None) for id in written)]


KSPON = IdListFormat(regex(r"(?P<id>[^\n]{1,250}?\.(?i:pcm|wav|flac))\s*+::\s*+(?P<text>.*)"))
KALDI = IdListFormat(regex(rf'{_ID}(?:\s++|$|,\s*+(?P<quote>")?)(?P<text>.*)(?(quote)")'))
TRN = IdListFormat(regex(rf"(?P<text>.*)\({_ID}(?: -?\d++)?\)"))

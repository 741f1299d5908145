"""Read TalkBank's CHAT format.

Lines such as `*CHI:` are speech, `%` lines annotate them, and `@` lines describe the recording.
"""

import re

from cpcer_desktop.formats.parse_context import HEADER, MARKER, NOTE, Line, ParseContext
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.problems import InputError

_SIGNATURE = regex(r"@(?:UTF8|Begin|Participants:.*|Languages:.*)|%[a-z]{3,5}:\s.*", re.IGNORECASE)
_MAIN_TIER = regex(r"\*(?P<speaker>[^\s:*]{1,30}):(?!\*)")
_BULLET = regex(r"[\x15•·](?:%\w{3}:\"[^\"]{0,200}\"_)?(\d{1,10})_(\d{1,10})-?[\x15•·]")
_CODE = regex(
    r"\[[^\[\]]*+\]|(?<![^\s<])(?:&[=*{}][^\s>]*+|xxx|yyy|www|0[^\W\d][^\s>]*+|0|\([\d:.]*\.\d*+\))(?![^\s>])"
)
"""Matches remarks, events, unintelligible or omitted words, and pauses."""
_WORD_ANNOTATION = regex(r"(?<![^\s<])(?:&[-+~]?|\+[^\w\s]++)|(?<=\w)@[\w:$+&]++|(?<=\w)[:^]++|[<>()⌈⌉⌊⌋↑↓‡„]")
"""Matches what is added to spoken words: marks for fillers, fragments, special forms, lengthening and scope."""
_GAP = regex(r"\s{2,}")


def is_chat(context: ParseContext) -> bool:
    has_signature = any(_SIGNATURE.fullmatch(line.text) for line in context.opening_lines)
    return has_signature and any(_MAIN_TIER.match(line.text) for line in context.lines)


def read_chat(context: ParseContext) -> None:
    """Read the main tiers of a CHAT file. A line that starts no tier continues the one above."""
    turns: list[list[Line]] = []
    title: list[Line] = []
    omission_reason = None
    for line in context.lines:
        if _MAIN_TIER.match(line.text):
            turns.append([line])
            omission_reason = None
        elif omission_reason := {"@": HEADER, "%": NOTE}.get(line.text[0], omission_reason):
            context.omit([line], omission_reason)
        else:
            (turns[-1] if turns else title).append(line)
    if not turns:
        raise InputError("no_turns", Message("No line starts with * and a speaker. Choose another format."))
    context.omit_title(title)
    for turn in turns:
        _add_turn(context, turn)


def _add_turn(context: ParseContext, lines: list[Line]) -> None:
    colon = lines[0].text.index(":")
    label, lines = lines[0].part(1, colon), [lines[0].tail(colon + 1), *lines[1:]]
    bullets = [(line, bullet) for line in lines for bullet in _BULLET.finditer(line.text)]
    times = [line.part(bullet.start(1), bullet.end(2)) for line, bullet in bullets]
    start, end = (int(bullets[0][1][1]) / 1000, int(bullets[-1][1][2]) / 1000) if bullets else (None, None)
    speech = []
    for line in lines:
        line = line.sub(_BULLET, " ")
        context.omit((Line(line.number, 0, code) for code in _CODE.findall(line.text)), MARKER)
        speech.append(line.sub(_CODE, "").sub(_WORD_ANNOTATION, "").sub(_GAP, " "))
    context.add_lines(speech, label.text, start, end, label=label, times=times)

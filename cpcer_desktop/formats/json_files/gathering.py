"""The items of the JSON layouts whose speech is not one flat list.

Each function is given the whole file and the layout's list. It may write folded keys into the items, for what only
their surroundings know.
"""

from typing import Any

from cpcer_desktop.formats.json_files.syntax import listed, lookup
from cpcer_desktop.formats.patterns import regex
from cpcer_desktop.formats.times import parse_time

JOINS_PREVIOUS = "joinsprevious"
IS_MARKER = "ismarker"
_WORD_START = "▁"
_THOUSANDS = regex(r"[1-9]\d?,\d{3}")


def seconds(value: Any, per_second: int = 1) -> float | None:
    """A time given as a number, a string, or an object of seconds and nanoseconds."""
    if not isinstance(value, dict):
        written = str(value)
        return parse_time(written.replace(",", "") if _THOUSANDS.fullmatch(written) else written, per_second)
    whole, nanos = (parse_time(str(value.get(key) or 0)) for key in ("seconds", "nanos"))
    return None if whole is None or nanos is None or value.keys() - {"seconds", "nanos"} else whole + nanos / 1e9


def _with(items: list[Any], **shared: Any) -> list[Any]:
    for item in items:
        if isinstance(item, dict):
            item.update(shared)
    return items


def _words_or_whole(piece: Any) -> list[Any]:
    return listed(piece, "words") or ([piece] if lookup(piece, "transcript") is not None else [])


def daglo(_file: Any, results: list[Any]) -> list[Any]:
    return [item for result in results for item in _words_or_whole(result)]


def nikl(_file: Any, documents: list[Any]) -> list[Any]:
    return [
        item
        for number, document in enumerate(documents, 1)
        for item in _with(listed(document, "utterance"), sessionid=lookup(document, "id") or number)
    ]


def deepgram(_file: Any, channels: list[Any]) -> list[Any]:
    return [
        item
        for number, channel in enumerate(channels)
        for item in _with(_words_or_whole(lookup(channel, "alternatives.0")), channel=number)
    ]


def aws(file: Any, items: list[Any]) -> list[Any]:
    """Older files keep the speakers in a list of their own, where a word is known by its start."""
    speakers = {
        seconds(lookup(word, "start_time")): lookup(word, "speaker_label") or lookup(segment, "speaker_label")
        for segment in listed(file, "results.speaker_labels.segments")
        for word in listed(segment, "items")
    }
    for item in items:
        if lookup(item, "type") == "punctuation":
            item[JOINS_PREVIOUS] = True
        elif lookup(item, "speaker_label") is None:
            _with([item], speakerlabel=speakers.get(seconds(lookup(item, "start_time"))))
    return items


def google(_file: Any, results: list[Any]) -> list[Any]:
    """With diarization, a channel's last result holds every word of that channel again, with the speakers."""
    channels: dict[str, list[Any]] = {}
    for result in results:
        channel = str(lookup(result, "channelTag"))
        items = _with(_words_or_whole(lookup(result, "alternatives.0")), channel=channel)
        earlier = channels.setdefault(channel, [])
        if items and earlier and lookup(items[0], "speakerTag|speakerLabel") and _repeats(items[0], earlier[0]):
            earlier.clear()
        earlier += items
    words = [item for items in channels.values() for item in items]
    pieces = [word for word in words if isinstance(lookup(word, "word"), str)]
    if any(piece["word"].startswith(_WORD_START) for piece in pieces):
        for piece in pieces:
            piece[JOINS_PREVIOUS] = not piece["word"].startswith(_WORD_START)
            piece["word"] = piece["word"].removeprefix(_WORD_START)
    return words


def _repeats(word: Any, first_heard: Any) -> bool:
    again, first = (seconds(lookup(item, "startTime|startOffset")) or 0 for item in (word, first_heard))
    return again <= first or lookup(first_heard, "word") is None


def elevenlabs(_file: Any, words: list[Any]) -> list[Any]:
    _with([word for word in words if lookup(word, "type") == "audio_event"], **{IS_MARKER: True})
    return [word for word in words if lookup(word, "type") != "spacing"]

"""JSON and JSON Lines, read by the layout that fits."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from cpcer_desktop.core.problems import InputError
from cpcer_desktop.core.transcript import Utterance
from cpcer_desktop.formats.json_files.gathering import IS_MARKER, JOINS_PREVIOUS, seconds
from cpcer_desktop.formats.json_files.layouts import LAYOUTS, Layout
from cpcer_desktop.formats.json_files.side_files import missing_text_file
from cpcer_desktop.formats.json_files.syntax import Node, ParsedJson, listed, lookup
from cpcer_desktop.formats.reading import MARKER, Line, Reading
from cpcer_desktop.formats.research.id_lists import clip_ids
from cpcer_desktop.formats.text import compose
from cpcer_desktop.formats.words import JOINED, join_words
from cpcer_desktop.i18n import Message

_FAILED = ("fail", "error", "cancel", "timeout")
_UNFINISHED = (
    "queued",
    "upload",
    "waiting",
    "pending",
    "progress",
    "processing",
    "transcribing",
    "running",
    "requested",
    "started",
)
_GENERIC = LAYOUTS[-1]


def read_json(reading: Reading) -> str:
    """Returns the key of the layout that was used."""
    parsed = ParsedJson(reading.text)
    rows = [row for value in parsed.values for row in (value if isinstance(value, list) else [value])]
    is_whole = len(rows) == 1 and isinstance(rows[0], dict) and (rows[0] is parsed.values[0] or _holds_a_list(rows[0]))
    file = rows[0] if is_whole else {"rows": rows}
    _check_job(file)
    layout, items = _choose_layout(file, reading.options.format)
    if layout.gather:
        items = layout.gather(file, items)
    _ItemReader(reading, parsed, _with_chosen_keys(reading, layout, items)).read(items)
    return "jsonl" if layout is _GENERIC and len(parsed.values) > 1 else layout.key


def _holds_a_list(row: Node) -> bool:
    """True for a whole response that a script saved inside a list of one."""
    return any(listed(row, layout.items) for layout in LAYOUTS if not layout.needs or lookup(row, layout.needs))


def _with_chosen_keys(reading: Reading, layout: Layout, items: list[Any]) -> Layout:
    """A choice of columns picks keys too. It may be meant for a table on the other side, so it need not fit."""
    chosen: dict[str, Any] = {}
    for role, key in reading.options.columns:
        if not key or any(lookup(item, key) is not None for item in items):
            chosen[role] = key
        elif not key.isdecimal():
            text = Message("This JSON has no key “{name}”, so the usual one was read.", name=key)
            reading.notice("unknown_key", text)
    return replace(layout, **chosen)


def _check_job(file: Node) -> None:
    status = lookup(file, "status|result|TranscriptionJob.TranscriptionJobStatus")
    status = status if isinstance(status, str) and len(status.split()) == 1 else ""
    error = lookup(file, "error.message|error.code|error|err_msg")
    if error or any(word in status.lower() for word in _FAILED):
        text = Message(
            "The service reports that this job failed ({reason}). Run the recognition again.",
            reason=compose(str(error or lookup(file, "message") or status))[:200],
        )
        raise InputError("job_failed", text)
    running = file.get("done") is False or (lookup(file, "metadata.progressPercent") and "response" not in file)
    accepted = status == "SUCCEEDED" and "token" in file and "segments" not in file
    if running or accepted or any(word in status.lower() for word in _UNFINISHED):
        text = Message("This job had not finished when the file was saved. Download the result again once it is done.")
        raise InputError("job_unfinished", text)


def _choose_layout(file: Node, wanted: str | None) -> tuple[Layout, list[Any]]:
    forced = [layout for layout in LAYOUTS if layout.key == wanted and layout is not _GENERIC]
    empty = None
    for layout in forced or LAYOUTS:
        items = lookup(file, layout.items)
        if layout.key == "daglo" and isinstance(items, dict):
            items = [items]
        if not isinstance(items, list) or not (forced or not layout.needs or lookup(file, layout.needs) is not None):
            continue
        if items and (forced or _has_own_keys(layout, items)):
            return layout, items
        if not items and (not empty or layout is _GENERIC):
            empty = layout
    if lookup(file, "text") or (isinstance(lookup(file, "text|words"), str) and not empty):
        return _choose_layout({"rows": [file]}, None)
    if empty:
        return empty, []
    raise _no_speech()


def _has_own_keys(layout: Layout, items: list[Any]) -> bool:
    if layout.key == "seglst":  # Whisper's segments have `words` too, as a list
        return any(isinstance(lookup(item, "words"), str) and lookup(item, "text") is None for item in items)
    return not layout.item_needs or any(lookup(item, layout.item_needs) is not None for item in items)


def _no_speech() -> InputError:
    text = Message(
        "No speech was found in this JSON. It needs a list of objects with “text”, "
        "or the layout of a supported service. Export the transcript as TXT or SRT instead."
    )
    return InputError("unknown_json", text)


def _scalar(value: Any) -> str | None:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    return compose(str(int(value) if isinstance(value, float) and value.is_integer() else value)).strip()


class _ItemReader:
    def __init__(self, reading: Reading, parsed: ParsedJson, layout: Layout) -> None:
        self.reading = reading
        self.parsed = parsed
        self.layout = layout

    def read(self, items: list[Any]) -> None:
        items = [item for item in items if item is not None]
        if not all(isinstance(item, dict) for item in items):
            raise _no_speech()
        found = list(self._utterances(items))
        if not found and not all(item.get(IS_MARKER) for item in items):
            raise _no_speech()
        utterances = self._with_channels(found)
        if self.layout.id:
            utterances = self._with_ids(found)
        rows: list[tuple[Utterance, str | None]]
        if self.layout.words:
            rows = [(utterance, None) for utterance in join_words(utterances)]
        else:
            recordings = (_scalar(lookup(item, self.layout.recording)) for item, _ in found)
            rows = list(zip(utterances, recordings, strict=True))
        for utterance, recording in rows:
            self.reading.add(utterance, recording)
        self.reading.notice_unnamed([utterance for utterance, _ in rows])

    def _utterances(self, items: list[Node]) -> Iterator[tuple[Node, Utterance]]:
        layout = self.layout
        for item in items:
            line, column = self.reading.place(self.parsed.offset(item, f"{layout.text}|{layout.text_file}"))
            text = self._text(item, line)
            if text is None:
                message = Message("Some entries have no text and were passed over. The first is here.")
                self.reading.notice("missing_text", message, line)
            elif item.get(IS_MARKER):
                self.reading.omit([Line(line, column, text)], MARKER)
            else:
                start, end = self._time(item, layout.start, line), self._time(item, layout.end, line)
                if start is not None and (duration := self._time(item, layout.duration, line)) is not None:
                    end = round(start + duration, 6)
                text = JOINED + text if item.get(JOINS_PREVIOUS) else text
                yield item, Utterance(text, self._speaker(item), start, end, line, column)

    def _text(self, item: Node, line: int) -> str | None:
        value = lookup(item, self.layout.text)
        if isinstance(value, dict | list):
            raise InputError("unknown_json", _no_speech().text, line)
        if value is None and (name := _scalar(lookup(item, self.layout.text_file))):
            raise missing_text_file(name, line)
        if value is None and (words := [_scalar(lookup(word, "word|text")) for word in listed(item, "words")]):
            return " ".join(filter(None, words)) or None
        return _scalar(value)

    def _speaker(self, item: Node) -> str | None:
        for path in self.layout.speaker.split("|"):
            value = lookup(item, path)
            if name := _scalar(lookup(value, "label|id|name") if isinstance(value, dict) else value):
                return name
        return None

    def _time(self, item: Node, paths: str, line: int) -> float | None:
        value = lookup(item, paths)
        if value is None or value == "":
            return None
        if (time := seconds(value, self.layout.per_second)) is None:
            self.reading.notice_unreadable_time(compose(str(value)), line)
        return time

    def _with_channels(self, found: list[tuple[Node, Utterance]]) -> list[Utterance]:
        """Channels are recognized apart, so each has speakers of its own."""
        channels = [_scalar(lookup(item, self.layout.channel)) for item, _ in found]
        if len(set(channels) - {None}) < 2:
            return [utterance for _, utterance in found]
        return [
            utterance._replace(speaker=f"channel {channel} {utterance.speaker or ''}")
            for (_, utterance), channel in zip(found, channels, strict=True)
        ]

    def _with_ids(self, found: list[tuple[Node, Utterance]]) -> list[Utterance]:
        ids = clip_ids([_scalar(lookup(item, self.layout.id)) or "" for item, _ in found])
        utterances = []
        for (item, utterance), id in zip(found, ids, strict=True):
            offset = _scalar(item.get("offset") or None)
            utterances.append(utterance._replace(id=f"{id}@{offset}" if offset else id))
            if self.layout.text.startswith("text") and {"text", "predtext"} <= item.keys():
                text = Message("“text” was read. To score “pred_text” instead, use --columns text=pred_text.")
                self.reading.notice("other_text_field", text, utterance.line)
        return utterances

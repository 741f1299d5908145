"""Turn the items of a JSON layout into utterances, with their speakers, channels and word times."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, combinations, compress, pairwise, repeat, starmap
from operator import sub
from typing import Any

from cpcer_desktop.formats.json_files import json_parser
from cpcer_desktop.formats.json_files.json_parser import (
    JsonItems,
    JsonObject,
    ParsedJson,
    column_seconds,
    ends_from_durations,
    lookup,
    lookup_list,
    scalar_texts,
)
from cpcer_desktop.formats.json_files.vendors import (
    GENERIC_LAYOUT_KEY,
    IS_MARKER,
    JOINS_PREVIOUS,
    JsonLayout,
    JsonResponse,
    find_responses,
    missing_text_file_error,
    no_speech_error,
)
from cpcer_desktop.formats.parse_context import MARKER, NO_SPACE_BEFORE, Line, ParseContext, join_words
from cpcer_desktop.formats.research.id_lists import clip_ids
from cpcer_desktop.formats.times import MIN_PACE_IN_MILLISECONDS, speech_pace
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.transcript import (
    Places,
    Utterance,
    WordTime,
    concatenate,
    utterances_from_columns,
    word_times_from_rows,
)

WORD_TEXT = "punctuated_word|word|displayText|text|content|2"
"""The paths of a word's text. The last is for CLOVA, whose words are lists of start, end and text."""

_WORD_WITHOUT_PUNCTUATION = regex(r"\w(?:.*\w)?")
_LONGEST_SKIP = 40
_EARLY_SECONDS = 0.01

LocatedWord = tuple[int, int, int]
"""The index of an entry in a word list, and its start and end offset in an utterance's text."""


class WordList:
    """The texts and times of the words that a layout lists beside an utterance's text.

    An entry that is not a word has an empty text.
    """

    def __init__(self, words: list[Any], layout: JsonLayout, per_second: int) -> None:
        items = JsonItems(words if set(map(type, words)) <= {dict} else list(map(_as_object, words)))
        self.texts = [(text or "").strip().lower() for text in scalar_texts(items.values(WORD_TEXT))]
        paths = f"{layout.start}|0", f"{layout.end}|1", layout.duration
        self.starts, ends, durations = (column_seconds(items.values(path), per_second) for path in paths)
        self.ends = ends_from_durations(self.starts, ends, durations)

    def locate(self, text: str, numbers: Iterable[int]) -> Iterator[LocatedWord]:
        """Yield the position in the text of each word with these indexes.

        Lists differ from the text in case and punctuation, so a word that is not found is skipped.
        """
        folded = text.lower() if len(text.lower()) == len(text) else text
        position = 0
        for number in numbers:
            written = self.texts[number]
            reach = position + len(written) + _LONGEST_SKIP
            start = folded.find(written, position, reach) if written else -1
            core = None if 0 <= start <= position + 1 else _WORD_WITHOUT_PUNCTUATION.search(written)
            if core and 0 <= (sooner := folded.find(core[0], position, reach)) < (reach if start < 0 else start):
                start, written = sooner, core[0]
            if start >= 0:
                position = start + len(written)
                yield number, start, position

    def word_times(self, text: str, numbers: Iterable[int]) -> tuple[WordTime, ...]:
        """Return the word times of a text.

        A word without a time, such as a numeral in WhisperX, gets the gap between its neighbours.
        """
        timed: list[tuple[int, float, float | None]] = []
        untimed: list[tuple[int, float]] = []
        for word, offset, _ in self.locate(text, numbers):
            if (start := self.starts[word]) is not None:
                timed += [(*pending, start) for pending in untimed] + [(offset, start, self.ends[word])]
                untimed = []
            elif (
                timed
                and (previous_end := timed[-1][2]) is not None
                and _WORD_WITHOUT_PUNCTUATION.search(self.texts[word])
            ):
                untimed.append((offset, previous_end))
        return word_times_from_rows([*timed, *((*pending, None) for pending in untimed)])

    def indexes_by_utterance(self, starts: list[float | None]) -> list[list[int]]:
        """Return, for utterances with these start times, the indexes of the words that begin during each."""
        shares: list[list[int]] = [[] for _ in starts]
        order = sorted((start - _EARLY_SECONDS, index) for index, start in enumerate(starts) if start is not None)
        rank = 0
        for number, start in enumerate(self.starts if order else ()):
            if start is not None:
                rank = max(bisect_right(order, (start, len(starts))) - 1, 0)
            shares[order[rank][1]].append(number)
        return shares


def _as_object(word: Any) -> JsonObject:
    if isinstance(word, list):
        return dict(zip("012", word, strict=False))
    return word if isinstance(word, dict) else {}


_COMPARED_CHANNELS, _COMPARED_LETTERS = 8, 5000
_MIN_COMPARED_LETTERS = 20
_SIMILAR_CHANNELS_RATIO = 0.85


def label_by_channel(
    context: ParseContext, utterances: list[Utterance], channels: list[str | None]
) -> tuple[list[Utterance], list[bool]]:
    """Return the utterances with their audio channel in the speaker's name, and which of them were kept.

    Channels are recognized separately, so each has its own speakers. A copy of another channel is dropped.
    """
    by_channel: dict[str | None, list[Utterance]] = {}
    for utterance, channel in zip(utterances, channels, strict=True):
        by_channel.setdefault(channel, []).append(utterance)
    copies = set()
    for first, second in combinations(list(by_channel)[:_COMPARED_CHANNELS], 2):
        if (
            first not in copies
            and second not in copies
            and _is_duplicate_channel(context, by_channel[first], by_channel[second])
        ):
            copies.add(second)
    kept = [channel not in copies for channel in channels]
    named = [
        utterance._replace(speaker=f"channel {channel} {utterance.speaker or ''}".rstrip())
        if len(by_channel) - len(copies) > 1
        else utterance
        for utterance, channel in zip(utterances, channels, strict=True)
        if channel not in copies
    ]
    return named, kept


def _is_duplicate_channel(context: ParseContext, first: list[Utterance], second: list[Utterance]) -> bool:
    """Return whether the second channel is an exact copy of the first, and add a notice if they are alike.

    A mono recording that was saved as stereo is recognized twice.
    """
    from rapidfuzz.distance import Indel

    if [(utterance.text, utterance.start) for utterance in first] == [
        (utterance.text, utterance.start) for utterance in second
    ] and first[0].start is not None:
        context.omit(
            (Line(utterance.line, 0, utterance.text.removeprefix(NO_SPACE_BEFORE)) for utterance in second),
            Message("Copy of another channel"),
        )
        message = Message("Two audio channels hold exactly the same speech, so only the first is scored.")
        context.add_notice("identical_channels", message, second[0].line)
        return True
    first_text, second_text = (
        "".join(utterance.text for utterance in channel)[:_COMPARED_LETTERS] for channel in (first, second)
    )
    if first_text == second_text or (
        len(first_text) >= _MIN_COMPARED_LETTERS
        and Indel.normalized_similarity(first_text, second_text) > _SIMILAR_CHANNELS_RATIO
    ):
        message = Message(
            "Two audio channels hold nearly the same speech, and both are scored. "
            "Recognize the recording again as one channel."
        )
        context.add_notice("identical_channels", message, second[0].line)
    return False


_MILLISECONDS = 1000


def read_json(context: ParseContext) -> str:
    """Read JSON or JSON Lines, and return the key of the layout that was used."""
    parsed, responses = _parse_responses(context)
    context.escaping = "json"
    key = GENERIC_LAYOUT_KEY
    for response in responses:
        key = response.layout.key
        context.columns = response.columns
        if notice := response.notice:
            context.add_notice(notice.code, notice.text)
        for role, name in context.options.columns:
            if (
                getattr(response.layout, role) != name
                and not name.isdecimal()
                and not (role == "text" and (response.columns or "." in name))
            ):
                message = Message("This JSON has no key “{name}”, so the usual one was read.", name=name)
                context.add_notice("unknown_key", message)
        ItemReader(context, parsed, response).read()
    return "jsonl" if key == GENERIC_LAYOUT_KEY and len(parsed.values) > 1 else key


def _parse_responses(context: ParseContext) -> tuple[ParsedJson, Iterable[JsonResponse]]:
    """Parse the text and find its responses.

    Words that only give times to a segment's text make up most of a file, so their positions are skipped where
    possible.
    """
    if '"word"' in context.text and '"segments"' in context.text:
        parsed = ParsedJson(context.text, skips_word_positions=True)
        responses = list(find_responses(parsed, context.options))
        if not any(None in response.items.column(response.layout.text)[1] for response in responses):
            return parsed, responses
    parsed = ParsedJson(context.text)
    return parsed, find_responses(parsed, context.options)


def speaker_paths(paths: str) -> str:
    """Return the paths, extended to look inside a speaker that is an object with a label, an id or a name."""
    return "|".join(f"{path}|{path}.label|{path}.id|{path}.name" for path in paths.split("|") if path)


class ItemReader:
    """Converts the items of one JSON response to utterances.

    After construction, `items` holds only the items with speech, and `utterances` has one utterance for each.
    """

    def __init__(self, context: ParseContext, parsed: ParsedJson, response: JsonResponse) -> None:
        self.context = context
        self.parsed = parsed
        self.file, self.layout, self.items, self.recording, *_ = response
        self.per_second = self.layout.per_second
        texts, self.lines, places = self._texts()
        speakers, labels = self.items.column(speaker_paths(self.layout.speaker), scalars=True)
        starts, ends, time_members = self._times(texts)
        self.utterances = utterances_from_columns(
            texts,
            json_parser.trimmed_texts(speakers),
            starts,
            ends,
            self.lines,
            repeat(0),
            self._ids(),
            self._word_times(texts, starts),
            places,
            json_parser.member_spans(parsed, labels),
            json_parser.member_spans(parsed, *time_members),
        )

    def read(self) -> None:
        """Add the utterances to the context, grouped by recording and with single words joined into turns."""
        utterances = self.utterances
        if JOINS_PREVIOUS in self.items.keys:
            utterances = [
                utterance._replace(text=NO_SPACE_BEFORE + utterance.text) if joins else utterance
                for utterance, joins in zip(utterances, self.items.values(JOINS_PREVIOUS), strict=True)
            ]
        recordings = self._names(self.layout.recording)
        channels = self._names(self.layout.channel)
        if len(set(channels) - {None}) > 1:
            utterances, kept = label_by_channel(self.context, utterances, channels)
            recordings = list(compress(recordings, kept))
        grouped: dict[str | None, list[Utterance]] = {}
        if len(set(recordings)) < 2:
            grouped[recordings[0] if recordings else None] = utterances
        else:
            for utterance, recording in zip(utterances, recordings, strict=True):
                grouped.setdefault(recording, []).append(utterance)
        for recording, members in grouped.items():
            grouped[recording] = list(join_words(members)) if self.layout.words else members
            self.context.extend(grouped[recording], recording or self.recording)
        self.context.report_missing_speakers([utterance for members in grouped.values() for utterance in members])

    def _names(self, paths: str) -> list[str | None]:
        return json_parser.trimmed_texts(self.items.column(paths, scalars=True)[0])

    def _line(self, item: JsonObject) -> int:
        return self.context.line_and_column(self.parsed.position(item))[0]

    def _texts(self) -> tuple[list[str], list[int], list[Places]]:
        """Return the items' texts, lines and places, after reporting and removing the items without speech."""
        written, members = self.items.column(self.layout.text)
        texts = json_parser.scalar_texts(written)
        joined: dict[int, Utterance] = {}
        if None in texts or IS_MARKER in self.items.keys:
            nodes = self.items.nodes
            item_texts = [self._text(*entry, joined) for entry in zip(nodes, written, texts, strict=True)]
            kept = [text is not None for text in item_texts]
            if not any(kept) and not all(item.get(IS_MARKER) for item in nodes):
                raise no_speech_error()
            texts, members = list(compress(item_texts, kept)), list(compress(members, kept))
            self.items = JsonItems(list(compress(nodes, kept)))
        texts, lines, places = json_parser.texts_with_places(
            self.context, self.parsed, texts, members, self.layout.padding
        )
        for index, item in enumerate(self.items.nodes if joined else ()):
            if words := joined.get(id(item)):
                lines[index], places[index] = words.line, words.places
        return texts, lines, places

    def _text(self, item: JsonObject, written: Any, text: str | None, joined: dict[int, Utterance]) -> str | None:
        if isinstance(written, dict | list):
            raise no_speech_error(self._line(item))
        if written is None and (name := json_parser.scalar_text(lookup(item, self.layout.text_file))):
            raise missing_text_file_error(name, self._line(item))
        if written is None and (words := self._joined_words(item)):
            joined[id(item)], text = words, words.text
        if text is None:
            message = Message("Some entries have no text and were passed over. The first is here.")
            self.context.add_notice("missing_text", message, self._line(item))
        elif item.get(IS_MARKER):
            self.context.omit([Line(self._line(item), 0, text.strip())], MARKER)
            return None
        return text

    def _joined_words(self, item: JsonObject) -> Utterance | None:
        """Return the joined words of an item that has only a list of words, or `None`."""
        written, members = JsonItems([word for word in lookup_list(item, "words") if isinstance(word, dict)]).column(
            WORD_TEXT
        )
        texts = [text or "" for text in json_parser.scalar_texts(written)]
        words = zip(*json_parser.texts_with_places(self.context, self.parsed, texts, members), strict=True)
        parts = [Utterance(text, line=line, places=places) for text, line, places in words if text]
        return concatenate(parts) if parts else None

    def _times(self, texts: list[str]) -> tuple[list[Any], list[Any], list[list[int | None]]]:
        columns = [self.items.column(paths) for paths in (self.layout.start, self.layout.end, self.layout.duration)]
        if self.layout.key == GENERIC_LAYOUT_KEY and self.per_second == 1:
            self._infer_unit(columns[0][0], columns[1][0], texts)
        starts, ends, durations = (self._seconds(written) for written, _ in columns)
        return starts, json_parser.ends_from_durations(starts, ends, durations), [members for _, members in columns]

    def _seconds(self, written: list[Any]) -> list[float | None]:
        if written.count(None) == len(written):
            return written
        converted = json_parser.column_seconds(written, self.per_second)
        if converted.count(None) > written.count(None):
            for value, time, line in zip(written, converted, self.lines, strict=True):
                if time is None and value not in (None, ""):
                    self.context.report_unreadable_time(json_parser.scalar_text(value) or "…", line)
        return converted

    def _infer_unit(self, starts: list[Any], ends: list[Any], texts: list[str]) -> None:
        """Switch to milliseconds if the times are whole numbers that as seconds would make the speech too slow."""
        has_ends = None not in ends
        if not all(str(time).removesuffix(".0").isdecimal() for time in (*starts, *(ends if has_ends else ()))):
            return
        begun, ended = (
            json_parser.column_seconds(starts, 1),
            json_parser.column_seconds(ends if has_ends else starts[1:], 1),
        )
        if not ended or None in begun or None in ended or max(filter(None, ended), default=0) < _MILLISECONDS:
            return
        if (speech_pace(zip(map(sub, ended, begun), map(len, texts), strict=False)) or 0) > MIN_PACE_IN_MILLISECONDS:
            self.per_second = _MILLISECONDS
            if not has_ends:
                text = Message("The times have no unit. By the pace of the speech they were read as milliseconds.")
                self.context.add_notice("milliseconds_guessed", text, self.lines[0])

    def _word_times(self, texts: list[str], starts: list[float | None]) -> list[tuple[WordTime, ...]]:
        lists = self.items.values(self.layout.word_list)
        if list in map(type, lists):
            lists = [words if isinstance(words, list) else [] for words in lists]
            item_words = WordList(list(chain.from_iterable(lists)), self.layout, self.per_second)
            return list(
                map(item_words.word_times, texts, starmap(range, pairwise(accumulate(map(len, lists), initial=0))))
            )
        if self.layout.words or not (words := lookup_list(self.file, self.layout.all_words)):
            return [()] * len(texts)
        all_words = WordList(words, self.layout, self.per_second)
        return list(map(all_words.word_times, texts, all_words.indexes_by_utterance(starts)))

    def _ids(self) -> list[str | None]:
        if not self.layout.id:
            return [None] * len(self.lines)
        if self.layout.text.startswith("text") and {"text", "predtext"} <= self.items.keys:
            message = Message("“text” was read. To score “pred_text” instead, choose it as the text column.")
            self.context.add_notice("other_text_field", message, self.lines[0])
        return [*clip_ids_with_offsets(self._names(self.layout.id), self._names("offset"))]


def clip_ids_with_offsets(paths: list[str | None], offsets: list[str | None]) -> list[str]:
    """Return an id for each clip, adding its offset, since a manifest may list several segments of one file."""
    ids = clip_ids([path or "" for path in paths])
    return [id if offset in (None, "0") else f"{id}@{offset}" for id, offset in zip(ids, offsets, strict=True)]

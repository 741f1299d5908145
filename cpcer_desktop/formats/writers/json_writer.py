"""Write corrections into JSON, including the word lists and full texts that repeat the speech."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from cpcer_desktop.formats.document import Document, ReadOptions, Source, all_utterances
from cpcer_desktop.formats.json_files.json_parser import JSON_STRING, JsonItems, ParsedJson
from cpcer_desktop.formats.json_files.json_reader import WORD_TEXT, ItemReader, WordList, speaker_paths
from cpcer_desktop.formats.json_files.vendors import JOINS_PREVIOUS, JsonLayout, find_responses, gather_monologues
from cpcer_desktop.formats.parse_context import ParseContext
from cpcer_desktop.formats.writers.revisions import RevisedWord, Revision, SpeakerPart, word_spans
from cpcer_desktop.formats.writers.splices import (
    Escape,
    Span,
    Splice,
    WordSplicer,
    apply_splices,
    format_time_like,
    split_time_range,
)
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.transcript import Place, Utterance, each_place, source_range

_NEXT_BRACKET = regex(rf'(?s)(?:[^"{{}}\[\]]++|{JSON_STRING})*+([{{}}\[\]])')
_SPACE_ENTRY = regex(r'"(?:text|value)"\s*:\s*" "')
TOP_LEVEL = -1


class JsonContainers:
    """The positions and nesting of the objects and lists in a JSON text.

    Each container is identified by the position of its opening bracket. The parent of the outermost ones is
    `TOP_LEVEL`.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.ends: dict[int, int] = {}
        self.parents: dict[int, int] = {}
        self.children: dict[int, list[int]] = {}
        opened, position = [TOP_LEVEL], 0
        while bracket := _NEXT_BRACKET.match(text, position):
            position = bracket.end()
            if bracket[1] in "{[":
                self.parents[position - 1] = opened[-1]
                self.children.setdefault(opened[-1], []).append(position - 1)
                opened.append(position - 1)
            else:
                self.ends[opened.pop()] = position
        self._openings = list(self.parents)

    def innermost_at(self, position: int) -> int:
        """Return the innermost container that holds a position."""
        container = self._openings[bisect_left(self._openings, position) - 1]
        while container != TOP_LEVEL and self.ends[container] <= position:
            container = self.parents[container]
        return container

    def span(self, container: int) -> Span:
        return container, self.ends[container]

    def separator(self, parent: int) -> str:
        """Return the text that separates two entries of a list."""
        if len(entries := self.children[parent]) > 1:
            return self.text[self.ends[entries[0]] : entries[1]]
        return "\n" if parent == TOP_LEVEL else "," + (self.text[parent + 1 : entries[0]] or " ")

    def splices(self, replaced: Mapping[int, list[str]]) -> Iterator[Splice]:
        """Yield the splices that replace each of these entries by any number of entries, or remove it."""
        for parent in {self.parents[entry] for entry in replaced}:
            yield from self._list_splices(self.children[parent], self.separator(parent), replaced)

    def _list_splices(self, entries: list[int], gap: str, replaced: Mapping[int, list[str]]) -> Iterator[Splice]:
        # Some services list the spaces between words too, so a word is added or removed with a space entry.
        spaces = {entry for entry in entries if _SPACE_ENTRY.search(self.text, *self.span(entry))} - replaced.keys()
        if spaces and self.text.find("[", *self.span(min(spaces))) < 0:
            gap = f"{gap}{self.text[slice(*self.span(min(spaces)))]}{gap}"
        else:
            spaces = set()
        removed = {entry for entry in entries if replaced.get(entry) == []}
        removed |= {after for entry, after in pairwise(entries) if entry in removed and after in spaces}
        last_kept = max((index for index, entry in enumerate(entries) if entry not in removed), default=0)
        for index, entry in enumerate(entries):
            if entry in removed and index < last_kept:
                yield Splice(entry, entries[index + 1])
            elif entry in removed:
                yield Splice(self.ends[entries[index - 1]] if index else entry, self.ends[entry])
            elif entry in replaced:
                yield Splice(*self.span(entry), gap.join(replaced[entry]))


_SCALAR = regex(rf"{JSON_STRING}|[-+.\w]++")


class JsonEntry(NamedTuple):
    """An entry of a JSON list and its container: an object, or CLOVA's list of start, end and word."""

    value: Any
    container: int


class EntryWriter:
    """Makes the splices that change the text, the speaker or the times of one entry of a JSON list."""

    def __init__(
        self, parsed: ParsedJson, containers: JsonContainers, layout: JsonLayout, per_second: int, escape: Escape
    ) -> None:
        self.parsed = parsed
        self.text = parsed.text
        self.containers = containers
        self.layout = layout
        self.per_second = per_second
        self.escape = escape
        self.speaker_examples: dict[str | None, JsonEntry] = {}
        """One entry for each speaker, from which the way of writing that speaker is copied."""

    def value_spans(self, entry: JsonEntry, paths: str) -> list[Span]:
        """Return the spans, quotes included, of the values that the entry itself has at any of the paths."""
        start, end = self.containers.span(entry.container)
        if isinstance(entry.value, list):
            scalars = [scalar.span() for scalar in _SCALAR.finditer(self.text, start, end)]
            return [span for index, span in enumerate(scalars) if str(index) in paths.split("|")]
        items = JsonItems([entry.value])
        numbers = (items.column(path)[1][0] for path in paths.split("|"))
        spans = (self._span(number) for number in dict.fromkeys(numbers) if number is not None)
        return [span for span in spans if start < span[0] < end]

    def _span(self, member: int) -> Span:
        start, end = self.parsed.starts[member], self.parsed.ends[member]
        return (start, end) if start < end else self.containers.span(start)

    def list_entries(self, owner: Any, paths: str) -> list[JsonEntry]:
        """Return the entries of the list that `owner` has at one of the paths."""
        (values,), (member,) = JsonItems([owner]).column(paths)
        children = self.containers.children.get(self.parsed.starts[member], []) if member is not None else []
        return (
            list(map(JsonEntry, values, children)) if isinstance(values, list) and len(values) == len(children) else []
        )

    def string_splice(self, span: Span, new: str) -> Splice:
        """Return the splice that replaces a string, keeping the spaces or padding around its old text."""
        old = str(json.loads(self.text[slice(*span)], strict=False))
        core = old.strip().lstrip(self.layout.padding)
        front, _, back = old.partition(core) if core else ("", "", "")
        return Splice(*span, f'"{self.escape(front + new + back if new else "", span[0])}"')

    def time_splices(self, entry: JsonEntry, start: float | None, end: float | None) -> Iterator[Splice]:
        """Yield the splices that give an entry a new start, end and duration."""
        duration = None if start is None or end is None else end - start
        layout = self.layout
        for paths, time in ((f"{layout.start}|0", start), (f"{layout.end}|1", end), (layout.duration, duration)):
            for span in self._scalar_spans(entry, paths):
                written = self.text[slice(*span)]
                if time is not None:
                    has_unit = written.rstrip('"')[-1:].isalpha()
                    yield Splice(*span, format_time_like(written, time, 1 if has_unit else self.per_second))

    def _scalar_spans(self, entry: JsonEntry, paths: str) -> list[Span]:
        return [span for span in self.value_spans(entry, paths) if self.text[span[0]] not in "{["]

    def speaker_splices(self, entry: JsonEntry, speaker: str | None, *, adds: bool) -> list[Splice]:
        """Return the splices that give an entry a speaker. With `adds`, a missing speaker key is added."""
        keys = [path.partition(".")[0] for path in f"{self.layout.speaker}|{self.layout.channel}".split("|")]
        keys = [key for key in dict.fromkeys(keys) if key and not self.layout.text.startswith(f"{key}.")]
        if example := self.speaker_examples.get(speaker):
            pairs = [(self.value_spans(entry, key), self.value_spans(example, key)) for key in keys]
            copied = [
                Splice(*entry_spans[0], self.text[slice(*example_spans[0])])
                for entry_spans, example_spans in pairs
                if entry_spans and example_spans
            ]
            if copied and speaker is not None:
                return copied
        if spans := self._scalar_spans(entry, speaker_paths(self.layout.speaker)):
            return [Splice(*span, self.speaker_value(speaker, self.text[span[0]])) for span in spans[:1]]
        if not adds or not isinstance(entry.value, dict):
            return []
        key = self.layout.speaker.partition("|")[0]
        member = f'"{key.rpartition(".")[2]}": {self.speaker_value(speaker, "")}'
        if "." not in key:
            return [Splice(entry.container + 1, entry.container + 1, f"{member}, ")]
        if self.layout.text.startswith(key.rpartition(".")[0]):
            return [Splice(span[1], span[1], f", {member}") for span in self.value_spans(entry, self.layout.text)[:1]]
        return [Splice(entry.container + 1, entry.container + 1, f'"{key.partition(".")[0]}": {{{member}}}, ')]

    def speaker_value(self, speaker: str | None, old: str) -> str:
        return speaker_json_value(speaker, old, self.escape)


def speaker_json_value(speaker: str | None, old: str, escape: Escape) -> str:
    """Return a speaker as a JSON value. If the old value was a number, it stays one where possible."""
    if speaker is None:
        return "null"
    is_number = (
        old[:1].isdecimal() and speaker.isascii() and speaker.isdecimal() and (speaker == "0" or speaker[0] != "0")
    )
    return speaker if is_number else f'"{escape(speaker, 0)}"'


_FULL_TEXT = regex(rf'(?is)"(?:text|text_?edited|transcript|display|lexical|itn|masked_?itn)"\s*+:\s*+({JSON_STRING})')


def json_splices(
    text: str, document: Document, options: ReadOptions, revisions: Iterable[Revision], escape: Escape
) -> list[Splice]:
    """Return the splices that write revisions into a JSON text."""
    parsed, containers = ParsedJson(text), JsonContainers(text)
    scratch = ParseContext(Source(text), options)
    revisions = list(revisions)
    splices = []
    for response in find_responses(parsed, options):
        writer = _ItemWriter(ItemReader(scratch, parsed, response), containers, document, escape)
        for revision in revisions:
            writer.revise(revision)
        splices += writer.splices()
    return splices


class _ItemWriter:
    """Collects the changes to the items of one JSON response, and to the other copies of their speech."""

    def __init__(self, reader: ItemReader, containers: JsonContainers, document: Document, escape: Escape) -> None:
        self.reader = reader
        self.text, self.layout, self.containers = containers.text, reader.layout, containers
        self.writer = EntryWriter(reader.parsed, containers, reader.layout, reader.per_second, escape)
        self.entries = [
            JsonEntry(item, containers.innermost_at(reader.parsed.position(item))) for item in reader.items.nodes
        ]
        self._utterance_by_entry = dict(
            zip((entry.container for entry in self.entries), reader.utterances, strict=True)
        )
        self._order = sorted(range(len(self.entries)), key=lambda index: self.entries[index].container)
        self._openings = [self.entries[index].container for index in self._order]
        for utterance in all_utterances(document):
            if utterance.places and (index := self._item_at(source_range(utterance.places)[0])) is not None:
                self.writer.speaker_examples.setdefault(utterance.speaker, self.entries[index])
        all_words = [] if self.layout.words else self.writer.list_entries(reader.file, self.layout.all_words)
        starts = [utterance.start for utterance in reader.utterances]
        shares = self._word_list(all_words).indexes_by_utterance(starts) if all_words else []
        self._words_elsewhere = {
            index: [all_words[word_index] for word_index in share] for index, share in enumerate(shares)
        }
        self._replaced: dict[int, list[str]] = {}
        self._new_texts: dict[int, str] = {}
        self._new_speakers: dict[int, list[str | None]] = {}

    def _word_list(self, entries: list[JsonEntry]) -> WordList:
        return WordList([entry.value for entry in entries], self.layout, self.reader.per_second)

    def _item_at(self, position: int) -> int | None:
        rank = bisect_right(self._openings, position) - 1
        return self._order[rank] if rank >= 0 and position < self.containers.ends[self._openings[rank]] else None

    def revise(self, revision: Revision) -> None:
        utterance = revision.utterance
        items: list[tuple[int, list[Place]]] = [
            (index, list(places))
            for index, places in groupby(each_place(utterance.places), key=lambda place: self._item_at(place.start))
            if index is not None
        ]
        if not self.layout.words:
            for index, _ in items:
                self._revise_segment(index, revision)
            return
        items = [(index, places) for index, places in items if places[0].length]
        spans = [(places[0].offset, places[-1].offset + places[-1].length) for _, places in items]
        for (index, _), (start, end), words in zip(items, spans, revision.words_by_piece(spans), strict=True):
            old = utterance.text[start:end]
            if words == [RevisedWord(word, utterance.speaker) for word in old.split()]:
                continue
            self._new_texts[index] = " ".join(word.text for word in words)
            if " " in old and words:  # a whole transcript, where a service gave no words
                item_utterance = self.reader.utterances[index]._replace(speaker=utterance.speaker)
                slots = [words, *([] for _ in old.split()[1:])]
                self._revise_segment(index, Revision(item_utterance, word_spans(item_utterance.text), slots))
            else:
                entry = self.entries[index]
                if (
                    self.layout.gather is gather_monologues
                ):  # The speaker is the monologue's, which is divided afterwards.
                    self._new_speakers[entry.container] = [word.speaker for word in words]
                    words[:] = [word._replace(speaker=utterance.speaker) for word in words]
                self._replaced[entry.container] = self._word_copies(entry, old, words, utterance.speaker, is_item=True)

    def _revise_segment(self, index: int, revision: Revision) -> None:
        entry, parts = self.entries[index], revision.parts()
        self._new_texts[index] = " ".join(word.text for word in revision.words)
        segment_words = self.writer.list_entries(entry.value, self.layout.word_list)
        self._replaced[entry.container] = [
            apply_splices(
                self.text,
                self._segment_splices(entry, revision, part, segment_words),
                self.containers.span(entry.container),
            )
            for part in parts
        ]
        if (elsewhere := self._words_elsewhere.get(index)) and elsewhere != segment_words:
            self._replaced |= self._revise_word_list(revision, elsewhere)

    def _segment_splices(
        self, entry: JsonEntry, revision: Revision, part: SpeakerPart, words: list[JsonEntry]
    ) -> Iterator[Splice]:
        utterance = revision.utterance
        if members := [span for span in self.writer.value_spans(entry, self.layout.text) if self.text[span[0]] != "n"]:
            if self.text[members[0][0]] == '"':
                yield from WordSplicer(self.text, utterance, self.writer.escape).splices_keeping_only(
                    revision.spans, part.slots
                )
            else:
                yield self.writer.string_splice(members[0], " ".join(part.words))
        inner = {word.container for word in words}
        for copy in _FULL_TEXT.finditer(self.text, *self.containers.span(entry.container)):
            is_apart = copy.span(1) not in members[:1] and self.containers.innermost_at(copy.start()) not in inner
            if is_apart and utterance.text and _decode_without_spaces(copy[1]) == "".join(utterance.text.split()):
                yield self.writer.string_splice(copy.span(1), " ".join(part.words))
        if part.speaker != utterance.speaker:
            yield from self.writer.speaker_splices(entry, part.speaker, adds=True)
        if (part.start, part.end) != (utterance.start, utterance.end):
            yield from self.writer.time_splices(entry, part.start, part.end)
        if words:
            kept = (part.slots.get(slot, ()) for slot in range(len(revision.spans)))
            part_revision = replace(
                revision, slots=[[RevisedWord(word, part.speaker) for word in slot] for slot in kept]
            )
            yield from self.containers.splices(self._revise_word_list(part_revision, words))

    def _revise_word_list(self, revision: Revision, entries: list[JsonEntry]) -> dict[int, list[str]]:
        """Return the replacements for the entries of a word list that repeats the utterance."""
        utterance = revision.utterance
        located = list(self._word_list(entries).locate(utterance.text, range(len(entries))))
        replaced = {}
        for (number, start, end), new in zip(
            located, revision.words_by_piece([word[1:] for word in located]), strict=True
        ):
            entry, old = entries[number], utterance.text[start:end]
            if new != [RevisedWord(piece, utterance.speaker) for piece in old.split()]:
                replaced[entry.container] = self._word_copies(entry, old, new, utterance.speaker, is_item=False)
        return replaced

    def _word_copies(
        self, entry: JsonEntry, old: str, words: list[RevisedWord], speaker: str | None, *, is_item: bool
    ) -> list[str]:
        """Return a copy of a word's entry for each new word, with its text, speaker and times filled in."""
        texts = self.writer.value_spans(entry, self.layout.text if is_item else WORD_TEXT)
        word_list = self._word_list([entry])
        times = split_time_range(word_list.starts[0], word_list.ends[0], len(words))
        copies: list[str] = []
        for word, time in zip(words, times, strict=True):
            splices = [self.writer.string_splice(span, word.text) for span in texts if word.text != old]
            if word.speaker != speaker:
                splices += self.writer.speaker_splices(entry, word.speaker, adds=is_item)
            elif copies and self.layout.key == "aws" and (label := self._utterance_by_entry[entry.container].speaker):
                # AWS may identify a word's speaker only by its start time, which changes when the word is divided.
                splices += self.writer.speaker_splices(entry, label, adds=True)
            if len(words) > 1:
                splices += self.writer.time_splices(entry, *time)
            copies.append(apply_splices(self.text, splices, self.containers.span(entry.container)))
        return copies

    def _divide_monologues(self) -> None:
        """Split each changed monologue so that every run of one speaker's words is a separate monologue."""
        containers, utterance_by_entry = self.containers, self._utterance_by_entry
        turns = {turn.container: turn for turn in self.writer.list_entries(self.reader.file, self.layout.items)}
        for words in {containers.parents[entry] for entry in self._new_speakers}:
            turn, entries = turns[containers.parents[words]], containers.children[words]
            old_speaker = next(utterance_by_entry[entry].speaker for entry in entries if entry in utterance_by_entry)
            if all(speaker == old_speaker for entry in entries for speaker in self._new_speakers.get(entry, ())):
                continue
            runs = self._speaker_runs(entries, old_speaker)
            self._replaced[turn.container] = []
            for speaker, run in runs:
                written = containers.separator(words).join(text for _, text in run)
                splices = [Splice(entries[0], containers.ends[entries[-1]], written)]
                splices += self.writer.speaker_splices(turn, speaker, adds=True) if speaker != old_speaker else ()
                if run_words := [utterance_by_entry[entry] for entry, _ in run if entry in utterance_by_entry]:
                    splices += (
                        self.writer.time_splices(turn, run_words[0].start, run_words[-1].end) if len(runs) > 1 else ()
                    )
                self._replaced[turn.container].append(
                    apply_splices(self.text, splices, containers.span(turn.container))
                )

    def _speaker_runs(
        self, entries: list[int], old_speaker: str | None
    ) -> list[tuple[str | None, list[tuple[int, str]]]]:
        """Group a monologue's revised entries by speaker. Spaces and markers go with the preceding word."""
        runs: list[tuple[str | None, list[tuple[int, str]]]] = []
        for entry in entries:
            texts = self._replaced.pop(entry, [self.text[slice(*self.containers.span(entry))]])
            default_speaker = old_speaker if entry in self._utterance_by_entry or not runs else runs[-1][0]
            for text, speaker in zip(
                texts, self._new_speakers.get(entry) or [default_speaker] * len(texts), strict=True
            ):
                if not runs or runs[-1][0] != speaker:
                    runs.append((speaker, []))
                runs[-1][1].append((entry, text))
        return runs

    def splices(self) -> list[Splice]:
        if self._new_speakers:
            self._divide_monologues()
        return [*self.containers.splices(self._replaced), *self._full_text_splices()] if self._replaced else []

    def _full_text_splices(self) -> Iterator[Splice]:
        """Yield splices for the strings that repeat the whole text of one list, or of all the items."""
        groups: dict[int | None, list[int]] = {None: list(range(len(self.entries)))}
        for index, entry in enumerate(self.entries):
            holder = self.containers.parents.get(self.containers.parents[entry.container])
            groups.setdefault(holder, []).extend([index] * (holder is not None))
        old = {holder: "".join(self._join_item_texts(group, {}).split()) for holder, group in groups.items()}
        listed = {entry.container for words in self._words_elsewhere.values() for entry in words}
        for copy in _FULL_TEXT.finditer(self.text):
            holder = self.containers.innermost_at(copy.start())
            if holder not in listed and self._item_at(copy.start()) is None:
                copy_text = _decode_without_spaces(copy[1])
                for group in (groups[key] for key in (holder, None) if copy_text and old.get(key) == copy_text):
                    if not self._new_texts.keys().isdisjoint(group):
                        yield self.writer.string_splice(copy.span(1), self._join_item_texts(group, self._new_texts))
                    break

    def _join_item_texts(self, group: list[int], new_texts: dict[int, str]) -> str:
        utterances: list[Utterance] = self.reader.utterances
        texts = ((self.entries[index].value, new_texts.get(index, utterances[index].text)) for index in group)
        return "".join(text if item.get(JOINS_PREVIOUS) else f" {text}" for item, text in texts if text).lstrip()


def _decode_without_spaces(string: str) -> str:
    return "".join(json.loads(string, strict=False).split())

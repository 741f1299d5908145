"""Write corrections into line-based formats: typed text, subtitles, STM, CTM, tables and id lists.

A turn is divided among speakers by copying it, and giving each copy its own words, name and times. The layout of each
format therefore needs no description here.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count

from cpcer_desktop.formats.document import Document, all_utterances
from cpcer_desktop.formats.source_positions import source_offset
from cpcer_desktop.formats.speaker_names import is_numbered_speaker
from cpcer_desktop.formats.subtitles.cues import TAG
from cpcer_desktop.formats.subtitles.srt_vtt import HIGHLIGHT
from cpcer_desktop.formats.times import format_clock, parse_time
from cpcer_desktop.formats.writers.revisions import RevisedWord, Revision, SpeakerPart, revise
from cpcer_desktop.formats.writers.splices import (
    TIME_TOKEN,
    Escape,
    Span,
    Splice,
    WordSplicer,
    also_remove_emptied_lines,
    apply_splices,
    format_time_like,
    line_span,
    not_writable_error,
    split_time_range,
)
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.transcript import Correction, Utterance, each_place, each_span, place_at, source_range

_LABEL_OPENING = regex(r"(?:\[+|[［【]|<v\s|\*+|[○◯]\s?)?\Z")
_LABEL_CLOSING = regex(r"[\]］】>*]*+ ?[:：;]?\**[ \t]*+")
_MAX_LABEL_OPENING_LENGTH = 4
_MAX_DISTINCT_TIMES = 3
_TIME_UNITS = (1, 1000, 10_000_000)


class LabelWriter:
    """Writes speaker labels in the style that a document already uses."""

    def __init__(self, text: str, document: Document) -> None:
        self._text = text
        self._in_cells = document.escaping == "cells"
        self._is_typed = document.format == "txt"
        self._example_spans = {
            utterance.speaker: utterance.label_spans[:2]
            for recording in reversed(document.recordings)
            for utterance in reversed(recording.utterances)
            if self.has_explicit_label(utterance)
        }

    def has_explicit_label(self, utterance: Utterance) -> bool:
        """Return whether the speaker is written at this utterance. A cell may be empty or say “as above”."""
        if not utterance.label_spans or not utterance.speaker:
            return False
        written = self._text[slice(*utterance.label_spans[:2])]
        return not self._in_cells or utterance.speaker in written.replace('""', '"').replace("\n", " ")

    def written_name(self, speaker: str | None, position: int, escape: Escape) -> str:
        """Return a speaker's name as the source writes it, which may be an id or contain entities."""
        if speaker in self._example_spans and not self._in_cells:
            return self._text[slice(*self._example_spans[speaker])]
        return escape(speaker or "", position)

    def relabel_splice(self, span: Span, speaker: str | None, escape: Escape) -> Splice:
        """Return the splice that puts another speaker into a label.

        Only a numbered speaker is recognized in round brackets or alone on a line, so any other name gets square
        brackets or a colon.
        """
        start, end = span
        name = self.written_name(speaker, start, escape)
        surrounding = "" if is_numbered_speaker(name) else self._text[start - 1 : start] + self._text[end : end + 1]
        if surrounding == "()":
            return Splice(start - 1, end + 1, f"[{name}]")
        is_alone = self._is_typed and surrounding in ("\n", "\n\n") and is_numbered_speaker(self._text[start:end])
        return Splice(start, end, f"{name}:" if is_alone else name)

    def full_label(self, speaker: str | None, position: int, escape: Escape) -> str:
        """Return a complete label, with its brackets or colon, to insert before speech."""
        if speaker is None:
            raise not_writable_error()
        opening, closing = "", ": "
        if self._example_spans and not self._in_cells:
            start, end = self._example_spans.get(speaker) or next(iter(self._example_spans.values()))
            before, after = (
                _LABEL_OPENING.search(self._text, max(start - _MAX_LABEL_OPENING_LENGTH, 0), start),
                _LABEL_CLOSING.match(self._text, end),
            )
            if before and after and (after[0].strip() or before[0].startswith(("○", "◯"))):
                opening, closing = before[0], after[0] if after[0].endswith((" ", "\t", ">")) else f"{after[0]} "
        return f"{opening}{self.written_name(speaker, position, escape)}{closing}"


class TurnWriter:
    """Writes revisions into a format in which each turn consists of one or more lines."""

    def __init__(self, text: str, document: Document, escape: Escape) -> None:
        self.text = text
        self.document = document
        self.escape = escape
        self.labels = LabelWriter(text, document)
        utterances = all_utterances(document)
        self.utterances = sorted(utterances, key=lambda utterance: (utterance.line, utterance.places[2:3]))

    def splices(self, revisions: Mapping[int, Revision]) -> list[Splice]:
        """Return the splices for the revisions, which are keyed by the `id()` of their utterances."""
        edits: list[Splice] = []
        old_speaker_above = new_speaker_above = None
        for index, utterance in enumerate(self.utterances):
            revision = revisions.get(id(utterance))
            # A turn without a label belongs to the speaker above, who may have changed.
            inherits = utterance.speaker == old_speaker_above and not self.labels.has_explicit_label(utterance)
            implied_speaker, old_speaker_above = new_speaker_above if inherits else utterance.speaker, utterance.speaker
            if not revision and implied_speaker == utterance.speaker:
                new_speaker_above = utterance.speaker
                continue
            turn = _TurnSplicer(self, index, revision or revise(utterance, ()))
            edits += turn.splices(implied_speaker)
            new_speaker_above = new_speaker_above if turn.is_removed else turn.parts[-1].speaker
        return also_remove_emptied_lines(self.text, edits)

    def speech_span(self, utterance: Utterance) -> Span:
        """Return the span of an utterance's speech in the source."""
        return source_range(utterance.places) if utterance.places else (source_offset(self.text, utterance, 0),) * 2


class _TurnSplicer:
    """Makes the splices for one revised turn."""

    def __init__(self, writer: TurnWriter, index: int, revision: Revision) -> None:
        self.writer = writer
        self.text, self.escaping = writer.text, writer.document.escaping
        self.revision, self.utterance, self.parts = revision, revision.utterance, revision.parts()
        self.word_splicer = WordSplicer(self.text, self.utterance, writer.escape)
        self.speech = writer.speech_span(self.utterance)
        others = writer.utterances
        self.previous_end = writer.speech_span(others[index - 1])[1] if index else 0
        self.next_start = writer.speech_span(others[index + 1])[0] if index + 1 < len(others) else len(self.text)
        # An entry of a list, a row and an interval stay, even without words.
        is_entry = (
            self.utterance.id is not None or self.escaping not in ("plain", "markup") or writer.document.format == "stm"
        )
        self.is_removed = not revision.words and not is_entry

    def splices(self, above: str | None) -> list[Splice]:
        """Return the turn's splices. `above` is the speaker that it would have if no label were changed."""
        if not self.utterance.text:
            return [self._fill_empty_entry()] if self.revision.words else []
        if len(self.parts) > 1:
            return [Splice(*self._turn_span(), "".join(self._copy_for_each_part(above)))]
        words = self.word_splicer.splices(self.revision.spans, self.parts[0].slots)
        repeats = list(self._repeated_line_splices(words)) if self.escaping == "markup" else []
        if self.is_removed:
            start, end = self._turn_span()
            return [Splice(start, self.speech[0]), *words, Splice(self.speech[1], end), *repeats]
        return [*self._speaker_splices(self.parts[0].speaker, above), *words, *repeats]

    def _fill_empty_entry(self) -> Splice:
        """Return the splice that puts words into an entry that had none."""
        start, end = self.speech
        words = self.writer.escape(" ".join(self.parts[0].words), start)
        if self.escaping == "json" and self.text[start - 1] != '"':  # in place of null
            words = f'"{words}"'
        elif self.escaping == "plain":
            words = (
                " " * bool(self.text[start - 1 : start].strip()) + words + " " * bool(self.text[end : end + 1].strip())
            )
        return Splice(start, end, words)

    def _turn_span(self) -> Span:
        """Return the span of the turn with its label and times. A cue's times are shared, and so are excluded."""
        label_and_time_offsets = self.utterance.label_spans + (
            () if self.escaping == "markup" else self.utterance.time_spans
        )
        edges = [
            *self.speech,
            *(edge for edge in label_and_time_offsets if self.previous_end <= edge <= self.next_start),
        ]
        start, end = line_span(self.text, min(edges), max(edges))
        if start < self.previous_end:
            opening = _LABEL_OPENING.search(
                self.text, max(min(edges) - _MAX_LABEL_OPENING_LENGTH, self.previous_end), min(edges)
            )
            start = opening.start() if opening else min(edges)
        return start, max(edges) if end > self.next_start else end

    def _speaker_splices(self, speaker: str | None, above: str | None) -> list[Splice]:
        labels, escape = self.writer.labels, self.writer.escape
        if speaker == (self.utterance.speaker if labels.has_explicit_label(self.utterance) else above):
            return []
        if not self.utterance.label_spans:
            return [Splice(self.speech[0], self.speech[0], labels.full_label(speaker, self.speech[0], escape))]
        return [labels.relabel_splice(span, speaker, escape) for span in each_span(self.utterance.label_spans)]

    def _copy_for_each_part(self, above: str | None) -> Iterator[str]:
        start, end = self._turn_span()
        spans = self.revision.spans
        follows_blank_line = self.escaping == "plain" and self.text.endswith("\n\n", 0, start)
        for part, following in zip(self.parts, [*self.parts[1:], None], strict=True):
            among = range(min(part.slots), max(part.slots) + 1)
            middle = (
                self.word_splicer.position(spans[among[0]][0]),
                self.word_splicer.position(spans[among[-1]][1], is_end=True),
            )
            label_and_time_splices = [*self._speaker_splices(part.speaker, above), *self._time_splices(part)]
            yield apply_splices(self.text, label_and_time_splices, (start, self.speech[0]))
            yield apply_splices(self.text, self.word_splicer.splices(spans, part.slots, among), middle)
            tail = apply_splices(self.text, label_and_time_splices, (self.speech[1], end))
            # Spaces that end the source's line stay there, and are not copied to the new lines.
            yield tail.rstrip(" ") if following and self.escaping == "plain" else tail
            if following:
                yield from self._non_speech_lines(middle[1], self.word_splicer.position(spans[min(following.slots)][0]))
                yield "\n\n" if follows_blank_line else "\n"
            above = part.speaker

    def _non_speech_lines(self, start: int, end: int) -> Iterator[str]:
        """Return the lines between two parts that are not speech, such as a remark in minutes."""
        spoken = {place.line for place in each_place(self.utterance.places)}
        lines = self.text[start:end].split("\n")[1:-1] if start < end else []
        first = self.utterance.line + self.text.count("\n", self.speech[0], start) + 1
        return (f"\n{line}" for number, line in enumerate(lines, first) if number not in spoken and line.strip())

    def _time_splices(self, part: SpeakerPart) -> list[Splice]:
        """Return the splices that give a copy the part's times.

        The written start, end and duration are told apart by their values.
        """
        start, end = self.utterance.start, self.utterance.end
        tokens = [
            token for span in each_span(self.utterance.time_spans) for token in TIME_TOKEN.finditer(self.text, *span)
        ]
        if start is None or part.start is None or self.escaping == "markup":
            return []
        wanted = [(start, part.start)]
        if end is not None and part.end is not None:
            wanted += (end, part.end), (end - start, part.end - part.start)
        splices = []
        for token in tokens:
            fitting = (
                (pair, unit)
                for pair in wanted
                for unit in _TIME_UNITS
                if math.isclose(pair[0], parse_time(token[0], unit) or 0, abs_tol=1e-3)
            )
            if not (matched := next(fitting, None)):
                return []
            splices.append(Splice(*token.span(), format_time_like(token[0], matched[0][1], matched[1])))
            # With so few times, none is repeated in another notation, though two may be equal.
            if len(tokens) <= _MAX_DISTINCT_TIMES:
                wanted.remove(matched[0])
        return splices

    def _repeated_line_splices(self, words: list[Splice]) -> Iterator[Splice]:
        """Yield splices for the copies of a changed line in rolling or highlighted captions.

        Such a line is read only once, but only as long as its copies are equal.
        """
        lines = {line_span(self.text, splice.start, splice.end) for splice in words}
        changed = {
            _without_tags(self.text[start:end]): _without_tags(apply_splices(self.text, words, (start, end)))
            for start, end in lines
        }
        position = line_span(self.text, *self.speech)[1] + 1
        for line in self.text[position : self.next_start].split("\n")[
            : None if self.next_start == len(self.text) else -1
        ]:
            if (new := changed.get(_without_tags(line))) is not None and self._repeats_lines():
                yield Splice(position, position + len(line), new)
            position += len(line) + 1

    def _repeats_lines(self) -> bool:
        is_highlighted = HIGHLIGHT.search(self.text, *line_span(self.text, *self.speech)) is not None
        return is_highlighted or self.writer.document.format == "youtube"


def _without_tags(line: str) -> str:
    return TAG.sub("", line).strip()


_CHANNEL, _START, _DURATION, _WORD, _CONFIDENCE, _SPEAKER = 1, 2, 3, 4, 5, 7
_CHANNEL_NAME = "channel "


def ctm_splices(text: str, revisions: Iterable[Revision]) -> Iterator[Splice]:
    """Yield the splices that write revisions into CTM, which has a line for each word."""
    for revision in revisions:
        utterance = revision.utterance
        for (start, end), words in zip(revision.spans, revision.slots, strict=True):
            if words != [RevisedWord(utterance.text[start:end], utterance.speaker)]:
                place = place_at(utterance.places, start)
                first, last = line_span(text, place.start, place.end)
                lines = _ctm_lines(text[first:last], words, utterance.speaker)
                yield Splice(first, last, "\n".join(lines)) if words else Splice(first, min(last + 1, len(text)))


def _ctm_lines(line: str, words: list[RevisedWord], speaker: str | None) -> Iterator[str]:
    old_fields = line.split()
    start, duration = (float(old_fields[field].replace(",", ".")) for field in (_START, _DURATION))
    for word, (word_start, word_end) in zip(words, split_time_range(start, start + duration, len(words)), strict=True):
        fields = [*old_fields[:_WORD], word.text, *old_fields[_CONFIDENCE:]]
        if len(words) > 1 and word_start is not None and word_end is not None:
            fields[_START], fields[_DURATION] = f"{word_start:.3f}", f"{word_end - word_start:.3f}"
        if word.speaker != speaker and word.speaker and word.speaker.startswith(_CHANNEL_NAME):
            fields[_CHANNEL] = word.speaker.removeprefix(_CHANNEL_NAME)
            del fields[_CONFIDENCE + 1 :]
        elif word.speaker != speaker:
            optional = [*fields[_CONFIDENCE:_SPEAKER], *("NA", "lex")[len(fields) - _CONFIDENCE :], word.speaker or ""]
            fields[_CONFIDENCE:] = optional if word.speaker else fields[_CONFIDENCE : _CONFIDENCE + 1]
        yield ("\t" if "\t" in line else " ").join(fields)


_BLOCK_END = regex(r"\n[ \t]*\n|\n?\Z")
_COUNTER = regex(r"(?m)^\d+(?=[ \t]*\n.*-->)")


def missing_cue(document: Document, correction: Correction) -> Utterance | None:
    """Return a correction as a new subtitle cue if it inserts a turn between the file's cues, or `None`."""
    start, end = correction.turn_start, correction.turn_end
    if document.format not in ("srt", "vtt") or correction.start != correction.end or start is None or end is None:
        return None
    utterances, neighbour = document.recordings[0].utterances, correction.utterance
    is_after = correction.start > 0
    for utterance in utterances:
        is_earlier = utterance.line < neighbour.line or (utterance.line == neighbour.line and is_after)
        if (utterance.end or 0) > start if is_earlier else (utterance.start or 0) < end:
            return None
    speaker = neighbour.speaker if correction.speaker is None else correction.speaker or None
    return Utterance(" ".join((correction.text or "").split()), speaker, start, end)


def insert_cues(text: str, document: Document, cues: Sequence[Utterance], escape: Escape) -> str:
    """Return subtitle text with new cues inserted, renumbering an SRT. `document` is the parsed `text`."""
    utterances, splices, is_srt = document.recordings[0].utterances, [], document.format == "srt"
    for cue in cues:
        times = " --> ".join(
            format_clock(time or 0).replace(".", "," if is_srt else ".") for time in (cue.start, cue.end)
        )
        words = escape(f"{cue.speaker}: {cue.text}" if cue.speaker else cue.text, 0)
        block = "0\n" * is_srt + f"{times}\n{words}"
        if earlier := [utterance for utterance in utterances if (utterance.start or 0) < (cue.start or 0)]:
            end = _BLOCK_END.search(text, earlier[-1].time_spans[-1])
            assert end  # The end of the text always matches.
            splices.append(Splice(end.start(), end.start(), f"\n\n{block}"))
        else:
            above = text.rfind("\n\n", 0, utterances[0].time_spans[0])
            start = above + 2 if above >= 0 else 0
            splices.append(Splice(start, start, f"{block}\n\n"))
    text, numbers = apply_splices(text, splices), count(1)
    return _COUNTER.sub(lambda _: str(next(numbers)), text) if is_srt else text

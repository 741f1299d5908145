"""Apply corrections, speaker renamings and replacements to a source text in any format.

Every new text is read back, and is returned only if it says what was intended.
"""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import dropwhile
from operator import not_

from cpcer_desktop.formats.document import SENTENCES_FORMAT, Document, ReadOptions, Source, all_utterances
from cpcer_desktop.formats.registry import read_source
from cpcer_desktop.formats.source_positions import source_offset
from cpcer_desktop.formats.text_encoding import clean_text
from cpcer_desktop.formats.writers.json_writer import JsonContainers, json_splices, speaker_json_value
from cpcer_desktop.formats.writers.line_writer import LabelWriter, TurnWriter, ctm_splices, insert_cues, missing_cue
from cpcer_desktop.formats.writers.revisions import Revision, corrections_by_utterance, revise
from cpcer_desktop.formats.writers.splices import (
    CellQuoter,
    Escape,
    Span,
    Splice,
    apply_splices,
    escape_for,
    line_span,
    not_writable_error,
)
from cpcer_desktop.formats.writers.tier_writer import XML_WRITERS, rewrite_textgrid
from cpcer_desktop.formats.writers.txt_writer import UNKNOWN_SPEAKER, as_txt
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.scoring.transcript import Correction, Transcript, Utterance, each_place, each_span, source_range

_FORMATS_WHERE_SPEAKERS_GO_ON = ("txt", "prose", "markdown", "srt", "vtt", "whisper_console")
_SPEAKER_KEY = r'"(?i:speaker_?(?:id|label|tag|no)?|spk)"\s*+:\s*+'


def renaming_splices(text: str, document: Document, old: str, new: str, escape: Escape) -> Iterator[Splice]:
    """Return the splices that change a speaker's name wherever it is written."""
    labels = LabelWriter(text, document)
    utterances = [utterance for utterance in all_utterances(document) if labels.has_explicit_label(utterance)]
    spans = {span for utterance in utterances if utterance.speaker == old for span in each_span(utterance.label_spans)}
    spellings = {old, *(text[start:end] for start, end in spans)}
    spans |= {(start, end) for start, end in each_span(document.label_spans) if text[start:end] in spellings}
    declared = [span for span in each_span(document.label_spans) if html.unescape(text[slice(*span)]) == old]
    if document.escaping == "xml" and declared:  # Turns refer to a speaker by an id, which stays.
        return (Splice(start, end, escape(new, start)) for start, end in declared)
    if document.escaping != "json":
        return (labels.relabel_splice(span, new, escape) for span in spans)
    spans = {_span_with_quotes(text, span) for span in spans}
    # Lists of words that are not read name the speakers too. With channels, one label may be two speakers'.
    others = {text[slice(*utterance.label_spans[:2])] for utterance in utterances if utterance.speaker != old}
    for value in {text[start:end] for start, end in spans if text[start:end].strip('"') not in others}:
        spans |= {match.span(1) for match in re.finditer(rf"{_SPEAKER_KEY}({re.escape(value)})(?=\s*[,}}])", text)}
    return (Splice(start, end, speaker_json_value(new, text[start], escape)) for start, end in spans)


def _span_with_quotes(text: str, span: Span) -> Span:
    return (span[0] - 1, span[1] + 1) if text[span[0] - 1] == '"' else span


def append_id_entries(text: str, document: Document, additions: Sequence[Correction]) -> str:
    """Return the text of an id list with a new entry for each addition.

    The new entries follow the last entry that has both words and a literally written id, and copy its layout.
    """
    containers = JsonContainers(text) if document.escaping == "json" else None
    escape = escape_for(document.escaping, text)
    for example in reversed(document.recordings[0].utterances):
        if not (example.id and example.text and example.places):
            continue
        speech = source_range(example.places)
        start, end = containers.span(containers.innermost_at(speech[0])) if containers else line_span(text, *speech)
        head, tail, example_id = text[start : speech[0]], text[speech[1] : end], escape(example.id, 0)
        if example_id in head + tail:
            gap = containers.separator(containers.parents[start]) if containers else "\n"
            entries = []
            for addition in additions:
                id, words = escape(addition.id or "", 0), escape(" ".join((addition.text or "").split()), 0)
                if document.separator and (document.separator in words or '"' in words):
                    words = words.replace('"', '""') if head.endswith('"') else '"{}"'.format(words.replace('"', '""'))
                entries.append(
                    gap
                    + id.join(head.rsplit(example_id, 1))
                    + words
                    + tail.replace(example_id, id, example_id not in head)
                )
            return "".join([text[:end], *entries, text[end:]])
    raise not_writable_error()


def apply_corrections(source: Source, options: ReadOptions, corrections: Sequence[Correction]) -> str:
    """Return the source's text with the corrections made. Raises `InputError` if its format cannot hold them."""
    editor = _SourceEditor(source, options)
    cues = [missing_cue(editor.document, correction) for correction in corrections]
    if any(cues):
        # If new cues would change the order or the speakers of the words, the words join a neighbouring cue instead.
        with suppress(InputError):
            others = [correction for correction, cue in zip(corrections, cues, strict=True) if not cue]
            corrected = _SourceEditor(replace(source, text=editor.corrected_text(others)), options)
            return corrected.with_cues(list(filter(None, cues)), editor.expected_transcripts(corrections))
    return editor.corrected_text(corrections)


def corrected_txt(source: Source, options: ReadOptions, corrections: Sequence[Correction]) -> str:
    """Return the corrected recording as TXT, whatever its format."""
    editor = _SourceEditor(source, options)
    return as_txt(
        replace(editor.document, recordings=editor.expected_transcripts(corrections)).transcript.in_scoring_order()
    )


def renaming_corrections(document: Document, old: str, new: str) -> list[Correction]:
    """Return the corrections that give all of one speaker's utterances to another name."""
    utterances = all_utterances(document)
    return [
        Correction(utterance, 0, len(utterance.text), None, new)
        for utterance in utterances
        if (utterance.speaker or "") == old
    ]


def rename_speaker(source: Source, options: ReadOptions, old: str, new: str) -> str:
    """Return the source's text with a speaker renamed. A name that is already in use merges two speakers."""
    return _SourceEditor(source, options).renamed_text(old, " ".join(clean_text(new).split()))


def replacement_corrections(document: Document, old: str, new: str) -> list[Correction]:
    """Return the corrections that replace every occurrence of `old` in the speech.

    A space in `old` matches any white space, since a turn may run over several lines.
    """
    pattern = re.compile(r"\s+".join(map(re.escape, re.split(r"\s+", clean_text(old)))))
    utterances = all_utterances(document)
    return [
        Correction(utterance, *match.span(), new)
        for utterance in utterances
        if old
        for match in pattern.finditer(utterance.text)
    ]


def replace_words(source: Source, options: ReadOptions, old: str, new: str) -> tuple[str, int]:
    """Return the text with `old` replaced in the speech, and the number of replacements.

    Names, times and keys are never changed.
    """
    editor = _SourceEditor(source, options)
    corrections = replacement_corrections(editor.document, old, new)
    return editor.corrected_text(corrections), len(corrections)


class _SourceEditor:
    """Chooses the writer for a source's format, and verifies each new text by reading it back."""

    def __init__(self, source: Source, options: ReadOptions) -> None:
        self.source, self.options = source, options
        self.text = clean_text(source.text)
        self.document = self._read(self.text)

    def _read(self, text: str) -> Document:
        return read_source(replace(self.source, text=text), self.options)

    def _revisions(self, corrections: Sequence[Correction]) -> dict[int, Revision]:
        """Return the revision of each corrected utterance, keyed by the utterance's `id()`."""
        if not self.options.speakers:
            corrections = [correction._replace(speaker=None) for correction in corrections]
        by_utterance_id = corrections_by_utterance(
            self.text, self.document, [correction for correction in corrections if not self._is_addition(correction)]
        )
        revisions = {}
        for recording in self.document.recordings:
            ordered = recording.in_scoring_order()
            for utterance, following in zip(
                ordered, [*(utterance.start for utterance in ordered[1:]), None], strict=False
            ):
                if id(utterance) in by_utterance_id:
                    revisions[id(utterance)] = revise(utterance, by_utterance_id[id(utterance)], following)
        return revisions

    def _is_addition(self, correction: Correction) -> bool:
        return correction.id is not None or not self.document.recordings[0].utterances

    def expected_transcripts(
        self, corrections: Sequence[Correction], revisions: dict[int, Revision] | None = None
    ) -> tuple[Transcript, ...]:
        """Return the transcripts that the corrected text must read back as."""
        revised = self._revisions(corrections) if revisions is None else revisions
        added = [
            Utterance(" ".join((correction.text or "").split()), correction.speaker or None, id=correction.id)
            for correction in corrections
            if self._is_addition(correction)
        ]
        return tuple(
            Transcript(
                (*_revised_utterances(recording.utterances, revised), *(added if index == 0 else ())), recording.id
            )
            for index, recording in enumerate(self.document.recordings)
        )

    def corrected_text(self, corrections: Sequence[Correction]) -> str:
        if not corrections:
            return self.text
        revisions = self._with_unnamed_speech_labelled(self._revisions(corrections))
        expected = self.expected_transcripts(corrections, revisions)
        if not self.text.strip():
            return as_txt(expected[0].utterances)
        revisions = self._quote_changed_cells(revisions)
        if (moved := self._with_speech_moved(revisions)) is not None:
            return self._verify(moved, expected)
        text = apply_splices(self.text, self._splices(revisions))
        if additions := list(filter(self._is_addition, corrections)):
            text = append_id_entries(text, self._read(text), additions)
        return self._verify(text, expected)

    def _with_unnamed_speech_labelled(self, revisions: dict[int, Revision]) -> dict[int, Revision]:
        """Give all unnamed speech a label if some would otherwise be read as that of a speaker who is now above it."""
        if self.document.format not in _FORMATS_WHERE_SPEAKERS_GO_ON:
            return revisions
        utterances = all_utterances(self.document)
        speakers = (turn.speaker for turn in _revised_utterances(utterances, revisions) if turn.text)
        if all(dropwhile(not_, speakers)) or not all(dropwhile(not_, (turn.speaker for turn in utterances))):
            return revisions  # Nothing needs a label, or the file has its own way to start an unnamed turn.
        labelled = dict(revisions)
        for utterance in utterances:
            if revision := revisions.get(id(utterance)) or (None if utterance.speaker else revise(utterance, ())):
                slots = [
                    [word._replace(speaker=word.speaker or UNKNOWN_SPEAKER) for word in slot] for slot in revision.slots
                ]
                labelled[id(utterance)] = replace(revision, slots=slots)
        return labelled

    def with_cues(self, cues: Sequence[Utterance], expected: tuple[Transcript, ...]) -> str:
        if not all_utterances(self.document):
            raise not_writable_error()
        return self._verify(insert_cues(self.text, self.document, cues, self._escape()), expected)

    def _with_speech_moved(self, revisions: dict[int, Revision]) -> str | None:
        """Return the text with speech moved to other tiers or elements, or `None` if changing labels will do."""
        format = self.document.format
        moves = [
            revision
            for revision in revisions.values()
            if any(word.speaker != revision.utterance.speaker for word in revision.words)
        ]
        if moves and format == "textgrid":
            return rewrite_textgrid(self.text, self.document, revisions.values())
        if format == "ttml" and ":agent" not in self.text:
            return None
        if moves and format in XML_WRITERS:
            return apply_splices(
                self.text, XML_WRITERS[format](TurnWriter(self.text, self.document, self._escape()), revisions)
            )
        return None

    def _escape(self) -> Escape:
        if self.document.escaping == "cells":
            return CellQuoter(self.text, self.document.separator).escape
        return escape_for(self.document.escaping, self.text)

    def _splices(self, revisions: dict[int, Revision]) -> Iterable[Splice]:
        if self.document.format == "ctm":
            return ctm_splices(self.text, revisions.values())
        if self.document.escaping == "json" and self.document.format != SENTENCES_FORMAT:
            return json_splices(self.text, self.document, self.options, revisions.values(), self._escape())
        return TurnWriter(self.text, self.document, self._escape()).splices(revisions)

    def _quote_changed_cells(self, revisions: dict[int, Revision]) -> dict[int, Revision]:
        """Quote the cells that will need it, parse the text again, and return revisions with the new places."""
        special_characters = {self.document.separator, '"'}
        spans: list[Span] = []
        for revision in revisions.values() if self.document.escaping == "cells" else ():
            utterance, old = revision.utterance, set(revision.utterance.text.split())
            if any(not special_characters.isdisjoint(word.text) for word in revision.words if word.text not in old):
                spans += [(place.start, place.end) for place in each_place(utterance.places)]
                spans += [] if utterance.places else [(source_offset(self.text, utterance, 0),) * 2]
            if any(not special_characters.isdisjoint(word.speaker or "") for word in revision.words):
                spans += each_span(utterance.label_spans)
        if not spans:
            return revisions
        before = all_utterances(self.document)
        self.text = CellQuoter(self.text, self.document.separator).quote_cells(spans)
        self.document = self._read(self.text)
        if [entry.text for entry in before] != [entry.text for entry in all_utterances(self.document)]:
            raise not_writable_error()
        pairs = zip(before, all_utterances(self.document), strict=True)
        return {id(new): replace(revisions[id(old)], utterance=new) for old, new in pairs if id(old) in revisions}

    def renamed_text(self, old: str, new: str) -> str:
        """Return the text with a speaker renamed, by changing only the labels if possible, or else each turn."""
        corrections = renaming_corrections(self.document, old, new)
        if not corrections or old == new:
            return self.text
        try:
            splices = renaming_splices(self.text, self.document, old, new, self._escape())
            return self._verify(apply_splices(self.text, splices), self.expected_transcripts(corrections))
        except InputError:
            return self.corrected_text(corrections)

    def _verify(self, text: str, expected: tuple[Transcript, ...]) -> str:
        """Return the text if it reads back as the expected transcripts, and raise `InputError` otherwise."""
        try:
            actual = self._read(text).recordings
        except InputError:
            raise not_writable_error() from None
        if len(actual) != len(expected) or not all(map(_has_same_speech, actual, expected)):
            raise not_writable_error()
        return text


def _revised_utterances(utterances: Iterable[Utterance], revisions: dict[int, Revision]) -> Iterator[Utterance]:
    for utterance in utterances:
        if id(utterance) not in revisions:
            yield utterance
            continue
        for part in revisions[id(utterance)].parts():
            yield Utterance(" ".join(part.words), part.speaker, part.start, part.end, id=utterance.id)


def _has_same_speech(actual: Transcript, expected: Transcript) -> bool:
    """Return whether two transcripts have the same words and speakers.

    Timed words are cut into turns at pauses, which can reorder overlapping speakers, so such transcripts may also agree
    speaker by speaker.
    """
    if _group_words(actual.in_scoring_order(), by_speaker=False) == _group_words(
        expected.in_scoring_order(), by_speaker=False
    ):
        return True
    has_word_times = any(utterance.word_times for utterance in actual.utterances)
    return has_word_times and _group_words(actual.utterances, by_speaker=True) == _group_words(
        expected.utterances, by_speaker=True
    )


def _group_words(
    utterances: Iterable[Utterance], *, by_speaker: bool
) -> dict[str | None, list[tuple[str | None, str]]]:
    """Return the words with their speakers, grouped by speaker or else by utterance id."""
    words: dict[str | None, list[tuple[str | None, str]]] = {}
    for utterance in utterances:
        if utterance_words := [(utterance.speaker, word) for word in utterance.text.split()]:
            words.setdefault(utterance.speaker if by_speaker else utterance.id, []).extend(utterance_words)
    return words

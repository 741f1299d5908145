"""Describe where each vendor's JSON keeps its speech, and choose the layout that fits a file.

The first layout that fits is used, and its paths are those of `lookup`. Most services store the same speech several
times; a layout names one copy.

Where the speech is not one flat list, a `gather_…` function builds the items from the whole file and the layout's list.
It may add normalized keys to the items for what only their surroundings say.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from cpcer_desktop.formats.document import ReadOptions, file_too_large_error
from cpcer_desktop.formats.json_files.json_parser import (
    MEMBER_PREFIX,
    JsonItems,
    JsonObject,
    ParsedJson,
    inherit,
    is_json,
    json_seconds,
    letters_of,
    lookup,
    lookup_list,
    normalize_key,
    scalar_text,
)
from cpcer_desktop.formats.research.id_lists import clip_ids
from cpcer_desktop.formats.speaker_names import is_metadata_label, is_surely_a_person
from cpcer_desktop.formats.tables.headers import header_role
from cpcer_desktop.formats.text_encoding import compose_unicode
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.problems import MAX_FILE_BYTES, InputError, Notice, first_few

JOINS_PREVIOUS = "joinsprevious"
IS_MARKER = "ismarker"
WORD_START = "▁"
_GOOGLE_SPEAKER = "speakerTag|speakerLabel"
_AZURE_SILENCE = ("NoMatch", "InitialSilenceTimeout", "BabbleTimeout", "EndOfDictation")
_SAME_SPEECH_RATIO = 0.7


def _objects(items: list[Any]) -> list[JsonObject]:
    return [item for item in items if isinstance(item, dict)]


def _set_on_items(items: list[Any], **shared: Any) -> list[Any]:
    for item in _objects(items):
        item.update(shared)
    return items


def _words_or_whole(piece: Any) -> list[Any]:
    """Return the words of a segment, or else the segment itself if it has any string.

    A segment with text under an unknown key is kept, so that it is reported and not mistaken for silence.
    """
    has_text = isinstance(piece, dict) and any(isinstance(value, str) for value in piece.values())
    return lookup_list(piece, "words") or ([piece] if has_text else [])


def gather_daglo(_file: Any, results: list[Any]) -> list[Any]:
    """Return the words of all of Daglo's results."""
    return [item for result in results for item in _words_or_whole(result)]


def gather_nikl(_file: Any, documents: list[Any]) -> list[Any]:
    """Return the utterances of a NIKL corpus file, each with its document's id as the recording."""
    return [
        item
        for number, document in enumerate(documents, 1)
        for item in _set_on_items(lookup_list(document, "utterance"), sessionid=lookup(document, "id") or number)
    ]


def gather_deepgram(_file: Any, channels: list[Any]) -> list[Any]:
    """Return the words of each Deepgram channel's best alternative, each with its channel's number."""
    return [
        item
        for number, channel in enumerate(channels)
        for item in _set_on_items(_words_or_whole(lookup(channel, "alternatives.0")), channel=number)
    ]


def gather_aws(file: Any, items: list[Any]) -> list[Any]:
    """Return the words of an AWS Transcribe result with their speakers.

    Older files list the speakers separately, identifying each word by its start time. They list the channels separately
    too.
    """
    if not any(lookup(item, "channel_label") for item in items):
        items = _channel_items(lookup_list(file, "results.channel_labels.channels")) or items
    labels = {
        json_seconds(lookup(word, "start_time")): word if lookup(word, "speaker_label") else segment
        for segment in lookup_list(file, "results.speaker_labels.segments")
        for word in lookup_list(segment, "items")
    }
    for item in _objects(items):
        if item.get("type") == "punctuation":
            item[JOINS_PREVIOUS] = True
        elif labels:
            inherit([item], labels.get(json_seconds(item.get("starttime"))), "speakerlabel")
    return items


def gather_aws_channels(file: Any, channels: list[Any]) -> list[Any]:
    """Return the words of an AWS Transcribe result that has only lists by channel."""
    return gather_aws(file, _channel_items(channels))


def _channel_items(channels: list[Any]) -> list[Any]:
    return [item for channel in channels for item in inherit(lookup_list(channel, "items"), channel, "channellabel")]


def gather_google(_file: Any, results: list[Any]) -> list[Any]:
    """Return the words of a Google result, each once.

    With diarization, a channel's last result may repeat all of that channel's words with their speakers.
    """
    ends = [json_seconds(lookup(result, "resultEndTime|resultEndOffset")) for result in results]
    if None not in ends and len({str(lookup(result, "channelTag")) for result in results}) > 1:
        results = [result for _, result in sorted(zip(ends, results, strict=True), key=lambda pair: pair[0] or 0)]
    channels: dict[str, list[JsonObject]] = {}
    in_result_order = []
    for result in results:
        channel, best = str(lookup(result, "channelTag")), lookup(result, "alternatives.0")
        items = [item for item in _set_on_items(_words_or_whole(best), channel=channel) if item is not None]
        if items != _objects(items):
            return items  # Entries that are not objects are refused later, as in any layout.
        for item in items:  # Google omits a time of zero.
            if lookup(item, "endTime|endOffset") is not None and lookup(item, "startTime|startOffset") is None:
                item["starttime"] = 0
        earlier = channels.setdefault(channel, [])
        if items and earlier and lookup(items[0], _GOOGLE_SPEAKER) and _repeats_earlier_words(items, best, earlier):
            earlier.clear()
        earlier += items
        in_result_order += items
    kept = [item for items in channels.values() for item in items]
    if len(channels) > 1 and not any(lookup(item, "startTime|startOffset") for item in kept):
        identities = set(map(id, kept))
        kept = [
            item for item in in_result_order if id(item) in identities
        ]  # The order of the results is all that is known.
    pieces = [word for word in kept if isinstance(word.get("word"), str)]
    if any(piece["word"].startswith(WORD_START) for piece in pieces):
        for piece in pieces:
            piece[JOINS_PREVIOUS] = not piece["word"].startswith(WORD_START)
    return kept


def _repeats_earlier_words(words: list[JsonObject], alternative: Any, earlier: list[JsonObject]) -> bool:
    from rapidfuzz.distance import Indel

    new_start, last = (json_seconds(lookup(item, "startTime|startOffset")) for item in (words[0], earlier[-1]))
    first = json_seconds(lookup(earlier[0], "startTime|startOffset"))
    if new_start is not None and last is not None and (last or lookup(earlier[-1], "endTime|endOffset")):
        return new_start < last or new_start == first
    # Without times: the words go beyond the result's own transcript, and begin as the earlier results do.
    word_letters, transcript_letters = _letters(words), _letters([alternative])
    if len(word_letters) <= len(transcript_letters) and lookup(earlier[0], _GOOGLE_SPEAKER):
        return False
    earlier_letters = _letters(earlier)
    has_more = (len(word_letters) - len(transcript_letters)) * 2 > len(earlier_letters)
    return word_letters == earlier_letters or (
        has_more
        and Indel.normalized_similarity(word_letters[: len(earlier_letters)], earlier_letters) > _SAME_SPEECH_RATIO
    )


def _letters(items: list[Any]) -> str:
    return letters_of(lookup(item, "word|transcript") for item in items)


def gather_azure_phrases(_file: Any, phrases: list[Any]) -> list[Any]:
    """Return Azure's replies for short audio, without those that report silence."""
    return [phrase for phrase in phrases if lookup(phrase, "RecognitionStatus") not in _AZURE_SILENCE]


def gather_elevenlabs(_file: Any, words: list[Any]) -> list[Any]:
    """Return ElevenLabs' words without the spacing entries, flagging audio events as markers."""
    _set_on_items([word for word in words if lookup(word, "type") == "audio_event"], **{IS_MARKER: True})
    return [word for word in words if lookup(word, "type") != "spacing"]


def gather_elevenlabs_channels(file: Any, transcripts: list[Any]) -> list[Any]:
    """Return the words of every ElevenLabs channel, each with its channel's number."""
    return [
        word
        for number, channel in enumerate(transcripts)
        for word in _set_on_items(
            gather_elevenlabs(file, lookup_list(channel, "words") or [channel]), channelindex=number
        )
    ]


def gather_elevenlabs_segments(file: Any, segments: list[Any]) -> list[Any]:
    """Return the words of ElevenLabs' segments, since only the words have speakers and times."""
    return gather_elevenlabs(file, [word for segment in segments for word in _words_or_whole(segment)])


def gather_speechmatics(_file: Any, results: list[Any]) -> list[Any]:
    """Return Speechmatics' words, flagging those that attach to the previous word."""
    words = [word for word in results if lookup(word, "type") != "speaker_change"]
    previous_attaches = False
    for word in _objects(words):
        attaches = lookup(word, "attaches_to") or ("previous" if word.get("type") == "punctuation" else "none")
        word[JOINS_PREVIOUS], previous_attaches = (
            previous_attaches or attaches in ("previous", "both"),
            attaches in ("next", "both"),
        )
    # UU stands for an unknown speaker.
    if all(lookup(word, "alternatives.0.speaker") in ("UU", None) for word in words):
        _set_on_items([lookup(word, "alternatives.0") for word in words], speaker=None)
    return words


def gather_monologues(_file: Any, turns: list[Any]) -> list[Any]:
    """Return Rev AI's elements or Gecko's terms with their speakers. Punctuation marks are entries too."""
    words = []
    for turn in turns:
        entries = [word for word in lookup_list(turn, "elements|terms") if str(lookup(word, "value|text")).strip()]
        for word in _objects(entries):
            kind = str(word.get("type")).lower()
            word[JOINS_PREVIOUS] = kind.startswith("punct") and word is not entries[0]
            word[IS_MARKER] = kind == "tag" or (kind == "unknown" and str(word.get("value")).startswith("<"))
        inherit(entries[:1], turn, "start")
        inherit(entries[-1:], turn, "end")
        words += inherit(entries, turn, "speaker") or ([turn] if turn.get("text") else [])
    return words


_MILLISECONDS = 1000
_TICKS = 10_000_000


@dataclass(frozen=True)
class JsonLayout:
    """Where one kind of JSON keeps its speech, speakers and times, as paths for `lookup`."""

    key: str
    name: Message
    items: str
    """The path of the list of utterances or words. A top-level list, or JSON Lines, is found at `rows`."""
    text: str = "text"
    speaker: str = "speaker"
    start: str = "start"
    end: str = "end"
    duration: str = ""
    per_second: int = 1
    """The number of the file's time units in a second."""
    needs: str = ""
    """A top-level key that must exist, to tell this layout from others with the same list."""
    item_needs: str = ""
    """A key that the items must have, to tell this layout from others with the same list."""
    words: bool = False
    """Whether the items are single words, which are joined into turns."""
    gather: Callable[[Any, list[Any]], list[Any]] | None = None
    """Builds the items from the whole file and the list, where the list alone is not enough."""
    channel: str = "channel"
    recording: str = "session_id|call_id|meeting_id|recording_id|conversation_id"
    id: str = ""
    text_file: str = ""
    """The path to the name of a neighbouring file that holds the item's text."""
    word_list: str = "words"
    """The path of an item's list of words, whose times have the same keys as the item's."""
    all_words: str = ""
    """The path of a list of all the file's words, where that is a second copy of the speech."""
    padding: str = ""
    """Characters that are stripped from the front of a text."""


_GENERIC_KEYS: dict[str, Any] = {
    "text": "text|transcript|content|utterance|sentence|내용|발화|텍스트",
    "speaker": "speaker|speaker_id|speaker_label|speaker_name|speaker_tag|speaker_no|spk|spkr|talker|participant|who"
    "|name|role|화자|발화자|발언자",
    "start": "start|start_time|start_at|start_sec|begin|begin_time|timestamp.0|timestamp|time|시작",
    "end": "end|end_time|end_sec|timestamp.1|끝|종료",
    "channel": "",
}
_SEGLST: dict[str, Any] = _GENERIC_KEYS | {"text": "words"}
_LONG_TIME_KEYS: dict[str, Any] = {"start": "start_time|start_offset", "end": "end_time|end_offset"}
_CORPUS: dict[str, Any] = {"text": "form|original_form", "speaker": "speaker_id"}
_ASSEMBLYAI: dict[str, Any] = {"needs": "audio_duration|acoustic_model", "per_second": _MILLISECONDS}
_IN_MILLISECONDS: dict[str, Any] = _GENERIC_KEYS | {
    "start": "start_ms|start_time_ms|start_millis|start_milliseconds|offset_ms",
    "end": "end_ms|end_time_ms|end_millis|end_milliseconds",
    "duration": "duration_ms",
    "per_second": _MILLISECONDS,
}
_AWS_WORDS: dict[str, Any] = _LONG_TIME_KEYS | {
    "text": "alternatives.0.content",
    "speaker": "speaker_label",
    "channel": "channel_label",
}
_ELEVENLABS: dict[str, Any] = {"words": True, "speaker": "speaker_id", "channel": "channel_index"}
_GENERIC_LISTS = "utterances|segments|chunks|sentence_info|rows"

# fmt: off
LAYOUTS = (
    JsonLayout("clova_speech", Message("CLOVA Speech"), "segments",
           item_needs="diarization|textEdited|speaker.label",
           speaker="speaker.label|diarization.label|speaker.name", per_second=_MILLISECONDS),
    JsonLayout("rtzr", Message("RTZR (VITO)"), "results.utterances", item_needs="msg",
           text="msg", speaker="spk", start="start_at", duration="duration", per_second=_MILLISECONDS),
    JsonLayout("daglo", Message("Daglo"), "sttResults|sttResult", gather=gather_daglo, words=True,
           text="word|transcript", **_LONG_TIME_KEYS),
    JsonLayout("nikl", Message("NIKL corpus"), "document", item_needs="utterance", gather=gather_nikl, **_CORPUS),
    JsonLayout("aihub", Message("AI Hub"), "utterance", item_needs="form|original_form", **_CORPUS),
    JsonLayout("aihub", Message("AI Hub"), "dataSet.dialogs", text_file="textPath"),
    JsonLayout("aihub", Message("AI Hub"), "Conversation", item_needs="SpeakerNo|StartTime",
           speaker="SpeakerNo|speaker", **_LONG_TIME_KEYS),
    JsonLayout("assemblyai", Message("AssemblyAI"), "utterances", all_words="words", **_ASSEMBLYAI),
    JsonLayout("assemblyai", Message("AssemblyAI"), "words", words=True, **_ASSEMBLYAI),
    JsonLayout("deepgram", Message("Deepgram"), "results.utterances", item_needs="transcript", text="transcript",
           all_words="results.channels.0.alternatives.0.words"),
    JsonLayout("deepgram", Message("Deepgram"), "results.channels", gather=gather_deepgram, words=True,
           text="punctuated_word|word|transcript"),
    JsonLayout("aws", Message("AWS Transcribe"), "results.items", item_needs="alternatives", gather=gather_aws,
           words=True, **_AWS_WORDS),
    JsonLayout("aws", Message("AWS Transcribe"), "results.channel_labels.channels", gather=gather_aws_channels,
           words=True, **_AWS_WORDS),
    JsonLayout("aws", Message("AWS Transcribe"), "results.transcripts", text="transcript"),
    JsonLayout("aws", Message("AWS Transcribe"), "Transcript", item_needs="BeginOffsetMillis", text="Content",
           speaker="ParticipantRole", start="BeginOffsetMillis", end="EndOffsetMillis", per_second=_MILLISECONDS,
           word_list="Items"),
    JsonLayout("speechmatics", Message("Speechmatics"), "results", item_needs="alternatives.0.content",
           gather=gather_speechmatics, words=True, text="alternatives.0.content", speaker="alternatives.0.speaker",
           **_LONG_TIME_KEYS),
    JsonLayout("google", Message("Google Speech-to-Text"), "results|response.results", item_needs="alternatives",
           gather=gather_google, words=True, text="word|transcript", speaker="speakerTag|speakerLabel",
           padding=WORD_START, **_LONG_TIME_KEYS),
    JsonLayout("azure", Message("Azure Speech"), "recognizedPhrases", text="nBest.0.display|nBest.0.lexical",
           start="offsetInTicks|offset", duration="durationInTicks|duration", per_second=_TICKS,
           word_list="nBest.0.displayWords|nBest.0.words"),
    JsonLayout("azure", Message("Azure Speech"), "rows", item_needs="RecognitionStatus", gather=gather_azure_phrases,
           text="DisplayText|NBest.0.Display", speaker="SpeakerId", start="Offset", duration="Duration",
           per_second=_TICKS, word_list="NBest.0.DisplayWords|NBest.0.Words"),
    JsonLayout("azure_fast", Message("Azure fast transcription"), "phrases", needs="combinedPhrases",
           start="offsetMilliseconds|offsetInMs|offset", duration="durationMilliseconds|durationInMs|duration",
           per_second=_MILLISECONDS),
    JsonLayout("gecko", Message("Gecko"), "monologues", item_needs="terms", gather=gather_monologues, words=True),
    JsonLayout("rev_ai", Message("Rev AI"), "monologues", item_needs="elements", gather=gather_monologues, words=True,
           text="value", start="ts|timestamp", end="end_ts|end_timestamp"),
    JsonLayout("elevenlabs", Message("ElevenLabs Scribe"), "words", needs="language_probability|language_code",
           item_needs="type", gather=gather_elevenlabs, **_ELEVENLABS),
    JsonLayout("elevenlabs", Message("ElevenLabs Scribe"), "transcripts",
               item_needs="language_probability|channel_index",
           gather=gather_elevenlabs_channels, **_ELEVENLABS),
    JsonLayout("elevenlabs", Message("ElevenLabs Scribe"), "segments", needs="language_code",
           item_needs="words.0.speaker_id", gather=gather_elevenlabs_segments, **_ELEVENLABS),
    JsonLayout("whisper_cpp", Message("whisper.cpp JSON"), "transcription", item_needs="offsets|timestamps",
           start="offsets.from|timestamps.from", end="offsets.to|timestamps.to", per_second=_MILLISECONDS,
           word_list="tokens"),
    JsonLayout("nemo", Message("NeMo manifest"), "rows", item_needs="audio_filepath", id="audio_filepath",
           text="text|pred_text", start="", end="", recording="session_id"),
    JsonLayout("seglst", Message("SegLST"), "rows|segments|utterances", item_needs="words", **_SEGLST),
    JsonLayout("json", Message("JSON"), _GENERIC_LISTS, item_needs=_IN_MILLISECONDS["start"], **_IN_MILLISECONDS),
    JsonLayout("json", Message("JSON"), _GENERIC_LISTS, all_words="word_segments|words", **_GENERIC_KEYS),
)
# fmt: on


GENERIC_LAYOUT_KEY = "json"
_FAILED_STATUSES = ("fail", "error", "cancel", "timeout")
_UNFINISHED_STATUSES = (
    *("queued", "upload", "waiting", "pending", "progress", "processing"),
    *("transcribing", "running", "requested", "started"),
)
_GOOGLE_BILL = "totalBilledTime|metadata.totalBilledDuration|response.totalBilledTime"
_ERROR = "error.message|error.code|error|err_msg"
_MAX_FILES_NAMED = 5
_GOOGLE_FILE = "inlineResult.transcript|transcript"


class JsonResponse(NamedTuple):
    """One response of a service, with its layout and its items. A file may hold one for each recording."""

    file: JsonObject
    layout: JsonLayout
    items: JsonItems
    recording: str | None
    columns: tuple[str, ...] = ()
    """The places that could hold the speech, if the user had to choose."""
    notice: Notice | None = None


def top_level_rows(parsed: ParsedJson) -> list[Any]:
    """Return the top-level values, with each top-level list replaced by its entries."""
    return [row for value in parsed.values for row in (value if isinstance(value, list) else [value])]


def find_responses(parsed: ParsedJson, options: ReadOptions) -> Iterator[JsonResponse]:
    """Yield each response in a JSON file, with the layout that fits it and the items that hold its speech."""
    for file, recording, notice in _split_responses(parsed):
        response = None
        file = _unwrapped(file)
        if known := _choose_layout(file, options.format):
            layout, items = known
            response = JsonResponse(
                file, layout, _as_items(layout.gather(file, items.nodes)) if layout.gather else items, None
            )
        if not response or _may_have_other_speech(response, options):
            response = _search_for_speech(parsed, file, options) or response
        if not response:
            raise no_speech_error()
        # A choice of columns selects JSON keys too. It may be meant for a table on the other side, so missing keys are
        # ignored.
        chosen: dict[str, Any] = {role: key for role, key in options.columns if not key or response.items.has(key)}
        if response.layout.key == GENERIC_LAYOUT_KEY and (key := _unusual_speaker_key(response)):
            chosen.setdefault("speaker", key)
        layout = replace(response.layout, **chosen) if chosen else response.layout
        yield response._replace(layout=layout, recording=recording, notice=notice or response.notice)


def _unusual_speaker_key(response: JsonResponse) -> str | None:
    """Return the key of the speakers where no usual key has them. Its name or its values show it, as in a table."""
    items = response.items
    if len(items.nodes) < 2 or not items.keys.isdisjoint(normalize_key(response.layout.speaker).split("|")):
        return None
    for key, first in items.nodes[0].items():
        if isinstance(first, str | int) and not key.startswith(MEMBER_PREFIX) and header_role(key) == "speaker":
            return key
        if (
            isinstance(first, str)
            and header_role(key) in (None, "name")
            and not is_metadata_label(key)
            and is_surely_a_person(first)
        ):
            names = {str(item.get(key)) for item in items.nodes}
            if 1 < len(names) < len(items.nodes) and all(map(is_surely_a_person, names)):
                return key
    return None


def _unwrapped(file: JsonObject) -> JsonObject:
    """Return the vendor's response that a script saved under a key of its own, or else the file itself."""
    responses = []
    for inner in (value for value in file.values() if isinstance(value, dict)):
        with suppress(InputError):
            if (known := _choose_layout(inner, None)) and known[0].key != GENERIC_LAYOUT_KEY and known[1].nodes:
                responses.append(inner)
    return responses[0] if len(responses) == 1 and not _choose_layout(file, None) else file


def _may_have_other_speech(response: JsonResponse, options: ReadOptions) -> bool:
    """Return whether the generic layout found no text, or only a whole text that an unknown list may have as turns."""
    layout, items = response.layout, response.items
    if layout.key != GENERIC_LAYOUT_KEY or items.has(dict(options.columns).get("text", "")):
        return False
    is_whole_text = len(items.nodes) == 1 and items.nodes[0] is response.file
    return (is_whole_text and not lookup(response.file, "words")) or not items.has(f"{layout.text}|words")


def _search_for_speech(parsed: ParsedJson, file: JsonObject, options: ReadOptions) -> JsonResponse | None:
    """Return the speech of a file that has no known layout, or `None` if none is found."""
    from cpcer_desktop.formats.json_files import speech_search

    layout, choice = LAYOUTS[-1], dict(options.columns).get("text")
    keys = speech_search.SpeechKeys(layout.speaker, f"{layout.start}|{LAYOUTS[-2].start}", layout.recording)
    if not (found := speech_search.find_speech_lists(parsed, file.get("rows", file), keys)):
        return None
    if not choice and len(found) > 1 and lookup(file, "text"):
        return None  # No list is a copy of the whole text, so that is the speech.
    speech = speech_search.choose_speech_list(found, choice)
    layout = replace(
        LAYOUTS[-2] if speech.items.has(LAYOUTS[-2].start) else layout,
        text=speech.text_key,
        words=speech.text_key == "word",
        all_words="",
        id=speech_search.CLIP_KEY if speech_search.CLIP_KEY in speech.items.keys else "",
    )
    message = Message(
        "No key is named like speech, so “{name}” was taken for it. Check this in “View as read”.", name=speech.name
    )
    notice = None if speech.is_named or choice else Notice("columns_guessed", message)
    return JsonResponse(
        file, layout, speech.items, None, tuple(other.name for other in found if len(found) > 1), notice
    )


def _split_responses(parsed: ParsedJson) -> list[tuple[JsonObject, str | None, Notice | None]]:
    rows = top_level_rows(parsed)
    if len(rows) == 1 and isinstance(rows[0], dict) and (rows[0] is parsed.values[0] or _is_whole_response(rows[0])):
        _refuse_failed_or_unfinished_job(rows[0])
        return _google_files(parsed, rows[0]) or [(rows[0], _recording_of(rows[0]), None)]
    if rows and all(_recording_of(row) and lookup_list(row, LAYOUTS[-1].items) for row in rows):
        return [(row, _recording_of(row), None) for row in rows]
    return [({"rows": rows}, None, None)]


def _recording_of(row: Any) -> str | None:
    return (scalar_text(lookup(row, JsonLayout.recording)) or "").strip() or None


def _is_whole_response(row: JsonObject) -> bool:
    """Return whether a row is a whole response, which a script saved as the only entry of a list."""
    return any(
        lookup_list(row, layout.items) for layout in LAYOUTS if not layout.needs or lookup(row, layout.needs)
    ) or (isinstance(row.get("results"), dict))


def _google_files(parsed: ParsedJson, file: JsonObject) -> list[tuple[JsonObject, str | None, Notice | None]]:
    """Return the responses in a Google Speech-to-Text v2 batch, which keys each by its audio's address.

    A file that failed is named in a notice and has no recording, unless all failed.
    """
    results = lookup(file, "results|response.results")
    addresses = parsed.written_keys(results) if isinstance(results, dict) else {}
    if not addresses or not all("://" in address for address in addresses.values()):
        return []
    ids = dict(zip(addresses, clip_ids(list(map(compose_unicode, addresses.values()))), strict=True))
    failed = [key for key in ids if lookup(results[key], _ERROR)]
    if len(failed) == len(ids):
        _refuse_failed_or_unfinished_job(results[failed[0]])
    message = Message(
        "The service reports that these files of the batch failed, so they have no result: {names}",
        names=first_few([ids[key] for key in failed], _MAX_FILES_NAMED),
    )
    responses: list[tuple[JsonObject, str | None, Notice | None]] = []
    for key in (key for key in ids if key not in failed):
        if not isinstance(response := lookup(results[key], _GOOGLE_FILE), dict):
            message = Message("This JSON only says where the result was stored. Download that file and open it.")
            raise InputError("result_elsewhere", message)
        responses.append(
            ({"totalbilledtime": 0} | response, ids[key], Notice("failed_files", message) if failed else None)
        )
    return responses


def _refuse_failed_or_unfinished_job(file: Any) -> None:
    status = lookup(file, "status|result|TranscriptionJob.TranscriptionJobStatus")
    status = status if isinstance(status, str) and len(status.split()) == 1 else ""
    error = lookup(file, _ERROR)
    if error or any(word in status.lower() for word in _FAILED_STATUSES):
        message = Message(
            "The service reports that this job failed ({reason}). Run the recognition again.",
            reason=(scalar_text(error) or scalar_text(lookup(file, "message|failure_detail")) or status or "?")[:200],
        )
        raise InputError("job_failed", message)
    running = lookup(file, "done") is False or (lookup(file, "metadata.progressPercent") and "response" not in file)
    accepted = status == "SUCCEEDED" and "token" in file and "segments" not in file
    if running or accepted or any(word in status.lower() for word in _UNFINISHED_STATUSES):
        message = Message(
            "This job had not finished when the file was saved. Download the result again once it is done."
        )
        raise InputError("job_unfinished", message)


def _choose_layout(file: JsonObject, wanted: str | None) -> tuple[JsonLayout, JsonItems] | None:
    forced = [layout for layout in LAYOUTS if layout.key == wanted != GENERIC_LAYOUT_KEY]
    empty = None
    looked_at: dict[int, JsonItems] = {}
    for layout in forced or LAYOUTS:
        nodes = lookup(file, layout.items)
        if layout.key == "daglo" and isinstance(nodes, dict):
            nodes = [nodes]
        if not isinstance(nodes, list) or not (forced or not layout.needs or lookup(file, layout.needs) is not None):
            continue
        if nodes:
            items = looked_at[id(nodes)] = looked_at.get(id(nodes)) or _as_items(nodes, strict=False)
            if forced or _has_required_item_keys(layout, items):
                return layout, items if len(items.nodes) == len(nodes) else _as_items(nodes)
        elif not empty or layout.key in (GENERIC_LAYOUT_KEY, "google"):
            empty = layout
    if lookup(file, "text|RecognitionStatus") or (isinstance(lookup(file, "text|words"), str) and not empty):
        return _choose_layout({"rows": [file]}, None)
    if not file or (
        not empty and lookup(file, _GOOGLE_BILL) is not None and not lookup(file, "results|response.results")
    ):
        # The service recognized no speech.
        empty = next(layout for layout in LAYOUTS if layout.key == "google")
    return (empty, JsonItems([])) if empty else None


def _as_items(nodes: list[Any], *, strict: bool = True) -> JsonItems:
    kinds = set(map(type, nodes))
    if strict and not kinds <= {dict, type(None)}:
        raise no_speech_error()
    return JsonItems(nodes if kinds == {dict} else [node for node in nodes if isinstance(node, dict)])


def _has_required_item_keys(layout: JsonLayout, items: JsonItems) -> bool:
    if layout.key == "seglst":  # Whisper's segments have `words` too, as a list
        return any(isinstance(item.get("words"), str) and item.get("text") is None for item in items.nodes)
    return not layout.item_needs or items.has(layout.item_needs)


def no_speech_error(line: int | None = None) -> InputError:
    message = Message(
        "No speech was found in this JSON. It needs a list of objects with “text”, "
        "or the layout of a supported service. Export the transcript as TXT or SRT instead."
    )
    return InputError("unknown_json", message, line)


def missing_text_file_error(path: str, line: int) -> InputError:
    message = Message(
        "The text of this turn is in “{name}”, which could not be read. "
        "Open the JSON from the folder that also holds its text files.",
        name=PureWindowsPath(path).name,
    )
    return InputError("missing_text_file", message, line)


def inline_side_texts(text: str, folder: Path, read: Callable[[Path], str]) -> str:
    """Return AI Hub JSON with each turn's text copied in from its neighbouring text file.

    The result can be edited and saved as one file. Any other text is returned unchanged.
    """
    if '"textPath"' not in text or not is_json(text):
        return text
    try:
        parsed = ParsedJson(text)
    except InputError:
        return text  # The text opens unchanged, and the reader reports the fault.
    pieces: list[str] = []
    position = size = 0
    for turn in lookup_list(parsed.values[0], "dataSet.dialogs"):
        if isinstance(path := lookup(turn, "textPath"), str) and path and not lookup(turn, "text"):
            member = turn[f"{MEMBER_PREFIX}textpath"]
            if (speech := _read_side_file(folder, path, read)) is None:
                raise missing_text_file_error(path, text.count("\n", 0, parsed.starts[member]) + 1)
            if (size := size + len(speech)) > MAX_FILE_BYTES:
                raise file_too_large_error()
            written = json.dumps(speech.strip(), ensure_ascii=False)
            if (empty := turn.get(f"{MEMBER_PREFIX}text")) is None:
                start = end = parsed.ends[member]
                written = f', "text": {written}'
            else:
                start, end = parsed.starts[empty], parsed.ends[empty]
            pieces += text[position:start], written
            position = end
    return "".join([*pieces, text[position:]])


def _read_side_file(folder: Path, path: str, read: Callable[[Path], str]) -> str | None:
    """Read a neighbouring file, or return `None`. Only its name is used, and no link may leave the folder."""
    file = folder / PureWindowsPath(path).name
    try:
        # Only links are resolved, because resolving fails on some virtual drives.
        leads_out = file.is_symlink() and file.resolve().parent != folder.resolve()
        return read(file) if file.is_file() and not leads_out else None
    except (InputError, OSError, ValueError):
        return None

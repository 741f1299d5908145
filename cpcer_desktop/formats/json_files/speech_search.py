"""Find the speech in JSON that has the layout of no known vendor.

Speech is a list of objects with a text, at any depth, or an object that maps clips to their sentences. If several
places hold different speech, the user chooses among them as among a table's columns.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise, product
from typing import Any, NamedTuple

from cpcer_desktop.formats.document import AUDIO_SUFFIXES, AmbiguousColumnsError
from cpcer_desktop.formats.json_files.json_parser import (
    MEMBER_PREFIX,
    JsonItems,
    JsonObject,
    ParsedJson,
    column_seconds,
    inherit,
    letters_of,
    lookup,
    normalize_key,
    scalar_text,
)
from cpcer_desktop.formats.research.id_lists import looks_like_id
from cpcer_desktop.formats.speaker_names import is_metadata_label
from cpcer_desktop.formats.tables.headers import header_role
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.stopwords import ends_a_sentence

CLIP_KEY = "clipid"
_MAX_DEPTH = 20
_SAMPLED_ITEMS = 50
_TEXT_KEYS = ("displaytext", "word", "recognized")
_KEYS_OF_WHOLE_TEXT = (
    *("text", "transcript", "transcription", "displaytext", "recognized", "sentence", "utterance", "인식결과"),
)
_KEYS_WITHOUT_SPEECH = ("errors", "warnings", "keywords", "entities", "tags", "topics")
_KEYS_OF_OTHER_PROSE = ("summary", "description", "headline", "gist", "error", "요약", "설명")


class SpeechKeys(NamedTuple):
    """The paths at which generic JSON has an item's speaker, its start and its recording's id."""

    speaker: str
    start: str
    recording: str


class SpeechList(NamedTuple):
    """One place in a JSON file that may hold the speech."""

    path: str
    text_key: str
    items: JsonItems
    is_named: bool
    """Whether the key is a usual name for speech. Otherwise only the values look like speech."""
    has_turns: bool
    """Whether the items have speakers or times."""
    is_list: bool

    @property
    def name(self) -> str:
        return f"{self.path}.{self.text_key}".lstrip(".")


class _Group(NamedTuple):
    """The objects of one list, or one object alone, with the list entries that contain them."""

    items: list[JsonObject]
    owners: tuple[JsonObject, ...]
    is_list: bool


def find_speech_lists(parsed: ParsedJson, root: Any, keys: SpeechKeys) -> list[SpeechList]:
    """Return the places that hold speech, with only the fullest of several copies of the same speech."""
    groups: defaultdict[str, list[_Group]] = defaultdict(list)
    for path, group in _walk(parsed, root, (), ()):
        groups[".".join(path)].append(group)
    found = [speech for path in groups for speech in _speech_at(parsed, path, groups[path], keys)]
    lists = [speech for speech in found if speech.is_list]
    likely = [speech for speech in lists if speech.is_named or speech.has_turns]
    whole_texts = [
        speech for speech in found if not speech.is_list and normalize_key(speech.text_key) in _KEYS_OF_WHOLE_TEXT
    ]
    # A whole text at the top competes with the lists, since they may be a summary or chapters.
    found = [*likely, *(speech for speech in whole_texts if speech.name == "text" or not likely)] or lists
    copies: dict[str, SpeechList] = {}
    for speech in sorted(
        found, key=lambda speech: (not speech.items.has(keys.speaker), not speech.is_list, len(speech.items.nodes))
    ):
        copies.setdefault(letters_of(speech.items.values(speech.text_key)), speech)
    return [speech for speech in found if any(speech is kept for kept in copies.values())]


def choose_speech_list(found: list[SpeechList], choice: str | None) -> SpeechList:
    """Return the place that a number, a path or a key chooses, or the only one. Raises `AmbiguousColumnsError`."""
    wanted = f".{normalize_key(choice or '')}."
    matching = [speech for number, speech in enumerate(found, 1) if choice == str(number)]
    matching = matching or [speech for speech in found if wanted in f".{normalize_key(speech.name)}."]
    if len(matching := matching or found) > 1:
        cause = Message("Several lists in this JSON could hold the speech.")
        raise AmbiguousColumnsError.for_columns(tuple(speech.name for speech in found), cause)
    return matching[0]


def _walk(
    parsed: ParsedJson, value: Any, path: tuple[str, ...], owners: tuple[JsonObject, ...]
) -> Iterator[tuple[tuple[str, ...], _Group]]:
    """Yield the objects at every path. The lists inside an item with a text only repeat its words, and are skipped."""
    if len(path) > _MAX_DEPTH:
        return
    mappings = value if isinstance(value, list) else [value]  # JSON Lines have an object for each clip.
    if mappings and all(isinstance(mapping, dict) and _mapped_clips(parsed, mapping) for mapping in mappings):
        yield path, _Group([clip for mapping in mappings for clip in _mapped_clips(parsed, mapping)], owners, True)
        return
    if isinstance(value, dict) and all(key.removeprefix(MEMBER_PREFIX).isdecimal() for key in value):
        # It is a list with its numbers as keys, which a program may have sorted as text, with 10 before 2.
        value = [value[key] for key in sorted(filter(str.isdecimal, value), key=lambda key: (len(key), key))]
    is_list = isinstance(value, list)
    if is_list and path and normalize_key(path[-1]) in ("alternatives", "nbest"):
        value = value[:1]
    entries = (
        [inner for entry in value for inner in (entry if isinstance(entry, list) else [entry])] if is_list else [value]
    )
    if objects := [entry for entry in entries if isinstance(entry, dict)]:
        yield path, _Group(objects, owners, is_list)
    for entry in objects:
        nested = [
            key for key, inner in entry.items() if isinstance(inner, dict | list) and key not in _KEYS_WITHOUT_SPEECH
        ]
        if nested and not (is_list and len(objects) > 1 and any(map(_is_text_member, entry.items()))):
            written = parsed.written_keys(entry)
            for key in nested:
                yield from _walk(
                    parsed, entry[key], (*path, written.get(key, key)), (*owners, entry) if is_list else owners
                )


def _is_text_member(member: tuple[str, Any]) -> bool:
    key, value = member
    return isinstance(value, str) and (key in _TEXT_KEYS or header_role(key) == "text")


def _mapped_clips(parsed: ParsedJson, mapping: JsonObject) -> list[JsonObject]:
    """Return an item for each clip in an object whose keys are mostly clips' paths or ids, or else an empty list."""
    written = parsed.written_keys(mapping)
    clips = {
        key: clip
        for key, clip in written.items()
        if (clip.lower().endswith(AUDIO_SUFFIXES) or (len(written) > 1 and looks_like_id(clip)))
        and not isinstance(mapping[key], list)
    }
    items = []
    for key, clip in clips.items() if len(clips) * 2 > len(written) else ():
        sentence = {"text": mapping[key], f"{MEMBER_PREFIX}text": mapping[MEMBER_PREFIX + key]}
        items.append((mapping[key] if isinstance(mapping[key], dict) else sentence) | {CLIP_KEY: clip})
    return items


def _speech_at(parsed: ParsedJson, path: str, groups: list[_Group], keys: SpeechKeys) -> Iterator[SpeechList]:
    """Yield each key that holds speech in the objects at one path. A key with a usual name excludes the others."""
    items = [item for group in groups for item in group.items]
    sample = JsonItems(items[:_SAMPLED_ITEMS])
    named = list(dict.fromkeys(key for item in sample.nodes for key, _ in filter(_is_text_member, item.items())))
    is_list = groups[0].is_list or len(groups) > 1
    guessed = [
        key for key in sample.nodes[0] if is_list and _holds_sentences(key, [item.get(key) for item in sample.nodes])
    ]
    if not (named or guessed):
        return
    _copy_from_owners(groups, keys)
    all_items, written = JsonItems(items), {} if CLIP_KEY in items[0] else parsed.written_keys(items[0])
    has_turns = all_items.has(f"{keys.speaker}|{keys.start}")
    for key in named or guessed:
        yield SpeechList(path, written.get(key, key), all_items, bool(named), has_turns, is_list)


def _holds_sentences(key: str, values: list[Any]) -> bool:
    if header_role(key) or is_metadata_label(key) or key in _KEYS_OF_OTHER_PROSE:
        return False
    texts = [value for value in values if isinstance(value, str) and any(map(str.isalpha, value))]
    sentences = sum(text.count(" ") > 2 or ends_a_sentence(text) for text in texts)
    return len(texts) * 2 > len(values) and sentences * 4 > len(texts)


def _copy_from_owners(groups: list[_Group], keys: SpeechKeys) -> None:
    """Give the items their speaker or their recording from the list entry that contains them.

    Entries that have an id or hold a dialogue are separate recordings, unless a speaker or times show them to be parts.
    """
    starts = column_seconds([lookup(item, keys.start) for group in groups for item in group.items], 1)
    goes_on = None not in starts and all((earlier or 0) <= (later or 0) for earlier, later in pairwise(starts))
    nested = [group for group in groups if group.owners]
    numbers = {owner: number for number, owner in enumerate(dict.fromkeys(id(group.owners[0]) for group in nested), 1)}
    for group in nested:
        outermost = group.owners[0]
        name = scalar_text(lookup(outermost, "id|name|file"))
        is_part = goes_on or lookup(outermost, f"{keys.start}|{keys.recording}|speaker|speaker_id|화자") is not None
        if group.is_list and len(numbers) > 1 and not is_part and (name or JsonItems(group.items).has(keys.speaker)):
            inherit(group.items, {"sessionid": name or numbers[id(outermost)]}, "sessionid")
        inherited = f"{keys.speaker}|{keys.recording}|{'' if group.is_list else keys.start}"
        for owner, key in product(reversed(group.owners), normalize_key(inherited).split("|")):
            inherit(group.items, owner, key)

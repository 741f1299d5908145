"""Check a transcript against its recording: speech without text, text without speech, and doubtful words."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from cpcer_desktop.i18n import Message
from cpcer_desktop.review.detection import Detection, Detector, DetectorContext
from cpcer_desktop.review.findings import TextRange

if TYPE_CHECKING:
    from cpcer_desktop.audio.suspects import Suspect
    from cpcer_desktop.audio.syllables import WrittenWord
    from cpcer_desktop.audio.word_times import WordAlignment

_ERROR_SECONDS = 10
_ERROR_SPEECH_SECONDS = 3
_MOST_WORDS_QUOTED = 12
_CLOSING_PUNCTUATION = ".,?!…"


def _find_missing_speech(context: DetectorContext) -> Iterator[Detection]:
    if (passages := context.passages) is None:
        return
    spoken = passages.alignment.spoken
    for passage in passages.missing_speech:
        place = None
        if passage.before_word:
            word = spoken[passage.before_word - 1]
            place = TextRange(word.utterance, _end_of(word), _end_of(word))
        elif context.transcript.utterances:
            place = TextRange(spoken[0].utterance if spoken else 0, 0, 0)
        seconds = passage.end - passage.start
        message = (
            Message("The recording has {seconds:,} seconds of speech that have no text.", seconds=int(seconds))
            if passage.is_located
            else Message(
                "There is far too little text for the speech: about {seconds:,} seconds have none. "
                "The place is an estimate.",
                seconds=int(seconds),
            )
        )
        is_error = seconds >= _ERROR_SECONDS and passage.speech_seconds >= _ERROR_SPEECH_SECONDS
        yield Detection(place, message, seconds=(passage.start, passage.end), severity="error" if is_error else "hint")


def _find_text_without_speech(context: DetectorContext) -> Iterator[Detection]:
    if (passages := context.passages) is None:
        return
    alignment = passages.alignment
    for indexes, is_everything in passages.unspoken_text:
        words = alignment.spoken[indexes.start : indexes.stop]
        first, last = words[0], words[-1]
        quoted = [word for word in words[:_MOST_WORDS_QUOTED] if word.utterance == first.utterance]
        message = (
            Message("Hardly any of the text was found in the recording. It may be another recording.")
            if is_everything
            else Message(
                "These {count:,} words, up to line {line}, were not found in the recording.",
                count=len(words),
                line=context.transcript.utterances[last.utterance].line_at(last.offset),
            )
        )
        start, end = alignment.times[indexes[0]][0], alignment.times[indexes[-1]][1]
        place = TextRange(first.utterance, first.offset, _end_of(quoted[-1]))
        yield Detection(place, message, seconds=(start, max(start, end)))


def _find_suspect_words(context: DetectorContext) -> Iterator[Detection]:
    if (passages := context.passages) is None:
        return
    from cpcer_desktop.audio.suspects import find_suspects

    places = set()
    for suspect in find_suspects(passages.alignment, passages):
        detection = _describe(suspect, passages.alignment)
        assert detection.place
        index, start, end = detection.place
        # What the model heard beside personal data may be that data, and nothing would mask it there.
        nearby = slice(max(start - 2, 0), end + 2)
        if context.masked_texts[index][nearby] != context.transcript.utterances[index].text[nearby]:
            detection = detection._replace(suggestion=None)
        if detection.place not in places:
            places.add(detection.place)
            yield detection._replace(rank=len(places))


def _describe(suspect: "Suspect", alignment: "WordAlignment") -> Detection:
    """Describe a suspect. Dropped words are shown at a neighbour, and the suggestion has them beside it."""
    index, follows = suspect.word, False
    if suspect.is_dropped:
        times = alignment.times
        follows = index == len(times) or suspect.start - times[index - 1][1] < times[index][0] - suspect.end
        index -= follows
    word = alignment.spoken[index]
    if suspect.is_dropped:
        text = word.text
        suggestion = f"{text} {suspect.heard}" if follows else f"{suspect.heard} {text}"
        message = Message("The speech model hears something here that was not typed.")
    else:
        text = word.text.rstrip(_CLOSING_PUNCTUATION) or word.text
        # Replacing a word that is part of a transcription tag would break the tag.
        suggestion = suspect.heard if word.plain == word.text else ""
        message = Message("The speech model doubts this word.")
    place = TextRange(word.utterance, word.offset, word.offset + len(text))
    return Detection(place, message, suggestion or None, seconds=(suspect.start, suspect.end))


def _end_of(word: "WrittenWord") -> int:
    return word.offset + len(word.text)


SOUND_CHECKS: list[Detector[Detection]] = [
    Detector("missing_speech", Message("Missing speech"), _find_missing_speech, "error"),
    Detector("text_without_speech", Message("Text without speech"), _find_text_without_speech),
    Detector("suspect_word", Message("Suspect word"), _find_suspect_words, "hint"),
]

"""Refuse a transcript that is over the token limit, without reading it in full.

Reading a million words takes many seconds and a gigabyte. Instead, samples from all over the input go through the
ordinary readers, and their words are counted, since no unit has fewer tokens. Input that is near the limit, or whose
samples do not read on their own, is read whole and refused when its tokens are counted.
"""

from collections.abc import Callable
from typing import IO

from cpcer_desktop.formats.document import Document
from cpcer_desktop.formats.json_files.json_parser import is_json
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.problems import MAX_TOKENS, InputError, too_many_tokens_error

_MARGIN = 1.05
_MIN_BYTES_PER_WORD = 2
_SAMPLES, _SAMPLE_SIZE = 32, 8192
_GOLDEN_RATIO = 0.6180339887
_FEW_SEPARATORS = 3
_BETWEEN_OBJECTS = regex(r"\}\s*,\s*\{")
_WORD = regex(r"[가-힣A-Za-z0-9]\S*+")
# In these formats, any part reads like the rest. Others have second languages, layers or appendices.
_SAMPLEABLE_FORMATS = {
    *("txt", "prose", "layout", "srt", "vtt", "whisper_console", "headed", "clova_note", "samsung", "teams"),
    *("table", "stm", "ctm", "trn", "kaldi", "kspon", "json", "jsonl", "seglst", "nemo", "minutes"),
}

TextReader = Callable[[str], Document]


def could_exceed_limit(size: int) -> bool:
    """Return whether so many bytes or characters have room for more words than the limit."""
    return size > MAX_TOKENS * _MARGIN * _MIN_BYTES_PER_WORD


def refuse_oversize_text(text: str, read: TextReader) -> None:
    """Raise `InputError` if samples of a text show that it is over the token limit."""
    _refuse_by_samples(len(text), lambda start, size: text[start : start + size], read)


def refuse_oversize_stream(stream: IO[bytes], size: int, to_text: Callable[[bytes], str], read: TextReader) -> None:
    """Raise `InputError` if samples of a stream show that it is over the token limit. It seeks only forwards."""

    def sample_at(start: int, length: int) -> str:
        stream.seek(start - start % 2)
        return to_text(stream.read(length)).replace("\r\n", "\n")

    _refuse_by_samples(size, sample_at, read)


def _refuse_by_samples(size: int, sample_at: Callable[[int, int], str], read: TextReader) -> None:
    if not could_exceed_limit(size):
        return
    # Markup can take most of the bytes, and a sample needs many whole turns.
    length = max(_SAMPLE_SIZE, size // 1000)
    opening = sample_at(0, length)
    words_at_limit = MAX_TOKENS * _MARGIN * length / size
    if len(opening.split()) * 2 < words_at_limit:
        return
    append_to_opening = _json_sample_joiner(opening) or _text_sample_joiner(opening)
    if (opening_words := _count_words(append_to_opening(""), read)) is None:
        return
    total = 0
    for number in range(_SAMPLES):
        start = int((number + (number + 1) * _GOLDEN_RATIO % 1) / _SAMPLES * (size - length))
        words = _count_words(append_to_opening(sample_at(start, length)), read)
        # A sample with little speech shows that the input is not alike throughout, so samples cannot tell its size.
        if words is None or (words - opening_words) * 2 < words_at_limit:
            return
        total += words - opening_words
    if total > words_at_limit * _SAMPLES:
        raise too_many_tokens_error(MAX_TOKENS)


def _text_sample_joiner(opening: str) -> Callable[[str], str]:
    """Return a function that appends a sample's whole turns, lines or words to those of the opening."""
    gap = next((gap for gap in ("\n\n", "\n") if opening.count(gap) > _FEW_SEPARATORS), " ")
    return lambda sample: opening.rpartition(gap)[0] + gap + sample.partition(gap)[2].rpartition(gap)[0]


def _json_sample_joiner(opening: str) -> Callable[[str], str] | None:
    """Return a function that appends a sample's JSON objects to the opening's and closes the list.

    Return `None` unless the opening is a list of flat objects.
    """
    if not is_json(opening) or not _BETWEEN_OBJECTS.search(opening):
        return None
    head, closing = opening[: opening.rfind("}") + 1], "]" if opening.lstrip("\ufeff \n").startswith("[") else "]}"
    return lambda sample: head + sample[sample.find("}") + 1 : sample.rfind("}") + 1] + closing


def _count_words(text: str, read: TextReader) -> int | None:
    """Return the number of spoken words in a sample, or `None` if it does not stand for one whole recording."""
    try:
        document = read(text)
    except InputError:
        return None
    if len(document.recordings) > 1 or document.format not in _SAMPLEABLE_FORMATS:
        return None
    return sum(len(_WORD.findall(utterance.text)) for utterance in document.transcript.utterances)

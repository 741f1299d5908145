"""Refuse a transcript that is over the token limit, without reading it in full.

Reading a million words takes many seconds and a gigabyte. Instead, samples from all over the input go through the
ordinary readers, and their words are counted, since no unit has fewer tokens. A caller who will score characters can
have those counted instead. Input that is near the limit, or whose samples do not read on their own, is read whole and
refused when its tokens are counted.
"""

from collections.abc import Callable
from typing import IO, NamedTuple

from cpcer_desktop.formats.document import Document
from cpcer_desktop.formats.json_files.json_parser import is_json
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.problems import MAX_TOKENS, InputError, too_many_tokens_error

_MARGIN = 1.05
_SAMPLES, _SAMPLE_SIZE = 32, 8192
_GOLDEN_RATIO = 0.6180339887
_FEW_SEPARATORS = 3
_BETWEEN_OBJECTS = regex(r"\}\s*,\s*\{")
_WORD, _CHARACTER = regex(r"[가-힣A-Za-z0-9]\S*+"), regex(r"[가-힣A-Za-z0-9]")
# In these formats, any part reads like the rest. Others have second languages, layers or appendices.
_SAMPLEABLE_FORMATS = {
    *("txt", "prose", "layout", "srt", "vtt", "whisper_console", "headed", "clova_note", "samsung", "teams"),
    *("table", "stm", "ctm", "trn", "kaldi", "kspon", "json", "jsonl", "seglst", "nemo", "minutes"),
}


class SizeCheck(NamedTuple):
    """Estimates an input's tokens with a function that reads a text, and refuses the input if they are too many."""

    read: Callable[[str], Document]
    counts_characters: bool = False

    def could_refuse(self, size: int) -> bool:
        """Return whether so many bytes or characters have room for too many tokens. A word needs a space too."""
        return size > MAX_TOKENS * _MARGIN * (1 if self.counts_characters else 2)

    def check_text(self, text: str) -> None:
        self._check(len(text), lambda start, length: text[start : start + length])

    def check_stream(self, stream: IO[bytes], size: int, to_text: Callable[[bytes], str]) -> None:
        """Check a file or a part of an archive, in which only seeking forwards is quick."""

        def sample_at(start: int, length: int) -> str:
            stream.seek(start - start % 2)
            return to_text(stream.read(length)).replace("\r\n", "\n")

        self._check(size, sample_at)

    def _check(self, size: int, sample_at: Callable[[int, int], str]) -> None:
        if not self.could_refuse(size):
            return
        length = max(_SAMPLE_SIZE, size // 2000)  # Markup can take most of the bytes, and a sample needs whole turns.
        opening, tokens_at_limit = sample_at(0, length), MAX_TOKENS * _MARGIN * length / size
        if len(opening if self.counts_characters else opening.split()) * 2 < tokens_at_limit:
            return
        append_to_opening = _json_sample_joiner(opening) or _text_sample_joiner(opening)
        if (opening_tokens := self._count(append_to_opening(""))) is None:
            return
        total = 0
        for number in range(_SAMPLES):
            start = int((number + (number + 1) * _GOLDEN_RATIO % 1) / _SAMPLES * (size - length))
            tokens = self._count(append_to_opening(sample_at(start, length)))
            # A sample with little speech shows that the input is not alike throughout, so samples cannot tell.
            if tokens is None or (tokens - opening_tokens) * 2 < tokens_at_limit:
                return
            total += tokens - opening_tokens
        if total > tokens_at_limit * _SAMPLES:
            raise too_many_tokens_error(MAX_TOKENS)

    def _count(self, text: str) -> int | None:
        """Return the number of spoken tokens in a sample, or `None` if it does not stand for one whole recording."""
        try:
            document = self.read(text)
        except InputError:
            return None
        if len(document.recordings) > 1 or document.format not in _SAMPLEABLE_FORMATS:
            return None
        utterances = document.transcript.utterances
        # Sentences with ids may be scored one by one.
        token = _CHARACTER if self.counts_characters and not any(entry.id for entry in utterances) else _WORD
        return len(token.findall(" ".join(utterance.text for utterance in utterances)))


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

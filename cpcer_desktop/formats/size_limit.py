"""Refuse a transcript that is over the token limit, without reading it in full.

The ordinary readers count the speech in the part that has been read so far, and reading stops once that is over the
limit. Reading a million tokens still takes seconds, so input that is far too long in every one of many samples is
refused sooner. Words are counted, since no unit has fewer tokens, unless the caller will score characters.
"""

import math
from collections.abc import Callable, Iterable
from typing import IO, NamedTuple, TypeVar

from cpcer_desktop.formats.document import Document
from cpcer_desktop.formats.json_files.json_parser import is_json
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.problems import MAX_TOKENS, InputError, too_many_tokens_error

_Piece = TypeVar("_Piece")

_MARGIN = 1.05
_GROWTH_BETWEEN_CHECKS = 1.5
_SAMPLES, _SAMPLE_SIZE = 32, 8192
_STANDARD_ERRORS = 4
_GOLDEN_RATIO = 0.6180339887
_FEW_SEPARATORS = 3
_BETWEEN_OBJECTS = regex(r"\}\s*,\s*\{")
_WORD, _CHARACTER = regex(r"[가-힣A-Za-z0-9]\S*+"), regex(r"[가-힣A-Za-z0-9]")
_UNIFORM_FORMATS = {
    *("txt", "prose", "layout", "markdown", "headed", "minutes", "clova_note", "samsung", "adot", "teams", "teams_old"),
    *("srt", "vtt", "youtube", "lrc", "whisper_console", "chat", "table", "stm", "ctm", "trn", "kaldi", "kspon"),
    *("json", "jsonl", "seglst", "nemo"),
}
"""Formats in which a part reads as it does in the whole. In others, only the whole shows which track is scored."""


class SizeCheck(NamedTuple):
    """Counts an input's tokens with a function that reads a text, and refuses the input if they are too many."""

    read: Callable[[str], Document]
    counts_characters: bool = False

    def could_refuse(self, size: int) -> bool:
        """Return whether so many bytes or characters have room for too many tokens. A word needs a space too."""
        return size > MAX_TOKENS * _MARGIN * (1 if self.counts_characters else 2)

    def collect(
        self, pieces: Iterable[_Piece], size_of: Callable[[_Piece], int], to_text: Callable[[list[_Piece]], str]
    ) -> list[_Piece]:
        """Return a document's pages or paragraphs, but stop extracting them once their text has too many tokens."""
        collected, size, checked_size = [], 0, 0
        for piece in pieces:
            collected.append(piece)
            size += size_of(piece)
            if self.could_refuse(size) and size > checked_size * _GROWTH_BETWEEN_CHECKS:
                self.check_text(to_text(collected))
                checked_size = size
        return collected

    def check_text(self, text: str) -> None:
        """Check samples of a text, and then read it up to where the pace of its speech would reach the limit."""
        if not self.could_refuse(len(text)):
            return
        self._check_samples(len(text), lambda start, length: text[start : start + length])
        end = _SAMPLE_SIZE
        # A text that is less than twice as long as that part is read whole, which is quicker than reading it twice.
        while end * 2 < len(text) and (tokens := self._count(_sample_joiner(text[:end])(""))):
            if tokens > MAX_TOKENS:
                raise too_many_tokens_error(MAX_TOKENS)
            end = int(end * max(MAX_TOKENS * _MARGIN / tokens, _GROWTH_BETWEEN_CHECKS))

    def check_stream(self, stream: IO[bytes], size: int, to_text: Callable[[bytes], str]) -> None:
        """Check a file or a part of an archive, in which only seeking forwards is quick."""

        def sample_at(start: int, length: int) -> str:
            stream.seek(start - start % 2)
            return to_text(stream.read(length)).replace("\r\n", "\n")

        self._check_samples(size, sample_at)

    def _check_samples(self, size: int, sample_at: Callable[[int, int], str]) -> None:
        if not self.could_refuse(size):
            return
        length = max(_SAMPLE_SIZE, size // 2000)  # Markup can take most of the bytes, and a sample needs whole turns.
        opening, tokens_at_limit = sample_at(0, length), MAX_TOKENS * _MARGIN * length / size
        if len(opening if self.counts_characters else opening.split()) * 2 < tokens_at_limit:
            return
        append_to_opening = _sample_joiner(opening)
        if (opening_tokens := self._count(append_to_opening(""))) is None:
            return
        counts = []
        for number in range(_SAMPLES):
            start = int((number + (number + 1) * _GOLDEN_RATIO % 1) / _SAMPLES * (size - length))
            tokens = self._count(append_to_opening(sample_at(start, length)))
            # A sample with little speech shows that the input is not alike throughout, so samples cannot tell.
            if tokens is None or (tokens - opening_tokens) * 2 < tokens_at_limit:
                return
            counts.append(tokens - opening_tokens)
        mean = sum(counts) / _SAMPLES
        standard_error = math.dist(counts, [mean] * _SAMPLES) / _SAMPLES
        if mean - _STANDARD_ERRORS * standard_error > tokens_at_limit:
            raise too_many_tokens_error(MAX_TOKENS)

    def _count(self, text: str) -> int | None:
        """Return the number of spoken tokens in a part, or `None` if it does not stand for one whole recording."""
        try:
            document = self.read(text)
        except InputError:
            return None
        if len(document.recordings) > 1 or document.format not in _UNIFORM_FORMATS:
            return None
        utterances = document.transcript.utterances
        # Sentences with ids may be scored one by one.
        token = _CHARACTER if self.counts_characters and not any(entry.id for entry in utterances) else _WORD
        return len(token.findall(" ".join(utterance.text for utterance in utterances)))


def _sample_joiner(opening: str) -> Callable[[str], str]:
    """Return a function that appends a sample's whole JSON objects, turns, lines or words to those of the opening."""
    if is_json(opening) and _BETWEEN_OBJECTS.search(opening):
        head, closing = opening[: opening.rfind("}") + 1], "]" if opening.lstrip("\ufeff \n").startswith("[") else "]}"
        return lambda sample: head + sample[sample.find("}") + 1 : sample.rfind("}") + 1] + closing
    gap = next((gap for gap in ("\n\n", "\n") if opening.count(gap) > _FEW_SEPARATORS), " ")
    return lambda sample: opening.rpartition(gap)[0] + gap + sample.partition(gap)[2].rpartition(gap)[0]

"""Lists of single words, joined into turns."""

from collections.abc import Iterable, Iterator

from cpcer_desktop.core.transcript import Utterance

JOINED = "\b"
"""Starts the text of a word that follows the previous one without a space, such as a full stop."""

_PAUSE_SECONDS = 0.7


def join_words(words: Iterable[Utterance]) -> Iterator[Utterance]:
    """A turn ends where the speaker changes or pauses."""
    turn: list[Utterance] = []
    heard_until = None
    for word in words:
        paused = word.start is not None and heard_until is not None and word.start - heard_until >= _PAUSE_SECONDS
        if turn and not word.text.startswith(JOINED) and (paused or word.speaker != turn[0].speaker):
            yield _joined(turn)
            turn = []
        turn.append(word)
        if word.start is not None:
            heard_until = word.start if word.end is None else word.end
    if turn:
        yield _joined(turn)


def _joined(words: list[Utterance]) -> Utterance:
    return words[0]._replace(
        text=" ".join([word.text for word in words]).replace(f" {JOINED}", "").replace(JOINED, ""),
        start=next((word.start for word in words if word.start is not None), None),
        end=max((word.end for word in words if word.end is not None), default=None),
    )

"""The order in which two sides' utterances are scored."""

from collections import Counter
from collections.abc import Sequence

from cpcer_desktop.core.problems import Notice, Side
from cpcer_desktop.core.transcript import Transcript, Utterance
from cpcer_desktop.i18n import Message

_IDS_SHOWN = 5


def lists_ids(transcript: Transcript) -> bool:
    return bool(transcript.utterances) and all(u.id is not None for u in transcript.utterances)


def _key(utterance: Utterance) -> str:
    return (utterance.id or "").casefold()


def order_by_id(reference: Transcript, hypothesis: Transcript) -> tuple[Sequence[Utterance], list[Notice]]:
    """The hypothesis in the order of the reference's ids. Utterances whose id the reference lacks go last."""
    ranks = {key: rank for rank, key in enumerate(map(_key, reference.in_scoring_order()))}
    hypothesis_keys = Counter(map(_key, hypothesis.utterances))
    if hypothesis_keys.keys().isdisjoint(ranks):
        text = Message("The two sides share no utterance id, so their utterances are compared in file order.")
        return hypothesis.in_scoring_order(), [Notice("no_shared_ids", text, side="hyp")]

    notices = []
    if missing := [u for u in reference.utterances if _key(u) not in hypothesis_keys]:
        text = Message(
            "Utterance ids missing from the hypothesis, scored as deletions ({count:,}): {ids}",
            count=len(missing),
            ids=_listed(missing),
        )
        notices.append(_notice("missing_ids", text, missing, "ref"))
    if extra := [u for u in hypothesis.utterances if _key(u) not in ranks]:
        text = Message(
            "Utterance ids missing from the reference, scored as insertions ({count:,}): {ids}",
            count=len(extra),
            ids=_listed(extra),
        )
        notices.append(_notice("extra_ids", text, extra, "hyp"))
    return tuple(sorted(hypothesis.utterances, key=lambda u: ranks.get(_key(u), len(reference.utterances)))), notices


def _listed(utterances: Sequence[Utterance]) -> str:
    shown = ", ".join(utterance.id or "" for utterance in utterances[:_IDS_SHOWN])
    return shown + (", …" if len(utterances) > _IDS_SHOWN else "")


def _notice(code: str, text: Message, utterances: Sequence[Utterance], side: Side) -> Notice:
    return Notice(code, text, line=utterances[0].line, side=side)

"""Tell masking apart from correcting. Words that the inspector hides were transcribed rightly, and are no errors."""

import re
from collections import Counter
from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from cpcer_desktop.review.draft import Change, Draft
from cpcer_desktop.review.word_diff import replacements

MASKING_TAG = r"&[a-z-]+\d?&|(?<!\w)@[가-힣]+"
_SYMBOLS = r"[*○●][*○●@. -]*[*○●]"  # One asterisk alone marks an unclear word.


def unmasked_text(delivered: str, corrected: str, tags: Sequence[str] = ()) -> str:
    """Return the corrected text with the delivered words back under its masks. `tags` are the guideline's own masks."""
    if delivered == corrected:
        return corrected
    mask = re.compile("|".join([*map(re.escape, filter(None, tags)), MASKING_TAG, _SYMBOLS]))
    for run in reversed(replacements(delivered, corrected)) if mask.search(corrected) else ():
        old, new = delivered[run.old_start : run.old_end], corrected[run.new_start : run.new_end]
        corrected = corrected[: run.new_start] + _unmasked_run(old, new, mask) + corrected[run.new_end :]
    return corrected


def _unmasked_run(old: str, new: str, mask: re.Pattern[str]) -> str:
    """Put back what lies under the masks of some changed words. Corrections beside a mask stay."""
    masks = list(mask.finditer(new))
    if not old.strip() or Counter(mask.findall(new)) <= Counter(mask.findall(old)):
        return new
    old_words, new_words = old.split(" "), new.split(" ")
    if len(masks) > 1 and len(old_words) == len(new_words) > 1:
        return " ".join(_unmasked_run(*words, mask) for words in zip(old_words, new_words, strict=True))
    before, after = new[: masks[0].start()], new[masks[-1].end() :]
    start = _matching_length(old[:-1], before)
    end = len(old) - _matching_length(old[:start:-1], after[::-1])
    return before + old[start:end] + after


def _matching_length(old: str, new: str) -> int:
    """Return the length of the start of `old` that is most like `new`."""
    lengths = range(min(len(old), 2 * len(new)) + 1)
    return min(lengths, key=lambda length: (Levenshtein.distance(old[:length], new), abs(length - len(new))))


def hides_words(change: Change, tags: Sequence[str] = ()) -> bool:
    """Tell whether a change puts a mask over delivered words, which a report must then not quote."""
    return change.kind == "text" and unmasked_text(change.typed, change.right, tags) != change.right


def is_only_masking(change: Change, tags: Sequence[str] = ()) -> bool:
    """Tell whether a change masks words and corrects none."""
    return hides_words(change, tags) and unmasked_text(change.typed, change.right, tags) == change.typed


def unmasked_draft(draft: Draft, tags: Sequence[str] = ()) -> Draft:
    """Return the draft as it is scored, which is the same object if nothing is masked."""
    lines = tuple(line._replace(text=unmasked_text(line.delivered, line.text, tags)) for line in draft.lines)
    return draft if lines == draft.lines else Draft(draft.transcript, lines, draft.misplaced)

"""A quick alignment of long texts, window by window. It is usually optimal, but only `aligner` can tell."""

from rapidfuzz.distance import Levenshtein

from cpcer_desktop.core.alignment import Edit, edits_of

WINDOW = 1_500
_KEPT = 1_000
_HOPELESS_SHARE = 0.55


def draft_edits(reference: str, hypothesis: str) -> list[Edit] | None:
    """Align a window, keep the start of its path, and move on. `None` when the texts do not run together.

    A window's far edge bends the path near it, so that part is aligned again in the next window.
    """
    edits: list[Edit] = []
    ref = hyp = 0
    while min(len(reference) - ref, len(hypothesis) - hyp) > WINDOW:
        step = _next_step(reference, hypothesis, ref, hyp)
        if step is None:
            return None
        kept, ref_step, hyp_step = step
        edits += [(tag, ref + at, hyp + to) for tag, at, to in kept]
        ref, hyp = ref + ref_step, hyp + hyp_step
    rest = edits_of(Levenshtein.editops(reference[ref:], hypothesis[hyp:]))
    return edits + [(tag, ref + at, hyp + to) for tag, at, to in rest]


def _next_step(reference: str, hypothesis: str, ref: int, hyp: int) -> tuple[list[Edit], int, int] | None:
    # A wider window can bridge a passage that one side lacks.
    for scale in (1, 4):
        size = WINDOW * scale
        window = reference[ref : ref + size], hypothesis[hyp : hyp + size]
        if Levenshtein.distance(*window) > size * _HOPELESS_SHARE:
            continue
        path = Levenshtein.editops(*window)
        blocks = [block for block in path.as_matching_blocks() if block.size]
        # Stop inside the longest correct run in reach: the place that an optimal path is least likely to miss.
        reach = [block for block in blocks if _KEPT * scale // 2 < block.a + block.size and block.a < _KEPT * scale]
        if reach:
            ref_step, hyp_step, length = max(reach, key=lambda block: block.size)
            kept = [edit for edit in edits_of(path) if edit[1] <= ref_step]
            inside = (length + 1) // 2
            return kept, ref_step + inside, hyp_step + inside
    return None

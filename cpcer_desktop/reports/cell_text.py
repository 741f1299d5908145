"""What the window and the HTML report print in the two rows of an alignment's cell."""

from cpcer_desktop.reports import wording
from cpcer_desktop.review.aligned_text import FORGIVEN, WRONG_SPEAKER, AlignedCell
from cpcer_desktop.scoring.alignment import CORRECT


def cell_texts(cell: AlignedCell) -> tuple[str, str]:
    """Return the reference's and the hypothesis's text. In an error, a missing token and a scored space are signs."""
    if cell.kind in (CORRECT, FORGIVEN, WRONG_SPEAKER):
        return wording.printable(cell.ref.strip()), wording.printable(cell.hyp.strip())
    return wording.token_text(cell.ref), wording.token_text(cell.hyp)


def joint_texts(cell: AlignedCell) -> list[str]:
    """Return what stands before the cell. A space that only one side has is a sign, since both rows are blank there."""
    return [joint and wording.token_text(joint) for joint in cell.signs]

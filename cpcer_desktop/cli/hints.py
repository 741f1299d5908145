"""The flag that remedies a notice or a refusal. Their own words name none, since the window shows them too."""

from cpcer_desktop.core.problems import InputError, Notice
from cpcer_desktop.i18n import tr
from cpcer_desktop.reports import wording
from cpcer_desktop.work.about import About

# {side} and {side-} stand for the side that the problem is on.
_FLAGS = {
    "--excerpt": ("excerpt",),
    "--by-utterance": ("joined_utterances",),
    "--speakers-by-name": ("swapped_names",),
    "--markup either": ("marks_as_text",),
    "--normalization letters": ("discarded_letters",),
    "--min-accuracy": ("threshold_high",),
    "--no-speakers both": ("one_sided_speakers",),
    "--no-speakers {side}": ("sentence_label", "many_speakers", "too_many_speakers"),
    "--{side-}encoding": ("not_text", "wrong_encoding", "broken_bytes"),
    "--{side-}format": ("resembles_format", "header_as_text"),
    "--{side-}columns text=NAME": (
        "ambiguous_columns",
        "columns_guessed",
        "other_text_field",
        "tier_left_out",
        "several_results",
    ),
    "--{side-}subtitle-language": ("subtitle_languages",),
    "--{side-}layout": ("unread_structure", "layout_mismatch", "no_layout"),
    "--list-errors": ("partial_error_list",),
    "--force": ("holds_verdicts", "holds_edits"),
    "--terms FILE": ("no_terms",),
    "--labels FILE": ("bad_grouping",),
    "--pairs FILE.csv": ("nothing_paired",),
    "cpcer batch": ("several_recordings", "folder"),
    "cpcer show": ("work_file",),
}
HINTS = {code: flag for flag, codes in _FLAGS.items() for code in codes}
_NOBODY = About()


def hint_of(problem: Notice | InputError) -> str:
    if (flag := HINTS.get(problem.code)) is None:
        return ""
    flag = flag.replace("{side-}", f"{problem.side}-" if problem.side else "").replace("{side}", problem.side or "both")
    return " " + tr("(See {flag}.)", flag=flag)


def with_hint(problem: Notice | InputError, about: About = _NOBODY) -> str:
    return wording.problem_text(problem, about) + hint_of(problem)

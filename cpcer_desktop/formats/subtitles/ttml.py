"""Read Timed Text (TTML and DFXP).

Each paragraph is a cue, and its times are relative to those of the elements that contain it.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from cpcer_desktop.formats.parse_context import NOTE, Line, ParseContext
from cpcer_desktop.formats.signatures import TTML_ROOT
from cpcer_desktop.formats.subtitles.cues import OTHER_LANGUAGE, Cue, add_cues, choose_language, merge_frames
from cpcer_desktop.formats.times import parse_time
from cpcer_desktop.formats.xml_tree import (
    XmlNode,
    XmlText,
    parse_xml,
    texts_to_lines,
    with_resolved_text,
    written_attribute,
)
from cpcer_desktop.scoring.lazy_regex import regex

_OFFSET = regex(r"(?a)(\d{1,18}(?:\.\d{1,18})?)(h|ms|m|s|f|t)")
_WITH_FRAMES = regex(r"(?a)(\d{1,3}:\d\d:\d\d)[:;](\d{1,3})(?:\.\d+)?")
_RATE = regex(r"[1-9][0-9]{0,11}")
_RUBY_READINGS = ("text", "textContainer", "delimiter")


class _Scope(NamedTuple):
    """The times, speaker and language that an element passes on to the elements inside it."""

    start: float | None = None
    end: float | None = None
    voice: Line | None = None
    language: str = ""


def read_ttml(context: ParseContext) -> None:
    """Read the cues of one language from a TTML file."""
    root = parse_xml(context, TTML_ROOT)
    collector = _CueCollector(context, root)
    scope = _Scope(language=root.attributes.get("lang", ""))
    cues = [cue for body in root.find("body") for cue in collector.cues(body, collector.scope(body, scope, None))]
    add_cues(context, merge_frames(context, _select_language(context, cues)), marked_up=False)


def _select_language(context: ParseContext, cues: list[tuple[str, Cue]]) -> list[Cue]:
    """Return the cues of one language if the languages are shown at the same times, and so are translations.

    Otherwise a speaker has changed language, and all cues are returned.
    """
    languages = tuple(dict.fromkeys(language for language, _ in cues))
    shown = Counter(start for _, start in {(language, cue.start) for language, cue in cues})
    if sum(count > 1 for count in shown.values()) * 2 <= len(shown):
        return [cue for _, cue in cues]
    context.subtitle_languages = languages
    wanted = context.options.subtitle_language
    matching = [name for name in sorted(languages) if name.lower().startswith((wanted or "ko").lower())]
    chosen = choose_language(context, languages, matching if wanted else matching or languages)
    others = (line for language, cue in cues if language != chosen for line in cue.lines)
    context.omit(others, OTHER_LANGUAGE)
    return [cue for language, cue in cues if language == chosen]


class _CueCollector:
    """Walks a TTML tree, and resolves the times, speaker and language of each paragraph."""

    def __init__(self, context: ParseContext, root: XmlNode) -> None:
        self._context = context
        self._units = _seconds_by_unit(root.attributes)
        self._ruby_styles = {
            style.attributes.get("id") for style in root.find("style") if style.attributes.get("ruby") in _RUBY_READINGS
        }
        self._names: dict[str | None, str] = {}
        for agent in root.find("agent"):
            if written := next((lines for name in agent.find("name") if (lines := texts_to_lines(name.texts()))), None):
                self._names[agent.attributes.get("id")] = " ".join(line.text for line in written)
                context.record_spans(label=written[0])

    def cues(self, parent: XmlNode, outer: _Scope) -> Iterator[tuple[str, Cue]]:
        """Yield each cue inside an element, with its language."""
        previous_end = None
        for node in parent.children():
            scope = self.scope(node, outer, previous_end)
            if node.name == "p":
                yield from ((scope.language, cue) for cue in self._paragraph(node, scope))
            elif node.name == "div":
                yield from self.cues(node, scope)
            if parent.attributes.get("timeContainer") == "seq":
                previous_end = scope.end

    def scope(self, node: XmlNode, outer: _Scope, previous_end: float | None) -> _Scope:
        """Return an element's scope, given its parent's and the end of the element before it in a sequence."""
        if not node.attributes:
            return outer
        base = outer.start if previous_end is None else previous_end
        begin, end, duration = (self._seconds(node, name) for name in ("begin", "end", "dur"))
        if base and begin is not None and outer.end is not None and base <= begin < outer.end < base + (end or begin):
            # Relative to its parent, the element would end after it. Many programs write absolute times.
            base = 0
        start = base if begin is None else round((base or 0) + begin, 6)
        ends = [(since or 0) + length for since, length in ((base, end), (start, duration)) if length is not None]
        voice = written_attribute(self._context, node, "agent")
        return _Scope(
            start,
            round(min(ends), 6) if ends else outer.end,
            with_resolved_text(voice, self._names.get(voice.text, voice.text)) if voice else outer.voice,
            node.attributes.get("lang", outer.language),
        )

    def _paragraph(self, node: XmlNode, scope: _Scope) -> Iterator[Cue]:
        """Yield a cue for each voice in a paragraph. A paragraph without times takes them from its spans."""
        times = tuple(filter(None, (written_attribute(self._context, node, name) for name in ("begin", "end", "dur"))))
        for voice, group in groupby(self._pieces(node, scope), lambda piece: piece[0].voice):
            pieces = list(group)
            rows = groupby((text for _, text in pieces), lambda text: text is None)
            if lines := [line for _, row in rows for line in texts_to_lines(filter(None, row))]:
                spoken = [scope] if times else [inner for inner, text in pieces if text and text.value.strip()]
                start = spoken[0].start or 0.0
                yield Cue(lines[0], start, spoken[-1].end, lines, voice, times)

    def _pieces(self, node: XmlNode, scope: _Scope) -> Iterator[tuple[_Scope, XmlText | None]]:
        """Yield each piece of text with its scope. `None` stands for a line break."""
        for item in node.content:
            if isinstance(item, XmlText):
                yield scope, item
            elif item.name == "br":
                yield scope, None
            elif item.name in ("metadata", "image", "audio", "data") or self._is_gloss(item):
                self._context.omit(texts_to_lines(item.texts()), NOTE)
            else:
                yield from self._pieces(item, self.scope(item, scope, None))

    def _is_gloss(self, span: XmlNode) -> bool:
        """Return whether a span repeats the words as ruby, as a translation or in Latin letters."""
        get = span.attributes.get
        is_ruby = get("ruby") in _RUBY_READINGS or not self._ruby_styles.isdisjoint(get("style", "").split())
        return is_ruby or get("role") in ("x-translation", "x-roman")

    def _seconds(self, node: XmlNode, name: str) -> float | None:
        if not (written := node.attributes.get(name, "").strip()):
            return None
        if offset := _OFFSET.fullmatch(written):
            return float(offset[1]) * self._units[offset[2]]
        if clock := _WITH_FRAMES.fullmatch(written):
            return (parse_time(clock[1]) or 0) + int(clock[2]) * self._units["f"]
        if (seconds := parse_time(written)) is None:
            self._context.report_unreadable_time(written, node.line)
        return seconds


def _seconds_by_unit(parameters: dict[str, str]) -> dict[str, float]:
    def rates(name: str, *defaults: float) -> list[float]:
        written = [float(rate) for rate in parameters.get(name, "").split() if _RATE.fullmatch(rate)]
        return written if len(written) == len(defaults) else list(defaults)

    numerator, denominator = rates("frameRateMultiplier", 1, 1)
    frames = rates("frameRate", 30)[0] * numerator / denominator
    ticks = rates("tickRate", frames * rates("subFrameRate", 1)[0] if "frameRate" in parameters else 1)[0]
    return {"h": 3600, "m": 60, "s": 1, "ms": 0.001, "f": 1 / frames, "t": 1 / ticks}

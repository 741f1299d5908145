"""Both metrics for two tokenized sides."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from cpcer_desktop.core.aligner import Aligner
from cpcer_desktop.core.alignment import Rearranged
from cpcer_desktop.core.assignment import Pairing
from cpcer_desktop.core.codebook import Codebook
from cpcer_desktop.core.counts import Counts
from cpcer_desktop.core.matching import match_speakers
from cpcer_desktop.core.result import AlignedStreams, Evidence, Score, SpeakerPair
from cpcer_desktop.core.sentence_aligner import SentenceAligner
from cpcer_desktop.core.settings import Settings
from cpcer_desktop.core.tokens import NO_TOKENS, Stream, Tokenized
from cpcer_desktop.core.turn_ties import keep_turns, separate_turns

Progress = Callable[[float], None]
"""Receives the share of the work that is done."""

Partners = Mapping[str, str]
"""From reference speakers to hypothesis speakers."""


def ignore_progress(share: float) -> None:
    """The default listener."""


def namesakes(reference: Tokenized, hypothesis: Tokenized) -> Partners:
    """Letter case and spaces do not matter, unless they are all that tells two speakers of one side apart."""
    exact = {name: name for name in reference.by_speaker if name and name in hypothesis.by_speaker}
    said, heard = (
        {"".join(name.split()).casefold(): name for name in side.by_speaker if name and name not in exact}
        for side in (reference, hypothesis)
    )
    return exact | {name: heard[key] for key, name in said.items() if key in heard}


class Meter:
    """Keeps its codebook and alignments between calls, so an edit costs only what it changed."""

    def __init__(self) -> None:
        self.aligner = Aligner()
        self._codebook = Codebook()

    def measure(
        self,
        reference: Tokenized,
        hypothesis: Tokenized,
        settings: Settings,
        progress: Progress = ignore_progress,
        partners: Partners | None = None,
    ) -> Score:
        """The speakers that neither `partners` nor the settings pair are matched for the fewest errors."""
        if settings.by_utterance:
            ruler: _TextAligner | SentenceAligner = SentenceAligner(reference, hypothesis, self._codebook)
        else:
            ruler = _TextAligner(reference, self._codebook, self.aligner, progress)
        progress(0.05)
        if partners is None:
            partners = namesakes(reference, hypothesis) if settings.speakers_by_name else {}
        pairs = _pair_speakers(reference.by_speaker, hypothesis.by_speaker, partners, ruler.match)
        by_speaker = []
        for done, (ref, hyp) in enumerate(pairs):
            progress(0.25 + 0.15 * done / len(pairs))
            ref_stream = NO_TOKENS if ref is None else reference.by_speaker[ref]
            by_speaker.append(ruler.align(ref_stream, NO_TOKENS if hyp is None else hypothesis.by_speaker[hyp]))
        progress(0.4)
        joined = ruler.align(reference.joined, hypothesis.joined)
        sentences = ruler.sentences(joined, by_speaker) if isinstance(ruler, SentenceAligner) else None
        if sentences is None and len(pairs) > 1 and reference.has_speakers and hypothesis.has_speakers:
            matched = {ref: hyp for ref, hyp in pairs if ref is not None and hyp is not None}
            path = joined.alignment
            for arrange in keep_turns, separate_turns:
                path = Rearranged(path, partial(arrange, path, reference, hypothesis, matched))
            joined = AlignedStreams(joined.reference, joined.hypothesis, path)
        speakers = tuple(
            SpeakerPair(ref, hyp, streams.alignment.counts)
            for (ref, hyp), streams in zip(pairs, by_speaker, strict=True)
        )
        return Score(
            settings=settings,
            plain=joined.alignment.counts,
            cp=sum((pair.counts for pair in speakers), Counts()),
            speakers=speakers,
            evidence=Evidence(reference, hypothesis, joined, tuple(by_speaker)),
            sentences=sentences,
        )


class _TextAligner:
    """Aligns streams as whole texts."""

    def __init__(self, reference: Tokenized, codebook: Codebook, aligner: Aligner, progress: Progress) -> None:
        codebook.learn(reference.joined.tokens)
        self._codebook = codebook
        self._aligner = aligner
        self._progress = progress
        self._encoded: dict[int, str] = {}

    def match(self, references: Sequence[Stream], hypotheses: Sequence[Stream]) -> Pairing:
        ref_codes, hyp_codes = (list(map(self._encode, side)) for side in (references, hypotheses))
        return match_speakers(ref_codes, hyp_codes, self._aligner, lambda share: self._progress(0.05 + 0.2 * share))

    def align(self, reference: Stream, hypothesis: Stream) -> AlignedStreams:
        alignment = self._aligner.align(self._encode(reference), self._encode(hypothesis))
        return AlignedStreams(reference, hypothesis, alignment)

    def _encode(self, stream: Stream) -> str:
        if id(stream) not in self._encoded:
            self._encoded[id(stream)] = self._codebook.encode(stream.tokens)
        return self._encoded[id(stream)]


def _pair_speakers(
    references: Mapping[str, Stream],
    hypotheses: Mapping[str, Stream],
    given: Partners,
    match: Callable[[Sequence[Stream], Sequence[Stream]], Pairing],
) -> list[tuple[str | None, str | None]]:
    """Reference speakers in order of appearance, then the hypothesis speakers left over."""
    ref_names = [name for name in references if name not in given]
    hyp_names = [name for name in hypotheses if name not in given.values()]
    matched = match([references[name] for name in ref_names], [hypotheses[name] for name in hyp_names])
    partners = {**given, **{ref_names[row]: hyp_names[column] for row, column in matched}}
    left_over = [name for name in hypotheses if name not in partners.values()]
    return [*((name, partners.get(name)) for name in references), *((None, name) for name in left_over)]

"""Both metrics for two tokenized sides."""

from collections.abc import Callable
from itertools import count

from cpcer_desktop.core.aligner import Aligner
from cpcer_desktop.core.codebook import Codebook
from cpcer_desktop.core.counts import Counts
from cpcer_desktop.core.matching import match_speakers
from cpcer_desktop.core.result import AlignedStreams, Evidence, Score, SpeakerPair
from cpcer_desktop.core.settings import Settings
from cpcer_desktop.core.tokens import NO_TOKENS, Stream, Tokenized

Progress = Callable[[float], None]
"""Receives the share of the work that is done."""


def ignore_progress(share: float) -> None:
    """The default listener."""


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
    ) -> Score:
        self._codebook.learn(reference.joined.tokens)
        encode = self._codebook.encode
        ref_codes = {name: encode(stream.tokens) for name, stream in reference.by_speaker.items()}
        hyp_codes = {name: encode(stream.tokens) for name, stream in hypothesis.by_speaker.items()}
        progress(0.05)
        pairs = self._pair_speakers(ref_codes, hyp_codes, progress)

        def aligned(ref: Stream, hyp: Stream, ref_text: str, hyp_text: str) -> AlignedStreams:
            return AlignedStreams(ref, hyp, self.aligner.align(ref_text, hyp_text))

        by_speaker = []
        for done, (ref, hyp) in enumerate(pairs):
            progress(0.25 + 0.15 * done / len(pairs))
            ref_stream, ref_text = (NO_TOKENS, "") if ref is None else (reference.by_speaker[ref], ref_codes[ref])
            hyp_stream, hyp_text = (NO_TOKENS, "") if hyp is None else (hypothesis.by_speaker[hyp], hyp_codes[hyp])
            by_speaker.append(aligned(ref_stream, hyp_stream, ref_text, hyp_text))
        progress(0.4)
        streams = reference.joined, hypothesis.joined
        joined = aligned(*streams, encode(streams[0].tokens), encode(streams[1].tokens))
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
        )

    def _pair_speakers(
        self, references: dict[str, str], hypotheses: dict[str, str], progress: Progress
    ) -> list[tuple[str | None, str | None]]:
        """Reference speakers in order of appearance, then the hypothesis speakers left over."""
        ref_names, hyp_names = list(references), list(hypotheses)
        measured = count()

        def distance(reference: str, hypothesis: str) -> int:
            progress(0.05 + 0.2 * next(measured) / (len(references) * len(hypotheses)))
            return self.aligner.distance(reference, hypothesis)

        matched = match_speakers(list(references.values()), list(hypotheses.values()), distance)
        partners = {ref_names[row]: hyp_names[column] for row, column in matched}
        left_over = [name for name in hyp_names if name not in partners.values()]
        return [*((name, partners.get(name)) for name in ref_names), *((None, name) for name in left_over)]

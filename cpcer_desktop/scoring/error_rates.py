"""Calculate CER or WER, and cpCER or cpWER, for two tokenized transcripts."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from cpcer_desktop.scoring.alignment import Aligner, RearrangedAlignment
from cpcer_desktop.scoring.counts import Counts
from cpcer_desktop.scoring.result import AlignedStreams, Alignments, Score, SpeakerPair
from cpcer_desktop.scoring.settings import Settings
from cpcer_desktop.scoring.speaker_mapping import IndexPairs, break_ties_by_speaker, map_speakers, separate_turns
from cpcer_desktop.scoring.tokens import NO_TOKENS, Codebook, TokenizedTranscript, TokenStream
from cpcer_desktop.scoring.utterance_pairing import SentenceAligner

ProgressCallback = Callable[[float], None]
"""A function that receives the fraction of the work that is done."""

SpeakerMapping = Mapping[str, str]
"""A mapping from reference speakers to hypothesis speakers."""


def ignore_progress(share: float) -> None:
    """Do nothing. This is the default progress callback."""


def map_speakers_by_name(reference: TokenizedTranscript, hypothesis: TokenizedTranscript) -> SpeakerMapping:
    """Map the speakers who have the same name on both sides.

    Letter case and spaces do not matter, unless they are all that tells two speakers of one side apart.
    """
    exact = {name: name for name in reference.by_speaker if name and name in hypothesis.by_speaker}
    ref_names, hyp_names = (
        {"".join(name.split()).casefold(): name for name in side.by_speaker if name and name not in exact}
        for side in (reference, hypothesis)
    )
    return exact | {name: hyp_names[key] for key, name in ref_names.items() if key in hyp_names}


class ErrorRateCalculator:
    """Calculates error rates, caching its codebook and alignments so that an edit costs only what it changed."""

    def __init__(self) -> None:
        self.aligner = Aligner()
        self._codebook = Codebook()

    def calculate(
        self,
        reference: TokenizedTranscript,
        hypothesis: TokenizedTranscript,
        settings: Settings,
        progress: ProgressCallback = ignore_progress,
        mapping: SpeakerMapping | None = None,
    ) -> Score:
        """Return the plain and cp counts of two tokenized transcripts.

        Speakers that neither `mapping` nor the settings fix are mapped for the fewest errors.
        """
        if settings.by_utterance:
            aligner: _WholeTextAligner | SentenceAligner = SentenceAligner(reference, hypothesis, self._codebook)
        else:
            aligner = _WholeTextAligner(reference, self._codebook, self.aligner, progress)
        progress(0.05)
        if mapping is None:
            mapping = map_speakers_by_name(reference, hypothesis) if settings.speakers_by_name else {}
        pairs = _pair_speakers(reference.by_speaker, hypothesis.by_speaker, mapping, aligner.match)
        by_speaker = []
        for done, (ref, hyp) in enumerate(pairs):
            progress(0.25 + 0.15 * done / len(pairs))
            ref_stream = NO_TOKENS if ref is None else reference.by_speaker[ref]
            by_speaker.append(aligner.align(ref_stream, NO_TOKENS if hyp is None else hypothesis.by_speaker[hyp]))
        progress(0.4)
        joined = aligner.align(reference.joined, hypothesis.joined)
        sentences = aligner.sentences(joined, by_speaker) if isinstance(aligner, SentenceAligner) else None
        if sentences is None and len(pairs) > 1 and reference.has_speakers and hypothesis.has_speakers:
            matched = {ref: hyp for ref, hyp in pairs if ref is not None and hyp is not None}
            path = joined.alignment
            for arrange in break_ties_by_speaker, separate_turns:
                path = RearrangedAlignment(path, partial(arrange, path, reference, hypothesis, matched))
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
            alignments=Alignments(reference, hypothesis, joined, tuple(by_speaker)),
            sentences=sentences,
        )


class _WholeTextAligner:
    """Aligns token streams as whole texts, where `SentenceAligner` goes sentence by sentence."""

    def __init__(
        self, reference: TokenizedTranscript, codebook: Codebook, aligner: Aligner, progress: ProgressCallback
    ) -> None:
        codebook.learn(reference.joined.tokens)
        self._codebook = codebook
        self._aligner = aligner
        self._progress = progress
        self._encoded: dict[int, str] = {}

    def match(self, references: Sequence[TokenStream], hypotheses: Sequence[TokenStream]) -> IndexPairs:
        ref_codes, hyp_codes = (list(map(self._encode, side)) for side in (references, hypotheses))
        return map_speakers(ref_codes, hyp_codes, self._aligner, lambda share: self._progress(0.05 + 0.2 * share))

    def align(self, reference: TokenStream, hypothesis: TokenStream) -> AlignedStreams:
        alignment = self._aligner.align(self._encode(reference), self._encode(hypothesis))
        return AlignedStreams(reference, hypothesis, alignment)

    def _encode(self, stream: TokenStream) -> str:
        if id(stream) not in self._encoded:
            self._encoded[id(stream)] = self._codebook.encode(stream.tokens)
        return self._encoded[id(stream)]


def _pair_speakers(
    references: Mapping[str, TokenStream],
    hypotheses: Mapping[str, TokenStream],
    fixed: SpeakerMapping,
    match: Callable[[Sequence[TokenStream], Sequence[TokenStream]], IndexPairs],
) -> list[tuple[str | None, str | None]]:
    """Return the speaker pairs: reference speakers in order of appearance, then unmapped hypothesis ones."""
    ref_names = [name for name in references if name not in fixed]
    hyp_names = [name for name in hypotheses if name not in fixed.values()]
    matched = match([references[name] for name in ref_names], [hypotheses[name] for name in hyp_names])
    mapping = {**fixed, **{ref_names[row]: hyp_names[column] for row, column in matched}}
    left_over = [name for name in hypotheses if name not in mapping.values()]
    return [*((name, mapping.get(name)) for name in references), *((None, name) for name in left_over)]

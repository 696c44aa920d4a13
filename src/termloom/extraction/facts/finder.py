"""Entry point for extracting the topic and the facts of documents."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import batched
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from termloom.core.relations import RELATION_PROPERTIES
from termloom.corpus.document import Document
from termloom.extraction.discourse.analysis import analyze_discourse
from termloom.extraction.discourse.endorsement import mask_endorsement
from termloom.extraction.discourse.topic import find_topic
from termloom.extraction.facts.constraints import SHIPPED_FACT_SHAPES_PATH, FactConstraints
from termloom.extraction.facts.evidence import ScoredProposal, add_document_evidence
from termloom.extraction.facts.exclusions import remove_excluded_proposals
from termloom.extraction.facts.frame_proposals import propose_frame_facts
from termloom.extraction.facts.frames import Frame, FrameIndex, read_user_frames
from termloom.extraction.facts.frequency_tables import FrequencyTable, find_frequency_tables, iter_table_facts
from termloom.extraction.facts.ownership import remove_foreign_proposals
from termloom.extraction.facts.passages import Passage, TaggedSentence, find_passages, select_running_text
from termloom.extraction.facts.records import MIN_REVIEW_CONFIDENCE, ExtractedFact
from termloom.extraction.facts.roles import remove_misread_proposals
from termloom.extraction.facts.scored_proposals import FactScorer
from termloom.extraction.facts.statements import FactProposal, build_fact, get_proposal_status
from termloom.extraction.facts.surroundings import remove_doubtful_claims
from termloom.extraction.facts.tagging import load_tagger
from termloom.extraction.facts.value_checks import remove_malformed_proposals
from termloom.extraction.facts.values import get_term_classes
from termloom.grammar.semantics.interpreter import Interpreter, load_interpreter
from termloom.lexicon.table import Lexicon
from termloom.nlp.words import Word

_BATCH_DOCUMENTS = 64


class DocumentFacts(NamedTuple):
    """The `topic` of a document, empty if it has no single one, and its `facts` in the order of their sentences.

    `parses` has the words of each sentence that was tagged whole, by the sentence's offset.
    """

    topic: str
    facts: tuple[ExtractedFact, ...]
    parses: dict[int, tuple[Word, ...]]


class AnalyzedDocument(NamedTuple):
    """A `document` with its `topic`, its flattened `tables`, the `sentences` outside them, and their `passages`."""

    document: Document
    topic: str
    tables: list[FrequencyTable]
    sentences: list[TaggedSentence]
    passages: list[Passage]


class FactFinder:
    """Extracts facts with the parser `interpreter`, the `constraints` C_i and the spaCy pipeline `model`.

    `scorer` judges the built-in relations, and may be None to use `frames` alone, which are a user's own.
    """

    def __init__(
        self,
        interpreter: Interpreter,
        constraints: FactConstraints,
        scorer: FactScorer | None,
        frames: Sequence[Frame] = (),
        model: str | None = None,
    ) -> None:
        self.interpreter, self.constraints, self.scorer = interpreter, constraints, scorer
        self.frames, self.model = FrameIndex(frames) if frames else None, model

    def find_facts(self, documents: Iterable[Document]) -> Iterator[DocumentFacts]:
        """Yield the topic and the facts of each of `documents`, in order. Each depends only on its own document.

        Facts with a confidence below `MIN_REVIEW_CONFIDENCE` are omitted.
        """
        for batch in batched(documents, _BATCH_DOCUMENTS, strict=False):
            for analyzed, proposals in list(self.propose_facts(batch, MIN_REVIEW_CONFIDENCE)):
                # A masked endorsement starts its sentence.
                parses = {context.sentence.start: words for context, words in analyzed.sentences if not words[0].start}
                yield DocumentFacts(analyzed.topic, self._select_facts(analyzed, proposals), parses)

    def propose_facts(
        self, documents: Sequence[Document], min_confidence: float = 0.0
    ) -> Iterator[tuple[AnalyzedDocument, list[ScoredProposal]]]:
        """Yield the analysis of each of `documents`, with the scorer's proposals in it.

        A proposal below `min_confidence` is left out, unless it may rule out another.
        """
        analyses = analyze_documents(documents, self.interpreter.lexicon, self.model)
        passage_lists = [analyzed.passages for analyzed in analyses]
        proposal_lists = self.scorer.propose_facts(passage_lists) if self.scorer else [[] for _ in analyses]
        for analyzed, proposals in zip(analyses, proposal_lists, strict=True):
            found: list[ScoredProposal] = []
            for passage, passage_proposals in zip(analyzed.passages, proposals, strict=False):
                relevant = [
                    scored
                    for scored in passage_proposals
                    if scored.logit > 0
                    or scored.kind == "mention"
                    or self._compute_confidence(scored) >= min_confidence
                ]
                owned = list(remove_foreign_proposals(relevant, passage, self.interpreter.lexicon))
                found += remove_misread_proposals(owned, passage, self.interpreter.lexicon)
            found = list(add_document_evidence(found, analyzed.passages))
            found = list(remove_malformed_proposals(list(remove_excluded_proposals(found))))
            yield analyzed, list(remove_doubtful_claims(found, analyzed.sentences))

    def _compute_confidence(self, scored: ScoredProposal) -> float:
        return self.scorer.compute_confidence(scored.features) if self.scorer else 0.0

    def _select_facts(self, analyzed: AnalyzedDocument, proposals: list[ScoredProposal]) -> tuple[ExtractedFact, ...]:
        document, topic, tables, sentences, passages = analyzed
        words_by_text = {context.sentence.text: words for context, words in sentences}
        lexicon = self.interpreter.lexicon
        facts: list[ExtractedFact | None] = [*iter_table_facts(document, topic, tables, lexicon)]
        for scored in proposals:
            if (confidence := self._compute_confidence(scored)) >= MIN_REVIEW_CONFIDENCE:
                facts.append(
                    self.build_stated_fact(document, scored.proposal, confidence, words_by_text, scored.is_denied)
                )
        if self.frames:
            for proposal, confidence in propose_frame_facts(self.interpreter, self.frames, sentences, passages):
                facts.append(self.build_stated_fact(document, proposal, confidence, words_by_text, None))
        distinct: dict[tuple[int, str, str, str], ExtractedFact] = {}
        for fact in sorted(filter(None, facts), key=attrgetter("confidence"), reverse=True):
            is_admitted = self.constraints.is_admitted(fact.term_classes, fact.relation, fact.value_classes)
            if is_admitted and fact.confidence >= MIN_REVIEW_CONFIDENCE:
                distinct.setdefault((fact.quote.start, fact.term.lower(), fact.relation, fact.value.lower()), fact)
        return tuple(distinct[key] for key in sorted(distinct))

    def build_stated_fact(
        self,
        document: Document,
        proposal: FactProposal,
        confidence: float,
        words_by_text: Mapping[str, Sequence[Word]],
        is_denied: bool | None,
    ) -> ExtractedFact | None:
        """Return the fact of `proposal` with `confidence`, or None if `document` neither asserts nor negates it.

        `words_by_text` has the words of each sentence. `is_denied` is the scorer's reading of the polarity, if there is
        one, and must agree with that of the discourse analysis.
        """
        claim = get_proposal_status(proposal, words_by_text)
        if (claim.status != "asserted" and not claim.is_negated) or is_denied not in (None, claim.is_negated):
            return None
        if claim.is_negated and proposal.trigger is None:
            confidence **= 2  # without a frame, the scope of the negation is as uncertain as the value
        return build_fact(
            document, proposal, claim, confidence, get_term_classes(proposal.term, self.interpreter.lexicon)
        )


def analyze_documents(
    documents: Sequence[Document], lexicon: Lexicon, model: str | None = None
) -> list[AnalyzedDocument]:
    """Return the analysis of each of `documents`, with the classes of `lexicon` and the spaCy pipeline `model`."""
    tables = [list(find_frequency_tables(document.text)) for document in documents]
    contexts = list(map(select_running_text, map(analyze_discourse, documents), tables, strict=True))
    texts = {context.sentence.text: mask_endorsement(context.sentence.text) for group in contexts for context in group}
    words = load_tagger(model).tag_sentences(texts.values())
    analyses = []
    for document, document_tables, group in zip(documents, tables, contexts, strict=True):
        sentences = [TaggedSentence(context, words[texts[context.sentence.text]]) for context in group]
        sentences = [sentence for sentence in sentences if sentence.words]
        topic = find_topic(document)
        passages = list(find_passages(document, topic, sentences, lexicon))
        analyses.append(AnalyzedDocument(document, topic, document_tables, sentences, passages))
    return analyses


def load_fact_finder(
    interpreter: Interpreter | None = None,
    *,
    frames: Sequence[Path] = (),
    shapes: Sequence[Path] = (),
    model: str | None = None,
) -> FactFinder:
    """Return the finder with `interpreter`, a user's `frames` and `shapes` files, and the spaCy pipeline `model`.

    `interpreter` must have been loaded with the same `shapes`. Raises `TermloomError` if one of the files is invalid.
    """
    return _build_finder(interpreter or load_interpreter(shapes=shapes), read_user_frames(frames), tuple(shapes), model)


@lru_cache(maxsize=4)
def _build_finder(
    interpreter: Interpreter, frames: tuple[Frame, ...], shapes: tuple[Path, ...], model: str | None
) -> FactFinder:
    relations = dict.fromkeys([*RELATION_PROPERTIES, *(frame.relation for frame in frames)])
    constraints = FactConstraints((SHIPPED_FACT_SHAPES_PATH, *shapes), relations)
    return FactFinder(interpreter, constraints, FactScorer(interpreter), frames, model)

"""Entry point for extracting definitions and alternative names from documents.

As in Klavans and Muresan's DEFINDER, cheap patterns find the cues and a parser finds the phrases on
both sides. Here the rules only propose candidates: a trained scorer selects the boundaries and the
technical side, and assigns the confidence.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice

from termloom.corpus.document import Document
from termloom.extraction.definitions.assembly import build_definitions
from termloom.extraction.definitions.candidates import DefinitionCandidate
from termloom.extraction.definitions.context_features import compute_context_features
from termloom.extraction.definitions.features import (
    compute_acceptance_features,
    compute_candidate_features,
)
from termloom.extraction.definitions.lay_names import extract_lay_name
from termloom.extraction.definitions.proposals import DefinitionProposal, DocumentProposals, iter_proposal_batches
from termloom.extraction.definitions.records import (
    GLOSSARY_ENTRY_CONFIDENCE,
    MIN_PUBLISH_CONFIDENCE,
    MIN_REVIEW_CONFIDENCE,
    Definition,
    Extraction,
    Name,
    Quote,
)
from termloom.extraction.definitions.scorer import DefinitionScorer, load_scorer
from termloom.extraction.definitions.terms import get_term_text

__all__ = ["MIN_PUBLISH_CONFIDENCE", "MIN_REVIEW_CONFIDENCE", "find_definitions", "select_definitions"]

_MAX_CACHED_CHOICES = 1 << 13

type _Candidates = tuple[DefinitionCandidate, ...]
type _Choice = tuple[DefinitionCandidate, float]


def find_definitions(
    documents: Iterable[Document], *, model: str | None = None, min_confidence: float = MIN_PUBLISH_CONFIDENCE
) -> Iterator[Extraction]:
    """Yield one `Extraction` for each of `documents`, in order. Each depends only on its own document.

    `model` names a spaCy pipeline. Results with a confidence below `min_confidence` are omitted.
    """
    scorer = load_scorer()
    for batch in iter_proposal_batches(documents, model):
        yield from select_definitions(batch, scorer, min_confidence)


def select_definitions(
    batch: Sequence[DocumentProposals], scorer: DefinitionScorer, min_confidence: float
) -> list[Extraction]:
    """Return, for each document of `batch`, the best candidate of each cue under `scorer`, without duplicates.

    Definitions and names with a confidence below `min_confidence` are omitted. Each stage runs on the whole batch, so
    that its code and data stay in the processor's cache.
    """
    cues = [(item.document, proposal) for item in batch for proposal in item.proposals]
    choices = _choose_candidates(scorer, [tuple(proposal.candidates) for _, proposal in cues])
    confidences = [_compute_confidence(scorer, *cue, *choice) for cue, choice in zip(cues, choices, strict=True)]
    definitions = [
        list(build_definitions(*cue, candidate, confidence)) if confidence >= min_confidence else []
        for cue, (candidate, _), confidence in zip(cues, choices, confidences, strict=True)
    ]
    lay_names = [
        _build_lay_name(candidate, cue_definitions[0]) if len(cue_definitions) == 1 else None
        for (candidate, _), cue_definitions in zip(choices, definitions, strict=True)
    ]
    extractions, end = [], 0
    for item in batch:
        start, end = end, end + len(item.proposals)
        document_definitions = list(chain.from_iterable(definitions[start:end]))
        names = [*_iter_explicit_names(item, document_definitions), *filter(None, lay_names[start:end])]
        extractions.append(
            Extraction(_deduplicate_definitions(document_definitions), _deduplicate_names(names, min_confidence))
        )
    return extractions


def _compute_confidence(
    scorer: DefinitionScorer,
    document: Document,
    proposal: DefinitionProposal,
    candidate: DefinitionCandidate,
    log_odds: float,
) -> float:
    if candidate.rule == "entry":
        return GLOSSARY_ENTRY_CONFIDENCE
    context = compute_context_features(document, proposal, candidate)
    confidence = scorer.compute_confidence(log_odds, candidate.rule, context)
    return 0.989 if confidence == GLOSSARY_ENTRY_CONFIDENCE else confidence  # that value is reserved for entries


def _build_lay_name(candidate: DefinitionCandidate, definition: Definition) -> Name | None:
    if candidate.hedged or (lay_name := extract_lay_name(candidate)) is None:
        return None
    label, confidence = get_term_text(lay_name[0]), round(definition.confidence**2 * lay_name[1], 3)
    return Name(definition.document, definition.term, label, "lay", confidence, definition.quote)


def _iter_explicit_names(document_proposals: DocumentProposals, definitions: list[Definition]) -> Iterator[Name]:
    document = document_proposals.document
    confidence_by_term_start = {
        definition.term_start: definition.confidence
        for definition in definitions
        if definition.kind in ("copula", "cue")
    }
    for (term, label, kind, confidence, defined_term_start), sentence in document_proposals.aliases:
        max_confidence = (
            1.0
            if defined_term_start is None
            else confidence_by_term_start.get(sentence.to_document_offset(defined_term_start), 0.0)
        )
        quote = Quote(document.text[sentence.start : sentence.end], sentence.start)
        yield Name(document.id, term, label, kind, min(confidence, max_confidence), quote)


@lru_cache(maxsize=1)
def _get_choice_cache(scorer: DefinitionScorer) -> dict[_Candidates, _Choice]:
    """Return the recent choices of `scorer`. Sentences recur."""
    return {}


def _choose_candidates(scorer: DefinitionScorer, groups: list[_Candidates]) -> list[_Choice]:
    """Return the best candidate of each of `groups` under `scorer`, with its log odds."""
    cached = _get_choice_cache(scorer)
    choices = {group: cached.get(group) for group in groups}
    new_groups = [group for group, choice in choices.items() if choice is None]
    features = iter(compute_candidate_features(chain.from_iterable(new_groups)))
    best = [scorer.choose_best(list(islice(features, len(group)))) for group in new_groups]
    candidates = [group[index] for group, (index, _) in zip(new_groups, best, strict=True)]
    acceptance_features = list(map(compute_acceptance_features, candidates))
    new_choices = {
        group: (candidate, scorer.compute_log_odds(choice_features.with_features(extra_features)))
        for group, candidate, (_, choice_features), extra_features in zip(
            new_groups, candidates, best, acceptance_features, strict=True
        )
    }
    if len(cached) > _MAX_CACHED_CHOICES:
        cached.clear()
    cached.update(new_choices)
    return [choices[group] or new_choices[group] for group in groups]


def _deduplicate_definitions(definitions: list[Definition]) -> tuple[Definition, ...]:
    """Drop duplicate `definitions`, which arise from two cues for one statement or from repeated list items."""
    unique: dict[object, Definition] = {}
    seen_keys: set[object] = set()
    for definition in sorted(definitions, key=lambda definition: -definition.confidence):
        keys = [
            (definition.term.lower(), definition.text.lower()),
            (definition.term_start, definition.start),
            (definition.term_start, "to", definition.end),
        ]
        if seen_keys.isdisjoint(keys):
            unique[keys[0]] = definition
            seen_keys.update(keys)
    return tuple(sorted(unique.values(), key=lambda definition: (definition.start, definition.term_start or 0)))


def _deduplicate_names(names: list[Name], min_confidence: float) -> tuple[Name, ...]:
    unique: dict[tuple[str, str], Name] = {}
    for name in sorted(names, key=lambda name: -name.confidence):
        if name.confidence >= min_confidence and name.term.lower() != name.label.lower():
            unique.setdefault((name.term.lower(), name.label.lower()), name)
    return tuple(sorted(unique.values(), key=lambda name: name.quote.start))

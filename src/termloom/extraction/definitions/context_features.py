"""Scorer features of a candidate that depend on the rest of its document."""

import re

from termloom.core.feature_weights import Feature
from termloom.corpus.document import Document
from termloom.extraction.definitions.candidates import DefinitionCandidate
from termloom.extraction.definitions.proposals import DefinitionProposal
from termloom.extraction.definitions.terms import get_term_text
from termloom.extraction.discourse.sentences import DocumentSentence
from termloom.nlp.patterns import collapse_whitespace

_DOCUMENT_START_CHARACTERS, _CONTEXT_CHARACTERS = 40, 600
_BLOCK_END = re.compile(r"[^\S\n]*(?:\n[^\S\n]*\n|\s*\Z)")


def compute_context_features(
    document: Document, proposal: DefinitionProposal, candidate: DefinitionCandidate
) -> list[Feature]:
    """Return the features of `candidate` that depend on `document` outside the sentence of `proposal`."""
    assert candidate.term and candidate.phrase
    term, title, sentence = get_term_text(candidate.term).lower(), document.title.lower(), proposal.sentence
    start, end = sentence.start, sentence.end
    before = document.text[max(start - _CONTEXT_CHARACTERS, 0) : start]
    after = document.text[end : end + _CONTEXT_CHARACTERS]
    stem = term.removesuffix("s").rpartition(" ")[2] if term.count(" ") > 2 else term.removesuffix("s")
    # Near the end of a text, the absence of the term is uninformative.
    recurs = _count_occurrences(stem, after, 1) > 0 if len(after) > _CONTEXT_CHARACTERS // 3 else None
    block_kind = (proposal.previous or sentence).block_kind or "paragraph"
    features: list[Feature] = [(_format_position, block_kind, _count_occurrences(stem, before, 2), recurs)]
    if (
        candidate.rule == "copula"
        and candidate.term.first < 2
        and (start < _DOCUMENT_START_CHARACTERS or _is_single_sentence_paragraph(document, sentence))
    ):
        features.append(f"opens the text={candidate.phrase.lower[0] != 'the'}")
        if not (start or document.text[end:].strip()):
            features.append("opens the text and ends it")
    if term in title:
        features.append("term is title" if 2 * len(term) > len(title) else "term in title")
    return features


def _format_position(block_kind: str, earlier_count: int, recurs: bool | None) -> list[str]:
    return [f"block={block_kind}", f"met before={earlier_count}", *[f"met after={recurs}"] * (recurs is not None)]


def _is_single_sentence_paragraph(document: Document, sentence: DocumentSentence) -> bool:
    """Return whether `sentence` fills a paragraph, and so introduces its subject like a first sentence."""
    return sentence.block_kind == "paragraph" and _BLOCK_END.match(document.text, sentence.end) is not None


def _count_occurrences(phrase: str, text: str, max_count: int) -> int:
    """Return how often, up to `max_count`, the lowercase `phrase` occurs in `text`, in any case and any spacing."""
    text = text.lower()
    count = text.count(phrase)
    if count < max_count and " " in phrase and min(map(text.count, phrase.split())) > count:
        count = collapse_whitespace(text).count(phrase)
    return min(count, max_count)

"""The mention pipeline: abbreviations, names, disambiguation, implied concepts, then negation and hedging."""

from termloom.corpus.document import Document
from termloom.retrieval.indexing.abbreviations import add_abbreviation_spans, find_abbreviation_uses
from termloom.retrieval.indexing.concept_source import ConceptSource
from termloom.retrieval.indexing.context_filters import filter_senses_by_context
from termloom.retrieval.indexing.coordination import add_conjunct_spans
from termloom.retrieval.indexing.disambiguation import disambiguate_spans
from termloom.retrieval.indexing.hedging import find_hedged_tokens
from termloom.retrieval.indexing.implied_mentions import ImpliedMentionFinder
from termloom.retrieval.indexing.matching import MentionSpan, find_name_spans
from termloom.retrieval.indexing.negation import find_negated_tokens
from termloom.retrieval.indexing.neighbourhood import ConceptNeighbourhood
from termloom.retrieval.indexing.records import Mention
from termloom.retrieval.indexing.tokens import TokenSequence, tokenize_text
from termloom.retrieval.indexing.variant_matching import VariantMatcher


class MentionFinder:
    """Finds mentions of the concepts of `source` in text. Thread-safe."""

    def __init__(self, source: ConceptSource) -> None:
        self.source = source
        self.neighbourhood = ConceptNeighbourhood(source)
        self._variant_matcher = VariantMatcher(self.neighbourhood)
        self._implied_mention_finder = ImpliedMentionFinder(source)

    def find_mentions(self, text: str | Document) -> list[Mention]:
        """Return the mentions in `text`, in text order. Only an implied mention can overlap another."""
        tokens = tokenize_document(text)
        return [to_mention(span, tokens) for span in self.find_spans(tokens, text)]

    def find_spans(self, tokens: TokenSequence, text: str | Document) -> list[MentionSpan]:
        """Return the mentions in the `tokens` of `text` as spans in order, with concept, negation and hedging set."""
        tokens = self._variant_matcher.repair_keys(tokens)
        uses = find_abbreviation_uses(tokens)
        spans = find_name_spans(
            self.source,
            tokens,
            {index: tokens.get_key(long_form.first, long_form.stop) for index, long_form in uses.items()},
        )
        spans = add_conjunct_spans(self.source, tokens, self._variant_matcher.extend_spans(tokens, spans))
        if uses:
            spans = add_abbreviation_spans(self.source, tokens, spans, uses)
        spans = disambiguate_spans(self.neighbourhood, tokens, filter_senses_by_context(self.source, tokens, spans))
        negated_indexes, hedged_indexes = find_negated_tokens(tokens, spans, text), find_hedged_tokens(tokens, spans)
        if implied_spans := self._implied_mention_finder.find_spans(tokens, spans):
            spans = sorted(spans + implied_spans, key=lambda span: (span.first, -span.stop))
        for span in spans:
            span.negated = span.negated or span.head in negated_indexes
            span.hedged = not span.negated and (span.hedged or span.head in hedged_indexes)
        return spans


def tokenize_document(text: str | Document) -> TokenSequence:
    """Return the tokens of `text`, which is a string or a document that is tokenized block by block."""
    if isinstance(text, str):
        return tokenize_text(text)
    return tokenize_text(text.text, ((block.start, block.end) for block in text.blocks))


def to_mention(span: MentionSpan, tokens: TokenSequence) -> Mention:
    """Convert `span` to a `Mention` with character offsets into the text of `tokens`."""
    start, end = tokens.starts[span.first], tokens.get_end(span.stop - 1)
    return Mention(span.concept, start, end, tokens.text[start:end], span.how, span.negated, span.note, span.hedged)

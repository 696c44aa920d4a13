"""The source sentences that may state a rejected claim, which `ask` does not offer as passages."""

from collections.abc import Callable, Iterable
from functools import cache

from termloom.corpus.document import Document
from termloom.extraction.discourse.sentences import DocumentSentence
from termloom.retrieval.search.words import stem_text
from termloom.storage.document_catalog import DocumentCatalog
from termloom.terminology.decisions import Decision, DefinitionRef, Reject, StatementRef


def list_rejected_statements(decisions: Iterable[Decision]) -> list[StatementRef]:
    """Return the statements and facts that `decisions` reject."""
    return [each.target for each in decisions if isinstance(each, Reject) and isinstance(each.target, StatementRef)]


def build_rejection_test(
    decisions: Iterable[Decision], catalog: DocumentCatalog, is_asked_term: Callable[[str], bool]
) -> Callable[[Document, DocumentSentence], bool]:
    """Return a function that tells whether a sentence of a document in `catalog` is rejected by one of `decisions`.

    That holds for the sentence of a rejected definition, and for any sentence with the value of a rejected statement
    whose term satisfies `is_asked_term`. The relation is not compared, so the function errs toward rejection.
    """
    targets = [decision.target for decision in decisions if isinstance(decision, Reject)]
    wordings = {target.wording for target in targets if isinstance(target, DefinitionRef)}
    statements = [
        (target.term, set(stem_text(target.value or target.relation)))
        for target in targets
        if isinstance(target, StatementRef)
    ]
    is_asked_term = cache(is_asked_term)

    @cache
    def find_definition_ranges(document_id: str) -> list[tuple[int, int]]:
        from termloom.terminology.drafts import compute_wording_key

        definitions = (parsed.definition for parsed in catalog.load_record(document_id).definitions)
        return [(d.quote.start, d.quote.end) for d in definitions if compute_wording_key(d) in wordings]

    def is_rejected(document: Document, sentence: DocumentSentence) -> bool:
        stems = set(stem_text(sentence.text) if statements else ())
        ranges = find_definition_ranges(document.id) if wordings else ()
        return any(start < sentence.end and sentence.start < end for start, end in ranges) or any(
            value_stems and value_stems <= stems and is_asked_term(term) for term, value_stems in statements
        )

    return is_rejected

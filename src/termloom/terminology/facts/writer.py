"""Serialization of one term's facts as N-Triples lines."""

from functools import cache, lru_cache

from termloom.core.rdf_terms import format_decimal, format_english_literal, format_iri, format_literal
from termloom.core.relations import get_relation_property
from termloom.extraction.definitions.records import Quote
from termloom.extraction.facts.records import ExtractedFact
from termloom.terminology.drafts import DocumentDraft, compute_digest
from termloom.terminology.facts.merging import MergedFact
from termloom.terminology.facts.resolver import ResolvedName
from termloom.terminology.identity.concepts import LinkedConcept
from termloom.terminology.identity.semantic_groups import get_term_classes
from termloom.terminology.serialization.descriptions import EvidenceWriter, format_concept_iri, format_review_line
from termloom.terminology.serialization.ntriples import INTEGER, ISA, LABEL, TRUE, TYPE, build_class_lines

_FACT_OF, _RELATION, _VALUE, _WORDING = map(format_iri, ("okr:factOf", "okr:relation", "okr:value", "okr:wording"))
_STATUS, _CONFIDENCE, _SENTENCE_COUNT = map(format_iri, ("okr:factStatus", "okr:confidence", "okr:sentenceCount"))
_EVIDENCE, _CONTEXT, _TOPICAL, _HEDGE = map(format_iri, ("okr:evidence", "okr:context", "okr:topical", "okr:hedge"))
_DEFINITE_PROPERTIES = {
    "cause": format_iri("okr:causedBy"),
    "complication": format_iri("okr:causes"),
    "symptom": format_iri("okr:hasSymptom"),
    "site": format_iri("okr:locatedIn"),
}
_CACHED_NODE_COUNT = 1 << 13
_MIN_SUPPORT_PER_DENIAL = 3
"""A contradicted fact keeps its direct triple if it has this many sentences for each one that denies it."""


class FactWriter:
    """Writer of the facts of `term` under the IRI `base`, and of the `topic_documents`, which are about it.

    `lines` has the triples, some repeatedly, and `mentioned_ids` the concepts that they use, all with a semantic class.
    """

    def __init__(self, base: str, term: LinkedConcept, topic_documents: list[DocumentDraft]) -> None:
        self._base, self._term, self._term_iri = base, term, format_concept_iri(base, term.id)
        self._term_suffix, self._iri_prefix = f" {_FACT_OF} {self._term_iri} .", f"<{base}fact/"
        self._topic_document_ids = {document.id for document in topic_documents}
        self.lines: list[str] = []
        self.mentioned_ids: dict[str, None] = {}
        self._evidence = EvidenceWriter(base, self.lines)
        self._sentences: dict[tuple[str, int, int], tuple[tuple[Quote, ...], str]] = {}
        self._term_classes: set[tuple[str, ...]] = set()
        for document in topic_documents:
            self.lines.append(f"{self._evidence.write_document(document)} {format_iri('okr:topic')} {self._term_iri} .")

    def format_fact_iri(self, fact: MergedFact) -> str:
        """Return the IRI of `fact`, in angle brackets. It depends on the term, relation, value and polarity alone."""
        value, is_negated = fact.value, fact.status == "Negated"
        parts = f"({self._term.id!r}, {fact.relation!r}, {value.concept.id!r}, {value.instance_key!r}, {is_negated})"
        return f"{self._iri_prefix}{compute_digest(parts)}>"

    def write_facts(self, facts: list[MergedFact]) -> None:
        """Write `facts` with their values, direct triples and evidence."""
        for fact in facts:
            self._write_fact(fact)
        if self._topic_document_ids and not facts:
            self._write_concept(self._term, get_term_classes(self._term.key)[:1])

    def _write_fact(self, fact: MergedFact) -> None:
        iri, lines, sentences = self.format_fact_iri(fact), self.lines, self._sentences
        term_classes: tuple[str, ...] = ()
        value_classes: tuple[str, ...] = ()
        is_topical = False
        for document, draft in fact.evidence:
            extracted = draft.fact
            term_classes = term_classes or extracted.term_classes
            value_classes = value_classes or extracted.value_classes
            is_topical = is_topical or document.id in self._topic_document_ids
            written = sentences.get(key := (document.id, extracted.quote.start, draft.sentence_hash))
            if written is None or written[0] != extracted.context:
                written = sentences[key] = (
                    extracted.context,
                    f" {_EVIDENCE} {self._write_sentence(document, extracted)} .",
                )
            lines.append(iri + written[1])
        if term_classes not in self._term_classes:
            self._term_classes.add(term_classes)
            self._write_concept(self._term, term_classes)
        value = self._write_value(fact.value, value_classes)
        relation_suffix, status_suffix, count_suffix = _format_common_values(
            fact.relation, fact.status, fact.sentence_count
        )
        lines += (
            iri + self._term_suffix,
            iri + relation_suffix,
            f"{iri} {_VALUE} {value} .",
            f"{iri} {_WORDING} {format_literal(fact.wording, 'en')} .",
            iri + status_suffix,
            f"{iri} {_CONFIDENCE} {format_decimal(fact.confidence)} .",
            iri + count_suffix,
        )
        if fact.hedge:
            lines.append(f"{iri} {_HEDGE} {format_literal(fact.hedge)} .")
        if fact.is_doubted:
            lines.append(f"{iri} {format_iri('okr:doubted')} {TRUE} .")
        if fact.is_accepted:
            lines.append(format_review_line(iri, "Accepted"))
        if is_topical:
            lines.append(f"{iri} {_TOPICAL} {TRUE} .")
        for other in fact.denies:
            lines.append(f"{iri} {format_iri('okr:contradicts')} {self.format_fact_iri(other)} .")
        self._write_direct_triples(fact, value)

    def _write_sentence(self, document: DocumentDraft, fact: ExtractedFact) -> str:
        """Write the sentence of `fact` in `document` with its context, and return its IRI."""
        sentence = self._evidence.write_sentence(document, fact.quote)
        for quote in fact.context:
            self.lines.append(f"{sentence} {_CONTEXT} {self._evidence.write_sentence(document, quote)} .")
        return sentence

    def _write_direct_triples(self, fact: MergedFact, value: str) -> None:
        is_outvoted = fact.sentence_count < _MIN_SUPPORT_PER_DENIAL * fact.denial_count and not fact.is_accepted
        if fact.status == "Negated" or fact.is_doubted or is_outvoted:
            return
        self.lines.append(f"{self._term_iri} {_format_property(fact.relation)} {value} .")
        if fact.status == "Definite" and not fact.denial_count:
            if predicate := _DEFINITE_PROPERTIES.get(fact.relation):
                self.lines.append(f"{self._term_iri} {predicate} {value} .")
            elif fact.relation == "treatment":
                self.lines.append(f"{value} {format_iri('okr:treats')} {self._term_iri} .")

    def _write_value(self, value: ResolvedName, classes: tuple[str, ...]) -> str:
        concept = value.concept
        if value.instance_key:
            iri, lines = _build_instance_node(
                self._base, concept.id, concept.key, value.instance_key, value.instance_label, classes
            )
        else:
            iri, lines = _build_concept_node(self._base, concept.id, classes)
        self.mentioned_ids[concept.id] = None
        self.lines += lines
        return iri

    def _write_concept(self, concept: LinkedConcept, classes: tuple[str, ...]) -> None:
        self._write_value(ResolvedName(concept), classes)


@lru_cache(_CACHED_NODE_COUNT)
def _build_concept_node(base: str, id: str, classes: tuple[str, ...]) -> tuple[str, list[str]]:
    iri = format_concept_iri(base, id)
    return iri, build_class_lines(iri, classes)


@lru_cache(_CACHED_NODE_COUNT)
def _build_instance_node(
    base: str, concept_id: str, concept_key: str, key: str, label: str, classes: tuple[str, ...]
) -> tuple[str, list[str]]:
    iri = f"<{base}instance/{concept_id}-{compute_digest(key)}>"
    concept_iri, concept_lines = _build_concept_node(base, concept_id, get_term_classes(concept_key)[:1])
    return iri, [
        *concept_lines,
        f"{iri} {TYPE} {format_iri('okr:Instance')} .",
        f"{iri} {ISA} {concept_iri} .",
        f"{iri} {LABEL} {format_english_literal(label)} .",
        *build_class_lines(iri, classes),
    ]


@lru_cache(_CACHED_NODE_COUNT)
def _format_common_values(relation: str, status: str, sentence_count: int) -> tuple[str, str, str]:
    """Return the triples that give a fact its `relation`, `status` and `sentence_count`, without their subject."""
    return (
        f" {_RELATION} {format_literal(relation)} .",
        f" {_STATUS} {format_iri(f'okr:{status}')} .",
        f' {_SENTENCE_COUNT} "{sentence_count}"^^{INTEGER} .',
    )


@cache
def _format_property(relation: str) -> str:
    return f"<{get_relation_property(relation)}>"

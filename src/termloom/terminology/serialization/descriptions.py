"""Serialization of concepts, definitions and their evidence as N-Triples lines."""

from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from termloom.core.rdf_terms import format_english_literal, format_iri, format_literal
from termloom.extraction.definitions.records import Quote
from termloom.terminology.drafts import DocumentDraft, compute_digest
from termloom.terminology.identity.concepts import LinkedConcept
from termloom.terminology.serialization.ntriples import INTEGER, ISA, LABEL, REVIEW, TYPE, format_class_iris

_KEY, _ALT_LABEL = format_iri("okr:key"), format_iri("skos:altLabel")
_VALUE, _DEFINES, _PHRASE = map(format_iri, ("rdf:value", "okr:defines", "okr:phrase"))
_QUOTED, _SOURCE, _SELECTOR = map(format_iri, ("prov:wasQuotedFrom", "oa:hasSource", "oa:hasSelector"))
_EXACT, _START, _END = map(format_iri, ("oa:exact", "oa:start", "oa:end"))
_QUOTE_SELECTOR, _POSITION_SELECTOR = format_iri("oa:TextQuoteSelector"), format_iri("oa:TextPositionSelector")
_LABEL_PROPERTIES = {
    "synonym": (_ALT_LABEL,),
    "abbreviation": (_ALT_LABEL, format_iri("okr:abbreviation")),
    "lay": (_ALT_LABEL, format_iri("okr:layName")),
    "hidden": (format_iri("skos:hiddenLabel"),),
}


class NodeLabel(Struct, frozen=True, array_like=True, gc=False):
    """The short `label` of the node `iri`, and its full `phrase` if that is longer."""

    iri: str
    label: str
    phrase: str


def format_concept_iri(base: str, id: str) -> str:
    """Return the IRI of the concept `id` under `base`, in angle brackets."""
    return f"<{base}concept/{id}>"


def format_document_iri(base: str, id: str) -> str:
    """Return the IRI of the document `id` under `base`, in angle brackets."""
    return f"<{base}document/{compute_digest(id)}>"


def iter_node_label_lines(node_label: NodeLabel) -> Iterator[str]:
    """Yield the label and phrase triples of `node_label`."""
    yield f"{node_label.iri} {LABEL} {format_english_literal(node_label.label)} ."
    if node_label.phrase:
        yield f"{node_label.iri} {_PHRASE} {format_english_literal(node_label.phrase)} ."


def format_review_line(iri: str, status: str) -> str:
    """Return the triple that gives `iri` the review `status`."""
    return f"{iri} {REVIEW} {format_iri(f'okr:{status}')} ."


def iter_definition_lines(iri: str, concept_iri: str, text: str, status: str) -> Iterator[str]:
    """Yield the triples of the definition `iri` of `concept_iri`, with its `text` and any review `status`."""
    yield f"{iri} {TYPE} {format_iri('okr:Definition')} ."
    yield f"{iri} {_DEFINES} {concept_iri} ."
    yield f"{iri} {_VALUE} {format_english_literal(text)} ."
    if status:
        yield format_review_line(iri, status)


def iter_concept_lines(iri: str, concept: LinkedConcept, *, has_class: bool) -> Iterator[str]:
    """Yield the type, label, key and review triples of `concept` at `iri`.

    Unless `has_class` is set, its semantic class is `sem:Unknown`.
    """
    yield f"{iri} {TYPE} {format_iri('okr:Concept')} ."
    if not has_class:
        yield f"{iri} {TYPE} {format_class_iris(())[0]} ."
    yield f"{iri} {LABEL} {format_english_literal(concept.label.text)} ."
    yield f"{iri} {_KEY} {format_literal(concept.label.lookup_key)} ."
    for label, kind in concept.labels.values():
        yield f"{iri} {_KEY} {format_literal(label.lookup_key)} ."
        for predicate in _LABEL_PROPERTIES[kind]:
            yield f"{iri} {predicate} {format_english_literal(label.text)} ."
    if concept.review:
        yield format_review_line(iri, concept.review)


def iter_term_lines(iri: str, label: str, parents: list[str], definition: str, scheme: str) -> Iterator[str]:
    """Yield the SKOS triples of the term `iri` in `scheme`: its `label`, `definition` and links to `parents`."""
    yield f"{iri} {TYPE} {format_iri('skos:Concept')} ."
    yield f"{iri} {format_iri('skos:inScheme')} {scheme} ."
    yield f"{iri} {format_iri('skos:prefLabel')} {format_english_literal(label)} ."
    if definition:
        yield f"{iri} {format_iri('skos:definition')} {format_english_literal(definition)} ."
    for parent in parents:
        yield f"{iri} {ISA} {parent} ."
        yield f"{iri} {format_iri('skos:broader')} {parent} ."
        yield f"{parent} {format_iri('okr:sub')} {iri} ."
        yield f"{parent} {format_iri('skos:narrower')} {iri} ."
    if not parents:
        yield f"{iri} {format_iri('skos:topConceptOf')} {scheme} ."
        yield f"{scheme} {format_iri('skos:hasTopConcept')} {iri} ."


class EvidenceWriter:
    """Writer that appends quoted sentences, and each of their documents once, to `lines`."""

    def __init__(self, base: str, lines: list[str]) -> None:
        self._base, self._lines = base, lines
        self._documents: dict[str, str] = {}
        self._sentences: dict[tuple[str, int, int], str] = {}

    def write_quote(self, iri: str, document: DocumentDraft, quote: Quote, *, discriminator: str = "") -> None:
        """Write `quote` from `document` as the source of `iri`.

        `discriminator` gives different IRIs to different sentences at the same offsets.
        """
        source, sentence = self.write_document(document), self._write_selector(document, quote, discriminator)
        self._lines += (
            f"{iri} {_QUOTED} {source} .",
            f"{iri} {_SOURCE} {source} .",
            f"{iri} {_SELECTOR} {sentence} .",
            f"{sentence} {TYPE} {_QUOTE_SELECTOR} .",
            f"{sentence} {TYPE} {_POSITION_SELECTOR} .",
        )

    def write_sentence(self, document: DocumentDraft, quote: Quote) -> str:
        """Write `quote` with its own link to `document`, as facts cite it, and return its IRI."""
        key = document.id, quote.start, len(quote.text)
        if (sentence := self._sentences.get(key)) is None:
            sentence = self._sentences[key] = self._write_selector(document, quote)
            self._lines.append(f"{sentence} {_QUOTED} {self.write_document(document)} .")
        return sentence

    def _write_selector(self, document: DocumentDraft, quote: Quote, discriminator: str = "") -> str:
        start, end = quote.start, quote.end
        sentence = f"<{self._base}sentence/{compute_digest(f'{document.id} {start} {end}{discriminator}')}>"
        self._lines += (
            f"{sentence} {_EXACT} {format_literal(quote.text)} .",
            f'{sentence} {_START} "{start}"^^{INTEGER} .',
            f'{sentence} {_END} "{end}"^^{INTEGER} .',
        )
        return sentence

    def write_namings(self, iri: str, concept: LinkedConcept) -> None:
        """Write the sentences that give `concept`, at `iri`, the names that it still has."""
        for document, name in concept.namings:
            if name.label.key in concept.labels or name.label.key == concept.label.key:
                key = compute_digest("\n".join((document.id, name.term.key, name.label.key, str(name.quote.start))))
                naming = f"<{self._base}naming/{key}>"
                self._lines += (
                    f"{naming} {TYPE} {format_iri('okr:Naming')} .",
                    f"{naming} {format_iri('okr:names')} {iri} .",
                    f"{naming} {_VALUE} {format_english_literal(name.label.text)} .",
                )
                self.write_quote(naming, document, name.quote)

    def write_document(self, document: DocumentDraft) -> str:
        """Write the metadata of `document`, unless it has been written, and return its IRI."""
        if document.id not in self._documents:
            iri, lines = _build_document_lines(self._base, document.id, document.title, document.url)
            self._documents[document.id] = iri
            self._lines += lines
        return self._documents[document.id]


@lru_cache(1 << 13)
def _build_document_lines(base: str, id: str, title: str, url: str) -> tuple[str, list[str]]:
    iri, metadata = format_document_iri(base, id), {"identifier": id, "title": title, "source": url}
    lines = [
        f"{iri} {format_iri(f'dcterms:{name}')} {format_literal(value)} ." for name, value in metadata.items() if value
    ]
    return iri, [f"{iri} {TYPE} {format_iri('prov:Entity')} .", *lines]

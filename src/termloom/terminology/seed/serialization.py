"""The triples of seed terms. Linking writes every concept under `concept/`, and the seed's IRIs replace those."""

from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct

from termloom.core.rdf_terms import format_english_literal, format_iri, format_literal
from termloom.targets.identifiers import parse_licensed_code
from termloom.targets.records import XREF_PROPERTY
from termloom.terminology.identity.concepts import LinkedConcept
from termloom.terminology.names import name_key
from termloom.terminology.seed.vocabulary import SeedConcept
from termloom.terminology.serialization.descriptions import format_concept_iri

_DEFINITION, _ARTICLE_DEFINITION = format_iri("skos:definition"), format_iri("okr:articleDefinition")
_MAPPING_SUFFIX = "Match>"


class SeedTerm(Struct, frozen=True, array_like=True, gc=False):
    """The `iri` of a seed term, and whether the seed's definition is displayed in place of the articles'."""

    iri: str
    has_seed_definition: bool


class LineRewriter:
    """Rewriter of N-Triples lines under `base` for the `terms`, which are by concept id."""

    def __init__(self, terms: Mapping[str, SeedTerm], base: str) -> None:
        self._namespace = format_concept_iri(base, "")[:-1]
        self._iris = {format_concept_iri(base, id): f"<{term.iri}>" for id, term in terms.items()}
        self._defined_iris = {format_concept_iri(base, id) for id, term in terms.items() if term.has_seed_definition}

    def rewrite_lines(self, lines: Iterable[str]) -> Iterator[str]:
        """Yield `lines` with the seed's IRIs, and without the mapping of a term to itself."""
        iris, namespace = self._iris, self._namespace
        for line in lines:
            if namespace not in line:
                yield line
                continue
            subject, predicate, value = line[:-2].split(" ", 2)
            if predicate == _DEFINITION and subject in self._defined_iris:
                predicate = _ARTICLE_DEFINITION
            subject, value = iris.get(subject, subject), iris.get(value, value)
            if subject != value or not predicate.endswith(_MAPPING_SUFFIX):
                yield f"{subject} {predicate} {value} ."


def iter_seed_term_lines(
    concept: LinkedConcept, seed_concept: SeedConcept, term: SeedTerm, parent_iris: Iterable[str], article_label: str
) -> Iterator[str]:
    """Yield the triples that `seed_concept` adds to `concept`, the `term` under `parent_iris`.

    The parents include those that others imply. `article_label` is recorded if the seed's label is licensed.
    """
    iri, source = f"<{term.iri}>", seed_concept.source
    values = [
        ("okr:localId", format_literal(concept.id)),
        ("okr:seedId", format_literal(source.id)),
        ("okr:key", format_literal(name_key(concept.key))),
    ]
    if source.iri:
        values.append(("okr:lastSegment", format_literal(source.iri.rpartition("/")[2])))
    elif source.id != source.label:  # A row without an id has its label as id.
        values.append(("skos:notation", format_literal(source.id)))
    if term.has_seed_definition:
        values.append(("skos:definition", format_english_literal(source.definition)))
    if article_label and parse_licensed_code(source.id):
        values.append(("okr:articleLabel", format_english_literal(article_label)))
    other_labels = {concept.label.text, *(label.text for label, kind in concept.labels.values() if kind == "hidden")}
    for text in seed_concept.exact_names[1:]:
        if text not in other_labels:
            values += ("skos:altLabel", format_english_literal(text)), ("okr:key", format_literal(name_key(text)))
    yield from (f"{iri} {format_iri(predicate)} {value} ." for predicate, value in values)
    for parent_iri in parent_iris:
        yield f"{iri} {format_iri('skos:broader')} <{parent_iri}> ."
        yield f"<{parent_iri}> {format_iri('skos:narrower')} {iri} ."
    mappings = [(predicate, value) for predicate, value in source.annotations if predicate.endswith(_MAPPING_SUFFIX)]
    yield from (f"{iri} {predicate} {value} ." for predicate, value in mappings)
    mapped_iris = {value[1:-1] for _, value in mappings}
    yield from (f"{iri} <{XREF_PROPERTY}> {format_literal(xref)} ." for xref in source.xrefs if xref not in mapped_iris)

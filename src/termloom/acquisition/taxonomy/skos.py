"""A taxonomy as a SKOS scheme of its own, so that loading it beside the terminology adds nothing to any term."""

from collections import Counter
from collections.abc import Iterable, Iterator

from termloom.acquisition.taxonomy.records import LearnedConcept, LearnedLink, Taxonomy
from termloom.core.rdf_terms import format_english_literal, format_iri, format_literal
from termloom.nlp.normalization import normalize_label
from termloom.terminology.drafts import compute_digest
from termloom.terminology.names import slug
from termloom.terminology.serialization.ntriples import TYPE


def iter_skos_triples(taxonomy: Taxonomy, links: Iterable[LearnedLink], base: str) -> Iterator[str]:
    """Yield N-Triples lines, with IRIs under `base`, for the concepts of `taxonomy` with a parent or a child.

    `links` give the reason and the evidence sentence of each learned link.
    """
    scheme, iris = f"<{base}taxonomy>", _build_iris(taxonomy, base)
    links_by_labels = {(link.term, link.parent): link for link in links}
    yield f"{scheme} {TYPE} {format_iri('skos:ConceptScheme')} ."
    yield from (
        f"{scheme} {format_iri(name)} {format_english_literal('Learned taxonomy')} ."
        for name in ("dcterms:title", "rdfs:label")
    )
    for root in taxonomy.roots():
        yield f"{scheme} {format_iri('skos:hasTopConcept')} {iris[root.number]} ."
        yield f"{iris[root.number]} {format_iri('skos:topConceptOf')} {scheme} ."
    for concept in taxonomy.concepts:
        iri, parents = iris[concept.number], taxonomy.parents(concept)
        if parents or taxonomy.size(concept):
            yield from (
                f"{iri} {format_iri(name)} {value} ." for name, value in _iter_concept_properties(concept, scheme, base)
            )
        yield from (f"{iri} {format_iri('skos:broader')} {iris[related.number]} ." for related, _ in parents)
        yield from (
            f"{iri} {format_iri('skos:narrower')} {iris[related.number]} ." for related, _ in taxonomy.children(concept)
        )
        for parent, edge in parents:
            if edge.confidence is None:
                continue
            node = f"<{base}taxonomy/link/{compute_digest(iri + iris[parent.number])}>"
            values = [
                ("rdf:type", format_iri("rdf:Statement")),
                ("rdf:subject", iri),
                ("rdf:predicate", format_iri("skos:broader")),
                ("rdf:object", iris[parent.number]),
                ("okr:method", format_literal(edge.method)),
                ("okr:confidence", f'"{edge.confidence:g}"^^{format_iri("xsd:decimal")}'),
            ]
            if link := links_by_labels.get((concept.label, parent.label)):
                values.append(("rdfs:comment", format_english_literal(link.reason)))
                for source in link.evidence[:1]:
                    values += [
                        ("prov:value", format_english_literal(source.sentence)),
                        ("dcterms:source", format_literal(source.document)),
                    ]
            yield from (f"{node} {format_iri(name)} {value} ." for name, value in values)


def _iter_concept_properties(concept: LearnedConcept, scheme: str, base: str) -> Iterator[tuple[str, str]]:
    yield "rdf:type", format_iri("skos:Concept")
    yield "skos:inScheme", scheme
    yield "skos:prefLabel", format_english_literal(concept.label)
    yield from (("skos:altLabel", format_english_literal(label)) for label in concept.labels[1:])
    yield from (("skos:closeMatch", f"<{base}concept/{id}>") for id in concept.terms)
    if concept.derived:
        yield "skos:editorialNote", format_english_literal("Derived to hold its narrower concepts.")


def _build_iris(taxonomy: Taxonomy, base: str) -> list[str]:
    """Return each concept's IRI, made from its label. A digest distinguishes the senses of a word."""
    local_names = [slug(normalize_label(concept.label) or concept.label) for concept in taxonomy.concepts]
    counts = Counter(local_names)
    return [
        f"<{base}taxonomy/{local_name}>"
        if counts[local_name] == 1
        else f"<{base}taxonomy/{local_name}_{compute_digest(repr((concept.labels, concept.terms)))}>"
        for local_name, concept in zip(local_names, taxonomy.concepts, strict=True)
    ]

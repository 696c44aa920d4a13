"""What the definitions of a term say about its facets: *a disorder of the retina* is an eye disease."""

from collections.abc import Iterable, Iterator

from termloom.terminology.hierarchy.evidence import FacetEvidence
from termloom.terminology.hierarchy.facets import load_facets
from termloom.terminology.hierarchy.parents import ResolvedDefinition, is_own_article
from termloom.terminology.hierarchy.traits import FACET_CLAUSE_ROLES, DefinitionFeature, iter_definition_facets
from termloom.terminology.okr import RELATIVE, OkrArc, OkrPhrase


def collect_definition_facets(definitions: Iterable[ResolvedDefinition], base: str) -> tuple[FacetEvidence, ...]:
    """Return the facets that `definitions` give their term, with source IRIs under `base`.

    A remark on one case counts only in the term's own article.
    """
    evidence: dict[tuple[str, bool], FacetEvidence] = {}
    seen_texts = set()
    for resolved in definitions:
        definition, is_topical = resolved.definition, is_own_article(resolved.term, resolved.document)
        if (definition.is_particular and not is_topical) or (definition.text, is_topical) in seen_texts:
            continue
        seen_texts.add((definition.text, is_topical))
        arcs = [reviewed.claim.arc for reviewed in resolved.claims if not reviewed.claim.doubt]
        features = [feature for arc in arcs for feature in _iter_features(arc)]
        source = f"<{base}definition/{definition.key}>"
        for facet, _, _ in iter_definition_facets(features) if features else ():
            if facet in load_facets():
                evidence.setdefault((facet, is_topical), FacetEvidence(facet, "subsumption", source, is_topical))
    return tuple(evidence.values())


def _iter_features(arc: OkrArc) -> Iterator[DefinitionFeature]:
    if arc.effective_modality.status != "Definite":
        return
    if arc.role != RELATIVE:
        yield _build_feature(arc.role, arc.filler)
        return
    verb = arc.filler
    for term_arc in (argument for argument in verb.arcs if argument.filler.kind == "term"):
        slot = f"{verb.key} {term_arc.role}"
        if slot == "inherit th":
            yield DefinitionFeature("origin", "inherited", ())
        for argument in verb.arcs:
            if argument.role == FACET_CLAUSE_ROLES.get(slot) and not argument.modality:
                yield _build_feature(verb.key, argument.filler)


def _build_feature(relation: str, phrase: OkrPhrase) -> DefinitionFeature:
    owners = tuple(arc.filler.label or arc.filler.word for arc in phrase.arcs if arc.role == "of" and arc.filler.word)
    return DefinitionFeature(relation, phrase.label or phrase.word or relation, owners)

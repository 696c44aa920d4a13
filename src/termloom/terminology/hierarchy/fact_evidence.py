"""What the facts of a term say about its position in the hierarchy: a disease of the retina is an eye disease."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import takewhile

from termloom.nlp.cues import NEGATORS
from termloom.terminology.facts.merging import MergedFact
from termloom.terminology.hierarchy.backbone import FINDING
from termloom.terminology.hierarchy.evidence import TREATMENT_ROLE, FacetEvidence, FactEvidence, RootCount
from termloom.terminology.hierarchy.facets import load_facets
from termloom.terminology.hierarchy.name_parsing import parse_name
from termloom.terminology.hierarchy.traits import find_organism_facet, find_site

_ROOT_BY_VALUE_RELATION = {
    "symptom": FINDING,
    "complication": FINDING,
    "site": "body structure",
    "gene": "body structure",
    "test": "procedure",
    "treatment": TREATMENT_ROLE,
}
_CONDITION_RELATIONS = frozenset({"symptom", "inheritance", "gene", "treatment", "test"})
_FACET_RELATIONS = frozenset({"inheritance", "site", "cause"})
_MIN_CONFIDENCE = 0.7
_MIN_SITE_SENTENCE_COUNT = 2
"""One sentence often names only one of the sites of a multisystem disease."""
_INHERITANCE_PROSE_PATTERN = re.compile(r"inherited|pattern|manner|fashion|transmitted|\b(?:is|are)\b")


def collect_fact_evidence(
    term_id: str, facts: Sequence[MergedFact], topic_document_ids: set[str], format_iri: Callable[[MergedFact], str]
) -> FactEvidence:
    """Return the evidence in the `facts` of the term `term_id`. `format_iri` gives the IRI of a fact.

    Only facts from the term's own articles, which have the `topic_document_ids`, give facets.
    """
    roots = [
        (fact.value.concept.id, _ROOT_BY_VALUE_RELATION[fact.relation])
        for fact in facts
        if fact.relation in _ROOT_BY_VALUE_RELATION and not fact.value.instance_key
    ]
    roots += [(term_id, FINDING) for fact in facts if fact.relation in _CONDITION_RELATIONS]
    facts_by_relation = defaultdict[str, list[MergedFact]](list)
    for fact in facts:
        if fact.relation in _FACET_RELATIONS and any(
            document.id in topic_document_ids for document, _ in fact.evidence
        ):
            facts_by_relation[fact.relation].append(fact)
    facets = (
        FacetEvidence(
            facet, f"{fact.relation} fact", format_iri(fact), is_topical=True, is_listed=_is_listed_mode(fact)
        )
        for facet, fact in (_iter_facets(facts_by_relation) if facts_by_relation else ())
        if fact.status == "Definite" and not fact.denial_count and fact.confidence >= _MIN_CONFIDENCE
    )
    return FactEvidence(term_id, tuple(facets), tuple(map(_intern_root_count, Counter(roots).items())))


@lru_cache(1 << 15)
def _intern_root_count(root_count: RootCount) -> RootCount:
    """Return one object for all that equal `root_count`, since many terms have the same values."""
    return root_count


def _get_value_text(fact: MergedFact) -> str:
    return fact.value.instance_label or fact.value.concept.label.text


@lru_cache(1 << 10)
def _find_mode_facet(value: str) -> str:
    """Return the facet of the inheritance pattern `value`, or "" if it has none or is negated (*not inherited*)."""
    if not NEGATORS.isdisjoint(value.lower().split()):
        return ""
    return load_facets().indicators.get(" ".join(parse_name(value).modifiers), "")


def _is_listed_mode(fact: MergedFact) -> bool:
    return fact.relation == "inheritance" and not any(
        _INHERITANCE_PROSE_PATTERN.search(draft.fact.quote.text) for _, draft in fact.evidence
    )


def _iter_facets(facts: dict[str, list[MergedFact]]) -> Iterator[tuple[str, MergedFact]]:
    """Yield each facet that one of `facts`, which are by relation, gives and that the others agree with."""
    table = load_facets()
    modes = [(_find_mode_facet(_get_value_text(fact)), fact) for fact in facts["inheritance"]]
    if modes and all(fact.status != "Negated" and "genetic" in table.expand_facet(mode) for mode, fact in modes):
        for mode, fact in modes:
            if all(other in table.expand_facet(mode) for other, _ in modes):
                yield mode, fact
            yield "genetic", fact
    site_facts = [fact for fact in facts["site"] if fact.status != "Negated"]
    has_support = sum(fact.sentence_count for fact in site_facts) >= _MIN_SITE_SENTENCE_COUNT
    if has_support and (sites := _find_all_facets(site_facts, find_site)):
        shared = [
            facet
            for facet in table.expand_facet(sites[0][0])
            if all(facet in table.expand_facet(site) for site, _ in sites)
        ]
        yield from ((facet, fact) for facet in shared[:1] for _, fact in sites)
    organisms = _find_all_facets(facts["cause"], find_organism_facet)
    if len({facet for facet, _ in organisms}) == 1:
        yield from organisms


def _find_all_facets(facts: list[MergedFact], find_facet: Callable[[str], str]) -> list[tuple[str, MergedFact]]:
    """Return each of `facts` after the facet that `find_facet` gives its value, or nothing if one has no facet."""
    pairs = list(zip(takewhile(bool, map(find_facet, map(_get_value_text, facts))), facts, strict=False))
    return pairs if len(pairs) == len(facts) else []

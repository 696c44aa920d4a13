"""Parents for clusters. A cluster only suggests a parent: a member goes under it if its own words agree.

- Members whose names share their last words get a parent of that name, which no text need have: *aldosterone synthase
  deficiency* and *glycogen synthase deficiency* give *synthase deficiency*.
- Members with a common ancestor in the background ontology get it as their parent.
- A disease with no site joins the class of most of its cluster, if its definition mentions that site.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from termloom.acquisition.taxonomy.background import BackgroundOntology
from termloom.acquisition.taxonomy.clustering import iter_clusters
from termloom.acquisition.taxonomy.concept_vectors import EmbedFunction, compute_concept_vectors
from termloom.acquisition.taxonomy.concepts import ConceptInventory, CorpusConcept
from termloom.acquisition.taxonomy.link_graph import LinkGraph, LinkProposal
from termloom.acquisition.taxonomy.stated_terms import StatedDefinition
from termloom.acquisition.taxonomy.subsumption_links import is_disease
from termloom.lexicon.table import load_lexicon
from termloom.nlp.abbreviations import is_acronym
from termloom.terminology.hierarchy.broader_names import iter_broader_keys
from termloom.terminology.hierarchy.facets import load_facets
from termloom.terminology.hierarchy.name_parsing import DISEASE, parse_name, split_units
from termloom.terminology.hierarchy.word_classes import ROLE_NOUNS, is_classifying_modifier, is_entity_class

_WORD_PATTERN = re.compile(r"[^\W\d]+")


def propose_cluster_links(
    inventory: ConceptInventory, graph: LinkGraph, embed: EmbedFunction | None, background: BackgroundOntology | None
) -> list[LinkProposal]:
    """Cluster the concepts of `inventory`, and return the parent links that the clusters suggest.

    `graph` has the links so far. `embed` and `background` are optional sources of similarity.
    """
    concepts = [item for item in inventory.concepts if _should_cluster(item)]
    if not concepts:
        return []
    proposals = [
        item for members in _group_numbered_series(concepts) for item in _propose_by_shared_name(members, inventory)
    ]
    for indices in iter_clusters(
        compute_concept_vectors(concepts, graph, embed, background), [item.semantic_class for item in concepts]
    ):
        members = [concepts[index] for index in indices]
        proposals += [*_propose_by_shared_name(members, inventory), *_propose_by_majority_site(members, graph)]
        proposals += background.propose_common_parent(members) if background else []
    return proposals


def _group_numbered_series(concepts: list[CorpusConcept]) -> list[list[CorpusConcept]]:
    """Group the `concepts` whose names differ only in their codes, regardless of the clustering."""
    series = defaultdict(list)
    for concept in concepts:
        if concept.name.codes:
            series[concept.name.units, concept.name.tail].append(concept)
    return list(series.values())


def _should_cluster(concept: CorpusConcept) -> bool:
    """Return whether to cluster `concept`. A symbol, as in *BRCA1 gene*, gives no evidence of similarity."""
    is_symbol = len(concept.name.units) <= 2 and is_acronym(concept.label.split()[0]) and not concept.topics
    return is_entity_class(concept.semantic_class) and concept.is_name and not concept.derived and not is_symbol


def _propose_by_shared_name(members: list[CorpusConcept], inventory: ConceptInventory) -> Iterator[LinkProposal]:
    members_by_key: dict[str, dict[CorpusConcept, str]] = defaultdict(dict)
    for member in members:
        for key, label in _iter_parent_names(member, inventory):
            members_by_key[key].setdefault(member, label)
    linked_groups: list[set[CorpusConcept]] = []
    for key, member_labels in sorted(members_by_key.items(), key=lambda item: -len(item[0])):
        existing = inventory.get(key)
        if len(member_labels) > 1 and set(member_labels) not in linked_groups:
            linked_groups.append(set(member_labels))
            if not existing or existing.derived:
                first, label = next(iter(member_labels.items()))
                parent = inventory.derive(label, first.semantic_class)
                reason = f"it is one of {len(member_labels)} related concepts whose names have these words"
                yield from (LinkProposal(member, parent, "cluster", 0.8, reason) for member in member_labels)


def _iter_parent_names(concept: CorpusConcept, inventory: ConceptInventory) -> Iterator[tuple[str, str]]:
    """Yield the key and the text of each word span of the label of `concept` that could name its parent."""
    keys = {key for key, _ in iter_broader_keys(concept.name, concept.label, inventory.get)} - {concept.name.key}
    tokens = concept.label.split()
    for start in range(len(tokens)):
        for end in range(start + 2, len(tokens) + 1):
            label = " ".join(tokens[start:end]).rstrip(",")
            name = parse_name(label)
            is_well_formed = (
                name.modifiers and name.head not in ROLE_NOUNS and parse_name(label.split()[-1]).head == name.head
            )
            has_valid_start = not start or _can_start_name(tokens[start], tokens[start - 1])
            if name.key in keys and is_well_formed and has_valid_start and "," not in label:
                yield name.key, label


def _can_start_name(word: str, previous_word: str) -> bool:
    """Return whether `word` is a classifying adjective or technical noun, independent of `previous_word`."""
    lexicon = load_lexicon()
    if (
        not word.islower()
        or not word[0].isalpha()
        or not is_classifying_modifier(word)
        or previous_word in ("and", "or")
    ):
        return False
    if word in load_facets().indicators and is_classifying_modifier(previous_word):  # "oculo skeletal renal syndrome"
        return False
    return lexicon.tags(word).get("JJ", 0) > 0.5 or word.endswith("ase")


def _propose_by_majority_site(members: list[CorpusConcept], graph: LinkGraph) -> Iterator[LinkProposal]:
    site_classes = {item: _find_site_classes(item, graph) for item in members if is_disease(item, graph)}
    votes = Counter(parent for parents in site_classes.values() for parent in parents)
    voter_count = sum(map(bool, site_classes.values()))
    for member in (item for item, parents in site_classes.items() if not parents and not item.is_general):
        for definition in (item for item in member.definitions if item.source.document in member.topics):
            mentioned = _find_mentioned_sites(definition)
            for parent, count in votes.items():
                if 2 * count > voter_count and mentioned and all(parent.name.units[0] in sites for sites in mentioned):
                    reason = "its closest relatives are, and its definition mentions this site and no other"
                    yield LinkProposal(member, parent, "cluster", 0.75, reason, definition.source)


def _find_site_classes(concept: CorpusConcept, graph: LinkGraph) -> list[CorpusConcept]:
    sites = load_facets().sites
    return [
        candidate
        for candidate in (concept, *graph.get_ancestors(concept))
        if candidate.name.units[0] in sites and candidate.name.key == f"{candidate.name.units[0]} {DISEASE}"
    ]


def _find_mentioned_sites(definition: StatedDefinition) -> list[tuple[str, ...]]:
    """Return each site that `definition` mentions, with its broader sites."""
    facets = load_facets()
    units = split_units(_WORD_PATTERN.findall(definition.text))
    return [facets.expand_facet(site) for unit in units if (site := facets.indicators.get(unit, "")) in facets.sites]

"""Runs the taxonomy learning methods in order, each on the hierarchy that the earlier ones have built."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from termloom.acquisition.taxonomy.background import BackgroundOntology
from termloom.acquisition.taxonomy.cluster_links import propose_cluster_links
from termloom.acquisition.taxonomy.concept_vectors import EmbedFunction
from termloom.acquisition.taxonomy.concepts import ConceptInventory, CorpusConcept, deduplicate_labels
from termloom.acquisition.taxonomy.corpus_text import CorpusText
from termloom.acquisition.taxonomy.definition_links import propose_definition_links
from termloom.acquisition.taxonomy.head_links import propose_head_links
from termloom.acquisition.taxonomy.link_graph import LinkGraph, LinkProposal, combine_confidences
from termloom.acquisition.taxonomy.list_links import propose_list_links
from termloom.acquisition.taxonomy.records import LearnedConcept, LearnedLink, LearningResult, Taxonomy, TaxonomyEdge
from termloom.acquisition.taxonomy.stated_terms import StatedTerm
from termloom.acquisition.taxonomy.subsumption_links import propose_subsumption_links
from termloom.acquisition.taxonomy.traits import collect_traits
from termloom.storage.term_entries import Source
from termloom.targets.index import TargetIndex
from termloom.terminology.hierarchy.name_parsing import parse_name

_MAX_EVIDENCE_COUNT = 3


def run_learning(
    terms: list[StatedTerm],
    text: CorpusText,
    phrases: Mapping[str, list[int]],
    *,
    rejected: Sequence[tuple[str, str]] = (),
    embed: EmbedFunction | None = None,
    ontology: TargetIndex | None = None,
) -> LearningResult:
    """Learn a taxonomy from the graph's `terms`, the corpus `text` and its noun `phrases` with their sentences.

    `rejected` lists the (term, parent) decision targets of the links that users have denied. `embed` adds
    embeddings to the clustering, and `ontology` is a background ontology.
    """
    inventory, graph = ConceptInventory(terms, text.titles, phrases), LinkGraph()

    def add_links(proposals: Iterable[LinkProposal]) -> None:
        graph.add_proposals(proposals)
        for child, parent in (map(inventory.resolve_target, link) for link in rejected):
            if child and parent:
                graph.reject_link(child, parent)

    for term in terms:
        for parent in term.parents:
            graph.add_stated_link(inventory.by_term_id[term.id], inventory.by_term_id[parent.id])
    background = BackgroundOntology(ontology, inventory) if ontology is not None else None
    add_links(background.propose_links() if background else ())
    add_links(chain(propose_head_links(inventory, inventory.concepts), propose_definition_links(inventory, text)))
    add_links(propose_subsumption_links(inventory, graph, collect_traits(inventory, text)))
    # The least reliable methods run last, so that nothing is inferred from their errors.
    add_links(
        [*propose_list_links(inventory, graph, text), *propose_cluster_links(inventory, graph, embed, background)]
    )
    add_links(propose_head_links(inventory, [concept for concept in inventory.concepts if concept.derived]))
    return _build_result(inventory, graph, text)


def _build_result(inventory: ConceptInventory, graph: LinkGraph, text: CorpusText) -> LearningResult:
    concepts = sorted(inventory.concepts, key=lambda concept: (concept.label.casefold(), concept.decision_target))
    numbers = {concept: number for number, concept in enumerate(concepts)}
    records = []
    for number, concept in enumerate(concepts):
        edges = sorted(
            TaxonomyEdge(numbers[parent], proposals[0].method, combine_confidences(proposals))
            if proposals
            else TaxonomyEdge(numbers[parent], "stated", None)
            for parent, proposals in graph.links[concept].items()
        )
        other_labels = (label for label in concept.labels if inventory.get(parse_name(label).key) in (concept, None))
        labels, ids = deduplicate_labels([concept.label, *other_labels]), tuple(term.id for term in concept.terms)
        records.append(LearnedConcept(number, labels, ids, tuple(edges), concept.occurrence_count, concept.derived))
    links = []
    for child, record in zip(concepts, records, strict=True):
        for edge in record.parents:
            parent = concepts[edge.parent]
            if proposals := graph.links[child][parent]:
                best, targets = proposals[0], (child.decision_target, parent.decision_target)
                evidence = tuple(dict.fromkeys(_iter_evidence(proposals[:_MAX_EVIDENCE_COUNT], text)))
                link = LearnedLink(
                    child.label, parent.label, best.method, edge.strength, best.reason, evidence, targets
                )
                links.append((record.number, edge.parent, link))
    return LearningResult(Taxonomy(tuple(records)), links, [concept.atoms for concept in concepts])


def _iter_evidence(proposals: list[LinkProposal], text: CorpusText) -> Iterator[Source]:
    for proposal in proposals:
        evidence = proposal.evidence or _find_example_sentence(proposal.child, text)
        if evidence:
            yield evidence if isinstance(evidence, Source) else text.get_source(*evidence)


def _find_example_sentence(concept: CorpusConcept, text: CorpusText) -> Source | tuple[int, str] | None:
    """The sentence that best shows what a concept is."""
    if definitions := concept.definitions:
        return min(definitions, key=lambda definition: definition.source.document not in concept.topics).source
    if concept.atoms:
        return min(
            (sentences[0] for sentences in concept.atoms.values()),
            key=lambda sentence_index: len(text.corpus.get_text(sentence_index)),
        ), ""
    first_sentences = ((text.find_first_sentence(document), document) for document in concept.topics)
    return next(((number, document) for number, document in first_sentences if number is not None), None)

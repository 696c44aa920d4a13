"""Loading of the terms to align, from a list or from the graph of a terminology."""

from collections.abc import Iterator
from pathlib import Path
from unicodedata import normalize

from pyoxigraph import Store

from termloom.alignment.matching import build_local_iri
from termloom.alignment.records import SubjectTerm
from termloom.core.errors import ReadError, TermloomError
from termloom.core.rdf_terms import compress_iri
from termloom.core.relations import get_relation_property
from termloom.core.resources import SEM
from termloom.corpus.streams import open_bytes
from termloom.storage.graph_nodes import GraphNode, expand_curie, find_subjects
from termloom.targets import wordlist

_MAX_NAMES = 6
_DISTINCTIVE_RELATIONS = ("gene", "cause", "site", "symptom")
_MAX_VALUES_PER_RELATION = 20
_LOCATION_ROLES = ("okr:of", "okr:loc")
_ATTRIBUTE_ROLES = tuple(f"okr:{name}" for name in ("size", "shape", "colour", "texture", "pathology", "quantity"))


def build_subject_term(label: str, definition: str = "") -> SubjectTerm:
    """Return a term with the normalized `label`, an optional `definition`, and an IRI minted from the label."""
    label = " ".join(normalize("NFC", label).split())
    return SubjectTerm(label, build_local_iri("term", label), definition=definition)


def read_terms(path: str | Path) -> list[SubjectTerm]:
    """Return the terms in `path`: one per line, or a CSV or TSV table with definitions. `-` is standard input.

    Raises `TermloomError` if the file cannot be read or has no terms.
    """
    try:
        with open_bytes(None if str(path) == "-" else Path(path)) as stream:
            entries = list(wordlist.read_concepts(stream, Path(Path(path).name.lower().removesuffix(".gz")).suffix))
        if not entries:
            raise ReadError("no terms")
    except ReadError as error:
        raise TermloomError(f"{path}: {error}") from error
    return [build_subject_term(entry.label, entry.definition) for entry in entries]


def load_graph_terms(graph: Store) -> list[SubjectTerm]:
    """Return each concept of `graph` as a term with its synonyms, paraphrases, definition, parents and classes."""
    nodes = find_subjects(graph, "rdf:type", expand_curie("skos:Concept"))
    label_by_lay_name = {
        lay_name.casefold(): node.label for node in nodes for lay_name in node.get_values("okr:layName")
    }
    return [
        SubjectTerm(
            label=node.get_value("skos:prefLabel"),
            iri=node.iri,
            synonyms=tuple(_get_synonyms(node)[:_MAX_NAMES]),
            paraphrases=(
                *_iter_role_paraphrases(node),
                *_iter_technical_paraphrases(node.get_value("skos:prefLabel"), label_by_lay_name),
            )[:_MAX_NAMES],
            definition=node.get_value("skos:definition"),
            parents=tuple(parent.label for parent in node.get_objects("skos:broader")[:_MAX_NAMES]),
            classes=tuple(iri.removeprefix(SEM) for iri in node.get_values("rdf:type") if iri.startswith(SEM)),
            fact_values=_get_fact_values(node),
        )
        for node in nodes
    ]


def _get_fact_values(node: GraphNode) -> tuple[str, ...]:
    values = (node.get_objects(compress_iri(get_relation_property(relation))) for relation in _DISTINCTIVE_RELATIONS)
    return tuple(value.label for group in values for value in group[:_MAX_VALUES_PER_RELATION])


def _get_synonyms(node: GraphNode) -> list[str]:
    return [name for name in node.get_values("skos:altLabel") if name not in node.get_values("okr:abbreviation")]


def _iter_role_paraphrases(node: GraphNode) -> Iterator[str]:
    """Yield names from the definite roles of `node`: *inflammation* with `okr:of` *liver* gives *inflammation
    of liver*.
    """
    locations = [filler.label for role in _LOCATION_ROLES for filler in node.get_objects(role)]
    qualities = [filler.label for role in _ATTRIBUTE_ROLES for filler in node.get_objects(role)]
    if 0 < len(locations) <= 2 and len(qualities) <= 2:
        for parent in node.get_objects("skos:broader")[:2]:
            yield " ".join([*qualities, parent.label, "of", *locations])


def _iter_technical_paraphrases(label: str, label_by_lay_name: dict[str, str]) -> Iterator[str]:
    """Yield `label` with a lay name replaced by its technical term: *hyperglycemia in pregnancy*."""
    words = label.casefold().split()[:12]
    for size in range(len(words) - 1, 1, -1):
        for start in range(len(words) - size + 1):
            if technical_label := label_by_lay_name.get(" ".join(words[start : start + size])):
                yield " ".join([*words[:start], technical_label, *words[start + size :]])

"""Source sentences of definitions and names, fetched in bulk because a term may have thousands."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct
from pyoxigraph import QuerySolutions, Store

from termloom.core.rdf_terms import VOCABULARIES
from termloom.storage.graph_nodes import GraphNode, parse_review_status

_SENSES_QUERY = """SELECT ?node ?text ?review ?generality ?id ?title ?url ?sentence ?start ?end WHERE {{
  VALUES ?node {{ {} }}
  LATERAL {{ OPTIONAL {{ ?node rdf:value ?text }} }}
  LATERAL {{ OPTIONAL {{ ?node okr:review ?review }} }}
  LATERAL {{ OPTIONAL {{ ?node okr:generality ?generality }} }}
  {}
}}"""
_SOURCE_PATTERN = """LATERAL { OPTIONAL {
  ?node oa:hasSource ?document ; oa:hasSelector ?quote
  LATERAL { ?quote oa:exact ?sentence ; oa:start ?start ; oa:end ?end }
  LATERAL { OPTIONAL { ?document dcterms:identifier ?id } }
  LATERAL { OPTIONAL { ?document dcterms:title ?title } }
  LATERAL { OPTIONAL { ?document dcterms:source ?url } }
} }"""


class Source(Struct, frozen=True):
    """`sentence` is the document's text from `start` to `end`."""

    document: str
    title: str
    url: str
    sentence: str
    start: int
    end: int


class Sense(Struct, frozen=True):
    """One definition, which `termloom review` knows by its `key`. One that a person added has no `source`.

    `generality` estimates, from 0 to 1, whether it says what the term is in general.
    """

    key: str
    text: str
    review: str
    source: Source | None
    generality: float = 1.0


class EvidenceLoader:
    """Caching loader of the definition and naming nodes in `graph`.

    Of the definitions with the same text, at most `max_sources` get their source.
    """

    def __init__(self, graph: Store, max_sources: int | None = None) -> None:
        self._graph, self._max_sources, self._senses_by_iri = graph, max_sources, dict[str, Sense]()

    def load_senses(self, nodes: Sequence[GraphNode]) -> list[Sense]:
        """Return the `Sense` of each of `nodes`, in order."""
        uncached_iris = [node.iri for node in nodes if node.iri not in self._senses_by_iri]
        if self._max_sources and len(uncached_iris) > self._max_sources:
            self._fetch_senses(uncached_iris, "")
            iris_by_text = defaultdict(list)
            for iri in uncached_iris:
                iris_by_text[self._senses_by_iri[iri].text or iri].append(iri)
            uncached_iris = [iri for group in iris_by_text.values() for iri in group[: self._max_sources]]
        if uncached_iris:
            self._fetch_senses(uncached_iris, _SOURCE_PATTERN)
        return [self._senses_by_iri[node.iri] for node in nodes]

    def _fetch_senses(self, iris: list[str], extra_pattern: str) -> None:
        rows = self._graph.query(
            _SENSES_QUERY.format(" ".join(f"<{iri}>" for iri in iris), extra_pattern), prefixes=dict(VOCABULARIES)
        )
        assert isinstance(rows, QuerySolutions)
        for row in rows:
            iri, text, review, generality, document_id, title, url, sentence, start, end = (
                cell.value if cell else "" for cell in row
            )
            source = Source(document_id, title, url, sentence, int(start), int(end)) if start else None
            self._senses_by_iri[iri] = Sense(
                iri.rpartition("/")[2], text, parse_review_status(review), source, float(generality or 1)
            )

    def load_sources(self, nodes: Sequence[GraphNode]) -> tuple[Source, ...]:
        """Return the distinct source sentences of `nodes`, in order."""
        return tuple(dict.fromkeys(sense.source for sense in self.load_senses(nodes) if sense.source))

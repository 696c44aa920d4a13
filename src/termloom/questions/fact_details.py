"""The wording, hedges, support and sentences of the published facts that a query matched."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from termloom.questions.replies import Evidence
from termloom.questions.sparql_graph import Row, SparqlGraph

_FACTS_QUERY = "SELECT ?node ?property ?value WHERE { VALUES ?node { $nodes } ?node ?property ?value }"
_SENTENCES_QUERY = """SELECT ?node ?sentence ?start ?file ?context ?offset WHERE {
  VALUES ?node { $nodes } ?node oa:exact ?sentence ; oa:start ?start ; prov:wasQuotedFrom ?file .
  OPTIONAL { ?node okr:context ?outer . ?outer oa:exact ?context ; oa:start ?offset }
}"""
_DOCUMENTS_QUERY = """SELECT ?node ?document ?title ?url ?topic WHERE {
  VALUES ?node { $nodes } ?node dcterms:identifier ?document .
  OPTIONAL { ?node dcterms:title ?title } OPTIONAL { ?node dcterms:source ?url } OPTIONAL { ?node okr:topic ?topic }
}"""
_DENIALS_QUERY = "SELECT ?node ?other WHERE { ?node okr:contradicts ?other ; okr:factOf ?term }"


class FactDetails(NamedTuple):
    """A published fact of `term`. `evidence` starts with the sentences from articles about the term."""

    term: str
    value: str
    relation: str
    wording: str
    hedges: tuple[str, ...]
    is_doubted: bool
    is_topical: bool
    confidence: float
    evidence: tuple[Evidence, ...]


def fetch_documents(iris: Iterable[str], graph: SparqlGraph) -> dict[str, Row]:
    """Return the `document` id of each document in `iris`, and its `title`, `url` and `topic` if it has them."""
    return {row["node"]: row for row in graph.select_cached(_DOCUMENTS_QUERY, iris)}


def build_evidence(source: Row, context: tuple[str, ...] = ()) -> Evidence:
    """Return the evidence for `source`, a row of `fetch_documents` with a `sentence` and its `start`."""
    span = int(source["start"]), int(source["start"]) + len(source["sentence"])
    return Evidence(
        source["sentence"], source["document"], *span, source.get("title", ""), source.get("url", ""), context
    )


def fetch_fact_details(iris: Iterable[str], graph: SparqlGraph) -> dict[str, FactDetails]:
    """Return the details of each fact in `iris` from `graph`."""
    properties: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for row in graph.select_cached(_FACTS_QUERY, iris):
        properties[row["node"]][row["property"].rpartition("#")[2]].append(row["value"])
    if not properties:
        return {}
    sentences: dict[str, list[Row]] = defaultdict(list)
    for row in graph.select_cached(_SENTENCES_QUERY, (iri for item in properties.values() for iri in item["evidence"])):
        sentences[row["node"]].append(row)
    documents = fetch_documents((rows[0]["file"] for rows in sentences.values()), graph)
    contradicted = {iri for row in graph.select_once(_DENIALS_QUERY) for iri in row.values()}

    def build_details(iri: str, values: dict[str, list[str]]) -> FactDetails:
        sources = []
        for rows in filter(None, map(sentences.get, values["evidence"])):
            source = documents[rows[0]["file"]] | rows[0]
            context = sorted((int(row["offset"]), row["context"]) for row in rows if "context" in row)
            sort_key = source.get("topic") != values["factOf"][0], source["document"], int(source["start"])
            sources.append((sort_key, build_evidence(source, tuple(text for _, text in context))))
        is_hedged = values["factStatus"][0].endswith("#Hedged")
        return FactDetails(
            term=values["factOf"][0],
            value=values["value"][0],
            relation=values["relation"][0],
            wording=values["wording"][0],
            hedges=(*(values["hedge"] or ["in some cases"] * is_hedged), *["contradicted"] * (iri in contradicted)),
            is_doubted=bool(values["doubted"]),
            is_topical=bool(values["topical"]),
            confidence=round(float(values["confidence"][0]), 4),
            evidence=tuple(evidence for _, evidence in sorted(sources, key=lambda pair: pair[0])),
        )

    return {iri: build_details(iri, values) for iri, values in properties.items()}

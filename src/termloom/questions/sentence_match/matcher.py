"""The query that matches a question's clause in defining sentences, and the answers from its rows."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from textwrap import indent
from typing import NamedTuple

from termloom.questions.fact_details import build_evidence, fetch_documents
from termloom.questions.marked_text import format_marking, format_paraphrasing
from termloom.questions.name_index import QuestionNameIndex
from termloom.questions.query_text import format_filter, format_type_condition
from termloom.questions.replies import TEXT_MATCH_HEDGE, Answer
from termloom.questions.sentence_match.clause_regexes import ClauseRegex, build_regexes, get_keywords
from termloom.questions.sentence_match.clause_wording import ClauseReader, ClauseWording
from termloom.questions.sentence_match.noun_phrases import split_noun_phrases
from termloom.questions.sparql_graph import Row, SparqlGraph
from termloom.rdf.sparql import format_value

_MAX_CANDIDATES = 40
_PHRASE_PATTERN = "?source rdf:value ?phrase ."
_SENTENCE_PATTERN = "?source okr:defines ?term ; oa:hasSelector ?selector . ?selector oa:exact ?sentence ."
_MAIN_CLAUSE_START = "^[^;:]* (is|are|refers? to|means)( also)? $"
"""The text before a defining phrase that the rest of its sentence continues. A gloss has no such continuation."""
_TEXT_EXPRESSION = (
    f"CONCAT(STR(?phrase), IF(REGEX(STRBEFORE(STR(?sentence), STR(?phrase)), {format_value(_MAIN_CLAUSE_START)}),"
    ' STRAFTER(STR(?sentence), STR(?phrase)), ""))'
)
_IS_NO_FINDING = (
    "NOT EXISTS { ?term a ?class FILTER (?class IN (sem:Disease, sem:Condition, sem:Symptom, sem:Lesion)) }"
)
_DETAILS_QUERY = """SELECT ?node ?file ?sentence ?start WHERE {
  VALUES ?node { $nodes } ?node oa:hasSource ?file ; oa:hasSelector ?quote, ?position .
  ?quote oa:exact ?sentence . ?position oa:start ?start
}"""


class SentenceMatch(NamedTuple):
    """The `answers` that defining sentences give by their wording, and the `query` that finds them."""

    query: str
    answers: tuple[Answer, ...]


class SentenceMatcher:
    """Matcher of questions in the definitions of the graph of `name_index`.

    `fetch_graph` returns a local graph that describes the definitions with the given IRIs. `list_excluded_terms`
    returns the IRIs of the terms whose sentences must not be used.
    """

    def __init__(
        self,
        name_index: QuestionNameIndex,
        fetch_graph: Callable[[Collection[str]], SparqlGraph],
        list_excluded_terms: Callable[[], Collection[str]],
    ) -> None:
        self._graph, self._reader = name_index.graph, ClauseReader(name_index)
        self._fetch_graph, self._list_excluded_terms = fetch_graph, list_excluded_terms

    def match_question(self, text: str) -> SentenceMatch | None:
        """Return the match of the first reading of the question `text` that has answers, or None."""
        for clause in self._reader.iter_clauses(text):
            sources = self._find_candidates(clause)
            if not 0 < len(sources) <= _MAX_CANDIDATES:
                continue
            body = _build_body(clause, [self._graph.format_iri(iri) for iri in sorted(self._list_excluded_terms())])
            query = "SELECT DISTINCT ?answer ?label ?source WHERE {\n%s\n}"
            anchored = query % f"VALUES ?source {{ $nodes }}\n{body}"
            rows = list(self._fetch_graph(sources).select_for_nodes(anchored, sources))
            if answers := self._build_answers(clause, rows):
                return SentenceMatch(
                    self._graph.add_prefixes(query % indent(_format_start(clause) + body, "  ")), answers
                )
        return None

    @cached_property
    def _phrases(self) -> list[tuple[str, str]]:
        """Each defining phrase in lower case, with its node. This list is scanned much faster than the graph."""
        rows = self._graph.select(f"SELECT ?source ?phrase WHERE {{ {_PHRASE_PATTERN} }}")
        return [(row["source"], row["phrase"].lower()) for row in rows]

    def _find_candidates(self, clause: ClauseWording) -> list[str]:
        """Return the definitions, of the terms of `clause` if it has any, that have its keywords."""
        if clause.terms or self._graph.page_size:
            pattern = _format_start(clause) + (_SENTENCE_PATTERN if clause.terms else _PHRASE_PATTERN)
            return self._graph.select_values(f"{pattern} {_format_keyword_filter(clause)}", "?source")
        candidates = self._phrases
        for group in get_keywords(clause):
            candidates = list({each: None for keyword in group for each in candidates if keyword in each[1]})
        return [source for source, _ in candidates]

    def _build_answers(self, clause: ClauseWording, rows: list[Row]) -> tuple[Answer, ...]:
        details = {row["node"]: row for row in self._graph.select_cached(_DETAILS_QUERY, (r["source"] for r in rows))}
        documents = fetch_documents((row["file"] for row in details.values()), self._graph)
        matches = [(build_evidence(documents[details[r["source"]]["file"]] | details[r["source"]]), r) for r in rows]
        groups = defaultdict(list)
        for evidence, row in sorted(matches, key=lambda pair: (pair[0].document, pair[0].start, pair[1]["label"])):
            labels = [row["label"]]
            if clause.target in ("object", "location"):
                labels = split_noun_phrases(row["label"], evidence.sentence, is_location=clause.target == "location")
            for label in labels:
                groups[label].append((evidence, row["answer"]))
        answers = []
        for label, group in groups.items():
            quotes = tuple(dict.fromkeys(evidence for evidence, _ in group))
            support = len({quote.document for quote in quotes})
            answers.append(Answer(label, group[0][1], quotes, label, True, (TEXT_MATCH_HEDGE,), support=support))
        return tuple(answers)


def _format_start(clause: ClauseWording) -> str:
    return f"VALUES ?term {{ {' '.join(concept.name for concept in clause.terms)} }}\n" * bool(clause.terms)


def _format_keyword_filter(clause: ClauseWording) -> str:
    """Return the filter on the keywords of `clause`. Without a term, they must be in the defining phrase."""
    text = "LCASE(?sentence)" if clause.terms else "LCASE(STR(?phrase))"
    groups = (
        " || ".join(f"CONTAINS({text}, {format_value(each)})" for each in group) for group in get_keywords(clause)
    )
    return f"FILTER (({') && ('.join(groups)}))"


def _build_body(clause: ClauseWording, excluded_terms: Sequence[str]) -> str:
    """Return the graph pattern that binds `?answer` and `?label` for each definition that has `clause`."""
    regexes = build_regexes(clause)
    conditions = [f"BIND ({_format_condition(clause, each)} AS ?match{index})" for index, each in enumerate(regexes)]
    labels = (f"IF(?match{index}, {_format_label(clause, each)}, ?none)" for index, each in enumerate(regexes))
    lines = [
        _SENTENCE_PATTERN,
        f"{_PHRASE_PATTERN} ?term rdfs:label ?name .",
        _format_keyword_filter(clause),
        "FILTER NOT EXISTS { ?source okr:review okr:Edited }",
        *[f"FILTER (?term NOT IN ({', '.join(excluded_terms)}))"] * bool(excluded_terms),
        *([format_filter(format_type_condition("?term", clause.constraint))] if clause.constraint else ()),
        f"BIND ({format_paraphrasing(_TEXT_EXPRESSION)} AS ?wording)",
        f"BIND ({format_marking('?wording')} AS ?text)",
        *conditions,
        f"BIND (COALESCE({', '.join(labels)}) AS ?label)",
        f"BIND ({'?term' if clause.target == 'term' else '?source'} AS ?answer)",
        "FILTER (BOUND(?label))",
    ]
    return "\n".join(lines)


def _format_condition(clause: ClauseWording, regex: ClauseRegex) -> str:
    answer_start = " ([^ @#!=&%]|=[a-z]+  %of)" * (clause.target in ("object", "location"))
    conditions = [
        f"REGEX(?text, {format_value(regex.regex + answer_start)})",
        *[f"!REGEX(?text, {format_value(regex.exclusion)})"] * bool(regex.exclusion),
        *[_IS_NO_FINDING] * regex.excludes_findings,
    ]
    return " && ".join(conditions)


def _format_label(clause: ClauseWording, regex: ClauseRegex) -> str:
    if clause.target == "term":
        return "?name"
    return format_value(regex.label) if regex.label else f'REPLACE(?text, {format_value(regex.regex)}, "")'

"""Conversion of a question's query rows to answers, each with its phrase, hedges and source sentences."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from termloom.core.rdf_terms import PREP
from termloom.core.resources import OKR
from termloom.questions.answer_labels import (
    add_premodifiers,
    add_preposition,
    build_noun_label,
    find_synonym,
    find_used_noun,
    shorten_wording,
)
from termloom.questions.answer_ranking import (
    AnswerSupport,
    SupportedAnswer,
    merge_answers,
    order_differences,
    rank_answers,
)
from termloom.questions.fact_details import FactDetails, build_evidence, fetch_documents, fetch_fact_details
from termloom.questions.patterns import ParsedQuestion
from termloom.questions.replies import TEXT_MATCH_HEDGE, Answer, Evidence
from termloom.questions.sparql_graph import Row, SparqlGraph
from termloom.terminology.verbalization.clauses import ClauseParts, verbalize_short_clause

_STATEMENTS_QUERY = """SELECT ?node ?source ?hedge WHERE {
  VALUES ?node { $nodes } ?source okr:states ?node . OPTIONAL { ?node okr:hedge ?hedge }
}"""
_SOURCES_QUERY = """SELECT ?node ?file ?term ?sentence ?start WHERE {
  VALUES ?node { $nodes }
  ?node oa:hasSource ?file ; %s ?term ; oa:hasSelector ?quote, ?position .
  ?quote oa:exact ?sentence . ?position oa:start ?start
}"""
_METHODS_QUERY = "SELECT ?node ?method WHERE { VALUES ?node { $nodes } ?node okr:method ?method }"
_TEXTS_QUERY = "SELECT ?node ?text WHERE { VALUES ?node { $nodes } ?node rdf:value ?text }"
_PROPERTIES_QUERY = """SELECT ?node ?property ?value WHERE {
  VALUES ?node { $nodes } ?node ?property ?value .
  FILTER (?property IN (rdfs:label, okr:phrase, okr:status, okr:ag, okr:th, okr:prop, okr:named))
}"""
_PREPOSITIONS_QUERY = f"""SELECT ?node ?word ?object WHERE {{
  VALUES ?node {{ $nodes }}
  {{ ?node okr:preposition ?word ; rdf:object ?object }}
  UNION {{ ?node ?word ?object FILTER (STRSTARTS(STR(?word), "{PREP}")) }}
  UNION {{ ?node okr:th ?theme . ?theme ?word ?object FILTER (STRSTARTS(STR(?word), "{PREP}")) }}
}}"""
_LABELS_QUERY = "SELECT ?node ?label WHERE { VALUES ?node { $nodes } ?node rdfs:label ?label }"


def build_answers(question: ParsedQuestion, rows: list[Row], graph: SparqlGraph) -> tuple[Answer, ...]:
    """Group the query result `rows` of `question` into answers, and fetch their evidence from `graph`.

    A displayed definition comes first. For the order of the rest, see `rank_answers`.
    """
    groups: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in sorted(rows, key=lambda row: sorted(row.items())):
        if question.intent == "count":
            groups[row.get("stated", ""), ""].append(row)
        elif question.intent == "comparison":
            groups[row["label"], row.get("fact1", row["answer"])].append(row)
        else:
            groups[row["label"], row["answer"] * (question.intent != "yes or no")].append(row)
    builder = _AnswerBuilder(question, rows, graph)
    candidates = [builder.build_answer(label, rows) for (label, _), rows in groups.items()]
    answers = rank_answers(merge_answers(candidates) if question.intent == "things" else candidates)
    if question.intent == "comparison":
        labels = [concept.label for concept in question.terms]
        answers.sort(key=lambda answer: labels.index(answer.about[0] if answer.relation else answer.label))
        return tuple(order_differences(answers, question.shared_relations))
    answers.sort(
        key=lambda answer: (
            answer.phrase not in builder.displayed_definitions,
            question.intent == "kind" and bool(answer.about),
        )
    )
    return tuple(answers)


def _get_numbered_values(row: Row, prefix: str) -> list[str]:
    """Return the values of the variables in `row` whose name is `prefix` plus a number, such as `scope1`."""
    return [row[name] for name in _get_numbered_names(tuple(row), prefix)]


@lru_cache(1 << 10)
def _get_numbered_names(names: tuple[str, ...], prefix: str) -> list[str]:
    return sorted(name for name in names if name.rstrip("0123456789") == prefix)


def _group_by_node(rows: Iterable[Row]) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row["node"]].append(row)
    return groups


def _deduplicate_texts(texts: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, texts)))


def _fetch_sources(question: ParsedQuestion, nodes: set[str], graph: SparqlGraph) -> dict[str, Row]:
    """Map each definition or naming in `nodes` to a row with its sentence and document."""
    role = "okr:names" if question.intent in ("names", "expansion") else "okr:defines"
    sources = list(graph.select_cached(_SOURCES_QUERY % role, nodes))
    documents = fetch_documents((source["file"] for source in sources), graph)
    texts = {row["node"]: row for row in graph.select_cached(_TEXTS_QUERY, nodes if question.terms else ())}
    return {
        source_row["node"]: documents[source_row["file"]] | texts.get(source_row["node"], {}) | source_row
        for source_row in sources
    }


class _AnswerBuilder:
    """Builder of answers. It prefetches the properties of all nodes in the result rows in a few queries."""

    def __init__(self, question: ParsedQuestion, rows: list[Row], graph: SparqlGraph) -> None:
        self._intent, self._presupposed_hedges = question.intent, (None, *question.presupposed_hedges)
        self._text_match_hedges = [TEXT_MATCH_HEDGE] * bool(question.text_phrases)
        self._unambiguous_topics = {senses[0].iri for senses in question.topics if len(senses) == 1}
        self.displayed_definitions = {concept.definition for senses in question.topics for concept in senses}
        self._topics = {concept.iri for senses in question.topics for concept in senses}
        matches = (iri for row in rows for iri in _get_numbered_values(row, "fact"))
        self._facts = fetch_fact_details((iri for iri in matches if iri.startswith(graph.prefixes["fact"])), graph)
        nodes = {
            row["answer"]
            for row in rows
            if not (question.terms or row["answer"] in _get_numbered_values(row, "scope") or self._get_facts(row))
        }
        row_sources = {row["source"] for row in rows if "source" in row}
        self._properties: dict[str, Row] = defaultdict(dict)
        for row in sorted(graph.select_cached(_PROPERTIES_QUERY, nodes), key=lambda row: row["value"], reverse=True):
            self._properties[row["node"]][row["property"].rpartition("#")[2]] = row["value"]
        self._statements = _group_by_node(
            graph.select_cached(_STATEMENTS_QUERY, (fact for row in rows for fact in self._get_statement_iris(row)))
        )
        unstated = (iri for row in rows for iri in self._get_statement_iris(row) if iri not in self._statements)
        self._methods = {row["node"]: row["method"] for row in graph.select_cached(_METHODS_QUERY, unstated)}
        statement_sources = {row["source"] for statement_rows in self._statements.values() for row in statement_rows}
        self._sources = _fetch_sources(question, row_sources or statement_sources, graph)
        arguments = {
            properties[role]
            for properties in self._properties.values()
            for role in ("ag", "th", "prop", "named")
            if role in properties
        }
        scopes = {scope for row in rows for scope in self._get_other_scopes(row)}
        self._labels = {row["node"]: row["label"] for row in graph.select_cached(_LABELS_QUERY, arguments | scopes)}
        facts = self._statements if question.adverbial else ()
        self._prepositions = _group_by_node(graph.select_cached(_PREPOSITIONS_QUERY, facts))

    def _get_preposition(self, row: Row) -> str:
        preposition_rows = (
            preposition_row
            for fact in self._get_statement_iris(row)
            for preposition_row in self._prepositions.get(fact, ())
        )
        names = sorted(
            {
                preposition_row["word"].removeprefix(PREP)
                for preposition_row in preposition_rows
                if preposition_row["object"] == row["answer"]
            }
        )
        return " or ".join(names).replace("_", " ")

    def _get_statement_iris(self, row: Row) -> list[str]:
        """Return the statements that `row` matched, including the answer itself if it is a clause."""
        iris = [iri for iri in _get_numbered_values(row, "fact") if iri not in self._facts]
        return iris + [row["answer"]] * ("status" in self._properties.get(row["answer"], ()))

    def _get_facts(self, row: Row) -> list[FactDetails]:
        return [self._facts[iri] for iri in _get_numbered_values(row, "fact") if iri in self._facts]

    def _get_other_scopes(self, row: Row) -> list[str]:
        """Return the scopes of `row` that are neither its answer nor an unambiguous topic of the question."""
        return [
            scope
            for scope in _get_numbered_values(row, "scope")
            if scope != row["answer"] and (scope not in self._unambiguous_topics or self._intent == "comparison")
        ]

    def _get_hedges(self, row: Row) -> list[str]:
        statements = (
            statement for fact in self._get_statement_iris(row) for statement in self._statements.get(fact, ())
        )
        hedges = [
            statement["hedge"] for statement in statements if statement.get("hedge") not in self._presupposed_hedges
        ]
        facts = self._get_facts(row)
        hedges += [
            f"{fact.wording}: {hedge}" if len(_get_numbered_values(row, "scope")) > 1 else hedge
            for fact in facts
            for hedge in fact.hedges
        ]
        hedges += self._text_match_hedges
        if (
            self._intent == "yes or no"
            and not _get_numbered_values(row, "owner")
            and self._topics.isdisjoint(_get_numbered_values(row, "scope"))
        ):
            hedges.append("in some cases")
        return [*hedges, row["partly"]] if row.get("partly") else hedges

    def _get_source_rows(self, row: Row) -> list[Row]:
        """Return the sources of the statements in `row`.

        Several definitions can make a statement about a shared instance. Those that define one of the row's
        scope terms are preferred.
        """
        if "source" in row:
            return [self._sources[row["source"]]] if row["source"] in self._sources else []
        source_rows = []
        for fact in self._get_statement_iris(row):
            sources = [
                self._sources[statement["source"]]
                for statement in self._statements.get(fact, ())
                if statement["source"] in self._sources
            ]
            in_scope = [source for source in sources if source["term"] in _get_numbered_values(row, "scope")]
            source_rows += sorted(in_scope or sources, key=lambda source: (source["document"], int(source["start"])))
        return source_rows

    def build_answer(self, label: str, rows: Sequence[Row]) -> SupportedAnswer:
        """Merge `rows`, which all give the answer `label`, into one answer with hedges and evidence."""
        rows = self._remove_repeating_facts(rows)
        rows = sorted(rows, key=lambda row: (bool(self._get_hedges(row)), bool(self._get_other_scopes(row))))
        best_row = rows[0]
        hedges = (
            _deduplicate_texts(word for row in rows for word in self._get_hedges(row))
            if self._get_hedges(best_row)
            else ()
        )
        about = (
            _deduplicate_texts(self._labels.get(scope) for row in rows for scope in self._get_other_scopes(row))
            if self._get_other_scopes(best_row)
            else ()
        )
        sources = [source for row in rows for source in self._get_source_rows(row)]
        if self._intent in ("definition", "kind", "comparison"):
            sources.sort(key=self._get_definition_sort_key)
        facts = sorted(
            (fact for row in rows for fact in self._get_facts(row)),
            key=lambda fact: (fact.is_doubted, not fact.is_topical, -len(fact.evidence)),
        )
        quotes = [*(item for fact in facts for item in fact.evidence), *map(build_evidence, sources)]
        evidence = _deduplicate_evidence(quotes)
        properties, iri = self._properties.get(best_row["answer"], {}), best_row["answer"]
        phrase = properties.get("phrase", "")
        if facts and self._intent in ("things", "comparison"):
            wording = next((fact.wording for fact in facts if fact.value == iri), label)
            phrase = label if f"{wording} gene" == label else wording
            label = shorten_wording(wording)
        elif facts and self._intent == "yes or no":
            phrase = "; ".join(_deduplicate_texts(fact.wording for fact in facts))
        elif self._intent in ("definition", "kind", "comparison"):
            phrase = next((source["text"] for source in sources if source["term"] in self._topics), "")
            if self._intent != "comparison":
                sentence = evidence[0].sentence if evidence else ""
                label = find_synonym(label, phrase) if phrase else find_used_noun(label, sentence)
            label = add_premodifiers(label, phrase) if self._intent == "kind" and not about else label
        elif self._intent == "count":
            labels_by_iri = {row["answer"]: row["label"] for row in rows}
            label, phrase = (
                label or str(len(labels_by_iri)),
                "; ".join(sorted(labels_by_iri.values(), key=str.casefold)),
            )
            hedges = _deduplicate_texts(
                word
                for iri in labels_by_iri
                for word in min((self._get_hedges(r) for r in rows if r["answer"] == iri), key=len)
            )
            about = ()
        elif "status" in properties and self._intent != "yes or no":
            label = self._build_clause_label(properties)
        elif self._intent == "things" and evidence:
            name = self._labels.get(properties.get("named", ""), "")
            label = build_noun_label(label, phrase, name, evidence[0].sentence)
        if preposition := self._get_preposition(best_row):
            phrase = phrase if phrase.startswith(f"{preposition} ") else f"{preposition} {phrase or label}"
            label = add_preposition(label, preposition)
        answer = Answer(
            label,
            None if self._intent == "count" else iri,
            evidence,
            phrase or label,
            bool(hedges),
            hedges,
            about,
            len({item.document for item in evidence}),
            facts[0].relation if facts else "",
            min(map(self._get_method, rows)),
        )
        supports = [self._get_support(row) for row in rows]
        return SupportedAnswer(answer, AnswerSupport(*map(max, zip(*supports, strict=True))))

    def _remove_repeating_facts(self, rows: Sequence[Row]) -> Sequence[Row]:
        """Return `rows` without the unhedged facts whose every sentence also gives a hedged statement in `rows`."""
        hedged_sentences = {
            source["sentence"] for row in rows if self._get_hedges(row) for source in self._get_source_rows(row)
        }

        def is_repetition(row: Row) -> bool:
            sentences = {item.sentence for fact in self._get_facts(row) for item in fact.evidence}
            return bool(sentences) and sentences <= hedged_sentences and not self._get_hedges(row)

        return [row for row in rows if not is_repetition(row)] if hedged_sentences else rows

    def _get_method(self, row: Row) -> str:
        """Return the method of a derived link that `row` matched, or an empty string."""
        return next((self._methods[iri] for iri in self._get_statement_iris(row) if iri in self._methods), "")

    def _get_definition_sort_key(self, source: Row) -> tuple[bool, bool, bool]:
        """Sort the displayed definition first, then the definitions from the term's own articles."""
        is_displayed = source["text"] in self.displayed_definitions
        return source["term"] not in self._topics, not is_displayed, source.get("topic") != source["term"]

    def _get_support(self, row: Row) -> AnswerSupport:
        facts, sources = self._get_facts(row), self._get_source_rows(row)
        terms = {fact.term for fact in facts} | {source["term"] for source in sources}
        is_topical = all(fact.is_topical for fact in facts) and (
            any(source.get("topic") == source["term"] for source in sources) if sources else bool(facts)
        )
        return AnswerSupport(
            not any(fact.is_doubted for fact in facts),
            not terms.isdisjoint(self._topics),
            is_topical,
            min((fact.confidence for fact in facts), default=0),
        )

    def _build_clause_label(self, properties: Row) -> str:
        """Return the label of a clause: its verb and arguments, as in *skin blister* or *body not make insulin*.

        The subject is omitted if it is a topic of the question.
        """
        agent, theme, complement = (self._labels.get(properties.get(role, ""), "") for role in ("ag", "th", "prop"))
        is_negated = "Negat" in properties["status"].removeprefix(OKR)
        clause = ClauseParts(
            properties["label"], properties.get("phrase", ""), "", is_negated, agent, theme, [("", complement)]
        )
        return verbalize_short_clause(clause, omit_subject=properties.get("ag" if agent else "th") in self._topics)


def _deduplicate_evidence(quotes: Iterable[Evidence]) -> tuple[Evidence, ...]:
    distinct: dict[tuple[str, int], Evidence] = {}
    for quote in quotes:
        distinct.setdefault((quote.document, quote.start), quote)
    return tuple(distinct.values())

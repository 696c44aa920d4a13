"""Question answering in English, over a knowledge base or a remote SPARQL endpoint."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import ExitStack
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, Self

from msgspec.structs import replace

from termloom.api.knowledge_base import KnowledgeBase
from termloom.core.files import StrPath
from termloom.grammar.semantics.interpreter import load_interpreter
from termloom.lexicon.table import load_lexicon
from termloom.nlp.spelling import MIN_SIMILARITY
from termloom.questions.answers import build_answers
from termloom.questions.corrections import correct_question
from termloom.questions.name_index import QuestionNameIndex
from termloom.questions.notes import SENTENCE_MATCH_NOTE, build_notes
from termloom.questions.patterns import ParsedQuestion, QuestionParseError, UnresolvedNameError
from termloom.questions.queries import compile_question
from termloom.questions.reader import QuestionReader
from termloom.questions.replies import Answer, Evidence, Reply
from termloom.questions.sparql_graph import SparqlGraph, wrap_client, wrap_store
from termloom.questions.substitutes import iter_substitutes
from termloom.questions.wording.classifier import load_classifier
from termloom.terminology.vocabulary import prefixes

if TYPE_CHECKING:
    from termloom.questions.sentence_match.matcher import SentenceMatcher
    from termloom.rdf.connection import Endpoint
    from termloom.rdf.remote import SparqlClient

__all__ = ["Answer", "Asker", "Evidence", "Reply", "ask"]

_MIN_TYPO_SIMILARITY = 0.82


def ask(question: str, kb: StrPath = "terminology", *, endpoint: Endpoint | None = None) -> Reply:
    """Return the reply to `question` from `kb` or `endpoint`. For many questions, reuse an `Asker`."""
    with Asker(kb, endpoint=endpoint) as asker:
        return asker.ask(question)


class Asker:
    """Question answerer for one version of `kb`, using its grammar, or for `endpoint`, using the bundled one."""

    def __init__(self, kb: StrPath = "terminology", *, endpoint: Endpoint | None = None) -> None:
        self._knowledge_base: KnowledgeBase | None = None
        self._client: SparqlClient | None = None
        with ExitStack() as stack:
            if endpoint:
                from termloom.rdf import remote

                self._client = remote.SparqlClient(endpoint)
                self._graph = wrap_client(self._client, prefixes(remote.fetch_base_iri(endpoint)))
                interpreter = load_interpreter()
            else:
                self._knowledge_base = knowledge_base = stack.enter_context(KnowledgeBase(kb))
                settings = knowledge_base.settings
                self._graph = wrap_store(knowledge_base.graph, knowledge_base.prefixes)
                interpreter = load_interpreter(settings.grammar, tuple(settings.shapes), tuple(settings.classes))
            self._names = QuestionNameIndex(self._graph)
            self._reader = QuestionReader(interpreter, self._names)
            self._stack = stack.pop_all()

    def ask(self, question: str) -> Reply:
        """Return the reply to `question`. If there is no answer, its `status` gives the reason; nothing is raised."""
        try:
            parsed = self._reader.read_question(question)
            reply = self._build_reply(question, parsed)
        except QuestionParseError as error:
            return self._match_sentences(question) or Reply(
                question, "not understood", message=f"Not understood. {error}"
            )
        except UnresolvedNameError as error:
            reply = Reply(question, "unknown term", message=str(error))
            return self._match_sentences(question) or self._add_suggestions(reply, error.texts)
        if reply.answers:
            return reply
        for substitute in iter_substitutes(question, parsed, self._reader.read_question):
            if (substitute_reply := self._build_reply(question, substitute)).answers:
                return substitute_reply
        return self._match_sentences(question) or self._explain_missing_answer(reply, parsed)

    def _match_sentences(self, question: str) -> Reply | None:
        if not (match := self._sentence_matcher.match_question(question)):
            return None
        return Reply(question, "answered", match.query, match.answers, notes=(SENTENCE_MATCH_NOTE,))

    @cached_property
    def _sentence_matcher(self) -> SentenceMatcher:
        from termloom.questions.sentence_match.matcher import SentenceMatcher

        return SentenceMatcher(self._names, self._fetch_definitions, cache(self._list_terms_with_rejections))

    def _fetch_definitions(self, sources: Collection[str]) -> SparqlGraph:
        if not self._client:
            return self._graph
        from termloom.questions.subgraph import fetch_definitions

        return fetch_definitions(sources, self._graph, self._client)

    def _list_terms_with_rejections(self) -> set[str]:
        """Return the IRIs of the terms with a rejected statement, which their sentences may still have."""
        from termloom.questions.rejected_sentences import list_rejected_statements
        from termloom.storage.database import open_for_reading
        from termloom.storage.history import ReviewHistory
        from termloom.storage.term_entries import find_concepts

        if self._knowledge_base is None:
            return set()
        with open_for_reading(self._knowledge_base.path) as database:
            statements = list_rejected_statements(ReviewHistory(database).list_active_decisions())
        graph, namespace = self._knowledge_base.graph, self._knowledge_base.prefixes["concept"]
        return {node.iri for statement in statements for node in find_concepts(graph, statement.term, namespace)}

    def _build_reply(self, question: str, parsed: ParsedQuestion) -> Reply:
        display_query, query = compile_question(parsed)
        search_graph = self._graph
        if self._client:
            from termloom.questions.subgraph import fetch_subgraph

            search_graph = fetch_subgraph(parsed, self._graph, self._client)
        rows = search_graph.select(query)
        answers = build_answers(parsed, [row for row in rows if row.get("assumed") != "true"], self._graph)
        sparql, notes = self._graph.add_prefixes(display_query), build_notes(parsed, answers, rows)
        return Reply(
            question, "answered", sparql, answers, notes=notes, figure=parsed.figure, read_as=tuple(parsed.read_as)
        )

    def _explain_missing_answer(self, reply: Reply, parsed: ParsedQuestion) -> Reply:
        missing_names = [
            next((name for name in parsed.compounds if word in name.split()), word) for word in parsed.missing_words
        ]
        reason = (
            f"no published statement has “{missing_names[0]}”" if missing_names else "no published statement says so"
        )
        passages = self._find_passages(parsed, " ".join(parsed.read_as) or reply.question)
        reply = replace(reply, status="nothing known", message=f"Nothing known: {reason}.", passages=passages)
        nouns = [word for word in parsed.missing_words if next(iter(load_lexicon().tags(word)), "") != "JJ"]
        return self._add_suggestions(reply, (*parsed.compounds, *nouns), _MIN_TYPO_SIMILARITY)

    def _add_suggestions(self, reply: Reply, names: Sequence[str], min_similarity: float = MIN_SIMILARITY) -> Reply:
        suggestions = self._names.suggest_names(*names, min_similarity=min_similarity)
        corrections = tuple(correct_question(reply.question, names, suggestion) for suggestion in suggestions)
        return replace(reply, suggestions=suggestions, corrections=corrections)

    def _find_passages(self, parsed: ParsedQuestion, text: str) -> tuple[Evidence, ...]:
        from termloom.questions.passages import find_passages
        from termloom.questions.rejected_sentences import build_rejection_test
        from termloom.storage.database import open_for_reading
        from termloom.storage.document_catalog import DocumentCatalog
        from termloom.storage.history import ReviewHistory
        from termloom.storage.term_entries import find_concepts

        concepts = [concept for senses in parsed.topics for concept in senses] or [
            concept for concept in parsed.specific_concepts if self._names.is_described((concept,))
        ]
        if not concepts or self._knowledge_base is None:
            return ()
        graph, namespace = self._knowledge_base.graph, self._knowledge_base.prefixes["concept"]
        iris = {concept.iri for concept in concepts}

        def is_asked_term(term: str) -> bool:
            return any(node.iri in iris for node in find_concepts(graph, term, namespace))

        keywords = load_classifier().keywords.get(parsed.label, []) if parsed.patterns else []
        with open_for_reading(self._knowledge_base.path) as database:
            catalog = DocumentCatalog(database)
            is_rejected = build_rejection_test(ReviewHistory(database).list_active_decisions(), catalog, is_asked_term)
            return find_passages(concepts, text, keywords, self._graph, catalog.iter_documents, is_rejected)

    def get_completions(self, line: str) -> list[tuple[int, str]]:
        """Return the terms that complete the end of `line`, as (number of characters to replace, term) pairs."""
        return self._names.find_completions(line)

    def close(self) -> None:
        """Close the knowledge base."""
        self._stack.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        self._stack.__exit__(*error)

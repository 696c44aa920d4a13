"""Linking of all facts, partitioned by their term. A term is linked again only if its inputs have changed."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace

from termloom.nlp.normalization import normalize_label
from termloom.terminology.drafts import DocumentDraft
from termloom.terminology.facts.drafts import DocumentFacts, get_value_name
from termloom.terminology.facts.name_forms import is_concept_name
from termloom.terminology.facts.name_plans import NamePlanner
from termloom.terminology.facts.resolver import NameResolver, ResolvedName
from termloom.terminology.facts.subject_linker import FactDecision, Subject, SubjectLinkResult, link_subjects
from termloom.terminology.facts.usage import NameUsage
from termloom.terminology.fingerprints import compute_fingerprint
from termloom.terminology.identity.concepts import ConceptIndex, LinkedConcept
from termloom.terminology.link_tasks import LinkTask, TaskRunner, run_task_in_process

BLOCK_PREFIX = "facts/"
"""The start of the name of each block of facts."""

_PROJECTIONS: dict[type, Callable[[Any], object]] = {
    DocumentDraft: lambda document: replace(document, definitions=(), names=(), facts=DocumentFacts()),
    LinkedConcept: lambda concept: LinkedConcept(concept.key, concept.label, concept.sense, id=concept.id),
}

type _SubjectCallback = Callable[[str, Iterable[str], SubjectLinkResult | None], None]


class FactLinker:
    """Linker of the facts in `documents`, which are sorted by id, under the IRI `base`. `usage` describes their names.

    It adds their concepts to `index`, so create it before decisions are applied, and call `link_facts` after.
    `planner` caches the resolution of names between linkers. `mentioned_ids` has the concepts that the facts use.
    """

    def __init__(
        self,
        documents: Sequence[DocumentDraft],
        usage: Mapping[str, NameUsage],
        index: ConceptIndex,
        planner: NamePlanner,
        base: str,
    ) -> None:
        self._documents, self._usage, self._index, self._planner, self._base = documents, usage, index, planner, base
        self._resolver = NameResolver(index, usage, planner)
        self._initial_index = self._decision_index = index.copy()
        self._subjects: dict[str, Subject] = {}
        self._value_hashes: dict[str, int] = {}
        self.mentioned_ids: set[str] = set()
        self._new_terms: set[LinkedConcept] = set()

    def link_facts(
        self, previous_results: Mapping[str, SubjectLinkResult], write: _SubjectCallback, run_task: TaskRunner
    ) -> dict[str, SubjectLinkResult]:
        """Return the link result of each term that has facts or is a topic, by block name.

        `write` receives the name, lines and result of each block that differs from `previous_results`, and no lines
        for each removed block. `run_task` links the terms of those blocks.
        """
        created, concepts = self._resolver.created, self._index.concepts
        if any(concept.review for concept in concepts) or not self._initial_index.concepts.keys() <= concepts.keys():
            self._resolver = NameResolver(
                self._index, self._usage, self._planner
            )  # A decision may have changed a name.
            created = created + self._resolver.created
        self._decision_index = self._index.copy()
        self._value_hashes = {key: _hash_value(value) for key, value in self._resolver.resolved.items()}
        self._subjects = {BLOCK_PREFIX + subject.term.id: subject for subject in self._collect_subjects()}
        results = self._link_subjects(self._subjects, previous_results, write, run_task)
        for name in previous_results.keys() - results.keys():
            write(name, (), None)
        self._new_terms = {concept for concept in self._resolver.find_new_terms() if not concept.is_term}
        self.mentioned_ids = _collect_mentioned_ids(results)
        for concept in self._new_terms:
            concept.is_term = concept.id in self.mentioned_ids
        self._hide_phrases(created)
        return results

    def relink_terms(
        self, terms: Iterable[LinkedConcept], previous_results: dict[str, SubjectLinkResult], write: _SubjectCallback
    ) -> dict[str, SubjectLinkResult] | None:
        """Return `previous_results`, which are the latest, after further decisions on the statements of `terms`.

        `write` is as in `link_facts`. Return None if the facts now make other concepts terms.
        """
        subjects = {name: self._subjects[name] for term in terms if (name := BLOCK_PREFIX + term.id) in self._subjects}
        for subject in subjects.values():
            subject.decisions = self._resolve_decisions(subject.term)
        changed_results = self._link_subjects(subjects, previous_results, write, run_task_in_process)
        results = previous_results | changed_results
        if all(
            result.mentioned_ids == previous_results[name].mentioned_ids for name, result in changed_results.items()
        ):
            return results
        self.mentioned_ids = _collect_mentioned_ids(results)
        return results if all(term.is_term == (term.id in self.mentioned_ids) for term in self._new_terms) else None

    def release_memory(self) -> None:
        """Free what only `relink_terms` needs, which cannot be called afterwards."""
        del self._resolver, self._initial_index, self._decision_index, self._value_hashes
        self._subjects = {name: subject for name, subject in self._subjects.items() if subject.decisions}

    def iter_applied_positions(self, results: Mapping[str, SubjectLinkResult]) -> Iterator[int]:
        """Yield the log position of each decision that matched a fact in `results`, which are the latest."""
        for name, result in results.items():
            for index in result.applied:
                yield self._subjects[name].decisions[index].position

    def _link_subjects(
        self,
        subjects: Mapping[str, Subject],
        previous_results: Mapping[str, SubjectLinkResult],
        write: _SubjectCallback,
        run_task: TaskRunner,
    ) -> dict[str, SubjectLinkResult]:
        outdated, results = dict[str, Subject](), dict[str, SubjectLinkResult]()
        for name, subject in subjects.items():
            subject.fingerprint = _compute_subject_fingerprint(subject, self._value_hashes)
            if name not in previous_results or previous_results[name].fingerprint != subject.fingerprint:
                outdated[name] = subject
        link_batch = partial(link_subjects, resolved_names=self._resolver.resolved, base=self._base)
        task = LinkTask(link_batch, list(outdated.values()), SubjectLinkResult, _PROJECTIONS)
        for name, (result, lines) in zip(outdated, run_task(task), strict=True):
            write(name, lines, result)
            results[name] = result
        return {name: results.get(name) or previous_results[name] for name in subjects}

    def _collect_subjects(self) -> list[Subject]:
        subjects: dict[LinkedConcept, Subject] = {}

        def get_subject(key: str) -> Subject:
            """Return the subject for the name `key`, or an unlisted one if it is a fragment or was rejected."""
            resolved = self._resolver.resolved[key]
            term = resolved.concept
            if resolved.instance_key or term.rejected or not (term.is_term or is_concept_name(term.key)):
                return Subject(term)
            if term not in subjects:
                subjects[term] = Subject(term, decisions=self._resolve_decisions(term))
            return subjects[term]

        for document in self._documents:
            if document.facts.topic_key:
                get_subject(document.facts.topic_key).topic_documents.append(document)
            for subject_facts in document.facts.subjects:
                get_subject(subject_facts.key).sources.append((document, subject_facts))
        return sorted(subjects.values(), key=lambda subject: subject.term.id)

    def _resolve_decisions(self, term: LinkedConcept) -> list[FactDecision]:
        decisions, index = [], self._decision_index
        for decision in term.statement_decisions:
            target = decision.target
            value = self._resolver.find_name(normalize_label(get_value_name(target.relation, target.value)), index)
            if value is None and target.value and (concept := index.find(target.value)):
                value = ResolvedName(concept)
            decisions.append(FactDecision(decision.position, target, decision.accepted, value, decision.is_inverse))
        return decisions

    def _hide_phrases(self, created: Iterable[LinkedConcept]) -> None:
        """Keep definitions from resolving a phrase to one of the `created` concepts, unless it is a topic.

        Such a concept has no parent, so *an acute infection* would no longer be an infection.
        """
        for concept in created:
            usage = self._usage.get(concept.key)
            is_phrase = " " in concept.key and not (usage and usage.is_topic) and not concept.review
            if is_phrase and self._index.by_name.get(concept.key) is concept:
                del self._index.by_name[concept.key]


def _collect_mentioned_ids(results: Mapping[str, SubjectLinkResult]) -> set[str]:
    return set[str]().union(*(result.mentioned_ids for result in results.values()))


def _hash_value(value: ResolvedName) -> int:
    concept = value.concept
    return compute_fingerprint(concept.id, concept.key, concept.label.text, value.instance_key, value.instance_label)


def _compute_subject_fingerprint(subject: Subject, value_hashes: Mapping[str, int]) -> int:
    return compute_fingerprint(
        _hash_value(ResolvedName(subject.term)),
        [document.fingerprint for document in subject.topic_documents],
        [
            (document.fingerprint, facts.key, [value_hashes[key] for key in facts.value_keys])
            for document, facts in subject.sources
        ],
        [
            (item.target, item.is_accepted, item.is_inverse, item.value and _hash_value(item.value))
            for item in subject.decisions
        ],
    )

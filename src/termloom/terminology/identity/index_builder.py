"""Incremental construction of the concept index from documents, before decisions about terms are applied.

Names affect each other only within a component: the names that texts pair, or that are spelled alike. After
a decision, only the components of the affected documents are rebuilt.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set

from msgspec import Struct
from msgspec.structs import astuple

from termloom.terminology.decisions import DefinitionRef
from termloom.terminology.drafts import ConceptLabel, DefinitionDraft, DocumentDraft
from termloom.terminology.facts.usage import NameUsageCache
from termloom.terminology.identity import senses, synonyms
from termloom.terminology.identity.concepts import ConceptIndex, LinkedConcept, SourcedDefinition
from termloom.terminology.identity.equivalences import Equivalence, find_equivalences
from termloom.terminology.identity.lay_labels import find_inexact_lay_names
from termloom.terminology.identity.name_statistics import collect_name_statistics
from termloom.terminology.identity.term_names import find_term_doubt, has_usable_names
from termloom.terminology.names import name_key
from termloom.terminology.results import Candidate
from termloom.terminology.review.state import ReviewState

_OUTLIER_DOUBT = "it does not fit the term's other definitions"


class _FilteredDocument(Struct, frozen=True, gc=False):
    """A document's definitions, split by their review `verdicts`. `words` has the nouns they use, by key."""

    document: DocumentDraft
    keys: tuple[str, ...]
    verdicts: dict[str, bool]
    accepted: list[SourcedDefinition]
    doubtful: list[Candidate]
    words: dict[str, str]


class ConceptIndexBuilder:
    """Builder of concept indexes that reuses the work of its previous call for unchanged documents.

    `name_usage` does the same for the names that facts use. After a call, `doubtful_equivalences` has the pairs of
    names that may be one concept, and that the index keeps apart.
    """

    def __init__(self) -> None:
        self.name_usage = NameUsageCache()
        self.clear_cache()

    def clear_cache(self) -> None:
        """Discard the work of earlier calls, except `name_usage`."""
        self._filtered: dict[str, _FilteredDocument] = {}
        self.doubtful_equivalences: list[Equivalence] = []
        self._equivalences: list[Equivalence] = []
        self._inexact_names: set[tuple[str, str]] = set()
        self._statistics = collect_name_statistics((), {})
        self._distinct_pairs: Set[frozenset[str]] = set()
        self._component_by_key: dict[str, str] = {}
        self._document_ids_by_component: dict[str, set[str]] = defaultdict(set)
        self._concepts: list[LinkedConcept] = []
        self._by_name: dict[str, LinkedConcept] = {}
        self._outliers: dict[LinkedConcept, list[Candidate]] = {}

    def build_index(
        self, documents: Sequence[DocumentDraft], review: ReviewState
    ) -> tuple[ConceptIndex, list[Candidate]]:
        """Return a new mutable index of `documents` under `review`, and the definitions withheld as doubtful.

        `documents` must be sorted by id.
        """
        self._update_or_reset_cache(documents, review)
        index = ConceptIndex()
        copies = {concept: index.add(concept.copy()) for concept in self._concepts}
        index.by_name = {key: copies[concept] for key, concept in self._by_name.items()}
        for filtered in self._filtered.values():
            for key, text in filtered.words.items():
                if key not in index.by_name:
                    index.get_or_create(key, text)
        return index, self._list_doubtful_definitions()

    def update_verdicts(self, documents: Sequence[DocumentDraft], review: ReviewState) -> list[Candidate] | None:
        """Return the doubtful definitions under `review`, or None if its verdicts change the last index built.

        `documents` must be those of that index.
        """
        concepts, by_name, filtered = self._concepts, self._by_name, self._filtered
        self._update_or_reset_cache(documents, review)
        is_unchanged = (
            len(concepts) == len(self._concepts)
            and all(map(_are_equal_concepts, concepts, self._concepts, strict=True))
            and by_name.keys() == self._by_name.keys()
            and all(_are_equal_concepts(concept, self._by_name[key]) for key, concept in by_name.items())
            and all(item.words == filtered[id].words for id, item in self._filtered.items() if item is not filtered[id])
        )
        return self._list_doubtful_definitions() if is_unchanged else None

    def _list_doubtful_definitions(self) -> list[Candidate]:
        doubtful = [candidate for filtered in self._filtered.values() for candidate in filtered.doubtful]
        for concept in sorted(self._outliers, key=_get_sort_key):
            doubtful += self._outliers[concept]
        return doubtful

    def _update_or_reset_cache(self, documents: Sequence[DocumentDraft], review: ReviewState) -> None:
        try:
            self._update_cache(documents, review)
        except BaseException:
            self.clear_cache()
            raise

    def _update_cache(self, documents: Sequence[DocumentDraft], review: ReviewState) -> None:
        previous = self._filtered
        filtered = {item.id: _filter_definitions(item, review, previous.get(item.id)) for item in documents}
        changed = [item.document for id, item in filtered.items() if item is not previous.get(id)]
        if filtered.keys() == previous.keys() and all(
            _has_same_names(item, previous[item.id].document) for item in changed
        ):
            components = {self._component_by_key[term.key] for document in changed for term in _list_terms(document)}
            pairs = self._distinct_pairs ^ review.distinct_pairs
            components.update(
                component for key, component in self._component_by_key.items() if pairs and _is_in_pair(key, pairs)
            )
        else:
            self.clear_cache()
            self._analyze_names(documents)
            components = set(self._component_by_key.values())
        self._filtered, self._distinct_pairs = filtered, review.distinct_pairs
        if components:
            self._rebuild_components(components, review)

    def _analyze_names(self, documents: Sequence[DocumentDraft]) -> None:
        """Find the equivalences and the components of the names in `documents`, which no decision changes."""
        self._statistics = statistics = collect_name_statistics(documents, self.name_usage.get_usage(documents))
        self._inexact_names = find_inexact_lay_names(statistics)
        for equivalence in find_equivalences(statistics, self._inexact_names):
            (self._equivalences if equivalence.is_certain else self.doubtful_equivalences).append(equivalence)
        self._component_by_key = synonyms.find_name_components(documents, self._equivalences)
        for document in documents:
            for term in _list_terms(document):
                self._document_ids_by_component[self._component_by_key[term.key]].add(document.id)

    def _rebuild_components(self, components: Set[str], review: ReviewState) -> None:
        keys = {key for key, component in self._component_by_key.items() if component in components}
        sources = [
            self._filtered[id]
            for id in sorted(set[str]().union(*(self._document_ids_by_component[item] for item in components)))
        ]
        index = synonyms.group_synonyms(
            (item for source in sources for item in source.accepted if item[1].term.key in keys),
            (
                (source.document, name)
                for source in sources
                for name in source.document.names
                if name.term.key in keys
                and has_usable_names(name)
                and (name.kind != "lay" or (name.term.key, name.label.key) not in self._inexact_names)
            ),
            [equivalence for equivalence in self._equivalences if equivalence.term.key in keys],
            self._statistics,
            review.distinct_pairs,
        )
        synonyms.convert_synonym_glosses(index, review.accepted_keys)
        self._outliers = {concept: item for concept, item in self._outliers.items() if concept.key not in keys}
        for concept, sourced_definition in senses.split_senses(index, review.accepted_keys):
            self._outliers.setdefault(concept, []).append(
                build_definition_candidate(*sourced_definition, _OUTLIER_DOUBT)
            )
        unchanged = (item for item in self._concepts if item.key not in keys)
        self._concepts = sorted([*unchanged, *index.concepts], key=_get_sort_key)
        self._by_name = {key: item for key, item in self._by_name.items() if key not in keys} | index.by_name


def _are_equal_concepts(concept: LinkedConcept, other: LinkedConcept) -> bool:
    return concept is other or astuple(concept.copy()) == astuple(other.copy())  # Only a copy has its summary.


def _get_sort_key(concept: LinkedConcept) -> tuple[bool, str]:
    return bool(concept.sense), concept.rank


def _list_terms(document: DocumentDraft) -> list[ConceptLabel]:
    return [draft.term for draft in document.definitions] + [draft.term for draft in document.names]


def _has_same_names(document: DocumentDraft, other: DocumentDraft) -> bool:
    """Return whether `document` and `other` agree in all that `_analyze_names` reads."""
    return document is other or _get_name_evidence(document) == _get_name_evidence(other)


def _get_name_evidence(document: DocumentDraft) -> object:
    definitions = [
        (item.term, item.text, item.quote, item.doubt, item.is_incidental, item.is_particular, item.genera)
        for item in document.definitions
    ]
    return document.title, definitions, document.names, document.facts


def _is_in_pair(key: str, pairs: Iterable[frozenset[str]]) -> bool:
    return any(name_key(key) in pair for pair in pairs)


def _filter_definitions(
    document: DocumentDraft, review: ReviewState, previous: _FilteredDocument | None
) -> _FilteredDocument:
    if previous and previous.document is not document:
        previous = None
    keys = previous.keys if previous else tuple(definition.key for definition in document.definitions)
    verdicts = {}
    if not review.verdicts.keys().isdisjoint(keys):
        verdicts = {key: review.verdicts[key] for key in keys if key in review.verdicts}
    if previous and previous.verdicts == verdicts:
        return previous
    accepted, doubtful = [], []
    for definition in document.definitions:
        verdict = verdicts.get(definition.key)
        doubt = definition.doubt or find_term_doubt(definition)
        if verdict or (verdict is None and not doubt):
            accepted.append((document, definition))
        elif verdict is None:
            doubtful.append(build_definition_candidate(document, definition, doubt))
    return _FilteredDocument(
        document, keys, verdicts, accepted, doubtful, _collect_nouns(definition for _, definition in accepted)
    )


def _collect_nouns(definitions: Iterable[DefinitionDraft]) -> dict[str, str]:
    nouns: dict[str, str] = {}
    for definition in definitions:
        for label, head in definition.introduced_names:
            nouns.setdefault(label.key, label.text)
            nouns.setdefault(head.key, head.word)
        for genus in definition.genera:
            nouns.setdefault(genus.names[0], genus.word)
    return nouns


def build_definition_candidate(document: DocumentDraft, definition: DefinitionDraft, reason: str) -> Candidate:
    """Return the candidate for `definition` of `document`, which is withheld for the `reason`."""
    fields = (definition.text, reason, definition.confidence, document.id, definition.quote.text)
    return Candidate(DefinitionRef(definition.key), definition.term.text, *fields)

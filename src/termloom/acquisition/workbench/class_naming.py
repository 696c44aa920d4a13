"""Checking a word class against a reference, and naming it after the category that most of its words are in."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from termloom.acquisition.workbench.records import Member, WordClass
from termloom.acquisition.workbench.semantic_types import UNINFORMATIVE_TYPES, SemanticTypeIndex, format_type_name
from termloom.acquisition.workbench.word_table import POS_NAMES, WordTable

if TYPE_CHECKING:
    from termloom.targets.index import TargetIndex

_MIN_KNOWN_FRACTION, _MIN_MEMBER_FRACTION = 0.6, 0.34
_TOO_GENERAL_CLASSES = frozenset("Entity Physical Occurrence Abstraction Idea Predicate Value Open".split())


class ReferenceEntry(NamedTuple):
    """A word's `label` in a reference, and its `categories`, each with its distance in the hierarchy."""

    label: str
    categories: dict[str, float]


ReferenceLookup = Callable[[int], ReferenceEntry | None]


def build_lexicon_reference(types: SemanticTypeIndex) -> ReferenceLookup:
    """Return a lookup of words in `types`: the lexicon's classes, from WordNet, and the accepted ones."""

    @cache
    def lookup_senses(senses: tuple[str, ...]) -> ReferenceEntry | None:
        if not (informative := [name for name in senses if name not in UNINFORMATIVE_TYPES]):
            return None
        categories = {}
        for rank, name in reversed(list(enumerate(informative))):
            for ancestor in types.get_ancestors(name).intersection(types.names) - _TOO_GENERAL_CLASSES:
                categories[format_type_name(ancestor)] = (ancestor != name) + rank / len(informative)
        return ReferenceEntry(format_type_name(informative[0]), categories)

    return lambda word: lookup_senses(types.get_senses(word))


def build_target_reference(words: WordTable, target: TargetIndex) -> ReferenceLookup:
    """Return a lookup of `words` in the ontology `target`, by lemma or else by the related noun."""

    @cache
    def get_label(id: str) -> str:
        concept = target.get(id)
        return concept.label if concept else id

    def lookup_word(word: int) -> ReferenceEntry | None:
        concepts = target.find_by_name(words.lemmas[word]) or target.find_by_name(words.spellings[words.related[word]])
        categories: dict[str, float] = {}
        for concept in reversed(concepts):
            categories |= {get_label(id): steps for id, steps in target.get_ancestors(concept.id).items()} | {
                concept.label: 0
            }
        return ReferenceEntry(concepts[0].label, categories) if concepts else None

    return lookup_word


def build_word_class(
    words: WordTable, types: SemanticTypeIndex, members: Sequence[int], reference: ReferenceLookup
) -> WordClass:
    """Return the `WordClass` of the word indices `members`, named after their category in `reference`."""
    entries = list(map(reference, members))
    known_entries = [entry for entry in entries if entry]
    name = _choose_category(known_entries, len(members))
    fits = [name in entry.categories if entry and name else None for entry in entries]
    accepted = Counter(types.get_primary_sense(word) for word in members if word in types.accepted_words).most_common(1)
    return WordClass(
        id=words.lemmas[members[0]],
        pos=POS_NAMES[words.pos[members[0]]],
        name=name,
        agreement=round(fits.count(True) / len(known_entries), 2) if name else None,
        count=int(words.count[members].sum()),
        members=tuple(
            Member(words.lemmas[word], int(words.count[word]), entry and entry.label, fit)
            for word, entry, fit in zip(members, entries, fits, strict=True)
        ),
        accepted=accepted[0][0] if accepted and 2 * accepted[0][1] > len(members) else None,
    )


def _choose_category(entries: Collection[ReferenceEntry], member_count: int) -> str:
    """Return the nearest category with most of the known words and enough of all members, or "" if none has."""
    sizes: Counter[str] = Counter()
    total_distances: dict[str, float] = {}
    for entry in entries:
        sizes.update(entry.categories.keys())
        for category, distance in entry.categories.items():
            total_distances[category] = total_distances.get(category, 0) + distance
    min_size = max(_MIN_KNOWN_FRACTION * len(entries), _MIN_MEMBER_FRACTION * member_count, 2)
    common = [category for category, size in sizes.items() if size >= min_size]
    return min(
        common,
        key=lambda candidate: ((1 + total_distances[candidate] / sizes[candidate]) / sizes[candidate] ** 2, candidate),
        default="",
    )

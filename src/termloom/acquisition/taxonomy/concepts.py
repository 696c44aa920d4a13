"""The concepts of a corpus: the graph's terms, the articles' topics, and recurring noun phrases.

Wordings with one key (see `name_parsing`) are one concept. Any other phrase is an atom of the concept
that remains without its descriptive modifiers: *severe liver disorder* is an atom of *liver disease*.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from termloom.acquisition.taxonomy.stated_terms import StatedDefinition, StatedTerm
from termloom.lexicon.table import load_lexicon
from termloom.nlp.abbreviations import is_acronym
from termloom.nlp.normalization import CODE_PATTERN, normalize_label, singularize_word
from termloom.terminology.hierarchy.facets import format_class_label, load_facets
from termloom.terminology.hierarchy.name_parsing import DISEASE, ParsedName, parse_name
from termloom.terminology.hierarchy.word_classes import (
    CONDITION_CLASSES,
    PRIVATIVE_MODIFIERS,
    ROLE_NOUNS,
    get_noun_class,
    is_classifying_modifier,
    is_entity_class,
)

_MIN_SENTENCE_COUNT = 3
"""The number of distinct sentences that make a phrase a term, from `_LARGE_CORPUS_PHRASE_COUNT` phrases on.

In a smaller corpus two suffice, or one for a disease or a drug that the lexicon lists.
"""
_LARGE_CORPUS_PHRASE_COUNT = 20_000
_MIN_HEADED_NAMES = 3
_NON_TOPIC_TITLE_PATTERN = re.compile(
    r"[?:!/\\_]| - |\b(?:what|how|why|when|your?|i|my|about|is|are|and the|vs)\b", re.IGNORECASE
)
_MAX_TITLE_LENGTH = 150
_TECHNICAL_WORD_PATTERN = re.compile(r"\w{6,}(?:ic|al|ar|ary|ous|ive|ase|ism)")
_FUNCTION_WORDS = ("and", "with", "of", "in", "the")
_APPOSITIVE_NOUNS = ("drug", "medication", "medicine", "hormone", "enzyme")
_SUBSTANCE_CLASSES = ("Drug", "Protein", "Chemical", "BodySubstance")
_PARENTHETICAL_PATTERN = re.compile(r" \([^()]*\)")


@dataclass(slots=True, eq=False)
class CorpusConcept:
    """A concept during learning. `topics` are the documents about it, and `atoms` each phrase's sentences.

    A concept with `is_general` is the head of several other names, such as *ulcer*.
    """

    name: ParsedName
    label: str
    semantic_class: str = ""
    labels: list[str] = field(default_factory=list)
    terms: list[StatedTerm] = field(default_factory=list)
    topics: list[str] = field(default_factory=list)
    atoms: dict[str, list[int]] = field(default_factory=dict)
    derived: bool = False
    is_general: bool = False

    @property
    def definitions(self) -> list[StatedDefinition]:
        """The definitions of all its terms."""
        return [definition for term in self.terms for definition in term.definitions]

    @property
    def reliable_definitions(self) -> list[StatedDefinition]:
        """Its definitions, but for a general concept only those in articles about it.

        Other articles gloss a general word for their own context: *ulcers: sores in the stomach*.
        """
        return [
            definition
            for definition in self.definitions
            if not self.is_general or definition.source.document in self.topics
        ]

    @property
    def occurrence_count(self) -> int:
        """The total number of occurrences of its atoms."""
        return sum(map(len, self.atoms.values()))

    @property
    def is_name(self) -> bool:
        """Whether its label is a name, and not only a description such as *abnormal platelet*."""
        if self.topics or self.derived or not self.name.modifiers or load_lexicon().is_term(self.label):
            return True
        if _is_apposition(self.name):
            return False
        return is_classifying_modifier(self.label.split()[0]) or (
            bool(self.definitions) and self.occurrence_count > 2 and self.semantic_class in CONDITION_CLASSES
        )

    def can_have_parent(self, parent: CorpusConcept) -> bool:
        """Return whether the two names allow this concept to be a kind of `parent`.

        A syndrome is not a kind of one of its signs, though a text may call it *a form of hearing loss*.
        """
        if (
            self.name.head in ROLE_NOUNS
            or parent.name.head in ROLE_NOUNS
            or parent.name.key.endswith(f" {self.name.key}")
        ):
            return False
        if self.is_general and (self.name.head, parent.name.head) == ("tumor", "cancer"):
            return False
        return self.name.head != "syndrome" or get_noun_class(parent.name.head) in ("Disease", "Lesion", "Condition")

    @property
    def decision_target(self) -> str:
        """The label or term id by which a decision refers to it."""
        if not self.terms:
            return self.label
        term = next((term for term in self.terms if term.label == self.label), self.terms[0])
        return term.id if "_" in term.id else term.label


class ConceptInventory:
    """All concepts of a corpus, from the graph's `terms`, the documents' `titles` and the noun `phrases`.

    `phrases` maps each distinct phrase to its sentences, and `titles` each document id to its title.
    """

    def __init__(self, terms: list[StatedTerm], titles: Mapping[str, str], phrases: Mapping[str, list[int]]) -> None:
        self.concepts: list[CorpusConcept] = []
        self.by_term_id: dict[str, CorpusConcept] = {}
        self.by_document_id: dict[str, CorpusConcept] = {}
        self._by_key: dict[str, CorpusConcept] = {}
        self._add_terms(terms)
        self._add_topics(titles)
        self._add_phrases(phrases)
        lowercase_words = {word for phrase in (*phrases, *titles.values()) for word in phrase.split() if word.islower()}
        units = [concept.name.units for concept in self.concepts]
        self._unit_keys = set(map(" ".join, units))
        headed_counts = Counter(
            " ".join(name_units[start:]) for name_units in units for start in range(1, len(name_units))
        )
        for concept in self.concepts:
            concept.is_general = headed_counts[concept.name.key] >= _MIN_HEADED_NAMES
            concept.label = _choose_preferred_label(concept, lowercase_words)
            concept.semantic_class = _infer_semantic_class(concept)

    def get(self, key: str) -> CorpusConcept | None:
        """Return the concept with the name key `key`, or None."""
        return self._by_key.get(key)

    def find(self, phrase: str) -> CorpusConcept | None:
        """Return the concept of which `phrase` is an occurrence, ignoring descriptive modifiers, or None."""
        return next(filter(None, (self.get(parse_name(text).key) for text in _iter_stripped_phrases(phrase))), None)

    def has_form(self, concept: CorpusConcept, modifier: str) -> bool:
        """Return whether the corpus names `concept` with `modifier`, as *acquired porphyria* for *porphyria*."""
        return modifier not in concept.name.units and f"{modifier} {concept.name.key}" in self._unit_keys

    def resolve_target(self, target: str) -> CorpusConcept | None:
        """Return the concept that a decision's `target`, a term id or a label, refers to, or None."""
        return (
            self.by_term_id.get(target) or self.get(parse_name(target).key) or self.get(parse_name(target.lower()).key)
        )

    def derive(self, label: str, semantic_class: str) -> CorpusConcept:
        """Return the concept named `label`, adding a derived one with `semantic_class` if there is none."""
        name = parse_name(label)
        return self.get(name.key) or self._add(CorpusConcept(name, label, semantic_class, derived=True))

    def _add(self, concept: CorpusConcept) -> CorpusConcept:
        self.concepts.append(concept)
        self._by_key.setdefault(concept.name.key, concept)
        return concept

    def _add_terms(self, terms: list[StatedTerm]) -> None:
        for term in sorted(
            terms, key=lambda term: ("_" in term.id, "_unspecified" not in term.id, -len(term.definitions))
        ):
            name = parse_name(term.label)
            is_sense = "_" in term.id.removesuffix("_unspecified")
            concept = (not is_sense and self.get(name.key)) or self._add(CorpusConcept(name, term.label))
            concept.terms.append(term)
            concept.labels += [term.label, *term.labels]
            self.by_term_id[term.id] = concept
        concepts_by_key: dict[str, set[CorpusConcept]] = defaultdict(set)
        for term in terms:
            for label in term.labels:
                if label in term.synonyms or is_acronym(label):
                    concepts_by_key[parse_name(label).key].add(self.by_term_id[term.id])
        self._by_key = {
            key: candidates.pop() for key, candidates in concepts_by_key.items() if len(candidates) == 1
        } | self._by_key

    def _add_topics(self, titles: Mapping[str, str]) -> None:
        for document, title in titles.items():
            label = _PARENTHETICAL_PATTERN.sub("", " ".join(title.split()))
            if not label or len(label) > _MAX_TITLE_LENGTH or _NON_TOPIC_TITLE_PATTERN.search(label):
                continue
            name = parse_name(label)
            concept = self.get(name.key) or self._add(CorpusConcept(name, label))
            concept.topics.append(document)
            concept.labels.append(label)
            self.by_document_id[document] = concept

    def _add_phrases(self, phrases: Mapping[str, list[int]]) -> None:
        unknown: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for phrase, sentences in phrases.items():
            for text in _iter_stripped_phrases(phrase):
                if concept := self.get(parse_name(text).key):
                    concept.atoms.setdefault(text, []).extend(sentences)
                    break
            else:
                unknown[parse_name(text).key][text] += sentences
        conjunct_keys = {
            conjunct_key for concept in self.concepts for conjunct_key in _list_conjunct_keys(concept.name)
        }
        is_small = len(phrases) < _LARGE_CORPUS_PHRASE_COUNT
        min_count = _MIN_SENTENCE_COUNT - is_small
        for atoms in unknown.values():
            label = max(atoms, key=lambda text: (len(atoms[text]), text))
            name = parse_name(label)
            is_class = (
                len(name.units) == 2
                and name.units[0] in load_facets()
                and get_noun_class(name.head) in CONDITION_CLASSES
            )
            is_class &= name.head != "syndrome"
            standalone_count = sum(
                len(phrases.get(text, ())) for text in atoms
            )  # "cell cancer" is only ever part of a name
            is_recurring = len(set().union(*atoms.values())) >= min_count and 3 * standalone_count >= sum(
                map(len, atoms.values())
            )
            is_recurring |= is_small and _is_lexicon_disease_or_drug(label)
            if (is_class or (is_recurring and name.key not in conjunct_keys)) and _is_term(label):
                self._add(CorpusConcept(name, label, atoms=dict(atoms)))


def _list_conjunct_keys(name: ParsedName) -> list[str]:
    """Return the keys that are no names themselves: *head cancer* and *neck cancer* for *head and neck cancer*."""
    return [f"{conjunct} {name.head}" for conjunct in name.modifiers[::2]] if name.modifiers[1:-1] == ("and",) else []


def _iter_stripped_phrases(phrase: str) -> Iterator[str]:
    """Yield `phrase`, and then the remainder as each leading descriptive modifier is removed."""
    yield phrase
    while " " in phrase:
        first, _, phrase = phrase.partition(" ")
        if is_classifying_modifier(first) or first.lower() in PRIVATIVE_MODIFIERS:
            return
        yield phrase


def _is_lexicon_disease_or_drug(phrase: str) -> bool:
    return (" " not in phrase or load_lexicon().is_term(phrase)) and get_noun_class(phrase) in ("Disease", "Drug")


def _is_term(phrase: str) -> bool:
    lexicon, name = load_lexicon(), parse_name(phrase)
    tokens = phrase.split()
    semantic_class = get_noun_class(name.head)
    if (
        name.head in ROLE_NOUNS
        or CODE_PATTERN.fullmatch(tokens[0])
        or not (is_entity_class(semantic_class) or (not semantic_class and not lexicon.knows(name.head)))
    ):
        return False
    if any(word.istitle() and lexicon.zipf(word) > 3 and len(word) > 2 for word in tokens[1:]) and not phrase.istitle():
        return False  # a list that has lost its layout
    return lexicon.is_term(phrase) or (
        all(map(is_classifying_modifier, tokens[: len(name.modifiers)])) and not _is_apposition(name)
    )


def _is_apposition(name: ParsedName) -> bool:
    """*The hormone insulin* is insulin, and no kind of it."""
    if not name.modifiers or name.modifiers[-1] not in _APPOSITIVE_NOUNS:
        return False
    lexicon = load_lexicon()
    return not lexicon.knows(name.head) or (
        get_noun_class(name.head) in _SUBSTANCE_CLASSES and lexicon.zipf(name.head) < 4
    )


def _choose_preferred_label(concept: CorpusConcept, lowercase_words: set[str]) -> str:
    """Return a facet label for a class of diseases, and else the graph's label or the commonest wording.

    The wordings of `concept` are also added to its `labels`.
    """
    name = concept.name
    if name.head == DISEASE and not (name.codes or name.tail) and len(name.units) == 1:
        return DISEASE
    spellings = Counter({text: len(sentences) for text, sentences in concept.atoms.items()})
    matching_spellings = [text for text, _ in spellings.most_common() if parse_name(text).key == name.key]
    concept.labels += [_to_label(text, lowercase_words) for text in matching_spellings]
    if name.head == DISEASE and len(name.units) == 2 and name.units[0] in load_facets() and not name.tail:
        return format_class_label(name.units[0])
    return concept.label if concept.terms else _to_label(next(iter(matching_spellings), concept.label), lowercase_words)


def _to_label(text: str, lowercase_words: set[str]) -> str:
    """Return `text` in the singular, without the capitals that a title or sentence start gives common words."""
    lexicon, tokens = load_lexicon(), text.split()
    for index, word in enumerate(tokens):
        is_eponym = index == len(tokens) - 2 and tokens[-1] in ("syndrome", DISEASE)
        is_eponym &= "-" in word or get_noun_class(word) not in CONDITION_CLASSES
        is_common = (
            word.lower() in lowercase_words
            or get_noun_class(word) in CONDITION_CLASSES
            or (index and word.lower() in _FUNCTION_WORDS)
        )
        is_common = is_common or bool(_TECHNICAL_WORD_PATTERN.fullmatch(word))
        if len(word) > 1 and word.istitle() and is_common and not (is_eponym and "JJ" not in lexicon.tags(word)):
            tokens[index] = word.lower()
    if not parse_name(text).tail and tokens[-1].islower() and tokens[-1].isalpha():
        tokens[-1] = singularize_word(tokens[-1])
    return " ".join(tokens)


def _infer_semantic_class(concept: CorpusConcept) -> str:
    """Return the lexicon's class of `concept` unless its stated parents contradict it, else their commonest."""
    lexicon_class = get_noun_class(concept.label) if load_lexicon().is_term(concept.label) else ""
    lexicon_class = lexicon_class or get_noun_class(concept.label if is_acronym(concept.label) else concept.name.head)
    parent_classes = [
        get_noun_class(parse_name(parent.label).head) for term in concept.terms for parent in term.parents
    ]
    entity_classes = [class_name for class_name in parent_classes if is_entity_class(class_name)]
    return (
        lexicon_class
        if not entity_classes or lexicon_class in entity_classes
        else Counter(entity_classes).most_common(1)[0][0]
    )


def deduplicate_labels(labels: Iterable[str]) -> tuple[str, ...]:
    """Return the first spelling of each distinct name in `labels`."""
    labels_by_key: dict[str, str] = {}
    for label in labels:
        labels_by_key.setdefault(normalize_label(label), label)
    return tuple(labels_by_key.values())

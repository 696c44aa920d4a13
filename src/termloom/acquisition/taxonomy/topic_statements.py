"""What an article says of its topic outside any definition: *This condition is inherited in an X-linked pattern.*"""

import re
from collections import defaultdict
from collections.abc import Iterator

from termloom.acquisition.taxonomy.concepts import ConceptInventory, CorpusConcept
from termloom.acquisition.taxonomy.corpus_text import ChunkedSentence, CorpusText
from termloom.nlp.patterns import build_word_set
from termloom.terminology.claims.modality import HEDGES
from termloom.terminology.hierarchy.facets import load_facets
from termloom.terminology.hierarchy.name_parsing import parse_name
from termloom.terminology.hierarchy.word_classes import CONDITION_CLASSES

_ANAPHOR_PATTERN = re.compile(r"(?:this|the) (?:condition|disorder|disease|syndrome)")
_PREDICATE_VERBS = build_word_set("is are has have belongs follows")
_MAX_SUBJECT_LENGTH = 12
_CUE_WORDS = build_word_set("autosomal x-linked y-linked")
_MODE_REGEX = r"(?:autosomal (?:dominant|recessive)|[xy]-linked(?: dominant| recessive)?)"
_INHERITANCE_PATTERN = re.compile(
    rf"(?:(?:is|are) (?:inherited|passed down|transmitted) (?:in|as)|(?:has|have|follows)) an? ({_MODE_REGEX}) "
    r"(?:pattern|manner|fashion|trait|inheritance|condition|disorder)(?! (?:in|when|if) )"
)
_TABLE_ITEM_PATTERN = re.compile(rf"(?:^|(?<=[-%•|] ))(?=[A-Z])(?i:({_MODE_REGEX}) inheritance)(?:$| [-•|\d])")
"""A mode of inheritance that stands alone as an item of a list or a cell of a table."""
_MODE_PATTERN = re.compile(_MODE_REGEX, re.IGNORECASE)


def iter_subjects(
    sentence: ChunkedSentence, inventory: ConceptInventory, text: CorpusText
) -> Iterator[tuple[int, CorpusConcept, str]]:
    """Yield (verb index, subject concept of `inventory`, document) for `sentence`.

    An anaphor such as *this condition* gives the topic of each document of `text` that has the sentence.
    For a named subject the document is "".
    """
    verb = next(
        (
            index
            for index, word in enumerate(sentence.lowercase_words[:_MAX_SUBJECT_LENGTH])
            if word in _PREDICATE_VERBS
        ),
        0,
    )
    if not verb:
        return
    subject = text.corpus.get_text(sentence.number)[: sentence.words[verb].start].strip(" ,")
    if _ANAPHOR_PATTERN.fullmatch(subject.lower()):
        for document in dict.fromkeys(location.document for location in text.corpus.get_locations(sentence.number)):
            if (topic := inventory.by_document_id.get(document)) and topic.semantic_class in CONDITION_CLASSES | {""}:
                yield verb, topic, document
        return
    concept = inventory.get(parse_name(subject).key)
    if concept and (sentence.lowercase_words[0] not in ("the", "this") or concept.name.modifiers):
        yield verb, concept, ""


def iter_inheritance_modes(
    inventory: ConceptInventory, text: CorpusText
) -> Iterator[tuple[CorpusConcept, str, tuple[int, str]]]:
    """Yield (concept, mode, evidence) for each concept of `inventory` with one mode of inheritance in `text`.

    A concept with conflicting modes is skipped.
    """
    facets = load_facets()
    modes_by_concept: dict[CorpusConcept, dict[str, tuple[int, str]]] = defaultdict(dict)
    table_items = []
    for sentence in text.find_sentences(_CUE_WORDS, _MODE_PATTERN):
        for verb, concept, document in iter_subjects(sentence, inventory, text):
            predicate = " ".join(sentence.lowercase_words[verb:])
            if _INHERITANCE_PATTERN.match(predicate) and not HEDGES.intersection(sentence.lowercase_words[: verb + 8]):
                for mode in _MODE_PATTERN.findall(predicate):
                    modes_by_concept[concept].setdefault(mode.replace("-", " "), (sentence.number, document))
        for mode in _TABLE_ITEM_PATTERN.findall(text.corpus.get_text(sentence.number)):
            for location in text.corpus.get_locations(sentence.number):
                if topic := inventory.by_document_id.get(location.document):
                    table_items.append((topic, mode.lower().replace("-", " "), (sentence.number, location.document)))
    for topic, mode, evidence in table_items:
        if (
            topic in modes_by_concept or topic.name.codes
        ):  # such a table also lists the modes of a common disease's rare forms
            modes_by_concept[topic].setdefault(mode, evidence)
    for concept, modes in modes_by_concept.items():
        mode = max(modes, key=len)
        if modes.keys() <= set(facets.expand_facet(mode)):
            yield concept, mode, modes[mode]

"""Parents from lists of examples, after Hearst (1992): *drugs such as A and B*, *A, B and other drugs*.

The list may attach to an earlier noun (*treatments for cancer such as…*), and its noun may be a role
(*complications such as…*). So an item's semantic class must be compatible with the noun's, and with
that of no competing noun.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from termloom.acquisition.taxonomy.concepts import ConceptInventory, CorpusConcept
from termloom.acquisition.taxonomy.corpus_text import ChunkedSentence, CorpusText, NounPhraseSpan
from termloom.acquisition.taxonomy.link_graph import LinkGraph, LinkProposal
from termloom.nlp.cues import TYPE_NOUNS, get_cues
from termloom.nlp.patterns import build_word_set
from termloom.terminology.hierarchy.name_parsing import parse_name
from termloom.terminology.hierarchy.word_classes import (
    CONDITION_CLASSES,
    ROLE_NOUNS,
    get_noun_class,
    get_semantic_groups,
    is_entity_class,
)

_CUE_WORDS = build_word_set("such including other include includes")
_LIST_CUE_PATTERN = re.compile(r"such as|including|(?:and|or) other|(?i:types|kinds|forms|examples) of .* include")
_ITEM_SEPARATORS = build_word_set(", and or and/or")
_ARTICLES = build_word_set("a an the")
_TYPE_NOUNS = frozenset(f"{noun}s" for noun in TYPE_NOUNS | {"example"})
_TRANSPARENT_NOUNS = (
    _TYPE_NOUNS | get_cues("type", "basic", "groups") | build_word_set("groups classes variety number range many some")
)
_LIST_TERMINATORS = build_word_set(". ; ) can may are is that which")
_MAX_PARENTHETICAL_LENGTH = 12
_CONFIDENCE_BY_CUE = {"such as": 0.8, "and other": 0.78, "types include": 0.8, "including": 0.68}
_MIN_CONFIDENCE = 0.7
_MIN_BROAD_DESCENDANTS = 6
"""An item with so many descendants is often meant in part: *autoimmune diseases such as diabetes*."""
_UNINFORMATIVE_PARENTS = build_word_set("condition illness remedy tool substance testing intervention")


def propose_list_links(inventory: ConceptInventory, graph: LinkGraph, text: CorpusText) -> Iterator[LinkProposal]:
    """Yield links between concepts of `inventory` from the lists of examples in `text`.

    `graph` gives the descendant counts, by which broad items are filtered.
    """
    occurrences_by_link: dict[tuple[CorpusConcept, CorpusConcept], list[tuple[float, str, int]]] = defaultdict(list)
    for sentence in text.find_sentences(_CUE_WORDS, _LIST_CUE_PATTERN):
        for cue, noun, items in _iter_lists(sentence):
            parent = inventory.find(noun.text)
            if not parent or not _can_be_list_parent(parent) or not _is_list_head(parent, sentence, noun):
                continue
            children = [inventory.get(parse_name(item.text).key) for item in items]
            if cue == "and other":  # the list's start is unmarked, so stop at the first incompatible item
                children = children[
                    : next(
                        (
                            index
                            for index, candidate in enumerate(children)
                            if not _is_compatible_item(candidate, parent)
                        ),
                        len(children),
                    )
                ]
            competing_classes = _find_competing_classes(sentence, noun) if cue != "types include" else []
            for child in children:
                if (
                    child
                    and _is_compatible_item(child, parent)
                    and not any(
                        not child.semantic_class or _are_classes_compatible(child.semantic_class, competing_class)
                        for competing_class in competing_classes
                    )
                ):
                    occurrences_by_link[child, parent].append(
                        (_CONFIDENCE_BY_CUE[cue] - 0.05 * (not child.semantic_class), cue, sentence.number)
                    )
    descendant_counts = graph.count_descendants()
    for (child, parent), occurrences in occurrences_by_link.items():
        confidence, cue, sentence_index = max(occurrences, key=lambda occurrence: occurrence[0])
        repeats = len({sentence_index for *_, sentence_index in occurrences}) - 1
        confidence += 0.04 * min(repeats, 3)
        if descendant_counts[child] >= _MIN_BROAD_DESCENDANTS and (
            parent.name.modifiers or not repeats or descendant_counts[parent] < descendant_counts[child]
        ):
            continue
        if confidence >= _MIN_CONFIDENCE and (parent, child) not in occurrences_by_link:
            yield LinkProposal(
                child, parent, "list", confidence, f"it is an item of a list with “{cue}”", (sentence_index, "")
            )


def _can_be_list_parent(parent: CorpusConcept) -> bool:
    if parent.name.head in ROLE_NOUNS or parent.name.key in _UNINFORMATIVE_PARENTS or not parent.is_name:
        return False
    return is_entity_class(parent.semantic_class) and parent.semantic_class not in ("Food", "Person", "BodyPart")


def _is_list_head(parent: CorpusConcept, sentence: ChunkedSentence, noun: NounPhraseSpan) -> bool:
    """A list has its noun in the plural. After *features of neurofibromatosis*, it belongs to the features."""
    if sentence.words[noun.head].tag in ("NNS", "NNPS"):
        return True
    preceding_words = sentence.lowercase_words[max(noun.start - 2, 0) : noun.start]
    if preceding_words[1:] == ["of"] and preceding_words[0] in _TYPE_NOUNS:
        return parent.semantic_class != "Symptom"
    is_mass = parent.semantic_class == "Drug" or (
        parent.semantic_class == "Procedure" and parent.is_general and not parent.name.modifiers
    )
    return is_mass and sentence.words[noun.head].dep != "pobj"


def _is_compatible_item(child: CorpusConcept | None, parent: CorpusConcept) -> bool:
    if child is None or child is parent or not child.can_have_parent(parent):
        return False
    if not child.semantic_class:
        return not child.name.modifiers and parent.semantic_class not in ("Procedure", "Cell")
    if parent.semantic_class in CONDITION_CLASSES or parent.semantic_class == "Cell":
        return child.semantic_class == parent.semantic_class or (child.semantic_class, parent.semantic_class) == (
            "Lesion",
            "Disease",
        )
    return _are_classes_compatible(child.semantic_class, parent.semantic_class) and (
        child.semantic_class == "Food"
    ) == (parent.semantic_class == "Food")


def _are_classes_compatible(first_class: str, second_class: str) -> bool:
    return (
        bool(get_semantic_groups(first_class) & get_semantic_groups(second_class))
        or {first_class, second_class} <= CONDITION_CLASSES
    )


def _find_competing_classes(sentence: ChunkedSentence, noun: NounPhraseSpan) -> list[str]:
    """Return the semantic classes of the nouns that govern `noun`, to which the list may attach instead."""
    classes, index = [], noun.head
    while sentence.words[index].dep in ("pobj", "prep", "conj") and 0 <= sentence.words[index].head < index:
        index = sentence.words[index].head
        if sentence.words[index].tag.startswith("NN") and sentence.lowercase_words[index] not in _TRANSPARENT_NOUNS:
            head = parse_name(sentence.lowercase_words[index]).head
            classes.append(
                "Disease" if head in ROLE_NOUNS and sentence.words[index].tag == "NNS" else get_noun_class(head)
            )
    return classes


def _iter_lists(sentence: ChunkedSentence) -> Iterator[tuple[str, NounPhraseSpan, list[NounPhraseSpan]]]:
    lower = sentence.lowercase_words
    spans_by_end = {span.end: span for span in sentence.spans}
    for index, word in enumerate(lower):
        noun = spans_by_end.get(index - (index > 0 and lower[index - 1] in (",", "(")))
        if word == "other" and index > 1 and lower[index - 1] in ("and", "or"):
            noun = next((span for span in sentence.spans if span.start in (index, index + 1)), None)
            if noun and lower[noun.head] in _TYPE_NOUNS and lower[noun.end : noun.end + 1] == ["of"]:
                noun = next((span for span in sentence.spans if span.start == noun.end + 1), None)
            if noun and not sentence.is_conjunct(noun):
                yield "and other", noun, list(_iter_items_before(sentence, index - 1, spans_by_end))
        elif not noun or sentence.is_conjunct(noun):
            continue
        elif lower[index : index + 2] == ["such", "as"]:
            yield "such as", noun, list(_iter_items_after(sentence, index + 2))
        elif word.startswith("includ") and lower[max(noun.start - 2, 0) : noun.start][1:] == ["of"]:
            if lower[noun.start - 2] in _TYPE_NOUNS:
                yield "types include", noun, list(_iter_items_after(sentence, index + 1))
        elif word == "including" and sentence.words[noun.head].tag == "NNS":
            yield "including", noun, list(_iter_items_after(sentence, index + 1))


def _iter_items_after(sentence: ChunkedSentence, index: int) -> Iterator[NounPhraseSpan]:
    """Yield the list items from `index` on. Each is a complete phrase: *damage to the liver* gives no *damage*."""
    lower, is_last = [*sentence.lowercase_words, "."], False
    while True:
        index += lower[index] in _ARTICLES or lower[index] == ":"
        if not (starting_spans := [span for span in sentence.spans if span.start == index]):
            return
        end = max(span.end for span in starting_spans)
        items = [span for span in sentence.spans if span.end == end]
        index = end
        if lower[index] == "(" and ")" in lower[index : index + _MAX_PARENTHETICAL_LENGTH]:
            index = lower.index(")", index) + 1
        if (lower[index] not in _ITEM_SEPARATORS and lower[index] not in _LIST_TERMINATORS) or lower[
            index : index + 2
        ] == [",", "such"]:
            return
        yield from items
        if is_last or len(items) > 1 or lower[index] not in _ITEM_SEPARATORS:
            return
        while lower[index] in _ITEM_SEPARATORS:
            is_last, index = is_last or lower[index] != ",", index + 1


def _iter_items_before(
    sentence: ChunkedSentence, index: int, spans_by_end: dict[int, NounPhraseSpan]
) -> Iterator[NounPhraseSpan]:
    while item := spans_by_end.get(index - (sentence.lowercase_words[index - 1] == ",")):
        yield item
        index = item.start
        if not index or sentence.lowercase_words[index - 1] != ",":
            return

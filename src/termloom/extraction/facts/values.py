"""The wording of a value: its extent, its conjuncts, its glosses and its semantic classes."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

from termloom.extraction.definitions.cues import plan_parse
from termloom.extraction.discourse.trees import DependencyTree
from termloom.extraction.facts.combinations import find_drug_combination
from termloom.extraction.facts.tagging import CLOSING_TAG, OPENING_TAG
from termloom.extraction.facts.word_lists import WORD_LISTS
from termloom.lexicon.table import Lexicon
from termloom.nlp.patterns import collapse_whitespace
from termloom.nlp.words import Word

VAGUE_CLASS, INHERITANCE_CLASS = "Vague", "InheritancePattern"

_FINAL_TAGS = frozenset(["NN", "VB", "JJ", "RB", "CD", "FW", "RP"])
_QUOTATION_MARKS = frozenset("\"'“”‘’")
_BRACKET_TAGS = (OPENING_TAG, CLOSING_TAG)
_POS_BY_TAG = {"VB": "verb", "JJ": "adj"}
_PREPOSITION_TAGS = ("IN", "TO")
_DETERMINER_TAGS = ("DT", "PRP$")
_NON_INITIAL_TAGS = ("DT", "PRP$", "CC", ",", "``", "''", "POS", "HYPH", ":", OPENING_TAG, CLOSING_TAG)
_GLOSS_ROLES = ("gloss", "called", "alias", "abbreviation")
_MAX_GLOSS_WORDS = 7
_MAX_COMPLEMENT_WORDS = 4
_COMPLEMENT_TAGS = ("DT", "PRP$", "JJ", "NN", "NNS", "NNP")
_SPECIMENS = ("urine", "blood", "stool", "serum")
_DESCRIBED_CLASSES = frozenset(
    ["BodyPart", "Cell", "BodySubstance", "Substance", "Chemical", "Protein", "Object", "Artifact", "Place"]
)
"""With a modifier, a noun of these classes describes a state: *small head*, *dark urine*."""
_RENAMING = re.compile(
    r",? (?:(?:also|sometimes|often) )+(?:called|known as) (?:an? |the )?([\w'’ -]{2,50}?)(?=[,.;]|$)"
)
_BRACKET_START = re.compile(r".?[^\w ,.]")
_PRONUNCIATION = re.compile(r"[a-z]-[A-Z]{2,}-[a-z]|^[A-Z]{2,}(?:-[a-z]{1,4}){2}")
_UNSPECIFIC_VALUE = re.compile(
    r"(?i)(?:[^ ]* )*?(?:these|this|those|such|^same)\b(?! as\b)|(?:control|avoid|manag|us|tak)(?:e|l?ing)?$|following$"
)
"""A value that points outside itself (*avoiding these substances*), or a verb that lost its object."""
_LETTER_LABEL = re.compile(r"[A-EK]\d{0,2}\.?")
"""The end of *vitamin C* or *hepatitis B*, which the scorer may leave out."""
_JOINT_INSTRUMENTS = re.compile(r"\w+ing (?:\w+ ){0,2}with (?:\w+ ){1,2}and (?:\w+ )?\w+")
"""*Washing with soap and water* is one measure."""
_GENE_SYMBOL = re.compile(r"(?!DNA$|RNA$)[A-Z][A-Z\d]+(?:orf\d+)?(?:-[A-Z\d]+)*")
_INHERITANCE_PATTERN = re.compile(
    r"(?P<absent>\b(?:not|n't|non)[ -]?(?:\w+ ){0,2}(?:inherited|hereditary|passed)|\bsporadic)"
    r"|(?:autosomal|[XY].linked)[ -](?:(?:co|semi)-?)?(?:dominant|recessive)|[XY].linked|mitochondrial|multifactorial"
    r"|\b(?:co)?dominant|recessive",
    re.IGNORECASE,
)


class FactValue(Struct, frozen=True, gc=False):
    """A value's `text`, the lemma of its `head`, its semantic `classes`, and the `indexes` of its words."""

    text: str
    head: str
    classes: tuple[str, ...]
    indexes: tuple[int, ...] = ()
    synonyms: tuple[str, ...] = ()


def choose_extent(
    words: Sequence[Word], head: int, first_logits: Sequence[float], last_logits: Sequence[float]
) -> tuple[int, int, float]:
    """Return the indexes of the first and the last word of the value at `head` of `words`, and their probability.

    `first_logits` and `last_logits` score the words by their distance from `head`. A value ends in a content word,
    and does not leave the brackets or the item of a flattened list that it lies in.
    """
    first, first_probability = _choose_boundary(words, head, first_logits, -1)
    last, last_probability = _choose_boundary(words, head, last_logits, 1)
    return first, last, first_probability * last_probability


def _choose_boundary(words: Sequence[Word], head: int, logits: Sequence[float], step: int) -> tuple[int, float]:
    """Return the best boundary by `logits` in the direction `step` from `head`, and its probability."""
    best = index = head
    best_logit, total, depth = logits[0], math.exp(logits[0]), 0
    for logit in logits[1:]:
        index += step
        word, later = words[index], index + (step < 0)
        if word.text in (";", ":") or (words[later].text.istitle() and _starts_item(words, later)):
            break
        if word.tag in _BRACKET_TAGS:
            depth += step if word.tag == OPENING_TAG else -step
            if depth < 0:
                break
        elif not depth and (step < 0 or word.tag[:2] in _FINAL_TAGS):
            total += math.exp(logit)
            if logit > best_logit:
                best, best_logit = index, logit
    return best, math.exp(best_logit) / total


def _starts_item(words: Sequence[Word], index: int) -> bool:
    """Return whether the capitalized word `index` starts an item of a flattened list: *Delayed puberty Small hands*."""
    previous = words[index - 1]
    return previous.tag in ("NN", "NNS") and previous.text.islower() and words[index].text[1:].islower()


def build_values(
    text: str, tree: DependencyTree, span: tuple[int, int, int], relation: str, lexicon: Lexicon
) -> list[FactValue]:
    """Return the values of `relation` in the sentence `text` with `tree`, one for each conjunct.

    `span` has the indexes of the first word, the head word and the last word. `lexicon` gives lemmas and classes.
    """
    words, (first, head, last) = tree.words, span
    head_word = words[head]
    if relation == "gene":
        # The subject of "CMT2 is inherited" abbreviates a disease.
        is_disease = head_word.dep == "nsubjpass" and words[head_word.head].text in ("inherited", "caused")
        is_symbol = not is_disease and _GENE_SYMBOL.fullmatch(head_word.text)
        return [FactValue(head_word.text, head_word.text, ("Gene",), (head,))] if is_symbol else []
    following = tree.forms[last + 1]
    last += (
        following[:1].isalpha() and not following[1:2].isalpha() and bool(_LETTER_LABEL.fullmatch(words[last + 1].text))
    )
    indexes = _list_phrase_indexes(words, first, _complete_phrase(words, head, last))
    is_word_fragment = first > 0 and words[first - 1].tag == CLOSING_TAG and words[first - 1].end == words[first].start
    if head not in indexes or is_word_fragment or ("-" in head_word.text and _PRONUNCIATION.search(head_word.text)):
        return []
    is_measure = relation in ("treatment", "prevention")
    if is_measure and (combination := find_drug_combination(tree, head, lexicon)):
        return [FactValue(join_words(words, combination), tree.forms[combination[0]], ("Drug",), tuple(combination))]
    conjuncts = [indexes]
    if len(indexes) > 1 and "CC" in [words[index].tag for index in indexes]:
        phrase = join_words(words, indexes)
        if not (lexicon.is_term(phrase) or (is_measure and _JOINT_INSTRUMENTS.fullmatch(phrase))):
            conjuncts = _split_conjuncts(words, indexes, head)
    values = []
    for conjunct in conjuncts:
        while conjunct[0] != head and words[conjunct[0]].tag in _NON_INITIAL_TAGS and words[conjunct[0]].text != "no":
            conjunct = conjunct[1:]
        value = describe_value(join_words(words, conjunct), head_word.text, head_word.tag, relation, lexicon)
        has_gloss = len(conjuncts) == 1 and relation != "inheritance"
        synonyms = _find_glosses(text, words[conjunct[-1]].end) if has_gloss else ()
        values.append(FactValue(value.text, value.head, value.classes, tuple(conjunct), synonyms))
    return values


def _complete_phrase(words: Sequence[Word], head: int, last: int) -> int:
    """Return `last`, or the end of a short complement without which the value at `head` of `words` means less.

    Examples are *backflow of urine*, *albumin in the urine* and *paralysis of the muscles surrounding the eyes*.
    """
    start = last + 1
    if start + 2 < len(words) and words[start].tag == OPENING_TAG and words[start + 2].tag == CLOSING_TAG:
        start += 3  # "deficiency (shortage) of the enzyme"
    if start >= len(words) or (opener := words[start]).head != last or words[last].tag[:2] != "NN":
        return last
    if opener.text not in ("of", "in") and opener.dep != "acl":
        return last
    following = words[start : start + 1 + _MAX_COMPLEMENT_WORDS]
    length = next((n for n, word in enumerate(following) if n and word.tag not in _COMPLEMENT_TAGS), len(following))
    noun = following[length - 1]
    is_needed = (
        opener.text == "of"
        or (opener.text == "in" and noun.text in _SPECIMENS)
        or (opener.dep == "acl" and opener.tag == "VBG" and last != head)
    )
    is_complete = noun.tag.startswith("NN") and length <= _MAX_COMPLEMENT_WORDS
    is_continued = length < len(following) and following[length].head == start + length - 1
    is_cut = is_continued and following[length].dep != "punct"
    return start + length - 1 if is_needed and is_complete and not is_cut else last


@lru_cache(maxsize=1 << 14)
def describe_value(phrase: str, head_text: str, head_tag: str, relation: str, lexicon: Lexicon) -> FactValue:
    """Return the value of `relation` with the wording `phrase`, whose head word has `head_text` and `head_tag`.

    `lexicon` gives its classes. A pattern of inheritance gets its standard name. A vague head with no specific modifier
    has `VAGUE_CLASS` alone.
    """
    if relation == "inheritance" and (pattern := _INHERITANCE_PATTERN.search(phrase)):
        name = "not inherited" if pattern["absent"] else pattern[0].lower().replace("al-", "al ")
        name = re.sub(r"\b([xy]).linked-?", lambda match: f"{match[1].upper()}-linked ", name)
        return FactValue(collapse_whitespace(name), name.split()[-1], (INHERITANCE_CLASS,))
    lemma = lexicon.lemma(head_text, head_tag)
    vague_heads = WORD_LISTS["vague heads"]
    has_vague_head = lemma.lower() in vague_heads
    modifiers = set(phrase.lower().split()) - WORD_LISTS["unspecific modifiers"]
    modifiers.discard(head_text.lower())
    if has_vague_head:  # "-" iterates over the few modifiers, and "-=" would iterate over the word list
        modifiers = modifiers - WORD_LISTS["degree modifiers"]
    if lemma.lower() not in WORD_LISTS["broad modifier heads"]:
        modifiers = modifiers - WORD_LISTS["broad modifiers"]
    if (
        _UNSPECIFIC_VALUE.match(phrase)
        or head_tag in ("PRP", "DT", "WDT")
        or (head_tag == "RB" and lexicon.senses(lemma, "adv"))  # the tagger takes "syndactyly" for an adverb
        or (has_vague_head and all(lexicon.lemma(word, "NNS") in vague_heads for word in modifiers))
    ):
        return FactValue(phrase, lemma, (VAGUE_CLASS,))
    pos = _POS_BY_TAG.get(head_tag[:2], "noun")
    is_term = " " in phrase and lexicon.is_term(phrase)
    classes = lexicon.classes(phrase.lower(), "noun") if is_term else lexicon.classes(lemma, pos)
    if modifiers and lemma.lower() in WORD_LISTS["drug agent nouns"]:
        classes = ("Drug",)
    elif head_tag == "NNS" and modifiers:  # the plural may have a sense of its own: "optic nerves", "hearing aids"
        singular = phrase.lower().removesuffix("s") if phrase.endswith(head_text) else lemma.lower()
        classes = tuple(dict.fromkeys((*lexicon.classes(singular, "noun"), *classes)))
    if modifiers and classes and relation in ("symptom", "complication") and pos == "noun":
        classes = tuple(dict.fromkeys((*classes, "State"))) if _DESCRIBED_CLASSES.intersection(classes) else classes
    return FactValue(phrase, lemma, classes)


@lru_cache(maxsize=1 << 8)
def get_term_classes(term: str, lexicon: Lexicon) -> tuple[str, ...]:
    """Return the semantic classes that `lexicon` gives the name `term`."""
    classes = lexicon.classes(term, "noun") or lexicon.classes(lexicon.lemma(term, "NNS"), "noun")
    is_described_part = classes[:1] == ("BodyPart",) and " " in term and "State" not in classes  # "tennis elbow"
    return (*classes, "State") if is_described_part else classes


def _list_phrase_indexes(words: Sequence[Word], first: int, last: int) -> list[int]:
    """Return the indexes of `words` from `first` to `last`, without bracketed text and quotation marks."""
    indexes, depth = [], 0
    for index in range(first, last + 1):
        word = words[index]
        if word.tag == OPENING_TAG:
            depth += 1
        elif depth:
            depth -= word.tag == CLOSING_TAG
        elif word.text not in _QUOTATION_MARKS or word.tag == "POS":
            indexes.append(index)
    return indexes


def join_words(words: Sequence[Word], indexes: Sequence[int]) -> str:
    """Return the text of the `words` at `indexes`, with a space wherever two are not adjacent in the sentence."""
    text, end = "", None
    for index in indexes:
        word = words[index]
        text += word.text if end is None or end == word.start else f" {word.text}"
        end = word.start + len(word.text)
    return text


def _split_conjuncts(words: Sequence[Word], indexes: list[int], head: int) -> list[list[int]]:
    """Return the word indexes of each value in a coordination: *pain in the chest or arm* has two."""
    if any(words[index].text == "between" for index in indexes):
        return [indexes]
    segments: list[list[int]] = [[]]
    for index in indexes:
        if words[index].tag in ("CC", ",") and index != head:
            segments += [[]] if segments[-1] else []
        else:
            segments[-1].append(index)
    segments = [segment for segment in segments if segment]
    if len(segments) < 2 or any(words[index].tag in ("WDT", "WP", "WRB") for index in indexes):
        return [indexes]
    first, *middle, last = segments
    prefix_length = max((n + 1 for n, index in enumerate(first) if words[index].tag in _PREPOSITION_TAGS), default=0)
    suffix_start = next((n for n, index in enumerate(last) if n and words[index].tag in _PREPOSITION_TAGS), len(last))
    if head in first[:-1]:  # "changes in the color and temperature of the skin", "difficulty walking or speaking"
        prefix_length = max(prefix_length, first.index(head) + 1)
        prefix_length += prefix_length + 1 < len(first) and words[first[prefix_length]].tag in _DETERMINER_TAGS
        # The last phrase of "swelling in the legs and veins in the neck" belongs to "veins" alone.
        prepositions = {words[index].text for index in first if words[index].tag in _PREPOSITION_TAGS}
        is_shared = suffix_start == 1 < len(last) and (
            not prepositions or (words[last[1]].text == "of" and "of" not in prepositions)
        )
        suffix = last[suffix_start:] if is_shared and not words[last[0]].tag.startswith("VB") else []
        alternatives = [first[prefix_length:], *middle, last[: len(last) - len(suffix)]]
        if not all(map(len, alternatives)) or _has_shared_noun(words, alternatives):
            return [indexes]
        # Only a verb continues the "inability to" of "inability to absorb fats and vitamins".
        has_infinitive = words[first[prefix_length - 1]].tag == "TO" and words[first[prefix_length]].tag[:2] in (
            "VB",
            "RB",
        )
        return [
            [*_trim_shared_prefix(words, first[:prefix_length], option[0]), *option, *suffix]
            for option in alternatives
            if words[option[0]].text != "other" and (not has_infinitive or words[option[0]].tag in ("VB", "VBP", "RB"))
        ]
    if head in last[1:]:  # "viral or bacterial infections"
        shared = last[min(last.index(head), len(first)) :] if len(first) > 1 else last[last.index(head) :]
        return [*([*segment, *shared] for segment in (first, *middle) if words[segment[-1]].tag != "NNS"), last]
    own = next(segment for segment in segments if head in segment)
    if head in first and words[last[0]].tag == "DT":  # the pain of "pain or a feeling of fullness"
        return [own]
    if head in first:  # the swelling of "swelling and pain in the joints"
        return [[*own, *last[suffix_start:]] if suffix_start < len(last) else [*own, *last[1:]]]
    return [[*first[:-1], *own]]  # the wasting of "muscle weakness and wasting"


def _trim_shared_prefix(words: Sequence[Word], prefix: list[int], start: int) -> list[int]:
    """Return `prefix` without its last determiner or preposition, if the conjunct at `start` has its own."""
    tags = _PREPOSITION_TAGS if words[start].tag in _PREPOSITION_TAGS else _DETERMINER_TAGS
    if words[start].tag not in tags:
        return prefix
    has_determiner = tags == _PREPOSITION_TAGS and words[prefix[-1]].tag in _DETERMINER_TAGS
    last = len(prefix) - 1 - has_determiner
    return prefix[:last] if last > 0 and words[prefix[last]].tag in tags else prefix


def _has_shared_noun(words: Sequence[Word], alternatives: list[list[int]]) -> bool:
    """In *loss of red or white cells*, the conjuncts are modifiers of the last noun."""
    return words[alternatives[0][-1]].tag[:2] in ("JJ", "CD") and words[alternatives[-1][-1]].tag.startswith("NN")


def _find_glosses(text: str, end: int) -> tuple[str, ...]:
    """Return the other names that `text` gives the phrase that ends at the offset `end`."""
    for bracket in plan_parse(text).brackets if _BRACKET_START.match(text, end) else ():
        if 0 <= bracket.start - end <= 1 and bracket.role in _GLOSS_ROLES:
            gloss = re.sub(r"^(?:an?|the) ", "", collapse_whitespace(bracket.content))
            return (gloss,) if gloss.count(" ") < _MAX_GLOSS_WORDS and not re.search(r"[,;]| and | or ", gloss) else ()
    return (renaming[1],) if (renaming := _RENAMING.match(text, end)) else ()

"""Corrections of the tags and arcs of a defining phrase, which would otherwise mislead the grammar's ranker."""

import re

from msgspec.structs import replace

from termloom.extraction.definitions.phrases import ADJECTIVE_TAGS, FINITE_TAGS, NOUN_TAGS
from termloom.extraction.discourse.claims import get_claim_status
from termloom.extraction.discourse.trees import DependencyTree
from termloom.lexicon.table import load_lexicon
from termloom.nlp.patterns import build_word_set
from termloom.nlp.words import NO_HEAD, Word, compute_depth, select_words

_ORGANISM_NOUNS = build_word_set("bacterium bacteria parasite fungus yeast ameba amoeba mite worm tapeworm roundworm")
_PREPOSITIONS_BY_INTENSIFIER = {"anywhere": ("in", "on", "along"), "all": ("through", "over")}
"""Before these prepositions the word adds nothing, and the ranker takes it for the head of their phrase."""
_MAX_EPITHET_ZIPF = 3.5
_LABEL_PATTERN = re.compile(r"([A-Z]\d{0,2}|[IVX]{2,4})\.?")


def repair_words(words: tuple[Word, ...]) -> tuple[Word, ...]:
    """Return the tagged `words` of a defining phrase with their known errors corrected, up to an unasserted clause."""
    words = _remove_superlative_partitive(_attach_labels(_remove_unasserted_clauses(words)))
    for index in range(len(words) - 2, 1, -1):  # backward, since a repair may remove a word
        if words[index].tag == "CC":
            words = _attach_exclusion(_retag_verb_conjuncts(words, index), index)
            words = _remove_stranded_preposition(_attach_conjunct_to_object(words, index), index)
        elif words[index].text == "not" and words[index - 1].text == ",":
            words = _convert_contrast(words, index)
        elif words[index].text.istitle() and words[index - 1].text in _ORGANISM_NOUNS:
            words = _merge_species_name(words, index)
        elif words[index].tag == "JJR" and [word.text for word in words[index + 1 : index + 3]] == ["than", "normal"]:
            words = _merge_comparative(words, index)
        elif words[index + 1].text in _PREPOSITIONS_BY_INTENSIFIER.get(words[index].text, ()):
            words = select_words(words, (other for other in range(len(words)) if other != index))
    return words


def _remove_superlative_partitive(words: tuple[Word, ...]) -> tuple[Word, ...]:
    """Return `words` that start like *the most common of all tumors* as *the most common tumors*."""
    adjective = 1 + (len(words) > 1 and words[1].text in ("most", "least"))
    if [word.text for word in words[adjective + 1 : adjective + 3]] not in (["of", "all"], ["of", "the"]):
        return words
    preposition, is_superlative = adjective + 1, words[1].tag in ("JJS", "RBS") and words[adjective].tag[:2] == "JJ"
    noun = next((index for index, word in enumerate(words) if (word.head, word.dep) == (preposition, "pobj")), None)
    if words[0].text != "the" or not is_superlative or noun is None or words[noun].tag != "NNS":
        return words
    repaired = [
        replace(word, head=noun) if word.head == adjective and (index == 0 or index > noun) else word
        for index, word in enumerate(words)
    ]
    repaired[adjective] = replace(words[adjective], head=noun, dep="amod")
    repaired[noun] = replace(words[noun], head=NO_HEAD, dep=words[adjective].dep)
    omitted = {preposition, preposition + 1, *[preposition + 2] * (words[preposition + 2].text == "the")}
    return select_words(repaired, (index for index in range(len(words)) if index not in omitted))


def _merge_comparative(words: tuple[Word, ...], start: int) -> tuple[Word, ...]:
    """Return `words` with the three at `start` in *lower than normal* as one adjective."""
    phrase = range(start, start + 3)
    heads = [word.head for word in words]
    root = words[min(phrase, key=lambda index: compute_depth(heads, index))]
    repaired = [replace(word, head=start) if word.head in phrase else word for word in words]
    repaired[start] = Word(f"{words[start].text} than normal", words[start].start, "JJ", root.head, root.dep)
    return select_words(repaired, (index for index in range(len(words)) if index not in phrase[1:]))


def _convert_contrast(words: tuple[Word, ...], negation: int) -> tuple[Word, ...]:
    """Return *a fungus, not a worm* as *a fungus but not a worm*. `negation` is the index of *not*."""
    previous, following = negation - 2, range(negation + 1, len(words))
    noun = next((index for index in following if words[index].head <= negation), None)
    if noun is None or not {words[previous].tag, words[noun].tag} <= NOUN_TAGS or words[negation + 1].tag == "RB":
        return words
    first = words[noun].head if words[noun].head != NO_HEAD else previous
    repaired = list(words)
    repaired[negation - 1] = Word("but", words[negation - 1].start, "CC", first, "cc")
    repaired[negation] = replace(words[negation], head=noun)
    repaired[noun] = replace(words[noun], head=first, dep="conj")
    return tuple(repaired)


def _merge_species_name(words: tuple[Word, ...], start: int) -> tuple[Word, ...]:
    """Return `words` with the two at `start` in *the parasite Giardia lamblia* as one name of the noun before them."""
    noun, epithet = start - 1, words[start + 1]
    if not (epithet.text.isalpha() and epithet.text.islower()) or load_lexicon().zipf(epithet.text) > _MAX_EPITHET_ZIPF:
        return words
    phrase = range(noun, start + 2)
    root = next(words[index] for index in reversed(phrase) if words[index].head not in phrase)
    repaired = [replace(word, head=noun) if word.head in phrase else word for word in words]
    repaired[noun] = replace(words[noun], head=root.head, dep=root.dep)
    repaired[start] = Word(f"{words[start].text} {epithet.text}", words[start].start, "NNP", noun, "appos")
    return select_words(repaired, (index for index in range(len(words)) if index != start + 1))


def _remove_stranded_preposition(words: tuple[Word, ...], conjunction: int) -> tuple[Word, ...]:
    """Return *damage to or narrowing of a vessel* as *damage or narrowing of a vessel*, with the nouns as conjuncts.

    `conjunction` is the index of *or*. The claims of the phrase give the first noun its preposition again.
    """
    first, second = conjunction - 2, conjunction + 1
    if words[first + 1].text not in ("to", "of", "in") or words[first].tag not in NOUN_TAGS:
        return words
    while second < len(words) - 1 and (words[second].tag in ADJECTIVE_TAGS or words[second].tag == "DT"):
        second += 1
    if second + 2 >= len(words) or words[second].tag not in NOUN_TAGS or words[second + 1].tag not in ("IN", "TO"):
        return words
    if words[first].head > first:
        return words
    repaired = list(words)
    for index, head, dep in ((conjunction, first, "cc"), (second, first, "conj"), (second + 1, second, "prep")):
        repaired[index] = replace(words[index], head=head, dep=dep)
    return select_words(repaired, (index for index in range(len(words)) if index != first + 1))


def _attach_conjunct_to_object(words: tuple[Word, ...], conjunction: int) -> tuple[Word, ...]:
    """Return `words` with a noun after `conjunction` as a conjunct of the object before it, and not of its verb."""
    first, verb = conjunction - 1, words[conjunction].head
    if words[first].dep != "dobj" or words[first].head != verb or verb == NO_HEAD:
        return words
    following = (index for index in range(conjunction + 1, len(words)) if words[index].head == verb)
    second = next(following, None)
    if second is None or words[second].dep != "conj" or words[second].tag not in NOUN_TAGS:
        return words
    if any(word.head == second and word.dep == "dobj" for word in words):
        return words
    return tuple(
        replace(word, head=first) if index in (conjunction, second) else word for index, word in enumerate(words)
    )


def _attach_exclusion(words: tuple[Word, ...], conjunction: int) -> tuple[Word, ...]:
    """Return `words` with the noun after the `conjunction` of *but not the skin* as a conjunct of the last object."""
    if words[conjunction].text != "but" or words[conjunction + 1].text != "not":
        return words
    noun = words[conjunction + 1].head
    objects = [index for index in range(conjunction) if words[index].dep == "dobj"]
    if not objects or noun <= conjunction or words[noun].tag not in NOUN_TAGS:
        return words
    if words[noun].head not in (NO_HEAD, words[objects[-1]].head) or words[conjunction + 2].tag in ("IN", "TO"):
        return words
    return tuple(
        replace(word, head=objects[-1]) if index in (conjunction, noun) else word for index, word in enumerate(words)
    )


def _retag_verb_conjuncts(words: tuple[Word, ...], conjunction: int) -> tuple[Word, ...]:
    """Return `words` with the bare nouns in the last list of *that you cannot see, smell, or taste* as verbs."""
    chain = [conjunction + 1]
    while words[chain[-1]].tag == "NN" and words[chain[-1]].dep == "conj" and 0 <= words[chain[-1]].head < chain[-1]:
        chain.append(words[chain[-1]].head)
    *nouns, verb = chain
    if not nouns or words[verb].tag != "VB" or nouns[0] - verb > 2 * len(nouns) + 1:
        return words
    if not all("VB" in load_lexicon().tags(words[index].text) for index in nouns):
        return words
    return tuple(replace(word, tag="VB") if index in nouns else word for index, word in enumerate(words))


def _attach_labels(words: tuple[Word, ...]) -> tuple[Word, ...]:
    """Return `words` with the noun as the head of a name such as *vitamin D*, which is how the grammar reads it.

    A final full stop, which the tokenizer leaves on the letter as on an initial, is removed.
    """
    for index in range(1, len(words)):
        noun, label = words[index - 1], words[index]
        if noun.head == index and noun.dep == "compound" and (match := _LABEL_PATTERN.fullmatch(label.text)):
            moved = [replace(word, head=index - 1) if word.head == index else word for word in words]
            moved[index - 1] = replace(noun, head=label.head, dep=label.dep)
            moved[index] = replace(label, text=match[1], head=index - 1, dep="nummod")
            words = tuple(moved)
    return words


def _remove_unasserted_clauses(words: tuple[Word, ...]) -> tuple[Word, ...]:
    """Return `words` up to the first clause that is only reported or historical, so that it gives no statement.

    *A drug that was formerly used to treat insomnia* is parsed as *a drug*.
    """
    if not any(word.dep in ("relcl", "acl") for word in words):
        return words
    tree = DependencyTree(words)
    for index, word in enumerate(words):
        if word.dep in ("relcl", "acl") and 0 <= word.head < index and tree.get_marker(index) != "that":
            predicate = next(iter(tree.get_children(index, "xcomp")), index)
            start = tree.get_subtree(index)[0]
            status = get_claim_status(words, predicate).status if start > word.head else "asserted"
            # "An ancient technique that uses needles" still uses them.
            is_present = word.dep == "relcl" and word.tag in ("VBZ", "VBP")
            if status == "reported" or (status == "historical" and not is_present):
                return select_words(words, range(start - (tree.forms[start - 1] == ",")))
    return words


def convert_to_relative_clause(words: tuple[Word, ...]) -> tuple[Word, ...]:
    """Return `words` such as *This test uses sound* rewritten as *this test that uses sound*.

    The inserted word has the offset of the verb group.
    """
    subject = next((index for index, word in enumerate(words) if word.dep.startswith("nsubj")), None)
    if subject is None or (verb := words[subject].head) <= subject:
        return words
    insert_index = next((index for index in range(subject, verb) if words[index].tag in FINITE_TAGS | {"RB"}), verb)

    def adjust_index(index: int) -> int:
        return index + (index >= insert_index)

    shifted = [replace(word, head=adjust_index(word.head)) for word in words]
    shifted[subject] = replace(words[subject], head=NO_HEAD, dep="ROOT")
    shifted[verb] = replace(words[verb], head=subject, dep="relcl")
    return (
        *shifted[:insert_index],
        Word("that", words[insert_index].start, "WDT", adjust_index(verb), words[subject].dep),
        *shifted[insert_index:],
    )

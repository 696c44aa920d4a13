"""Combination drugs, whose ingredients are one treatment: *amoxicillin with clavulanic acid*."""

import re
from collections.abc import Sequence

from termloom.extraction.discourse.trees import DependencyTree
from termloom.extraction.facts.word_lists import WORD_LISTS
from termloom.lexicon.table import Lexicon
from termloom.nlp.words import Word

_CONNECTOR = re.compile(r"(?:combined|in combination|together) with|plus|[+/]")
_ADJUNCT_CONNECTORS = ("and", "with", "-")
_COMBINATION_CUES = WORD_LISTS["drug adjuncts"] | {"combined", "combination", "together", "plus", "+", "/"}
"""Every combination has one of these words."""
_MAX_CONNECTOR_WORDS = 3


def find_drug_combination(tree: DependencyTree, head: int, lexicon: Lexicon) -> range:
    """Return the indexes in `tree` of the combination that has the word at `head`; empty if there is none.

    A connector such as *plus* joins any two drugs. *And* and *with* join only a drug and an adjunct, which treats
    nothing alone. `lexicon` gives the classes.
    """
    if _COMBINATION_CUES.isdisjoint(tree.vocabulary):
        return range(0)
    words, first_index = tree.words, max(head - _MAX_CONNECTOR_WORDS - 3, 0)
    nearby = range(first_index, min(head + _MAX_CONNECTOR_WORDS + 4, len(words)))
    drugs = [indexes for start in nearby if (indexes := _find_drug_name(words, start, lexicon))]
    for left in drugs:
        for right in drugs:
            connector = " ".join(word.text for word in words[left.stop : right.start])
            has_adjunct = any(words[name.start].text.lower() in WORD_LISTS["drug adjuncts"] for name in (left, right))
            is_joined = _CONNECTOR.fullmatch(connector) or (has_adjunct and connector in _ADJUNCT_CONNECTORS)
            if is_joined and (head in left or head in right):
                return range(left.start, right.stop)
    return range(0)


def _find_drug_name(words: Sequence[Word], start: int, lexicon: Lexicon) -> range:
    """Return the indexes of the drug name at `start`. A noun that `lexicon` does not know counts as one."""
    form = words[start].text.lower()
    if not form.isalpha() or form in WORD_LISTS["dosage forms"] or not words[start].tag.startswith(("NN", "JJ")):
        return range(0)
    classes = lexicon.classes(form, "noun")[:1]
    following = words[start + 1].text.lower() if start + 1 < len(words) else ""
    is_drug = classes in (("Drug",), ("Chemical",)) or form in WORD_LISTS["drug adjuncts"] or not lexicon.knows(form)
    if following == "acid" or (is_drug and following in WORD_LISTS["drug salts"]):
        return range(start, start + 2)
    return range(start, start + 1) if is_drug and words[start].tag in ("NN", "NNP") else range(0)

"""Detection of defined terms that are fragments of their sentence, and so name no concept."""

import re

from termloom.extraction.definitions.records import Definition
from termloom.grammar.semantics.tkr import MeaningGraph
from termloom.lexicon.table import load_lexicon
from termloom.terminology.claims.reliability import defines_modifier

FRAGMENT_DOUBT = "the term is a fragment of its sentence"

_FRAGMENT_PATTERN = re.compile(r"(?:have|has|having|is|are|be|being|only|namely,?) .*|.* (?:also|too|then|to|on|of)")
_SUBJECT_PATTERN = re.compile(r"(?:an?|they|it|there|you|your|one) ", re.IGNORECASE)
_MIN_VERB_PROBABILITY = 0.4
_MAX_MODIFIER_GLOSS_WORDS = 2


def is_fragment(definition: Definition, meaning: MeaningGraph | None) -> bool:
    """Return whether the term of `definition`, which has the reading `meaning`, is a fragment.

    That is a phrase such as *stroke also* or *have diabetes*, or an adjective that stands for a name: *thrombotic: a
    stroke caused by a clot*. An adjective that is glossed as one, such as *hepatic (of the liver)*, is no fragment.
    """
    term, lexicon = definition.term, load_lexicon()
    if " " in term:
        first_word = term.split()[0]
        tags = lexicon.tags(first_word) if first_word.islower() and lexicon.knows(first_word) else {}
        is_verb = (
            "NN" not in tags and "JJ" not in tags and tags.get("VB", 0) + tags.get("VBP", 0) >= _MIN_VERB_PROBABILITY
        )
        return is_verb or _FRAGMENT_PATTERN.fullmatch(term) is not None
    is_adjective = defines_modifier(definition) or term.endswith("otic")
    if not is_adjective or lexicon.senses(lexicon.lemma(term, "NNS")):
        return False
    has_noun_genus = meaning is not None and any(not meaning.nodes[head].negated for head in meaning.genus)
    is_long = len(definition.text.split()) > _MAX_MODIFIER_GLOSS_WORDS
    return is_long and (has_noun_genus or _SUBJECT_PATTERN.match(definition.text) is not None)

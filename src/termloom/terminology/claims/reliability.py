"""Reliability checks on a definition or a name that need no other document.

A gloss in brackets often describes one patient or one sentence (*severe hardening of the arteries
(atherosclerosis)*), or glosses something other than the adjacent word. A claim with only such a source
gets `UNCONFIRMED_DOUBT`: it enters the graph once a second sentence confirms it or a reviewer accepts it.
Offsets count from the start of the sentence.
"""

import re
from functools import lru_cache

from termloom.extraction.definitions.records import MIN_PUBLISH_CONFIDENCE, Definition, Name
from termloom.grammar.semantics.tkr import MeaningGraph
from termloom.lexicon.table import load_lexicon
from termloom.nlp.abbreviations import is_acronym
from termloom.nlp.patterns import build_word_set
from termloom.terminology.identity.semantic_groups import are_groups_compatible, get_semantic_groups, get_term_groups
from termloom.terminology.okr import RELATIVE, Claim

UNCONFIRMED_DOUBT = "it rests on one weak source"
ONE_CASE_DOUBT = "its definition may be about one case, and not about the term in general"
INCOMPATIBLE_DOUBT = "the term seems to be another kind of thing"

_MIN_CONFIDENCE_BY_KIND = {
    "copula": MIN_PUBLISH_CONFIDENCE,
    "cue": 0.65,
    "anaphora": 0.75,
    "marker": 0.85,
    "apposition": 0.9,
    "parenthesis": 0.9,
}
_MIN_CUED_GLOSS_CONFIDENCE = 0.8
_MIN_TERM_AFTER_CONFIDENCE = 0.9
"""Where the term follows its phrase, the phrase's start is a guess."""
_MODIFIER_TAGS = build_word_set("JJ JJR JJS RB VB VBP VBZ VBN VBD")
_RELATIONAL_CLASSES = build_word_set("State Event Attribute Process")
_INCIDENTAL_ROLES = build_word_set("quantity severity pace frequency duration time age laterality")
_INCIDENTAL_MODIFIERS = build_word_set("abnormal normal healthy toxic harmful excess extra defective damaged missing")
"""They and the roles describe one occurrence of a thing, even before *called*."""
_MIN_EXPLICIT_CONFIDENCE = 0.95
_MIN_PLAUSIBLE_CONFIDENCE = 0.7
_MIN_LAY_NAME_CONFIDENCE = 0.85
_VERY_COMMON_ZIPF, _COMMON_ZIPF = 4.4, 3.7
"""Zipf frequencies above which a word is almost never glossed, and seldom glossed, respectively."""
_MAX_SENTENCE_LENGTH = 600
_NAME_HEAD_PATTERN = re.compile(r"(?:syndrome|disease|disorder|cancer|system|test|scan|institute)s?\b", re.IGNORECASE)
_PREPOSITION_PATTERN = re.compile(r" (?:with|of|for) ")
_COPULA_PATTERN = re.compile(r"\b(?:is|are|was|were|be)\b")
_CLASS_PLURAL_PATTERN = re.compile(r"^[A-Z]{3,}[a-z]{3,}s$")
"""A plural such as *ATPases* names a class. It looks like an acronym, but abbreviates nothing."""
_DEVIATION_PATTERN = re.compile(
    r"(?:too (?:much|little)|under(?:developed|active)|overactive|enlarged|hypoplastic|high .* level)\b"
)
_DEGREE_MODIFIER_PATTERN = re.compile(
    r"(?:very|severe(?:ly)?|mild(?:ly)?|extremely|profound(?:ly)?|progressive|dangerously|ongoing|continued) "
)
_CONTEXT_DEPENDENT_PATTERN = re.compile(
    r"(?:(?:type|stage|grade|class|group|phase|step|level|form|part|option|table|figure)s? \S{1,4}"
    r"|(?:terms?|words?|names?|(?:type|kind|form)s? of) .*|.*\bcalled .*|"
    r"(?:related|associated|other|similar|most common) \w+|.* or .*|.*:(?!\d).*|.*-|-.*)",
    re.IGNORECASE,
)


def is_term_after_definition(definition: Definition) -> bool:
    """Return whether the term of `definition` follows the defining phrase: *a protein called X*."""
    return definition.term_start is not None and definition.start < definition.term_start


def is_mention(definition: Definition) -> bool:
    """Return whether `definition` is incidental to a sentence on another subject: *has a protein called X*."""
    text_between = definition.quote.text[definition.end : definition.term_start]
    return (
        is_term_after_definition(definition)
        and definition.kind != "anaphora"
        and not _COPULA_PATTERN.search(text_between)
    )


def is_explicit_definition(definition: Definition) -> bool:
    """Return whether `definition` is certain enough to override the lexicon's semantic classes."""
    is_confident = (
        definition.confidence >= _MIN_EXPLICIT_CONFIDENCE
        and not is_gloss(definition)
        and not is_term_after_definition(definition)
    )
    return is_confident or definition.kind == "copula"


def is_gloss(definition: Definition) -> bool:
    """Return whether `definition` is a parenthesis or an apposition."""
    return definition.kind in ("parenthesis", "apposition")


@lru_cache(1 << 16)
def is_modifier(term: str) -> bool:
    """Return whether `term` is an adjective, an adverb or a verb, and so has no parent."""
    if " " in term or not load_lexicon().knows(term):
        return " " not in term and term[1:].islower() and term.endswith(("ial", "ory", "ous", "ive", "ular"))
    return sum(probability for tag, probability in load_lexicon().tags(term).items() if tag in _MODIFIER_TAGS) > 0.8


def defines_modifier(definition: Definition) -> bool:
    """Return whether the term of `definition` is used as a modifier, unlike in *the pituitary is a gland*."""
    return is_modifier(definition.term) and not (definition.kind == "copula" and is_particular(definition))


@lru_cache(1 << 16)
def _get_zipf_frequency(term: str) -> float:
    return 0.0 if " " in term or is_acronym(term) else load_lexicon().zipf(term)


def find_definition_doubt(definition: Definition) -> str:
    """Return why `definition` needs review before it enters the graph, or "" if it does not."""
    if definition.confidence < MIN_PUBLISH_CONFIDENCE:
        return "it may not be a definition"
    if not is_standalone_name(definition.term) or _is_coordinated_list(definition):
        return "the term does not name one thing outside its sentence"
    if is_gloss(definition) and _get_zipf_frequency(definition.term) >= _VERY_COMMON_ZIPF:
        return "the gloss may not be about this word"
    if _follows_superlative(definition):
        return "it tells which one ranks first, and not what the term means"
    if is_gloss(definition) and not is_term_after_definition(definition) and _DEVIATION_PATTERN.match(definition.term):
        return "the gloss may be about the term's noun alone"
    sentence = definition.quote.text
    if (len(sentence) > _MAX_SENTENCE_LENGTH and definition.kind != "copula") or (
        definition.kind == "marker" and sentence.count(" - ") > 1
    ):
        return "it comes from a list that has lost its layout"
    return ""


def is_standalone_name(text: str) -> bool:
    """Return whether `text` is a name outside its sentence, unlike *type 2* or *kinds of dialysis*."""
    return not _CONTEXT_DEPENDENT_PATTERN.fullmatch(text)


def _follows_superlative(definition: Definition) -> bool:
    """Return whether the term follows *most* or *least*: *the most common injury is a sprain*."""
    return definition.quote.text[: max(definition.term_start or 0, 0)].lower().endswith(("most ", "least "))


def _is_coordinated_list(definition: Definition) -> bool:
    """Return whether the term of `definition` is a list: *uterus and ovaries*, not *hand, foot and mouth disease*."""
    first, conjunction, _ = definition.term.partition(" and ")
    return bool(conjunction) and not (
        _NAME_HEAD_PATTERN.search(definition.term)
        or _PREPOSITION_PATTERN.search(first)
        or _is_single_disorder(definition)
    )


def _is_single_disorder(definition: Definition) -> bool:
    """Return whether `definition` says, with a singular verb, that its term is one disorder."""
    return (
        definition.kind == "copula"
        and definition.quote.text.endswith(" is ", 0, definition.start)
        and definition.text.startswith(("a ", "an ", "one of ", "part of a "))
        and load_lexicon().classes(load_lexicon().lemma(definition.genus or "", "NNS"), "noun")[:1] == ("Disease",)
    )


def is_weak_source(definition: Definition) -> bool:
    """Return whether `definition` has low confidence for its kind, may be a list item or glosses a common word."""
    # In *tingling, shivering, a sense of fear*, what looks like an apposition is the next item of a list.
    preceding_text = definition.quote.text[: max(definition.term_start or 0, 0)]
    if definition.kind == "apposition" and preceding_text.endswith(", ") and preceding_text.count(" ") > 3:
        return True
    max_zipf = {"parenthesis": _COMMON_ZIPF, "cue": _VERY_COMMON_ZIPF}.get(definition.kind)
    is_common_word = max_zipf is not None and _get_zipf_frequency(definition.term) >= max_zipf
    if _has_explicit_cue(definition):
        return definition.confidence < _MIN_CUED_GLOSS_CONFIDENCE
    return is_common_word or definition.confidence < (
        _MIN_TERM_AFTER_CONFIDENCE if is_term_after_definition(definition) else _MIN_CONFIDENCE_BY_KIND[definition.kind]
    )


def _has_explicit_cue(definition: Definition) -> bool:
    """Return whether `definition` is a gloss that follows *which is* or starts with *a type of*.

    An apposition with an article that ends its sentence counts too, since no list item could.
    """
    if not is_gloss(definition) or is_term_after_definition(definition):
        return False
    follows_copula = definition.quote.text.endswith((", which is ", ", which are "), 0, definition.start)
    is_final = definition.quote.text.endswith(f"{definition.term}, {definition.text}.")
    openings = ("a ", "an ", "the ") if is_final else ("a type of ", "a kind of ", "a form of ")
    return follows_copula or definition.text.startswith(openings)


def is_plausible(definition: Definition, meaning: MeaningGraph) -> bool:
    """Return whether the lexicon confirms a fairly confident `definition` under the reading `meaning`.

    For example, *pneumonia* and its genus *infection* are both conditions.
    """
    if is_gloss(definition) or definition.confidence < _MIN_PLAUSIBLE_CONFIDENCE or len(meaning.genus) != 1:
        return False
    return bool(get_term_groups(definition.term) & get_semantic_groups(meaning.nodes[meaning.genus[0]].classes[:1]))


def is_juxtaposed_clause(definition: Definition, meaning: MeaningGraph) -> bool:
    """Return whether `meaning` is a sentence merely adjacent to the term of `definition`, as to a heading."""
    is_clausal = any(meaning.nodes[root].pos == "verb" for root in meaning.roots)
    return is_clausal and (definition.kind == "marker" or (is_gloss(definition) and definition.link == "when"))


def is_particular(definition: Definition) -> bool:
    """Return whether the term of `definition` follows *the*, *this* or *these*.

    *The syndrome is a genetic disorder* may describe one syndrome, whereas *a syndrome is* describes all.
    """
    preceding_text = definition.quote.text[: max(definition.term_start or 0, 0)]
    return preceding_text.lower().split()[-1:] in (["the"], ["this"], ["these"])


def is_incidental(definition: Definition, claim: Claim) -> bool:
    """Return whether the modifier in `claim` of `definition` may describe one case and not the term."""
    arc = claim.arc
    if not is_term_after_definition(definition) or arc.role in ("isa", RELATIVE) or is_genus_complement(claim):
        return False
    return is_gloss(definition) or arc.role in _INCIDENTAL_ROLES or arc.filler.word in _INCIDENTAL_MODIFIERS


def is_genus_complement(claim: Claim) -> bool:
    """Return whether `claim` completes its genus, which says too little without it: *a loss of myelin*."""
    is_relational = not _RELATIONAL_CLASSES.isdisjoint(claim.classes[:1])
    return is_relational and (claim.arc.role == "prop" or claim.arc.preposition == "of")


def _is_case_specific(name: Name) -> bool:
    """Return whether `name` has a degree or a negation: *very weak muscle tone*, *lack the ability to…*."""
    preceding_text = name.quote.text.partition(name.label)[0].split()[-3:]
    return bool(
        _DEGREE_MODIFIER_PATTERN.match(name.label)
        or {"lack", "lacks", "lose", "no", "without"}.intersection(preceding_text)
    )


def is_plausible_name(name: Name) -> bool:
    """Return whether the label of `name` could denote the same concept as its term."""
    if name.confidence < (_MIN_LAY_NAME_CONFIDENCE if name.kind == "lay" else MIN_PUBLISH_CONFIDENCE):
        return False
    if name.kind == "abbreviation":
        return True
    if (
        not (is_standalone_name(name.term) and is_standalone_name(name.label))
        or _get_zipf_frequency(name.term) >= _VERY_COMMON_ZIPF
    ):
        return False
    if _CLASS_PLURAL_PATTERN.search(name.term) or _CLASS_PLURAL_PATTERN.search(name.label):
        return False
    if name.kind == "lay" and _is_case_specific(name):
        return False
    term_groups, label_groups = get_term_groups(name.term), get_term_groups(name.label)
    is_description = " " in name.label and "condition" in term_groups
    is_compatible = (
        not term_groups or not label_groups or is_description or are_groups_compatible(term_groups, label_groups)
    )
    return is_compatible and is_modifier(name.term) == is_modifier(name.label)

"""Word classes and semantic tests that definition extraction needs."""

import re
from functools import lru_cache

from termloom.core.memo import memoize_results
from termloom.extraction.definitions.phrases import NOUN_TAGS, ParsedPhrase
from termloom.nlp.patterns import build_word_set

CATEGORY_NOUNS = build_word_set(
    "condition disorder disease syndrome problem abnormality defect anomaly malformation feature symptom sign process",
    "protein enzyme hormone chemical substance compound molecule gene drug medicine medication antibiotic agent fat",
    "sugar acid mineral vitamin cell tissue structure organ gland bone muscle nerve vessel area region part layer",
    "membrane fluid test procedure treatment therapy surgery technique method device instrument tool bacterium virus",
    "fungus parasite organism germ doctor specialist tumor growth cancer infection lesion change mutation material",
    "type kind form group class term name pigment complex receptor episode pattern unit particle product deposit",
)
"""Nouns for broad classes. A gloss that is only such a noun classifies its term and does not name it."""

RELATIONAL_NOUNS = build_word_set(
    "cause sign symptom feature result complication factor risk reason way goal key step problem issue concern option",
    "choice example source treatment outcome consequence difference exception advantage benefit effect finding",
    "characteristic manifestation hallmark prevalence incidence prognosis outlook diagnosis purpose aim role answer",
    "thing idea secret opposite threat tip priority challenge focus number rate majority percent case person people",
    "patient researcher study disadvantage drawback instance subject home indicator target candidate",
)
"""Nouns that relate a concept to another one, and do not classify it."""
SHELL_NOUNS = build_word_set(
    "condition conditions disorder disorders disease diseases syndrome process procedure test tests term problem",
    "phenomenon technique method treatment type form state situation feature practice event property strategy",
    "approach abnormality pattern reaction effect sign",
)
"""Abstract nouns that refer to something just described."""

DISORDER_CLASSES = build_word_set("Disease Symptom Lesion")
_ENTITY_CLASSES = build_word_set("BodyPart Cell Organism Microorganism")
OBJECT_CLASSES = _ENTITY_CLASSES | build_word_set("Person Device Substance BodySubstance Drug")
_EVENT_CLASSES = build_word_set("Disease Procedure")
_DISORDER_AFFIX = re.compile(
    r"\b(?:dys|hyp(?:o|er)|micro|macro|poly|oligo|brady|tachy|mal)|(?:itis|[oa]sis|ia|oma|pathy|ism|trophy|[aei]ly"
    r"|rrhea"
    r"|icity|ure|disease|syndrome|disorder|deficiency|loss|edema|us)s?\b"
)
_ABNORMALITY_WORD = re.compile(
    r"(?:loss|lack|absen|inabil|unable|difficult|problem|decreas|increas|reduc|impair|abnormal|unusual|excess|extra$"
    r"|weak|poor|low$|high$|small|large$|enlarg|short|narrow|thick|swell|inflam|damag|defici|declin|disturb|missing"
    r"|buildup|accumul|breakdown|fus|harden|soften|yellow|cloud|involunt|uncontrol|und\w+ed$|under[dg]|over[ag]|deterior"
    r"|degenerat"
    r"|wast|paraly|bleed|block|pain|irregul|rapid|slow|too$|death|fail|stiff|elevat|curv|hole|opening|bulg|scar)"
)


@lru_cache(maxsize=16)
def is_disorder_name(term: ParsedPhrase) -> bool:
    """Return whether `term` names a disorder, judging by its semantic class or its affixes."""
    classes = term.sense[1][:1]
    if classes == ("BodyPart",) and term.size == 1:
        return False
    return not DISORDER_CLASSES.isdisjoint(classes) or any(map(has_disorder_form, term.lower))


def are_kinds_incompatible(first: ParsedPhrase, second: ParsedPhrase) -> bool:
    """Return whether one of `first` and `second` is a physical entity and the other a disease or procedure."""
    if not (first_classes := first.sense[1]):
        return False
    if _ENTITY_CLASSES.issuperset(first_classes):
        entity, event = first, second
    elif _EVENT_CLASSES.issuperset(first_classes):
        entity, event = second, first
    else:
        return False
    classes, event_classes = entity.sense[1], event.sense[1]
    if classes and _ENTITY_CLASSES.issuperset(classes) and event_classes and _EVENT_CLASSES.issuperset(event_classes):
        is_plain = "Procedure" in event_classes or NOUN_TAGS.issuperset(entity.tags) or "Organism" in classes
        return is_plain and not any(map(is_abnormality_word, entity.lower))
    return False


@memoize_results
def is_abnormality_word(word: str) -> bool:
    """Return whether `word` denotes an abnormality: *loss*, *enlarged*, *low*."""
    return _ABNORMALITY_WORD.match(word) is not None


@memoize_results
def has_disorder_form(word: str) -> bool:
    """Return whether `word` has an affix of a disorder's name, such as *hypo-* or *-itis*."""
    return _DISORDER_AFFIX.search(word) is not None

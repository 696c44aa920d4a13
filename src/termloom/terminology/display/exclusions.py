"""The kinds of wording that are never displayed, however the model scores them."""

import re

from termloom.core.memo import memoize_results
from termloom.extraction.definitions.records import Definition
from termloom.lexicon.table import load_lexicon
from termloom.nlp.cues import TYPE_NOUN_PATTERN
from termloom.terminology.claims.reliability import is_modifier, is_term_after_definition

_QUALIFIER = r"(?:very|serious|rare|common|complex|important|special|certain|large|small|another|other|similar|major)"
_CATEGORY = r"(?:condition|disorder|disease|problem|substance|thing|technique|method|procedure|test|process|term)s?"
_EXCLUDED_WORDING = re.compile(
    "|".join(
        (
            # A ranking, with no clause that says what the term is.
            r"^(?!.*\b(?:that|which|characterized|caused)\b)(?:(?:usually|often) )?(?:one of )?(?:the|your|our) "
            r"(?:\S+ )?(?:most|least|largest|biggest|rarest|leading|(?:second|third) most|\w+ of choice)\b",
            r"^the most (?:common|frequent) |^one of the main ",
            # A comparison with the article's topic, or a statistic.
            r"^an? (?:(?:much |more |less )+\w+ \w+$|similar|related|different|milder)\b(?! to\b)",
            r"^an? (?:second|third) (?:form|type|kind)\b",
            r"^(?:\S+ ){1,8}(?:affects?|affecting|occurs? in|occurring in) (?:\w+ ){0,3}\d[\d,.-]* (?:percent|in|to)\b",
            # A remark about the case at hand.
            r"^(?:\S+ ){2,12}(?:this|these) \w+(?: \w+)?$",
            # A remark on its name, its inheritance or its position among related terms.
            r"^the (?:milder|more severe|rarer) of the|^one of the (?:major|main) (?:forms|types) of",
            r"^(?:\S+ ){2,5}(?:that was named (?:for|after)|whose (?:incidence|prevalence))",
            r"^an? (?:[\w-]+ ){1,3}condition, which means one copy",
            # A role, which does not say what the thing is.
            r"^an? (?:essential|important|key|vital|major) (?:component|part|building block) of\b",
            # A phrase that is true of almost anything.
            rf"^(?:an? |the |all )?(?:{_QUALIFIER} )*{_CATEGORY}$",
            r"^(?:an? )?part of (?:the|your) (?:\S+ ){1,3}system(?:$|, which also)",
            rf"^an? (?:\S+ ){{0,2}}{_CATEGORY} that (?:\w+ly )?affects (?:women|men|adults|both males and \w+)$",
            r"^an? (?:\w+ )?(?:emergency|symptom|sign|complication|feature|indication)(?:$| of\b)",
            rf"^an? (?:\w+ )?(?:group|variety|number) of (?:\w+ )?{_CATEGORY}$",
            rf"^an? (?:[\w,]+ ){{0,3}}{_CATEGORY} (?:that|which) (?:can )?affects? (?:many|several|multiple) "
            r"(?:\w+ )?(?:(?:parts|areas) of the body|(?:the )?(?:body's |body )?(?:systems|organs and tissues))$",
        )
    )
)
_EXCLUDED_PHRASE = re.compile(
    # A remark about the case at hand, a former use, words that are written twice, or the end of a fragment.
    r"\W(?:(?:with|of|in) (?:this|these) (?:disorder|condition|disease|syndrome|case)s?\b"
    r"|(?:that|which),? (?:at one time|in the past|once),? (?:was|were)\b"
    r"|(\w++ \w++) \1\b"
    r"|(?:an?|the|and|or|has|causes|either|such as those|including|the following|who (?:are|have))$)"
)
_LETTER_A = re.compile(r" A\b(?<=\w A)")
"""The letter of *vitamin A*, which is no article."""
_JOINED_CUE = re.compile(r"known as\b(?<=[a-z]{5}known as)")
"""Words that a lost dash has joined."""
_POSTMODIFIER = re.compile(r" (?:that|which|who|in|of|with|called|known|termed|named|by|to|for)\b|[,(]")
_LIST_START = re.compile(r"\b(?:(?:\w++,? ){2}\w++,|(?:includes?|including|such as|following:)) (?:an? )?$")
_SITE_ONLY = re.compile(r"an? (?:disorder|disease|condition) of the \w+")
"""For an everyday word such as *depression*, this says less than the reader knows."""
_MIN_EVERYDAY_ZIPF = 4.0
_MIN_FAMILIAR_ZIPF = 3.6
"""One or two words explain nothing about a word this frequent: *feeling tired* for *fatigue*."""
_BRACKET_BEFORE_VERB = re.compile(r" \([^()]*\) (?:is|are) ")
_TYPE_PREFIX = re.compile(rf"^an? (?:\w+ )?{TYPE_NOUN_PATTERN} of ")


def is_excluded_wording(definition: Definition) -> bool:
    """Return whether `definition` is a ranking, a remark on one case, a fragment, empty of content or circular."""
    text = _LETTER_A.sub(" a_", definition.text).lower()
    has_own_name = definition.link == "is" and is_circular(text, definition.term)
    names_only_site = _SITE_ONLY.fullmatch(text) is not None and is_everyday_word(definition.term.lower())
    is_bare_paraphrase = text.count(" ") < 2 and _is_familiar_noun(definition.term.lower())
    is_incomplete = is_bare_paraphrase or names_only_site or _is_cut_at_bracket(definition)
    is_last_item = is_term_after_definition(definition) and is_list_item(definition)  # "nausea, bloating, or pain"
    return has_own_name or is_incomplete or is_last_item or _has_excluded_words(text)


@memoize_results
def _has_excluded_words(text: str) -> bool:
    return bool(_EXCLUDED_WORDING.match(text) or _EXCLUDED_PHRASE.search(f" {text}") or _JOINED_CUE.search(text))


def _is_cut_at_bracket(definition: Definition) -> bool:
    """Return whether `definition` ends at a bracket inside its clause: *a test in which waves (ultrasound) are…*."""
    end = definition.end - definition.quote.start
    return " in which " in definition.text and _BRACKET_BEFORE_VERB.match(definition.quote.text, end) is not None


def is_list_item(definition: Definition) -> bool:
    """Return whether `definition` is an apposition whose first part follows a comma, as an item of a list does."""
    if definition.kind != "apposition":
        return False
    start = min(definition.start, definition.start if definition.term_start is None else definition.term_start)
    return _LIST_START.search(definition.quote.text, 0, start) is not None


def is_circular(text: str, name: str) -> bool:
    """Return whether the genus of the definition `text` is `name`, the term that it should define."""
    text, name = text.lower(), name.lower()
    return name in text and f" {_POSTMODIFIER.split(_TYPE_PREFIX.sub('', text))[0]}".endswith(f" {name}")


def _is_familiar_noun(term: str) -> bool:
    return " " not in term and load_lexicon().zipf(term) >= _MIN_FAMILIAR_ZIPF and not is_modifier(term)


def is_everyday_word(term: str) -> bool:
    """Return whether `term` is one word that is frequent in general English."""
    return " " not in term and load_lexicon().zipf(term) >= _MIN_EVERYDAY_ZIPF

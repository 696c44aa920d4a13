"""Detection of glosses that are also lay names of their terms.

*Low muscle tone (hypotonia)* gives a name. *Warfarin (a blood thinner)* and *immune cells
(lymphocytes)* only give a superclass, and using that as a label would merge two concepts.
"""

from termloom.extraction.definitions.candidates import DefinitionCandidate
from termloom.extraction.definitions.phrases import ADJECTIVE_TAGS, NOUN_TAGS, ParsedPhrase
from termloom.extraction.definitions.senses import (
    CATEGORY_NOUNS,
    are_kinds_incompatible,
    is_abnormality_word,
    is_disorder_name,
)
from termloom.extraction.definitions.terms import as_term, is_name
from termloom.lexicon.table import load_lexicon
from termloom.nlp.abbreviations import is_short_form
from termloom.nlp.patterns import build_word_set

_EQUIVALENCE_RULES = {"bracket", "bracket reversed", "bracket called", "or", "or reversed", "is called", "means"}
_VAGUE_WORDS = build_word_set(
    "special specialized specialised certain particular specific various other some several similar related common",
    "rare important distinctive characteristic unusual serious tiny this these those its their such many two one",
    "ones part new",
)
_LOCATION_MODIFIERS = build_word_set("upper lower inner outer left right front back inside outside middle")
_UNSPECIFIC_NOUNS = build_word_set("abnormality deformity defect error portion part area behavior reaction")
_CASE_SPECIFIC_MODIFIERS = build_word_set(
    "severe severely mild mildly profound profoundly dangerously progressive persistent chronic recurrent complete",
    "early-onset resulting second distant single very",
)
_CHANGE_MODIFIERS = build_word_set("reduced decreased increased impaired changes abnormally")
_INFLAMMATION_PREFIXES = ("inflam", "swell", "swollen", "infect", "irritat", "sore", "pink")
_UNCERTAIN_NAME_FACTOR = 0.45
"""Confidence factor for a gloss that may be only a superclass: enough for review, too low to publish."""


def extract_lay_name(candidate: DefinitionCandidate) -> tuple[ParsedPhrase, float] | None:
    """Return the gloss of `candidate` as a label, with a confidence factor, or None if it is not a name."""
    term, phrase = candidate.term, candidate.phrase
    if candidate.rule not in _EQUIVALENCE_RULES or term is None or phrase is None or not is_name(phrase):
        return None
    label = as_term(phrase)
    if (
        label is None
        or _VAGUE_WORDS.intersection(phrase.lower)
        or label.min_zipf < term.min_zipf
        or _is_fragment(phrase)
    ):
        return None
    if not all(character.islower() or character in " -'’" for character in label.text[1:]):
        return None
    if phrase.head is None:
        is_adjective = label.size == term.size == 1 and ADJECTIVE_TAGS.issuperset(label.tags + term.tags)
        return (label, 1.0) if is_adjective else None
    if ("TO" in label.tags and label.tags[-1] not in NOUN_TAGS) or term.tags[0] in ("VB", "VBP"):
        return None
    is_indefinite = phrase.lower[0] in ("a", "an") and phrase.start > term.start
    if (
        is_indefinite
        or phrase.head != phrase.genus
        or term.tags[-1] not in NOUN_TAGS
        or set(label.lower) < set(term.lower)
    ):
        return None
    confidence_factor = min(
        _compute_equivalence_factor(term, label),
        _UNCERTAIN_NAME_FACTOR if _is_broader(term, label) or _is_narrower(term, label) else 1.0,
    )
    return (label, confidence_factor) if confidence_factor else None


def _is_fragment(gloss: ParsedPhrase) -> bool:
    """Return whether `gloss` may be the end of a longer one, as in *a bulge in the lower belly (hernia)*."""
    parse, previous_index = gloss.parse, gloss.first - 1
    if parse.tags[previous_index] in ("IN", "TO"):
        return parse.lower[previous_index] not in ("as", "like", "to", "from", "with") or is_abnormality_word(
            parse.lower[previous_index - 1]
        )
    if (
        parse.tags[previous_index] in ("CC", ",") and gloss.size == 1 and gloss.min_zipf > 4.5
    ):  # "bones of the wrist and foot (tarsals)"
        return gloss.sense[1][:1] == ("BodyPart",)
    return parse.tags[previous_index] in ADJECTIVE_TAGS | {"VBG", "VBN"} and parse.lower[previous_index] not in (
        "including",
        "causing",
    )


def _is_broader(term: ParsedPhrase, label: ParsedPhrase) -> bool:
    """Return whether `label` omits what distinguishes `term`: *joint problems (contractures)*."""
    abnormality_words = [word for word in label.lower if is_abnormality_word(word)]
    genus = label.sense[0]
    if (
        genus in _UNSPECIFIC_NOUNS
        or (genus == "problem" and label.genus == label.last)
        or abnormality_words == ["abnormal"]
    ):
        return True
    if term.lower[-1].endswith("itis") and not any(word.startswith(_INFLAMMATION_PREFIXES) for word in label.lower):
        return True
    missing_laterality = {"left", "right"}.intersection(term.lower).difference(label.lower)
    has_short_form = term.size > 1 and any(is_short_form(word) for word in term.text.split())
    is_body_part = is_disorder_name(term) and not abnormality_words and load_lexicon().is_term(" ".join(label.lower))
    is_body_part = is_body_part and label.sense[1][:1] in (("Cell",), ("BodyPart",))
    return (
        bool(missing_laterality)
        or has_short_form
        or is_body_part
        or "CC" in term.tags
        or are_kinds_incompatible(term, label)
    )


def _is_narrower(term: ParsedPhrase, label: ParsedPhrase) -> bool:
    """Return whether `label` describes a special case of `term`.

    Examples: *severe muscle weakness (myopathy)*, *flared nostrils (nares)*.
    """
    if _CASE_SPECIFIC_MODIFIERS.intersection(label.lower).difference(
        term.lower
    ) or _CASE_SPECIFIC_MODIFIERS.intersection(term.lower).difference(label.lower):
        return True
    is_normal = not any(map(is_abnormality_word, term.lower))
    if (
        is_normal and label.lower[0] in _CHANGE_MODIFIERS and not is_disorder_name(term)
    ):  # "decreased movement (motility)"
        return True
    is_normal_body_part = is_normal and term.sense[1][:1] == ("BodyPart",)
    is_altered = is_abnormality_word(label.lower[0]) or label.lower[0].endswith(("ing", "ed"))
    is_latin = term.size > 1 and term.tags[0] not in ADJECTIVE_TAGS
    return is_normal_body_part and not is_latin and label.size > 1 and is_altered and label.tags[0] not in NOUN_TAGS


def _compute_equivalence_factor(term: ParsedPhrase, label: ParsedPhrase) -> float:
    (_, classes), (genus, label_classes) = term.sense, label.sense
    is_abnormal = any(map(is_abnormality_word, label.lower))
    if label.size == 1:
        has_same_class = term.size == 1 and bool(classes) and classes[:1] == label_classes[:1] and not is_abnormal
        return 0.0 if genus in CATEGORY_NOUNS else 1.0 if has_same_class else _UNCERTAIN_NAME_FACTOR
    if genus in CATEGORY_NOUNS | {"tube", "dye"} and not is_abnormal:
        is_narrowed = any(word.endswith("ing") for word in label.lower[:-1]) or label.genus != label.last
        return 1.0 if is_narrowed or term.lower[-1] == label.lower[-1] else _UNCERTAIN_NAME_FACTOR
    is_body_part = (label.tags[0] in NOUN_TAGS or label.lower[0] in _LOCATION_MODIFIERS) and "BodyPart" in label_classes
    return _UNCERTAIN_NAME_FACTOR if is_disorder_name(term) and is_body_part and not is_abnormal else 1.0

"""The rating of a concept's definitions, and the choice of the one to display."""

import re
from collections.abc import Mapping
from math import exp

from termloom.terminology.display.agreement_features import TOPIC_BOUND, compute_agreement_features
from termloom.terminology.display.exclusions import is_circular
from termloom.terminology.display.limits import (
    MIN_CLASSIFYING_GENERALITY,
    MIN_DIRECT_GENERALITY,
    MIN_GENERALITY,
    MIN_OWN_GENERALITY,
)
from termloom.terminology.display.model import DECISIVE_SCORE, WEIGHTS_PATH
from termloom.terminology.display.specificity import (
    is_established_name,
    is_generic_definition,
    is_informative_classification,
)
from termloom.terminology.drafts import DefinitionDraft
from termloom.terminology.hierarchy.name_parsing import DISEASE
from termloom.terminology.hierarchy.name_profiles import build_name_profile
from termloom.terminology.identity.concepts import LinkedConcept
from termloom.terminology.linear_model import sum_weights
from termloom.terminology.review.state import ReviewState

_MIN_CLAIM_GENERALITY, _MIN_CONTESTED_CLAIM_GENERALITY = 0.1, 0.6
"""The least generality of a definition whose statements need no review, and the same among many wordings."""
_MIN_CONTESTED_WORDING_COUNT = 4
_MIN_PASSING_HERITABLE_GENERALITY = 0.7
_MIN_PREFERRED_GENERALITY = 0.5
"""The limit at which a full definition in the term's own article outranks those of other articles."""
_MIN_SUBSTITUTE_GENERALITY = 0.45
"""The limit at which a definition is displayed instead of a better rated one that is generic."""
_MIN_FULL_WORD_COUNT = 8
_DEMONSTRATIVE = re.compile(r"\bth(?:is|ese)\b")
_OWN_ARTICLE_BONUS = 0.05
"""The generality by which another definition must exceed a short one of the term's own article, to be displayed."""


def rate_definitions(concept: LinkedConcept) -> dict[str, float]:
    """Return the generality of each definition of `concept`, by key.

    Generality is the model's estimate, from 0 to 1, that a definition says what the term is in general.
    """
    all_features = compute_agreement_features(concept.definitions, concept.get_name_keys())
    generalities = {}
    for (_, definition), features in zip(concept.definitions, all_features, strict=True):
        # A definition of another name of the concept can be circular for its main name.
        is_excluded = "other name" in features and is_circular(definition.text, concept.key)
        is_excluded = is_excluded or "bare synonym" in features or TOPIC_BOUND in features
        score = definition.display_score + sum_weights(WEIGHTS_PATH, features) - DECISIVE_SCORE / 2 * is_excluded
        generalities[definition.key] = round(1 / (1 + exp(-score)), 2)
    return generalities


def find_one_case_keys(concept: LinkedConcept, generalities: Mapping[str, float]) -> set[str]:
    """Return the keys of the definitions of `concept` whose `generalities` are too low to state a property.

    The limit is higher for a term with many wordings, except in its own article. Where it is not higher, a direct
    *X is a Y* has none: *a condition that affects many parts of the body* is vague, but holds of the term.
    """
    name_keys = concept.get_name_keys()
    is_contested = len({definition.text for _, definition in concept.definitions}) >= _MIN_CONTESTED_WORDING_COUNT

    def get_claim_limit(definition: DefinitionDraft, topic: str) -> float:
        if is_contested and topic not in name_keys:
            return _MIN_CONTESTED_CLAIM_GENERALITY
        is_general = definition.is_direct or definition.describes_body_part or definition.text.startswith("a group of ")
        return 0 if is_general and not _DEMONSTRATIVE.search(definition.text) else _MIN_CLAIM_GENERALITY

    return {
        definition.key
        for document, definition in concept.definitions
        if (is_contested or definition.text.count(" ") >= 3)
        and generalities[definition.key] < get_claim_limit(definition, document.topic)
    }


def select_heritable_text(concept: LinkedConcept, generalities: Mapping[str, float]) -> str:
    """Return the text of the definition of `concept` whose statements its kinds inherit, or "" if none is fit.

    That is the full definition with the highest of `generalities`: the others repeat it, or describe one case. The
    limit is higher in an article on another topic.
    """
    name_keys = ("", *concept.get_name_keys())
    eligible = (
        definition
        for document, definition in concept.definitions
        if not definition.is_incidental
        and (document.topic in name_keys or generalities[definition.key] >= _MIN_PASSING_HERITABLE_GENERALITY)
    )
    best = max(eligible, key=lambda definition: (generalities[definition.key], definition.key), default=None)
    return best.text if best else ""


def select_displayed_text(
    concept: LinkedConcept, generalities: Mapping[str, float], review: ReviewState, revised_texts: Mapping[str, str]
) -> str:
    """Return the text of the definition that `concept` displays, or "" if none is fit.

    That is the best one that `review` edited or accepted, or else the one with the highest of `generalities`. A
    definition that lost a claim, and is therefore in `revised_texts`, ranks below the complete ones. A generic one
    gives way to a good specific one. For a common medical name it is displayed only if it is an informative
    classification, in the term's own article or with no rival.
    """
    texts, accepted_keys, name_keys = review.texts, review.accepted_keys, concept.get_name_keys()
    eligible = [
        (definition, document.topic in name_keys)
        for document, definition in concept.definitions
        if definition.key in texts
        or definition.key in accepted_keys
        or generalities[definition.key] >= _get_display_limit(definition, document.topic in name_keys)
    ]

    def compute_rank(draft: DefinitionDraft, is_own_article: bool) -> tuple[object, ...]:
        return (
            draft.key in texts,
            draft.key not in revised_texts,
            bool(revised_texts.get(draft.key)),
            draft.key in accepted_keys,
            draft.is_glossary_entry,
            is_own_article and _is_full_definition(draft) and generalities[draft.key] >= _MIN_PREFERRED_GENERALITY,
            generalities[draft.key] + _OWN_ARTICLE_BONUS * (is_own_article and draft.is_direct and bool(draft.genera)),
            draft.display_score,
            draft.key,
        )

    def is_generic(draft: DefinitionDraft) -> bool:
        is_chosen = draft.key in texts or draft.key in accepted_keys or draft.is_glossary_entry
        return not is_chosen and is_generic_definition(draft.get_published_text(), concept.label.text)

    if not eligible:
        return ""
    best, *others = (draft for draft, _ in sorted(eligible, key=lambda item: compute_rank(*item), reverse=True))
    if _is_process_gloss(best, concept.label.text):
        classifying = (draft for draft in others if _has_disease_genus(draft) and not is_generic(draft))
        best = next(classifying, best)
    if is_generic(best):
        good = (
            draft
            for draft in others
            if generalities[draft.key] >= _MIN_SUBSTITUTE_GENERALITY and draft.text.count(" ") > 1
        )
        if substitute := next((draft for draft in good if not is_generic(draft)), None):
            best = substitute
        elif is_established_name(concept.label.text):
            is_trusted = (best, True) in eligible or (best.is_confident_classification and not others)
            if not (is_trusted and is_informative_classification(best.get_published_text(), concept.label.text)):
                return ""
    return texts.get(best.key) or revised_texts.get(best.key, best.get_published_text())


def _is_process_gloss(definition: DefinitionDraft, label: str) -> bool:
    """Return whether `definition` glosses the listed disease `label` by a process, such as *excretion of urine*."""
    profile = build_name_profile(label)
    is_process = any("Process" in genus.classes for genus in definition.genera)
    return definition.is_incidental and is_process and profile.is_listed and profile.class_parent == DISEASE


def _has_disease_genus(definition: DefinitionDraft) -> bool:
    return any(genus.names[0] in (DISEASE, "disorder", "condition") for genus in definition.genera)


def _is_full_definition(definition: DefinitionDraft) -> bool:
    return bool(definition.genera) and len(definition.text.split()) >= _MIN_FULL_WORD_COUNT


def _get_display_limit(definition: DefinitionDraft, is_own_article: bool) -> float:
    """Return the least generality at which `definition` is displayed."""
    if (
        definition.reworded_text.startswith(("involves ", "a condition that involves "))
        and not definition.is_incidental
    ):
        return _MIN_SUBSTITUTE_GENERALITY  # It often tells only one way of doing a procedure.
    if is_own_article:
        return MIN_OWN_GENERALITY
    if not definition.is_direct:
        return MIN_GENERALITY
    return MIN_CLASSIFYING_GENERALITY if definition.is_confident_classification else MIN_DIRECT_GENERALITY

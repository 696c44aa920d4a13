"""Tests of whether a phrase can be the name of a term, or is only a piece of its sentence."""

import re

from termloom.extraction.discourse.repair import repair_text
from termloom.lexicon.table import load_lexicon
from termloom.nlp.normalization import normalize_label
from termloom.terminology.analysis_cache import cache_analysis
from termloom.terminology.claims.reliability import is_modifier
from termloom.terminology.drafts import ConceptLabel, DefinitionDraft, GenusSummary, NameDraft
from termloom.terminology.hierarchy.backbone import FINDING, UNCLASSIFIED, load_backbone
from termloom.terminology.hierarchy.broader_names import starts_with_action
from termloom.terminology.hierarchy.name_parsing import DISEASE
from termloom.terminology.hierarchy.name_profiles import build_name_profile
from termloom.terminology.hierarchy.name_weights import CONCRETE_PARENTS, LIKELY
from termloom.terminology.hierarchy.noun_classes import load_noun_table
from termloom.terminology.hierarchy.word_classes import is_entity_class
from termloom.terminology.hierarchy.word_lists import WORD_LISTS
from termloom.terminology.identity.name_comparison import is_common_polyseme

_NON_NAME_DOUBT = "the term is a piece of its sentence, and no name"
_GRADED_NAME_DOUBT = "the gloss may explain the noun without its degree"
_UNCLASSIFIED_DOUBT = "neither the term nor its gloss says what kind of thing it is"
_UNCHARACTERIZED = "unclassified, unless the gloss says what characterizes the term"

_NON_NAME_PATTERN = re.compile(
    r"""
    # A quantity, a comparison or a role
    ^(?:\d+[ ]percent|approximately|nearly|almost|similar[ ]to|prior[ ]to|toward|resembling|fewer|much|certain
        |(?:example|hallmark|cause|majority|case|portion|component)s?[ ]of
        |(?:people|individuals|carriers|those)[ ](?:with|of)
        |(?:first|second|third|fourth)[ ](?:type|form)
        |(?:primary|secondary|major|main|characteristic|cardinal)[ ](?:cause|component|feature|symptom)s?)\b
    # A word that needs a sentence around it
    |\b(?:this|these|but|such[ ]as|if|namely)\b(?![-'])|(?:,|[ ]and)[ ]an?[ ][a-z]{3}|[ ]cardinal[ ]\w+$
    |[ ]of[ ]the[ ](?:condition|disorder|disease|syndrome)$
    |\b([a-z]{5,})s?[ ]\1s?$|[ ](?:the|an|and|or|with|of|to)$
    # Stray punctuation, a web address, or words that run together
    |^[*,.]|^[^"]*"[^"]*$|^[^(]*\)|\([^)]*$|\.(?:gov|org|com)$
    |[a-z]{3}\.[A-Z]|for[ ]example$|(?:ancer|yndrome|isease|emia|uria)(?!ous|like|tous)[a-z]{4}
    # The heading of a page
    |[ ]and[ ](?:disorders|other[ ].*)$|(?:'s|s')[ ]page$|--|[ ]in[ ]healthcare[ ]settings$
    |^(?!bleeding|swelling)[a-z]+ing[ ](?:with|the|an?|your)[ ]|^(?:surviving|evaluating|prevent)[ ]
    |[ ]for[ ](?:seniors|children|women|older[ ]adults|healthcare[ ]providers)$|^nutrition[ ]for[ ]
    # A subtype without its disease: *juvenile form*
    |^(?:[\w-]+[ ])?[\w-]+(?<!ia)[ ](?:form|type|case|basis|way)$
    """,
    re.VERBOSE,
)
_FIGURATIVE_ROOTS = ("body structure", UNCLASSIFIED)
"""The roots of the vague nouns that are said of anything: *a region*, *a system*, *a change*."""
_UNRELIABLE_ROOTS = (
    *("physical object", "physical force", "abstract concept", "qualifier value", "event", "social context"),
    "environment or geographical location",
)
"""The roots that are often wrong where only a possible sense of the head word suggests them."""
_MIN_ROOT_WEIGHT = 0.5
_JOINED_WORD_PATTERN = re.compile(r"([a-z]{4,})(?:for|through|the|that|which|with)")
_SIZED_NAME_PATTERN = re.compile(r"(?:larger?|smaller|small|big|tiny) ([a-z]+)")
_SHORT_INNER_WORD_PATTERN = re.compile(
    r"(?<=[a-z]{3} )(?!and|the|for|due|non|per|van|von|de[nr]|mal)[a-z]{3}(?= [a-z]{5})"
)
"""An unknown one is what a stray space or a lost letter leaves: *refi ned carbohydrate*."""
_ALTERNATIVES_PATTERN = re.compile(r"[a-z]{4}/[A-Za-z][a-z]{4}")
_MIN_LIGHT_VERB_ZIPF, _MIN_COMMON_VERB_ZIPF = 5.3, 4.0
_CAPITALIZED_WORD_PATTERN = re.compile(r"(?<=[a-z] )[A-Z][a-z]{4,}(?= [a-z]|$)")


def find_term_doubt(definition: DefinitionDraft) -> str:
    """Return why the term of `definition` needs review, or "" if it does not."""
    if definition.genera and not definition.is_incidental:
        return _NON_NAME_DOUBT if is_non_name(definition.term.text) else ""
    doubt = _find_name_doubt(definition.term, definition.is_incidental, definition.classes[:1], definition.genera)
    if doubt == _UNCHARACTERIZED:
        is_characterized = any(claim.arc.filler.key == "characterize" for claim in definition.decode_claims())
        return "" if is_characterized else _UNCLASSIFIED_DOUBT
    return doubt


@cache_analysis
def _find_name_doubt(
    term: ConceptLabel, is_incidental: bool, classes: tuple[str, ...], genera: tuple[GenusSummary, ...]
) -> str:
    """Return the doubt about `term`, with its `classes` and `genera`, or `_UNCHARACTERIZED` if its claims decide."""
    if is_non_name(term.text):
        return _NON_NAME_DOUBT
    if not is_incidental:
        return _UNCLASSIFIED_DOUBT if _has_unreliable_root(term) else ""
    return _GRADED_NAME_DOUBT if is_graded_name(term.key) else _find_gloss_doubt(term, classes, genera)


def _find_gloss_doubt(term: ConceptLabel, classes: tuple[str, ...], all_genera: tuple[GenusSummary, ...]) -> str:
    """Return "" if `term` or one of `all_genera` is clearly some kind of thing, unlike *output (the amount)*."""
    key = term.key
    modifiers, _, head = key.rpartition(" ")
    if modifiers and (is_modifier(head) or (head.endswith("ic") and not load_lexicon().senses(head))):
        return "" if build_name_profile(term.text).class_parent in CONCRETE_PARENTS else _UNCLASSIFIED_DOUBT
    vague_nouns = load_backbone().vague_nouns
    genera = [genus for genus in all_genera if vague_nouns.get(genus.names[0]) not in _FIGURATIVE_ROOTS]
    all_classes = (*classes, *(name for genus in genera for name in genus.classes[:1]))
    if any(is_entity_class(name) and name != "Artifact" for name in all_classes):
        return ""
    if _has_unreliable_root(term) and all(vague_nouns.get(genus.names[0]) != FINDING for genus in genera):
        return _UNCLASSIFIED_DOUBT
    profile = build_name_profile(term.text)
    is_established = _is_listed(key) or load_lexicon().senses(key) == 1
    min_weight = 0 if is_established or (genera and not is_common_polyseme(key)) else LIKELY
    has_root = profile.class_parent in CONCRETE_PARENTS or max(profile.root_weights.values(), default=0) >= min_weight
    return "" if has_root else _UNCHARACTERIZED


def _has_unreliable_root(label: ConceptLabel) -> bool:
    """Return whether `label` is a phrase whose words give only a weak guess at a root: *glucose loading*."""
    if " " not in label.key or _is_listed(label.key):
        return False
    weights = build_name_profile(label.text).root_weights
    root = max(weights, key=weights.__getitem__, default="")
    return root in _UNRELIABLE_ROOTS and weights[root] < _MIN_ROOT_WEIGHT


def has_usable_names(naming: NameDraft) -> bool:
    """Return whether both sides of `naming` can be labels."""
    is_graded = naming.kind == "lay" and is_graded_name(naming.term.key)
    return not (is_graded or is_non_name(naming.term.text) or is_non_name(naming.label.text))


@cache_analysis
def is_non_name(text: str) -> bool:
    """Return whether `text` cannot name a concept outside its sentence.

    >>> is_non_name("family history of the disorder")
    True
    >>> is_non_name("hallmark of this condition"), is_non_name("juvenile form"), is_non_name("juvenile arthritis")
    (True, True, False)
    """
    if joined := _JOINED_WORD_PATTERN.fullmatch(text):  # *stomafor*
        return load_lexicon().knows(joined[1]) and not (load_lexicon().knows(text) or load_lexicon().zipf(text))
    if (sized := _SIZED_NAME_PATTERN.fullmatch(text)) and sized[1] in load_backbone().vague_nouns:
        return not _is_listed(text)
    if "—" not in text and text.islower() and repair_text(text)[1]:  # *procedurespercutaneous coronary intervention*
        return True
    if any(not load_lexicon().knows(word) for word in _SHORT_INNER_WORD_PATTERN.findall(text)):
        return True
    return (" " in text and _is_run_on_list(text)) or bool(_NON_NAME_PATTERN.search(text) and not _is_listed(text))


def is_listed_phrase(key: str) -> bool:
    """Return whether the name `key` has several words and is in the noun table, as *common cold* is."""
    return " " in key and key in load_noun_table().classes


def _is_listed(text: str) -> bool:
    return load_lexicon().is_term(normalize_label(text))


def _is_run_on_list(text: str) -> bool:
    """Return whether `text` is list items without separators: *nosebleeds Skin nodule*, *seizures Ataxia*."""
    lexicon, words = load_lexicon(), text.split()
    if all(word[0].isupper() or len(word) < 5 for word in words):
        return False
    return any(
        lexicon.classes(word.lower(), "noun")[:1] in (("Disease",), ("Symptom",), ("BodyPart",))
        and word.lower() not in ("syndrome", "disease", "tooth")
        and lexicon.knows(word.lower())
        for word in _CAPITALIZED_WORD_PATTERN.findall(text)
    )


def is_graded_name(key: str) -> bool:
    """Return whether the name `key` only adds a degree or a frequency to another: *severe jaundice*."""
    modifier, _, rest = key.partition(" ")
    if modifier == "life" and rest.startswith("threatening "):
        return True
    return modifier in WORD_LISTS["degree_modifiers"] and 0 < len(rest.split()) < 3 and not _is_listed(key)


@cache_analysis
def can_be_undefined_term(label: ConceptLabel) -> bool:
    """Return whether `label` names a kind of thing by itself, as a term that no text defines must.

    *Progressive*, *pattern*, *severe jaundice*, *aplasia/hypoplasia* and *avoiding fatty food* do not.
    """
    key, lexicon = label.key, load_lexicon()
    profile = build_name_profile(label.text)
    if profile.is_listed or key in load_backbone().labels:
        return key not in load_backbone().vague_nouns
    if _ALTERNATIVES_PATTERN.search(label.text):
        return False
    if " " not in key:
        is_light_verb = key.endswith("ing") and lexicon.zipf(lexicon.lemma(key, "VBG")) >= _MIN_LIGHT_VERB_ZIPF
        is_unclear = is_common_polyseme(key) and profile.class_parent not in (
            DISEASE,
            FINDING,
            "procedure",
            "substance",
        )
        return not (is_light_verb or is_unclear or is_modifier(key) or key in load_backbone().vague_nouns)
    return not (is_graded_name(key) or _starts_with_verb(label))


def _starts_with_verb(label: ConceptLabel) -> bool:
    """Return whether `label` is a verb with its object: *lose weight*, *washing hands*, but not *resting tremor*."""
    lexicon, word = load_lexicon(), label.key.partition(" ")[0]
    tags = lexicon.tags(word) if lexicon.knows(word) else {}
    if "VBG" in tags and lexicon.zipf(lexicon.lemma(word, "VBG")) >= _MIN_COMMON_VERB_ZIPF:
        is_verb_object = build_name_profile(label.text).class_parent not in (DISEASE, FINDING, "procedure")
        return (is_verb_object and not _is_listed(label.key)) or starts_with_action(label.key)
    return tags.get("VB", 0) + tags.get("VBP", 0) > 0 and not {"NN", "JJ"} & tags.keys()

"""Classification of the head of a defining phrase: a parent of the term, or another relation to it."""

import re
from typing import Literal

from msgspec import Struct

from termloom.extraction.definitions.records import Definition
from termloom.grammar.semantics.tkr import TERM_INDEX, MeaningGraph, MeaningNode
from termloom.lexicon.table import load_lexicon
from termloom.nlp.cues import get_cues
from termloom.nlp.normalization import normalize_label
from termloom.nlp.patterns import build_word_set
from termloom.terminology.claims.reliability import (
    INCOMPATIBLE_DOUBT,
    UNCONFIRMED_DOUBT,
    defines_modifier,
    is_explicit_definition,
    is_gloss,
    is_mention,
    is_modifier,
    is_standalone_name,
    is_term_after_definition,
)
from termloom.terminology.identity.semantic_groups import (
    are_groups_compatible,
    get_semantic_group,
    get_semantic_groups,
    get_term_classes,
    get_term_groups,
    is_plausible_genus,
)
from termloom.terminology.okr import OkrPhrase


class GenusAnalysis(Struct, frozen=True):
    """How a head relates to the term, and the `doubt` about that, if any.

    `kind` is `parent`, `feature` of the term, `nothing`, or a `role` or `verb` that links the term to the
    head's object. With `through`, the object of the preposition `relation` is the real head. With `means`,
    the head's complement is the purpose of the term: *a way to measure pain*.
    """

    kind: Literal["parent", "feature", "role", "verb", "through", "means", "nothing"]
    relation: str = ""
    keeps_clauses: bool = False
    doubt: str = ""


_PARENT, _FEATURE, _NOTHING = GenusAnalysis("parent"), GenusAnalysis("feature"), GenusAnalysis("nothing")
_AMBIGUOUS_PARENT = GenusAnalysis("parent", doubt="the term may name a nearer noun")
_LIST_ITEM_PARENT = GenusAnalysis("parent", doubt="the term may stand for the whole list")
_INCOMPATIBLE_PARENT = GenusAnalysis("parent", doubt=INCOMPATIBLE_DOUBT)
_UNCONFIRMED_PARENT, ONLY_CLAUSES = (
    GenusAnalysis("parent", doubt=UNCONFIRMED_DOUBT),
    GenusAnalysis("role", keeps_clauses=True),
)
_RELATIONAL_HEADS = {
    word: reading
    for heads, reading in (
        ("part portion section segment component half end side", GenusAnalysis("role", "partOf", keeps_clauses=True)),
        ("result consequence outcome effect", GenusAnalysis("role", "cause")),
        ("lack absence", GenusAnalysis("role", "without")),
        ("cause", GenusAnalysis("verb", "cause")),
    )
    for word in heads.split()
}
_CONTENTLESS_HEADS = build_word_set(
    """thing something anything one other kind type form sort variety name term word phrase description way example
    matter case number amount lot pair set series range family class group category spectrum subtype subset version
    member combination collection presence fact reason key goal aim idea abbreviation acronym synonym cause hallmark
    beginning mainstay resource resort chance size piece bit role focus basis target choice option point
    issue concern step front back top style manner cousin relative alternative degree extent accordance history time"""
)
_TRANSPARENT_HEADS = dict.fromkeys(
    get_cues("type", "subdivisions") | build_word_set("pair subgroup subset variety example"), "of"
) | dict.fromkeys(build_word_set("name term word"), "for")
_DISEASE_NOUNS = build_word_set("disease disorder condition illness syndrome")
"""Heads that are no feature of a condition: in *a bone disorder and a type of dwarfism*, both nouns are parents."""
_COMPOSITE_HEADS = build_word_set("piece set series combination collection")
"""Heads that consist of their object."""
_AGGREGATE_HEADS = _COMPOSITE_HEADS | {"bit", "group"}
_COLLECTIVE_HEADS = build_word_set("group family collection cluster set")
_PRIVATIVE_MODIFIERS = build_word_set(
    "false fake artificial missing absent former imaginary simulated mock phantom pseudo"
)
STRUCTURE_NOUNS = build_word_set(
    """organ gland bone muscle nerve vessel artery vein capillary tissue membrane structure system tube duct canal
    sac pouch cavity chamber valve joint ligament tendon cartilage fiber layer lining covering area region opening
    hole passage passageway airway tract node network organelle compartment space surface ring band fold channel
    lobe plaque growth mass patch tooth vertebra sinus sphincter receptor pathway center wall sheath bundle"""
)
"""Body parts that are kinds of structure. Any other is one particular part, and a *droopy eyelid* is no eyelid."""
_MEASUREMENT_NOUNS = build_word_set("level rate pressure count tone vision acuity function activity weight speech")
DEVIATION_MODIFIERS = build_word_set(
    "low high reduced decreased increased elevated raised poor impaired diminished lowered weak excess insufficient"
)
_NON_NOUN_PATTERN = re.compile(r"[IVX]+[a-d]?|[A-Z]\.?|\d\w?|.*-")
_RELATIVE_PRONOUN_PATTERN = re.compile(r" (?:that|which|when) ")
_CHANGED_STATE_PATTERN = re.compile(r"\w+(?:ed|orn|ken|llen)")
"""A participle such as *swollen*. A compound such as *fluid-filled* describes a structure, and no change of one."""
_ALSO_CALLED_PATTERN = re.compile(r"\balso (?:called|known|referred)")
_MIN_GLOSS_ZIPF = 3.0
"""Zipf frequency below which a word is too rare to be used as an explanation of another."""
_CAUSAL_CUE_PATTERN = re.compile(r" (?:due to|caused by|because of|resulting in|associated with) ")
_PHYSICAL_GROUPS = frozenset({"body", "substance", "artifact", "place", "organism"})


def is_physical(node: MeaningNode) -> bool:
    """Return whether the first semantic class of `node` denotes a physical entity."""
    return bool(node.classes) and get_semantic_group(node.classes[0]) in _PHYSICAL_GROUPS


def analyze_genus(definition: Definition, meaning: MeaningGraph, head: int) -> GenusAnalysis:
    """Return how the node `head` of the reading `meaning` relates to the term of `definition`."""
    node = meaning.nodes[head]
    edges = [edge for edge in meaning.edges if edge.head == head and edge.dependent != TERM_INDEX]
    has_object = any(edge.preposition == "of" for edge in edges)
    if defines_modifier(definition):
        return _PARENT if node.negated else _NOTHING
    if _follows_object(meaning, head):
        return _NOTHING
    if node.pos != "noun" or _NON_NOUN_PATTERN.fullmatch(node.text):
        return ONLY_CLAUSES
    if node.lemma in _RELATIONAL_HEADS and (has_object or node.lemma in ("part", "result", "lack")):
        return _RELATIONAL_HEADS[node.lemma]
    if node.lemma == "block" and meaning.nodes[head - 1].text == "building":
        return _RELATIONAL_HEADS["part"]
    if any(edge.preposition == _TRANSPARENT_HEADS.get(node.lemma, "") for edge in edges):
        return GenusAnalysis("through", _TRANSPARENT_HEADS[node.lemma], _TRANSPARENT_HEADS[node.lemma] == "of")
    if node.lemma == "group" and has_object and head not in meaning.genus:  # "a syndrome, which is a group of diseases"
        return GenusAnalysis("through", "of", keeps_clauses=True)
    if node.lemma in _COMPOSITE_HEADS and has_object and not is_term_after_definition(definition):
        return GenusAnalysis("verb", "consist", keeps_clauses=True)
    if node.lemma == "way" and definition.kind == "copula":
        return GenusAnalysis("means", keeps_clauses=True)
    if node.lemma in _CONTENTLESS_HEADS:
        return ONLY_CLAUSES if node.lemma in _AGGREGATE_HEADS or not has_object else _NOTHING
    if _is_other_name(definition, node):
        return _NOTHING
    term_key, term_groups, genus_groups = (
        normalize_label(definition.term),
        get_term_groups(definition.term),
        get_semantic_groups(node.classes[:2]),
    )
    modifiers = {
        meaning.nodes[edge.dependent].text.lower() for edge in edges if not edge.preposition and edge.dependent < head
    }
    if term_key.rpartition(" ")[2] == node.lemma and not modifiers & _PRIVATIVE_MODIFIERS:
        return _PARENT
    if (ambiguity := _check_competing_noun(definition, meaning, head, term_groups)) == _AMBIGUOUS_PARENT:
        return _AMBIGUOUS_PARENT
    if any(meaning.nodes[index].lemma in _COLLECTIVE_HEADS for index in meaning.through) and _is_member_of_aggregate(
        node, term_key
    ):
        return ONLY_CLAUSES
    is_sign = node.lemma in _MEASUREMENT_NOUNS or not get_semantic_groups(node.classes[:1]) & {"condition", "procedure"}
    deviates = modifiers & DEVIATION_MODIFIERS and is_sign
    if deviates and meaning.through and load_lexicon().is_term(definition.quote.text[slice(*node.phrase)].lower()):
        return _PARENT  # "a form of high blood pressure"
    may_be_condition = not term_groups or "condition" in term_groups
    if (
        modifiers & _PRIVATIVE_MODIFIERS
        or (deviates and may_be_condition)
        or _is_affected_entity(definition, node, term_groups, modifiers)
    ):
        if node.determiner == "the" and not modifiers and node.classes[:1] == ("BodyPart",) and not may_be_condition:
            return ONLY_CLAUSES  # "the skin that covers the lid"
        if modifiers & _PRIVATIVE_MODIFIERS and not may_be_condition and definition.kind == "copula":
            return ONLY_CLAUSES  # "false teeth that are worn over the gums"
        return _FEATURE if len(meaning.nodes) > 1 and may_be_condition else _NOTHING
    is_list = head in meaning.genus and sum(not _follows_object(meaning, other) for other in meaning.genus) > 1
    if is_list and ", or " not in definition.text and not any(head in group for group in meaning.alternatives):
        has_disease_genus = any(meaning.nodes[index].lemma in _DISEASE_NOUNS for index in meaning.genus)
        if genus_groups & {"condition", "process"} and "condition" in term_groups and not has_disease_genus:
            return _FEATURE
        return _PARENT if is_explicit_definition(definition) and len(meaning.genus) == 2 else _LIST_ITEM_PARENT
    if definition.kind == "parenthesis" and len(meaning.nodes) == len(meaning.genus) > 1:
        return _LIST_ITEM_PARENT  # "reproductive cells (eggs or sperm)" lists kinds of the term
    if (
        definition.kind == "parenthesis"
        and term_groups
        and genus_groups
        and not are_groups_compatible(term_groups, genus_groups)
    ):
        return (
            _UNCONFIRMED_PARENT
            if is_plausible_genus(term_groups, genus_groups) and not is_term_after_definition(definition)
            else _INCOMPATIBLE_PARENT
        )
    if (
        is_gloss(definition)
        and is_term_after_definition(definition)
        and not term_groups & get_semantic_groups(node.classes[:1])
    ):
        return _UNCONFIRMED_PARENT  # The words before a bracket often describe more than the term inside it.
    if ambiguity or (modifiers and not node.classes and not load_lexicon().zipf(node.lemma)):
        return _UNCONFIRMED_PARENT  # a Latin name has its head first
    return (
        _PARENT
        if is_explicit_definition(definition) or is_plausible_genus(term_groups, genus_groups)
        else _UNCONFIRMED_PARENT
    )


def _is_other_name(definition: Definition, head: MeaningNode) -> bool:
    """Return whether `head` is a synonym: *high blood glucose, also called…*, or a glossed technical word."""
    if not is_mention(definition):
        return False
    zipf = load_lexicon().zipf
    is_technical_head = is_gloss(definition) and " " not in definition.term and 0 < zipf(head.lemma) < _MIN_GLOSS_ZIPF
    return is_technical_head or bool(
        _ALSO_CALLED_PATTERN.search(definition.quote.text, definition.end, definition.term_start or 0)
    )


def _check_competing_noun(
    definition: Definition, meaning: MeaningGraph, head: int, term_groups: set[str]
) -> GenusAnalysis | None:
    """Return a doubtful analysis if the term may name a noun nearer than `head`, otherwise None.

    An example is *the function of molecules called ion channels*.
    """
    if not is_mention(definition) or definition.end > (definition.term_start or 0):
        return None
    if _RELATIVE_PRONOUN_PATTERN.search(definition.text, meaning.nodes[head].start - definition.start):
        return (
            _UNCONFIRMED_PARENT
            if term_groups & get_semantic_groups(meaning.nodes[head].classes[:2]) - {"condition"}
            else _AMBIGUOUS_PARENT
        )
    nouns = [node for node in meaning.nodes[head + 1 :] if node.pos == "noun" and node.start < definition.end]
    if not nouns or nouns[-1].start + len(nouns[-1].text) < definition.end:
        return None
    genus_groups, competing_groups = (
        get_semantic_groups(meaning.nodes[head].classes[:2]),
        get_semantic_groups(nouns[-1].classes[:2]),
    )
    if (
        term_groups & competing_groups and (definition.kind == "cue" or not term_groups & genus_groups)
    ) or _CAUSAL_CUE_PATTERN.search(definition.text):
        return _AMBIGUOUS_PARENT
    if term_groups:
        return None if are_groups_compatible(term_groups, genus_groups) else _UNCONFIRMED_PARENT
    return (
        _UNCONFIRMED_PARENT
        if definition.kind == "cue" or not genus_groups & {"condition", "process", "procedure"}
        else None
    )


def _is_member_of_aggregate(node: MeaningNode, term: str) -> bool:
    """Return whether `node` is a mere member: *a group of cells* is no cell, unlike *a group of disorders*."""
    if term.rpartition(" ")[2] in ("complex", "system", "pathway"):
        return True
    return node.lemma in ("symptom", "sign", "feature", "finding", "trait") or bool(
        get_semantic_groups(node.classes[:1]) & {"body", "person"}
    )


def _is_affected_entity(definition: Definition, node: MeaningNode, term_groups: set[str], modifiers: set[str]) -> bool:
    """Return whether `node` has the condition: *ptosis (droopy eyelids)*, *hypotonia (low muscle tone)*."""
    is_condition = term_groups == {"condition"}
    if node.classes[:1] == ("BodyPart",):
        if node.lemma not in STRUCTURE_NOUNS:
            return not is_explicit_definition(definition) or (
                bool(modifiers) and (not term_groups or "condition" in term_groups)
            )
        return is_condition and (definition.kind != "copula" or any(map(_CHANGED_STATE_PATTERN.fullmatch, modifiers)))
    if node.classes[:1] == ("Symptom",) and is_gloss(definition):
        return get_term_classes(definition.term)[:1] == ("Disease",) and definition.term.endswith(
            ("itis", "osis", "pathy")
        )
    if node.lemma in _MEASUREMENT_NOUNS:
        return is_condition or (
            not term_groups and (is_gloss(definition) or bool(modifiers & {"fast", "rapid", "slow"}))
        )
    is_physical_head = bool(node.classes) and get_semantic_groups(node.classes[:2]) <= _PHYSICAL_GROUPS
    return is_condition and is_physical_head and (is_gloss(definition) or definition.kind == "marker")


def _follows_object(meaning: MeaningGraph, head: int) -> bool:
    """Return whether `head` is probably a coordinated object: *inhabitants of the mouth and the gut*."""
    earlier_heads = [other for other in meaning.genus if other < head]
    if not earlier_heads or meaning.nodes[head].determiner in ("a", "an"):
        return False
    indices_between = range(earlier_heads[0] + 1, head)
    return any(
        edge.dependent in indices_between and (edge.preposition or edge.role in ("th", "prop"))
        for edge in meaning.edges
    )


def can_be_parent_of_name(head: OkrPhrase, name: OkrPhrase, *, follows_noun: bool) -> bool:
    """Return whether *a HEAD called NAME* makes `name` a child of `head`.

    `follows_noun` means that `head` follows another noun, to which the name may refer instead.
    """
    if (
        head.kind != "concept"
        or name.kind != "concept"
        or head.word in _CONTENTLESS_HEADS
        or head.word in _RELATIONAL_HEADS
    ):
        return False
    if not is_standalone_name(name.word) or head.label.endswith(("building block", "building blocks")):
        return False
    if is_modifier(name.word) or (head.classes[:1] == ("BodyPart",) and head.word not in STRUCTURE_NOUNS):
        return False
    name_groups, head_groups = get_term_groups(name.word), get_semantic_groups(head.classes[:2])
    return bool(name_groups & head_groups) if follows_noun else is_plausible_genus(name_groups, head_groups)

"""The assertion status of a claim, from the dependency path between its word and the root of the sentence.

Negation, tense and hedges reach a word only from its own clause and from the predicates that govern that clause.
A finite clause under any other predicate is not asserted unless the predicate is known to vouch for it.
"""

from collections.abc import Iterator, Sequence

from termloom.extraction.discourse import stance
from termloom.extraction.discourse.embedding import classify_complement, classify_preceding_words, classify_predicate
from termloom.extraction.discourse.records import ClaimStatus
from termloom.extraction.discourse.trees import DependencyTree
from termloom.nlp.cues import (
    DOUBT_ADVERBS,
    FREQUENCY_ADVERBS,
    HEDGE_MODALS,
    NEAR_NEGATIONS,
    NEGATION_PARTICLES,
    NEGATORS,
    get_cues,
)
from termloom.nlp.words import NO_HEAD, Word

_ASSERTED = ClaimStatus()
_NEGATED = ClaimStatus("denied", is_negated=True)
_EXCLUDING_PREPOSITIONS = get_cues("negation", "prepositions")
_CONTRAST_PREPOSITIONS = get_cues("negation", "contrast_prepositions")
_PARTIAL_FOCUS = get_cues("negation", "partial_focus")
_CANCELLING_WORDS = get_cues("negation", "cancelling_words")
_INEFFECTIVE_ADJECTIVES = get_cues("negation", "ineffective_adjectives")
_HEDGE_ADJECTIVES = get_cues("hedge", "adjectives")
_CONDITIONS = get_cues("hedge", "conditions") | {"assuming", "supposing"}
_HEARSAY_WORDS = get_cues("stance", "hearsay_adverbs", "hearsay_adjectives")
_HEARSAY_ADVERBS = get_cues("stance", "hearsay_adverbs")
_ERROR_WORDS = get_cues("stance", "error_adverbs") | {
    "bogus",
    "fake",
    "discredited",
    "debunked",
    "disproven",
    "mythical",
}
_PAST_MODIFIERS = stance.PAST_ADJECTIVES - {"former"} | stance.ERA_WORDS
_PRESUPPOSING_VERBS = frozenset({"ignore", "overlook", "underestimate"})
"""Their negation does not reach their object: *do not ignore chest pain*."""
_MODIFIER_DEPS = ("advmod", "amod", "aux", "auxpass", "neg")
_DENYING_ADJECTIVES = _INEFFECTIVE_ADJECTIVES - {"inappropriate", "unrelated"}
_NEGATING_WORDS = frozenset({"no", "than", "rather", "instead"}).union(
    NEGATORS,
    NEGATION_PARTICLES,
    _INEFFECTIVE_ADJECTIVES,
    (max(phrase.split(), key=len) for phrase in _EXCLUDING_PREPOSITIONS | _CONTRAST_PREPOSITIONS),
)
"""`_classify_negation` finds nothing in a sentence that has none of these."""
_MODIFIER_CUES = frozenset({"former", "would", "hypothetically", "theoretically", "rare", "uncommon"}).union(
    _HEARSAY_WORDS,
    _ERROR_WORDS,
    _DENYING_ADJECTIVES,
    _PAST_MODIFIERS,
    stance.PAST_ADVERBS,
    DOUBT_ADVERBS,
    NEAR_NEGATIONS,
    FREQUENCY_ADVERBS,
    _HEDGE_ADJECTIVES,
    HEDGE_MODALS,
)
"""`_classify_modifier` finds nothing in any other word."""
_CLAUSE_DEPS = frozenset({"relcl", "ccomp", "acl", "csubj", "csubjpass", "pcomp"})
_TENSED_DEPS = frozenset({"ROOT", "conj", "relcl", "acl"})


def get_claim_status(words: Sequence[Word], index: int) -> ClaimStatus:
    """Return the status of the claim that the word at `index` of the parsed sentence `words` takes part in.

    The word may be the claim's predicate or the head of one of its arguments.
    """
    return classify_claim(DependencyTree(words), index)


def classify_claim(tree: DependencyTree, index: int) -> ClaimStatus:
    """Return `get_claim_status` of the word at `index` of `tree`, which the claims of one sentence can share."""
    if "it" in tree.vocabulary and _is_alternative_name(tree, index):
        return ClaimStatus("reported")
    predicate = tree.find_predicate(index)
    statuses = _collect_statuses(tree, predicate, index)
    if predicate != index:
        statuses += _iter_description_statuses(tree, predicate)
    if len(statuses) < 2:
        return statuses[0] if statuses else _ASSERTED
    if unasserted := next(
        (status for status in statuses if status.status != "asserted" and not status.is_negated), None
    ):
        return unasserted
    negation_count = sum(status.is_negated for status in statuses)
    hedge = max(statuses, key=lambda status: (status.is_doubted, bool(status.hedge)))
    if negation_count > 1:  # "does not fail to" neither asserts nor negates
        return ClaimStatus("denied")
    return hedge._replace(status="denied" if negation_count else "asserted", is_negated=bool(negation_count))


def _is_alternative_name(tree: DependencyTree, index: int) -> bool:
    """Return whether the word at `index` is only mentioned as a name, as in *It is also known as school sores*."""
    head = tree.words[index].head
    verb = tree.words[head].head if head != NO_HEAD and tree.forms[head] == "as" else head
    if verb == NO_HEAD or tree.forms[verb] not in ("call", "called", "known", "referred"):
        return False
    is_name = verb != head or tree.words[index].dep == "oprd" or tree.forms[verb + 1] == "it"
    return is_name and index > verb and "it" in {*tree.get_child_forms(verb, "nsubjpass"), tree.forms[verb + 1]}


def _iter_description_statuses(tree: DependencyTree, predicate: int) -> Iterator[ClaimStatus]:
    """Yield what withholds the claim of `predicate`, or of its clause in *X is a drug that was once used*."""
    for clause in (predicate, *tree.get_children(predicate, "relcl", "acl")):
        node = next(iter(tree.get_children(clause, "xcomp")), clause)
        statuses = _collect_statuses(tree, node, node)
        yield from (status for status in statuses if status.status in ("reported", "historical"))


def _collect_statuses(tree: DependencyTree, node: int, origin: int) -> list[ClaimStatus]:
    """Return what the words before `origin`, and those from `node` up to the root, contribute to a claim about it.

    Plain assertions are left out.
    """
    words, statuses = tree.words, [classify_preceding_words(tree, origin)]
    has_modifier = not _MODIFIER_CUES.isdisjoint(tree.vocabulary)
    has_negation = not _NEGATING_WORDS.isdisjoint(tree.vocabulary)
    has_contrast = "but" in tree.vocabulary or "yet" in tree.vocabulary
    if has_modifier:
        statuses += _classify_modifiers(tree, origin) if node != origin else ()
        for apposition in tree.get_children(origin, "appos"):  # "trepanning, a medieval treatment"
            statuses += _classify_modifiers(tree, apposition)
    if node != origin and tree.has_negative_determiner(origin):
        statuses.append(_NEGATED)
    is_in_scope = True  # false above a clause that is presupposed or vouched for
    shares_operators = True  # false at a first conjunct whose negation and modal stop before the later one
    child = NO_HEAD
    while True:
        word = words[node]
        head, dep, is_verb = word.head, word.dep, word.tag[:2] == "VB"
        if is_in_scope and shares_operators:
            if has_modifier:
                statuses += _classify_modifiers(tree, node)
            if has_negation:
                statuses.append(_classify_negation(tree, node, child, origin))
            if is_verb and dep in _TENSED_DEPS:
                statuses.append(_classify_tense(tree, node))
        if head == NO_HEAD:
            break
        shares_operators = True
        if dep == "conj":
            if has_contrast and tree.starts_new_statement(node):
                break
            shares_operators = not (is_verb or has_contrast or has_negation) or tree.is_under_shared_operators(node)
            is_correction = has_contrast and not is_verb and tree.get_conjunction(node) == "but"
            if is_correction and tree.forms[head] not in ("anything", "everything"):
                is_in_scope = False  # "not by a virus but by a fungus"
        elif dep in _CLAUSE_DEPS and tree.is_complement_clause(node):
            statuses.append(classify_complement(tree, node))
            is_in_scope = False
        elif dep == "advcl" and (marker := tree.get_marker(node)):
            is_counterfactual = marker == "as" and "though" in tree.get_child_forms(node, "mark")
            statuses.append(ClaimStatus("supposed") if marker in _CONDITIONS or is_counterfactual else _ASSERTED)
            is_in_scope = False
        elif dep in ("ccomp", "parataxis") and tree.is_finite(node):
            break  # an independent clause, joined by punctuation
        elif dep in ("relcl", "acl") and not tree.is_predicate_noun(head):
            is_in_scope = is_in_scope and tree.has_negative_determiner(head)
        elif dep == "relcl" and tree.follows_comma(node):
            is_in_scope = False
        elif is_in_scope:
            statuses.append(classify_predicate(tree, head, node))
        child, node = node, head
    return [status for status in statuses if status != _ASSERTED]


def _classify_negation(tree: DependencyTree, node: int, child: int, origin: int) -> ClaimStatus:
    """Return the effect of the negators at `node`, which the path from `origin` entered from `child`."""
    form, previous = tree.forms[node], tree.forms[node - 1] if node else ""
    following = tree.forms[node + 1]
    names = {form, f"{previous} {form}", f"{form} {following}"}
    if node < origin and not _CONTRAST_PREPOSITIONS.isdisjoint(names):
        return ClaimStatus("denied")
    if node < origin and not _EXCLUDING_PREPOSITIONS.isdisjoint(names):
        if tree.forms[max(node - 2, 0) : node] == ["with", "or"]:
            return ClaimStatus(hedge="with or without")
        return _NEGATED
    if tree.words[node].dep == "conj" and tree.get_conjunction(node) in ("than", "rather", "instead"):
        return _NEGATED
    if form in _INEFFECTIVE_ADJECTIVES:
        return _NEGATED
    if form in _PRESUPPOSING_VERBS or (negator := tree.find_negator(node, child)) is None:
        return _ASSERTED
    if tree.forms[negator + 1] in _CANCELLING_WORDS:
        return _ASSERTED
    if tree.forms[negator + 1] in _PARTIAL_FOCUS:
        return ClaimStatus(hedge=f"not {tree.forms[negator + 1]}")
    if tree.forms[negator + 1] == "as":  # "not as common in adults" compares, and does not negate
        return ClaimStatus("denied")
    if tree.forms[negator + 1] == "longer" and (tree.is_attribution(node) or tree.forms[node] in stance.DOUBT_VERBS):
        return ClaimStatus("historical")
    # "does not appear until" and "cannot be cured without" make their object necessary.
    is_condition = child != NO_HEAD and tree.forms[child] in ("until", "except")
    return _ASSERTED if is_condition else _NEGATED


def _classify_modifiers(tree: DependencyTree, node: int) -> list[ClaimStatus]:
    """Return the effect of each adverb, adjective and modal of `node`."""
    forms = tree.forms
    statuses = [ClaimStatus("reported")] if forms[node] in _HEARSAY_ADVERBS else []  # mistaken for a noun
    for child in tree.children[node]:
        if forms[child] in _MODIFIER_CUES:
            dep = tree.words[child].dep
            if dep in _MODIFIER_DEPS:
                statuses.append(_classify_modifier(tree, node, child))
            elif dep == "acomp" and forms[child] in ("rare", "uncommon"):
                statuses.insert(0, ClaimStatus(hedge=forms[child]))
    return statuses


def _classify_modifier(tree: DependencyTree, node: int, child: int) -> ClaimStatus:
    """Return the effect of `child`, which is an adverb, an adjective or a modal of `node`."""
    form = tree.forms[child]
    if form in _HEARSAY_WORDS:
        return ClaimStatus("reported")
    if (
        form in _ERROR_WORDS
        and (not form.endswith("ly") or tree.forms[node] in stance.ATTITUDE_VERBS or tree.is_attribution(node))
    ) or form in _DENYING_ADJECTIVES:
        return ClaimStatus("denied")
    if form in _PAST_MODIFIERS or (form == "former" and tree.is_predicate_noun(node)) or _is_past_adverb(tree, child):
        return ClaimStatus("historical")
    if form in ("would", "hypothetically", "theoretically"):
        return ClaimStatus("supposed")
    if form in DOUBT_ADVERBS or form in NEAR_NEGATIONS:
        return ClaimStatus(hedge=form, is_doubted=form != "seldom")
    is_modal = form in HEDGE_MODALS and tree.words[child].tag == "MD"
    if (
        form in FREQUENCY_ADVERBS
        or form in _HEDGE_ADJECTIVES
        or (is_modal and (form, tree.forms[child + 1]) != ("can", "not"))
    ):
        return ClaimStatus(hedge=form, is_doubted=form in ("suspected", "presumed"))
    return _ASSERTED


def _is_past_adverb(tree: DependencyTree, index: int) -> bool:
    """Return whether the word at `index` puts its verb in the past, unlike *once* in *is taken once a day*."""
    verb = tree.words[index].head
    if tree.forms[index] not in stance.PAST_ADVERBS or tree.forms[verb] in ("called", "known", "named", "termed"):
        return False
    if tree.forms[index] == "once":
        return (
            (index < verb and index > 0 and tree.forms[index - 1] != ",")
            or tree.is_past(verb)
            or (index < verb and tree.forms[verb] in ("used", "thought", "believed", "considered"))
        )
    return tree.words[verb].tag != "JJ" and tree.words[verb].dep != "amod"


def _classify_tense(tree: DependencyTree, node: int) -> ClaimStatus:
    """Return "historical" if the verb `node` states a past state of affairs, and no discovery that still holds."""
    dep = tree.words[node].dep
    is_statement = dep in ("ROOT", "conj") or (
        dep == "relcl" and (tree.is_attribution(node) or tree.forms[node] in stance.ATTITUDE_VERBS)
    )
    if is_statement and tree.is_past(node) and not tree.is_lasting_result(node):
        return ClaimStatus("historical")
    is_dated = tree.words[node].tag == "VBN" and tree.words[node].dep == "acl" and tree.has_past_time(node)
    return ClaimStatus("historical") if is_dated and not tree.is_lasting_result(node) else _ASSERTED

"""What a predicate says about the claim that it embeds: *shows that*, *is said to*, *the myth that*."""

from termloom.extraction.discourse import stance
from termloom.extraction.discourse.records import ClaimStatus
from termloom.extraction.discourse.trees import VOUCHING_WORDS, DependencyTree
from termloom.nlp.cues import NEGATORS, get_cues, get_inflected_cues
from termloom.nlp.patterns import build_word_set
from termloom.nlp.words import NO_HEAD

_ASSERTED = ClaimStatus()
_FACTIVE_WORDS = get_inflected_cues("stance", "factive_verbs")
_SUPPOSITION_VERBS = get_inflected_cues("stance", "supposition_verbs")
_PROMOTION_VERBS = get_inflected_cues("stance", "promotion_verbs")
_CONFUSION_VERBS = get_inflected_cues("stance", "confusion_verbs")
_INQUIRY_VERBS = get_inflected_cues("stance", "inquiry_verbs")
_NEGATING_PREDICATES = get_inflected_cues("negation", "predicates") - {"stop", "stops", "stoped", "stoping"}
_POSSIBILITY_WORDS = get_cues("hedge", "adjectives") | {"likely", "possibility", "chance", "risk"}
_FALSITY_WORDS = stance.FALSITY_WORDS | stance.MYTH_NOUNS
_DISCREDITING_WORDS = stance.ERA_WORDS | stance.HEARSAY_SOURCES | stance.MYTH_NOUNS
_FALSE_PREDICATES = _FALSITY_WORDS | stance.SUPPOSITION_WORDS | stance.BELIEF_NOUNS | {"doubtful", "unlikely"}
_NON_VOUCHING_WORDS = (
    stance.ATTITUDE_VERBS | stance.STATEMENT_NOUNS | stance.BELIEF_NOUNS | _FALSITY_WORDS | _SUPPOSITION_VERBS
) | build_word_set("doubt doubts doubtful unlikely unclear deny denies denied impression suggestion")
_CLAUSE_BOUNDARIES = build_word_set("; but however yet whereas although though while actually")
_SCARCITY_WORDS = NEGATORS | build_word_set("little insufficient weak scant few lack lacks without")
_CERTAINTY_NOUNS = build_word_set("doubt question denying secret surprise coincidence")
"""Vouch for their complement when they are negated: *there is no doubt that*."""
_HEARSAY_ADVERBS = get_cues("stance", "hearsay_adverbs")
_ERROR_ADVERBS = get_cues("stance", "error_adverbs")
_TRANSPARENT_WORDS = VOUCHING_WORDS | stance.DOUBT_VERBS | build_word_set("so such given provided now except")
_COPULAS = build_word_set("is was 's ’s be are remains")
_AGENTS = build_word_set("doctors physicians surgeons people scientists experts healers parents we they dentists")
_RELATIVE_HEADS = build_word_set(
    "problem problems sign signs cause causes result results finding findings point points"
)
_BARE_CLAUSE_VERBS = build_word_set(
    "think thinks thought believe believes believed claim claims claimed insist insists insisted say says said",
    "assume assumes assumed swear swears swore heard reckon reckons wish wishes wished hope hopes hoped",
)
_EMBEDDING_WORDS = {
    *"that whether if were had blame blames blamed to used".split(),
    *_BARE_CLAUSE_VERBS,
    *_HEARSAY_ADVERBS,
}
"""The words to which `classify_preceding_words` can give a status."""
_EMBEDDING_CUES = frozenset(_EMBEDDING_WORDS - {"to"} | {"mistake", "wrong"})
"""The same, with the frequent *to* replaced by the words that must precede it."""
_REFUTING_STEMS = ("debunk", "disprov", "discredit", "refut", "abandon", "withdraw")
_STANCE_PREDICATES = build_word_set("used said unlikely evidence proof rule rules ruled ruling").union(
    build_word_set("blame blames blamed blaming"),
    stance.MYTH_NOUNS,
    stance.FALSITY_WORDS,
    stance.DOUBT_VERBS,
    stance.DISTANCING_VERBS,
    _NEGATING_PREDICATES,
    _PROMOTION_VERBS,
    _CONFUSION_VERBS,
    _INQUIRY_VERBS,
)
"""The governors to which `classify_predicate` can give a status."""


def classify_complement(tree: DependencyTree, verb: int) -> ClaimStatus:
    """Return the status of the finite clause of `verb` in `tree`, which is the complement of its head."""
    if tree.get_marker(verb) in ("whether", "if"):
        return ClaimStatus("asked")
    governor = tree.words[verb].head
    if tree.forms[governor] in _COPULAS:
        # "It is clear that", "The myth is that"
        predicates = tree.get_children(governor, "acomp", "attr") or tree.get_children(governor, "nsubj")
        governor = predicates[0] if predicates else governor
    return _classify_governor(tree, governor)


def classify_preceding_words(tree: DependencyTree, index: int) -> ClaimStatus:
    """Return the status that the words before `index` of `tree`, in the same clause, give to the word at `index`.

    This uses word order and not arcs, because the parser often attaches an embedded clause wrongly.
    """
    forms, is_adjacent_phrase = tree.forms, True
    if _EMBEDDING_CUES.isdisjoint(forms[:index]):
        return _ASSERTED
    for position in range(index - 1, -1, -1):
        form = forms[position]
        if form in _CLAUSE_BOUNDARIES or (form == "," and tree.starts_main_clause(position + 1)):
            break
        is_adjacent_phrase = is_adjacent_phrase and form not in (",", "(", ")", "and", "now")
        if form not in _EMBEDDING_WORDS:
            continue
        status = _ASSERTED
        if (
            form == "that"
            and not position
            and tree.count_finite_verbs(0, len(tree.words)) > 1
            and forms[-3] in _FALSE_PREDICATES
        ):
            status = ClaimStatus("denied")  # "That X causes Y is a myth."
        elif form == "that" and position:
            status = _classify_that_clause(tree, position)
        elif _is_bare_clause_verb(tree, position, index):
            status = _classify_governor(tree, position)
        elif is_adjacent_phrase and form in ("whether", "if") and tree.count_finite_verbs(position, index + 1) < 2:
            is_elliptical = tree.count_finite_verbs(position, index + 3) == 0  # "if needed"
            status = _ASSERTED if is_elliptical else ClaimStatus("asked" if form == "whether" else "supposed")
        elif is_adjacent_phrase and position == 0 and form in ("were", "had"):
            status = ClaimStatus("supposed")
        elif (
            is_adjacent_phrase
            and (
                form in ("blame", "blames", "blamed") or (form == "to" and forms[position - 1] in ("mistake", "wrong"))
            )
        ) or (is_adjacent_phrase and form in _HEARSAY_ADVERBS):
            status = ClaimStatus("reported")
        elif is_adjacent_phrase and form == "used" and forms[position + 1] == "to" and forms[position - 1] in _AGENTS:
            status = ClaimStatus("historical")
        if status != _ASSERTED:
            return status
    return _ASSERTED


def _classify_that_clause(tree: DependencyTree, position: int) -> ClaimStatus:
    """Return the status of the clause after the *that* at `position`, unless it is a relative clause."""
    forms, following = tree.forms, tree.words[min(position + 1, len(tree.words) - 1)]
    if forms[position - 2 : position] == ["has", "it"]:
        return ClaimStatus("reported")
    governor = position - 1 - (forms[position - 1] in ("you", "us", "me", "them") and position > 1)
    if following.tag[:2] in ("VB", "MD", "RB") and tree.words[position].tag != "IN":
        return _ASSERTED
    opens_clause = following.tag[:2] in ("NN", "DT", "JJ") and tree.count_finite_verbs(position, position + 7) > 0
    if (
        opens_clause
        and not _DISCREDITING_WORDS.isdisjoint(forms[:position])
        and _FACTIVE_WORDS.isdisjoint(forms[:position])
        and "," not in forms[:position]
    ):
        return ClaimStatus("reported")
    # An adverbial may follow the verb: "declared in 1348 that".
    matrix = forms[max(position - 6, 0) : position - 1]
    if opens_clause and not stance.PAST_ATTITUDE_VERBS.isdisjoint(matrix) and {"to", ","}.isdisjoint(matrix):
        return ClaimStatus("reported")
    is_verb = tree.words[governor].tag in ("VBD", "VBZ", "VBP", "VBN") and tree.words[position].tag == "IN"
    is_unknown_verb = is_verb and forms[governor] not in _COPULAS and tree.words[position].dep != "mark"
    is_known = forms[governor] in _NON_VOUCHING_WORDS or (
        forms[governor] in VOUCHING_WORDS and forms[governor] not in _RELATIVE_HEADS
    )
    if is_known or is_unknown_verb:
        return _classify_governor(tree, governor)
    is_unvouched = _is_complete_clause(tree, position) and _TRANSPARENT_WORDS.isdisjoint(forms[:position])
    return ClaimStatus("reported") if is_unvouched else _ASSERTED


def _is_complete_clause(tree: DependencyTree, position: int) -> bool:
    """Return whether the *that* at `position` opens a clause that lacks no argument, and so is no relative clause."""
    verb = tree.words[position].head
    if tree.words[position].dep != "mark" or not tree.get_children(verb, "nsubj", "nsubjpass"):
        return False
    return bool(tree.get_children(verb, "dobj", "attr", "acomp", "auxpass"))


def _is_bare_clause_verb(tree: DependencyTree, position: int, index: int) -> bool:
    """Return whether the word at `position` is a verb of belief before a clause with no *that*, which has `index`."""
    return (
        tree.forms[position] in _BARE_CLAUSE_VERBS
        and tree.forms[position - 1] not in ("a", "an", "the", "of", "to", "and", "or", ",")
        and tree.words[position + 1].tag[:2] in ("NN", "DT", "JJ", "PR")
        and tree.count_finite_verbs(position + 1, index + 3) > 0
    )


def _classify_governor(tree: DependencyTree, governor: int) -> ClaimStatus:
    """Return the status of a finite clause that is the content of the word `governor`."""
    form, word = tree.forms[governor], tree.words[governor]
    verb = governor
    while not (tree.is_verb(verb) and tree.words[verb].dep != "xcomp") and tree.words[verb].head != NO_HEAD:
        verb = tree.words[verb].head
    subject = tree.get_subject_forms(verb) if tree.is_verb(governor) else []
    modifiers = tree.get_child_forms(governor, "amod", "advmod", "det", "compound")
    is_negated = (
        tree.find_negator(governor) is not None
        or tree.find_negator(verb) is not None
        or tree.forms[governor - 1] in _SCARCITY_WORDS
        or not _SCARCITY_WORDS.isdisjoint(modifiers)
        or (verb != governor and (tree.forms[verb] in _NEGATING_PREDICATES or "yet" in tree.forms[verb:governor]))
    )
    if form in _CERTAINTY_NOUNS and is_negated:
        return _ASSERTED
    is_discredited = not (_FALSITY_WORDS | stance.ERA_WORDS).isdisjoint(
        [*subject, *modifiers]
    ) or not _ERROR_ADVERBS.isdisjoint(modifiers)
    if form in _FALSITY_WORDS or is_discredited:
        return ClaimStatus("denied")
    if (
        form in _FACTIVE_WORDS
        and not (is_negated and form == "known")
        and not (is_negated and subject in (["we"], ["nobody"], ["no", "one"]))
    ):
        return _ASSERTED
    if is_negated:
        return ClaimStatus("denied")
    if form in VOUCHING_WORDS:
        is_hearsay = verb != governor and tree.forms[verb] in stance.DISTANCING_VERBS
        is_lay = (
            form.startswith(("prov", "show", "reveal"))
            and not stance.LAY_SOURCES.isdisjoint(subject)
            and not stance.is_authority(subject)
            and {"people", "patients", "children"}.isdisjoint(subject)
        )
        return ClaimStatus("reported") if is_hearsay or is_lay else _ASSERTED
    if form in _SUPPOSITION_VERBS and not subject:
        return ClaimStatus("supposed")
    if form in _POSSIBILITY_WORDS:
        return ClaimStatus(hedge=form, is_doubted=True)
    if form in stance.DOUBT_VERBS and word.tag.startswith("VB"):
        if (
            tree.is_past(governor)
            or "used" in tree.forms[verb:governor]
            or not stance.PAST_ADVERBS.isdisjoint([*modifiers])
            or "long" in modifiers
        ):
            return ClaimStatus("historical")
        is_impersonal = subject == ["it"] and {"widely", "commonly", "often", "popularly", "sometimes"}.isdisjoint(
            modifiers
        )
        is_inference = form.startswith("suggest") and stance.LAY_SOURCES.isdisjoint(subject[:2])
        if is_impersonal or is_inference or stance.is_authority(subject):
            return ClaimStatus(hedge=form, is_doubted=True)
    elif form in stance.SPEECH_VERBS and word.tag.startswith("VB"):
        is_outdated = (
            not stance.PAST_ADVERBS.isdisjoint(modifiers)
            or "used" in tree.forms[verb:governor]
            or tree.has_past_time(verb)
            or form in ("taught", "wrote", "told")
        )
        if (stance.is_authority(subject) or (form == "estimated" and subject == ["it"])) and not is_outdated:
            return _ASSERTED
    return ClaimStatus("reported")


def classify_predicate(tree: DependencyTree, governor: int, dependent: int) -> ClaimStatus:
    """Return the status that `governor` gives to its `dependent` in `tree`, which is not a finite clause."""
    form, dep = tree.forms[governor], tree.words[dependent].dep
    if form not in _STANCE_PREDICATES:
        return _ASSERTED
    preposition = tree.forms[dependent] if dep in ("prep", "agent") else ""
    is_infinitive = dep in ("xcomp", "oprd", "ccomp") or (
        dep in ("advcl", "acl") and "to" in tree.get_child_forms(dependent, "aux")
    )
    if form in stance.MYTH_NOUNS and dep != "det":
        return ClaimStatus("denied")
    if is_infinitive:
        is_habitual_past = (
            form == "used"
            and tree.forms[governor + 1] == "to"
            and tree.words[governor].dep != "acl"
            and not tree.get_children(governor, "auxpass")
            and bool(tree.get_children(governor, "nsubj"))
        )
        if is_habitual_past:
            return ClaimStatus("historical")
        if form in _NEGATING_PREDICATES:
            return ClaimStatus("denied", is_negated=True)
        if form in stance.DOUBT_VERBS:
            is_popular = not {"popularly", "long", "traditionally"}.isdisjoint(tree.get_child_forms(governor, "advmod"))
            return ClaimStatus("reported") if is_popular else ClaimStatus(hedge=form, is_doubted=True)
        if (
            form == "said"
            or (form in stance.DISTANCING_VERBS and not form.startswith(("maintain", "promising")))
            or (form in _PROMOTION_VERBS and form.endswith(("ed", "sold")))
        ):
            return ClaimStatus("reported")
        if form == "unlikely":
            return ClaimStatus("denied")
    if not tree.is_verb(governor):
        is_unsupported = form in ("evidence", "proof") and not _SCARCITY_WORDS.isdisjoint(
            tree.get_child_forms(governor, "amod", "det")
        )
        return ClaimStatus("denied") if is_unsupported else _ASSERTED
    if form in _PROMOTION_VERBS and (preposition == "as" or (preposition == "for" and form.endswith("ed"))):
        return ClaimStatus("reported")
    if form.startswith("blam") or (form in _CONFUSION_VERBS and preposition in ("for", "with", "as")):
        return ClaimStatus("reported")
    if form in _INQUIRY_VERBS and (preposition == "as" or "being" in tree.get_child_forms(governor, "auxpass")):
        return ClaimStatus("asked")
    is_ruled_out = form.startswith("rul") and "out" in tree.get_child_forms(governor, "prt")
    is_refuted = form in stance.FALSITY_WORDS and form.startswith(_REFUTING_STEMS)
    return ClaimStatus("denied") if is_ruled_out or is_refuted else _ASSERTED

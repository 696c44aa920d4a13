"""Clauses implied by nominalizations: *a narrowing of the arteries* says that the arteries narrow.

Only a noun that is itself asserted counts, so *prevents narrowing of the arteries* implies no clause.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from termloom.grammar.constraints.admissibility import load_admissibility
from termloom.lexicon.table import load_lexicon
from termloom.nlp.normalization import normalize_label
from termloom.nlp.patterns import build_word_set
from termloom.terminology.claims.modality import IMPAIRMENT_MODIFIERS, combine_modalities
from termloom.terminology.identity.semantic_groups import get_semantic_group
from termloom.terminology.okr import DEFINITE, RELATIVE, TERM_REFERENCE, Modality, OkrArc, OkrPhrase

_ASSERTED_ROLE_BY_VERB = {"characterize": "ag", "mark": "ag", "cause": "th", "involve": "th", "feature": "th"}
_ROLES_BY_PARTICIPLE = dict.fromkeys(
    ("producing", "secreting", "containing", "carrying", "causing", "fighting", "forming"), ("ag", "th", "")
) | {"filled": ("th", "with", "with")}
"""For the participle of a compound adjective: the role of the term, and the role and preposition of the first noun."""
_NOMINALIZATION_SUFFIXES = ("ing", "ion", "ment", "age", "al", "ure", "th", "loss", "sis", "down", "up")
_NON_EVENT_NOUNS = build_word_set(
    "condition variation function action reaction position portion section feeling lining covering coating"
)


def iter_nominalization_clauses(
    noun: OkrPhrase, modality: Modality = DEFINITE, *, is_genus: bool = False
) -> Iterator[OkrPhrase]:
    """Yield a clause with `modality` for each object of `noun`, if `noun` is a nominalization.

    If `noun` `is_genus` and names an action, as in *the removal of the foreskin*, the term is the agent.
    """
    lexicon = load_lexicon()
    is_derived = noun.kind == "concept" and noun.word.endswith(_NOMINALIZATION_SUFFIXES)
    verb = lexicon.verb_of(noun.word) if is_derived else noun.word * (noun.word == "use")
    if not verb or noun.word in _NON_EVENT_NOUNS or modality.negated or noun.classes[:1] == ("Lesion",):
        return
    if any(arc.filler.word in IMPAIRMENT_MODIFIERS for arc in noun.arcs):
        return
    classes = lexicon.classes(verb, "verb")
    is_action = is_genus and (noun.word == "use" or noun.classes[:1] == ("Procedure",))
    agent = (OkrArc("ag", TERM_REFERENCE),) * is_action
    for arc in filter(_is_object, noun.arcs):
        if not load_admissibility().find_violation(classes, "th", arc.filler.classes):
            clause_modality = combine_modalities(modality, arc.modality or DEFINITE)
            arcs = (*agent, OkrArc("th", arc.filler, arc.offset))
            yield OkrPhrase("verb", verb, verb, classes, verb, noun.text or noun.label, arcs, (), clause_modality)


def iter_asserted_clauses(arc: OkrArc) -> Iterator[OkrPhrase]:
    """Yield the clauses of the nominalizations that `arc`, a statement of the term, asserts."""
    clause = arc.filler
    if arc.role == RELATIVE and clause.modality and any(argument.filler.kind == "term" for argument in clause.arcs):
        for argument in clause.arcs:
            if argument.role in (_ASSERTED_ROLE_BY_VERB.get(clause.key), "result"):
                yield from iter_nominalization_clauses(argument.filler, replace(clause.modality, alternative=""))


def iter_participle_clauses(arc: OkrArc) -> Iterator[OkrPhrase]:
    """Yield the clause that the modifier `arc` of the term abbreviates: *insulin-producing*, *fluid-filled*."""
    noun, _, participle = arc.filler.word.partition("-")
    if arc.filler.kind != "quality" or arc.filler.arcs or participle not in _ROLES_BY_PARTICIPLE:
        return
    lexicon, (term_role, role, preposition) = load_lexicon(), _ROLES_BY_PARTICIPLE[participle]
    verb = lexicon.lemma(participle, "VBG" if term_role == "ag" else "VBN")
    filler = OkrPhrase("concept", normalize_label(noun), noun, lexicon.classes(noun, "noun"))
    classes = lexicon.classes(verb, "verb")
    if filler.key and noun != "non" and not load_admissibility().find_violation(classes, role, filler.classes):
        arcs = (OkrArc(term_role, TERM_REFERENCE), OkrArc(role, filler, arc.offset, preposition))
        yield OkrPhrase("verb", verb, verb, classes, verb, arc.filler.word, arcs, (), arc.modality or DEFINITE)


def _is_object(arc: OkrArc) -> bool:
    if arc.role != "of" or arc.filler.kind != "concept" or (arc.modality and arc.modality.negated):
        return False
    return arc.preposition == "of" or any(get_semantic_group(name) == "body" for name in arc.filler.classes[:1])

"""The relations of claims, independent of wording: *results from* and *caused by* express the same one.

A slot is the position of an argument in a statement: `ag`, `th`, `cause`, a preposition or another role. The term of
a link, which has no verb, is in the slot `subject`. `StatementRef.roles` is `TERM_SLOT:VALUE_SLOT`.
"""

from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

from termloom.terminology.decisions import StatementRef
from termloom.terminology.names import name_key

LINK_SLOT = "subject"
_CORE_SLOTS = ("ag", "th")


class _Frame(NamedTuple):
    """Space-separated `predicates` (verbs or link roles) with two arguments, in `first_slots` and `second_slots`.

    `relations` hold from the first argument to the second, and `inverse_relations` from the second to the first.
    Both use the relation names of facts where there is one. `*` is any slot, and `_` a space in a predicate.
    """

    predicates: str
    first_slots: str
    second_slots: str
    relations: str
    inverse_relations: str = ""


_CAUSE, _EFFECT = "cause gene", "symptom complication"
_INSIDE = "in inside within on throughout"
_FRAMES = (
    _Frame("cause induce trigger produce provoke bring_on bring_about", "th", "ag cause", _CAUSE, _EFFECT),
    _Frame("result stem arise come", "th ag", "from cause", _CAUSE, _EFFECT),
    _Frame("occur develop happen be", "th ag", "cause", _CAUSE, _EFFECT),
    _Frame("cause", LINK_SLOT, "*", _CAUSE, _EFFECT),
    _Frame("result", "th ag", "in", _EFFECT, _CAUSE),
    _Frame("lead", "th ag", "to", _EFFECT, _CAUSE),
    _Frame("characterize characterise mark accompany", "th", "ag", "symptom"),
    _Frame("present", "th ag", "with", "symptom"),
    _Frame("with", LINK_SLOT, "*", "symptom"),
    _Frame("treat cure relieve manage", "th", "ag with", "treatment", "treats"),
    _Frame("prevent", "th", "ag with", "prevention", "prevents"),
    _Frame("diagnose detect", "th", "ag with", "test", "diagnoses"),
    _Frame("predispose", "to", "ag th", "risk_factor", "predisposes"),
    _Frame("loc", LINK_SLOT, _INSIDE, "site"),
    _Frame("of", LINK_SLOT, "of", "site"),
    _Frame("occur develop form begin start arise grow locate find", "th", _INSIDE, "site"),
    _Frame("affect", "ag", "th", "site"),
    _Frame("spread transmit", "th", "ag by through", "transmission", "transmits"),
    _Frame("consist compose make make_up", "th ag", "of", "constituent"),
)
_INVERSE_BY_FACT_RELATION = {
    "cause": ("cause", "ag:th"),
    "gene": ("cause", "ag:th"),
    "symptom": ("cause", "th:ag"),
    "complication": ("cause", "th:ag"),
    "treatment": ("treat", "ag:th"),
    "prevention": ("prevent", "ag:th"),
    "test": ("diagnose", "ag:th"),
}
_FACT_ONLY_RELATIONS = frozenset("gene symptom complication treatment prevention risk_factor test site".split())
_CAUSED_BY_ROLES = "th:ag"
"""The roles of a `cause` fact. Without roles, `cause` is also the verb, with the term as either argument."""
_FUNCTION_WORDS = frozenset("a an the of in on to for with your their its".split())


def get_slot(role: str, preposition: str) -> str:
    """Return the slot of a clause's argument with `role` and `preposition`."""
    return role if role in (*_CORE_SLOTS, "cause") else preposition or role


def is_fact_ref(target: StatementRef) -> bool:
    """Return whether `target` names a fact, as opposed to a verb or role of a definition's statement."""
    return not target.roles and target.relation in _FACT_ONLY_RELATIONS


@cache
def find_relations(predicate: str, roles: str) -> frozenset[str]:
    """Return the relations that `predicate` expresses with `roles`, or with any roles if `roles` is empty."""
    term_slot, _, value_slot = roles.partition(":")
    relations: list[str] = []
    for frame in _FRAMES:
        if predicate.replace(" ", "_") in frame.predicates.split():
            if not roles or _matches_frame(frame, term_slot, value_slot):
                relations += frame.relations.split()
            if not roles or _matches_frame(frame, value_slot, term_slot):
                relations += frame.inverse_relations.split()
    return frozenset(relations)


def _matches_frame(frame: _Frame, first_slot: str, second_slot: str) -> bool:
    return first_slot in frame.first_slots.split() and not {second_slot, "*"}.isdisjoint(frame.second_slots.split())


def find_target_relations(target: StatementRef) -> frozenset[str]:
    """Return the relations that `target` names. Without a value or roles, it names only its literal predicate."""
    if is_fact_ref(target):
        return frozenset({target.relation})
    return find_relations(target.relation.casefold(), target.roles) if target.value or target.roles else frozenset()


def build_fact_ref(term: str, relation: str, value: str, negated: bool) -> StatementRef:
    """Return the reference to the fact that `term` has `relation` to `value`, or to its denial if `negated`."""
    return StatementRef(term, relation, value, negated, roles=_CAUSED_BY_ROLES * (relation == "cause"))


def matches_fact_relation(target: StatementRef, relation: str, *, is_accepted: bool) -> bool:
    """Return whether a decision on `target` is about facts with `relation`. Unless `is_accepted`, any wording is."""
    if target.digest and (is_accepted or not target.roles):  # It is about one wording of a definition's statement.
        return False
    is_literal = target.relation == relation and target.roles in ("", _CAUSED_BY_ROLES)
    return is_literal or (not is_accepted and relation in find_target_relations(target))


def split_words(text: str) -> set[str]:
    """Return the lookup keys of the content words in `text`."""
    return {name_key(word) for word in name_key(text).split() if word not in _FUNCTION_WORDS}


def build_exact_ref(
    term: str, predicate: str, term_slot: str, arguments: Sequence[tuple[str, Sequence[str]]], *, negated: bool
) -> StatementRef:
    """Return the reference to the statement of `term`, in `term_slot`, with `predicate` and the polarity `negated`.

    `arguments` has each other argument's slot and the names of its words, the head first.
    """
    ordered = sorted(arguments, key=lambda argument: (argument[0] not in _CORE_SLOTS, argument[0], tuple(argument[1])))
    value_slot, (value, *_) = ordered[0] if ordered else ("", [""])
    qualifiers = set(chain.from_iterable(names for _, names in ordered)) - {value}
    return StatementRef(term, predicate, value, negated, "", f"{term_slot}:{value_slot}", tuple(sorted(qualifiers)))


def covers_claim(target: StatementRef, other: StatementRef) -> bool:
    """Return whether `target` names every statement that `other` names, if both are of the same term."""
    is_literal = target.relation == other.relation and target.roles in ("", other.roles)
    return (
        (is_literal or not find_target_relations(target).isdisjoint(find_target_relations(other)))
        and name_key(target.value) in ("", name_key(other.value))
        and (target.negated is None or other.negated is None or target.negated == other.negated)
        and set(map(name_key, target.qualifiers)) <= set(map(name_key, other.qualifiers))
    )


def invert_ref(target: StatementRef, term: str) -> StatementRef | None:
    """Return the claim `target` of `term` as a statement of its value: *X is caused by Y* as *Y causes X*.

    Return None if the claim does not relate the term to the unmodified value.
    """
    if not target.value or target.qualifiers or target.digest or target.relation == "isa":
        return None
    term_slot, _, value_slot = target.roles.partition(":")
    if is_fact_ref(target) or (term_slot == LINK_SLOT and target.relation == "cause"):
        inverse = _INVERSE_BY_FACT_RELATION.get(target.relation)
    elif not target.roles:
        inverse = (target.relation, "") if find_target_relations(target) else None
    else:
        inverse = (target.relation, f"{value_slot}:{term_slot}") if term_slot not in ("", LINK_SLOT) else None
    return inverse and StatementRef(target.value, inverse[0], term, target.negated, roles=inverse[1])

"""The names by which articles and decisions can refer to a seed concept without defining it."""

from collections.abc import Iterable, Iterator, Mapping
from urllib.parse import unquote

from termloom.nlp.normalization import normalize_label
from termloom.terminology.decisions import Accept, Decision, DefinitionRef, KeepApart, Link, Merge, Move, Reject
from termloom.terminology.facts.name_forms import list_head_keys, to_compound_key
from termloom.terminology.facts.usage import NameUsage
from termloom.terminology.identity.concepts import LinkedConcept


def collect_mentions(concepts: Iterable[LinkedConcept], usage: Mapping[str, NameUsage]) -> dict[str, tuple[str, ...]]:
    """Return the key of each noun phrase in the definitions of `concepts` and in the fact `usage`, with its classes."""
    mentions: dict[str, tuple[str, ...]] = {}
    for key, name_usage in usage.items():
        for mention in (key, to_compound_key(key), *list_head_keys(key, name_usage.head)):
            mentions.setdefault(mention, usage.get(mention, name_usage).classes)
    phrases = [
        claim.arc.filler
        for concept in concepts
        for _, definition in concept.definitions
        for claim in definition.decode_claims()
        if not claim.doubt
    ]
    while phrases:
        phrase = phrases.pop()
        phrases += [arc.filler for arc in phrase.arcs]
        for key in phrase.get_name_keys() if phrase.kind == "concept" else ():
            mentions.setdefault(key, phrase.classes)
    return mentions


def collect_decision_keys(decisions: Iterable[Decision]) -> set[str]:
    """Return the name keys of the terms that `decisions` refer to, by label or by id."""
    return {normalize_label(unquote(name)) for decision in decisions for name in _iter_term_names(decision)}


def _iter_term_names(decision: Decision) -> Iterator[str]:
    match decision:
        case Accept(target) | Reject(target) if not isinstance(target, DefinitionRef):
            yield target.term
        case Merge(term, other) | Link(term, other) | KeepApart(term, other):
            yield from (term, other)
        case Move(term, parents):
            yield from (term, *parents)
        case _ if hasattr(decision, "term"):
            yield decision.term

"""Matching of a `StatementRef` against the claims of one term.

A rejection covers every wording of its claim, and every claim that implies it: *results from a rare virus* goes with
*caused by a virus*. An acceptance covers only statements with its own predicate.
"""

from collections.abc import Iterator

from termloom.nlp.normalization import normalize_label
from termloom.terminology.decisions import StatementRef
from termloom.terminology.drafts import compute_digest
from termloom.terminology.identity.concepts import LinkedConcept, StatementDecision
from termloom.terminology.identity.index_view import IndexView
from termloom.terminology.names import name_key
from termloom.terminology.okr import RELATIVE, OkrArc, OkrPhrase
from termloom.terminology.review.claim_relations import (
    LINK_SLOT,
    build_exact_ref,
    find_relations,
    find_target_relations,
    get_slot,
    is_fact_ref,
    split_words,
)
from termloom.terminology.verbalization.arcs import verbalize_arc


class ClaimMatcher:
    """Matcher for the claims of `term`. `view` resolves names to concepts, so synonyms match."""

    def __init__(self, view: IndexView, term: LinkedConcept) -> None:
        self._view, self._term = view, term

    def build_ref(self, arc: OkrArc) -> StatementRef:
        """Return the reference that identifies the claim `arc`."""
        predicate, term_slot, arguments = self._split_arc(arc, as_clause=arc.role == RELATIVE)
        return build_exact_ref(
            self._term.id if self._term.sense else self._term.label.text,
            predicate,
            term_slot,
            [
                (slot, [filler.label or filler.word] if predicate == "isa" else self._list_words(filler))
                for slot, filler in arguments
            ],
            negated=arc.effective_modality.negated,
        )

    def matches_arc(self, decision: StatementDecision, arc: OkrArc) -> bool:
        """Return whether `decision` covers the claim or nested clause `arc`."""
        return (arc.filler.kind == "verb" and self._matches_form(decision, arc, as_clause=True)) or (
            arc.role != RELATIVE and self._matches_form(decision, arc, as_clause=False)
        )

    def _matches_form(self, decision: StatementDecision, arc: OkrArc, *, as_clause: bool) -> bool:
        """Return whether `decision` covers the link `arc` or, with `as_clause`, the clause that is its filler."""
        target = decision.target
        if target.negated not in (None, ((as_clause and arc.filler.modality) or arc.effective_modality).negated):
            return False
        predicate, term_slot, arguments = self._split_arc(arc, as_clause=as_clause)
        is_literal = target.relation.casefold() in (predicate.casefold(), arc.filler.key * as_clause)
        if target.digest and (decision.accepted or not target.roles):
            return is_literal and target.digest == compute_text_digest(verbalize_arc(arc))
        if not target.value and not target.roles:
            return is_literal
        if not target.value and is_literal and target.roles == f"{term_slot}:":
            return True
        relations = frozenset[str]() if decision.accepted else find_target_relations(target)
        is_strict = decision.is_inverse or (is_fact_ref(target) and not is_literal)
        for slot, filler in arguments:
            roles = f"{term_slot}:{slot}"
            has_relation = (is_literal and target.roles in ("", roles)) or not relations.isdisjoint(
                find_relations(predicate, roles)
            )
            if has_relation and (not target.value or self._matches_name(target.value, filler, is_strict=is_strict)):
                phrases = [phrase for _, argument in arguments for phrase in iter_phrases(argument)]
                return all(any(self._matches_name(name, phrase) for phrase in phrases) for name in target.qualifiers)
        return False

    @staticmethod
    def _split_arc(arc: OkrArc, *, as_clause: bool) -> tuple[str, str, list[tuple[str, OkrPhrase]]]:
        """Return the predicate of `arc`, the slot of the term or "", and the slot and filler of each other argument."""
        if not as_clause:
            return arc.role, LINK_SLOT, [(arc.preposition or "object", arc.filler)]
        term_slots, arguments = [], []
        for argument in arc.filler.arcs:
            slot, filler = get_slot(argument.role, argument.preposition), argument.filler
            if filler.kind == "term":
                term_slots.append(slot)
            elif filler.word:
                arguments.append((slot, filler))
        return arc.filler.word, min(term_slots, default=""), arguments

    def _matches_name(self, name: str, phrase: OkrPhrase, *, is_strict: bool = False) -> bool:
        """Return whether `phrase` denotes `name` or, unless `is_strict`, a more specific kind of it."""
        lookup_key, concept = name_key(name), self._find_concept(name)
        if lookup_key == name_key(phrase.label or phrase.word):
            return True
        keys = (normalize_label(phrase.label or phrase.word),) if is_strict else phrase.get_name_keys()
        if concept and phrase.kind == "concept" and concept in map(self._view.get_concept, keys):
            return True
        words, phrase_words = split_words(name), split_words(" ".join(self._list_words(phrase)))
        if is_strict:
            return words == phrase_words
        return lookup_key == name_key(phrase.word) or (split_words(phrase.word) <= words <= phrase_words)

    def _find_concept(self, name: str) -> LinkedConcept | None:
        return self._view.get_concept(normalize_label(name))

    @staticmethod
    def _list_words(phrase: OkrPhrase) -> list[str]:
        return [item.word for item in iter_phrases(phrase) if item.word]


def iter_phrases(phrase: OkrPhrase) -> Iterator[OkrPhrase]:
    """Yield `phrase`, then all phrases nested in it."""
    yield phrase
    for arc in phrase.arcs:
        yield from iter_phrases(arc.filler)


def compute_text_digest(text: str) -> str:
    """Return the digest of a statement's displayed `text`, which distinguishes it from similar statements."""
    return compute_digest(text.casefold())[:8]

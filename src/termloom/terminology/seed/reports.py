"""The seed's part of the link report: doubtful matches as candidates, and conflicts as contradictions."""

from collections.abc import Iterator, Mapping

from termloom.core.hierarchy import find_reachable
from termloom.terminology.decisions import SEED_RELATION, Reject, StatementRef
from termloom.terminology.drafts import compute_digest
from termloom.terminology.identity.concepts import ConceptIndex, LinkedConcept, SourcedName
from termloom.terminology.names import name_key
from termloom.terminology.results import Candidate, Contradiction, Side
from termloom.terminology.seed.matching import SeedMatch
from termloom.terminology.seed.vocabulary import Seed

_SYNONYM_RELATION = "synonym"


def build_candidate(seed: Seed, concept: LinkedConcept, match: SeedMatch) -> Candidate:
    """Return the candidate that asks whether `concept` is the concept of `seed` in the doubtful `match`."""
    source = seed[match.seed_id].source
    target = StatementRef(concept.id, SEED_RELATION, source.id, digest=compute_digest(f"{concept.id} {source.id}"))
    sources = [(document.id, item.quote.text) for document, item in concept.definitions]
    sources += [(document.id, name.quote.text) for document, name in concept.namings]
    document, sentence = sources[0] if sources else (seed.name, source.definition or source.label)
    text = f"is the seed's {source.label!r}" + f" ({source.id})" * (source.id != source.label)
    return Candidate(target, concept.label.text, text, match.doubt, round(match.confidence, 2), document, sentence)


class ConflictFinder:
    """Finder of the sentences that disagree with `seed`. `iris` has the IRI of each seed term of `index`, by id.

    Rejecting the sentence's side dismisses a conflict. `applied_positions` has the positions of those decisions.
    """

    def __init__(self, seed: Seed, index: ConceptIndex, iris: Mapping[str, str]) -> None:
        self._seed, self._index, self._iris = seed, index, iris
        self.applied_positions: set[int] = set()

    def iter_parent_conflicts(self, concept: LinkedConcept) -> Iterator[Contradiction]:
        """Yield a conflict for each seed concept that only a definition gives `concept` as an ancestor."""
        if concept.parents is None or not concept.definitions:
            return
        seen = find_reachable([concept], lambda child: child.parents or ())
        parent_labels = " and ".join(repr(parent.label.text) for parent in concept.parents) or "no other concept"
        for document, definition in concept.definitions:
            for genus in () if definition.is_incidental or definition.is_particular else definition.genera:
                named = filter(None, map(self._index.by_name.get, (*genus.names[1:], genus.names[0])))
                parent = next((other for other in named if other.seed_id), None)
                if genus.definite and parent and parent not in seen:
                    seen.add(parent)
                    yield from self._iter_conflict(
                        concept,
                        StatementRef(concept.id, "isa", parent.label.text),
                        (f"is a kind of {parent.label.text}", definition.quote.text, document.id),
                        f"The seed has {concept.label.text!r} under {parent_labels}.",
                    )

    def iter_name_conflicts(
        self, concept: LinkedConcept, naming: SourcedName, other_seed_id: str
    ) -> Iterator[Contradiction]:
        """Yield the conflict of the `naming` that equates `concept` with the different concept `other_seed_id`."""
        (document, name), label = naming, self._seed[other_seed_id].source.label
        yield from self._iter_conflict(
            concept,
            StatementRef(concept.id, _SYNONYM_RELATION, label),
            (f"is also called {label}", name.quote.text, document.id),
            f"The seed has {concept.label.text!r} and {label!r} as two concepts.",
        )

    def _iter_conflict(
        self, concept: LinkedConcept, claim: StatementRef, evidence: tuple[str, str, str], seed_sentence: str
    ) -> Iterator[Contradiction]:
        """Yield the conflict about `claim`, unless it was dismissed. `evidence` is its text, sentence and document."""
        dismissals = {
            decision.position
            for decision in concept.statement_decisions
            if not decision.accepted
            and decision.target.relation == claim.relation
            and name_key(decision.target.value) in ("", name_key(claim.value))
        }
        self.applied_positions |= dismissals
        if not dismissals and (iri := self._iris.get(concept.id)):
            attachment = StatementRef(concept.id, SEED_RELATION, concept.seed_id)
            sides = (
                Side(iri, *evidence, Reject(claim)),
                Side(iri, seed_sentence, seed_sentence, self._seed.name, Reject(attachment)),
            )
            yield Contradiction(concept.label.text, iri, f"{evidence[0]}, but not in the seed", sides)

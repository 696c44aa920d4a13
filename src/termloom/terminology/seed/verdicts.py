"""Reviewers' decisions about which seed concept a term is."""

from collections import defaultdict
from collections.abc import Sequence
from urllib.parse import unquote

from termloom.nlp.normalization import normalize_label
from termloom.targets.identifiers import compress_iri
from termloom.terminology.decisions import SEED_RELATION, Accept, Decision, Map, Reject, StatementRef
from termloom.terminology.identity.concepts import ConceptIndex
from termloom.terminology.names import slug
from termloom.terminology.seed.vocabulary import Seed


class SeedVerdicts:
    """The `decisions` that accept or reject a concept of `seed` for a term of `index`, by term id.

    They are statement decisions with the relation `seed`, and exact mappings. `positions` has the positions of the
    former, by term id.
    """

    def __init__(self, decisions: Sequence[Decision], seed: Seed, index: ConceptIndex) -> None:
        self._verdicts: dict[str, dict[str, bool]] = defaultdict(dict)
        self.positions: dict[str, list[int]] = defaultdict(list)
        for position, decision in enumerate(decisions):
            match decision:
                case Accept(StatementRef() as target) | Reject(StatementRef() as target):
                    if target.relation != SEED_RELATION:
                        continue
                    term, seed_id, is_accepted = target.term, compress_iri(target.value), isinstance(decision, Accept)
                case Map(term, "exact", iri):
                    seed_id, is_accepted = compress_iri(iri), not decision.denied
                case _:
                    continue
            if seed_id in seed:
                concept = index.by_id.get(term) or index.find(term)
                term_id = concept.id if concept else slug(normalize_label(unquote(term)))
                self._verdicts[term_id].pop(seed_id, None)  # The dictionary is in the order of the latest decisions.
                self._verdicts[term_id][seed_id] = is_accepted
                if not isinstance(decision, Map):
                    self.positions[term_id].append(position)

    def get_accepted_id(self, term_id: str) -> str:
        """Return the id of the seed concept that was last accepted for `term_id`, or ""."""
        return next((id for id, is_accepted in reversed(self._verdicts.get(term_id, {}).items()) if is_accepted), "")

    def is_rejected(self, term_id: str, seed_id: str) -> bool:
        """Return whether the concept `seed_id` is rejected for `term_id`."""
        return self._verdicts.get(term_id, {}).get(seed_id) is False

"""Accepting and rejecting mappings. Like all decisions, these are logged, undoable and survive rebuilds."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from termloom.alignment import sssom
from termloom.alignment.records import Mapping, to_mapping
from termloom.api.knowledge_base import KnowledgeBase
from termloom.api.reviews import decide
from termloom.core.errors import TermloomError, UsageError
from termloom.core.files import StrPath
from termloom.storage import term_entries
from termloom.storage.graph_nodes import GraphNode
from termloom.targets.identifiers import compress_code, expand_code, get_code_vocabulary, normalize_iri
from termloom.terminology.decisions import Map, Relation
from termloom.terminology.review.mappings import CHAIN_SEPARATOR, find_rejected_pairs, get_chain_source


class MappingOutcome(Struct, frozen=True):
    """Counts of mappings `accepted`, `rejected` and already `known`, and of proposals `left` undecided.

    `skipped` has the line number and the reason of each row that could not be used.
    """

    accepted: int
    rejected: int
    known: int
    left: int = 0
    skipped: tuple[str, ...] = ()


def mappings(kb: StrPath = "terminology") -> list[Mapping]:
    """Return the accepted and rejected mappings of `kb`, as input for `write_sssom`."""
    with KnowledgeBase(kb) as knowledge_base:
        return [to_mapping(mapped) for mapped in knowledge_base.mappings()]


def decide_mapping(
    term: str,
    concept: str,
    kb: StrPath = "terminology",
    *,
    relation: Relation | None = None,
    reject: bool = False,
    note: str = "",
    wait: float = 0,
) -> MappingOutcome:
    """Accept, or `reject`, the mapping from `term` to `concept` in `kb`, and return the counts.

    `concept` is a CUI, a SNOMED CT id, an OBO CURIE or an IRI; anything else raises `UsageError`. `relation`
    defaults to that of the pair's accepted mapping, or else `exact`. `note` and `wait` are as in `decide`.
    """
    if not (iri := expand_code(concept)):
        raise UsageError(f"{concept!r} is not a CUI, a SNOMED CT id or an OBO CURIE such as DOID:4. Give its IRI.")
    with KnowledgeBase(Path(kb)) as knowledge_base:
        node = _resolve_term(knowledge_base, term)
        current_relation = next(
            (
                candidate
                for candidate in term_entries.MAPPING_RELATIONS
                if iri in node.get_values(f"skos:{candidate}Match")
            ),
            None,
        )
        decision = Map(
            node.id, relation or current_relation or "exact", iri, _get_curie(compress_code(iri), iri), reject
        )
        new_decisions = _filter_new_decisions(knowledge_base, [decision])
    return _apply_decisions(new_decisions, 1, 0, kb, note, wait)


def import_mappings(
    path: str | Path,
    kb: StrPath = "terminology",
    *,
    min_confidence: float | None = None,
    relations: Iterable[Relation] = (),
    note: str = "",
    wait: float = 0,
) -> MappingOutcome:
    """Import the curated rows of the SSSOM file `path` into `kb` atomically, and return the counts.

    Rejections are imported too. With `min_confidence`, proposals that reach it and have one of `relations`
    are also accepted, unless the pair is already decided or the term has a curated exact match in the same
    vocabulary. A code from the xrefs of an accepted exact match is accepted with it, if it is the only code of its
    vocabulary there. An unedited row in which `align` repeated a decision never overrides the knowledge base.
    An unusable row raises `TermloomError` in a file that termloom wrote, and is skipped in another tool's.
    `note` and `wait` are as in `decide`.
    """
    skipped: dict[int, str] = {}
    rows = [row for row in sssom.read_rows(Path(path), skipped) if row.mapping.object]
    allowed_relations = set(relations) or set(term_entries.MAPPING_RELATIONS)
    with KnowledgeBase(Path(kb)) as knowledge_base:
        existing = _get_active_decisions(knowledge_base)
        decided_pairs = {(entry.term, entry.object) for entry in existing}
        curated, confident, known_count = [], [], 0
        for row in rows:
            if row.is_curated:
                if not (decision := _convert_row_to_decision(knowledge_base, row, path, skipped)):
                    continue
                if (
                    row.untouched and (decision.term, decision.object) in decided_pairs
                ):  # the file may predate the decision
                    known_count += 1
                else:
                    curated.append(decision)
        decided_pairs |= {(entry.term, entry.object) for entry in curated}
        replaced = {_get_mapping_key(entry) for entry in curated}
        decided = [entry for entry in existing if _get_mapping_key(entry) not in replaced] + curated
        exact_pairs = _get_exact_pairs(decided)
        exactly_matched = {
            _get_vocabulary_key(entry) for entry in decided if entry.relation == "exact" and not entry.denied
        }
        code_counts = Counter(map(_get_xref_key, rows))
        for row in sorted(rows, key=lambda row: bool(row.xref_source_id)):
            mapping = row.mapping
            if row.is_curated or min_confidence is None or mapping.relation not in allowed_relations:
                continue
            is_confident = (mapping.confidence or 0) >= min_confidence
            if is_confident or (row.xref_source_id and code_counts[_get_xref_key(row)] == 1):
                if not (decision := _convert_row_to_decision(knowledge_base, row, path, skipped)):
                    continue
                if not is_confident and (decision.term, row.xref_source_id) not in exact_pairs:
                    continue
                if (decision.term, decision.object) in decided_pairs or _get_vocabulary_key(
                    decision
                ) in exactly_matched:
                    known_count += 1
                else:
                    confident.append(decision)
                    exact_pairs |= _get_exact_pairs([decision])
        rejected_pairs = find_rejected_pairs(decided)
        selected = [
            entry for entry in confident + curated if (entry.term, get_chain_source(entry)) not in rejected_pairs
        ]
        new_decisions = _filter_new_decisions(knowledge_base, sorted(selected, key=lambda entry: entry.denied))
    total = len(curated) + len(confident) + known_count
    outcome = _apply_decisions(
        new_decisions, total, sum(row.line not in skipped for row in rows) - total, kb, note, wait
    )
    return replace(outcome, skipped=tuple(f"line {line}: {reason}" for line, reason in sorted(skipped.items())))


def _get_active_decisions(knowledge_base: KnowledgeBase) -> list[Map]:
    return [
        replace(mapped.decision, term=GraphNode(knowledge_base.graph, mapped.iri).id)
        for mapped in knowledge_base.mappings()
    ]


def _get_mapping_key(decision: Map) -> tuple[str, str, str]:
    return decision.term, decision.object, decision.relation


def _get_vocabulary_key(decision: Map) -> tuple[str, str]:
    """Return the term of `decision` and the vocabulary prefix of its object."""
    return decision.term, get_code_vocabulary(decision.object)


def _get_xref_key(row: sssom.SssomRow) -> tuple[str, str, str]:
    """Return the term of `row`, the concept that its code came through, and the code's vocabulary."""
    return row.mapping.subject, row.mapping.xref_source_id, get_code_vocabulary(row.mapping.object)


def _get_exact_pairs(decisions: Iterable[Map]) -> set[tuple[str, str]]:
    """Return the term with the id, and with the IRI, of each exact match that `decisions` accept."""
    accepted = (decision for decision in decisions if decision.relation == "exact" and not decision.denied)
    return {(decision.term, name) for decision in accepted for name in (decision.id, decision.object)}


def _get_curie(id: str, iri: str) -> str:
    return "" if id == iri else id


def _convert_row_to_decision(
    knowledge_base: KnowledgeBase, row: sssom.SssomRow, path: str | Path, skipped: dict[int, str]
) -> Map | None:
    """Return the decision for `row`. If another tool's row names no single term, add it to `skipped` instead."""
    mapping = row.curated_mapping
    node = GraphNode(knowledge_base.graph, mapping.subject) if mapping.subject else None
    try:
        if not (node and node.has_type("skos:Concept")):
            node = _resolve_term(knowledge_base, mapping.subject_label or mapping.subject)
    except TermloomError as error:
        if row.from_termloom:
            raise TermloomError(f"{path}: line {row.line}: {error}") from error
        skipped[row.line] = str(error)
        return None

    iri = normalize_iri(mapping.object)
    id = _get_curie(compress_code(iri), iri) or mapping.object_id
    justification = mapping.justification + (row.xref_source_id and CHAIN_SEPARATOR + row.xref_source_id)
    return Map(node.id, mapping.relation, iri, id, mapping.denied, justification, mapping.confidence)


def _resolve_term(knowledge_base: KnowledgeBase, name: str) -> GraphNode:
    matches = term_entries.find_concepts(knowledge_base.graph, name, knowledge_base.prefixes["concept"])
    matches = [node for node in matches if node.has_type("skos:Concept")]
    if not matches:
        raise term_entries.UnknownTermError(name, knowledge_base.graph)
    if len(matches) > 1:
        raise TermloomError(
            f"{name!r} names several terms. Give one of: {', '.join(f'concept:{n.id}' for n in matches)}."
        )
    return matches[0]


def _filter_new_decisions(knowledge_base: KnowledgeBase, decisions: list[Map]) -> list[Map]:
    """Return the `decisions` that are not already in effect, so that importing a file is idempotent."""

    def get_signature(decision: Map) -> tuple[object, ...]:
        return _get_mapping_key(decision), decision.denied, get_chain_source(decision)

    active_signatures = set(map(get_signature, _get_active_decisions(knowledge_base)))
    return [decision for decision in dict.fromkeys(decisions) if get_signature(decision) not in active_signatures]


def _apply_decisions(
    decisions: list[Map], total: int, undecided_count: int, kb: StrPath, note: str, wait: float
) -> MappingOutcome:
    if decisions:
        decide(decisions, kb, note=note, wait=wait)
    denied_count = sum(decision.denied for decision in decisions)
    return MappingOutcome(len(decisions) - denied_count, denied_count, total - len(decisions), undecided_count)

"""Linking of the facts of one term: decisions, merging, candidates and contradictions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from termloom.terminology.decisions import Reject, StatementRef
from termloom.terminology.drafts import DocumentDraft
from termloom.terminology.facts.drafts import SubjectFacts
from termloom.terminology.facts.merging import MergedFact, SourcedFact, mark_contradictions, merge_evidence
from termloom.terminology.facts.resolver import ResolvedName
from termloom.terminology.facts.support import find_candidate_reasons, select_confident
from termloom.terminology.facts.writer import FactWriter
from termloom.terminology.hierarchy.evidence import FactEvidence
from termloom.terminology.hierarchy.fact_evidence import collect_fact_evidence
from termloom.terminology.identity.concepts import LinkedConcept
from termloom.terminology.names import name_key
from termloom.terminology.results import Candidate, Contradiction, PackedCandidates, Side
from termloom.terminology.review.claim_relations import build_fact_ref, is_fact_ref, matches_fact_relation, split_words


class FactDecision(Struct, frozen=True, gc=False):
    """A decision on the facts of a term, at `position` in the log. `value` is what `target.value` resolves to."""

    position: int
    target: StatementRef
    is_accepted: bool
    value: ResolvedName | None
    is_inverse: bool = False


class Subject(Struct, gc=False):
    """A `term` with the `sources` of its facts, the documents that are about it, and its `decisions` in order.

    `fingerprint` hashes these and the values of its facts.
    """

    term: LinkedConcept
    sources: list[tuple[DocumentDraft, SubjectFacts]] = []
    topic_documents: list[DocumentDraft] = []
    decisions: list[FactDecision] = []
    fingerprint: int = 0


class SubjectLinkResult(Struct, frozen=True, array_like=True, gc=False):
    """The result of linking a subject whose inputs have `fingerprint`. `applied` has indexes into its decisions."""

    fingerprint: int
    mentioned_ids: tuple[str, ...]
    applied: tuple[int, ...]
    candidates: PackedCandidates
    contradictions: tuple[Contradiction, ...]
    fact_count: int
    hierarchy_evidence: FactEvidence


def link_subjects(
    subjects: Sequence[Subject], resolved_names: Mapping[str, ResolvedName], base: str
) -> list[tuple[SubjectLinkResult, list[str]]]:
    """Return the link result of each of `subjects`, and its N-Triples lines under the IRI `base`.

    `resolved_names` has the value of each name key.
    """
    return [_link_subject(subject, resolved_names, base) for subject in subjects]


def _link_subject(
    subject: Subject, resolved_names: Mapping[str, ResolvedName], base: str
) -> tuple[SubjectLinkResult, list[str]]:
    groups: dict[tuple[str, ResolvedName, bool], list[SourcedFact]] = defaultdict(list)
    for document, subject_facts in subject.sources:
        for draft in subject_facts.decode_facts():
            value = resolved_names[draft.value_key]
            if value.concept is not subject.term or value.instance_key:
                groups[draft.fact.relation, value, draft.fact.status == "negated"].append((document, draft))
    facts, candidates, applied = [], [], set[int]()
    topic_ids = {document.id for document in subject.topic_documents}
    reasons = find_candidate_reasons(list(groups.values()), len(subject.sources), topic_ids)
    for ((_, value, _), evidence), reason in zip(groups.items(), reasons, strict=True):
        confident = [] if reason else evidence if len(evidence) == 1 else select_confident(evidence)
        if confident and not subject.decisions:
            facts.append(merge_evidence(value, confident, is_accepted=False))
            continue
        matches = [
            index
            for index, decision in enumerate(subject.decisions)
            if _matches_fact(decision, value, evidence, is_published=bool(confident))
        ]
        applied.update(matches)
        is_accepted = bool(matches) and subject.decisions[matches[-1]].is_accepted
        if matches and not is_accepted:
            continue
        fact = merge_evidence(value, confident or evidence, is_accepted=is_accepted)
        if confident or is_accepted:
            facts.append(fact)
        else:
            candidates.append(_build_candidate(subject.term, fact, reason))
    mark_contradictions(facts)
    writer = FactWriter(base, subject.term, subject.topic_documents)
    writer.write_facts(facts)
    result = SubjectLinkResult(
        subject.fingerprint,
        tuple(writer.mentioned_ids),
        tuple(sorted(applied)),
        PackedCandidates.from_candidates(candidates),
        tuple(_iter_contradictions(subject.term, facts, writer, base)),
        len(facts),
        collect_fact_evidence(subject.term.id, facts, topic_ids, writer.format_fact_iri),
    )
    return result, writer.lines


def _matches_fact(
    decision: FactDecision, value: ResolvedName, evidence: list[SourcedFact], *, is_published: bool
) -> bool:
    """Return whether `decision` is about the fact with `value` and `evidence`, which `is_published` without review.

    The rejection of a concept covers its instances. Only a decision that names a value accepts a candidate.
    """
    target, fact = decision.target, evidence[0][1].fact
    if target.negated not in (None, fact.status == "negated"):
        return False
    if not matches_fact_relation(target, fact.relation, is_accepted=decision.is_accepted):
        return False
    if target.qualifiers or (target.value and not decision.is_accepted and not is_fact_ref(target)):
        # A definition's statement is named by its head and its other words, whichever concept they resolve to.
        words = split_words(" ".join((target.value, *target.qualifiers)))
        if any(
            words <= split_words(draft.wording)
            and (target.qualifiers or name_key(draft.fact.value_head) in words)
            and not decision.is_inverse
            for _, draft in evidence
        ):
            return True
        if target.qualifiers:
            return words <= split_words(value.instance_label or value.concept.label.text)
    if not target.value:
        return not decision.is_accepted or is_published
    if decision.value is None:
        return any(name_key(draft.wording) == name_key(target.value) for _, draft in evidence)
    covers_instances = not decision.is_accepted and not decision.is_inverse
    return decision.value == value or (covers_instances and decision.value == ResolvedName(value.concept))


def _build_target(term: LinkedConcept, fact: MergedFact) -> StatementRef:
    """Return the reference to `fact`. It names the value's concept, so that it outlives the wording."""
    value = fact.value.instance_label or _get_reference_name(fact.value.concept)
    return build_fact_ref(_get_reference_name(term), fact.relation, value, fact.status == "Negated")


def _get_reference_name(concept: LinkedConcept) -> str:
    return concept.id if concept.sense else concept.label.text


def _verbalize_fact(fact: MergedFact) -> str:
    return f"{'not a ' * (fact.status == 'Negated')}{fact.relation.replace('_', ' ')}: {fact.wording}"


def _get_best_source(fact: MergedFact) -> tuple[str, str]:
    """Return the document id and the text, after its context, of the most confident sentence of `fact`."""
    document, draft = fact.evidence[0]
    return document.id, " … ".join(quote.text for quote in (*draft.fact.context, draft.fact.quote))


def _build_candidate(term: LinkedConcept, fact: MergedFact, reason: str) -> Candidate:
    fields = _verbalize_fact(fact), reason, round(fact.confidence, 3), *_get_best_source(fact)
    return Candidate(_build_target(term, fact), term.label.text, *fields)


def _iter_contradictions(
    term: LinkedConcept, facts: list[MergedFact], writer: FactWriter, base: str
) -> Iterator[Contradiction]:
    def build_side(fact: MergedFact) -> Side:
        document_id, sentence = _get_best_source(fact)
        iri = writer.format_fact_iri(fact)[1:-1]
        return Side(iri, _verbalize_fact(fact), sentence, document_id, Reject(_build_target(term, fact)))

    for denial in facts:
        for fact in denial.denies:
            sides = build_side(fact), build_side(denial)
            yield Contradiction(term.label.text, f"{base}concept/{term.id}", sides[0].text, sides)

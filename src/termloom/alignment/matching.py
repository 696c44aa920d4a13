"""The alignment pipeline, from terms to mappings."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from urllib.parse import quote

from termloom.alignment.candidates import iter_candidate_sets
from termloom.alignment.evidence import MappingHypothesis, ScoredCandidates, combine_evidence
from termloom.alignment.false_matches import is_false_match
from termloom.alignment.name_variants import boost_name_variants, is_acronym_of
from termloom.alignment.profiles import AnalyzedName, analyze_name
from termloom.alignment.ranker import SAME, load_alignment_ranker
from termloom.alignment.records import CHAINING_JUSTIFICATION, XREF_COMMENT_PREFIX, Mapping, SubjectTerm
from termloom.alignment.retrieval import CandidateRetriever
from termloom.core.errors import UsageError
from termloom.core.progress import ProgressCallback
from termloom.nlp.abbreviations import is_acronym
from termloom.nlp.atoms import is_code, load_atom_table
from termloom.nlp.embeddings import Embedder
from termloom.targets.identifiers import compress_code, compress_iri, expand_xref, get_code_vocabulary, normalize_iri
from termloom.targets.index import TargetIndex
from termloom.terminology.decisions import Relation
from termloom.terminology.vocabulary import BASE

MIN_EXACT_CONFIDENCE = 0.9
"""Minimum confidence of an exact match."""
MIN_CONFIDENCE = 0.15
MAX_NAME_LENGTH = 1000

_RELATIONS: tuple[Relation, ...] = ("close", "broad", "narrow")
_INNER_HYPHEN = re.compile(r"(?<=[a-z]{2})-(?=[a-z]{3})", re.IGNORECASE)
_XREF_CONFIDENCE_FACTOR = 0.85
_BATCH_SIZE = 1000
_MIN_EXPANDED_ACRONYM_LENGTH = 4


class Aligner:
    """Aligns terms with the target `index`. Without an `embedder` it uses only lexical features."""

    def __init__(
        self, index: TargetIndex, embedder: Embedder | None = None, progress: ProgressCallback | None = None
    ) -> None:
        self._index, self._retriever = index, CandidateRetriever(index, embedder, progress)
        self._ranker = load_alignment_ranker(embeddings=embedder is not None)

    def align(
        self,
        terms: Sequence[SubjectTerm],
        *,
        top: int = 1,
        min_confidence: float = MIN_CONFIDENCE,
        excluded: Collection[tuple[str, str]] = (),
    ) -> Iterator[list[Mapping]]:
        """Yield for each of `terms` up to `top` mappings, most probable first, omitting the `excluded` IRI pairs.

        The list is empty unless the first mapping reaches `min_confidence`. Raises `UsageError` if a label is
        longer than `MAX_NAME_LENGTH`.
        """
        if long_label := next((term.label for term in terms if len(term.label) > MAX_NAME_LENGTH), None):
            raise UsageError(
                f'"{long_label[:40]}…" is not a term: it has over {MAX_NAME_LENGTH} characters. Give one term per line.'
            )
        for start in range(0, len(terms), _BATCH_SIZE):
            batch = terms[start : start + _BATCH_SIZE]
            texts = chain.from_iterable((t.label, *t.synonyms, *t.paraphrases, *t.parents) for t in batch)
            names = {text: analyze_name(self._get_target_spelling(text[:MAX_NAME_LENGTH])) for text in texts}
            candidates_by_name = dict(zip(names, self._score_candidates(list(names.values())), strict=True))
            for term in batch:
                if identity := self._build_identity_mapping(term):
                    yield [identity] * ((term.iri, identity.object) not in excluded)
                    continue
                hypotheses = sorted(
                    combine_evidence(term, candidates_by_name, self._index, self._retriever),
                    key=lambda b: -max(b.probabilities),
                )
                mappings: list[Mapping] = []
                for hypothesis in hypotheses:
                    if len(mappings) == top or (not mappings and max(hypothesis.probabilities) < min_confidence):
                        break
                    mapping = self._build_mapping(term, names[term.label], hypothesis)
                    if mapping and (mapping.subject, normalize_iri(mapping.object)) not in excluded:
                        mappings.append(mapping)
                yield mappings

    def build_xref_mappings(self, mapping: Mapping) -> list[Mapping]:
        """Return mappings to the codes, in any vocabulary, among the xrefs of the object of `mapping`.

        An xref does not assert equivalence, so none is exact. Codes of the same vocabulary share the confidence.
        """
        concept = self._index.get(mapping.object_id)
        iris = sorted(set(filter(None, map(expand_xref, concept.xrefs if concept else ()))), key=compress_code)
        code_counts = Counter(map(get_code_vocabulary, iris))
        return [
            Mapping(
                subject=mapping.subject,
                subject_label=mapping.subject_label,
                relation="close" if mapping.relation == "exact" else mapping.relation,
                object=iri,
                object_id=compress_code(iri),
                justification=CHAINING_JUSTIFICATION,
                confidence=round(
                    (mapping.confidence or 1) * _XREF_CONFIDENCE_FACTOR / code_counts[get_code_vocabulary(iri)], 3
                ),
                comment=XREF_COMMENT_PREFIX + mapping.object_id,
            )
            for iri in iris
        ]

    def close(self) -> None:
        """Close the retriever's database."""
        self._retriever.close()

    def _build_identity_mapping(self, term: SubjectTerm) -> Mapping | None:
        """Return the mapping of `term` to itself if the target has its IRI, as the seed of a knowledge base does."""
        if (concept := self._index.get(compress_iri(term.iri))) is None:
            return None
        return Mapping(
            subject=term.iri,
            subject_label=term.label,
            relation="exact",
            object=term.iri,
            object_id=concept.id,
            object_label=concept.label,
            justification="LogicalReasoning",
            confidence=1.0,
            comment="the same IRI",
        )

    def _get_target_spelling(self, text: str) -> str:
        """Return the target's spelling of a `text` such as *ganglio-neuroblastoma* or *Parkinson's* if unique, else
        `text`.
        """
        if len(text) >= _MIN_EXPANDED_ACRONYM_LENGTH and is_acronym(text):
            return self._expand_acronym(text)
        spellings = {_INNER_HYPHEN.sub("", text)} - {text}
        if text.lower().endswith(("'s", "’s")):
            spellings |= {f"{text} disease", f"{text} syndrome"}
        spelling_by_id = {
            concept.id: spelling for spelling in sorted(spellings) for concept in self._index.find_by_name(spelling)
        }
        return spelling_by_id.popitem()[1] if len(spelling_by_id) == 1 and not self._index.find_by_name(text) else text

    def _expand_acronym(self, acronym: str) -> str:
        """Return the name whose initials `acronym` spells, if only that name's concept lists it, else `acronym`."""
        match self._index.find_by_name(acronym):
            case [concept]:
                return next((name for name in concept.names if is_acronym_of(acronym, name)), acronym)
        return acronym

    def _score_candidates(self, names: list[AnalyzedName]) -> Iterator[ScoredCandidates]:
        for name, candidate_set in zip(names, iter_candidate_sets(names, self._retriever), strict=True):
            probabilities = (
                self._ranker.predict_probabilities(candidate_set.build_features()).tolist()
                if candidate_set.candidates
                else []
            )
            yield boost_name_variants(
                name,
                [
                    (candidate, _adjust_for_qualifiers(name, candidate.name, row))
                    for candidate, row in zip(candidate_set.candidates, probabilities, strict=True)
                ],
                self._retriever,
            )

    def _build_mapping(self, term: SubjectTerm, label: AnalyzedName, hypothesis: MappingHypothesis) -> Mapping | None:
        candidate, confidence = hypothesis.candidate, max(hypothesis.probabilities)
        column = hypothesis.probabilities.index(confidence)
        if hypothesis.via_name and load_atom_table().has_conflict(label.discriminators, candidate.name.discriminators):
            return None
        is_expanded_acronym = is_acronym(term.label) and not label.abbreviation
        relation, same_name = _RELATIONS[column], candidate.name.key == label.key
        if (
            column == SAME
            and confidence >= MIN_EXACT_CONFIDENCE
            and candidate.can_be_exact
            and not (hypothesis.via_name or is_expanded_acronym or is_false_match(label, candidate))
        ):
            relation = "exact"
        elif column == SAME and same_name and candidate.name.scope in ("broad", "narrow"):
            relation = (
                "narrow" if candidate.name.scope == "broad" else "broad"
            )  # the synonym is broader than its concept
        if same_name:
            justification = "LexicalMatching"
        elif hypothesis.reasons or self._retriever.embedder:
            justification = "CompositeMatching"
        else:
            justification = "LexicalSimilarityThresholdMatching"
        concept = self._index[candidate.row]
        return Mapping(
            subject=term.iri,
            subject_label=term.label,
            relation=relation,
            object=concept.iri or build_local_iri("word", concept.id),
            object_id=concept.id,
            object_label=concept.label,
            justification=justification,
            confidence=max(0.001, min(round(confidence, 3), 0.999)),
            comment="; ".join(hypothesis.reasons),
        )


def _adjust_for_qualifiers(query: AnalyzedName, target: AnalyzedName, probabilities: list[float]) -> list[float]:
    """Return `probabilities` adjusted so that a name which only adds a number or a side is narrower, never
    equivalent.
    """
    same, broader, narrower = probabilities
    if query.key != target.key and any(
        is_code(atom) or atom in ("left", "right") for atom in query.discriminators ^ target.discriminators
    ):
        if target.atoms < query.atoms:
            return [0, broader + same, narrower]
        if query.atoms < target.atoms:
            return [0, broader, narrower + same]
    return probabilities


def build_local_iri(category: str, text: str) -> str:
    """Return an IRI in the namespace `category` for the listed term or word `text`, which has none of its own."""
    return f"{BASE}{category}/{quote(text, safe=' ').replace('-', '%2D').replace(' ', '-')}"

"""Candidate generation for names, and the feature matrix that the ranker reads."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from termloom.alignment.features import AlignmentCandidate, FeatureExtractor, build_feature_matrix
from termloom.alignment.profiles import AnalyzedName
from termloom.alignment.retrieval import CandidateRetriever
from termloom.nlp.embeddings import Vectors

_BATCH_SIZE = 200


class CandidateSet(NamedTuple):
    """The `candidates` for one name, with its `vector` and the candidates' `name_vectors` if embeddings are
    used.
    """

    candidates: list[AlignmentCandidate]
    vector: Vectors | None
    name_vectors: dict[int, Vectors]

    def build_features(self) -> Vectors:
        """Return the feature matrix, with one row for each candidate."""
        return build_feature_matrix(self.candidates, self.vector, self.name_vectors)


def iter_candidate_sets(names: Sequence[AnalyzedName], retriever: CandidateRetriever) -> Iterator[CandidateSet]:
    """Yield the candidates that `retriever` finds for each of `names`, in order."""
    for start in range(0, len(names), _BATCH_SIZE):
        batch = names[start : start + _BATCH_SIZE]
        if retriever.embedder is None:
            yield from (CandidateSet(_find_candidates(name, [], retriever), None, {}) for name in batch)
            continue
        vectors = retriever.embedder.embed_cached([name.text for name in batch])
        candidate_lists = [
            _find_candidates(name, nearest_rows, retriever)
            for name, nearest_rows in zip(batch, retriever.retrieve_by_vectors(vectors), strict=True)
        ]
        name_vectors = retriever.get_name_vectors(
            sorted({candidate.row for candidates in candidate_lists for candidate in candidates})
        )
        yield from (
            CandidateSet(candidates, vector, name_vectors)
            for candidates, vector in zip(candidate_lists, vectors, strict=True)
        )


def _find_candidates(
    name: AnalyzedName, nearest_rows: list[int], retriever: CandidateRetriever
) -> list[AlignmentCandidate]:
    if not name.atoms:
        return []
    extractor = FeatureExtractor(name, retriever)
    return [
        candidate
        for row in dict.fromkeys(retriever.retrieve_by_atoms(name) + nearest_rows)
        if (candidate := extractor.build_candidate(row))
    ]

"""Candidate retrieval for a name: by its atoms in names and definitions, by their spelling, and by its
vector.
"""

import sqlite3
from functools import cached_property, lru_cache

import msgspec
import numpy as np
from rapidfuzz.fuzz import ratio

from termloom.alignment import profiles
from termloom.alignment.postings import Postings
from termloom.alignment.profiles import AnalyzedName, ConceptProfile, compute_trigrams
from termloom.core.arrays import load_mapped_array
from termloom.core.fingerprints import compute_code_fingerprint
from termloom.core.progress import ProgressCallback
from termloom.nlp.atoms import load_atom_table
from termloom.nlp.embeddings import Embedder, Vectors
from termloom.targets.index import TargetIndex

MAX_EMBEDDED_NAMES = 100_000
"""A target with more names is not fully embedded. Vectors then only rerank the lexically retrieved
candidates.
"""

_MAX_RETRIEVED_NAMES, _NEAREST_NEIGHBOUR_COUNT = 60, 10
_LIMITS_WITH_EMBEDDINGS, _LIMITS_WITHOUT_EMBEDDINGS = (14, 5), (7, 2)  # (by name, by definition)
_decode_profile = msgspec.msgpack.Decoder(ConceptProfile).decode


class _AtomWeights(dict[str, float]):
    """Lazily loaded inverse frequency weight of each atom. An atom that the target lacks has the maximum
    weight.
    """

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.atom_ids: dict[str, int] = {}
        self.omission_probabilities: dict[str, float] = {}

    def __missing__(self, atom: str) -> float:
        row = self._database.execute("SELECT number, weight, optional FROM atoms WHERE atom = ?", (atom,)).fetchone()
        if row:
            self.atom_ids[atom] = row[0]
        self.omission_probabilities[atom] = row[2] if row else 0.05
        self[atom] = weight = row[1] if row else 1.0
        return weight


class CandidateRetriever:
    """Retrieves candidate concepts from the target `index`, lexically and, with an `embedder`, by vector."""

    def __init__(self, index: TargetIndex, embedder: Embedder | None, progress: ProgressCallback | None = None) -> None:
        directory = index.get_derived_directory(
            "profiles",
            compute_code_fingerprint(profiles.__name__),
            lambda directory: profiles.write_profiles(index, directory, progress),
        )
        self._database = sqlite3.connect(f"{(directory / 'profiles.sqlite').resolve().as_uri()}?immutable=1", uri=True)
        self._names, self._definitions, self._spellings = (
            Postings(directory / part) for part in ("names", "definitions", "spellings")
        )
        self._concept_row_by_name = load_mapped_array(directory / "owners.npy")
        self._concept_count, self._progress = len(index), progress
        self.embedder = embedder
        self.weights = _AtomWeights(self._database)
        self.get_profile = lru_cache(50_000)(self._load_profile)
        self.get_substitutes = lru_cache(50_000)(self._find_substitutes)

    def close(self) -> None:
        """Close the profile database."""
        self._database.close()

    def _load_profile(self, row: int) -> ConceptProfile:
        return _decode_profile(
            self._database.execute("SELECT profile FROM profiles WHERE row = ?", (row,)).fetchone()[0]
        )

    def _find_substitutes(self, atom: str) -> dict[str, float]:
        """Return the strength of each substitute of `atom`, from the atom table, the target's synonyms and
        trigrams.
        """
        atom_table, execute = load_atom_table(), self._database.execute
        strengths = dict(
            execute("SELECT other, strength FROM swaps WHERE atom = ? ORDER BY 2 DESC, 1 LIMIT 6", (atom,))
        )
        for other, strength in atom_table.substitutes.get(atom, {}).items():
            strengths[other] = max(strength, strengths.get(other, 0))
        if not atom_table.has_atom(atom) and (atom_trigrams := sorted(compute_trigrams(atom))[:100]):
            trigram_rows = execute(
                f"SELECT number FROM trigrams WHERE trigram IN ({','.join('?' * len(atom_trigrams))})", atom_trigrams
            )
            for number in self._spellings.find_top_rows(
                {number: 1.0 for (number,) in trigram_rows}, len(atom_trigrams), 6
            ):
                (other,) = execute("SELECT atom FROM atoms WHERE number = ?", (number,)).fetchone()
                if other != atom and (similarity := ratio(atom, other) / 100) >= 0.75:
                    strengths[other] = max(similarity**2, strengths.get(other, 0))
        opposites = atom_table.dimensions.get(atom, ())
        return {other: strength for other, strength in strengths.items() if other not in opposites}

    def retrieve_by_atoms(self, name: AnalyzedName) -> list[int]:
        """Return the rows of the concepts whose names or definitions best match the atoms of `name`."""
        weights, atom_ids = self.weights, self.weights.atom_ids
        substitute_weights: dict[str, float] = {}
        for atom in sorted(name.atoms):
            for other, strength in self.get_substitutes(atom).items():
                substitute_weights[other] = max(
                    substitute_weights.get(other, 0), strength * min(weights[atom], weights[other])
                )
        atom_weights = {atom: weights[atom] for atom in sorted(name.atoms)}
        expanded_weights = {
            atom_ids[atom]: weight for atom, weight in (substitute_weights | atom_weights).items() if atom in atom_ids
        }
        total_weight = sum(atom_weights.values())
        name_matches = dict.fromkeys(
            self._concept_row_by_name[
                self._names.find_top_rows(expanded_weights, total_weight, _MAX_RETRIEVED_NAMES)
            ].tolist()
        )
        unexpanded_weights = {atom_ids[atom]: weight for atom, weight in atom_weights.items() if atom in atom_ids}
        name_limit, definition_limit = _LIMITS_WITH_EMBEDDINGS if self.embedder else _LIMITS_WITHOUT_EMBEDDINGS
        return [
            *list(name_matches)[:name_limit],
            *self._definitions.find_top_rows(unexpanded_weights, 8 * total_weight, definition_limit),
        ]

    def retrieve_by_vectors(self, vectors: Vectors) -> list[list[int]]:
        """Return for each of `vectors` the concept rows of the nearest names, or none above `MAX_EMBEDDED_NAMES`."""
        if len(self._concept_row_by_name) > MAX_EMBEDDED_NAMES:
            return [[] for _ in vectors]
        count = min(_NEAREST_NEIGHBOUR_COUNT, len(self._concept_row_by_name))
        nearest = np.argpartition(vectors @ self._vectors.T, -count, axis=1)[:, -count:]
        rows: list[list[int]] = np.sort(self._concept_row_by_name[nearest]).tolist()
        return rows

    def get_name_vectors(self, rows: list[int]) -> dict[int, Vectors]:
        """Return the name vectors of each concept in `rows`. In a large target, only the first four names are
        embedded.
        """
        if len(self._concept_row_by_name) <= MAX_EMBEDDED_NAMES:
            starts, ends = (np.searchsorted(self._concept_row_by_name, rows, side) for side in ("left", "right"))
            return {row: self._vectors[start:end] for row, start, end in zip(rows, starts, ends, strict=True)}
        assert self.embedder
        texts = [[name.text for name in self.get_profile(row).names[:4]] for row in rows]
        vectors = self.embedder.embed_cached([text for concept_texts in texts for text in concept_texts])
        return dict(
            zip(rows, np.split(vectors, np.cumsum([len(concept_texts) for concept_texts in texts])), strict=False)
        )

    @cached_property
    def _vectors(self) -> Vectors:
        assert self.embedder
        texts = [name.text for row in range(self._concept_count) for name in self._load_profile(row).names]
        return self.embedder.embed_cached(texts, self._progress)

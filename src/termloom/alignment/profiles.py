"""Precomputed data for a target: each concept's names and definition as atoms, and their inverted lists.

Atom substitutions are learned from the atoms by which two names of one concept differ. An atom that one
name has and another omits, such as *syndrome*, is learned to be optional.
"""

import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from functools import lru_cache
from itertools import combinations, count
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct

from termloom.alignment.postings import PostingsBuilder
from termloom.core.progress import ProgressCallback
from termloom.nlp.abbreviations import is_acronym
from termloom.nlp.atoms import Atoms, is_code, load_atom_table
from termloom.nlp.normalization import CACHE_SIZE, normalize_words
from termloom.nlp.stems import stem_words
from termloom.targets.index import TargetIndex
from termloom.targets.records import SynonymScope, TargetConcept

_TRAILING_PARENTHETICAL = re.compile(
    r"(?<=\w) \((?:[A-Z]{2}[A-Z\d-]{0,6}s?(?<!\(II)(?<!III)(?<!\(IV)|disorder|finding|disease)\)$"
)
_MAX_SUBSTITUTION_PAIRS = 500_000
_MAX_DEFINITION_WORDS = 60


class AnalyzedName(Struct, frozen=True, array_like=True, gc=False):
    """A name with its `key` (its stems in order), its `atoms`, and the `discriminators` on which a match must
    agree.
    """

    text: str
    key: str
    atoms: Atoms
    discriminators: Atoms
    scope: SynonymScope = "exact"
    abbreviation: bool = False


class ConceptProfile(Struct, frozen=True, array_like=True, gc=False):
    """A target concept. The first of `names` is the label. `context` has the atoms of the definition and parent
    labels.
    """

    id: str
    names: list[AnalyzedName]
    context: Atoms
    parents: tuple[str, ...]
    child_count: int


def analyze_name(text: str, scope: SynonymScope = "exact", abbreviation: bool = False) -> AnalyzedName:
    """Return the key and atoms of the name `text`, ignoring a final parenthesized abbreviation or semantic tag.

    `scope` is its synonym scope, and `abbreviation` marks it as one even if it does not look like an
    acronym.
    """
    atom_table, name_words = (
        load_atom_table(),
        normalize_words(_TRAILING_PARENTHETICAL.sub("", text) if "(" in text else text),
    )
    atoms = atom_table.compute_atoms(name_words) or frozenset(name_words)
    key = " ".join(stem_words(name_words) or name_words)
    return AnalyzedName(text, key, atoms, atom_table.get_discriminators(atoms), scope, abbreviation or is_acronym(text))


def compute_text_atoms(text: str) -> Atoms:
    """Return the atoms of the first `_MAX_DEFINITION_WORDS` words of `text`."""
    return load_atom_table().compute_atoms(normalize_words(text)[:_MAX_DEFINITION_WORDS])


def compute_trigrams(atom: str) -> set[str]:
    """Return the character trigrams of `atom`, or an empty set if it is short or not alphabetic."""
    padded = f" {atom} "
    return {padded[start : start + 3] for start in range(len(atom))} if len(atom) > 3 and atom.isalpha() else set()


def write_profiles(index: TargetIndex, directory: Path, progress: ProgressCallback | None) -> None:
    """Write the profiles, atom weights, substitutions and inverted lists of the target `index` to `directory`."""
    # Atoms are numbered in sorted order, as their numbers break ties and set order varies between processes.
    atom_ids: dict[str, int] = defaultdict(count().__next__)
    names, definitions, name_counts, substitutions = PostingsBuilder(), PostingsBuilder(), [], _SubstitutionCounter()
    encode, total = msgspec.msgpack.Encoder().encode, len(index)

    @lru_cache(CACHE_SIZE // 8)
    def get_label_atoms(concept_id: str) -> Atoms:
        return compute_text_atoms(parent.label) if (parent := index.get(concept_id)) else frozenset()

    def iter_profile_rows() -> Iterator[tuple[int, bytes]]:
        for row, concept in enumerate(index):
            concept_names = _analyze_concept_names(concept)
            definition_atoms = compute_text_atoms(concept.definition) if concept.definition else frozenset()
            for name in concept_names:
                names.add_row(map(atom_ids.__getitem__, sorted(name.atoms)))
            definitions.add_row(
                map(atom_ids.__getitem__, sorted(definition_atoms and definition_atoms | concept_names[0].atoms))
            )
            name_counts.append(len(concept_names))
            substitutions.add_names(concept_names)
            context = definition_atoms.union(*map(get_label_atoms, concept.parents[:5]))
            yield (
                row,
                encode(
                    ConceptProfile(
                        concept.id, concept_names, context, concept.parents, index.count_children(concept.id)
                    )
                ),
            )
            if progress and row % 2000 == 0:
                progress(row, total)

    with closing(sqlite3.connect(directory / "profiles.sqlite")) as database:
        database.executescript("""
            PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
            CREATE TABLE profiles (row INTEGER PRIMARY KEY, profile BLOB);
            CREATE TABLE atoms (number INTEGER PRIMARY KEY, atom TEXT, weight REAL, optional REAL);
            CREATE TABLE swaps (atom TEXT, other TEXT, strength REAL, PRIMARY KEY (atom, other));
            CREATE TABLE trigrams (trigram TEXT PRIMARY KEY, number INTEGER);
        """)
        database.executemany("INSERT INTO profiles VALUES (?, ?)", iter_profile_rows())
        weights = names.compute_key_weights(len(atom_ids))
        atoms = zip(count(), atom_ids, map(float, weights), map(substitutions.estimate_omission_probability, atom_ids))
        database.executemany("INSERT INTO atoms VALUES (?, ?, ?, ?)", atoms)
        database.executemany("INSERT INTO swaps VALUES (?, ?, ?)", substitutions.iter_substitutions())
        spellings, trigram_ids = PostingsBuilder(), defaultdict[str, int](count().__next__)
        for atom in atom_ids:
            spellings.add_row(map(trigram_ids.__getitem__, compute_trigrams(atom)))
        database.executemany("INSERT INTO trigrams VALUES (?, ?)", trigram_ids.items())
        database.executescript("CREATE INDEX by_atom ON atoms (atom)")
    np.save(directory / "owners", np.repeat(np.arange(total, dtype=np.int32), name_counts))
    names.save(directory / "names", weights)
    definitions.save(directory / "definitions", weights)
    spellings.save(directory / "spellings", np.ones(len(trigram_ids), np.float32))


def _analyze_concept_names(concept: TargetConcept) -> list[AnalyzedName]:
    """Return one name of `concept` for each key: the label, then exact synonyms, then the other synonyms."""
    label = analyze_name(concept.label)
    names = {label.key: label}
    for synonym in sorted(concept.synonyms, key=lambda synonym: (synonym.scope != "exact", synonym.text.isupper())):
        name = analyze_name(synonym.text, synonym.scope, synonym.type.lower() in ("abbreviation", "acronym"))
        names.setdefault(name.key, name)
    return list(names.values())


class _SubstitutionCounter:
    def __init__(self) -> None:
        self._pairs: Counter[tuple[str, str]] = Counter()
        self._totals: Counter[str] = Counter()
        self._seen: Counter[str] = Counter()
        self._dropped: Counter[str] = Counter()

    def add_names(self, names: list[AnalyzedName]) -> None:
        """Count the atoms that are substituted or omitted among the exact `names` of one concept."""
        if len(names) < 2 or len(self._pairs) > _MAX_SUBSTITUTION_PAIRS:
            return
        exact = [name.atoms for name in names[:8] if name.scope == "exact" and not name.abbreviation]
        pairs, dropped = set(), set[str]()
        for first, second in combinations(exact, 2):
            first_only, second_only = first - second, second - first
            if not (first_only and second_only) and len(first_only | second_only) <= 2:
                dropped |= first_only | second_only
            elif len(first_only) * len(second_only) <= 2:
                pairs |= {pair for a in first_only for b in second_only for pair in ((a, b), (b, a))}
        self._pairs.update(pairs)
        self._dropped.update(dropped)
        self._seen.update(names[0].atoms.union(*exact))
        self._totals.update({atom for atom, _ in pairs})

    def estimate_omission_probability(self, atom: str) -> float:
        """Return the smoothed probability that a synonym omits `atom`."""
        return (self._dropped[atom] + 0.2) / (self._seen[atom] + 4)

    def iter_substitutions(self) -> Iterator[tuple[str, str, float]]:
        """Yield (atom, substitute, strength) for each sufficiently strong substitution that involves no code."""
        for (atom, other), pair_count in self._pairs.items():
            strength = 0.85 * (pair_count / (self._totals[atom] + 2)) ** 0.5 * min(1, 0.4 + 0.2 * pair_count)
            if strength >= 0.25 and not (is_code(atom) or is_code(other)):
                yield atom, other, strength

"""The seed as a knowledge base pins it: a directory with its concepts, a name index and words for the lexicon."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal

from msgspec import Raw, Struct, msgpack

from termloom.core.fingerprints import compute_code_fingerprint
from termloom.lexicon import pinned
from termloom.lexicon.table import load_lexicon
from termloom.nlp.abbreviations import is_acronym
from termloom.nlp.normalization import normalize_label
from termloom.targets.records import TargetConcept

WORDS_FILE_NAME = f"seed{pinned.WORDS_SUFFIX}"
MAX_COMPLETE_SEED_SIZE = 5000
"""A seed with at most this many concepts enters the terminology whole."""

NameKind = Literal["label", "synonym", "inexact"]
"""How a name belongs to a seed concept. `inexact` is a broad, narrow or related synonym."""

_CONCEPTS_FILE_NAME, _NAMES_FILE_NAME = "concepts.msgpack", "names.msgpack"
_SCHEMES_FILE_NAME = "schemes.msgpack"
_MAX_LEXICON_TERM_WORDS = 5
_VARIANT_STOP_WORDS = frozenset({"of", "type", "disease", "disorder", "syndrome"})


class SeedConcept(Struct, frozen=True, array_like=True, gc=False):
    """A concept as its file has it (`source`), with the semantic `classes` that it has or inherits.

    `former_names` are names from earlier versions of the seed by which decisions refer to it.
    """

    source: TargetConcept
    classes: tuple[str, ...] = ()
    former_names: tuple[str, ...] = ()

    @property
    def exact_names(self) -> list[str]:
        """The label and the exact synonyms."""
        return [self.source.label, *(synonym.text for synonym in self.source.synonyms if synonym.scope == "exact")]


class _NameIndex(Struct, frozen=True):
    """Concept ids by name key and by variant key, as computed by the code with `code_fingerprint`."""

    code_fingerprint: str
    names: dict[str, list[tuple[str, NameKind]]]
    variants: dict[str, list[str]]


class Seed:
    """The seed that `write_seed` stored in `directory`, or an empty seed if that is None."""

    def __init__(self, directory: Path | None = None) -> None:
        self._directory, self.name = directory, directory.name if directory else ""
        self._records: dict[str, Raw] = (
            msgpack.decode((directory / _CONCEPTS_FILE_NAME).read_bytes(), type=dict[str, Raw]) if directory else {}
        )
        self._decode_concept = msgpack.Decoder(SeedConcept).decode

    def __len__(self) -> int:
        return len(self._records)

    def __iter__(self) -> Iterator[SeedConcept]:
        return map(self._decode_concept, self._records.values())

    def __contains__(self, id: str) -> bool:
        return id in self._records

    def __getitem__(self, id: str) -> SeedConcept:
        return self._decode_concept(self._records[id])

    def get_parent_ids(self, id: str) -> list[str]:
        """Return the parents of the concept `id`, except those outside the seed."""
        return [parent_id for parent_id in self[id].source.parents if parent_id in self._records and parent_id != id]

    def find_by_name(self, key: str) -> list[tuple[str, NameKind]]:
        """Return the id of each concept that has a name with `key`, and the kind of that name."""
        return self._name_index.names.get(key, [])

    def find_by_variant(self, key: str) -> list[str]:
        """Return the ids of the concepts whose names differ from `key` only in word order or a word like *disease*."""
        return self._name_index.variants.get(_get_variant_key(key), [])

    def load_scheme_triples(self) -> list[tuple[str, str, str]]:
        """Return the triples that `write_scheme_triples` stored, if any."""
        if not self._directory or not (path := self._directory / _SCHEMES_FILE_NAME).exists():
            return []
        return msgpack.decode(path.read_bytes(), type=list[tuple[str, str, str]])

    @cached_property
    def has_hierarchy(self) -> bool:
        """Whether any concept has a parent. A word list has none."""
        return any(concept.source.parents for concept in self)

    @cached_property
    def _name_index(self) -> _NameIndex:
        if self._directory:
            index = msgpack.decode((self._directory / _NAMES_FILE_NAME).read_bytes(), type=_NameIndex)
            if index.code_fingerprint == compute_code_fingerprint(__name__):
                return index
        return _build_name_index(self)


NO_SEED = Seed()


@lru_cache(maxsize=1)
def load_seed(directory: Path | None) -> Seed:
    """Return the seed in `directory`, which must not change, or an empty seed for None."""
    return Seed(directory) if directory else NO_SEED


def write_seed(
    directory: Path,
    concepts: Iterable[TargetConcept],
    declared_classes: Mapping[str, set[str]],
    previous_seed: Seed,
    decision_keys: Container[str],
) -> None:
    """Store `concepts` as a seed in the existing `directory`. `declared_classes` are their `sem:` types by IRI.

    A concept retains each name that it has in `previous_seed` and whose key is in `decision_keys`.
    """
    sources, lexicon = {concept.id: concept for concept in concepts}, load_lexicon()
    classes = pinned.infer_classes(lexicon, sources, declared_classes)
    seed_concepts = {}
    for id in sorted(sources):
        former_names = []
        if decision_keys and id in previous_seed:
            previous = previous_seed[id]
            former_names = [
                name
                for name in (*previous.exact_names, *previous.former_names)
                if name not in sources[id].names and normalize_label(name) in decision_keys
            ]
        seed_concepts[id] = SeedConcept(sources[id], tuple(sorted(classes[id])), tuple(former_names))
    (directory / _CONCEPTS_FILE_NAME).write_bytes(msgpack.encode(seed_concepts))
    (directory / _NAMES_FILE_NAME).write_bytes(msgpack.encode(_build_name_index(seed_concepts.values())))
    labels = (
        (name, concept.classes)
        for concept in seed_concepts.values()
        for name in concept.exact_names
        if _can_occur_in_text(name)
    )
    pinned.write_words(directory / WORDS_FILE_NAME, labels)


def write_scheme_triples(directory: Path, triples: list[tuple[str, str, str]]) -> None:
    """Store the `triples` of the seed's concept schemes, as N-Triples terms, in the seed's `directory`."""
    if triples:
        (directory / _SCHEMES_FILE_NAME).write_bytes(msgpack.encode(triples))


def _can_occur_in_text(name: str) -> bool:
    """Return whether the parser can use `name`. An acronym is excluded, since it often has another expansion."""
    return name.count(" ") < _MAX_LEXICON_TERM_WORDS and {",", "("}.isdisjoint(name) and not is_acronym(name)


def _build_name_index(concepts: Iterable[SeedConcept]) -> _NameIndex:
    names: dict[str, list[tuple[str, NameKind]]] = defaultdict(list)
    variants: dict[str, list[str]] = defaultdict(list)
    for concept in concepts:
        source = concept.source
        kinds: dict[str, NameKind] = {
            normalize_label(synonym.text): "inexact" for synonym in source.synonyms if synonym.scope != "exact"
        }
        for name in (*concept.exact_names[1:], *concept.former_names):
            kinds[normalize_label(name)] = "synonym"
        kinds[normalize_label(source.label)] = "label"
        for key, kind in kinds.items():
            names[key].append((source.id, kind))
        for key in sorted({_get_variant_key(key) for key, kind in kinds.items() if kind != "inexact"} - {""}):
            variants[key].append(source.id)
    return _NameIndex(compute_code_fingerprint(__name__), dict(names), dict(variants))


def _get_variant_key(key: str) -> str:
    return "" if key.isupper() else " ".join(sorted(get_distinctive_words(key)))


def get_distinctive_words(key: str) -> set[str]:
    """Return the words of the name `key`, except those that its variants omit, such as *disease* and *type*."""
    return set(key.split()) - _VARIANT_STOP_WORDS

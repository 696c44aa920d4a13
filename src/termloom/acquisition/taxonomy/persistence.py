"""Storage of learning results among a knowledge base's derived files, in parts that load separately."""

from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec import Struct

from termloom.acquisition.taxonomy.link_decisions import compute_link_key
from termloom.acquisition.taxonomy.records import LearnedLink, LearningResult, Taxonomy
from termloom.core.errors import TermloomError
from termloom.nlp.normalization import name_key
from termloom.terminology.decisions import Link

TAXONOMY_CACHE_NAME, PHRASES_CACHE_NAME = "taxonomy", "taxonomy-phrases"


class LinkReviewQueue(Struct, frozen=True):
    """The `links` to review. `keys` has the `compute_link_key` of each.

    `upward` and `downward` map a name key to the indices of the links to its parents and to its children.
    `documents` is the key of the documents that the links were learned from.
    """

    links: list[LearnedLink]
    keys: list[tuple[str, str]]
    upward: dict[str, list[int]]
    downward: dict[str, list[int]]
    documents: str


class LearningInputs(Struct, frozen=True):
    """The inputs of a stored taxonomy. `key` identifies all of them except the link decisions.

    The decisions `before` were input to learning, and the decisions `since` were applied afterwards.
    """

    key: str
    before: list[Link]
    since: list[Link]


def save_results(
    learned: LearningResult, taxonomy: Taxonomy, inputs: LearningInputs, directory: Path, documents_key: str
) -> None:
    """Write `learned`, `taxonomy`, `inputs` and the review queue, stamped with `documents_key`, to `directory`.

    `taxonomy` is the learned taxonomy with the later decisions applied.
    """
    concepts = taxonomy.concepts
    direct = {
        (item.number, edge.parent) for item in concepts for _, edge in taxonomy.parents(item) if edge.method != "stated"
    }
    queued = sorted((item for item in learned.links if item[:2] in direct), key=lambda item: item[2].confidence)
    upward, downward = dict[str, list[int]](), dict[str, list[int]]()
    for number, (child, parent, link) in enumerate(queued):
        for index, end, target in zip((upward, downward), (child, parent), link.targets, strict=True):
            for key in dict.fromkeys(map(name_key, (*concepts[end].labels, target))):
                index.setdefault(key, []).append(number)
    links = [link for *_, link in queued]
    queue = LinkReviewQueue(links, [compute_link_key(*link.targets) for link in links], upward, downward, documents_key)
    for name, part in (("taxonomy", taxonomy), ("queue", queue), ("learned", learned), ("basis", inputs)):
        (directory / f"{name}.msgpack").write_bytes(msgspec.msgpack.encode(part))


def save_phrases(phrases: dict[str, list[int]], directory: Path) -> None:
    """Write `phrases`, which maps each noun phrase to its sentences, to `directory`."""
    (directory / "phrases.msgpack").write_bytes(msgspec.msgpack.encode(phrases))


def load_phrases(directory: Path) -> dict[str, list[int]]:
    """Return the noun phrases stored in `directory`. Raise `TermloomError` if they are unreadable."""
    return _read_msgpack(directory / "phrases.msgpack", dict[str, list[int]])


def load_taxonomy(directory: Path) -> Taxonomy:
    """Return the taxonomy stored in `directory`. Raise `TermloomError` if it is unreadable."""
    return _read_msgpack(directory / "taxonomy.msgpack", Taxonomy)


@lru_cache(2)
def load_queue(directory: Path) -> LinkReviewQueue:
    """Return the review queue stored in `directory`, cached. Raise `TermloomError` if it is unreadable."""
    return _read_msgpack(directory / "queue.msgpack", LinkReviewQueue)


def load_learning_result(directory: Path) -> LearningResult:
    """Return the learning result stored in `directory`. Raise `TermloomError` if it is unreadable."""
    return _read_msgpack(directory / "learned.msgpack", LearningResult)


def load_learning_inputs(directory: Path) -> LearningInputs:
    """Return the learning inputs stored in `directory`. Raise `TermloomError` if they are unreadable."""
    return _read_msgpack(directory / "basis.msgpack", LearningInputs)


def _read_msgpack[T](file: Path, value_type: type[T]) -> T:
    try:
        return msgspec.msgpack.decode(file.read_bytes(), type=value_type)
    except (OSError, msgspec.DecodeError) as error:
        raise TermloomError(
            f"{file} cannot be read. Delete {file.parents[1]}, and learn the taxonomy again."
        ) from error

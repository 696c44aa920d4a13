"""Frequent patterns as draft SHACL shapes, which admit what the text nearly always has.

If a *disease in X* is nearly always in a body part or a person, a shape says so, and the parser then looks for another
reading of whatever else follows *in*. A shape needs enough uses, and admits each word that has no class.
"""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from termloom.acquisition.workbench.attachments import RoleResolver, compute_group_starts, iter_attachments
from termloom.acquisition.workbench.records import DraftShape
from termloom.acquisition.workbench.semantic_types import SemanticTypeIndex, format_type_name
from termloom.acquisition.workbench.word_table import ADJ, NOUN, WordTable
from termloom.core.errors import UsageError
from termloom.core.files import write_atomically
from termloom.core.rdf_terms import format_literal
from termloom.core.resources import OKR, SEM
from termloom.grammar.constraints.admissibility import GENERAL_ATTRIBUTE
from termloom.grammar.constraints.graph import SH
from termloom.storage.database import translate_storage_errors

DEFAULT_MIN_OCCURRENCES = 100

_MIN_COVERAGE = 0.98
_MAX_ADMITTED_CLASSES = 12
"""A shape that admits more classes says too little to be worth reading."""
_ALWAYS_ADMITTED_CLASSES = ("Open", "Predicate", "Value")
"""Only nouns with a class are counted, so the rest are admitted."""
_UNCONSTRAINED_ROLES = frozenset({"of", "other", "ag", "kind", "quantity", GENERAL_ATTRIBUTE})
"""Fallback roles, which get no shape: a word that is refused one of these has no other role."""


class _RoleOccurrence(NamedTuple):
    """An occurrence of `role`. `word` is the word that the shape would test.

    `is_primary_sense` is true if `head` is the first sense of the head word.
    """

    head: str | None
    role: str
    word: int
    start: int
    end: int
    is_primary_sense: bool = True


def build_draft_shapes(
    words: WordTable, types: SemanticTypeIndex, roles: RoleResolver, min_count: int
) -> list[DraftShape]:
    """Return a draft shape for each head class and role with at least `min_count` occurrences in `words`.

    `types` classifies the words and `roles` assigns the roles. The most frequent draft is first.
    """
    occurrences_by_role: dict[tuple[str | None, str], list[_RoleOccurrence]] = defaultdict(list)
    for occurrence in _iter_role_occurrences(words, types, roles):
        if occurrence.role not in _UNCONSTRAINED_ROLES and _get_constrained_classes(types, occurrence.word):
            occurrences_by_role[occurrence.head, occurrence.role].append(occurrence)
    drafts = []
    for (head, role), occurrences in occurrences_by_role.items():
        primary_occurrences = [occurrence for occurrence in occurrences if occurrence.is_primary_sense]
        if len(primary_occurrences) >= min_count:
            admitted = tuple(
                _iter_covering_classes(
                    types, Counter(_get_constrained_classes(types, occurrence.word) for occurrence in occurrences)
                )
            )
            example = min(
                primary_occurrences,
                key=lambda occurrence: (
                    _get_constrained_classes(types, occurrence.word)[0] != admitted[0],
                    occurrence.end - occurrence.start,
                ),
            )
            name, text = f"Draft{head or ''}{role.title()}", words.get_text(example.start, example.end)
            if len(admitted) <= _MAX_ADMITTED_CLASSES:
                drafts.append(DraftShape(name, head, role, admitted, len(primary_occurrences), text))
    return sorted(drafts, key=lambda draft: (-draft.count, draft.name))


def _get_constrained_classes(types: SemanticTypeIndex, word: int) -> tuple[str, ...]:
    """Return the declared classes of `word`, or an empty tuple if every shape admits it."""
    classes = tuple(map(types.get_declared_class, types.get_senses(word)))
    return classes if all(types.get_ancestors(name).isdisjoint(_ALWAYS_ADMITTED_CLASSES) for name in classes) else ()


def _iter_role_occurrences(
    words: WordTable, types: SemanticTypeIndex, roles: RoleResolver
) -> Iterator[_RoleOccurrence]:
    """Yield each role occurrence once per sense of its head, as a shape applies to every sense of a word."""
    word, starts = memoryview(words.word), compute_group_starts(words)
    superclasses = {parent for name in types.names for parent in types.shapes.get_ancestors(name) - {name}}
    for left, verb, preposition, right in iter_attachments(words):
        if verb < 0:
            role = roles.find_preposition_role(
                types.get_senses(word[left]), words.lemmas[word[preposition]], types.get_senses(word[right])
            )
            for rank, head in enumerate(dict.fromkeys(_get_constrained_classes(types, word[left]))):
                if head not in superclasses:
                    yield _RoleOccurrence(head, role, word[right], starts[left], words.group_end[right], not rank)
    pos = words.pos[words.word]
    rows = np.flatnonzero(
        (pos == ADJ) & words.has_dependency("amod") & (pos[words.head_row] == NOUN) & ~words.is_boilerplate
    )
    for row, parent in zip(rows.tolist(), words.head_row[rows].tolist(), strict=True):
        if row < parent and (
            attribute := roles.find_adjective_role(types.get_senses(word[parent]), types.get_senses(word[row]))
        ):
            yield _RoleOccurrence(None, attribute, word[parent], row, parent + 1)


def _iter_covering_classes(types: SemanticTypeIndex, sense_counts: Counter[tuple[str, ...]]) -> Iterator[str]:
    """Greedily yield classes, the most frequent first, until they cover `_MIN_COVERAGE` of `sense_counts`."""
    max_uncovered = (1 - _MIN_COVERAGE) * sense_counts.total()
    while sense_counts.total() > max_uncovered:
        counts: Counter[str] = Counter()
        for senses, count in sense_counts.items():
            counts.update(dict.fromkeys(senses, count))
        best = min(counts, key=lambda name: (-counts[name], name))
        yield best
        sense_counts = Counter(
            {
                remaining_senses: remaining_count
                for remaining_senses, remaining_count in sense_counts.items()
                if all(best not in types.get_ancestors(name) for name in remaining_senses)
            }
        )


def write_drafts(path: Path, drafts: list[DraftShape], overwrite: bool) -> None:
    """Write `drafts` to `path` as Turtle. The first line has a checksum of the rest, to detect edits.

    Raise `UsageError` if a user wrote or edited `path`, unless `overwrite` is true.
    """

    def format_header(body: bytes) -> bytes:
        return b"# Drafted by `termloom workbench shapes` (%08x). Delete what is not true." % zlib.crc32(body)

    if path.is_file() and not overwrite:
        with translate_storage_errors(path):
            first_line, _, old_body = path.read_bytes().partition(b"\n")
        if first_line != format_header(old_body) and first_line + old_body:
            raise UsageError(f"{path} was written or edited by hand. Name another file, or give --overwrite.")
    body = _format_turtle(drafts).encode()
    with write_atomically(path) as file:
        file.write(format_header(body) + b"\n" + body)


def _format_turtle(drafts: list[DraftShape]) -> str:
    prefixes = {"okr": OKR, "sem": SEM, "sh": SH, "shape": "https://termloom.example/shapes#"}
    lines = [f"@prefix {prefix}: <{namespace}> ." for prefix, namespace in prefixes.items()]
    for draft in drafts:
        names = ", ".join(map(format_type_name, draft.admitted))
        constraint = "".join(f"\n        [ sh:class sem:{name} ]" for name in draft.admitted)
        constraint += "\n        " + " ".join(f"[ sh:class sem:{name} ]" for name in _ALWAYS_ADMITTED_CLASSES)
        if draft.head:
            message = f"In the text, okr:{draft.role} leads from {format_type_name(draft.head)} to one of {names}."
            constraint = (
                f"[ sh:not [ sh:class sem:{draft.head} ] ] [ sh:path okr:{draft.role} ; sh:or ({constraint} ) ]"
            )
        else:
            message = f"In the text, what has okr:{draft.role} is one of {names}."
        lines += [
            "",
            f"shape:{draft.name} a sh:NodeShape ;",
            f'    sh:name "{draft.name}" ;',
            f"    sh:description {format_literal(f'From {draft.count:,} uses, such as: {draft.example}')} ;",
            f"    sh:message {format_literal(message)} ;",
            f"    sh:targetSubjectsOf okr:{draft.role} ;",
            f"    sh:or ( {constraint} ) .".replace("( \n", "(\n"),
        ]
    return "\n".join([*lines, ""])

"""Pairs of noun groups linked by a preposition or a verb, outside boilerplate, and their semantic roles."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from termloom.acquisition.workbench.semantic_types import SemanticTypeIndex
from termloom.acquisition.workbench.word_table import NOUN, PREP, VERB, WordTable
from termloom.grammar.vocabulary import GrammarVocabulary


class Attachment(NamedTuple):
    """Two consecutive noun groups with a verb group, a preposition or both between them.

    Each field is the row of a head token, or -1 if it is absent.
    """

    left: int
    verb: int
    preposition: int
    right: int


def compute_group_starts(words: WordTable) -> NDArray[Any]:
    """Return the first row of the group of each token of `words`."""
    start_rows = np.flatnonzero(np.diff(words.group_head, prepend=-2))
    return np.repeat(start_rows, np.diff(start_rows, append=len(words.group_head)))


def iter_attachments(words: WordTable) -> Iterator[Attachment]:
    """Yield the attachments between adjacent noun groups of `words`, outside boilerplate."""
    rows, pos, starts = np.arange(len(words.word)), words.pos[words.word], compute_group_starts(words)
    is_noun = (pos == NOUN) & (words.group_head == rows)
    right = np.flatnonzero(
        is_noun & words.has_dependency("pobj", "dobj") & ~words.is_boilerplate & (words.head_row < rows)
    )
    marker = words.head_row[right]
    is_marked = pos[marker] == PREP
    governor = np.where(is_marked, words.head_row[marker], marker)
    is_adjacent = np.where(
        is_marked,
        (words.group_end[governor] == marker) & (starts[right] == marker + 1),
        words.group_end[marker] == starts[right],
    )
    is_clause = pos[governor] == VERB
    subject = words.group_head[starts[governor] - 1]
    has_subject = (
        (subject >= 0) & (words.head_row[subject] == governor) & words.has_dependency("nsubj", "nsubjpass")[subject]
    )
    left = np.where(is_clause, subject, governor)
    mask = is_adjacent & is_noun[left] & np.where(is_clause, has_subject, is_marked) & (left < right)
    columns = left, np.where(is_clause, governor, -1), np.where(is_marked, marker, -1), right
    return map(Attachment._make, zip(*(column[mask].tolist() for column in columns), strict=True))


class RoleResolver:
    """Selects the first role that the grammar's `vocabulary` and the shapes of `types` admit.

    Each tuple of classes that its methods take holds the senses of one word.
    """

    def __init__(self, types: SemanticTypeIndex, vocabulary: GrammarVocabulary) -> None:
        self._types, self._vocabulary = types, vocabulary
        self.find_preposition_role = cache(self._find_preposition_role)

    def _find_preposition_role(self, head: tuple[str, ...], preposition: str, filler: tuple[str, ...]) -> str:
        head, filler = self._to_declared_classes(head), self._to_declared_classes(filler)
        candidate_roles = (role for entry in self._vocabulary.words.get(preposition, ()) for role in entry.roles)
        return next(
            (role for role in candidate_roles if not self._types.shapes.find_violation(head, role, filler)), "other"
        )

    def find_adjective_role(self, head: tuple[str, ...], adjective: tuple[str, ...]) -> str | None:
        """Return the first attribute role that links the classes `head` and `adjective`, or None."""
        return next(
            iter(
                self._types.shapes.find_attribute_roles(
                    self._to_declared_classes(head), self._to_declared_classes(adjective)
                )
            ),
            None,
        )

    def _to_declared_classes(self, classes: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(self._types.get_declared_class, classes))

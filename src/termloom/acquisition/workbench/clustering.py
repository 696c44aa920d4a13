"""Hierarchical clustering of the most frequent words of one part of speech (Mikheev and Finch, section 4).

The paper uses single linkage, which chains most words into one class. This uses average linkage.
Distances are computed among at most `MAX_CLUSTERED_WORDS` words, however large the vocabulary.
"""

from collections.abc import Collection, Iterator

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from termloom.acquisition.workbench.context_vectors import compute_context_vectors
from termloom.acquisition.workbench.records import Branch
from termloom.acquisition.workbench.word_table import POS_NAMES, WordTable
from termloom.core.errors import TermloomError, UsageError

MAX_CLUSTERED_WORDS = 4000
CLUSTERED_POS = ("noun", "adj", "verb")
MIN_RELIABLE_TOKEN_COUNT = 100_000
"""With fewer tokens, few words have enough contexts to be compared."""

_MIN_OCCURRENCES, _TOKENS_PER_EXTRA_OCCURRENCE = 2, 200_000
"""A word needs two occurrences, plus one for each `_TOKENS_PER_EXTRA_OCCURRENCE` corpus tokens."""
_DEFAULT_MERGE_FRACTION = 0.8
"""The default cut is at the height where this fraction of the merges have been made."""


class Dendrogram(Struct, frozen=True):
    """Result of hierarchical clustering. `words` holds word indices, the most frequent first.

    Node i is `words[i]`, and node `len(words) + i` is `merges[i]`: two nodes and their merge height.
    """

    words: list[int]
    merges: list[tuple[int, int, float]]

    def get_cut_height(self, merge_fraction: float = _DEFAULT_MERGE_FRACTION) -> float:
        """Return the height at which `merge_fraction` of the merges have been made, or 0 without merges."""
        return self.merges[int(merge_fraction * (len(self.merges) - 1))][2] if self.merges else 0

    def list_classes(self, words: WordTable, cut: float) -> list[list[int]]:
        """Return the classes of two or more `words` at the height `cut`, the most frequent class first."""
        clusters = [members for members in self.cut(cut) if members[1:]]
        counts = words.count.tolist()
        return sorted(clusters, key=lambda members: (-sum(counts[word] for word in members), members))

    def find_word(self, words: WordTable, text: str) -> int:
        """Return the index in `words` of the clustered word `text`. Raise `TermloomError` if there is none."""
        word_mask = words.mask_words(text.strip())
        candidates = [word for word in self.words if word_mask[word]]
        if not candidates:
            raise TermloomError(f"“{text}” is in no class: {self._explain_absence(words, text, word_mask)}.")
        return next((word for word in candidates if words.lemmas[word] == text), candidates[0])

    def _explain_absence(self, words: WordTable, text: str, word_mask: NDArray[np.bool_]) -> str:
        if not word_mask.any():
            return "classes are of single words" if text.split()[1:] else "the text never has it"
        usual_pos = words.pos[word_mask][words.count[word_mask].argmax()]
        if POS_NAMES[usual_pos] in CLUSTERED_POS and usual_pos not in words.pos[self.words[:1]]:
            return f"the text mostly has it as another part of speech. Give --pos {POS_NAMES[usual_pos]}"
        return "the text has it too seldom in this part of speech"

    def find_class(self, words: WordTable, text: str, cut: float) -> list[int]:
        """Return the members of the class that contains the word `text` at the height `cut`.

        Raise `TermloomError` if `text` was not clustered.
        """
        word = self.find_word(words, text)
        return next(members for members in self.cut(cut) if word in members)

    def cut(self, height: float) -> list[list[int]]:
        """Return the words under each maximal node at or below `height`, the most frequent word first.

        Raise `UsageError` unless `height` is from 0 to 1.
        """
        if not 0 <= height <= 1:
            raise UsageError("The cut is a distance from 0 to 1.")
        leaves = {node: [node] for node in range(len(self.words))}
        for node, (left, right, merge_height) in enumerate(self.merges, len(self.words)):
            if merge_height <= height:
                larger, smaller = sorted((leaves.pop(left), leaves.pop(right)), key=len, reverse=True)
                larger += smaller
                leaves[node] = larger
        return [[self.words[leaf] for leaf in sorted(members)] for members in leaves.values()]

    def build_subtree(self, selected_words: Collection[int], names: list[str]) -> Branch:
        """Return the tree that joins only `selected_words`, with leaves labelled from `names`.

        At each node, the child with the more frequent word is first.
        """
        subtrees = {
            leaf: (leaf, Branch(0, names[word])) for leaf, word in enumerate(self.words) if word in selected_words
        }
        for node, (left, right, height) in enumerate(self.merges, len(self.words)):
            sides = sorted(subtrees.pop(side) for side in (left, right) if side in subtrees)
            if sides:
                subtree = Branch(height, children=tuple(branch for _, branch in sides)) if sides[1:] else sides[0][1]
                subtrees[node] = sides[0][0], subtree
        return next(iter(subtrees.values()))[1]


def cluster_words(words: WordTable, pos: str) -> Dendrogram:
    """Cluster the most frequent `words` with the part of speech `pos` by their context vectors."""
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    selected_words = list(_iter_frequent_words(words, pos))[:MAX_CLUSTERED_WORDS]
    if len(selected_words) < 2:
        return Dendrogram(selected_words, [])
    item_indices = np.full(len(words.lemmas), -1)
    item_indices[selected_words] = range(len(selected_words))
    rows = np.flatnonzero((item_indices[words.word] >= 0) & ~words.is_boilerplate)
    vectors = compute_context_vectors(words, item_indices[words.word[rows]], rows, rows + 1, words.lemma).astype(
        np.float32
    )
    distances = np.clip(1 - squareform(vectors @ vectors.T, checks=False), 0, 1)
    merges = linkage(distances, "average")
    return Dendrogram(
        selected_words, [(int(left), int(right), round(height, 3)) for left, right, height, _ in merges.tolist()]
    )


def _iter_frequent_words(words: WordTable, pos: str) -> Iterator[int]:
    min_count = _MIN_OCCURRENCES + len(words.word) // _TOKENS_PER_EXTRA_OCCURRENCE
    counts = np.where(words.pos == POS_NAMES.index(pos), words.count, 0)
    for word in np.argsort(-counts, kind="stable")[: (counts >= min_count).sum()].tolist():
        if len(words.lemmas[word]) > 1 and words.lemmas[word][0].isalpha():
            yield word

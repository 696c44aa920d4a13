"""A tagged and parsed word. Nothing here needs spaCy."""

from collections.abc import Iterable, Sequence
from typing import Final

from msgspec import Struct

NO_HEAD: Final = -1
"""The head of a root, or of a word whose head lies outside the phrase."""


class Word(Struct, frozen=True, array_like=True, gc=False):
    """A hyphenated word is one word. `tag` is a Penn Treebank tag, and `head` an index among the same words."""

    text: str
    start: int
    tag: str
    head: int
    dep: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def select_words(words: Sequence[Word], indexes: Iterable[int]) -> tuple[Word, ...]:
    """Return the `words` at `indexes`, which need not be contiguous, with their heads renumbered.

    An arc to an omitted word is redirected to its nearest selected ancestor.
    """
    new_indexes = {old: new for new, old in enumerate(indexes)}
    selected = []
    for index in new_indexes:
        word = words[index]
        head = word.head
        while head != NO_HEAD and head not in new_indexes:
            head = words[head].head
        head = new_indexes.get(head, NO_HEAD)
        selected.append(word if head == word.head else Word(word.text, word.start, word.tag, head, word.dep))
    return tuple(selected)


def shift_words(words: Iterable[Word], delta: int) -> tuple[Word, ...]:
    """Return `words` with `delta` added to their offsets."""
    return tuple([Word(word.text, word.start + delta, word.tag, word.head, word.dep) for word in words])


def compute_depth(heads: Sequence[int], index: int) -> int:
    """Return the number of arcs from the word at `index` to its root, given each word's head in `heads`."""
    arc_count = 0
    while (index := heads[index]) != NO_HEAD:
        arc_count += 1
    return arc_count

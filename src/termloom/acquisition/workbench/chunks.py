"""Noun groups and verb groups (chunks) derived from dependency arcs: the partial parse that patterns use.

In *has not been found in a rare disease of the liver*, the groups are *has not been found*, *a rare
disease* and *the liver*. An extended group includes its objects and prepositional phrases.
"""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from termloom.nlp.annotated import AnnotatedCorpus
from termloom.nlp.normalization import CODE_PATTERN

_PRENOMINAL_DEPS = "det predet poss nummod amod compound nmod advmod quantmod npadvmod".split()
_MODIFIER_CONNECTOR_DEPS = "case cc conj punct".split()
_PREVERBAL_DEPS = "aux auxpass neg advmod".split()
_COMPLEMENT_DEPS = "prep agent pobj dobj dative attr acomp".split()
_MAX_DEPTH = 12


def mask_by_name(column: NDArray[Any], names: Sequence[str], selected_names: Collection[str]) -> NDArray[np.bool_]:
    """Return a mask of the values of `column`, which index `names`, whose name is in `selected_names`."""
    mask: NDArray[np.bool_] = np.array([name in selected_names for name in names], bool)[column]
    return mask


def compute_head_rows(corpus: AnnotatedCorpus) -> NDArray[np.int32]:
    """Return the row of the syntactic head of each token of `corpus`. A root is its own head."""
    sentence_starts = np.repeat(corpus.bounds[:-1], np.diff(corpus.bounds))
    return np.where(corpus.head < 0, np.arange(len(sentence_starts)), sentence_starts + corpus.head).astype(np.int32)


def compute_group_columns(
    corpus: AnnotatedCorpus, nominal: NDArray[np.bool_], verbal: NDArray[np.bool_]
) -> dict[str, NDArray[np.int32]]:
    """Return for each token of `corpus` its group's head (`kernel`), `end` and extended end (`reach`).

    `nominal` and `verbal` mask the tokens that can head a group. A token in no group has the head -1.
    """
    rows, head_rows = np.arange(len(nominal), dtype=np.int32), compute_head_rows(corpus)

    def has_dependency(deps: Collection[str]) -> NDArray[np.bool_]:
        return mask_by_name(corpus.dep, corpus.deps, deps)

    is_inner = (head_rows > rows) & np.where(
        verbal[head_rows], has_dependency(_PREVERBAL_DEPS), has_dependency(_PRENOMINAL_DEPS)
    )
    roots = _find_roots(np.where(is_inner, head_rows, rows))
    is_inner |= (
        has_dependency(_MODIFIER_CONNECTOR_DEPS)
        & (roots[head_rows] > rows)
        & nominal[roots[head_rows]]
        & (np.roll(roots, 1) == roots[head_rows])
    )
    is_inner |= has_dependency(["conj"]) & (head_rows < rows) & (roots[head_rows] > rows) & nominal[roots[head_rows]]
    roots = _find_roots(np.where(is_inner, head_rows, rows))

    # A group is only the contiguous run of tokens that ends at its head.
    breaks = np.flatnonzero((roots != np.roll(roots, -1)) | (roots == rows))
    last = breaks[np.searchsorted(breaks, rows)] if len(rows) else rows
    roots = np.where(last == roots, roots, rows)
    end = rows + 1 + np.roll(has_dependency(["prt", "nummod"]) & (head_rows == rows - 1), -1)

    extended_end = end.copy()
    attached = np.flatnonzero(
        (head_rows < rows)
        & (has_dependency(_COMPLEMENT_DEPS) | (has_dependency(["conj"]) & has_dependency(["pobj", "dobj"])[head_rows]))
    )
    for _ in range(_MAX_DEPTH):
        np.maximum.at(extended_end, head_rows[attached], extended_end[attached])

    is_code = np.array([bool(CODE_PATTERN.fullmatch(form)) for form in corpus.forms], bool)[corpus.form]
    group_head = rows - (is_code & np.roll(nominal & (roots == rows + 1), 1))
    columns = {
        "kernel": np.where((nominal | verbal)[roots], group_head[roots], -1),
        "end": end[roots],
        "reach": extended_end[roots],
    }
    return {name: column.astype(np.int32) for name, column in columns.items()}


def _find_roots(parents: NDArray[Any]) -> NDArray[Any]:
    for _ in range(_MAX_DEPTH.bit_length()):
        parents = parents[parents]
    return parents

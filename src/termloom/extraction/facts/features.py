"""The input of the scorer: a passage as arrays of feature ids."""

import re
from array import array
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import pairwise, starmap
from string import ascii_lowercase, ascii_uppercase

import numpy as np
from numpy.typing import NDArray

from termloom.core.memo import MemoTable
from termloom.extraction.discourse.coreference import get_name_words
from termloom.extraction.discourse.records import SentenceContext
from termloom.extraction.facts.network_inputs import FEATURE_COUNT, EncodedPassage
from termloom.extraction.facts.passages import Passage
from termloom.lexicon.table import Lexicon
from termloom.nlp.words import NO_HEAD

_POS_BY_TAG = {"NN": "noun", "VB": "verb", "JJ": "adj", "RB": "adv"}
_DIGIT = re.compile(r"\d")
_LETTER_SHAPES = str.maketrans(ascii_lowercase + ascii_uppercase, "x" * 26 + "X" * 26)
_MARK_FEATURES = ("mark=none", "mark=name", "mark=shared")
_MAX_FORMS_PER_TAG = 1 << 15
_LINK_COUNT = 4
_DEP_COLUMN, _MARK_COLUMN, _LAYOUT_COLUMN = range(FEATURE_COUNT - 3, FEATURE_COUNT)


class PassageEncoder:
    """Encodes passages. `get_feature_id` gives the id of a feature name, and `lexicon` the classes of a word."""

    def __init__(self, get_feature_id: Callable[[str], int], lexicon: Lexicon) -> None:
        self._get_feature_id, self._lexicon = get_feature_id, lexicon
        self._mark_ids = np.array([get_feature_id(name) for name in _MARK_FEATURES])
        self._rows_by_tag: MemoTable[str, MemoTable[str, bytes]] = MemoTable(
            lambda tag: MemoTable(partial(self._pack_form_ids, tag), _MAX_FORMS_PER_TAG)
        )
        self._dep_ids: MemoTable[str, bytes] = MemoTable(lambda dep: self._pack_ids(f"dep={dep}<", f"dep={dep}>"))
        self._layout_ids: MemoTable[str, bytes] = MemoTable(
            lambda name: self._pack_ids(f"layout={name}", f"layout=start {name}")
        )

    def encode_passages(self, passages: Sequence[Passage]) -> list[EncodedPassage]:
        """Return the features of each of `passages`. Each array operation runs once for all of them."""
        rows_by_tag, dep_ids = self._rows_by_tag, self._dep_ids
        rows, deps, heads, marks, word_counts, layouts, links, sentence_bounds = [], [], [], [], [], [], [], [0]
        for passage in passages:
            # A sentence's words are read while they are in the processor's cache, which a batch does not fit in.
            for words in (get_name_words(passage.term), *[words for _, words in passage.sentences]):
                marks.append(passage.names.mark_words(words))
                word_counts.append(len(words))
                for word in words:
                    rows.append(rows_by_tag[word.tag][word.text])
                    deps.append(dep_ids[word.dep])
                    heads.append(word.head)
            layouts.append(f"term of a {passage.kind}" if passage.has_other_topic else "term")
            layouts += [_get_layout(context) for context, _ in passage.sentences]
            links += _find_links(passage)
            sentence_bounds.append(len(word_counts))
        lengths, head_indexes = np.array(word_counts, np.int64), np.array(heads, np.int64)
        word_bounds = np.r_[0, lengths.cumsum()]
        starts = word_bounds[:-1]
        head_offsets = np.where(
            head_indexes == NO_HEAD, 0, head_indexes + starts.repeat(lengths) - np.arange(len(heads))
        )
        features, (left_arcs, right_arcs) = _build_matrix(rows, FEATURE_COUNT), _build_matrix(deps, 2).T
        features[:, _DEP_COLUMN] = np.where(head_offsets > 0, right_arcs, left_arcs)
        features[:, _MARK_COLUMN] = self._mark_ids[np.frombuffer(b"".join(marks), np.uint8)]
        inner_layouts, start_layouts = _build_matrix([self._layout_ids[name] for name in layouts], 2).T
        features[:, _LAYOUT_COLUMN] = inner_layouts.repeat(lengths)
        features[starts, _LAYOUT_COLUMN] = start_layouts
        head_offsets, link_rows = head_offsets.astype(np.int16), np.array(links, np.int64).reshape(-1, _LINK_COUNT)
        word_slices = starmap(slice, pairwise(word_bounds[sentence_bounds].tolist()))
        return [
            EncodedPassage(features[span], head_offsets[span], lengths[start:stop], link_rows[start:stop])
            for span, (start, stop) in zip(word_slices, pairwise(sentence_bounds), strict=True)
        ]

    def _pack_ids(self, *names: str) -> bytes:
        return array("h", map(self._get_feature_id, names)).tobytes()

    def _pack_form_ids(self, tag: str, text: str) -> bytes:
        """Return a word's row of features, without its arc, mark and layout."""
        form, pos = _mask_digits(text.lower()), _POS_BY_TAG.get(tag[:2])
        lemma = self._lexicon.lemma(text, tag) if pos else text
        first_class, second_class, *_ = (*(self._lexicon.classes(lemma, pos) if pos else ()), "", "")
        return self._pack_ids(
            f"word={_mask_digits(lemma.lower())}",
            f"suffix={form[-3:]}",
            f"prefix={form[:4] if len(form) > 6 else ''}",
            f"class={first_class}",
            f"second class={second_class}",
            f"frequency={int(self._lexicon.zipf(text))}",
            f"shape={_shorten_shape(_mask_digits(text).translate(_LETTER_SHAPES))}",
            f"tag={tag}",
        )


def _build_matrix(rows: list[bytes], width: int) -> NDArray[np.int16]:
    """Return a matrix of `rows` of packed feature ids, padded with zeros to `width`."""
    return np.array(rows, f"S{2 * width}").view(np.int16).reshape(-1, width)


def _mask_digits(text: str) -> str:
    return text if text.isalpha() else _DIGIT.sub("0", text)


@lru_cache(1 << 12)
def _shorten_shape(shape: str) -> str:
    """Return the start of `shape`, with no character more than twice in a row."""
    return re.sub(r"(.)\1+", r"\1\1", shape)[:5]


def _find_links(passage: Passage) -> list[int]:
    """Return the concatenated rows of `EncodedPassage.links` of `passage`."""
    indexes = {tagged.context.sentence.start: index for index, tagged in enumerate(passage.sentences, 1)}
    links = [0] * _LINK_COUNT
    for context, _ in passage.sentences:
        headings, introductions = context.headings, context.introductions
        for sentence in (
            headings[-1] if headings else None,
            context.row_label or (headings[-2] if len(headings) > 1 else None),
            introductions[0] if introductions else None,
            context.column_header or (introductions[-1] if len(introductions) > 1 else None),
        ):
            links.append(0 if sentence is None else indexes.get(sentence.start, 0))
    return links


def _get_layout(context: SentenceContext) -> str:
    if context.column_header or context.row_label:
        return "cell"
    if context.is_list_item:
        return "item" if context.sentence.block_kind else "in item"
    return context.sentence.block_kind or "in paragraph"

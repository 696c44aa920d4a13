"""The generalizer: phrases with each word replaced by its type (Mikheev and Finch, sections 5.3 and 5.4).

*Myocardial infarction* is a use of `BODY-PART<adj> DISEASE<noun>`, which is one of the forms of `$DISEASE`. Those forms
are the parts of patterns of patterns, such as `$DISEASE "of" $BODY-PART`. Paradigms are compared by their contexts, as
words are.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from termloom.acquisition.workbench.attachments import RoleResolver, compute_group_starts, iter_attachments
from termloom.acquisition.workbench.concordance import count_wordings
from termloom.acquisition.workbench.context_vectors import compute_context_vectors
from termloom.acquisition.workbench.pattern_parser import escape_pattern
from termloom.acquisition.workbench.records import Link, Paradigm
from termloom.acquisition.workbench.semantic_types import UNINFORMATIVE_TYPES, SemanticTypeIndex, format_type_name
from termloom.acquisition.workbench.word_table import ADJ, NOUN, POS_NAMES, WordTable

MAX_PARADIGMS = 2000

_MAX_PHRASE_LENGTH = 4
_MAX_EXAMPLES, _MAX_SIMILAR, _MIN_SIMILARITY = 4, 3, 0.4
_MIN_PARAPHRASE_COUNT, _MIN_PARAPHRASE_FRACTION = 3, 0.3
"""A compound takes a role that prepositions give its two types with at least this count and fraction."""


class _ParadigmOccurrence(NamedTuple):
    pattern: str
    level: int
    type: str
    structure: tuple[Link, ...]
    start: int
    end: int


def extract_paradigms(words: WordTable, types: SemanticTypeIndex, roles: RoleResolver) -> list[Paradigm]:
    """Return the paradigms of `words` that cover at least two distinct phrases, the most productive first.

    `types` classifies the words, and `roles` assigns the roles of each conceptual structure.
    """
    occurrences_by_pattern: dict[str, list[_ParadigmOccurrence]] = defaultdict(list)
    for occurrence in _Generalizer(words, types, roles).iter_occurrences():
        occurrences_by_pattern[occurrence.pattern].append(occurrence)
    summaries = []
    for pattern, occurrences in occurrences_by_pattern.items():
        if occurrences[1:]:
            starts, ends = np.array([(occurrence.start, occurrence.end) for occurrence in occurrences]).T
            examples, phrase_count = count_wordings(words, starts, ends, _MAX_EXAMPLES)
            if phrase_count > 1:
                summaries.append((phrase_count, pattern, tuple(text for text, _ in examples)))
    summaries = sorted(summaries, key=lambda summary: (-summary[0], summary[1]))[:MAX_PARADIGMS]
    occurrence_lists = [occurrences_by_pattern[pattern] for _, pattern, _ in summaries]
    return [
        Paradigm(
            pattern,
            occurrences[0].level,
            occurrences[0].type,
            len(occurrences),
            phrase_count,
            examples,
            _get_commonest_structure(occurrences),
            similar,
        )
        for (phrase_count, pattern, examples), occurrences, similar in zip(
            summaries, occurrence_lists, _iter_similar_patterns(words, types, occurrence_lists), strict=True
        )
    ]


def _get_commonest_structure(occurrences: list[_ParadigmOccurrence]) -> tuple[Link, ...]:
    return Counter(occurrence.structure for occurrence in occurrences).most_common(1)[0][0]


def _iter_similar_patterns(
    words: WordTable, types: SemanticTypeIndex, paradigms: list[list[_ParadigmOccurrence]]
) -> Iterator[tuple[str, ...]]:
    if not paradigms:
        return
    typed = np.array([bool(sense) and sense[0] not in UNINFORMATIVE_TYPES for sense in types.senses])[types.sense_index]
    type_indices = np.unique([sense[0] if sense else "" for sense in types.senses], return_inverse=True)[1][
        types.sense_index
    ]
    labels = np.where(typed & (words.pos == NOUN), len(words.spellings) + type_indices, words.lemma)
    occurrences = np.array(
        [
            (index, occurrence.start, occurrence.end)
            for index, occurrences in enumerate(paradigms)
            for occurrence in occurrences
        ]
    )
    vectors = compute_context_vectors(words, occurrences[:, 0], occurrences[:, 1], occurrences[:, 2], labels)
    for index, vector in enumerate(vectors):
        similarities = (vectors @ vector).round(4)
        similarities[index] = 0
        nearest = np.argsort(-similarities, kind="stable")[:_MAX_SIMILAR]
        yield tuple(paradigms[other][0].pattern for other in nearest if similarities[other] >= _MIN_SIMILARITY)


class _Generalizer:
    def __init__(self, words: WordTable, types: SemanticTypeIndex, roles: RoleResolver) -> None:
        self.words, self.types, self.roles = words, types, roles
        self.word, self.starts = memoryview(words.word), compute_group_starts(words)
        primary_types = [sense[0] if sense and sense[0] not in UNINFORMATIVE_TYPES else "" for sense in types.senses]
        self.word_types = [primary_types[sense] for sense in types.sense_index.tolist()]
        self.formatted_names = {name: format_type_name(name) for name in primary_types}
        self.paraphrases: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)

    def iter_occurrences(self) -> Iterator[_ParadigmOccurrence]:
        yield from self._iter_attachment_occurrences()  # first: it counts the paraphrases that compounds need
        yield from self._iter_compound_occurrences()

    def _iter_attachment_occurrences(self) -> Iterator[_ParadigmOccurrence]:
        words, is_passive = self.words, self.words.has_dependency("nsubjpass")
        for left, verb, preposition, right in iter_attachments(words):
            head, filler = self.word_types[self.word[left]], self.word_types[self.word[right]]
            if not (head and filler):
                continue
            head_name, filler_name = self.formatted_names[head], self.formatted_names[filler]
            marker = words.lemmas[self.word[preposition]] if preposition >= 0 else ""
            parts = [f'"{marker}"' if marker.isalpha() else escape_pattern(marker)] if marker else []
            if verb < 0:
                role = self.roles.find_preposition_role((head,), marker, (filler,))
                self.paraphrases[head, filler][role] += 1
                structure = [Link(head_name, role, filler_name)]
            else:
                lemma, classes = words.lemmas[self.word[verb]], self.types.get_senses(self.word[verb])
                if not lemma.isalpha():
                    continue
                role = self.roles.find_preposition_role(classes, marker, (filler,)) if marker else "th"
                subject_role = "th" if marker or is_passive[left] else "ag"
                structure = [Link(lemma, subject_role, head_name), Link(lemma, role, filler_name)]
                parts.insert(0, f"<V head={lemma.lower()}>")
            pattern = " ".join([f"${head_name}", *parts, f"${filler_name}"])
            yield _ParadigmOccurrence(
                pattern, 2, head_name, tuple(structure), int(self.starts[left]), int(words.group_end[right])
            )

    def _iter_compound_occurrences(self) -> Iterator[_ParadigmOccurrence]:
        """Yield each maximal run of nouns and adjectives up to a group's head, if each word has a type."""
        words, rows = self.words, np.arange(len(self.word))
        pos = words.pos[words.word]
        is_part = np.isin(pos, (NOUN, ADJ)) & (words.group_head >= rows)
        is_inner = is_part & np.roll(is_part, 1) & (self.starts < rows)
        run_starts = np.maximum.accumulate(np.where(is_inner, 0, rows))
        heads = np.flatnonzero(is_inner & (pos == NOUN) & (words.group_head == rows) & ~words.is_boilerplate)
        head_rows, token_pos = memoryview(words.head_row), memoryview(pos)
        for start, head in zip(run_starts[heads].tolist(), heads.tolist(), strict=True):
            if self.word_types[self.word[start]] == "Amount":
                start += 1
            types_by_row = {row: self.word_types[self.word[row]] for row in range(start, head + 1)}
            if 1 < len(types_by_row) <= _MAX_PHRASE_LENGTH and all(types_by_row.values()):
                structure = tuple(
                    self._infer_link(
                        types_by_row[head_rows[row] if row < head_rows[row] <= head else head], types_by_row[row]
                    )
                    for row in range(head - 1, start - 1, -1)
                )
                pattern = " ".join(
                    f"{self.formatted_names[type_name]}<{POS_NAMES[token_pos[row]]}>"
                    for row, type_name in types_by_row.items()
                )
                yield _ParadigmOccurrence(
                    pattern, 1, self.formatted_names[types_by_row[head]], structure, start, head + 1
                )

    def _infer_link(self, head: str, modifier: str) -> Link:
        if "Value" in self.types.get_ancestors(modifier):
            role = self.roles.find_adjective_role((head,), (modifier,)) or "attr"
        elif head == modifier:
            role = "of"
        else:
            role_counts = self.paraphrases[head, modifier]
            min_count = max(_MIN_PARAPHRASE_COUNT, _MIN_PARAPHRASE_FRACTION * role_counts.total())
            role = next(
                (
                    candidate
                    for candidate, count in role_counts.most_common()
                    if candidate not in ("of", "other") and count >= min_count
                ),
                "of",
            )
        return Link(self.formatted_names[head], role, self.formatted_names[modifier])

"""The surface text of a node: its short label, its full phrase, and the spans that may be terms."""

import re
from collections import defaultdict
from itertools import product

from termloom.extraction.definitions.records import Definition
from termloom.grammar.semantics.tkr import TERM_INDEX, MeaningGraph
from termloom.nlp.normalization import normalize_label
from termloom.terminology.okr import TermSpan

_MAX_TERM_LENGTH = 80
_PARENTHESIS_PATTERN = re.compile(r"\s+\([^()]*\)")
_COORDINATION_PATTERN = re.compile(r"[;:]|\b(?:and|or|but)\b")


def collapse_whitespace(text: str) -> str:
    """Return `text` stripped, with each run of whitespace replaced by one space."""
    return " ".join(text.split())


class SurfaceText:
    """Lookup of the sentence text of `definition` for the nodes of the reading `meaning`."""

    def __init__(self, definition: Definition, meaning: MeaningGraph) -> None:
        self._sentence = definition.quote.text
        self._has_plain_spacing = self._sentence.isprintable()
        self._nodes = meaning.nodes
        self._disjuncts = {index for group in meaning.alternatives for index in group}
        self._premodifiers: dict[int, list[int]] = defaultdict(list)
        self._postmodifiers: dict[int, list[int]] = defaultdict(list)
        self._lexical_parts: dict[int, list[int]] = defaultdict(list)
        for edge in meaning.edges:
            if edge.role == "lexical":
                self._lexical_parts[edge.head].append(edge.dependent)
            if TERM_INDEX in (edge.head, edge.dependent) or self._nodes[edge.head].pos == "verb":
                continue
            if edge.dependent < edge.head and not edge.preposition and edge.role not in ("isa", "named", "prop"):
                if edge.head in self._nodes[edge.dependent].governors:
                    self._premodifiers[edge.head].append(edge.dependent)
            elif edge.dependent > edge.head and self._nodes[edge.dependent].pos in ("noun", "num"):
                self._postmodifiers[edge.head].append(edge.dependent)

    def get_text_between(self, start: int, end: int) -> str:
        """Return the sentence from offset `start` to `end`, without parenthesized text."""
        text = self._sentence[start if start > 0 else 0 : end if end > 0 else 0]
        if "(" in text:
            text = _PARENTHESIS_PATTERN.sub("", text)
        return text.strip() if self._has_plain_spacing and "  " not in text else collapse_whitespace(text)

    def get_phrase_text(self, index: int) -> str:
        """Return the text of the full phrase that node `index` heads."""
        return self.get_text_between(*self._nodes[index].phrase)

    def follows_conjunction(self, index: int) -> bool:
        """Return whether node `index` directly follows *and* or *or*."""
        return self.get_previous_word(index) in ("and", "or")

    def get_previous_word(self, index: int) -> str:
        """Return the word before node `index`, truncated to its last few characters if it is long."""
        start = self._nodes[index].start
        return self.get_text_between(start - 8, start).rpartition(" ")[2]

    def get_complementizer(self, index: int) -> str:
        """Return the *if* or *whether* that opens the clause of the verb `index`, or ""."""
        start = self._nodes[index].phrase[0]
        words = self.get_text_between(start - 9, start).split()[-1:] + self.get_phrase_text(index).split()[:1]
        return next((word for word in words if word in ("if", "whether")), "")

    def get_lemma(self, index: int) -> str:
        """Return the lemma of node `index` with its lexical parts: *break down*, *factor VIII*."""
        node = self._nodes[index]
        if index not in self._lexical_parts:
            return node.lemma
        parts = sorted({index}.union(*map(self._collect_premodifiers, self._lexical_parts[index])))
        return " ".join(node.lemma if part == index else self._nodes[part].text for part in parts)

    def _collect_premodifiers(self, index: int) -> list[int]:
        """Return `index` and its premodifiers, recursively, in text order."""
        if index not in self._premodifiers:
            return [index]
        return sorted({index}.union(*map(self._collect_premodifiers, self._premodifiers[index])))

    def _get_end_offset(self, index: int) -> int:
        return self._nodes[index].start + len(self._nodes[index].text)

    def get_label(self, index: int) -> str:
        """Return the text of node `index` with its premodifiers and any number that follows it."""
        if index not in self._premodifiers and index not in self._postmodifiers:
            return self._nodes[index].text
        indices = self._collect_premodifiers(index)
        last = index + 1 if self._is_numbered(index) else index
        if len(indices) == 1 and last == index:
            return self._nodes[index].text
        if index - indices[0] + 1 == len(indices):
            return self.get_text_between(self._nodes[indices[0]].start, self._get_end_offset(last))
        return " ".join(self._nodes[node_index].text for node_index in sorted({*indices, last}))

    def _is_numbered(self, index: int) -> bool:
        """Return whether node `index` is directly followed by its number: *factor VIII*, *chromosome 21*."""
        return (
            index + 1 in self._postmodifiers.get(index, ())
            and self._nodes[index + 1].start == self._get_end_offset(index) + 1
        )

    def get_name(self, index: int) -> str:
        """Return the label of the noun `index` with its *of* phrase: *islets of Langerhans*."""
        label = self.get_label(index)
        for postmodifier in self._postmodifiers.get(index, ()):
            if (
                suffix := self.get_text_between(self._get_end_offset(index), self._get_end_offset(postmodifier))
            ).startswith("of ") and not _COORDINATION_PATTERN.search(suffix):
                return f"{label} {suffix}"
        return label

    def find_term_spans(self, index: int) -> tuple[TermSpan, ...]:
        """Return the spans around the noun `index` that split no modifier or coordination, longest first."""
        if index not in self._premodifiers and index not in self._postmodifiers:
            return ()
        head, starts, leftmost = self._nodes[index], [self._nodes[index].start], index
        for modifier in sorted(self._premodifiers.get(index, ()), reverse=True):
            if modifier != leftmost - 1 or modifier in self._disjuncts:
                break
            leftmost = self._collect_premodifiers(modifier)[0]
            starts.append(self._nodes[leftmost].start)
        ends = [self._get_end_offset(index)]
        if postmodifiers := sorted(self._postmodifiers.get(index, ())):
            first = postmodifiers[0]
            is_coordinated = len(postmodifiers) > 1 and _COORDINATION_PATTERN.search(
                self.get_text_between(self._get_end_offset(first), self._get_end_offset(postmodifiers[1]))
            )
            if (
                self._nodes[first].phrase[1] <= self._get_end_offset(first + self._is_numbered(first))
                and not is_coordinated
            ):
                ends.append(self._get_end_offset(first + self._is_numbered(first)))
        if len(starts) > 1 and self._has_shared_head(index):
            starts = starts[:1]
        spans = []
        for start, end in sorted(product(starts, ends), key=lambda span: span[0] - span[1]):
            if (start != head.start or end != ends[0]) and end - start <= _MAX_TERM_LENGTH:
                text = self.get_text_between(start, end)
                if not _COORDINATION_PATTERN.search(text):
                    spans.append(TermSpan(normalize_label(text), start, end))
        return tuple(spans)

    def _has_shared_head(self, index: int) -> bool:
        """Return whether coordinated nouns share the head `index`.

        That holds for *breast and ovarian cancer*, but not for *rare and fatal cancer*.
        """
        modifiers = sorted(self._premodifiers[index])
        if len(modifiers) < 2 or self._nodes[modifiers[-2]].pos != "noun":
            return False
        return bool(
            _COORDINATION_PATTERN.search(
                self.get_text_between(self._get_end_offset(modifiers[-2]), self._nodes[modifiers[-1]].start)
            )
        )

"""Diagnosis of the construction at which a parse failed."""

from typing import NamedTuple

from termloom.grammar.parser import ChartAnalysis
from termloom.nlp.words import NO_HEAD

_CONNECTIVE_DEPS = ("cc", "punct", "preconj")


class ParseFailure(NamedTuple):
    """A `phrase` that did not parse, and its `construction`, such as `npadvmod (NN) after VB`."""

    construction: str
    phrase: str


def find_parse_failure(analysis: ChartAnalysis) -> ParseFailure | None:
    """Return the smallest phrase of the statistical parser's tree for which the chart has no item.

    The result is None if `analysis` is complete or has no words.
    """
    if analysis.is_complete or not analysis.words:
        return None
    if analysis.rejected_adjectives:
        rejection = analysis.rejected_adjectives[0][1]
        return ParseFailure(f"rejected by the shape {rejection.shape}", f"{rejection.dependent} {rejection.head}")
    words = analysis.words
    chart_spans = {(item.start, item.end) for item in analysis.chart.rebuild_unfiltered().items}
    children: dict[int, list[int]] = {}
    for index, word in enumerate(words):
        children.setdefault(word.head, []).append(index)
    order = list(children[NO_HEAD])
    for index in order:
        order += children.get(index, [])
    spans: dict[int, tuple[int, int]] = {}
    for index in reversed(order):
        start, end = index, index + 1
        child_indexes = children.get(index, [])
        for child in [*(c for c in child_indexes if c > index), *(c for c in reversed(child_indexes) if c < index)]:
            if words[child].dep in _CONNECTIVE_DEPS:
                continue
            start, end = min(start, spans[child][0]), max(end, spans[child][1])
            if (start, end) not in chart_spans:
                side = "after" if child > index else "before"
                construction = f"{words[child].dep} ({words[child].tag[:2]}) {side} {words[index].tag[:2]}"
                return ParseFailure(construction, " ".join(word.text for word in words[start:end]))
        spans[index] = start, end
    root = words[children[NO_HEAD][0]]
    return ParseFailure(f"a whole phrase headed by {root.tag[:2]}", " ".join(word.text for word in words))

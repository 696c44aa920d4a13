"""Learning rules and their compositional constraints from examples (Muresan 2006; Muresan and Klavans 2013).

One representative example gives one rule, in three steps. Take *mild fever*, with `a -> adj` and `n -> noun` known:

1. The chart cuts the phrase into the fewest chunks that agree with its annotation. Each chunk has a chain of
   categories, from unary rules: `adj < a` and `noun < n`.
2. A choice of one category from each chain is a candidate. Its constraint equates the features whose cells the
   annotation binds: `n[head=A] -> adj[mod=A] noun[head=A]` is the most specific, and `n -> a n` the most general.
3. The candidate that covers most of the generalisation corpus wins, and one that covers a negative example loses.
   Ties go to the more specific. All candidates are tried, since one step alone often gains nothing.

The three algorithms differ in what they are told: the order of the representative examples, only which they are, or
neither.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise, product
from typing import Literal, NamedTuple

from termloom.grammar.chart import Chart
from termloom.grammar.derivations import Bindings, Branch, Composition, Derivation
from termloom.grammar.examples import GrammarExample
from termloom.grammar.forest import iter_all_readings
from termloom.grammar.items import ChartItem
from termloom.grammar.molecules import MoleculeHead, ValueCell, VariableNumbering
from termloom.grammar.rule_table import PARTIAL_PREFIX
from termloom.grammar.rules import GrammarError, GrammarRule, make_rule, rank_unary_categories
from termloom.grammar.transitions import TransitionTable

LearningAlgorithm = Literal["ordered", "unordered", "corpus"]

_MAX_DERIVATIONS = 200
_MAX_CANDIDATES = 500
_MAX_REVISIONS = 20


class _Chunk(NamedTuple):
    height: int
    phrase: Composition


class _RuleCandidate(NamedTuple):
    height: int
    rule: GrammarRule


def learn_rules(
    examples: Sequence[GrammarExample], algorithm: LearningAlgorithm = "ordered", background: Sequence[GrammarRule] = ()
) -> dict[GrammarRule, GrammarExample]:
    """Learn rules from `examples` with `algorithm`, in addition to the known `background` rules.

    Returns each new rule with the example that produced it. Raises `GrammarError` if no rule can give an
    example its molecule, or if the revisions do not converge.
    """
    corpus: dict[str, list[GrammarExample]] = defaultdict(list)
    for example in examples:
        corpus[example.cat].append(example)
    if algorithm == "corpus":
        representatives = [e for e in examples if e.line.equations and e.line.use != "reject"]
    else:
        representatives = [e for e in examples if e.line.use == "example"]
    if algorithm != "ordered":
        # A fixed order makes the result independent of the one given. Examples cannot tell which of two categories
        # of one phrase is the lower, so that comes from the order in which the categories are declared.
        representatives.sort(
            key=lambda example: (example.word_count, example.category_ranks[example.cat], str(example.line))
        )
    learned: dict[GrammarExample, GrammarRule] = {}
    for _ in range(1 if algorithm == "ordered" else _MAX_REVISIONS):
        previous_rules = dict(learned)
        for example in representatives:
            learned.pop(example, None)
            if rule := _learn_rule(example, background, learned, corpus[example.cat], algorithm):
                learned[example] = rule
        if algorithm == "ordered" or learned == previous_rules:
            return {learned[example]: example for example in representatives if example in learned}
    raise GrammarError(f"The rules did not converge in {_MAX_REVISIONS} revisions. Order the examples, simplest first.")


def covers_example(table: TransitionTable, example: GrammarExample) -> bool:
    """Return whether the rules in `table` give `example` its category and, if annotated, its molecule."""
    return _is_covered(Chart(table, example.leaves), example)


def _is_covered(chart: Chart, example: GrammarExample) -> bool:
    items = [item for item in chart.get_items(0, example.word_count) if item.cat == example.cat]
    if not example.line.equations:
        return bool(items)
    return any(example.matches_molecule(Composition(tree)) for item in items for tree in _iter_derivations(item))


def _learn_rule(
    example: GrammarExample,
    background: Sequence[GrammarRule],
    learned: dict[GrammarExample, GrammarRule],
    corpus: list[GrammarExample],
    algorithm: LearningAlgorithm,
) -> GrammarRule | None:
    rules = [*background, *learned.values()]
    table = TransitionTable(rules)
    chart = Chart(table, example.leaves)
    if _is_covered(chart, example):
        return None
    candidates = _find_candidates(example, chart, rules, algorithm)
    if not candidates:
        raise GrammarError(
            f"{example.line.location}: no rule gives `{' '.join(example.line.words)}` its molecule. "
            "Its equations bind a feature that the phrases in it do not expose."
        )
    if len(candidates) == 1:
        return candidates[0].rule
    # Only an example that is not covered yet, and has a candidate's daughters side by side, can tell them apart.
    # Each is tried without the rule that it gave, so that one general rule can replace several specific ones.
    undecided = []
    for other in corpus:
        other_rules = [rule for rule in rules if rule is not learned.get(other)]
        chart = Chart(TransitionTable(other_rules) if other in learned else table, other.leaves)
        if other is not example and not _is_covered(chart, other):
            undecided.append((other, other_rules, _find_adjacent_categories(chart)))

    def score_candidate(candidate: _RuleCandidate) -> tuple[int, int, int]:
        cats = [daughter.cat for daughter in candidate.rule.daughters]
        required_pairs = set(pairwise(cats)) or {(cats[0], "")}
        uses = [
            other.line.use
            for other, other_rules, pairs in undecided
            if required_pairs <= pairs and covers_example(TransitionTable([*other_rules, candidate.rule]), other)
        ]
        return -uses.count("reject"), len(uses), -candidate.height

    return max(candidates, key=score_candidate).rule


def _find_adjacent_categories(chart: Chart) -> set[tuple[str, str]]:
    categories_by_start: dict[int, set[str]] = defaultdict(lambda: {""})
    for item in chart.items:
        categories_by_start[item.start].add(item.cat)
    return {(item.cat, cat) for item in chart.items for cat in categories_by_start[item.end]}


def _iter_derivations(item: ChartItem) -> Iterator[Derivation]:
    return (reading.build_trees()[0] for reading in islice(iter_all_readings(item), _MAX_DERIVATIONS))


def _find_candidates(
    example: GrammarExample, chart: Chart, rules: list[GrammarRule], algorithm: LearningAlgorithm
) -> list[_RuleCandidate]:
    """Return the rules over the fewest chunks that give `example` its molecule, most specific first."""
    chains: dict[tuple[int, int], dict[str, _Chunk]] = defaultdict(dict)
    for item in chart.items:
        cat, spans_example = item.cat, item.end - item.start == example.word_count and not item.leaf
        if cat.startswith(PARTIAL_PREFIX):
            continue
        if (
            not spans_example
            or algorithm == "ordered"
            or example.category_ranks[cat] < example.category_ranks[example.cat]
        ):
            for tree in _iter_derivations(item):
                if example.is_compatible(phrase := Composition(tree)):
                    chain, chunk = chains[item.start, item.end], _Chunk(_count_unary_rules(tree), phrase)
                    chain[phrase.cat] = min(chain.get(phrase.cat, chunk), chunk, key=lambda chunk: chunk.height)
    for count in range(1, example.word_count + 1):
        segmentations = _iter_segmentations(list(chains), 0, example.word_count, count)
        choices = (
            choice
            for segmentation in segmentations
            for choice in product(*(chains[span].values() for span in segmentation))
        )
        candidates = [
            _RuleCandidate(sum(chunk.height for chunk in choice), rule)
            for choice in islice(choices, _MAX_CANDIDATES)
            if (rule := _derive_rule(example, [chunk.phrase for chunk in choice])) and _is_acyclic(rule, rules)
        ]
        if candidates:
            return sorted(
                candidates,
                key=lambda candidate: (
                    candidate.height,
                    [example.category_ranks[d.cat] for d in candidate.rule.daughters],
                ),
            )
    return []


def _iter_segmentations(
    spans: list[tuple[int, int]], start: int, end: int, count: int
) -> Iterator[list[tuple[int, int]]]:
    for span in spans:
        if span[0] == start and (span[1] == end) == (count == 1):
            yield from (
                [span, *rest] for rest in (_iter_segmentations(spans, span[1], end, count - 1) if count > 1 else [[]])
            )


def _count_unary_rules(tree: Derivation) -> int:
    """Return the number of consecutive unary rules at the root of `tree`."""
    return 1 + _count_unary_rules(tree.children[0]) if isinstance(tree, Branch) and len(tree.children) == 1 else 0


def _is_acyclic(rule: GrammarRule, rules: list[GrammarRule]) -> bool:
    try:
        return len(rule.daughters) > 1 or bool(rank_unary_categories([*rules, rule]))
    except GrammarError:
        return False


def _derive_rule(example: GrammarExample, chunks: list[Composition]) -> GrammarRule | None:
    """Derive the rule and its constraint C_c for `chunks`, equating the features that `example` binds."""
    annotated = example.bindings
    rule_bindings = Bindings()
    rule_bindings.constants = {
        annotated.find(cell): annotated.constants[annotated.find(cell)] for cell in example.constant_cells
    }
    daughter_cells: list[dict[str, ValueCell]] = []
    mother = {feature: annotated.find(cell) for feature, cell in example.head.items()}
    use_counts, hidden = Counter(set(mother.values())), set()
    for position, chunk in enumerate(chunks):
        daughter_cells.append({feature: (-3 - position, feature) for feature in chunk.head})
        inner = {cell: annotated.find(cell) for leaf in chunk.leaves for cell in leaf.get_cells().values()}
        exposed = set()
        for feature, head_cell in chunk.head.items():
            for value in (value for cell, value in inner.items() if chunk.find(cell) == chunk.find(head_cell)):
                rule_bindings.bind(value, daughter_cells[-1][feature])
                exposed.add(value)
        use_counts.update(set(inner.values()))
        hidden |= set(inner.values()) - exposed
    if any(use_counts[value] > 1 for value in hidden):  # shared with another chunk or the mother, but not exposed
        return None
    numbering = VariableNumbering()

    def build_head(cat: str, cells: dict[str, ValueCell]) -> MoleculeHead:
        return numbering.build_head(cat, ((feature, rule_bindings.get_value(cell)) for feature, cell in cells.items()))

    return make_rule(
        build_head(example.cat, mother),
        [build_head(c.cat, cells) for c, cells in zip(chunks, daughter_cells, strict=True)],
    )

"""Annotated examples, and whether a derivation agrees with one.

    example n | mild fever | head=fever mild.mod=fever

A phrase's body is its words' bodies under some bindings, so the bindings are all that an annotation has to give.
`mild.mod` is a feature of a word, `fever` is short for `fever.head`, `'sg'` is a constant and `_` is a free variable.
A bare feature belongs to the whole phrase, and one that is not mentioned is the head word's.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal

from termloom.grammar.derivations import Bindings, Composition, build_molecule
from termloom.grammar.leaves import Leaf, Lexeme
from termloom.grammar.molecules import Molecule, ValueCell
from termloom.grammar.rules import GrammarError
from termloom.grammar.vocabulary import GrammarVocabulary
from termloom.lexicon.table import Lexicon

MOTHER_INDEX = -2
"""The owner index of the cells that belong to the phrase and not to one of its words."""

MAX_EXAMPLE_WORDS = 16


@dataclass(frozen=True)
class ExampleLine:
    """An example as written. `example` is representative, `accept` is for generalisation, and `reject` is negative."""

    use: Literal["example", "accept", "reject"]
    cat: str
    words: tuple[str, ...]
    equations: tuple[str, ...] = ()
    location: str = field(default="", compare=False)

    def __str__(self) -> str:
        return f"{self.use} {self.cat} | {' '.join(self.words)} | {' '.join(self.equations)}".removesuffix(" | ")


class GrammarExample:
    """The example `line` resolved against `vocabulary` and `lexicon`; an invalid one raises `GrammarError`.

    With equations, each word has one entry and the example has a molecule. Without, it is weakly
    annotated.
    """

    def __init__(self, line: ExampleLine, vocabulary: GrammarVocabulary, lexicon: Lexicon) -> None:
        self.line, self.cat, self.word_count = line, line.cat, len(line.words)
        self._agreement = vocabulary.agreement
        if self.word_count > MAX_EXAMPLE_WORDS:
            raise GrammarError(f"An example has at most {MAX_EXAMPLE_WORDS} words. Use a shorter phrase.")
        self.head: dict[str, ValueCell] = {
            feature: (MOTHER_INDEX, feature) for feature in vocabulary.get_features(line.cat)
        }
        self.category_ranks = {cat: rank for rank, cat in enumerate(vocabulary.categories)}
        options = [build_word_leaves(index, word, vocabulary, lexicon) for index, word in enumerate(line.words)]
        self.leaves = [leaf for leaves in options for leaf in (leaves[:1] if line.equations else leaves)]
        self.bindings = Bindings()
        self.constant_cells: set[ValueCell] = set()
        if line.equations:
            self._apply_equations()

    @property
    def molecule(self) -> Molecule:
        return build_molecule(self.cat, self.head, self.leaves, self.bindings)

    def get_concept_cells(self, leaf: Leaf) -> set[ValueCell]:
        """Return the cells of `leaf` that are not agreement features."""
        return {cell for feature, cell in leaf.get_cells().items() if feature not in self._agreement}

    def is_compatible(self, chunk: Composition) -> bool:
        """Return whether `chunk` binds only what the annotation binds, and exposes all that is still unbound."""
        cells_by_root: dict[ValueCell, set[ValueCell]] = defaultdict(set)
        for leaf in chunk.leaves:
            for cell in self.get_concept_cells(leaf):
                cells_by_root[chunk.find(cell)].add(cell)
        exposed = {chunk.find(cell) for cell in chunk.head.values()}
        for root, cells in cells_by_root.items():
            annotated_cells = self._equivalence_classes[self.bindings.find(next(iter(cells)))]
            if not (cells <= annotated_cells if root in exposed else cells == annotated_cells):
                return False
        return True

    def matches_molecule(self, parse: Composition) -> bool:
        """Return whether `parse`, a derivation of the entire phrase, has the annotated molecule."""
        return build_molecule(parse.cat, parse.head, parse.leaves, parse) == self.molecule

    def _apply_equations(self) -> None:
        for leaf in self.leaves:
            features = leaf.entry.molecule.head.features
            self.bindings.constants.update({(leaf.start, f): v for f, v in features if isinstance(v, str)})
        mentioned: set[ValueCell] = set()
        for equation in self.line.equations:
            terms = equation.split("=")
            if len(terms) < 2:
                raise GrammarError(f"{equation!r} is not an equation. Write one like `mild.mod=fever`.")
            cells = [
                self._resolve_cell(term, is_first_term=not index)
                for index, term in enumerate(terms)
                if term != "_" and not _is_quoted(term)
            ]
            if not cells:
                raise GrammarError(f"{equation!r} names no word or feature.")
            mentioned.update(cells)
            self._unify_cells(equation, cells, {term.strip("'") for term in terms if _is_quoted(term)})
        if "head" in self.head and (MOTHER_INDEX, "head") not in mentioned:
            raise GrammarError("Name the head word, as in `head=fever`.")
        for feature, cell in self.head.items():
            if cell not in mentioned:
                self.bindings.bind(self._find_inherited_cell(feature), cell)
        self._equivalence_classes: dict[ValueCell, set[ValueCell]] = defaultdict(set)
        concepts = [cell for feature, cell in self.head.items() if feature not in self._agreement]
        for cell in (*concepts, *(cell for leaf in self.leaves for cell in self.get_concept_cells(leaf))):
            self._equivalence_classes[self.bindings.find(cell)].add(cell)

    def _unify_cells(self, equation: str, cells: list[ValueCell], constants: set[str]) -> None:
        values = constants | {value for value in map(self.bindings.get_value, cells) if isinstance(value, str)}
        if len(values) > 1:
            raise GrammarError(f"{equation!r} equates {' and '.join(sorted(values))}.")
        for cell in cells:
            self.bindings.bind(cells[0], cell)
        if constants:
            self.bindings.constants[self.bindings.find(cells[0])] = constants.pop()
            self.constant_cells.add(cells[0])

    def _find_inherited_cell(self, feature: str) -> ValueCell:
        """Return the cell of `feature` in the head word, or else in the only word that has the feature."""
        head = self.bindings.find((MOTHER_INDEX, "head"))
        owners = [leaf for leaf in self.leaves if feature in leaf.get_cells()]
        heads = [leaf for leaf in owners if self.bindings.find(leaf.get_cells().get("head", (0, ""))) == head]
        if len(heads or owners) != 1:
            raise GrammarError(
                f"Say where the phrase's `{feature}` comes from: `{feature}=WORD.{feature}` or `{feature}=_`."
            )
        return (heads or owners)[0].get_cells()[feature]

    def _resolve_cell(self, term: str, is_first_term: bool) -> ValueCell:
        if is_first_term and term in self.head:
            return self.head[term]
        name, _, feature = term.rpartition(".") if "." in term.strip(".") else (term, "", "head")
        leaf = self.leaves[find_word_index(name, self.line.words)]
        if feature not in leaf.get_cells():
            raise GrammarError(f"{name!r} is {leaf.entry.molecule.head}, which has no feature {feature!r}.")
        return leaf.get_cells()[feature]


def _is_quoted(term: str) -> bool:
    return len(term) > 2 and term[0] == term[-1] == "'"


def find_word_index(name: str, words: tuple[str, ...]) -> int:
    """Return the index in `words` of the word that `name` refers to, or raise `GrammarError`.

    `cells` refers to the first occurrence of that word, and `cells#2` to the second.
    """
    text, _, occurrence = name.partition("#")
    index_by_occurrence = {
        str(n): i for n, i in enumerate((i for i, w in enumerate(words) if w.split("/")[0] == text), 1)
    }
    if (occurrence or "1") not in index_by_occurrence:
        raise GrammarError(f"{name!r} is not a word of the phrase.")
    return index_by_occurrence[occurrence or "1"]


def build_word_leaves(
    index: int, word: str, vocabulary: GrammarVocabulary, lexicon: Lexicon, all_tags: bool = False
) -> list[Leaf]:
    """Return a leaf at `index` for each entry of the example word `word`; raise `GrammarError` if none.

    `causes/vt` and `grow/vi/base` select among the entries, and `_` joins words. A word with no selector
    has the entries of its most probable tag, or all of its entries if `all_tags` is true.
    """
    text, *selectors = word.split("/")
    choices = vocabulary.find_choices(text.replace("_", " "), lexicon)
    if selectors or all_tags:
        chosen = [choice for choice in choices if set(selectors) <= set(choice.entry.name.split())]
    else:
        chosen = [choice for choice in choices if choice.tag == choices[0].tag]
    if not chosen:
        entry_names = ", ".join("/".join([text, *choice.entry.name.split()]) for choice in choices)
        raise GrammarError(
            f"{word!r} has no entry. " + (f"Its entries are: {entry_names}." if entry_names else "Add a `words` line.")
        )
    return [Lexeme(choice.entry, choice.lemma).build_leaf(index, index, 0.0) for choice in chosen]

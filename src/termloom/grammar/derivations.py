"""Derivation trees, and the composition of their molecules."""

from typing import NamedTuple

from termloom.grammar.leaves import Leaf
from termloom.grammar.molecules import OWN_CONCEPT, BodyAtom, FeatureValue, Molecule, ValueCell, VariableNumbering
from termloom.grammar.rules import GrammarRule


class Branch(NamedTuple):
    """An inner node of a derivation: `rule` applied to `children`."""

    rule: GrammarRule
    children: tuple[Branch | Leaf, ...]


Derivation = Branch | Leaf


class Bindings:
    """A union-find structure over cells, with the constant that each equivalence class is bound to, if any."""

    constants: dict[ValueCell, str]
    _parent: dict[ValueCell, ValueCell]

    def __init__(self) -> None:
        self.constants, self._parent = {}, {}

    def find(self, cell: ValueCell) -> ValueCell:
        """Return the representative of the equivalence class of `cell`."""
        while cell in self._parent:
            cell = self._parent[cell]
        return cell

    def bind(self, first: ValueCell, second: ValueCell) -> None:
        """Merge the equivalence classes of `first` and `second`. A constant of `first` takes precedence."""
        first, second = self.find(first), self.find(second)
        if first != second:
            self._parent[second] = first
            if second in self.constants:
                self.constants.setdefault(first, self.constants[second])

    def get_value(self, cell: ValueCell) -> ValueCell | str:
        """Return the constant that `cell` is bound to, or else its representative."""
        root = self.find(cell)
        return self.constants.get(root, root)


class Composition(Bindings):
    """The bindings that the rules of the derivation `tree` make.

    `head` maps each feature of the phrase to its cell.
    """

    cat: str
    head: dict[str, ValueCell]
    leaves: list[Leaf]
    _new_cell_count: int

    def __init__(self, tree: Derivation) -> None:
        super().__init__()
        self.cat = tree.entry.molecule.head.cat if isinstance(tree, Leaf) else tree.rule.mother.cat
        self.leaves, self._new_cell_count = [], 0
        self.head = self._compose(tree)

    def _compose(self, tree: Derivation) -> dict[str, ValueCell]:
        if isinstance(tree, Leaf):
            self.leaves.append(tree)
            cells: dict[str, ValueCell] = {}
            for feature, value in tree.entry.molecule.head.features:
                if isinstance(value, int):
                    cells[feature] = (tree.start, value)
                else:
                    cells[feature] = cell = (tree.start, feature)
                    self.constants[cell] = value
            return cells
        rule, children = tree.rule, tree.children
        daughters = [self._compose(child) for child in children]
        cell_by_variable: dict[FeatureValue, ValueCell] = {}
        for position, pattern in enumerate(rule.daughters):
            cells = daughters[position]
            for feature, value in pattern.features:
                if value in cell_by_variable:
                    self.bind(cell_by_variable[value], cells[feature])
                elif isinstance(value, int):
                    cell_by_variable[value] = cells[feature]
        return {f: cell_by_variable.get(v) or self._create_cell(v, cell_by_variable) for f, v in rule.mother.features}

    def _create_cell(self, value: FeatureValue, cell_by_variable: dict[FeatureValue, ValueCell]) -> ValueCell:
        self._new_cell_count += 1
        cell = (-1, self._new_cell_count)
        if isinstance(value, str):
            self.constants[cell] = value
        else:
            cell_by_variable[value] = cell
        return cell


def build_molecule(cat: str, head: dict[str, ValueCell], words: list[Leaf], bindings: Bindings) -> Molecule:
    """Return the molecule of category `cat` with the feature cells `head`.

    Its body is the concatenation of the bodies of `words`, under `bindings`.
    """
    numbering = VariableNumbering()

    def resolve_value(leaf: Leaf, value: FeatureValue) -> FeatureValue:
        if isinstance(value, str):
            return leaf.lemma if value == OWN_CONCEPT else value
        return numbering[bindings.find((leaf.start, value))]

    return Molecule(
        numbering.build_head(cat, ((feature, bindings.get_value(cell)) for feature, cell in head.items())),
        tuple(
            BodyAtom(
                numbering[bindings.find((leaf.start, atom.subject))], atom.attribute, resolve_value(leaf, atom.value)
            )
            for leaf in words
            for atom in leaf.entry.molecule.body
        ),
    )

"""Semantic molecules (Muresan 2004): a head that says how a phrase combines, and a body that says what it means.

    mild     adj[head=A mod=M]     A.isa=mild, M.P=A
    fever    noun[head=N nr=sg]    N.isa=fever

A head is a flat feature structure, and a body a conjunction of `concept.attribute=concept` atoms. The attribute `P`
is a variable: C_i fills it with a role.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Final, NamedTuple

Variable = int
FeatureValue = Variable | str
ValueCell = tuple[int, int | str]
"""The address of a value: a word's start index, and a variable or the name of a constant feature."""

OPEN_ROLE: Final = "P"
"""The attribute of an atom whose role is left to C_i."""

MEMBER: Final = "member"
"""The attribute that joins a coordination to its members."""

OWN_CONCEPT: Final = "$"
"""In a template, the concept of the word itself."""


class MoleculeHead(NamedTuple):
    """A category `cat` with a flat feature structure, whose values are variables or constants."""

    cat: str
    features: tuple[tuple[str, FeatureValue], ...]

    def get(self, feature: str) -> FeatureValue | None:
        """Return the value of `feature`, or None if the head lacks it."""
        return dict(self.features).get(feature)

    @property
    def variables(self) -> list[Variable]:
        return [value for _, value in self.features if isinstance(value, int)]

    def __str__(self) -> str:
        features = " ".join(f"{name}={format_value(value)}" for name, value in self.features)
        return f"{self.cat}[{features}]" if features else self.cat


class BodyAtom(NamedTuple):
    """One `subject.attribute=value` conjunct of a molecule's body."""

    subject: Variable
    attribute: str
    value: FeatureValue

    def __str__(self) -> str:
        return f"{format_value(self.subject)}.{self.attribute}={format_value(self.value)}"


class Molecule(NamedTuple):
    """The syntactic `head` and the semantic `body` of a word or phrase."""

    head: MoleculeHead
    body: tuple[BodyAtom, ...]

    def __str__(self) -> str:
        return f"{self.head}  {', '.join(map(str, self.body))}".rstrip()


@dataclass(frozen=True, slots=True, eq=False)
class LexicalEntry:
    """One lexical entry of a word. The head's variables are numbered from 0, in order.

    `name` is the template and the features that a tag gave it (`vt fin sg`). `concept` is None where it
    is the word's lemma. `roles` are those that a preposition can mark, and `frame` is the verb frame that
    the entry requires.
    """

    name: str
    template: str
    pos: str
    molecule: Molecule
    concept: str | None = None
    roles: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    frame: str | None = None


def format_value(value: FeatureValue) -> str:
    """Return `value` in the grammar notation: a constant unchanged, and a variable as a capital letter."""
    if isinstance(value, str):
        return value
    letters = ascii_uppercase.replace(OPEN_ROLE, "")
    return letters[value % len(letters)] + str(value // len(letters) or "")


class VariableNumbering(dict[object, Variable]):
    """Numbers variable keys in order of first appearance, so that equal structures compare equal."""

    def __missing__(self, key: object) -> Variable:
        self[key] = len(self)
        return self[key]

    def normalize_value(self, value: object) -> FeatureValue:
        """Return `value` if it is a constant (a string), or else its variable number."""
        return value if isinstance(value, str) else self[value]

    def build_head(self, cat: str, features: Iterable[tuple[str, object]]) -> MoleculeHead:
        """Return a head of category `cat` with the variables in `features` renumbered."""
        return MoleculeHead(cat, tuple((name, self.normalize_value(value)) for name, value in features))

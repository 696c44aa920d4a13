"""Semantic types that patterns can name: the ontology's classes and those that users have accepted."""

import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches

import numpy as np
from numpy.typing import NDArray

from termloom.acquisition.workbench.records import AcceptedClass, SemanticType
from termloom.acquisition.workbench.word_table import WordTable
from termloom.core.errors import UsageError
from termloom.grammar.constraints.admissibility import AdmissibilityModel

UNINFORMATIVE_TYPES = frozenset({"", "General", "Unknown", "Quality", "Relational", "Action"})
"""Semantic classes that carry almost no information about a word."""

_MAX_EXAMPLES = 6
_ALIASES = {"date": "Time", "bodycomponent": "BodyPart", "color": "Colour"}


def format_type_name(name: str) -> str:
    """Return the class `name` in pattern notation: `BodyPart` becomes `BODY-PART`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "-", name).upper()


def _normalize_type_name(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.casefold().removeprefix("sem:"))


class SemanticTypeIndex:
    """The semantic types of the corpus's `words`, from the classes of `shapes` and the `accepted` classes.

    `sense_index` has a row for each word, and indexes `senses`. An accepted class is a word's first sense.
    """

    def __init__(self, words: WordTable, shapes: AdmissibilityModel, accepted: Sequence[AcceptedClass]) -> None:
        self.shapes, self.accepted = shapes, accepted
        self.parents = {
            accepted_class.name: accepted_class.parent for accepted_class in accepted if accepted_class.parent
        }
        self.names = sorted(
            {*(name for name in shapes.classes if "Entity" in shapes.get_ancestors(name)), *self.parents}
        )
        self.formatted_names = [format_type_name(name) for name in self.names]
        self._words = words
        self._names_by_key = _ALIASES | {_normalize_type_name(name): name for name in self.names}
        self.senses, self.sense_index = list(words.senses), words.sense.copy()
        self.accepted_words: set[int] = set()
        for accepted_class in accepted:
            for word in words.find_words(accepted_class.words, accepted_class.pos):
                self.senses.append(tuple(dict.fromkeys([accepted_class.name, *self.get_senses(word)])))
                self.sense_index[word] = len(self.senses) - 1
                self.accepted_words.add(word)

    def get_senses(self, word: int) -> tuple[str, ...]:
        """Return the semantic classes of the word with index `word`, the most likely first."""
        return self.senses[int(self.sense_index[word])]

    def get_primary_sense(self, word: int) -> str:
        """Return the most likely semantic class of the word with index `word`, or "" if it has none."""
        return next(iter(self.get_senses(word)), "")

    def get_declared_class(self, name: str) -> str:
        """Return the class that the shapes use for `name`: its parent if it is user-defined, else `name`."""
        return self.parents.get(name, name)

    def get_ancestors(self, name: str) -> frozenset[str]:
        """Return the class `name` and all its superclasses."""
        return self.shapes.get_ancestors(self.get_declared_class(name)) | {name}

    def find(self, name: str) -> str | None:
        """Return the class that `name` denotes, ignoring case and hyphens, or None."""
        return self._names_by_key.get(_normalize_type_name(name))

    def suggest_name(self, name: str) -> str | None:
        """Return the type whose spelling is closest to `name`, in pattern notation, or None if none is close."""
        close_matches = get_close_matches(_normalize_type_name(name), self._names_by_key, 1, 0.75)
        return format_type_name(self._names_by_key[close_matches[0]]) if close_matches else None

    def require(self, name: str) -> str:
        """Return the class that `name` denotes. Raise `UsageError` if there is none."""
        if class_name := self.find(name):
            return class_name
        raise UsageError(self.describe_unknown_type(name))

    def describe_unknown_type(self, name: str) -> str:
        """Return the error message for the unknown type `name`, with a spelling suggestion if there is one."""
        suggestion = self.suggest_name(name)
        hint = f"Did you mean {suggestion}?" if suggestion else "`termloom workbench types` lists them."
        return f"{name} is not a type. {hint}"

    def list_types(self) -> list[SemanticType]:
        """Return the types that have words, in descending order of token count."""
        members = defaultdict(list)
        for word in np.argsort(-self._words.count, kind="stable").tolist():
            members[self.get_primary_sense(word)].append(word)
        records = [
            SemanticType(
                format_type_name(name),
                int(self._words.count[members[name]].sum()),
                tuple(self._words.lemmas[word] for word in members[name][:_MAX_EXAMPLES]),
                tuple(word for item in self.accepted if item.name == name for word in item.words),
            )
            for name in self.names
        ]
        return sorted((item for item in records if item.examples or item.accepted), key=lambda item: -item.count)

    def compute_sense_ranks(self, name: str) -> NDArray[np.int8]:
        """Return for each word 0 if its most likely sense has the type `name`, 1 if another has, else -1."""
        subtypes = {candidate for candidate in self.names if name in self.get_ancestors(candidate)}
        senses = (sense or ("Unknown",) for sense in self.senses)
        ranks = [0 if sense[0] in subtypes else -1 if subtypes.isdisjoint(sense) else 1 for sense in senses]
        word_ranks: NDArray[np.int8] = np.array(ranks, np.int8)[self.sense_index]
        return word_ranks

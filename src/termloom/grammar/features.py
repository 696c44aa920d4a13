"""What the ranking features read from a phrase: each word's context, and the paths and separators between words.

The statistical parser's tree only supplies features: a link is described by the path between its two
words in that tree (`relcl^` from a verb up to the noun that it modifies), and each path has a weight
for each kind of link. Untagged words have no such features, and are ranked by a second set of weights.
"""

from itertools import product
from typing import Final

from termloom.grammar.feature_sums import Symbol, intern_symbol
from termloom.grammar.leaves import WordModel
from termloom.nlp.words import NO_HEAD, Word

_MAX_PATH_LENGTH: Final = 5
_SEPARATOR_UNITS: Final[dict[str, int]] = {"prep": 256, "conj": 256**2, "rel": 256**3}
"""Counts of separators are packed into one integer, a byte each; the lowest byte counts commas."""
_SEPARATOR_COUNTS: Final[list[Symbol]] = [Symbol("".join(digits)) for digits in product("012", repeat=4)]
_DEPENDENT_BITS: Final = {
    **dict.fromkeys(("det", "poss", "aux", "auxpass", "nsubj"), 4),
    **dict.fromkeys(("amod", "compound", "nmod", "nummod"), 2),
    **dict.fromkeys(("prep", "relcl", "acl", "dobj", "agent", "xcomp", "appos"), 1),
}
_DEPENDENT_PATTERNS: Final[list[Symbol]] = [Symbol("".join(signs)) for signs in product("-+", repeat=3)]
_INFORMATIVE_DEPS: Final = frozenset(
    "prep relcl acl dobj agent xcomp appos nsubj nsubjpass aux auxpass ccomp acomp oprd attr dative pobj pcomp".split()
)
_EMPTY: Final = Symbol("")
_BOUNDARY: Final = WordModel([], "", "")
"""The model of the position before the first word, and after the last."""


class DependencyLabel:
    """The arc label `text`, with the symbols of a `descending` and an `ascending` step, and its cues.

    `cue` is given to the word that has the label, and so is one of `detailed_cues`, by whether the word is a conjunct
    and has an object. `head_cue` is given to a dependent whose label `is_function_word`, and `comma_cue` to a comma
    before the phrase. The label itself is a cue for the head if it `is_informative`.
    """

    text: str
    descending: Symbol
    ascending: Symbol
    is_conj: bool
    has_conj: bool
    is_object: bool
    is_informative: bool
    is_function_word: bool
    dependent_bit: int
    cue: Symbol
    detailed_cues: list[Symbol]
    head_cue: Symbol
    comma_cue: Symbol

    def __init__(self, text: str) -> None:
        self.text, self.descending, self.ascending = text, intern_symbol(text), Symbol(f"{text}^")
        self.is_conj, self.has_conj, self.is_object = text == "conj", "conj" in text, text == "dobj"
        self.is_informative, self.dependent_bit = text in _INFORMATIVE_DEPS, _DEPENDENT_BITS.get(text, 0)
        self.is_function_word = text in ("aux", "mark", "cc", "nsubj", "nsubjpass", "det")
        self.cue, self.head_cue, self.comma_cue = Symbol(f"={text}"), Symbol(f"^{text}"), Symbol(f"then {text}")
        flag_pairs = product((False, True), repeat=2)
        self.detailed_cues = [Symbol(f"={text} {is_conjunct} {has_object}") for is_conjunct, has_object in flag_pairs]


_LABELS: Final[dict[str, DependencyLabel]] = {}


def _get_label(text: str) -> DependencyLabel:
    label = _LABELS.get(text)
    return _LABELS.setdefault(text, DependencyLabel(text)) if label is None else label


_ROOT_LABEL: Final[DependencyLabel] = _get_label("ROOT")
_NO_LABEL: Final[DependencyLabel] = _get_label("")


class Token:
    """A word with its `model`, and the `label` of the arc from its `head`, which is `depth` arcs below the top.

    `separator_count` is the packed count of the separators before it, and `dependent_bits` has the bits of the labels
    of its dependents.
    """

    text: str
    model: WordModel
    head: int
    label: DependencyLabel
    depth: int
    is_comma: bool
    separator_count: int
    dependent_bits: int


class WordContext:
    """The `cues` around a word. `label_cue` is the one that names its own arc, or None if it is untagged."""

    cues: list[Symbol]
    label_cue: Symbol | None
    previous_kind: str
    next_kind: str


class DependencyPath:
    """The `symbol` of the labels of `step_count` arcs, with `^` on ascending ones.

    The flags tell whether a label contains *conj*, whether an ascending one does, and whether the first is `conj`.
    """

    symbol: Symbol
    step_count: int
    has_conj: bool
    ascends_conj: bool
    starts_with_conj: bool


class FeatureExtractor:
    """The `words` of one phrase as `tokens`, each with one of `models`."""

    words: tuple[Word, ...]
    tokens: list[Token]
    is_tagged: bool

    def __init__(self, words: tuple[Word, ...], models: list[WordModel]) -> None:
        self.words, self.tokens, self.is_tagged = words, [], bool(words and words[0].tag)
        self._create_tokens(models)

    def _create_tokens(self, models: list[WordModel]) -> None:
        tokens = self.tokens
        separator_count: int = 0
        separator_unit: int
        for index, word in enumerate(self.words):
            token: Token = Token.__new__(Token)
            token.text, token.model, token.head, token.label = word.text, models[index], word.head, _get_label(word.dep)
            token.is_comma, token.separator_count = token.text == ",", separator_count
            token.depth = token.dependent_bits = 0
            separator_unit = 1 if token.is_comma else _SEPARATOR_UNITS.get(token.model.kind, 0)
            separator_count += separator_unit
            tokens.append(token)
        for token in tokens:
            ancestor: int = token.head
            if ancestor != NO_HEAD:
                head = tokens[ancestor]
                head.dependent_bits |= token.label.dependent_bit
            token.depth = 1
            while ancestor != NO_HEAD:
                ancestor, token.depth = tokens[ancestor].head, token.depth + 1

    def get_context(self, index: int) -> WordContext:
        """Return the context of the word at `index`."""
        previous, following = self._get_model(index - 1), self._get_model(index + 1)
        context: WordContext = WordContext.__new__(WordContext)
        context.cues, context.label_cue = [previous.cue_for_next, following.cue_for_previous], None
        context.previous_kind, context.next_kind = previous.kind, following.kind
        if self.is_tagged:
            self._add_tree_cues(context, index)
        else:
            context.cues.append(previous.cue_for_next.join(following.cue_for_previous))
            context.cues.append(Symbol(f"<<{self._get_model(index - 2).kind} {previous.kind}"))
        return context

    def _get_model(self, index: int) -> WordModel:
        return self.tokens[index].model if 0 <= index < len(self.tokens) else _BOUNDARY

    def _add_tree_cues(self, context: WordContext, index: int) -> None:
        tokens, cues, has_object = self.tokens, context.cues, False
        for child in tokens:
            if child.head == index and child.label.is_informative and child.label.descending not in cues:
                cues.append(child.label.descending)
                has_object = has_object or child.label.is_object
        token = ancestor = tokens[index]
        while ancestor.label.is_conj and ancestor.head != NO_HEAD:
            ancestor = tokens[ancestor.head]
        label = _ROOT_LABEL if ancestor.head == NO_HEAD else ancestor.label
        context.label_cue = label.cue
        cues.append(label.cue)
        cues.append(label.detailed_cues[2 * token.label.is_conj + has_object])
        if token.is_comma or token.label.is_function_word:
            cues.append((_NO_LABEL if token.head == NO_HEAD else tokens[token.head].label).head_cue)
        if token.is_comma:
            cues.append(self._get_next_phrase_label(index).comma_cue)

    def get_dependent_pattern(self, index: int) -> Symbol:
        """Encode whether the word at `index` has a determiner or subject, premodifiers and postmodifiers."""
        return _DEPENDENT_PATTERNS[self.tokens[index].dependent_bits]

    def find_adjacent_conjunct(self, index: int, is_earlier: bool) -> int:
        """Return the index of the conjunct before (if `is_earlier`) or after the word at `index`, or else `index`."""
        tokens = self.tokens
        if is_earlier and tokens[index].label.is_conj:
            return tokens[index].head
        for other in range(len(tokens)):
            if tokens[other].head == index and tokens[other].label.is_conj:
                return other
        return index

    def count_separators(self, first: int, second: int) -> Symbol:
        """Count the commas, prepositions, conjunctions and relative pronouns between `first` and `second`, up to 2."""
        low, high = min(first, second), max(first, second)
        counts: int = self.tokens[high].separator_count - self.tokens[low + 1].separator_count if high > low else 0
        index: int = 0
        for byte_index in range(4):
            index = 3 * index + min(counts >> 8 * byte_index & 255, 2)
        return _SEPARATOR_COUNTS[index]

    def find_dependency_path(self, source: int, target: int, omits_conj: bool = False) -> DependencyPath:
        """Return the path from the word at `source` to that at `target`, without its `conj` arcs if `omits_conj`.

        A long list is a chain of `conj` arcs, which counts as one arc.
        """
        path: DependencyPath = _create_path(_EMPTY)
        ascent: Symbol | None = None
        descent: Symbol | None = None
        last_ascending = first_descending = _NO_LABEL
        while source != target:
            if self._get_depth(source) > self._get_depth(target):
                label, source = self.tokens[source].label, self.tokens[source].head
                if not (label.is_conj and (omits_conj or last_ascending.is_conj)):
                    path.starts_with_conj = label.is_conj if ascent is None else path.starts_with_conj
                    ascent = label.ascending if ascent is None else ascent.join(label.ascending)
                    path.step_count, path.ascends_conj = path.step_count + 1, path.ascends_conj or label.has_conj
                last_ascending = label
            else:
                label, target = self.tokens[target].label, self.tokens[target].head
                if not (label.is_conj and (omits_conj or first_descending.is_conj)):
                    descent = label.descending if descent is None else label.descending.join(descent)
                    path.step_count += 1
                first_descending = label
            path.has_conj = path.has_conj or label.has_conj
        if source == NO_HEAD or path.step_count > _MAX_PATH_LENGTH:
            return _APART_PATH if source == NO_HEAD else _FAR_PATH
        if ascent is not None:
            path.symbol = ascent if descent is None else ascent.join(descent)
        elif descent is not None:
            path.symbol, path.starts_with_conj = descent, first_descending.is_conj
        return path

    def _get_depth(self, index: int) -> int:
        return 0 if index == NO_HEAD else self.tokens[index].depth

    def _get_next_phrase_label(self, index: int) -> DependencyLabel:
        """Return the label of the largest phrase that starts after the word at `index`."""
        if index + 1 == len(self.tokens):
            return _NO_LABEL
        top = self.tokens[index + 1]
        while top.head > index:
            top = self.tokens[top.head]
        return top.label


def _create_path(symbol: Symbol) -> DependencyPath:
    path: DependencyPath = DependencyPath.__new__(DependencyPath)
    path.symbol, path.step_count = symbol, 0
    path.has_conj = path.ascends_conj = path.starts_with_conj = False
    return path


_APART_PATH: Final[DependencyPath] = _create_path(Symbol("apart"))
_FAR_PATH: Final[DependencyPath] = _create_path(Symbol("far"))

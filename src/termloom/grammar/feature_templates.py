"""The ranking features of roles and links."""

from typing import Final

from termloom.grammar.feature_sums import FeatureSum, Symbol, WeightTable
from termloom.grammar.features import DependencyPath, FeatureExtractor
from termloom.grammar.leaves import Leaf, Lexeme, LinkType, WordLink
from termloom.nlp.words import NO_HEAD

_DISTANCE_BUCKETS: Final[list[Symbol]] = [Symbol(digit) for digit in "012344555556"]
_STEP_COUNTS: Final[list[Symbol]] = [Symbol(f"steps {max(count - 1, 0)}") for count in range(10)]
_MAX_PREFERENCE: Final = 15
_PREFERENCES: Final[list[Symbol]] = [Symbol(str(value)) for value in range(-_MAX_PREFERENCE, _MAX_PREFERENCE + 1)]
_SHARING_DIRECTIONS: Final[list[Symbol]] = [Symbol(text) for text in ("last", "last^", "first", "first^")]

_TRUE: Final = Symbol("True")
_FALSE: Final = Symbol("False")
_NONE: Final = Symbol("None")
_LEFT: Final = Symbol("<")
_RIGHT: Final = Symbol(">")
_ROLE: Final = Symbol("r")
_HEAD_LEMMA: Final = Symbol("h")
_HEAD_CLASS: Final = Symbol("H")
_DEPENDENT_LEMMA: Final = Symbol("d")
_DEPENDENT_CLASS: Final = Symbol("D")
_ANY_CLASS: Final = Symbol("any")
_TO: Final = Symbol("to")
_FROM: Final = Symbol("from")
_BETWEEN: Final = Symbol("between")
_FITS: Final = Symbol("fits")
_DRAWS: Final = Symbol("draws")
_PAIR: Final = Symbol("pair")
_TOP: Final = Symbol("top")
_OVER: Final = Symbol("over")
_ALIKE: Final = Symbol("alike")
_ENDING: Final = Symbol("ending")
_SHARED: Final = Symbol("shared")


def _get_flag_symbol(flag: bool) -> Symbol:
    return _TRUE if flag else _FALSE


class LinkFeatures:
    """Adds to `features` those of one link at a time, in the phrase of `extractor`.

    `preferences` has the association between a word or class and a preposition, as rounded log-odds. A feature starts
    with the kind or the key of the link's type.
    """

    _extractor: FeatureExtractor
    _preferences: WeightTable
    _features: FeatureSum
    _link_type: LinkType
    _owner: Leaf
    _head: Leaf
    _dependent: Leaf
    _side: Symbol
    _key: Symbol
    _is_mediated: bool
    _attaching_index: int
    _distance: int
    _path: DependencyPath

    def __init__(self, extractor: FeatureExtractor, preferences: WeightTable, features: FeatureSum) -> None:
        self._extractor, self._preferences, self._features = extractor, preferences, features

    def add_role_features(self, role: str, link: WordLink, head: Lexeme, dependent: Lexeme) -> None:
        """Add the features for assigning `role` to `link` between `head` and `dependent`."""
        features, owner = self._features, link.owner.lexeme.profile
        prefix = _ROLE.join(owner.role_symbols[role])
        word_prefix = _ROLE.join(link.owner.lexeme.lemma_symbol).join(owner.role_symbols[role])
        features.add(word_prefix)
        features.add(owner.role_ranks[role])
        features.add(word_prefix, owner.template_symbol, dependent.profile.pos_symbol)
        features.add(word_prefix, head.profile.template_symbol)
        features.add(word_prefix, _HEAD_LEMMA, head.lemma_symbol)
        features.add(word_prefix, _DEPENDENT_LEMMA, dependent.lemma_symbol)
        features.add(word_prefix, _HEAD_CLASS, head.first_class)
        features.add(word_prefix, _DEPENDENT_CLASS, dependent.first_class)
        features.add(word_prefix, head.first_class, dependent.first_class)
        features.add(prefix, _HEAD_LEMMA, head.lemma_symbol)
        features.add(prefix, _DEPENDENT_LEMMA, dependent.lemma_symbol)
        features.add(prefix, _DEPENDENT_CLASS, dependent.first_class)
        for name in dependent.class_symbols or (dependent.first_class,):
            features.add(prefix, _ANY_CLASS, name)

    def select_link(self, link: WordLink, head: Leaf, dependent: Leaf) -> None:
        """Make `link` between `head` and `dependent` the one whose structure and lexical features are added."""
        owner, link_type = link.owner, link.link_type
        self._owner, self._head, self._dependent, self._link_type = owner, head, dependent, link_type
        # A preposition, and not its object, is what attaches.
        self._is_mediated = owner is not head and owner is not dependent and not link_type.is_member
        is_owner_attached = self._is_mediated and owner.lexeme.profile.template != "copula"
        self._attaching_index = owner.word if is_owner_attached else dependent.word
        is_left = self._attaching_index < head.word
        self._side, self._key = _LEFT if is_left else _RIGHT, link_type.left_key if is_left else link_type.right_key
        self._distance = min(head.word - self._attaching_index if is_left else self._attaching_index - head.word, 11)
        if self._extractor.is_tagged:
            self._path = self._extractor.find_dependency_path(head.word, dependent.word)

    def add_structure_features(self) -> None:
        """Add the features of the selected link that do not depend on the words."""
        extractor, features, kind, key = self._extractor, self._features, self._link_type.kind, self._key
        head, dependent = self._head, self._dependent
        features.add(key)
        features.add(key, _DISTANCE_BUCKETS[self._distance])
        features.add(key, head.lexeme.profile.pos_symbol, dependent.lexeme.profile.pos_symbol)
        if extractor.is_tagged:
            features.add(kind, self._path.symbol)
            features.add(key, self._path.symbol)
            features.add(kind, _STEP_COUNTS[self._path.step_count], _get_flag_symbol(self._path.has_conj))
            if self._is_mediated:
                features.add(key, _TO, extractor.find_dependency_path(head.word, self._owner.word).symbol)
                features.add(kind, _FROM, extractor.find_dependency_path(self._owner.word, dependent.word).symbol)

    def add_lexical_features(self) -> None:
        """Add the other features of the selected link."""
        features, link_type, key, side = self._features, self._link_type, self._key, self._side
        kind, head, dependent = link_type.kind, self._head.lexeme, self._dependent.lexeme
        if self._extractor.is_tagged and self._path.has_conj and not link_type.is_member:
            self._add_sharing_features()
        if link_type.is_marker:
            return
        between = self._extractor.count_separators(self._head.word, self._attaching_index)
        features.add(key, _BETWEEN, between)
        features.add(key, _HEAD_CLASS, head.first_class)
        features.add(kind, side, head.first_class, dependent.first_class)
        if link_type.is_member:
            self._add_coordination_features(between)
            return
        features.add(key, _HEAD_LEMMA, head.lemma_symbol)
        features.add(key, _DEPENDENT_LEMMA, dependent.lemma_symbol)
        if self._extractor.is_tagged:
            self._add_tree_features()
        if self._is_mediated:
            self._add_mediator_features()
        elif link_type.attribute in ("ag", "th"):
            features.add(kind, side, head.lemma_symbol, dependent.first_class)
            preference = self._get_preference(head.lemma_symbol.join(side).join(dependent.first_class))
            features.add(kind, side, _FITS, preference)
        else:
            preference = self._get_preference(dependent.lemma_symbol.join(head.lemma_symbol))
            features.add(key, _PAIR, preference, _get_flag_symbol(self._distance > 1))

    def _get_preference(self, name: Symbol) -> Symbol:
        preference: int = int(self._preferences.get_weight(name, _MAX_PREFERENCE + 1))
        return _PREFERENCES[preference + _MAX_PREFERENCE] if abs(preference) <= _MAX_PREFERENCE else _NONE

    def _add_tree_features(self) -> None:
        tokens, features, key, head_index = self._extractor.tokens, self._features, self._key, self._head.word
        first, last = tokens[min(head_index, self._dependent.word)], tokens[max(head_index, self._dependent.word)]
        is_top_level = first.head == NO_HEAD or first.label.text == "attr"
        features.add(key, _TOP, _get_flag_symbol(is_top_level), last.label.descending)
        owner = self._owner.lexeme
        competitor = tokens[self._owner.word].head  # the statistical parser's choice of head
        if (
            competitor not in (NO_HEAD, head_index)
            and owner.profile.template in ("prep", "from", "sub", "appos")
            and self._head.lexeme.profile.pos != "pron"
        ):
            competitor_class = tokens[competitor].model.semantic_class
            features.add(key, owner.lemma_symbol, _OVER, competitor_class)
            features.add(key, tokens[head_index].model.semantic_class, _OVER, competitor_class)

    def _add_mediator_features(self) -> None:
        """Add the features of the preposition or other word that mediates the link."""
        features, kind, word = self._features, self._link_type.kind, self._owner.lexeme.lemma_symbol
        head, dependent_class = self._head.lexeme, self._dependent.lexeme.first_class
        head_pos = head.profile.pos_symbol
        features.add(kind, word, head_pos, _DISTANCE_BUCKETS[self._distance])
        features.add(kind, word, head.first_class)
        features.add(kind, word, head.first_class, dependent_class)
        features.add(kind, word, head_pos, dependent_class)
        features.add(kind, word, _HEAD_LEMMA, head.lemma_symbol)
        features.add(kind, _FITS, self._get_preference(head.first_class.join(word).join(dependent_class)))
        features.add(kind, _DRAWS, self._get_preference(head_pos.join(head.lemma_symbol).join(word)))

    def _add_coordination_features(self, between: Symbol) -> None:
        extractor, features, kind, owner = self._extractor, self._features, self._link_type.kind, self._owner
        first, second = self._head.lexeme, self._dependent.lexeme
        first_token, second_token = extractor.tokens[self._head.word], extractor.tokens[self._dependent.word]
        follows_comma = _get_flag_symbol(owner.word > 0 and extractor.tokens[owner.word - 1].is_comma)
        for cue in (_DISTANCE_BUCKETS[self._distance], between, first_token.label.descending):
            features.add(kind, owner.lexeme.lemma_symbol, follows_comma, cue)
        shares_class = _get_flag_symbol(not set(first.class_symbols).isdisjoint(second.class_symbols))
        features.add(kind, _ALIKE, shares_class, _get_flag_symbol(first.first_class is second.first_class))
        features.add(kind, first.profile.template_symbol, second.profile.template_symbol)
        first_ending, second_ending = first_token.text[-3:], second_token.text[-3:]
        same_letter = _get_flag_symbol(first_ending[-1:] == second_ending[-1:])
        features.add(kind, _ENDING, same_letter, _get_flag_symbol(first_ending == second_ending))
        if extractor.is_tagged:
            first_pattern = extractor.get_dependent_pattern(self._head.word)
            features.add(kind, first_pattern, extractor.get_dependent_pattern(self._dependent.word))

    def _add_sharing_features(self) -> None:
        """Add the features that decide whether a dependent of one conjunct is shared by another."""
        extractor, features, prefix, path = self._extractor, self._features, self._key.join(_SHARED), self._path
        receiver_index = self._head.word if path.starts_with_conj else self._dependent.word
        source_index = extractor.find_adjacent_conjunct(receiver_index, path.ascends_conj)
        receiver, source = extractor.tokens[receiver_index].model, extractor.tokens[source_index].model
        direction = _SHARING_DIRECTIONS[2 * path.starts_with_conj + path.ascends_conj]
        other_steps = extractor.find_dependency_path(self._head.word, self._dependent.word, True).symbol
        same_class = _get_flag_symbol(source.semantic_class is receiver.semantic_class)
        same_kind = _get_flag_symbol(source.kind == receiver.kind)
        pattern = extractor.get_dependent_pattern(receiver_index)
        features.add(prefix, other_steps, direction)
        features.add(prefix, direction, pattern)
        features.add(prefix, direction, pattern, extractor.get_dependent_pattern(source_index))
        features.add(prefix, direction, _ALIKE, same_class, same_kind)
        features.add(prefix, direction, receiver.semantic_class)
        features.add(_SHARED, direction, pattern)
        features.add(_SHARED, _ALIKE, same_class, same_kind, pattern)

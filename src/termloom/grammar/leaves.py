"""Words as the chart reads them. What is known of an entry, a link or a word out of context is computed once."""

from functools import lru_cache
from math import inf
from typing import Final

from termloom.grammar.constraints.verdicts import ClassProfile
from termloom.grammar.feature_sums import Symbol, intern_symbol
from termloom.grammar.molecules import MEMBER, OPEN_ROLE, LexicalEntry, ValueCell
from termloom.nlp.cues import get_cues

REJECTED: Final[float] = -inf
"""The score of a link that the chart must not make."""

EDGELESS_ATTRIBUTES: Final = frozenset({MEMBER, "det", "tense"})
"""The attributes that make no edge in a meaning graph."""

_TRANSPARENT_NOUNS: Final = get_cues("type", "basic", "groups") | {"one"}
"""In *a severe form of anemia* the modifier applies to *anemia*, so C_i ignores these nouns' classes."""

_ROLE_NAMES: Final = {"be": "isa"}


class EntryProfile:
    """The fields of `entry` that parsing reads, with the symbols of its `pos` and `template` for features.

    `template_prefix` and `name_prefix` start the entry's own features. `role_symbols` and `role_ranks` have, for each
    of its roles, the symbols of the role and of its rank.
    """

    entry: LexicalEntry
    cat: str
    pos: str
    template: str
    is_content_word: bool
    pos_symbol: Symbol
    template_symbol: Symbol
    template_prefix: Symbol
    name_prefix: Symbol
    role_symbols: dict[str, Symbol]
    role_ranks: dict[str, Symbol]

    def __init__(self, entry: LexicalEntry) -> None:
        self.entry, self.cat, self.pos, self.template = entry, entry.molecule.head.cat, entry.pos, entry.template
        self.is_content_word = entry.pos != "-"
        self.pos_symbol, self.template_symbol = intern_symbol(entry.pos), intern_symbol(entry.template)
        self.template_prefix, self.name_prefix = intern_symbol(f"e {entry.template}"), intern_symbol(f"e {entry.name}")
        self.role_symbols = {role: intern_symbol(role) for role in entry.roles}
        self.role_ranks = {role: intern_symbol(f"r rank {min(entry.roles.index(role), 2)}") for role in entry.roles}


_get_entry_profile: Final = lru_cache(1 << 12)(EntryProfile)
_get_lemma_symbol: Final = lru_cache(16)(Symbol)
"""The lexemes of a word are created together, and mostly share their lemma."""


class Lexeme:
    """A word read as `entry`, with the `lemma` and the semantic `classes` of that reading. It belongs to one parser.

    `first_class` is the symbol of the most probable class, or of the empty string. `checked_classes` are those that C_i
    checks, which are none for a noun such as *type* that `is_transparent`; `class_profile` caches their profile.
    `score` is that of the entry out of context, and `listed_form` the word in lower case if the entry is listed for it.
    """

    profile: EntryProfile
    score: float
    listed_form: Symbol | None
    lemma: str
    lemma_symbol: Symbol
    first_class: Symbol
    class_profile: ClassProfile | None
    is_transparent: bool
    checked_classes: tuple[str, ...]
    class_symbols: tuple[Symbol, ...]

    def __init__(self, entry: LexicalEntry, lemma: str, classes: tuple[str, ...] = ()) -> None:
        self.profile, self.lemma, self.lemma_symbol = _get_entry_profile(entry), lemma, _get_lemma_symbol(lemma)
        self.class_symbols = _intern_symbols(classes)
        self.first_class = self.class_symbols[0] if classes else intern_symbol("")
        self.is_transparent = lemma in _TRANSPARENT_NOUNS
        self.checked_classes = () if self.is_transparent and self.profile.pos != "verb" else classes
        self.score, self.listed_form, self.class_profile = 0.0, None, None

    def build_leaf(self, start: int, word: int, score: float) -> Leaf:
        """Return the leaf for the word at the index `word`, which covers the words from `start` and has `score`."""
        leaf: Leaf = Leaf.__new__(Leaf)
        leaf.lexeme, leaf.start, leaf.word, leaf.end, leaf.score = self, start, word, word + 1, score
        return leaf


@lru_cache(1 << 12)
def _intern_symbols(texts: tuple[str, ...]) -> tuple[Symbol, ...]:
    return tuple(map(intern_symbol, texts))


class Leaf:
    """A `lexeme` for the word at the index `word`. From `start` to `end`, it also covers skipped punctuation."""

    lexeme: Lexeme
    start: int
    word: int
    end: int
    score: float

    @property
    def entry(self) -> LexicalEntry:
        return self.lexeme.profile.entry

    @property
    def lemma(self) -> str:
        return self.lexeme.lemma

    def get_cells(self) -> dict[str, ValueCell]:
        """Return the cell of each feature of the entry's head, by feature name."""
        return {f: (self.start, v if isinstance(v, int) else f) for f, v in self.entry.molecule.head.features}


class WordModel:
    """The `lexemes` of a word with the tag `tag`, the most probable first.

    `kind` and `semantic_class` are the coarse category and the class of the first. `cue_for_next` and
    `cue_for_previous` are the cues that the word gives its neighbours. `is_quality` is true of an adjective that, as a
    noun, only names that quality or someone who has it. `has_restrictions` is true if the context can rule out some of
    the lexemes.
    """

    lexemes: list[Lexeme]
    tag: Symbol | None
    kind: str
    semantic_class: Symbol
    cue_for_next: Symbol
    cue_for_previous: Symbol
    is_quality: bool
    has_restrictions: bool

    def __init__(self, lexemes: list[Lexeme], tag: str, kind: str) -> None:
        self.lexemes, self.tag, self.kind = lexemes, intern_symbol(tag) if tag else None, kind
        self.semantic_class = lexemes[0].first_class if lexemes else intern_symbol("")
        self.cue_for_next, self.cue_for_previous = intern_symbol(f"<{kind}"), intern_symbol(f">{kind}")
        self.is_quality = self.has_restrictions = False


class LinkType:
    """An atom of `entry` with `attribute`, other than its `isa`.

    A coordination `is_member`, a determiner, tense, negation or modal `is_marker`, and a link whose role is an
    attribute `is_modifier`. `roles` are those that it can mark, and `passive_roles` those on a passive head. Its
    features start with `kind`, or with the key for the side of the head on which it attaches: the kind, the template
    and the side.
    """

    attribute: str
    is_member: bool
    is_marker: bool
    is_edgeless: bool
    is_modifier: bool
    roles: tuple[str, ...]
    passive_roles: tuple[str, ...]
    kind: Symbol
    left_key: Symbol
    right_key: Symbol

    def __init__(self, entry: LexicalEntry, attribute: str) -> None:
        self.attribute, self.is_member = attribute, attribute == MEMBER
        self.is_marker, self.is_edgeless = (
            attribute in ("det", "tense", "neg", "modal"),
            attribute in EDGELESS_ATTRIBUTES,
        )
        self.is_modifier = attribute == OPEN_ROLE and not entry.roles and entry.pos != "-"
        kind = attribute
        self.roles = self.passive_roles = (_ROLE_NAMES.get(attribute, attribute),)
        if attribute == OPEN_ROLE:
            kind, self.passive_roles = "pp" if entry.pos == "-" else "attr", entry.roles or ("other",)
            # Only a passive has its agent in a prepositional phrase.
            self.roles = tuple([role for role in self.passive_roles if role != "ag"])
        self.kind = intern_symbol(kind)
        self.left_key = intern_symbol(f"{kind} {entry.template} <")
        self.right_key = intern_symbol(f"{kind} {entry.template} >")

    def build_link(self, owner: Leaf) -> WordLink:
        """Return the link of this type that the word `owner` makes."""
        link: WordLink = WordLink.__new__(WordLink)
        link.owner, link.link_type = owner, self
        return link


get_link_type: Final = lru_cache(1 << 12)(LinkType)
"""Return the cached `LinkType` of an entry and an attribute."""


class WordLink:
    """An atom of the word `owner`. Where its value is a constant (`neg=y`), the word is the dependent.

    A conjunction's two `member` atoms are one link between the members.
    """

    owner: Leaf
    link_type: LinkType

    @property
    def attribute(self) -> str:
        return self.link_type.attribute


Anchor = tuple[Leaf, ...]
"""The words that a variable denotes: several, where they are coordinated."""
BoundLink = tuple[WordLink, Anchor, Anchor]
"""A link, its heads and its dependents."""

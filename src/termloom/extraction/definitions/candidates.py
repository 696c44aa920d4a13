"""Unscored definition and alias candidates, as the rules produce them."""

from typing import NamedTuple

from msgspec import Struct

from termloom.extraction.definitions.phrases import ParsedPhrase
from termloom.extraction.definitions.records import DefinitionKind, DefinitionLink, NameKind


class DefinitionCandidate(Struct, frozen=True):
    """One interpretation of a cue. `clues` are the scorer features that only the rule can compute.

    `term` or `phrase` is None if it lies in an earlier sentence: the term of *It is a…*, the phrase of
    *This is called…*. `anaphor` is then the referring expression.
    """

    rule: str
    kind: DefinitionKind
    term: ParsedPhrase | None
    phrase: ParsedPhrase | None
    clues: tuple[str, ...] = ()
    link: DefinitionLink = "is"
    hedged: bool = False
    anaphor: ParsedPhrase | None = None


CandidateGroup = list[DefinitionCandidate]
"""The competing candidates of one cue, of which at most one is correct."""


class AliasCandidate(NamedTuple):
    """A proposed alternative `label` of `term`.

    If `defined_term_start` is set, the alias holds only if the sentence defines the term at that offset.
    """

    term: str
    label: str
    kind: NameKind
    confidence: float
    defined_term_start: int | None = None

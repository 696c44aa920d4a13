"""The record types of the lexicon."""

from typing import Literal

from msgspec import Struct

Pos = Literal["noun", "verb", "adj", "adv"]

ACRONYM = "acronym"
"""Beside the parts of speech, the key of what a word means when it is written in capitals."""

VerbFrame = Literal[
    "transitive",
    "intransitive",
    "ditransitive",
    "raising",
    "subject_control",
    "object_control",
    "gerund",
    "clause",
    "linking",
    "ergative",
]


class LemmaUsage(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """A lemma in one part of speech. `related` is a noun's verb or an adjective's noun."""

    classes: tuple[str, ...] = ()
    weight: int = 1
    senses: int = 1
    related: str | None = None
    frames: tuple[VerbFrame, ...] = ()


class LexiconRecord(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """A word's `usages` by part of speech, and by Penn tag the lemmas of which it is an `irregular` form."""

    usages: dict[str, LemmaUsage] = {}
    irregular: dict[str, str] = {}


class UserWord(Struct, frozen=True, forbid_unknown_fields=True):
    """A word or term that a user adds. Classes and frames that are given replace the shipped ones."""

    lemma: str
    pos: Pos = "noun"
    classes: tuple[str, ...] = ()
    frames: tuple[VerbFrame, ...] = ()

"""Comparison of two names by their words alone."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache, lru_cache
from itertools import compress, count
from operator import ne
from typing import Literal

from termloom.lexicon.synonyms import load_synonym_table
from termloom.lexicon.table import load_lexicon
from termloom.nlp.atoms import Atoms, is_code, load_atom_table
from termloom.nlp.normalization import CACHE_SIZE, normalize_words
from termloom.nlp.patterns import build_word_set
from termloom.nlp.stems import strip_plural
from termloom.terminology.analysis_cache import cache_analysis
from termloom.terminology.drafts import ConceptLabel
from termloom.terminology.hierarchy.backbone import find_class_key, load_backbone
from termloom.terminology.hierarchy.name_parsing import parse_name
from termloom.terminology.hierarchy.noun_classes import load_noun_table

NameRelation = Literal["spelling", "head", "order", "derivation", "infix", "restriction", "conflict", "unrelated"]
"""How two names differ.

| Relation | Example |
|---|---|
| `spelling` | *Sjogren syndrome*, *Sjgren syndrome* |
| `head` | *Leigh disease*, *Leigh syndrome* |
| `order` | *cone-rod dystrophy*, *rod-cone dystrophy* |
| `derivation` | *myoclonus epilepsy*, *myoclonic epilepsy* |
| `infix` | *Pearson syndrome*, *Pearson marrow-pancreas syndrome* |
| `restriction` | *bronchitis*, *acute bronchitis* |
| `conflict` | *hepatitis A*, *hepatitis B* |
"""

GENERIC_HEADS = build_word_set("disease syndrome disorder")
_FUNCTION_WORDS = build_word_set("and with of the to")
_CONTRAST_WORDS = build_word_set("like plus non not without related associated induced pseudo pre post atypical")
_NEUTRAL_ATOMS = frozenset({"abnormal", "level", "size", "shape"})
_DEFICIT_ATOMS = frozenset({"low", "weak", "impaired", "loss", "deficiency"})
_DESIGNATOR_PATTERN = re.compile(r"\b(?:\d\w*|[a-z]|[ivx]+)\b")
_STRAY_PUNCTUATION = re.compile(r'[*"]|\(\)')
_STAGE_PATTERN = re.compile(r"(?:(?:end|early|late) stage|advanced) ")
_REWORDINGS = (
    (re.compile(r"(problem|difficulty)s? (?:with|in) (?:the )?(\w+(?: \w+)?)"), r"\2 \1"),
    (re.compile(r"(problem|difficulty|trouble)s? (\w+ing)"), r"\2 \1"),
    (re.compile(r"(swelling|pain|bleeding|weakness|numbness|stiffness) in (.+)"), r"\1 of \2"),
    (re.compile(r"([A-Z]\S+) (type|variant) of (.+)"), r"\3, \1 \2"),
    (re.compile(r"((?:autosomal |X-linked )?\S+) form of (.+)"), r"\1 \2"),
    (re.compile(r"([A-Z][a-z]+) (?:type )?([IV]+|\d) (malformation|syndrome|disease)"), r"\1 \3 type \2"),
    (re.compile(r"(?:chromosome )?(\d+[pq][\d.pq-]* (?:micro)?(?:deletion|duplication))(?: syndrome)?"), r"\1"),
    (re.compile(r"(.+(?:graphy|metry|scopy|type \w+)) (?:test|syndrome)"), r"\1"),
)
"""Patterns of names, each with the template of the wording that it is compared in."""
_COMMON_ZIPF = 3.5
_MAX_SYNONYM_WORDS = 4
_MAX_SHORT_NAME_LENGTH = 9
_MIN_ROOT_LENGTH = 5
_MIN_TYPO_LENGTH, _MIN_LONE_TYPO_LENGTH = 7, 11
"""The least length of a mistyped word in a phrase, and alone: *macrosomia* is no typo for *macrostomia*."""
_MIN_WORD_SIMILARITY, _MIN_NAME_SIMILARITY = 0.8, 0.88
_MIN_SUBSTITUTE_STRENGTH = 0.5


@cache_analysis
def get_form_words(text: str) -> tuple[str, ...]:
    """Return the content words of the name `text` in canonical order, with listed synonyms replaced by one form.

    >>> get_form_words("Diabetes mellitus, type II") == get_form_words("type 2 diabetes")
    True
    """
    for pattern, template in _REWORDINGS if " " in text else ():
        if match := pattern.fullmatch(text):
            text = match.expand(template)
            break
    parsed_text = parse_name(text).key if " " in text and "(" not in text else ""
    words = list(_iter_canonical_words(_split_name(parsed_text if " " in parsed_text else text)))
    has_code = "type" in words and any(map(is_code, words))
    return tuple(word for word in words if not (has_code and word == "type"))


def _split_name(text: str) -> tuple[str, ...]:
    return tuple(strip_plural(word) for word in normalize_words(text) if word not in _FUNCTION_WORDS)


def _iter_canonical_words(words: tuple[str, ...]) -> Iterator[str]:
    """Yield `words`, with the longest listed synonym at each position replaced by the name of its set."""
    start = 0
    while start < len(words):
        substitutions = _get_substitutions(words[start])
        ends = range(min(start + _MAX_SYNONYM_WORDS, len(words)), start, -1) if substitutions else ()
        end = next((end for end in ends if words[start:end] in substitutions), 0)
        yield from substitutions[words[start:end]] if end else (words[start],)
        start = end or start + 1


@lru_cache(CACHE_SIZE)
def _get_substitutions(first_word: str) -> dict[tuple[str, ...], tuple[str, ...]]:
    """Return the words of the representative for the words of each listed synonym that starts with `first_word`."""
    table, keys = load_synonym_table(), _group_listed_keys()
    return {
        _split_name(key): _split_name(table[key])
        for word in (first_word, f"{first_word}s")
        for key in keys.get(word, ())
    }


@cache
def _group_listed_keys() -> dict[str, list[str]]:
    keys: dict[str, list[str]] = defaultdict(list)
    for key in load_synonym_table():
        keys[key.partition(" ")[0]].append(key)
    return keys


@cache_analysis
def get_form_key(label: ConceptLabel) -> str:
    """Return the key that `label` shares with its certain variants, or "" if that could be another word's key."""
    if label.key.isupper() or (" " not in label.key and len(label.key) <= _MAX_SHORT_NAME_LENGTH):
        return ""
    if label.key.endswith(" and disorder"):  # The title *Immune system and disorders* is about the organs too.
        return ""
    words = get_form_words(label.text)
    signs = re.findall(r"[+/]|-(?= |$)", label.key)
    return "".join(f" {word} " if is_code(word) else word for word in words) + "".join(signs)


@cache_analysis
def are_distinct_terms(term: str, label: str) -> bool:
    """Return whether `term` and `label` differ in specificity (*type 2 diabetes*) or designator (*hepatitis B*).

    A name that starts with a stage, such as *end-stage*, is more specific than one that does not. Two names in the
    noun table or the backbone are distinct, unless the synonym table joins them: *eczema* and *dermatitis*.
    """
    if bool(_STAGE_PATTERN.match(term)) != bool(_STAGE_PATTERN.match(label)):
        return True
    if term.endswith(" " + label) or label.endswith(" " + term) or are_listed_concepts(term, label):
        return True
    stems = [_DESIGNATOR_PATTERN.sub("", key).replace("type", "").split() for key in (term, label)]
    return stems[0] == stems[1] and sorted(_DESIGNATOR_PATTERN.findall(term)) != sorted(
        _DESIGNATOR_PATTERN.findall(label)
    )


@cache_analysis
def are_listed_concepts(key: str, other_key: str) -> bool:
    """Return whether the noun table or the backbone has the names `key` and `other_key`, and not as synonyms."""
    nouns, classes = load_noun_table().classes, load_backbone().keys_by_name
    if not all((name := parse_name(item).key) in nouns or name in classes for item in (key, other_key)):
        return False
    return get_form_words(key) != get_form_words(other_key) and (find_class_key(key) or key) != (
        find_class_key(other_key) or other_key
    )


@cache_analysis
def is_common_polyseme(key: str) -> bool:
    """Return whether `key` is a common word with several senses, a name only in context: *edema (swelling)*."""
    lexicon = load_lexicon()
    return " " not in key and not key.isupper() and lexicon.senses(key) > 1 and lexicon.zipf(key) > _COMMON_ZIPF


def is_spelled_by(key: str, abbreviation: str) -> bool:
    """Return whether the name `key` starts with the first letter of `abbreviation`, and has the others in order."""
    letters = iter(key)
    return key.startswith(abbreviation[0].lower()) and all(letter in letters for letter in abbreviation.lower())


@cache_analysis
def compare_names(text: str, other_text: str) -> NameRelation:
    """Return how the names `text` and `other_text` differ."""
    shorter, longer = sorted(map(get_specific_words, (text, other_text)), key=len)
    missing, added = [word for word in shorter if word not in longer], [word for word in longer if word not in shorter]
    if not shorter or (len(missing) == len(shorter) > 1):
        return "unrelated"
    table = load_atom_table()
    if _CONTRAST_WORDS.intersection(missing + added) or table.get_discriminators(
        table.compute_atoms(missing) - {"low", "absent"}
    ) != table.get_discriminators(table.compute_atoms(added) - {"low", "absent"}):
        return "conflict" if len(missing) < len(shorter) else "unrelated"
    if added and not missing:
        return "infix" if shorter[0] == longer[0] and not _is_extended_at_end(text, other_text) else "restriction"
    heads, other_heads = (GENERIC_HEADS.intersection(get_form_words(name)) for name in (text, other_text))
    if not (heads and other_heads) and (heads | other_heads) - {"syndrome"}:
        return "unrelated" if missing else "restriction"  # an organ and its disease
    if not missing:
        return "head" if shorter == longer and heads != other_heads else "order"
    if len(missing) == 1 == len(added) and heads == other_heads:
        is_eponym = " " in text and all(word.title()[:3] in f"{text} {other_text}" for word in missing + added)
        if _is_misspelling(*missing, *added) or (
            is_eponym and _is_corrupted_eponym(missing[0], added[0], len(shorter) > 1)
        ):
            return "spelling"
    if len(shorter) == 1:
        return "derivation" if _are_similar_names(*shorter, longer) else "unrelated"
    is_derivation = len(missing) == len(added) and all(map(_are_similar_words, missing, added, strict=True))
    return "derivation" if is_derivation else "unrelated"


def get_specific_words(text: str) -> tuple[str, ...]:
    """Return the form words of the name `text`, without generic heads such as *syndrome*."""
    return tuple([word for word in get_form_words(text) if word not in GENERIC_HEADS])


def _is_extended_at_end(text: str, other_text: str) -> bool:
    last_words = {get_form_words(name)[-1] for name in (text, other_text)}
    return len(last_words) > 1 and not last_words <= GENERIC_HEADS


def _compute_similarity(word: str, other_word: str) -> float:
    return SequenceMatcher(None, min(word, other_word), max(word, other_word)).ratio()


def _find_first_difference(text: str, other_text: str) -> int:
    return next(compress(count(), map(ne, text, other_text, strict=False)), min(len(text), len(other_text)))


def _is_misspelling(word: str, other_word: str) -> bool:
    """Return whether one word lacks an inner vowel or a doubled letter of the other, and one is not in the lexicon."""
    shorter, longer = sorted((word, other_word), key=len)
    index = _find_first_difference(shorter, longer)
    return (
        len(shorter) >= _MIN_ROOT_LENGTH
        and index > 0
        and shorter == longer[:index] + longer[index + 1 :]
        and ((longer[index] in "aeiou" and index < len(shorter) - 2) or longer[index] == longer[index - 1])
        and not (load_lexicon().knows(shorter) and load_lexicon().knows(longer))
    )


def _is_corrupted_eponym(word: str, other_word: str, has_other_words: bool) -> bool:
    """Return whether one surname lacks a letter of the other that often has an accent: *Behet*.

    The last letter counts only if the name `has_other_words`, since *Tietz* and *Tietze* are two people.
    """
    shorter, longer = sorted((word, other_word), key=len)
    return len(shorter) > 2 and any(
        shorter == longer[:index] + longer[index + 1 :] and longer[index] in "aceou"
        for index in range(1, len(shorter) + has_other_words)
    )


def is_typo(key: str, other_key: str) -> bool:
    """Return whether the name `key` is `other_key` with a known word made unknown by a lost or swapped inner letter.

    >>> is_typo("ligenous conjunctivitis", "ligneous conjunctivitis"), is_typo("microdontia", "macrodontia")
    (True, False)
    """
    index = _find_first_difference(key, other_key)
    swapped = other_key[:index] + other_key[index : index + 2][::-1] + other_key[index + 2 :]
    if key == other_key or key not in (swapped, other_key[:index] + other_key[index + 1 :]):
        return False
    start = key.rfind(" ", 0, index) + 1
    word, other_word = (text[start:].partition(" ")[0] for text in (key, other_key))
    is_inner = start < index < start + len(word) - 1
    if not (is_inner and word.isalpha() and len(word) >= (_MIN_TYPO_LENGTH if " " in key else _MIN_LONE_TYPO_LENGTH)):
        return False
    lexicon = load_lexicon()
    is_other_known = lexicon.knows(other_word) or lexicon.zipf(other_word)
    return other_word.isalpha() and bool(is_other_known) and not (lexicon.knows(word) or lexicon.zipf(word))


def is_corrupted_name(text: str, other_texts: Iterable[str]) -> bool:
    """Return whether `text` has stray punctuation, or lacks a character of one of its synonyms `other_texts`.

    Lost accents cause most such names: *Sjgren syndrome*.
    """
    length = len("".join(get_form_words(text)))
    return bool(_STRAY_PUNCTUATION.search(text)) or any(
        (other != text == other.replace("'", ""))
        or is_typo(text.lower(), other.lower())
        or (len("".join(get_form_words(other))) == length + 1 and compare_names(text, other) == "spelling")
        for other in other_texts
    )


def _are_similar_names(word: str, other_words: Sequence[str]) -> bool:
    """Return whether `other_words` are nearly `word`, or spell it out as *Giardia infection* does *giardiasis*."""
    if other_words[1:] == ("infection",):
        return word.endswith(("osis", "iasis")) and word.startswith(other_words[0][:-2])
    return len(other_words) == 1 and _compute_similarity(word, other_words[0]) >= _MIN_NAME_SIMILARITY


def _are_similar_words(word: str, other_word: str) -> bool:
    """Return whether the words are spellings or derivations of one root, with no difference of known meaning."""
    if {word, other_word} == {"acidemia", "aciduria"}:  # metabolic disorders are named by either finding
        return True
    table = load_atom_table()
    atoms, other_atoms = (table.compute_atoms([item]) - _NEUTRAL_ATOMS for item in (word, other_word))
    if atoms == other_atoms:
        return True
    has_other_suffix = len(word) == len(other_word) and word[:-4] == other_word[:-4]  # ribose, ribase
    if has_other_suffix or all(map(table.has_atom, atoms | other_atoms)):
        return False
    has_common_root = word[:_MIN_ROOT_LENGTH] == other_word[:_MIN_ROOT_LENGTH] and not any(
        map(table.has_atom, atoms ^ other_atoms)
    )
    return has_common_root or _compute_similarity(word, other_word) >= _MIN_WORD_SIMILARITY


@cache_analysis
def compute_meaning_atoms(text: str) -> Atoms:
    """Return the atoms of `text`, without those that a paraphrase may add or omit, such as *unusually*."""
    return load_atom_table().compute_atoms(normalize_words(text)) - _NEUTRAL_ATOMS


def find_unmatched_atoms(atoms: Atoms, other_atoms: Atoms) -> Atoms:
    """Return those of `atoms` for which `other_atoms` has neither the same atom nor a close substitute."""
    substitutes = load_atom_table().substitutes
    spare_atoms = other_atoms - atoms
    return frozenset(
        atom
        for atom in atoms - other_atoms
        if all(substitutes.get(atom, {}).get(other, 0) < _MIN_SUBSTITUTE_STRENGTH for other in spare_atoms)
        and not (atom in _DEFICIT_ATOMS and spare_atoms & _DEFICIT_ATOMS)
    )


def is_literal_translation(text: str, other_text: str) -> bool:
    """Return whether the Greek and Latin parts of one name say exactly what the other does.

    >>> is_literal_translation("hepatomegaly", "enlarged liver"), is_literal_translation("myopathy", "muscle weakness")
    (True, False)
    """
    atoms, other_atoms = compute_meaning_atoms(text), compute_meaning_atoms(other_text)
    return len(atoms) > 1 and atoms == other_atoms

"""Normalization of words and names, so that the spellings of one name have one key.

The keys differ in how much they ignore. All ignore accents, possessives and British spelling.

| Function | Keeps | Use |
|---|---|---|
| `normalize_label` | The capitals of an acronym, punctuation inside words | The identity of a concept |
| `name_key` | Punctuation inside words | Lookup of a name that a user typed |
| `normalize_words` | Inflection | Matching against text and against other vocabularies |
"""

import re
from functools import cache, lru_cache
from itertools import groupby, pairwise
from operator import itemgetter
from pathlib import Path

from termloom.core.memo import memoize_results
from termloom.lexicon.table import load_lexicon
from termloom.nlp.abbreviations import is_acronym
from termloom.nlp.tokenizer import strip_accents, tokenize_name

CACHE_SIZE = 1 << 16
"""The number of results that a function of one word or name caches."""
LETTER_CODED_NOUNS = frozenset(
    "type vitamin hepatitis group factor class influenza hemophilia grade stage complex".split()
)
"""Nouns after which a single letter is an identifier, as in *vitamin A* and *factor X*."""
CODE_PATTERN = re.compile(r"[A-Z]\d{0,2}|[IVX]{1,4}[a-dA-D]?|\d{1,2}[a-zA-Z]?")
"""An identifier of a member of a series: the *B12* of *vitamin B12*."""
SERIES_NOUNS = frozenset({"type", "stage", "grade", "class", "phase", "group"})
ROMAN_NUMERALS = {
    numeral: str(number)
    for number, numeral in enumerate(
        tens + units for tens in ("", "x", "xx") for units in " i ii iii iv v vi vii viii ix".split(" ")
    )
    if numeral not in ("", "xx")
}
"""The digits for each lowercase Roman numeral up to 29. *XX* is left out, since it is a karyotype."""

_MIN_PREFIX_LENGTH, _MIN_SUFFIX_LENGTH, _MAX_WORD_LENGTH = 3, 5, 45
"""With shorter parts, surnames would pass for compounds: *Edwards*, *Richards*."""
_ARTICLES = frozenset({"a", "an", "the"})
_PREPOSITIONS = frozenset({"of", "in", "with", "without", "due", "on", "for", "to", "type"})
_PLAIN_LABEL = re.compile(r"[a-zA-Z0-9]++(?:[ -][a-zA-Z0-9]++)*+")
_POSSESSIVE = re.compile(r"(?<=\w)['’ʼ`]s\b|['’ʼ`\"“”®™]", re.IGNORECASE)
# A hyphen that ends a word is a sign, as in "CD4- cell", unless the word waits for another ("short- and long-term").
_SEPARATOR = re.compile(r"[\s,_]+|(?<!\s)-+(?=\w|,| (?:and|or|to) )|(?<!\S)-+")
_DASHES = str.maketrans(dict.fromkeys("‐‑‒–—−", "-"))
_LABEL_NUMERALS = {numeral: digits for numeral, digits in ROMAN_NUMERALS.items() if len(digits) == 1}
_NUMBERED_NOUNS = frozenset({"type", "stage", "grade", "class", "phase"})
_FINAL_S = re.compile(r"s(?<=\w\w[^\Wsiu]s)(?!\S)")
_IRREGULAR_PLURAL_SUFFIXES = ("a", "ae", "i", "ices", "men", "ren", "eet", "eeth", "ice")
_SINGULAR_SUFFIXES = ("algia", "asia", "ea", "emia", "oma", "osia", "penia", "phobia", "uria")
"""Frequent suffixes of singular nouns, which need no lookup in the lexicon."""
_FALSE_PLURAL = re.compile("(?!ova)..[ai]|opera|stamina")
"""Words that only look like a Latin plural. Most words of three letters are abbreviations: *SCA* is not *scum*."""
_GREEK_SINGULAR_SUFFIXES = ("lion", "rion", "menon", "zoon", "hedron", "maton", "taxon")
"""The nouns in -on whose plural is in -a. *Cola* and *Serratia* are not plurals of *colon* and *serration*."""
_ISE_SUFFIX = re.compile(r"(\w{3,}[iy])s(e[dr]?|ing|ers|(?<=is)es|ation(?:s|al)?)")
_LETTERS = re.compile("[a-z]+")
_NUMBER_WORDS = {
    word: str(number)
    for words in ("one two three four five six seven eight nine ten", "first second third fourth fifth sixth seventh")
    for number, word in enumerate(words.split(), 1)
}
_AFTER_CODE: tuple[list[str], ...] = ([], ["disease"], ["syndrome"], ["with"])
_ORDINAL = re.compile(r"(\d+)(?:st|nd|rd|th)")
_SUBTYPE = re.compile(r"(i{1,3}|iv|vi{0,3}|ix)([a-z]\d?)")


@cache
def _load_spelling_variants() -> tuple[re.Pattern[str], dict[str, str]]:
    """Return a pattern that matches the British word parts, and the American spelling of each."""
    lines = (Path(__file__).parent / "data" / "spelling_variants.txt").read_text(encoding="utf-8").splitlines()
    variants = dict(entry.split(">") for line in lines if not line.startswith("#") for entry in line.split())
    # Grouping the parts by their first character makes the search several times as fast.
    groups = groupby(sorted(variants, key=lambda part: (part[0], -len(part))), itemgetter(0))
    branches = (f"{re.escape(first)}(?:{'|'.join(re.escape(part[1:]) for part in parts)})" for first, parts in groups)
    return re.compile("|".join(branches)), variants


def to_american_spelling(text: str) -> str:
    """Return the lowercase `text` with each British spelling replaced by the American one.

    >>> to_american_spelling("generalised oedema, not angioedema")
    'generalized edema, not angioedema'
    """
    if _LETTERS.fullmatch(text):
        return _convert_word_spelling(text)
    return _LETTERS.sub(lambda match: _convert_word_spelling(match[0]), text)


@lru_cache(CACHE_SIZE)
def _convert_word_spelling(word: str) -> str:
    pattern, variants = _load_spelling_variants()
    word = pattern.sub(lambda match: variants[match[0]], f"^{word}$")[1:-1]
    if suffixed := _ISE_SUFFIX.fullmatch(word):
        stem, suffix = suffixed.groups()
        lexicon = load_lexicon()
        # The frequencies exclude the listed but unusual spellings, such as "advertize".
        is_ize_verb = lexicon.knows(f"{stem}ze") and lexicon.zipf(f"{stem}zed") + 1 >= lexicon.zipf(f"{stem}sed")
        if is_ize_verb or (stem.endswith(("li", "ni", "ri", "ti")) and len(suffix) > 2 and not lexicon.knows(word)):
            return f"{stem}z{suffix}"
    return word


@lru_cache(CACHE_SIZE)
def normalize_label(label: str, *, legacy: bool = False) -> str:
    """Return the key that `label` shares with the other spellings of the same name.

    An acronym keeps its capitals, so *AIDS* is not *aid*. With `legacy`, the key is the one that earlier versions
    stored in graphs and releases, which keeps British spellings and takes *cola* for the plural of *colon*.
    """
    if _PLAIN_LABEL.fullmatch(label):
        text, words = label, label.replace("-", " ").split()
    else:
        text = _POSSESSIVE.sub("", label if label.isascii() else strip_accents(label.translate(_DASHES)))
        words = [word for word in _SEPARATOR.split(text) if word]
    if not words:
        return ""
    if len(words) > 1 and words[0].lower() in _ARTICLES and text.lstrip()[len(words[0])].isspace():
        words, text = words[1:], text.lstrip()[len(words[0]) :]
    has_capitals = not text.islower()
    if has_capitals and is_acronym(text.strip()):
        return " ".join([*words[:-1], words[-1].removesuffix("s")]).upper()
    keys = list(map(str.casefold if legacy else _fold_word, words))
    if "the" in keys and keys.count("the") < len(keys):
        words = [word for word, key in zip(words, keys, strict=True) if key != "the"]
        keys = [key for key in keys if key != "the"]
    noun_indexes = {len(keys) - 1}
    if not _PREPOSITIONS.isdisjoint(keys[1:]):
        noun_indexes.add(list(map(_PREPOSITIONS.__contains__, keys)).index(True, 1) - 1)
    for index in noun_indexes:
        if has_capitals and is_acronym(words[index]):
            keys[index] = words[index].removesuffix("s").casefold()
        else:
            keys[index] = _find_noun_lemma(keys[index]) if legacy else singularize_word(keys[index])
    if not _NUMBERED_NOUNS.isdisjoint(keys):
        keys[1:] = [_LABEL_NUMERALS.get(key, key) if noun in _NUMBERED_NOUNS else key for noun, key in pairwise(keys)]
    return " ".join(keys)


@memoize_results
def _fold_word(word: str) -> str:
    return to_american_spelling(word.casefold())


@lru_cache(CACHE_SIZE)
def name_key(label: str, *, legacy: bool = False) -> str:
    """Return the `okr:key` of `label`, which ignores case, accents, apostrophes, number and British spelling.

    For `legacy`, see `normalize_label`.

    >>> name_key("Ménière's Diseases") == name_key("menieres disease")
    True
    """
    key = normalize_label(label.casefold(), legacy=True) if legacy else normalize_label(label.casefold())
    return " ".join(_FINAL_S.sub("", key).split())


def normalize_words(name: str) -> list[str]:
    """Return the words of `name` in American spelling, with numbers as digits.

    The *A* of *vitamin A* becomes `a_`, so that it is not a stop word.
    """
    normalized: list[str] = []
    raw_words = tokenize_name(name.replace("with or without", "with"))
    for position, word in enumerate(raw_words, 1):
        if len(word) <= 5 and normalized:
            is_code = normalized[-1] in LETTER_CODED_NOUNS or position == len(raw_words) or word == "i"
            if (
                len(word) == 1
                and word.isalpha()
                and normalized[-1].isdecimal()
                and raw_words[position : position + 1] in _AFTER_CODE
            ):
                word = normalized.pop() + word  # "type 1 B"
            elif word == "a" and (is_code or normalized[-1].isdecimal()):
                word = "a_"
            elif is_code and word in ROMAN_NUMERALS and (word != "x" or normalized[-1] in LETTER_CODED_NOUNS):
                word = ROMAN_NUMERALS[word]
            elif (
                is_code
                and word not in ROMAN_NUMERALS
                and word not in ("in", "is", "it")
                and (subtype := _SUBTYPE.fullmatch(word))
            ):
                word = ROMAN_NUMERALS[subtype[1]] + subtype[2]
        normalized.append(_normalize_word(word))
    return normalized


@lru_cache(CACHE_SIZE)
def _normalize_word(word: str) -> str:
    if ordinal := _ORDINAL.fullmatch(word):
        return ordinal[1]
    return _NUMBER_WORDS.get(word) or (len(word) > 1 and ROMAN_NUMERALS.get(word)) or to_american_spelling(word)


@memoize_results
def singularize_word(word: str) -> str:
    """Return the singular of the lowercase `word`, or `word` itself if it is not a plural."""
    singular = _find_noun_lemma(word)
    is_false_plural = _FALSE_PLURAL.fullmatch(word) or (
        word.endswith("a") and singular.endswith("on") and not singular.endswith(_GREEK_SINGULAR_SUFFIXES)
    )
    return word if is_false_plural else singular


def _find_noun_lemma(word: str) -> str:
    if compound := singularize_compound(word):
        return compound
    lexicon = load_lexicon()
    return lexicon.lemma(word, "NNS") if len(word) > 2 and (word.endswith("s") or lexicon.knows(word)) else word


def singularize_irregular(word: str) -> str:
    """Return the singular of the lowercase `word` if a stemmer would miss it (*bacteria*, *feet*), else `word`."""
    can_be_plural = word.endswith(_IRREGULAR_PLURAL_SUFFIXES) and not word.endswith(_SINGULAR_SUFFIXES)
    return singularize_word(word) if can_be_plural else word


def singularize_compound(word: str) -> str:
    """Return the singular of an unknown `word` that ends in a known plural (*stratovolcanoes*), else ""."""
    if not (word.endswith("s") and word.isalpha()) or len(word) > _MAX_WORD_LENGTH or load_lexicon().knows(word):
        return ""
    lexicon = load_lexicon()
    for start in range(_MIN_PREFIX_LENGTH, len(word) - _MIN_SUFFIX_LENGTH):
        if lexicon.knows(suffix := word[start:]):
            singular = lexicon.lemma(suffix, "NNS")
            is_plural = singular != suffix and len(singular) >= _MIN_SUFFIX_LENGTH and lexicon.senses(singular)
            return word[:start] + singular if is_plural else ""
    return ""

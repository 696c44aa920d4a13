"""Abbreviations beside their long forms, in either order.

The letters of the short form must appear in order in the long form, the first at the start of a word (Schwartz and
Hearst, 2003, "A simple algorithm for identifying abbreviation definitions in biomedical text"). Word initials are
tried first, since a match inside a word often stops short of the whole name.
"""

import re
from collections.abc import Iterator

from termloom.extraction.definitions.brackets import BracketSpan
from termloom.nlp.abbreviations import is_short_form
from termloom.nlp.patterns import build_word_set, collapse_whitespace, compile_pattern

_WORD_PART = re.compile(r"[^\W_]+(?:['’]s)?")
_PHRASE_BOUNDARY = re.compile(r"[;:()\[\]\"“”]|\s[-–—]\s|—")
_FUNCTION_WORDS = build_word_set("of and for the in with to on or a an by")
_LONG_FORM_EXCLUDED_WORDS = build_word_set(
    "is are was were called as that which have has include includes may can from your such"
)
_APPOSED_SHORT_FORM = compile_pattern(r",? or (?:simply )?([A-Z][\w/-]*[A-Z0-9]s?)(?=[,.;]| for short)")
_OR_CUE = compile_pattern(r"or (?:simply|[A-Z])")
"""Every match of `_APPOSED_SHORT_FORM` has this, which is much faster to search for."""
_FOLLOWING_HEAD = compile_pattern(r" (?:syndrome|disease|deficiency)(?= is )")
"""The head of a name whose modifiers are abbreviated: *cardiofaciocutaneous (CFC) syndrome* is *CFC syndrome*."""
_LEADING_SHORT_FORM = compile_pattern(r"\(([\w-]+)[,;] ")
"""The short form before another name in one bracket: *(ALS, also known as…)*."""
_SINGULAR_COPULA = compile_pattern(r" is an? ")
_ROMAN_NUMERALS = dict(zip("123456789", ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"), strict=True))
_MAX_LOOKBACK_CHARACTERS = 160


def find_abbreviations(sentence: str, brackets: tuple[BracketSpan, ...]) -> Iterator[tuple[str, str]]:
    """Yield the (long form, short form) pairs in `sentence`, whose bracketed spans are `brackets`."""
    for bracket in brackets:
        preceding_text = sentence[max(bracket.start - _MAX_LOOKBACK_CHARACTERS, 0) : bracket.start].rstrip()
        leading = _LEADING_SHORT_FORM.match(sentence, bracket.start) if bracket.role == "alias" else None
        short_forms = [text for text in (leading and leading[1], bracket.content) if text and is_short_form(text)]
        if bracket.role in ("abbreviation", "alias") and short_forms:
            is_subject = bracket.start <= _MAX_LOOKBACK_CHARACTERS and _SINGULAR_COPULA.match(sentence, bracket.end)
            for short_form in short_forms:
                if is_subject and _abbreviates_whole_subject(short_form, preceding_text):
                    yield collapse_whitespace(preceding_text), short_form
                elif long_form := find_long_form(preceding_text, short_form):
                    yield long_form, short_form
                    if head := _FOLLOWING_HEAD.match(sentence, bracket.end):
                        yield long_form + head[0], short_form + head[0]
        elif (
            bracket.role == "gloss"
            and preceding_text
            and is_long_form_of(short_form := preceding_text.split()[-1], bracket.content)
        ):
            yield collapse_whitespace(bracket.content), short_form
    for match in _APPOSED_SHORT_FORM.finditer(sentence) if _OR_CUE.search(sentence) else ():
        preceding_text = sentence[max(match.start() - _MAX_LOOKBACK_CHARACTERS, 0) : match.start()]
        if is_short_form(match[1]) and (long_form := find_long_form(preceding_text, match[1])):
            yield long_form, match[1]


def is_long_form_of(short_form: str, text: str) -> bool:
    """Return whether all of `text` is the long form of `short_form`."""
    return is_short_form(short_form) and find_long_form(text, short_form) == collapse_whitespace(text).removeprefix(
        "the "
    )


def find_long_form(preceding_text: str, short_form: str) -> str | None:
    """Return the words at the end of `preceding_text` that `short_form` abbreviates, or None."""
    preceding_text = collapse_whitespace(_PHRASE_BOUNDARY.split(preceding_text.rstrip('"” '))[-1])
    letters = _list_letters(short_form, preceding_text)
    start = _match_initials(preceding_text, letters)
    if start is None:
        start = _match_letters(preceding_text.lower(), letters)
    if start is None:
        return None
    long_form = re.sub(r"\*|(?:['’]s|,)$", "", preceding_text[preceding_text.rfind(" ", 0, start) + 1 :])
    words = long_form.lower().split()
    has_valid_length = len(short_form) + 1 < len(long_form) and len(words) <= min(
        len(letters) + 5, 2 * len(letters) + 1
    )
    if (
        not has_valid_length
        or words[0] in _FUNCTION_WORDS
        or words[-1] in _FUNCTION_WORDS
        or _LONG_FORM_EXCLUDED_WORDS.intersection(words)
    ):
        return None
    return None if short_form in long_form.split() else long_form


def _list_letters(short_form: str, long_text: str) -> list[str]:
    """Return the lowercase characters of `short_form` to match. A last digit may be a Roman numeral in `long_text`."""
    letters = [letter for letter in re.sub(r"(?<=[A-Z])s$", "", short_form).lower() if letter.isalnum()]
    numeral = _ROMAN_NUMERALS.get(short_form[-1])
    return [*letters[:-1], numeral[0].lower()] if numeral and long_text.endswith(f" {numeral}") else letters


def _abbreviates_whole_subject(short_form: str, subject: str) -> bool:
    """Return whether `short_form` has the initials of the first and some later words of `subject`.

    It is false if the last words alone have those initials, or if `subject` is more than a name.
    """
    words, letters = _WORD_PART.findall(subject.lower()), _list_letters(short_form, subject)
    if len(letters) < 3 or not words or words[0] in _FUNCTION_WORDS or words[0][0] != letters[0]:
        return False
    if _PHRASE_BOUNDARY.search(subject) or "," in subject or _LONG_FORM_EXCLUDED_WORDS.intersection(words):
        return False
    initials = (word[0] for word in words if word not in _FUNCTION_WORDS)
    return _match_initials(subject, letters) is None and all(letter in initials for letter in letters)


def _match_initials(text: str, letters: list[str]) -> int | None:
    remaining_letters = list(letters)
    for part in reversed(list(_WORD_PART.finditer(text))):
        word = part[0].lower()
        if word[0] == remaining_letters[-1] and (len(remaining_letters) > 1 or word not in _FUNCTION_WORDS):
            remaining_letters.pop()
            if not remaining_letters:
                return part.start()
        elif word not in _FUNCTION_WORDS:
            return None
    return None


def _match_letters(text: str, letters: list[str]) -> int | None:
    position = len(text)
    for letter in reversed(letters[1:]):
        if (position := text.rfind(letter, 0, position)) < 0:
            return None
    starts = [part.start() for part in _WORD_PART.finditer(text, 0, position) if part[0][0] == letters[0]]
    return next((start for start in reversed(starts) if text[start:].partition(" ")[0] not in _FUNCTION_WORDS), None)

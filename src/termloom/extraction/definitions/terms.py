"""Recognition and cleaning of terms."""

import re
from itertools import pairwise

from termloom.extraction.definitions.phrases import (
    ADJECTIVE_TAGS,
    DETERMINER_TAGS,
    FINITE_TAGS,
    NOUN_TAGS,
    QUOTES,
    RELATIVE_WORDS,
    ParsedPhrase,
    SentenceParse,
)
from termloom.extraction.definitions.senses import is_disorder_name
from termloom.lexicon.table import load_lexicon
from termloom.nlp.patterns import build_word_set, collapse_whitespace

DEMONSTRATIVES = build_word_set("this these that those such")
_SPECIFIERS = build_word_set(
    "some other another many several certain various most all both each any few more additional further so-called",
    "enough",
    "two three four five six one either same numerous rarely sometimes often usually even also frequently occasionally",
)
_GENERIC_NOUNS = build_word_set(
    "problem problems condition conditions thing things other others both case cases disorder disorders disease",
    "diseases names treatment type types form forms",
)
_NON_TERM_TAGS = FINITE_TAGS | build_word_set("PRP WDT WP WRB EX")
_NON_INITIAL_TAGS = DETERMINER_TAGS | build_word_set("IN TO PRP EX WDT WP WRB")
_FINAL_LETTER_AND_PERIOD = re.compile(r" [A-Z]\.$")
"""In *…called filamin B.*, the period ends the sentence and is not part of the term."""
_PLAIN_WORDS = re.compile(r"[a-zA-Z-]++(?: [a-zA-Z-]++)*+")
_MAX_TERM_WORDS = 12


def as_term(phrase: ParsedPhrase | None) -> ParsedPhrase | None:
    """Return `phrase` without determiners, quotation marks or *the term*, or None if it is not a term."""
    if phrase is None:
        return None
    parse, first = phrase.parse, phrase.first
    while first < phrase.last and _is_specifier(parse, first):
        first += 1
    first += parse.tags[first] == "JJ" and parse.lower[first + 1] == "term" and phrase.first < first < phrase.last - 1
    if parse.lower[first] in ("term", "word", "name", "phrase") and phrase.first < first < phrase.last:
        first += parse.tags[first + 1] != "IN"
    is_unchanged = phrase.size == phrase.last + 1 - first and first == phrase.first and phrase.has_trimmed_ends
    term = phrase if is_unchanged else parse.get_phrase(first, phrase.last + 1)  # `phrase` has cached properties
    if term is None or term.size > _MAX_TERM_WORDS or not (term.text.islower() or any(map(str.isalpha, term.text))):
        return None
    lower, tags = term.lower, term.tags
    if ":" in lower or "%" in lower or (lower[-1] in _GENERIC_NOUNS and term.size == 1):
        return None
    if tags[0] in _NON_INITIAL_TAGS and lower[:2] != ["in", "vitro"]:
        return term if len(lower[0]) > 7 or (term.text.isupper() and len(term.text) > 1) else None
    if lower[0] in _SPECIFIERS or not RELATIVE_WORDS.isdisjoint(lower):
        return None
    if _NON_TERM_TAGS.isdisjoint(tags):
        return term
    zipf = load_lexicon().zipf  # a rare word tagged as a verb is a mistagged name, and "I" is a numeral
    verbs = (word for word, tag in zip(lower[1:], tags[1:], strict=True) if tag in _NON_TERM_TAGS and word != "i")
    return None if any(zipf(word) > 4 for word in verbs) else term


def get_term_text(term: ParsedPhrase) -> str:
    """Return the text of `term` as written, without parentheticals and quotation marks."""
    if term.last - term.first < term.size and _PLAIN_WORDS.fullmatch(term.text):
        return term.text
    words, parts = term.parse.words, []
    for index in term.indexes:
        word = words[index]
        if index > term.first and word.start > words[index - 1].end:
            parts.append(" ")
        if word.text not in '"“”*†':
            parts.append(word.text)
    text = collapse_whitespace("".join(parts))
    return text[:-1] if term.last == term.parse.size - 1 and _FINAL_LETTER_AND_PERIOD.search(text) else text


def find_name_after(parse: SentenceParse, first: int) -> ParsedPhrase | None:
    """Return the name that begins at index `first`, after a cue such as *called*, or None."""
    if parse.tags[first] == "DT" and parse.tags[first + 2] == "POS" and _is_external_possessor(parse, first + 1):
        first += 3  # "the enzyme's active site"
    stop = parse.find_chunk_stop(first)
    if parse.lower[first] in QUOTES:
        stop = next((index for index in range(first + 1, parse.size) if parse.lower[index] in QUOTES), stop)
        if parse.tags[stop + 1] in NOUN_TAGS and parse.lower[stop - 1] not in (",", "."):  # "mad cow" disease
            stop = parse.find_chunk_stop(stop + 1)
    elif stop == first:
        while parse.tags[stop] in DETERMINER_TAGS:
            stop += 1
        while parse.tags[stop] in ADJECTIVE_TAGS | {"VBG", "VBN"} or _is_rare(parse, stop):
            stop += 1
        stop = _extend_over_mistagged_noun(parse, stop)
    else:
        while _is_rare(parse, stop) and (parse.tags[stop] in ADJECTIVE_TAGS or stop + 2 >= parse.size):
            stop += 1
        stop = max(stop, _extend_over_mistagged_noun(parse, stop))
        if parse.lower[stop] in ("of", "in", "with") and (extended_stop := parse.find_chunk_stop(stop + 1)) > stop + 1:
            full_term = as_term(parse.get_phrase(first, extended_stop))
            is_final = parse.tags[extended_stop] in ("", ".", ",") and parse.lower[stop] == "of"
            if full_term and (
                is_final
                or parse.tags[extended_stop - 1] == "NNP"
                or load_lexicon().is_term(get_term_text(full_term).lower())
            ):
                return full_term
    return as_term(parse.get_phrase(first, stop))


def find_noun_phrase_before(parse: SentenceParse, stop: int) -> ParsedPhrase | None:
    """Return the simple noun phrase that ends just before `stop`, or the single word there if it is no noun."""
    last = stop - 1 - (parse.lower[stop - 1] in QUOTES)
    if last < 0:
        return None
    is_nominal = parse.tags[last] in NOUN_TAGS or parse.tags[last - 1] in NOUN_TAGS or _is_rare(parse, last)
    return parse.get_phrase(parse.find_chunk_start(last) if is_nominal else last, last + 1)


def is_name(phrase: ParsedPhrase) -> bool:
    """Return whether `phrase` could be a label: a short noun phrase with no clause, list or coordination."""
    lower, tags = phrase.lower, phrase.tags
    if phrase.size > 6 or "CC" in tags or "," in lower or not _NON_TERM_TAGS.isdisjoint(tags):
        return False
    if tags.count("IN") + tags.count("TO") > 1:
        return False
    return not any(tags[index] in NOUN_TAGS and tags[index + 1] in ("VBN", "DT") for index in range(len(tags) - 1))


def is_plural(term: ParsedPhrase) -> bool:
    """Return whether `term` is plural. The subject of *Measles is…* is not, whatever its tag."""
    return term.tags[-1] == "NNS" and term.parse.lower[term.last + 1] != "is"


def split_conjuncts(term: ParsedPhrase, genus: str = "") -> list[ParsedPhrase]:
    """Split a coordinated `term` into names: *arteries, veins and capillaries*, not *head and neck cancers*.

    A conjunct that ends in `genus`, the lemma of the class that `term` belongs to, is a complete name.
    """
    parse = term.parse
    if term.lower.count("and") != 1 or "IN" in term.tags or load_lexicon().is_term(get_term_text(term)):
        return [term]
    separator_indexes = [
        term.first - 1,
        *(index for index in term.indexes if parse.lower[index] in (",", "and")),
        term.last + 1,
    ]
    parts = [
        as_term(parse.get_phrase(left + 1, right)) for left, right in pairwise(separator_indexes) if right > left + 1
    ]
    names = [part for part in parts if part and (part.tags[-1] in NOUN_TAGS or _is_rare_noun(part))]
    if len(names) < len(parts) or not all(
        (name.size > 1 and name.lower[-1] == genus) or _is_independent_conjunct(name, names[-1]) for name in names
    ):
        return [term]
    return names


def _is_rare_noun(name: ParsedPhrase) -> bool:
    """Return whether `name` ends in a rare word just before *are*, which is a noun whatever its tag."""
    return name.parse.lower[name.last + 1] == "are" and _is_rare(name.parse, name.last)


def _is_complete_subject(name: ParsedPhrase, last: ParsedPhrase) -> bool:
    """Return whether `name` shares no head noun with `last`, the last conjunct of the subject of *are*."""
    word, lexicon = name.lower[-1], load_lexicon()
    if last.parse.lower[last.last + 1] != "are":
        return False
    if last.size == 1:  # "folic acid and biotin", but not "hepatitis A and B" or "insulin lispro and aspart"
        return len(word) > 3 and last.sense[1][:1] in (("Drug",), ("Disease",), ("Substance",))
    is_plural_noun = word.endswith("s") and bool(lexicon.classes(word[:-1], "noun")) and not lexicon.senses(word)
    return is_plural_noun or (name.size == 2 and name.lower[0] == last.lower[-2])  # "vitamin C and vitamin E"


def _is_independent_conjunct(name: ParsedPhrase, last: ParsedPhrase) -> bool:
    if _is_complete_subject(name, last):
        return True
    if name.tags[-1] == "NNS" or name.size == last.size == 1 or name.lower[-1] == last.lower[-1]:
        return True
    if last.tags[-1] != "NNS" and name.size == last.size and last.text[0].isupper():
        return True  # two names of species or brands: "Taenia solium and Ascaris suum"
    if last.tags[-1] != "NNS" and is_disorder_name(name) and is_disorder_name(last):
        return True
    primary_classes = [conjunct.sense[1][:1] for conjunct in (name, last)]
    return bool(primary_classes[0]) and primary_classes[0] == primary_classes[1] and primary_classes[0] != ("BodyPart",)


def _extend_over_mistagged_noun(parse: SentenceParse, stop: int) -> int:
    """Return `stop` + 1 if the last noun of a name was mistagged as a verb or adjective, or else `stop`."""
    lexicon, word = load_lexicon(), parse.lower[stop]
    is_noun = word.isalpha() and next(iter(lexicon.tags(word)), "")[:2] == "NN" and parse.tags[stop][:2] in ("VB", "JJ")
    is_final = parse.tags[stop - 1] in ADJECTIVE_TAGS or parse.tags[stop + 1] in FINITE_TAGS | {"", ".", ","}
    return stop + (is_noun and is_final and lexicon.zipf(word) < 5.5)


def _is_external_possessor(parse: SentenceParse, index: int) -> bool:
    """Return whether the possessive at `index` is outside the name that follows, unlike in *a widow's peak*."""
    is_named = load_lexicon().is_term(f"{parse.lower[index]}'s {parse.lower[index + 2]}")
    return not is_named and parse.lower.count(parse.lower[index]) > 1 and parse.words[index].text.islower()


def _is_rare(parse: SentenceParse, index: int) -> bool:
    word = parse.lower[index]
    return len(word) > 3 and word.isalpha() and load_lexicon().zipf(word) < 2.5


def _is_specifier(parse: SentenceParse, index: int) -> bool:
    word = parse.lower[index]
    if word == "a" and index and parse.words[index].text == "A":
        return parse.tags[index] == "DT"
    if word == "too":
        return parse.lower[index + 1] == "many"
    if word in ("one", "two", "three") and parse.tags[index + 1] == "IN":
        return False
    is_acronym = len(word) > 1 and parse.words[index].text.isupper()
    return not is_acronym and (
        word in _SPECIFIERS or word in QUOTES or word == "," or parse.tags[index] in DETERMINER_TAGS
    )

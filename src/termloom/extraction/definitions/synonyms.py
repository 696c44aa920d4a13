"""Rules for explicitly stated alternative names: *also called X or Y*."""

from collections.abc import Iterator

from termloom.extraction.definitions.candidates import AliasCandidate
from termloom.extraction.definitions.phrases import FINITE_TAGS, NOUN_TAGS, QUOTES, ParsedPhrase, SentenceParse
from termloom.extraction.definitions.senses import (
    CATEGORY_NOUNS,
    RELATIONAL_NOUNS,
    SHELL_NOUNS,
    are_kinds_incompatible,
    is_disorder_name,
)
from termloom.extraction.definitions.terms import (
    as_term,
    find_name_after,
    find_noun_phrase_before,
    get_term_text,
    is_name,
)
from termloom.lexicon.table import load_lexicon
from termloom.nlp.abbreviations import is_short_form
from termloom.nlp.patterns import build_word_set

_EPITHETS = build_word_set("silent hidden invisible great master good bad")
_HIGH_CONFIDENCE = 0.9
_LOW_CONFIDENCE = 0.4
_MIN_LAY_ZIPF, _MAX_TECHNICAL_ZIPF = 4.0, 3.7
"""Zipf frequencies between which two equated names are a lay and a technical one."""


def iter_or_aliases(name: ParsedPhrase) -> Iterator[AliasCandidate]:
    """Yield Y as an alias of `name` in *cells called X or Y*.

    The confidence is low unless Y abbreviates X, because Y is as often another kind of cell.
    """
    names = collect_alternative_names(name)
    if len(names) == 2 and name.parse.tags[names[1].first - 1] == "CC":
        yield _build_alias(name, names[1], _HIGH_CONFIDENCE if is_short_form(names[1].text) else _LOW_CONFIDENCE)


def iter_aliases(term: ParsedPhrase, name: ParsedPhrase) -> Iterator[AliasCandidate]:
    """Yield `name` and the names that follow it as aliases of `term`.

    One that may be truncated, an epithet or a different concept gets a low confidence, for review.
    """
    names = collect_alternative_names(name)
    for label in names:
        is_truncated = label.size == 1 < names[0].size and label.min_zipf >= _MIN_LAY_ZIPF  # "neck sprain or strain"
        is_doubtful = (
            is_truncated or _is_incomplete_name(label) or _is_description(label) or not _is_same_kind(term, label)
        )
        yield _build_alias(
            term, label, _LOW_CONFIDENCE if is_doubtful and not is_short_form(label.text) else _HIGH_CONFIDENCE
        )


def iter_parenthetical_aliases(
    parse: SentenceParse, stop: int, parenthetical: ParsedPhrase | None, verb: int
) -> Iterator[AliasCandidate]:
    """Yield the aliases in *X (or Y) is a…*, where X ends at index `stop` and Y is `parenthetical`.

    They hold only if the sentence defines X. In other sentences, Y is as often a different concept.
    """
    if parse.lower[verb] not in ("is", "are") or parenthetical is None:
        return
    term, name = find_named_term(parse, stop), as_label(parenthetical)
    if term and name and not parse.find_chunk_start(term.last) and not is_short_form(name.text):
        yield from (alias._replace(defined_term_start=term.start) for alias in iter_aliases(term, name))


def collect_alternative_names(name: ParsedPhrase) -> list[ParsedPhrase]:
    """Return `name` and the names that follow it in a list with *or*."""
    parse, names = name.parse, [name]
    while len(names) < 5:
        index = names[-1].last + 1
        index += parse.lower[index] in ('"', "”")
        index += parse.lower[index] == ","
        is_last = parse.lower[index] == "or"
        following = find_name_after(parse, index + is_last) if index + is_last > names[-1].last + 1 else None
        if following is None or parse.tags[following.last + 1] not in FINITE_TAGS | {"", ",", ".", "CC", "''"}:
            break
        names.append(following)
        if is_last:
            # In "primary or essential tremor", the first word is no name by itself.
            return [phrase for phrase in names if phrase.head is not None] or names
    return [name]


def find_named_term(parse: SentenceParse, stop: int) -> ParsedPhrase | None:
    """Return the term that ends at index `stop`, before *also called*, or None if it is ambiguous.

    After *a clot in a vein*, for example, either noun may be meant.
    """
    prefix = parse.get_phrase(0, stop)
    if prefix and parse.tags[0] != "IN" and prefix.head is not None and (term := as_label(prefix)):
        return None if "the" in term.lower or term.sense[0] in RELATIONAL_NOUNS else term
    chunk = find_noun_phrase_before(parse, stop)
    if chunk is None or chunk.head is None:
        return None
    previous_index = chunk.first - 1
    is_inner = parse.tags[previous_index] in ("IN", "CC") and parse.tags[previous_index - 1][:3] in (
        "NN",
        "NNS",
        "NNP",
        "JJ",
        "VBN",
    )
    is_inner = is_inner and parse.lower[previous_index - 1 : previous_index + 1] not in (
        ["such", "as"],
        ["people", "with"],
    )
    is_last_item = (
        parse.lower[previous_index - 1 : previous_index + 1] == [",", "and"] and "with" in parse.lower[:previous_index]
    )
    is_inner = is_inner or (is_last_item and parse.lower.index("with") < 4)  # "Deafness with A, B, and C"
    return None if is_inner else as_label(chunk)


def as_label(phrase: ParsedPhrase) -> ParsedPhrase | None:
    """Return the term in `phrase` if it is specific and short enough to be a label, or else None."""
    term = as_term(phrase)
    if term is None or not is_name(term) or term.lower[0] in ("type", "form", "stage") or term.lower[-1] == "form":
        return None
    return None if term.size == 1 and term.sense[0] in SHELL_NOUNS | CATEGORY_NOUNS else term


def _is_incomplete_name(name: ParsedPhrase) -> bool:
    """Return whether `name` continues, holds only under a condition, or shares its noun with the next name."""
    following = name.parse.lower[name.last + 1]
    shares_noun = following == "or" and name.tags[-1] not in NOUN_TAGS
    return following in ("with", "of", "due", "when", "if") or shares_noun or "CC" in name.tags


def _is_description(name: ParsedPhrase) -> bool:
    """Return whether `name` is true of other concepts too: *the severe form*, *a silent killer*."""
    parse, (genus, _) = name.parse, name.sense
    if genus in ("form", "type") or (name.size == 1 and genus in CATEGORY_NOUNS):
        return True
    previous_index = name.first - 1 - (parse.lower[name.first - 1] in QUOTES)
    is_common = name.size > 1 and name.min_zipf >= _MIN_LAY_ZIPF - 0.3 and name.text.islower()
    is_epithet = name.lower[0] in _EPITHETS or (parse.lower[previous_index] == "the" and genus in CATEGORY_NOUNS)
    return is_common and is_epithet


def _is_same_kind(term: ParsedPhrase, name: ParsedPhrase) -> bool:
    """Return whether `term` and `name` could denote one concept.

    In *a loss of protein, also called albumin*, the name applies only to the protein.
    """
    if term.sense[0] == "condition" or term.lower[0].isdigit():
        return False
    if "IN" in term.tags and not load_lexicon().is_term(get_term_text(term)):
        is_person = term.sense[1][:1] == ("Person",)
        return is_disorder_name(name) and not is_person
    return not are_kinds_incompatible(term, name)


def _build_alias(term: ParsedPhrase, label: ParsedPhrase, confidence: float) -> AliasCandidate:
    """Return the alias that equates `term` and `label`, with the full or technical name as its term."""
    first, second = get_term_text(term), get_term_text(label)
    if is_short_form(first) != is_short_form(second):
        long, short = sorted((first, second), key=is_short_form)
        return AliasCandidate(long, short, "abbreviation", confidence)
    for technical, lay in ((term, label), (label, term)):
        if (
            lay.min_zipf >= _MIN_LAY_ZIPF
            and technical.min_zipf < _MAX_TECHNICAL_ZIPF
            and (first[1:] + second[1:]).islower()
        ):
            return AliasCandidate(get_term_text(technical), get_term_text(lay), "lay", confidence)
    has_number_mismatch = term.tags[-1] == "NN" and label.tags[-1] in ("NNS", "NNPS")
    return AliasCandidate(first, second, "synonym", _LOW_CONFIDENCE if has_number_mismatch else confidence)

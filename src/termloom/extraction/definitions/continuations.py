"""The words after a defining phrase that also describe its term. The grammar parses them, and a glossary omits them."""

from msgspec.structs import replace

from termloom.extraction.definitions.phrases import DASHES, FINITE_TAGS, RELATIVE_WORDS, ParsedPhrase, SentenceParse
from termloom.grammar.semantics.second_predicates import PREDICATE_SEPARATOR_DEP
from termloom.nlp.patterns import build_word_set
from termloom.nlp.words import NO_HEAD, Word

_FEATURE_NOUNS = ("features", "signs", "symptoms", "findings")
_EXAMPLE_CUES = ("especially", "particularly", "including", "such")
_CLAUSE_MARKS = frozenset({";", ":", *DASHES})
_PRONOUN_BY_COPULA = {"is": "it", "are": "they"}
_EXTRAPOSITION_WORDS = build_word_set("to that whether how why what if when for")
_MEMBER_WORDS = build_word_set("part one member type form kind subtype belongs belong condition disorder")


def extend_complement(phrase: ParsedPhrase) -> tuple[Word, ...]:
    """Return the words of `phrase`, the complement of a copula, with those of its continuation.

    That is a relative clause, examples or *but not X* after a comma, the rest of a list with semicolons, the list after
    a colon (in place of *three features*), or a second predicate (*is a cyst and may cause pain*, *is a gland; it makes
    bile*), which follows a word with `PREDICATE_SEPARATOR_DEP`.
    """
    parse = phrase.parse
    if not (start := _find_second_predicate(phrase)):
        return _extend_with_continuation(phrase).words
    separator = replace(parse.words[start - 1], head=NO_HEAD, dep=PREDICATE_SEPARATOR_DEP)
    predicate = ParsedPhrase(parse, range(start, parse.size)).words
    offset = phrase.size + 1
    shifted = (word if word.head == NO_HEAD else replace(word, head=word.head + offset) for word in predicate)
    return (*phrase.words, separator, *shifted)


def _find_second_predicate(phrase: ParsedPhrase) -> int:
    """Return the index at which a second predicate of the subject of `phrase` starts, or 0 if there is none."""
    parse, copula, mark = phrase.parse, phrase.first - 1, phrase.last + 1
    mark += parse.lower[mark] in ('"', "”")
    link = mark + (parse.lower[mark] == "," and parse.tags[mark + 1] == "CC")
    if parse.lower[link] in (".", ":", "or") or not _CLAUSE_MARKS.isdisjoint(parse.lower[link + 1 :]):
        return 0
    if parse.lower[link + 1] == _PRONOUN_BY_COPULA.get(parse.lower[copula]):
        is_subject = parse.deps[link + 1].startswith("nsubj") and parse.heads[link + 1] > link + 1
        return link + 2 if is_subject and not _is_extraposition(parse, link + 1) else 0
    if not _is_verb_conjunction(phrase, link):
        return 0
    return 0 if any(parse.deps[index] == "relcl" for index in parse.iter_ancestors(link + 1)) else link + 1


def _is_verb_conjunction(phrase: ParsedPhrase, index: int) -> bool:
    """Return whether the word at `index` links a finite verb to `phrase` or to its copula."""
    parse = phrase.parse
    is_finite = parse.tags[index + 1 + (parse.tags[index + 1] == "RB")] in FINITE_TAGS
    return parse.lower[index] in ("and", "but") and is_finite and parse.heads[index] >= phrase.first - 1


def extend_class_description(phrase: ParsedPhrase, name: ParsedPhrase) -> ParsedPhrase:
    """Return `phrase` with the clause after its `name`, in *one of a group of disorders called X, which impair…*.

    Such a clause describes the class. After any other noun, it may describe a noun further to the left.
    """
    parse, first = phrase.parse, phrase.first
    if name.parse is not parse or phrase.last > name.first or parse.lower[first - 2] not in _MEMBER_WORDS:
        return phrase
    pronoun = name.last + 1 + (parse.lower[name.last + 1] == ",")
    is_relative = parse.lower[pronoun] in ("which", "that") and parse.deps[pronoun].startswith("nsubj")
    if not is_relative or not _CLAUSE_MARKS.isdisjoint(parse.lower[pronoun:]):
        return phrase
    verb = parse.heads[pronoun]
    is_plural = phrase.genus is not None and parse.tags[phrase.genus] == "NNS"
    if (is_plural and "VBZ" in (parse.tags[pronoun + 1], parse.tags[verb])) or not first <= parse.heads[verb] < pronoun:
        return phrase
    return ParsedPhrase(parse, (*phrase.indexes, *range(name.last + 1, parse.size)))


def _is_extraposition(parse: SentenceParse, pronoun: int) -> bool:
    """Return whether the *it* at index `pronoun` may have no referent: *it is unclear how…*, *it takes years to…*."""
    verb = parse.heads[pronoun]
    is_stative = parse.deps[pronoun] == "nsubjpass" or parse.lower[verb] in ("is", "be", "'s", "’s", "take", "takes")
    is_stative = is_stative or parse.lower[verb] in ("seems", "appears", "remains")
    following = parse.lower[verb + 1 : verb + 5]
    return parse.lower[pronoun] == "it" and is_stative and not _EXTRAPOSITION_WORDS.isdisjoint(following)


def _extend_with_continuation(phrase: ParsedPhrase) -> ParsedPhrase:
    parse, first, after = phrase.parse, phrase.indexes[0], phrase.indexes[-1] + 1
    rest = range(after, parse.size)
    continuation_start = after + (parse.lower[after] == ",")
    if parse.lower[after] == ";" and _is_semicolon_list(parse, rest):
        return ParsedPhrase(parse, (*phrase.indexes, *rest))
    if parse.lower[after] == ":" and (count_index := _find_list_count(phrase, rest)):
        return ParsedPhrase(parse, (*(index for index in phrase.indexes if index < count_index), *rest[1:]))
    if not _CLAUSE_MARKS.isdisjoint(parse.lower[after:]):
        return phrase
    pronoun = continuation_start + (parse.tags[continuation_start] == "IN")
    is_relative = parse.lower[pronoun] in ("which", "who") and any(
        first <= i < after for i in parse.iter_ancestors(pronoun)
    )
    is_exclusion = parse.lower[continuation_start : continuation_start + 2] == ["but", "not"]
    is_examples = parse.lower[continuation_start] in _EXAMPLE_CUES
    is_supplement = (is_exclusion or is_examples) and FINITE_TAGS.isdisjoint(parse.tags[after:])
    is_set_off = continuation_start > after and (is_relative or is_supplement)
    if is_set_off or _is_verb_conjunction(phrase, continuation_start):
        return ParsedPhrase(parse, (*phrase.indexes, *rest))
    return phrase


def _find_list_count(phrase: ParsedPhrase, rest: range) -> int:
    """Return the index of *three* if `phrase` ends in *by three main features*, and `rest` lists them. Otherwise 0."""
    parse, last = phrase.parse, phrase.indexes[-1]
    start = parse.find_chunk_start(last)
    has_subject = any(parse.deps[i].startswith("nsubj") and parse.lower[i] not in RELATIVE_WORDS for i in rest)
    is_counted = parse.tags[start] == "CD" and parse.lower[start - 1] in ("by", "with", "of")
    return start * (is_counted and parse.lower[last] in _FEATURE_NOUNS and not has_subject)


def _is_semicolon_list(parse: SentenceParse, indexes: range) -> bool:
    """Return whether the words of `parse` at `indexes` are list items and no clause: *; fever; and joint pain*."""
    has_subject = any(parse.deps[i].startswith("nsubj") and parse.lower[i] not in RELATIVE_WORDS for i in indexes)
    return not has_subject and any(parse.lower[i] == ";" and parse.lower[i + 1] in ("and", "or") for i in indexes)

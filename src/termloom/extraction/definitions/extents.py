"""Candidate boundaries of defining phrases and terms. Each has clue features, and the scorer selects one."""

from collections.abc import Iterator
from itertools import pairwise, takewhile

from termloom.extraction.definitions.familiarity import compute_familiarity
from termloom.extraction.definitions.phrases import (
    ADJECTIVE_TAGS,
    CLAUSE_TERMINATORS,
    FINITE_TAGS,
    NOUN_TAGS,
    QUOTES,
    RELATIVE_WORDS,
    ParsedPhrase,
    SentenceParse,
)
from termloom.extraction.definitions.senses import is_abnormality_word
from termloom.extraction.definitions.terms import as_term, find_noun_phrase_before
from termloom.lexicon.table import load_lexicon
from termloom.nlp.patterns import build_word_set
from termloom.nlp.words import NO_HEAD

PhraseExtent = tuple[ParsedPhrase, tuple[str, ...]]

_SUPPLEMENT_FIRST_WORDS = build_word_set("such including which like for especially particularly a an one with")
_CLASSIFIER_NOUNS = build_word_set(
    "acid hormone enzyme drug medication medicine bacterium parasite chemical element mineral"
)
_INVALID_FIRST_WORDS = build_word_set(
    "including include includes such of by is are be was were has have had that characterized called than then as",
    "because although so if involved used",
)
_TREATMENT_VERBS = build_word_set(
    "lower control correct slow ease calm clear treat cure limit reverse decrease increase"
)
"""Verbs that the tagger can take for an adjective or a noun at the start of a list item."""
_LAST_ITEM_STARTS = ([",", "and", "a"], [",", "and", "an"])
_MAX_LOOKBACK_WORDS = 30
_MAX_EXTENTS = 6
_RANK_CLUES = [f"rank={min(rank, 4)}" for rank in range(_MAX_EXTENTS)]
_ROOT_CLUES = [f"roots={root_count}" for root_count in range(4)]
_EXAMPLE_WORDS = build_word_set("such including include includes")


def iter_phrases_before(parse: SentenceParse, stop: int, *, nominal: bool = True) -> Iterator[PhraseExtent]:
    """Yield the phrases of `parse` that end at index `stop`, shortest first, each with its clues.

    If `nominal` is false, phrases may also begin with an adjective, verb or adverbial.
    """
    index, extent_count = stop - 1 - (parse.lower[stop - 1] in QUOTES), 0
    min_index = max(stop - _MAX_LOOKBACK_WORDS, 0)
    while index >= min_index and extent_count < _MAX_EXTENTS and parse.lower[index] not in CLAUSE_TERMINATORS:
        tag, word = parse.tags[index], parse.lower[index]
        if tag in NOUN_TAGS or (index == stop - 1 and parse.tags[index - 1] in NOUN_TAGS and tag == "CD"):
            index = parse.find_chunk_start(index)
            index += _is_mistagged_verb(parse, index, stop)
        elif not (
            tag == "VBG"
            or (tag in ("VBN", "VBD") and parse.tags[index + 1] in NOUN_TAGS | ADJECTIVE_TAGS)
            or (index == stop - 1 and word.isalpha() and tag not in ("DT", "IN", "RP"))
            or (tag == "PRP" and parse.tags[index + 1] in FINITE_TAGS)
            or word in ("when", "one", "any", "anything")
            or (index == 0 and word.isalpha())
            or (not nominal and (tag in ADJECTIVE_TAGS or tag in ("IN", "RB") or tag.startswith("VB")))
            or word in ("unable", "unusually", "abnormally", "too")
        ):
            index -= 1
            continue
        if parse.lower[index] not in _INVALID_FIRST_WORDS and (phrase := parse.get_phrase(index, stop)):
            yield phrase, (_RANK_CLUES[extent_count], *_list_left_boundary_clues(phrase))
            extent_count += 1
        if parse.starts_list_item(index) or _is_mistagged_verb(parse, index - 1, stop):
            return
        index -= 1


def _is_mistagged_verb(parse: SentenceParse, index: int, stop: int) -> bool:
    """Return whether the word at `index` is a verb whose object ends at `stop`: *lower high blood sugar*."""
    return (
        parse.lower[index] in _TREATMENT_VERBS
        and index + 2 < stop
        and parse.tags[index + 1] in ADJECTIVE_TAGS | {"VBN"}
        and is_abnormality_word(parse.lower[index + 1])
    )


def iter_terms_before(parse: SentenceParse, stop: int) -> Iterator[PhraseExtent]:
    """Yield the possible terms of `parse` that end at index `stop`, each with its clues.

    These are the noun phrase there, its suffixes, and its extension over a preceding *of* or *and*.
    """
    chunk = as_term(find_noun_phrase_before(parse, stop))
    if chunk is None:
        return
    ends_title = parse.lower[chunk.first - 1] in ("and", "of", "for") and chunk.first > 2
    if ends_title and chunk.text.istitle() and parse.words[chunk.first - 2].text.istitle():
        return  # the last words of "Institute of Ageing and Health"
    is_introduced = parse.lower[chunk.first - 1] == "the" and parse.lower[chunk.last - 1] in _CLASSIFIER_NOUNS
    if is_introduced and compute_familiarity(parse.lower[chunk.last]) < 3.5:
        chunk = ParsedPhrase(parse, range(chunk.last, chunk.last + 1))  # "the hormone insulin"
    yield chunk, ("term=chunk",)
    for first in range(max(chunk.first + 1, chunk.last - 2), chunk.last + 1):
        frequency = int(load_lexicon().zipf(parse.lower[first - 1]))
        is_separable = frequency > 2 and parse.lower[first].isalpha() and parse.tags[first] != "CC"
        if is_separable and (tail := as_term(parse.get_phrase(first, stop))):
            yield tail, ("term=tail", f"dropped={parse.tags[first - 1]}", f"dropped zipf={frequency}")
    link_index = parse.find_chunk_start(chunk.last) - 1
    is_linked = parse.lower[link_index] in ("of", "and") and parse.tags[link_index - 1] in NOUN_TAGS
    if is_linked and (full_term := as_term(parse.get_phrase(parse.find_chunk_start(link_index - 1), stop))):
        yield (
            full_term,
            (f"term={parse.lower[link_index]}", f"term={parse.lower[link_index]} {parse.lower[link_index - 1]}"),
        )


def iter_parentheticals_after(parse: SentenceParse, mark: int, start: int) -> Iterator[PhraseExtent]:
    """Yield the phrases from index `start` that the comma or dash at index `mark` may delimit, with clues."""
    limit = parse.find_clause_stop(start, mark)
    chunk_stop = parse.find_chunk_stop(start)
    commas = [
        index
        for index in range(max(start + 1, chunk_stop), limit)
        if parse.lower[index] == ","
        and (index == chunk_stop or not _is_list_comma(parse, index, limit))
        and not _is_comma_between_adjectives(parse, index)
    ]
    for rank, stop in enumerate([*commas[:3], limit]):
        if phrase := parse.get_phrase(start, stop):
            closing_token = (
                parse.lower[stop] if parse.lower[stop] in CLAUSE_TERMINATORS or parse.lower[stop] == "," else "word"
            )
            following = parse.lower[stop + 1] if parse.tags[stop + 1] in ("CC", "IN", "WDT") else parse.tags[stop + 1]
            clues = [f"end={min(rank, 2)}", f"closed={parse.lower[mark] == ','}{closing_token}", f"then={following}"]
            clues += [f"last={parse.tags[phrase.last]}", _get_root_clue(parse, _find_roots(phrase))]
            clues += [f"cuts={any(start <= head < stop for head in parse.heads[stop + 1 : limit - 1])}"]
            outside = [*parse.tags[:mark], *parse.tags[stop:]]
            clues.append(
                f"verb outside={not FINITE_TAGS.isdisjoint(outside)} {not FINITE_TAGS.isdisjoint(phrase.tags)}"
            )
            yield phrase, tuple(clues)
        if (parse.tags[stop + 1] in FINITE_TAGS | {"VB", "TO"} or stop + 3 == parse.size) and parse.lower[mark] == ",":
            return


def iter_complements_after(
    parse: SentenceParse, verb: int, start: int, *, fronted: bool = False
) -> Iterator[PhraseExtent]:
    """Yield the complement of `verb` from index `start`, and its prefixes before a supplement such as examples.

    If `fronted`, the clause precedes the main clause and ends at a comma.
    """
    limit = parse.find_clause_stop(start, verb)
    if fronted:  # "Because X is a…, …": the main clause follows a comma
        limit = next(
            (index for index in range(parse.find_chunk_stop(start), limit) if parse.lower[index] == ","), limit
        )
    cut_indexes = [
        index
        for index in range(start + 1, limit)
        if parse.lower[index] == ","
        and parse.lower[index + 1] in _SUPPLEMENT_FIRST_WORDS
        and not (parse.lower[index + 3] == "," and parse.tags[index + 4] in FINITE_TAGS)  # ", for example, are stiff"
        and not _starts_list_item(parse, index, limit)
        and not _is_bare_genus(parse, start, index)
        and not any(parse.deps[i].startswith("nsubj") and parse.heads[i] > index for i in range(start, index))
        and not any(parse.lower[later : later + 2] == [",", "that"] for later in range(index + 1, limit))
    ]
    for stop in [*cut_indexes[:2], limit]:
        if phrase := parse.get_phrase(start, stop):
            yield (
                phrase,
                (f"ends before={parse.lower[stop + 1]}", f"ends short={phrase.size < 6}") if stop < limit else (),
            )


def _is_bare_genus(parse: SentenceParse, start: int, comma: int) -> bool:
    """Return whether the words from `start` to `comma` need what follows to define anything: *a binder, a…*."""
    max_word_count = {"which": 6, "especially": 3, "particularly": 3, "a": 2, "an": 2}.get(parse.lower[comma + 1], 0)
    return comma - start <= max_word_count


def is_clause(phrase: ParsedPhrase) -> bool:
    """Return whether `phrase` has a main verb of its own, outside any relative clause."""
    if FINITE_TAGS.isdisjoint(phrase.tags):
        return False
    parse = phrase.parse
    for index in phrase.indexes:
        if parse.lower[index] in RELATIVE_WORDS and index > phrase.first:
            break
        if parse.tags[index] in FINITE_TAGS:
            verb = parse.heads[index] if parse.deps[index].startswith("aux") else index
            return parse.deps[verb] not in ("relcl", "acl", "amod") and parse.heads[verb] not in phrase.indexes
    return False


def _is_list_comma(parse: SentenceParse, comma: int, limit: int) -> bool:
    """Return whether the word at index `comma` separates the items of a list: *wheat, barley and rye*."""
    index = comma
    while index < limit and parse.lower[index] == ",":
        if parse.tags[index + 1] == "CC":
            return index > comma or "," in parse.lower[max(comma - 4, 0) : comma]
        index = parse.find_chunk_stop(index + 1)
    return comma < index < limit and parse.tags[index] == "CC"


def _is_comma_between_adjectives(parse: SentenceParse, comma: int) -> bool:
    return (
        parse.deps[comma - 1] == "amod" and parse.tags[comma + 1] in ADJECTIVE_TAGS and parse.heads[comma - 1] > comma
    )


def _starts_list_item(parse: SentenceParse, comma: int, limit: int) -> bool:
    """Return whether an article after `comma` begins the next item: *a storm, a fall of rock or a thaw*."""
    if parse.tags[comma + 1] != "DT":
        return False
    rest = takewhile(lambda index: parse.lower[index] not in RELATIVE_WORDS, range(comma + 2, limit))
    ends_list = any(parse.tags[index] == "CC" and parse.tags[index + 1] == "DT" for index in rest)
    has_last_item = any(parse.lower[index : index + 3] in _LAST_ITEM_STARTS for index in range(comma + 2, limit))
    return ends_list or has_last_item or _is_list_comma(parse, comma, limit)


def _find_roots(phrase: ParsedPhrase) -> list[int]:
    """Return the indexes of the words of `phrase` whose head is outside it."""
    heads, first, last = phrase.parse.heads, phrase.first, phrase.last
    return [index for index in phrase.indexes if not first <= heads[index] <= last]


def _get_root_clue(parse: SentenceParse, roots: list[int]) -> str:
    root_count = len(roots) - [parse.deps[root] for root in roots].count("punct")
    return _ROOT_CLUES[root_count if root_count < 3 else 3]


def _list_left_boundary_clues(phrase: ParsedPhrase) -> list[str]:
    parse, first, last = phrase.parse, phrase.first, phrase.last
    lower, tags, heads, deps = parse.lower, parse.tags, parse.heads, parse.deps
    previous_tag, roots = tags[first - 1], _find_roots(phrase)
    root = roots[0] if roots else first
    boundary = lower[first - 1] if previous_tag in ("IN", "CC", ",", "TO") else previous_tag[:2]
    clues = [f"before={boundary}", _get_root_clue(parse, roots), f"dep={deps[root]}"]
    if previous_tag in ("IN", "TO", "CC"):
        clues += f"before={tags[first - 2][:3]} {boundary}", f"before={lower[first - 2]} {boundary}"
        if boundary in ("of", "in", "with", "to", "and", "or") and first > 1:
            classes = load_lexicon().classes(lower[first - 2], "noun")
            clues.append(f"left of {boundary} class={classes[0] if classes else ''}")
    stop = parse.find_chunk_stop(first)
    if first < stop <= last:
        clues.append(f"joint={lower[stop] if tags[stop] in ('IN', 'CC', ',', 'TO') else tags[stop]}")
        clues.append(f"joint={lower[stop - 1]} {lower[stop]}")
    if deps[root] == "pobj":
        clues.append(f"governor={tags[heads[heads[root]]][:2]}")
    ancestor = heads[root]
    while ancestor != NO_HEAD and deps[ancestor] not in ("relcl", "acl"):
        ancestor = heads[ancestor]
    if ancestor != NO_HEAD:
        clues.append("in relative")
    if 0 <= parse.source.find(")") < phrase.end:
        if ")" in phrase.text:
            clues.append("spans aside")
        gaps = pairwise(parse.words[max(first - 3, 0) : first + 1])
        if any(")" in parse.source[left.end : right.start] for left, right in gaps):
            clues.append("after aside")
    if "," in lower[stop : last + 1]:
        clues.append("spans comma")
    if "CC" in phrase.tags:
        conjunction = first + phrase.tags.index("CC")
        clues.append(f"spans {lower[conjunction]}")
        clues.append(f"spans {lower[conjunction]} {min(last - conjunction, 3)} {tags[conjunction + 1][:2]}")
    if not _EXAMPLE_WORDS.isdisjoint(phrase.lower):
        clues.append("spans examples")
    return clues

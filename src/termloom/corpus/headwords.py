"""Analysis of the headword of a glossary entry, which often holds more than the term."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set

from msgspec.structs import replace

from termloom.corpus.document import Block

_MAX_HEADWORD_CHARACTERS = 200
_FINAL_BRACKETS = re.compile(r"(?<=\S) ?\(([^()]+)\)$")
_FINAL_NOTE = re.compile(
    r"""(?<=\S) \ ? (?:
          [*†‡§¶]+ | (?<=[^\W\d]{3}) [¹²³⁰⁴-⁹]+ | \[[^\[\]]+\] | (?<=\ )/[^/]+/ | (?<=[a-z)])[:–—] | (?<=\ )[–—-]
        | \( (?: \d{1,2} | (?:n|v|adj|adv|pl)\.? | noun | verb | adjective | adverb | plural
               | (?i:say|pronounced)[:\ ][^()]+
               | (?=[^()]*[a-z]) (?:[a-z]{1,5}[-\ ]){0,9} [A-Z]{2,6} (?:-[A-Za-z]{1,5}){1,9} (?:\ [A-Za-z-]+)?
               | (?:[a-z]{1,5}-){1,9} [A-Z]{2,6}
             ) \)
        | ,\ (?:n|v|adj)\.
    )$""",
    re.VERBOSE,
)
"""A footnote mark, a pronunciation, a part of speech or a separator at the end of a headword."""
_QUALIFIER = re.compile(
    r"(?:on|in|of|for|as|at|to|from|during|after|with)\b(?!-)"
    r"|(?:anatomy|biology|chemistry|dentistry|dental|genetics|medicine|medical|psychology|psychiatry|statistics"
    r"|surgery|disease|disorder|condition|illness|symptom|drug|test|procedure|organ)$",
    re.IGNORECASE,
)
_OTHER_FORM = re.compile(r"(?:plural|singular|pl\.|sing\.)[:,]? ", re.IGNORECASE)
_HEADWORD_SEPARATOR = re.compile(r"; | / ")
_WORD_LIST = re.compile(r"[^\W\d]+(?:(?:, ?|/)[^\W\d]+)+")


def refine_term_blocks(text: str, blocks: Sequence[Block]) -> Iterator[Block]:
    """Yield `blocks` of `text`, with each `term` block narrowed to its term.

    Other headwords become `term` blocks, other word forms `synonym` blocks, and a bracketed sense a `qualifier` block.
    """
    brackets_by_term = defaultdict(set)
    for block in filter(_is_headword, blocks):
        headword = _remove_final_notes(text[block.start : block.end])
        if brackets := _FINAL_BRACKETS.search(headword):
            brackets_by_term[headword[: brackets.start()].lower()].add(brackets[1].lower())
    ambiguous_terms = {term for term, contents in brackets_by_term.items() if len(contents) > 1}
    for block in blocks:
        if _is_headword(block):
            yield from _split_headword(text[block.start : block.end], block, ambiguous_terms)
        else:
            yield block


def _is_headword(block: Block) -> bool:
    return block.kind == "term" and block.end - block.start <= _MAX_HEADWORD_CHARACTERS


def _remove_final_notes(headword: str) -> str:
    while note := _FINAL_NOTE.search(headword):
        headword = headword[: note.start()]
    return headword


def _split_headword(headword: str, block: Block, ambiguous_terms: Set[str]) -> Iterator[Block]:
    """Yield the blocks of `headword`, the text of `block`. Brackets after one of `ambiguous_terms` give a sense."""
    headword = _remove_final_notes(headword)
    annotations = []
    if brackets := _FINAL_BRACKETS.search(headword):
        term, (start, end) = headword[: brackets.start()], brackets.span(1)
        if form := _OTHER_FORM.match(brackets[1]):
            annotations.append(Block(block.start + start + form.end(), block.start + end, "synonym"))
        elif _QUALIFIER.match(brackets[1]) or term.lower() in ambiguous_terms:
            annotations.append(Block(block.start + start, block.start + end, "qualifier"))
        headword = _remove_final_notes(term) if annotations else headword
    if _WORD_LIST.fullmatch(headword) and _are_word_forms(words := list(re.finditer(r"\w+", headword))):
        for index, word in enumerate(words):
            yield Block(block.start + word.start(), block.start + word.end(), "synonym" if index else "term")
    else:
        start = block.start
        for separator in () if "(" in headword else _HEADWORD_SEPARATOR.finditer(headword):
            yield replace(block, start=start, end=block.start + separator.start())
            start = block.start + separator.end()
        yield replace(block, start=start, end=block.start + len(headword))
    yield from annotations


def _are_word_forms(words: Sequence[re.Match[str]]) -> bool:
    """Return whether `words` differ only in their endings: *thorax, thoracic*, but not *arthritis, rheumatoid*."""
    forms = [word[0].lower() for word in words]
    stem_length = max(min(map(len, forms)) - 3, 3)
    return len({form[:stem_length] for form in forms}) == 1

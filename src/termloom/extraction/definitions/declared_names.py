"""Names and senses that the structure of a file declares: a synonym column, *also called* elements, a qualifier."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from termloom.corpus.document import ANNOTATION_KINDS, Block, Document
from termloom.extraction.definitions.abbreviations import is_long_form_of
from termloom.extraction.definitions.brackets import find_brackets, mask_brackets
from termloom.extraction.definitions.candidates import AliasCandidate
from termloom.extraction.discourse.repair import unwrap_text
from termloom.extraction.discourse.sentences import DocumentSentence
from termloom.nlp.abbreviations import is_short_form
from termloom.nlp.patterns import collapse_whitespace

_DECLARED_NAME_CONFIDENCE = 0.99
_MAX_NAME_CHARACTERS = 120
_MAX_QUOTE_CHARACTERS = 1000


def iter_declared_aliases(document: Document) -> Iterator[tuple[AliasCandidate, DocumentSentence]]:
    """Yield the alias of each `synonym` block of `document`, and of each entry that only spells out an abbreviation.

    The sentence of an alias spans the term and its other name. A term with several qualified senses gets no alias,
    because an alias holds for all senses.
    """
    sense_counts = Counter(
        _get_name(document, block).lower()
        for block, following in pairwise(document.blocks)
        if following.kind == "qualifier"
    )
    owner: Block | None = None
    for block in document.blocks:
        if owner and (alias := _build_alias(document, owner, block)) and sense_counts[alias.term.lower()] < 2:
            start = owner.start if block.end - owner.start <= _MAX_QUOTE_CHARACTERS else block.start
            yield alias, DocumentSentence(document.text[start : block.end], start, owner.kind)
        if block.kind not in ANNOTATION_KINDS:
            owner = block if block.kind in ("term", "heading") else None


def is_expansion_entry(term: str, description: str) -> bool:
    """Return whether the glossary's `description` is the long form of `term`, and so no definition."""
    return len(description) <= _MAX_NAME_CHARACTERS and is_long_form_of(term, description.removesuffix("."))


def find_qualifier(document: Document, term_start: int) -> str:
    """Return the qualifier of the glossary term at the offset `term_start` of `document`, or ""."""
    index = bisect_right(document.blocks, term_start, key=lambda block: block.start)
    following = document.blocks[index : index + 1]
    return next((_get_name(document, block) for block in following if block.kind == "qualifier"), "")


def _build_alias(document: Document, owner: Block, block: Block) -> AliasCandidate | None:
    """Return the alias that `block` gives the term or heading `owner` before it, or None."""
    if block.kind not in ("synonym", "description"):
        return None
    if max(owner.end - owner.start, block.end - block.start) > _MAX_NAME_CHARACTERS:
        return None
    term, label = _get_name(document, owner), _get_name(document, block)
    if block.kind == "synonym" and term and label:
        return AliasCandidate(
            term, label, "abbreviation" if is_short_form(label) else "synonym", _DECLARED_NAME_CONFIDENCE
        )
    if owner.kind == "term" and is_expansion_entry(term, label):
        return AliasCandidate(label, term, "abbreviation", _DECLARED_NAME_CONFIDENCE)
    return None


def _get_name(document: Document, block: Block) -> str:
    """Return the text of `block` without markup and bracketed notes."""
    text = unwrap_text(document.text[block.start : block.end])
    name = collapse_whitespace(mask_brackets(text, tuple(find_brackets(text))))
    return name.removesuffix(".") if name.count(".") == 1 else name

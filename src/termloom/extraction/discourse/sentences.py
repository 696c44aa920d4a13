"""Sentence splitting, which also recovers headings and list items that were flattened into paragraphs."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import zip_longest

from msgspec import Struct

from termloom.corpus.document import ANNOTATION_KINDS, Block, BlockKind, Document
from termloom.extraction.discourse.repair import OffsetAnchors, repair_text
from termloom.nlp.patterns import build_word_set, compile_pattern

MAX_SENTENCE_CHARACTERS = 1200
"""A longer span with no sentence boundary is a table or a list, and is split at a space."""

_PUNCTUATION_BOUNDARY = re.compile(
    r"""[.?!] (?:["'”’)\]*†‡]|</[a-z]{1,6}>){0,9} (?:\[\d[\d,\s–-]{0,20}\]|\(\d[\d,–-]{0,8}\)|[¹²³⁰⁴-⁹]){0,9}
            (?P<footnote>(?<=[a-z)]{3}\.) \d{1,2} (?:[,–-]\d{1,2}){0,9})? (?P<stop>\s++(?:[-•]\s++)?|\Z)
            (?=(?:["'“‘(\[]|\*{1,3}|<[a-z]{1,6}>)?[^\Wa-z]|[a-z]{1,3}[A-Z0-9]|(?<=[-•][ ])|(?<=\d)\Z)""",
    re.VERBOSE,
)
_PUNCTUATION_OR_GAP_BOUNDARY = re.compile(
    _PUNCTUATION_BOUNDARY.pattern + r"| [ ](?<=\S[ ]) (?P<gap>[ ]{2,}+(?:[-•][ ]++)?|[ ][-•][ ]++) (?=\S)", re.VERBOSE
)
_ABBREVIATIONS = build_word_set(
    "al approx ca cf co dr e.g eg esp etc fig figs i.e ie inc jr ltd mr mrs ms mt no ph.d prof sp spp sr st syn",
    "u.k u.s v var viz vol vs",
)
_CITATION = re.compile(
    r"[(\[](?<=[^.?!]\s.)(?=[^()\[\]]{0,200}?(?:\b(?:1[89]|20)\d\d[a-z]?\b|\bet al\b|\bpp?\. ?\d))"
    r"(?:[^()\[\]]|\(\w{1,9}\)){1,300}+[)\]]"
)
"""A bracketed citation inside a sentence. Its periods end no sentence."""
_NUMBER_ABBREVIATIONS = build_word_set("p pp ch chap ed eq nos para ref refs sec sect suppl tab")
_STARTER_WORDS = r"(?:The|This|These|It|Its|They|An?|If|When|You|Your|Some|Most|Many|People|There|However)"
_SENTENCE_STARTER = re.compile(rf"(?:{_STARTER_WORDS}|In)\b")
_LETTERED_NOUNS = (
    r"(?i:hepatitis|vitamins?|types?|groups?|factor|protein|class|and|or|stage|\w+ilia|influenza|part|\w+in|\w+ase"
    r"|triple)"
)
_LETTERED_NAME = re.compile(rf"\b{_LETTERED_NOUNS}\s+\w$")
_TITLE_WORD = r"(?:[A-Z][\w'’-]*+,? (?:(?:of|the|in|and|for|a|an|to|with|or|on) ){0,2})"
_RUN_IN_HEADING = compile_pattern(
    rf"{_TITLE_WORD}{{1,10}}?(?<![,\s]\s)(?={_STARTER_WORDS} (?!(?:is|are|and|or|of|in|was)\b)[a-z\"“])"
    r"|(?P<repeated>[A-Z][\w'’-]*+(?: [\w'’-]++){0,4}?) (?=(?:(?:An?|The) )?(?=[A-Z])(?i:(?P=repeated))\b)"
)
_FINAL_LETTERED_NOUN = compile_pattern(rf"\b{_LETTERED_NOUNS} $")
_HEADING = compile_pattern(rf"{_TITLE_WORD}{{2,10}}")
_UNPUNCTUATED_BOUNDARY = compile_pattern(
    r"\s(?<=[a-z)]\s)(?=(?:This|These|There|If|When|You|Your|Some|Sometimes|Many|Most) [a-z])"
)
_FIRST_BULLET = re.compile(r"(?<=\S)\s++-\s++")


class DocumentSentence(Struct, frozen=True, order=True, gc=False):
    """A sentence of a document. `block_kind` is the kind of the block that it begins, or None within a block.

    `text` is repaired, so its offsets differ from the document's: see `to_document_offset`.
    """

    text: str
    start: int
    block_kind: BlockKind | None
    anchors: OffsetAnchors = ()

    @property
    def end(self) -> int:
        """The exclusive end offset in the document."""
        return self.to_document_offset(len(self.text))

    def to_document_offset(self, offset: int) -> int:
        """Convert an `offset` in `text` to an offset in the document."""
        if not self.anchors:
            return self.start + offset
        count = bisect_right(self.anchors, offset, key=lambda anchor: anchor[0])
        repaired_offset, original_offset = self.anchors[count - 1] if count else (0, 0)
        return self.start + original_offset + offset - repaired_offset


def split_sentences(document: Document) -> Iterator[DocumentSentence]:
    """Yield the repaired sentences of `document`, in order."""
    raw_sentences = [
        sentence
        for block in document.blocks
        if block.kind not in ANNOTATION_KINDS
        for sentence in _split_block(document.text[block.start : block.end], block)
    ]
    for sentence, following in zip_longest(raw_sentences, raw_sentences[1:]):
        introduces_list = following and following.block_kind == "item" and sentence.block_kind != "item"
        bullet = _FIRST_BULLET.search(sentence.text) if introduces_list and "-" in sentence.text else None
        for piece in _split_at_gap(sentence, bullet, "item"):
            for part in _split_run_in_heading(piece, document.title):
                text, anchors = repair_text(part.text)
                if text.strip():
                    yield DocumentSentence(text, part.start, part.block_kind, anchors)


def _split_block(text: str, block: Block) -> Iterator[DocumentSentence]:
    """Split the `text` of `block` at sentence punctuation, and at the wide gaps and bullets of flattened lists."""
    start = 0
    block_kind: BlockKind | None = block.kind
    citations = _CITATION.finditer(text) if "(" in text or "[" in text else ()
    citation_offsets = {offset for citation in citations for offset in range(citation.start(), citation.end() - 2)}
    for match in (_PUNCTUATION_OR_GAP_BOUNDARY if "  " in text else _PUNCTUATION_BOUNDARY).finditer(text):
        group = match.lastgroup or "stop"
        if group == "stop" and (match.start() in citation_offsets or _is_abbreviation_period(text, match)):
            continue
        end = match.start("footnote" if match["footnote"] else "stop") if group == "stop" else match.start()
        yield from _split_by_length(text[start:end], block.start + start, block_kind)
        start, block_kind = match.end(), "item" if match[group].strip() else "paragraph" if group == "gap" else None
    yield from _split_by_length(text[start:], block.start + start, block_kind)


def _is_abbreviation_period(text: str, stop: re.Match[str]) -> bool:
    if stop[0][0] != "." or _SENTENCE_STARTER.match(text, stop.end()):
        return False
    before = text[max(stop.start() - 16, 0) : stop.start()]
    word = before.rpartition(" ")[2].rpartition("\n")[2].lstrip("(")
    if len(word) == 1 and word.isupper():
        return not _LETTERED_NAME.search(before)
    is_before_number = text[stop.end() : stop.end() + 1].isdigit()
    return word.lower() in _ABBREVIATIONS or (is_before_number and word.lower() in _NUMBER_ABBREVIATIONS)


def _split_by_length(text: str, start: int, block_kind: BlockKind | None) -> Iterator[DocumentSentence]:
    position = 0
    while position < len(text):
        end = position + MAX_SENTENCE_CHARACTERS
        if end < len(text):
            end = max(text.rfind(" ", position, end), position + MAX_SENTENCE_CHARACTERS // 2)
        piece = text[position:end]
        if content := piece.strip():
            yield DocumentSentence(content, start + position + len(piece) - len(piece.lstrip()), block_kind)
        position, block_kind = end, None


def _split_at_gap(
    sentence: DocumentSentence, gap: re.Match[str] | None, block_kind: BlockKind | None
) -> list[DocumentSentence]:
    if gap is None:
        return [sentence]
    rest = DocumentSentence(sentence.text[gap.end() :], sentence.start + gap.end(), block_kind)
    return [DocumentSentence(sentence.text[: gap.start()], sentence.start, sentence.block_kind), rest]


def _unify_whitespace(text: str) -> str:
    """Return `text` with each whitespace character replaced by a space."""
    return text if text.isprintable() else re.sub(r"\s", " ", text)


def _split_run_in_heading(sentence: DocumentSentence, title: str) -> list[DocumentSentence]:
    """Separate a heading or a last list item from the sentence that follows it without punctuation."""
    text = sentence.text
    if text[1:] == text[1:].lower() or sentence.block_kind in ("heading", "term"):
        return [sentence]
    match = _RUN_IN_HEADING.match(text)
    split_offset = (
        match.end()
        if match and not (text.startswith("A ", match.end()) and _FINAL_LETTERED_NOUN.search(match[0]))
        else 0
    )
    if not split_offset and title and (title_offset := _unify_whitespace(text[:120]).find(title.capitalize(), 1)) > 0:
        words = text[:title_offset].split()  # "Eastern Equine" is no heading above the title "Encephalitis"
        is_heading = (
            (" " in title or len(words) > 3) and _HEADING.fullmatch(text, 0, title_offset) and words[-1][0].isupper()
        )
        split_offset = title_offset if is_heading else 0
    if not split_offset:
        return _split_at_gap(sentence, _UNPUNCTUATED_BOUNDARY.search(text), "paragraph")
    heading = DocumentSentence(text[:split_offset].rstrip(), sentence.start, "heading")
    return [heading, DocumentSentence(text[split_offset:], sentence.start + split_offset, "paragraph")]

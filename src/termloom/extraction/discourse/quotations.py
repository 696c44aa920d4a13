"""Sentences that are quoted from somebody else, in quotation marks or in a block quotation."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from termloom.extraction.discourse import stance
from termloom.extraction.discourse.records import SentenceContext

_MIN_QUOTED_WORDS = 4
"""A shorter text in quotation marks is a mentioned word, not a statement."""
_QUOTATION = re.compile(r"(?:^|(?<=[:,] )|(?<=[.?!] ))(?:[\"“][^\"“”]+[\"”]|['‘].{1,400}?[.,!]['’])")
_CALLOUT_LABEL = re.compile(
    r"\W*(?:note|tip|important|warning|caution|remember|definition|key|fact|summary)\b", re.IGNORECASE
)
_PAST_SPEECH = frozenset({"wrote", "declared", "taught", "thought", "believed"})


def find_quoted_indexes(contexts: Sequence[SentenceContext]) -> Iterator[int]:
    """Yield the indexes of the sentences in `contexts` that are quoted, unless their source is an authority."""
    if not any(context.block.is_quotation for context in contexts) and not _has_opening_mark(
        " ".join([context.sentence.text for context in contexts])
    ):
        return
    for (is_block_quotation, _), group in groupby(
        range(len(contexts)),
        lambda index: (True, 0) if contexts[index].block.is_quotation else (False, contexts[index].block.start),
    ):
        indexes = list(group)
        texts = [contexts[index].sentence.text for index in indexes]
        before = contexts[indexes[0] - 1].sentence.text if indexes[0] else ""
        introduction = before if before.endswith(":") else ""
        if is_block_quotation:
            attribution = texts[-1] if texts[-1].startswith(("—", "–", "--")) else ""
            if not _CALLOUT_LABEL.match(texts[0]) and not _is_endorsed(f"{introduction} {attribution}"):
                yield from indexes
        else:
            yield from (indexes[position] for position in _iter_quoted_positions(texts, introduction))


def _has_opening_mark(text: str) -> bool:
    return '"' in text or "“" in text or "‘" in text or " '" in text or text.startswith("'")


def _iter_quoted_positions(texts: list[str], introduction: str) -> Iterator[int]:
    """Yield the positions of the sentences `texts` of one block that hold a quoted statement."""
    block_text = " ".join(texts)
    if not _has_opening_mark(block_text):
        return
    quotations = [
        match.span()
        for match in _QUOTATION.finditer(block_text)
        if match[0].count(" ") + 1 >= _MIN_QUOTED_WORDS and _is_statement(block_text, match)
    ]
    start, first = 0, 0
    for position, text in enumerate(texts):
        end = start + len(text)
        while first < len(quotations) and quotations[first][1] <= start:
            first += 1
        if first < len(quotations) and quotations[first][0] < end:
            opening, closing = quotations[first]
            before = block_text[max(opening - 150, 0) : opening].rpartition(". ")[2]
            after = (
                block_text[closing : closing + 150].partition(". ")[0] if block_text[closing - 2] not in ".!" else ""
            )
            if not _is_endorsed(f"{introduction} {before} {after}"):
                yield position
        start = end + 1


def _is_statement(block_text: str, quotation: re.Match[str]) -> bool:
    """Return whether `quotation` is a sentence of its own, and not a title or a phrase within `block_text`."""
    following = block_text[quotation.end() : quotation.end() + 1]
    return quotation[0][1].isupper() and (
        quotation[0].rstrip("\"”'’").endswith((".", ",", "!")) or following in ("", ",", ".")
    )


def _is_endorsed(attribution: str) -> bool:
    words = stance.tokenize_frame(attribution)
    return stance.is_authority(words) and _PAST_SPEECH.isdisjoint(words) and stance.DISTANCING_VERBS.isdisjoint(words)

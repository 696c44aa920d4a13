"""Entry point of discourse analysis: the status of each sentence, from its surroundings. It needs no tagger.

The nearest evidence decides: a verdict on the sentence, then its own outline, a label or announcement before it, its
table header or list introduction, and last its headings.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from msgspec.structs import replace

from termloom.core.memo import memoize_results
from termloom.corpus.document import Document
from termloom.extraction.discourse import denials, stance
from termloom.extraction.discourse.boilerplate import iter_boilerplate_indexes
from termloom.extraction.discourse.outline import SentenceOutline, build_outline, classify_introduction
from termloom.extraction.discourse.quotations import find_quoted_indexes
from termloom.extraction.discourse.records import AssertionStatus, SentenceContext
from termloom.extraction.discourse.structure import find_sentence_contexts, is_clause, is_phrase
from termloom.extraction.discourse.studies import iter_procedural_indexes

_MAX_REFERENCE_SENTENCES = 30
"""How many sentences *none of this is true* can refer to."""
_CLAIM_HEADERS = ("statement", "statements", "assertion", "saying", "idea", "notion")
_MAX_VERDICT_CELL_WORDS = 4
_PLURAL_REFERENCE = re.compile(r"\b(?:these|those|none|neither|both|all|above)\b", re.IGNORECASE)
_OPTION_MARKER = re.compile(r"(?:^|\s)(?:\(?[a-eA-E][.)]|\[[ xX]?\]|[☐☑○])\s")


@lru_cache(maxsize=128)
def analyze_discourse(document: Document) -> tuple[SentenceContext, ...]:
    """Return each sentence of `document` with its context and assertion status, in order.

    The result is cached, because definitions and facts are extracted from the same batch of documents.
    """
    contexts = find_sentence_contexts(document)
    outlines = [build_outline(context.sentence.text) for context in contexts]
    title_status = _classify_heading(document.title) if contexts and contexts[0].block.kind != "heading" else None
    statuses = list(_iter_forward_statuses(contexts, outlines, title_status))
    for index in find_quoted_indexes(contexts):
        statuses[index] = "reported" if statuses[index] == "asserted" else statuses[index]
    for index in _iter_option_indexes(document, contexts, outlines):
        statuses[index] = "asked"
    _apply_comments(contexts, outlines, statuses)
    for index in iter_procedural_indexes(contexts):
        statuses[index] = "procedural" if statuses[index] == "asserted" else statuses[index]
    for index in iter_boilerplate_indexes(contexts):
        statuses[index] = "boilerplate"
    negated_indexes = set(denials.iter_negated_indexes(contexts))
    return tuple(
        replace(context, status="denied", is_negated=True)
        if index in negated_indexes
        else context
        if status == "asserted"
        else replace(context, status=status)
        for index, (context, status) in enumerate(zip(contexts, statuses, strict=True))
    )


def _iter_forward_statuses(
    contexts: Sequence[SentenceContext], outlines: Sequence[SentenceOutline], title_status: AssertionStatus | None
) -> Iterator[AssertionStatus]:
    """Yield the status of each of `contexts`, from its own outline and from the text before it."""
    running_status: AssertionStatus | None = None
    is_pending = False  # the label or announcement of `running_status` has not yet had its claim
    for context, outline in zip(contexts, outlines, strict=True):
        sentence = context.sentence
        is_heading = sentence.block_kind == "heading" and not context.is_list_item
        starts_section = is_heading and not is_clause(sentence.text)
        if sentence.block_kind and (not is_pending or starts_section or context.block.row):
            running_status = None
        is_pending = False
        if outline.label_status:
            running_status, is_pending = outline.label_status, outline.is_label_only
        elif outline.is_correction or outline.previous_status:
            running_status = "asserted"
        inherited_status = running_status or _get_structural_status(context) or title_status or "asserted"
        yield outline.status or inherited_status
        if outline.next_status:
            running_status, is_pending = outline.next_status, True
        elif (sentence.text.endswith(":") and (status := classify_introduction(sentence.text))) or (
            sentence.block_kind == "term" and (status := _classify_term(sentence.text))
        ):
            running_status, is_pending = status, True


def _get_structural_status(context: SentenceContext) -> AssertionStatus | None:
    """Return the status that the table headers, introductions and headings of `context` give it, or None."""
    labels = [label.text for label in (context.column_header, context.row_label) if label] if context.block.row else []
    for label in labels:
        if not is_clause(label) and (status := _classify_heading(label)):
            return status
    if context.column_header and context.column_header.text.lower() in _CLAIM_HEADERS:
        return "reported"  # until a verdict in its row confirms it
    for introduction in reversed(context.introductions):
        if introduction.text.endswith((" if", " if:")) and context.sentence.text.lower().startswith("you also "):
            return "supposed"  # a second complaint that makes the first urgent, and is no part of it
        if status := classify_introduction(introduction.text):
            return status
    if (context.is_list_item or context.block.row) and is_phrase(context.sentence.text):
        frames = [*labels[:1], *(frame.text for frame in (context.introductions or context.headings[-1:]))]
        if any(not frame.endswith(".") and denials.is_rejecting_introduction(frame) for frame in frames):
            return "denied"
    for heading in reversed(context.headings):
        if _is_claim_heading(heading.text):
            return "asserted"  # the text under a stated myth is the author's reply
        if status := _classify_heading(heading.text):
            return status
    return None


@memoize_results
def _classify_heading(text: str) -> AssertionStatus | None:
    return stance.classify_label(stance.tokenize_frame(text))


def _classify_term(text: str) -> AssertionStatus | None:
    """Classify the term of a description list, which is a label only if it is *Myth* or the like."""
    return build_outline(text).label_status


@memoize_results
def _is_claim_heading(text: str) -> bool:
    """Return whether the heading `text` states a claim, as *Myth 2: Sugar causes diabetes* does."""
    outline, claim = build_outline(text), text.partition(":")[2]
    if outline.label_status in ("denied", "reported") and not outline.is_label_only:
        label = stance.tokenize_frame(text.partition(":")[0])
        return is_clause(claim) or not any(word.endswith("s") for word in label)
    return (
        is_clause(text)
        and not text.endswith("?")
        and _classify_heading(text) is None
        and not text.startswith(("What", "Things", "How", "Why"))
    )


def _iter_option_indexes(
    document: Document, contexts: Sequence[SentenceContext], outlines: Sequence[SentenceOutline]
) -> Iterator[int]:
    """Yield the indexes of the options of a multiple-choice question: lettered lines after a question."""
    is_after_question = False
    for index, context in enumerate(contexts):
        sentence = context.sentence
        if is_after_question and _OPTION_MARKER.search(document.text[max(sentence.start - 4, 0) : sentence.start + 4]):
            yield index
        else:
            is_after_question = sentence.text.endswith(("?", "...", "…", "_")) or outlines[index].next_status == "asked"


def _apply_comments(
    contexts: Sequence[SentenceContext], outlines: Sequence[SentenceOutline], statuses: list[AssertionStatus]
) -> None:
    """Update `statuses` with each sentence's verdict on the text before it."""
    for index, (context, outline) in enumerate(zip(contexts, outlines, strict=True)):
        status = outline.previous_status
        if status is None and context.block.column <= 1:
            continue
        if context.block.column > 1 and (
            denials.is_negative_answer(context.sentence.text) or _is_rejecting_cell(context.sentence.text)
        ):
            status = "denied"
        elif context.block.column > 1 and context.sentence.text.rstrip(".").lower() == "yes":
            status = "asserted" if context.column_header and "true" in context.column_header.text.lower() else status
        is_label = outline.is_label_only and not context.block.row and not context.sentence.text.endswith((".", "!"))
        is_section = (
            context.sentence.block_kind == "heading"
            and not context.is_list_item
            and not context.sentence.text.endswith(".")
        )
        if status is None or is_label or (is_section and context.block.level) or context.block.row == 1:
            continue
        if outline.label_status and not outline.is_label_only and outline.label_status != "asserted":
            continue  # "False: X" is a label of its own claim
        if status == "asserted" and context.is_list_item and context.sentence.block_kind:
            continue  # "True" as an option of a quiz
        if status == "asked" and context.sentence.block_kind:
            continue  # a question that opens a block is about what follows
        for previous in _find_referents(contexts, index):
            if status != "asserted" or (
                outlines[previous].status is None and (statuses[previous] == "asked" or context.block.row)
            ):
                statuses[previous] = status


def _is_rejecting_cell(text: str) -> bool:
    return text.count(" ") < _MAX_VERDICT_CELL_WORDS and denials.is_rejecting_introduction(text)


def _find_referents(contexts: Sequence[SentenceContext], index: int) -> list[int]:
    """Return the indexes of the sentences that the comment at `index` of `contexts` refers to."""
    comment = contexts[index]
    candidates = range(index - 1, max(index - _MAX_REFERENCE_SENTENCES, 0) - 1, -1)
    if comment.block.row and comment.sentence.block_kind:
        return [
            previous
            for previous in candidates[: comment.block.column + 2]
            if contexts[previous].block.row == comment.block.row
        ]
    if not comment.sentence.block_kind and not _PLURAL_REFERENCE.search(comment.sentence.text):
        # A short remark may stand between, as in "Sounds plausible? It is not."
        is_remark = (
            index > 0
            and contexts[index - 1].sentence.text.count(" ") < 3
            and not contexts[index - 1].sentence.block_kind
        )
        return list(candidates[: 1 + is_remark])

    def get_unit(previous: int) -> object:
        context = contexts[previous]
        is_outside = not comment.is_list_item and (context.is_list_item or context.block.row > 0)
        return is_outside or context.block

    return next((list(unit) for _, unit in groupby(candidates, get_unit)), [])

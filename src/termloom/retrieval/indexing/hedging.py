"""Detection of hedged noun phrases: *possible pneumonia*, *may have gout*, *cancer cannot be ruled out*."""

import re

from termloom.nlp.cues import get_cues
from termloom.retrieval.indexing.cue_scopes import (
    find_list_heads,
    find_subject_heads,
    get_cue_window,
    mark_mention_tags,
)
from termloom.retrieval.indexing.matching import MentionSpan
from termloom.retrieval.indexing.tokens import TokenSequence

_HEDGE_CUES = get_cues("hedge", "modals", "probability_adverbs", "adjectives", "conditions", "phrase_triggers")
_PRECEDING_CUE_PATTERN = re.compile(
    r"(?:(?:possibl[ey]|probabl[ey]|likely|presumed|presumptive|questionable|suspect(?:s|ed)?)"
    r"(?: (?:that )?(?:\w+ ){0,2}(?:ha(?:ve|s)|represents?))?"
    r"|(?:suspicious|concern|concerning|worrisome) for|(?:suspicion|suggestive|possibility) of"
    r"|(?:may|might|could) (?:or may not )?(?:also )?(?:have(?: had)?|represent|indicate|be a sign of)"
    r"|rule out|r o|exclude|(?:whether(?: or not)?|if) (?:\w+ ){1,2}ha(?:ve|s)) "
)
_FOLLOWING_CUE_PATTERN = re.compile(
    r"(?:(?:is|are|was|were|seems?|remains?) (?:\w+ly |still |also |less |more )?"
    r"(?:suspected|(?:possible|probable|likely|unlikely)(?= [.,;]| $))"
    r"|(?:cannot|cant|(?:can|could) not|(?:must|should|needs? to)) be (?:\w+ly )?(?:ruled out|excluded)"
    r"|(?:is|are|was|were|has|have) not (?:yet )?(?:been )?(?:ruled out|excluded)) "
)
_MAX_FOLLOWING_CUE_TOKENS = 5


def find_hedged_tokens(tokens: TokenSequence, spans: list[MentionSpan]) -> set[int]:
    """Return the index of the last token of each hedged noun phrase in `tokens`. `spans` count as nouns."""
    head_indexes: set[int] = set()
    normalized, tags = tokens.normalized, mark_mention_tags(tokens, spans)
    for index in [n for n, word in enumerate(normalized) if word in _HEDGE_CUES and tags[n] != "m"]:
        if normalized[index - 1] != "as" and (cue := _PRECEDING_CUE_PATTERN.match(get_cue_window(normalized, index))):
            head_indexes.update(find_list_heads(tokens, tags, index + cue[0].count(" ")))
        for start in range(max(index - _MAX_FOLLOWING_CUE_TOKENS, 1), index):
            if tags[start - 1] in "nm)" and _FOLLOWING_CUE_PATTERN.match(get_cue_window(normalized, start)):
                head_indexes.update(find_subject_heads(tokens, tags, start))
    return head_indexes

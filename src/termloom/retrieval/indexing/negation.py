"""Detection of negated noun phrases.

As in NegEx (Chapman et al., 2001), a cue precedes or follows the phrase. The scope is narrower here,
because articles often negate a property of a disease and not the disease: in *there is no cure for
asthma* the scope ends at *cure*.
"""

import re
from bisect import bisect_left

from termloom.corpus.document import Document
from termloom.extraction.discourse.denials import ADVERBS, PRECEDING_CUE_PATTERN, find_negated_phrases
from termloom.nlp.cues import get_cues
from termloom.retrieval.indexing.cue_scopes import (
    MAX_CUE_TOKENS,
    find_list_heads,
    find_subject_heads,
    get_cue_window,
    mark_mention_tags,
)
from termloom.retrieval.indexing.matching import MentionSpan
from termloom.retrieval.indexing.tokens import TokenSequence

_NEGATION_CUES = get_cues("negation", "phrase_triggers")
_PRESENCE_WORDS = (
    r"present|seen|found|observed|detected|detectable|reported|noted|identified|evident|apparent|needed|required"
)
_FOLLOWING_CUE_PATTERN = re.compile(
    rf"(?:(?:is|are|was|were|has been|have been|had been) {ADVERBS}(?:absent|ruled out|excluded|negative|denied"
    rf"|lacking(?! in)|(?:not|never|no longer) {ADVERBS}(?:(?:{_PRESENCE_WORDS})(?! (?:as|until|in every|in all) )"
    rf"|an? (?:feature|symptom|sign)))"
    rf"|(?:isnt|arent|wasnt|werent|(?:has|have) (?:not|never) been) (?:{_PRESENCE_WORDS})"
    rf"|(?:(?:do|does|did)(?: not|nt)|never) {ADVERBS}(?:occur|develop)\w*(?! (?:until|unless|only))"
    rf"|(?:: )?(?:absent|negative|ruled out|not (?:{_PRESENCE_WORDS}))(?= [.,;]| $)|: (?:none|no|denied)(?= [.,;]| $)"
    r"|free(?! (?:of|from))) "
)
_PSEUDO_NEGATION_PATTERN = re.compile(
    r"with (?:and )?(?:or|and) without$|(?:presence or absence|whether or not|may or may not"
    r"|(?:should|must) (?:not|never)|positive or negative)$"
    r"|(?:not|nt) (?:\w+ )?(?:mean|guarantee|prove) (?!.* but )"
)
_ADJECTIVE_PATTERN = re.compile(r"a?r?j")
"""Tag pattern for phrases such as *not a serious disease*, in which only the adjective is negated."""
_AUXILIARIES = frozenset("do does did can could may might will would".split())
_CANCELLING_WORDS = frozenset({"not", "cannot", "never", "cant", "no", "nor"})


def find_negated_tokens(tokens: TokenSequence, spans: list[MentionSpan], text: str | Document = "") -> set[int]:
    """Return the index of the last token of each negated noun phrase in the `tokens`.

    `spans` count as nouns. Forms and lists are negated only if `text`, the source of `tokens`, is given.
    """
    head_indexes: set[int] = set()
    normalized, tags = tokens.normalized, mark_mention_tags(tokens, spans)
    for start, end in find_negated_phrases(text):
        first, stop = bisect_left(tokens.starts, start), bisect_left(tokens.starts, end)
        head_indexes.update(head for head in find_list_heads(tokens, tags, first, is_complete=True) if head < stop)
    for index in [n for n, word in enumerate(normalized) if word in _NEGATION_CUES or tags[n] == "!"]:
        if tags[index] == "m" or _is_form_answer(tokens, index) or _is_cue_cancelled(normalized, tags, index):
            continue
        if cue := PRECEDING_CUE_PATTERN.match(get_cue_window(normalized, index)):
            start = index + cue[0].count(" ")
            if normalized[start] == ":" and tags[index] != "!" and normalized[index] != "no":  # "Denies: asthma, gout"
                start += 1
            is_bare_negator = tags[index] == "!" and start == index + 1
            if not (
                is_bare_negator and (_ADJECTIVE_PATTERN.match(tags, start) or normalized[index - 1] in _AUXILIARIES)
            ):
                head_indexes.update(find_list_heads(tokens, tags, start))
        for start in range(max(index - 3, 1), index + 1):
            cue = _FOLLOWING_CUE_PATTERN.match(get_cue_window(normalized, start)) if tags[start - 1] in "nm)" else None
            if cue and start + cue[0].count(" ") > index:
                head_indexes.update(find_subject_heads(tokens, tags, start))
    return head_indexes


def _is_form_answer(tokens: TokenSequence, index: int) -> bool:
    """Return whether the cue at `index` ends the line of a form's field, and so does not negate the next line."""
    is_last = index + 1 < len(tokens.starts) and "\n" in tokens.text[tokens.get_end(index) : tokens.starts[index + 1]]
    return is_last and tokens.words[index - 1] in (":", "?", "-", "–", "\t") and not tokens.words[index + 1].islower()


def _is_cue_cancelled(normalized: list[str], tags: str, index: int) -> bool:
    """Return whether the cue at `index` is a pseudo-negation or a double negation.

    Examples: *with or without pain*, *not without pain*, *cannot be ruled out*, *does not mean that you have
    no pain*.
    """
    start = max(index - MAX_CUE_TOKENS, 0)
    if _PSEUDO_NEGATION_PATTERN.search(" ".join(normalized[max(tags.rfind(".", start, index) + 1, start) : index + 1])):
        return True
    is_strong = tags[index] == "!" or normalized[index] in ("no", "nor")
    return not is_strong and not _CANCELLING_WORDS.isdisjoint(normalized[max(index - 2, 0) : index])

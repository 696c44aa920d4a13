"""Clauses that only vouch for a statement: *The agency warns that …*, *"…," explains Dr. Osei*."""

import re

from termloom.extraction.discourse import stance
from termloom.nlp.cues import NEGATORS, get_inflected_cues
from termloom.nlp.patterns import build_word_set

_FACTIVE_WORDS = get_inflected_cues("stance", "factive_verbs") | {"forget", "forgets"}
_PROOF_WORDS = build_word_set(
    "show shows shown showed prove proves proved proven confirm confirms confirmed established demonstrated found",
    "clear true certain",
)
_STRENGTH_WORDS = build_word_set("strong overwhelming solid conclusive compelling convincing ample good clear")
_DOUBT_WORDS = build_word_set("doubt doubts deny denies denying dispute disputes question questions secret myth")
_EMBEDDING_WORDS = (
    stance.DISTANCING_VERBS | stance.DOUBT_VERBS | stance.SUPPOSITION_WORDS | stance.FALSITY_WORDS | stance.ERA_WORDS
) | build_word_set("if whether would might may could once used wish hope yet fail fails failed little")
_MATRIX_CLAUSE = re.compile(r"[^:;\"“()]{4,120}? that (?!is|are|was|were|can|may|has|have)(?=\w+ \w+ \w)")
_EMPHASIS = re.compile(r" (?:beyond (?:\w+ )?(?:doubt|question)|(?:time and )?again|conclusively|repeatedly)$")
_EMPHATIC_OPENER = re.compile(r"(?:Make no mistake|Remember|Bottom line|To be clear|No doubt about it)[:,] (?=\w)")
_ATTRIBUTED_QUOTATION = re.compile(r"[\"“](?P<statement>[^\"“”]{12,}),[\"”](?P<attribution> [^\"“”]+)")


def mask_endorsement(text: str) -> str:
    """Return the sentence `text` with spaces in place of a clause that only vouches for the rest of it.

    The tagger often misreads such a clause, and reads the statement better alone. Offsets are unchanged.
    """
    if (quotation := _ATTRIBUTED_QUOTATION.fullmatch(text)) and _is_endorsement(quotation["attribution"], True):
        return f" {quotation['statement']}."
    if " that " in text and (matrix := _MATRIX_CLAUSE.match(text)) and _is_endorsement(matrix[0][:-6], False):
        return " " * matrix.end() + text[matrix.end() :]
    if opener := _EMPHATIC_OPENER.match(text):
        return " " * opener.end() + text[opener.end() :]
    return text


def _is_endorsement(clause: str, is_inverted: bool) -> bool:
    """Return whether `clause` vouches for a statement. Its verb is its last word, unless `is_inverted`."""
    words = stance.tokenize_frame(_EMPHASIS.sub("", clause))
    if not words or not _EMBEDDING_WORDS.isdisjoint(words) or stance.has_distrust_word(words[:-1]):
        return False
    is_negated = not NEGATORS.isdisjoint(words)
    if "evidence" in words and not is_negated and not _STRENGTH_WORDS.isdisjoint(words):
        return True
    if words[-1] in _DOUBT_WORDS:
        return is_negated and len(words) <= 6 and {"had", "was"}.isdisjoint(words)
    if words[-1] in _FACTIVE_WORDS and not words[-1].startswith("kn"):
        return True
    if is_negated or (stance.has_old_year(words) and words[-1] not in _PROOF_WORDS):
        return False
    verbs = words if is_inverted else words[-1:]
    is_speech = any(verb in stance.SPEECH_VERBS and verb not in ("taught", "wrote", "told") for verb in verbs)
    return stance.is_authority(words) and (is_speech or words[-1] in _PROOF_WORDS)

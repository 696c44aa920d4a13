"""Groups of people that a sentence names although their risk is not raised."""

import re

from termloom.extraction.facts.statements import FactProposal

_NOUN_PHRASE_TAGS = ("NN", "JJ", "CC", "CD", "DT", ",")
_GROUP_PREPOSITIONS = ("in", "among", "for", "of", "during", "at", "before", "even")
_LOWER_RISK_CUE = re.compile(
    r"(?:(?:\b(?:more|higher|greater) (?!than)[^;.]*(?<!er)(?<!more)(?<!less) than"
    r"|\b(?:twice|times) as (?:many|likely|common|often)\b[^;.]* as)(?: it| they)?(?: do| does| is| are)?"
    r"|\b(?:also|[Rr]arely,?(?: it)?|but (?:\w+ )?(?:can|may)) (?:be )?(?:occurs?|affects?|happens?|found|seen))$"
)
"""The last words before the other side of a comparison (*more common in men than*), or a concession (*also occurs*)."""


def is_lower_risk_group(proposal: FactProposal) -> bool:
    """Return whether the value of `proposal` is a group that is said to be affected less often, or merely as well."""
    words, index = proposal.sentence.words, proposal.head - 1
    while index > 0 and (words[index].tag.startswith(_NOUN_PHRASE_TAGS) or words[index].text in _GROUP_PREPOSITIONS):
        index -= 1
    return index > 0 and bool(_LOWER_RISK_CUE.search(proposal.sentence.context.sentence.text, 0, words[index].end))

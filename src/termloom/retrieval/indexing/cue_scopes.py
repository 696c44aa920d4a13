"""Scope of a negation or hedge cue: the head of the phrase that it governs, and the heads of a coordinated
list.
"""

import re

from termloom.nlp.cues import get_cues
from termloom.retrieval.indexing.matching import MentionSpan
from termloom.retrieval.indexing.tokens import TokenSequence

MAX_CUE_TOKENS = 12
"""Maximum number of tokens in a cue."""

_MAX_LIST_ITEMS = 30
_TRANSPARENT_NOUNS = get_cues("type", "basic") | get_cues("negation", "evidence_nouns")
_TEST_NOUNS = frozenset({"test", "testing", "screening", "screen"})
_NOUN_PHRASE_PATTERN = re.compile(r"[ad]{0,2}(?:[jer#](?:[,c](?=[je]))?|[nm]){0,8}[nm]")
_PARENTHETICAL = re.compile(r"\([^.()]{1,20}\)")
_LIST_SEPARATOR = re.compile(r",?c|,")
_SUBJECT_PATTERN = re.compile(r"(?:[ad]?[jenm#]{1,8}(?:,?c|,)){0,8}[ad]?[jenm#]{0,8}[nm]$")
_RELATIVE_CLAUSE_PATTERN = re.compile(
    r"\b(?:that|which|who) (?:can |may )?(?:cause|ha[sv]|produce|carr|spread|transmit|treat)"
)


def mark_mention_tags(tokens: TokenSequence, spans: list[MentionSpan]) -> str:
    """Return the tags of `tokens`, with the noun-like tag `m` for every token inside one of `spans`."""
    tags = list(tokens.tags)
    for span in spans:
        tags[span.first : span.stop] = "m" * (span.stop - span.first)
    return "".join(tags)


def get_cue_window(normalized: list[str], start: int) -> str:
    """Return up to `MAX_CUE_TOKENS` words of `normalized` from `start`, each followed by a space."""
    return " ".join(normalized[start : start + MAX_CUE_TOKENS]) + " "


def find_list_heads(tokens: TokenSequence, tags: str, start: int, *, is_complete: bool = False) -> list[int]:
    """Return the head indexes of the noun phrase at `start` and of the list that it begins.

    An item after a comma is included only if the list is completed, or if `is_complete` says that nothing but
    the list follows.
    """
    heads: list[int] = []
    confirmed_count, separator = 0, ""
    while len(heads) < _MAX_LIST_ITEMS and (phrase := _NOUN_PHRASE_PATTERN.match(tags, start)):
        end, last = phrase.end(), phrase.end() - 1
        if "enough" in tokens.normalized[start:end]:
            break
        if "and" in separator and (
            tags[start] != "m" or tags[end] not in ".,(pc" or (separator != "and" and len(heads) < 2)
        ):
            break
        if (
            separator
            and tags[end] in "xv!"
            and (separator != "or" and separator != "nor" and (separator != ", or" or len(heads) < 2))
        ):
            break  # a new clause
        heads += (index for index in range(start, last) if _precedes_slash(tokens, index))
        heads.append(last)
        if parenthetical := _PARENTHETICAL.match(tags, end):
            if set(parenthetical[0][1:-1]) == {"m"}:
                heads.append(parenthetical.end() - 2)
            end = parenthetical.end()
        if is_complete or separator != "," or (tags[end] == "." and tags[start] == "m"):
            confirmed_count = len(heads)
        if _is_transparent_head(tokens, last, end):
            start, separator = end + 1, ""
        elif tokens.normalized[end : end + 2] in (["such", "as"], ["to", "suggest"], ["suggestive", "of"]):
            start, separator = end + 2, ""
        elif tokens.normalized[end : end + 3] in (["as", "well", "as"], [",", "and", "or"]):
            start, separator = end + 3, "or"
        elif tokens.normalized[end : end + 2] == ["and", "or"]:
            start, separator = end + 2, "or"
        elif separator_match := _LIST_SEPARATOR.match(tags, end):
            if separator == "," or separator_match[0] != "," or not separator:
                start, separator = separator_match.end(), " ".join(tokens.normalized[end : separator_match.end()])
            else:
                break
        else:
            break
    return heads[:confirmed_count]


def _precedes_slash(tokens: TokenSequence, index: int) -> bool:
    """Return whether a slash or an ampersand, which are not tokens, joins the token at `index` to the next."""
    return tokens.text[tokens.get_end(index) : tokens.starts[index + 1]].strip() in ("/", "&")


def _is_transparent_head(tokens: TokenSequence, head: int, end: int) -> bool:
    """Return whether the scope extends past `head` to its complement.

    *No sign of* a disease negates it. *No symptoms of* it does not, since a disease can be asymptomatic.
    """
    key = tokens.keys[head - 2 if tokens.keys[head] == "symptom" and tokens.keys[head - 2] == "sign" else head]
    return (tokens.normalized[end] == "of" and key in _TRANSPARENT_NOUNS) or (
        tokens.normalized[end] == "for" and key == "evidence"
    )


def find_subject_heads(tokens: TokenSequence, tags: str, stop: int) -> list[int]:
    """Return the head indexes of the subject that ends before `stop`, or none if it only modifies the real
    subject.
    """
    if tags[stop - 1] == ")":
        stop = max(tags.rfind("(", max(stop - MAX_CUE_TOKENS, 0), stop), 0)
    subject = _SUBJECT_PATTERN.search(tags, max(stop - 2 * MAX_CUE_TOKENS, 0), stop)
    if not subject:
        return []
    start = subject.start()
    if tokens.normalized[stop] == "free":
        return [stop - 1] if tokens.text[tokens.get_end(stop - 1)] in "-‐‑" or tags[stop + 1] not in "nm" else []
    if "c" not in subject[0] and "," in subject[0]:
        start += subject[0].rindex(",") + 1
    if _RELATIVE_CLAUSE_PATTERN.search(" ".join(tokens.normalized[max(start - 3, 0) : start + 1])):
        return []
    if start and tags[start - 1] == "p" and tokens.keys[start - 2] not in _TRANSPARENT_NOUNS | _TEST_NOUNS:
        if "," not in tags[start:stop]:
            return []
        start = tags.index(",", start) + 1  # "In adults, fever and rash are absent"
    if tokens.keys[stop - 1] in _TEST_NOUNS and "negative" in tokens.normalized[stop : stop + 3]:
        stop -= 1
    return [
        n
        for n in range(start, stop)
        if tags[n] in "nm" and (n == stop - 1 or tags[n + 1] in ",c" or _precedes_slash(tokens, n))
    ]

"""Concepts that a text describes without naming them: *the pancreas becomes inflamed* implies pancreatitis.

Proximity is not sufficient (*inflammation of the liver can harm the pancreas*): the words between a head
and a site must express location. Otherwise, an inflammation and the only nearby site give a hedged
mention.
"""

import re
from collections.abc import Iterator
from functools import cached_property

from termloom.lexicon.table import load_lexicon
from termloom.retrieval.indexing.compositions import DISEASE_HEAD
from termloom.retrieval.indexing.concept_source import ConceptSource
from termloom.retrieval.indexing.matching import MentionSpan
from termloom.retrieval.indexing.tokens import TokenSequence
from termloom.retrieval.indexing.word_features import GENERIC_DISEASE_NOUNS, get_body_site

_ORIGIN_VERBS = r"(?:start|begin|began|form|develop|occur|aris|aros|originat)\w*"
_HEAD_THEN_SITE = re.compile(
    r"(?:\( (?:\w+ ){1,3}\) )?(?:(?:and|or) (?!in |of )\w+ (?=of ))?(?P<relative>(?:that|which) )?"
    r"(?:(?:is|are|was|were|can|may|has|have|be|been|do|does|did|not|often|also|first|\w+ly) )*"
    rf"(?:(?P<arising>{_ORIGIN_VERBS} )|(?:locat|seen|found|present|noted|observ|detect)\w* )?"
    r"(?P<link>of|in|within|inside|throughout|affects?|affecting|involves?|involving) "
    r"(?:(?:one or both|both|one|part of|the (?:tissues?|head|tail|body|lining) of) )?"
    r"(?:(?:the|your|a|an|his|her|their|my) )?"
    r"(?:(?:left|right|entire|whole|patients|persons|childs) )?"
)
_METASTATIC_HEAD = re.compile(r"cancer|leukemia|\w+oma")
_SITE_THEN_PARTICIPLE = re.compile(
    r"(?:(?:that|which|to|can|may|will|has|have|do|does|did|not|also|often|then|\w+ly) )*"
    r"(?:(?:is|are|was|were|be|been|becom\w+|became|gets?|got|appear\w*|look\w*|remain\w*|isnt|wasnt) )"
    r"(?:(?:not|never|no longer|also|often|very|still|\w+ly) )*(?:\w+ (?:and|or) )?"
)
_SITE_THEN_HEAD = re.compile(
    r"(?:(?:(?:does|did) not )?(?:show\w*|reveal\w*|develop\w*|demonstrat\w*|ha[sd])"
    r"|(?:is|was|appear\w*|look\w*) (?:\w+ ){1,3}(?:, )?(?:with|and (?:show\w*|ha[sd]))) "
    r"(?:(?:no|some|an) )?(?:(?:signs?|evidence|areas?) of )?"
)
_NEGATION_PATTERN = re.compile(r"\b(?:not|never|no|cannot|(?:is|was|are|were|does|do|did)nt)\b")
_LIST_SEPARATOR = re.compile(r",?ca?|,a?")
_WINDOW_TOKENS = 12
_LOCALIZED_HEAD = "inflammation"
"""The only head that is almost always located at the adjacent site. Pain is referred, and cancer spreads."""
_PROXIMITY_PATTERN = re.compile(
    r"(?:(?:, )?(?:and |or )?\w+ (?=in |near |around ))?(?:(?:is|was|has|had|can|may|\w+ly) )*"
    r"(?:(?:(?:seen|found|present|noted) )?(?:near|around|at|in|(?:close|next|adjacent) to"
    r"|in the (?:area|region) of)|(?:spread\w*|extend\w*) (?:in)?to|reach\w*|and|,)? ?(?:(?:the|your|his|her|my) )?"
)
_DISSOCIATION_PATTERN = re.compile(
    r"\b(?:(?:but|while|whereas|that|which|normal) |prevent|protect|reduc|fight|control|produc|releas|mak|help|treat)"
)
"""Words that separate a site from a later inflammation in the sentence: *the liver makes proteins that
...*.
"""


class ImpliedMentionFinder:
    """Finds the head and site pairs in a text that imply a concept of `source`."""

    def __init__(self, source: ConceptSource) -> None:
        self._source = source

    @cached_property
    def _head_by_key(self) -> dict[str, str]:
        """Each head by its own key and by its verb forms: *inflame* and *inflamed* map to *inflammation*."""
        lexicon, heads = load_lexicon(), {}
        for head in sorted(self._source.composition_heads):
            if (verb := lexicon.verb_of(head)) and verb != head:
                heads[verb.removesuffix("e") + "ed"] = head
                if not lexicon.senses(verb, "noun"):
                    heads[verb] = head
        return (
            heads
            | {head: head for head in self._source.composition_heads}
            | dict.fromkeys(GENERIC_DISEASE_NOUNS - {"syndrome"}, DISEASE_HEAD)
        )

    def find_spans(self, tokens: TokenSequence, name_spans: list[MentionSpan]) -> list[MentionSpan]:
        """Return the implied mentions in `tokens`, except where a multiword span in `name_spans` covers the head."""
        heads, implied_spans = self._head_by_key, []
        span_by_token = {
            n: span for span in name_spans if span.stop - span.first > 1 for n in range(span.first, span.stop)
        }
        for index in [n for n, key in enumerate(tokens.keys) if key in heads and n not in span_by_token]:
            head = heads[tokens.keys[index]]
            is_noun = head in (tokens.keys[index], DISEASE_HEAD)
            sites = list((_iter_noun_sites if is_noun else _iter_verb_sites)(tokens, index))
            is_proximity_only = not sites and tokens.keys[index] == _LOCALIZED_HEAD
            for first, stop, gap in _iter_nearby_site(tokens, index) if is_proximity_only else sites:
                site = get_body_site(tokens.get_key(first, stop))
                if (name_span := span_by_token.get(stop - 1)) and (name_span.first < first or name_span.stop > stop):
                    continue
                composition = self._source.find_composition(head, site)
                if composition and (
                    "lining" not in gap or "lining" in composition[1]
                ):  # the lining of the lung is not the lung
                    start, end = min(first, index), max(stop, index + 1)
                    last = index if is_noun else stop - 1
                    is_negated = bool(_NEGATION_PATTERN.search(gap))
                    implied_spans.append(
                        MentionSpan(
                            start,
                            end,
                            (),
                            last,
                            "implied",
                            composition[0],
                            is_negated,
                            composition[1],
                            is_proximity_only,
                        )
                    )
        return implied_spans


_SiteMatch = tuple[int, int, str]
"""A site's token range (first, stop), and the words between the site and the head."""


def _iter_noun_sites(tokens: TokenSequence, head: int) -> Iterator[_SiteMatch]:
    if tokens.tags[head - 1] in "nj" and (first := _find_site_start(tokens, head)) is not None:
        yield first, head, ""
    elif gap := _HEAD_THEN_SITE.match(" ".join(tokens.normalized[head + 1 : head + _WINDOW_TOKENS]) + " "):
        is_state = tokens.normalized[head - 1 : head + 2] == ["the", "condition", "of"]
        if not is_state and _is_locative_link(tokens.keys[head], gap):
            yield from _iter_listed_sites(tokens, head + 1 + gap[0].count(" "), gap[0])
    elif tokens.tags[head + 1] in ".,c" and not _METASTATIC_HEAD.fullmatch(tokens.keys[head]):
        start = head
        while start > head - 3 and start > 0 and tokens.tags[start - 1] in "jre":
            start -= 1
        yield from _iter_subject_sites(tokens, start, _SITE_THEN_HEAD)


def _iter_nearby_site(tokens: TokenSequence, head: int) -> Iterator[_SiteMatch]:
    """Yield the only site in the sentence of `head`, if it is within the window and the head has no other
    location.
    """
    tags = tokens.tags
    start = max(tags.rfind(".", max(head - _WINDOW_TOKENS, 0), head) + 1, head - _WINDOW_TOKENS, 0)
    if start > 1 and tokens.words[start - 1] == ":" and tags[start - 2] == "n":  # "Pancreas: mild inflammation"
        start -= 2
    end = min(tags.find(".", head, head + _WINDOW_TOKENS) % len(tags), head + _WINDOW_TOKENS)
    sites = {
        get_body_site(tokens.keys[n]): n for n in range(start, end) if tags[n] in "nj" and get_body_site(tokens.keys[n])
    }
    if len(sites) != 1 or tags[head - 1] == "n":
        return
    (site,) = sites.values()
    if tags[site] != "n" or (site + 1 != head and _does_phrase_continue(tokens, site + 1)):
        return
    gap = "".join(f"{word} " for word in tokens.normalized[min(site, head) + 1 : max(site, head)])
    if (
        _PROXIMITY_PATTERN.fullmatch(gap)
        if site > head
        else tags[head + 1] not in "pn" and not _DISSOCIATION_PATTERN.search(gap)
    ):
        yield site, site + 1, ""


def _is_locative_link(head: str, gap: re.Match[str]) -> bool:
    """Return whether the words in `gap` locate `head` at the site that follows.

    A cancer *in* the liver may originate elsewhere, and a disease that *also affects* it is not a liver
    disease.
    """
    if gap["link"] == "of":
        return True
    if _METASTATIC_HEAD.fullmatch(head):
        return bool(gap["arising"])
    if head in GENERIC_DISEASE_NOUNS:
        return "also" not in gap[0] and bool(gap["relative"] or gap[0].startswith(("in ", "affecting", "involving")))
    return True


def _iter_verb_sites(tokens: TokenSequence, head: int) -> Iterator[_SiteMatch]:
    tags, is_participle = tokens.tags, tokens.keys[head].endswith("ed")
    if tags[head + 1] == "a" and not (is_participle and tags[head - 1] in "xc"):
        yield from _iter_listed_sites(tokens, head + 2, " ".join(tokens.normalized[max(head - 2, 0) : head]))
    elif is_participle and tags[head + 1] in "nj" and tags[head - 1] not in "xn":
        yield from _iter_listed_sites(tokens, head + 1, "")
    elif is_participle:
        yield from _iter_subject_sites(tokens, head, _SITE_THEN_PARTICIPLE)


def _iter_subject_sites(tokens: TokenSequence, end: int, pattern: re.Pattern[str]) -> Iterator[_SiteMatch]:
    """Yield the nearest site before `end` and one coordinated with it, unless they only modify the subject."""
    tags = tokens.tags
    for stop in range(end - 1, max(end - _WINDOW_TOKENS + 2, 0), -1):
        if tags[stop - 1] == "n" and (first := _find_site_start(tokens, stop)) is not None:
            gap = " ".join(tokens.normalized[stop:end]) + " "
            sites = [(first, stop, gap)]
            before = first - 1 - (tags[first - 1] == "a")
            if (
                before > 0
                and tokens.normalized[before] == "and"
                and (other := _find_site_start(tokens, before)) is not None
            ):
                sites.insert(0, (other, before, gap))
                before = other - 1 - (tags[other - 1] == "a")
            if pattern.fullmatch(gap) and (before < 0 or tags[before] != "p"):
                yield from sites
            return


def _find_site_start(tokens: TokenSequence, stop: int) -> int | None:
    return next(
        (n for n in (stop - 2, stop - 1) if n >= 0 and tokens.keys[n] and get_body_site(tokens.get_key(n, stop))), None
    )


def _iter_listed_sites(tokens: TokenSequence, first: int, gap: str) -> Iterator[_SiteMatch]:
    """Yield the site at `first` if it is the head of its phrase, and the sites listed after it."""
    tags = tokens.tags
    for item_index in range(_WINDOW_TOKENS):
        ends = (n for n in (first + 2, first + 1) if n < len(tags) and tags[n - 1] == "n")
        stop = next((n for n in ends if get_body_site(tokens.get_key(first, n))), None)
        if stop is None or _does_phrase_continue(tokens, stop) or (item_index and tags[stop] in "xv"):
            return
        yield first, stop, gap
        if not (separator := _LIST_SEPARATOR.match(tags, stop)):
            return
        first = separator.end()


def _does_phrase_continue(tokens: TokenSequence, index: int) -> bool:
    """Return whether the noun phrase continues at `index`, as after *liver* in *liver cells*."""
    tag = tokens.tags[index]
    return (
        tag == "n"
        or (tag == "j" and tokens.tags[index + 1] == "n")
        or (tag == "v" and bool(get_body_site(tokens.keys[index])))
    )

"""The fallback when no reading spans a phrase: the longest prefix that the remaining words cannot falsify."""

from collections.abc import Sequence

from termloom.grammar.chart import Chart
from termloom.grammar.items import ChartItem
from termloom.nlp.cues import get_cues
from termloom.nlp.words import NO_HEAD, Word

_NOUN_ADJUNCT_DEPS = frozenset({"prep", "relcl", "acl", "appos", "punct", "cc", "conj", "dep"})
_RESTRICTING_WORDS = get_cues("negation", "restricting_words")


def find_safe_fragment(chart: Chart, words: Sequence[Word], goals: tuple[str, ...]) -> list[ChartItem]:
    """Return the items of `chart` for the longest safe prefix of `words` with a category in `goals`.

    The best item comes first. The list is empty if there is no such prefix.
    """
    ends = sorted({item.end for item in chart.items if item.start == 0 and item.cat in goals}, reverse=True)
    for end in ends:
        if is_safe_cut(words, end):
            items = [item for item in chart.get_items(0, end) if item.cat in goals]
            return sorted(items, key=lambda item: -item.score)
    return []


def list_safe_cuts(words: Sequence[Word]) -> list[int]:
    """Return each index at which `words` can be safely truncated, including their count."""
    cuts, last_head = [], NO_HEAD
    for end, word in enumerate(words):
        if last_head < end and is_safe_cut(words, end):
            cuts.append(end)
        last_head = max(last_head, word.head)
    return [*cuts, len(words)]


def is_safe_cut(words: Sequence[Word], end: int) -> bool:
    """Return whether `words` can be truncated at `end` without changing the truth of the prefix.

    In the statistical parser's tree, all that is removed must be an adjunct of a noun or a further clause
    of the root. So no verb loses an argument, a negation or a condition, and no noun loses its head or an
    alternative.
    """
    removed_forms = [word.text.lower() for word in words[end:] if word.dep != "punct"]
    if any(word.head >= end for word in words[:end]) or not _RESTRICTING_WORDS.isdisjoint(removed_forms[:2]):
        return False
    if "than" in removed_forms and any(word.tag in ("JJR", "RBR") for word in words[:end]):
        return False
    for index, word in enumerate(words[end:], end):
        if word.head == NO_HEAD or word.head >= end or word.dep == "punct":
            continue
        head = words[word.head]
        is_top_level = head.head == NO_HEAD or head.dep == "attr"
        if word.dep not in (_NOUN_ADJUNCT_DEPS if head.tag.startswith("NN") else ("cc", "conj")):
            return False
        if word.dep in ("cc", "conj"):
            if any(other.dep == "cc" and other.text.lower() in _RESTRICTING_WORDS for other in words[end:]):
                return False
        elif not is_top_level and any(other.text.lower() in _RESTRICTING_WORDS for other in words[end : index + 2]):
            return False
    return True

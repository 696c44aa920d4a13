"""Grouping of adjectives into synonyms and their antonyms (Mikheev and Finch, section 5.2).

The paper joins any two whose WordNet entries share a word, which groups *old* with *large*. Here each
adjective joins one scale, in one sense, and the scale that most adjectives share in their frequent
senses is filled first.

WordNet's satellites of one pole are not synonyms: *preoperative* and *postoperative* are both
*operative*. So synonyms share a synset, or are a pole and a degree of it, as *small* and *tiny* are.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache
from itertools import chain, product, starmap
from pathlib import Path
from typing import NamedTuple

from termloom.lexicon.storage import WordFile

SCALES_PATH = Path(__file__).parent / "data/scales.bin"

_NEGATIVE_PREFIX = re.compile(r"(?:non|un)-?")
_MIN_SENSE_FREQUENCY = 50
"""A less usual sense needs support: an antonym among the adjectives, or an attribute in common."""
_GRADED_ATTRIBUTES = frozenset({"Severity", "Frequency", "Size", "Duration", "Pace", "Pathology"})
"""One-dimensional attributes. Two colours, shapes or origins at one pole are still different values."""
_BINARY_ATTRIBUTE = "Pathology"
"""*Noncancerous* is *benign*, but *non-small* need not be *large*."""


class ScalePosition(NamedTuple):
    """A sense of an adjective: its `synset` at a `pole`, which is itself a synset, of a `scale`.

    `is_head` is true if the adjective names the pole. `frequency` is the sense's frequency, up to 100.
    """

    scale: int
    pole: int
    synset: int
    is_head: bool
    frequency: int


AntonymSets = tuple[list[str], list[str]]
AttributesByWord = Mapping[str, Collection[str]]
PairPredicate = Callable[[str, str], bool]


@cache
def _load_scale_positions() -> WordFile[list[ScalePosition]]:
    return WordFile(SCALES_PATH, list[ScalePosition])


def group_alternatives(
    adjectives: AttributesByWord, can_group: PairPredicate, are_similar: PairPredicate, are_contrasted: PairPredicate
) -> list[AntonymSets]:
    """Group `adjectives` into pairs of synonyms and antonyms with two or more words, in the input order.

    `can_group` must hold for each pair in a group, `are_contrasted` must not hold for synonyms, and
    `are_similar` is required where WordNet is the only evidence.
    """
    order = {word: number for number, word in enumerate(adjectives)}
    scales: dict[int, dict[str, ScalePosition]] = defaultdict(dict)
    for word in adjectives:
        for position in _load_scale_positions().get(word) or _load_scale_positions().get(word.replace("-", "")) or ():
            scales[position.scale].setdefault(word, position)
    supported = [_filter_supported_senses(scale, adjectives, are_similar) for scale in scales.values()]
    heads = ({word: item.pole for word, item in scale.items() if item.is_head} for scale in supported)
    paired = {word for poles in heads if len(set(poles.values())) > 1 for word in poles}
    groups: dict[str, AntonymSets] = {}
    for scale in sorted(supported, key=_score_scale, reverse=True):
        # A word whose direct antonym is among the adjectives is reserved for that scale.
        available = {
            word: item for word, item in scale.items() if word not in groups and (item.is_head or word not in paired)
        }
        synonym_sets = [
            sorted(item, key=order.__getitem__)
            for item in _group_synonyms(available, adjectives, can_group, are_contrasted)
        ]
        poles: dict[int, list[str]] = {}
        for words in synonym_sets:
            if any(
                available[word].synset == available[word].pole or _GRADED_ATTRIBUTES.intersection(adjectives[word])
                for word in words
            ):
                poles.setdefault(available[words[0]].pole, words)
        opposed = sorted(poles.values(), key=lambda words: order[words[0]])[:2]
        new_groups: list[AntonymSets] = [(words, []) for words in synonym_sets if words[1:]]
        if opposed[1:] and _are_opposed(opposed, available, adjectives) and all(starmap(can_group, product(*opposed))):
            new_groups.append((opposed[0], opposed[1]))
        groups |= {word: sides for sides in new_groups for word in chain(*sides)}
    for word, base in _iter_negated_pairs(adjectives):
        if word not in groups and can_group(word, base):
            sides = groups.setdefault(base, ([base], []))
            opposites = sides[base in sides[0]]
            if _BINARY_ATTRIBUTE in adjectives[base] or all(map(_NEGATIVE_PREFIX.match, opposites)):
                opposites.append(word)
                groups[word] = sides
    return [groups[word] for word in adjectives if word in groups and groups[word][0][0] == word]


def _group_synonyms(
    scale: dict[str, ScalePosition],
    attributes: AttributesByWord,
    can_group: PairPredicate,
    are_contrasted: PairPredicate,
) -> list[list[str]]:
    """Partition the words of `scale` into sets of near synonyms, those with a pole's synset first."""

    def is_synonym(word: str, first: str) -> bool:
        is_degree = scale[first].synset == scale[word].pole and _GRADED_ATTRIBUTES & {*attributes[word]} & {
            *attributes[first]
        }
        return scale[word].synset == scale[first].synset or bool(is_degree)

    synonym_sets: list[list[str]] = []
    for word in sorted(scale, key=lambda word: scale[word].synset != scale[word].pole):
        for words in synonym_sets:
            if is_synonym(word, words[0]) and all(
                can_group(word, member) and not are_contrasted(word, member) for member in words
            ):
                words.append(word)
                break
        else:
            synonym_sets.append([word])
    return synonym_sets


def _are_opposed(sides: list[list[str]], scale: dict[str, ScalePosition], attributes: AttributesByWord) -> bool:
    """Return whether `sides` share an attribute and one names its pole, or, lacking attributes, both do."""
    are_heads = [any(scale[word].is_head for word in side) for side in sides]
    first_attributes, second_attributes = ({name for word in side for name in attributes[word]} for side in sides)
    return (
        any(are_heads) and not first_attributes.isdisjoint(second_attributes)
        if first_attributes and second_attributes
        else all(are_heads)
    )


def _filter_supported_senses(
    scale: dict[str, ScalePosition], attributes: AttributesByWord, are_similar: PairPredicate
) -> dict[str, ScalePosition]:
    frequent_senses = {word: sense for word, sense in scale.items() if sense.frequency >= _MIN_SENSE_FREQUENCY}
    counts = Counter(name for word in frequent_senses for name in attributes[word])
    shared = {name for name, count in counts.items() if count == max(counts.values())}

    def is_supported(word: str, position: ScalePosition) -> bool:
        if attributes[word] and shared:
            return not shared.isdisjoint(attributes[word])
        if position.is_head and any(
            other_position.is_head and other_position.pole != position.pole
            for other_position in frequent_senses.values()
        ):
            return True
        return word in frequent_senses and (
            position.is_head or any(are_similar(word, other) for other in frequent_senses if other != word)
        )

    return {word: sense for word, sense in scale.items() if is_supported(word, sense)}


def _score_scale(scale: dict[str, ScalePosition]) -> float:
    """Return the priority of `scale`: a pair of antonyms counts most, and then the frequent senses."""
    weights = sorted((position.frequency / 100 * (1 + position.is_head) for position in scale.values()), reverse=True)
    return sum(weights[:3]) + 2 * len({position.pole for position in scale.values() if position.is_head})


def _iter_negated_pairs(adjectives: Collection[str]) -> Iterator[tuple[str, str]]:
    """Yield each negated adjective with its base, which WordNet may not list: *non-classic* and *classic*."""
    for word in adjectives:
        if (prefix := _NEGATIVE_PREFIX.match(word)) and (base := word[prefix.end() :]) in adjectives:
            yield word, base

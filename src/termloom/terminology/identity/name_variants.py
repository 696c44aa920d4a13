"""Variants of a disease's name that texts use without ever equating them with it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from termloom.nlp.abbreviations import is_acronym
from termloom.terminology.drafts import ConceptLabel, DefinitionDraft
from termloom.terminology.hierarchy.backbone import FINDING
from termloom.terminology.hierarchy.name_parsing import DISEASE
from termloom.terminology.hierarchy.name_profiles import build_name_profile
from termloom.terminology.identity.name_comparison import GENERIC_HEADS, compare_names, is_spelled_by, is_typo
from termloom.terminology.identity.name_statistics import NameStatistics

_BARE_POSSESSIVE_PATTERN = re.compile(r"[A-Z][a-z]{3,}s [a-z]+")
_ACCENTABLE_PATTERN = re.compile(r"\B[aceou]")
_EPONYM_PATTERN = re.compile(r"([A-Z][a-z]{3,})(?:'s?)? ((?!syndrome |disease )[a-z -]+)")
_MAX_NAMESAKE_COUNT = 4


def iter_spelling_variants(statistics: NameStatistics) -> Iterator[tuple[ConceptLabel, ConceptLabel]]:
    """Yield the pairs of eponyms in `statistics` of which one lost an apostrophe or an accented letter."""
    by_skeleton: dict[str, ConceptLabel] = {}
    for key, label in sorted(statistics.labels.items()):
        if " " not in key or label.text.islower() or key.isupper():
            continue
        if _BARE_POSSESSIVE_PATTERN.fullmatch(label.text) and (other := statistics.labels.get(key.replace("s ", " "))):
            yield other, label
        first = by_skeleton.setdefault(_ACCENTABLE_PATTERN.sub("", key), label)
        if first is not label and compare_names(first.text, label.text) == "spelling":
            yield first, label


def iter_typo_variants(labels: Mapping[str, ConceptLabel]) -> Iterator[tuple[ConceptLabel, ConceptLabel]]:
    """Yield each of `labels`, which are by key, with any other that is a typo for it."""
    # A typo keeps the first letter, the last two and one half of the name, and loses at most one letter.
    keys, blocks = sorted(labels), defaultdict[tuple[str, str, int], list[str]](list)
    for key in keys:
        for block in _list_half_blocks(key, len(key)):
            blocks[block].append(key)
    for other_key in keys:
        length = len(other_key)
        for block in (*_list_half_blocks(other_key, length), *_list_half_blocks(other_key, length - 1)):
            for key in blocks.get(block, ()):
                if key is not other_key and is_typo(key, other_key):
                    yield labels[other_key], labels[key]


def _list_half_blocks(key: str, length: int) -> tuple[tuple[str, str, int], ...]:
    """Return the start, the end and `length` of each typo of that `length` that leaves one half of `key` as it is."""
    return (key[: length // 2], key[-2:], length), (key[:1], key[length // 2 + 1 - length :], length)


def iter_topic_variants(statistics: NameStatistics) -> Iterator[tuple[ConceptLabel, ConceptLabel]]:
    """Yield each topic in `statistics` with a shorter form of its name that its own article defines."""
    for key, documents in statistics.topic_documents.items():
        for document in documents if " " in key else ():
            for definition in document.definitions:
                label = statistics.labels.get(definition.term.key)
                if label and (_is_missing_generic_head(definition, key) or _has_abbreviated_part(label, key)):
                    yield statistics.labels[key], label


def _is_missing_generic_head(definition: DefinitionDraft, topic_key: str) -> bool:
    """Return whether `definition` calls a disease what is none without the head of `topic_key`: *sick sinus*."""
    stem, _, head = topic_key.rpartition(" ")
    return (
        head in GENERIC_HEADS
        and stem == definition.term.key
        and not definition.is_incidental
        and any(genus.classes[:1] == ("Disease",) for genus in definition.genera)
        and build_name_profile(definition.term.text).class_parent not in (DISEASE, FINDING, "organism")
    )


def _has_abbreviated_part(label: ConceptLabel, topic_key: str) -> bool:
    """Return whether `label` is `topic_key` with an abbreviation for its first words: *CPT I deficiency*."""
    abbreviation, _, rest = label.text.partition(" ")
    if not (rest and is_acronym(abbreviation) and len(abbreviation) > 2):
        return False
    long_form = topic_key.removesuffix(f" {label.key.partition(' ')[2]}")
    initials = iter(abbreviation.lower())
    has_all_initials = all(word[0] in initials for word in long_form.split() if len(word) > 5)
    return long_form != topic_key and " " in long_form and has_all_initials and is_spelled_by(long_form, abbreviation)


def iter_namesakes(statistics: NameStatistics) -> Iterator[tuple[str, str]]:
    """Yield the keys of each described *X disease* in `statistics` with those of the other names that start with X."""
    groups = defaultdict[str, list[tuple[str, bool]]](list)
    for key, label in sorted(statistics.labels.items()):
        if (match := _EPONYM_PATTERN.fullmatch(label.text)) and statistics.has_own_description(key):
            groups[match[1]].append((key, match[2] in GENERIC_HEADS))
    for names in (names for names in groups.values() if len(names) <= _MAX_NAMESAKE_COUNT):
        yield from ((key, other) for key, is_bare in names for other, is_other_bare in names if is_bare > is_other_bare)

"""Matching of the articles' names with the seed's. A match without a doubt attaches; any other waits for review."""

from collections.abc import Set

from msgspec import Struct
from msgspec.structs import replace

from termloom.lexicon.table import load_lexicon
from termloom.nlp.abbreviations import is_acronym
from termloom.nlp.normalization import normalize_label
from termloom.terminology.identity.concepts import ConceptIndex, LinkedConcept
from termloom.terminology.identity.semantic_groups import get_semantic_groups, get_term_groups, is_plausible_genus
from termloom.terminology.seed.vocabulary import Seed, get_distinctive_words

_MAX_ALTERNATIVES = 3
"""A name that more seed concepts share is too ambiguous to propose any of them."""
_COMMON_WORD_ZIPF = 3.5
_MAX_CODE_LENGTH = 2
_NEOPLASM_WORDS, _MALIGNANCY_WORDS = {"tumor", "neoplasm"}, {"cancer", "carcinoma", "malignant"}

_AMBIGUOUS_DOUBT = "several seed concepts have this name"
_ACRONYM_DOUBT = "only an abbreviation matches"
_INEXACT_DOUBT = "the seed has this name as a broader, narrower or related synonym"
_CLASS_DOUBT = "the articles define it as another kind of thing"
_POLYSEME_DOUBT = "the word has several senses"
_OTHER_NAME_DOUBT = "only another name of the term matches"
_NARROWER_DOUBT = "the seed lists this name as a synonym, but it may be narrower"
_BENIGN_DOUBT = "the seed lists this name as a synonym of a cancer, but a tumor may be benign"
_SEPARATE_DOUBT = "the seed lists this name as a synonym, but the articles treat the two as separate terms"
_VARIANT_DOUBT = "the names differ in word order or in a word such as 'disease'"


class SeedMatch(Struct, frozen=True, gc=False):
    """A match of the name `key` with the concept `seed_id`. It is sure unless it has a `doubt`."""

    seed_id: str
    key: str
    doubt: str = ""
    confidence: float = 1.0


def match_name(seed: Seed, key: str, groups: Set[str] = frozenset()) -> list[SeedMatch]:
    """Return the matches in `seed` of the name `key`, which the articles use for things in the semantic `groups`.

    A sure match is the only one. A label takes precedence over a synonym, and an exact synonym over any other.
    """
    if not (entries := seed.find_by_name(key)):
        return []
    kind = next(kind for kind in ("label", "synonym", "inexact") if any(kind == other for _, other in entries))
    ids = [id for id, other in entries if other == kind]
    if len(ids) > 1:
        return [SeedMatch(id, key, _AMBIGUOUS_DOUBT, 1 / len(ids)) for id in ids] * (len(ids) <= _MAX_ALTERNATIVES)
    if kind == "inexact":
        return [SeedMatch(ids[0], key, _INEXACT_DOUBT, 0.5)]
    if kind == "synonym":
        words, label_words = map(get_distinctive_words, (key, normalize_label(seed[ids[0]].source.label)))
        if key.isupper() or all(len(word) <= _MAX_CODE_LENGTH for word in words):
            return [SeedMatch(ids[0], key, _ACRONYM_DOUBT, 0.5)]
        if words > label_words > set():
            return [SeedMatch(ids[0], key, _NARROWER_DOUBT, 0.6)]
        if words & _NEOPLASM_WORDS and label_words & _MALIGNANCY_WORDS and not words & _MALIGNANCY_WORDS:
            return [SeedMatch(ids[0], key, _BENIGN_DOUBT, 0.5)]
    lexicon = load_lexicon()
    is_polyseme = " " not in key and lexicon.senses(key) > 1
    if (is_polyseme or kind != "label") and not _is_compatible(seed, ids[0], groups):
        return [SeedMatch(ids[0], key, _CLASS_DOUBT, 0.3)]
    if is_polyseme and kind != "label" and not groups and lexicon.zipf(key) > _COMMON_WORD_ZIPF:
        return [SeedMatch(ids[0], key, _POLYSEME_DOUBT, 0.5)]
    return [SeedMatch(ids[0], key)]


def match_concept(seed: Seed, concept: LinkedConcept, index: ConceptIndex) -> list[SeedMatch]:
    """Return the matches in `seed` of `concept`, which is in `index`, best first. Only the first can be sure."""
    matches = _match_names(seed, concept)
    if matches and not matches[0].doubt and (doubt := _find_article_doubt(seed, concept, matches[0].seed_id, index)):
        return [replace(matches[0], doubt=doubt, confidence=0.6)]
    return matches


def _find_article_doubt(seed: Seed, concept: LinkedConcept, seed_id: str, index: ConceptIndex) -> str:
    """Return why the articles suggest that `concept` is not the concept `seed_id`, or "".

    Vocabularies often list a subtype among the exact synonyms of a concept.
    """
    label_key = normalize_label(seed[seed_id].source.label)
    if label_key in concept.get_name_keys() or get_distinctive_words(label_key) == get_distinctive_words(concept.key):
        return ""
    genera = (genus for _, definition in concept.definitions for genus in definition.genera)
    if any(label_key in genus.names and genus.narrowed for genus in genera):
        return _NARROWER_DOUBT
    others = (index.by_name.get(normalize_label(name)) for name in seed[seed_id].exact_names if not is_acronym(name))
    is_separate = concept.definitions and any(other and other is not concept and other.definitions for other in others)
    return _SEPARATE_DOUBT if is_separate else ""


def _match_names(seed: Seed, concept: LinkedConcept) -> list[SeedMatch]:
    groups = set(concept.semantic_groups)
    own_keys = dict.fromkeys((concept.label.key, concept.key))
    own_matches = [match for key in own_keys for match in match_name(seed, key, groups)]
    if certain_matches := [match for match in own_matches if not match.doubt]:
        return certain_matches[:1]
    other_matches = [
        (match, kind)
        for key, (_, kind) in concept.labels.items()
        if kind in ("synonym", "lay") and key not in own_keys
        for match in match_name(seed, key, groups)
        if not match.doubt
    ]
    synonym_matches = [match for match, kind in other_matches if kind == "synonym"]
    variant_ids = seed.find_by_variant(concept.label.key)
    if _are_synonyms_conclusive(synonym_matches, {*variant_ids, *(match.seed_id for match in own_matches)}):
        return synonym_matches[:1]
    matches = own_matches + [replace(match, doubt=_OTHER_NAME_DOUBT, confidence=0.7) for match, _ in other_matches]
    groups = groups or get_term_groups(concept.label.key)
    is_specific = " " in concept.label.key or bool(concept.semantic_groups)  # *Coronary* is no *coronary disease*.
    if not matches and is_specific and len(variant_ids) == 1 and _is_compatible(seed, variant_ids[0], groups):
        matches = [SeedMatch(variant_ids[0], concept.label.key, _VARIANT_DOUBT, 0.7)]
    return list({match.seed_id: match for match in reversed(matches)}.values())[::-1]


def _are_synonyms_conclusive(matches: list[SeedMatch], likely_ids: Set[str]) -> bool:
    """Return whether the `matches` of a term's synonyms agree, and have support from each other or `likely_ids`."""
    ids = {match.seed_id for match in matches}
    return len(ids) == 1 and (len(matches) > 1 or ids <= likely_ids)


def _is_compatible(seed: Seed, seed_id: str, groups: Set[str]) -> bool:
    return is_plausible_genus(get_semantic_groups(seed[seed_id].classes), groups)

"""Discovery of names that denote one concept although no sentence says *also called*.

The synonym table and the form of two names can each prove that they are one. Any other signal is too weak alone: it
merges two names if they are also near variants, and otherwise it only proposes a merge.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from functools import cache
from itertools import chain, combinations
from math import sqrt

from msgspec import Struct

from termloom.lexicon.synonyms import load_synonym_table
from termloom.lexicon.table import load_lexicon
from termloom.nlp.abbreviations import is_acronym
from termloom.nlp.normalization import normalize_words
from termloom.nlp.stems import stem_words
from termloom.terminology.analysis_cache import cache_analysis
from termloom.terminology.drafts import ConceptLabel, DocumentDraft, build_label
from termloom.terminology.facts.name_forms import is_concept_name
from termloom.terminology.identity import name_comparison, name_variants
from termloom.terminology.identity.display import to_display_form
from termloom.terminology.identity.name_comparison import compare_names, get_form_key, get_specific_words
from termloom.terminology.identity.name_statistics import NameStatistics
from termloom.terminology.identity.semantic_groups import get_semantic_groups, get_term_classes

TABLE_REASON = "the synonym table lists both"
FORM_REASON = "the names differ only in form"
NAMING_REASON = "a sentence gives one as a name of the other"
GLOSS_REASON = "a sentence glosses one with the other"
LEAD_REASON = "an article on one opens by defining the other"
ABBREVIATION_REASON = "they have the same abbreviation"
SIMILAR_NAME_REASON = "the names are similar"
EPONYM_REASON = "they are named after one person"
MEANING_REASON = "their words mean the same"
AGREEMENT_REASON = "their descriptions agree"

_MIN_FACT_SENTENCE_COUNT = 3
_MIN_NAMING_SENTENCE_COUNT = 3
_MAX_BLOCK_SIZE = 6
"""A key that more names share is no evidence, and comparing them all would take quadratic time."""
_MAX_LEAD_OFFSET = 20
_MAX_TOPICAL_ZIPF = 4.4
_MIN_AGREEMENT = 0.15
_MIN_EPONYM_AGREEMENT = {"infix": 0.25, "restriction": 0.45}
"""The agreement from which *X disease* is *X* with a description, by the relation of the two names."""


class Equivalence(Struct, frozen=True):
    """Two names that are one concept if `is_certain`, and else may be, for the `reasons`.

    `sentence`, in the document with the id `document`, is the evidence if there is any.
    """

    term: ConceptLabel
    other: ConceptLabel
    reasons: tuple[str, ...]
    is_certain: bool = True
    document: str = ""
    sentence: str = ""


class _Signal(Struct, frozen=True):
    """A `reason` to equate the names `key` and `other_key`, from `sentence` in the document with the id `document`."""

    key: str
    other_key: str
    reason: str
    document: str = ""
    sentence: str = ""


def find_equivalences(statistics: NameStatistics, inexact_names: Set[tuple[str, str]]) -> list[Equivalence]:
    """Return the equivalences among the names in `statistics`, those of table and form first.

    `inexact_names` has the (term key, label key) pairs of the lay names that are no synonyms.
    """
    equivalences = list(_iter_formal_equivalences(statistics, inexact_names))
    variants = chain(name_variants.iter_spelling_variants(statistics), name_variants.iter_topic_variants(statistics))
    equivalences += (Equivalence(*pair, (FORM_REASON,)) for pair in dict.fromkeys(variants))
    signals: dict[tuple[str, str], list[_Signal]] = defaultdict(list)
    for signal in chain(
        _iter_sentence_signals(statistics, inexact_names),
        _iter_lead_signals(statistics),
        _iter_name_signals(statistics),
        (_Signal(*pair, EPONYM_REASON) for pair in name_variants.iter_namesakes(statistics)),
    ):
        if signal.key != signal.other_key and not (signal.key.isupper() or signal.other_key.isupper()):
            signals[min(signal.key, signal.other_key), max(signal.key, signal.other_key)].append(signal)
    return equivalences + [item for pair in sorted(signals) if (item := _derive_equivalence(signals[pair], statistics))]


def _iter_formal_equivalences(statistics: NameStatistics, inexact_names: Set[tuple[str, str]]) -> Iterator[Equivalence]:
    table, labels = load_synonym_table(), statistics.labels.copy()
    for key, namings in statistics.namings.items():
        for _, name in namings:
            if name.label.key in table and (key, name.label.key) not in inexact_names:
                labels.setdefault(name.label.key, name.label)
    for key, usage in statistics.usage.items():
        is_frequent = usage.sentence_count >= _MIN_FACT_SENTENCE_COUNT and is_concept_name(key)
        if key not in labels and (is_frequent or key in table):
            labels[key] = build_label(usage.text)
    for key in table.keys() & statistics.glosses.keys() - labels.keys():
        definition = statistics.glosses[key][0][1]
        labels[key] = build_label(to_display_form(definition.text, definition.quote)[0])
    first_labels: dict[tuple[str, str], ConceptLabel] = {}
    for key in sorted(labels):
        label = labels[key]
        for reason, shared_key in ((TABLE_REASON, table.get(key)), (FORM_REASON, get_form_key(label))):
            if (
                shared_key
                and label.key == key
                and (first := first_labels.setdefault((reason, shared_key), label)) != label
            ):
                yield Equivalence(first, label, (reason,))
    yield from (Equivalence(*pair, (FORM_REASON,)) for pair in dict.fromkeys(name_variants.iter_typo_variants(labels)))
    for key in sorted(key for key, label in statistics.labels.items() if _has_abbreviation(label, statistics)):
        form_keys = map(get_form_key, _iter_expanded_labels(statistics.labels[key], statistics))
        matches = {match for form_key in form_keys if (match := first_labels.get((FORM_REASON, form_key)))}
        if len(matches) == 1:
            yield Equivalence(matches.pop(), statistics.labels[key], (FORM_REASON,))


def _has_abbreviation(label: ConceptLabel, statistics: NameStatistics) -> bool:
    return not statistics.expansions.keys().isdisjoint(label.text.split())


def _iter_expanded_labels(label: ConceptLabel, statistics: NameStatistics) -> Iterator[ConceptLabel]:
    """Yield `label` with each long form in place of an abbreviation in it, as for *CPT II deficiency*."""
    words = label.text.split()
    for index, word in enumerate(words if len(words) > 1 else ()):
        for key in statistics.expansions.get(word, ()) if is_acronym(word) else ():
            yield build_label(" ".join((*words[:index], statistics.labels[key].text, *words[index + 1 :])))


def _iter_sentence_signals(statistics: NameStatistics, inexact_names: Set[tuple[str, str]]) -> Iterator[_Signal]:
    for key, namings in statistics.namings.items():
        for document, name in namings:
            if name.label.key in statistics.labels:
                reason = GLOSS_REASON if (key, name.label.key) in inexact_names else NAMING_REASON
                yield _Signal(key, name.label.key, reason, document.id, name.quote.text)
    for key, glosses in statistics.glosses.items():
        for document, definition in glosses if key in statistics.labels else ():
            yield _Signal(definition.term.key, key, GLOSS_REASON, document.id, definition.quote.text)


def _iter_lead_signals(statistics: NameStatistics) -> Iterator[_Signal]:
    """Yield each topic with the term that its document's first sentence defines instead."""
    for key, documents in statistics.topic_documents.items():
        for document in documents:
            definitions = [item for item in document.definitions if not item.doubt and not item.is_incidental]
            if definitions and all(item.term.key != key for item in definitions):
                lead = min(definitions, key=lambda item: item.quote.start)
                is_first = lead.quote.start <= _MAX_LEAD_OFFSET + len(document.title)
                if is_first and not lead.is_particular and lead.term.key in statistics.labels:
                    yield _Signal(key, lead.term.key, LEAD_REASON, document.id, lead.quote.text)


def _iter_name_signals(statistics: NameStatistics) -> Iterator[_Signal]:
    """Yield the names with one abbreviation, and the described names that have one meaning or nearly the same words."""
    for keys in statistics.expansions.values():
        yield from (_Signal(*pair, ABBREVIATION_REASON) for pair in _iter_block_pairs(keys))
    blocks: dict[frozenset[str], set[str]] = defaultdict(set)
    keys_by_meaning: dict[frozenset[str], set[str]] = defaultdict(set)
    described = [(key, label) for key, label in statistics.labels.items() if statistics.has_own_description(key)]
    for key, label in described:
        if not key.isupper():
            if " " in key and _are_conditions(label):
                keys_by_meaning[name_comparison.compute_meaning_atoms(key)].add(key)
            words = frozenset(get_specific_words(label.text))
            blocks[words].add(key)
            if len(words) == 1 and " " in key:  # an eponym with a generic head
                blocks[frozenset(f"{word[:2]}*{word[-3:]}" for word in words)].add(key)
            for word in words if len(words) > 1 else ():
                blocks[words - {word} | {word[:4] + "*"}].add(key)
                blocks[words - {word} | {"*" + word[-4:]}].add(key)
    for keys in keys_by_meaning.values():
        yield from (_Signal(*pair, MEANING_REASON) for pair in _iter_block_pairs(keys))
    for keys in blocks.values():
        if len(keys) > 1:
            yield from (_Signal(*pair, SIMILAR_NAME_REASON) for pair in _iter_block_pairs(keys))
    for key, label in described:
        words_in_order = get_specific_words(label.text)
        for start, end in combinations(range(1, len(words_in_order) + 1), 2):
            if end - start <= 2 and (
                keys := blocks.get(frozenset(words_in_order[:start] + words_in_order[end:]), set())
            ):
                yield from (_Signal(key, other_key, SIMILAR_NAME_REASON) for other_key in sorted(keys))


def _iter_block_pairs(keys: Set[str]) -> Iterable[tuple[str, str]]:
    return combinations(sorted(keys), 2) if 1 < len(keys) <= _MAX_BLOCK_SIZE else ()


def _derive_equivalence(signals: list[_Signal], statistics: NameStatistics) -> Equivalence | None:
    """Return what the `signals` for one pair of names amount to, or None if they are no reason even for review."""
    key, other_key = signals[0].key, signals[0].other_key
    term, other = statistics.labels[key], statistics.labels[other_key]
    reasons, relation = dict.fromkeys(signal.reason for signal in signals), compare_names(term.text, other.text)
    stated_reasons = reasons.keys() - {SIMILAR_NAME_REASON, MEANING_REASON, EPONYM_REASON}
    is_namesake = EPONYM_REASON in reasons and relation in _MIN_EPONYM_AGREEMENT and _are_conditions(term, other)
    is_dissimilar = relation in ("restriction", "unrelated") and not is_namesake
    if (
        relation == "conflict"
        or (is_dissimilar and stated_reasons <= {ABBREVIATION_REASON} and MEANING_REASON not in reasons)
        or (is_dissimilar and name_comparison.are_listed_concepts(key, other_key))
        or key in statistics.child_keys.get(other_key, ())
        or other_key in statistics.child_keys.get(key, ())
        or not (_has_same_class(term, other) or NAMING_REASON in reasons or (stated_reasons and not is_dissimilar))
    ):
        return None
    get_agreement = cache(lambda: _compute_agreement(key, other_key, statistics))  # Most pairs never need it.

    def has_agreement() -> bool:
        return get_agreement() >= _MIN_AGREEMENT

    is_plausible = True
    match relation:
        case _ if is_namesake:
            is_certain = LEAD_REASON in reasons or get_agreement() >= _MIN_EPONYM_AGREEMENT[relation]
            is_plausible = has_agreement()
        case "spelling":
            is_certain = True
        case "head":
            is_certain = bool(stated_reasons) or (_are_conditions(term, other) and has_agreement())
            is_plausible = _are_conditions(term, other)
        case "order":
            is_certain = bool(stated_reasons) or ("-" not in term.text + other.text and has_agreement())
            is_plausible = _are_conditions(term, other)
        case "derivation":
            is_certain = bool(stated_reasons) and (" " in key + other_key or stated_reasons != {ABBREVIATION_REASON})
            is_plausible = bool(stated_reasons) or (_are_conditions(term, other) and has_agreement())
        case "infix":
            is_certain = bool(stated_reasons) and has_agreement()
            is_plausible = bool(stated_reasons) or (term.text[0].isupper() and has_agreement())
        case "restriction":
            is_certain, is_plausible = False, NAMING_REASON in reasons or len(stated_reasons) > 1
        case _:
            is_certain = bool(stated_reasons) and _is_confirmed_gloss(signals, statistics)
            is_plausible = NAMING_REASON in reasons or (
                _are_conditions(term, other) and _is_specific(other_key, statistics)
            )
    if not (is_certain or is_plausible):
        return None
    if has_agreement():
        reasons[AGREEMENT_REASON] = None
    is_certain = is_certain and (is_dissimilar or not _are_listed_apart(term, other))
    return Equivalence(term, other, tuple(reasons), is_certain, signals[0].document, signals[0].sentence)


def _is_confirmed_gloss(signals: list[_Signal], statistics: NameStatistics) -> bool:
    """Return whether word parts, a gloss in the other direction, or repetition confirm the gloss in `signals`."""
    key, other_key = signals[0].key, signals[0].other_key
    if name_comparison.is_common_polyseme(key) or not _is_specific(other_key, statistics):
        return False
    if name_comparison.is_literal_translation(key, other_key):
        return True
    naming_sentences = {signal.sentence for signal in signals if signal.reason == NAMING_REASON}
    return len(naming_sentences) >= _MIN_NAMING_SENTENCE_COUNT and other_key not in statistics.topic_documents


def _is_specific(key: str, statistics: NameStatistics) -> bool:
    """Return whether the name `key` is no common word, and neither glosses nor subsumes several terms."""
    glossed_keys = {definition.term.key for _, definition in statistics.glosses.get(key, ())}
    return len(glossed_keys | statistics.child_keys.get(key, set())) <= 2 and not name_comparison.is_common_polyseme(
        key
    )


def _has_same_class(term: ConceptLabel, other: ConceptLabel) -> bool:
    groups, other_groups = (get_semantic_groups(get_term_classes(label.text)[:1]) for label in (term, other))
    return not groups or not other_groups or groups == other_groups


def _are_conditions(*labels: ConceptLabel) -> bool:
    return all(get_semantic_groups(get_term_classes(label.text)[:1]) == {"condition"} for label in labels)


def _are_listed_apart(term: ConceptLabel, other: ConceptLabel) -> bool:
    """Return whether WordNet has both names, and so tells them apart, as *Cushing's disease* and *syndrome*."""
    is_term = load_lexicon().is_term
    return all(is_term(label.text) or is_term(label.key.replace(" ", "'s ", 1)) for label in (term, other))


def _compute_agreement(key: str, other_key: str, statistics: NameStatistics) -> float:
    """Return the cosine similarity of the topical words that describe the names `key` and `other_key`."""
    name_stems = _get_topical_stems(f"{key} {other_key}")
    stems, other_stems = (_collect_topical_stems(item, statistics) - name_stems for item in (key, other_key))
    shared_count = len(stems & other_stems)
    return shared_count / sqrt(len(stems) * len(other_stems)) if shared_count > 1 else 0.0


def _collect_topical_stems(key: str, statistics: NameStatistics) -> set[str]:
    texts = {definition.text for _, definition in statistics.definitions.get(key, ())}
    for document in statistics.topic_documents.get(key, ()):
        texts.update(_iter_described_names(document))
    return set[str]().union(*map(_get_topical_stems, texts))


def _iter_described_names(document: DocumentDraft) -> Iterator[str]:
    """Yield the terms that `document` defines, and the values of the facts about its topic."""
    yield from (definition.term.key for definition in document.definitions)
    for subject in document.facts.subjects:
        yield from subject.value_keys if subject.key == document.facts.topic_key else ()


@cache_analysis
def _get_topical_stems(text: str) -> frozenset[str]:
    zipf = load_lexicon().zipf
    return frozenset(stem_words([word for word in normalize_words(text) if zipf(word) < _MAX_TOPICAL_ZIPF]))

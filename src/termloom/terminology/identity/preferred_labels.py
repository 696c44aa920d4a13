"""Selection of a concept's preferred label, and of the written form of each label."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from termloom.extraction.definitions.records import NameKind, Quote
from termloom.lexicon.synonyms import load_synonym_table
from termloom.lexicon.table import load_lexicon
from termloom.nlp.abbreviations import is_acronym
from termloom.nlp.atoms import load_atom_table
from termloom.terminology.claims.reliability import is_modifier
from termloom.terminology.decisions import LabelKind, LabelPreference
from termloom.terminology.drafts import ConceptLabel, build_label
from termloom.terminology.hierarchy.backbone import FINDING, load_backbone
from termloom.terminology.hierarchy.name_parsing import DISEASE, restore_word_order
from termloom.terminology.hierarchy.name_profiles import build_name_profile
from termloom.terminology.identity.concepts import ConceptIndex, LinkedConcept, SourcedDefinition, SourcedName
from termloom.terminology.identity.display import to_display_form
from termloom.terminology.identity.name_comparison import get_form_key, is_corrupted_name, is_literal_translation
from termloom.terminology.identity.name_statistics import NameStatistics
from termloom.terminology.identity.term_names import is_non_name

_DefinedName = tuple[ConceptLabel, str, bool]
"""A defined name, with the id of its document, and whether the definition is incidental."""
_NamePair = tuple[ConceptLabel, ConceptLabel, NameKind]
"""A term, and another name for it."""

_MIN_ATTESTATION_COUNT = 3
_MIN_LAY_SENTENCE_COUNT = 2
_MAX_USE_RATIO = 2
"""A name is preferred to a shorter one within it only if it is used this many times as often."""
_DESCRIPTIVE_NAME = re.compile(r"(?:problem|difficulty|bleeding|swelling|pain|weakness) (?:in|with) ")
_MIN_LAY_ZIPF = 2.9
_MIN_ZIPF_DIFFERENCE = 0.3
_MAX_PREFERRED_LABEL_WORDS = 4


def build_concept(
    definitions: tuple[SourcedDefinition, ...],
    namings: tuple[SourcedName, ...],
    equated_labels: tuple[ConceptLabel, ...],
    statistics: NameStatistics,
) -> LinkedConcept:
    """Return the concept for a group of synonyms with these `definitions`, `namings` and `equated_labels`.

    `statistics` tells how much each name is used.
    """
    if len(definitions) == 1 and not namings and not equated_labels:
        label = definitions[0][1].term
        return LinkedConcept(label.key, label, definitions=definitions, is_term=True)
    sources = tuple((definition.term, document.id, definition.is_incidental) for document, definition in definitions)
    pairs = tuple((name.term, name.label, name.kind) for _, name in namings)
    keys = {row[0].key for row in (*sources, *pairs)}.union(label.key for label in equated_labels)
    counts = tuple((key, statistics.count_uses(key)) for key in sorted(keys))
    label, alternative_labels = _select_labels(sources, pairs, equated_labels, counts)
    is_term = bool(definitions) or any(kind != "abbreviation" for _, _, kind in pairs)
    labels = dict(alternative_labels)
    for key, (other_label, kind) in alternative_labels.items():
        if kind == "lay" and not _is_exact_lay_name(key, label, namings, statistics):
            labels[key] = other_label, "hidden"
    return LinkedConcept(label.key, label, labels=labels, definitions=definitions, namings=namings, is_term=is_term)


def _is_exact_lay_name(
    key: str, term: ConceptLabel, namings: Sequence[SourcedName], statistics: NameStatistics
) -> bool:
    """Return whether the lay name `key` of `term` can be asserted as its synonym, and not only serve to find it.

    Repetition in `namings` is enough only for a term that is neither listed nor a topic in `statistics`, since texts
    tend to gloss a well-known one by one of its features: *abnormal muscle stiffness* for *spasticity*.
    """
    table = load_synonym_table()
    if table.get(key, key) == table.get(term.key) or is_modifier(key) or (" " in key and load_lexicon().is_term(key)):
        return True
    profile, is_literal = build_name_profile(term.text), is_literal_translation(key, term.key)
    if profile.is_listed or term.key in load_backbone().labels or term.key in statistics.topic_documents:
        return is_literal and not load_atom_table().is_listed_word(term.key)  # *Scoliosis* is not just *curved spine*.
    return (
        is_literal or len({name.quote.text for _, name in namings if name.label.key == key}) >= _MIN_LAY_SENTENCE_COUNT
    )


def _select_labels(
    sources: tuple[_DefinedName, ...],
    pairs: tuple[_NamePair, ...],
    equated_labels: tuple[ConceptLabel, ...],
    use_counts: tuple[tuple[str, int], ...],
) -> tuple[ConceptLabel, dict[str, tuple[ConceptLabel, LabelKind]]]:
    """Return the preferred label and the others.

    A name that only extends another ranks last. The others rank by the uses and full definitions of all their forms,
    then by their own, then by incidental definitions, then by the other names given to them.
    `use_counts` has every name that may be preferred.
    """
    votes = {key: [count, 0, 0] for key, count in use_counts}
    forms: dict[str, list[ConceptLabel]] = defaultdict(list)
    for key, _, is_incidental in {(term.key, id, is_incidental) for term, id, is_incidental in sources}:
        votes[key][is_incidental] += 1
    for term in (row[0] for row in (*sources, *pairs)):
        forms[term.key].append(term)
    for term, label, _ in pairs:
        votes[term.key][2] += 1
        forms[label.key].append(label)
    for label in equated_labels:
        forms.setdefault(label.key, [label])
    corrupted_keys = _find_corrupted_keys(forms, equated_labels) if len(forms) > 1 else set()
    form_keys = {key: get_form_key(forms[key][0]) or key for key in votes} if len(votes) > 1 else {}

    def compute_rank(key: str) -> tuple[object, ...]:
        return (
            key in corrupted_keys,
            key.isupper(),
            any(_is_extension(key, other) for other in votes if votes[other][0] * _MAX_USE_RATIO > votes[key][0]),
            -sum(votes[other][0] for other, form_key in form_keys.items() if form_key == form_keys[key]),
            _DESCRIPTIVE_NAME.match(key) is not None,
            [-count for count in votes[key]],
            any(map(is_acronym, forms[key][0].text.split())),
            len(key),
            key,
        )

    preferred_key = min(votes, key=compute_rank) if len(votes) > 1 else next(iter(votes))
    kinds: dict[str, LabelKind] = {label.key: kind for _, label, kind in reversed(pairs)}
    kinds.update((key, "hidden") for key in corrupted_keys)
    other_keys = sorted(forms.keys() - {preferred_key})
    return _select_best_form(forms[preferred_key]), {
        key: (_select_best_form(forms[key]), kinds.get(key, "synonym")) for key in other_keys
    }


def _is_extension(key: str, other_key: str) -> bool:
    """Return whether the name `key` only adds words to its synonym `other_key`, as *joint dislocation* does."""
    has_code = other_key[-1].isdigit()
    return (key.endswith(f" {other_key}") and not other_key.isupper()) or (has_code and key.startswith(f"{other_key} "))


def _find_corrupted_keys(forms: Mapping[str, list[ConceptLabel]], equated_labels: Sequence[ConceptLabel]) -> set[str]:
    """Return the keys in `forms` of the names that lost a letter, an apostrophe or a head: *Addisons disease*."""
    texts = [label.text for label in equated_labels]
    keys = {label.key for label in equated_labels if is_corrupted_name(label.text, texts)}
    for key, (label, *_) in forms.items():
        is_bare_possessive = label.text[0].isupper() and "s " in key and key.replace("s ", " ", 1) in forms
        if is_bare_possessive or (label.text.endswith("'s") and f"{key} disease" in forms):
            keys.add(key)
    return keys


def replace_inverted_labels(index: ConceptIndex) -> None:
    """Prefer *hereditary keratitis* to *keratitis, hereditary* in `index`, unless another concept has that name.

    Keys and IRIs stay, and the inverted label becomes a synonym. A seed concept keeps its own label.
    """
    for concept in index.concepts:
        old_label = concept.label
        if ", " not in old_label.text or concept.seed_id or concept.sense:
            continue
        name, _, modifiers = old_label.text.partition(", ")
        inverted_text = f"{to_display_form(name, Quote('', 0))[0]}, {modifiers}"
        if (text := restore_word_order(inverted_text)) == inverted_text or is_non_name(text):
            continue
        label = build_label(text, old_label.is_case_certain)
        is_condition = label.key != old_label.key and build_name_profile(label.text).class_parent in (DISEASE, FINDING)
        if is_condition and index.by_name.setdefault(label.key, concept) is concept:
            concept.label = label
            concept.labels.pop(label.key, None)
            concept.add_label(old_label, "synonym")


def apply_label_preference(index: ConceptIndex, preference: LabelPreference) -> None:
    """Give each concept of `index` its best attested name in the register `preference`, if it has one.

    Keys and IRIs stay. A label that another concept has too is never chosen, and a seed concept keeps its own.
    """
    owner_counts = Counter(key for concept in index.concepts if not concept.sense for key in concept.get_name_keys())
    for concept in index.concepts:
        if not concept.labels:
            continue
        counts = Counter(label.key for _, name in concept.namings for label in (name.term, name.label))
        counts.update(definition.term.key for _, definition in concept.definitions)
        candidates = [
            label
            for key, (label, kind) in concept.labels.items()
            if owner_counts[key] == 1
            and _is_in_register(label, kind, concept.label, preference)
            and (counts[key] >= _MIN_ATTESTATION_COUNT or _is_certain_synonym(key, concept.key))
        ]
        if candidates and not concept.seed_id:
            old_label = concept.label
            concept.label = min(candidates, key=lambda label: (-counts[label.key], len(label.key), label.key))
            del concept.labels[concept.label.key]
            concept.add_label(old_label, "lay" if preference == "technical" else "synonym")
            index.by_name.setdefault(concept.label.key, concept)


def _is_certain_synonym(key: str, other_key: str) -> bool:
    table = load_synonym_table()
    return table.get(key, key) == table.get(other_key, other_key) or is_literal_translation(key, other_key)


def _is_in_register(label: ConceptLabel, kind: LabelKind, current: ConceptLabel, preference: LabelPreference) -> bool:
    """Return whether `label`, of this `kind`, is clearly more in the register `preference` than `current` is."""
    if kind in ("abbreviation", "hidden") or not label.text.islower():
        return False
    familiarity, current_familiarity = _compute_familiarity(label), _compute_familiarity(current)
    if preference == "lay":
        is_plain = familiarity >= max(_MIN_LAY_ZIPF, current_familiarity + _MIN_ZIPF_DIFFERENCE)
        return is_plain and label.key.count(" ") < _MAX_PREFERRED_LABEL_WORDS
    is_current_plain = current_familiarity >= max(_MIN_LAY_ZIPF, familiarity + _MIN_ZIPF_DIFFERENCE)
    return (
        is_current_plain and kind != "lay" and current.text.islower() and label.key.count(" ") <= current.key.count(" ")
    )


def _compute_familiarity(label: ConceptLabel) -> float:
    """Return the Zipf frequency of the rarest word of `label`."""
    return min((load_lexicon().zipf(word) for word in label.key.split() if word.isalpha()), default=0.0)


def _select_best_form(forms: list[ConceptLabel]) -> ConceptLabel:
    """Return the best of `forms`: singular, with mid-sentence capitalization, and most frequent."""
    if forms.count(forms[0]) == len(forms):
        return forms[0]
    counts = Counter(form.text for form in forms)
    return min(
        dict.fromkeys(forms),
        key=lambda form: (_is_plural(form), not form.is_case_certain, -counts[form.text], form.text),
    )


def _is_plural(form: ConceptLabel) -> bool:
    return form.text[-1:].casefold() != form.key[-1:].casefold()

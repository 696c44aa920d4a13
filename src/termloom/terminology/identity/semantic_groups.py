"""Disjoint groups of semantic classes, used to separate word senses and to detect false parents."""

from collections.abc import Iterable, Set

from termloom.lexicon.table import load_lexicon
from termloom.nlp.normalization import normalize_label
from termloom.terminology.analysis_cache import cache_analysis

_GROUP_BY_CLASS = {
    name: group
    for group, names in {
        "condition": "Condition Disease Symptom Injury Lesion State",
        "process": "Process Event Occurrence",
        "procedure": "Activity Procedure",
        "body": "Anatomy BodyPart Cell Gene",
        "substance": "Substance BodySubstance Chemical Protein Drug Food",
        "organism": "Organism Animal Plant Microorganism",
        "person": "Person Organization",
        "artifact": "Artifact Device Object",
        "place": "Place",
        "idea": "Abstraction Idea Time Quantity Attribute Mental Information Field Asset Energy",
    }.items()
    for name in names.split()
}
_COMPATIBLE_GROUPS = (
    {"condition", "process"},
    {"process", "procedure"},
    {"process", "idea"},
    {"body", "substance"},
    {"lesion", "condition"},
    {"lesion", "body"},
)
_FIGURATIVE_GENUS_GROUPS = {
    "body": {"artifact", "place", "idea"},
    "substance": {"artifact", "person"},
    "organism": {"substance", "body"},
    "procedure": {"idea"},
    "condition": {"idea"},
    "artifact": {"body", "substance"},
}


def get_semantic_group(class_name: str) -> str:
    """Return the group of the semantic class `class_name`, or `open` if it has none."""
    return _GROUP_BY_CLASS.get(class_name, "open")


@cache_analysis
def get_term_classes(term: str) -> tuple[str, ...]:
    """Return the lexicon's semantic classes for the noun `term`."""
    return load_lexicon().classes(normalize_label(term), "noun")


def get_semantic_groups(classes: Iterable[str]) -> set[str]:
    """Return the groups of `classes`, without `open`."""
    return {get_semantic_group(class_name) for class_name in classes} - {"open"}


def get_term_groups(term: str) -> set[str]:
    """Return the groups of the first three semantic classes of `term`."""
    return get_semantic_groups(get_term_classes(term)[:3])


def are_groups_compatible(groups: Set[str], other_groups: Set[str]) -> bool:
    """Return whether `groups` and `other_groups` could describe one concept, as a disease and a process can."""
    return bool(groups & other_groups) or any(
        groups & compatible and other_groups & compatible for compatible in _COMPATIBLE_GROUPS
    )


def is_plausible_genus(term_groups: Set[str], genus_groups: Set[str]) -> bool:
    """Return whether a term in `term_groups` could have a genus in `genus_groups`.

    That holds if the groups are compatible, if either set is empty, or if the genus is a usual metaphor.
    """
    if not term_groups or not genus_groups or are_groups_compatible(term_groups, genus_groups):
        return True
    return any(
        group in term_groups and genus_groups & figurative_groups
        for group, figurative_groups in _FIGURATIVE_GENUS_GROUPS.items()
    )

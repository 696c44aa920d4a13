"""The logistic model of whether a concept is no term of its root. `training/terminology/fit_terms.py` fits it.

Such a concept is a garbled or cut name, a verb phrase, a description, or a word whose root is a wrong guess.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from math import log
from pathlib import Path

from termloom.lexicon.synonyms import load_synonym_table
from termloom.lexicon.table import load_lexicon
from termloom.terminology.analysis_cache import cache_analysis
from termloom.terminology.claims.reliability import is_modifier
from termloom.terminology.drafts import ConceptLabel
from termloom.terminology.facts.usage import NameUsage
from termloom.terminology.hierarchy.backbone import FINDING, load_backbone
from termloom.terminology.hierarchy.evidence import StatedLink
from termloom.terminology.hierarchy.facets import load_facets
from termloom.terminology.hierarchy.name_features import iter_name_features
from termloom.terminology.hierarchy.name_parsing import parse_name
from termloom.terminology.hierarchy.nodes import HierarchyNode
from termloom.terminology.hierarchy.noun_classes import load_noun_table
from termloom.terminology.hierarchy.term_features import TermFeatureExtractor
from termloom.terminology.hierarchy.word_classes import get_noun_class, is_entity_class
from termloom.terminology.linear_model import sum_weights

WEIGHTS_PATH = Path(__file__).parent / "data/term_weights.json"
TERM_DOUBT = "the name may be no term, or nothing shows what kind of thing it is"
MAX_ERROR_PROBABILITY = 0.2
"""The probability of being no term of its root above which a concept is not published."""
MAX_DEFINED_ERROR_PROBABILITY = 0.3
"""The same for a concept with a full definition, whose omission loses more."""

_MIN_FINDING_COUNT, _MIN_FINDING_FRACTION = 500, 0.3
_MIN_ESTABLISHED_USE_COUNT = 12
_GENE_NAME = re.compile(r"[A-Z][A-Zorf\d-]+ gene")


def find_doubtful_terms(
    nodes: Mapping[str, HierarchyNode], links: Sequence[StatedLink], usage: Mapping[str, NameUsage], kept_ids: Set[str]
) -> set[str]:
    """Return the ids of those `nodes`, apart from `kept_ids`, that are too doubtful to publish.

    `nodes` are by concept id and have their roots. `links` are all the stated links, and `usage` describes the names
    that facts use.
    """
    corpus_score = _score_corpus(nodes.values())
    extractor, doubtful_ids = TermFeatureExtractor(nodes, links, usage), set()
    for node in iter_scored_nodes(nodes, usage):
        concept = node.concept
        is_defined = any(definition.is_direct for _, definition in concept.definitions)
        limit = MAX_DEFINED_ERROR_PROBABILITY if is_defined else MAX_ERROR_PROBABILITY
        score = score_name(concept.label.text) + sum_weights(WEIGHTS_PATH, extractor.iter_features(node))
        if score + corpus_score > log(limit / (1 - limit)) and concept.id not in kept_ids:
            doubtful_ids.add(concept.id)
    return doubtful_ids


def _score_corpus(nodes: Collection[HierarchyNode]) -> float:
    """Return the log odds, at most 0, for how unlike the model's training corpus that of `nodes` is.

    In a small corpus, or one of another field, a real term is often unknown, used once and without kinds.
    """
    roots = [node.root for node in nodes if not node.class_key]
    count = roots.count(FINDING) or 1
    return 3 * log(min(count / _MIN_FINDING_COUNT, count / (len(roots) or 1) / _MIN_FINDING_FRACTION, 1))


def iter_scored_nodes(nodes: Mapping[str, HierarchyNode], usage: Mapping[str, NameUsage]) -> Iterator[HierarchyNode]:
    """Yield those `nodes` that the model judges: all whose name, definitions and `usage` leave room for doubt.

    A glossary entry or a confident *X is a Y* is enough, so that terms of other fields are not judged as medical ones.
    """
    for node in nodes.values():
        concept = node.concept
        uses = [usage[key] for key in concept.get_name_keys() if key in usage]
        if not (
            node.class_key
            or any(use.is_topic or use.sentence_count >= _MIN_ESTABLISHED_USE_COUNT for use in uses)
            or any(item.is_glossary_entry or item.is_confident_classification for _, item in concept.definitions)
            or _has_known_name(node)
        ):
            yield node


def _has_known_name(node: HierarchyNode) -> bool:
    """Return whether `node` has a gene's name, or one that a shipped table lists as a kind of thing."""
    label = node.concept.label
    return "(" not in label.text and (bool(node.listed_profile) or is_known_name(label, node.root == FINDING))


@cache_analysis
def is_known_name(label: ConceptLabel, is_finding: bool) -> bool:
    """Return whether `label` is a gene's name or a listed one. With `is_finding`, a regular subtype counts too."""
    lexicon = load_lexicon()
    if label.key in load_synonym_table() or _GENE_NAME.fullmatch(label.text):
        return True
    if " " in label.key:
        return lexicon.is_term(label.key) or (is_finding and _is_regular_subtype(label.text))
    return lexicon.senses(label.key) == 1 and not is_modifier(label.key) and is_entity_class(get_noun_class(label.key))


def _is_regular_subtype(text: str) -> bool:
    """Return whether the name `text` of a finding only adds facets to a listed one: *congenital hydrocephalus*."""
    name = parse_name(text)
    has_listed_head = name.head in load_noun_table().heads or name.head in load_backbone().labels
    is_qualified = bool(name.modifiers) and not name.tail
    return is_qualified and has_listed_head and all(unit in load_facets().indicators for unit in name.modifiers)


@cache_analysis
def score_name(label: str) -> float:
    """Return the log odds that the features of the name `label` contribute."""
    return sum_weights(WEIGHTS_PATH, iter_name_features(label))

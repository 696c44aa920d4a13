"""Analyses of names that linking is about to need, made while the main process of a build waits for its workers."""

from collections.abc import Sequence

from termloom.terminology.analysis_cache import AnalysisCache
from termloom.terminology.drafts import ConceptLabel, DefinitionDraft, DocumentDraft, NameDraft, build_label
from termloom.terminology.facts import name_forms
from termloom.terminology.facts.drafts import NameUse
from termloom.terminology.facts.name_plans import MIN_TERM_SENTENCE_COUNT
from termloom.terminology.facts.usage import NameUsageCache
from termloom.terminology.hierarchy.backbone import FINDING
from termloom.terminology.hierarchy.name_profiles import build_name_profile
from termloom.terminology.hierarchy.term_model import is_known_name, score_name
from termloom.terminology.identity import name_comparison, term_names
from termloom.terminology.identity.name_statistics import get_gloss_key
from termloom.terminology.identity.semantic_groups import get_term_classes

_MAX_ANALYZED_DOCUMENT_COUNT = 10_000
"""With more documents the `AnalysisCache` is full, so further analyses would be discarded."""


class LinkPreparer:
    """Filler of the caches `name_usage` and `analyses`. Linking computes what they lack, so they affect only speed."""

    def __init__(self, name_usage: NameUsageCache) -> None:
        self.analyses, self._name_usage = AnalysisCache(), name_usage
        self._document_count = 0

    def add_drafts(self, drafts: Sequence[DocumentDraft]) -> None:
        """Count and analyze the names in `drafts`."""
        uses = [item for draft in drafts for item in self._name_usage.add_document(draft)]
        self._document_count += len(drafts)
        if self._document_count > _MAX_ANALYZED_DOCUMENT_COUNT:
            return
        with self.analyses.set_active():
            for definition in (definition for draft in drafts for definition in draft.definitions):
                _analyze_definition(definition)
            for name in (name for draft in drafts for name in draft.names):
                _analyze_naming(name)
            for use, sentence_count in uses:
                _analyze_use(use, sentence_count)


def _analyze_use(use: NameUse, sentence_count: int) -> None:
    """Analyze the name of `use`: in full if it is the term of a fact, or its `sentence_count` now makes it a term."""
    if not use.is_subject and " " in use.key and not name_forms.is_listed_noun(use.key):
        name_forms.list_head_keys(use.key, use.head)
    is_frequent = sentence_count - len(use.sentences) < MIN_TERM_SENTENCE_COUNT <= sentence_count
    if (use.is_subject or is_frequent) and name_forms.is_concept_name(use.key):
        name_forms.starts_with_attribute(use.key)
        name_comparison.get_form_key(label := build_label(use.text))
        build_name_profile(label.text)
        if use.is_subject:
            _analyze_described_term(label)
        elif term_names.can_be_undefined_term(label) and not term_names.is_non_name(label.text):
            _analyze_doubtful_term(label)


def _analyze_definition(definition: DefinitionDraft) -> None:
    if definition.doubt or term_names.find_term_doubt(definition):
        return
    get_gloss_key(definition.text)
    name_comparison.get_form_key(definition.term)
    build_name_profile(definition.term.text)
    if not definition.is_incidental:
        _analyze_described_term(definition.term)
    if not definition.is_confident_classification:
        _analyze_doubtful_term(definition.term)
    for genus in definition.genera:
        build_name_profile(build_label(genus.word).text)
    for label, _ in definition.introduced_names:
        _analyze_doubtful_term(build_label(label.text))


def _analyze_naming(name: NameDraft) -> None:
    if not term_names.has_usable_names(name):
        return
    name_comparison.get_form_key(name.term)
    build_name_profile(name.term.text)
    if name.kind == "abbreviation":
        return
    name_comparison.are_distinct_terms(name.term.key, name.label.key)
    name_comparison.is_literal_translation(name.term.key, name.label.key)
    if name.kind == "synonym":
        build_name_profile(name.label.text)


def _analyze_described_term(label: ConceptLabel) -> None:
    """Analyze `label` as the search for equivalences does."""
    name_comparison.get_form_words(label.text)
    if " " in label.key:
        get_term_classes(label.text)
        name_comparison.compute_meaning_atoms(label.key)


def _analyze_doubtful_term(label: ConceptLabel) -> None:
    """Analyze `label` as the term model does."""
    profile = build_name_profile(label.text)
    weights = profile.root_weights
    if not (profile.is_listed or is_known_name(label, max(weights, key=weights.__getitem__, default="") == FINDING)):
        score_name(label.text)

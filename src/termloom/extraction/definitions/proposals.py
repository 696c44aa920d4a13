"""Application of all rules to documents, which yields unscored definition candidates and aliases."""

import re
from collections import OrderedDict, defaultdict
from collections.abc import Collection, Iterable, Iterator
from threading import Lock
from typing import NamedTuple

from msgspec import Struct

from termloom.corpus.document import Document
from termloom.extraction.definitions import anaphora
from termloom.extraction.definitions.apposition_rules import iter_bracket_candidates, iter_punctuation_candidates
from termloom.extraction.definitions.candidates import AliasCandidate, CandidateGroup
from termloom.extraction.definitions.cues import plan_parse
from termloom.extraction.definitions.declared_names import is_expansion_entry, iter_declared_aliases
from termloom.extraction.definitions.exclusions import is_excluded_alias, remove_excluded_candidates
from termloom.extraction.definitions.naming_rules import iter_naming_candidates
from termloom.extraction.definitions.phrases import SentenceParse
from termloom.extraction.definitions.proper_names import is_name_in_passing
from termloom.extraction.definitions.subject_rules import iter_subject_candidates
from termloom.extraction.discourse.analysis import analyze_discourse
from termloom.extraction.discourse.records import SentenceContext
from termloom.extraction.discourse.sentences import DocumentSentence
from termloom.nlp.pipeline import load_pipeline

_BATCH_CHARACTERS = 100_000
"""Number of document characters whose sentences are parsed in one batch."""
_MAX_CACHED_SENTENCES = 4096
_ABBREVIATION_CONFIDENCE = 0.97
_FIELD_OPENING = re.compile(
    r"In (?:(?:set|ring|group|graph|number|game|probability|music|information|category|control) theory\b"
    r"|[A-Z]\w+ (?:\w+ )?(?:mythology|legend|folklore|belief|tradition|religion), (?:an? |the )?[A-Z])"
)
"""*In set theory* names a branch of mathematics, and *In Roman mythology, Cupid* a figure that exists only there."""


class DefinitionProposal(NamedTuple):
    """The `candidates` of one cue in `sentence`. `previous` is the earlier sentence, if one side lies there."""

    candidates: CandidateGroup
    sentence: DocumentSentence
    previous: DocumentSentence | None = None
    previous_parse: SentenceParse | None = None


class DocumentProposals(NamedTuple):
    """The unscored definition proposals and aliases of one document."""

    document: Document
    proposals: list[DefinitionProposal]
    aliases: list[tuple[AliasCandidate, DocumentSentence]]


class _SentenceAnalysis(Struct, frozen=True, gc=False):
    parse: SentenceParse
    candidate_groups: list[CandidateGroup]
    aliases: list[AliasCandidate]


_SentenceKey = tuple[str, bool]
"""The text of a sentence, and whether to parse all of it or only the span that its cues need."""


class _SentenceTask(Struct, frozen=True, gc=False):
    sentence: DocumentSentence
    key: _SentenceKey
    needs_parse: bool
    abbreviations: tuple[tuple[str, str], ...]
    antecedent_range: range
    is_asserted: bool


class _SentenceCache:
    """Thread-safe LRU cache of sentence analyses, which are immutable."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._by_model: defaultdict[str | None, OrderedDict[_SentenceKey, _SentenceAnalysis]] = defaultdict(OrderedDict)

    def get_analyses(self, keys: Collection[_SentenceKey], model: str | None) -> dict[_SentenceKey, _SentenceAnalysis]:
        """Return the analysis of each of `keys` under the pipeline `model`, computing those not cached."""
        with self._lock:
            cached = self._by_model[model]
            analyses = {key: cached.pop(key) for key in keys if key in cached}
            analyses.update(_analyze_sentences([key for key in keys if key not in analyses], model))
            cached.update(analyses)
            while len(cached) > _MAX_CACHED_SENTENCES:
                cached.popitem(last=False)
        return analyses


_SENTENCE_CACHE = _SentenceCache()


def iter_proposal_batches(documents: Iterable[Document], model: str | None = None) -> Iterator[list[DocumentProposals]]:
    """Yield the proposals of each of `documents`, in order and in batches. `model` names a spaCy pipeline.

    A recurring sentence, such as boilerplate, is analyzed once while it remains in the cache.
    """
    for batch in _iter_batches(documents):
        batch_tasks = [_build_tasks(document) for document in batch]
        keys = dict.fromkeys([task.key for tasks in batch_tasks for task in tasks.values() if task.needs_parse])
        analyses = _SENTENCE_CACHE.get_analyses(keys, model)
        yield [
            _collect_proposals(document, tasks, analyses) for document, tasks in zip(batch, batch_tasks, strict=True)
        ]


def _iter_batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += len(document.text) + 100
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    yield batch


def _build_tasks(document: Document) -> dict[int, _SentenceTask]:
    """Return a task, by its index, for each sentence of `document` that has a cue or may be an antecedent."""
    contexts = [context for context in analyze_discourse(document) if _can_hold_definition(context)]
    sentences = [context.sentence for context in contexts]
    antecedent_ranges = list(anaphora.find_antecedent_ranges(sentences))
    full_parse_indexes = {
        index
        for sentence_index, antecedent_range in enumerate(antecedent_ranges)
        if antecedent_range
        for index in (sentence_index, *antecedent_range)
    }
    tasks = {}
    for index, context in enumerate(contexts):
        text, is_full_parse = context.sentence.text, index in full_parse_indexes
        plan = plan_parse(text)
        if is_full_parse or plan.end or plan.abbreviations:
            tasks[index] = _SentenceTask(
                context.sentence,
                (text, is_full_parse),
                is_full_parse or plan.end > 0,
                plan.abbreviations,
                antecedent_ranges[index],
                context.status == "asserted" or _names_own_field(context),
            )
    return tasks


def _can_hold_definition(context: SentenceContext) -> bool:
    """Return whether the sentence of `context` is asserted, or is one whose bracketed glosses are the author's own.

    The gloss holds in *Do you have edema (swelling)?*, in a history and in a denied list, but not in a myth.
    """
    if context.status in ("asserted", "historical", "procedural") or context.is_negated:
        return True
    return _names_own_field(context) or (context.sentence.text.endswith("?") and context.status != "boilerplate")


def _names_own_field(context: SentenceContext) -> bool:
    """Return whether the sentence of `context` opens with the field of its term, and not with a disowned view."""
    return context.status in ("reported", "supposed") and _FIELD_OPENING.match(context.sentence.text) is not None


def _iter_parse_inputs(key: _SentenceKey) -> Iterator[str]:
    """Yield the texts to parse for `key`, padded so that offsets count from the start of the sentence."""
    sentence, is_full_parse = key
    plan = plan_parse(sentence)
    yield plan.masked_text if is_full_parse else " " * plan.start + plan.masked_text[plan.start : plan.end]
    for bracket in plan.parentheticals:
        yield " " * bracket.offset + bracket.content


def _analyze_sentences(keys: list[_SentenceKey], model: str | None) -> Iterator[tuple[_SentenceKey, _SentenceAnalysis]]:
    if not keys:
        return
    parsed = load_pipeline(model).annotate([text for key in keys for text in _iter_parse_inputs(key)])
    parses, bracket_parses = [], []
    for index, (sentence, _) in enumerate(keys):
        parses.append(SentenceParse(sentence, next(parsed)))
        for bracket in plan_parse(sentence).parentheticals:
            bracket_parses.append((index, bracket, SentenceParse(sentence, next(parsed))))
    # Each rule runs on all sentences in turn, so that its code stays in the processor's cache.
    all_results: list[list[CandidateGroup | AliasCandidate]] = [[] for _ in keys]
    for iter_results in (iter_subject_candidates, iter_naming_candidates, iter_punctuation_candidates):
        for rule_results, parse in zip(all_results, parses, strict=True):
            rule_results += iter_results(parse)
    for index, bracket, bracket_parse in bracket_parses:
        all_results[index] += iter_bracket_candidates(parses[index], bracket, bracket_parse)
        all_results[index] += [*iter_subject_candidates(bracket_parse), *iter_naming_candidates(bracket_parse)]
    for key, parse, rule_results in zip(keys, parses, all_results, strict=True):
        candidate_groups = [
            candidates
            for result in rule_results
            if isinstance(result, list)
            and not all(map(is_name_in_passing, result))
            and (candidates := remove_excluded_candidates(result))
        ]
        aliases = [
            result for result in rule_results if isinstance(result, AliasCandidate) and not is_excluded_alias(result)
        ]
        yield key, _SentenceAnalysis(parse, candidate_groups, aliases)


def _collect_proposals(
    document: Document, tasks: dict[int, _SentenceTask], analyses: dict[_SentenceKey, _SentenceAnalysis]
) -> DocumentProposals:
    proposals, aliases = [], list(iter_declared_aliases(document))
    for task in tasks.values():
        sentence = task.sentence
        for long, short in task.abbreviations:
            aliases.append((AliasCandidate(long, short, "abbreviation", _ABBREVIATION_CONFIDENCE), sentence))
        if not task.needs_parse:
            continue
        analysis = analyses[task.key]
        aliases += [(alias, sentence) for alias in analysis.aliases]
        for candidates in analysis.candidate_groups:
            if local_candidates := [
                candidate
                for candidate in candidates
                if candidate.anaphor is None and (task.is_asserted or candidate.kind == "parenthesis")
            ]:
                proposals.append(DefinitionProposal(local_candidates, sentence))
        for index in task.antecedent_range if task.is_asserted else ():
            previous = tasks[index]
            if previous.sentence.block_kind == "term" and is_expansion_entry(previous.sentence.text, sentence.text):
                continue
            previous_parse = analyses[previous.key].parse
            candidate_groups = anaphora.resolve_cross_sentence_candidates(
                previous.sentence, previous_parse, analysis.parse, analysis.candidate_groups
            )
            proposals += [
                DefinitionProposal(candidates, sentence, previous.sentence, previous_parse)
                for candidates in candidate_groups
            ]
    return DocumentProposals(document, proposals, aliases)

"""Taxonomy learning from the full text. Learned links enter the graph only when a reviewer accepts them."""

from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path

from termloom.acquisition.taxonomy import persistence
from termloom.acquisition.taxonomy.link_decisions import apply_link_decisions, compute_link_key
from termloom.acquisition.taxonomy.records import (
    METHODS,
    ConceptAtom,
    LearnedConcept,
    LearnedLink,
    LearningResult,
    LinkPage,
    Method,
    Taxonomy,
)
from termloom.api.knowledge_base import KnowledgeBase
from termloom.core.errors import TermloomError, UsageError
from termloom.core.files import StrPath
from termloom.core.fingerprints import compute_code_fingerprint
from termloom.core.progress import ProgressCallback, ignore_progress
from termloom.storage.database import open_for_reading
from termloom.storage.derived_cache import compute_corpus_digest, ensure_cache_entry, find_cache_entry
from termloom.storage.document_catalog import DocumentCatalog
from termloom.storage.history import ReviewHistory
from termloom.storage.settings import encode_settings
from termloom.storage.source_file_index import iter_source_paths
from termloom.storage.term_entries import Source
from termloom.targets.index import TargetIndex
from termloom.terminology.decisions import Decision, Link
from termloom.terminology.names import name_key

_EMPTY_SOURCE = Source("", "", "", "", 0, 0)


def learn_taxonomy(
    kb: StrPath = "terminology",
    *,
    background: str | Path | None = None,
    embeddings: bool | str | Path = False,
    progress: ProgressCallback | None = None,
) -> Taxonomy:
    """Return the stated and learned hierarchy of `kb`. The result is cached until one of its inputs changes.

    `background` is an ontology in any format that `align` reads. `embeddings` (True or a model directory)
    also clusters by embeddings. `progress` receives completed and total counts.
    """
    kb, report_progress = Path(kb), progress or ignore_progress
    with (
        KnowledgeBase(kb) as knowledge_base,
        nullcontext() if background is None else TargetIndex(background, progress=progress) as ontology,
    ):
        model = embeddings if isinstance(embeddings, bool) else Path(embeddings).resolve()
        options, decisions = (
            (compute_code_fingerprint("termloom.acquisition.taxonomy"), model, getattr(ontology, "directory", None)),
            _load_decisions(kb),
        )
        links = [decision for decision in decisions if isinstance(decision, Link)]

        def build_taxonomy(directory: Path) -> None:
            documents, other_decisions = (
                compute_corpus_digest(kb),
                [decision for decision in decisions if not isinstance(decision, Link)],
            )
            key = repr((options, documents, encode_settings(knowledge_base.settings), other_decisions))
            if revised := _revise_cached_taxonomy(kb, key, links):
                persistence.save_results(*revised, directory, documents)
            else:
                learned = _run_learner(knowledge_base, ontology, embeddings, links, report_progress)
                persistence.save_results(
                    learned, learned.taxonomy, persistence.LearningInputs(key, links, []), directory, documents
                )

        return persistence.load_taxonomy(
            ensure_cache_entry(
                kb, persistence.TAXONOMY_CACHE_NAME, repr((knowledge_base.version, options, links)), build_taxonomy
            )
        )


def _revise_cached_taxonomy(
    kb: Path, key: str, links: list[Link]
) -> tuple[LearningResult, Taxonomy, persistence.LearningInputs] | None:
    """Return the cached result with new decisions applied, if only decisions on its `links` changed, or None."""
    with suppress(TermloomError):  # an unreadable cache entry is relearned
        if (directory := find_cache_entry(kb, persistence.TAXONOMY_CACHE_NAME)) and (
            basis := persistence.load_learning_inputs(directory)
        ).key == key:
            before, since = links[: len(basis.before)], links[len(basis.before) :]
            if before == basis.before and since != basis.since:
                learned = persistence.load_learning_result(directory)
                if taxonomy := apply_link_decisions(learned, since):
                    return learned, taxonomy, persistence.LearningInputs(key, before, since)
    return None


def _run_learner(
    knowledge_base: KnowledgeBase,
    ontology: TargetIndex | None,
    embeddings: bool | str | Path,
    links: list[Link],
    progress: ProgressCallback,
) -> LearningResult:
    from termloom.acquisition.taxonomy.corpus_text import CorpusText, index_noun_phrases
    from termloom.acquisition.taxonomy.learner import run_learning
    from termloom.acquisition.taxonomy.stated_terms import read_stated_terms
    from termloom.nlp.embeddings import Embedder
    from termloom.storage.annotations import load_annotated_corpus

    kb, embed = knowledge_base.path, None
    if embeddings:
        embed = partial(Embedder(None if embeddings is True else embeddings).embed_cached, progress=progress)
    corpus = load_annotated_corpus(kb, progress=progress)
    progress(0, None)
    phrases = ensure_cache_entry(
        kb,
        persistence.PHRASES_CACHE_NAME,
        corpus.key + compute_code_fingerprint("termloom.acquisition.taxonomy"),
        lambda directory: persistence.save_phrases(index_noun_phrases(corpus), directory),
    )
    # A link that was accepted after its denial is in the graph, where the denial has no effect.
    terms, rejected = (
        read_stated_terms(knowledge_base.graph),
        [(link.term, link.parent) for link in links if link.denied],
    )
    with open_for_reading(kb) as database:
        text = CorpusText(corpus, DocumentCatalog(database))
        return run_learning(
            terms, text, persistence.load_phrases(phrases), rejected=rejected, embed=embed, ontology=ontology
        )


def concept_atoms(
    concept: LearnedConcept, kb: StrPath = "terminology", *, limit: int | None = None
) -> list[ConceptAtom]:
    """Return the occurrences of `concept` in `kb`, with up to `limit` sentences per phrase.

    Raises `TermloomError` if `concept` is not from the last `learn_taxonomy`, or the documents have changed.
    """
    from termloom.acquisition.taxonomy.corpus_text import CorpusText
    from termloom.storage.annotations import load_annotated_corpus

    kb = Path(kb)
    documents, directory = compute_corpus_digest(kb), find_cache_entry(kb, persistence.TAXONOMY_CACHE_NAME)
    stored_concepts = (
        persistence.load_taxonomy(directory).concepts[concept.number : concept.number + 1] if directory else ()
    )
    if (
        not directory
        or [stored.labels for stored in stored_concepts] != [concept.labels]
        or persistence.load_queue(directory).documents != documents
    ):
        raise TermloomError(f"{concept.label!r} is from an earlier taxonomy. Learn the taxonomy again.")
    atoms = persistence.load_learning_result(directory).atoms[concept.number]
    wordings = sorted(atoms.items(), key=lambda item: (-len(item[1]), item[0]))
    corpus = load_annotated_corpus(kb)
    with open_for_reading(kb) as database:
        text = CorpusText(corpus, DocumentCatalog(database))
        return [
            ConceptAtom(phrase, text.get_source(n))
            for phrase, sentence_indices in wordings
            for n in sorted(set(sentence_indices))[:limit]
        ]


def write_taxonomy(taxonomy: Taxonomy, output: str | Path, kb: StrPath = "terminology") -> int:
    """Atomically write `taxonomy` of `kb` to `output` as SKOS, in its extension's syntax; return the triple count."""
    from termloom.acquisition.taxonomy.skos import iter_skos_triples
    from termloom.rdf import formats, sparql

    syntax = formats.resolve_syntax(str(output))
    page = learned_links(kb, limit=None)
    with KnowledgeBase(Path(kb)) as knowledge_base:
        base, prefixes = knowledge_base.settings.base, knowledge_base.prefixes
    lines = list(dict.fromkeys(iter_skos_triples(taxonomy, page.links if page else (), base)))
    with formats.open_output(output, iter_source_paths(kb)) as stream:
        prefixes |= {"taxon": f"{base}taxonomy/"}
        formats.write_rdf(lines, stream, syntax, prefixes=prefixes, graph=sparql.parse_iri(f"{base}taxonomy", "base"))
    return len(lines)


def learned_links(
    kb: StrPath = "terminology",
    *,
    term: str | None = None,
    parent: str | None = None,
    method: Method | None = None,
    offset: int = 0,
    limit: int | None = 50,
) -> LinkPage | None:
    """Return a page of undecided links from the last `learn_taxonomy` of `kb`, or None if it never ran.

    The least confident come first. `term` selects links from or to the concept with that label, `parent`
    links up to that concept, and `method` links of that method. Raises `UsageError` for an unknown `method`
    or a negative `offset` or `limit`.
    """
    if method is not None and method not in METHODS:
        raise UsageError(f"{method!r} is no method. Use one of {', '.join(METHODS)}.")
    if offset < 0 or (limit or 0) < 0:
        raise UsageError("`offset` and `limit` cannot be negative.")
    kb = Path(kb)
    decided = {compute_link_key(link.term, link.parent) for link in _load_decisions(kb) if isinstance(link, Link)}
    if (directory := find_cache_entry(kb, persistence.TAXONOMY_CACHE_NAME)) is None:
        return None
    queue = persistence.load_queue(directory.resolve())
    link_indices = set(range(len(queue.links)))
    if term is not None:
        link_indices = set(queue.upward.get(name_key(term), ()))
        link_indices.update(queue.downward.get(name_key(term), ()) if parent is None else ())
    if parent is not None:
        link_indices.intersection_update(queue.downward.get(name_key(parent), ()))
    links = [queue.links[n] for n in sorted(link_indices) if queue.keys[n] not in decided]
    links = [link for link in links if method in (None, link.method)]
    return LinkPage(tuple(links[offset:][:limit]), len(links), queue.documents != compute_corpus_digest(kb))


def link_decision(link: LearnedLink, accept: bool = True) -> Link:
    """Return the decision that accepts `link`, or rejects it if `accept` is false, for passing to `decide`.

    An accepted link enters the graph with its method, confidence and sentence.
    """
    source = next(iter(link.evidence), _EMPTY_SOURCE)
    return Link(*link.targets, not accept, link.method, source.document, source.sentence, source.start, link.confidence)


def _load_decisions(kb: Path) -> list[Decision]:
    with open_for_reading(kb) as database:
        return ReviewHistory(database).list_active_decisions()

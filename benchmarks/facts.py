"""Accuracy of `facts` on the gold and the held-out articles, the worth of each stage, and the speed of extraction."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from harness import ROOT, BenchmarkContext, add_prefix

from termloom.core.relations import RELATION_PROPERTIES
from termloom.corpus.document import Document
from termloom.corpus.layout import parse_text_document
from termloom.corpus.sources import read_documents
from termloom.extraction.discourse.records import ClaimStatus, SentenceContext
from termloom.extraction.discourse.sentences import split_sentences
from termloom.extraction.facts import finder, statements
from termloom.extraction.facts.constraints import FactConstraints
from termloom.extraction.facts.finder import FactFinder, load_fact_finder
from termloom.extraction.facts.frames import load_shipped_frames
from termloom.extraction.facts.records import MIN_PUBLISH_CONFIDENCE


def measure_accuracy(bench: BenchmarkContext) -> dict[str, float]:
    """Return the scores of `build` and `facts`, with the data and work directory of `bench`."""
    metrics = {}
    for name, directory in iter_datasets(bench):
        knowledge_base = bench.work_directory / f"facts-{name}-kb"
        bench.run_termloom("build.txt", "build", directory / "articles.jsonl", "--kb", knowledge_base, "--workers", 0)
        output = bench.run_termloom("facts.jsonl", "facts", "--kb", knowledge_base, "--json").output
        metrics |= add_prefix(name, bench.score("facts", directory, output))
    return metrics


def measure_metrics(bench: BenchmarkContext) -> dict[str, float]:
    """Return the speed of extraction and the scores of each ablation, with the data of `bench`."""
    metrics = {}
    for name, directory in iter_datasets(bench):
        metrics |= add_prefix(name, measure_ablations(bench, directory))
    return metrics


def iter_datasets(bench: BenchmarkContext) -> Iterator[tuple[str, Path]]:
    """Yield the name and directory of the gold set, then of the held-out set, which is written for `bench`."""
    yield "gold", bench.data / "facts"
    held_out = bench.work_directory / "facts-held-out"
    bench.run_python("labels.txt", ROOT / "training/facts/labels.py", bench.shared, "held-out", held_out)
    yield "held-out", held_out


def measure_ablations(bench: BenchmarkContext, directory: Path) -> dict[str, float]:
    """Return the precision and recall of extraction on the articles in `directory`, with and without each stage."""
    documents = [item for item in read_documents([directory / "articles.jsonl"]) if isinstance(item, Document)]
    full_finder = load_fact_finder()
    list(full_finder.find_facts([parse_text_document("warm-up", "Gout causes pain.")]))
    started = time.process_time()
    metrics = add_prefix("extraction", score_finder(bench, directory, documents, full_finder))
    word_count = sum(len(document.text.split()) for document in documents)
    metrics["extraction CPU ms per 1,000 words"] = (time.process_time() - started) * 1e6 / word_count
    no_shapes = FactConstraints((), RELATION_PROPERTIES)
    variants = {
        "without C_i": FactFinder(full_finder.interpreter, no_shapes, full_finder.scorer),
        "without the scorer": FactFinder(full_finder.interpreter, full_finder.constraints, None, load_shipped_frames()),
        "without the scorer and C_i": FactFinder(full_finder.interpreter, no_shapes, None, load_shipped_frames()),
    }
    for name, variant in variants.items():
        metrics |= add_prefix(name, score_finder(bench, directory, documents, variant))
    with disable_discourse():
        return metrics | add_prefix("without discourse", score_finder(bench, directory, documents, full_finder))


def build_bare_contexts(document: Document) -> list[SentenceContext]:
    """Return the sentences of `document` with no headings, lists or status."""
    return [SentenceContext(sentence, document.blocks[0]) for sentence in split_sentences(document)]


@contextmanager
def disable_discourse() -> Iterator[None]:
    """Context manager under which a document has no topic, headings or lists, and every claim is asserted."""
    with (
        mock.patch.object(finder, "find_topic", return_value=""),
        mock.patch.object(finder, "analyze_discourse", build_bare_contexts),
        mock.patch.object(statements, "classify_claim", return_value=ClaimStatus()),
    ):
        yield


def score_finder(
    bench: BenchmarkContext, directory: Path, documents: Sequence[Document], fact_finder: FactFinder
) -> dict[str, float]:
    """Return the precision and recall of what `fact_finder` would publish of `documents`, against `directory`."""
    output = bench.work_directory / "extracted-facts.jsonl"
    rows = (
        {name: getattr(fact, name) for name in ("term", "relation", "value", "status")}
        | {"evidence": [{"document": document.id}]}
        for document, result in zip(documents, fact_finder.find_facts(documents), strict=True)
        for fact in result.facts
        if fact.confidence >= MIN_PUBLISH_CONFIDENCE
    )
    output.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    scores = bench.score("facts", directory, output)
    return {name: scores[name] for name in ("precision", "recall")}

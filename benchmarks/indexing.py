"""Indexing: topics of untitled articles, speed, and the two experiments of Jackson and Ceusters.

The halves split the gold topics by a hash of their names. Parameters were chosen on the first half only.

In place of the paper's OHSUMED abstracts and LinKBase, its experiments use the corpus's knowledge base and the articles
that mention its topic, carcinoid tumors. They are joined from the shortest upward.
"""

import csv
import gzip
import hashlib
import json
import time
from pathlib import Path
from statistics import fmean

from harness import BenchmarkContext, add_prefix

import termloom
from termloom.retrieval.indexing.concept_source import ConceptSource
from termloom.retrieval.indexing.records import Indexed

_QUERY = ("carcinoid tumor", "treatment", "liver", "pancreas")


def measure_metrics(bench: BenchmarkContext) -> dict[str, float]:
    articles = _read_json_lines(bench.corpus)
    texts = [article["text"] for article in articles]
    word_count = sum(len(text.split()) for text in texts)
    untitled, ontology = bench.work_directory / "untitled.jsonl", bench.data / "ontologies/doid.obo.gz"
    untitled.write_text("".join(json.dumps({"id": a["id"], "text": a["text"]}) + "\n" for a in articles), "utf-8")
    (paragraph := bench.work_directory / "paragraph.txt").write_text(
        "The pancreas is inflamed. There is no fever.", "utf-8"
    )
    metrics: dict[str, float] = {}
    for name, source in (("DOID", ("--ontology", ontology)), ("knowledge base", ("--kb", bench.corpus_kb))):
        bench.run_termloom("index.txt", "index", paragraph, *source)  # compiles the source
        metrics[f"{name}: one paragraph, CPU s"] = bench.run_termloom("index.txt", "index", paragraph, *source).cpu
        run = bench.run_termloom(f"index {name}.jsonl", "index", untitled, *source, "--json")
        metrics |= {f"{name}: words a second": word_count / run.cpu, f"{name}: memory, MB": run.memory}
    metrics |= _measure_topic_accuracy(bench, bench.work_directory / "index DOID.jsonl")
    unspread_run = bench.run_termloom(
        "alone.jsonl", "index", untitled, "--ontology", ontology, "--no-spreading", "--json"
    )
    metrics |= add_prefix("without spreading:", _measure_topic_accuracy(bench, unspread_run.output))
    with termloom.Indexer(bench.corpus_kb) as indexer, ConceptSource(bench.corpus_kb) as source:
        return metrics | _measure_scaling(indexer, texts) | _run_experiments(indexer, source, texts)


def _read_json_lines(path: Path) -> list[dict]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return list(map(json.loads, file))


def _measure_topic_accuracy(bench: BenchmarkContext, output: Path) -> dict[str, float]:
    gold = bench.data / "alignment/topics-doid-strict.tsv"
    with gold.open(encoding="utf-8") as file:
        targets = {row["term"].lower(): row["target"].split("|") for row in csv.DictReader(file, delimiter="\t")}
    top_concepts = {row["document"]: row["concepts"][0]["id"] for row in _read_json_lines(output) if row["concepts"]}
    halves: tuple[list[bool], list[bool]] = [], []
    for topic in _read_json_lines(bench.data / "medquad/topics.jsonl.gz"):
        if (focus := topic["focus"].lower()) in targets:
            halves[hashlib.sha256(focus.encode()).digest()[0] % 2].append(
                top_concepts.get(topic["id"]) in targets[focus]
            )
    return add_prefix("topics-doid-strict", bench.score("topics", gold, output)) | {
        "topics-doid-strict, first half": fmean(halves[0]),
        "topics-doid-strict, second half": fmean(halves[1]),
    }


def _measure_scaling(indexer: termloom.Indexer, texts: list[str]) -> dict[str, float]:
    def time_indexing(text: str) -> float:
        indexer.index(text)
        start = time.process_time()
        indexer.index(text)
        return time.process_time() - start

    article = "\n\n".join(texts[::200])
    times = sorted(map(time_indexing, texts[::50]))
    return {
        "one article, warm, CPU ms: 95th percentile": 1000 * times[len(times) * 95 // 100],
        "a document ten times as long, times the time": time_indexing("\n\n".join([article] * 10))
        / time_indexing(article),
    }


def _run_experiments(indexer: termloom.Indexer, source: ConceptSource, texts: list[str]) -> dict[str, float]:
    selected_texts = sorted((text for text in texts if "carcinoid" in text.lower()), key=len)
    metrics = {}
    for count in (1, 2, 4, 6, len(selected_texts)):
        indexed = indexer.index("\n\n".join(selected_texts[:count]))
        metrics[f"concepts found a word, in {indexed.words:,} words"] = len(indexed.mentions) / indexed.words
    for spreading, mode in ((True, ""), (False, ", without spreading")):
        singles = [indexer.index(text, spreading=spreading) for text in selected_texts]
        joined = indexer.index("\n\n".join(selected_texts), spreading=spreading)
        for name in _QUERY:
            ids = {
                id
                for concept in source.find_by_name(name)[:1]
                for id in (concept.id, *source.find_descendants(concept.id))
            }
            metrics[f"relative rank of {name}, single{mode}"] = fmean(
                _compute_relative_rank(result, ids) for result in singles
            )
            metrics[f"relative rank of {name}, joined{mode}"] = _compute_relative_rank(joined, ids)
    return metrics


def _compute_relative_rank(indexed: Indexed, ids: set[str]) -> float:
    """Return the relative rank of the best concept in `ids`: 1 for the first rank, and 0 if none is found."""
    count = len(indexed.concepts)
    return next(((count - n) / count for n, concept in enumerate(indexed.concepts) if concept.id in ids), 0.0)

"""Search: ranking on the retrieval collection, known items in the corpus, doubt, spelling, and speed.

The queries and misspellings in `development/` are model-written. The peer is `tools/plain_bm25.py`.
"""

import gzip
import json
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import mean, median, quantiles

from harness import BenchmarkContext, add_prefix

from termloom import Searcher
from termloom.retrieval.search.batches import read_queries
from termloom.retrieval.search.words import iter_search_words, stem_text

DEVELOPMENT = Path(__file__).parent / "development"
BASELINE_SCRIPT = Path(__file__).parent / "tools/plain_bm25.py"


def measure_metrics(bench: BenchmarkContext) -> dict[str, float]:
    return _measure_retrieval(bench) | _measure_corpus(bench)


def _measure_retrieval(bench: BenchmarkContext) -> dict[str, float]:
    data, kb = bench.data / "retrieval", bench.work_directory / "retrieval"
    bench.run_termloom("build.log", "build", data / "documents.jsonl.gz", "--kb", kb, "--workers", 1)
    doid = ("--ontology", bench.data / "ontologies/doid.obo.gz")
    ablations = {"": (), ", no concepts": ("--no-concepts",), ", no spelling": ("--no-spelling",), ", with DOID": doid}
    metrics, run = {}, bench.work_directory / "run.txt"
    for mode, flags in {"retrieval": (), "retrieval, no embeddings": ("--no-embeddings",)}.items():
        for name, extra_flags in ablations.items():
            command = ("search", "--kb", kb, "--file", data / "queries.jsonl", "--trec", *flags, *extra_flags)
            run.write_text(_capture_python("-m", "termloom", *command).stdout, "utf-8")
            metrics[f"{mode}{name}: nDCG@10"] = bench.score("retrieval", data, run)["ndcg_at_10"]
            if not name:
                metrics |= add_prefix(f"{mode}: 95% interval,", _bootstrap_interval(bench, data, run))
        queries = list(read_queries(data / "queries.jsonl").values())
        metrics |= add_prefix(f"{mode}:", _measure_queries(Searcher(kb, embeddings=not flags), queries))
    return metrics


def _bootstrap_interval(bench: BenchmarkContext, data: Path, run: Path) -> dict[str, float]:
    """Return the 95% bootstrap interval of the scorer's per-query scores."""
    lines = _capture_python(bench.shared / "score.py", "retrieval", data, run, "--errors").stderr.splitlines()
    scores, rng = [float(line.split()[-1]) for line in lines], random.Random(0)
    low, *_, high = quantiles((mean(rng.choices(scores, k=len(scores))) for _ in range(2000)), n=40)
    return {"from": low, "to": high}


def _measure_queries(searcher: Searcher, queries: list[str]) -> dict[str, float]:
    """Each query is searched for once, after one that loads the model."""
    searcher.search("fever")
    times, weak_flags = [], []
    for query in queries:
        started = time.process_time()
        weak_flags.append(searcher.search(query).weak)
        times.append(1000 * (time.process_time() - started))
    off_topic = [searcher.search(query) for query in _read_development_lines("off-topic.txt")]
    return {
        "CPU ms a search, median": median(times),
        "CPU ms a search, 95th percentile": quantiles(times, n=20)[-1],
        "share of queries called weak": mean(weak_flags),
        "share of off-topic ones weak or empty": mean(results.weak or not results.hits for results in off_topic),
    }


def _measure_corpus(bench: BenchmarkContext) -> dict[str, float]:
    kb, known_items = bench.corpus_kb, [json.loads(line) for line in _read_development_lines("known-items.jsonl")]
    metrics = _time_commands(bench, kb)
    for mode, embeddings in {"corpus": True, "corpus, no embeddings": False}.items():
        searcher = Searcher(kb, embeddings=embeddings)
        metrics |= add_prefix(f"{mode}:", _measure_queries(searcher, [item["text"] for item in known_items]))
        for name, concepts in {"": True, ", no concepts": False}.items():
            rankings = (
                [hit.document for hit in searcher.search(item["text"], concepts=concepts).hits] for item in known_items
            )
            ranks = [
                _compute_reciprocal_rank(item["document"], hits)
                for item, hits in zip(known_items, rankings, strict=True)
            ]
            metrics[f"{mode}{name}: known items, MRR@10"] = mean(ranks)
            metrics[f"{mode}{name}: lay names, MRR@10"] = mean(
                _compute_reciprocal_rank(
                    title, [hit.title.lower() for hit in searcher.search(query, concepts=concepts).hits]
                )
                for query, title in (line.split(": ") for line in _read_development_lines("lay-names.txt"))
            )
            metrics[f"{mode}{name}: known items, share in the first 10"] = mean(map(bool, ranks))
    return metrics | _measure_spelling(bench, searcher)


def _compute_reciprocal_rank(expected: str, ranking: list[str]) -> float:
    return 1 / (ranking.index(expected) + 1) if expected in ranking else 0


def _time_commands(bench: BenchmarkContext, kb: Path) -> dict[str, float]:
    for directory in ("search-words", "concepts"):
        shutil.rmtree(kb / "derived" / directory, ignore_errors=True)
    query, index = "my big toe is swollen and hurts", bench.work_directory / "plain-bm25"
    command = ("search", query, "--kb", kb)
    first = bench.run_termloom("hits.txt", *command, "--no-embeddings").cpu
    bench.run_termloom("hits.txt", *command)
    metrics = {
        "corpus, no embeddings: first command, CPU s": first,
        "corpus, plain bm25s: indexing, CPU s": bench.run_python(
            "hits.txt", BASELINE_SCRIPT, index, "--index", bench.corpus
        ).cpu,
        "corpus, plain bm25s: one command, CPU s": median(
            bench.run_python("hits.txt", BASELINE_SCRIPT, index, query).cpu for _ in "123"
        ),
    }
    for mode, flags in {"corpus": (), "corpus, no embeddings": ("--no-embeddings",)}.items():
        metrics[f"{mode}: one command, CPU s"] = median(
            bench.run_termloom("hits.txt", *command, *flags).cpu for _ in "123"
        )
    return metrics


def _measure_spelling(bench: BenchmarkContext, searcher: Searcher) -> dict[str, float]:
    """Measure spelling correction. Disease Ontology words count as correct, though a few are misspelled."""
    outcomes = []
    for misspelling, expected in (
        pair.split() for line in _read_development_lines("misspellings.txt") for pair in line.split(",")
    ):
        results = searcher.search(misspelling, limit=1)
        corrected, suggested = (
            [stem_text(item.word) for item in group] for group in (results.corrections, results.suggestions)
        )
        outcomes.append(
            (
                stem_text(expected) in corrected,
                stem_text(expected) in suggested,
                bool(corrected) and stem_text(expected) not in corrected,
            )
        )
    with gzip.open(bench.data / "ontologies/doid.obo.gz", "rt", encoding="utf-8") as lines:
        real_words = {
            word
            for line in lines
            if line.startswith("name: ")
            for word, _, _ in iter_search_words(line[6:])
            if word.isalpha()
        }
    results = [
        searcher.search(word, limit=1, concepts=False) for word in random.Random(7).sample(sorted(real_words), 2000)
    ]
    changed = [
        any(" " not in correction.word for correction in item.corrections)
        for item in results
        if item.corrections or item.missing
    ]
    names = ("put right", "offered", "made another word")
    return {
        **{
            f"misspellings, share {name}": mean(column)
            for name, column in zip(names, zip(*outcomes, strict=True), strict=True)
        },
        "real words that the corpus lacks, share respelt": mean(changed),
    }


def _capture_python(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    """Run Python and, unlike `BenchmarkContext.run_python`, capture stderr, which has the per-query notes."""
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=True)


def _read_development_lines(name: str) -> list[str]:
    return [line for line in (DEVELOPMENT / name).read_text("utf-8").splitlines() if not line.startswith("#")]

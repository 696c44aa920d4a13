"""Taxonomy learning: ancestors against the Disease Ontology, which is never the background here, and time and memory.

The reference is also scored in two halves, split by a digest of the term. Only the errors of the first were read
while the methods were made.
"""

import csv
import hashlib
import os
import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from harness import BenchmarkContext, add_prefix

from termloom import learn_taxonomy, learned_links
from termloom.acquisition.taxonomy import persistence
from termloom.storage.annotations import load_annotated_corpus


def measure_metrics(bench: BenchmarkContext) -> dict[str, float]:
    kb, reference = bench.corpus_kb, bench.data / "taxonomy"
    load_annotated_corpus(kb)
    metrics: dict[str, float] = {}
    for mode, options in (("with embeddings ", ("--with-embeddings",)), ("", ())):
        for name in (persistence.TAXONOMY_CACHE_NAME, persistence.PHRASES_CACHE_NAME):
            shutil.rmtree(kb / "derived" / name, ignore_errors=True)
        with TemporaryDirectory(dir=bench.work_directory) as cache, patch.dict(os.environ, TERMLOOM_CACHE=cache):
            run = bench.run_termloom("taxonomy.jsonl", "taxonomy", "--kb", kb, "--json", *options)
        scores = bench.score("taxonomy", reference, run.output) | {"CPU seconds": run.cpu, "MB": run.memory}
        metrics |= {mode + name: value for name, value in scores.items()}
    for name, half in zip(("read half", "unread half"), split_reference(reference, bench.work_directory), strict=True):
        metrics |= add_prefix(name, bench.score("taxonomy", half, run.output))
    for name, call in (("a page of links", learned_links), ("the learned taxonomy", learn_taxonomy)):
        call(kb)
        started = time.process_time()
        call(kb)
        metrics[f"{name}, CPU ms"] = 1000 * (time.process_time() - started)
    return metrics | {"tree again CPU seconds": bench.run_termloom("tree.txt", "taxonomy", "--kb", kb).cpu}


def split_reference(reference: Path, work: Path) -> list[Path]:
    with (reference / "ancestors.tsv").open(encoding="utf-8") as file:
        header, *rows = csv.reader(file, delimiter="\t")
    directories = [work / f"taxonomy-half-{number}" for number in (0, 1)]
    for number, directory in enumerate(directories):
        directory.mkdir(exist_ok=True)
        half_rows = [row for row in rows if hashlib.sha256(row[0].lower().encode()).digest()[0] % 2 == number]
        with (directory / "ancestors.tsv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter="\t").writerows([header, *half_rows])
    return directories

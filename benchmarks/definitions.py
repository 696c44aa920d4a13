"""Accuracy, calibration and speed of `extract`."""

import json
import math
from itertools import pairwise
from pathlib import Path

from harness import ROOT, BenchmarkContext, add_prefix

from termloom.corpus.layout import parse_text_document
from termloom.extraction.definitions.finder import MIN_PUBLISH_CONFIDENCE, MIN_REVIEW_CONFIDENCE, find_definitions

CONFIDENCE_BANDS = (MIN_REVIEW_CONFIDENCE, MIN_PUBLISH_CONFIDENCE, 0.75, 0.9, math.inf)


def measure_accuracy(bench: BenchmarkContext) -> dict[str, float]:
    held_out = bench.work_directory / "definitions-held-out"
    bench.run_python("labels.txt", ROOT / "training/definitions/labels.py", bench.shared, "held-out", held_out)
    metrics = {}
    for name, directory in (
        ("gold", bench.data / "definitions"),
        ("deft", bench.data / "deft"),
        ("wcl", bench.data / "wcl"),
        ("held-out", held_out),
    ):
        output = bench.run_termloom("definitions.jsonl", "extract", directory / "passages.jsonl", "--json").output
        scores = bench.score("definitions", directory, output)
        metrics |= add_prefix(name, {key: value for key, value in scores.items() if (name, key) != ("deft", "genus")})
    return metrics


def measure_metrics(bench: BenchmarkContext) -> dict[str, float]:
    metrics = {
        "held-out calibration error": compute_calibration_error(bench, bench.work_directory / "definitions-held-out")
    }
    run = bench.run_termloom("corpus-definitions.jsonl", "extract", bench.corpus, "--json")
    metrics |= {"corpus CPU seconds": run.cpu, "corpus memory, MB": run.memory}
    if bench.baseline:
        metrics["times as fast as the baseline"] = bench.baseline.cpu / run.cpu
    return metrics


def compute_calibration_error(bench: BenchmarkContext, directory: Path) -> float:
    """The mean gap between confidence and precision, over bands of confidence weighted by their size."""
    passages = map(json.loads, (directory / "passages.jsonl").read_text("utf-8").splitlines())
    documents = (parse_text_document(passage["id"], passage["text"], passage["title"]) for passage in passages)
    definitions = [
        definition
        for result in find_definitions(documents, min_confidence=MIN_REVIEW_CONFIDENCE)
        for definition in result.definitions
    ]
    total, file = 0.0, bench.work_directory / "band.jsonl"
    for low, high in pairwise(CONFIDENCE_BANDS):
        if band := [definition for definition in definitions if low <= definition.confidence < high]:
            rows = (
                {"document": definition.document, "term": definition.term, "definition": definition.text}
                for definition in band
            )
            file.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
            precision = bench.score("definitions", directory, file)["precision"]
            total += abs(sum(definition.confidence for definition in band) - precision * len(band))
    return total / len(definitions)

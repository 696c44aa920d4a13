"""Each command's wall time, on one article and on the corpus, and on ten times the corpus if `tenfold` has made it.

A time is the best of three cold processes, after a first run that may make derived files.
"""

import gzip
import time
from pathlib import Path
from subprocess import CalledProcessError

from harness import BenchmarkContext

_QUESTION = "What causes chickenpox?"
_READ_COMMANDS = {
    "status": ("status",),
    "show": ("show", "chickenpox"),
    "show --svg": ("show", "chickenpox", "--svg"),
    "facts": ("facts", "chickenpox"),
    "query": ("query", "causes", "chickenpox"),
    "ask": ("ask", _QUESTION),
    "review candidates": ("review", "candidates", "chickenpox"),
    "build, with nothing new": ("build",),
}


def measure_metrics(bench: BenchmarkContext) -> dict[str, float]:
    article, exported = bench.work_directory / "chickenpox.jsonl", bench.work_directory / "export.ttl"
    lines = gzip.decompress(bench.corpus.read_bytes()).splitlines(keepends=True)
    article.write_bytes(next(line for line in lines if b"Chickenpox is an infection" in line))
    metrics = {
        "--help, s": _measure_best_time(bench, "--help"),
        "parse, s": _measure_best_time(bench, "parse", "an infection caused by a virus"),
        "one article: extract, s": _measure_best_time(bench, "extract", article),
        "one article: build, s": bench.run_termloom(
            "output.txt", "build", article, "--kb", bench.work_directory / "article"
        ).wall,
    }
    sizes: dict[str, Path] = {"one article": bench.work_directory / "article", "corpus": bench.corpus_kb}
    if (bench.work_directory / "tenfold").exists():
        sizes["ten times"] = bench.work_directory / "tenfold"
    for size, kb in sizes.items():
        for name, command in _READ_COMMANDS.items():
            metrics[f"{size}: {name}, s"] = _measure_best_time(bench, *command, "--kb", kb)
        metrics[f"{size}: export, s"] = bench.run_termloom("output.txt", "export", "-o", exported, "--kb", kb).wall
        started, conforms = time.perf_counter(), True
        try:
            bench.run_termloom("output.txt", "validate", "--kb", kb)
        except CalledProcessError:
            conforms = False
        metrics |= {f"{size}: validate, s": time.perf_counter() - started, f"{size}: validates (1 is yes)": conforms}
    return metrics


def _measure_best_time(bench: BenchmarkContext, *arguments: object) -> float:
    return min(bench.run_termloom("output.txt", *arguments).wall for _ in range(3))

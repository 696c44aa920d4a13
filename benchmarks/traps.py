"""The share of unasserted claims that stay unpublished, and of asserted ones that are found."""

import json
from pathlib import Path

from harness import ROOT, BenchmarkContext, add_prefix


def measure_accuracy(bench: BenchmarkContext) -> dict[str, float]:
    metrics = {}
    for name, directory in (
        ("gold", bench.data / "traps"),
        ("development", ROOT / "benchmarks/development/traps"),
        ("held-out", ROOT / "benchmarks/heldout/traps"),
    ):
        metrics |= add_prefix(name, score_cases(bench, directory, f"traps-{name}"))
    return metrics


def score_cases(bench: BenchmarkContext, directory: Path, output_name: str) -> dict[str, float]:
    """Build the cases in `directory` together, under `output_name`, and score the facts and the SKOS export."""
    output = bench.work_directory / output_name
    (output / "articles").mkdir(parents=True, exist_ok=True)
    for case in map(json.loads, (directory / "cases.jsonl").read_text("utf-8").splitlines()):
        (output / "articles" / f"{case['id']}.md").write_text(case["markdown"], "utf-8")
    kb_option = ("--kb", output / "kb")
    bench.run_termloom("build.txt", "build", output / "articles", *kb_option, "--workers", 1)
    bench.run_termloom(f"{output_name}/facts.jsonl", "facts", "--json", *kb_option)
    bench.run_termloom("export.txt", "export", "-o", output / "skos.nt", "--profile", "skos", *kb_option)
    return bench.score("traps", directory, output)

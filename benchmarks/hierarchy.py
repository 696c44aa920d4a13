"""The published hierarchy: its ancestors against the Disease Ontology, its shape, and the most mentioned concepts."""

from harness import BenchmarkContext, add_prefix


def measure_metrics(bench: BenchmarkContext) -> dict[str, float]:
    """Return the scores of the default SKOS export of the corpus in `bench`."""
    export = bench.work_directory / "hierarchy.nt"
    bench.run_termloom("export.txt", "export", "--kb", bench.corpus_kb, "--profile", "skos", "-o", export)
    common_scores = bench.score("common", bench.data / "common", export)
    return bench.score("hierarchy", bench.data / "taxonomy", export) | add_prefix("common", common_scores)

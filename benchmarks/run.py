"""Print termloom's figures, and exit with 1 if one misses its floor.

A benchmark is a module of this directory with one or both of these functions, from a `BenchmarkContext` to metrics:

- `measure_accuracy` is quick and deterministic: no timing, corpus build or download. `--quick` runs only these.
- `measure_metrics` measures everything else.
"""

import argparse
import importlib
import os
import sys
import tempfile
from pathlib import Path

from floors import FLOORS
from harness import BenchmarkContext

_OTHERS = {file.stem for file in Path(__file__).parent.glob("*.py")} - {"floors", "harness", "run", "commands"}
NAMES = [*sorted(_OTHERS), "commands"]  # last, to use the knowledge bases that the others made


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shared", type=Path, help="the directory with score.py, baselines/ and data/")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(NAMES)}; all by default")
    parser.add_argument("--baseline-model", help="a stock spaCy pipeline, for the speed ratios")
    parser.add_argument("--work", type=Path, help="keep the results, and reuse the corpus's knowledge base, here")
    parser.add_argument("--quick", action="store_true", help="measure only the accuracy figures that CI checks")
    args = parser.parse_args()
    if unknown_names := sorted(set(args.names) - set(NAMES)):
        parser.error(f"no benchmark is called {unknown_names[0]}")
    with tempfile.TemporaryDirectory() as temporary:
        bench = BenchmarkContext(args.shared.resolve(), (args.work or Path(temporary)).resolve(), args.baseline_model)
        bench.work_directory.mkdir(parents=True, exist_ok=True)
        if args.quick:
            os.environ |= {"HF_HUB_OFFLINE": "1", "TERMLOOM_CACHE": str(bench.work_directory / "cache")}
        missed = [miss for name in args.names or NAMES for miss in _run_benchmark(name, bench, args.quick)]
    sys.exit(f"Missed: {'; '.join(missed)}" if missed else 0)


def _run_benchmark(name: str, bench: BenchmarkContext, is_quick: bool) -> list[str]:
    """Print the metrics of the benchmark `name`, and return those that miss their floors."""
    module = importlib.import_module(name)
    function_names = ["measure_accuracy"] if is_quick else ["measure_accuracy", "measure_metrics"]
    if not (functions := [getattr(module, function) for function in function_names if hasattr(module, function)]):
        return []
    print(name, flush=True)
    metrics = {metric: value for function in functions for metric, value in function(bench).items()}
    floors, missed = FLOORS.get(name, {}), []
    for metric, value in metrics.items():
        verdict = ""
        if floor := floors.get(metric):
            passes = floor.low <= round(value, 3) <= floor.high
            verdict = f"  {'holds' if passes else 'MISSES'} {floor}"
            missed += [] if passes else [f"{name}: {metric}"]
        print(f"  {metric:<70} {round(value, 3):>10,}{verdict}", flush=True)
    if is_quick:
        return missed if floors.keys() & metrics.keys() else [f"{name}: no metric has a floor"]
    for metric in sorted(floors.keys() - metrics.keys()):
        print(f"  {metric:<70} NOT MEASURED", flush=True)
    return missed


if __name__ == "__main__":
    main()

"""Shared benchmark support: the evaluation data, the scorer, and timed runs of the real command."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

ROOT = Path(__file__).parents[1]


@dataclass(frozen=True)
class TimedRun:
    """`cpu` and `wall` are seconds; `memory` is the peak of the largest process, in MB."""

    output: Path
    cpu: float
    wall: float
    memory: float


@dataclass
class BenchmarkContext:
    """`work_directory` holds results; `baseline_model` is the stock spaCy pipeline for speed ratios, if any."""

    shared: Path
    work_directory: Path
    baseline_model: str | None = None

    @property
    def data(self) -> Path:
        return self.shared / "data"

    @property
    def corpus(self) -> Path:
        return self.data / "medquad/articles.jsonl.gz"

    def run_python(self, output_name: str, *arguments: object, directory: Path | None = None) -> TimedRun:
        """Run Python with `arguments` in `directory`, and write its standard output to the file `output_name`."""
        output, started = self.work_directory / output_name, time.perf_counter()
        with output.open("wb") as file:
            process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=file, cwd=directory)
            _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        return TimedRun(output, usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss / 1024)

    def run_termloom(self, output_name: str, *arguments: object) -> TimedRun:
        return self.run_python(output_name, "-m", "termloom", *arguments)

    def score(self, task: str, gold: Path, output: Path) -> dict[str, float]:
        metrics: dict[str, float] = json.loads(
            self.run_python("score.json", self.shared / "score.py", task, gold, output).output.read_text("utf-8")
        )
        return metrics

    @cached_property
    def baseline(self) -> TimedRun | None:
        """The stock-spaCy baseline, extracting from the whole corpus."""
        script = self.shared / "baselines/dependency_rules.py"
        if self.baseline_model is None:
            return None
        return self.run_python("baseline.jsonl", script, self.baseline_model, "extract", self.corpus)

    @cached_property
    def corpus_build(self) -> TimedRun:
        """The whole corpus, built once a run with one worker, into `corpus_kb`."""
        return self.run_termloom(
            "build.txt", "build", self.corpus, "--kb", self.work_directory / "corpus", "--workers", 1
        )

    @property
    def corpus_kb(self) -> Path:
        if not (self.work_directory / "corpus").exists():
            _ = self.corpus_build
        return self.work_directory / "corpus"


def add_prefix(prefix: str, metrics: dict[str, float]) -> dict[str, float]:
    return {f"{prefix} {name}": value for name, value in metrics.items()}

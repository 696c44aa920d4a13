"""The workbench on the corpus: time and memory of each command from nothing but the annotations, and of warm calls."""

import shutil
import time

from harness import BenchmarkContext

import termloom
from termloom.storage.annotations import load_annotated_corpus

COMMANDS = (
    ("terms",),
    ("classes",),
    ("modifiers", "cell"),
    ("patterns",),
    ("shapes", "--overwrite"),
    ("match", "pain"),
)
PATTERNS = (
    "the",
    "the . of",
    "* * *",
    "<NP> <V> <NP>",
    "{{[disease].<>[body-part]}}",
    '$PERSON <V head={suffer, have, develop}> $DISEASE ({"on", "in"} $TIME)?',
)


def measure_metrics(bench: BenchmarkContext) -> dict[str, float]:
    kb, metrics, memory = bench.corpus_kb, {}, []
    load_annotated_corpus(kb)
    for command in COMMANDS:
        for directory in (kb / "derived").glob("workbench-*"):
            shutil.rmtree(directory)
        run = bench.run_termloom("workbench.txt", "workbench", *command, "--kb", kb)
        metrics[f"first {command[0]}, CPU seconds"] = run.cpu
        memory.append(run.memory)
    matches = [bench.run_termloom("match.txt", "workbench", "match", pattern, "--kb", kb).cpu for pattern in PATTERNS]
    return {
        **metrics,
        "slowest first command, CPU seconds": max(metrics.values()),
        "largest command, MB": max(memory),
        "quickest match, CPU seconds": min(matches),
        "slowest match, CPU seconds": max(matches),
        **_time_warm_calls(termloom.Workbench(kb)),
    }


def _time_warm_calls(workbench: termloom.Workbench) -> dict[str, float]:
    workbench.prepare()
    calls = {
        "terms": lambda: workbench.terms(containing="cell", offset=20),
        "classes": lambda: workbench.classes(cut=0.8),
        "dendrogram": lambda: workbench.dendrogram("kidney"),
        "modifiers": lambda: workbench.modifiers("disease"),
        "patterns": lambda: workbench.patterns(type="DISEASE"),
        "match": lambda: workbench.match(PATTERNS[-1]),
    }
    metrics = {}
    for name, call in calls.items():
        started = time.process_time()
        call()
        metrics[f"warm {name}, CPU ms"] = 1000 * (time.process_time() - started)
    named = [word_class for word_class in workbench.classes(limit=None).classes.items if word_class.name]
    return metrics | {"terms": workbench.terms().terms.total, "named classes of nouns": len(named)}

"""Questions: accuracy on the paper's, the gold's and a held-out set, and coverage and speed on the corpus.

`heldout/questions.jsonl` is model-labelled, by a model that had not seen the grammar. Its world is the sentences that
`heldout/world.txt` gives as places in the corpus, `ARTICLE:START-END`. Measure on it; do not develop on it.
`development/` is a set of the same form whose errors may be read. `heldout/paraphrases/` has 100 pairs of a plain
and a typed question, by a model that had not seen the code. It too is for measuring only, as are
`heldout/difficult-*/`. Their sentences are definitions that no other set or label uses, so fewer of them are plain.
"""

import gzip
import json
import time
from pathlib import Path
from statistics import median, quantiles

from harness import BenchmarkContext, add_prefix

from termloom.api.questions import Asker

DEVELOPMENT, HELD_OUT = (Path(__file__).parent / name for name in ("development", "heldout"))


def measure_accuracy(bench: BenchmarkContext) -> dict[str, float]:
    gold = bench.data / "graphs"
    lines = (gold / "sentences.txt").read_text("utf-8").splitlines()
    sets = {
        "paper": (bench.data / "paper", bench.data / "paper/hepatitis.txt"),
        "gold": (gold, _write_documents(bench, "gold", dict(line.split("\t") for line in lines))),
        "development": (
            DEVELOPMENT,
            _write_documents(bench, "development", _read_source_sentences(bench, DEVELOPMENT)),
        ),
        "held-out": (HELD_OUT, _write_documents(bench, "held-out", _read_source_sentences(bench, HELD_OUT))),
    }
    metrics: dict[str, float] = {}
    for name, (directory, documents) in sets.items():
        metrics |= _score_set(bench, name, directory, documents)
    return metrics


def _score_set(bench: BenchmarkContext, name: str, directory: Path, documents: Path) -> dict[str, float]:
    """Build `documents`, and score the answers to the questions in `directory` under the prefix `name`."""
    kb = bench.work_directory / f"questions-{name}"
    bench.run_termloom("build.log", "build", documents, "--kb", kb, "--workers", 1)
    run = bench.run_termloom("answers.jsonl", "ask", "--file", directory / "questions.jsonl", "--json", "--kb", kb)
    return add_prefix(name, bench.score("questions", directory, run.output))


def measure_metrics(bench: BenchmarkContext) -> dict[str, float]:
    metrics = _measure_speed(bench, [bench.data / name for name in ("graphs", "answers", "paraphrases")] + [HELD_OUT])
    for name, task, directory in (
        ("answers", "answers", bench.data / "answers"),
        ("paraphrases", "paraphrases", bench.data / "paraphrases"),
        ("held-out paraphrases", "paraphrases", HELD_OUT / "paraphrases"),
    ):
        questions = directory / "questions.jsonl"
        run = bench.run_termloom("answers.jsonl", "ask", "--file", questions, "--json", "--kb", bench.corpus_kb)
        metrics |= add_prefix(name, bench.score(task, directory, run.output))
    for directory in sorted(HELD_OUT.glob("difficult-*")):
        documents = _write_documents(bench, directory.name, _read_source_sentences(bench, directory))
        metrics |= _score_set(bench, directory.name, directory, documents)
    return metrics


def _write_documents(bench: BenchmarkContext, name: str, sentences: dict[str, str]) -> Path:
    path = bench.work_directory / f"questions-{name}.jsonl"
    path.write_text("".join(json.dumps({"id": key, "text": text}) + "\n" for key, text in sentences.items()), "utf-8")
    return path


def _read_source_sentences(bench: BenchmarkContext, directory: Path) -> dict[str, str]:
    with gzip.open(bench.corpus, "rt", encoding="utf-8") as lines:
        articles = {row["id"]: row["text"] for row in map(json.loads, lines)}
    sentences = {}
    for location in (directory / "world.txt").read_text("utf-8").split():
        article, _, span = location.rpartition(":")
        sentences[location] = articles[article][slice(*map(int, span.split("-")))]
    return sentences


def _measure_speed(bench: BenchmarkContext, directories: list[Path]) -> dict[str, float]:
    """Each question is asked once, so none is answered from a cache."""
    lines = [
        line for directory in directories for line in (directory / "questions.jsonl").read_text("utf-8").splitlines()
    ]
    times = []
    with Asker(bench.corpus_kb) as asker:
        for line in lines:
            started = time.process_time()
            asker.ask(json.loads(line)["question"])
            times.append(1000 * (time.process_time() - started))
    command = ("ask", "What causes chickenpox?", "--kb", bench.corpus_kb)
    ask_seconds = median(bench.run_termloom("answer.txt", *command).cpu for _ in range(3))
    spacy_import_seconds = median(bench.run_python("spacy.txt", "-c", "import spacy").cpu for _ in range(3))
    return {
        "corpus, CPU ms a question: median": median(times),
        "corpus, CPU ms a question: 95th percentile": quantiles(times, n=20)[-1],
        "corpus, CPU ms a question: most": max(times),
        "corpus, one `termloom ask`: CPU s": ask_seconds,
        "corpus, one `termloom ask`: share of importing spaCy": ask_seconds / spacy_import_seconds,
    }

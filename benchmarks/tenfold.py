"""Ten times the corpus: the build's time and memory beside the corpus's own. It takes half an hour.

Nine copies are added in which most words beyond the thousand commonest have a syllable put in, another in each copy.
So terms and sentences are new, and caches gain little, while initials, endings and syntax stay as they were.
"""

import gzip
import json
import random
import re
import shutil
from collections import Counter
from pathlib import Path

from harness import BenchmarkContext

from termloom.api.status import status

_WORD = re.compile(r"\b[A-Za-z][a-z]{4,}")
_SYLLABLES = ("ab", "ed", "ig", "ol", "um", "an", "ip", "or", "ut")
_COMMON_WORD_COUNT, _MUTATION_RATE = 1000, 0.75


def measure_metrics(bench: BenchmarkContext) -> dict[str, float]:
    kb, articles = bench.work_directory / "tenfold", bench.work_directory / "tenfold.jsonl"
    write_tenfold(bench.corpus, articles)
    shutil.rmtree(kb, ignore_errors=True)
    corpus_run, tenfold_run = (
        bench.corpus_build,
        bench.run_termloom("tenfold.txt", "build", articles, "--kb", kb, "--workers", 1),
    )
    small, large = status(bench.corpus_kb), status(kb)
    export_runs = {
        profile: bench.run_termloom(
            "export.txt", "export", "-o", bench.work_directory / "tenfold.ttl.gz", "--profile", profile, "--kb", kb
        )
        for profile in ("okr", "skos", "owl")
    }
    return {
        "export, MB": max(run.memory for run in export_runs.values()),
        **{f"export {profile}, seconds": run.cpu for profile, run in export_runs.items()},
        "time, times the corpus's": tenfold_run.wall / corpus_run.wall,
        "CPU time, times the corpus's": tenfold_run.cpu / corpus_run.cpu,
        "largest process, MB": tenfold_run.memory,
        "definitions, times the corpus's": large.definitions / small.definitions,
        "terms, times the corpus's": large.graph["terms"] / small.graph["terms"],
        "triples": large.graph["triples"],
        "disk, MB": sum(file.stat().st_size for file in kb.rglob("*") if file.is_file()) / 2**20,
    }


def write_tenfold(corpus: Path, output: Path) -> None:
    rows = [json.loads(line) for line in gzip.decompress(corpus.read_bytes()).splitlines()]
    counts = Counter(word.lower() for row in rows for word in _WORD.findall(row["text"]))
    stems = {word[:5] for word, _ in counts.most_common(_COMMON_WORD_COUNT)}
    rare = sorted({word[:5] for word in counts} - stems)
    with output.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
        for syllable in _SYLLABLES:
            changed = set(random.Random(syllable).sample(rare, int(_MUTATION_RATE * len(rare))))
            for row in rows:
                varied = {field: _insert_syllable(row[field], changed, syllable) for field in ("title", "text")}
                file.write(json.dumps(row | varied | {"id": f"{row['id']}-{syllable}"}) + "\n")


def _insert_syllable(text: str, stems: set[str], syllable: str) -> str:
    return _WORD.sub(lambda word: word[0][0] + syllable * (word[0][:5].lower() in stems) + word[0][1:], text)

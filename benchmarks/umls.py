"""Indexing a generated MRCONSO of 10 million rows, and opening it again. It takes minutes and about 6 GB of disk.

Every row is English, unsuppressed and almost surely distinct, so none is spared. Names mix the Disease Ontology's words
with a long tail of a million invented ones.
"""

import os
import random
from itertools import accumulate, product
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from harness import BenchmarkContext

from termloom.targets import read_target

ROW_COUNT = int(os.environ.get("MRCONSO_ROWS", 10_000_000))
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def measure_metrics(bench: BenchmarkContext) -> dict[str, float]:
    with TemporaryDirectory(dir=bench.work_directory) as name, patch.dict(os.environ, TERMLOOM_CACHE=name):
        directory = Path(name)
        ontology = read_target(bench.data / "ontologies/doid.obo.gz")
        sample_names = _generate_mrconso(
            directory / "MRCONSO.RRF", [word for concept in ontology for word in concept.label.split()]
        )
        (directory / "one.txt").write_text(sample_names[0], "utf-8")
        (directory / "many.txt").write_text("\n".join(sample_names), "utf-8")
        align = ("align", "--target", directory / "MRCONSO.RRF", "--no-embeddings", "--json", "--terms")
        indexing_run = bench.run_termloom("umls.jsonl", *align, directory / "one.txt")
        reopening_run = bench.run_termloom("umls.jsonl", *align, directory / "one.txt")
        batch_run = bench.run_termloom("umls.jsonl", *align, directory / "many.txt")
        return {
            "indexing seconds": indexing_run.wall,
            "indexing CPU seconds": indexing_run.cpu,
            "indexing memory MB": indexing_run.memory,
            "index MB": sum(file.stat().st_size for file in (directory / "targets").rglob("*")) / 2**20,
            "reopening and one term, seconds": reopening_run.wall,
            "terms a second": len(sample_names) / batch_run.cpu,
            "share of names found": batch_run.output.read_text("utf-8").count("LexicalMatching") / len(sample_names),
        }


def _generate_mrconso(path: Path, common: list[str]) -> list[str]:
    """Write the file, and return a sample of its names."""
    rng = random.Random(0)
    rare = ["".join(parts) + end for parts in product(_SYLLABLES, repeat=3) for end in ("n", "sis", "mab")]
    rng.shuffle(rare)
    weights, sample_names, row, number = list(accumulate(1 / (rank + 1000) for rank in range(len(rare)))), [], 0, 0
    with path.open("w", encoding="utf-8") as file:
        while row < ROW_COUNT:
            number += 1
            core = [*rng.choices(common, k=rng.randint(1, 4)), *rng.choices(rare, cum_weights=weights)]
            for variant in range(min(rng.randint(1, 5), ROW_COUNT - row)):
                row += 1
                text = " ".join([*core, rng.choice(common)] if variant else core)
                status, preferred = ("S", "N") if variant else ("P", "Y")
                file.write(
                    f"C{number:07}|ENG|{status}|L{row:08}|PF|S{row:08}|{preferred}|A{row:08}||||TOY|PT|{number}|{text}|0|N||\n"
                )
                if row % (ROW_COUNT // 200) == 0:
                    sample_names.append(text)
    return sample_names

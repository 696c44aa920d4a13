"""Alignment: accuracy on the gold sets, and speed beside text2term.

text2term runs if `TEXT2TERM_PYTHON` names a Python that has it. Speeds are terms a CPU second once the libraries are
imported and the ontology is loaded. termloom then reuses its index, and text2term refits, as each does for its users.
"""

import csv
import json
import os
import subprocess
from pathlib import Path

from harness import BenchmarkContext, add_prefix

from termloom.targets import read_target

GOLD_SETS = {"lay-hpo": "hp-technical.obo.gz", "topics-doid-strict": "doid.obo.gz", "topics-doid": "doid.obo.gz"}

_TERMLOOM_SCRIPT = """
import sys, time
from termloom.api.alignment import align
terms = open(sys.argv[2], encoding="utf-8").read().splitlines()
start = time.process_time()
align(sys.argv[1], terms, top=5, embeddings=False)
print(len(terms) / (time.process_time() - start))
"""
_TEXT2TERM_SCRIPT = """
import json, sys, time
from text2term.term import OntologyTerm
from text2term.tfidf_mapper import TFIDFMapper
concepts = {
    iri: OntologyTerm(iri, {label}, synonyms=set(synonyms)) for iri, label, *synonyms in json.load(open(sys.argv[1]))
}
terms = open(sys.argv[2], encoding="utf-8").read().splitlines()
start = time.process_time()
found = TFIDFMapper(concepts).map(terms, terms, max_mappings=5, min_score=0)
print(len(terms) / (time.process_time() - start))
found["object_id"] = [iri.rpartition("/")[2].replace("_", ":") for iri in found["Mapped Term IRI"]]
found["predicate_id"] = "skos:closeMatch"
found.rename(columns={"Source Term": "subject_label", "Mapping Score": "confidence"}).to_csv(sys.argv[3], sep="\\t")
"""


def measure_accuracy(bench: BenchmarkContext) -> dict[str, float]:
    return {key: value for name in GOLD_SETS for key, value in add_prefix(name, _score_alignment(bench, name)).items()}


def _write_terms(bench: BenchmarkContext, name: str) -> tuple[Path, Path, Path, Path]:
    """Write the terms of the set `name`, and return the paths of its gold, target, terms and output."""
    gold, terms = bench.data / f"alignment/{name}.tsv", bench.work_directory / f"{name}.txt"
    with gold.open(encoding="utf-8") as file:
        terms.write_text("".join(f"{row['term']}\n" for row in csv.DictReader(file, delimiter="\t")), "utf-8")
    return gold, bench.data / "ontologies" / GOLD_SETS[name], terms, bench.work_directory / f"{name}.sssom.tsv"


def _score_alignment(bench: BenchmarkContext, name: str, *options: str) -> dict[str, float]:
    gold, target, terms, output = _write_terms(bench, name)
    bench.run_termloom("align.txt", "align", "--target", target, "--terms", terms, "--top", 5, "-o", output, *options)
    return bench.score("alignment", gold, output)


def measure_metrics(bench: BenchmarkContext) -> dict[str, float]:
    metrics: dict[str, float] = {}
    for name in GOLD_SETS:
        metrics |= add_prefix(f"{name} with embeddings", _score_alignment(bench, name, "--with-embeddings"))
        gold, target, terms, output = _write_terms(bench, name)
        speed = float(bench.run_python("speed.txt", "-c", _TERMLOOM_SCRIPT, target, terms).output.read_text())
        metrics[f"{name} terms a second"] = speed
        if peer := os.environ.get("TEXT2TERM_PYTHON"):
            peer_speed = _run_text2term(peer, target, terms, output)
            scores = bench.score("alignment", gold, output)
            metrics[f"{name} text2term accuracy_at_1"] = scores["accuracy_at_1"]
            metrics[f"{name} speed over text2term"] = speed / peer_speed
            output.unlink()
    return metrics


def _run_text2term(python: str, target: Path, terms: Path, output: Path) -> float:
    names = output.with_name("names.json")
    names.write_text(json.dumps([[concept.iri, *concept.names] for concept in read_target(target)]))
    return float(
        subprocess.check_output([python, "-c", _TEXT2TERM_SCRIPT, names, terms, output], text=True).split()[-1]
    )

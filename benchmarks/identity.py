"""Duplicate terms in the corpus's knowledge base, measured against the Disease Ontology.

A class is duplicated if `align` makes it the exact match of two or more terms. Some such terms are rightly distinct,
since the ontology lists narrower names, such as *acute bronchitis*, as exact synonyms.
"""

import csv
from collections import defaultdict

from harness import BenchmarkContext

from termloom import KnowledgeBase


def measure_metrics(bench: BenchmarkContext) -> dict[str, float]:
    output = bench.work_directory / "identity.sssom.tsv"
    target = bench.data / "ontologies" / "doid.obo.gz"
    bench.run_termloom("identity.log", "align", "--kb", bench.corpus_kb, "--target", target, "-o", output)
    lines = (line for line in output.read_text("utf-8").splitlines() if not line.startswith("#"))
    terms_by_class: dict[str, set[str]] = defaultdict(set)
    for row in csv.DictReader(lines, delimiter="\t"):
        if row["predicate_id"] == "skos:exactMatch":
            terms_by_class[row["object_id"]].add(row["subject_id"])
    with KnowledgeBase(bench.corpus_kb) as knowledge_base:
        proposal_count = len(knowledge_base.merge_proposals())
    return {
        "duplicated classes": sum(len(terms) > 1 for terms in terms_by_class.values()),
        "matched classes": len(terms_by_class),
        "merge proposals": proposal_count,
    }

"""The corpus build with the Disease Ontology as its seed: its cost, and whether the seed's concepts are unchanged."""

import shutil
from pathlib import Path

from harness import BenchmarkContext

from termloom.api.knowledge_base import KnowledgeBase
from termloom.storage.graph_nodes import GraphNode
from termloom.targets import read_target


def measure_metrics(bench: BenchmarkContext) -> dict[str, float]:
    seed, kb = bench.data / "ontologies/doid.obo.gz", bench.work_directory / "seeded"
    shutil.rmtree(kb, ignore_errors=True)
    run = bench.run_termloom("seeded.txt", "build", bench.corpus, "--seed", seed, "--kb", kb, "--workers", 1)
    return {"CPU time over the build without a seed": run.cpu / bench.corpus_build.cpu, **compare_with_seed(kb, seed)}


def compare_with_seed(kb: Path, seed: Path) -> dict[str, float]:
    """Count the terms of `kb` that have an IRI from `seed`, and those of them whose labels or parents differ."""
    concepts = {concept.id: concept for concept in read_target(seed)}
    term_count = changed_count = 0
    with KnowledgeBase(kb) as knowledge_base:
        for concept in concepts.values():
            if (node := GraphNode(knowledge_base.graph, concept.iri)).properties:
                synonyms = {synonym.text for synonym in concept.synonyms if synonym.scope == "exact"}
                term_count += 1
                changed_count += not (
                    node.get_values("skos:prefLabel") == [concept.label]
                    and synonyms <= {concept.label, *node.get_values("skos:altLabel")}
                    and set(node.get_values("skos:broader")) == {concepts[id].iri for id in concept.parents}
                )
    return {"seed terms": term_count, "seed terms with a changed label or parent": changed_count}

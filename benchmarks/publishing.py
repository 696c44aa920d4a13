"""The corpus's terminology in other tools: exports, SHACL beside plain pySHACL, HermiT, and two triplestores."""

import shutil
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

from harness import ROOT, BenchmarkContext, add_prefix
from pyoxigraph import RdfFormat, parse

from termloom.api.queries import Endpoint, load_named_queries, query
from termloom.api.questions import Asker
from termloom.api.validation import reason
from termloom.core.resources import SHAPES_DIRECTORY
from termloom.rdf.connection import RemoteError

_PYSHACL_SCRIPT = """
import sys, pyshacl, rdflib
shapes = rdflib.Graph()
for path in sys.argv[2:]:
    shapes.parse(path)
report = pyshacl.validate(rdflib.Graph().parse(sys.argv[1]), shacl_graph=shapes)[1]
"""
_TERMLOOM_SCRIPT = """
import sys, rdflib
from termloom.api.validation import validate
report = validate(*sys.argv[1:]).graph
"""
_PRINT_FINDINGS_SCRIPT = """
for result in report.objects(None, rdflib.SH.result):
    keys = "focusNode", "sourceShape", "sourceConstraintComponent", "resultPath", "value", "resultSeverity"
    found = (report.value(result, rdflib.SH[key]) for key in keys)
    print(ascii([str(each) for each in found if not isinstance(each, rdflib.BNode)]))
"""
_FAULTS = """
<{term}> <http://www.w3.org/2004/02/skos/core#prefLabel> "untagged" .
<{term}> <https://termloom.example/okr#colour> <{term}> .
<{term}> <http://www.w3.org/2004/02/skos/core#broader> <{term}> .
"""
_INJECTED_CLASS = "urn:termloom:planted"
_TERM_COUNT = 12
_QUESTIONS = ("What causes {}?", "What is {}?", "What are the symptoms of {}?", "Is {} a disease?")


def measure_metrics(bench: BenchmarkContext) -> dict[str, float]:
    """Validation is compared by CPU time, so it can run beside the rest."""
    kb = bench.corpus_kb
    metrics = _measure_exports(bench, kb)
    with ThreadPoolExecutor(1) as thread:
        validation = thread.submit(_measure_validation, bench, kb)
        metrics |= (_measure_reasoning(bench, kb) if shutil.which("java") else {}) | _measure_servers(
            bench, kb, metrics["export okr triples"]
        )
        return metrics | validation.result()


def _measure_exports(bench: BenchmarkContext, kb: Path) -> dict[str, float]:
    metrics = {"query seconds": bench.run_termloom("query.txt", "query", "causes", "asthma", "--kb", kb).cpu}
    for profile in ("okr", "skos", "owl"):
        file = bench.work_directory / f"{profile}.ttl"
        run = bench.run_termloom("export.txt", "export", "-o", file, "--profile", profile, "--kb", kb)
        triples = sum(1 for _ in parse(path=file, format=RdfFormat.TURTLE))
        metrics |= add_prefix(f"export {profile}", {"seconds": run.cpu, "MB": run.memory, "triples": triples})
    return metrics


def _measure_validation(bench: BenchmarkContext, kb: Path) -> dict[str, float]:
    """Compare `validate` with plain pySHACL on an export with injected faults, so that both have findings."""
    clean_run, file = (
        bench.run_python("validate.txt", "-c", _TERMLOOM_SCRIPT + _PRINT_FINDINGS_SCRIPT, "", kb),
        bench.work_directory / "faulty.ttl",
    )
    terms = query("SELECT ?term { ?term skos:definition ?text } ORDER BY ?term LIMIT 20", kb).column("term")
    file.write_bytes(
        (bench.work_directory / "okr.ttl").read_bytes() + "".join(_FAULTS.format(term=t) for t in terms).encode()
    )
    termloom_run = bench.run_python("ours.txt", "-c", _TERMLOOM_SCRIPT + _PRINT_FINDINGS_SCRIPT, file)
    pyshacl_run = bench.run_python(
        "plain.txt", "-c", _PYSHACL_SCRIPT + _PRINT_FINDINGS_SCRIPT, file, *SHAPES_DIRECTORY.glob("*.ttl")
    )
    clean, actual, expected = (
        sorted(run.output.read_text().splitlines()) for run in (clean_run, termloom_run, pyshacl_run)
    )
    return {
        "validate seconds": clean_run.cpu,
        "validate findings": len(clean),
        "validate MB": clean_run.memory,
        "validate time / plain pySHACL": termloom_run.cpu / pyshacl_run.cpu,
        "validate findings, with planted faults": len(actual),
        "plain pySHACL findings, with planted faults": len(expected),
        "validate and plain pySHACL find the same (1 is yes)": int(actual == expected),
    }


def _measure_reasoning(bench: BenchmarkContext, kb: Path) -> dict[str, float]:
    """Run HermiT once with an injected unsatisfiable class, which is new and so affects no other class."""
    ((child, parent),) = query("SELECT * { ?child skos:broader ?parent } ORDER BY ?child ?parent LIMIT 1", kb).rows
    file, owl = bench.work_directory / "planted.ttl", "http://www.w3.org/2002/07/owl#"
    subclass_axiom = f"<http://www.w3.org/2000/01/rdf-schema#subClassOf> {child}"
    file.write_text(f"<{_INJECTED_CLASS}> a <{owl}Class> ; {subclass_axiom} ; <{owl}disjointWith> {parent} .", "utf-8")
    started, result = time.perf_counter(), reason(kb=kb, axioms=[file])
    injected_count = sum(owl_class.iri == _INJECTED_CLASS for owl_class in result.unsatisfiable)
    return {
        "HermiT seconds": time.perf_counter() - started,
        "HermiT classes": result.classes - 1,
        "HermiT unsatisfiable": len(result.unsatisfiable) - injected_count if result.consistent else result.classes - 1,
        "HermiT finds the planted class (1 is yes)": injected_count,
    }


def _measure_servers(bench: BenchmarkContext, kb: Path, exported: float) -> dict[str, float]:
    sys.path.insert(0, str(ROOT))
    from tests import servers

    text = f"SELECT ?n {{ ?t okr:causedBy ?c ; rdfs:label ?n }} GROUP BY ?n ORDER BY MD5(STR(?n)) LIMIT {_TERM_COUNT}"
    terms = query(text, kb).column("n")
    local_answers = _collect_answers(kb, None, terms)
    metrics = {
        "queries and questions": len(local_answers),
        "queries and questions with an answer": sum(map(bool, local_answers.values())),
    }
    programs = {
        servers.start_oxigraph: servers.find_oxigraph_executable(),
        servers.start_virtuoso: shutil.which("virtuoso-t"),
    }
    for start in filter(programs.get, programs):
        with tempfile.TemporaryDirectory(dir=bench.work_directory) as directory, start(Path(directory)) as server:
            started, endpoint = time.perf_counter(), server.load(kb)
            server_metrics = {"push seconds": time.perf_counter() - started}
            server_metrics["triples"] = int(
                query("SELECT (COUNT(*) AS ?n) { ?s ?p ?o }", endpoint=endpoint).column("n")[0]
            )
            remote_answers = _collect_answers(kb, endpoint, terms)
        differing = [key for key in local_answers if remote_answers[key] != local_answers[key]]
        for key in differing:
            print(f"{server.name} differs on {key}: {str(remote_answers[key])[:200]}", file=sys.stderr)
        server_metrics["answers the same as locally"] = len(local_answers) - len(differing)
        server_metrics["has the same triples and answers (1 is yes)"] = (
            not differing and server_metrics["triples"] == exported
        )
        metrics |= add_prefix(server.name, server_metrics)
    return metrics


def _collect_answers(kb: Path, endpoint: Endpoint | None, terms: list[str]) -> dict[tuple[str, str], object]:
    """Return the result, or the server's error, of each named query and question template for `terms`."""
    answers: dict[tuple[str, str], object] = {}
    for name, named in load_named_queries().items():
        for term in terms if named.parameters else [""]:
            try:
                answers[name, term] = set(
                    query(name, kb, parameters={"term": term} if term else {}, endpoint=endpoint).rows
                )
            except RemoteError as error:
                answers[name, term] = str(error)
    with Asker(kb, endpoint=endpoint) as asker:
        for template, term in product(_QUESTIONS, terms):
            try:
                answers[template, term] = asker.ask(template.format(term)).answers
            except RemoteError as error:
                answers[template, term] = str(error)
    return answers

"""The worked example of Muresan and Klavans (2013): each fact of its graph as a query, and its questions."""

import json

from harness import BenchmarkContext, add_prefix

from termloom.api.knowledge_base import KnowledgeBase

_VIRUSES = """
    ?cause_a okr:isa verb:cause ; okr:th concept:hepatitis-a ; okr:ag ?virus_a . ?virus_a okr:isa concept:virus .
    ?cause_b okr:isa verb:cause ; okr:th concept:hepatitis-b ; okr:ag ?virus_b . ?virus_b okr:isa concept:virus ."""
_PERSIST = f"""{_VIRUSES}
    ?persist_a okr:isa verb:persist ; okr:th ?virus_a . ?persist_b okr:isa verb:persist ; okr:th ?virus_b ."""
FACTS = {
    "three definitions": "{ SELECT (COUNT(*) AS ?n) { ?definition a okr:Definition } } FILTER (?n = 3)",
    "the hierarchy": """
        concept:disease okr:sub+ concept:hepatitis .
        concept:hepatitis okr:sub concept:hepatitis-a, concept:hepatitis-b .
        [] rdf:subject concept:hepatitis ; rdf:predicate okr:isa ; rdf:object concept:disease .
        { SELECT (COUNT(*) AS ?n) { ?statement rdf:predicate okr:isa } } FILTER (?n = 3)""",
    "attributes on the defined concepts": """
        concept:hepatitis-a okr:duration quality:acute ; ?one quality:benign ; ?other quality:viral .
        concept:hepatitis-b okr:duration quality:acute ; ?other quality:viral .
        FILTER NOT EXISTS {
            VALUES ?quality { quality:acute quality:benign quality:viral } concept:hepatitis ?role ?quality }""",
    "two causes and two viruses": f"{_VIRUSES} FILTER (?cause_a != ?cause_b && ?virus_a != ?virus_b)",
    "one persistence denied, one a tendency": f"""{_PERSIST}
        ?persist_a okr:neg true . ?tend okr:isa verb:tend ; okr:prop ?persist_b .
        FILTER NOT EXISTS {{ ?persist_b okr:neg true }} FILTER NOT EXISTS {{ ?tend okr:th|okr:ag ?subject }}""",
    "one shared serum": f"""{_PERSIST}
        ?persist_a okr:loc ?serum . ?persist_b okr:loc ?serum .
        ?serum a okr:Instance ; okr:isa concept:serum ; okr:of concept:blood .""",
}


def measure_accuracy(bench: BenchmarkContext) -> dict[str, float]:
    gold, kb = bench.data / "paper", bench.work_directory / "paper"
    bench.run_termloom("paper-build.txt", "build", gold / "hepatitis.txt", "--kb", kb)
    with KnowledgeBase(kb) as knowledge:
        holds = {
            name: float(bool(knowledge.graph.query(f"ASK {{ {pattern} }}", prefixes=knowledge.prefixes)))
            for name, pattern in FACTS.items()
        }
    questions = bench.work_directory / "paper-questions.txt"
    rows = map(json.loads, (gold / "questions.jsonl").read_text("utf-8").splitlines())
    questions.write_text("".join(f"{row['question']}\n" for row in rows), "utf-8")
    answers = bench.run_termloom("paper-answers.jsonl", "ask", "--file", questions, "--json", "--kb", kb).output
    metrics = add_prefix("graph:", holds) | {"facts of the graph that hold, share": sum(holds.values()) / len(holds)}
    return metrics | add_prefix("questions:", bench.score("questions", gold, answers))

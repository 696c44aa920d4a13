"""One query gives the same answers in Oxigraph, in rdflib on the export, and on a server."""

import pytest
import rdflib
from msgspec.structs import replace

from termloom.api.publication import export
from termloom.api.questions import Asker
from tests.questions.sample_facts import FACT_ANSWERS
from tests.questions.sample_terminology import ANSWERS, get_labels

COMPARISON = "marsh pox vs dock pox"


@pytest.fixture(scope="module")
def exported(kb, tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "terms.ttl"
    export(path, kb=kb)
    return rdflib.Graph().parse(path)


@pytest.mark.parametrize("question", ANSWERS)
def test_rdflib_gives_the_same_answers(asker, exported, question):
    reply = asker.ask(question)
    rows = [row.asdict() for row in exported.query(reply.sparql)]
    if question.split()[0] in ("Is", "Do", "Does") or question.startswith(("How many", "Can the")):
        assert {str(row["label"]) for row in rows if row} == set(get_labels(reply))
    else:
        assert {str(row["answer"]) for row in rows} == {answer.iri for answer in reply.answers}


def test_rdflib_gives_the_same_answers_from_facts(fact_asker, fact_kb, tmp_path):
    export(tmp_path / "facts.ttl", kb=fact_kb)
    graph = rdflib.Graph().parse(tmp_path / "facts.ttl")
    for question in (*FACT_ANSWERS, COMPARISON):
        reply = fact_asker.ask(question)
        column, field = ("label", "label") if get_labels(reply) in (("yes",), ("no",)) else ("answer", "iri")
        expected = {getattr(answer, field) for answer in reply.answers}
        assert {str(row[column]) for row in graph.query(reply.sparql)} == expected, question


def summarize_reply(reply):
    answers = [replace(answer, iri=None) for answer in reply.answers]
    return reply.status, answers, reply.suggestions, reply.notes


def test_a_server_gives_the_same_answers_from_facts(fact_asker, fact_kb, server, tmp_path):
    with Asker(tmp_path / "absent", endpoint=server.load(fact_kb)) as remote:
        for question in (*FACT_ANSWERS, COMPARISON, "hi, marsh pox signs?", "What kind of thing is acute dock pox?"):
            assert summarize_reply(remote.ask(question)) == summarize_reply(fact_asker.ask(question)), question


def test_a_server_gives_the_same_answers_under_another_base(asker, kb, server, tmp_path):
    base = "https://clinic.example/terms/"

    with Asker(tmp_path / "absent", endpoint=server.load(kb, base=base)) as remote:
        for question in (*ANSWERS, "What causes ricketts?"):
            assert summarize_reply(remote.ask(question)) == summarize_reply(asker.ask(question)), question
        assert remote.ask("What is rickets?").answers[0].iri == f"{base}concept/disease"

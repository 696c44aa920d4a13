import pytest

from termloom.terminology.decisions import Link, Merge, Move, Reject, StatementRef, TermRef
from tests.terminology.helpers import LinkedGraph, build_definition_record
from tests.terminology.test_graph import find_violated_shapes

YAWS = build_definition_record("Yaws is an infection.")
RECORDS = (YAWS, build_definition_record("Pinta is a rash."))
LEARNED = Link("yaws", "tropical disease", False, "such as", YAWS.id, "Tropical diseases  such as yaws.", 30, 0.8)


def test_an_accepted_link_enters_with_its_new_parent_and_provenance_of_its_own():
    graph = LinkedGraph(*RECORDS, decisions=[LEARNED])
    assert graph.get_parents("yaws") == {"infection", "tropical-disease"}
    assert graph.has_match(
        """?link a okr:LearnedLink ; okr:child concept:yaws ; okr:parent concept:tropical-disease ; okr:confidence 0.8 ;
        okr:method "such as" ; oa:hasSelector [ oa:start 30 ; oa:end 62 ] FILTER NOT EXISTS { ?link okr:status ?any }"""
    )
    assert (graph.terminology.unapplied, find_violated_shapes(graph.terminology.triples)) == ((), set())


def test_the_quote_is_removed_with_its_document():
    graph = LinkedGraph(RECORDS[1], decisions=[LEARNED])
    assert graph.get_parents("yaws") == {"tropical-disease"}
    assert not graph.has_match("?link a okr:LearnedLink ; oa:hasSelector ?sentence")


@pytest.mark.parametrize(
    "later",
    [
        Link("Yaws", "tropical diseases", denied=True),
        Reject(StatementRef("yaws", "isa", "tropical disease")),
        Move("yaws", ("infection",)),
    ],
)
def test_a_later_decision_overrules_a_link(later):
    graph = LinkedGraph(*RECORDS, decisions=[LEARNED, later])
    assert (graph.get_parents("yaws"), graph.terminology.unapplied) == ({"infection"}, ())
    assert not graph.has_match("?link a okr:LearnedLink") and "tropical-disease" not in graph.get_terms()


def test_a_denial_is_kept_and_changes_nothing():
    denials = [Link("yaws", "infection", denied=True), Link("zorp", "blick", denied=True)]
    assert LinkedGraph(*RECORDS, decisions=denials).terminology == LinkedGraph(*RECORDS).terminology


@pytest.mark.parametrize(
    "decisions",
    [
        [Link("infection", "yaws")],
        [Link("zorp", "zorps")],
        [Link("yaws", "pinta"), Link("pinta", "yaws")],
        [Reject(TermRef("pinta")), Link("pinta", "yaws")],
    ],
)
def test_a_link_that_closes_a_cycle_or_has_a_rejected_end_is_unapplied(decisions):
    graph = LinkedGraph(*RECORDS, decisions=decisions)
    assert graph.terminology.unapplied == (decisions[-1],)
    assert graph.terminology.triples == LinkedGraph(*RECORDS, decisions=decisions[:-1]).terminology.triples


def test_a_link_follows_a_merge():
    graph = LinkedGraph(*RECORDS, decisions=[LEARNED, Merge("yaws", "pinta")])
    assert graph.select_values("?link a okr:LearnedLink ; okr:child ?x") == {"pinta"}

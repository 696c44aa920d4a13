import pytest
from msgspec import json

from termloom.terminology.decisions import (
    Accept,
    AddDefinition,
    AddLabel,
    ChooseReading,
    Decision,
    DefinitionRef,
    EditDefinition,
    EditLabel,
    Merge,
    Move,
    Reject,
    RemoveLabel,
    Rename,
    Split,
    StatementRef,
    TermRef,
)
from termloom.terminology.drafts import compute_definition_key, compute_reading_key
from tests.terminology.helpers import LinkedGraph, build_definition_record, build_name_record

YAWS = build_definition_record(
    "Yaws is an infection that causes sores on the legs.",
    "causes ag ^infection; causes th sores; sores loc:on legs",
    genus="infection",
    other_notations=["causes ag ^infection; causes th sores; causes loc:on legs"],
)
TROPICAL = build_definition_record("Yaws is a tropical disease.", "disease attr tropical")
PIAN = build_definition_record("pian is a dermatosis.")
DOUBTFUL = build_definition_record("pinta is an infection.", confidence=0.3)
RECORDS = (YAWS, TROPICAL, PIAN, DOUBTFUL, build_name_record("yaws", "frambesia"))


def get_definition_key(record):
    return compute_definition_key(record.definitions[0].definition)


def link_with_decisions(*decisions, records=RECORDS, released=()):
    graph = LinkedGraph(*records, decisions=json.decode(json.encode(decisions), type=list[Decision]), released=released)
    assert graph.terminology.unapplied == ()
    return graph


def test_accepting_a_candidate_publishes_it():
    (candidate,) = link_with_decisions().terminology.candidates
    graph = link_with_decisions(Accept(candidate.target))
    assert graph.get_parents("pinta") == {"infection"}
    assert graph.select_values("?definition okr:defines concept:pinta ; okr:review ?x") == {"Accepted"}
    assert graph.terminology.candidates == ()


def test_accepting_a_doubtful_statement_publishes_it():
    records = [build_definition_record("zorp (a rash)", confidence=0.6)]
    (candidate,) = link_with_decisions(records=records).terminology.candidates
    assert link_with_decisions(Accept(candidate.target), records=records).get_parents("zorp") == {"rash"}


def test_a_decision_on_a_candidate_leaves_those_with_the_same_relation_and_value():
    records = [
        build_definition_record(
            f"zorp (a rash that affects {size} joints)",
            f"affects ag ^rash; affects th joints; joints size {size}",
            genus="rash",
            confidence=0.6,
        )
        for size in ("small", "large")
    ]

    def get_pending_targets(*decisions):
        candidates = LinkedGraph(*records, decisions=decisions).terminology.candidates
        return {candidate.text: candidate.target for candidate in candidates if candidate.target.relation == "affect"}

    targets = get_pending_targets()
    assert targets.keys() == {"affects small joints", "affects large joints"}
    for verdict in (Accept, Reject):
        assert get_pending_targets(verdict(targets["affects small joints"])).keys() == {"affects large joints"}
    assert get_pending_targets(Accept(StatementRef("zorp", "affect", "joints"))) == targets
    assert get_pending_targets(Reject(StatementRef("zorp", "affect", "joints"))) == {}


def test_rejecting_and_then_accepting():
    target = DefinitionRef(get_definition_key(TROPICAL))
    assert link_with_decisions(Reject(target)).get_parents("yaws") == {"infection"}
    assert link_with_decisions(Reject(target), Accept(target)).has_match(
        "?link rdf:subject concept:yaws ; rdf:object concept:disease"
    )


def test_a_rejected_statement_stays_out_when_new_text_repeats_it():
    repeated = build_definition_record(
        "Frambesia is an illness that causes sores.", "causes ag ^illness; causes th sores", genus="illness"
    )
    assert not link_with_decisions(
        Reject(StatementRef("yaws", "cause", "sores")), records=(*RECORDS, repeated)
    ).get_statuses("cause")


def test_a_nested_clause_can_be_rejected_alone():
    notation = "caused th ^disease; caused ag mite; burrows th ^mite"
    records = [build_definition_record("Mange is a disease caused by a mite that burrows.", notation, genus="disease")]
    graph = link_with_decisions(Reject(StatementRef("mange", "burrow")), records=records)
    assert (graph.get_statuses("cause"), graph.get_statuses("burrow")) == ({"Definite"}, set())


def test_a_rejected_term_is_no_term_and_no_parent():
    assert (
        not {"pian", "infection"}
        & link_with_decisions(Reject(TermRef("pian")), Reject(TermRef("infection"))).get_terms()
    )


def test_choosing_another_reading():
    graph = link_with_decisions(
        ChooseReading(get_definition_key(YAWS), compute_reading_key(YAWS.definitions[0].readings[1]))
    )
    assert graph.has_match("?cause okr:th concept:sore ; okr:loc concept:leg")


def test_merge_combines_parents_and_labels():
    graph = link_with_decisions(Merge("pian", "frambesia"))
    assert "pian" not in graph.get_terms()
    assert "dermatosis" in graph.get_parents("yaws")
    assert graph.select_values("concept:yaws skos:altLabel ?x ; okr:review okr:Edited") == {"pian", "frambesia"}


def test_split_moves_definitions_and_labels():
    graph = link_with_decisions(Split("yaws", "tropical yaws", (get_definition_key(TROPICAL),), ("frambesia",)))
    assert (graph.get_parents("yaws"), graph.get_parents("tropical-yaws")) == ({"infection"}, {"yaws"})
    assert graph.select_values("?definition okr:defines ?x ; okr:states [ rdf:object concept:disease ]") == {
        "tropical-yaws"
    }
    assert graph.select_values('?x skos:altLabel "frambesia"@en') == {"tropical-yaws"}


def test_removing_a_label_undoes_a_wrong_merge():
    records = (*RECORDS, build_definition_record("Yaws is a dermatosis."), build_name_record("yaws", "pian"))
    assert "pian" not in link_with_decisions(records=records).get_terms()
    assert link_with_decisions(RemoveLabel("yaws", "pian"), records=records).get_parents("pian") == {"dermatosis"}


def test_renaming_keeps_the_iri_and_the_labels_apart():
    graph = link_with_decisions(Rename("yaws", "Frambesia"), AddLabel("Frambesia", "FR", "abbreviation"))
    assert graph.select_values("concept:yaws skos:prefLabel ?x") == {"Frambesia"}
    assert graph.select_values("concept:yaws skos:altLabel ?x") == {"yaws", "FR"}


def test_editing_labels_and_definitions():
    graph = link_with_decisions(
        EditLabel("yaws", "frambesia", "framboesia"), EditDefinition(get_definition_key(TROPICAL), "a skin infection")
    )
    assert graph.select_values("concept:yaws skos:altLabel|skos:definition ?x") == {"framboesia", "a skin infection"}
    graph = link_with_decisions(AddDefinition("bejel", "an infection of the mouth"))
    assert graph.has_match(
        "?definition okr:defines concept:bejel ; okr:review okr:Added . concept:bejel a skos:Concept"
    )


def test_moving_replaces_the_parents_and_wins_a_cycle():
    assert link_with_decisions(Move("yaws", ("treponematosis",))).get_parents("yaws") == {"treponematosis"}
    graph = link_with_decisions(Move("infection", ("yaws",)))
    assert (graph.get_parents("infection"), graph.get_parents("yaws")) == ({"yaws"}, {"disease"})


@pytest.mark.parametrize(
    "decision", [Rename("bejel", "x"), Reject(DefinitionRef("0")), Reject(StatementRef("yaws", "cure"))]
)
def test_a_decision_without_a_target_is_reported(decision):
    graph = LinkedGraph(*RECORDS, decisions=[decision])
    assert graph.terminology.unapplied == (decision,)
    assert graph.terminology.triples == link_with_decisions().terminology.triples


@pytest.fixture(scope="module")
def released():
    return link_with_decisions().terminology.terms


def test_a_release_changes_nothing_by_itself(released):
    assert link_with_decisions(released=released).terminology.triples == link_with_decisions().terminology.triples


def test_a_released_iri_stays_when_another_name_becomes_preferred(released):
    extra_records = [build_definition_record("Frambesia is a disease.", document=document_id) for document_id in "abc"]
    assert "yaws" not in link_with_decisions(records=(*RECORDS, *extra_records)).get_terms()
    assert link_with_decisions(records=(*RECORDS, *extra_records), released=released).select_values(
        "concept:yaws skos:prefLabel ?x"
    ) == {"frambesia"}


def test_a_merged_iri_is_deprecated_with_its_replacement(released):
    graph = link_with_decisions(Merge("pian", "yaws"), released=released)
    assert graph.select_values("concept:pian owl:deprecated true ; dcterms:isReplacedBy ?x") == {"yaws"}
    assert graph.select_values("?x owl:deprecated true") == {"pian"}


def test_a_split_keeps_the_released_iri(released):
    graph = link_with_decisions(Split("yaws", "yaws", (get_definition_key(TROPICAL),)), released=released)
    assert graph.get_parents("yaws") == {"infection"}
    assert len(graph.select_values('?x skos:prefLabel "yaws"@en')) == 2


@pytest.mark.parametrize("change", [{"records": RECORDS[:2]}, {"decisions": [Reject(TermRef("pian"))]}])
def test_a_removed_term_is_deprecated(released, change):
    graph = link_with_decisions(*change.get("decisions", ()), records=change.get("records", RECORDS), released=released)
    assert graph.select_values("?x owl:deprecated true") == {"pian", "dermatosis"}
    assert graph.select_values("concept:pian rdfs:label ?x") == {"pian"}


def test_a_released_term_that_is_still_mentioned_stays():
    released = link_with_decisions(records=(YAWS, build_definition_record("A leg is a limb."))).terminology.terms
    graph = link_with_decisions(records=(YAWS,), released=released)
    assert "leg" in graph.get_terms()
    assert graph.select_values("?x owl:deprecated true") == {"limb"}


def test_the_choice_of_a_missing_reading_is_reported():
    decision = ChooseReading(get_definition_key(YAWS), "0")
    graph = LinkedGraph(*RECORDS, decisions=[decision])
    assert graph.terminology.unapplied == (decision,)
    assert not graph.has_match("?definition okr:review ?status")

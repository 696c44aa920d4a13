import pytest
from hypothesis import given, settings, strategies as st

from tests.terminology.helpers import LinkedGraph, build_definition_record

WORDS = ("zorp", "blick", "quan", "frell", "drax", "plim")


def test_the_most_specific_known_parent_is_chosen():
    child = build_definition_record(
        "Pinta is a mild bacterial dermatosis.", "dermatosis severity mild; dermatosis kind bacterial"
    )
    middle = build_definition_record("Bacterial dermatosis is a dermatosis.")
    assert LinkedGraph(child).get_parents("pinta") == {"dermatosis"}
    assert LinkedGraph(child, middle).get_parents("pinta") == {"bacterial-dermatosis"}
    assert LinkedGraph(child, middle).select_values("concept:pinta okr:severity ?x") == {"mild"}


def test_a_modifier_that_is_part_of_the_parents_name_is_no_attribute():
    graph = LinkedGraph(
        build_definition_record("Zorp is a yellow fever.", "fever colour yellow"),
        build_definition_record("Yellow fever is an infection."),
    )
    assert graph.get_parents("zorp") == {"yellow-fever"}
    assert not graph.has_match("concept:zorp okr:colour ?colour")


def test_a_lexicalized_genus_is_a_parent():
    graph = LinkedGraph(build_definition_record("A venule is a blood vessel.", "vessel of blood"))
    assert graph.get_parents("venule") == {"blood-vessel"}


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from(WORDS)), max_size=14, unique=True))
def test_there_is_no_cycle_and_no_redundant_link(pairs):
    graph = LinkedGraph(*(build_definition_record(f"A {child} is a {parent}.") for child, parent in pairs))
    assert not graph.has_match("?term okr:isa+ ?term")
    assert not graph.has_match("?term okr:isa ?parent ; okr:isa/okr:isa+ ?parent")
    refused = {(candidate.term, candidate.target.value) for candidate in graph.terminology.candidates}
    assert all(parent in graph.get_ancestors(child) for child, parent in set(pairs) - refused if child != parent)


@pytest.mark.parametrize(
    ("sentence", "notation", "expected_pattern"),
    [
        ("The pylorus is a part of the stomach.", "part of:of stomach", "?term okr:partOf concept:stomach"),
        ("Frostbite is a result of cold.", "result of:of cold", "?term okr:cause concept:cold"),
        ("Anoxia is a lack of oxygen.", "lack of:of oxygen", "?term okr:without concept:oxygen"),
        ("Radon is a cause of cancer.", "cause of:of cancer", "?cause okr:ag ?term ; okr:th concept:cancer"),
        (
            "ptosis (droopy eyelids)",
            "eyelids attr droopy",
            "?characterize okr:th ?term ; okr:ag/okr:isa concept:eyelid",
        ),
        ("zorpia (small jaw)", "jaw size small", "?characterize okr:th ?term ; okr:ag/okr:isa concept:jaw"),
        ("benign (not cancer)", "", "?link rdf:object concept:cancer ; okr:status okr:Negated"),
    ],
)
def test_some_heads_are_no_parents(sentence, notation, expected_pattern):
    graph = LinkedGraph(build_definition_record(sentence, notation, genus="" if notation else "cancer!"))
    assert not graph.has_match("?link rdf:predicate okr:isa ; okr:status okr:Definite")
    assert graph.has_match(f"?definition okr:defines ?term . {expected_pattern}")


def test_a_group_of_disorders_is_a_disorder_but_a_group_of_cells_is_no_cell():
    assert LinkedGraph(build_definition_record("Zorp is a group of disorders.", through="group")).get_parents(
        "zorp"
    ) == {"disease"}
    assert not LinkedGraph(build_definition_record("A zorp is a group of cells.", through="group")).get_stated_parents(
        "zorp"
    )


def test_disjuncts_are_not_parents_but_shared_modifiers_are_definite():
    notation = "bulge loc:in artery; swelling loc:in artery; bulge | swelling"
    graph = LinkedGraph(
        build_definition_record("A zorp is a bulge or swelling in an artery.", notation, genus="bulge swelling")
    )
    assert not graph.get_stated_parents("zorp")
    assert graph.select_values("concept:zorp okr:loc ?x") == {"artery"}


def test_a_name_inside_a_definition_becomes_a_child():
    notation = "caused th ^disease; caused ag protein; protein named zorpin"
    graph = LinkedGraph(
        build_definition_record("Kuru is a disease caused by a protein called zorpin.", notation, genus="disease")
    )
    assert graph.get_parents("zorpin") == {"protein"}


def test_senses_of_a_word_give_no_false_ancestors():
    illness = build_definition_record("Depression is a mood disorder.", "disorder of mood")
    kinds = (
        build_definition_record("Dysthymia is a depression."),
        build_definition_record("A zorp is a small depression.", "depression size small"),
    )
    graph = LinkedGraph(illness, *kinds)
    assert "disease" in graph.get_ancestors("dysthymia")
    assert "disease" not in graph.get_ancestors("zorp")


def test_two_senses_are_two_concepts_with_one_key():
    graph = LinkedGraph(
        build_definition_record("Growth is a process."),
        build_definition_record("Growth is a process.", document="second"),
        build_definition_record("A growth is a lump."),
        build_definition_record("A zorpoma is a growth."),
    )
    assert len(graph.select_values('?x okr:key "growth"')) == 2
    assert graph.select_values("[] rdf:subject concept:zorpoma ; rdf:object ?x") == {"growth_lesion"}
    assert "process" not in graph.get_ancestors("zorpoma")


def test_a_doubtful_definition_stays_out():
    graph = LinkedGraph(build_definition_record("Zorp is a disease.", confidence=0.3))
    assert graph.terminology.triples == []
    assert [candidate.term for candidate in graph.terminology.candidates] == ["Zorp"]


def test_a_weak_source_needs_a_second_sentence():
    first, second = (
        build_definition_record("zorp (a rash)", confidence=0.8),
        build_definition_record("zorp (a mild rash)", confidence=0.8),
    )
    assert not LinkedGraph(first).get_stated_parents("zorp")
    assert LinkedGraph(first, second).get_parents("zorp") == {"rash"}


def test_a_general_word_takes_no_parent_from_one_particular_case():
    kinds = [build_definition_record(f"A {word} is a syndrome.") for word in WORDS]
    assert not LinkedGraph(*kinds, build_definition_record("The syndrome is an infection.")).get_stated_parents(
        "syndrome"
    )
    assert LinkedGraph(*kinds, build_definition_record("A syndrome is a condition.")).get_stated_parents(
        "syndrome"
    ) == {"disease"}


def test_pair_is_a_transparent_head():
    assert LinkedGraph(build_definition_record("The adrenals are a pair of glands.", "pair of:of glands")).get_parents(
        "adrenal"
    ) == {"gland"}


def test_a_word_is_no_child_of_a_longer_name_that_ends_in_it():
    graph = LinkedGraph(
        build_definition_record("Dry yaws is a disease."),
        build_definition_record("Yaws is a dry yaws.", "yaws attr dry"),
    )
    assert graph.get_stated_parents("yaws") == set()

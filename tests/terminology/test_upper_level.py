"""The upper level, derived links, and the checks of stated parents."""

import pytest
from hypothesis import given, settings, strategies as st
from msgspec.structs import replace

from termloom.nlp.normalization import normalize_label
from termloom.terminology.decisions import Accept, Link, Move, Reject, Rename, StatementRef, TermRef
from termloom.terminology.hierarchy.backbone import load_backbone
from termloom.terminology.records import DocumentRecord
from tests.terminology.helpers import LinkedGraph, build_definition_record, build_fact_record
from tests.terminology.test_graph import find_violated_shapes

LEUKEMIAS = ("acute myeloid leukemia", "myeloid leukemia", "leukemia")


def build_topic_records(*topics: str) -> list[DocumentRecord]:
    return [DocumentRecord(topic, topic, "", (), (), topic) for topic in topics]


def get_methods(graph: LinkedGraph, term: str) -> set[str]:
    return graph.select_values(f"[] a okr:DerivedLink ; okr:child concept:{term} ; okr:method ?x")


def test_each_backbone_class_has_one_root():
    backbone = load_backbone()
    roots = {key for key, parents in backbone.parents.items() if not parents}
    assert len(roots) <= 20
    assert all(len(roots & {key, *ancestors}) == 1 for key, ancestors in backbone.ancestors.items())
    assert all(key not in ancestors for key, ancestors in backbone.ancestors.items())
    assert set(backbone.vague_nouns.values()) <= roots
    assert backbone.vague_nouns.keys().isdisjoint(backbone.labels.keys() - {"symptom", "complication", "patient"})
    assert all(key == normalize_label(key) for key in (*backbone.synonyms, *backbone.synonyms.values()))


@settings(derandomize=True, max_examples=25, deadline=None)
@given(
    st.lists(st.permutations(["zorp", "disease", "cancer", "lung cancer", "loss", "protein", "procedure"]), max_size=6)
)
def test_every_top_concept_is_a_root_whatever_the_texts_say(orders):
    graph = LinkedGraph(*(build_definition_record(f"A {child} is a {parent}.") for child, parent, *_ in orders))
    assert not graph.has_match("?term okr:isa+ ?term")
    assert graph.select_values("[] skos:topConceptOf [] ; skos:prefLabel ?x") <= set(load_backbone().roots.values())


@pytest.mark.parametrize(
    ("term", "root"),
    [
        ("short stature", "clinical-finding"),
        ("hepatitis", "clinical-finding"),
        ("appendectomy", "procedure"),
        ("elbow", "body-structure"),
        ("ibuprofen", "substance"),
        ("zorp", "unclassified-concept"),
    ],
)
def test_an_undefined_topic_has_a_root(term, root):
    assert LinkedGraph(*build_topic_records(term)).select_values("?x skos:topConceptOf []") == {root}


def test_disease_disorder_and_condition_are_one_concept():
    sentences = ("Zorp is a disease.", "Blick is a disorder.", "Quan is a condition.")
    graph = LinkedGraph(
        *map(build_definition_record, sentences), *build_topic_records("renal disorder", "kidney disease")
    )
    assert graph.select_values("concept:disease okr:sub ?x") == {"zorp", "blick", "quan", "kidney-disease"}
    assert graph.select_values("concept:disease skos:altLabel ?x") == {"disorder", "condition"}


def test_another_wording_of_a_class_can_be_a_genus():
    graph = LinkedGraph(build_definition_record("Zorp is a blood disorder.", "disorder of blood"))
    assert graph.get_parents("zorp") == {"blood-disease"}


def test_a_head_word_is_a_parent_and_the_link_names_its_method():
    graph = LinkedGraph(*build_topic_records(*LEUKEMIAS, "type 1 diabetes", "diabetes"))
    assert graph.get_parents("acute-myeloid-leukemia") == {"myeloid-leukemia"}
    assert graph.get_parents("type-1-diabetes") == {"diabetes"}
    assert get_methods(graph, "type-1-diabetes") == {"head word"}
    assert find_violated_shapes(graph.terminology.triples) == set()


@pytest.mark.parametrize(
    ("term", "head"),
    [
        ("German measles", "measles"),
        ("diabetes insipidus", "diabetes"),
        ("false labor", "labor"),
        ("horseshoe kidney", "kidney"),
        ("ataxia and deafness", "deafness"),
    ],
)
def test_some_names_are_no_kind_of_their_head(term, head):
    ancestors = LinkedGraph(*build_topic_records(term, head)).get_ancestors(normalize_label(term).replace(" ", "-"))
    assert ancestors and head not in ancestors


def test_a_class_that_no_text_uses_needs_three_members():
    topics = ("retinitis", "uveitis", "conjunctivitis")
    assert "eye-disease" not in LinkedGraph(*build_topic_records(*topics[:2])).get_terms()
    assert "eye-disease" in LinkedGraph(*build_topic_records(*topics)).get_parents("uveitis")


def test_a_definition_gives_a_site_class():
    record = build_definition_record("Zorp is a disorder of the retina.", "disorder of:of retina")
    graph = LinkedGraph(record, *build_topic_records("eye disease"))
    assert graph.get_parents("zorp") == {"eye-disease"}
    assert graph.has_match('[] okr:method "subsumption" ; prov:wasDerivedFrom/okr:defines concept:zorp')


@pytest.mark.parametrize(
    ("facts", "expected_parents"),
    [
        ([("gene", "ZRP1")], {"disease"}),
        ([("gene", "ZRP1"), ("inheritance", "autosomal recessive")], {"autosomal-recessive-disease"}),
        ([("inheritance", "autosomal recessive")], {"autosomal-recessive-disease"}),
        ([("inheritance", "autosomal recessive"), ("inheritance", "autosomal dominant")], {"genetic-disease"}),
        ([("site", "retina"), ("site", "cornea")], {"eye-disease"}),
        ([("site", "retina"), ("site", "kidneys")], {"disease"}),
        ([("site", "retina")], {"disease"}),
        ([("cause", "virus")], {"viral-disease"}),
    ],
)
def test_facts_of_its_own_article_classify_a_disease(facts, expected_parents):
    classes = build_topic_records("genetic disease", "autosomal recessive disease", "eye disease", "viral disease")
    records = [build_fact_record("zorbosis", *fact, topic="zorbosis") for fact in facts]
    assert LinkedGraph(*classes, *records).get_parents("zorbosis") == expected_parents


def test_a_tumor_with_a_gene_and_an_inheritance_pattern_is_no_genetic_disease():
    records = [
        *build_topic_records("genetic disease"),
        build_fact_record("zorp cancer", "gene", "ZRP1", topic="zorp cancer"),
        build_fact_record("zorp cancer", "inheritance", "autosomal dominant", topic="zorp cancer"),
    ]
    assert "genetic-disease" not in LinkedGraph(*records).get_ancestors("zorp-cancer")


@pytest.mark.parametrize(("value", "is_inherited"), [("autosomal recessive", True), ("not inherited", False)])
def test_a_negated_inheritance_pattern_gives_no_parent(value, is_inherited):
    records = [
        *build_topic_records("genetic disease", "inherited disease"),
        build_fact_record("zorbosis", "inheritance", value, topic="zorbosis"),
    ]
    assert ("genetic-disease" in LinkedGraph(*records).get_ancestors("zorbosis")) == is_inherited


def test_a_geographic_name_is_no_clinical_finding():
    graph = LinkedGraph(*build_topic_records("Zorp Province"))
    assert graph.get_parents("zorp-province") == {"environment-or-geographical-location"}


def test_a_vague_genus_is_a_statement_but_no_parent():
    graph = LinkedGraph(build_definition_record("Zorp is a loss of hair.", "loss of:of hair"))
    assert graph.get_parents("zorp") == {"clinical-finding"}
    assert graph.has_match("[] rdf:subject concept:zorp ; rdf:object concept:loss ; okr:status okr:Definite")


def test_a_parent_of_another_kind_waits_for_review():
    records = [build_definition_record(f"Zorbitis is {genus}.") for genus in ("a protein", "a disease", "a disorder")]
    graph = LinkedGraph(*records)
    (candidate,) = graph.terminology.candidates
    assert "protein" not in graph.get_ancestors("zorbitis")
    assert "protein" in LinkedGraph(*records, decisions=[Accept(candidate.target)]).get_parents("zorbitis")


def test_the_only_genus_of_a_full_definition_stays_a_statement_though_it_is_no_parent():
    graph = LinkedGraph(build_definition_record("A liver is a factory."))
    assert "factory" not in graph.get_terms() and not graph.terminology.candidates
    assert graph.has_match("[] rdf:subject concept:liver ; rdf:object concept:factory ; okr:status okr:Definite")


def test_a_lone_remark_does_not_outvote_the_terms_own_article():
    own_article = replace(build_definition_record("Zorp is an infection."), topic="zorp")
    others = map(build_definition_record, ("Blick is a disease.", "Zorp is a blick."))
    graph = LinkedGraph(own_article, *others)
    assert graph.get_parents("zorp") == {"infection"}
    assert [candidate.target.value for candidate in graph.terminology.candidates] == ["blick"]


@pytest.mark.parametrize(
    "decision", [Reject(StatementRef(LEUKEMIAS[0], "isa", "leukemia")), Link(LEUKEMIAS[0], "leukemia", denied=True)]
)
def test_a_rejected_parent_is_not_derived_again(decision):
    graph = LinkedGraph(*build_topic_records(*LEUKEMIAS), decisions=[decision])
    assert graph.get_parents("acute-myeloid-leukemia") == {"disease"}
    assert graph.terminology.unapplied == ()


def test_a_moved_term_has_no_derived_parent():
    graph = LinkedGraph(*build_topic_records(*LEUKEMIAS), decisions=[Move("myeloid leukemia", ())])
    assert graph.select_values("?x skos:topConceptOf []") == {"myeloid-leukemia", "clinical-finding"}


def test_a_class_that_no_text_uses_can_be_renamed_or_rejected():
    records = build_topic_records("retinitis", "uveitis", "conjunctivitis")
    renamed = LinkedGraph(*records, decisions=[Rename("eye disease", "oculopathy")])
    assert "oculopathy" in renamed.select_values("concept:uveitis okr:isa/skos:prefLabel ?x")
    rejected = LinkedGraph(*records, decisions=[Reject(TermRef("eye disease"))])
    assert "eye-disease" not in rejected.get_terms() and "disease" in rejected.get_ancestors("uveitis")


def test_a_word_in_another_sense_is_not_the_backbone_class():
    graph = LinkedGraph(build_definition_record("A virus is a device."))
    assert "device" in graph.get_ancestors("virus") and "organism" not in graph.get_terms()


@pytest.mark.parametrize(
    ("sentence", "notation"),
    [
        ("stroke also is an attack.", ""),
        ("have diabetes is a disease.", ""),
        ("thrombotic is a blood clot.", "clot of blood"),
    ],
)
def test_a_fragment_is_no_concept(sentence, notation):
    graph = LinkedGraph(build_definition_record(sentence, notation))
    assert not graph.get_terms() and len(graph.terminology.candidates) == 1

import pytest

import termloom
from termloom.targets import read_target
from tests.targets.releases import FULL, write_snomed_release, write_umls_release

OBO = """[Term]
id: EX:1
name: eye

[Term]
id: EX:2
name: macula
relationship: BFO:0000050 EX:1 {source="EX"} ! eye
relationship: lacks_part EX:4

[Term]
id: EX:3
name: glimosis
intersection_of: EX:5 ! disease
intersection_of: has_site EX:2
"""
OWL = """@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix : <http://purl.obolibrary.org/obo/> .
:EX_9 a owl:ObjectProperty ; rdfs:label "has site" .
:EX_1 a owl:Class ; rdfs:label "eye" ; owl:equivalentClass [ owl:unionOf (:EX_6 :EX_7) ], _:loop .
_:loop owl:intersectionOf _:loop .
:EX_2 rdfs:label "macula" ; rdfs:subClassOf [ owl:onProperty :BFO_0000050 ; owl:someValuesFrom :EX_1 ],
    [ owl:complementOf [ owl:onProperty :BFO_0000051 ; owl:someValuesFrom :EX_4 ] ] .
:EX_3 a owl:Class ; rdfs:label "glimosis" ;
    owl:equivalentClass [ owl:intersectionOf (:EX_5 [ owl:onProperty :EX_9 ; owl:someValuesFrom :EX_2 ]) ] .
"""


@pytest.fixture(params=[("a.obo", OBO), ("a.ttl", OWL)], ids=["obo", "owl"])
def ontology(request, tmp_path):
    name, text = request.param
    (tmp_path / name).write_text(text, "utf-8")
    return tmp_path / name


def test_relations_are_read_but_not_what_is_denied_or_only_possible(ontology):
    assert {concept.label: sorted(concept.links) for concept in read_target(ontology)} == {
        "eye": [],
        "macula": [("part of", "EX:1")],
        "glimosis": [("has site", "EX:2"), ("is a", "EX:5")],
    }


def test_activation_spreads_over_a_relation(ontology):
    with termloom.Indexer(ontology=ontology) as indexer:
        first = indexer.index("Glimosis is rare. The macula is small.").concepts[0]
    assert [support.link for support in first.explanation.support] == ["glimosis → has site → macula"]


def test_snomed_attributes_have_their_names(tmp_path):
    release = write_snomed_release(tmp_path)
    with next(release.rglob("sct2_Description_*")).open("a", encoding="utf-8") as file:
        file.write(f"20\t20980101\t1\t1\t363698007\ten\t{FULL}\tFinding site (attribute)\t1\n")
    assert [concept.links for concept in read_target(release)] == [(), (("finding site", "SCTID:9000011"),)]


def test_a_umls_relation_runs_from_the_second_concept_to_the_first(tmp_path):
    meta = write_umls_release(tmp_path)
    (meta / "MRREL.RRF").write_text(
        "C9000001|A1|AUI|RO|C9000002|A2|AUI|has_manifestation|R1||TOYA|TOYA|||N||\n"
        "C9000002|A2|AUI|RO|C9000001|A1|AUI|manifestation_of|R2||TOYA|TOYA|||N||\n"
    )
    assert [concept.links for concept in read_target(meta)] == [(), (("has manifestation", "UMLS:C9000001"),)]

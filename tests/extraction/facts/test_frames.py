"""A user's frames and shapes, and the agreement of compiled fact shapes with pySHACL."""

import random

import pyshacl
import pytest
import rdflib

from termloom.core.errors import TermloomError
from termloom.core.relations import RELATION_PROPERTIES
from termloom.core.resources import ONTOLOGIES_DIRECTORY, SEM
from termloom.corpus.layout import parse_text_document
from termloom.extraction.facts.constraints import SHIPPED_FACT_SHAPES_PATH
from termloom.extraction.facts.finder import load_fact_finder
from termloom.extraction.facts.frames import read_user_frames

VECTOR_FRAMES = (
    "[vector]\n@spread = transmit carry\n@spread(ag: VALUE, th: TERM)\n@include(ag: vector(of?: TERM), th: VALUE)\n"
)
VECTOR_SHAPE = """@prefix sh: <http://www.w3.org/ns/shacl#> .
<urn:shape> sh:targetObjectsOf <https://termloom.example/relation#vector> ;
    sh:class <https://termloom.example/sem#Animal> .
"""


def extract_vectors(directory, text, shape=""):
    (directory / "vector.frames").write_text(VECTOR_FRAMES)
    (directory / "vector.ttl").write_text(shape)
    finder = load_fact_finder(frames=[directory / "vector.frames"], shapes=[directory / "vector.ttl"])
    facts = next(finder.find_facts([parse_text_document("a", text, "Dengue")])).facts
    return {(fact.term, fact.value.lower(), fact.status) for fact in facts if fact.relation == "vector"}


@pytest.mark.parametrize(
    ("text", "expected_facts"),
    [
        ("It is transmitted by mosquitoes.", {("dengue", "mosquitoes", "definite")}),
        ("Ticks and lice may carry typhus.", {("typhus", "ticks", "hedged"), ("typhus", "lice", "hedged")}),
        ("Flies do not transmit dengue.", {("dengue", "flies", "negated")}),
        (
            "Vectors include:\n\n- sand flies\n- fleas",
            {("dengue", "sand flies", "definite"), ("dengue", "fleas", "definite")},
        ),
        ("Do bats carry dengue?", set()),
    ],
)
def test_user_frames_propose_facts(tmp_path, text, expected_facts):
    assert extract_vectors(tmp_path, text) == expected_facts


def test_user_shape_rejects_values_outside_its_range(tmp_path):
    text = "Mosquitoes transmit dengue. Needles transmit dengue."
    assert len(extract_vectors(tmp_path, text)) == 2
    assert extract_vectors(tmp_path, text, VECTOR_SHAPE) == {("dengue", "mosquitoes", "definite")}


def test_frame_file_variants_give_the_same_frames(tmp_path):
    (tmp_path / "clean").write_text(VECTOR_FRAMES)
    variant = "# Vectors\n\n" + VECTOR_FRAMES.replace("[vector]", " [ Vector ]").replace("transmit ", "Transmit, ")
    (tmp_path / "variant").write_bytes(variant.replace("\n", "\r\n").encode("utf-16"))
    assert read_user_frames([tmp_path / "variant"]) == read_user_frames([tmp_path / "clean"])


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ("carry(ag: VALUE)", "line 1: a frame needs a line such as"),
        ("[a/b]", "is no relation name"),
        ("[x]\ncarry(ag: TERM)", "line 2: a frame needs VALUE exactly once"),
        ("[x]\nVALUE", "needs a word with a role"),
        ("[x]\ncarry(ag VALUE)", "expected ':'"),
        ("[x]\ncarry(ag: VALUE", "expected '\\)'"),
        ("[x]\ncarry(ag: VALUE))", "unexpected '\\)'"),
        ("[x]\ncarry(", "expected a role before the end"),
        ("[x]\n@nothing(ag: VALUE)", "@nothing is not defined"),
        ("[x]\nlead to(ag: VALUE)", "is not one word"),
        ("[x]\n" + "a(of: " * 20 + "VALUE" + ")" * 20, "nested more than 8"),
        ("[x]\n" + "a" * 2000, "more than 1000 characters"),
    ],
)
def test_invalid_frame_names_its_line_and_cause(tmp_path, content, expected_message):
    (tmp_path / "frames").write_text(content)
    with pytest.raises(TermloomError, match=expected_message):
        read_user_frames([tmp_path / "frames"])


def test_compiled_shapes_agree_with_pyshacl():
    generator, constraints = random.Random(0), load_fact_finder().constraints
    class_names = "Disease Symptom Drug Person BodyPart Procedure Gene Vague Unknown InheritancePattern".split()
    graph = rdflib.Graph().parse(ONTOLOGIES_DIRECTORY / "classes.ttl")
    expected_rejections = set()
    for number in range(80):
        relation, term_class, value_class = (
            generator.choice(list(RELATION_PROPERTIES)),
            *generator.choices(class_names, k=2),
        )
        term, value = rdflib.URIRef(f"urn:term:{number}"), rdflib.URIRef(f"urn:value:{number}")
        graph.add((term, rdflib.URIRef(RELATION_PROPERTIES[relation]), value))
        graph.add((term, rdflib.RDF.type, rdflib.URIRef(SEM + term_class)))
        graph.add((value, rdflib.RDF.type, rdflib.URIRef(SEM + value_class)))
        if not constraints.is_admitted((term_class,), relation, (value_class,)):
            expected_rejections.add(number)
    report = pyshacl.validate(graph, shacl_graph=str(SHIPPED_FACT_SHAPES_PATH))[1]
    assert 0 < len(expected_rejections) < 80
    assert {int(node.rpartition(":")[2]) for node in report.objects(None, rdflib.SH.focusNode)} == expected_rejections

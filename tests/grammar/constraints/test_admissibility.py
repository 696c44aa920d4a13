import pickle
from functools import cache
from itertools import product

import pyshacl
import pytest
from hypothesis import given, settings, strategies as st
from rdflib import RDF, SH, Graph, Namespace

from termloom.core.errors import TermloomError
from termloom.core.resources import OKR, SEM
from termloom.grammar.constraints.admissibility import SHIPPED_SHAPE_PATHS, compile_shapes, load_admissibility
from termloom.lexicon.table import load_lexicon

SHIPPED_MODEL = load_admissibility()
CLASSES = sorted(SHIPPED_MODEL.classes)
PREFIXES = f"""@prefix okr: <{OKR}> . @prefix sem: <{SEM}> . @prefix sh: <{SH}> . @prefix : <urn:mine:> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix shape: <https://termloom.example/shapes#> .
"""
USER_SHAPES = """
:a sh:name "a" ; sh:targetClass sem:Condition ; sh:property [ sh:path okr:loc ; sh:class sem:Anatomy ] .
:b sh:name "b" ; sh:targetClass sem:Person ; sh:property [ sh:path [ sh:inversePath okr:th ] ; sh:maxCount 0 ] .
:c sh:name "c" ; sh:targetObjectsOf okr:of ; sh:xone ( [ sh:class sem:Physical ] [ sh:class sem:Condition ] ) .
:d sh:name "d" ; sh:targetSubjectsOf okr:of, okr:th ; sh:not [ sh:path okr:th ; sh:class sem:Time ] .
:e sh:name "e" ; sh:targetSubjectsOf okr:loc ; sh:path okr:loc ; sh:node [ sh:and ( [ sh:class sem:Physical ] ) ] .
:f sh:name "f" ; sh:targetSubjectsOf okr:loc ; sh:class sem:Time ; sh:severity sh:Warning .
"""

class_tuples = st.lists(st.sampled_from(CLASSES), max_size=3, unique=True).map(tuple)
roles = st.sampled_from(SHIPPED_MODEL.roles)


@cache
def read_graph(*paths):
    graph = Graph()
    for path in paths:
        graph.parse(path)
    return graph


def find_pyshacl_violations(edges, shapes):
    """For each edge, the names of the shapes that pySHACL finds violated."""
    data = Graph() + read_graph(SHIPPED_SHAPE_PATHS[0])
    for number, (head, role, filler) in enumerate(edges):
        node = Namespace(f"urn:{number}:")
        data.add((node.head, Namespace(OKR)[role], node.filler))
        for end, classes in ((node.head, head), (node.filler, filler)):
            for name in classes or ("Unknown",):
                data.add((end, RDF.type, Namespace(SEM)[name]))
    report = pyshacl.validate(data, shacl_graph=shapes)[1]
    failures = [set() for _ in edges]
    for result in report.objects(None, SH.result):
        if report.value(result, SH.resultSeverity) == SH.Violation:
            shape = report.value(result, SH.sourceShape)
            name = shapes.value(shapes.value(None, SH.property, shape) or shape, SH.name)
            failures[int(report.value(result, SH.focusNode).split(":")[1])].add(str(name))
    return failures


def assert_matches_pyshacl(model, edges, shapes):
    for edge, failures in zip(edges, find_pyshacl_violations(edges, shapes), strict=True):
        assert model.find_violation(*edge) in (failures or {None}), edge


@pytest.fixture
def write_shapes(tmp_path):
    def write_turtle(turtle, encoding="utf-8"):
        path = tmp_path / "mine.ttl"
        path.write_text(PREFIXES + turtle, encoding)
        return path

    return write_turtle


def get_attribute_roles(adjective, noun, model=SHIPPED_MODEL):
    lexicon = load_lexicon()
    return model.find_attribute_roles(lexicon.classes(noun, "noun"), lexicon.classes(adjective, "adj"))


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("acute hepatitis", ("duration",)),
        ("blonde hepatitis", ()),
        ("blonde hair", ("colour",)),
        ("viral hepatitis", ("kind",)),
        ("severe liver", ()),
        ("chronic kidney", ()),
        ("zorbish hepatitis", ("attr",)),
        ("acute zorb", ("duration",)),
        ("long illness", ("duration",)),
        ("long bone", ("size",)),
    ],
)
def test_an_adjective_gets_its_role(phrase, expected):
    assert get_attribute_roles(*phrase.split()) == expected


def test_a_number_is_a_quantity():
    assert SHIPPED_MODEL.find_attribute_roles(("Cell",), ("Number",)) == ("quantity",)


def test_editing_a_shape_changes_the_result(tmp_path):
    edited = tmp_path / "edited.ttl"
    text = SHIPPED_SHAPE_PATHS[1].read_text().replace("sh:class sem:Visible", "sh:class sem:Disease")
    edited.write_text(text.replace("sh:class sem:Lasting", "sh:class sem:Time"))
    model = compile_shapes([SHIPPED_SHAPE_PATHS[0], edited])
    assert get_attribute_roles("blonde", "hepatitis", model) == ("colour",)
    assert get_attribute_roles("acute", "hepatitis", model) == ()


@pytest.mark.parametrize("name", SHIPPED_MODEL.messages)
def test_each_shape_can_be_violated(name):
    graph = read_graph(SHIPPED_SHAPE_PATHS[1])
    shape = next(node for node, value in graph.subject_objects(SH.name) if str(value) == name)
    role = min(graph.objects(shape, SH.targetSubjectsOf | SH.targetObjectsOf)).removeprefix(OKR)
    sample_classes = ("Unknown", "Disease", "BodyPart", "Time", "Chemical", "Person", "Colour", "Cognition", "Handling")
    edges = (((head,), role, (filler,)) for head, filler in product((*sample_classes, "Care", "Onset"), sample_classes))
    edge = next(edge for edge in edges if SHIPPED_MODEL.find_violation(*edge) == name)
    assert name in find_pyshacl_violations([edge], graph)[0]
    assert graph.value(shape, SH.message)


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.lists(st.tuples(class_tuples, roles, class_tuples), min_size=40, max_size=40))
def test_pyshacl_gives_the_same_verdict(edges):
    assert_matches_pyshacl(SHIPPED_MODEL, edges, read_graph(SHIPPED_SHAPE_PATHS[1]))


def test_pyshacl_gives_the_same_verdict_on_a_users_shapes(write_shapes):
    path = write_shapes(USER_SHAPES)
    words = [(), ("Disease",), ("Lesion",), ("Person",), ("Time",), ("BodyPart", "Time")]
    assert_matches_pyshacl(
        compile_shapes([SHIPPED_SHAPE_PATHS[0], path]),
        list(product(words, ("loc", "th", "of"), words)),
        read_graph(path),
    )


@settings(derandomize=True, max_examples=300)
@given(class_tuples.filter(bool), roles, class_tuples.filter(bool), class_tuples, class_tuples)
def test_another_class_never_causes_a_violation(head, role, filler, more_head, more_filler):
    if SHIPPED_MODEL.find_violation(head + more_head, role, filler + more_filler):
        assert SHIPPED_MODEL.find_violation(head, role, filler)


def test_unknown_words_fill_every_role_but_a_particular_attribute():
    rejected = {role for role in SHIPPED_MODEL.roles if SHIPPED_MODEL.find_violation((), role, ())}
    assert rejected == set(SHIPPED_MODEL.attributes) - {"attr"}
    assert SHIPPED_MODEL.find_violation(("Disease",), "lexical", ("Colour",)) is None


def test_user_shapes_add_class_and_attribute_and_deactivate_shape(write_shapes):
    path = write_shapes(
        """sem:Odour rdfs:subClassOf sem:Value . okr:odour rdfs:subPropertyOf okr:attr .
        :odour sh:targetObjectsOf okr:odour ; sh:class sem:Odour . shape:ColourHead sh:deactivated true .""",
        "utf-8-sig",
    )
    model = pickle.loads(pickle.dumps(load_admissibility((path,))))
    assert model.find_attribute_roles(("BodySubstance",), ("Odour",)) == ("odour",)
    assert get_attribute_roles("blonde", "hepatitis", model) == ("colour",)
    assert "Value" in model.get_ancestors("Odour")


def test_shape_without_roles_is_not_compiled(write_shapes):
    path = write_shapes(":s sh:targetClass sem:Disease ; sh:property [ sh:path rdfs:label ; sh:minCount 1 ] .")
    assert load_admissibility((path,)).messages == SHIPPED_MODEL.messages


@pytest.mark.parametrize(
    ("constraint", "expected_message"),
    [
        ("sh:property [ sh:path okr:loc ; sh:minCount 1 ]", "sh:minCount"),
        ("sh:property [ sh:path okr:loc ; sh:maxCount 2 ]", "sh:maxCount above 0"),
        ("sh:property [ sh:path ( okr:loc okr:of ) ; sh:class sem:Cell ]", "sequence path"),
        ("sh:property [ sh:path [ sh:oneOrMorePath okr:of ] ; sh:class sem:Cell ]", "sh:oneOrMorePath"),
        ("sh:property [ sh:path okr:loc ; sh:class sem:Bodypart ]", "did you mean BodyPart"),
        ("sh:property [ sh:path okr:color ; sh:class sem:Colour ]", "did you mean colour"),
        ('sh:sparql [ sh:select "SELECT $this { $this okr:loc ?x }" ]', "sh:sparql"),
        ("sh:targetObjectsOf okr:loc ; sh:node :s", "contains itself"),
        ("sh:class", "not valid Turtle"),
    ],
)
def test_unsupported_constraint_raises_error(write_shapes, constraint, expected_message):
    with pytest.raises(TermloomError, match=f"mine.ttl.*{expected_message}"):
        load_admissibility((write_shapes(f":s sh:targetClass sem:Disease ; {constraint} ."),))


def test_missing_file_error_gives_path(tmp_path):
    with pytest.raises(TermloomError, match=r"absent\.ttl"):
        load_admissibility((tmp_path / "absent.ttl",))

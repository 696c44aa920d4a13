import shutil

import owlready2
import pytest
import rdflib
from rdflib.namespace import OWL, RDF, RDFS

from termloom.api.publication import export
from termloom.api.validation import reason
from tests.rdf.support import (
    DISJUNCTION,
    SAMPLE,
    make_clause,
    make_concept,
    make_link,
    make_term,
    run_command,
    run_mock_server,
    write_turtle,
)
from tests.storage.helpers import build_kb_from_turtle

needs_java = pytest.mark.skipif(not shutil.which("java"), reason="Java is not installed")


def read_superclasses(kb, directory) -> dict[str, set[str]]:
    """Each class's superclasses as owlready2 reads them, by label."""
    export(directory / "out.owl", kb, profile="owl")
    ontology = owlready2.World().get_ontology(str(directory / "out.owl")).load()
    return {
        str(item.label.first()): set(map(to_manchester_syntax, item.is_a)) - {"Thing"} for item in ontology.classes()
    }


def to_manchester_syntax(expression) -> str:
    if isinstance(expression, owlready2.Restriction):
        assert expression.type == owlready2.SOME
        return f"{expression.property.name} some {to_manchester_syntax(expression.value)}"
    if isinstance(expression, owlready2.LogicalClassConstruct):
        operator = " or " if isinstance(expression, owlready2.Or) else " and "
        return f"({operator.join(map(to_manchester_syntax, expression.Classes))})"
    return expression.name


def test_definite_statements_are_existentials_and_or_is_a_union(tmp_path, sample_kb):
    actual = read_superclasses(sample_kb, tmp_path)
    assert actual["pox"] == {"disease", "causedBy some virus"}
    assert actual["blight"] == {"disease", "causedBy some (fungus or worm)", "behind some eye"}
    assert actual["fowl pox"] == {
        *("pox", "duration some acute", "loc some liver", "locatedIn some liver", "causes some rash"),
        *("hasSymptom some rash", "hasSymptom some fever", "themeOf some (characterize and ag some fever)"),
    }


@pytest.mark.parametrize(
    "disjunct",
    [
        make_clause("x", "blight", "cause th", f"okr:ag instance:c6 ; {DISJUNCTION}", "Hedged"),
        make_clause("x", "blight", "cause th", f'okr:ag concept:mite ; {DISJUNCTION} ; okr:hedge "may"', "Hedged"),
        make_clause("x", "blight", "cause th", f"okr:ag concept:mite ; {DISJUNCTION} ; okr:neg true", "HedgedNegation"),
    ],
    ids=["a clause as filler", "hedged twice", "negated"],
)
def test_union_with_inexpressible_disjunct_is_omitted(tmp_path, disjunct):
    assert read_superclasses(build_kb_from_turtle(tmp_path, SAMPLE + disjunct), tmp_path)["blight"] == {
        "disease",
        "behind some eye",
    }


def test_part_of_yields_axiom_and_alternative_parents_do_not(tmp_path):
    disjuncts = "".join(
        make_link(item, "knob", "isa", f"concept:{item}", DISJUNCTION, "Hedged") for item in ("eye", "liver")
    )
    graph = SAMPLE + make_term("knob") + disjuncts + make_link("c", "knob", "partOf", "concept:mite")
    assert read_superclasses(build_kb_from_turtle(tmp_path, graph), tmp_path)["knob"] == {"partOf some mite"}


@needs_java
def test_another_profile_is_not_taken_for_an_ontology(tmp_path, sample_kb):
    assert "--profile owl" in run_command("export", "-o", tmp_path / "out.owl", "--kb", sample_kb).stderr
    result = run_command("reason", tmp_path / "out.owl")
    assert (result.exit_code, "--profile owl" in result.stderr) == (2, True)


def test_or_between_modifiers(tmp_path):
    disjuncts = "".join(
        f"""{make_concept(f"quality:{item}")} statement:{item} rdf:subject instance:m ; rdf:predicate okr:colour ;
            rdf:object quality:{item} ; okr:scope concept:itch ; okr:status okr:Hedged ; {DISJUNCTION} ."""
        for item in ("red", "black")
    )
    graph = (
        make_term("itch")
        + make_concept("concept:mite")
        + "instance:m a okr:Instance ; okr:isa concept:mite ."
        + disjuncts
    )
    actual = read_superclasses(
        build_kb_from_turtle(tmp_path, graph + make_clause("c", "itch", "cause th", "okr:ag instance:m")), tmp_path
    )
    assert actual["itch"] == {"causedBy some (mite and colour some (black or red))"}


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        (make_clause("x", "fowl-pox", "cause th", "okr:ag concept:virus ; okr:neg true", "Negated"), {"disease"}),
        (make_link("x", "pox", "frequency", "quality:acute"), {"disease", "causedBy some virus"}),
        (make_link("x", "pox", "duration", "quality:long", "okr:heritable true"), {"disease", "causedBy some virus"}),
    ],
    ids=["denied below", "not heritable", "another value below"],
)
def test_a_parent_has_no_axiom_that_is_false_of_a_child(tmp_path, statements, expected):
    kb = build_kb_from_turtle(tmp_path, SAMPLE + make_concept("quality:long") + statements)
    assert read_superclasses(kb, tmp_path)["pox"] == expected


def test_everything_is_declared_once_as_owl_2_dl_requires(tmp_path, built_kb):
    export(tmp_path / "out.ttl", built_kb, profile="owl")
    graph = rdflib.Graph().parse(tmp_path / "out.ttl")
    classes, roles, annotation_properties = (
        set(graph.subjects(RDF.type, kind)) for kind in (OWL.Class, OWL.ObjectProperty, OWL.AnnotationProperty)
    )
    expressions = classes | set(graph.subjects(RDF.type, OWL.Restriction))
    assert not (classes & roles or roles & annotation_properties or classes & annotation_properties)
    assert {
        item for item in graph.predicates() if not str(item).startswith((str(RDF), str(RDFS), str(OWL)))
    } <= annotation_properties
    assert set(graph.objects(None, OWL.onProperty)) == roles
    for predicate in (RDFS.subClassOf, OWL.someValuesFrom, RDF.first):
        assert set(graph.objects(None, predicate)) <= expressions
    blanks = [item for item in graph.objects() if isinstance(item, rdflib.BNode)]
    assert len(blanks) == len(set(blanks)) > 100
    assert (None, OWL.equivalentClass, None) not in graph


@needs_java
def test_hermit_finds_nothing_wrong_with_the_examples(built_kb):
    actual = reason(kb=built_kb)
    assert (actual.consistent, actual.unsatisfiable, actual.subsumptions) == (True, [], [])


@needs_java
def test_hermit_finds_injected_errors_and_fetches_no_import(tmp_path, sample_kb):
    with run_mock_server(lambda request: (200, {}, b"")) as (url, requests):
        axioms = f"""<urn:mine> a owl:Ontology ; owl:imports <{url}/more.owl> .
            concept:blight rdfs:subClassOf concept:balm . concept:balm owl:disjointWith concept:disease .
            <urn:viral> a owl:Class ; rdfs:label "virosé" ; owl:equivalentClass
                [ a owl:Restriction ; owl:onProperty okr:causedBy ; owl:someValuesFrom concept:virus ] ."""
        file = write_turtle(tmp_path / "mine.ttl", axioms)
        actual, result = reason(kb=sample_kb, axioms=[file]), run_command("reason", "--kb", sample_kb, "--axioms", file)
    assert [item.label for item in actual.unsatisfiable] == ["blight"]
    assert [(a.label, b.label) for a, b in actual.subsumptions] == [("pox", "virosé")]
    assert (result.exit_code, "blight" in result.stdout, "not followed" in result.stderr, requests) == (
        1,
        True,
        True,
        [],
    )


@needs_java
def test_an_inconsistent_file(tmp_path):
    axioms = "<urn:a> a owl:Class ; owl:disjointWith <urn:b> . <urn:b> a owl:Class . <urn:x> a <urn:a>, <urn:b> ."
    result = run_command("reason", write_turtle(tmp_path / "bad.ttl", axioms))
    assert (result.exit_code, result.stdout) == (1, "The ontology is inconsistent.\n")


def test_without_java(tmp_path, sample_kb, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    result = run_command("reason", "--kb", sample_kb)
    assert (result.exit_code, "Java is missing" in result.stderr) == (1, True)

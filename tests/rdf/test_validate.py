import gzip
import json
from collections import Counter
from functools import partial

import pyshacl
import pytest
import rdflib
from hypothesis import given, settings, strategies as st
from pyshacl.errors import ReportableRuntimeError
from rdflib.namespace import RDF, RDFS, SH

from termloom.api.publication import export
from termloom.api.validation import validate
from termloom.core.errors import TermloomError
from termloom.core.resources import SHAPES_DIRECTORY
from termloom.rdf import formats, validation
from tests.rdf.support import PREFIX_HEADER, SAMPLE, make_concept, make_link, run_command, run_mock_server, write_turtle
from tests.storage.helpers import build_kb_from_texts, build_kb_from_turtle

SKOS_FAULTS = [
    ("ConceptIsNoScheme", "concept:a a skos:Concept, skos:ConceptScheme ."),
    ("CollectionStandsApart", "concept:a a skos:Concept, skos:Collection ."),
    ("LabelsDiffer", 'concept:a skos:prefLabel "x"@en ; skos:altLabel "x"@en .'),
    ("LabelsDiffer", 'concept:a skos:hiddenLabel "x"@en ; skos:altLabel "x"@en .'),
    ("OnePreferredLabel", 'concept:a skos:prefLabel "x"@en, "y"@EN .'),
    ("RelatedIsNotBroader", "concept:a skos:broader [ skos:broader concept:c ] ; skos:related concept:c ."),
    ("RelatedIsNotBroader", "concept:a skos:broader concept:c . concept:c skos:related concept:a ."),
    ("ExactMatchIsOnlyExact", "concept:a skos:broadMatch concept:b . concept:b skos:exactMatch concept:a ."),
    ("ConceptHasLabel", "concept:a a skos:Concept ."),
    ("LabelHasLanguage", 'concept:a skos:prefLabel "hay fever" .'),
    ("LabelHasText", 'concept:a skos:altLabel " "@en .'),
    ("NoBroaderCycle", "concept:a skos:broader [ skos:broader [ skos:broader concept:a ] ] ."),
    ("NoBroaderCycle", "concept:a skos:broader concept:a ."),
    ("HierarchyGoesBothWays", "concept:a skos:broader concept:b ."),
    ("ConceptIsReachable", "concept:a a skos:Concept ."),
    ("TopConceptHasNoParent", "concept:a skos:topConceptOf <urn:s> ; skos:broader concept:b ."),
]


def count_results(report: rdflib.Graph) -> Counter:
    keys = (SH.focusNode, SH.value, SH.resultPath, SH.sourceConstraintComponent, SH.resultSeverity, SH.sourceShape)
    rows = ([report.value(result, key) for key in keys] for result in report.objects(None, SH.result))
    return Counter(tuple("_" if isinstance(item, rdflib.BNode) else item for item in row) for row in rows)


@pytest.mark.parametrize(("rule", "graph"), SKOS_FAULTS)
def test_each_skos_shape_finds_its_fault(tmp_path, rule, graph):
    report = validation.validate_triples(
        partial(formats.read_rdf, write_turtle(tmp_path / "x.ttl", graph)), [SHAPES_DIRECTORY / "skos.ttl"], {}
    )
    assert rule in {finding.rule for finding in report.findings}


def test_no_skos_shape_lacks_a_fault():
    named = (item for item in rdflib.Graph().parse(SHAPES_DIRECTORY / "skos.ttl").subjects(RDF.type))
    assert {item.fragment for item in named} == {rule for rule, _ in SKOS_FAULTS}


def test_the_examples_and_their_export_conform(tmp_path, built_kb):
    export(tmp_path / "out.jsonld.gz", built_kb)
    for result in (run_command("validate", "--kb", built_kb), run_command("validate", tmp_path / "out.jsonld.gz")):
        assert (result.exit_code, result.stdout[:8]) == (0, "Conforms")


def test_the_report_names_concept_rule_and_sentence_and_agrees_with_pyshacl(tmp_path):
    faults = make_concept("quality:blonde", "Colour") + make_link("x", "pox", "colour", "quality:blonde")
    kb = build_kb_from_turtle(tmp_path, SAMPLE + faults + 'concept:balm skos:altLabel "salve" .')
    result = run_command("validate", "--kb", kb, "--report", tmp_path / "report.ttl")
    assert result.exit_code == 1
    assert "Violation: ColourHead (1)\n  pox (concept:pox)\n    Only what can be seen" in result.stdout
    assert "“About pox.” (a.md)" in result.stdout
    rows = map(json.loads, run_command("validate", "--kb", kb, "--json").stdout.splitlines())
    assert [(row["rule"], row["concept"]) for row in rows] == [("ColourHead", "pox"), ("LabelHasLanguage", "balm")]
    export(tmp_path / "out.ttl", kb)
    shapes = rdflib.Graph()
    for path in SHAPES_DIRECTORY.glob("*.ttl"):
        shapes.parse(path)
    reference_report = pyshacl.validate(rdflib.Graph().parse(tmp_path / "out.ttl"), shacl_graph=shapes)[1]
    assert count_results(rdflib.Graph().parse(tmp_path / "report.ttl")) == count_results(reference_report)


def test_pinned_shapes_are_used_after_their_file_is_gone(tmp_path):
    custom_shapes = "<urn:x:Synonym> sh:targetSubjectsOf skos:definition ; sh:path skos:altLabel ; sh:minCount 1 ."
    shapes = write_turtle(tmp_path / "own.ttl", custom_shapes)
    kb = build_kb_from_texts(tmp_path, "Gout is a disease caused by crystals.", shapes=[shapes])
    shapes.unlink()
    (finding,) = validate(kb=kb).findings
    assert (finding.rule, finding.concept) == ("Synonym", "gout")
    assert finding.sentence == "Gout is a disease caused by crystals."


def test_a_warning_fails_only_when_strict(tmp_path):
    file = write_turtle(tmp_path / "x.ttl", "concept:a skos:broader concept:b .")
    assert (run_command("validate", file).exit_code, run_command("validate", file, "--strict").exit_code) == (0, 1)


def test_a_sparql_constraint(tmp_path, sample_kb):
    query = "SELECT $this { $this <https://termloom.example/okr#isa>+ ?a . ?a <https://termloom.example/okr#isa> ?b }"
    custom_shapes = f'<urn:x:Flat> a sh:NodeShape ; sh:targetClass skos:Concept ; sh:sparql [ sh:select "{query}" ] .'
    report = validate(kb=sample_kb, shapes=[write_turtle(tmp_path / "own.ttl", custom_shapes)])
    assert [(item.rule, item.concept) for item in report.findings] == [("Flat", "fowl pox")]


def make_sparql_shape(text: str) -> str:
    return f'{PREFIX_HEADER} <urn:s> a sh:NodeShape ; sh:targetNode <urn:a> ; sh:sparql [ sh:select """{text}""" ] .'


@pytest.mark.parametrize(
    ("name", "content", "status"),
    [
        ("context.jsonld", '{"@context": "URL/c.jsonld", "@id": "urn:a"}', 1),
        ("import.jsonld", '{"@context": {"@version": 1.1, "@import": "URL/c.jsonld"}, "@id": "urn:a"}', 1),
        ("imports.ttl", f"{PREFIX_HEADER} <urn:o> a owl:Ontology ; owl:imports <URL/o.ttl> .", 0),
        (
            "entity.rdf",
            f'<!DOCTYPE r [<!ENTITY e SYSTEM "URL/e">]><rdf:RDF xmlns:rdf="{RDF}">'
            '<rdf:Description rdf:about="urn:a"><rdf:value>&e;</rdf:value></rdf:Description></rdf:RDF>',
            1,
        ),
        ("doctype.rdf", f'<!DOCTYPE r SYSTEM "URL/d.dtd"><rdf:Bag xmlns:rdf="{RDF}"/>', 0),
        ("service.ttl", make_sparql_shape("SELECT $this { $this ?p ?o . SERVICE <URL/> { ?a ?b ?c } }"), 1),
        (
            "escaped.ttl",
            make_sparql_shape("SELECT $this { FILTER NOT EXISTS { \\\\u0053ERVICE <URL/> { ?a ?b ?c } } }"),
            1,
        ),
        ("from.ttl", make_sparql_shape("SELECT $this FROM <URL/g.ttl> { ?a ?b ?c }"), 1),
    ],
)
def test_no_file_or_shape_fetches(tmp_path, name, content, status):
    with run_mock_server(lambda request: (200, {}, b"{}")) as (url, requests):
        (tmp_path / name).write_text(content.replace("URL", url))
        result = run_command("validate", tmp_path / name, "--shapes", tmp_path / name)
    assert (result.exit_code, requests) == (status, [])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no triples"),
        (b"<urn:a> <urn:b> .", "not valid"),
        (gzip.compress(b"<urn:a> <urn:b> <urn:c> ." * 99)[:-9], "damaged gzip"),
        (b'{"@context": "urn:context"}', "remote @context"),
        (b'<RDF xmlns="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><Bag/>', "cut off"),
    ],
)
def test_a_file_that_cannot_be_read(tmp_path, content, message):
    (tmp_path / "x.ttl").write_bytes(content)
    with pytest.raises(TermloomError, match=rf"x\.ttl: .*{message}"):
        validate(tmp_path / "x.ttl")


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ("sh:target [ a sh:SPARQLTarget ]", "sh:target is not supported"),
        ('sh:targetNode <urn:a> ; sh:property [ sh:path okr:isa ; sh:minCount "x" ]', "cannot be used"),
        ('sh:targetNode <urn:a> ; sh:pattern "("', "cannot be used"),
        ('sh:targetNode <urn:a> ; sh:sparql [ sh:select "SELECT $this { $this x:y ?z }" ]', "cannot be used"),
    ],
)
def test_a_shape_that_cannot_be_used(tmp_path, sample_kb, shape, message):
    with pytest.raises(TermloomError, match=message):
        validate(kb=sample_kb, shapes=[write_turtle(tmp_path / "own.ttl", f"<urn:s> a sh:NodeShape ; {shape} .")])


NODES = st.sampled_from([f"<urn:n{n}>" for n in range(5)])
PREDICATES = st.sampled_from(["<urn:p>", "<urn:q>"])
CLASSES = st.sampled_from(["<urn:A>", "<urn:B>"])
VALUES = NODES | st.sampled_from(
    ['"a"', '"abc"', '"a"@en', '"b"@en', '"a"@de', "1", "2", "10", '"x"^^xsd:integer', '"1"^^xsd:byte', "1.5", "[]"]
)


def build_template_strategy(template: str, *parts: st.SearchStrategy) -> st.SearchStrategy[str]:
    return st.builds(template.format, *parts)


PATHS = st.recursive(
    PREDICATES | build_template_strategy("[ sh:inversePath {} ]", PREDICATES),
    lambda inner: (
        build_template_strategy("( {} {} )", inner, inner)
        | build_template_strategy("[ rdf:first {} ; rdf:rest ( {} ) ; sh:inversePath {} ]", inner, inner, PREDICATES)
        | build_template_strategy("[ sh:alternativePath ( {} {} ) ]", inner, inner)
        | build_template_strategy(
            "[ sh:{}Path {} ]", st.sampled_from(["zeroOrMore", "oneOrMore", "zeroOrOne", "inverse"]), inner
        )
    ),
    max_leaves=2,
)
VALUE_CONSTRAINTS = st.one_of(
    build_template_strategy("sh:class {}", CLASSES),
    build_template_strategy("sh:hasValue {}", VALUES),
    build_template_strategy("sh:in ( {} {} )", VALUES, VALUES),
    build_template_strategy("sh:{} {}", st.sampled_from(["equals", "disjoint"]), PREDICATES),
    st.sampled_from(
        [
            *("sh:nodeKind sh:IRI", "sh:datatype xsd:integer", "sh:datatype xsd:string", 'sh:languageIn ( "en" )'),
            *("sh:minLength 2", "sh:maxLength 1", 'sh:pattern "[b1]"', "sh:minInclusive 2"),
            "sh:closed true ; sh:ignoredProperties ( rdf:type <urn:p> )",
        ]
    ),
)
SET_CONSTRAINTS = st.one_of(
    build_template_strategy("sh:{}Count {}", st.sampled_from(["min", "max"]), st.integers(0, 3)),
    build_template_strategy("sh:{} {}", st.sampled_from(["lessThan", "lessThanOrEquals"]), PREDICATES),
    st.just("sh:uniqueLang true"),
)
CONSTRAINTS = st.recursive(
    VALUE_CONSTRAINTS
    | build_template_strategy("sh:property [ sh:path {} ; {} ]", PATHS, SET_CONSTRAINTS | VALUE_CONSTRAINTS),
    lambda inner: st.one_of(
        build_template_strategy("sh:{} [ {} ]", st.sampled_from(["not", "node"]), inner),
        build_template_strategy("sh:{} ( [ {} ] [ {} ] )", st.sampled_from(["and", "or", "xone"]), inner, inner),
        build_template_strategy("sh:property [ sh:path {} ; {} ]", PATHS, inner),
        build_template_strategy(
            "sh:property [ sh:path {} ; sh:qualifiedValueShape [ {} ] ; sh:qualifiedMinCount 2 ]", PATHS, inner
        ),
    ),
    max_leaves=3,
)
TRIPLES = st.one_of(
    build_template_strategy("{} {} {} .", NODES, PREDICATES, VALUES),
    build_template_strategy("{} {} {}, {} .", NODES, PREDICATES, VALUES, VALUES),
    build_template_strategy("{} a {} .", NODES, CLASSES),
    st.just("<urn:B> rdfs:subClassOf <urn:A> ."),
)
TARGETS = st.sampled_from(
    [
        "targetSubjectsOf <urn:p>, <urn:q>",
        "targetObjectsOf <urn:p>, <urn:q>",
        "targetClass <urn:A>",
        "targetSubjectsOf rdf:type, rdfs:subClassOf",
    ]
)
VOCABULARY_LINES = [f"<urn:C> <{RDF.type}> <urn:A> .", f"<urn:C> <{RDFS.subClassOf}> <urn:A> ."]


@settings(derandomize=True, max_examples=120, deadline=None)
@given(st.lists(TRIPLES, min_size=8, max_size=16), st.lists(st.tuples(TARGETS, CONSTRAINTS), min_size=3, max_size=3))
def test_any_core_shape_gives_what_plain_pyshacl_gives(tmp_path_factory, triples, shapes):
    directory = tmp_path_factory.getbasetemp()
    text = "\n".join(f"<urn:s{n}> a sh:NodeShape ; sh:{target} ; {rule} ." for n, (target, rule) in enumerate(shapes))
    data, file = write_turtle(directory / "data.ttl", "\n".join(triples)), write_turtle(directory / "shapes.ttl", text)
    try:
        conforms, reference_report, _ = pyshacl.validate(
            rdflib.Graph().parse(data), shacl_graph=rdflib.Graph().parse(file)
        )
    except ReportableRuntimeError:
        with pytest.raises(TermloomError):
            validation.validate_triples(partial(formats.read_rdf, data), [file], {})
    else:
        report = validation.validate_triples(
            partial(formats.read_rdf, data), [file], {}, vocabulary_lines=VOCABULARY_LINES
        )
        assert (report.conforms, count_results(report.graph)) == (conforms, count_results(reference_report))


def test_a_custom_component_sees_every_node(tmp_path, sample_kb):
    custom_shapes = """<urn:x:C> a sh:ConstraintComponent ; sh:parameter [ sh:path <https://example.org/ns#banned> ] ;
            sh:validator [ a sh:SPARQLAskValidator ; sh:ask "ASK { FILTER (!CONTAINS(STR($value), $banned)) }" ] .
        <urn:x:Polite> a sh:NodeShape ; sh:targetClass skos:Concept ;
            sh:property [ sh:path skos:prefLabel ; <https://example.org/ns#banned> "pox" ] ."""
    report = validate(kb=sample_kb, shapes=[write_turtle(tmp_path / "own.ttl", custom_shapes)])
    assert [item.concept for item in report.findings] == ["fowl pox", "pox"]


def test_a_shipped_shape_can_be_switched_off(tmp_path):
    file = write_turtle(tmp_path / "x.ttl", 'concept:a skos:altLabel "untagged" .')
    off = write_turtle(tmp_path / "off.ttl", "<https://termloom.example/shapes#LabelHasLanguage> sh:deactivated true .")
    assert (validate(file).conforms, validate(file, shapes=[off]).conforms) == (False, True)


@pytest.mark.parametrize(("target", "named"), [("skos:Concept", False), ("skos:concept", True)])
def test_shapes_without_focus_nodes_are_reported(tmp_path, sample_kb, target, named):
    file = write_turtle(tmp_path / "mine.ttl", f"[] sh:targetClass {target} ; sh:nodeKind sh:IRI .")
    assert ("mine.ttl: no shape" in run_command("validate", "--shapes", file, "--kb", sample_kb).stderr) == named


@pytest.mark.parametrize(
    ("data", "shape", "expected_count"),
    [
        ('<urn:a> <urn:p> "maybe"^^xsd:boolean, false', "sh:targetObjectsOf <urn:p> ; sh:datatype xsd:boolean", 1),
        ('<urn:a> <urn:p> "1"^^xsd:boolean', "sh:targetObjectsOf <urn:p> ; sh:datatype xsd:boolean", 0),
        ("<urn:a> a owl:Class ; <urn:p> 1", "sh:targetClass owl:Class ; sh:path <urn:p> ; sh:minCount 1", 0),
        ("<urn:a> <urn:p> 1", "sh:targetSubjectsOf rdfs:subClassOf, rdfs:label ; sh:nodeKind sh:Literal", 0),
        (
            "@prefix own: <urn:own:> . <urn:a> own:p 1",
            'sh:targetNode <urn:a> ; sh:sparql [ sh:select "SELECT $this { $this own:p ?o }" ]',
            1,
        ),
        (
            "<urn:a> <urn:own:p> 1",
            """sh:targetNode <urn:a> ; sh:sparql [ sh:select "SELECT $this { $this own:p ?o }" ;
                sh:prefixes [ owl:imports [ sh:declare [ sh:prefix "own" ; sh:namespace "urn:own:" ] ] ] ]""",
            1,
        ),
        (
            "<urn:a> <urn:p> [ <urn:q> 1 ] . <urn:b> <urn:p> 1",
            """sh:targetNode <urn:a>, <urn:b> ; sh:minCount 1 ;
                sh:path [ rdf:first <urn:p> ; rdf:rest ( <urn:q> ) ; sh:inversePath <urn:p> ]""",
            1,
        ),
    ],
)
def test_custom_shapes_on_custom_data(tmp_path, data, shape, expected_count):
    shapes = write_turtle(tmp_path / "shapes.ttl", f"<urn:s> {shape} .")
    assert len(validate(write_turtle(tmp_path / "data.ttl", f"{data} ."), shapes=[shapes]).findings) == expected_count


def test_shapes_graph_variable_is_a_one_line_error(tmp_path):
    (shapes := tmp_path / "shapes.ttl").write_text(
        make_sparql_shape("SELECT $this { GRAPH $shapesGraph { ?s ?p ?o } }")
    )
    with pytest.raises(TermloomError, match=r"^The shapes cannot be used: .*shapesGraph.*$"):
        validation.validate_triples(list, [shapes], {})

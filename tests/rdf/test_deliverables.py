"""Subsets, spreadsheets, OBO and the OBO conventions of the OWL profile."""

import csv
import io

import fastobo
import openpyxl
import pronto
import pytest
import rdflib
from hypothesis import given, settings, strategies as st
from rdflib.namespace import OWL, RDF, RDFS, SKOS

import termloom
from termloom.core.rdf_terms import format_english_literal, format_iri
from termloom.rdf import graph_view, obo, spreadsheets
from termloom.targets import read_target
from termloom.terminology.vocabulary import BASE
from tests.rdf.support import SAMPLE, make_clause, make_concept, make_term, run_command
from tests.storage.helpers import build_kb_from_turtle

OBO = rdflib.Namespace("http://purl.obolibrary.org/obo/")
OBO_IN_OWL = rdflib.Namespace("http://www.geneontology.org/formats/oboInOwl#")
CONCEPT = rdflib.Namespace(f"{BASE}concept/")
SPECIAL_LABELS = ["=1+1", "SEPT2", "007", "<r>a & b</r>", 'a "b" ! {c=d} [e] \\W']


def make_fact(name: str, slug: str, value: str, extra_properties: str = "") -> str:
    return f"""fact:{name} okr:factOf concept:{slug} ; okr:relation "symptom" ; okr:value concept:{value} ;
            okr:wording "{value}"@en ; okr:factStatus okr:Definite ; okr:confidence 0.9 ; okr:sentenceCount 1 ;
            okr:evidence sentence:{name} ; {extra_properties} .
        sentence:{name} oa:exact "Expect {value}." ; oa:start 20 ; oa:end 30 ; prov:wasQuotedFrom document:b .
        concept:{slug} schema:signOrSymptom concept:{value} .
    """


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    turtle = f"""{SAMPLE} {make_term("hen-pox", "fowl-pox")} {make_concept("concept:itch", "Symptom")}
        {make_fact("f1", "pox", "itch")} {make_fact("f2", "pox", "cough", "okr:review okr:Accepted")}
        document:b dcterms:identifier "b.md" ; dcterms:source "https://example.org/b,1?token=s3cret" .
        concept:pox okr:review okr:Accepted ; skos:altLabel "PX"@en, "spots"@en, "variola"@en ;
            okr:abbreviation "PX"@en ; okr:layName "spots"@en ; okr:key "variola" ;
            skos:exactMatch UMLS:C0000001, <{OBO}DOID_1> ; skos:broadMatch SCTID:100001 .
        concept:fowl-pox okr:inherits instance:c1 .
        definition:hen-pox okr:review okr:Edited .
        instance:c4 okr:review okr:Accepted .
        concept:old-pox owl:deprecated true ; rdfs:label "old pox"@en ; dcterms:isReplacedBy concept:pox ."""
    return build_kb_from_turtle(tmp_path_factory.mktemp("deliverables"), turtle)


def export_bytes(kb, **options) -> bytes:
    termloom.export(stream := io.BytesIO(), kb, **options)
    return stream.getvalue()


def export_graph(kb, **options) -> rdflib.Graph:
    return rdflib.Graph().parse(data=export_bytes(kb, **options))


def get_hierarchy(graph: rdflib.Graph) -> dict[str, list[str]]:
    return {
        term.removeprefix(CONCEPT): sorted(parent.removeprefix(CONCEPT) for parent in graph.objects(term, SKOS.broader))
        for term in graph.subjects(RDF.type, SKOS.Concept)
    }


def read_sheets(content: bytes) -> dict[str, list[dict]]:
    sheets = {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(io.BytesIO(content))}
    return {name: [dict(zip(rows[0], row, strict=True)) for row in rows[1:]] for name, rows in sheets.items()}


@pytest.mark.parametrize("profile", ["okr", "skos"])
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"under": "Variola"}, {"pox": [], "fowl-pox": ["pox"], "hen-pox": ["fowl-pox"]}),
        ({"under": ["fowl pox", "balm"]}, {"fowl-pox": [], "hen-pox": ["fowl-pox"], "balm": []}),
        ({"terms": ["hen pox", "disease", "DOID:1"]}, {"disease": [], "pox": ["disease"], "hen-pox": ["pox"]}),
        ({"reviewed": True}, {"pox": [], "hen-pox": ["pox"], "blight": []}),
        ({"reviewed": True, "under": "fowl pox", "sources": False}, {"hen-pox": []}),
    ],
)
def test_subset_has_its_own_hierarchy_and_no_dangling_reference(tmp_path, kb, profile, options, expected):
    termloom.export(tmp_path / "subset.ttl", kb, profile=profile, **options)
    graph = rdflib.Graph().parse(tmp_path / "subset.ttl")
    assert get_hierarchy(graph) == expected
    local_nodes = {node for node in graph.objects() if isinstance(node, rdflib.URIRef) and node.startswith(BASE)}
    assert {node for node in local_nodes - set(graph.subjects()) if "/or-" not in node} == set()
    assert termloom.validate(tmp_path / "subset.ttl").conforms


def test_subset_of_all_terms_equals_the_full_export(built_kb):
    with termloom.KnowledgeBase(built_kb) as knowledge_base:
        names = [f"concept:{term.id}" for term in knowledge_base.terms()]
    full_export, subset = (
        set(export_bytes(built_kb, format="nt", terms=terms).splitlines()) for terms in (None, names)
    )
    subjects = {line.split()[0] for line in subset}
    assert [line for line in subset - full_export if b"void#triples" not in line] == []
    missing_lines = (
        line for line in full_export - subset if line.split()[0] in subjects and b"void#triples" not in line
    )
    assert [line for line in missing_lines if b"Label>" not in line and b"okr#layName" not in line] == []


def test_branch_of_a_built_terminology_validates(tmp_path, built_kb):
    termloom.export(tmp_path / "branch.nt", built_kb, under="infection")
    assert termloom.validate(tmp_path / "branch.nt").conforms


@pytest.mark.parametrize("options", [{"profile": "okr"}, {"profile": "owl"}, {"format": "obo"}])
def test_reviewed_export_omits_unreviewed_facts_and_definitions(kb, options):
    content = export_bytes(kb, reviewed=True, **options).decode()
    assert ("cough" in content, "what pox is" in content, "what hen-pox is" in content) == (True, True, True)
    assert ("itch" in content.replace("which", ""), "concept:worm" in content) == (False, False)
    assert ("what blight is" in content) == (options.get("profile") == "okr")  # as the evidence of a statement


def test_owl_subset_omits_an_axiom_that_an_unselected_descendant_denies(tmp_path, kb):
    denial = make_clause("x", "fowl-pox", "cause th", "okr:ag concept:virus ; okr:neg true", "Negated")
    for knowledge_base, is_expected in ((kb, True), (build_kb_from_turtle(tmp_path, SAMPLE + denial), False)):
        graph = export_graph(knowledge_base, profile="owl", terms=["pox"])
        assert ((None, OWL.someValuesFrom, CONCEPT.virus) in graph) == is_expected


@pytest.mark.parametrize(
    ("confidence", "review", "is_expected"), [(0.9, "", True), (0.6, "", False), (0.6, "okr:review okr:Accepted", True)]
)
def test_only_a_confident_or_accepted_fact_is_an_axiom(tmp_path, confidence, review, is_expected):
    fact = make_fact("f1", "pox", "eye", review).replace('"symptom"', '"site"').replace("0.9", str(confidence))
    kb = build_kb_from_turtle(tmp_path, make_term("pox") + make_concept("concept:eye") + fact)
    assert ((None, OWL.someValuesFrom, CONCEPT.eye) in export_graph(kb, profile="owl")) == is_expected


def test_terms_file_and_its_errors(tmp_path, kb, sample_kb):
    terms_file = tmp_path / "terms.csv"
    terms_file.write_bytes("Term;Note\r\nFowl Pox;x\r\n\r\nbalm;y\r\n".encode("utf-16"))
    result = run_command("export", "-o", tmp_path / "out.tsv", "--terms", terms_file, "--kb", kb)
    assert "Wrote 2 terms" in result.stderr
    assert run_command("export", "-o", terms_file, "--terms", terms_file, "--kb", kb).exit_code == 2
    with pytest.raises(termloom.TermloomError, match="2 names match no term: 'yaws', 'virus'"):
        export_bytes(kb, terms=["pox", "yaws", "virus"])
    with pytest.raises(termloom.TermloomError, match="Did you mean: blight"):
        export_bytes(kb, under="bligt")
    with pytest.raises(termloom.UsageError, match="empty"):
        export_bytes(kb, terms=[])
    with pytest.raises(termloom.TermloomError, match="No selected term has been reviewed"):
        export_bytes(sample_kb, reviewed=True)


def test_spreadsheets_have_a_row_for_each_term_and_a_sheet_of_facts(kb):
    options = {"under": "pox", "base": "https://example.org/t/"}
    rows = list(csv.DictReader(io.StringIO(export_bytes(kb, format="csv", **options).decode("utf-8-sig"))))
    assert [row["review status"] for row in rows] == ["unreviewed", "partly reviewed", "accepted"]
    assert rows[2] == {
        "label": "pox",
        "lay names": "spots",
        "synonyms": "variola",
        "abbreviations": "PX",
        "definition": "what pox is",
        "source": "a.md",
        "source title": "",
        "source sentence": "About pox.",
        "parents": "disease",
        "codes": "DOID:1 | UMLS:C0000001 | SCTID:100001 (broad)",
        "review status": "accepted",
        "IRI": "https://example.org/t/concept/pox",
        "parent IRIs": "https://example.org/t/concept/disease",
    }
    content = export_bytes(kb, format="xlsx", **options)
    sheets = read_sheets(content)
    assert [{name: cell or "" for name, cell in row.items()} for row in sheets["Concepts"]] == rows
    assert [(row["value"], row["confidence"], row["review status"], row["source"]) for row in sheets["Facts"]] == [
        ("cough", 0.9, "accepted", "https://example.org/b,1"),
        ("itch", 0.9, "unreviewed", "https://example.org/b,1"),
    ]
    assert content == export_bytes(kb, format="xlsx", **options)


def test_facts_sheet_includes_a_subject_that_is_no_term(tmp_path):
    concepts = make_term("pox") + make_concept("concept:yaws") + make_concept("concept:itch")
    sheets = read_sheets(
        export_bytes(build_kb_from_turtle(tmp_path, concepts + make_fact("f1", "yaws", "itch")), format="xlsx")
    )
    assert ([row["label"] for row in sheets["Concepts"]], [row["term"] for row in sheets["Facts"]]) == (
        ["pox"],
        ["yaws"],
    )


@pytest.mark.parametrize("options", [{"profile": "skos"}, {"profile": "owl"}, {"under": "disease"}, {"format": "obo"}])
def test_indexes_give_the_same_bytes_as_point_lookups(built_kb, options, monkeypatch):
    expected = export_bytes(built_kb, **options)
    monkeypatch.setattr(graph_view, "_MAX_POINT_LOOKUPS", 0)
    assert export_bytes(built_kb, **options) == expected


def test_rows_beyond_the_sheet_limit_continue_on_another_sheet(kb, monkeypatch):
    monkeypatch.setattr(spreadsheets, "_MAX_SHEET_ROW_COUNT", 2)
    sheets = read_sheets(export_bytes(kb, format="xlsx", under="pox"))
    assert {name: len(rows) for name, rows in sheets.items()} == {"Concepts": 2, "Concepts 2": 1, "Facts": 2}


@pytest.mark.parametrize("options", [{"format": "csv"}, {"format": "xlsx"}, {"format": "obo"}, {"profile": "owl"}])
def test_no_sources_applies_to_every_format(kb, options):
    content = export_bytes(kb, sources=False, **options)
    text = str(read_sheets(content)) if options.get("format") == "xlsx" else content.decode()
    assert [source for source in ("a.md", "example.org/b", "About", "Expect") if source in text] == []


def test_text_stays_text_in_spreadsheets_and_obo(tmp_path):
    turtle = "".join(
        f"concept:t{number} a skos:Concept ; rdfs:label {literal} ; skos:definition {literal} ."
        for number, literal in enumerate(map(format_english_literal, SPECIAL_LABELS))
    )
    kb = build_kb_from_turtle(tmp_path, turtle)
    cells = list(openpyxl.load_workbook(io.BytesIO(export_bytes(kb, format="xlsx")))["Concepts"]["A"][1:])
    assert {(cell.value.strip(), cell.data_type) for cell in cells} == {(label, "s") for label in SPECIAL_LABELS}
    assert "\n'=1+1," in export_bytes(kb, format="csv").decode()
    terms = pronto.Ontology(io.BytesIO(export_bytes(kb, format="obo")), encoding="utf-8").terms()
    assert {(term.name, str(term.definition)) for term in terms} == {(label, label) for label in SPECIAL_LABELS}


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.text(st.sampled_from("ab é\\\"!{}[](),:=#%/'"), min_size=1).map(lambda text: " ".join(f"x{text}".split())))
def test_fastobo_reads_escaped_text_unchanged(text):
    xref = obo._escape_text(text, obo._ID_SPECIAL_CHARACTER)
    (frame,) = fastobo.loads(
        f"[Term]\nid: a:b\nname: {obo._escape_text(text)}\ndef: {obo._quote_text(text)} [url:{xref}]\n"
    )
    assert (frame[0].name, frame[1].definition.rstrip(), frame[1].xrefs[0].id.local) == (text, text, text)


@pytest.mark.filterwarnings("error::pronto.utils.warnings.ProntoWarning")
def test_pronto_reads_the_obo_file(tmp_path, kb):
    termloom.export(tmp_path / "out.obo", kb, title="Clinic", version="1.2", license="CC BY 4.0")
    ontology = pronto.Ontology(str(tmp_path / "out.obo"), encoding="utf-8")
    pox = ontology["concept:pox"]
    assert (pox.name, pox.definition, ontology.metadata.data_version) == ("pox", "what pox is", "1.2")
    assert [xref.id for xref in pox.definition.xrefs] == ["document:a.md"]
    assert {(synonym.description, synonym.type and synonym.type.description) for synonym in pox.synonyms} == {
        ("variola", None),
        ("PX", "abbreviation"),
        ("spots", "layperson synonym"),
    }
    assert {xref.id for xref in pox.xrefs} == {"DOID:1", "UMLS:C0000001"}
    assert [term.name for term in pox.superclasses(with_self=False)] == ["disease"]
    assert ontology["concept:balm"].relationships[ontology.get_relationship("okr:treats")].ids == {"concept:pox"}
    assert ontology["concept:old-pox"].replaced_by.ids == {"concept:pox"}
    assert ontology.metadata.idspaces["concept"][0] == str(CONCEPT)


def test_obo_file_of_a_built_terminology_has_every_term(tmp_path, built_kb):
    term_count = termloom.export(tmp_path / "out.obo", built_kb)
    ontology = pronto.Ontology(str(tmp_path / "out.obo"), encoding="utf-8")
    assert len(ontology.terms()) == term_count > 50


@pytest.mark.parametrize("file_name", ["out.obo", "out.owl"])
def test_an_export_reads_back_as_a_target_with_its_synonym_types(tmp_path, kb, file_name):
    termloom.export(tmp_path / file_name, kb, profile="owl")
    (pox,) = (concept for concept in read_target(tmp_path / file_name) if concept.label == "pox")
    assert (pox.iri, pox.definition) == (str(CONCEPT.pox), "what pox is")
    assert {synonym.text: synonym.type for synonym in pox.synonyms} == {
        "PX": "abbreviation",
        "spots": "layperson",
        "variola": "",
    }


def test_owl_profile_follows_obo_conventions(kb):
    graph = export_graph(kb, profile="owl", version="1.2 beta")
    assert str(graph.value(CONCEPT.pox, OBO.IAO_0000115)) == "what pox is"
    assert set(map(str, graph.objects(CONCEPT.pox, OBO_IN_OWL.hasExactSynonym))) == {"PX", "spots", "variola"}
    assert {
        str(graph.value(axiom, OWL.annotatedTarget)): synonym_type
        for axiom, synonym_type in graph.subject_objects(OBO_IN_OWL.hasSynonymType)
    } == {"PX": OBO.OMO_0003000, "spots": OBO.OMO_0003003}
    assert graph.value(CONCEPT["old-pox"], OBO.IAO_0100001) == CONCEPT.pox
    assert list(map(str, graph.objects(None, OWL.versionIRI))) == [f"{BASE}ontology/1.2%20beta"]
    named_classes = [node for node in graph.subjects(RDF.type, OWL.Class) if isinstance(node, rdflib.URIRef)]
    assert [node for node in named_classes if len(list(graph.objects(node, RDFS.label))) != 1] == []
    version_iris = {
        next(export_graph(kb, profile="owl", under=term).objects(None, OWL.versionIRI)) for term in ("pox", "balm")
    }
    assert len(version_iris) == 2


def test_skos_profile_names_the_source_of_the_displayed_definition(kb):
    predicate = rdflib.URIRef(format_iri("okr:definitionSource")[1:-1])
    graph = export_graph(kb, profile="skos")
    (source,) = graph.objects(CONCEPT.pox, predicate)
    assert (CONCEPT.pox, rdflib.DCTERMS.source, source) in graph
    assert b"definitionSource" not in export_bytes(kb, profile="skos", sources=False)

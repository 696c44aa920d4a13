import gzip

import pytest
from pyoxigraph import RdfFormat, parse, serialize

from termloom.core.errors import TermloomError
from termloom.targets import Synonym, TargetConcept, read_target

OBO = r"""format-version: 1.2

[Term]
id: EX:2
name: gastroenteritis {viral} ! a comment
def: "An upset! Of the \"gut\"." [url:http\://clinic.example]
synonym: "tummy \"bug\"" EXACT layperson [EX:Clinic leaflet 2020]
synonym: "upset" []
xref: UMLS_CUI:C0000001 {source="EX"}
is_a: EX:1 {source="EX"} ! disease

[Term]
id: EX:3
name: flux
is_obsolete: true

[Typedef]
id: part_of
name: part of
"""
OWL = r"""@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix obo: <http://purl.obolibrary.org/obo/> . @prefix o: <http://www.geneontology.org/formats/oboInOwl#> .
obo:ex.owl a owl:Ontology ; rdfs:label "An ontology" ; owl:imports obo:other.owl .
obo:part_of a owl:ObjectProperty ; rdfs:label "part of" .
obo:EX_2 a owl:Class ; rdfs:label "gastroenteritis {viral}"@en, "Magengrippe"@de ;
    obo:IAO_0000115 "An upset! Of the \"gut\"." ; o:hasExactSynonym "tummy \"bug\"" ; o:hasRelatedSynonym "upset" ;
    o:hasDbXref "UMLS_CUI:C0000001" ; rdfs:subClassOf obo:EX_1, owl:Thing, [ a owl:Restriction ] .
[] a owl:Axiom ; owl:annotatedSource obo:EX_2 ; owl:annotatedTarget "tummy \"bug\"" ;
    o:hasSynonymType <http://purl.obolibrary.org/obo/ex#layperson> .
obo:EX_3 a owl:Class ; rdfs:label "flux" ; owl:deprecated true .
"""
CHV = "C9000001\tglim, sore\tGlimalgia\tglim pain\t\\N\tno\tno\tno" + "\t1" * 7 + "\n"
CONCEPT = TargetConcept(
    id="EX:2",
    label="gastroenteritis {viral}",
    synonyms=(Synonym('tummy "bug"', "exact", "layperson"), Synonym("upset", "related")),
    definition='An upset! Of the "gut".',
    parents=("EX:1",),
    xrefs=("UMLS_CUI:C0000001",),
    iri="http://purl.obolibrary.org/obo/EX_2",
)


def serialize_ontology(syntax):
    return serialize(parse(OWL, RdfFormat.TURTLE), format=syntax)


@pytest.fixture
def read(tmp_path):
    def write_and_read(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_target(tmp_path / name, **options))

    return write_and_read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.obo", OBO),
        ("a.obo.gz", gzip.compress(OBO.encode())),
        ("a.txt", OBO.replace("\n", "\r\n").encode("utf-16")),
        ("a.ttl", OWL.encode("utf-8-sig")),
        ("a.owl", OWL),
        ("a.owl", serialize_ontology(RdfFormat.RDF_XML)),
        ("a.nt.gz", gzip.compress(serialize_ontology(RdfFormat.N_TRIPLES))),
        ("a.nq", serialize_ontology(RdfFormat.N_QUADS)),
        ("a.jsonld", serialize_ontology(RdfFormat.JSON_LD)),
    ],
    ids=lambda value: value if len(value) < 10 else "",
)
def test_every_syntax_gives_the_same_concept(read, name, content):
    assert read(name, content) == [CONCEPT]
    assert [concept.id for concept in read(name, content, obsolete=True) if concept.obsolete] == ["EX:3"]


def test_chv_is_the_same_after_a_spreadsheet_has_quoted_its_cells(read):
    saved = "Lay terms\r" + CHV.replace("glim, sore", '"glim, sore"').replace("\n", "\t\r")
    assert read("a.tsv", saved) == read("b.tsv", CHV)
    assert read("b.tsv", CHV)[0].names == ["Glimalgia", "glim pain", "glim, sore"]


def test_skos_with_narrower_links_and_label_nodes(read):
    arthritis, gout = read(
        "a.ttl",
        """@prefix s: <http://www.w3.org/2004/02/skos/core#> . @prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
        <urn:a> a s:Concept ; s:prefLabel "arthritis"@en-GB ; s:narrower <urn:g> .
        <urn:g> a s:Concept ; xl:prefLabel [ xl:literalForm "gout"@en ] ; s:altLabel "podagra" ; s:definition "Ouch" .
        <urn:s> a s:ConceptScheme ; s:prefLabel "Joints" .""",
    )
    assert arthritis == TargetConcept("urn:a", "arthritis", iri="urn:a")
    assert gout == TargetConcept("urn:g", "gout", (Synonym("podagra"),), "Ouch", ("urn:a",), iri="urn:g")


@pytest.mark.parametrize(
    ("name", "content", "definition"),
    [
        ("a.txt", "# blood\nanemia, aplastic\n\n gout \n", ""),
        ("a.csv", 'id;Term\n1;anemia, aplastic\n2;"gout"', ""),
        ("a.csv", 'term,definition\n"anemia, aplastic",\ngout,an arthritis', "an arthritis"),
        ("a.tsv", "anemia, aplastic\ngout\tan arthritis", "an arthritis"),
    ],
)
def test_word_lists(read, name, content, definition):
    assert [(concept.label, concept.definition) for concept in read(name, content)] == [
        ("anemia, aplastic", ""),
        ("gout", definition),
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.obo", "", "empty"),
        ("a.obo", "format-version: 1.2\n", "no concepts"),
        ("a.obo", OBO[: OBO.index("gut")], "line 6"),
        ("a.obo", OBO.replace("[Term]\nid: EX:3", "id: EX:3"), "id on line 12 has no"),
        ("a.obo", OBO.replace("[Term]", "[Trem]"), "line 3 is not"),
        ("a.obo", OBO.replace("id: EX:2", "id:"), "line 3 has no id"),
        ("a.tsv", CHV + CHV[3:], "line 2: .* start with a CUI"),
        ("a.csv", CHV.replace(",", "").replace("\t", ";"), "separated by tabs"),
        ("a.tsv", CHV.strip() + CHV, "29 fields"),
        ("a.ttl", OWL[:400], "not valid"),
        ("a.txt", "\0\1\2", "binary"),
        ("a.owl", '<?xml version="1.0"?><Ontology xmlns="http://www.w3.org/2002/07/owl#"/>', "OWL/XML"),
        ("a.owl", '<!DOCTYPE r [<!ENTITY a "x"><!ENTITY b "&a;&a;">]><r/>', "entities"),
        ("a.jsonld", '{"@context": "context.jsonld", "@id": "urn:a"}', "not valid"),
        ("MRCONSO.RRF", "C0000001|ENG|P|", "line 1: truncated"),
        ("MRSTY.RRF", "C0000001|T047|", "not a target format"),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_a_bad_target_is_named_with_its_cause(read, name, content, cause):
    with pytest.raises(TermloomError, match=f"{name}: .*{cause}"):
        read(name, content)


def test_rdf_xml_that_is_cut_between_two_concepts_is_refused(tmp_path):
    start = '<RDF xmlns="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:r="http://www.w3.org/2000/01/rdf-schema#"'
    start += ' xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    body = "".join(f'<r:Class rdf:about="urn:ex:{n}"><r:label>rash {n}</r:label></r:Class>\n' for n in range(3000))
    (path := tmp_path / "cut.owl").write_text(f"{start}{body}</RDF>\n")
    assert len(list(read_target(path))) == 3000
    path.write_text(start + body)
    with pytest.raises(TermloomError, match="cut off"):
        list(read_target(path))

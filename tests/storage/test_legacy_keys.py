"""Graphs, releases and decisions from before name keys ignored British spelling."""

from termloom.api.queries import query
from termloom.api.questions import Asker
from termloom.terminology.decisions import AddLabel, Merge
from termloom.terminology.results import ReleasedTerm
from tests.storage.helpers import build_kb_from_texts, build_kb_from_turtle, get_entry
from tests.terminology.helpers import LinkedGraph, build_definition_record

LEGACY_GRAPH = """
concept:anaemia a skos:Concept, okr:Concept, sem:Disease ; rdfs:label "anaemia"@en ; skos:prefLabel "anaemia"@en ;
    okr:key "anaemia" ; skos:definition "a lack of red blood cells"@en .
concept:colon a skos:Concept, okr:Concept ; rdfs:label "colon"@en ; skos:prefLabel "colon"@en ; okr:key "colon" .
"""


def test_graph_with_legacy_keys_finds_terms_by_label(tmp_path):
    kb = build_kb_from_turtle(tmp_path, LEGACY_GRAPH)
    assert get_entry(kb, "Anaemias").label == "anaemia"
    assert query("SELECT ?concept { ?concept okr:key $term }", kb, parameters={"term": "anaemia"}).rows
    assert "concept:anaemia" in Asker(kb).ask("What causes anaemia?").sparql
    assert get_entry(kb, "cola") is None


def test_both_spellings_name_one_term_that_keeps_its_label(tmp_path):
    kb = build_kb_from_texts(tmp_path, "Tumours are growths that contain abnormal cells.")
    assert get_entry(kb, "tumor").label == get_entry(kb, "tumour").label == "tumour"


def link_articles(*sentences, **options):
    return LinkedGraph(*(build_definition_record(sentence) for sentence in sentences), **options)


def test_released_british_iri_is_kept():
    graph = link_articles("Anaemia is a disease.", released=[ReleasedTerm("anaemia", "anaemia", ("anaemia",))])
    assert graph.select_values("concept:anaemia okr:key ?x") == {"anemia"}
    assert not graph.has_match("?term owl:deprecated true")


def test_released_iri_of_a_joined_spelling_is_deprecated_with_its_replacement():
    released = [ReleasedTerm(name, name, (name,)) for name in ("anaemia", "anemia")]
    graph = link_articles("Anaemia is a disease.", "Anemia is a disorder.", released=released)
    assert graph.select_values("concept:anaemia owl:deprecated true ; dcterms:isReplacedBy ?x") == {"anemia"}


def test_stored_decisions_find_terms_by_british_labels():
    decisions = [Merge("anaemia", "anemia"), AddLabel("anaemia", "thin blood")]
    graph = link_articles("Anaemia is a disease.", "Anemia is a disorder.", decisions=decisions)
    assert graph.terminology.unapplied == ()
    assert "thin blood" in graph.select_values("concept:anemia skos:altLabel ?x")

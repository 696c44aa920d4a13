"""Exports of a knowledge base that has a seed."""

import csv
from pathlib import Path

import fastobo
import openpyxl
import pytest
from rdflib import DCTERMS, SKOS, Graph, Literal, Namespace

from termloom.api.alignment import align, write_sssom
from termloom.api.mappings import import_mappings
from termloom.api.publication import export
from termloom.api.validation import validate
from tests.storage.helpers import MEASLES, build_kb_from_texts
from tests.targets.releases import format_mrconso_row, format_mrrel_row

VOCABULARIES = Path(__file__).parents[2] / "examples/vocabularies"
CLINIC = Namespace("https://example.org/clinic/")
ARTICLES = (
    MEASLES,
    "Influenza is an infection that causes fever.",
    "Strep throat is an infection that is caused by bacteria.",
)


@pytest.fixture(scope="module")
def seeded_kb(tmp_path_factory):
    directory = tmp_path_factory.mktemp("seeded")
    kb = build_kb_from_texts(directory, *ARTICLES, seed=VOCABULARIES / "thesaurus.ttl")
    write_sssom(align(VOCABULARIES / "codes.obo", kb=kb, xrefs=True), directory / "codes.sssom.tsv")
    import_mappings(directory / "codes.sssom.tsv", kb, min_confidence=0.95)
    return kb


def export_graph(kb, path, **options):
    export(path, kb, profile="skos", **options)
    return Graph().parse(path)


def test_the_enriched_thesaurus_has_the_seed_and_the_codes(seeded_kb, tmp_path):
    enriched, seed = export_graph(seeded_kb, tmp_path / "out.ttl"), Graph().parse(VOCABULARIES / "thesaurus.ttl")
    assert not list(seed - enriched)
    assert validate(enriched).conforms
    assert len(set(enriched.objects(CLINIC.T12, SKOS.definition))) == 2
    assert set(map(str, enriched.objects(CLINIC.T11, SKOS.closeMatch))) == {
        "http://purl.bioontology.org/ontology/ICD10CM/B05",
        "http://id.nlm.nih.gov/mesh/D008457",
        "http://snomed.info/id/14189004",
        "https://uts.nlm.nih.gov/uts/umls/concept/C0025007",
    }
    export(tmp_path / "out.csv", seeded_kb)
    assert "ICD10CM:B05 (close)" in (tmp_path / "out.csv").read_text("utf-8")


def test_additions_complete_the_seed_without_repeating_it(seeded_kb, tmp_path):
    additions = export_graph(seeded_kb, tmp_path / "out.ttl", additions=True)
    seed = Graph().parse(VOCABULARIES / "thesaurus.ttl")
    assert not additions * seed
    assert (CLINIC.T12, SKOS.definition, Literal("an infection that causes fever", "en")) in additions
    child = additions.value(None, SKOS.prefLabel, Literal("strep throat", "en"))
    assert CLINIC.T10 in set(additions.transitive_objects(child, SKOS.broader))
    assert validate(additions + seed).conforms


def test_a_subset_has_the_seed_scheme_without_unselected_top_concepts(seeded_kb, tmp_path):
    subset = export_graph(seeded_kb, tmp_path / "out.ttl", under="infection")
    assert (CLINIC.thesaurus, DCTERMS.title, Literal("Clinic thesaurus", "en")) in subset
    assert set(subset.objects(CLINIC.thesaurus, SKOS.hasTopConcept)) <= set(subset.subjects(SKOS.prefLabel))
    export(tmp_path / "okr.nt", seeded_kb)
    assert validate(tmp_path / "okr.nt").conforms


def test_the_ids_of_a_spreadsheet_are_in_every_export(tmp_path):
    (tmp_path / "seed.csv").write_text("id,label,parent\nC1,Infection,\nC2,Measles,C1\n,Mumps,C1\n")
    kb = build_kb_from_texts(tmp_path, MEASLES, seed=tmp_path / "seed.csv")
    for profile in ("okr", "skos", "owl"):
        export(tmp_path / "out.nt", kb, profile=profile)
        assert set(map(str, Graph().parse(tmp_path / "out.nt").objects(None, SKOS.notation))) == {"C1", "C2"}
        assert validate(tmp_path / "out.nt").conforms
    additions = export_graph(kb, tmp_path / "additions.ttl", additions=True)
    assert additions.value(additions.value(None, SKOS.notation, Literal("C2")), SKOS.definition)
    for suffix in ("obo", "csv", "xlsx"):
        export(tmp_path / f"out.{suffix}", kb)
    assert 'property_value: skos:notation "C2" xsd:string' in str(fastobo.load(str(tmp_path / "out.obo")))
    csv_rows = list(csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    for rows in (csv_rows, openpyxl.load_workbook(tmp_path / "out.xlsx")["Concepts"].values):
        ids = {row[0]: row[-1] for row in rows if row[-1]}
        assert ids == {"label": "seed id", "Infection": "C1", "Measles": "C2"}


def test_licensed_labels_are_exported_only_on_request(tmp_path):
    (tmp_path / "umls").mkdir()
    rows = [("C9000001", "Zzmorbilli", "P"), ("C9000001", "Measles", "S"), ("C9000001", "Zzrubeola", "S")]
    rows += [("C9000002", "Zzexanthem", "P")]
    (tmp_path / "umls/MRCONSO.RRF").write_text("".join(format_mrconso_row(cui, text, ts=ts) for cui, text, ts in rows))
    (tmp_path / "umls/MRREL.RRF").write_text(format_mrrel_row("C9000001", "PAR", "C9000002"))
    (tmp_path / "umls/MRDEF.RRF").write_text("C9000001|A1|AT1||TOYA|Zzdefinition.|N||\n")
    kb = build_kb_from_texts(tmp_path, f"{MEASLES} Symptoms of measles include fever.", seed=tmp_path / "umls")
    for name, profile in (("a.nt", "okr"), ("b.nt", "skos"), ("c.nt", "owl"), ("d.csv", "okr"), ("e.obo", "okr")):
        export(tmp_path / name, kb, profile=profile)
        content = (tmp_path / name).read_text("utf-8").lower()
        assert [line for line in content.splitlines() if "zz" in line] == []
        assert all(text in content for text in ("c9000002", "measles", "an infection that is caused by a virus"))
    assert validate(tmp_path / "a.nt").conforms
    export(tmp_path / "licensed.nt", kb, licensed=True)
    content = (tmp_path / "licensed.nt").read_text("utf-8")
    assert all(text in content for text in ("Zzmorbilli", "Zzrubeola", "Zzexanthem", "Zzdefinition"))

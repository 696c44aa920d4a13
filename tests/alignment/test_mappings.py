import json
import shutil

import pytest

from termloom.api.alignment import align
from termloom.api.builds import build
from termloom.api.mappings import mappings
from termloom.api.reviews import decide, decision_log, undo
from termloom.api.validation import validate
from termloom.core.errors import TermloomError
from termloom.terminology.decisions import Map, Merge, Rename
from tests.alignment.test_sssom import read_table_rows, replace_in_file
from tests.storage.helpers import ARTICLES, build_kb_from_texts, get_entry

TOY = "http://purl.obolibrary.org/obo/TOY_"


@pytest.fixture(scope="module")
def built_directory(tmp_path_factory):
    return build_kb_from_texts(tmp_path_factory.mktemp("built"), *ARTICLES).parent


@pytest.fixture
def kb(built_directory, tmp_path):
    return shutil.copytree(built_directory, tmp_path / "copy") / "kb"


@pytest.fixture
def propose(run, kb, ontology, tmp_path):
    def propose_mappings():
        run("align", "--kb", kb, "--target", ontology, "--no-embeddings", "--xrefs", "-o", tmp_path / "toy.sssom.tsv")
        return tmp_path / "toy.sssom.tsv"

    return propose_mappings


def get_matches(kb, term):
    return [(mapping.relation, mapping.iri.removeprefix(TOY)) for mapping in get_entry(kb, term).mappings]


def test_the_terminology_is_aligned_with_its_parents(kb, ontology):
    mapping_by_label = {mapping.subject_label.lower(): mapping for mapping in align(ontology, kb=kb, embeddings=False)}
    assert (mapping_by_label["gout"].relation, mapping_by_label["gout"].object_id) == ("exact", "TOY:13")
    assert "parents agree" in mapping_by_label["gout"].comment
    assert (mapping_by_label["rheumatoid arthritis"].relation, mapping_by_label["rheumatoid arthritis"].object_id) == (
        "broad",
        "TOY:15",
    )
    assert mapping_by_label["wart"].object == ""
    assert mappings(kb) == []


def test_unedited_rows_are_imported_only_with_min_confidence(run, kb, propose):
    assert json.loads(run("mappings", "import", propose(), "--kb", kb, "--json").stdout)["accepted"] == 0
    run("mappings", "import", propose(), "--kb", kb, "--min-confidence", 0.9, "--relation", "exact")
    assert get_matches(kb, "gout") == [("exact", "13")]
    assert get_matches(kb, "rheumatoid arthritis") == []
    decision_count = len(decision_log(kb))
    run("mappings", "import", propose(), "--kb", kb, "--min-confidence", 0.9, "--relation", "exact")
    assert len(decision_log(kb)) == decision_count


@pytest.mark.parametrize("code", ["C9000013", "UMLS_CUI:C9000013", "9000131", "SCTID:9000131", "TOY:13", f"{TOY}13"])
def test_show_finds_a_term_by_a_code(run, kb, code):
    run("mappings", "accept", "gout", code, "--kb", kb)
    run("mappings", "accept", "wart", code, "--relation", "broad", "--kb", kb)
    assert get_entry(kb, code).iri == get_entry(kb, "gout").iri
    assert "exact match: <http" in run("show", code, "--kb", kb).stdout


@pytest.mark.parametrize("profile", ["okr", "skos", "owl"])
def test_accepted_mappings_are_exported_and_valid(run, kb, propose, tmp_path, profile):
    run("mappings", "import", propose(), "--kb", kb, "--min-confidence", 0.5)
    run("export", "--kb", kb, "--profile", profile, "-o", tmp_path / "out.nt")
    assert f"core#exactMatch> <{TOY}13>" in (tmp_path / "out.nt").read_text("utf-8")
    run("validate", tmp_path / "out.nt")
    query = "SELECT ?term { ?term skos:closeMatch UMLS:C9000013 }"
    assert "concept/gout" in run("query", query, "--format", "csv", "--kb", kb).stdout


def test_curated_mappings_persist_across_rebuilds_and_alignments(run, kb, propose):
    file = propose()
    replace_in_file(file, "skos:exactMatch\t\tTOY:13", "skos:exactMatch\tNot\tTOY:13")
    replace_in_file(file, "skos:broadMatch\t\tTOY:15", "skos:broadMatch\t\tTOY:1")
    run("mappings", "import", file, "--kb", kb, "--min-confidence", 0.5)
    (kb.parent / "articles/4.txt").write_text("Gout is a disease that affects the big toe.")
    build([kb.parent / "articles"], kb, workers=0)
    shutil.rmtree(kb / "versions")
    assert get_matches(kb, "gout") == []
    assert get_matches(kb, "rheumatoid arthritis") == [("broad", "1")]
    modifiers = {(row["subject_id"], row["object_id"]): row["predicate_modifier"] for row in read_table_rows(propose())}
    assert modifiers["concept:gout", "TOY:13"] == modifiers["concept:rheumatoid-arthritis", "TOY:15"] == "Not"


def test_rejection_overrides_bulk_acceptance_and_can_be_undone(run, kb, propose, tmp_path):
    file = propose()
    run("mappings", "accept", "gout", "TOY:13", "--relation", "close", "--kb", kb)
    run("mappings", "reject", "gout", "TOY:13", "--kb", kb)
    run("mappings", "import", file, "--kb", kb, "--min-confidence", 0)
    assert get_matches(kb, "gout") == []
    assert "map gout not close TOY:13" in run("review", "log", "--kb", kb).stdout
    undo(2, kb)
    assert get_matches(kb, "gout") == [("close", "13")]
    assert "close match" in run("diff", "--kb", kb).stdout
    run("mappings", "list", "--kb", kb, "-o", tmp_path / "all.tsv")
    assert len(read_table_rows(tmp_path / "all.tsv")) == len(mappings(kb))


def test_mappings_follow_merges_and_renames_and_keep_skos_integrity(kb):
    decide([Map("gout", "exact", f"{TOY}15"), Map("rheumatoid-arthritis", "broad", f"{TOY}15")], kb)
    decide([Merge("rheumatoid arthritis", "gout"), Rename("gout", "podagra")], kb)
    assert get_matches(kb, "podagra") == [("broad", "15")]
    assert validate(kb=kb).conforms


@pytest.mark.parametrize(
    "decision",
    [
        Map("gout", "exact", "a> <b"),
        Map("gout", "exact", "https://termloom.example/id/concept/wart"),
        Map("glim", "exact", TOY),
    ],
)
def test_mapping_requires_a_known_term_and_an_external_iri(kb, decision):
    with pytest.raises(TermloomError):
        decide(decision, kb)
    assert decision_log(kb) == []


def test_row_with_unknown_term_aborts_the_import(run, kb, propose):
    file = propose()
    with file.open("a", encoding="utf-8") as table:
        table.write("\tglim\tskos:exactMatch\t\tTOY:3\n")
    lines = len(file.read_text("utf-8").splitlines())
    assert f"line {lines}" in run("mappings", "import", file, "--kb", kb, "--min-confidence", 0, status=1).stderr
    assert mappings(kb) == []


CUI = "https://uts.nlm.nih.gov/uts/umls/concept/C9000013"


def test_chained_codes_are_rejected_and_restored_with_their_concept(run, kb, propose):
    run("mappings", "import", propose(), "--kb", kb, "--min-confidence", 0.5)
    run("mappings", "import", file := propose(), "--kb", kb)
    run("mappings", "reject", "gout", "TOY:13", "--kb", kb)
    assert get_matches(kb, "gout") == []
    decision_count = len(decision_log(kb))
    run("mappings", "import", file, "--kb", kb, "--min-confidence", 0.5)  # it still repeats both acceptances
    assert (get_matches(kb, "gout"), len(decision_log(kb))) == ([], decision_count)
    assert "UMLS:C9000013" not in propose().read_text("utf-8")
    undo(decision_count, kb)
    assert get_matches(kb, "gout") == [("exact", "13"), ("close", CUI)]


def test_manually_accepted_code_persists_after_its_concept_is_rejected(run, kb, propose):
    run("mappings", "import", propose(), "--kb", kb, "--min-confidence", 0.5)
    run("mappings", "accept", "gout", "C9000013", "--kb", kb)
    run("mappings", "reject", "gout", "TOY:13", "--kb", kb)
    assert get_matches(kb, "gout") == [("close", CUI)]


def test_a_code_is_the_same_in_another_tools_namespace(run, kb, tmp_path):
    (tmp_path / "other.tsv").write_text(
        "#curie_map:\n#  UMLS: http://linkedlifedata.com/resource/umls/id/\n"
        "subject_label\tpredicate_id\tobject_id\tmapping_justification\n"
        "gout\tskos:exactMatch\tUMLS:C9000013\tsemapv:ManualMappingCuration\n"
    )
    run("mappings", "import", tmp_path / "other.tsv", "--kb", kb)
    assert get_entry(kb, "C9000013").iri == get_entry(kb, "gout").iri
    run("mappings", "reject", "gout", "C9000013", "--kb", kb)
    assert get_matches(kb, "gout") == []


def test_mistyped_code_is_normalized_or_rejected(run, kb):
    run("mappings", "accept", "gout", "toy:13", "--kb", kb)
    run("mappings", "accept", "gout", "0000013", "--kb", kb, status=2)
    assert get_matches(kb, "gout") == [("exact", "13")]


def test_file_from_another_tool_imports_usable_rows_and_reports_the_others(run, kb, tmp_path):
    rows = [
        "subject_id|subject_label|predicate_id|object_id|reviewer_id|reviewer_agreement",
        "TOY:a|gout|skos:exactMatch|TOY:13|TOY:reviewer|",
        "TOY:a|gout|skos:closeMatch|TOY:14|TOY:reviewer|-1",
        "TOY:a|gout|skos:closeMatch|TOY:15|TOY:reviewer|0",
        "sssom:NoTermFound||skos:exactMatch|TOY:16||",
        "TOY:a|gout|owl:sameAs|TOY:17|TOY:reviewer|",
        "TOY:b|glimalgia|skos:exactMatch|TOY:18|TOY:reviewer|",
    ]
    (path := tmp_path / "other.sssom.tsv").write_text(
        f"#curie_map: {{TOY: '{TOY}'}}\n" + "\n".join(rows).replace("|", "\t")
    )
    result = run("mappings", "import", path, "--kb", kb)
    assert "1 accepted, 1 rejected" in result.stdout
    assert [line.partition(":")[0] for line in result.stderr.splitlines() if line.startswith("Skipped")] == [
        f"Skipped line {line_number}" for line_number in range(5, 9)
    ]
    assert get_matches(kb, "gout") == [("exact", "13")]

import gzip
import shutil

import pytest

from termloom.core.errors import TermloomError, UsageError
from termloom.targets import Filters, Synonym, read_target
from termloom.targets.identifiers import expand_code, parse_licensed_code
from tests.targets.releases import write_snomed_release, write_umls_release


def read_labels(path, **filters):
    return [concept.label for concept in read_target(path, filters=Filters(**filters))]


def test_umls_gives_the_preferred_name_and_leaves_out_suppressed_rows(tmp_path):
    pain, disorder = read_target(write_umls_release(tmp_path))
    assert pain.names == ["Glimalgia", "Aching glim", "Glim pain", '"Sore glim']
    assert pain.synonyms[-1].type == "layperson"
    assert (pain.id, pain.iri) == ("UMLS:C9000001", "https://uts.nlm.nih.gov/uts/umls/concept/C9000001")
    assert (pain.definition, pain.parents, pain.xrefs) == ("Pain in the glim.", (disorder.id,), ("SCTID:9000011",))
    assert (disorder.label, disorder.parents) == ("Glim disorder", ())


def test_umls_is_filtered_by_source_language_and_type(tmp_path):
    meta = write_umls_release(tmp_path)
    assert read_labels(meta, sources=("toyb",)) == ["Glim disorder"]
    assert read_labels(meta, languages=("FRE",)) == ["Douleur glimée"]
    assert read_labels(meta, semantic_types=("T047",)) == ["Glim disorder"]
    assert read_labels(meta, semantic_types=("sign or symptom",)) == ["Glimalgia"]


def test_a_filter_that_matches_nothing_is_named(tmp_path):
    meta = write_umls_release(tmp_path)
    with pytest.raises(TermloomError, match="source TOYC"):
        read_labels(meta, sources=("TOYA", "TOYC"))
    with pytest.raises(TermloomError, match="type t999"):
        read_labels(meta, semantic_types=("T047", "T999"))
    (tmp_path / "words.txt").write_text("gout\n")
    with pytest.raises(UsageError, match="UMLS only"):
        read_labels(tmp_path / "words.txt", sources=("TOYA",))


@pytest.mark.parametrize("write", [write_umls_release, write_snomed_release])
def test_a_release_is_the_same_in_a_directory_a_zip_and_gzipped_files(tmp_path, write):
    directory = write(tmp_path / "in")
    expected = list(read_target(directory))
    assert list(read_target(tmp_path / "in")) == expected
    assert list(read_target(shutil.make_archive(tmp_path / "all", "zip", tmp_path / "in"))) == expected
    for file in [path for path in directory.rglob("*") if path.is_file()]:
        file.with_name(file.name + ".gz").write_bytes(gzip.compress(file.read_bytes()))
        file.unlink()
    assert list(read_target(directory)) == expected


def test_mrconso_includes_sibling_files_and_is_detected_by_content(tmp_path):
    meta = write_umls_release(tmp_path)
    assert list(read_target(meta / "MRCONSO.RRF")) == list(read_target(meta))
    assert read_labels(shutil.copy(meta / "MRCONSO.RRF", tmp_path / "subset.txt")) == ["Glimalgia", "Glim disorder"]


@pytest.mark.parametrize("form", ["Snapshot", "Full"])
def test_snomed_takes_the_latest_active_rows(tmp_path, form):
    release = write_snomed_release(tmp_path, form)
    tingling, trouble = read_target(release)
    assert tingling.names == ["Glim paresthesia", "Glim paraesthesia", "Tingling (left) glim", '"Fizzy glim feeling']
    assert (tingling.iri, tingling.parents) == ("http://snomed.info/id/9000011", ("SCTID:9000022",))
    assert tingling.definition == "A prickling of the glim."
    assert (trouble.names, trouble.parents) == (["Glim trouble", "Trouble (glim)"], ())
    assert read_labels(release, semantic_types=("disorder",)) == ["Glim trouble"]
    with pytest.raises(TermloomError, match="tag findng"):
        read_labels(release, semantic_types=("disorder", "findng"))


def test_chv_joins_the_rows_of_a_concept(tmp_path):
    rows = [("sore glim", "Pain in the glim", "no"), ("glimalga", r"\N", "yes"), ("glim pain", r"\N", "no")]
    tail = "\t0.5\t-1\t0.4\t0.4\t0.4\t1\t1\r\n"
    text = "".join(f"C9000001\t{term}\tGlimalgia\tglim pain\t{note}\tno\tno\t{bad}{tail}" for term, note, bad in rows)
    (tmp_path / "chv.tsv").write_text(text)
    (concept,) = read_target(tmp_path / "chv.tsv")
    assert (concept.id, concept.label, concept.definition) == ("UMLS:C9000001", "Glimalgia", "Pain in the glim")
    assert concept.synonyms[1:] == (
        Synonym("sore glim", "exact", "layperson"),
        Synonym("glimalga", "related", "disparaged"),
    )


@pytest.mark.parametrize(
    ("write", "name", "valid", "damaged"),
    [
        (write_snomed_release, "sct2_Description*", b"900000000000003001", b"9E+17"),
        (write_umls_release, "MRCONSO.RRF", b"C9000002", b""),
    ],
)
def test_a_damaged_code_is_refused(tmp_path, write, name, valid, damaged):
    (file,) = write(tmp_path).rglob(name)
    file.write_bytes(file.read_bytes().replace(valid, damaged))
    with pytest.raises(TermloomError, match="damaged"):
        read_labels(tmp_path)


def test_damaged_and_ambiguous_releases_are_refused(tmp_path):
    names = write_umls_release(tmp_path / "in" / "a") / "MRCONSO.RRF"
    archive = tmp_path / "cut.zip"
    shutil.make_archive(tmp_path / "cut", "zip", tmp_path / "in")
    archive.write_bytes(archive.read_bytes()[:-40])
    names.write_bytes(names.read_bytes()[:-12])
    write_umls_release(tmp_path / "in" / "b")
    (tmp_path / "empty").mkdir()
    causes = {archive: "damaged zip", names: "line 8", tmp_path / "in": "several", tmp_path / "empty": "no target"}
    for path, cause in causes.items():
        with pytest.raises(TermloomError, match=cause):
            read_labels(path)


@pytest.mark.parametrize(
    ("reference", "code"),
    [
        ("UMLS_CUI:C9000001", "UMLS:C9000001"),
        ("http://linkedlifedata.com/resource/umls/id/C9000001", "UMLS:C9000001"),
        ("SNOMEDCT_US_2023_03_01:9000011", "SCTID:9000011"),
        ("http://purl.bioontology.org/ontology/SNOMEDCT/9000011", "SCTID:9000011"),
        ("NCI:C9000001", None),
        ("OMIM:900001", None),
    ],
)
def test_code_notations_normalize_to_one_curie(reference, code):
    assert parse_licensed_code(reference) == code
    assert not code or expand_code(reference) == expand_code(code.partition(":")[2])


@pytest.mark.parametrize("code", ["UMLS:123", "voc:c1", "gout"])
def test_a_code_of_an_unknown_vocabulary_has_no_iri(code):
    assert expand_code(code) is None

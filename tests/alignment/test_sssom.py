import csv
import io

import pytest
from hypothesis import given, strategies as st

from termloom.alignment import sssom
from termloom.alignment.matching import build_local_iri
from termloom.alignment.records import Mapping
from termloom.core.errors import TermloomError
from tests.targets.releases import write_umls_release


@pytest.fixture
def align(run, ontology, tmp_path):
    def run_align(*options, terms="gout\nenlarged liver\nparking permit\n", target=ontology, **run_options):
        arguments = ("--target", target, "--terms", "-", "--no-embeddings", "-o", tmp_path / "out.sssom.tsv")
        return run("align", *arguments, *options, input=terms, **run_options)

    return run_align


@pytest.fixture
def output(align, tmp_path):
    align()
    return tmp_path / "out.sssom.tsv"


def read_table_rows(path):
    lines = [line for line in path.read_text("utf-8").splitlines() if not line.startswith("#")]
    return list(csv.DictReader(lines, delimiter="\t"))


def replace_in_file(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new, 1), "utf-8")


def test_each_term_has_a_row(output):
    gout, liver, permit = read_table_rows(output)
    assert (gout["predicate_id"], gout["mapping_justification"]) == ("skos:exactMatch", "semapv:LexicalMatching")
    assert (liver["subject_label"], liver["object_id"]) == ("enlarged liver", "TOY:3")
    assert permit["object_id"] == "sssom:NoTermFound"
    assert "#  TOY: http://purl.obolibrary.org/obo/TOY_\n" in output.read_text("utf-8")
    assert not any(row.is_curated for row in sssom.read_rows(output))


def test_licensed_labels_can_be_omitted(align, tmp_path):
    meta = write_umls_release(tmp_path)
    assert "may be licensed" in align(terms="glim pain", target=meta).stderr
    align("--no-target-labels", terms="glim pain", target=meta)
    text = (tmp_path / "out.sssom.tsv").read_text("utf-8")
    assert "UMLS:C9000001" in text
    assert "Glimalgia" not in text


def test_formula_like_terms_are_escaped(align, tmp_path):
    align(terms="=gout()\nCD4+ cell\nCD4- cell\n")
    rows = read_table_rows(tmp_path / "out.sssom.tsv")
    assert rows[0]["subject_label"] == "'=gout()"
    assert len({row["subject_id"] for row in rows}) == 3


def test_edited_file_is_not_overwritten_unless_its_rows_are_preserved(align, output):
    replace_in_file(output, "skos:exactMatch\t\tTOY:13", "skos:exactMatch\tNot\tTOY:13")
    edited = output.read_bytes()
    assert "would lose the curated row" in align(status=1).stderr
    assert output.read_bytes() == edited
    for _ in range(2):
        align("--curated", output, "--top", 5)
        assert [row["predicate_modifier"] for row in read_table_rows(output) if row["object_id"] == "TOY:13"] == ["Not"]
    align("--force")
    assert read_table_rows(output)[0]["predicate_modifier"] == ""


def test_a_changed_cell_is_a_decision_even_under_the_old_justification(output):
    replace_in_file(output, "TOY:13", "TOY:15")
    row, former = (row for row in sssom.read_rows(output) if row.is_curated)
    assert (former.mapping.object_id, former.mapping.denied) == ("TOY:13", True)
    assert (row.curated_mapping.justification, row.curated_mapping.confidence) == ("ManualMappingCuration", None)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("TOY:13", "TYO:13", 'line 11: the prefix "TYO"'),
        ("TOY:13", "TOY:1 3", "line 11: .*no valid IRI"),
        ("TOY:13", "", "line 11: .*not a CURIE"),
        ("skos:exactMatch", "owl:sameAs", "line 11: .*owl:sameAs"),
        ("Match\t\t", "Match\tno\t", "line 11: .*only be Not"),
        ("\t0.", "\t9", "line 11: the confidence"),
        ("\tgout\t", '\t"gout\t', "line 11 opens a quote"),
        ("#curie_map:", "#curie_map: [", "not YAML"),
        ("object_id", "target", "no column object_id"),
    ],
)
def test_invalid_row_is_rejected_with_its_line_number(output, old, new, cause):
    replace_in_file(output, old, new)
    with pytest.raises(TermloomError, match=cause):
        sssom.read_rows(output)


@pytest.mark.parametrize(("separator", "encoding"), [("\t", "utf-16"), (";", "cp1252"), (",", "utf-8-sig")])
def test_a_file_saved_by_a_spreadsheet_reads_the_same(output, separator, encoding):
    expected, saved = sssom.read_rows(output), io.StringIO()
    table = csv.reader(output.read_text("utf-8").splitlines(), delimiter="\t")
    csv.writer(saved, delimiter=separator).writerows([*row, *[""] * (10 - len(row))] for row in [*table, []])
    output.write_bytes(saved.getvalue().encode(encoding))
    assert sssom.read_rows(output) == expected


def test_metadata_is_read_from_a_sidecar_file(tmp_path):
    (tmp_path / "a.sssom.yml").write_text("curie_map:\n  X: http://example.org/x/\n")
    (tmp_path / "a.sssom.tsv").write_text("subject_label\tpredicate_id\tobject_id\ngout\tskos:closeMatch\tX:1\n")
    assert sssom.read_rows(tmp_path / "a.sssom.tsv")[0].mapping.object == "http://example.org/x/1"


_IRIS = st.from_regex(
    r"(http://(a|b)\.example/(skos|x)[/#]|urn:x:|http://snomed\.info/id/)é?[a-z0-9_]{1,4}/?", fullmatch=True
)


@given(st.lists(st.tuples(st.text(min_size=1), _IRIS, st.booleans()), max_size=5))
def test_identifiers_survive_a_round_trip(tmp_path_factory, triples):
    mappings = [
        Mapping(
            subject=build_local_iri("term", text),
            subject_label=text,
            relation="broad",
            object=iri,
            justification="X",
            denied=denied,
        )
        for text, iri, denied in triples
    ]
    path = tmp_path_factory.getbasetemp() / "round.tsv"
    path.write_bytes(sssom.serialize_mappings(mappings))
    loaded = [
        (row.mapping.subject, row.mapping.object, row.mapping.denied, row.edited) for row in sssom.read_rows(path)
    ]
    assert loaded == [(mapping.subject, mapping.object, mapping.denied, False) for mapping in mappings]

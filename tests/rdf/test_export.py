import gzip
import io
import logging
from urllib.parse import quote

import pyoxigraph
import pytest
import rdflib
import skosify
from hypothesis import given, settings, strategies as st
from rdflib.compare import isomorphic
from rdflib.namespace import DCTERMS, OWL, RDF, SKOS, VOID

from termloom.api.knowledge_base import KnowledgeBase
from termloom.api.publication import export
from termloom.api.validation import validate
from termloom.core.errors import TermloomError
from termloom.core.external_sort import iter_sorted_lines
from termloom.core.rdf_terms import format_literal
from termloom.nlp.normalization import normalize_label
from termloom.rdf import formats
from termloom.rdf.exports import _replace_control_characters
from termloom.rdf.ntriples import format_triple, serialize_triples
from termloom.terminology.names import slug
from termloom.terminology.vocabulary import BASE, prefixes
from tests.rdf.support import make_term, run_command
from tests.storage.helpers import build_kb_from_turtle

RDFLIB = {"ttl": "turtle", "nt": "nt", "nq": "nquads", "trig": "trig", "jsonld": "json-ld", "rdf": "xml"}
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


def parse_with_rdflib(content: bytes, extension: str) -> set:
    return {quad[:3] for quad in rdflib.Dataset().parse(data=content, format=RDFLIB[extension]).quads()}


def parse_with_oxigraph(content: bytes, extension: str) -> set:
    return {quad.triple for quad in pyoxigraph.parse(content, formats.SYNTAXES[extension])}


def export_to_bytes(kb, **options) -> bytes:
    stream = io.BytesIO()
    export(stream, kb, **options)
    return stream.getvalue()


@pytest.mark.parametrize("extension", RDFLIB)
def test_every_format_reads_back_equal(tmp_path, extension):
    labels = ["HIV/AIDS", "lipoprotein(a)", "Candida spp.", "CD4+ cell", "CD4- cell", "Ménière’s <b> & \\u0041"]
    special_triples = "".join(
        f"<{BASE}concept/{slug(normalize_label(label))}> rdfs:label {format_literal(label, 'en')} ; "
        f'rdf:value "a\\r\\n\\fb\\u0000\\t" .'
        for label in labels
    )
    kb = build_kb_from_turtle(tmp_path, make_term("pox") + special_triples)
    count = export(tmp_path / f"out.{extension}", kb)
    content, reference = (tmp_path / f"out.{extension}").read_bytes(), export_to_bytes(kb, format="nt")
    assert parse_with_oxigraph(content, extension) == parse_with_oxigraph(reference, "nt")
    triples = parse_with_rdflib(content, extension)
    assert triples == parse_with_rdflib(reference, "nt")
    assert len(triples) == count
    assert {*labels, "a\r\n b \t"} <= {str(value) for _, _, value in triples}


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text(st.characters(codec="utf-8") | st.sampled_from('\\"\r\n\fub<&]\ufffe')), st.sampled_from(list(RDFLIB)))
def test_any_text_survives_any_format(value, extension):
    triple = _replace_control_characters(
        format_triple(f"<{BASE}concept/x{quote(value, safe='')}>", "rdfs:label", format_literal(value, "en"))
    )
    stream = io.BytesIO()
    formats.write_rdf([triple], stream, formats.SYNTAXES[extension], prefixes=prefixes())
    (read,) = parse_with_oxigraph(stream.getvalue(), extension)
    ((subject, _, literal),) = parse_with_rdflib(stream.getvalue(), extension)
    assert (str(subject), str(literal)) == (read.subject.value, read.object.value)
    assert all(a == b or (b == " " and not a.isprintable()) for a, b in zip(value, literal, strict=True))


@pytest.mark.parametrize("profile", ["okr", "skos", "owl"])
def test_a_release_is_repeatable_and_a_new_term_only_adds_lines(tmp_path, built_kb, profile):
    assert export_to_bytes(built_kb, profile=profile) == export_to_bytes(built_kb, profile=profile)
    old, new = (
        export_to_bytes(build_kb_from_turtle(tmp_path / str(n), graph), profile=profile, format="nt").splitlines()
        for n, graph in enumerate(
            [make_term("pox") + make_term("yaws"), make_term("yaws") + make_term("rot") + make_term("pox")]
        )
    )
    stable_lines = [item for item in old if b"void#triples" not in item and b"owl#versionIRI" not in item]
    assert [item for item in new if item in stable_lines] == stable_lines


def test_an_export_describes_itself_under_the_users_base(tmp_path):
    kb = build_kb_from_turtle(tmp_path, make_term("pox") + f'concept:pox rdfs:comment "see <{BASE}concept/pox>" .')
    licence, title = "https://creativecommons.org/licenses/by/4.0/", 'The "clinic" terms\n'
    content = export_to_bytes(kb, base="https://example.org/t", title=title, license=licence, version="1.2")
    graph, namespace = rdflib.Graph().parse(data=content), rdflib.Namespace("https://example.org/t/")
    assert graph.value(namespace.dataset, VOID.triples).toPython() == len(graph)
    assert graph.value(namespace.scheme, DCTERMS["title"]) == rdflib.Literal(title.strip(), "en")
    assert graph.value(namespace.scheme, DCTERMS.license) == rdflib.URIRef(licence)
    assert str(graph.value(namespace.dataset, OWL.versionInfo)) == "1.2"
    assert str(graph.value(namespace["concept/pox"], rdflib.RDFS.comment)) == f"see <{BASE}concept/pox>"
    assert not [node for node in graph.all_nodes() if node.startswith(BASE)]


def test_a_mapped_term_under_the_same_base_does_not_move(tmp_path):
    kb = build_kb_from_turtle(tmp_path, make_term("pox") + f"concept:pox skos:exactMatch <{BASE}EX_1> .")
    graph = rdflib.Graph().parse(data=export_to_bytes(kb, base="urn:mine:", profile="skos"))
    assert str(graph.value(rdflib.URIRef("urn:mine:concept/pox"), SKOS.exactMatch)) == f"{BASE}EX_1"


def test_the_export_has_the_graph_that_queries_see_apart_from_selectors(built_kb):
    lines = export_to_bytes(built_kb, format="nt").decode().split("\n")[:-1]
    with KnowledgeBase(built_kb) as kb:
        graph = set(serialize_triples(kb.graph))
    local_lines = {item for item in lines if item.startswith(f"<{BASE}")}
    ignored_subjects = (f"<{BASE}scheme>", f"<{BASE}dataset>", f"<{BASE}sentence/")
    differences = {line for line in graph ^ local_lines if "oa#hasSelector" not in line}
    assert {line for line in differences if not line.startswith(ignored_subjects)} == set()


def test_selectors_have_one_type_and_evidence_queries_give_the_same_rows(built_kb):
    store = pyoxigraph.Store()
    store.load(export_to_bytes(built_kb, format="nt"), pyoxigraph.RdfFormat.N_TRIPLES)

    def select_rows(graph, pattern):
        return sorted(tuple(map(str, row)) for row in graph.query(f"SELECT * {{ {pattern} }}", prefixes=prefixes()))

    with KnowledgeBase(built_kb) as kb:
        for pattern in (
            "?node oa:hasSelector/oa:exact ?text ; oa:hasSelector/oa:start ?start ; oa:hasSelector/oa:end ?end",
            "?fact okr:evidence [ oa:exact ?text ; oa:start ?start ; prov:wasQuotedFrom ?document ]",
        ):
            assert select_rows(store, pattern) == select_rows(kb.graph, pattern) != []
    assert not select_rows(store, "?node oa:hasSelector ?selector . ?selector a ?one, ?other FILTER (?one != ?other)")
    assert not select_rows(store, "[] oa:hasSelector ?node . ?node oa:exact [] ; oa:start []")


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.lists(st.text("ab é\r\u2028", max_size=3)), st.integers(1, 5))
def test_external_sort_equals_sorting_in_memory(lines, run_line_count):
    assert list(iter_sorted_lines(lines, run_line_count)) == sorted(set(lines))


def test_streamed_json_ld_has_a_line_for_each_subject():
    lines = [format_triple(f"<{BASE}concept/{number}>", "rdfs:label", format_literal("x")) for number in range(3000)]
    stream = io.BytesIO()
    assert formats.write_rdf(iter(lines), stream, formats.SYNTAXES["jsonld"], prefixes={}) == 3000
    assert len(stream.getvalue().splitlines()) == len(parse_with_oxigraph(stream.getvalue(), "jsonld")) == 3000


def test_a_failed_export_leaves_the_old_file(tmp_path, sample_kb, monkeypatch):
    def raise_disk_full(lines, stream, *arguments, **options):
        stream.write(b"half")
        raise OSError(28, "No space left on device")

    (tmp_path / "out.ttl").write_text("old")
    monkeypatch.setattr(formats, "write_rdf", raise_disk_full)
    with pytest.raises(TermloomError, match="no space left"):
        export(tmp_path / "out.ttl", sample_kb)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_gzip_standard_output_and_graph_names(tmp_path, sample_kb):
    assert run_command("export", "-o", tmp_path / "OUT.NQ.GZ", "--graph", "urn:g", "--kb", sample_kb).exit_code == 0
    assert all(
        item.endswith(b" <urn:g> .") for item in gzip.decompress((tmp_path / "OUT.NQ.GZ").read_bytes()).splitlines()
    )
    assert run_command("export", "-o", "-", "--kb", sample_kb).stdout_bytes == export_to_bytes(sample_kb)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "out.docx"], "unknown format"),
        (["-o", "-", "--base", "my terms"], "absolute IRI"),
        (["-o", "-", "--graph", "urn:g"], "use .nq"),
    ],
)
def test_invalid_arguments_are_usage_errors(sample_kb, arguments, message):
    result = run_command("export", *arguments, "--kb", sample_kb)
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_the_skos_profile_has_terms_only_and_skosify_repairs_nothing(tmp_path, built_kb, caplog):
    export(tmp_path / "skos.ttl", built_kb, profile="skos")
    graph = rdflib.Graph().parse(tmp_path / "skos.ttl")
    concepts = set(graph.subjects(RDF.type, SKOS.Concept))
    assert len(concepts) > 50
    assert set(graph.subjects()) - concepts == {rdflib.URIRef(BASE + item) for item in ("scheme", "dataset")}
    assert all(item.startswith(f"{BASE}concept/") for item in concepts)
    assert validate(tmp_path / "skos.ttl").conforms
    with caplog.at_level(logging.WARNING):
        repaired = skosify.skosify(str(tmp_path / "skos.ttl"), eliminate_redundancy=True, break_cycles=True)
    assert not caplog.records
    assert isomorphic(repaired, graph)

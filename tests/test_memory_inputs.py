"""The Python API on objects in memory: records, data frames, streams, graphs and open knowledge bases."""

import gzip
import io
import itertools
import json
from types import SimpleNamespace

import pandas as pd
import pytest
import rdflib

import termloom
from termloom.corpus.document import Unreadable
from termloom.corpus.sources import read_documents
from tests.rdf.support import PREFIX_HEADER, SAMPLE
from tests.storage.helpers import build_kb_from_turtle, read_triples

RECORDS = [
    {"id": "1", "title": "Measles", "text": "Measles is an infection that is caused by a virus."},
    {"text": "Gout is a painful arthritis that is caused by crystals."},
]
JSON_LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
THESAURUS = """<urn:x:1> a skos:Concept ; skos:prefLabel "rubeola"@en ; skos:altLabel "measles"@en .
    <urn:x:2> a skos:Concept ; skos:prefLabel "gout"@en ."""


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    directory = tmp_path_factory.mktemp("memory") / "kb"
    assert not termloom.build(pd.DataFrame(RECORDS), directory, workers=0).problems
    return directory


@pytest.mark.parametrize(
    "create_inputs",
    [
        lambda: RECORDS,
        lambda: iter(RECORDS),
        lambda: [SimpleNamespace(**record) for record in RECORDS],
        lambda: pd.DataFrame(RECORDS).rename(columns=str.title),
        lambda: pd.DataFrame(RECORDS).assign(id=[1, None]).set_index("id"),
        lambda: pd.DataFrame(RECORDS).convert_dtypes().itertuples(),
        lambda: io.StringIO(JSON_LINES),
        lambda: [io.BytesIO(gzip.compress(JSON_LINES.encode()))],
    ],
)
def test_every_kind_of_input_gives_the_same_documents(create_inputs):
    first, second = read_documents(create_inputs())
    assert [(first.title, first.text), (second.title, second.text)] == [
        (record.get("title", ""), record["text"]) for record in RECORDS
    ]
    assert (first.id, second.id.partition("#")[0]) in (("1", "records"), ("1", "stream"))


def test_open_file_has_the_format_of_its_name_and_stays_open(tmp_path):
    (tmp_path / "glossary.csv").write_text("Word,Meaning\ngout,a painful arthritis that is caused by crystals\n")
    with (tmp_path / "glossary.csv").open() as file:
        (document,) = read_documents(file)
        assert ([block.kind for block in document.blocks], file.closed) == (["term", "description"], False)
    (problem,) = read_documents(file)
    assert "closed file" in problem.cause


def test_invalid_records_are_reported_and_the_others_are_read():
    records = [{"body": "x"}, {"text": 5}, RECORDS[0], RECORDS[1] | {"id": 1}, RECORDS[1]["text"]]
    problems = [str(item) for item in read_documents(records) if isinstance(item, Unreadable)]
    assert '{"text": ...}' in problems[0]
    assert problems[1:] == [
        'records, record 1: no "text" field',
        'records, record 2: "text" is not a string',
        "records, document 1: a different document in records has the same id. Give each its own",
    ]
    with pytest.raises(termloom.UsageError, match="not bytes"):
        termloom.extract(b"text")


def test_generator_is_read_lazily():
    endless_records = (RECORDS[0] | {"id": number} for number in itertools.count(1))
    assert next(read_documents(endless_records)).id == "1"


def test_building_from_records_is_incremental_and_independent_of_their_container(kb):
    triples = read_triples(kb)
    changes = termloom.build(reversed(RECORDS), kb, workers=0).changes
    assert (changes.added, changes.unchanged, read_triples(kb)) == (0, 2, triples)


def test_results_convert_to_data_frames(kb):
    definitions = pd.DataFrame(termloom.to_records(termloom.extract(pd.DataFrame(RECORDS))))
    assert definitions["quote_text"].tolist() == [record["text"] for record in RECORDS]
    with termloom.KnowledgeBase(kb) as knowledge_base, termloom.Indexer(knowledge_base) as indexer:
        concepts = termloom.to_records(indexer.index_files(RECORDS[:1]))
        answers = termloom.to_records(termloom.ask("What causes measles?", knowledge_base))
        rows = termloom.to_records(termloom.query("SELECT ?start ?none { [] oa:start ?start } LIMIT 1", knowledge_base))
        other_results = [knowledge_base.show("gout"), termloom.status(knowledge_base), termloom.parse("acute pain")]
        other_records = termloom.to_records(other_results)
    assert (concepts[0]["document"], concepts[0]["label"]) == ("1", "measles")
    assert (answers[0]["question"], answers[0]["label"]) == ("What causes measles?", "virus")
    assert rows == [{"start": 0, "none": None}]
    assert (other_records[0]["label"], other_records[2]["role"]) == ("gout", "duration")
    assert json.loads(json.dumps(records := [*concepts, *answers, *other_records])) == records


def test_open_knowledge_base_is_a_snapshot_that_stays_open(tmp_path):
    termloom.build(RECORDS[:1], tmp_path / "kb", workers=0)
    with termloom.KnowledgeBase(tmp_path / "kb") as knowledge_base:
        termloom.decide(termloom.decisions.AddLabel("measles", "morbilli"), knowledge_base)
        for kb, has_label in ((knowledge_base, False), (tmp_path / "kb", True), (knowledge_base, False)):
            termloom.export(stream := io.BytesIO(), kb, format="csv")
            assert (b"morbilli" in stream.getvalue()) == has_label
    with pytest.raises(termloom.UsageError, match="closed"):
        termloom.facts(kb=knowledge_base)


def test_validate_takes_a_graph(tmp_path):
    with termloom.KnowledgeBase(build_kb_from_turtle(tmp_path, SAMPLE)) as knowledge_base:
        graph = knowledge_base.to_rdflib()
    assert termloom.validate(graph).conforms
    dataset = rdflib.Dataset()
    dataset.graph("urn:g").parse(data=PREFIX_HEADER + "<urn:x:1> a skos:Concept ; skos:topConceptOf <urn:x:0> .")
    assert [record["message"] for record in termloom.to_records(termloom.validate(dataset))] == [
        "A concept needs a preferred label."
    ]
    with pytest.raises(termloom.TermloomError, match=r"^rdflib\.Graph: it holds no triples"):
        termloom.validate(rdflib.Graph())


@pytest.mark.parametrize(
    "terms",
    [
        pd.DataFrame({"Term": ["measles", None, "podagra"], "synonyms": [None, None, "gout | gouty arthritis"]}),
        [{"label": "measles"}, {"label": "podagra", "synonyms": ["gout"]}],
        pd.Series(["measles", None, "gout"]),
        io.BytesIO(b"measles\r\ngout\r\n"),
    ],
)
def test_align_takes_a_graph_and_terms_from_memory(terms, tmp_path, monkeypatch):
    monkeypatch.setenv("TERMLOOM_CACHE", str(tmp_path / "cache"))
    mappings = termloom.align(rdflib.Graph().parse(data=PREFIX_HEADER + THESAURUS), terms)
    assert [mapping.object for mapping in mappings] == ["urn:x:1", "urn:x:2"]
    assert not list(tmp_path.glob("cache/targets/*"))

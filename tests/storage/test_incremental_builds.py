"""An incrementally built version equals a full rebuild, for any sequence of operations."""

import os
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import numpy as np
import pytest
from msgspec.structs import astuple
from pyoxigraph import Store

from termloom import decisions as d
from termloom.api.builds import build, remove
from termloom.api.knowledge_base import KnowledgeBase
from termloom.api.releases import release
from termloom.api.reviews import Reviewer, decide, decision_log, readings
from termloom.core.errors import TermloomError
from termloom.storage import (
    bulk_loading,
    document_pool,
    graph_store,
    line_counts,
    partitioned_linking,
    spill_file,
    triple_blocks,
)
from termloom.storage.current_version import open_current_version
from termloom.storage.database import open_for_reading
from termloom.storage.document_catalog import DocumentCatalog
from termloom.storage.draft_cache import DraftCache
from termloom.storage.publisher import GraphPublisher
from termloom.storage.versions import GraphVersion
from termloom.storage.write_access import open_for_writing
from termloom.terminology import analysis_cache
from termloom.terminology.drafts import prepare
from termloom.terminology.facts.drafts import DocumentFacts
from termloom.terminology.hierarchy import name_profiles
from termloom.terminology.linking import LinkCache, link, link_incrementally
from termloom.terminology.serialization.blocks import LinkState
from termloom.terminology.vocabulary import BASE
from tests.storage.helpers import ARTICLES, MEASLES, build_kb_from_texts, get_entry, read_triples, store_records
from tests.terminology.helpers import build_fact_record

SEED_COUNT = int(os.environ.get("TERMLOOM_TEST_SEEDS", 2))
INTERLINKED_ARTICLES = (
    *ARTICLES,
    MEASLES + " Measles is contagious. An infection is a disease that is caused by germs. A virus is a tiny germ.",
    "Depression is a mood disorder that causes sadness. A depression is a hollow in a bone. A dimple is a depression."
    " A fossa is a small depression in a bone. A growth is a lump of tissue. Growth is the process of getting bigger.",
    "A tumor is a neoplasm. A neoplasm is a tumor that grows in the liver. The liver is an organ that makes bile.",
    "Hepatitis is an inflammation of the liver. Viral hepatitis is a hepatitis that is caused by a virus."
    " Hepatitis A is a viral hepatitis that causes jaundice. Jaundice, also called icterus, is a yellow color.",
    "A wart is a growth that causes pain. Aspirin is a drug that relieves pain. Edema (swelling) is common."
    " Anemia is a disease that is characterized by fatigue."
    " Hemophilia is a disease that affects a protein called factor VIII.",
    "Lupus is a chronic disease that affects the small joints. Asthma is a disease that affects the small joints."
    " A chronic disease is a disease that lasts for years. A capillary is a tiny blood vessel. Pain is a feeling.",
)
WORDS = ("small joint", "risk", "hollow", "depression", "blood vessel", "crystal", "factor VIII", "RA", "cancer")


@pytest.fixture(scope="module")
def interlinked_kb(tmp_path_factory):
    return build_kb_from_texts(tmp_path_factory.mktemp("tangled"), *INTERLINKED_ARTICLES)


def read_version_content(version):
    parts = {name: version.read_part(name, object) for name in ("candidates", "contradictions", "terms", "unapplied")}
    lines = sorted(version.to_ntriples().splitlines())
    assert len(lines) == len(version.graph) == version.manifest.counts["triples"]
    return parts, version.read_part("mappings", object), version.manifest.counts, lines, set(version.graph)


def assert_equals_full_rebuild(kb, publisher=None):
    with open_for_reading(kb) as database:
        name = (publisher or GraphPublisher()).write_version(database, kb.parent / "rebuilt", None)
    with closing(GraphVersion(kb.parent / "rebuilt", name)) as rebuilt, closing(open_current_version(kb)) as patched:
        assert read_version_content(patched) == read_version_content(rebuilt)


def choose_random_decision(kb, choice):
    with KnowledgeBase(kb) as knowledge_base:
        terms, candidates = knowledge_base.terms(), knowledge_base.candidates()
    key = choice([key for term in terms for key in term.definitions])
    reading_choices = [d.ChooseReading(key, item.key) for item in readings(key, kb)[-1:]]
    return choice([*reading_choices, *generate_decisions(terms, candidates, choice)])


def generate_decisions(terms, candidates, choice):
    candidate_targets = [item.target for item in candidates]
    term, verdict = choice([item for item in terms if item.definitions]), choice([d.Accept, d.Reject])
    name, other, key = choice(terms).id, choice([choice(terms).label, choice(WORDS)]), choice(term.definitions)
    return [
        verdict(choice([*candidate_targets, d.TermRef(name)])),
        verdict(d.DefinitionRef(key)),
        verdict(d.TermRef(other)),
        verdict(d.StatementRef(name, "isa")),
        verdict(d.StatementRef(term.id, choice(["isa", "cause", "affect"]), choice(["", other]))),
        d.EditDefinition(key, other),
        d.AddDefinition(other, "something"),
        d.Merge(name, other),
        d.Merge(other, name),
        d.Split(term.id, other, (key,)),
        d.Rename(name, other),
        d.Move(name, (other,)),
        d.Link(other, name, choice([False, False, True]), document="1.txt", sentence="Arthritis is"),
        d.AddLabel(name, other),
        d.EditLabel(term.id, choice(term.keys), other),
        d.RemoveLabel(
            (labeled_term := choice([item for item in terms if len(item.keys) > 1] or terms)).id, labeled_term.keys[-1]
        ),
        d.Map(name, "exact", "https://example.org/1"),
    ]


@pytest.mark.parametrize("seed", range(4 * SEED_COUNT))
def test_incremental_linking_equals_full_linking(interlinked_kb, seed):
    with open_for_reading(interlinked_kb) as database:
        all_drafts = DraftCache().load_drafts(DocumentCatalog(database), [], repair=False)
    choice, memory, blocks = random.Random(seed).choice, LinkState(), {}
    drafts, decisions, released, cache = all_drafts, [], [], LinkCache()
    for _ in range(25):
        report, memory = link_incrementally(
            drafts,
            decisions,
            released,
            BASE,
            memory,
            lambda name, lines, _: blocks.update({name: list(lines)}),
            cache,
        )
        expected = link(drafts, decisions, released)
        assert set().union(*blocks.values()) == set(expected.triples)
        assert astuple(report) == astuple(expected)[:-1]
        match choice(range(12)):
            case 0 | 1 if decisions:
                decisions.remove(choice(decisions))
            case 2:
                drafts = [item for item in all_drafts if choice(range(6))] or all_drafts
            case 3:
                released += report.terms
            case _:
                decisions.append(choice(generate_decisions(report.terms, report.candidates, choice)))


def build_fact_drafts(choice):
    terms = ["gout", "measles", "lupus", "hepatitis", "wart"]
    values = ["pain", "severe pain", "jaundice", "icterus", "fever", "virus", "fatigue", "skin rash", "gout"]
    records = (
        build_fact_record(
            choice(terms),
            choice(["symptom", "cause", "complication"]),
            choice(values),
            document=f"facts-{index}",
            topic=choice(["", *terms]),
            status=choice(["definite", "definite", "hedged", "negated"]),
            confidence=choice([0.4, 0.7, 0.9]),
        )
        for index in range(60)
    )
    return list(map(prepare, records))


@pytest.mark.parametrize("seed", range(2 * SEED_COUNT))
def test_appended_decisions_amend_the_last_pass_and_equal_full_linking(interlinked_kb, seed):
    choice, cache, state, blocks = random.Random(seed).choice, LinkCache(), LinkState(), {}
    with open_for_reading(interlinked_kb) as database:
        drafts = DraftCache().load_drafts(DocumentCatalog(database), [], repair=False) + build_fact_drafts(choice)
    decisions, released, amended_count = [], link(drafts).terms * (seed % 2), 0
    for _ in range(25):
        previous_pass = cache.last_pass
        report, state = link_incrementally(
            drafts, decisions, released, BASE, state, lambda name, lines, _: blocks.update({name: list(lines)}), cache
        )
        amended_count += cache.last_pass is previous_pass
        expected = link(drafts, decisions, released)
        assert set().union(*blocks.values()) == set(expected.triples)
        assert astuple(report) == astuple(expected)[:-1]
        options, verdict = generate_decisions(report.terms, report.candidates, choice), choice([d.Accept, d.Reject])
        term = choice(["gout", "measles", "lupus", "hepatitis", "arthritis", "infection"])
        relation, value = choice(["symptom", "cause", "affect", "duration"]), choice(["", "", "pain", "virus", "fever"])
        statement_decisions = [
            verdict(d.StatementRef(term, relation, value)),
            d.Accept(choice(report.candidates).target),
        ]
        decisions.append(choice([choice(options), choice(options[:6]), *statement_decisions]))
    assert amended_count >= 8


def test_limits_on_memory_do_not_change_the_graph(interlinked_kb, tmp_path, monkeypatch):
    kb = shutil.copytree(interlinked_kb, tmp_path / "kb")
    store_records(kb, *(build_fact_record(term, "symptom", "pain", document=term) for term in ("gout", "lupus", "flu")))
    decide(d.Reject(d.StatementRef("lupus", "symptom")), kb)
    monkeypatch.setattr(spill_file, "_MAX_RESIDENT_BYTES", 2000)
    monkeypatch.setattr(analysis_cache, "_MAX_TABLE_SIZE", 3)
    assert_equals_full_rebuild(kb)


def test_linking_on_two_workers_equals_linking_in_process(interlinked_kb, tmp_path, monkeypatch):
    monkeypatch.setattr(spill_file, "_MAX_RESIDENT_BYTES", 0)
    monkeypatch.setattr(partitioned_linking, "_MIN_PARTITION_ITEM_COUNT", 1)
    monkeypatch.setattr(partitioned_linking, "_MIN_PARTITION_COUNT", 2)
    kb = shutil.copytree(interlinked_kb, tmp_path / "kb")
    store_records(kb, *(build_fact_record(term, "symptom", "pain", document=term) for term in ("gout", "lupus", "flu")))
    decide([d.Reject(d.StatementRef("gout", "cause")), d.Reject(d.StatementRef("lupus", "symptom"))], kb)
    result_types = set()

    def run_task(task):
        outputs = list(partitioned_linking.run_task_on_pool(pool, task))
        result_types.update(type(result) for result, lines in outputs if isinstance(lines, triple_blocks.EncodedBlock))
        return iter(outputs)

    with document_pool.DocumentPool(list, 2) as pool:
        assert_equals_full_rebuild(kb, GraphPublisher(run_task=run_task))
    assert {result_type.__name__ for result_type in result_types} == {"ConceptLinkResult", "SubjectLinkResult"}


@pytest.mark.parametrize("seed", range(SEED_COUNT))
def test_any_history_equals_full_rebuild(interlinked_kb, tmp_path, monkeypatch, seed):
    monkeypatch.setattr(graph_store, "_MAX_PATCH_FRACTION", 0.1 if seed % 4 == 3 else 1)
    monkeypatch.setattr(triple_blocks, "_MAX_DELTA_BYTES", 50_000)
    kb, choice = shutil.copytree(interlinked_kb.parent, tmp_path / "copy") / "kb", random.Random(seed).choice
    with Reviewer(kb) as reviewer:
        steps = [
            *[lambda: reviewer.decide(choose_random_decision(kb, choice))] * 10,
            lambda: decide(choose_random_decision(kb, choice), kb),
            lambda: reviewer.undo(choice([0, *(entry.number for entry in decision_log(kb))])),
            lambda: reviewer.undo(),
            lambda: remove(f"{choice(range(len(INTERLINKED_ARTICLES))) + 1}.txt", kb),
            lambda: build(kb.parent / "articles", kb, workers=0),
            lambda: release(str(len(decision_log(kb))), kb) and reviewer.decide(choose_random_decision(kb, choice)),
        ]
        for _ in range(14):
            with suppress(TermloomError):
                choice(steps)()
                assert_equals_full_rebuild(kb)


def test_a_decision_writes_only_the_blocks_that_it_touches(interlinked_kb, tmp_path, monkeypatch):
    kb, written, write = (
        shutil.copytree(interlinked_kb, tmp_path / "kb"),
        [],
        triple_blocks.TripleBlockWriter.write_block,
    )
    monkeypatch.setattr(
        triple_blocks.TripleBlockWriter,
        "write_block",
        lambda self, name, *rest: written.append(name) or write(self, name, *rest),
    )
    decide(d.AddLabel("gout", "podagra"), kb)
    assert {name.strip() for name in written} == {"gout"}


def test_a_large_graph_is_loaded_in_another_process(kb, monkeypatch):
    before = read_triples(kb)
    monkeypatch.setattr(bulk_loading, "_BATCH_LINE_COUNT", 100)
    monkeypatch.setattr(bulk_loading, "Store", None)
    shutil.rmtree(kb / "versions")
    assert read_triples(kb) == before


@pytest.mark.parametrize("batch_line_count", [2, 1000])
def test_loaded_graph_has_each_line_of_the_last_version_of_each_block(tmp_path, monkeypatch, batch_line_count):
    monkeypatch.setattr(bulk_loading, "_BATCH_LINE_COUNT", batch_line_count)
    monkeypatch.setattr(triple_blocks, "_MAX_SORTED_HASH_BYTES", 50)
    rng, blocks = random.Random(0), {}
    with closing(bulk_loading.BulkLoader(tmp_path / "graph")) as loader:
        writer = triple_blocks.TripleBlockWriter(tmp_path, None, loader.add_block)
        for name in rng.choices("abcdefgh", k=30):
            blocks[name] = [f'<urn:s> <urn:p> "{rng.randrange(60)}" .' for _ in range(rng.randrange(8))]
            writer.write_block(name, blocks[name])
        loader.close_input(writer.list_obsolete_lines)
        obsolete_lines = writer.list_obsolete_lines()
        writer.finish()
        loader.get_result()
    with closing(triple_blocks.TripleBlockReader(tmp_path)) as reader:
        triple_count = reader.count_lines()
    expected = set().union(*blocks.values())
    assert obsolete_lines and triple_count == len(expected)
    assert {f"{quad} ." for quad in Store.read_only(str(tmp_path / "graph"))} == expected


def test_recent_line_filter_passes_each_distinct_line_despite_collisions(monkeypatch):
    monkeypatch.setattr(line_counts, "_RECENT_HASH_COUNT", 16)
    line_filter, passed, offered = line_counts.RecentLineFilter(), [], []
    for hashes in np.random.default_rng(0).integers(0, 40, (30, 12), np.uint64):
        passed += hashes[line_filter.mark_new_lines(hashes)].tolist()
        offered += hashes.tolist()
        assert set(passed) == set(offered)
    assert len(passed) < 0.7 * len(offered)


def test_loader_failure_is_raised_with_its_cause(tmp_path, monkeypatch):
    monkeypatch.setattr(bulk_loading, "_BATCH_LINE_COUNT", 1)
    (tmp_path / "file").touch()
    with closing(bulk_loading.BulkLoader(tmp_path / "file/graph")) as loader, pytest.raises(OSError):
        for _ in range(2 * bulk_loading._MAX_QUEUED_BATCH_COUNT):
            loader.add_block(triple_blocks.encode_block(["<urn:s> <urn:p> <urn:o> ."]))


def test_build_decodes_drafts_and_counts_names_before_it_links(tmp_path, monkeypatch):
    publish = GraphPublisher.publish

    def publish_without_drafts(self, database):
        monkeypatch.setattr(DocumentCatalog, "load_draft_blob", None)
        monkeypatch.setattr(DocumentFacts, "decode_names", None)
        publish(self, database)

    monkeypatch.setattr(GraphPublisher, "publish", publish_without_drafts)
    kb = build_kb_from_texts(tmp_path, *ARTICLES)
    monkeypatch.undo()
    assert_equals_full_rebuild(kb)


def test_next_process_repeats_no_stored_analysis_of_a_name(kb, monkeypatch):
    monkeypatch.setattr(name_profiles, "parse_name", None)
    (entry,) = decide(d.Reject(d.StatementRef("gout", "cause")), kb)
    assert entry.applied


def test_only_invalid_decisions_in_concurrent_batch_are_rejected(kb):
    decisions = [d.AddLabel("gout" if number % 7 else "nothing", f"gout {number}") for number in range(20)]
    with Reviewer(kb, wait=60) as reviewer, ThreadPoolExecutor(20) as executor:
        with open_for_writing(kb):  # Hold the lock so that the requests queue up.
            futures = [executor.submit(reviewer.decide, decision) for decision in decisions]
        for decision, future in zip(decisions, futures, strict=True):
            if decision.term == "nothing":
                assert "nothing" in str(future.exception())
            else:
                assert [entry.decision for entry in future.result()] == [decision]
                assert get_entry(kb, decision.label).label == "gout"
    assert [entry.applied for entry in decision_log(kb)] == [True] * 17
    assert_equals_full_rebuild(kb)


def test_reviewer_recovers_from_lock_timeout_and_missing_graph(kb):
    before = read_triples(kb)
    with Reviewer(kb, wait=0) as reviewer:
        reviewer.prepare()
        with open_for_writing(kb), pytest.raises(TermloomError, match="another termloom"):
            reviewer.decide(d.AddLabel("gout", "podagra"))
        reviewer.decide(d.AddLabel("gout", "podagra"))
        shutil.rmtree(kb / "versions")
        reviewer.undo()
    assert read_triples(kb) == before

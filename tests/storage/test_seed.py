"""Builds on a seed vocabulary."""

import pytest
import rdflib

from termloom.api.builds import build
from termloom.api.knowledge_base import KnowledgeBase
from termloom.api.mappings import decide_mapping
from termloom.api.review_progress import ReviewSnapshot
from termloom.api.reviews import decide
from termloom.core.errors import TermloomError
from termloom.terminology.decisions import Accept, AddLabel, Merge
from termloom.terminology.seed import attachment
from termloom.web.backend import browsing
from tests.storage.helpers import build_kb_from_texts, get_entry, read_triples, run_kb_command

CLINIC = "https://example.org/clinic#"
THESAURUS = f"""IRI,label,synonyms,parent,definition
{CLINIC}1,Illness,,,
{CLINIC}2,Arthritis,,Illness,Inflammation of a joint.
{CLINIC}3,Metabolic illness,,Illness,
{CLINIC}4,Gout,podagra|gouty arthritis,Metabolic illness|Illness,
{CLINIC}5,"Arthritis, rheumatoid",,Arthritis,
{CLINIC}6,Rickets,,Metabolic illness,
"""
ARTICLES = (
    "Arthritis is a chronic disease that causes stiffness.",
    "Gout is an arthritis that is caused by crystals.",
    "Rheumatoid arthritis is an arthritis that attacks the wrists.",
    "Septic arthritis is an arthritis that is caused by bacteria.",
)


def write_seed_file(directory, text=THESAURUS):
    (directory / "thesaurus.csv").write_text(text, "utf-8")
    return directory / "thesaurus.csv"


@pytest.fixture
def seeded_kb(tmp_path):
    return build_kb_from_texts(tmp_path, *ARTICLES, seed=write_seed_file(tmp_path))


def get_seed_candidates(kb):
    with KnowledgeBase(kb) as knowledge_base:
        return [item for item in knowledge_base.candidates() if getattr(item.target, "relation", "") == "seed"]


def get_contradictions(kb):
    with KnowledgeBase(kb) as knowledge_base:
        return knowledge_base.contradictions()


def test_synonym_of_the_seed_stays_visible_if_the_articles_would_hide_it(tmp_path):
    text = "Kluver-Bucy syndrome is a rare disorder. Klver-Bucy syndrome is a disorder that affects behavior."
    seed = write_seed_file(tmp_path, f"IRI,label,synonyms\n{CLINIC}1,Kluver-Bucy syndrome,Klver-Bucy syndrome\n")
    (tmp_path / "plain").mkdir()
    plain_kb, seeded_kb = build_kb_from_texts(tmp_path / "plain", text), build_kb_from_texts(tmp_path, text, seed=seed)
    assert [label.kind for label in get_entry(plain_kb, "Kluver-Bucy syndrome").labels] == ["hidden"]
    assert [label.kind for label in get_entry(seeded_kb, "Kluver-Bucy syndrome").labels] == ["synonym"]


def test_seed_concepts_keep_their_iris_labels_and_parents(seeded_kb):
    gout, arthritis = get_entry(seeded_kb, "podagra"), get_entry(seeded_kb, f"{CLINIC}2")
    assert (gout.iri, gout.label, gout.definition) == (f"{CLINIC}4", "Gout", "an arthritis that is caused by crystals")
    assert {label.text for label in gout.labels} == {"podagra", "gouty arthritis"}
    assert arthritis.definition == "Inflammation of a joint."
    assert "septic arthritis" in [child.label for child in arthritis.children]
    assert get_entry(seeded_kb, "rickets").iri == f"{CLINIC}6"
    triples = read_triples(seeded_kb)
    gout_parents = [line.split()[2] for line in triples if line.startswith(f"<{CLINIC}4>") and "#broader>" in line]
    assert gout_parents == [f"<{CLINIC}1>", f"<{CLINIC}3>"]
    assert not [line for line in triples if "/concept/gout>" in line]
    assert "Conforms" in run_kb_command(seeded_kb, "validate").output
    assert "crystal" in run_kb_command(seeded_kb, "ask", "What causes podagra?").output
    with KnowledgeBase(seeded_kb) as knowledge_base:
        assert browsing.get_concept(knowledge_base, "clinic#4") == gout
        assert "gout" in str(browsing.list_children(ReviewSnapshot(knowledge_base), "metabolic-illness"))


def test_a_conflict_is_reported_until_its_claim_is_rejected(seeded_kb):
    (conflict,) = get_contradictions(seeded_kb)
    assert (conflict.iri, conflict.sides[0].sentence) == (f"{CLINIC}4", ARTICLES[1])
    decide([conflict.sides[0].reject], seeded_kb)
    assert not get_contradictions(seeded_kb)


def test_a_likely_match_attaches_only_after_review(seeded_kb):
    (candidate,) = get_seed_candidates(seeded_kb)
    assert get_entry(seeded_kb, "rheumatoid arthritis").iri != f"{CLINIC}5"
    decide([Accept(candidate.target)], seeded_kb)
    entry = get_entry(seeded_kb, "rheumatoid arthritis")
    assert (entry.iri, entry.label, len(entry.definitions)) == (f"{CLINIC}5", "Arthritis, rheumatoid", 1)
    assert not get_seed_candidates(seeded_kb)
    assert not [line for line in read_triples(seeded_kb) if "/concept/rheumatoid-arthritis>" in line]


def test_decisions_attach_and_detach(seeded_kb):
    decide([Merge(f"{CLINIC}5", "rheumatoid arthritis")], seeded_kb)
    assert get_entry(seeded_kb, "rheumatoid arthritis").iri == f"{CLINIC}5"
    decide_mapping("gout", f"{CLINIC}4", seeded_kb, reject=True)
    assert not get_entry(seeded_kb, f"{CLINIC}4").definitions


def test_only_mentioned_concepts_of_a_large_seed_enter(tmp_path, monkeypatch):
    monkeypatch.setattr(attachment, "MAX_COMPLETE_SEED_SIZE", 3)
    seed = write_seed_file(tmp_path, f"{THESAURUS}{CLINIC}7,Lung disease,,Illness,\n")
    kb = build_kb_from_texts(tmp_path, ARTICLES[1], seed=seed)
    iris = {line.split()[0] for line in read_triples(kb) if line.startswith(f"<{CLINIC}")}
    assert iris == {f"<{CLINIC}{number}>" for number in (1, 2, 3, 4)}


def test_a_new_seed_version_retains_decisions_and_released_iris(tmp_path):
    kb = build_kb_from_texts(tmp_path, *ARTICLES)
    unseeded_triples, local_iri = read_triples(kb), get_entry(kb, "gout").iri
    build(kb=kb, seed=write_seed_file(tmp_path), workers=0)
    build(kb=kb, defaults=True, workers=0)
    assert read_triples(kb) == unseeded_triples
    run_kb_command(kb, "release", "1.0")
    build(kb=kb, seed=write_seed_file(tmp_path), workers=0)
    assert f"<{local_iri}> <http://purl.org/dc/terms/isReplacedBy> <{CLINIC}4>" in read_triples(kb)
    decide([AddLabel("Rickets", "soft bones", "lay")], kb)
    summary = build(kb=kb, seed=write_seed_file(tmp_path, THESAURUS.replace("Rickets", "Rachitis")), workers=0)
    entry = get_entry(kb, "soft bones")
    assert (entry.iri, entry.label, summary.status.waiting) == (f"{CLINIC}6", "Rachitis", 0)


def test_a_graph_is_a_seed_and_gives_the_parser_its_classes(tmp_path):
    graph = rdflib.Graph().parse(
        format="turtle",
        data="""@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
        <urn:x:1> skos:prefLabel "virus"@en . <urn:x:2> skos:prefLabel "zorblat"@en ; skos:broader <urn:x:1> .""",
    )
    kb = build_kb_from_texts(tmp_path, "Blorfitis is an infection that is caused by a zorblat.", seed=graph)
    entry = get_entry(kb, "zorblat")
    assert entry.iri == "urn:x:2"
    assert "Microorganism" in entry.classes


def test_an_unreadable_seed_changes_nothing(seeded_kb, tmp_path):
    triples = read_triples(seeded_kb)
    with pytest.raises(TermloomError, match="the parent 'Ilness' of 'Arthritis' is not"):
        build(kb=seeded_kb, seed=write_seed_file(tmp_path, THESAURUS.replace(",,Illness", ",,Ilness")), workers=0)
    assert read_triples(seeded_kb) == triples

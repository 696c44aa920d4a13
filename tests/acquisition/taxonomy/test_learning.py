import shutil

import pytest

import termloom
from termloom.terminology.hierarchy.name_parsing import parse_name

_ONTOLOGY = """format-version: 1.2
[Term]
id: TOY:1
name: disease
[Term]
id: TOY:2
name: enzymopathy
is_a: TOY:1
[Term]
id: TOY:3
name: glycogen synthase deficiency
is_a: TOY:2
[Term]
id: TOY:4
name: hypoaldosteronism
synonym: "aldosterone synthase deficiency" EXACT []
is_a: TOY:2
[Term]
id: TOY:5
name: phakomatosis
synonym: "neurofibromatosis" BROAD []
is_a: TOY:1
[Term]
id: TOY:7
name: head disease
synonym: "hay fever" EXACT []
[Term]
id: TOY:6
is_a: TOY:7
name: migraine
is_a: TOY:1
"""


def get_ancestor_methods(taxonomy, term):
    return {parent.label: edge.method for parent, edge in taxonomy.ancestors(taxonomy.find(term)[0])}


@pytest.mark.parametrize(
    "wordings",
    [
        ("renal disorder", "Kidney diseases", "disease of the kidneys"),
        ("type II diabetes", "diabetes type 2", "Diabetes, type 2"),
        ("hereditary ataxia", "ataxia, inherited"),
        ("hepatic neoplasm", "liver tumour"),
    ],
)
def test_wordings_share_a_key(wordings):
    assert len({parse_name(item).key for item in wordings}) == 1


def test_synonyms_are_joined_and_coordination_is_split(kb, taxonomy):
    for term, phrases in {
        "hepatic disease": {"hepatic disease", "liver disorder"},
        "Renal Disorders": {"renal disease", "kidney disease"},
    }.items():
        (concept,) = taxonomy.find(term)
        atoms = termloom.concept_atoms(concept, kb)
        assert {atom.phrase for atom in atoms} == phrases
        assert all(atom.source.sentence.startswith("Exclude patients") for atom in atoms)


@pytest.mark.parametrize(
    ("term", "ancestor", "method"),
    [
        ("migraine", "headache", "stated"),
        ("sporadic hemiplegic migraine", "hemiplegic migraine", "head"),
        ("nephritis", "kidney disease", "subsumption"),
        ("Alport syndrome", "genetic disease", "stated"),
        ("Alport syndrome", "X-linked disease", "subsumption"),
        ("heparin", "anticoagulant", "list"),
        ("glycogen synthase deficiency", "synthase deficiency", "cluster"),
    ],
)
def test_each_method_finds_its_parent(taxonomy, term, ancestor, method):
    assert get_ancestor_methods(taxonomy, term)[ancestor] == method


@pytest.mark.parametrize(
    ("term", "wrong_parent"),
    [
        ("hay fever", "fever"),
        ("heart attack", "attack"),
        ("nephritis", "complication"),
        ("migraine", "neurofibromatosis"),
        ("porphyria", "autosomal dominant disease"),
    ],
)
def test_idioms_roles_and_partial_truths_give_no_parent(taxonomy, term, wrong_parent):
    assert wrong_parent not in get_ancestor_methods(taxonomy, term)


def test_a_parent_that_no_text_names_is_marked(taxonomy):
    assert taxonomy.find("synthase deficiency")[0].derived
    assert not taxonomy.find("kidney disease")[0].derived


def test_a_background_adds_links_and_parents_by_exact_names(writable_kb, tmp_path):
    (tmp_path / "toy.obo").write_text(_ONTOLOGY, "utf-8")
    taxonomy = termloom.learn_taxonomy(writable_kb, background=tmp_path / "toy.obo")
    assert get_ancestor_methods(taxonomy, "aldosterone synthase deficiency")["enzymopathy"] == "background"
    assert "hay fever" not in get_ancestor_methods(taxonomy, "migraine")
    assert "background" not in get_ancestor_methods(taxonomy, "neurofibromatosis").values()
    assert not termloom.learn_taxonomy(writable_kb).find("enzymopathy")


def test_embeddings_inform_the_clusters(writable_kb):
    taxonomy = termloom.learn_taxonomy(writable_kb, embeddings=True)
    assert get_ancestor_methods(taxonomy, "aldosterone synthase deficiency")["synthase deficiency"] == "cluster"


def test_a_link_stays_out_of_the_graph_until_it_is_accepted(writable_kb):
    def get_parent_labels():
        with termloom.KnowledgeBase(writable_kb) as knowledge:
            return [parent.label for parent in knowledge.show("nephritis")[0].parents]

    (link,) = termloom.learned_links(writable_kb, term="Nephritis", parent="renal disease").links
    assert link.evidence[0].sentence == "Nephritis is a disease that affects the kidneys."
    assert "kidney disease" not in get_parent_labels()
    termloom.decide(termloom.link_decision(link), kb=writable_kb)
    assert "kidney disease" in get_parent_labels()
    assert link not in termloom.learned_links(writable_kb, limit=None).links
    assert get_ancestor_methods(termloom.learn_taxonomy(writable_kb), "nephritis")["kidney disease"] == "stated"


def test_a_rejected_parent_is_not_reached_by_another_learned_link(writable_kb):
    term = "sporadic hemiplegic migraine"
    termloom.decide(termloom.decisions.Link(term, "migraine", denied=True), kb=writable_kb)
    assert "migraine" not in get_ancestor_methods(termloom.learn_taxonomy(writable_kb), term)
    termloom.undo(kb=writable_kb)
    assert "migraine" in get_ancestor_methods(termloom.learn_taxonomy(writable_kb), term)


def test_decisions_on_learned_links_need_no_learning(writable_kb, taxonomy, monkeypatch):
    def decide_link(term, parent, accept):
        (link,) = termloom.learned_links(writable_kb, term=term, parent=parent).links
        termloom.decide(termloom.link_decision(link, accept), kb=writable_kb)
        return get_ancestor_methods(termloom.learn_taxonomy(writable_kb), term)

    monkeypatch.delattr("termloom.acquisition.taxonomy.learner.run_learning")
    assert decide_link("heparin", "anticoagulant", True)["anticoagulant"] == "stated"
    term = "sporadic hemiplegic migraine"
    assert not termloom.learned_links(writable_kb, term=term, parent="migraine").links
    assert "hemiplegic migraine" not in decide_link(term, "hemiplegic migraine", False)
    assert "migraine" not in decide_link(term, "migraine", False)  # the first rejection uncovered it
    for _ in range(3):
        termloom.undo(kb=writable_kb)
    assert termloom.learn_taxonomy(writable_kb) == taxonomy


def test_link_accepted_before_relearning_can_be_undone(writable_kb):
    (link,) = termloom.learned_links(writable_kb, term="heparin", parent="anticoagulant").links
    termloom.decide(termloom.link_decision(link), kb=writable_kb)
    termloom.remove(["Hay fever"], kb=writable_kb)
    taxonomy = termloom.learn_taxonomy(writable_kb)
    assert get_ancestor_methods(taxonomy, "heparin")["anticoagulant"] == "stated"
    assert not taxonomy.find("hay fever")
    termloom.undo(kb=writable_kb)
    assert get_ancestor_methods(termloom.learn_taxonomy(writable_kb), "heparin")["anticoagulant"] == "list"


def test_a_coordinated_term_finds_each_concept(taxonomy):
    assert [item.label for item in taxonomy.find("Hepatic or renal disease")] == ["liver disease", "kidney disease"]
    assert not taxonomy.find("hepatic or lunar disease")


@pytest.fixture(scope="module")
def small_taxonomy(build_kb):
    text = """Zorb syndrome is a disorder that is genetic. Gaucher disease is a disorder which is inherited.
        Doctors prescribe antibiotics such as penicillin. The hormone insulin acts fast. The hormone insulin is small.
        Insulin is a hormone that lowers blood sugar. Zibosis is a disorder that is inherited or acquired.
        Zabosis is a disorder that is not inherited. Many have Tay-Sachs disease."""
    titles = ["Ataxia type 3", "X-linked ataxia type 3", "Zorbian dysplasia type 1", "Zorbian dysplasia type 2"]
    tumor = {"Zorboma": "A zorboma is a tumor of the brain and spinal cord."}
    return termloom.learn_taxonomy(build_kb({"Notes?": text} | tumor | dict.fromkeys(titles, "It is rare.")))


@pytest.mark.parametrize(
    ("term", "parent"),
    [
        ("Zorb syndrome", "genetic disorder"),
        ("Gaucher disease", "inherited disorder"),
        ("penicillin", "antibiotic"),
        ("Zorbian dysplasia type 2", "Zorbian dysplasia"),
    ],
)
def test_parents_are_learned_from_a_small_corpus(small_taxonomy, term, parent):
    assert small_taxonomy.find(parent)[0].label in get_ancestor_methods(small_taxonomy, term)


@pytest.mark.parametrize("term", ["zibosis", "zabosis"])
def test_what_is_only_sometimes_or_not_inherited_is_no_inherited_disease(small_taxonomy, term):
    assert "inherited disease" not in get_ancestor_methods(small_taxonomy, term)


def test_an_eponym_keeps_its_capitals(small_taxonomy):
    assert small_taxonomy.find("tay-sachs disease")[0].label == "Tay-Sachs disease"


def test_a_number_an_apposition_or_one_of_two_sites_gives_no_parent(small_taxonomy):
    assert small_taxonomy.find("ataxia type 3")[0].label not in get_ancestor_methods(
        small_taxonomy, "X-linked ataxia type 3"
    )
    assert not small_taxonomy.find("hormone insulin")
    assert "central nervous system disease" in get_ancestor_methods(small_taxonomy, "zorboma")
    assert "spinal cord disease" not in get_ancestor_methods(small_taxonomy, "zorboma")


def test_links_are_paginated_in_ascending_confidence(kb):
    all_links = termloom.learned_links(kb, limit=None)
    assert [link.confidence for link in all_links.links] == sorted(link.confidence for link in all_links.links)
    page = termloom.learned_links(kb, offset=2, limit=3)
    assert (page.links, page.total, page.outdated) == (all_links.links[2:5], len(all_links.links), False)
    assert {link.method for link in termloom.learned_links(kb, method="list").links} == {"list"}
    with pytest.raises(termloom.UsageError, match="no method"):
        termloom.learned_links(kb, method="guess")


def test_a_changed_document_outdates_what_was_learned(writable_kb, taxonomy, tmp_path):
    (tmp_path / "gout.txt").write_text("Gout is a disease.", "utf-8")
    termloom.build(tmp_path / "gout.txt", kb=writable_kb, workers=0)
    assert termloom.learned_links(writable_kb).outdated
    with pytest.raises(termloom.TermloomError, match="earlier taxonomy"):
        termloom.concept_atoms(taxonomy.find("liver disease")[0], writable_kb)


def test_removing_a_document_erases_what_was_learned(writable_kb, taxonomy):
    termloom.remove(["Trial criteria"], kb=writable_kb)
    assert termloom.learned_links(writable_kb) is None
    with pytest.raises(termloom.TermloomError, match="earlier taxonomy"):
        termloom.concept_atoms(taxonomy.find("liver disease")[0], writable_kb)


def test_learning_is_deterministic(writable_kb, taxonomy):
    shutil.rmtree(writable_kb / "derived/taxonomy")
    assert termloom.learned_links(writable_kb) is None
    assert termloom.learn_taxonomy(writable_kb) == taxonomy


def test_text_on_another_subject_gets_no_medical_class(build_kb):
    kb = build_kb({"Sailing?": "A sloop is a boat with one mast. The crew raised the sails and left the harbor."})
    taxonomy = termloom.learn_taxonomy(kb)
    assert get_ancestor_methods(taxonomy, "sloop") == {"boat": "stated", "physical object": "stated"}
    assert termloom.learned_links(kb).total == 0

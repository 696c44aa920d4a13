"""Linking of facts, on records that no extractor made."""

import random

import pytest

from termloom.terminology.decisions import Accept, AddLabel, Merge, Reject, StatementRef, TermRef
from termloom.terminology.drafts import prepare
from termloom.terminology.facts.usage import NameUsageCache
from termloom.terminology.linking import link, link_incrementally
from termloom.terminology.serialization.blocks import LinkState
from termloom.terminology.vocabulary import BASE
from tests.terminology.helpers import LinkedGraph, build_definition_record, build_fact_record, build_name_record


def get_wordings(graph, term, relation="symptom"):
    return graph.select_values(f'[] okr:factOf concept:{term} ; okr:relation "{relation}" ; okr:wording ?x')


def test_glossed_wordings_are_one_value_with_all_sentences():
    graph = LinkedGraph(
        build_fact_record("botulism", "symptom", "low muscle tone", value_synonyms=("hypotonia",)),
        build_fact_record("botulism", "symptom", "Low muscle tone"),
        build_fact_record("botulism", "symptom", "weak muscle tone", value_synonyms=("hypotonia",), hedge="often"),
        build_fact_record("botulism", "symptom", "hypotonia"),
    )
    assert get_wordings(graph, "botulism") == {"low muscle tone"}
    assert graph.has_match("[] okr:value concept:hypotonia ; okr:sentenceCount 4 ; okr:factStatus okr:Definite")
    assert graph.get_terms() == {"botulism", "hypotonia", "disease", "clinical-finding"}


def test_rarely_glossed_wording_stays_a_separate_value():
    records = [build_fact_record(term, "complication", "liver damage") for term in ("gout", "mumps", "flu", "lupus")]
    gloss = build_fact_record("hepatitis", "complication", "liver damage", value_synonyms=("cirrhosis",))
    graph = LinkedGraph(*records, gloss, build_name_record("cirrhosis", "liver damage", "lay"))
    assert graph.select_values("concept:gout schema:possibleComplication ?x") == {"liver-damage"}


@pytest.mark.parametrize(
    ("value", "parenthesis", "is_merged"),
    [
        ("droopy eyelids", "ptosis", True),
        ("burning pain", "anticonvulsants", False),
        ("loss of baby teeth", "before age 5", False),
        ("warmth", "erythema", False),
    ],
)
def test_parenthesis_is_a_synonym_only_if_it_can_mean_the_same(value, parenthesis, is_merged):
    graph = LinkedGraph(build_fact_record("gout", "symptom", value, value_synonyms=(parenthesis,)))
    (label,) = graph.select_values("[] okr:value/rdfs:label ?x")
    assert (label[:5] == parenthesis[:5]) == is_merged


def test_term_resolves_through_a_synonym():
    graph = LinkedGraph(
        build_name_record("measles", "rubeola"),
        build_fact_record("measles", "symptom", "fever"),  # The most used name is the preferred label.
        build_fact_record("Rubeola", "symptom", "rashes"),
    )
    assert graph.has_match("concept:measles schema:signOrSymptom concept:rash")


def test_modified_value_is_an_instance_and_word_order_is_ignored():
    graph = LinkedGraph(
        build_fact_record("angina", "symptom", "severe fatigue"),
        build_fact_record("angina", "symptom", "pain in your chest"),
        build_fact_record("angina", "symptom", "chest pain"),
    )
    assert graph.select_values("concept:angina schema:signOrSymptom/okr:isa ?x") == {"fatigue"}
    assert graph.has_match("[] okr:value concept:chest-pain ; okr:sentenceCount 2")


@pytest.mark.parametrize(
    ("value", "head", "expected"),
    [
        ("treating diabetes", "treat", "treating"),
        ("avoid mosquito bites", "", "avoid"),
        ("episodes of mild fever", "fever", "fever"),
        ("small malignant tumours", "tumour", "malignant tumour"),
    ],
)
def test_instance_is_of_its_head_word_as_the_text_spells_it(value, head, expected):
    graph = LinkedGraph(build_fact_record("gout", "cause", value, value_head=head))
    assert graph.select_values("[] okr:value/okr:isa/rdfs:label ?x") == {expected}


def test_gene_symbol_is_not_the_disease_that_it_abbreviates():
    graph = LinkedGraph(
        build_name_record("Duchenne muscular dystrophy", "DMD", "abbreviation"),
        build_fact_record("Duchenne muscular dystrophy", "gene", "DMD"),
    )
    assert graph.select_values("[] relation:gene/rdfs:label ?x") == {"DMD gene"}
    assert get_wordings(graph, "duchenne-muscular-dystrophy", "gene") == {"DMD"}


@pytest.mark.parametrize(
    ("topic", "is_term"),
    [
        *(
            (topic, True)
            for topic in ("Hepatitis C", "Common Cold", "Back Injuries", "Down syndrome", "48,XXYY syndrome", "Smoking")
        ),
        *((topic, False) for topic in ("stroke also", "have diabetes", "thrombotic", "type 2")),
    ],
)
def test_topic_is_a_term_unless_it_is_a_fragment(topic, is_term):
    graph = LinkedGraph(build_fact_record(topic, "symptom", "fever", topic=topic))
    assert graph.has_match("[] okr:topic [ a skos:Concept ]") == is_term
    assert graph.has_match("[] okr:topical true") == is_term


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, {"cause", "causedBy"}),
        ({"hedge": "often"}, {"cause"}),
        ({"hedge": "suspected", "is_doubted": True}, set()),
        ({"status": "negated"}, set()),
        ({"confidence": 0.4}, set()),
    ],
)
def test_direct_triples_follow_the_status(fields, expected):
    graph = LinkedGraph(build_fact_record("mumps", "cause", "virus", **fields))
    assert graph.select_values("concept:mumps ?x concept:virus") == expected


def test_custom_relation_has_a_property_and_is_not_inherited():
    graph = LinkedGraph(
        build_definition_record("Ibuprofen is an analgesic."), build_fact_record("analgesic", "side_effect", "nausea")
    )
    assert graph.select_values("?x relation:side_effect concept:nausea") == {"analgesic"}
    assert not graph.has_match("[] okr:inherits []")


def test_denial_is_a_contradiction_until_one_side_is_rejected():
    records = [
        build_fact_record("flu", "treatment", "antibiotics", status=status) for status in ("definite", "negated")
    ]
    graph = LinkedGraph(*records)
    (contradiction,) = graph.terminology.contradictions
    assert graph.has_match("[] okr:contradicts []") and not graph.has_match("[] schema:possibleTreatment []")
    graph = LinkedGraph(*records, decisions=[contradiction.sides[1].reject])
    assert not graph.terminology.contradictions and graph.has_match("concept:antibiotic okr:treats concept:flu")


def test_doubtful_fact_is_published_once_accepted():
    record = build_fact_record("mumps", "symptom", "sore jaw", confidence=0.4)
    (candidate,) = link([record]).candidates
    graph = LinkedGraph(record, decisions=[Accept(candidate.target)])
    assert graph.has_match("[] okr:factOf concept:mumps ; okr:review okr:Accepted")
    assert not graph.terminology.candidates and not graph.terminology.unapplied


@pytest.mark.parametrize("wording", ["hypotonia", "Low muscle tone", "severe hypotonia"])
def test_rejection_survives_rewording(wording):
    graph = LinkedGraph(
        build_name_record("hypotonia", "low muscle tone", "lay"),
        build_fact_record("gout", "symptom", wording),
        build_fact_record("gout", "symptom", "pain"),
        decisions=[Reject(StatementRef("gout", "symptom", "low muscle tone"))],
    )
    assert get_wordings(graph, "gout") == {"pain"} and not graph.terminology.unapplied


def test_term_decisions_apply_to_facts():
    records = [build_fact_record(term, "symptom", value) for term, value in (("flu", "fever"), ("catarrh", "heat"))]
    graph = LinkedGraph(*records, decisions=[Merge("catarrh", "flu"), AddLabel("fever", "heat")])
    assert graph.has_match("[] okr:factOf concept:flu ; okr:value concept:fever ; okr:sentenceCount 2")
    assert LinkedGraph(*records, decisions=[Reject(TermRef("flu"))]).select_values("[] okr:factOf ?x") == {"catarrh"}


def build_random_records(generator, count):
    values = ["fever", "high fever", "pain in the chest", "chest pain", "hypotonia", "low muscle tone", "virus"]
    return [
        build_fact_record(
            generator.choice(["gout", "measles", "rubeola", "heart disease"]),
            generator.choice(["symptom", "cause"]),
            generator.choice(values),
            document=f"document-{index}",
            topic=generator.choice(["", "gout"]),
            status=generator.choice(["definite", "hedged", "negated"]),
            confidence=generator.choice([0.4, 0.7, 0.9]),
            value_synonyms=generator.choice([(), (), (generator.choice(values),)]),
        )
        for index in range(count)
    ]


@pytest.mark.parametrize("seed", range(5))
def test_incremental_linking_in_any_order_equals_linking_at_once(seed):
    generator = random.Random(seed)
    records = [*build_random_records(generator, 25), build_name_record("measles", "rubeola")]
    decisions = [Reject(StatementRef("gout", "symptom", "fever")), Accept(StatementRef("measles", "cause", "virus"))]
    blocks, state = {}, LinkState()
    for _ in range(6):
        sample, active = generator.sample(records, 20), generator.sample(decisions, generator.randrange(3))
        report, state = link_incrementally(
            map(prepare, sample), active, (), BASE, state, lambda name, lines, _: blocks.update({name: list(lines)})
        )
        expected = link(reversed(sample), active)
        assert {line for lines in blocks.values() for line in lines} == set(expected.triples)
        assert (report.candidates, report.unapplied) == (expected.candidates, expected.unapplied)


@pytest.mark.parametrize("counted_range", [(0, 10), (5, 20), (10, 25)])
def test_name_usage_does_not_depend_on_the_documents_counted_ahead(counted_range):
    drafts, cache = list(map(prepare, build_random_records(random.Random(0), 25))), NameUsageCache()
    for draft in drafts[slice(*counted_range)] * 2:
        cache.add_document(draft)
    expected = NameUsageCache().get_usage(drafts[:20])
    assert expected and list(cache.get_usage(drafts[:20]).items()) == list(expected.items())


def test_added_article_relinks_only_its_own_term():
    drafts = [prepare(build_fact_record(term, "symptom", "fever")) for term in ("gout", "mumps", "flu", "lupus")]
    _, state = link_incrementally(drafts[:3], (), (), BASE, LinkState(), lambda *_: None)
    names = []
    link_incrementally(drafts, (), (), BASE, state, lambda name, *_: names.append(name))
    assert [name for name in names if name.startswith("facts/")] == ["facts/lupus"]


@pytest.mark.parametrize(
    ("other_count", "sentence_count", "confidence", "is_published"),
    [
        (1, 1, 0.6, True),
        (2, 1, 0.72, False),
        (2, 1, 0.8, True),
        (2, 2, 0.6, False),
        (2, 2, 0.72, True),
        (2, 3, 0.6, True),
    ],
)
def test_term_with_three_sources_needs_more_support_for_a_fact(other_count, sentence_count, confidence, is_published):
    other_values = ["fever", "rash"][:other_count]
    graph = LinkedGraph(
        *(build_fact_record("measles", "symptom", value, confidence=0.9) for value in other_values),
        *(
            build_fact_record("measles", "cause", wording, confidence=confidence)
            for wording in ["virus", "Virus", "viruses"][:sentence_count]
        ),
    )
    assert get_wordings(graph, "measles") == set(other_values)
    assert graph.has_match("concept:measles relation:cause concept:virus") == is_published


@pytest.mark.parametrize(("topical_count", "remark_count", "is_published"), [(3, 1, False), (3, 2, True), (2, 1, True)])
def test_passing_remark_is_outweighed_by_the_articles_on_the_term(topical_count, remark_count, is_published):
    topical_values = ["fever", "rash", "cough"][:topical_count]
    graph = LinkedGraph(
        *(build_fact_record("measles", "symptom", value, topic="measles") for value in topical_values),
        *(
            build_fact_record("measles", "symptom", "hiccups", document=f"{n}.md", topic="gout")
            for n in range(remark_count)
        ),
    )
    assert get_wordings(graph, "measles") == {*topical_values, *(["hiccups"] if is_published else [])}


def test_site_from_one_passing_remark_is_a_candidate_in_a_much_used_term():
    records = [build_fact_record("arthritis", "symptom", value) for value in ("pain", "stiffness")]
    site = build_fact_record("arthritis", "site", "hip", topic="dwarfism")
    untitled_site = build_fact_record("arthritis", "site", "hip")
    assert get_wordings(LinkedGraph(*records, untitled_site), "arthritis", "site") == {"hip"}
    assert get_wordings(LinkedGraph(site), "arthritis", "site") == {"hip"}
    graph = LinkedGraph(*records, site)
    assert get_wordings(graph, "arthritis", "site") == set()
    assert [candidate.reason for candidate in graph.terminology.candidates] == [
        "only one article, on another topic, states it"
    ]

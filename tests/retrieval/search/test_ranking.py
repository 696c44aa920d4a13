import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from hypothesis import given, settings, strategies as st

from termloom import Searcher, UsageError, search_documents, stored_document


def get_document_ids(results):
    return [hit.document for hit in results.hits]


def get_highlights(hit):
    return [text for text, matched in hit.passage.pieces() if matched]


def test_a_document_about_a_word_comes_before_one_that_mentions_it(kb):
    assert get_document_ids(search_documents("gout", kb, embeddings=False)) == ["gout", "diet"]


@pytest.mark.parametrize(
    ("query", "document", "name"),
    [
        ("high blood pressure", "salt", "hypertension"),
        ("arthritis", "diet", "gout"),
        ("kidney", "dialysis", "Renal"),
        ("eye", "lamps", "retina"),
    ],
    ids=["synonym", "kind", "adjective", "part"],
)
def test_concept_expansion_finds_documents_without_the_query_words(searcher, query, document, name):
    assert document not in get_document_ids(searcher.search(query, concepts=False))
    first, *others = searcher.search(query).hits
    assert [get_highlights(hit) for hit in others if hit.document == document] == [[name]]
    assert first.document != document


def test_subtype_query_does_not_match_its_parent(searcher):
    assert "joints" not in get_document_ids(searcher.search("gout"))


def test_an_ontology_adds_synonyms_and_subtypes(kb, tmp_path):
    (tmp_path / "toy.obo").write_text(
        'format-version: 1.2\n\n[Term]\nid: TOY:1\nname: malaria\nsynonym: "paludism" EXACT []\n\n'
        "[Term]\nid: TOY:2\nname: viscus\n\n[Term]\nid: TOY:3\nname: ileum\nis_a: TOY:2\n"
    )
    searcher = Searcher(kb, ontology=tmp_path / "toy.obo", embeddings=False)
    results = searcher.search("paludism")
    assert (get_document_ids(results), results.notes) == (["long"], ())
    assert [(concept.id, concept.names) for concept in results.concepts] == [("TOY:1", ("malaria",))]
    assert get_document_ids(searcher.search("viscus")) == ["vessels"]


@pytest.mark.parametrize("letter", "ad")
def test_a_vitamin_keeps_its_letter(searcher, letter):
    assert get_document_ids(searcher.search(f"vitamin {letter}"))[0] == f"vitamin {letter}"


@pytest.mark.parametrize(
    "typed",
    ["MENIERE'S ANEMIA", " ménière’s\r\nanaemia ", "Me\u0301nie\u0300re ane\u00admia", "ｍeniere\u00a0anemia\u200b"],
)
def test_case_spelling_and_unicode_variants_give_the_same_hits(searcher, typed):
    assert searcher.search(typed).hits == searcher.search("meniere anemia").hits != ()


def test_passage_covers_cooccurring_query_words(searcher):
    (hit,) = searcher.search("mosquitoes and malaria").hits
    assert hit.passage.text.startswith("Malaria spreads")
    assert get_highlights(hit) == ["Malaria", "mosquito"]


def test_common_words_do_not_outweigh_the_topic(searcher):
    assert (
        get_document_ids(searcher.search("Hello, most people think I need less water. Is it insomnia? Thanks"))[0]
        == "sleep"
    )


@pytest.mark.parametrize("query", ["what time does the beer festival open", "fosinopril side effects"])
def test_off_topic_hits_are_flagged_weak(searcher, query):
    results = searcher.search(query)
    assert results.hits and results.weak
    assert results.notes[-1] == "No document matches well. These are only the nearest."


@pytest.mark.parametrize(
    ("query", "note"), [("xqzt", "No document matches"), ("is it me?", "no word"), ("?!", "no word")]
)
def test_empty_results_have_a_note(searcher, query, note):
    results = searcher.search(query)
    assert not results.hits
    assert note in results.notes[-1]


@pytest.mark.parametrize(
    ("query", "limit", "cause"), [(" \n", 1, "empty"), ("a" * 5001, 1, "5,000"), ("a", 0, "limit")]
)
def test_invalid_arguments_raise_usage_error(searcher, query, limit, cause):
    with pytest.raises(UsageError, match=cause):
        searcher.search(query, limit=limit)


def test_embeddings_find_a_document_that_shares_no_word(searcher, embedding_searcher):
    query = "cannot fall asleep"
    assert (get_document_ids(searcher.search(query)), get_document_ids(embedding_searcher.search(query))[0]) == (
        [],
        "sleep",
    )


def test_embeddings_give_no_or_weak_hits_for_off_topic_queries(embedding_searcher):
    assert get_document_ids(embedding_searcher.search("mortgage interest rates")) == []
    assert embedding_searcher.search("what time does the football match begin").weak


def test_embedding_hit_for_a_different_drug_is_flagged_weak(embedding_searcher):
    results = embedding_searcher.search("does fosinopril cause a cough")
    assert (get_document_ids(results)[0], results.weak, results.missing) == ("lisinopril", True, ("fosinopril",))


@pytest.mark.parametrize("kind", ["searcher", "embedding_searcher"])
def test_threads_get_the_same_results(request, kind):
    searcher = request.getfixturevalue(kind)
    queries = ["gout", "kidny stones", "high blood pressure", "arthritis"] * 5
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(searcher.search, queries)) == list(map(searcher.search, queries))


_WORDS = st.sampled_from("gout arthritis high blood pressure kidny vitamin A rest malaria 20mg Ménière’s no".split())


@settings(max_examples=150)
@given(st.lists(_WORDS | st.text(st.characters(), max_size=8), max_size=8).map(" ".join))
def test_any_query_gives_ordered_hits_with_valid_offsets(searcher, kb, query):
    results = searcher.search(f"{query} ?", limit=3)
    assert pickle.loads(pickle.dumps(results)) == results
    assert all(first.score >= second.score > 0 for first, second in pairwise(results.hits))
    for hit in results.hits:
        passage = hit.passage
        assert stored_document(hit.document, kb).text[passage.start : passage.end] == passage.text
        assert "".join(text for text, _ in passage.pieces()) == passage.text
        assert all(passage.start <= span.start < span.end <= passage.end for span in passage.matches)


def test_an_ontology_adds_its_parts(kb_copy, tmp_path):
    (ontology := tmp_path / "body.obo").write_text(
        "[Term]\nid: EX:1\nname: intestine\n\n[Term]\nid: EX:2\nname: ileum\nrelationship: part_of EX:1\n"
    )
    for target, documents in ((None, []), (ontology, ["vessels"])):
        hits = Searcher(kb_copy, ontology=target, embeddings=False).search("intestine").hits
        assert [hit.document for hit in hits] == documents


def test_an_acronym_that_is_also_a_common_word_is_found_in_capitals(kb_copy, add_articles):
    add_articles(tired=("Fatigue", "People with ME tire quickly."), plea=("A letter", "Write to me. PLEASE HELP ME."))
    searcher = Searcher(kb_copy, embeddings=False)
    assert get_document_ids(searcher.search("ME")) == get_document_ids(searcher.search("what is ME/CFS?")) == ["tired"]
    assert get_document_ids(searcher.search("me")) == get_document_ids(searcher.search("WHAT IS IT TO ME")) == []

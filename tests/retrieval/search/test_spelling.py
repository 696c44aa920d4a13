import pytest

from termloom.retrieval.search.spelling import SpellingCorrector


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("insomia", "insomnia"),
        ("diarhea", "diarrhea"),
        ("Lisinipril", "lisinopril"),
        ("hypertenshun", "hypertension"),
        ("kidneystones", "kidney stones"),
    ],
)
def test_typo_is_corrected_and_reported(searcher, typed, expected):
    results = searcher.search(typed)
    assert results.hits == searcher.search(expected).hits != ()
    assert results.notes == (f"Searched for “{expected}” in place of “{typed}”.",)
    assert searcher.search(typed, spelling=False).hits == ()


@pytest.mark.parametrize("typed", ["fosinopril", "hypothyroidism", "hypotension", "ilium", "asystolic", "artheritis"])
def test_real_term_is_not_corrected_to_another(searcher, typed):
    results = searcher.search(typed)
    assert (results.corrections, results.hits, results.missing) == ((), (), (typed,))


def test_similar_term_is_only_suggested(searcher):
    assert searcher.search("hypotension").notes[1] == (
        "“hypotension” is like “hypertension”, which may be something else and was not searched for."
    )


@pytest.mark.parametrize(
    ("typed", "other"),
    [
        ("hydroxyzine", "hydralazine"),
        ("prednisolone", "prednisone"),
        ("clonidine", "klonopin"),
        ("celexa", "celebrex"),
        ("humalog", "homolog"),
        ("heterotropia", "heterotopia"),
        ("papular", "popular"),
        ("selectin", "selecting"),
        ("tectum", "rectum"),
        ("macrostomia", "macrosomia"),
        ("dysphasia", "dysphagia"),
        ("colostomy", "colectomy"),
        ("vinblastine", "vincristine"),
    ],
)
def test_similar_terms_are_not_confident_corrections(typed, other):
    candidate = SpellingCorrector({other: 50}, lambda word: False).find_candidate(typed, lambda word: False)
    assert not (candidate and candidate.is_confident)


def test_real_word_is_corrected_only_in_an_indexed_phrase():
    speller = SpellingCorrector({"prostate": 50}, lambda word: False)
    assert speller.find_candidate("prostrate", lambda word: True) == ("prostate", True)
    assert speller.find_candidate("prostrate", lambda word: False) is None

import pickle
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings, strategies as st

import termloom
from termloom.acquisition.workbench import zipf
from termloom.acquisition.workbench.adjective_scales import group_alternatives
from termloom.acquisition.workbench.records import Link
from termloom.api.acquisition import Branch, render_dendrogram_svg, render_dendrogram_text
from termloom.lexicon.table import load_lexicon


def get_terms(workbench, **options):
    return {term.term: term for term in workbench.terms(limit=None, **options).terms.items}


def test_terms_exclude_general_words_and_boilerplate(workbench):
    terms_by_text = get_terms(workbench)
    assert {"high blood pressure", "blood pressure", "hearing loss", "heart disease"} <= terms_by_text.keys()
    assert terms_by_text["hearing loss"].count == 2
    assert not any("leaflet" in term or "other" in term for term in terms_by_text)
    assert {"other", "severe"} <= set(workbench.terms().general)


def test_term_lists_included_terms(workbench):
    terms_by_text = get_terms(workbench)
    assert terms_by_text["high blood pressure"].inclusion == f"high ${terms_by_text['blood pressure'].number}"
    assert terms_by_text["high blood pressure"].includes == ("blood pressure",)
    assert terms_by_text["heart disease"].paradigm == "BODY-PART<noun> DISEASE<noun>"


def test_terms_are_filtered_and_paginated(workbench):
    assert get_terms(workbench, containing="PRESSURES hi").keys() == {"high blood pressure"}
    assert "blood pressure" not in get_terms(workbench, type="disease")
    assert "kidney disease" in get_terms(workbench, threshold=1).keys() - get_terms(workbench)
    page = workbench.terms(offset=1, limit=2).terms
    assert ([term.number for term in page.items], page.total) == ([2, 3], len(get_terms(workbench)))


def test_each_term_is_found_by_its_pattern(workbench):
    for term in get_terms(workbench, threshold=1).values():
        assert workbench.match(term.pattern, exactness=0).matches.total >= term.count, term


def test_the_threshold_grows_with_the_corpus():
    thresholds = [
        zipf.estimate_threshold(max(size // rank, 1) for rank in range(1, size)) for size in (50, 2000, 100_000)
    ]
    assert zipf.MIN_THRESHOLD == thresholds[0] < thresholds[1] < thresholds[2]


def test_words_in_similar_contexts_form_a_named_class(workbench):
    (organs,) = workbench.classes(word="Kidneys", cut=0.8).classes.items
    assert {member.word for member in organs.members} == {"liver", "kidney", "lung", "heart"}
    assert (organs.name, organs.agreement) == ("BODY-PART", 1)


def test_classes_are_checked_against_an_ontology(workbench, tmp_path):
    rows = [("viscus", ""), ("liver", "is_a: X:0"), ("kidney", "is_a: X:0"), ("lung", "")]
    stanzas = (f"[Term]\nid: X:{number}\nname: {name}\n{parent}\n\n" for number, (name, parent) in enumerate(rows))
    (tmp_path / "x.obo").write_text("format-version: 1.2\n\n" + "".join(stanzas))
    (organs,) = workbench.classes(word="liver", cut=0.8, target=tmp_path / "x.obo").classes.items
    assert organs.name == "viscus"
    assert {item.word: item.fits for item in organs.members} == {
        "liver": True,
        "kidney": True,
        "lung": False,
        "heart": None,
    }


@settings(max_examples=25)
@given(st.floats(0, 1), st.floats(0, 1))
def test_a_lower_cut_only_splits_classes(workbench, item, other):
    low, high = (
        [{member.word for member in each.members} for each in workbench.classes(cut=cut, limit=None).classes.items]
        for cut in sorted((item, other))
    )
    assert sum(map(len, low)) == len(set().union(*low))
    assert all(any(small <= large for large in high) for small in low)


def test_a_dendrogram_is_drawn(workbench):
    tree = Branch(0.1, children=(Branch(0.05, children=(Branch(0, "a"), Branch(0, "<b>&"))), Branch(0, "c")))
    assert render_dendrogram_text(tree).splitlines() == ["   a ──┬─┬", "<b>& ──┘ │", "   c ────┘"]
    texts = [item.text for item in ElementTree.fromstring(render_dendrogram_svg(tree)).findall(".//{*}text")]
    assert texts[:3] == ["a", "<b>&", "c"]
    assert "liver" in render_dendrogram_text(workbench.dendrogram("liver", cut=1, limit=2)).split()


def get_group_words(modifiers):
    return [
        {frozenset(item.word for item in side) for side in (group.words, group.opposites)} for group in modifiers.groups
    ]


def test_modifiers_fall_into_alternatives(workbench):
    pain = workbench.modifiers("Pains")
    assert get_group_words(pain) == [
        {frozenset([a]), frozenset([b])} for a, b in (("acute", "chronic"), ("mild", "severe"))
    ]
    assert [(kind.name, [item.word for item in kind.words]) for kind in pain.kinds] == [
        ("BODY-PART", ["abdominal", "chest"])
    ]
    assert get_group_words(workbench.modifiers("tumor")) == [{frozenset(["small", "tiny"]), frozenset(["large"])}]


def test_adjectives_used_together_are_not_alternatives(workbench):
    cyst = workbench.modifiers("cyst")
    assert (cyst.groups, cyst.apart) == ((), (("small", "tiny"),))


@pytest.mark.parametrize(
    "adjectives",
    ["congenital acquired inherited", "preoperative postoperative", "blue red", "beta key", "single common"],
)
def test_satellites_of_one_pole_are_not_synonyms(adjectives):
    attributes = {word: set(load_lexicon().classes(word, "adj")) - {"Quality"} for word in adjectives.split()}
    assert group_alternatives(attributes, lambda *_: True, lambda *_: True, lambda *_: False) == []


def test_contrasted_adjectives_are_not_synonyms(make_workbench):
    workbench = make_workbench("He has mild pain.", "She has moderate pain.", "They have mild to moderate fever.")
    assert workbench.modifiers("pain").groups == ()


def test_negation_is_the_antonym_only_for_binary_attributes():
    attributes = {word: ["Pathology"] for word in ("benign", "cancerous", "noncancerous")}
    attributes |= {word: ["Size"] for word in ("small", "large", "non-small")}
    assert group_alternatives(attributes, lambda *_: True, lambda *_: True, lambda *_: False) == [
        (["benign", "noncancerous"], ["cancerous"]),
        (["small"], ["large"]),
    ]


def test_an_eponym_keeps_its_capital_and_has_no_type(make_workbench):
    workbench = make_workbench("He has Down syndrome.", "Children with Turner syndrome are short.")
    assert [item.word for item in workbench.modifiers("syndrome").rest] == ["Down", "Turner"]
    assert workbench.match("{SUBSTANCE, PERSON} syndrome", exactness=1).matches.total == 0


def test_a_head_may_be_a_term(workbench):
    assert [item.word for kind in workbench.modifiers("hearing loss").kinds for item in kind.words] == ["severe"]
    with pytest.raises(termloom.TermloomError, match="Did you mean tumor"):
        workbench.modifiers("tumour")


def test_phrases_are_generalized_to_patterns_with_a_structure(workbench):
    paradigms_by_pattern = {item.pattern: item for item in workbench.patterns(limit=None).items}
    simple, joined = (
        paradigms_by_pattern["BODY-PART<adj> DISEASE<noun>"],
        paradigms_by_pattern['$SYMPTOM "in" $BODY-PART'],
    )
    assert (simple.level, set(simple.examples)) == (1, {"Hepatic cancer", "myocardial infarction"})
    assert (joined.level, joined.structure) == (2, (Link("SYMPTOM", "loc", "BODY-PART"),))
    assert paradigms_by_pattern["BODY-PART<noun> DISEASE<noun>"].examples == ("heart disease", "kidney disease")
    assert paradigms_by_pattern["DURATION<adj> SYMPTOM<noun>"].structure == (Link("SYMPTOM", "duration", "DURATION"),)
    assert paradigms_by_pattern["$PERSON <V head=remove> $BODY-PART"].structure[0] == Link("remove", "ag", "PERSON")
    assert {item.type for item in workbench.patterns(type="condition", level=1).items} >= {"DISEASE", "SYMPTOM"}


def test_each_pattern_finds_its_own_examples(workbench):
    for item in workbench.patterns(limit=None).items:
        texts = [match.text for match in workbench.match(item.pattern, exactness=1, limit=None).matches.items]
        assert len(texts) >= item.count
        assert all(any(example in text for text in texts) for example in item.examples), item


def test_concurrent_results_equal_sequential_results(workbench, writable_workbench):
    def run_all_analyses(instance):
        return (
            instance.terms(),
            instance.classes(),
            instance.patterns(),
            instance.modifiers("pain"),
            instance.match("$DISEASE"),
        )

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(run_all_analyses, [writable_workbench] * 4))
    assert pickle.loads(pickle.dumps(results)) == [run_all_analyses(workbench)] * 4


def test_workbench_reloads_after_a_build(writable_workbench, tmp_path):
    assert not get_terms(writable_workbench)["heart disease"].defined
    (tmp_path / "new.txt").write_text("Heart disease is a condition that harms the heart.")
    termloom.build(tmp_path / "new.txt", writable_workbench.kb, workers=0)
    assert (
        get_terms(writable_workbench)["heart disease"].count,
        get_terms(writable_workbench)["heart disease"].defined,
    ) == (3, True)
    assert "heart disease" not in get_terms(writable_workbench, undefined=True)


@pytest.mark.parametrize("text", ["Yes.", "The cat sat on the mat.", None])
def test_tiny_corpus_gives_empty_results(make_workbench, text):
    workbench = make_workbench(text or "It is gone.")
    if text is None:
        termloom.remove("d00", workbench.kb)
    workbench.prepare()
    totals = workbench.terms().terms, workbench.classes().classes, workbench.patterns()
    assert [page.total for page in totals] == [0, 0, 0]
    assert workbench.match("{{DISEASE . of}} .<> $$DRUG ~2 <V>").matches.total == 0
    assert workbench.draft_shapes() == []
    with pytest.raises(termloom.TermloomError, match="never has"):
        workbench.modifiers("pain")

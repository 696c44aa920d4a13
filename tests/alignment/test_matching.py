import pytest
from hypothesis import given, settings, strategies as st

from termloom.alignment.profiles import analyze_name
from termloom.alignment.records import SubjectTerm
from termloom.api.alignment import align
from termloom.core.errors import TermloomError, UsageError
from termloom.nlp.embeddings import Embedder


@pytest.fixture(scope="session")
def embedder():
    try:
        return Embedder()
    except TermloomError:
        pytest.skip("the embedding model is not installed")


@pytest.fixture(params=["words", "embeddings"])
def match(request, ontology):
    if request.param == "embeddings":
        request.getfixturevalue("embedder")
    return lambda term, **options: align(ontology, [term], embeddings=request.param == "embeddings", **options)


@pytest.mark.parametrize(
    ("lay", "technical"),
    [
        ("enlarged liver and spleen", "hepatosplenomegaly"),
        ("high ornithine in the blood", "hyperornithinemia"),
        ("too few platelets", "thrombocytopenia"),
        ("missing nails", "anonychia"),
        ("tumours of the oesophagus", "esophageal neoplasm"),
        ("diabetes, type II", "Type 2 Diabetes"),
        ("arthrogryposis type 1 A", "arthrogryposis type 1A"),
        ("cardiomyopathy 2-B", "cardiomyopathy 2B"),
        ("wide big toes", "broad hallux"),
    ],
)
def test_two_wordings_have_the_same_atoms(lay, technical):
    assert analyze_name(lay).atoms == analyze_name(technical).atoms


@pytest.mark.parametrize(
    ("term", "label"),
    [
        ("MENIERES DISEASE", "Ménière's disease"),
        ("diabetes mellitus, type I", "type 1 diabetes mellitus"),
        ("enlarged liver", "hepatomegaly"),
        ("kidney stones", "nephrolithiasis"),
        ("short little finger", "short 5th finger"),
        ("haemocromatosis", "hemochromatosis"),
        ("hemo-chroma-tosis", "hemochromatosis"),
        ("Meniere's", "Ménière's disease"),
        ("HEPATITIS", "hepatitis"),
        ("CADASIL", "CADASIL"),
    ],
)
def test_a_term_finds_its_concept(match, term, label):
    (mapping,) = match(term)
    assert mapping.object_label == label
    assert mapping.relation in ("exact", "close")


@pytest.mark.parametrize(
    ("term", "excluded_label"),
    [
        ("type 2 diabetes mellitus", "type 1 diabetes mellitus"),
        ("hypothyroidism", "hyperthyroidism"),
        ("short 5th toe", "short 5th finger"),
        ("short ring finger", "short 5th finger"),
        ("right ventricular hypertrophy", "left ventricular hypertrophy"),
        ("non-small cell lung carcinoma", "small cell lung carcinoma"),
        ("vitamin D deficiency", "vitamin A deficiency"),
        ("MS", "multiple sclerosis"),
        ("ms", "multiple sclerosis"),
    ],
)
def test_a_contradiction_or_a_bare_abbreviation_is_never_offered(match, term, excluded_label):
    mappings = match(term, top=20, min_confidence=0)
    assert excluded_label not in [mapping.object_label for mapping in mappings]
    assert "exact" not in [mapping.relation for mapping in mappings]


def test_relations_follow_the_evidence(match):
    def get_top_match(term):
        return next((mapping.relation, mapping.object_id) for mapping in match(term))

    assert get_top_match("gout") == ("exact", "TOY:13")
    assert get_top_match("type 2 diabetes mellitus") == ("broad", "TOY:5")
    assert get_top_match("joint trouble") == ("narrow", "TOY:15")
    assert get_top_match("parking permit") == ("close", "")


def test_term_context_affects_the_mapping(ontology):
    def get_top_mapping(label, **context):
        return align(ontology, [SubjectTerm(label, **context)])[0]

    assert get_top_mapping("podagra").object == ""
    assert get_top_mapping("liver").object_label == "liver disease"
    assert get_top_mapping("liver", classes=("BodyPart",)).object == ""
    assert (get_top_mapping("podagra", parents=("arthritis",)).relation) == "broad"
    with_synonym = get_top_mapping("podagra", synonyms=("gout",))
    with_definition = get_top_mapping(
        "podagra", synonyms=("gout",), definition="joint pain from uric acid crystals", parents=("arthritis",)
    )
    assert (with_synonym.object_id, with_definition.object_id, with_definition.relation) == (
        "TOY:13",
        "TOY:13",
        "close",
    )
    assert with_definition.confidence > with_synonym.confidence
    assert get_top_mapping("glimitis", paraphrases=("inflammation of liver",)).object_label == "hepatitis"
    assert get_top_mapping("gout", synonyms=("hepatitis",)).object_label == "gout"
    assert get_top_mapping("hypothyroidism", synonyms=("hyperthyroidism",)).object_label != "hyperthyroidism"


@pytest.mark.parametrize(
    ("term", "expected_label"),
    [
        ("Marlen syndrome", "Marlen disease"),
        ("CAT syndrome", "cataract-ataxia-tremor syndrome"),
        ("Holm syndrome", "Holm tendon syndrome"),
    ],
)
def test_a_variant_of_the_term_outranks_a_similar_spelling(tmp_path, term, expected_label):
    labels = [expected_label, "Marlin syndrome", "Holm-Berg syndrome", "cataract syndrome", "gout"]
    (tmp_path / "target.txt").write_text("\n".join(labels))
    assert align(tmp_path / "target.txt", [term])[0].object_label == expected_label


def test_the_parent_of_a_term_is_a_broad_match(tmp_path):
    (tmp_path / "target.txt").write_text("asthma\ngout\n")
    (mapping,) = align(tmp_path / "target.txt", [SubjectTerm("childhood asthma", parents=("asthma",))])
    assert (mapping.relation, mapping.object_label) == ("broad", "asthma")


def test_facts_decide_between_concepts_with_one_name(tmp_path):
    rows = [f"{gene},{gene} ataxia,Marlen disease,An ataxia from a variant in {gene}." for gene in ("ABC", "XYZ")]
    (tmp_path / "target.csv").write_text("\n".join(["id,label,synonyms,definition", *rows]).replace(" in ", " in Q"))
    for gene in ("ABC", "XYZ"):
        (mapping,) = align(tmp_path / "target.csv", [SubjectTerm("Marlen disease", fact_values=(f"Q{gene}",))])
        assert (mapping.object_id, mapping.comment) == (gene, "the facts agree")


def test_xrefs_are_chained_and_never_exact(ontology):
    direct, *chained = align(ontology, ["hepatomegaly"], xrefs=True)
    assert [mapping.object_id for mapping in chained] == ["MESH:D9", "SCTID:9000031", "SCTID:9000032", "UMLS:C9000003"]
    assert {(mapping.relation, mapping.justification) for mapping in chained} == {("close", "MappingChaining")}
    assert chained[1].confidence < chained[3].confidence < direct.confidence


@settings(max_examples=40)
@given(
    st.lists(st.text(max_size=12) | st.sampled_from(["gout", "liver", "type 1", "short", "a"]), max_size=4).map(
        " ".join
    )
)
def test_any_text_gets_ordered_probabilities_independent_of_its_batch(ontology, text):
    mappings = align(ontology, [text], top=9, min_confidence=0)
    confidences = [mapping.confidence for mapping in mappings if mapping.object]
    assert confidences == sorted(confidences, reverse=True)
    assert sum(confidences) <= 1.01
    batch_mappings = align(ontology, ["big liver!", text], top=9, min_confidence=0)
    assert [mapping for mapping in batch_mappings if mapping.subject_label != "big liver!"] == mappings


def test_common_atoms_are_scored_when_their_postings_are_not_scanned(ontology, monkeypatch):
    terms = ["diabetes mellitus type 1", "liver disease", "large liver"]
    expected = [mapping.object_id for mapping in align(ontology, terms)]
    monkeypatch.setattr("termloom.alignment.postings.LONG_LIST_LENGTH", 0)
    assert [mapping.object_id for mapping in align(ontology, terms)] == expected


def test_different_word_order_or_acronym_prevents_an_exact_match(tmp_path):
    (tmp_path / "words.txt").write_text("cone-rod dystrophy\ntumor syndrome\nlump syndrome\n")
    mappings = align(tmp_path / "words.txt", ["rod-cone dystrophy", "MASS syndrome", "cone rod dystrophy"])
    assert [mapping.relation == "exact" for mapping in mappings] == [False, False, True]


def test_overlong_term_raises_usage_error(ontology):
    with pytest.raises(UsageError, match="over 1000 characters"):
        align(ontology, ["gout " * 300])


def test_a_target_too_large_to_embed_is_reranked(ontology, embedder, monkeypatch):
    fully_embedded = align(ontology, ["enlarged liver", "zzz"], embeddings=True)
    monkeypatch.setattr("termloom.alignment.retrieval.MAX_EMBEDDED_NAMES", 0)
    assert [mapping.object_id for mapping in align(ontology, ["enlarged liver", "zzz"], embeddings=True)] == [
        mapping.object_id for mapping in fully_embedded
    ]


def test_vectors_do_not_depend_on_their_batch_or_the_cache(embedder):
    texts = ["a sore throat", "pharyngitis", "a tax return", "word " * 2000]
    vectors = embedder.embed(texts)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.2
    assert embedder.embed(texts[:1])[0] == pytest.approx(vectors[0], abs=1e-5)
    for _ in range(2):
        assert embedder.embed_cached(texts) == pytest.approx(vectors, abs=1e-3)


def test_directory_without_a_model_raises_usage_error(tmp_path):
    with pytest.raises(UsageError, match=r"tokenizer\.json"):
        Embedder(tmp_path)


@pytest.mark.parametrize(
    ("term", "label", "relation"),
    [
        ("left to right shunt", "right to left shunt", "close"),
        ("anemia due to kidney disease", "kidney disease caused by anemia", "close"),
        ("pain without swelling", "swelling without pain", "close"),
        ("nausea and vomiting", "nausea or vomiting", "close"),
        ("stage 3 grade 2 ulcer", "stage 2 grade 3 ulcer", "close"),
        ("weight < 1500 g", "weight > 1500 g", "close"),
        ("very low birth weight", "low birth weight", "close"),
        ("AIDS", "aid", "close"),
        ("radiation", "radius", "close"),
        ("stage 3 grade 2 ulcer", "ulcer, grade 2, stage 3", "exact"),
        ("pain in the knee", "knee pain", "exact"),
        ("anemia due to kidney disease", "anemia caused by kidney disease", "exact"),
        ("vomiting and nausea", "nausea and vomiting", "exact"),
        ("ulcerations", "ulceration", "exact"),
    ],
)
def test_the_same_atoms_are_not_enough_for_an_exact_match(tmp_path, term, label, relation):
    (target := tmp_path / "words.txt").write_text(f"{label}\ngout\nwart\n")
    assert [(m.relation, m.object_label) for m in align(target, [term])] == [(relation, label)]


def test_a_listed_term_has_one_iri_however_its_accents_are_stored(ontology):
    assert len(align(ontology, ["M\u00e9ni\u00e8re disease", "Me\u0301nie\u0300re disease"])) == 1


def test_an_abbreviation_in_lower_case_is_no_match(tmp_path):
    names = ["sad", "seasonal affective disorder", "gloom"]
    rows = [["C9000001", name, names[1], names[1], "", "no", "no", "no", *"0000012"] for name in names]
    (target := tmp_path / "chv.tsv").write_text("".join("\t".join(row) + "\n" for row in rows))
    assert [bool(mapping.object) for mapping in align(target, names)] == [False, True, True]

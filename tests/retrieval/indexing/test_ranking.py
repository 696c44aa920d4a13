import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import termloom
from termloom.corpus.layout import parse_text_document

_PADDING = "She came in. " * 100


def get_scores(indexer, text, **options):
    return {concept.label: concept.score for concept in indexer.index(text, **options).concepts}


def test_related_concepts_reinforce_each_other(indexer):
    """The paper's example."""
    text = _PADDING + "Headache. Heart failure. Aortic stenosis."
    without_spreading, with_spreading = get_scores(indexer, text, spreading=False), get_scores(indexer, text)
    assert list(with_spreading)[-1] == "headache"
    assert with_spreading["headache"] < 0.9 * without_spreading["headache"]


def test_concepts_of_one_sentence_reinforce_each_other(indexer):
    ranks = get_scores(indexer, _PADDING + "Mitral stenosis. A needle biopsy shows Gaucher disease type 2.")
    assert list(ranks)[-1] == "mitral stenosis"


def test_a_negated_concept_ranks_low(indexer):
    assert list(get_scores(indexer, "No anemia. Gout.")) == ["gout", "anemia"]


def test_dominant_subtype_outranks_its_parent(indexer):
    first = indexer.index("Asthma is common. Allergic asthma has triggers. Allergic asthma is treated.").concepts[0]
    assert first.label == "allergic asthma"
    assert "as the main kind of asthma" in first.explanation.reasons[1]


def test_title_and_id_do_not_affect_ranking(indexer):
    text = "Fever and gout."
    assert indexer.index(parse_text_document("gout", text, "Gout")).concepts == indexer.index(text).concepts


def test_explanation_sums_to_score_and_names_its_links(indexer):
    concepts = indexer.index("Heart failure. Aortic stenosis. The pancreas is inflamed.").concepts
    for concept in concepts:
        assert concept.explanation.own + concept.explanation.received == pytest.approx(concept.score, abs=0.02)
    assert "heart failure → is a → heart disease" in concepts[0].explanation.support[0].link
    assert "defined as “An inflammation of the pancreas”" in concepts[-1].explanation.reasons[-1]


def test_threads_share_an_indexer(ontology, indexer):
    texts = [f"{'Gout. ' * n}No fever. Breast or ovarian cancer." for n in range(24)]
    with termloom.Indexer(ontology=ontology) as fresh, ThreadPoolExecutor(4) as pool:
        assert list(pool.map(fresh.index, texts)) == list(map(indexer.index, texts))


def test_a_knowledge_base_gives_names_roles_and_implied_concepts(kb):
    with termloom.Indexer(kb) as indexer:
        text = "Measles spreads. The virus is small. High blood pressure. The pancreas is inflamed."
        concepts = {concept.label.lower(): concept for concept in indexer.index(text).concepts}
        stored = indexer.index_stored("article.txt")
    assert concepts["pancreatitis"].implied
    assert concepts["hypertension"].mentions[0].text == "High blood pressure"
    assert "caused by" in concepts["virus"].explanation.support[0].link
    assert "concept:gout" in [concept.id for concept in stored.concepts]


def test_a_knowledge_base_and_a_target_are_joined_by_mappings_as_they_change(kb, ontology, tmp_path):
    kb_copy = shutil.copytree(kb, tmp_path / "kb")

    def get_concept_ids():
        return [mention.concept for mention in indexer.index("Gout. Measles. Asthma.").mentions]

    with termloom.Indexer(kb_copy, ontology) as indexer:
        assert get_concept_ids() == ["TOY:19", "concept:measles", "TOY:17"]
        termloom.decide_mapping("measles", "TOY:20", kb_copy)
        termloom.decide_mapping("gout", "TOY:19", kb_copy, reject=True)
        assert get_concept_ids()[1] == "TOY:20"
        assert not any(concept.same for concept in indexer.index("Gout").concepts)

"""The shipped network, on the passages of a document."""

import pytest
from msgspec.structs import astuple, replace

from termloom.core.relations import RELATION_PROPERTIES
from termloom.corpus.layout import parse_text_document
from termloom.extraction.facts.features import PassageEncoder
from termloom.extraction.facts.finder import analyze_documents
from termloom.extraction.facts.network import FactNetwork
from termloom.extraction.facts.network_inputs import EncodedPassage
from termloom.extraction.facts.scored_proposals import NETWORK_PATH
from termloom.lexicon.table import load_lexicon

TEXT = "Gout is a form of arthritis. Symptoms of gout include joint pain and fever. Gout is treated with colchicine."


@pytest.fixture(scope="module")
def network() -> FactNetwork:
    return FactNetwork(NETWORK_PATH)


@pytest.fixture(scope="module")
def passages(network: FactNetwork) -> list[EncodedPassage]:
    encoder = PassageEncoder(lambda name: network.feature_ids.get(name, 0), load_lexicon())
    (analyzed,) = analyze_documents([parse_text_document("gout", TEXT, title="Gout")], load_lexicon())
    return encoder.encode_passages(analyzed.passages)


def test_head_words_of_values_score_highest_for_their_relations(network, passages):
    relations = list(RELATION_PROPERTIES)
    best_relations = {
        (score.sentence, score.head): relations[score.relation_logits.index(max(score.relation_logits))]
        for score in network.score_words([passages], 0.0)
    }
    assert best_relations == {(1, 5): "symptom", (1, 7): "symptom", (2, 4): "treatment"}


def test_min_logit_filters_words_without_changing_their_scores(network, passages):
    expected = [score for score in network.score_words([passages], -1000.0) if max(score.relation_logits) >= 0]
    assert [astuple(score)[:6] for score in network.score_words([passages], 0.0)] == [astuple(s)[:6] for s in expected]
    assert network.score_words([passages], 1000.0) == []


def test_boundaries_stay_within_the_sentence_and_the_name_is_not_scored(network, passages):
    scores = network.score_words([passages], -1000.0)
    assert len(scores) == sum(passage.lengths[1:].sum() for passage in passages)
    for score in scores:
        assert 1 <= len(score.first_logits) <= score.head + 1
        assert 1 <= len(score.last_logits) <= passages[score.passage].lengths[score.sentence + 1] - score.head


def test_scores_do_not_depend_on_the_other_documents(network, passages):
    alone = network.score_words([passages], 0.0)
    shifted = [replace(score, passage=score.passage + len(passages)) for score in alone]
    assert network.score_words([passages, [], passages], 0.0) == alone + shifted

"""Fit the weights that turn the scorer's logit and the frames' evidence into a confidence.

    python training/facts/calibrate.py SHARED

They are fitted on the development articles, on which the network was not trained.
"""

import json
import runpy
import sys
from collections.abc import Iterator
from itertools import batched
from pathlib import Path

from labels import LabelledArticle, load_training_split
from prepare import is_label_of
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from termloom.extraction.facts.finder import load_fact_finder
from termloom.extraction.facts.scored_proposals import CALIBRATION_PATH

WRONG_FACT_COSTS = {"cause": 2.0, "complication": 0.9, "risk_factor": 1.0, "prevention": 0.7}
DEFAULT_WRONG_FACT_COST = 3.8
"""How many missing facts a wrong one is worth. It is lower for the relations that the network finds least of."""
WRONG_MENTION_FACT_COST = 2.3
"""The same for a term other than the topic, whose facts a frame has already confirmed."""

Example = tuple[dict[str, float], bool, float]
"""The features of a proposal, whether it is right, and its weight."""


def iter_examples(shared_directory: Path, articles: list[LabelledArticle]) -> Iterator[Example]:
    """Yield an example for the best statement of each fact proposed in `articles`.

    Arguable facts are left out. Wordings are compared as the scorer in `shared_directory` compares them.
    """
    gold_fact_type = runpy.run_path(str(shared_directory / "score.py"))["GoldFact"]
    finder = load_fact_finder()
    for batch in batched(articles, 32, strict=False):
        results = finder.propose_facts([article.document for article in batch])
        for article, (analyzed, proposals) in zip(batch, results, strict=True):
            labels = [gold_fact_type(*fact) for fact in article.facts]
            words_by_text = {context.sentence.text: words for context, words in analyzed.sentences}
            statements = {
                (passage.term, sentence.context.sentence.start)
                for passage in analyzed.passages
                if is_label_of(article, passage)
                for sentence in passage.sentences
            }
            features_by_fact = {}
            for scored in sorted(proposals, key=lambda scored: scored.features["logit"]):
                proposal = scored.proposal
                if (proposal.term, proposal.sentence.context.sentence.start) not in statements:
                    continue
                fact = finder.build_stated_fact(article.document, proposal, 1.0, words_by_text, scored.is_denied)
                if not fact or not finder.constraints.is_admitted(fact.term_classes, fact.relation, fact.value_classes):
                    continue
                if fact.status != "negated":
                    features_by_fact[fact.relation, fact.value.lower()] = scored.features
            for (relation, value), features in features_by_fact.items():
                marks = {label.mark for label in labels if relation in label.relations and label.get_similarity(value)}
                if "" in marks:
                    yield features, True, 1.0
                elif marks != {"?"}:
                    cost = WRONG_FACT_COSTS.get(relation, DEFAULT_WRONG_FACT_COST)
                    yield features, False, WRONG_MENTION_FACT_COST if "mention" in features else cost


def fit_calibration(examples: list[Example]) -> dict[str, float]:
    """Return the weights of a logistic regression on `examples`."""
    features, targets, sample_weights = zip(*examples, strict=True)
    vectorizer = DictVectorizer()
    model = LogisticRegression(alpha=3.0, fit_intercept=False)
    model.fit(vectorizer.fit_transform(features), targets, sample_weight=sample_weights)
    return {
        name: round(float(weight), 3) for name, weight in zip(vectorizer.feature_names_, model.coef_[0], strict=True)
    }


if __name__ == "__main__":
    shared = Path(sys.argv[1])
    weights = fit_calibration(list(iter_examples(shared, load_training_split(shared)[1])))
    CALIBRATION_PATH.write_text(json.dumps(weights, indent=1) + "\n", "utf-8")

"""The weights of feature names and feature groups."""

import random

from termloom.core.feature_weights import FeatureWeights, iter_feature_names


def format_thresholds(name, value):
    return [f"{name}>={threshold}" for threshold in range(value)]


def test_groups_weigh_as_much_as_their_names():
    generator = random.Random(1)
    weights_by_name = {name: generator.randint(-9, 9) for name in ["bias", *format_thresholds("size", 4)]}
    weights = FeatureWeights(weights_by_name.items())
    for _ in range(50):
        features = ["bias", "unknown", (format_thresholds, generator.choice(["size", "rank"]), generator.randrange(7))]
        expected = sum(weights_by_name.get(name, 0) for name in iter_feature_names(features))
        assert weights.sum_weights(features) == expected

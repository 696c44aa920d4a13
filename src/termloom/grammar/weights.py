"""The fitted weights of the ranking features, and their files."""

import gzip
from functools import cache, cached_property
from pathlib import Path

import msgspec

from termloom.core.files import write_atomically
from termloom.grammar.feature_sums import WeightTable
from termloom.grammar.notation import DATA_DIRECTORY
from termloom.grammar.rules import GrammarRule


class RankingWeights(msgspec.Struct, dict=True):
    """The fitted weight of each feature, and the attachment preferences."""

    features: dict[str, float] = {}
    preferences: dict[str, int] = {}

    @cached_property
    def feature_table(self) -> WeightTable:
        """The `features` by the hashes of their names."""
        return WeightTable(self.features)

    @cached_property
    def preference_table(self) -> WeightTable:
        """The `preferences` by the hashes of their names."""
        return WeightTable(self.preferences)

    def get_rule_weight(self, rule: GrammarRule) -> float:
        """Return the weight of `rule`, or 0 if it has none."""
        return self.features.get(f"rule {rule}", 0.0)

    def save(self, path: Path) -> None:
        """Write the weights to `path` atomically, as gzipped JSON."""
        with write_atomically(path) as file:
            file.write(gzip.compress(msgspec.json.encode(self, order="sorted"), mtime=0))


def get_weights_path(tagged: bool) -> Path:
    """Return the path of the shipped weights for tagged words or, if `tagged` is false, untagged ones."""
    return DATA_DIRECTORY / ("tagged.json.gz" if tagged else "untagged.json.gz")


@cache
def load_weights(tagged: bool) -> RankingWeights:
    """Return the shipped weights for tagged words or, if `tagged` is false, untagged ones."""
    return msgspec.json.decode(gzip.decompress(get_weights_path(tagged).read_bytes()), type=RankingWeights)

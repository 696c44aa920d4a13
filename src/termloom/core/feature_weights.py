"""The weights of a linear model over named binary features, summed without formatting most of the names."""

from collections.abc import Callable, Hashable, Iterable, Iterator

type FeatureGroup = tuple[Callable[..., Iterable[str]], *tuple[Hashable, ...]]
"""A pure function that returns feature names, followed by its arguments. It stands for those names."""
type Feature = str | FeatureGroup

_MAX_TABLE_SIZE = 1 << 15


class FeatureWeights(dict[Feature, float]):
    """Weights by feature name. An unknown name weighs 0, and the total of a `FeatureGroup` is cached."""

    __slots__ = ()

    def __missing__(self, feature: Feature) -> float:
        total = 0.0
        if not isinstance(feature, str):
            for name in feature[0](*feature[1:]):
                total += self.get(name, 0.0)
        if len(self) < _MAX_TABLE_SIZE:
            self[feature] = total
        return total

    def sum_weights(self, features: Iterable[Feature]) -> float:
        """Return the sum of the weights of `features`."""
        return sum(map(self.__getitem__, features))


def iter_feature_names(features: Iterable[Feature]) -> Iterator[str]:
    """Yield the names of `features`, with each group expanded."""
    for feature in features:
        yield from [feature] if isinstance(feature, str) else feature[0](*feature[1:])

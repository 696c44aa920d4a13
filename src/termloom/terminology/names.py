"""The forms of a name in the graph: `name_key` gives its `okr:key`, and `slug` the last segment of its IRI."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from urllib.parse import quote

from termloom.nlp.normalization import CACHE_SIZE, name_key

__all__ = ["LABELS_BY_KEY_QUERY", "name_key", "resolve_key", "slug"]


LABELS_BY_KEY_QUERY = "SELECT ?label { ?concept okr:key $key ; rdfs:label|skos:altLabel|skos:hiddenLabel ?label }"


def resolve_key(name: str, fetch_labels: Callable[[str], Iterable[str]]) -> str:
    """Return the `okr:key` of `name` in a graph, which is the legacy key if an earlier version built the graph.

    `fetch_labels` returns the labels of the graph's concepts that have a key, as `LABELS_BY_KEY_QUERY` does. It is
    called only for the few names whose two keys differ.
    """
    key, legacy_key = name_key(name), name_key(name, legacy=True)
    return legacy_key if key != legacy_key and key in map(name_key, fetch_labels(legacy_key)) else key


@lru_cache(CACHE_SIZE)
def slug(key: str) -> str:
    """Return the last IRI segment for `key`. Distinct keys give distinct segments that Turtle can abbreviate."""
    escaped = quote(key, safe=" ").replace("-", "%2D").replace(".", "%2E").replace("~", "%7E")
    return escaped.replace(" ", "-")

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

from termloom.acquisition.taxonomy import clustering
from termloom.acquisition.taxonomy.concepts import CorpusConcept
from termloom.acquisition.taxonomy.link_graph import LinkGraph, LinkProposal
from termloom.acquisition.taxonomy.records import LearnedConcept, Taxonomy, TaxonomyEdge
from termloom.acquisition.taxonomy.tree_rendering import TaxonomyTreeRenderer
from termloom.terminology.hierarchy.name_parsing import parse_name

_NODES = st.integers(0, 6)


@given(st.lists(st.tuples(_NODES, _NODES, st.floats(0.5, 0.99))))
def test_no_proposals_make_a_cycle(links):
    concepts, graph = [CorpusConcept(parse_name(f"c{n}"), f"c{n}") for n in range(7)], LinkGraph()
    graph.add_proposals(LinkProposal(concepts[a], concepts[b], "head", confidence, "") for a, b, confidence in links)
    assert not any(item in graph.get_ancestors(item) for item in concepts)
    for a, b, _ in links:
        assert a == b or concepts[b] in graph.links[concepts[a]] or concepts[a] in graph.get_ancestors(concepts[b])


@given(st.lists(st.sampled_from(["type", "2", "II", "of", "the", ",", "and", "(", ")", "-", "renal", "disease", "’s"])))
def test_any_label_has_a_name(words):
    assert parse_name(" ".join(words)).units


@pytest.mark.parametrize("scale", [0.001, 1, 1000])
def test_pruning_finds_the_groups_at_any_scale(scale):
    points = np.random.default_rng(1).normal(np.repeat([0, 30, 60], 5), 1)[:, None] * scale
    labels = clustering.assign_clusters(squareform(pdist(points)))
    assert (
        sorted(np.flatnonzero(labels == item).tolist() for item in set(labels)) == np.arange(15).reshape(3, 5).tolist()
    )


@pytest.mark.parametrize("skew", [1, 500])
def test_partitions_are_bounded_and_cover_all_rows(skew):
    size = 3 * clustering.MAX_PARTITION_SIZE
    rows = sparse.csr_array(np.random.default_rng(1).random((size, 4)) ** skew)
    parts = list(clustering.iter_partitions(rows, np.arange(size)))
    assert max(map(len, parts)) <= clustering.MAX_PARTITION_SIZE
    assert sorted(np.concatenate(parts)) == list(range(size))


@pytest.fixture
def gout_taxonomy():
    """Stated to be a disease, and learned to be an arthritis, which is one."""
    parents = {
        "arthritis": [TaxonomyEdge(1, "head", 0.9)],
        "disease": [],
        "gout": [TaxonomyEdge(0, "list", 0.7), TaxonomyEdge(1, "stated", None)],
    }
    return Taxonomy(
        tuple(
            LearnedConcept(n, (label,), (), tuple(edges), 0, False) for n, (label, edges) in enumerate(parents.items())
        )
    )


def test_ancestor_confidence_is_that_of_the_best_path(gout_taxonomy):
    rows = [(row.ancestor, row.method, row.confidence) for row in gout_taxonomy.ancestry(gout_taxonomy.concepts[2])]
    assert rows == [("disease", "stated", None), ("arthritis", "list", 0.7)]


def test_implied_link_appears_after_confidence_filtering(gout_taxonomy):
    assert list(TaxonomyTreeRenderer(gout_taxonomy).render_descendants(gout_taxonomy.concepts[1])) == [
        "disease (2)",
        "└── arthritis (1)  [head 0.90]",
        "    └── gout  [list 0.70]",
    ]
    assert list(TaxonomyTreeRenderer(gout_taxonomy.at_least(0.8)).render_descendants(gout_taxonomy.concepts[1]))[
        1:
    ] == ["├── arthritis  [head 0.90]", "└── gout"]
    assert (
        list(TaxonomyTreeRenderer(gout_taxonomy.at_least(0.8), width=1).render_descendants(gout_taxonomy.concepts[1]))[
            -1
        ]
        == "└── and 1 more"
    )

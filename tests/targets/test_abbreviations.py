"""An OBO abbreviation that is spelled like a common word, in indexing and in alignment."""

from pathlib import Path

import pytest

import termloom


@pytest.fixture(params=["OMO:0003000", "ABBREVIATION"])
def ontology(request: pytest.FixtureRequest, tmp_path: Path) -> Path:
    (path := tmp_path / "toy.obo").write_text(
        f'[Term]\nid: TOY:1\nname: medial axial pain\nsynonym: "map" EXACT {request.param} []\n', "utf-8"
    )
    return path


def test_common_word_is_not_indexed_as_an_abbreviation(ontology: Path) -> None:
    with termloom.Indexer(ontology=ontology) as indexer:
        assert not indexer.index("She bought a map.").concepts
        assert [concept.id for concept in indexer.index("She has medial axial pain.").concepts] == ["TOY:1"]


def test_common_word_is_not_an_exact_match_of_an_abbreviation(ontology: Path) -> None:
    relations = [
        mapping.relation for mapping in termloom.align(ontology, ["map", "medial axial pain"], embeddings=False)
    ]
    assert [relation == "exact" for relation in relations] == [False, True]

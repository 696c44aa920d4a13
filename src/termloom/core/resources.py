"""Where the ontologies, shapes and queries are: inside the wheel, or at the top of a checkout."""

from pathlib import Path

_PACKAGE_DIRECTORY = Path(__file__).parents[1]
_RESOURCE_ROOT = (
    _PACKAGE_DIRECTORY / "rdf_data" if (_PACKAGE_DIRECTORY / "rdf_data").is_dir() else _PACKAGE_DIRECTORY.parents[1]
)

ONTOLOGIES_DIRECTORY = _RESOURCE_ROOT / "ontologies"
SHAPES_DIRECTORY = _RESOURCE_ROOT / "shapes"
QUERIES_DIRECTORY = _RESOURCE_ROOT / "queries"

OKR = "https://termloom.example/okr#"
"""The namespace of the vocabulary: roles, instances and evidence."""

SEM = "https://termloom.example/sem#"
"""The namespace of the semantic classes that the shapes test."""

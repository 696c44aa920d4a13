"""Fingerprints of files and of termloom's own code, which tell when a stored result is outdated.

Code is hashed because a version number would miss the changes in an install from git. The files to hash are found by
following imports, so there is no list of them to maintain.
"""

import hashlib
import re
from functools import cache
from pathlib import Path

from xxhash import xxh3_128

from termloom.core.hierarchy import find_reachable

_SOURCE_ROOT = Path(__file__).parents[2]
# `ast.parse` would take several times as long as a whole `search`. A test compares the two on every module.
_IMPORT_STATEMENT = re.compile(r"from (termloom[\w.]*) import (\([^)]*\)|.*)")


def hash_values(*values: object) -> str:
    """Return a digest of the `repr` of `values`. It is the same in every process, provided that no value is a set."""
    return xxh3_128(ascii(values).encode()).hexdigest()[:16]


def hash_paths(*paths: Path) -> str:
    """Return a digest of the content of the files and directories in `paths`, independent of their location."""
    digest = xxh3_128()
    for path in paths:
        for file in list_visible_files(path):
            with file.open("rb") as stream:
                digest.update(bytes(file.relative_to(path)) + hashlib.file_digest(stream, xxh3_128).digest())
    return digest.hexdigest()[:16]


def list_visible_files(path: Path) -> list[Path]:
    """Return `path` if it is not a directory, or else its files recursively, except hidden and cache files."""
    if not path.is_dir():
        return [path]
    return [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file() and not any(part.startswith((".", "__pycache__")) for part in file.relative_to(path).parts)
    ]


@cache
def compute_code_fingerprint(*module_names: str, excluded: tuple[str, ...] = ()) -> str:
    """Return a digest of the files that `list_code_paths` finds for `module_names` and `excluded`."""
    return hash_values(*map(_hash_code_path, list_code_paths(*module_names, excluded=excluded)))


def list_code_paths(*module_names: str, excluded: tuple[str, ...] = ()) -> list[Path]:
    """Return the code and data of `module_names` and of every termloom module that they import, even lazily.

    Nothing is imported. A package in `module_names` stands for all its modules. A module's data is each file or
    directory beside it that it names in a string. Imports of the modules in `excluded` are not followed.
    Raises `ModuleNotFoundError` if one of the names is not a module.
    """
    start_paths: list[Path] = []
    for path in map(_get_module_path, module_names):
        start_paths += path.parent.rglob("*.py") if path.stem == "__init__" else [path]
    excluded_paths = set(map(_get_module_path, excluded))
    return sorted(find_reachable(start_paths, lambda path: _find_dependencies(path) - excluded_paths), key=str)


@cache
def _hash_code_path(path: Path) -> str:
    return hash_paths(path)


def _get_module_path(module_name: str) -> Path:
    if path := _find_module_path(module_name):
        return path
    raise ModuleNotFoundError(f"No module named {module_name!r}")


@cache
def _find_module_path(module_name: str) -> Path | None:
    parent_name, _, name = module_name.rpartition(".")
    entry = _list_directory(_SOURCE_ROOT / parent_name.replace(".", "/")).get
    return entry(f"{name}.py") or ((package := entry(name)) and _list_directory(package).get("__init__.py"))


@cache
def _list_directory(directory: Path) -> dict[str, Path]:
    return {path.name: path for path in directory.iterdir()} if directory.is_dir() else {}


@cache
def _find_dependencies(path: Path) -> frozenset[Path]:
    """Return the modules that the module at `path` imports, and its data. Data has no dependencies."""
    if path.suffix != ".py":
        return frozenset()
    source, dependencies = path.read_text("utf-8"), set[Path | None]()
    for module_name, names in _IMPORT_STATEMENT.findall(source):
        dependencies.add(module_path := _find_module_path(module_name))
        if module_path and module_path.stem == "__init__":
            dependencies.update(_find_module_path(f"{module_name}.{name}") for name in re.findall(r"\w+", names))
    if "__file__" in source:
        dependencies.update(
            sibling
            for name, sibling in _list_directory(path.parent).items()
            if (f'"{name}"' in source or f'"{name}/' in source)
            and not name.startswith("__")
            and "__init__.py" not in _list_directory(sibling)
        )
    return frozenset(filter(None, dependencies))

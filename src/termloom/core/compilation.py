"""Optional native builds of the parsers' modules, which `hatch_build.py` compiles with Cython.

The extension modules lie in a directory that is named after a digest of their sources. After an edit that directory
does not exist, so the Python sources run. This module imports nothing else of termloom, since the build hook loads it.
"""

import os
import zlib
from collections.abc import MutableSequence
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

DISABLING_VARIABLE = "TERMLOOM_PURE_PYTHON"
"""The environment variable that, if not empty, prevents both compilation and the use of compiled modules."""

PACKAGE_DIRECTORY = Path(__file__).parents[1]

COMPILED_SOURCES = (
    "grammar/chart.py",
    "grammar/constraints/verdicts.py",
    "grammar/entries.py",
    "grammar/feature_sums.py",
    "grammar/feature_templates.py",
    "grammar/features.py",
    "grammar/forest.py",
    "grammar/item_states.py",
    "grammar/items.py",
    "grammar/leaves.py",
    "grammar/parser.py",
    "grammar/ranking.py",
    "grammar/semantics/builder.py",
    "grammar/span_filter.py",
    "nlp/parser_states.py",
)
CYCLIC_SOURCES = ("grammar/constraints/verdicts.py", "grammar/item_states.py")
"""The compiled modules whose objects form reference cycles. The garbage collector ignores those of the others."""


@cache
def get_compiled_directory() -> Path:
    """Return the directory of the extension modules for the current sources and interpreter. It may not exist."""
    sources = b"".join((PACKAGE_DIRECTORY / name).read_bytes() for name in COMPILED_SOURCES)
    return PACKAGE_DIRECTORY / "_compiled" / f"{zlib.crc32(sources + EXTENSION_SUFFIXES[0].encode()):08x}"


def prefer_compiled_modules(package_name: str, search_path: MutableSequence[str]) -> None:
    """Prepend the compiled modules of `package_name` to its `search_path`, if they are current and not disabled."""
    if not os.environ.get(DISABLING_VARIABLE):
        directory = get_compiled_directory().joinpath(*package_name.split(".")[1:])
        if directory.is_dir():
            search_path.insert(0, str(directory))

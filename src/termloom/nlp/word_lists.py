"""The reader of word list files: TOML in which each value is a string of words, separated by whitespace."""

import tomllib
from pathlib import Path


def load_word_lists(path: Path) -> dict[str, frozenset[str]]:
    """Return the word lists in the file at `path`, by name."""
    return {name: frozenset(words.split()) for name, words in tomllib.loads(path.read_text("utf-8")).items()}

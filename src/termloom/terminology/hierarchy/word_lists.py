"""The word classes of `data/word_classes.toml`, which documents each list."""

from pathlib import Path

from termloom.nlp.word_lists import load_word_lists

WORD_LISTS = load_word_lists(Path(__file__).parent / "data/word_classes.toml")

"""The word lists of fact extraction in `data/words.toml`, which documents each list."""

from pathlib import Path

from termloom.nlp.word_lists import load_word_lists

DATA_DIRECTORY = Path(__file__).parent / "data"
WORD_LISTS = load_word_lists(DATA_DIRECTORY / "words.toml")

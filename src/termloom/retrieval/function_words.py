"""The function words of `data/function_words.toml`, which documents each list."""

from pathlib import Path

from termloom.nlp.word_lists import load_word_lists

FUNCTION_WORDS = load_word_lists(Path(__file__).parent / "data/function_words.toml")

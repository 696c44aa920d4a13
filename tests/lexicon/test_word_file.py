import random

from termloom.lexicon.storage import WordFile, write_word_file


def test_lookups_are_correct_before_and_after_all_blocks_are_unpacked(tmp_path):
    values = {f"word{number}": number for number in range(1000)}
    write_word_file(tmp_path / "words.bin", values)
    word_file = WordFile(tmp_path / "words.bin", int)
    words = ["", "a", "z", *values, *(f"{word}s" for word in values)]
    random.Random(0).shuffle(words)
    assert list(map(word_file.get, words)) == list(map(values.get, words))

"""The memo table."""

from termloom.core.memo import MemoTable, memoize_results


def test_result_is_computed_once_until_the_table_is_full():
    arguments = []
    table = MemoTable(lambda key: arguments.append(key) or key.upper(), max_size=2)
    assert [table[key] for key in "abaca"] == list("ABACA")
    assert arguments == list("abca")
    assert len(table) == 2


def test_memoized_function_caches_a_result_of_none():
    arguments = []
    record_argument = memoize_results(arguments.append)
    assert [record_argument(key) for key in "aba"] == [None] * 3
    assert arguments == ["a", "b"]

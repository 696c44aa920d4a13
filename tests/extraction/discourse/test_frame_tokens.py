import re

from hypothesis import given, settings, strategies as st

from termloom.extraction.discourse.stance import tokenize_frame


@settings(max_examples=200, derandomize=True)
@given(st.text("aB1_- ,'.\t", max_size=20))
def test_ascii_text_is_split_like_other_text(text):
    expected = re.findall(r"\w[\w-]*", text.lower())
    assert tokenize_frame(text) == expected
    assert tokenize_frame(f"{text} é") == [*expected, "é"]

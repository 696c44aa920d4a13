import pytest

from termloom.grammar.fragments import is_safe_cut
from termloom.nlp.pipeline import load_pipeline


@pytest.mark.parametrize(
    ("text", "safe"),
    [
        ("a rash | that itches", True),
        ("a rash that covers the arms | of children", True),
        ("a mild | rash that itches", False),
        ("a drug that lowers | blood pressure", False),
        ("a drug that lowers blood pressure | only when it is high", False),
        ("an infection caused by a virus | or a fungus", False),
        ("a tumor that spreads | very rarely", False),
    ],
)
def test_cut_is_safe_only_if_suffix_cannot_falsify_prefix(text, safe):
    (words,) = load_pipeline().annotate([text.replace("| ", "")])
    assert is_safe_cut(words, text.split().index("|")) is safe

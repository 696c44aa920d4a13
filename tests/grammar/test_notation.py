from contextlib import suppress

import pytest
from hypothesis import given, settings, strategies as st

from termloom.grammar.grammar_files import learn_from_files, make_examples, read_grammar
from termloom.grammar.learner import learn_rules
from termloom.grammar.notation import EXAMPLE_PATHS, LEXICON_PATH, GrammarSource
from termloom.grammar.rules import GrammarError

SHIPPED_LINES = [
    line
    for path in (LEXICON_PATH, *EXAMPLE_PATHS)
    for line in path.read_text("utf-8").splitlines()
    if line[:1].isalpha()
]


def test_rules_round_trip():
    rules = read_grammar().rules
    assert GrammarSource().read_files([LEXICON_PATH]).read("\n".join(f"rule {rule}" for rule in rules)).rules == rules


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_examples_are_read_in_common_encodings(encoding, tmp_path):
    example = "  EXAMPLE adv | naïvely naïvely |\r\n    head=naïvely#2 naïvely.mod=naïvely#2"
    text = f"# Café\r\n\r\nWords\tadv: naïvely\r\n{example}\r\n"
    (tmp_path / "mine.txt").write_text(text, encoding, newline="")
    result = learn_from_files([tmp_path / "mine.txt"])
    assert result.failed == []
    assert "words adv: naïvely\n" in result.text


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("np | mild fever", "A line starts with one of"),
        ("example np | mild fever", "needs equations"),
        ("example phrase | fever | head=fever", "'phrase' is not a category"),
        ("example n | mild fever | head=cough", "'cough' is not a word of the phrase"),
        ("example n | mild fever | head=fever mild.subj=fever", "has no feature 'subj'"),
        ("example n | mild/vt fever | head=fever", "Its entries are: mild/adj"),
        ("example n | mild fever | mild.mod=fever", "Name the head word"),
        ("example n | fevers | head=fevers fevers.nr='sg'", "equates pl and sg"),
        ("template odd noun noun[head=X] X.isa=$ Y.of=X", "must be in its head"),
        ("template odd - prep[head=O mod=M] M.P=o", "is a variable"),
        ("category np: head", "already has other features"),
    ],
)
def test_invalid_line_error_gives_location_and_cause(line, message, tmp_path):
    (tmp_path / "mine.txt").write_text(f"# Mine\n{line}\n")
    with pytest.raises(GrammarError, match=f"mine.txt, line 2: .*{message}"):
        learn_from_files([tmp_path / "mine.txt"])


@pytest.mark.parametrize(("line", "message"), [("prep lco: amid", "role 'lco'.*loc"), ("NN Diseaze: zorb", "Disease")])
def test_a_misspelt_role_or_class_is_refused(line, message, tmp_path):
    (tmp_path / "mine.txt").write_text(f"words {line}")
    with pytest.raises(GrammarError, match=message):
        learn_from_files([tmp_path / "mine.txt"])


def test_a_rule_cannot_be_written_by_hand(tmp_path):
    (tmp_path / "mine.txt").write_text("rule np[head=A nr=B] -> det np[head=A]")
    with pytest.raises(GrammarError, match="learned, not written"):
        learn_from_files([tmp_path / "mine.txt"])


@settings(max_examples=200)
@given(st.sampled_from(SHIPPED_LINES), st.integers(0, 200), st.integers(0, 6), st.text("=|:.#/'_[]$ AXa", max_size=3))
def test_mutated_line_parses_or_raises_grammar_error(line, offset, deleted_length, inserted_text):
    offset %= len(line)
    source = GrammarSource().read_files([LEXICON_PATH])
    with suppress(GrammarError):
        source.read(line[:offset] + inserted_text + line[offset + deleted_length :])
        assert len(learn_rules(make_examples(source.examples, source.vocabulary))) <= len(source.examples)

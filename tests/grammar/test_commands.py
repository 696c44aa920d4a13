import json

import pytest
from click.testing import CliRunner

import termloom
from termloom.cli import main
from termloom.grammar.notation import GRAMMAR_PATH


def run_cli(*arguments, expected_status=0, **options):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)
    assert result.exit_code == expected_status, result.output
    return result


@pytest.mark.parametrize(
    ("phrase", "category", "dependencies", "molecule"),
    [
        ("mild fever", "n", "fever mild", "n[head=A nr=sg]  B.isa=mild, A.P=B, A.isa=fever"),
        (
            "harms the liver",
            "vp",
            "harms liver, liver the",
            "vp[head=A subj=B form=fin nr=sg]  A.isa=harm, A.ag=B, A.th=C, C.det=the, C.isa=liver",
        ),
        ("in blood", "pp", "in blood", "pp[head=A mod=B]  B.P=A, A.isa=blood"),
        ("can spread", "vp", "spread can", "vp[head=A subj=B form=fin nr=C]  A.modal=can, A.isa=spread, A.th=B"),
        ("cells that divide", "np", "cells divide, divide that", "np[head=A nr=pl]  A.isa=cell, B.isa=divide, B.th=A"),
    ],
)
def test_annotate_writes_the_molecule(phrase, category, dependencies, molecule):
    pairs = [tuple(pair.split()) for pair in dependencies.split(", ")]
    assert termloom.annotate(phrase, category, pairs).molecule == molecule


def test_annotate_reports_words_without_a_governor():
    assert (
        "depend on none: mild, fever"
        in run_cli("grammar", "annotate", "mild fever", "-c", "n", expected_status=1).stderr
    )


def test_learn_with_no_examples_gives_the_shipped_grammar(tmp_path):
    run_cli("grammar", "learn", "-o", tmp_path / "again.grammar")
    assert (tmp_path / "again.grammar").read_bytes() == GRAMMAR_PATH.read_bytes()


def test_learn_writes_nothing_if_an_example_fails(tmp_path):
    (tmp_path / "mine.txt").write_text("reject np | the fever")
    result = run_cli("grammar", "learn", tmp_path / "mine.txt", "-o", tmp_path / "mine.grammar", expected_status=1)
    assert "line 1: covered, though rejected" in result.stderr
    assert not (tmp_path / "mine.grammar").exists()


def test_learn_does_not_overwrite_its_examples(tmp_path):
    (tmp_path / "mine.txt").write_text("accept np | the fever")
    run_cli("grammar", "learn", tmp_path / "mine.txt", "-o", tmp_path / "mine.txt", expected_status=2)
    assert (tmp_path / "mine.txt").read_text() == "accept np | the fever"


def test_user_word_class_is_checked_by_shapes(tmp_path):
    (tmp_path / "mine.txt").write_text("words NN Disease: grippel")
    termloom.learn_grammar([tmp_path / "mine.txt"], tmp_path / "mine.grammar")
    (parse,) = termloom.parse("a blond grippel", grammar=tmp_path / "mine.grammar")
    assert [rejection.dependent for rejection in parse.rejected] == ["blond"]


def test_show_gives_rules_and_entries():
    assert "n[head=A nr=B] -> a[mod=A] n[head=A nr=B]\n" in run_cli("grammar", "show", "n").stdout
    assert "A.isa=harm, A.ag=B, A.th=C" in run_cli("grammar", "show", "--word", "harms").stdout


def test_gaps_counts_parse_failures(tmp_path):
    text = "Gout is a disease that affects the joints.\n\nJaundice is a blond disease that affects the skin.\n"
    (tmp_path / "article.txt").write_text(text)
    result = run_cli("grammar", "gaps", tmp_path / "article.txt", "--json")
    assert [(gap["count"], gap["examples"]) for gap in map(json.loads, result.stdout.splitlines())] == [
        (1, ["blond disease"])
    ]
    assert "1 of 2 different definitions parse whole" in result.stderr


def test_parse_outputs_one_json_line_per_input_line():
    result = run_cli("parse", "--file", "-", "--json", input="Gout is a disease of the joints.\r\n\r\n) (\r\n")
    first, *rest = map(json.loads, result.stdout.splitlines())
    assert first["genus"] == [10]
    assert {"head": 10, "role": "of", "dependent": 25, "preposition": "of"} in first["edges"]
    assert [(row["text"], row["edges"]) for row in rest] == [("", []), (") (", [])]


def test_parse_shows_each_level():
    output = run_cli("parse", "Gout is a chronic disease.", "--level", "all").stdout
    for expected in ("A.P1=", "A.duration=", "3.duration=2", "Genus: disease", "okr:duration quality:chronic"):
        assert expected in output


def test_parse_needs_one_input():
    run_cli("parse", expected_status=2)

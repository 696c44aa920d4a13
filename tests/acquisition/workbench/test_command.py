import json
import shlex
import shutil
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

import termloom
from termloom.cli import main


@pytest.mark.parametrize(
    ("command_line", "expected_text", "field"),
    [
        ("terms pressure", "high $", "inclusion"),
        ("classes --cut 0.8", "BODY-PART", "members"),
        ("classes liver --cut 0.8", "─┘", "members"),
        ("modifiers pain", "acute 1", "groups"),
        ("modifiers cyst", "not alternatives: small + tiny", "apart"),
        ("patterns --level 2", "[SYMPTOM]→(loc)→[BODY-PART]", "structure"),
        ("match 'liver cancer'", "[Hepatic cancer] is rare.", "exactness"),
        ("types", "BODY-PART", "examples"),
    ],
)
def test_commands_print_tables_and_json(run_command, command_line, expected_text, field):
    assert expected_text in run_command(*shlex.split(command_line)).stdout
    rows = [json.loads(line) for line in run_command(*shlex.split(command_line), "--json").stdout.splitlines()]
    assert rows
    assert all(field in row for row in rows)


def test_truncated_list_reports_total(run_command):
    result = run_command("match", "*")
    assert len(result.stdout.splitlines()) == 25
    total = len(run_command("match", "*", "--json").stdout.splitlines())
    assert f"25 of {total} matches" in result.stderr


def test_a_class_is_drawn_as_svg(run_command):
    assert "kidney" in ElementTree.fromstring(run_command("classes", "liver", "--svg").stdout).findtext("{*}desc")


@pytest.mark.parametrize(
    ("command_line", "status", "message"),
    [
        ("match 'pain (in'", 2, "pain (in\n       ^"),
        ("classes --svg", 2, "one WORD"),
        ("classes xyzzy", 1, "in no class"),
        ("classes high", 1, "--pos adj"),
        ("classes 'blood pressure'", 1, "single words"),
        ("classes --cut nan", 2, "from 0 to 1"),
        ("terms --type nothing", 2, "not a type"),
        ("accept DRUG --class-of liver --without toe", 2, "no such word"),
        ("modifiers ''", 1, "never has"),
    ],
)
def test_invalid_arguments_are_reported(run_command, command_line, status, message):
    result = run_command(*shlex.split(command_line))
    assert (result.exit_code, result.stdout) == (status, "")
    assert message in result.stderr


def test_reading_does_not_create_a_knowledge_base(run_command, tmp_path):
    assert run_command("terms", kb=tmp_path / "none").exit_code == 2
    assert not (tmp_path / "none").exists()


def test_accepting_an_unknown_word_warns(run_command, writable_workbench):
    assert run_command("accept", "DRUG", "asprin", "Insulins", kb=writable_workbench.kb).stderr.splitlines()[:-1] == [
        "The text never has “asprin”. If it is mistyped, withdraw it."
    ]


def test_the_suggested_build_keeps_the_earlier_files(run_command, writable_workbench, tmp_path):
    (tmp_path / "mine.obo").write_text("format-version: 1.2\n\n[Term]\nid: X:1\nname: quux\n")
    termloom.build(kb=writable_workbench.kb, classes=[tmp_path / "mine.obo"], workers=0)
    result = run_command(
        "accept", "DRUG", "--class-of", "aspirin", "--cut", "0.8", "--without", "Insulin", kb=writable_workbench.kb
    )
    assert result.stdout == "Accepted as DRUG: aspirin, penicillin, zorbex\n"
    suggested = shlex.split(result.stderr.removeprefix("To use it: termloom "))
    assert CliRunner().invoke(main, [*suggested, "--workers", "0"]).exit_code == 0
    assert termloom.status(writable_workbench.kb).settings["classes"] == "mine.obo, accepted-classes.ttl"
    assert run_command("withdraw", "DRUG", "zorbex", kb=writable_workbench.kb).stdout == "Withdrawn: zorbex\n"


def test_a_plain_build_follows_what_is_accepted_and_withdrawn(writable_workbench, tmp_path):
    writable_workbench.accept("DRUG", ["zorbex"])
    assert termloom.build(kb=writable_workbench.kb, workers=0).changes.reparsed
    assert not termloom.build(kb=writable_workbench.kb, workers=0).changes.reparsed
    with pytest.raises(termloom.UsageError, match="Rename the copy"):
        termloom.build(kb=writable_workbench.kb, classes=[shutil.copy(writable_workbench.classes_file, tmp_path)])
    writable_workbench.withdraw("DRUG")
    assert termloom.build(kb=writable_workbench.kb, workers=0).changes.reparsed
    assert "classes" not in termloom.status(writable_workbench.kb).settings

import inspect
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import termloom
from termloom.cli import main


@pytest.mark.parametrize("name", termloom.__all__)
def test_each_public_name_is_there_and_documented(name):
    assert getattr(termloom, name).__doc__


@pytest.mark.parametrize("name", termloom.__all__)
def test_each_public_function_class_and_method_has_a_signature(name):
    value = getattr(termloom, name)
    members = [member for key, member in vars(value).items() if not key.startswith("_")]
    functions = [member.fget if isinstance(member, property) else member for member in (value, *members)]
    for function in functions:
        if inspect.isfunction(function) or (function is value and inspect.isclass(value)):
            assert isinstance(inspect.signature(function), inspect.Signature)


def test_the_manual_lists_each_public_name():
    page = (Path(__file__).parents[1] / "docs/api.md").read_text("utf-8")
    assert [name for name in termloom.__all__ if f"`{name}`" not in page] == []


def test_an_unknown_name_is_an_attribute_error():
    assert not hasattr(termloom, "nothing")


@pytest.mark.parametrize("command", main.list_commands(None))
def test_each_command_has_help_with_an_example(command):
    result = CliRunner().invoke(main, [command, "--help"])
    assert result.exit_code == 0
    assert f"  termloom {command}" in result.output


def test_help_loads_no_heavy_library():
    script = (
        "import sys; from termloom.cli import main; main(['--help'], standalone_mode=False);"
        "print(sorted({'spacy', 'rdflib', 'pyoxigraph', 'numpy', 'rich'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()[-1] == "[]"


def test_closed_stdout_pipe_is_not_an_error(tmp_path):
    (tmp_path / "lines.txt").write_text("a rash\n" * 3000)
    command = [sys.executable, "-m", "termloom", "parse", "--file", tmp_path / "lines.txt", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.wait(), process.stderr.read()) == (0, b"")

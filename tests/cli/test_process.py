"""The real process, with unusable standard streams and with Ctrl-C during start-up."""

import shlex
import subprocess
import sys

import pytest

from tests.storage.helpers import MEASLES, build_kb_from_texts

INTERRUPT_SCRIPT = """
import runpy, signal, sys
module_name = sys.argv.pop(1)
def interrupt_import(event, arguments):
    if event == "import" and arguments[0] == module_name:
        signal.raise_signal(signal.SIGINT)
sys.addaudithook(interrupt_import)
runpy.run_module("termloom", run_name="__main__")
"""


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    return build_kb_from_texts(tmp_path_factory.mktemp("process"), MEASLES)


def run_in_shell(kb, arguments):
    command = f"{shlex.quote(sys.executable)} -m termloom {arguments}"
    return subprocess.run(command, shell=True, cwd=kb.parent, capture_output=True, text=True)


@pytest.mark.parametrize("redirection", ["> /dev/full", ">&-"])
@pytest.mark.parametrize(
    "arguments", ["--help", "status --kb kb --json", "status --kb kb --documents", "export -o - --kb kb"]
)
def test_unwritable_standard_output_gives_one_message(kb, arguments, redirection):
    result = run_in_shell(kb, f"{arguments} {redirection}")
    assert result.returncode == 1
    assert result.stderr.startswith("Error: cannot write the output: ") and result.stderr.count("\n") == 1


def test_closed_input_and_error_streams_are_tolerated(kb):
    result = run_in_shell(kb, "build articles --kb kb --workers 0 <&- 2>&-")
    assert (result.returncode, "1 unchanged" in result.stdout) == (0, True)


@pytest.mark.parametrize("module_name", ["click", "msgspec", "pyoxigraph"])
def test_interrupt_during_import_exits_silently(kb, module_name):
    command = [sys.executable, "-c", INTERRUPT_SCRIPT, module_name, "status", "--kb", kb]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (130, "")

import json
import os
import select
import subprocess
import sys

import pytest
from click.testing import CliRunner

from termloom.cli import main
from tests.questions.sample_terminology import ARTICLES


def run_ask(*arguments, **options):
    return CliRunner().invoke(main, ["ask", *map(str, arguments)], **options)


def test_an_answer_is_shown_with_its_hedge_sentence_and_source(kb):
    result = run_ask("what", "causes", "dizziness", "--kb", kb)
    assert result.exit_code == 0
    assert result.stdout.splitlines() == ["Ménière's disease (hedged: may)", f"    “{ARTICLES[4]}”", "      5.txt"]


def test_the_query_is_shown_on_request(kb):
    assert "okr:isa* concept:myelin" in run_ask("What does myelin protect?", "--sparql", "--kb", kb).stdout


def test_the_replies_without_an_answer_differ(kb):
    assert run_ask("What protects myelin?", "--kb", kb).stdout.startswith("Nothing known")
    assert run_ask("of the what", "--kb", kb).stdout.startswith("Not understood")
    assert "Did you mean: myelin" in run_ask("What does myelinn protect?", "--kb", kb).stdout


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_gives_one_line_for_each_line(kb, tmp_path, encoding):
    lines = ["What does Ménière's disease affect?", "", '{"question": "What does myelin protect?"}']
    (tmp_path / "questions.txt").write_bytes("".join(f"{line}\r\n" for line in lines).encode(encoding))
    result = run_ask("--file", tmp_path / "questions.txt", "--json", "--kb", kb)
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert [[answer["label"] for answer in row["answers"]] for row in rows] == [["inner ear"], [], ["nerve"]]
    assert rows[0].keys() >= {"question", "sparql", "answers"}
    assert rows[0]["answers"][0].keys() >= {"label", "iri", "evidence"}


def test_piped_questions_are_answered(kb):
    assert "nerve" in run_ask("--kb", kb, input="What does myelin protect?\n").stdout


def test_invalid_arguments_are_reported(kb, tmp_path):
    assert run_ask("What is gout?", "--kb", tmp_path / "absent").exit_code == 2
    assert run_ask("What is gout?", "--file", "-", "--kb", kb).exit_code == 2
    assert run_ask("What is gout?", "--graph", "urn:terms", "--kb", kb).exit_code == 2
    broken = run_ask("--kb", kb, input='{"text": 1}\n')
    assert (broken.exit_code, "line 1" in broken.stderr) == (1, True)


def test_an_endpoint_needs_no_knowledge_base(kb, oxigraph_server, tmp_path):
    endpoint = oxigraph_server.load(kb)
    result = run_ask(
        "What does myelin protect?", "--endpoint", endpoint.url, "--graph", endpoint.graph, "--kb", tmp_path
    )
    assert result.stdout.startswith("nerve")


def test_asking_loads_no_heavy_library(kb):
    script = f"""import sys
from termloom.cli import main
main(["ask", "What does myelin protect?", "--kb", {str(kb)!r}], standalone_mode=False)
assert not {{"spacy", "rdflib", "numpy", "prompt_toolkit"}} & sys.modules.keys()"""
    assert "nerve" in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout


def run_prompt_session(kb, home, *turns):
    """Run the prompt in a pseudo-terminal. Each of `turns` is the keys to send, then the texts to wait for."""
    pty = pytest.importorskip("pty")
    controller_fd, terminal_fd = pty.openpty()
    environment = {"HOME": str(home), "XDG_CONFIG_HOME": str(home), "TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    command = [sys.executable, "-m", "termloom", "ask", "--kb", kb]
    process = subprocess.Popen(
        command, stdin=terminal_fd, stdout=terminal_fd, stderr=terminal_fd, env=os.environ | environment
    )
    try:
        for keys, *texts in (("", "ask>"), *turns):
            os.write(controller_fd, keys.encode())
            output = b""
            for text in texts:
                while text.encode() not in output:
                    assert select.select([controller_fd], [], [], 60)[0], output
                    output += os.read(controller_fd, 4096)
                output = output.partition(text.encode())[2]
        os.write(controller_fd, b"\x04")
        assert process.wait(60) == 0
    finally:
        process.kill()
        process.wait()
        os.close(controller_fd)
        os.close(terminal_fd)


def test_the_prompt_completes_terms_and_remembers_questions(kb, tmp_path):
    run_prompt_session(
        kb,
        tmp_path,
        ("what affects the lungs or what", "what"),
        ("\x03", "ask>"),
        ("where does retinob\t", "lastoma"),
        (" begin\r", "14.txt", "ask>"),
    )
    run_prompt_session(kb, tmp_path, ("\x1b[A", "begin"), ("\r", "14.txt", "ask>"))

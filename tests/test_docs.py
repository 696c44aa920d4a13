"""The manual's examples run.

In a `console` block, a line that starts with `$` is a command, and the lines after it are in its output, whatever the
spacing. A block marked `file=NAME` is saved under that name, and a `python` block is run. A page has one directory.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
CODE_BLOCK = re.compile(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```", re.MULTILINE | re.DOTALL)
EXECUTABLE_PAGES = [
    ROOT / "README.md",
    *(
        ROOT / "docs" / name
        for name in (
            "tutorial.md",
            "teaching.md",
            "api.md",
            "web.md",
            "decisions.md",
            "taxonomy.md",
            "workbench.md",
            "search.md",
            "indexing.md",
            "fact-extraction.md",
        )
    ),
]


def collapse_whitespace(text):
    return " ".join(text.split())


@pytest.mark.parametrize("page", EXECUTABLE_PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    example_count = 0

    def run_command(command, **options):
        result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, **options)
        assert result.returncode == 0, f"{command}\n{result.stderr}"
        return collapse_whitespace(result.stdout + result.stderr)

    for language, name, text in CODE_BLOCK.findall(page.read_text("utf-8")):
        if name:
            (tmp_path / name).write_text(text, "utf-8")
        elif language == "python":
            run_command([sys.executable, "-c", text])
            example_count += 1
        elif language == "console":
            for command, *expected in (part.splitlines() for part in re.split(r"(?m)^\$ ", text)[1:]):
                output = run_command(command, shell=True)
                assert all(collapse_whitespace(line) in output for line in expected), f"{command}\n{output}"
                example_count += 1
    assert example_count


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda page: page.name
)
def test_relative_links_resolve(page):
    targets = re.findall(r"\]\((?!\w+:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []

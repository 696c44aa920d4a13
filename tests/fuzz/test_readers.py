"""A quick, seeded run of each reader. `TERMLOOM_FUZZ=50` makes it 50 times as long, with a seed that it reports."""

import os
import secrets
import subprocess
import sys
from pathlib import Path

import pytest

from tests.fuzz.readers import READERS
from tests.questions.sample_terminology import ARTICLES
from tests.storage.helpers import build_kb_from_texts

CASE_MULTIPLIER = int(os.environ.get("TERMLOOM_FUZZ", "1"))
SEED = os.environ.get("TERMLOOM_FUZZ_SEED") or (secrets.token_hex(4) if CASE_MULTIPLIER > 1 else "quick")


@pytest.mark.skipif(sys.platform != "linux", reason="the caps on time and memory are Linux's")
@pytest.mark.timeout(900 * CASE_MULTIPLIER)
@pytest.mark.parametrize("name", READERS)
def test_mutated_input_is_read_or_rejected_within_resource_limits(name, tmp_path):
    if name == "questions":
        build_kb_from_texts(tmp_path, *ARTICLES)
    command = [
        sys.executable,
        "-m",
        "tests.fuzz.child",
        name,
        tmp_path,
        str(READERS[name].case_count * CASE_MULTIPLIER),
        SEED,
    ]
    child = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=False)
    assert (child.returncode, child.stdout) == (0, ""), f"TERMLOOM_FUZZ_SEED={SEED}, in {tmp_path}\n{child.stderr}"

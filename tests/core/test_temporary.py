import os
import subprocess
import sys

from termloom.core.files import write_atomically
from termloom.core.temporary import remove_abandoned_paths

KILLED_SCRIPT = """
import os, sys
from termloom.core.files import write_atomically
from termloom.core.temporary import create_temporary_directory
with write_atomically(sys.argv[1]), create_temporary_directory() as directory:
    (directory / "text").touch()
    os.kill(os.getpid(), 9)
"""


def test_files_of_killed_process_do_not_outlive_next_run(tmp_path):
    (temporary_directory := tmp_path / "tmp").mkdir()
    output, environment = tmp_path / "output/a.ttl", os.environ | {"TMPDIR": str(temporary_directory)}
    subprocess.run([sys.executable, "-c", KILLED_SCRIPT, output], env=environment)
    assert len(list(tmp_path.glob("*/.termloom-*"))) == 2
    subprocess.run([sys.executable, "-m", "termloom", "status", "--help"], env=environment, capture_output=True)
    with write_atomically(output):
        pass
    assert list(tmp_path.glob("*/*")) == [output]


def test_files_in_use_and_other_files_are_kept(tmp_path):
    (tmp_path / ".termloom-notes.tmp").touch()
    with write_atomically(tmp_path / "a.ttl") as file:
        remove_abandoned_paths(tmp_path)
        file.write(b"content")
    assert (tmp_path / "a.ttl").read_bytes() == b"content" and (tmp_path / ".termloom-notes.tmp").exists()

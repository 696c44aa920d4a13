"""`python kill_build.py DIRECTORY COUNT`: build copies of DIRECTORY, killing each build at a different line.

The copies are DIRECTORY-0, which is not killed and counts the executed lines, then DIRECTORY-1 and so on.
"""

import os
import shutil
import signal
import sys
from pathlib import Path

from termloom.api.builds import build
from termloom.storage import document_parsing
from termloom.storage.settings import Settings

TRACED_MODULES = (
    "builder database document_catalog graph_store locks publisher source_file_index triple_blocks version_writer "
    "versions write_access"
).split()


def build_until_killed(directory: Path, kill_line: int) -> None:
    lines = 0

    def count_line(frame, event, argument):
        nonlocal lines
        lines += 1
        if lines == kill_line:
            os.kill(os.getpid(), signal.SIGKILL)
        return count_line

    names = {f"termloom.storage.{name}" for name in TRACED_MODULES}
    sys.settrace(lambda frame, event, argument: count_line if frame.f_globals.get("__name__") in names else None)
    build(directory / "articles", directory / "kb", workers=0)
    (directory / "lines").write_text(str(lines))


def main(directory: str, kill_count: int) -> None:
    document_parsing.parse_documents(Settings(), [])  # every child inherits the loaded pipeline
    for number in range(kill_count + 1):
        kill_line = number and number * int(Path(f"{directory}-0/lines").read_text()) // (kill_count + 1)
        copy = shutil.copytree(directory, Path(f"{directory}-{number}"))
        if not os.fork():
            build_until_killed(copy, kill_line)
            os._exit(0)
        assert os.waitstatus_to_exitcode(os.wait()[1]) == (-signal.SIGKILL if kill_line else 0)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))

"""`python -m tests.fuzz.child READER DIRECTORY CASES SEED`: fuzz a reader under time and memory limits.

Prints a line for each kind of failure, and saves its input in DIRECTORY. A `TermloomError` is a pass.
"""

import resource
import signal
import sys
import traceback
from pathlib import Path
from random import Random

import psutil

from termloom.core.errors import TermloomError
from tests.fuzz.mutations import apply_mutations, insert_repetition
from tests.fuzz.readers import READERS

CPU_TIMEOUT_SECONDS = 5
"""CPU time limit for one input. The slowest valid inputs take a fifth of it."""
MEMORY_LIMIT_BYTES = 1 << 30
REPETITION_PROBABILITY = 0.08


class CpuTimeout(BaseException):
    pass


def _raise_timeout(*_: object) -> None:
    raise CpuTimeout


def run_fuzzer(name: str, output_directory: Path, case_count: int, seed: str) -> None:
    reader = READERS[name]
    (input_directory := output_directory / name).mkdir()
    reader.write(input_directory)
    files = sorted(file for file in input_directory.rglob("*") if file.is_file())
    reader.read(files[0])
    resource.setrlimit(resource.RLIMIT_DATA, (psutil.Process().memory_info().data + MEMORY_LIMIT_BYTES, -1))
    signal.signal(signal.SIGPROF, _raise_timeout)
    seen_failures = set()
    for case in range(case_count):
        random = Random(f"{seed} {case}")
        valid_data = (file := random.choice(files)).read_bytes()
        data = (
            insert_repetition(valid_data, random, reader.repetition_bytes)
            if random.random() < REPETITION_PROBABILITY
            else apply_mutations(valid_data, random)
        )
        file.write_bytes(data)
        # The kernel kills code that cannot be interrupted, and its input remains on disk.
        resource.setrlimit(
            resource.RLIMIT_CPU, (int(sum(psutil.Process().cpu_times()[:2])) + 4 * CPU_TIMEOUT_SECONDS, -1)
        )
        try:
            signal.setitimer(signal.ITIMER_PROF, CPU_TIMEOUT_SECONDS)
            reader.read(file)
        except TermloomError:
            pass
        except (Exception, CpuTimeout) as error:
            signal.setitimer(signal.ITIMER_PROF, 0)
            frames = traceback.extract_tb(error.__traceback__)
            failing_frame = ([frame for frame in frames if "/termloom/" in frame.filename] or frames)[-1]
            failure = f"{type(error).__name__} in {Path(failing_frame.filename).name}:{failing_frame.lineno}"
            if failure not in seen_failures:
                seen_failures.add(failure)
                (saved_path := output_directory / f"{name}-{case}-{file.name}").write_bytes(data)
                print(f"{failure}: {error!s:.100} ({saved_path})".encode(errors="replace").decode(), flush=True)
        signal.setitimer(signal.ITIMER_PROF, 0)
        file.write_bytes(valid_data)


if __name__ == "__main__":
    run_fuzzer(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]), sys.argv[4])

"""Write the observable output of termloom on a sample of the corpus, to compare before and after a refactoring.

    python benchmarks/tools/snapshot.py SHARED OUTPUT_DIRECTORY

`diff -r` on two output directories shows every change in exports, command JSON, answers, help texts and OpenAPI.
"""

import argparse
import contextlib
import gzip
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.error import URLError
from urllib.request import urlopen

SAMPLE_STEP = 16
SERVER_PORT = 18765
SERVER_TIMEOUT_SECONDS = 60
TERMS = ("diabetes", "cancer", "anemia", "infection")


def list_commands(data_directory: Path) -> dict[str, list[str]]:
    """Return the arguments of each command to record, by output file name, in execution order."""
    ontology = str(data_directory / "ontologies/doid.obo.gz")
    commands = {
        "build": "build articles.jsonl --workers 1",
        "extract": "extract articles.jsonl --json",
        "parse": "parse --file sentences.txt --json",
        "ask": "ask --file questions.txt --json",
        "candidates": "review candidates --json",
        "contradictions": "review contradictions --json",
        "documents": "status --documents --json",
        "index": "index articles.jsonl --json",
        "search": "search cancer --no-embeddings --json",
        "taxonomy": "taxonomy --json",
        "terms": "workbench terms --json",
        "grammar": "grammar show",
    }
    commands |= {f"show-{term}": f"show {term} --review --json" for term in TERMS}
    commands |= {f"show-{term}-text": f"show {term}" for term in TERMS}
    commands |= {profile: f"export --profile {profile} -o {profile}.nt" for profile in ("okr", "skos", "owl")}
    commands |= {"validate": "validate --json"}
    arguments = {name: command.split() for name, command in commands.items()}
    return arguments | {"align": ["align", "--target", ontology, "--no-embeddings", "-o", "align.sssom.tsv"]}


def write_inputs(data_directory: Path, work_directory: Path) -> None:
    """Write the sampled articles, sentences and questions into `work_directory`."""
    with gzip.open(data_directory / "medquad/articles.jsonl.gz", "rt", encoding="utf-8") as lines:
        articles = list(lines)[::SAMPLE_STEP]
    (work_directory / "articles.jsonl").write_text("".join(articles), "utf-8")
    rows = (data_directory / "graphs/sentences.txt").read_text("utf-8").splitlines()
    (work_directory / "sentences.txt").write_text("".join(row.split("\t")[1] + "\n" for row in rows), "utf-8")
    titles = [json.loads(article)["title"] for article in articles]
    questions = [f"What {verb} {title}?\n" for title in titles for verb in ("is", "causes")]
    (work_directory / "questions.txt").write_text("".join(questions), "utf-8")


def fetch_openapi(work_directory: Path) -> bytes:
    """Return the OpenAPI document of a server that is started on the knowledge base in `work_directory`."""
    command = [sys.executable, "-m", "termloom", "serve", "--port", str(SERVER_PORT)]
    with subprocess.Popen(command, cwd=work_directory, stderr=subprocess.DEVNULL) as server:
        try:
            for _ in range(SERVER_TIMEOUT_SECONDS):
                time.sleep(1)
                with contextlib.suppress(URLError):
                    return urlopen(f"http://127.0.0.1:{SERVER_PORT}/openapi.json").read()
        finally:
            server.terminate()
    raise TimeoutError(f"The server did not answer on port {SERVER_PORT}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("output_directory", type=Path)
    args = parser.parse_args()
    data_directory = args.shared.resolve() / "data"
    args.output_directory.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as temporary:
        work_directory = Path(temporary)
        write_inputs(data_directory, work_directory)
        for name, arguments in list_commands(data_directory).items():
            result = subprocess.run([sys.executable, "-m", "termloom", *arguments], cwd=temporary, capture_output=True)
            (args.output_directory / f"{name}.txt").write_bytes(result.stdout + b"exit %d\n" % result.returncode)
            if result.returncode:
                print(f"{name}: {result.stderr.decode()[-500:]}", file=sys.stderr)
        for path in [*work_directory.glob("*.nt"), *work_directory.glob("*.tsv")]:
            path.copy_into(args.output_directory)
        (args.output_directory / "openapi.json").write_bytes(fetch_openapi(work_directory))


if __name__ == "__main__":
    main()

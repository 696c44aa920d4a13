"""Memory and speed of reading a generated PubMed file of 30,000 records, without extraction."""

import gzip
import random
from pathlib import Path

from harness import BenchmarkContext

RECORD_COUNT = 30_000
_WORDS = "the pain of a joint with gout can ease when you rest and that is not rare in older patients".split()
_AUTHOR = (
    "<Author><LastName>Doe</LastName><AffiliationInfo><Affiliation>A clinic</Affiliation></AffiliationInfo></Author>"
)
_READER = """import sys
from termloom.corpus.document import Document
from termloom.corpus.sources import read_documents
print(sum(isinstance(item, Document) for item in read_documents(sys.argv[1:])))"""


def measure_metrics(bench: BenchmarkContext) -> dict[str, float]:
    path = bench.work_directory / "pubmed.xml.gz"
    xml_bytes = generate_pubmed_file(path, RECORD_COUNT)
    run = bench.run_python("reading.txt", "-c", _READER, path)
    return {
        "PubMed XML MB": xml_bytes / 2**20,
        "PubMed records read": int(run.output.read_text("utf-8")),
        "PubMed memory MB": run.memory,
        "PubMed records a CPU second": RECORD_COUNT / run.cpu,
    }


def generate_pubmed_file(path: Path, record_count: int) -> int:
    """Write `record_count` records with structured abstracts to `path`, and return the uncompressed size in bytes."""
    rng = random.Random(0)
    paragraphs = [" ".join(rng.choices(_WORDS, k=70)).capitalize() + "." for _ in range(1000)]
    with gzip.open(path, "wb", compresslevel=1) as file:
        file.write(b"<PubmedArticleSet>")
        for pmid in range(1, record_count + 1):
            abstract = "".join(
                f'<AbstractText Label="{label}">{rng.choice(paragraphs)}</AbstractText>'
                for label in ("BACKGROUND", "METHODS", "RESULTS", "CONCLUSIONS")
            )
            file.write(
                f"<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article><ArticleTitle>Gout {pmid}</ArticleTitle>"
                f"<Abstract>{abstract}</Abstract><AuthorList>{_AUTHOR * 30}</AuthorList></Article></MedlineCitation>"
                "</PubmedArticle>\n".encode()
            )
        file.write(b"</PubmedArticleSet>")
        return file.tell()

"""Builders of small knowledge bases, and accessors for them, shared by the tests."""

from contextlib import closing
from pathlib import Path

from click.testing import CliRunner, Result
from pyoxigraph import RdfFormat, parse

from termloom.api.knowledge_base import KnowledgeBase
from termloom.cli import main
from termloom.corpus.document import Document
from termloom.storage.blobs import encode_blob
from termloom.storage.database import Database
from termloom.storage.document_catalog import DocumentCatalog, Listing, ParsedDocumentRow
from termloom.storage.draft_encoding import encode_drafts
from termloom.storage.fingerprints import compute_draft_fingerprint
from termloom.storage.graph_store import load_graph
from termloom.storage.term_entries import UnknownTermError
from termloom.storage.triple_blocks import TripleBlockWriter
from termloom.storage.version_writer import BuildInputs, create_version_directory, encode_report, finalize_version
from termloom.storage.write_access import open_for_writing, publish_graph
from termloom.terminology.records import DocumentRecord
from termloom.terminology.results import LinkReport
from termloom.terminology.vocabulary import prefixes

ARTICLES = (
    "Arthritis is a chronic disease that causes stiffness. Arthritis is a disease that affects the joints.",
    "Gout is a painful arthritis that is caused by crystals. Gout is a disease that can damage the kidneys.",
    "A wart is a growth that does not cause pain. Rheumatoid arthritis (RA) is an arthritis that attacks the wrists.",
)
MEASLES = "Measles is an infection that is caused by a virus."


def build_kb_from_texts(directory: Path, *texts: str, **settings: object) -> Path:
    """Build `directory/kb` in this process from `texts`, saved as `1.txt`, `2.txt`, …, and return its path."""
    from termloom.api.builds import build

    (directory / "articles").mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(texts, 1):
        (directory / f"articles/{number}.txt").write_text(text, "utf-8")
    summary = build([directory / "articles"], directory / "kb", workers=0, **settings)
    assert not summary.problems, summary.problems
    return directory / "kb"


def store_records(kb: Path, *records: DocumentRecord) -> Path:
    """Store `records` in `kb`, which is created if need be, as if they had been extracted. Publish, and return `kb`."""
    with open_for_writing(kb, create=True) as database, database.begin_transaction():
        for record in records:
            content = encode_blob(Document(record.id, "", (), record.title))
            listing = Listing(record.id, record.title, record.url, len(record.definitions), 0, 0)
            row = ParsedDocumentRow(listing, repr(record), content, encode_blob(record), *encode_drafts([record])[0])
            DocumentCatalog(database).store_document(
                row, parsing_fingerprint="", draft_fingerprint=compute_draft_fingerprint()
            )
        publish_graph(database)
    return kb


def build_kb_from_turtle(directory: Path, turtle: str) -> Path:
    """Create `directory/kb` with exactly the graph `turtle` and no documents. The usual prefixes are declared."""
    header = "".join(f"@prefix {prefix}: <{namespace}> .\n" for prefix, namespace in prefixes().items())
    triples = sorted({f"{quad.triple} ." for quad in parse(header + turtle, RdfFormat.TURTLE)})
    (directory / "kb").mkdir(parents=True)
    with closing(Database(directory / "kb", create=True)) as database:
        version_directory = create_version_directory(directory / "kb")
        block_writer = TripleBlockWriter(version_directory, None)
        block_writer.write_block("all", triples)
        block_writer.finish()
        finalize_version(
            version_directory,
            BuildInputs("", "", ""),
            *encode_report(LinkReport()),
            *load_graph(version_directory),
            None,
        )
        database.set_state("current", version_directory.name)
    return directory / "kb"


def read_triples(kb: Path) -> list[str]:
    with KnowledgeBase(kb) as knowledge_base:
        return sorted(map(str, knowledge_base.graph))


def get_entry(kb: Path, term: str):
    """Return the single entry of `term` in `kb`, or None."""
    with KnowledgeBase(kb) as knowledge_base:
        try:
            (entry,) = knowledge_base.show(term)
        except UnknownTermError:
            return None
        return entry


def run_kb_command(kb: Path, *arguments: object, input: str | None = None) -> Result:
    """Run the command with `arguments` on `kb`, in this process."""
    return CliRunner().invoke(main, [*map(str, arguments), "--kb", str(kb)], input=input, catch_exceptions=False)


def read_file_contents(directory: Path) -> dict[Path, bytes]:
    return {file: file.read_bytes() for file in directory.rglob("*") if file.is_file()}

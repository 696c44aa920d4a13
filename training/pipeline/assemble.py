"""Join the training data, without the sentences that the project's own labels cover.

    python training/pipeline/assemble.py SHARED EXTRA.spacy OUT.spacy

The ranking weights are fitted on the pipeline's arcs, and would trust them too much on sentences that it had seen.
Held-out passages must be new to it too.
"""

import argparse
import gzip
import json
from pathlib import Path

import spacy
from label import normalize_text
from spacy.tokens import DocBin

EXCLUDED_SPANS_PATH = Path(__file__).with_name("unseen.txt")


def main() -> None:
    """Write the combined training data without the excluded sentences."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("shared", "extra", "output"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    with gzip.open(args.shared / "data/medquad/articles.jsonl.gz", "rt", encoding="utf-8") as lines:
        articles = {row["id"]: row["text"] for row in map(json.loads, lines)}
    locations = (line.rpartition(":") for line in EXCLUDED_SPANS_PATH.read_text("utf-8").split())
    excluded_text = "|".join(
        normalize_text(articles[name][slice(*map(int, span.split("-")))]) for name, _, span in locations
    )
    vocab, output_docs = spacy.blank("en").vocab, DocBin(attrs=["ORTH", "NORM", "TAG", "HEAD", "DEP"])
    for file in (args.shared / "data/syntax/train.spacy", args.extra):
        for doc in DocBin().from_disk(file).get_docs(vocab):
            if len(doc) < 5 or normalize_text(doc.text) not in excluded_text:
                output_docs.add(doc)
    output_docs.to_disk(args.output)
    print(len(output_docs), "sentences")


if __name__ == "__main__":
    main()

"""The model-labelled meaning graphs in `labels/`, in the scorer's format.

A block's title is `ARTICLE:START-END`, a span of the corpus, or else the text itself after `# text: `.
"""

import gzip
import json
import re
from functools import cache
from pathlib import Path

LABELS_DIRECTORY = Path(__file__).parent / "labels"


@cache
def _load_articles(shared: Path) -> dict[str, str]:
    with gzip.open(shared / "data/medquad/articles.jsonl.gz", "rt", encoding="utf-8") as lines:
        return {row["id"]: row["text"] for row in map(json.loads, lines)}


def write_gold_directory(name: str, shared: Path, directory: Path) -> Path:
    """Write the label set `name` to `directory`, as `score.py graphs` reads it, and return `directory`.

    The sentences come from the corpus under `shared`.
    """
    sentences, blocks = [], []
    for number, block in enumerate(re.split(r"\n\s*\n", (LABELS_DIRECTORY / f"{name}.txt").read_text("utf-8").strip())):
        title, _, edges = block.partition("\n")
        text = title.removeprefix("# text: ")
        if text == title:
            article, _, span = title.removeprefix("# ").strip().rpartition(":")
            text = _load_articles(shared)[article][slice(*map(int, span.split("-")))]
        sentences.append(f"{number}\t{text}\n")
        blocks.append(f"# {number}\n{edges}\n")
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "sentences.txt").write_text("".join(sentences), "utf-8")
    (directory / "gold.txt").write_text("\n".join(blocks), "utf-8")
    return directory

"""The labelled passages, which the repository holds as offsets into the corpus.

    python training/definitions/labels.py SHARED NAME DIRECTORY    # a directory that SHARED/score.py can score against

A line of `labels/NAME.jsonl` is a passage, `ARTICLE:START-END`, with its labels. A label is its status, its kind and
the spans of its term, definition and genus. A span counts from the start of the passage, or of the title if it ends
in "title".

`labels/NAME.txt` has passages on other subjects, written for this purpose, one a line. There `[1 term]` goes with
`{1 its definition}`, whose genus is `*starred*`, and `[?1 term]` is borderline.
"""

import gzip
import json
import re
import sys
from functools import cache
from pathlib import Path
from typing import Any

LABELS_DIRECTORY = Path(__file__).parent / "labels"
ISOLATED_SET = "isolated"
"""The set whose passages are documents of their own, without the title and context of their articles."""
Row = dict[str, Any]


@cache
def _load_articles(shared_directory: Path) -> dict[str, Row]:
    with gzip.open(shared_directory / "data/medquad/articles.jsonl.gz", "rt", encoding="utf-8") as lines:
        return {article["id"]: article for article in map(json.loads, lines)}


def load_label_set(shared_directory: Path, name: str) -> tuple[list[Row], list[Row]]:
    """Return the passages and gold labels of the set `name`, whose articles are in `shared_directory`."""
    if (LABELS_DIRECTORY / f"{name}.txt").exists():
        return _load_marked_up_set(name)
    passages, gold = [], []
    for line in (LABELS_DIRECTORY / f"{name}.jsonl").read_text("utf-8").splitlines():
        row = json.loads(line)
        source, _, span = row["id"].rpartition(":")
        start, end = map(int, span.split("-"))
        article = _load_articles(shared_directory)[source]
        passage = {"id": row["id"], "title": article["title"], "text": article["text"][start:end]}
        if name == ISOLATED_SET:
            passage |= {"id": f"{name}-{len(passages) + 1}", "title": ""}
        passages.append(passage)
        for status, kind, *spans in row["labels"]:
            term, definition, genus = (s and passage[s[2] if s[2:] else "text"][s[0] : s[1]] for s in spans)
            label = {"term": term, "definition": definition, "kind": kind, "genus": genus, "status": status}
            gold.append({"document": passage["id"]} | label)
    return passages, gold


def _load_marked_up_set(name: str) -> tuple[list[Row], list[Row]]:
    passages, gold = [], []
    for number, raw_line in enumerate((LABELS_DIRECTORY / f"{name}.txt").read_text("utf-8").splitlines(), 1):
        line = raw_line.replace("\\n", "\n")
        passages.append({"id": f"{name}-{number}", "title": "", "text": re.sub(r"[\[{]\??\d |[\]}*]", "", line)})
        definitions = dict(re.findall(r"\{(\d) (.*?)\}", line))
        for borderline_mark, key, term in re.findall(r"\[(\??)(\d) (.*?)\]", line):
            genus = next(iter(definitions[key].split("*")[1:]), None)
            label = {"term": term, "definition": definitions[key].replace("*", ""), "kind": None, "genus": genus}
            gold.append({"document": passages[-1]["id"], "status": "borderline" if borderline_mark else "sure"} | label)
    return passages, gold


def locate_in_article(shared_directory: Path, passage: Row) -> tuple[str, int]:
    """Return the full text of the article that contains `passage`, and the offset of the passage in it."""
    source, _, span = passage["id"].rpartition(":")
    return (
        (_load_articles(shared_directory)[source]["text"], int(span.partition("-")[0]))
        if source
        else (passage["text"], 0)
    )


def write_label_set(output_directory: Path, passages: list[Row], gold: list[Row]) -> Path:
    """Write `passages` and `gold` as JSON Lines files into `output_directory`, and return that directory."""
    output_directory.mkdir(parents=True, exist_ok=True)
    for name, rows in (("passages", passages), ("gold", gold)):
        (output_directory / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    return output_directory


if __name__ == "__main__":
    write_label_set(Path(sys.argv[3]), *load_label_set(Path(sys.argv[1]), sys.argv[2]))

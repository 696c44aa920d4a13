"""Print random published facts, statements or parent links, or much-mentioned concepts, for a reader to judge.

    python benchmarks/tools/sample_terminology.py facts KB --seed 1
    python benchmarks/tools/sample_terminology.py statements KB --seed 1
    python benchmarks/tools/sample_terminology.py links KB --seed 1
    python benchmarks/tools/sample_terminology.py concepts KB --seed 1 --count 100 --shared SHARED

Concepts are drawn from the article titles that most articles of the corpus mention, apart from those of the gold file.
"""

import argparse
import gzip
import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from termloom import KnowledgeBase, TermloomError

TITLE_COUNT = 300
MAX_TITLE_WORDS = 4
MAX_CHILD_COUNT = 12
MAX_SENTENCE_LENGTH = 1200
DEFINED_TERM_QUERY = """PREFIX skos: <http://www.w3.org/2004/02/skos/core#>
    SELECT ?label { ?term skos:definition [] ; skos:prefLabel ?label }"""
LINK_QUERY = """PREFIX skos: <http://www.w3.org/2004/02/skos/core#>
    SELECT ?child ?parent { ?term skos:broader/skos:prefLabel ?parent ; skos:prefLabel ?child }"""


def describe_facts(kb: KnowledgeBase) -> Iterator[str]:
    """Yield each fact of `kb` with its first sentence and that sentence's context."""
    for fact in kb.facts():
        evidence = fact.evidence[0]
        yield (
            f"{fact.term} | {fact.relation} | {fact.value} | {fact.status}\n"
            f"    [{evidence.title}] {' '.join(evidence.context)[-200:]} >> {evidence.sentence[:MAX_SENTENCE_LENGTH]}"
        )


def describe_statements(kb: KnowledgeBase, seed: int, count: int) -> Iterator[str]:
    """Yield the statements of the definitions of `count` terms of `kb`, drawn with `seed`, each with its sentence."""
    labels = sorted({label.value for (label,) in kb.graph.query(DEFINED_TERM_QUERY)})
    for label in random.Random(seed).sample(labels, min(count, len(labels))):
        for statement in kb.show(label)[0].properties:
            if statement.sources and not statement.inherited_from:
                hedges = f" (hedged: {', '.join(statement.hedges)})" if statement.hedges else ""
                sentence = statement.sources[0].sentence[:MAX_SENTENCE_LENGTH]
                yield f"{label} | {statement.text}{hedges}\n    >> {sentence}"


def describe_links(kb: KnowledgeBase) -> Iterator[str]:
    """Yield each parent link of `kb`."""
    return (f"{child.value} < {parent.value}" for child, parent in kb.graph.query(LINK_QUERY))


def find_common_titles(shared: Path) -> list[str]:
    """Return the titles that most articles of the corpus under `shared` mention, without the gold file's terms."""
    with gzip.open(shared / "data/medquad/articles.jsonl.gz", "rt", encoding="utf-8") as lines:
        articles = [json.loads(line) for line in lines]
    titles = {article["title"].lower() for article in articles}
    counts = Counter[str]()
    for article in articles:
        words = re.findall(r"[\w'-]+", article["text"].lower())
        sizes = range(1, MAX_TITLE_WORDS + 1)
        counts.update(titles & {" ".join(words[start : start + size]) for size in sizes for start in range(len(words))})
    gold = {line.split("\t")[0].lower() for line in (shared / "data/common/gold.tsv").read_text("utf-8").splitlines()}
    ranked = sorted(counts, key=lambda title: (-counts[title], title))[:TITLE_COUNT]
    return [title for title in ranked if not gold & {title, title.removesuffix("s")}]


def describe_concepts(kb: KnowledgeBase, titles: list[str]) -> Iterator[str]:
    """Yield the displayed definition, labels, parents and first children of each of `titles` that `kb` knows."""
    for title in titles:
        with suppress(TermloomError):
            entry = kb.show(title)[0]
            yield (
                f"{entry.label}\n    definition: {entry.definition}\n"
                f"    labels: {[label.text for label in entry.labels if label.kind != 'hidden']}\n"
                f"    parents: {[parent.label for parent in entry.parents]}\n"
                f"    children: {[child.label for child in entry.children[:MAX_CHILD_COUNT]]}"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kind", choices=["facts", "statements", "links", "concepts"])
    parser.add_argument("kb")
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--shared", type=Path)
    options = parser.parse_args()
    with KnowledgeBase(options.kb) as kb:
        if options.kind == "concepts":
            descriptions = describe_concepts(kb, find_common_titles(options.shared))
        elif options.kind == "statements":
            descriptions = describe_statements(kb, options.seed, 2 * options.count)
        else:
            descriptions = describe_facts(kb) if options.kind == "facts" else describe_links(kb)
        sample = random.Random(options.seed).sample(sorted(set(descriptions)), options.count)
    for number, description in enumerate(sample, 1):
        print(f"{number}. {description}")


if __name__ == "__main__":
    main()

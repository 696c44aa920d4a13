"""Label more text with the teacher model, for the shipped tagger and parser to learn from.

    python training/pipeline/label.py SHARED WORDNET OUT.spacy [--teacher NAME] [--words N]

The ready training data has few headings or fragments and nothing from outside health. This adds
corpus sentences with a definition cue, titles and list items, and WordNet glosses made into sentences.
Text that a gold file holds is left out.
"""

import argparse
import gzip
import json
import random
import re
from collections.abc import Iterator
from pathlib import Path

import spacy
from spacy.tokens import DocBin

CUE_PATTERN = re.compile(
    r"\b(?:(?:is|are) (?:an?|the|one)|called|known as|refers? to|means|occurs? when|characterized)\b|\("
)
COPULA_PATTERN = re.compile(r"^(?:\S+ ){1,7}(?:is|are) (?:an?|the|one) ")
SENTENCE_END_PATTERN = re.compile(r"(?<=[a-z)][.?!])\s+(?=[A-Z])|\s*\n\s*|\s{2,}- ")


def normalize_text(text: str) -> str:
    """Return `text` in lower case, without whitespace or punctuation."""
    return re.sub(r"\W+", "", text).lower()


def read_gold_text(data_directory: Path) -> str:
    """Return the text of every gold file in `data_directory`, normalized for substring matching."""
    passages = (
        json.loads(line)["text"] for line in (data_directory / "definitions/passages.jsonl").open(encoding="utf-8")
    )
    return normalize_text(" ".join([*passages, (data_directory / "graphs/sentences.txt").read_text("utf-8")]))


def collect_corpus_sentences(data_directory: Path) -> dict[str, list[str]]:
    """Return the corpus sentences in `data_directory` that are in no training or gold file, by kind."""
    vocab = spacy.blank("en").vocab
    files = (data_directory / "syntax" / name for name in ("train.spacy", "dev.spacy"))
    seen = {normalize_text(doc.text) for file in files for doc in DocBin().from_disk(file).get_docs(vocab)}
    gold = read_gold_text(data_directory)
    sentences_by_kind: dict[str, list[str]] = {"copula": [], "cue": [], "fragment": []}
    with gzip.open(data_directory / "medquad/articles.jsonl.gz", "rt", encoding="utf-8") as lines:
        for article in map(json.loads, lines):
            for piece in [article["title"], *SENTENCE_END_PATTERN.split(article["text"])]:
                text = " ".join(piece.split())
                word_count, key = text.count(" ") + 1, normalize_text(text)
                if key in seen or word_count > 50 or " - " in text or "Human Phenotype" in text:
                    continue
                seen.add(key)
                is_fragment = word_count < 15 and text[-1:].isalpha()
                kind = (
                    "copula"
                    if COPULA_PATTERN.match(text)
                    else "fragment"
                    if is_fragment
                    else "cue"
                    if CUE_PATTERN.search(text)
                    else ""
                )
                if kind and key not in gold:
                    sentences_by_kind[kind].append(text)
    return sentences_by_kind


def iter_gloss_sentences(wordnet: Path) -> Iterator[str]:
    """Yield a defining sentence for each suitable noun gloss in the WordNet directory `wordnet`."""
    for line in (wordnet / "data.noun").open(encoding="utf-8"):
        head, _, gloss = line.partition(" | ")
        gloss = gloss.split(";")[0].strip()
        if gloss.startswith(("a ", "an ", "the ")) and 8 <= gloss.count(" ") <= 30:
            name = head.split()[4].replace("_", " ")
            yield f"{name[0].upper()}{name[1:]} is {gloss}."


def sample_texts(texts: list[str], word_budget: float) -> Iterator[str]:
    """Yield a reproducible random sample of `texts` with at most `word_budget` words in total."""
    for text in random.Random(0).sample(texts, len(texts)):
        word_budget -= text.count(" ") + 1
        if word_budget < 0:
            return
        yield text


def main() -> None:
    """Sample sentences, annotate them with the teacher model, and write them as a DocBin."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("shared", "wordnet", "output"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--teacher", default="en_core_web_trf")
    parser.add_argument("--words", type=int, default=260_000)
    args = parser.parse_args()
    sentences_by_kind = collect_corpus_sentences(args.shared / "data") | {
        "gloss": list(iter_gloss_sentences(args.wordnet))
    }
    proportions = {"copula": 0.3, "cue": 0.47, "fragment": 0.06, "gloss": 0.17}
    texts = sorted(
        (
            t
            for kind, proportion in proportions.items()
            for t in sample_texts(sentences_by_kind[kind], proportion * args.words)
        ),
        key=len,
    )
    print(len(texts), "sentences,", sum(len(t.split()) for t in texts), "words", flush=True)
    teacher = spacy.load(args.teacher, exclude=["ner", "lemmatizer", "attribute_ruler"])
    labelled = DocBin(attrs=["ORTH", "NORM", "TAG", "HEAD", "DEP"])
    for count, doc in enumerate(teacher.pipe(texts, batch_size=64), 1):
        labelled.add(doc)
        if count % 1000 == 0:
            print(count, flush=True)
    labelled.to_disk(args.output)


if __name__ == "__main__":
    main()

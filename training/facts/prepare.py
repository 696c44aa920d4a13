"""Encode the labelled and the unlabelled articles for `teacher.py` and `student.py`.

    python training/facts/prepare.py SHARED passages.pickle.xz

The gold and held-out articles are left out, and so is any unlabelled article that shares their title or sentences.
"""

import json
import lzma
import pickle
import random
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import batched, count
from pathlib import Path
from typing import Any

import numpy as np
from label_alignment import align_facts
from labels import LabelledArticle, build_corpus_document, load_corpus, load_label_set, load_training_split
from synthetic import generate_articles

from termloom.extraction.discourse.coreference import TermNames, get_name_words
from termloom.extraction.facts.features import PassageEncoder
from termloom.extraction.facts.finder import analyze_documents
from termloom.extraction.facts.frequency_tables import find_frequency_tables
from termloom.extraction.facts.passages import Passage
from termloom.lexicon.table import load_lexicon

SYNTHETIC_ARTICLE_COUNT = 2000
MAX_FEATURE_COUNTS = {"word": 15_000, "suffix": 1000, "prefix": 1500}
"""How many of the most frequent features of each kind are kept. Of other kinds, all are."""

_MAX_SHARED_SENTENCE_FREQUENCY = 4
_TABLE_ONLY_SAMPLING_RATE = 0.05


def select_unlabelled_articles(shared_directory: Path, labelled_ids: set[str]) -> Iterator[LabelledArticle]:
    """Yield the corpus articles of `shared_directory` that are not in `labelled_ids` and resemble no test article."""
    corpus = load_corpus(shared_directory)
    gold_lines = (shared_directory / "data/facts/articles.jsonl").read_text("utf-8").splitlines()
    test_ids = {json.loads(line)["id"] for line in gold_lines}
    test_ids.update(article.document.id for article in load_label_set(shared_directory, "held-out"))
    sentences = {key: {s for s in re.split(r"(?<=\.)\s+", a["text"]) if len(s) > 50} for key, a in corpus.items()}
    frequencies = Counter(sentence for group in sentences.values() for sentence in group)
    test_sentences = {s for key in test_ids for s in sentences[key] if frequencies[s] <= _MAX_SHARED_SENTENCE_FREQUENCY}
    test_titles = {corpus[key]["title"].lower() for key in test_ids}
    generator = random.Random(0)
    for key, article in corpus.items():
        if key in labelled_ids or article["title"].lower() in test_titles or len(sentences[key] & test_sentences) > 1:
            continue
        is_table_only = article["text"].count("\n\n") == 0 and any(find_frequency_tables(article["text"]))
        if not is_table_only or generator.random() < _TABLE_ONLY_SAMPLING_RATE:
            yield LabelledArticle(build_corpus_document(article), (), ())


def iter_passages(articles: list[LabelledArticle]) -> Iterator[tuple[list[LabelledArticle], Passage]]:
    """Yield each passage of the documents of `articles`, with those of `articles` that have its document."""
    articles_by_id = defaultdict(list)
    for article in articles:
        articles_by_id[article.document.id].append(article)
    for batch in batched(articles_by_id.values(), 32, strict=False):
        analyses = analyze_documents([group[0].document for group in batch], load_lexicon())
        for group, analyzed in zip(batch, analyses, strict=True):
            yield from ((group, passage) for passage in analyzed.passages)


def is_label_of(article: LabelledArticle, passage: Passage) -> bool:
    """Return whether `article` has all the facts of `passage`, which is in its document."""
    if article.passage_start is None:
        is_written_topic = article.document.id.startswith("written") and passage.term in TermNames(article.topic_names)
        return passage.kind == "topic" or is_written_topic  # without a title, the topic is only mentioned
    is_same_sentence = passage.sentences[0].context.sentence.start == article.passage_start
    return passage.kind != "topic" and is_same_sentence and passage.term in article.topic_names


def encode_passages(articles_by_split: dict[str, list[LabelledArticle]]) -> dict[str, Any]:
    """Return the passages of `articles_by_split` as built-in types, with their words and feature names."""
    feature_ids: defaultdict[str, int] = defaultdict(count().__next__)
    encoder = PassageEncoder(lambda name: (feature_ids[name] + 2**15) % 2**16 - 2**15, load_lexicon())
    splits = {id(article): split for split, articles in articles_by_split.items() for article in articles}
    passages, texts, encodings = [], [], []
    for articles, passage in iter_passages([article for group in articles_by_split.values() for article in group]):
        label = next((a for a in articles if is_label_of(a, passage) and splits[id(a)] != "unlabelled"), None)
        if label is None and any(splits[id(a)] == "development" and a.passage_start is None for a in articles):
            continue
        sentences = [sentence.words for sentence in passage.sentences]
        encodings.append(encoded := encoder.encode_passages([passage])[0])
        texts += [word.text.replace(" ", "") for words in (get_name_words(passage.term), *sentences) for word in words]
        passages.append({
            "split": splits[id(label)] if label else "unlabelled",
            "kind": passage.kind,
            "lengths": encoded.lengths.tolist(),
            "links": encoded.links.tolist(),
            "facts": align_facts([(), *sentences], label.facts) if label else [],
        })  # fmt: skip
    if len(feature_ids) > 2**16:
        raise OverflowError(f"{len(feature_ids)} feature names do not fit in 16 bits")
    columns = np.concatenate([encoded.features for encoded in encodings]).view(np.uint16)
    names, new_ids = select_features(list(feature_ids), np.bincount(columns.ravel(), minlength=len(feature_ids)))
    return {
        "feature_names": names,
        "words": " ".join(texts),
        "feature_columns": new_ids[columns.T].tobytes(),
        "head_offsets": b"".join(encoded.head_offsets.tobytes() for encoded in encodings),
        "passages": passages,
    }


def select_features(names: list[str], counts: np.ndarray) -> tuple[list[str], np.ndarray]:
    """Return the most frequent of `names` by their `counts`, and the new id of each name: 0 if it is omitted."""
    selected, new_ids, kind_counts = [""], np.zeros(len(names), np.int16), Counter[str]()
    for index in np.argsort(-counts, kind="stable"):
        kind = names[index].partition("=")[0]
        kind_counts[kind] += 1
        if counts[index] >= 3 and kind_counts[kind] <= MAX_FEATURE_COUNTS.get(kind, len(names)):
            new_ids[index] = len(selected)
            selected.append(names[index])
    return selected, new_ids


def write_training_data(shared_directory: Path, output_path: Path) -> None:
    """Write the encoded passages of the articles in `shared_directory` and `labels/` to `output_path`."""
    training, development = load_training_split(shared_directory)
    labelled_ids = {article.document.id for article in (*training, *development) if article.passage_start is None}
    data = encode_passages({
        "training": training,
        "development": development,
        "synthetic": list(generate_articles(training, SYNTHETIC_ARTICLE_COUNT)),
        "unlabelled": list(select_unlabelled_articles(shared_directory, labelled_ids)),
    })  # fmt: skip
    output_path.write_bytes(lzma.compress(pickle.dumps(data), preset=1))


if __name__ == "__main__":
    write_training_data(Path(sys.argv[1]), Path(sys.argv[2]))

"""What a user would write with bm25s alone: `DIRECTORY --index ARTICLES.jsonl.gz` once, then `DIRECTORY QUERY`."""

import gzip
import json
import sys

import bm25s
import Stemmer


def tokenize_texts(texts: list[str]) -> object:
    return bm25s.tokenize(texts, stopwords="en", stemmer=Stemmer.Stemmer("english"), show_progress=False)


if __name__ == "__main__":
    index_directory, query, *articles = sys.argv[1:]
    if articles:
        with gzip.open(articles[0], "rt", encoding="utf-8") as lines:
            rows = [json.loads(line) for line in lines]
        model = bm25s.BM25()
        model.index(tokenize_texts([f"{row['title']} {row['text']}" for row in rows]), show_progress=False)
        model.save(index_directory, corpus=rows, show_progress=False)
    else:
        model = bm25s.BM25.load(index_directory, load_corpus=True, mmap=True)
        for row in model.retrieve(tokenize_texts([query]), k=10, show_progress=False).documents[0]:
            print(row["title"], row["text"][:200])

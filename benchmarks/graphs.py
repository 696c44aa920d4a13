"""Meaning graphs: accuracy, what C_i and the statistical evidence add, and the chart's coverage and speed."""

import json
import re
import sys
import time
from collections.abc import Iterator, Sequence
from math import inf, prod
from pathlib import Path
from random import Random
from statistics import mean

from harness import ROOT, BenchmarkContext, add_prefix
from msgspec.structs import replace

from termloom.api.parsing import Parse, ParseReading
from termloom.corpus.document import Document
from termloom.corpus.sources import read_documents
from termloom.extraction.definitions.finder import find_definitions
from termloom.grammar.forest import rank_readings
from termloom.grammar.parser import PHRASE_GOALS, QUESTION_GOALS, SEARCH_PASSES, ChartParser
from termloom.grammar.ranking import list_word_pairs
from termloom.grammar.semantics.interpreter import Interpreter, build_meanings
from termloom.grammar.weights import load_weights
from termloom.nlp.pipeline import load_pipeline
from termloom.nlp.tokenizer import tokenize_untagged
from termloom.nlp.words import NO_HEAD, Word

sys.path.append(str(ROOT / "training"))
from ranking.labels import write_gold_directory

MAX_READINGS = 50
SAMPLED_SENTENCE_COUNT = 10_000
SENTENCE_PATTERN = re.compile(r"(?<=\. )[A-Z][^.?!\n]{20,400}\.(?= [A-Z])")
Words = Sequence[Word]


def measure_accuracy(bench: BenchmarkContext) -> dict[str, float]:
    metrics: dict[str, float] = {}
    for name, directory, sentences in _iter_gold_sets(bench):
        run = bench.run_termloom("graphs.jsonl", "parse", "--file", sentences, "--json")
        metrics |= add_prefix(name, bench.score("graphs", directory, run.output))
    return metrics


def _iter_gold_sets(bench: BenchmarkContext) -> Iterator[tuple[str, Path, Path]]:
    """Yield the name of each set, its gold directory, and a file with one of its sentences per line."""
    heldout, sentence_graphs = (
        write_gold_directory(name, bench.shared, bench.work_directory / f"graphs-{name}")
        for name in ("heldout", "sentences-heldout")
    )
    for name, directory in (("gold", bench.data / "graphs"), ("held-out", heldout), ("sentences", sentence_graphs)):
        texts = [line.split("\t")[1] for line in (directory / "sentences.txt").read_text("utf-8").splitlines()]
        (sentences := bench.work_directory / "sentences.txt").write_text("\n".join(texts) + "\n", "utf-8")
        yield name, directory, sentences


def measure_metrics(bench: BenchmarkContext) -> dict[str, float]:
    metrics: dict[str, float] = {}
    for name, directory, sentences in _iter_gold_sets(bench):
        texts = sentences.read_text("utf-8").splitlines()
        metrics |= add_prefix(name, _measure_ablations(bench, directory, texts))
        if bench.baseline_model:
            peer = bench.run_python(
                "peer.jsonl", bench.shared / "baselines/dependency_rules.py", bench.baseline_model, "parse", sentences
            )
            metrics[f"{name} f1 of the baseline"] = bench.score("graphs", directory, peer.output)["f1"]
    lines = (bench.data / "graphs/questions.jsonl").read_text("utf-8").splitlines()
    questions = [tokenize_untagged(json.loads(line)["question"]) for line in lines]
    for label, shapes in (("with", True), ("without", False)):
        metrics |= add_prefix(
            f"questions, {label} C_i:", _count_readings(_build_parser(shapes, False), questions, QUESTION_GOALS)
        )
    return metrics | _time_long_phrases() | _measure_corpus(bench)


def _build_parser(shapes: bool, tagged: bool) -> ChartParser:
    shipped = Interpreter()
    return ChartParser(shipped.grammar, shipped.lexicon, shipped.shapes if shapes else None, load_weights(tagged))


def _measure_ablations(bench: BenchmarkContext, directory: Path, texts: list[str]) -> dict[str, float]:
    tagged = list(load_pipeline().annotate(texts))
    untagged = [[replace(word, tag="", head=NO_HEAD, dep="") for word in words] for words in tagged]
    metrics = {}
    for label, shapes, evidence in (
        ("with both", True, True),
        ("without C_i", False, True),
        ("without evidence", True, False),
    ):
        parser, sentences, rows = _build_parser(shapes, evidence), tagged if evidence else untagged, []
        for text, words in zip(texts, sentences, strict=True):
            parse = Parse(
                text, tuple(ParseReading((), (), meaning) for meaning in build_meanings(parser.parse(words), 1)), ()
            )
            rows.append(json.dumps({"genus": parse.genus(), "edges": parse.edges()}) + "\n")
        (output := bench.work_directory / "ablation.jsonl").write_text("".join(rows))
        scores = bench.score("graphs", directory, output)
        variant_metrics = {"f1": scores["f1"], "role_f1": scores["role_f1"]} | _count_readings(
            parser, sentences, PHRASE_GOALS
        )
        metrics |= add_prefix(f"{label}:", variant_metrics)
    return metrics


def _count_readings(parser: ChartParser, phrases: Sequence[Words], goals: tuple[str, ...]) -> dict[str, float]:
    """Return the mean number of distinct graphs per phrase, without and with each admitted role as a variant."""
    searches, graphs, labelled = SEARCH_PASSES[goals == QUESTION_GOALS :], [], []
    for words in phrases:
        if ranked_readings := rank_readings(parser.parse(words, goals, passes=searches).items, MAX_READINGS, inf):
            choices = (
                prod(
                    len(parser.role_checker.list_admitted_roles(attachment[0], *list_word_pairs(attachment)[0]))
                    for attachment in reading.list_bound_links()
                )
                for reading in ranked_readings
            )
            graphs.append(len(ranked_readings))
            labelled.append(min(sum(choices), MAX_READINGS))
    return {"readings": mean(graphs), "readings with roles": mean(labelled)}


def _measure_corpus(bench: BenchmarkContext) -> dict[str, float]:
    documents = (item for item in read_documents([bench.corpus]) if isinstance(item, Document))
    phrases = [definition.words for result in find_definitions(documents) for definition in result.definitions]
    interpreter, started = Interpreter(), time.process_time()
    spanning = sum(interpreter.analyze_phrase(words).is_complete for words in phrases)
    return {
        "corpus definitions": len(phrases),
        "corpus share with a spanning parse": spanning / len(phrases),
        "corpus ms a definition, repeats parsed again": 1000 * (time.process_time() - started) / len(phrases),
    } | _measure_sentences(bench, interpreter)


def _measure_sentences(bench: BenchmarkContext, interpreter: Interpreter) -> dict[str, float]:
    """Return the coverage and speed of `interpreter` on a seeded sample of the corpus's distinct sentences."""
    documents = (item for item in read_documents([bench.corpus]) if isinstance(item, Document))
    texts = sorted({text for document in documents for text in SENTENCE_PATTERN.findall(document.text)})
    pipeline, started = load_pipeline(), time.process_time()
    sentences = list(pipeline.annotate(Random(0).sample(texts, min(SAMPLED_SENTENCE_COUNT, len(texts)))))
    tagging_seconds, started = time.process_time() - started, time.process_time()
    meanings = [interpreter.interpret_phrase(words) for words in sentences]
    parsing_seconds = time.process_time() - started
    return {
        "corpus share of sentences with a spanning parse": mean(bool(m and not m[0].unparsed) for m in meanings),
        "corpus ms a sentence": 1000 * parsing_seconds / len(sentences),
        "parsing a sentence, times the tagger's time": parsing_seconds / tagging_seconds,
    }


def _time_long_phrases() -> dict[str, float]:
    organs = "heart liver skin lung brain kidney bladder spleen colon stomach".split()
    texts = {
        "a list of 60 items": f"a disorder that affects the {', '.join(organs * 6)} and throat",
        "a phrase of 200 words": "a disorder "
        + " ".join(f"of cells that line the {organ} and" for organ in organs * 3),
    }
    interpreter, metrics = Interpreter(), {}
    for name, words in zip(texts, list(load_pipeline().annotate(texts.values())), strict=True):
        started = time.process_time()
        interpreter.interpret_phrase(words, limit=3)
        metrics[f"seconds for {name}"] = time.process_time() - started
    return metrics

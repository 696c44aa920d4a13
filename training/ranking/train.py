"""Fit the weights that rank readings: `python training/ranking/train.py SHARED TAGGED.spacy [--untagged]`.

TAGGED.spacy is the pipeline's training data, from which the attachment preferences are counted.
`adapt.py` then adjusts the tagged weights to whole sentences.
"""

import argparse
import importlib
import sys
import tempfile
from pathlib import Path

import spacy
from decisions import DecisionExtractor, LabelledSentence
from labels import write_gold_directory
from model import fit_weights
from msgspec.structs import replace
from preferences import count_preferences
from spacy.tokens import DocBin

from termloom.grammar.constraints.admissibility import load_admissibility
from termloom.grammar.grammar_files import read_grammar
from termloom.grammar.parser import PHRASE_GOALS, QUESTION_GOALS, ChartParser
from termloom.grammar.weights import RankingWeights, get_weights_path, load_weights
from termloom.lexicon.table import load_lexicon
from termloom.nlp.pipeline import load_pipeline
from termloom.nlp.tokenizer import tokenize_untagged
from termloom.nlp.words import NO_HEAD, Word

INITIAL_WEIGHTS = {
    "e agrees False": -8.0,
    "e prior 0 False": -5.0,
    "e name": -1.0,
    "e looserel": -1.0,
    "e adjnoun": -1.0,
}
"""Enough to find a first derivation for each graph: follow the tagger, and prefer the plain entries."""
MIN_UNTAGGED_WEIGHT = 0.08
"""Smaller weights are dropped from the untagged file, which every `termloom ask` has to load."""


def read_labelled(name: str, shared: Path, tagged: bool) -> list[LabelledSentence]:
    """Return the sentences of the label set `name`, with text from `shared`, and with tags if `tagged`."""
    sys.path.append(str(shared))
    with tempfile.TemporaryDirectory() as directory:
        graphs = list(importlib.import_module("score").read_graphs(write_gold_directory(name, shared, Path(directory))))
    if name == "questions":
        return [_build_question(graph) for graph in graphs]
    sentences = load_pipeline().annotate(graph.sentence for graph in graphs)
    if not tagged:
        sentences = (tuple(replace(w, tag="", head=NO_HEAD, dep="") for w in words) for words in sentences)
    return [LabelledSentence(words, graph, PHRASE_GOALS) for words, graph in zip(sentences, graphs, strict=True)]


def _build_question(graph: object) -> LabelledSentence:
    """In a labelled question, a word with an underscore is a known term."""
    words = tuple(replace(word, text=word.text.replace("_", " ")) for word in tokenize_untagged(graph.sentence))  # type: ignore[attr-defined]
    terms = {word.start: load_lexicon().classes(word.text.strip(), "noun") for word in words if " " in word.text}
    return LabelledSentence(words, graph, QUESTION_GOALS, terms)


def main() -> None:
    """Fit the ranking weights, and overwrite the shipped file."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("tagged_text", type=Path)
    parser.add_argument("--untagged", action="store_true", help="fit the weights for words with no tags or arcs")
    parser.add_argument("--sets", nargs="+", default=["train", "seen", "development", "difficult", "constructions"])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--penalty", type=float, default=3.0)
    parser.add_argument("--resume", action="store_true", help="start from the shipped weights, not from nothing")
    args = parser.parse_args()
    lexicon, tagged = load_lexicon(), not args.untagged
    docs = DocBin().from_disk(args.tagged_text).get_docs(spacy.blank("en").vocab)
    text = ([Word(token.text, token.idx, token.tag_, NO_HEAD, "") for token in doc] for doc in docs)
    initial_weights = load_weights(tagged).features if args.resume else INITIAL_WEIGHTS
    weights = RankingWeights(initial_weights, count_preferences(text, lexicon))
    names = args.sets if tagged else [*args.sets, "questions"]
    sentences = [labelled for name in names for labelled in read_labelled(name, args.shared, tagged)]
    for round_index in range(args.rounds):
        chart_parser = ChartParser(read_grammar(), lexicon, load_admissibility(), weights)
        decisions, correct_count = [], 0
        for labelled in sentences:
            extractor = DecisionExtractor(labelled, chart_parser)
            decisions += extractor.extract_decisions()
            correct_count += extractor.is_oracle_correct
        weights = RankingWeights(
            fit_weights(decisions, penalty=args.penalty, initial_weights=weights.features), weights.preferences
        )
        print(
            f"round {round_index + 1}: a derivation with no wrong edge for {correct_count} of {len(sentences)}",
            flush=True,
        )
    if not tagged:
        features = {name: weight for name, weight in weights.features.items() if abs(weight) >= MIN_UNTAGGED_WEIGHT}
        weights = RankingWeights(features, weights.preferences)
    weights.save(get_weights_path(tagged))


if __name__ == "__main__":
    main()

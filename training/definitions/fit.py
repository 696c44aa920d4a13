"""Fit the scorer's weights to the labelled passages: `python training/definitions/fit.py SHARED [--folds 5]`.

The choice among a cue's readings is a conditional logit, trained toward the reading that overlaps the label most.
Acceptance is a logistic regression over the readings chosen by models that had not seen their passage, so that it
learns how often the choice goes wrong. With `--folds`, nothing is written: the command prints cross-validated figures.
"""

import argparse
import importlib.util
import json
import sys
import tempfile
import zlib
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType

import labels
import numpy as np
from msgspec.structs import replace
from scipy.optimize import minimize
from scipy.sparse import csr_matrix
from scipy.special import expit

from termloom.core.feature_weights import Feature
from termloom.corpus.layout import parse_text_document
from termloom.extraction.definitions.assembly import build_definitions
from termloom.extraction.definitions.context_features import compute_context_features
from termloom.extraction.definitions.features import (
    compute_acceptance_features,
    compute_candidate_features,
)
from termloom.extraction.definitions.finder import MIN_PUBLISH_CONFIDENCE, select_definitions
from termloom.extraction.definitions.proposals import DocumentProposals, iter_proposal_batches
from termloom.extraction.definitions.scorer import WEIGHTS_PATH, CandidateFeatures, DefinitionScorer

TRAINING_SETS = (
    "a",
    "b",
    "doubtful",
    "marginal",
    "isolated",
    "general",
    "textbook",
    "leaflet",
    "college",
    "encyclopaedia",
    "prose",
    "leads",
    "gazetteer",
)
CHOICE_PENALTY = 2.0
ACCEPTANCE_PENALTY = 5.0
BORDERLINE_WEIGHT = 0.5
TARGET_BY_STATUS = {"sure": 1.0, "borderline": 0.8, "synonym": 0.3, "none": 0.0}
FEATURE_COLUMNS: dict[str, int] = {}
"""The column index of each feature seen so far."""


@dataclass
class CueExample:
    """One cue. For each candidate: its features, context features, overlap with a label and the label's status."""

    passage: str
    candidate_features: list[CandidateFeatures]
    contexts: list[list[Feature]]
    overlaps: list[float]
    statuses: list[str]

    @cached_property
    def feature_columns(self) -> list[np.ndarray]:
        """The column indexes of each candidate's features."""
        return [get_feature_columns(features) for features in self.candidate_features]


def get_feature_columns(features: CandidateFeatures) -> np.ndarray:
    """Return the column indexes of `features`, adding new ones to `FEATURE_COLUMNS`."""
    return np.array(
        [FEATURE_COLUMNS.setdefault(name, len(FEATURE_COLUMNS)) for name in features.get_weight_keys()], np.int32
    )


def load_score_module(shared_directory: Path) -> ModuleType:
    """Import and return `score.py` from `shared_directory`."""
    spec = importlib.util.spec_from_file_location("score", shared_directory / "score.py")
    sys.modules["score"] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def build_examples(
    document_proposals: DocumentProposals, gold: list[labels.Row], score: ModuleType, shared_directory: Path
) -> list[CueExample]:
    """Return an example for each proposal in `document_proposals`, matched against the `gold` labels.

    Context features come from the entire article, as at inference time, however short the passage.
    """
    examples, document = [], document_proposals.document
    text, offset = labels.locate_in_article(shared_directory, {"id": document.id, "text": document.text})
    article = replace(document, text=text)
    for proposal in document_proposals.proposals:
        article_proposal = proposal._replace(
            sentence=replace(proposal.sentence, start=proposal.sentence.start + offset)
        )
        example = CueExample(document.id, compute_candidate_features(proposal.candidates), [], [], [])
        for candidate in proposal.candidates:
            definition = next(build_definitions(document, proposal, candidate, 1.0))
            matches = [(0.0, "none")]
            for label in gold:
                overlap = score.dice(label["definition"], definition.text)
                if (
                    candidate.phrase.size < candidate.phrase.last - candidate.phrase.first
                    and definition.text.startswith(label["definition"])
                ):
                    overlap = max(overlap, 0.5)  # labels differ on whether "a cell called X that…" goes on
                if overlap >= 0.5 and score.same_term(label["term"], definition.term):
                    matches.append((overlap + score.dice(label["term"], definition.term), label["status"]))
                elif score.is_name_pair(label, {"term": definition.term, "definition": definition.text}):
                    matches.append((0.5, "synonym"))
            overlap, status = max(matches)
            example.contexts.append(
                [
                    *compute_acceptance_features(candidate),
                    *compute_context_features(article, article_proposal, candidate),
                ]
            )
            example.overlaps.append(overlap)
            example.statuses.append(status)
        examples.append(example)
    return examples


def build_feature_matrix(rows: list[tuple[str, np.ndarray]], min_passage_count: int) -> tuple[csr_matrix, list[str]]:
    """Return the matrix of `rows` and its feature names, for features in at least `min_passage_count` passages."""
    cells = np.concatenate([row_columns for _, row_columns in rows])
    ends = np.cumsum([0, *(len(row_columns) for _, row_columns in rows)])
    x = csr_matrix((np.ones(len(cells)), cells, ends), shape=(len(rows), len(FEATURE_COLUMNS)))
    _, passages = np.unique([passage for passage, _ in rows], return_inverse=True)
    by_passage = csr_matrix((np.ones(len(rows)), (passages, np.arange(len(rows))))) @ x
    selected_columns, names = np.flatnonzero(by_passage.getnnz(axis=0) >= min_passage_count), list(FEATURE_COLUMNS)
    return x[:, selected_columns], [names[column] for column in selected_columns]


def fit_weights(loss, names: list[str], penalty: float) -> dict[str, float]:
    """Minimize `loss` with the L2 `penalty`, and return the non-negligible weights by their `names`."""

    def compute_penalized_loss(weights):
        value, gradient = loss(weights)
        return value + penalty * weights @ weights / 2, gradient + penalty * weights

    result = minimize(compute_penalized_loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", options={"ftol": 1e-6})
    weights = sorted(zip(names, result.x, strict=True))
    return {name: round(float(weight), 2) for name, weight in weights if abs(weight) >= 0.02}


def fit_choice(examples: list[CueExample]) -> dict[str, float]:
    """Return the weights of the choice model, fitted to the `examples` that have several candidates."""
    ambiguous_examples = [
        example for example in examples if len(example.candidate_features) > 1 and max(example.overlaps) > 1
    ]
    x, names = build_feature_matrix(
        [(example.passage, row_columns) for example in ambiguous_examples for row_columns in example.feature_columns], 2
    )
    sizes = [len(example.candidate_features) for example in ambiguous_examples]
    starts = np.cumsum([0, *sizes[:-1]])
    best = np.array(
        [overlap >= max(example.overlaps) - 1e-9 for example in ambiguous_examples for overlap in example.overlaps]
    )

    def compute_loss(weights):
        odds = np.exp(x @ weights)
        total_odds, correct_odds = np.add.reduceat(odds, starts), np.add.reduceat(odds * best, starts)
        residuals = odds / np.repeat(total_odds, sizes) - odds * best / np.repeat(correct_odds, sizes)
        return np.log(total_odds / correct_odds).sum(), x.T @ residuals

    return fit_weights(compute_loss, names, CHOICE_PENALTY)


def assign_fold(passage: str, fold_count: int, salt: str = "") -> int:
    """Return the fold of `passage` among `fold_count`, from a hash of its article id and `salt`."""
    return zlib.crc32((passage.partition(":")[0] + salt).encode()) % fold_count


def fit_scorer(examples: list[CueExample]) -> DefinitionScorer:
    """Return a scorer with both models fitted to `examples`."""
    rows, statuses = [], []
    for fold in range(4):
        chooser = DefinitionScorer(
            fit_choice([example for example in examples if assign_fold(example.passage, 4, "inner") != fold]), {}
        )
        for example in (example for example in examples if assign_fold(example.passage, 4, "inner") == fold):
            best_index, features = chooser.choose_best(example.candidate_features)
            rows.append((example.passage, get_feature_columns(features.with_features(example.contexts[best_index]))))
            statuses.append(example.statuses[best_index])
    x, names = build_feature_matrix(rows, 3)
    y = np.array([TARGET_BY_STATUS[status] for status in statuses])
    sample_weights = np.array([1.0 if status in ("sure", "none") else BORDERLINE_WEIGHT for status in statuses])

    def compute_loss(weights):
        scores = x @ weights
        return sample_weights @ (np.logaddexp(0, scores) - y * scores), x.T @ (sample_weights * (expit(scores) - y))

    return DefinitionScorer(fit_choice(examples), fit_weights(compute_loss, names, ACCEPTANCE_PENALTY))


def run_cross_validation(
    all_proposals: list[DocumentProposals], examples: list[CueExample], fold_count: int, min_confidence: float
) -> list[labels.Row]:
    """Return the definitions, of at least `min_confidence`, that each of `fold_count` held-out folds yields."""
    rows = []
    for fold in range(fold_count):
        scorer = fit_scorer([item for item in examples if assign_fold(item.passage, fold_count) != fold])
        held_out = [item for item in all_proposals if assign_fold(item.document.id, fold_count) == fold]
        for extraction in select_definitions(held_out, scorer, min_confidence):
            for definition in extraction.definitions:
                row = {
                    "document": definition.document,
                    "term": definition.term,
                    "definition": definition.text,
                    "genus": definition.genus,
                }
                rows.append(row | {"confidence": definition.confidence})
    return rows


def main() -> None:
    """Fit and write the weights, or print cross-validated scores if `--folds` is given."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--folds", type=int)
    args = parser.parse_args()
    score = load_score_module(args.shared)
    passages, gold = (
        [row for part in parts for row in part]
        for parts in zip(*(labels.load_label_set(args.shared, name) for name in TRAINING_SETS), strict=True)
    )
    by_passage = defaultdict(list)
    for label in gold:
        by_passage[label["document"]].append(label)
    documents = (parse_text_document(item["id"], item["text"], item["title"]) for item in passages)
    all_proposals = [item for batch in iter_proposal_batches(documents) for item in batch]
    examples = [
        example
        for item in all_proposals
        for example in build_examples(item, by_passage[item.document.id], score, args.shared)
    ]
    if not args.folds:
        scorer = fit_scorer(examples)
        weights = {"choice": scorer.choice, "acceptance": scorer.acceptance}
        WEIGHTS_PATH.write_text(json.dumps(weights, indent=0) + "\n", "utf-8")
        return
    with tempfile.TemporaryDirectory() as temporary:
        output = labels.write_label_set(Path(temporary), passages, gold) / "found.jsonl"
        rows = run_cross_validation(all_proposals, examples, args.folds, MIN_PUBLISH_CONFIDENCE)
        output.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
        print(score.score_definitions(output.parent, output, lambda line: print(line, file=sys.stderr)))


if __name__ == "__main__":
    main()

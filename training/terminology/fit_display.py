"""Fit the display model to the labelled definitions: `python training/terminology/fit_display.py KB [--folds 5]`.

`KB` is a knowledge base of the MedQuAD corpus. A row of `display_labels.tsv` has the `compute_wording_key` of a
definition and its model-labelled grade. `good` says what the term is in general, `acceptable` is true but thin or
awkward, and `wrong` is false, about one case, a ranking, a bare synonym, a fragment or true of almost
anything.
With `--folds`, nothing is written: the command prints figures that are cross-validated by term.
"""

import argparse
import csv
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from logistic import Example, fit_weights, iter_held_out_probabilities, load_records, write_weights

from termloom.terminology.display.agreement_features import compute_agreement_features
from termloom.terminology.display.exclusions import is_excluded_wording
from termloom.terminology.display.limits import MIN_GENERALITY
from termloom.terminology.display.model import WEIGHTS_PATH, list_feature_names
from termloom.terminology.drafts import compute_definition_key, prepare, to_sentence_offsets
from termloom.terminology.identity.index_builder import ConceptIndexBuilder
from termloom.terminology.review.state import ReviewState

LABELS_PATH = Path(__file__).parent / "display_labels.tsv"
TARGET_BY_LABEL = {"good": 1.0, "acceptable": 0.7, "wrong": 0.0}
PENALTY = 10.0
MIN_CONCEPT_COUNT = 4


def iter_examples(knowledge_base: Path) -> Iterator[Example]:
    """Yield an example for each labelled wording of each concept in `knowledge_base`."""
    with LABELS_PATH.open(encoding="utf-8") as lines:
        targets = {row["wording"]: TARGET_BY_LABEL[row["label"]] for row in csv.DictReader(lines, delimiter="\t")}
    records = load_records(knowledge_base)
    definitions = {
        compute_definition_key(parsed.definition): parsed.definition
        for record in records
        for parsed in record.definitions
    }
    documents = sorted(map(prepare, records), key=lambda document: document.id)
    index, _ = ConceptIndexBuilder().build_index(documents, ReviewState((), documents))
    for concept in index.concepts:
        rows = zip(
            concept.definitions, compute_agreement_features(concept.definitions, concept.get_name_keys()), strict=True
        )
        # Of the copies of a wording, the one in the term's own article is the example.
        ordered_rows = sorted(rows, key=lambda row: ("own article" in row[1], row[0][1].confidence))
        for draft, features in {draft.wording: (draft, features) for (_, draft), features in ordered_rows}.values():
            if draft.wording in targets and not is_excluded_wording(definitions[draft.key]):
                definition, _ = to_sentence_offsets(definitions[draft.key], None)
                wording_features = list_feature_names(definition, draft.decode_claims())
                yield Example(concept.id, [*wording_features, *features], targets[draft.wording])


def cross_validate(examples: list[Example], fold_count: int) -> dict[str, float]:
    """Return the precision and recall at `MIN_GENERALITY` of `examples`, in `fold_count` folds of concepts."""
    outcomes = Counter(
        (generality >= MIN_GENERALITY, example.target > 0)
        for example, generality in iter_held_out_probabilities(examples, fold_count, PENALTY, MIN_CONCEPT_COUNT)
    )
    hit_count = outcomes[True, True]
    return {
        "precision": round(hit_count / (hit_count + outcomes[True, False]), 3),
        "recall": round(hit_count / (hit_count + outcomes[False, True]), 3),
    }


def main() -> None:
    """Fit and write the weights, or print cross-validated figures if `--folds` is given."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("knowledge_base", type=Path)
    parser.add_argument("--folds", type=int)
    args = parser.parse_args()
    examples = list(iter_examples(args.knowledge_base))
    if args.folds:
        print(len(examples), "examples:", cross_validate(examples, args.folds))
    else:
        write_weights(WEIGHTS_PATH, fit_weights(examples, PENALTY, MIN_CONCEPT_COUNT))


if __name__ == "__main__":
    main()

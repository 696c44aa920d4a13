"""Training cases for the ranker: names with known correct mappings, and their candidates.

They come from `wordings.tsv`, a model-labelled set of lay wordings of randomly drawn concepts and of
terms that have no match, and from the ontologies themselves:

- a synonym, queried against a copy of the ontology from which it is removed;
- a name of the ontology, unchanged or with a typical variation;
- any of these with its concept hidden, so that only a broader or narrower concept, or none, is correct.

Typed synonyms are never queried: HPO's British spellings are those of its lay synonyms.
"""

import csv
import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from termloom.alignment.candidates import iter_candidate_sets
from termloom.alignment.profiles import analyze_name
from termloom.alignment.ranker import BROADER, NARROWER, SAME
from termloom.alignment.retrieval import CandidateRetriever
from termloom.nlp.abbreviations import is_acronym
from termloom.nlp.embeddings import Embedder
from termloom.targets import TargetConcept, read_target
from termloom.targets.index import TargetIndex

ONTOLOGIES = {"hp": "hp-technical.obo.gz", "doid": "doid.obo.gz"}
SYNONYM_COUNT, PRESENT_COUNT, VARIANT_COUNT, HIDDEN_COUNT = 2200, 500, 500, 350


class TrainingQuery(NamedTuple):
    """A name `text` whose correct concept is `target`. If `hidden`, that concept is removed from the
    candidates.
    """

    kind: str
    text: str
    target: str
    held_out: bool
    hidden: bool = False


class TrainingCase(NamedTuple):
    """A `query` with its candidates' `features`. `correct` marks the correct relations; if none is, there is no
    match.
    """

    query: TrainingQuery
    features: np.ndarray
    correct: np.ndarray
    labels: list[str]
    can_be_exact: list[bool]


def generate_cases(ontology_directory: Path, work_directory: Path, embedder: Embedder | None) -> Iterator[TrainingCase]:
    """Yield the cases for each ontology in `ontology_directory`, writing its reduced copy to `work_directory`."""
    with Path(__file__).with_name("wordings.tsv").open(encoding="utf-8") as file:
        wordings = list(csv.DictReader(file, delimiter="\t"))
    for name, file_name in ONTOLOGIES.items():
        concepts = list(read_target(ontology_directory / file_name))
        queries = list(_generate_ontology_queries(concepts))
        withheld = {(item.target, item.text) for item in queries if item.kind == "synonym"}
        for number, row in enumerate(wordings):
            if row["ontology"] == name:
                query = TrainingQuery(
                    "lay" if row["target"] else "none", row["term"], row["target"], row["part"] != "train"
                )
                queries.append(query)
                if row["target"] and number % 4 == 0:
                    queries.append(query._replace(kind="hidden lay", hidden=True))
        copy_path = work_directory / f"{name}.obo"
        copy_path.write_text("".join(_format_stanza(concept, withheld) for concept in concepts), "utf-8")
        with TargetIndex(copy_path) as index:
            yield from _build_cases(queries, index, CandidateRetriever(index, embedder))


def _generate_ontology_queries(concepts: list[TargetConcept]) -> Iterator[TrainingQuery]:
    rng = random.Random(0)
    held_out = {concept.id: rng.random() < 0.15 for concept in concepts}
    concept_synonyms = [
        (concept, texts)
        for concept in concepts
        if (texts := [s.text for s in concept.synonyms if s.scope == "exact" and not (s.type or is_acronym(s.text))])
    ]
    rng.shuffle(concept_synonyms)
    for concept, texts in concept_synonyms[:SYNONYM_COUNT]:
        yield TrainingQuery("synonym", rng.choice(texts), concept.id, held_out[concept.id])
    for concept, texts in concept_synonyms[SYNONYM_COUNT : SYNONYM_COUNT + PRESENT_COUNT // 2]:
        yield TrainingQuery("present", rng.choice(texts), concept.id, held_out[concept.id])
    for number, concept in enumerate(rng.sample(concepts, PRESENT_COUNT // 2 + HIDDEN_COUNT)):
        hidden = number < HIDDEN_COUNT
        yield TrainingQuery("hidden" if hidden else "present", concept.label, concept.id, held_out[concept.id], hidden)
    related_synonyms = [
        (c, s.text)
        for c in concepts
        for s in c.synonyms
        if s.scope == "related" and not is_acronym(s.text) and not s.type
    ]
    for concept, text in rng.sample(related_synonyms, 80):
        yield TrainingQuery("related", text, concept.id, held_out[concept.id])
    existing_names = {name.lower() for concept in concepts for name in concept.names}
    for concept in rng.sample(concepts, VARIANT_COUNT):
        text = _generate_variant(concept.label, rng)
        if text.lower() not in existing_names:
            yield TrainingQuery("variant", text, concept.id, held_out[concept.id])


def _generate_variant(label: str, rng: random.Random) -> str:
    """Return `label` with its generic noun changed or dropped, without hyphens, in inverted order, or with a
    typo.
    """
    generic_noun = re.search(r" (syndrome|disease|disorder)\b", label)
    words = label.split()
    if generic_noun and rng.random() < 0.7:
        is_named = generic_noun[1] == "syndrome" or not label.islower()
        return label.replace(generic_noun[0], rng.choice([" syndrome", " disease", " disorder", *[""] * 2 * is_named]))
    if "-" in label and rng.random() < 0.5:
        return label.replace("-", "")
    if len(words) > 1 and rng.random() < 0.5:
        return f"{' '.join(words[1:])}, {words[0]}"
    word = max(words, key=len)
    if len(word) < 8 or not word.isalpha():
        return label
    index = rng.randrange(3, len(word) - 1)
    return label.replace(word, word[:index] + rng.choice(["", word[index] * 2, "e"]) + word[index + 1 :])


def _format_stanza(concept: TargetConcept, withheld: set[tuple[str, str]]) -> str:
    def quote_text(text: str) -> str:
        return '"' + " ".join(text.replace("\\", "\\\\").replace('"', '\\"').split()) + '"'

    lines = ["[Term]", f"id: {concept.id}", f"name: {concept.label}", f"def: {quote_text(concept.definition)} []"]
    synonyms = (synonym for synonym in concept.synonyms if (concept.id, synonym.text) not in withheld)
    lines += [f"synonym: {quote_text(synonym.text)} {synonym.scope.upper()} {synonym.type} []" for synonym in synonyms]
    return "\n".join([*lines, *(f"is_a: {parent}" for parent in concept.parents), "", ""])


def _build_cases(
    queries: list[TrainingQuery], index: TargetIndex, retriever: CandidateRetriever
) -> Iterator[TrainingCase]:
    for query, candidate_set in zip(
        queries, iter_candidate_sets([analyze_name(item.text) for item in queries], retriever), strict=True
    ):
        candidates = [
            candidate
            for candidate in candidate_set.candidates
            if not (query.hidden and candidate.profile.id == query.target)
        ]
        correct = np.zeros((len(candidates), 3), bool)
        correct[:, SAME] = [candidate.profile.id == query.target for candidate in candidates]
        if query.target and not correct.any():
            ancestor_ids = index.get_ancestors(query.target, max_distance=3)
            correct[:, BROADER] = [candidate.profile.id in ancestor_ids for candidate in candidates]
            correct[:, NARROWER] = [query.target in candidate.profile.parents for candidate in candidates]
        features = candidate_set._replace(candidates=candidates).build_features() if candidates else np.empty((0, 0))
        yield TrainingCase(
            query,
            features,
            correct,
            [candidate.name.text for candidate in candidates],
            [candidate.can_be_exact for candidate in candidates],
        )

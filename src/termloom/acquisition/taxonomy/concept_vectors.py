"""Concept similarity: a unit vector for each concept, so that a dot product is a similarity.

Half of a vector is the syntactic match, from the words of the name. The other half is semantic
relatedness, shared equally by definitions and parents, the embedding, and background ancestors.
"""

import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer
from sklearn.preprocessing import normalize

from termloom.acquisition.taxonomy.background import BackgroundOntology
from termloom.acquisition.taxonomy.concepts import CorpusConcept
from termloom.acquisition.taxonomy.link_graph import LinkGraph
from termloom.nlp.embeddings import Vectors

EmbedFunction = Callable[[Sequence[str]], Vectors]

_WORD_PATTERN = re.compile(r"[^\W\d]{3,}")


def compute_concept_vectors(
    concepts: list[CorpusConcept], graph: LinkGraph, embed: EmbedFunction | None, background: BackgroundOntology | None
) -> sparse.csr_array:
    """Return a sparse matrix with a unit row for each of `concepts`.

    `graph` gives their parents. `embed` and `background`, if given, each add a block of features.
    """
    semantic_blocks = [_compute_tfidf(_collect_semantic_features(concept, graph) for concept in concepts)]
    if embed:
        # The members of a series, such as "spastic paraplegia 7", share one embedding.
        semantic_blocks.append(sparse.csr_array(embed([" ".join(concept.name.units) for concept in concepts])))
    if background:
        semantic_blocks.append(_compute_tfidf(list(background.get_ancestors(concept)) for concept in concepts))
    name_block = _compute_tfidf([*concept.name.units, concept.name.tail] for concept in concepts)
    return sparse.csr_array(normalize(sparse.hstack([name_block, normalize(sparse.hstack(semantic_blocks))], "csr")))


def _collect_semantic_features(concept: CorpusConcept, graph: LinkGraph) -> list[str]:
    words = (
        word for definition in concept.reliable_definitions for word in _WORD_PATTERN.findall(definition.text.lower())
    )
    parents = (f"<{parent.name.key}" for parent in graph.links.get(concept, ()))
    return [*parents, *(word.removesuffix("s") for word in words if word not in ENGLISH_STOP_WORDS)]


def _compute_tfidf(bags: Iterable[list[str]]) -> sparse.csr_array:
    """TF-IDF. The empty feature, which all have, keeps the vocabulary from being empty."""
    vectorizer = TfidfVectorizer(analyzer=lambda bag: {"", *bag}, dtype=np.float32)
    return sparse.csr_array(vectorizer.fit_transform(bags))

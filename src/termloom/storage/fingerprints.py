"""Fingerprints of the dependencies of each stored result, so that it is rebuilt exactly when one changes."""

from pathlib import Path

from termloom.core.fingerprints import compute_code_fingerprint, hash_paths, hash_values
from termloom.core.resources import ONTOLOGIES_DIRECTORY, QUERIES_DIRECTORY, SHAPES_DIRECTORY
from termloom.storage.settings import Settings

RELATION_QUERIES_DIRECTORY = QUERIES_DIRECTORY / "relations"


def compute_reader_fingerprint() -> str:
    """Return the fingerprint of the code that reads documents from a file."""
    return compute_code_fingerprint("termloom.corpus")


def compute_splitter_fingerprint() -> str:
    """Return the fingerprint of the code that splits a document into sentences."""
    return compute_code_fingerprint("termloom.extraction.discourse.sentences", "termloom.nlp.annotated")


def compute_tagger_fingerprint(model: str | None) -> str:
    """Return the fingerprint of the tagger and dependency parser `model` (None for the bundled one)."""
    from importlib.metadata import packages_distributions, version

    libraries, weights_digest = ["spacy"], ""
    if model and Path(model).is_dir():
        weights_digest = hash_paths(Path(model))
    elif model:
        libraries += packages_distributions().get(model, [])
    code_digest = compute_code_fingerprint("termloom.extraction.facts.tagging")
    return hash_values(code_digest, weights_digest, [(name, version(name)) for name in libraries])


def compute_parsing_fingerprint(settings: Settings) -> str:
    """Return the fingerprint of definition and fact extraction and semantic parsing with `settings`."""
    # Drafts are rebuilt from the stored readings, so the code that makes them has its own fingerprint.
    code_digest = compute_code_fingerprint(
        "termloom.storage.document_parsing", excluded=("termloom.storage.draft_encoding",)
    )
    settings_structure = (bool(settings.grammar), len(settings.shapes), len(settings.frames))
    return hash_values(
        code_digest,
        settings_structure,
        compute_tagger_fingerprint(settings.model),
        hash_paths(SHAPES_DIRECTORY, ONTOLOGIES_DIRECTORY, *settings.paths),
    )


def compute_draft_fingerprint() -> str:
    """Return the fingerprint of the code that turns readings into drafts."""
    return compute_code_fingerprint("termloom.terminology.drafts")


def compute_linking_fingerprint() -> str:
    """Return the fingerprint of the code that turns readings into drafts, and drafts into the graph."""
    return compute_code_fingerprint("termloom.terminology") + hash_paths(RELATION_QUERIES_DIRECTORY)

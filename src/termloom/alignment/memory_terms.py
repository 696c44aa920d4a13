"""Terms to align that are Python objects: labels, records, a data frame or an open stream."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from termloom.alignment.records import SubjectTerm
from termloom.alignment.subjects import build_subject_term
from termloom.core.errors import ReadError, TermloomError, UsageError
from termloom.corpus import memory_inputs
from termloom.targets import wordlist

_LABEL_FIELDS = ("label", "term", "name")
_LIST_FIELDS = ("synonyms", "parents")


def iter_subject_terms(terms: Iterable[Any]) -> Iterator[SubjectTerm]:
    """Yield each of `terms` that has a label, with an IRI minted from that label unless it has its own.

    `terms` has strings, `SubjectTerm`s or records, or is a data frame or a stream of a word list. Raises `UsageError`
    if no record has a label field, and `TermloomError` if a stream cannot be read.
    """
    if memory_inputs.is_stream(terms):
        terms = _read_stream(terms)
    elif isinstance(terms, Mapping):
        raise UsageError('`terms` must be a list of labels or records, such as [{"label": "gout"}], not a mapping.')
    rows, has_record, has_term = memory_inputs.get_frame_rows(terms), False, False
    for item in terms if rows is None else rows:
        if isinstance(item, SubjectTerm):
            term = replace(item, iri=item.iri or build_subject_term(item.label).iri)
        elif isinstance(item, str):
            term = build_subject_term(item)
        else:
            term, has_record = _convert_record(item), has_record or not memory_inputs.is_missing(item)
        if term.label:
            has_term = True
            yield term
    if has_record and not has_term:
        raise UsageError(f"No record in `terms` has one of the fields {', '.join(_LABEL_FIELDS)}.")


def _read_stream(stream: object) -> list[Any]:
    name = memory_inputs.get_stream_name(stream)
    try:
        concepts = wordlist.read_concepts(memory_inputs.to_binary_stream(stream), Path(name.lower()).suffix)
        return [build_subject_term(concept.label, concept.definition) for concept in concepts]
    except ReadError as error:
        raise TermloomError(f"{name}: {error}") from error


def _convert_record(record: object) -> SubjectTerm:
    fields = memory_inputs.read_fields(record, (*_LABEL_FIELDS, *_LIST_FIELDS, "iri", "definition"))
    label = next((str(fields[name]) for name in _LABEL_FIELDS if name in fields), "")
    term = build_subject_term(label, str(fields.get("definition", "")))
    synonyms, parents = (_split_labels(fields.get(name, ())) for name in _LIST_FIELDS)
    return replace(term, iri=str(fields.get("iri", "")).strip() or term.iri, synonyms=synonyms, parents=parents)


def _split_labels(value: Any) -> tuple[str, ...]:
    """Return the labels in `value`: a sequence, or text with `|` between labels, as `export` writes it."""
    items = value if isinstance(value, Iterable) and not isinstance(value, str) else str(value).split("|")
    labels = (memory_inputs.read_fields(item, ["label"]).get("label", item) for item in items)
    return tuple(filter(None, (str(label).strip() for label in labels)))

"""Conversion of results to records of plain values, from which pandas and Polars build data frames."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from msgspec import Struct
from pyoxigraph import Literal, NamedNode

from termloom.core.errors import UsageError
from termloom.core.rdf_terms import compress_iri
from termloom.rdf.results import Results

Record = dict[str, Any]

_ROW_ATTRIBUTES = {
    "Reply": ("answers", "question"),
    "Extracted": ("definitions",),
    "Indexed": ("concepts", "document"),
    "Results": ("hits", "query"),
    "Parse": ("edges", "text"),
    "ValidationReport": ("findings",),
    "Taxonomy": ("concepts",),
    "LinkPage": ("links",),
    "Page": ("items",),
    "TermBank": ("terms",),
    "Classes": ("classes",),
    "Concordance": ("matches",),
}
"""The attribute with a result's rows, then those that each row repeats. Class names save importing every stage."""
_OMITTED_FIELDS = frozenset({"figure"})
_LITERAL_PARSERS: dict[str, Callable[[str], object]] = {
    "xsd:integer": int,
    "xsd:decimal": float,
    "xsd:double": float,
    "xsd:float": float,
    "xsd:boolean": lambda text: text in ("true", "1"),
}


def to_records(result: object) -> list[Record]:
    """Return `result`, or each result in it, as dictionaries of plain values, for `pandas.DataFrame`.

    A value is a string, a number, a boolean, None, or a list or dictionary of these. A result that holds rows
    (answers, hits, definitions, findings, solutions) gives a record for each, and any other gives one. A nested
    result's fields get a prefix, as in `quote_text`. Raises `UsageError` if `result` is no result of termloom.
    """
    return list(_iter_records(result))


def _iter_records(result: Any) -> Iterator[Record]:
    if isinstance(result, Results):
        if result.boolean is not None:
            yield {"boolean": result.boolean}
        yield from (dict(zip(result.variables, map(_convert_value, row), strict=True)) for row in result.rows)
    elif (attributes := _ROW_ATTRIBUTES.get(type(result).__name__)) and hasattr(result, attributes[0]):
        rows, shared_values = getattr(result, attributes[0]), {name: getattr(result, name) for name in attributes[1:]}
        yield from (shared_values | record for record in _iter_records(rows() if callable(rows) else rows))
    elif isinstance(result, Mapping):
        yield _convert_value(result)
    elif _list_field_names(result):
        yield _convert_fields(result)
    elif isinstance(result, tuple) and [type(item).__name__ for item in result] == ["Document", "Indexed"]:
        yield from _iter_records(result[1])
    elif isinstance(result, Iterable) and not isinstance(result, str | bytes):
        for item in result:
            yield from _iter_records(item)
    else:
        raise UsageError(f"`result` must be a result of termloom or an iterable of them, not {type(result).__name__}.")


def _list_field_names(value: object) -> list[str]:
    if dataclasses.is_dataclass(value):
        return [field.name for field in dataclasses.fields(value) if field.repr]
    return list(getattr(value, "__struct_fields__", None) or getattr(value, "_fields", ()))


def _convert_fields(result: object, prefix: str = "") -> Record:
    record: Record = {}
    if isinstance(result, Struct) and (tag := result.__struct_config__.tag):
        record[f"{prefix}type"] = tag
    for name in _list_field_names(result):
        if name not in _OMITTED_FIELDS and not name.startswith("_"):
            if _list_field_names(value := getattr(result, name)):
                record |= _convert_fields(value, f"{prefix}{name}_")
            else:
                record[prefix + name] = _convert_value(value)
    return record


def _convert_value(value: object) -> Any:
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, Literal):
        with suppress(ValueError):  # An ill-typed literal stays text.
            return _LITERAL_PARSERS.get(compress_iri(value.datatype.value), str)(value.value)
    if isinstance(value, Literal | NamedNode):
        return value.value
    if _list_field_names(value):
        return _convert_fields(value)
    if isinstance(value, Mapping):
        return {str(key): _convert_value(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return list(map(_convert_value, value if isinstance(value, list | tuple) else sorted(value, key=str)))
    return str(value)

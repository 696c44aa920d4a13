"""SPARQL query results, identical for local and remote stores, and their W3C serialization formats."""

import csv
import io
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import msgspec
from pyoxigraph import BlankNode, Literal, NamedNode, QueryBoolean, QuerySolutions, RdfFormat, Triple, serialize

from termloom.core.errors import UsageError

RdfTerm = NamedNode | BlankNode | Literal | Triple

FORMATS = ("csv", "tsv", "json", "turtle")

_TRIPLE_VARIABLES = ("subject", "predicate", "object")
_FORMULA_PATTERN = re.compile(r"(?![+-][\d.]+(?:[eE][+-]?\d+)?\Z)\s*[=+@-]")


@dataclass(frozen=True, slots=True)
class Results:
    """The results of a query. An ASK has a `boolean` and no `rows`; a graph has one row per triple.

    An unbound variable is None.
    """

    variables: tuple[str, ...] = ()
    rows: list[tuple[RdfTerm | None, ...]] = field(default_factory=list)
    boolean: bool | None = None
    is_graph: bool = False
    prefixes: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def from_oxigraph(cls, query_result: QuerySolutions | QueryBoolean | Iterable[Triple]) -> Results:
        """Convert `query_result` from Oxigraph. Triples are deduplicated and sorted."""
        if isinstance(query_result, QueryBoolean):
            return cls(boolean=bool(query_result))
        if isinstance(query_result, QuerySolutions):
            return cls(
                tuple(variable.value for variable in query_result.variables), [tuple(row) for row in query_result]
            )
        triples = sorted(set(query_result), key=str)
        return cls(
            _TRIPLE_VARIABLES, [(triple.subject, triple.predicate, triple.object) for triple in triples], is_graph=True
        )

    @classmethod
    def from_json(cls, content: bytes) -> Results:
        """Parse `content` in the SPARQL 1.1 JSON results format."""
        document = json.loads(content)
        if "boolean" in document:
            return cls(boolean=document["boolean"] is True)
        variables, rows = tuple(document["head"]["vars"]), document["results"]["bindings"]
        if variables == ("__ASK_RETVAL",):  # Virtuoso answers an ASK with one row for true, and none for false.
            return cls(boolean=any(row["__ASK_RETVAL"]["value"] in ("1", "true") for row in rows))
        return cls(
            variables,
            [tuple(_parse_json_term(row[name]) if name in row else None for name in variables) for row in rows],
        )

    def bindings(self) -> list[dict[str, RdfTerm]]:
        """Return each row as a dictionary of its bound variables."""
        return [
            {name: term for name, term in zip(self.variables, row, strict=True) if term is not None}
            for row in self.rows
        ]

    def column(self, variable: str) -> list[str]:
        """Return the IRIs or literal values of `variable` as strings. Raises `ValueError` for an unknown variable."""
        index = self.variables.index(variable)
        return [_get_term_text(row[index]) for row in self.rows]

    def cells(self) -> list[list[str]]:
        """Return the rows as strings for display, with IRIs abbreviated by `prefixes`."""
        return [[format_term(term, self.prefixes) for term in row] for row in self.rows]

    def serialize(self, format: str) -> bytes:
        """Return the results in `format`, one of `FORMATS`. Raises `UsageError` if it is not applicable.

        In CSV, text that a spreadsheet would evaluate as a formula is prefixed with `'`.
        """
        if format not in FORMATS or (format == "turtle" and not self.is_graph):
            raise UsageError(f"These results cannot be written as {format}. Use csv, tsv or json.")
        if format == "turtle":
            triples = [Triple(*row) for row in self.rows]  # type: ignore[arg-type]
            return serialize(triples, format=RdfFormat.TURTLE, prefixes=dict(self.prefixes)) or b""
        if format == "json":
            return msgspec.json.encode(self._to_json_document()) + b"\n"
        if self.boolean is not None:
            return b"true\n" if self.boolean else b"false\n"
        if format == "tsv":
            header = [f"?{name}" for name in self.variables]
            lines = [header, *(["" if term is None else str(term) for term in row] for row in self.rows)]
            return "".join("\t".join(line) + "\n" for line in lines).encode()
        table = io.StringIO()
        cells = (
            [f"'{text}" if _FORMULA_PATTERN.match(text) else text for text in map(_get_term_text, row)]
            for row in self.rows
        )
        csv.writer(table).writerows([self.variables, *cells])
        return table.getvalue().encode()

    def _to_json_document(self) -> dict[str, object]:
        if self.boolean is not None:
            return {"head": {}, "boolean": self.boolean}
        bindings = [{name: _to_json_term(term) for name, term in row.items()} for row in self.bindings()]
        return {"head": {"vars": self.variables}, "results": {"bindings": bindings}}


def format_term(term: RdfTerm | None, prefixes: Mapping[str, str]) -> str:
    """Return `term` as a string for display, abbreviating an IRI with `prefixes`."""
    if isinstance(term, NamedNode):
        for prefix, namespace in prefixes.items():
            if term.value.startswith(namespace):
                return f"{prefix}:{term.value.removeprefix(namespace)}"
    return _get_term_text(term)


def _get_term_text(term: RdfTerm | None) -> str:
    if term is None:
        return ""
    return term.value if isinstance(term, NamedNode | Literal) else str(term)


def _to_json_term(term: RdfTerm) -> dict[str, object]:
    if isinstance(term, Triple):
        return {"type": "triple", "value": {part: _to_json_term(getattr(term, part)) for part in _TRIPLE_VARIABLES}}
    if not isinstance(term, Literal):
        return {"type": "uri" if isinstance(term, NamedNode) else "bnode", "value": term.value}
    if term.language:
        return {"type": "literal", "value": term.value, "xml:lang": term.language}
    datatype = {} if term == Literal(term.value) else {"datatype": term.datatype.value}
    return {"type": "literal", "value": term.value, **datatype}


def _parse_json_term(fields: dict[str, str]) -> RdfTerm:
    """Parse the JSON term `fields`. Virtuoso writes booleans as digits, and uses invalid blank node labels."""
    value, datatype = fields["value"], fields.get("datatype")
    if fields["type"] == "uri":
        return NamedNode(value)
    if fields["type"] == "bnode":
        return BlankNode(value if value.isalnum() else value.encode().hex())
    if "xml:lang" in fields or not datatype:
        return Literal(value, language=fields.get("xml:lang"))
    if datatype == Literal(True).datatype.value:
        return Literal(value in ("1", "true"))
    return Literal(value, datatype=NamedNode(datatype))

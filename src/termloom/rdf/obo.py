"""Export of a terminology in the OBO 1.4 flat file format."""

import re
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from termloom.alignment.curies import CurieMap
from termloom.core.delimited import CONTROL_CHARACTERS
from termloom.core.rdf_terms import compress_iri, format_iri
from termloom.rdf.export_options import ExportOptions
from termloom.rdf.graph_view import decode_term
from termloom.rdf.owl import SYNONYM_TYPES, XREF_RELATIONS, get_property_label
from termloom.rdf.owl_axioms import AxiomTranslator, Some
from termloom.rdf.selection import TermSelection
from termloom.rdf.term_summaries import build_term_summary
from termloom.targets.identifiers import compress_code
from termloom.targets.records import OBO

_UNQUOTED_SPECIAL_CHARACTER = re.compile(r"[\\!{}]")
_QUOTED_SPECIAL_CHARACTER = re.compile(r'[\\"]')
_ID_SPECIAL_CHARACTER = re.compile(r'[\\:,"\[\](){}! ]')


def write_obo(selection: TermSelection, options: ExportOptions, stream: BinaryIO) -> None:
    """Write the terms in `selection` to `stream`, as `options` specify."""
    writer = _StanzaWriter(selection, options)
    stanzas = [_encode_frame(writer.iter_term_clauses(term)) for term in selection.terms]
    stanzas += [_encode_frame(writer.iter_obsolete_clauses(*pair)) for pair in selection.iter_deprecated_terms()]
    stanzas += map(_encode_frame, writer.iter_typedefs())
    stream.write(_encode_frame(writer.iter_header_clauses()))  # It declares the prefixes that the stanzas use.
    stream.writelines(stanzas)


def _encode_frame(clauses: Iterable[str]) -> bytes:
    return "\n".join([*clauses, "", ""]).encode()


def _escape_text(text: str, pattern: re.Pattern[str] = _UNQUOTED_SPECIAL_CHARACTER) -> str:
    return pattern.sub(r"\\\g<0>", " ".join(CONTROL_CHARACTERS.sub(" ", text).split()))


def _quote_text(text: str) -> str:
    content = _escape_text(text, _QUOTED_SPECIAL_CHARACTER)
    padding = " " if content.endswith("\\") else ""  # fastobo reads an escaped final backslash as an escaped quote.
    return f'"{content}{padding}"'


class _StanzaWriter:
    """Formats the clauses of the terms in `selection`, and records the prefixes and properties that they use."""

    def __init__(self, selection: TermSelection, options: ExportOptions) -> None:
        self._selection, self._graph, self._options = selection, selection.graph, options
        self._translator, self._curies = AxiomTranslator(selection), CurieMap()
        self._used_prefixes: set[str] = set()
        self._is_annotation_by_property: dict[str, bool] = {}

    def iter_header_clauses(self) -> Iterator[str]:
        """Yield the header. Call it after all stanzas have been formatted."""
        options = self._options
        metadata = [
            f"property_value: {self._format_id(format_iri(predicate))} {_quote_text(value)} xsd:string"
            for predicate, value in (("dcterms:license", options.license), ("dcterms:title", options.title))
            if value
        ]
        yield "format-version: 1.4"
        if options.version:
            yield f"data-version: {_escape_text(options.version)}"
        yield from (f"synonymtypedef: {id} {_quote_text(label)}" for id, label in SYNONYM_TYPES.values())
        yield "default-namespace: terminology"
        for prefix in sorted(self._used_prefixes):
            if (namespace := self._curies.namespaces[prefix]) != f"{OBO}{prefix}_":
                yield f"idspace: {prefix} {namespace}"
        yield f"ontology: {_escape_text(options.base)}ontology"
        yield from metadata

    def iter_term_clauses(self, term: str) -> Iterator[str]:
        """Yield the stanza of `term`. A relationship is written only to a term that has a stanza."""
        selection = self._selection
        summary = build_term_summary(selection, term, has_sources=self._options.has_sources)
        yield from ("[Term]", f"id: {self._format_id(term)}", f"name: {_escape_text(summary.label)}")
        if summary.definition:
            prefix = "url" if "://" in summary.source else "document"
            xref = summary.source and f"{prefix}:{_escape_text(summary.source, _ID_SPECIAL_CHARACTER)}"
            yield f"def: {_quote_text(summary.definition)} [{xref}]"
        yield from (f"synonym: {_quote_text(label)} EXACT []" for label in summary.synonyms)
        for kind, (type_id, _) in SYNONYM_TYPES.items():
            for label in self._graph.get_values(term, kind):
                yield f"synonym: {_quote_text(decode_term(label))} EXACT {type_id} []"
        for relation, iri in summary.mappings:
            if relation in XREF_RELATIONS:
                yield f"xref: {self._format_id(f'<{iri}>')}"
        for prefix, _, local_id in (xref.partition(":") for xref in summary.xrefs):
            if prefix.isidentifier() and local_id and not local_id.startswith("//"):
                yield f"xref: {prefix}:{_escape_text(local_id, _ID_SPECIAL_CHARACTER)}"
        for relation, iri in summary.mappings:
            predicate = self._format_property(format_iri(f"skos:{relation}Match"), is_annotation=True)
            yield f"property_value: {predicate} {self._format_id(f'<{iri}>')}"
        for notation in self._graph.get_values(term, "skos:notation"):
            predicate = self._format_property(format_iri("skos:notation"), is_annotation=True)
            yield f"property_value: {predicate} {_quote_text(decode_term(notation))} xsd:string"
        for predicate, value in selection.iter_fact_triples(term):
            label = _quote_text(self._graph.get_text(value, "rdfs:label"))
            target = self._format_reference(value) if value in selection else f"{label} xsd:string"
            yield f"property_value: {self._format_property(predicate, is_annotation=True)} {target}"
        yield from (f"is_a: {self._format_reference(parent)}" for parent in selection.get_parents(term))
        for axiom in self._translator.list_superclasses(term):
            if isinstance(axiom, Some) and isinstance(axiom.filler, str) and axiom.filler in selection:
                relation = self._format_property(axiom.property, is_annotation=False)
                yield f"relationship: {relation} {self._format_reference(axiom.filler)}"

    def iter_obsolete_clauses(self, term: str, replacements: list[str]) -> Iterator[str]:
        """Yield the stanza of the deprecated `term`. Consumers may follow a sole one of `replacements` unchecked."""
        yield from ("[Term]", f"id: {self._format_id(term)}")
        yield f"name: obsolete {_escape_text(self._graph.get_text(term, 'rdfs:label'))}"
        yield "is_obsolete: true"
        tag = "replaced_by" if len(replacements) == 1 else "consider"
        yield from (f"{tag}: {self._format_reference(node)}" for node in replacements if node in self._selection)

    def iter_typedefs(self) -> Iterator[list[str]]:
        """Yield the clauses of each property that the term stanzas use."""
        for iri, is_annotation in sorted(self._is_annotation_by_property.items()):
            clauses = ["[Typedef]", f"id: {self._format_id(iri)}", f"name: {_escape_text(get_property_label(iri))}"]
            yield [*clauses, "is_metadata_tag: true"] if is_annotation else clauses

    def _format_property(self, iri: str, *, is_annotation: bool) -> str:
        self._is_annotation_by_property[iri] = is_annotation
        return self._format_id(iri)

    def _format_reference(self, term: str) -> str:
        return f"{self._format_id(term)} ! {_escape_text(self._graph.get_text(term, 'rdfs:label'))}"

    def _format_id(self, node: str) -> str:
        iri = decode_term(self._options.rebase_node(node))
        prefix, _, local_id = self._curies.compress(iri, compress_iri(compress_code(iri))).partition(":")
        self._used_prefixes.add(prefix)
        return f"{prefix}:{_escape_text(local_id, _ID_SPECIAL_CHARACTER)}"

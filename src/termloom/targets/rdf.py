"""OWL classes, SKOS concepts and MeSH records, in any RDF syntax. Imports and remote contexts are never fetched.

Triples come in any order, so the few that describe concepts are held until the end of the file.
"""

import codecs
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO, cast
from xml.parsers import expat

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, RdfFormat, parse

from termloom.core.errors import ReadError
from termloom.corpus.streams import decode_head, peek_bytes
from termloom.targets import mesh
from termloom.targets.identifiers import compress_iri
from termloom.targets.records import OBO, Synonym, SynonymScope, TargetConcept, normalize_synonym_type
from termloom.targets.relations import ISA, PART_OF, normalize_links

_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_RDFS = "http://www.w3.org/2000/01/rdf-schema#"
_OWL = "http://www.w3.org/2002/07/owl#"
_SKOS = "http://www.w3.org/2004/02/skos/core#"
_XL = "http://www.w3.org/2008/05/skos-xl#"
_OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"

_FIELDS = {
    f"{_RDF}type": "type",
    f"{_SKOS}prefLabel": "preferred",
    f"{_RDFS}label": "label",
    f"{_SKOS}altLabel": "exact",
    f"{OBO}IAO_0000118": "exact",
    "http://www.ebi.ac.uk/efo/alternative_term": "exact",
    f"{_RDF}value": "form",
    f"{_XL}prefLabel": "preferred node",
    f"{_XL}altLabel": "exact node",
    f"{_XL}literalForm": "form",
    f"{_OBO_IN_OWL}hasExactSynonym": "exact",
    f"{_OBO_IN_OWL}hasBroadSynonym": "broad",
    f"{_OBO_IN_OWL}hasNarrowSynonym": "narrow",
    f"{_OBO_IN_OWL}hasRelatedSynonym": "related",
    f"{_SKOS}definition": "definition",
    f"{OBO}IAO_0000115": "definition",
    f"{_RDFS}subClassOf": "parent",
    f"{_SKOS}broader": "parent",
    f"{_SKOS}narrower": "child",
    f"{_OBO_IN_OWL}hasDbXref": "xref",
    f"{_SKOS}exactMatch": "xref",
    f"{_SKOS}closeMatch": "xref",
    f"{_OWL}deprecated": "deprecated",
    f"{_OWL}annotatedSource": "source",
    f"{_OWL}annotatedTarget": "target",
    f"{_OBO_IN_OWL}hasSynonymType": "synonym type",
    f"{_SKOS}related": "related to",
    "http://purl.org/iso25964/skos-thes#broaderPartitive": PART_OF,
    f"{_OWL}equivalentClass": "member",
    f"{_OWL}intersectionOf": "member",
    f"{_RDF}first": "member",
    f"{_RDF}rest": "member",
    f"{_OWL}onProperty": "property",
    f"{_OWL}someValuesFrom": "filler",
    **mesh.FIELDS,
}
_HIERARCHY_PROPERTIES = {f"{_SKOS}{name}" for name in ("broader", "narrower", "topConceptOf", "hasTopConcept")}
_CONCEPT_TYPES = {f"{_OWL}Class", f"{_RDFS}Class", f"{_SKOS}Concept"}
_SCOPES: tuple[SynonymScope, ...] = ("exact", "broad", "narrow", "related")
DEFAULT_BASE = "https://termloom.example/target/"
_XML_DECLARATION = re.compile(r"""<\?xml\s(?:[^>]*?encoding\s*=\s*["']([\w.:-]+))?[^>]*>""")
_NON_RDF_SYNTAXES = {
    "OWL functional syntax": re.compile(r"(?:#.*+\s++)*+(?:Prefix|Ontology)\s*\("),
    "OWL Manchester syntax": re.compile(r"(?:#.*+\s++)*+(?:Prefix|Ontology):\s"),
}

_ResourceFields = dict[str, list[str]]


def read_concepts(stream: BinaryIO, suffix: str, leading_text: str) -> Iterator[TargetConcept]:
    """Yield the labeled concepts of the RDF in `stream`. Raises `ReadError` if it is invalid.

    The file's `suffix` and `leading_text` determine the syntax.
    """
    resources = _load_resources(stream, detect_syntax(suffix, leading_text))
    synonym_types = {
        (source, text): normalize_synonym_type(kind, min(resources.get(kind, {}).get("label", [""])))
        for axiom in resources.values()
        for kind in axiom.get("synonym type", ())
        for source, text in zip(axiom.get("source", ()), axiom.get("target", ()), strict=False)
    }
    for iri, fields in resources.items():
        mesh.flatten_record(fields, resources)
        if iri.startswith("_:") or not _is_concept(fields):
            continue
        for name in ("preferred", "exact"):
            for node in fields.get(f"{name} node", ()):
                fields.setdefault(name, []).extend(resources.get(node, {}).get("form", ()))
        fields["definition"] = [
            text for value in fields.get("definition", ()) for text in _resolve_definition(value, resources)
        ]
        if labels := sorted(fields.get("preferred", ())) + sorted(fields.get("label", ())):
            fields.setdefault("exact", []).extend(labels)
            yield _build_concept(
                iri, labels[0], fields, synonym_types, normalize_links(_iter_relation_pairs(iri, resources))
            )


def _resolve_definition(value: str, resources: dict[str, _ResourceFields]) -> list[str]:
    """Return the text of the definition `value`: itself or, if it is a node, its `rdf:value` or label."""
    if not re.fullmatch(r"(?:_:|urn:|\w+://)\S+", value):
        return [value]
    fields = resources.get(value, {})
    return fields.get("form") or fields.get("label", [])


def detect_syntax(suffix: str, leading_text: str) -> RdfFormat:
    """Return the RDF syntax of a file from its `leading_text`, then its `suffix`: `.owl` may be any syntax.

    Raises `ReadError` for the other syntaxes of OWL, and for nested XML entities.
    """
    for name, pattern in _NON_RDF_SYNTAXES.items():
        if pattern.match(leading_text):
            raise ReadError(f"{name} is not an RDF syntax. Save it as RDF/XML or Turtle")
    if re.search(r"<(?:owl:)?Ontology\s", leading_text) and not re.search(r"<(?:\w+:)?RDF\s", leading_text):
        raise ReadError("OWL/XML is not an RDF syntax. Save it as RDF/XML or Turtle")
    if re.match(r"<\?xml|<!|<[\w:]+\s", leading_text):
        if re.search(r"""<!ENTITY\s[^>]*&[^>]*&""", leading_text):
            raise ReadError("its XML entities are made of several others, which can grow without limit")
        return RdfFormat.RDF_XML
    if re.match(r'\[?\s*\{\s*"', leading_text):
        return RdfFormat.JSON_LD
    return {".nq": RdfFormat.N_QUADS, ".n3": RdfFormat.N3}.get(suffix, RdfFormat.TRIG)


def parse_quads(
    stream: BinaryIO, syntax: RdfFormat, prefixes: dict[str, str] | None = None, **options: Any
) -> Iterator[Quad]:
    """Yield the quads of `stream` in `syntax`, passing `options` to Oxigraph's `parse`, then update `prefixes`.

    Unlike `parse`, it accepts a byte-order mark and XML in its declared encoding, and raises `ReadError` for
    truncated XML.
    """
    head, stream = peek_bytes(stream, 1024)
    stream.read(len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0)
    try:
        if syntax == RdfFormat.RDF_XML:
            stream = cast(BinaryIO, _ValidatingXmlStream(stream, _get_xml_encoding(head)))
        parser = parse(stream, syntax, **options)
        yield from parser
    except expat.ExpatError as error:
        raise ReadError(f"the XML is cut off or not well-formed: {error}") from error
    except (LookupError, UnicodeError) as error:
        raise ReadError(f"the XML cannot be decoded as its declaration says: {error}") from error
    if prefixes is not None:
        prefixes.update(parser.prefixes)


def _get_xml_encoding(head: bytes) -> str:
    """Return the encoding that the byte-order mark, or else the XML declaration, in `head` specifies."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf_16"
    declaration = None if head.startswith(codecs.BOM_UTF8) else _XML_DECLARATION.match(decode_head(head))
    return declaration[1] if declaration and declaration[1] else "utf_8"


class _ValidatingXmlStream:
    """Converts the XML `stream` from `encoding` to UTF-8 without a declaration, and checks that it is well-formed."""

    def __init__(self, stream: BinaryIO, encoding: str) -> None:
        self._text, self._parser = io.TextIOWrapper(stream, encoding, newline=""), expat.ParserCreate()
        self._buffer = io.BytesIO(_XML_DECLARATION.sub("", self._text.read(1024), 1).encode())

    def read(self, size: int = -1) -> bytes:
        """Return up to `size` bytes. Raises `ExpatError` if the XML is malformed or truncated."""
        if not (data := self._buffer.read(size)):
            self._buffer = io.BytesIO(self._text.read(1 << 16).encode())
            data = self._buffer.read(size)
        self._parser.Parse(data, not data)
        return data


def _load_resources(stream: BinaryIO, syntax: RdfFormat) -> dict[str, _ResourceFields]:
    resources: defaultdict[str, _ResourceFields] = defaultdict(dict)
    try:
        for quad in parse_quads(stream, syntax, base_iri=DEFAULT_BASE, lenient=True):
            if (field := _FIELDS.get(quad.predicate.value)) and (value := _get_term_value(quad.object)):
                subject = _get_term_value(quad.subject)
                if field == "child":
                    subject, field, value = value, "parent", subject
                resources[subject].setdefault(field, []).append(value)
            if _is_annotation(quad):
                fields = resources[_get_term_value(quad.subject)]
                fields.setdefault("annotation", []).append(f"{quad.predicate} {quad.object}")
    except SyntaxError as error:
        raise ReadError(f"not valid {syntax.name}: {' '.join(str(error.msg).split())[:200]}") from error
    return dict(resources)


def _is_annotation(quad: Quad) -> bool:
    """Return whether `quad` is a SKOS triple other than the hierarchy and the English labels."""
    predicate = quad.predicate.value
    if not predicate.startswith(_SKOS) or predicate in _HIERARCHY_PROPERTIES:
        return False
    if _FIELDS.get(predicate) in ("preferred", "exact"):
        return isinstance(quad.object, Literal) and not _get_term_value(quad.object) and bool(quad.object.value.strip())
    return isinstance(quad.object, Literal | NamedNode)


def _get_term_value(term: object) -> str:
    """Return the value of the RDF `term`, or "" if it is unusable, such as text in another language."""
    if isinstance(term, Literal):
        return term.value.strip() if (term.language or "en").lower().split("-")[0] == "en" else ""
    if isinstance(term, BlankNode):
        return f"_:{term.value}"
    return term.value if isinstance(term, NamedNode) else ""


def _is_concept(fields: _ResourceFields) -> bool:
    if "parent" in fields or not _CONCEPT_TYPES.isdisjoint(fields.get("type", ())):
        return True
    return "preferred" in fields and "type" not in fields


def _iter_relation_pairs(iri: str, resources: dict[str, _ResourceFields]) -> Iterator[tuple[str, str]]:
    """Yield (relation, id) from the existential restrictions and intersections of `iri`.

    Unions and complements are skipped, since they do not hold of every instance.
    """
    concept_fields = resources[iri]
    yield from (
        (name, compress_iri(other)) for name in ("related to", PART_OF) for other in concept_fields.get(name, ())
    )
    stack = [
        node for node in (*concept_fields.get("parent", ()), *concept_fields.get("member", ())) if node.startswith("_:")
    ]
    seen = set(stack)
    while stack:
        fields = resources.get(stack.pop(), {})
        for relation, filler in zip(fields.get("property", ()), fields.get("filler", ()), strict=False):
            if not filler.startswith("_:"):
                yield (
                    min(resources.get(relation, {}).get("label", ()), default=compress_iri(relation)),
                    compress_iri(filler),
                )
        for member in fields.get("member", ()):
            if not member.startswith(("_:", _RDF, _OWL)):
                yield ISA, compress_iri(member)
            elif member not in seen:
                seen.add(member)
                stack.append(member)


def _build_concept(
    iri: str,
    label: str,
    fields: _ResourceFields,
    synonym_types: dict[tuple[str, str], str],
    links: Iterable[tuple[str, str]],
) -> TargetConcept:
    parents = {compress_iri(parent) for parent in fields.get("parent", ()) if not parent.startswith(("_:", _OWL))}
    definition = min(fields["definition"], default="")
    definition_prefix = f"<{_SKOS}definition> {Literal(definition)}"
    annotations = sorted({line for line in fields.get("annotation", ()) if not line.startswith(definition_prefix)})
    return TargetConcept(
        id=compress_iri(iri),
        label=label,
        synonyms=tuple(
            Synonym(text, scope, synonym_types.get((iri, text), ""))
            for scope in _SCOPES
            for text in sorted(set(fields.get(scope, ())) - {label})
        ),
        definition=definition,
        parents=tuple(sorted(parents)),
        xrefs=tuple(sorted(set(fields.get("xref", ())))),
        iri=iri,
        obsolete=not {"true", "1"}.isdisjoint(fields.get("deprecated", ())),
        links=tuple(sorted(links)),
        annotations=tuple(line.partition(" ")[::2] for line in annotations),
    )

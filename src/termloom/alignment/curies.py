"""Construction of the `curie_map` of an output file."""

import re

from termloom.targets.identifiers import compress_iri

BUILT_IN_NAMESPACES = {
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "semapv": "https://w3id.org/semapv/vocab/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "sssom": "https://w3id.org/sssom/",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "linkml": "https://w3id.org/linkml/",
}

_IRI_PARTS = re.compile(r"(.*(?:[/#:=]|[^ -~]))(.+)", re.DOTALL)  # SSSOM tools require an ASCII local part


class CurieMap:
    """Compresses IRIs to CURIEs, and assigns a unique prefix to each new namespace."""

    def __init__(self) -> None:
        self.namespaces = {name: BUILT_IN_NAMESPACES[name] for name in ("semapv", "skos", "sssom")}
        self._prefixes = {namespace: name for name, namespace in self.namespaces.items()}

    def compress(self, iri: str, source_id: str = "") -> str:
        """Return a CURIE for `iri`: the vocabulary's `source_id` if that is a CURIE for it.

        Otherwise the prefix is the last word of the namespace.
        """
        prefix, _, local = (source_id if source_id and source_id != iri else compress_iri(iri)).partition(":")
        if local and iri.endswith(local) and re.fullmatch(r"[A-Za-z][\w.-]*", prefix) and f"{prefix}:{local}" != iri:
            namespace = iri.removesuffix(local)
        else:
            namespace, local = parts.groups() if (parts := _IRI_PARTS.fullmatch(iri)) else ("", iri)
            prefix = ["ns", *re.findall(r"[A-Za-z][A-Za-z0-9]+", namespace)][-1]
        if namespace not in self._prefixes:
            name, number = prefix, 1
            while name in self.namespaces or BUILT_IN_NAMESPACES.get(name, namespace) != namespace:
                number += 1
                name = f"{prefix}{number}"
            self.namespaces[name], self._prefixes[namespace] = namespace, name
        return f"{self._prefixes[namespace]}:{local}"

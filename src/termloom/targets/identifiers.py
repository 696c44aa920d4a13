"""CURIEs and IRIs of external concepts, and normalization of UMLS and SNOMED CT codes."""

import re

from pyoxigraph import NamedNode

from termloom.targets.records import OBO

NAMESPACES = {"UMLS": "https://uts.nlm.nih.gov/uts/umls/concept/", "SCTID": "http://snomed.info/id/"}
"""The licensed vocabularies, by the prefixes that termloom writes."""

_CODE_NAMESPACES = {
    "MESH": "http://id.nlm.nih.gov/mesh/",
    "OMIM": "https://omim.org/entry/",
    "OMIMPS": "https://omim.org/phenotypicSeries/PS",
    "ORDO": "http://www.orpha.net/ORDO/Orphanet_",
    "EFO": "http://www.ebi.ac.uk/efo/EFO_",
    "NCIT": f"{OBO}NCIT_",
    **{name: f"http://purl.bioontology.org/ontology/{name}/" for name in ("ICD10CM", "ICD10", "ICD9CM", "MEDDRA")},
}
_PREFIX_ALIASES = {"MSH": "MESH", "MIM": "OMIM", "ORPHA": "ORDO", "ORPHANET": "ORDO", "NCI": "NCIT"}
_OBO_PREFIXES = frozenset({"CHEBI", "DOID", "GO", "HP", "MONDO", "MP", "MPATH", "SYMP", "UBERON"})
_FALLBACK_NAMESPACE = "https://bioregistry.io/"
"""A resolver of CURIEs, which gives an IRI to the codes of every other vocabulary."""
_XREF = re.compile(r"([A-Za-z][\w.-]*):\s*(\w[\w./+-]*)", re.ASCII)

_OBO_IRI = re.compile(rf"{re.escape(OBO)}([A-Za-z][\w]*?)_([^_/#]+)")
# These look like OBO's CURIEs, but their IRIs are elsewhere.
_OBO_CURIE = re.compile(
    r"(?!(?i:umls|sct|snomed|efo|o?mim|orpha|ordo|icd|mesh|meddra))([A-Za-z]+):(\d+|(?<=NCIT:)C\d+)"
)
_CODE_PATTERNS = {
    "UMLS": re.compile(r"(?:umls(?:_?cui)?:|cui:|https?://[^#?]*/umls/(?:\w+/)?)\s*(C\d{7})", re.IGNORECASE),
    "SCTID": re.compile(
        r"(?:(?:sctid|sct|snomed(?:_?ct)?(?:_[a-z]{2})?[\d_]*):|https?://(?:snomed\.info/id|[^#?]*/snomedct)/)\s*([1-9]\d{5,17})",
        re.IGNORECASE,
    ),
}


def compress_iri(iri: str) -> str:
    """Return the CURIE for the `iri` of an OBO, UMLS or SNOMED CT concept, and any other `iri` unchanged."""
    if match := _OBO_IRI.fullmatch(iri):
        return f"{match[1]}:{match[2]}"
    return next(
        (f"{prefix}:{iri[len(namespace) :]}" for prefix, namespace in NAMESPACES.items() if iri.startswith(namespace)),
        iri,
    )


def parse_licensed_code(reference: str) -> str | None:
    """Return `UMLS:C0000001` or `SCTID:100001` for any CURIE or IRI `reference` to such a code, else None."""
    for prefix, pattern in _CODE_PATTERNS.items():
        if match := pattern.fullmatch(reference.strip()):
            return f"{prefix}:{match[1].upper()}"
    return None


def expand_code(code: str) -> str | None:
    """Return the IRI for `code`, or None if it is not recognized.

    `code` is a CUI or SNOMED CT id with or without a prefix, an IRI, or a CURIE of OBO or of a well-known vocabulary
    such as ICD-10-CM, MeSH or OMIM.
    """
    code = code.strip()
    for spelling in (code, f"UMLS:{code}", f"SCTID:{code}"):
        if curie := parse_licensed_code(spelling):
            prefix, local = curie.split(":")
            return NAMESPACES[prefix] + local
    if (parts := _split_xref(code)) and parts[0] in _CODE_NAMESPACES:
        return _CODE_NAMESPACES[parts[0]] + parts[1]
    if match := _OBO_CURIE.fullmatch(code):
        return f"{OBO}{match[1].upper() if match[1].islower() else match[1]}_{match[2]}"
    return code if "://" in code else None


def expand_xref(xref: str) -> str | None:
    """Return the IRI of the code that `xref` names in any vocabulary, or None if it is no CURIE and no valid IRI."""
    curie = _split_xref(xref.strip())
    if curie and not (curie[0] in _CODE_NAMESPACES or curie[0] in _OBO_PREFIXES or parse_licensed_code(xref)):
        return f"{_FALLBACK_NAMESPACE}{curie[0]}:{curie[1]}"
    try:
        return NamedNode(expand_code(xref) or "").value
    except ValueError:
        return None


def compress_code(iri: str) -> str:
    """Return the CURIE for an `iri` from `expand_xref`, and an `iri` in an unknown namespace unchanged."""
    for prefix, namespace in _CODE_NAMESPACES.items():
        if iri.startswith(namespace):
            return f"{prefix}:{iri.removeprefix(namespace)}"
    return compress_iri(iri.removeprefix(_FALLBACK_NAMESPACE))


def get_code_vocabulary(iri: str) -> str:
    """Return the CURIE prefix, or else the namespace, of the code `iri`."""
    code = compress_code(iri)
    return code.rpartition("/")[0] if "://" in code else code.partition(":")[0]


def _split_xref(xref: str) -> tuple[str, str] | None:
    """Return the standard prefix and the local id of the CURIE `xref`, or None if it is no CURIE."""
    if not (match := _XREF.fullmatch(xref)):
        return None
    prefix = match[1].upper().replace("-", "")
    prefix = _PREFIX_ALIASES.get(prefix, prefix)
    return ("OMIMPS", match[2][2:]) if prefix == "OMIM" and match[2].startswith("PS") else (prefix, match[2])


def normalize_iri(iri: str) -> str:
    """Return a UMLS or SNOMED CT `iri` in the namespace that queries and `show` use, and any other unchanged."""
    return expand_code(parse_licensed_code(iri) or "") or iri

"""The relations of facts, and the RDF property of each."""

from urllib.parse import quote

SCHEMA = "https://schema.org/"
RELATION = "https://termloom.example/relation#"
"""The namespace of the relations that schema.org has no property for, including those that users add."""

RELATION_PROPERTIES = {
    "symptom": f"{SCHEMA}signOrSymptom",
    "complication": f"{SCHEMA}possibleComplication",
    "cause": f"{RELATION}cause",
    "gene": f"{RELATION}gene",
    "inheritance": f"{RELATION}inheritance",
    "risk_factor": f"{SCHEMA}riskFactor",
    "site": f"{SCHEMA}associatedAnatomy",
    "test": f"{SCHEMA}typicalTest",
    "treatment": f"{SCHEMA}possibleTreatment",
    "prevention": f"{SCHEMA}primaryPrevention",
}
"""The property IRI of each built-in relation, in display order."""


def get_relation_property(relation: str) -> str:
    """Return the IRI of the property that links a term to its value in `relation`, which may be a user's own."""
    return RELATION_PROPERTIES.get(relation) or RELATION + quote(relation, safe="")

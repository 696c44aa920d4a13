"""A terminology of hand-made facts about invented diseases, and questions to it with their ranked answers."""

from msgspec.structs import replace

from termloom.extraction.definitions.records import Quote
from tests.terminology.helpers import build_definition_record, build_fact_record, build_name_record


def build_topical_record(term, relation, value, **fields):
    """Return the record of an article about `term` that states one fact."""
    record = build_fact_record(term, relation, value, topic=term, **fields)
    classes = {"term_classes": ("Disease",), "value_classes": ("InheritancePattern",) * (relation == "inheritance")}
    return replace(record, facts=tuple(replace(fact, **classes) for fact in record.facts))


def build_repeated_record(term, relation, value):
    """Return the record of a second sentence for a fact."""
    record = build_topical_record(term, relation, value, document=f"more on {term}")
    return replace(record, facts=(replace(record.facts[0], quote=Quote(f"People with {term} report {value}.", 0)),))


RECORDS = (
    build_definition_record(
        "Marsh pox is an infection caused by a virus.", "caused th ^infection; caused ag virus", genus="infection"
    ),
    build_definition_record(
        "Dock pox is an infection that causes blisters on the hands.",
        "causes ag ^infection; causes th blisters",
        genus="infection",
    ),
    build_name_record("marsh pox", "fen sickness"),
    build_topical_record("marsh pox", "symptom", "cough"),
    build_topical_record("marsh pox", "symptom", "fever"),
    build_repeated_record("marsh pox", "symptom", "fever"),
    *(build_fact_record("marsh pox", "symptom", "cramps", document=name, confidence=0.99) for name in ("legs", "arms")),
    build_topical_record("marsh pox", "symptom", "itching", status="negated"),
    build_topical_record("marsh pox", "complication", "deafness", hedge="may"),
    build_topical_record("marsh pox", "cause", "virus"),
    build_topical_record("marsh pox", "risk_factor", "smoking"),
    build_topical_record("marsh pox", "site", "skin"),
    build_topical_record("marsh pox", "test", "biopsy"),
    build_topical_record("marsh pox", "treatment", "quinine"),
    build_topical_record("marsh pox", "prevention", "handwashing"),
    build_topical_record("marsh pox", "vector", "midges"),
    build_topical_record("marsh pox", "inheritance", "not inherited"),
    build_topical_record("dock pox", "symptom", "high fever", value_head="fever"),
    build_topical_record("dock pox", "symptom", "cough"),
    build_topical_record("acute dock pox", "treatment", "rest"),
    build_topical_record("Holm syndrome", "gene", "HLM1"),
    build_topical_record("Holm syndrome", "inheritance", "autosomal recessive"),
    build_topical_record("Holm syndrome", "site", "eyes"),
    build_topical_record("Holm syndrome", "symptom", "seizures"),
    build_topical_record("Keld syndrome", "symptom", "reduced sweating", value_head="sweating"),
    build_topical_record("Keld syndrome", "inheritance", "autosomal dominant"),
    build_topical_record("Tarn syndrome", "site", "eyes"),
    build_topical_record("Tarn syndrome", "cause", "cold weather"),
    build_topical_record("Tarn syndrome", "symptom", "seizures"),
)

SYMPTOMS = ("fever", "cough", "cramps")
FACT_ANSWERS = {
    "What are the symptoms of marsh pox?": SYMPTOMS,
    "What are the symptoms of fen sickness?": SYMPTOMS,
    "Which disorders are not inherited?": ("marsh pox",),
    "What are the complications of marsh pox?": ("deafness",),
    "What can marsh pox lead to?": ("deafness",),
    "What causes marsh pox?": ("virus",),
    "What causes Holm syndrome?": ("HLM1",),
    "What is the gene for Holm syndrome?": ("HLM1",),
    "How is Holm syndrome inherited?": ("autosomal recessive",),
    "What are the risk factors for marsh pox?": ("smoking",),
    "Which parts of the body does marsh pox affect?": ("skin",),
    "How is marsh pox diagnosed?": ("biopsy",),
    "How is marsh pox treated?": ("quinine",),
    "What prevents marsh pox?": ("handwashing",),
    "What is the vector of marsh pox?": ("midges",),
    "Which diseases cause fever?": ("marsh pox", "dock pox"),
    "Which diseases cause high fever?": ("dock pox",),
    "Which diseases cause reduced sweating?": ("Keld syndrome",),
    "Which diseases cause sweating?": (),
    "Does Keld syndrome cause sweating?": (),
    "What is cough a symptom of?": ("dock pox", "marsh pox"),
    "What is deafness a complication of?": ("marsh pox",),
    "What is caused by viruses?": ("marsh pox",),
    "What does the HLM1 gene cause?": ("Holm syndrome",),
    "Is Holm syndrome autosomal recessive?": ("yes",),
    "Is Holm syndrome autosomal dominant?": ("autosomal recessive",),
    "Is Holm syndrome autosomal dominant or recessive?": ("autosomal recessive",),
    "Which diseases are inherited in an autosomal recessive pattern?": ("Holm syndrome",),
    "What is smoking a risk factor for?": ("marsh pox",),
    "What affects the skin?": ("marsh pox",),
    "What does a biopsy detect?": ("marsh pox",),
    "What is quinine used for?": ("marsh pox",),
    "What does handwashing prevent?": ("marsh pox",),
    "Which diseases affect the eyes and cause seizures?": ("Holm syndrome", "Tarn syndrome"),
    "Which inherited disorders affect the eyes and cause seizures?": ("Holm syndrome",),
    "Which diseases cause fever and seizures?": (),
    "Does marsh pox cause fever?": ("yes",),
    "Does marsh pox cause itching?": ("no",),
    "Does marsh pox cause seizures?": (),
    "Does quinine treat marsh pox?": ("yes",),
    "What does marsh pox treat?": (),
    "Is Holm syndrome inherited?": ("yes",),
    "Is marsh pox inherited?": ("no",),
    "What causes itching?": (),
    "What are the symptoms of acute dock pox?": (),
    "What treats dock pox?": ("rest",),
    "What are the kinds of dock pox?": ("acute dock pox",),
}

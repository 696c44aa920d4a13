import pytest

import termloom

_CONCEPTS = """
disease
heart disease < 1
heart failure < 2
aortic stenosis < 2
headache < 1
pancreatitis < 1 | def: "An inflammation of the pancreas." []
hepatitis < 1
hepatitis A < 7
hepatitis B < 7
tuberculosis < 1 | def: "An infection of the lungs." []
pneumonitis < 1 | def: "An inflammation of the lungs." []
stomatitis < 1 | def: "A soreness of the mouth." []
cancer < 1
liver cancer < 13 | synonym: "liver tumor" EXACT []
breast cancer < 13
ovarian cancer < 13
asthma < 1
allergic asthma < 17
gout < 1
fever < 1
Ménière's disease < 1
Gaucher disease type 2 < 1
multiple sclerosis < 1 | synonym: "MS" EXACT []
mitral stenosis < 2
acute lymphoblastic leukemia < 13 | synonym: "ALL" EXACT []
neurofibromatosis < 1 | synonym: "NFIB" EXACT []
eclampsia < 1
mood disorder < 1
clinical depression < 28 | synonym: "depression" EXACT []
skull fracture < 1
bone depression < 30 | synonym: "depression" EXACT []
cone-rod dystrophy < 1
needle biopsy
anemia < 1
cerebrovascular disease < 1
chromosome 9q microdeletion syndrome < 1
Birt-Hogg-Dubé syndrome < 1
fever-anemia-gout syndrome < 1
ataxia < 1
axonal ataxia type 2F < 39
liver small cell cancer < 14
small cell cancer < 13
hereditary spastic ataxia 4 < 39
AABRH syndrome < 1 | synonym: "axonal ataxia and brittle red hair" EXACT []
Glimmerov disease type 3 < 1
myoclonic ataxia < 39
autosomal recessive ichthyosis < 1
apparent mineralocorticoid excess syndrome < 1
"""
_ARTICLE = """Pancreatitis is an inflammation of the pancreas. Gout is an arthritis caused by urate crystals.
Measles is an infection caused by a virus. Hypertension, also called high blood pressure, is a disease of the arteries.
"""


@pytest.fixture(scope="session")
def ontology(tmp_path_factory):
    """An invented ontology, in which TOY:N is the concept on line N above."""
    stanzas = []
    for number, line in enumerate(_CONCEPTS.strip().splitlines(), 1):
        name, *tags = line.replace(" < ", " | is_a: TOY:").split(" | ")
        stanzas.append("\n".join(["[Term]", f"id: TOY:{number}", f"name: {name}", *tags]))
    path = tmp_path_factory.mktemp("target") / "toy.obo"
    path.write_text("\n\n".join(stanzas), "utf-8")
    return path


@pytest.fixture(scope="session")
def indexer(ontology):
    with termloom.Indexer(ontology=ontology) as indexer:
        yield indexer


@pytest.fixture(scope="session")
def kb(tmp_path_factory):
    directory = tmp_path_factory.mktemp("indexed")
    (directory / "article.txt").write_text(_ARTICLE, "utf-8")
    termloom.build(directory / "article.txt", kb=directory / "kb", workers=1)
    return directory / "kb"


@pytest.fixture(scope="module")
def find_labels(indexer):
    """The labels of a text's mentions, in order, with `-` before a negated one and `?` before a hedged one."""

    def find_mention_labels(text):
        indexed = indexer.index(text)
        labels = {concept.id: concept.label for concept in indexed.concepts}
        return ["-" * item.negated + "?" * item.hedged + labels[item.concept] for item in indexed.mentions]

    return find_mention_labels

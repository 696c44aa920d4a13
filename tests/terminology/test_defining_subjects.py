"""Long names and lists as the subject of a definition, and the parents that class membership gives."""

from pathlib import Path

import pytest
from click.testing import CliRunner
from pyoxigraph import RdfFormat, Store

from termloom.cli import main
from termloom.extraction.definitions.abbreviations import find_abbreviations
from termloom.extraction.definitions.brackets import find_brackets
from termloom.terminology.vocabulary import prefixes
from tests.storage.helpers import build_kb_from_texts, read_triples

SENTENCES = (
    "Ataxia, deafness, and optic atrophy (ADOA) is a condition that affects the eyes.",
    "Nausea and vomiting is a common reason for a visit.",
    "Lipomas and dermal fibromas are tumors that grow slowly.",
    "Atenolol and metoprolol are two drugs used to treat angina.",
    "Celecoxib and diclofenac are NSAIDs.",
    "Laser therapy and protease inhibitors are types of therapy.",
    "Basal cell and squamous cell carcinoma are types of skin cancer.",
    "Canavan disease is part of a larger group of disorders called leukodystrophies.",
    "Kniest dysplasia is one of a spectrum of skeletal disorders that damage cartilage.",
    "Fabry disease is part of a group of disorders that affect an estimated 1 in 7,000 people.",
    "Pompe disease is part of a spectrum of disorders with overlapping signs and symptoms.",
    "The soleus is part of a group of muscles that move the ankle.",
    "The pancreas is a long gland in the abdomen.",
)


@pytest.fixture(scope="module")
def kb(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return build_kb_from_texts(tmp_path_factory.mktemp("subjects"), *SENTENCES)


@pytest.fixture(scope="module")
def store(kb: Path) -> Store:
    graph = Store()
    graph.load("".join(f"{triple} .\n" for triple in read_triples(kb)), RdfFormat.N_TRIPLES)
    return graph


def has_match(store: Store, pattern: str) -> bool:
    return bool(store.query(f"ASK {{ {pattern} }}", prefixes=prefixes()))


def test_coordinated_subject_of_singular_verb_is_one_disorder(store: Store) -> None:
    assert has_match(store, '?term skos:altLabel "ADOA"@en ; skos:definition ?text ; okr:isa+ concept:disease')
    assert not has_match(store, "concept:deafness skos:definition ?text")
    assert not has_match(store, "concept:nausea-and-vomiting skos:definition ?text")


@pytest.mark.parametrize(
    ("name", "bracket", "expected"),
    [
        ("Late-onset neuropathy with limb spasticity and ataxia", "LNSA", "LNSA"),
        ("Hereditary motor and sensory neuropathy type IV", "HMSN4", "HMSN4"),
        ("Primary ciliary dyskinesia", "PCD, formerly known as immotile cilia syndrome", "PCD"),
    ],
)
def test_abbreviation_denotes_whole_subject(name: str, bracket: str, expected: str) -> None:
    sentence = f"{name} ({bracket}) is a rare disorder."
    assert list(find_abbreviations(sentence, tuple(find_brackets(sentence)))) == [(name, expected)]


def test_abbreviation_of_last_words_excludes_rest_of_subject() -> None:
    sentence = "Aftercare for acute myeloid leukemia (AML) is a long process."
    assert list(find_abbreviations(sentence, tuple(find_brackets(sentence)))) == [("acute myeloid leukemia", "AML")]


@pytest.mark.parametrize(
    "term", ["lipoma", "dermal-fibroma", "metoprolol", "diclofenac", "laser-therapy", "protease-inhibitor"]
)
def test_plural_verb_defines_each_conjunct(store: Store, term: str) -> None:
    assert has_match(store, f"concept:{term} okr:isa ?parent . ?definition ?property concept:{term}")


def test_conjunct_gets_no_count_and_shared_head_is_not_split(store: Store) -> None:
    assert has_match(store, 'concept:atenolol skos:definition "drugs used to treat angina"@en')
    assert not has_match(store, "concept:basal-cell okr:isa+ concept:cancer")


def test_class_membership_gives_parent_and_clauses(store: Store) -> None:
    assert has_match(store, "concept:canavan-disease okr:isa concept:leukodystrophy")
    assert has_match(store, "?clause okr:isa verb:damage ; ?role concept:kniest-dysplasia")
    assert has_match(store, "concept:soleus okr:partOf ?group")


def test_collective_predicate_is_not_stated_of_member(store: Store) -> None:
    assert not has_match(store, "?clause okr:isa verb:affect ; ?role concept:fabry-disease")
    assert not has_match(store, "concept:pompe-disease ?role ?node . ?node okr:isa* concept:symptom")


def test_definite_body_part_is_stated_kind_of_its_genus(kb: Path) -> None:
    assert "is a kind of gland" in CliRunner().invoke(main, ["show", "pancreas", "--all", "--kb", str(kb)]).output

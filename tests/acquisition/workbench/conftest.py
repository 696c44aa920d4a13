import json
import shutil
from itertools import product
from pathlib import Path

import pytest
from click.testing import CliRunner

import termloom
from termloom.cli import main
from termloom.storage.annotations import load_annotated_corpus

ORGANS = ["liver", "kidney", "lung", "heart"]
DRUGS = ["aspirin", "insulin", "penicillin", "zorbex"]
DISEASES = ["measles", "asthma", "gout", "malaria", "cholera", "tetanus"]
SENTENCES = [
    *(form.format(organ) for form, organ in product(["The surgeon removed the {}.", "Blood enters the {}."], ORGANS)),
    *(f"She felt pain in the {organ}." for organ in ORGANS),
    *(form.format(drug) for form, drug in product(["Take {} daily.", "Nurses give {} after meals."], DRUGS)),
    *(f"Ask your doctor about the latest patient leaflet on {disease}." for disease in DISEASES),
    "Zorbex is a tablet that lowers fever.",
    "Colic is a pain in the bowel.",
    "Anemia is a disorder that is treated with zorbex.",
    "Acute pain starts fast, but chronic pain lasts.",
    "Mild or severe pain may follow.",
    "He had abdominal pain and chest pain.",
    "She had a small tumor, and he had a large tumor.",
    "They found a tiny, small cyst.",
    "A tiny tumor may be missed.",
    "High blood pressure harms the heart.",
    "Salt causes high blood pressure.",
    "The nurse measured his blood pressure.",
    "Exercise lowers blood pressure.",
    "He has severe hearing loss.",
    "Noise causes hearing loss.",
    "Other people have heart disease.",
    "Other people have kidney disease.",
    "Smoking causes heart disease.",
    "She had an acute myocardial infarction in 1992.",
    "He suffered an infarction of the myocardium.",
    "Hepatic cancer is rare.",
    "Cancer of the lung is common.",
    "He fears myocardial infarction.",
    "They studied diseases of the skin.",
    "Crohn's disease causes <b>cramps</b> in 50% of cases.",
]


def build_kb(directory, sentences):
    source = directory / "texts.jsonl"
    source.write_text(
        "".join(json.dumps({"id": f"d{index:02}", "text": sentence}) + "\n" for index, sentence in enumerate(sentences))
    )
    termloom.build(source, directory / "kb", workers=0)
    load_annotated_corpus(directory / "kb", workers=0)
    return directory / "kb"


@pytest.fixture(scope="session")
def kb(tmp_path_factory):
    return build_kb(tmp_path_factory.mktemp("workbench"), SENTENCES)


@pytest.fixture(scope="session")
def workbench(kb):
    """For tests that change nothing."""
    return termloom.Workbench(kb)


@pytest.fixture
def writable_workbench(kb, tmp_path):
    return termloom.Workbench(shutil.copytree(kb, tmp_path / "kb"))


@pytest.fixture
def make_workbench(tmp_path):
    return lambda *sentences: termloom.Workbench(build_kb(tmp_path, sentences))


@pytest.fixture
def run_command(kb):
    def run_cli(*arguments: str | Path, kb=kb):
        return CliRunner().invoke(main, ["workbench", *map(str, arguments), "--kb", str(kb)], catch_exceptions=False)

    return run_cli

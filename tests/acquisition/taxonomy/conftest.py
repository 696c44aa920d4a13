import json
import shutil

import pytest
from click.testing import CliRunner

import termloom
from termloom.cli import main

ARTICLES = {
    "Trial criteria": """Exclude patients with a current diagnosis of hepatic or renal disease.
        Exclude patients with severe liver disorder or kidney disease.""",
    "Nephritis": "Nephritis is a disease that affects the kidneys.",
    "Alport syndrome": """Alport syndrome is a rare disorder that is genetic.
        This condition is inherited in an X-linked pattern. Doctors study genetic disorders.""",
    "Fabry disease": "Fabry disease is a genetic disorder. Many X-linked disorders are mild.",
    "Hay fever": "Hay fever is an allergy to pollen. A fever is a high body temperature.",
    "Heart attack": "A heart attack is an emergency. An attack is a sudden start of symptoms.",
    "Migraine": "A migraine is a headache that throbs.",
    "Hemiplegic migraine": """People with it feel weak on one side. Doctors study sporadic hemiplegic migraine.
        Few books describe sporadic hemiplegic migraine.""",
    "Familial hemiplegic migraine type 2": "It runs in families.",
    "Anticoagulants": """Warfarin is taken by mouth. Doctors give anticoagulants such as heparin and warfarin.
        Heparin acts fast. Complications such as nephritis are rare.""",
    "Neurofibromatosis": "Doctors treat the features of neurofibromatosis, such as migraine.",
    "Glycogen synthase deficiency": "It begins in childhood.",
    "Aldosterone synthase deficiency": "It begins in infancy.",
    "Porphyria": """Porphyria is a disorder. This condition is inherited in an autosomal dominant pattern.
        Some people with autosomal dominant disorders stay well.""",
    "Acquired porphyria": "It begins late in life.",
}


@pytest.fixture(scope="session")
def build_kb(tmp_path_factory):
    def build_from_articles(articles):
        directory = tmp_path_factory.mktemp("taxonomy")
        rows = [{"id": title, "title": title, "text": " ".join(text.split())} for title, text in articles.items()]
        (directory / "articles.jsonl").write_text("\n".join(map(json.dumps, rows)), "utf-8")
        termloom.build(directory / "articles.jsonl", kb=directory / "kb", workers=1)
        return directory / "kb"

    return build_from_articles


@pytest.fixture(scope="session")
def kb(build_kb):
    """Shared and read-only. A test that decides or learns with other options takes `writable_kb`."""
    path = build_kb(ARTICLES)
    termloom.learn_taxonomy(path)
    return path


@pytest.fixture
def writable_kb(kb, tmp_path):
    return shutil.copytree(kb, tmp_path / "kb")


@pytest.fixture(scope="session")
def taxonomy(kb):
    return termloom.learn_taxonomy(kb)


@pytest.fixture
def run_command():
    def run_cli(kb, *arguments, status=0):
        argv = ["taxonomy", "--kb", *map(str, (kb, *arguments))]
        result = CliRunner().invoke(main, argv, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run_cli

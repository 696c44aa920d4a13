import json
import shutil

import pytest

from termloom import Searcher, TermloomError, build
from termloom.nlp.embeddings import Embedder

ARTICLES = {
    "gout": ("Gout", "Gout is a form of arthritis. It often begins in the big toe, which swells at night."),
    "joints": ("Stiff joints", "Arthritis is an inflammation of the joints. Exercise keeps them moving."),
    "diet": ("Beer and shellfish", "Beer and shellfish can bring on gout."),
    "pressure": ("Hypertension", "Hypertension, also called high blood pressure, is a disease of the arteries."),
    "salt": ("Salt", "Bread holds more salt than most people think. Eating less of it eases hypertension."),
    "dialysis": ("Dialysis", "Renal failure calls for dialysis three times a week."),
    "stones": ("Kidney stones", "Kidney stones cause a sharp pain in the back. Drink plenty of water."),
    "lisinopril": ("Lisinopril", "Lisinopril relaxes blood vessels. A dry cough is among its side effects."),
    "thyroid": ("Hyperthyroidism", "Hyperthyroidism makes the heart race. Systolic readings rise."),
    "sleep": ("Insomnia", "Insomnia is a common disorder. A dark, quiet bedroom and regular hours help."),
    "vessels": ("Arteritis", "Arteritis may narrow the ileum's supply, and cause diarrhea or anemia."),
    "sight": ("Sight", "The eye is an organ of sight. The retina is the part of the eye that senses light."),
    "lamps": ("Lamps", "Lasers can burn the retina."),
    "vitamin a": ("Carrots", "Carrots are rich in vitamin A."),
    "vitamin d": ("Sunlight", "Skin makes vitamin D in the sun. \x1b[31m Ménière’s disease is unrelated."),
    "long": ("Travel", "Pack early and rest well. " * 60 + "Malaria spreads by mosquito bites. " + "Enjoy it. " * 60),
}


def _write_articles(path, articles):
    rows = ({"id": id, "title": title, "text": text} for id, (title, text) in articles.items())
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    return path


@pytest.fixture(scope="session")
def kb(tmp_path_factory):
    directory = tmp_path_factory.mktemp("search")
    build([_write_articles(directory / "articles.jsonl", ARTICLES)], directory / "kb", workers=1)
    return directory / "kb"


@pytest.fixture(scope="session")
def searcher(kb):
    return Searcher(kb, embeddings=False)


@pytest.fixture(scope="session")
def embedding_searcher(kb):
    try:
        Embedder()
    except TermloomError:
        pytest.skip("the embedding model is not installed")
    return Searcher(kb)


@pytest.fixture
def kb_copy(kb, searcher, tmp_path):
    """An indexed copy that a test may change."""
    return shutil.copytree(kb, tmp_path / "kb")


@pytest.fixture
def add_articles(kb_copy, tmp_path):
    return lambda **articles: build([_write_articles(tmp_path / "more.jsonl", articles)], kb_copy, workers=1)

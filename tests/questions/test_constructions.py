"""Constructions whose statements need more than the edges of the grammar, each with questions that reach them."""

import pytest

from termloom.api.questions import Asker
from tests.questions.sample_terminology import get_labels
from tests.storage.helpers import build_kb_from_texts

ANSWERS_BY_DEFINITION = {
    "Zorbin is a protein that absorbs vitamin D.": {"What absorbs vitamin D?": ("zorbin",)},
    "Quellitis is a condition characterized by a stiff neck; dry eyes; and pain in the knees.": {
        "What is characterized by dry eyes?": ("quellitis",)
    },
    "A mellocyte is a cell that collects toxins and sends them to the liver.": {
        "What sends toxins to the liver?": ("mellocyte",),
        "What sends toxins from the liver?": (),
    },
    "Drellosis is an infection in one or both of the kidneys.": {"Where is drellosis?": ("kidney",)},
    "The florbs are a pair of glands in the neck.": {"Where are the florbs?": ("neck",)},
    "Cryopexy is the use of cold to seal tears.": {"What seals tears?": ("cryopexy",)},
    "Ruzzosis is a disorder in which the outer tube, a layer of cells, fails to close completely at birth.": {
        "Does the outer tube close completely in ruzzosis?": ("no",),
        "Does the outer tube close in ruzzosis?": (),
    },
    "Wendle syndrome is a disorder characterized by the inability of the pupils to contract.": {
        "What cannot contract in Wendle syndrome?": ("pupil",)
    },
    "A blivoma is a tumor that most often starts in cells called blivocytes.": {
        "Which tumor starts in blivocytes?": ("blivoma",),
        "Where does a blivoma most often start?": ("blivocytes (cells)",),
    },
    "Tarn disease is a disorder that affects many organs, particularly the spleen.": {
        "What does Tarn disease affect?": ("many organs", "spleen")
    },
    "A gorpectomy is a procedure that involves removing a lobe.": {
        "Which procedure involves removing a lobe?": ("gorpectomy",)
    },
    "Fen fever is an infection caused by a virus that causes warts.": {
        "What is caused by something that causes warts?": ("fen fever",)
    },
    "Snorrosis is a disorder in which scar tissue forms in the nose.": {
        "In which disorder does scar tissue form in the nose?": ("snorrosis",)
    },
    "Grumbosis is a disorder in which there is excess copper deposited in the lens.": {
        "Where is copper deposited in grumbosis?": ("lens",),
        "What characterizes grumbosis?": ("excess copper",),
    },
    "Velfarin is a hormone, which means that it removes salt.": {"What removes salt?": ("velfarin",)},
    "A brool is a melanin-producing tumor.": {"What produces melanin?": ("brool",)},
    "A stullet is a flexible device that is inserted into the ear to drain pus.": {"What drains pus?": ("stullet",)},
    "Narl disease is a disorder that causes itching along with hiccups.": {
        "What does Narl disease cause?": ("hiccup", "itching")
    },
    "A quorb is a skin lesion that is not painful, but sometimes turns into an ulcer.": {
        "What turns into an ulcer?": ("quorb",)
    },
    "The glunt is an organ that helps the body store zinc.": {"What does the glunt store?": ("zinc",)},
    "Trombin is a protein that helps the blood clot.": {"Which protein helps the blood clot?": ("trombin",)},
    "Klavin is a protein normally present in the nails.": {"Where is klavin normally present?": ("nail",)},
    "A vesk is a compartment that recycles many different kinds of lipids from the food that people eat.": {
        "What does a vesk recycle?": ("many different kinds of lipids",)
    },
    "Plimm disease is a disorder that is marked by three signs: swelling, redness, and pain.": {
        "What is Plimm disease marked by?": ("pain", "redness", "swelling")
    },
    "A snodoma is a non-cancerous tumor that is present at birth.": {
        "Is a snodoma cancerous?": ("no",),
        "When is a snodoma present?": ("birth",),
    },
    "A trellus is a gland behind the stomach.": {"Which gland is behind the stomach?": ("trellus",)},
    "A pyelogram is an x-ray image of the kidney and ureter taken during urination.": {
        "What is taken during urination?": ("pyelogram",)
    },
    "Plexin is a drug that prevents clots.": {"Which are drugs?": ("plexin",)},
    "Metformin is a tablet that lowers blood sugar.": {},
}


@pytest.fixture(scope="module")
def asker(tmp_path_factory):
    with Asker(build_kb_from_texts(tmp_path_factory.mktemp("constructions"), *ANSWERS_BY_DEFINITION)) as opened:
        yield opened


@pytest.mark.parametrize(
    ("question", "expected"), [item for answers in ANSWERS_BY_DEFINITION.values() for item in answers.items()]
)
def test_a_question_reaches_the_statement(asker, question, expected):
    assert tuple(label.lower() for label in get_labels(asker.ask(question))) == expected


def test_a_link_from_general_knowledge_is_noted_and_is_no_answer(asker):
    assert "also has: metformin." in asker.ask("Which are drugs?").notes[-1].lower()
    assert get_labels(asker.ask("Is metformin a drug?")) == ("yes",)


def test_a_modified_name_with_no_answer_gets_passages(asker):
    reply = asker.ask("What makes snorrosis worse in the nose?")
    assert [passage.sentence.split()[0] for passage in reply.passages] == ["Snorrosis"]

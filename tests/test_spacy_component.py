import os
import subprocess
import sys
import tomllib
from pathlib import Path

import spacy
from spacy.tokens import Doc

import termloom
import termloom.api.spacy_component

TEXT = (
    "Measles is an infection that is caused by a virus.\n\n"
    "Symptoms of measles include:\n\n- High fever\n- Cough\n- Runny nose\n- Rash\n"
)


def test_definitions_and_facts_are_on_the_doc_and_survive_serialization():
    nlp = spacy.blank("en")
    nlp.add_pipe("termloom")
    annotated_doc, empty_doc = nlp.pipe([TEXT, ""])
    doc = Doc(nlp.vocab).from_bytes(annotated_doc.to_bytes())
    expected = termloom.extract({"text": TEXT}).definitions
    assert [(item.term, item.text) for item in doc._.definitions] == [(item.term, item.text) for item in expected]
    assert [(span.label_, span.text) for span in doc.spans["termloom_definitions"]] == [
        ("Measles", "an infection that is caused by a virus")
    ]
    facts = {(fact.term.lower(), fact.relation, fact.value.lower()) for fact in doc._.facts}
    assert ("measles", "symptom", "cough") in facts
    assert [span.text for span in doc.spans["termloom_facts"]] == [fact.quote.text for fact in doc._.facts]
    assert (empty_doc._.definitions, empty_doc._.facts, nlp.make_doc("x")._.facts) == ([], [], None)


def test_entry_point_registers_the_factory_without_loading_an_extractor(tmp_path):
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
    (metadata_directory := tmp_path / "termloom-0.dist-info").mkdir()
    (metadata_directory / "METADATA").write_text("Metadata-Version: 2.1\nName: termloom\nVersion: 0\n")
    target = project["entry-points"]["spacy_factories"]["termloom"]
    (metadata_directory / "entry_points.txt").write_text(f"[spacy_factories]\ntermloom = {target}\n")
    script = (
        "import spacy, sys; nlp = spacy.blank('en'); nlp.add_pipe('termloom'); nlp.to_disk(sys.argv[1]);"
        "print(spacy.load(sys.argv[1]).pipe_names, 'termloom.extraction' in sys.modules)"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *filter(None, sys.path)])}
    output = subprocess.check_output([sys.executable, "-c", script, tmp_path / "pipeline"], env=environment, text=True)
    assert output.strip() == "['termloom'] False"

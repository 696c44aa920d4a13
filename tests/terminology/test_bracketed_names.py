"""The lay names that a leaflet gives before a technical term in brackets."""

from pathlib import Path

from tests.storage.helpers import build_kb_from_texts, read_triples


def test_broader_phrase_and_leading_verb_are_excluded_from_names(tmp_path: Path) -> None:
    leaflet = (
        "Your doctor prescribes it to:\n\n- reduce high blood pressure (hypertension)\n\n"
        "Possible side effects are:\n\n- a skin reaction (eczema)\n- an eye problem (glaucoma)\n"
    )
    triples = read_triples(build_kb_from_texts(tmp_path, leaflet))
    labels = [triple for triple in triples if "Label> " in triple]
    assert any("concept/hypertension>" in triple and '"high blood pressure"' in triple for triple in labels)
    for term, excluded_word in [("hypertension", "reduce"), ("eczema", "reaction"), ("glaucoma", "problem")]:
        assert not [triple for triple in labels if f"concept/{term}>" in triple and excluded_word in triple]

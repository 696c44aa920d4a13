from concurrent.futures import ThreadPoolExecutor

import pytest

import termloom
from termloom import UsageError


def has_graph_pattern(kb, pattern):
    with termloom.KnowledgeBase(kb) as knowledge:
        return bool(knowledge.graph.query(f"ASK {{ {pattern} }}", prefixes=knowledge.prefixes))


def test_the_next_build_uses_an_accepted_class(writable_workbench):
    is_drug = "concept:zorbex a sem:Drug, sem:PainKiller"
    assert not has_graph_pattern(writable_workbench.kb, is_drug)
    writable_workbench.accept("pain killer", ["Zorbex", "aspirins"], parent="DRUG")
    termloom.build(kb=writable_workbench.kb, workers=0)
    assert has_graph_pattern(writable_workbench.kb, is_drug)
    assert writable_workbench.get_user_shape_files() == ()


def test_an_accepted_adjective_changes_the_parse(writable_workbench):
    def parse_role(**files):
        return next(iter(termloom.parse("florid pain", **files))).edges()[0]["role"]

    writable_workbench.accept("SEVERITY", "florid", pos="adj")
    assert parse_role() != "severity"
    assert parse_role(classes=[writable_workbench.classes_file]) == "severity"


def test_the_next_build_uses_the_draft_shapes(make_workbench):
    workbench = make_workbench(
        *(f"She felt pain in the {organ}." for organ in ("liver", "kidney", "lung", "heart")),
        "Colic is a pain in the bowel.",
    )
    (draft,) = workbench.draft_shapes(least=3)
    assert (draft.head, draft.role, draft.admitted) == ("Symptom", "loc", ("BodyPart",))
    (workbench.kb.parent / "new.txt").write_text("Gripe is a disorder that causes pain in the kitchen.")
    format_location_pattern = "?pain okr:loc concept:{}".format
    termloom.build(workbench.kb.parent / "new.txt", workbench.kb, workers=0)
    assert has_graph_pattern(workbench.kb, format_location_pattern("kitchen"))
    termloom.build(kb=workbench.kb, shapes=[workbench.shapes_file], workers=0)
    assert has_graph_pattern(workbench.kb, format_location_pattern("bowel"))
    assert not has_graph_pattern(workbench.kb, format_location_pattern("kitchen"))
    assert termloom.validate(kb=workbench.kb).conforms


def test_edited_drafts_are_not_lost(writable_workbench):
    writable_workbench.draft_shapes(least=2)
    writable_workbench.draft_shapes(least=3)
    edited = writable_workbench.shapes_file.read_text() + "# Checked.\n"
    writable_workbench.shapes_file.write_text(edited)
    with pytest.raises(UsageError, match="overwrite"):
        writable_workbench.draft_shapes()
    assert writable_workbench.shapes_file.read_text() == edited
    writable_workbench.draft_shapes(overwrite=True)
    assert "Checked" not in writable_workbench.shapes_file.read_text()


def test_accepted_words_apply_immediately_and_can_be_withdrawn(writable_workbench):
    def find_matches(pattern):
        return {match.text.lower() for match in writable_workbench.match(pattern, exactness=1).matches.items}

    assert "zorbex" not in find_matches("DRUG")
    writable_workbench.accept("PAIN-KILLER", ["zorbex", "aspirin"], parent="drug")
    assert find_matches("PAIN-KILLER") == {"zorbex", "aspirin"} < find_matches("DRUG")
    writable_workbench.accept("food", ["aspirin"])
    assert find_matches("PAIN-KILLER") == {"zorbex"}
    assert writable_workbench.withdraw("pain killer") == ["zorbex"]
    assert {
        semantic_type.name: semantic_type.accepted
        for semantic_type in writable_workbench.types()
        if semantic_type.accepted
    } == {"FOOD": ("aspirin",)}


def test_special_characters_in_words_round_trip(writable_workbench):
    words = ['a"b\\c', "<x> ; y", "ménière", "ACE", "ace"]
    assert writable_workbench.accept("DRUG", words).words == tuple(sorted(words))
    assert writable_workbench.withdraw("DRUG") == sorted(words)


def test_words_may_be_pasted_from_a_table(writable_workbench):
    assert writable_workbench.accept("DRUG", ["aspirin,", "insulin?, 1,25-diol"]).words == (
        "1,25-diol",
        "aspirin",
        "insulin",
    )
    assert writable_workbench.withdraw("DRUG", ["aspirin, insulin"]) == ["aspirin", "insulin"]


def test_user_defined_type_is_rejected_as_a_parent(writable_workbench):
    writable_workbench.accept("ORGAN", ["heart"], parent="BODY-PART")
    with pytest.raises(UsageError, match="cannot be a parent"):
        writable_workbench.accept("VITAL-ORGAN", ["heart"], parent="ORGAN")
    assert writable_workbench.withdraw("ORGAN") == ["heart"]


def test_words_accepted_at_the_same_time_are_all_kept(writable_workbench):
    words = [f"drug{letter}" for letter in "abcdefgh"]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda word: writable_workbench.accept("DRUG", word), words))
    assert writable_workbench.withdraw("DRUG") == words


@pytest.mark.parametrize(
    ("name", "words", "options", "message"),
    [
        ("DRUGG", ["x"], {}, "Did you mean DRUG"),
        ("DRUG", [" "], {}, "Give the words"),
        ("DRUG", ["a\0b"], {}, "not a word"),
        ("DRUG", ["x"], {"parent": "DISEASE"}, "its parent is fixed"),
        ("DRUG", ["x"], {"pos": "det"}, "no part of speech"),
        ("SEVERITY", ["florid"], {}, "--pos adj"),
        ("DRUG", ["run"], {"pos": "verb"}, "--pos noun"),
        ("a> b", ["x"], {"parent": "DRUG"}, "letters"),
        ("VISIBLE", ["x"], {"parent": "DRUG"}, "Choose another"),
    ],
)
def test_invalid_acceptance_writes_no_file(workbench, name, words, options, message):
    with pytest.raises(UsageError, match=message):
        workbench.accept(name, words, **options)
    assert not workbench.classes_file.exists()

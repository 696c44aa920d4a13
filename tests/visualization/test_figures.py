from pathlib import Path
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

import termloom
from termloom.cli import main
from termloom.storage.term_figures import MAX_NEIGHBORS, MAX_STATEMENTS
from termloom.visualization.figures import MAX_ROWS
from tests.storage.helpers import build_kb_from_texts, get_entry, run_kb_command

ROOT = Path(__file__).parents[2]
BODY_PARTS = (
    "skin teeth lungs heart brain kidneys bones joints eyes ears nose throat stomach colon spleen blood hair nails"
    " pancreas bladder tongue"
)
DISEASES = "arlosis brelosis carnosis dravosis elnosis farlosis gornosis halmosis"


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    return build_kb_from_texts(
        tmp_path_factory.mktemp("drawing"),
        "Glimosis is an acute infection caused by a virus that does not persist in the blood.",
        "Glimosis is an infection that can damage the liver.",
        "Zorbitis is a rash near bites caused by mites.",
        "Plague\n\n" + " ".join(f"Plague is a disease that damages the {part}." for part in BODY_PARTS.split()),
        " ".join(f"{kind.title()} is a plague that causes fever." for kind in DISEASES.split()),
    )


def list_edges(figure):
    return [branch for root in figure.roots for _, branch in root.walk()]


def test_term_figure_shows_statements_with_modality(kb):
    figure = get_entry(kb, "glimosis").figure
    assert set(figure.describe().removesuffix(".").split(". ")) == {
        "glimosis, isa, infection",
        "glimosis, duration, acute",
        "cause, th, glimosis",
        "cause, ag, virus",
        "not persist, th, virus",
        "not persist, loc (in), blood",
        "damage (hedged: can), ag, glimosis",
        "damage (hedged: can), th, liver",
    }
    kinds = {edge.vertex.label: edge.vertex.kind for edge in list_edges(figure)}
    assert (kinds["virus"], kinds["blood"]) == ("instance", "concept")


def test_each_edge_references_its_statement_and_sentence(kb):
    entry = get_entry(kb, "glimosis")
    sentences = {sense.key: sense.source.sentence for sense in entry.definitions}
    groups = [element for element in ElementTree.fromstring(entry._repr_svg_()).iter() if element.get("data-statement")]
    derived_count = sum(bool(parent.method) for parent in entry.parents)
    assert len(groups) == len(list_edges(entry.figure)) - derived_count
    for statement in entry.properties:
        keys = {element.get("data-definitions") for element in groups if element.get("data-statement") == statement.iri}
        assert [sentences[key] for key in keys] == [source.sentence for source in statement.sources]


def test_truncated_figure_notes_omissions(kb):
    entry = get_entry(kb, "plague")
    figure, count = entry.figure, len(entry.properties)
    assert figure.notes == (f"Shows {MAX_STATEMENTS} of {count} statements, {MAX_NEIGHBORS} of 8 children.",)
    assert figure.roots[0].row_count <= MAX_ROWS


def test_readings_mark_just_the_edges_that_differ(kb):
    readings = termloom.readings(get_entry(kb, "zorbitis").definitions[0].key, kb)
    shared = set.intersection(*(set(reading.edges) for reading in readings))
    assert len(readings) > 1
    for reading in readings:
        assert sum(edge.marked for edge in list_edges(reading.figure)) == len(set(reading.edges) - shared)
        assert reading.figure.describe().startswith("Zorbitis, isa, rash.")
    assert "okr-marked" in readings[0]._repr_svg_()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a virus that tends to persist", "tend, prop, persist (hedged: tend)"),
        ("a growth that causes no pain", "cause, th, not pain"),
        ("a rash that often itches", "itch (hedged: often), th, rash"),
        ("pain in the hips or knees", "pain, loc (in), knee (hedged: or)"),
        ("Hepatitis B is an infection.", "Hepatitis B, isa, infection"),
        ("", "Not parsed"),
    ],
)
def test_phrase_is_one_tree_with_negations_and_hedges(text, expected):
    (figure,) = next(termloom.parse(text)).figures()
    assert expected in figure.describe()
    assert len(figure.roots) == bool(text)


def test_question_figure_shows_query_variable(kb):
    reply = termloom.ask("Which infections damage the liver?", kb)
    assert [edge.vertex.label for edge in list_edges(reply.figure) if edge.vertex.kind == "variable"] == [
        "which infection"
    ]
    assert "Answers: glimosis (hedged)" in reply._repr_svg_()
    assert termloom.ask("of of of", kb)._repr_svg_() is None


def test_commands_print_one_svg(kb):
    assert run_kb_command(kb, "show", "glimosis", "--svg").stdout == get_entry(kb, "glimosis").figure.svg()
    assert "figure" not in run_kb_command(kb, "show", "glimosis", "--json").stdout
    assert run_kb_command(kb, "show", "glimosis", "--svg", "--json").exit_code == 2
    result = CliRunner().invoke(main, ["parse", "a rash on the arms caused by mites", "--readings", "2", "--svg"])
    assert "2 of 2" in "".join(ElementTree.fromstring(result.stdout).itertext())
    assert CliRunner().invoke(main, ["parse", "--file", "-", "--svg"]).exit_code == 2


def test_svg_in_manual_is_up_to_date(tmp_path):
    termloom.build(ROOT / "examples/measles.md", tmp_path / "kb", workers=0)
    svg = get_entry(tmp_path / "kb", "measles").figure.svg()
    assert svg == (ROOT / "docs/measles.svg").read_text("utf-8"), "See docs/drawing.md for how to make it again."

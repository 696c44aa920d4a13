"""Each construction, from text to edges, through the shipped pipeline, grammar, shapes and weights."""

import pytest
from hypothesis import given, settings, strategies as st

import termloom
from termloom.core.resources import SHAPES_DIRECTORY
from termloom.grammar.parser import SEARCH_PASSES
from termloom.grammar.semantics.interpreter import load_interpreter
from termloom.nlp.pipeline import load_pipeline


def parse_meaning(text, **options):
    (parse,) = termloom.parse(text, **options)
    return parse.readings[0].meaning


def parse_edges(text, **options):
    meaning = parse_meaning(text, **options)
    node_texts = {index: node.text for index, node in enumerate(meaning.nodes)}
    return {
        *(f"{node_texts.get(e.head, 'TERM')} {e.role} {node_texts.get(e.dependent, 'TERM')}" for e in meaning.edges),
        *(f"{node.text} neg" for node in meaning.nodes if node.negated),
        *(f"{node.text} {node.modal}" for node in meaning.nodes if node.modal),
    }


CONSTRUCTIONS = {
    "compound": ("a red blood cell count", "count of cell; cell of blood; cell colour red"),
    "prepositions": ("pain in the chest during exercise", "pain loc chest; pain time exercise"),
    "coordination": ("swelling of the hands and feet", "swelling of hands; swelling of feet"),
    "shared modifier": ("bone and joint problems", "problems of bone; problems of joint"),
    "coordinated verbs": (
        "a gland that makes and stores hormones",
        "makes ag gland; stores ag gland; makes th hormones; stores th hormones",
    ),
    "subject relative": ("a gland that makes tears", "makes ag gland; makes th tears"),
    "object relative": ("a hormone that the pancreas makes", "makes ag pancreas; makes th hormone"),
    "in which": ("a disease in which the bones soften", "soften loc disease; soften th bones"),
    "where": ("the place where two bones meet", "meet loc place; meet th bones; bones quantity two"),
    "whose": ("a disease whose cause is unknown", "cause of disease; cause attr unknown"),
    "reduced passive": ("a rash caused by mites", "caused th rash; caused ag mites"),
    "reduced active": ("a disorder affecting the skin", "affecting ag disorder; affecting th skin"),
    "raising": ("a rash that tends to return", "tends prop return; return th rash"),
    "object control": (
        "a disease that causes the joints to swell",
        "causes ag disease; causes prop swell; swell th joints",
    ),
    "bare infinitive": (
        "an enzyme that helps digest fat",
        "helps th enzyme; helps prop digest; digest ag enzyme; digest th fat",
    ),
    "gerund": (
        "a drug that works by blocking histamine",
        "works th drug; works instr blocking; blocking ag drug; blocking th histamine",
    ),
    "modal and negation": ("a tumor that cannot spread", "spread th tumor; spread can; spread neg"),
    "unchanged verb": ("a tumor that does not spread", "spread th tumor; spread neg"),
    "bare relative": ("a waste product the kidneys remove", "product of waste; remove ag kidneys; remove th product"),
    "negated noun": ("an infection that causes no symptoms", "causes ag infection; causes th symptoms; symptoms neg"),
    "occurs when": (
        "a condition that occurs when the kidneys fail",
        "occurs th condition; occurs time fail; fail th kidneys",
    ),
    "comparative": ("a heartbeat that is faster than normal", "heartbeat pace faster; faster other normal"),
    "such as": ("a germ such as a virus", "germ example virus"),
    "called": ("a protein called keratin", "protein named keratin"),
    "possessive": ("the body's response", "response of body"),
    "brackets": ("a tumor (or growth) of the liver", "tumor of liver"),
    "apposition": (
        "Acne is a disease of the dermis, a layer of the skin.",
        "Acne isa disease; disease of dermis; dermis isa layer; layer of skin",
    ),
    "label": ("a virus that causes hepatitis C", "causes ag virus; causes th hepatitis; hepatitis lexical C"),
    "open subject": ("caused by a fungus", "caused th TERM; caused ag fungus"),
    "semicolon": ("The rash is mild; the fever may return.", "rash severity mild; return th fever; return may"),
    "opening conjunction": ("But the rash fades.", "fades th rash"),
    "instruction": ("If the rash spreads, call a doctor.", "spreads th rash; call other spreads; call th doctor"),
    "conjunct with a condition": (
        "Treatment includes rest and, in some cases, surgery.",
        "includes ag Treatment; includes th rest; includes th surgery; surgery loc cases",
    ),
    "instrument": ("Doctors treat gout with colchicine.", "treat ag Doctors; treat th gout; treat instr colchicine"),
    "patient with a disease": (
        "Doctors treat children with asthma.",
        "treat ag Doctors; treat th children; children with asthma",
    ),
    "stranded question": ("What is gout caused by?", "caused th gout; caused ag What"),
    "long gap": ("What does gout tend to affect?", "tend prop affect; affect ag gout; affect th What"),
}


@pytest.mark.parametrize(("text", "expected"), CONSTRUCTIONS.values(), ids=CONSTRUCTIONS)
def test_construction(text, expected):
    assert parse_edges(text) == set(expected.split("; "))


def test_genus_skips_transparent_noun():
    meaning = parse_meaning("a severe form of anemia")
    assert [meaning.nodes[index].text for index in (*meaning.through, *meaning.genus)] == ["form", "anemia"]
    assert parse_edges("a severe form of anemia") == {"anemia severity severe"}


def test_a_noun_with_a_bare_relative_is_the_genus():
    meaning = parse_meaning("the muscles you can control")
    assert [meaning.nodes[index].text for index in meaning.genus] == ["muscles"]


def test_only_disjunction_creates_alternatives():
    meaning = parse_meaning("a rash caused by heat, sweat or friction")
    assert [[meaning.nodes[index].text for index in group] for group in meaning.alternatives] == [
        ["heat", "sweat", "friction"]
    ]
    assert parse_meaning("a rash caused by heat, sweat and friction").alternatives == ()


def test_no_negates_each_alternative():
    assert {"pain neg", "fever neg"} <= parse_edges("an infection that causes no pain or fever")


def find_negations_and_alternatives(text):
    """Return the words of `text` that are negated, and those that are disjuncts."""
    meaning = parse_meaning(text)
    disjuncts = {meaning.nodes[index].text for group in meaning.alternatives for index in group}
    return {node.text for node in meaning.nodes if node.negated}, disjuncts


@pytest.mark.parametrize(
    ("text", "negated", "disjuncts"),
    [
        ("a virus that not only harms the lungs but also weakens the heart", "", ""),
        ("a virus that causes not only a cough but also a rash", "", ""),
        ("a cyst that does not cause pain, nor does it harm the skin", "cause harm", ""),
        ("a non toxic dye", "toxic", ""),
        ("a cyst that causes no pain and mild swelling", "pain", ""),
        ("a virus that (almost never) causes blindness", "causes", ""),
        ("a virus that causes fever and chills or nausea and diarrhea", "", "fever chills nausea diarrhea"),
        ("a rash caused by a virus or, less often, by a fungus", "", "virus fungus"),
    ],
)
def test_scope_of_negation_and_disjunction(text, negated, disjuncts):
    assert find_negations_and_alternatives(text) == (set(negated.split()), set(disjuncts.split()))


@pytest.mark.parametrize(
    ("text", "present", "absent"),
    [
        ("a cyst that (if untreated) harms the liver", "harms other untreated", ""),
        ("a temperature > 38 degrees", "temperature other degrees", ""),
        ("a drug that lowers fever without causing drowsiness", "causing th drowsiness", "causing ag fever"),
        ("a drug that stops germs from entering cells", "entering ag germs", "entering ag drug"),
        ("a disease that affects mostly men, rarely women", "affects th men", "men isa women"),
        ("a tumor that is less common in men than in women", "common other women", ""),
        ("a mild sedative", "sedative severity mild", ""),
    ],
)
def test_expected_edge_is_present_and_wrong_edge_is_absent(text, present, absent):
    assert present in parse_edges(text)
    assert absent not in parse_edges(text)


def test_predicate_adjective_does_not_bypass_shapes():
    assert parse_edges("a hepatitis that is blonde") == set()


def test_relative_clause_is_governed_by_its_noun():
    nodes = parse_meaning("a virus that tends to spread").nodes
    assert [[nodes[index].text for index in node.governors] for node in nodes] == [[], ["virus"], ["tends"]]


def test_shapes_assign_roles_and_reject_edges():
    assert parse_edges("acute hepatitis") == {"hepatitis duration acute"}
    (parse,) = termloom.parse("blonde hepatitis")
    assert parse.edges() == []
    assert parse.readings[0].meaning.unparsed == ((0, 6),)
    assert [(rejection.head, rejection.role, rejection.dependent) for rejection in parse.rejected] == [
        ("hepatitis", "colour", "blonde")
    ]


def test_phrase_parses_without_its_rejected_adjective():
    assert parse_edges("a blonde hepatitis that harms the liver") == {"harms ag hepatitis", "harms th liver"}


def test_a_users_shape_changes_the_parse(tmp_path):
    shape = tmp_path / "strict.ttl"
    prefixes = [
        line
        for line in (SHAPES_DIRECTORY / "admissibility.ttl").read_text("utf-8").splitlines()
        if line[:7] == "@prefix"
    ]
    rule = "<urn:only-processes-last> a sh:NodeShape ; sh:targetSubjectsOf okr:duration ; sh:class sem:Process ."
    shape.write_text("\n".join([*prefixes, rule]))
    (parse,) = termloom.parse("acute hepatitis", shapes=[shape])
    assert parse.edges() == []
    assert [(rejection.role, "only-processes-last" in rejection.shape) for rejection in parse.rejected] == [
        ("duration", True)
    ]
    shape.write_text("\n".join([*prefixes, "shape:ColourHead sh:deactivated true ."]))
    assert parse_edges("blonde hepatitis", shapes=[shape]) == {"hepatitis colour blonde"}


def test_a_users_ontology_gives_a_word_its_class(tmp_path):
    ontology = tmp_path / "mine.obo"
    ontology.write_text("[Term]\nid: X:1\nname: disease\n\n[Term]\nid: X:2\nname: grippel\nis_a: X:1\n")
    assert parse_edges("a blond grippel") == {"grippel colour blond"}
    assert parse_edges("a blond grippel", classes=[ontology]) == set()


def test_alternative_readings_differ_and_come_best_first():
    (parse,) = termloom.parse("a rash on the arms caused by mites", readings=3)
    scores = [reading.meaning.score for reading in parse.readings]
    assert len(scores) == 3
    assert scores == sorted(scores, reverse=True)
    assert len({str(parse.edges(number)) for number in range(3)}) == 3


def test_ontoser_shows_the_roles_that_c_i_fills():
    (parse,) = termloom.parse("acute pain in the chest")
    reading = parse.readings[0]
    assert ", ".join(reading.before) == "B.isa=acute, A.P1=B, A.isa=pain, P2.isa=in, A.P2=C, C.det=the, C.isa=chest"
    assert [atom for atom in reading.after if atom not in reading.before] == ["A.duration=B", "loc.isa=in", "A.loc=C"]


ORGANS = "heart liver skin lung brain kidney bladder spleen colon stomach".split()


@pytest.mark.parametrize(
    "text",
    [
        "a disorder that affects the " + ", ".join(ORGANS * 6) + " and throat",
        "a disorder " + " ".join(f"of the small cells in the {organ}" for organ in ORGANS * 3),
        "a disorder of the " + " ".join(ORGANS * 40),
        "a disorder of the " + "blond " * 200 + "disease",
    ],
    ids=["list", "prepositions", "compound", "rejected adjectives"],
)
def test_work_on_a_long_phrase_is_bounded(text):
    (words,) = load_pipeline().annotate([text])
    analysis = load_interpreter().analyze_phrase(words)
    assert analysis.chart.step_count < 2 * SEARCH_PASSES[-1].beam.max_steps
    assert parse_meaning(text).nodes[0].text == "disorder"


WORDS = (
    "a the virus skin cells that which does not never can may spread causes is in of by and or , mild ( ) to".split()
)


@settings(max_examples=150)
@given(st.lists(st.sampled_from(WORDS), max_size=14).map(" ".join))
def test_random_words_give_valid_meaning_and_preserve_negation(text):
    (parse,) = termloom.parse(text, readings=2)
    for reading in parse.readings:
        meaning = reading.meaning
        assert all(text[node.start :].startswith(node.text) for node in meaning.nodes)
        assert all(max(edge.head, edge.dependent) < len(meaning.nodes) for edge in meaning.edges)
        if {"not", "never"} & set(text.split()) and not meaning.unparsed and "(" not in text:
            assert any(node.negated for node in meaning.nodes)

import pytest
from msgspec.structs import replace

from tests.storage.helpers import build_kb_from_texts, read_triples
from tests.terminology.helpers import LinkedGraph, build_definition_record


def link_disease(clause: str, notation: str, **fields) -> LinkedGraph:
    return LinkedGraph(build_definition_record(f"Yaws is a disease {clause}.", notation, genus="disease", **fields))


@pytest.mark.parametrize(
    ("clause", "notation", "status"),
    [
        ("that causes pain", "causes ag ^disease; causes th pain", "Definite"),
        ("that causes no pain", "causes ag ^disease; causes th pain!", "Negated"),
        ("that cannot cause pain", "cause!~can ag ^disease; cause th pain", "Negated"),
        ("that may not cause pain", "cause!~may ag ^disease; cause th pain", "HedgedNegation"),
        ("that can cause pain", "cause~can ag ^disease; cause th pain", "Hedged"),
        ("that often causes pain", "causes ag ^disease; causes th pain; causes frequency often", "Hedged"),
        ("that normally causes pain", "causes ag ^disease; causes th pain; causes frequency normally", "Hedged"),
        ("that seldom causes pain", "causes ag ^disease; causes th pain; causes frequency seldom", "HedgedNegation"),
        ("that causes pain or fever", "causes ag ^disease; causes th pain; causes th fever; pain | fever", "Hedged"),
        (
            "that does not cause pain or fever",
            "cause! ag ^disease; cause th pain; cause th fever; pain | fever",
            "Negated",
        ),
        (
            "that causes pain if sores open",
            "causes ag ^disease; causes th pain; causes other:if open; open th sores",
            "Hedged",
        ),
        (
            "that does not cause pain in the knees",
            "cause! ag ^disease; cause th pain; cause loc:in knees 0.1",
            "HedgedNegation",
        ),
        ("that tends to cause pain", "tends th ^disease; tends prop cause; cause th pain", "Hedged"),
        ("that fails to cause pain", "fails th ^disease; fails prop cause; cause th pain", "Negated"),
        ("that begins to cause pain", "begins th ^disease; begins prop cause; cause th pain", "Definite"),
        ("that may begin to cause pain", "begin~may th ^disease; begin prop cause; cause th pain", "Hedged"),
        ("that does not begin to cause pain", "begin! th ^disease; begin prop cause; cause th pain", "HedgedNegation"),
        (
            "that spreads without causing pain",
            "spreads th ^disease; spreads without:without causing; causing th pain",
            "HedgedNegation",
        ),
    ],
)
def test_status_reflects_clause_modality(clause, notation, status):
    assert link_disease(clause, notation).get_statuses("cause") == {status}


def test_a_hedged_link_hedges_all_that_follows():
    graph = link_disease("that causes pain", "causes ag ^disease; causes th pain", hedged=True)
    assert graph.select_values("?statement okr:status ?x") == {"Hedged"}
    assert not graph.get_stated_parents("yaws")


def test_conjuncts_are_separate_clauses_with_their_own_status():
    graph = link_disease("that causes fever but no pain", "causes ag ^disease; causes th fever; causes th pain!")
    assert graph.select_values("?clause okr:th ?x ; okr:status okr:Definite") == {"fever"}
    assert graph.select_values("?clause okr:th ?x ; okr:status okr:Negated") == {"pain"}


def test_only_definite_roles_of_a_noun_are_direct_triples():
    graph = link_disease("of the skin or bones", "disease of:of skin; disease of:of bones; skin | bones")
    assert not graph.has_match("concept:yaws okr:of ?site")
    assert graph.select_values('?link rdf:object ?x ; okr:preposition "of" ; okr:hedge "or"') == {"skin", "bone"}
    assert len(graph.select_values("?link okr:alternative ?x")) == 1


def test_an_incomplete_disjunction_is_no_union():
    graph = link_disease("of the skin or bones", "disease of:of skin; disease of:of bones 0.01; skin | bones")
    assert graph.select_values("?link rdf:object ?x ; okr:status okr:Hedged") == {"skin"}
    assert not graph.has_match("?link okr:alternative ?union")


def test_a_clause_in_a_disease_holds_of_that_disease_only():
    graph = link_disease("in which cells die", "die loc:in ^disease; die th cells")
    assert graph.has_match(
        "?die okr:th concept:cell ; okr:scope concept:yaws FILTER NOT EXISTS { ?die okr:loc ?place }"
    )


def test_a_low_confidence_part_needs_review():
    graph = link_disease("that causes sores on the legs", "causes ag ^disease; causes th sores; sores loc:on legs 0.01")
    assert graph.select_values("?clause okr:th ?x") == {"sore"}
    assert [candidate.target.relation for candidate in graph.terminology.candidates] == ["cause"]


def test_a_negation_is_withheld_with_its_low_confidence_part():
    graph = link_disease("that does not spread by air", "spread! th ^disease; spread instr:by air 0.01")
    assert not graph.get_statuses("spread")
    assert len(graph.terminology.candidates) == 1


def test_a_clause_is_not_kept_without_its_unparsed_condition():
    record = build_definition_record(
        "Yaws is a disease that kills if it is untreated.", "kills th ^disease", genus="disease"
    )
    (parsed,) = record.definitions
    unparsed_span = (record.id.index("if it"), len(record.id) - 1)
    graph = LinkedGraph(
        replace(
            record, definitions=(replace(parsed, readings=(replace(parsed.readings[0], unparsed=(unparsed_span,)),)),)
        )
    )
    assert graph.get_parents("yaws") == {"disease"}
    assert not graph.get_statuses("kill")


def test_a_nominalisation_and_its_verb_are_one_statement():
    graph = LinkedGraph(
        build_definition_record("Stenosis is a narrowing of the arteries.", "narrowing of:of arteries"),
        build_definition_record("Stenosis occurs when the arteries narrow.", "narrow th arteries"),
    )
    assert len(graph.select_values("?x okr:isa verb:narrow ; okr:th concept:artery")) == 1
    assert len(graph.select_values("?clause okr:isa verb:narrow . ?x okr:states ?clause")) == 2


def test_a_nominalisation_that_is_prevented_states_nothing():
    notation = "prevents ag ^drug; prevents th narrowing; narrowing of:of arteries"
    assert not LinkedGraph(
        build_definition_record("Zorin is a drug that prevents narrowing of arteries.", notation, genus="drug")
    ).get_statuses("narrow")


def test_a_specific_statement_refines_the_general_one():
    graph = LinkedGraph(
        build_definition_record(
            "Yaws is a disease that causes sores.", "causes ag ^disease; causes th sores", genus="disease"
        ),
        build_definition_record(
            "Yaws is a disease that causes red sores.",
            "causes ag ^disease; causes th sores; sores colour red",
            genus="disease",
        ),
    )
    assert graph.select_values("?specific okr:th/rdfs:label ?x ; okr:refines/okr:th concept:sore") == {"red sores"}


def test_a_contradiction_is_kept_and_reported():
    graph = LinkedGraph(
        build_definition_record("Yaws is a contagious disease.", "disease attr contagious"),
        build_definition_record("Yaws is a disease that is not contagious.", "disease attr contagious!"),
    )
    (contradiction,) = graph.terminology.contradictions
    asserted, denied = contradiction.sides
    assert denied.sentence == "Yaws is a disease that is not contagious."
    assert graph.has_match(f"<{denied.iri}> okr:contradicts <{asserted.iri}>")


def test_only_definite_statements_are_inherited_and_a_child_overrides():
    graph = LinkedGraph(
        build_definition_record(
            "Yaws is a common chronic disease that causes sores and may damage bones.",
            "disease frequency common; disease duration chronic; causes ag ^disease; causes th sores;"
            "damage~may ag ^disease; damage th bones",
        ),
        build_definition_record("Crab yaws is an acute yaws.", "yaws duration acute"),
        build_definition_record(
            "Dry yaws is a yaws that causes no sores.", "causes ag ^yaws; causes th sores!", genus="yaws"
        ),
        build_definition_record("Wet yaws is a yaws."),
        build_definition_record("Late dry yaws is a dry yaws.", "yaws attr dry"),
    )
    inherited = "concept:{} okr:inherits ?statement . ?statement okr:slot ?x"
    assert graph.select_values(inherited.format("crab-yaws")) == {"cause ag"}
    assert graph.select_values(inherited.format("dry-yaws")) == set()
    assert graph.select_values(inherited.format("late-dry-yaws")) == set()
    assert graph.select_values(inherited.format("wet-yaws")) == {"cause ag"}, "a chronic course is not inherited"


@pytest.mark.parametrize(
    ("words", "extra_edges"),
    [("red sores on the legs", "sores loc:on legs 0.01"), ("no red sores", "causes th sores!")],
)
def test_a_phrase_never_shows_words_of_another_term(words, extra_edges):
    notation = "causes ag ^disease; causes th sores; sores colour red;"
    first = build_definition_record(f"Bejel is a disease that causes {words}.", notation + extra_edges, genus="disease")
    graph = LinkedGraph(
        first, build_definition_record("Yaws is a disease that causes red sores.", notation, genus="disease")
    )
    assert graph.select_values("?cause okr:ag concept:yaws ; okr:th/(rdfs:label|okr:phrase) ?x") == {"red sores"}
    assert len(graph.select_values("?x okr:isa concept:sore")) == 2


def test_a_verb_is_withheld_with_its_low_confidence_complement():
    graph = link_disease(
        "that causes cells to die", "causes ag ^disease; causes th cells; causes prop die 0.1; die th cells"
    )
    assert not graph.get_statuses("cause")


def test_a_negation_is_kept_without_its_low_confidence_reason():
    notation = "leave! ag ^disease; leave th scars; leave cause:because heal 0.1; heal th sores"
    graph = link_disease("that does not leave scars because sores heal", notation)
    assert (graph.get_statuses("leave"), graph.get_statuses("heal")) == ({"Negated"}, set())


def test_a_negation_is_kept_without_its_low_confidence_contrast():
    notation = "leave! ag ^disease; leave th scars; leave other:instead_of healing 0.1"
    assert link_disease("that does not leave scars instead of healing", notation).get_statuses("leave") == {"Negated"}


def test_what_is_impaired_is_not_asserted():
    ability = build_definition_record(
        "Zorp is a reduced ability to secrete tears.", "ability attr reduced; ability prop secrete; secrete th tears"
    )
    event = build_definition_record("Blick is a poor absorption of fat.", "absorption attr poor; absorption of:of fat")
    graph = LinkedGraph(ability, event)
    assert (graph.get_statuses("secrete"), graph.get_statuses("absorb")) == ({"HedgedNegation"}, set())


@pytest.mark.parametrize(
    ("words", "notation", "status", "hedges"),
    [
        (
            "that causes an urge to walk",
            "causes ag ^disease; causes th urge; urge purpose:to walk/v",
            "Hedged",
            {"urge"},
        ),
        (
            "that limits the ability to walk",
            "limits ag ^disease; limits th ability; ability prop walk/v",
            "HedgedNegation",
            {"impaired"},
        ),
        (
            "that may show if people walk",
            "show~may ag ^disease; show prop walk; walk th people",
            "Hedged",
            {"if"},
        ),
        (
            "in which people may walk on toes or heels",
            "walk~may th people; walk loc:in ^disease; walk loc:on toes; walk loc:on heels; toes | heels",
            "Hedged",
            {"may", "or"},
        ),
    ],
)
def test_a_hedge_says_what_governs_the_clause(words, notation, status, hedges):
    graph = link_disease(words, notation)
    assert (graph.get_statuses("walk"), graph.select_values("?clause okr:isa verb:walk ; okr:hedge ?x")) == (
        {status},
        hedges,
    )


@pytest.mark.parametrize(
    ("words", "notation", "absent"),
    [
        ("of two or more bones", "disease of:of bones; bones quantity two; bones attr more; two | more", "okr:hedge"),
        ("between the ribs and the hips", "disease loc:between ribs 0.1; disease loc:between hips", "okr:loc"),
        ("of the skin using a lamp", "disease of:of skin; using ag ^skin; using th lamp", "okr:ag"),
        (
            "that starts and spreads slowly",
            "starts th ^disease; spreads th ^disease; spreads pace slowly",
            "okr:isa verb:start ; okr:status",
        ),
        (
            "of bones and glands such as the thymus",
            "disease of:of bones; disease of:of glands; bones example:such_as thymus; glands example:such_as thymus",
            "okr:isa concept:bone ; okr:example",
        ),
    ],
)
def test_a_misleading_fragment_is_left_out(words, notation, absent):
    graph = link_disease(words, notation)
    assert graph.has_match("?term okr:isa concept:disease")
    assert not graph.has_match(f"?any {absent} ?value")


def test_normally_after_its_verb_is_a_manner_and_no_hedge(tmp_path):
    kb = build_kb_from_texts(tmp_path, "Zorb syndrome is a rare condition in which the lung does not grow normally.")
    assert any("quality/normally" in triple for triple in read_triples(kb))
    assert not any("Hedged" in triple for triple in read_triples(kb))

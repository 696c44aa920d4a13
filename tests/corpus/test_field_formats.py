import io
import sys

import pytest

from termloom.api.builds import build
from termloom.corpus.sources import Unreadable, read_documents
from termloom.extraction.definitions.finder import find_definitions
from termloom.extraction.discourse.analysis import analyze_discourse
from termloom.extraction.facts.finder import load_fact_finder
from tests.corpus import samples
from tests.storage.helpers import read_triples


def extract_statements(document):
    [extraction], [(topic, facts, _)] = find_definitions([document]), load_fact_finder().find_facts([document])
    return (
        topic,
        [(definition.term, definition.text) for definition in extraction.definitions],
        [(fact.term.lower(), fact.relation, fact.value) for fact in facts if fact.confidence >= 0.5],
    )


def read_standard_input(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    return list(read_documents(["-"]))


@pytest.mark.parametrize("name", samples.ARTICLE_BY_NAME)
def test_every_format_gives_the_same_definitions_and_facts(read_content, monkeypatch, name):
    [plain], [document] = (read_content(key, samples.ARTICLE_BY_NAME[key]) for key in ("a.txt", name))
    _, definitions, facts = expected = extract_statements(plain)
    assert ("Measles", "an infection caused by a virus") in definitions
    assert ("measles", "symptom", "fever") in facts
    assert extract_statements(document) == expected
    [piped] = read_standard_input(monkeypatch, samples.ARTICLE_BY_NAME[name])
    assert piped.blocks == document.blocks


def test_pubmed_xml_and_medline_text_give_equal_documents(read_content):
    assert read_content("a.xml", samples.PUBMED) == read_content("a.nbib", samples.MEDLINE.replace("\n", "\r\n"))


def test_synonyms_mesh_codes_and_qualified_senses_reach_the_graph(tmp_path):
    (tmp_path / "topics.xml").write_text(samples.MEDLINEPLUS, "utf-8")
    (tmp_path / "words.csv").write_text(
        "term,definition\nplaque (on teeth),A film that forms on teeth\nplaque (in arteries),A film of fat in an artery"
    )
    build([tmp_path / "topics.xml", tmp_path / "words.csv"], kb=tmp_path / "kb", workers=1)
    graph = "\n".join(read_triples(tmp_path / "kb"))
    lines = [line for line in graph.splitlines() if "concept/measles" in line]
    for predicate, value in [("altLabel", "rubeola"), ("closeMatch", "mesh/D000001"), ("relatedMatch", "mesh/D000002")]:
        assert any(predicate in line and value.lower() in line.lower() for line in lines), predicate
    assert "Childhood Rashes" not in graph
    assert "concept/plaque_on-teeth" in graph


def test_jats_sections_lists_and_tables_reach_the_discourse_analysis(read_content):
    section = """<sec><title>Signs</title><sec><title>Skin&nbsp;signs</title><p>They include:<list>
    <list-item><label>a</label><p>spots</p></list-item></list></p><table-wrap><table>
    <tr><th>Site</th><th>Sign</th></tr><tr><td rowspan="2">Face</td><td>rash</td></tr><tr><td>flush</td></tr>
    </table></table-wrap></sec></sec></body>"""
    [document] = read_content("a.xml", samples.JATS.replace("</body>", section))
    contexts = {context.sentence.text: context for context in analyze_discourse(document)}
    assert [heading.text for heading in contexts["spots"].headings] == ["Measles", "Signs", "Skin signs"]
    assert contexts["spots"].introductions[0].text == "They include:"
    assert (contexts["flush"].row_label.text, contexts["flush"].column_header.text) == ("Face", "Sign")


def test_adverse_reactions_are_no_symptoms(read_content):
    label = samples.build_drug_label(
        "glimazole",
        [
            "<title>1 INDICATIONS</title><text><paragraph>Glimazole is indicated for gout.</paragraph></text>",
            """<title>6 ADVERSE REACTIONS</title><text><paragraph>In patients with gout, the most common adverse
            reactions are nausea and headache [see Warnings (5.1)]. Other reactions in gout include:</paragraph>
            <list><item><caption>•</caption>dizziness</item><item>rash</item></list></text>
            <component><section><title>Hypertension</title><text><list><item>Cough</item><item>Fatigue</item></list>
            </text></section></component>""",
        ],
    )
    [document] = read_content("a.xml", label)
    assert document.title == "Glimazole"
    assert "Warnings" not in document.text
    assert not [fact for fact in extract_statements(document)[2] if fact[1] == "symptom"]


def test_the_design_hypothesis_and_methods_of_a_study_give_nothing(read_content):
    record = (
        "PMID- 12\nTI  - Gout: a randomized trial.\n"
        "AB  - OBJECTIVE: We hypothesized that gout is caused by a virus. HYPOTHESIS: Gout is an infection that causes "
        "fever. METHODS: A responder is a patient who reports no pain. RESULTS: Nothing was found.\n"
    )
    assert extract_statements(read_content("a.txt", record)[0])[1:] == ([], [])


def test_other_records_survive_a_retraction_a_bad_record_and_truncation(read_content):
    retracted = samples.PUBMED_RECORD.replace("Review", "Retracted Publication").replace(">11<", ">12<")
    content = f"<PubmedArticleSet>{retracted}<PubmedArticle/>{samples.PUBMED_RECORD}<PubmedArticle><Med"
    bad_record, document, truncation = read_content("a.xml", content)
    assert "no PMID" in bad_record.cause
    assert document.id == "pubmed:11"
    assert truncation.cause.startswith("truncated XML")


@pytest.mark.parametrize("prolog", ["", '<?xml version="1.0"?>\n<!-- A list -->'])
@pytest.mark.parametrize("root", ["leaflets", "document"])
def test_unknown_xml_is_refused_by_name(read_content, monkeypatch, prolog, root):
    content = f"{prolog}<{root}><summary>&lt;p&gt;A boil is a lump.&lt;/p&gt;</summary></{root}>"
    for [problem] in (read_content("a.xml", content), read_standard_input(monkeypatch, content)):
        assert f"XML of an unknown kind, with the root element <{root}>" in problem.cause


def test_an_external_entity_is_not_loaded(read_content, tmp_path):
    (tmp_path / "other.txt").write_text("local text")
    doctype = f'<!DOCTYPE PubmedArticleSet [<!ENTITY other SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    [problem] = read_content("a.xml", doctype + samples.PUBMED.replace("a virus", "&other;"))
    assert isinstance(problem, Unreadable)
    assert "entity &other;" in problem.cause

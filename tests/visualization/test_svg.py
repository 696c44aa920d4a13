import re
import shutil
from itertools import combinations
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings, strategies as st

from termloom.visualization.figures import Branch, Figure, Vertex
from termloom.visualization.svg import render_svg

SVG_NAMESPACE = "{http://www.w3.org/2000/svg}"
INJECTION_TEXT = '</text><script>alert(1)</script>"\' onload="x &amp; \x00\x1b[2J\u202e\ud800\uffff]]>'


def make_figure_strategy(words):
    style_strategies = {"negated": st.booleans(), "hedge": st.just("") | words, "marked": st.booleans()}

    def make_vertex_strategy(branches):
        kinds = st.sampled_from(["term", "concept", "instance", "variable"])
        return st.builds(Vertex, words, kinds, st.just("") | words, branches, **style_strategies)

    def make_parent_strategy(children):
        branch = st.builds(Branch, words, children, words, st.booleans(), statement=words, **style_strategies)
        return make_vertex_strategy(st.lists(branch, min_size=1, max_size=4).map(tuple))

    trees = st.recursive(make_vertex_strategy(st.just(())), make_parent_strategy, max_leaves=10)
    return st.builds(Figure, words, st.lists(trees, min_size=1, max_size=2).map(tuple), st.tuples(words))


@settings(max_examples=60)
@given(make_figure_strategy(st.just(INJECTION_TEXT) | st.text(st.characters(), min_size=1, max_size=8)))
def test_svg_escapes_text_and_satisfies_strict_csp(figure):
    svg = figure.svg()
    root = ElementTree.fromstring(svg.encode())
    tags = {element.tag.removeprefix(SVG_NAMESPACE) for element in root.iter()}
    names = {name for element in root.iter() for name in element.attrib}
    assert tags <= {"svg", "title", "desc", "g", "rect", "path", "text", "tspan"}
    assert not [name for name in names if name in ("id", "style", "href") or name.startswith("on")]
    assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", svg)
    edges = [element for element in root.iter() if "okr-edge" in element.get("class", "")]
    assert len(edges) == sum(len(list(root.walk())) for root in figure.roots)


def test_styles_are_distinguishable_without_color():
    vertices = [Vertex("x", kind) for kind in ("term", "concept", "instance", "variable")]
    vertices += [Vertex("x", "instance", **style) for style in ({"negated": True}, {"hedge": "may"}, {"marked": True})]
    styles = ({}, {"inward": True}, {"negated": True}, {"hedge": "may"}, {"marked": True})
    vertices += [Vertex("x", "term", branches=(Branch("loc", vertices[1], **style),)) for style in styles]
    svgs = (Figure("", (vertex,)).svg(legend=False).partition("</desc>")[2] for vertex in vertices)
    assert len({re.sub(r'(?:fill|stroke|class)="[^"]*"', "", svg) for svg in svgs}) == len(vertices)


def test_text_alternative_preserves_direction_negation_and_hedges():
    spread = Vertex("spread", "instance", negated=True, hedge="may")
    branches = (Branch("th", spread, inward=True), Branch("loc", Vertex("air", "concept"), "in", hedge="often"))
    root = ElementTree.fromstring(Figure("Glim", (Vertex("glim", "term", branches=branches),), ("More.",)).svg())
    assert (root.get("role"), root.get("aria-label"), root.findtext(f"{SVG_NAMESPACE}title")) == ("img", "Glim", "Glim")
    assert (
        root.findtext(f"{SVG_NAMESPACE}desc")
        == "not spread (hedged: may), th, glim. glim, loc (in) (hedged: often), air. More."
    )


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_rendered_labels_neither_overlap_nor_overflow():
    from playwright.sync_api import sync_playwright

    svgs = []
    words = st.sampled_from(["i", "WWWWWWWW", "mmm", "Ménière's disease", "βγ-thalassemia", "COVID-19", "long " * 20])

    @settings(max_examples=25)
    @given(st.lists(make_figure_strategy(words), min_size=1, max_size=2))
    def collect_svg(figure_list):
        svgs.append(render_svg(figure_list))

    collect_svg()
    measure_script = """svgs => svgs.map(svg => {
        const box = element => (({left, top, right, bottom}) => [left, top, right, bottom])(
            element.getBoundingClientRect());
        return [...svg.querySelectorAll('text')].map(text => [
            box(text), box(text.parentNode.matches('.okr-vertex') ? text.previousElementSibling : svg)]);
    })"""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_content("".join(svgs))
        measured = page.eval_on_selector_all("svg", measure_script)
    assert len(measured) == len(svgs)
    for labels in measured:
        for text, frame in labels:
            assert frame[0] <= text[0] and text[2] <= frame[2] and frame[1] <= text[1] and text[3] <= frame[3]
        for (a, _), (b, _) in combinations(labels, 2):
            assert min(a[2], b[2]) <= max(a[0], b[0]) or min(a[3], b[3]) <= max(a[1], b[1])

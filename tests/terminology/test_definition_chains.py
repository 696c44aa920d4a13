"""A glossary in which each term is defined as a kind of the previous term."""

from itertools import pairwise, product
from pathlib import Path

from termloom import KnowledgeBase, build, query


def test_deep_chain_keeps_every_parent_link_and_inherits_from_its_root(tmp_path: Path) -> None:
    terms = [
        f"{''.join(syllables)}losis" for syllables in product(("bra", "dro", "fle", "gru", "ply", "zor"), repeat=3)
    ]
    rows = [f"{term},a {parent} that causes fever" for parent, term in pairwise(terms)]
    (glossary := tmp_path / "chain.csv").write_text(
        "\n".join(["term,definition", f"{terms[0]},a disease that damages the liver", *rows]), "utf-8"
    )
    kb = tmp_path / "kb"
    assert not build([glossary], kb, workers=0).problems
    links = query("SELECT ?child ?parent { [] skos:prefLabel ?child ; skos:broader/skos:prefLabel ?parent }", kb)
    pairs = zip(links.column("parent"), links.column("child"), strict=True)
    assert {(parent, child) for parent, child in pairs if child in terms[1:]} == set(pairwise(terms))
    with KnowledgeBase(kb) as knowledge_base:
        [leaf] = knowledge_base.show(terms[-1])
    ancestors = [item.inherited_from.label for item in leaf.properties if item.inherited_from and "liver" in item.text]
    assert ancestors == [terms[0]]

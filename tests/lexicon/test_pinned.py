import pytest

from termloom.core.errors import TermloomError
from termloom.core.resources import SEM
from termloom.lexicon.pinned import with_classes
from termloom.lexicon.table import load_lexicon

OBO = """format-version: 1.4

[Term]
id: X:1
name: enzymes

[Term]
id: X:2
name: zorb
is_a: X:1
is_a: X:3

[Term]
id: X:3
name: blue zorb
synonym: "BZ" EXACT []
synonym: "quux" BROAD []
is_a: X:2

[Term]
id: X:4
name: hedgehog
is_a: X:1
"""

EXPORT = f"""@prefix sem: <{SEM}> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <urn:x:> .
:a a skos:Concept, sem:Drug ; skos:prefLabel "Zorbex"@en .
:b a skos:Concept, sem:Unknown ; skos:prefLabel "zorbex forte"@en ; skos:broader :a .
"""


def test_a_concept_takes_the_class_of_its_nearest_classed_ancestor(tmp_path):
    (tmp_path / "mine.obo").write_text(OBO)
    lexicon = with_classes(load_lexicon(), [tmp_path / "mine.obo"])
    assert lexicon.classes("blue zorb", "noun") == lexicon.classes("BZ", "noun") == ("Protein",)
    assert lexicon.is_term("blue zorbs")
    assert not lexicon.knows("quux")
    assert lexicon.classes("hedgehog", "noun") == ("Animal", "Protein")


def test_an_export_supplies_its_classes(tmp_path):
    (tmp_path / "export.ttl").write_text(EXPORT, "utf-8-sig")
    lexicon = with_classes(load_lexicon(), [tmp_path / "export.ttl"])
    assert lexicon.classes("zorbex", "noun") == lexicon.classes("zorbex forte", "noun") == ("Drug",)
    assert load_lexicon().classes("zorbex", "noun") == ()


def test_missing_file_error_gives_path(tmp_path):
    with pytest.raises(TermloomError, match=r"absent\.obo"):
        with_classes(load_lexicon(), [tmp_path / "absent.obo"])

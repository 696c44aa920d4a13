"""One short article in each of the field's own formats, and a drug label."""

import html
import json
import textwrap

TITLE = "Measles"
OPENING = "Measles is an infection caused by a virus. It can cause otitis (inflammation of the ear)."
HEADING = "Symptoms"
SYMPTOMS = "Symptoms of measles include fever, cough and a rash."
_BODY_HTML = f"<p>{OPENING}</p><h2>{HEADING}</h2><p>{SYMPTOMS}</p>"

MEDLINEPLUS = f"""<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE health-topics SYSTEM "absent.dtd">
<health-topics total="2">
  <health-topic title="{TITLE}" url="https://example.org/measles" id="7" language="English">
    <also-called>Rubeola</also-called>
    <full-summary>{html.escape(_BODY_HTML)}</full-summary>
    <mesh-heading><descriptor id="D000001">Measles</descriptor></mesh-heading>
    <mesh-heading><descriptor id="D000002">Virus Diseases</descriptor></mesh-heading>
    <see-reference>Childhood Rashes</see-reference>
  </health-topic>
  <health-topic title="Sarampión" id="8" language="Spanish"><full-summary>Es común.</full-summary></health-topic>
</health-topics>
"""
PUBMED_RECORD = f"""<PubmedArticle><MedlineCitation><PMID Version="1">11</PMID><Article>
<ArticleTitle>{TITLE}.</ArticleTitle><Abstract><AbstractText>{OPENING}</AbstractText>
<AbstractText Label="SYMPTOMS">{SYMPTOMS.replace("fever", "<i>fever</i>")}</AbstractText></Abstract>
<PublicationTypeList><PublicationType>Review</PublicationType></PublicationTypeList>
</Article></MedlineCitation></PubmedArticle>"""
PUBMED = f"<PubmedArticleSet>{PUBMED_RECORD}</PubmedArticleSet>"
_WRAPPED_ABSTRACT = textwrap.fill(f"AB  - {OPENING} SYMPTOMS: {SYMPTOMS}", 60, subsequent_indent=" " * 6)
MEDLINE = f"\nPMID- 11\nTI  - {TITLE}.\n{_WRAPPED_ABSTRACT}\nFAU - Doe, Jo\nPT  - Review\n"
_CITATIONS = ' [<xref ref-type="bibr">1</xref>, <xref ref-type="bibr">2</xref>].'
JATS = f"""<!DOCTYPE article SYSTEM "absent.dtd">
<article><front><article-meta><article-id pub-id-type="doi">10.0/a</article-id>
<title-group><article-title>{TITLE}</article-title></title-group></article-meta></front>
<body><p>{OPENING.replace(".", _CITATIONS, 1)}</p>
<sec><label>1</label><title>{HEADING}</title><p>{SYMPTOMS}</p></sec></body>
<back><ack><p>A grant is a gift of money.</p></ack></back></article>"""


def build_drug_label(title, sections):
    return f"""<?xml version="1.0"?><?xml-stylesheet href="absent.xsl"?>
<document xmlns="urn:hl7-org:v3"><title>These highlights do not include everything.</title>
<component><structuredBody><component><section><code code="48780-1"/>
<subject><genericMedicine><name>{title}</name></genericMedicine></subject></section></component>
{"".join(f"<component><section>{section}</section></component>" for section in sections)}
</structuredBody></component></document>"""


ARTICLE_BY_NAME = {
    "a.txt": f"{TITLE}\n\n{OPENING}\n\n{HEADING}\n\n{SYMPTOMS}",
    "a.md": f"# {TITLE}\n\n{OPENING}\n\n## {HEADING}\n\n{SYMPTOMS}",
    "a.html": f"<html><h1>{TITLE}</h1>{_BODY_HTML}</html>",
    "a.jsonl": json.dumps({"text": f"<h1>{TITLE}</h1>{_BODY_HTML}"}),
    "topics.xml": MEDLINEPLUS,
    "pubmed.xml": PUBMED,
    "pubmed.txt": MEDLINE,
    "a.nxml": JATS,
    "label.xml": build_drug_label(
        TITLE.upper(),
        [
            f"<text><paragraph>{OPENING}</paragraph></text>",
            f"<title>2 {HEADING}</title><text><paragraph>{SYMPTOMS}</paragraph></text>",
        ],
    ),
}
GLOSSARY_JSON = """{"name": "Eye words", "description": "A list for the clinic", "entries": [
  {"term": "stye", "definition": "A lump on the eyelid", "alsoKnownAs": ["hordeolum"]}
]}"""

"""Boilerplate: text about the page and not about its subject, such as acknowledgements and captions of links."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from termloom.extraction.discourse.records import SentenceContext
from termloom.extraction.discourse.sentences import DocumentSentence

_SECTION_HEADING = re.compile(
    r"(?:[\d.]+ )?(?:acknowledge?ments?|(?:selected )?references?|bibliography|works cited|citations|further reading"
    r"|see also|external links|(?:related|useful|helpful) (?:links|pages|articles|websites|content)|disclaimers?"
    r"|copyright(?: notice)?|funding(?: sources| statement| information)?|(?:financial )?disclosures?|credits"
    r"|(?:conflicts? of|competing|declarations? of(?: competing)?) interests?|authors?(?:['’]s?)? contributions"
    r"|about (?:us|the authors?|this (?:page|site|website|guide|leaflet|booklet|article))|contact us|feedback"
    r"|share this(?: \w+)?|privacy(?: policy| notice)|terms (?:of use|and conditions)|data availability(?: statement)?"
    r"|navigation menu|you (?:may|might) also (?:like|be interested in))[:.]?",
    re.IGNORECASE,
)
_MEDIA_NOUNS = "video|podcast|webinar|slideshow|infographic"
_MEDIA_HEADING = re.compile(rf"(?:.* )?(?:{_MEDIA_NOUNS})s?|(?:{_MEDIA_NOUNS})s?(?::| [–—-]) .*", re.IGNORECASE)
_SELF_REFERENCE = re.compile(
    r"(?:In t|T)h(?:is|ese) (?:(?:short|brief|free|online|animated|interactive|printable|care|patient|information"
    r"|helpful|handy|quick|\w+-minute) ){0,3}"
    rf"(?:{_MEDIA_NOUNS}|animation|guide|leaflet|booklet|brochure|pamphlet|handout|fact ?sheet|toolkit|page|webpage"
    r"|website|article|publication|document|chapter|(?:film|clip|picture|photo|photograph|diagram|illustration)"
    r"(?= (?:shows?|explains?|describes?|tells?)\b))s? (?:is|are|was|were|has|have|will|can|\w+s|show|explain)\b"
)
_LINK_CAPTION = re.compile(
    r"(?:Click|Tap) (?:here|on the (?:link|image|picture))\b|(?:Jump|Skip|Back) to(?::| top| (?:main )?content)"
    rf"|(?:Watch|View|Play|Download|Listen to) (?:an?|the|this|our) (?:\w+ )?(?:{_MEDIA_NOUNS}|film|animation|PDF)\b"
    r"|(?:Read more|Learn more|Read next|Related|Watch|Video|Podcast|(?:Photo|Image) (?:credit|source)|Credit):"
    r"|(?:Page )?[Ll]ast (?:reviewed|updated|modified)\b|Copyright (?:©|\(c\)|\d)|©"
)
_QUIZ_MARK = re.compile(r"[(\[]T(?:rue)? ?(?:/|or) ?F(?:alse)?\??[)\]]", re.IGNORECASE)
"""It follows the statement that a quiz asks about."""
_GLOSS_CUE = re.compile(r"\(|\b(?:called|known as)\b")


def iter_boilerplate_indexes(contexts: Sequence[SentenceContext]) -> Iterator[int]:
    """Yield the indexes of the sentences among `contexts` that are boilerplate."""
    caption_end = 0
    headings: tuple[DocumentSentence, ...] = ()
    is_in_boilerplate_section = False
    for index, context in enumerate(contexts):
        text = context.sentence.text
        is_heading = context.sentence.block_kind == "heading" and not context.is_list_item
        if is_heading and _MEDIA_HEADING.fullmatch(text):  # the paragraph after it is the caption
            following = contexts[min(index + 1, len(contexts) - 1)].block
            caption_end = following.end if following.kind == "paragraph" and index else context.sentence.end
        if context.headings != headings:
            headings = context.headings
            is_in_boilerplate_section = any(_is_boilerplate_heading(heading.text) for heading in headings)
        if (
            context.sentence.start < caption_end
            or _LINK_CAPTION.match(text)
            or (index + 1 < len(contexts) and _QUIZ_MARK.fullmatch(contexts[index + 1].sentence.text))
            or (_SELF_REFERENCE.match(text) and not _GLOSS_CUE.search(text) and context.block.kind != "description")
            or (is_heading and _is_boilerplate_heading(text))
            or is_in_boilerplate_section
        ):
            yield index


@lru_cache(maxsize=1 << 10)
def _is_boilerplate_heading(text: str) -> bool:
    return _SECTION_HEADING.fullmatch(text) is not None

"""Inline HTML and Markdown in text that is otherwise plain, such as a JSON field or a spreadsheet cell."""

import html
import re

MARKUP_CHARACTER = re.compile(r"[<*\]&†‡¹²³⁰⁴-⁹\u0250-\u02d0]")
"""A quick test: `INLINE_MARKUP` cannot match a text without one of these."""
INLINE_MARKUP = re.compile(
    r"""(?:(?<=[a-z]{3})|(?<=[.,)])) <sup> [\d,–\[\] -]{1,20} </sup>
      | </? (?:a|abbr|b|cite|code|dfn|em|font|i|mark|small|span|strong|sub|sup|u) (?:\s+[\w-]+=[^<>]{1,500})? >
      | (?<![\w*]) \*{1,3} (?=[^\W\d]{2}|[AI]\ ) | (?:(?<=[^\W\d])|(?<=[.,:;?!)])) [*†‡]{1,4} (?![\w*])
      | (?:(?<=[a-z]{4})|(?<=[a-z)][.,])) [¹²³⁰⁴-⁹]{1,3} (?!\w)
      | (?<=\d) \*{2,3} (?![\w*])
      | \[ (?=[^\[\]]{1,200}\]\((?:https?:|[/\#])) | \]\( (?:https?:|[/\#]) [^\s()]{0,500} \)
      | \ /(?=[^/]{0,60}[\u0250-\u02d0]) [^/]{1,80} /
      | (?P<entity> &(?:amp|lt|gt|quot|apos|nbsp|[lr][sd]quo|[mn]dash|\#\d{2,5}|\#x[0-9a-fA-F]{2,4}); )""",
    re.VERBOSE,
)
"""A tag, an emphasis or footnote mark, the delimiters of a link, a phonetic transcription, or a character reference."""

_BLOCK_ELEMENT = re.compile(r"</(?:p|li|div|h[1-6]|td|dd)>|<br ?/?>|^\s*<p>", re.IGNORECASE)


def get_markup_replacement(markup: re.Match[str]) -> str:
    """Return the text that is displayed for `markup`, a match of `INLINE_MARKUP`."""
    return html.unescape(markup[0]).replace("\xa0", " ") if markup["entity"] else ""


def remove_inline_markup(text: str) -> str:
    """Return `text` as it is displayed.

    >>> remove_inline_markup("**Gout**† is <i>not</i> tied to HLA-B*27")
    'Gout is not tied to HLA-B*27'
    """
    return INLINE_MARKUP.sub(get_markup_replacement, text) if MARKUP_CHARACTER.search(text) else text


def has_html_blocks(text: str) -> bool:
    """Return whether `text` has HTML paragraphs, lists, tables or line breaks, and so needs the HTML reader."""
    return "<" in text and _BLOCK_ELEMENT.search(text) is not None

"""Classification of bracketed text by regular expressions, so that most brackets need no parsing."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from termloom.nlp.abbreviations import is_short_form
from termloom.nlp.patterns import SPECIES_NAME, compile_pattern

BracketRole = Literal["gloss", "called", "alias", "abbreviation", "qualifier", "insertion", "noise"]

_BRACKET_PAIR = re.compile(
    r"\((?:(?<!\S\()|(?<=\w{3}\()(?=[\w-]{3}))(?:[^()]++|\([^()]*+\))*+\)|\[\[[^\[\]]*\]\]|\[[^\[\]]*\]"
)
_NAMING = r"(?:called|known as|referred to as|termed|named)"
_ALIAS_CUE = compile_pattern(
    rf"(?:(?:which is |it is )?(?:also|sometimes|formerly|previously|otherwise|commonly|often"
    rf"|once) (?:\w+ly )?{_NAMING}"
    r"|a\.?k\.?a\.?|(?:(?:often|sometimes|usually|commonly) )?(?:abbreviated(?: as| to)?|shortened to)|also,?) ",
    re.IGNORECASE,
)
_SHORT_THEN_ALIAS = compile_pattern(rf"[A-Z][\w-]*[A-Z\d][,;] (?:also|formerly|previously) {_NAMING} ")
_CALLED_CUE = compile_pattern(rf"(?:(?:which|this) (?:is|are) |an? (?:\w+ )?\w+ )?{_NAMING} ", re.IGNORECASE)
_RESTATEMENT_CUE = compile_pattern(
    r"(?:i\.?e\.?,?|that is,|meaning(?: that)?|which means(?: that)?|which (?:is|are)|or|defined as) "
)
_QUALIFIER = compile_pattern(
    r"(?:(?:almost|very|more) )?"
    r"(?:but|not|never|rarely|occasionally|sometimes|usually|often|if|unless|except|only|possibly|less|although|and)\b"
)
_EXAMPLES = (
    r"such as|e\.?g|for (?:example|instance)|includ\w+|like|especially|particularly|(?:more )?specifically|both|either"
)
_AMOUNTS = r"about|approximately|up to|at least|(?:more|fewer) than|average|ranging|within|ages?|most(?:ly)?|among"
_CROSS_REFERENCES = (
    r"see|cf|compare|for more|fig|figure|table|click|https?|www|source|described|shown|listed|\w+ (?:above|below)$"
)
_ETYMOLOGY = r"pronounced|plural|singular|written|born|from|(?:which )?literally|lit(?=\.)|symbol|in full"
_REMARKS = (
    r"(?:interesting|incidental|ironical|notab|surprising|unfortunate)ly|though"
    r"|or (?:sometimes|occasionally|rarely|other|even|both|possibly)"
    r"|mainly|primarily|typically|generally|as|because|since|so|although|albeit|due to|leading to|depending|whether"
    r"|you|we|there|they|it|this|these|those|who|which (?!is|are|means)\w+|similar to|in the form|found|located"
    r"|(?:when|where) (?:available|necessary|needed|possible|present|appropriate)"
)
_NOISE = compile_pattern(rf"(?:{_EXAMPLES}|{_AMOUNTS}|{_CROSS_REFERENCES}|{_ETYMOLOGY}|{_REMARKS})\b", re.IGNORECASE)
_NUMERIC_CONTENT = compile_pattern(
    r"^\W*\d[\d.,/–-]*(?:\s|%|$)|\b(?:1[5-9]|20)\d\d\b|\bet al\b|[%=<>@]|^\d+,[XY]+$|\betc\b|\bpercent\b|\.(?:gov|org)"
    r"|^(?i:type|stage|grade|class) (?:\d+|[IVX]+|[A-E])[a-c]?$"
)
_PRONUNCIATION = re.compile(
    r"\b[A-Z]{2,}-[a-z]{1,5}\b(?:-|$)|\b[a-z]{1,5}-[A-Z]{2,}\b|[a-z]-[A-Z](?:-[a-z]|$)|^/"
    r"|^[a-z]{2,4} [A-Z]{2,4}(?: [a-z]{2,4})+$"
)
_LANGUAGES = (
    "Arabic|Chinese|Danish|Dutch|English|French|German|Greek|Hebrew|Hindi|Irish|Italian|Japanese|Korean|Latin|Norse"
    "|Norwegian|Persian|Polish|Portuguese|Russian|Sanskrit|Spanish|Swedish|Turkish|Welsh"
)
_TRANSLATION = re.compile(
    rf"^(?:in |[A-Z][a-z]+ )?(?:{_LANGUAGES})(?:$|[:,;]| for\b)|^(?:Latin|Greek) (?!America)|^[A-Z][a-z]+: "
    rf"|\b(?:{_LANGUAGES}) (?:word|name) for\b|[\u0250-\u02af\u0400-\u1cff\u3000-\ud7ff]|[\u0370-\u03ff]{{3}}"
)
"""A form in another language: it has the name of the language, or letters of another script or of the IPA."""
_INSERTION = re.compile(
    r"\[\[|(?:(?<=\b[Aa] )|(?<=\b(?:an|of|in|to|by) )|(?<=\b(?:the|for) )|(?<=\bwith ))\[[a-z -]+\]"
)
"""Square brackets around words that the sentence needs: a wiki link, or an editor's insertion."""
_QUOTED = re.compile(r"[\"“][^\"”]+[\"”]$")
_COPULA = compile_pattern(r" (?:is|are|was|were) ")
_MAX_CONTENT_CHARACTERS = 260


class BracketSpan(NamedTuple):
    """A bracketed span. `start` and `end` include the brackets.

    `content` excludes the brackets and any cue words, and begins at `offset`.
    """

    start: int
    end: int
    role: BracketRole
    content: str
    offset: int


def find_brackets(sentence: str) -> Iterator[BracketSpan]:
    """Yield the outermost bracketed spans of `sentence`, each with its role."""
    for match in _BRACKET_PAIR.finditer(sentence):
        inner = match[0][1:-1]
        if match.start() == 0 and match.end() >= len(sentence) - 1:
            yield from (_adjust_bracket_offsets(bracket) for bracket in find_brackets(inner))
            continue
        role, cue_length = _classify_content(inner.strip()) if match[0][0] == "(" and match.start() else ("noise", 0)
        if _INSERTION.match(sentence, match.start()):
            role = "insertion"
        is_foreign_name = role == "gloss" and (_QUOTED.search(inner) or SPECIES_NAME.match(inner))
        if is_foreign_name and _COPULA.match(sentence, match.end()):
            role = "noise"  # a literal translation or the Latin name of the term, before its definition
        offset = match.start() + 1 + len(inner) - len(inner.lstrip()) + cue_length
        yield BracketSpan(match.start(), match.end(), role, sentence[offset : match.end() - 1].rstrip(), offset)


def mask_brackets(sentence: str, brackets: tuple[BracketSpan, ...]) -> str:
    """Return `sentence` with `brackets` replaced by spaces, which preserves offsets.

    Qualifiers are kept, and so are the words of an insertion.
    """
    for bracket in brackets:
        if bracket.role == "insertion":
            words = re.sub(r"[\[\]]", " ", sentence[bracket.start : bracket.end])
            sentence = sentence[: bracket.start] + words + sentence[bracket.end :]
        elif bracket.role != "qualifier":
            sentence = sentence[: bracket.start] + " " * (bracket.end - bracket.start) + sentence[bracket.end :]
    return sentence


def _adjust_bracket_offsets(bracket: BracketSpan) -> BracketSpan:
    return bracket._replace(start=bracket.start + 1, end=bracket.end + 1, offset=bracket.offset + 1)


def _classify_content(inner: str) -> tuple[BracketRole, int]:
    if is_short_form(inner) and not _PRONUNCIATION.search(inner):
        return "abbreviation", 0
    if cue := _ALIAS_CUE.match(inner) or _SHORT_THEN_ALIAS.match(inner):
        return "alias", cue.end()
    if cue := _CALLED_CUE.match(inner):
        return "called", cue.end()
    if _QUALIFIER.match(inner):
        return "qualifier", 0
    if (
        not 2 < len(inner) <= _MAX_CONTENT_CHARACTERS
        or _NOISE.match(inner)
        or _NUMERIC_CONTENT.search(inner)
        or _PRONUNCIATION.search(inner)
        or _TRANSLATION.search(inner)
    ):
        return "noise", 0
    if cue := _RESTATEMENT_CUE.match(inner):
        return ("abbreviation" if is_short_form(inner[cue.end() :]) else "gloss"), cue.end()
    items = inner.split(",")
    is_list = len(items) > 2 and all(len(item.split()) <= 3 for item in items) and len(items[-1].split()) < 4
    return ("noise" if is_list else "gloss"), 0

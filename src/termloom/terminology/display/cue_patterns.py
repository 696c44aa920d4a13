"""Wordings that suggest that a definition is a remark, an opinion or a fragment."""

import re
from collections import defaultdict
from functools import cache

_WORD_PATTERNS = (
    (
        "ranking",
        r"\bWORD (?:\w+ly )?(?:common|frequent|sensitive|effective|important|likely|serious|often|used)",
        "most least more less",
    ),
    (
        "ranking",
        r"^(?:one of )?the (?:\w+ )?WORD\b",
        "largest rarest smallest biggest earliest mildest longest first second third best leading only",
    ),
    ("ranking", r"\bof WORD\b", "choice"),
    ("ranking", r"\bthe WORD\b", "first"),
    (
        "opinion",
        r"^(?:\S+ ){0,2}WORD\b",
        "serious important common complex dangerous powerful possible major safe main",
    ),
    (
        "degree",
        r"^(?:\S+ ){0,2}WORD\b",
        "severe severely mild mildly progressive extreme extremely recurrent frequent temporary repeated complete "
        "resulting profound some fewer widespread gradual ongoing sudden",
    ),
    ("points back", r"\bWORD\b(?! as| that)", "this these those such"),
    ("points back", r"\bthe WORD\b", "condition disorder disease tumor tumour cancer"),
    ("one case", r"\bWORD (?:\w+ )?(?:disorder|condition|disease|syndrome|case|gene|area|type)s?\b", "this these"),
    ("statistic", r"\bWORD\b", "prevalence reported"),
    ("statistic", r"\bWORD (?:million|cent)", "per"),
    ("statistic", r"\bbeing WORD\b", "studied"),
    ("pronoun", r"^(?:\S+ )?WORD\b", "they it their its"),
    ("other", r"^(?:\S+ )?WORD\b", "other another certain two three four both also only"),
    (
        "part of",
        r"^(?:\S+ ){0,2}WORD of (?:the |your |our |an? )?(?:\S+ ){0,3}(?:system|treatment|tract|disorder)\b",
        "part parts",
    ),
    ("restricted", r"\bWORD\b", "that which who where when"),
    ("patients", r"\bWORD with\b", "patients people individuals children women men"),
    ("patients", r"\bWORD\b", "affected"),
    ("age or sex", r"\b(?:an? WORD|your child)\b", "child adult man woman"),
    ("age or sex", r"\bin WORD\b", "children adults men women males females"),
    ("many parts", r"\bWORD (?:\w+ )?(?:parts|organs|systems|areas|problems)\b", "many several multiple other various"),
    (
        "only who",
        r"\bWORD(?: \w+){0,3} (?:women|men|(?:fe)?males|girls|boys|children|adults|people|individuals|worldwide"
        r"|percent|\d)",
        "affect affects affecting occur occurs occurring found",
    ),
)
"""A feature name, a pattern, and the words that `WORD` stands for. Only a text with one of those is searched."""
_FINAL_WORDS = frozenset("a an the of to and or has have is are with new either".split())
_DIGIT = re.compile(r"\d")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")


@cache
def _index_patterns() -> dict[str, list[tuple[str, re.Pattern[str]]]]:
    patterns_by_word = defaultdict(list)
    for name, template, words in _WORD_PATTERNS:
        pattern = re.compile(template.replace("WORD", f"(?:{words.replace(' ', '|')})"))
        for word in words.split():
            patterns_by_word[word].append((name, pattern))
    return patterns_by_word


def find_cue_names(text: str, words: list[str]) -> list[str]:
    """Return the names of the patterns that match the lowercase `text`, whose words without clitics are `words`."""
    patterns_by_word = _index_patterns()
    names = {
        name
        for word in patterns_by_word.keys() & words
        for name, pattern in patterns_by_word[word]
        if pattern.search(text)
    }
    if words[-1] in _FINAL_WORDS and text.endswith(words[-1]):
        names.add("unfinished")
    if _DIGIT.search(text):
        names.add("number")
    if "%" in text or ("number" in names and _YEAR.search(text)):
        names.add("statistic")
    return sorted(names)

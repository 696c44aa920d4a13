"""Suffix rules: regular inflection, and guesses of the lemma, tags and classes of an unknown word."""

import re
from collections.abc import Mapping
from functools import cache, cached_property

from termloom.core.memo import memoize_results

POS_OF_TAG = {"NN": "noun", "VB": "verb", "JJ": "adj", "RB": "adv"}
"""By a Penn tag's first two letters."""

_S_ENDINGS = (("s", ""), ("ies", "y"), *((f"{end}es", end) for end in ("s", "x", "z", "ch", "sh", "o")))
_CLASSICAL_PLURAL_ENDINGS = (
    *(("ae", "a"), ("i", "us"), ("a", "um"), ("a", "on"), ("ses", "sis"), ("omata", "oma")),
    *(("ices", "ex"), ("ices", "ix"), ("itides", "itis"), ("men", "man")),
)
_ED_ENDINGS = (("ed", "e"), ("ed", ""), ("ied", "y"))
_ENDINGS_BY_TAG = {
    "NNS": _S_ENDINGS + _CLASSICAL_PLURAL_ENDINGS,
    "VBZ": _S_ENDINGS,
    "VBD": _ED_ENDINGS,
    "VBN": _ED_ENDINGS,
    "VBG": (("ing", "e"), ("ing", "")),
    "JJR": (("er", "e"), ("er", ""), ("ier", "y")),
    "JJS": (("est", "e"), ("est", ""), ("iest", "y")),
}
UNCHANGED_VERBS = {
    **dict.fromkeys(
        "burst cast cost cut hit hurt let put read set shed shut slit split spread upset".split(), ("VBD", "VBN")
    ),
    **dict.fromkeys("become come overcome run".split(), ("VBN",)),
}
"""Verbs whose past or participle is spelt like their base form. WordNet lists no such forms."""

INFLECTED_TAGS = tuple(_ENDINGS_BY_TAG)

_SuffixRules = tuple[tuple[str, str], ...]
_SILENT_E = r"([^aeo]at|[iy][sz]|[^aeiou][aiou][cdgkmb]|[^aeiou][iu][rn]|[^aeiourl]l|[cuv]|[^s]s|[dr]g)"
_PAST_RULES: _SuffixRules = (
    (r"ied$", "y"),
    (r"([bdgmnprt])\1ed$", r"\1"),
    (_SILENT_E + "ed$", r"\1e"),
    (r"(?<=..[^e])ed$", ""),
)
_PLAIN_S_RULES: _SuffixRules = ((r"(?<=..)ies$", "y"), (r"(ss|x|(?<!a)ch|sh)es$", r"\1"), (r"(?<=.[^sui'’])s$", ""))
_LEMMA_RULES_BY_TAG: dict[str, _SuffixRules] = {
    "NNS": (
        (r"(?<=..[^aeof]us)es$", ""),
        (r"(?<=...)(o|ly|the|gene|ia|cente)ses$", r"\1sis"),
        (r"itides$", "itis"),
        (r"omata$", "oma"),
        (r"(?<=...)ae$", "a"),
        (r"(cocc|bacill|nucle|ul|ol|embol|thromb)i$", r"\1us"),
        (r"(bacteri|sporidi)a$", r"\1um"),
        *_PLAIN_S_RULES,
    ),
    "VBZ": _PLAIN_S_RULES,
    "VBD": _PAST_RULES,
    "VBN": _PAST_RULES,
    "VBG": ((r"([bdgmnprt])\1ing$", r"\1"), (_SILENT_E + "ing$", r"\1e"), (r"(?<=...)ing$", "")),
}

_MIN_STEM_LENGTH = 3
_MAX_SUFFIX_LENGTH = 12


class _SuffixTable[Value]:
    """The `rules`, each a pattern for a suffix and its value, in order of priority."""

    def __init__(self, *rules: tuple[str, Value]) -> None:
        self._rules = rules

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(f"(?:{suffix})$()" for suffix, _ in self._rules))

    def find_value(self, word: str) -> Value | None:
        """Return the value of the first rule whose suffix follows a stem in `word`, or None."""
        group_numbers, start = [], max(_MIN_STEM_LENGTH, len(word) - _MAX_SUFFIX_LENGTH)
        while match := self._pattern.search(word, start):
            group_numbers.append(match.lastindex or 0)
            start = match.start() + 1
        return self._rules[min(group_numbers) - 1][1] if group_numbers else None


_DEFAULT_TAGS = {"NN": 0.9, "JJ": 0.1}
_TAGS_BY_SUFFIX = _SuffixTable(
    (r"ly", {"RB": 0.8, "NN": 0.15, "JJ": 0.05}),
    (r"ing", {"VBG": 0.45, "JJ": 0.35, "NN": 0.2}),
    (r"[^e]ed", {"VBN": 0.45, "JJ": 0.45, "VBD": 0.1}),
    (r"al|ic|ous|ive|ar|ary|ory|[ai]ble|oid|less|like|ful|form|ile|ant|ent", {"JJ": 0.8, "NN": 0.2}),
    (r"i[sz]e|ify|ate", {"VB": 0.3, "VBP": 0.3, "NN": 0.3, "JJ": 0.1}),
    (r"i[sz]es|ifies|ates", {"VBZ": 0.6, "NNS": 0.4}),
    (r"[^sui]s|ae", {"NNS": 0.85, "NN": 0.1, "VBZ": 0.05}),
)

_CLASSES_BY_SUFFIX: dict[str, _SuffixTable[tuple[str, ...]]] = {
    "noun": _SuffixTable(
        (r"oma|cele", ("Lesion", "Disease")),
        (r"algia|dynia|rrh?o?ea|pno?ea|uria|rrhagia|phagia|phasia|esthesia|kinesia|tonia", ("Symptom", "Disease")),
        (r"itis|osis|iasis|pathy|[ae]mia|penia|plasia|trophy|plegia|paresis|megaly|phobia|malacia", ("Disease",)),
        (r"cephaly|dactyly|ectasia|ectasis|somy|opia|lepsy|philia|schisis|derma", ("Disease",)),
        (r"tomy|plasty|scopy|graphy|therapy|centesis|pexy|rrhaphy|metry|pheresis|tripsy|surgery", ("Procedure",)),
        (r"gram", ("Procedure", "Information")),
        (r"cyte|blast|clast|phage|neuron", ("Cell",)),
        (r"virus|coccus|bacter|bacterium|bacillus|monas|myces", ("Microorganism",)),
        (r"mab|nib|cillin|mycin|cycline|azole|statin|pril|sartan|olol|azepam|vir|oxacin|caine|platin", ("Drug",)),
        (r"ase|globin|globulin|protein|peptide|kine", ("Protein",)),
        (r"ide|ine|ose|lipid|sterol|sterone|yl", ("Chemical",)),
        (r"scope|meter", ("Device",)),
        (r"ologist|iatrist|ician|therapist", ("Person",)),
        (r"ology|iatry", ("Field",)),
        (r"genesis|lysis|poiesis|[iy][sz]ation|ylation", ("Process",)),
    ),
    "adj": _SuffixTable(
        (r"-colou?red", ("Colour",)),
        (r"-shaped", ("Shape",)),
        (r"-sized?", ("Size",)),
        (r"-old|-aged?|-onset", ("Age",)),
        (r"-term|-lasting|-lived", ("Duration",)),
        (r"-sided", ("Laterality",)),
    ),
    "adv": _SuffixTable((r"ly", ("Manner",))),
}


def list_stems(word: str, tag: str) -> list[str]:
    """Return the lemmas of which `word` could be the regular inflection `tag`, most probable first."""
    return [
        word.removesuffix(ending) + replacement
        for ending, replacement in select_endings(word[-2:]).get(tag, ())
        if word.endswith(ending) and len(word) - len(ending) + len(replacement) > 1
    ]


@memoize_results
def select_endings(last_letters: str) -> Mapping[str, _SuffixRules]:
    """Return by tag the endings, with their replacements, that a word with the two `last_letters` may have."""
    return {
        tag: selected
        for tag, endings in _ENDINGS_BY_TAG.items()
        if last_letters != "ss" and (selected := tuple(pair for pair in endings if last_letters.endswith(pair[0][-2:])))
    }


def guess_lemma(word: str, tag: str) -> str:
    """Return the lemma of the unknown `word` with the Penn `tag`; `word` itself if no suffix rule matches."""
    for pattern, replacement in _compile_lemma_rules(tag):
        if pattern.search(word):
            return pattern.sub(replacement, word)
    return word


@cache
def _compile_lemma_rules(tag: str) -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(pattern), replacement) for pattern, replacement in _LEMMA_RULES_BY_TAG.get(tag, ())]


def guess_tags(word: str) -> dict[str, float]:
    """Return the probability of each Penn tag for the unknown `word`, by its suffix."""
    return dict(_TAGS_BY_SUFFIX.find_value(word) or _DEFAULT_TAGS)


def guess_classes(lemma: str, pos: str) -> tuple[str, ...]:
    """Return the semantic classes that the suffix of `lemma` suggests in the part of speech `pos`, if any."""
    return (_CLASSES_BY_SUFFIX[pos].find_value(lemma) or ()) if pos in _CLASSES_BY_SUFFIX else ()

"""Selection of the span of a sentence to parse. Parsing dominates the cost, and most sentences define nothing."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice

from msgspec import Struct

from termloom.core.memo import memoize_results
from termloom.extraction.definitions.abbreviations import find_abbreviations, is_long_form_of
from termloom.extraction.definitions.brackets import BracketSpan, find_brackets, mask_brackets
from termloom.extraction.definitions.senses import DISORDER_CLASSES, RELATIONAL_NOUNS
from termloom.lexicon.table import load_lexicon
from termloom.nlp.patterns import build_word_set, compile_pattern
from termloom.nlp.tokenizer import split_tokens

ADVERB = r"(?:\w+ly|also|often|sometimes|now|then|thus|therefore|still|just|best|better|more|most|together)"

_CONTRACTION = "(?:(?<=[Ii]t.)s|re)"
# A search is several times as fast if each alternative starts with one literal character.
_COPULA = compile_pattern(
    r"(?:\x20(?:is|are|was|were|(?:may|can) be(?= (?:an?|defined|described|thought of)\b))"
    rf"|'{_CONTRACTION}|’{_CONTRACTION}) (?:{ADVERB} ){{0,2}}"
)
_COMPLEMENT_START = compile_pattern(
    r"(?:an?|the|one|any|those|your|our|its|their|someone|something|anything|when|where|how|what|(?:all|part) of"
    r"|all the|used to (?:describe|refer)|considered|(?:made up|composed) of|equal to"
    r"|(?:defined|described|classified|thought of) as|(?:characteri[sz]ed|marked|defined) by)\b"
)
_DEFINING_VERB = compile_pattern(
    r"\x20(?:means?|refers? to|(?:occurs?|happens?|develops?|results?|arises?|exists?|form(?:s|ed)?|takes? place)"
    r" (?:when|if)|describes|denotes|belongs? to (?:a|the)|consists? of|involves|comprises"
    r"|(?:states|holds) that|equals)\b"
)
_NAMING_CUE = compile_pattern(
    r"\x20(?:called|known as|referred to as|termed|named|dubbed|said to be|refer to|uses? the (?:term|word)"
    r"|calls? (?:this"
    r"|these|it|them))\b"
)
_APPOSITION_COMMA = compile_pattern(
    r", (?:(?P<article>an?|the|one of|another)|(?P<choice>or)|that is,|i\.e\.,?|meaning|(?:in|during|by) which"
    r"|whereby|(?P<place>when|where)"
    r"|(?P<bare>(?:[a-z-]+,? ){0,3}[a-z-]+s) (?:that|of|in|on|with|which|[a-z]+ed (?:by|to|in)|(?:found|made"
    r"|located) \w+)) "
)
_PROGRESSIVE = compile_pattern(r"\sare \w+ing (?:place|to|on|for|at|new|whether|how|the|an?)\b")
_SUBJECT_AND_VERB = compile_pattern(
    r"(?:(?!(?:that|which|who|where|when|you|we|it|they)\b)[\w'’-]+ ){1,4}(?:is|are|was|were|has|have|may|can|will) "
)
_LAST_WORD = re.compile(r"([a-z]{5,})\.$")
_PROCESS_ADVERBIAL = compile_pattern(
    r"(?:In|During) (?:the process of )?(?:the (?=[a-z-]+ (?:cycle|phase|stage),))?"
    r"((?!the|an?\b|this|some|most)[a-z-]+(?: [a-z-]+){0,2})\s*, "
)
_PROCESS_CLASSES = build_word_set("Process Procedure Activity Event")
_PROPER_SUBJECT = re.compile(r"The (?:[A-Z]\w+ +){1,3}were ")
_MID_SENTENCE_PRONOUNS = (" it", " they", " this")
"""Pronouns in mid-sentence, whose antecedent is never resolved."""
_DEFINITION_MARKER = re.compile(r"—|=|;(?= that is,)|:(?=\s)|–(?!\d)|-(?:-|(?<=\s-)\s)")
_CLAUSE_PUNCTUATION = ",;:—"
_CONJUNCTION_WORDS = build_word_set("that because although while whereas since")
_CLAUSE_CONJUNCTION = compile_pattern(rf"\b(?:{'|'.join(sorted(_CONJUNCTION_WORDS))}) (?!is|are)")
_RELATIONAL_SUBJECT_WORDS = build_word_set("of for with who most best")
_RELATIONAL_SUBJECT = compile_pattern(
    rf"(?:\w+ ){{0,4}}?(?:(?:{'|'.join(sorted(RELATIONAL_NOUNS))})s? (?:of|for|with|who)|most|best)\b"
)
_RANKING_COMPLEMENT = compile_pattern(
    r"(?:the )?(?:most \w+|only|best|first|main|major|leading|common|earliest) "
    r"(?:cause|symptom|sign|treatment|feature|reason|way|cure|risk|side)s?\b"
)
_LIST_SUBJECT = compile_pattern(
    r"\b(?:symptoms|signs|effects|causes|treatments|triggers|features|researchers|scientists)$"
)
_RESTRICTED_NOUN_PHRASE = compile_pattern(r"(?:[\w-]+ ){1,3}(?:that|caused by)\b")
_LIST_ITEM = compile_pattern(r"(?:[\w-]+ ){0,2}[\w-]+(?:, (?:an?|the|and|or) | (?:and|or) an? )")
_FUNCTION_WORDS = build_word_set(
    "of in to that which who for with by from on at as than when if because the a an not no so your their its this",
    "between within inside around near under through into during after before about where whose while until . ; :",
    "may can will should must is are it they you we",
)
_INVALID_SUBJECT_WORDS = build_word_set(
    "there you we i he she what who how why here if when no none many most some other others",
    "it they this these",  # a sentence with an anaphoric subject is parsed by the anaphora rules
)
_ADVERBIALS = build_word_set(
    "in on at for with without if when once after before during as because although though while since however also",
    "over by to unlike like among despite until whether depending thus therefore then instead sometimes often even",
    "today now here first next from under through due based according within later",
)
_SECTION_LABEL_WORDS = build_word_set(
    "summary note notes source sources example examples warning caution tip tips important remember nih figure table",
    "myth fact truth step answer question hint overview introduction updated author phone email fax website address",
    "date see",
)
_PUBLISHER_WORDS = build_word_set(
    "registry encyclopedia encyclopaedia review reviews foundation society association institute institutes clinic",
    "consortium network center centers centre university hospital library academy",
    "college department organization journal press",
)
_BRAND_NAME = re.compile(r"\b(?:[A-Z][a-z]{3,}){2}")
"""Two capitalized words without a space, as in the name of a website."""
_MAX_SUBJECT_WORDS = 12
_COMMON_WORD_ZIPF = 4.6
"""Minimum Zipf frequency of words that need no gloss."""
_MAX_LOOKBACK_WORDS = 18
"""Maximum number of words before a cue at which its phrase may begin."""


class ParsePlan(Struct, frozen=True, gc=False):
    """The spans of a sentence to parse.

    These are `start` to `end` of `masked_text`, the sentence with its brackets blanked, and separately
    the content of each of the `parentheticals`. `abbreviations` are pairs of a long and a short form.
    """

    masked_text: str
    start: int
    end: int
    brackets: tuple[BracketSpan, ...]
    parentheticals: tuple[BracketSpan, ...]
    abbreviations: tuple[tuple[str, str], ...]


@lru_cache(maxsize=1 << 15)
def plan_parse(sentence: str) -> ParsePlan:
    """Return the spans of `sentence` that may hold a definition. `end` is 0 if there are none."""
    masked_text, cue_offsets, end = sentence, [], 0
    brackets = parentheticals = tuple(find_brackets(sentence)) if "(" in sentence or "[" in sentence else ()
    if brackets:
        masked_text = mask_brackets(sentence, brackets)
        if parentheticals := tuple([bracket for bracket in brackets if _can_define(sentence, bracket)]):
            cue_offsets, end = [bracket.start for bracket in parentheticals], parentheticals[-1].start
    if not sentence.endswith("?"):
        # The named phrase may start at the beginning of the sentence.
        if _NAMING_CUE.search(masked_text) or _has_defining_verb(masked_text) or starts_with_process(masked_text):
            cue_offsets, end = [0], len(masked_text)
        elif offsets := list(_iter_punctuation_cue_offsets(masked_text)):
            cue_offsets, end = cue_offsets + offsets, len(masked_text)
    start = min([_find_earliest_phrase_start(masked_text, offset) for offset in cue_offsets]) if cue_offsets else 0
    return ParsePlan(masked_text, start, end, brackets, parentheticals, tuple(find_abbreviations(sentence, brackets)))


def is_label_text(label: str) -> bool:
    """Return whether `label`, the text before a colon, could be a term and not a section label or publisher."""
    words = label.lower().split()
    if not 0 < len(words) <= 8 or len(label.strip()) == 1 or ":" in label:
        return False
    is_capitalized = label.split()[0][0].isupper() and sum(map(str.isupper, label)) > 1
    is_source = (is_capitalized and _PUBLISHER_WORDS.intersection(words)) or _BRAND_NAME.search(label)
    return not is_source and not (len(words) <= 2 and _SECTION_LABEL_WORDS.intersection(words))


def _can_define(sentence: str, bracket: BracketSpan) -> bool:
    before = sentence[: bracket.start].rsplit(maxsplit=1)
    return (
        bracket.role in ("gloss", "called", "alias")
        and bool(before)
        and not is_long_form_of(before[-1], bracket.content)
    )


def _has_defining_verb(masked_text: str) -> bool:
    """Return whether `masked_text` has a defining verb with a plausible subject.

    Such a sentence is parsed from its start, which may mark the claim as a belief.
    """
    for match in _COPULA.finditer(masked_text):
        verb, complement = match.span()
        if _COMPLEMENT_START.match(masked_text, complement):
            is_nominal = True
        else:
            is_past = match[0].lstrip().startswith("w") and not _PROPER_SUBJECT.match(masked_text)
            is_nominal = not is_past and _is_nominal(masked_text, complement)
        is_final_term = _ends_with_term(masked_text, complement)
        if (
            (is_nominal or is_final_term)
            and not masked_text.endswith(_MID_SENTENCE_PRONOUNS, 0, verb)
            and (is_final_term or _has_subject(masked_text, verb, complement))
            and not (_PROGRESSIVE.match(masked_text, verb) or _RANKING_COMPLEMENT.match(masked_text, complement))
        ):
            return True
    return True in [_has_subject(masked_text, match.start(), None) for match in _DEFINING_VERB.finditer(masked_text)]


def _ends_with_term(masked_text: str, start: int) -> bool:
    """Return whether the complement at `start` is a final term: *A cell with two sets … is diploid.*"""
    return (last := _LAST_WORD.match(masked_text, start)) is not None and start > 18 and _is_technical(last[1])


def _is_technical(word: str) -> bool:
    return load_lexicon().zipf(word) < 3.4 and not word.endswith("ed")


def starts_with_process(sentence: str) -> bool:
    """Return whether `sentence` starts like *In osmosis, …*, and so describes a process."""
    if not sentence.startswith(("In", "During")) or (match := _PROCESS_ADVERBIAL.match(sentence)) is None:
        return False
    lexicon, words = load_lexicon(), match[1].split()
    classes = lexicon.classes(words[-1], "noun")
    is_process = (
        classes[0] in _PROCESS_CLASSES if classes else words[-1].endswith(("sis", "ion", "ism", "ing", "ity", "nce"))
    )
    is_process = (
        is_process or words[-1] in ("cycle", "phase", "stage") or words[-1].endswith(("ation", "phase", "cytosis"))
    )
    is_process = is_process or (words[-1].endswith(("ism", "nce")) and DISORDER_CLASSES.isdisjoint(classes))
    return is_process and min(map(lexicon.zipf, words)) < 4


def _iter_punctuation_cue_offsets(masked_text: str) -> Iterator[int]:
    for match in _APPOSITION_COMMA.finditer(masked_text):
        if _can_start_apposition(masked_text, match):
            yield match.start()
    if not (marks := list(_DEFINITION_MARKER.finditer(masked_text))):
        return
    is_list = sum(match[0] != "—" for match in marks) > 3 or sum(match[0] == "- " for match in marks) > 2
    is_list = is_list or (masked_text.startswith(("There are ", "More on", "For more ")) and "—" not in masked_text)
    if not is_list and (marks[0][0] != ":" or is_label_text(masked_text[: marks[0].start()])):
        yield marks[0].start()


def _has_subject(masked_text: str, verb: int, complement: int | None) -> bool:
    """Return whether a plausible term precedes the offset `verb`.

    A subject such as *side effects* usually introduces a list, and counts only if a restricted noun phrase is at
    the offset `complement`.
    """
    subject = masked_text[:verb].rstrip()[-200:].lower()
    subject = subject[max(map(subject.rfind, _CLAUSE_PUNCTUATION)) + 1 :]
    if not _CONJUNCTION_WORDS.isdisjoint(subject.split()):
        subject = _CLAUSE_CONJUNCTION.split(subject)[-1]
    subject = subject.strip()
    if not (words := subject.split()) or words[-1] == "which":
        return True
    if words[0] in _INVALID_SUBJECT_WORDS or words[-1] in ("there", "that", "who", "you", "and", "but", "or"):
        return False
    if len(words) > _MAX_SUBJECT_WORDS:
        return False
    if not _RELATIONAL_SUBJECT_WORDS.isdisjoint(words) and _RELATIONAL_SUBJECT.match(subject):
        return False
    return not _LIST_SUBJECT.search(words[-1]) or (
        complement is not None and _RESTRICTED_NOUN_PHRASE.match(masked_text, complement) is not None
    )


def _is_nominal(masked_text: str, start: int) -> bool:
    """Return whether a noun phrase with no determiner could begin at the offset `start`."""
    chunks = masked_text[start : start + 90].split(maxsplit=7)
    for index, word in enumerate(islice(chain.from_iterable(map(_split_chunk, chunks)), 7)):
        if index == 0:
            first_word = word
        if word in _FUNCTION_WORDS:
            break
        if index == 1 and first_word.endswith(("ed", "en")) and _get_most_likely_tag(word) == "VBZ":
            break
        if _get_most_likely_tag(word) in ("NN", "NNS", "VBZ") or (
            index == 0 and word.endswith("ing") and word != "being"
        ):
            return True
        if word in (",", "and", "or") and first_word.endswith(("ed", "en")) and _can_be_participle(first_word):
            break
    return False


@memoize_results
def _split_chunk(chunk: str) -> list[str]:
    return split_tokens(chunk)


def _can_be_participle(word: str) -> bool:
    return "VBN" in load_lexicon().tags(word) or not load_lexicon().knows(word)


def _can_start_apposition(masked_text: str, comma: re.Match[str]) -> bool:
    before = masked_text[: comma.start()].lower()
    _, earlier_comma, item = before.rpartition(",")
    words = item.split()
    if not words or (words[-1].endswith("ly") and _get_most_likely_tag(words[-1]) == "RB"):
        return False
    last_tokens = [token for word in words[-3:] for token in _split_chunk(word)][-3:] if comma["article"] else []
    is_common = min(map(load_lexicon().zipf, last_tokens), default=0) >= _COMMON_WORD_ZIPF
    if comma["article"] == "the" and (is_common or _starts_clause(masked_text, comma.end())):
        return False
    if (
        comma["article"]
        and (is_common or earlier_comma)
        and _LIST_ITEM.match(masked_text, comma.end())
        and len(words) < 4
    ):
        return False
    if comma["article"] == "the" and earlier_comma and words[0] in ("in", "when", "if", "but"):
        return False
    if comma["choice"]:
        return (
            not earlier_comma
            or len(words) > 4
            or words[0] == "and"
            or (_is_adverbial(before.split()[0]) and before.count(",") == 1)
        )
    is_rare = min(map(load_lexicon().zipf, words[-2:])) < 4
    if not earlier_comma and _is_adverbial(words[0]):
        return is_rare and "," in masked_text[comma.end() : comma.end() + 90] and not comma["place"]
    if comma["bare"] or comma["place"]:
        return (
            is_rare
            and not (earlier_comma and len(words) < 4)
            and not _FUNCTION_WORDS.intersection((comma["bare"] or "").split())
        )
    return not comma["article"] or _get_most_likely_tag(words[-1]) != "RB"


def _starts_clause(masked_text: str, start: int) -> bool:
    """Return whether a subject and its verb begin at the offset `start`, as in *…, the rash is gone*."""
    return _SUBJECT_AND_VERB.match(masked_text, start) is not None


def _is_adverbial(first_word: str) -> bool:
    word = first_word.rstrip(",")
    return word in _ADVERBIALS or (word.endswith("ly") and _get_most_likely_tag(word) == "RB")


@memoize_results
def _get_most_likely_tag(word: str) -> str:
    return next(iter(load_lexicon().tags(word)), "") if word[0].isalpha() and word not in ("and", "or", "but") else ""


def _find_earliest_phrase_start(masked_text: str, cue: int) -> int:
    """Return the earliest offset at which the phrase before the offset `cue` may begin."""
    skipped = masked_text[:cue].rsplit(maxsplit=_MAX_LOOKBACK_WORDS)
    start = len(skipped[0]) if len(skipped) > _MAX_LOOKBACK_WORDS and skipped[0].count(" ") > 3 else 0
    return max(start, masked_text.rfind(";", 0, max(cue - 1, 0)) + 1)

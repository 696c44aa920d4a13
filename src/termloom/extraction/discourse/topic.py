"""The topic of a document, from its title or first heading, and the other names that its text gives the topic."""

import re
from collections.abc import Iterable

from termloom.corpus.document import Document
from termloom.extraction.definitions.abbreviations import find_abbreviations
from termloom.extraction.definitions.cues import plan_parse
from termloom.extraction.discourse.studies import DESIGN_SUBTITLE
from termloom.lexicon.table import load_lexicon
from termloom.nlp.patterns import build_word_set, collapse_whitespace

MAX_TITLE_CHARACTERS = 200
"""A longer title is running text, and names no topic."""
CONDITION_CLASSES = build_word_set("Disease Symptom Injury Lesion")

_MAX_TOPIC_WORDS = 14
_MAX_UNREPEATED_WORDS, _MAX_UNREPEATED_STUDY_WORDS = 6, 2
_MIN_IMPERATIVE_ZIPF = 4
_ASPECTS = (
    r"(?:signs?|symptoms?|causes?|treatments?(?: methods| options)?|diagnosis|prevention|management|complications"
    r"|risk factors|overview|basics|facts?|fact ?sheet|faqs?|information|guide|leaflet|introduction|prognosis|types"
    r"|myths|misconceptions)"
)
_ASPECT_LIST = rf"{_ASPECTS}(?:(?:,| and| &|, and) {_ASPECTS})*"
_TITLE_PREFIX = re.compile(
    r"(?:\d+(?:\.\d+)*[.)] |(?:chapter|section|part) \d+\W+)?"
    r"(?:(?:what|all|everything) (?:i|you|parents|patients) (?:need|should|want)s?(?: to)? know about "
    r"|(?:what|who) (?:is|are|causes) |(?:all |learn(?:ing)? |questions (?:and answers )?)?about "
    r"|(?:living|coping|dealing) with |(?:understanding|managing|treating|preventing|diagnosing|recogni[sz]ing) "
    rf"|(?:(?:an?|the|your) )?(?:(?:patient|parent|quick|key)\S* )?{_ASPECT_LIST} (?:of|for|to|about|on) )?"
    r"(?:(?:an?|the|(?:your|my) child's|your|my) (?=\w\w))?",
    re.IGNORECASE,
)
_TITLE_SUFFIX = re.compile(
    rf"(?:,? (?:patient )?{_ASPECT_LIST}| explained| at a glance| and you)?[\s?.:]*$", re.IGNORECASE
)
_CASE_PATIENT = re.compile(r" in an? [^:]*(?=: (?:an? )?case (?:report|study))", re.IGNORECASE)
_TITLE_SEPARATOR = re.compile(r" [-–—|] |[:;] |—")
_BRACKETS = re.compile(r" ?\((?:also (?:known as|called) )?([^()]*)\)")
_MID_SENTENCE = re.compile(r"(?<=[a-z,] )")
_WORD_CHARACTER = re.compile(r"\w")
_SENTENCE_WORDS = build_word_set("i you your we our my is are can do does how why when what which who should get keep")
_SECTION_WORDS = build_word_set(
    "myth fact quiz question answer glossary term definition introduction overview summary note content index chapter",
    "reference resource list guide leaflet information faq symptom sign cause treatment diagnosis prevention untitled",
    "complication background abstract outlook prognosis thing misconception history type risk factor test patient",
)
_CATEGORY_NOUNS = build_word_set("disease disorder condition problem injury syndrome")
_ALIAS_CUE = re.compile(
    r"(?: \(\w+\))?"
    r"(?:,? \(?(?:(?:is|are|which is) )?(?:(?:also|sometimes|often|formerly|commonly|previously) )+(?:called|known as)"
    r"|, or| stands for) "
    r"(?:an? |the )?([\w'’ -]{2,60}?)(?=[,.;)(]| (?:or|and|is|are)\b)"
)


def find_topic(document: Document) -> str:
    """Return the name of what `document` is about, in the letter case of its text; empty if it has no single topic."""
    title = _get_title(document)
    if len(title) > MAX_TITLE_CHARACTERS:
        return ""
    text = collapse_whitespace(document.text)
    lowercase_text = text.lower()
    parts = filter(None, map(clean_heading, _TITLE_SEPARATOR.split(_CASE_PATIENT.sub("", _BRACKETS.sub("", title)))))
    names = [name for name in parts if _is_single_subject(name.lower(), lowercase_text)]
    if design := DESIGN_SUBTITLE.search(title):
        names = [name for name in names if name in title[: design.start()] or is_condition_name(name)]
    if text.startswith(title):  # A long title that the text never repeats, as that of a study, names no concept.
        max_words = _MAX_UNREPEATED_STUDY_WORDS if design else _MAX_UNREPEATED_WORDS
        names = [name for name in names if name.count(" ") < max_words or lowercase_text.count(name.lower()) > 1]
    names = [name for name in names if not any(name != other and name in other for other in names)]
    best_name = max(names, key=lambda name: (is_condition_name(name), lowercase_text.count(name.lower())), default="")
    return restore_letter_case(best_name, text)


def clean_heading(heading: str) -> str:
    """Return the name in `heading`, without phrases such as *Living with*; empty if it is a sentence or a label."""
    heading = collapse_whitespace(_BRACKETS.sub("", heading[:MAX_TITLE_CHARACTERS]))
    full_name = _TITLE_PREFIX.sub("", heading, count=1)
    name = _TITLE_SUFFIX.sub("", full_name, count=1)
    if (
        name != full_name
        and load_lexicon().knows(name)
        and not load_lexicon().senses(load_lexicon().lemma(name, "NNS"))
    ):
        name = full_name.rstrip("?.: ")  # An adjective needs its noun: *vital signs*.
    words = name.lower().split()
    if not 0 < len(words) <= _MAX_TOPIC_WORDS or any(
        word.lower() in _SENTENCE_WORDS and not word.isupper() for word in name.split()
    ):
        return ""
    lemma = load_lexicon().lemma
    is_label = words[-1] == "list" or all(
        lemma(word.strip(","), "NNS") in _SECTION_WORDS for word in words if word != "and"
    )
    return "" if is_label or (len(words) > 1 and _is_imperative(words[0])) else name


def _is_imperative(word: str) -> bool:
    """Return whether `word` is a common word that can only be a verb, and so starts an instruction: *Prevent falls*."""
    lexicon = load_lexicon()
    parts_of_speech = [pos for pos in ("verb", "noun", "adj", "adv") if lexicon.senses(word, pos)]
    return parts_of_speech == ["verb"] and lexicon.zipf(word) >= _MIN_IMPERATIVE_ZIPF


def is_condition_name(name: str) -> bool:
    """Return whether the head word of `name` most probably denotes a disease, a symptom, an injury or a lesion."""
    lexicon = load_lexicon()
    classes = lexicon.classes(name.lower(), "noun") or lexicon.classes(lexicon.lemma(name.lower(), "NNS"), "noun")
    return not CONDITION_CLASSES.isdisjoint(classes[:1])


def restore_letter_case(name: str, text: str) -> str:
    """Return `name` as `text` writes it within a sentence, or else with its common words in lower case."""
    if not name:
        return ""
    # U+0130 is the only character whose lower case is longer, which would shift the offsets.
    lowercase_text, lowercase_name, spellings = text.replace("İ", "I").lower(), name.lower(), []
    start = 0
    while (start := lowercase_text.find(lowercase_name, start + 1)) > 0:
        if _MID_SENTENCE.match(lowercase_text, start) and not _WORD_CHARACTER.match(text, start + len(name)):
            spellings.append(text[start : start + len(name)])
    if spellings:
        return min(dict.fromkeys(spellings), key=lambda spelling: sum(map(str.isupper, spelling)))

    def is_common_word(word: str) -> bool:
        return word[1:].islower() and (load_lexicon().knows(word) or f" {word.lower()} " in text)

    return " ".join(word.lower() if is_common_word(word) else word for word in name.split())


def find_term_names(term: str, title: str, sentences: Iterable[str]) -> tuple[str, ...]:
    """Return `term`, then the abbreviations and synonyms that `title` or one of `sentences` gives it."""
    names, lowercase_term = [term], term.lower()
    if lowercase_term in collapse_whitespace(title).lower():
        names += _BRACKETS.findall(title[:MAX_TITLE_CHARACTERS])
    for sentence in sentences:
        if "(" in sentence:
            for long_form, short_form in find_abbreviations(sentence, plan_parse(sentence).brackets):
                if short_form in names or long_form.lower() in map(str.lower, names):
                    names += (long_form, short_form)
                elif long_form.lower() in lowercase_term:
                    names.append(re.sub(re.escape(long_form), short_form, term, flags=re.IGNORECASE))
        offset = sentence[: len(term) + len("The ")].lower().find(lowercase_term)
        if offset >= 0 and (alias := _ALIAS_CUE.match(sentence, offset + len(term))):
            names.append(alias[1])
    return tuple(dict.fromkeys(filter(None, names)))


def _get_title(document: Document) -> str:
    first_heading = next((block for block in document.blocks[:1] if block.kind == "heading"), None)
    heading_text = document.text[first_heading.start : first_heading.end] if first_heading else ""
    return collapse_whitespace(document.title or heading_text)


def _is_single_subject(name: str, text: str) -> bool:
    """*Corns and calluses* is one subject if the `text` uses it as a name; *diabetes and pregnancy* is two."""
    if not re.search(r" (?:and|or|vs\.?|versus) ", name):
        return True
    return (
        text.removeprefix(name).count(name) > 0
        or name.endswith("syndrome")
        or load_lexicon().lemma(name.rpartition(" and ")[2], "NNS") in _CATEGORY_NOUNS
        or re.search(r" (?:in|with|of) .* and ", name) is not None
        or text.startswith((f"{name} (", f"{name} is "))
        or _has_shared_word(name, text)
    )


def _has_shared_word(name: str, text: str) -> bool:
    """Return whether `text` shows that the conjuncts of `name` share a word, as in *cleft lip and palate*."""
    first, _, second = (part.split() for part in name.partition(" and "))
    if len(first) == 2 and len(second) == 1:
        return f"{first[0]} {second[0]}" in text
    return len(first) == 1 and len(second) == 2 and f"{first[0]} {second[1].removesuffix('s')}" in text

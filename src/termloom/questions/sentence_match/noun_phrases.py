"""The coordinated noun phrases at the start of a marked text (see `marked_text`)."""

import re
from collections.abc import Sequence
from itertools import takewhile

from termloom.lexicon.table import load_lexicon
from termloom.nlp.patterns import build_word_set
from termloom.questions.marked_text import MARKERS
from termloom.questions.paraphrases import PARTITIVE_NOUNS
from termloom.questions.sentence_match.clause_wording import DETERMINERS

_CLAUSE_WORDS = build_word_set("it they this these helps help also then including such resulting causing leading")
_AUXILIARIES = build_word_set("is are can may might will do does has have")
_COORDINATORS = ("&,", "&and", "&or", "=but")
_POSTMODIFIER_WORDS = build_word_set("such including due using")
_NON_NOUN_WORDS = build_word_set("up down out off back away all either it them itself is are")
_HEDGING_ADVERBS = build_word_set("often sometimes usually even possibly eventually")
_TRANSPARENT_HEADS = frozenset((*PARTITIVE_NOUNS, "loss", "lack", "shortage", "absence", "risk", "level"))
_EXAMPLE_CUE = "(&, )?(such @as|including|especially|particularly) "
_OBJECT_EXAMPLE_START = re.compile(_EXAMPLE_CUE)
_LOCATION_EXAMPLE_START = re.compile(f"(%of [^{MARKERS}]+)?{_EXAMPLE_CUE}(@(in|on) )?")


def split_noun_phrases(marked_text: str, sentence: str, *, is_location: bool = False) -> list[str]:
    """Return the noun phrases that start `marked_text`, without postmodifiers and in the letter case of `sentence`.

    The list ends at the first phrase with a postmodifier, since the conjuncts after it may belong to that. Examples
    after *such as* are included. Those after an *of* phrase, as in *inflammation of organs such as the liver*, are
    included only if the text `is_location`.
    """
    words = marked_text.split()
    phrases, end = _read_conjuncts(words)
    remaining = " ".join(words[end:])
    cue = (_LOCATION_EXAMPLE_START if is_location else _OBJECT_EXAMPLE_START).match(remaining)
    if cue and _is_noun_phrase(phrases[-1]) and (is_location or "%of" not in phrases[-1]):
        phrases += _read_conjuncts(remaining[cue.end() :].split())[0]
    spellings = {word.lower(): word for word in re.findall(r"[\w'’/-]+", sentence)}
    unmarked = ([word.lstrip(MARKERS) for word in phrase] for phrase in phrases if _is_noun_phrase(phrase))
    return [" ".join(spellings.get(word, word) for word in phrase).replace(" ,", ",") for phrase in unmarked]


def _read_conjuncts(words: Sequence[str]) -> tuple[list[list[str]], int]:
    """Return the coordinated phrases that start the marked `words`, and the index of the first word after them."""
    phrases: list[list[str]] = [[]]
    for index, word in enumerate(words):
        phrase, following = phrases[-1], words[index + 1 :]
        is_skipped = word in DETERMINERS or word in _HEDGING_ADVERBS
        if (is_skipped and not phrase) or (word[0] == "@" and following[:1] in (["&and"], ["&or"])):
            continue  # The second is as in "damage to or blockage of".
        if word in _COORDINATORS and phrase and (phrase[-1] in _COORDINATORS or _is_adjective(phrase[-1])):
            phrase.append(word)
        elif word[0] == "&":
            if _starts_clause(following):
                return phrases, index
            phrases += [[]] * bool(phrase)
        elif word == "%of" and phrase and load_lexicon().lemma(phrase[-1].lstrip("="), "NNS") in _TRANSPARENT_HEADS:
            phrase.append(word)
        elif _ends_phrase(phrase, word):
            return phrases, index
        else:
            phrase.append(word)
    return phrases, len(words)


def _get_tag(word: str) -> str:
    return "" if word[0] in MARKERS or word in DETERMINERS else next(iter(load_lexicon().tags(word)), "")


def _is_noun_phrase(words: Sequence[str]) -> bool:
    """Return whether `words` end with a noun, and do not start with a particle, as in *breaks down fat*."""
    if not words or words[-1] in _NON_NOUN_WORDS or words[0] in _NON_NOUN_WORDS - {"all", "either"}:
        return False
    return _get_tag(words[-1]) not in ("JJ", "RB", "VBN")


def _is_adjective(word: str) -> bool:
    return _get_tag(word) in ("JJ", "VBN")


def _ends_phrase(phrase: Sequence[str], word: str) -> bool:
    """Return whether `word` is the first after the head of the noun `phrase`."""
    if word[0] in MARKERS:
        return word[1:] not in _TRANSPARENT_HEADS
    is_postmodifier = word.endswith(("ed", "ly")) or _get_tag(word) in ("VBN", "RB") or word in _POSTMODIFIER_WORDS
    is_participle = word.endswith("ing") and bool(phrase) and _get_tag(phrase[-1]) == "NNS"
    return (
        bool(phrase)
        and _get_tag(phrase[-1]).startswith("NN")
        and (is_postmodifier or is_participle or word in DETERMINERS)
    )


def _is_inside_clause(word: str) -> bool:
    return word[0] not in "#&="


def _starts_clause(words: Sequence[str]) -> bool:
    """Return whether `words`, which follow a coordinator, start with a verb or a subject and not with a conjunct."""
    if any(word in _AUXILIARIES for word in takewhile(_is_inside_clause, words)):
        return True
    words = [word for word in words[:4] if word not in _HEDGING_ADVERBS and not word.endswith("ly")]
    if len(words) < 2 or words[0][0] == "&":
        return False
    if words[0] in _CLAUSE_WORDS:
        return True
    tags = load_lexicon().tags(words[0])
    is_verb = sum(weight for tag, weight in tags.items() if tag in ("VB", "VBP", "VBZ")) > 0.5
    can_be_verb = "VBZ" in tags or (words[1] in DETERMINERS and "VB" in tags)
    return (is_verb and words[1][0] not in "&=%") or (can_be_verb and words[1][0] not in MARKERS)

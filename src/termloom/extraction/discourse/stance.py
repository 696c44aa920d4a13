"""Classification of a frame: a heading, label, adverbial or tag that says how a claim is to be taken.

The functions take the lowercase tokens of `tokenize_frame`, and need no tagger.
"""

import re
from collections.abc import Sequence

from termloom.extraction.discourse.records import AssertionStatus
from termloom.nlp.cues import NEGATORS, get_cues, get_inflected_cues
from termloom.nlp.patterns import PhrasePattern, build_word_set

MYTH_NOUNS = get_inflected_cues("stance", "myth_nouns")
FALSITY_WORDS = get_cues("stance", "falsity_words")
STATEMENT_NOUNS = get_inflected_cues("stance", "statement_nouns")
BELIEF_NOUNS = get_inflected_cues("stance", "belief_nouns")
SPEECH_VERBS = get_inflected_cues("stance", "speech_verbs")
DISTANCING_VERBS = get_inflected_cues("stance", "distancing_verbs")
DOUBT_VERBS = get_inflected_cues("hedge", "doubt_verbs")
RAISING_VERBS = frozenset(verb for verb in DOUBT_VERBS if verb.startswith(("seem", "appear")))
ATTITUDE_VERBS = (SPEECH_VERBS | DISTANCING_VERBS | DOUBT_VERBS) - RAISING_VERBS
HEARSAY_SOURCES = get_inflected_cues("stance", "hearsay_source_nouns")
LAY_SOURCES = get_inflected_cues("stance", "lay_source_nouns") | HEARSAY_SOURCES
SUPPOSITION_WORDS = get_cues("stance", "supposition_words")
ERA_WORDS = get_cues("stance", "era_words")
PAST_ADVERBS = get_cues("stance", "past_adverbs")
PAST_ADJECTIVES = get_cues("stance", "past_adjectives")
PRESENT_WORDS = get_cues("stance", "present_words")
FACT_LABELS = get_cues("stance", "fact_labels")
ANAPHORS = build_word_set("this that these those it they he she such both neither none all above")

MEDIUM_NOUNS = get_inflected_cues("distrust", "medium_nouns")
EXERCISE_NOUNS = get_inflected_cues("distrust", "exercise_nouns")
DISCOVERY_WORDS = get_cues("distrust", "discovery_words")
PAST_ATTITUDE_VERBS = build_word_set(
    "thought believed said told taught wrote claimed heard assumed insisted swore declared blamed preached argued"
)
_UNVERIFIED_WORDS = get_cues("distrust", "unverified_words")
_SETTLING_WORDS = DISCOVERY_WORDS | get_cues("distrust", "confirming_words")
_DISTRUST_WORDS = (
    get_inflected_cues("distrust", "ridicule_verbs", "falsehood_nouns", "source_nouns")
    | get_cues("distrust", "modifiers")
    | MYTH_NOUNS
)
_DISTRUST_PHRASE = PhrasePattern(
    r"(?<!\S)(?:(?:chain|viral|forwarded) (?:e-?mail|letter|message|post|video|thread)|snake oil|pipe dream|pet theory"
    r"|in (?:the |a )?(?:movies|films|cartoons?|novels?|soap operas?)|in (?:your|my|their) dreams|if only (?:it"
    r"|that)|i wish"
    r"|have (?:you|us) (?:believe|think)|(?:you|us) to (?:think|believe)|(?:paid|partner) (?:content|post|promotion)"
    r"|(?:order|buy) (?:now|today)|money-back|sponsored(?! by)|^sponsored|sales pitch|citation needed|bad rap"
    r"|t or f|t f|and a lie|folk (?:belief|wisdom|remed\w+))\b",
    keywords="chain viral forwarded snake pipe pet movies films cartoon cartoons novel novels soap dreams only "
    "wish believe think paid partner order buy money-back sponsored sales citation rap f lie folk",
)
_TRUTH_WORDS = get_cues("stance", "truth_words")
_AUTHORITIES = get_inflected_cues("stance", "authority_nouns")
_WEAK_SOURCE_WORDS = get_cues("stance", "weak_source_words") | ERA_WORDS | PAST_ADVERBS | FALSITY_WORDS | MYTH_NOUNS
_QUIZ_NOUNS = get_inflected_cues("stance", "quiz_nouns")
_STATEMENT_WORDS = STATEMENT_NOUNS | ATTITUDE_VERBS | build_word_set("following below these things facts get gets got")
_GLOSSARY_NOUNS = build_word_set("words terms names abbreviations")
_TOKEN = re.compile(r"n't|\w[\w-]*+|[✗✘❌✓✔✅]")
_ASCII_SEPARATORS = bytes(code if chr(code).isalnum() or chr(code) in "_-" else ord(" ") for code in range(256))
"""A translation table that replaces each character outside the words of `_TOKEN` by a space."""
_OLD_YEARS = frozenset(
    {*map(str, range(1000, 2000)), *(f"{year}s" for year in (*range(10, 100, 10), *range(1000, 2000)))}
)
_QUIZ_PHRASE = PhrasePattern(
    r"\b(?:(?:test|check) (?:yourself|your (?:\w+ )?(?:knowledge|understanding))|multiple choice|knowledge check"
    r"|(?:practice|exam|review|sample) (?:questions?|exam)"
    r"|^question \d+$|how much do you know|spot the|agree or disagree"
    r"|(?:true|right|real|fact) or (?:false|wrong|not|fake)"
    r"|(?:choose|pick|select|circle|tick|mark|find|identify|decide|guess) (?:\w+ ){0,3}"
    r"(?:answers?|statements?|options?|true|correct|false|errors?|mistakes?|lies?|fakes?|odd one)"
    r"|which (?:\w+ )?(?:of (?:these|the following)|statements?|is (?:true|correct|right)))\b",
    keywords="yourself knowledge understanding multiple exam question questions much spot agree true right real "
    "fact choose pick select circle tick mark find identify decide guess which",
)
_SUPPOSITION_OPENING = PhrasePattern(
    r"^(?:(?:now|just|let s|let us|let) )*(?:suppos(?:e|ing)|imagine|pretend|assum(?:e|ing)|say that|what if"
    r"|picture (?:a|this))\b|^let (?:s|us) say",
    keywords="suppose supposing imagine pretend assume assuming say if picture",
)
_SUPPOSITION_PHRASE = PhrasePattern(
    r"thought experiment|sake of|april fool|alternat\w+ (?:universe|world|reality)"
    r"|parallel (?:universe|world|reality)|another (?:universe|world|reality)",
    keywords="thought sake april universe universes world worlds reality",
)
_HISTORY_LABEL = PhrasePattern(
    r"^(?!ha[sv]).*?(?:^|\b(?:a|the|of|in|brief|short|some|early|from|through|treatment) )history\b"
    r"(?! of present| and (?:phys|exam))"
    r"|\b(?:the past|middle ages|long ago|years ago|back then|old days|no longer|used to (?:be|think|believe|say|do))\b"
    r"|\b(?:old|older|early|earlier|past|previous|traditional|folk) (?:\w+ )?"
    r"(?:views?|ideas?|theor|belief|remed|cures?|advice|thinking|explanation|understanding|wisdom|medicine$)"
    r"|^(?:old|past) (?:treatment|practice)|^(?:then|past|old)$|\b(?:we|doctors|people) (?:used to|once)\b",
    keywords="history past ages ago then days longer used old older early earlier previous traditional folk once",
)
_ERROR_LABEL = PhrasePattern(
    r"wives tale|^(?:(?:common|frequent|typical|classic|student|exam) )+(?:mistakes|errors)\b",
    keywords="wives mistakes errors",
)
_HEARSAY_LABEL = PhrasePattern(
    r"\b(?:(?:over)?heard|you (?:\w+ ){0,2}(?:hear|read|told)|word on the)\b",
    keywords="heard overheard you word",
)
_PRESENT_LABEL = PhrasePattern(
    r"\b(?:we (?:now )?know|(?:science|evidence|research|experts|studies) (?:say|show)s?)\b",
    keywords="know say says show shows",
)
_PRESENT_LABEL_WORDS = PRESENT_WORDS - {"since", "still"}
_MAX_VERDICT_WORDS = 4


def tokenize_frame(text: str) -> list[str]:
    """Return the lowercase words and check marks of `text`, with *n't* as a word of its own."""
    text = text.lower().replace("’", "'").replace("cannot", "can not")
    if text.isascii() and "n't" not in text:  # several times as fast as the pattern
        separated = text.encode().translate(_ASCII_SEPARATORS).decode()
        if " -" not in separated and not separated.startswith("-"):
            return separated.split()
    return _TOKEN.findall(text.replace("n't", " n't"))


def is_authority(words: Sequence[str]) -> bool:
    """Return whether the source that `words` name is one whose statements the author passes on as true."""
    return (
        any(word in _AUTHORITIES or word.endswith(("ologist", "ologists")) for word in words)
        and _WEAK_SOURCE_WORDS.isdisjoint(words)
        and not any(word in LAY_SOURCES and not word.startswith(("child", "patient", "web")) for word in words)
        and not has_old_year(words)
    )


def has_distrust_word(words: Sequence[str]) -> bool:
    """Return whether `words` have a word or phrase of ridicule, falsehood or hearsay that is not negated."""
    if _DISTRUST_WORDS.isdisjoint(words):
        return _DISTRUST_PHRASE.match_words(words)
    return any(
        word in _DISTRUST_WORDS and (NEGATORS.isdisjoint(words[max(index - 4, 0) : index]) or word.endswith("ed"))
        for index, word in enumerate(words)
    )


def has_past_attitude(words: Sequence[str]) -> bool:
    """Return whether `words` tell what somebody said or believed, unlike the hedge *is thought to*."""
    return not PAST_ATTITUDE_VERBS.isdisjoint(words) and any(
        word in PAST_ATTITUDE_VERBS and {"to", "as"}.isdisjoint(words[index + 1 : index + 2]) and "your" not in words
        for index, word in enumerate(words)
    )


def has_old_year(words: Sequence[str]) -> bool:
    """Return whether one of `words` is a year or decade before 2000."""
    return not _OLD_YEARS.isdisjoint(words)


def has_quiz_phrase(words: Sequence[str]) -> bool:
    """Return whether `words` ask the reader to judge or choose among statements."""
    return _QUIZ_PHRASE.match_words(words)


def has_negated_truth(words: Sequence[str]) -> bool:
    """Return whether `words` negate a word for truth, as in *is not the case* and *do not believe*."""
    return not _TRUTH_WORDS.isdisjoint(words) and any(
        word in NEGATORS
        and not _TRUTH_WORDS.isdisjoint(
            words[index + 1 : index + (7 if word in ("none", "neither", "no", "nobody") else 4)]
        )
        for index, word in enumerate(words)
    )


def is_false_verdict(words: Sequence[str]) -> bool:
    """Return whether `words` are no more than a verdict such as *False*, *a common myth* or *not true*."""
    if not 0 < len(words) <= _MAX_VERDICT_WORDS:
        return False
    last = words[-1]
    is_negated = not NEGATORS.isdisjoint(words[:-1])
    if is_negated:
        return last in _TRUTH_WORDS or (words[0] == "not" and last in ("quite", "really", "all", "exactly"))
    is_bare = (
        len(words) == 1
        or words[-2].endswith("ly")
        or words[-2] in ("answer", "verdict", "rating", "since", "now", "all", "a")
    )
    return last in MYTH_NOUNS or last in ("✗", "✘", "❌", "nope") or (last in FALSITY_WORDS and is_bare)


def is_true_verdict(words: Sequence[str]) -> bool:
    """Return whether `words` are no more than a verdict such as *True* or *That is correct*."""
    return (
        0 < len(words) <= _MAX_VERDICT_WORDS
        and words[-1] in ("true", "correct", "fact", "confirmed", "verified", "✓", "✔", "✅")
        and NEGATORS.isdisjoint(words)
        and "or" not in words
    )


def classify_label(words: Sequence[str]) -> AssertionStatus | None:
    """Return the status that a heading, table header or label with `words` gives to the text under it.

    The result is "asserted" for a label such as *Fact*, which overrides an outer label, and None for a neutral one.
    """
    is_false = (
        not MYTH_NOUNS.isdisjoint(words)
        or is_false_verdict(words)
        or _ERROR_LABEL.match_words(words)
        or (not FALSITY_WORDS.isdisjoint(words) and (not _STATEMENT_WORDS.isdisjoint(words) or "true" in words))
        or (has_negated_truth(words) and (not _STATEMENT_WORDS.isdisjoint(words) or "true" in words))
    )
    is_true = not FACT_LABELS.isdisjoint(words) and not has_negated_truth(words)
    is_quiz = not _QUIZ_NOUNS.isdisjoint(words) and {"answers", "answer", "solutions"}.isdisjoint(words[:2])
    if (is_false and is_true) or is_quiz or has_quiz_phrase(words):
        return "asked"
    if is_false:
        return "denied"
    if not SUPPOSITION_WORDS.isdisjoint(words) or _has_supposition_phrase(words):
        return "supposed"
    if not ERA_WORDS.isdisjoint(words) or not PAST_ADJECTIVES.isdisjoint(words) or _HISTORY_LABEL.match_words(words):
        return "historical"
    if _is_attribution(words) or has_distrust_word(words) or _is_doubtful_label(words):
        return "reported"
    if is_true or _PRESENT_LABEL.match_words(words) or not _PRESENT_LABEL_WORDS.isdisjoint(words):
        return "asserted"
    return None


def _is_doubtful_label(words: Sequence[str]) -> bool:
    """Return whether the label `words` names an exercise, unverified content, or what somebody said in the past."""
    if not (EXERCISE_NOUNS.isdisjoint(words[:3]) and _UNVERIFIED_WORDS.isdisjoint(words)):
        return True
    is_old_source = has_old_year(words) and not (MEDIUM_NOUNS.isdisjoint(words) and words[0] not in ("from", "in"))
    return (has_past_attitude(words) or is_old_source) and _SETTLING_WORDS.isdisjoint(words)


def _is_attribution(words: Sequence[str]) -> bool:
    """Return whether the label `words` attributes statements to a source that is no authority."""
    if (is_authority(words) and "we" not in words) or not _GLOSSARY_NOUNS.isdisjoint(words):
        return False
    if not BELIEF_NOUNS.isdisjoint(words[:3]) or (words and words[-1] in BELIEF_NOUNS):
        return {"insurance", "second", "mind"}.isdisjoint(words)
    if _HEARSAY_LABEL.match_words(words):
        return True
    source = next(
        (index for index, word in enumerate(words) if word in LAY_SOURCES or word in ("they", "some", "many")), None
    )
    if source is None:
        return False
    following = words[source + 1 : source + 5]
    if not {"comments", "posts", "letters", "stories", "reviews", "answers", "voices"}.isdisjoint(following[:1]):
        return True
    is_origin = words[0] in ("from", "seen", "found", "spotted") and words[source] not in (
        "people",
        "children",
        "person",
    )
    return is_origin or any(
        word in ATTITUDE_VERBS
        and not word.startswith(("report", "describ", "stress", "read"))
        and not word.endswith("ing")
        for word in following
    )


def is_supposition(words: Sequence[str]) -> bool:
    """Return whether the sentence with `words` opens by asking the reader to suppose something."""
    return _has_supposition_phrase(words[:7])


def _has_supposition_phrase(words: Sequence[str]) -> bool:
    return _SUPPOSITION_OPENING.match_words(words) or _SUPPOSITION_PHRASE.match_words(words)

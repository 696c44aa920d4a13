"""Doubt from vocabulary alone, for the wordings that no pattern or parse recognizes.

A word of ridicule, falsehood or hearsay withholds the claim of its own sentence. In a sentence with no claim, it
withholds that of a neighbour. The functions take the lowercase tokens of `stance.tokenize_frame`.
"""

import re
from collections.abc import Sequence

from termloom.extraction.discourse import stance
from termloom.lexicon.table import load_lexicon
from termloom.nlp.cues import NEGATORS, get_cues, get_inflected_cues
from termloom.nlp.patterns import PhrasePattern, build_word_set

_CONCESSIONS = get_cues("distrust", "concessions")
_REJECTING_WORDS = get_cues("distrust", "rejecting_words")
_DISMISSALS = _CONCESSIONS | NEGATORS | build_word_set("aside skip plenty many abound surround surrounded full")
_BACK_REFERENCES = build_word_set("this that these those such so it they he she none neither both")
_STATEMENT_NOUNS = (stance.STATEMENT_NOUNS | stance.BELIEF_NOUNS | build_word_set("message post email")) - {"position"}
_RELATION_VERB = re.compile(r"\b(?:caus|cur(?:e|ing)|treat|prevent|reliev|blam|trigger|diagnos|leads? to)")
_DEFINITION_OPENING = re.compile(r"(?:[\w-]+ ){1,5}(?:is (?:an?|the)|are|means|refers to) ")
_OWN_COMPLEMENT = re.compile(r"\w (?<!but )(?<!and )(?<!least )(?<!yet )(?:that|whether) (?!is|was|s )\w+ \w+ \w")
_OTHER_STATEMENT = re.compile(r"^(?:the|an?) (?:\w+ ){1,2}about (?!it|this)|^(?:the )?old(?:er)? ")
_DENIED_DOUBT = re.compile(
    r"\b(?:no|not|n't|nobody|never) (?:\w+ ){0,4}"
    r"(?:doubt|disput|den[yi]|question|debat|myth|exaggerat|jok|tale|mistake|secret|surpris|controvers|rumo|scare"
    r"|otherwise)"
)
_NO_SUPPORT = PhrasePattern(
    r"\b(?:no|not|n't|never|zero|little|nothing|nobody|none|without|failed|lacks?) (?:\w+ ){0,4}?"
    r"(?:evidence|proof|basis|backing|merit|truth|replicat\w+|reproduc(?:e|ed)|substantiat\w+|verif\w+|scrutiny"
    r"|(?:hold|held|stand|stood) up|such (?:\w+ )?(?:link|effect|thing)|(?:pan|panned|bear|borne|bore) out)\b",
    keywords="no not n't never zero little nothing nobody none without failed lack lacks",
)
_BELIEF = PhrasePattern(
    r"\b(?:(?:think|believe|hope|say|said|heard|told|claim)s?|thought|believed|claimed|taught|assumed|hoped)"
    r"(?: (?:so|this|that|it|anyway|too))?$"
    r"|\bwhat (?:\w+ ){1,5}(?:said|says?|told|thought|claim\w*|wrote|believe\w*)\b",
    keywords="think thinks believe believes believed hope hopes hoped say says said heard told claim claims "
    "claimed thought taught assumed what",
)
_MAX_VERDICT_WORDS = 7
_MAX_REMARK_WORDS = 24
_CONFIRMING_WORDS = get_cues("distrust", "confirming_words")
_SOURCES = stance.MEDIUM_NOUNS | stance.HEARSAY_SOURCES
_RESEARCH_WORDS = build_word_set(
    "study studies trial trials research researchers scientists science evidence data experiment experiments experts",
    "placebo paper papers article authors review source",
)
_REMARK_WORDS = _SOURCES | _RESEARCH_WORDS | _STATEMENT_NOUNS
_REMARK_CUES = _REMARK_WORDS | stance.PAST_ATTITUDE_VERBS
_FAILURE_WORDS = NEGATORS | build_word_set("failed fails empty zero nowhere unable against except sadly alas wish")
_SOURCE_VERBS = (stance.ATTITUDE_VERBS - build_word_set("report reported stress add state states read post fear")) | (
    get_inflected_cues("stance", "promotion_verbs")
    | build_word_set("recommend recommends recommended informs informed circulating circulated lists listed credits")
)
_ADVICE_WORDS = build_word_set("your please ask talk call tell see do should yet more further needed")
_INTERJECTION = re.compile(
    r"(?:(?:um|er|well|oh|sorry|sadly|actually|spoiler) )?(?:no|nah|hardly|no way|as if|if only"
    r"|not (?:a chance|even close|remotely|in the \w+|likely|one bit|so fast)"
    r"|yeah right|nice try|think again|dream on|guess again|ha|you wish)|that would be .*"
)
_MEDICAL_CLASSES = build_word_set(
    "Disease Symptom Injury Lesion Drug Procedure BodyPart BodySubstance Cell Gene Protein Chemical Microorganism"
)


def is_distrusted(segments: Sequence[Sequence[str]]) -> bool:
    """Return whether one of the `segments` of a sentence, between punctuation marks, puts all of it in doubt."""
    for index, segment in enumerate(segments):
        if not has_doubt_cue(segment) or segment[0] in _CONCESSIONS or segment[:2] == ["and", "not"]:
            continue
        if segment[-1] in ("right", "correct"):  # "Grandma was right: …"
            continue
        is_definition = index == 0 and _DEFINITION_OPENING.match(" ".join(segment))  # "A delusion is an absurd belief"
        is_corrected = any(
            later[0] == "but" or not {"actually", "really", "fact", "now", "today"}.isdisjoint(later)
            for later in segments[index + 1 :]
        )
        if not is_definition and not is_corrected:
            return True
    return False


def has_doubt_cue(words: Sequence[str]) -> bool:
    """Return whether `words` have a word of distrust, or attribute a statement to a source with no authority."""
    return stance.has_distrust_word(words) or has_lay_attribution(words)


def has_lay_attribution(words: Sequence[str]) -> bool:
    """Return whether `words` have a source with no authority, and soon after it a verb of saying or recommending."""
    return not _SOURCES.isdisjoint(words) and any(
        word in _SOURCES
        and not _SOURCE_VERBS.isdisjoint(words[index + 1 : index + 4])
        and {"this", "our", "your"}.isdisjoint(words[max(index - 2, 0) : index])
        and not stance.is_authority(words[: index + 4])
        for index, word in enumerate(words)
    )


def is_rejecting_previous(words: Sequence[str]) -> bool:
    """Return whether a sentence with `words` refers to the statement before it and casts doubt on it."""
    if words[0] == "do" or (words[0] in _CONCESSIONS and words[0] != "not") or "here" in words[:2]:
        return False
    text = " ".join(words)
    return _casts_doubt(words, text) and not (
        _OWN_COMPLEMENT.search(text) or is_confirmation(words[:8]) or _OTHER_STATEMENT.search(text)
    )


def _casts_doubt(words: Sequence[str], text: str) -> bool:
    """Return whether `words`, which are joined in `text`, cast doubt on something that they do not state."""
    is_elliptical_denial = words[-1] in ("not", "n't") and words[-2:-1] != ["or"] and not has_medical_noun(words)
    if (
        (is_elliptical_denial and {"others", "some", "other", "who"}.isdisjoint(words))
        or _INTERJECTION.fullmatch(text)
        or _is_doubting_remark(words)
    ):
        return True
    has_noun = not _STATEMENT_NOUNS.isdisjoint(words) and any(
        word in _STATEMENT_NOUNS and not {"the", "this", "that", "such"}.isdisjoint(words[max(index - 2, 0) : index])
        for index, word in enumerate(words)
    )
    has_reference = has_noun or words[-1] in _BACK_REFERENCES or not _BACK_REFERENCES.isdisjoint(words[:3])
    if not (has_reference or len(words) <= _MAX_VERDICT_WORDS):
        return False
    if stance.has_distrust_word(words):
        return has_reference or len(words) <= 2
    is_rejected = not _REJECTING_WORDS.isdisjoint(words) and any(
        word in _REJECTING_WORDS
        and NEGATORS.isdisjoint(words[max(index - 2, 0) : index])
        and (has_noun or index >= len(words) - 2 or words[-1] in _BACK_REFERENCES)
        and {"go", "goes", "went", "something"}.isdisjoint(words[:index])
        for index, word in enumerate(words)
    )
    is_belief = has_reference and _BELIEF.match_words(words) and not stance.is_authority(words)
    is_doubted = is_rejected or is_belief or (_NO_SUPPORT.match_words(words) and not has_medical_noun(words))
    return bool(is_doubted) and not _RELATION_VERB.search(text)


def _is_doubting_remark(words: Sequence[str]) -> bool:
    """Return whether `words` are about a statement or its source, not about health, and do not confirm it."""
    if len(words) > _MAX_REMARK_WORDS or _REMARK_CUES.isdisjoint(words) or not _ADVICE_WORDS.isdisjoint(words):
        return False
    is_doubting = stance.has_past_attitude(words) or (
        not _REMARK_WORDS.isdisjoint(words) and (not _FAILURE_WORDS.isdisjoint(words) or has_lay_attribution(words))
    )
    return (
        is_doubting
        and stance.DISCOVERY_WORDS.isdisjoint(words)
        and not is_confirmation(words)
        and not has_medical_noun(words)
    )


def is_confirmation(words: Sequence[str]) -> bool:
    """Return whether `words` call something true or settled, or deny that it is in doubt."""
    if NEGATORS.isdisjoint(words):
        return not _CONFIRMING_WORDS.isdisjoint(words) and {"but", "sound", "sounds", "sounded"}.isdisjoint(words)
    return not stance.has_old_year(words) and _DENIED_DOUBT.search(" ".join(words)) is not None


def has_medical_noun(words: Sequence[str]) -> bool:
    """Return whether one of `words` most probably names a disease, a treatment, a body part or the like."""
    lexicon = load_lexicon()
    return any(
        not _MEDICAL_CLASSES.isdisjoint(lexicon.classes(lexicon.lemma(word, "NNS"), "noun")[:1])
        or word.startswith("caus")
        for word in words
        if len(word) > 3 and word not in _REMARK_WORDS
    )


def is_announcing_doubt(words: Sequence[str]) -> bool:
    """Return whether a sentence with `words`, which has a doubt cue, leaves the doubtful statement unsaid."""
    text = " ".join(words)
    return _DISMISSALS.isdisjoint(words) and not (
        _OWN_COMPLEMENT.search(text) or _RELATION_VERB.search(text) or _DEFINITION_OPENING.match(text)
    )

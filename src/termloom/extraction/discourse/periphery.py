"""Adverbials and tags that frame a whole sentence: *According to legend, …* and *…, people once thought*."""

import re
from collections.abc import Sequence

from termloom.extraction.discourse import stance
from termloom.extraction.discourse.comments import classify_comment
from termloom.extraction.discourse.records import AssertionStatus
from termloom.nlp.cues import get_cues, get_inflected_cues
from termloom.nlp.patterns import build_word_set

ADVERBIAL_OPENERS = build_word_set("in on to for by per from under within among as if during back until before long")
TAG_VERBS = stance.ATTITUDE_VERBS - build_word_set(
    "stress add post state states fear read hear answer report estimate estimated promise maintains"
) | {"goes", "went"}
HEARSAY_ADVERBS = get_cues("stance", "hearsay_adverbs")

_MAX_FRAME_WORDS = 16
_MAX_TAG_WORDS = 10
_FICTION_NOUNS = get_inflected_cues("stance", "fiction_nouns")
_VIEWPOINT_WORDS = get_cues("stance", "viewpoint_words") | stance.BELIEF_NOUNS | stance.MYTH_NOUNS
_SOURCE_WORDS = (
    stance.HEARSAY_SOURCES | _VIEWPOINT_WORDS | stance.FALSITY_WORDS | stance.ERA_WORDS | {"some", "my", "internet"}
)
FRAME_WORDS = (
    _SOURCE_WORDS | _FICTION_NOUNS | build_word_set("past ages ago days then day eyes mind hear ask trust listen")
)
"""An adverbial frames its sentence only if it has one of these words, or a word of belief or supposition."""
_DISCOVERY_VERBS = build_word_set("discovered showed proved found learned confirmed established identified")
_BELIEF_VERBS = stance.DISTANCING_VERBS | stance.DOUBT_VERBS
_UNAMBIGUOUS_VERBS = build_word_set(
    "says say wrote writes believed believes believe insists insisted claimed argued thought"
)
_SPEAKERS = stance.LAY_SOURCES | build_word_set("he she they it i we you one some many textbook book label doctors")
_NON_TAG_OPENERS = build_word_set("whatever and or which who that when if to with such including how what because so")
_AUXILIARIES = build_word_set("to is are be been not can may")
_PAST_PHRASE = re.compile(r"\b(?:the past|middle ages|long ago|old days|back then|grand\w+ s day)$")
_CITATION_PHRASE = re.compile(
    r"^(?:if you (?:believe|trust|ask|listen to) (?!you|that|your)|to hear )|\bto be believed$"
    r"|^as .*(?:tells?|ha(?:s|ve)) it$"
)


def classify_periphery(segments: Sequence[list[str]], words: Sequence[str]) -> AssertionStatus | None:
    """Return the status from an adverbial or tag among the `segments` of a sentence with `words`, or None.

    A segment is the run of words between two punctuation marks.
    """
    if len(segments) < 2:
        return None
    for index, segment in enumerate(segments):
        if len(segment) > _MAX_FRAME_WORDS:
            continue
        if segment[:2] == ["according", "to"]:
            # Unless it is fronted, "according to" may mean "depending on".
            is_source = index == 0 or not _SOURCE_WORDS.isdisjoint(segment)
            status: AssertionStatus | None = "reported" if is_source and not stance.is_authority(segment) else None
        elif index == 0:
            status = _classify_adverbial(segment, words)
        else:
            is_final = index >= len(segments) - 2
            status = _classify_tag(segment) or (classify_comment(segment) if is_final else None)
            if status is None and len(segments) > 2 and segment[0] in ("in", "if", "to"):
                status = _classify_adverbial(segment, words) if len(segment) <= 5 else None
        if status:
            return status
    return None


def _classify_adverbial(segment: list[str], words: Sequence[str]) -> AssertionStatus | None:
    """Classify the adverbial `segment` of a sentence with `words`."""
    text = " ".join(segment)
    if segment[0] not in ADVERBIAL_OPENERS and (len(segment) > 3 or segment[0] in ("despite", "unlike", "contrary")):
        return None
    if not stance.SUPPOSITION_WORDS.isdisjoint(segment) or text == "in theory":
        return "supposed"
    if segment[0] in ("in", "within", "for") and not _FICTION_NOUNS.isdisjoint(segment):
        return "supposed"
    if not HEARSAY_ADVERBS.isdisjoint(segment) or _CITATION_PHRASE.search(text):
        return "reported"
    is_past = not stance.ERA_WORDS.isdisjoint(segment) or _PAST_PHRASE.search(text)
    if is_past and segment[0] != "if" and stance.PRESENT_WORDS.isdisjoint(words) and _DISCOVERY_VERBS.isdisjoint(words):
        return "historical"
    if (
        segment[0] not in ADVERBIAL_OPENERS
        or segment[0] == "if"
        or stance.is_authority(segment)
        or "contrast" in segment
    ):
        return None
    is_viewpoint = not _VIEWPOINT_WORDS.isdisjoint(segment) or "the eyes of" in text or "the mind" in text
    return "reported" if is_viewpoint or not stance.HEARSAY_SOURCES.isdisjoint(segment) else None


def _classify_tag(segment: list[str]) -> AssertionStatus | None:
    """Classify a `segment` after the first, such as *scientists thought at first* or *wrote one doctor*."""
    if len(segment) == 1:
        return "reported" if segment[0] in HEARSAY_ADVERBS else None
    has_source = not stance.HEARSAY_SOURCES.isdisjoint(segment)
    if segment[0] == "if" and (has_source or segment[-1] in ("right", "correct", "believed")) and len(segment) < 8:
        return None if segment[1] in ("you", "your", "not", "it") and not has_source else "reported"
    if has_source and segment[0] not in _NON_TAG_OPENERS and not TAG_VERBS.isdisjoint(segment):
        return "reported"
    if segment[:2] == ["or", "so"]:
        return None if TAG_VERBS.isdisjoint(segment) else "reported"
    verb_index = next(
        (index for index, word in enumerate(segment) if word in TAG_VERBS and not word.endswith("ing")), None
    )
    if verb_index is None or segment[0] in _NON_TAG_OPENERS or len(segment) > _MAX_TAG_WORDS:
        return None
    subject, verb, rest = segment[:verb_index], segment[verb_index], segment[verb_index + 1 :]
    if verb in ("goes", "went"):
        return "reported" if not rest and not (stance.STATEMENT_NOUNS | _VIEWPOINT_WORDS).isdisjoint(subject) else None
    if verb not in _UNAMBIGUOUS_VERBS and _SPEAKERS.isdisjoint(segment) and not stance.is_authority(segment):
        return None  # a noun or participle: "shows promise", "an estimated number"
    is_inverted = not subject and verb.endswith(("s", "said", "wrote", "claimed", "insisted", "declared"))
    is_final = bool(subject) and (
        not rest or rest[0] in ("at", "for", "until", "me", "us", "then", "back") or rest[-1].isdecimal()
    )
    is_past_habit = subject[-2:] == ["used", "to"]
    is_active = _AUXILIARIES.isdisjoint(subject) or subject[0] in ("it", "we") or is_past_habit
    if not is_inverted and not (is_final and is_active):
        return None
    if is_past_habit or (verb in _BELIEF_VERBS and verb.endswith(("ed", "thought"))):
        return "historical"
    return None if stance.is_authority(segment) and verb not in _BELIEF_VERBS else "reported"

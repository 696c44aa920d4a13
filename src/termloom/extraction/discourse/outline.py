"""What the surface of one sentence says about its own status and that of its neighbours. No tagger is needed."""

import re
from functools import lru_cache

from msgspec import Struct

from termloom.extraction.discourse import distrust, stance
from termloom.extraction.discourse.comments import CATAPHOR, ELLIPTICAL_DENIAL, classify_announcement, classify_comment
from termloom.extraction.discourse.periphery import (
    ADVERBIAL_OPENERS,
    FRAME_WORDS,
    HEARSAY_ADVERBS,
    TAG_VERBS,
    classify_periphery,
)
from termloom.extraction.discourse.records import AssertionStatus
from termloom.nlp.patterns import build_word_set

_MAX_LABEL_WORDS = 16
_BRACKETED_LABEL = re.compile(r"(?:\d+\. )?(?:[(\[][^)\]]{1,30}[)\]]|[✗✘❌✓✔✅])")
_LABEL = re.compile(r"(?:\d+\. )?.{1,120}?(?::|\s[–—-]\s|—)")
_SEGMENT_SEPARATOR = re.compile(r"[,;:()\[\]—–…]|\s--?\s|\.\.\.|(?=\b(?:according to|or so|but)\b)|(?=[✗✘❌])")
_QUESTION_END = re.compile(r"\?[\"'”’)\]]*$")
_CORRECTION = re.compile(
    r"(?:(?:but|and|no|well) )?(?:(?P<contradiction>in (?:reality|truth))|in fact|actually|instead|today|nowadays"
    r"|now we|we (?:now )?know|the (?:truth|fact|reality|real|actual|true|(?:correct |right )?answer is))\b"
)
_NUMBERED_LABELS = stance.MYTH_NOUNS | build_word_set("fact claim truth reality hypothesis rumor theory")
_AUTHOR_LABELS = build_word_set("answer explanation doctor nurse a")
_SPEAKER_LABELS = stance.HEARSAY_SOURCES | build_word_set("patient parent student friend user")
_SYMPTOM_REPORT_VERBS = build_word_set("report reported reports describe described stress hearing thinking reading")
_STANCE_WORDS = frozenset().union(
    stance.MYTH_NOUNS,
    stance.FALSITY_WORDS,
    stance.STATEMENT_NOUNS,
    stance.BELIEF_NOUNS,
    stance.SUPPOSITION_WORDS,
    stance.ERA_WORDS,
    TAG_VERBS,
    stance.HEARSAY_SOURCES,
    HEARSAY_ADVERBS,
    build_word_set(
        "according otherwise opposite disagree disagrees ruled true truth link quite knew nope kidding",
        "error errors mistakes ✗ ✘ ❌",
    ),
)


class SentenceOutline(Struct, frozen=True, gc=False):
    """The stance that the surface of a sentence shows.

    `status` holds for the sentence itself. `label_status` comes from a label such as *Myth:* and lasts beyond the
    sentence; `is_label_only` is true if no claim follows the label. `previous_status` and `next_status` are what the
    sentence says of the text before and after it. `is_correction` is true if it returns to the author's own voice.
    """

    status: AssertionStatus | None = None
    label_status: AssertionStatus | None = None
    is_label_only: bool = False
    previous_status: AssertionStatus | None = None
    next_status: AssertionStatus | None = None
    is_correction: bool = False


@lru_cache(maxsize=1 << 15)
def build_outline(text: str) -> SentenceOutline:
    """Return the outline of the sentence `text`."""
    words = stance.tokenize_frame(text)
    if not words:
        return SentenceOutline()
    label_status, is_label_only = _classify_leading_label(text, words)
    if "?" in text and _QUESTION_END.search(text[-5:]):
        return _build_question_outline(words, label_status)
    if len(words) <= 6 and ELLIPTICAL_DENIAL.fullmatch(" ".join(words)):
        return SentenceOutline(previous_status="denied")
    if stance.is_supposition(words):
        is_about_reader = "you" in words[1:3] and "world" not in words  # "Imagine you have skipped lunch."
        return SentenceOutline("supposed", label_status, next_status=None if is_about_reader else "supposed")
    if stance.is_true_verdict(words):
        return SentenceOutline(None, label_status, is_label_only, previous_status="asserted")
    correction = _CORRECTION.match(" ".join(words[:5]))
    status = next_status = None
    previous_status: AssertionStatus | None = "denied" if correction and correction["contradiction"] else None
    if (
        not _STANCE_WORDS.isdisjoint(words)
        or stance.has_negated_truth(words)
        or "know better" in text
        or words[1:2] == ["was"]
        or (words[0] in ADVERBIAL_OPENERS and not FRAME_WORDS.isdisjoint(words))
    ):
        segments = _split_segments(text)
        # A comment may follow a short opener, as in "Sounds likely, but it is false".
        comments = [words, *segments[: 0 if len(segments) < 2 else 2 if len(segments[0]) <= 4 else 1]]
        previous_status = next(filter(None, map(classify_comment, comments)), previous_status)
        status = classify_periphery(segments, words)
        next_status = "supposed" if status == "supposed" else None if previous_status else classify_announcement(words)
    if not previous_status and (not label_status or is_label_only) and distrust.is_rejecting_previous(words):
        previous_status = "reported"
    if label_status != "asserted":
        has_cue = distrust.has_doubt_cue(words)
        if has_cue and not (status or label_status) and distrust.is_distrusted(_split_segments(text)):
            status = "reported"
        if not previous_status and (
            words[0] in stance.EXERCISE_NOUNS or (has_cue and distrust.is_announcing_doubt(words))
        ):
            next_status = next_status or "reported"
    return SentenceOutline(status, label_status, is_label_only, previous_status, next_status, correction is not None)


def _split_segments(text: str) -> list[list[str]]:
    return [segment for part in _SEGMENT_SEPARATOR.split(text) if (segment := stance.tokenize_frame(part))]


@lru_cache(maxsize=1 << 12)
def classify_introduction(text: str) -> AssertionStatus | None:
    """Return the status that the sentence `text` gives to the list, quotation or clause after it, or None."""
    if not (words := stance.tokenize_frame(text.rpartition(";")[2])):
        return None
    status = stance.classify_label(words)
    if text.endswith("."):
        return status if status in ("denied", "asked") and "that" not in words else build_outline(text).next_status
    if len(words) > 6 and status in ("historical", "asserted") and stance.ERA_WORDS.isdisjoint(words):
        status = None  # "People who no longer smoke may have:" is no label
    if status or stance.is_authority(words):
        return status
    if not stance.HEARSAY_SOURCES.isdisjoint(words) or (stance.has_old_year(words) and "textbook" in text):
        return "reported"
    ending = words[-3:] if words[-1] in ("that", "this", "following", "follows", "me", "us", "way") else words[-1:]
    is_attribution = any(word in stance.ATTITUDE_VERBS and word not in _SYMPTOM_REPORT_VERBS for word in ending)
    return "reported" if is_attribution and words[0] not in stance.ATTITUDE_VERBS else None


def _build_question_outline(words: list[str], label_status: AssertionStatus | None) -> SentenceOutline:
    """Return the outline of a question with `words`. *True or false?* may precede or follow its claim."""
    status = stance.classify_label(words) if len(words) <= _MAX_LABEL_WORDS else None
    is_announcement = status == "asked" or (status != "asserted" and CATAPHOR.search(" ".join(words)))
    is_tag = len(words) <= 4 and (
        status == "asked"
        or words[0] in ("right", "really", "or", "sounds", "sound", "convinced")
        or words[-1] == "true"
    )
    return SentenceOutline(
        "asked", label_status, False, "asked" if is_tag else None, status if is_announcement else None
    )


def _classify_leading_label(text: str, words: list[str]) -> tuple[AssertionStatus | None, bool]:
    """Return the status from the label that opens `text`, and whether the label is all of its `words`."""
    if words[0] in _NUMBERED_LABELS and all(word.isdecimal() or word == "no" for word in words[1:]):
        return stance.classify_label(words[:1]), True
    can_have_label = ":" in text or "- " in text or not text.isascii()
    match = _BRACKETED_LABEL.match(text) or (_LABEL.match(text) if can_have_label else None)
    label = stance.tokenize_frame(match[0]) if match else []
    if match is None or not 0 < len(label) <= (_MAX_LABEL_WORDS if match[0].endswith(":") else 3):
        return None, False
    is_label_only = len(label) == len(words)
    is_endorsed = label[-2:] in (["was", "right"], ["were", "right"], ["is", "right"])
    if (len(label) == 1 and label[0] in _AUTHOR_LABELS) or stance.is_true_verdict(label) or is_endorsed:
        return "asserted", is_label_only
    if len(label) == 1 and label[0] in _SPEAKER_LABELS and not is_label_only:
        return "reported", False
    return classify_introduction(f"{' '.join(label)}:"), is_label_only

"""Comments that a sentence or clause makes on a neighbouring statement: *This is false*, *Here is a myth*.

The functions take the lowercase tokens of `stance.tokenize_frame`.
"""

import re
from collections.abc import Sequence

from termloom.extraction.discourse import stance
from termloom.extraction.discourse.records import AssertionStatus
from termloom.nlp.cues import NEGATORS, get_inflected_cues
from termloom.nlp.patterns import PhrasePattern, build_word_set

CATAPHOR = re.compile(r"\b(?:following|follows|below|next|here|this one|these)\b")
"""Matches a reference to the text that follows."""

_MAX_COMMENT_WORDS = 32
_MAX_SHORT_COMMENT_WORDS = 8
"""A longer comment must have one of `_REFERENCE_WORDS`."""
_CONNECTIVES = build_word_set("but however yet and except although though unfortunately sadly well")
_DEMONSTRATIVES = build_word_set("this that these those such")
_STATEMENT_NOUNS = stance.STATEMENT_NOUNS | stance.MYTH_NOUNS | stance.BELIEF_NOUNS
_DISTANCING_NOUNS = stance.BELIEF_NOUNS | get_inflected_cues("stance", "idea_nouns")
_ANNOUNCED_NOUNS = (_DISTANCING_NOUNS | stance.MYTH_NOUNS | {"explanation"}) - {"view", "opinion"}
_SCENARIO_WORDS = build_word_set("consider this here following world scenario case example story")
_REFERENCE_WORDS = (
    _DEMONSTRATIVES | _STATEMENT_NOUNS | build_word_set("it they so none neither otherwise opposite link above")
)
_FALSITY_CUES = stance.FALSITY_WORDS | stance.MYTH_NOUNS
_DATING_WORDS = stance.ERA_WORDS | stance.PAST_ADVERBS
_UNRELIABLE_ORIGINS = stance.ERA_WORDS | stance.HEARSAY_SOURCES
_PRECEDING_WORDS = build_word_set("above preceding foregoing")
_COPULAS = build_word_set("is are was were s been be turned turns proved proven")
_PREDICATE_CONTINUATIONS = build_word_set("by in long and years decades as of at the a an true supported borne on")
_SUBJECT_FILLERS = _COPULAS | build_word_set(
    "has have had to a an of course now later since long common just old popular know we today shown found out pure",
    "dead total complete utter widespread persistent dangerous flat plain quite also one another",
)
_REJECTION = PhrasePattern(
    r"\b(?:know (?:better|otherwise)|f[au]rther from the truth|(?:show[ns]?|showed|says?|proved?|found|suggests?) "
    r"(?:otherwise|the opposite)|opposite is true|if only it were)\b|^(?:\w+ ){1,3}disagrees?$"
    r"|\bkidding$"
    r"|^(?:this|that) (?:\w+ ){1,4}ruled out\b|\b(?:found|find|finds|shows?) no (?:such|link|connection)\b",
    keywords="better otherwise opposite truth only disagree disagrees kidding ruled no",
)
ELLIPTICAL_DENIAL = re.compile(
    r"(?:(?:no|but|except|actually|well) )?(?:it|they) (?:\w+ )?(?:is|are|does|do|s|was|were|ca|can) (?:not|n't)"
)
"""Matches the joined words of a whole sentence such as *It is not*."""
_BELIEF_VERB = r"(?:thought|thinks?|believe[ds]?|taught|claim(?:s|ed)?|assumed?|insist(?:s|ed)?|imagined?)"
_ATTRIBUTION = re.compile(
    rf"^(?:or |at least )?so (?:\w+ ){{0,5}}?"
    rf"(?:sa(?:id|ys?)|go(?:es)?|went|wrote|told|ran|runs|reads?|{_BELIEF_VERB})\b"
    rf"|\b{_BELIEF_VERB} (?:this|so|that)(?:$| (?:for|until|in|and|but|at|once|because)\b)"
)
_BACK_REFERENCE = re.compile(
    r"(?:at least )?(?:that|this|such) (?:at least )?(?:s|is|was) (?:at least )?(?:what|how|the|an?)\b"
)
_QUOTING_WORDS = (stance.ATTITUDE_VERBS | _DISTANCING_NOUNS) - build_word_set(
    "read stress state states fear post hear hearing thinking reading"
)


def classify_comment(words: Sequence[str]) -> AssertionStatus | None:
    """Return the status that `words` give to the statement before them, or None if they do not refer to it."""
    words = words[1:] if words[0] in _CONNECTIVES and len(words) > 1 else words
    if len(words) > _MAX_COMMENT_WORDS or (
        len(words) > _MAX_SHORT_COMMENT_WORDS and _REFERENCE_WORDS.isdisjoint(words)
    ):
        return None
    text = " ".join(words)
    if stance.is_false_verdict(words) or _REJECTION.match_words(words) or _is_refutation(words, text):
        return "denied"
    is_past = not {"was", "thought", "believed", "taught", "used"}.isdisjoint(words)
    if (match := _ATTRIBUTION.search(text)) and (words[0] != "so" or len(words) < 8 or match[0].count(" ") == 1):
        return "historical" if is_past else None if stance.is_authority(words) and words[0] != "or" else "reported"
    is_dated = stance.has_old_year(words) or not _DATING_WORDS.isdisjoint(words)
    if is_dated and words[0] in ("this", "that", "such") and words[1:2] == ["was"] and "first" not in words:
        return "historical"
    is_quoted = _BACK_REFERENCE.match(text) and not _QUOTING_WORDS.isdisjoint(words[:12]) and " to " not in text
    if (is_quoted or _has_noun_reference(words, _DISTANCING_NOUNS)) and (is_past or not stance.is_authority(words)):
        return "historical" if is_past else "reported"
    return None


def classify_announcement(words: Sequence[str]) -> AssertionStatus | None:
    """Return the status that a sentence with `words` gives to the text after it, or None."""
    if len(words) > _MAX_COMMENT_WORDS:
        return None
    if not stance.SUPPOSITION_WORDS.isdisjoint(words) and not _SCENARIO_WORDS.isdisjoint(words):
        return "supposed"
    if stance.has_quiz_phrase(words):
        return "asked"
    names_statement = not _STATEMENT_NOUNS.isdisjoint(words) or words[-1] in _FALSITY_CUES or "heard" in words
    if names_statement and CATAPHOR.search(" ".join(words)):
        status = stance.classify_label(words)
        return None if status == "asserted" or (status == "historical" and "history" in words) else status
    if "that" in words or words[0] in stance.ANAPHORS or not NEGATORS.isdisjoint(words):
        return None
    is_dated = stance.has_old_year(words) or not _UNRELIABLE_ORIGINS.isdisjoint(words)
    if is_dated and names_statement and stance.PRESENT_WORDS.isdisjoint(words):
        return "reported"
    # "The villagers had a theory." introduces a statement and leaves it to the next sentence.
    introduces_statement = not _ANNOUNCED_NOUNS.isdisjoint(words) and any(
        word in _ANNOUNCED_NOUNS
        and not {"a", "an", "one", "another", "their", "his", "her"}.isdisjoint(words[max(index - 3, 0) : index])
        and (index == len(words) - 1 or words[index + 1] in ("about", "goes", "went", "runs"))
        for index, word in enumerate(words)
    )
    return "reported" if introduces_statement else None


def _has_noun_reference(words: Sequence[str], nouns: frozenset[str]) -> bool:
    """Return whether `words` have a phrase such as *this old claim*, with one of `nouns`."""
    return not nouns.isdisjoint(words) and any(
        word in _DEMONSTRATIVES
        and (word != "that" or index < 2 or index + 3 >= len(words))
        and not nouns.isdisjoint(words[index + 1 : index + 3])
        and _COPULAS.isdisjoint(words[index + 1 : index + 2])
        for index, word in enumerate(words)
    )


def _is_refutation(words: Sequence[str], text: str) -> bool:
    """Return whether `words`, joined as `text`, call an earlier statement false."""
    if (_FALSITY_CUES.isdisjoint(words) and NEGATORS.isdisjoint(words)) or CATAPHOR.search(text.replace("these", "")):
        return False
    for index, word in enumerate(words):
        is_false = word in _FALSITY_CUES and NEGATORS.isdisjoint(words[max(index - 2, 0) : index])
        is_not_true = word in NEGATORS and stance.has_negated_truth(words[index : index + 8])
        if (is_false or is_not_true) and _is_said_of_statement(words, index):
            return True
    return False


def _is_said_of_statement(words: Sequence[str], cue: int) -> bool:
    """Return whether the falsity cue at index `cue` of `words` is said of an earlier statement."""
    before, after = words[:cue], words[cue + 1 :]
    if "that" in after[:3] and after[-1] != "that" and _STATEMENT_NOUNS.isdisjoint(after[1:4]):
        return words[0] in ("this", "that")  # "It is a myth that X" refutes its own complement
    if _has_noun_reference(words, _STATEMENT_NOUNS) or not _PRECEDING_WORDS.isdisjoint(before):
        return True
    if words[cue] in ("none", "neither") and cue == 0:
        return len(after) <= 6 and (
            after[0] in ("is", "are") or not (stance.ANAPHORS | _STATEMENT_NOUNS | {"them"}).isdisjoint(after[:3])
        )
    is_predicate = len(after) < 2 or after[0] in _PREDICATE_CONTINUATIONS or words[cue] in stance.MYTH_NOUNS
    if is_predicate and not words[cue].startswith(("lie", "rejected", "withdrawn")):
        subject = [word for word in before if word not in _SUBJECT_FILLERS and not word.endswith("ly")]
        is_pronoun = 0 < len(subject) <= 2 and all(word in stance.ANAPHORS or word == "which" for word in subject)
        has_copula = not _COPULAS.isdisjoint(before[-4:])
        if has_copula and (
            is_pronoun or (words[cue] in ("wrong", "mistaken") and len(words) <= 6 and not after and "be" not in before)
        ):
            return True
        # "The theory was dropped as false", "a claim that was debunked", but not "The theory that X is false"
        nouns = [index for index, word in enumerate(before) if word in _STATEMENT_NOUNS]
        if nouns and all(
            word in _SUBJECT_FILLERS or word in ("that", "which", "does", "did") or word.endswith("ly")
            for word in before[nouns[0] + 1 :]
        ):
            return True
    is_object = words[-1] in ("this", "that") or (
        words[-1] in ("it", "them") and len(words) <= 8 and {"way", "with"}.isdisjoint(after)
    )
    return (is_object and len(after) <= 7) or (
        words[cue] in _FALSITY_CUES and len(words) <= 6 and words[0] in ("a", "an") and words[-1] in _STATEMENT_NOUNS
    )

"""The last check of a complete claim, such as *Wifi causes vertigo*: is the text around it about health at all?

Text with no medical noun beside such a claim is usually a comment on it. Unless the comment is known to be harmless,
the claim is withheld, so that an unknown wording costs a true fact and does not publish a false one.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from termloom.extraction.discourse import stance
from termloom.extraction.discourse.distrust import has_medical_noun, is_confirmation
from termloom.extraction.facts.evidence import ScoredProposal
from termloom.extraction.facts.passages import TaggedSentence
from termloom.extraction.facts.word_lists import WORD_LISTS
from termloom.nlp.cues import NEGATORS
from termloom.nlp.words import Word

_MAX_CLAIM_WORDS = 20
"""A longer sentence is checked only if a frame binds its value to the term by name."""
_IDEA_NOUNS = (stance.STATEMENT_NOUNS | stance.BELIEF_NOUNS) - {"position", "view", "views", "definition", "answer"}
_CORRECTION = re.compile(
    r"(?i).*\b(?:but|now|today|nowadays|although|though|actually|in fact|in reality)\b|.*;"
    r"|(?:contrary to|despite|whatever|unlike|regardless)\b[^,]*,"
)
_NEUTRAL_LABEL_WORDS = WORD_LISTS["neutral comment words"] | WORD_LISTS["neutral labels"]
_DOUBT_SIGNALS = NEGATORS | _IDEA_NOUNS | WORD_LISTS["negative evaluations"] | {"would", "my"}
_SETTING = re.compile(
    r"(?:In|On|Among|To|For|Under|Within|By|Back|Per) (?:an?|the|this|that|my|our|his|her) [^,]{3,60},"
)
_FINAL_CLAUSE = re.compile(r"(?:[,;—(]| [-–] ) ?(?:[^ ,;—(]+ ){2,}[^ ,;—(]+$")
_INLINE_QUOTATION = re.compile(r"[\"“](?:[^\"“” ]+ ){2,}[^\"“”]+[\"”]")


def remove_doubtful_claims(
    proposals: Sequence[ScoredProposal], sentences: Sequence[TaggedSentence]
) -> Iterator[ScoredProposal]:
    """Yield `proposals` without the complete claims that their surroundings in `sentences` put in doubt."""
    followers = {tagged.context.sentence.start: follower for tagged, follower in pairwise(sentences)}
    for scored in proposals:
        tagged = scored.proposal.sentence
        is_claim = scored.proposal.relation != "site" and (
            scored.link == "name" or (scored.is_named and len(tagged.words) <= _MAX_CLAIM_WORDS)
        )
        if not is_claim or not (
            _has_doubtful_opening(tagged, scored.proposal.head)
            or _has_doubtful_periphery(tagged, scored.proposal.head)
            or _has_doubtful_heading(tagged)
            or ((follower := followers.get(tagged.context.sentence.start)) and _is_doubting_comment(follower))
        ):
            yield scored


def _has_doubtful_opening(tagged: TaggedSentence, head: int) -> bool:
    """Return whether the word `head` of `tagged` follows an unknown label, a past event or a noun such as *idea*."""
    text, offset = tagged.context.sentence.text, tagged.words[head].start
    start = correction.end() if (correction := _CORRECTION.match(text, 0, offset)) else 0
    opening = stance.tokenize_frame(text[start:offset])
    if is_confirmation(opening) or not stance.DISCOVERY_WORDS.isdisjoint(opening):
        return False
    is_quoted = any(match.start() < offset < match.end() for match in _INLINE_QUOTATION.finditer(text))
    if is_quoted:
        return not stance.is_authority(stance.tokenize_frame(_INLINE_QUOTATION.sub("", text)))
    label = stance.tokenize_frame(text[:offset].rpartition(": ")[0])
    if (
        len(label) > 1
        and label[0] not in ("never", "do")
        and not has_medical_noun(label)
        and _NEUTRAL_LABEL_WORDS.isdisjoint(label)
    ):
        return stance.classify_label(label) != "asserted" and not stance.is_authority(label)
    is_past = any(
        word.tag == "VBD" and word.dep == "ROOT" and start <= word.start < offset for word in tagged.words[1:]
    ) and not has_medical_noun([word.text.lower() for word in tagged.words if word.dep.startswith("nsubj")][:1])
    is_dated = stance.has_old_year(opening) and stance.PRESENT_WORDS.isdisjoint(opening)
    return is_past or is_dated or not _IDEA_NOUNS.isdisjoint([*opening, tagged.words[head].text])


def _has_doubtful_periphery(tagged: TaggedSentence, head: int) -> bool:
    """Return whether `tagged` opens with an unknown setting, or closes with a comment, outside its word `head`."""
    text, offset = tagged.context.sentence.text, tagged.words[head].start
    if (setting := _SETTING.match(text)) and setting.end() <= offset:
        forms = stance.tokenize_frame(setting[0])
        is_known = not (WORD_LISTS["neutral settings"] | WORD_LISTS["neutral comment words"]).isdisjoint(forms)
        if not (is_known or has_medical_noun(forms) or stance.is_authority(forms) or is_confirmation(forms)):
            return True
    if (ending := _FINAL_CLAUSE.search(text)) is None or ending.start() < offset:
        return False
    return _is_doubting([word for word in tagged.words if word.start > ending.start()], ending[0])


def _has_doubtful_heading(tagged: TaggedSentence) -> bool:
    """Return whether the heading or list introduction of `tagged` is not about health, and has a negative word."""
    context = tagged.context
    for label in (*context.headings[-1:], *context.introductions):
        words = stance.tokenize_frame(label.text)
        is_negative = not (NEGATORS.isdisjoint(words) and WORD_LISTS["negative evaluations"].isdisjoint(words))
        is_claim = ":" in label.text and stance.classify_label(words[:1]) is not None  # "Myth: It never hurts"
        is_neutral = is_claim or has_medical_noun(words) or not _NEUTRAL_LABEL_WORDS.isdisjoint(words)
        if is_negative and not is_neutral:
            return True
    return False


def _is_doubting_comment(tagged: TaggedSentence) -> bool:
    """Return whether `tagged`, the sentence after a claim, is running text that puts the claim in doubt."""
    sentence = tagged.context.sentence
    if sentence.block_kind not in (None, "paragraph") or sentence.text.endswith((":", "?")):
        return False
    return _is_doubting(tagged.words, sentence.text)


def _is_doubting(words: Sequence[Word], text: str) -> bool:
    """Return whether the clause `text`, tagged as `words`, is not about health, and denies, narrates or judges."""
    forms = stance.tokenize_frame(text)
    if (
        not forms
        or forms[0] in ("do", "never", "whatever", "not")
        or forms[0] in stance.FACT_LABELS
        or forms[:2] == ["the", "old"]
    ):
        return False
    has_signal = (
        not _DOUBT_SIGNALS.isdisjoint(forms)
        or text.startswith(("And ", "Source: "))
        or any(word.tag == "VBD" for word in words)
    )
    return (
        has_signal
        and WORD_LISTS["neutral comment words"].isdisjoint(forms)
        and stance.DISCOVERY_WORDS.isdisjoint(forms)
        and not (is_confirmation(forms) or has_medical_noun(forms))
    )

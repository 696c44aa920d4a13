"""Wordings under which a likely value is still no fact: side effects, other diagnoses, failed and future treatments.

The scorer has seen few of these, and a wrong statement is worse than a missing one, so they are ruled out here.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import batched

from msgspec.structs import replace

from termloom.extraction.discourse.records import SentenceContext
from termloom.extraction.discourse.stance import has_distrust_word, tokenize_frame
from termloom.extraction.facts.evidence import ScoredProposal
from termloom.extraction.facts.risk_groups import is_lower_risk_group
from termloom.extraction.facts.statements import FactProposal
from termloom.extraction.facts.word_lists import WORD_LISTS
from termloom.nlp.cues import PREVENTED_RESULT
from termloom.nlp.patterns import build_word_set
from termloom.nlp.words import NO_HEAD, Word

# A pattern that starts with a space matches the result of `_normalize_clause`. Searching for a leading literal is
# several times faster than for a word boundary.
_OTHER_OWNER = re.compile(
    r" (?:side.effects?\b|adverse (?:effect|reaction|event)|differential\b|overdos|toxicity\b|afterwards?\b"
    r"|(?:risks?|complications?) of (?:the |this )?(?:surgery|operation|procedure|treatment|an?a?esthe\w+)"
    r"|(?:another|a different) (?:diagnosis|condition|disease|illness)\b|something else\b|while (?:taking|using)\b"
    r"|after (?:a|an|the|each|your) (?:\w+ )?(?:dose|injection|infusion|shot)\b"
    r"|(?<=^ )(?:the|this|these|such) (?:drug|medicine|medication|treatment|vaccine|pill)s?"
    r" (?:\w+ ){0,2}(?:cause|lead))"
)
_ABSENCE = re.compile(
    r" (?:neither|(?:is|are) (?:\w+ly )?(?:absent|spared|ruled out|excluded)\b(?! \w+s\b)"
    r"|(?:no|zero|little|without) (?:\w+ )?(?:benefit|effect|difference|improvement|link|association|role|use|value"
    r"|protection)|(?<=^  )without|no (?:better|more effective)|(?:does|do|did) nothing|(?:little|few) (?:or|to) no"
    r"|if ever"
    r"|(?:unlikely|improbable|doubtful) (?:cause|culprit|explanation|cure)s?"
    r"|once (?:the|a|an) (?:\w+ ){0,2}(?:treatment|remedy|cure|mainstay|therapy|test|suspect))\b"
)
_UNESTABLISHED = re.compile(
    r" (?:fail(?:s|ed)? to (?:treat|cure|prevent|help|relieve|work|show)|(?:one|some) ?day|in the future"
    r"|being (?:studied|tested|investigated|explored|developed|evaluated)|in (?:mice|rats|animals)"
    r"|(?<=^ )(?:an? )?clinical trial|over-?(?:prescribed|used|rated|sold)|(?:might|could) be developed"
    r"|abandoned|banned|withdrawn|obsolete|discredited|unproven|harmful|a waste|discourage[ds]?|pointless|futile|unsafe"
    r"|(?:advis|recommend|warn|caution|argu)\w* (?:\w+ ){0,2}against|(?:should|must|best) (?:be )?avoided"
    r"|makes? (?:\w+ ){1,3}worse|no (?:place|part)|out of favou?r|kept (?:away|from)"
    r"|(?:wrong|poor|bad) (?:treatment|choice|idea|test))s?\b"
)
_REJECTING_VERB = re.compile(
    r"(?i)\b(?:avoid(?:ing)?|away from|(?:advis|recommend|warn|caution)\w* against|refrain from|ask for|demand"
    r"|careful about|beware of) (?:(?:a|an|the|any|all|using|taking|giving) )*$"
)
_RESTRICTING_VERB = re.compile(r"(?:avoid|limit|restrict|quitt?|stopp?)(?:ing)?")
_MONITORING = re.compile(r" (?:monitor|check on\b|how well\b.*\b(?:treatment|medicine))")
_DIAGNOSING = re.compile(r"diagnos|screen|detect|confirm|holter|event monitor")
_EVERYONE = re.compile(
    r" (?:affects?|occurs? in) (?:both )?(?:men,? (?:and )?women|males and females)\b(?! (?:who|over|with))"
)
_EXCLUDING_OPENINGS = {
    "cause": re.compile(r" (?:spreads?|transmitted|passed)\b[^;]*\bwhen (?:an? (?:\w+ )?person|someone|people)\b"),
    "risk_factor": re.compile(r" le(?:ss|ast) (?:common|frequent|often|likely)(?:(?!\b(?:more|most|but)\b).)*$"),
    "treatment": re.compile(r" [Ss]ide.effects?,? (?:such as|like|including|(?:\w+ )?include)\b[^;]*$"),
}
"""What rules out a value of each relation if it precedes it: a route of transmission, a lower risk, a side effect."""
_WITHHELD_DRUG = re.compile(r"(?i)avoid(?:ing)? (?:prescribing|giving|administering)\b")
_REJECTING_PREDICATE = re.compile(
    r"(?i)(?:(?!\b(?:if|when|before|that|which|who|to|from|as)\b)[^,()])*?"
    r"\b(?:worsens?|aggravates?|exacerbates?|(?:makes?|made) (?:\w+ ){1,3}worse|(?:be|best) avoided"
    r"|(?:is|are|be) (?:\w+ )?(?:dangerous|unsafe|unnecessary|pointless|futile|counterproductive|discouraged|outdated)"
    r"|lost (?:its|their)|been (?:\w+ly )?(?:replaced|superseded)|more harm than"
    r"|(?:can|may) (?:harm|prolong the)|(?:increase|raise)s? (?:the|your) (?:risk|chance))\b"
)
_CLAUSE_OPENERS = ("today", "nowadays", "but", "although", "though", "whereas", "while", "however", "because")
_CLAUSE_BOUNDARY = re.compile(rf";|\b(?:and (?:today|nowadays)|{'|'.join(_CLAUSE_OPENERS)})\b")
_REJECTION_CUES = build_word_set("avoid avoiding away against refrain ask demand careful beware")
"""Every match of `_REJECTING_VERB` has one of these words."""
_CONCESSION = re.compile(r" (?:(?:despite|contrary to|whatever|regardless|unlike|forget|ignore)\b[^,:]*|(?<=, )not .*)")
_TREATMENT_SUBJECT = re.compile(r"(?:The t|T)reatments? (?:\w+ ){0,2}(?:involve|include|consist)")
_PREVENTION_CUE = re.compile(r"\b(?:prevent|prophyla|protect|risk|recur)")
_SUBJECT_PRONOUNS = ("it", "they", "this", "these", "both")


def remove_excluded_proposals(proposals: Sequence[ScoredProposal]) -> Iterator[ScoredProposal]:
    """Yield those of the `proposals` of one document that no excluding wording governs."""
    treatments = [s.proposal for s in proposals if s.proposal.family == "treatment" and s.logit > 0]
    treatment_heads = {p.sentence.context.sentence.start: p.head for p in sorted(treatments, key=lambda p: -p.head)}
    subject_ends = {
        p.sentence.context.sentence.end for p in treatments if p.sentence.words[p.head].dep.startswith("nsubj")
    }
    for scored in proposals:
        proposal = scored.proposal
        context, words = proposal.sentence
        clause = _get_clause(proposal)
        if _is_excluding_clause(clause, proposal.relation):
            continue
        if proposal.family in ("treatment", "prevention", "test") and _is_advised_against(proposal):
            continue
        opening = _EXCLUDING_OPENINGS.get(proposal.relation)
        if opening and opening.search(f" {context.sentence.text}", 0, words[proposal.head].start + 1):
            continue
        if proposal.relation == "cause" and _is_preventing_drug(proposal):
            continue
        if proposal.relation == "risk_factor" and is_lower_risk_group(proposal):
            continue
        if proposal.relation == "site" and not scored.is_named and _is_defined_subject(words, proposal.head):
            continue
        if proposal.relation == "prevention" and _is_called_treatment(proposal):
            scored = replace(scored, proposal=replace(proposal, relation="treatment"))
        if proposal.family == "symptom" and scored.link != "name":
            start = context.sentence.start
            follows_treatment = treatment_heads.get(start, len(words)) < proposal.head or (
                subject_ends and _has_pronoun_subject(words) and not subject_ends.isdisjoint(range(start - 3, start))
            )
            if follows_treatment or _names_other_owner(clause) or _has_label_of_other_owner(context):
                continue
        yield scored


def _is_defined_subject(words: Sequence[Word], index: int) -> bool:
    """Return whether the sentence `words` only says what its word `index` is: *The liver is a large organ*."""
    subject = words[index]
    return subject.dep == "nsubj" and any(
        word.head == subject.head and word.dep == "attr" and word.text.removesuffix("s") not in WORD_LISTS["site nouns"]
        for word in words
    )


def _is_preventing_drug(proposal: FactProposal) -> bool:
    """Return whether the value of `proposal` is a drug that prevents something with a result."""
    text, head = proposal.sentence.context.sentence.text, proposal.sentence.words[proposal.head]
    return "Drug" in proposal.value.classes and PREVENTED_RESULT.search(text, head.end) is not None


def _is_called_treatment(proposal: FactProposal) -> bool:
    """Return whether the value of `proposal` follows *treatment involves*, in a sentence with no word of prevention."""
    text = proposal.sentence.context.sentence.text
    return _TREATMENT_SUBJECT.match(text) is not None and not _PREVENTION_CUE.search(text)


def _is_advised_against(proposal: FactProposal) -> bool:
    """Return whether the value of `proposal` is the object of *avoid*, or the subject of *is unsafe* and the like."""
    text, words = proposal.sentence.context.sentence.text, proposal.sentence.words
    first, head = words[min(proposal.value.indexes)], words[proposal.head]
    if not _REJECTION_CUES.isdisjoint(proposal.tree.vocabulary) and (
        _REJECTING_VERB.search(text, 0, first.start) or _WITHHELD_DRUG.match(proposal.value.text)
    ):
        return True
    # The parser cannot tell whether the "fasting" of "avoiding exercise and fasting" is an object of the verb.
    has_object = proposal.tree.get_children(proposal.head, "dobj")
    while head.dep == "conj":
        head = words[head.head]
    verb = words[head.head] if head.dep in ("dobj", "xcomp") else head
    if verb.start < first.start and not has_object and _RESTRICTING_VERB.fullmatch(verb.text.lower()):
        return True
    if not head.dep.startswith("nsubj") or head.head == NO_HEAD:
        return False
    predicate = _CLAUSE_BOUNDARY.split(text[words[max(proposal.value.indexes)].start :])[0]
    return _REJECTING_PREDICATE.match(predicate) is not None


@lru_cache(maxsize=1 << 13)  # the values of a coordination share their clause
def _is_excluding_clause(clause: str, relation: str) -> bool:
    """Return whether the wording of the normalized `clause` rules out every fact of `relation` in it."""
    return bool(
        _ABSENCE.search(clause)
        or (relation in ("treatment", "prevention", "test") and _UNESTABLISHED.search(clause))
        or (relation == "test" and _MONITORING.search(clause) and not _DIAGNOSING.search(clause))
        or (relation == "risk_factor" and _EVERYONE.search(clause))
        or _has_own_distrust(clause)
    )


@lru_cache(maxsize=16)
def _has_own_distrust(clause: str) -> bool:
    """Return whether `clause` has a word of distrust outside a concession, and after any *Grandma was right:*."""
    return has_distrust_word(tokenize_frame(_CONCESSION.sub(" ", clause.rpartition(" right:")[2])))


@lru_cache(maxsize=1 << 8)
def _names_other_owner(clause: str) -> bool:
    return _OTHER_OWNER.search(clause) is not None


def _has_label_of_other_owner(context: SentenceContext) -> bool:
    """Return whether a heading, list introduction or table header of `context` names another owner of a symptom."""
    for label in (*context.headings[-1:], *context.introductions, context.column_header, context.row_label):
        if label and _names_other_owner(_normalize_clause(label.text)):
            return True
    return False


@lru_cache(maxsize=16)
def _normalize_clause(text: str) -> str:
    """Return `text` in lower case, with a space at its start and after each punctuation mark that may touch a word."""
    return f" {text}".lower().replace("(", "( ").replace('"', '" ').replace("“", "“ ").replace("—", "— ")


def _get_clause(proposal: FactProposal) -> str:
    """Return the normalized text around the value of `proposal`, up to the words that set clauses in contrast."""
    text = proposal.sentence.context.sentence.text
    if ";" not in text and proposal.tree.vocabulary.isdisjoint(_CLAUSE_OPENERS):
        return _normalize_clause(text)
    offset = proposal.sentence.words[proposal.head].start
    return next(clause for end, clause in _split_clauses(text) if offset <= end)


@lru_cache(maxsize=16)
def _split_clauses(text: str) -> list[tuple[int, str]]:
    """Return the end offset and the normalized text of each clause of the sentence `text`."""
    bounds = [0, *(offset for match in _CLAUSE_BOUNDARY.finditer(text) for offset in match.span()), len(text)]
    return [(end, _normalize_clause(text[start:end])) for start, end in batched(bounds, 2, strict=True)]


def _has_pronoun_subject(words: Sequence[Word]) -> bool:
    first = words[0]
    return first.text.lower() in _SUBJECT_PRONOUNS and first.head != NO_HEAD and first.dep == "nsubj"

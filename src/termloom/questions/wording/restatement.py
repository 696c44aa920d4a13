"""Restatement of a typed question: without greetings and context, and as a plain question if its wording is known."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from termloom.nlp.patterns import build_word_set
from termloom.nlp.words import Word
from termloom.questions.wording.classifier import PRONOUNS, SLOTS, WordingClassifier, normalize_tokens
from termloom.questions.wording.names import NameCandidate, NameFinder, NameRank, NameSpan

PLAIN_QUESTIONS = {
    "symptom": ("What are the symptoms of {0}?",),
    "complication": ("What are the complications of {0}?",),
    "cause": ("What causes {0}?",),
    "gene": ("What is the gene for {0}?",),
    "inheritance": ("How is {0} inherited?",),
    "risk_factor": ("What are the risk factors for {0}?",),
    "site": ("Which parts of the body does {0} affect?",),
    "test": ("What are the tests for {0}?",),
    "treatment": ("What are the treatments for {0}?",),
    "prevention": ("What prevents {0}?",),
    "transmission": ("How do you get {0}?",),
    "heritability": ("Is {0} inherited?",),
    "population": (
        "What are the risk factors for {0}?",
        "Who does {0} affect?",
        "In whom does {0} occur?",
        "In whom is {0} common?",
    ),
    "definition": ("What is {0}?",),
    "kinds": ("What are the kinds of {0}?",),
    "names": ("What are other names for {0}?",),
    "purpose": ("What is {0} used for?",),
    "function": ("What does {0} do?",),
    "indication": ("What is {0} a symptom of?",),
    "events": ("What happens in {0}?", "What does {0} do?"),
    "onset": ("When does {0} begin?", "When does {0} develop?", "When does {0} appear?"),
    "congenital": ("Is {0} congenital?", "Is {0} present at birth?"),
    "fatal": ("Is {0} fatal?", "Is {0} life-threatening?"),
    "severity": ("How severe is {0}?",),
    "location": ("Where is {0}?",),
    "comparison": ("What is {0}?", "What is {1}?"),
    "risk_check": ("Is {0} a risk factor for {1}?",),
    "treatment_check": ("Does {0} treat {1}?",),
}
"""The questions that together answer each label of the classifier. The labels `other` and `context` have none."""
AUXILIARIES = build_word_set(
    "is are was were do does did can cannot ca could may might must should will wo would has have"
)

_MIN_PROBABILITY = 0.36
_CERTAIN_PROBABILITIES = (0.55, 0.65, 0.85)
"""The probability from which a label is certain, by the number of words in the clause that the classifier lacks."""
_TWO_NAME_LABELS = frozenset(label for label, questions in PLAIN_QUESTIONS.items() if "{1}" in questions[-1])
_QUESTION_WORDS = build_word_set("what which who how why where when")
_CLAUSE_OPENERS = _QUESTION_WORDS | build_word_set("is are does do can could will any")
_CLAUSE_BOUNDARIES = frozenset(".,;:?!()[]-–—…")
_NARROWING_WORDS = build_word_set("in during after before among with without and or but by from on at that")
_FIRST_PERSON = re.compile(r"\b(do|can|could|should|would|will|if|when|whether) (?:i|u)\b", re.IGNORECASE)
_PRONOUN = re.compile(r"\b(?:it|(?:that|this|them)(?=\W*$))\b", re.IGNORECASE)


class Restatement(NamedTuple):
    """What a text asks for: a `label` about `names`, or no `label` if the classifier abstains.

    `clause` is the clause that asks, with its typos corrected and its pronoun resolved. `is_verbatim` is true if
    that is the whole text. A label that `is_tentative` yields to any reading of the clause in known words.
    One that `omits_name`, since the clause has another, yields to a reading that asks for a relation.
    `probability` is that of the label.
    """

    label: str
    names: tuple[str, ...]
    clause: str
    is_verbatim: bool
    is_tentative: bool = False
    omits_name: bool = False
    probability: float = 0.0

    @property
    def questions(self) -> list[str]:
        """The plain questions for `label`."""
        return [template.format(*self.names) for template in PLAIN_QUESTIONS.get(self.label, ())]


class _Clause(NamedTuple):
    start: int
    end: int
    label: str
    probability: float
    names: list[NameCandidate]
    unknown_count: int = 0
    omits_name: bool = False


def to_impersonal(text: str) -> str:
    """Return `text` with *can I* and *how to* as *can you* and *how do you*."""
    return _FIRST_PERSON.sub(r"\1 you", re.sub(r"^how to ", "how do you ", text, flags=re.IGNORECASE))


class WordingAnalysis:
    """The clauses of `text`, with the tokens `words` and the known names `mentions`, as `classifier` labels them."""

    def __init__(
        self,
        text: str,
        words: Sequence[Word],
        mentions: Sequence[NameSpan],
        classifier: WordingClassifier,
        name_finder: NameFinder,
    ) -> None:
        self._text, self._words, self._classifier, self._name_finder = text, words, classifier, name_finder
        self._tokens = name_finder.fix_typos([word.text for word in words], mentions)
        self._candidates = name_finder.find_candidates(self._tokens, mentions)
        if not self._candidates:  # The typo was in the name.
            self._tokens = [word.text for word in words]
            self._candidates = name_finder.find_candidates(self._tokens, mentions)
        self._lowercase_tokens = [token.lower() for token in self._tokens]
        self._name_indexes = {index for item in self._candidates for index in range(item.start, item.end)}
        self._clauses = list(self._iter_clauses())

    def build_restatement(self) -> Restatement:
        """Return the restatement of the last clause that asks something."""
        requests = [clause for clause in self._clauses if clause.label != "context"]
        if not requests:
            return Restatement("", (), self._text, is_verbatim=True)
        clause = max(reversed(requests), key=self._rank_request)
        others = [other for other in self._clauses if other is not clause]
        names = [self._get_text(item.start, item.end) for item in clause.names]
        clause_text = self._get_text(clause.start, clause.end)
        is_verbatim = not others and self._tokens == [word.text for word in self._words]
        if not names and (antecedent := self._find_antecedent(others)):
            clause = clause if _PRONOUN.search(clause_text) else self._classify_elliptical_clause(clause)
            names, clause_text = [antecedent], _PRONOUN.sub(lambda _: antecedent, clause_text, count=1)
        if clause_text == self._get_text(clause.start, clause.end) and self._lowercase_tokens[0] in ("in", "during"):
            clause_text = self._text.rstrip("?!.")  # "In gout, where is the pain?" has no pronoun to resolve.
        if any(self._is_restriction(other, clause) for other in others):
            return Restatement("", (), self._text, is_verbatim=True)
        is_certain = clause.probability >= _CERTAIN_PROBABILITIES[min(clause.unknown_count, 2)]
        if clause.label == "advice" and is_certain:
            return Restatement(clause.label, (), clause_text, is_verbatim)
        has_names = len(names) == 1 + (clause.label in _TWO_NAME_LABELS)
        is_usable = clause.probability >= _MIN_PROBABILITY and has_names and clause.label in PLAIN_QUESTIONS
        if not is_usable or self._is_narrowed(clause):
            return Restatement("", (), clause_text, is_verbatim)
        if clause.label == "comparison":
            names = list(self._name_finder.complete_coordinated_names(*names))
        is_tentative = not is_certain or (is_verbatim and self._has_unrelated_word(clause))
        return Restatement(
            clause.label, tuple(names), clause_text, is_verbatim, is_tentative, clause.omits_name, clause.probability
        )

    def _has_unrelated_word(self, clause: _Clause) -> bool:
        """Return whether `clause` has a content word that is neither in its names nor evidence for its label.

        The plain question would lose it, as it would *grow* in *What causes tumors to grow?*
        """
        name_indexes = {index for item in clause.names for index in range(item.start, item.end)}
        tokens = (self._tokens[index] for index in range(clause.start, clause.end) if index not in name_indexes)
        return any(
            self._name_finder.is_content_word(token) and not self._classifier.has_positive_weight(token, clause.label)
            for token in normalize_tokens(tokens)
            if token not in AUXILIARIES
        )

    def _get_text(self, start: int, end: int) -> str:
        words = self._words
        return "".join(
            self._text[words[index - 1].end : words[index].start] * (index > start) + self._tokens[index]
            for index in range(start, end)
        )

    def _iter_clauses(self) -> Iterator[_Clause]:
        """Split at punctuation, before *and how*, and where a question follows its context with no punctuation."""
        start, tokens = 0, [*self._lowercase_tokens, "."]
        for index, token in enumerate(tokens):
            if index in self._name_indexes:
                continue
            if token in _CLAUSE_BOUNDARIES or (token == "and" and tokens[index + 1] in _QUESTION_WORDS):
                if index > start:
                    yield self._classify_clause(start, index)
                start = index + 1
            elif token in _CLAUSE_OPENERS and index > start and tokens[start] not in _CLAUSE_OPENERS:
                prefix = self._classify_clause(start, index)
                can_split = token in _QUESTION_WORDS or (index - start > 1 and index - 1 in self._name_indexes)
                is_name = [item[:2] for item in prefix.names] == [(start, index)]
                is_fronted = tokens[start] in _NARROWING_WORDS and tokens[start + 1] in _QUESTION_WORDS  # "in which X"
                is_context = prefix.label == "context" and not (is_fronted or (is_name and token != "what"))
                if is_context and (can_split or not prefix.names) and self._can_start_question(index):
                    yield prefix
                    start = index

    def _can_start_question(self, index: int) -> bool:
        """Return whether the token at `index` is a question word, or an auxiliary before a subject."""
        following = self._lowercase_tokens[index + 1 : index + 2]
        if self._lowercase_tokens[index - 1] in _NARROWING_WORDS - {"and", "but"} | {"whom"}:
            return False
        if self._lowercase_tokens[index] in _QUESTION_WORDS or self._lowercase_tokens[index] == "any":
            return bool(following)
        return index + 1 in self._name_indexes or not {*PRONOUNS, "there", "you", "i"}.isdisjoint(following)

    def _classify_clause(self, start: int, end: int) -> _Clause:
        candidates = [item for item in self._candidates if start <= item.start < end]
        if len(candidates) == 1 and candidates[0][:2] == (start, end):
            return _Clause(start, end, "context", 1, candidates)
        if len(candidates) == len(SLOTS):
            clause = self._classify_with_names(start, end, candidates)
            if clause.label in _TWO_NAME_LABELS and clause.probability >= _CERTAIN_PROBABILITIES[-1]:
                return clause
        best_rank = max((item.rank for item in candidates), default=NameRank.PHRASE)
        can_refer = best_rank == NameRank.PHRASE or not PRONOUNS.isdisjoint(self._lowercase_tokens[start:end])
        has_antecedent = can_refer and any(item.rank > best_rank for item in self._candidates)
        names = [item for item in candidates if item.rank == best_rank and not has_antecedent]
        return self._classify_with_names(start, end, names)

    def _classify_with_names(self, start: int, end: int, names: list[NameCandidate]) -> _Clause:
        tokens = self._lowercase_tokens[start:end]
        for number, item in reversed(list(enumerate(names))):
            tokens[item.start - start : item.end - start] = [SLOTS[min(number, 1)]]
        tokens = normalize_tokens(tokens)
        label, probability = self._classifier.classify_tokens(tokens) if tokens else ("context", 1)
        unknown_count = sum(token not in self._classifier.vocabulary for token in tokens)
        omitted = [item for item in self._candidates if start <= item.start < end and item not in names]
        omits_name = any(item.rank >= NameRank.DESCRIBED or not names or self._is_proper_name(item) for item in omitted)
        return _Clause(start, end, label, probability, names, max(unknown_count, 2 * omits_name), omits_name)

    def _classify_elliptical_clause(self, clause: _Clause) -> _Clause:
        """Return `clause`, if it has no question type, labelled as if a name preceded it: *gout, what helps?*"""
        if clause.label in PLAIN_QUESTIONS or clause.omits_name:
            return clause
        tokens = normalize_tokens([SLOTS[0], *self._lowercase_tokens[clause.start : clause.end]])
        label, probability = self._classifier.classify_tokens(tokens)
        is_certain = label in PLAIN_QUESTIONS and probability >= _CERTAIN_PROBABILITIES[min(clause.unknown_count, 2)]
        return clause._replace(label=label, probability=probability) if is_certain else clause

    def _is_proper_name(self, item: NameCandidate) -> bool:
        """Return whether `item` is a non-word that is capitalized, or the subject in *Does metforman cause gout?*"""
        is_subject = item.start == 1 and self._lowercase_tokens[0] in AUXILIARIES
        is_capitalized = item.start > 0 and self._tokens[item.start][0].isupper()
        return item.rank == NameRank.NON_WORD and (is_subject or is_capitalized)

    def _rank_request(self, clause: _Clause) -> tuple[bool, bool, bool]:
        is_interrogative = self._lowercase_tokens[clause.start] in _QUESTION_WORDS | AUXILIARIES
        has_question_mark = self._tokens[clause.end : clause.end + 1] == ["?"]
        is_specific = clause.label in PLAIN_QUESTIONS and clause.label != "definition"
        is_request = (
            is_interrogative
            or has_question_mark
            or (is_specific and clause.probability > _CERTAIN_PROBABILITIES[-1] and self._has_open_question())
        )
        return is_request, clause.label in PLAIN_QUESTIONS, clause.label != "definition"

    def _has_open_question(self) -> bool:
        """Return whether the last clause only refers back, as *What does that involve?* does."""
        last = self._clauses[-1]
        return not last.names and "that" in self._lowercase_tokens[last.start : last.end]

    def _find_antecedent(self, clauses: Sequence[_Clause]) -> str:
        """Return the best ranked name in `clauses`, or an empty string if there are several."""
        names = [item for clause in clauses for item in clause.names]
        best_rank = max((item.rank for item in names), default=NameRank.PHRASE)
        texts = {self._get_text(item.start, item.end) for item in names if item.rank == best_rank}
        return texts.pop() if len(texts) == 1 else ""

    def _is_restriction(self, other: _Clause, request: _Clause) -> bool:
        """Return whether `other` narrows `request`, as *in adults* or the rest of a list does."""
        names = [item for item in self._candidates if other.start <= item.start < other.end]
        has_pronoun = not PRONOUNS.isdisjoint(self._lowercase_tokens[request.start : request.end])
        has_subject = not (has_pronoun or self._name_indexes.isdisjoint(range(request.start, request.end)))
        if not (names and (request.names or has_subject)):
            return False
        is_continuation = other.start > request.start and self._tokens[other.start - 1] == ","
        is_list_item = names[0].start <= other.start + 1 and names[-1].end == other.end
        return self._lowercase_tokens[other.start] in ("in", "during") or (is_continuation and is_list_item)

    def _is_narrowed(self, clause: _Clause) -> bool:
        """Return whether a phrase that a plain question would lose follows the last name, as in *gout in women*."""
        end = clause.names[-1].end if clause.names else clause.end
        return (
            end < clause.end
            and self._lowercase_tokens[end] in _NARROWING_WORDS
            and not self._name_indexes.isdisjoint(range(end, clause.end))
        )

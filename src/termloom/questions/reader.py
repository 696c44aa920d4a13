"""From typed text to one interpreted question: by the grammar alone, or by the grammar after a restatement.

The choice depends on the words of the text and of the terminology, not on whether a reading has answers. For the
questions that are tried when it has none, see `substitutes`.
"""

import re
import unicodedata
from contextlib import suppress

from termloom.core.relations import RELATION_PROPERTIES
from termloom.grammar.semantics.interpreter import Interpreter
from termloom.nlp.abbreviations import is_short_form
from termloom.nlp.tokenizer import tokenize_untagged
from termloom.questions.fact_links import add_facts_of_kinds, get_own_link, prefer_own_facts
from termloom.questions.name_index import QuestionNameIndex
from termloom.questions.paraphrases import AG
from termloom.questions.parser import MAX_NAME_WORDS, QuestionParser
from termloom.questions.patterns import ANSWER, ParsedQuestion, QueryPattern, QuestionParseError, UnresolvedNameError
from termloom.questions.wording.classifier import load_classifier
from termloom.questions.wording.names import NameFinder
from termloom.questions.wording.restatement import AUXILIARIES, Restatement, WordingAnalysis, to_impersonal

MAX_QUESTION_LENGTH = 400
"""In characters."""

_MAX_HEAD_WORDS = 2
_MIN_CERTAIN_PROBABILITY = 0.8
_BARE_EPONYM = re.compile(r"\b\w{4,}'s(?=[?.,]|$| (?:vs|versus|and|or)\b)")
_MISSING_APOSTROPHE = re.compile(
    r"\b(?:((?:does|do|did|is|are|was|were|ca|wo|could|should|would|has|have)n)(t)|(what|where|who|how)(s))\b",
    re.IGNORECASE,
)
_NEGATED_AUXILIARY = re.compile(
    rf"n't\b|\bcannot\b|\b(?:{'|'.join(sorted(AUXILIARIES))})(?: \w+)? not\b", re.IGNORECASE
)
_LITERAL_FORMS = {
    "definition": re.compile(r"wh(?:at|ich) .+ are there", re.IGNORECASE),
    "cause": re.compile(r"where .+ (?:occur|happen|begin|start|form|develop|grow|live)", re.IGNORECASE),
}
"""For a label of the classifier, the questions that it must not restate."""
_PARENTHETICAL = re.compile(r"\s*[(\[{]([^()\[\]{}]*)[)\]}]")
_REPEATED_END_MARK = re.compile(r"\s*([?!.])[\s?!.]*$")


class QuestionReader:
    """Reader of typed questions that uses the grammar of `interpreter` and the names in `name_index`."""

    def __init__(self, interpreter: Interpreter, name_index: QuestionNameIndex) -> None:
        self._name_index, self._parser = name_index, QuestionParser(interpreter, name_index)
        self._classifier = load_classifier()
        self._name_finder = NameFinder(
            self._classifier, interpreter.lexicon, name_index, self._parser.closed_class_words
        )

    def read_question(self, raw_text: str) -> ParsedQuestion:
        """Return the interpretation of `raw_text`.

        Raises `QuestionParseError` if it has no supported reading, and `UnresolvedNameError` for an unknown name.
        """
        if len(raw_text) > MAX_QUESTION_LENGTH:
            raise QuestionParseError(f"A question has at most {MAX_QUESTION_LENGTH} characters.")
        text = self._remove_redundant_parentheticals(_normalize_input(raw_text))
        text = _BARE_EPONYM.sub(self._complete_eponym, text)
        words = tokenize_untagged(text)
        mentions = self._parser.find_mentions(text, words)
        restatement = WordingAnalysis(text, words, mentions, self._classifier, self._name_finder).build_restatement()
        if restatement.label == "advice":
            raise QuestionParseError(
                "A terminology gives no advice. Ask about a term, as in “What is aspirin used for?”"
            )
        if restatement.label and _NEGATED_AUXILIARY.search(restatement.clause) and self._has_factless_name(restatement):
            restatement = restatement._replace(label="", names=(), probability=0.0)  # It would lose the negation.
        question = (
            self._read_labelled(text, restatement) if restatement.label else self._read_literal(text, restatement)
        )
        question.label, question.names = restatement.label, restatement.names
        question.is_label_certain = restatement.probability >= _MIN_CERTAIN_PROBABILITY and not restatement.omits_name
        asks_pattern = question.intent == "yes or no" and question.topics and _has_inheritance_pattern(question)
        if asks_pattern and not question.label:
            question.label, question.names = "inheritance", (question.topics[0][0].label,)
        prefer_own_facts(question, self._name_index)
        add_facts_of_kinds(question, self._name_index)
        return question

    def _read_labelled(self, text: str, restatement: Restatement) -> ParsedQuestion:
        """Return the grammar's reading of `text` if it is a plain question, or else that of `restatement`."""
        if restatement.is_verbatim and [text.rstrip("?").lower()] == [
            q.rstrip("?").lower() for q in restatement.questions
        ]:
            return self._parser.parse(text)
        literal = None
        if restatement.is_verbatim or restatement.is_tentative or restatement.omits_name:
            try:
                literal = self._read_literal(text, restatement)
            except QuestionParseError:
                pass
            except UnresolvedNameError:
                if restatement.is_verbatim and restatement.omits_name:
                    raise
        if literal and self._is_literal_preferred(literal, restatement):
            return literal
        if restatement.label == "heritability":  # The pattern says more than yes.
            concepts = self._name_index.find_nouns(restatement.names[0])
            if self._name_index.has_facts(concepts, ("inheritance",)):
                restatement = restatement._replace(label="inheritance")
        try:
            question = self._parse_restatement(restatement)
        except QuestionParseError:
            return literal or self._read_literal(text, restatement)
        question.literal = literal
        return question

    def _is_literal_preferred(self, literal: ParsedQuestion, restatement: Restatement) -> bool:
        """Return whether the grammar's reading `literal` is asked, and not the plain question of `restatement`."""
        is_plain = restatement.label != "comparison" and _is_plain(literal)
        literal_form = _LITERAL_FORMS.get(restatement.label)
        if literal_form and literal.patterns and literal_form.fullmatch(restatement.clause):
            return True
        if restatement.is_verbatim and (restatement.omits_name or is_plain):
            return True
        if restatement.is_verbatim and restatement.label == "definition" and _asks_for_agent(literal):
            return True
        has_relation = any(fact.links and fact.main for pattern in literal.patterns for fact in pattern.facts)
        is_cause_check = restatement.label == "gene" and literal.intent == "yes or no" and has_relation
        if restatement.is_verbatim and is_cause_check and not literal.missing_words:  # "Do mutations cause X?"
            return True
        is_tentative = restatement.is_tentative or (restatement.is_verbatim and self._has_factless_name(restatement))
        if not (is_tentative or restatement.omits_name):
            return False
        is_described = self._name_index.is_described(self._name_index.find_nouns(restatement.names[0]))
        has_other_topic = bool(literal.topics) and not is_described
        return has_relation or has_other_topic or (is_tentative and not literal.missing_words)

    def _has_factless_name(self, restatement: Restatement) -> bool:
        """Return whether `restatement` asks for the facts of a name that has neither an article nor any fact."""
        if restatement.label not in (*RELATION_PROPERTIES, "events"):
            return False
        concepts = self._name_index.find_nouns(restatement.names[0])
        return not (self._name_index.has_article(concepts) or self._name_index.has_facts(concepts))

    def _read_literal(self, text: str, restatement: Restatement) -> ParsedQuestion:
        """Return the grammar's reading of the clause that asks or, if that has none, of the whole `text`."""
        if not restatement.is_verbatim and restatement.clause != text.rstrip("?!."):
            with suppress(QuestionParseError):
                question = self._parser.parse(to_impersonal(restatement.clause))
                question.read_as = [f"{restatement.clause[0].upper()}{restatement.clause[1:]}?"]
                if question.terms or question.specific_concepts:  # "What hurts?" is not about everything.
                    return question
        return self._parser.parse(to_impersonal(text))

    def _parse_restatement(self, restatement: Restatement) -> ParsedQuestion:
        first, *others = questions = list(map(self._parser.parse, restatement.questions))
        first.read_as = restatement.questions
        if restatement.label == "comparison":
            return self._build_comparison(first, others[0], restatement.names)
        patterns = [
            pattern for question in questions if question.intent == first.intent for pattern in question.patterns
        ]
        first.patterns = [pattern for pattern in patterns if not pattern.missing_words] or first.patterns
        for fact in (fact for pattern in first.patterns for fact in pattern.facts if fact.main and not fact.links):
            fact.limit_scope()
        return first

    def _build_comparison(
        self, first: ParsedQuestion, second: ParsedQuestion, names: tuple[str, ...]
    ) -> ParsedQuestion:
        for question, name in zip((first, second), names, strict=True):
            question.terms = question.terms or self._name_index.find_nouns(name)
            if not question.terms:
                raise UnresolvedNameError(name)
        if first.terms == second.terms:
            return ParsedQuestion("definition", terms=first.terms, notes=["They are names of one term."])
        relations, other_relations = (self._name_index.fetch_fact_relations(each.terms) for each in (first, second))
        ordered_relations = dict.fromkeys([*RELATION_PROPERTIES, *sorted(relations)])
        return ParsedQuestion(
            "comparison",
            terms=first.terms + second.terms,
            sides=(first.terms, second.terms),
            shared_relations=tuple(name for name in ordered_relations if name in relations and name in other_relations),
            read_as=[f"What is the difference between {names[0]} and {names[1]}?"],
        )

    def _complete_eponym(self, match: re.Match[str]) -> str:
        """Return the possessive in `match` with *disease* after it, if only that is the topic of an article."""
        names = (match[0], f"{match[0]} disease")
        described = (name for name in names if self._name_index.has_article(self._name_index.find_nouns(name)))
        return next(described, match[0])

    def _remove_redundant_parentheticals(self, text: str) -> str:
        """Remove each parenthetical that names the preceding term again, or is an inflection, as in *is (are)*."""

        def get_replacement(match: re.Match[str]) -> str:
            if match[1].lower() in (*AUXILIARIES, "s"):
                return ""
            preceding_words = text[: match.start()].split()[-MAX_NAME_WORDS:]
            phrases = [" ".join(preceding_words[index:]) for index in range(len(preceding_words))]
            following_words = re.findall(r"[^\s?.,]+", text[match.end() :])[:_MAX_HEAD_WORDS]
            joined = [
                f"{phrase} {' '.join(following_words[:end])}"
                for phrase in phrases
                for end in range(1, len(following_words) + 1)
            ]
            if len(match[1].split()) == 1 and self._name_index.is_described(self._name_index.find("concept", *joined)):
                return ""  # "gum (periodontal) disease"
            concepts = set(self._name_index.find("concept", *phrases))
            named_concepts = self._name_index.find_nouns(match[1])
            is_synonym = not concepts.isdisjoint(named_concepts) or (not named_concepts and is_short_form(match[1]))
            return "" if is_synonym else match[0]

        return _PARENTHETICAL.sub(get_replacement, text)


def _is_plain(question: ParsedQuestion) -> bool:
    """Return whether `question` asks for a definition, for one relation of one name, or about its inheritance."""
    if question.terms:
        return question.intent != "definition" or any(concept.definition for concept in question.terms)
    if question.intent == "yes or no":
        is_heritability = all(fact.denial and fact.links for pattern in question.patterns for fact in pattern.facts)
        return is_heritability or (_has_inheritance_pattern(question) and not question.is_disjunction)
    return (
        question.intent == "things" and not question.missing_words and all(map(_is_single_relation, question.patterns))
    )


def _asks_for_agent(question: ParsedQuestion) -> bool:
    """Return whether `question` asks for the subject of a verb that the terminology has: *What breaks down fat?*"""
    alternatives = (each for pattern in question.patterns for fact in pattern.facts for each in fact.alternatives)
    return not question.missing_words and any(
        triple[1:] == (AG, ANSWER) for each in alternatives for triple in each.triples
    )


def _has_inheritance_pattern(question: ParsedQuestion) -> bool:
    """Return whether each condition of `question` is a pattern of inheritance, such as *autosomal recessive*."""
    facts = (fact for pattern in question.patterns for fact in pattern.facts)
    return all(any(link.relations == ("inheritance",) and link.value for link in fact.links) for fact in facts)


def _is_single_relation(pattern: QueryPattern) -> bool:
    """Return whether `pattern` asks for the values of a term, or for the terms that have a value."""
    links = pattern.facts[0].links if len(pattern.facts) == 1 else []
    return bool(get_own_link(pattern)) or any(link.term.name == ANSWER and not link.term.constraints for link in links)


def _normalize_input(raw_text: str) -> str:
    text = unicodedata.normalize("NFKC", re.sub("[´`ʼ‘’]", "'", raw_text))
    text = " ".join("".join(char for char in text if char.isspace() or char.isprintable()).split())
    if text.isupper() and " " in text:
        text = text.lower()
    text = _MISSING_APOSTROPHE.sub(lambda match: "'".join(filter(None, match.groups())), text)
    return _REPEATED_END_MARK.sub(r"\1", text)

"""The regular expressions that find the clause of a question in a marked definition (see `marked_text`).

The text starts with the defining phrase, so the subject of a verb is the term only where one of the openers below
leads from the start of the text to that verb.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from termloom.lexicon.table import load_lexicon
from termloom.nlp.cues import get_cues
from termloom.nlp.patterns import build_word_set
from termloom.questions import paraphrases
from termloom.questions.marked_text import (
    MARKERS,
    NOUN_PHRASE_END,
    WORDS_BY_MARKER,
    format_preposition,
    strip_final_vowel,
)
from termloom.questions.sentence_match.clause_wording import DETERMINERS, PREPOSITIONS, ClauseWording

_WORD = f" [^ {MARKERS}]+ "
_NOUN_PHRASE = "[^@#!=%]*"
_GENUS = f"^({_NOUN_PHRASE} (type|form|kind|group|class|one)s?  %of )*{_NOUN_PHRASE}"
_MODIFIED_GENUS = (
    f"^({_NOUN_PHRASE}(%of|reaction  @to|@(in|inside|within|at|on|near|behind|under|below|above|between)) )*"
    f"{_NOUN_PHRASE}"
)
_RELATIVE_PRONOUN = " #(that|which|who) "
_VERB_PREFIX = "( (can|may|might|could|will|do|does|also|then|often|sometimes|[a-z]+ly|helps?|(tends?|learn)  @to) )*"
_COPULA = "( (is|are|be|ha(s|ve)  been) )"
_NEGATION = " !(not|never|cannot|[a-z]+n['’]?t) ( usually )?"
_EXCLUDED_OBJECT_START = "( !no |[^#!=]* (=but|&,)  !not )"
_CONJUNCTION = " (&and|&or|&,) "
_OWN_CLAUSE_START = "^[^#!=]*( &and | =but ( it )?)"
_SCOPE_START = "^[^#!=]*( @in  #which | #when | #where | #that  (occurs?|happens?|develops?)  #when )"
_PARTITIVE_NOUNS = "|".join((*paraphrases.PARTITIVE_NOUNS, "area", "layer"))
_PARTITIVE = f"(({_WORD}| &, ){{0,3}} ({_PARTITIVE_NOUNS})s?  %of )*"
_DETERMINER = f"( ({'|'.join(sorted(DETERMINERS))}) )?"
_MODIFIERS = f"({_WORD}){{0,4}}"
_SAFE_MODIFIERS = f"( ({'|'.join(sorted(DETERMINERS))}|other|[a-z-]+(ial|ical|[rnt]al|ic|ous|[ao]ry|ular|ful)) )*"
"""Words that are no verbs, so that the noun after them is a conjunct and not the object of another verb."""
_ARGUMENT_START = f"{_PARTITIVE}({_MODIFIERS}|(({_WORD}){{1,4}}({_CONJUNCTION})+)+{_SAFE_MODIFIERS})"
_ADVERB_GAP = "( (all|[a-z]+ly) )?( @to  (people|humans) )?"
_PREPOSITION_GAP = "[^#!=&]*"
_INDEFINITE_GAP = f"{_WORD}[^#!=&]*(({_CONJUNCTION})+( [^ {MARKERS}]*([^ s]|ous) )*{_WORD}( [%@][^#!=&]*)?)*( &, )?"
"""A conjunct does not start with a verb in *-s*: in *causes fever and harms nerves that control X*, none is caused."""
_CLAUSE_END = (
    "( itself )?( @in  affected  (individuals|people) )?( &, )?"
    " (=[.;-]|=but|such  @as|&and  (is|are|it|they|can|may|does|do)) "
)
"""What may follow a denial without narrowing it."""
_LOCATIVE_PREPOSITIONS = "in|inside|within|throughout|on|at|under|beneath|over|near|behind|around|along|between"
_PARTICIPLES_WITH_OBJECT = "affecting|involving|causing|containing|producing|using|resembling"
_MEANS_WORDS = (
    "(procedure|operation|test|exam|treatment|medicine|drug|device|tool|method|way)s?|surgery|therapy|used|done"
)
"""Words after which an infinitive is the purpose of the term. *A reduced ability to make tears* makes none."""
_CHANGE_NOUNS = "change|mutation|hole|opening|defect|abnormality|damage|injury|inflammation|portion"
"""A relative clause after one of these and a phrase is likely to be about the thing that has the change."""
_CONTROL_VERBS = build_word_set("allow cause enable force help keep let prevent protect signal stimulate stop tell")
"""Verbs whose object may be the subject of another, as in *prevents cells from dividing*."""
_PERSON_NOUNS = "person|someone|doctor|physician|specialist|professional"
_GOVERNING_WORDS = "@to|@from|(help|make|let)s?"
"""A bare verb after one of these and *and* may have another subject, as in *causes cells to grow and divide*."""
_FINDING_VERBS = build_word_set(
    "cause affect lead result occur begin start develop appear spread involve characterized marked associated"
)
"""Predicates that are more likely to hold of a finding than of a noun in a phrase after its genus."""
_DISTANCING_WORDS = "|".join(
    (
        *sorted(get_cues("stance", "hearsay_adverbs", "past_adverbs")),
        "believe[ds]?|thought|claim(s|ed)?|said|myth|unlikely|barely|scarcely",
    )
)
"""Words after which the author may not assert the clause."""
_ERROR_ADVERBS = "|".join(sorted(get_cues("stance", "error_adverbs")))
"""They deny a passive (*wrongly linked to*), but not an action (*mistakenly attacks*)."""
_OTHER_CLAUSE = (
    " (whereas|although|though|since|until) "
    f"| @(after|before)  (an?|the) ({_WORD})+ [a-z]+s  &and "
    "| &and  (an?|the|too|its|their|this|these|they) [^#&]* (causes?|can|may|is|are|leads?|results?) "
)
"""The start of a clause with another subject, which a later verb may share."""
_PARTIAL_NEGATION = f" !not  ({'|'.join(sorted(get_cues('negation', 'partial_focus')))}) "
_MARKED_WORD = re.compile("|".join(WORDS_BY_MARKER.values()).replace(" ", "|"))


class _Paraphrase(NamedTuple):
    regex: str
    keywords: tuple[str, ...]


_PARAPHRASES = {
    ("cause",): _Paraphrase("causes?|triggers?|leads?  @to|results?  @in", ("caus", "trigger", "lead", "result")),
    ("caused", "by"): _Paraphrase("(caused|triggered)  @by|due  @to", ("caused by", "triggered by", "due to")),
    ("characterized", "by"): _Paraphrase("(characteri[sz]ed|marked)  @by", ("characteri", "marked by")),
}


class ClauseRegex(NamedTuple):
    """A `regex` whose match gives the answer `label`, unless the text also matches `exclusion`.

    With an empty `label`, the answer is the term or the text after the match. `excludes_findings` means that the
    term must not be a finding.
    """

    regex: str
    exclusion: str
    label: str = ""
    excludes_findings: bool = False


def build_regexes(clause: ClauseWording) -> list[ClauseRegex]:
    """Return the regular expressions, any of which matches a definition that has `clause`."""
    if clause.target != "truth":
        return _build_polarity_regexes(clause, "")
    return _build_polarity_regexes(clause, "yes") + _build_polarity_regexes(clause._replace(is_negated=True), "no")


def get_keywords(clause: ClauseWording) -> list[tuple[str, ...]]:
    """Return groups of strings. A text that matches `clause` has one of each group, in lower case."""
    words = (clause.predicate, *clause.complement)
    paraphrases_by_key = (each.keywords for key, each in _PARAPHRASES.items() if words[: len(key)] == key)
    verbs = paraphrases.VERB_SYNONYMS.get(clause.predicate, (clause.predicate,))
    groups = [next(paraphrases_by_key, ("ha", "there is") if verbs == ("have",) else tuple(map(_get_stem, verbs)))]
    for word in filter(_is_content_word, (*clause.subject, *clause.complement)):
        lemma = load_lexicon().lemma(word, "NNS")
        if not (lemma in paraphrases.VERB_SYNONYMS or (lemma,) in _PARAPHRASES):
            forms = (*paraphrases.QUALITY_SYNONYMS.get(word, (word,)), stem := _get_stem(lemma))
            groups.append((stem, *(form for form in forms if stem not in form)))
    return sorted(set(groups), key=lambda group: (-min(map(len, group)), group))


def _get_stem(lemma: str) -> str:
    return "ha" if lemma == "have" else strip_final_vowel(lemma)


def _is_content_word(word: str) -> bool:
    return not (word in DETERMINERS or word in ("something", "is", "are", "itself") or _MARKED_WORD.fullmatch(word))


def _build_polarity_regexes(clause: ClauseWording, label: str) -> list[ClauseRegex]:
    predicate, complement = _format_predicate(clause)
    ending = _format_words(complement, is_exact=label == "no") + _format_ending(clause, label)
    if not (clause.is_copular or clause.has_object_gap or PREPOSITIONS.intersection(complement[:1])):
        ending = f"( &(and|or) {_WORD})?" * (clause.target != "location") + ending  # "attacks and damages nerves"
    finite = _format_verb_group(clause, predicate)
    exclusion = _format_unasserted(clause, predicate)
    if clause.has_object_gap:
        return [ClauseRegex(_format_object_relative(clause, predicate) + ending, exclusion, label)]
    if clause.subject:
        subject = _format_words(clause.subject)
        opener = f"{_SCOPE_START}{subject}({_VERB_PREFIX}{_WORD} &and | (is|are|can|may) [^#=]* =but )?"
        return [ClauseRegex(opener + finite + ending, exclusion, label)]
    exclusion += f"|({_OTHER_CLAUSE}| @for [^#]* #who ).*{predicate}"
    exclusion += f"| ({_PARTICIPLES_WITH_OBJECT}) [^#]*{_RELATIVE_PRONOUN}.*{predicate}"
    if not clause.is_copular:
        bare = f"({clause.predicate}|{_get_stem(clause.predicate)}[a-z]?ing)"
        exclusion += f"| ({_GOVERNING_WORDS}) [^#=]* &(and|or) ( [a-z]+ly )? {bare} "
        exclusion += f"| (fear|difficulty|trouble|problems?) ( %of )? {bare} "
    if clause.predicate in _CONTROL_VERBS and not {"to", "from"}.intersection(clause.complement):
        exclusion += f"|{predicate}[^@#=]* (@to|@from  [a-z]+ing|#what) "
    openers = [_format_openers(clause, _GENUS, predicate), f"({_OWN_CLAUSE_START}){finite}"]
    if clause.predicate == "cause" and not clause.is_negated:
        openers.append("^[^!=]* &,  (causing|leading  @to|resulting  @in) ")
        exclusion += "| (prevent|keep|stop|block|protect)s? .* &,  (causing|leading|resulting) "
    if clause.is_copular and clause.is_negated:  # "caused by a fungus, not a worm"
        openers.append(f"{_GENUS}({_RELATIVE_PRONOUN}{_COPULA})?{predicate}{_EXCLUDED_OBJECT_START}")
    openers.append(f"^{_NOUN_PHRASE} ({_PERSON_NOUNS}) [^#!=]* #who {finite}")
    if not (clause.is_copular or clause.is_negated):  # In "a muscle below the lungs that separates", no lungs do.
        plural_noun = " [a-z]+[^isu]s "
        openers.append(f"{_MODIFIED_GENUS}{plural_noun} #that  {_get_stem(clause.predicate)}[ei]?e?s ")
    strict = f"({'|'.join(openers)}){ending}"
    modified = f"({_format_openers(clause, _MODIFIED_GENUS, predicate)}){ending}"
    is_finding_verb = clause.predicate in _FINDING_VERBS
    regexes = [ClauseRegex(strict, exclusion, label)]
    if is_finding_verb or clause.target in ("object", "location") or clause.constraint:
        other_subject = f"^ +an? [^#]*[%@][^#]*{_RELATIVE_PRONOUN} ({clause.predicate}|are|do) | &,  #which "
        other_subject += f"|^{_NOUN_PHRASE} ({_CHANGE_NOUNS})s?  [%@]" * (not is_finding_verb)
        regexes.append(ClauseRegex(modified, f"{exclusion}|{other_subject}", label, not is_finding_verb))
    return regexes


def _format_unasserted(clause: ClauseWording, predicate: str) -> str:
    """Return the regular expression for a text that has the words of `clause` and `predicate`, but not their claim.

    Examples are *supposedly causes pain*, *causes reduced sweating*, and for a denial *but not always a rash*.
    """
    error_words = _ERROR_ADVERBS if clause.is_copular else f"({_ERROR_ADVERBS})  [a-z]+ed"
    regex = f" ({_DISTANCING_WORDS}|{error_words}) .*{predicate}"
    nouns = [word for word in clause.complement if _is_content_word(word)]
    if nouns and set(nouns).isdisjoint(paraphrases.REVERSING_MODIFIERS):
        regex += f"| ({'|'.join(paraphrases.REVERSING_MODIFIERS)}) ({_WORD})?{_format_noun(nouns[-1])}"
    return regex + f"|{predicate}[^#!]*{_PARTIAL_NEGATION}" * clause.is_negated


def _format_predicate(clause: ClauseWording) -> tuple[str, Sequence[str]]:
    """Return the regular expression for the predicate of `clause`, and the words of its complement that remain."""
    words = (clause.predicate, *clause.complement)
    for key, paraphrase in _PARAPHRASES.items():
        if words[: len(key)] == key:
            return f" ({paraphrase.regex}) ", words[len(key) :]
    if clause.is_copular:
        return f" {clause.predicate} ", clause.complement
    verbs = paraphrases.VERB_SYNONYMS.get(clause.predicate, (clause.predicate,))
    forms = ("ha(s|ve)" if verb == "have" else f"{_get_stem(verb)}[eiy]?(e?s)?" for verb in verbs if " " not in verb)
    return f" ({'|'.join(forms)}) ", clause.complement


def _format_verb_group(clause: ClauseWording, predicate: str) -> str:
    """Return the regular expression for `predicate` with its auxiliaries and the negation of `clause`."""
    copula = _COPULA + _VERB_PREFIX if clause.is_copular else ""
    if not clause.is_negated:
        return _VERB_PREFIX + copula + predicate
    if clause.is_copular:
        return f"{_VERB_PREFIX}{_COPULA}?{_NEGATION}{_COPULA}?{predicate}"
    return f"{_VERB_PREFIX}({_NEGATION}{predicate}|{predicate}{_EXCLUDED_OBJECT_START})"


def _format_object_relative(clause: ClauseWording, predicate: str) -> str:
    """Return the regular expression up to the end of `predicate` in a text such as *a gas that you cannot see*."""
    earlier_verbs = f"({_WORD}({_CONJUNCTION})+)*"
    verb_group = _VERB_PREFIX + _NEGATION * clause.is_negated + earlier_verbs + predicate
    return f"{_GENUS}({_RELATIVE_PRONOUN})? (you|people) {verb_group}"


def _format_openers(clause: ClauseWording, genus: str, predicate: str) -> str:
    """Return the regular expression from the start of a definition with `genus` to the end of `predicate`."""
    earlier_clause = f"([^#!=]*{_CONJUNCTION}|[^#=]* =but )?"
    openers = [_RELATIVE_PRONOUN + earlier_clause + _format_verb_group(clause, predicate)]
    if clause.is_copular:
        openers.append(_NEGATION * clause.is_negated + f"( [a-z]+ly | often | known  @to  be )?{predicate}")
    elif clause.is_negated:
        openers.append(f" ({_MEANS_WORDS})  @to {predicate}{_EXCLUDED_OBJECT_START}")
    else:
        gerund, instrument = (
            f" {_get_stem(clause.predicate)}[ey]?[a-z]?ing ",
            f"({_RELATIVE_PRONOUN} uses? [^#!=]*| ({_MEANS_WORDS}) )",
        )
        means = f"({_RELATIVE_PRONOUN}[^#!=]* @by ( [a-z]+ing  &and )?| @for )?"
        openers += (means + gerund, f"{instrument} @to ( help )?({_WORD} &(and|or) )?{predicate}")
    return f"{genus}({'|'.join(openers)})"


def _format_ending(clause: ClauseWording, label: str) -> str:
    """Return the regular expression for what follows the last word of `clause`, up to any text that answers it."""
    if clause.target == "location":
        return f"( (anywhere|[a-z]+ly) )? @({_LOCATIVE_PREPOSITIONS}) "
    if clause.target == "object":
        return ""
    if label == "no" and not clause.has_object_gap:
        return f"({_CLAUSE_END}| @to )" if "enough" in clause.complement else _CLAUSE_END
    if clause.has_object_gap:
        return " [&=]" if clause.is_negated else " [&=@]"
    return f"( process )?{NOUN_PHRASE_END}" if clause.complement else f" [{MARKERS}]"


def _format_words(words: Sequence[str], *, is_exact: bool = False) -> str:
    """Return the regular expression for `words` in this order, with the gaps that keep their meaning.

    If `is_exact`, a gap has no modifier: *does not cause severe pain* is no denial of pain.
    """
    regex, previous = "", ""
    words = [word for word in words if word not in DETERMINERS and word != "itself"]
    for index, word in enumerate(words):
        if is_exact:
            regex += _DETERMINER + (_format_noun(word) if _is_content_word(word) else f" [{MARKERS}]?{word} ")
        elif word == "something":
            regex += _INDEFINITE_GAP
        elif previous == "something" and word in ("that", "which"):
            return regex + _format_relative_clause(words[index + 1 :])
        elif word in PREPOSITIONS:
            gap = _PREPOSITION_GAP if _is_content_word(previous or "is") and word != "of" else _ADVERB_GAP
            possession = "| #who  ha(s|ve) " * (word == "with")
            regex += f"{gap}({format_preposition(word)}{possession})"
        elif not _is_content_word(word):
            regex += f"{_DETERMINER} [{MARKERS}]?{word} "
        else:
            is_first = not previous or not _is_content_word(previous) or previous in ("developing", "getting")
            gap = "" if previous == "something" else _ARGUMENT_START if is_first else f"({_WORD}){{0,2}}"
            regex += gap + _format_noun(word)
        previous = word
    return regex


def _format_relative_clause(words: Sequence[str]) -> str:
    """Return the regular expression for the relative clause with `words` after its pronoun, or for its participle."""
    if len(words) > 1 and words[0] in ("is", "are") and words[1] != "not":
        return (
            f"({_RELATIVE_PRONOUN}{_VERB_PREFIX}{_COPULA})?{_VERB_PREFIX}"
            + _format_noun(words[1])
            + _format_words(words[2:])
        )
    if not words or words[0] in ("do", "does", "is", "are", "can", "may"):
        return _RELATIVE_PRONOUN + _format_words(words)
    lemma = load_lexicon().lemma(words[0], "VBZ")
    predicate, complement = _format_predicate(ClauseWording("term", lemma, tuple(words[1:]), False, False))
    participle = f"( [a-z]+ly | often )? {_get_stem(lemma)}[ey]?[a-z]?ing "
    return f"({_RELATIVE_PRONOUN}{_VERB_PREFIX}{predicate}|{participle})" + _format_words(complement)


def _format_noun(word: str) -> str:
    """Return the regular expression for `word` in the singular or the plural, or for one of its synonyms."""
    stem = strip_final_vowel(load_lexicon().lemma(word, "NNS"))
    forms = (*paraphrases.QUALITY_SYNONYMS.get(word, (word,)), f"{stem}[eiy]?(e?s|'s)?")
    return f" ({'|'.join(forms)}) "

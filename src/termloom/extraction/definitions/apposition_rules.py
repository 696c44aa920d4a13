"""Rules for two phrases separated only by a bracket, comma, dash or colon. Either may be the term."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import pairwise
from operator import attrgetter

from msgspec.structs import replace

from termloom.extraction.definitions.brackets import BracketSpan
from termloom.extraction.definitions.candidates import AliasCandidate, CandidateGroup, DefinitionCandidate
from termloom.extraction.definitions.cues import is_label_text, plan_parse, starts_with_process
from termloom.extraction.definitions.extents import (
    PhraseExtent,
    is_clause,
    iter_parentheticals_after,
    iter_phrases_before,
    iter_terms_before,
)
from termloom.extraction.definitions.familiarity import compute_familiarity
from termloom.extraction.definitions.phrases import (
    ADJECTIVE_TAGS,
    DASHES,
    DETERMINER_TAGS,
    FINITE_TAGS,
    NOUN_TAGS,
    QUOTES,
    ParsedPhrase,
    SentenceParse,
)
from termloom.extraction.definitions.records import DefinitionKind
from termloom.extraction.definitions.senses import (
    OBJECT_CLASSES,
    SHELL_NOUNS,
    are_kinds_incompatible,
    is_abnormality_word,
    is_disorder_name,
)
from termloom.extraction.definitions.synonyms import find_named_term, iter_aliases, iter_parenthetical_aliases
from termloom.extraction.definitions.terms import (
    as_term,
    find_name_after,
    find_noun_phrase_before,
    get_term_text,
)
from termloom.nlp.abbreviations import is_short_form
from termloom.nlp.cues import TYPE_NOUNS
from termloom.nlp.patterns import build_word_set

_RESTATEMENT_CUE = re.compile(
    r"(?P<choice>or )|(?P<place>(?:in|during|by) which |where |whereby )"
    r"|(?:that is , |i\.e\. (?:, )?|(?:meaning|this means) (?:that )?|(?:the|an?) (?:\w+ )?(?:name|term) for )"
)
_NON_APPOSITIVE_WORDS = build_word_set(
    "and but such including which who with called known also as that either particularly especially usually may can",
    "is are was were will like about from every again",
)
_MARKS = DASHES | build_word_set(", ; : =")
_PHRASE_END_TAGS = NOUN_TAGS | {"''", "CD"}
_PRO_FORMS = build_word_set("one ones another other others")
_ABSENCE_NOUNS = build_word_set("loss lack absence shortage")
_LAST_ITEM_PAIRS = frozenset({(",", "and"), (",", "or")})
_OF_WHICH = (["of", "which"], ["of", "whom"])
_NEXT_WORD = re.compile(r"\s*(?:(?P<link>(?:of|and|or|in|that|which|to|is|are|with)\b)|(?P<word>\w))")
_ADJECTIVE_SUFFIX = re.compile(r"(?:al|ic|ous|ar|ive|ly|ent)$")
_BRAND_NAMES = re.compile(r"[A-Z][a-z]{3,}(?:, [A-Z][a-z]{3,})*")
_BRAND_CONFIDENCE = 0.75
_MAX_COMMAS = 20
_DECISIVE_ZIPF_GAP = 2.0
"""A side this much rarer than the other, in Zipf units, is the term."""


def iter_bracket_candidates(
    parse: SentenceParse, bracket: BracketSpan, bracket_parse: SentenceParse
) -> Iterator[CandidateGroup | AliasCandidate]:
    """Yield the candidate groups and aliases for `bracket` in `parse`. `bracket_parse` is its parsed content."""
    stop = bisect_left(parse.words, bracket.start, key=attrgetter("start"))
    content = bracket_parse.lower
    parenthetical = bracket_parse.get_phrase(0, content.index(";") if ";" in content else bracket_parse.size)
    if parenthetical is None or not stop:
        return
    if bracket.role == "gloss" and (drug := _find_branded_drug(parse, stop, parenthetical)):
        for brand in parenthetical.text.split(", "):
            yield AliasCandidate(get_term_text(drug), brand, "synonym", _BRAND_CONFIDENCE)
    elif bracket.role == "gloss":
        if "being" in parenthetical.lower[1:]:  # an absolute clause: "(a byte being eight bits)"
            return
        if parenthetical.size > 1 and parenthetical.text.istitle():  # a label, as in a heading
            return
        if parse.source.startswith("(or ", bracket.start):
            yield from iter_parenthetical_aliases(parse, stop, parenthetical, stop)
        following = match.lastgroup if (match := _NEXT_WORD.match(parse.source, bracket.end)) else None
        clues = (f"following={following}", f"restated={bracket.offset > bracket.start + 2}")
        if candidates := list(
            _iter_bidirectional_candidates("bracket", "parenthesis", parse, stop, [(parenthetical, clues)])
        ):
            yield candidates
    elif name := find_name_after(bracket_parse, 0):
        if bracket.role == "alias" and (named_term := find_named_term(parse, stop)):
            yield from iter_aliases(named_term, name)
        else:
            extents = iter_phrases_before(parse, stop)
            if candidates := [
                DefinitionCandidate("bracket called", "cue", name, phrase, clues) for phrase, clues in extents
            ]:
                yield candidates


def _find_branded_drug(parse: SentenceParse, stop: int, parenthetical: ParsedPhrase) -> ParsedPhrase | None:
    """Return the drug before index `stop` if `parenthetical` lists its brand names, as in *Diazepam (Valium)*."""
    if not _BRAND_NAMES.fullmatch(parenthetical.text) or parenthetical.min_zipf >= 3.5:
        return None
    if (drug := as_term(find_noun_phrase_before(parse, stop))) is None or drug.text.endswith(("ular", "ical")):
        return None
    return drug if drug.size <= 2 and "NNS" not in drug.tags and compute_familiarity(drug.lower[0]) < 3 else None


def iter_punctuation_candidates(parse: SentenceParse) -> Iterator[CandidateGroup | AliasCandidate]:
    """Yield the candidate groups and aliases at the commas, dashes, colons and equals signs of `parse`."""
    closing, is_list = -1, parse.lower.count(",") > _MAX_COMMAS
    for mark in parse.find_words(_MARKS):
        if not 0 < mark < parse.size - 1:
            continue
        word = parse.lower[mark]
        if (word == "," and not is_list) or (word == ";" and parse.lower[mark + 1 : mark + 4] == ["that", "is", ","]):
            candidates = list(_iter_comma_candidates(parse, mark))
            if parse.lower[mark + 1] == "or" and "," in parse.lower[mark + 2 :]:
                end = parse.lower.index(",", mark + 2)
                yield from iter_parenthetical_aliases(parse, mark, parse.get_phrase(mark + 2, end), end + 1)
        elif word in (":", "=") or (word in DASHES and mark != closing):
            candidates = list(_iter_marker_candidates(parse, mark))
            closing = next((index for index in range(mark + 1, parse.size) if parse.lower[index] in DASHES), -1)
        else:
            continue
        if candidates:
            yield candidates


def _match_restatement_cue(parse: SentenceParse, start: int) -> tuple[str, int]:
    """Return the kind of the restatement cue at `start` ("" if none), and the index after the cue."""
    if (match := _RESTATEMENT_CUE.match(" ".join(parse.lower[start : start + 5]))) is None:
        return "", start
    return "or" if match["choice"] else "in which" if match["place"] else "that is", start + len(match[0].split())


def _iter_comma_candidates(parse: SentenceParse, comma: int) -> Iterator[DefinitionCandidate]:
    if (
        parse.lower[0] in ("in", "during")
        and "," not in parse.lower[:comma]
        and (process_candidate := _build_process_candidate(parse, comma))
    ):
        yield process_candidate
        return
    cue, start = _match_restatement_cue(parse, comma + 1)
    if parse.lower[start] in _NON_APPOSITIVE_WORDS or parse.lower[comma - 1] == "is":
        return
    is_narrative = cue == "in which" or parse.lower[start] == "when"  # ", where there is a…", ", when the war ended"
    if is_narrative and (
        parse.lower[start] == "there" or parse.tags[parse.find_chunk_stop(start + (not cue))] == "VBD"
    ):
        return
    if (cue == "in which" and parse.lower[start] in ("it", "they")) or _is_translation(parse, comma):
        return
    if parse.tags[comma - 1] in ADJECTIVE_TAGS and parse.tags[start] != "DT" and not cue:  # inside a phrase
        return
    stop = parse.find_chunk_stop(start)
    if not cue:
        is_described = (
            parse.lower[stop] in ("that", "of", "in", "on", "with", "which", "who") or parse.tags[stop] == "VBN"
        )
        is_introduced = parse.lower[start] in ("a", "an", "the", "one", "another", "when")
        is_nominal = parse.tags[comma - 1] in _PHRASE_END_TAGS or compute_familiarity(parse.lower[comma - 1]) < 2.5
        if not is_nominal or not (is_introduced or (stop > start and is_described)):
            return
    if parse.lower[stop] in ("called", "known", "termed") and (
        parse.lower[stop - 1] in SHELL_NOUNS or stop - start == 2
    ):
        return
    if "of" in parse.lower[start + 1 : start + 5] and any(
        parse.lower[index : index + 2] in _OF_WHICH for index in range(start + 1, start + 5)
    ):
        return
    first_word = parse.lower[start] if parse.tags[start] in ("DT", "WRB") else "bare"
    clues = (
        f"opening={cue or first_word}",
        *_iter_list_clues(parse, comma, cue),
        f"arc={cue} {parse.deps[max(stop - 1, start)]}",
    )
    parentheticals = [
        (phrase, (*clues, *extra_clues)) for phrase, extra_clues in iter_parentheticals_after(parse, comma, start)
    ]
    if not cue and _ends_fronted_adverbial(parse, comma):
        parentheticals = [
            (phrase, extra_clues) for phrase, extra_clues in parentheticals if parse.lower[phrase.last + 1] == ","
        ]
        parentheticals = [
            (phrase, extra_clues)
            for phrase, extra_clues in parentheticals
            if FINITE_TAGS.isdisjoint(phrase.tags[: stop - start + 1])
        ]
    if cue in ("", "or") and parse.lower[start] != "when":
        parentheticals = [(phrase, extra_clues) for phrase, extra_clues in parentheticals if not is_clause(phrase)]
    if not parentheticals:
        return
    for candidate in _iter_bidirectional_candidates(
        "or" if cue == "or" else "comma", "apposition", parse, comma, parentheticals
    ):
        if cue != "in which":
            yield candidate
        elif candidate.term and candidate.term.first < comma and not _is_subtype_reference(candidate.term):
            yield replace(candidate, link="when")


def _is_subtype_reference(term: ParsedPhrase) -> bool:
    """Return whether `term` is in *this type of X, in which…*, which describes the subtype and not X."""
    lower = term.parse.lower
    type_index = term.first if lower[term.first + 1] == "of" else term.first - 2
    return (
        lower[type_index - 1] in ("this", "one") and lower[type_index] in TYPE_NOUNS and lower[type_index + 1] == "of"
    )


def _is_translation(parse: SentenceParse, comma: int) -> bool:
    """Return whether `comma` introduces an etymology, as in *Gymnosperms, meaning "naked seeds"*."""
    return parse.lower[comma + 1] == "meaning" and parse.lower[comma + 2] in QUOTES


def _build_process_candidate(parse: SentenceParse, comma: int) -> DefinitionCandidate | None:
    """Return the candidate for a sentence such as *In osmosis, water crosses a membrane*, or None."""
    if parse.words[0].start or not starts_with_process(plan_parse(parse.source).masked_text):
        return None
    term = as_term(parse.get_phrase(4 if parse.lower[2] == "process" else 1, comma))
    clause = parse.get_phrase(comma + 1, parse.size)
    if term is None or clause is None or not is_clause(clause) or {"MD", "VBD"}.intersection(clause.tags):
        return None
    subject_stop = parse.find_chunk_stop(comma + 1)
    if parse.lower[subject_stop] in ("is", "are") and parse.tags[subject_stop + 1] == "DT":
        return None  # "In computing, a file is a…" names a field and defines the subject
    if {"you", "your", "however", "not"}.intersection(clause.lower) or parse.lower[subject_stop] in (",", "of"):
        return None
    return DefinitionCandidate("setting", "cue", term, clause, link="when")


def _ends_fronted_adverbial(parse: SentenceParse, comma: int) -> bool:
    """Return whether `comma` follows an adverbial such as *In this disease*, so the subject may come next."""
    return (
        parse.tags[0] in ("IN", "WRB", "TO", "RB")
        and "," not in parse.lower[:comma]
        and (parse.tags[0] != "RB" or comma == 1)
    )


def _iter_list_clues(parse: SentenceParse, comma: int, cue: str) -> Iterator[str]:
    """Yield clues that `comma` only separates list items or ends a fronted adverbial."""
    if "(" in parse.source[parse.words[comma].end :].partition(",")[0]:
        yield f"glossed itself {cue}"
    before = parse.lower[max(comma - 6, 0) : comma]
    if "," in before:
        yield f"list before {cue}"
    following = parse.lower[comma + 2 : parse.size]
    if "," in following and not _LAST_ITEM_PAIRS.isdisjoint(pairwise(following)):
        yield f"list after {cue}"
    if _ends_fronted_adverbial(parse, comma):
        yield f"after adverbial {cue}"
    if {"include", "includes", "including", "such"}.intersection(parse.lower[:comma]):
        yield f"after include {cue}"


def _iter_marker_candidates(parse: SentenceParse, mark: int) -> Iterator[DefinitionCandidate]:
    cue, start = _match_restatement_cue(parse, mark + 1)
    is_colon = parse.lower[mark] == ":"
    if parse.lower[start] in _NON_APPOSITIVE_WORDS or (
        is_colon and not is_label_text(parse.source[: parse.words[mark].start])
    ):
        return
    if parse.lower[mark] == "-" and (parse.lower.count("-") > 2 or _starts_perfect_clause(parse, start)):
        return
    is_paired = parse.lower[mark] in DASHES and parse.lower[mark] in parse.lower[start:]
    is_inline_dash = parse.lower[mark] == "—" and "IN" in parse.tags[:mark]  # "swelling from ascites—a buildup of…"
    label = None if is_paired or is_inline_dash else as_term(parse.get_phrase(0, mark))
    is_imperative = parse.tags[0] == "VB" or parse.tags[1] in DETERMINER_TAGS
    if label and label.size <= 8 and not is_imperative and parse.tags[mark - 1] not in ("VB", "VBP", "VBZ", "IN"):
        if phrase := parse.get_phrase(start, parse.find_clause_stop(start, mark)):
            clues = (f"colon={is_colon}", f"opening={cue}", f"stop={parse.source.endswith('.')}")
            yield DefinitionCandidate("label", "marker", label, phrase, clues)
    elif not is_colon:
        parentheticals = [
            (phrase, (f"opening={cue}", *clues)) for phrase, clues in iter_parentheticals_after(parse, mark, start)
        ]
        yield from _iter_bidirectional_candidates("dash", "marker", parse, mark, parentheticals[-2:])


def _starts_perfect_clause(parse: SentenceParse, start: int) -> bool:
    """Return whether a sentence such as *The registry has collected…* begins at `start`, after a bullet dash."""
    verb = parse.find_chunk_stop(start)
    return parse.lower[verb] in ("has", "have") and parse.tags[verb + 1] == "VBN"


def _is_false_gloss(name: ParsedPhrase, gloss: ParsedPhrase) -> bool:
    """Return whether `gloss` is only a noun that precedes `name`, and does not explain it.

    Examples: *drugs reach the cells (chemotherapy)*, *loss of feeling (anesthesia)*.
    """
    lower = gloss.parse.lower
    follows_absence = lower[gloss.first - 1] == "of" and lower[gloss.first - 2] in _ABSENCE_NOUNS
    is_reversed = follows_absence and is_disorder_name(name) and not any(map(is_abnormality_word, gloss.lower))
    return is_reversed or _is_excess_clause(name, gloss) or are_kinds_incompatible(name, gloss)


def _is_excess_clause(name: ParsedPhrase, gloss: ParsedPhrase) -> bool:
    """Return whether `gloss` is a clause, although `name` can only rename its last noun.

    That is so if `name` denotes a person or an object, or if the noun phrase continues after the bracket.
    """
    if not is_clause(gloss) or gloss.tags[-1] not in NOUN_TAGS:
        return False
    classes = name.sense[1]
    is_object = OBJECT_CLASSES.issuperset(classes) if classes else name.tags[-1] == gloss.tags[-1] == "NNS"
    is_object = is_object and not is_disorder_name(name)
    return is_object or gloss.parse.source.startswith(") of ", name.end)


def _iter_bidirectional_candidates(
    rule: str, kind: DefinitionKind, parse: SentenceParse, stop: int, parentheticals: Iterable[PhraseExtent]
) -> Iterator[DefinitionCandidate]:
    if (
        rule == "bracket" and parse.lower[stop - 1] in _PRO_FORMS
    ):  # "the smaller one (…)" identifies and does not define
        return
    terms = list(iter_terms_before(parse, stop))
    for rank, (parenthetical, clues) in enumerate(parentheticals):
        if is_short_form(parenthetical.text):
            return
        name = _find_leading_name(parenthetical) if rank == 0 else None
        zipf_gap = parenthetical.min_zipf - terms[0][0].min_zipf if terms else 0
        if zipf_gap > -_DECISIVE_ZIPF_GAP or parenthetical.size > 2 or name is None:
            for term, extra_clues in terms:
                yield DefinitionCandidate(rule, kind, term, parenthetical, clues + extra_clues)
        if name and (rule == "bracket" or name.size <= 4) and zipf_gap < _DECISIVE_ZIPF_GAP:
            nominal = name.tags[-1] in NOUN_TAGS and (
                name.size > 1 or (parse.tags[stop - 1] in NOUN_TAGS and not _ADJECTIVE_SUFFIX.search(name.text))
            )
            glosses = list(iter_phrases_before(parse, stop, nominal=nominal))
            if "and" in name.lower and any(phrase.tags[0] == "CD" for phrase, _ in glosses):
                return  # "two bases (adenine and guanine)" lists them
            reversed_rule = f"{rule} reversed"
            name_clue = "name=True" if name.last == parenthetical.last else "name=False"
            for phrase, extra_clues in glosses:
                if not _is_false_gloss(name, phrase):
                    yield DefinitionCandidate(reversed_rule, kind, name, phrase, (*clues, *extra_clues, name_clue))


def _find_leading_name(parenthetical: ParsedPhrase) -> ParsedPhrase | None:
    """Return the first name in a `parenthetical` such as *(myoclonus, or jerks)*, or None."""
    parse = parenthetical.parse
    name_phrase: ParsedPhrase | None = parenthetical
    for index in parenthetical.indexes[1:]:
        if parse.lower[index] in (",", "or") and parse.tags[index - 1] in NOUN_TAGS:
            name_phrase = parse.get_phrase(parenthetical.first, index)
            break
    name = as_term(name_phrase)
    return name if name and name.size <= 7 else None

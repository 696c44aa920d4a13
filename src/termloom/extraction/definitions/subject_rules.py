"""Rules for definitions whose term is the subject: *X is a…*, *X means…*, *X occurs when…*."""

from collections.abc import Iterator
from itertools import product

from msgspec import Struct
from msgspec.structs import replace

from termloom.extraction.definitions.candidates import CandidateGroup, DefinitionCandidate
from termloom.extraction.definitions.clauses import (
    BE_FORMS,
    CLAUSE_CONNECTORS,
    HEDGE_ADVERBS,
    NEGATION_WORDS,
    NONFACTUAL_ADVERBS,
    find_field_end,
    find_subject_before,
    is_anaphoric,
    is_asserted,
    skip_adverbs,
)
from termloom.extraction.definitions.extents import iter_complements_after, iter_parentheticals_after, iter_terms_before
from termloom.extraction.definitions.phrases import (
    ADJECTIVE_TAGS,
    DETERMINER_TAGS,
    NOUN_TAGS,
    ParsedPhrase,
    SentenceParse,
)
from termloom.extraction.definitions.proper_names import is_headword
from termloom.extraction.definitions.records import DefinitionKind, DefinitionLink
from termloom.extraction.definitions.subject_terms import trim_subject_term
from termloom.extraction.definitions.terms import as_term, find_name_after
from termloom.lexicon.table import load_lexicon
from termloom.nlp.cues import HEDGE_MODALS
from termloom.nlp.patterns import build_word_set, compile_pattern

_TERM_FOR_PATTERN = (
    r"(?:(?:an?|the|another) (?:\w+ ){0,2}(?:term|name|word|phrase) (?:(?:that|which) (?:is )?)?(?:\w+ )?"
    r"(?:for|(?:used |use )?(?:to )?(?:describes?|refers? to|means|denotes?)|given to|used for|applied to) )"
)
_CUE_RULES: list[tuple[str, DefinitionLink, str]] = [
    ("characterized", "characterized", r"be (?:characteri[sz]ed|marked|defined) by "),
    ("involves", "characterized", r"(?:involves|consists? of|be (?:made up|composed) of) "),
    (
        "defined",
        "is",
        r"be (?:(?:defined|described|classified|thought of) as |equal to |considered (?:to be )?(?=an? ))",
    ),
    ("defined", "is", rf"be (?:used to (?:describe|refer to) |the name of (?=an? )|{_TERM_FOR_PATTERN})"),
    ("considered", "is", r"be considered (?:to be )?"),
    ("is when", "when", r"be (?:when|where) "),
    ("occurs", "when", r"be formed when "),
    ("copula", "is", r"be "),
    ("means", "is", r"(?:means?|refers? to|denotes|describes) (?:that )?"),
    ("occurs", "when", r"(?:occurs?|happens?|develops?|results?|arises?|exists?|forms?|takes? place) (?:when|if) "),
    ("belongs", "is", r"(?:belongs? to|comprises) (?=(?:a|the) (?:\S+ )?(?:group|class|family|category|spectrum) of)"),
    ("means", "when", r"(?:states|holds) that "),
    ("means", "is", r"equals "),
]
_CUE_PATTERN = compile_pattern("|".join(f"({source})" for _, _, source in _CUE_RULES))
_CUE_VERBS = BE_FORMS | build_word_set(
    "mean means refer refers denotes describes occur occurs happen happens develop develops result results arise",
    "arises belong belongs comprises involves consist consists states exist exists take takes form forms",
    "holds equals",
)
_DISCLAIMING_WORDS = NEGATION_WORDS | NONFACTUAL_ADVERBS
_PARTIAL_QUANTIFIERS = build_word_set("most many some several few certain other no")
_SUBORDINATORS = build_word_set("although though because since while whereas as")
_CONDITIONAL_CONJUNCTIONS = build_word_set("if unless whether when once until")
_ENUMERATORS = build_word_set("another second third one")
_COMMON_WORD_ZIPF = 4.0
_APPOSITIVE_OF_NOUNS = build_word_set("field science discipline concept")
"""*The field of genomics* is genomics."""
_PROGRESSIVE_VERBS = build_word_set(
    "showing going becoming working continuing increasing growing trying doing conducting studying supporting funding",
    "causing helping leading changing",
)


class _VerbCue(Struct, frozen=True, gc=False):
    rule: str
    link: DefinitionLink
    start: int
    clues: tuple[str, ...]
    hedged: bool


def iter_subject_candidates(parse: SentenceParse) -> Iterator[CandidateGroup]:
    """Yield a candidate group for each defining verb in `parse`."""
    for verb in parse.find_words(_CUE_VERBS):
        if verb and parse.tags[verb] != "POS" and (candidates := _list_verb_candidates(parse, verb)):
            yield candidates


def _match_verb_cue(parse: SentenceParse, verb: int) -> _VerbCue | None:
    is_be = parse.lower[verb] in BE_FORMS
    next_index = skip_adverbs(parse, verb + 1)
    adverbs = parse.lower[skip_adverbs(parse, verb - 1, -1) + 1 : verb] + parse.lower[verb + 1 : next_index]
    if parse.lower[next_index] in _DISCLAIMING_WORDS or not _DISCLAIMING_WORDS.isdisjoint(adverbs):
        return None
    match = _CUE_PATTERN.match(
        " ".join(["be" if is_be else parse.lower[verb], *parse.lower[next_index : next_index + 12]])
    )
    if match is None or match.lastindex is None:
        return None
    rule, link, _ = _CUE_RULES[match.lastindex - 1]
    start = next_index + len(match[0].split()) - 1
    if rule == "copula":
        while start > verb + 1 and parse.heads[start - 1] > start - 1 and parse.tags[start] in ADJECTIVE_TAGS | {"VBN"}:
            if parse.lower[start - 1] in HEDGE_ADVERBS | {"also"}:
                break
            start -= 1
    elif parse.lower[verb] == "refer" and "as" in parse.lower[start:]:  # "doctors refer to X as Y"
        return None
    elif parse.lower[start] in ("when", "where") and link == "is":
        link, start = "when", start + 1
    clues = [f"adverb={word}" for word in adverbs] + [f"verb={parse.lower[verb]}"]
    return _VerbCue(rule, link, start, tuple(clues), bool(HEDGE_ADVERBS.intersection(adverbs)))


def _starts_noun_phrase(parse: SentenceParse, start: int) -> bool:
    if parse.tags[start] in DETERMINER_TAGS or parse.lower[start] in (
        "one",
        "how",
        "what",
        "someone",
        "something",
        "anything",
    ):
        return True
    if parse.tags[start] == "VBG":
        return parse.tags[start + 1] not in ("VBN", "")
    if parse.lower[start + 1] == "of" and parse.lower[start].endswith("ing"):
        return True
    if parse.tags[start : start + 4] == ["JJ", "CC", "RB", "JJ"]:  # "red and sometimes itchy bumps"
        return parse.tags[start + 4] == "NNS" and parse.tags[start + 5] in ("IN", "WDT")
    stop = parse.find_chunk_stop(start)
    return stop > start and parse.tags[stop - 1] in NOUN_TAGS


def _list_verb_candidates(parse: SentenceParse, verb: int) -> CandidateGroup:
    if (cue := _match_verb_cue(parse, verb)) is None or parse.lower[cue.start] in BE_FORMS:
        return []
    # The first word may be a name that is tagged as an adverb.
    verb_group_start = max(skip_adverbs(parse, verb - 1, -1) + 1, 1)
    has_modal = parse.lower[verb_group_start - 1] in HEDGE_MODALS
    if (parse.lower[verb] == "be" and not has_modal) or _is_progressive(parse, verb, cue):
        return []
    if cue.rule == "copula" and parse.tags[cue.start].startswith("VB") and not _starts_noun_phrase(parse, cue.start):
        return []
    subject = find_subject_before(parse, verb_group_start - has_modal)
    if subject is None or parse.lower[subject.first - 1] in _CONDITIONAL_CONJUNCTIONS:
        return []
    if not (candidates := list(_iter_verb_candidates(subject, verb, cue, has_modal=has_modal))):
        return []
    # A name keeps its meaning when its bearer is gone: "The Picts were a confederation of tribes".
    is_named = cue.rule == "copula" and parse.lower[verb] in ("was", "were") and is_headword(subject)
    return candidates if is_asserted(parse, verb, is_former_name_valid=is_named) else []


def _iter_verb_candidates(
    subject: ParsedPhrase, verb: int, cue: _VerbCue, *, has_modal: bool
) -> Iterator[DefinitionCandidate]:
    parse = subject.parse
    clues = (*cue.clues, *(["modal"] if has_modal and cue.rule != "defined" else []))
    kind: DefinitionKind = "copula" if cue.rule in ("copula", "is when") else "cue"
    template = DefinitionCandidate(cue.rule, kind, None, None, clues, cue.link, cue.hedged or "modal" in clues)
    if subject.lower == ["which"]:
        if cue.rule not in ("copula", "considered") or _starts_noun_phrase(parse, cue.start):
            yield from _iter_relative_clause_candidates(parse, subject.first, cue.start, template)
        return
    if cue.rule == "means" and subject.lower[0] in ("less", "more", "fewer"):  # a consequence, not a meaning
        return
    if subject.lower[0] in _PARTIAL_QUANTIFIERS:  # a statement about most X does not define X
        return
    may_invert = cue.rule in ("copula", "considered") or parse.lower[cue.start - 2] in ("described", "classified")
    if may_invert and subject.head is not None and subject.head < subject.last and not is_anaphoric(subject):
        name = None if parse.tags[cue.start].startswith("VB") else find_name_after(parse, cue.start)
        is_described = subject.head + 2 < subject.last or (name and name.min_zipf < 3)
        is_described = is_described and parse.lower[subject.head + 1] not in ("and", "or", ",")
        is_general = parse.lower[verb] not in ("was", "were") and {"this", "these", "there"}.isdisjoint(subject.lower)
        is_general = is_general and _ENUMERATORS.isdisjoint(subject.lower[:2])
        if (
            name
            and parse.lower[name.last + 1] in (".", ",", "")
            and is_described
            and is_general
            and _is_technical_name(name)
        ):
            yield replace(template, rule="inverse", term=name, phrase=subject)
    if cue.rule == "considered" or (cue.rule == "copula" and not _starts_noun_phrase(parse, cue.start)):
        return
    term = _find_subject_term(subject, verb, cue)
    fronted = 0 < subject.first <= 2 and parse.lower[subject.first - 1] in _SUBORDINATORS
    for phrase, end_clues in iter_complements_after(parse, verb, cue.start, fronted=fronted):
        if is_anaphoric(subject):
            yield replace(template, kind="anaphora", phrase=phrase, anaphor=subject, clues=(*clues, *end_clues))
        elif term and not {"called", "known"}.intersection(term.lower):
            yield replace(
                template,
                term=term,
                phrase=phrase,
                clues=(*clues, *end_clues, *_iter_subject_clues(subject, term, verb)),
            )
        elif term and (embedded_name := _find_name_in_subject(term)):
            yield replace(template, term=embedded_name, phrase=phrase, clues=(*clues, *end_clues, "subject named"))


def _find_subject_term(subject: ParsedPhrase, verb: int, cue: _VerbCue) -> ParsedPhrase | None:
    parse = subject.parse
    term = as_term(subject)
    if (
        term
        and term.size > 2
        and term.lower[0] in _APPOSITIVE_OF_NOUNS
        and term.lower[1] == "of"
        and "DT" not in term.tags
    ):
        term = as_term(parse.get_phrase(term.first + 2, term.last + 1)) if term.min_zipf < _COMMON_WORD_ZIPF else term
    if term and cue.rule == "means" and term.size > 1 and term.lower[0] in ("having", "being"):
        term = as_term(parse.get_phrase(term.first + 1, term.last + 1))
    return term and trim_subject_term(term, verb)


def _is_technical_name(name: ParsedPhrase) -> bool:
    """Return false for a common adjective, which is only a remark: *Failure that needs dialysis is rare*."""
    return name.head is not None or name.min_zipf < _COMMON_WORD_ZIPF - 0.5


def _is_progressive(parse: SentenceParse, verb: int, cue: _VerbCue) -> bool:
    """Return whether `verb` is a progressive auxiliary: *Women are having…*, but not *Screening is looking…*."""
    if cue.rule != "copula" or parse.tags[cue.start] != "VBG" or parse.deps[verb] != "aux":
        return False
    if load_lexicon().is_term(" ".join(parse.lower[cue.start : cue.start + 2])):  # "are eating disorders"
        return False
    return parse.lower[verb] != "is" or parse.lower[cue.start] in _PROGRESSIVE_VERBS or cue.start + 2 >= parse.size


def _find_name_in_subject(subject: ParsedPhrase) -> ParsedPhrase | None:
    """Return X from a `subject` such as *a defect known as X*, or None."""
    cue = max(index for index in subject.indexes if subject.parse.lower[index] in ("called", "known", "as"))
    return as_term(subject.parse.get_phrase(cue + 1, subject.last + 1)) if subject.parse.lower[cue] != "known" else None


def _iter_relative_clause_candidates(
    parse: SentenceParse, pronoun_index: int, start: int, template: DefinitionCandidate
) -> Iterator[DefinitionCandidate]:
    mark = pronoun_index - 1 if parse.lower[pronoun_index - 1] == "," else pronoun_index
    kind: DefinitionKind = "apposition" if template.kind == "copula" else "cue"
    for (term, term_clues), (phrase, phrase_clues) in product(
        iter_terms_before(parse, mark), iter_parentheticals_after(parse, mark, start)
    ):
        clues = (*template.clues, *term_clues, *phrase_clues, f"relative {template.rule}")
        yield replace(template, rule="which", kind=kind, term=term, phrase=phrase, clues=clues)


def _iter_subject_clues(subject: ParsedPhrase, term: ParsedPhrase, verb: int) -> Iterator[str]:
    parse = subject.parse
    yield f"subject opens={' '.join(parse.lower[subject.first : term.first])}"
    is_main = subject.first == 0 or parse.lower[subject.first - 2 : subject.first] in CLAUSE_CONNECTORS
    yield f"subject first={is_main}"
    if not is_main:
        is_field = subject.first == find_field_end(parse, subject.last + 1) and (
            parse.tags[subject.first - 2] != "NNS" or parse.lower[subject.first - 2].endswith("ics")
        )  # "In physics, …", but not "In adults, …"
        is_field = is_field and {"this", "these", "some", "most", "addition", "fact"}.isdisjoint(parse.lower[1:2])
        yield f"subject after={'field' if is_field else parse.lower[subject.first - 1]}"
    if subject.last + 3 < verb:
        yield "subject apart"
    if term.first and parse.words[term.first].text.istitle():
        yield "subject capitalized"
    if parse.source.startswith(" (", term.end):
        yield "subject annotated"

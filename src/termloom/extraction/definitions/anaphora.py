"""Definitions that span two sentences: *Urgency. The feeling that…*, *It is a…*, *This is called…*."""

from collections.abc import Iterator

from msgspec.structs import replace

from termloom.extraction.definitions.candidates import CandidateGroup, DefinitionCandidate
from termloom.extraction.definitions.clauses import BE_FORMS, find_subject_before, is_anaphoric, skip_adverbs
from termloom.extraction.definitions.cues import ADVERB, is_label_text
from termloom.extraction.definitions.extents import is_clause, iter_phrases_before, iter_terms_before
from termloom.extraction.definitions.phrases import FINITE_TAGS, ParsedPhrase, SentenceParse
from termloom.extraction.definitions.terms import as_term
from termloom.extraction.discourse.sentences import DocumentSentence
from termloom.extraction.discourse.stance import MYTH_NOUNS, STATEMENT_NOUNS
from termloom.nlp.patterns import build_word_set, compile_pattern

_ANAPHORIC_CUE = compile_pattern(
    rf"(?:It|They|This|These|That|(?:The|This|These)(?: [\w-]+){{1,4}}?)(?:['’](?:s|re)| (?:is|are))(?: {ADVERB})*"
    r" (?:called|known as|referred to as|termed)\b"
    rf"|(?:It|They|This|These|(?:The|This) (?:condition|disorder|disease|term))(?: {ADVERB})?"
    rf"(?:(?:['’](?:s|re)| is| are)(?: {ADVERB})? (?:an?|another|the|your|one|when|characteri[sz]ed"
    rf"|(?:[\w,-]+ ){{0,3}}\w+s (?:that|of))"
    r"| (?:means|refers to|(?:occurs|happens) when))\b"
)
_NOUN_BEFORE_CLAUSE = compile_pattern(r"It(?:['’]s| is) (?:[\w-]+ ){1,4}?(\w+) that\b")
_CALLING_CUE = compile_pattern(r".{0,30}\bcalls? (?:this|these)\b")
_DESCRIPTION_START = compile_pattern(r"(?:This|These|An?|The)\b")
_WHAT_IS_QUESTION = compile_pattern(r"What (?:is|are) (?!the \w+ (?:of|for)\b)")
_CROSS_REFERENCE = compile_pattern(r"\(?(?i:see|cf\.)(?: also|:)? ")
_AUXILIARIES = build_word_set("is are was were may can will should have has do does you")
_MAX_LABEL_WORDS = 7
_MAX_HEADWORDS = 8


def find_antecedent_ranges(sentences: list[DocumentSentence]) -> Iterator[range]:
    """Yield, for each of `sentences`, the index range of the earlier sentences that it may define or name.

    A glossary entry can have several terms and several descriptions.
    """
    term_range = range(0)
    for index, sentence in enumerate(sentences):
        if sentence.block_kind == "term":
            term_range = range(term_range.start if term_range and term_range.stop == index else index, index + 1)[
                -_MAX_HEADWORDS:
            ]
        elif sentence.block_kind not in ("description", None, "paragraph"):
            term_range = range(0)
        if sentence.block_kind == "description" and term_range:
            yield term_range
        else:
            yield (
                range(index - 1, index)
                if index and _needs_previous_sentence(sentence, sentences[index - 1])
                else range(0)
            )


def resolve_cross_sentence_candidates(
    previous: DocumentSentence,
    previous_parse: SentenceParse,
    parse: SentenceParse,
    candidate_groups: list[CandidateGroup],
) -> list[CandidateGroup]:
    """Return the candidate groups that have one side in `parse` and the other in `previous_parse`.

    `previous` is the earlier sentence, and `candidate_groups` are the unresolved groups of `parse`.
    """
    if previous.block_kind == "term":
        term = _get_label_term(previous_parse, is_glossary_entry=True)
        return (
            [[_build_glossary_candidate(term, parse, candidate_groups)]]
            if term and not _CROSS_REFERENCE.match(parse.source)
            else []
        )
    is_label = _is_label(previous)
    resolved_groups = [
        resolved
        for candidates in candidate_groups
        if (resolved := _resolve_anaphors(candidates, previous_parse, is_label=is_label))
    ]
    explicit_candidates = [
        candidates[0]
        for candidates in resolved_groups
        if candidates[0].rule == "it is" and candidates[0].anaphor and not candidates[0].anaphor.first
    ]
    if is_label and not explicit_candidates and (candidates := _build_label_candidates(previous_parse, parse)):
        resolved_groups.append(candidates)
    return resolved_groups


def _build_glossary_candidate(
    term: ParsedPhrase, parse: SentenceParse, candidate_groups: list[CandidateGroup]
) -> DefinitionCandidate:
    """Return `parse` as the glossary description of `term`, without a prefix such as *It is* or *Asthma is*."""
    for candidate in (candidates[-1] for candidates in candidate_groups):
        subject = candidate.anaphor or candidate.term
        restates = subject and (candidate.anaphor or subject.lower == term.lower) and subject.first <= 1
        if restates and subject and candidate.phrase and candidate.phrase.first > subject.last:
            return replace(candidate, rule="entry", kind="marker", term=term)
    return DefinitionCandidate(
        "entry", "marker", term, parse.get_phrase(0, parse.size) or ParsedPhrase(parse, range(parse.size))
    )


def _is_label(sentence: DocumentSentence) -> bool:
    """Return whether `sentence` may be a heading or list item label that the next sentence describes."""
    if (
        sentence.block_kind is None
        or len(sentence.text) > 90
        or sentence.text.endswith(("?", ","))
        or ":" in sentence.text
    ):
        return False
    words = sentence.text.partition("(")[0].split()
    return (
        len(words) <= _MAX_LABEL_WORDS
        and is_label_text(" ".join(words))
        and (sentence.block_kind == "heading" or _AUXILIARIES.isdisjoint(words))
    )


def _needs_previous_sentence(sentence: DocumentSentence, previous: DocumentSentence) -> bool:
    """Return whether `sentence` may define something in `previous`, so that both need a full parse."""
    if sentence.block_kind in ("item", "heading", "term") or previous.block_kind == "term":
        return False
    may_describe = _DESCRIPTION_START.match(sentence.text) or (
        previous.block_kind == "item" and not sentence.block_kind
    )
    if may_describe and _is_label(previous):
        is_fragment = _AUXILIARIES.isdisjoint(sentence.text.lower().split()[:8])
        if is_fragment or sentence.text.startswith(("This ", "These ")):
            return True
    text = sentence.text
    if not (
        (text.startswith(("It", "Th")) and _ANAPHORIC_CUE.match(text)) or ("call" in text and _CALLING_CUE.match(text))
    ):
        return False
    return not _has_extraposed_subject(text) and (previous.block_kind, sentence.block_kind) != ("item", "paragraph")


def _has_extraposed_subject(text: str) -> bool:
    """Return whether the *it* of the sentence `text` stands for a clause, as in *It is a myth that cold causes flu*."""
    match = _NOUN_BEFORE_CLAUSE.match(text)
    return match is not None and (match[1] in MYTH_NOUNS or match[1] in STATEMENT_NOUNS)


def _resolve_anaphors(candidates: CandidateGroup, previous: SentenceParse, *, is_label: bool) -> CandidateGroup:
    """Return `candidates` with their missing side filled in from `previous`, once for each antecedent."""
    resolved = []
    for candidate in candidates:
        if candidate.anaphor is None or (candidate.phrase and candidate.anaphor.first > 2):
            continue
        words = candidate.anaphor.lower
        clues = (*candidate.clues, f"anaphor={words[0]} {min(len(words), 3)}")
        if candidate.phrase is None:
            for phrase, extra_clues in _iter_antecedent_phrases(previous, candidate.anaphor):
                resolved.append(replace(candidate, phrase=phrase, clues=(*clues, *extra_clues)))
        else:
            for term, antecedent_kind in _iter_antecedent_terms(previous, is_label=is_label):
                agrees = (words[0] in ("they", "these")) == (previous.tags[term.head or term.last] == "NNS")
                extra_clues = (
                    f"antecedent={antecedent_kind}",
                    f"antecedent={antecedent_kind} {words[0]}",
                    f"agrees={agrees}",
                    f"via {candidate.rule}",
                )
                resolved.append(replace(candidate, rule="it is", term=term, clues=(*clues, *extra_clues)))
    return resolved


def _build_label_candidates(label: SentenceParse, parse: SentenceParse) -> CandidateGroup:
    """Return the candidate for `label` and the fragment, or the *This test does…* sentence, in `parse`."""
    term, phrase = _get_label_term(label), parse.get_phrase(0, parse.find_clause_stop(0, parse.size))
    if term is None or phrase is None:
        return []
    if not (is_clause(phrase) or parse.lower[0] in ("if", "when")):
        return [DefinitionCandidate("fragment", "marker", term, phrase)]
    verb = next((index for index in phrase.indexes if parse.tags[index] in FINITE_TAGS), 0)
    subject = find_subject_before(parse, skip_adverbs(parse, verb - 1, -1) + 1) if verb else None
    if (
        subject
        and subject.first == 0
        and subject.size > 1
        and is_anaphoric(subject)
        and parse.lower[verb] not in BE_FORMS
    ):
        clues = (f"verb={parse.tags[verb]}", f"anaphor={subject.lower[0]}")
        return [DefinitionCandidate("this does", "anaphora", term, phrase, clues, anaphor=subject)]
    return []


def _get_label_term(label: SentenceParse, *, is_glossary_entry: bool = False) -> ParsedPhrase | None:
    stop = next((index for index in range(label.size) if label.lower[index : index + 2] == [",", "or"]), label.size)
    phrase = label.get_phrase(0, stop)
    if is_glossary_entry:
        return phrase
    return None if phrase is None or is_clause(phrase) or label.tags[0] == "VB" else as_term(phrase)


def _iter_antecedent_terms(previous: SentenceParse, *, is_label: bool) -> Iterator[tuple[ParsedPhrase, str]]:
    if _WHAT_IS_QUESTION.match(previous.source):
        if term := as_term(previous.get_phrase(2, previous.size)):
            yield term, "question"
    elif is_label and (term := _get_label_term(previous)):
        yield term, "label"
    elif previous.lower[previous.size - 1] != "?":
        verbs = [index for index in range(previous.size) if previous.tags[index] in FINITE_TAGS]
        main_verb = next((index for index in verbs if previous.deps[index] == "ROOT"), verbs[0] if verbs else 0)
        subject = find_subject_before(previous, skip_adverbs(previous, main_verb - 1, -1) + 1) if main_verb else None
        if subject and not is_anaphoric(subject) and (term := as_term(subject)):
            yield term, "subject"
        for term, _ in list(iter_terms_before(previous, previous.size - (previous.lower[previous.size - 1] == ".")))[
            :1
        ]:
            preceding_word = previous.lower[previous.find_chunk_start(term.last) - 1]
            yield term, "named" if preceding_word in ("called", "is", "as") else "last"


def _iter_antecedent_phrases(
    previous: SentenceParse, anaphor: ParsedPhrase
) -> Iterator[tuple[ParsedPhrase, tuple[str, ...]]]:
    full_phrase = previous.get_phrase(0, previous.size)
    if full_phrase is None or previous.lower[previous.size - 1] == "?":
        return
    anaphor_kind = "bare" if anaphor.size == 1 else anaphor.lower[0]
    yield full_phrase, ("whole", f"whole {anaphor_kind}")
    for phrase, clues in iter_phrases_before(previous, full_phrase.last + 1):
        if phrase.first:
            has_same_head = phrase.head is not None and previous.lower[phrase.head] == anaphor.lower[-1]
            yield phrase, (*clues, f"echoes={has_same_head}", f"part {anaphor_kind} {is_clause(phrase)}")

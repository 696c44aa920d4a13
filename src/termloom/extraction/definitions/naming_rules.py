"""Rules for definitions whose term comes last: *… is called X*, *a protein called X that…*.

*Also called* yields an alias instead of a definition.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from termloom.extraction.definitions.candidates import AliasCandidate, CandidateGroup, DefinitionCandidate
from termloom.extraction.definitions.clauses import (
    BE_FORMS,
    NEGATION_WORDS,
    NONFACTUAL_ADVERBS,
    find_subject_before,
    is_anaphoric,
    is_asserted,
    skip_adverbs,
)
from termloom.extraction.definitions.extents import (
    PhraseExtent,
    is_clause,
    iter_complements_after,
    iter_parentheticals_after,
    iter_phrases_before,
)
from termloom.extraction.definitions.phrases import DASHES, FINITE_TAGS, QUOTES, ParsedPhrase, SentenceParse
from termloom.extraction.definitions.senses import CATEGORY_NOUNS, SHELL_NOUNS
from termloom.extraction.definitions.synonyms import (
    as_label,
    collect_alternative_names,
    find_named_term,
    iter_aliases,
    iter_or_aliases,
)
from termloom.extraction.definitions.terms import find_name_after
from termloom.nlp.cues import HEDGE_MODALS
from termloom.nlp.patterns import build_word_set, compile_pattern

_NAMING_CUE = compile_pattern(
    r"(?:called(?! (?:for|upon|on|to|in) )|known as|referred to as|termed|named(?! (?:for|after) )|dubbed|said to be) "
)
_ACTIVE_NAMING_CUE = compile_pattern(r"call(?:s|ed)? (?:this|these|it|them) ")
_USE_TERM_CUE = compile_pattern(r"uses? the (?:term|word) ")
_PURPOSE_CUE = compile_pattern(r"(?:to (?:describe|mean|denote|refer to)|for) ")
_CUE_FIRST_WORDS = build_word_set("called known refer referred termed named dubbed said call calls use uses")
_ALIAS_ADVERBS = build_word_set(
    "also sometimes otherwise formerly previously often commonly better alternatively popularly once"
)
_MISNOMER_ADVERBS = NONFACTUAL_ADVERBS - _ALIAS_ADVERBS - {"originally"}
_CONJUNCTIONS = build_word_set("while whereas because although though that since")
_PRONOUNS = build_word_set("it they")
_TEMPORAL_CONJUNCTIONS = build_word_set("once after before until as")
_NAMEABLE_CATEGORIES = CATEGORY_NOUNS - build_word_set(
    "bone muscle nerve vessel cell organ gland gene part area region layer"
)


def iter_naming_candidates(parse: SentenceParse) -> Iterator[CandidateGroup | AliasCandidate]:
    """Yield the candidate groups and aliases for each naming cue (*called*, *known as*) in `parse`."""
    for cue in parse.find_words(_CUE_FIRST_WORDS):
        if parse.lower[cue - 1] in ("a", "an", "the"):  # "a named place"
            continue
        lookahead = " ".join(parse.lower[cue : cue + 4]) + " "
        if (match := _NAMING_CUE.match(lookahead)) and parse.lower[cue + 1] not in (
            "this",
            "these",
            "it",
            "them",
            "him",
            "her",
        ):
            if name := find_name_after(parse, skip_adverbs(parse, cue + len(match[0].split()))):
                yield from _iter_called_candidates(parse, cue, name)
        elif _ACTIVE_NAMING_CUE.match(lookahead) and (
            name := find_name_after(parse, cue + 2 + (parse.lower[cue + 2] in SHELL_NOUNS))
        ):
            yield [
                DefinitionCandidate(
                    "this is called", "anaphora", name, None, anaphor=parse.get_phrase(cue + 1, cue + 2)
                )
            ]
        elif lookahead.startswith("refer to "):
            yield from ([candidate] for candidate in _iter_refer_to_candidates(parse, cue + 2))
        elif (
            _USE_TERM_CUE.match(lookahead)
            and (name := find_name_after(parse, cue + 3))
            and (candidates := list(_iter_use_term_candidates(name, cue)))
        ):
            yield candidates


def _iter_refer_to_candidates(parse: SentenceParse, start: int) -> Iterator[DefinitionCandidate]:
    """Yield the candidate for *We refer to … as X*, where the phrase begins at index `start`."""
    as_index = max((index for index in range(start, parse.size) if parse.lower[index] == "as"), default=0)
    phrase, name = parse.get_phrase(start, as_index), find_name_after(parse, as_index + 1)
    if phrase and name and not is_anaphoric(phrase) and parse.lower[as_index - 1] != "such":
        yield DefinitionCandidate("is called", "cue", name, phrase, ("cue=referred", "also=False"))


def _iter_use_term_candidates(name: ParsedPhrase, verb: int) -> Iterator[DefinitionCandidate]:
    parse = name.parse
    start = name.last + 1 + (parse.lower[name.last + 1] in QUOTES)
    if purpose := _PURPOSE_CUE.match(" ".join(parse.lower[start : start + 4])):
        for phrase, clues in iter_complements_after(parse, verb, start + len(purpose[0].split())):
            yield DefinitionCandidate("defined", "cue", name, phrase, clues)


def _iter_called_candidates(
    parse: SentenceParse, cue: int, name: ParsedPhrase
) -> Iterator[CandidateGroup | AliasCandidate]:
    stop = skip_adverbs(parse, cue - 1, -1) + 1
    adverbs = parse.lower[stop:cue]
    is_finite = parse.lower[stop - 1] in BE_FORMS or parse.lower[stop - 1] == "been"
    if is_finite:
        verb, stop = stop - 1, skip_adverbs(parse, stop - 2, -1) + 1
        stop -= parse.lower[stop - 1] in HEDGE_MODALS | {"has", "have", "had"}
        if parse.lower[stop - 2 : stop] == ["used", "to"]:
            stop, adverbs = stop - 2, ["formerly"]
        elif parse.lower[stop - 1] == "to":  # "not high enough to be called diabetes" states a criterion
            return
        adverbs += parse.lower[stop:verb]
    if (NEGATION_WORDS | _MISNOMER_ADVERBS).intersection(adverbs):
        return
    if is_finite and not is_asserted(parse, cue, is_former_name_valid=True):
        return
    if is_finite and parse.lower[stop - 1] == "what" and parse.lower[stop - 2] in BE_FORMS:  # "This is what is called…"
        stop -= 2
    elif is_finite and parse.lower[stop - 1] in ("which", "that", "what"):
        is_finite, stop = False, stop - 1
    if stop <= 0:
        return
    is_set_off = parse.lower[stop - 1] == "," or parse.lower[stop - 1] in DASHES
    is_alias = bool(_ALIAS_ADVERBS.intersection(adverbs))
    named_phrase = find_subject_before(parse, stop) if is_finite else find_named_term(parse, stop - is_set_off)
    if is_finite and parse.tags[stop - 1] == "CC":  # "…and is also called": the subject is far back
        return
    if is_finite and parse.lower[stop - 1] in ("it", "this"):
        named_phrase = parse.get_phrase(stop - 1, stop)
    if (
        is_alias
        and named_phrase
        and not is_anaphoric(named_phrase)
        and (is_finite or is_set_off)
        and (term := as_label(named_phrase))
    ):
        yield from iter_aliases(term, name)
        return
    yield from iter_or_aliases(name)
    clues = (f"cue={parse.lower[cue]}", f"also={is_alias}")
    if is_finite:
        candidates = list(
            _iter_passive_candidates(
                parse, stop, named_phrase, DefinitionCandidate("is called", "cue", name, None, clues)
            )
        )
    else:
        template = DefinitionCandidate("called", "cue", name, None, (*clues, f"set off={is_set_off}"))
        candidates = list(_iter_reduced_relative_candidates(parse, stop - is_set_off, name, template))
    if candidates:
        yield candidates


def _iter_passive_candidates(
    parse: SentenceParse, stop: int, subject: ParsedPhrase | None, template: DefinitionCandidate
) -> Iterator[DefinitionCandidate]:
    if subject and is_anaphoric(subject) and subject.size > 4 and "of" in subject.lower[2:4] and not subject.first:
        yield replace(template, phrase=subject, clues=(*template.clues, "subject=True True", "before="))
        return  # "This loss of water from the leaf" needs no antecedent
    if subject and is_anaphoric(subject):
        prefix = parse.get_phrase(0, subject.first)
        prefix = None if prefix and (prefix.lower[1:2] in (["this"], ["that"]) or prefix.lower[-1] == "why") else prefix
        if prefix and subject.lower[0] in _PRONOUNS and _is_naming_condition(prefix):
            return
        if prefix and prefix.size > 3:
            yield replace(template, phrase=prefix, clues=(*template.clues, f"lead={prefix.lower[0]}"))
        else:
            yield replace(template, rule="this is called", kind="anaphora", anaphor=subject)
        if subject.size > 2:
            yield replace(template, phrase=subject, clues=(*template.clues, "anaphor itself"))
        return
    # The parser may reduce a long subject to its last noun, so the full clause prefix is a candidate too.
    clause_start = max(
        (index + 1 for index in range(stop - 1) if parse.lower[index] in (";", ":", "because", "while", "whereas")),
        default=0,
    )
    if parse.tags[clause_start] in ("IN", "RB", "WRB") and "," in parse.lower[clause_start : stop - 1]:
        clause_start = parse.lower.index(",", clause_start) + 1
    full_phrase = parse.get_phrase(clause_start, stop)
    is_inner = (
        subject
        and parse.tags[subject.first - 1] in ("IN", "TO", "VBZ", "VBP")
        and parse.lower[subject.first - 1] not in _CONJUNCTIONS
    )
    for phrase in dict.fromkeys([full_phrase] if is_inner else [subject, full_phrase]):
        if phrase:
            clues = (f"subject={phrase == subject} {phrase == full_phrase}", f"before={parse.tags[phrase.first - 1]}")
            yield replace(template, phrase=phrase, clues=(*template.clues, *clues))


def _is_naming_condition(prefix: ParsedPhrase) -> bool:
    """Return whether `prefix` only says when or where a name applies: *Once it hardens, it is called X*."""
    if prefix.lower[0] in _TEMPORAL_CONJUNCTIONS or prefix.lower[1:2] in (["it"], ["they"]):
        return True
    return prefix.tags[0] == "IN" and FINITE_TAGS.isdisjoint(prefix.tags)


def _iter_reduced_relative_candidates(
    parse: SentenceParse, stop: int, name: ParsedPhrase, template: DefinitionCandidate
) -> Iterator[DefinitionCandidate]:
    if parse.lower[stop - 1 : stop + 1] == ["in", "what"]:  # "…, in what is known as X"
        if (clause := parse.get_phrase(0, stop - 1)) and parse.lower[stop - 2] == "," and is_clause(clause):
            yield replace(template, phrase=clause, clues=(*template.clues, "before shell=True 2", "before shell True"))
        return
    if not (extents := list(iter_phrases_before(parse, stop))):
        return
    nearest, continuations = extents[0][0], list(_iter_continuations(parse, name))
    is_indefinite = nearest.lower[0] in ("a", "an", "another")
    if is_indefinite and (descriptions := list(_iter_extents_before_shell_noun(nearest))):
        yield from (replace(template, phrase=phrase, clues=(*template.clues, *clues)) for phrase, clues in descriptions)
        if nearest.size == 2 and nearest.lower[1] in SHELL_NOUNS and not continuations:
            return  # "a process" alone says nothing
    if is_indefinite and nearest.sense[0] in _NAMEABLE_CATEGORIES:
        extents = [extent for extent in extents if extent[0].genus == nearest.genus]  # not "a lack of a protein"
    if (
        "set off=False" in template.clues and nearest.head is not None
    ):  # in "cells make proteins called X", X is no clause
        extents = [extent for extent in extents if extent[0] is nearest or not is_clause(extent[0])]
    if "also=True" in template.clues:  # "smoking and hypertension, also called…" may name one or both
        extents = [extent for extent in extents if not _is_coordinated(extent[0])]
    continuation_clue = f"sequel={continuations[0][1][0]}" if continuations else "no sequel"
    for rank, (phrase, clues) in enumerate(extents):
        needs_continuation = bool(continuations) and not rank and phrase.size <= 2 and "VBN" not in continuation_clue
        if not needs_continuation:
            yield replace(template, phrase=phrase, clues=(*template.clues, *clues, f"without {continuation_clue}"))
        for continuation, extra_clues in continuations if rank < 2 else ():
            full_phrase = ParsedPhrase(parse, (*phrase.indexes, *continuation.indexes))
            yield replace(
                template, phrase=full_phrase, clues=(*template.clues, *clues, *extra_clues, continuation_clue)
            )


def _is_coordinated(phrase: ParsedPhrase) -> bool:
    return phrase.head is not None and phrase.head < phrase.last and phrase.parse.lower[phrase.head + 1] == "and"


def _iter_extents_before_shell_noun(shell: ParsedPhrase) -> Iterator[PhraseExtent]:
    """Yield the phrases before `shell`, as in *…, a condition called X* or *… in a process called X*."""
    parse, link_index = shell.parse, shell.first - 1
    clue = f"before shell={shell.lower[-1] in SHELL_NOUNS} {min(shell.size, 3)}"
    if parse.lower[link_index] == "," or parse.lower[link_index] in DASHES:
        for phrase, clues in iter_phrases_before(parse, link_index):
            yield phrase, (*clues, clue, f"before shell {is_clause(phrase)}")
    elif parse.lower[link_index] in ("in", "through", "by", "via") and shell.lower[-1] == "process":
        clause = parse.get_phrase(0, link_index)
        # "X is involved in a process…" states participation and does not define the process.
        is_participation = parse.tags[link_index - 1][:2] not in ("NN", "RB", ",") or parse.lower[link_index - 1] in (
            "role",
            "part",
        )
        if clause and is_clause(clause) and not is_participation:
            yield clause, (clue, "before shell True")


def _iter_continuations(parse: SentenceParse, name: ParsedPhrase) -> Iterator[PhraseExtent]:
    """Yield the possible remainders of a definition that the term `name` interrupts."""
    start = collect_alternative_names(name)[-1].last + 1
    start += parse.lower[start] in ('"', "”")
    mark, comma = start - 1, parse.lower[start] == ","
    start += comma
    word, tag = parse.lower[start], parse.tags[start]
    if parse.lower[start + 1] == "which" and tag == "IN":
        word = "in which"
    elif word not in ("that", "which", "who", "where"):
        if tag != "VBN" or parse.deps[start] not in ("acl", "advcl"):
            return
        word = tag
    for phrase, clues in iter_parentheticals_after(parse, mark + comma, start):
        yield phrase, (f"{word} {comma}", *(f"sequel {clue}" for clue in clues))

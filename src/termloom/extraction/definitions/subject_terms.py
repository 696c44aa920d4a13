"""The part of a defining sentence's subject that is the term."""

import re

from termloom.extraction.definitions.phrases import NOUN_TAGS, ParsedPhrase
from termloom.extraction.definitions.senses import is_disorder_name
from termloom.extraction.definitions.terms import get_term_text
from termloom.lexicon.table import load_lexicon

_FIELD_NAME = re.compile(r"(?:ics|logy|graphy|metry|istry|science|theory|law|music|computing|English|usage)$")
_MAX_TECHNICAL_ZIPF = 3.7


def trim_subject_term(term: ParsedPhrase, verb: int) -> ParsedPhrase:
    """Return `term`, the subject of the word at index `verb`, without a second name, a field or an argument.

    *A kiln or firing oven*, *a macro in computer science* and *the logarithm of a number* each define their
    first noun.
    """
    parse = term.parse
    cut = next((index for index in term.indexes[1:-1] if parse.lower[index] in ("or", "in", "of")), None)
    if cut is None or parse.tags[cut - 1] not in NOUN_TAGS or load_lexicon().is_term(get_term_text(term).lower()):
        return term
    name, rest = ParsedPhrase(parse, range(term.first, cut)), ParsedPhrase(parse, range(cut + 1, term.last + 1))
    is_technical = min(map(load_lexicon().zipf, name.lower)) < _MAX_TECHNICAL_ZIPF
    match parse.lower[cut]:
        case "or":  # in "kidney or renal failure", the first word shares the noun of the second name
            is_disorder = name.size > 1 and (is_disorder_name(name) or name.sense[1][:1] == ("Process",))
            is_complete = is_technical or is_disorder or name.size >= rest.size
            is_trimmed = is_complete and "," not in name.lower and "IN" not in rest.tags and parse.lower[verb] != "are"
        case "in":
            is_trimmed = _FIELD_NAME.search(rest.text) is not None
        case _:
            is_trimmed = is_technical and name.size == 1 and rest.lower[0] in ("a", "an") and not is_disorder_name(name)
    return name if is_trimmed else term

"""The form of a sentence that regular expressions match, in which each function word has a marker.

The marked text is in lower case, has no parentheticals, and gives each word a space of its own on both sides. A
regular expression excludes a marker from a gap where it could change the meaning, and so needs no look-around, which
SPARQL lacks.
"""

from collections.abc import Iterable

from termloom.questions import paraphrases
from termloom.rdf.sparql import format_value

WORDS_BY_MARKER = {
    "@": "about above across after against along among around as at before behind below beneath between by during for "
    "from in inside into like near on onto outside over through throughout to toward under upon via with within",
    "#": "that which who whom whose where when while because if so how whether what",
    "!": "no not never nor neither cannot cant dont doesnt isnt arent [a-z]+n['’]t",
    "=": "[.;:-] but except unless instead rather than without lack absence loss shortage risk "
    "rarely seldom hardly unable inability fails?",
    "&": ", and or and/or",
    "%": "of",
}
"""Prepositions, words that open a clause, negations, words that end a match, coordinators, and *of*."""
MARKERS = "".join(WORDS_BY_MARKER)
NOUN_PHRASE_END = f" ([{MARKERS}]|[a-z]+(ed|ing|ly) )"
"""It keeps *in blood* from matching *in blood vessels*."""

_REPLACEMENTS = (
    (r"\([^)]*\)|not only", ""),
    ("that['’]s", "that is"),
    (r"([,.;:])([ \n]|$)", " $1 "),
    (r"[ \t\n]+", "  "),
    *((f" ({words.replace(' ', '|')}) ", f" {marker}$1 ") for marker, words in WORDS_BY_MARKER.items()),
)
_PARAPHRASES = (
    (" (is|are) (not able|unable) to ", " cannot "),
    (" (is|are) able to ", " can "),
    (" if (it|they) (is|are)( not|n['’]t) ", " if not "),
    (",? for which there is( currently)? no ", " that has no "),
    ("(;|,? and|,? but) there is( currently)? no (known |effective )?(cure|treatment)[.]", " and has no $3$4."),
)


def format_paraphrasing(expression: str) -> str:
    """Return the SPARQL expression for the string `expression` in standard wording: *is unable to* as *cannot*.

    Bind the result before `format_marking`: nested in it, it exceeds the recursion limit of rdflib's parser.
    """
    return _format_replacements(expression, _PARAPHRASES)


def format_marking(expression: str) -> str:
    """Return the SPARQL expression for the marked text of the string `expression`."""
    return _format_replacements(f'CONCAT(" ", LCASE({expression}), " .")', _REPLACEMENTS)


def _format_replacements(expression: str, replacements: Iterable[tuple[str, str]]) -> str:
    """Return the SPARQL expression that applies `replacements`, each a regex and its substitute, to `expression`.

    Each REPLACE has its empty flags, since without them the time that Oxigraph takes to parse it doubles with each one.
    """
    for regex, replacement in replacements:
        expression = f"REPLACE({expression},\n  {format_value(regex)}, {format_value(replacement)}, '')"
    return expression


def format_preposition(preposition: str) -> str:
    """Return the regular expression for `preposition`, or one of its synonyms, in a marked text."""
    return f" [@#=%]?({'|'.join(paraphrases.PREPOSITION_SYNONYMS.get(preposition, (preposition,)))}) "


def strip_final_vowel(lemma: str) -> str:
    """Return `lemma` without a final *e* or *y*, which its inflected forms may lack."""
    return lemma[:-1] if lemma.endswith(("e", "y")) else lemma

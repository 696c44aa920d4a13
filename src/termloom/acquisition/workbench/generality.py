"""Detection of general-purpose words, which make a phrase a description rather than a term.

They are computed for each corpus. A word is general if it is hardly more frequent there than in general
English, if it only grades or counts, or if it is a noun that usually takes *of* (*amount*, *form*).
"""

import numpy as np
from numpy.typing import NDArray

from termloom.acquisition.workbench.word_table import ADJ, NOUN, NUM, WordTable
from termloom.lexicon.table import Lexicon
from termloom.terminology.hierarchy.word_lists import WORD_LISTS

SPECIFIC, GENERAL, DEICTIC = range(3)

DEICTIC_WORDS = WORD_LISTS["deictic_modifiers"]
_GRADING_CLASSES = frozenset(
    "Severity Frequency Size Pace Amount Certainty Degree Shape Texture Colour Laterality".split()
)
_CLASSIFYING_CLASSES = frozenset({"Origin", "Pathology", "Relational"})
_MIN_COMMON_WORD_ZIPF = 3.6
"""The Zipf frequency from which any reader knows a word."""
_MIN_DOMAIN_KEYNESS = 0.6
"""A word is domain-specific if it is this many orders of magnitude more frequent in the corpus."""
_MIN_OF_COMPLEMENT_RATIO = 0.35
_MIN_RATIO_DENOMINATOR = 20


def compute_keyness(words: WordTable, lexicon: Lexicon) -> NDArray[np.float64]:
    """Return for each of `words` its Zipf frequency in the corpus minus that in `lexicon` (general English)."""
    corpus_zipf = np.log10(1e9 * np.maximum(words.count, 1) / max(words.count.sum(), 1))
    scores: NDArray[np.float64] = corpus_zipf - [
        lexicon.zipf(lemma) if lemma.islower() else 0 for lemma in words.lemmas
    ]
    return scores


def classify_generality(words: WordTable, lexicon: Lexicon) -> NDArray[np.int8]:
    """Return `SPECIFIC`, `GENERAL` or `DEICTIC` for each of `words`, using the frequencies of `lexicon`."""
    before_of = ~words.is_boilerplate & np.roll(words.lemma[words.word] == words.find_spelling_index("of"), -1)
    of_complement_ratio = np.bincount(words.word[before_of], minlength=len(words.lemmas)) / np.maximum(
        words.count, _MIN_RATIO_DENOMINATOR
    )
    keyness_scores, levels = compute_keyness(words, lexicon), np.zeros(len(words.lemmas), np.int8)
    for word in np.flatnonzero(np.isin(words.pos, (NOUN, ADJ, NUM))).tolist():
        lemma, classes = words.lemmas[word], words.senses[words.sense[word]]
        primary_class, zipf = next(iter(classes), ""), lexicon.zipf(lemma) if lemma.islower() else 0
        is_off_domain = zipf >= _MIN_COMMON_WORD_ZIPF and keyness_scores[word] < _MIN_DOMAIN_KEYNESS
        if words.pos[word] == NOUN:
            needs_complement = (
                of_complement_ratio[word] >= _MIN_OF_COMPLEMENT_RATIO and zipf >= _MIN_COMMON_WORD_ZIPF + 1
            )
            levels[word] = (
                primary_class in ("General", "Time")
                or needs_complement
                or (is_off_domain and zipf >= _MIN_COMMON_WORD_ZIPF + 2)
            )
        elif lemma in DEICTIC_WORDS:
            levels[word] = DEICTIC
        elif primary_class in _GRADING_CLASSES or _CLASSIFYING_CLASSES.isdisjoint(classes):
            is_participle = lemma.endswith(("ed", "ing")) and "-" not in lemma
            levels[word] = (
                primary_class in _GRADING_CLASSES
                or is_participle
                or is_off_domain
                or (zipf >= _MIN_COMMON_WORD_ZIPF and _is_gradable(lemma, lexicon))
            )
    return levels


def _is_gradable(adjective: str, lexicon: Lexicon) -> bool:
    return lexicon.classes(adjective, "adj") == ("Quality",)

"""Derive the scorer's table of glosses from WordNet 3.0: `python training/definitions/glosses.py [WORDNET]`."""

import math
import re
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "lexicon"))

from wordnet import Synset, WordNet

from termloom.extraction.definitions.glosses import GLOSS_TABLE_PATH, GlossStatistics, compute_stems
from termloom.lexicon.storage import write_word_file
from termloom.lexicon.table import load_lexicon

MAX_SENSES = 8
MAX_ANCESTOR_DEPTH = 3
MIN_ZIPF = 1.5
"""Zipf frequency below which a word is so clearly a term that its gloss would add little."""
HEAD_TERMINATOR = re.compile(
    r"of|that|which|who|in|for|with|to|by|from|on|or|and|as|at|used|made|having|where|[;,]|\w{3,}ed"
)
TRANSPARENT_PREFIX = re.compile(r"^(?:\(.*?\) )?(?:(?:any|one|an? (?:kind|type|form)) of )?")


def tokenize_gloss(text: str) -> list[str]:
    """Return the lowercase words, commas and semicolons of `text`."""
    return re.findall(r"[a-z]+|[;,]", text.lower())


def extract_genus(gloss: str) -> str:
    """Return the lemma of the head noun of `gloss`, or "" if it has none."""
    tokens = tokenize_gloss(TRANSPARENT_PREFIX.sub("", gloss))
    chunk = [*tokens[:2], *takewhile(lambda word: not HEAD_TERMINATOR.fullmatch(word), tokens[2:])]
    nouns = [word for word in chunk if not HEAD_TERMINATOR.fullmatch(word)]
    return load_lexicon().lemma(nouns[-1], "NNS") if nouns else ""


def iter_ancestors(synset: Synset, depth: int) -> Iterator[Synset]:
    """Yield `synset` and its hypernyms up to `depth` levels."""
    yield synset
    for parent in synset.get_linked_synsets("@") if depth else ():
        yield from iter_ancestors(parent, depth - 1)


def compute_stem_fields(lemma: str, senses: list[Synset]) -> list[str]:
    """Return the hypernym, gloss and related stems of the `senses` of `lemma`, each as one string."""
    hypernyms = {
        word.lower().split()[-1]
        for sense in senses
        for ancestor in iter_ancestors(sense, MAX_ANCESTOR_DEPTH)
        for word in ancestor.words[:3]
    }
    hypernyms |= {extract_genus(sense.gloss) for sense in senses}
    gloss = [word for sense in senses for word in tokenize_gloss(" ".join([sense.gloss, *sense.words]))]
    lemma_stems = compute_stems(tokenize_gloss(lemma))
    related_words = [
        word
        for sense in senses[:2]
        for ancestor in iter_ancestors(sense, 1)
        for word in ancestor.words[:3]
        if word.isalpha()
    ]
    return [
        " ".join(sorted(stem_set - lemma_stems))
        for stem_set in (
            compute_stems(hypernyms),
            compute_stems(gloss) - compute_stems(hypernyms),
            compute_stems(map(str.lower, related_words)),
        )
    ]


def build_gloss_table(wordnet: WordNet) -> dict[str, GlossStatistics]:
    """Return the gloss statistics of each sufficiently frequent lemma of `wordnet`."""
    lexicon = load_lexicon()
    synsets = dict.fromkeys(sense for senses in wordnet.senses.values() for sense in senses)
    genus_counts = Counter(
        extract_genus(sense.gloss) for sense in synsets if sense.pos == "noun" and not sense.get_linked_synsets("@i")
    )
    counts = Counter(word for sense in synsets for word in tokenize_gloss(sense.gloss))
    billions = counts.total() / 1e9
    table = {}
    for lemma in {lemma for lemma, _ in wordnet.senses} | counts.keys():
        if min(map(lexicon.zipf, lemma.split())) < MIN_ZIPF or lemma.count(" ") > 1:
            continue
        senses = [sense for sense in wordnet.senses.get((lemma, "noun"), ()) if not sense.get_linked_synsets("@i")][
            :MAX_SENSES
        ]
        senses = [sense for sense in senses if lemma in sense.words]
        is_common = lexicon.zipf(lemma) >= 3 and " " not in lemma
        register = round(4 * (math.log10((counts[lemma] + 0.5) / billions) - lexicon.zipf(lemma))) if is_common else 0
        if senses or register:
            table[lemma] = GlossStatistics(
                genus_counts[lemma].bit_length(), register, *compute_stem_fields(lemma, senses)
            )
    return table


if __name__ == "__main__":
    write_word_file(
        GLOSS_TABLE_PATH, build_gloss_table(WordNet(Path(sys.argv[1] if sys.argv[1:] else "/usr/share/wordnet")))
    )

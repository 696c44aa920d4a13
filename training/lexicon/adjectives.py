"""Derive from WordNet 3.0 the scales on which adjectives lie, for `termloom workbench modifiers`.

python training/lexicon/adjectives.py WORDNET_DIRECTORY
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

from wordnet import Synset, WordNet

from termloom.acquisition.workbench.adjective_scales import SCALES_PATH, ScalePosition
from termloom.lexicon.storage import write_word_file

_MAX_SENSES = 6
_EXCLUDED_ADJECTIVES = frozenset({"blistering", "depressed", "periodic", "puffy", "transmitted"})
"""Their senses in medicine are on no scale: a blistering disease is not a fast one, nor a transmitted one inherited."""


def iter_scale_positions(wordnet: WordNet, lemma: str, synset_ids: dict[Synset, int]) -> Iterator[ScalePosition]:
    """Yield the scale position of each sense of `lemma` in `wordnet`, adding new synsets to `synset_ids`.

    WordNet pairs head synsets as antonyms, and links similar synsets to each head.
    """
    counts = wordnet.counts[lemma, "adj"]
    for rank, sense in enumerate(wordnet.senses[lemma, "adj"][:_MAX_SENSES]):
        relative_frequency = (counts[rank] + 1 / (rank + 1)) / (counts[0] + 1)
        for head in [sense] if sense.get_linked_synsets("!") else sense.get_linked_synsets("&")[:1]:
            if antonyms := head.get_linked_synsets("!"):
                pole = synset_ids.setdefault(head, len(synset_ids))
                scale = min(synset_ids.setdefault(member, len(synset_ids)) for member in (head, *antonyms))
                synset, is_head = (
                    synset_ids.setdefault(sense, len(synset_ids)),
                    bool(sense.get_linked_words("!", lemma)),
                )
                yield ScalePosition(scale, pole, synset, is_head, round(100 * min(relative_frequency, 1)))


def main() -> None:
    """Write the scale positions of all single-word adjectives."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("wordnet", type=Path)
    wordnet, synset_ids = WordNet(parser.parse_args().wordnet), {}
    lemmas = sorted(
        {lemma for lemma, pos in wordnet.senses if pos == "adj" and " " not in lemma} - _EXCLUDED_ADJECTIVES
    )
    write_word_file(
        SCALES_PATH,
        {
            lemma: lemma_positions
            for lemma in lemmas
            if (lemma_positions := list(iter_scale_positions(wordnet, lemma, synset_ids)))
        },
    )


if __name__ == "__main__":
    main()

"""Derive the table of broader nouns, from which linking takes parents, from WordNet 3.0.

python training/lexicon/derive_hypernyms.py WORDNET_DIRECTORY
"""

import argparse
import tomllib
from pathlib import Path

from semantic_classes import SenseClassifier
from wordnet import Synset, WordNet

from termloom.core.hierarchy import iter_levels
from termloom.lexicon.storage import write_word_file
from termloom.nlp.normalization import normalize_label
from termloom.terminology.hierarchy.name_profiles import HYPERNYMS_PATH

_MAX_DEPTH = 4


def build_hypernyms(wordnet: WordNet, classifier: SenseClassifier) -> dict[str, list[str]]:
    """Return the broader nouns of each medical noun of `wordnet`, nearest first, all as name keys.

    A noun with several senses that `classifier` finds medical has only the broader nouns that all of them share. A
    broader noun is listed only in its own first medical sense.
    """
    medical_senses = {
        lemma: senses
        for lemma, pos in wordnet.senses
        if pos == "noun" and (senses := list(filter(classifier.is_medical, wordnet.senses[lemma, pos])))
    }

    def list_broader_nouns(sense: Synset) -> list[str]:
        levels = list(iter_levels([sense], lambda synset: synset.get_linked_synsets("@")))[1 : _MAX_DEPTH + 1]
        return [
            normalize_label(word)
            for level in levels
            for synset in level
            for word in synset.words
            if medical_senses.get(word.lower(), [None])[0] is synset
        ]

    hypernyms = {}
    for lemma, senses in medical_senses.items():
        first, *others = map(list_broader_nouns, senses)
        if shared := [noun for noun in dict.fromkeys(first) if all(noun in nouns for nouns in others)]:
            hypernyms[normalize_label(lemma)] = shared
    return hypernyms


def main() -> None:
    """Write the table."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("wordnet", type=Path)
    wordnet = WordNet(parser.parse_args().wordnet)
    anchors = tomllib.loads(Path(__file__).with_name("anchors.toml").read_text("utf-8"))
    write_word_file(HYPERNYMS_PATH, build_hypernyms(wordnet, SenseClassifier(wordnet, anchors)))


if __name__ == "__main__":
    main()

"""Derive the shipped lexicon from WordNet 3.0, VerbNet 3.3 and wordfreq, with the lists beside this file.

pip install wordfreq
python training/lexicon/derive.py WORDNET_DIRECTORY VERBNET_DIRECTORY TAGGED.spacy
"""

import argparse
import re
import tomllib
from collections import Counter, defaultdict
from pathlib import Path

import wordfreq
from msgspec.structs import replace
from semantic_classes import SenseClassifier, parse_word_lists
from spacy.tokens import DocBin
from spacy.vocab import Vocab
from verbs import VerbInventory
from wordnet import WordNet

from termloom.lexicon.morphology import POS_OF_TAG
from termloom.lexicon.records import ACRONYM, LemmaUsage, LexiconRecord
from termloom.lexicon.storage import write_word_file
from termloom.lexicon.table import DATA_DIRECTORY

SCRIPT_DIRECTORY = Path(__file__).parent
_MIN_ZIPF = 1.5
_HEALTH_WEIGHT = 3
"""A use in health text counts as this many in WordNet's tagged text."""


def count_tagged_lemmas(path: Path) -> Counter[tuple[str, str]]:
    """Count each (lemma, part of speech) in the tagged health text in the DocBin file `path`."""
    tokens = (token for doc in DocBin().from_disk(path).get_docs(Vocab()) for token in doc)
    return Counter(
        (token.lemma_.lower(), POS_OF_TAG[token.tag_[:2]])
        for token in tokens
        if token.tag_[:2] in POS_OF_TAG and not token.tag_.startswith("NNP")
    )


def build_usages(
    wordnet: WordNet, verbs: VerbInventory, classifier: SenseClassifier, words: dict
) -> dict[str, dict[str, LemmaUsage]]:
    """Return each lemma's usages by part of speech, from `wordnet`, `verbs`, `classifier` and `words`."""
    usages: dict[str, dict[str, LemmaUsage]] = defaultdict(dict)
    for lemma, pos in wordnet.senses:
        if pos == "noun" and (classes := classifier.classify_acronym(lemma)):
            usages[lemma][ACRONYM] = LemmaUsage(classes)
        if sense_count := len(classifier.select_senses(lemma, pos)):
            classes = (pos == "verb" and verbs.get_classes(lemma)) or classifier.classify(lemma, pos)
            usages[lemma][pos] = LemmaUsage(classes, wordnet.counts[lemma, pos].total() + sense_count, sense_count)
    for pos in POS_OF_TAG.values():
        for lemma, classes in parse_word_lists(words[pos]).items():
            usages[lemma][pos] = replace(usages[lemma].get(pos, LemmaUsage()), classes=classes)
    for lemma, by_pos in usages.items():
        if "noun" in by_pos:
            by_pos["noun"] = replace(by_pos["noun"], related=verbs.find_related_verb(lemma))
        if "adj" in by_pos:
            by_pos["adj"] = replace(
                by_pos["adj"], related=words["relational"].get(lemma) or classifier.find_related_noun(lemma)
            )
        if "verb" in by_pos:
            by_pos["verb"] = replace(by_pos["verb"], frames=verbs.get_frames(lemma))
    return usages


def adjust_weights(usages: dict[str, dict[str, LemmaUsage]], counts: Counter[tuple[str, str]]) -> None:
    """Increase the weights in `usages`, in place, by their `counts` in health text."""
    for (lemma, pos), count in counts.items():
        if usage := usages.get(lemma, {}).get(pos):
            usages[lemma][pos] = replace(usage, weight=usage.weight + _HEALTH_WEIGHT * count)


def build_irregular_forms(
    wordnet: WordNet, usages: dict[str, dict[str, LemmaUsage]], forms: dict
) -> dict[str, dict[str, str]]:
    """Return the lemma of each irregular form by Penn tag, from `wordnet` and the overrides in `forms`.

    The noun usage of an overridden plural is removed from `usages`.
    """
    irregular: dict[str, dict[str, str]] = defaultdict(dict)
    for pos in ("noun", "verb", "adj"):
        for form, lemmas in wordnet.read_exceptions(pos).items():
            known = [lemma for lemma in lemmas if pos in usages.get(lemma, ())]
            if known and (pos == "noun" or form not in known):
                for tag in _guess_form_tags(form, pos):
                    irregular[form][tag] = max(known, key=lambda lemma: usages[lemma][pos].weight)
    for form in forms["invariant"].split():
        irregular[form]["NNS"] = form
    for form, lemma in forms["plurals"].items():
        irregular[form]["NNS"] = lemma
        if form != lemma:
            usages[form].pop("noun", None)
    for form in ("am", "are"):
        irregular[form] = {"VBP": "be"}
    return irregular


def _guess_form_tags(form: str, pos: str) -> tuple[str, ...]:
    if pos == "noun":
        return ("NNS",)
    if pos == "adj":
        return ("JJS",) if form.endswith("st") else ("JJR",)
    if form.endswith("ing"):
        return ("VBG",)
    return ("VBZ",) if form.endswith("s") and form != "was" else ("VBD", "VBN")


def compute_frequencies() -> dict[str, int]:
    """Return ten times the Zipf frequency of each English word that reaches `_MIN_ZIPF`."""
    words = (word for word in wordfreq.iter_wordlist("en") if re.fullmatch(r"[a-z]+", word))
    zipfs = {word: wordfreq.zipf_frequency(word, "en") for word in words}
    return {word: round(10 * zipf) for word, zipf in zipfs.items() if zipf >= _MIN_ZIPF}


def main() -> None:
    """Write the word table and, unless `--keep-frequencies` is given, the frequency table."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("wordnet", type=Path)
    parser.add_argument("verbnet", type=Path)
    parser.add_argument("tagged", type=Path, help="a DocBin of tagged and lemmatised health text")
    parser.add_argument("--keep-frequencies", action="store_true", help="derive the word table only")
    arguments = parser.parse_args()
    words, anchors = (
        tomllib.loads((SCRIPT_DIRECTORY / name).read_text("utf-8")) for name in ("words.toml", "anchors.toml")
    )
    wordnet = WordNet(arguments.wordnet)
    usages = build_usages(
        wordnet, VerbInventory(wordnet, arguments.verbnet, words, anchors), SenseClassifier(wordnet, anchors), words
    )
    adjust_weights(usages, count_tagged_lemmas(arguments.tagged))
    irregular = build_irregular_forms(wordnet, usages, words["forms"])
    entries = {word: LexiconRecord(usages.get(word, {}), irregular.get(word, {})) for word in {*usages, *irregular}}
    write_word_file(DATA_DIRECTORY / "words.bin", entries)
    if not arguments.keep_frequencies:
        write_word_file(DATA_DIRECTORY / "frequencies.bin", compute_frequencies())


if __name__ == "__main__":
    main()

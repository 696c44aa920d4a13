"""Semantic classes for WordNet's lemmas, weighted for health text."""

from collections import Counter, defaultdict

from wordnet import Synset, WordNet

from termloom.lexicon.morphology import guess_classes

_MIN_RELATIVE_WEIGHT = 0.1
"""A class is dropped when its weight is below this share of the likeliest one's."""
_MAX_CLASSES = 4
_MIN_MEDICAL_WEIGHT = 3
"""The health weight from which a class counts as medical."""
_GENERIC_CLASSES = {"State", "Activity", "Process", "Substance", "Mental", "Information", "Attribute", "Symptom"}


def parse_word_lists(lists: dict[str, str]) -> dict[str, tuple[str, ...]]:
    """Return each word's labels, in file order, from the `"Label Label" = "word word"` entries of `lists`."""
    labels: dict[str, dict[str, None]] = defaultdict(dict)
    for names, words in lists.items():
        for word in words.split():
            labels[word.replace("_", " ")] |= dict.fromkeys(names.split())
    return {word: tuple(names) for word, names in labels.items()}


def _get_spelling(lemma: str, sense: Synset) -> str:
    return max(word for word in sense.words if word.lower() == lemma)


class SenseClassifier:
    """Assigns semantic classes to the lemmas of `wordnet`, from the anchor synsets and weights in `anchors`."""

    def __init__(self, wordnet: WordNet, anchors: dict) -> None:
        self.wordnet = wordnet
        self.class_by_file = {number: name for name, numbers in anchors["files"].items() for number in numbers}
        self.health_weights = anchors["health"]
        self.anchors = {
            wordnet.get_synset(name, pos): labels
            for pos in ("noun", "adj")
            for name, labels in parse_word_lists(anchors[pos]).items()
        }

    def select_senses(self, lemma: str, pos: str) -> dict[int, Synset]:
        """Return the relevant senses of `lemma` in `pos`, by rank.

        A proper name is relevant if it is medical, or a location with no common-noun sense.
        """
        senses = dict(enumerate(self.wordnet.senses[lemma, pos]))
        if pos != "noun":
            return senses
        common = {rank: sense for rank, sense in senses.items() if _get_spelling(lemma, sense).islower()}
        return common or {
            rank: sense
            for rank, sense in senses.items()
            if self.is_medical(sense) or self.classify_sense(sense)[0] in ("Place", "Time") or not _is_name(sense)
        }

    def classify(self, lemma: str, pos: str) -> tuple[str, ...]:
        """Return the semantic classes of `lemma` in `pos`, the most probable in health text first."""
        weights: Counter[str] = Counter()
        for rank, sense in self.select_senses(lemma, pos).items():
            labels = self.classify_sense(sense)
            frequency = self.wordnet.counts[lemma, pos][rank] + 2 / (rank + 1)
            weights.update(dict.fromkeys(labels, frequency**0.7 * self.health_weights.get(labels[0], 1)))
        top_classes = weights.most_common(_MAX_CLASSES)
        classes = tuple(label for label, weight in top_classes if weight >= _MIN_RELATIVE_WEIGHT * top_classes[0][1])
        by_suffix = guess_classes(lemma, pos) if pos == "noun" and " " not in lemma else ()
        if by_suffix[:1] in (("Disease",), ("Symptom",), ("Procedure",)) and classes[0] in _GENERIC_CLASSES:
            # WordNet files many diseases as mere states. The -osis of "mitosis" and "diagnosis" is no disease.
            is_process = lemma.endswith("osis") and classes[0] not in ("State", "Symptom")
            return classes if is_process else tuple(dict.fromkeys(by_suffix + classes))
        return classes

    def classify_acronym(self, lemma: str) -> tuple[str, ...]:
        """Return the classes of the medical senses in which `lemma` is written in capitals."""
        senses = (sense for sense in self.wordnet.senses[lemma, "noun"] if lemma.upper() in sense.words)
        medical = (sense for sense in senses if self.is_medical(sense) and len(lemma) > 2)
        return tuple(dict.fromkeys(label for sense in medical for label in self.classify_sense(sense)))

    def find_related_noun(self, adjective: str) -> str | None:
        """Return the noun to which `adjective` pertains, preferring a medical one, or None."""
        senses = self.wordnet.senses.get((adjective, "adj"), [])[:3]
        links = [link for sense in senses for link in sense.get_linked_words("\\", adjective) if link[1].pos == "noun"]
        medical = [link for link in links if self.is_medical(link[1])]
        return next((noun for noun, _ in medical or links), None)

    def is_medical(self, sense: Synset) -> bool:
        """Return whether the class of `sense` is much likelier in health text than elsewhere."""
        return self.health_weights.get(self.classify_sense(sense)[0], 1) >= _MIN_MEDICAL_WEIGHT

    def classify_sense(self, sense: Synset) -> tuple[str, ...]:
        """Return the semantic classes of `sense`, which are those of its nearest anchor."""
        if sense.pos == "adv":
            return ("Manner",) if sense.get_linked_synsets("\\") else ("Quality",)
        if sense.pos == "adj":
            cluster = [sense, *sense.get_linked_synsets("&")] if len(sense.get_linked_synsets("&")) == 1 else [sense]
            general = ("Relational",) if sense.file == 1 else ("Quality",)
            return next((self.anchors[head] for head in cluster if head in self.anchors), general)
        level = [sense]
        while level:
            for synset in level:
                if synset in self.anchors:
                    return self.anchors[synset]
            level = [
                parent
                for synset in level
                for parent in synset.get_linked_synsets("@") + synset.get_linked_synsets("@i")
            ]
        return (self.class_by_file[sense.file],)


def _is_name(sense: Synset) -> bool:
    """Return whether `sense` is an individual or a taxon."""
    return bool(sense.get_linked_synsets("@i")) or sense.file in (5, 14, 20)

"""Fit the classifier of question wordings to `wordings.txt`, and write it to the package.

python training/questions/fit.py
"""

import gzip
import random
import re
from collections import Counter, defaultdict
from pathlib import Path

import msgspec
import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from termloom.nlp.tokenizer import tokenize_untagged
from termloom.questions.wording.classifier import (
    MODEL_PATH,
    SLOTS,
    UNKNOWN_TOKEN,
    WEIGHT_SCALE,
    WordingClassifier,
    extract_features,
    normalize_tokens,
)
from termloom.retrieval.search.words import STOP_WORDS

DIRECTORY = Path(__file__).parent
MIN_SAMPLES, MAX_SAMPLES = 24, 110
"""The number of examples drawn from one template, depending on its number of alternatives."""
MIN_WEIGHT = 0.12
KEYWORD_COUNT = 8
CHOICE = re.compile(r"\{([^{}]*)\}")

type Example = tuple[list[str], str]


def read_templates(path: Path) -> dict[str, list[str]]:
    """Return the templates of each section of `path`, with the named sets substituted."""
    sets: dict[str, str] = {}
    sections: dict[str, list[str]] = {}
    for line in path.read_text("utf-8").splitlines():
        if line.startswith("@"):
            name, _, options = line.partition(" = ")
            sets[name] = options
        elif line.startswith("["):
            templates = sections[line.strip("[]")] = []
        elif line and not line.startswith("#"):
            templates.append(re.sub(r"@\w+", lambda match: sets[match[0]], line))
    return sections


def expand_template(template: str, generator: random.Random) -> list[str]:
    """Return the normalized tokens of one random wording of `template`. An optional part is omitted half the time."""

    def choose_option(match: re.Match[str]) -> str:
        options = match[1].split("|")
        return "" if "" in options and generator.random() < 0.45 else generator.choice(options)

    return normalize_tokens(word.text for word in tokenize_untagged(CHOICE.sub(choose_option, template)))


def add_noise(tokens: list[str], affixes: dict[str, list[str]], generator: random.Random) -> list[str]:
    """Return `tokens` with, at random, a prefix, a suffix, and an unknown word as a typo or a rare word gives."""
    tokens = list(tokens)
    index, draw = generator.randrange(len(tokens)), generator.random()
    if len(tokens) > 4 and draw < 0.15 and tokens[index] in STOP_WORDS:
        tokens[index : index + 1] = generator.choice([[UNKNOWN_TOKEN], []])
    elif len(tokens) > 2 and draw > 0.88 and set(SLOTS).isdisjoint(tokens[max(index - 1, 0) : index + 1]):
        tokens.insert(index, UNKNOWN_TOKEN)
    if generator.random() < 0.2:
        tokens = expand_template(generator.choice(affixes["prefix"]), generator) + tokens
    if generator.random() < 0.12:
        tokens += expand_template(generator.choice(affixes["suffix"]), generator)
    return tokens


def add_second_name(tokens: list[str], generator: random.Random) -> list[str]:
    """Return `tokens` with another name at random, so that two names alone are no sign of a comparison."""
    index, slots = generator.randrange(len(tokens) + 1), iter(SLOTS)
    return [next(slots) if token == "X" else token for token in (*tokens[:index], "X", *tokens[index:])]


def build_examples(sections: dict[str, list[str]], generator: random.Random) -> list[Example]:
    """Return noisy examples of each template in `sections`. Some lack the name, which an earlier clause would give."""
    affixes, examples = read_templates(DIRECTORY / "affixes.txt"), []
    for label, templates in sections.items():
        for template in templates:
            for _ in range(min(max(MIN_SAMPLES, 3 * template.count("|")), MAX_SAMPLES)):
                if not (tokens := expand_template(template, generator)):
                    continue
                if len(tokens) > 3 and tokens[-2:] in (["of", "X"], ["for", "X"]) and generator.random() < 0.12:
                    tokens = tokens[:-2]
                examples.append((add_noise(tokens, affixes, generator), label))
                if tokens.count("X") == 1 and "Y" not in tokens and label != "context" and generator.random() < 0.06:
                    examples.append((add_second_name(tokens, generator), "other"))
    return examples


def select_keywords(examples: list[Example], vocabulary: Counter[str]) -> dict[str, list[str]]:
    """Return for each label the words that are frequent in its `examples` and rare in the rest of `vocabulary`."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for tokens, label in examples:
        counts[label].update(set(tokens) - STOP_WORDS - set(SLOTS))
    return {
        label: sorted(
            (word for word in words if words[word] > 0.45 * vocabulary[word]), key=lambda word: (-words[word], word)
        )[:KEYWORD_COUNT]
        for label, words in counts.items()
    }


def fit_classifier(examples: list[Example]) -> WordingClassifier:
    """Return a classifier fitted to `examples`, without the weights below `MIN_WEIGHT`."""
    feature_sets = [extract_features(tokens) for tokens, _ in examples]
    counts = Counter(feature for features in feature_sets for feature in features)
    vectorizer = DictVectorizer(dtype=np.float32)
    matrix = vectorizer.fit_transform({name: 1 for name in features if counts[name] > 1} for features in feature_sets)
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    model = LogisticRegression(alpha=0.3, fit_intercept=False, max_iter=80).fit(
        matrix, [label for _, label in examples]
    )
    weights = {}
    for feature, column in zip(vectorizer.feature_names_, model.coef_.T, strict=True):
        indexes = np.flatnonzero(abs(column) >= MIN_WEIGHT)
        if row := [int(value) for index in indexes for value in (index, round(column[index] * WEIGHT_SCALE))]:
            weights[feature] = row
    vocabulary = Counter(token for tokens, _ in examples for token in set(tokens))
    keywords = select_keywords(examples, vocabulary)
    return WordingClassifier(list(map(str, model.classes_)), dict(sorted(vocabulary.items())), keywords, weights)


def main() -> None:
    sections = read_templates(DIRECTORY / "wordings.txt")
    examples = build_examples(sections, random.Random(0))
    classifier = fit_classifier(examples)
    MODEL_PATH.write_bytes(gzip.compress(msgspec.json.encode(classifier), mtime=0))
    samples = build_examples(sections, random.Random(1))[::10]
    accuracy = sum(classifier.classify_tokens(tokens)[0] == label for tokens, label in samples) / len(samples)
    print(f"{sum(map(len, sections.values()))} templates, {len(examples)} examples, {len(classifier.weights)} features")
    print(f"Accuracy on new samples of the same templates: {accuracy:.3f}")


if __name__ == "__main__":
    main()

"""The search for names that are typos of one another."""

import random
from itertools import permutations

from termloom.terminology.drafts import build_label
from termloom.terminology.identity.name_comparison import is_typo
from termloom.terminology.identity.name_variants import iter_typo_variants


def test_blocking_finds_the_typos_that_comparing_all_pairs_finds():
    generator, names = random.Random(0), ["ligneous conjunctivitis", "pulmonary embolism", "thrombocytopenia"]
    for name in names * 20:
        index = generator.randrange(1, len(name) - 3)
        names += name[:index] + name[index + 1 :], name[:index] + name[index : index + 2][::-1] + name[index + 2 :]
    labels = {label.key: label for label in map(build_label, names)}
    expected = {(other, key) for key, other in permutations(labels, 2) if is_typo(key, other)}
    assert len(expected) > 20
    assert {(label.key, typo.key) for label, typo in iter_typo_variants(labels)} == expected

"""The annotation tool: from a phrase, its category and unlabelled dependencies, to its molecule.

The lexicon gives each word's body, so a dependency only has to bind one variable. It binds the dependent's `mod` if
there is one (*mild* to *fever*), the head of a word that has no concept of its own (*the*, *not*, *can*), or else the
governor's next free slot on that side (*harms* to its subject and object). Of the words' entries, the likeliest that
bind every dependency and leave fewest slots empty are taken.
"""

from collections.abc import Sequence
from itertools import islice, product

from termloom.grammar.examples import MAX_EXAMPLE_WORDS, ExampleLine, GrammarExample, build_word_leaves, find_word_index
from termloom.grammar.leaves import Leaf
from termloom.grammar.rules import GrammarError
from termloom.grammar.vocabulary import SKIP_CATEGORY, GrammarVocabulary
from termloom.lexicon.table import Lexicon

_LEFT_SLOTS = ("subj", "left", "head", "mod", "gap")
_RIGHT_SLOTS = ("goal", "obj", "comp", "right", "head", "subj")
_OPEN_SLOTS = ("subj", "mod", "gap")
_FORM_SELECTING_SLOTS = ("head", "comp")
"""The slots whose verb must have the form that the word selects: *can* takes *spread*, not *spreads*."""
_MAX_ENTRY_COMBINATIONS = 20_000

Slot = tuple[int, str]


def annotate_phrase(
    cat: str, phrase: str, dependencies: Sequence[tuple[str, str]], vocabulary: GrammarVocabulary, lexicon: Lexicon
) -> GrammarExample:
    """Return an example of category `cat` for `phrase`, with equations derived from `dependencies`.

    `dependencies` are (governor, dependent) pairs that form a tree over the words. Raises
    `GrammarError` if they do not, or if no entries in `vocabulary` and `lexicon` can bind them.
    """
    words = tuple(phrase.split())
    if not 0 < len(words) <= MAX_EXAMPLE_WORDS:
        raise GrammarError(f"An example has from 1 to {MAX_EXAMPLE_WORDS} words.")
    features = vocabulary.get_features(cat)
    arcs = sorted(
        (find_word_index(governor, words), find_word_index(dependent, words)) for governor, dependent in dependencies
    )
    root_index = _find_root(arcs, words)
    options = [build_word_leaves(index, word, vocabulary, lexicon, all_tags=True) for index, word in enumerate(words)]
    options = [[leaf for leaf in leaves if leaf.entry.molecule.head.cat != SKIP_CATEGORY] for leaves in options]
    attempts: list[tuple[tuple[int, ...], tuple[Leaf, ...], dict[Slot, Slot], list[Slot]]] = []
    for leaves in islice(product(*options), _MAX_ENTRY_COMBINATIONS):
        if (bindings := _bind_dependencies(leaves, arcs, vocabulary)) is not None:
            empty_slots = [
                slot for leaf in leaves for slot in _find_open_slots(leaf, vocabulary) if slot not in bindings
            ]
            names = ["mod" if slot in bindings.values() else slot[1] for slot in empty_slots]
            missing_feature_count = sum(feature not in leaves[root_index].get_cells() for feature in features)
            slot_mismatch_count = sum(f not in features for f in names) + sum(
                f in _OPEN_SLOTS and f not in names for f in features
            )
            listed_entries = (vocabulary.words.get(leaf.lemma, [leaf.entry]) for leaf in leaves)
            unlisted_count = sum(
                leaf.entry not in entries for leaf, entries in zip(leaves, listed_entries, strict=True)
            )
            attempts.append(
                (
                    (
                        slot_mismatch_count,
                        unlisted_count,
                        missing_feature_count,
                        sum(map(list.index, options, leaves, strict=False)),
                    ),
                    leaves,
                    bindings,
                    empty_slots,
                )
            )
    if not attempts:
        raise GrammarError("No entries of these words can bind these dependencies. Choose some, as in `causes/vt`.")
    _, leaves, bindings, empty_slots = min(attempts, key=lambda attempt: attempt[0])
    names = _build_word_references(words)
    equations = [f"head={names[root_index]}"] if "head" in features else []
    for (owner, feature), (filler_index, filler) in bindings.items():
        equations.append(f"{names[owner]}.{feature}={names[filler_index]}.{filler}".removesuffix(".head"))
        if (
            "want" in leaves[owner].get_cells()
            and "form" in leaves[filler_index].get_cells()
            and feature in _FORM_SELECTING_SLOTS
        ):
            equations.append(f"{names[owner]}.want={names[filler_index]}.form")
    for feature in features:
        owners = [index for index, name in empty_slots if name == feature]
        if (
            feature == "mod"
            and not owners
            and (antecedents := [slot for slot in bindings.values() if slot in empty_slots])
        ):
            equations.append(f"mod={names[antecedents[0][0]]}.{antecedents[0][1]}")
            continue
        if feature in vocabulary.agreement:
            auxiliaries = [
                i
                for g, i in arcs
                if g == root_index
                and bindings.get((i, "head")) == (root_index, "head")
                and feature in leaves[i].get_cells()
            ]
            owners = auxiliaries[:1] or [root_index] * (feature in leaves[root_index].get_cells())
        if feature != "head":
            equations.append("=".join([feature, *([f"{names[index]}.{feature}" for index in owners] or ["_"])]))
    tagged_words = tuple(
        "/".join([w.split("/")[0], *leaf.entry.name.split()]) for w, leaf in zip(words, leaves, strict=True)
    )
    return GrammarExample(ExampleLine("example", cat, tagged_words, tuple(equations)), vocabulary, lexicon)


def _find_root(arcs: list[tuple[int, int]], words: tuple[str, ...]) -> int:
    dependents = [dependent for _, dependent in arcs]
    roots = [index for index in range(len(words)) if index not in dependents]
    reached = set(roots)
    for _ in words:
        reached |= {dependent for governor, dependent in arcs if governor in reached}
    if len(roots) != 1 or len(reached) < len(words):
        root_words = ", ".join(words[index] for index in roots)
        raise GrammarError(
            f"Each word but one must depend on another, with no loop. These depend on none: {root_words}."
        )
    return roots[0]


def _find_open_slots(leaf: Leaf, vocabulary: GrammarVocabulary) -> list[Slot]:
    """Return the features of `leaf` whose variables must be bound to another word."""
    head, body = leaf.entry.molecule
    seen = {atom.subject for atom in body if atom.attribute == "isa"}
    slots = []
    for feature, value in reversed(head.features):
        if feature not in vocabulary.agreement and isinstance(value, int) and value not in seen:
            seen.add(value)
            slots.append((leaf.word, feature))
    return slots


def _bind_dependencies(
    leaves: Sequence[Leaf], arcs: list[tuple[int, int]], vocabulary: GrammarVocabulary
) -> dict[Slot, Slot] | None:
    """Map the slot that each of `arcs` fills to its filler, or return None if an arc cannot be bound."""
    bindings: dict[Slot, Slot] = {}
    for governor, dependent in arcs:
        if any("head" not in leaves[index].get_cells() for index in (governor, dependent)):
            return None
        governor_slots, dependent_slots = (
            _find_open_slots(leaves[index], vocabulary) for index in (governor, dependent)
        )
        cat, pos = leaves[dependent].entry.molecule.head.cat, leaves[governor].entry.pos
        if cat == "rel":
            # A relative pronoun stands for the noun that fills the verb's gap or subject.
            shared = next((slot for slot in ((governor, "gap"), (governor, "subj")) if slot in governor_slots), None)
            if shared is None:
                return None
            bindings[dependent, "head"] = shared
            continue
        is_marker = dependent_slots == [(dependent, "head")] and (cat == "neg" or (cat == "det") == (pos == "noun"))
        if cat in ("nm", "adj", "label") and pos != "noun":
            return None
        candidate_slots = [(dependent, "mod"), *([(dependent, "head")] if is_marker else [])]
        if dependent_slots != [(dependent, "head")]:
            candidate_slots += [
                (governor, feature) for feature in (_LEFT_SLOTS if dependent < governor else _RIGHT_SLOTS)
            ]
        candidate_slots += [(dependent, "gap"), (dependent, "subj")]
        slot = next(
            (slot for slot in candidate_slots if slot in governor_slots + dependent_slots and slot not in bindings),
            None,
        )
        if slot is None:
            return None
        filler_index = governor if slot[0] == dependent else dependent
        required_form, form = (
            leaves[slot[0]].entry.molecule.head.get("want"),
            leaves[filler_index].entry.molecule.head.get("form"),
        )
        if slot[1] in _FORM_SELECTING_SLOTS and isinstance(required_form, str) and required_form != form:
            return None
        bindings[slot] = filler_index, "head"
    return bindings


def _build_word_references(words: tuple[str, ...]) -> list[str]:
    texts = [word.split("/")[0] for word in words]
    return [text + (f"#{nth}" if (nth := texts[: i + 1].count(text)) > 1 else "") for i, text in enumerate(texts)]

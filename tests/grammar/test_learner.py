import random

import pytest
from hypothesis import Phase, assume, given, settings, strategies as st

from termloom.grammar.examples import MAX_EXAMPLE_WORDS
from termloom.grammar.grammar_files import learn_from_files, make_examples, read_grammar
from termloom.grammar.learner import learn_rules
from termloom.grammar.notation import EXAMPLE_PATHS, GRAMMAR_PATH, GrammarSource
from termloom.grammar.rules import GrammarError, check_well_founded

LEXICON = """
agreement nr
category noun n np: head nr
category adj a adv prep pp: head mod
category det: head nr
template noun noun noun[head=X] X.isa=$
template adj adj adj[head=A mod=M] A.isa=$ M.P=A
template adv adv adv[head=A mod=M] A.isa=$ M.P=A
template det - det[head=X] X.det=$
template prep - prep[head=O mod=M] M.P=O
words noun nr=sg: cough chest
words noun nr=pl: coughs
words adj: dry loud
words adv: very
words det nr=sg: this
words det nr=pl: these
words prep: in
"""

REPRESENTATIVE = [
    "a | dry | head=dry",
    "a | very dry | head=dry very.mod=dry",
    "n | cough | head=cough",
    "n | dry cough | head=cough dry.mod=cough",
    "np | this cough | head=cough=this nr=cough.nr=this.nr",
    "pp | in this chest | head=chest=in=this",
    "np | this cough in this chest | head=cough=this in.mod=cough in.head=chest=this#2 nr=cough.nr",
]
GENERALISATION = [
    "a | very very dry | head=dry very.mod=dry very#2.mod=dry",
    "n | very dry cough | head=cough very.mod=dry dry.mod=cough",
    "n | loud dry cough | head=cough loud.mod=cough dry.mod=cough",
    "np | this dry cough | head=cough=this dry.mod=cough nr=cough.nr=this.nr",
]
EXPECTED_RULES = {
    "a[head=A mod=B] -> adj[head=A mod=B]",
    "a[head=A mod=B] -> adv[mod=A] a[head=A mod=B]",
    "n[head=A nr=B] -> noun[head=A nr=B]",
    "n[head=A nr=B] -> a[mod=A] n[head=A nr=B]",
    "np[head=A nr=B] -> det[head=A nr=B] n[head=A nr=B]",
    "pp[head=A mod=B] -> prep[head=A mod=B] np[head=A]",
    "np[head=A nr=B] -> np[head=A nr=B] pp[mod=A]",
}


def learn_rule_strings(lines, algorithm="ordered", lexicon=LEXICON):
    source = GrammarSource().read(lexicon).read("\n".join(lines))
    return {str(rule) for rule in learn_rules(make_examples(source.examples, source.vocabulary), algorithm)}


def prepend_keyword(keyword, lines):
    return [f"{keyword} {line}" for line in lines]


def test_the_shipped_grammar_is_the_learners_output():
    result = learn_from_files(EXAMPLE_PATHS, base=None)
    assert result.failed == []
    assert result.text == GRAMMAR_PATH.read_text("utf-8")


@pytest.mark.parametrize("algorithm", ["unordered", "corpus"])
def test_the_other_algorithms_learn_the_shipped_grammar_too(algorithm):
    assert set(learn_from_files(EXAMPLE_PATHS, base=None, algorithm=algorithm).learned) == set(read_grammar().rules)


def test_with_nothing_to_generalise_from_a_rule_is_most_specific():
    assert "n[head=A nr=B] -> adj[mod=A] noun[head=A nr=B]" in learn_rule_strings(
        prepend_keyword("example", REPRESENTATIVE[:4])
    )


@pytest.mark.parametrize("seed", range(5))
def test_the_three_algorithms_reach_the_same_grammar(seed):
    lines = prepend_keyword("example", REPRESENTATIVE) + prepend_keyword("accept", GENERALISATION)
    assert learn_rule_strings(lines, "ordered") == EXPECTED_RULES
    random.Random(seed).shuffle(lines)
    assert learn_rule_strings(lines, "unordered") == EXPECTED_RULES
    assert learn_rule_strings([line.replace("example ", "accept ") for line in lines], "corpus") == EXPECTED_RULES


def test_ordered_algorithm_depends_on_example_order():
    lines = prepend_keyword("example", REPRESENTATIVE[::-1]) + prepend_keyword("accept", GENERALISATION)
    assert learn_rule_strings(lines, "ordered") != EXPECTED_RULES


def test_weakly_annotated_examples_generalise_too():
    weak = [line.rpartition(" | ")[0] for line in GENERALISATION]
    assert (
        learn_rule_strings(prepend_keyword("example", REPRESENTATIVE) + prepend_keyword("accept", weak))
        == EXPECTED_RULES
    )


def test_generalisation_combines_steps_with_no_individual_gain():
    lines = [*prepend_keyword("example", REPRESENTATIVE[:4]), "accept n | very loud dry cough"]
    assert "n[head=A nr=B] -> a[mod=A] n[head=A nr=B]" in learn_rule_strings(lines)


def test_a_negative_example_stops_a_generalisation():
    lines = [
        *prepend_keyword("example", REPRESENTATIVE[:4]),
        "accept n | very dry cough",
        "accept n | very loud dry cough",
    ]
    assert "n[head=A nr=B] -> a[mod=A] noun[head=A nr=B]" in learn_rule_strings([*lines, "reject n | loud dry cough"])


def test_quoted_value_becomes_a_constant():
    assert learn_rule_strings(["example np | coughs | head=coughs coughs.nr='pl'"]) == {
        "np[head=A nr=pl] -> noun[head=A nr=pl]"
    }


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (["n[head=A nr=B] -> np[head=A]", "np[head=A nr=B] -> n[head=A]"], "is a cycle"),
        (["n[head=A nr=B] -> adj[mod=A] n[head=A]"], "no rule builds n from words alone"),
    ],
)
def test_ill_founded_grammar_raises_error(rules, message):
    source = GrammarSource().read(LEXICON).read("\n".join(prepend_keyword("rule", rules)))
    with pytest.raises(GrammarError, match=message):
        check_well_founded(source.rules, source.vocabulary.lexical_categories)


@st.composite
def generate_languages(draw):
    """Draw a random unambiguous grammar over a chain of categories, with examples that its rules generate.

    Each level derives from the one below by a unary rule. Its other rules put a unique marker word on one
    side of a phrase of the same or a lower level, optionally with a second phrase and a closing word.
    """
    levels = draw(st.integers(1, 3))
    cats = ["word", *(f"level{n}" for n in range(1, levels + 1))]
    lexicon = [f"category {' '.join(cats)}: head", "template word noun word[head=X] X.isa=$", "words word: w"]
    rules, representative, generalisation = set(), [], []
    witness = {0: (["w"], [])}  # for each level, a phrase that has no lower category, and its links

    def format_example(cat, words, links):
        def format_reference(index):
            return f"{words[index]}#{words[: index + 1].count(words[index])}"

        equations = [
            f"{format_reference(owner)}.{feature}={format_reference(filler)}" for owner, feature, filler in links
        ]
        return f"{cat} | {' '.join(words)} | head={format_reference(find_head(words, links))} {' '.join(equations)}"

    def find_head(words, links):
        objects = {filler for _, feature, filler in links if feature == "obj"}
        return next(index for index, word in enumerate(words) if word == "w" and index not in objects)

    def build_phrase(marker, left, host, filler):
        parts = [([f"m{marker}"], []), *([filler, ([f"z{marker}"], [])] if filler else [])]
        parts = [*parts, host] if left else [host, *parts]
        words, links, starts = [], [], []
        for part_words, part_links in parts:
            starts.append(len(words))
            links += [(owner + len(words), feature, other + len(words)) for owner, feature, other in part_links]
            words += part_words
        marker_index = words.index(f"m{marker}", starts[0 if left else 1])
        links.append((marker_index, "mod", starts[-1 if left else 0] + find_head(*host)))
        if filler:
            links.append((marker_index, "obj", marker_index + 1 + find_head(*filler)))
        return words, links

    for level in range(1, levels + 1):
        cat, left = cats[level], draw(st.booleans())
        rules.add(f"{cat}[head=A] -> {cats[level - 1]}[head=A]")
        representative.append(format_example(cat, *witness[0]))
        generalisation.append(format_example(cat, *witness[level - 1]))
        for number in range(draw(st.integers(1, 2))):
            marker = f"{level}{number}"
            host = draw(st.integers(0, level if number else level - 1))
            filler = draw(st.none() | st.integers(0, min(level - 1, 1)))
            slots = "mod" if filler is None else "mod obj"
            atoms = "M.det=$" if filler is None else "M.P=O"
            lexicon += [f"category m{marker}: {slots}", f"category z{marker}:", f"template z{marker} - z{marker}"]
            lexicon += [f"template m{marker} - m{marker}[mod=M{'' if filler is None else ' obj=O'}] {atoms}"]
            lexicon += [f"words m{marker}: m{marker}", f"words z{marker}: z{marker}"]
            affix = (
                f"m{marker}[mod=A]" if filler is None else f"m{marker}[mod=A obj=B] {cats[filler]}[head=B] z{marker}"
            )
            sides = [affix, f"{cats[host]}[head=A]"]
            rules.add(f"{cat}[head=A] -> {' '.join(sides if left else sides[::-1])}")
            simplest = build_phrase(marker, left, witness[0], None if filler is None else witness[0])
            witness.setdefault(level, simplest)
            representative.append(format_example(cat, *simplest))
            generalisation.append(format_example(cat, *build_phrase(marker, left, witness[host], witness.get(filler))))
    return "\n".join(lexicon), rules, representative, generalisation


@settings(max_examples=60, phases=[Phase.generate])
@given(generate_languages(), st.randoms(use_true_random=False))
def test_a_random_grammar_is_recovered_from_its_own_examples(language, rng):
    lexicon, rules, representative, generalisation = language
    assume(all(len(line.split("|")[1].split()) <= MAX_EXAMPLE_WORDS for line in generalisation))
    lines = prepend_keyword("example", representative) + prepend_keyword("accept", generalisation)
    assert learn_rule_strings(lines, "ordered", lexicon) == rules
    rng.shuffle(lines)
    assert learn_rule_strings(lines, "unordered", lexicon) == rules
    assert learn_rule_strings([line.replace("example ", "accept ") for line in lines], "corpus", lexicon) == rules

import textwrap
from itertools import pairwise

import pytest
from hypothesis import given, settings, strategies as st

from termloom.corpus.layout import format_superscript, parse_text_document


@pytest.mark.parametrize(
    "lines",
    [
        ["Gout is a kind of arthritis.", "A stye is a lump on the eyelid.", "Acne is a skin disease."],
        ["Gout is a kind of arthritis", "A stye is a lump on the eyelid", "Acne is a skin disease"],
        ["gout is a kind of arthritis", "a stye is a lump on the eyelid", "acne is a skin disease"],
        ["Gout: a kind of arthritis", "mRNA: a molecule that carries genetic code", "Acne: a skin disease"],
        ["Gout is a kind of arthritis", "mRNA is a molecule that carries code", "pH is a measure of acidity"],
        ["Stye - a lump on the eyelid", "Vitamin A - a vitamin that the eyes need", "Acne - a skin disease"],
    ],
)
def test_one_definition_per_line(lines, get_blocks):
    assert get_blocks(parse_text_document("a", "\n".join(lines))) == [("paragraph", line) for line in lines]


def test_a_wrapped_line_may_start_with_a_capital_a_dash_or_a_number(get_blocks):
    lines = [
        "Mono is an infection that starts when the common",
        "Epstein-Barr virus enters the body and takes hold",
        "- a slow process. It is unrelated to diabetes type",
        "2. Rest is the main treatment for those who have",
        "caught it.",
    ]
    assert get_blocks(parse_text_document("a", "\n".join(lines))) == [("paragraph", " ".join(lines))]


def test_marks_are_left_out_of_blocks(get_blocks):
    text = "Gout\n====\nSigns include:\n* pain in the\n  big toe\n2) heat   - redness\n\n## Care\nRest helps."
    assert get_blocks(parse_text_document("a", text)) == [
        ("heading", "Gout"),
        ("paragraph", "Signs include:"),
        ("item", "pain in the big toe"),
        ("item", "heat"),
        ("item", "redness"),
        ("heading", "Care"),
        ("paragraph", "Rest helps."),
    ]


def test_an_indented_line_describes_the_term_above_it(get_blocks):
    assert get_blocks(parse_text_document("a", "Stye\n    A lump on the eyelid.\nGout\n    A kind of arthritis.")) == [
        ("term", "Stye"),
        ("description", "A lump on the eyelid."),
        ("term", "Gout"),
        ("description", "A kind of arthritis."),
    ]


@pytest.mark.parametrize(
    ("before", "raised", "expected"),
    [("about 10", "9", "^9"), ("a disease.", "3,4", ""), ("gout", "[2]", ""), ("kg/m", "2", "2"), ("CD4", "+", "+")],
)
def test_format_superscript(before, raised, expected):
    assert format_superscript(before, raised) == expected


@settings(derandomize=True, max_examples=300)
@given(st.lists(st.sampled_from(["Gout", "is", "of", "1.", "-", "•", "#", ".", " ", "  ", "\t", "\n", "\r\n", "\f"])))
def test_blocks_are_ordered_trimmed_and_lose_no_word(pieces):
    text = "".join(pieces)
    document = parse_text_document("a", text)
    texts = [text[block.start : block.end] for block in document.blocks]
    assert document.text == text
    assert all(block_text and block_text == block_text.strip() for block_text in texts)
    assert all(block.end < following.start for block, following in pairwise(document.blocks))
    assert " ".join(texts).count("Gout") == text.count("Gout")


@settings(derandomize=True, max_examples=40)
@given(st.integers(30, 130), st.sampled_from(["\n", "\r\n", "\r"]))
def test_wrapping_at_any_width_changes_no_block(width, newline):
    paragraph = (
        "Lyme disease is an infection that ticks carry. It was first noticed in Old Lyme, Connecticut. Doctors often "
        "find Borrelia antibodies in the blood, though not in the first weeks. Most people recover."
    )
    text = f"Ticks\n\n{textwrap.fill(paragraph, width)}\n".replace("\n", newline)
    assert [block.kind for block in parse_text_document("a", text).blocks] == ["heading", "paragraph"]

"""The vectors that spaCy's `MultiHashEmbed` looks up for a token's norm, prefix, suffix and shape."""

import re
import tomllib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from termloom.nlp.chunk_tokenizer import Token
from termloom.nlp.spacy_files import LayerParameters

_MAX_SHAPED_LENGTH = 99
_LONG_RUN = re.compile(r"(.)\1{4,}")
_MURMUR_MULTIPLIER, _UINT64_MASK = 0xC6A4A7935BD1E995, (1 << 64) - 1


def _load_string_table(name: str) -> dict[str, str]:
    fields = tomllib.loads((Path(__file__).parent / "data/spacy_strings.toml").read_text("utf-8"))[name].split()
    return dict(zip(fields[::2], fields[1::2], strict=True))


SYMBOL_IDS = {text: int(number) for text, number in _load_string_table("symbol_ids").items()}
NORMS = _load_string_table("norms")


def look_up_vectors(tokens: Sequence[Token], tables: Sequence[LayerParameters]) -> NDArray[np.float32]:
    """Return a row for each of `tokens`: its vectors in the four hashed `tables`, concatenated."""
    columns = (
        [norm or NORMS.get(text) or text.lower() for text, norm in tokens],
        [text[0] for text, _ in tokens],
        [text[-3:] for text, _ in tokens],
        [_compute_shape(text) for text, _ in tokens],
    )
    parts = []
    for table, column in zip(tables, columns, strict=True):
        keys = _hash_ids(np.array(list(map(_compute_string_id, column)), np.uint64), table["seed"])
        parts.append(table["E"][keys % len(table["E"])].sum(axis=0))
    return np.hstack(parts)


def _compute_shape(text: str) -> str:
    """Return `text` with `X`, `x` and `d` for its capitals, other letters and digits, and no run longer than four."""
    if len(text) > _MAX_SHAPED_LENGTH:
        return "LONG"
    if text.isalpha() and text.islower():
        return "x" * min(len(text), 4)
    shape = [("X" if char.isupper() else "x") if char.isalpha() else "d" if char.isdigit() else char for char in text]
    return _LONG_RUN.sub(lambda run: run[1] * 4, "".join(shape))


@lru_cache(1 << 12)
def _compute_string_id(text: str) -> int:
    """Return spaCy's id of `text`: its MurmurHash64A with the seed 1, unless it is a symbol."""
    if text in SYMBOL_IDS:
        return SYMBOL_IDS[text]
    data = text.encode()
    state = 1 ^ len(data) * _MURMUR_MULTIPLIER
    for start in range(0, len(data), 8):
        block = int.from_bytes(data[start : start + 8], "little")
        if start + 8 <= len(data):
            block = block * _MURMUR_MULTIPLIER & _UINT64_MASK
            block = (block ^ block >> 47) * _MURMUR_MULTIPLIER
        state = (state ^ block) * _MURMUR_MULTIPLIER & _UINT64_MASK
    state = (state ^ state >> 47) * _MURMUR_MULTIPLIER & _UINT64_MASK
    return state ^ state >> 47


def _hash_ids(string_ids: NDArray[np.uint64], seed: int) -> NDArray[np.uint64]:
    """Return four rows of 32-bit keys for `string_ids`, by thinc's variant of MurmurHash3 with `seed`."""
    mixed = string_ids * 0x87C37B91114253D5
    first = ((mixed << 31 | mixed >> 33) * 0x4CF5AD432745937F ^ (seed ^ 8)) + (seed ^ 8)
    halves = np.stack([first, first + (seed ^ 8)])
    halves = (halves ^ halves >> 33) * 0xFF51AFD7ED558CCD
    halves = (halves ^ halves >> 33) * 0xC4CEB9FE1A85EC53
    halves ^= halves >> 33
    low = halves[0] + halves[1]
    high = halves[1] + low
    return np.stack([low & 0xFFFFFFFF, low >> 32, high & 0xFFFFFFFF, high >> 32])

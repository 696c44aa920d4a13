"""Seeded mutations of a valid input: small edits, and repetition, which exposes nonlinear time or memory."""

import re
from random import Random

REPETITION_BYTES = 60_000
"""Size of a repeated part. Linear work on it takes under a second, and quadratic work many seconds."""

_TOKEN = re.compile(rb"\w+|\s|.", re.DOTALL)
_EDGE_CASE_TOKENS = [
    *(bytes([byte]) for byte in b" \t\n\r\\\"'#!{}[]()<>|:;,./=_-*&%$?\x00\x0c\x1b\x85\xe9\xff"),
    *(text.encode() for text in ("\ufeff", "\u2028", "\u00a0", "\u0301", "İ", "²", "٣", "😀", "\r\n", " \n", "\n ")),
    *(b"-1", b"1e999", b"9" * 30, b"null", b"true", b"[]", b"{}", b'""', b"\\ud800", b"9E+17", b"not ", b" or "),
]


def apply_mutations(data: bytes, random: Random) -> bytes:
    for _ in range(random.choice((1, 1, 2, 3))):
        parts = data.splitlines(keepends=True) if random.random() < 0.25 else _TOKEN.findall(data)
        if not parts:
            break
        index, other = random.randrange(len(parts)), random.choice(parts)
        replacement = random.choice(
            [
                [],
                [other],
                [other],
                [other, parts[index]],
                [random.choice(_EDGE_CASE_TOKENS)],
                [random.choice(_EDGE_CASE_TOKENS), parts[index]],
            ]
        )
        if random.random() < 0.05:
            replacement = [parts[index].swapcase()]
        rest = parts[index + random.choice((1, 1, 1, 2, 4)) :] if random.random() < 0.95 else []
        data = b"".join([*parts[:index], *replacement, *rest])
    return data


def insert_repetition(data: bytes, random: Random, size: int) -> bytes:
    """Insert about `size` bytes into `data` that repeat a line or a few tokens, verbatim or numbered."""
    parts = data.splitlines(keepends=True) if random.random() < 0.3 else _TOKEN.findall(data)
    index = random.randrange(len(parts))
    unit = (
        b"".join(parts[index : index + random.randint(1, 4)])
        if random.random() < 0.7
        else random.choice(_EDGE_CASE_TOKENS)
    )
    count, words = size // len(unit), list(re.finditer(rb"\w+", unit))
    if words and random.random() < 0.4:
        end = random.choice(words).end()
        repetition = b"".join(b"%b%d%b" % (unit[:end], number, unit[end:]) for number in range(size // (len(unit) + 4)))
    else:
        repetition = unit * count
    return b"".join([*parts[:index], repetition, random.choice([b"", b"", *_EDGE_CASE_TOKENS[:12]]), *parts[index:]])

"""spaCy's tokenization algorithm for one whitespace-delimited chunk, with the rules of a saved pipeline."""

import re
from pathlib import Path

from msgspec import msgpack

Token = tuple[str, str | None]
"""The text of a token, and its norm if a special case sets one."""

_TEXT_ATTRIBUTE, _NORM_ATTRIBUTE = 65, 67
_MAX_SPECIAL_CASE_TOKENS = 7
_PLAIN_CHUNK = re.compile(r"(\(?)([A-Za-z][a-z]+)([,;:.)]?)")
"""Most chunks match this, and the rules split them into its groups unless they contain a special case."""


class ChunkTokenizer:
    """A tokenizer with the rules in the spaCy tokenizer file at `path`."""

    def __init__(self, path: Path) -> None:
        rules = msgpack.decode(path.read_bytes())
        self._prefix, self._suffix, self._infix, self._url = (
            re.compile(rules[name]) for name in ("prefix_search", "suffix_search", "infix_finditer", "url_match")
        )
        self._special_cases: dict[str, list[Token]] = {
            text: [(token[_TEXT_ATTRIBUTE], token.get(_NORM_ATTRIBUTE)) for token in tokens]
            for text, tokens in rules["exceptions"].items()
        }

    def split_chunk(self, chunk: str) -> list[Token]:
        """Return the tokens of `chunk`, which has no whitespace."""
        special_cases = self._special_cases
        if (plain := _PLAIN_CHUNK.fullmatch(chunk)) and special_cases.keys().isdisjoint((plain[2], chunk.lstrip("("))):
            return [(text, None) for text in plain.groups() if text]
        prefixes: list[Token] = []
        suffixes: list[Token] = []
        while chunk and chunk not in special_cases:
            start = prefix.end() if (prefix := self._prefix.match(chunk)) else 0
            suffix = None if chunk[start:] in special_cases else self._suffix.search(chunk[start:])
            end = start + suffix.start() if suffix else len(chunk)
            if start and chunk[:end] not in special_cases:
                prefixes.append((chunk[:start], None))
            else:
                start = 0
            if suffix:
                suffixes.append((chunk[end:], None))
            elif not start:
                break
            chunk = chunk[start:end]
        return self._merge_special_cases([*prefixes, *self._split_at_infixes(chunk), *reversed(suffixes)])

    def _split_at_infixes(self, text: str) -> list[Token]:
        if text in self._special_cases:
            return self._special_cases[text]
        offsets = [0]
        if not ("." in text and self._url.match(text)):
            offsets += [offset for infix in self._infix.finditer(text) if infix.start() for offset in infix.span()]
        return [
            (part, None) for start, end in zip(offsets, [*offsets[1:], None], strict=True) if (part := text[start:end])
        ]

    def _merge_special_cases(self, tokens: list[Token]) -> list[Token]:
        """Return `tokens` with the special cases that the affix rules split, such as the end of *(gout):*."""
        merged: list[Token] = []
        start, texts = 0, [text for text, _ in tokens]
        while start < len(tokens):
            end = min(start + _MAX_SPECIAL_CASE_TOKENS, len(tokens))
            while end > start + 1 and "".join(texts[start:end]) not in self._special_cases:
                end -= 1
            merged += self._special_cases["".join(texts[start:end])] if end > start + 1 else [tokens[start]]
            start = end
        return merged

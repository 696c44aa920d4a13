"""The pattern language, from text to a tree. docs/workbench.md describes it.

choice   = sequence ("|" sequence)*
sequence = pair (gap? pair)*
pair     = part (gap? "<>" gap? part)?
gap      = "." | "~" NUMBER
part     = (word | '"' words '"' | "$" type | "$$" type | "<" phrase ">" | "(" choice ")"
           | "{" sequence ("," sequence)* "}" | "{{" sequence "}}") "?"?
word     = ("*"? WORD "*"? | TYPE | "[" type "]" | "*") ("<" pos ">")? | "<" pos ">"
"""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

from termloom.acquisition.workbench.pattern_nodes import (
    UNBOUNDED_GAP,
    ChoiceNode,
    GroupNode,
    PatternNode,
    SequenceNode,
    UnorderedPairNode,
    WithinGroupNode,
    WordNode,
    can_match_empty,
    has_single_head,
)
from termloom.acquisition.workbench.word_table import POS_NAMES
from termloom.core.errors import UsageError
from termloom.nlp.tokenizer import tokenize_untagged

MAX_PATTERN_LENGTH = 1000
MAX_PARTS = 40
"""Counting the two sides of `<>` twice, as they are tried in both orders."""
MAX_NESTING_DEPTH = 8
MAX_GAP = 50

_POS_ALIASES = {name: name for name in POS_NAMES} | {
    "noun/s": "noun/s",
    "noun/pl": "noun/pl",
    "n": "noun",
    "adjective": "adj",
}
_POS_BY_PHRASE_TYPE = {"np": "noun", "nc": "noun", "v": "verb", "vp": "verb"}
_CLOSING_QUOTES = {'"': '"', "“": "”"}
_WORD_PATTERN = re.compile(r"(?:[^\W_]|\\.)(?:[\w'’+%/\u0300-\u036f‐‑-]|\\.|(?<=\d)[.,](?=\d))*", re.DOTALL)
_ESCAPE_PATTERN = re.compile(r"\\(.)", re.DOTALL)


class PatternError(UsageError):
    """A syntax error: `problem` at `position` in `pattern`. The message marks the position with a caret."""

    def __init__(self, problem: str, pattern: str, position: int) -> None:
        super().__init__(problem, pattern, position)
        self.problem, self.pattern, self.position = problem, pattern, position

    def __str__(self) -> str:
        from rich.cells import cell_len

        printable = "".join(char if char.isprintable() else " " for char in self.pattern)
        prefix = printable[max(self.position - 60, 0) : self.position]
        return f"{self.problem}\n  {prefix}{printable[self.position : self.position + 40]}\n  {' ' * cell_len(prefix)}^"


class TypeNameResolver(Protocol):
    """The type name lookups that the pattern parser needs."""

    def find(self, name: str) -> str | None:
        """Return the class that `name` denotes, or None."""

    def describe_unknown_type(self, name: str) -> str:
        """Return the error message for the unknown type `name`."""


def parse_pattern(pattern: str, types: TypeNameResolver, is_token: Callable[[str], bool]) -> PatternNode:
    """Parse `pattern` into a syntax tree, resolving type names with `types`. Raise `PatternError` if invalid.

    `is_token` tests whether the corpus has a string as one token, such as *and/or*. Any other string is
    split as by `tokenize_text`.
    """
    if len(pattern) > MAX_PATTERN_LENGTH:
        raise PatternError(f"A pattern has at most {MAX_PATTERN_LENGTH:,} characters.", pattern, MAX_PATTERN_LENGTH)
    parser = _PatternParser(pattern, types, is_token)
    node = parser.parse_choice("|")
    if parser.position < len(pattern):
        raise parser.make_unexpected_input_error()
    if can_match_empty(node):
        raise PatternError("Every part is optional. At least one must be required.", pattern, 0)
    return node


def tokenize_text(text: str) -> list[str]:
    """Split the user's `text` into tokens as the corpus is split."""
    return [word.text for word in tokenize_untagged(unicodedata.normalize("NFC", text))]


def escape_pattern(text: str) -> str:
    """Return a pattern that matches the words of `text` in any inflection, with special characters escaped."""
    words = (re.sub(r"[^\w'’-]|^[\W_]", r"\\\g<0>", word) for word in text.lower().split())
    return " ".join(words)


class _PatternParser:
    """Recursive-descent parser of the pattern notation."""

    def __init__(self, pattern: str, types: TypeNameResolver, is_token: Callable[[str], bool]) -> None:
        self.pattern, self.types, self.is_token = pattern, types, is_token
        self.position = self.depth = self.part_count = 0
        self.is_in_structural_group = False

    def make_error(self, problem: str, position: int | None = None) -> PatternError:
        return PatternError(problem, self.pattern, self.position if position is None else position)

    def make_unexpected_input_error(self) -> PatternError:
        if self.position == len(self.pattern):
            return self.make_error("A word, a type or a phrase is missing here.")
        char = self.pattern[self.position]
        return self.make_error(f"{char!r} cannot stand here. To find it in the text, put it in quotation marks.")

    def peek(self, *symbols: str) -> bool:
        """Skip whitespace, and return whether the input continues with one of `symbols`."""
        while self.pattern[self.position : self.position + 1].isspace():
            self.position += 1
        return self.pattern.startswith(symbols, self.position)

    def accept(self, symbol: str) -> bool:
        """Consume `symbol` if it is next, and return whether it was."""
        is_present = self.peek(symbol)
        self.position += len(symbol) * is_present
        return is_present

    def consume_regex(self, regex: str | re.Pattern[str]) -> str:
        """Consume and return the text that `regex` matches at the current position, or ""."""
        match = re.compile(regex).match(self.pattern, self.position)
        self.position = match.end() if match else self.position
        return match[0] if match else ""

    def expect_closing(self, symbol: str, open_position: int) -> None:
        if not self.accept(symbol):
            if self.position < len(self.pattern):
                raise self.make_error(f"{symbol} is missing here.")
            raise self.make_error(f"This has no {symbol} to close it.", open_position)

    def count_parts(self, parts: int, position: int) -> None:
        self.part_count += parts
        if self.part_count > MAX_PARTS:
            raise self.make_error(
                f"A pattern has at most {MAX_PARTS} parts, and those beside <> count twice.", position
            )

    def parse_choice(self, *separators: str) -> PatternNode:
        parts = [self.parse_sequence()]
        while any(map(self.accept, separators)):
            parts.append(self.parse_sequence())
        return parts[0] if len(parts) == 1 else ChoiceNode(tuple(parts))

    def parse_sequence(self) -> PatternNode:
        previous_part_count = self.part_count
        parts, gaps = [self.parse_part()], []
        while not self.peek("|", ",", ")", "}") and self.position < len(self.pattern):
            gap, position = self.parse_gap(), self.position
            if self.accept("<>"):
                gap = gap or self.parse_gap()
                parts[-1] = UnorderedPairNode((parts[-1], self.parse_part()), gap)
                self.count_parts(self.part_count - previous_part_count, position)
            else:
                previous_part_count = self.part_count
                parts.append(self.parse_part())
                gaps.append(gap)
        return parts[0] if len(parts) == 1 else SequenceNode(tuple(parts), tuple(gaps))

    def parse_gap(self) -> int:
        if self.accept("."):
            self.consume_regex(r"\.*")
            return UNBOUNDED_GAP
        if not self.accept("~"):
            return 0
        position, digits = self.position, self.consume_regex(r"[0-9]+")
        if not digits or int(digits) > MAX_GAP:
            raise self.make_error(f"~ takes the most words that may stand between, from 0 to {MAX_GAP}: ~3", position)
        return int(digits)

    def parse_part(self) -> PatternNode:
        self.peek()
        position = self.position
        node: PatternNode
        if self.accept("{{"):
            node = self.parse_structural_group(position)
        elif self.accept("("):
            node = self.parse_nested(lambda: self.parse_choice("|"), ")", position)
        elif self.accept("{"):
            node = self.parse_nested(lambda: self.parse_choice(",", "|"), "}", position)
        elif phrase := self.parse_phrase():
            self.count_parts(1, position)
            node = phrase
        else:
            words = self.parse_quoted() if self.peek(*_CLOSING_QUOTES) else self.split_word(self.parse_word())
            self.count_parts(len(words), position)
            node = words[0] if len(words) == 1 else SequenceNode(words, (0,) * (len(words) - 1))
        return ChoiceNode((node,), optional=True) if self.accept("?") else node

    def parse_nested(self, parse_inner: Callable[[], PatternNode], symbol: str, open_position: int) -> PatternNode:
        self.depth += 1
        if self.depth > MAX_NESTING_DEPTH:
            raise self.make_error(f"Brackets nest at most {MAX_NESTING_DEPTH} deep.", open_position)
        node = parse_inner()
        self.expect_closing(symbol, open_position)
        self.depth -= 1
        return node

    def parse_structural_group(self, open_position: int) -> PatternNode:
        if self.is_in_structural_group:
            raise self.make_error("One {{ }} cannot stand inside another.", open_position)
        self.is_in_structural_group = True
        node = self.parse_nested(self.parse_sequence, "}}", open_position)
        self.is_in_structural_group = False
        if not has_single_head(node):
            raise self.make_error(
                "The first part in {{ }} is the head, so it must be one word or type.", open_position + 2
            )
        return WithinGroupNode((node,))

    def parse_quoted(self) -> tuple[WordNode, ...]:
        open_position, symbol = self.position, _CLOSING_QUOTES[self.pattern[self.position]]
        self.position += 1
        text = _ESCAPE_PATTERN.sub(r"\1", self.consume_regex(rf"(?s)(?:[^{symbol}\\]|\\.?)*"))
        self.expect_closing(symbol, open_position)
        if not text.strip():
            raise self.make_error("There is no word between these quotation marks.", open_position)
        return tuple(token for raw_word in text.split() for token in self.split_word(WordNode(raw_word, exact=True)))

    def split_word(self, word: WordNode) -> tuple[WordNode, ...]:
        """Split `word` into tokens: *Crohn's* and *50%* have two each. The first keeps the part of speech."""
        if word.prefix or word.suffix or self.is_token(word.text) or not (word_tokens := tokenize_text(word.text)):
            return (word,)
        return replace(word, text=word_tokens[0]), *(WordNode(token, exact=word.exact) for token in word_tokens[1:])

    def parse_phrase(self) -> GroupNode | None:
        open_position = self.position
        if sigil := self.consume_regex(r"\$\$?"):
            return GroupNode("noun", (WordNode(type=self.parse_type(r"[\w-]*")),), extended=sigil == "$$")
        kind = self.consume_regex(r"(?i)<\s*(?:np|nc|vp|v)\b")[1:].strip().lower()
        if not kind:
            return None
        group = GroupNode(_POS_BY_PHRASE_TYPE[kind])
        if self.consume_regex(r"(?i)\s*head\s*="):
            self.peek()
            list_position, is_list = self.position, self.accept("{")
            heads = [self.parse_head()]
            while is_list and (self.accept(",") or self.accept("|")):
                self.count_parts(1, self.position)
                heads.append(self.parse_head())
            if is_list:
                self.expect_closing("}", list_position)
            group = replace(group, heads=tuple(heads))
        self.expect_closing(">", open_position)
        return group

    def parse_head(self) -> WordNode:
        if not self.peek(*_CLOSING_QUOTES):
            return self.parse_word()
        position, (word, *extra_words) = self.position, self.parse_quoted()
        if extra_words:
            raise self.make_error("A head is one word.", position)
        return replace(word, exact=False)

    def parse_word(self) -> WordNode:
        open_position = self.position
        if self.accept("["):
            self.peek()
            word = WordNode(type=self.parse_type(r"[\w :-]*"))
            self.expect_closing("]", open_position)
        elif text := self.consume_regex(_WORD_PATTERN):
            if text.isupper() and (name := self.types.find(text)):
                word = WordNode(type=name)
            else:
                word = WordNode(_ESCAPE_PATTERN.sub(r"\1", text), prefix=bool(self.consume_regex(r"\*")))
        elif self.accept("*"):
            text = _ESCAPE_PATTERN.sub(r"\1", self.consume_regex(_WORD_PATTERN))
            word = WordNode(text, prefix=bool(self.consume_regex(r"\*")), suffix=True) if text else WordNode()
        elif self.peek("<") and not self.peek("<>"):
            word = WordNode()
        else:
            raise self.make_unexpected_input_error()
        open_position = self.position
        if not self.consume_regex(r"<(?!>)\s*"):
            return word
        position, pos = self.position, self.consume_regex(r"[\w/]*").lower()
        if pos not in _POS_ALIASES:
            raise self.make_error(
                f"Give a part of speech ({', '.join(POS_NAMES[:-1])}), or NP or V after a space.", position
            )
        self.expect_closing(">", open_position)
        return replace(word, pos=_POS_ALIASES[pos])

    def parse_type(self, regex: str) -> str:
        position, name = self.position, self.consume_regex(regex).strip()
        if class_name := self.types.find(name):
            return class_name
        raise self.make_error(
            self.types.describe_unknown_type(name) if name else "A type is missing here, such as DISEASE.", position
        )

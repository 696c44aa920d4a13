"""The parser of the notation for lexicons, examples and grammars, which `docs/grammar.md` describes."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from termloom.core.errors import ReadError
from termloom.grammar.examples import ExampleLine
from termloom.grammar.molecules import OWN_CONCEPT, BodyAtom, FeatureValue, Molecule, MoleculeHead, VariableNumbering
from termloom.grammar.rules import GrammarError, GrammarRule, make_rule
from termloom.grammar.vocabulary import GrammarVocabulary, MoleculeTemplate

DATA_DIRECTORY = Path(__file__).parent / "data"
LEXICON_PATH = DATA_DIRECTORY / "lexicon.txt"
GRAMMAR_PATH = DATA_DIRECTORY / "english.grammar"
EXAMPLE_PATHS = tuple(DATA_DIRECTORY / f"{name}.txt" for name in ("definitions", "sentences", "questions"))

_HEAD_PATTERN = re.compile(r"([\w-]+)(?:\[([^\[\]]*)\])?")
_ATOM_PATTERN = re.compile(r"([A-Z]\d*)\.(\w+)=(\S+)")
_VARIABLE_PATTERN = re.compile(r"[A-Z]\d*")
_CONSTANT_ATTRIBUTES = ("isa", "neg", "modal", "det", "tense")
_PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv", "num", "pron", "-")


@dataclass
class GrammarSource:
    """The vocabulary, examples and rules read from grammar files.

    `vocabulary_lines` keeps the lines that defined the vocabulary.
    """

    vocabulary: GrammarVocabulary = field(default_factory=GrammarVocabulary)
    examples: list[ExampleLine] = field(default_factory=list)
    rules: list[GrammarRule] = field(default_factory=list)
    vocabulary_lines: list[str] = field(default_factory=list)

    def read(self, text: str, name: str = "<text>") -> GrammarSource:
        """Add the lines of `text` and return self. An indented line continues the previous one.

        Raises `GrammarError`, with `name` and the line number, for an invalid line.
        """
        lines: list[tuple[int, str]] = []
        for number, line in enumerate(text.splitlines(), 1):
            if not line.strip() or line.lstrip().startswith("#"):
                continue
            if line[0].isspace() and lines and line.split()[0].lower() not in self._get_line_parsers():
                lines[-1] = (lines[-1][0], f"{lines[-1][1]} {line.strip()}")
            else:
                lines.append((number, line.strip()))
        for number, line in lines:
            keyword, _, arguments = " ".join(line.split()).partition(" ")
            keyword = keyword.lower()
            try:
                if keyword not in self._get_line_parsers():
                    raise GrammarError(f"A line starts with one of: {', '.join(self._get_line_parsers())}.")
                self._location = f"{name}, line {number}"
                self._get_line_parsers()[keyword](arguments)
            except GrammarError as error:
                raise GrammarError(f"{name}, line {number}: {error}") from None
            if keyword not in ("example", "accept", "reject", "rule"):
                self.vocabulary_lines.append(f"{keyword} {arguments}")
        return self

    def read_files(self, paths: Iterable[Path]) -> GrammarSource:
        """Add the lines of each file in `paths` and return self. Raises `ReadError` or `GrammarError`."""
        for path in paths:
            if path.parent == DATA_DIRECTORY:  # Detecting the encoding would take longer than parsing.
                self.read(path.read_text("utf-8"), path.name)
            else:
                self.read(read_text_file(path), str(path))
        return self

    def _get_line_parsers(self) -> dict[str, Callable[[str], None]]:
        return {
            "example": lambda arguments: self._parse_example("example", arguments),
            "accept": lambda arguments: self._parse_example("accept", arguments),
            "reject": lambda arguments: self._parse_example("reject", arguments),
            "words": self._parse_words,
            "open": lambda arguments: self.vocabulary.open_words.update(arguments.lower().split()),
            "category": self._parse_category,
            "agreement": lambda arguments: self.vocabulary.agreement.update(arguments.split()),
            "template": self._parse_template,
            "tag": self._parse_tag,
            "rule": self._parse_rule,
        }

    def _parse_example(self, use: Literal["example", "accept", "reject"], arguments: str) -> None:
        parts = [part.split() for part in arguments.split("|")]
        if len(parts) not in (2, 3) or len(parts[0]) != 1 or not parts[1]:
            raise GrammarError(f"Write `{use} CATEGORY | PHRASE | EQUATIONS`.")
        equations = tuple(parts[2]) if len(parts) == 3 else ()
        if use == "example" and not equations:
            raise GrammarError("A representative example needs equations. `termloom grammar annotate` writes them.")
        self.examples.append(ExampleLine(use, parts[0][0], tuple(parts[1]), equations, self._location))

    def _parse_category(self, arguments: str) -> None:
        names, features = _split_at_colon(arguments, "category NAME: FEATURES")
        for name in names:
            if not re.fullmatch(r"[a-z][\w-]*", name) or len(set(features)) < len(features):
                raise GrammarError("A category has a lower-case name, and each feature once.")
            if self.vocabulary.categories.setdefault(name, tuple(features)) != tuple(features):
                raise GrammarError(f"The category {name!r} already has other features.")

    def _parse_template(self, arguments: str) -> None:
        match = re.fullmatch(r"(\S+) (\S+) ([\w-]+(?:\[[^\[\]]*\])?)(.*?)(?: needs (\S+))?", arguments)
        if not match or match[2] not in _PARTS_OF_SPEECH:
            raise GrammarError(f"Write `template NAME {'|'.join(_PARTS_OF_SPEECH)} CATEGORY[FEATURES] ATOMS`.")
        numbering = VariableNumbering()
        (head,) = self._parse_heads(match[3], numbering)
        body = []
        for text in match[4].replace(",", " ").split():
            if not (atom := _ATOM_PATTERN.fullmatch(text)):
                raise GrammarError(f"{text!r} is not an atom. Write one like `V.ag=S` or `V.isa={OWN_CONCEPT}`.")
            body.append(BodyAtom(numbering[atom[1],], atom[2], _parse_value(atom[3], numbering)))
        members = [atom for atom in body if atom.attribute == "member"]
        concepts = [atom for atom in body if atom.attribute == "isa"]
        if len(numbering) > len(set(head.variables)):
            raise GrammarError("Each variable of a template's atoms must be in its head.")
        if len(concepts) > 1 or len(members) not in (0, 2) or any(isinstance(atom.value, str) for atom in members):
            raise GrammarError("A template has at most one `isa`, and a conjunction has two `member` variables.")
        if match[2] == "-" and any(isinstance(a.value, str) and a.attribute not in _CONSTANT_ATTRIBUTES for a in body):
            raise GrammarError("The value of a role is a variable, such as `O` in `M.P=O`.")
        if (match[2] != "-") != bool(concepts and not members):
            raise GrammarError("A word with its own concept has a part of speech, and any other has `-`.")
        self.vocabulary.templates[match[1]] = MoleculeTemplate(match[2], Molecule(head, tuple(body)), match[5])

    def _parse_tag(self, arguments: str) -> None:
        tags, items = _split_at_colon(arguments, "tag TAGS: TEMPLATES FEATURE=VALUE")
        values, templates = _split_assignments(items)
        entries = [self.vocabulary.build_entry(template, values) for template in templates]
        for tag in tags:
            self.vocabulary.tags.setdefault(tag, []).extend(entries)

    def _parse_words(self, arguments: str) -> None:
        options, words = _split_at_colon(arguments, "words TEMPLATE-OR-TAG [FEATURE=VALUE] [roles] [Classes]: WORDS")
        values, labels = _split_assignments(options[1:])
        classes = tuple(label for label in labels if label[0].isupper())
        roles = tuple(label for label in labels if label not in classes)
        vocabulary = self.vocabulary
        for name in options[0].split(","):
            for entry in vocabulary.tags.get(name) or [vocabulary.build_entry(name, values)]:
                if entry.frame and name in vocabulary.tags:
                    continue
                for word in words:
                    phrase, _, concept = word.replace("_", " ").partition("=")
                    if not phrase.strip():
                        raise GrammarError(f"{word!r} is not a word.")
                    word_entry = replace(entry, concept=concept or None, roles=roles, classes=classes, frame=None)
                    vocabulary.add_word(phrase.lower(), word_entry)

    def _parse_rule(self, arguments: str) -> None:
        left, arrow, right = arguments.partition(" -> ")
        numbering = VariableNumbering()
        mothers, daughters = self._parse_heads(left, numbering), self._parse_heads(right, numbering)
        if not arrow or len(mothers) != 1 or not daughters:
            raise GrammarError("Write `rule MOTHER -> DAUGHTERS`.")
        if tuple(feature for feature, _ in mothers[0].features) != self.vocabulary.get_features(mothers[0].cat):
            raise GrammarError("The mother of a rule has each feature of its category, in order.")
        self.rules.append(make_rule(mothers[0], daughters))

    def _parse_heads(self, text: str, numbering: VariableNumbering) -> list[MoleculeHead]:
        if _HEAD_PATTERN.sub("", text).strip():
            raise GrammarError(f"Cannot read {text!r}. Write heads like `np[head=A nr=sg]`.")
        heads = []
        for cat, features in _HEAD_PATTERN.findall(text):
            values, valueless = _split_assignments(features.split())
            if unknown := [
                *valueless,
                *(feature for feature in values if feature not in self.vocabulary.get_features(cat)),
            ]:
                raise GrammarError(f"The category {cat!r} has no feature {unknown[0]!r}, or it lacks a value.")
            self.vocabulary.get_features(cat)
            heads.append(
                MoleculeHead(cat, tuple((feature, _parse_value(value, numbering)) for feature, value in values.items()))
            )
        return heads


def read_text_file(path: Path | None) -> str:
    """Return the text of `path`, or of standard input if it is None. Raises `ReadError`."""
    from termloom.corpus.streams import open_bytes, read_text

    try:
        with open_bytes(path) as stream:
            return read_text(stream)
    except ReadError as error:
        raise ReadError(f"{path or 'standard input'}: {error}") from None


def _parse_value(text: str, numbering: VariableNumbering) -> FeatureValue:
    return numbering[text,] if _VARIABLE_PATTERN.fullmatch(text) else text


def _split_at_colon(text: str, usage: str) -> tuple[list[str], list[str]]:
    """Return the words of `text` before and after the first colon that ends a word."""
    match = re.fullmatch(r"(.*?\S):(?: (.*))?", text)
    if not match:
        raise GrammarError(f"Write `{usage}`.")
    return match[1].split(), (match[2] or "").split()


def _split_assignments(items: list[str]) -> tuple[dict[str, str], list[str]]:
    """Split `items` into a dictionary of the `feature=value` items and a list of the others."""
    pairs = [item.partition("=") for item in items]
    return {name: value for name, _, value in pairs if value}, [name for name, _, value in pairs if name and not value]

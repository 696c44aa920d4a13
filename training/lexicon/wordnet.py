"""A reader for the WordNet 3.0 database files (see wndb(5))."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

POS = {"n": "noun", "v": "verb", "a": "adj", "s": "adj", "r": "adv"}
_POS_OF_KEY = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}


@dataclass(eq=False)
class Synset:
    """A WordNet synset. `file` is the number of its lexicographer file."""

    pos: str
    file: int
    words: list[str]
    gloss: str
    frames: list[tuple[int, int]]
    """Each is a frame's number, and the position of the word that has it (from 1; 0 for all)."""
    pointers: list[tuple[str, Synset, int, int]] = field(default_factory=list, repr=False)

    def get_linked_synsets(self, symbol: str) -> list[Synset]:
        """Return the synsets to which this one has a pointer of the type `symbol`."""
        return [target for kind, target, _, _ in self.pointers if kind == symbol]

    def get_linked_words(self, symbol: str, lemma: str) -> list[tuple[str, Synset]]:
        """Return the (word, synset) targets of the lexical pointers of the type `symbol` from `lemma`."""
        return [
            (target.words[target_position - 1].lower(), target)
            for kind, target, source_position, target_position in self.pointers
            if kind == symbol and source_position and self.words[source_position - 1].lower() == lemma
        ]


class WordNet:
    """The senses and sense counts of the WordNet database in `directory`, by (lemma, part of speech)."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        synsets = self._read_synsets()
        self.senses: dict[tuple[str, str], list[Synset]] = {}
        for pos in ("noun", "verb", "adj", "adv"):
            for line in self._read_lines(f"index.{pos}"):
                lemma, _, count, *rest = line.split()
                self.senses[lemma.replace("_", " "), pos] = [synsets[pos, offset] for offset in rest[-int(count) :]]
        self.counts: dict[tuple[str, str], Counter[int]] = defaultdict(Counter)
        """How often each sense (from 0) was tagged in SemCor."""
        for line in self._read_lines("cntlist.rev"):
            key, number, count = line.split()
            lemma, code = key.split("%")
            self.counts[lemma.replace("_", " "), _POS_OF_KEY[code[0]]][int(number) - 1] += int(count)

    def get_synset(self, name: str, pos: str) -> Synset:
        """Return the synset `name` in `pos`: a lemma, with a sense number if it is not the first (`cell.2`)."""
        lemma, _, number = name.replace("_", " ").partition(".")
        return self.senses[lemma, pos][int(number or 1) - 1]

    def read_exceptions(self, pos: str) -> dict[str, list[str]]:
        """Return the lemmas of each irregular form in the part of speech `pos`."""
        rows = ([word.replace("_", " ") for word in line.split()] for line in self._read_lines(f"{pos}.exc"))
        return {form: lemmas for form, *lemmas in rows}

    def _read_lines(self, name: str) -> list[str]:
        return [line for line in (self.directory / name).read_text("utf-8").splitlines() if not line.startswith(" ")]

    def _read_synsets(self) -> dict[tuple[str, str], Synset]:
        synsets, pointers = {}, []
        for pos in ("noun", "verb", "adj", "adv"):
            for line in self._read_lines(f"data.{pos}"):
                data, _, gloss = line.partition("|")
                offset, file, _, size, *rest = data.split()
                words, rest = rest[: 2 * int(size, 16) : 2], rest[2 * int(size, 16) :]
                links, frames = rest[1 : 1 + 4 * int(rest[0])], rest[2 + 4 * int(rest[0]) :]
                synset = synsets[pos, offset] = Synset(
                    pos,
                    int(file),
                    [re.sub(r"\(.*", "", word).replace("_", " ") for word in words],
                    gloss.split('; "')[0].strip(),
                    [(int(frames[index + 1]), int(frames[index + 2], 16)) for index in range(0, len(frames), 3)],
                )
                pointers += [(synset, *links[index : index + 4]) for index in range(0, len(links), 4)]
        for synset, symbol, offset, pos, ends in pointers:
            synset.pointers.append((symbol, synsets[POS[pos], offset], int(ends[:2], 16), int(ends[2:], 16)))
        return synsets

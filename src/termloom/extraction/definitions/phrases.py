"""Noun phrases in a parsed sentence.

Boundaries come mostly from tags, and dependency arcs only resolve what the tags leave ambiguous: a
small parser makes attachment errors far more often than tagging errors.
"""

from collections.abc import Iterator, Sequence

from termloom.core.memo import memoize_results
from termloom.extraction.definitions.familiarity import compute_familiarity
from termloom.lexicon.table import load_lexicon
from termloom.nlp.cues import get_cues
from termloom.nlp.patterns import build_word_set
from termloom.nlp.words import NO_HEAD, Word, select_words

NOUN_TAGS = build_word_set("NN NNS NNP NNPS FW")
FINITE_TAGS = build_word_set("VBZ VBP VBD MD")
ADJECTIVE_TAGS = build_word_set("JJ JJR JJS")
DETERMINER_TAGS = build_word_set("DT PRP$ PDT")
QUOTES = frozenset("\"'“”‘’")
DASHES = build_word_set("— – -- -")
CLAUSE_TERMINATORS = build_word_set(". ; : ? ! •") | DASHES
RELATIVE_WORDS = build_word_set("that which who whose where when whereby wherein")
_NOMINAL_TAGS = NOUN_TAGS | ADJECTIVE_TAGS | {"CD", "POS"}
_MODIFIER_TAGS = ADJECTIVE_TAGS | {"VBN", "VBG", "RB"}
_COORDINATED_TAGS = ADJECTIVE_TAGS | {"VBN"}
_PHRASE_START_TAGS = DETERMINER_TAGS | ADJECTIVE_TAGS
_NOUN_OR_LINK_TAGS = NOUN_TAGS | {"IN", "WDT"}
_MODIFIER_DEPS = build_word_set("amod compound nmod poss")
_ARGUMENT_DEPS = build_word_set("pobj dobj nsubj nsubjpass attr")
_NON_MODIFIER_WORDS = build_word_set("called termed named including such due")
_CONTRAST_WORDS = build_word_set("but although though while whereas so because yet thus therefore however")
_COPULA_ARTICLE_PAIRS = [[verb, article] for verb in ("is", "are") for article in ("a", "an", "the")]
_TRIMMED_TOKENS = CLAUSE_TERMINATORS | QUOTES | build_word_set(", ( ) and or but")
_TRANSPARENT_NOUNS = get_cues("type", "basic", "subdivisions", "synonyms", "groups") | build_word_set(
    "subtypes types kinds forms groups classes pair set series collection one any part member number spectrum range",
    "species genus some those each subcategory subfield",
)
_PADDING, _HEAD_PADDING = [""] * 8, [NO_HEAD] * 8
_UNKNOWN_INDEX = -1

type NounSense = tuple[str, tuple[str, ...]]


class SentenceParse:
    """The parsed words of a span of `source`, as parallel lists. Indexes just past either end read as empty."""

    __slots__ = ("_chunk_stops", "deps", "heads", "lower", "size", "source", "tags", "words")

    def __init__(self, source: str, words: Sequence[Word]) -> None:
        self.source, self.words, self.size = source, words, len(words)
        self.lower = [word.text.lower() for word in words] + _PADDING
        self.tags = [word.tag for word in words] + _PADDING
        self.deps = [word.dep for word in words] + _PADDING
        self.heads = [word.head for word in words] + _HEAD_PADDING
        self._chunk_stops: dict[int, int] = {}

    def get_phrase(self, start: int, stop: int) -> ParsedPhrase | None:
        """Return the words from index `start` up to `stop` without outer punctuation, or None if none remain."""
        while start < stop and self.lower[start] in _TRIMMED_TOKENS and not self._is_opening_quote(start, stop):
            start += 1
        while (
            start < stop
            and self.lower[stop - 1] in _TRIMMED_TOKENS
            and not self._is_closing_punctuation(start, stop - 1)
        ):
            stop -= 1
        return ParsedPhrase(self, range(start, stop)) if start < stop else None

    def find_words(self, words: frozenset[str]) -> list[int]:
        """Return the indexes of the words whose lowercase form is one of `words`."""
        return [] if words.isdisjoint(self.lower) else [i for i, word in enumerate(self.lower) if word in words]

    def iter_ancestors(self, index: int) -> Iterator[int]:
        """Yield the indexes of the dependency ancestors of the word at `index`, nearest first."""
        while (index := self.heads[index]) != NO_HEAD:
            yield index

    def get_children(self, index: int) -> list[int]:
        """Return the indexes of the dependents of the word at `index`."""
        return [child for child in range(self.size) if self.heads[child] == index]

    def find_chunk_start(self, last: int) -> int:
        """Return the first index of the simple noun phrase that ends at `last`, including its determiner."""
        first = last
        while first > 0 and self._is_premodifier(first - 1, last):
            first -= 1
        while first < last and self.lower[first] in _TRIMMED_TOKENS:
            first += 1
        previous_index = first - 1 - (self.lower[first - 1] in QUOTES)
        return (
            previous_index
            if self.tags[previous_index] in DETERMINER_TAGS and self.lower[previous_index] != "that"
            else first
        )

    def find_chunk_stop(self, first: int) -> int:
        """Return the exclusive end index of the simple noun phrase at `first`, or `first` if none begins there."""
        if (stop := self._chunk_stops.get(first)) is not None:
            return stop
        stop, index = first, first
        while self.tags[index] in DETERMINER_TAGS or self.lower[index] in QUOTES:
            index += 1
        while index < self.size:
            tag = self.tags[index]
            if tag in NOUN_TAGS or (stop == index > first and (tag == "CD" or self._is_letter(index))):
                stop = index + 1
            elif (
                stop > first
                and tag != "POS"
                and self.deps[stop - 1] not in _MODIFIER_DEPS
                and not (len(self.lower[index]) == 1 and self._is_unspaced(index))
            ) or (not self._is_premodifier(index, self.size)):
                break
            index += 1
        self._chunk_stops[first] = stop
        return stop

    def find_clause_stop(self, start: int, verb: int) -> int:
        """Return the exclusive end index of the complement of `verb` that begins at `start`."""
        governors = {verb, *self.iter_ancestors(verb)}
        embedded = self.lower[start] in ("when", "how", "if", "where") or self.lower[start - 1] in (
            "when",
            "if",
            "that",
        )
        is_clause, index = embedded, start
        while (index := index + 1) < self.size:
            word, following = self.lower[index], self.lower[index + 1]
            if word in DASHES and self.lower[verb] not in DASHES and (closing := self._find_closing_dash(index)):
                index = closing
            elif word in CLAUSE_TERMINATORS and (word not in (":", "-") or not self._is_unspaced(index)):
                return index
            elif word == "," and following in _CONTRAST_WORDS:
                joins_adjectives = self.tags[index - 1] in ADJECTIVE_TAGS and self.tags[index + 2] in ADJECTIVE_TAGS | {
                    "RB"
                }
                if not joins_adjectives and not (
                    embedded and self.tags[index + 2] in FINITE_TAGS and following == "but"
                ):
                    return index
            elif (
                (word == "because" and not embedded)
                or (
                    word in ("and", "but")
                    and not is_clause
                    and self._is_clause_conjunction(index, governors, embedded=embedded)
                )
                or (index in governors and self.tags[index] in FINITE_TAGS and self.lower[index - 1] == ",")
            ):
                return index
            embedded = embedded or self.tags[index] in FINITE_TAGS or word in RELATIVE_WORDS
        return self.size

    def starts_list_item(self, index: int) -> bool:
        """Return whether the capital at `index` begins an item whose bullet was lost: *short stature Joint pain*."""
        if not 0 < index < self.size or not self.words[index].text.istitle() or len(self.lower[index]) < 4:
            return False
        return self.tags[index] != "NNP" and self.tags[index - 1] in NOUN_TAGS and self.words[index - 1].text.islower()

    def _find_closing_dash(self, opening: int) -> int | None:
        rest = range(opening + 2, self.size - 2)
        closing = next((index for index in rest if self.lower[index] == self.lower[opening]), None)
        if closing is None or self.lower[opening] != "-":
            return closing
        # Hyphens also mark list items, so a pair counts only between a subject and its verb.
        return closing if self.tags[closing + 1].startswith("VB") and not self._is_unspaced(closing) else None

    def _is_clause_conjunction(self, conjunction: int, governors: set[int], *, embedded: bool) -> bool:
        verb = conjunction + 1
        while self.tags[verb] == "RB":
            verb += 1
        if self.tags[verb] in FINITE_TAGS and not embedded:
            return True
        subject = (
            verb + 1 if self.tags[verb] in ("PRP", "EX") or self.lower[verb] == "this" else self.find_chunk_stop(verb)
        )
        has_subject = subject > verb and self.tags[subject] in FINITE_TAGS and self.lower[conjunction - 1] == ","
        if has_subject and (
            not embedded
            or self.tags[verb] in ("PRP", "EX")
            or self.lower[subject : subject + 2] in _COPULA_ARTICLE_PAIRS
        ):
            return True
        if self.heads[conjunction] not in governors:
            return False
        rest = range(conjunction + 1, self.size)
        conjunct = next(
            (index for index in rest if self.heads[index] in governors and self.deps[index] == "conj"), None
        )
        if conjunct is None or not self.tags[conjunct].startswith("VB") or self.tags[verb] in FINITE_TAGS:
            return False
        return any(self.deps[index].startswith("nsubj") for index in range(conjunction, conjunct))

    def _is_premodifier(self, index: int, last: int) -> bool:
        """Return whether the word at `index` can precede the head of a noun phrase that ends by `last`."""
        tag, word = self.tags[index], self.lower[index]
        if word in _NON_MODIFIER_WORDS or word in CLAUSE_TERMINATORS:
            return False
        if word in ('"', "”") and index and self.words[index].start == self.words[index - 1].end:
            return self.tags[index + 1] in NOUN_TAGS and self.tags[index - 1] in _NOMINAL_TAGS  # "mad cow" disease
        if tag in NOUN_TAGS:
            if self.starts_list_item(index + 1):
                return False
            ends_phrase = self.deps[index] in _ARGUMENT_DEPS and not index < self.heads[index] <= last
            return not (
                ends_phrase and (tag == "NNS" or (self.tags[index + 1] in ADJECTIVE_TAGS and index + 1 != last))
            )
        if tag in _NOMINAL_TAGS or word in ("/", "+") or ("-" in word[1:-1] and tag not in FINITE_TAGS | {"RB"}):
            return True
        has_head_on_right = index < self.heads[index] <= last
        if tag in ("VBN", "VBG", "VBD"):
            return (has_head_on_right and self.deps[index] in _MODIFIER_DEPS) or self.lower[index - 1] in (
                "a",
                "an",
                "the",
            )
        if tag in ("RB", "RBR", "RBS"):
            return has_head_on_right and self.tags[self.heads[index]] in _MODIFIER_TAGS
        if word == "," or tag == "CC":
            before = index - 1 - (self.lower[index - 1] == ",")
            if self.tags[before] in NOUN_TAGS:
                return tag == "CC" and self.deps[before] == "nmod" and index < self.heads[before] <= last
            is_modifier = self.deps[before] in _MODIFIER_DEPS or self.deps[before] == "conj"
            is_adjective = is_modifier and self.tags[before] in _COORDINATED_TAGS
            return is_adjective and self.tags[index + 1] not in DETERMINER_TAGS
        return word == "than" and self.tags[index - 1] == "JJR" and self.tags[index + 1] == "JJ"

    def _is_unspaced(self, index: int) -> bool:
        return 0 < index < self.size - 1 and self.words[index + 1].start - self.words[index - 1].end == 1

    def _is_letter(self, index: int) -> bool:
        text = self.words[index].text
        return len(text) <= 3 and text.isupper() and self.tags[index + 1] not in _NOMINAL_TAGS

    def _is_opening_quote(self, index: int, stop: int) -> bool:
        """Return whether the word at `index` is a quotation mark that is closed before `stop`."""
        return self.lower[index] in '"“' and sum(word in '"”' for word in self.lower[index + 1 : stop - 1]) % 2 == 1

    def _is_closing_punctuation(self, start: int, index: int) -> bool:
        word = self.lower[index]
        if word == ")":
            return "(" in "".join(self.lower[start:index])
        if word == ".":
            return self.lower[index - 1] in ("sp", "spp")
        return word in QUOTES and sum(other in QUOTES for other in self.lower[start:index]) % 2 == 1


class ParsedPhrase:
    """The words of `parse` at the ascending `indexes`, which have a gap if a term interrupts its definition.

    `text` is the source text, including parentheticals. `head`, `genus`, `sense` and `min_zipf` are cached.
    """

    __slots__ = (
        *("end", "first", "indexes", "last", "lower", "parse", "size", "start", "tags", "text"),
        *("_genus", "_head", "_min_zipf", "_sense"),
    )

    def __init__(self, parse: SentenceParse, indexes: Sequence[int]) -> None:
        first, last, size = indexes[0], indexes[-1], len(indexes)
        self.parse, self.indexes = parse, indexes
        self.first, self.last, self.size = first, last, size
        last_word = parse.words[last]
        self.start, self.end = parse.words[first].start, last_word.start + len(last_word.text)
        self.text = parse.source[self.start : self.end]
        if last - first < size:
            self.lower, self.tags = parse.lower[first : last + 1], parse.tags[first : last + 1]
        else:
            self.lower, self.tags = [parse.lower[index] for index in indexes], [parse.tags[index] for index in indexes]
        self._head: int | None = _UNKNOWN_INDEX
        self._genus: int | None = _UNKNOWN_INDEX
        self._min_zipf: float | None = None
        self._sense: NounSense | None = None

    @property
    def has_trimmed_ends(self) -> bool:
        """Whether neither the first nor the last word is punctuation or a conjunction."""
        return self.lower[0] not in _TRIMMED_TOKENS and self.lower[-1] not in _TRIMMED_TOKENS

    @property
    def words(self) -> tuple[Word, ...]:
        """The words of the phrase, with their heads re-indexed."""
        return select_words(self.parse.words, self.indexes)

    @property
    def head(self) -> int | None:
        """The index of the head noun of the initial simple noun phrase, or None."""
        if self._head == _UNKNOWN_INDEX:
            self._head = self._find_head(self.first)
        return self._head

    @property
    def genus(self) -> int | None:
        """The index of the head noun after skipping *a type of*, *one of* and the like, or None."""
        if self._genus == _UNKNOWN_INDEX:
            self._genus = self._find_genus()
        return self._genus

    @property
    def sense(self) -> NounSense:
        """The lemma of the genus and its semantic classes, both empty if there is no genus."""
        if self._sense is None:
            if (genus := self.genus) is None:
                return "", ()
            lower = self.parse.lower
            is_singular = genus == self.last and lower[genus + 1] == "is"
            self._sense = _find_noun_sense((lower[genus], self.parse.tags[genus], is_singular))
        return self._sense

    @property
    def min_zipf(self) -> float:
        """The Zipf frequency of the least familiar word: about 5 for *blood*, 3 for *jaundice* and 0 if unknown."""
        if self._min_zipf is None:
            self._min_zipf = min(map(compute_familiarity, self.lower))
        return self._min_zipf

    def _find_genus(self) -> int | None:
        parse, head = self.parse, self.head
        if head is None and parse.lower[self.first] in _TRANSPARENT_NOUNS and parse.lower[self.first + 1] == "of":
            head = self.first
        while head is not None and parse.lower[head] in _TRANSPARENT_NOUNS and parse.lower[head + 1] == "of":
            inner = self._find_head(head + 2) if head + 2 <= self.last else None
            if parse.lower[head] == "part" and (inner is None or parse.lower[inner] not in _TRANSPARENT_NOUNS):
                break
            if inner is None:
                break
            head = inner
        return head

    def _find_head(self, first: int) -> int | None:
        parse = self.parse
        is_compound = parse.tags[first] == "VBG" and first < self.last and parse.tags[first + 1] == "NNS"
        if is_compound and load_lexicon().is_term(" ".join(parse.lower[first : first + 2])):  # "living things"
            return first + 1
        if (parse.tags[first] == "VBG" and parse.deps[first] not in _MODIFIER_DEPS) or parse.lower[
            first
        ] == "difficulty":
            return first
        head = parse.find_chunk_stop(first) - 1
        if head > self.last:
            head = self.last
        while head >= first:
            if parse.tags[head] in NOUN_TAGS and len(parse.lower[head]) > 1:
                return head
            head -= 1
        if parse.tags[first] not in _PHRASE_START_TAGS or parse.lower[first + 1] in RELATIVE_WORDS:
            return None
        nouns = (i for i in range(first + 1, min(first + 9, self.last + 1)) if parse.tags[i] in _NOUN_OR_LINK_TAGS)
        if (
            (noun := next(nouns, None)) is not None
            and parse.tags[noun] in NOUN_TAGS
            and parse.tags[first] in DETERMINER_TAGS
        ):
            return min(parse.find_chunk_stop(noun), self.last + 1) - 1
        # No noun was tagged, but a determiner or an adjective implies one before the next preposition.
        stop = next((i for i in range(first + 1, self.last + 1) if parse.tags[i] in ("IN", "WDT", "TO")), self.last + 1)
        is_noun_expected = parse.tags[first] in DETERMINER_TAGS or parse.tags[stop - 1] == "VBG"
        return (
            stop - 1 if is_noun_expected and first < stop - 1 < first + 4 and parse.lower[stop - 1].isalpha() else None
        )


@memoize_results
def _find_noun_sense(noun: tuple[str, str, bool]) -> NounSense:
    """Return the lemma and classes of `noun`: a word, its tag, and whether its verb is singular."""
    (word, tag, is_singular), lexicon = noun, load_lexicon()
    lemma = word if is_singular and lexicon.senses(word) else lexicon.lemma(word, tag)
    return lemma, lexicon.classes(lemma, "noun")

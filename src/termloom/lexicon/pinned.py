"""The feedback loop: a built terminology or a user's ontology supplies classes and known terms to the next parse.

The files are an explicit input, so a parse never depends on what a knowledge base happens to hold.
"""

from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import islice
from pathlib import Path

from msgspec import msgpack
from pyoxigraph import NamedNode, parse

from termloom.core.hierarchy import iter_levels
from termloom.core.resources import SEM
from termloom.corpus.streams import decode_head, open_bytes
from termloom.lexicon.records import Pos, UserWord
from termloom.lexicon.table import Lexicon
from termloom.targets import TargetConcept, read_target
from termloom.targets.rdf import detect_syntax

LEXINFO = "http://www.lexinfo.net/ontology/3.0/lexinfo#"
PARTS_OF_SPEECH: dict[str, Pos] = {"noun": "noun", "verb": "verb", "adjective": "adj", "adverb": "adv"}
"""By their names in LexInfo."""
WORDS_SUFFIX = ".words"
"""The suffix of a file that `write_words` made, which loads much faster than its vocabulary."""

_RDF_TYPE = NamedNode("http://www.w3.org/1999/02/22-rdf-syntax-ns#type")
_PART_OF_SPEECH = NamedNode(LEXINFO + "partOfSpeech")
_UNINFORMATIVE_CLASSES = {"Unknown", "General"}


def with_classes(lexicon: Lexicon, paths: Iterable[Path]) -> Lexicon:
    """Return a copy of `lexicon` that also has each label and exact synonym in the files `paths` as a noun.

    A concept has the `sem:` classes that its file gives it, or else those of its nearest ancestors that
    have any, from the file or from the lexicon. A word that the lexicon lists keeps its own classes too. A
    concept with a `lexinfo:partOfSpeech` is a lexicon entry: it has that part of speech, and its classes
    rank first. Raises `TermloomError` if a file cannot be read.
    """
    classes_by_word: dict[tuple[str, Pos], set[str]] = defaultdict(set)
    preferred_classes: dict[tuple[str, Pos], set[str]] = defaultdict(set)
    for path in paths:
        for label, declared_pos, classes in _iter_classified_labels(lexicon, Path(path)):
            classes_by_word[label if declared_pos else lexicon.lemma(label, "NN"), declared_pos or "noun"].update(
                classes
            )
            if declared_pos:
                preferred_classes[label, declared_pos].update(classes)
    words = []
    for (lemma, pos), classes in sorted(classes_by_word.items()):
        lexicon_classes, preferred = lexicon.classes(lemma, pos), sorted(preferred_classes.get((lemma, pos), ()))
        retained = (
            lexicon_classes
            if lexicon.senses(lemma, pos) or not classes
            else [name for name in lexicon_classes if name in classes]
        )
        words.append(UserWord(lemma, pos, tuple(dict.fromkeys([*preferred, *retained, *sorted(classes)]))))
    return lexicon.extended(words)


def write_words(path: Path, labels: Iterable[tuple[str, tuple[str, ...]]]) -> None:
    """Write `labels`, each with its classes, as a file for `with_classes`. `path` must end in `WORDS_SUFFIX`."""
    path.write_bytes(msgpack.encode(list(labels)))


def infer_classes(
    lexicon: Lexicon, concepts: Mapping[str, TargetConcept], declared: Mapping[str, set[str]]
) -> dict[str, set[str]]:
    """Return the classes of `concepts` by id: those `declared` for the IRI, or else the nearest ancestors'.

    An ancestor without declared classes has those of its label in `lexicon`.
    """

    @cache
    def get_ancestor_classes(ancestor_id: str) -> Iterable[str]:
        ancestor = concepts[ancestor_id]
        classes = declared.get(ancestor.iri) or lexicon.classes(lexicon.lemma(ancestor.label, "NNS"), "noun")
        return () if _UNINFORMATIVE_CLASSES.intersection(classes) else classes

    def get_parents(concept_id: str) -> Iterable[str]:
        return (parent for parent in concepts[concept_id].parents if parent in concepts)

    classes_by_id = {}
    for concept in concepts.values():
        inherited = (
            {name for ancestor in level for name in get_ancestor_classes(ancestor)}
            for level in islice(iter_levels([concept.id], get_parents), 1, None)
        )
        classes_by_id[concept.id] = declared.get(concept.iri) or next(filter(None, inherited), set())
    return classes_by_id


def _iter_classified_labels(lexicon: Lexicon, path: Path) -> Iterator[tuple[str, Pos | None, set[str]]]:
    if path.suffix == WORDS_SUFFIX:
        labels = msgpack.decode(path.read_bytes(), type=list[tuple[str, set[str]]])
        yield from ((label, None, classes) for label, classes in labels)
        return
    concepts = {concept.id: concept for concept in read_target(path)}
    declared, parts_of_speech = read_declarations(path)
    for id, classes in infer_classes(lexicon, concepts, declared).items():
        concept = concepts[id]
        pos = parts_of_speech.get(concept.iri)
        yield concept.label, pos, classes
        yield from ((synonym.text, pos, classes) for synonym in concept.synonyms if synonym.scope == "exact")


def read_declarations(path: Path) -> tuple[dict[str, set[str]], dict[str, Pos | None]]:
    """Return the `sem:` types and the parts of speech in the RDF file `path`, by IRI."""
    declared: dict[str, set[str]] = defaultdict(set)
    parts_of_speech: dict[str, Pos | None] = {}
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    with open_bytes(path) as stream:
        content = stream.read()
    if suffix not in (".obo", ".txt", ".csv", ".tsv") and SEM.encode() in content:
        syntax = detect_syntax(suffix, decode_head(content[:65536]))
        for quad in parse(content.removeprefix(BOM_UTF8), syntax, base_iri=SEM, lenient=True):
            node, kind = quad.subject, quad.object
            if not isinstance(node, NamedNode) or not isinstance(kind, NamedNode):
                continue
            if quad.predicate == _RDF_TYPE and (name := kind.value.removeprefix(SEM)) not in (kind.value, "Unknown"):
                declared[node.value].add(name)
            elif quad.predicate == _PART_OF_SPEECH:
                parts_of_speech[node.value] = PARTS_OF_SPEECH.get(kind.value.removeprefix(LEXINFO))
    return declared, parts_of_speech

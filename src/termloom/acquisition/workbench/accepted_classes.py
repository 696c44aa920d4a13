"""The word classes that users have accepted, stored as lexicon entries in a Turtle file that `build` reads."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from msgspec.structs import replace

from termloom.acquisition.workbench.records import AcceptedClass
from termloom.acquisition.workbench.semantic_types import SemanticTypeIndex, format_type_name
from termloom.acquisition.workbench.word_table import WordTable
from termloom.core import locks
from termloom.core.errors import TermloomError, UsageError
from termloom.core.files import write_atomically
from termloom.core.rdf_terms import format_english_literal
from termloom.core.resources import SEM
from termloom.grammar.constraints.graph import RDF, RDFS, ShapesGraph, get_local_name, get_term_text
from termloom.lexicon.table import Lexicon
from termloom.storage.database import translate_storage_errors
from termloom.storage.settings import ACCEPTED_CLASSES_PATH
from termloom.terminology.names import slug

DRAFT_SHAPES_PATH = ACCEPTED_CLASSES_PATH.with_name("draft-shapes.ttl")

_TAG_BY_POS = {"noun": "NN", "adj": "JJ", "verb": "VB", "adv": "RB"}
_TYPE_NAME_PATTERN = re.compile(r"[A-Za-z][A-Za-z _-]{0,38}[A-Za-z]")
_MAX_WORD_LENGTH, _LOCK_TIMEOUT_SECONDS = 100, 30
_SKOS = "http://www.w3.org/2004/02/skos/core#"
_ENTRY_NAMESPACE = "https://termloom.example/entry/"


def read_accepted_classes(path: Path) -> list[AcceptedClass]:
    """Return the accepted classes in the Turtle file `path`, or an empty list if it does not exist."""
    if not path.exists():
        return []
    from termloom.lexicon.pinned import LEXINFO, PARTS_OF_SPEECH

    graph = ShapesGraph([path])
    parents = {
        get_local_name(name, SEM): get_local_name(parent, SEM)
        for name, parent in graph.iter_subject_objects(RDFS + "subClassOf")
    }
    words_by_class: dict[tuple[str, str], set[str]] = defaultdict(set)
    for node, label in graph.iter_subject_objects(_SKOS + "prefLabel"):
        names = {name for rdf_type in graph.get_objects(node, RDF + "type") if (name := get_local_name(rdf_type, SEM))}
        pos_names = (get_local_name(pos, LEXINFO) or "" for pos in graph.get_objects(node, LEXINFO + "partOfSpeech"))
        pos = PARTS_OF_SPEECH.get(next(pos_names, ""), "noun")
        for name in names - set(map(parents.get, names)):
            words_by_class[name, pos].add(get_term_text(label))
    return [
        AcceptedClass(*key, tuple(sorted(words)), parents.get(key[0])) for key, words in sorted(words_by_class.items())
    ]


def validate_accepted_class(
    words: WordTable,
    lexicon: Lexicon,
    types: SemanticTypeIndex,
    name: str,
    input_words: list[str],
    pos: str,
    parent: str | None,
) -> AcceptedClass:
    """Return `input_words` as lemmas of the part of speech `pos`, under the canonical form of the type `name`.

    A new type needs a `parent`. Raise `UsageError` if `name`, `input_words`, `pos` or `parent` is invalid.
    """
    if pos not in _TAG_BY_POS:
        raise UsageError(f"{pos!r} is no part of speech. Use one of {', '.join(_TAG_BY_POS)}.")
    if not (input_words := _split_word_list(input_words)):
        raise UsageError("Give the words to accept.")
    if invalid_words := [
        word
        for word in input_words
        if len(word) > _MAX_WORD_LENGTH or not word.isprintable() or not re.search(r"\w", word)
    ]:
        raise UsageError(f"{invalid_words[0][:_MAX_WORD_LENGTH]!r} is not a word.")
    parent_class = parent and types.require(parent)
    if parent_class in types.parents:
        raise UsageError(
            f"{format_type_name(parent_class)} is your own type, and cannot be a parent. "
            f"Its parent is {format_type_name(types.parents[parent_class])}."
        )
    if existing_class := types.find(name):
        if (
            parent_class
            and existing_class not in types.parents
            and parent_class not in types.get_ancestors(existing_class)
        ):
            raise UsageError(
                f"{format_type_name(existing_class)} is a type already, and its parent is fixed. Give no parent."
            )
        name, parent_class = (
            existing_class,
            (parent_class or types.parents[existing_class]) if existing_class in types.parents else None,
        )
    elif not parent_class:
        raise UsageError(f"{types.describe_unknown_type(name)} To make a new type, give its parent.")
    elif not _TYPE_NAME_PATTERN.fullmatch(name.strip()):
        raise UsageError(f"{name!r}: a type's name has 2 to 40 letters, spaces and hyphens.")
    elif (name := "".join(map(str.capitalize, re.findall(r"[A-Z]+", format_type_name(name))))) in types.shapes.classes:
        raise UsageError(f"The shapes use the name {name} for a group of types. Choose another.")
    _check_pos(types, parent_class or name, pos)
    lemmas = (word if words.find_words([word], pos) else _lemmatize_word(word, pos, lexicon) for word in input_words)
    return AcceptedClass(name, pos, tuple(sorted(set(lemmas))), parent_class)


def _split_word_list(input_words: list[str]) -> list[str]:
    """Split `input_words` at commas and strip the `?` marks of a pasted table. *1,25-diol* is not split."""
    words = (" ".join(word.split()).removesuffix("?") for text in input_words for word in re.split(r",(?!\S)", text))
    return list(filter(None, words))


def _check_pos(types: SemanticTypeIndex, name: str, pos: str) -> None:
    """Raise `UsageError` if the type `name` has no words with `pos`, since such an entry would never apply."""
    ancestors = types.get_ancestors(name)
    allowed_pos = ("adj", "adv") if "Value" in ancestors else ("verb",) if "Predicate" in ancestors else ("noun", "adj")
    if pos not in allowed_pos:
        raise UsageError(
            f"{format_type_name(name)} has no words of this part of speech. Give --pos {' or '.join(allowed_pos)}."
        )


def _lemmatize_word(word: str, pos: str, lexicon: Lexicon) -> str:
    tag = next((tag for tag in lexicon.tags(word.split()[-1]) if tag.startswith(_TAG_BY_POS[pos])), _TAG_BY_POS[pos])
    return lexicon.lemma(word, tag)


def add_accepted_words(path: Path, new_class: AcceptedClass) -> None:
    """Add the words of `new_class` to the file `path`, removing each from the type that it had before."""
    with _edit_accepted_classes(path) as classes:
        existing_words = [
            word
            for accepted_class in classes
            if (accepted_class.name, accepted_class.pos) == (new_class.name, new_class.pos)
            for word in accepted_class.words
        ]
        for index, accepted_class in enumerate(classes):
            remaining_words = tuple(
                word
                for word in accepted_class.words
                if accepted_class.pos != new_class.pos or word not in (*new_class.words, *existing_words)
            )
            classes[index] = replace(
                accepted_class,
                words=remaining_words,
                parent=new_class.parent if accepted_class.name == new_class.name else accepted_class.parent,
            )
        classes.append(replace(new_class, words=tuple({*new_class.words, *existing_words})))


def remove_accepted_words(path: Path, name: str, input_words: list[str], lexicon: Lexicon) -> list[str]:
    """Remove `input_words`, or all words if it is empty, from the type `name` in `path`, and return them.

    `lexicon` lemmatizes the words. Raise `UsageError` if one has not been accepted, or if none has.
    """
    with _edit_accepted_classes(path) as classes:
        existing = {(word, item.pos) for item in classes if item.name == name for word in item.words}
        removed = set() if input_words else existing
        for word in _split_word_list(input_words):
            matches = {(item, pos) for item, pos in existing if item in (word, _lemmatize_word(word, pos, lexicon))}
            if not matches:
                raise UsageError(f"“{word}” has not been accepted as {format_type_name(name)}.")
            removed |= matches
        if not removed:
            raise UsageError(f"No words have been accepted as {format_type_name(name)}.")
        for index, item in enumerate(classes):
            if item.name == name:
                classes[index] = replace(
                    item, words=tuple(word for word in item.words if (word, item.pos) not in removed)
                )
    return sorted({word for word, _ in removed})


@contextmanager
def _edit_accepted_classes(path: Path) -> Iterator[list[AcceptedClass]]:
    """Yield the classes in `path` for mutation under an exclusive lock, and then write them back."""
    with translate_storage_errors(path.parent):
        path.parent.mkdir(exist_ok=True)
        lock = locks.acquire_exclusive_lock(path.parent / "writer.lock", timeout=_LOCK_TIMEOUT_SECONDS)
    if lock is None:
        raise TermloomError(f"{path}: another termloom is still writing it.")
    with closing(lock):
        classes = read_accepted_classes(path)
        yield classes
        if nonempty_classes := [accepted_class for accepted_class in classes if accepted_class.words]:
            _write_accepted_classes(path, nonempty_classes)
        else:
            path.unlink(missing_ok=True)


def _write_accepted_classes(path: Path, classes: Iterable[AcceptedClass]) -> None:
    """Write `classes` to `path`. A word of a new class also gets the parent class, which the shapes know."""
    from termloom.lexicon.pinned import LEXINFO, PARTS_OF_SPEECH

    names = {pos: name for name, pos in PARTS_OF_SPEECH.items()}
    prefixes = {"lexinfo": LEXINFO, "rdfs": RDFS, "sem": SEM, "skos": _SKOS}
    lines = ["# Written by `termloom workbench accept`, and read by `termloom build`."]
    lines += [f"@prefix {prefix}: <{namespace}> ." for prefix, namespace in prefixes.items()]
    for accepted_class in sorted(classes, key=lambda accepted_class: (accepted_class.name, accepted_class.pos)):
        rdf_types = ", ".join(f"sem:{name}" for name in (accepted_class.name, accepted_class.parent) if name)
        lines += (
            ["", f"sem:{accepted_class.name} rdfs:subClassOf sem:{accepted_class.parent} ."]
            if accepted_class.parent
            else [""]
        )
        lines += [
            f"<{_ENTRY_NAMESPACE}{accepted_class.pos}/{slug(word)}> a skos:Concept, {rdf_types} ; "
            f"skos:prefLabel {format_english_literal(word)} ; "
            f"lexinfo:partOfSpeech lexinfo:{names[accepted_class.pos]} ."  # type: ignore[index]
            for word in sorted(accepted_class.words)
        ]
    with write_atomically(path) as file:
        file.write("\n".join([*lines, ""]).encode())

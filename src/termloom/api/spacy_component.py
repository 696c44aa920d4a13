"""The spaCy pipeline component `termloom`, which puts a text's definitions and facts on its `Doc`.

spaCy imports this module through an entry point whenever it creates a pipeline, so it imports the extractors lazily.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import batched
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span

_USER_DATA_KEY = "termloom"


def _get_results(name: str, doc: Doc) -> Any:
    """Return the extension `name` of `doc`. Results are stored as MessagePack, so that spaCy can serialize `doc`."""
    from msgspec import msgpack

    from termloom.extraction.definitions.records import Definition, Name
    from termloom.extraction.facts.records import ExtractedFact

    result_types = {"definitions": list[Definition], "names": list[Name], "facts": list[ExtractedFact], "topic": str}
    content = doc.user_data.get(_USER_DATA_KEY, {}).get(name)
    return None if content is None else msgpack.decode(content, type=result_types[name])


_EXTENSION_GETTERS = {name: partial(_get_results, name) for name in ("definitions", "names", "facts", "topic")}


@Language.factory(
    "termloom",
    default_config={"model": None, "frames": [], "shapes": [], "facts": True},
    assigns=["doc.spans", *(f"doc._.{name}" for name in _EXTENSION_GETTERS)],
)
def create_component(
    nlp: Language, name: str, model: str | None, frames: list[str], shapes: list[str], facts: bool
) -> Any:
    """Return the component `name` of `nlp`. `model`, `frames` and `shapes` are as in `build`.

    Without `facts`, only definitions and names are extracted.
    """
    return TermloomComponent(name, model, tuple(map(Path, frames)), tuple(map(Path, shapes)), has_facts=facts)


class TermloomComponent:
    """Sets `doc._.definitions`, `names`, `facts` and `topic`, and span groups that start with `name`.

    It parses `doc.text` with `model`, whatever the other components do. `frames` and `shapes` are a user's files
    for facts, which are extracted only if `has_facts` is set.
    """

    def __init__(
        self, name: str, model: str | None, frames: tuple[Path, ...], shapes: tuple[Path, ...], *, has_facts: bool
    ) -> None:
        self._name, self._model, self._frames, self._shapes, self._has_facts = name, model, frames, shapes, has_facts
        _register_extensions()

    def __call__(self, doc: Doc) -> Doc:
        """Annotate and return `doc`."""
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 32) -> Iterator[Doc]:
        """Annotate and yield `docs`, `batch_size` at a time. Raises `TermloomError` if a user's file is invalid."""
        from msgspec import msgpack, structs

        from termloom.corpus.layout import parse_text_document
        from termloom.extraction.definitions.finder import find_definitions
        from termloom.extraction.facts.finder import load_fact_finder
        from termloom.extraction.facts.records import MIN_PUBLISH_CONFIDENCE, ExtractedFact

        _register_extensions()  # An unpickled component has not run `__init__` in this process.
        for batch in batched(docs, batch_size, strict=False):
            documents = [
                parse_text_document(str(doc.user_data.get("id", "")), doc.text, str(doc.user_data.get("title", "")))
                for doc in batch
            ]
            fact_results: Iterable[tuple[str, tuple[ExtractedFact, ...]]] = [("", ())] * len(batch)
            if self._has_facts:
                finder = load_fact_finder(frames=self._frames, shapes=self._shapes, model=self._model)
                fact_results = ((result.topic, result.facts) for result in finder.find_facts(documents))
            extractions = find_definitions(documents, model=self._model)
            for doc, extraction, (topic, candidates) in zip(batch, extractions, fact_results, strict=True):
                definitions = [structs.replace(definition, words=()) for definition in extraction.definitions]
                facts = [fact for fact in candidates if fact.confidence >= MIN_PUBLISH_CONFIDENCE]
                results = {"definitions": definitions, "names": extraction.names, "facts": facts, "topic": topic}
                doc.user_data[_USER_DATA_KEY] = {name: msgpack.encode(value) for name, value in results.items()}
                doc.spans[f"{self._name}_definitions"] = [
                    _build_span(doc, definition.start, definition.end, definition.term) for definition in definitions
                ]
                doc.spans[f"{self._name}_facts"] = [
                    _build_span(doc, fact.quote.start, fact.quote.end, fact.relation) for fact in facts
                ]
                yield doc


def _register_extensions() -> None:
    """Register the extensions. spaCy raises `ValueError` if another library has registered one of their names."""
    for name, getter in _EXTENSION_GETTERS.items():
        _, _, registered_getter, _ = Doc.get_extension(name) or (None,) * 4
        if getattr(registered_getter, "func", None) is not _get_results:
            Doc.set_extension(name, getter=getter)


def _build_span(doc: Doc, start: int, end: int, label: str) -> Span:
    span = doc.char_span(start, end, label=label, alignment_mode="expand")
    assert span is not None, f"offsets {start} to {end} are outside the text"
    return span

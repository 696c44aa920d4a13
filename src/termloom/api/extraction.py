"""Definitions from documents, without a knowledge base."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from termloom.core.files import check_output_path, write_atomically
from termloom.core.progress import ProgressCallback
from termloom.corpus.document import Document, Unreadable
from termloom.corpus.listing import iter_input_paths
from termloom.corpus.memory_inputs import Inputs, normalize_inputs
from termloom.corpus.sources import read_documents
from termloom.extraction.definitions.records import Definition, Extraction, Name
from termloom.extraction.glossary.coverage import Coverage
from termloom.extraction.glossary.entries import build_glossary_entries
from termloom.extraction.glossary.writers import get_glossary_writer, is_generated_glossary
from termloom.targets import read_target


class Extracted(Struct, frozen=True):
    """The definitions and names extracted from `documents` documents, and the `unreadable` ones of `inputs`."""

    definitions: tuple[Definition, ...]
    names: tuple[Name, ...]
    unreadable: tuple[Unreadable, ...]
    documents: int
    inputs: tuple[str, ...] = ()

    def write_glossary(self, path: str | Path, *, targets: Sequence[Coverage] = ()) -> int:
        """Atomically write a glossary to `path` (CSV, TSV or Markdown, by extension); return the entry count.

        The coverage of each term in each of `targets` is included. Raises `UsageError` if `path` is an input, one
        of `targets`, or a file of a knowledge base.
        """
        check_glossary_path(Path(path), [*self.inputs, *(target.path for target in targets if target.path)])
        entries = build_glossary_entries(self.definitions, self.names)
        content = get_glossary_writer(Path(path))(entries, targets)
        with write_atomically(path) as file:
            file.write(content)
        return len(entries)


def extract(
    inputs: Inputs,
    *,
    model: str | None = None,
    exclude: Collection[Path] = (),
    progress: ProgressCallback | None = None,
    on_found: Callable[[Extraction], None] | None = None,
) -> Extracted:
    """Return the definitions and other names in `inputs`, in document order.

    `inputs` are files, directories, `-`, records, a data frame or a stream.
    `model` is a spaCy pipeline that replaces the bundled one. Directory searches skip the paths in `exclude`.
    After each document, `on_found` receives its result and `progress` the document count.
    """
    from termloom.extraction.definitions.finder import find_definitions

    sources = normalize_inputs(inputs)
    input_paths = tuple(source for source in sources if isinstance(source, str))
    definitions: list[Definition] = []
    names: list[Name] = []
    unreadable: list[Unreadable] = []

    def iter_documents() -> Iterator[Document]:
        for item in read_documents(sources, exclude=exclude):
            if isinstance(item, Unreadable):
                unreadable.append(item)
            else:
                yield item

    count = 0
    for count, extraction in enumerate(find_definitions(iter_documents(), model=model), 1):
        definitions += (replace(definition, words=()) for definition in extraction.definitions)
        names += extraction.names
        if on_found:
            on_found(extraction)
        if progress:
            progress(count, None)
    return Extracted(tuple(definitions), tuple(names), tuple(unreadable), count, input_paths)


def check_glossary_path(path: Path, inputs: Iterable[str | Path]) -> None:
    """Raise `UsageError` if the glossary `path` has an unknown format, or would replace a file of `inputs`.

    An earlier glossary in an input directory may be replaced.
    """
    get_glossary_writer(path)
    check_output_path(path, iter_input_paths(inputs, exclude=[path] if is_generated_glossary(path) else []))


def load_coverage(target: str | Path) -> Coverage:
    """Load the ontology or word list `target`, for checking which terms it defines, only lists, or lacks."""
    return Coverage(Path(target).name, read_target(target), Path(target))

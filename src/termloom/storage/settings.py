"""Build settings. User files are copied into the knowledge base, so later commands use what `build` used."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from termloom.core.errors import TermloomError, UsageError
from termloom.core.files import write_atomically
from termloom.core.fingerprints import hash_paths, list_visible_files
from termloom.terminology.decisions import LabelPreference
from termloom.terminology.vocabulary import BASE

SETTINGS_DIRECTORY = "settings"
ACCEPTED_CLASSES_PATH = Path("workbench/accepted-classes.ttl")
"""Relative path of the classes that reviewers have accepted. Like decisions, they apply to every build."""


class Settings(Struct, frozen=True):
    """The configuration of a build. `model` is a spaCy package or directory, and `base` the base IRI.

    `model`, `grammar`, `shapes`, `classes` and `frames` are unset when the bundled defaults are used. `prefer`
    is the register of preferred labels, or None for the most used name.
    `seed` is a directory in the format of `terminology.seed.vocabulary`.
    """

    model: str | None = None
    grammar: Path | None = None
    shapes: tuple[Path, ...] = ()
    classes: tuple[Path, ...] = ()
    base: str = BASE
    frames: tuple[Path, ...] = ()
    prefer: LabelPreference | None = None
    seed: Path | None = None

    @property
    def user_classes(self) -> tuple[Path, ...]:
        """The user's class files, excluding the accepted-classes file and its copies."""
        return tuple(path for path in self.classes if path.name != ACCEPTED_CLASSES_PATH.name)

    @property
    def paths(self) -> tuple[Path, ...]:
        """The paths of the grammar, shape, class and frame files, and of the seed."""
        return tuple(filter(None, (self.grammar, *self.shapes, *self.classes, *self.frames, self.seed)))


def encode_settings(settings: Settings) -> str:
    """Return pinned `settings` as JSON, with paths relative to the knowledge base so that it can be moved."""
    return msgspec.json.encode(settings, enc_hook=lambda path: "/".join(path.parts[-3:])).decode()


def decode_settings(text: str, directory: Path) -> Settings:
    """Parse the JSON `text`, resolving paths against `directory`. Empty text gives the default settings."""
    return msgspec.json.decode(text or "{}", type=Settings, dec_hook=lambda _, path: directory.absolute() / path)


def include_accepted_classes(settings: Settings, directory: Path) -> Settings:
    """Return `settings` with the current accepted classes of `directory` instead of the last build's copy.

    Raises `UsageError` if a user file has the reserved name of the accepted-classes file.
    """
    for path in settings.classes:
        if path.name == ACCEPTED_CLASSES_PATH.name and not path.resolve().is_relative_to(directory.resolve()):
            raise UsageError(f"{path}: this name is kept for the knowledge base's own file. Rename the copy.")
    user_classes = settings.user_classes
    return replace(
        settings,
        classes=(*user_classes, directory / ACCEPTED_CLASSES_PATH)
        if (directory / ACCEPTED_CLASSES_PATH).exists()
        else user_classes,
    )


def copy_settings_files(settings: Settings, directory: Path) -> Settings:
    """Pin `settings`: copy their files into `directory`, and return settings that refer to the copies.

    Copies are content-addressed and immutable. Raises `UsageError` for an unreadable or empty path.
    """

    def copy_path(path: Path) -> Path:
        try:
            target = directory.absolute() / SETTINGS_DIRECTORY / hash_paths(path) / path.resolve().name
            contents = {target / file.relative_to(path): file.read_bytes() for file in list_visible_files(path)}
        except OSError as error:
            raise UsageError(f"{path}: {str(error.strerror).lower()}") from error
        if not contents:
            raise UsageError(f"{path}: no files in this folder")
        for file, content in contents.items():
            if not file.exists() or file.read_bytes() != content:
                with write_atomically(file) as stream:
                    stream.write(content)
        return target

    return map_paths(settings, copy_path)


@contextmanager
def report_original_paths(copies: Iterable[tuple[Path, Path]]) -> Iterator[None]:
    """Context manager that replaces each copy's path in a `TermloomError` by that of the file the user edits.

    `copies` are (original, copy) pairs.
    """
    try:
        yield
    except TermloomError as error:
        for original, copy in copies:
            error.args = (str(error).replace(str(copy), str(original)),)
        raise


def remove_unused_copies(directory: Path, encoded_settings: Iterable[str]) -> None:
    """Delete the copies in `directory` that none of `encoded_settings` refers to."""
    referenced_digests = {
        path.parent.name for text in encoded_settings for path in decode_settings(text, directory).paths
    }
    for copy in (directory / SETTINGS_DIRECTORY).iterdir():
        if copy.name not in referenced_digests:
            shutil.rmtree(copy)


def map_paths(settings: Settings, transform: Callable[[Path], Path]) -> Settings:
    """Return `settings` with `transform` applied to the grammar, shape, class, frame and seed paths."""
    return replace(
        settings,
        grammar=settings.grammar and transform(settings.grammar),
        shapes=tuple(map(transform, settings.shapes)),
        classes=tuple(map(transform, settings.classes)),
        frames=tuple(map(transform, settings.frames)),
        seed=settings.seed and transform(settings.seed),
    )

"""Options that several commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from termloom.core.errors import UsageError

kb_option = click.option(
    "--kb",
    type=click.Path(file_okay=False, path_type=Path),
    default=Path("terminology"),
    show_default=True,
    help="The knowledge base's folder.",
)
svg_option = click.option("--svg", "as_svg", is_flag=True, help="Print the graph as an SVG picture.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines, for programs.")
model_option = click.option("--model", metavar="NAME", help="Another spaCy pipeline: a package name or a folder.")
grammar_option = click.option(
    "--grammar",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A grammar from `termloom grammar learn`, in place of the shipped one.",
)
shapes_option = click.option(
    "--shapes",
    type=click.Path(exists=True, path_type=Path),
    multiple=True,
    help="Your own SHACL shapes, added to the shipped ones. May be repeated.",
)
classes_option = click.option(
    "--classes",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    multiple=True,
    help="An ontology or exported terminology that gives words their semantic classes. May be repeated.",
)


def add_embeddings_options(*, default: bool) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Return a decorator that adds `--with-embeddings`, `--no-embeddings` and `--embeddings DIR` to a command.

    The command gets one argument `embeddings`: a model directory, or whether to use the hub's model, which is
    `default` without an option. Giving both a directory and `--no-embeddings` raises `UsageError`.
    """

    def add_options(command: Callable[..., None]) -> Callable[..., None]:
        @click.option(
            "--with-embeddings/--no-embeddings",
            default=None,
            help=f"Use an embedding model: slower, and fetched once. {'On' if default else 'Off'} by default.",
        )
        @click.option(
            "--embeddings",
            type=click.Path(exists=True, file_okay=False, path_type=Path),
            help="Use all-MiniLM-L6-v2 in ONNX from this folder, in place of the model hub.",
        )
        @wraps(command)
        def run_command(*, embeddings: Path | None, with_embeddings: bool | None, **options: Any) -> None:
            if embeddings and with_embeddings is False:
                raise UsageError("Give --embeddings or --no-embeddings, not both.")
            command(embeddings=embeddings or (default if with_embeddings is None else with_embeddings), **options)

        return run_command

    return add_options

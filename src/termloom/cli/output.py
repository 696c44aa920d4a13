"""Console output: results on stdout, progress and messages on stderr. User text is never parsed as markup."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import click
import msgspec

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def sanitize_text(text: object) -> str:
    """Return `text` with normalized line breaks and with terminal control characters replaced by U+FFFD."""
    return _CONTROL_CHARACTERS.sub("\ufffd", str(text).replace("\r\n", "\n").replace("\f", "\n"))


def print_json(row: object, *, exclude_field: str = "") -> None:
    """Print `row` as one line of JSON, omitting `exclude_field` if `row` is a struct."""
    if exclude_field and isinstance(row, msgspec.Struct):
        row = {name: value for name, value in msgspec.structs.asdict(row).items() if name != exclude_field}
    sys.stdout.buffer.write(msgspec.json.encode(row) + b"\n")


def print_text(text: str = "") -> None:
    """Print the sanitized `text` on standard output."""
    click.echo(sanitize_text(text))


def print_message(message: object) -> None:
    """Print the sanitized `message` on standard error."""
    click.echo(sanitize_text(message), err=True)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]], *, title: str | None = None) -> None:
    """Print `rows` as a table with the headers `columns` and an optional `title`."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, title=title and sanitize_text(title), title_justify="left", show_edge=False)
    for column in columns:
        table.add_column(sanitize_text(column), overflow="fold")
    for row in rows:
        table.add_row(*map(sanitize_text, row))
    Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 160).print(table)


@contextmanager
def show_progress(description: str) -> Iterator[Callable[[int, int | None], None]]:
    """Show a progress bar labelled `description` if standard error is a terminal.

    Yields a callback that takes the completed count and the total, or None if the total is unknown.
    """
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)

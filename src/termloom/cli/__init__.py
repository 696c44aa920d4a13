"""The command-line interface: a thin layer over `termloom.api`. Only this package prints or exits."""

import errno
import gc
import importlib
import io
import os
import pkgutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO

import click

from termloom.cli import commands
from termloom.core.errors import TermloomError, UsageError
from termloom.core.temporary import remove_abandoned_paths

_WRITE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EBADF)


class _LazyCommandGroup(click.Group):
    """Command group that imports only the invoked command, and converts termloom errors to exit statuses."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        """Return the sorted names of the modules in `commands`."""
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """Import and return the command `cmd_name`, or return None if there is none."""
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def main(self, *args: Any, **kwargs: Any) -> Any:
        """Run the command line. An I/O error, such as a full standard output, gives a message and exit status 1."""
        _open_closed_streams()
        try:
            return super().main(*args, **kwargs)
        except OSError as error:
            _discard_stream(sys.stdout)
            location = error.filename or ("cannot write the output" if error.errno in _WRITE_ERRORS else "I/O error")
            cause = f"{location}: {(error.strerror or str(error)).lower()}"
            try:
                click.ClickException(cause).show()
            except OSError:
                _discard_stream(sys.stderr)
            raise SystemExit(1) from error

    def invoke(self, ctx: click.Context) -> Any:
        """Run the command of `ctx`. A `UsageError` gives exit status 2, any other `TermloomError` 1, and Ctrl-C 130."""
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # the terminal's encoding may lack a character
        gc.set_threshold(50_000)  # commands make many small objects and few cycles
        for directory in (os.curdir, os.environ.get("TMPDIR") or "/tmp"):
            remove_abandoned_paths(Path(directory))
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()  # At exit, a failure could no longer be reported.
        except BrokenPipeError:  # the consumer, such as `head`, closed the pipe
            _discard_stream(sys.stdout)
            return None
        except KeyboardInterrupt:
            raise SystemExit(130) from None
        except TermloomError as error:
            click_error = click.ClickException(str(error))
            click_error.exit_code = 2 if isinstance(error, UsageError) else 1  # type: ignore[misc]
            raise click_error from error


def _open_closed_streams() -> None:
    """Replace each closed standard stream: input is empty, output fails with `OSError`, and messages are dropped."""
    streams = (("stdin", os.O_RDONLY, "r"), ("stdout", os.O_RDONLY, "w"), ("stderr", os.O_WRONLY, "w"))
    for name, flags, mode in streams:
        if getattr(sys, name) is None:
            descriptor = os.open(os.devnull, flags)  # The lowest free descriptor, which is that of the stream.
            os.set_inheritable(descriptor, True)
            setattr(sys, name, os.fdopen(descriptor, mode, encoding="utf-8"))


def _discard_stream(stream: TextIO) -> None:
    """Redirect `stream` to the null device, so that flushing its buffer at exit does not fail again."""
    with suppress(io.UnsupportedOperation):
        descriptor = stream.fileno()
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


@click.group(cls=_LazyCommandGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="termloom")
def main() -> None:
    """Turn health articles into an RDF terminology, with the sentence behind every statement.

    \b
    Examples:
      termloom build articles/
      termloom ask "What causes measles?"
      termloom export -o terminology.ttl
    """

"""The errors that termloom raises on purpose. Each message names the cause and, where there is one, the remedy."""


class TermloomError(Exception):
    """An operation failed. The command line prints the message and exits with status 1."""

    def __init__(self, *args: object) -> None:  # `inspect.signature` finds none on the built-in exception.
        super().__init__(*args)


class ReadError(TermloomError):
    """An input cannot be read. The message is the one-line cause, and the caller adds the input's name."""


class UsageError(TermloomError):
    """An invalid call, such as an unknown format or a missing knowledge base. The exit status is 2."""


class ConflictError(TermloomError):
    """A decision was made against a state that no longer holds, or it conflicts with another decision."""


class OverruleError(ConflictError):
    """A decision would reverse one that its reviewer has not seen or did not make. `overrule` permits it."""

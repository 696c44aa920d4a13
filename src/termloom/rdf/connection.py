"""The address of a triplestore, and the error of a request to it. This module loads no HTTP library."""

from dataclasses import dataclass
from urllib.parse import quote, urlsplit

from termloom.core.errors import TermloomError, UsageError

USER_VARIABLE, PASSWORD_VARIABLE, TOKEN_VARIABLE = "TERMLOOM_USER", "TERMLOOM_PASSWORD", "TERMLOOM_TOKEN"


@dataclass(frozen=True, slots=True)
class Endpoint:
    """A SPARQL endpoint at `url`, with `graph` as the default graph of queries.

    `timeout` is the socket timeout in seconds, and `retries` the number of retries after a transient failure.
    """

    url: str
    graph: str | None = None
    timeout: float = 60.0
    retries: int = 2


class RemoteError(TermloomError):
    """A request to a triplestore failed. `status` is the HTTP status, or None if no complete response arrived."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


def validate_url(url: str) -> str:
    """Return `url` percent-encoded. Raises `UsageError` if it is not HTTP(S) or contains credentials."""
    try:
        parts = urlsplit(url.strip())
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise UsageError("An endpoint must be an http or https URL, such as http://localhost:7878/query.")
    if "@" in parts.netloc:
        raise UsageError(f"Put credentials in {USER_VARIABLE} and {PASSWORD_VARIABLE}, not in the URL.")
    safe_characters = "%/:=&?~+!$,;'@()*[]"
    return parts._replace(
        path=quote(parts.path, safe_characters), query=quote(parts.query, safe_characters), fragment=""
    ).geturl()


def strip_query_string(url: str) -> str:
    """Return `url` without its query string, which may contain an access token, for display."""
    return url.partition("?")[0]

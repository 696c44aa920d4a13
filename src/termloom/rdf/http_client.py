"""HTTP client for triplestores, with authentication, timeouts and retries.

Redirects are not followed, and secrets are redacted from error messages.
"""

import base64
import os
import re
import time
from collections import defaultdict
from typing import Any
from urllib.parse import unquote_plus, urlsplit

import httpx2
from httpx2 import Response

from termloom.core.errors import UsageError
from termloom.rdf.connection import PASSWORD_VARIABLE, TOKEN_VARIABLE, USER_VARIABLE, RemoteError, strip_query_string

_TRANSIENT_STATUSES = frozenset({408, 429, 502, 503, 504})
_INITIAL_BACKOFF_SECONDS = 0.5
_MAX_BACKOFF_SECONDS = 30.0
_SECRET_PARAMETER_PATTERN = re.compile(r"[?&][^=&]*(?:token|key|secret|pass|auth|sig)[^=&]*=([^&]+)", re.IGNORECASE)


class HttpClient:
    """HTTP client with a `timeout` in seconds and a number of `retries`. Credentials come from the environment.

    A password is sent only after a challenge, by Digest if offered and otherwise by Basic authentication.
    `server_header` is the `Server` header of the last response.
    """

    def __init__(self, timeout: float, retries: int) -> None:
        self._timeout, self._retries, self.server_header = timeout, retries, ""
        self._user, password = os.environ.get(USER_VARIABLE, ""), os.environ.get(PASSWORD_VARIABLE, "")
        self._token = os.environ.get(TOKEN_VARIABLE, "").strip()
        if not re.fullmatch(r"[!-~]*", self._token) or not self._user.isprintable():
            raise UsageError(f"{TOKEN_VARIABLE} or {USER_VARIABLE} has a character that cannot be sent in a header.")
        self._login = os.fsencode(self._user), os.fsencode(password)
        self._secrets = {base64.b64encode(b":".join(self._login)).decode() if self._user else "", password, self._token}
        self._auth_by_host: dict[str, httpx2.Auth] = defaultdict(lambda: httpx2.DigestAuth(*self._login))
        self._client = httpx2.Client(
            headers={"User-Agent": "termloom"} | ({"Authorization": f"Bearer {self._token}"} if self._token else {}),
            limits=httpx2.Limits(max_keepalive_connections=0),  # no socket stays open, so nothing needs closing
        )

    def send(
        self, method: str, url: str, *, idempotent: bool = True, timeout_factor: int = 1, **options: Any
    ) -> Response:
        """Return the successful response to `method` on `url`, retrying transient failures, or raise `RemoteError`.

        A request that is not `idempotent` is retried only if the server rejected it with status 429 or 503.
        `timeout_factor` multiplies the timeout, and `options` are those of `httpx2.request`.
        """
        url_secrets = _SECRET_PARAMETER_PATTERN.findall(url)  # error pages often repeat the URL
        self._secrets.update(url_secrets, map(unquote_plus, url_secrets))
        attempt, timeout = 0, self._timeout * timeout_factor
        while True:
            backoff_seconds, status, should_retry = _INITIAL_BACKOFF_SECONDS * 2**attempt, None, idempotent
            try:
                response = self._send_with_authentication(method, url, timeout=timeout, **options)
            except httpx2.TimeoutException:
                cause = f"no reply within {timeout:g} s. Raise --timeout if the server is slow"
            except httpx2.RemoteProtocolError:
                cause = "the reply was cut off"
            except (httpx2.RequestError, httpx2.InvalidURL, NotImplementedError) as error:
                cause = re.sub(r"^\[errno -?\d+\] ", "", self._redact_secrets(str(error)).lower())
            else:
                self.server_header = response.headers.get("Server", "")
                if response.is_success:
                    return response
                cause, status = self._describe_http_error(response), response.status_code
                should_retry = status in (_TRANSIENT_STATUSES if idempotent else (429, 503))
                if (retry_after := response.headers.get("Retry-After", "")).isdecimal():
                    backoff_seconds = float(retry_after)
            if not should_retry or attempt >= self._retries:
                raise RemoteError(f"{strip_query_string(url)}: {cause}", status)
            time.sleep(min(backoff_seconds, _MAX_BACKOFF_SECONDS))
            attempt += 1

    def _send_with_authentication(self, method: str, url: str, **options: Any) -> Response:
        if self._token or not self._user:
            return self._client.request(method, url, **options)
        host = urlsplit(url).netloc
        response = self._client.request(method, url, auth=self._auth_by_host[host], **options)
        if response.status_code == 401 and "Authorization" not in response.request.headers:
            self._auth_by_host[host] = httpx2.BasicAuth(*self._login)
            return self._client.request(method, url, auth=self._auth_by_host[host], **options)
        return response

    def _describe_http_error(self, response: Response) -> str:
        if (status := response.status_code) in (401, 403):
            cause = "the credentials were refused" if self._user or self._token else "credentials are needed"
            return f"HTTP {status}, {cause}. Set {USER_VARIABLE} and {PASSWORD_VARIABLE}, or {TOKEN_VARIABLE}"
        if status < 400:
            target = self._redact_secrets(strip_query_string(response.headers.get("Location", "another address")))
            return f"it redirects to {target}. Give that URL, if you trust it"
        text = self._redact_secrets(response.content[:8192].decode(errors="replace"))
        if "html" in response.headers.get("Content-Type", ""):
            text = re.sub(r"<[^<>]*>", " ", text)
        message = re.split(r"\n\s*\nSPARQL query:", text)[0]  # Virtuoso repeats the whole request
        return f"HTTP {status} {' '.join(message.split())[:300]}".strip()

    def _redact_secrets(self, text: str) -> str:
        for secret in sorted(filter(None, self._secrets), key=len, reverse=True):
            text = text.replace(secret, "***")
        return text

"""The HTTP server."""

import errno
import gc
import socket

import uvicorn

from termloom.core.errors import TermloomError
from termloom.web.access_control import AccessPolicy
from termloom.web.app import MAX_REQUEST_BYTES, create_app
from termloom.web.backend.service import KnowledgeBaseService

_SHUTDOWN_TIMEOUT_SECONDS = 5
"""Time for in-flight requests to finish after Ctrl-C."""


class WebServer:
    """HTTP server for `service` under the policy `access`.

    The constructor binds `port` (0 selects a free one), and raises `TermloomError` if that fails.
    """

    def __init__(self, service: KnowledgeBaseService, access: AccessPolicy, port: int) -> None:
        ipv6 = ":" in access.host
        try:
            self._socket = socket.create_server((access.host, port), family=socket.AF_INET6 if ipv6 else socket.AF_INET)
        except (OSError, UnicodeError, TypeError) as error:
            is_port_in_use = getattr(error, "errno", None) == errno.EADDRINUSE
            cause = "it is in use. Name another with --port" if is_port_in_use else error
            raise TermloomError(f"Cannot listen on {access.host}, port {port}: {cause}.") from None
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        url_host = "localhost" if access.is_wildcard_host else f"[{access.host}]" if ipv6 else access.host
        self.url = f"http://{url_host}:{self._socket.getsockname()[1]}/"
        self._config = uvicorn.Config(
            create_app(service, access),
            log_level="warning",
            server_header=False,
            ws="none",
            http="h11",
            h11_max_incomplete_event_size=MAX_REQUEST_BYTES,
            timeout_graceful_shutdown=_SHUTDOWN_TIMEOUT_SECONDS,
        )

    def run(self) -> None:
        """Serve requests until the process is interrupted."""
        gc.set_threshold(50_000)  # each version allocates many small objects and few cycles
        gc.freeze()
        with self._socket:
            uvicorn.Server(self._config).run([self._socket])

"""One HTTP exchange through the guard, bounded in bytes and in time however slowly the server answers."""

import io
import socket
import threading
from contextlib import suppress
from typing import Any

import certifi
import requests
from requests.adapters import HTTPAdapter
from requests.hooks import dispatch_hook
from urllib3 import HTTPConnectionPool, HTTPSConnectionPool

from coverfinder.base.errors import TooLargeError
from coverfinder_crawler.errors import FetchError
from coverfinder_crawler.network.guard import Guard

CONNECT_TIMEOUT_S = 10


class Transport(HTTPAdapter):
    """Follows no redirect, keeps no cookie, and takes no proxy or login from the environment."""

    def __init__(self, guard: Guard) -> None:
        super().__init__()
        self._socket: socket.socket | None = None
        self._max_bytes = 0
        self.received_bytes = 0
        self.poolmanager.pool_classes_by_scheme = {
            "http": self._guarded(HTTPConnectionPool, guard),
            "https": self._guarded(HTTPSConnectionPool, guard),
        }

    def exchange(self, request: requests.PreparedRequest, max_bytes: int, timeout_s: float) -> requests.Response:
        """The whole answer. Raises `TooLargeError`, `FetchError`, or `ForbiddenError` from the guard."""
        self._max_bytes = max_bytes
        options: dict[str, Any] = {"timeout": (CONNECT_TIMEOUT_S, timeout_s), "verify": certifi.where()}
        late = threading.Event()
        # A socket's own timeout starts again with every byte, so a trickle would never meet it.
        watchdog = threading.Timer(timeout_s, self._cut_off, [late])
        watchdog.daemon = True
        watchdog.start()
        too_slow = FetchError(f"no full answer within {timeout_s:g} s")
        try:
            response = dispatch_hook("response", request.hooks, self.send(request, **options), **options)
        except requests.RequestException as error:
            raise too_slow if late.is_set() else FetchError(plain_cause(error)) from error
        finally:
            watchdog.cancel()
        if late.is_set():
            raise too_slow
        return response

    def build_response(self, req: requests.PreparedRequest, resp: Any) -> requests.Response:
        """Reads the body here, so that the limit also holds for an answer that Digest login reads and discards."""
        response = super().build_response(req, resp)
        body = io.BytesIO()
        with response:
            for chunk in response.iter_content(1 << 16):  # already unpacked, so the limit holds for gzip too
                self.received_bytes += len(chunk)
                if body.tell() + len(chunk) > self._max_bytes:
                    raise TooLargeError(f"the answer is over the limit of {self._max_bytes / 2**20:g} MB")
                body.write(chunk)
        whole = super().build_response(req, resp)
        body.seek(0)
        whole.raw = body
        return whole

    def _cut_off(self, late: threading.Event) -> None:
        late.set()
        if self._socket:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)

    def _guarded(self, pool: Any, guard: Guard) -> type:
        transport = self

        class Connection(pool.ConnectionCls):
            def _new_conn(self) -> socket.socket:
                return guard.connect(self.host, self.port, CONNECT_TIMEOUT_S)

            def getresponse(self) -> Any:
                transport._socket = self.sock
                return super().getresponse()

        return type(pool.__name__, (pool,), {"ConnectionCls": Connection})


def plain_cause(error: BaseException) -> str:
    """The first cause in plain words: requests wraps it in three layers of exceptions."""
    while deeper := error.__cause__ or (not error.__suppress_context__ and error.__context__):
        error = deeper
    return f"could not be fetched ({getattr(error, 'strerror', None) or error})"

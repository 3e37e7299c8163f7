"""Files too large for memory, streamed through the guard from any byte onwards."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus

import requests
import urllib3
from requests.adapters import HTTPAdapter

from coverfinder.sources.urls import origin_of
from coverfinder_crawler.errors import FetchError
from coverfinder_crawler.network.fetcher import FetchLimits, check_status, user_agent
from coverfinder_crawler.network.guard import Guard
from coverfinder_crawler.network.transport import CONNECT_TIMEOUT_S, Transport, plain_cause

_CHUNK_BYTES = 1 << 18
_CONTENT_RANGE = re.compile(r"bytes (\d+)-\d+/(\d+)")


@dataclass(frozen=True)
class FileStream:
    url: str  # after redirects
    size: int  # of the whole file
    start: int  # of the first chunk: 0 from a server that ignores ranges
    chunks: Iterator[bytes]


class _Unbuffered(Transport):
    build_response = HTTPAdapter.build_response


@contextmanager
def open_stream(url: str, start: int = 0) -> Iterator[FileStream]:
    """Raises what `Fetcher.get` does, also while the chunks are read."""
    headers = {"User-Agent": user_agent(), "Accept-Encoding": "identity", "Range": f"bytes={start}-"}
    timeout = (CONNECT_TIMEOUT_S, FetchLimits.request_s)
    with requests.Session() as session:
        session.trust_env, session.max_redirects = False, FetchLimits.redirects
        for scheme in ("http://", "https://"):
            session.mount(scheme, _Unbuffered(Guard([origin_of(url)])))
        try:
            with session.get(url, headers=headers, stream=True, timeout=timeout) as response:
                check_status(url, response.status_code)
                chunks = iter(partial(response.raw.read1, _CHUNK_BYTES, decode_content=False), b"")
                yield FileStream(response.url, *_size_and_start(response), chunks)
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            raise FetchError(plain_cause(error)) from error


def _size_and_start(response: requests.Response) -> tuple[int, int]:
    if response.status_code == HTTPStatus.PARTIAL_CONTENT:
        if found := _CONTENT_RANGE.fullmatch(response.headers.get("Content-Range", "")):
            return int(found[2]), int(found[1])
    elif (length := response.headers.get("Content-Length", "")).isdecimal():
        return int(length), 0
    raise FetchError("the server does not say how large the file is")

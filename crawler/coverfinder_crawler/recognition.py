"""Tells what kind of source a web address is, and where a book server keeps its feed."""

from coverfinder.base.errors import DamagedFileError, InvalidInputError
from coverfinder.sources.records import SourceKind
from coverfinder_crawler.errors import CaptchaError, FetchError
from coverfinder_crawler.formats.feeds import FEED_TYPES, MAX_FEED_BYTES, parse_feed
from coverfinder_crawler.network.fetcher import Answer, Fetcher


def recognise(fetcher: Fetcher, url: str) -> SourceKind:
    """Raises if the server cannot be reached, has nothing there, or wants a login that it was not given."""
    try:
        answer = fetcher.get(url, MAX_FEED_BYTES, FEED_TYPES)
    except CaptchaError:
        return "pages"
    if _is_feed(answer) or feed_beneath(fetcher, url):
        return "opds"
    if "html" not in answer.content_type:
        parse_feed(answer.content, url)  # raises, with the reason
    return "pages"


def feed_beneath(fetcher: Fetcher, url: str) -> str | None:
    """People give the address of Calibre's or Calibre-Web's front page. Both keep their feed at /opds."""
    if "?" in url or not url.endswith("/"):
        return None
    try:
        return f"{url}opds" if _is_feed(fetcher.get(f"{url}opds", MAX_FEED_BYTES, FEED_TYPES)) else None
    except (FetchError, CaptchaError):
        return None


def _is_feed(answer: Answer) -> bool:
    try:
        parse_feed(answer.content, answer.url)
    except (InvalidInputError, DamagedFileError):
        return False
    return True

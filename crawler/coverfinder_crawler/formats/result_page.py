"""The books on one result page, from its markup (which result_page.js reads) and its JSON-LD."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from coverfinder.base.errors import CoverfinderError
from coverfinder.books.details import Details
from coverfinder.books.titles import work_key
from coverfinder.sources.urls import web_url
from coverfinder_crawler.formats.documents import parse_json
from coverfinder_crawler.formats.listing import RemoteBook, as_list, details_of, objects, plain_text
from coverfinder_crawler.formats.thumbnails import guess_original

_BYLINE = re.compile(r"^(?:by|authors?:)\s+|\s*\((?:author|editor|goodreads author)\)", re.IGNORECASE)
_BETWEEN_AUTHORS = re.compile(r",? and | & |; ")


@dataclass
class _Found:
    details: Details
    images: list[str]
    link: str | None


def listings_on(page: dict[str, Any], book_shapes: set[str], *, markup_only: bool) -> list[RemoteBook]:
    """JSON-LD names a book more surely than markup does; markup often has the better picture, or the only one.

    Results repeat one shape, so a picture that stands alone and has no book's marks is an advertisement.
    `book_shapes` gathers the shapes that results have had, for a last page that holds only one.
    """
    base, boxes = page["base"], objects(page["boxes"])
    nodes = [] if markup_only else _linked_books(page["linked_data"])
    found = list(filter(None, (_stated(node, base) for node in nodes)))
    by_link = {book.link: book for book in found if book.link}
    titles = Counter(book.details.folded_title for book in found)
    by_title = {book.details.folded_title: book for book in found if titles[book.details.folded_title] == 1}
    is_only_one = len(boxes) == 1 and boxes[0]["link"] and not (found or book_shapes)
    book_shapes.update(shape for shape, count in Counter(box["shape"] for box in boxes).items() if count > 1)
    for box in boxes:
        if not (shown := _shown(box, base)):
            continue
        book = by_link.get(shown.link or "") or by_title.get(shown.details.folded_title)
        if book and not (book.details.isbn and shown.details.isbn not in (None, book.details.isbn)):
            sure, other = (shown.details, book.details) if book.details.provisional else (book.details, shown.details)
            book.details = replace(sure, authors=sure.authors or other.authors, isbn=sure.isbn or other.isbn)
            book.images += shown.images
        elif box["marked"] or shown.details.isbn or shown.details.authors or box["shape"] in book_shapes or is_only_one:
            found.append(shown)
    return [_listing(book) for book in found]


def _listing(book: _Found) -> RemoteBook:
    images = tuple(dict.fromkeys(book.images))
    guess = guess_original(images[0]) if images else None
    # Not the book's link, which shops fill with a new session or search id on every visit.
    name = book.details.isbn or work_key(book.details.title, book.details.authors)
    return RemoteBook(f"{name} {guess or ''.join(images[:1])}", book.details, images, guess=guess)


def _shown(box: dict[str, Any], base: str) -> _Found | None:
    details = details_of(box["title"], [name for line in box["authors"] for name in _split_authors(line)], box["isbns"])
    link = web_url(plain_text(box["link"]), base)
    return _Found(details, _addresses(box["images"], base), link) if details else None


def _split_authors(line: str) -> list[str]:
    names: list[str] = []
    for part in _BETWEEN_AUTHORS.split(_BYLINE.sub("", plain_text(line))):
        pieces = part.strip(" ,").split(", ")
        names += pieces if all(" " in piece for piece in pieces) else [part.strip(" ,")]  # not "Austen, Jane"
    return names


def _linked_books(scripts: list[str]) -> Iterator[dict[str, Any]]:
    waiting: list[Any] = []
    for script in reversed(scripts):
        with suppress(CoverfinderError):  # broken JSON-LD is common, and the markup still counts
            waiting.append(parse_json(script, "JSON-LD"))
    while waiting:
        node = waiting.pop()
        if isinstance(node, list):
            waiting += reversed(node)
        elif isinstance(node, dict):
            if any(plain_text(kind).rpartition("/")[2] in ("Book", "Product") for kind in as_list(node.get("@type"))):
                yield node
            else:
                waiting += node.values()


def _stated(node: dict[str, Any], base: str) -> _Found | None:
    editions = [node, *objects(node.get("workExample"))]
    identifiers = [value for edition in editions for key in ("isbn", "gtin13") for value in as_list(edition.get(key))]
    authors = [html.unescape(plain_text(_member(author, "name"))) for author in as_list(node.get("author"))]
    images = [
        _member(image, "contentUrl") or _member(image, "url")
        for edition in editions
        for image in as_list(edition.get("image"))
    ]
    details = details_of(html.unescape(plain_text(node.get("name"))), authors, identifiers)
    link = web_url(plain_text(node.get("url")), base)
    return _Found(details, _addresses(images[:1], base), link) if details else None


def _member(value: Any, key: str) -> Any:
    """Schema.org allows an object or its plain text."""
    return value.get(key) if isinstance(value, dict) else value


def _addresses(links: list[Any], base: str) -> list[str]:
    return list(filter(None, (web_url(link, base) for link in links if isinstance(link, str))))

"""One page of an OPDS 1.2 (Atom) or 2.0 (JSON) catalogue."""

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Any
from xml.etree.ElementTree import Element

from coverfinder.base.errors import InvalidInputError
from coverfinder.books.details import Details
from coverfinder.books.names import given_name_first
from coverfinder.sources.urls import web_url
from coverfinder_crawler.formats.documents import parse_json, parse_xml, text_of
from coverfinder_crawler.formats.listing import RemoteBook, as_list, details_of, objects, plain_text
from coverfinder_crawler.formats.series_titles import server_of, with_own_title

MAX_FEED_BYTES = 64 << 20
FEED_TYPES = "application/atom+xml, application/opds+json, application/xml;q=0.9, application/json;q=0.9, */*;q=0.5"

_JUST_NOW = timedelta(minutes=5)
_HTML = re.compile(rb"<(!doctype )?html", re.IGNORECASE)
_OPDS = "http://opds-spec.org/"
_COVERS = (f"{_OPDS}image", f"{_OPDS}cover", "x-stanza-cover-image")
_THUMBNAILS = (f"{_OPDS}image/thumbnail", f"{_OPDS}thumbnail", "x-stanza-cover-image-thumbnail")


@dataclass
class Feed:
    listings: list[RemoteBook] = field(default_factory=list)
    branches: list[str] = field(default_factory=list)  # other feeds, and the full forms of partial entries
    next: str | None = None
    complete: str | None = None  # one feed of every book
    total: int | None = None


def parse_feed(content: bytes, url: str) -> Feed:
    """Goes by the content, since servers label feeds loosely. Raises `InvalidInputError` if it is no feed."""
    if content.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{"):
        document = parse_json(content, url)
        if document.keys() & {"navigation", "publications", "groups"} or document.keys() >= {"metadata", "links"}:
            return _json_feed(document, url)
    elif not _HTML.search(content, 0, 500):
        root = parse_xml(content, url)
        if root.tag in ("feed", "entry"):
            return _atom_feed(root, url)
    raise InvalidInputError(f"{url}: not an OPDS feed")


def _atom_feed(root: Element, url: str) -> Feed:
    base = _base(root, url)
    links = _atom_links(root, base)
    feed = Feed(
        next=next((href for rel, _, href in links if rel == "next"), None),
        complete=next((href for rel, _, href in links if rel == f"{_OPDS}crawlable"), None),
        total=_count(text_of(root.find("totalResults"))),
    )
    for entry in [root] if root.tag == "entry" else root.iterfind("entry"):
        links = _atom_links(entry, _base(entry, base))
        covers = [href for rel, _, href in links if rel in _COVERS]
        thumbnails = [href for rel, _, href in links if rel in _THUMBNAILS]
        atom_links = [(rel, kind, href) for rel, kind, href in links if "atom+xml" in kind]
        full_forms = [href for rel, kind, href in atom_links if rel == "alternate" and "type=entry" in kind]
        is_book = any(rel.startswith(f"{_OPDS}acquisition") for rel, _, _ in links)
        if full_forms and not covers and entry is not root:
            feed.branches.append(full_forms[0])
        # A category may have an icon, and a book may link to its author's feed: `kind` settles neither.
        elif is_book or full_forms or entry is root or (not atom_links and (covers or thumbnails)):
            feed.listings.append(_atom_listing(entry, covers + thumbnails))
        else:
            feed.branches += [href for _, _, href in atom_links]
    if server := server_of(url, text_of(root.find("author/name"))):
        feed_title = plain_text(text_of(root.find("title")))
        feed.listings = [
            replace(
                listing,
                details=listing.details and with_own_title(listing.details, server, url, feed_title),
                updated="" if server == "Kavita" else listing.updated,  # it is always the present, by Kavita's clock
            )
            for listing in feed.listings
        ]
    return feed


def _atom_listing(entry: Element, images: list[str]) -> RemoteBook:
    names = [text_of(name) for name in entry.iterfind("author/name")] or map(text_of, entry.iterfind("creator"))
    authors = [author for name in names for author in name.split(" & ")]  # Calibre joins them
    # Calibre stores a comma as a bar, and Calibre-Web leaves it so.
    authors = [given_name_first(author.replace("|", ",")) if "|" in author else author for author in authors]
    identifiers = [*map(text_of, entry.iterfind("identifier")), _if_isbn(text_of(entry.find("id")))]
    details = details_of(text_of(entry.find("title")), authors, identifiers)
    return _listing(text_of(entry.find("id")), details, images, text_of(entry.find("updated")))


def _atom_links(element: Element, base: str) -> list[tuple[str, str, str]]:
    """Rel, type and absolute address."""
    links = []
    for link in element.iterfind("link"):
        rel = link.get("rel", "alternate")
        href = link.get("href", "")
        if rel.startswith(f"{_OPDS}acquisition"):
            links.append((rel, "", ""))  # the book's own file is never fetched
        elif address := (_image_address if rel in _COVERS + _THUMBNAILS else web_url)(href, base):
            links.append((rel, link.get("type", "").replace(" ", ""), address))
    return links


def _base(element: Element, outer: str) -> str:
    return (web_url(element.attrib["base"], outer) or outer) if "base" in element.attrib else outer


def _json_feed(document: dict[str, Any], url: str) -> Feed:
    feed = Feed(
        next=_json_link(document, "next", url),
        complete=_json_link(document, f"{_OPDS}crawlable", url),
        total=_count(_metadata(document).get("numberOfItems")),
    )
    for group in [document, *objects(document.get("groups"))]:
        feed.listings += [_json_listing(publication, url) for publication in objects(group.get("publications"))]
        branches = [web_url(_href(link), url) for link in objects(group.get("navigation"))]
        if group is not document:  # a group shows only the first few of its own feed
            branches.append(_json_link(group, "self", url))
        feed.branches += filter(None, branches)
    return feed


def _json_listing(publication: dict[str, Any], url: str) -> RemoteBook:
    metadata = _metadata(publication)
    authors = [
        _localised(author.get("name")) if isinstance(author, dict) else author
        for author in as_list(metadata.get("author"))
    ]
    others = [
        other.get("value") if isinstance(other, dict) else other for other in as_list(metadata.get("altIdentifier"))
    ]
    details = details_of(_localised(metadata.get("title")), authors, [metadata.get("identifier"), *others])
    largest_first = sorted(objects(publication.get("images")), key=_size, reverse=True)
    images = filter(None, (_image_address(_href(image), url) for image in largest_first))
    key = plain_text(metadata.get("identifier")) or _json_link(publication, "self", url) or ""
    return _listing(key, details, list(images), plain_text(metadata.get("modified")))


def _size(image: dict[str, Any]) -> float:
    """An image of unstated size is usually the original."""
    if any(rel in _THUMBNAILS for rel in as_list(image.get("rel"))):
        return 0
    return _count(image.get("height")) or _count(image.get("width")) or float("inf")


def _metadata(member: dict[str, Any]) -> dict[str, Any]:
    return next(iter(objects(member.get("metadata"))), {})


def _localised(value: Any) -> Any:
    """Of a map from languages to text, the first: the book's own language usually leads."""
    return next(iter(value.values()), None) if isinstance(value, dict) else value


def _json_link(member: dict[str, Any], rel: str, url: str) -> str | None:
    links = (link for link in objects(member.get("links")) if rel in as_list(link.get("rel")))
    return next((web_url(_href(link), url) for link in links), None)


def _href(link: dict[str, Any]) -> str:
    href = link.get("href")
    return href if isinstance(href, str) and not link.get("templated") else ""


def _image_address(href: str, base: str) -> str | None:
    return href if href.startswith("data:image/") and href.isascii() else web_url(href, base)


def _listing(key: str, details: Details | None, images: list[str], updated: str) -> RemoteBook:
    fallback = f"{details.title}|{'|'.join(details.authors)}|{details.isbn}" if details else "".join(images[:1])
    return RemoteBook(
        plain_text(key) or fallback, details, tuple(dict.fromkeys(images)), _changed_at(plain_text(updated))
    )


def _changed_at(stamp: str) -> str:
    """Some servers stamp every entry with the present time, which says nothing of a change."""
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(stamp)
        if abs(moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)) < _JUST_NOW:
            return ""
    return stamp


def _if_isbn(entry_id: str) -> str:
    return entry_id if "isbn" in entry_id.lower() else ""


def _count(value: object) -> int | None:
    text = plain_text(value)
    return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else None

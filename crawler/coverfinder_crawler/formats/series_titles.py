"""Komga and Kavita write a book's series into its title."""

import re
from dataclasses import replace
from typing import Literal

from coverfinder.books.details import Details
from coverfinder.books.titles import fold

Server = Literal["Komga", "Kavita"]

_KOMGA = re.compile(r"(?P<series>.+?) (?P<number>\d+(?:\.\d+)?): (?P<title>.+)")
_KAVITA = re.compile(r"(?P<series>.+?) - (?P<number>)(?P<title>.+)")
_KAVITAS_PROGRESS = re.compile(r"^(?:Continue Reading from: )?(?:[⭘◔◑◕⬤] )?")
_ONLY_A_VOLUME = re.compile(r"(?:volume|vol\.?|book) ?(\d+(?:\.\d+)?)", re.IGNORECASE)
_ONLY_A_PART = re.compile(r"(?:volume|chapter|issue) #?\d.*|#?\d{1,3}", re.IGNORECASE)


def server_of(url: str, feed_author: str) -> Server | None:
    if feed_author == "Kavita" or "/api/opds/" in url:
        return "Kavita"
    return "Komga" if feed_author == "Komga" or "/opds/v1.2/" in url else None


def with_own_title(details: Details, server: Server, url: str, feed_title: str) -> Details:
    if server == "Kavita":
        details = replace(details, title=_KAVITAS_PROGRESS.sub("", details.title) or details.title)
    elif "/series/" in url and not details.title.startswith(f"{feed_title} "):  # there Komga leaves the series out
        return _in_series(details, feed_title, "", details.title)
    found = (_KAVITA if server == "Kavita" else _KOMGA).fullmatch(details.title)
    if found is None or ("/series/" in url and server == "Komga" and found["series"] != feed_title):
        return details
    return _in_series(details, **found.groupdict())


def readings_without_series(details: Details) -> list[Details]:
    """What the book would be if a server that did not name itself had written its title."""
    found = filter(None, (pattern.fullmatch(details.title) for pattern in (_KOMGA, _KAVITA)))
    return [_in_series(details, **parts.groupdict()) for parts in found]


def _in_series(details: Details, series: str, number: str, title: str) -> Details:
    if not series or fold(series) == fold(title):  # a book that stands alone is a series of one
        return replace(details, title=title)
    if volume := _ONLY_A_VOLUME.fullmatch(title):
        return replace(details, title=f"{series}, Vol. {volume[1]}")
    if _ONLY_A_PART.fullmatch(title):
        return replace(details, title=f"{series} - {title}")
    return replace(details, title=title, series=f"{series} #{number}" if number else series)

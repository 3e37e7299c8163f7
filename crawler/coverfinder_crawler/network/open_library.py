"""Open Library's two lookups: many ISBNs at once, and a search for one title."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlencode

from coverfinder.base.settings import Settings
from coverfinder.books.details import Details
from coverfinder_crawler.errors import FetchError, StopError
from coverfinder_crawler.formats.documents import parse_json
from coverfinder_crawler.formats.listing import as_list, details_of, objects, plain_text
from coverfinder_crawler.network.fetcher import Fetcher

ISBNS_A_REQUEST = 50
MAX_ANSWER_BYTES = 8 << 20

_COVER_ID = re.compile(r"/b/id/(\d+)")
_YEAR = re.compile(r"\b(1\d|20)\d\d\b")


@dataclass(frozen=True)
class Record:
    details: Details
    cover_url: str | None
    readers: int = 0


class OpenLibrary:
    """Any failure that can be seen raises. An answer with none of the ISBNs asked for may be a failure too."""

    def __init__(self, settings: Settings, fetcher: Fetcher) -> None:
        self._url, self._covers_url = (
            settings.open_library_url.rstrip("/"),
            settings.open_library_covers_url.rstrip("/"),
        )
        self._fetcher = fetcher

    def by_isbn(self, isbns: Sequence[str]) -> dict[str, Record]:
        keys = ",".join(f"ISBN:{isbn}" for isbn in isbns)
        answer = self._ask("/api/books", bibkeys=keys, format="json", jscmd="data")
        records = {}
        for isbn in isbns:
            for edition in objects(answer.get(f"ISBN:{isbn}")):
                authors = [author.get("name") for author in objects(edition.get("authors"))]
                covers = (_COVER_ID.search(plain_text(cover.get("large"))) for cover in objects(edition.get("cover")))
                cover_id = next((int(found[1]) for found in covers if found), None)
                if record := self._record(edition, authors, isbn, edition.get("publish_date"), cover_id):
                    records[isbn] = record
        return records

    def search(self, words: str) -> list[Record]:
        """Works, the likeliest first. A work's cover may be that of any of its editions."""
        fields = "title,subtitle,author_name,first_publish_year,cover_i,readinglog_count"
        answer = self._ask("/search.json", q=words, fields=fields, limit=10)
        if "docs" not in answer:
            raise StopError("Open Library: the search gave no answer; left until the next run")
        records = (
            self._record(
                work, as_list(work.get("author_name")), None, work.get("first_publish_year"), work.get("cover_i")
            )
            for work in objects(answer.get("docs"))
        )
        return list(filter(None, records))

    def _record(
        self, found: dict[str, Any], authors: list[Any], isbn: str | None, date: Any, cover_id: Any
    ) -> Record | None:
        title = ": ".join(filter(None, (plain_text(found.get(part)) for part in ("title", "subtitle"))))
        details = details_of(title, authors, [isbn])
        if details is None or details.provisional:
            return None
        year = _YEAR.search(plain_text(date))
        # By id, a cover is outside the tight limit on requests; without `default`, a missing one is a blank picture.
        has_cover = type(cover_id) is int and cover_id > 0
        cover_url = f"{self._covers_url}/b/id/{cover_id}-L.jpg?default=false" if has_cover else None
        readers = found.get("readinglog_count")
        dated = replace(details, year=int(year[0]) if year else None)
        return Record(dated, cover_url, max(readers, 0) if type(readers) is int else 0)

    def _ask(self, path: str, **query: object) -> dict[str, Any]:
        url = f"{self._url}{path}?{urlencode(query)}"
        try:
            answer = parse_json(self._fetcher.get(url, MAX_ANSWER_BYTES, "application/json").content, "Open Library")
        except FetchError as error:
            raise StopError(f"Open Library: {str(error).removeprefix(f'{url}: ')}; left until the next run") from error
        if not isinstance(answer, dict):
            raise StopError("Open Library: the answer is not of the expected form")
        return answer

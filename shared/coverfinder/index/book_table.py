"""The index's own copy of the book records, so that matching needs no database.

Each segment lists the ids that it supersedes; a book that one lists but does not hold was deleted.
"""

import json
from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from coverfinder.books.records import Book, Picture, PictureKind
from coverfinder.index.generation import Part, Store
from coverfinder.index.title_index import TitleIndex, write_titles

_PICTURE = np.dtype([("id", "<u4"), ("book_id", "<u4"), ("is_spine", "?"), ("digest", "S32")])


def write_books(store: Store, superseded: Sequence[int], books: Sequence[Book], pictures: Sequence[Picture]) -> Part:
    """`books` are in order of id."""
    records = [json.dumps([*vars(book).values()]).encode() for book in books]
    with store.writing("books", max(len(superseded), len(books))) as part:
        store.save(
            part,
            superseded=np.array(superseded, np.uint32),
            ids=np.array([book.id for book in books], np.uint32),
            starts=np.cumsum([0, *map(len, records)]),
            records=np.frombuffer(b"".join(records), np.uint8),
            pictures=np.array([(one.id, one.book_id, one.kind == "spine", one.digest) for one in pictures], _PICTURE),
        )
        (store.path(part) / "titles").mkdir()
        write_titles(books, store.path(part) / "titles")
    return part


class BookTable:
    def __init__(self, store: Store, parts: Sequence[Part]) -> None:
        segments = [[store.load(part, name) for name in ("ids", "starts", "records")] for part in reversed(parts)]
        superseded = np.empty(0, np.uint32)
        titles, pictures = [], [np.empty(0, _PICTURE)]
        for part, (ids, _, _) in zip(reversed(parts), segments, strict=True):
            titles.append((store.path(part) / "titles", ~np.isin(ids, superseded)))
            own = store.load(part, "pictures")
            pictures.append(own[~np.isin(own["book_id"], superseded)])
            superseded = np.concatenate([superseded, store.load(part, "superseded")])
        # Not a method: the title index would then hold the table in a cycle, and its files open until a collection.
        self.book = partial(_read_book, segments)
        self.titles = TitleIndex(titles[::-1], self.book)
        self.is_empty = not any(alive.any() for _, alive in titles)
        self._pictures = np.concatenate(pictures)
        self._of_kind: dict[tuple[bool, bool], np.ndarray] = {}

    def picture(self, picture_id: int) -> Picture:
        _, book_id, is_spine, digest = self._pictures[self._rows[picture_id]].item()
        return Picture(int(picture_id), book_id, "spine" if is_spine else "cover", digest.decode())

    def spines_of(self, book_id: int) -> list[Picture]:
        own = self._pictures[self._pictures["book_id"] == book_id]
        return [self.picture(picture_id) for picture_id in own["id"][own["is_spine"]]]

    def pictures_of_kind(self, kinds: Sequence[PictureKind]) -> np.ndarray:
        """An array that is True at those pictures' ids. It is shared: leave it unchanged."""
        key = ("spine" in kinds, "cover" in kinds)
        if key not in self._of_kind:
            self._of_kind[key] = np.zeros(len(self._rows), bool)
            self._of_kind[key][self._pictures["id"]] = np.where(self._pictures["is_spine"], *key)
        return self._of_kind[key]

    def pictures_also_in(self, other: "BookTable") -> np.ndarray:
        """The ids that name the same file in both."""
        ids, ours, theirs = np.intersect1d(self._pictures["id"], other._pictures["id"], return_indices=True)
        return ids[self._pictures["digest"][ours] == other._pictures["digest"][theirs]]

    @cached_property
    def _rows(self) -> np.ndarray:
        rows = np.zeros(int(self._pictures["id"].max(initial=0)) + 1, np.int32)
        rows[self._pictures["id"]] = np.arange(len(self._pictures))
        return rows


def _read_book(segments: Sequence[Sequence[np.ndarray]], book_id: int) -> Book:
    for ids, starts, records in segments:
        row = ids.searchsorted(np.uint32(book_id))
        if row < len(ids) and ids[row] == book_id:
            _, work_id, title, authors, *rest = json.loads(records[starts[row] : starts[row + 1]].tobytes())
            return Book(int(book_id), work_id, title, tuple(authors), *rest)
    raise KeyError(book_id)

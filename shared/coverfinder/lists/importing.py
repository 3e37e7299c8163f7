"""Taking a book list into the catalogue. It only ever adds and fills in, so importing twice changes nothing."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cache, partial

from coverfinder.books.details import Details
from coverfinder.catalogue.books import add_books, complete_books, keep_former_name
from coverfinder.catalogue.copies import Copy, copies_of
from coverfinder.catalogue.database import Catalogue
from coverfinder.catalogue.history.recording import recorded
from coverfinder.catalogue.identity import KnownBooks, vagueness
from coverfinder.catalogue.places import ensure_place
from coverfinder.lists.entries import BookList, Entry, RowProblem
from coverfinder.lists.owned_groups import remember_owned, shelf_key, shelves_of


@dataclass(frozen=True)
class ImportSummary:
    """Each row is counted once, so the counts from `added` to `failed` add up to `rows`."""

    format: str
    rows: int
    added: int  # a new book
    completed: int  # a known book, which got a detail, a copy or a place from it
    known: int
    repeated: int  # the same book as an earlier row
    not_owned: int
    not_books: int
    failed: int
    problems: list[RowProblem]  # those of the failed rows first
    text: str = field(init=False)

    def __post_init__(self) -> None:
        counts = {
            "added": self.added,
            "already known and now completed": self.completed,
            "already known": self.known,
            "of the same book as another row": self.repeated,
            "left out as not owned": self.not_owned,
            "left out as not books": self.not_books,
            "could not be read": self.failed,
        }
        parts = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count) or "nothing to add"
        vars(self)["text"] = f"{self.rows:,} {'row' if self.rows == 1 else 'rows'} ({self.format}): {parts}."


def import_list(catalogue: Catalogue, listed: BookList, owned_shelves: Collection[str] | None = None) -> ImportSummary:
    """All of it or nothing. Without `owned_shelves`, the user's earlier answers hold, and else the defaults."""
    with recorded(catalogue, "import", f"Imported a list of {len(listed.entries):,} books"):
        if owned_shelves is not None:
            remember_owned(catalogue, listed, owned_shelves)
        unowned = {shelf_key(shelf.name) for shelf in shelves_of(catalogue, listed) if not shelf.owned}
        entries = [entry for entry in listed.entries if entry.owned or shelf_key(entry.shelf) not in unowned]
        known, new = _group_by_book(catalogue, entries, listed.exact)
        added = dict(zip(add_books(catalogue, [rows[0].details for rows in new], origin="imported"), new, strict=True))
        offers = [(book_id, row.details) for book_id, rows in known.items() for row in rows]
        offers += [(book_id, row.details) for book_id, rows in added.items() for row in rows[1:]]
        changed = complete_books(catalogue, offers, origin="imported")
        if (added or changed) and not listed.exact:
            _pin_loose_names(catalogue, offers)
        changed |= _bring_copies_up(catalogue, known | added, copies_of(catalogue, list(known)), listed.exact)
    completed = len(changed & known.keys())
    return ImportSummary(
        format=listed.format,
        rows=listed.rows,
        added=len(added),
        completed=completed,
        known=len(known) - completed,
        repeated=len(entries) - len(added) - len(known),
        not_owned=len(listed.entries) - len(entries),
        not_books=listed.not_books,
        failed=listed.failed,
        problems=sorted(listed.problems, key=lambda problem: not problem.left_out),
    )


def _group_by_book(
    catalogue: Catalogue, entries: Sequence[Entry], exact: bool
) -> tuple[dict[int, list[Entry]], list[list[Entry]]]:
    """The rows of each known book by its id, and those of each new book in the list's order."""
    books = KnownBooks(catalogue, [entry.details for entry in entries], former_first=not exact)
    rows_of: dict[int, list[Entry]] = {}  # a new book goes by a negative number
    by_record: dict[tuple[str, str, str | None], int] = {}
    for entry in sorted(entries, key=lambda entry: vagueness(entry.details)):
        # Our own export tells its books apart, though they be alike in all else. An id alone would not do: people
        # copy a row to start another book.
        record = (entry.record, entry.details.title, entry.details.isbn) if exact and entry.record else None
        book_id = by_record.get(record) if record else None
        book_id = book_id or books.find(entry.details, rows_of if record else ()) or -len(rows_of) - 1
        books.remember(book_id, entry.details)
        rows_of.setdefault(book_id, []).append(entry)
        if record:
            by_record[record] = book_id
    new = sorted((rows for book_id, rows in rows_of.items() if book_id < 0), key=lambda rows: rows[0].line)
    return {book_id: rows for book_id, rows in rows_of.items() if book_id > 0}, new


def _pin_loose_names(catalogue: Catalogue, matched: Sequence[tuple[int, Details]]) -> None:
    """Where the import has made a row's name ambiguous, note which book it meant, for when the list comes again."""
    books = KnownBooks(catalogue, [details for _, details in matched], former_first=True)
    for book_id, details in sorted(matched, key=lambda pair: vagueness(pair[1])):
        if not details.isbn and books.find(details) != book_id:
            keep_former_name(catalogue, book_id, details)
        books.remember(book_id, details)


def _bring_copies_up(
    catalogue: Catalogue, rows_of: dict[int, list[Entry]], held: dict[int, list[Copy]], exact: bool
) -> set[int]:
    """Give each book as many copies as its rows say, and unplaced copies their places. Gives the books that changed."""
    place_id = cache(partial(ensure_place, catalogue))
    added, placed, changed = [], [], set()
    for book_id, rows in rows_of.items():
        wanted = [
            (place_id(row.place) if row.place else None, row)
            for row in _distinct(rows, exact)
            for _ in range(row.copies)
        ]
        if copies := held.get(book_id):
            wanted, unplaced = _pair_off(wanted, copies)
            placings = [(place, copy.id) for (place, _), copy in zip(wanted, unplaced, strict=False) if place]
            placed += placings
            wanted = wanted[len(unplaced) :]
        added += [(book_id, place, row.lent_to, row.lent_since and row.lent_since.isoformat()) for place, row in wanted]
        if wanted or (copies and placings):
            changed.add(book_id)
    catalogue.insert_rows("copies", ("edition_id", "place_id", "lent_to", "lent_since"), added)
    catalogue.executemany("UPDATE copies SET place_id = ? WHERE id = ?", placed)
    return changed


def _distinct(rows: list[Entry], exact: bool) -> Collection[Entry]:
    """A book that is merely listed twice is one copy."""
    if exact or len(rows) == 1:
        return rows
    return {(row.record, row.place, row.lent_to): row for row in sorted(rows, key=lambda row: row.copies)}.values()


def _pair_off(
    wanted: list[tuple[int | None, Entry]], copies: list[Copy]
) -> tuple[list[tuple[int | None, Entry]], list[Copy]]:
    """What the list wants that no placed copy stands for, those with a place first; and the unplaced copies."""
    standing = Counter(copy.place_id for copy in copies if copy.place_id)
    left = []
    for place, row in wanted:
        if place and standing[place]:
            standing[place] -= 1
        else:
            left.append((place, row))
    # A copy that stands elsewhere has been moved since the list was written.
    left = sorted(left, key=lambda pair: pair[0] is None)[standing.total() :]
    return left, [copy for copy in copies if not copy.place_id]

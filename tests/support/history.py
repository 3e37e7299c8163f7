"""Two phones, and a library's whole state for comparing."""

from coverfinder.catalogue.history.actors import Actor
from coverfinder.catalogue.history.tables import quoted, tracked_tables
from coverfinder.lists.importing import import_list
from coverfinder.lists.reading import read_list
from coverfinder.scans.sittings import scan_for_photos, scanning
from coverfinder.scans.store.scans import finish_scan

ONE_PHONE, OTHER_PHONE = Actor("device-1", "iPhone 1"), Actor("device-2", "Android phone 2")


def state_of(catalogue):
    """Every row that the history follows, and what is derived from them."""
    queries = {name: f"SELECT {quoted(table.columns)} FROM {name}" for name, table in tracked_tables(catalogue).items()}
    queries["flags"] = "SELECT id, flags FROM editions"
    queries["works"] = "SELECT editions.id, key FROM editions JOIN works ON works.id = work_id"
    queries["search"] = "SELECT rowid, * FROM search_text"
    return {name: sorted(map(tuple, catalogue.execute(query)), key=repr) for name, query in queries.items()}


def scan_as_a_job(library, place, shot, finish=True):
    """As the worker does it. Gives the scan's id."""
    with scanning(library.catalogue) as action:
        action.scan_id = scan_for_photos(library.catalogue, place)
        library.record(action.scan_id, shot.photo(), library.result(shot))
        if finish:
            finish_scan(library.catalogue, action.scan_id)
    return action.scan_id


def import_books(catalogue, books, tag=""):
    rows = "".join(f'"{book.title}","{book.author}",{tag}\n' for book in books)
    return import_list(catalogue, read_list(f"title,author,tags\n{rows}".encode(), "list.csv"))

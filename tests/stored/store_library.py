"""Has a release store a library that uses everything, from the drawn sample, and report what it then holds.

    git worktree add /tmp/release dd49dd5
    cd /tmp/release && PYTHONPATH=.:shared:web:worker:crawler python PATH/TO/store_library.py OUT.tar.xz

The archive holds `data/` with a nightly copy in it, `backup.zip`, `rescan.jpg`, and `reports.json`: the replies of the
release's own routes and commands when the nightly copy was made, when the backup was, and at the end.
"""

import json
import shutil
import sys
import tarfile
from pathlib import Path

from coverfinder.backup.nightly import back_up_nightly
from coverfinder.photos.encoding import as_jpeg
from coverfinder.sample.books import CLASSICS
from coverfinder.sample.covers import draw_cover
from coverfinder.sample.photos import shelf_photo
from tests.support.service import Service

HOME = Path("/tmp/coverfinder-stored")  # a source's location is stored, so it is a plain one
STUDY, HALL = "Study / Case 1 / Shelf 1", "Hall"

LIST = """title,author,isbn,publisher,year,series,tags,notes,place,copies,lent to,lent since
Moby Dick,Herman Melville,,Harper,1851,,"sea, whales","Signed: ""to A.""
Second line",,1,,
The Secret Garden,Frances Hodgson Burnett,,,,,,,,1,,
Great Expectations,Charles Dickens,,,,,,,,1,,
Les Misérables,Victor Hugo,9780140444308,Penguin,1982,,,,Bedroom,1,The book club,2026-12-01
Война и мир,Лев Толстой,,,1869,,,=1+1,Bedroom,2,,
吾輩は猫である,夏目漱石,,,,,,,,1,,
Barchester Towers,Anthony Trollope,,,,Barsetshire,,,Attic,1,,
Barchester Tower,A. Trollope,,,,,gift,From Ann,Bedroom,1,,
The Communist Manifesto,Karl Marx; Friedrich Engels,,,,,,,,1,,
To Be Deleted,Nobody,,,,,,,,1,,
"""
SHELVES_LIST = """Book Id,Title,Author,ISBN13,Bookshelves,Exclusive Shelf,Owned Copies
1,Walden,Henry David Thoreau,,,read,0
2,Don Quixote,Miguel de Cervantes,,to-read,to-read,0
"""


def cover(book):
    return as_jpeg(draw_cover(book).resize((200, 300)))


def shelf(numbers, seed, removed=()):
    return as_jpeg(shelf_photo([CLASSICS[n] for n in numbers], (800, 600), seed, removed).image)


class Owner:
    def __init__(self, service):
        self.service = service

    def ask(self, method, path, **options):
        reply = self.service.request(method, f"/api{path}", **options)
        assert reply.ok, reply.text
        if reply.status_code == 202:
            job = self.service.wait(reply)
            assert job["state"] == "done", job
            return job["outcome"]
        return reply.json() if reply.content else None

    def run(self, *arguments):
        done = self.service.run(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def book(self, title):
        (found,) = (book for book in self.ask("GET", "/books")["books"] if book["title"] == title)
        return found["id"]

    def scan(self, place, photo, finish=True):
        scan = self.ask("POST", "/scans", json={"place": place})["id"]
        self.ask("POST", "/jobs", files={"photo": ("shelf.jpg", photo)}, data={"scan": scan})
        if finish:
            self.ask("POST", f"/scans/{scan}/finish")
        return scan

    def report(self):
        routes = ["/library", "/places", "/scans", "/review", "/changes", "/sources", "/open-library"]
        routes += [f"/books?filter={name}" for name in ("lent", "unplaced", "no_cover", "never_seen")]
        routes += [f"/books?q={words}" for words in ("melvile", "толстой", "barsetshire", "9780140444308")]
        for kind in ("books", "places", "scans"):
            routes += [f"/{kind}/{one['id']}" for one in self.ask("GET", f"/{kind}")[kind]]
        return {
            "routes": {f"/api{route}": self.ask("GET", route) for route in routes},
            "books": [json.loads(line) for line in self.run("books", "--json").splitlines()],
            "export": self.run("export"),
        }


def fill_catalogue(owner):
    owner.ask("POST", "/imports", files={"list": ("books.csv", LIST.encode())})
    owner.ask(
        "POST",
        "/imports",
        files={"list": ("shelves.csv", SHELVES_LIST.encode())},
        data={"shelves": json.dumps(["read"])},
    )
    for name, number in (("Moby Dick.jpg", 0), ("IMG_0042.jpg", 9)):
        (HOME / name).write_bytes(cover(CLASSICS[number]))
        owner.run("add", HOME / name)
    (HOME / "covers").mkdir()
    for book in (CLASSICS[1], CLASSICS[11]):
        (HOME / "covers" / f"{book.title}.jpg").write_bytes(cover(book))
    source = owner.ask("POST", "/sources", json={"location": str(HOME / "covers"), "crawl_now": False})
    owner.ask("POST", f"/sources/{source['id']}/crawl")
    feed = {"location": "https://books.example/opds", "kind": "opds", "crawl_now": False}
    feed = owner.ask("POST", "/sources", json={**feed, "login": {"username": "ann", "password": "not-a-secret"}})
    owner.ask("PATCH", f"/sources/{feed['id']}", json={"enabled": False})
    owner.ask("PUT", "/sources/nightly", json={"time": "04:15", "timezone": "Europe/Paris"})
    owner.ask("POST", "/books/merge", json={"ids": [owner.book("Barchester Towers"), owner.book("Barchester Tower")]})
    owner.ask("PATCH", f"/books/{owner.book('The Communist Manifesto')}", json={"title": "Manifesto", "year": 1848})
    owner.ask("POST", "/books/delete", json={"ids": [owner.book("To Be Deleted")]})


def scan_and_review(owner):
    scan = owner.scan(STUDY, shelf(range(7), seed=1))
    accepted, typed, dismissed, *left_open = owner.ask("GET", f"/review?scan={scan}")["doubts"]
    assert left_open
    owner.ask("POST", "/review/accept", json={"spot_ids": [accepted["id"]]})
    owner.ask("PUT", f"/spots/{typed['id']}", json={"title": CLASSICS[4].title, "authors": [CLASSICS[4].author]})
    owner.ask("PUT", f"/spots/{dismissed['id']}", json={"not_a_book": True})


def take_stock(owner):
    owner.scan(STUDY, shelf(range(7), seed=2, removed=[1, 2]))
    owner.scan(HALL, shelf([2, 15, 16, 17], seed=3), finish=False)
    assert owner.ask("GET", "/changes")["changes"]


def main(out):
    HOME.mkdir()
    reports = {}
    with Service(HOME / "data") as service:
        owner = Owner(service)
        fill_catalogue(owner)
        scan_and_review(owner)
        back_up_nightly(service.folder).rename(service.folder.backups / "nightly-2027-01-01.sqlite")
        reports["nightly"] = owner.report()
        take_stock(owner)
        owner.run("backup", HOME / "backup.zip")
        reports["backup"] = owner.report()
        copy = owner.ask("POST", f"/books/{owner.book('Walden')}/copies", json={"place": HALL})["copies"][-1]
        owner.ask("PATCH", f"/copies/{copy['id']}", json={"lent_to": "Zoë", "lent_since": "2027-01-02"})
        owner.ask("PATCH", f"/books/{owner.book(CLASSICS[4].title)}", json={"notes": "Foxed", "tags": ["to mend"]})
        reports["data"] = owner.report()
        assert service.stop() == 0
    for derived in ("index", "shelf-index", "service", "uploads"):
        shutil.rmtree(HOME / "data" / derived, ignore_errors=True)
    (HOME / "reports.json").write_text(json.dumps(reports, ensure_ascii=False, indent=1))
    (HOME / "rescan.jpg").write_bytes(shelf(range(7), seed=4))
    with tarfile.open(out, "w:xz") as archive:
        for name in ("data", "backup.zip", "rescan.jpg", "reports.json"):
            archive.add(HOME / name, name)
    shutil.rmtree(HOME)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

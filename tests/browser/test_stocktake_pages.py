"""What a scan leaves open waits under Review, and can be answered there."""

from PIL import Image

from tests.support.service import until
from tests.support.shelves import BOOKS, SIZE, Library, Shot, shot


def test_an_emptied_shelf_and_a_book_seen_elsewhere_are_answered_after_their_scans(phone, service):
    library = Library(service.folder.root)
    with library.catalogue:
        library.add(BOOKS[:8])
        library.scan("Study", shot(BOOKS[:5]))
        library.scan("Hall", shot(BOOKS[4:8]))
        emptied = library.scan("Study", Shot(Image.new("RGB", SIZE, (70, 50, 40)), ()))

        phone.open(f"/scan?id={emptied.id}")
        phone.sees("5 books not seen yet")
        assert "Nothing is new" not in phone.text()
        phone.open("/review")
        phone.tap("6 changes to confirm")
        phone.sees("5 books not seen at Study")
        phone.tap("That copy moved here")
        phone.sees("4 books not seen at Study")
        phone.tap("Still there")
        phone.sees("3 books not seen at Study")
        phone.tap("All have gone")
        phone.sees("Nothing to confirm")
        places = [["Study"], [None], [None], [None], ["Hall"]]
        until(lambda: [library.places_of(book) for book in BOOKS[:5]] == places, "the answers to arrive")

"""Do I own this?"""

from dataclasses import replace

import numpy as np
import pytest

from coverfinder.books.details import Details
from coverfinder.catalogue.books import add_book
from coverfinder.catalogue.copies import add_copy
from coverfinder.photos.geometry import rectangle
from coverfinder.recognition.results import Candidate, Match, PhotoResult, Unknown
from coverfinder.scans.ownership import owned_by_isbn, owned_in_photos
from coverfinder.sources.store import lookups
from tests.support.dumps import Dumped, give_reference
from tests.support.library import isbn13
from tests.support.readings import accept, read, record
from tests.support.shelves import BOOKS, shot

ISBN, OTHER_ISBN = isbn13(4711), isbn13(4712)
MARSHES = {"title": "The Salt Marshes", "authors": ["Ada Okoro"]}


def box(left, top, width, height):
    return np.add(rectangle(width, height), (left, top)).tolist()


def answers(owner, *found):
    matches, unknown = ([one for one in found if isinstance(one, kind)] for kind in (Match, Unknown))
    return owned_in_photos(owner.catalogue, [PhotoResult("", 1000, 1000, 0, matches, unknown)])


def cover(title, *authors, sureness=0.9, **more):
    return Unknown(box(200, 100, 600, 800), title or "", title, authors, kind="cover", sureness=sureness, **more)


def test_each_book_of_a_shelf_is_answered_and_nothing_is_recorded(scanned):
    in_shop = scanned.result(shot((BOOKS[3], BOOKS[30], replace(BOOKS[3], title="Unheard Of"), BOOKS[31])))
    corners = in_shop.unknown[0].corners
    perhaps = Unknown(corners, "", "The", candidates=[Candidate(scanned.book(BOOKS[3]), 0.6)])
    in_shop.unknown.extend([Unknown(corners), perhaps])
    writes = scanned.catalogue.connection.total_changes
    found = owned_in_photos(scanned.catalogue, [in_shop])
    assert [answer.verdict for answer in found] == ["yes", "no", "no", "no", "unsure", "unsure"]
    assert [copy.place.name for copy in found[0].copies] == ["Study / Top"]
    assert scanned.catalogue.connection.total_changes == writes


@pytest.mark.parametrize(
    ("seen", "verdict"),
    [
        (cover("Lanterns", "Paul Fenwick"), "no"),
        (cover("Lanterns", "Paul Fenwick", sureness=0.5), "unsure"),
        (cover(None), "unsure"),
        (cover("The Salt Marshes", "Okoro"), "yes"),
        (cover("The Salt Marshes"), "unsure"),
        (cover("The Salt Marshfs", "Okoro"), "unsure"),
        (replace(cover("The Salt", "Marshes Okoro"), text="THE SALT MARSHES OKORO"), "unsure"),
        (cover("The Salt", "Ada Okoro"), "no"),
        (cover("The Salt Marshes", "Paul Fenwick"), "no"),
        (cover("Lanterns", sureness=0.2, isbn=ISBN), "unsure"),
    ],
)
def test_no_needs_a_sure_reading_of_a_book_unlike_any_owned(owner, seen, verdict):
    owner.add_book(**MARSHES)
    assert [answer.verdict for answer in answers(owner, seen)] == [verdict]


def test_a_book_that_is_misread_or_waits_for_review_may_be_owned(owner):
    accept(owner, read("OKORO THESALTMARSHES", "Okoro Thesaltmarshes", sureness=0.3))
    record(owner, read("LANTERNS FENWICK", "Lanterns Fenwick", sureness=0.3), place="Attic")
    (misread,), (waiting,) = (
        answers(owner, one) for one in (cover("The Salt Marshes", "Ada Okoro"), cover("Lanterns"))
    )
    assert (misread.verdict, waiting.verdict, waiting.waiting_at.name) == ("unsure", "unsure", "Attic")


def test_one_cover_is_one_row(owner):
    book = owner.add_book(**MARSHES)
    scraps = [
        Unknown(box(300, 150, 400, 60), "A masterpiece", "A Masterpiece", sureness=0.8),
        Unknown(box(600, 750, 150, 100), kind="barcode", isbn=ISBN),
        Unknown(box(20, 20, 60, 200), "exit", "Exit", sureness=0.2),
    ]
    assert [one.verdict for one in answers(owner, Match(book, "cover", 0.99, box(200, 100, 600, 800)), *scraps)] == [
        "yes"
    ]
    assert len(answers(owner, cover("Lanterns", "Paul Fenwick"), scraps[0], scraps[2])) == 1


def test_an_isbn_tells_this_edition_from_another(owner):
    owner.add_book(**MARSHES)
    book_id = add_book(owner.catalogue, Details(**MARSHES, isbn=ISBN))
    assert owned_by_isbn(owner.catalogue, ISBN).verdict == "other_edition"
    add_copy(owner.catalogue, book_id)
    assert owned_by_isbn(owner.catalogue, ISBN).verdict == "yes"


def test_an_isbn_is_resolved_to_its_work_or_else_is_not_sure(owner, tmp_path):
    book = owner.add_book(**MARSHES)

    def verdicts():
        return [owned_by_isbn(owner.catalogue, isbn).verdict for isbn in (ISBN, OTHER_ISBN)]

    assert verdicts() == ["unsure", "unsure"]
    give_reference(
        owner.settings.folder,
        tmp_path,
        [Dumped("The Salt Marshes", ["Ada Okoro"], editions=[("The Salt Marshes", ISBN, "1999")])],
    )
    assert verdicts() == ["yes", "unsure"]
    asked = lookups.ask(owner.catalogue, OTHER_ISBN)
    lookups.answer_lookup(owner.catalogue, asked.id, [lookups.ProposedBook("Lanterns", ["Fenwick"], OTHER_ISBN, None)])
    owner.edit(book.id, isbn=isbn13(5))
    assert verdicts() == ["other_edition", "no"]


def test_a_book_owned_by_title_alone_is_owned_unless_the_title_is_anyones(owner):
    for title in ("The Salt Marshes", "Tides"):
        owner.add_book(title=title)
    seen = (cover("The Salt Marshes", "Ada Okoro"), cover("Tides", "Ada Okoro"))
    assert [answers(owner, one)[0].verdict for one in seen] == ["yes", "unsure"]

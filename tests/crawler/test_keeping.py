import io
from dataclasses import replace

import pytest
from PIL import Image, ImageDraw, ImageFont

from coverfinder.catalogue.books import delete_books, edit_book
from coverfinder.catalogue.pictures import delete_picture
from coverfinder.sample.books import CLASSICS
from coverfinder.sample.covers import draw_cover
from coverfinder_crawler.covers import likeness
from coverfinder_crawler.covers.placeholders import has_placeholder_name
from tests.support.crawling import ISBNS, cover, saved
from tests.support.open_library import BLANK_GIF
from tests.support.sites import Reply, atom_book, atom_feed, jpeg_reply


@pytest.fixture
def offer(library, site):
    """Crawls a feed of (title, author, picture[, isbn]). Entries keep their ids, and count as updated, each time."""
    source = library.add_source(f"{site.url}/opds", "opds")

    def crawl(*books):
        entries = []
        for number, (title, author, picture, *isbn) in enumerate(books):
            site.routes[f"/{number}.jpg"] = jpeg_reply(picture)
            options = {"isbn": isbn[0] if isbn else None, "key": str(number), "updated": len(site.requests)}
            entries.append(atom_book(title, author, f"/{number}.jpg", **options))
        site.routes["/opds"] = atom_feed(*entries)
        return library.crawl(source).counts

    return crawl


def lettered(text, ground="#eee", ink="#777"):
    image = Image.new("RGB", (300, 450), ground)
    ImageDraw.Draw(image).multiline_text((150, 220), text, ink, ImageFont.load_default(36), "mm", align="center")
    return saved(image)


def volume(number):
    image = draw_cover(CLASSICS[0])
    pen = ImageDraw.Draw(image)
    pen.rectangle((220, 670, 260, 710), "white")
    pen.text((240, 690), str(number), "black", ImageFont.load_default(22), "mm")
    return saved(image)


def test_blank_and_tiny_pictures_are_not_covers(library, offer):
    blank = saved(Image.new("RGB", (300, 450), "white"))
    counts = offer(("A", "X", BLANK_GIF), ("B", "X", blank), ("C", "X", cover(0, 80)))
    assert (counts.no_cover, library.books()) == (3, [])


def test_a_picture_that_says_no_image_is_dropped_and_a_plain_cover_is_kept(library, offer):
    offer(("A", "X", lettered("No image\navailable")), ("Franny", "Salinger", lettered("Franny\nand Zooey")))
    assert library.titles() == ["Franny"]


@pytest.mark.parametrize("name", ["no-image.png", "no_cover_200x300.jpg", "nophoto/book/1.png", "no-img-sm._CB1_.gif"])
def test_placeholders_are_known_by_name(name):
    assert has_placeholder_name(f"http://shop.invalid/{name}?v=2")


@pytest.mark.parametrize("name", ["piano-cover.jpg", "No Cover of Darkness.jpg", "cover.jpg", "default.jpg"])
def test_titles_are_not_mistaken_for_such_names(name):
    assert not has_placeholder_name(name)


def test_one_picture_for_different_books_is_taken_back_and_the_users_book_stays(library, offer):
    emma = library.own("Emma", "Jane Austen")
    house_art = cover(9)
    offer(("Emma", "Jane Austen", house_art))
    assert len(library.covers(emma)) == 1
    counts = offer(("Emma", "Jane Austen", house_art), ("Walden", "Thoreau", house_art), ("Kim", "Kipling", house_art))
    assert (counts.no_cover, counts.listed) == (3, 3)
    assert [(book.title, book.cover) for book in library.books()] == [("Emma", None)]
    assert offer(("Emma", "Jane Austen", cover(1))).new_covers == 1


def test_a_book_that_came_only_with_a_placeholder_goes_with_it(library, offer):
    counts = offer(("Walden", "Thoreau", cover(9)), ("Kim", "Kipling", cover(9)))
    assert (counts.new_books, counts.no_cover, library.books()) == (0, 2, [])


def test_one_book_under_two_titles_is_a_duplicate_not_a_placeholder(library, offer):
    counts = offer(("Dune", "Herbert", cover(0)), ("Der Wüstenplanet", "Frank Herbert", cover(0)))
    assert (counts.duplicates, library.titles()) == (1, ["Dune"])


@pytest.mark.parametrize("number", range(4))
def test_the_same_art_at_another_size_and_quality_is_a_duplicate(library, offer, number):
    original = cover(number, 900)
    book = library.own("Emma", "Jane Austen", picture=original)
    smaller = saved(Image.open(io.BytesIO(original)).resize((233, 350), Image.Resampling.LANCZOS), quality=60)
    assert offer(("Emma", "Jane Austen", smaller)).duplicates == 1
    assert len(library.covers(book)) == 1


def test_volumes_that_differ_in_one_small_number_are_all_kept(library, offer):
    assert offer(*[(f"Saga, Vol. {number}", "Vaughan", volume(number)) for number in (3, 5, 6, 8)]).new_books == 4


def test_a_full_size_cover_is_kept_beside_its_thumbnail(library, offer):
    thumbnail = saved(Image.open(io.BytesIO(cover(0))).resize((100, 150), Image.Resampling.LANCZOS), quality=90)
    book = library.own("Emma", "Jane Austen", picture=thumbnail)
    assert offer(("Emma", "Jane Austen", cover(0))).new_covers == 1
    assert len(library.covers(book)) == 2


def test_another_editions_art_is_a_further_cover_and_the_users_own_stays_in_front(library, offer):
    book_id = library.own("Dune", "Frank Herbert", ISBNS[0], picture=cover(0))
    before = library.books()
    other_art = saved(draw_cover(replace(CLASSICS[0], seed=77), 450))
    assert offer(("DUNE (Deluxe Edition)", "Herbert, Frank", other_art, ISBNS[1])).new_covers == 1
    assert library.books() == before
    assert [picture.origin for picture in library.covers(book_id)] == ["user", "crawler"]


@pytest.mark.parametrize(
    ("title", "author"),
    [("Star Wars: Ahsoka", "Timothy Zahn"), ("Star Wars: Thrawn", "Ann Other"), ("Star Wars: Thrawn, Vol. 2", "Zahn")],
)
def test_a_book_that_is_merely_similar_does_not_get_the_cover(library, offer, title, author):
    mine = library.own("Star Wars: Thrawn", "Timothy Zahn")
    assert offer((title, author, cover(0))).new_books == 1
    assert library.covers(mine) == []


def test_two_editions_can_share_their_art(library, offer):
    editions = [library.own("Dune", "Frank Herbert", isbn) for isbn in ISBNS[:2]]
    offer(*[("Dune", "Frank Herbert", cover(0), isbn) for isbn in ISBNS[:2]])
    assert [len(library.covers(edition)) for edition in editions] == [1, 1]


def test_edits_outlast_a_changed_entry_whose_new_art_joins_the_same_book(library, offer):
    offer(("Dnue", "Frank Herbert", cover(0)))
    first = library.book("Dnue")
    edit_book(library.catalogue, first.id, {"title": "Dune", "authors": []})
    offer(("Dnue", "Frank Herbert", cover(1)))
    assert [(book.title, book.authors, book.cover) for book in library.books()] == [("Dune", (), first.cover)]
    assert len(library.covers(first.id)) == 2


def test_what_the_user_deleted_does_not_come_back(library, offer):
    emma = library.own("Emma", "Jane Austen")
    offer(("Emma", "Jane Austen", cover(0)), ("Kim", "Kipling", cover(1)))
    delete_picture(library.catalogue, library.covers(emma)[0].id)
    delete_books(library.catalogue, [library.book("Kim").id])
    offer(("Emma", "Jane Austen", cover(0)), ("Kim", "Kipling", cover(2)))
    assert [(book.title, book.cover) for book in library.books()] == [("Emma", None)]


@pytest.mark.parametrize("reply", [atom_feed(), Reply(status=500), Reply(status=404), Reply("<html>Parked</html>")])
def test_a_source_that_is_down_or_empty_deletes_nothing(library, site, offer, reply):
    offer(("Emma", "Jane Austen", cover(0)))
    before = library.books()
    site.routes["/opds"] = reply
    assert library.crawl(1).counts.listed == 0
    assert library.books() == before
    assert library.settings.folder.picture(before[0].cover).exists()


def test_covers_are_compared_before_the_transaction_that_keeps_them(library, offer, monkeypatch):
    in_transaction, look_the_same = [], likeness.look_the_same

    def watched(*pictures):
        in_transaction.append(library.catalogue.connection.in_transaction)
        return look_the_same(*pictures)

    monkeypatch.setattr(likeness, "look_the_same", watched)
    counts = offer(("A", "X", cover(0)), ("A", "X", cover(0, 400)))
    assert (counts.duplicates, set(in_transaction)) == (1, {False})

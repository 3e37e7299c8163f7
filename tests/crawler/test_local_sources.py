import os
import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest

from coverfinder.base.errors import CoverfinderError
from coverfinder.sources.store import sources
from coverfinder_crawler.formats import epub
from coverfinder_crawler.formats.epub import read_epub
from tests.support.crawling import ISBNS, cover

CONTAINER = '<container><rootfiles><rootfile full-path="OEBPS/book.opf"/></rootfiles></container>'
COVER_ITEM = '<item id="art" href="images/front%20side.jpg" {}/>'


def package(metadata="", manifest="", guide=""):
    return f"""<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/"><metadata>
        <dc:title>Dune</dc:title><dc:creator opf:role="ill">A Painter</dc:creator><dc:creator>Frank Herbert</dc:creator>
        <dc:creator id="t">A Translator</dc:creator><meta refines="#t" property="role">trl</meta>
        <dc:identifier opf:scheme="GOODREADS">0316769487</dc:identifier>
        <dc:identifier opf:scheme="ISBN">0-441-17271-7</dc:identifier>{metadata}</metadata>
        <manifest>{manifest}</manifest><guide>{guide}</guide></package>"""


def write_epub(path, opf=None, art=None):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("META-INF/container.xml", CONTAINER)
        archive.writestr("OEBPS/book.opf", opf or package(manifest=COVER_ITEM.format('properties="cover-image"')))
        archive.writestr("OEBPS/images/front side.jpg", art or cover(0))
        archive.writestr("OEBPS/text/first.xhtml", '<p>&nbsp;<svg><image xlink:href="../images/front%20side.jpg">')
    return path


@pytest.fixture
def books(tmp_path):
    (tmp_path / "books").mkdir()
    return tmp_path / "books"


@pytest.mark.parametrize(
    "opf",
    [
        package(manifest=COVER_ITEM.format('properties="svg cover-image"')),
        package('<meta name="cover" content="art"/>', COVER_ITEM.format("")),
        package('<meta name="cover" content="images/front side.jpg"/>'),
        package('<meta name="cover" content="page"/>', '<item id="page" href="text/first.xhtml"/>'),
        package(guide='<reference type="cover" href="text/first.xhtml#top"/>'),
    ],
    ids=["epub 3", "epub 2", "href for id", "page", "guide"],
)
def test_an_epub_gives_its_cover_however_it_names_it(books, opf):
    details, art = read_epub(write_epub(books / "a.epub", opf))
    assert (details.title, details.authors, details.isbn) == ("Dune", ("Frank Herbert",), ISBNS[0])
    assert art == cover(0)


def test_an_epub_that_names_no_cover_has_none(books):
    assert read_epub(write_epub(books / "a.epub", package(manifest=COVER_ITEM.format(""))))[1] is None


def test_an_epub_is_not_unpacked_past_the_limit(books, monkeypatch):
    monkeypatch.setattr(epub, "MAX_COVER_BYTES", 1 << 20)
    with pytest.raises(CoverfinderError, match="over the limit of 1 MB"):
        read_epub(write_epub(books / "a.epub", art=bytes(2 << 20)))


def test_a_folder_gives_its_images_and_epubs_and_names_each_bad_file(library, books):
    emma = library.own("Emma", "Jane Austen")
    by_isbn = library.own("Nineteen Eighty-Four", "George Orwell", ISBNS[2])
    write_epub(books / "z.epub")
    (books / "deeper").mkdir()
    (books / ".caltrash").mkdir()
    files = {"a copy.jpg": 0, "emma.JPG": 1, f"deeper/{ISBNS[2]}.jpg": 2, "IMG_1.jpg": 3, ".caltrash/old.jpg": 4}
    for name, number in files.items():
        (books / name).write_bytes(cover(number))
    (books / "cut.jpg").write_bytes(cover(5)[:3000])
    (books / "text.epub").write_text("not a zip")
    os.mkfifo(books / "pipe.jpg")
    run = library.crawl(library.add_source(books))
    assert library.titles() == ["Dune", "Emma", "IMG 1", "Nineteen Eighty-Four"]
    assert library.book("IMG 1").provisional
    assert [picture.source for picture in library.covers(emma)] == [str(books / "emma.JPG")]
    assert len(library.covers(by_isbn)) == 1
    assert (run.state, run.counts.duplicates, run.counts.failed, run.counts.listed) == ("done", 1, 2, run.total)
    assert sorted(error.partition(": ")[0] for error in run.errors) == [
        str(books / "cut.jpg"),
        str(books / "text.epub"),
    ]


def test_a_file_name_that_is_not_utf_8_is_taken_once(library, books):
    (books / os.fsdecode(b"caf\xe9.jpg")).write_bytes(cover(0))
    source = library.add_source(books)
    assert library.crawl(source).counts.new_books == 1
    assert library.crawl(source).counts.unchanged == 1


def test_a_cover_takes_its_title_from_the_opf_file_beside_it(library, books):
    (books / "cover.jpg").write_bytes(cover(0))
    (books / "metadata.opf").write_text(package())
    library.crawl(library.add_source(books))
    assert library.book("Dune").isbn == ISBNS[0]


def test_a_folder_that_holds_the_data_folder_does_not_feed_on_it(library, tmp_path):
    library.own("Emma", picture=cover(1))
    assert library.crawl(library.add_source(tmp_path)).counts.listed == 0


def test_a_replaced_file_is_another_book_and_a_lost_folder_deletes_nothing(library, books):
    source = library.add_source(books)
    for number in (0, 1):
        (books / "scan.jpg").write_bytes(cover(number))
        assert library.crawl(source).counts.new_books == 1
    before = library.books()
    (books / "scan.jpg").unlink()
    assert library.crawl(source).state == "done"
    shutil.rmtree(books)
    assert "not there" in library.crawl(source).stopped_by.message
    assert library.books() == before


def write_calibre_library(folder):
    with closing(sqlite3.connect(folder / "metadata.db")) as database:
        database.executescript(f"""
            CREATE TABLE books (id INTEGER PRIMARY KEY, title, path, uuid, has_cover);
            CREATE TABLE authors (id INTEGER PRIMARY KEY, name);
            CREATE TABLE books_authors_link (id INTEGER PRIMARY KEY, book, author);
            CREATE TABLE identifiers (book, type, val);
            INSERT INTO books VALUES (1, 'Dune', 'H/Dune (1)', 'u1', 1), (2, 'Bare', 'H/Bare (2)', 'u2', 0),
                (3, 'Outside', '..', 'u3', 1);
            INSERT INTO authors VALUES (1, 'Second'), (2, 'Herbert| Frank');
            INSERT INTO books_authors_link VALUES (1, 1, 2), (2, 1, 1);
            INSERT INTO identifiers VALUES (1, 'goodreads', '0316769487'), (1, 'isbn', '{ISBNS[0]}');
        """)
    (folder / "H/Dune (1)").mkdir(parents=True)
    (folder / "H/Dune (1)/cover.jpg").write_bytes(cover(0))
    (folder.parent / "cover.jpg").write_bytes(cover(1))


def test_a_calibre_library_is_recognised_read_and_left_untouched(library, tmp_path):
    folder = tmp_path / "My #1 library?"
    folder.mkdir()
    write_calibre_library(folder)
    before = (folder / "metadata.db").read_bytes()
    source = library.add_source(folder / "metadata.db")
    run = library.crawl(source)
    assert sources.get_source(library.catalogue, source).kind == "calibre"
    assert [(b.title, b.authors, b.isbn) for b in library.books()] == [("Dune", ("Herbert, Frank", "Second"), ISBNS[0])]
    assert run.counts.no_cover == 2
    assert (folder / "metadata.db").read_bytes() == before


def test_a_title_corrected_in_calibre_is_corrected_here(library, books):
    write_calibre_library(books)
    source = library.add_source(books)
    library.crawl(source)
    with closing(sqlite3.connect(books / "metadata.db")) as database, database:
        database.execute("UPDATE books SET title = 'Dune Messiah' WHERE id = 1")
    library.crawl(source)
    assert library.titles() == ["Dune Messiah"]


def test_a_damaged_calibre_database_is_named(library, books):
    (books / "metadata.db").write_text("not a database" * 20)
    assert "cannot be read as a Calibre library" in library.crawl(library.add_source(books)).stopped_by.message

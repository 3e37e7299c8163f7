import pytest
from PIL import ExifTags, Image

from coverfinder.books.details import Details
from coverfinder.catalogue.books import add_book, complete_book, get_book, read_books
from coverfinder.catalogue.changes import changed_books, revision
from coverfinder.catalogue.cover_files import CoverFile, CoverSummary, add_cover_files
from coverfinder.catalogue.pictures import add_picture, choose_cover, delete_picture, read_pictures, store_picture
from coverfinder.photos.decoding import PictureFile
from coverfinder.photos.folders import images_under
from tests.support.library import DUNE, DUNE_10, assert_sound, contents, import_text, isbn13, noise_jpeg, titles


@pytest.fixture
def add(catalogue, tmp_path):
    """Adds files, given as name to content. Gives the summary and the errors."""

    def add_files(files):
        errors = []
        for number, content in enumerate(files.values()):
            (tmp_path / str(number)).write_bytes(content)
        named = [CoverFile(tmp_path / str(number), name) for number, name in enumerate(files)]
        return add_cover_files(catalogue, named, errors.append), [str(error) for error in errors]

    return add_files


def test_each_distinct_image_is_a_provisional_book_with_a_copy(catalogue, add):
    files = {"a/cover.jpg": noise_jpeg(1), "b/cover.jpg": noise_jpeg(2), "twin.jpg": noise_jpeg(1)}
    assert add(files) == (CoverSummary(new=2, known=1), [])
    first, second = read_books(catalogue)
    assert (first.source, first.provisional, second.title) == ("a/cover.jpg", True, "cover")
    assert first.work_id != second.work_id
    before = revision(catalogue)
    assert add(files) == (CoverSummary(known=3), [])
    assert (revision(catalogue), [len(copies) for _, copies in contents(catalogue)]) == (before, [1, 1])


def test_an_image_named_by_isbn_or_exact_title_joins_that_book(catalogue, add):
    import_text(
        catalogue, f"title,author,isbn\nDune,Herbert,{DUNE}\nLes Misérables,Hugo,\nPoems,Keats,\nPoems,Yeats,\n"
    )
    names = [f"{DUNE_10}.jpg", "les_mise\u0301rables.JPG", "Dune Messiah.jpg", "Poems.jpg", f"{isbn13(51)}.jpg"]
    assert add({name: noise_jpeg(name) for name in names})[0] == CoverSummary(new=3, attached=2)
    assert [bool(book.cover) for book in read_books(catalogue)] == [True, True, False, False, True, True, True]
    assert get_book(catalogue, 7).isbn == isbn13(51)
    assert [len(copies) for _, copies in contents(catalogue)] == [1] * 7


def test_a_later_list_names_the_covers(catalogue, add):
    add({"Emma.jpg": noise_jpeg(1), f"{DUNE}.jpg": noise_jpeg(2)})
    assert import_text(catalogue, f"title,author,isbn\nEmma,Austen,\nDune,Herbert,{DUNE}\n").completed == 2
    assert [(book.title, book.provisional) for book in read_books(catalogue)] == [("Emma", False), ("Dune", False)]
    assert_sound(catalogue)


def test_a_bad_file_is_named_and_stops_no_other(catalogue, add):
    bad = {"text.jpg": b"hello", "cut.jpg": noise_jpeg(1)[:900], "dot.jpg": noise_jpeg(2, (1, 1))}
    summary, errors = add(bad | {"caf\udce9.jpg": noise_jpeg(3), "___.jpg": noise_jpeg(4)})
    assert [error.partition(":")[0] for error in errors] == list(bad)
    assert (summary.new, titles(catalogue)) == (2, ["caf", "Untitled"])


def test_a_stored_cover_is_upright_reduced_and_without_its_position(catalogue, add):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitudeRef: "N"}
    add({"turned.jpg": noise_jpeg(1, (1200, 900), exif=exif)})
    with Image.open(catalogue.folder.picture(get_book(catalogue, 1).cover)) as stored:
        assert (stored.size, dict(stored.getexif())) == ((600, 800), {})


def test_folders_are_walked_without_their_hidden_files(tmp_path):
    for name in ("b.PNG", "a/z.jpg", "._b.png", ".trash/c.jpg", "@eaDir/d.jpg", "notes.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [path.name for path in images_under(tmp_path, pytest.fail)] == ["b.PNG", "z.jpg"]


def test_the_users_cover_and_words_outrank_a_crawls(catalogue):
    book_id = add_book(catalogue, Details("Dune", publisher="Crawled"), origin="reference")
    crawled, own, later = (store_picture(catalogue.folder, PictureFile(noise_jpeg(seed))) for seed in range(3))
    crawled_id = add_picture(catalogue, book_id, crawled, "cover", "crawler")
    own_id = add_picture(catalogue, book_id, own, "cover", "user")
    add_picture(catalogue, book_id, later, "cover", "crawler")
    assert get_book(catalogue, book_id).cover == own
    choose_cover(catalogue, book_id, crawled_id)
    delete_picture(catalogue, own_id)
    assert get_book(catalogue, book_id).cover == crawled
    assert complete_book(catalogue, book_id, Details("Dune", publisher="Mine"))
    assert not complete_book(catalogue, book_id, Details("DUNE", publisher="Crawled again"), origin="reference")


def test_the_index_hears_of_every_change_and_of_nothing_else(catalogue, add):
    import_text(catalogue, "title\nEmma\nDune\nUlysses\n")
    since = revision(catalogue)
    assert changed_books(catalogue, since) == []
    add({"Dune.jpg": noise_jpeg(1)})
    catalogue.execute("DELETE FROM editions WHERE id = 3")
    assert changed_books(catalogue, since) == [2, 3]
    assert [picture.book_id for picture in read_pictures(catalogue, [1, 2, 3])] == [2]
    assert add_book(catalogue, Details("New")) == 4
    assert changed_books(catalogue, since.partition(":")[0] + ":1") is changed_books(catalogue, "") is None

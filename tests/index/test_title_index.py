from dataclasses import replace

import numpy as np
import pytest

from coverfinder.base.errors import DamagedIndexError
from coverfinder.index.title_index import TitleIndex, write_titles
from coverfinder.sample.books import made_up_books
from tests.support.lettering import books_of, index_of

DUNE = "9780441172719"
BOOKS = books_of(
    [("Dune", "Frank Herbert", DUNE), ("It", "Stephen King"), ("活着", "余华"), ("Thinking, Fast and Slow", "Kahneman")]
    + [(book.title, book.author) for book in made_up_books(500)]
)


@pytest.mark.parametrize(("line", "book"), [("dune", 0), ("it", 1), ("活 着", 2), ("thlnking fastandslow", 3)])
def test_short_chinese_and_misread_titles_come_first(tmp_path, line, book):
    assert index_of(BOOKS, tmp_path).shortlist([line])[0] == BOOKS[book]


def test_an_edited_book_is_found_only_in_the_later_segment(tmp_path):
    edited = replace(BOOKS[0], title="Whipping Star", isbn=None)
    write_titles(BOOKS, tmp_path / "old")
    write_titles([edited], tmp_path / "new")
    parts = [(tmp_path / "old", np.arange(len(BOOKS)) > 0), (tmp_path / "new", np.ones(1, bool))]
    titles = TitleIndex(parts, [edited, *BOOKS[1:]].__getitem__)
    assert titles.shortlist(["whipping star"])[0] == edited
    assert edited not in titles.shortlist(["dune"])
    assert titles.with_isbn(DUNE) is None


def test_a_provisional_title_names_nothing_but_its_isbn_does(tmp_path):
    book = replace(BOOKS[0], provisional=True)
    titles = index_of([book], tmp_path)
    assert titles.shortlist(["dune", "frank herbert"]) == []
    assert titles.with_isbn(DUNE) == book


def test_an_empty_segment_answers_nothing(tmp_path):
    titles = index_of([], tmp_path)
    assert (titles.shortlist(["dune"]), titles.with_isbn(DUNE)) == ([], None)


def test_a_file_cut_short_is_reported_as_a_damaged_index(tmp_path):
    write_titles(BOOKS, tmp_path)
    postings = tmp_path / "titles-postings.npy"
    postings.write_bytes(postings.read_bytes()[:200])
    with pytest.raises(DamagedIndexError):
        TitleIndex([(tmp_path, np.ones(len(BOOKS), bool))], BOOKS.__getitem__)

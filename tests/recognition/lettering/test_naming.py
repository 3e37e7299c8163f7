import numpy as np
import pytest

from coverfinder.index.title_index import TitleIndex
from coverfinder.photos.geometry import rectangle
from coverfinder.recognition.naming.choosing import name_faces
from coverfinder.recognition.reading.lettering import Face
from coverfinder.recognition.results import SURE
from tests.support.lettering import books_of, index_of, judge, line_at, spine_of

BOOKS = books_of(
    [
        ("Dune (Dune Chronicles #1)", "Frank Herbert"),
        ("The Cartoon Guide to Chemistry", "Larry Gonick"),
        ("How to Measure Anything", "Douglas W. Hubbard"),
        ("Bleach, Vol. 3", "Tite Kubo"),
        ("Bleach, Vol. 4", "Tite Kubo"),
        ("Cien años de soledad", "Gabriel García Márquez"),
        ("Thinking, Fast and Slow", "Daniel Kahneman"),
        ("Emma", "Jane Austen"),
        ("Emma: Penguin Classics Edition", "Austen, Jane"),
        ("Darkest Hour", "Meg Cabot"),
        ("Stephen King: A Biography", "Lisa Rogak"),
        ("天使沉默", "龙宿莽"),
        ("Good Omens", "Terry Pratchett"),
        ("Good Omens", "Neil Gaiman"),
    ]
)


@pytest.fixture(scope="module")
def titles(tmp_path_factory):
    return index_of(BOOKS, tmp_path_factory.mktemp("titles"))


@pytest.mark.parametrize(
    ("lines", "book"),
    [
        (["FRANK HERBERT", "DUNE", ("Ace", 25)], 0),
        (["GARCIA MARQUEZ", "CIEN ANOS DE SOLEDAD"], 5),
        (["THINKING,", "FASTANDSLOW"], 6),
        (["THINK1NG FAST AND SL OW", "KAHNEMAM"], 6),
        (["HUBBARD", "HOW TO MEASURE ANYTHING", ("THIRD EDITION", 30), ("WILEY", 30)], 2),
        (["BLEACH", "4", "Tite Kubo"], 4),
        (["BLEACH Vol. III", "Tite Kubo"], 3),
        (["EMMA", "Jane Austen"], 7),
        (["天使沉默", ("龙宿莽 著", 30)], 11),
        (["天使沉默（修订版）", ("龙宿莽 著", 30)], 11),
        (["GOOD OMENS", "Neil Gaiman & Terry Pratchett"], 12),
    ],
)
def test_a_listed_book_is_named_for_sure(titles, lines, book):
    verdict = judge(spine_of(*lines), titles)
    assert verdict.probability > SURE
    assert verdict.book.title.startswith(BOOKS[book].title)


@pytest.mark.parametrize(
    ("lines", "nearest"),
    [
        (["DUNE MESSIAH", "FRANK HERBERT"], 0),
        (["CHILDREN OF DUNE", "FRANK HERBERT"], 0),
        (["THE CARTOON GUIDE TO STATISTICS", "GONICK & SMITH"], 1),
        (["HUBBARD", "HOW TO MEASURE ANYTHING WORKBOOK"], 2),
        (["BLEACH", "5", "Tite Kubo"], 3),
        (["BLEACH", "Tite Kubo"], 3),
        (["DUNE Volume 2", "FRANK HERBERT"], 0),
        (["EMMA", "Alexander McCall Smith"], 7),
        (["RICHMOND", "THE DARKEST HOUR"], 9),
        (["STEPHEN KING"], 10),
        (["天使与魔鬼"], 11),
    ],
)
def test_a_near_relative_is_only_a_candidate(titles, lines, nearest):
    verdict = judge(spine_of(*lines), titles)
    assert verdict.book is None
    assert BOOKS[nearest].work_id in [candidate.book.work_id for candidate in verdict.finding().candidates]


@pytest.mark.parametrize(
    ("lines", "title", "authors"),
    [
        ([("FRANK HERBERT", 60), "DUNE MESSIAH", ("Ace", 30)], "Dune Messiah", ("Frank Herbert",)),
        (["TRIGGER WARNING NEIL GAIMAN"], "Trigger Warning", ("Neil Gaiman",)),
        ([("INTRODUCTION TO", 30), "ALGORITHMS", ("THIRD EDITION", 30)], "Introduction to Algorithms", ()),
        (["The Life of Samuel Johnson", ("James Boswell", 35)], "The Life of Samuel Johnson", ("James Boswell",)),
        (["活着", ("余华 著", 30), ("作家出版社", 30)], "活着", ("余华",)),
        (["MARGARET ATWOOD"], None, ("Margaret Atwood",)),
    ],
)
def test_an_empty_catalogue_gets_a_proposal(lines, title, authors):
    unknown = judge(spine_of(*lines), TitleIndex([], {}.__getitem__)).finding()
    assert (unknown.title, unknown.authors) == (title, authors)


def test_lines_are_read_in_order_whatever_order_they_were_found_in():
    first, second, author = (
        line_at("THINKING,", 120, 50, 40),
        line_at("FAST AND SLOW", 80, 50, 40),
        line_at("K", 100, 600, 40),
    )
    assert Face.of(rectangle(200, 900), [author, second, first]).text == "THINKING, FAST AND SLOW K"


def test_neighbouring_copies_count_separately(titles):
    copies = [spine_of("DUNE", "FRANK HERBERT", x=x) for x in (100, 200, 300)]
    assert [verdict.book for verdict in name_faces(copies, titles)] == [BOOKS[0]] * 3


def test_two_books_in_one_outline_are_parted(titles):
    left, right = spine_of("DUNE", "FRANK HERBERT", x=50), spine_of("EMMA", "JANE AUSTEN", x=150)
    verdicts = name_faces([Face.of(rectangle(200, 1200), left.lines + right.lines)], titles)
    assert {(v.book.work_id, round(v.face.quad[:, 0].mean())) for v in verdicts} == {(0, 50), (7, 150)}


def test_one_book_in_two_outlines_is_joined(titles):
    right = Face.of(rectangle(50, 900) + np.array([50, 0]), [line_at("THINKING, FAST", 75, 50, 40)])
    left = Face.of(rectangle(50, 900), [line_at("AND SLOW", 35, 50, 40)])
    assert [verdict.book for verdict in name_faces([left, right], titles)] == [BOOKS[6]]


def test_a_lone_short_title_may_be_a_sign_but_on_a_shelf_it_is_a_book(titles):
    lone = spine_of("DARKEST HOUR")
    assert name_faces([lone], titles)[0].book is None
    on_shelf = name_faces([lone, spine_of("DUNE", "FRANK HERBERT", x=200)], titles)
    assert {verdict.book for verdict in on_shelf} == {BOOKS[0], BOOKS[9]}


def test_an_author_alone_brings_their_books_as_candidates(titles):
    unknown = judge(spine_of("DANIEL KAHNEMAN"), titles).finding()
    assert [candidate.book for candidate in unknown.candidates] == [BOOKS[6]]


def test_a_list_of_bare_titles_names_a_book_called_after_a_person(tmp_path):
    books = books_of([("Jane Eyre", "")])
    assert judge(spine_of("JANE EYRE", ("Charlotte Brontë", 35)), index_of(books, tmp_path)).book == books[0]


def test_a_book_that_shows_its_spine_and_its_cover_counts_once(titles):
    spine = spine_of("DUNE", "FRANK HERBERT")
    cover = Face.of(rectangle(800, 1200) + np.array([150, 0]), spine_of("DUNE", "FRANK HERBERT", x=500).lines)
    assert [verdict.book for verdict in name_faces([spine, cover], titles)] == [BOOKS[0]]


@pytest.mark.parametrize("number", ["47", "4 7", "Vol. 47", "47 VIZ"])
def test_one_volume_of_a_long_series_is_found_by_its_number(tmp_path, number):
    books = books_of([(f"Bleach, Vol. {volume}", "Tite Kubo") for volume in range(1, 75)])
    assert judge(spine_of("BLEACH", "Tite Kubo", number), index_of(books, tmp_path)).book == books[46]


def test_a_record_without_a_volume_is_never_sure_for_a_numbered_spine(tmp_path):
    titles = index_of(books_of([("Bleach", "Tite Kubo")]), tmp_path)
    assert judge(spine_of("BLEACH", "Tite Kubo", "6"), titles).probability < SURE


def test_a_title_that_other_words_outshine_may_be_only_the_series(titles):
    assert judge(spine_of(("DUNE", 30), ("HOUSE OF SAND", 70), "FRANK HERBERT"), titles).probability < SURE


def test_a_tiny_title_needs_a_word_of_its_own_and_to_be_sure_its_author(tmp_path):
    titles = index_of(books_of([("Ice (Iceberg Tales, Book 5)", "Imogen Thackeray")]), tmp_path)
    assert judge(spine_of("IMOGEN THACKERAY", "ICEB/ERG TALES"), titles).book is None
    assert (
        judge(spine_of("ICE"), titles).probability
        < SURE
        < judge(spine_of("ICE", "IMOGEN THACKERAY"), titles).probability
    )


def test_an_authors_name_beside_their_title_is_no_second_book(tmp_path):
    books = books_of([("The Salt Marsh Diaries", "Imogen Thackeray"), ("Thackeray", "Imogen Thackeray")])
    lines = [line_at("IMOGEN THACKERAY", 140, 50, 40), line_at("THE SALT MARSH DIARIES", 60, 50, 40)]
    assert [one.book for one in name_faces([Face.of(rectangle(200, 1200), lines)], index_of(books, tmp_path))] == books[
        :1
    ]

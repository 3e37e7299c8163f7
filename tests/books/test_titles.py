import pytest

from coverfinder.books.titles import fold, split_title, surname, title_key, work_key


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Les Misérables", "LES MISERABLES"),
        ("Les Mise\u0301rables", "Les Misérables"),
        ("Die Straße", "DIE STRASSE"),
        ("The Hobbit", "Hobbit, The"),
        ("Pride & Prejudice", "Pride and Prejudice"),
        ("Ender’s Game", "Ender's Game (Ender's Saga, #1)"),
        ("Sapiens: A Brief History of Humankind", "Sapiens"),
        ("Effective C++, Third Edition", "Effective C++ (2nd ed.)"),
        ("Bleach, Vol. 03", "Bleach Volume III: Memories in the Rain"),
        ("Henry IV, Part Two", "Henry IV, Part 2"),
        ("Hurricane Force (A Miss Fortune Mystery) (Volume 7)", "Hurricane Force"),
        ("三体 第二部", "三体（第2部）"),
    ],
)
def test_editions_of_one_work_share_a_key(a, b):
    assert title_key(a) == title_key(b)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Bleach, Vol. 3", "Bleach, Vol. 4"),
        ("Bleach, Vol. 3", "Bleach"),
        ("Uzumaki: Spiral into Horror, Vol. 1", "Uzumaki: Spiral into Horror, Vol. 2"),
        ("Give Me Liberty! (Fourth Edition) (Vol. 1)", "Give Me Liberty! (Fourth Edition) (Vol. 2)"),
        ("红楼梦（上）", "红楼梦（下）"),
        ("Dune", "Dune Messiah"),
        ("Effective C++", "Effective C#"),
        ("かき", "かぎ"),
        ("!!!", "???"),
    ],
)
def test_different_works_keep_different_keys(a, b):
    assert title_key(a) != title_key(b)


@pytest.mark.parametrize("title", ["The Jungle Book 2", "The Part I Played", "The Best Book I Ever Read", "Volume One"])
def test_everyday_words_are_not_taken_for_a_volume(title):
    assert split_title(title) == (fold(title), "", "", "")


@pytest.mark.parametrize("author", ["Kurt Vonnegut", "Vonnegut, Kurt", "Kurt Vonnegut Jr.", "K. VONNEGUT (Editor)"])
def test_surname_is_found_however_the_name_is_written(author):
    assert surname(author) == "vonnegut"


def test_one_title_by_two_authors_is_two_works():
    assert work_key("Emma", ["Jane Austen"]) == work_key("EMMA", ["Austen, J."]) != work_key("Emma", ["Kaoru Mori"])

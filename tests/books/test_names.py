import pytest

from coverfinder.books.names import name_order, names_in
from coverfinder.books.ordering import title_order
from coverfinder.books.titles import fold


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("Le Guin, Ursula K.", ["Ursula K. Le Guin"]),
        ("Neil Gaiman, Terry Pratchett", ["Neil Gaiman", "Terry Pratchett"]),
        ("NEIL GAIMAN, TERRY PRATCHETT", ["NEIL GAIMAN", "TERRY PRATCHETT"]),
        ("Neil Gaiman & Terry Pratchett", ["Neil Gaiman", "Terry Pratchett"]),
        ("Gaiman, Neil; Pratchett, Terry", ["Neil Gaiman", "Terry Pratchett"]),
        ("Gaiman, Neil, Pratchett, Terry", ["Neil Gaiman", "Terry Pratchett"]),
        ("Martin Luther King, Jr.", ["Martin Luther King, Jr."]),
        ("King, Martin Luther, Jr., 1929-1968", ["Martin Luther King, Jr."]),
        ("Barnes & Noble", ["Barnes & Noble"]),
        ("Woolf, Virginia, 1882-1941", ["Virginia Woolf"]),
        ("García Márquez, Gabriel José, 1927-", ["Gabriel José García Márquez"]),
        ("Austen, Jane, 1775-1817, author.", ["Jane Austen"]),
        ("Austen, Jane (1775-1817)", ["Jane Austen"]),
        ("Austen, Jane 1775-1817", ["Jane Austen"]),
        ("Villon, François, b. 1431", ["François Villon"]),
        ("Tolstoy, Leo, graf, 1828-1910", ["Leo Tolstoy, graf"]),
        ("Ann Lee Writer, PhD, RD, CDE", ["Ann Lee Writer, PhD, RD, CDE"]),
        ("Ann Writer, M.A., Bo Other, MD", ["Ann Writer, M.A.", "Bo Other, MD"]),
        ("Smith, M.A.", ["M.A. Smith"]),
        ("McBain, Ed", ["Ed McBain"]),
    ],
)
def test_names_are_told_apart(cell, names):
    assert names_in(cell) == names


def test_names_are_filed_as_in_a_catalogue():
    filed = [
        "Simone de Beauvoir",
        "Ludwig van Beethoven",
        "Daphne du Maurier",
        "Gabriel García Márquez",
        "Martin Luther King, Jr.",
        "Stephen King",
        "Barbara Kingsolver",
        "John le Carré",
        "Le Guin, Ursula K.",
        "Yo-Yo Ma",
        "Van Morrison",
        "José Ortega y Gasset",
        "Ann Smith M.A.",
        "Laurens Van der Post",
        "Ann Writer, PhD, RD",
    ]
    assert sorted(filed[::-1], key=name_order) == filed  # noqa: C415
    assert name_order("Ursula K. Le Guin") == name_order("Le Guin, Ursula K.")


def test_titles_are_in_natural_order():
    titles = ["9 Tales", "1984", "Berserk 1", "Berserk, Vol. 02", "The Berserk 10", "Saga, Part V", "Saga, Part IX"]
    assert sorted(titles[::-1], key=lambda title: title_order(fold(title))) == titles  # noqa: C415

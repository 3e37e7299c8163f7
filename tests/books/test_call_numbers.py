import pytest

from coverfinder.books.call_numbers import Likeness, find_call_number, in_order_with


@pytest.mark.parametrize(
    ("text", "call_number", "likeness"),
    [
        ("Tide Tables GC 301 .M37 1987 c.2", "GC 301 .M37 1987 c.2", Likeness.UNMISTAKABLE),
        ("PS3563.A28 047 2001", "PS3563.A28 O47 2001", Likeness.UNMISTAKABLE),
        ("641.5 Chi The Art of Soup", "641.5 Chi", Likeness.UNMISTAKABLE),
        ("J 598.2 A1l", "J 598.2 All", Likeness.UNMISTAKABLE),
        ("914(036) Gui", "914(036) Gui", Likeness.UNMISTAKABLE),
        ("823.914 M123a 1999", "823.914 M123a 1999", Likeness.UNMISTAKABLE),
        ("I247.5 12", "I247.5 12", Likeness.UNMISTAKABLE),
        ("100 Art", "100 Art", Likeness.PLAIN),
        ("FIC AUS", "FIC AUS", Likeness.PLAIN),
        (".M37 1987", ".M37 1987", Likeness.PART),
    ],
)
def test_a_call_number_is_found_among_other_text(text, call_number, likeness):
    found = find_call_number(text)
    assert (found.text, found.likeness) == (call_number, likeness)


@pytest.mark.parametrize(
    "title",
    ["Fahrenheit 451", "1984", "20,000 Leagues", "Web 2.0 for All", "Python 3.11 API", "9/11 Report", "11.22.63"],
)
def test_a_title_with_numbers_is_never_unmistakably_one(title):
    found = find_call_number(title)
    assert found is None or found.likeness < Likeness.UNMISTAKABLE


@pytest.mark.parametrize(
    ("read", "mended"),
    [
        ("OK 495 .L72 B6 1990", "QK 495 .L72 B6 1990"),
        (".L72 B6 1990", "QK 495 .L72 B6 1990"),
        ("495 .L72 B6 1990", "QK 495 .L72 B6 1990"),
        ("QK 495 .L72 B6 1990", "QK 495 .L72 B6 1990"),
        ("TX 714 .B66 1990", "TX 714 .B66 1990"),  # in the wrong place, and not misread
    ],
)
def test_a_label_starts_as_both_its_neighbours_do(read, mended):
    assert in_order_with(read, "QK 495 .L72 A3 1977", "QK 495 .L72 C9 2004") == mended

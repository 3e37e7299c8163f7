import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from coverfinder.books.isbn import as_isbn10, is_rounded, parse_isbn, parse_isbn_cell
from tests.support.library import DUNE, DUNE_10, isbn13

seeded = settings(derandomize=True, database=None, deadline=None)
bodies = st.integers(1_000_000, 999_999_998).filter(lambda n: len(set(f"{n:09d}")) > 1 and n % 100_000)


@pytest.mark.parametrize(
    "text",
    [
        DUNE,
        DUNE_10,
        "0-441-17271-7",
        "978 0 441 17271 9",
        "ISBN-13: 978–0441172719",
        "isbn 0441172717",
        f'="{DUNE}"',
        f"[{DUNE_10}]",
        f"urn:isbn:{DUNE}",
        "９７８０４４１１７２７１９",
    ],
)
def test_every_way_of_writing_it_names_one_book(text):
    assert parse_isbn(text) == DUNE


@pytest.mark.parametrize(
    "text", ["", "1984", "0000000000", "9780441172710", "4006381333931", "9790260000438", "²" * 10, "X441172717"]
)
def test_other_numbers_are_not_isbns(text):
    assert parse_isbn(text) is None


def test_ten_is_a_check_digit():
    assert parse_isbn("080442957x") == "9780804429573"
    assert as_isbn10("9780804429573") == "080442957X"


@seeded
@given(bodies)
def test_both_lengths_name_one_book_even_without_leading_zeros(body):
    long = isbn13(body)
    short = as_isbn10(long)
    assert sum((10 - at) * "0123456789X".index(digit) for at, digit in enumerate(short)) % 11 == 0
    assert parse_isbn(long) == parse_isbn(short) == parse_isbn_cell(short.lstrip("0")) == long


@seeded
@given(st.integers(100_000_000, 999_999_999))
def test_979_numbers_have_no_short_form(body):
    assert parse_isbn(isbn13(body, "979")) == isbn13(body, "979")
    assert as_isbn10(isbn13(body, "979")) is None


@seeded
@given(bodies, st.booleans(), st.integers(0, 12), st.sampled_from("0123456789"))
def test_any_one_wrong_digit_is_noticed(body, short, at, digit):
    right = as_isbn10(isbn13(body)) if short else isbn13(body)
    at %= len(right)
    assume(right[at] != digit)
    assert parse_isbn(right[:at] + digit + right[at + 1 :]) is None


@seeded
@given(bodies, st.integers(1, 11))
def test_exponent_form_is_never_guessed_at(body, decimals):
    rounded = f"{int(isbn13(body)):.{decimals}E}"
    assert parse_isbn_cell(rounded) is None
    assert is_rounded(rounded)


def test_a_rounded_number_saved_as_digits_is_refused_though_its_check_digit_holds():
    lucky = next(text for n in range(100, 1000) if parse_isbn(text := f"978{n}0000000"))
    assert parse_isbn_cell(lucky) is None


@pytest.mark.parametrize("text", [f"{DUNE}.0", "9,780,441,172,719", "9.780441172719E+12", "441172717", f"'{DUNE_10}"])
def test_a_number_that_kept_all_its_digits_is_read(text):
    assert parse_isbn_cell(text) == DUNE


@seeded
@given(st.text())
def test_any_text_gives_an_isbn_or_nothing(text):
    found = parse_isbn_cell(text)
    assert found is None or parse_isbn(found) == found

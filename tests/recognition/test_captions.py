import unicodedata

from coverfinder.recognition.captions import as_printed, font_for


def test_hebrew_is_set_from_the_right_with_its_brackets_and_numbers_whole():
    assert as_printed("שלום (12)") == "(12) םולש"


def test_arabic_letters_join():
    forms = [unicodedata.name(letter).split()[-2] for letter in reversed(as_printed("كتاب"))]
    assert forms == ["INITIAL", "MEDIAL", "FINAL", "ISOLATED"]


def test_latin_is_left_alone_and_needs_no_font_of_the_machines():
    assert as_printed("Dune (2)") == "Dune (2)"
    assert font_for("Дюна " + as_printed("كتاب"), 12).getname()[0] == "DejaVu Sans"

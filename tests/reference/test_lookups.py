import random

import pytest

from coverfinder.base.settings import DataFolder
from coverfinder.reference import postings, ranking
from coverfinder.reference.location import reference_file
from coverfinder.reference.store import Reference
from tests.support.dumps import Dumped, give_reference

GUIDES = [
    Dumped("The Silent Orchard", ("Quick Notes",), subtitle="A Study Guide"),
    Dumped("Summary of The Silent Orchard by Miriam Oakeshott", ("Brief Reads",), readers=1),
    Dumped("The Silent Orchard / The Loud Meadow", ("Miriam Oakeshott",), readers=1),
    Dumped("The Silent Orchard", ("Tobias Wren",)),
]
EDITIONS = (
    ("Silent orchard", "0441172717", "1999"),
    ("El huerto callado", "9788424143015", "2004"),
    ("El Huerto Callado", "9788420665801", "c1997."),
)
WORKS = [
    *GUIDES,
    Dumped("The Silent Orchard", ("Miriam Oakeshott",), readers=9, editions=EDITIONS),
    Dumped("Beacon", ("Søren Ågren", "Ida Pell"), year=1961, subtitle="A Life at Sea"),
    Dumped("Тихий берег", ("Олег Северин",)),
    Dumped("星海漂流记", ("林远",)),
    Dumped("Donaudampfschifffahrtsgeschichten", ("Uwe Ott",)),
]


def opened(folder, works):
    give_reference(DataFolder(folder / "data"), folder, works)
    return Reference(reference_file(DataFolder(folder / "data")))


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    return opened(tmp_path_factory.mktemp("reference"), WORKS)


@pytest.mark.parametrize(
    ("lines", "key"),
    [
        (["the silent orchard"], 5),
        (["miriam oakeshott", "the silent orchard"], 5),
        (["thesilentorchard", "miriamoakeshott"], 5),
        (["the si lent orc hard", "oakeshott"], 5),
        (["the silent orchard", "wren"], 4),
        (["el huerto callado"], 5),
        (["leacon"], 6),
        (["beacn"], 6),
        (["beaccon"], 6),
        (["тихий бepег", "северин"], 7),
        (["星海漂沆记"], 8),
        (["donaudampfschifffahrtsgeschichten"], 9),
    ],
)
def test_a_noisy_reading_finds_the_book_before_its_guides_and_namesakes(reference, lines, key):
    assert reference.find(lines)[0].key == key


@pytest.mark.parametrize("lines", [[], [""], ["zzzz qqqq"], ["q" * 100_000]])
def test_a_reading_with_no_known_word_finds_nothing(reference, lines):
    assert reference.find(lines) == []


def test_a_work_has_its_full_title_authors_and_year(reference):
    work = reference.find(["beacon"])[0]
    assert (work.full_title, work.authors, work.year) == ("Beacon: A Life at Sea", ("Søren Ågren", "Ida Pell"), 1961)


def test_an_isbn_gives_its_work_under_the_title_of_that_edition(reference):
    own, translated = reference.with_isbn("9780441172719"), reference.with_isbn("9788420665801")
    assert (own.title, own.original_title, own.year) == ("The Silent Orchard", None, 1997)
    assert (translated.title, translated.original_title) == ("El huerto callado", "The Silent Orchard")
    assert (translated.key, translated.authors) == (own.key, ("Miriam Oakeshott",))
    assert reference.with_isbn("9788424143015") == translated
    assert reference.with_isbn("9791234567896") is None
    assert (reference.summary.translations, reference.summary.isbns) == (1, 3)


@pytest.mark.parametrize("typed", ["s", "the s", "Silent Or", "oakesh", "miriam silent o", "silemt orchard"])
def test_typing_is_completed_with_the_most_read_book_first(reference, typed):
    assert reference.complete(typed)[0].key == 5


def test_completions_have_every_typed_word(reference):
    assert [work.key for work in reference.complete("orchard wr")] == [4]
    assert reference.complete("  ?! ") == reference.complete("zzz") == []


def test_every_work_is_found_when_the_index_is_merged_from_runs_and_lists_are_cut_short(tmp_path, monkeypatch):
    monkeypatch.setattr("coverfinder.reference.dumps._BATCH_BYTES", 10_000)
    for name, value in {"_POSTINGS_A_RUN": 500, "_POSTINGS_A_MERGE": 400, "_POSTINGS_A_SAMPLE": 10}.items():
        monkeypatch.setattr(postings, name, value)
    for name, value in {"_MAX_POSTINGS": 150, "_HEAD": 5, "_SINGLES": 2}.items():
        monkeypatch.setattr(ranking, name, value)
    rng = random.Random(0)
    words = ["".join(rng.choices("bcdfghklmnaeiou", k=7)) for _ in range(120)]
    works = [
        Dumped(f"Common {' '.join(rng.sample(words, 3))}", (f"Ann {rng.choice(words)}x",), rng.randrange(3))
        for _ in range(600)
    ]
    reference = opened(tmp_path, works)
    for key, work in enumerate(works, 1):
        found = reference.find([work.title.lower(), work.authors[0].lower()], 1)[0]
        assert (found.key, found.title, found.readers) == (key, work.title, work.readers)

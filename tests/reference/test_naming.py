import pytest

from coverfinder.base.settings import DataFolder, Settings
from coverfinder.recognition.finder import Finder
from coverfinder.recognition.naming.from_reference import ReferenceProposal, propose_from_reference
from coverfinder.recognition.naming.proposals.of_faces import propose_shelf
from coverfinder.recognition.naming.proposals.proposing import Proposal
from coverfinder.recognition.naming.reference_sources import ReferenceSource
from coverfinder.recognition.results import SURE_PROPOSAL
from coverfinder.reference.store import LatestReference
from tests.support.dumps import Dumped, give_reference
from tests.support.lettering import spine_of
from tests.support.shelves import BOOKS, shot

ORCHARD = ("Miriam Oakeshott",)
WORKS = [
    Dumped("The Silent Orchard", ("Quick Notes", *ORCHARD), 3, subtitle="A Study Guide"),
    Dumped("Summary of The Silent Orchard by Miriam Oakeshott", ("Brief Reads",), 2),
    Dumped("The Silent Orchard; The Loud Meadow", ORCHARD, 1),
    Dumped("Return to the Silent Orchard", ORCHARD, 30),
    Dumped("The Silent Orchard", ORCHARD, 9, 1984),
    Dumped("Harbour Lights", ("Ida Pellington",), year=1961, subtitle="A Life at Sea"),
    *(Dumped("Winter Garden", (name,)) for name in ("Tobias Wren", "Nadia Fenwick", "Oscar Thackray")),
    *(Dumped(f"Moonlit Samurai, Vol. {number}", ("Kenji Morita",)) for number in (1, 2)),
    Dumped("Lectures on Tides", ("Edgar Whitcombe",)),
]


@pytest.fixture(scope="module")
def name(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("naming")
    give_reference(DataFolder(scratch / "data"), scratch, WORKS)
    source = ReferenceSource(LatestReference(DataFolder(scratch / "data")).get())

    def propose(*lines, own=None):
        faces = [spine_of(*lines)]
        return propose_from_reference(faces, [own] if own else propose_shelf(faces), source)[0]

    return propose


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (("THESILENTORCHARD", "OAKESHOTT"), ("The Silent Orchard", ORCHARD, 1984)),
        (("MIRIAM OAKESHOTT", "RETURN TO THE SILENT ORCHARD"), ("Return to the Silent Orchard", ORCHARD, None)),
        (("HARBOUR LIGHTS", "PELLINGT0N"), ("Harbour Lights: A Life at Sea", ("Ida Pellington",), 1961)),
        (("WINTER GARDEN", "FENWICK"), ("Winter Garden", ("Nadia Fenwick",), None)),
        (("MOONLIT SAMURAI", "Vol. 2", "KENJI MORITA"), ("Moonlit Samurai, Vol. 2", ("Kenji Morita",), None)),
    ],
)
def test_a_reading_becomes_the_book_itself_and_not_its_guide_sequel_omnibus_or_namesake(name, lines, expected):
    proposal = name(*lines)
    assert (proposal.title, proposal.authors, proposal.year) == expected
    assert proposal.sureness >= SURE_PROPOSAL


def test_a_title_that_several_have_used_gets_no_author_by_guessing(name):
    proposal = name("WINTER GARDEN")
    assert (proposal.title, proposal.authors) == ("Winter Garden", ())


@pytest.mark.parametrize(
    ("lines", "title"),
    [
        (("HARBOUR LIGHTS", "MARGARET JOHNSON"), "Harbour Lights"),
        (("THE FORGOTTEN KITCHEN", "MIRIAM OAKESHOTT"), "The Forgotten Kitchen"),
    ],
)
def test_a_book_that_the_reference_lacks_keeps_its_own_proposal(name, lines, title):
    proposal = name(*lines)
    assert not isinstance(proposal, ReferenceProposal)
    assert (proposal.title, proposal.authors) == (title, (lines[1].title(),))


@pytest.mark.parametrize("title", ["Moonlit Samurai", "Lectures on Tides"])
def test_a_volume_that_the_reference_lacks_stays_that_volume(name, title):
    proposal = name(title.upper(), "Vol. 7", own=Proposal(f"{title} (Vol. 7)", (), 0.8))
    assert proposal.title == f"{title} (Vol. 7)"


def test_a_running_finder_takes_up_a_new_reference_and_gives_proposals_not_matches(folder, tmp_path):
    finder, shelf = Finder(Settings(folder)), shot(BOOKS[:6]).photo()
    before = finder.match([shelf])[0]
    assert {unknown.origin for unknown in before.unknown} == {"read"}
    give_reference(folder, tmp_path, [Dumped(book.title, (book.author,), year=1950) for book in BOOKS])
    after = finder.match([shelf])[0]
    named = {(one.title, one.authors, one.year) for one in after.unknown if one.origin == "reference"}
    assert after.matches == []
    assert len(named) >= 5 and named <= {(book.title, (book.author,), 1950) for book in BOOKS[:6]}


def test_the_first_scan_of_an_empty_library_offers_both_ways_once(run, tmp_path):
    shot(BOOKS[:2]).image.save(photo := tmp_path / "shelf.jpg")
    first, second = (run("scan", "--place", place, photo).stderr for place in ("Hall", "Study"))
    assert "reference download" in first and "open-library on" in first
    assert "reference" not in second

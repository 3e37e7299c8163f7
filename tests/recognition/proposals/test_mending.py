from dataclasses import replace

import numpy as np
import pytest

from coverfinder.recognition.naming.proposals.lexicon import KEY_BYTES, lexicon
from coverfinder.recognition.naming.proposals.of_faces import propose
from coverfinder.recognition.naming.proposals.of_text import propose_from_text
from coverfinder.recognition.naming.proposals.writing import written_name, written_title
from coverfinder.recognition.reading.letters import BLANK, Lattice
from tests.support.lettering import spine_of


def read_as(*lines, instead=(), before=()):
    """A spine whose reader was certain but for the first line, where it gave a fifth to each (place, rival)."""
    face = spine_of(*lines)
    lattices = [Lattice.of_text(line.text) for line in face.lines]
    for column, rival in [*((2 * at, rival) for at, rival in instead), *((2 * at - 1, rival) for at, rival in before)]:
        lattices[0].codes[column, 1] = ord(rival) if rival else BLANK
        lattices[0].probabilities[column, :2] = 0.8, 0.2
    return replace(
        face, lines=tuple(replace(line, lattice=one) for line, one in zip(face.lines, lattices, strict=True))
    )


@pytest.mark.parametrize(
    ("text", "doubts", "title"),
    [
        ("THE SILENTHARBOUR", {"before": [(10, " ")]}, "The Silent Harbour"),
        ("THE SILENT HARBOUB", {"instead": [(17, "R")]}, "The Silent Harbour"),
        ("THE SILNT HARBOUR", {"before": [(7, "E")]}, "The Silent Harbour"),
        ("THE SILENT HARBOURX", {"instead": [(18, "")]}, "The Silent Harbour"),
        ("THE SILENT HARB0UR", {}, "The Silent Harbour"),
        ("The SilentHarbour", {"before": [(10, " ")]}, "The Silent Harbour"),
        ("DIE KLEINE MÜHLF", {"instead": [(15, "E")]}, "Die kleine Mühle"),
    ],
)
def test_what_the_reader_doubted_is_mended(text, doubts, title):
    assert propose(read_as(text, ("Helen Marsh", 35), **doubts)).title == title


@pytest.mark.parametrize(
    "title", ["The Stormglass Road", "The Silent Harboub", "Der Apfelbaumdieb", "A Year in Velmora"]
)
def test_what_was_read_for_certain_stands_though_no_list_has_it(title):
    proposal = propose(read_as(title.upper(), ("Helen Marshbrook", 35)))
    assert (proposal.title, proposal.authors) == (title, ("Helen Marshbrook",))


@pytest.mark.parametrize(
    ("title", "author"), [("Learning MapReduce", "Eiichiro Mori"), ("Modern HTML5", "Ivan Stefanov")]
)
def test_what_only_looks_like_a_slip_is_left(title, author):
    proposal = propose(read_as(title, (author, 35)))
    assert (proposal.title, proposal.authors) == (title, (author,))


def test_a_doubt_mends_a_name_into_a_name():
    proposal = propose(read_as(("PETER JOHNSOM", 35), "THE SILENT HARBOUR", instead=[(12, "N")]))
    assert proposal.authors == ("Peter Johnson",)


@pytest.mark.parametrize(
    ("text", "title", "authors"),
    [
        ("HELEN MARSH THESILENTHARBOUR", "The Silent Harbour", ("Helen Marsh",)),
        ("A History of Gardenimg Helen Marsh PENGUIN", "A History of Gardening", ("Helen Marsh",)),
        ("Ian McAllister Programming in C + +", "Programming in C++", ("Ian McAllister",)),
    ],
)
def test_stored_text_is_mended_without_the_readers_help(text, title, authors):
    proposal = propose_from_text(text)
    assert (proposal.title, proposal.authors) == (title, authors)


@pytest.mark.parametrize(
    ("printed", "language", "title"),
    [
        ("THE KING'S WAY OF DNA", "en", "The King's Way of DNA"),
        ("WORLD WAR II IN THE 20TH CENTURY", "en", "World War II in the 20th Century"),
        ("what we live for", "en", "What We Live For"),
        ("Learning iOS with SQL", "en", "Learning iOS with SQL"),
        ("THE FARMER'S wife", "en", "The Farmer's Wife"),
        ("DER ALTE GARTEN UND DAS MEER", "de", "Der alte Garten und das Meer"),
        ("L'HIVER DANS LA FORÊT DE PARIS", "fr", "L'hiver dans la forêt de Paris"),
        ("HISTORIA DE LA COCINA EN ESPAÑA", "es", "Historia de la cocina en España"),
        ("“SALT • BREAD • WINE”", "en", "Salt, Bread, Wine"),
    ],
)
def test_titles_take_their_languages_case(printed, language, title):
    assert written_title(printed.split(), lexicon(), language) == title


@pytest.mark.parametrize(
    ("printed", "name"),
    [
        ("J.R. MCALLISTER,", "J. R. McAllister"),
        ("PT O'BRIEN", "P. T. O'Brien"),
        ("ANNE-MARIE VAN DER BERG", "Anne-Marie van der Berg"),
        ("helen marsh", "Helen Marsh"),
        ("王小明 编著", "王小明"),
    ],
)
def test_names_are_written_as_a_catalogue_has_them(printed, name):
    assert written_name(printed.split()) == name


def test_a_long_word_is_not_taken_for_a_listed_one_that_it_starts_with():
    longest = next(key.decode() for key in lexicon().keys if len(key) == KEY_BYTES)
    assert np.array_equal(lexicon().rows([longest, f"{longest}xy", "", "zzzzzz"]) > 0, [True, False, False, False])

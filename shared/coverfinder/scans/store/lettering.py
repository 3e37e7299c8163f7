"""Finding spots by what was read on them, whether or not they have a name yet."""

from dataclasses import dataclass

from rapidfuzz import process
from rapidfuzz.distance import OSA

from coverfinder.books.isbn import parse_isbn_cell
from coverfinder.books.titles import fold
from coverfinder.catalogue.copies import places_within
from coverfinder.catalogue.database import Catalogue, json_list
from coverfinder.catalogue.words import FILLERS, MAX_QUERY_WORDS, slips_in

_INSIDE_FROM_LENGTH = 5  # a word this long is also found where the reading lost or added a space


@dataclass(frozen=True)
class LetteredSpots:
    doubt_ids: list[int]  # of spots
    book_ids: list[int]


def lettered(catalogue: Catalogue, text: str, place: str | None = None) -> LetteredSpots:
    """Those that show each word of the text, or its ISBN. On a doubt a slip is forgiven, if none fits as typed."""
    typed = (parse_isbn_cell(text) or fold(text)).split()[:MAX_QUERY_WORDS]
    words = [word for word in typed if word not in FILLERS] or typed
    if not words:
        return LetteredSpots([], [])
    each = " AND ".join(f"instr({_searched_for(word)}, ?)" for word in words)
    needles = [word if _is_found_inside(word) else f" {word}" for word in words]
    if len(words) > 1 and _is_found_inside("".join(words)):
        each, needles = f"{each} OR instr(replace(words, ' ', ''), ?)", [*needles, "".join(typed)]
    rows = catalogue.execute(
        f"""SELECT spots.id, spots.place_id, edition_id FROM spots LEFT JOIN copies ON copies.id = copy_id
            WHERE state IN ('doubt', 'named')
              AND spots.id IN (SELECT spot_id FROM sightings WHERE words <> '' AND ({each})) ORDER BY spots.id""",
        needles,
    ).fetchall()
    doubt_ids = [spot_id for spot_id, _, book_id in rows if not book_id] if rows else _nearly(catalogue, words)
    if place:
        doubt_ids = catalogue.column(
            """SELECT id FROM spots WHERE id IN (SELECT value FROM json_each(?))
               AND place_id IN (SELECT value FROM json_each(?)) ORDER BY id""",
            (json_list(doubt_ids), json_list(places_within(catalogue, place))),
        )
    return LetteredSpots(doubt_ids, list(dict.fromkeys(book_id for *_, book_id in rows if book_id)))


def _is_found_inside(word: str) -> bool:
    return len(word) >= _INSIDE_FROM_LENGTH or not word.isascii()


def _searched_for(word: str) -> str:
    return "replace(words, ' ', '')" if _is_found_inside(word) else "' ' || words"


def _nearly(catalogue: Catalogue, words: list[str]) -> list[int]:
    def shows(read: str, word: str) -> bool:
        slips = slips_in(word) if len(word) > 3 else 0
        return bool(process.extractOne(word, read.split(), scorer=OSA.distance, score_cutoff=slips))

    rows = catalogue.execute(
        "SELECT spots.id, words FROM spots CROSS JOIN sightings ON spot_id = spots.id WHERE state = 'doubt' ORDER BY 1"
    )
    return list(dict.fromkeys(spot_id for spot_id, read in rows if all(shows(read, word) for word in words)))

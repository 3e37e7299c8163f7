"""The taps and keystrokes that get a folder of shelves wholly right.

    python -m benchmarks.review_effort DATA RESULTS [--cards] [--reference DATA_FOLDER]

RESULTS is the output of `coverfinder match --json` for DATA's photos, from an empty library. `--cards` counts for the
first release's page, which showed a card at a time; give it that release's results. The owner is a model who makes no
slip and always takes the cheapest way. A book is right with its main title and its printed surname. Scrolling is free.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

from rapidfuzz.fuzz import partial_ratio

from benchmarks.owners_key import KeyedBook, main_words, read_key
from coverfinder.base.settings import DataFolder
from coverfinder.books.titles import fold
from coverfinder.reference.store import LatestReference, Reference
from coverfinder.scans.reading_words import tappable_words

OFFERED = 3  # completions, beside the proposal
OUTLINING = 6  # the button, four corners, and Type


@dataclass(frozen=True)
class Effort:
    taps: int = 0
    keys: int = 0

    def __add__(self, other: "Effort") -> "Effort":
        return Effort(self.taps + other.taps, self.keys + other.keys)

    def __lt__(self, other: "Effort") -> bool:
        return self.taps + self.keys < other.taps + other.keys


@dataclass(frozen=True, eq=False)
class Spine:
    text: str
    title: str
    authors: Sequence[str]


def paired(books: Sequence[KeyedBook], spines: Sequence[Spine]) -> dict[Spine, KeyedBook]:
    def likeness(spine: Spine, book: KeyedBook) -> float:
        text = fold(f"{spine.text} {spine.title}").replace(" ", "")
        wanted = "".join(main_words(book.title))
        by_author = partial_ratio(fold(book.surname), text) if book.surname else 0
        return partial_ratio(wanted, text.ljust(len(wanted))) + by_author / 4 + 100 * book.has_title(spine.title)

    pairs: dict[Spine, KeyedBook] = {}
    for spine, book in sorted(((s, b) for s in spines for b in books), key=lambda pair: -likeness(*pair)):
        if spine not in pairs and book not in pairs.values():
            pairs[spine] = book
    return pairs


def typing(held: str, wanted: str) -> Effort:
    """Afresh, or with a tap for the cursor at each place that differs. Case and accents cost nothing."""
    held, wanted = fold(held), fold(wanted)
    edits = [op for op in SequenceMatcher(None, held, wanted, autojunk=False).get_opcodes() if op[0] != "equal"]
    mending = Effort(len(edits), sum(end - start + stop - begin for _, start, end, begin, stop in edits))
    return min(mending, Effort(bool(held) + bool(wanted), len(wanted)))


def tapping(held: str, wanted: str, words: Sequence[str]) -> Iterator[Effort]:
    """Where the wanted words stand in the reading in that order."""
    goal, start = fold(wanted).split(), fold(held).split()
    left = (part for word in words for part in fold(word).split())
    if all(word in left for word in goal):
        yield Effort(bool(start) + len(goal))
        yield Effort((Counter(start) - Counter(goal)).total() + (Counter(goal) - Counter(start)).total())


def by_fields(book: KeyedBook, title: str, authors: Sequence[str], words: Sequence[str]) -> Effort:
    def mend(held: str, *wanted: str) -> Effort:
        return min(way for one in wanted for way in (typing(held, one), *(tapping(held, one, words) if words else ())))

    main = book.title.partition(":")[0].partition(" (")[0]
    names = (book.surname, book.authors) if book.surname else ("",)
    for_title = Effort() if book.has_title(title) else mend(title, main, " ".join(main_words(book.title)))
    return for_title + (Effort() if book.has_authors(authors) else mend(" ".join(authors), *names)) + Effort(1)


def by_completion(book: KeyedBook, spine: Spine, reference: Reference) -> Iterator[Effort]:
    def is_offered(typed: str) -> bool:
        return any(book.has_title(w.title) and book.has_authors(w.authors) for w in reference.complete(typed, OFFERED))

    names, title = " ".join(spine.authors), " ".join(main_words(book.title))
    if is_offered(f"{spine.title} {names}"):
        yield Effort(1)
    for kept, clearing in ((names, 0), ("", bool(names))):
        letters = next((n for n in range(2, min(len(title), 16) + 1) if is_offered(f"{title[:n]} {kept}")), None)
        if letters:
            yield Effort(bool(spine.title) + clearing + 2, letters)


def correcting(book: KeyedBook, spine: Spine, cards: bool, reference: Reference | None) -> Effort:
    """From the tap that opens the fields to the one that saves them."""
    if cards:
        return Effort(1) + by_fields(book, spine.title or spine.text, spine.authors, ())
    words = tappable_words(spine.text, spine.title, spine.authors)
    swapped = Effort(1) + by_fields(book, " ".join(spine.authors), [spine.title] if spine.title else [], words)
    completed = by_completion(book, spine, reference) if reference else ()
    return Effort(1) + min(by_fields(book, spine.title, spine.authors, words), swapped, *completed)


def shelf_effort(
    books: Sequence[KeyedBook], spines: Sequence[Spine], cards: bool, reference: Reference | None
) -> tuple[Effort, Counter[str]]:
    pairs = paired(books, spines)
    effort, counts = Effort(), Counter[str]()
    for spine in spines:
        book = pairs.get(spine)
        if book is None or not book.legible:
            kind, cost = "dismissed", Effort(1)
        elif book.has_title(spine.title) and book.has_authors(spine.authors):
            kind, cost = "right", Effort()
        else:
            kind, cost = "corrected", correcting(book, spine, cards, reference)
        effort += cost
        counts.update([kind, *["suggested wrongly"] * (kind != "right" and bool(spine.title))])
    for book in (book for book in books if book.legible and book not in pairs.values()):
        effort += Effort(OUTLINING) + by_fields(book, "", (), ())
        counts["missed"] += 1
    # Cards: accept-all with the wrong ones unticked, or a tap on each. The column: the sure ones, and then the rest.
    wrong = counts.pop("suggested wrongly", 0)
    return effort + Effort(min(counts["right"], 2 + wrong * cards)), counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--cards", action="store_true")
    parser.add_argument("--reference", type=Path, help="a data folder whose reference completes what is typed")
    options = parser.parse_args()
    reference = options.reference and LatestReference(DataFolder(options.reference)).get()
    key, effort, counts = read_key(options.data), Effort(), Counter[str]()
    for result in map(json.loads, options.results.read_text(encoding="utf-8").splitlines()):
        found = [*result["unknown"], *({"text": "", **match["book"]} for match in result["matches"])]
        spines = [Spine(one["text"], one["title"] or "", one["authors"]) for one in found]
        more, kinds = shelf_effort(key[Path(result["photo"]).name], spines, options.cards, reference)
        effort, counts = effort + more, counts + kinds
    books = sum(book.legible for shelf in key.values() for book in shelf)
    print(f"{books} legible books: {effort.taps} taps and {effort.keys} keystrokes; {dict(counts)}")


if __name__ == "__main__":
    main()

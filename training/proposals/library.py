"""Real titles, authors and readings: the Library Dataset of Llabrés et al. (MIT), labelled by its authors."""

import csv
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from rapidfuzz import fuzz

from coverfinder.books.titles import fold, title_key
from coverfinder.recognition.naming.proposals.tokens import Lettering, Role, Token

_ARTICLE = re.compile(r"^(?:(?:El|La|Los|Las|Els|Les|Un|Una|Le) |L')[^\W\d]")
_ALIKE = 78  # of 100, for a read word to count as a catalogued one
_LEAST_EXPLAINED = 0.75


@dataclass(frozen=True)
class Example:
    lettering: Lettering
    roles: list[Role | None]
    whole: bool  # every word of the title was read


@dataclass(frozen=True)
class LibraryBook:
    title: str
    subtitle: str
    author: str  # given names first
    series: str
    label: str


def _book(row: dict[str, str]) -> LibraryBook:
    title, _, subtitle = (part.strip() for part in re.sub(r"\[.*?\]", "", row["title"]).partition(" : "))
    if found := _ARTICLE.match(title):  # the catalogue gives the word after an article a capital
        title = found[0][:-1] + found[0][-1].lower() + title[found.end() :]
    surname, given = [*re.sub(r"\(.*?\)", "", row["author"]).split(","), ""][:2]
    author = " ".join(f"{'' if re.search('[0-9]', given) else given} {surname}".split())
    return LibraryBook(title, subtitle.partition(" : ")[0], author, row["series"].strip(), row["tag"].strip())


def _rows(path: Path, held_out: Collection[str]) -> Iterator[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        yield from (row for row in csv.DictReader(file) if row["title"] and title_key(row["title"]) not in held_out)


def library_books(folder: Path, held_out: Collection[str]) -> list[LibraryBook]:
    """Without the books whose `title_key` is held out for judging."""
    return [book for book in map(_book, _rows(folder / "catalogue.csv", held_out)) if book.title]


def library_readings(folder: Path, held_out: Collection[str]) -> list[Example]:
    """Bare text, with the roles that the catalogue's record shows. Other words have none, and teach nothing."""
    examples = []
    for row in _rows(folder / "spines.csv", held_out):
        book, texts = _book(row), row["ocr"].split()
        roles = [_role(fold(text), book) for text in texts]
        for i, role in enumerate(roles):
            if role == Role.MORE_AUTHOR and (i == 0 or roles[i - 1] not in (Role.AUTHOR, Role.MORE_AUTHOR)):
                roles[i] = Role.AUTHOR
        if (
            row["segmentation_merged_books"] != "True"
            and texts
            and roles.count(None) <= (1 - _LEAST_EXPLAINED) * len(texts)
        ):
            whole = set(fold(book.title).split()) <= set(fold(row["ocr"]).split())
            examples.append(Example(Lettering([Token(text) for text in texts], []), roles, whole))
    return examples


def _role(word: str, book: LibraryBook) -> Role | None:
    fields = {
        Role.TITLE: book.title,
        Role.SUBTITLE: book.subtitle,
        Role.MORE_AUTHOR: book.author,
        Role.SERIES: book.series,
        Role.LABEL: book.label,
    }
    roles = [
        role for role, text in fields.items() if any(fuzz.ratio(word, fold(known)) >= _ALIKE for known in text.split())
    ]
    return roles[0] if word and len(roles) == 1 else None

"""Real shelves with a key to their books, and proposals judged against it."""

import csv
import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from coverfinder.books.titles import fold, without_article
from coverfinder.recognition.naming.proposals.proposing import Proposal


def _main_title(title: str) -> str:
    return without_article(fold(re.split(r":| \(", title)[0]))


@dataclass(frozen=True)
class KeyedBook:
    title: str
    authors: str
    surname: str = ""  # where the key says that it is printed
    legible: bool = True

    def has_title(self, title: str | None) -> bool:
        """Spaces count. Case, accents, a subtitle and a first English article do not."""
        return bool(title) and (_main_title(title) == _main_title(self.title) or fold(title) == fold(self.title))

    def allows(self, authors: Sequence[str]) -> bool:
        """Unless the authors are other people altogether."""
        shared = set(fold(" ".join(authors)).split()) & set(fold(self.authors).split())
        return not (authors and self.authors) or any(len(word) > 1 for word in shared)

    def has_author(self, authors: Sequence[str]) -> bool:
        """The printed surname is given, and the first author's name holds no word of anything else."""
        if not (self.surname and authors):
            return not self.surname
        given = set(fold(self.surname).split()) <= set(fold(" ".join(authors)).split())
        return given and all(len(word) == 1 or word in fold(self.authors).split() for word in fold(authors[0]).split())


def keyed_photos(data: Path) -> dict[Path, list[KeyedBook]]:
    photos = defaultdict(list)
    with (data / "owners/key.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            if (title := row["title"]) != "?":
                book = KeyedBook(title.lstrip("~"), row["authors"], row["surname"], title[0] != "~")
                photos[data / "owners" / row["photo"]].append(book)
    lines = (data / "shelves/titles.txt").read_text(encoding="utf-8").splitlines()
    authors = dict(line.rpartition("=>")[2].split("|") for line in lines if not line.startswith("#"))
    for name, titles in json.loads((data / "shelves/truth.json").read_text(encoding="utf-8")).items():
        photos[data / "shelves" / name] = [KeyedBook(title, authors.get(title, "")) for title in titles]
    return photos


def paired(books: Sequence[KeyedBook], proposals: Sequence[Proposal], strict: bool) -> list[KeyedBook | None]:
    """Each proposal takes one book of its title. If `strict`, not one by other authors."""
    free, taken = sorted(books, key=lambda book: not book.legible), []
    for proposal in proposals:
        fitting = (b for b in free if b.has_title(proposal.title) and (not strict or b.allows(proposal.authors)))
        taken.append(next(fitting, None))
        if taken[-1]:
            free.remove(taken[-1])
    return taken

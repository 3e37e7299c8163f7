"""The key to a folder of shelf photos: DATA/key.tsv gives each book's photo, title, authors and surname."""

import csv
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from coverfinder.books.titles import fold, split_title, without_article


@dataclass(frozen=True, eq=False)
class KeyedBook:
    title: str
    authors: str
    surname: str  # empty unless it is printed
    legible: bool

    def has_title(self, title: str | None) -> bool:
        return bool(title) and main_words(title or "") == main_words(self.title)

    def has_authors(self, authors: Sequence[str]) -> bool:
        """The printed surname is given, and the first name holds no word of anyone else's."""
        given, known = fold(" ".join(authors)).split(), fold(self.authors).split()
        strange = [word for name in authors[:1] for word in fold(name).split() if len(word) > 1 and word not in known]
        return set(fold(self.surname).split()) <= set(given) and not (strange and known)


def main_words(title: str) -> list[str]:
    return without_article(split_title(title).main).split()


def read_key(data: Path) -> dict[str, list[KeyedBook]]:
    """By photo. A book that cannot be named at all is left out."""
    photos = defaultdict(list)
    with (data / "key.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            if (title := row["title"]) != "?":
                photos[row["photo"]].append(
                    KeyedBook(title.lstrip("~"), row["authors"], row["surname"], title[0] != "~")
                )
    return photos

"""A work as the reference knows it."""

import re
from dataclasses import dataclass

_MAIN_ENDS = re.compile(r"(?<!\d):|:(?!\d)|[(\[：（]| [-–—] |; ")


def main_and_rest(title: str) -> tuple[str, str]:
    """As written. Many records have their subtitle, series or edition in the title."""
    found = _MAIN_ENDS.search(title, 1)
    return (title[: found.start()].rstrip(), title[found.end() :]) if found else (title, "")


@dataclass(frozen=True)
class ReferenceWork:
    """One title of a work: its own, or that of a translation."""

    key: int  # 45804 for Open Library's /works/OL45804W
    title: str
    subtitle: str = ""
    authors: tuple[str, ...] = ()
    year: int | None = None  # of the first publication
    readers: int = 0  # how often people have shelved or rated it
    original_title: str | None = None  # the work's own, where `title` is only an edition's

    @property
    def main_title(self) -> str:
        return main_and_rest(self.title)[0]

    @property
    def full_title(self) -> str:
        return f"{self.title}: {self.subtitle}" if self.subtitle else self.title

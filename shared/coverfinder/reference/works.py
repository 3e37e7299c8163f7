"""A work as the reference knows it."""

from dataclasses import dataclass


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
    def full_title(self) -> str:
        return f"{self.title}: {self.subtitle}" if self.subtitle else self.title

"""A source, its settings, its last run, and what is remembered of its pages and covers."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, computed_field

from coverfinder.base.errors import Problem

SourceKind = Literal["folder", "calibre", "opds", "pages", "openlibrary"]
RunState = Literal["running", "paused", "done", "failed"]
Outcome = Literal["cover", "placeholder", "no_cover", "failed"]

OPEN_LIBRARY = "openlibrary"  # that source's kind, and its location
OPEN_LIBRARY_SENDS = (
    "Open Library (openlibrary.org, run by the Internet Archive) receives the ISBN, or the title and author, of each"
    " of your books that lacks a cover or a title, and the ISBN or text of a book that you look up during review. While"
    " you have no reference, it also receives the title and author read on each scanned book that waits for review. It"
    " sees this machine's internet address. Photos, places and loans are never sent."
)
MAX_PAGES = 20_000

Selector = Annotated[str, Field(min_length=1, max_length=500, pattern=r"^[^\x00]*$")]


class SourceOptions(BaseModel):
    """Null leaves a setting to the crawler. The CSS selectors are for result pages."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    rate: float | None = Field(default=None, ge=0, le=1000, description="Requests a second to one host; 0 is no limit.")
    max_pages: int | None = Field(default=None, ge=1, le=MAX_PAGES, description="The most pages to read in one crawl.")
    item: Selector | None = Field(default=None, description="Selects each book's box.")
    image: Selector | None = Field(default=None, description="Selects the cover within a box.")
    title: Selector | None = Field(default=None, description="Selects the title within a box.")
    author: Selector | None = Field(default=None, description="Selects the authors within a box.")
    isbn: Selector | None = Field(default=None, description="Selects the ISBN within a box.")
    next: Selector | None = Field(default=None, description="Selects the link or button to the next page.")


class Counts(BaseModel):
    """Each book that a source lists is counted once, under one of the last six."""

    pages: int = 0
    downloads: int = Field(default=0, description="Images received.")
    new_books: int = Field(default=0, description="Covers that came with a book not yet in the catalogue.")
    new_covers: int = Field(default=0, description="Covers added to books already in the catalogue.")
    unchanged: int = 0
    duplicates: int = 0
    no_cover: int = Field(default=0, description="No picture, or only a placeholder.")
    failed: int = Field(default=0, description="Tried again in the next run.")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def listed(self) -> int:
        """Books dealt with so far."""
        return self.new_books + self.new_covers + self.unchanged + self.duplicates + self.no_cover + self.failed


class Run(BaseModel):
    """One pass over a source. A pass that was cut short goes on under the same number."""

    number: int
    state: RunState = "running"
    started_at: str
    finished_at: str | None = None
    total: int | None = Field(default=None, description="Books listed, where the source says.")
    counts: Counts = Field(default_factory=Counts)
    errors: list[str] = Field(default_factory=list, description="The first few failures of single books or pages.")
    stopped_by: Problem | None = Field(default=None, description="Why it failed or paused.")


@dataclass(frozen=True)
class Source:
    id: int
    kind: SourceKind | None  # None until its server has answered
    location: str  # an absolute path, or a URL without its login and keys
    options: SourceOptions
    enabled: bool
    queued: bool
    run: Run | None  # the last or current one


@dataclass(frozen=True)
class Validators:
    """What a conditional request sends back."""

    etag: str | None = None
    modified: str | None = None

    def __bool__(self) -> bool:
        return bool(self.etag or self.modified)


@dataclass(frozen=True)
class Item:
    """What became of one book that a source listed."""

    key: str
    version: str = ""  # changes when the source's entry does
    outcome: Outcome = "no_cover"
    run: int = 0  # the last in which it brought something new
    due_at: float | None = None  # when to ask again even if the entry is unchanged, in seconds since 1970
    image_url: str | None = None
    validators: Validators = Validators()
    digest: str | None = None  # of the file as it came
    picture: str | None = None  # the digest of the stored picture that it gave or repeated
    work: str | None = None  # `titles.work_key` of what the source called it
    book_id: int | None = None  # None again once the user has deleted the book
    made_book: bool = False


@dataclass(frozen=True)
class Page:
    """Enough of a feed's or a site's page to pass through it again without fetching it."""

    url: str
    run: int
    keys: tuple[str, ...] = ()  # of its items
    next: str | None = None
    branches: tuple[str, ...] = ()
    validators: Validators = Validators()

"""Adding covers and book lists by upload. The work itself is a job on the library queue."""

import threading
from dataclasses import dataclass

from pydantic import BaseModel, Field, Json

from coverfinder.base.errors import TooLargeError
from coverfinder.lists.owned_groups import ListShelf, shelves_of
from coverfinder.lists.reading import read_list
from coverfinder.lists.tables import MAX_LIST_BYTES
from coverfinder_web.context import catalogue
from coverfinder_web.enqueueing import JobReply, start_job
from coverfinder_web.routing import File, Files, Routes
from coverfinder_web.uploaded import upload_name

routes = Routes("imports")

MAX_COVERS = 500

_MAX_LIST_REQUEST_BYTES = MAX_LIST_BYTES + 64 * 1024
_one_in_memory = threading.Lock()


class Covers(BaseModel):
    cover: Files = Field(description=f"From 1 to {MAX_COVERS} images, each named as for `coverfinder add`")


class ListUpload(BaseModel):
    file: File = Field(alias="list")


class ListImport(ListUpload):
    shelves: Json[list[str]] | None = Field(
        None, description="A JSON array of the shelves that are owned; remembered. By default, all but to-read"
    )


@dataclass(frozen=True)
class Preview:
    format: str
    rows: int
    ask: bool  # the user has not yet said of every shelf whether it is owned
    shelves: list[ListShelf]


@routes.post("/api/covers", status=202)
def add_covers(form: Covers) -> JobReply:
    """Add cover images. The job's outcome is `{new, attached, known, failed}`."""
    if len(form.cover) > MAX_COVERS:
        raise TooLargeError(f"A request takes at most {MAX_COVERS} covers. Send these in several.")
    return start_job("library.add_covers", files=form.cover)


@routes.post("/api/imports/preview", max_bytes=_MAX_LIST_REQUEST_BYTES)
def preview_list(form: ListUpload) -> Preview:
    """What a book list holds, and which of its shelves would be taken as owned. Nothing is stored."""
    with _one_in_memory:
        listed = read_list(form.file.stream.read(), upload_name(form.file))
    shelves = shelves_of(catalogue(), listed)
    return Preview(listed.format, listed.rows, not all(shelf.answered for shelf in shelves), shelves)


@routes.post("/api/imports", status=202, max_bytes=_MAX_LIST_REQUEST_BYTES)
def import_list(form: ListImport) -> JobReply:
    """Import a book list. The job's outcome accounts for every row."""
    return start_job("library.import_list", {"shelves": form.shelves}, [form.file])

"""The sample that an empty library offers."""

from dataclasses import dataclass

from flask import Response

from coverfinder.jobs.records import UPDATE_INDEX
from coverfinder.photos.encoding import as_jpeg
from coverfinder.sample.library import Removal, add_sample, remove_sample, sample_photo, sample_pictures
from coverfinder_web.context import catalogue, folder
from coverfinder_web.enqueueing import JobReply, start_job
from coverfinder_web.routing import Routes

routes = Routes("sample")


@dataclass(frozen=True)
class Sample:
    books: int  # of the sample, now in the library


@routes.get("/api/sample")
def show() -> Sample:
    """How much of the sample is in the library."""
    return Sample(len(sample_pictures(catalogue())))


@routes.post("/api/sample", status=202)
def add() -> JobReply:
    """Add the sample's books. They can be matched once the job is done."""
    add_sample(catalogue(), folder())
    return start_job(UPDATE_INDEX)


@routes.delete("/api/sample")
def remove() -> Removal:
    """Remove the sample's books, apart from those that have been put to use."""
    return remove_sample(catalogue())


@routes.get("/api/sample/photo", media_type="image/jpeg")
def photo() -> Response:
    """A drawn photo of the sample's books on two shelves."""
    return Response(as_jpeg(sample_photo().image), mimetype="image/jpeg")

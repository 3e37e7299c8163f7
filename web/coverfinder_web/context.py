"""What a view can reach: the settings, the catalogue and the job records."""

from flask import current_app, g, request

from coverfinder.base.errors import MissingFolderError
from coverfinder.base.settings import DataFolder, Settings
from coverfinder.catalogue.database import Catalogue
from coverfinder.jobs.store import JobStore
from coverfinder.library.holdings import Holdings

FOLDER_AWAY = "The library's folder has been moved or unplugged. Put it back."  # strangers may read it, so no path
WAIT_FOR_WRITER_S = 5  # then 503, which a phone sends again; waiting longer would use up the server's threads


def settings() -> Settings:
    return current_app.extensions["settings"]


def public_url() -> str:
    """Where phones reach this server."""
    return current_app.extensions["url"]


def folder() -> DataFolder:
    return settings().folder


def check_folder() -> None:
    """Before each request, and before the token is looked for: one that is away must not read as a wrong one."""
    if request.endpoint not in ("static", "page") and folder().is_away():
        raise MissingFolderError(FOLDER_AWAY)


def check_catalogue() -> None:
    """Before an upload is taken, so that the phone keeps it while the catalogue waits to be restored."""
    if request.mimetype == "multipart/form-data":
        Catalogue(folder()).close()


def jobs() -> JobStore:
    return current_app.extensions["jobs"]


def library() -> Holdings:
    """Opened on first use and closed with the request. After any write through it, the index is brought up to date."""
    if "library" not in g:
        g.library = Holdings(settings(), wait_s=WAIT_FOR_WRITER_S)
    return g.library


def catalogue() -> Catalogue:
    return library().catalogue


def close_library(_error: BaseException | None) -> None:
    if "library" in g:
        g.library.close()

"""What a view can reach: the settings, the catalogue and the job records."""

from flask import current_app, g

from coverfinder.base.settings import DataFolder, Settings
from coverfinder.catalogue.database import Catalogue
from coverfinder.jobs.store import JobStore


def settings() -> Settings:
    return current_app.extensions["settings"]


def public_url() -> str:
    """Where phones reach this server."""
    return current_app.extensions["url"]


def folder() -> DataFolder:
    return settings().folder


def jobs() -> JobStore:
    return current_app.extensions["jobs"]


def catalogue() -> Catalogue:
    """Opened on first use and closed with the request. After any write through it, the index is brought up to date."""
    if "catalogue" not in g:
        g.catalogue = Catalogue(folder())
    return g.catalogue


def close_catalogue(_error: BaseException | None) -> None:
    if "catalogue" in g:
        g.catalogue.close()

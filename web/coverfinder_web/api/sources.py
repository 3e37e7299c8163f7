"""Cover sources: the list, each one's last run, crawling now, and the time of the nightly crawl."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, SecretStr

from coverfinder.base.errors import ConflictError
from coverfinder.sources import registry
from coverfinder.sources.logins import Login
from coverfinder.sources.nightly import Nightly
from coverfinder.sources.records import SourceOptions
from coverfinder.sources.registry import SourceStatus
from coverfinder.sources.store import sources
from coverfinder_web.context import catalogue, folder
from coverfinder_web.enqueueing import JobReply, start_job
from coverfinder_web.routing import Routes

routes = Routes("sources")


class SourceLogin(BaseModel):
    """For an OPDS feed. It is never sent back."""

    username: str = Field(min_length=1, max_length=500)
    password: SecretStr = Field(max_length=500)


class NewSource(BaseModel):
    model_config = ConfigDict(extra="forbid")

    location: str = Field(max_length=4096, description="A folder on the machine that serves, or a web address.")
    kind: Literal["folder", "calibre", "opds", "pages"] | None = Field(default=None, description="Null recognises it.")
    login: SourceLogin | None = None
    options: SourceOptions = SourceOptions()
    crawl_now: bool = Field(default=True, description="False leaves it for the nightly crawl.")


class SourceEdit(BaseModel):
    """What is left out stays as it is."""

    model_config = ConfigDict(extra="forbid")

    enabled: bool | None = None
    login: SourceLogin | None = Field(default=None, description="Null forgets the login.")
    options: SourceOptions | None = Field(default=None, description="Replaces all of them.")


@dataclass(frozen=True)
class NightlyReply:
    time: str | None
    timezone: str | None
    next_at: datetime | None


@dataclass(frozen=True)
class SourceList:
    sources: list[SourceStatus]  # Open Library is among them once it has been switched on
    nightly: NightlyReply


@routes.get("/api/sources")
def list_sources() -> SourceList:
    """Every source with its last or current run. Poll it for progress."""
    statuses = [registry.status_of(folder(), source) for source in sources.list_sources(catalogue())]
    return SourceList(statuses, _nightly())


@routes.post("/api/sources", status=201)
def add_source(json: NewSource) -> SourceStatus:
    """Add a source. A web address's kind, and any trouble in reaching it, show once it has been crawled."""
    address = registry.read_address(json.location, json.kind, _login(json.login))
    source = registry.add_source(catalogue(), address, json.options)
    if json.crawl_now:
        try:
            _crawl([source.id])
        except Exception:  # so that the request can be repeated once the queue is back
            registry.remove_source(catalogue(), source.id)
            raise
    return _status(source.id)


@routes.patch("/api/sources/<int:source_id>")
def edit_source(source_id: int, json: SourceEdit) -> SourceStatus:
    """Change a source. Switching it off also pauses a crawl of it."""
    source = sources.get_source(catalogue(), source_id)
    if "login" in json.model_fields_set:
        registry.change_login(folder(), source, _login(json.login))
    if json.options is not None:
        sources.set_options(catalogue(), source_id, json.options)
    if json.enabled is not None:
        sources.set_enabled(catalogue(), source_id, json.enabled)
    return _status(source_id)


@routes.delete("/api/sources/<int:source_id>")
def remove_source(source_id: int) -> None:
    """Remove a source. The books and covers that it brought stay."""
    registry.remove_source(catalogue(), source_id)


@routes.post("/api/sources/<int:source_id>/crawl", status=202)
def crawl_source(source_id: int) -> JobReply:
    """Crawl one source now. The job ends once its covers can be matched."""
    if not sources.get_source(catalogue(), source_id).enabled:
        raise ConflictError("This source is switched off.")
    return _crawl([source_id])


@routes.post("/api/sources/crawl", status=202)
def crawl_all() -> JobReply:
    """Crawl every source that is switched on, now."""
    return _crawl([source.id for source in sources.list_sources(catalogue())])


@routes.put("/api/sources/nightly")
def set_nightly(json: Nightly) -> NightlyReply:
    """Set the time of the nightly crawl."""
    sources.write_nightly(catalogue(), json, datetime.now(UTC))
    return _nightly()


def _crawl(source_ids: list[int]) -> JobReply:
    sources.queue_sources(catalogue(), source_ids)
    return start_job("crawl.run")


def _status(source_id: int) -> SourceStatus:
    return registry.status_of(folder(), sources.get_source(catalogue(), source_id))


def _nightly() -> NightlyReply:
    nightly, _ = sources.read_nightly(catalogue())
    return NightlyReply(nightly.time, nightly.timezone, nightly.next_after(datetime.now(UTC)))


def _login(given: SourceLogin | None) -> Login | None:
    return Login(given.username, given.password.get_secret_value()) if given else None

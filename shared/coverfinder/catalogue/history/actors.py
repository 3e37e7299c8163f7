"""Who is acting. The web app says so for each request, and the worker for each job."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Actor:
    id: str
    name: str


COMMAND_LINE = Actor("command-line", "Command line")
SERVICE = Actor("service", "coverfinder")  # what it does unasked
TOKEN_HOLDER = Actor("token", "A program with the token")


@dataclass(frozen=True)
class Errand:
    """One request, job or command."""

    actor: Actor
    job: str | None = None
    entry_ids: list[int] = field(default_factory=list)  # that it has added to the history


_errand: ContextVar[Errand] = ContextVar("errand")


@contextmanager
def acting_as(actor: Actor, job: str | None = None) -> Iterator[Errand]:
    errand = Errand(actor, job)
    outer = _errand.set(errand)
    try:
        yield errand
    finally:
        _errand.reset(outer)


def current_errand() -> Errand:
    return _errand.get(Errand(COMMAND_LINE))


def current_actor() -> Actor:
    return current_errand().actor
